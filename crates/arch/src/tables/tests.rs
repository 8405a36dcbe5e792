//! What the rest of the program takes for granted of any table.

use std::collections::HashSet;

use crate::{Architecture, Banks, Chip, CoreKind, Position, Space};

#[test]
fn each_name_and_alias_finds_its_own_chip() {
    for chip in Chip::all() {
        assert!(chip.name.starts_with(chip.family), "{chip:?}");
        for name in chip.aliases.iter().chain([&chip.name]) {
            assert!(std::ptr::eq(Chip::named(name).unwrap(), chip), "{name}");
        }
    }
}

#[test]
fn the_chips_of_an_architecture_stand_together() {
    let mut seen = HashSet::new();
    assert!(Architecture::all().all(|arch| seen.insert(arch.number)));
}

#[test]
fn every_memory_in_use_has_a_size_and_a_core() {
    for arch in Architecture::all() {
        let owned = |space| [CoreKind::Cube, CoreKind::Vector].iter().any(|&k| arch.core(k).memories.contains(&space));
        for space in Space::ON_CHIP {
            assert_eq!(owned(space), arch.memory(space).bytes > 0, "{space} of {}", arch.number);
            assert!(arch.memory(space).alignment.is_power_of_two(), "{space} of {}", arch.number);
        }
        for space in Position::ALL.map(|position| arch.space_of(position)) {
            assert!(space == Space::Gm || owned(space), "{space} of {}", arch.number);
        }
    }
}

#[test]
fn a_core_with_the_source_or_the_destination_has_the_pipe_of_each_route() {
    for arch in Architecture::all() {
        for (from, to) in Space::ALL.into_iter().flat_map(|from| Space::ALL.map(|to| (from, to))) {
            let Some(route) = arch.routes.get(from, to) else { continue };
            let runs_it = |core: &crate::CoreDesign| {
                core.pipes.contains(route.pipe) && (core.memories.contains(&from) || core.memories.contains(&to))
            };
            assert!(arch.cube_core.iter().chain([&arch.vector_core]).any(runs_it), "{from} to {to} of {}", arch.number);
        }
    }
}

#[test]
fn banks_can_be_told_by_masks_and_shifts() {
    for Banks { groups, blocks_per_bank } in Architecture::all().map(|arch| arch.ub_banks) {
        assert!(groups.is_power_of_two() && blocks_per_bank.is_power_of_two() && groups <= Banks::MOST_GROUPS as u64);
    }
}

#[test]
fn the_a2_withholds_more_of_l1_than_its_message_takes() {
    let l1 = Chip::default_chip().arch.memory(Space::L1);
    assert_eq!([l1.bytes, l1.bytes_below_message(), l1.usable_bytes()], [524_288, 524_160, 524_032]);
}
