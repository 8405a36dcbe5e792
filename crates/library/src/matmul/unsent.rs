//! Settings that wait on a vector core.
//!
//! They reach the cube core in the message that starts the next product, and only if that has a new A or B. Any other
//! message takes their place.

use asctwin_machine::{Core, Step};
use asctwin_model::{Code, Site};

use super::object::object;
use super::{MatmulRole, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Setting {
    Input(Side),
    Bias,
    Shape,
    Quant,
}

#[derive(Clone, Copy, Debug)]
struct Call {
    setting: Setting,
    api: &'static str,
    site: Site,
    /// Whether it gives another value than the cube core has.
    changes: bool,
    /// The call whose message took its place.
    displaced_by: Option<(&'static str, Site)>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Unsent(Vec<Call>);

pub(super) fn note(core: &mut Core, handle: u32, setting: Setting, api: &'static str, changes: bool) -> Step {
    let site = core.site();
    let this = object(core, handle)?;
    if this.job.kind.role == MatmulRole::Client {
        let earlier = this.unsent.0.extract_if(.., |call| call.setting == setting).last();
        let changes = changes || earlier.is_some_and(|call| call.changes);
        this.unsent.0.push(Call { setting, api, site, changes, displaced_by: None });
    }
    Ok(())
}

/// A call that sends a message at once.
pub(super) fn displace(core: &mut Core, handle: u32, api: &'static str) -> Step {
    let site = core.site();
    for call in &mut object(core, handle)?.unsent.0 {
        call.displaced_by.get_or_insert((api, site));
    }
    Ok(())
}

/// A call that computes. A new product has no bias but the one that came with it.
pub(super) fn send(core: &mut Core, handle: u32, api: &str) -> Step {
    let this = object(core, handle)?;
    let calls = std::mem::take(&mut this.unsent.0);
    let has_input = |call: &Call| matches!(call.setting, Setting::Input(_));
    if calls.iter().any(has_input) && calls.iter().all(|call| call.setting != Setting::Bias) {
        this.job.bias = None;
    }
    let starts_product = calls.iter().any(|call| has_input(call) && call.displaced_by.is_none());
    let is_lost = |call: &&Call| call.changes && (call.displaced_by.is_some() || !starts_product);
    let Some(lost) = calls.iter().find(is_lost) else { return Ok(()) };
    let setter = lost.api;
    let message = || format!("`{api}` computes without the last `{setter}`, which never reaches the cube core");
    if let Some(finding) = core.error(Code::BadArgument, message) {
        finding.related(lost.site, "set here");
        match lost.displaced_by {
            Some((other, site)) => finding
                .related(site, format!("the message of this `{other}` takes its place"))
                .help(format!("call `{other}` before `{setter}`")),
            None => finding.help("it is sent with the next `SetTensorA` or `SetTensorB`: call one of them again"),
        };
    }
    Ok(())
}
