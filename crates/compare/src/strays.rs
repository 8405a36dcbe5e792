//! Sets the few wrong elements aside that would hide the pattern of the rest.

use std::collections::BTreeMap;

use crate::Shape;

/// At most one in this many is a stray, or else one alone.
const RARITY: usize = 10;
/// Elements lie together if this many of them are within twice as many places.
const CLUSTER: usize = 4;

/// The wrong elements, without one kind of stray or another.
pub fn without<'a>(wrong: &'a [usize], shape: &Shape) -> impl Iterator<Item = Vec<usize>> + 'a {
    let width = shape.row_width();
    let choices = (0..4).filter_map(move |choice| match choice {
        0 => width.map(|width| crowded(wrong, |index| index % width)),
        1 => width.map(|width| crowded(wrong, |index| index / width)),
        2 => period(wrong).map(|period| crowded(wrong, |index| index % period)),
        _ => Some(clustered(wrong)),
    });
    choices.filter(|kept| are_most(kept, wrong))
}

pub fn are_most(kept: &[usize], all: &[usize]) -> bool {
    kept.len() > 2 && (1..=(all.len() / RARITY).max(1)).contains(&(all.len() - kept.len()))
}

/// Those that have others close by.
pub fn clustered(wrong: &[usize]) -> Vec<usize> {
    let mut kept = Vec::new();
    for cluster in wrong.windows(CLUSTER).filter(|cluster| cluster[CLUSTER - 1] - cluster[0] < 2 * CLUSTER) {
        let last = kept.last().copied();
        kept.extend(cluster.iter().filter(|&&index| last < Some(index)));
    }
    kept
}

/// The commonest distance between the starts of runs, if it comes at least three times.
pub fn period(wrong: &[usize]) -> Option<usize> {
    let starts: Vec<_> = wrong.chunk_by(|before, after| before + 1 == *after).map(|run| run[0]).collect();
    let distances = tally(starts.windows(2).map(|pair| pair[1] - pair[0]));
    distances.into_iter().max_by_key(|&(_, times)| times).filter(|&(_, times)| times >= 3).map(|(distance, _)| distance)
}

/// Those in the groups that have over a third as many as the fullest.
fn crowded(wrong: &[usize], group_of: impl Fn(usize) -> usize) -> Vec<usize> {
    let groups = tally(wrong.iter().map(|&index| group_of(index)));
    let fullest = groups.values().copied().max().unwrap_or(0);
    wrong.iter().copied().filter(|&index| 3 * groups[&group_of(index)] > fullest).collect()
}

fn tally(keys: impl Iterator<Item = usize>) -> BTreeMap<usize, usize> {
    let mut counts = BTreeMap::new();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    counts
}
