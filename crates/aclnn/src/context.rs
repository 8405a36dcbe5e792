//! The contexts in which an operator's host functions run. The classes of `exe_graph/runtime` are views of these records.

use std::ffi::{CString, c_char, c_void};
use std::ptr;

use asctwin_opdef::Attribute;
use asctwin_opdef::question::{Invocation, TensorFacts};
use asctwin_session::current;

use crate::attributes::StoredAttributes;
use crate::foreign::HostList;
use crate::platform::{Platform, platform_of};
use crate::shapes::NodeTensor;

/// A `gert::AnchorInstanceInfo`: where the tensors of one declared parameter lie among those that were passed.
#[repr(C)]
pub struct NodeInstances {
    start: usize,
    count: usize,
}

/// The inputs, or the outputs. An absent optional tensor takes no place among the tensors, and a list takes several.
#[repr(C)]
pub struct NodePorts<'a> {
    tensors: *mut NodeTensor,
    tensor_count: usize,
    declared: HostList<'a, NodeInstances>,
}

/// A `gert::ComputeNodeInfo`.
#[repr(C)]
pub struct NodeView<'a> {
    op_type: *const c_char,
    inputs: NodePorts<'a>,
    outputs: NodePorts<'a>,
    attributes: HostList<'a, *const c_void>,
}

/// A `gert::TilingData`.
#[repr(C)]
#[derive(Default)]
pub struct TilingBuffer {
    pub bytes: *mut u8,
    pub capacity: usize,
    /// It may be set to more than the capacity.
    pub size: usize,
}

/// What a tiling function sets.
#[repr(C)]
#[derive(Default)]
pub struct TilingChoices {
    pub data: TilingBuffer,
    pub workspaces: [usize; 16],
    workspace_count: usize,
    pub key: u64,
    pub blocks: u32,
    pub schedule_mode: u32,
    local_memory_bytes: u32,
    pub needs_atomic: bool,
}

/// Every kind of context.
#[repr(C)]
pub struct NodeContext<'a> {
    node: NodeView<'a>,
    platform: Platform,
    deterministic_level: i32,
    /// False after an InferShape that was left empty, as projects that are called only through aclnn leave it.
    pub touched_outputs: bool,
    /// The operator's own record of the chip.
    pub compile_info: *mut c_void,
    pub tiling: TilingChoices,
}

pub struct Ports {
    pub tensors: Vec<NodeTensor>,
    declared: Vec<NodeInstances>,
}

impl Ports {
    fn new(parameters: &[Vec<TensorFacts>]) -> Self {
        let mut ports = Self { tensors: Vec::new(), declared: Vec::new() };
        for tensors in parameters {
            ports.declared.push(NodeInstances { start: ports.tensors.len(), count: tensors.len() });
            ports.tensors.extend(tensors.iter().map(NodeTensor::of));
        }
        ports
    }

    fn view(&mut self) -> NodePorts<'_> {
        let (tensors, tensor_count) = (self.tensors.as_mut_ptr(), self.tensors.len());
        NodePorts { tensors, tensor_count, declared: HostList::of(&self.declared) }
    }
}

/// What a context points into.
pub struct Node<'a> {
    /// It holds the values of the tensors.
    invocation: &'a Invocation,
    op_type: CString,
    inputs: Ports,
    pub outputs: Ports,
    attributes: StoredAttributes,
}

impl<'a> Node<'a> {
    /// The private attributes follow those of the prototype.
    pub fn new(invocation: &'a Invocation, private_attributes: &[Attribute]) -> Self {
        Self {
            invocation,
            op_type: CString::new(&*invocation.op_type).unwrap_or_default(),
            inputs: Ports::new(&invocation.inputs),
            outputs: Ports::new(&invocation.outputs),
            attributes: StoredAttributes::new(invocation.attributes.iter().chain(private_attributes)),
        }
    }

    pub fn context(&mut self) -> NodeContext<'_> {
        NodeContext {
            node: NodeView {
                op_type: self.op_type.as_ptr(),
                inputs: self.inputs.view(),
                outputs: self.outputs.view(),
                attributes: HostList::of(&self.attributes.pointers),
            },
            platform: platform_of(current().chip()),
            deterministic_level: self.invocation.deterministic_level,
            touched_outputs: false,
            compile_info: ptr::null_mut(),
            tiling: TilingChoices::default(),
        }
    }
}
