//! Runs an operator over boundary shapes and over its types, and shrinks what fails.

mod junit;
mod shapes;
mod shrink;

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use asctwin_arch::DType;
use asctwin_compare::{Overrides, Shape, dtype_name};
use asctwin_opdef::codes::dtype_of;
use asctwin_settings::Settings;
use asctwin_toolchain::was_asked_to_stop;
use serde::Serialize;

pub use self::junit::junit;
use self::shapes::Landmarks;
use crate::case::Resizer;
use crate::data::Generator;
pub use crate::judge::Verdict;
use crate::judge::{Judge, MOST_TIMEOUTS, TIMEOUT, verdict_of};
use crate::obstacle::Obstacle;
use crate::operator::Operator;
use crate::parallel::{host_threads, try_map};
use crate::reference::Reference;
use crate::workdir::WorkDir;

/// The shape to start from when none is given: enough for every core to have several tiles' worth.
pub const USUAL_SHAPE: [usize; 2] = [64, 2048];

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Trial {
    /// That of the input that leads.
    pub shape: Shape,
    /// As `--dtype` takes them: the leader's alone if that settles the rest, and else those of the ports in order.
    #[serde(serialize_with = "dtype_names")]
    pub dtypes: Vec<DType>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Record {
    #[serde(flatten)]
    pub trial: Trial,
    #[serde(flatten)]
    pub verdict: Verdict,
    #[serde(skip)]
    pub time: Duration,
}

pub struct Sweep<'a> {
    pub operator: &'a Operator<'a>,
    pub resizer: Resizer,
    pub generator: &'a Generator,
    pub reference: Option<&'a Reference>,
    pub overrides: Overrides,
    pub settings: Settings,
    pub most_elements: usize,
}

fn dtype_names<S: serde::Serializer>(dtypes: &[DType], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(dtypes.iter().map(|&dtype| dtype_name(dtype)))
}

impl Trial {
    pub fn dtype_list(&self) -> String {
        self.dtypes.iter().map(|&dtype| dtype_name(dtype)).collect::<Vec<_>>().join(",")
    }
}

impl Record {
    pub fn refusal(&self) -> Option<&str> {
        if let Verdict::Refused { reason } = &self.verdict { Some(reason) } else { None }
    }

    pub fn cause(&self) -> Option<&str> {
        if let Verdict::Failed { cause, .. } = &self.verdict { Some(cause) } else { None }
    }
}

impl Sweep<'_> {
    /// The declared combinations that have a type which the twin lacks.
    pub fn lacking_dtypes(&self) -> Result<Vec<String>> {
        let signatures = self.operator.host.as_ref().map(|(_, prototype)| prototype.signatures()).transpose()?;
        let lacking = signatures.iter().flatten().filter(|it| it.dtypes.iter().any(|&code| dtype_of(code).is_none()));
        Ok(lacking.map(crate::call::types_of).collect())
    }

    /// Every declared combination that the twin has the types for.
    pub fn declared_dtypes(&self) -> Result<Vec<Vec<DType>>> {
        let Some((_, prototype)) = &self.operator.host else { return Ok(Vec::new()) };
        let chosen = if prototype.infers_dtype { prototype.inputs.len() } else { usize::MAX };
        let signatures = prototype.signatures()?;
        let rows = signatures.iter().map(|it| it.dtypes.iter().map(|&code| dtype_of(code)).collect::<Option<Vec<_>>>());
        let mut seen = HashSet::new();
        let rows = rows.flatten().map(|row| row.into_iter().take(chosen).collect::<Vec<_>>());
        let rows: Vec<_> = rows.filter(|row| seen.insert(row.clone())).collect();
        let leader = self.resizer.leader();
        let shortened = |row: &Vec<DType>| match rows.iter().filter(|other| other[leader] == row[leader]).count() {
            1 => vec![row[leader]],
            _ => row.clone(),
        };
        Ok(rows.iter().map(shortened).collect())
    }

    /// The same list on every machine, small shapes first. The case's own shape shows the operator's tiles.
    pub fn trials(&self, dtypes: &[Vec<DType>]) -> Result<Vec<Trial>> {
        let trials_of = |dtypes: &Vec<DType>| {
            let case = self.resizer.resized(None, dtypes)?;
            let tiling = self.operator.call(&case, self.generator).and_then(|(call, inputs)| {
                let tiling = self.operator.tile(&call, &inputs)?;
                // A reference that fails on the case's own shape is at fault.
                match self.reference.map(|reference| reference.compute(&call, &inputs)) {
                    Some(Err(error)) if !matches!(error.downcast_ref(), Some(Obstacle::Refused { .. })) => {
                        bail!("{error:#}")
                    }
                    _ => Ok(tiling),
                }
            });
            let tiling = match tiling {
                Err(error) if !error.is::<Obstacle>() => return Err(error),
                Err(error)
                    if case.golden_files() > 0 && matches!(error.downcast_ref(), Some(Obstacle::Refused { .. })) =>
                {
                    bail!("the golden data cannot be compared, because at its shape {error}")
                }
                tiling => tiling.unwrap_or_default(),
            };
            let dtype = case.inputs[self.resizer.leader()].tensors[0].dtype.unwrap_or(DType::F32);
            let landmarks = Landmarks { dtype, chip: self.operator.kernel.spec.options.chip, tiling: &tiling };
            let shapes = landmarks.shapes(self.resizer.shape(), self.resizer.allows_other_ranks(), self.most_elements);
            Ok(shapes.into_iter().map(|shape| Trial { shape, dtypes: dtypes.clone() }).collect::<Vec<_>>())
        };
        Ok(try_map(dtypes, self.threads(), trials_of)?.concat())
    }

    fn threads(&self) -> usize {
        self.settings.jobs.unwrap_or_else(host_threads)
    }

    /// `done` hears of each trial as it ends. Trials that come after a few timeouts get no record.
    pub fn run(&self, trials: &[Trial], done: &(dyn Fn(&Record) + Sync)) -> Result<Vec<Record>> {
        let timeouts = AtomicUsize::new(0);
        let records = try_map(trials, self.threads(), |trial| {
            if timeouts.load(Ordering::Relaxed) >= MOST_TIMEOUTS {
                return Ok(None);
            }
            let (start, verdict) = (Instant::now(), self.judge(trial).or_else(verdict_of));
            ensure!(!was_asked_to_stop(), "interrupted");
            let verdict = verdict.with_context(|| format!("at {} {}", trial.dtype_list(), trial.shape))?;
            let record = Record { trial: trial.clone(), verdict, time: start.elapsed() };
            timeouts.fetch_add((record.cause() == Some(TIMEOUT)).into(), Ordering::Relaxed);
            done(&record);
            Ok(Some(record))
        })?;
        Ok(records.into_iter().flatten().collect())
    }

    fn judge(&self, trial: &Trial) -> Result<Verdict> {
        let folder = tempfile::tempdir()?;
        let work = WorkDir::new(folder.path(), Vec::new())?;
        let case = self.resizer.resized(Some(&trial.shape), &trial.dtypes)?;
        let (call, inputs) = self.operator.call(&case, self.generator)?;
        let launch = self.operator.prepare(call, inputs, &work)?;
        if launch.tiling.read_past_rank && trial.shape.len() != self.resizer.shape().len() {
            return Ok(Verdict::Refused { reason: "the tiling function is written for more axes".into() });
        }
        let judge =
            Judge { reference: self.reference, overrides: self.overrides, own_limits: &[], settings: &self.settings };
        Ok(judge.judge(&launch)?.0)
    }
}
