//! Attributes. Each is written with a space before it.

use std::fmt::{Display, from_fn};

use super::{optional, quoted};
use crate::{Align, Convention, FunctionAttributes, FunctionFlags, ParamAttributes};
use crate::{ParamFlags, Types};

const PLAIN_PARAM_FLAGS: [(ParamFlags, &str); 8] = [
    (ParamFlags::ZERO_EXT, "zeroext"),
    (ParamFlags::SIGN_EXT, "signext"),
    (ParamFlags::IN_REG, "inreg"),
    (ParamFlags::NEST, "nest"),
    (ParamFlags::RETURNED, "returned"),
    (ParamFlags::SWIFT_SELF, "swiftself"),
    (ParamFlags::SWIFT_ERROR, "swifterror"),
    (ParamFlags::SWIFT_ASYNC, "swiftasync"),
];

const POINTEE_FLAGS: [(ParamFlags, &str); 4] = [
    (ParamFlags::BY_VAL, "byval"),
    (ParamFlags::STRUCT_RET, "sret"),
    (ParamFlags::IN_ALLOCA, "inalloca"),
    (ParamFlags::PREALLOCATED, "preallocated"),
];

const FUNCTION_FLAGS: [(FunctionFlags, &str); 21] = [
    (FunctionFlags::NO_UNWIND, "nounwind"),
    (FunctionFlags::NO_RETURN, "noreturn"),
    (FunctionFlags::RETURNS_TWICE, "returns_twice"),
    (FunctionFlags::NAKED, "naked"),
    (FunctionFlags::UNWIND_TABLE, "uwtable"),
    (FunctionFlags::COLD, "cold"),
    (FunctionFlags::OPT_NONE, "optnone"),
    (FunctionFlags::OPT_SIZE, "optsize"),
    (FunctionFlags::MIN_SIZE, "minsize"),
    (FunctionFlags::NO_RED_ZONE, "noredzone"),
    (FunctionFlags::NO_IMPLICIT_FLOAT, "noimplicitfloat"),
    (FunctionFlags::NON_LAZY_BIND, "nonlazybind"),
    (FunctionFlags::STACK_PROTECT, "ssp"),
    (FunctionFlags::STACK_PROTECT_STRONG, "sspstrong"),
    (FunctionFlags::STACK_PROTECT_REQUIRED, "sspreq"),
    (FunctionFlags::NO_CF_CHECK, "nocf_check"),
    (FunctionFlags::SAFE_STACK, "safestack"),
    (FunctionFlags::SHADOW_CALL_STACK, "shadowcallstack"),
    (FunctionFlags::SPECULATIVE_LOAD_HARDENING, "speculative_load_hardening"),
    (FunctionFlags::RETURN_THUNK_EXTERN, "fn_ret_thunk_extern"),
    (FunctionFlags::SANITIZE_MEMTAG, "sanitize_memtag"),
];

fn stack_align(align: Option<Align>) -> impl Display {
    from_fn(move |f| align.map_or(Ok(()), |align| write!(f, " alignstack({})", align.bytes())))
}

pub fn convention(convention: Convention) -> impl Display {
    optional(" ", Some(convention).filter(|&convention| convention != Convention::C))
}

pub fn param(types: &Types, attributes: ParamAttributes) -> impl Display {
    let present = move |(flag, _): &(ParamFlags, &str)| attributes.flags.contains(*flag);
    from_fn(move |f| {
        for (_, name) in PLAIN_PARAM_FLAGS.into_iter().filter(present) {
            write!(f, " {name}")?;
        }
        let pointee = attributes.pointee.map(|ty| types.display(ty));
        match (POINTEE_FLAGS.into_iter().find(present), pointee) {
            (Some((_, name)), Some(pointee)) => write!(f, " {name}({pointee})")?,
            (Some((_, name)), None) => write!(f, " {name}")?,
            (None, Some(pointee)) => write!(f, " elementtype({pointee})")?,
            (None, None) => {}
        }
        let align = optional(" align ", attributes.align.map(Align::bytes));
        write!(f, "{align}{}", stack_align(attributes.stack_align))
    })
}

pub fn function(attributes: &FunctionAttributes) -> impl Display {
    from_fn(move |f| {
        for (flag, name) in FUNCTION_FLAGS {
            if attributes.flags.contains(flag) {
                write!(f, " {name}")?;
            }
        }
        stack_align(attributes.stack_align).fmt(f)?;
        for (key, value) in &attributes.strings {
            let value = (!value.is_empty()).then(|| quoted(value.as_bytes()));
            write!(f, " {}{}", quoted(key.as_bytes()), optional("=", value))?;
        }
        Ok(())
    })
}
