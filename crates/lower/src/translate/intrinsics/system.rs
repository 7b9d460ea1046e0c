//! Intrinsics on memory, the stack and the function itself, and hints that make no code.

use std::rc::Rc;

use ir::{Align, BinaryOp, Call, Error, Result, Value};
use mir::generic::{Bare, DynamicAlloca, Prefetch, StackRestore, Trap};
use mir::{Cond, Inst, LowType, Operand, op};

use super::{Intrinsic, Site, Translator, build, translated};
use crate::abi::Extension;
use crate::intrinsic::stem;
use crate::legalize::memory::copy;
use crate::requests::{self, Places};
use crate::{Builder, IntrinsicCall, Memory, ir_type};

const fn ignored(name: &'static str) -> Intrinsic {
    build(name, "=*", |_, _| Operand::NONE)
}

const fn identity(name: &'static str, pattern: &'static str) -> Intrinsic {
    build(name, pattern, |_, site| site.arguments[0].1)
}

pub(super) const TABLE: &[Intrinsic] = &[
    ignored("lifetime.start"),
    ignored("lifetime.end"),
    ignored("assume"),
    ignored("experimental.noalias.scope.decl"),
    ignored("invariant.end"),
    ignored("donothing"),
    ignored("sideeffect"),
    ignored("var.annotation"),
    ignored("pseudoprobe"),
    ignored("fake.use"),
    ignored("dbg.declare"),
    ignored("dbg.value"),
    ignored("dbg.assign"),
    ignored("dbg.addr"),
    ignored("dbg.label"),
    ignored("va_end"),
    identity("expect", "T=TT"),
    identity("expect.with.probability", "T=TT?"),
    identity("ssa.copy", "T=T"),
    identity("launder.invariant.group", "T=T"),
    identity("strip.invariant.group", "T=T"),
    identity("threadlocal.address", "T=T"),
    identity("adjust.trampoline", "T=T"),
    identity("annotation", "T=T???"),
    identity("ptr.annotation", "T=T????"),
    build("invariant.start", "p=*", |b, site| b.zero(site.results[0])),
    build("allow.runtime.check", "n=*", |b, site| b.int(site.results[0], 1)),
    build("allow.ubsan.check", "n=*", |b, site| b.int(site.results[0], 1)),
    build("experimental.widenable.condition", "n=", |b, site| b.int(site.results[0], 1)),
    translated("is.constant", "n=*", is_constant),
    build("objectsize", "n=pnnn", |b, site| {
        // Nothing is known, so the answer is the safe bound.
        let wants_least = site.arguments[1].1 != Operand::ZERO;
        b.int(site.results[0], if wants_least { 0 } else { -1 })
    }),
    translated("memcpy", "=ppnn", |t, call, site| copy(t, call, site, false)),
    translated("memmove", "=ppnn", |t, call, site| copy(t, call, site, true)),
    translated("memcpy.inline", "=ppnn", copy_inline),
    translated("memset", "=pbnn", |t, call, site| {
        let ([to, byte], (size, memory)) = (site.values(), extent(t, call, site, 1));
        t.b.fill_memory(to, byte, size, memory);
        Ok(Operand::NONE)
    }),
    translated("memset.inline", "=pbnn", |t, call, site| {
        let ([to, byte], (size, memory)) = (site.values(), extent(t, call, site, 1));
        copy::fill_inline(t.b, to, byte, size, memory);
        Ok(Operand::NONE)
    }),
    translated("experimental.memset.pattern", "=p?nn", fill_with_pattern),
    translated("readcyclecounter", "n=", |t, _, site| Ok(counter(t, site, "readcyclecounter"))),
    translated("readsteadycounter", "n=", |t, _, site| Ok(counter(t, site, "readsteadycounter"))),
    build("stackaddress", "p=", |b, _| b.define(op::STACK_SAVE, b.rules.word, [])),
    build("get.dynamic.area.offset", "n=", dynamic_area_offset),
    build("load.relative", "p=pn", load_relative),
    build("prefetch", "=pnnn", prefetch),
    translated("va_start", "=p", va_start),
    build("va_copy", "=pp", |b, site| {
        let memory = Memory::aligned(Align::covering(b.rules.word.bytes().into()));
        copy::copy_inline(
            b,
            site.arguments[0].1,
            site.arguments[1].1,
            b.rules.va_list_bytes.into(),
            memory,
        );
        Operand::NONE
    }),
    build("stacksave", "p=", |b, _| b.define(op::STACK_SAVE, b.rules.word, [])),
    build("stackrestore", "=p", |b, site| {
        b.needs.has_dynamic_allocas = true;
        b.push(StackRestore { ty: b.rules.word, value: site.arguments[0].1 });
        Operand::NONE
    }),
    translated("trap", "=", |t, call, _| trap(t, call, Trap { kind: Operand::NONE })),
    translated("ubsantrap", "=n", |t, call, site| {
        let kind = t.b.function.constant(site.arguments[0].1);
        let kind = kind.ok_or_else(|| Error::new("`llvm.ubsantrap` takes a constant"))?;
        trap(t, call, Trap { kind: Operand::small((kind as u8).into()) })
    }),
    translated("debugtrap", "=", |t, call, _| trap(t, call, Bare { opcode: op::BREAKPOINT })),
    build("clear_cache", "=pp", |b, site| b.call_runtime("__clear_cache", None, &site.arguments)),
    translated("eh.exceptionpointer", "p=*", handed_to_catch),
    translated("eh.exceptioncode", "n=*", handed_to_catch),
    translated("eh.typeid.for", "n=p", |t, call, site| {
        let description = t.type_symbol(t.body.values[call.args][0])?;
        let id = t.type_id(description);
        Ok(t.b.int(site.results[0], id.into()))
    }),
];

