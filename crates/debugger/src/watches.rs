//! Watchpoints on device memory. A write is noted before it happens, and stops the program when its call ends.

use std::cell::RefCell;
use std::sync::atomic::Ordering::SeqCst;

use asctwin_arch::{Pipe, Space};
use asctwin_model::{Context, Region, Span};
use serde_json::{Value, json};

use super::board::{self, BOARD};

/// How much of the old contents a stop shows.
const MOST_OLD_BYTES: u64 = 256;

thread_local! {
    static HITS: RefCell<Vec<Value>> = const { RefCell::new(Vec::new()) };
}

pub struct Write<'a> {
    pub api: &'static str,
    pub pipe: Pipe,
    pub space: Space,
    pub region: &'a Region,
    /// It lands only after the call: an atomic store, or a store of the kernel's own code.
    pub is_late: bool,
}

/// `base` is the host address of the memory.
pub fn note(write: &Write, base: u64, cx: &Context) {
    for (slot, watch) in BOARD.watches.iter().enumerate() {
        let [start, end] = watch.each_ref().map(|bound| bound.load(SeqCst).saturating_sub(base));
        let (watched, mut written) = (Span { start, end }, None::<Span>);
        if !watched.is_empty() && watched.overlaps(write.region.bounds()) {
            write.region.for_each_run(|run| {
                written = run.intersection(watched).into_iter().chain(written).reduce(Span::hull);
            });
        }
        if let Some(written) = written {
            let old = cx.memory.bytes(write.space, Span::at(written.start, written.len().min(MOST_OLD_BYTES)));
            HITS.with_borrow_mut(|hits| {
                hits.push(json!({
                    "slot": slot, "address": base + written.start, "size": written.len(), "old": old.unwrap_or_default(),
                    "api": write.api, "pipe": write.pipe.name(), "late": write.is_late,
                }));
            });
        }
    }
}

/// The call was a hook, and the store comes after it.
pub fn store_follows() {
    HITS.with_borrow_mut(|hits| hits.iter_mut().for_each(|hit| hit["late"] = true.into()));
}

pub fn stop_at_hits() {
    let hits = HITS.take();
    if !hits.is_empty() {
        board::stop(json!({ "reason": "watch", "hits": hits }));
    }
}
