//! Builds an operator's kernel, once for each combination of types and each tiling key, as the device's build does.

mod scan;
mod source;
mod template_key;

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use asctwin_arch::CoreKind;
use asctwin_model::{KernelType, lock};
use asctwin_opdef::{Prototype, Signature, TilingClass};
use asctwin_toolchain::{BuildOptions, Diagnosis, Error, Program, Toolchain};

use self::scan::{Entry, Scan};
pub use self::source::Passing;
use self::source::Variant;
use self::template_key::{Instance, TemplateKeys};
use crate::obstacle::Obstacle;

/// A value, or the source that did not compile.
type Made<V> = Result<V, (PathBuf, Diagnosis)>;
type Slot<V> = Arc<Mutex<Option<Made<V>>>>;

/// Makes each value once, however many threads ask for it. What did not compile is not tried again.
struct Memo<K, V>(Mutex<HashMap<K, Slot<V>>>);

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    fn get(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<V> {
        let slot = lock(&self.0).entry(key).or_default().clone();
        let mut slot = lock(&slot);
        let made = match &*slot {
            Some(made) => made,
            None => slot.insert(match make() {
                Ok(value) => Ok(value),
                Err(error) => match error.downcast_ref() {
                    Some(Error::Compile(source, diagnosis)) => Err((source.clone(), diagnosis.clone())),
                    _ => return Err(error),
                },
            }),
        };
        Ok(made.clone().map_err(|(source, diagnosis)| Error::Compile(source, diagnosis))?)
    }
}

/// Where a kernel is, and how it is called.
pub struct KernelSpec {
    pub op_type: String,
    pub name: String,
    pub source: PathBuf,
    /// Further sources, with device functions that it calls.
    pub libraries: Vec<PathBuf>,
    /// The names of the inputs and then of the outputs, of which `inputs` counts the first.
    pub ports: Vec<String>,
    pub inputs: usize,
    pub tiling_classes: Vec<TilingClass>,
    /// For a kernel that does not state its own.
    pub kernel_type: Option<KernelType>,
    pub options: BuildOptions,
}

/// What the source says under one combination of types.
pub struct Facts {
    /// Equal where the preprocessed source is.
    pub digest: u64,
    entry: Entry,
    template_keys: Option<TemplateKeys>,
    /// `None` if one of them is no plain number.
    tested_keys: Option<BTreeSet<u64>>,
    reads_key: bool,
    states_type: bool,
    default_tiling: Option<String>,
    /// The structs that it defines itself.
    structs: Vec<String>,
}

pub struct Kernel<'a> {
    toolchain: &'a Toolchain,
    pub spec: KernelSpec,
    facts: Memo<Signature, Arc<Facts>>,
    programs: Memo<String, Program>,
}

impl KernelSpec {
    pub fn of(prototype: &Prototype, source: PathBuf, tiling_classes: Vec<TilingClass>, options: BuildOptions) -> Self {
        Self {
            op_type: prototype.name.clone(),
            name: prototype.kernel_name(),
            source,
            libraries: Vec::new(),
            ports: prototype.ports().map(|port| port.name.clone()).collect(),
            inputs: prototype.inputs.len(),
            tiling_classes,
            kernel_type: None,
            options,
        }
    }
}

impl Facts {
    pub fn parameters(&self) -> usize {
        self.entry.parameters
    }

    /// The keys that the device's build makes a kernel for; `None` if one kernel serves all.
    pub fn keys(&self, signature: &Signature) -> Result<Option<Vec<u64>>> {
        if let Some(keys) = &self.template_keys {
            return Ok(Some(keys.selected(signature)));
        }
        let tested = self.tested_keys.as_ref().context("TILING_KEY_IS takes a number, or a macro for one")?;
        Ok((!tested.is_empty()).then(|| tested.iter().copied().collect()))
    }

