//! Data files: `.npy`, known by its first bytes, or raw elements.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use asctwin_arch::DType;

use crate::{Shape, Tensor, dtype_name, npy};

/// Reads a file whose type and shape are those of its own header, if it has one.
/// A raw file needs `dtype`, and is one row unless `shape` says more.
pub fn read_any(path: &Path, dtype: Option<DType>, shape: Option<&Shape>) -> Result<Tensor> {
    let read = || {
        let bytes = fs::read(path)?;
        if bytes.starts_with(npy::MAGIC) {
            return fit(npy::decode(&bytes)?, shape);
        }
        let dtype = dtype.context("it is raw data, so its dtype has to be given")?;
        let row = Shape(vec![bytes.len() * 8 / dtype.bits() as usize]);
        Tensor::new(dtype, shape.cloned().unwrap_or(row), bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Reads a file that has to give exactly this type. An `.npy` of another type will do if no value changes.
pub fn read_as(path: &Path, dtype: DType, shape: &Shape) -> Result<Tensor> {
    let tensor = read_any(path, Some(dtype), Some(shape))?;
    if tensor.dtype() == dtype {
        return Ok(tensor);
    }
    let converted = tensor.recast(dtype, shape.clone());
    let is_kept = |index| {
        let (before, after) = (tensor.number(index), converted.number(index));
        before == after || before.is_nan() && after.is_nan()
    };
    let (held, needed) = (dtype_name(tensor.dtype()), dtype_name(dtype));
    ensure!((0..tensor.len()).all(is_kept), "{} holds {held} values that {needed} cannot hold", path.display());
    Ok(converted)
}

fn fit(tensor: Tensor, shape: Option<&Shape>) -> Result<Tensor> {
    let Some(shape) = shape else { return Ok(tensor) };
    let fits = tensor.shape().holds_same_layout(shape);
    let (count, wanted) = (tensor.len(), shape.elements());
    ensure!(fits, "it holds {} ({count} elements), but {shape} ({wanted} elements) is needed", tensor.shape());
    tensor.reshaped(shape.clone())
}

/// Writes `.npy` if the name says so, and else raw elements.
pub fn write(path: &Path, tensor: &Tensor) -> Result<()> {
    let written = match path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy")) {
        true => fs::write(path, npy::encode(tensor)?),
        false => fs::write(path, tensor.bytes()),
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}
