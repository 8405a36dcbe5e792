//! The parts of a case that the command line can state.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Error, Result, bail, ensure};
use asctwin_arch::DType;
use asctwin_compare::{Shape, parse_dtype, read_any};

use super::resize::OTHER_ORIGINAL;
use super::{Case, Data, Parameter, Setting, TensorSpec};

/// `[DTYPE:]SHAPE`, or a dtype alone.
#[derive(Clone, Debug, Default, PartialEq)]
struct Typed {
    dtype: Option<DType>,
    shape: Option<Shape>,
}

/// `NAME=[DTYPE:][SHAPE:][FILE]`.
#[derive(Clone, Debug)]
pub struct TensorFlag {
    name: String,
    typed: Typed,
    file: Option<PathBuf>,
}

/// `[NAME=]LOW,HIGH`: where generated values lie.
#[derive(Clone, Debug)]
pub struct Range {
    pub input: Option<String>,
    pub low: f64,
    pub high: f64,
}

/// Takes a dtype and a shape off the front, and gives what is left.
fn split_typed(text: &str) -> (Typed, &str) {
    fn take<'a, T>(text: &mut &'a str, parse: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (first, rest) = text.split_once(':').unwrap_or((text, ""));
        let taken = parse(first).filter(|_| !first.is_empty())?;
        *text = rest;
        Some(taken)
    }
    let mut rest = text;
    let dtype = take(&mut rest, |word| parse_dtype(word).ok().filter(|_| !Path::new(word).is_file()));
    let shape = take(&mut rest, |word| word.parse().ok());
    (Typed { dtype, shape }, rest)
}

impl FromStr for TensorFlag {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, value) = text.split_once('=').context("write NAME=[DTYPE:]SHAPE, or NAME=FILE")?;
        let (typed, rest) = split_typed(value);
        let file = (!rest.is_empty()).then(|| PathBuf::from(rest));
        ensure!(
            file.as_ref().is_none_or(|file| file.exists()),
            "`{rest}` is no dtype, no shape, and no file that exists"
        );
        Ok(Self { name: name.to_owned(), typed, file })
    }
}

impl FromStr for Range {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (input, ends) = text.split_once('=').map_or((None, text), |(name, ends)| (Some(name.to_owned()), ends));
        let end = |text: &str| text.trim().parse().ok().filter(|end: &f64| end.is_finite());
        let ends = ends.split_once(',').and_then(|(low, high)| Some((end(low)?, end(high)?)));
        let (low, high) = ends.filter(|(low, high)| low <= high).context("write [NAME=]LOW,HIGH, as in -1,1")?;
        Ok(Self { input, low, high })
    }
}

impl TensorFlag {
    /// An `.npy` file has its own shape and, for an input, its own dtype. Golden data may be wider than the output.
    fn spec(&self, flag: &str) -> TensorSpec {
        let header = self.file.as_ref().and_then(|file| read_any(file, None, None).ok());
        let own_dtype = header.as_ref().map(|tensor| tensor.dtype()).filter(|_| flag == "--input");
        let file = self.file.clone().map_or(Data::None, Data::File);
        let (data, golden) = if flag == "--input" { (file, Data::None) } else { (Data::None, file) };
        TensorSpec {
            name: self.name.clone(),
            dtype: self.typed.dtype.or(own_dtype),
            shape: self.typed.shape.clone().or(header.map(|tensor| tensor.shape().clone())),
            data,
            golden,
            origin: format!("{flag} {}", self.name),
            ..TensorSpec::default()
        }
    }
}

