//! Says in words where wrong elements lie and what they hold.
//!
//! A faulty stretch usually holds elements that are right by chance, such as the zeros of a ReLU. So a pattern has to take
//! in every wrong element but a few strays, and need not be full.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::element::ulp;
use crate::{Shape, Tensor, Writers, counted, strays};

/// How full of wrong elements a stretch has to be for it to count as wrong.
const DENSE: f64 = 0.3;
const FEWEST_IN_STRIPES: usize = 4;
/// The most cores that a chip has.
const MOST_CORES: usize = 50;
/// Errors up to this many gaps of the type are the size of rounding errors.
const ROUNDING_ULPS: f64 = 16.0;

pub fn describe(wrong: &[usize], actual: &Tensor, golden: &Tensor, writers: Option<&Writers>) -> Vec<String> {
    let (Some(first), Some(last)) = (wrong.first(), wrong.last()) else { return Vec::new() };
    let shape = actual.shape();
    let mut choices = vec![wrong.to_vec()];
    if wrong.len() < hull(wrong).len() && !is_nearly_all(wrong, shape) && regular(wrong, shape).is_none() {
        let finite: Vec<_> = wrong.iter().copied().filter(|&index| actual.number(index).is_finite()).collect();
        choices.extend(Some(finite).filter(|finite| strays::are_most(finite, wrong)));
        choices.extend(strays::without(wrong, shape));
    }
    let first_that = |name: fn(&[usize], &Shape) -> Option<String>| {
        choices.iter().find_map(|kept| Some((name(kept, shape)?, &kept[..])))
    };
    let (mut place, kept) = (first_that(regular).or_else(|| first_that(together)))
        .unwrap_or_else(|| (format!("scattered from index {first} to {last}"), wrong));
    if let Some(stray) = wrong.iter().find(|index| kept.binary_search(index).is_err()) {
        place += &match wrong.len() - kept.len() {
            1 => format!(", and a stray at index {stray}"),
            count => format!(", and {count} strays, the first at index {stray}"),
        };
    }
    let cores = match writers {
        Some(writers) => cores(wrong, writers),
        None => even_share(kept, actual.len()),
    };
    [Some(place), cores, values(wrong, actual, golden, writers)].into_iter().flatten().collect()
}

/// Those of the suspects that lie together, or in stripes, as chance would not put them. Where rounding alone
/// may make suspects, it is `noisy`, and the scattered ones tell what chance gives.
pub fn members(suspects: &[usize], shape: &Shape, noisy: bool) -> Vec<usize> {
    if is_nearly_all(suspects, shape) {
        return strays::clustered(suspects);
    }
    let choices = [suspects.to_vec()].into_iter().chain(strays::without(suspects, shape));
    let mut stripes = choices.filter(|kept| kept.len() >= FEWEST_IN_STRIPES && regular(kept, shape).is_some());
    stripes.next().unwrap_or_else(|| match noisy {
        true => strays::clustered_beyond_chance(suspects, shape.elements()),
        false => strays::clustered(suspects),
    })
}

fn hull(wrong: &[usize]) -> Range<usize> {
    wrong[0]..wrong[wrong.len() - 1] + 1
}

fn is_nearly_all(wrong: &[usize], shape: &Shape) -> bool {
    wrong.len() * 10 > shape.elements() * 9
}

fn regular(wrong: &[usize], shape: &Shape) -> Option<String> {
    let count = shape.elements();
    if wrong.len() == hull(wrong).len() {
        return None;
    }
    let in_each = |width| Some(format!("{} of each row", part(&columns(wrong, width, count)?, width)));
    let in_every = |period| Some(format!("{} of every {period}", part(&columns(wrong, period, count)?, period)));
    (rows(wrong, shape).or_else(|| shape.row_width().and_then(in_each)))
        .or_else(|| periodic(wrong, count))
        .or_else(|| strays::period(wrong).and_then(in_every))
}

fn together(wrong: &[usize], shape: &Shape) -> Option<String> {
    let (hull, count) = (hull(wrong), shape.elements());
    match wrong.len() {
        all if all == count => Some("all elements".into()),
        solid if solid == hull.len() => Some(stretch(&hull, count)),
        _ if is_nearly_all(wrong, shape) => Some("nearly all elements".into()),
        some if is_dense(some, hull.len()) && hull.len() * 10 <= count * 9 => {
            Some(format!("within {}", stretch(&hull, count)))
        }
        _ => None,
    }
}

fn is_dense(wrong: usize, among: usize) -> bool {
    wrong as f64 >= DENSE * among as f64
}

