//! `TPipe`, pools, buffers and queues.

use asctwin_machine::Tensor;
use asctwin_machine::framework::{PipeEnd, PoolShape, QueueShape, QueueStatus};
use asctwin_model::{Pipe, Position, Space, Span};

use crate::kernel::{ask_core, on_core};

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_init_pipe(old: u32) -> u32 {
    on_core(|core| core.init_pipe(old))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_end_pipe(pipe: u32, end: PipeEnd) {
    on_core(|core| core.end_pipe(pipe, end));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_init_pool(parent: u32, shape: PoolShape, bytes: u32, shared: Option<&u32>) -> u32 {
    on_core(|core| core.init_pool(parent, shape, bytes, shared.copied()))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_reset_pool(pool: u32) {
    on_core(|core| core.reset_pool(pool));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_release_pool(pool: u32) {
    on_core(|core| core.wait_for_pool(pool));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_free_pool(pool: u32) {
    on_core(|core| core.free_pool(pool));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_pool_start(pool: u32, position: Position) -> u32 {
    ask_core(|core| core.pool_start(pool, position.space()) as u32)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_init_buffer(pool: u32, position: Position, bytes: u32) -> u32 {
    on_core(|core| core.init_buffer(pool, position, bytes))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_place_buffer(position: Position, address: u32, bytes: u32) -> u32 {
    on_core(|core| core.place_buffer(position, Span::at(address.into(), bytes.into())))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_buffer_tensor(buffer: u32) -> Tensor {
    on_core(|core| core.buffer_tensor(buffer))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_buffer_part(buffer: u32, offset: u32, bytes: u64) -> Tensor {
    on_core(|core| core.buffer_part(buffer, offset, bytes))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_init_queue(pool: u32, shape: QueueShape, slots: u8, bytes: u32) -> u32 {
    on_core(|core| core.init_queue(pool, shape, slots, bytes))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_add_queue(shape: QueueShape, first_handle: u64) -> u32 {
    on_core(|core| core.add_queue(shape, first_handle))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_add_slot(pool: u32, queue: u32, address: u32, bytes: u32) {
    on_core(|core| core.add_slot(pool, queue, Span::at(address.into(), bytes.into())));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_allocate_tensor(queue: u32) -> Tensor {
    on_core(|core| core.allocate_tensor(queue))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_enqueue(queue: u32, buffer: u32, source: Position, destination: Position) -> bool {
    on_core(|core| core.enqueue(queue, buffer, (source, destination)))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_dequeue(queue: u32, buffer: u32, source: Position, destination: Position) -> Tensor {
    on_core(|core| core.dequeue(queue, buffer, (source, destination)))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_free_tensor(queue: u32, buffer: u32) {
    on_core(|core| core.free_tensor(queue, buffer));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_free_all_events(queue: u32) {
    on_core(|core| core.free_all_events(queue));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_queue_status(queue: u32) -> QueueStatus {
    ask_core(|core| core.queue_status(queue))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_event_id(from: Pipe, to: Pipe, take: bool) -> i8 {
    on_core(|core| if take { core.allocate_event_id(from, to) } else { core.fetch_event_id(from, to) }) as i8
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_release_event_id(from: Pipe, to: Pipe, id: i8) {
    ask_core(|core| core.release_event_id(from, to, id as u8));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_user_tag(buffer: u32, tag: i32) {
    ask_core(|core| core.user_tag(buffer).map(|place| *place = tag));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_user_tag(buffer: u32) -> i32 {
    ask_core(|core| core.user_tag(buffer).map_or(0, |tag| *tag))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_spare_memory(space: Space) -> Tensor {
    ask_core(|core| core.spare_memory(space))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_declare_array(declaration: *const u8, space: Space, bytes: u64) -> u64 {
    on_core(|core| core.declare_array(declaration as u64, space, bytes))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_place_tensor(tensor: &Tensor) {
    on_core(|core| core.place_tensor(tensor.space, Span::at(tensor.address, tensor.size)));
}
