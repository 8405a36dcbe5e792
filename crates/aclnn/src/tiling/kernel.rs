//! A kernel's reads of its tiling data.
//!
//! A struct that agrees with the host's is the kernel's own local copy. One that differs is a copy at spare device
//! addresses, so that each load from it comes here.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, Mutex};

use asctwin_machine::entry::on_core;
use asctwin_machine::{Core, Part, call};
use asctwin_model::{Code, Site, Span, lock};
use asctwin_session::current;
use asctwin_settings::tiling::TilingData;

use super::compare::{Difference, differences, what_the_host_wrote};
use super::describe::{StructDescriber, describe};

/// No load of one field is wider, so a wider one copies a whole struct.
const WIDEST_LOAD: u64 = 16;
const HELP: &str = "declare the struct once, in a header that host and kernel both include, and save all of it";

/// A struct of the kernel's, at one offset of the data.
struct View {
    bytes: usize,
    differences: Vec<Difference>,
}

struct Staged {
    data: TilingData,
    /// By describer and offset.
    views: BTreeMap<(usize, usize), Arc<View>>,
}

/// By their addresses.
#[derive(Default)]
struct AllStaged(Mutex<BTreeMap<u64, Staged>>);

/// A copy of a struct that differs from the host's.
#[derive(Clone)]
struct Watched {
    place: Span,
    view: Arc<View>,
    taken_at: Site,
}

/// Those of one block on one core.
#[derive(Default)]
struct Copies(Vec<Watched>);

impl Part for Copies {}

/// The address of tiling data that kernels are held to, until it is dropped.
pub struct StagedTiling {
    among: Arc<AllStaged>,
    address: u64,
}

impl StagedTiling {
    /// What is allocated after the data, so that a read there is blamed on the tiling.
    pub const SLACK: u64 = 64 << 10;

    pub fn new(address: u64, data: TilingData) -> Self {
        let among = current().state::<AllStaged>();
        lock(&among.0).insert(address, Staged { data, views: BTreeMap::new() });
        Self { among, address }
    }
}

impl Drop for StagedTiling {
    fn drop(&mut self) {
        lock(&self.among.0).remove(&self.address);
    }
}

/// A kernel is about to be given the tiling data at this address.
#[call(asctwin_enter_with_tiling, Any, no_site)]
fn enter_with_tiling(core: &mut Core, address: u64) {
    if let Some(Staged { data, .. }) = lock(&current().state::<AllStaged>().0).get(&address) {
        core.memory.watched = Span::at(address + data.bytes.len() as u64, StagedTiling::SLACK);
    }
}

#[repr(C)]
pub struct TakenTiling {
    /// How many bytes from the source on the host has written.
    pub bytes: usize,
    /// Null unless the struct differs from the host's: then the copy to use.
    pub watched: *mut c_void,
}

/// # Safety
/// `describer` is an instance of `asctwin::op::DescribeStruct`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_tiling_take(source: u64, describer: StructDescriber) -> TakenTiling {
    on_core(|core| {
        let all = current().state::<AllStaged>();
        let mut staged = lock(&all.0);
        let holds = |(start, staged): &(&u64, &mut Staged)| source - **start <= staged.data.bytes.len() as u64;
        let Some((&start, Staged { data, views })) = staged.range_mut(..=source).next_back().filter(holds) else {
            return TakenTiling { bytes: usize::MAX, watched: ptr::null_mut() };
        };
        let offset = (source - start) as usize;
        let view = views.entry((describer as usize, offset)).or_insert_with(|| {
            // SAFETY: the caller's promise.
            let layout = unsafe { describe(describer, offset) };
            Arc::new(View { bytes: layout.bytes, differences: differences(&layout, data) })
        });
        let written = &data.bytes[offset..];
        let place = if view.differences.is_empty() { None } else { watch(core, view) };
        let copy = place.map_or(ptr::null_mut(), |place| place.start as *mut u8);
        if place.is_some() {
            // SAFETY: the place is as large as the struct, and lies in spare memory that only this core uses.
            unsafe {
                copy.write_bytes(0, view.bytes);
                copy.copy_from(written.as_ptr(), written.len().min(view.bytes));
            }
        }
        TakenTiling { bytes: written.len(), watched: copy.cast() }
    })
}

/// The place for this call's copy, which is the same each time that it runs.
fn watch(core: &mut Core, view: &Arc<View>) -> Option<Span> {
    const ALIGNMENT: u64 = 512;
    let (spare, taken_at) = (core.memory.spare, core.site());
    let Copies(copies) = core.part();
    if let Some(known) = copies.iter().find(|copy| Arc::ptr_eq(&copy.view, view) && copy.taken_at == taken_at) {
        return Some(known.place);
    }
    let start = copies.last().map_or(spare.start, |last| last.place.end.next_multiple_of(ALIGNMENT));
    let place = Some(Span::at(start, view.bytes as u64)).filter(|place| spare.contains(*place))?;
    copies.push(Watched { place, view: view.clone(), taken_at });
    Some(place)
}

/// Whether a load or store through a pointer has been dealt with here, and is no business of the machine's.
#[inline]
pub fn intercepts_access(core: &mut Core, span: Span, write: bool) -> bool {
    if core.memory.spare.contains(span) {
        if !write {
            read_copy(core, span);
        }
        return true;
    }
    let slack = core.memory.watched;
    // A loop may copy the data in words that are wider than its last field.
    let is_past = || span.start >= slack.start || span.end > slack.start.next_multiple_of(8);
    slack.start < span.end && span.end <= slack.end && !write && is_past() && read_past(core, span)
}

#[cold]
fn read_copy(core: &mut Core, span: Span) {
    let Copies(copies) = core.part();
    let Some(Watched { place, view, taken_at }) = copies.iter().find(|copy| copy.place.overlaps(span)).cloned() else {
        return;
    };
    let is_read = |difference: &&Difference| {
        let field = Span::at(place.start + difference.bytes.start as u64, difference.bytes.len() as u64);
        field.overlaps(span) && !(difference.is_padding && span.len() > WIDEST_LOAD)
    };
    let Some(difference) = view.differences.iter().find(is_read) else { return };
    let read_at = core.site();
    core.set_site(taken_at);
    if let Some(finding) = core.error(Code::TilingMismatch, || difference.message.clone()) {
        finding.related(read_at, "read here").help(HELP);
    }
    core.set_site(read_at);
}

/// False if the data was that of an earlier launch, and is gone.
#[cold]
fn read_past(core: &mut Core, span: Span) -> bool {
    let all = current().state::<AllStaged>();
    let staged = lock(&all.0);
    let is_watched =
        |(start, staged): &(&u64, &Staged)| *start + staged.data.bytes.len() as u64 == core.memory.watched.start;
    let Some((start, Staged { data, .. })) = staged.range(..=span.start).next_back().filter(is_watched) else {
        return false;
    };
    let (length, offset) = (span.len(), span.start - start);
    let message = || format!("the kernel reads {length} bytes at offset {offset}, past {}", what_the_host_wrote(data));
    if let Some(finding) = core.error(Code::TilingMismatch, message) {
        finding.help(HELP);
    }
    true
}
