//! Memory operands, and the addresses of symbols.

use machine::Selector;
use mir::generic::{Binary, Load, Unary};
use mir::{Kind, Operand, TlsModel, Ty, op};

use super::{NONE, Select, Source};
use crate::inst as x;
use crate::inst::{Mode, Reach, Size};

/// On x86-64, an offset from a slot or symbol must stay small for the sum to fit 32 bits.
const NEAR: std::ops::Range<i32> = -(1 << 20)..1 << 20;

impl Select<'_, '_> {
    #[inline]
    fn displacement(&mut self, offset: i32) -> Operand {
        if offset == 0 { NONE } else { self.s.function.int(offset.into()) }
    }

    #[inline]
    fn is_near(&self, offset: i32) -> bool {
        NEAR.contains(&offset) || !self.target.is_64_bit()
    }

    /// Whether a symbol's address is known without reading the GOT.
    fn is_direct(&self, symbol: mir::SymbolId) -> bool {
        let platform = &self.target.platform;
        self.s.function.symbols[symbol].dso_local || !(platform.is_pic || platform.is_64_bit)
    }

    /// The address `base + offset`, with as much of the computation of `base` as fits.
    #[inline]
    pub(super) fn address(&mut self, base: Operand, offset: i32) -> Source {
        let word = self.target.word;
        if let (Kind::Slot(_), true) = (base.kind(), NEAR.contains(&offset)) {
            return Source::memory(base, self.displacement(offset));
        }
        let (base, offset) = self.without_constant(word, base, offset);
        match self.s.address_sum(base, word) {
            Some(Binary { a, b, .. }) if !b.is_constant() => self.indexed(word, a, b, offset),
            _ => self.based(word, base, offset, NONE),
        }
    }

    /// Moves a constant term of `value` into `offset`.
    #[inline]
    fn without_constant(&self, ty: Ty, value: Operand, offset: i32) -> (Operand, i32) {
        let split = self.s.foldable(value, op::ADD, ty).and_then(|Binary { a, b, .. }| {
            let sum = self.s.signed(b, ty)?.checked_add(offset.into())?;
            Some((a, i32::try_from(sum).ok()?))
        });
        split.unwrap_or((value, offset))
    }

    /// `value` as an index and the logarithm of a scale above one.
    #[inline]
    pub(super) fn scaled(&self, ty: Ty, value: Operand) -> Option<(Operand, u8)> {
        let Binary { a: index, b: amount, .. } = self.s.foldable(value, op::SHL, ty)?;
        let amount = self.s.signed(amount, Ty::S32).filter(|amount| (1..=3).contains(amount))?;
        Some((index, amount as u8))
    }

    /// `a + b + offset`.
    pub(super) fn indexed(&mut self, ty: Ty, a: Operand, b: Operand, offset: i32) -> Source {
        let is_reversed = b.vreg().is_none() || self.scaled(ty, a).is_some();
        let (base, index) = if is_reversed { (b, a) } else { (a, b) };
        let (index, log2_scale) = self.scaled(ty, index).unwrap_or((index, 0));
        let index = self.register(index, ty);
        let (base, offset) = self.without_constant(ty, base, offset);
        let source = self.based(ty, base, offset, index);
        Source { mode: source.mode | Mode::scaled(log2_scale), ..source }
    }

    #[inline]
    fn based(&mut self, ty: Ty, base: Operand, offset: i32, index: Operand) -> Source {
        let displacement = self.displacement(offset);
        let base = match base.kind() {
            Kind::VReg(_) => base,
            Kind::Slot(_) if self.is_near(offset) => base,
            Kind::Symbol(symbol) if self.is_near(offset) && self.is_direct(symbol) => {
                if index.is_none() {
                    return self.in_module(base, displacement);
                }
                if self.target.platform.is_pic { self.register(base, ty) } else { base }
            }
            _ => self.register(base, ty),
        };
        Source { index, ..Source::memory(base, displacement) }
    }

    /// A symbol of this module, or the copy of a constant.
    pub(super) fn in_module(&mut self, base: Operand, displacement: Operand) -> Source {
        let source = Source::memory(base, displacement);
        match self.target.needs_got_register() {
            true => source.reaching(Reach::GotOffset, self.got()),
            false => source,
        }
    }

    fn got_entry(&mut self, symbol: Operand, reach: Reach) -> Source {
        let got = if self.target.needs_got_register() { self.got() } else { NONE };
        Source::memory(symbol, NONE).reaching(reach, got)
    }

