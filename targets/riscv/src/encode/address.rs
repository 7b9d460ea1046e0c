//! How constants, frame slots and symbols are reached.

use machine::relocated;
use mc::text::Sum;
use mc::{FixupKind, Symbol};
use mir::{Kind, Operand, Slot, TlsModel, Ty};

use super::word::{RA, T1, TP, Word, ZERO};
use super::{Encoder, Near, register};
use crate::fixups;
use crate::immediate::{Widening, fits, halves, two_terms, widening};
use crate::inst::{Form, Op};
use crate::regs::{FIRST_FLOAT, name, number, pointer};

/// An operator such as `%hi`, which makes an immediate of a symbol.
#[derive(Clone, Copy)]
struct Operator {
    name: &'static str,
    kind: FixupKind,
    /// Its kind in a store.
    stored: FixupKind,
    may_shrink: bool,
}

impl Operator {
    const fn new(name: &'static str, kind: FixupKind) -> Self {
        Self { name, kind, stored: kind, may_shrink: true }
    }
}

const HI: Operator = Operator::new("%hi", fixups::HI);
const LO: Operator = Operator { stored: fixups::STORED_LO, ..Operator::new("%lo", fixups::LO) };
const PCREL_HI: Operator = Operator::new("%pcrel_hi", fixups::PCREL_HI);
const PCREL_LO: Operator =
    Operator { stored: fixups::STORED_PCREL_LO, ..Operator::new("%pcrel_lo", fixups::PCREL_LO) };
const GOT_HI: Operator = Operator::new("%got_pcrel_hi", fixups::GOT_HI);
const TLS_GD_HI: Operator =
    Operator { may_shrink: false, ..Operator::new("%tls_gd_pcrel_hi", fixups::TLS_GD_HI) };
const TLS_IE_HI: Operator =
    Operator { may_shrink: false, ..Operator::new("%tls_ie_pcrel_hi", fixups::TLS_IE_HI) };
const TPREL_HI: Operator = Operator::new("%tprel_hi", fixups::TPREL_HI);
const TPREL_LO: Operator = Operator::new("%tprel_lo", fixups::TPREL_LO);

impl Encoder<'_, '_> {
    /// Leaves the next `bytes` to the linker.
    #[inline]
    fn relocate(&mut self, kind: FixupKind, (symbol, addend): (Symbol, i32), bytes: Option<u32>) {
        self.e.code.fixup(0, kind, symbol, addend.into());
        if let Some(bytes) = bytes.filter(|_| self.relaxes) {
            self.e.code.allow_shrinking(fixups::RELAX, 0, bytes);
        }
    }

    #[inline]
    fn put_relocated(&mut self, word: Word, operator: Operator, target: (Symbol, i32)) {
        let kind = if word.op.row().form == Form::Store { operator.stored } else { operator.kind };
        self.relocate(kind, target, operator.may_shrink.then_some(4));
        self.overwrite(word.rd);
        let sum = Sum(target.0, target.1.into());
        word.write_spelled(self.e.code, |text| write!(text, "{}({sum})", operator.name));
    }

    /// Appends an `auipc` into the base of `last`, and then `last` with the low half.
    #[inline]
    fn relative(&mut self, high: Operator, target: (Symbol, i32), last: Word) {
        let anchor = self.e.code.here();
        self.put_relocated(Word::upper(Op::Auipc, last.rs1, 0), high, target);
        self.put_relocated(last, PCREL_LO, (anchor.into(), 0));
    }

    /// Makes `last`, whose base is free to be changed, reach a symbol that is not in the GOT.
    #[inline]
    fn direct(&mut self, target: (Symbol, i32), last: Word) {
        if !self.cpu.platform.is_low {
            return self.relative(PCREL_HI, target, last);
        }
        self.put_relocated(Word::upper(Op::Lui, last.rs1, 0), HI, target);
        self.put_relocated(last, LO, target);
    }

    pub(super) fn local_address(&mut self, to: u8, symbol: Symbol) {
        self.direct((symbol, 0), Word::immediate(Op::Addi, to, to, 0));
    }

    /// `link` is `ra`, or `zero` for a tail call.
    #[inline]
    pub(super) fn call_symbol(&mut self, link: u8, callee: Symbol) {
        let (mnemonic, through) = if link == RA { ("call", RA) } else { ("tail", T1) };
        self.relocate(fixups::CALL, (callee, 0), Some(8));
        self.e.code.put32(Word::upper(Op::Auipc, through, 0).bits());
        let jump = Word::immediate(Op::Jalr, link, through, 0);
        self.e.code.instruction32(jump.bits(), |text| write!(text, "{mnemonic} {callee}"));
    }

    #[inline]
    fn small_constant(&mut self, to: u8, value: i32) {
        if fits(value) {
            return self.put(Word::immediate(Op::Addi, to, ZERO, value));
        }
        let (high, low) = halves(value);
        self.put(Word::upper(Op::Lui, to, high));
        if low != 0 {
            // The rounded high half may have the wrong sign.
            let wraps = self.cpu.platform.is_64_bit() && value.checked_sub(low).is_none();
            self.put(Word::immediate(if wraps { Op::Addiw } else { Op::Addi }, to, to, low));
        }
    }

    #[inline]
    pub(super) fn constant(&mut self, to: u8, value: i64) {
        if let Ok(value) = i32::try_from(value) {
            return self.small_constant(to, value);
        }
        let Some((start, way)) = widening(value) else {
            return self.load_constant(Op::Ld, to, &value.to_le_bytes());
        };
        self.small_constant(to, start);
        let (op, amount, addend) = match way {
            Widening::Left { amount, addend } => (Op::Slli, amount, addend),
            Widening::Right { amount } => (Op::Srli, amount, 0),
        };
        self.put(Word::immediate(op, to, to, amount as i32));
        if addend != 0 {
            self.put(Word::immediate(Op::Addi, to, to, addend));
        }
    }

