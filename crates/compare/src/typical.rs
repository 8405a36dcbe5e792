//! The size that is typical of the golden values around each element.
//!
//! A value that is small because larger ones cancelled has their rounding errors. One that is small because its whole row
//! is has not. The typical size tells the two apart: it starts as the upper quartile of the tensor, and is then adjusted
//! for each row, each column and each stretch. Zeros, infinities, NaNs and the fill of a mask say nothing of size.

use crate::Tensor;

/// A logarithm: the exponent of a size, and its first four fraction bits.
type Level = i32;
const OCTAVE: Level = 16;
const LEVEL_SHIFT: u32 = 48;
const ONE: Level = 1023 * OCTAVE;
const LEVELS: usize = 1 << 15;

/// The quartile of a group with this many values is no matter of chance.
const MANY: usize = 128;
/// How often a tensor of one scale may have a smaller group that is taken to have a scale of its own.
const CHANCE: f64 = 1e-5;
/// A stretch is judged with the one before and the one after it, since it may hold the end of a row.
const STRETCH: usize = 16;
const FEWEST_IN_FILL: usize = 8;

pub struct Typical(Vec<Level>);

/// The levels of a group's values, each less that of its typical size so far.
#[derive(Clone, Copy)]
struct Group {
    count: usize,
    quartile: Level,
    largest: Level,
}

impl Typical {
    pub fn of(golden: &Tensor) -> Self {
        let count = golden.len();
        let level =
            |value: f64| (value.is_finite() && value != 0.0).then(|| (value.abs().to_bits() >> LEVEL_SHIFT) as Level);
        let mut levels: Vec<_> = (0..count).map(|index| level(golden.number(index))).collect();
        leave_out_fill(&mut levels);
        let whole = Group::of(levels.iter().flatten().copied()).map_or(0, |whole| whole.quartile);
        let mut typical = Self(vec![whole; count]);

        // The tail of a curve, such as GELU of sorted inputs, is small by cancellation too.
        let is_curve = is_smooth(steps(golden, 1).filter(|(from, to)| from != to));
        if let Some(width) = golden.shape().row_width() {
            let rows = (0..count).step_by(width).map(|start| typical.group(&levels, start..start + width)).collect();
            typical.adjust(&levels, rows, |index| index / width, !(is_curve && is_smooth(steps(golden, width))));
            let columns = (0..width).map(|start| typical.group(&levels, (start..count).step_by(width))).collect();
            typical.adjust(&levels, columns, |index| index % width, !is_curve);
        }
        let stretch = |start: usize| typical.group(&levels, start..count.min(start + STRETCH));
        let stretches: Vec<_> = (0..count).step_by(STRETCH).map(stretch).collect();
        let with_neighbours = |at: usize| {
            stretches[at.saturating_sub(1)..stretches.len().min(at + 2)].iter().flatten().copied().reduce(Group::join)
        };
        typical.adjust(
            &levels,
            (0..stretches.len()).map(with_neighbours).collect(),
            |index| index / STRETCH,
            !is_curve,
        );
        typical.allow_for_spread(&levels, golden);
        typical
    }

    /// Values that span far more than cancellation gives, as those of `Exp` do, are small in their own right. Even so
    /// they may be a difference from 1, and if they have both signs, a function of larger sums.
    fn allow_for_spread(&mut self, levels: &[Option<Level>], golden: &Tensor) {
        let is_far_below = |(own, typical): (&Option<Level>, &Level)| own.is_some_and(|own| own < typical - 5 * OCTAVE);
        if 4 * levels.iter().zip(&self.0).filter(|&pair| is_far_below(pair)).count() > levels.iter().flatten().count() {
            let has_sign = |sign: f64| (0..golden.len()).any(|index| golden.number(index) * sign > 0.0);
            let most_lowered = if has_sign(1.0) && has_sign(-1.0) { 4 * OCTAVE } else { LEVELS as Level };
            self.0.iter_mut().for_each(|typical| *typical = (*typical - most_lowered).max(ONE).min(*typical));
        }
    }

