//! An operator package: the host code, every build of every kernel, and the `aclnn` calls, in one library.

mod aclnn;
pub mod flags;
mod op_build;
mod opc;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use asctwin_arch::Chip;
use asctwin_files::Kind;
use asctwin_opdef::{Prototype, Signature, TilingClass, chip_named, family, snake_case};
use asctwin_toolchain::{BuildOptions, Object, Toolchain};

use self::aclnn::Variant;
pub use self::op_build::generate_sources;
pub use self::opc::KernelRequest;
use crate::host::{self, Host};
use crate::kernel::{Kernel, KernelSpec, Passing};
use crate::parallel::{host_threads, try_map};
use crate::project::{SourceChoice, find_kernel, mentions};

/// A setting for one operator or for all, on one family of chips or on all.
#[derive(Clone, Debug)]
pub struct Scoped {
    pub unit: Option<String>,
    pub op_type: Option<String>,
    pub value: String,
}

pub struct Package {
    pub host_sources: Vec<PathBuf>,
    pub chip: &'static Chip,
    /// Words for the host's compiler.
    pub host_flags: Vec<String>,
    /// Hand-written `aclnn` code, which is not built.
    pub api_sources: Vec<PathBuf>,
    pub kernel_base: PathBuf,
    /// A file, or a folder to look in, relative to the base.
    pub kernel_sources: Vec<Scoped>,
    /// Words for the device's compiler.
    pub kernel_flags: Vec<Scoped>,
}

impl Package {
    fn applying<'a>(&'a self, settings: &'a [Scoped], op_type: &'a str) -> impl Iterator<Item = &'a str> {
        let is_ours = |unit: &String| chip_named(unit).is_ok_and(|chip| family(chip) == family(self.chip));
        let applies = move |it: &&Scoped| {
            it.unit.as_ref().is_none_or(is_ours) && it.op_type.as_ref().is_none_or(|it| it == op_type)
        };
        settings.iter().filter(applies).map(|setting| setting.value.as_str())
    }

    /// With the only tiling keys to build, if the flags name any.
    fn kernel_options(&self, op_type: &str) -> Result<(BuildOptions, Option<Vec<u64>>)> {
        let (chip, include_dirs) = (self.chip, vec![self.kernel_base.clone()]);
        let mut options = BuildOptions { chip, include_dirs, ..BuildOptions::default() };
        let keys = flags::apply(self.applying(&self.kernel_flags, op_type), &mut options)?;
        Ok((options, keys))
    }

    /// The generated calls would take the place of hand-written ones.
    fn refuse_own_calls(&self, op_type: &str) -> Result<()> {
        let call = format!("aclnn{op_type}GetWorkspaceSize");
        match self.api_sources.iter().find(|source| mentions(source, &[&call])) {
            Some(source) => bail!("{} has its own `{call}`, and the twin cannot build it", source.display()),
            None => Ok(()),
        }
    }

    fn kernel_source(&self, prototype: &Prototype) -> Result<PathBuf> {
        let places: Vec<_> =
            self.applying(&self.kernel_sources, &prototype.name).map(|it| self.kernel_base.join(it)).collect();
        if let Some(file) = places.iter().find(|place| place.extension().is_some() && !place.is_dir()) {
            return file.canonicalize().with_context(|| format!("cannot open {}", file.display()));
        }
        let (name, stem) = (prototype.kernel_name(), prototype.kernel_file_stem());
        let find = |folder: &PathBuf| find_kernel(folder, &name, &stem, self.chip, &SourceChoice::default());
        places.iter().find_map(|folder| find(folder).ok()).map_or_else(|| find(&self.kernel_base), Ok)
    }

    /// Writes `aclnn_<operator>.h` into `headers`, and the library: an archive if its name ends in `.a`.
    pub fn build(&self, toolchain: &Toolchain, headers: &Path, library: &Path) -> Result<()> {
        let mut options = BuildOptions { chip: self.chip, ..BuildOptions::default() };
        flags::apply(self.host_flags.iter().map(String::as_str), &mut options)?;
        let options = &options;
        let mut description = Host::build(toolchain, &self.host_sources, &[], options, host_threads())?.describe()?;
        description.operators.retain_mut(|prototype| prototype.specialise(options.chip));
        ensure!(
            !description.operators.is_empty(),
            "no operator of the package has AddConfig(\"{}\")",
            family(options.chip)
        );

        let mut objects = host::compile(toolchain, &self.host_sources, options)?;
        let mut calls = String::new();
        for prototype in &description.operators {
            let (header, definitions) =
                self.build_operator(toolchain, prototype, &description.tiling_classes, &mut objects)?;
            write_if_changed(&headers.join(format!("aclnn_{}.h", snake_case(&prototype.name))), &header)?;
            calls += &definitions;
        }
        link_with_calls(toolchain, self.chip, objects, &calls, library)
    }

    /// Adds its kernels to `objects`, and gives the header and the definitions of its calls.
    fn build_operator(
        &self,
        toolchain: &Toolchain,
        prototype: &Prototype,
        classes: &[TilingClass],
        objects: &mut Vec<Object>,
    ) -> Result<(String, String)> {
        ensure!(prototype.has_tiling, "{} registers no tiling function", prototype.name);
        self.refuse_own_calls(&prototype.name)?;
        let (kernel_options, only_keys) = self.kernel_options(&prototype.name)?;
        let source = self.kernel_source(prototype)?;
        let kernel = Kernel::new(toolchain, KernelSpec::of(prototype, source, classes.to_vec(), kernel_options));
        let variants = build_kernels(toolchain, prototype, &kernel, only_keys.as_deref(), objects)?;
        aclnn::generate(prototype, &variants)
    }
}

