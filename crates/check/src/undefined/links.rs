//! Carries undefined bits along one link, run by run.

use asctwin_model::{Cells, Link};

use super::origin::Taint;
use super::shadow::{Bits, bits_of};

/// Cells of a link that hold an undefined bit.
pub struct Hit {
    pub cells: std::ops::Range<u64>,
    pub taint: Taint,
}

/// Finds the source cells that `undefined` touches. Both lists are in order and free of overlaps.
pub fn tainted_cells(link: &Link, undefined: &[(Bits, Taint)], hits: &mut Vec<Hit>) {
    let Cells { region, skip_bits, bits: cell_bits, .. } = &link.from;
    hits.clear();
    if link.count == 0 {
        return;
    }
    let mut walked = 0;
    region.for_each_run(|run| {
        let run = bits_of(run);
        let first = undefined.partition_point(|(bits, _)| bits.end <= run.start);
        for (bits, taint) in undefined[first..].iter().take_while(|(bits, _)| bits.start < run.end) {
            let position = |bit: u64| (walked + bit - run.start).saturating_sub(*skip_bits);
            let (start, end) = (position(bits.start.max(run.start)), position(bits.end.min(run.end)));
            push_hit(hits, Hit { cells: start / cell_bits..end.div_ceil(*cell_bits).min(link.count), taint: *taint });
        }
        walked += run.end - run.start;
    });
}

/// A cell with two taints keeps the first, unless that is milder than the second.
fn push_hit(hits: &mut Vec<Hit>, mut hit: Hit) {
    if hit.cells.is_empty() {
        return;
    }
    if let Some(last) = hits.last_mut().filter(|last| hit.cells.start <= last.cells.end) {
        if last.taint == hit.taint {
            last.cells.end = hit.cells.end;
            return;
        }
        if last.taint.mildness() > hit.taint.mildness() {
            last.cells.end = hit.cells.start;
            hits.pop_if(|last| last.cells.is_empty());
        } else {
            hit.cells.start = last.cells.end;
        }
    }
    if !hit.cells.is_empty() {
        hits.push(hit);
    }
}

/// Visits the destination bits that depend on `hits`.
pub fn for_each_reached(link: &Link, hits: &[Hit], mut visit: impl FnMut(Bits, Taint)) {
    let Cells { region, skip_bits, bits: cell_bits, .. } = &link.to;
    let position = |cell: u64| skip_bits + cell * cell_bits;
    let (mut walked, mut rest) = (0, hits);
    region.for_each_run(|run| {
        let run = bits_of(run);
        let end = walked + (run.end - run.start);
        while let Some(hit) = rest.first().filter(|hit| position(hit.cells.start) < end) {
            let (from, to) = (position(hit.cells.start).max(walked), position(hit.cells.end));
            visit(run.start + from - walked..run.start + to.min(end) - walked, hit.taint);
            if to > end {
                break;
            }
            rest = &rest[1..];
        }
        walked = end;
    });
}
