//! What the command asks of the planner, the program that an operator's host code is linked into.
//!
//! It runs as `planner QUESTION ANSWER`, with the paths of two files of JSON, and answers one question a run.

use asctwin_settings::tiling::TilingData;
use serde::{Deserialize, Serialize};

use crate::Attribute;

#[derive(Debug, Serialize, Deserialize)]
pub enum Question {
    /// For a `Description`.
    Describe,
    /// For the code of each output tensor's type.
    InferTypes(Invocation),
    /// For the dimensions of each output tensor, or for none if InferShape does not look at the outputs.
    InferShapes(Invocation),
    /// For a `TilingOutcome`.
    Tile(Invocation),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Answer<T> {
    Given(T),
    /// The host function returned a failure.
    Refused,
    /// What the host code has registered makes no sense, for this reason.
    Invalid(String),
}

/// One call of an operator, as its host functions see it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Invocation {
    pub op_type: String,
    /// The tensors of each parameter: none for one that is absent, and several for a list.
    pub inputs: Vec<Vec<TensorFacts>>,
    pub outputs: Vec<Vec<TensorFacts>>,
    pub attributes: Vec<Attribute>,
    /// 0 unless the results are to be the same on every run.
    pub deterministic_level: i32,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct TensorFacts {
    pub dtype: u32,
    pub format: u32,
    pub shape: Vec<usize>,
    pub original_format: u32,
    pub original_shape: Vec<usize>,
    /// Its bytes, if host code may read them.
    pub values: Option<Vec<u8>>,
}

/// What a tiling function has decided.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TilingOutcome {
    pub key: u64,
    pub blocks: u32,
    pub workspace_bytes: u64,
    pub data: TilingData,
    pub schedule_mode: u32,
    /// Without `SetNeedAtomic(true)`, `InitValue` does nothing.
    pub needs_atomic: bool,
    /// It asked for an axis that a shape lacks, so it was written for another rank.
    pub read_past_rank: bool,
}
