//! `LoadData` in three dimensions: a tile of a feature map's im2col matrix goes to L0A or L0B.
//!
//! The tile is first gathered in Zz order, and then copied or transposed into place.

use asctwin_arch::{DType, Pipe, Space};
use asctwin_machine::{Core, Memory, Register, Step, Tensor, call};
use asctwin_model::{Dim, Extent, Flow, Instruction, Link, MemoryView, Region, Span};
use asctwin_numeric::cube::{fractals_per_square, transpose_square};

use super::fill::repeated;
use super::im2col::{FeatureMap, FilterWindow, Im2col, Piece};
use super::load2d::transposing_link;
use super::registers::feature_map_register;
use super::{FRACTAL_BYTES, FRACTAL_ROWS, ROW_BYTES};
use crate::cube::CubeRegisters;

const API: &str = "LoadData";

/// The feature map's size, the padding value, the repeats and the boundary are in registers.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Load3d {
    pub dst: Tensor,
    pub src: Tensor,
    pub channels: u16,
    pub k_extension: u16,
    pub m_extension: u16,
    pub k_start: u16,
    pub m_start: u16,
    pub across: FilterWindow,
    pub down: FilterWindow,
    /// L0B is always transposed.
    pub transpose: bool,
    pub right_map: bool,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Load3dRepeat {
    /// In fractals of the matrix.
    pub stride: u16,
    pub times: u8,
    /// 0 repeats down the rows, 1 along the columns.
    pub mode: u8,
}

impl Default for Load3dRepeat {
    fn default() -> Self {
        Self { stride: 0, times: 1, mode: 0 }
    }
}

/// The tile, in fractals. Its repeats count as one larger matrix.
struct Tile {
    dtype: DType,
    to: Space,
    transposed: bool,
    rows: u64,
    columns: u64,
    /// Transposed 32-bit elements make fractals of 8 of the tile's rows. This many of those are loaded.
    half_rows: u64,
}

impl Tile {
    /// The tile's fractals that are transposed together, side by side.
    fn parts(&self) -> u64 {
        if self.transposed { fractals_per_square(self.dtype.bits()) as u64 } else { 1 }
    }

    fn squares_across(&self) -> u64 {
        self.columns.div_ceil(self.parts())
    }

    /// Where a fractal is while the tile is gathered.
    fn staged_at(&self, row: u64, column: u64) -> u64 {
        (row * self.squares_across() * self.parts() + column) * FRACTAL_BYTES
    }

    /// The transpose's fractals along the tile's rows.
    fn depth(&self) -> u64 {
        if self.parts() == 2 { self.half_rows } else { self.rows }
    }

    /// Where a fractal of the transpose goes. In L0A a row of them has room for whole squares.
    fn transposed_at(&self, depth: u64, square: u64) -> u64 {
        let index = match self.to {
            Space::L0A => square * self.rows * self.parts() + depth,
            _ => depth * self.squares_across() + square,
        };
        index * FRACTAL_BYTES
    }

    fn written(&self, start: u64) -> Region {
        match (self.transposed, self.to) {
            (false, _) => Region::at(start, self.rows * self.columns * FRACTAL_BYTES),
            (true, Space::L0A) => {
                let squares = Dim::new(self.squares_across(), self.transposed_at(0, 1));
                Region::strided(start, self.depth() * FRACTAL_BYTES, &[squares])
            }
            (true, _) => Region::at(start, self.transposed_at(self.depth(), 0)),
        }
    }

    fn link(&self, piece: Piece, start: u64, visit: &mut dyn FnMut(Link)) {
        if !self.transposed {
            let (from, to) = (Region::at(piece.from, piece.bytes), Region::at(start + piece.to, piece.bytes));
            return visit(Link::copy((1, from), (0, to)));
        }
        let (size, parts) = (u64::from(self.dtype.size()), self.parts());
        let (fractal, per_row) = (piece.to / FRACTAL_BYTES, ROW_BYTES / size);
        let (row, column) = (fractal / (self.squares_across() * parts), fractal % (self.squares_across() * parts));
        let first = piece.to % FRACTAL_BYTES / ROW_BYTES;
        let end = first + piece.bytes.div_ceil(ROW_BYTES);
        let to_row = column % parts * per_row + piece.to % ROW_BYTES / size;
        for part in 0..parts {
            let rows = first.max(part * per_row)..end.min((part + 1) * per_row);
            if !rows.is_empty() {
                let fractal = start + self.transposed_at(row * parts + part, column / parts);
                let to = fractal + to_row * ROW_BYTES + rows.start % per_row * size;
                let shape = (rows.end - rows.start, piece.bytes.min(ROW_BYTES) / size);
                visit(transposing_link(size, piece.from + (rows.start - first) * ROW_BYTES, shape, to));
            }
        }
    }

