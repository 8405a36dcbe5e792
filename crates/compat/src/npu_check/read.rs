use std::mem;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LoggedError {
    /// Such as `ErrorRead3`.
    pub name: String,
    pub line: String,
    pub call: String,
    pub frames: Vec<LoggedFrame>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LoggedFrame {
    pub binary: String,
    pub offset: u64,
    /// `<function> at <file>:<line>`, which only our own logs give.
    pub place: Option<String>,
}

impl LoggedError {
    /// Each core logs a fault for itself, at addresses of its own.
    pub fn repeats(&self, other: &Self) -> bool {
        let stack = |error: &Self| error.frames.iter().map(|frame| frame.offset).collect::<Vec<_>>();
        self.name == other.name && stack(self) == stack(other) && (!self.frames.is_empty() || self.line == other.line)
    }
}

/// Lines of any other shape are passed over. An error whose stack is missing or cut short is kept.
pub fn parse_log(log: &str) -> Vec<LoggedError> {
    let log = log.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let (mut errors, mut call) = (Vec::<LoggedError>::new(), "");
    // The errors from this one on have no stack yet, or are being given theirs.
    let (mut waiting, mut in_stack) = (0, false);
    for line in log.split(['\n', '\r']) {
        if in_stack && line.starts_with("  ") && error_name(line).is_none() {
            errors[waiting..].iter_mut().for_each(|error| error.frames.extend(frame(line)));
            continue;
        }
        if mem::take(&mut in_stack) {
            waiting = errors.len();
        }
        if line.contains("# BackTrace #") {
            in_stack = true;
        } else if line.starts_with("### ") {
            (call, waiting) = (line.trim(), errors.len());
        } else if let Some(name) = error_name(line) {
            errors.push(LoggedError {
                name: name.into(),
                line: line.trim().into(),
                call: call.into(),
                frames: Vec::new(),
            });
        }
    }
    errors
}

fn error_name(line: &str) -> Option<&str> {
    let rest = &line[line.find("[Error")? + 1..];
    Some(rest.split_once(']')?.0).filter(|name| name.len() > "Error".len() && name.chars().all(char::is_alphanumeric))
}

fn frame(line: &str) -> Option<LoggedFrame> {
    let (binary, rest) = line.trim().split_once("(+0x")?;
    let (offset, rest) = rest.split_once(')')?;
    let place = rest.contains(" at ").then(|| rest.trim().to_owned());
    let is_library = binary.ends_with(".so") || binary.contains(".so.");
    let offset = u64::from_str_radix(offset, 16).ok().filter(|_| place.is_some() || !is_library)?;
    Some(LoggedFrame { binary: binary.into(), offset, place })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const LOG: &str = "### vadd(a, b);\n[V] [ErrorRead3] on read 0x10 0x800B\n[V] [ErrorWrite2] on write\n ## BackTrace ##\n  \
        /lib/libcpudebug.so(+0x99) [0x7f]\n  ./c++ 算子/add(+0x1a2b) [0x55]\n  ./add(main)\n\n### copy();\n[MTE2] [ErrorSync1]";

    #[test]
    fn errors_share_the_stack_that_follows_them() {
        let errors = parse_log(LOG);
        let summary: Vec<_> = errors.iter().map(|error| (&*error.name, &*error.call, error.frames.len())).collect();
        let add = "### vadd(a, b);";
        assert_eq!(summary, [("ErrorRead3", add, 1), ("ErrorWrite2", add, 1), ("ErrorSync1", "### copy();", 0)]);
        assert_eq!(errors[0].frames[0], LoggedFrame { binary: "./c++ 算子/add".into(), offset: 0x1a2b, place: None });
        assert_eq!(parse_log(&format!("\u{feff}{}", LOG.replace('\n', "\r\n"))), errors);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

        #[test]
        fn damage_around_an_error_never_loses_it(
            edits in prop::collection::vec((0..LOG.len(), 0..LOG.len(), any::<u8>(), 0..3u8), 0..12), cut in 0..LOG.len(),
        ) {
            let mut bytes = LOG.as_bytes().to_vec();
            for (at, from, byte, kind) in edits {
                match kind {
                    0 => bytes[at] = byte,
                    1 => bytes.insert(at, byte),
                    _ => drop(bytes.splice(at..at, LOG.bytes().skip(from).take(byte.into()))),
                }
            }
            bytes.splice(cut..cut, *b"\n[S] [ErrorPlanted] here\n");
            let errors = parse_log(&String::from_utf8_lossy(&bytes));
            prop_assert_eq!(errors.iter().filter(|error| error.name == "ErrorPlanted").count(), 1);
            prop_assert!(errors.iter().all(|error| error.line.contains(&error.name)));
        }
    }
}
