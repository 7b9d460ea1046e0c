//! Reduces a scalar constant expression to what a relocation can say: `plus - minus + number`.

use ir::{
    BinaryOp, CastOp, Constant, ConstantRef, Error, FloatKind, Predicate, Result, Scope, Type,
    TypeId, Value,
};
use mc::Symbol;
use rustc_hash::FxHashMap;

use super::numbers::{Numbers, is_replaceable};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Folded {
    pub plus: Option<Symbol>,
    pub minus: Option<Symbol>,
    /// Sign-extended from the width of the value.
    pub number: i128,
}

impl From<i128> for Folded {
    fn from(number: i128) -> Self {
        Self { number, ..Self::default() }
    }
}

impl Folded {
    pub fn is_number(self) -> bool {
        self.plus.is_none() && self.minus.is_none()
    }

    fn number(self) -> Result<i128> {
        if self.is_number() { Ok(self.number) } else { Err(not_relocatable()) }
    }

    fn negated(self) -> Self {
        Self { plus: self.minus, minus: self.plus, number: self.number.wrapping_neg() }
    }

    fn add(mut self, mut other: Self) -> Result<Self> {
        if self.plus == other.minus {
            (self.plus, other.minus) = (None, None);
        }
        if self.minus == other.plus {
            (self.minus, other.plus) = (None, None);
        }
        let only = |a: Option<Symbol>, b| {
            if a.and(b).is_none() { Ok(a.or(b)) } else { Err(not_relocatable()) }
        };
        Ok(Self {
            plus: only(self.plus, other.plus)?,
            minus: only(self.minus, other.minus)?,
            number: self.number.wrapping_add(other.number),
        })
    }
}

pub(super) fn not_relocatable() -> Error {
    Error::new("unsupported expression in a static initialiser")
        .with_help("the linker can only add a number to an address, or subtract two addresses")
}

pub(super) struct Folder<'a> {
    pub scope: Scope<'a>,
    /// Expressions can share operands, so that a small input stands for a vast tree.
    known: FxHashMap<(Value, u32), Folded>,
    numbers: Numbers,
}

impl<'a> Folder<'a> {
    pub fn new(scope: Scope<'a>) -> Self {
        Self { scope, known: FxHashMap::default(), numbers: Numbers::default() }
    }

    pub fn know_numbers(&mut self, mut numbers: Numbers) {
        numbers.retain(|&id, _| !is_replaceable(&self.scope.module.globals[id]));
        self.numbers = numbers;
        self.known.clear();
    }

