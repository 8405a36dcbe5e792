//! The arguments that name an operator and what to run it on, for every subcommand that takes one.

mod ascendebug;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use asctwin_compare::{Shape, parse_dtype};
use asctwin_model::{DType, Settings};
use asctwin_operator::{
    BareKernel, Case, Generator, Launch, Operator, Overrule, Protected, Range, Reference, TensorFlag, WorkDir,
};
use asctwin_toolchain::{BuildOptions, Toolchain};

pub use self::ascendebug::AscendebugArgs;

#[derive(clap::Args)]
#[command(next_help_heading = "The operator")]
pub struct OperatorArgs {
    /// A case file in the format of ascendebug
    #[arg(short, long, value_name = "FILE")]
    json_file: Option<PathBuf>,

    /// The project that holds op_host and op_kernel [default: around the case file, or the current folder]
    #[arg(long, alias = "customize-path", value_name = "DIR")]
    repo_path: Option<PathBuf>,

    /// Which operator, where the project has several
    #[arg(long, value_name = "NAME")]
    op_type: Option<String>,

    /// Where inputs, tiling data and outputs are written [default: debug_workspace/<operator>]
    #[arg(short, long, value_name = "DIR")]
    work_dir: Option<PathBuf>,

    /// The shape of the inputs that have none. If all have one, the largest takes this and the others follow
    #[arg(long, value_name = "DIMS")]
    pub shape: Option<Shape>,

    /// The dtype of the largest input, or one for each input and output [default: the first that is declared]
    #[arg(long, value_name = "DTYPES", value_delimiter = ',', value_parser = parse_dtype)]
    pub dtype: Vec<DType>,

    /// The input that --shape, --dtype and a sweep change, in place of the largest
    #[arg(long, value_name = "INPUT")]
    pub vary: Option<String>,

    /// An input, as in x=float16:8,2048 or x=x.npy or x=float16:8,2048:x.bin. Name a tensor list once for each tensor
    #[arg(long, value_name = "NAME=[DTYPE:][DIMS:][FILE]")]
    input: Vec<TensorFlag>,

    /// An output, in the same way. Its file is golden data
    #[arg(long, value_name = "NAME=[DTYPE:][DIMS:][FILE]")]
    output: Vec<TensorFlag>,

    /// An attribute, as in axis=-1 or dims=0,2
    #[arg(long, value_name = "NAME=VALUE")]
    attr: Vec<String>,

    /// Ask for results that are the same on every run, as aclrtSetSysParamOpt(ACL_OPT_DETERMINISTIC, 1) does
    #[arg(long)]
    deterministic: bool,

    /// Where generated values lie [default: -4,4 for floats, -8,7 for signed integers, 0,15 for unsigned ones]
    #[arg(long, value_name = "[NAME=]LOW,HIGH", allow_hyphen_values = true)]
    range: Vec<Range>,

    /// The seed of generated values
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,

    /// Golden data, .npy or raw; once for each output
    #[arg(long, value_name = "FILE")]
    golden_data: Vec<PathBuf>,

    /// An output that the kernel need not write, as when an attribute turns it off; it starts as zeros
    #[arg(long, value_name = "NAME")]
    unused_output: Vec<String>,

    /// A Python function that takes the inputs as NumPy arrays, and returns the outputs
    #[arg(long, value_name = "FILE[:FUNCTION]")]
    reference: Option<String>,

    /// The source of a kernel that has no host code
    #[arg(long, value_name = "FILE", requires = "bare_kernel")]
    kernel_source: Vec<PathBuf>,

    /// That kernel's name
    #[arg(long, value_name = "NAME", requires = "kernel_source")]
    bare_kernel: Option<String>,

    #[command(flatten)]
    pub ascendebug: AscendebugArgs,
}

/// An operator whose host code is built, and the case as the user stated it.
pub struct Opened<'a> {
    pub operator: Operator<'a>,
    pub case: Case,
    /// The inputs that had no shape of their own, and were given `--shape` or the largest.
    pub filled: Vec<String>,
    pub generator: Generator,
    pub reference: Option<Reference>,
    pub work: WorkDir,
}