/// A name that is given again adds a tensor to its list. What a flag leaves open stays as the case file has it.
fn apply(
    parameters: &mut Vec<Parameter>,
    flags: &[TensorFlag],
    flag: &str,
    next_position: Option<usize>,
) -> Result<()> {
    for (at, given) in flags.iter().enumerate() {
        let (spec, name) = (given.spec(flag), &given.name);
        let known = parameters.iter().position(|parameter| parameter.name == *name);
        if known.is_none() {
            let names: Vec<_> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
            let position =
                next_position.with_context(|| format!("{flag} {name}: the operator has only {}", names.join(", ")))?;
            let (name, origin) = (name.clone(), spec.origin.clone());
            parameters.push(Parameter { name, origin, position: position + at, ..Parameter::default() });
        }
        let place = known.unwrap_or(parameters.len() - 1);
        let Parameter { tensors, is_list, .. } = &mut parameters[place];
        let member = flags[..at].iter().filter(|earlier| earlier.name == *name).count();
        ensure!(
            member == 0 || *is_list || next_position.is_some(),
            "{flag} {name} is given twice, but is no tensor list"
        );
        *is_list |= member > 0;
        match tensors.get_mut(member) {
            Some(old) => {
                let is_reshaped = spec.shape.is_some() && spec.shape != old.shape;
                ensure!(!is_reshaped || old.original_shape.is_none(), "{flag} {name}: {OTHER_ORIGINAL}");
                (old.dtype, old.shape) = (spec.dtype.or(old.dtype), spec.shape.or(old.shape.take()));
                old.name = spec.name;
                match (spec.data, spec.golden) {
                    (Data::None, Data::None) => {}
                    (Data::None, golden) => old.golden = golden,
                    (data, _) => old.data = data,
                }
                old.origin = spec.origin;
            }
            None => tensors.push(spec),
        }
    }
    Ok(())
}

impl Case {
    /// Only a bare kernel takes new names: they follow its other arguments, inputs first.
    pub fn apply_tensor_flags(&mut self, inputs: &[TensorFlag], outputs: &[TensorFlag]) -> Result<()> {
        let first_free = self.bare.as_ref().map(|_| self.parameters().count());
        apply(&mut self.inputs, inputs, "--input", first_free)?;
        let is_update = |flag: &&TensorFlag| {
            let is_among = |parameters: &[Parameter]| parameters.iter().any(|it| it.name == flag.name);
            self.bare.is_none() && is_among(&self.inputs) && !is_among(&self.outputs)
        };
        if let Some(TensorFlag { name, .. }) = outputs.iter().filter(is_update).find(|flag| flag.file.is_none()) {
            bail!("--output {name}: it is an input, and so takes only golden data, as in --output {name}=FILE");
        }
        let outputs: Vec<_> = outputs.iter().filter(|flag| !is_update(flag)).cloned().collect();
        apply(&mut self.outputs, &outputs, "--output", first_free.map(|position| position + inputs.len()))
    }

    /// `NAME=VALUE`, which takes the place of the case file's value.
    pub fn set_attribute(&mut self, text: &str) -> Result<()> {
        let (name, value) = text.split_once('=').with_context(|| format!("--attr {text}: write NAME=VALUE"))?;
        self.attributes.retain(|setting| setting.name != name);
        self.attributes.push(Setting { name: name.to_owned(), value: value.into(), origin: format!("--attr {name}") });
        Ok(())
    }

    /// `files` go to the outputs' tensors in order, or to the inputs' if there are no outputs.
    pub fn set_golden_files(&mut self, files: &[PathBuf], outputs: &[TensorFlag]) -> Result<()> {
        let results = if self.outputs.is_empty() { &mut self.inputs } else { &mut self.outputs };
        let tensors = results.iter_mut().flat_map(|result| &mut result.tensors);
        let tensors: Vec<_> = tensors.filter(|tensor| !matches!(tensor.data, Data::Scalar(_))).collect();
        ensure!(
            files.len() <= tensors.len(),
            "--golden-data names {} files, for {} outputs",
            files.len(),
            tensors.len()
        );
        for (tensor, file) in tensors.into_iter().zip(files) {
            ensure!(file.is_file(), "--golden-data: there is no file {}", file.display());
            let name = &tensor.name;
            let is_taken = outputs.iter().any(|flag| flag.name == *name && flag.file.is_some());
            ensure!(!is_taken, "--golden-data and --output both give golden data for `{name}`");
            (tensor.golden, tensor.origin) = (Data::File(file.clone()), "--golden-data".to_owned());
        }
        for (at, TensorFlag { name, file, .. }) in outputs.iter().enumerate() {
            let Some(file) = file else { continue };
            let member = outputs[..at].iter().filter(|earlier| earlier.name == *name).count();
            let result = self.outputs.iter_mut().chain(&mut self.inputs).find(|it| it.name == *name);
            let tensor = result.and_then(|result| result.tensors.get_mut(member));
            tensor.with_context(|| format!("--output {name}: there is no such tensor"))?.golden =
                Data::File(file.clone());
        }
        Ok(())
    }
}
