//! The arguments that name an operator and what to run it on, for every subcommand that takes one.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use asctwin_arch::{Chip, DType};
use asctwin_compare::{Shape, parse_dtype};
use asctwin_compat::commands::ascendebug::AscendebugArgs;
use asctwin_operator::{
    BareKernel, Case, Generator, Operator, Overrule, Range, Reference, SourceChoice, TensorFlag, WorkDir, operator_in,
};
use asctwin_toolchain::{BuildOptions, Toolchain};

use crate::args::{BuildArgs, given, refuse_flags};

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

    /// An output, in the same way. Its file is golden data, also for an input that is changed in place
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

    /// The seed of generated values [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Golden data, .npy or raw; once for each output
    #[arg(long, value_name = "FILE")]
    golden_data: Vec<PathBuf>,

    /// Leave all golden data out, as when --shape or --dtype is not the one that it was made for
    #[arg(long)]
    without_golden: bool,

    /// An output that the kernel need not write, as when an attribute turns it off; it starts as zeros
    #[arg(long, value_name = "NAME")]
    unused_output: Vec<String>,

    /// A Python function that takes the inputs as NumPy arrays, and returns the outputs
    #[arg(long, value_name = "FILE[:FUNCTION]")]
    reference: Option<String>,

    /// Compile this file with the host code, besides those that are found
    #[arg(long, value_name = "FILE")]
    host_source: Vec<PathBuf>,

    /// Leave this source file, or those in this folder, out of the host code and of the search for the kernel
    #[arg(long, value_name = "PATH")]
    exclude_source: Vec<PathBuf>,

    /// The kernel's source, in place of the one that is found. Further ones hold device functions that it calls
    #[arg(long, value_name = "FILE")]
    kernel_source: Vec<PathBuf>,

    /// The name of a kernel in those sources, to be run with no host code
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
    pub work_dir: PathBuf,
    /// The user's files that the run reads.
    pub files: Vec<PathBuf>,
}

/// What an operator is opened for.
#[derive(Clone, PartialEq)]
pub enum Purpose {
    Run,
    Debugging,
    Tiling,
    /// With the shape for inputs that nothing else gives one, and how long a reference may take unless the user says.
    Sweep(Shape, f64),
}

