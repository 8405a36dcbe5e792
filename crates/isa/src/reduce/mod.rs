//! Sums and extremes: of pairs, of blocks, of repeats and of whole tensors.

pub mod groups;
mod rounds;
pub mod whole;

use asctwin_arch::{BLOCK_BYTES, DType, Pipe, Space};
use asctwin_machine::{Core, Memory, Part, Register, Step, call};
use asctwin_model::{MaskedLanes, Math, Operand, Span};
use asctwin_numeric::reduce::{Fold, Format, MOST_LANES, REPEAT_BYTES, widen_repeat};

/// What vector instructions leave in registers, for the scalar unit to read.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct VectorResults {
    /// The bits of an element.
    pub sum: u32,
    pub extreme: u32,
    pub extreme_index: u32,
    /// How many elements `GatherMask` kept.
    pub kept: u64,
    /// How many records `MrgSort` took from each list.
    pub merged: [u16; 4],
}

impl Part for VectorResults {
    fn inherited(&self) -> Option<Box<dyn Part>> {
        Some(Box::new(*self))
    }
}

/// Automatic synchronisation makes the readers of the tensor API wait for the vector unit, but not the `raw` ones.
#[call(asctwin_vector_results, Vector)]
pub fn read_results(core: &mut Core, api: &'static str, register: Register, raw: bool) -> VectorResults {
    core.check_chip_calls(api);
    core.read_data_register(register, api);
    if !raw && core.launch().auto_sync {
        core.handoff(Pipe::V, Pipe::S);
    }
    *core.part()
}

pub fn format_of(core: &mut Core, api: &str, dtype: DType) -> Step<Format> {
    core.require_dtype(api, dtype, core.chip.arch.types.reduce)?;
    Ok(match dtype {
        DType::F32 => Format::Float,
        _ if core.registers.overflow.saturate => Format::SaturatedHalf,
        _ => Format::Half,
    })
}

fn math_of(fold: Fold) -> Math<'static> {
    match fold {
        Fold::Sum => Math::Sum,
        Fold::Max => Math::Max,
        Fold::Min => Math::Min,
    }
}

/// Visits each repeat with its mask and its lanes as floats. Lanes that are off hold `identity`.
fn for_each_repeat(
    memory: &Memory,
    source: &MaskedLanes,
    format: Format,
    identity: f32,
    mut visit: impl FnMut(u32, u128, &mut [f32]),
) {
    const BLOCK: usize = BLOCK_BYTES as usize;
    let ub = memory.slice(Space::Ub, Span::at(0, memory.size_of(Space::Ub)));
    let (mut values, mut assembled) = ([0.0; MOST_LANES], [0; REPEAT_BYTES]);
    for repeat in 0..source.repeats {
        let mask = source.mask_of(repeat);
        let start = source.start as usize + repeat as usize * source.repeat_stride as usize;
        let bytes = match ub.get(start..start + REPEAT_BYTES) {
            Some(bytes) if source.block_stride as usize == BLOCK => bytes,
            _ => {
                for (index, block) in assembled.chunks_exact_mut(BLOCK).enumerate() {
                    // Only lanes that are off can lie past the end of UB.
                    let rest = ub.get(start + index * source.block_stride as usize..).unwrap_or_default();
                    let len = rest.len().min(BLOCK);
                    block[..len].copy_from_slice(&rest[..len]);
                }
                &assembled
            }
        };
        widen_repeat(format, bytes, mask, identity, &mut values);
        visit(repeat, mask, &mut values[..format.lanes()]);
    }
}

/// The first of the most extreme values seen so far.
#[derive(Clone, Copy, Default)]
struct Champion(Option<(f32, u32)>);

impl Champion {
    fn challenge(&mut self, fold: Fold, value: f32, index: u32) {
        if self.0.is_none_or(|(best, _)| fold.pair(Format::Float, best, value).to_bits() != best.to_bits()) {
            self.0 = Some((value, index));
        }
    }

    /// `result` is where the instruction has stored its results.
    fn record(self, core: &mut Core, api: &'static str, format: Format, result: &Operand) {
        if let Some((value, index)) = self.0 {
            let results = core.part::<VectorResults>();
            (results.extreme, results.extreme_index) = (format.bits(value), index);
        }
        core.fill_register(Register::Extreme, api, self.0.and(Some(result)));
    }
}
