//! The global memory that the framework, not the user's program, provides for one launch.

use asctwin_arch::Space;
use asctwin_machine::POISON;
use asctwin_model::{Site, Span};
use asctwin_session::current;
use asctwin_settings::tiling::TilingData;

use crate::tiling::StagedTiling;

#[derive(Debug, thiserror::Error)]
#[error("the device has no room for {0} bytes")]
pub struct NoRoom(u64);

/// It is freed when dropped.
#[derive(Default)]
pub struct Staging {
    allocations: Vec<u64>,
    tiling: Option<StagedTiling>,
}

impl Staging {
    /// Undefined memory. An empty tensor still has an address.
    pub fn allocate(&mut self, bytes: u64) -> Result<u64, NoRoom> {
        self.place(&[], bytes, POISON)
    }

    pub fn upload(&mut self, bytes: &[u8]) -> Result<u64, NoRoom> {
        self.place(bytes, bytes.len() as u64, POISON)
    }

    /// Zeros follow it, which count as undefined.
    pub fn tiling(&mut self, data: &TilingData) -> Result<u64, NoRoom> {
        let address = self.place(&data.bytes, data.bytes.len() as u64 + StagedTiling::SLACK, 0)?;
        self.tiling = Some(StagedTiling::new(address, data.clone()));
        Ok(address)
    }

    /// An allocation of `bytes` that starts with `contents`.
    fn place(&mut self, contents: &[u8], bytes: u64, filler: u8) -> Result<u64, NoRoom> {
        let address = current().with_device_at(Site::UNKNOWN, |device, site| {
            let address = device.allocate(bytes.max(1), filler, site)?;
            if !contents.is_empty() {
                let span = Span::at(address, contents.len() as u64);
                device.write(span, site, |room| room.copy_from_slice(contents)).ok()?;
            }
            Some(address)
        });
        let address = address.ok_or(NoRoom(bytes))?;
        self.allocations.push(address);
        Ok(address)
    }

    /// A tensor list: the offset of the addresses, each tensor's rank and index with its dimensions, the addresses.
    pub fn list<'a>(&mut self, tensors: impl Iterator<Item = (u64, &'a [usize])>) -> Result<u64, NoRoom> {
        let (mut words, mut addresses) = (vec![0], Vec::new());
        for (index, (address, shape)) in (0_u64..).zip(tensors) {
            words.push(shape.len() as u64 | index << 32);
            words.extend(shape.iter().map(|&dim| dim as u64));
            addresses.push(address);
        }
        words[0] = size_of_val(&words[..]) as u64;
        self.upload(&words.into_iter().chain(addresses).flat_map(u64::to_le_bytes).collect::<Vec<_>>())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        current().with_device_at(Site::UNKNOWN, |device, site| {
            self.allocations.iter().for_each(|&address| _ = device.free(address, site))
        });
    }
}

/// Bytes of a live allocation, which no observer hears of.
pub fn peek(span: Span) -> Vec<u8> {
    current().with_device_at(Site::UNKNOWN, |device, _| device.memory().slice(Space::Gm, span).to_vec())
}
