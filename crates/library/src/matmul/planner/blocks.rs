//! Chooses the base blocks of one core's product, and how many of them L1 holds.
//!
//! `GetMatmulApiTiling` in `asctwin/matmul/constant_tiling.h` has to count bytes at compile time. A test holds it to this.

use asctwin_arch::{BIAS_COLUMNS, QUANT_WORD_BYTES, Space};

use super::{Lengths, TilingRequest, TilingSchedule, choose, given, leaves_tail};
use crate::matmul::kind::square_side;
use crate::matmul::{MatrixType, ROWS, SUM_BYTES};

const LONGEST_BASE: u64 = 256;
/// Base blocks with no tails may load this many percent of the least possible.
const SLACK: u64 = 150;

/// What L1 holds of one input.
#[derive(Clone, Copy)]
pub struct Share {
    pub step_outer: u64,
    pub step_k: u64,
    buffers: u64,
    /// 0 if the kernel has put the matrix in L1 itself.
    block_bytes: u64,
}

impl Share {
    pub fn depth(&self) -> u64 {
        self.step_outer * self.step_k * self.buffers
    }

    fn bytes(&self) -> u64 {
        self.depth() * self.block_bytes
    }

    /// The next smaller share. Steps along K stay powers of two, so that those of A and B divide each other.
    fn shrunk(self) -> Option<Self> {
        match self {
            Self { block_bytes: 0, .. } | Self { step_k: 1, buffers: 1, .. } => None,
            Self { step_k: 1, .. } => Some(Self { buffers: 1, ..self }),
            _ => Some(Self { step_k: self.step_k.next_power_of_two() / 2, buffers: 2, ..self }),
        }
    }
}

pub struct Blocks {
    pub base: Lengths,
    pub a: Share,
    pub b: Share,
    /// In L0A, L0B and L0C.
    pub buffers: [u64; 3],
    pub l1_bytes: u64,
}

fn size(bytes: i64) -> u64 {
    bytes.max(0) as u64
}

/// The length of a block of an input along M or N, padded as the cube core loads it.
fn padded(matrix: MatrixType, k_is_rows: bool, outer: u64) -> u64 {
    outer.next_multiple_of(if k_is_rows { square_side(matrix.dtype) } else { ROWS })
}

impl TilingRequest {
    fn input_bytes(&self, [m, n, k]: Lengths) -> [u64; 2] {
        [(self.a, self.a.transposed, m), (self.b, !self.b.transposed, n)]
            .map(|(matrix, k_is_rows, outer)| matrix.dtype.bytes_of(padded(matrix, k_is_rows, outer) * k))
    }

    /// What is left of L1 for base blocks.
    fn l1_room(&self, single: Lengths, base_n: u64) -> u64 {
        let whole = self.input_bytes([single[0], single[1], single[2].next_multiple_of(self.grains()[2])]);
        let resident = [self.a, self.b].into_iter().zip(whole).filter(|(matrix, _)| matrix.space == Space::L1);
        size(self.l1_bytes).saturating_sub(resident.map(|(_, bytes)| bytes).sum::<u64>() + self.row_bytes(base_n))
    }

    /// The bytes of the bias and the quantisation words in L1.
    fn row_bytes(&self, base_n: u64) -> u64 {
        let bias = if self.has_bias { self.bias.dtype.size().into() } else { 0 };
        base_n.next_multiple_of(BIAS_COLUMNS) * (bias + if self.has_quant_vector { QUANT_WORD_BYTES } else { 0 })
    }

    /// Whether `copies` of both inputs' blocks fit in L0, and one in L1.
    fn has_room(&self, single: Lengths, base: Lengths, copies: u64) -> bool {
        let [a, b] = self.input_bytes(base);
        let copied = |matrix: MatrixType, bytes| if matrix.space == Space::L1 { 0 } else { bytes };
        copies * a <= size(self.l0a_bytes)
            && copies * b <= size(self.l0b_bytes)
            && copied(self.a, a) + copied(self.b, b) <= self.l1_room(single, base[1])
    }
}

