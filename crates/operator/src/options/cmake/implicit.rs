//! What bears on a build though no command that was followed gives it.

use std::path::Path;

use walkdir::WalkDir;

use super::value::{is_known, is_unset};
use super::{Command, Reader, syntax};
use crate::options::mentions::settings_in;
use crate::options::switch_in;

/// The name of the command that stands for a folder's `CMAKE_ASC_FLAGS`. None in a file can have it.
pub const LANGUAGE_FLAGS: &str = "language flags";
const SEARCH_DEPTH: usize = 3;

impl Reader {
    /// A folder's targets get the values that hold at the end of its file.
    pub(super) fn note_language_flags(&mut self, folder: &Path) {
        let build_type = Some(self.variables.get("CMAKE_BUILD_TYPE")).filter(|it| is_known(it) && !is_unset(it));
        let of_build_type = format!("CMAKE_ASC_FLAGS_{}", build_type.as_deref().unwrap_or("Release").to_uppercase());
        for variable in ["CMAKE_ASC_FLAGS".to_owned(), of_build_type] {
            let sets_it = |it: &&Command| it.name != "message" && it.arguments.iter().take(2).any(|it| *it == variable);
            let origin = self.commands.iter().rfind(sets_it).map_or("CMakePresets.json".into(), |it| it.origin.clone());
            let (name, arguments, folder) = (LANGUAGE_FLAGS.into(), self.variables.list(&variable), folder.into());
            self.commands.push(Command { name, arguments, folder, is_call: false, origin, is_sure: true });
        }
    }

    /// An `include` whose path is not known may lead to any of the project's modules.
    pub(super) fn note_unread_files(&mut self, top: &Path) {
        let is_lost = |it: &Command| it.name == "include" && !it.is_call;
        if !self.commands.iter().any(is_lost) {
            return;
        }
        let entries = WalkDir::new(top).max_depth(SEARCH_DEPTH).sort_by_file_name().into_iter().flatten();
        let modules = entries.map(walkdir::DirEntry::into_path).filter(|it| it.extension() == Some("cmake".as_ref()));
        let unread = modules.filter(|path| path.canonicalize().is_ok_and(|path| !self.files.contains(&path)));
        for invocation in unread.flat_map(|path| syntax::parse(&path)).flatten() {
            let words: Vec<_> = invocation.arguments.iter().map(|it| it.text.clone()).collect();
            // Copies of the vendor's modules turn it on, as the default does.
            let arguments = settings_in(&words).into_iter().filter(|it| switch_in(it) != Some(true)).collect();
            let (name, folder, origin) = (String::new(), top.into(), invocation.origin());
            self.commands.push(Command { name, arguments, folder, is_call: false, origin, is_sure: false });
        }
    }
}
