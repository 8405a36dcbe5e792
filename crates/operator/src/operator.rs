//! An operator that has been found and whose host code has been built, or a bare kernel.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use asctwin_compare::Shape;
use asctwin_model::KernelType;
use asctwin_opdef::codes::dtype_code;
use asctwin_opdef::{Prototype, family};
use asctwin_toolchain::{BuildOptions, Toolchain};

use crate::call::{Call, matching_signatures};
use crate::case::{BareKernel, Case, Resizer};
use crate::data::{Generator, Inputs};
use crate::host::Host;
use crate::kernel::{Kernel, KernelSpec};
use crate::obstacle::Obstacle;
use crate::options::Subject;
use crate::parallel::host_threads;
use crate::project::{Project, SourceChoice, find_kernel, is_in_library, mentions};
use crate::tiling::Tiling;

/// A bare kernel that takes a workspace gets the system's part, and as much again.
const BARE_WORKSPACE_BYTES: u64 = 32 << 20;

/// What the user sets in place of the tiling function's decisions and the kernel's own words.
#[derive(Clone, Debug, Default)]
pub struct Overrule {
    pub tiling: Option<Tiling>,
    pub blocks: Option<u32>,
    pub kernel_type: Option<KernelType>,
    /// From which level on host code logs, 0 being debug.
    pub log_level: Option<usize>,
    /// Whether what the kernel prints and dumps goes to files too.
    pub saves_dumps: bool,
    /// The names of outputs that the kernel need not write.
    pub unused_outputs: Vec<String>,
    /// In place of the project's own setting.
    pub auto_sync: Option<bool>,
    /// How many seconds each call of host code may take.
    pub timeout: Option<f64>,
    /// How many sources of host code are compiled at once.
    pub threads: Option<usize>,
    pub sources: SourceChoice,
}

pub struct Operator<'a> {
    /// `None` for a bare kernel.
    pub(crate) host: Option<(Host, Prototype)>,
    pub(crate) kernel: Kernel<'a>,
    pub(crate) overrule: Overrule,
    /// The user's source files.
    pub sources: Vec<PathBuf>,
}

impl<'a> Operator<'a> {
    /// Finds the case's operator under `folder`, and puts the case in the order of its prototype.
    pub fn of_project(
        toolchain: &'a Toolchain,
        folder: &Path,
        case: &mut Case,
        mut options: BuildOptions,
        overrule: Overrule,
    ) -> Result<Self> {
        let Project { op_type, host_sources: mut sources, spare_sources, include_dirs, library, root } =
            Project::find(folder, case.op_type.as_deref(), options.chip, &overrule.sources)?;
        let chip = options.chip;
        let subject = Subject { op_type: &op_type, chip, root: &root, is_in_library: library.exists() };
        let mut host_options = options.clone();
        subject.apply_to_host(&mut host_options)?.show();
        host_options.include_dirs.extend(include_dirs.clone());
        let threads = overrule.threads.unwrap_or_else(host_threads);
        let mut host = Host::build(toolchain, &sources, &spare_sources, &host_options, threads)?;
        (host.log_level, host.timeout) = (overrule.log_level, overrule.timeout);
        let description = host.describe()?;
        let prototype = description.operators.into_iter().find(|prototype| prototype.name == op_type);
        let mut prototype = prototype.with_context(|| format!("OP_ADD({op_type}) is not compiled in"))?;
        if !prototype.specialise(options.chip) {
            let (family, declared) = (family(options.chip), prototype.families().collect::<Vec<_>>().join(", "));
            eprintln!("warning: {op_type} has no AddConfig for {family}, only for [{declared}]; --soc picks a chip");
        }
        case.align(&prototype)?;

        let name = prototype.kernel_name();
        let source = find_kernel(&root, &name, &prototype.kernel_file_stem(), options.chip, &overrule.sources)?;
        let libraries: Vec<_> = overrule.sources.kernel.iter().skip(1).cloned().collect();
        options.relocatable |= !libraries.is_empty();
        sources.extend(libraries.iter().chain([&source]).cloned());
        subject.apply_to_kernel(&source, overrule.auto_sync, &mut options)?.show();
        options.include_dirs.extend(include_dirs.into_iter().chain(library.kernel_include_dirs(toolchain)?));
        let spec = KernelSpec::of(&prototype, source, description.tiling_classes, options);
        let kernel = Kernel::new(toolchain, KernelSpec { kernel_type: overrule.kernel_type, libraries, ..spec });
        Ok(Self { host: Some((host, prototype)), kernel, overrule, sources })
    }

