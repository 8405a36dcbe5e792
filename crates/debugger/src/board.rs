//! What the extension reads and writes. `board.py` knows this layout.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{LazyLock, Mutex};

use asctwin_arch::CoreKind;
use asctwin_model::{CoreId, Site, lock};
use asctwin_report::{Sources, Symbolizer};
use serde_json::{Value, json};

/// Changes with the layout of the board, of a shadow's words, or of any sheet.
const VERSION: u64 = 1;
pub const MOST_WATCHES: usize = 16;

/// A JSON document: the address of a 64-bit length, which the text follows. 0 until there is one.
#[repr(transparent)]
pub struct Sheet(AtomicU64);

#[repr(C)]
pub struct Board {
    version: u64,
    /// The extension sets it before the program starts.
    attached: AtomicU64,
    /// The extension's: the core that is to get the turn, by its `number`.
    pub next_core: AtomicU64,
    /// The extension's: a core that is to stop when its turn ends.
    pub followed_core: AtomicU64,
    /// The extension's: a core that is to stop at its next call.
    pub awaited_core: AtomicU64,
    pub launch: Sheet,
    pub allocations: Sheet,
    pub writers: Sheet,
    stop: Sheet,
    /// The extension's: the start and the end of each watched range of host addresses.
    pub watches: [[AtomicU64; 2]; MOST_WATCHES],
}

#[unsafe(export_name = "asctwin_debug_board")]
pub static BOARD: Board = Board {
    version: VERSION,
    attached: AtomicU64::new(0),
    next_core: AtomicU64::new(0),
    followed_core: AtomicU64::new(0),
    awaited_core: AtomicU64::new(0),
    launch: Sheet::new(),
    allocations: Sheet::new(),
    writers: Sheet::new(),
    stop: Sheet::new(),
    watches: [const { [AtomicU64::new(0), AtomicU64::new(0)] }; MOST_WATCHES],
};

#[inline(always)]
pub fn is_attached() -> bool {
    BOARD.attached.load(std::sync::atomic::Ordering::Relaxed) != 0
}

/// From 1 to 511; 0 stands for the host, or for no core.
pub fn number(core: CoreId) -> u64 {
    1 + 2 * u64::from(core.index) + u64::from(core.kind == CoreKind::Vector)
}

impl Sheet {
    pub const fn new() -> Self {
        Self(AtomicU64::new(0))
    }

    pub fn address(&self) -> usize {
        std::ptr::from_ref(self).expose_provenance()
    }

    /// The old text lives until the new one is in place, so the program may be stopped anywhere.
    pub fn publish(&self, document: &Value) {
        static TEXTS: Mutex<BTreeMap<usize, Vec<u8>>> = Mutex::new(BTreeMap::new());
        let json = serde_json::to_vec(document).unwrap_or_default();
        let text = [&(json.len() as u64).to_le_bytes()[..], &json].concat();
        self.0.store(text.as_ptr().expose_provenance() as u64, SeqCst);
        lock(&TEXTS).insert(self.address(), text);
    }
}

/// Lets the extension stop the program. The caller must hold no lock, for other cores may run before this returns.
pub fn stop(mut why: Value) {
    static STOPS: AtomicU64 = AtomicU64::new(0);
    why["serial"] = STOPS.fetch_add(1, SeqCst).into();
    BOARD.stop.publish(&why);
    if why["reason"] == "watch" { asctwin_debug_watchpoint() } else { asctwin_debug_stop() }
}

#[unsafe(no_mangle)]
#[inline(never)]
pub extern "C" fn asctwin_debug_stop() {
    std::hint::black_box(0);
}

/// Each watchpoint is a breakpoint here, which the user can list, disable and delete.
#[unsafe(no_mangle)]
#[inline(never)]
pub extern "C" fn asctwin_debug_watchpoint() {
    std::hint::black_box(1);
}

#[derive(Default)]
struct Lines {
    symbolizer: Symbolizer,
    sources: Sources,
    known: HashMap<Site, Value>,
}

/// The user's line as `["file:line", "its text"]`.
pub fn line_of(site: Site) -> Value {
    static LINES: LazyLock<Mutex<Lines>> = LazyLock::new(Mutex::default);
    let Lines { symbolizer, sources, known } = &mut *lock(&LINES);
    let find = || match symbolizer.line(site) {
        Some(frame) => json!([format!("{}:{}", frame.file, frame.line), sources.line(&frame.file, frame.line).trim()]),
        None => json!(["an unknown line", ""]),
    };
    known.entry(site).or_insert_with(find).clone()
}
