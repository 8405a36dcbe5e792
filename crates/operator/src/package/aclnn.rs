//! Writes an operator's `aclnn` functions: their header, and definitions that hand an `abi::OperatorCall` to the runtime.

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::{Context, Result, bail};
use asctwin_arch::DType;
use asctwin_opdef::codes::dtype_of;
use asctwin_opdef::{Attribute, AttributeDef, AttributeKind, Port, Prototype, Signature};

const PLANNED: &str = "uint64_t* workspaceSize, aclOpExecutor** executor";
const LAUNCHED: &str = "void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream";

/// One combination of types, with the function that launches the kernel for each key.
pub struct Variant {
    pub signature: Signature,
    pub is_keyed: bool,
    pub launchers: Vec<(u64, String)>,
}

/// That of a list is its items, with no braces.
fn literal(value: &Attribute) -> String {
    match value {
        Attribute::Bool(flag) => flag.to_string(),
        Attribute::Int(number) => format!("static_cast<int64_t>({}UL)", *number as u64),
        Attribute::Float(number) => format!("__builtin_bit_cast(float, {}U)", number.to_bits()),
        Attribute::String(text) => {
            format!("\"{}\"", text.bytes().map(|byte| format!("\\{byte:03o}")).collect::<String>())
        }
        Attribute::List(items) => items.iter().map(literal).collect::<Vec<_>>().join(", "),
    }
}

/// Defines `k<operator>Variants`, an array of `abi::CallVariant`, after those that it points at.
fn table(prototype: &Prototype, variants: &[Variant]) -> String {
    let launchers: BTreeSet<_> = variants.iter().flat_map(|variant| &variant.launchers).map(|(_, name)| name).collect();
    let declare = |name| format!("extern \"C\" void {name}(const uint64_t*, uint32_t, bool, void*);\n");
    let mut text = String::from_iter(launchers.into_iter().map(declare));
    let mut array = |of_type: &str, name: String, items: Vec<String>| {
        text += &format!("static const asctwin::abi::{of_type} {name}[] = {{{}}};\n", items.join(", "));
        format!("{{{name}, {}}}", items.len())
    };
    let op_type = &prototype.name;
    let row = |(number, Variant { signature, is_keyed, launchers }): (usize, &Variant)| {
        let tensor = |(place, port): (usize, &Port)| {
            let (dtype, format, word) =
                (signature.dtypes[place], signature.formats[place], port.initial_value(signature));
            format!(
                "{{.dtype = {dtype}, .format = {format}, .has_initial_value = {}, .initial_value = {}UL}}",
                word.is_some(),
                word.unwrap_or(0)
            )
        };
        let kernel = |(key, launcher): &(u64, String)| format!("{{.key = {key}UL, .launch = {launcher}}}");
        format!(
            "\n    {{.tensors = {}, .kernels = {}, .is_keyed = {is_keyed}, .deterministic = {}}}",
            array(
                "CallTensor",
                format!("k{op_type}Tensors{number}"),
                prototype.ports().enumerate().map(tensor).collect()
            ),
            array("CallKernel", format!("k{op_type}Kernels{number}"), launchers.iter().map(kernel).collect()),
            signature.deterministic
        )
    };
    let rows = variants.iter().enumerate().map(row).collect();
    array("CallVariant", format!("k{op_type}Variants"), rows);
    text
}

/// A `GetWorkspaceSize` function in the making. What a later version added is left out of its parameters.
struct Planner<'a> {
    prototype: &'a Prototype,
    signature: &'a Signature,
    version: u32,
    parameters: Vec<String>,
    /// The names of the parameters.
    arguments: Vec<String>,
    /// The initialisers of its `abi::CallPort`s and `abi::CallAttribute`s.
    ports: Vec<String>,
    attributes: Vec<String>,
}

