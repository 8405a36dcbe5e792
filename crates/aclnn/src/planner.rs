//! The `main` of the planner, the program that the command links an operator's host code into.

use std::fs;

use anyhow::{Context, Result};
use asctwin_opdef::question::{Answer, Question};
use serde::Serialize;

use crate::foreign::{HostList, HostText};
use crate::functions::Fault;
use crate::registry::Registry;

fn answer(result: Result<impl Serialize, Fault>) -> serde_json::Result<Vec<u8>> {
    if let Err(fault @ (Fault::Missing | Fault::FurtherWorkspace)) = &result {
        eprintln!("{fault}");
    }
    serde_json::to_vec(&result.map_or(Answer::Refused, Answer::Given))
}

fn plan(arguments: &[HostText]) -> Result<()> {
    let path = |place: usize| arguments.get(place).and_then(|text| text.path()).context("the planner takes two paths");
    let (question_path, answer_path) = (path(1)?, path(2)?);
    let registry = Registry::now();
    let answer = match serde_json::from_slice(&fs::read(question_path)?)? {
        Question::Describe => serde_json::to_vec(&registry.describe().map_or_else(Answer::Invalid, Answer::Given)),
        Question::InferTypes(call) => answer(registry.functions(&call.op_type).infer_types(&call)),
        Question::InferShapes(call) => answer(registry.functions(&call.op_type).infer_shapes(&call)),
        Question::Tile(call) => answer(registry.functions(&call.op_type).tile(&call)),
    };
    Ok(fs::write(answer_path, answer?)?)
}

/// Takes the program's arguments, and gives its exit status.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn asctwin_run_planner(arguments: HostList<HostText>) -> i32 {
    plan(arguments.items()).inspect_err(|cause| eprintln!("{cause:#}")).is_err().into()
}
