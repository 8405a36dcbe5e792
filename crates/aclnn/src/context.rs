//! The contexts in which an operator's host functions run. The classes of `exe_graph/runtime` are views of these records.

use std::ffi::{CString, c_char, c_void};
use std::mem;

use asctwin_opdef::Attribute;
use asctwin_opdef::question::{Invocation, TensorFacts};

use crate::attributes::StoredAttributes;
use crate::foreign::HostList;
use crate::platform::Platform;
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
    name: *const c_char,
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

/// A `gert::ContinuousVector`.
#[repr(C)]
pub struct NodeList {
    pub items: *mut c_void,
    pub count: usize,
    pub capacity: usize,
}

/// What a context points at that is not the node's. Each is null where the kind of context has none.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Surroundings {
    pub platform: *mut Platform,
    /// The operator's own record of the chip.
    pub compile_info: *mut c_void,
    pub compiled_json: *const c_char,
    pub data: *mut TilingBuffer,
    pub workspaces: *mut NodeList,
    pub shape_ranges: *mut c_void,
    pub deterministic: i32,
    pub deterministic_level: i32,
}

/// What a tiling function sets, beside its data and its workspaces.
#[repr(C)]
#[derive(Default)]
pub struct TilingChoices {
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
    pub around: Surroundings,
    /// False after an InferShape that was left empty, as projects that are called only through aclnn leave it.
    pub touched_outputs: bool,
    pub tiling: TilingChoices,
}

pub struct Ports {
    pub tensors: Vec<NodeTensor>,
    declared: Vec<NodeInstances>,
}

impl Ports {
    /// `counts` has the number of tensors of each parameter.
    pub fn new(tensors: Vec<NodeTensor>, counts: impl Iterator<Item = usize>) -> Self {
        let place = |next: &mut usize, count| Some(NodeInstances { start: mem::replace(next, *next + count), count });
        Self { tensors, declared: counts.scan(0, place).collect() }
    }

    fn of(parameters: &[Vec<TensorFacts>]) -> Self {
        Self::new(parameters.iter().flatten().map(NodeTensor::of).collect(), parameters.iter().map(Vec::len))
    }

    fn view(&mut self) -> NodePorts<'_> {
        let (tensors, tensor_count) = (self.tensors.as_mut_ptr(), self.tensors.len());
        NodePorts { tensors, tensor_count, declared: HostList::of(&self.declared) }
    }
}

/// What a context points into.
pub struct Node {
    pub op_type: CString,
    pub name: CString,
    pub inputs: Ports,
    pub outputs: Ports,
    pub attributes: StoredAttributes,
}

impl Node {
    /// It points at the values in `invocation`. The private attributes follow those of the prototype.
    pub fn of(invocation: &Invocation, private_attributes: &[Attribute]) -> Self {
        let op_type = CString::new(&*invocation.op_type).unwrap_or_default();
        Self {
            name: op_type.clone(),
            op_type,
            inputs: Ports::of(&invocation.inputs),
            outputs: Ports::of(&invocation.outputs),
            attributes: StoredAttributes::new(invocation.attributes.iter().chain(private_attributes)),
        }
    }

    pub fn context(&mut self, around: Surroundings) -> NodeContext<'_> {
        let node = NodeView {
            op_type: self.op_type.as_ptr(),
            name: self.name.as_ptr(),
            inputs: self.inputs.view(),
            outputs: self.outputs.view(),
            attributes: HostList::of(&self.attributes.pointers),
        };
        NodeContext { node, around, touched_outputs: false, tiling: TilingChoices::default() }
    }
}
