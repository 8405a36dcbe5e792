//! `aclDataBuffer`: an address with a size. The memory stays the program's.

use super::objects::{Object, value_or};
use super::status::answer;
use crate::Handle;

struct DataBuffer {
    address: u64,
    bytes: usize,
}

impl Object for DataBuffer {
    const TYPE: &str = "aclDataBuffer";
}

#[unsafe(no_mangle)]
pub extern "C" fn aclCreateDataBuffer(address: u64, bytes: usize) -> Handle {
    DataBuffer { address, bytes }.into_handle()
}

#[unsafe(no_mangle)]
pub extern "C" fn aclDestroyDataBuffer(buffer: Handle) -> i32 {
    answer(|| DataBuffer::destroy(buffer))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclUpdateDataBuffer(buffer: Handle, address: u64, bytes: usize) -> i32 {
    answer(|| {
        DataBuffer::with(buffer, |buffer| {
            *buffer = DataBuffer { address, bytes };
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclGetDataBufferAddr(buffer: Handle) -> u64 {
    value_or(0, || DataBuffer::with(buffer, |buffer| Ok(buffer.address)))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclGetDataBufferSize(buffer: Handle) -> u32 {
    aclGetDataBufferSizeV2(buffer) as u32
}

#[unsafe(no_mangle)]
pub extern "C" fn aclGetDataBufferSizeV2(buffer: Handle) -> usize {
    value_or(0, || DataBuffer::with(buffer, |buffer| Ok(buffer.bytes)))
}
