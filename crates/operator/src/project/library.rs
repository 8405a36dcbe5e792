//! An operator's neighbours in one of the vendor's operator libraries, whose build lets operators share code.

use std::path::{Path, PathBuf};

use anyhow::Result;
use asctwin_toolchain::Toolchain;
use walkdir::WalkDir;

use crate::options::cmake_commands;

/// Where a library keeps the headers that its operators share.
const SHARED_HEADERS: [&str; 2] = ["common/inc", "common/include"];
/// As in `experimental/norm/rms_norm`.
const OPERATOR_DEPTH: usize = 3;

#[derive(Default)]
pub struct Library {
    pub include_dirs: Vec<PathBuf>,
    /// The folders of the operators that this one needs, directly or through others.
    pub dependencies: Vec<PathBuf>,
    /// Folders of kernel headers, by the name under which the library's build puts them side by side.
    kernel_folders: Vec<(PathBuf, PathBuf)>,
}

/// The names after `DEPENDENCIES` in an operator's CMake files.
fn declared_dependencies(operator: &Path) -> Vec<String> {
    let files = ["CMakeLists.txt", "op_host/CMakeLists.txt"].map(|name| cmake_commands(&operator.join(name)));
    let mut names = Vec::new();
    for command in files.into_iter().flatten().flatten() {
        let words = command.arguments.into_iter().map(|it| it.text).skip_while(|word| word != "DEPENDENCIES").skip(1);
        names.extend(words.take_while(|word| word.contains(char::is_lowercase)));
    }
    names
}

/// The operator of that name which is nearest to `user`.
fn find_operator(name: &str, user: &Path, top: &Path) -> Option<PathBuf> {
    let is_it =
        |path: &PathBuf| path.ends_with(name) && ["op_host", "op_kernel"].iter().any(|part| path.join(part).is_dir());
    let search = |folder| {
        let entries = WalkDir::new(folder).max_depth(OPERATOR_DEPTH).sort_by_file_name().into_iter().flatten();
        entries.map(walkdir::DirEntry::into_path).filter(is_it).min_by_key(|path| path.components().count())
    };
    user.ancestors().skip(1).take_while(|folder| folder.starts_with(top)).find_map(search)
}

impl Library {
    /// Empty for an operator that is in no library.
    pub fn around(operator: &Path) -> Self {
        let shared_under =
            |top: &Path| SHARED_HEADERS.map(|name| top.join(name)).into_iter().filter(|path| path.is_dir());
        let Some(top) = operator.ancestors().filter(|folder| shared_under(folder).next().is_some()).last() else {
            return Self::default();
        };
        let mut operators = vec![operator.to_owned()];
        let mut visited = 0;
        while let Some(user) = operators.get(visited).cloned() {
            for found in declared_dependencies(&user).iter().filter_map(|name| find_operator(name, &user, top)) {
                if !operators.contains(&found) {
                    operators.push(found);
                }
            }
            visited += 1;
        }

        let shared: Vec<_> = operator.ancestors().flat_map(shared_under).collect();
        let named = |folder: &PathBuf| Some((folder.file_name()?.into(), folder.join("op_kernel")));
        let kernel_folders = operators.iter().chain(&shared).filter_map(named).collect();
        let dependencies = operators.split_off(1);
        let mut include_dirs = shared.clone();
        // Headers are also named from the folder of an operator's kind, and from the top.
        include_dirs.extend(operator.parent().into_iter().chain([top]).map(Path::to_owned));
        include_dirs.extend(shared.iter().chain(&dependencies).map(|folder| folder.join("op_host")));
        include_dirs.retain(|folder| folder.is_dir());
        Self { include_dirs, dependencies, kernel_folders }
    }

    pub fn exists(&self) -> bool {
        !self.kernel_folders.is_empty()
    }

    /// The folders to search for a kernel's `../other_operator/x.h` and `../../other_operator/x.h`.
    pub fn kernel_include_dirs(&self, toolchain: &Toolchain) -> Result<Vec<PathBuf>> {
        const NESTED: &str = "_/_";
        if !self.exists() {
            return Ok(Vec::new());
        }
        // Links would do, but findings would then name the link.
        let mut forwarders = vec![(Path::new(NESTED).join("empty"), String::new())];
        for (name, folder) in &self.kernel_folders {
            let entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
            for file in entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path) {
                forwarders.push((name.join(file.strip_prefix(folder)?), format!("#include \"{}\"\n", file.display())));
            }
        }
        let nested = toolchain.generated_folder(&forwarders)?.join(NESTED);
        Ok(nested.ancestors().take(2).map(Path::to_owned).collect())
    }
}
