//! Launches give the same bytes and findings whatever the number of host threads.

use std::sync::Arc;

use asctwin_arch::{Chip, DType, Pipe, Space};
use asctwin_dump::Record;
use asctwin_isa::sync;
use asctwin_machine::{Core, Device, Launch, LaunchResult, Memory, Options, Tensor, with_core};
use asctwin_model::{AtomicOp, Code, Instruction, KernelType, Outcome, Site, Span};

fn device(jobs: usize) -> Device {
    Device::new(Chip::default_chip(), Options { jobs, ..Options::default() }, Vec::new()).unwrap()
}

fn launch(
    device: &mut Device,
    kernel_type: KernelType,
    blocks: u32,
    kernel: impl Fn(&mut Core) + Send + Sync + 'static,
) -> LaunchResult {
    let body = Arc::new(move |_| with_core(&kernel).unwrap());
    let launch = Launch {
        kernel: "test".into(),
        kernel_type,
        blocks,
        auto_sync: true,
        deterministic: false,
        site: Site::UNKNOWN,
        body,
    };
    device.launch(launch).unwrap()
}

fn add_atomically(core: &mut Core, address: u64, value: f32) {
    let source = Tensor::placed(Space::Ub, Span::at(0, 32), DType::F32);
    let sum = Tensor::global(address, DType::F32);
    core.store_scalar(&source, 4, value.to_bits().into());
    core.set_atomic(Some(AtomicOp::Add));
    let operands = [core.store_operand("dst", &sum, sum.elements(1)), source.read("src", source.elements(1))];
    core.issue(&Instruction::copy("DataCopy", Pipe::Mte3, &operands), Memory::copy_operand);
}

#[test]
fn float_atomics_add_up_in_core_order_with_any_number_of_jobs() {
    let term = |core: u32, step: u32| 1.7f32.powi((core * 7 + step) as i32 % 31) * if step == 1 { -1.0 } else { 1.0 };
    let expected = (0..48).flat_map(|core| (0..3).map(move |step| term(core, step))).fold(0.0, |sum, term| sum + term);
    for jobs in [1, 2, 48] {
        let mut device = device(jobs);
        let sum = Span::at(device.allocate(4, 0, Site::UNKNOWN).unwrap(), 4);
        device.write(sum, Site::UNKNOWN, |bytes| bytes.fill(0)).unwrap();
        launch(&mut device, KernelType::AivOnly, 48, move |core| {
            (0..3).for_each(|step| add_atomically(core, sum.start, term(core.facts.index, step)));
        });
        assert_eq!(device.memory().slice(Space::Gm, sum), f32::to_ne_bytes(expected), "with {jobs} jobs");
    }
}

#[test]
fn a_core_reads_its_own_atomic_store() {
    let mut device = device(2);
    let sum = Span::at(device.allocate(4, 0, Site::UNKNOWN).unwrap(), 4);
    device.write(sum, Site::UNKNOWN, |bytes| bytes.copy_from_slice(&1f32.to_ne_bytes())).unwrap();
    let result = launch(&mut device, KernelType::AivOnly, 1, move |core| {
        add_atomically(core, sum.start, 2.0);
        let seen = f32::from_bits(core.load_scalar(&Tensor::global(sum.start, DType::F32), 4) as u32);
        core.printed.push(Record::Text(seen.to_string().into()));
    });
    assert_eq!(result.printed[0].records, [Record::Text("3".into())]);
}

#[test]
fn more_blocks_than_cores_each_run_once_and_print_in_core_order() {
    let result = launch(&mut device(4), KernelType::MixAic12, 25, |core| core.printed.push(Record::Text(Vec::new())));
    let order: Vec<_> = result.printed.iter().map(|block| format!("{}:{}", block.core, block.facts.index)).collect();
    assert_eq!(order.len(), 75);
    assert_eq!(order[..3], ["aic0:0", "aic0:24", "aic1:1"]);
    assert_eq!(order[25..30], ["aiv0:0", "aiv0:48", "aiv1:1", "aiv1:49", "aiv2:2"]);
}

#[test]
fn a_hang_names_who_is_missing_and_the_device_runs_on() {
    let mut device = device(2);
    let result = launch(&mut device, KernelType::MixAiv10, 4, |core| {
        if core.facts.index != 2 {
            sync::sync_all(core, true);
        }
    });
    assert_eq!(result.outcome, Outcome::Stopped);
    let [finding] = device.findings.list() else { panic!("{:?}", device.findings) };
    assert_eq!(finding.code, Code::Deadlock);
    assert_eq!(finding.message, "the kernel hangs: aiv0-aiv1, aiv3 wait for cross-core flag 14 in `SyncAll`");
    assert_eq!(finding.help.as_deref(), Some("it also takes a set from aiv2; aiv2 already left the kernel"));

    let result = launch(&mut device, KernelType::MixAic12, 3, |core| sync::sync_all(core, false));
    assert_eq!(result.outcome, Outcome::Finished);
}
