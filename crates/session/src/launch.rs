//! A launch, with all that a session does around it.

use std::sync::Arc;

use asctwin_machine::{Device, Launch};
use asctwin_model::Outcome;

use crate::{Refusal, Session, current};

impl Session {
    /// Runs a kernel to its end and shows what it printed. `device` is what `with_device` gives.
    pub fn launch(&self, device: &mut Device, launch: Launch) -> Result<Outcome, Refusal> {
        let (kernel, kernel_type) = (launch.kernel.clone(), launch.kernel_type);
        let (this, body) = (self.this.clone(), launch.body.clone());
        let body = Arc::new(move |kind| {
            current::serve(this.clone());
            body(kind);
        });
        let result = self
            .owner
            .launch(self, device, Launch { body, ..launch })
            .map_err(|cause| self.refuse(format_args!("cannot launch `{kernel}`: {cause}")))?;
        self.show(&kernel, kernel_type, &result.printed);
        Ok(result.outcome)
    }
}
