//! The contexts that a unit test makes with the builders of `base/context_builder`.

use std::ffi::c_void;

use crate::attributes::{StoredAttributes, ValueRecord};
use crate::context::{Node, NodeContext, Ports, Surroundings};
use crate::foreign::{HostList, HostText};
use crate::shapes::NodeTensor;

/// The inputs, or the outputs.
#[repr(C)]
pub struct PortsRecord<'a> {
    tensors: HostList<'a, NodeTensor>,
    /// How many of them each parameter has.
    counts: HostList<'a, u32>,
}

impl PortsRecord<'_> {
    fn ports(&self) -> Ports {
        Ports::new(self.tensors.items().to_vec(), self.counts.items().iter().map(|&count| count as usize))
    }
}

#[repr(C)]
pub struct NodeRecord<'a> {
    op_type: HostText<'a>,
    name: HostText<'a>,
    inputs: PortsRecord<'a>,
    outputs: PortsRecord<'a>,
    attributes: HostList<'a, ValueRecord<'a>>,
}

/// Fills `context`, and gives what that points into.
///
/// # Safety
/// `context` has room for one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_build_node(
    record: &NodeRecord,
    around: Surroundings,
    context: *mut NodeContext,
) -> *mut c_void {
    let attributes = Vec::from_iter(record.attributes.items().iter().map(ValueRecord::value));
    let [op_type, name] = [record.op_type, record.name].map(|text| text.c_str().unwrap_or_default().to_owned());
    let (inputs, outputs) = (record.inputs.ports(), record.outputs.ports());
    let node = Box::into_raw(Box::new(Node {
        op_type,
        name,
        inputs,
        outputs,
        attributes: StoredAttributes::new(attributes.iter()),
    }));
    // SAFETY: the caller's promise, and the node has just been made.
    unsafe { context.write((*node).context(around)) };
    node.cast()
}

/// # Safety
/// `node` is from `asctwin_build_node`, and neither it nor its context is used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_free_node(node: *mut c_void) {
    // SAFETY: the caller's promise.
    drop(unsafe { Box::from_raw(node.cast::<Node>()) });
}