    fn load_constant(&mut self, op: Op, to: u8, bytes: &[u8]) {
        let pooled = self.e.code.constant(bytes, bytes.len() as u32);
        self.direct((pooled, 0), Word::access(op, to, if to < FIRST_FLOAT { to } else { T1 }, 0));
    }

    pub(super) fn float_constant(&mut self, to: u8, ty: Ty, bits: i64) {
        let from = match (ty, bits) {
            (_, 0) => ZERO,
            (Ty::F32, _) if bits & 0xfff == 0 => T1,
            _ => {
                return self.load_constant(
                    Op::Flw.sized(ty),
                    to,
                    &bits.to_le_bytes()[..ty.bytes() as usize],
                );
            }
        };
        if from == T1 {
            self.constant(T1, bits);
        }
        let is_wider = ty.bytes() > self.cpu.platform.word.bytes();
        self.put(Word::three(
            if is_wider { Op::FcvtDW } else { Op::FmvWX.sized(ty) },
            to,
            from,
            ZERO,
        ));
    }

    #[inline]
    pub(super) fn slot(&self, slot: Slot, offset: i32) -> (u8, i32) {
        let (base, offset) = self.e.frame.address(slot, offset);
        (number(pointer(base)), offset)
    }

    /// Adds an amount of any size. The stack pointer takes one step, which an unwinder can follow.
    #[inline]
    pub(super) fn add(&mut self, to: u8, from: u8, amount: i32) {
        if fits(amount) {
            return self.put(Word::immediate(Op::Addi, to, from, amount));
        }
        let scratch = if to == super::word::SP { T1 } else { to };
        if let Some([first, second]) = two_terms(amount.into()) {
            self.put(Word::immediate(Op::Addi, scratch, from, first));
            return self.put(Word::immediate(Op::Addi, to, scratch, second));
        }
        let scratch = if to == from { T1 } else { scratch };
        self.small_constant(scratch, amount);
        self.put(Word::three(Op::Add, to, from, scratch));
    }

    /// Brings an offset within 12 bits. Accesses that follow each other often share the step.
    #[cold]
    fn near(&mut self, base: u8, offset: i32) -> (u8, i32) {
        let known =
            self.near.filter(|near| near.base == base).and_then(|it| offset.checked_sub(it.addend));
        if let Some(rest) = known.filter(|&rest| fits(rest)) {
            return (T1, rest);
        }
        let rest = match two_terms(offset.into()) {
            Some([first, second]) => {
                self.put(Word::immediate(Op::Addi, T1, base, first));
                second
            }
            None => {
                let low = halves(offset).1;
                self.constant(T1, self.wrapped(i64::from(offset) - i64::from(low)));
                self.put(Word::three(Op::Add, T1, T1, base));
                low
            }
        };
        self.near = offset.checked_sub(rest).map(|addend| Near { base, addend });
        (T1, rest)
    }

    fn wrapped(&self, value: i64) -> i64 {
        if self.cpu.platform.is_64_bit() { value } else { (value as i32).into() }
    }

    #[inline]
    pub(super) fn access_at(&mut self, op: Op, value: u8, (base, offset): (u8, i32)) {
        let (base, offset) = if fits(offset) { (base, offset) } else { self.near(base, offset) };
        self.put(Word::access(op, value, base, offset));
    }

    #[inline]
    pub(super) fn access(&mut self, op: Op, value: u8, base: Operand, offset: i32) {
        match base.kind() {
            Kind::Slot(slot) => self.access_at(op, value, self.slot(slot, offset)),
            Kind::Symbol(id) => {
                let is_free = op.row().form == Form::Load && value < FIRST_FLOAT;
                let word = Word::access(op, value, if is_free { value } else { T1 }, 0);
                self.direct((relocated(self.e.function.symbols[id].name), offset), word);
            }
            _ => self.access_at(op, value, (register(base), offset)),
        }
    }

    #[inline]
    pub(super) fn address(&mut self, to: u8, base: Operand, offset: i32) {
        let Some(symbol) = self.e.symbol(base) else {
            let (base, offset) = self.slot(base.slot().expect("it is a slot or a symbol"), offset);
            return self.add(to, base, offset);
        };
        let target = (relocated(symbol.name), offset);
        match self.cpu.platform.is_direct(symbol) {
            true => self.direct(target, Word::immediate(Op::Addi, to, to, 0)),
            false => self.relative(GOT_HI, target, Word::access(self.load_word(), to, to, 0)),
        }
    }

    #[inline]
    pub(super) fn load_word(&self) -> Op {
        Op::Lw.sized(self.cpu.platform.word)
    }

    pub(super) fn thread_local(&mut self, to: u8, variable: &mir::Symbol) {
        let target = (relocated(variable.name), 0);
        let (add_low, add_thread) =
            (Word::immediate(Op::Addi, to, to, 0), Word::three(Op::Add, to, to, TP));
        match variable.tls {
            Some(TlsModel::LocalExec) => {
                self.put_relocated(Word::upper(Op::Lui, to, 0), TPREL_HI, target);
                self.relocate(fixups::TPREL_ADD, target, Some(4));
                self.e.code.instruction32(add_thread.bits(), |text| {
                    write!(text, "add {0}, {0}, tp, %tprel_add({1})", name(to), target.0);
                });
                self.put_relocated(add_low, TPREL_LO, target);
            }
            Some(TlsModel::InitialExec) => {
                self.relative(TLS_IE_HI, target, Word::access(self.load_word(), to, to, 0));
                self.put(add_thread);
            }
            _ => self.relative(TLS_GD_HI, target, add_low),
        }
    }
}
