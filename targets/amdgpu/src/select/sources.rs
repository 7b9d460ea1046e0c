//! Gets operands into a form that an instruction can read.
//!
//! A vector instruction reads scalar registers and a literal over one *bus*, which has room for two.
//! Inline constants take none.

use mir::generic::{Custom, Extend, Unary};
use mir::{Operand, Ty, op};

use super::{GpuSelector, Source};
use crate::inst::{Alu, Aperture, ISA, Known, Modifiers, Op, Unit, inline_code};
use crate::regs::Bank;
use crate::space::Space;
use crate::special::Special;

/// The modifiers and the operands of an instruction that reads `sources`.
pub(super) fn pack<const N: usize, const M: usize>(
    sources: [Source; N],
) -> (Modifiers, [Operand; M]) {
    let modifiers =
        sources.iter().enumerate().map(|(index, it)| it.modifiers.of_source(index)).collect();
    (modifiers, std::array::from_fn(|at| sources.get(at).map_or(Operand::NONE, |it| it.operand)))
}

impl GpuSelector<'_> {
    pub(super) fn bank(&self, operand: Operand) -> Bank {
        operand.vreg().map_or(Bank::Scalar, |it| Bank::of_class(self.s.function.class_of(&ISA, it)))
    }

    /// Whether it is a register of 64 bits.
    pub(super) fn is_wide(&self, operand: Operand) -> bool {
        operand.vreg().is_some_and(|it| self.s.function.vregs[it].bits() == 64)
    }

    pub(super) fn temporary(&mut self, bank: Bank, is_wide: bool) -> Operand {
        let ty = if is_wide { Ty::S64 } else { Ty::S32 };
        self.s.function.add_vreg(ty, bank.class(ty)).into()
    }

    /// Emits an instruction whose sources are fit for it.
    pub(super) fn emit<const N: usize>(&mut self, op: Op, result: Operand, sources: [Source; N]) {
        let (modifiers, [a, b, c]) = pack(sources);
        self.s.emit(Alu { op, modifiers, result, a, b, c });
    }

    pub(super) fn made<const N: usize>(
        &mut self,
        op: Op,
        bank: Bank,
        is_wide: bool,
        sources: [Source; N],
    ) -> Operand {
        let result = self.temporary(bank, is_wide);
        self.emit(op, result, sources);
        result
    }

    /// For an instruction that can only write `bank`, though its result may need to be a vector.
    pub(super) fn define_in(
        &mut self,
        bank: Bank,
        result: Operand,
        define: impl FnOnce(&mut Self, Operand),
    ) {
        if self.bank(result) == bank {
            return define(self, result);
        }
        let own = self.temporary(bank, self.is_wide(result));
        define(self, own);
        match bank {
            Bank::Mask => {
                self.emit(Op::Blend, result, [Operand::ZERO, Operand::ONE, own].map(Source::from))
            }
            _ => self.emit(Op::Move, result, [own.into()]),
        }
    }

    pub(super) fn special_of(&self, operand: Operand) -> Option<(Special, Custom)> {
        Special::of(&self.s.definition(operand)?)
    }

    /// The low 32 bits of a value.
    pub(super) fn word(&mut self, operand: Operand) -> Source {
        if let Some(constant) = self.s.signed(operand, Ty::S32) {
            return self.s.function.int(constant).into();
        }
        match (self.special_of(operand), self.s.definition(operand)) {
            (Some((Special::High, Custom { a, .. })), _) => self.high(a),
            (Some((Special::Join, Custom { a, .. })), _) => self.word(a),
            (_, Some(inst)) if let Some(Extend { value, bits: 32, .. }) = inst.view() => {
                self.word(value)
            }
            (_, Some(inst)) if let Some(mir::generic::Move { value, .. }) = inst.view() => {
                self.word(value)
            }
            _ if operand.slot().is_some() => {
                self.made(Op::Move, Bank::Scalar, false, [operand.into()]).into()
            }
            _ if self.bank(operand) == Bank::Mask => self
                .made(
                    Op::Blend,
                    Bank::Vector,
                    false,
                    [Operand::ZERO, Operand::ONE, operand].map(Source::from),
                )
                .into(),
            _ => self.whole(operand).into(),
        }
    }

    pub(super) fn high(&mut self, operand: Operand) -> Source {
        if let Some((Special::Join, Custom { b, .. })) = self.special_of(operand) {
            return self.word(b);
        }
        let operand = self.whole(operand);
        match self.s.signed(operand, Ty::S64) {
            Some(constant) => self.s.function.int(constant >> 32).into(),
            None if self.is_wide(operand) => Source { operand, modifiers: Modifiers::HIGH },
            None => Operand::ZERO.into(),
        }
    }

    /// A value of 64 bits, for an instruction that takes one word at a time: a constant, or a register
    /// of either width.
    pub(super) fn whole(&mut self, operand: Operand) -> Operand {
        if self.bank(operand) == Bank::Mask {
            return self.word(operand).operand;
        } else if operand.slot().is_none() && operand.symbol().is_none() {
            return operand;
        }
        let result = self.temporary(Bank::Scalar, true);
        if operand.symbol().is_some() {
            self.s.emit(Known { op: Op::AddressOf, result, value: operand });
            return result;
        }
        self.s.emit(Aperture { result, space: Space::Private });
        let words = [self.word(operand), Source { operand: result, modifiers: Modifiers::HIGH }];
        self.made(Op::Join, Bank::Scalar, true, words)
    }

    /// The same for one that takes it at once. Only a `double` can be a literal, by its high word.
    pub(super) fn wide(&mut self, operand: Operand, is_float: bool) -> Source {
        let operand = self.whole(operand);
        let is_literal = |constant: i64| {
            is_float && constant as u32 == 0 && inline_code(constant >> 32, true).is_none()
        };
        match self.s.signed(operand, Ty::S64) {
            Some(constant) if inline_code(constant, true).is_some() || is_literal(constant) => {
                self.s.function.int(constant)
            }
            None if self.is_wide(operand) => operand,
            _ => self.made(Op::Move, self.bank(operand), true, [operand.into()]),
        }
        .into()
    }

    /// A source as one of the letters of a row's types asks for it.
    pub(super) fn source(&mut self, letter: u8, operand: Operand) -> Source {
        let sign = self.s.definition(operand).and_then(|it| it.view::<Unary>()).filter(|it| {
            let ty = if letter == b'f' { Ty::F32 } else { Ty::F64 };
            matches!(it.opcode, op::FNEG | op::FABS)
                && matches!(letter, b'f' | b'd')
                && it.ty == ty
                && it.value.vreg().is_some()
        });
        match (letter, sign) {
            (_, Some(Unary { opcode, value, .. }))
                if let inner = self.source(letter, value)
                    && inner.operand.vreg().is_some() =>
            {
                let modifiers = match opcode {
                    op::FNEG => inner.modifiers ^ Modifiers::NEGATED,
                    _ => (inner.modifiers - Modifiers::NEGATED) | Modifiers::ABSOLUTE,
                };
                Source { modifiers, ..inner }
            }
            (b'l' | b'd', _) => self.wide(operand, letter == b'd'),
            // The inline constants of halves are other bits.
            (b'h', _) => {
                let word = self.word(operand);
                if word.operand.is_constant() {
                    self.made(Op::Move, Bank::Scalar, false, [word]).into()
                } else {
                    word
                }
            }
            _ => self.word(operand),
        }
    }

    /// A word in a register of `bank` and of its own. From a vector to a scalar, the first lane counts.
    pub(super) fn word_in(&mut self, bank: Bank, operand: Operand) -> Operand {
        let word = self.word(operand);
        let is_ready = word.operand.vreg().is_some()
            && self.bank(word.operand) == bank
            && !self.is_wide(word.operand);
        if is_ready { word.operand } else { self.made(Op::Move, bank, false, [word]) }
    }

    pub(super) fn wide_in(&mut self, bank: Bank, operand: Operand) -> Operand {
        let whole = self.whole(operand);
        if self.is_wide(whole) && self.bank(whole) == bank {
            whole
        } else {
            self.made(Op::Move, bank, true, [whole.into()])
        }
    }

    /// A word that is no vector.
    pub(super) fn scalar_word(&mut self, operand: Operand) -> Source {
        let word = self.word(operand);
        if self.bank(word.operand) == Bank::Scalar {
            word
        } else {
            self.made(Op::Move, Bank::Scalar, false, [word]).into()
        }
    }

    /// Moves sources to registers until the rest fit. Each has the letter of its type, or `p` if its
    /// two words are read in turn. For the scalar unit, only the literals count.
    pub(super) fn fit<const N: usize>(
        &mut self,
        bank: Bank,
        room: usize,
        letters: &[u8],
        mut sources: [Source; N],
    ) -> [Source; N] {
        let (mut taken, mut has_literal) = (smallvec::SmallVec::<[_; 4]>::new(), false);
        for (source, &letter) in sources.iter_mut().zip(letters) {
            let is_wide = matches!(letter, b'l' | b'd' | b'p');
            let is_literal = self
                .s
                .signed(source.operand, if is_wide { Ty::S64 } else { Ty::S32 })
                .map(|it| match letter {
                    b'p' => [it as i32 as i64, it >> 32]
                        .iter()
                        .any(|&word| inline_code(word, false).is_none()),
                    _ => inline_code(it, is_wide).is_none(),
                });
            let key = (source.operand, source.modifiers & Modifiers::HIGH, is_wide);
            let is_free = is_literal
                .map_or(bank == Bank::Scalar || self.bank(source.operand) == Bank::Vector, |it| {
                    !it
                });
            if is_free || taken.contains(&key) {
                continue;
            } else if taken.len() < room && !(has_literal && is_literal.is_some()) {
                has_literal |= is_literal.is_some();
                taken.push(key);
            } else {
                source.operand = self.made(
                    Op::Move,
                    bank,
                    is_wide,
                    [Source { operand: key.0, modifiers: key.1 }],
                );
                source.modifiers -= Modifiers::HIGH;
            }
        }
        sources
    }

    /// Emits a real instruction, from sources that may not fit it.
    pub(super) fn fitted<const N: usize>(&mut self, op: Op, result: Operand, sources: [Source; N]) {
        let bank = if op.row().unit == Unit::Scalar { Bank::Scalar } else { Bank::Vector };
        let room = if matches!(op, Op::VLshl64 | Op::VLshr64 | Op::VAshr64) { 1 } else { 2 };
        let sources = self.fit(bank, room, &op.row().types[1..], sources);
        self.emit(op, result, sources);
    }

    /// The same from generic operands.
    pub(super) fn compute<const N: usize>(
        &mut self,
        op: Op,
        result: Operand,
        operands: [Operand; N],
    ) {
        let sources: [_; N] =
            std::array::from_fn(|at| self.source(op.row().types[at + 1], operands[at]));
        self.fitted(op, result, sources);
    }

    /// A register for the result of a real instruction.
    pub(super) fn result_for(&mut self, op: Op) -> Operand {
        let bank = if op.row().unit == Unit::Scalar { Bank::Scalar } else { Bank::Vector };
        self.temporary(bank, matches!(op.row().types[0], b'l' | b'd'))
    }

    pub(super) fn computed<const N: usize>(&mut self, op: Op, operands: [Operand; N]) -> Operand {
        let result = self.result_for(op);
        self.compute(op, result, operands);
        result
    }

    /// An operation on both words of two values.
    pub(super) fn on_pairs(&mut self, op: Op, result: Operand, operands: [Operand; 2]) {
        // A carry takes a place on the bus.
        let room = if matches!(op, Op::AddPair | Op::SubPair) { 1 } else { 2 };
        let sources = operands.map(|it| self.whole(it).into());
        let sources = self.fit(self.bank(result), room, b"pp", sources);
        self.emit(op, result, sources);
    }
}
