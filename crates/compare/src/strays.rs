//! Sets the few wrong elements aside that would hide the pattern of the rest.

use crate::Shape;

/// At most one in this many is a stray, or else one alone.
const RARITY: usize = 10;
/// Elements lie together if this many of them are within twice as many places.
const CLUSTER: usize = 4;
/// This many lie together whatever else is scattered.
const SURE_CLUSTER: usize = 32;
/// How often scattered elements may be taken to lie together.
const CHANCE: f64 = 1e-4;
/// Rows differ in how rough they are, so the density of scattered elements is measured over this many places.
const REACH: usize = 64;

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
    in_clusters_of(CLUSTER, wrong)
}

/// The more of them are scattered, the more have to lie together.
pub fn clustered_beyond_chance(wrong: &[usize], count: usize) -> Vec<usize> {
    let together = clustered(wrong);
    let scattered: Vec<_> = wrong.iter().copied().filter(|index| together.binary_search(index).is_err()).collect();
    let followers = |(at, &index): (usize, &usize)| scattered.partition_point(|&other| other <= index + REACH) - at - 1;
    let pairs: usize = scattered.iter().enumerate().map(followers).sum();
    let density = (pairs as f64 / (REACH * scattered.len().max(1)) as f64).max(scattered.len() as f64 / count as f64);
    // The rest of a cluster can lie in its places in fewer than 4 ways for each element, and some rows are twice as rough.
    let expected = |length: usize| scattered.len() as f64 * (4.0 * 2.0 * density).powi(length as i32 - 1);
    in_clusters_of((CLUSTER..SURE_CLUSTER).find(|&length| expected(length) < CHANCE).unwrap_or(SURE_CLUSTER), wrong)
}

fn in_clusters_of(length: usize, wrong: &[usize]) -> Vec<usize> {
    let mut kept = Vec::new();
    for cluster in wrong.windows(length).filter(|cluster| cluster[length - 1] - cluster[0] < 2 * length) {
        let last = kept.last().copied();
        kept.extend(cluster.iter().filter(|&&index| last < Some(index)));
    }
    kept
}

/// The commonest distance between the starts of runs, if it comes at least three times.
pub fn period(wrong: &[usize]) -> Option<usize> {
    let starts: Vec<_> = wrong.chunk_by(|before, after| before + 1 == *after).map(|run| run[0]).collect();
    let distances = tally(starts.windows(2).map(|pair| pair[1] - pair[0]));
    (0..distances.len()).max_by_key(|&distance| distances[distance]).filter(|&distance| distances[distance] >= 3)
}

/// Those in the groups that have over a third as many as the fullest.
fn crowded(wrong: &[usize], group_of: impl Fn(usize) -> usize) -> Vec<usize> {
    let groups = tally(wrong.iter().map(|&index| group_of(index)));
    let fullest = groups.iter().copied().max().unwrap_or(0);
    wrong.iter().copied().filter(|&index| 3 * groups[group_of(index)] > fullest).collect()
}

/// How often each number comes.
fn tally(numbers: impl Iterator<Item = usize> + Clone) -> Vec<usize> {
    let mut counts = vec![0; numbers.clone().max().map_or(0, |most| most + 1)];
    numbers.for_each(|number| counts[number] += 1);
    counts
}
