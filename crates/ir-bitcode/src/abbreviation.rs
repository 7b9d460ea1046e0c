//! Abbreviations, which say how the operands of a record are written.

use ir::Result;

use crate::bits::{Cursor, Window};
use crate::record::malformed;

/// Room for the operands of nearly every record.
pub type ShortOperands = [u64; Window::FIELDS - 1];

/// Literal fields take no input, so without a limit short records could cost any amount of time.
const MAX_FIELDS: u64 = 128;

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// How one operand is written.
#[derive(Clone, Copy)]
pub enum Field {
    /// A literal, a fixed-width field or a VBR. One form serves all three, because a jump through
    /// a table costs more than the arithmetic that it would save.
    Plain {
        literal: u64,
        width: u32,
        value_bits: u32,
        more_bit: u32,
    },
    Vbr6,
    Char6,
}

impl Field {
    fn literal(literal: u64) -> Self {
        Self::Plain { literal, width: 0, value_bits: 0, more_bit: 0 }
    }

    fn fixed(width: u32) -> Self {
        Self::Plain { literal: 0, width, value_bits: u32::MAX >> (32 - width), more_bit: 0 }
    }

    fn vbr(width: u32) -> Self {
        let more_bit = 1 << (width - 1);
        Self::Plain { literal: 0, width, value_bits: more_bit - 1, more_bit }
    }

    #[inline(always)]
    pub fn read(&self, cursor: &mut Cursor) -> u64 {
        match *self {
            Self::Plain { literal, width, value_bits, more_bit } => {
                let word = cursor.peek() as u32;
                if word & more_bit != 0 {
                    return cursor.vbr(width);
                }
                cursor.position += u64::from(width);
                literal | u64::from(word & value_bits)
            }
            Self::Vbr6 => cursor.vbr6(),
            Self::Char6 => CHAR6[cursor.fixed(6) as usize].into(),
        }
    }

    #[inline(always)]
    fn read_short(&self, window: &mut Window) -> Option<u64> {
        match *self {
            Self::Plain { literal, width, value_bits, more_bit } => {
                let word = window.take(width);
                (word & more_bit == 0).then_some(literal | u64::from(word & value_bits))
            }
            Self::Vbr6 => window.vbr6(),
            Self::Char6 => None,
        }
    }
}

/// What follows the scalar fields of a record.
#[derive(Clone, Copy)]
pub enum Tail {
    None,
    Array(Field),
    Blob,
}

#[derive(Clone)]
pub struct Abbreviation {
    pub code: Field,
    pub fields: Vec<Field>,
    pub tail: Tail,
}

impl Abbreviation {
    /// The form of a record that has no abbreviation.
    pub const NONE: &Self =
        &Self { code: Field::Vbr6, fields: Vec::new(), tail: Tail::Array(Field::Vbr6) };

    pub fn read(cursor: &mut Cursor) -> Result<Self> {
        enum Item {
            Scalar(Field),
            Array,
            Blob,
        }
        let count = cursor.vbr(5);
        if count > MAX_FIELDS {
            return Err(malformed("an abbreviation has too many fields"));
        }
        let mut read_item = || {
            if cursor.fixed(1) == 1 {
                return Ok(Item::Scalar(Field::literal(cursor.vbr(8))));
            }
            Ok(match cursor.fixed(3) {
                encoding @ (1 | 2) => Item::Scalar(match (encoding, cursor.vbr(5)) {
                    (_, 0) => Field::literal(0),
                    (1, width @ 1..=32) => Field::fixed(width as u32),
                    (2, 6) => Field::Vbr6,
                    (2, width @ 2..=32) => Field::vbr(width as u32),
                    _ => return Err(malformed("an abbreviation has a field of invalid width")),
                }),
                3 => Item::Array,
                4 => Item::Scalar(Field::Char6),
                5 => Item::Blob,
                _ => return Err(malformed("an abbreviation has an unknown encoding")),
            })
        };
        let items = (0..count).map(|_| read_item()).collect::<Result<Vec<_>>>()?;
        let (scalars, tail) = match &items[..] {
            [rest @ .., Item::Blob] => (rest, Tail::Blob),
            [.., Item::Array, Item::Scalar(Field::Plain { width: 0, .. })] => {
                return Err(malformed("an abbreviation has an array of literals"));
            }
            [rest @ .., Item::Array, Item::Scalar(element)] => (rest, Tail::Array(*element)),
            all => (all, Tail::None),
        };
        let mut fields = scalars.iter().map(|item| match item {
            Item::Scalar(field) => Ok(*field),
            _ => Err(malformed("an abbreviation has fields after an array or a blob")),
        });
        let code = fields.next().ok_or_else(|| malformed("an abbreviation has no code"))??;
        Ok(Self { code, fields: fields.collect::<Result<_>>()?, tail })
    }

    /// Decodes the operands of a record, and returns their count, unless the record is long or
    /// has a large number. This is the hottest loop of the reader, so it has no call and no
    /// bounds check.
    #[inline(always)]
    pub fn read_short(&self, window: &mut Window, operands: &mut ShortOperands) -> Option<usize> {
        let mut count = self.fields.len();
        for (slot, field) in operands.get_mut(..count)?.iter_mut().zip(&self.fields) {
            *slot = field.read_short(window)?;
        }
        if let Tail::Array(element) = &self.tail {
            let length = window.vbr6()? as usize;
            let slots = operands.get_mut(count..count + length)?;
            count += length;
            if let Field::Vbr6 = element {
                for slot in slots {
                    *slot = window.vbr6()?;
                }
            } else {
                for slot in slots {
                    *slot = element.read_short(window)?;
                }
            }
        }
        (!matches!(self.tail, Tail::Blob)).then_some(count)
    }
}
