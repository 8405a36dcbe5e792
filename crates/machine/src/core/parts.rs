//! The state that the instruction set and the library keep in a core, of types that the machine does not know.

use std::any::{Any, TypeId};

use asctwin_arch::Space;
use asctwin_model::Span;

use crate::Core;

pub trait Part: Any + Send {
    /// What the next block on this core starts with; by default, nothing.
    fn inherited(&self) -> Option<Box<dyn Part>> {
        None
    }
    /// Its share of `InitSocState`.
    fn init(&mut self) {}
    /// An instruction is about to write these bytes of a memory that is neither global memory nor UB.
    fn overwrite(&mut self, _space: Space, _span: Span) {}
}

#[derive(Default)]
pub(super) struct Parts(Vec<(TypeId, Box<dyn Part>)>);

impl Parts {
    pub fn inherited(&self) -> Self {
        Self(self.0.iter().filter_map(|(id, part)| Some((*id, part.inherited()?))).collect())
    }

    #[inline]
    pub fn for_each(&mut self, mut visit: impl FnMut(&mut dyn Part)) {
        self.0.iter_mut().for_each(|(_, part)| visit(part.as_mut()));
    }
}

impl Core {
    /// This core's `T`, which is made when it is first asked for.
    #[inline]
    pub fn part<T: Part + Default>(&mut self) -> &mut T {
        let parts = &mut self.parts.0;
        let index = parts.iter().position(|(id, _)| *id == TypeId::of::<T>()).unwrap_or_else(|| {
            parts.push((TypeId::of::<T>(), Box::new(T::default())));
            parts.len() - 1
        });
        (parts[index].1.as_mut() as &mut dyn Any).downcast_mut().expect("a part is filed under its own type")
    }
}
