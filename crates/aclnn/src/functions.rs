//! Runs an operator's host functions as the framework does.
//!
//! They are C++ and may throw, so every frame between them and the program lets an exception through.

use std::ffi::c_void;

use asctwin_opdef::Attribute;
use asctwin_opdef::question::{Invocation, TilingOutcome};
use asctwin_session::current;

use crate::context::{Node, NodeContext, NodeList, Surroundings, TilingBuffer};
use crate::platform::platform_of;
use crate::tiling::Recording;

const GRAPH_SUCCESS: u32 = 0;
const TILING_CAPACITY: usize = 64 << 10;
const MOST_WORKSPACES: usize = 16;

pub type ContextFunction = Option<unsafe extern "C-unwind" fn(context: *mut NodeContext) -> u32>;

/// Each is null unless it has been registered.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct HostCallbacks {
    pub infer_shape: ContextFunction,
    pub infer_dtype: ContextFunction,
    pub tiling: ContextFunction,
    /// Only unit tests call it.
    infer_shape_range: ContextFunction,
    parser: TilingParser,
}

/// Runs before tiling, to fill the operator's own record of the chip.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct TilingParser {
    parse: ContextFunction,
    new_record: Option<unsafe extern "C-unwind" fn() -> *mut c_void>,
    delete_record: Option<unsafe extern "C" fn(record: *mut c_void)>,
}

/// What is registered for one type of operator.
#[derive(Clone, Default)]
pub struct Functions {
    pub callbacks: HostCallbacks,
    /// The inputs whose values they read.
    pub value_inputs: Vec<usize>,
    pub private_attributes: Vec<Attribute>,
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("the tiling function refuses these arguments")]
    Refused,
    #[error("the operator registers no tiling function")]
    Missing,
    #[error("the tiling function asks for a second workspace, and the twin has only one")]
    FurtherWorkspace,
}

fn run(function: ContextFunction, context: &mut NodeContext) -> Result<(), Fault> {
    // SAFETY: it was registered as a function of such a context, by a library that is still loaded.
    let status = unsafe { function.ok_or(Fault::Missing)?(context) };
    if status == GRAPH_SUCCESS { Ok(()) } else { Err(Fault::Refused) }
}

/// A record that a `TilingParser` has made.
struct CompileInfo(*mut c_void, TilingParser);

impl Drop for CompileInfo {
    fn drop(&mut self) {
        // SAFETY: the two were registered as a pair.
        self.1.delete_record.inspect(|delete| unsafe { delete(self.0) });
    }
}

impl TilingParser {
    fn run(self, context: &mut NodeContext) -> Result<Option<CompileInfo>, Fault> {
        let Some(new_record) = self.new_record.filter(|_| self.parse.is_some()) else { return Ok(None) };
        // SAFETY: it only makes an object.
        let record = CompileInfo(unsafe { new_record() }, self);
        context.around.compile_info = record.0;
        run(self.parse, context).map(|()| Some(record))
    }
}

impl Functions {
    /// A function of the later registration takes the place of ours.
    pub fn extended(mut self, later: &Self) -> Self {
        let (ours, theirs) = (self.callbacks, later.callbacks);
        self.callbacks = HostCallbacks {
            infer_shape: theirs.infer_shape.or(ours.infer_shape),
            infer_dtype: theirs.infer_dtype.or(ours.infer_dtype),
            tiling: theirs.tiling.or(ours.tiling),
            infer_shape_range: theirs.infer_shape_range.or(ours.infer_shape_range),
            parser: if theirs.parser.parse.is_some() { theirs.parser } else { ours.parser },
        };
        self.value_inputs.extend(&later.value_inputs);
        self.private_attributes.extend_from_slice(&later.private_attributes);
        self
    }

    pub fn infer_types(&self, invocation: &Invocation) -> Result<Vec<u32>, Fault> {
        let mut node = Node::of(invocation, &self.private_attributes);
        run(self.callbacks.infer_dtype, &mut node.context(Surroundings::default()))?;
        Ok(node.outputs.tensors.iter().map(|output| output.dtype).collect())
    }

    /// There are none if the function does not look at the outputs.
    pub fn infer_shapes(&self, invocation: &Invocation) -> Result<Vec<Vec<i64>>, Fault> {
        let mut node = Node::of(invocation, &self.private_attributes);
        let mut context = node.context(Surroundings::default());
        run(self.callbacks.infer_shape, &mut context)?;
        let is_set = context.touched_outputs;
        Ok(node.outputs.tensors.iter().filter(|_| is_set).map(|output| output.original_shape.dims().to_vec()).collect())
    }

    pub fn tile(&self, invocation: &Invocation) -> Result<TilingOutcome, Fault> {
        let mut node = Node::of(invocation, &self.private_attributes);
        let recording = Recording::begin(TILING_CAPACITY);
        let mut data = TilingBuffer { bytes: recording.buffer(), capacity: TILING_CAPACITY, size: 0 };
        let mut sizes = [0_usize; MOST_WORKSPACES];
        let mut workspaces = NodeList { items: sizes.as_mut_ptr().cast(), count: 0, capacity: MOST_WORKSPACES };
        let mut platform = platform_of(current().chip());
        let mut context = node.context(Surroundings {
            platform: &raw mut platform,
            // Only operators that are written for TBE have facts there.
            compiled_json: c"{}".as_ptr(),
            data: &raw mut data,
            workspaces: &raw mut workspaces,
            deterministic: (invocation.deterministic_level > 0).into(),
            deterministic_level: invocation.deterministic_level,
            ..Surroundings::default()
        });
        let _compile_info = self.callbacks.parser.run(&mut context)?;
        run(self.callbacks.tiling, &mut context)?;
        let choices = context.tiling;
        let [workspace_bytes, further @ ..] = sizes;
        if further.iter().any(|&bytes| bytes > 0) {
            return Err(Fault::FurtherWorkspace);
        }
        Ok(TilingOutcome {
            key: choices.key,
            blocks: choices.blocks,
            workspace_bytes: workspace_bytes as u64,
            schedule_mode: choices.schedule_mode,
            needs_atomic: choices.needs_atomic,
            read_past_rank: recording.has_read_past_rank(),
            data: recording.end(data.size),
        })
    }
}
