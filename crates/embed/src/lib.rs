//! Sessions for a program that embeds the twin. Whatever a kernel does, the program goes on, and keeps its own signals,
//! threads and exit status. `include/asctwin/session.h` describes the C interface.

mod exports;
mod owner;
mod sessions;
mod settings;

pub use owner::Embedder;
pub use sessions::{destroy_all, show_untaken_findings};
