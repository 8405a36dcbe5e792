//! One execution of one call.

use std::sync::Arc;

use asctwin_arch::Pipe;
use asctwin_model::{CoreId, LaunchInfo, Operand, Site, Span, Subject};
use asctwin_report::Locator;
use rustc_hash::FxHashMap;

use crate::Call;

#[derive(Clone)]
pub struct Moment {
    pub kernel: Arc<str>,
    pub core: CoreId,
    pub block: u32,
    pub site: Site,
    pub api: &'static str,
    /// How often this core had made this call before, in this block.
    pub iteration: u64,
}

impl Moment {
    pub fn locate(&self, locator: &mut Locator) -> Call {
        let frame = locator.place(self.site, None).frame.unwrap_or_default();
        Call {
            api: self.api.into(),
            file: frame.file,
            line: frame.line,
            kernel: self.kernel.to_string(),
            core: self.core.to_string(),
            block: self.block,
            iteration: self.iteration,
        }
    }

    /// What the source calls an operand, or else the parameter's name.
    pub fn name_of(&self, operand: &Operand, locator: &mut Locator) -> String {
        let Operand { name: parameter, space, access, .. } = *operand;
        let (api, write, span) = (self.api, access.writes(), Span::default());
        let subject = Subject { api, parameter, is_element: false, pipe: Pipe::S, write, space, span };
        locator
            .place(self.site, Some(subject))
            .name
            .filter(|name| !name.contains('?'))
            .unwrap_or_else(|| parameter.into())
    }
}

/// Counts the calls of one core.
pub struct Clock {
    kernel: Arc<str>,
    core: CoreId,
    block: u32,
    counts: FxHashMap<(Site, &'static str), u64>,
}

impl Clock {
    pub fn new(launch: &LaunchInfo, core: CoreId) -> Self {
        Self { kernel: launch.kernel.as_str().into(), core, block: 0, counts: FxHashMap::default() }
    }

    pub fn block_begins(&mut self, block: u32) {
        self.block = block;
        self.counts.clear();
    }

    pub fn tick(&mut self, site: Site, api: &'static str) -> Moment {
        let count = self.counts.entry((site, api)).or_default();
        *count += 1;
        Moment { kernel: self.kernel.clone(), core: self.core, block: self.block, site, api, iteration: *count - 1 }
    }
}
