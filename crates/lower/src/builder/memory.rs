//! Loads and stores of any type, at any alignment, in either byte order.

use ir::Align;
use mir::{Access, LowType, Opcode, Operand, Order, Ty, op};

use super::word::sign_extend;
use super::{Builder, Form, Values};
use crate::abi::Extension;
use crate::ir_type;

/// What is known of an access, which starts at its base plus its offset.
#[derive(Clone, Copy, Debug)]
pub struct Memory {
    pub align: Align,
    pub volatile: bool,
    pub order: Order,
}

impl Memory {
    pub const fn aligned(align: Align) -> Self {
        Self { align, volatile: false, order: Order::Plain }
    }

    /// The same for what lies `offset` bytes further.
    pub fn at(self, offset: u64) -> Self {
        Self { align: self.align.at_offset(offset), ..self }
    }

    /// The same for an access that is made just once, but need not be atomic.
    pub(super) fn unshared(self) -> Self {
        Self { volatile: true, order: Order::Plain, ..self }
    }

    #[inline]
    pub(super) fn aux(self, ty: Ty, bytes: u32) -> u16 {
        let Self { align, volatile, order } = self;
        let log2_bytes = bytes.next_power_of_two().trailing_zeros() as u8;
        Access { log2_bytes, log2_align: align.log2(), order, volatile, signed: false }.aux(ty)
    }
}

/// Leaves a target room to add a frame offset, or that of a word within the access.
const LARGEST_OFFSET: i64 = 1 << 19;

/// The bytes of a packed vector that one of its registers holds.
fn part_of(ty: LowType, index: u32) -> LowType {
    LowType::I8.with_lanes((ty.store_bytes() - index * 16).min(16) as u16)
}

