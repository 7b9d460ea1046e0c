//! Pseudo-instructions that become several: what reads flags, calls, jump tables and atomics.

use machine::label;
use mc::JumpEntry;
use mir::{Inst, Opcode, Operand, PReg, TableId};

use super::assembler::{Assembler, Flags, Source};
use super::branch::{ARM_PC, THUMB_PC};
use super::{Encoder, LONGEST_EXPANSION, register};
use crate::fixups;
use crate::inst::*;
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
        self.shift(LSR, ShiftKind::Right, rd, rn, Source::Constant(bits));
        self.shift(LSL, ShiftKind::Left, rd, rd, Source::Constant(bits));
    }
}

impl Encoder<'_, '_> {
    /// Sets the flags by the test of `inst`, on the operands from index `first` on.
    #[inline]
    fn test(&mut self, inst: &Inst, first: usize) -> Condition {
        let (Test { compare, condition }, operands) = (Test::of(inst), &inst.operands[first..]);
        let a = register(operands[0]);
        if let BRANCH_PAIR | SET_PAIR = inst.opcode {
            let (low, high) = (self.unshifted(operands[2]), self.unshifted(operands[3]));
            self.asm().compare(CMP, a, low);
            self.asm().data_with(Flags::Set, SBC, IP, register(operands[1]), high);
        } else if compare == VCMP {
            self.asm().float_compare(a, operands[1].preg());
        } else {
            let b = self.source(operands[1], Shift::of(inst));
            self.asm().compare(compare, a, b);
        }
        condition
    }

    #[inline]
    pub(super) fn branch(&mut self, inst: &Inst) {
        let [a, b, block, _, pair_block, _] = inst.operands;
        let block = if inst.opcode == BRANCH { block } else { pair_block };
        let target = label(block.block().expect("a branch has a block"));
        let Test { compare, condition } = Test::of(inst);
        let is_equality = matches!(condition, Condition::EQ | Condition::NE);
        if inst.opcode == BRANCH && compare == CMP && is_equality && b == Operand::ZERO {
            return self.asm().branch_on_zero(condition, register(a), target);
        }
        self.test(inst, 0);
        self.asm().branch(condition, target);
    }

    /// Makes the test of `inst`, then moves one of two values into its result.
    pub(super) fn choose(&mut self, inst: &Inst, if_true: Operand, if_false: Operand) {
        let (result, holds) = (inst.operands[0], self.test(inst, 1));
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

    pub(super) fn pair(&mut self, inst: &Inst, [first, carrying]: [Opcode; 2]) {
        let [low, high, a_low, a_high, b_low, b_high] = inst.operands;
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
        let [_, callee, popped, ..] = inst.operands;
        if inst.aux != 0 {
            self.asm().copy(IP, LR);
        }
        let started = self.e.start_call(inst);
        match self.e.symbol(callee) {
            Some(symbol) => self.branch_to_symbol(BL, symbol),
            None if self.cpu.has(V5T) => self.asm().exchange(BLX, register(callee)),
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
        self.asm().add_constant(SP, SP, -popped.as_raw());
    }

    pub(super) fn tail_call(&mut self, callee: Operand) {
        match self.e.symbol(callee) {
            Some(symbol) => self.branch_to_symbol(B, symbol),
            None => self.jump_to(register(callee)),
        }
    }

    /// The table follows the jump, and holds distances from the `pc` that they are added to.
    pub(super) fn jump_table(&mut self, index: PReg, table: TableId) {
        let blocks = self.e.function.table(table);
        let mut asm = self.asm();
        asm.code.allow_island(LONGEST_EXPANSION.saturating_add(4 * blocks.len() as u32));
        let (start, thumb) = (asm.code.new_label(), asm.thumb);
        if thumb {
            asm.near_address(IP, start);
        }
        asm.indexed(LDR, IP, if thumb { IP } else { PC }, index, 2);
        let base = asm.code.here();
        asm.data(ADD, PC, PC, IP.into());
        if thumb {
            asm.code.align(4);
        }
        let addend = -if thumb { THUMB_PC } else { ARM_PC };
        let entry = JumpEntry::FromLabel { base, addend, shift: 0, size: 4, signed: true };
        asm.code.inline_jump_table(start, entry, blocks.iter().map(|&block| label(block)));
    }

    pub(super) fn alloca(&mut self, rd: PReg, bytes: Operand, alignment: u32) {
        let (outgoing, bytes) =
            (self.e.frame.needs.aligned_outgoing_bytes() as i32, self.unshifted(bytes));
        let mut asm = self.asm();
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
        let ([old, a, b, c, operation, _], size) = (inst.operands, inst.aux);
        let (again, done) = (self.e.code.here(), self.e.code.new_label());
        let (size, status, new, address) = match inst.opcode {
            ATOMIC_SWAP => {
                self.asm().exclusive(size, None, register(old), register(a));
                (size, IP, register(b), register(a))
            }
            ATOMIC_UPDATE => {
                let (opcode, value) = (from_operand(operation), self.unshifted(c));
                self.asm().exclusive(size, None, register(old), register(b));
                self.asm().data(opcode, IP, register(old), value);
                (size, register(a), IP, register(b))
            }
            COMPARE_EXCHANGE => {
                let expected = self.unshifted(b);
                self.asm().exclusive(size, None, register(old), register(a));
                self.asm().compare(CMP, register(old), expected);
                self.asm().branch(Condition::NE, done);
                (size, IP, register(c), register(a))
            }
            _ => {
                let mut asm = self.asm();
                asm.exclusive(3, None, regs::core(ExchangePair::OLD), ExchangePair::ADDRESS);
                for half in 0..2 {
                    let expected = regs::core(ExchangePair::EXPECTED + half);
                    asm.compare(CMP, regs::core(ExchangePair::OLD + half), expected.into());
                    asm.branch(Condition::NE, done);
                }
                (3, IP, regs::core(ExchangePair::NEW), ExchangePair::ADDRESS)
            }
        };
        let mut asm = self.asm();
        asm.exclusive(size, Some(status), new, address);
        asm.branch_on_zero(Condition::NE, status, again);
        asm.code.bind(done);
    }
}