    /// Zero if all golden values are.
    pub fn at(&self, index: usize) -> f64 {
        f64::from_bits((self.0[index].max(0) as u64) << LEVEL_SHIFT).min(f64::MAX)
    }

    fn group(&self, levels: &[Option<Level>], members: impl Iterator<Item = usize>) -> Option<Group> {
        Group::of(members.filter_map(|index| Some(levels[index]? - self.0[index])))
    }

    fn adjust(
        &mut self,
        levels: &[Option<Level>],
        groups: Vec<Option<Group>>,
        group_of: impl Fn(usize) -> usize,
        may_lower: bool,
    ) {
        let place = |level: Level| (level + LEVELS as Level / 2).clamp(0, LEVELS as Level - 1) as usize;
        let mut up_to = vec![0; LEVELS];
        levels
            .iter()
            .zip(&self.0)
            .filter_map(|(own, typical)| Some((*own)? - typical))
            .for_each(|at| up_to[place(at)] += 1);
        (1..LEVELS).for_each(|at| up_to[at] += up_to[at - 1]);
        let is_no_chance = |group: &Group| {
            let share = up_to[place(group.largest)] as f64 / up_to[LEVELS - 1] as f64;
            share.powi(group.count as i32) * (groups.len() as f64) < CHANCE
        };
        let change = |group: &Group| match group.quartile {
            quartile if group.count >= MANY && (may_lower || quartile > 0) => quartile,
            // Where few values speak, each change errs on the side of the size so far.
            quartile if quartile > 0 => (quartile - OCTAVE / 2).max(0),
            _ if may_lower && group.largest < 0 && is_no_chance(group) => group.largest,
            _ => 0,
        };
        let changes: Vec<_> = groups.iter().map(|group| group.as_ref().map_or(0, change)).collect();
        self.0.iter_mut().enumerate().for_each(|(index, typical)| *typical += changes[group_of(index)]);
    }
}

impl Group {
    fn of(levels: impl Iterator<Item = Level>) -> Option<Self> {
        let mut levels: Vec<_> = levels.collect();
        let (count, largest) = (levels.len(), *levels.iter().max()?);
        Some(Self { count, quartile: *levels.select_nth_unstable(count * 3 / 4).1, largest })
    }

    fn join(self, other: Self) -> Self {
        let (quartile, largest) = (self.quartile.max(other.quartile), self.largest.max(other.largest));
        Self { count: self.count + other.count, quartile, largest }
    }
}

/// A fill, such as -10000, is large and all of one size, and stands well apart from the other values.
fn leave_out_fill(levels: &mut [Option<Level>]) {
    let Some(&largest) = levels.iter().flatten().max() else { return };
    let is_fill = |level: &Level| *level > largest - 2 * OCTAVE;
    let next = levels.iter().flatten().filter(|level| !is_fill(level)).max();
    let stands_apart = largest > ONE + 4 * OCTAVE && next.is_some_and(|&next| next < largest - 4 * OCTAVE);
    if stands_apart && levels.iter().flatten().filter(|level| is_fill(level)).count() >= FEWEST_IN_FILL {
        levels.iter_mut().for_each(|level| _ = level.take_if(|level| is_fill(level)));
    }
}

/// Each value at a multiple of `pitch`, after the one before it.
fn steps(golden: &Tensor, pitch: usize) -> impl Iterator<Item = (f64, f64)> {
    (pitch..golden.len()).step_by(pitch).map(|index| (golden.number(index - 1), golden.number(index)))
}

/// Whether most of the steps are small.
fn is_smooth(steps: impl Iterator<Item = (f64, f64)>) -> bool {
    let vote = |(from, to): (f64, f64)| if (to - from).abs() <= 0.25 * from.abs().max(to.abs()) { 1 } else { -1 };
    steps.filter(|(from, to)| (to - from).is_finite()).map(vote).sum::<i64>() > 0
}
