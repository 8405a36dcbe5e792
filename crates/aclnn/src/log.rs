//! The log of host code. It goes to standard error, from the level in `ASCEND_GLOBAL_LOG_LEVEL` up.

use std::env;

use crate::foreign::HostText;

/// By the numbers of `DLOG_DEBUG` and its kin.
const LEVELS: [&str; 4] = ["DEBUG", "INFO", "WARNING", "ERROR"];
pub const ERROR: i32 = 3;

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_logs(level: i32) -> bool {
    level >= env::var("ASCEND_GLOBAL_LOG_LEVEL").map_or(ERROR, |least| least.trim().parse().unwrap_or(0))
}

/// The line of host code that an entry is from.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LogOrigin<'a> {
    path: HostText<'a>,
    line: i32,
}

impl LogOrigin<'_> {
    pub fn log(self, level: i32, text: &str) {
        let (level, path) = (LEVELS[level.clamp(0, ERROR) as usize], self.path.get());
        let file = path.rsplit('/').next().unwrap_or_default();
        eprintln!("[{level}] {file}:{}: {}", self.line, text.strip_suffix('\n').unwrap_or(text));
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_log(level: i32, origin: LogOrigin, text: HostText) {
    origin.log(level, &text.get());
}