/// The value of a `catchpad`'s token is what its runtime hands over.
fn handed_to_catch(t: &mut Translator, call: &Call, site: &Site) -> Result<Operand> {
    let handed = match t.body.values[call.args] {
        [token] if t.scope.type_of(token) == ir::TypeId::TOKEN && !t.state.pads.is_empty() => {
            t.value(token)?
        }
        _ => Operand::NONE,
    };
    if handed.vreg().is_none() {
        return Err(Error::new("this takes a `catchpad` of `__try` or of CoreCLR"));
    }
    Ok(t.b.resize(t.b.word(), site.results[0], Extension::Zero, handed))
}

fn trap(t: &mut Translator, call: &Call, inst: impl Into<Inst>) -> Result<Operand> {
    let attributes = t.scope.module.function_attributes(call.attributes);
    requests::check_strings(attributes, t.b.options.triple.arch, Places::TRAP)?;
    t.b.push(inst);
    Ok(Operand::NONE)
}

fn is_constant(t: &mut Translator, call: &Call, site: &Site) -> Result<Operand> {
    let is_number = t.body.values[call.args].iter().all(|&value| t.scope.bits(value).is_some());
    Ok(t.b.int(site.results[0], is_number.into()))
}

/// The size of a memory intrinsic as a word, and what is known of its first `pointers`.
fn extent(t: &mut Translator, call: &Call, site: &Site, pointers: usize) -> (Operand, Memory) {
    let attributes = &t.scope.module.attributes[call.attributes];
    let align =
        (0..pointers).map(|index| attributes.param(index).align.unwrap_or(Align::ONE)).min();
    let (size_ty, size) = site.arguments[2];
    let size = t.b.resize(size_ty, t.b.word(), Extension::Zero, size);
    (
        size,
        Memory {
            volatile: site.arguments[3].1 != Operand::ZERO,
            ..Memory::aligned(align.unwrap_or(Align::ONE))
        },
    )
}

fn copy(t: &mut Translator, call: &Call, site: &Site, overlaps: bool) -> Result<Operand> {
    let ([to, from], (size, memory)) = (site.values(), extent(t, call, site, 2));
    t.b.copy_memory(to, from, size, memory, overlaps);
    Ok(Operand::NONE)
}

/// Of the intrinsics that take a `pointer` into a segment, only a copy of a constant size is known.
pub(super) fn in_segment(
    t: &mut Translator,
    name: &str,
    call: &Call,
    pointer: Value,
) -> Result<Operand> {
    if let ("memcpy" | "memcpy.inline", &[to, from, size, _]) =
        (stem(name), &t.body.values[call.args])
        && let Some(bytes) = t.scope.bits(size)
    {
        let (to, from) = (t.address(to)?, t.address(from)?);
        return t.copy_far(to, from, bytes);
    }
    t.refuse_segment(pointer, &format!("`llvm.{name}`")).map(|()| Operand::NONE)
}

