//! Whether a division by zero reaches a result.
//!
//! Libraries take remainders by zero and leave them unused, and the kernel's arithmetic is not followed. So after a
//! launch in which one has trapped, the kernel is rehearsed twice, with another result for that division the second time.

use std::collections::BTreeMap;
use std::sync::Mutex;

use asctwin_machine::{Core, Device, Launch};
use asctwin_model::{Code, Evidence, Site, Stack, lock};
use asctwin_session::{Session, current};

const MESSAGE: &str = "an integer is divided by zero, or the least of its type by -1";

#[derive(Default)]
struct Divisions {
    /// By their stacks, so that the order is the same on every run; each with whether it has been tried.
    trapped: BTreeMap<(Stack, Site), bool>,
    /// The one that gets another result.
    varied: Option<Site>,
    is_rehearsing: bool,
}

/// Reports a division, and gives its quotient and remainder: those of aarch64, unless it is being varied.
#[cfg_attr(not(target_arch = "x86_64"), expect(dead_code, reason = "only x86 traps"))]
pub fn divide(core: &mut Core, site: Site, dividend: u64) -> (u64, u64) {
    if let Some(finding) = core.findings.report(Code::IntegerOverflow, site, || MESSAGE.to_owned()) {
        finding.help("the result is undefined, which is harmless only if nothing uses it");
    }
    let state = current().state::<Mutex<Divisions>>();
    let mut divisions = lock(&state);
    if !divisions.is_rehearsing {
        divisions.trapped.entry((site.stack(), site)).or_default();
    }
    if divisions.varied == Some(site) { (1, (dividend == 0).into()) } else { (0, dividend) }
}

/// Tries each division that trapped for the first time in the launch that has just finished.
pub fn judge(session: &Session, device: &mut Device, launch: &Launch) {
    let state = session.state::<Mutex<Divisions>>();
    let is_new =
        |((_, site), is_tried): (&(Stack, Site), &mut bool)| (!std::mem::replace(is_tried, true)).then_some(*site);
    let sites: Vec<_> = lock(&state).trapped.iter_mut().filter_map(is_new).collect();
    if sites.is_empty() {
        return;
    }
    lock(&state).is_rehearsing = true;
    let mut rehearse = |varied| {
        lock(&state).varied = varied;
        device.rehearse(launch.clone())
    };
    let usual = rehearse(None);
    let mut used: Vec<_> = sites.into_iter().filter(|&site| usual.is_some() && rehearse(Some(site)) != usual).collect();
    // A kernel that stores the time differs from itself.
    if !used.is_empty() && rehearse(None) != usual {
        used.clear();
    }
    let mut divisions = lock(&state);
    (divisions.varied, divisions.is_rehearsing) = (None, false);
    for site in used {
        let message = || format!("{MESSAGE}, and what the kernel stores depends on the result");
        if let Some(finding) =
            device.findings.report(Code::IntegerOverflow.given(Evidence::ReachesResult), site, message)
        {
            finding.help("the device goes on with an undefined result: test the divisor first").kernel =
                Some(launch.kernel.clone());
        }
    }
}