    fn store(&self, staged: &[u8], l0: &mut [u8]) {
        const FRACTAL: usize = FRACTAL_BYTES as usize;
        if !self.transposed {
            return l0.copy_from_slice(staged);
        }
        let parts = self.parts();
        let mut transpose = [0; 2 * FRACTAL];
        for (index, square) in (0..).zip(staged.chunks_exact(parts as usize * FRACTAL)) {
            transpose_square(self.dtype.bits(), square, &mut transpose, FRACTAL);
            let (row, column) = (index / self.squares_across(), index % self.squares_across());
            let depths = row * parts..self.depth().min((row + 1) * parts);
            for (depth, fractal) in depths.zip(transpose.chunks_exact(FRACTAL)) {
                l0[self.transposed_at(depth, column) as usize..][..FRACTAL].copy_from_slice(fractal);
            }
        }
    }
}

#[call(asctwin_load_data_3d, Cube)]
pub fn load_3d(core: &mut Core, args: &Load3d) -> Step {
    let registers = core.part::<CubeRegisters>();
    let map = registers.feature_maps[usize::from(args.right_map)];
    let (repeat, boundary, padding) = (registers.repeat, registers.boundary, registers.padding);
    // Kernels take one repeat and no boundary for granted, so those count only where an earlier kernel changed them.
    let needs = [
        (feature_map_register(args.right_map), true),
        (Register::LoadPadding, [map.pad_left, map.pad_right, map.pad_top, map.pad_bottom] != [0; 4]),
        (Register::LoadRepeat, repeat.times != 1),
        (Register::LoadBoundary, boundary != 0),
    ];
    for (register, is_needed) in needs {
        if is_needed {
            core.use_register(register, API);
        }
    }
    load(core, args, map, repeat, boundary, padding)
}

/// The load of a composite call, which neither needs nor changes the kernel's registers.
pub fn load_matrix(core: &mut Core, args: &Load3d, map: FeatureMap) -> Step {
    load(core, args, map, Load3dRepeat::default(), 0, 0)
}

fn load(core: &mut Core, args: &Load3d, map: FeatureMap, repeat: Load3dRepeat, boundary: u32, padding: u32) -> Step {
    let Load3d { dst, src, across, down, .. } = *args;
    check_types(core, args)?;
    let padding = repeated(padding, src.dtype);
    let sizes = [map.height, map.width, args.channels, args.k_extension, args.m_extension, across.size, down.size];
    if sizes.contains(&0) || repeat.times == 0 {
        return Ok(());
    }
    let matrix = Im2col::new(map, across, down, src.dtype.bytes_of(args.channels.into()));
    check_shape(core, args, &matrix)?;
    core.require(boundary == 0 || src.address < boundary.into(), || {
        format!("`src` of `{API}` is at byte {} of L1, past the boundary of {boundary} that was set", src.address)
    })?;

    let (row_repeats, column_repeats) = if repeat.mode == 0 { (repeat.times, 1) } else { (1, repeat.times) };
    let rows = u64::from(args.m_extension).div_ceil(FRACTAL_ROWS);
    let columns = src.dtype.bytes_of(args.k_extension.into()).div_ceil(ROW_BYTES);
    let loaded_rows = u64::from(args.m_extension).next_multiple_of(if src.dtype.bits() == 32 { 8 } else { 16 });
    let tile = Tile {
        dtype: src.dtype,
        to: dst.space,
        transposed: args.transpose || dst.space == Space::L0B,
        rows: rows * u64::from(row_repeats),
        columns: columns * u64::from(column_repeats),
        half_rows: 2 * rows * u64::from(row_repeats - 1) + loaded_rows / 8,
    };
    let written = tile.written(dst.address);

    // A tile that cannot fit is reported for its destination alone.
    let fits = written.bytes() <= core.memory.size_of(dst.space);
    let first_block = src.dtype.bytes_of(args.k_start.into()) / ROW_BYTES;
    let skip = |index: u64, per_repeat: u64| index / per_repeat * u64::from(repeat.stride) + index % per_repeat;
    let mut pieces = Vec::new();
    for (row, column) in (0..if fits { tile.rows * tile.columns } else { 0 }).map(|i| (i % tile.rows, i / tile.rows)) {
        let first_row = u64::from(args.m_start) + skip(row, rows) * FRACTAL_ROWS;
        let rows_left = loaded_rows - row % rows * FRACTAL_ROWS;
        matrix.visit_fractal(first_row, rows_left, first_block + skip(column, columns), |piece| {
            let from = src.address.wrapping_add(piece.from);
            push_wrapped(&mut pieces, Piece { from, to: tile.staged_at(row, column) + piece.to, ..piece }, boundary);
        });
    }

    let mut operands = [dst.write("dst", written), src.read("src", sources(&pieces, src.address))];
    if operands[1].region.bounds().start < src.address {
        operands[1].extent = Extent::Memory;
    }
    let links = |_: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
        pieces.iter().for_each(|&piece| tile.link(piece, dst.address, visit));
    };
    core.issue_at_once(&Instruction::copy(API, Pipe::Mte1, &operands).with_flow(Flow::Links(&links)), |memory| {
        let staged = gather(memory, &pieces, tile.staged_at(tile.rows, 0), padding);
        tile.store(&staged, memory.slice_mut(dst.space, operands[0].region.bounds()));
        memory.return_buffer(staged);
    });
    Ok(())
}

