//! How a device runs its launches.

use asctwin_model::Schedule;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// How many cores run at once. 0 counts as 1.
    pub jobs: usize,
    pub schedule: Schedule,
    /// Whether what the chip only estimates, such as a reciprocal, is exact.
    pub exact_estimates: bool,
}
