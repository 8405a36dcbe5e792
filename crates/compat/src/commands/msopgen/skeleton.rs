//! Writes a new operator project from the JSON prototypes that the vendor's `msopgen` takes.

use std::path::Path;

use anyhow::{Result, ensure};
use asctwin_compare::parse_dtype;
use asctwin_opdef::codes::{dtype_code, dtype_macro, format_macro, parse_format};
use asctwin_opdef::{Attribute, AttributeKind, snake_case};
use asctwin_operator::{Document, Node};

const PROJECT_FILES: [(&str, &str); 5] = [
    ("CMakePresets.json", include_str!("skeleton/presets.json.in")),
    ("CMakeLists.txt", include_str!("skeleton/project.cmake.in")),
    ("build.sh", include_str!("skeleton/build.sh.in")),
    ("op_host/CMakeLists.txt", include_str!("skeleton/host.cmake.in")),
    ("op_kernel/CMakeLists.txt", include_str!("skeleton/kernel.cmake.in")),
];
const OPERATOR_FILES: [(&str, &str); 3] = [
    ("op_host/@file@.cpp", include_str!("skeleton/host.cpp.in")),
    ("op_kernel/@file@.cpp", include_str!("skeleton/kernel.cpp.in")),
    ("op_kernel/@file@_tiling.h", include_str!("skeleton/tiling.h.in")),
];

/// It goes into source code and into file names.
fn identifier<'a>(node: &Node<'a>) -> Result<&'a str> {
    let name = node.required_text()?;
    let is_valid =
        name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_') && !name.starts_with(char::is_numeric);
    if is_valid { Ok(name) } else { Err(node.expected("a name that C++ takes")) }
}

fn option(node: &Node) -> Result<String> {
    let kind = node.get("param_type");
    let word = kind.text()?.unwrap_or("required").to_uppercase();
    let is_known = ["REQUIRED", "OPTIONAL", "DYNAMIC"].contains(&word.as_str());
    if is_known { Ok(word) } else { Err(kind.expected("required, optional or dynamic")) }
}

fn codes(list: &Node, name_of: impl Fn(&str) -> Option<&'static str>) -> Result<String> {
    let items = if list.value.is_string() { vec![list.clone()] } else { list.items()? };
    ensure!(!items.is_empty(), list.expected("a list"));
    let spell = |item: &Node| {
        name_of(item.required_text()?).map(|it| format!("ge::{it}")).ok_or_else(|| item.error("is not known"))
    };
    Ok(items.iter().map(spell).collect::<Result<Vec<_>>>()?.join(", "))
}

fn port(side: &str, node: &Node) -> Result<String> {
    let dtypes = codes(&node.get("type"), |name| Some(dtype_macro(dtype_code(parse_dtype(name).ok()?))))?;
    let formats = codes(&node.get("format"), |name| parse_format(name).map(format_macro))?;
    let (name, option, next) = (identifier(&node.get("name"))?, option(node)?, "\n            .");
    Ok(format!(
        "        {side}(\"{name}\"){next}ParamType({option}){next}DataType({{{dtypes}}}){next}Format({{{formats}}});\n"
    ))
}

fn literal(value: &Attribute) -> String {
    match value {
        Attribute::List(items) => format!("{{{}}}", items.iter().map(literal).collect::<Vec<_>>().join(", ")),
        Attribute::Float(number) => format!("{number:?}"),
        other => other.to_python_json(),
    }
}

fn attribute(node: &Node) -> Result<String> {
    let (kind, default) = (node.get("type"), node.get("default_value"));
    let spelling = kind.required_text()?.replace('_', "");
    let known = AttributeKind::ALL.into_iter().find(|it| format!("{it:?}").eq_ignore_ascii_case(&spelling));
    let kind = known.ok_or_else(|| kind.expected("a type such as int, float or list_int"))?;
    let value = (!default.value.is_null() && default.value != "").then(|| kind.read(default.value)).transpose();
    let value = value.map_err(|problem| default.error(problem))?.as_ref().map(literal).unwrap_or_default();
    Ok(format!("        Attr(\"{}\").AttrType({}).{kind:?}({value});\n", identifier(&node.get("name"))?, option(node)?))
}

fn operator_files(node: &Node, families: &[String]) -> Result<Vec<(String, String)>> {
    let op_type = identifier(&node.get("op"))?;
    let (mut definition, mut parameters) = (String::new(), String::new());
    for (side, key) in [("Input", "input_desc"), ("Output", "output_desc")] {
        for item in node.get(key).items()? {
            definition += &port(side, &item)?;
            let parameter = format!("GM_ADDR {}", identifier(&item.get("name"))?);
            let suffix = if parameters.contains(&format!("{parameter}, ")) { "_ref" } else { "" };
            parameters += &format!("{parameter}{suffix}, ");
        }
    }
    definition += &node.get("attr").items()?.iter().map(attribute).collect::<Result<String>>()?;
    let configs: String = families.iter().map(|family| format!(".AddConfig(\"{family}\")")).collect();
    let fill = |text: &str| {
        let text = text.replace("@Op@", op_type).replace("@file@", &snake_case(op_type)).replace("@configs@", &configs);
        text.replace("@parameters@", &parameters).replace("@definition@", &definition)
    };
    Ok(OPERATOR_FILES.iter().map(|(name, text)| (fill(name), fill(text))).collect())
}

/// Writes nothing if a file is there already. `families` are as `AddConfig` takes them. With `as_libraries` the project
/// builds no installer.
pub fn write_skeleton(
    prototypes: &Path,
    op_type: Option<&str>,
    families: &[String],
    as_libraries: bool,
    folder: &Path,
) -> Result<()> {
    let document = Document::read(prototypes)?;
    let root = document.root();
    let mut operators = if root.value.is_object() { vec![root.clone()] } else { root.items()? };
    operators.retain(|node| op_type.is_none_or(|wanted| node.value["op"] == wanted));
    ensure!(!operators.is_empty(), "{} defines no operator {}", prototypes.display(), op_type.unwrap_or("at all"));

    let libraries = if as_libraries { "True" } else { "False" };
    let fill = |text: &str| text.replace("@families@", &families.join(";")).replace("@libraries@", libraries);
    let mut files = Vec::from(PROJECT_FILES.map(|(name, text)| (name.to_owned(), fill(text))));
    for node in &operators {
        files.extend(operator_files(node, families)?);
    }
    files.iter().try_for_each(|(name, _)| asctwin_files::check_unused(&folder.join(name)))?;
    Ok(files.iter().try_for_each(|(name, text)| asctwin_files::create(&folder.join(name), text))?)
}
