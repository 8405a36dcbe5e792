//! Integer wrap and narrowing in the kernel's own code.
//!
//! Signed overflow and shifts by too much are undefined, and always reported. Unsigned wrap is legal C++, and the usual
//! way to write a signed difference, a ring index or a hash. It is reported only if something comes of it: the core then
//! reaches outside a tensor or is stopped, or the wrapped product is the offset of a copy. A narrowing is reported if
//! it loses bits of what can be a count or a stride.

use asctwin_model::{
    Arithmetic, Code, Context, CoreId, CoreObserver, Extent, Finding, Instruction, IntegerType, LaunchInfo, Observer,
    Outcome, Overflow, ScalarAccess, Site,
};

pub struct OverflowCheck;

impl Observer for OverflowCheck {
    fn watch_core(&mut self, _: &LaunchInfo, _: CoreId) -> Option<Box<dyn CoreObserver>> {
        Some(Box::new(Places::default()))
    }
}

/// One expression of the kernel.
struct Place {
    site: Site,
    first: Arithmetic,
    result_type: IntegerType,
    count: u64,
    /// How many bad accesses the core had made when it first wrapped.
    faults_before: u64,
    /// What it did shows a fault, whatever follows.
    is_suspect: bool,
    /// It has cut a value that is no count, such as a word into bytes.
    cuts_data: bool,
}

#[derive(Default)]
struct Places {
    places: Vec<Place>,
    /// The place of the last overflow and its result, until the next access.
    last: Option<(usize, i128)>,
}

fn exact(arithmetic: Arithmetic) -> i128 {
    match arithmetic {
        Arithmetic::Add(a, b) => a + b,
        Arithmetic::Subtract(a, b) => a - b,
        Arithmetic::Multiply(a, b) => a.wrapping_mul(b),
        Arithmetic::Negate(a) => -a,
        Arithmetic::Shift(value, _) | Arithmetic::Narrow(value) => value,
    }
}

/// The most that a count or a stride can be which is meant for a field of this width. Those of 8 bits are of on-chip
/// blocks and repeats; the others can be of global memory.
fn largest_count(field: IntegerType) -> i128 {
    if field.bits <= 8 { 1 << 16 } else { 1 << 40 }
}

/// Whether the bits of `value` survive in `to`, taken as signed or as unsigned. `~x` is a negative number, whatever its type.
fn keeps_bits(value: i128, to: IntegerType) -> bool {
    let as_signed = [value, value - (1 << 32), value - (1 << 64)];
    (0..1 << to.bits).contains(&value) || as_signed.iter().any(|value| (-(1 << (to.bits - 1))..0).contains(value))
}

/// Whether it is a product of sizes. A factor with its top bit set is a negative number, or a hash's.
fn passes_the_top(arithmetic: Arithmetic, ty: IntegerType) -> bool {
    matches!(arithmetic, Arithmetic::Multiply(a, b) if a.max(b) < 1 << (ty.bits - 1))
}

fn bad_accesses(findings: &[Finding]) -> u64 {
    use Code::*;
    let is_bad = |finding: &&Finding| {
        matches!(
            finding.code,
            ReadOutOfBounds | WriteOutOfBounds | ReadUnallocated | WriteUnallocated | BadArgument | MemoryExhausted
        )
    };
    findings.iter().filter(is_bad).map(|finding| finding.count).sum()
}

impl CoreObserver for Places {
    fn gathers_up_to(&mut self, ahead: &ScalarAccess, _: Site) -> u64 {
        ahead.span.end
    }

    fn overflow(&mut self, overflow: &Overflow, cx: &mut Context) {
        let Overflow { arithmetic, result_type } = *overflow;
        let index = self.places.iter().position(|place| place.site == cx.site).unwrap_or_else(|| {
            let (site, faults_before) = (cx.site, bad_accesses(cx.findings.list()));
            let (is_suspect, cuts_data) = (false, false);
            self.places.push(Place {
                site,
                first: arithmetic,
                result_type,
                count: 0,
                faults_before,
                is_suspect,
                cuts_data,
            });
            self.places.len() - 1
        });
        let place = &mut self.places[index];
        place.count += 1;
        match arithmetic {
            Arithmetic::Narrow(value) => {
                place.is_suspect |= !keeps_bits(value, result_type);
                place.cuts_data |= value.abs() > largest_count(result_type);
            }
            Arithmetic::Shift(..) => place.is_suspect = true,
            _ => place.is_suspect |= result_type.signed,
        }
        self.last = Some((index, result_type.wrap(exact(arithmetic))));
    }

    #[inline]
    fn scalar(&mut self, access: &ScalarAccess, _: bool, _: &mut Context) {
        if let Some((index, _)) = self.last.take() {
            let place = &mut self.places[index];
            let is_stored = access.write && access.width * 8 == u64::from(place.result_type.bits);
            place.cuts_data |= is_stored && matches!(place.first, Arithmetic::Narrow(_));
        }
    }

    #[inline]
    fn instruction(&mut self, instruction: &Instruction, _: bool, _: &mut Context) {
        let Some((index, result)) = self.last.take() else { return };
        let place = &mut self.places[index];
        place.is_suspect |= passes_the_top(place.first, place.result_type)
            && instruction.operands.iter().any(|operand| match operand.extent {
                Extent::Global { origin } => {
                    i128::from(operand.address.wrapping_sub(origin)) == result * i128::from(operand.dtype.size())
                }
                _ => false,
            });
    }

    fn block_ends(&mut self, outcome: Outcome, cx: &mut Context) {
        let faults = bad_accesses(cx.findings.list());
        let is_reported = |place: &&Place| {
            !place.cuts_data && (place.is_suspect || faults > place.faults_before || outcome == Outcome::Stopped)
        };
        for place in std::mem::take(self).places.iter().filter(is_reported) {
            let (message, help) = describe(place.first, place.result_type);
            if let Some(finding) = cx.findings.report(Code::IntegerOverflow, place.site, || message) {
                finding.help(help).count = place.count;
            }
        }
    }
}

fn describe(arithmetic: Arithmetic, ty: IntegerType) -> (String, &'static str) {
    const WIDEN: &str = "convert an operand to a 64-bit type before the arithmetic, not after it";
    let result = ty.wrap(exact(arithmetic));
    let (expression, help) = match arithmetic {
        Arithmetic::Add(a, b) => (format!("{a} + {b}"), WIDEN),
        Arithmetic::Subtract(a, b) if !ty.signed => {
            (format!("{a} - {b}"), "compare the two before subtracting, or use a signed type")
        }
        Arithmetic::Subtract(a, b) => (format!("{a} - {b}"), WIDEN),
        Arithmetic::Multiply(a, b) => (format!("{a} * {b}"), WIDEN),
        Arithmetic::Negate(a) => (format!("-({a})"), WIDEN),
        Arithmetic::Shift(value, count) => {
            let message = format!("{value} is shifted by {count} bits, and {ty} has only {}", ty.bits);
            return (message, "shift a 64-bit value, such as 1ULL, and treat a count of 64 apart");
        }
        Arithmetic::Narrow(value) => {
            let help = "strides, gaps and repeat counts are narrow fields: split the work into calls that fit them";
            return (format!("{value} does not fit in {ty}, and is cut to {result}"), help);
        }
    };
    (format!("{expression} does not fit in {ty}, and wraps to {result}"), help)
}
