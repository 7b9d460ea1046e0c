//! The routines that profilers want called at a function's entry and exits.

use ir::{FunctionAttributes, Result};

use crate::Rules;
use crate::requests::unsupported;

/// A routine, and whether it takes the function's address and its return address.
#[derive(Clone, Copy)]
pub(crate) struct Hook(pub &'static str, pub [bool; 2]);

const PORTABLE: [Hook; 3] = [
    Hook("__cyg_profile_func_enter", [true, true]),
    Hook("__cyg_profile_func_exit", [true, true]),
    Hook("__cyg_profile_func_enter_bare", [false, false]),
];

#[derive(Clone, Copy)]
pub(crate) struct Hooks {
    pub entry: Option<Hook>,
    pub exit: Option<Hook>,
}

impl Hooks {
    /// The attributes without `-inlined` are for the optimiser, but outlive a pipeline that has none.
    pub fn new(function: &FunctionAttributes, rules: &Rules) -> Result<Self> {
        let counter =
            rules.call_counter.map(|(name, takes_caller)| Hook(name, [false, takes_caller]));
        let find = |key: &str| {
            let Some(name) = function.get(&format!("{key}-inlined")).or(function.get(key)) else {
                return Ok(None);
            };
            let mut known = PORTABLE.into_iter().chain(counter);
            let hook = known.find(|hook| hook.0 == name.trim_start_matches('\u{1}'));
            hook.map(Some).ok_or_else(|| {
                unsupported("profiling routine", name.trim_start_matches('\u{1}'), "-pg")
            })
        };
        Ok(Self {
            entry: find("instrument-function-entry")?,
            exit: find("instrument-function-exit")?,
        })
    }
}
