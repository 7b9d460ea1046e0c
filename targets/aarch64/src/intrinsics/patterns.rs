//! The types of an instruction's operands, and fitting a call to them.
//!
//! A pattern has a letter for the result, `=`, and one for each source. A vector of one lane counts
//! as a scalar, and floats as the integers of their size.
//!
//! | Letter | Type |
//! |---|---|
//! | `V` | The instruction's own |
//! | `H` | The same, which is the narrow one of an instruction that widens or narrows |
//! | `I` | The same, but beside a scalar `half` any integer, of which the low 16 bits count |
//! | `D`, `P` | With lanes twice as wide: as many, or half as many |
//! | `W`, `Q` | Any vector of the same size, or of 128 bits |
//! | `A`, `?` | A vector of either size, with the same lanes or with any |
//! | `L` | One lane |
//! | `U` | A lane twice as wide, extended with zeros to any integer |
//! | `w`, `x`, `e` | An `i32` or `i64` in a general register, or an `i32` in a vector register |
//! | `c`, `i` | A constant that fits its field, or that is a lane of the source before it |
//! | `l`, `r` | A constant by which lanes can shift left, or right |
//! | `k`, `n` | The same in every lane of a `V`, where a shift to the right is negative |
//! | `K` | Like `k`, but only the first lane counts |

use ir::FloatKind;
use lower::Builder;
use lower::abi::Extension;
use mir::generic::Custom;
use mir::{LowType, Operand, Traits, Ty, op};
use target::Feature;

use crate::features::{BF16, LUT};
use crate::inst::shapes::{integers, shape_of};
use crate::inst::{DESCRIPTORS, Op, Row};

type Typed = (LowType, Operand);

/// Whether the source of this letter is a number in the instruction.
pub fn is_constant(letter: u8) -> bool {
    b"cilrknK".contains(&letter)
}

/// A type whose registers suit the operand of this letter, in an instruction on a `ty`.
pub fn register_type(letter: u8, ty: Ty) -> Ty {
    let scalar = |bits| if bits == 64 { Ty::F64 } else { Ty::F32 };
    match letter {
        b'w' => Ty::S32,
        b'x' => Ty::S64,
        b'e' => Ty::F32,
        b'L' => scalar(ty.lane_bits()),
        b'U' => scalar(2 * ty.lane_bits()),
        b'D' if !ty.is_vector() => scalar(2 * ty.bits()),
        b'D' | b'Q' | b'A' | b'?' => Ty::V2S64,
        _ if ty.is_vector() => ty,
        _ => scalar(ty.bits()),
    }
}

/// An instruction, and the operands of a call that fit it.
pub(super) struct Fit<'a> {
    op: Op,
    row: &'static Row,
    ty: Ty,
    result: Option<LowType>,
    arguments: &'a [Typed],
    /// The number in the instruction, for each source that is a constant.
    numbers: [Option<i64>; 4],
}

fn lanes(ty: LowType) -> u32 {
    ty.lanes.max(1).into()
}

/// The constant in the first lane, sign-extended, and whether every lane has it.
fn first_lane(b: &Builder, (ty, value): Typed) -> Option<(i64, bool)> {
    let bits = b.function.constant(b.spread(value)[0])?;
    let lane = |at: u32| ((bits >> (at * ty.bits)) as i64) << (64 - ty.bits) >> (64 - ty.bits);
    Some((lane(0), (1..lanes(ty)).all(|at| lane(at) == lane(0))))
}

fn has_type(letter: u8, own: Ty, ty: LowType) -> bool {
    let (bits, count) = (own.lane_bits(), own.lanes());
    let is = |bits, count| (ty.bits, lanes(ty)) == (bits, count);
    match letter {
        b'I' if (bits, count) == (16, 1) => ty.is_int() && ty.bits >= 16,
        b'V' | b'I' | b'k' | b'n' | b'K' => is(bits, count),
        b'H' => is(bits, count) && own.bits() <= 64,
        b'D' => is(2 * bits, count),
        b'P' => is(2 * bits, count / 2),
        b'W' => ty.lanes > 1 && ty.total_bits() == own.bits(),
        b'Q' => ty.lanes > 1 && ty.total_bits() == 128,
        b'A' => ty.lanes > 1 && ty.bits == bits,
        b'?' => ty.lanes > 1,
        b'L' => is(bits, 1),
        b'w' | b'e' => is(32, 1) && ty.float.is_none(),
        b'x' => is(64, 1) && ty.float.is_none(),
        _ => ty.is_int(),
    }
}

