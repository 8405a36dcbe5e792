//! The values of flags.

use std::io;
use std::num::{NonZeroUsize, ParseIntError};
use std::path::{self, PathBuf};

pub fn at_least_one(text: &str) -> Result<usize, ParseIntError> {
    text.parse().map(NonZeroUsize::get)
}

/// The program may change its working folder.
pub fn absolute(text: &str) -> io::Result<PathBuf> {
    path::absolute(text)
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&seconds| seconds > 0.0 && seconds < 1e9).ok_or("give a number of seconds above 0")
}
