//! Finds an operator's sources in a project, by their content and the usual names of folders.

mod choice;
mod library;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use asctwin_arch::Chip;
use asctwin_cxx::{Call, calls, code, may_mention, spell};
use asctwin_opdef::family;
use walkdir::WalkDir;

pub use self::choice::SourceChoice;
use self::library::Library;

const SOURCE_EXTENSIONS: [&str; 4] = ["cpp", "cc", "cxx", "asc"];
/// Folders that hold nothing of an operator's own host code or kernel.
const SKIPPED_FOLDERS: [&str; 9] =
    ["build", "build_out", "debug_workspace", "framework", "op_api", "op_kernel_aicpu", "test", "tests", "third_party"];
const REGISTRATIONS: [&str; 4] = ["OP_ADD", "IMPL_OP", "IMPL_OP_OPTILING", "IMPL_OP_INFERSHAPE"];

pub struct Project {
    pub op_type: String,
    pub host_sources: Vec<PathBuf>,
    /// Host code of other chips and operators, which the operator's own may call.
    pub spare_sources: Vec<PathBuf>,
    pub include_dirs: Vec<PathBuf>,
    pub library: Library,
    /// The folder that holds `op_host` and `op_kernel`.
    pub root: PathBuf,
}

struct Source {
    path: PathBuf,
    text: Vec<u8>,
}

impl Source {
    fn read(path: PathBuf) -> Result<Self> {
        Ok(Self { text: fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?, path })
    }

    /// The first argument of each use of a macro, or of a function.
    fn arguments_of(&self, name: &str) -> impl Iterator<Item = String> + use<> {
        // Only a few files, of a library's thousands, need to be taken apart.
        let code = if may_mention(&self.text, &[name]) { code(&self.text) } else { Vec::new() };
        let first = |call: Call| call.arguments.first().copied().map(spell).unwrap_or_default();
        calls(&code, name).map(first).collect::<Vec<_>>().into_iter()
    }

    fn has_word(&self, word: &str) -> bool {
        asctwin_cxx::mentions(&self.text, &[word])
    }

    /// As a word, or as a string.
    fn names(&self, op_type: &str) -> bool {
        asctwin_cxx::mentions(&self.text, &[op_type, &format!("\"{op_type}\"")])
    }

    fn registered(&self) -> impl Iterator<Item = String> {
        REGISTRATIONS.iter().flat_map(|name| self.arguments_of(name))
    }

    fn registers(&self, op_type: &str) -> bool {
        self.registered().any(|name| name == op_type)
    }

    fn is_helper(&self) -> bool {
        let is_program =
            self.has_word("__global__") || self.arguments_of("main").next().is_some() || self.has_word("aclOpExecutor");
        self.registered().next().is_none() && !is_program
    }
}

/// Whether a folder's name, or the end of a file's, is that of another family of chips, as `arch35` and `ascend950` are.
pub fn is_for_other_chip(name: &str, chip: &Chip) -> bool {
    let followed_by_digit = |rest: &str| rest.starts_with(|letter: char| letter.is_ascii_digit());
    match name.rsplit('_').next().and_then(|word| word.strip_prefix("arch")).filter(|rest| followed_by_digit(rest)) {
        Some(number) => !chip.arch.folder_numbers.iter().any(|own| own.to_string() == number),
        None => name.strip_prefix("ascend").is_some_and(followed_by_digit) && name != family(chip),
    }
}

fn sources_under(folder: &Path, chip: Option<&Chip>, choice: &SourceChoice) -> Result<Vec<Source>> {
    let sources = paths_under(folder, chip).filter(|path| choice.allows(path)).map(Source::read);
    // Only a graph calls an operator's fallback.
    sources.filter(|source| !source.as_ref().is_ok_and(|source| source.has_word("OpExecuteContext"))).collect()
}

/// With no chip, the sources of all chips.
fn paths_under(folder: &Path, chip: Option<&Chip>) -> impl Iterator<Item = PathBuf> {
    let is_wanted = move |entry: &walkdir::DirEntry| {
        let name = entry.path().file_stem().unwrap_or_default().to_string_lossy();
        let is_skipped = entry.file_type().is_dir() && SKIPPED_FOLDERS.contains(&&*name);
        entry.depth() == 0
            || !(name.starts_with('.') || is_skipped || chip.is_some_and(|chip| is_for_other_chip(&name, chip)))
    };
    let is_source =
        |path: &PathBuf| path.extension().is_some_and(|found| SOURCE_EXTENSIONS.iter().any(|known| found == *known));
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted);
    entries.flatten().map(walkdir::DirEntry::into_path).filter(is_source)
}

