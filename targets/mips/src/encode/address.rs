//! How constants, frame slots and symbols are reached.

use machine::relocated;
use mc::Symbol;
use mir::{Base, Kind, Operand, PReg, Slot, TlsModel};

use super::word::*;
use super::{Encoder, register};
use crate::frame::save_offset;
use crate::inst::views::Memory;
use crate::inst::{Op, fits_signed, fits_unsigned, is_short_constant};
use crate::regs::{AT, FP, GP, S7, SP, T9, ZERO};
use crate::subtarget::Subtarget;

/// Whether a double comes from memory, and not from two general registers.
pub fn is_pooled_double(cpu: &Subtarget, low: i32, high: i32) -> bool {
    low != 0 || !is_short_constant(high) || !cpu.moves_upper_halves()
}

/// A symbol, and whether it is local to the object. The GOT has only the pages of those.
#[derive(Clone, Copy)]
pub struct Reference {
    pub symbol: Symbol,
    pub is_local: bool,
    /// It does not move with the image, as the entries of the GOT do.
    is_number: bool,
}

impl Reference {
    pub fn local(symbol: Symbol) -> Self {
        Self { symbol, is_local: true, is_number: false }
    }
}

impl From<&mir::Symbol> for Reference {
    #[inline]
    fn from(source: &mir::Symbol) -> Self {
        let symbol = relocated(source.name);
        Self {
            symbol,
            is_local: source.internal || symbol.is_always_local(),
            is_number: source.is_number,
        }
    }
}

impl Encoder<'_, '_> {
    #[inline]
    pub(super) fn constant(&mut self, to: PReg, value: i32) {
        if fits_signed(value) {
            return self.put(Word::new(Op::Addiu, [to, ZERO]).with(value));
        }
        let upper = if fits_unsigned(value) { ZERO } else { to };
        if upper != ZERO {
            self.put(Word::new(Op::Lui, [to]).with(value >> 16 & 0xffff));
        }
        if value & 0xffff != 0 {
            self.put(Word::new(Op::Ori, [to, upper]).with(value & 0xffff));
        }
    }

    /// `$zero`, or `$at` with the value.
    pub(super) fn scratch_constant(&mut self, value: i32) -> PReg {
        if value == 0 {
            return ZERO;
        }
        self.constant(AT, value);
        AT
    }

    pub(super) fn double_constant(&mut self, to: PReg, low: i32, high: i32) {
        if !is_pooled_double(&self.cpu, low, high) {
            let high = self.scratch_constant(high);
            return self.build_double(to, ZERO, high);
        }
        let mut bytes = [0; 8];
        self.e.code.endian().write(&mut bytes, (high as u64) << 32 | u64::from(low as u32));
        let pooled = Reference::local(self.e.code.constant(&bytes, 8));
        let offset = self.near_symbol(AT, pooled, 0);
        self.put(Word::new(Op::Ldc1, [to, AT]).with(offset));
    }

    #[inline]
    fn slot(&self, slot: Slot, offset: i32) -> (PReg, i32) {
        match self.e.frame.address(slot, offset) {
            (Base::StackPointer, offset) => (SP, offset),
            (Base::FramePointer, offset) => (FP, offset),
            (Base::BasePointer, offset) => (S7, offset),
        }
    }

    /// A register and an offset of any size, for a base that is not a symbol.
    #[inline]
    fn resolve(&self, base: Operand, offset: i32) -> (PReg, i32) {
        match base.kind() {
            Kind::Slot(slot) => self.slot(slot, offset),
            _ => (register(base), offset),
        }
    }

    /// Brings an offset within 16 bits. `scratch` must differ from `base`.
    #[inline]
    fn near(&mut self, scratch: PReg, (base, offset): (PReg, i32)) -> (PReg, i32) {
        if fits_signed(offset) {
            return (base, offset);
        }
        let (high, low) = halves(offset);
        self.put(Word::new(Op::Lui, [scratch]).with(high));
        self.put(Word::new(Op::Addu, [scratch, scratch, base]));
        (scratch, low)
    }

    /// Loads `to` with an address, and gives what remains to be added for `symbol + addend`.
    #[inline]
    pub(super) fn near_symbol(&mut self, to: PReg, target: Reference, addend: i32) -> Immediate {
        let symbol = target.symbol;
        if !self.cpu.pic || target.is_number {
            self.put_early(Word::new(Op::Lui, [to]).with(HI.of(symbol, addend)));
        } else if target.is_local {
            self.load_from_got(to, GOT.of(symbol, addend));
        } else {
            self.load_global_entry(to, symbol, [GOT, GOT_HI, GOT_LO]);
            return addend.into();
        }
        LO.of(symbol, addend)
    }

    #[inline]
    fn load_from_got(&mut self, to: PReg, entry: Immediate) {
        self.restore_gp();
        self.put_early(Word::new(Op::Lw, [to, GP]).with(entry));
    }

