//! How constants, frame slots and symbols are reached.

use machine::relocated;
use mc::Symbol;
use mir::{Base, Kind, Operand, PReg, Slot, TlsModel, Ty};

use super::word::*;
use super::{Encoder, register};
use crate::frame::place_of;
use crate::inst::views::Memory;
use crate::inst::{Op, fits_signed, fits_unsigned, is_short_constant};
use crate::regs::{AT, FP, GP, S7, SP, T9, ZERO};
use crate::subtarget::Subtarget;

/// Whether a double comes from memory, and not from two general registers.
pub fn is_pooled_double(cpu: &Subtarget, low: i32, high: i32) -> bool {
    low != 0 || !is_short_constant(high) || !(cpu.is_64_bit() || cpu.moves_upper_halves())
}

/// Whether a symbol's address is one load from the GOT.
pub fn is_one_load(cpu: &Subtarget, symbol: &mir::Symbol) -> bool {
    let Reference { is_local, is_number, .. } = symbol.into();
    cpu.pic && !(cpu.xgot || is_local || is_number)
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

    /// Builds the top of a value, shifts that into place, and adds what is left.
    pub(super) fn long_constant(&mut self, to: PReg, value: i64) {
        if let Ok(word) = i32::try_from(value) {
            return self.constant(to, word);
        }
        let (above, below) = (value.leading_zeros(), value.trailing_zeros());
        let raised = value << above | ((1 << above) - 1);
        let (top, shift, amount, rest) = if fits_signed(raised) {
            (raised, Op::Srl, above, 0)
        } else if below >= 16 || fits_signed(value >> below) {
            // `lui` makes the last sixteen zeros for nothing.
            let keeps_zeros = below > 16 && !fits_signed(value >> below);
            let is_word = i32::try_from(value >> below.saturating_sub(16)).is_ok();
            let amount = if keeps_zeros && is_word { below - 16 } else { below };
            (value >> amount, Op::Sll, amount, 0)
        } else {
            let amount = (value & !0xffff).trailing_zeros().min(32);
            (value >> amount, Op::Sll, amount, value as i32 & 0xffff)
        };
        self.long_constant(to, top);
        self.shift_long(shift, to, amount);
        if rest != 0 {
            self.put(Word::new(Op::Ori, [to, to]).with(rest));
        }
    }

    fn shift_long(&mut self, shift: Op, register: PReg, amount: u32) {
        let (op, amount) = shift.shifting(Ty::S64, amount);
        self.put(Word::new(op, [register, register]).with(amount));
    }

    /// The instruction that does for an address what `op` does for a word.
    #[inline]
    pub(super) fn on_address<const N: usize>(&self, op: Op, registers: [PReg; N]) -> Word {
        Word::new(op.sized(self.cpu.word), registers)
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
            if !self.cpu.is_64_bit() {
                return self.build_double(to, ZERO, high);
            } else if high != ZERO {
                self.shift_long(Op::Sll, high, 32);
            }
            return self.put(Word::new(Op::Dmtc1, [to, high]));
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
        self.put(self.on_address(Op::Addu, [scratch, scratch, base]));
        (scratch, low)
    }

    /// Loads `to` with an address, and gives what remains to be added for `symbol + addend`.
    #[inline]
    pub(super) fn near_symbol(&mut self, to: PReg, target: Reference, addend: i32) -> Immediate {
        let symbol = target.symbol;
        let is_64_bit = self.cpu.is_64_bit();
        if !self.cpu.pic || target.is_number {
            let is_short = self.cpu.short_symbols && !(target.is_number && is_64_bit);
            return self.near_absolute(to, symbol, addend, is_short);
        } else if !target.is_local {
            let whole = if is_64_bit { GOT_DISPLACEMENT } else { GOT };
            self.load_global_entry(to, symbol, [whole, GOT_HI, GOT_LO]);
            return addend.into();
        }
        let (page, offset) = if is_64_bit { (GOT_PAGE, GOT_OFFSET) } else { (GOT, LO) };
        self.load_from_got(to, page.of(symbol, addend));
        offset.of(symbol, addend)
    }

    /// The same without the GOT, for an address of 32 bits or of 64.
    #[inline]
    fn near_absolute(
        &mut self,
        to: PReg,
        symbol: Symbol,
        addend: i32,
        is_short: bool,
    ) -> Immediate {
        let top = if is_short { HI } else { HIGHEST };
        self.put_early(Word::new(Op::Lui, [to]).with(top.of(symbol, addend)));
        for quarter in [HIGHER, HI].into_iter().filter(|_| !is_short) {
            self.put_early(Word::new(Op::Daddiu, [to, to]).with(quarter.of(symbol, addend)));
            self.put_early(Word::new(Op::Dsll, [to, to]).with(16));
        }
        LO.of(symbol, addend)
    }

    #[inline]
    fn load_from_got(&mut self, to: PReg, entry: Immediate) {
        self.restore_gp();
        self.put_early(self.on_address(Op::Lw, [to, self.gp]).with(entry));
    }

    #[inline]
    fn load_global_entry(&mut self, to: PReg, symbol: Symbol, operators: [&'static Operator; 3]) {
        let [whole, high, low] = operators;
        if !self.cpu.xgot {
            return self.load_from_got(to, whole.of(symbol, 0));
        }
        self.restore_gp();
        // A leaf's tail call may load its callee into the register that points at the GOT.
        let page = if to == self.gp { AT } else { to };
        self.put_early(Word::new(Op::Lui, [page]).with(high.of(symbol, 0)));
        self.put_early(self.on_address(Op::Addu, [page, page, self.gp]));
        self.put_early(self.on_address(Op::Lw, [to, page]).with(low.of(symbol, 0)));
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

    /// `left` moves the most significant end of an integer, and `right` the other.
    pub(super) fn unaligned(&mut self, [left, right]: [Op; 2], bytes: i32, access: Memory) {
        let (mut base, mut offset) = self.resolve(access.base, access.offset);
        if !fits_signed(offset) || !fits_signed(offset + bytes - 1) {
            self.add(AT, base, offset);
            (base, offset) = (AT, 0);
        }
        let (first, last) = if self.cpu.big_endian { (left, right) } else { (right, left) };
        let value = register(access.value);
        self.put(Word::new(first, [value, base]).with(offset));
        self.put(Word::new(last, [value, base]).with(offset + bytes - 1));
    }

    #[inline]
    fn add(&mut self, to: PReg, from: PReg, amount: i32) {
        if fits_signed(amount) {
            return self.put(self.on_address(Op::Addiu, [to, from]).with(amount));
        }
        self.constant(AT, amount);
        self.put(self.on_address(Op::Addu, [to, from, AT]));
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
            low => self.put(self.on_address(Op::Addiu, [to, to]).with(low)),
        }
    }

    /// Puts a function's address in `$t9`. An entry that only calls use may be bound lazily, by a
    /// stub that reads this function's `$gp`. Under n64 a tail call has put the caller's back.
    #[inline]
    pub(super) fn load_callee(&mut self, callee: Reference, is_tail: bool) {
        if self.cpu.pic && !callee.is_local {
            let operators = match is_tail && self.cpu.is_64_bit() {
                true => [GOT_DISPLACEMENT, GOT_HI, GOT_LO],
                false => [CALL, CALL_HI, CALL_LO],
            };
            return self.load_global_entry(T9, callee.symbol, operators);
        }
        let low = self.near_symbol(T9, callee, 0);
        self.put_early(self.on_address(Op::Addiu, [T9, T9]).with(low));
    }

    /// Puts the halves of a symbol's value together in `to`.
    pub(super) fn both_halves(&mut self, to: PReg, symbol: Symbol, parts: [&'static Operator; 2]) {
        self.put(Word::new(Op::Lui, [to]).with(parts[0].of(symbol, 0)));
        self.put(self.on_address(Op::Addiu, [to, to]).with(parts[1].of(symbol, 0)));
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
        self.put(self.on_address(Op::Addiu, [to, self.gp]).with(operator.of(symbol, 0)));
    }

    /// In position-independent code, `$t9` is the function's start.
    pub(super) fn set_gp(&mut self) {
        let gp = self.gp;
        if !self.cpu.pic {
            let symbol = Symbol::Runtime("__gnu_local_gp");
            let low = self.near_absolute(gp, symbol, 0, self.cpu.short_symbols);
            return self.put(self.on_address(Op::Addiu, [gp, gp]).with(low));
        }
        match self.start {
            Some(start) => {
                self.put(Word::new(Op::Lui, [AT]).with(TO_GP_HI.of(start.into(), 0)));
                self.put(Word::new(Op::Daddu, [AT, AT, T9]));
                self.put(Word::new(Op::Daddiu, [gp, AT]).with(TO_GP_LO.of(start.into(), 0)));
            }
            None => {
                // The linker makes this the distance from the `lui`, which comes first.
                self.both_halves(gp, Symbol::Runtime("_gp_disp"), [HI, LO]);
                self.put(self.on_address(Op::Addu, [gp, gp, T9]));
            }
        }
        if !self.e.prologue_data.is_empty() {
            self.add(gp, gp, self.e.prologue_data.len() as i32);
        }
    }

    /// The load of `saved` from where the prologue put it, into `to`.
    #[inline]
    pub(super) fn load_saved(&mut self, to: PReg, saved: PReg) -> Word {
        let (slot, offset) = place_of(&self.cpu, self.e.frame, saved);
        let (base, offset) = self.near(to, self.slot(slot, offset));
        self.on_address(Op::Lw, [to, base]).with(offset)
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
