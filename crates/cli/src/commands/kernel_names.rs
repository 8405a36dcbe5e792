use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use asctwin_cxx::{Function, Token, code, directives};

const KERNEL: &str = "__global__";

/// List the kernels that a source file defines and that are no templates, for CMake's ascendc_library
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    source: PathBuf,
}

pub fn run(Args { source }: Args) -> anyhow::Result<ExitCode> {
    let text = fs::read(&source).with_context(|| format!("cannot read {}", source.display()))?;
    kernel_names(&text).iter().for_each(|name| println!("{name}"));
    Ok(ExitCode::SUCCESS)
}

/// CMake asks before it knows the target's flags, so the source is not preprocessed.
fn kernel_names(source: &[u8]) -> Vec<String> {
    let mut marks = vec![KERNEL.to_owned()];
    for directive in directives(source) {
        let abbreviation = directive.definition().filter(|(_, rest)| {
            let is_mark = |token: &Token| marks.iter().any(|mark| token.is(mark));
            rest.iter().any(is_mark) && !rest.iter().any(|token| token.is("{"))
        });
        marks.extend(abbreviation.map(|(name, _)| name.spelling().into_owned()));
    }
    let (code, marks) = (code(source), marks.iter().map(String::as_str).collect::<Vec<_>>());
    let kernels = Function::marked(&code, &marks).filter(|kernel| kernel.is_definition && !kernel.is_template);
    let mut names: Vec<_> = kernels.map(|kernel| kernel.name.spelling().into_owned()).collect();
    // A macro that makes the name itself hides it.
    names.retain(|name| !marks.contains(&name.as_str()));
    names.sort();
    names.dedup();
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_definitions_that_can_be_exported_count() {
        let source = b"\xef\xbb\xbf// \xd6\xd0 __global__ void no() {\r
            #define ENTRY extern \"C\" __global__ \\\r\n __aicore__\r
            #define DEFINE(name) __global__ void name() {}\r
            auto url = \"http://a\"; __global__ __mix__(1, 2) void a(Tiling t = {}) { f(\"__global__ void no() {\"); }\r
            DEFINE(unknown) void helper() {} __global__ void declared();\r
            template <int N> __global__ void generic() {}\r
            ENTRY void b /* ; */ (GM_ADDR x)\r\n{}";
        assert_eq!(kernel_names(source), ["a", "b"]);
    }
}
