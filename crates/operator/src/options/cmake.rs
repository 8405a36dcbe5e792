//! Follows a project's CMake files as a build with no `-D` would, and lists the commands that it comes to.
//!
//! CMake itself would run the project's scripts and need its toolkit. This runs nothing: it knows variables,
//! conditions, loops, functions and included files, and marks whatever depends on more as not known.

mod condition;
mod implicit;
pub mod syntax;
pub mod value;
mod variables;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, ensure};
use asctwin_arch::Chip;

pub use self::implicit::LANGUAGE_FLAGS;
use self::syntax::Invocation;
use self::value::{doubted, is_known, is_unset};
use self::variables::Variables;
pub use self::variables::names_toolkit;
use super::{AUTO_SYNC, Stated, mentions_auto_sync};

const FILE_NAME: &str = "CMakeLists.txt";
/// A project may carry the vendor's definitions of these, which run its scripts.
const VENDOR_COMMANDS: [&str; 8] = [
    "add_ops_compile_options",
    "npu_op_kernel_options",
    "npu_op_code_gen",
    "add_kernel_sources",
    "ascendc_library",
    "ascendc_compile_options",
    "ascendc_compile_definitions",
    "ascendc_include_directories",
];
const MOST_DEPTH: usize = 100;
const MOST_STEPS: usize = 200_000;

/// One that is not part of the language itself, with its arguments worked out.
pub struct Command {
    /// In lower case.
    pub name: String,
    pub arguments: Vec<String>,
    /// That of the `CMakeLists.txt` which it runs under.
    pub folder: PathBuf,
    /// Whether it is one of the project's own functions, whose commands follow.
    pub is_call: bool,
    origin: String,
    /// Not if it stands under a condition that is not known.
    is_sure: bool,
}

impl Command {
    /// The arguments between each use of `keyword` and the next of `keywords`.
    pub fn values(&self, keyword: &str, keywords: &[&str]) -> Vec<String> {
        let groups = self.arguments.chunk_by(|_, next| !keywords.contains(&next.as_str()));
        groups.filter(|group| group[0] == keyword).flat_map(|group| group[1..].to_vec()).collect()
    }

    /// `prefix` makes a flag of a word that is none.
    pub(super) fn stating(&self, words: &[String], prefix: &str) -> Stated {
        let flag =
            |word: String| if word.starts_with('-') || is_unset(&word) { word } else { format!("{prefix}{word}") };
        let words = value::without_generators(words).into_iter().map(flag).collect();
        let stated = Stated { words, origin: self.origin.clone(), folder: self.folder.clone() };
        if self.is_sure { stated } else { stated.doubted() }
    }
}

impl Stated {
    /// Its flags that matter to the twin may or may not be given.
    pub(super) fn doubted(self) -> Self {
        let matters =
            |word: &String| word.contains(AUTO_SYNC) || super::WITH_VALUE.iter().any(|flag| word.starts_with(flag));
        let words = self.words.iter().flat_map(|word| value::words_in(word));
        Self { words: words.filter(matters).map(|word| doubted(&word)).collect(), ..self }
    }
}

struct Function {
    parameters: Vec<String>,
    body: Vec<Invocation>,
    has_own_scope: bool,
}

#[derive(PartialEq)]
enum Flow {
    Next,
    Continue,
    Break,
    Return,
}

struct Reader {
    variables: Variables,
    functions: HashMap<String, Rc<Function>>,
    /// The folders whose files are still to be read.
    waiting: HashSet<PathBuf>,
    commands: Vec<Command>,
    files: HashSet<PathBuf>,
    /// A library's outer files are not read, and may set any variable.
    is_in_library: bool,
    is_sure: bool,
    depth: usize,
    steps: usize,
}

fn starts_project(folder: &Path) -> Result<bool> {
    let path = folder.join(FILE_NAME);
    Ok(path.is_file() && syntax::parse(&path)?.iter().any(|invocation| invocation.name == "project"))
}

