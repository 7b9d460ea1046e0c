//! What is known of an integer or a pointer of at most 64 bits, unless it is poison.

use ir::{BinaryOp, CastOp, OpFlags, Predicate};

use crate::graph::{Intrinsic, Op};

/// The value lies in both intervals, whose ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub low: u64,
    pub high: u64,
    pub signed_low: i64,
    pub signed_high: i64,
    /// The bits that may be set.
    pub ones: u64,
    /// Zero if the value is of another type.
    pub width: u8,
}

/// The ways in which two integers can compare, as a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcomes(u8);

impl Outcomes {
    pub const ANY: Self = Self(0b11111);
    pub const NONE: Self = Self(0);
    /// By predicate. From the lowest bit: equal; below and less; below and greater; above and less;
    /// above and greater.
    const OF_PREDICATE: [u8; 10] =
        [0b00001, 0b11110, 0b11000, 0b11001, 0b00110, 0b00111, 0b10100, 0b10101, 0b01010, 0b01011];

    /// Those that make an integer comparison true.
    pub fn of(predicate: Predicate) -> Self {
        Self(Self::OF_PREDICATE[usize::from(predicate.number() - Predicate::FIRST_INT)])
    }

    pub fn predicate(self) -> Option<Predicate> {
        let index = Self::OF_PREDICATE.iter().position(|&set| set == self.0)?;
        Predicate::from_number(u64::from(Predicate::FIRST_INT) + index as u64)
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn inverse(self) -> Self {
        Self(self.0 ^ Self::ANY.0)
    }

    pub fn swapped(self) -> Self {
        Self(self.0 & 1 | self.0.reverse_bits() >> 2 & 0b11110)
    }

    /// The comparison's result, if these are all that can happen.
    pub fn decide(self, predicate: Predicate) -> Option<bool> {
        match self.and(Self::of(predicate)) {
            Self::NONE => Some(false),
            both => (both == self).then_some(true),
        }
    }

    pub fn implies(self, predicate: Predicate) -> bool {
        self.decide(predicate) == Some(true)
    }
}

fn full(width: u8) -> u64 {
    u64::MAX.checked_shr(64 - u32::from(width)).unwrap_or(0)
}

/// All bits up to the highest that is set.
fn smear(bits: u64) -> u64 {
    u64::MAX.checked_shr(bits.leading_zeros()).unwrap_or(0)
}

impl Bounds {
    /// For what is no integer, or a wider one.
    pub const OPAQUE: Self =
        Self { low: 0, high: !0, signed_low: i64::MIN, signed_high: i64::MAX, ones: !0, width: 0 };

    #[inline]
    pub fn any(width: u32) -> Self {
        if !(1..=64).contains(&width) {
            return Self::OPAQUE;
        }
        let (width, ones) = (width as u8, full(width as u8));
        let signed_high = (ones >> 1) as i64;
        Self { low: 0, high: ones, signed_low: !signed_high, signed_high, ones, width }
    }

    #[inline]
    pub fn exactly(width: u32, bits: u64) -> Self {
        if !(1..=64).contains(&width) {
            return Self::OPAQUE;
        }
        let signed = (bits as i64) << (64 - width) >> (64 - width);
        let (low, high, ones, width) = (bits, bits, bits, width as u8);
        Self { low, high, signed_low: signed, signed_high: signed, ones, width }
    }

    /// The values from `first` up to `last`, which may wrap around.
    pub fn wrapping(width: u32, first: u64, last: u64) -> Self {
        let (mut bounds, first, last) =
            (Self::any(width), Self::exactly(width, first), Self::exactly(width, last));
        if first.low <= last.low {
            (bounds.low, bounds.high) = (first.low, last.high);
        }
        if first.signed_low <= last.signed_low {
            (bounds.signed_low, bounds.signed_high) = (first.signed_low, last.signed_high);
        }
        bounds.tightened()
    }

    fn blank(self) -> Self {
        Self::any(self.width.into())
    }

    #[inline]
    pub fn constant(&self) -> Option<u64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_non_negative(&self) -> bool {
        self.signed_low >= 0
    }

