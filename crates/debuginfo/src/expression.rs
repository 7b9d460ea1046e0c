//! `DIExpression`s, which are DWARF operations with a few of LLVM's own.

use gimli::constants::*;

use crate::stream::Stream;

const FRAGMENT: u64 = 0x1000;
const CONVERT: u64 = 0x1001;
const TAG_OFFSET: u64 = 0x1002;
const ENTRY_VALUE: u64 = 0x1003;
const ARGUMENT: u64 = 0x1005;

/// The bits of a variable that an expression describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fragment {
    pub start: u64,
    pub end: u64,
}

impl Fragment {
    pub const WHOLE: Self = Self { start: 0, end: u64::MAX };

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// What both have. It may end before it starts.
    pub fn meet(self, other: Self) -> Self {
        Self { start: self.start.max(other.start), end: self.end.min(other.end) }
    }

    /// The fewest whole bytes that hold both.
    pub fn bytes_spanning(self, other: Self) -> Self {
        let end = self.end.max(other.end).checked_next_multiple_of(8).unwrap_or(u64::MAX);
        Self { start: self.start.min(other.start) & !7, end }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Expression<'a> {
    /// Without the `DW_OP_stack_value` and the fragment. `None` if DWARF has no way to say them.
    pub operations: Option<Operations<'a>>,
    /// The result is the value itself, and not its address.
    pub is_value: bool,
    pub fragment: Fragment,
}

#[derive(Clone, Copy, Debug)]
pub struct Operations<'a> {
    elements: &'a [u64],
    ends_with_deref: bool,
    /// No bit of a result depends on a higher bit of an operand, other than through a conversion.
    is_modular: bool,
    /// The most bits that a conversion has.
    widest: u64,
    /// How many values they push themselves. With none, they start with one on the stack.
    arguments: usize,
}

#[derive(Clone, Copy)]
enum Operand {
    None,
    Unsigned,
    Signed,
    Byte,
    /// A register and an offset.
    Register,
    /// A width and an encoding.
    Type,
    /// The index of one of the record's values.
    Argument,
}

fn is_modular(operation: u64) -> bool {
    const OTHERS: [DwOp; 6] =
        [DW_OP_div, DW_OP_mod, DW_OP_shr, DW_OP_shra, DW_OP_deref, DW_OP_deref_size];
    !OTHERS.iter().any(|other| operation == other.0.into())
}

/// What follows an operation that can be written.
fn operand_of(operation: u64) -> Option<Operand> {
    match operation {
        CONVERT => return Some(Operand::Type),
        ARGUMENT => return Some(Operand::Argument),
        _ => {}
    }
    Some(match DwOp(operation.try_into().ok()?) {
        DW_OP_constu | DW_OP_plus_uconst => Operand::Unsigned,
        DW_OP_consts => Operand::Signed,
        DW_OP_deref_size => Operand::Byte,
        DW_OP_bregx => Operand::Register,
        DW_OP_deref | DW_OP_dup | DW_OP_swap | DW_OP_over | DW_OP_push_object_address => {
            Operand::None
        }
        DW_OP_plus | DW_OP_minus | DW_OP_mul | DW_OP_div | DW_OP_mod | DW_OP_neg => Operand::None,
        DW_OP_and | DW_OP_or | DW_OP_xor | DW_OP_not => Operand::None,
        DW_OP_shl | DW_OP_shr | DW_OP_shra => Operand::None,
        literal if (DW_OP_lit0..=DW_OP_lit31).contains(&literal) => Operand::None,
        _ => return None,
    })
}

