//! What the extension is told of one core: its memories, buffers, queues and registers.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Mutex;

use asctwin_arch::Space;
use asctwin_machine::Core;
use asctwin_model::{BufferEvent, BufferId, BufferKind, CoreId, Site, Span, lock};
use serde_json::{Map, Value, json};

use super::board::{Sheet, line_of};
use super::turns::THIS_CORE;
use super::writers::Shadow;

thread_local! {
    /// Whether this core's snapshot is out of date.
    pub static HAS_CHANGED: Cell<bool> = const { Cell::new(false) };
}

/// It outlives launches, so that a core which has ended can still be looked at.
pub struct CoreBoard {
    pub state: Sheet,
    pub snapshot: Sheet,
    pub contents: Mutex<Contents>,
}

/// Of the block that the core runs.
#[derive(Default)]
pub struct Contents {
    /// The host address of each memory; 0 for GM, whose addresses are the host's.
    pub bases: [u64; Space::COUNT],
    pub shadows: [Shadow; Space::COUNT],
    pub buffers: BTreeMap<BufferId, Buffer>,
    placed: Vec<Buffer>,
}

pub struct Buffer {
    pub space: Space,
    pub span: Span,
    kind: &'static str,
    state: &'static str,
    made_at: Site,
    changed_at: Site,
}

impl CoreBoard {
    pub fn of(core: CoreId) -> &'static Self {
        static BOARDS: Mutex<BTreeMap<CoreId, &CoreBoard>> = Mutex::new(BTreeMap::new());
        let new =
            || &*Box::leak(Box::new(Self { state: Sheet::new(), snapshot: Sheet::new(), contents: Mutex::default() }));
        lock(&BOARDS).entry(core).or_insert_with(new)
    }
}

impl Contents {
    pub fn apply(&mut self, event: BufferEvent, site: Site) {
        let new = |space, span, kind, state| Buffer { space, span, kind, state, made_at: site, changed_at: site };
        let (buffer, state) = match event {
            BufferEvent::Carved { buffer, kind, space, span, .. } => {
                let (kind, state) = match kind {
                    BufferKind::Slot => ("slot", "free"),
                    BufferKind::TBuf => ("TBuf", "in use"),
                    BufferKind::Pool => ("pool", "in use"),
                };
                self.buffers.insert(buffer, new(space, span, kind, state));
                return;
            }
            BufferEvent::Placed { space, span } => {
                self.placed.retain(|known| (known.space, known.span) != (space, span));
                return self.placed.push(new(space, span, "placed", "in use"));
            }
            BufferEvent::Allocated(buffer) => (buffer, "allocated"),
            BufferEvent::Enqueued(buffer) => (buffer, "enqueued"),
            BufferEvent::Dequeued(buffer) => (buffer, "dequeued"),
            BufferEvent::Freed(buffer, _) => (buffer, "free"),
            BufferEvent::Retired(buffer) => {
                self.buffers.remove(&buffer);
                return;
            }
        };
        if let Some(buffer) = self.buffers.get_mut(&buffer) {
            (buffer.state, buffer.changed_at) = (state, site);
        }
    }
}

impl Buffer {
    fn describe(&self, id: u32) -> Value {
        let Self { space, span, kind, state, made_at, changed_at } = *self;
        json!({
            "id": id, "space": space.name(), "start": span.start, "size": span.len(), "kind": kind, "state": state,
            "made": line_of(made_at), "changed": line_of(changed_at),
        })
    }
}

/// Starts the contents of a new block.
pub fn begin_block(core: &Core) {
    THIS_CORE.set(Some(core.id));
    let mut contents = Contents::default();
    for space in Space::ON_CHIP.into_iter().filter(|&space| core.has_memory(space)) {
        let all = Span::at(0, core.memory.size_of(space));
        contents.bases[space as usize] = core.memory.slice(space, all).as_ptr() as u64;
        contents.shadows[space as usize] = Shadow::new(all);
    }
    *lock(&CoreBoard::of(core.id).contents) = contents;
    HAS_CHANGED.set(true);
    publish_if_changed(core);
}

pub fn publish_if_changed(core: &Core) {
    if !HAS_CHANGED.take() {
        return;
    }
    let board = CoreBoard::of(core.id);
    let contents = lock(&board.contents);
    let memories = Space::ON_CHIP.into_iter().filter(|&space| core.has_memory(space)).map(|space| {
        let (address, shadow) = (contents.bases[space as usize], contents.shadows[space as usize].address());
        (space.name().to_owned(), json!({ "address": address, "size": core.memory.size_of(space), "shadow": shadow }))
    });
    let carved = contents.buffers.iter().map(|(id, buffer)| buffer.describe(id.0));
    let ids = |buffers: &[BufferId]| buffers.iter().map(|id| id.0).collect::<Value>();
    let queues = core
        .queues()
        .map(|(depth, slots, waiting)| json!({ "depth": depth, "slots": ids(slots), "waiting": ids(&waiting) }));
    let flags =
        core.set_flags().map(|(flag, site)| json!([format!("{}_{} {}", flag.from, flag.to, flag.id), line_of(site)]));
    board.snapshot.publish(&json!({
        "block": core.facts.index,
        "memories": memories.collect::<Map<_, _>>(),
        "buffers": carved.chain(contents.placed.iter().map(|buffer| buffer.describe(0))).collect::<Value>(),
        "queues": queues.collect::<Value>(),
        "pools": core.pools().map(ids).collect::<Value>(),
        "flags": flags.collect::<Value>(),
        "registers": registers(core),
    }));
}

fn registers(core: &Core) -> Value {
    let registers = &core.registers;
    let hex = |bits: Option<u64>| bits.map_or("not set".to_owned(), |bits| format!("{bits:#x}"));
    let dtype = registers.atomic_dtype().map(|dtype| format!(" {dtype}")).unwrap_or_default();
    json!([
        ["MASK", format!("{:#034x}", registers.mask())],
        ["MASK_MODE", if registers.mask_counter() { "counter" } else { "normal" }],
        ["ATOMIC", registers.atomic().map_or("none".to_owned(), |op| format!("{op:?}{dtype}").to_lowercase())],
        ["CMPMASK", format!("{:#034x}", registers.compare_mask)],
        ["PAD_VALUE", hex(registers.pad_value())],
        ["DEQ_SCALE", hex(registers.deq_scale())],
        ["SATURATE_FLOATS", registers.overflow.saturate.to_string()],
        ["SATURATE_INTS", registers.overflow.saturate_integers.to_string()],
        ["SATURATE_CASTS", registers.overflow.saturate_casts.to_string()],
    ])
}
