//! The scratch space and the tilings of the calls that change a layout.

use asctwin_arch::{Architecture, BLOCK_BYTES};

use super::{Bounds, HostShape, lanes, round_down};

pub const FRACTAL: u64 = asctwin_arch::FRACTAL_ROWS;
const FRACTAL_ELEMENTS: u64 = FRACTAL * FRACTAL;
/// `Pad` turns rows in pairs of buffers, of sixteen blocks each.
pub const PAD_PAIR_BYTES: u64 = 2 * FRACTAL * BLOCK_BYTES;

/// What `Broadcast` has to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spreading {
    /// A copy, or a fill with one element.
    Whole,
    Rows,
    Columns,
}

/// For a result of so many rows and columns. Bytes are first widened to halves, and so is the result.
pub fn broadcast_bytes(
    spreading: Spreading,
    [rows, columns]: [u64; 2],
    sources: u64,
    size: u64,
    arch: &Architecture,
) -> Bounds {
    let halves = sources.next_multiple_of(16) + (rows * columns).next_multiple_of(16);
    let (widened, size) = if size == 1 { (2 * halves, 2) } else { (0, size) };
    let row = columns * size;
    let padded = if row.is_multiple_of(BLOCK_BYTES) { 0 } else { row.next_multiple_of(BLOCK_BYTES) };
    let [least, most] = match spreading {
        Spreading::Whole => [0; 2],
        Spreading::Rows => [BLOCK_BYTES; 2],
        Spreading::Columns if arch.library.broadcasts_whole_rows => {
            [BLOCK_BYTES * columns.div_ceil(8), rows * row].map(|bytes| bytes + BLOCK_BYTES)
        }
        Spreading::Columns => {
            [BLOCK_BYTES / size, rows].map(|rows| rows.next_multiple_of(8) * BLOCK_BYTES + rows * padded)
        }
    };
    Bounds { least: widened + least, most: widened + most }
}

pub fn broadcast_bounds(from: &HostShape, to: &HostShape, size: u32, arch: &Architecture) -> Option<Bounds> {
    let matrix = |shape: &HostShape| shape.matrix().filter(|_| shape.rank == to.rank && shape.rank <= 2);
    let (from, to, lanes) = (matrix(from)?, matrix(to)?, lanes(size)?.min(16));
    let spreading = match from {
        _ if from == to || from == [1, 1] => Spreading::Whole,
        [rows, 1] if rows == to[0] => Spreading::Columns,
        [1, columns] if columns == to[1] && columns.is_multiple_of(lanes) => Spreading::Rows,
        _ => return None,
    };
    let bounds = broadcast_bytes(spreading, to, from[0] * from[1], size.into(), arch);
    Some(if spreading == Spreading::Whole && size == 1 { Bounds::fixed(bounds.least + BLOCK_BYTES) } else { bounds })
}

pub fn pad_bounds(shape: &HostShape, size: u32) -> Option<Bounds> {
    let [rows, columns] = shape.first().filter(|_| size > 0)?;
    Some(Bounds { least: PAD_PAIR_BYTES, most: (rows * columns).div_ceil(FRACTAL) * PAD_PAIR_BYTES })
}

/// `PadTiling`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PadPlan {
    pub rows: u32,
    pub columns: u32,
    pub live: u32,
    /// How rows that fill whole blocks are walked.
    pub aligned: [u32; 7],
    pub pairs: u32,
    /// How other rows are.
    pub unaligned: [[u32; 7]; 2],
    pub reserved: u32,
}

