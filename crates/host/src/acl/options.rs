//! The system parameters of the process and of each context, of which one asks for deterministic results.

use std::collections::BTreeMap;

use super::contexts::{Contexts, with_contexts};
use super::status::{Reply, answer, answer_with};
use crate::{Handle, Status};

const DETERMINISTIC: i32 = 0;
const STRONG_CONSISTENCY: i32 = 2;
const KERNEL_EARLY_START: i32 = 3;
const HIGHEST_LEVEL: i64 = 3;

/// A context, or `None` for the process.
type Scope = Option<Handle>;

#[derive(Default)]
pub struct Options(BTreeMap<(Scope, i32), i64>);

fn current_context() -> Reply<Handle> {
    with_contexts(Contexts::current)
}

fn check_option(scope: Scope, option: i32) -> Reply {
    match option {
        DETERMINISTIC..=STRONG_CONSISTENCY => Ok(()),
        KERNEL_EARLY_START if scope.is_none() => Ok(()),
        _ => Err(Status::InvalidParameter.because(format!("there is no system parameter {option}"))),
    }
}

fn set(scope: Scope, option: i32, value: i64) -> Reply {
    check_option(scope, option)?;
    let most = if option == DETERMINISTIC { HIGHEST_LEVEL } else { 1 };
    if !(0..=most).contains(&value) {
        let message = format!("system parameter {option} takes 0 to {most}, not {value}");
        return Err(Status::RuntimeInvalidParameter.because(message));
    }
    with_contexts(|contexts| contexts.options.0.insert((scope, option), value));
    Ok(())
}

fn get(scope: Scope, option: i32) -> Reply<Option<i64>> {
    check_option(scope, option).map(|()| with_contexts(|contexts| contexts.options.0.get(&(scope, option)).copied()))
}

/// What the calling thread's context sets, or else the process.
fn in_force(option: i32) -> i64 {
    with_contexts(|contexts| {
        let scopes = [contexts.current().ok(), None];
        scopes.into_iter().find_map(|scope| contexts.options.0.get(&(scope, option)).copied()).unwrap_or(0)
    })
}

/// 0 unless the program asks for results that are the same on every run.
pub fn deterministic_level() -> i32 {
    match (in_force(DETERMINISTIC), in_force(STRONG_CONSISTENCY)) {
        (1, 1) => 2,
        (level, _) => level as i32,
    }
}

/// For the programs that `asctwin kernel` builds.
pub fn set_deterministic(is_on: bool) {
    with_contexts(|contexts| contexts.options.0.insert((None, DETERMINISTIC), is_on.into()));
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtSetSysParamOpt(option: i32, value: i64) -> i32 {
    answer(|| set(None, option, value))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtGetSysParamOpt(option: i32, value: Option<&mut i64>) -> i32 {
    answer_with(value, || Ok(get(None, option)?.unwrap_or(0)))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtCtxSetSysParamOpt(option: i32, value: i64) -> i32 {
    answer(|| set(Some(current_context()?), option, value))
}

/// A context's parameters have no defaults.
#[unsafe(no_mangle)]
pub extern "C" fn aclrtCtxGetSysParamOpt(option: i32, value: Option<&mut i64>) -> i32 {
    let unset = || Status::ParameterNotSet.because(format!("the context has not set system parameter {option}"));
    answer_with(value, || get(Some(current_context()?), option)?.ok_or_else(unset))
}
