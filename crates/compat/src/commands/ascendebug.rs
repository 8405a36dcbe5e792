//! The flags that the vendor's `ascendebug kernel` has, beside those that name the operator.

mod table;

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use asctwin_model::{Check, KernelType};
use asctwin_operator::{Overrule, Tiling};
use asctwin_settings::Settings;
use clap::builder::BoolishValueParser;

pub use self::table::table;

/// The tool allows this much of either error.
pub const THRESHOLD: f64 = 0.005;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Backend {
    Cpu,
    Npu,
    Simulator,
}

#[derive(Clone, Copy, clap::ValueEnum)]
#[value(rename_all = "PascalCase")]
#[allow(clippy::enum_variant_names)]
enum CoreType {
    AiCore,
    CubeCore,
    VectorCore,
    MixCore,
}

#[derive(clap::Args)]
#[command(next_help_heading = "As in ascendebug")]
pub struct AscendebugArgs {
    /// simulator adds a profile to cpu; npu needs a device
    #[arg(short, long, default_value = "cpu", ignore_case = true)]
    backend: Backend,

    /// The cores of a kernel that does not state its type [default: by the instructions in it]
    #[arg(long, ignore_case = true)]
    core_type: Option<CoreType>,

    /// The number of blocks, where no tiling function runs
    #[arg(long, alias = "block-dim", value_name = "N")]
    block_num: Option<NonZeroU32>,

    /// Tiling data to use in place of the tiling function's. Its name may give the key, the blocks and the workspace
    #[arg(long, value_name = "FILE")]
    pub tiling_bin: Option<PathBuf>,

    /// Also write npu_check's logs. The checks run either way
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    npucheck: Option<bool>,

    /// Run the checks of memory even if --checks leaves them out
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    check_memory: Option<bool>,

    /// Also save what the kernel prints and dumps, under cpu/dump in the work folder
    #[arg(long, value_parser = ["normal", "acc_chk"])]
    dump_mode: Option<String>,

    /// From which level on the host code's log is shown [default: error]
    #[arg(long, value_parser = LOG_LEVELS, ignore_case = true)]
    log_level: Option<String>,

    // What these say, the twin finds out by itself or always does.
    #[arg(long, hide = true, value_parser = ["customize", "minimalist", "ops_adv", "cann_dev", "op_contrib"])]
    repo_type: Option<String>,
    #[arg(short, long, hide = true)]
    install_path: Option<PathBuf>,
    #[arg(long, hide = true, num_args = 0..=1)]
    recompile_tiling: Option<Option<String>>,
    #[arg(long, hide = true, num_args = 0..=1)]
    syncall: Option<Option<String>>,
    #[arg(long, hide = true)]
    memory_check: Option<String>,
    #[arg(short, long, hide = true)]
    device_id: Option<u32>,

    // These have no meaning without a device.
    #[arg(long, hide = true)]
    log_file: Option<PathBuf>,
    #[arg(long, hide = true, value_parser = ["1:1", "1:2"])]
    task_ration: Option<String>,
    #[arg(long, hide = true, num_args = 0..=1)]
    profiling: Option<Option<String>>,
    #[arg(long = "loop", hide = true)]
    repeats: Option<u32>,
    #[arg(long, hide = true, aliases = ["tiling-so", "tiling-json"])]
    kernel_bin: Option<PathBuf>,
}

/// In the order of the numbers of `ASCEND_GLOBAL_LOG_LEVEL`.
const LOG_LEVELS: [&str; 4] = ["debug", "info", "warning", "error"];

impl AscendebugArgs {
    pub fn means_bare_kernel(&self) -> bool {
        self.repo_type.as_deref() == Some("minimalist")
    }

    pub fn overrule(&self) -> Result<Overrule> {
        ensure!(
            self.backend != Backend::Npu,
            "--backend npu needs an Ascend device, and asctwin runs on the CPU; use --backend cpu"
        );
        ensure!(
            self.kernel_bin.is_none(),
            "--kernel-bin, --tiling-so and --tiling-json are not supported: the twin builds from source, or takes --tiling-bin"
        );
        for (flag, is_given) in [
            ("--log-file", self.log_file.is_some()),
            ("--profiling", self.profiling.is_some()),
            ("--loop", self.repeats.is_some()),
        ] {
            if is_given {
                eprintln!("warning: {flag} has no effect on the twin");
            }
        }
        let is_mixed = matches!(self.core_type, Some(CoreType::MixCore));
        ensure!(is_mixed || self.task_ration.as_deref() != Some("1:1"), "--task-ration 1:1 needs --core-type MixCore");
        let kernel_type = match self.core_type {
            None | Some(CoreType::AiCore) => None,
            Some(CoreType::CubeCore) => Some(KernelType::MixAic10),
            Some(CoreType::VectorCore) => Some(KernelType::MixAiv10),
            Some(CoreType::MixCore) if self.task_ration.as_deref() == Some("1:1") => Some(KernelType::MixAic11),
            Some(CoreType::MixCore) => Some(KernelType::MixAic12),
        };
        let log_level =
            self.log_level.as_ref().and_then(|name| LOG_LEVELS.iter().position(|it| it.eq_ignore_ascii_case(name)));
        let tiling = self.tiling_bin.as_deref().map(Tiling::read).transpose()?;
        Ok(Overrule {
            tiling,
            blocks: self.block_num.map(NonZeroU32::get),
            kernel_type,
            log_level,
            saves_dumps: self.dump_mode.is_some(),
            ..Overrule::default()
        })
    }

    pub fn warn_of_unused_blocks(&self, chosen: u32) {
        if self.block_num.is_some_and(|given| given.get() != chosen) {
            eprintln!("warning: --block-num is not used, because the tiling function chooses the number");
        }
    }

    /// The flags that ask for files about one launch, and whether each was given.
    pub fn recording_flags(&self) -> [(&'static str, bool); 2] {
        [("--dump-mode", self.dump_mode.is_some()), ("--backend simulator", self.wants_timeline())]
    }

    pub fn wants_timeline(&self) -> bool {
        self.backend == Backend::Simulator
    }

    pub fn adjust(&self, mut settings: Settings) -> Settings {
        settings.npuchk |= self.npucheck == Some(true);
        if let Some(checks) = settings.checks.as_mut().filter(|_| self.check_memory == Some(true)) {
            checks.extend([Check::Memory, Check::Init, Check::Leak]);
        }
        settings
    }
}
