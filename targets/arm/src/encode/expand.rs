//! Pseudo-instructions that become several: what reads flags, calls and atomics.

use machine::label;
use mc::Label;
use mir::{Inst, Opcode, Operand, PReg};

use super::assembler::{Assembler, Flags, Source};
use super::branch::{ARM_PC, THUMB_PC};
use super::neon::double_at;
use super::{Encoder, register};
use crate::fixups;
use crate::inst::{views as own, *};
use crate::regs::{self, IP, LR, PC, SP};
use crate::subtarget::{V4T, V5T};

impl Assembler<'_> {
    pub fn align_down(&mut self, rd: PReg, mut rn: PReg, bits: u32) {
        if self.thumb && rn == SP {
            self.copy(rd, rn);
            rn = rd;
        }
        if bits <= 8 {
            return self.data(BIC, rd, rn, Source::Constant((1 << bits) - 1));
        }
        self.clear_low_bits(rd, rn, bits);
    }

    pub fn clear_low_bits(&mut self, rd: PReg, rn: PReg, bits: u32) {
        self.shift_by(LSR, rd, rn, bits);
        self.shift_by(LSL, rd, rd, bits);
    }
}

impl Encoder<'_, '_> {
    #[inline]
    pub(super) fn jump(&mut self, condition: Condition, target: Label) {
        match self.cpu.is_thumb1() {
            true => self.reach.branch(self.e.code, condition, target),
            false => self.asm().branch(condition, target),
        }
    }

    /// Sets the flags by a subtraction of 64 bits.
    pub(super) fn compare_pairs(&mut self, [a_low, a_high]: [Operand; 2], b: [Operand; 2]) {
        let [b_low, b_high] = b.map(|half| self.unshifted(half));
        self.asm().compare(CMP, register(a_low), b_low);
        let difference = if self.cpu.is_thumb1() { register(a_high) } else { IP };
        self.asm().data_with(Flags::Set, SBC, difference, register(a_high), b_high);
    }

    #[inline]
    pub(super) fn branch(&mut self, own::Branch { test, shift, a, b, target }: own::Branch) {
        let Test { compare, condition } = test;
        let is_equality = matches!(condition, Condition::EQ | Condition::NE);
        if compare == CMP && is_equality && b == Operand::ZERO && !self.is_told(test, shift, [a, b])
        {
            let (rn, target) = (register(a), label(target));
            if !self.cpu.is_thumb1() {
                return self.asm().branch_on_zero(condition, rn, target);
            } else if self.reach.has_zero_test {
                return self.reach.branch_on_zero(self.e.code, condition, rn, target);
            }
        }
        let holds = self.compare(test, shift, [a, b]);
        self.jump(holds, label(target));
        self.keep_flags(test, shift, [a, b], Operand::NONE);
    }

    /// Moves one of two values into `result`, by the flags.
    pub(super) fn choose(
        &mut self,
        holds: Condition,
        result: Operand,
        if_true: Operand,
        if_false: Operand,
    ) {
        if regs::is_quad(register(result)) {
            for half in 0..2 {
                let [result, if_true, if_false] =
                    [result, if_true, if_false].map(|it| double_at(register(it), half).into());
                self.choose(holds, result, if_true, if_false);
            }
            return;
        }
        let mut moves = [(holds, if_true), (holds.inverse(), if_false)];
        if if_true == result {
            moves.swap(0, 1);
        }
        let moves = &moves[..moves.iter().filter(|each| each.1 != result).count()];
        if let Some(first) = moves.first() {
            self.asm().if_then(first.0, moves.len() == 2);
        }
        for &(condition, value) in moves {
            let (cpu, rd, constant) = (self.cpu, register(result), self.e.function.constant(value));
            let mut asm = Assembler { condition, ..self.asm() };
            match constant.and_then(|bits| cpu.single_move(bits as u32)) {
                Some(instruction) => asm.single_move(rd, instruction),
                None if regs::is_vfp(rd) => asm.float(VMOV, rd, None, register(value)),
                None => asm.copy(rd, register(value)),
            }
        }
    }

    pub(super) fn pair(&mut self, pair: own::Pair, [first, carrying]: [Opcode; 2]) {
        let own::Pair { low, high, a_low, a_high, b_low, b_high, .. } = pair;
        let (b_low, b_high) = (self.unshifted(b_low), self.unshifted(b_high));
        self.asm().data_with(Flags::Set, first, register(low), register(a_low), b_low);
        self.asm().data(carrying, register(high), register(a_high), b_high);
    }

    /// Jumps to an address that may be in the other instruction set.
    pub(super) fn jump_to(&mut self, address: PReg) {
        match self.cpu.has(V4T) {
            true => self.asm().exchange(BX, address),
            false => self.asm().copy(PC, address),
        }
    }

    pub(super) fn return_to(&mut self, address: PReg) {
        let Some(offset) = self.cpu.handler_offset else { return self.jump_to(address) };
        let mut asm = self.asm();
        asm.wide(asm.base(SUBS_PC) | u32::from(offset), |text| {
            write!(text, "{} #{offset}", encoding(SUBS_PC).name);
        });
    }

