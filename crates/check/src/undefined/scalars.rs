//! Undefined values that steer a kernel: those that the scalar unit reads, and the offsets of an instruction.

use asctwin_arch::{DType, Pipe, Space};
use asctwin_model::{Context, Operand, Region, ScalarAccess, ScalarPath, Sink};

use super::origin::Use;
use super::shadow::bytes_of;
use super::tracker::Tracker;
use super::wording::{self, Arrival};
use crate::words::{call, elements};

impl Tracker {
    #[cold]
    pub(super) fn report_scalar_read(&mut self, access: &ScalarAccess, cx: &mut Context) -> bool {
        let ScalarAccess { space, span, dtype, path, extent, .. } = *access;
        let mut undefined = Vec::new();
        self.memories.list_undefined(space, &Region::Span(span), &mut undefined);
        self.sort_leftovers(space, extent, &mut undefined, cx.memory);
        let Some(&(_, taint)) = undefined.iter().min_by_key(|(_, taint)| taint.mildness()) else { return false };
        let bits: u64 = undefined.iter().map(|(bits, _)| bits.end - bits.start).sum();
        // The kernel may go on to mask the other bits of an integer off, and a struct has padding of its own.
        let is_partial = bits < span.len() * 8 && !dtype.is_float()
            || path == ScalarPath::Raw && dtype == DType::Opaque && span.len() > 8;
        // A loop that looks one entry ahead reads `aclrtMalloc`'s slack.
        let is_in_slack =
            space == Space::Gm && cx.memory.allocation(span.start).is_some_and(|home| span.start >= home.span.end);
        let (sink, value) = match is_partial || is_in_slack {
            true => (Sink::PartOfScalar, "a value that comes in part"),
            false => (Sink::Scalar, "a value that comes"),
        };
        let by = self.actor.scalar_use(access, cx.site);
        let claim = format!("{} reads {value}", call(by.api));
        wording::report_use(Arrival::new(self.origins.origin(taint), sink), by, span, &claim, cx)
    }

    /// See `CoreObserver::explains_offsets`.
    #[cold]
    pub fn explains_offsets(&mut self, api: &'static str, table: &Operand, cx: &mut Context) -> bool {
        let Operand { name, space, dtype, address, ref region, extent, .. } = *table;
        let mut undefined = Vec::new();
        if cx.memory.bytes(space, region.bounds()).is_some() {
            self.memories.list_undefined(space, region, &mut undefined);
        }
        self.sort_leftovers(space, extent, &mut undefined, cx.memory);
        let worst = undefined.iter().filter(|(_, taint)| !taint.is_kept()).min_by_key(|(_, taint)| taint.mildness());
        let Some((bits, taint)) = worst else { return false };
        let by = Use {
            actor: self.actor,
            site: cx.site,
            api,
            parameter: name,
            is_element: false,
            pipe: Pipe::V,
            space,
            dtype,
        };
        let span = bytes_of(bits);
        let claim = format!("`{api}` takes offsets in `{name}` ({})", elements(span, address, dtype));
        wording::report_use(Arrival::new(self.origins.origin(*taint), Sink::Scalar), by, span, &claim, cx)
    }
}
