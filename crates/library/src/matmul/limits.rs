//! The limits of a tiling, and of the product that it is used for.

use asctwin_arch::{DType, Space};
use asctwin_machine::{Core, Step};
use asctwin_model::{Code, Evidence};

use super::input::{Input, Source};
use super::job::Job;
use super::kind::row_elements;
use super::{MatmulPolicy, MatmulShape, MatmulTemplate, MatrixFormat, ROWS, Side};

const AXES: [char; 3] = ['M', 'N', 'K'];

impl Job {
    /// The limits of a tiling, which hold whatever the shapes are.
    pub fn check_tiling(&self, core: &mut Core) -> Step {
        const API: &str = "TCubeTiling";
        let tiling = &self.tiling;
        for (name, value) in [("baseM", tiling.base_m), ("baseN", tiling.base_n), ("baseK", tiling.base_k)] {
            core.require_range(API, name, value, 1..=4095)?;
        }
        let mut counts = vec![
            ("depthA1", tiling.depth_a),
            ("depthB1", tiling.depth_b),
            ("stepM", tiling.step_m),
            ("stepN", tiling.step_n),
        ];
        if self.kind.loading != MatmulTemplate::Norm {
            counts.extend([("stepKa", tiling.step_ka), ("stepKb", tiling.step_kb)]);
        }
        for (name, value) in counts {
            core.require_range(API, name, value, 1..=u16::MAX.into())?;
        }
        core.require_range(API, "iterateOrder", tiling.order, 0..=1)?;
        let base = [tiling.base_m, tiling.base_n, tiling.base_k];
        for (axis, (fixed, given)) in AXES.into_iter().zip(self.kind.fixed_base.lengths().into_iter().zip(base)) {
            core.require(fixed == 0 || fixed == given || !self.kind.whole_blocks, || {
                format!("`base{axis}` of the tiling is {given}, but `basic{axis}` of the `MatmulConfig` is {fixed}")
            })?;
        }
        let [a, b] = self.inputs();
        let blocks = [
            ("baseM * baseK", a.l0_bytes(), Space::L0A, "dbL0A", tiling.buffers_l0a),
            ("baseK * baseN", b.l0_bytes(), Space::L0B, "dbL0B", tiling.buffers_l0b),
            ("baseM * baseN", self.l0c_bytes(), Space::L0C, "dbL0C", tiling.buffers_l0c),
        ];
        for (product, bytes, space, field, buffers) in blocks {
            let size = core.chip.size_of(space);
            core.require(bytes <= size, || {
                format!("`{product}` of the tiling takes {bytes} bytes of {space}, which has {size}")
            })?;
            core.require(!self.kind.shares_l0 || space == Space::L0C || 2 * bytes <= size, || {
                format!("`{product}` of the tiling takes {bytes} bytes, but `isA2B2Shared` leaves it half of {space}")
            })?;
            if buffers == 2 && 2 * bytes > size {
                let message = || format!("`{field}` is 2, but {space} has no room for two blocks of `{product}`");
                if let Some(finding) = core.report(Code::BadArgument.given(Evidence::ManualUnclear), message) {
                    finding.help(format!("set `{field}` to 1, as asctwin does here; the device may not"));
                }
            }
        }
        Ok(())
    }

    /// The limits that hold when a product begins.
    pub fn check(&self, core: &mut Core, api: &str, inputs: &[Input; 2]) -> Step {
        let MatmulShape { m, n, k } = self.single;
        core.require(m > 0 && n > 0 && k > 0, || {
            format!("`{api}` is to compute M = {m}, N = {n} and K = {k} on this core, but each must be at least 1")
        })?;
        self.check_tails(core, api)?;
        for input in inputs {
            let side = input.side;
            core.require(self.sources[side as usize].is_some(), || {
                format!("`{api}` has no matrix {side:?}: call `SetTensor{side:?}` first")
            })?;
            self.check_input(core, api, input)?;
        }
        core.require(self.kind.sparse == self.sparse_index.is_some(), || {
            format!("`{api}` needs both a `SparseMatmulType` and `SetSparseIndex`, or neither")
        })?;
        core.require(!self.kind.partial_output || self.bias.is_none(), || {
            "`isPartialOutput` cannot be used with a bias".to_owned()
        })?;
        if self.kind.policy == MatmulPolicy::Buffer33 {
            let tiling = &self.tiling;
            let steps = [tiling.step_m, tiling.step_ka, tiling.step_kb];
            core.require(steps.iter().all(|&step| step <= 3) && k <= tiling.step_ka * tiling.base_k, || {
                "`NBuffer33MatmulPolicy` needs `stepM`, `stepKa` and `stepKb` of at most 3, and all of K in them"
                    .to_owned()
            })?;
        }
        Ok(())
    }

