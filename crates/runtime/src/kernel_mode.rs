//! `SetKernelMode`, which picks the cores of the launches of `ICPU_RUN_KF`.

use std::sync::Mutex;

use asctwin_model::{KernelType, lock};
use asctwin_session::current;

/// A `KernelMode`.
#[repr(u8)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "only C++ makes them")]
pub enum CpuKernelMode {
    Mixed,
    Cube,
    Vector,
    OneToOne,
}

#[derive(Default)]
struct Chosen(Mutex<Option<CpuKernelMode>>);

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_kernel_mode(mode: CpuKernelMode) {
    *lock(&current().state::<Chosen>().0) = Some(mode);
}

/// The mode chooses the cores of a kernel that has cube work. One that has none runs on vector cores, as on the device.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_type_in_kernel_mode(own: KernelType) -> KernelType {
    let mode = *lock(&current().state::<Chosen>().0);
    match mode.filter(|_| !matches!(own, KernelType::AivOnly | KernelType::MixAiv10)) {
        None => own,
        Some(CpuKernelMode::Mixed) => KernelType::MixAic12,
        Some(CpuKernelMode::Cube) => KernelType::MixAic10,
        Some(CpuKernelMode::Vector) => KernelType::MixAiv10,
        Some(CpuKernelMode::OneToOne) => KernelType::MixAic11,
    }
}