    /// `case` names all of the kernel's tensors by now.
    pub fn of_bare_kernel(
        toolchain: &'a Toolchain,
        bare: &BareKernel,
        case: &Case,
        mut options: BuildOptions,
        overrule: Overrule,
    ) -> Result<Self> {
        let absolute = |path: &PathBuf| path.canonicalize().with_context(|| format!("cannot open {}", path.display()));
        let sources = bare.sources.iter().map(absolute).collect::<Result<Vec<_>>>()?;
        let place = sources.iter().position(|source| mentions(source, &[&bare.name, "__global__"])).unwrap_or(0);
        let mut libraries = sources.clone();
        let source = libraries.remove(place);
        libraries.retain(|file| file.extension().is_none_or(|extension| extension != "h" && extension != "hpp"));
        options.relocatable |= !libraries.is_empty();
        for path in &bare.include_dirs {
            let path = absolute(path)?;
            options.include_dirs.push(path.parent().filter(|_| path.is_file()).unwrap_or(&path).to_owned());
        }
        if overrule.blocks.or(overrule.tiling.as_ref().map(|tiling| tiling.blocks)).unwrap_or(0) == 0 {
            eprintln!("warning: the kernel has no tiling function and runs on 1 block; --block-num sets the number");
        }
        let op_type = case.op_type.clone().unwrap_or(bare.name.clone());
        let top = source.ancestors().find(|folder| folder.ends_with("op_kernel")).unwrap_or(&source);
        let (chip, root) = (options.chip, top.parent().unwrap_or(top));
        let subject = Subject { op_type: &op_type, chip, root, is_in_library: is_in_library(root) };
        subject.apply_to_kernel(&source, overrule.auto_sync, &mut options)?.show();
        let spec = KernelSpec {
            op_type,
            name: bare.name.clone(),
            source,
            libraries,
            ports: case.parameters().map(|parameter| parameter.name.clone()).collect(),
            inputs: case.inputs.len(),
            tiling_classes: Vec::new(),
            kernel_type: overrule.kernel_type,
            options,
        };
        Ok(Self { host: None, kernel: Kernel::new(toolchain, spec), overrule, sources })
    }

    pub fn op_type(&self) -> &str {
        &self.kernel.spec.op_type
    }

    pub fn runs_own_tiling(&self) -> bool {
        self.host.is_some() && self.overrule.tiling.is_none()
    }

    /// Settles what the case leaves open, and gives the values of its inputs.
    pub fn call(&self, case: &Case, generator: &Generator) -> Result<(Call, Inputs)> {
        let mut call = self.typed_call(case)?;
        for name in &self.overrule.unused_outputs {
            let output = call.outputs.iter_mut().find(|output| output.name == *name);
            output.with_context(|| format!("--unused-output: there is no output `{name}`"))?.leave_unused();
        }
        let inputs = generator.inputs(&call)?;
        let stated: Vec<_> = case.outputs.iter().flat_map(|it| &it.tensors).map(|spec| spec.shape.clone()).collect();
        let inferred = if stated.contains(&None) { self.infer_shapes(&call, &inputs)? } else { Vec::new() };
        let followed = self.followed_shapes(&call);
        let tensors = call.outputs.iter_mut().flat_map(|output| &mut output.tensors);
        for (place, tensor) in tensors.enumerate() {
            let given = stated[place].clone().map(Some).or_else(|| inferred.get(place).cloned());
            let given = given.or_else(|| followed[place].clone().map(Some));
            tensor.has_guessed_shape = given.is_none();
            let cause = if tensor.has_guessed_shape {
                "neither InferShape nor an input gives"
            } else {
                "InferShape leaves open"
            };
            tensor.shape = given
                .unwrap_or_else(|| case.largest_shape())
                .with_context(|| format!("{cause} the shape of `{0}`; give it as --output {0}=SHAPE", tensor.name))?;
            tensor.check_size()?;
        }
        Ok((call, inputs))
    }

