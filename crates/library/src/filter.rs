//! `DropOut` and `Select` with a mask of whole elements.

use asctwin_arch::{BLOCK_BYTES, DType, REPEAT_BYTES};
use asctwin_isa::operands::read_ahead;
use asctwin_isa::sequence::Inner::{self, Barrier, Body, Piece, Vector};
use asctwin_isa::sequence::{SCRATCH, Sequence};
use asctwin_machine::{ApiName, Core, Register, Step, Tensor, call};
use asctwin_model::{Operand, Region, Span};
use asctwin_numeric::element::Element;
use asctwin_numeric::reduce::Format;

use super::composite::{Composite, FLOATS, Grid, MOST_ELEMENTS, Spread, per_block};
use super::{Need, Scratch};

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Filter {
    pub api: ApiName,
    pub scratch: Scratch,
    pub dst: Tensor,
    pub src: Tensor,
    pub mask: Tensor,
    pub rows: u32,
    pub columns: u32,
    pub mask_columns: u32,
}

impl Filter {
    fn format(&self) -> Format {
        if self.src.dtype == DType::F16 { Format::Half } else { Format::Float }
    }

    fn count(&self) -> u64 {
        (u64::from(self.rows) * u64::from(self.columns)).min(MOST_ELEMENTS)
    }

    /// The device closes the gaps of a mask in its own place, by moving up all rows but the first.
    fn closed_mask(&self, used: u32) -> Operand {
        let row = if used == self.mask_columns { 0 } else { self.mask.dtype.bytes_of(used.into()) };
        self.mask.spoiled(
            "mask",
            Region::at(self.mask.address + row, row.saturating_mul(self.rows.saturating_sub(1).into())),
        )
    }

    fn grid(&self, tensor: Tensor) -> Grid {
        Grid::dense(tensor, self.rows, self.columns)
    }
}

/// `mode` is `dropOutMode`. With `is_set_up`, a mask of bits drops to what the compare register holds rather than to 0.
#[call(asctwin_drop_out, Vector)]
pub fn drop_out(core: &mut Core, args: &Filter, keep_probability: f32, mode: u32, is_set_up: bool) -> Step {
    let (api, Filter { rows, columns, mask_columns, .. }) = (args.api.get(), *args);
    core.require_dtype(api, args.src.dtype, &FLOATS)?;
    core.require_range(api, "dropOutMode", mode, 0..=4)?;
    core.require(keep_probability > 0.0 && keep_probability <= 1.0, || {
        format!("`keepProb` of `{api}` is {keep_probability}, but must be above 0 and at most 1")
    })?;
    let is_bits = if mode == 0 { mask_columns < columns } else { mode > 2 };
    let used = if is_bits { columns / 8 } else { columns };
    let has_gaps = matches!(mode, 1 | 4) || mode == 0 && mask_columns != used;
    core.require_multiple(api, "srcLastAxis", columns, if is_bits { 8 } else { 1 } * if has_gaps { 2 } else { 1 })?;
    if has_gaps {
        core.require_range(api, "maskLastAxis", mask_columns, used.into()..=u32::MAX.into())?;
        core.require_multiple(api, "maskLastAxis", mask_columns, if rows > 1 { BLOCK_BYTES as u32 } else { 1 })?;
    }
    let mask = Grid::new(args.mask, rows, used, if has_gaps { mask_columns } else { used });
    let mut call = Composite::new(api);
    if has_gaps {
        call.spoil(args.closed_mask(used));
    }
    let scale = args.format().round(1.0 / keep_probability);
    if is_bits {
        drop_by_bits(core, args, call, (mask, has_gaps), scale, is_set_up)?;
    } else {
        drop_by_bytes(core, args, call, (mask, has_gaps), scale)?;
    }
    if has_gaps {
        core.leave_unspecified(Register::Kept, api);
    }
    Ok(())
}

fn then_the_rest<'a>(first: &[Inner<'a>]) -> Vec<Inner<'a>> {
    [first, &[Barrier, Body, Barrier]].concat()
}

fn drop_by_bits(
    core: &mut Core,
    args: &Filter,
    call: Composite,
    (mask, has_gaps): (Grid, bool),
    scale: f32,
    is_set_up: bool,
) -> Step {
    let (need, steps) = match (is_set_up, has_gaps) {
        (false, _) => (Need::first(REPEAT_BYTES, REPEAT_BYTES), then_the_rest(&[Vector(&[SCRATCH])])),
        (true, true) => (Need::NONE, then_the_rest(&[Vector(&["mask"])])),
        (true, false) => (Need::NONE, then_the_rest(&[Body])),
    };
    if is_set_up {
        core.use_register(Register::Compare, args.api.get());
    } else {
        set_compare_register(core, 0);
    }
    let dropped = args.src.dtype.scalar(core.registers.compare_mask as u64) as f32;
    let bytes = read_ahead(core, &mask.region());
    let kept: Vec<_> = (0..bytes.len() * 8).map(|bit| bytes[bit / 8] >> (bit % 8) & 1 == 1).collect();
    let mut call = call;
    call.sequence = Sequence::of(&steps);
    let y = call.output("dst", args.grid(args.dst));
    let x = call.input("src", args.grid(args.src), Spread::Kept(&kept));
    call.input("mask", mask, Spread::Bits);
    call.run(core, (&args.scratch, need), 2, |inputs, outputs| {
        for ((y, &x), &kept) in outputs[y].iter_mut().zip(&inputs[x]).zip(&kept) {
            *y = scale * if kept { x } else { dropped };
        }
    })
}

