//! One call of an operator, with every type, shape and attribute settled.

use anyhow::{Context, Result, bail, ensure};
use asctwin_arch::DType;
use asctwin_compare::{Shape, dtype_name};
use asctwin_opdef::codes::{FORMAT_ND, dtype_code, dtype_macro, dtype_of, format_macro};
use asctwin_opdef::{Attribute, AttributeDef, AttributeKind, MOST_AXES, Port, Prototype, Signature};

use crate::case::{Case, Data, Parameter, Setting, TensorSpec};

/// More than this is a slip of the hand, and would only exhaust the host.
const MOST_BYTES: u64 = 16 << 30;

#[derive(Clone, Debug)]
pub struct Call {
    pub op_type: String,
    pub inputs: Vec<Argument>,
    pub outputs: Vec<Argument>,
    pub attributes: Vec<NamedAttribute>,
    pub signature: Signature,
}

/// One parameter of the kernel. An absent one has no tensors.
#[derive(Clone, Debug, Default)]
pub struct Argument {
    pub name: String,
    pub tensors: Vec<Operand>,
    pub is_list: bool,
    pub position: usize,
    /// A number that a bare kernel takes by value.
    pub is_by_value: bool,
    pub is_read_by_host: bool,
    pub has_computed_shape: bool,
    /// The word that an output is filled with before the launch.
    pub initial_value: Option<u64>,
    /// An output that the kernel need not write.
    pub is_unused: bool,
}

#[derive(Clone, Debug)]
pub struct Operand {
    /// No other tensor on its side has it, and it can name a file.
    pub name: String,
    pub dtype: DType,
    pub format: u32,
    pub shape: Shape,
    /// Neither the case, InferShape nor `Follow` gives the shape of this output, so it has that of the largest input.
    pub(crate) has_guessed_shape: bool,
    pub(crate) original_format: u32,
    pub(crate) original_shape: Option<Shape>,
    pub(crate) data: Data,
    pub(crate) golden: Data,
    pub(crate) origin: String,
}

#[derive(Clone, Debug)]
pub struct NamedAttribute {
    pub name: String,
    pub kind: AttributeKind,
    pub value: Attribute,
}

impl Argument {
    pub(crate) fn leave_unused(&mut self) {
        self.is_unused = true;
        self.initial_value.get_or_insert(0);
    }
}

impl Operand {
    pub fn describe(&self) -> String {
        format!("{} {} {}", self.name, dtype_name(self.dtype), self.shape)
    }

    /// What to tell the user where a wrong guess of the shape would explain a failure.
    pub(crate) fn doubt(&self) -> Option<String> {
        let Self { name, shape, .. } = self;
        self.has_guessed_shape.then(|| {
            format!(
                "no InferShape gives the shape of `{name}`, so it is taken to be {shape}, like the largest input; \
                 if it is another, give it as --output {name}=SHAPE"
            )
        })
    }

    pub(crate) fn check_size(&self) -> Result<()> {
        let bytes = self.dtype.bytes_of(self.shape.elements() as u64);
        ensure!(bytes <= MOST_BYTES, "{}: {} is too large for the twin", self.origin, self.describe());
        ensure!(self.shape.len() <= MOST_AXES, "{}: a tensor has {MOST_AXES} axes at most", self.origin);
        Ok(())
    }
}

fn argument(parameter: &Parameter, dtype: Option<DType>, format: u32) -> Result<Argument> {
    let operand = |(member, spec): (usize, &TensorSpec)| {
        let is_repeated = parameter.tensors.iter().filter(|other| other.name == spec.name).count() > 1;
        let name = if is_repeated { format!("{}_{member}", spec.name) } else { spec.name.clone() };
        Ok(Operand {
            name: name.replace(['/', '\0'], "_"),
            dtype: spec.dtype.or(dtype).with_context(|| format!("{}: give the dtype of `{name}`", spec.origin))?,
            format: spec.format.unwrap_or(format),
            shape: spec.shape.clone().unwrap_or_default(),
            has_guessed_shape: false,
            original_format: spec.original_format.or(spec.format).unwrap_or(format),
            original_shape: spec.original_shape.clone(),
            data: spec.data.clone(),
            golden: spec.golden.clone(),
            origin: spec.origin.clone(),
        })
    };
    Ok(Argument {
        name: parameter.name.clone(),
        tensors: parameter.tensors.iter().enumerate().map(operand).collect::<Result<_>>()?,
        is_list: parameter.is_list,
        position: parameter.position,
        ..Argument::default()
    })
}

