//! The arguments that say how far an output may lie from its golden data.

use asctwin_compare::{Overrides, Rule};

#[derive(clap::Args)]
#[command(next_help_heading = "Comparing")]
pub struct ToleranceArgs {
    /// The rule: scaled (errors count against the size of the values), hf32 (the same, for floats that were computed
    /// with 11 bits) or vendor (the vendor's open mixed tolerance) [default: scaled]
    #[arg(long = "tolerance", value_name = "RULE")]
    pub rule: Option<Rule>,

    /// The relative error that is allowed. With this or one of the next two, an element is wrong if
    /// |actual - golden| > atol + rtol * |golden|
    #[arg(long, visible_alias = "rel-err-thd", value_name = "ERROR", value_parser = limit)]
    pub rtol: Option<f64>,

    /// The absolute error that is allowed on top of it
    #[arg(long, visible_alias = "abs-err-thd", value_name = "ERROR", value_parser = limit)]
    pub atol: Option<f64>,

    /// The share of the elements that may lie outside, from 0 to 1
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pub wrong_share: Option<f64>,
}

impl ToleranceArgs {
    pub fn overrides(&self) -> Overrides {
        let (relative, absolute, share) = (self.rtol, self.atol, self.wrong_share);
        Overrides { rule: self.rule.unwrap_or_default(), relative, absolute, share, ..Overrides::default() }
    }
}

fn limit(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|limit: &f64| limit.is_finite() && *limit >= 0.0).ok_or("give a number, 0 or more")
}

fn share(text: &str) -> Result<f64, &'static str> {
    limit(text).ok().filter(|share| *share <= 1.0).ok_or("give a number from 0 to 1")
}
