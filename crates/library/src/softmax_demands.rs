//! The scratch space that a call of the softmax family uses, and where its barriers and flags stand.

use asctwin_arch::DType;
use asctwin_isa::sequence::{Inner, MaskAfter, SCRATCH};
use asctwin_machine::Tensor;

use super::Need;
use super::composite::per_block;
use super::planned::{FROM_SCALAR, TO_SCALAR, outline};
use super::softmax::SoftmaxKind;
use super::softmax_route::{BAND, Route, SoftmaxOptions};
use super::tiling::{FLOAT_BYTES, REPEAT_FLOATS};

impl Route {
    /// The floats of scratch space that a step overwrites.
    fn floats_used(&self) -> u64 {
        use SoftmaxKind::*;
        let SoftmaxOptions { updates, is_basic_block, is_nz, packs_statistics, .. } = self.options;
        let [step, columns] = [self.step, self.shape.columns].map(u64::from);
        let (matrix, band, column) = (step * columns, step * u64::from(BAND), step.next_multiple_of(8));
        let statistic = step * u64::from(if packs_statistics { per_block(self.dtypes[1]) } else { self.copies });
        let [is_half, has_half_statistics] = self.dtypes.map(|dtype| u64::from(dtype == DType::F16));
        let (widened, widened_statistic) = (is_half * matrix, has_half_statistics * statistic);
        let folded = match self.shape.live {
            1024 if is_basic_block && self.kind != Plain => 16 * REPEAT_FLOATS,
            64.. => step * REPEAT_FLOATS,
            _ if step == 1 => REPEAT_FLOATS,
            _ => column * statistic / step,
        };
        match self.kind {
            Gradient if is_nz => matrix + 2 * widened + band,
            GradientFront if is_nz => matrix + widened + band,
            Simple if is_nz => (widened + band).max(2 * band),
            FlashV2 if is_nz && updates => matrix + (2 + has_half_statistics) * band,
            _ if is_nz => matrix + band,
            Simple => widened + widened_statistic,
            Bare => widened + statistic + folded,
            Plain if is_basic_block => widened + folded + column,
            Flash if updates => 2 * matrix + (4 - u64::from(is_basic_block) * (1 - is_half)) * statistic,
            FlashV2 | FlashV2WithLocalMax if packs_statistics => {
                let columns_kept = 2 * has_half_statistics + is_half * u64::from(updates);
                let earlier = if is_basic_block { 8 * step } else { statistic };
                widened + columns_kept * column + folded + u64::from(updates) * earlier
            }
            FlashV2 if is_basic_block && self.is_half() => matrix + statistic + folded,
            FlashV2 if is_basic_block => folded.max(step * REPEAT_FLOATS + if updates { statistic } else { column }),
            FlashV2 if updates && self.is_half() => matrix + 2 * statistic + step * REPEAT_FLOATS,
            FlashV2 if updates => statistic + folded,
            FlashV3 => matrix + folded + (3 + u64::from(updates)) * statistic + columns,
            GradientFront if is_basic_block && self.tail == 0 => matrix + 2 * widened + column,
            GradientFront if !self.is_half() => matrix + statistic,
            Gradient | GradientFront => matrix + 2 * widened + 2 * statistic,
            Plain | Log | Flash | FlashV2 | FlashV2WithLocalMax => widened + widened_statistic + folded,
        }
    }

    pub fn need(&self) -> Need {
        // A shape that could overflow the count is refused before the need is looked at.
        let is_sane = self.step.checked_mul(self.shape.columns).is_some();
        let bytes = if is_sane { self.floats_used() * FLOAT_BYTES } else { 0 };
        Need::first(self.least.max(bytes), bytes)
    }

    pub fn mask(&self) -> MaskAfter {
        let SoftmaxOptions { is_basic_block, is_nz, .. } = self.options;
        let ends_on_part = match self.kind {
            SoftmaxKind::Plain => is_nz,
            SoftmaxKind::GradientFront if !is_nz && (!is_basic_block || self.tail > 0) => {
                !self.last_step().is_multiple_of(8)
            }
            _ => false,
        };
        if ends_on_part && !self.is_half() { MaskAfter::Unspecified } else { MaskAfter::Reset }
    }

    /// `result` is the operand that the last step writes, with its name and its elements to a row.
    pub fn steps(&self, (name, result, width): (&'static str, &Tensor, u32)) -> Vec<Inner<'static>> {
        use SoftmaxKind::*;
        let SoftmaxOptions { updates, is_basic_block, is_nz, packs_statistics, .. } = self.options;
        let (is_half, has_tail) = (self.is_half(), self.tail > 0);
        let starts_fenced = match self.kind {
            _ if is_nz => false,
            Simple => is_half || is_basic_block,
            Flash => !updates || is_basic_block || !is_half,
            Gradient | GradientFront => is_basic_block && !is_half,
            FlashV2 => updates || !is_basic_block || packs_statistics || self.dtypes[1] != DType::F16,
            _ => true,
        };
        let ends_fenced = match self.kind {
            _ if is_nz => !has_tail,
            Plain => is_basic_block && !is_half,
            Log => !is_half,
            Simple => is_half && !is_basic_block && !has_tail,
            Flash => updates && !has_tail,
            GradientFront => !is_half && (!is_basic_block || has_tail),
            FlashV3 => true,
            _ => packs_statistics,
        };
        let (columns, width) = if is_nz { (BAND, width.min(BAND)) } else { (self.shape.columns, width) };
        let elements = u64::from(self.step) * u64::from(columns);
        let bytes = self.dtypes[0].bytes_of(elements);
        let mut first = Vec::from_iter(starts_fenced.then_some(Inner::Barrier));
        first.extend(["srcTensor", "gradTensor"].map(|name| Inner::Piece(name, 0, bytes)));
        first.push(match self.works_in_result() {
            true => Inner::Vector(&["dstTensor", "inMaxTensor"]),
            false => Inner::Piece(SCRATCH, 0, elements.min(REPEAT_FLOATS) * FLOAT_BYTES),
        });
        // Rows that are not in eights have their statistics spread by the scalar unit.
        let tail = if self.kind == Flash && is_half { 0 } else { self.tail };
        let is_odd = [self.step, tail].iter().any(|rows| !rows.is_multiple_of(8));
        let flags: &[_] = match self.kind {
            Simple => &[],
            _ if is_nz && (is_odd || self.shape.live < BAND) => &[TO_SCALAR],
            Flash | Gradient | GradientFront if is_odd && !is_basic_block && (updates || self.kind != Flash) => {
                &[TO_SCALAR, FROM_SCALAR]
            }
            _ => &[],
        };
        let [start, length] = [self.shape.live_rows.saturating_sub(self.last_step()), self.last_step()]
            .map(|rows| result.dtype.bytes_of(u64::from(rows) * u64::from(width)));
        outline(&first, flags, (!ends_fenced).then_some(Inner::Piece(name, start, length)).as_slice())
    }
}
