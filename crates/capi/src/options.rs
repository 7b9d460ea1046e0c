//! Options, by the names that the command has for them.

use std::ffi::c_char;
use std::str::FromStr;
use std::sync::LazyLock;

use downhaul::{
    CodeModel, FileType, FloatAbi, FpContract, FramePointer, OptLevel, Options, RelocationModel,
    ThreadModel,
};

use crate::messages::{DownhaulMessages, answer};
use crate::pointers::{boxed, free, required, text};

/// Where a function takes them, NULL means a position-independent object at -O0.
pub struct DownhaulOptions(Options);

pub unsafe fn or_default<'a>(options: *const DownhaulOptions) -> &'a Options {
    static DEFAULT: LazyLock<Options> = LazyLock::new(Options::default);
    unsafe { options.as_ref() }.map_or_else(|| &*DEFAULT, |options| &options.0)
}

fn one_of<T: Copy>(names: &[(&str, T)], value: &str) -> Result<T, String> {
    names.iter().find(|entry| entry.0 == value).map(|entry| entry.1).ok_or_else(|| {
        let names: Vec<_> = names.iter().map(|entry| entry.0).collect();
        format!("takes one of {}, not `{value}`", names.join(", "))
    })
}

fn number<T: FromStr>(value: &str) -> Result<T, String> {
    value.parse().map_err(|_| format!("takes a number above zero, not `{value}`"))
}

fn set(options: &mut Options, name: &str, value: &str) -> Result<(), String> {
    let is_on = || one_of(&[("true", true), ("false", false), ("1", true), ("0", false)], value);
    match name {
        "mtriple" => options.triple = Some(value.to_owned()),
        "march" => options.arch = Some(value.to_owned()),
        "mcpu" => options.cpu = value.to_owned(),
        "mattr" => options.features = value.to_owned(),
        "target-abi" => options.abi = value.to_owned(),
        "O" => options.opt_level = one_of(OptLevel::NAMES, value)?,
        "filetype" => options.file_type = one_of(FileType::NAMES, value)?,
        "relocation-model" => options.relocation_model = one_of(RelocationModel::NAMES, value)?,
        "code-model" => options.code_model = Some(one_of(CodeModel::NAMES, value)?),
        "float-abi" => options.float_abi = Some(one_of(FloatAbi::NAMES, value)?),
        "frame-pointer" => options.frame_pointer = one_of(FramePointer::NAMES, value)?,
        "fp-contract" => options.fp_contract = one_of(FpContract::NAMES, value)?,
        "thread-model" => options.thread_model = one_of(ThreadModel::NAMES, value)?,
        "j" => options.threads = Some(number(value)?),
        "optimize-ir" => options.optimize_ir = is_on()?,
        "function-sections" => options.function_sections = is_on()?,
        "data-sections" => options.data_sections = is_on()?,
        "mno-check-zero-division" => options.check_zero_division = !is_on()?,
        "trap-unreachable" => options.trap_unreachable = is_on()?,
        "generate-arange-section" => options.debug_aranges = is_on()?,
        "disable-verify" => options.verify = !is_on()?,
        "verify-machineinstrs" => options.verify_mir = is_on()?,
        _ => return Err("is not one that the library has".to_owned()),
    }
    Ok(())
}

#[unsafe(no_mangle)]
pub extern "C" fn downhaul_options_new() -> *mut DownhaulOptions {
    boxed(Some(DownhaulOptions(Options::default())))
}

/// Sets an option by the command's name for it, without the dash: ("O", "2"), ("mcpu", "native").
#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_options_set(
    options: *mut DownhaulOptions,
    name: *const c_char,
    value: *const c_char,
    messages: *mut *mut DownhaulMessages,
) -> bool {
    let work = |said: &mut DownhaulMessages| unsafe {
        let (_, name, value) = (required(options, said)?, text(name, said)?, text(value, said)?);
        match set(&mut (*options).0, name, value) {
            Ok(()) => Some(()),
            Err(fault) => said.refuse(&format!("the option `{name}` {fault}")),
        }
    };
    unsafe { answer(messages, work) }.is_some()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_options_free(options: *mut DownhaulOptions) {
    unsafe { free(options) }
}
