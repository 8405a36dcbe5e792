//! Moving the bytes of whole operands, run by run.

use asctwin_arch::{DType, Space};
use asctwin_model::{Access, AtomicOp, Operand, Region, Span};
use asctwin_numeric::atomic::{self, Combine};
use half::{bf16, f16};

use super::{DeferredStore, Memory, POISON};

impl Memory {
    /// Appends the bytes of a region to `out`.
    #[inline]
    pub fn gather(&self, space: Space, region: &Region, out: &mut Vec<u8>) {
        out.reserve(region.bytes() as usize);
        region.for_each_run(|run| out.extend_from_slice(self.slice(space, run)));
    }

    /// Spreads `data` over a region, as far as it goes.
    #[inline]
    pub fn scatter(&mut self, space: Space, region: &Region, mut data: &[u8]) {
        region.for_each_run(|run| {
            let (now, later) = data.split_at(data.len().min(run.len() as usize));
            self.slice_mut(space, Span::at(run.start, now.len() as u64)).copy_from_slice(now);
            data = later;
        });
    }

    /// The bytes of an operand, in a buffer that should go back to `return_buffer`.
    pub fn load(&mut self, from: &Operand) -> Vec<u8> {
        let mut data = self.borrow_buffer();
        self.gather(from.space, &from.region, &mut data);
        data
    }

    /// Writes an operand. An atomic store takes effect at the end of the round.
    pub fn store(&mut self, to: &Operand, data: &[u8]) {
        match to.access {
            Access::Atomic(op) => {
                let store =
                    DeferredStore { region: to.region.clone(), data: data.to_vec(), combine: Some((op, to.dtype)) };
                self.deferred.has_added_floats |= op == AtomicOp::Add && to.dtype.is_float();
                if self.deferred.applies_atomics_at_once { self.apply(&store) } else { self.deferred.push(store) }
            }
            _ => self.scatter(to.space, &to.region, data),
        }
    }

    /// Fills an operand with what fresh memory holds, so that a kernel which relies on it gives wrong numbers too.
    pub fn spoil(&mut self, operand: &Operand) {
        operand.region.for_each_run(|run| self.slice_mut(operand.space, run).fill(POISON));
    }

    /// Copies the bytes of one operand, in order, to another.
    #[inline]
    pub fn copy(&mut self, to: &Operand, from: &Operand) {
        if !matches!(to.access, Access::Atomic(_)) && to.region.bytes() == from.region.bytes() {
            let (to_bounds, from_bounds) = (to.region.bounds(), from.region.bounds());
            if let Some((destination, [source])) = self.split((to.space, to_bounds), [(from.space, from_bounds)]) {
                let within =
                    |run: Span, bounds: Span| (run.start - bounds.start) as usize..(run.end - bounds.start) as usize;
                let mut done = 0;
                if to.region.as_span().is_some() {
                    return from.region.for_each_run(|run| {
                        let run = &source[within(run, from_bounds)];
                        destination[done..done + run.len()].copy_from_slice(run);
                        done += run.len();
                    });
                }
                if from.region.as_span().is_some() {
                    return to.region.for_each_run(|run| {
                        let len = run.len() as usize;
                        destination[within(run, to_bounds)].copy_from_slice(&source[done..done + len]);
                        done += len;
                    });
                }
            }
        }
        let data = self.load(from);
        self.store(to, &data);
        self.return_buffer(data);
    }

    /// The `Op` of a copy from the second operand to the first.
    #[inline]
    pub fn copy_operand(&mut self, operands: &[Operand]) {
        self.copy(&operands[0], &operands[1]);
    }

    /// The `Op` of an instruction that only leaves rubbish.
    pub fn spoil_operands(&mut self, operands: &[Operand]) {
        operands.iter().filter(|operand| operand.access == Access::Spoil).for_each(|operand| self.spoil(operand));
    }

    pub(crate) fn apply(&mut self, store: &DeferredStore) {
        let Some((op, dtype)) = store.combine else {
            return self.scatter(Space::Gm, &store.region, &store.data);
        };
        let op = match op {
            AtomicOp::Add => Combine::Add,
            AtomicOp::Max => Combine::Max,
            AtomicOp::Min => Combine::Min,
        };
        let combine = match dtype {
            DType::F32 => atomic::combine::<f32>,
            DType::F16 => atomic::combine::<f16>,
            DType::Bf16 => atomic::combine::<bf16>,
            DType::I8 | DType::U8 => atomic::combine::<i8>,
            DType::I16 | DType::U16 => atomic::combine::<i16>,
            _ => atomic::combine::<i32>,
        };
        let mut data = store.data.as_slice();
        store.region.for_each_run(|run| {
            let (now, later) = data.split_at(data.len().min(run.len() as usize));
            combine(op, self.slice_mut(Space::Gm, run), now);
            data = later;
        });
    }
}
