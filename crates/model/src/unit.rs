//! What a call needs of a core. The machine and the toolchain both go by it.

/// It decides which cores skip the call, and which cores a kernel that states no type is launched on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// It does its part on whichever core runs it.
    Any,
    /// As `Any`, and it can write global memory, so it needs some core.
    Store,
    /// Cube cores skip it.
    Vector,
    /// Cores with no cube unit skip it.
    Cube,
    /// A vector core has its cube core do it.
    Mixed,
    /// A signal that can pass between the two kinds of core.
    Signal,
    /// A meeting of vector cores, which asks nothing of a cube core that comes by.
    VectorBarrier,
}
