//! What the printing and asserting calls of a kernel forward to.

use std::ffi::{CStr, c_char};
use std::slice;

use asctwin_arch::{DType, Space};
use asctwin_dump::printf::{self, Dialect, Value, Wanted};
use asctwin_dump::{Element, Record, TensorDump, TimeStamp};
use asctwin_isa::cube::{Matrix, matrix_at};
use asctwin_isa::peek::peek;
use asctwin_isa::system::system_cycle;
use asctwin_machine::entry::on_core;
use asctwin_machine::{ApiName, Core, Tensor, with_core};
use asctwin_model::{Code, Evidence, MemoryView, Span};
use asctwin_session::current;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct PrintArgument {
    pub bits: u64,
    /// `Opaque` for a pointer.
    pub dtype: DType,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Message {
    pub format: *const c_char,
    pub arguments: *const PrintArgument,
    pub count: usize,
    pub dialect: Dialect,
}

/// # Safety
/// `text` is null or a C string.
unsafe fn c_bytes(text: *const c_char) -> Vec<u8> {
    // SAFETY: the caller's promise.
    if text.is_null() { b"(null)".to_vec() } else { unsafe { CStr::from_ptr(text) }.to_bytes().to_vec() }
}

impl PrintArgument {
    /// What the conversion gets. One of the wrong kind gets the argument's bits, as it does on the device.
    ///
    /// # Safety
    /// A pointer that is taken for text is a C string.
    unsafe fn value(self, wanted: Wanted, core: &Core) -> Option<Value> {
        let element = Element::of(if self.dtype == DType::Opaque { DType::U64 } else { self.dtype }, self.bits);
        let window = core.memory.window();
        Some(match (wanted, element) {
            // SAFETY: the caller's promise.
            (Wanted::Text, _) if self.dtype == DType::Opaque => Value::Text(unsafe { c_bytes(self.bits as _) }),
            (Wanted::Text, _) => return None,
            (Wanted::Pointer, _) if window.contains(Span::at(self.bits, 1)) => Value::Bits(self.bits - window.start),
            (Wanted::Integer | Wanted::Pointer, Element::Integer(value)) => Value::Bits(value as u64),
            (Wanted::Integer | Wanted::Pointer, Element::Float(value)) => Value::Bits((value as f32).to_bits().into()),
            (Wanted::Float | Wanted::Double, Element::Float(value)) => Value::Float(value),
            (Wanted::Float | Wanted::Double, Element::Integer(value)) => {
                Value::Float(f32::from_bits(value as u32).into())
            }
        })
    }

    /// What the conversion takes, if this is something else.
    fn mismatch(self, wanted: Wanted) -> Option<&'static str> {
        match wanted {
            Wanted::Integer | Wanted::Pointer => self.dtype.is_float().then_some("an integer"),
            Wanted::Float | Wanted::Double => (!self.dtype.is_float()).then_some("a float"),
            Wanted::Text => (self.dtype != DType::Opaque).then_some("a string"),
        }
    }
}

impl Message {
    /// # Safety
    /// The format and the arguments for `%s` are C strings, and there are `count` arguments.
    unsafe fn to_text(self, core: &mut Core) -> Vec<u8> {
        // SAFETY: the caller's promise.
        let (format, arguments) = unsafe { (c_bytes(self.format), slice::from_raw_parts(self.arguments, self.count)) };
        let (mut used, mut complaint) = (0, None);
        let text = printf::format(&format, self.dialect, |wanted| {
            used += 1;
            let argument = *arguments.get(used - 1)?;
            if let Some(kind) = argument.mismatch(wanted) {
                let given = if argument.dtype == DType::Opaque { "a pointer" } else { argument.dtype.name() };
                complaint.get_or_insert(format!(
                    "argument {used} after the format is {given}, but its conversion takes {kind}"
                ));
            }
            // SAFETY: the caller's promise.
            unsafe { argument.value(wanted, core) }
        });
        let miscount = || format!("the format takes {used} arguments, but is given {}", self.count);
        if let Some(complaint) = complaint.or_else(|| (used > self.count).then(miscount)) {
            core.report(Code::BadArgument.given(Evidence::OnlyPrinted), || complaint);
        }
        text
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_is_on_core() -> bool {
    with_core(|_| ()).is_some()
}

/// # Safety
/// See `Message::to_text`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_print(message: &Message, by_compiler: bool) -> i32 {
    on_core(|core| {
        // SAFETY: the caller's promise.
        let text = unsafe { message.to_text(core) };
        let length = text.len() as i32;
        current().print(core, if by_compiler { Record::CompilerText(text) } else { Record::Text(text) });
        length
    })
}

/// # Safety
/// The pointers are C strings; see also `Message::to_text`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_fail_assertion(
    condition: *const c_char,
    file: *const c_char,
    line: u32,
    function: *const c_char,
    message: &Message,
) {
    on_core(|core| {
        // SAFETY: the caller's promise.
        let ([condition, file, function], message) =
            unsafe { ([condition, file, function].map(|text| c_bytes(text)), message.to_text(core)) };
        let (line, message) = (format!(":{line}: "), message.trim_ascii_end());
        let head = [b"[ASSERT] ", &file[..], line.as_bytes(), &function, b": Assertion `", &condition, b"' failed. "];
        current().print(core, Record::Assertion([[&head.concat(), message].concat().trim_ascii_end(), b"\n"].concat()));
        let [condition, message] = [&condition, message].map(String::from_utf8_lossy);
        let colon = if message.is_empty() { "" } else { ": " };
        core.error(Code::AssertFailed, || format!("the assertion `{condition}` fails{colon}{message}"));
        core.stop()
    })
}

