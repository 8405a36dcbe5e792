//! Whether a build failed because the twin lacks something, or because the code is wrong. The first error decides.

use std::fmt;

/// How the names of CANN's interfaces start, where no namespace shows whose they are.
const VENDOR_PREFIXES: [&str; 9] =
    ["acl", "ACL_", "asc_", "ASCENDC_", "Hccl", "HCCL_", "Nnopbase", "__builtin_cce", "__cce"];
/// Interfaces that `asctwin coverage` gives as missing, and that code uses without their namespace.
const KNOWN_GAPS: [&str; 10] = [
    "CheckLocalMemoryIA",
    "Conv2D",
    "Conv3D",
    "CreateCubeResGroup",
    "CubeResGroupHandle",
    "Gemm",
    "InferShape4Reduce",
    "KfcWorkspace",
    "LoadImageToLocal",
    "SetAippFunctions",
];
const VENDOR_NAMESPACES: [&str; 8] =
    ["AscendC", "matmul", "matmul_tiling", "platform_ascendc", "gert", "ge", "fe", "Ops::Base"];
/// How the paths of CANN's headers start.
const VENDOR_HEADERS: [&str; 19] = [
    "acl/",
    "aclnn/",
    "aclnn_kernels/",
    "aclnnop/",
    "adv_api/",
    "atvoss/",
    "basic_api/",
    "c_api/",
    "exe_graph/",
    "graph/",
    "hccl/",
    "kernel_operator",
    "lib/",
    "op_common/",
    "opdev/",
    "platform/",
    "register/",
    "runtime/",
    "tiling/",
];
/// Clang's words for a name that it does not know. The name is the first thing that it quotes.
const UNKNOWN_NAME: [&str; 6] = [
    "undeclared identifier",
    "no member named",
    "no template named",
    "no type named",
    "unknown type name",
    "unknown template name",
];
/// The folder through which clang names the twin's headers.
const OWN_HEADERS: &str = "/asctwin-include/";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Diagnosis {
    /// With what it lacks.
    TwinLacks(String),
    /// With the compiler's words.
    CodeIsWrong(String),
    /// With something that may be CANN's as well as the user's own.
    Undecided(String),
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TwinLacks(what) => write!(f, "the twin lacks {what}"),
            Self::CodeIsWrong(message) => write!(f, "the code looks wrong: {message}"),
            Self::Undecided(what) => write!(f, "{what} is missing: the code is wrong, unless CANN has it"),
        }
    }
}

fn without_colours(text: &str) -> String {
    let mut parts = text.split('\x1b');
    let first = parts.next();
    first.into_iter().chain(parts.map(|part| part.split_once('m').map_or(part, |(_, rest)| rest))).collect()
}

fn is_vendors(name: &str) -> bool {
    let is_within = |space: &&str| name.strip_prefix(space).is_some_and(|rest| rest.starts_with("::"));
    VENDOR_PREFIXES.iter().any(|start| name.starts_with(start))
        || KNOWN_GAPS.contains(&name)
        || VENDOR_NAMESPACES.iter().any(is_within)
}

/// Whether a slip of the hand would turn one name into the other. Clang suggests more distant ones too.
fn is_slip(name: &str, meant: &str) -> bool {
    name.eq_ignore_ascii_case(meant.rsplit("::").next().unwrap_or(meant)) || strsim::osa_distance(name, meant) == 1
}

impl Diagnosis {
    fn of_missing(is_vendors: bool, what: String) -> Self {
        if is_vendors { Self::TwinLacks(what) } else { Self::Undecided(what) }
    }

