use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::fs;
use std::path::Path;
use std::process::{ExitCode, Stdio};

use anyhow::ensure;
use asctwin_model::CoreKind;
use asctwin_toolchain::{BuildOptions, Bundle, Toolchain};

/// List the APIs that the twin has, as Markdown
#[derive(clap::Args)]
pub struct Args {}

const INTRODUCTION: &str = "\
# Coverage

Source that uses a name which the twin lacks does not compile, and the message names it. An overload or a mode that it
lacks does not compile either, or gives an `unsupported` finding. `asctwin coverage` prints this page, and `make docs`
updates it.

## What is missing

These have a page for the Atlas A2 in the vendor's API reference (asc-devkit 82b89a15f), or are used by its operators.

| area | missing |
| --- | --- |
| high-level API | convolution (`Conv3D` and its gradients, with their tiling), `Conv2D`, `Gemm`, and HCCL communication |
| Matmul | a policy of your own, which is made of the vendor's internal modules |
| groups of cube cores | `CubeResGroupHandle`, `CreateCubeResGroup`, `KfcWorkspace` |
| cube | `LoadImageToLocal`, `SetAippFunctions`, leaky ReLU in `Fixpipe` |
| C API | `asc_copy_l12l0c`, `asc_copy_gm2l1_pad*`, `asc_load_image_to_cbuf`, `asc_set_l0c2gm_lrelu_alpha`, `asc_get_status`, and the stack and SMMU registers |
| debugging | `CheckLocalMemoryIA`; the debugger's `watch` does its job |
| operator libraries | `atvoss`, the tiling cache and knowledge base of the matmul and convolution operators, `InferShape4Reduce`, `ge::Operator`, `SetDataPtr`, complex types, and inputs that are views |
| host | run-time compilation (`aclrtc*`), SuperKernel, AI CPU kernels |

## What there is

The functions and types that the headers declare for Ascend910B1, without their namespaces. This list is made from the
headers themselves.
";

/// The namespaces of the vendor's interfaces. Names outside any namespace count too.
const NAMESPACES: [&str; 8] =
    ["AscendC", "AscendC::Std", "matmul", "matmul_tiling", "platform_ascendc", "gert", "ge", "ops"];

pub fn run(_: Args, bundle: &'static Bundle) -> anyhow::Result<ExitCode> {
    let toolchain = Toolchain::new(bundle)?;
    let folder = toolchain.cache().scratch()?;
    let source = folder.path().join("all.cpp");
    let public = bundle.headers.files.iter().map(|(name, _)| *name).filter(|name| !name.starts_with("asctwin/"));
    fs::write(
        &source,
        ["kernel_operator.h"]
            .into_iter()
            .chain(public)
            .map(|name| format!("#include \"{name}\"\n"))
            .collect::<String>(),
    )?;
    let clang = |action: &[&str]| {
        let mut command = toolchain.clang_command(&BuildOptions::default(), CoreKind::Vector)?;
        let output = command.args(action).arg(&source).stderr(Stdio::inherit()).output()?;
        ensure!(output.status.success(), "the twin's headers did not compile together");
        Ok(String::from_utf8(output.stdout)?)
    };
    let (declared, preprocessed) = (clang(&["-fsyntax-only", "-Xclang", "-ast-list"])?, clang(&["-E"])?);

    let mut page = format!("{INTRODUCTION}\n| header | names |\n| --- | --- |\n");
    for (header, names) in by_header(&declared, &preprocessed, &toolchain.include_dir()?) {
        writeln!(page, "| `{header}` | {} |", Vec::from_iter(names).join(", "))?;
    }
    print!("{page}");
    Ok(ExitCode::SUCCESS)
}

/// Gives each declared name to the first of our headers that declares it as a function or a type.
fn by_header<'a>(declared: &'a str, preprocessed: &'a str, include_dir: &Path) -> BTreeMap<&'a str, BTreeSet<&'a str>> {
    let public_name = |qualified: &'a str| match qualified.rsplit_once("::") {
        Some((namespace, name)) => NAMESPACES.contains(&namespace).then_some(name),
        None => Some(qualified),
    };
    let mut unplaced: BTreeSet<_> = declared
        .lines()
        .filter_map(public_name)
        .filter(|name| !name.to_lowercase().starts_with("asctwin") && !name.starts_with('_'))
        .collect();
    let mut headers = BTreeMap::<_, BTreeSet<_>>::new();
    let (mut header, mut nesting) = (None, Nesting::default());
    for line in preprocessed.lines() {
        if line.starts_with('#') {
            let marked_file = line.strip_prefix("# ").and_then(|marker| marker.split('"').nth(1));
            if let Some(file) = marked_file {
                header = Path::new(file).strip_prefix(include_dir).ok().and_then(Path::to_str);
            }
        } else if let Some(header) = header {
            for name in declared_in(line, &mut nesting).into_iter().filter(|name| unplaced.remove(name)) {
                headers.entry(header).or_default().insert(name);
            }
        }
    }
    headers
}

/// How deep in the headers' text a line starts.
#[derive(Default)]
struct Nesting {
    /// For each enclosing brace, whether it is that of a public namespace.
    braces: Vec<bool>,
    parentheses: usize,
    /// The angle brackets that are open in the head of a template.
    angles: usize,
    is_in_template_head: bool,
}

/// The words of a line that stand at namespace level, before `(` or after `struct`, `class` or `using`.
fn declared_in<'a>(line: &'a str, nesting: &mut Nesting) -> Vec<&'a str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let (mut names, mut previous, mut opens_namespace) = (Vec::new(), "", false);
    for piece in line.split_inclusive(|c| !is_word(c)) {
        let word = piece.trim_end_matches(|c| !is_word(c));
        let is_declared = piece.ends_with('(') || ["struct", "class", "using"].contains(&previous);
        let is_outermost = nesting.parentheses == 0 && nesting.braces.iter().all(|&is_namespace| is_namespace);
        if is_declared && is_outermost && !nesting.is_in_template_head && !word.is_empty() {
            names.push(word);
        }
        opens_namespace |= ["namespace", "extern"].contains(&word);
        opens_namespace &= !["asctwin", "detail"].contains(&word);
        nesting.is_in_template_head |= word == "template" && is_outermost;
        match piece.chars().last() {
            Some('{') => nesting.braces.push(std::mem::take(&mut opens_namespace)),
            Some('}') => drop(nesting.braces.pop()),
            Some('(') => (opens_namespace, nesting.parentheses) = (false, nesting.parentheses + 1),
            Some(')') => nesting.parentheses = nesting.parentheses.saturating_sub(1),
            Some(';') => opens_namespace = false,
            Some('<') if nesting.is_in_template_head => nesting.angles += 1,
            Some('>') if nesting.is_in_template_head => {
                nesting.angles = nesting.angles.saturating_sub(1);
                nesting.is_in_template_head = nesting.angles > 0;
            }
            _ => {}
        }
        previous = word;
    }
    names
}
