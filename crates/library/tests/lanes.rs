//! The lane-wise instructions under random masks, strides, addresses and types.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use asctwin_arch::DType::{Bf16, F16, F32, I4, I8, I16, I32, I64, U8, U16, U64};
use asctwin_arch::{Chip, DType, LaneOp, Rounding, Space};
use asctwin_isa::vector::lanes::{MaskForm, VectorMask, VectorStrides};
use asctwin_isa::vector::layout::VectorCall;
use asctwin_isa::vector::select::SelectMode;
use asctwin_isa::vector::{arithmetic, cast, compare, fill, index, select};
use asctwin_library::Scratch;
use asctwin_library::math::{self, FunctionCall};
use asctwin_library::quantise::{self, Factor, QuantConstants, Quantisation};
use asctwin_machine::{ApiName, Core, Device, Launch, Options, Tensor, with_core};
use asctwin_model::{KernelType, Site, Span};
use asctwin_numeric::functions::Function;
use asctwin_numeric::lanes::Comparison;
use proptest::prelude::*;
use proptest::sample::select as one_of;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

const API: ApiName = ApiName::new("Test");

/// Runs `check` on one core for each of `cases` seeded values, and names the first for which it panics.
fn for_many<S: Strategy<Value: Send + Sync + 'static>>(cases: usize, strategy: S, check: fn(&mut Core, &S::Value)) {
    let mut runner = TestRunner::deterministic();
    let values: Vec<_> = (0..cases).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect();
    let passed = Arc::new(Mutex::new(Err("the kernel did not end".to_owned())));
    let verdict = passed.clone();
    let body = Arc::new(move |_| {
        let fails =
            |value: &&S::Value| with_core(|core| catch_unwind(AssertUnwindSafe(|| check(core, value))).is_err());
        let failure = values.iter().find(|value| fails(value).unwrap());
        *verdict.lock().unwrap() = failure.map_or(Ok(()), |value| Err(format!("{value:?}")));
    });
    let (kernel, kernel_type) = ("test".into(), KernelType::AivOnly);
    let launch =
        Launch { kernel, kernel_type, blocks: 1, auto_sync: true, deterministic: false, site: Site::UNKNOWN, body };
    Device::new(Chip::default_chip(), Options::default(), Vec::new()).unwrap().launch(launch).unwrap();
    assert_eq!(*passed.lock().unwrap(), Ok(()));
}

fn strides(block: std::ops::Range<u16>) -> impl Strategy<Value = VectorStrides> {
    (prop_oneof![Just(1), block], prop_oneof![Just(8), 0..20u16])
        .prop_map(|(block, repeat)| VectorStrides { block, repeat })
}

#[test]
fn repeats_run_one_after_another_however_they_overlap() {
    let masks = prop_oneof![any::<u64>(), (0..64u32).prop_map(|unused| u64::MAX >> unused)];
    let cases = (masks, 0..5, [0..24u64, 0..24, 0..24], strides(1..4), strides(0..4), strides(0..4));
    for_many(400, cases, |core, &(low, repeats, blocks, to, first, second)| {
        let used = Span::at(0, 4096);
        let mut expected: Vec<i32> = (0..1024).map(|index| index * index).collect();
        core.memory.slice_mut(Space::Ub, used).copy_from_slice(bytemuck::cast_slice(&expected));
        let strides = [to, first, second];
        for repeat in 0..repeats as usize {
            let place = |operand: usize, lane: usize| {
                let VectorStrides { block, repeat: step } = strides[operand];
                8 * (blocks[operand] as usize + repeat * step as usize + lane / 8 * block as usize) + lane % 8
            };
            let before = expected.clone();
            for lane in (0..64).filter(|lane| low >> lane & 1 == 1) {
                expected[place(0, lane)] = before[place(1, lane)].wrapping_sub(before[place(2, lane)]);
            }
        }
        let [dst, src0, src1] = blocks.map(|block| Tensor::placed(Space::Ub, used, I32).advanced(32 * block));
        let call = VectorCall { api: API, mask: VectorMask { low, high: 0, repeats, form: MaskForm::Bits }, strides };
        arithmetic::arithmetic(core, &call, LaneOp::Sub, &dst, &src0, Some(&src1), 0).unwrap();
        assert!(core.memory.slice(Space::Ub, used) == bytemuck::cast_slice(&expected));
    });
}