/// The folder of the host code that a definition belongs to, and the operator's root.
fn folders_of(definition: &Path) -> (&Path, &Path) {
    let beside = definition.parent().unwrap_or(definition);
    let op_host = beside.ancestors().find(|ancestor| ancestor.ends_with("op_host"));
    op_host.and_then(|op_host| Some((op_host, op_host.parent()?))).unwrap_or((beside, beside))
}

pub struct Definition {
    pub op_type: String,
    pub root: PathBuf,
    /// Those that its file gives to `AddConfig`, if all are spelt out.
    pub families: Vec<String>,
}

pub fn definitions_under(folder: &Path, chip: &Chip) -> Result<Vec<Definition>> {
    let mut definitions = Vec::new();
    for path in paths_under(folder, Some(chip)) {
        let source = Source::read(path)?;
        for op_type in source.arguments_of("OP_ADD") {
            let unquoted = |word: String| Some(word.strip_prefix('"')?.strip_suffix('"')?.to_ascii_lowercase());
            let families = source.arguments_of("AddConfig").map(unquoted).collect::<Option<_>>().unwrap_or_default();
            definitions.push(Definition { op_type, root: folders_of(&source.path).1.to_owned(), families });
        }
    }
    Ok(definitions)
}

fn list<'a>(items: impl IntoIterator<Item = &'a Path>) -> String {
    items.into_iter().map(|path| format!("\n  {}", path.display())).collect()
}

impl Project {
    /// With no `op_type`, the folder has to define one operator only.
    pub fn find(folder: &Path, op_type: Option<&str>, chip: &Chip, choice: &SourceChoice) -> Result<Self> {
        let sources_under = |folder: &Path, chip| sources_under(folder, chip, choice);
        let folder = folder.canonicalize().with_context(|| format!("cannot open the project {}", folder.display()))?;
        let sources = sources_under(&folder, Some(chip))?;
        let defined: Vec<_> =
            sources.iter().flat_map(|source| source.arguments_of("OP_ADD").map(|name| (name, &*source.path))).collect();
        let wanted: Vec<_> = defined.iter().filter(|(name, _)| op_type.is_none_or(|wanted| wanted == name)).collect();
        let names = || defined.iter().map(|(name, _)| name.as_str()).take(20).collect::<Vec<_>>().join(", ");
        let (op_type, definition) = match (&wanted[..], op_type) {
            ([(name, path)], _) => (name.as_str(), *path),
            _ if defined.is_empty() => bail!(
                "no source under {} defines an operator with OP_ADD\nhelp: give the folder that holds op_host and op_kernel with --repo-path",
                folder.display()
            ),
            ([], Some(op_type)) => {
                bail!("{} does not define the operator {op_type}; it defines {}", folder.display(), names())
            }
            (_, None) => {
                bail!("{} defines several operators; choose among {} with --op-type", folder.display(), names())
            }
            (_, Some(op_type)) => bail!(
                "several files define {op_type}; give the folder of one with --repo-path:{}",
                list(wanted.iter().map(|(_, path)| *path))
            ),
        };

        let (host_dir, root) = folders_of(definition);
        let library = Library::around(root);
        let (mut host_sources, mut spare_sources) = (Vec::new(), Vec::new());
        let shared_dirs: Vec<_> = library.dependencies.iter().map(|operator| operator.join("op_host")).collect();
        for folder in [host_dir].into_iter().chain(shared_dirs.iter().map(PathBuf::as_path)) {
            // Another operator's helper may add a tiling strategy to this one, by name.
            let helps = |source: &Source| source.is_helper() && (folder == host_dir || source.names(op_type));
            let needed = sources_under(folder, Some(chip))?.into_iter();
            let needed = needed.filter(|source| source.registers(op_type) || helps(source));
            host_sources.extend(needed.map(|source| source.path));
            let is_spare = |source: &Source| !host_sources.contains(&source.path) && !source.registers(op_type);
            spare_sources.extend(sources_under(folder, None)?.into_iter().filter(is_spare).map(|source| source.path));
        }
        // A few operators keep their InferShape with the graph's code.
        let infers = |source: &Source| source.arguments_of("IMPL_OP_INFERSHAPE").any(|name| name == op_type);
        if !sources_under(host_dir, Some(chip))?.iter().any(infers) {
            let graph_sources = sources_under(&root.join("op_graph"), Some(chip))?;
            host_sources.extend(graph_sources.into_iter().filter(infers).map(|source| source.path));
        }
        let is_added = |path: &PathBuf| path.canonicalize().is_ok_and(|path| choice.host.contains(&path));
        spare_sources.retain(|path| !is_added(path));
        host_sources.retain(|path| !is_added(path));
        host_sources.extend(choice.host.iter().cloned());
        let own = [root.join("op_kernel"), host_dir.to_owned()].into_iter().filter(|folder| folder.is_dir());
        let include_dirs = own.chain(library.include_dirs.iter().cloned()).collect();
        Ok(Self {
            op_type: op_type.to_owned(),
            host_sources,
            spare_sources,
            include_dirs,
            library,
            root: root.to_owned(),
        })
    }
}

