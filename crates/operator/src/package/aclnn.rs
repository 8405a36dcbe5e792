//! Writes an operator's `aclnn` functions: their header, and definitions that hand over to `asctwin/operator/aclnn.h`.

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::{Context, Result, bail};
use asctwin_model::DType;

use crate::attribute::{Attribute, AttributeKind};
use crate::codes::dtype_of;
use crate::prototype::{AttributeDef, Port, Prototype, Signature};

const PLANNED: &str = "uint64_t* workspaceSize, aclOpExecutor** executor";
const LAUNCHED: &str = "void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream";

/// One combination of types, with the function that launches the kernel for each key.
pub struct Variant {
    pub signature: Signature,
    pub is_keyed: bool,
    pub launchers: Vec<(u64, String)>,
}

fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn literal(value: &Attribute) -> String {
    match value {
        Attribute::Bool(flag) => flag.to_string(),
        Attribute::Int(number) => format!("static_cast<int64_t>({}UL)", *number as u64),
        Attribute::Float(number) => format!("__builtin_bit_cast(float, {}U)", number.to_bits()),
        Attribute::String(text) => {
            format!("\"{}\"", text.bytes().map(|byte| format!("\\{byte:03o}")).collect::<String>())
        }
        Attribute::List(items) => format!("{{{}}}", joined(items.iter().map(literal))),
    }
}

fn table(prototype: &Prototype, variants: &[Variant]) -> String {
    let row = |Variant { signature, is_keyed, launchers }: &Variant| {
        let initial_values = prototype.ports().enumerate();
        let initial_values = initial_values
            .filter_map(|(place, port)| Some(format!("{{{place}, {}UL}}", port.initial_value(signature)?)));
        let kernels = launchers.iter().map(|(key, launcher)| format!("{{{key}UL, {launcher}}}"));
        format!(
            "    {{{{{}}}, {{{}}}, {}, {{{}}}, {{{}}}, {is_keyed}}},\n",
            joined(&signature.dtypes),
            joined(&signature.formats),
            signature.deterministic,
            joined(initial_values),
            joined(kernels)
        )
    };
    let launchers: BTreeSet<_> = variants.iter().flat_map(|variant| &variant.launchers).map(|(_, name)| name).collect();
    let declare = |name| format!("extern \"C\" void {name}(const uint64_t*, uint32_t, void*);\n");
    let (declarations, rows): (String, String) =
        (launchers.into_iter().map(declare).collect(), variants.iter().map(row).collect());
    format!(
        "{declarations}static const std::vector<asctwin::op::Variant> k{}Variants = {{\n{rows}}};\n",
        prototype.name
    )
}

/// A `GetWorkspaceSize` function in the making. What a later version added is left out of its parameters.
struct Planner<'a> {
    prototype: &'a Prototype,
    signature: &'a Signature,
    version: u32,
    parameters: Vec<String>,
    body: String,
}

