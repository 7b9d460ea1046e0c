//! What Thumb-1 does in its own way. Any other instruction that is selected for it has operands that
//! fit a 16-bit form, and the assembler always takes that.
//!
//! Its arithmetic cannot use `ip`. So a load builds a far address in its own result, and a store in a
//! low register whose value waits in `ip`.

use mir::generic::{Move, Spill};
use mir::{Inst, Opcode, Operand, PReg, op};

use super::assembler::{Assembler, Flags, Source, is_low, narrow_memory};
use super::branch::{THUMB_SKIP, narrow_branch};
use super::{Encoder, LONGEST_EXPANSION, far, register};
use crate::inst::{views as own, *};
use crate::regs::{self, IP, LR, SP, THUMB1_SCRATCH};
use crate::subtarget::{EXECUTE_ONLY, V6};

/// The largest constants of `add sp`, `add rd, sp` and `adds`.
const STACK_STEP: u32 = 508;
const STACK_REACH: i32 = 1020;
const BYTE: u32 = 255;
/// The largest offset of a word from a low register.
const WORD_REACH: i32 = 124;

impl Assembler<'_> {
    /// Adds a constant with as many instructions as it takes bytes.
    fn add_bytes(&mut self, rd: PReg, value: i32) {
        let (opcode, mut rest) = (if value < 0 { SUB } else { ADD }, value.unsigned_abs());
        while rest > 0 {
            self.data(opcode, rd, rd, Source::Constant(rest.min(BYTE)));
            rest -= rest.min(BYTE);
        }
    }

    /// Makes a constant of two instructions, if it is one, and says whether it was.
    fn short_constant(&mut self, rd: PReg, value: u32) -> bool {
        let zeros = value.trailing_zeros();
        if !value <= BYTE {
            self.data(MOV, rd, rd, Source::Constant(!value));
            self.data(MVN, rd, rd, rd.into());
        } else if value >> zeros <= BYTE {
            self.data(MOV, rd, rd, Source::Constant(value >> zeros));
            self.shift_by(LSL, rd, rd, zeros);
        } else if value <= 2 * BYTE {
            self.data(MOV, rd, rd, Source::Constant(BYTE));
            self.add_bytes(rd, (value - BYTE) as i32);
        } else {
            return false;
        }
        true
    }

    /// Makes any constant above zero without a literal.
    fn constant_by_bytes(&mut self, rd: PReg, value: u32) {
        let mut shifts = (0..32).step_by(8).rev().filter(|shift| value >> shift & BYTE != 0);
        let mut done = shifts.next().unwrap_or(0);
        self.data(MOV, rd, rd, Source::Constant(value >> done));
        for shift in shifts {
            self.shift_by(LSL, rd, rd, done - shift);
            self.add_bytes(rd, (value >> shift & BYTE) as i32);
            done = shift;
        }
        if done > 0 {
            self.shift_by(LSL, rd, rd, done);
        }
    }
}

