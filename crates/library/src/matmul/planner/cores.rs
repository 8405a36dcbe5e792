//! Splits a product among cores.

use asctwin_arch::Space;

use super::{Lengths, TilingRequest, TilingSchedule, choose, given, leaves_tail};
use crate::matmul::MatrixType;

/// A split with no tails may make each core's part this many percent of the smallest possible.
const SLACK: u64 = 200;

pub struct Split {
    pub single: Lengths,
    pub cores: u64,
}

/// The lengths that one core's part can have along an axis, longest first.
fn parts(request: &TilingRequest, axis: usize, whole: u64, cores: u64) -> Vec<u64> {
    if let Some(fixed) = given(request.single)[axis] {
        return vec![fixed];
    }
    // A matrix in L1 is there in one piece.
    let is_resident = |matrix: MatrixType| matrix.space == Space::L1;
    let may_split = [!is_resident(request.a), !is_resident(request.b), request.split_k][axis];
    let base = given(request.base)[axis].filter(|_| axis < 2);
    let step = given(request.single_step)[axis].or(base).unwrap_or(request.grains()[axis]);
    let (most, least) = (given(request.single_most)[axis], given(request.single_least)[axis]);
    let part = |count: u64| whole.div_ceil(count).max(least.unwrap_or(1)).next_multiple_of(step).min(whole);
    let mut parts: Vec<_> = (1..=if may_split { cores } else { 1 }).map(part).collect();
    parts.dedup();
    if let Some(most) = most {
        parts.retain(|&part| part <= most);
        if parts.is_empty() {
            parts.push(if most < step { most } else { most - most % step });
        }
    }
    parts
}

pub fn split(request: &TilingRequest, shape: Lengths) -> Result<Split, String> {
    let cores = u64::try_from(request.cores).ok().filter(|&cores| cores > 0).ok_or("`SetDim` must be positive")?;
    let [ms, ns, ks] = [0, 1, 2].map(|axis| parts(request, axis, shape[axis], cores.min(1024)));
    let count = |single: &Lengths| (0..3).map(|axis| shape[axis].div_ceil(single[axis])).product::<u64>();
    let mut choices = Vec::new();
    for &m in &ms {
        choices.extend(ns.iter().flat_map(|&n| ks.iter().map(move |&k| [m, n, k])));
    }
    // With fixed or capped parts there may be more parts than cores, and the kernel loops.
    let fewest = choices.iter().map(count).min().unwrap_or(1);
    choices.retain(|single| count(single) <= cores.max(fewest));
    if request.schedule == TilingSchedule::Buffer33 {
        choices.retain(|&single| super::blocks::choose_blocks(request, single).is_ok());
    }
    let work = |&[m, n, k]: &Lengths| m.saturating_mul(n).saturating_mul(k);
    let rank = |single: &Lengths| {
        let [m, n, k] = *single;
        let tails = (0..3).filter(|&axis| leaves_tail(shape[axis], single[axis])).count();
        // A mixed kernel is launched on half as many blocks as it has vector cores.
        let is_odd = cores.is_multiple_of(2) && !count(single).is_multiple_of(2);
        // A vector core that gets whole rows of its part can place them whatever the order of the tiles is.
        let gets_rows = request.c.space == Space::Ub && given(request.base)[1] == Some(n);
        (tails, is_odd, work(single), !gets_rows, u64::MAX - k, m + n, m)
    };
    let single = choose(choices, SLACK, work, rank).ok_or("no split among the cores fits `N_BUFFER_33`")?;
    Ok(Split { single, cores: count(&single).min(cores) })
}