/// Up to 8 lengths; none for a flat list.
#[repr(C)]
pub struct DumpShape {
    pub rank: u8,
    pub lengths: [u32; 8],
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_dump_tensor(api: ApiName, tensor: &Tensor, desc: u32, count: u32, shape: &DumpShape) {
    on_core(|core| {
        let (api, Tensor { address, space, dtype, .. }) = (api.get(), *tensor);
        let Some(bytes) = peek(core, api, tensor, count.into()) else { return };
        if !matches!(space, Space::Gm | Space::Ub | Space::L1 | Space::L0C) {
            core.report(Code::BadArgument.given(Evidence::OnlyPrinted), || {
                format!("on the device `{api}` shows GM, UB, L1 and L0C, but not {space}")
            });
        } else if space != Space::Gm && !address.is_multiple_of(32) {
            core.report(Code::ReadMisaligned.given(Evidence::OnlyPrinted), || {
                format!("`{api}` starts at {space} address {address}, but on the device it needs a multiple of 32")
            });
        }
        let shape: Vec<u32> = shape.lengths.iter().copied().take(shape.rank.into()).collect();
        let (shape, bytes) = as_matrix(core, tensor, &shape).unwrap_or((shape, bytes));
        current().print(core, Record::Tensor(TensorDump { desc, address: address as u32, dtype, space, shape, bytes }));
    });
}

/// The shape and bytes that `--dump-matrices` shows. A line before the dump says that it is not the device's.
fn as_matrix(core: &mut Core, tensor: &Tensor, shape: &[u32]) -> Option<(Vec<u32>, Vec<u8>)> {
    if !current().settings().dump_matrices || matches!(tensor.space, Space::Gm | Space::Ub) {
        return None;
    }
    let matrix = matrix_at(core, tensor, shape.try_into().ok());
    let view = match matrix {
        Some(Matrix { rows, columns, .. }) => format!("as a matrix of {rows} x {columns}"),
        None => "in memory order: no known matrix starts there, so give it a shape of rows and columns".to_owned(),
    };
    current().print(core, Record::Text(format!("The next dump shows {} {view}.\n", tensor.space).into_bytes()));
    matrix.map(|matrix| (vec![matrix.rows, matrix.columns], matrix.bytes))
}

/// `DebugPrintTensor`. A `start` below 0 counts from the end.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_debug_print_tensor(tensor: &Tensor, start: i64, count: u64) {
    const API: &str = "DebugPrintTensor";
    on_core(|core| {
        let Tensor { address, space, dtype, size, .. } = *tensor;
        // A global tensor that was given no size reaches to the end of its allocation.
        let rest = || Some(core.memory.allocation(address)?.span.end.saturating_sub(address));
        let size = if size == 0 && space == Space::Gm { rest().unwrap_or(0) } else { size };
        let length = size.saturating_mul(8) / u64::from(dtype.bits());
        let first = if start < 0 { length.saturating_sub(start.unsigned_abs()) } else { length.min(start as u64) };
        // Two int4b_t share a byte.
        let (skipped, count) = (if dtype == DType::I4 { first % 2 } else { 0 }, count.min(length - first));
        let part = if count == 0 { *tensor } else { tensor.advanced(dtype.bytes_of(first - skipped)) };
        let Some(bytes) = peek(core, API, &part, skipped + count) else { return };
        let dump = TensorDump { desc: 0, address: 0, dtype, space, shape: Vec::new(), bytes };
        let elements = dump.elements().skip(skipped as usize).take(count as usize);
        let words: Vec<_> = elements.map(|value| value.to_string()).collect();
        let place = if space == Space::Gm { "GM".to_owned() } else { format!("{space} at {address}") };
        let text = format!(
            "{API}: {dtype} in {place}, {} of {length} from element {first}\n[{}]\n",
            words.len(),
            words.join(", ")
        );
        current().print(core, Record::Text(text.into_bytes()));
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_time_stamp(id: u32) {
    on_core(|core| {
        let cycle = system_cycle(core);
        current().print(core, Record::TimeStamp(TimeStamp { id, cycle, pc: 0, entry: 0 }));
    });
}

/// The memory that `asc_dump` is to show. Pointers into the cube core's memories all look alike.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_space_to_dump(pointer: u64, space: &mut Space) -> bool {
    on_core(|core| {
        *space = if core.memory.is_global(pointer) { Space::Gm } else { Space::Ub };
        if !core.has_memory(*space) {
            core.unsupported(|| "`asc_dump` on L1 or L0C; call `asc_dump_l1buf` or `asc_dump_cbuf`".to_owned());
        }
        core.has_memory(*space)
    })
}
