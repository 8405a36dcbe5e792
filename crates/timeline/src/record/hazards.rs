//! Where the vendor's compiler makes the scalar unit wait for another pipe.

use std::collections::VecDeque;

use asctwin_arch::{Pipe, Space};
use asctwin_model::{Operand, ScalarAccess, Span};

/// An instruction this many operands back is taken to be complete.
const REMEMBERED: usize = 24;

/// Recent operands that the scalar unit has not waited for.
#[derive(Default)]
pub struct Hazards(VecDeque<(Pipe, Space, Span, bool)>);

impl Hazards {
    #[inline]
    pub fn note(&mut self, pipe: Pipe, operand: &Operand) {
        if self.0.len() == REMEMBERED {
            self.0.pop_front();
        }
        self.0.push_back((pipe, operand.space, operand.region.bounds(), operand.access.writes()));
    }

    /// A pipe that the access has to wait for.
    #[inline]
    pub fn find(&self, access: &ScalarAccess) -> Option<Pipe> {
        let hazard = self.0.iter().find(|&&(_, space, span, written)| {
            space == access.space && span.overlaps(access.span) && (written || access.write)
        });
        hazard.map(|&(pipe, ..)| pipe)
    }

    /// As `find`, and that pipe's hazards are forgotten.
    #[inline]
    pub fn take(&mut self, access: &ScalarAccess) -> Option<Pipe> {
        let pipe = self.find(access)?;
        self.0.retain(|&(other, ..)| other != pipe);
        Some(pipe)
    }
}
