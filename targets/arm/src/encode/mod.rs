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
use mir::{Base, Inst, Opcode, Operand, PReg, op};

use crate::frame::{core_registers, double_registers};
use crate::inst::{self, *};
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
        let ([first, a, b, c, ..], opcode) = (inst.operands, inst.opcode);
        match inst::format(opcode) {
            Format::Special | Format::Compare => return self.special(inst),
            Format::Data => {
                let source = self.source(b, Shift::of(inst));
                self.asm().data(opcode, register(first), register(a), source);
            }
            Format::Move => {
                let source = self.unshifted(a);
                self.asm().data(opcode, register(first), register(first), source);
            }
            Format::Shift(kind) => {
                let amount = self.unshifted(b);
                self.asm().shift(opcode, kind, register(first), register(a), amount);
            }
            Format::Multiply => {
                let (rn, rm) = self.factors([register(first); 2], a, b);
                self.asm().multiply(opcode, register(first), rn, rm, c.preg());
            }
            Format::MultiplyLong => {
                let (low, high) = (register(first), register(a));
                let (rn, rm) = self.factors([low, high], b, c);
                self.asm().multiply_long(opcode, [low, high, rn, rm]);
            }
            Format::Unary => self.asm().unary(opcode, register(first), register(a)),
            Format::Bitfield => {
                let (lowest, width) = (b.as_raw() as u32, c.as_raw() as u32);
                self.asm().bitfield(opcode, register(first), register(a), lowest, width);
            }
            Format::Memory(_) | Format::FloatMemory => match b.preg() {
                Some(index) => {
                    let shift = c.as_raw() as u8;
                    self.asm().indexed(opcode, register(first), register(a), index, shift);
                }
                None => self.access([opcode; 2], register(first), a, c.as_raw()),
            },
            Format::Float => match b.preg() {
                Some(m) => self.asm().float(opcode, register(first), a.preg(), m),
                None => self.asm().float(opcode, register(first), None, register(a)),
            },
            Format::Convert(to, from) => {
                self.asm().convert(opcode, [to, from], register(first), register(a));
            }
        }
        Ok(())
    }

    fn special(&mut self, inst: &Inst) -> Result<()> {
        let ([first, a, b, c, d, _], opcode) = (inst.operands, inst.opcode);
        let malformed = || Error::new(format!("internal error: ARM cannot encode {inst:?}"));
        match opcode {
            op::COPY if regs::is_vfp(register(first)) => {
                self.asm().float(VMOV, register(first), None, register(a));
            }
            op::COPY => self.asm().copy(register(first), register(a)),
            op::SPILL => self.access([STR, VSTR], register(first), a, 0),
            op::RELOAD => self.access([LDR, VLDR], register(first), a, 0),
            CONSTANT => {
                let bits = self.e.function.constant(a).ok_or_else(malformed)?;
                self.constant(register(first), bits as u64);
            }
            SLOT_ADDRESS | ADD_CONSTANT => {
                let (base, offset) = self.place(a, b.as_raw());
                self.asm().add_constant(register(first), base, offset);
            }
            SYMBOL_ADDRESS => {
                let symbol = self.e.symbol(a).ok_or_else(malformed)?;
                self.symbol_address(register(first), symbol, b.as_raw());
            }
            TLS_OPERAND => {
                let symbol = self.e.symbol(a).ok_or_else(malformed)?;
                self.tls_operand(register(first), symbol);
            }
            ALIGN_DOWN => self.asm().align_down(register(first), register(a), b.as_raw() as u32),
            ADD_PAIR => self.pair(inst, [ADD, ADC]),
            SUB_PAIR => self.pair(inst, [SUB, SBC]),
            BRANCH | BRANCH_PAIR => self.branch(inst),
            SET | SET_PAIR => self.choose(inst, Operand::ONE, Operand::ZERO),
            SELECT => self.choose(inst, c, d),
            CALL => self.call(inst),
            op::JUMP | JUMP_TABLE | INDIRECT_JUMP | TAIL_CALL | RETURN | POP_RETURN => {
                match opcode {
                    op::JUMP => {
                        let target = label(a.block().ok_or_else(malformed)?);
                        self.asm().branch(Condition::ALWAYS, target);
                    }
                    JUMP_TABLE => {
                        self.jump_table(register(first), a.table().ok_or_else(malformed)?)
                    }
                    // A block's address may lack Thumb's low bit, which `bx` would need.
                    INDIRECT_JUMP => self.asm().copy(PC, register(first)),
                    TAIL_CALL => self.tail_call(a),
                    RETURN => self.jump_to(LR),
                    _ => self.asm().multiple(POP, a.as_raw() as u16 | PC.mask().0 as u16),
                }
                self.e.code.offer_island();
            }
            PUSH | POP | VPUSH | VPOP | GROW_STACK | SET_FRAME_POINTER => self.frame_step(inst),
            ALLOCA => self.alloca(register(first), a, b.as_raw() as u32),
            ATOMIC_SWAP | ATOMIC_UPDATE | COMPARE_EXCHANGE | COMPARE_EXCHANGE_PAIR => {
                self.atomic(inst);
            }
            LDRD | STRD => self.asm().doubleword(opcode, register(first), register(b)),
            LDREXD => {
                self.asm().exclusive(3, None, register(first), register(b));
                self.asm().fixed(CLREX);
            }
            FPSCR => {
                let (rt, mut asm) = (register(first), self.asm());
                asm.wide(asm.base(FPSCR) | number(rt) << 12, |text| {
                    write!(text, "vmrs {}, fpscr", Name(rt));
                });
            }
            VFMA => self.asm().float(VFMA, register(first), b.preg(), register(c)),
            VMOVSR | VMOVRS => self.asm().transfer(opcode, &[first, a].map(register)),
            VMOVDRR | VMOVRRD => self.asm().transfer(opcode, &[first, a, b].map(register)),
            DMB if !self.cpu.has(V7) => {
                self.constant(IP, 0);
                self.asm().fixed(DMB_V6);
            }
            BKPT if !self.cpu.has(V5T) => self.asm().fixed(BKPT_V4),
            BKPT | UDF => self.asm().fixed(opcode),
            DMB | DSB | ISB => self.asm().barrier(opcode, first.as_raw()),
            HINT => self.asm().hint(first.as_raw() as u16),
            MRC => {
                let (rt, which, mut asm) = (register(first), a.as_raw() as u32, self.asm());
                asm.wide(asm.base(MRC) | number(rt) << 12 | which << 5, |text| {
                    write!(text, "mrc p15, #0, {}, c13, c0, #{which}", Name(rt));
                });
            }
            PLD => {
                let (rn, mut asm) = (register(first), self.asm());
                asm.wide(asm.base(PLD) | number(rn) << 16, |text| {
                    write!(text, "pld [{}]", Name(rn))
                });
            }
            op::INLINE_ASM => return self.e.inline_assembly(&self.cpu, inst),
            _ => return Err(malformed()),
        }
        Ok(())
    }

    /// An instruction of a prologue, with what the unwinder needs to undo it, or of an epilogue.
    fn frame_step(&mut self, inst: &Inst) {
        let [first, second, ..] = inst.operands.map(Operand::as_raw);
        let (frame_pointer, thumb) = (self.cpu.frame_pointer(), self.cpu.is_thumb());
        let push = |pushed: Pushed| UnwindStep::Push { pushed, ends_run: true };
        let step = match inst.opcode {
            PUSH => push(core_registers(first as u16)),
            VPUSH => push(double_registers(first as u32, second as u32)),
            GROW_STACK => UnwindStep::Allocate(first as u32),
            SET_FRAME_POINTER => {
                UnwindStep::SetFramePointer { register: regs::dwarf(frame_pointer), offset: first }
            }
            POP => return self.asm().multiple(POP, first as u16),
            _ => return self.asm().float_multiple(VPOP, first as u8, second as u8),
        };
        self.e.code.unwind_with(step, |code| {
            let mut asm = Assembler::new(code, thumb);
            match inst.opcode {
                PUSH => asm.multiple(PUSH, first as u16),
                VPUSH => asm.float_multiple(VPUSH, first as u8, second as u8),
                GROW_STACK => asm.add_constant(SP, SP, -first),
                _ => asm.add_constant(frame_pointer, SP, first),
            }
        });
    }
}
