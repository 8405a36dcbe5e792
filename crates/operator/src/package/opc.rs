//! The second step of a project that has its own copy of the vendor's CMake scripts: its kernels are compiled.
//!
//! The build asks once for each combination of types. The twin answers the first with a library that has them all, and
//! the operator's `aclnn` calls, which the package's own `libcust_opapi.so` forwards to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use asctwin_arch::Chip;
use asctwin_opdef::layout::TILING_LIBRARY;
use asctwin_opdef::{Prototype, TilingClass, family};
use asctwin_toolchain::Toolchain;
use serde::Deserialize;
use serde_json::{Value, json};

use super::op_build::{dtype_name, format_name};
use super::{Package, Scoped, link_with_calls};
use crate::host::Host;

/// Prints, as JSON, the literals that a Python file assigns to the given names. It runs nothing of the file.
const READ_LITERALS: &str = "import ast, json, sys
nodes = ast.walk(ast.parse(open(sys.argv[1], 'rb').read()))
pairs = [(getattr(node.targets[0], 'id', ''), node.value) for node in nodes if isinstance(node, ast.Assign)]
print(json.dumps({name: ast.literal_eval(value) for name, value in pairs if name in sys.argv[2:]}))";

/// One run of the vendor's `opc`.
pub struct KernelRequest {
    /// The Python file that the build has written for the operator.
    pub adapter: PathBuf,
    pub parameters: PathBuf,
    /// `None` for a chip that the package is not built for.
    pub chip: Option<&'static Chip>,
    pub output: PathBuf,
    /// Words for the device's compiler, before those of the adapter.
    pub flags: Vec<String>,
}

/// Flags by the family of chips, in a tuple of one.
type Flags = [BTreeMap<String, Vec<String>>; 1];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Adapter {
    custom_all_compile_options: Flags,
    custom_compile_options: Flags,
    ascendc_src_dir_ex: String,
    ascendc_src_dir: String,
    ascendc_src_file: String,
}

#[derive(Deserialize)]
struct Parameters {
    op_type: String,
    op_list: Vec<Combination>,
}

#[derive(Deserialize)]
struct Combination {
    bin_filename: String,
    inputs: Vec<Value>,
    outputs: Vec<Value>,
}

impl Adapter {
    const NAMES: &str =
        "custom_all_compile_options custom_compile_options ascendc_src_dir_ex ascendc_src_dir ascendc_src_file";

    fn read(path: &Path) -> Result<Self> {
        let python = env::var_os("HI_PYTHON").unwrap_or_else(|| "python3".into());
        let mut command = Command::new(&python);
        command.args(["-W", "ignore", "-c", READ_LITERALS]).arg(path).args(Self::NAMES.split(' '));
        let output =
            command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot run {}", python.display()))?;
        ensure!(output.status.success(), "cannot read {}", path.display());
        serde_json::from_slice(&output.stdout).with_context(|| format!("cannot read {}", path.display()))
    }

    fn flags(&self, chip: &Chip) -> impl Iterator<Item = &String> {
        let tables = self.custom_all_compile_options.iter().chain(&self.custom_compile_options);
        tables.flat_map(|table| [table.get("__ALLSOC__"), table.get(&family(chip))]).flatten().flatten()
    }

    /// The first of the places where the adapter in `folder` would look.
    fn kernel_source(&self, folder: &Path, prototype: &Prototype) -> Result<PathBuf> {
        let usual = format!("{}.cpp", prototype.kernel_file_stem());
        let file = if self.ascendc_src_file.is_empty() { &usual } else { &self.ascendc_src_file };
        let own_folders =
            [&self.ascendc_src_dir_ex, &self.ascendc_src_dir].map(|it| folder.join("../ascendc").join(it));
        let places = own_folders.iter().map(|it| it.join(file)).chain([folder.join(file)]);
        let given = env::var_os("BUILD_KERNEL_SRC").map(PathBuf::from);
        let found = given.into_iter().chain(places).find_map(|place| place.canonicalize().ok());
        found.with_context(|| format!("there is no kernel source {file} in {}", folder.display()))
    }
}

impl Combination {
    fn is_first_of(&self, prototype: &Prototype) -> Result<bool> {
        let first = prototype.signatures()?.swap_remove(0);
        // A list of tensors is an array of one, and an absent tensor is null.
        let tensors = self.inputs.iter().chain(&self.outputs).map(|port| port.get(0).unwrap_or(port));
        Ok(tensors.zip(first.dtypes.iter().zip(&first.formats)).all(|(tensor, (&dtype, &format))| {
            tensor.is_null() || tensor["dtype"] == dtype_name(dtype) && tensor["format"] == format_name(format)
        }))
    }
}