pub(super) fn fit<'a>(
    b: &Builder,
    op: Op,
    results: &[LowType],
    arguments: &'a [Typed],
) -> Option<Fit<'a>> {
    let row = op.row()?;
    let letters = row.pattern.bytes().filter(|&letter| letter != b'=');
    let mut types = letters.zip(results.iter().copied().chain(arguments.iter().map(|it| it.0)));
    let has_register = |ty: LowType| {
        matches!(ty.bits, 8 | 16 | 32 | 64)
            && (ty.lanes < 2 || matches!(ty.total_bits(), 64 | 128) && b.is_packed_data(ty))
            && (ty.float != Some(FloatKind::BFloat)
                || row.needs(Ty::S32).any(|it| it == BF16 || it == LUT))
    };
    let counts = (usize::from(row.has_result()), row.sources().len());
    if (results.len(), arguments.len()) != counts || !types.clone().all(|it| has_register(it.1)) {
        return None;
    }
    let ty = match types.clone().find(|it| b"VH".contains(&it.0)) {
        Some((_, own)) => Some(integers(own.bits, own.total_bits()))
            .filter(|&ty| row.shapes & shape_of(ty) != 0)?,
        None => Ty::S64,
    };
    types.all(|(letter, given)| has_type(letter, ty, given)).then_some(())?;
    let (width, mut numbers) = (i64::from(ty.lane_bits()), [None; 4]);
    for (at, &letter) in row.sources().iter().enumerate().filter(|it| is_constant(*it.1)) {
        let (first, is_uniform) = first_lane(b, arguments[at])?;
        let (number, range) = match letter {
            b'c' => (first, 0..1 << row.constant_bits(at)?),
            b'i' => (first, 0..arguments[at - 1].0.lanes.into()),
            b'r' => (first, 1..width + 1),
            b'n' => (first.wrapping_neg(), 1..width + 1),
            _ => (first, 0..width),
        };
        (range.contains(&number) && (is_uniform || letter == b'K')).then_some(())?;
        numbers[at] = Some(number);
    }
    Some(Fit { op, row, ty, result: results.first().copied(), arguments, numbers })
}

/// The float whose register holds a scalar while an instruction of NEON works on it.
fn holder(scalar: LowType) -> LowType {
    match scalar.bits {
        _ if scalar.float.is_some() => scalar,
        64 => LowType::F64,
        _ => LowType::F32,
    }
}

impl Fit<'_> {
    pub fn needs(&self) -> impl Iterator<Item = Feature> {
        self.row.needs(self.ty)
    }

    fn source(&self, b: &mut Builder, at: usize) -> Operand {
        let Some(&(ty, value)) = self.arguments.get(at) else { return Operand::NONE };
        if let Some(number) = self.numbers[at] {
            return b.function.int(number);
        }
        let (scalar, value) = (ty.lane(), if ty.lanes == 1 { b.lane(ty, value, 0) } else { value });
        if ty.lanes > 1 || scalar.float.is_some() || b"wx".contains(&self.row.sources()[at]) {
            return value;
        }
        let word = LowType::int(holder(scalar).bits);
        let value = b.resize(scalar, word, Extension::Any, value);
        b.bitcast(word, holder(scalar), value)
    }

    pub fn build(&self, b: &mut Builder) -> Option<Operand> {
        let [a, second, c, d] = [0, 1, 2, 3].map(|at| self.source(b, at));
        let is_pure = !DESCRIPTORS[self.op.opcode().index()].is(Traits::EFFECT | Traits::MEMORY);
        let opcode = if is_pure { op::TARGET_PURE } else { op::TARGET_EFFECT };
        let (letter, given) = (self.row.pattern.as_bytes()[0], self.result.unwrap_or(LowType::I64));
        let scalar = given.lane();
        let held = match letter {
            _ if given.lanes > 1 => given,
            b'w' | b'x' | b'=' => scalar,
            b'U' => holder(LowType::int(2 * self.ty.lane_bits())),
            _ => holder(scalar),
        };
        let (ty, number) = (self.ty, self.op as i32);
        let custom = |result| Custom { opcode, ty, detail: 0, result, a, b: second, c, number, d };
        let mut value = b.define_by(held.register()?, custom);
        if held != given && held != scalar {
            // An instruction clears the rest of the register in which it leaves a scalar.
            let word = LowType::int(held.bits);
            value = b.bitcast(held, word, value);
            value = b.resize(word, scalar, Extension::Zero, value);
        }
        self.result.map(|_| if given.lanes == 1 { b.vector(given, &[value]) } else { value })
    }
}

/// The result of one instruction that every CPU with NEON has, if the types fit it.
pub(super) fn apply(
    b: &mut Builder,
    op: Op,
    result: LowType,
    sources: &[Typed],
) -> Option<Operand> {
    fit(b, op, &[result], sources)?.build(b)
}