impl Encoder<'_, '_> {
    /// Encodes `inst` if Thumb-1 has its own way to, and says whether it has.
    #[inline]
    pub(super) fn thumb1(&mut self, inst: &Inst) -> bool {
        match inst.opcode {
            op::COPY => {
                let Move { result, value, .. } = inst.parts();
                self.narrow_copy(register(result), register(value));
            }
            MOV => {
                let own::Unary { result, value, .. } = inst.parts();
                self.narrow_move(register(result), value);
            }
            op::SPILL | op::RELOAD | CONSTANT | SLOT_ADDRESS | SYMBOL_ADDRESS | ARGUMENT
                if !is_low(register(inst.result())) =>
            {
                self.through_low_register(inst);
            }
            op::SPILL | op::RELOAD => {
                let Spill { opcode, register: value, slot, .. } = inst.parts();
                let opcode = if opcode == op::SPILL { STR } else { LDR };
                self.narrow_access(opcode, register(value), slot.into(), 0);
            }
            LDR | STR
                if let own::Memory {
                    opcode, value, base, index: Operand::NONE, number, ..
                } = inst.parts() =>
            {
                self.narrow_access(opcode, register(value), base, number);
            }
            ARGUMENT => {
                let own::Argument { result, area, offset } = inst.parts();
                self.narrow_access(LDR, register(result), area, offset);
            }
            SLOT_ADDRESS | ADD_CONSTANT | ADD_IN_PLACE => {
                let own::WithNumber { result, base, number, .. } = inst.parts();
                let (base, offset) = self.place(base, number);
                self.add_number(register(result), base, offset);
            }
            MUL => {
                let own::Multiply { result, a, b, .. } = inst.parts();
                self.asm().multiply(MUL, register(result), register(a), register(b), None);
            }
            ALIGN_DOWN => {
                let own::WithNumber { result, base, number, .. } = inst.parts();
                self.narrow_copy(register(result), register(base));
                self.asm().clear_low_bits(register(result), register(result), number as u32);
            }
            SET => self.narrow_set(inst.parts()),
            SET_PAIR => {
                let own::PairSet { test, result, a_low, a_high, b_low, b_high } = inst.parts();
                self.compare_pairs([a_low, a_high], [b_low, b_high]);
                self.set_by_flags(register(result), test.condition);
            }
            SELECT => {
                let own::Select { test, shift, result, a, b, if_true, .. } = inst.parts();
                let holds = self.compare(test, shift, [a, b]);
                self.only_if(holds, |it| it.narrow_move(register(result), if_true));
                if if_true.preg().is_some() && self.cpu.has(V6) {
                    self.keep_flags(test, shift, [a, b], result);
                }
            }
            ALLOCA => self.narrow_alloca(inst.parts()),
            ATOMIC_UPDATE | COMPARE_EXCHANGE => self.narrow_atomic(inst),
            _ => return false,
        }
        true
    }

    #[inline]
    fn narrow_copy(&mut self, rd: PReg, rm: PReg) {
        match is_low(rd) && is_low(rm) && !self.cpu.has(V6) {
            true => self.asm().copy_with_flags(rd, rm),
            false => self.asm().copy(rd, rm),
        }
    }

    fn narrow_move(&mut self, rd: PReg, value: Operand) {
        match self.e.function.constant(value) {
            Some(bits) => self.constant(rd, bits as u64),
            None => self.narrow_copy(rd, register(value)),
        }
    }

    /// Makes a constant that no one instruction does, unless a literal is better.
    pub(super) fn narrow_constant(&mut self, rd: PReg, value: u32) -> bool {
        if self.asm().short_constant(rd, value) {
            return true;
        }
        let is_by_bytes = self.cpu.has(EXECUTE_ONLY) && !self.cpu.uses_movt();
        if is_by_bytes {
            self.asm().constant_by_bytes(rd, value);
        }
        is_by_bytes
    }

    /// Fills or stores a high register, which only a convention or inline assembly asks for.
    #[cold]
    fn through_low_register(&mut self, inst: &Inst) {
        let (high, low, mut copy) = (register(inst.result()), regs::core(0), *inst);
        copy.operands[0] = low.into();
        self.asm().multiple(PUSH, 1);
        self.pushed_bytes = 4;
        if inst.opcode == op::SPILL {
            self.asm().copy(low, high);
        }
        if !self.thumb1(&copy) {
            self.instruction(&copy).expect("a constant or an address is well formed");
        }
        if inst.opcode != op::SPILL {
            self.asm().copy(high, low);
        }
        self.pushed_bytes = 0;
        self.asm().multiple(POP, 1);
    }

    /// Moves the stack pointer by any multiple of four.
    pub(super) fn step_stack(&mut self, bytes: i32) {
        let (opcode, mut rest) = (if bytes < 0 { SUB } else { ADD }, bytes.unsigned_abs());
        while rest > 0 {
            self.e.code.allow_island(LONGEST_EXPANSION);
            self.asm().data(opcode, SP, SP, Source::Constant(rest.min(STACK_STEP)));
            rest -= rest.min(STACK_STEP);
        }
    }