pub fn choose_blocks(request: &TilingRequest, single: Lengths) -> Result<Blocks, String> {
    let [m, n] = choose_tile(request, single)?;
    let base = [m, n, choose_k(request, single, [m, n])?];
    let (bytes, counts) = (request.input_bytes(base), [0, 1, 2].map(|axis| single[axis].div_ceil(base[axis])));
    let [mut a, mut b] = [(request.a, 0), (request.b, 1)].map(|(matrix, axis)| Share {
        step_outer: 1,
        step_k: counts[2],
        buffers: if counts[axis] > 1 && matrix.space != Space::L1 { 2 } else { 1 },
        block_bytes: if matrix.space == Space::L1 { 0 } else { bytes[axis] },
    });
    let room = request.l1_room(single, n);
    match request.schedule {
        TilingSchedule::Buffer33 => {
            (a.step_outer, a.buffers) = (counts[0], 1);
            if counts[0] > 3 || counts[2] > 3 || a.bytes() + b.bytes() > room {
                return Err("`N_BUFFER_33` needs all of A in 3 by 3 base blocks".to_owned());
            }
        }
        TilingSchedule::OuterProduct if counts[2] == 1 => {
            let (share, count) = if request.n_first { (&mut a, counts[0]) } else { (&mut b, counts[1]) };
            share.step_outer = count.min(2);
        }
        _ => {}
    }
    while a.bytes() + b.bytes() > room {
        let (larger, smaller) = if a.bytes() >= b.bytes() { (&mut a, &mut b) } else { (&mut b, &mut a) };
        match (larger.shrunk(), smaller.shrunk()) {
            (Some(less), _) => *larger = less,
            (None, Some(less)) => *smaller = less,
            (None, None) => return Err("L1 has no room for one base block each of A and B".to_owned()),
        }
    }
    let buffers = |bytes: u64, room: i64| if 2 * bytes <= size(room) { 2 } else { 1 };
    let tile_bytes = m * padded(request.b, !request.b.transposed, n) * SUM_BYTES;
    let l0c = if counts[0] * counts[1] > 1 { buffers(tile_bytes, request.l0c_bytes) } else { 1 };
    Ok(Blocks {
        base,
        a,
        b,
        buffers: [buffers(bytes[0], request.l0a_bytes), buffers(bytes[1], request.l0b_bytes), l0c],
        l1_bytes: a.bytes() + b.bytes() + request.row_bytes(n),
    })
}

/// `baseM` and `baseN`: the tile that loads the least.
fn choose_tile(request: &TilingRequest, single: Lengths) -> Result<[u64; 2], String> {
    let (grains, fixed) = (request.grains(), given(request.base));
    let lengths = |axis: usize| {
        let longest = single[axis].next_multiple_of(grains[axis]);
        match fixed[axis] {
            Some(length) if length > longest || !length.is_multiple_of(ROWS) => {
                let name = ["baseM", "baseN"][axis];
                Err(format!("`{name}` is {length}, but must be a multiple of 16, and at most {longest}"))
            }
            Some(length) => Ok(vec![length]),
            None => Ok((grains[axis]..=longest.min(LONGEST_BASE)).step_by(grains[axis] as usize).collect()),
        }
    };
    let (ms, ns) = (lengths(0)?, lengths(1)?);
    let mut tiles: Vec<_> = ms.iter().flat_map(|&m| ns.iter().map(move |&n| [m, n])).collect();
    let tiles_at_once = if request.schedule == TilingSchedule::OuterProduct { 2 } else { 1 };
    tiles.retain(|&[m, n]| {
        tiles_at_once * m * n * SUM_BYTES <= size(request.l0c_bytes)
            && (!request.has_bias || n * SUM_BYTES <= size(request.bias_table_bytes))
            && request.has_room(single, [m, n, fixed[2].unwrap_or(grains[2])], 1)
    });
    // A vector core mostly keeps a tile twice: as it comes in, and as it goes out.
    let leaves_ub_room = |&[m, n]: &[u64; 2]| 2 * request.c.dtype.bytes_of(m * n) <= size(request.ub_bytes);
    if request.c.space == Space::Ub && tiles.iter().any(leaves_ub_room) {
        tiles.retain(leaves_ub_room);
    }
    if request.schedule == TilingSchedule::Buffer33 {
        let k = single[2].div_ceil(3).next_multiple_of(grains[2]);
        tiles.retain(|&[m, n]| 3 * m >= single[0] && request.has_room(single, [m, n, k], 1));
    }
    let loads = |&[m, n]: &[u64; 2]| single[0].div_ceil(m) * single[1] + single[1].div_ceil(n) * single[0];
    let rank = |tile: &[u64; 2]| {
        let tails = (0..2).filter(|&axis| leaves_tail(single[axis], tile[axis])).count();
        (tails, loads(tile), tile[0] * tile[1], tile[0])
    };
    choose(tiles, SLACK, loads, rank).ok_or_else(|| "no base block fits in L0A, L0B, L0C and L1".to_owned())
}

/// `baseK`: the longest that leaves room for double buffering.
fn choose_k(request: &TilingRequest, single: Lengths, [m, n]: [u64; 2]) -> Result<u64, String> {
    let grain = request.grains()[2];
    if let Some(fixed) = given(request.base)[2] {
        return Ok(fixed);
    }
    let least = if request.schedule == TilingSchedule::Buffer33 { single[2].div_ceil(3) } else { 1 };
    let lengths = (least.next_multiple_of(grain)..=single[2].next_multiple_of(grain).min(2048)).step_by(grain as usize);
    let fitting = |copies| lengths.clone().filter(|&k| request.has_room(single, [m, n, k], copies)).collect::<Vec<_>>();
    let choices = Some(fitting(2)).filter(|choices| !choices.is_empty()).unwrap_or_else(|| fitting(1));
    let steps = |k: &u64| single[2].div_ceil(*k);
    choose(choices, SLACK, steps, |k| (leaves_tail(single[2], *k), steps(k), *k))
        .ok_or_else(|| "no `baseK` fits in L0A, L0B and L1".to_owned())
}