    fn is_empty(&self) -> bool {
        self.low > self.high || self.signed_low > self.signed_high
    }

    /// Lets each part say what the others imply.
    fn tightened(mut self) -> Self {
        let (all, extend) = (full(self.width), 64 - u32::from(self.width.max(1)));
        if self.width == 0 {
            return Self::OPAQUE;
        }
        self.high = self.high.min(self.ones);
        if self.signed_low >= 0 || self.signed_high < 0 {
            self.low = self.low.max(self.signed_low as u64 & all);
            self.high = self.high.min(self.signed_high as u64 & all);
        }
        if self.high <= all >> 1 || self.low > all >> 1 {
            self.signed_low = self.signed_low.max((self.low as i64) << extend >> extend);
            self.signed_high = self.signed_high.min((self.high as i64) << extend >> extend);
        }
        self.ones &= if self.low == self.high { self.low } else { smear(self.high) };
        self
    }

    /// What both say. If they contradict each other, the code cannot run, and this is `self`.
    pub fn and(self, other: Self) -> Self {
        let both = Self {
            low: self.low.max(other.low),
            high: self.high.min(other.high),
            signed_low: self.signed_low.max(other.signed_low),
            signed_high: self.signed_high.min(other.signed_high),
            ones: self.ones & other.ones,
            width: self.width,
        };
        Some(both.tightened()).filter(|both| !both.is_empty()).unwrap_or(self)
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            signed_low: self.signed_low.min(other.signed_low),
            signed_high: self.signed_high.max(other.signed_high),
            ones: self.ones | other.ones,
            width: self.width,
        }
    }

    pub fn may_be(&self, bits: u64) -> bool {
        self.outcomes(&Self::exactly(self.width.into(), bits)).decide(Predicate::EQ) != Some(false)
    }

    /// How `self` can compare with `other`.
    pub fn outcomes(&self, other: &Self) -> Outcomes {
        let lacks_bits = |a: &Self, b: &Self| a.constant().is_some_and(|it| it & !b.ones != 0);
        let rules = [
            (self.high < other.low, Predicate::ULT),
            (self.high <= other.low, Predicate::ULE),
            (self.low > other.high, Predicate::UGT),
            (self.low >= other.high, Predicate::UGE),
            (self.signed_high < other.signed_low, Predicate::SLT),
            (self.signed_high <= other.signed_low, Predicate::SLE),
            (self.signed_low > other.signed_high, Predicate::SGT),
            (self.signed_low >= other.signed_high, Predicate::SGE),
            (lacks_bits(self, other) || lacks_bits(other, self), Predicate::NE),
        ];
        let holding = rules.into_iter().filter(|rule| rule.0);
        holding.fold(Outcomes::ANY, |set, rule| set.and(Outcomes::of(rule.1)))
    }

    /// What is left, given that it compares so with `other`.
    pub fn given(self, predicate: Predicate, other: Self) -> Self {
        let mut new = self;
        match predicate {
            Predicate::EQ => new = other,
            Predicate::NE if other.constant().is_some() => {
                new.low = new.low.saturating_add((new.low == other.low).into());
                new.high = new.high.saturating_sub((new.high == other.low).into());
                let signed = other.signed_low;
                new.signed_low = new.signed_low.saturating_add((new.signed_low == signed).into());
                new.signed_high =
                    new.signed_high.saturating_sub((new.signed_high == signed).into());
            }
            Predicate::ULT => new.high = other.high.saturating_sub(1),
            Predicate::ULE => new.high = other.high,
            Predicate::UGT => new.low = other.low.saturating_add(1),
            Predicate::UGE => new.low = other.low,
            Predicate::SLT => new.signed_high = other.signed_high.saturating_sub(1),
            Predicate::SLE => new.signed_high = other.signed_high,
            Predicate::SGT => new.signed_low = other.signed_low.saturating_add(1),
            Predicate::SGE => new.signed_low = other.signed_low,
            _ => {}
        }
        self.and(new)
    }

