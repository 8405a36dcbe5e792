//! `Select`: each lane from one of two sources, by a bit.

use asctwin_arch::DType::{F32, U8};
use asctwin_arch::{Pipe, Space, VectorRate};
use asctwin_machine::{Core, Memory, Register, Step, Tensor, TensorKind, call};
use asctwin_model::{Access, Author, Cells, Flow, Instruction, Link, Math, MemoryView, Operand, Region};
use asctwin_numeric::lanes::{self, Second};

use super::compare::{fetch_register, set_register};
use super::lanes::{Lanes, MaskForm, prefix_mask, require_normal_mode};
use super::layout::{Destination, Layout, VectorCall, compute, require_alike};
use super::runs::Runs;
use crate::operands::staged;
use crate::vector::scratch_of_select;

/// In the order of `SELMODE`.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SelectMode {
    /// Every repeat uses the same bits.
    SameBits,
    TensorScalar,
    TensorTensor,
}

/// The tensors of a call. What it leaves out comes from the compare register.
struct SelectOperands<'a> {
    dst: &'a Tensor,
    bits: Option<&'a Tensor>,
    src1: Option<&'a Tensor>,
    scalar: Option<u64>,
}

#[call(asctwin_select, Vector)]
#[expect(clippy::too_many_arguments, reason = "a reference inside a struct would escape in the kernel's code")]
pub fn select(
    core: &mut Core,
    call: &VectorCall,
    mode: SelectMode,
    dst: &Tensor,
    bits: Option<&Tensor>,
    src0: &Tensor,
    src1: Option<&Tensor>,
    scalar: Option<&u64>,
) -> Step {
    let given = &SelectOperands { dst, bits, src1, scalar: scalar.copied() };
    let api = call.api.get();
    core.require_dtype(api, dst.dtype, core.chip.arch.types.select)?;
    require_alike(core, api, dst, Some(src0))?;
    require_alike(core, api, dst, src1)?;
    core.require(src1.is_none() == (mode == SelectMode::TensorScalar), || match src1 {
        Some(_) => format!("`src1` of `{api}` is a tensor, but `VSEL_TENSOR_SCALAR_MODE` takes a scalar"),
        None => format!("`src1` of `{api}` is a scalar, so `selMode` must be `VSEL_TENSOR_SCALAR_MODE`"),
    })?;
    if let Some(bits) = given.bits {
        core.require_space(api, "selMask", bits, &[Space::Ub])?;
    }
    let own_bits = given.bits.filter(|_| src1.is_some() || given.scalar.is_some());
    match own_bits {
        Some(bits) => load_register(core, call, mode, bits, given)?,
        None => core.use_data_register(Register::Compare, api),
    }
    let sources: Vec<_> = [src0].into_iter().chain(src1).collect();
    if let Some(layout) = Layout::of(core, call, (dst, Destination::Written), &sources)? {
        choose(core, &layout, mode, given, own_bits.is_none());
    }
    if own_bits.is_some() && src1.is_some() && call.mask.form == MaskForm::Count {
        core.barrier(Pipe::V, Author::Library);
    }
    Ok(())
}

fn choose(core: &mut Core, layout: &Layout, mode: SelectMode, given: &SelectOperands, uses_register: bool) {
    let (src1, api, register) = (given.src1, layout.api, core.registers.compare_mask);
    let pointed_at = Tensor { address: (register as u32).into(), kind: TensorKind::Global, ..Tensor::INVALID };
    let bits = given.bits.or((mode == SelectMode::TensorTensor).then_some(&pointed_at));
    let chooser = Chooser { lanes: layout.lanes, same_bits: mode == SelectMode::SameBits, register };
    let mut operands = layout.operands().to_vec();
    if let Some(bits) = bits {
        operands.push(bits.viewed_as(U8).read("selMask", Region::at(bits.address, chooser.bytes())));
    }
    let bits_region = bits.map_or(Region::EMPTY, |_| operands[operands.len() - 1].region.clone());
    let links = |memory: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
        let stored = memory.bytes(Space::Ub, bits_region.bounds()).unwrap_or_default();
        link_chosen(layout, &chooser.choices(stored), visit);
        if bits.is_some() {
            chooser.link_bits(operands.len() - 1, &bits_region, &operands[0], visit);
        }
    };
    // In this mode the bits are read first, and the barrier comes between that and the lanes.
    let stages = (chooser.same_bits && bits.is_some()).then(|| staged(&operands, &[operands.len() - 1]));
    let instruction = Instruction {
        stages: stages.as_ref().map_or(&[], |stages| stages),
        ..Instruction::vector(api, &operands, layout.repeats(), VectorRate::Full)
    };
    let scalar = given.scalar.unwrap_or(register as u64);
    let (has_src1, has_bits) = (src1.is_some(), bits.is_some());
    let ran = core.issue(&instruction.with_flow(Flow::Links(&links)).with_math(Math::Move), move |memory, operands| {
        let second = if has_src1 { &operands[2].region } else { &Region::EMPTY };
        let stored = if has_bits { &operands[operands.len() - 1].region } else { &Region::EMPTY };
        let sources = [&operands[1].region, second, stored];
        compute(memory, (&operands[0].region, Access::Write), sources, &mut |out, [a, b, stored]| {
            let b = if has_src1 { Second::Elements(b) } else { Second::Scalar(scalar) };
            lanes::select(operands[0].dtype.size() as usize, out, &chooser.choices(stored), a, b);
        });
    });
    if uses_register && ran {
        announce_steering(core, api, &chooser, &operands[0]);
    }
}