impl OperatorArgs {
    /// Builds the operator, runs its tiling, and leaves a program to run: see `Launch::command`.
    pub fn prepare<'a>(&self, toolchain: &'a Toolchain, options: BuildOptions) -> Result<(Opened<'a>, Launch)> {
        let opened = self.open(toolchain, options, None)?;
        let Opened { operator, generator, work, .. } = &opened;
        work.forget_verdicts()?;
        let (call, inputs) = operator.call(&self.resized(&opened)?, generator)?;
        println!("{}", call.describe());
        let launch = operator.prepare(call, inputs, work)?;
        if operator.runs_own_tiling() && launch.program.is_some() {
            print!("{}", launch.tiling);
            work.save_tiling(&launch.tiling)?;
            self.ascendebug.warn_of_unused_blocks(launch.tiling.blocks);
        }
        Ok((opened, launch))
    }

    pub fn resized(&self, opened: &Opened) -> Result<Case> {
        let shape = self.shape.as_ref().filter(|_| opened.filled.is_empty());
        if shape.is_none() && self.dtype.is_empty() {
            return Ok(opened.case.clone());
        }
        let resizer = opened.operator.resizer(&opened.case, &opened.generator, self.vary.as_deref())?;
        let case = resizer.resized(shape, &self.dtype)?;
        if opened.case.has_golden_files() && !case.has_golden_files() {
            eprintln!("warning: the golden files are not compared, because they are for another shape or dtype");
        }
        Ok(case)
    }

    /// `fallback` is for inputs whose shape nothing else gives.
    pub fn open<'a>(
        &self,
        toolchain: &'a Toolchain,
        options: BuildOptions,
        fallback: Option<Shape>,
    ) -> Result<Opened<'a>> {
        let overrule = Overrule { unused_outputs: self.unused_output.clone(), ..self.ascendebug.overrule()? };
        let reference = self.reference.as_deref().map(Reference::new).transpose()?;
        let mut case = self.stated_case()?;
        let operator = match case.bare.clone() {
            Some(bare) => {
                case.apply_tensor_flags(&self.input, &self.output)?;
                Operator::of_bare_kernel(toolchain, &bare, &case, options, overrule)?
            }
            None => {
                let operator = Operator::of_project(toolchain, &self.project_folder(), &mut case, options, overrule)?;
                case.apply_tensor_flags(&self.input, &self.output)?;
                operator
            }
        };
        operator.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        self.attr.iter().try_for_each(|setting| case.set_attribute(setting))?;
        case.set_golden_files(&self.golden_data)?;
        let filled = case.open_inputs();
        if let Some(first) = filled.first() {
            let shape = self.shape.clone().or_else(|| case.largest_shape()).or(fallback);
            case.fill_open_inputs(&shape.with_context(|| {
                format!(
                    "the input `{first}` has no shape; give --shape 8,2048, or --input {first}=8,2048, or --json-file"
                )
            })?);
        }

        let root = self.work_dir.clone().unwrap_or_else(|| WorkDir::usual(operator.op_type()));
        case.run_data_script(&root.join("data"))?;
        let mut protected = Protected::default();
        protected
            .add(case.files().into_iter().chain(operator.sources.clone()).chain(self.ascendebug.tiling_bin.clone()));
        protected.add(reference.as_ref().map(|reference| reference.path.clone()));
        let generator = Generator { seed: self.seed, ranges: self.range.clone() };
        Ok(Opened { operator, case, filled, generator, reference, work: WorkDir::new(&root, protected)? })
    }

    fn stated_case(&self) -> Result<Case> {
        let read = |path: &PathBuf| Case::read(path, self.work_dir.as_deref());
        let mut case = self.json_file.as_ref().map(read).transpose()?.unwrap_or_default();
        case.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        case.deterministic |= self.deterministic;
        case.op_type = self.op_type.clone().or(case.op_type);
        if let Some(name) = self.bare_kernel.clone() {
            case.bare = Some(BareKernel { name, sources: self.kernel_source.clone(), include_dirs: Vec::new() });
        }
        ensure!(
            case.bare.is_some() || !self.ascendebug.means_bare_kernel(),
            "--repo-type minimalist needs `kernel_info` in the case file"
        );
        Ok(case)
    }

    fn project_folder(&self) -> PathBuf {
        let around = |start: &Path| {
            start.canonicalize().ok()?.ancestors().find(|folder| folder.join("op_host").is_dir()).map(Path::to_owned)
        };
        let found = || self.json_file.as_deref().and_then(around).or_else(|| around(Path::new(".")));
        self.repo_path.clone().or_else(found).unwrap_or(".".into())
    }
}

impl Opened<'_> {
    /// Refuses settings that would write a report over one of the user's files.
    pub fn protect(&self, settings: &Settings, more: Option<&PathBuf>) -> Result<()> {
        let Settings { report_path, sarif_path, memory_log, .. } = settings;
        let mut written = [report_path, sarif_path, memory_log].into_iter().flatten().chain(more);
        written.try_for_each(|path| self.work.protected.refuse_to_write(path))
    }
}
