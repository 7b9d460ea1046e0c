//! The intrinsics whose names start with `llvm.x86.`. Each is a row of one of two tables:
//! [instructions](crate::inst::intrinsics), or those that are [`composed`] of other operations.
//!
//! A row's pattern has a letter for each leaf of the result, `=`, and one for each argument:
//!
//! | Letter | Type |
//! |---|---|
//! | `V` | A vector of 128 or 256 bits, or of 512 if the name ends so. All in one pattern have one size. |
//! | `W` | A vector of either size |
//! | `v` | A vector of 128 bits |
//! | `n`, `p` | An integer or a pointer that fits a register |
//! | `q` | An `i64` |
//! | `i` | A constant |
//!
//! An instruction works on each 128 bits of a `V` in turn. A call says that the CPU has the
//! instruction, so features are not checked.

mod composed;
pub mod system;

use ir::{Align, Error, Result};
use lower::abi::Extension;
use lower::legalize::vectors::shuffle;
use lower::{Builder, IntrinsicCall, Memory, Values};
use mir::generic::Custom;
use mir::{LowType, Operand, SlotKind, Ty, op};

use crate::inst::intrinsics::{ROWS, Shape};

const NONE: Operand = Operand::NONE;

/// The `number` of a `TARGET_PURE` or `TARGET_EFFECT` that is a row of [`ROWS`].
#[derive(Clone, Copy)]
pub struct Request {
    pub row: u16,
    pub immediate: Option<u8>,
}

impl Request {
    fn number(self) -> i32 {
        let immediate = self.immediate.map_or(0, |byte| 1 << 8 | i32::from(byte));
        immediate << 16 | i32::from(self.row)
    }

    pub fn of(bits: i32) -> Self {
        Self { row: bits as u16, immediate: (bits >> 24 != 0).then_some((bits >> 16) as u8) }
    }
}

fn row_named(name: &str) -> Option<usize> {
    ROWS.iter().position(|row| row.names.contains(&name))
}

pub fn lower(b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
    let name = call.name.strip_prefix("x86.").ok_or_else(|| call.unsupported())?;
    if let Some(row) = row_named(name) {
        check(b, call, ROWS[row].pattern)?;
        return Ok(b.record_intrinsic(call).unwrap_or_else(|| instruction(b, row, call)));
    }
    let row = composed::ROWS.iter().find(|row| row.names.contains(&name));
    let row = row.ok_or_else(|| call.unsupported())?;
    check(b, call, row.pattern)?;
    Ok(b.record_intrinsic(call).unwrap_or_else(|| (row.build)(b, call)))
}

fn check(b: &Builder, call: &IntrinsicCall, pattern: &str) -> Result<()> {
    let (results, arguments) = pattern.split_once('=').unwrap_or_default();
    let given = call.results.iter().map(|&ty| (ty, NONE)).chain(call.arguments.iter().copied());
    let mut size = None;
    let fits = |(letter, (ty, value)): (u8, (LowType, Operand))| {
        let bits = ty.total_bits();
        let is_vector = (matches!(bits, 128 | 256) || bits == 512 && call.name.ends_with(".512"))
            && ty.is_vector()
            && ty.with_lanes((128 / ty.bits) as u16).exact().is_some_and(Ty::is_vector);
        match letter {
            b'V' => is_vector && *size.get_or_insert(bits) == bits,
            b'W' => is_vector,
            b'v' => is_vector && bits == 128,
            b'q' => ty == LowType::I64,
            b'i' => ty.is_int() && value.is_constant(),
            _ => ty.is_int() && ty.bits <= b.word().bits,
        }
    };
    if pattern.contains(['V', 'W', 'v']) && !b.rules.has_type(Ty::V4S32) {
        let error = Error::new(format!("`llvm.{}` needs SSE2", call.name));
        return Err(error.with_help("add +sse2 to the function's features, or to -mattr"));
    }
    let matches = (results.len(), arguments.len()) == (call.results.len(), call.arguments.len())
        && results.bytes().chain(arguments.bytes()).zip(given).all(fits);
    if matches { Ok(()) } else { Err(call.mistyped()) }
}

/// The register that holds a value, or each piece of it.
fn register(b: &Builder, ty: LowType) -> Ty {
    match ty.bits {
        _ if ty.is_vector() => Ty::V4S32,
        ..=32 => Ty::S32,
        _ => b.rules.word,
    }
}

fn instruction(b: &mut Builder, row: usize, call: &IntrinsicCall) -> Vec<Operand> {
    let mut request = Request { row: row as u16, immediate: None };
    let mut arguments: Vec<_> = call.arguments.into();
    if ROWS[row].pattern.ends_with('i') {
        let immediate = arguments.pop().and_then(|last| b.function.constant(last.1));
        request.immediate = immediate.map(|bits| bits as u8);
    }
    // The two strings come before their lengths.
    arguments.sort_by_key(|argument| !argument.0.is_vector());
    let first = arguments.first().map_or(NONE, |argument| argument.1);
    match ROWS[row].shape {
        Shape::Bare | Shape::Address(_) => {
            b.push(effect(Ty::S32, request, first, NONE));
            return Vec::new();
        }
        Shape::Counter | Shape::Random(_) => return through_slot(b, request, first, call.results),
        _ => {}
    }
    let ty = call.results[0];
    let halves = b.members(first).len().max(1);
    let results = (0..halves).map(|half| {
        let piece = |index: usize| match arguments.get(index) {
            Some(&(_, value)) => b.members(value).get(half).copied().unwrap_or(value),
            None => NONE,
        };
        let uses = [0, 1, 2, 3].map(piece);
        b.define_custom(op::TARGET_PURE, register(b, ty), request.number(), &uses)
    });
    let results: Values = results.collect();
    vec![match results[..] {
        [only] => only,
        // A conversion has filled the low half of each.
        [low, high] if ty.total_bits() == 128 => {
            shuffle::shuffle(b, Ty::V2F64.into(), [low, high], &[Some(0), Some(2)])
        }
        _ => b.bundle(&results),
    }]
}

/// An instruction that has no result in a register.
fn effect(ty: Ty, request: Request, a: Operand, b: Operand) -> Custom {
    let (opcode, number) = (op::TARGET_EFFECT, request.number());
    Custom { opcode, ty, detail: 0, result: NONE, a, b, c: NONE, number, d: NONE }
}

/// An instruction with several results stores them, the first at 0 and the second at 8.
fn through_slot(
    b: &mut Builder,
    request: Request,
    argument: Operand,
    results: &[LowType],
) -> Vec<Operand> {
    let memory = Memory::aligned(Align::covering(4));
    let slot = b.slot(12, memory.align, SlotKind::Local);
    b.push(effect(register(b, results[0]), request, argument, slot));
    let first = b.load(results[0], slot, 0, memory);
    let second = results.get(1).map(|&ty| {
        let value = b.load(LowType::I32, slot, 8, memory);
        b.resize(LowType::I32, ty, Extension::Zero, value)
    });
    [first].into_iter().chain(second).collect()
}
