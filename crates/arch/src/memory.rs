//! The size and the build of a memory.

#[derive(Clone, Copy, Debug)]
pub struct MemoryDesign {
    /// 0 for global memory, which is bounded by its allocations.
    pub bytes: u32,
    /// What an operand's address must be a multiple of, unless its instruction says otherwise.
    pub alignment: u32,
    /// The most that any instruction asks for, which is what a declared array gets.
    pub strictest_alignment: u32,
    /// The top, where the kernel library keeps a message between cube and vector cores.
    pub(crate) message_bytes: u32,
    /// The top that programs are told to leave alone, which is more than the message takes.
    pub(crate) withheld_bytes: u32,
}

impl MemoryDesign {
    pub(crate) const fn new(bytes: u32, alignment: u32) -> Self {
        Self { bytes, alignment, strictest_alignment: alignment, message_bytes: 0, withheld_bytes: 0 }
    }

    pub(crate) const fn for_some(self, strictest_alignment: u32) -> Self {
        Self { strictest_alignment, ..self }
    }

    /// What programs are told that they have, by `GetCoreMemSize` and by `ASC_UB_SIZE` and its kin.
    pub fn usable_bytes(&self) -> u32 {
        self.bytes - self.withheld_bytes
    }

    /// Where the kernel library itself stops: `TOTAL_L1_SIZE`, and the end of what `PopStackBuffer` lends.
    pub fn bytes_below_message(&self) -> u32 {
        self.bytes - self.message_bytes
    }
}

/// Neighbouring blocks lie in neighbouring groups. A tier is one bank of each group. Both figures are powers of two.
#[derive(Clone, Copy, Debug)]
pub struct Banks {
    pub groups: u64,
    pub(crate) blocks_per_bank: u64,
}

impl Banks {
    pub const MOST_GROUPS: usize = 16;

    #[inline]
    pub fn group_of(&self, block: u64) -> u64 {
        block & (self.groups - 1)
    }

    #[inline]
    pub fn tier_of(&self, block: u64) -> u64 {
        block >> (self.groups * self.blocks_per_bank).trailing_zeros()
    }
}
