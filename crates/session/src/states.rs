//! What the crates above this one keep for each session: one value of each type.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::Arc;

use asctwin_model::lock;

use crate::Session;

pub(crate) type States = BTreeMap<TypeId, Arc<dyn Any + Send + Sync>>;

impl Session {
    /// This session's `T`, which starts as the default and is dropped with the session.
    ///
    /// Its `Drop` must not ask for the current session, which is another by then. What a library registers as it is
    /// loaded does not belong here: that holds for every session, and may come before the first.
    pub fn state<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let known = lock(&self.states).get(&TypeId::of::<T>()).cloned();
        let state = known.unwrap_or_else(|| {
            // Made outside the lock, since it may ask for another state.
            let new = Arc::new(T::default());
            lock(&self.states).entry(TypeId::of::<T>()).or_insert(new).clone()
        });
        state.downcast().expect("each state is kept under its own type")
    }
}