impl Planner<'_> {
    /// The expression for a value: a new parameter, or `absent` if this version has none.
    fn parameter(&mut self, version: u32, kind: &str, name: String, absent: &str) -> String {
        if version > self.version {
            return absent.to_owned();
        }
        self.parameters.push(format!("{kind} {name}"));
        self.arguments.push(name.clone());
        name
    }

    fn add_port(&mut self, port: &Port, object: &str, is_scalar: bool) -> Result<()> {
        let name = &port.name;
        let leader = port.to_input.as_ref().map(|to| {
            let place = self.prototype.inputs.iter().position(|input| input.name == *to);
            place.with_context(|| format!("`{name}` is converted to the type of `{to}`, which is no input"))
        });
        self.ports.push(format!(
            "\n        {{.name = \"{name}\", .object = {object}, .is_optional = {}, .is_list = {}, .has_computed_shape = {}, \
             .is_scalar = {is_scalar}, .to_input = {}, .to_dtype = {}}}",
            port.is_optional(),
            port.is_list(),
            port.computed_shape,
            leader.transpose()?.map_or(-1, |place| place as i64),
            port.to_dtype.map_or(-1, i64::from)
        ));
        Ok(())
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
        self.add_port(port, &object, port.scalar || port.scalar_list)
    }

    fn output(&mut self, port: &Port) -> Result<()> {
        if self.is_in_place(&port.name) {
            return self.add_port(port, &format!("{}Ref", port.name), false);
        }
        let kind = if port.is_list() { "const aclTensorList*" } else { "const aclTensor*" };
        let is_alone =
            self.prototype.outputs.len() == 1 && self.prototype.inputs.iter().all(|input| input.name != "out");
        let name = if is_alone { "out".to_owned() } else { format!("{}Out", port.name) };
        let object = self.parameter(port.version, kind, name, "nullptr");
        self.add_port(port, &object, false)
    }

    fn attribute(&mut self, attribute: &AttributeDef) -> Result<()> {
        let default = literal(&attribute.default_value().unwrap_or(attribute.kind.zero()));
        // The type of the parameter, that of its value, and the field for a pointer, which may be null.
        let (kind, value_type, pointer_field) = match attribute.kind {
            AttributeKind::Bool => ("bool", "bool", None),
            AttributeKind::Int => ("int64_t", "int64_t", None),
            AttributeKind::Float => ("double", "float", None),
            AttributeKind::String => ("const char*", "std::string", Some("text")),
            AttributeKind::ListBool => ("const aclBoolArray*", "std::vector<bool>", Some("array")),
            AttributeKind::ListInt => ("const aclIntArray*", "std::vector<int64_t>", Some("array")),
            AttributeKind::ListFloat => ("const aclFloatArray*", "std::vector<float>", Some("array")),
            AttributeKind::ListListInt => bail!("an aclnn call cannot take the list of lists `{}`", attribute.name),
        };
        let absent = if pointer_field.is_some() { "nullptr" } else { &default };
        let given = self.parameter(attribute.version, kind, attribute.name.clone(), absent);
        let (value, pointer) = match pointer_field {
            Some(field) => (&default, format!(", .{field} = {given}")),
            None => (&given, String::new()),
        };
        self.attributes
            .push(format!("\n        {{.value = asctwin::op::Value({value_type}{{{value}}}).Record(){pointer}}}"));
        Ok(())
    }

    /// One statement, since the lists live no longer.
    fn body(&self, variants: usize) -> String {
        let Prototype { name, launches_empty, strict_formats, inputs, .. } = self.prototype;
        let list = |of_type, items: &[String]| {
            format!("asctwin::op::ListOf<asctwin::abi::{of_type}>({{{}}})", items.join(","))
        };
        let (inputs, outputs) = self.ports.split_at(inputs.len());
        format!(
            "return asctwin::op::PlanCall({{.op_type = \"{name}\", .launches_empty = {launches_empty}, \
             .strict_formats = {strict_formats},\n    .inputs = {},\n    .attributes = {},\n    .outputs = {},\n    \
             .variants = {{k{name}Variants, {variants}}}}}, workspaceSize, executor);",
            list("CallPort", inputs),
            list("CallAttribute", &self.attributes),
            list("CallPort", outputs)
        )
    }
}