    fn instance(&self, key: u64) -> Result<Instance> {
        if let Some(keys) = &self.template_keys {
            return keys.instance(key);
        }
        if let Some(tested) = self.tested_keys.as_ref().filter(|tested| !tested.is_empty()) {
            ensure!(tested.contains(&key), "the kernel has TILING_KEY_IS for {:?} only", Vec::from_iter(tested));
        }
        Ok(Instance::default())
    }
}

impl<'a> Kernel<'a> {
    pub fn new(toolchain: &'a Toolchain, spec: KernelSpec) -> Self {
        Self { toolchain, spec, facts: Memo(Mutex::default()), programs: Memo(Mutex::default()) }
    }

    pub fn facts(&self, signature: &Signature) -> Result<Arc<Facts>> {
        self.facts.get(signature.clone(), || {
            let KernelSpec { name, source, options, inputs, .. } = &self.spec;
            let probe = self.toolchain.generated_source("scan.cpp", &source::for_scan(&self.spec, signature)?)?;
            let mut clang = self.toolchain.clang_command(options, CoreKind::Vector)?;
            let output = clang.args(["-E", "-w"]).arg(probe).output().context("cannot run clang")?;
            if !output.status.success() {
                let diagnosis = Diagnosis::of_compiler(&output.stderr);
                diagnosis.announce();
                eprint!("{}", String::from_utf8_lossy(&output.stderr));
                return Err(Error::Compile(source.clone(), diagnosis).into());
            }
            let scan = Scan::new(&output.stdout);
            let entry = scan.entry(name).with_context(|| format!("{} defines no kernel `{name}`", source.display()))?;
            let template_keys =
                TemplateKeys::read(&scan, signature, *inputs).with_context(|| source.display().to_string())?;
            ensure!(
                !entry.is_template || template_keys.is_some(),
                "the kernel `{name}` is a template, but no ASCENDC_TPL_ARGS_DECL gives its arguments"
            );
            Ok(Arc::new(Facts {
                digest: scan.digest(),
                entry,
                template_keys,
                tested_keys: scan.tested_keys().ok(),
                reads_key: ["TILING_KEY_IS", "TILING_KEY_LIST", "TILING_KEY_VAR"].iter().any(|it| scan.mentions(it)),
                states_type: scan.mentions("KERNEL_TASK_TYPE_DEFAULT"),
                default_tiling: scan.default_tiling(),
                structs: scan.structs(),
            }))
        })
    }

    /// Source that defines the C function `launcher`, which is an `abi::KernelLauncher`.
    pub fn source(&self, signature: &Signature, key: u64, passing: &[Passing], launcher: &str) -> Result<String> {
        let facts = self.facts(signature)?;
        let instance = facts.instance(key).map_err(|reason| Obstacle::NoKernel { key, reason: reason.to_string() })?;
        let (takes, given) = (facts.parameters(), passing.len());
        ensure!(
            takes == given,
            "the kernel `{}` has {takes} parameters, but is given {given}: {}",
            self.spec.name,
            passing.iter().map(Passing::name).collect::<Vec<_>>().join(", ")
        );
        Variant { spec: &self.spec, facts: &facts, signature, key, instance, passing }.source(launcher)
    }

    /// The program that runs a job.
    pub fn program(&self, signature: &Signature, key: u64, passing: &[Passing]) -> Result<Program> {
        const LAUNCHER: &str = "asctwin_operator_kernel";
        let text = self.source(signature, key, passing, LAUNCHER)? + &source::main(&*self.facts(signature)?, LAUNCHER);
        self.programs.get(text.clone(), || {
            let mut sources = vec![self.toolchain.generated_source("kernel_entry.cpp", &text)?];
            sources.extend(self.spec.libraries.iter().cloned());
            self.toolchain.build(&sources, &self.spec.options).map_err(|error| self.blame(error).into())
        })
    }

    /// Names the user's file, not the generated one that includes it.
    pub fn blame(&self, error: Error) -> Error {
        match error {
            Error::Compile(file, diagnosis) if !self.spec.libraries.contains(&file) => {
                Error::Compile(self.spec.source.clone(), diagnosis)
            }
            other => other,
        }
    }
}
