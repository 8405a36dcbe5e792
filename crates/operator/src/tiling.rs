//! The result of a tiling function, and the file that holds it.

use std::path::Path;
use std::{fmt, fs};

use anyhow::{Context, Result};
use asctwin_compare::counted;
use asctwin_settings::tiling::{Layout, TilingData};
use serde::Serialize;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Tiling {
    pub key: u64,
    pub blocks: u32,
    pub workspace_bytes: u64,
    pub data: Vec<u8>,
    #[serde(skip)]
    pub layouts: Vec<Layout>,
    /// It did not call `SetNeedAtomic(true)`, without which `InitValue` does nothing.
    #[serde(skip)]
    pub skips_initial_values: bool,
    /// It asked for an axis that a shape lacks.
    #[serde(skip)]
    pub read_past_rank: bool,
    /// What it printed.
    #[serde(skip)]
    pub log: String,
}

impl fmt::Display for Tiling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { key, blocks, workspace_bytes, data, log, .. } = self;
        log.lines().try_for_each(|line| writeln!(f, "{line}"))?;
        let (blocks, bytes) = (counted(*blocks as usize, "block"), counted(data.len(), "byte"));
        writeln!(f, "tiling: key {key}, {blocks}, {bytes} of data, {workspace_bytes} of workspace")
    }
}

impl Tiling {
    pub(crate) fn for_kernel(&self) -> TilingData {
        TilingData { bytes: self.data.clone(), layouts: self.layouts.clone() }
    }

    /// The name that the vendor's tools give to a file of tiling data.
    pub fn file_name(&self) -> String {
        format!("tiling_data_tiling_key_{}_block_dim_{}_workspace_{}.bin", self.key, self.blocks, self.workspace_bytes)
    }

    /// Takes from such a name what it says; the rest is 0.
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let number = |label: &str| name.split_once(label)?.1.split('_').next()?.parse::<u64>().ok();
        Ok(Self {
            key: number("tiling_key_").unwrap_or(0),
            blocks: number("block_dim_").unwrap_or(0) as u32,
            workspace_bytes: number("workspace_").unwrap_or(0),
            data: fs::read(path).with_context(|| format!("cannot read {}", path.display()))?,
            ..Self::default()
        })
    }
}
