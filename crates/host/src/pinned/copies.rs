//! The unfinished copies that use pinned memory.
//!
//! The program's own accesses to it are seen as they happen, in `watch`. Those of code that has no hooks, as in libc,
//! are seen only if they store: the bytes then no longer have the digest that they had after the copy.

use std::hash::Hasher;
use std::slice;
use std::sync::Arc;

use asctwin_model::{Access, Code, Region, Schedule};
use rustc_hash::FxHasher;

use super::Block;
use crate::Handle;
use crate::acl::Reply;
use crate::call::Call;
use crate::order::{Footprint, Task};
use crate::races::Actor;

/// Of more unfinished copies, only the latest are watched.
const MOST_COPIES: usize = 1024;

/// The host's side of an unfinished copy or fill. Its region lies in one live block.
pub struct UnfinishedCopy {
    task: Arc<Task>,
    pub access: Access,
    pub region: Region,
    /// Of the bytes that the host must leave alone. `None` once something else has had reason to change them.
    pub digest: Option<u64>,
    /// Under a hostile schedule, what the copy has yet to deliver.
    late: Option<Vec<u8>>,
    pub is_watched: bool,
}

/// The region lies in a live block.
fn visit(region: &Region, mut visit: impl FnMut(&mut [u8])) {
    // SAFETY: the block is ours, and we hold no other reference to its bytes.
    region.for_each_run(|run| visit(unsafe { slice::from_raw_parts_mut(run.start as *mut u8, run.len() as usize) }));
}

fn digest(region: &Region) -> u64 {
    let mut hasher = FxHasher::default();
    visit(region, |run| hasher.write(run));
    hasher.finish()
}

fn contents(region: &Region) -> Vec<u8> {
    let mut bytes = Vec::new();
    visit(region, |run| bytes.extend_from_slice(run));
    bytes
}

fn exchange(region: &Region, mut bytes: &mut [u8]) {
    visit(region, |run| {
        let (part, rest) = std::mem::take(&mut bytes).split_at_mut(run.len());
        run.swap_with_slice(part);
        bytes = rest;
    });
}

impl Call<'_> {
    /// Has `run` copy or fill the regions of `sides`, and checks that against unfinished tasks.
    pub fn transfer(
        &mut self,
        actor: Actor,
        sides: &[(Access, Region)],
        run: impl FnOnce(&mut Self) -> Reply,
    ) -> Reply {
        let pinned = Vec::from_iter(sides.iter().filter(|(_, region)| self.host.pinned.holds(region)));
        // Even one that ends outside a block may have begun in it.
        sides.iter().for_each(|(_, region)| self.settle(|copy| copy.region.bounds().overlaps(region.bounds())));
        let settings = self.session.settings();
        let arrives_late = matches!(actor, Actor::Stream(_)) && settings.schedule != Schedule::Program;
        let old_bytes =
            |(access, region): &&(Access, Region)| (arrives_late && access.writes()).then(|| contents(region));
        let old_bytes = Vec::from_iter(pinned.iter().map(old_bytes));

        run(self)?;
        self.check_order(actor, Footprint::of(sides.iter().cloned()));

        let Actor::Stream(turn) = actor else { return Ok(()) };
        for ((access, region), mut late) in pinned.into_iter().cloned().zip(old_bytes) {
            late.iter_mut().for_each(|bytes| exchange(&region, bytes));
            let is_watched = settings.reports(Code::RaceStream);
            let digest = is_watched.then(|| digest(&region));
            self.add_copy(UnfinishedCopy { task: turn.task.clone(), access, region, digest, late, is_watched });
        }
        Ok(())
    }

    fn add_copy(&mut self, new: UnfinishedCopy) {
        let copies = &mut self.host.pinned.copies;
        copies.retain(|old| (old.task.stream, old.access, &old.region) != (new.task.stream, new.access, &new.region));
        copies.push_back(new);
        if copies.len() > MOST_COPIES {
            self.settle_copy(0);
            self.host.pinned.copies.pop_front();
        }
    }

    /// Frees the block that starts at `address`, for the call `name`. False if there is none.
    pub fn free_pinned(&mut self, name: &str, address: u64) -> bool {
        let Some(&Block { span, .. }) = self.host.pinned.blocks.get(&address) else { return false };
        self.settle(|copy| span.overlaps(copy.region.bounds()));
        self.check_order(Actor::Freeing(name), Footprint::of([(Access::Write, Region::Span(span))]));
        self.host.order.forget(span);
        self.host.pinned.free(address);
        true
    }

    /// Ends the copies that the host has waited for.
    pub fn retire_copies(&mut self) {
        for index in 0..self.host.pinned.copies.len() {
            if !self.host.order.is_pending(&self.host.pinned.copies[index].task) {
                self.settle_copy(index);
            }
        }
        self.host.pinned.copies.retain(|copy| self.host.order.is_pending(&copy.task));
    }

    /// The stream is about to be destroyed with no wait, after which the host may use its copies' memory.
    pub fn settle_copies_of(&mut self, stream: Handle) {
        self.settle(|copy| copy.task.stream == stream);
    }

    fn settle(&mut self, picks: impl Fn(&UnfinishedCopy) -> bool) {
        for index in 0..self.host.pinned.copies.len() {
            if picks(&self.host.pinned.copies[index]) {
                self.settle_copy(index);
            }
        }
    }

    /// Looks for the last time whether the host has left a copy's bytes alone, and delivers what is late.
    fn settle_copy(&mut self, index: usize) {
        let UnfinishedCopy { task, access, region, digest: before, late, .. } = &mut self.host.pinned.copies[index];
        let has_changed = before.take().is_some_and(|before| before != digest(region));
        late.take().iter_mut().for_each(|bytes| exchange(region, bytes));
        let side = if access.writes() { "destination" } else { "source" };
        let message = || format!("the host writes to the {side} of {} before it has waited for that call", task.title);
        if has_changed && let Some(finding) = self.device.findings.error(Code::RaceStream, task.site, message) {
            finding.related(self.site, "the bytes have changed by now, in code that is not watched");
            finding.help("call `aclrtSynchronizeStream` on that stream before the buffer is used again");
        }
    }
}