impl PadPlan {
    pub fn new([rows, columns, live]: [u32; 3], size: u32, bytes: u64) -> Option<Self> {
        let (height, width, lanes) = (u64::from(rows), u64::from(columns), lanes(size)?);
        let (last_block, whole) = (u64::from(columns.wrapping_sub(lanes as u32)), round_down(height, 255));
        let aligned =
            [last_block, width / lanes, 255, height / 255, height % 255, 255 * width, whole * width + last_block];
        let pairs = bytes / PAD_PAIR_BYTES;
        let (turned, elements) = (FRACTAL * pairs, height * width);
        let unaligned = elements.checked_rem(turned).map_or([[0; 7]; 2], |rest| {
            let (tail, [full, last]) = (width % turned, [turned / 8, rest / 8]);
            [
                [turned, turned * lanes, turned, width / turned, tail, tail.next_multiple_of(lanes), turned],
                [elements / turned, rest, 254, full / 254, full % 254, last / 254, last % 254],
            ]
        });
        Some(Self {
            rows,
            columns,
            live,
            aligned: aligned.map(|value| value as u32),
            pairs: pairs as u32,
            unaligned: unaligned.map(|part| part.map(|value| value as u32)),
            reserved: 0,
        })
    }
}

/// `UnPadTiling`, of which this chip reads only the shape.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct UnpadPlan {
    pub fields: [u32; 8],
}

impl UnpadPlan {
    pub fn new([rows, columns]: [u32; 2], size: u32, bytes: u32) -> Option<Self> {
        let pairs = bytes / PAD_PAIR_BYTES as u32;
        let turned = FRACTAL as u32 * pairs;
        let pieces = if turned == 0 { 0 } else { columns.div_ceil(turned) };
        let last = columns.wrapping_sub(1).checked_rem(turned).map_or(0, |before| before + 1);
        Some(Self { fields: [rows, columns, pairs, turned, turned * lanes(size)? as u32, turned, pieces, last] })
    }
}

/// `ConfusionTransposeTiling`, whose fields mean other things for each `TransposeType`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TransposePlan {
    pub fields: [u32; 18],
}

impl TransposePlan {
    /// The sizes are B, N, S and H/N, or for type 7 H and W. `bytes` counts only for types 1 and 2.
    pub fn new(kind: u32, sizes: [u64; 4], size: u32, bytes: u64) -> Option<Self> {
        let ([batches, heads, positions, features], lanes) = (sizes, lanes(size)?);
        let merged = heads * features;
        let [tall, wide, broad] = [positions, features, merged].map(|count| count.next_multiple_of(FRACTAL));
        let (band, head, gap, halves) = (tall * FRACTAL, tall * wide, wide - features, FRACTAL / lanes);
        let (by_head, by_position) = (heads * head, tall * broad);
        let [tall_tiles, wide_tiles, broad_tiles] = [tall, wide, broad].map(|count| count / FRACTAL);
        let tiles = heads * wide_tiles;
        let fields: &[&[u64]] = match kind {
            1 | 2 => {
                let buffer = round_down(bytes / u64::from(size), FRACTAL_ELEMENTS);
                let (rounds, row) = (band.checked_div(buffer)?, heads * wide);
                &[
                    &[lanes, batches, heads, wide, tall, wide_tiles, buffer, buffer / FRACTAL, band, rounds],
                    &[band % buffer, head, by_head, row, heads * FRACTAL, buffer / FRACTAL * rounds * row],
                ]
            }
            3 => &[
                &[lanes, batches, heads, features, halves, merged, broad_tiles, tall_tiles, broad, tall],
                &[wide_tiles, wide, gap, band, tiles, by_head, by_position],
            ],
            4 => &[
                &[lanes, batches, heads, features, merged, broad_tiles, tall_tiles, wide_tiles, wide, gap, band],
                &[tiles, head, wide * FRACTAL, wide * lanes, by_head, by_position, halves],
            ],
            5 | 6 => &[
                &[lanes, batches, heads, features, merged, broad_tiles, tall_tiles, wide_tiles, broad, band],
                &[broad * FRACTAL, broad * lanes, by_head, by_position, halves],
            ],
            7 => &[&[lanes, batches, heads, batches / FRACTAL, batches, heads / lanes]],
            _ => return None,
        };
        let fields = fields.concat();
        Some(Self { fields: std::array::from_fn(|index| fields.get(index).map_or(0, |&field| field as u32)) })
    }

    pub fn on_host(kind: u32, shape: &HostShape, size: u32, bytes: u32) -> Option<Self> {
        Self::new(kind, shape.first()?, size, bytes.into())
    }

