//! What the vendor's tools call cores, pipes and instructions.

use asctwin_arch::{CoreKind, Pipe};
use asctwin_settings::ProfileSettings;
use asctwin_timeline::{Measured, MeasuredCore, Role, Source};

/// As the simulator writes it.
pub fn pipe_name(pipe: Pipe) -> &'static str {
    match pipe {
        Pipe::S => "SCALAR",
        Pipe::V => "VECTOR",
        Pipe::M => "CUBE",
        Pipe::Fix => "FIXP",
        other => other.name(),
    }
}

pub fn detail(source: &Source) -> String {
    let dtype = source.facts.dtype.map_or("", |dtype| dtype.name());
    match source.role {
        Role::Copy { from, to } => format!("{dtype} {from} to {to}"),
        _ => dtype.to_owned(),
    }
}

/// A core as the vendor's tools count them.
pub struct VendorCore<'a> {
    pub core: &'a MeasuredCore,
    /// Its place among the launch's cores.
    pub number: usize,
    ai_core: u16,
    sub_core: u16,
}

impl VendorCore<'_> {
    fn all(measured: &Measured) -> impl Iterator<Item = VendorCore<'_>> {
        measured.cores.iter().enumerate().map(|(number, core)| {
            let per_ai_core = measured.launch.chip.arch.core(core.id.kind).per_ai_core;
            VendorCore { core, number, ai_core: core.id.index / per_ai_core, sub_core: core.id.index % per_ai_core }
        })
    }

    pub fn chosen<'a>(measured: &'a Measured, settings: &'a ProfileSettings) -> impl Iterator<Item = VendorCore<'a>> {
        Self::all(measured)
            .filter(|core| settings.ai_cores.as_ref().is_none_or(|chosen| chosen.contains(&core.ai_core)))
    }

    pub fn name(&self) -> String {
        let kind = if self.core.id.kind == CoreKind::Cube { "cubecore" } else { "veccore" };
        format!("core{}.{kind}{}", self.ai_core, self.sub_core)
    }
}
