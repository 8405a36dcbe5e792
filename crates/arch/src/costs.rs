//! What each kind of work costs on a chip.

use crate::{DType, FRACTAL_ROWS, Pipe, REPEAT_BYTES};

pub type Cycles = f64;

/// The classes of the vendor's table of vector throughput.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorRate {
    /// One repeat a cycle.
    Full,
    Half,
    /// `Exp`, `Ln`, `Sqrt`, `Div`.
    Transcendental,
    /// Whole-repeat reductions, and block reductions of half.
    Reduction,
    Gather,
    Sort,
}

/// Times are in the core's cycles, rates in bytes a cycle.
#[derive(Clone, Debug)]
pub struct Costs {
    pub cycles_per_us: f64,
    /// The pace of `GetSystemCycle`.
    pub(crate) ticks_per_us: f64,
    /// From the task's start to that of its first core, and from its last core's end to its own, together.
    pub launch: Cycles,
    /// From the start of one core to that of the next.
    pub stagger: Cycles,
    pub core_start: Cycles,

    /// What the scalar unit spends on each instruction, flag or barrier that it issues.
    pub issue: Cycles,
    pub scalar_access: Cycles,
    /// The scalar work of the Matmul library for one base block, with its tiling known at run time or at compile time.
    pub matmul_step: Cycles,
    pub constant_matmul_step: Cycles,
    pub flag: Cycles,
    pub cross_core_signal: Cycles,

    pub vector_latency: Cycles,
    /// What a repeat loses when it reads a bank that the repeat before is writing.
    pub read_write_conflict: Cycles,
    /// The elements that one cycle gives.
    pub(crate) transcendentals_per_cycle: f64,
    pub(crate) gathered_per_cycle: f64,
    pub(crate) sorted_per_cycle: f64,
    /// For each repeat.
    pub(crate) reduction: Cycles,

    /// How far along K the cube gets in a cycle: in elements of float and of HF32, and in bits of other types.
    pub(crate) float_depth: u32,
    pub(crate) hf32_depth: u32,
    pub(crate) depth_bits: u32,
    pub(crate) matrix_setup: Cycles,
    pub matrix_latency: Cycles,
    pub on_chip_copy_setup: Cycles,
    pub on_chip_copy_latency: Cycles,
    /// The rate of a transfer that takes no route, such as one that only writes.
    pub unrouted_rate: f64,

    /// The least time between two transfers of one pipe.
    pub transfer_interval: Cycles,
    /// What each row of a strided copy into L1 costs beside its bytes.
    pub row_setup: Cycles,
    pub miss_latency: Cycles,
    pub hit_latency: Cycles,
    pub write_latency: Cycles,
    pub memory_rate: f64,
    /// How much slower the memory is with nothing queued, which leaves it nothing to reorder.
    pub idle_memory_penalty: f64,
    /// The cost of writing a line back, against that of reading one.
    pub write_back: f64,
    /// How far write-backs may lag before stores have to wait.
    pub write_back_slack: Cycles,
    pub l2_rate: f64,
}

impl Costs {
    pub fn microseconds(&self, cycles: Cycles) -> f64 {
        cycles / self.cycles_per_us
    }

    /// What `GetSystemCycle` reads after this long.
    pub fn system_ticks(&self, cycles: Cycles) -> u64 {
        (self.microseconds(cycles) * self.ticks_per_us) as u64
    }

    /// The cycles of an `Mmad` that overlaps others.
    pub fn matrix(&self, m: u32, n: u32, k: u32, input: DType, hf32: bool) -> Cycles {
        let fractals = |rows: u32| u64::from(rows).div_ceil(FRACTAL_ROWS) as f64;
        let steps = k.div_ceil(self.matrix_depth(input, hf32));
        fractals(m) * fractals(n) * f64::from(steps) + self.matrix_setup
    }

    /// The cube multiplies 16 by 16 by this many elements in a cycle.
    pub fn matrix_depth(&self, input: DType, hf32: bool) -> u32 {
        match input {
            DType::F32 if hf32 => self.hf32_depth,
            DType::F32 => self.float_depth,
            _ => self.depth_bits / input.bits(),
        }
    }

    /// The cycles of a vector instruction that meets no bank conflict. `dtype` is its widest, `written` in bytes.
    #[inline]
    pub fn vector(&self, rate: VectorRate, repeats: u64, dtype: DType, written: u64) -> Cycles {
        const SORT_RECORD_BYTES: f64 = 8.0;
        let (repeats, size) = (repeats as f64, f64::from(dtype.size()));
        match rate {
            VectorRate::Full => repeats,
            VectorRate::Half => repeats * 2.0,
            VectorRate::Transcendental => repeats * REPEAT_BYTES as f64 / size / self.transcendentals_per_cycle,
            VectorRate::Reduction => repeats * self.reduction,
            VectorRate::Gather => written as f64 / size / self.gathered_per_cycle,
            VectorRate::Sort => written as f64 / SORT_RECORD_BYTES / self.sorted_per_cycle,
        }
    }

    /// From the end of an instruction's time on its pipe to when its result can be used.
    #[inline]
    pub fn latency(&self, pipe: Pipe) -> Cycles {
        match pipe {
            Pipe::S => 0.0,
            Pipe::V => self.vector_latency,
            Pipe::M => self.matrix_latency,
            _ => self.on_chip_copy_latency,
        }
    }
}
