//! Dump files: what is written is read back, and no damage makes the reader panic or run away.

use asctwin_arch::{CoreKind, DType, Space};
use asctwin_dump::file::{self, Form};
use asctwin_dump::printf::{self, Dialect, Value, Wanted};
use asctwin_dump::{Record, TensorDump, TimeStamp};
use asctwin_model::CoreId;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

fn records() -> Vec<Record> {
    let bytes = [1.5f32, -2.0, 0.25].map(f32::to_le_bytes).concat();
    vec![
        Record::Text(b"100% \xd6\xd0\n".to_vec()),
        Record::Tensor(TensorDump {
            desc: 5,
            address: 64,
            dtype: DType::F32,
            space: Space::L0C,
            shape: vec![2, 2],
            bytes,
        }),
        Record::TimeStamp(TimeStamp { id: 65577, cycle: 9, pc: 8, entry: 7 }),
        Record::Assertion(b"[ASSERT] no\n".to_vec()),
    ]
}

fn fifo_file() -> Vec<u8> {
    let body: Vec<u8> = records().iter().flat_map(|record| file::encode(record, 3)).collect();
    [file::header(CoreId { kind: CoreKind::Cube, index: 3 }, 8, body.len() as u64), body].concat()
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Two blocks of 256 bytes in the older form, laid out by hand.
fn older_file() -> Vec<u8> {
    let text = [
        words(&[1, 48, 32, 0, -7i32 as u32, u32::MAX, 2.5f32.to_bits(), 0, 18, 0]),
        b"%d %f %s\n\0ok\0\0\0\0".to_vec(),
    ];
    let tensor =
        [words(&[3, 40, 2, 1, 2, 0, 0, 0, 0, 0, 0, 0]), words(&[2, 32, 0x40, 3, 9, 0, 1, 0, 11, -12i32 as u32])];
    let block = |core, body: Vec<u8>| {
        let mut block = [words(&[256, core, 2, 256 - 32 - body.len() as u32, 0x5aa5_bccd, 0, 0, 0]), body].concat();
        block.resize(256, 0xee);
        block
    };
    [block(0, text.concat()), block(1, tensor.concat())].concat()
}

#[test]
fn what_is_written_is_read_back() {
    let [dump] = &file::read(&fifo_file()).unwrap()[..] else { panic!("one core") };
    assert_eq!((dump.form, dump.core, &dump.records), (Form::Fifo(CoreKind::Cube), 3, &records()));
    assert!(dump.problems.is_empty());
}

#[test]
fn the_older_form_has_a_block_for_each_core() {
    let dumps = file::read(&older_file()).unwrap();
    let texts: Vec<_> = dumps.iter().map(|dump| String::from_utf8(dump.records[0].to_text()).unwrap()).collect();
    let tensor = "DumpTensor: desc=9, addr=0x40, data_type=int32, position=UB, dump_size=2\n[[11,-12]]\n";
    assert_eq!(texts, ["-7 2.500000 ok\n", tensor]);
}

#[test]
fn a_file_that_is_cut_short_keeps_its_whole_records() {
    let whole = fifo_file();
    let dump = file::read(&whole[..whole.len() - 5]).unwrap().remove(0);
    assert_eq!(
        (&dump.records[..], &dump.problems[..]),
        (&records()[..3], &["the last record is cut short".into()][..])
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

    #[test]
    fn damage_never_panics_or_runs_away(
        older: bool,
        edits in prop::collection::vec((any::<Index>(), prop_oneof![0..12u32, any::<u32>(), Just(u32::MAX)]), 1..6),
        cut in prop::option::of(any::<Index>()),
    ) {
        let mut bytes = if older { older_file() } else { fifo_file() };
        for (place, word) in edits {
            let at = place.index(bytes.len() / 4) * 4;
            bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
        }
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        for record in file::read(&bytes).into_iter().flatten().flat_map(|dump| dump.records) {
            prop_assert!(record.to_text().len() < 4 << 20);
        }
    }

    #[test]
    fn no_format_string_runs_away(format in "[%%%*.0-9hlLdxfsnpc#+ -]{0,24}", bits: u64, device: bool) {
        let dialect = if device { Dialect::Device } else { Dialect::C };
        let text = printf::format(format.as_bytes(), dialect, |wanted| Some(match wanted {
            Wanted::Integer | Wanted::Pointer => Value::Bits(bits),
            Wanted::Float | Wanted::Double => Value::Float(f64::from_bits(bits)),
            Wanted::Text => Value::Text(b"text".to_vec()),
        }));
        prop_assert!(text.len() < 1 << 16);
    }
}
