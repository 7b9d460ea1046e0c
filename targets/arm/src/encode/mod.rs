//! Turns allocated MIR into ARM or Thumb-2 code.

mod address;
mod assembler;
mod branch;
mod expand;
mod vfp;

pub use address::needs_got;
use ir::{Error, Result};
use machine::{Emitter, label};
use mc::{InstructionSet, Pushed, UnwindStep};
use mir::generic::{Jump, Move, Spill};
use mir::{Base, Inst, Opcode, Operand, PReg, op};

use crate::frame::{core_registers, double_registers};
use crate::inst::{self, views as own, *};
use crate::regs::{self, IP, LR, Name, PC, SP};
use crate::subtarget::{Subtarget, V5T, V6, V7};
use assembler::{Assembler, Source, number};

/// The most bytes of code and literals that one MIR instruction makes, but for a jump table.
const LONGEST_EXPANSION: u32 = 80;

static ARM: InstructionSet = InstructionSet {
    fill_with_nops: |padding, endian| {
        let nop = u32::from(Condition::ALWAYS.0) << 28 | encoding(NOP).arm;
        padding.chunks_exact_mut(4).for_each(|word| endian.write(word, nop.into()));
    },
    shortest_instruction: 4,
    longest_instruction: 8,
    mapping_symbol: Some("$a"),
    sets_low_bit: false,
    directives: "\t.arm\n",
    island_jump: Some((&branch::ARM_JUMP, 0)),
};

static THUMB: InstructionSet = InstructionSet {
    fill_with_nops: |padding, endian| {
        padding
            .chunks_exact_mut(2)
            .for_each(|half| endian.write(half, encoding(NOP).narrow.into()));
    },
    shortest_instruction: 2,
    longest_instruction: 8,
    mapping_symbol: Some("$t"),
    sets_low_bit: true,
    directives: "\t.thumb\n\t.thumb_func\n",
    island_jump: Some((&branch::THUMB_JUMP, 0)),
};

pub fn run(cpu: Subtarget, emitter: &mut Emitter) -> Result<()> {
    let (set, alignment) = if cpu.is_thumb() { (&THUMB, 2) } else { (&ARM, 4) };
    emitter.begin(set, alignment);
    let mut encoder = Encoder { cpu, e: emitter };
    for inst in &encoder.e.function.insts {
        if !encoder.e.shared(inst) {
            encoder.e.code.allow_island(LONGEST_EXPANSION);
            encoder.instruction(inst)?;
        }
    }
    Ok(())
}

struct Encoder<'e, 'a> {
    cpu: Subtarget,
    e: &'e mut Emitter<'a>,
}

#[inline]
fn register(operand: Operand) -> PReg {
    operand.preg().expect("allocation leaves a register here")
}