    /// Moves the stack pointer up.
    #[inline]
    pub(super) fn add_to_stack(&mut self, bytes: i32) {
        match self.cpu.is_thumb1() {
            true => self.step_stack(bytes),
            false => self.asm().add_constant(SP, SP, bytes),
        }
    }

    /// `bl` or `b`. The linker adds what reach or the other instruction set need.
    #[inline]
    fn branch_to_symbol(&mut self, opcode: Opcode, symbol: &mir::Symbol) {
        let (symbol, mut asm) = (machine::relocated(symbol.name), self.asm());
        let (kind, name, pc) = match (asm.thumb, opcode) {
            (false, BL) => (fixups::CALL, "bl", ARM_PC),
            (false, _) => (fixups::JUMP, "b", ARM_PC),
            (true, BL) => (fixups::THUMB_CALL, "bl", THUMB_PC),
            (true, _) => (fixups::THUMB_JUMP, "b.w", THUMB_PC),
        };
        asm.code.fixup(0, kind, symbol, (-pc).into());
        asm.wide(asm.base(opcode), |text| write!(text, "{name} {symbol}"));
    }

    pub(super) fn call(&mut self, inst: &Inst) {
        let own::Call { nest, callee, bytes: popped, .. } = inst.parts();
        if nest.0 {
            self.asm().copy(IP, LR);
        }
        let started = self.e.start_call(inst);
        match self.e.symbol(callee) {
            Some(symbol) => self.branch_to_symbol(BL, symbol),
            None if self.cpu.has(V5T) => self.asm().exchange(BLX, register(callee)),
            None if self.cpu.is_thumb() => {
                self.call_without_blx(register(callee), |it| it.e.end_call(started));
                return self.add_to_stack(-popped);
            }
            None => {
                let mut callee = register(callee);
                if callee == LR {
                    self.asm().copy(IP, LR);
                    callee = IP;
                }
                self.asm().copy(LR, PC);
                self.jump_to(callee);
            }
        }
        self.e.end_call(started);
        self.add_to_stack(-popped);
    }

    pub(super) fn tail_call(&mut self, callee: Operand) {
        match self.e.symbol(callee) {
            Some(symbol) => self.branch_to_symbol(B, symbol),
            None => self.jump_to(register(callee)),
        }
    }

    pub(super) fn alloca(&mut self, own::Alloca { result, bytes, alignment }: own::Alloca) {
        let (outgoing, bytes) =
            (self.e.frame.needs.aligned_outgoing_bytes() as i32, self.unshifted(bytes));
        let (rd, mut asm) = (register(result), self.asm());
        asm.add_constant(IP, SP, outgoing);
        asm.data(SUB, rd, IP, bytes);
        if alignment > 8 {
            asm.align_down(rd, rd, alignment.ilog2());
        }
        let bottom = if outgoing == 0 { rd } else { IP };
        asm.add_constant(bottom, rd, -outgoing);
        asm.copy(SP, bottom);
    }

    /// A loop that loads exclusively, and stores until that succeeds.
    pub(super) fn atomic(&mut self, inst: &Inst) {
        let (again, done) = (self.e.code.here(), self.e.code.new_label());
        let (size, status, new, address) = match inst.opcode {
            ATOMIC_SWAP => {
                let own::Swap { log2_bytes, old, address, value } = inst.parts();
                self.asm().exclusive(
                    exclusives(log2_bytes)[0],
                    None,
                    register(old),
                    register(address),
                );
                (log2_bytes, IP, register(value), register(address))
            }
            ATOMIC_UPDATE => {
                let own::Update { log2_bytes, old, scratch, address, value, operation } =
                    inst.parts();
                let value = self.unshifted(value);
                self.asm().exclusive(
                    exclusives(log2_bytes)[0],
                    None,
                    register(old),
                    register(address),
                );
                self.asm().data(operation.opcode(), IP, register(old), value);
                (log2_bytes, register(scratch), IP, register(address))
            }
            COMPARE_EXCHANGE => {
                let own::Exchange { log2_bytes, old, address, expected, new } = inst.parts();
                let expected = self.unshifted(expected);
                self.asm().exclusive(
                    exclusives(log2_bytes)[0],
                    None,
                    register(old),
                    register(address),
                );
                self.asm().compare(CMP, register(old), expected);
                self.asm().branch(Condition::NE, done);
                (log2_bytes, IP, register(new), register(address))
            }
            _ => {
                let mut asm = self.asm();
                asm.exclusive(LDREXD, None, regs::core(ExchangePair::OLD), ExchangePair::ADDRESS);
                for half in 0..2 {
                    let expected = regs::core(ExchangePair::EXPECTED + half);
                    asm.compare(CMP, regs::core(ExchangePair::OLD + half), expected.into());
                    asm.branch(Condition::NE, done);
                }
                (3, IP, regs::core(ExchangePair::NEW), ExchangePair::ADDRESS)
            }
        };
        let mut asm = self.asm();
        asm.exclusive(exclusives(size)[1], Some(status), new, address);
        asm.branch_on_zero(Condition::NE, status, again);
        asm.code.bind(done);
    }
}