impl Call {
    /// `case` has been aligned with the prototype. An output's shape may still be open.
    pub(crate) fn new(case: &Case, prototype: &Prototype, signature: &Signature) -> Result<Self> {
        let settle = |(place, (parameter, port)): (usize, (&Parameter, &Port))| {
            let code = signature.dtypes[place];
            let is_usable = parameter.tensors.is_empty() || dtype_of(code).is_some();
            ensure!(is_usable, "`{}` would be {}, a type that the twin lacks", port.name, dtype_macro(code));
            Ok(Argument {
                is_read_by_host: place < prototype.inputs.len()
                    && (prototype.reads_values(place) || parameter.tensors.iter().any(|spec| spec.is_read_by_host)),
                has_computed_shape: port.computed_shape,
                initial_value: port.initial_value(signature),
                ..argument(parameter, dtype_of(code), signature.formats[place])?
            })
        };
        let mut inputs =
            case.parameters().zip(prototype.ports()).enumerate().map(settle).collect::<Result<Vec<_>>>()?;
        let outputs = inputs.split_off(prototype.inputs.len());
        let (op_type, attributes) = (prototype.name.clone(), attributes(case, prototype)?);
        Ok(Self {
            op_type,
            inputs,
            outputs,
            attributes,
            signature: Signature { deterministic: case.deterministic, ..signature.clone() },
        })
    }

    /// What a bare kernel's case leaves open is as in its first tensor.
    pub(crate) fn bare(case: &Case, name: &str) -> Result<Self> {
        if let Some(Setting { origin, .. }) = case.attributes.first() {
            bail!("{origin}: a bare kernel has no attributes; pass the value as a parameter with `data_value`");
        }
        let dtype = case.parameters().flat_map(|parameter| &parameter.tensors).find_map(|spec| spec.dtype);
        let settle = |parameter: &Parameter| {
            let is_by_value = matches!(parameter.tensors[..], [TensorSpec { data: Data::Scalar(_), .. }]);
            Ok(Argument { is_by_value, ..argument(parameter, dtype, FORMAT_ND)? })
        };
        let mut inputs = case.parameters().map(settle).collect::<Result<Vec<_>>>()?;
        let first_tensors = || inputs.iter().map(|argument| argument.tensors.first());
        let signature = Signature {
            dtypes: first_tensors().map(|tensor| dtype_code(tensor.map_or(DType::F32, |it| it.dtype))).collect(),
            formats: first_tensors().map(|tensor| tensor.map_or(FORMAT_ND, |it| it.format)).collect(),
            column: 0,
            deterministic: case.deterministic,
        };
        let outputs = inputs.split_off(case.inputs.len());
        Ok(Self { op_type: name.to_owned(), inputs, outputs, attributes: Vec::new(), signature })
    }

    pub(crate) fn arguments(&self) -> impl Iterator<Item = &Argument> + Clone {
        self.inputs.iter().chain(&self.outputs)
    }

    pub fn input_tensors(&self) -> impl Iterator<Item = &Operand> {
        self.inputs.iter().flat_map(|input| &input.tensors)
    }

    pub fn output_tensors(&self) -> impl Iterator<Item = &Operand> {
        self.outputs.iter().flat_map(|output| &output.tensors)
    }

    /// The inputs that the kernel can change and that no output stands for, each with its place.
    pub(crate) fn changeable_inputs(&self) -> impl Iterator<Item = (usize, &Argument)> {
        let is_output = |input: &Argument| self.outputs.iter().any(|output| output.name == input.name);
        self.inputs.iter().enumerate().filter(move |(_, input)| !input.is_by_value && !is_output(input))
    }

