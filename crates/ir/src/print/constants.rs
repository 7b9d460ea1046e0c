//! Constants. Equal ones are spelled alike, whichever form holds them.

use std::fmt::{self, Display, Formatter, from_fn};

use cranelift_entity::EntityRef;

use super::{identifier, keyword, quoted, separated, when};
use crate::{
    CastOp, Constant, ConstantRef, FloatKind, GlobalId, InlineAsm, Module, Predicate, Scope, Type,
    TypeId, Value,
};

/// A global's name with its `@`. One without a name is numbered by its place in the module.
pub fn global_name(module: &Module, global: GlobalId) -> impl Display {
    from_fn(move |f| match &*module.globals[global].name {
        [] => write!(f, "@{}", global.index()),
        name => write!(f, "@{}", identifier(name)),
    })
}

/// The opcode and the predicate.
pub fn comparison(predicate: Predicate) -> (&'static str, &'static str) {
    let number = usize::from(predicate.number());
    match number.checked_sub(Predicate::FIRST_INT.into()) {
        Some(index) => ("icmp", Predicate::INT_NAMES[index]),
        None => ("fcmp", Predicate::FLOAT_NAMES[number]),
    }
}

/// A constant without its type.
pub fn constant(scope: Scope, value: Value) -> impl Display {
    from_fn(move |f| match scope.constant(value) {
        Some(constant) => write_constant(f, scope, constant),
        None => f.write_str("<local value>"),
    })
}

pub fn typed(scope: Scope, value: Value) -> impl Display {
    from_fn(move |f| {
        write!(f, "{} {}", scope.module.types.display(scope.type_of(value)), constant(scope, value))
    })
}

fn is_zero(ConstantRef { constant, table, .. }: ConstantRef) -> bool {
    match constant {
        Constant::Zero | Constant::Bits(0) => true,
        Constant::WideBits(words) => table.words[words].iter().all(|&word| word == 0),
        Constant::Data(bytes) => table.bytes[bytes].iter().all(|&byte| byte == 0),
        _ => false,
    }
}

fn is_undef(constant: ConstantRef) -> bool {
    matches!(constant.constant, Constant::Undef)
}

fn write_constant(f: &mut Formatter, scope: Scope, whole: ConstantRef) -> fmt::Result {
    let ConstantRef { ty, constant: form, table } = whole;
    let types = &scope.module.types;
    let operand = |value: Value| typed(scope, value);
    let all = |members: &[Value], test: fn(ConstantRef) -> bool| {
        members.iter().all(|&member| scope.constant(member).is_some_and(test))
    };
    let uniform = |test| match form {
        Constant::Aggregate(members) => all(&table.values[members], test),
        Constant::Splat(lane) => all(&[lane], test),
        _ => test(whole),
    };
    match form {
        _ if uniform(is_zero) => write_scalar(f, &types[ty], &[0]),
        _ if uniform(is_undef) => f.write_str("undef"),
        Constant::Zero | Constant::Undef => Ok(()),
        Constant::Bits(bits) => write_scalar(f, &types[ty], &[bits]),
        Constant::WideBits(words) => write_scalar(f, &types[ty], &table.words[words]),
        Constant::Global(global) => global_name(scope.module, global).fmt(f),
        Constant::BlockAddress { function, block } => {
            write!(f, "blockaddress({}, %b{})", global_name(scope.module, function), block.index())
        }
        Constant::Aggregate(members) => {
            write_members(f, &types[ty], table.values[members].iter().copied().map(operand))
        }
        Constant::Data(bytes) => write_data(f, scope, ty, &table.bytes[bytes]),
        Constant::Splat(lane) => match types[ty] {
            Type::Vector { lanes, .. } => {
                write_members(f, &types[ty], (0..lanes).map(|_| operand(lane)))
            }
            _ => write!(f, "splat ({})", operand(lane)),
        },
        Constant::Cast(CastOp::Bitcast, value) if scope.type_of(value) == ty => {
            constant(scope, value).fmt(f)
        }
        Constant::Cast(op, value) => {
            write!(f, "{} ({} to {})", keyword(op), operand(value), types.display(ty))
        }
        Constant::Binary(op, a, b) => write!(f, "{} ({}, {})", keyword(op), operand(a), operand(b)),
        Constant::Compare(predicate, a, b) => {
            let (opcode, predicate) = comparison(predicate);
            write!(f, "{opcode} {predicate} ({}, {})", operand(a), operand(b))
        }
        Constant::Select { condition, if_true, if_false } => {
            let operands = [condition, if_true, if_false].into_iter().map(operand);
            write!(f, "select ({})", separated(operands))
        }
        Constant::Insert(operands) => {
            write!(f, "insertelement ({})", separated(operands.into_iter().map(operand)))
        }
        Constant::ElementPointer { source, operands } => {
            let operands = separated(table.values[operands].iter().copied().map(operand));
            write!(f, "getelementptr ({}, {operands})", types.display(source))
        }
        Constant::InlineAsm(index) => write_inline_asm(f, &table.inline_asm[index as usize]),
        Constant::Metadata(bytes) if bytes.is_empty() => f.write_str("!{}"),
        Constant::Metadata(bytes) => write!(f, "!{}", quoted(&table.bytes[bytes])),
    }
}

