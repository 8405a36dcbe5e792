//! A launch, with all that a session does around it.

use std::sync::Arc;

use asctwin_machine::{Device, Launch};
use asctwin_model::{Outcome, lock};

use crate::registry::{OWN_DEVICE, current};
use crate::{Refusal, Session};

impl Session {
    /// Runs a kernel to its end and shows what it printed. `device` is what `with_device` gives.
    pub fn launch(&self, device: &mut Device, launch: Launch) -> Result<Outcome, Refusal> {
        let (kernel, kernel_type) = (launch.kernel.clone(), launch.kernel_type);
        if let Some(other) = lock(&self.foreign_chip).clone() {
            return Err(self.refuse(format_args!(
                "cannot launch `{kernel}`: the device was opened as {} before the kernels for {other} were loaded; \
                 load them first, or name the chip",
                self.chip().name
            )));
        }
        self.debugger.inspect(|debugger| debugger.launch_comes(device));
        let (this, debugger, body) = (self.this.clone(), self.debugger, launch.body.clone());
        let addresses = device.address_range();
        let body = Arc::new(move |kind| {
            current::serve(this.clone());
            OWN_DEVICE.set(addresses);
            debugger.inspect(|debugger| debugger.block_begins());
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
