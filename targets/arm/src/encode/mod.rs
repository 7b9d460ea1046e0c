//! Turns allocated MIR into ARM or Thumb code.

mod address;
mod assembler;
mod branch;
mod expand;
mod far;
mod flags;
mod neon;
mod runs;
mod stack;
mod tables;
mod thumb1;
mod vector_memory;
mod vfp;

pub use address::needs_got;
use ir::{Error, Result};
use machine::{Emitter, label};
use mc::{Endian, InstructionSet};
use mir::generic::{Jump, Move, Spill};
use mir::{Inst, Opcode, Operand, PReg, op};

use crate::inst::{self, views as own, *};
use crate::regs::{self, IP, Name, PC, SP};
use crate::subtarget::{Subtarget, V5T, V6};
use assembler::{Assembler, Flags, Source, number};
use far::Reach;
use flags::Told;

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

fn fill_with_halves(opcode: Opcode, padding: &mut [u8], endian: Endian) {
    padding.chunks_exact_mut(2).for_each(|half| endian.write(half, encoding(opcode).narrow.into()));
}

static THUMB: InstructionSet = InstructionSet {
    fill_with_nops: |padding, endian| fill_with_halves(NOP, padding, endian),
    shortest_instruction: 2,
    longest_instruction: 8,
    mapping_symbol: Some("$t"),
    sets_low_bit: true,
    directives: "\t.thumb\n\t.thumb_func\n",
    island_jump: Some((&branch::THUMB_JUMP, 0)),
};

static THUMB1: InstructionSet = InstructionSet {
    fill_with_nops: |padding, endian| fill_with_halves(NOP_V4, padding, endian),
    longest_instruction: 4,
    island_jump: Some((&far::ISLAND_JUMP, 0)),
    ..THUMB
};

pub fn run(cpu: Subtarget, emitter: &mut Emitter) -> Result<()> {
    let (function, frame, is_thumb1) = (emitter.function, emitter.frame, cpu.is_thumb1());
    match cpu.is_thumb() {
        true => emitter.begin(if is_thumb1 { &THUMB1 } else { &THUMB }, 2),
        false => emitter.begin(&ARM, 4),
    }
    let mut encoder = Encoder {
        cpu,
        reach: Reach::new(&cpu, emitter, false),
        e: emitter,
        position: 0,
        flags: Flags::Any,
        told: Told::Nothing,
        left: Told::Nothing,
        pushed_bytes: 0,
        block_starts: Vec::new(),
    };
    // The instructions before this position have their bytes.
    let mut encoded = 0;
    for (position, inst) in function.insts.iter().enumerate() {
        let is_optimised = !frame.needs.is_stepped;
        if is_optimised {
            encoder.plan_flags(inst, function.insts.get(position + 1));
        }
        if encoder.e.shared(inst) || position < encoded {
            continue;
        }
        encoder.e.code.allow_island(LONGEST_EXPANSION);
        encoder.position = position;
        if is_optimised && let Some(count) = encoder.join(&function.insts[position..]) {
            encoded = position + count;
        } else if !(is_thumb1 && encoder.thumb1(inst)) {
            encoder.instruction(inst)?;
        }
    }
    Ok(())
}

