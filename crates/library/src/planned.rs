//! What the calls on matrices share in following a tiling: its checks, its buffers, and the outline of their order.

use asctwin_arch::Pipe;
use asctwin_isa::sequence::Inner;
use asctwin_machine::{Core, Step};
use asctwin_model::Span;

use super::Need;
use super::tiling::FLOAT_BYTES;

pub const TO_SCALAR: Inner = Inner::Flag(Pipe::V, Pipe::S);
pub const FROM_SCALAR: Inner = Inner::Flag(Pipe::S, Pipe::V);

/// The steps of a call that does `first` before its first barrier, and `last` after its last.
pub fn outline<'a>(first: &[Inner<'a>], flags: &[Inner<'a>], last: &[Inner<'a>]) -> Vec<Inner<'a>> {
    [first, &[Inner::Barrier], flags, &[Inner::Body, Inner::Barrier], last].concat()
}

/// The device runs no step of such a tiling, and leaves its outputs as they were.
pub fn require_work(core: &mut Core, api: &str, has_work: bool) -> Step {
    core.require(has_work, || {
        format!("the tiling of `{api}` plans no work: it is not filled, or its function had too little scratch space")
    })
}

pub fn require_agreement(core: &mut Core, api: &str, fields: &str, agree: bool) -> Step {
    core.require(agree, || format!("in the tiling of `{api}`, {fields} do not agree: fill it with its tiling function"))
}

/// A call with a tail leaves the tail's size in the tiling, in place of a full round's.
pub fn require_unspent(core: &mut Core, api: &str, is_spent: bool) -> Step {
    core.require(!is_spent, || {
        format!("an earlier `{api}` left the size of its last round in this tiling: give each call a fresh copy")
    })
}

/// The work buffers of a tiling, each a position and a size in floats.
pub fn buffers(core: &mut Core, api: &str, buffers: impl IntoIterator<Item = [u32; 2]>) -> Step<Need> {
    let span = |[at, floats]: [u32; 2]| Span::at(u64::from(at) * FLOAT_BYTES, u64::from(floats) * FLOAT_BYTES);
    let mut spans: Vec<_> = buffers.into_iter().map(span).collect();
    spans.sort_by_key(|span| span.start);
    let are_apart = spans.windows(2).all(|pair| pair[0].end <= pair[1].start);
    require_agreement(core, api, "the positions and the sizes of the buffers", are_apart)?;
    Ok(Need::at(spans.last().map_or(0, |span| span.end), spans))
}

/// The rows of `count` full rounds and of a tail, each given as its rows and its elements.
pub fn rows_of_rounds(core: &mut Core, api: &str, columns: u32, count: u32, sizes: [[u32; 2]; 2]) -> Step<u32> {
    let [[rows, _], [tail_rows, _]] = sizes;
    let all = count.saturating_mul(rows).saturating_add(tail_rows);
    require_work(core, api, all > 0 && columns > 0)?;
    let mut used = sizes.iter().skip(usize::from(count == 0));
    let agree = used.all(|[rows, elements]| rows.checked_mul(columns) == Some(*elements));
    require_agreement(core, api, "the rows and the elements of a round", agree)?;
    Ok(all)
}
