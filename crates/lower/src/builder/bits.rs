//! Changes of width and of type that keep a value's bits.

use ir::Align;
use mir::op::{self, ASHR, LSHR, OR, SHL};
use mir::{LowType, Operand, SlotKind, Ty};

use super::{Builder, Form, Memory, Values};
use crate::abi::Extension;

impl Builder<'_> {
    /// Truncates or extends a scalar integer.
    #[inline]
    pub fn resize(
        &mut self,
        from: LowType,
        to: LowType,
        extension: Extension,
        value: Operand,
    ) -> Operand {
        if from.bits == to.bits {
            return value;
        } else if self.is_abstract {
            let name = match extension {
                _ if to.bits < from.bits => "trunc",
                Extension::Any => "anyext",
                Extension::Zero => "zext",
                Extension::Sign => "sext",
            };
            return self.describe(name, Some(to), &[value]);
        }
        let extends = to.bits > from.bits && extension != Extension::Any;
        let signed = extension == Extension::Sign;
        match self.int_form(to.bits) {
            Form::Register(register) if extends => self.extend(signed, register, value, from.bits),
            Form::Register(_) => self.members(value).first().copied().unwrap_or(value),
            _ => self.resize_to_words(from.bits, to.bits, extends.then_some(signed), value),
        }
    }

    fn resize_to_words(
        &mut self,
        from: u32,
        to: u32,
        signed: Option<bool>,
        value: Operand,
    ) -> Operand {
        let word = self.rules.word;
        let mut words = match signed {
            Some(signed) => self.extended_words(signed, from, value),
            None => self.spread(value),
        };
        let fill = match signed {
            Some(true) => self.shift(ASHR, word, words[words.len() - 1], word.bits() - 1),
            _ => Operand::ZERO,
        };
        words.resize(to.div_ceil(word.bits()) as usize, fill);
        self.bundle(&words)
    }

    /// The register type of an integer, or of each of its words.
    fn int_register(&self, bits: u32) -> Ty {
        if bits <= 32 { Ty::S32 } else { self.rules.word }
    }

    pub(super) fn pack(&mut self, words: &[Operand]) -> Operand {
        if let [single] = words { *single } else { self.bundle(words) }
    }

    /// The `width` bits at `position` in an integer of `bits`.
    pub(super) fn field(
        &mut self,
        bits: u32,
        value: Operand,
        position: u32,
        width: u32,
    ) -> Operand {
        if width == bits {
            return value;
        } else if self.is_abstract {
            let position = self.function.int(position.into());
            return self.describe("field", Some(LowType::int(width)), &[value, position]);
        }
        let ty = self.int_register(bits);
        let size = ty.bits();
        let word =
            |b: &Self, index: u32| b.members(value).get(index as usize).copied().unwrap_or(value);
        let words = (0..width).step_by(size as usize).map(|done| {
            let (index, shift) = ((position + done) / size, (position + done) % size);
            let low = self.shift(LSHR, ty, word(self, index), shift);
            if shift + (width - done).min(size) <= size {
                return low;
            }
            let high = self.shift(SHL, ty, word(self, index + 1), size - shift);
            self.arith(OR, ty, low, high)
        });
        let words: Values = words.collect();
        self.pack(&words)
    }

    /// The integer that `fields` make, each with its width, lowest first.
    pub(super) fn concatenate(&mut self, fields: &[(u32, Operand)]) -> Operand {
        let bits: u32 = fields.iter().map(|field| field.0).sum();
        if let [(_, only)] = fields {
            return *only;
        } else if self.is_abstract {
            let values: Values = fields.iter().map(|field| field.1).collect();
            return self.describe("concatenate", Some(LowType::int(bits)), &values);
        }
        let ty = self.int_register(bits);
        let size = ty.bits();
        let mut words = Values::from_elem(Operand::ZERO, bits.div_ceil(size) as usize);
        let mut position = 0;
        for &(width, value) in fields {
            for (index, mut piece) in self.spread(value).into_iter().enumerate() {
                let width = (width - index as u32 * size).min(size);
                let (at, shift) = ((position / size) as usize, position % size);
                position += width;
                if position < bits && shift + width != size {
                    piece = self.zero_extend(ty, piece, width);
                }
                let low = self.shift(SHL, ty, piece, shift);
                words[at] = self.arith(OR, ty, words[at], low);
                if shift + width > size {
                    words[at + 1] = self.shift(LSHR, ty, piece, size - shift);
                }
            }
        }
        self.pack(&words)
    }

    /// The same bits as another type of the same size, as if stored and loaded again.
    #[inline]
    pub fn bitcast(&mut self, from: LowType, to: LowType, value: Operand) -> Operand {
        if from == to { value } else { self.reinterpret(from, to, value) }
    }

    fn reinterpret(&mut self, from: LowType, to: LowType, value: Operand) -> Operand {
        let float_piece = |b: &Self, ty: LowType| match b.form(ty) {
            Form::Register(Ty::F32) => Some(Ty::V4F32),
            Form::Register(Ty::F64) => Some(Ty::V2F64),
            _ => None,
        };
        let (is_from_packed, is_to_packed) = (self.is_packed_data(from), self.is_packed_data(to));
        if self.is_abstract {
            self.describe("bitcast", Some(to), &[value])
        } else if is_from_packed && is_to_packed {
            value
        } else if is_from_packed && let Some(piece) = float_piece(self, to) {
            self.extract_lane(piece, value, 0)
        } else if is_to_packed && let Some(piece) = float_piece(self, from) {
            self.low_lane(piece, value)
        } else if from.is_vector() && from.lanes == to.lanes {
            self.map_lanes(to, [(from, value)], |b, [lane]| b.bitcast(from.lane(), to.lane(), lane))
        } else {
            let bits = self.as_integer(from, value);
            self.integer_as(to, bits)
        }
    }

    /// The vector register whose lanes are the words of an integer of `bits`.
    fn word_piece(&self, bits: u32) -> Ty {
        if self.int_register(bits) == Ty::S32 { Ty::V4S32 } else { Ty::V2S64 }
    }

    fn as_integer(&mut self, ty: LowType, value: Operand) -> Operand {
        if self.is_packed_data(ty) {
            let piece = self.word_piece(ty.total_bits());
            let words = (0..ty.total_bits().div_ceil(piece.lane_bits())).map(|at| {
                self.extract_lane(piece, self.piece(value, at / piece.lanes()), at % piece.lanes())
            });
            let words: Values = words.collect();
            return self.pack(&words);
        } else if self.packing(ty).is_some() {
            return self.mask_to_bits(ty, value);
        } else if ty.is_vector() {
            let lanes = self.lanes(ty, value);
            let fields = lanes.iter().map(|&lane| (ty.bits, self.as_integer(ty.lane(), lane)));
            let mut fields: Vec<_> = fields.collect();
            if self.big_endian {
                fields.reverse();
            }
            return self.concatenate(&fields);
        }
        let int = LowType::int(ty.bits);
        let Form::Register(float @ (Ty::F32 | Ty::F64 | Ty::F80)) = self.form(ty) else {
            return value;
        };
        if let Some(bits) = self.function.constant(value) {
            self.constant(int, &[bits as u64, (bits >> 64) as u64])
        } else if self.rules.is_legal(op::FLOAT_TO_BITS, float) && ty.bits <= self.word().bits {
            self.define_as(self.int_register(ty.bits), op::FLOAT_TO_BITS, float as u16, [value])
        } else if self.rules.is_legal(op::FLOAT_TO_BITS_PAIR, float) {
            let pair = self.define_pair(op::FLOAT_TO_BITS_PAIR, float as u16, [value]);
            self.bundle(&pair)
        } else {
            self.through_memory(ty, int, value)
        }
    }

    fn integer_as(&mut self, ty: LowType, value: Operand) -> Operand {
        if self.is_packed_data(ty) {
            let (piece, words) = (self.word_piece(ty.total_bits()), self.spread(value));
            let pieces =
                words.chunks(piece.lanes() as usize).map(|it| self.fill_register(piece, it));
            let pieces: Values = pieces.collect();
            return self.pack(&pieces);
        } else if self.packing(ty).is_some() && !value.is_constant() {
            return self.bits_to_mask(ty, value);
        } else if ty.is_vector() {
            let count = u32::from(ty.lanes);
            let lanes = (0..count).map(|lane| {
                let index = if self.big_endian { count - 1 - lane } else { lane };
                let bits = self.field(ty.total_bits(), value, index * ty.bits, ty.bits);
                self.integer_as(ty.lane(), bits)
            });
            let lanes: Values = lanes.collect();
            return self.vector(ty, &lanes);
        }
        let Form::Register(float @ (Ty::F32 | Ty::F64 | Ty::F80)) = self.form(ty) else {
            return value;
        };
        let words = self.spread(value);
        if let Some(bits) = self.pack_constants(&words, self.word().bits) {
            self.function.bits(bits)
        } else if self.rules.is_legal(op::BITS_TO_FLOAT, float) && words.len() == 1 {
            self.define(op::BITS_TO_FLOAT, float as u16, [value])
        } else if self.rules.is_legal(op::BITS_PAIR_TO_FLOAT, float) {
            self.define(op::BITS_PAIR_TO_FLOAT, float as u16, [words[0], words[1]])
        } else {
            self.through_memory(LowType::int(ty.bits), ty, value)
        }
    }

    /// The bits of `values`, each `width` wide and the first lowest, if all are constants.
    pub(super) fn pack_constants(&self, values: &[Operand], width: u32) -> Option<u128> {
        values.iter().rev().try_fold(0u128, |bits, &value| {
            Some(bits << width | self.function.constant(value)? & ((1 << width) - 1))
        })
    }

    fn through_memory(&mut self, from: LowType, to: LowType, value: Operand) -> Operand {
        let align = Align::covering(from.store_bytes().into()).min(self.rules.stack_align);
        let slot = self.slot(from.store_bytes(), align, SlotKind::Local);
        self.store(from, value, slot, 0, Memory::aligned(align));
        self.load(to, slot, 0, Memory::aligned(align))
    }
}