fn copy_inline(t: &mut Translator, call: &Call, site: &Site) -> Result<Operand> {
    let ([to, from], (_, memory)) = (site.values(), extent(t, call, site, 2));
    let bytes = t.scope.bits(t.body.values[call.args][2]);
    let bytes = bytes
        .ok_or_else(|| Error::new("`llvm.memcpy.inline` of a variable size is not supported"))?;
    copy::copy_inline(t.b, to, from, bytes, memory);
    Ok(Operand::NONE)
}

fn fill_with_pattern(t: &mut Translator, call: &Call, site: &Site) -> Result<Operand> {
    let (start, (ty, pattern), (count, memory)) =
        (site.arguments[0].1, site.arguments[1], extent(t, call, site, 1));
    let (types, word) = (&t.scope.module.types, t.b.word());
    let stride = types.layout(ir_type(types, ty)).size;
    let has_any = t.b.compare_with(Cond::Ne, word, count, 0);
    t.b.only_if(has_any, |b| {
        b.repeat([(word, start), (word, count)], |b, [address, left]| {
            b.store(ty, pattern, address, 0, memory.at(stride));
            let next = [b.offset(address, stride as i64), b.offset(left, -1)];
            (next, b.compare_with(Cond::Ne, word, next[1], 0))
        });
    });
    Ok(Operand::NONE)
}

/// The language reference makes a counter zero on a target that has none.
fn counter(Translator { b, subtarget, .. }: &mut Translator, site: &Site, name: &str) -> Operand {
    let call = IntrinsicCall { name, results: &[LowType::I64], arguments: &[] };
    match subtarget.lowering.intrinsic(b, &call) {
        Ok(count) => b.resize(LowType::I64, site.results[0], Extension::Zero, count[0]),
        Err(_) => b.zero(site.results[0]),
    }
}

/// How far above the stack pointer a dynamic alloca lies.
fn dynamic_area_offset(b: &mut Builder, site: &Site) -> Operand {
    let (ty, alignment) = (b.rules.word, b.rules.stack_align.bytes() as u32);
    b.needs.has_dynamic_allocas = true;
    let area =
        b.define_by(ty, |result| DynamicAlloca { ty, result, bytes: Operand::ZERO, alignment });
    let bottom = b.define(op::STACK_SAVE, ty, []);
    let offset = b.binary(BinaryOp::Sub, b.word(), area, bottom);
    b.resize(b.word(), site.results[0], Extension::Zero, offset)
}

fn load_relative(b: &mut Builder, site: &Site) -> Operand {
    let (word, table, (offset_ty, offset)) = (b.word(), site.arguments[0].1, site.arguments[1]);
    let offset = b.resize(offset_ty, word, Extension::Sign, offset);
    let entry = b.binary(BinaryOp::Add, word, table, offset);
    let distance = b.load(LowType::I32, entry, 0, Memory::aligned(Align::covering(4)));
    let distance = b.resize(LowType::I32, word, Extension::Sign, distance);
    b.binary(BinaryOp::Add, word, table, distance)
}

fn prefetch(b: &mut Builder, site: &Site) -> Operand {
    let (word, [address, for_writing, locality, is_data]) = (b.rules.word, site.values());
    if b.rules.is_legal(op::PREFETCH, word) && is_data == Operand::ONE {
        let [for_writing, locality] =
            [for_writing, locality].map(|value| b.function.constant(value).unwrap_or(0) as u32);
        b.push(Prefetch {
            ty: word,
            address,
            for_writing: for_writing & 1 != 0,
            locality: locality & 3,
        });
    }
    Operand::NONE
}

fn va_start(t: &mut Translator, _: &Call, site: &Site) -> Result<Operand> {
    let function_type = &t.scope.module.types[t.scope.module.globals[t.id].value_type];
    if !matches!(function_type, ir::Type::Function { variadic: true, .. }) {
        return Err(Error::new("`llvm.va_start` is called in a function that is not variadic"));
    }
    let layout = Rc::clone(&t.b.layout);
    t.subtarget.lowering.va_start(t.b, &layout, t.unnamed, site.arguments[0].1);
    Ok(Operand::NONE)
}
