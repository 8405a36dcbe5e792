//! The log of host code. It goes to standard error, from the level of `dlog_setlevel` or else
//! `ASCEND_GLOBAL_LOG_LEVEL` up.

use std::env;
use std::sync::Mutex;

use asctwin_model::lock;

use crate::foreign::HostText;

/// By the numbers of `DLOG_DEBUG` and its kin.
const LEVELS: [&str; 4] = ["DEBUG", "INFO", "WARNING", "ERROR"];
pub const ERROR: i32 = 3;
const SILENT: i32 = 4;

/// Host code logs before there is a session too.
static CHOSEN_LEVEL: Mutex<Option<i32>> = Mutex::new(None);

/// False for a number that is no level.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_log_level(level: i32) -> bool {
    (0..=SILENT).contains(&level).then(|| *lock(&CHOSEN_LEVEL) = Some(level)).is_some()
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_logs(level: i32) -> bool {
    let inherited = || env::var("ASCEND_GLOBAL_LOG_LEVEL").map_or(ERROR, |least| least.trim().parse().unwrap_or(0));
    level >= lock(&CHOSEN_LEVEL).unwrap_or_else(inherited)
}

/// The line of host code that an entry is from. With no path, the text names it.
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
        let place = if file.is_empty() { String::new() } else { format!("{file}:{}: ", self.line) };
        eprintln!("[{level}] {place}{}", text.strip_suffix('\n').unwrap_or(text));
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_log(level: i32, origin: LogOrigin, text: HostText) {
    origin.log(level, &text.get());
}
