use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::fs;
use std::path::Path;
use std::process::{ExitCode, Stdio};

use anyhow::ensure;
use asctwin_arch::CoreKind;
use asctwin_cxx::{Preprocessed, Token, namespace_members};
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
| host | run-time compilation (`aclrtc*`), loading kernel binaries (`aclrtBinary*`), single-operator and offline models (`aclopExecuteV2`, `aclmdlExecute`, `atc`), `aclprof*`, SuperKernel, AI CPU kernels |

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
fn by_header<'a>(declared: &'a str, preprocessed: &str, include_dir: &Path) -> BTreeMap<String, BTreeSet<&'a str>> {
    let public_name = |qualified: &'a str| match qualified.rsplit_once("::") {
        Some((namespace, name)) => NAMESPACES.contains(&namespace).then_some(name),
        None => Some(qualified),
    };
    let mut unplaced: BTreeSet<_> = declared
        .lines()
        .filter_map(public_name)
        .filter(|name| !name.to_lowercase().starts_with("asctwin") && !name.starts_with('_'))
        .collect();
    let ours = Preprocessed::new(preprocessed.as_bytes(), |marker| marker.path().starts_with(include_dir));
    let is_public = |namespace: &[Token]| !namespace.iter().any(|name| name.is_any(&["asctwin", "detail"]));
    let mut headers = BTreeMap::<_, BTreeSet<_>>::new();
    // A class that is only declared is one that the twin lacks.
    let announced = ours.code.windows(3).filter(|words| words[0].is_any(&["class", "struct"]) && words[2].is(";"));
    let announced = BTreeSet::from_iter(announced.map(|words| words[1].start));
    for member in namespace_members(&ours.code, is_public).into_iter().filter(|name| !announced.contains(&name.start)) {
        if let Some(name) = unplaced.take(&*member.spelling())
            && let Some((marker, _)) = ours.place_of(&member)
            && let Ok(header) = marker.path().strip_prefix(include_dir)
        {
            headers.entry(header.display().to_string()).or_default().insert(name);
        }
    }
    headers
}