    /// The least and greatest results of an addition, subtraction or product that cannot wrap:
    /// without signs, and with them.
    fn exact_results(self, op: BinaryOp, other: Self) -> [(i128, i128); 2] {
        let unsigned = |it: Self| (i128::from(it.low), i128::from(it.high));
        let signed = |it: Self| (i128::from(it.signed_low), i128::from(it.signed_high));
        [(unsigned(self), unsigned(other)), (signed(self), signed(other))].map(|(a, b)| match op {
            BinaryOp::Add => (a.0 + b.0, a.1 + b.1),
            BinaryOp::Sub => (a.0 - b.1, a.1 - b.0),
            _ => {
                let corners = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)];
                let [p, q, r, s] = corners.map(|(x, y)| x.saturating_mul(y));
                (p.min(q).min(r).min(s), p.max(q).max(r).max(s))
            }
        })
    }

    /// Which of `nuw` and `nsw` an addition, subtraction or product could have.
    pub fn wrapless(self, op: BinaryOp, other: Self) -> OpFlags {
        let ([unsigned, signed], any) = (self.exact_results(op, other), self.blank());
        let mut flags = OpFlags::empty();
        if self.width != 0 {
            flags.set(OpFlags::NUW, unsigned.0 >= 0 && unsigned.1 <= any.high.into());
            let fits = signed.0 >= any.signed_low.into() && signed.1 <= any.signed_high.into();
            flags.set(OpFlags::NSW, fits);
        }
        flags
    }

    fn arithmetic(self, op: BinaryOp, flags: OpFlags, other: Self) -> Self {
        let ([unsigned, signed], any) = (self.exact_results(op, other), self.blank());
        let (mut new, width) = (any, self.width);
        if flags.contains(OpFlags::NUW) {
            let clamp = |it: i128| it.clamp(0, any.high.into()) as u64;
            (new.low, new.high) = (clamp(unsigned.0), clamp(unsigned.1));
        } else if unsigned.0 >> width == unsigned.1 >> width && unsigned.1 != i128::MAX {
            (new.low, new.high) = (unsigned.0 as u64 & any.high, unsigned.1 as u64 & any.high);
        }
        let clamp = |it: i128| it.clamp(any.signed_low.into(), any.signed_high.into());
        if flags.contains(OpFlags::NSW) || (clamp(signed.0), clamp(signed.1)) == signed {
            (new.signed_low, new.signed_high) = (clamp(signed.0) as i64, clamp(signed.1) as i64);
        }
        let zeros = match op {
            BinaryOp::Mul => self.ones.trailing_zeros() + other.ones.trailing_zeros(),
            _ => (self.ones | other.ones).trailing_zeros(),
        };
        new.ones &= u64::MAX.checked_shl(zeros).unwrap_or(0);
        new
    }

    pub fn binary(self, op: BinaryOp, flags: OpFlags, other: Self) -> Self {
        use BinaryOp::*;
        let (mut new, width) = (self.blank(), u64::from(self.width));
        let shift = other.constant().filter(|&amount| amount < width);
        match (op, shift) {
            _ if width == 0 => {}
            (Add | Sub | Mul, _) => new = self.arithmetic(op, flags, other),
            (And, _) => (new.ones, new.high) = (self.ones & other.ones, self.high.min(other.high)),
            (Or, _) => (new.ones, new.low) = (self.ones | other.ones, self.low.max(other.low)),
            (Xor, _) => match (self.constant(), other.constant()) {
                (Some(a), Some(b)) => new = Self::exactly(width as u32, a ^ b),
                _ => new.ones = self.ones | other.ones,
            },
            (Shl, Some(amount)) => {
                if amount + 1 < width {
                    new = self.arithmetic(Mul, flags, Self::exactly(width as u32, 1 << amount));
                }
                new.ones &= self.ones << amount;
            }
            (Shl, None) => {
                new.ones &= u64::MAX.checked_shl(self.ones.trailing_zeros()).unwrap_or(0)
            }
            (LShr, Some(by)) => {
                (new.low, new.high, new.ones) = (self.low >> by, self.high >> by, self.ones >> by)
            }
            (LShr, None) => new.high = self.high >> other.low.min(63),
            (AShr, Some(by)) => {
                (new.signed_low, new.signed_high) = (self.signed_low >> by, self.signed_high >> by)
            }
            (AShr, None) => {
                (new.signed_low, new.signed_high) =
                    (self.signed_low.min(0), self.signed_high.max(-1))
            }
            (UDiv, _) => {
                (new.low, new.high) = (self.low / other.high.max(1), self.high / other.low.max(1))
            }
            (URem, _) => new.high = self.high.min(other.high.saturating_sub(1)),
            (SDiv, _) if other.signed_low > 0 => {
                new.signed_low = (self.signed_low / other.signed_low).min(0);
                new.signed_high = (self.signed_high / other.signed_low).max(0);
            }
            (SRem, _) if other.signed_low > 0 => {
                new.signed_low = self.signed_low.clamp(1 - other.signed_high, 0);
                new.signed_high = self.signed_high.clamp(0, other.signed_high - 1);
            }
            _ => {}
        }
        self.blank().and(new)
    }

    pub fn cast(self, op: CastOp, width: u32) -> Self {
        let (any, mut new) = (Self::any(width), Self::any(width));
        if any.width == 0 || self.width == 0 {
            return any;
        }
        match op {
            CastOp::SExt => (new.signed_low, new.signed_high) = (self.signed_low, self.signed_high),
            CastOp::ZExt | CastOp::Trunc | CastOp::PtrToInt | CastOp::IntToPtr => {
                new.ones &= self.ones;
                if self.low & !any.high == self.high & !any.high {
                    (new.low, new.high) = (self.low & any.high, self.high & any.high);
                }
                if any.width <= self.width
                    && any.signed_low <= self.signed_low
                    && self.signed_high <= any.signed_high
                {
                    (new.signed_low, new.signed_high) = (self.signed_low, self.signed_high);
                }
            }
            _ => {}
        }
        any.and(new)
    }

    /// The result of a pure operation that gives `width` bits. `operand` gives those of each.
    #[inline]
    pub fn of(op: Op, flags: OpFlags, width: u32, mut operand: impl FnMut(usize) -> Self) -> Self {
        let any = Self::any(width);
        match op {
            _ if any.width == 0 => any,
            Op::Binary(op) => operand(0).binary(op, flags, operand(1)),
            Op::Cast(op) => operand(0).cast(op, width),
            Op::Compare(predicate) if !predicate.is_float() => {
                let result = operand(0).outcomes(&operand(1)).decide(predicate);
                result.map_or(any, |result| Self::exactly(1, result.into()))
            }
            Op::Select => match operand(0).constant() {
                Some(condition) => operand(2 - condition as usize),
                None => operand(1).or(operand(2)),
            },
            Op::Offset if flags.contains(OpFlags::IN_BOUNDS) && operand(0).low > 0 => {
                Self { low: 1, ..any }
            }
            Op::Intrinsic(intrinsic) => any.and(Self::of_intrinsic(intrinsic, any, operand)),
            _ => any,
        }
    }

    fn of_intrinsic(op: Intrinsic, any: Self, mut operand: impl FnMut(usize) -> Self) -> Self {
        use Intrinsic::*;
        match op {
            SMin | SMax | UMin | UMax => {
                let (a, b) = (operand(0), operand(1));
                let mut new = a.or(b);
                match op {
                    SMin => new.signed_high = a.signed_high.min(b.signed_high),
                    SMax => new.signed_low = a.signed_low.max(b.signed_low),
                    UMin => new.high = a.high.min(b.high),
                    _ => new.low = a.low.max(b.low),
                }
                new
            }
            Abs => {
                let a = operand(0);
                Self { high: a.signed_low.unsigned_abs().max(a.signed_high.unsigned_abs()), ..any }
            }
            LeadingZeros | TrailingZeros | Ones => Self { high: any.width.into(), ..any },
            SCompare | UCompare => Self { signed_low: -1, signed_high: 1, ..any },
            USubSaturating => Self { high: operand(0).high, ..any },
            Expect => operand(0),
            _ => any,
        }
    }
}
