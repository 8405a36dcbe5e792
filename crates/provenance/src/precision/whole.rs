//! Follows the errors through a call that can only be worked out as a whole.

use asctwin_model::{Operand, Site, WholeMath};
use rustc_hash::FxHashMap;

use super::shadow::Shadowed;
use crate::elements::{Element, Window, addresses, is_float, is_result};

/// The shadows of the call's float results. `sources` has those of each operand, or none for one that is no float source.
///
/// What the sources' errors do to a result is split among their calls as the errors of all the sources are.
pub fn follow(
    math: WholeMath,
    operands: &[Operand],
    sources: &[Vec<Shadowed>],
    new: &[Window],
    site: Site,
) -> Vec<(Element, Shadowed)> {
    let mut squares = FxHashMap::<Site, f64>::default();
    for (site, share) in sources.iter().flatten().flat_map(Shadowed::shares).filter(|share| share.1.is_finite()) {
        *squares.entry(site).or_default() += share * share;
    }
    let total: f64 = squares.values().map(|square| square.sqrt()).sum();
    let mut blend: Vec<_> = squares.into_iter().map(|(site, square)| (site, square.sqrt() / total)).collect();
    blend.sort_by(|one, other| other.1.total_cmp(&one.1));

    let unrounded = math(&|_, _| {});
    let exact = math(&|operand, values| {
        values.iter_mut().zip(&sources[operand]).for_each(|(value, source)| *value = source.exact as f32);
    });
    let mut results = Vec::new();
    for (index, operand) in operands.iter().enumerate().filter(|(_, one)| is_result(one) && is_float(one.dtype)) {
        let values = unrounded[index].iter().zip(&exact[index]);
        for (address, (&unrounded, &exact)) in addresses(&operand.region, operand.dtype).into_iter().zip(values) {
            let actual = new[index].float(operand.dtype, address);
            results
                .push((Element { operand: index, address }, Shadowed::blended(actual, unrounded, exact, &blend, site)));
        }
    }
    results
}
