//! The matrix that a convolution sees: a row for each place of the window, a column for each tap and channel.
//!
//! The feature map is in planes of 32 bytes of channels (NC1HWC0). Columns go plane by plane, and within a plane tap by
//! tap. A last plane of fewer channels is packed, both in L1 and in the matrix.

use super::{FRACTAL_ROWS, ROW_BYTES};

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FeatureMap {
    pub height: u16,
    pub width: u16,
    pub pad_left: u8,
    pub pad_right: u8,
    pub pad_top: u8,
    pub pad_bottom: u8,
}

/// The filter along one axis.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FilterWindow {
    pub size: u16,
    pub stride: u8,
    pub dilation: u8,
}

impl FilterWindow {
    pub const POINT: Self = Self { size: 1, stride: 1, dilation: 1 };

    /// How many places it has along `padded` pixels.
    fn places(self, padded: u64) -> u64 {
        let reach = (u64::from(self.size) - 1) * u64::from(self.dilation) + 1;
        padded.checked_sub(reach).map_or(0, |room| room / u64::from(self.stride.max(1)) + 1)
    }

    /// The pixel under a tap, unless it is padding.
    fn pixel(self, place: u64, tap: u64, pad: u8, pixels: u16) -> Option<u64> {
        let padded = place * u64::from(self.stride) + tap * u64::from(self.dilation);
        padded.checked_sub(pad.into()).filter(|&pixel| pixel < pixels.into())
    }
}

pub(super) struct Im2col {
    map: FeatureMap,
    across: FilterWindow,
    down: FilterWindow,
    /// The bytes of one pixel's channels.
    channel_bytes: u64,
    pub places_across: u64,
    pub rows: u64,
}

/// Bytes of the feature map that go to one place of a fractal. Both are offsets.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub from: u64,
    pub to: u64,
    pub bytes: u64,
}

impl Im2col {
    pub fn new(map: FeatureMap, across: FilterWindow, down: FilterWindow, channel_bytes: u64) -> Self {
        let places_across = across.places(u64::from(map.width) + u64::from(map.pad_left) + u64::from(map.pad_right));
        let places_down = down.places(u64::from(map.height) + u64::from(map.pad_top) + u64::from(map.pad_bottom));
        Self { map, across, down, channel_bytes, places_across, rows: places_across * places_down }
    }

    fn taps(&self) -> u64 {
        u64::from(self.across.size) * u64::from(self.down.size)
    }

    pub fn row_bytes(&self) -> u64 {
        self.taps() * self.channel_bytes
    }

    /// Whether each row is just one pixel, as when a load moves a plain matrix.
    fn is_pointwise(&self) -> bool {
        let FeatureMap { pad_left, pad_right, pad_top, pad_bottom, .. } = self.map;
        let moves_by_one = self.across.stride == 1 && self.down.stride == 1;
        self.taps() == 1 && moves_by_one && [pad_left, pad_right, pad_top, pad_bottom] == [0; 4]
    }

    /// Visits what is not padding in up to 16 `rows` from `first_row` on, and in 32 bytes of columns.
    pub fn visit_fractal(&self, first_row: u64, rows: u64, block: u64, mut visit: impl FnMut(Piece)) {
        let rows = rows.min(FRACTAL_ROWS).min(self.rows.saturating_sub(first_row));
        let plane = block / self.taps();
        let whole_planes = self.channel_bytes / ROW_BYTES;
        let plane_start = plane.min(whole_planes) * u64::from(self.map.height) * u64::from(self.map.width) * ROW_BYTES;
        if plane < whole_planes && self.is_pointwise() {
            if rows > 0 {
                visit(Piece { from: plane_start + first_row * ROW_BYTES, to: 0, bytes: rows * ROW_BYTES });
            }
            return;
        }
        let bytes = if plane < whole_planes { ROW_BYTES } else { self.channel_bytes % ROW_BYTES };
        let Some(taps_per_block) = ROW_BYTES.checked_div(bytes) else { return };
        let first_tap = (block - plane.min(whole_planes) * self.taps()) * taps_per_block;
        for row in 0..rows {
            let (y, x) = ((first_row + row) / self.places_across, (first_row + row) % self.places_across);
            for tap in first_tap..self.taps().min(first_tap + taps_per_block) {
                let (tap_y, tap_x) = (tap / u64::from(self.across.size), tap % u64::from(self.across.size));
                let y = self.down.pixel(y, tap_y, self.map.pad_top, self.map.height);
                let x = self.across.pixel(x, tap_x, self.map.pad_left, self.map.width);
                if let (Some(y), Some(x)) = (y, x) {
                    let from = plane_start + (y * u64::from(self.map.width) + x) * bytes;
                    visit(Piece { from, to: row * ROW_BYTES + (tap - first_tap) * bytes, bytes });
                }
            }
        }
    }
}
