//! The first half of an `aclnn` call: it checks the arguments, runs the tiling function and picks a kernel.

use std::ffi::c_void;

use asctwin_host::{Failure, Status, answer, deterministic_level};
use asctwin_model::{Code, Evidence};
use asctwin_opdef::codes::{FORMAT_ND, dtype_macro, format_macro};
use asctwin_opdef::question::{Invocation, TensorFacts, TilingOutcome};
use asctwin_opdef::{Attribute, AttributeKind, is_idle};
use asctwin_session::{current, host_site};

use crate::KernelLauncher;
use crate::attributes::ValueRecord;
use crate::executor::{Argument, Executor};
use crate::foreign::{HostList, HostText};
use crate::functions::Fault;
use crate::objects::Object;
use crate::registry::Registry;
use crate::scalars::converted;

/// These count as plain, unless the operator asks to tell them apart.
const FORMATS_THAT_NAME_AXES: [&str; 5] = ["FORMAT_NCHW", "FORMAT_NHWC", "FORMAT_NCDHW", "FORMAT_DHWCN", "FORMAT_NCL"];

/// What the generated `GetWorkspaceSize` of an operator knows, and what it has been given.
#[repr(C)]
pub struct OperatorCall<'a> {
    /// A literal of the library that calls.
    op_type: HostText<'a>,
    launches_empty: bool,
    strict_formats: bool,
    inputs: HostList<'a, CallPort<'a>>,
    attributes: HostList<'a, CallAttribute<'a>>,
    outputs: HostList<'a, CallPort<'a>>,
    variants: HostList<'a, CallVariant<'a>>,
}

#[repr(C)]
pub struct CallPort<'a> {
    name: HostText<'a>,
    /// Null if it is absent.
    object: *const c_void,
    is_optional: bool,
    is_list: bool,
    /// The kernel writes its shape.
    has_computed_shape: bool,
    /// It takes a scalar or a list of them. They get the type of another input, or else one that is stated.
    is_scalar: bool,
    /// Each is negative if it is not given.
    to_input: i32,
    to_dtype: i32,
}

#[repr(C)]
pub struct CallAttribute<'a> {
    /// Of a text or a list, the default.
    value: ValueRecord<'a>,
    /// Each is null unless the call gives one.
    text: HostText<'a>,
    array: *const c_void,
}

/// One combination of types, and the kernels that were built for it.
#[repr(C)]
pub struct CallVariant<'a> {
    /// For each input, and then each output.
    tensors: HostList<'a, CallTensor>,
    kernels: HostList<'a, CallKernel>,
    /// False if the one kernel never looks at its key.
    is_keyed: bool,
    deterministic: bool,
}

#[repr(C)]
pub struct CallTensor {
    dtype: u32,
    format: u32,
    has_initial_value: bool,
    initial_value: u64,
}

#[repr(C)]
pub struct CallKernel {
    key: u64,
    launch: KernelLauncher,
}

/// Why a call is not planned.
enum Refusal {
    NullArgument(String),
    UndeclaredTypes(String),
    Tiling,
    Unsupported(String),
    NoKernel(String),
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Refused => Self::Tiling,
            Fault::Missing => Self::NoKernel(fault.to_string()),
            Fault::FurtherWorkspace => Self::Unsupported(fault.to_string()),
        }
    }
}

impl Refusal {
    /// Programs often print a status and go on, so it is a finding too.
    fn report(self, op_type: &str) -> Failure {
        // A test of an operator may well pass arguments that have to be refused.
        let foreseen = Code::BadArgument.given(Evidence::Refused);
        let (status, case, reason) = match self {
            Self::NullArgument(reason) => (Status::NullArgument, foreseen, reason),
            Self::UndeclaredTypes(reason) => (Status::InvalidArgument, foreseen, reason),
            Self::Tiling => (Status::TilingFailed, foreseen, Fault::Refused.to_string()),
            Self::Unsupported(reason) => (Status::InvalidArgument, Code::Unsupported.into(), reason),
            Self::NoKernel(reason) => (Status::NoKernel, Code::BadArgument.into(), reason),
        };
        let message = format!("aclnn{op_type}: {reason}");
        current().findings().report(case, host_site(), || message.clone());
        status.because(message)
    }
}