    /// Among combinations that differ only in their outputs, InferDataType picks.
    fn typed_call(&self, case: &Case) -> Result<Call> {
        let Some((host, prototype)) = &self.host else { return Call::bare(case, self.op_type()) };
        let mut signatures = matching_signatures(case, prototype)?;
        let first = Call::new(case, prototype, &signatures[0])?;
        let inputs = prototype.inputs.len();
        signatures.retain(|signature| signature.dtypes[..inputs] == first.signature.dtypes[..inputs]);
        if !prototype.infers_dtype || signatures.iter().all(|signature| signature.dtypes == first.signature.dtypes) {
            return Ok(first);
        }
        let inferred = host.infer_dtypes(&first)?;
        let agrees = |call: &Call| call.output_tensors().map(|it| dtype_code(it.dtype)).eq(inferred.clone());
        let mut calls = signatures.iter().filter_map(|signature| Call::new(case, prototype, signature).ok());
        Ok(calls.find(agrees).unwrap_or(first))
    }

    /// Empty without an InferShape that sets any; `None` for a shape with an unknown dimension.
    fn infer_shapes(&self, call: &Call, inputs: &Inputs) -> Result<Vec<Option<Shape>>> {
        let Some((host, _)) = self.host.as_ref().filter(|(_, prototype)| prototype.infers_shape) else {
            return Ok(Vec::new());
        };
        let mut open = call.clone();
        open.outputs.iter_mut().flat_map(|output| &mut output.tensors).for_each(|tensor| tensor.shape.clear());
        let known = |dims: Vec<i64>| dims.into_iter().map(|dim| dim.try_into().ok()).collect::<Option<_>>().map(Shape);
        Ok(host.infer_shapes(&open, inputs)?.into_iter().map(known).collect())
    }

    /// For each output tensor, the shape of the input that it follows.
    fn followed_shapes(&self, call: &Call) -> Vec<Option<Shape>> {
        let mut shapes = Vec::new();
        for (place, output) in call.outputs.iter().enumerate() {
            let declared = self.host.as_ref().and_then(|(_, prototype)| prototype.outputs[place].shape_of.as_ref());
            let followed = call.inputs.iter().find(|input| input.name == *declared.unwrap_or(&output.name));
            let shape_of = |member: usize| Some(followed?.tensors.get(member)?.shape.clone());
            shapes.extend((0..output.tensors.len()).map(shape_of));
        }
        shapes
    }

    /// InferShape is trusted with other shapes only if it gives those that the case states: many are left as generated.
    pub fn resizer(&self, case: &Case, generator: &Generator, leader: Option<&str>) -> Result<Resizer> {
        let stated: Vec<_> = case.outputs.iter().flat_map(|it| &it.tensors).map(|spec| spec.shape.as_ref()).collect();
        let mut infers_outputs = self.host.as_ref().is_some_and(|(_, prototype)| prototype.infers_shape);
        if infers_outputs && stated.iter().any(Option::is_some) {
            let call = self.typed_call(case)?;
            let inferred = self.infer_shapes(&call, &generator.inputs(&call)?);
            let agrees = |(inferred, stated): (&Option<Shape>, &Option<&Shape>)| {
                stated.is_none() || inferred.as_ref() == *stated
            };
            infers_outputs =
                inferred.is_ok_and(|inferred| !inferred.is_empty() && inferred.iter().zip(&stated).all(agrees));
        }
        Resizer::new(case.clone(), leader, infers_outputs)
    }

    pub fn tile(&self, call: &Call, inputs: &Inputs) -> Result<Tiling> {
        let Overrule { tiling, blocks, .. } = &self.overrule;
        let mut tiling = match (&self.host, tiling) {
            (_, Some(tiling)) => tiling.clone(),
            (None, None) => Tiling::default(),
            (Some((_, prototype)), None) if !prototype.has_tiling => {
                bail!("{} registers no tiling function for this chip; give its data with --tiling-bin", prototype.name)
            }
            (Some((host, _)), None) => {
                let tiling = host.tile(call, inputs)?;
                if tiling.key == asctwin_opdef::key::INVALID {
                    let reason = format!("the tiling function gives a value that is not declared\n{}", tiling.log);
                    return Err(Obstacle::NoKernel { key: tiling.key, reason }.into());
                }
                return Ok(tiling);
            }
        };
        tiling.blocks = blocks.unwrap_or(tiling.blocks);
        ensure!(
            tiling.blocks > 0 || self.host.is_none(),
            "the name of the tiling file has no block_dim; give --block-num"
        );
        if self.host.is_none() {
            tiling.blocks = tiling.blocks.max(1);
            tiling.workspace_bytes =
                if tiling.workspace_bytes == 0 { BARE_WORKSPACE_BYTES } else { tiling.workspace_bytes };
        }
        Ok(tiling)
    }
}
