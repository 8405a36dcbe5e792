//! The flags that only the device's compiler has. Each is harmless on the twin for a stated reason, or is refused.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};

/// By their names after `cce-` and `aicore-`. A name with a value is harmless with that value only, and one that ends in
/// `-` stands for all that begin so.
const HARMLESS: &[&[&str]] = &[
    // They choose among instructions, or lay out code and stacks, and leave the meaning alone.
    &["addr-transform", "auto-nop-insert", "block-local-relocate", "function-stack-size", "ignore-always-inline"],
    &["jump-expand", "long-call", "long-scbz", "mask-opt", "or-combine", "stack-size", "weight-for-reg-operand-remat"],
    // They turn on printing, checks and logs, or relax a check of the compiler's. The twin always prints and checks.
    &["auto-sync-log", "debug-mode", "disable-kernel-global-attr-check", "enable-oom", "enable-print"],
    &["enable-sanitizer", "res-usage"],
    // They bear on the status register, which does not compile on the twin.
    &["record-overflow"],
    // They bear on the vector functions and the reserved UB of Ascend 950, which is refused.
    &["disable-asc-reserved-ubuf", "disable-vf-stack-reserved-ubuf", "simd-", "vfs"],
    // They bear on sources for the AI CPU, which are refused.
    &["aicpu-"],
    // The twin's object has the host's code, and the device's for both kinds of core.
    &["fatobj-link", "only", "soc-core-type"],
    // What the twin does anyway.
    &["dcci-before-kernel-end=true", "dcci-insert-for-scalar=false", "fp-ceiling=2"],
];

/// Refuses a `--cce-*` flag, or such a word after `-mllvm`, that could make the device differ from the twin.
pub fn check(flag: &str) -> Result<()> {
    let Some(setting) = flag.trim_start_matches('-').strip_prefix("cce-") else { return Ok(()) };
    let setting = setting.trim_start_matches("aicore-");
    let name = setting.split('=').next().unwrap_or(setting);
    let covers = |known: &&str| [name, setting].contains(known) || known.ends_with('-') && name.starts_with(known);
    if HARMLESS.iter().copied().flatten().any(covers) {
        return Ok(());
    }
    match name {
        "no-dcache-flush" | "dcci-before-kernel-end" => {
            bail!("the twin does not model {flag}: it always writes the scalar cache back at the end of a kernel")
        }
        _ => bail!("the twin does not model {flag}; leave it out of the build for the twin"),
    }
}

/// The flags between `-Xaicore-start` and `-Xaicore-end`, or the same with `host`, are for one side. The twin compiles
/// both sides at once, so it can follow them only while they do not give one macro two meanings.
#[derive(Default)]
pub struct Sides {
    current: Option<String>,
    macros: BTreeMap<String, (Option<String>, String)>,
}

impl Sides {
    /// Whether the word opens or closes a side.
    pub fn take(&mut self, word: &str) -> bool {
        match word {
            "-Xaicore-start" | "-Xhost-start" => self.current = Some(word.to_owned()),
            "-Xaicore-end" | "-Xhost-end" => self.current = None,
            _ => return false,
        }
        true
    }

    /// `option` is `-D` or `-U`.
    pub fn note_macro(&mut self, option: &str, value: &str) -> Result<()> {
        let (name, flag) = (value.split('=').next().unwrap_or(value), format!("{option}{value}"));
        if let Some((side, earlier)) = self.macros.insert(name.to_owned(), (self.current.clone(), flag.clone())) {
            ensure!(
                side == self.current || earlier == flag || self.current.is_none(),
                "the twin compiles host and device code together, so it cannot have {earlier} for one and {flag} for the other"
            );
        }
        Ok(())
    }
}