    /// How many fields a plan of this kind has.
    pub fn fields_of(kind: u32) -> usize {
        match kind {
            1 | 2 => 16,
            3 => 17,
            4 => 18,
            5 | 6 => 15,
            _ => 6,
        }
    }

    /// The sizes that the plan was made from, with positions in whole fractals, and the bytes of scratch space.
    pub fn read(&self, kind: u32, size: u32) -> ([u64; 4], u64) {
        let [_, batches, heads, features, fourth, _, sixth, _, _, ninth, ..] = self.fields.map(u64::from);
        let pair = 2 * FRACTAL_ELEMENTS * u64::from(size);
        match kind {
            1 | 2 => ([batches, heads, fourth, features], sixth * u64::from(size)),
            3 => ([batches, heads, ninth, features], pair),
            7 => ([batches, heads, 0, 0], 0),
            _ => ([batches, heads, sixth * FRACTAL, features], pair),
        }
    }
}

pub fn transpose_bounds(kind: u32, shape: &HostShape, size: u32) -> Option<Bounds> {
    let ([_, _, positions], fractal) = (shape.first()?, FRACTAL_ELEMENTS * u64::from(size.min(8)));
    match kind {
        1 | 2 => Some(Bounds { least: fractal, most: positions.div_ceil(FRACTAL) * fractal }),
        3..=6 => Some(Bounds::fixed(2 * fractal)),
        7 => Some(Bounds::fixed(0)),
        _ => None,
    }
}

/// A `DataFormat`.
#[repr(u8)]
#[derive(Clone, Copy, Debug)]
pub enum TensorFormat {
    Nd,
    Nz,
    Nchw,
    Nc1hwc0,
    Nhwc,
    Ncdhw,
    Ndc1hwc0,
    FractalZ3d,
}

/// Between NCDHW, which is plain, and NDC1HWC0 or FRACTAL_Z_3D.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Conversion {
    pub is_fractal: bool,
    pub from_plain: bool,
}

impl Conversion {
    pub fn between(from: TensorFormat, to: TensorFormat) -> Option<Self> {
        use TensorFormat::{FractalZ3d, Ncdhw, Ndc1hwc0};
        match (from, to) {
            (Ncdhw, packed @ (Ndc1hwc0 | FractalZ3d)) | (packed @ (Ndc1hwc0 | FractalZ3d), Ncdhw) => {
                Some(Self { is_fractal: matches!(packed, FractalZ3d), from_plain: matches!(from, Ncdhw) })
            }
            _ => None,
        }
    }

    /// The sizes are N, C, D, H and W, of elements of two bytes.
    pub fn bytes(self, [samples, channels, depth, height, width]: [u64; 5]) -> u64 {
        let [all_samples, all_channels, plane] =
            [samples, channels, height * width].map(|count| count.next_multiple_of(FRACTAL));
        let (volume, is_whole) = (depth * plane, (all_samples, all_channels) == (samples, channels));
        let sample = all_channels * volume;
        2 * match (self.is_fractal, self.from_plain) {
            (false, true) => sample + volume,
            (false, false) => sample + FRACTAL_ELEMENTS,
            (true, true) => all_samples * sample + (channels * volume).max(all_samples * depth * height * width),
            (true, false) => all_samples * sample * if is_whole { 1 } else { 2 },
        }
    }

    pub fn bounds(self, from: &HostShape, to: &HostShape) -> Option<Bounds> {
        let (plain, packed) = if self.from_plain { (from, to) } else { (to, from) };
        let sizes @ [samples, channels, depth, height, width] = plain.exactly()?;
        let bands = channels.div_ceil(FRACTAL);
        let agrees = match self.is_fractal {
            true => packed.exactly()? == [depth, bands, height, width, samples.div_ceil(FRACTAL), FRACTAL, FRACTAL],
            false => packed.exactly()? == [samples, depth, bands, height, width, FRACTAL],
        };
        agrees.then(|| Bounds::fixed(self.bytes(sizes)))
    }
}
