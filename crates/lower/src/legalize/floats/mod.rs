//! Floats, and the names of the routines that work on them.

pub mod arithmetic;
pub(crate) mod convert;
pub mod encoding;

use ir::{Error, FloatKind};
use mir::{LowType, Opcode, Ty};

use crate::{Builder, Form};

/// libgcc's names for a routine on `float`, `double`, `x86_fp80` and `fp128`.
macro_rules! modes {
    ($before:literal, $after:literal) => {
        [
            concat!($before, "sf", $after),
            concat!($before, "df", $after),
            concat!($before, "xf", $after),
            concat!($before, "tf", $after),
        ]
    };
}

pub(crate) use modes;

/// A function of libm whose arguments and result have one float type.
#[derive(Clone, Copy, Debug)]
pub struct FloatFunction {
    /// For `float`, `double`, `long double` and `_Float128`.
    pub names: [&'static str; 4],
    /// The generic opcode that does the same.
    pub opcode: Option<Opcode>,
}

/// A [`FloatFunction`] from its name for `double`.
#[macro_export]
macro_rules! libm {
    ($name:literal $(, $opcode:expr)?) => {
        $crate::FloatFunction {
            names: [concat!($name, "f"), $name, concat!($name, "l"), concat!($name, "f128")],
            opcode: { let opcodes: &[mir::Opcode] = &[$($opcode)?]; opcodes.first().copied() },
        }
    };
}

pub(crate) fn is_short(kind: FloatKind) -> bool {
    kind.bits() == 16
}

/// The type of the registers that hold a `kind`, if it has any.
pub(crate) fn register(b: &Builder, kind: FloatKind) -> Option<Ty> {
    match b.form(LowType::float(kind)) {
        Form::Register(register) if register.is_float() => Some(register),
        _ => None,
    }
}

/// The name for `kind` among [`modes!`].
pub(crate) fn mode_name(
    b: &mut Builder,
    names: [&'static str; 4],
    kind: FloatKind,
) -> &'static str {
    if kind == FloatKind::X87 && !b.rules.has_type(Ty::F80) {
        b.fail(Error::new("arithmetic on `x86_fp80` needs an x87 unit"));
    }
    names[(kind as usize).saturating_sub(FloatKind::Single as usize)]
}

/// The name of a function of libm for a type of at least 32 bits.
pub fn libm_name(b: &mut Builder, function: FloatFunction, kind: FloatKind) -> &'static str {
    match kind {
        FloatKind::Quad if b.rules.long_double == kind => function.names[2],
        _ => mode_name(b, function.names, kind),
    }
}
