//! The thread of a core. It lives from launch to launch, unless the core is stopped.

use std::arch::naked_asm;
use std::cell::Cell;
use std::os::unix::thread::JoinHandleExt;
use std::sync::Arc;
use std::sync::mpsc;
use std::{io, ptr, thread};

use asctwin_model::{CoreId, LaunchInfo, Outcome};

use super::seat::Baton;
use super::slot::Slot;
use super::{CoreStatus, Order, Seat};
use crate::memory::Arena;
use crate::{Core, Memory};

/// The device gives a kernel 32 KB. Unoptimised code and our own frames need far more.
const STACK_BYTES: usize = 8 << 20;

thread_local! {
    /// This thread's core while the kernel's own code runs, and null while ours does.
    static LENT: Cell<*mut Core> = const { Cell::new(ptr::null_mut()) };
    /// This thread's core while it runs a block, whoever has it.
    static WORKING: Cell<*mut Core> = const { Cell::new(ptr::null_mut()) };
}

/// Takes the calling thread's core away from whatever is using it, after a crash. `None` on a thread of the host.
///
/// # Safety
/// The thread must never return to the frames that were running.
pub unsafe fn seize_core() -> Option<&'static mut Core> {
    LENT.set(ptr::null_mut());
    // SAFETY: by the caller's promise no other reference is used again, and the core lives until it is stopped.
    unsafe { WORKING.take().as_mut() }
}

/// Whether the calling thread is running a block, in the kernel's code or in ours.
pub fn is_on_core() -> bool {
    !WORKING.get().is_null()
}

/// Runs `work` on the calling thread's core. Gives `None` on a thread of the host, and from inside `work`.
#[inline(always)]
pub fn with_core<R>(work: impl FnOnce(&mut Core) -> R) -> Option<R> {
    let slot = LENT.with(ptr::from_ref);
    // SAFETY: the thread-local has no destructor, so it lives as long as the thread. Finding it only once saves a call.
    let slot = unsafe { &*slot };
    let lent = slot.replace(ptr::null_mut());
    // SAFETY: `serve` lends the core and leaves it alone until the kernel returns, and the slot is empty during `work`.
    let result = work(unsafe { lent.as_mut() }?);
    slot.set(lent);
    Some(result)
}

/// From inside `with_core`, lets the kernel's own code reach the core again while `kernel` runs.
pub(crate) fn lend(core: &mut Core, kernel: impl FnOnce()) {
    LENT.set(core);
    kernel();
    LENT.set(ptr::null_mut());
}

pub(super) struct Worker {
    orders: Arc<Slot>,
    thread: libc::pthread_t,
}

impl Worker {
    pub fn spawn(
        id: CoreId,
        arena: &Arc<Arena>,
        baton: &Arc<Baton>,
        launch: &Arc<LaunchInfo>,
        status: Arc<CoreStatus>,
    ) -> io::Result<Self> {
        let orders = Arc::<Slot>::default();
        let mut memory = Memory::of_core(arena.clone(), launch.chip, id)?;
        let (seat, launch) = (Seat { core: id, orders: orders.clone(), baton: baton.clone(), status }, launch.clone());
        let make_core = move || {
            memory.poison_on_chip();
            Box::new(Core::new(id, memory, seat, launch))
        };
        Self::start(id, orders, Box::new(make_core))
    }

    /// The same core on a new thread, where the kernel's block-local variables have their first values again.
    pub fn renewed(self, id: CoreId) -> io::Result<Self> {
        let (sender, receiver) = mpsc::channel();
        self.orders.put(Order::HandOver(sender));
        let mut core = receiver.recv().expect("a core's thread awaits orders");
        drop(self);
        core.seat.orders = Arc::default();
        Self::start(id, core.seat.orders.clone(), Box::new(move || core))
    }

    /// It is not generic, so that a call has the same stack on every thread.
    fn start(id: CoreId, orders: Arc<Slot>, core: Box<dyn FnOnce() -> Box<Core> + Send>) -> io::Result<Self> {
        let builder = thread::Builder::new().name(id.to_string()).stack_size(STACK_BYTES);
        let thread = builder.spawn(move || serve(core()))?;
        let (thread, name) = (thread.into_pthread_t(), format!("{id}\0"));
        // SAFETY: the thread has not been joined, and the name is a C string. A thread names itself only once it runs,
        // and a debugger may look for it before that.
        unsafe { libc::pthread_setname_np(thread, name.as_ptr().cast()) };
        Ok(Self { orders, thread })
    }

    pub fn address(&self, order: Order) -> (Arc<Slot>, Order) {
        (self.orders.clone(), order)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.orders.put(Order::Stop);
        // SAFETY: we own the handle, and join it once. `JoinHandle::join` would not accept a thread that `leave_thread` ended.
        unsafe { libc::pthread_join(self.thread, ptr::null_mut()) };
    }
}

fn serve(mut core: Box<Core>) {
    // SAFETY: it only asks for the thread's number.
    core.seat.status.set_thread(unsafe { libc::gettid() });
    loop {
        let (body, assignment) = match core.seat.next_order() {
            Order::Start(body, assignment) => (body, assignment),
            Order::HandOver(heir) => return drop(heir.send(core)),
            Order::Resume(..) | Order::Stop => return,
        };
        let blocks = assignment.blocks(core.id);
        let kind = core.id.kind;
        core.stack_top = ptr::from_ref(&kind) as usize;
        core.begin_launch(assignment);
        for facts in blocks {
            core.begin_block(facts);
            if core.is_interrupted() {
                core.stop();
            }
            WORKING.set(&raw mut *core);
            LENT.set(&raw mut *core);
            body(kind);
            LENT.set(ptr::null_mut());
            WORKING.set(ptr::null_mut());
            core.end_block(Outcome::Finished);
        }
        core.end_launch(Outcome::Finished);
    }
}

/// Ends the calling core's thread on the spot. Unwinding would run the kernel's destructors, which call the machine.
pub(crate) fn leave_thread(core: &mut Core) -> ! {
    WORKING.set(ptr::null_mut());
    // SAFETY: `serve` holds the core in a box. No frame of this thread runs again, so nothing sees it or borrows from the stack.
    unsafe {
        drop(Box::from_raw(core));
        exit_from_outermost_frame()
    }
}

/// Calls `pthread_exit` from a frame that claims to have no caller. So nothing is unwound, and yet the C library
/// frees what it keeps for the thread, and destroys the thread's variables.
#[unsafe(naked)]
unsafe extern "C" fn exit_from_outermost_frame() -> ! {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(".cfi_startproc", ".cfi_undefined rip", "push rax", "xor edi, edi", "call {}@PLT", "ud2", ".cfi_endproc", sym libc::pthread_exit);
    #[cfg(target_arch = "aarch64")]
    naked_asm!(".cfi_startproc", ".cfi_undefined x30", "mov x0, #0", "bl {}", "brk #0", ".cfi_endproc", sym libc::pthread_exit);
}