impl<'a> Expression<'a> {
    /// With an operation that is unknown here, it says nothing, and about the whole variable.
    #[inline]
    pub fn parse(elements: &'a [u64]) -> Self {
        let mut parsed = Self { operations: None, is_value: false, fragment: Fragment::WHOLE };
        let (mut rest, mut used, mut last, mut is_plain) = (elements, 0, 0, true);
        let (mut all_modular, mut widest, mut arguments) = (true, 0, 0);
        while let [operation, ref operands @ ..] = *rest {
            let count = match (operation, operands, operand_of(operation)) {
                (FRAGMENT, &[start, size], _) => {
                    parsed.fragment = Fragment { start, end: start.saturating_add(size) };
                    break;
                }
                (_, _, Some(operand)) if !parsed.is_value => {
                    let count = match (operand, operands) {
                        (Operand::None, _) => 0,
                        (Operand::Register, _) => 2,
                        (Operand::Type, &[bits @ 1..=u64::MAX, ..]) => {
                            widest = widest.max(bits);
                            2
                        }
                        (Operand::Type, _) => return parsed,
                        (Operand::Argument, &[index, ..]) => {
                            arguments = arguments.max(index.saturating_add(1));
                            1
                        }
                        _ => 1,
                    };
                    all_modular &= is_modular(operation);
                    (used, last) = (elements.len() - operands.len() + count, operation);
                    count
                }
                _ if operation == DW_OP_stack_value.0.into() => {
                    parsed.is_value = true;
                    0
                }
                (TAG_OFFSET | ENTRY_VALUE, ..) => {
                    is_plain = false;
                    1
                }
                _ => return parsed,
            };
            let Some(after) = operands.get(count..) else { return parsed };
            rest = after;
        }
        let ends_with_deref = last == DW_OP_deref.0.into();
        parsed.operations = (is_plain && (all_modular || widest == 0)).then(|| Operations {
            elements: &elements[..used],
            ends_with_deref,
            is_modular: all_modular,
            widest,
            arguments: arguments.try_into().unwrap_or(usize::MAX),
        });
        parsed
    }
}

impl Operations<'_> {
    pub fn is_empty(self) -> bool {
        self.elements.is_empty()
    }

    pub fn arguments(self) -> usize {
        self.arguments
    }

    /// The operations that give the address which the last one reads, if it is a `DW_OP_deref`.
    pub fn before_deref(self) -> Option<Self> {
        let (_, elements) = self.elements.split_last().filter(|_| self.ends_with_deref)?;
        Some(Self { elements, ends_with_deref: false, ..self })
    }

    /// The number, if pushing it is all that they do.
    pub fn constant(self) -> Option<u64> {
        self.operand_of(DW_OP_constu).or(self.operand_of(DW_OP_consts))
    }

    /// The operand, if they are only this operation.
    pub fn operand_of(self, wanted: DwOp) -> Option<u64> {
        let &[operation, number] = self.elements else { return None };
        (operation == wanted.0.into()).then_some(number)
    }

    /// Whether a debugger gets the right value from an input of `bits`. It computes with whole
    /// words, and a narrower input's upper bits may be anything.
    pub fn suit(self, bits: u32, word_bits: u32) -> bool {
        self.widest <= word_bits.into()
            && (bits == word_bits || self.is_modular && (1..word_bits).contains(&bits))
    }

    /// `push` pushes the value with an index.
    pub fn write(self, word_bits: u32, out: &mut Stream, mut push: impl FnMut(usize, &mut Stream)) {
        if self.arguments == 0 {
            push(0, out);
        }
        let mut elements = self.elements.iter().copied();
        while let Some(operation) = elements.next() {
            out.bytes.extend(u8::try_from(operation));
            let mut next = || elements.next().unwrap_or(0);
            match operand_of(operation) {
                Some(Operand::Unsigned) => out.unsigned(next()),
                Some(Operand::Signed) => out.signed(next() as i64),
                Some(Operand::Byte) => out.byte(next() as u8),
                Some(Operand::Register) => {
                    out.unsigned(next());
                    out.signed(next() as i64);
                }
                Some(Operand::Type) => {
                    extend(out, next(), next() == DW_ATE_signed.0.into(), word_bits)
                }
                Some(Operand::Argument) => push(next() as usize, out),
                Some(Operand::None) | None => {}
            }
        }
    }
}

