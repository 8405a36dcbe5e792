//! What the lane-wise instructions share: a destination and up to two sources, under one mask.

use asctwin_arch::{BLOCK_BYTES, DType, Space};
use asctwin_machine::{ApiName, Core, Memory, Step, Tensor};
use asctwin_model::{Access, MaskedLanes, Operand, Region, Span};

use super::lanes::{Lanes, MaskForm, VectorMask, VectorStrides, repeat_region};
use super::overlap;

/// All of a call but its tensors and scalars.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VectorCall {
    pub api: ApiName,
    pub mask: VectorMask,
    /// Of the destination and of each source. A call with an element count does not use them.
    pub strides: [VectorStrides; 3],
}

/// How an instruction uses its destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    Written,
    Updated,
    /// Written, and the device lets the next repeat read it as `src1`.
    Forwarded,
}

pub struct Layout<'a> {
    pub api: &'static str,
    pub lanes: Lanes,
    call: &'a VectorCall,
    tensors: [&'a Tensor; 3],
    operands: [Operand; 3],
    operand_count: usize,
    /// A repeat reads what an earlier one wrote.
    pub is_serial: bool,
}

/// The headers rule out two types here, but the machine does not count on them.
#[inline]
pub fn require_alike(core: &mut Core, api: &str, first: &Tensor, second: Option<&Tensor>) -> Step {
    let other = second.unwrap_or(first).dtype;
    core.require(first.dtype == other, || format!("`{api}` is given {} and {other}, but takes one type", first.dtype))
}