fn stretch(run: &Range<usize>, count: usize) -> String {
    match (run.start, run.len()) {
        (start, 1) if run.end == count => format!("the last element (index {start})"),
        (start, 1) => format!("the element at index {start}"),
        (start, length) if run.end == count => format!("the last {length} elements (from index {start})"),
        (0, length) => format!("the first {length} elements"),
        (start, length) => format!("the {length} elements from index {start} to {}", run.end - 1),
    }
}

fn ordinal(number: usize) -> String {
    let suffix = match (number % 10, number % 100) {
        (_, 11..=13) => "th",
        (1, _) => "st",
        (2, _) => "nd",
        (3, _) => "rd",
        _ => "th",
    };
    format!("{number}{suffix}")
}

/// The constant step between places that go on for as long as `count` lets them.
fn step_of(places: &[usize], count: usize) -> Option<usize> {
    let [first, second, .., last] = *places else { return None };
    let step = second - first;
    (first < step && last + step >= count && places.windows(2).all(|pair| pair[1] - pair[0] == step)).then_some(step)
}

fn rows(wrong: &[usize], shape: &Shape) -> Option<String> {
    let width = shape.row_width()?;
    let mut rows: Vec<_> = wrong.iter().map(|index| index / width).collect();
    rows.dedup();
    let step = step_of(&rows, shape.elements() / width).filter(|&step| step > 1)?;
    is_dense(wrong.len(), rows.len() * width).then(|| format!("every {} row, from row {}", ordinal(step), rows[0]))
}

fn columns(wrong: &[usize], width: usize, count: usize) -> Option<Range<usize>> {
    let columns: BTreeSet<_> = wrong.iter().map(|index| index % width).collect();
    let hull = *columns.first()?..*columns.last()? + 1;
    let fits = hull.len() < width && columns.len() == hull.len();
    (fits && is_dense(wrong.len(), hull.len() * (count / width))).then_some(hull)
}

/// Runs that come again at a fixed distance, as those of a tile or of a core's share do.
fn periodic(wrong: &[usize], count: usize) -> Option<String> {
    let runs: Vec<_> = wrong.chunk_by(|before, after| before + 1 == *after).collect();
    let period = step_of(&runs.iter().map(|run| run[0]).collect::<Vec<_>>(), count)?;
    let first = runs[0][0]..runs[0][0] + runs[0].len();
    runs[..runs.len() - 1].iter().all(|run| run.len() == first.len()).then(|| match first.len() {
        1 => format!("every {} element, from index {}", ordinal(period), first.start),
        _ => format!("{} of every {period}", part(&first, period)),
    })
}

fn part(run: &Range<usize>, whole: usize) -> String {
    let elements = if run.len() == 1 { "element".to_owned() } else { counted(run.len(), "element") };
    match run.start {
        _ if run.end == whole => format!("the last {elements}"),
        0 => format!("the first {elements}"),
        start if run.len() == 1 => format!("element {start}"),
        start => format!("elements {start} to {}", run.end - 1),
    }
}

/// Without knowing the cores: whether the wrong elements fill one of a few equal parts.
fn even_share(wrong: &[usize], count: usize) -> Option<String> {
    let (first, last) = (wrong[0], wrong[wrong.len() - 1]);
    (2..=MOST_CORES).filter(|&parts| count.is_multiple_of(parts) && count / parts >= 8).find_map(|parts| {
        let share = count / parts;
        let fills = first / share == last / share && (last - first + 1) * 10 >= share * 9;
        (fills && is_dense(wrong.len(), share)).then(|| {
            format!("that is one core's share if {parts} cores split it evenly: the share of block {}", first / share)
        })
    })
}

fn cores(wrong: &[usize], writers: &Writers) -> Option<String> {
    let count_in = |run: &Range<usize>| {
        wrong.partition_point(|&index| index < run.end) - wrong.partition_point(|&index| index < run.start)
    };
    let guilty: Vec<_> = writers.cores.iter().filter(|(_, runs)| runs.iter().any(|run| count_in(run) > 0)).collect();
    match guilty[..] {
        _ if guilty.is_empty() || guilty.len() == writers.cores.len() => None,
        [(core, runs)] => {
            let share = counted(runs.iter().map(Range::len).sum(), "element");
            Some(format!("only one core's share is wrong: that of {core}, which wrote {share}"))
        }
        _ => {
            let names: Vec<_> = guilty.iter().map(|(core, _)| core.as_str()).collect();
            Some(format!("they were written by {} of {} cores: {}", names.len(), writers.cores.len(), names.join(", ")))
        }
    }
}