fn link_with_calls(
    toolchain: &Toolchain,
    chip: &'static Chip,
    mut objects: Vec<Object>,
    calls: &str,
    library: &Path,
) -> Result<()> {
    let calls = toolchain.generated_source("aclnn.cpp", &format!("#include \"asctwin/operator/aclnn.h\"\n{calls}"))?;
    objects.extend(host::compile(toolchain, &[calls], &BuildOptions { chip, ..BuildOptions::default() })?);
    link(toolchain, &objects, library)
}

/// Combinations of types that leave the source the same share their builds.
fn build_kernels(
    toolchain: &Toolchain,
    prototype: &Prototype,
    kernel: &Kernel,
    only_keys: Option<&[u64]>,
    objects: &mut Vec<Object>,
) -> Result<Vec<Variant>> {
    let shapes = prototype.outputs.iter().any(|output| output.computed_shape).then(|| "shapes".to_owned());
    let pointers = prototype.ports().map(|port| port.name.clone()).chain(shapes).map(Passing::Pointer);
    let passing: Vec<_> = pointers.chain([Passing::Workspace, Passing::Tiling]).collect();
    let in_both_modes = |plain: Signature| [Signature { deterministic: true, ..plain.clone() }, plain];
    let signatures: Vec<_> = prototype.signatures()?.into_iter().flat_map(in_both_modes).collect();
    let facts = try_map(&signatures, host_threads(), |signature| kernel.facts(signature))?;

    let (mut launchers, mut sources, mut variants) = (HashMap::new(), Vec::new(), Vec::new());
    for (signature, facts) in signatures.into_iter().zip(facts) {
        let mut keys = facts.keys(&signature)?;
        if let Some((keys, only)) = keys.as_mut().zip(only_keys) {
            keys.retain(|key| only.contains(key));
        }
        let mut variant = Variant { is_keyed: keys.is_some(), launchers: Vec::new(), signature };
        for key in keys.unwrap_or(vec![0]) {
            let fresh = format!("asctwin_kernel_{}_{}", prototype.name, sources.len());
            let launcher = launchers.entry((facts.digest, key)).or_insert(fresh.clone());
            if *launcher == fresh {
                sources.push(kernel.source(&variant.signature, key, &passing, launcher)?);
            }
            variant.launchers.push((key, launcher.clone()));
        }
        variants.push(variant);
    }
    let compile = |text: &String| {
        let object = toolchain.compile(&toolchain.generated_source("kernel_entry.cpp", text)?, &kernel.spec.options);
        toolchain.isolate(&object.map_err(|error| kernel.blame(error))?)
    };
    objects.extend(try_map(&sources, host_threads(), compile)?);
    Ok(variants)
}

/// So that `make` rebuilds no more than it must.
fn write_if_changed(path: &Path, text: &str) -> Result<()> {
    if fs::read_to_string(path).is_ok_and(|present| present == text) {
        return Ok(());
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    Ok(Kind::Header.write(path, text)?)
}

fn link(toolchain: &Toolchain, objects: &[Object], library: &Path) -> Result<()> {
    library.parent().map_or(Ok(()), fs::create_dir_all)?;
    if library.extension().is_none_or(|extension| extension != "a") {
        let options = BuildOptions { link_flags: vec!["-shared".into()], ..BuildOptions::default() };
        return Ok(toolchain.link_to(objects, &options, library).map(drop)?);
    }
    Kind::Program.check(library)?;
    drop(fs::remove_file(library));
    // `q` appends, and so keeps members that have the same name.
    let status = Command::new("ar").arg("qcs").arg(library).args(objects.iter().map(|object| &object.path)).status();
    ensure!(status.context("a static package needs ar")?.success(), "ar could not write {}", library.display());
    Ok(())
}
