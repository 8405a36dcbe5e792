//! Modes that a kernel leaves set for the next one on its core.

use asctwin_model::{AtomicOp, Code, Context, Mode, Site};

#[derive(Default)]
pub struct Modes {
    counter: Option<Site>,
    mask: Option<Site>,
    atomic: Option<(AtomicOp, Site)>,
    others: Vec<(&'static str, Site)>,
}

impl Modes {
    #[inline]
    pub fn set(&mut self, mode: Mode, site: Site) {
        match mode {
            Mode::MaskCounter(on) => self.counter = on.then_some(site),
            Mode::Mask(mask) => self.mask = (mask != u128::MAX).then_some(site),
            // That is a matter of course. Only `SetVectorMask` is held to account.
            Mode::MaskOfCall => self.mask = None,
            Mode::Atomic(op) => self.atomic = op.map(|op| (op, site)),
            Mode::UnitFlagsCleared => {}
            Mode::Other { setter, is_default } => {
                self.others.retain(|(other, _)| *other != setter);
                self.others.extend((!is_default).then_some((setter, site)));
            }
        }
    }

    pub fn kernel_ends(self, cx: &mut Context) {
        let mut report = |site, what: &str, help: &str| {
            let message = || format!("{what} when the kernel ends, and the next kernel on this core inherits it");
            if let Some(finding) = cx.findings.report(Code::StateNotReset, site, message) {
                finding.help(help);
            }
        };
        if let Some(site) = self.counter {
            report(site, "the mask is still in counter mode", "call SetMaskNorm() and ResetMask() after the last use");
        } else if let Some(site) = self.mask {
            report(site, "this vector mask is still set", "call ResetMask() after the last use");
        }
        if let Some((op, site)) = self.atomic {
            let what = format!("atomic {} is still on", format!("{op:?}").to_lowercase());
            report(site, &what, "call SetAtomicNone() after the last atomic store");
        }
        for (setter, site) in self.others {
            report(site, &format!("what {setter} set is still in force"), "restore the default after the last use");
        }
    }
}