/// The folders of the installed packages, the one that has priority first.
fn installed_packages() -> Vec<PathBuf> {
    let vendors_in = |root: &Path| {
        let config = fs::read_to_string(root.join("vendors/config.ini")).unwrap_or_default();
        let names = config.lines().filter_map(|line| line.strip_prefix("load_priority=")).flat_map(|it| it.split(','));
        Vec::from_iter(names.map(|name| root.join("vendors").join(name.trim())))
    };
    let custom = env::var_os("ASCEND_CUSTOM_OPP_PATH").unwrap_or_default();
    let roots = env::split_paths(&custom).chain(env::var_os("ASCEND_OPP_PATH").map(PathBuf::from));
    let roots = roots.filter(|root| !root.as_os_str().is_empty());
    roots.flat_map(|root| [vendors_in(&root), vec![root]].concat()).collect()
}

/// As the vendor's compiler does, it takes the host code from the package that the build has just installed.
fn installed_operator(toolchain: &Toolchain, op_type: &str) -> Result<(Prototype, Vec<TilingClass>)> {
    for library in installed_packages().iter().map(|package| package.join(TILING_LIBRARY)).filter(|it| it.is_file()) {
        let description = Host::describe_library(toolchain, &library)?;
        if let Some(prototype) = description.operators.into_iter().find(|it| it.name == op_type) {
            return Ok((prototype, description.tiling_classes));
        }
    }
    bail!("no package in ASCEND_CUSTOM_OPP_PATH or ASCEND_OPP_PATH has the host code of {op_type}; install it first")
}

impl KernelRequest {
    pub fn compile(&self, toolchain: &Toolchain) -> Result<()> {
        let unreadable = || format!("cannot read {}", self.parameters.display());
        let Parameters { op_type, op_list } =
            serde_json::from_slice(&fs::read(&self.parameters).with_context(unreadable)?).with_context(unreadable)?;
        fs::create_dir_all(&self.output).with_context(|| format!("cannot make {}", self.output.display()))?;
        let library = format!("{op_type}.so");
        if let Some(chip) = self.chip {
            let (mut prototype, classes) = installed_operator(toolchain, &op_type)?;
            ensure!(prototype.specialise(chip), "{op_type} has no AddConfig(\"{}\")", family(chip));
            for combination in &op_list {
                if combination.is_first_of(&prototype)? {
                    // A prototype may list one combination twice.
                    let _turn = asctwin_files::take_turn(&self.output)?;
                    self.build(toolchain, chip, &prototype, &classes, &self.output.join(&library))?;
                }
            }
        }
        // The build checks that these two exist.
        let note = json!({ "version": 1, "asctwin_kernels": self.chip.map(|_| &library) });
        for name in op_list.iter().flat_map(|it| ["o", "json"].map(|ending| format!("{}.{ending}", it.bin_filename))) {
            fs::write(self.output.join(&name), format!("{note}\n")).with_context(|| format!("cannot write {name}"))?;
        }
        Ok(())
    }

    fn build(
        &self,
        toolchain: &Toolchain,
        chip: &'static Chip,
        prototype: &Prototype,
        classes: &[TilingClass],
        library: &Path,
    ) -> Result<()> {
        let adapter = Adapter::read(&self.adapter)?;
        let folder = std::path::absolute(&self.adapter)?.with_file_name("");
        let source = adapter.kernel_source(&folder, prototype)?;
        let everywhere = |value: &str| Scoped { unit: None, op_type: None, value: value.to_owned() };
        let common = format!("-I{}", folder.join("../ascendc/common").display());
        let flags = [&common].into_iter().chain(&self.flags).chain(adapter.flags(chip));
        let package = Package {
            host_sources: Vec::new(),
            chip,
            host_flags: Vec::new(),
            api_sources: Vec::new(),
            kernel_base: source.with_file_name(""),
            kernel_sources: vec![everywhere(&source.to_string_lossy())],
            kernel_flags: flags.map(|flag| everywhere(flag)).collect(),
        };
        let mut objects = Vec::new();
        let (_, calls) = package.build_operator(toolchain, prototype, classes, &mut objects)?;
        link_with_calls(toolchain, chip, objects, &calls, library)
    }
}