fn check_types(core: &mut Core, args: &Load3d) -> Step {
    let dtype = args.src.dtype;
    core.require_space(API, "dst", &args.dst, &[Space::L0A, Space::L0B])?;
    core.require_space(API, "src", &args.src, &[Space::L1])?;
    core.require_dtype(API, dtype, core.chip.arch.types.load_image)?;
    core.require(dtype.bits() >= 16 || !args.transpose && args.dst.space != Space::L0B, || {
        format!("a 3D `{API}` cannot transpose {dtype}, nor load it to L0B; `LoadDataWithTranspose` can")
    })
}

fn check_shape(core: &mut Core, args: &Load3d, matrix: &Im2col) -> Step {
    let dtype = args.src.dtype;
    let per_row = 256 / dtype.bits();
    core.require_range(API, "strideW", args.across.stride, 0..=63)?;
    core.require_range(API, "strideH", args.down.stride, 0..=63)?;
    core.require_range(API, "mStartPt", args.m_start, 0..=32767)?;
    core.require_multiple(API, "kStartPt", args.k_start, per_row)?;
    let (rest, least) = (u32::from(args.channels) % per_row, if dtype == DType::I4 { 8 } else { 4 });
    core.require(rest == 0 || rest.is_power_of_two() && rest >= least, || {
        let rests: Vec<_> = (0..6).map(|bit| least << bit).filter(|&rest| rest < per_row).map(|rest| rest.to_string()).collect();
        let (channels, rests) = (args.channels, rests.join(", "));
        format!("`channelSize` of `{API}` is {channels}, but for {dtype} it must be a multiple of {per_row}, or that plus one of {rests}")
    })?;
    core.require(matrix.rows > 0, || format!("the filter of `{API}` is larger than the padded feature map"))?;

    // Only a tile that takes in the matrix's last fractal may be ragged.
    let k_end = dtype.bytes_of(u64::from(args.k_start) + u64::from(args.k_extension));
    if k_end.next_multiple_of(ROW_BYTES) < matrix.row_bytes() {
        core.require_multiple(API, "kExtension", args.k_extension, per_row)?;
    }
    let m_end = u64::from(args.m_start) + u64::from(args.m_extension).next_multiple_of(FRACTAL_ROWS);
    if m_end < matrix.rows && dtype.bits() < 32 {
        core.require_multiple(API, "mExtension", args.m_extension, 16)?;
    }
    Ok(())
}

/// What lies past the boundary is read from the start of L1.
fn push_wrapped(pieces: &mut Vec<Piece>, piece: Piece, boundary: u32) {
    let boundary = u64::from(boundary);
    if boundary == 0 || piece.from.saturating_add(piece.bytes) <= boundary {
        return pieces.push(piece);
    }
    for done in (0..piece.bytes).step_by(ROW_BYTES as usize) {
        let from = piece.from.wrapping_add(done) % boundary;
        pieces.push(Piece { from, to: piece.to + done, bytes: piece.bytes.min(ROW_BYTES) });
    }
}

/// The bytes that the pieces read, each once.
fn sources(pieces: &[Piece], start: u64) -> Region {
    let mut spans: Vec<_> = pieces.iter().map(|piece| Span::at(piece.from, piece.bytes)).collect();
    spans.sort_unstable();
    spans.dedup_by(|next, kept| {
        let adjoins = next.start <= kept.end;
        kept.end = if adjoins { kept.end.max(next.end) } else { kept.end };
        adjoins
    });
    match spans[..] {
        [] => Region::at(start, 0),
        [span] => Region::Span(span),
        _ => Region::List(spans.into()),
    }
}

fn gather(memory: &mut Memory, pieces: &[Piece], bytes: u64, padding: [u8; 4]) -> Vec<u8> {
    let mut staged = memory.borrow_buffer();
    staged.resize(bytes as usize, 0);
    if padding != [0; 4] {
        staged.as_chunks_mut().0.fill(padding);
    }
    for piece in pieces {
        let source = memory.slice(Space::L1, Span::at(piece.from, piece.bytes));
        staged[piece.to as usize..][..source.len()].copy_from_slice(source);
    }
    staged
}
