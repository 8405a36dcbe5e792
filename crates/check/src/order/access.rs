//! An access as it is remembered.

use std::sync::Arc;

use asctwin_arch::{Pipe, Space};
use asctwin_model::{Access, Author, Instruction, Operand, Region, ScalarAccess, ScalarPath, Site, Span, Subject};

use super::clock::Tick;
use crate::memory::scalar_api;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    Read,
    Write,
    Atomic,
    /// Goes with an atomic addition of floats in deterministic mode, where the order of two of them shows in the sum.
    Addend,
}

impl Effect {
    #[inline]
    pub fn conflicts_with(self, other: Self) -> bool {
        match (self, other) {
            (Self::Addend, _) | (_, Self::Addend) => self == other,
            _ => self != other || self == Self::Write,
        }
    }
}

/// Whether the vendor compiler's automatic synchronisation sees an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Visibility {
    Seen,
    /// `GlobalTensor::SetValue`, which one page of the manual covers and another leaves out.
    Disputed,
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Means {
    Instruction(Author),
    Scalar(ScalarPath),
}

/// The call behind an access.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Origin {
    pub site: Site,
    pub api: &'static str,
    /// Empty for a scalar access.
    pub parameter: &'static str,
    pub pipe: Pipe,
    pub effect: Effect,
    pub visibility: Visibility,
    pub means: Means,
}

impl PartialEq for Origin {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let is_same = |a: &str, b: &str| std::ptr::eq(a, b) || a == b;
        (self.site, self.pipe, self.effect, self.visibility) == (other.site, other.pipe, other.effect, other.visibility)
            && is_same(self.parameter, other.parameter)
            && is_same(self.api, other.api)
    }
}

impl Origin {
    #[inline]
    pub fn of_operand(instruction: &Instruction, operand: &Operand, site: Site) -> Self {
        let effect = match operand.access {
            Access::Read => Effect::Read,
            Access::Atomic(_) => Effect::Atomic,
            Access::Write | Access::Update | Access::Spoil => Effect::Write,
        };
        let visibility = if operand.raw { Visibility::Hidden } else { Visibility::Seen };
        let Instruction { name: api, pipe, author, .. } = *instruction;
        Self { site, api, parameter: operand.name, pipe, effect, visibility, means: Means::Instruction(author) }
    }

    pub fn of_scalar(access: &ScalarAccess, site: Site) -> Self {
        let visibility = match access.path {
            ScalarPath::Tensor if access.write && access.space == Space::Gm => Visibility::Disputed,
            ScalarPath::Tensor => Visibility::Seen,
            ScalarPath::Raw | ScalarPath::Bypass => Visibility::Hidden,
        };
        let effect = if access.write { Effect::Write } else { Effect::Read };
        let (api, means) = (scalar_api(access), Means::Scalar(access.path));
        Self { site, api, parameter: "", pipe: Pipe::S, effect, visibility, means }
    }

    #[inline]
    pub fn writes(&self) -> bool {
        self.effect != Effect::Read
    }

    pub fn subject(&self, space: Space, span: Span) -> Subject {
        let Self { api, parameter, pipe, means, .. } = *self;
        let is_element = means == Means::Scalar(ScalarPath::Tensor);
        Subject { api, parameter, is_element, pipe, write: self.writes(), space, span }
    }
}

/// A region, small for the usual case of one span.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Footprint {
    pub bounds: Span,
    /// `None` if it is all of `bounds`.
    pub sparse: Option<Arc<Region>>,
}

impl Footprint {
    #[inline]
    pub fn of(region: &Region) -> Self {
        match region {
            Region::Span(span) => Self::span(*span),
            _ => Self { bounds: region.bounds(), sparse: Some(Arc::new(region.clone())) },
        }
    }

    #[inline]
    pub fn span(bounds: Span) -> Self {
        Self { bounds, sparse: None }
    }

    pub fn for_each_run(&self, mut visit: impl FnMut(Span)) {
        match &self.sparse {
            Some(region) => region.for_each_run(|run| {
                if !run.is_empty() {
                    visit(run);
                }
            }),
            None => visit(self.bounds),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Record {
    pub origin: Origin,
    pub footprint: Footprint,
    pub tick: Tick,
}

impl Record {
    #[inline]
    pub fn repeats(&self, earlier: &Self) -> bool {
        self.footprint == earlier.footprint && self.origin == earlier.origin
    }
}

/// An earlier access, and some bytes that it shares with a later one.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub origin: Origin,
    pub tick: Tick,
    pub shared: Span,
}

impl Hit {
    /// Whether it is a scalar load, made no later than `tick`.
    pub fn is_load_up_to(&self, tick: Tick) -> bool {
        self.origin.pipe == Pipe::S && !self.origin.writes() && self.tick <= tick
    }
}