impl Encoder<'_, '_> {
    #[inline]
    fn asm(&mut self) -> Assembler<'_> {
        Assembler::new(self.e.code, self.cpu.is_thumb())
    }

    #[inline]
    fn source(&self, operand: Operand, shift: Shift) -> Source {
        match self.e.function.constant(operand) {
            Some(bits) => Source::Constant(bits as u32),
            None => Source::Register(register(operand), shift),
        }
    }

    #[inline]
    fn unshifted(&self, operand: Operand) -> Source {
        self.source(operand, Shift::NONE)
    }

    /// The register and offset for a place in a slot, or past a register.
    #[inline]
    fn place(&self, base: Operand, offset: i32) -> (PReg, i32) {
        let Some(slot) = base.slot() else { return (register(base), offset) };
        let (base, offset) = self.e.frame.address(slot, offset);
        let base = match base {
            Base::StackPointer => SP,
            Base::FramePointer => self.cpu.frame_pointer(),
            Base::BasePointer => regs::BASE_POINTER,
        };
        (base, offset)
    }

    /// A load or store, which `opcodes` names for core and for VFP registers.
    #[inline]
    fn access(&mut self, opcodes: [Opcode; 2], value: PReg, base: Operand, offset: i32) {
        let (base, offset) = self.place(base, offset);
        match regs::is_vfp(value) {
            false => self.asm().memory(opcodes[0], value, base, offset),
            true => self.asm().float_memory(opcodes[1], value, base, offset),
        }
    }

    /// Before ARMv6, a multiplication must not write the register of its first factor.
    fn factors(&mut self, results: [PReg; 2], a: Operand, b: Operand) -> (PReg, PReg) {
        let (a, b) = (register(a), register(b));
        match (self.cpu.has(V6) || !results.contains(&a), results.contains(&b)) {
            (true, _) => (a, b),
            (false, false) => (b, a),
            (false, true) => {
                self.asm().copy(IP, a);
                (IP, b)
            }
        }
    }

    #[inline]
    fn instruction(&mut self, inst: &Inst) -> Result<()> {
        let opcode = inst.opcode;
        match inst::format(opcode) {
            Format::Special | Format::Compare => return self.special(inst),
            Format::Data => {
                let own::Data { shift, result, a, b, .. } = inst.parts();
                let source = self.source(b, shift);
                self.asm().data(opcode, register(result), register(a), source);
            }
            Format::Move => {
                let own::Unary { result, value, .. } = inst.parts();
                let source = self.unshifted(value);
                self.asm().data(opcode, register(result), register(result), source);
            }
            Format::Shift(kind) => {
                let own::Binary { result, a, b, .. } = inst.parts();
                let amount = self.unshifted(b);
                self.asm().shift(opcode, kind, register(result), register(a), amount);
            }
            Format::Multiply => {
                let own::Multiply { result, a, b, addend, .. } = inst.parts();
                let (rn, rm) = self.factors([register(result); 2], a, b);
                self.asm().multiply(opcode, register(result), rn, rm, addend.preg());
            }
            Format::MultiplyLong => {
                let own::MultiplyLong { low, high, a, b, .. } = inst.parts();
                let (low, high) = (register(low), register(high));
                let (rn, rm) = self.factors([low, high], a, b);
                self.asm().multiply_long(opcode, [low, high, rn, rm]);
            }
            Format::Unary => {
                let own::Unary { result, value, .. } = inst.parts();
                self.asm().unary(opcode, register(result), register(value));
            }
            Format::Bitfield => {
                let own::Bitfield { result, value, lowest, width, .. } = inst.parts();
                self.asm().bitfield(opcode, register(result), register(value), lowest, width);
            }
            Format::Memory(_) | Format::FloatMemory => {
                let own::Memory { value, base, index, number, .. } = inst.parts();
                let value = register(value);
                match index.preg() {
                    Some(rm) => self.asm().indexed(opcode, value, register(base), rm, number as u8),
                    None => self.access([opcode; 2], value, base, number),
                }
            }
            Format::Float => {
                let own::Binary { result, a, b, .. } = inst.parts();
                match b.preg() {
                    Some(m) => self.asm().float(opcode, register(result), a.preg(), m),
                    None => self.asm().float(opcode, register(result), None, register(a)),
                }
            }
            Format::Convert(to, from) => {
                let own::Unary { result, value, .. } = inst.parts();
                self.asm().convert(opcode, [to, from], register(result), register(value));
            }
        }
        Ok(())
    }

    fn special(&mut self, inst: &Inst) -> Result<()> {
        let opcode = inst.opcode;
        let malformed = || Error::new(format!("internal error: ARM cannot encode {inst:?}"));
        match opcode {
            op::COPY => {
                let Move { result, value, .. } = inst.parts();
                let (to, from) = (register(result), register(value));
                match regs::is_vfp(to) {
                    true => self.asm().float(VMOV, to, None, from),
                    false => self.asm().copy(to, from),
                }
            }
            op::SPILL | op::RELOAD => {
                let Spill { register: value, slot, .. } = inst.parts();
                let opcodes = if opcode == op::SPILL { [STR, VSTR] } else { [LDR, VLDR] };
                self.access(opcodes, register(value), slot.into(), 0);
            }
            CONSTANT => {
                let own::Constant { result, value, .. } = inst.parts();
                let bits = self.e.function.constant(value).ok_or_else(malformed)?;
                self.constant(register(result), bits as u64);
            }
            SLOT_ADDRESS | ADD_CONSTANT => {
                let own::WithNumber { result, base, number: offset, .. } = inst.parts();
                let (base, offset) = self.place(base, offset);
                self.asm().add_constant(register(result), base, offset);
            }
            SYMBOL_ADDRESS => {
                let own::WithNumber { result, base, number: offset, .. } = inst.parts();
                let symbol = self.e.symbol(base).ok_or_else(malformed)?;
                self.symbol_address(register(result), symbol, offset);
            }
            TLS_OPERAND => {
                let own::Unary { result, value, .. } = inst.parts();
                let symbol = self.e.symbol(value).ok_or_else(malformed)?;
                self.tls_operand(register(result), symbol);
            }
            ALIGN_DOWN => {
                let own::WithNumber { result, base, number: bits, .. } = inst.parts();
                self.asm().align_down(register(result), register(base), bits as u32);
            }
            ADD_PAIR => self.pair(inst.parts(), [ADD, ADC]),
            SUB_PAIR => self.pair(inst.parts(), [SUB, SBC]),
            BRANCH => self.branch(inst.parts()),
            BRANCH_PAIR => {
                let own::PairBranch { test, a_low, a_high, b_low, b_high, target } = inst.parts();
                self.compare_pairs([a_low, a_high], [b_low, b_high]);
                self.asm().branch(test.condition, label(target));
            }
            SET => {
                let own::Set { test, shift, result, a, b } = inst.parts();
                self.compare(test.compare, a, b, shift);
                self.choose(test.condition, result, Operand::ONE, Operand::ZERO);
            }
            SET_PAIR => {
                let own::PairSet { test, result, a_low, a_high, b_low, b_high } = inst.parts();
                self.compare_pairs([a_low, a_high], [b_low, b_high]);
                self.choose(test.condition, result, Operand::ONE, Operand::ZERO);
            }
            SELECT => {
                let own::Select { test, shift, result, a, b, if_true, if_false } = inst.parts();
                self.compare(test.compare, a, b, shift);
                self.choose(test.condition, result, if_true, if_false);
            }
            CALL => self.call(inst),
            op::JUMP | JUMP_TABLE | INDIRECT_JUMP | TAIL_CALL | RETURN | POP_RETURN => {
                self.terminator(inst);
                self.e.code.offer_island();
            }
            PUSH | POP | VPUSH | VPOP | GROW_STACK | SET_FRAME_POINTER => self.frame_step(inst),
            ALLOCA => self.alloca(inst.parts()),
            ATOMIC_SWAP | ATOMIC_UPDATE | COMPARE_EXCHANGE | COMPARE_EXCHANGE_PAIR => {
                self.atomic(inst);
            }
            LDRD | STRD => {
                let own::Doubleword { first, address, .. } = inst.parts();
                self.asm().doubleword(opcode, register(first), register(address));
            }
            LDREXD => {
                let own::Doubleword { first, address, .. } = inst.parts();
                self.asm().exclusive(3, None, register(first), register(address));
                self.asm().fixed(CLREX);
            }
            FPSCR => {
                let (rt, mut asm) = (register(inst.result()), self.asm());
                asm.wide(asm.base(FPSCR) | number(rt) << 12, |text| {
                    write!(text, "vmrs {}, fpscr", Name(rt));
                });
            }
            VFMA => {
                let own::FusedMultiply { result, a, b, .. } = inst.parts();
                self.asm().float(VFMA, register(result), a.preg(), register(b));
            }
            VMOVSR | VMOVRS => {
                let own::Unary { result, value, .. } = inst.parts();
                self.asm().transfer(opcode, &[result, value].map(register));
            }
            VMOVDRR => {
                let own::ToDouble { result, low, high } = inst.parts();
                self.asm().transfer(opcode, &[result, low, high].map(register));
            }
            VMOVRRD => {
                let own::FromDouble { low, high, value } = inst.parts();
                self.asm().transfer(opcode, &[low, high, value].map(register));
            }
            DMB if !self.cpu.has(V7) => {
                self.constant(IP, 0);
                self.asm().fixed(DMB_V6);
            }
            BKPT if !self.cpu.has(V5T) => self.asm().fixed(BKPT_V4),
            BKPT | UDF => self.asm().fixed(opcode),
            DMB | DSB | ISB => self.asm().barrier(opcode, inst.parts::<own::System>().option),
            HINT => self.asm().hint(inst.parts::<own::System>().option as u16),
            MRC => {
                let own::ThreadRegister { result, number: which } = inst.parts();
                let (rt, which, mut asm) = (register(result), which as u32, self.asm());
                asm.wide(asm.base(MRC) | number(rt) << 12 | which << 5, |text| {
                    write!(text, "mrc p15, #0, {}, c13, c0, #{which}", Name(rt));
                });
            }
            PLD => {
                let (rn, mut asm) = (register(inst.parts::<own::Preload>().address), self.asm());
                asm.wide(asm.base(PLD) | number(rn) << 16, |text| {
                    write!(text, "pld [{}]", Name(rn))
                });
            }
            op::INLINE_ASM => return self.e.inline_assembly(&self.cpu, inst),
            _ => return Err(malformed()),
        }
        Ok(())
    }

    #[inline]
    fn terminator(&mut self, inst: &Inst) {
        match inst.opcode {
            op::JUMP => self.asm().branch(Condition::ALWAYS, label(inst.parts::<Jump>().target)),
            JUMP_TABLE => {
                let own::TableJump { value, table, .. } = inst.parts();
                self.jump_table(register(value), table);
            }
            // A block's address may lack Thumb's low bit, which `bx` would need.
            INDIRECT_JUMP => self.asm().copy(PC, register(inst.parts::<own::TableJump>().value)),
            TAIL_CALL => self.tail_call(inst.parts::<own::Call>().callee),
            RETURN => self.jump_to(LR),
            _ => {
                let own::PopReturn { mask, .. } = inst.parts();
                self.asm().multiple(POP, mask as u16 | PC.mask().0 as u16);
            }
        }
    }

    /// An instruction of a prologue or of an epilogue.
    fn frame_step(&mut self, inst: &Inst) {
        let push = |pushed: Pushed| UnwindStep::Push { pushed, ends_run: true };
        match inst.opcode {
            PUSH => {
                let mask = inst.parts::<own::CoreList>().mask as u16;
                self.undoable(push(core_registers(mask)), |asm| asm.multiple(PUSH, mask));
            }
            VPUSH => {
                let own::DoubleList { first, count, .. } = inst.parts();
                let step = push(double_registers(first, count));
                self.undoable(step, |asm| asm.float_multiple(VPUSH, first as u8, count as u8));
            }
            GROW_STACK => {
                let own::GrowStack { bytes } = inst.parts();
                let step = UnwindStep::Allocate(bytes);
                self.undoable(step, |asm| asm.add_constant(SP, SP, -(bytes as i32)));
            }
            SET_FRAME_POINTER => {
                let own::SetFramePointer { offset } = inst.parts();
                let pointer = self.cpu.frame_pointer();
                let step = UnwindStep::SetFramePointer { register: regs::dwarf(pointer), offset };
                self.undoable(step, |asm| asm.add_constant(pointer, SP, offset));
            }
            POP => self.asm().multiple(POP, inst.parts::<own::CoreList>().mask as u16),
            _ => {
                let own::DoubleList { first, count, .. } = inst.parts();
                self.asm().float_multiple(VPOP, first as u8, count as u8);
            }
        }
    }

    /// Writes a step of a prologue, with what the unwinder needs to undo it.
    fn undoable(&mut self, step: UnwindStep, write: impl FnOnce(&mut Assembler)) {
        let thumb = self.cpu.is_thumb();
        self.e.code.unwind_with(step, |code| write(&mut Assembler::new(code, thumb)));
    }
}
