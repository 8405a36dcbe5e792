//! The high-level `Matmul`, built on the cube core's own instructions, and the host's choice of its tiling.
//!
//! An `Object` keeps what the kernel has set, and turns each call into a `Task` with a `Job`, which is a snapshot of
//! those settings. The cube core's `Engine` carries tasks out. A vector core has none, and sends its tasks there.

mod batch;
mod calls;
mod client;
mod engine;
mod input;
mod job;
mod kind;
mod limits;
mod object;
pub mod planner;
mod server;
mod system_workspace;
mod task;
mod tiling;
mod unsent;

pub use self::batch::MatmulBatch;
pub use self::calls::*;
pub use self::client::{connect, disconnect, padded_copy_to_l1};
use asctwin_arch::SUM_BYTES;
use asctwin_machine::{Core, Part};

use self::engine::Engine;
use self::job::Side;
pub use self::job::{MatmulShape, MatmulSide};
pub use self::kind::*;
pub use self::object::*;
pub use self::server::serve;
pub use self::task::MatmulOutput;
pub use self::tiling::CubeTiling;

/// The rows of a fractal, and the bytes of one of them.
const ROWS: u64 = asctwin_arch::FRACTAL_ROWS;
const ROW_BYTES: u64 = asctwin_arch::BLOCK_BYTES;
const FRACTAL_BYTES: u64 = ROWS * ROW_BYTES;

/// A core's part in all this, for one block.
#[derive(Default)]
struct State {
    objects: Vec<Object>,
    /// Taken out while it runs.
    engine: Option<Box<Engine>>,
    /// Whether this vector core's cube core takes tasks from it.
    connected: bool,
}

impl Part for State {}

fn state(core: &mut Core) -> &mut State {
    core.part()
}

fn with_engine<R>(core: &mut Core, work: impl FnOnce(&mut Engine, &mut Core) -> R) -> R {
    let mut engine = state(core).engine.take().unwrap_or_else(|| {
        core.close_with_pipe(close_engine);
        Box::default()
    });
    let result = work(&mut engine, core);
    state(core).engine = Some(engine);
    result
}

/// Waits for the flags that the engine has left set, and forgets the memory that it took from the `TPipe`.
fn close_engine(core: &mut Core) {
    if let Some(mut engine) = state(core).engine.take() {
        engine.settle(core);
    }
}