impl<'a> Layout<'a> {
    /// Checks the mask, the strides and how the operands overlap. Gives `None` if there is nothing to do.
    #[inline]
    pub fn of(
        core: &mut Core,
        call: &'a VectorCall,
        (dst, usage): (&'a Tensor, Destination),
        sources: &[&'a Tensor],
    ) -> Step<Option<Self>> {
        let api = call.api.get();
        let tensors = [dst, sources.first().unwrap_or(&dst), sources.get(1).unwrap_or(&dst)];
        let widest = if tensors[1].dtype.bits() > dst.dtype.bits() { tensors[1].dtype } else { dst.dtype };
        let lanes = Lanes::resolve(core, api, &call.mask, widest)?;
        if lanes.is_empty() {
            return Ok(None);
        }
        let names = ["dst", if sources.len() == 2 { "src0" } else { "src" }, "src1"];
        let operand_count = 1 + sources.len();
        for (name, tensor) in names.iter().zip(tensors).take(operand_count) {
            core.require_space(api, name, tensor, &[Space::Ub])?;
        }
        let operand = |index: usize, access| {
            let region = match call.mask.form {
                _ if index >= operand_count => Region::EMPTY,
                MaskForm::Count => tensors[index].elements(call.mask.low),
                _ => lanes.region(tensors[index], call.strides[index]),
            };
            tensors[index].operand(names[index], access, region)
        };
        let written = if usage == Destination::Updated { Access::Update } else { Access::Write };
        let operands = [operand(0, written), operand(1, Access::Read), operand(2, Access::Read)];
        let mut layout = Self { api, lanes, call, tensors, operands, operand_count, is_serial: false };
        if call.mask.form != MaskForm::Count && call.strides[0].block == 0 {
            layout.require_one_block(core, dst.dtype)?;
        }
        layout.is_serial = overlap::check(core, &layout, usage);
        Ok(Some(layout))
    }

    fn require_one_block(&self, core: &mut Core, dtype: DType) -> Step {
        let enabled = self.lanes.mask_of(0);
        let block = |lane: u32| u64::from(lane * dtype.bits() / 8) / BLOCK_BYTES;
        core.require(block(enabled.trailing_zeros()) == block(enabled.ilog2()), || {
            format!("the block stride of `dst` of `{}` is 0, which is undefined for more than one block", self.api)
        })
    }

    /// The destination, then the sources.
    #[inline]
    pub fn operands(&self) -> &[Operand] {
        &self.operands[..self.operand_count]
    }

    #[inline]
    pub fn repeats(&self) -> u64 {
        self.lanes.repeats.into()
    }

    pub fn masked(&self, operand: usize) -> MaskedLanes {
        let tensor = self.tensors[operand];
        let is_dense = self.call.mask.form == MaskForm::Count;
        self.lanes.masked(tensor, if is_dense { self.lanes.dense(tensor.dtype) } else { self.call.strides[operand] })
    }

    #[inline]
    pub fn walk(&self) -> Walk {
        let placed = || Box::new([0, 1, 2].map(|operand| (operand < self.operand_count).then(|| self.masked(operand))));
        Walk { operand_count: self.operand_count, serial: self.is_serial.then(placed) }
    }
}

/// What the `Op` of a lane-wise instruction keeps of its layout.
pub struct Walk {
    operand_count: usize,
    /// The lanes of each operand, where the repeats have to run one by one.
    serial: Option<Box<[Option<MaskedLanes>; 3]>>,
}

impl Walk {
    /// Calls `kernel` with the enabled lanes of each operand, end to end. A source that the call lacks is empty.
    #[inline]
    pub fn compute(&self, memory: &mut Memory, operands: &[Operand], mut kernel: impl FnMut(&mut [u8], [&[u8]; 2])) {
        let dst = &operands[0];
        let Some(placed) = &self.serial else {
            let source =
                |index: usize| if index < self.operand_count { &operands[index].region } else { &Region::EMPTY };
            return compute(memory, (&dst.region, dst.access), [source(1), source(2)], &mut kernel);
        };
        for repeat in 0..placed[0].map_or(0, |lanes| lanes.repeats) {
            let [to, a, b] = placed.map(|lanes| lanes.map_or(Region::EMPTY, |lanes| repeat_region(&lanes, repeat)));
            compute(memory, (&to, dst.access), [&a, &b], &mut kernel);
        }
    }
}

/// Runs a kernel on regions of UB, as if every source were read before the destination is written.
#[inline]
pub fn compute<const N: usize>(
    memory: &mut Memory,
    (dst, access): (&Region, Access),
    sources: [&Region; N],
    kernel: &mut impl FnMut(&mut [u8], [&[u8]; N]),
) {
    let target = dst.as_span().unwrap_or_default();
    // A span that the destination leaves alone is read where it lies, and anything else from a copy.
    let spans = sources.map(|source| source.as_span().filter(|span| !span.overlaps(target)));
    let mut copies = [const { None }; N];
    for (copy, (source, _)) in copies.iter_mut().zip(sources.iter().zip(spans)).filter(|(_, (_, span))| span.is_none())
    {
        *copy = Some(gathered(memory, source));
    }
    let mut staged = dst.as_span().is_none().then(|| {
        let mut staged = gathered(memory, if access.reads() { dst } else { &Region::EMPTY });
        staged.resize(dst.bytes() as usize, 0);
        staged
    });
    let in_place = spans.map(|span| (Space::Ub, span.unwrap_or(Span::default())));
    let (target, in_place) = memory.split((Space::Ub, target), in_place).expect("overlapping sources were copied");
    let sources = std::array::from_fn(|index| copies[index].as_deref().unwrap_or(in_place[index]));
    kernel(staged.as_deref_mut().unwrap_or(target), sources);
    if let Some(staged) = staged {
        memory.scatter(Space::Ub, dst, &staged);
        memory.return_buffer(staged);
    }
    for copy in copies.into_iter().flatten() {
        memory.return_buffer(copy);
    }
}

fn gathered(memory: &mut Memory, region: &Region) -> Vec<u8> {
    let mut buffer = memory.borrow_buffer();
    memory.gather(Space::Ub, region, &mut buffer);
    buffer
}