impl CallAttribute<'_> {
    /// # Safety
    /// Its array is null or live.
    unsafe fn value(&self) -> Attribute {
        // SAFETY: the caller's promise.
        let Some(array) = (unsafe { Object::at(self.array) }) else {
            return self.text.c_str().map_or_else(|| self.value.value(), |_| Attribute::String(self.text.get()));
        };
        let bytes = array.on_host.as_deref().unwrap_or_default();
        Attribute::List(match self.value.kind {
            AttributeKind::ListBool => bytes.iter().map(|&byte| Attribute::Bool(byte != 0)).collect(),
            AttributeKind::ListFloat => {
                bytes.as_chunks().0.iter().map(|&it| Attribute::Float(f32::from_ne_bytes(it))).collect()
            }
            _ => bytes.as_chunks().0.iter().map(|&it| Attribute::Int(i64::from_ne_bytes(it))).collect(),
        })
    }
}

impl OperatorCall<'_> {
    /// The input of scalars, as a tensor on the host; `None` for an empty list.
    ///
    /// # Safety
    /// As for `asctwin_plan_call`.
    unsafe fn scalar_tensor(&self, port: &CallPort, given: &Object) -> Result<Option<Object>, Refusal> {
        if given.on_host.is_none() && given.members.is_empty() {
            return Ok(None);
        }
        let leader = usize::try_from(port.to_input).ok().and_then(|input| self.inputs.items().get(input));
        // SAFETY: the caller's promise.
        let tensor = unsafe {
            let leader = leader.and_then(|leader| Object::at(leader.object));
            let dtype = leader.map(|leader| leader.members().next().flatten().unwrap_or(leader).dtype);
            converted(given, dtype.unwrap_or(port.to_dtype))
        };
        tensor.map(Some).ok_or_else(|| Refusal::Unsupported(format!("the twin cannot convert `{}`", port.name.get())))
    }

    /// # Safety
    /// As for `asctwin_plan_call`.
    unsafe fn argument(&self, port: &CallPort) -> Result<Argument, Refusal> {
        let name = port.name.get();
        // SAFETY: the caller's promise.
        let object = match unsafe { Object::at(port.object) } {
            // SAFETY: the same promise.
            Some(given) if port.is_scalar => unsafe { self.scalar_tensor(port, given) }?,
            given => given.cloned(),
        };
        let members = match &object {
            // SAFETY: the same promise.
            Some(list) if port.is_list => unsafe { list.members() }.collect(),
            None if port.is_optional => Vec::new(),
            object => vec![object.as_ref()],
        };
        let tensor = |member: Option<&Object>| match member {
            None => Err(Refusal::NullArgument(format!("`{name}` is null"))),
            Some(tensor) if tensor.is_contiguous => Ok(tensor.clone()),
            Some(_) => {
                Err(Refusal::Unsupported(format!("`{name}` is not contiguous, and the twin does not copy it so")))
            }
        };
        Ok(Argument {
            tensors: members.into_iter().map(tensor).collect::<Result<_, _>>()?,
            is_list: port.is_list && object.is_some(),
            computed_shape_for: port.has_computed_shape.then_some(port.object.cast_mut().cast()),
            initial_value: None,
        })
    }

    fn seen(&self, format: u32) -> u32 {
        let names_axes = FORMATS_THAT_NAME_AXES.contains(&format_macro(format));
        if names_axes && !self.strict_formats { FORMAT_ND } else { format }
    }

    /// The tiling function gets the view's shape as the storage shape too.
    fn facts(&self, tensor: &Object) -> TensorFacts {
        let format = self.seen(tensor.format as u32);
        TensorFacts {
            dtype: tensor.dtype as u32,
            format,
            shape: tensor.shape.clone(),
            original_format: format,
            original_shape: tensor.shape.clone(),
            values: tensor.on_host.clone(),
        }
    }

    /// The one whose formats are those given, or else one that declares the plain format where they are not.
    fn variant(&self, invocation: &Invocation) -> Result<&CallVariant<'_>, Refusal> {
        let ports = || invocation.inputs.iter().chain(&invocation.outputs);
        let fitting = |plain_takes_any: bool| {
            let fits = |(given, declared): (&Vec<TensorFacts>, &CallTensor)| {
                let format = self.seen(declared.format);
                let takes_any = plain_takes_any && format == FORMAT_ND;
                given.iter().all(|tensor| tensor.dtype == declared.dtype && (takes_any || tensor.format == format))
            };
            let mut variants = self.variants.items().iter();
            variants.find(|variant| {
                variant.deterministic == (invocation.deterministic_level > 0)
                    && ports().zip(variant.tensors.items()).all(fits)
            })
        };
        fitting(false).or_else(|| fitting(!self.strict_formats)).ok_or_else(|| {
            let describe = |tensor: &TensorFacts| match tensor.format {
                FORMAT_ND => format!(" {}", dtype_macro(tensor.dtype)),
                format => format!(" {}/{}", dtype_macro(tensor.dtype), &format_macro(format)["FORMAT_".len()..]),
            };
            let types = String::from_iter(ports().flatten().map(describe));
            Refusal::UndeclaredTypes(format!("the operator does not declare these types:{types}"))
        })
    }

    /// # Safety
    /// As for `asctwin_plan_call`.
    unsafe fn plan(&self) -> Result<Executor, Refusal> {
        let ports = self.inputs.items().iter().chain(self.outputs.items());
        // SAFETY: the caller's promise.
        let mut arguments = ports.map(|port| unsafe { self.argument(port) }).collect::<Result<Vec<_>, _>>()?;
        let facts = |argument: &Argument| argument.tensors.iter().map(|tensor| self.facts(tensor)).collect();
        let (inputs, outputs) = arguments.split_at(self.inputs.items().len());
        let invocation = Invocation {
            op_type: self.op_type.get(),
            inputs: inputs.iter().map(facts).collect(),
            outputs: outputs.iter().map(facts).collect(),
            // SAFETY: the caller's promise.
            attributes: self.attributes.items().iter().map(|attribute| unsafe { attribute.value() }).collect(),
            deterministic_level: deterministic_level(),
        };
        let variant = self.variant(&invocation)?;
        if is_idle(self.launches_empty, outputs.iter().flat_map(|output| &output.tensors).map(Object::elements)) {
            return Ok(Executor::new(arguments, TilingOutcome::default(), None));
        }

        let tiling = Registry::now().functions_for(&invocation.op_type, self.op_type.address()).tile(&invocation)?;
        for (argument, declared) in arguments.iter_mut().zip(variant.tensors.items()) {
            argument.initial_value =
                (tiling.needs_atomic && declared.has_initial_value).then_some(declared.initial_value);
        }
        match variant.kernels.items().iter().find(|kernel| !variant.is_keyed || kernel.key == tiling.key) {
            None => Err(Refusal::NoKernel(format!("there is no kernel for the tiling key {}", tiling.key))),
            Some(_) if tiling.blocks == 0 => Err(Refusal::NoKernel("the tiling function asks for 0 blocks".into())),
            Some(kernel) => Ok(Executor::new(arguments, tiling, Some(kernel.launch))),
        }
    }
}

/// # Safety
/// The objects of the call are null or live.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn asctwin_plan_call(
    call: &OperatorCall,
    workspace_bytes: Option<&mut u64>,
    executor: Option<&mut usize>,
) -> i32 {
    let planned = match workspace_bytes.zip(executor) {
        Some((bytes, handle)) => {
            // SAFETY: the caller's promise.
            let planned = unsafe { call.plan() };
            planned.map(|executor| (*bytes, *handle) = (executor.workspace_bytes(), executor.into_handle()))
        }
        None => Err(Refusal::NullArgument("the pointer for the workspace's size or for the executor is null".into())),
    };
    answer(|| planned.map_err(|refusal| refusal.report(&call.op_type.get())))
}
