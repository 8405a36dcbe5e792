//! Single-operator models, which the vendor's graph engine compiles and runs. The twin has no such engine.
//!
//! Programs that call operators through `aclnn` often keep an `aclopAttr` too, so those calls succeed.

use std::ffi::{c_char, c_void};

use super::memory::invalid;
use super::objects::{Object, length_of};
use super::status::{Reply, answer};
use crate::Handle;
use crate::call::call;

/// It holds no values, since every call that would read them is refused.
struct Attributes;

impl Object for Attributes {
    const TYPE: &str = "aclopAttr";
}

#[unsafe(no_mangle)]
pub extern "C" fn aclopCreateAttr() -> Handle {
    Attributes.into_handle()
}

#[unsafe(no_mangle)]
pub extern "C" fn aclopDestroyAttr(attributes: Handle) {
    if attributes != 0 {
        answer(|| Attributes::destroy(attributes));
    }
}

fn check_setting(attributes: Handle, name: *const c_char) -> Reply {
    Attributes::with(attributes, |_| if name.is_null() { Err(invalid("the attribute's name is null")) } else { Ok(()) })
}

macro_rules! setters {
    ($($single:ident, $list:ident: $value:ty;)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "C" fn $single(attributes: Handle, name: *const c_char, _value: $value) -> i32 {
            answer(|| check_setting(attributes, name))
        }

        #[unsafe(no_mangle)]
        pub extern "C" fn $list(attributes: Handle, name: *const c_char, count: i32, values: *const $value) -> i32 {
            answer(|| check_setting(attributes, name).and(length_of(values, count)).map(drop))
        }
    )*};
}

setters! {
    aclopSetAttrBool, aclopSetAttrListBool: u8;
    aclopSetAttrInt, aclopSetAttrListInt: i64;
    aclopSetAttrFloat, aclopSetAttrListFloat: f32;
    aclopSetAttrString, aclopSetAttrListString: *const c_char;
    aclopSetAttrDataType, aclopSetAttrListDataType: i32;
}

#[unsafe(no_mangle)]
pub extern "C" fn aclopSetAttrListListInt(
    attributes: Handle,
    name: *const c_char,
    count: i32,
    lengths: *const i32,
    lists: *const *const i64,
) -> i32 {
    answer(|| check_setting(attributes, name).and(length_of(lengths, count)).and(length_of(lists, count)).map(drop))
}

fn refuse(name: &str) -> i32 {
    let message = format!("the twin lacks `{name}` and single-operator models; it runs an operator's `aclnn` calls");
    answer(|| call(|call| Err(call.lack(&message))))
}

type Any = *const c_void;

macro_rules! refused {
    ($($name:ident($($parameter:ty),*);)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "C" fn $name($(_: $parameter),*) -> i32 {
            refuse(stringify!($name))
        }
    )*};
}

refused! {
    aclopSetModelDir(Any);
    aclopLoad(Any, usize);
    aclopExecute(Any, i32, Any, Any, i32, Any, Any, Handle, Handle);
    aclopExecuteV2(Any, i32, Any, Any, i32, Any, Any, Handle, Handle);
    aclopInferShape(Any, i32, Any, Any, i32, Any, Handle);
    aclopCompile(Any, i32, Any, i32, Any, Handle, i32, i32, Any);
    aclopCompileAndExecute(Any, i32, Any, Any, i32, Any, Any, Handle, i32, i32, Any, Handle);
    aclopCompileAndExecuteV2(Any, i32, Any, Any, i32, Any, Any, Handle, i32, i32, Any, Handle);
}
