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

use asctwin_model::Span;

pub use self::batch::MatmulBatch;
pub use self::calls::*;
pub(crate) use self::client::{L1Copy, Message, copy_to_l1};
pub use self::client::{connect, disconnect, padded_copy_to_l1};
use self::engine::Engine;
use self::job::Side;
pub use self::job::{MatmulShape, MatmulSide};
pub use self::kind::*;
pub use self::object::*;
pub use self::server::serve;
pub use self::task::MatmulOutput;
pub use self::tiling::CubeTiling;
use crate::Core;

/// The rows of a fractal, and the bytes of one of them.
const ROWS: u64 = 16;
const ROW_BYTES: u64 = 32;
const FRACTAL_BYTES: u64 = ROWS * ROW_BYTES;
/// A sum in L0C is a float or an `int32_t`.
const SUM_BYTES: u64 = 4;

/// A core's part in all this, for one block.
#[derive(Default)]
pub(crate) struct MatmulState {
    objects: Vec<Object>,
    /// Taken out while it runs.
    engine: Option<Box<Engine>>,
    /// Whether this vector core's cube core takes tasks from it.
    connected: bool,
    /// Global memory for data on its way to or from the cube core. Its first half mirrors this core's UB.
    pub relay: Span,
    /// The part of the system workspace that is in use, if the kernel has to provide one.
    system_workspace: Option<Span>,
    /// The matrix that the engine is moving. Findings call the operands of its instructions by this name.
    pub matrix: Option<&'static str>,
}

impl Core {
    pub(crate) fn begin_matmul(&mut self) {
        self.matmul = MatmulState { relay: self.matmul.relay, ..MatmulState::default() };
    }

    /// Waits for the flags that the engine has left set, and forgets the memory that it took from the `TPipe`.
    pub(crate) fn close_matmul(&mut self) {
        if let Some(mut engine) = self.matmul.engine.take() {
            engine.settle(self);
        }
    }

    fn moving<R>(&mut self, matrix: &'static str, work: impl FnOnce(&mut Self) -> R) -> R {
        self.matmul.matrix = Some(matrix);
        let result = work(self);
        self.matmul.matrix = None;
        result
    }

    fn with_engine<R>(&mut self, work: impl FnOnce(&mut Engine, &mut Self) -> R) -> R {
        let mut engine = self.matmul.engine.take().unwrap_or_default();
        let result = work(&mut engine, self);
        self.matmul.engine = Some(engine);
        result
    }
}
