//! The session that the exported C functions act on, since none of them is given one.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock, PoisonError, RwLock, Weak};

use crate::Session;

static CURRENT: RwLock<Weak<Session>> = RwLock::new(Weak::new());
static FALLBACK: OnceLock<fn() -> Arc<Session>> = OnceLock::new();

thread_local! {
    /// The session that this thread works for, whichever is current: a core's always, and the host's during a call.
    static SERVED: RefCell<Weak<Session>> = const { RefCell::new(Weak::new()) };
}

/// The session that the calling thread works for, or else the one that was made current, or else the fallback.
pub fn current() -> Arc<Session> {
    let chosen = || CURRENT.read().unwrap_or_else(PoisonError::into_inner).upgrade();
    let fallback = || FALLBACK.get().expect("a session is current, or the runtime has set a fallback")();
    served().or_else(chosen).unwrap_or_else(fallback)
}

/// It stays current until another is made so, or it is dropped.
pub fn make_current(session: &Arc<Session>) {
    *CURRENT.write().unwrap_or_else(PoisonError::into_inner) = Arc::downgrade(session);
}

/// If `old` is current, `new` becomes so.
pub(crate) fn hand_on(old: &Weak<Session>, new: &Arc<Session>) {
    let mut current = CURRENT.write().unwrap_or_else(PoisonError::into_inner);
    if current.ptr_eq(old) {
        *current = Arc::downgrade(new);
    }
}

/// Says where a program that has made no session current gets one.
pub fn set_fallback(fallback: fn() -> Arc<Session>) {
    FALLBACK.get_or_init(|| fallback);
}

/// The session that the calling thread works for.
pub fn served() -> Option<Arc<Session>> {
    // A thread that is ending may have lost its variables before the program's own destructors call us.
    SERVED.try_with(|served| served.borrow().upgrade()).ok().flatten()
}

/// Gives the session that the calling thread worked for until now.
pub(crate) fn serve(session: Weak<Session>) -> Weak<Session> {
    SERVED.try_with(|served| served.replace(session)).unwrap_or_default()
}

/// The calling thread works for a session until this is dropped.
pub(crate) struct Serving {
    before: Weak<Session>,
}

impl Serving {
    pub fn new(session: Weak<Session>) -> Self {
        Self { before: serve(session) }
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        serve(std::mem::take(&mut self.before));
    }
}
