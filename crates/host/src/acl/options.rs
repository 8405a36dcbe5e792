//! The system parameters of the process and of each context, of which one asks for deterministic results.

use std::collections::BTreeMap;
use std::sync::Mutex;

use asctwin_model::lock;

use super::device::current_context;
use super::status::{Reply, answer, answer_with};
use super::{Handle, Status};

const DETERMINISTIC: i32 = 0;
const STRONG_CONSISTENCY: i32 = 2;
const KERNEL_EARLY_START: i32 = 3;
const HIGHEST_LEVEL: i64 = 3;

/// A context, or `None` for the process.
type Scope = Option<Handle>;

static OPTIONS: Mutex<BTreeMap<(Scope, i32), i64>> = Mutex::new(BTreeMap::new());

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
    lock(&OPTIONS).insert((scope, option), value);
    Ok(())
}

fn get(scope: Scope, option: i32) -> Reply<Option<i64>> {
    check_option(scope, option).map(|()| lock(&OPTIONS).get(&(scope, option)).copied())
}

/// What the calling thread's context sets, or else the process.
fn in_force(option: i32) -> i64 {
    let options = lock(&OPTIONS);
    [current_context().ok(), None].iter().find_map(|&scope| options.get(&(scope, option)).copied()).unwrap_or(0)
}

/// 0 unless the program asks for results that are the same on every run.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_deterministic_level() -> i32 {
    match (in_force(DETERMINISTIC), in_force(STRONG_CONSISTENCY)) {
        (1, 1) => 2,
        (level, _) => level as i32,
    }
}

/// For the programs that `asctwin kernel` builds.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_deterministic(is_on: bool) {
    lock(&OPTIONS).insert((None, DETERMINISTIC), is_on.into());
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
