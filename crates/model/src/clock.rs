//! The device's time.

use crate::CoreId;

/// Unlike an observer it is a part of the machine: kernels read it, and it holds back cores that are ahead of it.
pub trait Clock: Send + Sync {
    /// Whether it times the launch that has just begun. If not, it is asked nothing more about that launch.
    fn is_running(&self) -> bool;
    /// Catches up with the cores after a round. It may take cores out of the next round, but not all of them.
    fn advance(&self, ready: &mut Vec<CoreId>);
    /// The system counter where the core last gave `TimingHint::ReadsClock`.
    fn ticks(&self, core: CoreId) -> u64;
}
