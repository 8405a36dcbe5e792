//! The subcommands. Each has an `Args` for clap, and a `run` that gives the exit status.

mod ascendebug;
mod build;
mod compare;
mod completions;
mod coverage;
pub mod debug;
mod doctor;
mod dump;
mod env;
mod explain;
mod kernel;
mod kernel_names;
mod package;
mod profile;
mod run;
mod sweep;
mod test;

use std::process::ExitCode;

use asctwin_compat::commands::{
    bisheng, msopgen, msprof, mssanitizer, npu_check, op_build, opc, show_kernel_debug_data,
};
use asctwin_toolchain::Bundle;

#[derive(clap::Subcommand)]
pub enum Command {
    Run(run::Args),
    Build(build::Args),
    Debug(Box<debug::Args>),
    Profile(profile::Args),
    Kernel(kernel::Args),
    KernelNames(kernel_names::Args),
    Sweep(sweep::Args),
    Test(test::Args),
    Compare(compare::Args),
    Ascendebug(ascendebug::Args),
    Msopgen(msopgen::Args),
    Package(package::Args),
    OpBuild(op_build::Args),
    Opc(opc::Args),
    Env(env::Args),
    Doctor(doctor::Args),
    Coverage(coverage::Args),
    Completions(completions::Args),
    Bisheng(bisheng::Args),
    Explain(explain::Args),
    Report(npu_check::Args),
    Mssanitizer(mssanitizer::Args),
    Msprof(msprof::Args),
    Dump(dump::Args),
    ShowKernelDebugData(show_kernel_debug_data::Args),
}

impl Command {
    pub fn run(self, bundle: &'static Bundle) -> anyhow::Result<ExitCode> {
        match self {
            Self::Run(args) => run::run(args, bundle),
            Self::Build(args) => build::run(args, bundle),
            Self::Profile(args) => profile::run(args, bundle),
            Self::Msprof(args) => msprof::run(args),
            Self::Kernel(args) => kernel::run(args, bundle),
            Self::KernelNames(args) => kernel_names::run(args),
            Self::Sweep(args) => sweep::run(args, bundle),
            Self::Test(args) => test::run(args, bundle),
            Self::Compare(args) => compare::run(args),
            Self::Ascendebug(args) => ascendebug::run(args, bundle),
            Self::Msopgen(args) => msopgen::run(args),
            Self::Package(args) => package::run(args, bundle),
            Self::OpBuild(args) => op_build::run(args, bundle),
            Self::Opc(args) => opc::run(args, bundle),
            Self::Debug(args) => debug::run(*args, bundle),
            Self::Env(args) => env::run(args, bundle),
            Self::Doctor(args) => doctor::run(args, bundle),
            Self::Coverage(args) => coverage::run(args, bundle),
            Self::Completions(args) => completions::run(args),
            Self::Bisheng(args) => bisheng::run(args, bundle),
            Self::Explain(args) => explain::run(args),
            Self::Report(args) => npu_check::run(args, explain::gist),
            Self::Mssanitizer(args) => mssanitizer::run(args),
            Self::Dump(args) => dump::run(args),
            Self::ShowKernelDebugData(args) => show_kernel_debug_data::run(args),
        }
    }
}