    /// The templates and switches that take the code for tails out.
    fn check_tails(&self, core: &mut Core, api: &str) -> Step {
        let (kind, tiling) = (&self.kind, &self.tiling);
        let base = [tiling.base_m, tiling.base_n, tiling.base_k];
        for (index, axis) in AXES.into_iter().enumerate() {
            let (length, fixed, base) = (self.single.lengths()[index], kind.fixed_single.lengths()[index], base[index]);
            core.require(!kind.whole_blocks || length % base == 0, || {
                format!(
                    "`{api}` is to compute {axis} = {length}, but the BasicBlock template needs a multiple of {base}"
                )
            })?;
            core.require(kind.switches.set_tail || kind.pads_with_zeros || fixed == 0 || fixed == length, || {
                format!("`{api}` is to compute {axis} = {length}, but with no `enableSetTail` it is fixed at {fixed}")
            })?;
        }
        Ok(())
    }

    fn check_input(&self, core: &mut Core, api: &str, input: &Input) -> Step {
        const API: &str = "TCubeTiling";
        let (side, dtype) = (input.side, input.dtype);
        let (base, step, step_k) = match side {
            Side::A => ("baseM", "stepM", "stepKa"),
            Side::B => ("baseN", "stepN", "stepKb"),
        };
        // A lone block may have any size.
        if input.outer_blocks() > 1 {
            core.require_multiple(API, base, input.base_outer, input.row_step() as u32)?;
        }
        if input.k_blocks() > 1 {
            let unit = if input.k_is_rows { ROWS } else { row_elements(dtype) << u8::from(input.sparse) };
            core.require_multiple(API, "baseK", input.base_k, unit as u32)?;
        }
        let most_steps = if self.kind.loading == MatmulTemplate::SpecialMdl && side == Side::B { 2 } else { 1 };
        let holds_all_k = input.k / input.base_k <= input.chunk.1;
        core.require(input.is_in_l1() || holds_all_k || input.chunk.0.min(input.outer_blocks()) <= most_steps, || {
            format!(
                "`{step}` is {}, but the MDL template needs {most_steps} unless `{step_k}` covers all of K",
                input.chunk.0
            )
        })?;
        let is_padded = !input.is_in_l1() && input.format == MatrixFormat::Nd && input.callback.is_none();
        if self.kind.pads_with_zeros && !is_padded && !input.k.is_multiple_of(input.base_k) {
            return Err(core.unsupported(|| {
                format!(
                    "`enableStaticPadZeros` with a tail along K of a matrix {side:?} that the kernel has to pad itself"
                )
            }));
        }
        let (rows, columns) = input.stored(input.outer, input.k);
        match input.format {
            MatrixFormat::Vector => core.require(input.outer == 1 && !input.k_is_rows, || {
                "a matrix A in `CubeFormat::VECTOR` must have M = 1, and not be transposed".to_owned()
            })?,
            MatrixFormat::Nd if input.callback.is_none() => {
                core.require(input.pitch > 0 || rows == 1, || {
                    format!("`{api}` does not know the length of a row of {side:?}: call `SetOrgShape` first")
                })?;
                core.require(input.pitch <= u16::MAX.into() || rows == 1 || self.kind.long_rows, || {
                    format!("a row of {side:?} has {} elements; more than 65535 need `intrinsicsCheck`", input.pitch)
                })?;
                core.require(dtype != DType::I4 || (input.pitch | columns).is_multiple_of(2), || {
                    format!("a row of {side:?} must have an even number of int4b_t")
                })?;
            }
            _ => {}
        }
        if let Source::Dense(tensor) = input.source
            && tensor.space == Space::Gm
        {
            let bytes = dtype.bytes_of(rows * columns);
            core.require(bytes <= tensor.size, || {
                format!("matrix {side:?} takes {bytes} bytes, but its tensor in UB has {}", tensor.size)
            })?;
        }
        Ok(())
    }
}
