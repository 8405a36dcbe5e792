//! The host's small objects, such as descriptions of tensors. The program holds each by a handle.

use std::collections::BTreeMap;
use std::sync::Mutex;

use asctwin_model::{Code, lock};
use asctwin_session::{current, host_site};

use super::memory::invalid;
use super::status::{Reply, answer};
use crate::{Failure, Handle, new_handle};

pub trait Object: Sized + Send + 'static {
    /// The name of its type in the headers.
    const TYPE: &str;

    fn into_handle(self) -> Handle {
        let handle = new_handle();
        with_all(|all| all.insert(handle, self));
        handle
    }

    fn with<R>(handle: Handle, work: impl FnOnce(&mut Self) -> Reply<R>) -> Reply<R> {
        with_all(|all| all.get_mut(&handle).map(work)).ok_or_else(|| unknown(Self::TYPE, handle))?
    }

    fn destroy(handle: Handle) -> Reply {
        with_all::<Self, _>(|all| all.remove(&handle)).map(drop).ok_or_else(|| unknown(Self::TYPE, handle))
    }
}

fn with_all<T: Object, R>(work: impl FnOnce(&mut BTreeMap<Handle, T>) -> R) -> R {
    work(&mut lock(&current().state::<Mutex<BTreeMap<Handle, T>>>()))
}

/// ACL tests for null, and would follow any other pointer.
fn unknown(type_name: &str, handle: Handle) -> Failure {
    if handle == 0 {
        return invalid(format!("the `{type_name}` is null"));
    }
    let message = format!("the `{type_name}` was never created, or has been destroyed");
    current().findings().error(Code::BadArgument, host_site(), || message.clone());
    invalid(message)
}

/// Answers a call that returns a value, and has `on_failure` in place of a status.
pub fn value_or<T>(on_failure: T, call: impl FnOnce() -> Reply<T>) -> T {
    let mut value = on_failure;
    answer(|| call().map(|given| value = given));
    value
}

/// Refuses a list whose count is negative, or that has items and no address.
pub fn length_of<T>(first: *const T, count: impl TryInto<usize>) -> Reply<usize> {
    let count = count.try_into().map_err(|_| invalid("the count of a list is negative"))?;
    if count > 0 && first.is_null() { Err(invalid("the pointer to a list is null")) } else { Ok(count) }
}
