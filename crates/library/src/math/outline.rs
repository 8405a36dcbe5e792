//! How the device goes about each element function: its work space, and what it touches first and last.

use asctwin_arch::DType::{F32, I32};
use asctwin_arch::{BLOCK_BYTES, DType, Pipe, REPEAT_BYTES};
use asctwin_isa::sequence::{Inner, SCRATCH};
use asctwin_model::Span;
use asctwin_numeric::functions::Function::{self, *};

use crate::Need;

/// What tells the ways of one function apart.
#[derive(Clone, Copy)]
pub struct Form {
    pub function: Function,
    /// The type of the arguments, and of the result.
    pub dtype: DType,
    pub dst: DType,
    /// Its elements have 16 bits, and are worked on as floats.
    pub is_widened: bool,
    pub works_in_source: bool,
    pub is_one_step: bool,
    /// Which of the two arguments are tensors.
    pub tensors: [bool; 2],
}

/// The work space is cut into equal parts, and the call goes through its elements as many at a time as a part holds.
#[derive(Clone, Copy)]
pub struct Parts {
    /// The bytes before the first part.
    head: u64,
    count: u64,
    /// How many of the parts are written.
    used: u64,
    /// The bytes of an element in a part.
    width: u64,
    /// A part holds a multiple of this many elements.
    unit: u64,
    /// The most elements that a part holds, where it is not as large as the work space allows.
    most: u64,
}

impl Form {
    /// For a call on `count` elements, of a source that has `source_elements`.
    pub fn parts(&self, count: u64, source_elements: u64) -> Parts {
        let (size, widened) = (u64::from(self.dtype.size()), u64::from(self.is_widened));
        let (own, scalar) = (u64::from(!self.works_in_source), u64::from(self.tensors != [true; 2]));
        let parts = match self.function {
            _ if self.is_one_step => 0,
            Log | Log10 | Silu | Swish | ClampMax | ClampMin => 0,
            Floor | Log2 | Round => widened,
            Axpy if self.dst == F32 => 1,
            Axpy | Frac | GeGLU => 2 * widened,
            ReGlu | SwiGLU => 3 * widened,
            Ceil | Sigmoid | Trunc | Xor => 1,
            Acosh | Atanh | FasterGelu | Sinh | Tanh => 1 + widened,
            Cosh | Gelu => 2 + widened,
            Cos | Exp | Sin => 2 + own + widened,
            Asinh | Sign => 3,
            Erf | FasterGeluV2 => 3 + widened,
            Acos | Asin => 4 - widened,
            Fmod => 1 + 3 * widened,
            Tan => 4 + widened,
            Atan | Erfc => 5 + widened,
            Digamma => 6 + own + widened,
            Lgamma => 7 + own + 5 * widened,
            Power if self.is_widened => 7,
            Power if self.dtype == I32 => 6 + scalar,
            Power => 4 + scalar,
        };
        let used = match self.function {
            Ceil | Trunc | Fmod if !self.is_widened => 0,
            Acos | Asin if !self.is_widened => 2,
            Fmod => 3,
            _ => parts,
        };
        let unit = if matches!(self.function, Exp | GeGLU | Sigmoid | SwiGLU) { BLOCK_BYTES / size } else { 32 };
        let most = match self.function {
            Acosh | Asinh | Atanh | GeGLU | SwiGLU | Tan => count.next_multiple_of(unit),
            Fmod => source_elements.max(count),
            _ => u64::MAX,
        };
        let head = if self.function == Power && self.dtype != I32 { REPEAT_BYTES } else { 0 };
        Parts { head, count: parts, used, width: if self.is_widened { 4 } else { size }, unit, most }
    }

    pub fn need(&self, parts: &Parts, size: u64, count: u64) -> Need {
        let elements = parts.elements(size);
        let (count, stride) = (count.min(elements), elements * parts.width);
        let (bytes, bits) = (count * parts.width, count.div_ceil(8));
        let least = parts.head + parts.count * parts.width * parts.unit;
        if self.function == Sign {
            // Two masks of a bit for each element come first.
            let mask = (elements / 8).next_multiple_of(BLOCK_BYTES);
            let spans = [(0, bits), (mask, bits), (2 * mask, bytes), (2 * mask + stride, bytes)];
            return Need::at(least, spans.map(|(start, bytes)| Span::at(start, bytes)).into());
        }
        // Some parts are cut again, for masks or for halves. A scalar is laid out over all of its part.
        let pieces = |part: u64| match (self.function, self.is_widened) {
            (Lgamma, true) if part == 6 => (4, bits),
            (Digamma | Power, _) | (Lgamma, false) if part + 1 == parts.count => (4, bits),
            (Acos | Asin, true) if part == 2 => (2, bytes / 2),
            (Power, _) if self.tensors != [true; 2] && part == u64::from(self.is_widened && self.tensors[0]) => {
                (1, stride)
            }
            _ => (1, bytes),
        };
        let spans = (0..parts.used).flat_map(|part| {
            let (start, (pieces, bytes)) = (parts.start_of(part, size), pieces(part));
            (0..pieces).map(move |piece| Span::at(start + piece * stride / pieces, bytes))
        });
        Need::at(least, (parts.head > 0).then_some(Span::at(0, 2 * BLOCK_BYTES)).into_iter().chain(spans).collect())
    }