fn values(wrong: &[usize], actual: &Tensor, golden: &Tensor, writers: Option<&Writers>) -> Option<String> {
    let how_many = |test: &dyn Fn(usize) -> bool| match wrong.iter().filter(|&&index| test(index)).count() {
        0 => None,
        count if count == wrong.len() => Some("all".to_owned()),
        count => Some(count.to_string()),
    };
    let all = |test: &dyn Fn(f64, f64) -> bool| wrong.iter().all(|&at| test(actual.number(at), golden.number(at)));
    let dtype = actual.dtype();
    let size = dtype.size() as usize;
    let looks_fresh =
        |index: usize| size > 1 && actual.bytes()[index * size..][..size].iter().all(|&byte| byte == 0xFF);

    if let Some(count) = writers.and_then(|writers| how_many(&|index| writers.is_unwritten(index))) {
        Some(format!("{count} of them were never written"))
    } else if let Some(count) = how_many(&looks_fresh).filter(|_| writers.is_none() && dtype.is_float()) {
        Some(format!("{count} of them hold the bytes 0xff of fresh memory: they were probably never written"))
    } else if let Some(count) = how_many(&|index| actual.number(index).is_nan()) {
        Some(format!("{count} of them are NaN"))
    } else if let Some(count) = how_many(&|index| actual.number(index).is_infinite()) {
        Some(format!("{count} of them are infinite"))
    } else if all(&|got, _| got == 0.0) {
        Some(format!("all of them are zero{}", if writers.is_none() { ", as if never written" } else { "" }))
    } else if dtype.is_float() && all(&|got, wanted| (got - wanted).abs() <= ROUNDING_ULPS * ulp(dtype, wanted)) {
        Some(format!("none is more than {ROUNDING_ULPS} ULP out, which is the size of rounding errors"))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use asctwin_arch::DType;

    use super::*;

    fn words(dims: &[usize], is_wrong: impl Fn(usize) -> bool) -> String {
        let shape = Shape(dims.to_vec());
        let actual = Tensor::from_fn(DType::F32, shape.clone(), |index| if is_wrong(index) { 9.0 } else { 1.0 });
        let wrong: Vec<_> = (0..shape.elements()).filter(|&index| is_wrong(index)).collect();
        describe(&wrong, &actual, &Tensor::from_fn(DType::F32, shape, |_| 1.0), None).join("; ")
    }

    #[test]
    fn each_pattern_has_its_words() {
        assert_eq!(words(&[1003], |at| at >= 1000), "the last 3 elements (from index 1000)");
        assert_eq!(words(&[16, 10], |at| at / 10 % 4 == 3), "every 4th row, from row 3");
        assert_eq!(words(&[16, 10], |at| at % 10 >= 8), "the last 2 elements of each row");
        assert_eq!(words(&[1024], |at| at % 128 >= 112), "the last 16 elements of every 128");
        assert_eq!(words(&[1024], |at| at % 2 == 1), "every 2nd element, from index 1");
        assert_eq!(words(&[1000], |at| [3, 500, 911].contains(&at)), "scattered from index 3 to 911");
        assert_eq!(words(&[7], |_| true), "all elements");
    }

    #[test]
    fn a_stray_does_not_hide_a_pattern() {
        let stray = ", and a stray at index 501";
        let with_stray = |dims: &[usize], is_wrong: fn(usize) -> bool| words(dims, |at| at == 501 || is_wrong(at));
        assert_eq!(with_stray(&[64, 10], |at| at % 10 >= 8), format!("the last 2 elements of each row{stray}"));
        assert_eq!(with_stray(&[64, 10], |at| at / 10 % 4 == 3), format!("every 4th row, from row 3{stray}"));
        assert_eq!(with_stray(&[1024], |at| at % 128 < 16), format!("the first 16 elements of every 128{stray}"));
        assert_eq!(with_stray(&[1024], |at| at % 8 == 2), format!("every 8th element, from index 2{stray}"));
        assert_eq!(with_stray(&[1003], |at| at >= 995), format!("the last 8 elements (from index 995){stray}"));
    }

    #[test]
    fn elements_that_are_right_by_chance_do_not_hide_a_share() {
        let share = words(&[2048], |at| (512..768).contains(&at) && at % 7 != 3 && at % 5 != 0);
        assert!(share.starts_with("within the 256 elements from index 512 to 767"), "{share}");
        assert!(share.ends_with("if 8 cores split it evenly: the share of block 2"), "{share}");
    }

    #[test]
    fn known_writers_name_the_core() {
        let share = |core: &str, run| (core.to_owned(), vec![run]);
        let writers = Writers { cores: vec![share("aiv0", 0..8), share("aiv1", 8..13)], unwritten: Vec::new() };
        assert_eq!(
            cores(&[9, 12], &writers).unwrap(),
            "only one core's share is wrong: that of aiv1, which wrote 5 elements"
        );
        assert_eq!(cores(&[1, 12], &writers), None);
    }
}
