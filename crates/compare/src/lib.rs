//! Tensors in files, and how an output differs from its golden data: in figures, in words and as a picture.

mod comparison;
mod element;
mod evidence;
mod file;
mod html;
mod judgement;
mod npy;
mod pattern;
mod strays;
mod tensor;
mod text;
mod tolerance;
mod typical;
mod writers;

pub use comparison::{Comparison, Difference};
pub use element::{dtype_name, parse_dtype};
pub use file::{read_any, read_as, write};
pub use html::{escape_markup, html_page};
pub use tensor::{Shape, Tensor};
pub use text::counted;
pub use tolerance::{InputSizes, Overrides, Rule, Tolerance};
pub use writers::Writers;