    pub fn constant(&self, value: Value) -> Result<ConstantRef<'a>> {
        self.scope.constant(value).ok_or_else(not_relocatable)
    }

    /// The type of a scalar, or of a vector's lanes.
    pub fn lane_type(&self, ty: TypeId) -> TypeId {
        match self.scope.module.types[ty] {
            Type::Vector { element, .. } => element,
            _ => ty,
        }
    }

    fn width(&self, ty: TypeId) -> Result<u32> {
        let bits = self.scope.module.types.scalar_bits(self.lane_type(ty));
        bits.filter(|bits| (1..=128).contains(bits)).ok_or_else(|| {
            let ty = self.scope.module.types.display(ty);
            Error::new(format!("unsupported constant expression of type {ty}"))
        })
    }

    /// Folds a scalar, or one lane of a vector.
    pub fn fold(&mut self, value: Value, lane: u32) -> Result<Folded> {
        let ConstantRef { ty, constant, table } = self.constant(value)?;
        let bits = self.width(ty)?;
        let address = |symbol| Folded { plus: Some(symbol), ..Folded::default() };
        let folded = match constant {
            Constant::Undef | Constant::Zero => Folded::default(),
            Constant::Bits(bits) => i128::from(bits).into(),
            Constant::WideBits(words) => {
                let words = table.words[words].iter().rev();
                words.fold(0, |high, &word| high << 64 | i128::from(word)).into()
            }
            Constant::Global(global) => match self.numbers.get(&global) {
                Some(&number) => i128::from(number).into(),
                None => address(Symbol::Global(global.as_u32())),
            },
            Constant::BlockAddress { function, block } => {
                address(Symbol::BlockAddress { function: function.as_u32(), block: block.as_u32() })
            }
            Constant::Aggregate(lanes) => self.fold(table.values[lanes][lane as usize], 0)?,
            Constant::Splat(each) => self.fold(each, 0)?,
            Constant::Data(bytes) => {
                let size = bits as usize / 8;
                let bytes = &table.bytes[bytes][lane as usize * size..][..size];
                i128::from(mc::Endian::Little.read(bytes)).into()
            }
            Constant::Cast(op, operand) => self.cast(op, operand, ty, lane)?,
            _ => match self.known.get(&(value, lane)) {
                Some(&known) => known,
                None => {
                    let folded = self.operation(value, lane)?;
                    self.known.insert((value, lane), folded);
                    folded
                }
            },
        };
        Ok(Folded { number: folded.number << (128 - bits) >> (128 - bits), ..folded })
    }

    fn operation(&mut self, value: Value, lane: u32) -> Result<Folded> {
        let ConstantRef { ty, constant, table } = self.constant(value)?;
        match constant {
            Constant::Binary(op, a, b) => {
                let (a, b) = (self.fold(a, lane)?, self.fold(b, lane)?);
                match op {
                    BinaryOp::Add => a.add(b),
                    BinaryOp::Sub => a.add(b.negated()),
                    _ => Ok(self.arithmetic(op, a.number()?, b.number()?, ty)?.into()),
                }
            }
            Constant::Compare(predicate, a, b) => {
                let ty = self.scope.type_of(a);
                let (a, b) = (self.fold(a, lane)?.number()?, self.fold(b, lane)?.number()?);
                Ok(i128::from(self.compare(predicate, a, b, ty)?).into())
            }
            Constant::Select { condition, if_true, if_false } => {
                let is_true = self.fold(condition, lane)?.number()? != 0;
                self.fold(if is_true { if_true } else { if_false }, lane)
            }
            Constant::ElementPointer { source, operands } => {
                let (&base, indices) =
                    table.values[operands].split_first().ok_or_else(not_relocatable)?;
                let offset = self.element_offset(source, indices, lane)?;
                self.fold(base, lane)?.add(offset)
            }
            _ => Err(not_relocatable()),
        }
    }

    fn element_offset(&mut self, mut ty: TypeId, indices: &[Value], lane: u32) -> Result<Folded> {
        let types = &self.scope.module.types;
        let mut offset = Folded::default();
        for (position, &index) in indices.iter().enumerate() {
            let index = self.fold(index, lane)?;
            if position > 0 {
                match types[ty] {
                    Type::Array { element, .. } | Type::Vector { element, .. } => ty = element,
                    _ => {
                        let field = index.number()? as u64;
                        let fields = &types.layout(ty).fields;
                        ty = types.member(ty, field).ok_or_else(not_relocatable)?;
                        offset = offset.add(i128::from(fields[field as usize].offset).into())?;
                        continue;
                    }
                }
            }
            offset = offset.add(match types.layout(ty).size {
                1 => index,
                stride => index.number()?.wrapping_mul(stride.into()).into(),
            })?;
        }
        Ok(offset)
    }

    fn cast(&mut self, op: CastOp, operand: Value, to: TypeId, lane: u32) -> Result<Folded> {
        let from = self.scope.type_of(operand);
        let (from_bits, to_bits) = (self.width(from)?, self.width(to)?);
        let value = self.fold(operand, lane)?;
        if op == CastOp::AddrSpaceCast && from_bits != to_bits {
            return Err(Error::new("data cannot hold a cast between pointers of two widths"));
        } else if !value.is_number() {
            // An address that was cut short cannot be made whole again.
            let pointer_bits = self.scope.module.types.data_layout().pointer_bits();
            let is_exact = from_bits >= to_bits.min(pointer_bits);
            return match op {
                CastOp::Bitcast if from_bits == to_bits => Ok(value),
                CastOp::Trunc | CastOp::ZExt | CastOp::PtrToInt | CastOp::IntToPtr if is_exact => {
                    Ok(value)
                }
                CastOp::AddrSpaceCast => Ok(value),
                _ => Err(not_relocatable()),
            };
        }
        let (signed, unsigned) = (value.number, zero_extended(value.number, from_bits));
        let is_single = self.lane_type(to) == TypeId::FLOAT;
        Ok(Folded::from(match op {
            CastOp::Bitcast if from_bits != to_bits => return Err(not_relocatable()),
            CastOp::SExt => signed,
            CastOp::FpToSi => self.to_float(signed, from)? as i128,
            CastOp::FpToUi => self.to_float(signed, from)? as u128 as i128,
            // Going through a double would round twice.
            CastOp::SiToFp if is_single => (signed as f32).to_bits().into(),
            CastOp::UiToFp if is_single => (unsigned as f32).to_bits().into(),
            CastOp::SiToFp => self.to_bits(signed as f64, to)?,
            CastOp::UiToFp => self.to_bits(unsigned as f64, to)?,
            CastOp::FpTrunc | CastOp::FpExt => self.to_bits(self.to_float(signed, from)?, to)?,
            _ => unsigned as i128,
        }))
    }

    /// What is poison or undefined, such as a division by zero, gives zero.
    fn arithmetic(&self, op: BinaryOp, a: i128, b: i128, ty: TypeId) -> Result<i128> {
        let bits = self.width(ty)?;
        let (unsigned_a, unsigned_b) = (zero_extended(a, bits), zero_extended(b, bits));
        let shift = (unsigned_b < bits.into()).then_some(unsigned_b as u32);
        let float = |operation: fn(f64, f64) -> f64| {
            self.to_bits(operation(self.to_float(a, ty)?, self.to_float(b, ty)?), ty)
        };
        Ok(match op {
            BinaryOp::Add => a.wrapping_add(b),
            BinaryOp::Sub => a.wrapping_sub(b),
            BinaryOp::Mul => a.wrapping_mul(b),
            BinaryOp::UDiv => unsigned_a.checked_div(unsigned_b).unwrap_or(0) as i128,
            BinaryOp::URem => unsigned_a.checked_rem(unsigned_b).unwrap_or(0) as i128,
            BinaryOp::SDiv => a.checked_div(b).unwrap_or(0),
            BinaryOp::SRem => a.checked_rem(b).unwrap_or(0),
            BinaryOp::Shl => shift.map_or(0, |shift| a << shift),
            BinaryOp::LShr => shift.map_or(0, |shift| (unsigned_a >> shift) as i128),
            BinaryOp::AShr => shift.map_or(0, |shift| a >> shift),
            BinaryOp::And => a & b,
            BinaryOp::Or => a | b,
            BinaryOp::Xor => a ^ b,
            BinaryOp::FAdd => float(|a, b| a + b)?,
            BinaryOp::FSub => float(|a, b| a - b)?,
            BinaryOp::FMul => float(|a, b| a * b)?,
            BinaryOp::FDiv => float(|a, b| a / b)?,
            BinaryOp::FRem => float(|a, b| a % b)?,
        })
    }

    fn compare(&self, predicate: Predicate, a: i128, b: i128, ty: TypeId) -> Result<bool> {
        use std::cmp::Ordering::{Equal, Greater, Less};
        if predicate.is_float() {
            // A float predicate's number has a bit for each outcome that makes it true.
            let bit = match self.to_float(a, ty)?.partial_cmp(&self.to_float(b, ty)?) {
                Some(Equal) => 1,
                Some(Greater) => 2,
                Some(Less) => 4,
                None => 8,
            };
            return Ok(predicate.number() & bit != 0);
        }
        let name = Predicate::INT_NAMES[usize::from(predicate.number() - Predicate::FIRST_INT)];
        // Sign extension keeps the unsigned order too.
        let order = if name.starts_with('u') { (a as u128).cmp(&(b as u128)) } else { a.cmp(&b) };
        Ok(match &name[name.len() - 2..] {
            "eq" => order.is_eq(),
            "ne" => order.is_ne(),
            "gt" => order.is_gt(),
            "ge" => order.is_ge(),
            "lt" => order.is_lt(),
            _ => order.is_le(),
        })
    }

    fn to_float(&self, bits: i128, ty: TypeId) -> Result<f64> {
        Ok(match self.float_kind(ty)? {
            FloatKind::Single => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits as u64),
        })
    }

    fn to_bits(&self, value: f64, ty: TypeId) -> Result<i128> {
        Ok(match self.float_kind(ty)? {
            FloatKind::Single => (value as f32).to_bits().into(),
            _ => value.to_bits().into(),
        })
    }

    /// LLVM folds float expressions before it writes IR, so only hand-written ones get here.
    fn float_kind(&self, ty: TypeId) -> Result<FloatKind> {
        let types = &self.scope.module.types;
        match types[self.lane_type(ty)] {
            Type::Float(kind @ (FloatKind::Single | FloatKind::Double)) => Ok(kind),
            _ => Err(Error::new(format!(
                "unsupported arithmetic on a constant {}",
                types.display(ty)
            ))),
        }
    }
}

pub(super) fn zero_extended(number: i128, bits: u32) -> u128 {
    number as u128 & u128::MAX >> (128 - bits)
}
