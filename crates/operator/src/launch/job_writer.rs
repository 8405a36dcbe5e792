//! Turns a call's tensors into the buffers and arguments of a job, and writes its inputs to the work folder.

use anyhow::{Result, ensure};
use asctwin_arch::DType;
use asctwin_compare::{Shape, Tensor};
use asctwin_settings::job::{self, Buffer, Job, SHAPE_SLOT_WORDS};

use crate::call::{Argument, Call, Operand};
use crate::data::{Inputs, bits_of};
use crate::kernel::Passing;
use crate::workdir::WorkDir;

pub struct JobWriter<'a> {
    pub work: &'a WorkDir,
    pub job: Job,
}

impl JobWriter<'_> {
    pub fn buffer(&mut self, name: &str, dtype: DType, shape: &Shape, contents: Option<&[u8]>) -> Result<usize> {
        let is_taken = self.job.buffers.iter().any(|buffer| buffer.name == name);
        let name = if is_taken { format!("{name}_{}", self.job.buffers.len()) } else { name.to_owned() };
        let contents = contents.map(|bytes| self.work.write_input(&name, bytes)).transpose()?;
        self.job.buffers.push(Buffer { name, dtype, shape: shape.to_vec(), contents });
        Ok(self.job.buffers.len() - 1)
    }

    fn tensor(&mut self, tensor: &Operand, values: Option<&Tensor>) -> Result<usize> {
        self.buffer(&tensor.name, tensor.dtype, &tensor.shape, values.map(Tensor::bytes))
    }

    fn read_back(&mut self, buffer: usize, shape_slot: Option<(usize, usize)>) -> Result<()> {
        let path = self.work.claim_output(&self.job.buffers[buffer].name)?;
        self.job.outputs.push(job::Output { buffer, path, shape_slot });
        Ok(())
    }

    /// The arguments of the tensors, in the kernel's order. `passes_twice` is for an output that is an input.
    pub fn tensors(
        &mut self,
        call: &Call,
        inputs: &Inputs,
        passes_twice: bool,
    ) -> Result<Vec<(job::Argument, Passing)>> {
        let mut buffers: Vec<Vec<usize>> = Vec::new();
        for (input, values) in call.inputs.iter().zip(inputs) {
            let staged = input.tensors.iter().zip(values).filter(|_| !input.is_by_value);
            buffers.push(staged.map(|(tensor, values)| self.tensor(tensor, Some(values))).collect::<Result<_>>()?);
        }
        for &buffer in call.changeable_inputs().flat_map(|(place, _)| &buffers[place]) {
            let name = &self.job.buffers[buffer].name;
            // Where there are outputs, an input is seldom changed, and may well have been read from that very path.
            let path = if call.outputs.is_empty() { self.work.claim_output(name) } else { self.work.output(name) }?;
            self.job.updates.push(job::Output { buffer, path, shape_slot: None });
        }
        let computed = call.outputs.iter().filter(|output| output.has_computed_shape).count();
        let words = Shape(vec![computed * SHAPE_SLOT_WORDS]);
        let zeros = vec![0; words.elements() * size_of::<u64>()];
        let slots = (computed > 0).then(|| self.buffer("shapes", DType::U64, &words, Some(&zeros))).transpose()?;
        let mut slot_numbers = 0..;
        for output in &call.outputs {
            let fresh = |tensor: &Operand| {
                let bytes = tensor.dtype.bytes_of(tensor.shape.elements() as u64) as usize;
                let filled =
                    output.initial_value.map(|word| word.to_le_bytes().repeat(bytes.div_ceil(size_of::<u64>())));
                self.buffer(&tensor.name, tensor.dtype, &tensor.shape, filled.as_ref().map(|filled| &filled[..bytes]))
            };
            let own = match call.inputs.iter().position(|input| input.name == output.name) {
                Some(input) => {
                    let sizes =
                        |it: &Argument| it.tensors.iter().map(|it| (it.dtype, it.shape.elements())).collect::<Vec<_>>();
                    let fits = sizes(output) == sizes(&call.inputs[input]);
                    ensure!(
                        fits,
                        "the output `{}` is the input of that name, and needs its type and size",
                        output.name
                    );
                    buffers[input].clone()
                }
                None => output.tensors.iter().map(fresh).collect::<Result<_>>()?,
            };
            let shape_slot =
                slots.filter(|_| output.has_computed_shape).and_then(|slots| Some((slots, slot_numbers.next()?)));
            own.iter().try_for_each(|&buffer| self.read_back(buffer, shape_slot))?;
            buffers.push(own);
        }

        let mut arguments: Vec<_> = call.arguments().zip(buffers).enumerate().collect();
        let is_input = |output: &Argument| call.inputs.iter().any(|input| input.name == output.name);
        arguments.retain(|(place, (argument, _))| passes_twice || *place < call.inputs.len() || !is_input(argument));
        arguments.sort_by_key(|(_, (argument, _))| argument.position);
        let pass = |(place, (argument, buffers)): (usize, (&Argument, Vec<usize>))| {
            let name = argument.name.clone();
            match (buffers.first(), inputs.get(place).and_then(|values| values.first())) {
                (_, Some(value)) if argument.is_by_value => {
                    (job::Argument::Value(bits_of(value)), Passing::Value(name, value.dtype()))
                }
                _ if argument.is_list => (job::Argument::List(buffers), Passing::Pointer(name)),
                (Some(&buffer), _) => (job::Argument::Buffer(buffer), Passing::Pointer(name)),
                (None, _) => (job::Argument::Value(0), Passing::Pointer(name)),
            }
        };
        let mut arguments: Vec<_> = arguments.into_iter().map(pass).collect();
        if let Some(slots) = slots {
            self.read_back(slots, None)?;
            arguments.push((job::Argument::Buffer(slots), Passing::Pointer("shapes".into())));
        }
        Ok(arguments)
    }
}