/// Reads the files on the way to each of `folders`: from `root`, or if `climbs`, from the project that holds it.
pub fn read(root: &Path, folders: &[&Path], climbs: bool, chip: &Chip) -> Result<Vec<Command>> {
    let mut top = root;
    while let Some(parent) = top.parent().filter(|parent| climbs && parent.join(FILE_NAME).is_file()) {
        if starts_project(top)? {
            break;
        }
        top = parent;
    }
    let on_the_way = folders.iter().flat_map(|folder| folder.ancestors().take_while(|it| it.starts_with(top)));
    let mut reader = Reader {
        variables: Variables::at_start(top, chip)?,
        functions: HashMap::new(),
        waiting: on_the_way.map(Path::to_owned).collect(),
        commands: Vec::new(),
        files: HashSet::new(),
        is_in_library: !climbs,
        is_sure: true,
        depth: 0,
        steps: 0,
    };
    reader.enter(top)?;
    reader.note_unread_files(top);
    Ok(reader.commands)
}

impl Reader {
    fn enter(&mut self, folder: &Path) -> Result<()> {
        if !self.waiting.remove(folder) {
            return Ok(());
        }
        // The operator is built, whatever the condition under which its folder is added.
        let was_sure = std::mem::replace(&mut self.is_sure, true);
        self.variables.push();
        self.variables.set("CMAKE_CURRENT_SOURCE_DIR", folder.display().to_string());
        self.include(&folder.join(FILE_NAME))?;
        self.note_language_flags(folder);
        // Folders are often added by a search that is not followed.
        let mut inside: Vec<_> = self.waiting.iter().filter(|it| it.parent() == Some(folder)).cloned().collect();
        inside.sort();
        inside.iter().try_for_each(|folder| self.enter(folder))?;
        self.variables.pop();
        self.is_sure = was_sure;
        Ok(())
    }

    fn include(&mut self, path: &Path) -> Result<()> {
        if path.is_file() {
            self.files.extend(path.canonicalize());
            let outer = self.variables.get("CMAKE_CURRENT_LIST_DIR");
            self.variables.set("CMAKE_CURRENT_LIST_DIR", path.parent().unwrap_or(path).display().to_string());
            self.run(&syntax::parse(path)?)?;
            self.variables.set("CMAKE_CURRENT_LIST_DIR", outer);
        }
        Ok(())
    }

    fn run(&mut self, mut rest: &[Invocation]) -> Result<Flow> {
        let mut flow = Flow::Next;
        self.depth += 1;
        while let ([first, ..], Flow::Next) = (rest, &flow) {
            self.steps += 1;
            ensure!(self.depth < MOST_DEPTH && self.steps < MOST_STEPS, "{}: this does not end", first.origin());
            let (branches, after) = syntax::block(rest)?;
            flow = match first.name.as_str() {
                "if" => self.choose(&branches)?,
                "foreach" => self.repeat(first, branches[0].1)?,
                "while" => self.run_unsure(branches[0].1).map(|()| Flow::Next)?,
                "function" | "macro" => self.define(first, branches[0].1),
                "continue" => Flow::Continue,
                "break" => Flow::Break,
                "return" => Flow::Return,
                _ => self.invoke(first)?,
            };
            rest = after;
        }
        self.depth -= 1;
        Ok(flow)
    }

    fn run_unsure(&mut self, body: &[Invocation]) -> Result<()> {
        let was_sure = std::mem::replace(&mut self.is_sure, false);
        self.run(body)?;
        self.is_sure = was_sure;
        Ok(())
    }

    fn choose(&mut self, branches: &[(&Invocation, &[Invocation])]) -> Result<Flow> {
        let mut is_reached = true;
        let mut arguments = branches.iter().flat_map(|(_, body)| *body).flat_map(|it| &it.arguments);
        let needs_all_variables = self.is_in_library && arguments.any(|it| mentions_auto_sync(&it.text));
        for (head, body) in branches {
            let is_command = |name: &str| VENDOR_COMMANDS.contains(&name) || self.functions.contains_key(name);
            self.variables.has_missed.set(false);
            let holds =
                if head.name == "else" { Some(true) } else { condition::holds(head, &self.variables, &is_command) };
            match holds.filter(|_| !(needs_all_variables && self.variables.has_missed.get())) {
                Some(false) => {}
                Some(true) if is_reached => return self.run(body),
                Some(true) => return self.run_unsure(body).map(|()| Flow::Next),
                None => {
                    is_reached = false;
                    self.run_unsure(body)?;
                }
            }
        }
        Ok(Flow::Next)
    }

