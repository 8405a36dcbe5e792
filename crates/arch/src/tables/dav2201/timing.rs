//! The Atlas A2's routes and costs. `docs/timing-model.md` gives the source of every figure.

use crate::Mover::{Blocks, Constant, Fractals, Results, Table, Unmodelled};
use crate::Pipe::{Fix, Mte1, Mte2, Mte3, V};
use crate::Space::{Bt, Fb, Gm, L0A, L0B, L0C, L1, Ub};
use crate::{Between, Chip, Costs, Mover, Pipe, Route};

/// The bytes that the widest paths on chip move in a cycle.
pub const FULL_RATE: f64 = 256.0;

/// Rates through global memory are quoted in GB/s, at the clock of Ascend910B1.
const fn per_cycle(gb_per_s: f64) -> f64 {
    gb_per_s / 1.85
}

const fn by(mover: Mover, pipe: Pipe, bytes_per_cycle: f64) -> Route {
    Route { mover, pipe, bytes_per_cycle }
}

pub const ROUTES: Between<Route> = Between::new(&[
    (Gm, Ub, by(Blocks, Mte2, per_cycle(220.0))),
    (Gm, L1, by(Blocks, Mte2, per_cycle(264.0))),
    (Gm, L0A, by(Fractals, Mte2, per_cycle(264.0))),
    (Gm, L0B, by(Fractals, Mte2, per_cycle(264.0))),
    (Ub, Gm, by(Blocks, Mte3, per_cycle(187.0))),
    (Ub, Ub, by(Blocks, V, FULL_RATE)),
    // It goes through global memory.
    (Ub, L1, by(Blocks, Mte3, per_cycle(187.0))),
    (L1, Gm, by(Blocks, Mte3, per_cycle(199.0))),
    (L1, L0A, by(Fractals, Mte1, FULL_RATE)),
    (L1, L0B, by(Fractals, Mte1, 128.0)),
    (L1, L0C, by(Unmodelled, Mte1, FULL_RATE)),
    (L1, Bt, by(Table, Mte1, 32.0)),
    (L1, Fb, by(Table, Fix, 32.0)),
    (L0C, Gm, by(Results, Fix, per_cycle(209.0))),
    (L0C, L1, by(Results, Fix, 128.0)),
    (L1, L1, by(Constant, Mte2, FULL_RATE)),
    (L0A, L0A, by(Constant, Mte1, FULL_RATE)),
    (L0B, L0B, by(Constant, Mte1, 128.0)),
]);

/// Only Ascend910B1 has published timings. The others differ from it in clock, cores, bandwidth and L2.
pub fn costs(chip: &Chip) -> Costs {
    let cycles_per_us = f64::from(chip.clock_mhz);
    let ns = cycles_per_us / 1000.0;
    Costs {
        cycles_per_us,
        ticks_per_us: 50.0,
        launch: 500.0 * ns,
        stagger: 100.0 * ns,
        core_start: 1000.0 * ns,
        issue: 3.7,
        scalar_access: 34.0 / 3.0,
        matmul_step: 400.0,
        constant_matmul_step: 130.0,
        flag: 6.0,
        cross_core_signal: 150.0 * ns,
        vector_latency: 22.0,
        read_write_conflict: 0.8,
        transcendentals_per_cycle: 32.0,
        gathered_per_cycle: 5.0,
        sorted_per_cycle: 2.0,
        reduction: 7.0,
        float_depth: 4,
        hf32_depth: 8,
        depth_bits: 256,
        matrix_setup: 8.0,
        matrix_latency: 53.0,
        on_chip_copy_setup: 2.0,
        on_chip_copy_latency: 43.0,
        unrouted_rate: FULL_RATE,
        transfer_interval: 20.6,
        row_setup: 1.15 * ns,
        miss_latency: 287.0 * ns,
        hit_latency: 95.0 * ns,
        write_latency: 108.0 * ns,
        memory_rate: 0.815 * f64::from(chip.gm_gb_per_s) / ns,
        idle_memory_penalty: 0.2,
        write_back: 1.6,
        write_back_slack: 10_000.0 * ns,
        l2_rate: per_cycle(5000.0) * f64::from(chip.cube_cores) / 24.0,
    }
}