impl OperatorArgs {
    /// Those that were given, of the flags that judge a kernel's results.
    pub fn judging_flags(&self) -> Vec<&'static str> {
        given([("--reference", self.reference.is_some()), ("--golden-data", !self.golden_data.is_empty())])
    }

    /// The case at `--shape` and `--dtype`. Golden data on the command line is for those, and the case file's is not.
    pub fn resized(&self, opened: &Opened) -> Result<Case> {
        let shape = self.shape.as_ref().filter(|_| opened.filled.is_empty());
        if shape.is_none() && self.dtype.is_empty() {
            return Ok(opened.case.clone());
        }
        let resizer = opened.operator.resizer(&opened.case, &opened.generator, self.vary.as_deref())?;
        let mut case = resizer.resized(shape, &self.dtype)?;
        if opened.case.golden_files() > 0 {
            case.set_golden_files(&self.golden_data, &self.output)?;
        }
        if case.golden_files() < opened.case.golden_files() {
            let problem = "the case's golden data is for another shape or dtype";
            ensure!(
                opened.reference.is_some(),
                "{problem}\nhelp: give --reference or --golden-data for this one, or run --without-golden"
            );
            eprintln!("note: {problem}, so the reference takes its place");
        }
        Ok(case)
    }

    /// `timeout` is that of the user's host code, data script and reference.
    pub fn open<'a>(
        &self,
        toolchain: &'a Toolchain,
        build: &BuildArgs,
        timeout: Option<f64>,
        purpose: Purpose,
    ) -> Result<Opened<'a>> {
        let options = BuildOptions { optimize: purpose != Purpose::Debugging, ..build.options() };
        let (unused_outputs, auto_sync) = (self.unused_output.clone(), build.auto_sync());
        let overrule = Overrule {
            unused_outputs,
            auto_sync,
            timeout,
            sources: self.source_choice()?,
            ..self.ascendebug.overrule()?
        };
        let (fallback, patience) = match purpose.clone() {
            Purpose::Sweep(shape, seconds) => (Some(shape), timeout.or(Some(seconds))),
            _ => (None, timeout),
        };
        let stated = self.stated_case();
        let work_dir = self.work_dir(stated.as_ref().ok(), options.chip);
        if let (Purpose::Run | Purpose::Debugging, Ok(root)) = (&purpose, &work_dir) {
            WorkDir::forget_verdicts(root)?;
        }
        let (mut case, work_dir) = (stated?, work_dir?);
        let reference = self.reference.as_deref().map(|text| Reference::new(text, patience)).transpose()?;
        let operator = match case.bare.clone() {
            Some(bare) => {
                let flags = [("--host-source", &self.host_source), ("--exclude-source", &self.exclude_source)];
                refuse_flags(&given(flags.map(|(flag, paths)| (flag, !paths.is_empty()))), "the kernel is a bare one")?;
                case.apply_tensor_flags(&self.input, &self.output)?;
                Operator::of_bare_kernel(toolchain, &bare, &case, options, overrule)?
            }
            None => {
                let operator = Operator::of_project(toolchain, &self.project_folder(), &mut case, options, overrule)?;
                case.apply_tensor_flags(&self.input, &self.output)?;
                operator
            }
        };
        self.attr.iter().try_for_each(|setting| case.set_attribute(setting))?;
        case.set_golden_files(&self.golden_data, &self.output)?;
        if self.without_golden || purpose == Purpose::Tiling {
            case.drop_golden_files();
        }
        let filled = case.open_inputs();
        let resizes = fallback.is_some() || !self.dtype.is_empty() || self.shape.is_some() && filled.is_empty();
        refuse_flags(&given([("--vary", self.vary.is_some() && !resizes)]), "no input gets another shape or dtype")?;
        self.check_generation(&case)?;
        if let Some(first) = filled.first() {
            let shape = self.shape.clone().or_else(|| case.largest_shape()).or(fallback);
            case.fill_open_inputs(&shape.with_context(|| {
                format!(
                    "the input `{first}` has no shape; give --shape 8,2048, or --input {first}=8,2048, or --json-file"
                )
            })?);
        }

        let mut files = [case.files(), operator.sources.clone()].concat();
        files.extend(self.ascendebug.tiling_bin.iter().chain(reference.as_ref().map(|it| &it.path)).cloned());
        case.settle_data(timeout)?;
        let generator = Generator { seed: self.seed.unwrap_or(0), ranges: self.range.clone() };
        Ok(Opened { operator, case, filled, generator, reference, work_dir, files })
    }

    fn source_choice(&self) -> Result<SourceChoice> {
        SourceChoice::new(&self.host_source, &self.kernel_source, &self.exclude_source)
    }

    fn check_generation(&self, case: &Case) -> Result<()> {
        for name in self.range.iter().filter_map(|range| range.input.as_ref()) {
            let is_given =
                case.inputs.iter().any(|it| it.name == *name) && case.generated_inputs().all(|it| it != name);
            refuse_flags(&given([("--range", is_given)]), &format!("the values of `{name}` are not generated"))?;
        }
        let flags = given([("--range", !self.range.is_empty()), ("--seed", self.seed.is_some())]);
        if case.generated_inputs().next().is_some() { Ok(()) } else { refuse_flags(&flags, "no values are generated") }
    }

    /// `case` is `None` if its file cannot be read.
    fn work_dir(&self, case: Option<&Case>, chip: &Chip) -> Result<PathBuf> {
        let stated =
            case.and_then(|case| case.op_type.as_ref()).or(self.op_type.as_ref()).or(self.bare_kernel.as_ref());
        Ok(match (&self.work_dir, stated) {
            (Some(folder), _) => folder.clone(),
            (None, Some(op_type)) => WorkDir::usual(op_type),
            (None, None) => WorkDir::usual(&operator_in(&self.project_folder(), chip, &self.source_choice()?)?),
        })
    }

    fn stated_case(&self) -> Result<Case> {
        let read = |path: &PathBuf| Case::read(path, self.op_type.as_deref(), self.work_dir.as_deref());
        let mut case = self.json_file.as_ref().map(read).transpose()?.unwrap_or_default();
        case.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        case.deterministic |= self.deterministic;
        case.op_type = self.op_type.clone().or(case.op_type);
        if let Some(name) = self.bare_kernel.clone() {
            let include_dirs = case.bare.take().map(|bare| bare.include_dirs).unwrap_or_default();
            case.bare = Some(BareKernel { name, sources: self.kernel_source.clone(), include_dirs });
        }
        if let Some(bare) = case.bare.as_mut().filter(|_| !self.kernel_source.is_empty()) {
            bare.sources.clone_from(&self.kernel_source);
        }
        if case.bare.is_some() && self.repo_path.is_some() {
            eprintln!("warning: --repo-path is not used, because a bare kernel is run without host code");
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