/// Extends the low `bits` of the top of the stack. Two shifts do that with no entry for a type.
pub fn extend(out: &mut Stream, bits: u64, is_signed: bool, word_bits: u32) {
    let spare = u64::from(word_bits).saturating_sub(bits) as u8;
    let back = if is_signed { DW_OP_shra } else { DW_OP_shr };
    for shift in [DW_OP_shl, back].into_iter().filter(|_| spare != 0) {
        out.bytes.extend([DW_OP_const1u.0, spare, shift.0]);
    }
}

/// Joins the locations of a variable's fragments, which are given from the lowest up.
#[derive(Default)]
pub struct Pieces {
    covered: u64,
}

impl Pieces {
    /// `locate` writes where the fragment is. One that overlaps an earlier one is left out.
    pub fn add(&mut self, out: &mut Stream, fragment: Fragment, locate: impl FnOnce(&mut Stream)) {
        if fragment.start < self.covered {
            return;
        }
        piece(out, fragment.start - self.covered);
        locate(out);
        if fragment != Fragment::WHOLE {
            piece(out, fragment.end - fragment.start);
        }
        self.covered = fragment.end;
    }

    /// Says that the rest of a variable of `bits` is nowhere. A debugger would show zeros for it.
    pub fn finish(self, out: &mut Stream, bits: impl FnOnce() -> u64) {
        if self.covered != 0 && self.covered != Fragment::WHOLE.end {
            piece(out, bits().saturating_sub(self.covered));
        }
    }
}

fn piece(out: &mut Stream, bits: u64) {
    if !bits.is_multiple_of(8) {
        out.byte(DW_OP_bit_piece.0);
        out.unsigned(bits);
        out.unsigned(0);
    } else if bits > 0 {
        out.byte(DW_OP_piece.0);
        out.unsigned(bits / 8);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLUS: u64 = DW_OP_plus.0 as u64;
    const CONSTU: u64 = DW_OP_constu.0 as u64;
    const STACK_VALUE: u64 = DW_OP_stack_value.0 as u64;

    #[test]
    fn an_operand_is_not_taken_for_a_fragment() {
        let parsed = Expression::parse(&[CONSTU, FRAGMENT, PLUS, STACK_VALUE]);
        assert_eq!(parsed.fragment, Fragment::WHOLE);
        let mut out = Stream::default();
        parsed.operations.unwrap().write(64, &mut out, |_, _| {});
        assert_eq!(out.bytes, [DW_OP_constu.0, 0x80, 0x20, DW_OP_plus.0]);
        assert!(parsed.is_value);
    }

    #[test]
    fn a_narrow_value_takes_only_operations_that_ignore_its_upper_bits() {
        let of = |elements| Expression::parse(elements).operations.unwrap();
        assert!(of(&[CONSTU, 1, PLUS]).suit(32, 64));
        assert!(!of(&[CONSTU, 1, DW_OP_shr.0 as u64]).suit(32, 64));
        let extension = of(&[CONVERT, 8, 5, CONVERT, 64, 5]);
        assert!(extension.suit(8, 64) && !extension.suit(8, 32));
        let mut out = Stream::default();
        extension.write(64, &mut out, |_, _| {});
        assert_eq!(
            out.bytes,
            [DW_OP_const1u.0, 56, DW_OP_shl.0, DW_OP_const1u.0, 56, DW_OP_shra.0]
        );
    }

    #[test]
    fn what_cannot_be_written_still_names_its_fragment() {
        let parsed = Expression::parse(&[TAG_OFFSET, 8, STACK_VALUE, FRAGMENT, 32, 16]);
        assert!(parsed.operations.is_none());
        assert_eq!(parsed.fragment, Fragment { start: 32, end: 48 });
        assert!(Expression::parse(&[CONSTU]).operations.is_none());
    }
}