impl Builder<'_> {
    /// The scalar that goes to and from memory for a float or vector that cannot go as it is.
    fn moved_as(&self, ty: LowType) -> LowType {
        match ty.total_bits() {
            32 if self.is_packed_data(ty) => LowType::F32,
            64 if self.is_packed_data(ty) => LowType::F64,
            bits => LowType::int(bits),
        }
    }

    /// The base and offset operands of an access, with any constant in the base moved over.
    #[inline(always)]
    fn address(&mut self, base: Operand, offset: i64) -> [Operand; 2] {
        let word = self.rules.word;
        let (inner, constant) = self.sum_with_constant(base, word).unwrap_or((base, 0));
        match sign_extend(constant.wrapping_add(offset), word.bits()) {
            total if total.unsigned_abs() < LARGEST_OFFSET as u64 => {
                [inner, Operand::raw(total as i32)]
            }
            _ => [self.offset(base, offset), Operand::raw(0)],
        }
    }

    /// Whether one instruction can move `bytes` of a `ty` at this alignment.
    #[inline(always)]
    pub(super) fn can_access(&self, ty: Ty, bytes: u32, align: Align) -> bool {
        let least = match bytes {
            ..16 if ty.is_vector() => return false,
            1 => 1,
            2 => self.rules.min_align_of_halves,
            4 if ty.is_int() => self.rules.min_align[Ty::S32 as usize],
            _ if bytes == ty.bits() / 8 => self.rules.min_align[ty as usize],
            _ => return false,
        };
        align.bytes() >= least.into()
    }

    /// How an integer of `bytes` that no instruction can move is cut: the size and offset of each
    /// piece, lowest first.
    fn pieces(&self, bytes: u32) -> Vec<(u32, u32)> {
        let step = (bytes.next_power_of_two() / 2).min(self.rules.word.bytes());
        let mut pieces = Vec::new();
        let mut done = 0;
        while done < bytes {
            let size = step.min(bytes - done);
            pieces.push((size, if self.big_endian { bytes - done - size } else { done }));
            done += size;
        }
        pieces
    }

    /// A pointer-sized value that is aligned.
    pub fn load_word(&mut self, base: Operand, offset: i64) -> Operand {
        self.load(self.word(), base, offset, self.word_memory())
    }

    pub fn store_word(&mut self, value: Operand, base: Operand, offset: i64) {
        self.store(self.word(), value, base, offset, self.word_memory());
    }

    pub(super) fn word_memory(&self) -> Memory {
        Memory::aligned(Align::covering(self.rules.word.bytes().into()))
    }

    /// Most instructions load or store one of two types. Each gets a copy of the general code, in
    /// which most choices are already made.
    #[inline(never)]
    pub fn load(&mut self, ty: LowType, base: Operand, offset: i64, memory: Memory) -> Operand {
        match ty {
            LowType::I32 => self.load_any(LowType::I32, base, offset, memory),
            LowType::I64 => self.load_any(LowType::I64, base, offset, memory),
            _ => self.load_any(ty, base, offset, memory),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn load_any(&mut self, ty: LowType, base: Operand, offset: i64, memory: Memory) -> Operand {
        let bytes = ty.store_bytes();
        match self.form(ty) {
            _ if self.is_abstract => {
                let offset = self.function.int(offset);
                self.describe("load", Some(ty), &[base, offset])
            }
            Form::Register(register) if self.can_access(register, bytes, memory.align) => {
                let address = self.address(base, offset);
                let value =
                    self.define_as(register, op::LOAD, memory.aux(register, bytes), address);
                self.known_zero_from(value, bytes * 8)
            }
            form => self.load_in_pieces(ty, form, base, offset, memory),
        }
    }

    fn load_in_pieces(
        &mut self,
        ty: LowType,
        form: Form,
        base: Operand,
        offset: i64,
        memory: Memory,
    ) -> Operand {
        let load = |b: &mut Self, ty, at: u32| {
            b.load(ty, base, offset + i64::from(at), memory.at(at.into()))
        };
        match form {
            Form::Pieces(_, count) if ty.bits > 1 => self.collect(count, |b, at| {
                let part = load(b, part_of(ty, at), at * 16);
                match b.members(part) {
                    &[byte] => b.low_lane(Ty::V16S8, byte),
                    _ => part,
                }
            }),
            Form::Lanes(count) if ty.bits.is_multiple_of(8) => {
                self.collect(count, |b, at| load(b, ty.lane(), at * ty.bits / 8))
            }
            _ if !ty.is_int() => {
                let int = self.moved_as(ty);
                let bits = load(self, int, 0);
                self.bitcast(int, ty, bits)
            }
            _ if self.is_volatile_pair(op::LOAD_PAIR, ty, memory) => {
                let address = self.offset(base, offset);
                self.load_pair(op::LOAD_PAIR, address, memory)
            }
            _ => {
                let pieces = self.pieces(ty.store_bytes()).into_iter();
                let pieces =
                    pieces.map(|(size, at)| (size * 8, load(self, LowType::int(size * 8), at)));
                let pieces: Vec<_> = pieces.collect();
                self.concatenate(&pieces)
            }
        }
    }

    /// Whether an integer must be moved by `opcode`, since a device may count the accesses.
    fn is_volatile_pair(&self, opcode: Opcode, ty: LowType, memory: Memory) -> bool {
        memory.volatile
            && ty.bits == 2 * self.rules.word.bits()
            && self.rules.is_legal(opcode, self.rules.word)
            && memory.align.bytes() >= self.rules.min_align_of_pairs.into()
    }

    pub(super) fn load_pair(
        &mut self,
        opcode: Opcode,
        address: Operand,
        memory: Memory,
    ) -> Operand {
        let word = self.rules.word;
        let pair = self.define_pair(opcode, memory.aux(word, word.bytes()), [address]);
        self.bundle(&pair)
    }

    /// See [`Self::load`].
    #[inline(never)]
    pub fn store(
        &mut self,
        ty: LowType,
        value: Operand,
        base: Operand,
        offset: i64,
        memory: Memory,
    ) {
        match ty {
            LowType::I32 => self.store_any(LowType::I32, value, base, offset, memory),
            LowType::I64 => self.store_any(LowType::I64, value, base, offset, memory),
            _ => self.store_any(ty, value, base, offset, memory),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn store_any(
        &mut self,
        ty: LowType,
        value: Operand,
        base: Operand,
        offset: i64,
        memory: Memory,
    ) {
        let bytes = ty.store_bytes();
        match self.form(ty) {
            _ if self.is_abstract => {
                let offset = self.function.int(offset);
                self.describe("store", None, &[value, base, offset]);
            }
            _ if ty.is_int() && ty.bits != bytes * 8 => {
                self.store_padded(ty, value, base, offset, memory)
            }
            Form::Register(register) if self.can_access(register, bytes, memory.align) => {
                let [base, offset] = self.address(base, offset);
                self.emit(op::STORE, memory.aux(register, bytes), [value, base, offset]);
            }
            form => self.store_in_pieces(ty, form, value, base, offset, memory),
        }
    }

    fn store_padded(
        &mut self,
        ty: LowType,
        value: Operand,
        base: Operand,
        offset: i64,
        memory: Memory,
    ) {
        let whole = LowType::int(ty.store_bytes() * 8);
        let value = self.resize(ty, whole, Extension::Zero, value);
        self.store(whole, value, base, offset, memory);
    }

    fn store_in_pieces(
        &mut self,
        ty: LowType,
        form: Form,
        value: Operand,
        base: Operand,
        offset: i64,
        memory: Memory,
    ) {
        let store = |b: &mut Self, ty, value, at: u32| {
            b.store(ty, value, base, offset + i64::from(at), memory.at(at.into()));
        };
        let store_members = |b: &mut Self, ty: LowType| {
            let members: Values = b.spread(value);
            (0..).zip(members).for_each(|(at, member)| store(b, ty, member, at * ty.store_bytes()));
        };
        match form {
            Form::Pieces(_, count) if ty.bits > 1 => {
                for at in 0..count {
                    let (mut part, mut piece) = (part_of(ty, at), self.member(value, at));
                    if part.lanes == 1 {
                        (part, piece) = (part.lane(), self.extract_lane(Ty::V16S8, piece, 0));
                    }
                    store(self, part, piece, at * 16);
                }
            }
            Form::Lanes(_) if ty.bits.is_multiple_of(8) => store_members(self, ty.lane()),
            _ if !ty.is_int() => {
                let int = self.moved_as(ty);
                let bits = self.bitcast(ty, int, value);
                store(self, int, bits, 0);
            }
            _ if self.is_volatile_pair(op::STORE_PAIR, ty, memory) => {
                let ([low, high], word) =
                    ([0, 1].map(|at| self.member(value, at)), self.rules.word);
                let address = self.offset(base, offset);
                self.emit(op::STORE_PAIR, memory.aux(word, word.bytes()), [low, high, address]);
            }
            _ => {
                let mut position = 0;
                for (size, at) in self.pieces(ty.store_bytes()) {
                    let piece = self.field(ty.bits, value, position, size * 8);
                    store(self, LowType::int(size * 8), piece, at);
                    position += size * 8;
                }
            }
        }
    }

    /// `va_arg` for a `va_list` that points at the next argument. Arguments take a multiple of
    /// `slot_bytes`, and are aligned as their type asks, but to no more than `max_align`.
    pub fn va_arg_from_pointer(
        &mut self,
        list: Operand,
        ty: LowType,
        slot_bytes: u32,
        max_align: Align,
    ) -> Operand {
        let word = self.word();
        let slot_align = Align::covering(slot_bytes.into());
        let align = self.module.types.layout(ir_type(&self.module.types, ty)).align.min(max_align);
        let mut next = self.load_word(list, 0);
        if align > slot_align {
            let beyond = self.offset(next, align.bytes() as i64 - 1);
            next = self.binary_by(ir::BinaryOp::And, word, beyond, -(align.bytes() as i64));
        }
        let taken = ty.store_bytes().next_multiple_of(slot_bytes);
        let after = self.offset(next, taken.into());
        self.store_word(after, list, 0);
        let padding = if self.big_endian && ty.is_int() { taken - ty.store_bytes() } else { 0 };
        self.load(
            ty,
            next,
            padding.into(),
            Memory::aligned(align.max(slot_align)).at(padding.into()),
        )
    }

    /// The stack protector's guard, where the C library keeps it in a variable.
    pub fn load_global_stack_guard(&mut self) -> Operand {
        let guard = self.runtime_symbol("__stack_chk_guard", false);
        self.load(self.word(), guard, 0, Memory { volatile: true, ..self.word_memory() })
    }
}