    /// `rd = rn + value`, of which `rd` is low unless the value is zero. It changes `ip` only if the
    /// two are the same.
    fn add_number(&mut self, rd: PReg, rn: PReg, value: i32) {
        let (magnitude, mut asm) = (value.unsigned_abs(), self.asm());
        let first = match rn {
            _ if value == 0 => {
                return if rd != rn {
                    self.narrow_copy(rd, rn)
                };
            }
            _ if rd == rn && magnitude <= 2 * BYTE => return asm.add_bytes(rd, value),
            SP if (0..=STACK_REACH + BYTE as i32).contains(&value) => (value & !3).min(STACK_REACH),
            _ if is_low(rn) && magnitude <= 7 + BYTE => value.clamp(-7, 7),
            _ => {
                let other = if rd == rn { IP } else { rn };
                if rd == rn {
                    asm.copy(IP, rn);
                }
                self.constant(rd, u64::from(value as u32));
                return self.asm().data(ADD, rd, rd, other.into());
            }
        };
        asm.data(if first < 0 { SUB } else { ADD }, rd, rn, Source::Constant(first.unsigned_abs()));
        asm.add_bytes(rd, value - first);
    }

    /// A load or store of a word, at any offset from a slot.
    #[inline]
    fn narrow_access(&mut self, opcode: Opcode, rt: PReg, base: Operand, offset: i32) {
        let (base, offset) = self.place(base, offset);
        match narrow_memory(opcode, rt, base, offset) {
            Some(_) => self.asm().memory(opcode, rt, base, offset),
            None => self.far_access(opcode, rt, base, offset),
        }
    }

    #[cold]
    fn far_access(&mut self, opcode: Opcode, rt: PReg, base: PReg, offset: i32) {
        let rest = match offset - STACK_REACH {
            rest @ 0..=WORD_REACH if base == SP && rest % 4 == 0 => rest,
            _ if offset < 0 => 0,
            _ => offset & WORD_REACH,
        };
        let is_other = |register: &PReg| ![rt, base].contains(register);
        let dead = if opcode == LDR { Some(rt) } else { self.dead_registers(1).find(is_other) };
        let address = dead.or((0..3).map(regs::core).find(is_other)).unwrap_or(rt);
        if dead.is_none() {
            self.asm().copy(IP, address);
        }
        self.add_number(address, base, offset - rest);
        self.asm().memory(opcode, rt, address, rest);
        if dead.is_none() {
            self.asm().copy(address, IP);
        }
    }

    /// Thumb-1 has no `it`.
    fn only_if(&mut self, holds: Condition, write: impl FnOnce(&mut Self)) {
        let after = self.e.code.new_label();
        self.e.code.branch(&THUMB_SKIP, after, holds.inverse().0.into());
        write(self);
        self.e.code.bind(after);
    }

    /// The result has a register of its own.
    fn narrow_set(&mut self, own::Set { test, shift, result, a, b }: own::Set) {
        let (rd, rn, zero) = (register(result), register(a), Source::Constant(0));
        match (test.compare, b, test.condition) {
            // Negating leaves a carry only from zero.
            (CMP, Operand::ZERO, Condition::EQ) => {
                self.asm().data(RSB, rd, rn, zero);
                self.asm().data_with(Flags::Set, ADC, rd, rd, rn.into());
            }
            (CMP, Operand::ZERO, Condition::NE) => {
                self.asm().data(RSB, rd, rn, zero);
                self.set_by_flags(rd, Condition::LO);
            }
            (.., Condition::LO | Condition::HS) => {
                let holds = self.compare(test, shift, [a, b]);
                self.set_by_flags(rd, holds);
            }
            _ => {
                self.asm().data(MOV, rd, rd, zero);
                self.told = super::flags::Told::Nothing;
                let holds = self.compare(test, shift, [a, b]);
                self.only_if(holds, |it| it.constant(rd, 1));
            }
        }
    }

    fn set_by_flags(&mut self, rd: PReg, holds: Condition) {
        let mut asm = self.asm();
        if matches!(holds, Condition::LO | Condition::HS) {
            asm.data_with(Flags::Set, SBC, rd, rd, rd.into());
            let (opcode, constant) = if holds == Condition::LO { (RSB, 0) } else { (ADD, 1) };
            return asm.data(opcode, rd, rd, Source::Constant(constant));
        }
        let after = asm.code.new_label();
        self.only_if(holds, |it| {
            it.constant(rd, 1);
            narrow_branch(it.e.code, Condition::ALWAYS, after, 4);
        });
        self.constant(rd, 0);
        self.e.code.bind(after);
    }