/// The header, and the definitions of each version's two calls. `plan` gives the body of the first, from its name.
fn calls(
    prototype: &Prototype,
    signature: &Signature,
    attributes: &str,
    plan: impl Fn(&Planner, &str) -> String,
) -> Result<(String, String)> {
    let op_type = &prototype.name;
    let mut header = format!(
        "// The aclnn calls of {op_type}. Generated by asctwin.\n#pragma once\n\n#include \"aclnn/acl_meta.h\"\n"
    );
    let mut definitions = String::new();
    let versions = prototype.ports().map(|port| port.version).chain(prototype.attributes.iter().map(|it| it.version));
    for version in versions.chain([0]).collect::<BTreeSet<_>>() {
        let mut planner = Planner {
            prototype,
            signature,
            version,
            parameters: Vec::new(),
            arguments: Vec::new(),
            ports: Vec::new(),
            attributes: Vec::new(),
        };
        prototype.inputs.iter().enumerate().try_for_each(|(place, port)| planner.input(place, port))?;
        prototype.attributes.iter().try_for_each(|attribute| planner.attribute(attribute))?;
        prototype.outputs.iter().try_for_each(|port| planner.output(port))?;

        let name = if version == 0 { format!("aclnn{op_type}") } else { format!("aclnn{op_type}V{version}") };
        let first = format!("aclnnStatus {name}GetWorkspaceSize({}, {PLANNED})", planner.parameters.join(", "));
        let second = format!("aclnnStatus {name}({LAUNCHED})");
        writeln!(header, "\nACL_API {first};\nACL_API {second};")?;
        writeln!(
            definitions,
            "ACL_API {attributes} {first}\n{{\n    {}\n}}\n\
             ACL_API {attributes} {second}\n{{\n    \
             return asctwin::abi::asctwin_execute(workspace, workspaceSize, reinterpret_cast<size_t>(executor), stream);\n}}",
            plan(&planner, &format!("{name}GetWorkspaceSize"))
        )?;
    }
    Ok((header, definitions))
}

/// The header, and the definitions.
pub fn generate(prototype: &Prototype, variants: &[Variant]) -> Result<(String, String)> {
    // Without debug information, a finding's stack goes on to the user's call.
    let (header, definitions) = calls(prototype, &variants[0].signature, "__attribute__((nodebug))", |planner, _| {
        planner.body(variants.len())
    })?;
    Ok((header, table(prototype, variants) + &definitions))
}

/// The header, and C++11 source for the project's own compiler that passes each call on to what `generate` defines.
pub fn forwarding(prototype: &Prototype) -> Result<(String, String)> {
    let forward = |planner: &Planner, name: &str| {
        format!(
            "void* asctwinFound = nullptr;\n    \
             const aclnnStatus asctwinStatus = asctwin::abi::asctwin_find_installed(&kOperator, \"{name}\", &asctwinFound);\n    \
             return asctwinStatus != 0 ? asctwinStatus : reinterpret_cast<decltype(&{name})>(asctwinFound)({}, workspaceSize, executor);",
            planner.arguments.join(", ")
        )
    };
    let (header, definitions) = calls(prototype, &prototype.signatures()?[0], "ACL_FUNC_VISIBILITY", forward)?;
    let source = format!(
        "// The aclnn calls of {0}. Generated by asctwin.\n#include \"aclnn/acl_meta.h\"\n#include \"asctwin/abi.h\"\n\n\
         static const asctwin::abi::InstalledOperator kOperator = {{\"{0}\", \"{1}\"}};\n\
         __attribute__((constructor)) static void Open() {{ asctwin::abi::asctwin_open_installed(&kOperator); }}\n\n{definitions}",
        prototype.name,
        prototype.kernel_file_stem()
    );
    Ok((header, source))
}
