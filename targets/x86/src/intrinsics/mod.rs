//! The intrinsics whose names start with `llvm.x86.`. Each is an instruction on [`vector`] registers,
//! one on [others](crate::inst::intrinsics), or is [`composed`] of other operations.
//!
//! The rows of the last two tables have a pattern, with a letter for each leaf of the result, `=`, and
//! one for each argument:
//!
//! | Letter | Type |
//! |---|---|
//! | `V` | A vector that fills a register. All in one pattern have one size. |
//! | `W` | The same, of any size |
//! | `v` | A vector of 128 bits |
//! | `K` | A vector of `i1`, or an integer that stands for one |
//! | `n`, `p` | An integer or a pointer that fits a register |
//! | `q` | An `i64` |
//! | `i` | A constant |
//!
//! One that the function's features lack is an error.

mod composed;
pub mod system;
pub mod vector;

use ir::{Align, Error, Result};
use lower::abi::Extension;
use lower::{Builder, IntrinsicCall, Memory};
use mir::generic::Custom;
use mir::{LowType, Operand, SlotKind, Ty, op};
use target::Feature;

use crate::inst::intrinsics::{Answer, ROWS, Shape};
use crate::subtarget::{FEATURES, MODE_64, SSE2, Subtarget};

const NONE: Operand = Operand::NONE;

/// The words that start names, each with the feature that it stands for. What an instruction of
/// AVX-512 needs is in its row.
#[rustfmt::skip]
const EXTENSIONS: &[(&str, &str)] = &[
    ("sse", "sse2"), ("sse2", "sse2"), ("sse3", "sse3"), ("ssse3", "ssse3"), ("sse41", "sse4.1"),
    ("sse42", "sse4.2"), ("sse4a", "sse4a"), ("avx", "avx"), ("avx2", "avx2"), ("fma", "fma"),
    ("avx512", ""), ("avx512fp16", "avx512fp16"), ("avx512bf16", "avx512bf16"), ("aesni", ""), ("tbm", "tbm"),
];

/// The name of an intrinsic on vectors.
struct Name<'a> {
    feature: Option<Feature>,
    /// It starts with `mask.` or `maskz.`, and it starts with the second.
    is_masked: bool,
    is_zeroing: bool,
    /// What follows, without any length.
    rest: &'a str,
}

impl<'a> Name<'a> {
    fn new(name: &'a str) -> Self {
        let extension = EXTENSIONS
            .iter()
            .find_map(|it| Some((it.1, name.strip_prefix(it.0)?.strip_prefix('.')?)));
        let (feature, name) = extension.unwrap_or(("", name));
        let (is_zeroing, unmasked) = (
            name.starts_with("maskz."),
            name.strip_prefix("mask.").or(name.strip_prefix("maskz.")),
        );
        let rest = unmasked.unwrap_or(name);
        let rest = [".128", ".256", ".512"]
            .iter()
            .find_map(|length| rest.strip_suffix(length))
            .unwrap_or(rest);
        Self { feature: FEATURES.find(feature), is_masked: unmasked.is_some(), is_zeroing, rest }
    }
}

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

fn lacking(call: &IntrinsicCall, feature: Feature) -> Error {
    let name = FEATURES.name(feature);
    let error = Error::new(format!("`llvm.{}` needs the feature `{name}`", call.name));
    error.with_help(format!("add +{name} to the function's features, or to -mattr"))
}

pub fn lower(target: &Subtarget, b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
    let whole = call.stem().strip_prefix("x86.").ok_or_else(|| call.unsupported())?;
    if let Some(row) = ROWS.iter().position(|row| row.names.contains(&whole)) {
        let features = ROWS[row].features.split_whitespace().map(|name| FEATURES.feature(name));
        let mut choices = features.clone().filter(|&it| it != MODE_64);
        if features.clone().any(|it| it == MODE_64) && !target.is_64_bit() {
            return Err(call.unsupported());
        } else if let Some(first) =
            choices.clone().next().filter(|_| !choices.any(|it| target.has(it)))
        {
            return Err(lacking(call, first));
        }
        check(b, call, ROWS[row].pattern)?;
        return Ok(b.record_intrinsic(call).unwrap_or_else(|| instruction(b, row, call)));
    }
    // The name of this family ends as that of a type does.
    let is_scalar_product = whole.ends_with(".vfmadd");
    let name = Name::new(if is_scalar_product { &call.name["x86.".len()..] } else { whole });
    let row = composed::ROWS.iter().find(|row| row.names.iter().any(|it| is_named(name.rest, it)));
    let has_vectors = call
        .arguments
        .iter()
        .map(|it| it.0)
        .chain(call.results.iter().copied())
        .any(LowType::is_vector);
    let feature = name.feature.filter(|_| row.is_none_or(|row| row.names[0] != "crc32.32.16"));
    if let Some(feature) =
        [feature, has_vectors.then_some(SSE2)].into_iter().flatten().find(|&it| !target.has(it))
    {
        return Err(lacking(call, feature));
    }
    let Some(row) = row else {
        return vector::lower(target, b, &name, call).unwrap_or_else(|| Err(call.unsupported()));
    };
    check(b, call, row.pattern)?;
    b.record_intrinsic(call)
        .map_or_else(|| (row.build)(&mut composed::Site { target, b, call }), Ok)
}