    #[inline]
    fn load_global_entry(&mut self, to: PReg, symbol: Symbol, operators: [&'static Operator; 3]) {
        let [whole, high, low] = operators;
        if !self.cpu.xgot {
            return self.load_from_got(to, whole.of(symbol, 0));
        }
        self.restore_gp();
        self.put_early(Word::new(Op::Lui, [to]).with(high.of(symbol, 0)));
        self.put_early(Word::new(Op::Addu, [to, to, GP]));
        self.put_early(Word::new(Op::Lw, [to, to]).with(low.of(symbol, 0)));
    }

    /// A load or a store. A symbol with an entry in the GOT has an offset of 16 bits.
    #[inline]
    pub(super) fn access(&mut self, op: Op, value: PReg, base: Operand, offset: i32) {
        let (base, offset) = match self.e.symbol(base) {
            Some(symbol) => (AT, self.near_symbol(AT, symbol.into(), offset)),
            None => {
                let (base, offset) = self.near(AT, self.resolve(base, offset));
                (base, offset.into())
            }
        };
        self.put(Word::new(op, [value, base]).with(offset));
    }

    /// `left` moves the most significant end of a word, and `right` the other.
    pub(super) fn unaligned(&mut self, [left, right]: [Op; 2], access: Memory) {
        let (mut base, mut offset) = self.resolve(access.base, access.offset);
        if !fits_signed(offset) || !fits_signed(offset + 3) {
            self.add(AT, base, offset);
            (base, offset) = (AT, 0);
        }
        let (first, last) = if self.cpu.big_endian { (left, right) } else { (right, left) };
        let value = register(access.value);
        self.put(Word::new(first, [value, base]).with(offset));
        self.put(Word::new(last, [value, base]).with(offset + 3));
    }

    #[inline]
    fn add(&mut self, to: PReg, from: PReg, amount: i32) {
        if fits_signed(amount) {
            return self.put(Word::new(Op::Addiu, [to, from]).with(amount));
        }
        self.constant(AT, amount);
        self.put(Word::new(Op::Addu, [to, from, AT]));
    }

    #[inline]
    pub(super) fn address(&mut self, to: PReg, base: Operand, offset: i32) {
        let Some(symbol) = self.e.symbol(base) else {
            let (base, offset) = self.resolve(base, offset);
            return self.add(to, base, offset);
        };
        match self.near_symbol(to, symbol.into(), offset) {
            Immediate { symbol: None, value: 0 } => {}
            Immediate { symbol: None, value } => self.add(to, to, value),
            low => self.put(Word::new(Op::Addiu, [to, to]).with(low)),
        }
    }

    /// Puts a function's address in `$t9`. An entry that only calls use may be bound lazily.
    #[inline]
    pub(super) fn load_callee(&mut self, callee: Reference) {
        if self.cpu.pic && !callee.is_local {
            return self.load_global_entry(T9, callee.symbol, [CALL, CALL_HI, CALL_LO]);
        }
        let low = self.near_symbol(T9, callee, 0);
        self.put_early(Word::new(Op::Addiu, [T9, T9]).with(low));
    }

    /// Puts the halves of a symbol's value together in `to`.
    pub(super) fn both_halves(&mut self, to: PReg, symbol: Symbol, parts: [&'static Operator; 2]) {
        self.put(Word::new(Op::Lui, [to]).with(parts[0].of(symbol, 0)));
        self.put(Word::new(Op::Addiu, [to, to]).with(parts[1].of(symbol, 0)));
    }

    pub(super) fn tls_entry(&mut self, to: PReg, variable: &mir::Symbol) {
        let symbol = relocated(variable.name);
        let operator = match variable.tls {
            Some(TlsModel::LocalExec) => return self.both_halves(to, symbol, [TPREL_HI, TPREL_LO]),
            Some(TlsModel::InitialExec) => return self.load_from_got(to, GOT_TPREL.of(symbol, 0)),
            Some(TlsModel::LocalDynamic) => TLS_LDM,
            Some(TlsModel::GeneralDynamic) | None => TLS_GD,
        };
        self.restore_gp();
        self.put(Word::new(Op::Addiu, [to, GP]).with(operator.of(symbol, 0)));
    }

    pub(super) fn set_gp(&mut self) {
        if !self.cpu.pic {
            return self.both_halves(GP, Symbol::Runtime("__gnu_local_gp"), [HI, LO]);
        }
        // The linker makes this the distance from the `lui`, and `$t9` is the function's start.
        self.both_halves(GP, Symbol::Runtime("_gp_disp"), [HI, LO]);
        self.put(Word::new(Op::Addu, [GP, GP, T9]));
        if !self.e.prologue_data.is_empty() {
            self.add(GP, GP, self.e.prologue_data.len() as i32);
        }
    }

    /// The load of `saved` from where the prologue put it, into `to`.
    #[inline]
    pub(super) fn load_saved(&mut self, to: PReg, saved: PReg) -> Word {
        let place = match self.e.frame.needs.global_pointer_slot {
            Some(slot) if saved == GP => self.slot(slot, 0),
            _ => self.slot(Slot::INCOMING, save_offset(self.e.frame, saved)),
        };
        let (base, offset) = self.near(to, place);
        Word::new(Op::Lw, [to, base]).with(offset)
    }

    /// Makes `$gp` valid, for an instruction that follows.
    #[inline]
    fn restore_gp(&mut self) {
        if std::mem::take(&mut self.gp_is_stale) {
            let load = self.load_saved(GP, GP);
            self.put_early(load);
        }
    }

    /// Makes `$gp` valid for another block. The load can fill the delay slot of a branch there.
    #[inline]
    pub(super) fn restore_gp_for_successor(&mut self) {
        if std::mem::take(&mut self.gp_is_stale) {
            let load = self.load_saved(GP, GP);
            self.put(load);
        }
    }
}
