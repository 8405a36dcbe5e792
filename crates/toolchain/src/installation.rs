//! A folder laid out like a CANN installation, for projects that build with their own CMake files and scripts.
//!
//! Its place depends only on where the `asctwin` binary is, so a configured project survives an update; its contents
//! are brought up to date whenever it is opened. It lives among the user's data, not in the cache.

use std::collections::HashSet;
use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use asctwin_arch::Chip;
use tempfile::NamedTempFile;
use walkdir::WalkDir;

use crate::cache::Key;
use crate::error::At;
use crate::link::{RUNTIME_FILE, data_dir};
use crate::{Result, Toolchain};

/// Libraries of CANN that projects link or open. Each is a link to the twin's runtime.
const LIBRARIES: &[&str] = &[
    "acl_op_compiler",
    "acl_op_executor",
    "acl_rt",
    "ascend_dump",
    "ascend_hal",
    "ascendalog",
    "ascendc_runtime",
    "ascendcl",
    "c_sec",
    "error_manager",
    "exe_graph",
    "graph",
    "graph_base",
    "metadef",
    "mmpa",
    "msprofiler",
    "nnopbase",
    "opapi",
    "opp_registry",
    "platform",
    "profapi",
    "register",
    "rt2_registry",
    "runtime",
    "runtime_camodel",
    "tiling_api",
    "unified_dlog",
];

/// Other paths by which projects reach the same files, and where each leads.
const LINKS: &[(&str, &str)] = &[
    ("tools/tikcpp", "../compiler/tikcpp"),
    ("tikcpp", "compiler/tikcpp"),
    ("ascendc_devkit", "."),
    ("aarch64-linux", "."),
    ("x86_64-linux", "."),
    ("acllib", "."),
    ("toolkit", "."),
    ("runtime", "."),
    ("devlib", "lib64"),
    ("lib64/stub", "."),
    ("tools/opbuild/op_build", "../../bin/op_build"),
    ("lib64/cmake/tikicpulib", "../../tools/tikicpulib/lib/cmake"),
];

/// Projects read the version from the path. This is that of the documentation which the twin follows.
const FOLDER: &str = "cann-9.1.0";

const ENVIRONMENT_SCRIPTS: [&str; 2] = ["bin/setenv.bash", "set_env.sh"];

pub struct Installation {
    root: PathBuf,
}

/// The text of the parts that the command line defines.
pub struct Scripts<'a> {
    /// The name and the text of each program in `bin`.
    pub commands: Vec<(&'a str, String)>,
    /// What a shell reads to use the installation.
    pub environment: String,
}

impl Installation {
    /// The installation that belongs to this binary, which need not be written yet.
    pub fn of_binary(binary: &Path) -> Result<Self> {
        let own = data_dir()?.join("cann").join(&Key::default().words([binary]).finish()[..12]);
        Ok(Self { root: own.join(FOLDER) })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn update(&self, toolchain: &Toolchain, scripts: &Scripts) -> Result<()> {
        let bundle = toolchain.bundle;
        let runtime = toolchain.lasting_runtime_dir()?.join(RUNTIME_FILE);
        let mut key = Key::default();
        key.words([bundle.headers.hash, bundle.sdk.hash, &scripts.environment]).words([&runtime]).words(LIBRARIES);
        key.bytes(bundle.recipe).words(scripts.commands.iter().flat_map(|(name, text)| [name, text.as_str()]));
        let contents = key.finish();
        if fs::read_to_string(self.root.join("contents")).is_ok_and(|present| present == contents) {
            return Ok(());
        }
        fs::create_dir_all(&self.root).at(&self.root)?;
        let turn = File::open(&self.root).at(&self.root)?;
        turn.lock().at(&self.root)?;

        self.update_headers(bundle.headers.files)?;
        for (name, content) in bundle.sdk.files {
            self.write(name, content, if content.starts_with(b"#!") { 0o755 } else { 0o644 })?;
        }
        for library in LIBRARIES {
            self.link(&format!("lib64/lib{library}.so"), &runtime)?;
        }
        // Where packages are installed.
        fs::create_dir_all(self.root.join("opp/vendors")).at(&self.root)?;
        let version = format!("Version={}\n", FOLDER.trim_start_matches("cann-"));
        self.write("compiler/version.info", version.as_bytes(), 0o644)?;
        let chips: Vec<_> = Chip::all().iter().map(|chip| chip.name).collect();
        self.write(
            "lib64/cmake/asctwin/chips.cmake",
            format!("set(ASCTWIN_CHIPS {})\n", chips.join(" ")).as_bytes(),
            0o644,
        )?;
        for (name, text) in &scripts.commands {
            self.write(&format!("bin/{name}"), text.as_bytes(), 0o755)?;
        }
        for name in ENVIRONMENT_SCRIPTS {
            self.write(name, scripts.environment.as_bytes(), 0o644)?;
        }
        for (name, target) in LINKS {
            self.link(name, Path::new(target))?;
        }
        self.write("contents", contents.as_bytes(), 0o644)
    }

    fn update_headers(&self, headers: &[(&str, &[u8])]) -> Result<()> {
        let folder = self.root.join("include");
        let wanted: HashSet<_> = headers.iter().map(|(name, _)| folder.join(name)).collect();
        for file in WalkDir::new(&folder).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
            if !wanted.contains(file.path()) {
                fs::remove_file(file.path()).at(file.path())?;
            }
        }
        headers.iter().try_for_each(|(name, content)| self.write(&format!("include/{name}"), content, 0o644))
    }

    fn link(&self, name: &str, target: &Path) -> Result<()> {
        let path = self.root.join(name);
        if fs::read_link(&path).is_ok_and(|present| present == target) {
            return Ok(());
        }
        let folder = path.parent().unwrap_or(&self.root);
        fs::create_dir_all(folder).at(folder)?;
        let link = tempfile::Builder::new().make_in(folder, |unfinished| symlink(target, unfinished)).at(folder)?;
        link.persist(&path).at(&path)
    }

    /// Leaves a file that is already right as it is, so that `make` rebuilds no more than it must.
    fn write(&self, name: &str, content: &[u8], mode: u32) -> Result<()> {
        let path = self.root.join(name);
        if fs::read(&path).is_ok_and(|present| present == content) {
            return Ok(());
        }
        let folder = path.parent().unwrap_or(&self.root);
        fs::create_dir_all(folder).at(folder)?;
        let mut file = NamedTempFile::new_in(folder).at(folder)?;
        file.write_all(content)
            .and_then(|()| file.as_file().set_permissions(Permissions::from_mode(mode)))
            .at(&path)?;
        file.persist(&path).map(drop).at(&path)
    }
}