    /// Whether the result is right when `dst` is the argument with this index. If not, it is read after `dst` is written.
    pub fn works_in_place(&self, argument: usize) -> bool {
        match self.function {
            _ if self.works_in_source => false,
            Acos | Asin | Sign | Silu | Swish | Xor => false,
            _ if self.is_widened => true,
            Digamma | Fmod | Frac | GeGLU | SwiGLU => false,
            ReGlu => argument == 1,
            Power => argument == usize::from(self.dtype == I32),
            _ => true,
        }
    }

    /// What is touched before the first barrier.
    fn first(&self) -> &'static [Touch] {
        use Touch::*;
        match (self.function, self.is_widened) {
            (Fmod | Sigmoid, _) => &[],
            (Power, _) if self.dtype == I32 => &[],
            (Power, true) if self.tensors[0] => &[Head, First, Second, Part(0), Part(1)],
            (Power, _) => &[Head],
            (Exp, _) if self.works_in_source => &[First],
            (Digamma, false) => &[Dst, Part(0)],
            (Lgamma, _) => &[Part(0)],
            (Sign, _) => &[Dst],
            (Xor, _) => &[Dst, First, Second, Part(0)],
            (ReGlu, true) => &[First, Second, Part(0), Part(1)],
            (GeGLU | SwiGLU, true) => &[Second, Part(0)],
            (GeGLU | ReGlu | SwiGLU, false) => &[Second, Dst],
            (Ceil | Erfc | Frac | Log2 | Trunc, false) | (Log10 | Silu | Swish, _) => &[First, Dst],
            (Acos | Asin, _) | (Atan | Cosh, false) | (FasterGelu | Tan, true) => &[First, Part(1)],
            (Cosh | Gelu, true) => &[First, Part(2)],
            (Erf | FasterGeluV2, true) | (Tan, false) => &[First, Part(3)],
            (Atan | Digamma | Erfc, true) => &[First, Part(5)],
            _ => &[First, Part(0)],
        }
    }

    /// What is touched after the last barrier.
    fn last(&self) -> &'static [Touch] {
        match (self.function, self.is_widened) {
            (Acos | Atanh | Lgamma, true) => &[Touch::Dst, Touch::Part(0)],
            (Acos | Log10 | Log2, false) => &[Touch::Dst],
            _ => &[],
        }
    }

    /// `names` are those of the two arguments, and `size` is that of the work space.
    pub fn steps(&self, names: [&'static str; 2], parts: &Parts, size: u64, count: u64) -> Vec<Inner<'static>> {
        if self.is_one_step {
            return vec![Inner::Body];
        }
        let at_once = if parts.count == 0 { count } else { parts.elements(size).clamp(1, count) };
        let step = |touch: &Touch, start: u64| {
            let elements = at_once.min(count - start);
            let piece = |name| Inner::Piece(name, self.dtype.bytes_of(start), self.dtype.bytes_of(elements));
            match *touch {
                Touch::Dst => piece("dst"),
                Touch::First => piece(names[0]),
                Touch::Second => piece(names[1]),
                Touch::Head => Inner::Piece(SCRATCH, 0, 2 * BLOCK_BYTES),
                Touch::Part(part) => Inner::Piece(SCRATCH, parts.start_of(part, size), elements * parts.width),
            }
        };
        let mut steps: Vec<_> = self.first().iter().map(|touch| step(touch, 0)).collect();
        steps.extend([Inner::Barrier, Inner::Body]);
        if (self.function, self.dtype) == (Power, I32) {
            // It loops until a sum, which the scalar unit reads, is zero.
            steps.extend(
                [(Pipe::V, Pipe::S), (Pipe::S, Pipe::V), (Pipe::S, Pipe::Mte3)].map(|(a, b)| Inner::Flag(a, b)),
            );
            steps.push(Inner::Body);
        }
        steps.push(Inner::Barrier);
        steps.extend(self.last().iter().map(|touch| step(touch, (count - 1) / at_once * at_once)));
        steps
    }

    /// The type that fills a repeat.
    pub fn working_type(&self) -> DType {
        if self.is_widened { F32 } else { self.dtype }
    }
}

#[derive(Clone, Copy)]
enum Touch {
    Dst,
    First,
    Second,
    Head,
    Part(u64),
}

impl Parts {
    /// How many elements a part holds in a work space of `size` bytes.
    fn elements(&self, size: u64) -> u64 {
        let fitting = size.saturating_sub(self.head).checked_div(self.count * self.width).unwrap_or(0);
        (fitting / self.unit * self.unit).min(self.most)
    }

    fn start_of(&self, part: u64, size: u64) -> u64 {
        self.head + part * self.elements(size) * self.width
    }
}

/// About how many vector instructions of one cycle a repeat the device's sequence is worth.
pub fn instructions(function: Function) -> u32 {
    match function {
        Ceil | Floor | Round | Trunc => 1,
        Axpy | ClampMax | ClampMin | Exp | Frac | Log | ReGlu => 2,
        Log10 | Log2 => 3,
        Xor => 4,
        FasterGelu | Fmod | Sign | Silu | Swish => 6,
        Sigmoid | SwiGLU => 7,
        Acosh => 8,
        Atanh | Cosh | Sinh | Tanh => 9,
        GeGLU => 10,
        FasterGeluV2 => 15,
        Gelu => 16,
        Asinh => 20,
        Erf => 25,
        Cos | Sin | Tan => 35,
        Erfc | Power => 40,
        Acos | Asin => 45,
        Atan => 70,
        Lgamma => 120,
        Digamma => 150,
    }
}