    pub fn of_compiler(messages: &[u8]) -> Self {
        let messages = without_colours(&String::from_utf8_lossy(messages));
        let mut lines = messages.lines();
        let message = lines.find_map(|line| line.split_once("error: ")).map_or("clang failed", |(_, message)| message);
        let mut notes = lines.take_while(|line| !line.contains("error: "));
        let (complaint, suggestion) = message.split_once("; did you mean").unwrap_or((message, ""));
        let quoted: Vec<_> = complaint.split('\'').skip(1).step_by(2).collect();
        match quoted[..] {
            _ if message.contains("the twin") => Self::TwinLacks(format!("this: {message}")),
            [header] if complaint.contains("file not found") => {
                let is_vendors = VENDOR_HEADERS.iter().any(|start| header.starts_with(start));
                Self::of_missing(is_vendors, format!("the header `{header}`"))
            }
            [name, ref scope @ ..] if UNKNOWN_NAME.iter().any(|words| complaint.contains(words)) => {
                let full = scope.first().map_or(name.to_owned(), |scope| format!("{scope}::{name}"));
                match suggestion.split('\'').nth(1) {
                    Some(meant) if is_slip(name, meant) && !KNOWN_GAPS.contains(&name) => {
                        Self::CodeIsWrong(message.to_owned())
                    }
                    _ => Self::of_missing(is_vendors(&full), format!("`{full}`")),
                }
            }
            [name, ..] if complaint.starts_with("no matching") && notes.any(|note| note.contains(OWN_HEADERS)) => {
                Self::Undecided(format!("a `{name}` that takes these arguments"))
            }
            _ => Self::CodeIsWrong(message.to_owned()),
        }
    }

    /// Reads the words of lld and of GNU ld.
    pub fn of_linker(messages: &str) -> Self {
        let symbol = messages.lines().find_map(|line| {
            let (_, rest) = line.split_once("undefined symbol: ").or(line.split_once("undefined reference to `"))?;
            rest.split(['(', '\'']).next()
        });
        match symbol {
            Some(symbol) => Self::of_missing(is_vendors(symbol), format!("the definition of `{symbol}`")),
            None => Self::CodeIsWrong(messages.lines().next().unwrap_or("the linker failed").to_owned()),
        }
    }

    /// It comes before the tool's own messages.
    pub fn announce(&self) {
        eprintln!("asctwin: {self}");
        if !matches!(self, Self::CodeIsWrong(_)) {
            eprintln!("note: `asctwin coverage` tells what the twin has and lacks");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_error_says_whose_fault_it_is() {
        for (message, start) in [
            ("no member named 'Fold' in namespace 'AscendC'", "the twin lacks `AscendC::Fold`"),
            ("no member named 'Peek' in 'gert::Shape'; did you mean 'Seen'?", "the twin lacks `gert::Shape::Peek`"),
            ("\x1b[0m\x1b[1muse of undeclared identifier 'aclFold'\x1b[0m", "the twin lacks `aclFold`"),
            ("'hccl/hccl.h' file not found", "the twin lacks the header `hccl/hccl.h`"),
            ("no member named 'Addd' in namespace 'AscendC'; did you mean 'Add'?", "the code looks wrong"),
            ("unknown type name 'TPipe'; did you mean 'AscendC::TPipe'?", "the code looks wrong"),
            ("expected ';' after expression\nb.cpp:2:1: error: 'acl/x.h' file not found", "the code looks wrong"),
            ("no member named 'size' in 'geometry::Box'", "`geometry::Box::size` is missing"),
            ("'mine.h' file not found", "the header `mine.h` is missing"),
            ("no matching function for call to 'Add'\n/c/asctwin-include/a.h:1:1: note: candidate", "a `Add` that"),
            ("no matching function for call to 'Mine'\nmine.h:1:1: note: candidate", "the code looks wrong"),
        ] {
            let said = Diagnosis::of_compiler(format!("a.cpp:1:1: error: {message}\n").as_bytes()).to_string();
            assert!(said.starts_with(start), "{said}");
        }
    }

    #[test]
    fn an_undefined_symbol_is_the_twins_only_if_it_is_canns() {
        let lacking = Diagnosis::of_linker("ld.lld: error: undefined symbol: ge::Fold(int)");
        assert_eq!(lacking, Diagnosis::TwinLacks("the definition of `ge::Fold`".into()));
        let own = Diagnosis::of_linker("a.cpp:3: undefined reference to `helper'");
        assert_eq!(own, Diagnosis::Undecided("the definition of `helper`".into()));
    }
}
