//! Failures of the build. A fault in a kernel is a finding, never one of these.

use std::io;
use std::path::{Path, PathBuf};

use crate::Diagnosis;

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
    Compile(PathBuf, Diagnosis),
    #[error("the program did not link")]
    Link(Diagnosis),
    #[error(
        "nothing was profiled: {} wrote no profile; was it built with `asctwin build`, or after `eval \"$(asctwin env)\"`?",
        .0.display()
    )]
    NoProfile(PathBuf),
    #[error("{}: {problem}", path.display())]
    Input { path: PathBuf, problem: String },
}

impl Error {
    /// For a failure of the compiler or the linker.
    pub fn diagnosis(&self) -> Option<&Diagnosis> {
        if let Self::Compile(_, diagnosis) | Self::Link(diagnosis) = self { Some(diagnosis) } else { None }
    }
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