    /// Puts the address of a slot or symbol, plus `offset`, in `result`.
    pub(super) fn address_of(&mut self, result: Operand, base: Operand, offset: i32) {
        let (word, size) = (self.target.word, self.target.word_size);
        let is_direct = base.symbol().is_none_or(|symbol| self.is_direct(symbol));
        if !is_direct && offset == 0 {
            if self.s.symbol(base).is_some_and(|symbol| symbol.is_number) {
                return self.emit_from(x::ABSOLUTE, size, result, Source::memory(base, NONE));
            }
            let entry = self.got_entry(base, Reach::Got);
            let opcode = if entry.index.is_none() { x::LOAD_FIXED } else { x::MOV };
            return self.emit_from(opcode, size, result, entry);
        }
        let source = self.based(word, base, offset, NONE);
        let opcode = match source.base.kind() {
            Kind::VReg(_) => x::LEA,
            _ if !source.index.is_none() => x::LEA,
            Kind::Symbol(_) if !self.target.platform.is_pic && offset >= 0 => x::ABSOLUTE,
            _ => x::ADDRESS,
        };
        self.emit_from(opcode, size, result, source);
    }

    /// The load that gives `operand`, if an instruction of this scalar type can do it instead.
    #[inline]
    pub(super) fn whole_load(&self, operand: Operand, ty: Ty) -> Option<Load> {
        self.s.foldable_load(operand).filter(|load| load.access.bytes() >= ty.bytes())
    }

    #[inline]
    pub(super) fn address_in(&mut self, Load { base, offset, .. }: Load) -> Source {
        self.address(base, offset)
    }

    #[inline]
    pub(super) fn reg_or_memory(&mut self, operand: Operand, ty: Ty) -> Source {
        match self.whole_load(operand, ty) {
            Some(load) => self.address_in(load),
            None if operand.is_constant() && !ty.is_int() && operand != Operand::ZERO => {
                self.in_module(operand, NONE)
            }
            None => self.register(operand, ty).into(),
        }
    }

    /// An integer as an immediate, in memory or in a register.
    #[inline]
    pub(super) fn source(&mut self, operand: Operand, ty: Ty) -> Source {
        if self.is_immediate(operand, ty) {
            operand.into()
        } else {
            self.reg_or_memory(operand, ty)
        }
    }

    /// The sequences of Drepper's "ELF Handling For Thread-Local Storage". Windows has one model,
    /// in which an image has an index into each thread's array of blocks.
    pub(super) fn thread_local(&mut self, Unary { result, value: symbol, .. }: Unary) {
        let (word, size) = (self.target.word, self.target.word_size);
        let model = self.s.symbol(symbol).and_then(|symbol| symbol.tls);
        let thread = Source { mode: Mode::MEMORY | Mode::THREAD, ..NONE.into() };
        let (reach, block) = match model.unwrap_or(TlsModel::GeneralDynamic) {
            _ if self.target.platform.is_macos => {
                return self.tls_call(result, symbol, Reach::GotThreadOffset);
            }
            _ if let Some(&variable) = self.s.symbol(symbol)
                && self.target.platform.windows.is_some() =>
            {
                let name = mir::SymbolName::Runtime("_tls_index");
                let index =
                    self.s.function.symbols.push(mir::Symbol { name, tls: None, ..variable });
                let index = self.define(x::MOV, Ty::S32, NONE, Source::memory(index.into(), NONE));
                let displacement = Operand::small(crate::windows::THREAD_BLOCKS);
                let blocks = self.define(
                    x::MOV,
                    word,
                    NONE,
                    Source { displacement, mode: Mode::MEMORY | Mode::OTHER_SEGMENT, ..thread },
                );
                let mode = Mode::MEMORY | Mode::scaled(3);
                let block = Source { index, mode, ..Source::memory(blocks, NONE) };
                (Reach::ModuleOffset, self.define(x::MOV, word, NONE, block))
            }
            TlsModel::GeneralDynamic | TlsModel::LocalDynamic if self.s.options.tls_descriptors => {
                let offset = self.s.vreg(word);
                self.tls_call(offset, symbol, Reach::GeneralDynamic);
                let pointer = self.define(x::MOV, word, NONE, thread);
                return self.emit(x::ADD, size, result, offset, pointer.into());
            }
            TlsModel::GeneralDynamic => {
                return self.tls_call(result, symbol, Reach::GeneralDynamic);
            }
            TlsModel::LocalDynamic => {
                let block = self.s.vreg(word);
                self.tls_call(block, symbol, Reach::LocalDynamic);
                (Reach::ModuleOffset, block)
            }
            TlsModel::InitialExec => {
                let pointer = self.define(x::MOV, word, NONE, thread);
                let entry = self.got_entry(symbol, Reach::GotThreadOffset);
                return self.emit(x::ADD, size, result, pointer, entry);
            }
            TlsModel::LocalExec => (Reach::ThreadOffset, self.define(x::MOV, word, NONE, thread)),
        };
        self.emit_from(x::LEA, size, result, Source::memory(symbol, NONE).reaching(reach, block));
    }

    fn tls_call(&mut self, result: Operand, symbol: Operand, reach: Reach) {
        let got = if self.target.is_64_bit() { NONE } else { self.got() };
        let source = Source { mode: reach.into(), ..symbol.into() };
        self.emit(x::TLS_CALL, Size::Implied, result, got, source);
    }
}
