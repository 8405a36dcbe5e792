//! The one registry of operators, which every library of the process adds to as it is loaded.
//!
//! It is no part of a session, since a library outlives those. Each entry belongs to a static `asctwin::op::Registration`,
//! whose destructor withdraws it, so none is left when its library is unloaded.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex, OnceLock};

use asctwin_model::lock;
use asctwin_opdef::{Description, Prototype, TilingClass, TilingField};

use crate::attributes::ValueRecord;
use crate::definition::{Definition, PrototypeMaker};
use crate::foreign::{HostList, HostText};
use crate::functions::{Functions, HostCallbacks};

/// In the order of their making.
static ENTRIES: Mutex<Vec<Arc<Entry>>> = Mutex::new(Vec::new());

struct Entry {
    /// Any address in the library that has made it.
    origin: usize,
    content: Content,
}

enum Content {
    /// It is made on first use, when the constants of every source file have been initialised.
    Prototype(PrototypeMaker, OnceLock<Definition>),
    Functions(String, Functions),
    TilingClass(TilingClass),
}

impl Entry {
    fn definition(&self) -> Option<&Definition> {
        let Content::Prototype(maker, made) = &self.content else { return None };
        // SAFETY: its library is still loaded, or it would have been withdrawn.
        Some(made.get_or_init(|| unsafe { Definition::made_by(*maker) }))
    }

    fn functions(&self, op_type: &str) -> Option<&Functions> {
        match &self.content {
            Content::Functions(name, functions) => (name == op_type).then_some(functions),
            _ => self.definition().filter(|made| made.prototype.name == op_type).map(|made| &made.functions),
        }
    }
}

/// The entries as they were at one moment. The lock is not held while host code or the loader runs, since both register.
pub struct Registry(Vec<Arc<Entry>>);

impl Registry {
    pub fn now() -> Self {
        Self(lock(&ENTRIES).clone())
    }

    /// The functions that a prototype names take the place of those of `IMPL_OP`.
    fn functions_among(&self, op_type: &str, counts: impl Fn(&Entry) -> bool) -> Functions {
        let mut found = Vec::from_iter(self.0.iter().filter_map(|entry| Some((entry, entry.functions(op_type)?))));
        found.retain(|(entry, _)| counts(entry));
        found.sort_by_key(|(entry, _)| entry.definition().is_some());
        found.into_iter().fold(Functions::default(), |all, (_, later)| all.extended(later))
    }

    pub fn functions(&self, op_type: &str) -> Functions {
        self.functions_among(op_type, |_| true)
    }

    /// For a call from the library at `caller`. Two packages may each have an operator of one name, and the kernels of
    /// each need its own tiling.
    pub fn functions_for(&self, op_type: &str, caller: usize) -> Functions {
        let library = library_at(caller);
        let own = self.functions_among(op_type, |entry| library_at(entry.origin) == library);
        if own.callbacks.tiling.is_some() { own } else { self.functions(op_type) }
    }

    pub fn describe(&self) -> Result<Description, String> {
        let prototype = |definition: &Definition| {
            let Functions { callbacks, value_inputs, .. } = self.functions(&definition.prototype.name);
            let prototype = Prototype {
                has_tiling: callbacks.tiling.is_some(),
                infers_shape: callbacks.infer_shape.is_some(),
                infers_dtype: callbacks.infer_dtype.is_some(),
                value_inputs,
                ..definition.prototype.clone()
            };
            definition.flaw.clone().map_or(Ok(prototype), Err)
        };
        let class = |entry: &Arc<Entry>| match &entry.content {
            Content::TilingClass(class) => Some(class.clone()),
            _ => None,
        };
        Ok(Description {
            operators: self.0.iter().filter_map(|entry| entry.definition()).map(prototype).collect::<Result<_, _>>()?,
            tiling_classes: self.0.iter().filter_map(class).collect(),
        })
    }
}

/// Where the library that holds an address is loaded.
fn library_at(address: usize) -> Option<*mut c_void> {
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `dladdr` takes any address, and has filled the record if it does not give 0.
    unsafe { (libc::dladdr(address as *const c_void, info.as_mut_ptr()) != 0).then(|| info.assume_init().dli_fbase) }
}

/// Gives the number by which the entry is withdrawn, which is never 0.
fn register(origin: usize, content: Content) -> usize {
    let entry = Arc::new(Entry { origin, content });
    let number = Arc::as_ptr(&entry).addr();
    lock(&ENTRIES).push(entry);
    number
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_withdraw(number: usize) {
    let mut entries = lock(&ENTRIES);
    // Destructors run in reverse order, so it is near the end.
    if let Some(place) = entries.iter().rposition(|entry| Arc::as_ptr(entry).addr() == number) {
        entries.remove(place);
    }
    if entries.is_empty() {
        *entries = Vec::new();
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_register_prototype(maker: PrototypeMaker) -> usize {
    register(maker as usize, Content::Prototype(maker, OnceLock::new()))
}

/// `op_type` is a literal of the library that registers.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_register_functions(
    op_type: HostText,
    callbacks: &HostCallbacks,
    value_inputs: HostList<i32>,
    private_attributes: HostList<ValueRecord>,
) -> usize {
    let functions = Functions {
        callbacks: *callbacks,
        value_inputs: value_inputs.items().iter().filter_map(|&input| input.try_into().ok()).collect(),
        private_attributes: private_attributes.items().iter().map(ValueRecord::value).collect(),
    };
    register(op_type.address(), Content::Functions(op_type.get(), functions))
}

/// False if nothing is registered for that type.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_registered_functions(op_type: HostText, callbacks: &mut HostCallbacks) -> bool {
    let (registry, op_type) = (Registry::now(), op_type.get());
    *callbacks = registry.functions(&op_type).callbacks;
    registry.0.iter().any(|entry| entry.functions(&op_type).is_some())
}

#[repr(C)]
pub struct TilingFieldRecord<'a> {
    type_name: HostText<'a>,
    name: HostText<'a>,
    offset: usize,
    /// 0 unless it is an array.
    count: usize,
    nested: bool,
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_register_tiling_class(
    owner: HostText,
    name: HostText,
    fields: HostList<TilingFieldRecord>,
) -> usize {
    let field = |&TilingFieldRecord { type_name, name, offset, count, nested }| TilingField {
        type_name: type_name.get(),
        name: name.get(),
        offset,
        count,
        nested,
    };
    let class =
        TilingClass { owner: owner.get(), name: name.get(), fields: fields.items().iter().map(field).collect() };
    register(owner.address(), Content::TilingClass(class))
}
