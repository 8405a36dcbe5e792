//! Stands in for the device's compiler, which projects and CMake call as they would clang.

mod device_flags;
mod invocation;

use std::ffi::OsString;
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, ensure};
use asctwin_arch::CoreKind;
use asctwin_files::{Kind, spare_inputs};
use asctwin_toolchain::{Bundle, Toolchain, make_rule};
use invocation::{Goal, Input, Invocation, Language};

use super::toolkit::{install, own_binary};

/// Marks the sources that a project's own C++ compiler has to hand over; see `common.cmake`.
const HANDOVER_MARK: &str = "-DASCTWIN_KERNEL_SOURCE";

#[derive(clap::Args)]
#[command(hide = true, disable_help_flag = true)]
pub struct Args {
    /// The words are another compiler's whole command, to be run as it is unless it compiles kernel source
    #[arg(long)]
    in_place_of: bool,

    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

pub fn run(Args { in_place_of, mut words }: Args, bundle: &'static Bundle) -> anyhow::Result<ExitCode> {
    if in_place_of {
        let (compiler, rest) = words.split_first().context("no compiler command")?;
        if !rest.iter().any(|word| word == HANDOVER_MARK) {
            return Err(Command::new(compiler).args(rest).exec()).context(compiler.display().to_string());
        }
        // The compiler may come after a launcher such as ccache.
        let flags = rest.iter().skip_while(|word| !word.as_encoded_bytes().starts_with(b"-")).cloned();
        words = ["-x", "asc", "-Wno-unknown-warning-option"].map(OsString::from).into_iter().chain(flags).collect();
    }
    let toolchain = Toolchain::new(bundle)?;
    let root = install(&toolchain)?.root().to_owned();
    let invocation = Invocation::parse(&words, &root)?;
    if invocation.inputs.is_empty() {
        return Err(toolchain.clang().command().args(words).exec()).context("cannot run clang");
    }
    Driver { toolchain, root, invocation }.run()?;
    Ok(ExitCode::SUCCESS)
}

struct Driver {
    toolchain: Toolchain,
    root: PathBuf,
    invocation: Invocation,
}

impl Driver {
    fn run(&self) -> anyhow::Result<()> {
        let Invocation { goal, inputs, output, .. } = &self.invocation;
        let sources = || inputs.iter().filter_map(Input::source);
        let read: Vec<_> = sources().map(|(source, _)| source.to_owned()).collect();
        output.iter().chain(&self.invocation.rule.file).try_for_each(|written| spare_inputs(written, &read))?;
        match goal {
            Goal::Inspect(action) => sources().try_for_each(|(source, language)| {
                let mut command = self.clang_for(language)?;
                command.arg(action).args(output.iter().flat_map(|output| ["-o".as_ref(), output.as_os_str()]));
                succeed(command.arg(source))
            }),
            Goal::Objects => {
                ensure!(output.is_none() || sources().count() == 1, "with -c, -o needs exactly one source file");
                sources().try_for_each(|(source, language)| {
                    let beside_us = || Path::new(source.file_name().unwrap_or_default()).with_extension("o");
                    self.compile(source, language, &output.clone().unwrap_or_else(beside_us))
                })
            }
            Goal::Program | Goal::Archive => self.link(),
        }
    }

    fn clang_for(&self, language: Language) -> anyhow::Result<Command> {
        let options = &self.invocation.options;
        if language == Language::AscendC {
            return Ok(self.toolchain.clang_command(options, CoreKind::Vector)?);
        }
        let mut command = self.toolchain.clang().command();
        command.args(["-g", "-fno-omit-frame-pointer", "-fPIC", if options.optimize { "-O2" } else { "-O0" }]);
        command.args(if language == Language::C { &["-x", "c"][..] } else { &["-std=gnu++17"] });
        command.args(options.asan.then_some("-fsanitize=address")).args(&options.compile_flags);
        command.arg("-isystem").arg(self.root.join("include"));
        Ok(command)
    }

    fn compile(&self, source: &Path, language: Language, output: &Path) -> anyhow::Result<()> {
        Kind::Compiled.check(output)?;
        let rule = &self.invocation.rule;
        let rule_file = rule.file.clone().unwrap_or_else(|| output.with_extension("d"));
        let target = rule.target.as_deref().unwrap_or(output.as_os_str());
        if language != Language::AscendC {
            let mut command = self.clang_for(language)?;
            if rule.wanted {
                command.args(["-MD", "-MT"]).arg(target).arg("-MF").arg(rule_file);
            }
            return succeed(command.arg("-c").arg(source).arg("-o").arg(output));
        }
        let object = self.toolchain.compile(source, &self.invocation.options)?;
        if rule.wanted {
            // Our headers and the runtime are inside the binary, so it stands for them.
            let mut files = object.dependencies()?;
            files.retain(|file| !file.starts_with(self.toolchain.cache().root()));
            files.push(own_binary()?);
            fs::write(&rule_file, make_rule(target, &files)).with_context(|| rule_file.display().to_string())?;
        }
        fs::copy(&object.path, output).map(drop).with_context(|| output.display().to_string())
    }

    fn link(&self) -> anyhow::Result<()> {
        let Invocation { goal, inputs, output, options, .. } = &self.invocation;
        let output = output.as_deref().unwrap_or(Path::new("a.out"));
        Kind::Compiled.check(output)?;
        let objects = self.toolchain.cache().scratch()?;
        let mut words = Vec::new();
        for (index, input) in inputs.iter().enumerate() {
            match input {
                Input::Source(source, language) => {
                    let object = objects.path().join(format!("{index}.o"));
                    self.compile(source, *language, &object)?;
                    words.push(object.into_os_string());
                }
                Input::ForLinker(word) => words.push(word.clone()),
            }
        }
        if matches!(goal, Goal::Archive) {
            words.retain(|word| Path::new(word).extension().is_some_and(|extension| extension == "o"));
            if output.is_file() {
                fs::remove_file(output)?;
            }
            return succeed(Command::new("ar").arg("rcs").arg(output).args(words));
        }
        if options.asan {
            self.toolchain.clang().require_asan()?;
        }
        let mut command = self.toolchain.clang().link_command();
        command.args(words).args(options.asan.then_some("-fsanitize=address")).arg("-L").arg(self.root.join("lib64"));
        succeed(command.args(["-lascendcl", "-pthread", "-Wl,--gc-sections", "-o"]).arg(output))
    }
}

fn succeed(command: &mut Command) -> anyhow::Result<()> {
    let program = command.get_program().display().to_string();
    ensure!(command.status().with_context(|| format!("cannot run {program}"))?.success(), "{program} failed");
    Ok(())
}