impl Planner<'_> {
    /// The expression for a value: a new parameter, or `absent` if this version has none.
    fn parameter(&mut self, version: u32, kind: &str, name: String, absent: &str) -> String {
        if version > self.version {
            return absent.to_owned();
        }
        self.parameters.push(format!("{kind} {name}"));
        name
    }

    fn add_port(&mut self, side: &str, port: &Port, object: &str) -> Result<()> {
        let (name, optional, list, computed) = (&port.name, port.is_optional(), port.is_list(), port.computed_shape);
        let is_scalar = side == "Input" && (port.scalar || port.scalar_list);
        let leader = port.to_input.as_ref().map(|to| {
            let place = self.prototype.inputs.iter().position(|input| input.name == *to);
            place.with_context(|| format!("`{name}` is converted to the type of `{to}`, which is no input"))
        });
        let to_input = leader.transpose()?.map_or(-1, |place| place as i64);
        let to_dtype = port.to_dtype.map_or(-1, i64::from);
        let traits = format!("\"{name}\", {optional}, {list}, {computed}, {is_scalar}, {to_dtype}, {to_input}");
        Ok(writeln!(self.body, "    asctwinCall.{side}({{{traits}}}, {object});")?)
    }

    fn is_in_place(&self, name: &str) -> bool {
        [&self.prototype.inputs, &self.prototype.outputs].iter().all(|ports| ports.iter().any(|port| port.name == name))
    }

    fn input(&mut self, place: usize, port: &Port) -> Result<()> {
        let kind = match dtype_of(self.signature.dtypes[place]) {
            _ if port.is_list() => "aclTensorList",
            _ if port.scalar => "aclScalar",
            _ if port.scalar_list => "aclScalarList",
            Some(DType::F32) if port.is_value_dependent() => "aclFloatArray",
            Some(DType::Bool) if port.is_value_dependent() => "aclBoolArray",
            Some(dtype) if port.is_value_dependent() && !dtype.is_float() => "aclIntArray",
            _ => "aclTensor",
        };
        let (constant, suffix) = match self.is_in_place(&port.name) {
            true => ("", "Ref"),
            false => ("const ", if port.is_optional() { "Optional" } else { "" }),
        };
        let object =
            self.parameter(port.version, &format!("{constant}{kind}*"), format!("{}{suffix}", port.name), "nullptr");
        self.add_port("Input", port, &object)
    }

    fn output(&mut self, port: &Port) -> Result<()> {
        if self.is_in_place(&port.name) {
            return self.add_port("Output", port, &format!("{}Ref", port.name));
        }
        let kind = if port.is_list() { "const aclTensorList*" } else { "const aclTensor*" };
        let is_alone =
            self.prototype.outputs.len() == 1 && self.prototype.inputs.iter().all(|input| input.name != "out");
        let name = if is_alone { "out".to_owned() } else { format!("{}Out", port.name) };
        let object = self.parameter(port.version, kind, name, "nullptr");
        self.add_port("Output", port, &object)
    }

    fn attribute(&mut self, attribute: &AttributeDef) -> Result<()> {
        let default = literal(&attribute.default_value().unwrap_or(attribute.kind.zero()));
        let (kind, method) = match attribute.kind {
            AttributeKind::Bool => ("bool", "Attribute"),
            AttributeKind::Int => ("int64_t", "Attribute"),
            AttributeKind::Float => ("double", "Attribute"),
            AttributeKind::String => ("const char*", "Attribute"),
            AttributeKind::ListBool => ("const aclBoolArray*", "ListAttribute<bool>"),
            AttributeKind::ListInt => ("const aclIntArray*", "ListAttribute<int64_t>"),
            AttributeKind::ListFloat => ("const aclFloatArray*", "ListAttribute<float>"),
            AttributeKind::ListListInt => bail!("an aclnn call cannot take the list of lists `{}`", attribute.name),
        };
        let is_pointer = kind.ends_with('*');
        let value = self.parameter(
            attribute.version,
            kind,
            attribute.name.clone(),
            if is_pointer { "nullptr" } else { &default },
        );
        let fallback = if is_pointer { format!(", {default}") } else { String::new() };
        Ok(writeln!(self.body, "    asctwinCall.{method}({value}{fallback});")?)
    }
}

/// The header, and the definitions.
pub fn generate(prototype: &Prototype, variants: &[Variant]) -> Result<(String, String)> {
    let op_type = &prototype.name;
    let mut header = format!(
        "// The aclnn calls of {op_type}. Generated by asctwin.\n#pragma once\n\n#include \"aclnn/acl_meta.h\"\n"
    );
    let mut definitions = table(prototype, variants);
    let versions = prototype.ports().map(|port| port.version).chain(prototype.attributes.iter().map(|it| it.version));
    for version in versions.chain([0]).collect::<BTreeSet<_>>() {
        let signature = &variants[0].signature;
        let mut planner = Planner { prototype, signature, version, parameters: Vec::new(), body: String::new() };
        prototype.inputs.iter().enumerate().try_for_each(|(place, port)| planner.input(place, port))?;
        prototype.attributes.iter().try_for_each(|attribute| planner.attribute(attribute))?;
        prototype.outputs.iter().try_for_each(|port| planner.output(port))?;

        let name = if version == 0 { format!("aclnn{op_type}") } else { format!("aclnn{op_type}V{version}") };
        let plan = format!("aclnnStatus {name}GetWorkspaceSize({}, {PLANNED})", planner.parameters.join(", "));
        let launch = format!("aclnnStatus {name}({LAUNCHED})");
        writeln!(header, "\nACL_API {plan};\nACL_API {launch};")?;
        // Without debug information, a finding's stack goes on to the user's call.
        writeln!(
            definitions,
            "ACL_API __attribute__((nodebug)) {plan}\n{{\n    asctwin::op::Call asctwinCall(\"{op_type}\", {}, {});\n{}    \
             return asctwinCall.Plan(k{op_type}Variants, workspaceSize, executor);\n}}\n\
             ACL_API __attribute__((nodebug)) {launch}\n{{\n    \
             return asctwin::abi::asctwin_execute(workspace, workspaceSize, reinterpret_cast<size_t>(executor), stream);\n}}",
            prototype.launches_empty(),
            prototype.strict_formats,
            planner.body
        )?;
    }
    Ok((header, definitions))
}
