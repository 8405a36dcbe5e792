//! Where a number came from: the instructions behind it, the first inf or NaN, its rounding errors, and dumps.
//!
//! An *output* is a copy that the host makes from the device. They are numbered from 0, in the order of the program.

pub mod dump;
mod elements;
mod explanation;
mod moment;
mod non_finite;
mod precision;
mod rounds;
mod text;
mod trace;

use asctwin_model::{Observer, lock};
use asctwin_report::Locator;
use asctwin_settings::Settings;

pub use explanation::*;

use dump::Dumper;
use non_finite::NonFiniteWatch;
use precision::Precision;
use rounds::Shared;
use trace::History;

/// The observers that a run's settings ask for.
pub struct Provenance {
    output_names: Vec<String>,
    history: Option<Shared<History>>,
    non_finite: Option<Shared<NonFiniteWatch>>,
    precision: Option<Shared<Precision>>,
    dumper: Option<Shared<Dumper>>,
}

impl Provenance {
    /// It fails if the dump's folder cannot be used.
    pub fn new(settings: &Settings) -> anyhow::Result<Self> {
        let settings = &settings.values;
        let traced = settings.trace.clone();
        Ok(Self {
            output_names: settings.output_names.clone(),
            non_finite: (traced.is_some() || settings.precision).then(|| Shared::new(NonFiniteWatch::default())),
            precision: settings.precision.then(|| Shared::new(Precision::new(traced.clone().unwrap_or_default()))),
            history: traced.map(|traced| Shared::new(History::new(traced))),
            dumper: settings.dump.as_ref().map(Dumper::new).transpose()?.map(Shared::new),
        })
    }

    pub fn observers(&self) -> Vec<Box<dyn Observer>> {
        let Self { history, non_finite, precision, dumper, .. } = self;
        let all = [Shared::boxed(history), Shared::boxed(non_finite), Shared::boxed(precision), Shared::boxed(dumper)];
        all.into_iter().flatten().collect()
    }

    /// Turns what was seen into lines of source, and writes the dump's index.
    pub fn finish(&self) -> anyhow::Result<Explanation> {
        let locator = &mut Locator::default();
        let mut explanation = Explanation { output_names: self.output_names.clone(), ..Explanation::default() };
        if let Some(history) = &self.history {
            lock(history).explain(&mut explanation, locator);
        }
        if let Some(watch) = &self.non_finite {
            explanation.non_finite = lock(watch).births(locator);
        }
        if let Some(precision) = &self.precision {
            lock(precision).explain(&mut explanation, locator);
        }
        explanation.dump = self.dumper.as_ref().map(|dumper| lock(dumper).finish(locator)).transpose()?;
        Ok(explanation)
    }
}