/// The result depends on what the kernel has put in the register: the bits, or else the scalar or an address.
fn announce_steering(core: &mut Core, api: &'static str, chooser: &Chooser, dst: &Operand) {
    let register = core.register_operand(Register::Compare, Access::Read, U8);
    let operands = [Operand { access: Access::Update, ..dst.clone() }, register];
    let links = |_: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
        visit(Link::copy((0, dst.region.clone()), (0, dst.region.clone())));
        if chooser.same_bits {
            chooser.link_bits(1, &operands[1].region, dst, visit);
        } else {
            let first = Region::at(operands[1].address, dst.dtype.size().into());
            visit(Link::mix((1, first), (0, dst.region.clone())));
        }
    };
    core.announce_register_flow(api, &operands, Flow::Links(&links));
}

/// The call puts in the register its bits or, by way of the reserved scratch space, their address or its scalar.
fn load_register(core: &mut Core, call: &VectorCall, mode: SelectMode, bits: &Tensor, given: &SelectOperands) -> Step {
    let api = call.api.get();
    if mode == SelectMode::SameBits {
        fetch_register(core, api, "selMask", bits);
        return Ok(());
    }
    if call.mask.form != MaskForm::Count {
        require_normal_mode(core, api)?;
    }
    let (dtype, word) = given.scalar.map_or((F32, bits.address), |scalar| (given.dst.dtype, scalar));
    let operands = [scratch_of_select(core, dtype)];
    core.issue(&Instruction::vector(api, &operands, 1, VectorRate::Full), Memory::spoil_operands);
    core.barrier(Pipe::V, Author::Library);
    let mut repeated = [0; 16];
    lanes::fill(&mut repeated, dtype.size() as usize, word);
    set_register(core, api, u128::from_le_bytes(repeated));
    Ok(())
}

/// Finds the bit of each enabled lane.
#[derive(Clone, Copy)]
struct Chooser {
    lanes: Lanes,
    same_bits: bool,
    register: u128,
}

impl Chooser {
    /// The bytes of `selMask` that hold a bit that matters.
    fn bytes(&self) -> u64 {
        let repeat = if self.same_bits { 0 } else { self.lanes.repeats - 1 };
        let last = u64::from(repeat) * u64::from(self.lanes.per_repeat) + u64::from(self.lanes.mask_of(repeat).ilog2());
        last / 8 + 1
    }

    fn bit_of(&self, lane: u64) -> u64 {
        if self.same_bits { lane % u64::from(self.lanes.per_repeat) } else { lane }
    }

    fn is_dense(&self) -> bool {
        let is_prefix = self.lanes.last_mask == prefix_mask(self.lanes.last_mask.count_ones().into());
        let are_full = !self.same_bits && self.lanes.mask == prefix_mask(self.lanes.per_repeat.into());
        is_prefix && (are_full || self.lanes.repeats == 1)
    }

    /// The bits of the enabled lanes, end to end. With nothing `stored` they are the register's.
    fn choices(&self, stored: &[u8]) -> Vec<u8> {
        let register = self.register.to_le_bytes();
        let stored = if stored.is_empty() { &register } else { stored };
        if self.is_dense() {
            return stored.to_vec();
        }
        let mut choices = vec![0; self.lanes.count().div_ceil(8) as usize];
        for (position, bit) in self.lanes.indices().map(|lane| self.bit_of(lane)).enumerate() {
            let byte = stored.get((bit / 8) as usize).copied().unwrap_or_default();
            choices[position / 8] |= (byte >> (bit % 8) & 1) << (position % 8);
        }
        choices
    }

    /// A lane depends on its bit.
    fn link_bits(&self, operand: usize, bits: &Region, dst: &Operand, visit: &mut dyn FnMut(Link)) {
        let mut rest = Runs::of(&dst.region);
        let mut indices = self.lanes.indices().map(|lane| self.bit_of(lane)).peekable();
        while let Some(first) = indices.next() {
            let mut count = 1;
            while indices.next_if_eq(&(first + count)).is_some() {
                count += 1;
            }
            let lanes = rest.next_part(dst.dtype.bytes_of(count));
            let from = Cells { skip_bits: first, ..Cells::new(operand, bits.clone(), 1) };
            visit(Link { from, to: Cells::new(0, lanes, dst.dtype.bits().into()), count });
        }
    }
}

/// A lane depends on the source that it is taken from, and not on the other.
fn link_chosen(layout: &Layout, choices: &[u8], visit: &mut dyn FnMut(Link)) {
    let operands = layout.operands();
    let size = u64::from(operands[0].dtype.size());
    for (index, source) in operands.iter().enumerate().skip(1) {
        let (mut from_rest, mut to_rest) = (Runs::of(&source.region), Runs::of(&operands[0].region));
        let (mut from, mut to) = (Vec::new(), Vec::new());
        for lane in 0..layout.lanes.count() as usize {
            let is_set = choices.get(lane / 8).is_some_and(|byte| byte >> (lane % 8) & 1 == 1);
            let is_chosen = is_set == (index == 1);
            from_rest.take(size, is_chosen.then_some(&mut from));
            to_rest.take(size, is_chosen.then_some(&mut to));
        }
        visit(Link::copy((index, Region::List(from.into())), (0, Region::List(to.into()))));
    }
}
