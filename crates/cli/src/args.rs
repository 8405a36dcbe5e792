//! Groups of arguments that several subcommands share.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use asctwin_arch::Chip;
use asctwin_files::claim_reports;
use asctwin_model::CoreId;
use asctwin_settings::Settings;
use asctwin_toolchain::BuildOptions;

use crate::check_args::CheckArgs;
use crate::value_args::ValueArgs;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Switch {
    On,
    Off,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Building")]
pub struct BuildArgs {
    /// Look for headers in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    pub include_dirs: Vec<PathBuf>,

    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,

    /// The chip to be a twin of [default: Ascend910B1]
    #[arg(long, visible_aliases = ["npu-arch", "chip-version"], value_name = "NAME")]
    #[arg(value_parser = asctwin_opdef::chip_named)]
    pub soc: Option<&'static Chip>,

    /// Whether kernels get the synchronisation that the device's compiler inserts [default: on, or as an operator's project says]
    #[arg(long, alias = "cce-auto-sync", value_name = "on|off", hide_possible_values = true)]
    #[arg(overrides_with = "auto_sync")]
    auto_sync: Option<Switch>,

    /// Build host and scalar code with AddressSanitizer
    #[arg(long)]
    pub asan: bool,

    /// Let device functions be called from other source files, as the device compiler's -dc does
    #[arg(long)]
    pub dc: bool,

    /// Give clang this flag when it compiles
    #[arg(long = "cflag", value_name = "FLAG", allow_hyphen_values = true)]
    pub compile_flags: Vec<OsString>,

    /// Give clang this flag when it links
    #[arg(long = "ldflag", value_name = "FLAG", allow_hyphen_values = true)]
    pub link_flags: Vec<OsString>,
}

impl BuildArgs {
    pub fn chip(&self) -> &'static Chip {
        self.soc.unwrap_or(Chip::default_chip())
    }

    pub fn auto_sync(&self) -> Option<bool> {
        self.auto_sync.map(|switch| switch == Switch::On)
    }

    /// Those that were given, of the flags that only a build can obey.
    pub fn given(&self) -> Vec<&'static str> {
        given([
            ("-I", !self.include_dirs.is_empty()),
            ("-D", !self.defines.is_empty()),
            ("--auto-sync", self.auto_sync.is_some()),
            ("--asan", self.asan),
            ("--dc", self.dc),
            ("--cflag", !self.compile_flags.is_empty()),
            ("--ldflag", !self.link_flags.is_empty()),
        ])
    }

    pub fn options(&self) -> BuildOptions {
        if let Some(Chip { name, assumed: Some(assumed), .. }) = self.soc {
            eprintln!("note: {name}: {assumed}");
        }
        BuildOptions {
            chip: self.chip(),
            include_dirs: self.include_dirs.clone(),
            defines: self.defines.clone(),
            asan: self.asan,
            auto_sync: self.auto_sync().unwrap_or(true),
            relocatable: self.dc,
            compile_flags: self.compile_flags.clone(),
            link_flags: self.link_flags.clone(),
            ..BuildOptions::default()
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct RunArgs {
    #[command(flatten)]
    pub base: Settings,

    /// Show only what these cores print, such as aiv0,aiv4-7,aic0
    #[arg(long, value_name = "CORES", value_delimiter = ',', value_parser = CoreId::range)]
    pub print_cores: Option<Vec<Vec<CoreId>>>,

    #[command(flatten)]
    pub checks: CheckArgs,

    #[command(flatten)]
    pub values: ValueArgs,
}

impl RunArgs {
    /// Comes before the build, which may fail. `more` are the subcommand's own reports, and `inputs` are those of the
    /// user's files that are known by then.
    pub fn claim_reports(&self, more: Option<&Path>, inputs: &[PathBuf]) -> anyhow::Result<()> {
        let settings = self.settings(Chip::default_chip());
        settings.values.dump.iter().try_for_each(|dump| asctwin_provenance::dump::prepare(&dump.folder).map(drop))?;
        Ok(claim_reports(settings.report_files().chain(more), inputs)?)
    }

    pub fn settings(&self, chip: &Chip) -> Settings {
        Settings {
            soc: Some(chip.name.to_owned()),
            print_cores: self.print_cores.as_ref().map(|ranges| ranges.concat()),
            values: self.values.settings(),
            ..self.checks.applied_to(self.base.clone())
        }
    }
}

/// The names of the flags that were given.
pub fn given(flags: impl IntoIterator<Item = (&'static str, bool)>) -> Vec<&'static str> {
    flags.into_iter().filter(|(_, is_given)| *is_given).map(|(name, _)| name).collect()
}

/// Refuses flags that would have no effect, for the reason given.
pub fn refuse_flags(flags: &[&str], reason: &str) -> anyhow::Result<()> {
    anyhow::ensure!(flags.is_empty(), "{} would have no effect: {reason}", flags.join(", "));
    Ok(())
}
