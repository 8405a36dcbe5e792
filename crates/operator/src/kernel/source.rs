//! Writes the source that goes around a kernel: its macros, its tiling structs and the code that launches it.

use std::fmt::Write;

use anyhow::{Context, Result};
use asctwin_arch::DType;
use asctwin_opdef::codes::{self, dtype_macro, dtype_of, format_macro};
use asctwin_opdef::{Signature, TilingClass};

use super::template_key::Instance;
use super::{Facts, KernelSpec};

/// How one word of a launch becomes an argument.
#[derive(Clone, Debug)]
pub enum Passing {
    Pointer(String),
    Value(String, DType),
    Workspace,
    Tiling,
}

impl Passing {
    pub fn name(&self) -> &str {
        match self {
            Self::Pointer(name) | Self::Value(name, _) => name,
            Self::Workspace => "workspace",
            Self::Tiling => "tiling",
        }
    }

    fn expression(&self, place: usize) -> String {
        let word = format!("asctwinWords.at[{place}]");
        match self {
            Self::Pointer(_) => format!("::asctwin::op::Pointer{{{word}}}"),
            Self::Value(_, dtype) => format!("::asctwin::op::Scalar<{dtype}>({word})"),
            Self::Workspace => format!("::asctwin::op::UserWorkspace({word})"),
            Self::Tiling => format!("::asctwin::op::Tiling({word})"),
        }
    }
}

fn type_macros(spec: &KernelSpec, signature: &Signature) -> String {
    let mut text: String = codes::all().map(|(name, code)| format!("#define {name} {code}\n")).collect();
    let is_identifier = |name: &&String| name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    for (place, port) in spec.ports.iter().enumerate().filter(|(_, port)| is_identifier(port)) {
        // An output that has the name of an input is that input.
        if spec.ports[..place].iter().any(|earlier| earlier.eq_ignore_ascii_case(port)) {
            continue;
        }
        let (port, dtype) = (port.to_ascii_uppercase(), signature.dtypes[place]);
        if let Some(dtype) = dtype_of(dtype) {
            let namespace = if dtype == DType::I4 { "AscendC::" } else { "" };
            text += &format!("#define DTYPE_{port} {namespace}{dtype}\n");
        }
        text += &format!("#define ORIG_DTYPE_{port} {}\n", dtype_macro(dtype));
        if !codes::all().any(|(name, _)| name == format!("FORMAT_{port}")) {
            text += &format!("#define FORMAT_{port} {}\n", format_macro(signature.formats[place]));
        }
    }
    let mode = u8::from(signature.deterministic);
    text + &format!(
        "#ifndef DETERMINISTIC_MODE\n#define DETERMINISTIC_MODE {mode}\n#endif\n#define ASCTWIN_OPERATOR_KERNEL\n"
    )
}

fn include(spec: &KernelSpec) -> Result<String> {
    let path = spec.source.to_str().filter(|path| !path.contains(['"', '\n']));
    let path = path.with_context(|| format!("C++ cannot include a file called {}", spec.source.display()))?;
    Ok(format!("#include \"{path}\"\n"))
}

/// Source whose preprocessed form keeps the words that the scan looks for.
pub fn for_scan(spec: &KernelSpec, signature: &Signature) -> Result<String> {
    let kept = "#define ASCTWIN_SCAN\n#undef __global__\n#undef KERNEL_TASK_TYPE_DEFAULT\n#undef __inout_pipe__\n";
    Ok(type_macros(spec, signature) + kept + &include(spec)?)
}

pub fn main(facts: &Facts, launcher: &str) -> String {
    let run = format!("::asctwin::abi::asctwin_run_job(argv[1], {launcher})");
    format!("{}\nint main(int, char** argv) {{ return {run}; }}\n", facts.entry.line_directive)
}