/// Each element is multiplied by its byte, so a NaN or an infinity is not dropped.
fn drop_by_bytes(core: &mut Core, args: &Filter, call: Composite, (mask, has_gaps): (Grid, bool), scale: f32) -> Step {
    // The mask becomes halves, and for float those become floats.
    let floats = if args.src.dtype == DType::F32 { 4 } else { 0 };
    let part = args.scratch.size(core) / (2 + floats) / 32 * 32;
    let at_once = part.min(args.count());
    let need = Need::at(32 * (2 + floats), vec![Span::at(0, 2 * at_once), Span::at(2 * part, floats * at_once)]);
    let steps = match has_gaps {
        true => then_the_rest(&[Vector(&["mask"])]),
        false => then_the_rest(&[Piece("mask", 0, at_once), Piece(SCRATCH, 0, 2 * at_once)]),
    };
    let mut call = call;
    call.sequence = Sequence::of(&steps);
    let y = call.output("dst", args.grid(args.dst));
    let (x, factors) = (call.input("src", args.grid(args.src), Spread::Lane), call.input("mask", mask, Spread::Lane));
    call.run(core, (&args.scratch, need), 3, |inputs, outputs| {
        for ((y, x), factor) in outputs[y].iter_mut().zip(&inputs[x]).zip(&inputs[factors]) {
            *y = scale * args.format().round(x * factor);
        }
    })
}

/// With `keeps_marked` an element stays where its mask is not 0, and otherwise where it is 0.
#[call(asctwin_select_by_elements, Vector)]
pub fn select(core: &mut Core, args: &Filter, scalar: f32, keeps_marked: bool, reuses_mask: bool) -> Step {
    use DType::*;
    let (api, Filter { dst, src, rows, columns, mask_columns, .. }) = (args.api.get(), *args);
    core.require_dtype(api, src.dtype, &FLOATS)?;
    core.require_dtype(api, args.mask.dtype, &[Bool, I8, U8, I16, U16, I32, U32])?;
    core.require_multiple(api, "maskLastAxis", mask_columns, per_block(args.mask.dtype).max(16))?;
    core.require_multiple(api, "srcLastAxis", columns, per_block(src.dtype))?;
    core.require_range(api, "maskLastAxis", mask_columns, columns.into()..=u32::MAX.into())?;
    let mask = Grid::new(args.mask, rows, columns, mask_columns);
    let kept: Vec<_> = (read_ahead(core, &mask.region()).chunks(args.mask.dtype.size() as usize))
        .map(|element| match <[u8; 4]>::try_from(element).map(f32::from_le_bytes) {
            // A word is compared as the float with its bits, and NaN passes no comparison.
            Ok(word) => !word.is_nan() && (word != 0.0) == keeps_marked,
            Err(_) => element.iter().any(|&byte| byte != 0) == keeps_marked,
        })
        .collect();
    let mut call = Composite::new(api);
    call.sequence = Sequence::of(&[Barrier, Body, Barrier]);
    let y = call.output("dst", args.grid(dst));
    let x = call.input("src", args.grid(src), Spread::Kept(&kept));
    call.input("mask", mask, Spread::Lane);
    let has_gaps = mask_columns != columns;
    if reuses_mask {
        call.spoil(args.closed_mask(columns));
    }
    // The device goes through all of `src`, whatever the shape says.
    let (count, shaped) = (src.size / u64::from(src.dtype.size()), src.dtype.bytes_of(args.count()));
    call.spoil(dst.spoiled("dst", Region::at(dst.address.saturating_add(shaped), src.size.saturating_sub(shaped))));
    let copy = if has_gaps && !reuses_mask { args.mask.dtype.bytes_of(count).next_multiple_of(BLOCK_BYTES) } else { 0 };
    let at_once = count.min(args.scratch.size(core).saturating_sub(copy + REPEAT_BYTES) / 64 * 32);
    let need = Need::first(copy + REPEAT_BYTES + 2 * BLOCK_BYTES, (copy + 2 * at_once).max(REPEAT_BYTES));
    call.run(core, (&args.scratch, need), 3, |inputs, outputs| {
        for ((y, &x), &kept) in outputs[y].iter_mut().zip(&inputs[x]).zip(&kept) {
            *y = if kept { x } else { scalar };
        }
    })?;
    let lane = u128::from(args.format().bits(scalar));
    set_compare_register(core, (0..128).step_by(src.dtype.bits() as usize).map(|bit| lane << bit).sum());
    if has_gaps {
        core.leave_unspecified(Register::Kept, api);
    }
    Ok(())
}

fn set_compare_register(core: &mut Core, bits: u128) {
    core.registers.compare_mask = bits;
    core.define(Register::Compare);
}
