//! Failures of the build. A fault in a kernel is a finding, never one of these.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    /// Its message names the file.
    #[error(transparent)]
    Refused(#[from] io::Error),
    #[error("{problem}\nhelp: {remedy}")]
    Setup { problem: String, remedy: String },
    /// The compiler's own messages have already gone to standard error.
    #[error("{} did not compile", .0.display())]
    Compile(PathBuf),
    #[error("the program did not link")]
    Link,
    #[error(
        "nothing was profiled: {} wrote no profile; was it built with `asctwin build`, or after `eval \"$(asctwin env)\"`?",
        .0.display()
    )]
    NoProfile(PathBuf),
    #[error("{}: {problem}", path.display())]
    Input { path: PathBuf, problem: String },
}

/// Names the file that an I/O error is about.
pub(crate) trait At<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|cause| Error::Io { path: path.as_ref().to_owned(), cause: cause.into() })
    }
}