/// Whether a name is `given`, in which a last `*` stands for anything.
fn is_named(name: &str, given: &str) -> bool {
    given.strip_suffix('*').map_or(name == given, |start| name.starts_with(start))
}

fn check(b: &Builder, call: &IntrinsicCall, pattern: &str) -> Result<()> {
    let (results, arguments) = pattern.split_once('=').unwrap_or_default();
    let given = call.results.iter().map(|&ty| (ty, NONE)).chain(call.arguments.iter().copied());
    let mut size = None;
    let fits = |(letter, (ty, value)): (u8, (LowType, Operand))| {
        let bits = ty.total_bits();
        let is_vector = matches!(bits, 128 | 256 | 512)
            && ty.is_vector()
            && matches!(ty.bits, 8 | 16 | 32 | 64);
        match letter {
            b'V' => is_vector && *size.get_or_insert(bits) == bits,
            b'W' => is_vector,
            b'v' => is_vector && bits == 128,
            b'K' => is_vector || ty.is_vector() && ty.bits == 1 || ty.is_int() && ty.bits >= 8,
            b'q' => ty == LowType::I64,
            b'i' => ty.is_int() && value.is_constant(),
            b'p' => ty == b.word(),
            _ => ty.is_int() && ty.bits <= b.word().bits,
        }
    };
    let matches = (results.len(), arguments.len()) == (call.results.len(), call.arguments.len())
        && results.bytes().chain(arguments.bytes()).zip(given).all(fits);
    if matches { Ok(()) } else { Err(call.mistyped()) }
}

/// The register that holds an integer.
fn register(b: &Builder, ty: LowType) -> Ty {
    if ty.bits <= 32 { Ty::S32 } else { b.rules.word }
}

fn instruction(b: &mut Builder, row: usize, call: &IntrinsicCall) -> Vec<Operand> {
    let mut request = Request { row: row as u16, immediate: None };
    let mut uses: Vec<_> = call.arguments.iter().map(|argument| argument.1).collect();
    if ROWS[row].pattern.ends_with('i') {
        request.immediate =
            uses.pop().and_then(|last| b.function.constant(last)).map(|bits| bits as u8);
    }
    let opcode = match ROWS[row].shape {
        Shape::Counter | Shape::Random(_) => {
            return through_slot(b, request, uses.first().copied().unwrap_or(NONE), call.results);
        }
        Shape::Binary | Shape::WithByte | Shape::Vex | Shape::VexByCount => op::TARGET_PURE,
        Shape::Fixed(_, _, Answer::InRax | Answer::Flag(_)) => op::TARGET_EFFECT,
        _ => {
            b.push(effect(Ty::S32, request, &uses));
            return Vec::new();
        }
    };
    vec![b.define_custom(opcode, register(b, call.results[0]), request.number(), &uses)]
}

/// An instruction that has no result in a register.
fn effect(ty: Ty, request: Request, uses: &[Operand]) -> Custom {
    let (opcode, number) = (op::TARGET_EFFECT, request.number());
    let [a, b, c] = std::array::from_fn(|at| uses.get(at).copied().unwrap_or(NONE));
    Custom { opcode, ty, detail: 0, result: NONE, a, b, c, number, d: NONE }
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
    b.push(effect(register(b, results[0]), request, &[argument, slot]));
    let first = b.load(results[0], slot, 0, memory);
    let second = results.get(1).map(|&ty| {
        let value = b.load(LowType::I32, slot, 8, memory);
        b.resize(LowType::I32, ty, Extension::Zero, value)
    });
    [first].into_iter().chain(second).collect()
}