/// Declares a plain struct with the layout of the host's class, after those that it holds.
fn declare(class: &TilingClass, all: &[TilingClass], declared: &mut Vec<String>, text: &mut String) -> Result<()> {
    if declared.contains(&class.name) {
        return Ok(());
    }
    declared.push(class.name.clone());
    let mut members = String::new();
    for (place, field) in class.fields.iter().enumerate() {
        let (name, type_name) = (&field.name, field.type_name.replace("optiling::", ""));
        if let Some(nested) = all.iter().find(|other| field.nested && other.name == type_name) {
            declare(nested, all, declared, text)?;
        }
        let alignment = if field.nested { "alignas(8) " } else { "" };
        let extent = if field.count > 0 { format!("[{}]", field.count) } else { String::new() };
        writeln!(members, "    {alignment}{type_name} {name}{extent};")?;
        if let Some(next) = class.fields.get(place + 1).filter(|_| field.nested) {
            writeln!(members, "    char {name}Padding[{} - sizeof({type_name})];", next.offset - field.offset)?;
        }
    }
    Ok(writeln!(text, "struct alignas(8) {} {{\n{members}}};", class.name)?)
}

/// One build of a kernel.
pub struct Variant<'a> {
    pub spec: &'a KernelSpec,
    pub facts: &'a Facts,
    pub signature: &'a Signature,
    pub key: u64,
    pub instance: Instance,
    pub passing: &'a [Passing],
}

impl Variant<'_> {
    /// The structs of the host's macros, unless the kernel has one of its own, and the one that `GET_TILING_DATA` gives.
    fn tiling_structs(&self) -> Result<String> {
        let KernelSpec { op_type, tiling_classes: classes, .. } = self.spec;
        let mut text = String::new();
        let mut default = self.instance.tiling_struct.as_ref().or(self.facts.default_tiling.as_ref());
        if self.facts.default_tiling.is_none() && !classes.is_empty() {
            text += "#include \"kernel_tiling/kernel_tiling.h\"\n";
            let keyed = |class: &&TilingClass| {
                class.owner.strip_prefix(op_type).is_some_and(|key| key.is_empty() || key.starts_with('_'))
            };
            let mut declared = self.facts.structs.clone();
            classes.iter().filter(keyed).try_for_each(|class| declare(class, classes, &mut declared, &mut text))?;
            let owned_by = |owner: &str| classes.iter().find(|class| class.owner == owner).map(|class| &class.name);
            default = default.or(owned_by(&format!("{op_type}_{}", self.key))).or(owned_by(op_type));
        }
        if let Some(default) = default {
            writeln!(text, "#undef ASCTWIN_DEFAULT_TILING\n#define ASCTWIN_DEFAULT_TILING {default}")?;
        }
        Ok(text)
    }

    pub fn source(&self, launcher: &str) -> Result<String> {
        let mut text = String::from("#include \"asctwin/operator/kernel_tiling.h\"\n");
        if self.facts.reads_key {
            writeln!(text, "#undef TILING_KEY_VAR\n#define TILING_KEY_VAR {}UL", self.key)?;
        }
        text += &(self.tiling_structs()? + &type_macros(self.spec, self.signature));
        // A kernel's file may be a whole program.
        writeln!(text, "#define main asctwin_unused_main\n{}#undef main", include(self.spec)?)?;
        text += "#include \"asctwin/operator/entry.h\"\n";

        let preset = self.spec.kernel_type.filter(|_| !self.facts.states_type).map(|kind| kind as u64);
        let kernel_type = self.instance.kernel_type.or(preset).map_or(-1, |kind| kind as i64);
        let (name, count) = (&self.spec.name, self.passing.len());
        let arguments: Vec<_> = self.passing.iter().enumerate().map(|(place, it)| it.expression(place)).collect();
        let template = if self.facts.entry.is_template {
            format!("<{}>", self.instance.arguments.join(", "))
        } else {
            String::new()
        };
        // A fault in the call is reported at the kernel's own line.
        writeln!(
            text,
            "extern \"C\" __attribute__((nodebug)) void {launcher}(const uint64_t* words, uint32_t blocks, bool batchMode, void* stream)\n{{\n    \
             ::asctwin::op::Launch<{count}, {kernel_type}>(\"{name}\", blocks, batchMode, stream, words, \
             [](auto& asctwinWords) __attribute__((nodebug)) {{\n{}\n{name}{template}({});\n    }});\n}}",
            self.facts.entry.line_directive,
            arguments.join(", ")
        )?;
        Ok(text)
    }
}