    fn repeat(&mut self, head: &Invocation, body: &[Invocation]) -> Result<Flow> {
        let arguments = self.variables.expand(&head.arguments);
        let items = match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [_, "IN", "LISTS", lists @ ..] => lists.iter().flat_map(|name| self.variables.list(name)).collect(),
            [_, "IN", "ITEMS", ..] => arguments[3..].to_vec(),
            [name, "IN" | "RANGE", ..] => vec![value::unknown(name)],
            [_, ..] => arguments[1..].to_vec(),
            [] => Vec::new(),
        };
        for item in items.into_iter().filter(|item| !is_unset(item)) {
            self.variables.set(&arguments[0], item);
            match self.run(body)? {
                Flow::Break => break,
                Flow::Return => return Ok(Flow::Return),
                Flow::Next | Flow::Continue => {}
            }
        }
        Ok(Flow::Next)
    }

    fn define(&mut self, head: &Invocation, body: &[Invocation]) -> Flow {
        if let [name, parameters @ ..] = &self.variables.expand(&head.arguments)[..] {
            let (parameters, has_own_scope) = (parameters.to_vec(), head.name == "function");
            self.functions
                .insert(name.to_lowercase(), Rc::new(Function { parameters, body: body.to_vec(), has_own_scope }));
        }
        Flow::Next
    }

    fn call(&mut self, function: &Function, arguments: &[String]) -> Result<Flow> {
        if function.has_own_scope {
            self.variables.push();
        }
        for (place, argument) in arguments.iter().enumerate() {
            self.variables.set(&format!("ARGV{place}"), argument.clone());
        }
        function.parameters.iter().zip(arguments).for_each(|(name, value)| self.variables.set(name, value.clone()));
        self.variables.set("ARGV", arguments.join(";"));
        self.variables.set("ARGN", arguments.get(function.parameters.len()..).unwrap_or_default().join(";"));
        let flow = self.run(&function.body)?;
        if !function.has_own_scope {
            return Ok(flow);
        }
        self.variables.pop();
        Ok(Flow::Next)
    }

    fn invoke(&mut self, invocation: &Invocation) -> Result<Flow> {
        let (name, arguments) = (invocation.name.clone(), self.variables.expand(&invocation.arguments));
        let folder = PathBuf::from(self.variables.get("CMAKE_CURRENT_SOURCE_DIR"));
        let path = arguments.first().filter(|word| is_known(word)).map(|word| folder.join(word));
        let function = self.functions.get(&name).filter(|_| !VENDOR_COMMANDS.contains(&name.as_str())).cloned();
        let (origin, is_call, is_sure) = (invocation.origin(), function.is_some(), self.is_sure);
        let command = Command {
            name: name.clone(),
            arguments: arguments.clone(),
            folder: folder.clone(),
            is_call,
            origin,
            is_sure,
        };
        match (name.as_str(), path, function) {
            // A function that calls itself under a condition that is not known would never end.
            (_, _, Some(_)) if !self.is_sure && self.depth > MOST_DEPTH / 4 => {}
            (_, _, Some(function)) => {
                self.commands.push(command);
                return self.call(&function, &arguments);
            }
            ("include", Some(file), _) if self.depth < MOST_DEPTH / 4 => {
                let modules = self.variables.list("CMAKE_MODULE_PATH").into_iter();
                let mut places = modules.map(|modules| folder.join(modules).join(format!("{}.cmake", arguments[0])));
                self.include(&places.find(|module| module.is_file()).unwrap_or(file))?;
            }
            ("add_subdirectory", Some(inside), _) => self.enter(&inside.canonicalize().unwrap_or(inside))?,
            _ => {
                self.variables.obey(&name, &arguments, self.is_sure);
                self.commands.push(command);
            }
        }
        Ok(Flow::Next)
    }
}
