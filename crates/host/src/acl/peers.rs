//! Which device may reach which other's memory.

use super::contexts::device_numbered;
use super::memory::invalid;
use super::status::{Reply, answer, answer_with};
use crate::call::{Call, call};

impl Call<'_> {
    pub fn reaches(&self, from: u8, to: u8) -> bool {
        from == to || self.host.peers.contains(&(from, to))
    }
}

fn pair(from: i32, to: i32) -> Reply<(u8, u8)> {
    if from == to {
        return Err(invalid(format!("device {to} is no peer of itself")));
    }
    Ok((device_numbered(from)?, device_numbered(to)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtDeviceCanAccessPeer(can: Option<&mut i32>, id: i32, peer: i32) -> i32 {
    answer_with(can, || pair(id, peer).map(|_| 1))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtDeviceEnablePeerAccess(peer: i32, flags: u32) -> i32 {
    answer(|| match flags {
        0 => call(|call| pair(call.place.device.into(), peer).map(|pair| _ = call.host.peers.insert(pair))),
        _ => Err(invalid("the flags of peer access must be 0")),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtDeviceDisablePeerAccess(peer: i32) -> i32 {
    answer(|| call(|call| pair(call.place.device.into(), peer).map(|pair| _ = call.host.peers.remove(&pair))))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtDevicePeerAccessStatus(id: i32, peer: i32, status: Option<&mut i32>) -> i32 {
    answer_with(status, || pair(id, peer).map(|(from, to)| call(|call| call.reaches(from, to)).into()))
}
