//! The barriers and flags that the vendor's compiler adds between accesses through tensors, on a vector core.

use asctwin_arch::{Pipe, Space};
use asctwin_model::{Operand, Region, ScalarAccess, ScalarPath};

use super::Pipes;
use crate::Memory;

impl Pipes {
    pub fn prepare_scalar(&mut self, access: &ScalarAccess, memory: &mut Memory) {
        if access.path == ScalarPath::Tensor {
            self.follow_conflicts(Pipe::S, (access.space, &Region::Span(access.span)), access.write, memory);
        }
    }

    pub(super) fn add_automatic_order(&mut self, pipe: Pipe, operands: &[Operand], memory: &mut Memory) {
        for operand in operands.iter().filter(|operand| !operand.raw) {
            self.follow_conflicts(pipe, (operand.space, &operand.region), operand.access.writes(), memory);
        }
    }

    /// The scalar unit's own accesses are complete at once, so no flag from it is needed here.
    fn follow_conflicts(&mut self, pipe: Pipe, (space, region): (Space, &Region), writes: bool, memory: &mut Memory) {
        let sources: &[Pipe] = match pipe {
            Pipe::V if self.has_auto_sync => &[Pipe::V],
            Pipe::S if self.has_auto_sync => &[Pipe::V, Pipe::Mte2, Pipe::Mte3],
            _ => return,
        };
        let conflicts = |earlier: &Operand| {
            !earlier.raw
                && earlier.space == space
                && (writes || earlier.access.writes())
                && earlier.region.overlaps(region)
        };
        let follows = self.follows[pipe as usize];
        let mut has_conflict = [false; Pipe::COUNT];
        for earlier in self.in_flight.iter().filter(|earlier| sources.contains(&earlier.pipe)) {
            let found = &mut has_conflict[earlier.pipe as usize];
            *found = *found || !earlier.is_within(&follows) && earlier.operands.iter().any(conflicts);
        }
        for &from in sources.iter().filter(|&&from| has_conflict[from as usize]) {
            self.order(from, pipe, memory);
        }
    }
}
