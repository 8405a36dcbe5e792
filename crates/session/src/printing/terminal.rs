//! Records on standard output, laid out as the device's runtime does it.

use std::collections::BTreeSet;

use asctwin_arch::CoreKind;
use asctwin_dump::{DumpHead, Record, file};
use asctwin_machine::{Core, Printed};
use asctwin_model::{KernelType, LaunchInfo};

use crate::output;

pub fn show(kernel: &str, kernel_type: KernelType, printed: &[&Printed]) {
    let mut text = Vec::new();
    for Printed { core, facts, records } in printed {
        let records = || records.iter().filter(|record| !matches!(record, Record::CompilerText(_)));
        let used_bytes = records().map(|record| file::encode(record, 0).len()).sum();
        if used_bytes > 0 {
            let (kind, index, blocks) = (core.kind, facts.index, facts.blocks);
            text.extend(DumpHead { kernel, kernel_type, kind, index, blocks, used_bytes }.to_string().bytes());
            text.extend(records().flat_map(Record::to_text));
            end_line(&mut text);
            output::print(&std::mem::take(&mut text));
        }
    }
    add_compiler_text(kernel_type, printed, &mut text);
    output::print(&text);
}

/// With a head for the block's first record, and whenever another core has printed in between.
pub fn show_at_once(core: &Core, record: &Record, follows_another: bool) {
    if follows_another || core.printed.is_empty() {
        let (LaunchInfo { kernel, kernel_type, blocks, .. }, kind, index) =
            (core.launch(), core.id.kind, core.facts.index);
        let head = DumpHead { kernel, kernel_type: *kernel_type, kind, index, blocks: *blocks, used_bytes: 0 };
        output::print(head.to_string().as_bytes());
    }
    output::print(&record.to_text());
}

/// What `cce::printf` printed, by block and then by core.
fn add_compiler_text(kernel_type: KernelType, printed: &[&Printed], text: &mut Vec<u8>) {
    let own = |printed: &Printed| -> Vec<u8> {
        printed
            .records
            .iter()
            .filter(|record| matches!(record, Record::CompilerText(_)))
            .flat_map(Record::to_text)
            .collect()
    };
    let blocks: BTreeSet<_> = printed.iter().filter(|one| !own(one).is_empty()).map(|one| one.facts.block).collect();
    if !blocks.is_empty() {
        text.extend(format!("{0:-^77}\n{1:-^77}\n{0:-^77}\n", "", "HiIPU Print").bytes());
    }
    for block in blocks {
        text.extend(format!("==> Logical Block {block}\n").bytes());
        for kind in [CoreKind::Cube, CoreKind::Vector] {
            for sub_block in 0..kernel_type.cores_per_block(kind) {
                let is_it =
                    |one: &&&Printed| (one.core.kind, one.facts.block, one.facts.sub_block) == (kind, block, sub_block);
                text.extend(b"=> Physical Block\n");
                text.extend(printed.iter().find(is_it).map(|one| own(one)).unwrap_or_default());
                end_line(text);
                text.push(b'\n');
            }
        }
    }
}

fn end_line(text: &mut Vec<u8>) {
    if !text.ends_with(b"\n") {
        text.push(b'\n');
    }
}
