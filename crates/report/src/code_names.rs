//! The words by which users name codes, in `--allow` and in comments.

use asctwin_model::Code;

/// The other name that a code may be given by, where it has one. These are npu_check's.
pub fn alias(code: Code) -> Option<&'static str> {
    use Code::*;
    Some(match code {
        ReadUnallocated => "ErrorRead1",
        ReadUninitialized => "ErrorRead2",
        ReadOutOfBounds => "ErrorRead3",
        ReadMisaligned => "ErrorRead4",
        WriteUnallocated => "ErrorWrite1",
        WriteOutOfBounds => "ErrorWrite2",
        WriteUnread => "ErrorWrite3",
        WriteMisaligned => "ErrorWrite4",
        RaceWar | RaceWaw => "ErrorSync1",
        RaceRaw => "ErrorSync2",
        FlagUnpaired | Deadlock => "ErrorSync3",
        FlagSetTwice => "ErrorSync4",
        TensorLeak => "ErrorLeak",
        TensorDoubleFree => "ErrorFree",
        BufferNotInitialized => "ErrorBuffer0",
        QueueMismatch => "ErrorBuffer1",
        QueueState => "ErrorBuffer2",
        TensorInvalid => "ErrorBuffer3",
        PoolNotInitialized => "ErrorBuffer4",
        _ => return None,
    })
}

/// The codes that a user means by a word: a name or an alias, in any case, with `-` or `_`.
pub fn codes_meant_by(word: &str) -> Vec<Code> {
    let word = word.trim().trim_matches(['[', ']']).replace('_', "-");
    let is_meant = |code: &Code| {
        [Some(code.name()), alias(*code)].into_iter().flatten().any(|name| name.eq_ignore_ascii_case(&word))
    };
    Code::ALL.iter().copied().filter(is_meant).collect()
}