fn write_members(
    f: &mut Formatter,
    ty: &Type,
    members: impl Iterator<Item: Display> + Clone,
) -> fmt::Result {
    let (open, close) = match ty {
        Type::Struct { packed: false, .. } => ("{", "}"),
        Type::Struct { packed: true, .. } => ("<{", "}>"),
        Type::Vector { .. } => ("<", ">"),
        _ => ("[", "]"),
    };
    write!(f, "{open}{}{close}", separated(members))
}

fn write_data(f: &mut Formatter, scope: Scope, ty: TypeId, bytes: &[u8]) -> fmt::Result {
    let types = &scope.module.types;
    let element = types.member(ty, 0).unwrap_or(TypeId::I8);
    if element == TypeId::I8 && !matches!(types[ty], Type::Vector { .. }) {
        return write!(f, "c{}", quoted(bytes));
    }
    let size = types.scalar_bits(element).unwrap_or(8).div_ceil(8);
    let members = bytes.chunks(size as usize).map(|bytes| {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        from_fn(move |f| {
            write!(f, "{} ", types.display(element))?;
            write_scalar(f, &types[element], &[bits])
        })
    });
    write_members(f, &types[ty], members)
}

/// The value with these words, lowest first. Missing words are zero.
fn write_scalar(f: &mut Formatter, ty: &Type, words: &[u64]) -> fmt::Result {
    let word = |index: usize| words.get(index).copied().unwrap_or(0);
    let low = word(0);
    match *ty {
        Type::Int(1) => (low != 0).fmt(f),
        Type::Int(bits @ 2..=64) => ((low as i64) << (64 - bits) >> (64 - bits)).fmt(f),
        Type::Int(_) => match words.iter().rposition(|&word| word != 0) {
            None | Some(0) => low.fmt(f),
            Some(top) => {
                write!(f, "u0x{:X}", words[top])?;
                words[..top].iter().rev().try_for_each(|word| write!(f, "{word:016X}"))
            }
        },
        Type::Float(FloatKind::Half) => write!(f, "0xH{low:04X}"),
        Type::Float(FloatKind::BFloat) => write!(f, "0xR{low:04X}"),
        Type::Float(FloatKind::Single) => write!(f, "0x{:016X}", widen(low as u32)),
        Type::Float(FloatKind::Double) => write!(f, "0x{low:016X}"),
        Type::Float(FloatKind::X87) => write!(f, "0xK{:04X}{low:016X}", word(1)),
        Type::Float(FloatKind::Quad) => write!(f, "0xL{low:016X}{:016X}", word(1)),
        Type::Pointer { .. } => f.write_str("null"),
        Type::Token => f.write_str("none"),
        _ => f.write_str("zeroinitializer"),
    }
}

/// A `float` is spelled as the `double` of the same value. A NaN keeps its payload.
fn widen(bits: u32) -> u64 {
    let single = f32::from_bits(bits);
    if !single.is_nan() {
        return f64::from(single).to_bits();
    }
    let fraction = u64::from(bits) << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS);
    u64::from(bits >> 31) << 63 | f64::INFINITY.to_bits() | fraction
}

fn write_inline_asm(f: &mut Formatter, asm: &InlineAsm) -> fmt::Result {
    write!(
        f,
        "asm {}{}{}{}{}, {}",
        when(asm.side_effects, "sideeffect "),
        when(asm.align_stack, "alignstack "),
        when(asm.intel_syntax, "inteldialect "),
        when(asm.may_unwind, "unwind "),
        quoted(&asm.template),
        quoted(asm.constraints.as_bytes())
    )
}