struct Encoder<'e, 'a> {
    cpu: Subtarget,
    e: &'e mut Emitter<'a>,
    reach: Reach,
    /// That of the current instruction in the stream.
    position: usize,
    /// What it must do about the flags, what they tell before it, and what after it.
    flags: Flags,
    told: Told,
    left: Told,
    /// How far its expansion has moved the stack pointer down.
    pushed_bytes: i32,
    /// The position of each block, once a jump table has needed them.
    block_starts: Vec<usize>,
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
        let base = self.cpu.base_register(base);
        (base, if base == SP { offset + self.pushed_bytes } else { offset })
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
                let (source, flags) = (self.source(b, shift), self.flags);
                self.asm().data_with(flags, opcode, register(result), register(a), source);
            }
            Format::Move => {
                let own::Unary { result, value, .. } = inst.parts();
                let source = self.unshifted(value);
                self.asm().data(opcode, register(result), register(result), source);
            }
            Format::Shift(_) => {
                let own::Binary { result, a, b, .. } = inst.parts();
                let (amount, flags) = (self.unshifted(b), self.flags);
                self.asm().shift(flags, opcode, register(result), register(a), amount);
            }
            Format::Multiply => {
                let own::Multiply { result, a, b, addend, .. } = inst.parts();
                let (rn, rm) = match opcode {
                    MUL | MLA => self.factors([register(result); 2], a, b),
                    _ => (register(a), register(b)),
                };
                self.asm().multiply(opcode, register(result), rn, rm, addend.preg());
            }
            Format::MultiplyLong => {
                let own::MultiplyLong { low, high, a, b, .. } = inst.parts();
                let (low, high) = (register(low), register(high));
                let (rn, rm) = self.factors([low, high], a, b);
                self.asm().multiply_long(opcode, [low, high, rn, rm]);
            }
            Format::Media => {
                let own::Binary { result, a, b, .. } = inst.parts();
                self.asm().media(opcode, register(result), register(a), register(b));
            }
            Format::Saturate(least) => {
                let own::Saturate { result, value, bits, .. } = inst.parts();
                self.asm().saturate(opcode, register(result), register(value), bits, bits - least);
            }
            Format::Exclusive => self.exclusive(inst),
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
                    true if inst.ty().is_vector() => self.asm().copy_vector(to, from),
                    true => self.asm().float(VMOV, to, None, from),
                    false => self.asm().copy(to, from),
                }
            }
            op::SPILL | op::RELOAD if inst.ty().is_vector() && self.vector_access(inst) => {}
            op::SPILL | op::RELOAD => {
                let Spill { register: value, slot, .. } = inst.parts();
                let opcodes = if opcode == op::SPILL { [STR, VSTR] } else { [LDR, VLDR] };
                self.access(opcodes, register(value), slot.into(), 0);
            }
            CONSTANT => {
                let own::Constant { result, value, .. } = inst.parts();
                let bits = self.e.function.constant(value).ok_or_else(malformed)?;
                match register(result) {
                    quad if regs::is_quad(quad) => self.quad_constant(quad, bits),
                    other => self.constant(other, bits as u64),
                }
            }
            ADD_CONSTANT if self.flags == Flags::Set => {
                let own::WithNumber { result, base, number: addend, .. } = inst.parts();
                let (opcode, size) = (if addend < 0 { SUB } else { ADD }, addend.unsigned_abs());
                let (rd, rn) = (register(result), register(base));
                self.asm().data_with(Flags::Set, opcode, rd, rn, Source::Constant(size));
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
                let own::PairBranch { test, a_low, a_high, b_low, b_high, target, .. } =
                    inst.parts();
                self.compare_pairs([a_low, a_high], [b_low, b_high]);
                self.jump(test.condition, label(target));
            }
            SET => {
                let own::Set { test, shift, result, a, b } = inst.parts();
                let holds = self.compare(test, shift, [a, b]);
                self.choose(holds, result, Operand::ONE, Operand::ZERO);
                self.keep_flags(test, shift, [a, b], result);
            }
            SET_PAIR => {
                let own::PairSet { test, result, a_low, a_high, b_low, b_high } = inst.parts();
                self.compare_pairs([a_low, a_high], [b_low, b_high]);
                self.choose(test.condition, result, Operand::ONE, Operand::ZERO);
            }
            SELECT => {
                let own::Select { test, shift, result, a, b, if_true, if_false, .. } = inst.parts();
                let holds = self.compare(test, shift, [a, b]);
                self.choose(holds, result, if_true, if_false);
                self.keep_flags(test, shift, [a, b], result);
            }
            CALL => self.call(inst),
            op::JUMP | JUMP_TABLE | INDIRECT_JUMP | TAIL_CALL | RETURN | POP_RETURN => {
                self.terminator(inst);
                self.e.code.offer_island();
            }
            PUSH | POP | VPUSH | VPOP | GROW_STACK | SHRINK_STACK | SET_FRAME_POINTER => {
                self.frame_step(inst)
            }
            ALLOCA => self.alloca(inst.parts()),
            ATOMIC_SWAP | ATOMIC_UPDATE | COMPARE_EXCHANGE | COMPARE_EXCHANGE_PAIR => {
                self.atomic(inst);
            }
            LDRD | STRD => {
                let own::Doubleword { first, second, address, .. } = inst.parts();
                self.asm().doubleword(opcode, [first, second].map(register), register(address), 0);
            }
            LOAD_STEPPING | STORE_STEPPING => self.stepping(inst.parts()),
            ARGUMENT => {
                let own::Argument { result, area, offset } = inst.parts();
                self.access([LDR; 2], register(result), area, offset);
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
            DMB if !self.cpu.has_barriers() => {
                self.constant(IP, 0);
                self.asm().fixed(DMB_V6);
            }
            BKPT if !self.cpu.has(V5T) && self.cpu.is_thumb() => self.asm().fixed(BKPT_V4T),
            BKPT if !self.cpu.has(V5T) => self.asm().fixed(BKPT_V4),
            BKPT | UDF | CLREX => self.asm().fixed(opcode),
            DMB | DSB | ISB => self.asm().barrier(opcode, inst.parts::<own::System>().option),
            HINT => self.asm().hint(inst.parts::<own::System>().option as u16),
            MRC => {
                let own::ThreadRegister { result, number: which } = inst.parts();
                let (rt, which, mut asm) = (register(result), which as u32, self.asm());
                asm.wide(asm.base(MRC) | number(rt) << 12 | which << 5, |text| {
                    write!(text, "mrc p15, #0, {}, c13, c0, #{which}", Name(rt));
                });
            }
            MRRC | MRRC2 => {
                let own::CoprocessorPair { first, second, fields, .. } = inst.parts();
                let (rt, rt2, mut asm) = (register(first), register(second), self.asm());
                asm.wide(
                    asm.base(opcode) | number(rt2) << 16 | number(rt) << 12 | fields,
                    |text| {
                        let [unit, operation, which] = [8, 4, 0].map(|shift| fields >> shift & 15);
                        let (name, rt, rt2) = (encoding(opcode).name, Name(rt), Name(rt2));
                        write!(text, "{name} p{unit}, #{operation}, {rt}, {rt2}, c{which}");
                    },
                );
            }
            PLD => {
                let (rn, mut asm) = (register(inst.parts::<own::Preload>().address), self.asm());
                asm.wide(asm.base(PLD) | number(rn) << 16, |text| {
                    write!(text, "pld [{}]", Name(rn))
                });
            }
            op::INLINE_ASM => return self.e.inline_assembly(&self.cpu, inst),
            _ if self.simd(inst) || self.vector_access(inst) => {}
            _ => return Err(malformed()),
        }
        Ok(())
    }

    /// A store's status is its first operand, and the address is the last of any.
    fn exclusive(&mut self, inst: &Inst) {
        let is_store = ISA.descriptor(inst.opcode).is(mir::Traits::WRITES_MEMORY);
        let mut registers = inst.operands.into_iter().filter_map(Operand::preg);
        let status = if is_store { registers.next() } else { None };
        let (rt, rn) = registers.next().zip(registers.next_back()).expect("it has both");
        self.asm().exclusive(inst.opcode, status, rt, rn);
    }

    #[inline]
    fn terminator(&mut self, inst: &Inst) {
        match inst.opcode {
            op::JUMP => self.jump(Condition::ALWAYS, label(inst.parts::<Jump>().target)),
            JUMP_TABLE => self.jump_table(inst),
            // A block's address may lack Thumb's low bit, which `bx` would need.
            INDIRECT_JUMP => self.asm().copy(PC, register(inst.parts::<own::TableJump>().value)),
            TAIL_CALL => self.tail_call(inst.parts::<own::Call>().callee),
            RETURN => self.return_to(register(inst.parts::<own::Return>().address)),
            _ => {
                let own::PopReturn { mask, .. } = inst.parts();
                self.asm().multiple(POP, mask as u16 | PC.mask().0 as u16);
            }
        }
    }
}
