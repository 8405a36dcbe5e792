//! What becomes of the compiler flags that a package's CMake files give.

use std::ffi::OsString;

use anyhow::{Context, Result, bail};
use asctwin_toolchain::BuildOptions;

use crate::options::words_in;

/// Flags whose value may be the next word.
pub const WITH_VALUE: [&str; 6] = ["-I", "-D", "-U", "-include", "-isystem", "-iquote"];
/// Beginnings of flags that change what the source means.
pub const KEPT: [&str; 7] =
    ["-fwrapv", "-fno-strict-", "-funsigned-", "-fsigned-", "-fshort-", "-fpack-", "-fno-access-"];
/// Beginnings of flags that steer only diagnostics, hardening and how code is generated.
const HARMLESS: [&str; 11] =
    ["-W", "-w", "-O", "-g", "-f", "-m", "-std=", "-pipe", "-pthread", "--cce-", "--save-temp-files"];

/// Adds to `options` the flags that bear on the twin, and gives the only tiling keys to build, if they name any.
pub fn apply<'a>(flags: impl Iterator<Item = &'a str>, options: &mut BuildOptions) -> Result<Option<Vec<u64>>> {
    let words: Vec<_> = flags.flat_map(words_in).collect();
    let (mut flags, mut keys) = (words.iter().map(String::as_str), None);
    while let Some(flag) = flags.next() {
        let starts_with_any = |beginnings: &[&str]| beginnings.iter().any(|beginning| flag.starts_with(beginning));
        match flag.split_once('=').unwrap_or((flag, "on")) {
            ("--cce-auto-sync", setting) => {
                options.auto_sync = match setting.to_ascii_lowercase().as_str() {
                    "on" | "true" | "1" => true,
                    "off" | "false" | "0" => false,
                    _ => bail!("`{flag}` should end in on or off"),
                }
            }
            ("--tiling_key", list) => {
                let parsed: Result<_, _> = list.split(',').map(str::parse).collect();
                keys = Some(parsed.with_context(|| format!("`{flag}` should list numbers"))?);
            }
            ("-mllvm", _) if flag == "-mllvm" => _ = flags.next(),
            _ if WITH_VALUE.contains(&flag) => {
                options.compile_flags.extend([flag].into_iter().chain(flags.next()).map(OsString::from));
            }
            // These would make the project's objects differ from the twin's own, which they are linked with.
            ("-D_GLIBCXX_USE_CXX11_ABI" | "-D_FORTIFY_SOURCE", _) => {}
            _ if starts_with_any(&WITH_VALUE) || starts_with_any(&KEPT) => options.compile_flags.push(flag.into()),
            _ if starts_with_any(&HARMLESS) => {}
            _ => eprintln!("warning: the twin does not model `{flag}`, and builds the package without it"),
        }
    }
    Ok(keys)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_that_change_meaning_are_kept() {
        let line = "-O2 -D N=1 -mllvm -x -funsigned-char -fPIC --cce-auto-sync=False --tiling_key=1,20 -Iinc -Wall";
        let mut options = BuildOptions::default();
        assert_eq!(apply(line.split(' '), &mut options).unwrap(), Some(vec![1, 20]));
        assert_eq!(options.compile_flags, ["-D", "N=1", "-funsigned-char", "-Iinc"]);
        assert!(!options.auto_sync);
        apply(["-g --cce-auto-sync=on"].into_iter(), &mut options).unwrap();
        assert!(options.auto_sync);
    }
}