/// The name of the only operator under `folder`.
pub fn operator_in(folder: &Path, chip: &Chip, choice: &SourceChoice) -> Result<String> {
    Ok(Project::find(folder, None, chip, choice)?.op_type)
}

/// The folders of the operators whose code the one in `root` uses.
pub fn dependencies_of(root: &Path) -> Vec<PathBuf> {
    Library::around(root).dependencies
}

pub fn is_in_library(folder: &Path) -> bool {
    Library::around(folder).exists()
}

pub fn mentions(source: &Path, words: &[&str]) -> bool {
    Source::read(source.to_owned()).is_ok_and(|source| words.iter().all(|word| source.has_word(word)))
}

/// The source under `folder` that defines a kernel; among several, the one called `stem`.
pub fn find_kernel(folder: &Path, kernel: &str, stem: &str, chip: &Chip, choice: &SourceChoice) -> Result<PathBuf> {
    if let Some(chosen) = choice.kernel.first() {
        return Ok(chosen.clone());
    }
    let op_kernel = folder.join("op_kernel");
    let folder = if op_kernel.is_dir() { &op_kernel } else { folder };
    let mut sources = sources_under(folder, Some(chip), choice)?;
    let is_named = |source: &Source| source.path.file_stem().is_some_and(|found| found == stem);
    sources.retain(|source| {
        source.arguments_of("OP_ADD").next().is_none()
            && (is_named(source) || source.has_word("__global__") && source.has_word(kernel))
    });
    if sources.iter().any(is_named) {
        sources.retain(is_named);
    }
    let paths = || list(sources.iter().map(|source| &*source.path));
    ensure!(sources.len() <= 1, "several files under {} may hold the kernel `{kernel}`:{}", folder.display(), paths());
    let source =
        sources.pop().with_context(|| format!("no source under {} defines the kernel `{kernel}`", folder.display()))?;
    Ok(source.path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_operators_own_files_for_this_chip_are_host_code() {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [
            ("op_host/a_def.cpp", "\u{feff}namespace ops { char q = '\"'; OP_ADD /* it */ (\n A); } // \""),
            ("op_host/b.cpp", "OP_ADD(B);\n// OP_ADD(A);\n/*\nOP_ADD(A);\n*/ f(\"OP_ADD(A)\"); MY_OP_ADD(A);"),
            ("op_host/b_tiling.cpp", "#define ADD(x) \\\n OP_ADD(x)\nnamespace t { IMPL_OP_OPTILING(B).Tiling(f); }"),
            ("op_host/tool.cpp", "int\nmain () {}"),
            ("op_host/helper.cpp", "int help(); // for the __global__ function"),
            ("op_host/arch22/a_tiling.cpp", "IMPL_OP_OPTILING(A).Tiling(f);"),
            ("op_host/arch35/a_tiling.cpp", "IMPL_OP_OPTILING(A).Tiling(f);"),
            ("op_host/op_api/a.cpp", ""),
            ("op_host/b_shapes.cpp", "IMPL_OP_INFERSHAPE(B).InferShape(f);"),
            ("op_graph/a.cpp", "IMPL_OP_INFERSHAPE(A).InferShape(f);"),
            ("op_graph/b.cpp", "IMPL_OP_INFERSHAPE(B).InferShape(f);"),
            ("op_graph/fusion.cpp", "int fuse();"),
            ("op_kernel/a_kernel.cpp", "__global__ void a()"),
            ("op_kernel/b.cpp", "__global__ void b()"),
        ] {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let (chip, all) = (Chip::default_chip(), &SourceChoice::default());
        let project = Project::find(folder.path(), Some("A"), chip, all).unwrap();
        let own = ["op_host/a_def.cpp", "op_host/arch22/a_tiling.cpp", "op_host/helper.cpp", "op_graph/a.cpp"];
        assert_eq!(project.host_sources, own.map(|name| project.root.join(name)));
        let other = Project::find(folder.path(), Some("B"), chip, all).unwrap();
        assert!(other.host_sources.iter().all(|path| path.starts_with(other.root.join("op_host"))));
        assert!(find_kernel(&project.root, "a", "a", chip, all).unwrap().ends_with("a_kernel.cpp"));
        let unchosen = Project::find(folder.path(), None, chip, all).err().unwrap().to_string();
        assert!(unchosen.contains("choose among A, B with"), "{unchosen}");
    }
}