fn numbers() -> impl Strategy<Value = u64> {
    prop_oneof![4 => 0..300u64, 4 => (0..9u64).prop_map(|blocks| 32 * blocks), 1 => any::<u64>(), 1 => Just(u64::MAX)]
}

fn tensors() -> impl Strategy<Value = [Tensor; 4]> {
    let dtypes = || one_of::<DType>(&[F16, F16, F32, F32, Bf16, I4, I8, U8, I16, U16, I32, I64, U64][..]);
    let address =
        || prop_oneof![6 => (0..200u64).prop_map(|block| 32 * block), 1 => 196_000..197_000u64, 1 => numbers()];
    let tensor = move || (address(), numbers(), prop::option::weighted(0.3, dtypes()));
    (dtypes(), [tensor(), tensor(), tensor(), tensor()]).prop_map(|(common, tensors)| {
        tensors.map(|(address, size, own)| Tensor::placed(Space::Ub, Span::at(address, size), own.unwrap_or(common)))
    })
}

#[test]
fn no_argument_makes_an_instruction_panic() {
    let forms = one_of(&[MaskForm::Count, MaskForm::Register, MaskForm::Number, MaskForm::Bits][..]);
    let masks = (numbers(), numbers(), -1..5, forms).prop_map(|(low, high, repeats, form)| VectorMask {
        low,
        high,
        repeats,
        form,
    });
    let cases = (masks, [strides(0..3), strides(0..3), strides(0..3)], tensors(), numbers(), any::<[bool; 3]>());
    for_many(1500, cases, |core, &(mask, strides, [dst, a, b, extra], scalar, [counter, is_tensor, flag])| {
        let (call, second, count) = (VectorCall { api: API, mask, strides }, is_tensor.then_some(&b), mask.low as u32);
        core.set_mask_counter(counter);
        core.set_deq_scale(scalar);
        for op in [LaneOp::Exp, LaneOp::Mul, LaneOp::And, LaneOp::SubRelu, LaneOp::ShiftLeft, LaneOp::MulAddDst] {
            arithmetic::arithmetic(core, &call, op, &dst, &a, second, scalar).ok();
        }
        cast::cast(core, &call, &dst, &a, if flag { Rounding::None } else { Rounding::Floor }).ok();
        cast::add_deq_relu(core, &call, &dst.viewed_as(F16), &a, &b).ok();
        cast::dequantise_to_bytes(core, &call, &dst.viewed_as(I8), &a, is_tensor, flag).ok();
        compare::compare(core, &call, Comparison::Equal, &dst.viewed_as(U8), &a, second, scalar).ok();
        compare::compare_to_register(core, &call, Comparison::Less, &a, &b).ok();
        for mode in [SelectMode::SameBits, SelectMode::TensorScalar, SelectMode::TensorTensor] {
            select::select(core, &call, mode, &dst, flag.then_some(&extra), &a, second, None).ok();
        }
        fill::duplicate(core, &call, &dst, scalar).ok();
        fill::broadcast_to_blocks(core, &call, &dst, &a).ok();
        index::create_index(core, &call, &dst, scalar).ok();

        let scratch = Scratch { tensor: extra, is_given: flag };
        for function in [Function::Axpy, Function::Power, Function::Sin] {
            let call = FunctionCall {
                api: API,
                function,
                reuses_source: flag,
                is_fast: is_tensor,
                is_precise: flag,
                parameter: 1.0,
                count,
                scalar,
                scratch,
            };
            math::function(core, &call, &dst, Some(&a), second).ok();
        }
        let factor = Factor { tensor: b, scalar, count: scalar as u32, is_tensor };
        let call = Quantisation { dst, src: a, scale: factor, offset: factor, scratch };
        let constants =
            QuantConstants { count: mask.high as u32 % 512, scales: count, offsets: count, scratch_bytes: 0 };
        quantise::quantise(core, &Quantisation { dst: dst.viewed_as(I8), ..call }, &constants, count).ok();
        quantise::dequantise(core, &Quantisation { src: a.viewed_as(I32), ..call }, mask.high as u32, count, flag).ok();
        quantise::anti_quantise(core, &Quantisation { src: a.viewed_as(I8), ..call }, count, flag).ok();
    });
}
