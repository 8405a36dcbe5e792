//! Tensors, and the operands that instructions make of them.

use asctwin_arch::{DType, Space};
use asctwin_model::{Access, BufferId, Dim, Extent, Operand, Region, Span};

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TensorKind {
    /// Never given memory.
    Invalid,
    /// From a queue or a `TBuf`.
    Buffer,
    /// Placed by hand, or by `LocalMemAllocator`.
    Placed,
    Global,
    /// A raw pointer, on chip or in global memory.
    Pointer,
}

/// A tensor or a pointer as the headers pass it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tensor {
    /// An offset in an on-chip memory, or a host address in global memory.
    pub address: u64,
    /// Where its buffer starts; in global memory, the pointer that it was made from.
    pub origin: u64,
    /// The length of its buffer.
    pub extent: u32,
    /// Its `BufferId`, or 0.
    pub buffer: u32,
    /// The bytes that it claims from `address` on (`GetSize`). The device does not hold it to them.
    pub size: u64,
    pub space: Space,
    pub dtype: DType,
    pub kind: TensorKind,
}

impl Default for Tensor {
    fn default() -> Self {
        Self::INVALID
    }
}

impl Tensor {
    pub const INVALID: Self = Self {
        address: 0,
        origin: 0,
        extent: 0,
        buffer: 0,
        size: 0,
        space: Space::Ub,
        dtype: DType::Opaque,
        kind: TensorKind::Invalid,
    };

    pub fn global(address: u64, dtype: DType) -> Self {
        Self { address, origin: address, space: Space::Gm, dtype, kind: TensorKind::Global, ..Self::INVALID }
    }

    pub fn placed(space: Space, span: Span, dtype: DType) -> Self {
        let (address, size) = (span.start, span.len());
        Self { address, origin: address, extent: size as u32, buffer: 0, size, space, dtype, kind: TensorKind::Placed }
    }

    /// The same buffer, `bytes` further on.
    #[inline]
    #[must_use]
    pub fn advanced(self, bytes: u64) -> Self {
        Self { address: self.address.wrapping_add(bytes), size: self.size.saturating_sub(bytes), ..self }
    }

    #[inline]
    #[must_use]
    pub fn viewed_as(self, dtype: DType) -> Self {
        Self { dtype, ..self }
    }

    /// Its first `count` elements.
    #[inline]
    pub fn elements(&self, count: u64) -> Region {
        Region::at(self.address, self.dtype.bytes_of(count))
    }

    #[inline]
    pub fn strided(&self, run_bytes: u64, dims: &[Dim]) -> Region {
        Region::strided(self.address, run_bytes, dims)
    }

    #[inline]
    pub fn extent(&self) -> Extent {
        let span = Span::at(self.origin, u64::from(self.extent));
        match self.kind {
            TensorKind::Invalid => Extent::Invalid,
            _ if self.space == Space::Gm => Extent::Global { origin: self.origin },
            TensorKind::Buffer => Extent::Buffer(BufferId(self.buffer), span),
            TensorKind::Placed => Extent::Placed(span),
            // It points into an array that the kernel declared.
            TensorKind::Pointer if self.extent > 0 => Extent::Placed(span),
            TensorKind::Global | TensorKind::Pointer => Extent::Memory,
        }
    }

    /// An operand with its memory's usual alignment.
    #[inline]
    pub fn operand(&self, name: &'static str, access: Access, region: Region) -> Operand {
        Operand {
            name,
            access,
            space: self.space,
            dtype: self.dtype,
            address: self.address,
            alignment: None,
            region,
            extent: self.extent(),
            raw: self.kind == TensorKind::Pointer,
        }
    }

    #[inline]
    pub fn read(&self, name: &'static str, region: Region) -> Operand {
        self.operand(name, Access::Read, region)
    }

    /// Work space, which a call leaves full of rubbish.
    #[inline]
    pub fn spoiled(&self, name: &'static str, region: Region) -> Operand {
        self.operand(name, Access::Spoil, region)
    }

    /// For a store to global memory that follows the atomic mode, use `Core::store_operand`.
    #[inline]
    pub fn write(&self, name: &'static str, region: Region) -> Operand {
        self.operand(name, Access::Write, region)
    }
}