    /// The tensors of the outputs and then of those inputs, each with whether the kernel chooses its shape.
    pub(crate) fn results(&self) -> impl Iterator<Item = (bool, &Operand)> {
        let results = self.outputs.iter().chain(self.changeable_inputs().map(|(_, input)| input));
        results.flat_map(|result| result.tensors.iter().map(|tensor| (result.has_computed_shape, tensor)))
    }

    pub fn describe(&self) -> String {
        let inputs: Vec<_> = self.input_tensors().map(Operand::describe).collect();
        let outputs: Vec<_> = self.output_tensors().map(Operand::describe).collect();
        let arrow = if outputs.is_empty() { "" } else { " -> " };
        format!("{}({}){arrow}{}", self.op_type, inputs.join(", "), outputs.join(", "))
    }
}

fn attributes(case: &Case, prototype: &Prototype) -> Result<Vec<NamedAttribute>> {
    let names: Vec<_> = prototype.attributes.iter().map(|attribute| attribute.name.as_str()).collect();
    if let Some(unknown) = case.attributes.iter().find(|setting| !names.contains(&setting.name.as_str())) {
        let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        bail!("{}: {} has no attribute `{}`; it has {known}", unknown.origin, prototype.name, unknown.name);
    }
    let settle = |declared: &AttributeDef| {
        let (name, kind) = (declared.name.clone(), declared.kind);
        let value = match case.attributes.iter().rfind(|setting| setting.name == name) {
            Some(setting) => kind.read(&setting.value).with_context(|| setting.origin.clone())?,
            None => declared.default_value().with_context(|| {
                format!("the attribute `{name}` has no default; give it under `attrs`, or as --attr {name}=VALUE")
            })?,
        };
        Ok(NamedAttribute { name, kind, value })
    };
    prototype.attributes.iter().map(settle).collect()
}

pub(crate) fn types_of(signature: &Signature) -> String {
    let name = |&code: &u32| dtype_of(code).map_or(dtype_macro(code), dtype_name);
    signature.dtypes.iter().map(name).collect::<Vec<_>>().join(", ")
}

/// The combinations that agree with all that the case states, those with the plain format first.
pub(crate) fn matching_signatures(case: &Case, prototype: &Prototype) -> Result<Vec<Signature>> {
    let stated =
        || case.parameters().enumerate().flat_map(|(place, it)| it.tensors.iter().map(move |spec| (place, spec)));
    let mut signatures = prototype.signatures()?;
    let declared = signatures.clone();
    for (place, spec) in stated() {
        let Some(dtype) = spec.dtype else { continue };
        signatures.retain(|signature| signature.dtypes[place] == dtype_code(dtype));
        if signatures.is_empty() {
            let names: Vec<_> = prototype.ports().map(|port| port.name.as_str()).collect();
            let mut rows: Vec<_> = declared.iter().map(|signature| format!("\n  {}", types_of(signature))).collect();
            rows.dedup();
            let (origin, dtype, names) = (&spec.origin, dtype_name(dtype), names.join(", "));
            bail!(
                "{origin}: `{}` cannot be {dtype} here; for {names} the operator declares:{}",
                spec.name,
                rows.concat()
            );
        }
    }
    for (place, spec) in stated() {
        let Some(format) = spec.format else { continue };
        // The plain format takes a tensor of any layout as it is.
        signatures.retain(|signature| [format, FORMAT_ND].contains(&signature.formats[place]));
        ensure!(
            !signatures.is_empty(),
            "{}: `{}` is not declared with {}",
            spec.origin,
            spec.name,
            format_macro(format)
        );
    }
    signatures.sort_by_key(|signature| {
        let misfits = stated().filter(|(place, spec)| spec.format.unwrap_or(FORMAT_ND) != signature.formats[*place]);
        misfits.count()
    });
    Ok(signatures)
}