    fn narrow_alloca(&mut self, own::Alloca { result, bytes, alignment }: own::Alloca) {
        let (rd, outgoing) = (register(result), self.e.frame.needs.aligned_outgoing_bytes() as i32);
        self.asm().data(RSB, rd, register(bytes), Source::Constant(0));
        self.asm().data(ADD, rd, rd, SP.into());
        if alignment > 8 {
            self.add_number(rd, rd, outgoing);
            self.asm().clear_low_bits(rd, rd, alignment.ilog2());
            self.add_number(rd, rd, -outgoing);
        }
        self.asm().copy(SP, rd);
        self.add_number(rd, rd, outgoing);
    }

    /// Only a low register can be compared with zero, so the status of a store goes to one.
    fn narrow_atomic(&mut self, inst: &Inst) {
        let again = self.e.code.here();
        let retry = |asm: &mut Assembler, status: PReg| {
            asm.compare(CMP, status, Source::Constant(0));
            asm.code.branch(&THUMB_SKIP, again, Condition::NE.0.into());
        };
        if let Some(own::Update { log2_bytes, old, scratch, address, value, operation }) =
            inst.view()
        {
            let [old, scratch, address, value] = [old, scratch, address, value].map(register);
            let ([load, store], mut asm) = (exclusives(log2_bytes), self.asm());
            asm.exclusive(load, None, old, address);
            if operation != Op::MOV {
                asm.copy(scratch, old);
            }
            asm.data(operation.opcode(), scratch, scratch, value.into());
            asm.exclusive(store, Some(IP), scratch, address);
            asm.copy(scratch, IP);
            return retry(&mut asm, scratch);
        }
        let own::Exchange { log2_bytes, old, address, expected, new } = inst.parts();
        let ([old, address, new], [load, store]) =
            ([old, address, new].map(register), exclusives(log2_bytes));
        let wanted = self.unshifted(expected);
        self.asm().exclusive(load, None, old, address);
        self.asm().compare(CMP, old, wanted);
        self.only_if(Condition::EQ, |it| {
            it.asm().exclusive(store, Some(old), new, address);
            retry(&mut it.asm(), old);
            it.narrow_move(old, expected);
        });
    }

    /// `push` or `pop`. A high register comes alone, and so does `lr` in a pop.
    pub(super) fn narrow_list(&mut self, opcode: Opcode, mask: u16) {
        let (first, mut asm) = (regs::core(mask.trailing_zeros() as u8), self.asm());
        let scratch = THUMB1_SCRATCH.mask().0 as u16;
        match (opcode, first) {
            (POP, LR) => {
                asm.multiple(PUSH, scratch);
                asm.memory(LDR, THUMB1_SCRATCH, SP, 4);
                asm.copy(LR, THUMB1_SCRATCH);
                asm.multiple(POP, scratch);
                asm.data(ADD, SP, SP, Source::Constant(4));
            }
            _ if !regs::HIGH.touches(first) => asm.multiple(opcode, mask),
            (PUSH, _) => {
                asm.copy(THUMB1_SCRATCH, first);
                asm.multiple(PUSH, scratch);
            }
            _ => {
                asm.multiple(POP, scratch);
                asm.copy(first, THUMB1_SCRATCH);
            }
        }
    }

    /// ARMv4T has no `blx`, and only `bl` gives a return address with Thumb's bit.
    pub(super) fn call_without_blx(&mut self, callee: PReg, returned: impl FnOnce(&mut Self)) {
        let (stub, after) = (self.e.code.new_label(), self.e.code.new_label());
        far::link(self.e.code, stub, 6);
        returned(self);
        narrow_branch(self.e.code, Condition::ALWAYS, after, 4);
        self.e.code.bind(stub);
        self.asm().exchange(BX, callee);
        self.e.code.bind(after);
    }
}
