//! Accesses that one instruction makes several of, or that also step their base.
//!
//! A *run* is neighbouring instructions that all load, or all store, neighbouring words. Only here are the
//! offsets of slots known, so spills and reloads count too.

use machine::Backend;
use mir::generic::Spill;
use mir::{Inst, Opcode, Operand, PReg, Traits, UnitMask, op};

use super::assembler::{Assembler, UP, is_low, list_text, number};
use super::{Encoder, register};
use crate::inst::{views as own, *};
use crate::regs::{self, Name};
use crate::subtarget::V7;

/// The offset is added before the access, and the base gets the sum.
const BEFORE: u32 = 1 << 24;
const WRITE_BACK: u32 = 1 << 21;
const DOUBLEWORD_REACH: u32 = 1020;

#[derive(Clone, Copy)]
struct Word {
    opcode: Opcode,
    value: PReg,
    base: PReg,
    offset: i32,
}

impl Assembler<'_> {
    /// `ldm` or `stm`, upward from the base.
    fn block(&mut self, opcode: Opcode, base: PReg, mask: u16, writes_back: bool) {
        let Encoding { name, narrow, .. } = *encoding(opcode);
        let holds_base = mask & base.mask().0 as u16 != 0;
        let is_narrow = self.thumb
            && is_low(base)
            && mask < 0x100
            && (writes_back || opcode == LDM && holds_base);
        let width = if self.thumb && !is_narrow { ".w" } else { "" };
        let spell = |text: &mut mc::Text| {
            let sign = if writes_back { "!" } else { "" };
            write!(text, "{name}{width} {}{sign}, {}", Name(base), list_text(mask));
        };
        if is_narrow {
            return self.code.instruction16(narrow | (number(base) << 8) as u16 | mask, spell);
        }
        let writing = if writes_back { WRITE_BACK } else { 0 };
        self.wide(self.base(opcode) | writing | number(base) << 16 | u32::from(mask), spell);
    }

    /// `ldrd` or `strd`. In ARM, the registers are an even one and the next.
    pub fn doubleword(
        &mut self,
        opcode: Opcode,
        [first, second]: [PReg; 2],
        rn: PReg,
        offset: i32,
    ) {
        let size = offset.unsigned_abs();
        let field = if self.thumb {
            number(second) << 8 | (size / 4)
        } else {
            (size >> 4) << 8 | size & 15
        };
        let word = self.base(opcode) & !UP | if offset < 0 { 0 } else { UP };
        self.wide(word | number(rn) << 16 | number(first) << 12 | field, |text| {
            let [first, second, rn] = [first, second, rn].map(Name);
            write!(text, "{} {first}, {second}, [{rn}, #{offset}]", encoding(opcode).name);
        });
    }

    /// An access that adds `step` to its base, before it or after.
    fn stepping(&mut self, opcode: Opcode, rt: PReg, rn: PReg, step: i32, is_before: bool) {
        let (size, is_up) = (step.unsigned_abs(), u32::from(step > 0));
        let word = match opcode {
            _ if self.thumb => {
                self.base(opcode) | 0x900 | u32::from(is_before) << 10 | is_up << 9 | size
            }
            LDR | STR | LDRB | STRB => self.base(opcode) & !BEFORE | (is_up * UP) | size,
            _ => {
                self.base(opcode) & !BEFORE | (is_up * UP) | 1 << 22 | (size >> 4) << 8 | size & 15
            }
        };
        let mode = if is_before && !self.thumb { BEFORE | WRITE_BACK } else { 0 };
        self.wide(word | mode | number(rn) << 16 | number(rt) << 12, |text| {
            write!(text, "{} {}, [{}", encoding(opcode).name, Name(rt), Name(rn));
            match is_before {
                true => write!(text, ", #{step}]!"),
                false => write!(text, "], #{step}"),
            }
        });
    }
}

impl Encoder<'_, '_> {
    pub(super) fn stepping(&mut self, access: own::Stepping) {
        let own::Stepping { real: own::Real(real), value, base, step, offset, .. } = access;
        let (rt, rn) = (register(value), register(base));
        match self.cpu.is_thumb1() {
            true => {
                self.asm().block(if real == LDR { LDM } else { STM }, rn, rt.mask().0 as u16, true)
            }
            false => self.asm().stepping(real, rt, rn, step, offset != 0),
        }
    }

    #[inline]
    fn word_access(&self, inst: &Inst) -> Option<Word> {
        let (opcode, value, base, offset) = match inst.opcode {
            op::SPILL | op::RELOAD => {
                let Spill { opcode, register, slot, .. } = inst.parts();
                (if opcode == op::SPILL { STR } else { LDR }, register, slot.into(), 0)
            }
            ARGUMENT => {
                let own::Argument { result, area, offset } = inst.parts();
                (LDR, result, area, offset)
            }
            LDR | STR => match inst.parts() {
                own::Memory {
                    opcode,
                    joinable: own::Joinable(true),
                    value,
                    base,
                    index: Operand::NONE,
                    number,
                } => (opcode, value, base, number),
                _ => return None,
            },
            _ => return None,
        };
        let (base, offset) = self.place(base, offset);
        Some(Word { opcode, value: value.preg().filter(|&it| !regs::is_vfp(it))?, base, offset })
    }

    /// Encodes a run at the start of `insts` as one instruction, if there is one, and gives its length.
    #[inline]
    pub(super) fn join(&mut self, insts: &[Inst]) -> Option<usize> {
        let (first, second) = (self.word_access(insts.first()?)?, self.word_access(insts.get(1)?)?);
        let follows = |a: Word, b: Word| {
            (a.opcode, a.base) == (b.opcode, b.base) && (a.opcode == STR || a.value != a.base)
        };
        if !follows(first, second) || first.offset.abs_diff(second.offset) != 4 {
            return None;
        }
        let (mut last, mut mask) = (first, first.value.mask().0 as u16);
        for next in insts[1..].iter().map_while(|inst| self.word_access(inst)) {
            if !follows(last, next)
                || next.offset != last.offset + 4
                || next.value.unit() <= last.value.unit()
            {
                break;
            }
            (last, mask) = (next, mask | next.value.mask().0 as u16);
        }
        self.join_block(first, mask).or_else(|| self.join_pair(first, second))
    }

    /// Some of the registers that are written before they are read, after this many instructions.
    pub(super) fn dead_registers(&self, count: usize) -> impl Iterator<Item = PReg> + use<> {
        const LOOKAHEAD: usize = 12;
        let (isa, mut read, mut dead) = (self.cpu.isa(), UnitMask::EMPTY, UnitMask::EMPTY);
        let ahead = if self.pushed_bytes == 0 { LOOKAHEAD } else { 0 };
        for inst in self.e.function.insts[self.position + count..].iter().take(ahead) {
            let descriptor = isa.descriptor(inst.opcode);
            let leaves = descriptor.is(Traits::LIST | Traits::BRANCH | Traits::TERMINATOR);
            if leaves || descriptor.uses | descriptor.defs == 0 {
                break;
            }
            let units = |mask| {
                let registers = mir::positions(mask).filter_map(|at| inst.operands[at].preg());
                registers.fold(UnitMask::EMPTY, |all, register| all | register.units().bank(0))
            };
            read |= units(descriptor.uses);
            dead |= units(descriptor.defs).without(read);
        }
        (dead & (self.cpu.allocatable(self.e.frame) & regs::LOW).bank(0)).iter().map(regs::core)
    }

    fn join_block(&mut self, Word { opcode, base, offset, .. }: Word, mask: u16) -> Option<usize> {
        let (count, holds_base) = (mask.count_ones() as usize, mask & base.mask().0 as u16 != 0);
        if offset != 0 || count < 2 {
            return None;
        }
        let is_low = self.cpu.is_thumb() && is_low(base) && mask < 0x100;
        // The 16-bit forms change the base.
        let writes_back = is_low && !holds_base && self.dead_registers(count).any(|it| it == base);
        let is_narrow = writes_back || is_low && holds_base && opcode == LDR;
        let is_better = !self.cpu.is_thumb() || !self.cpu.is_thumb1() && count > 2;
        (is_narrow || is_better).then(|| {
            self.asm().block(if opcode == LDR { LDM } else { STM }, base, mask, writes_back);
            count
        })
    }

    fn join_pair(&mut self, a: Word, b: Word) -> Option<usize> {
        let (low, high) = if a.offset < b.offset { (a, b) } else { (b, a) };
        let size = low.offset.unsigned_abs();
        let fits = match self.cpu.is_thumb() {
            true => !self.cpu.is_thumb1() && size <= DOUBLEWORD_REACH && size % 4 == 0,
            // Before ARMv7 the address must be a multiple of eight.
            false => {
                let is_pair =
                    low.value.unit() % 2 == 0 && high.value.unit() == low.value.unit() + 1;
                is_pair && size < 256 && self.cpu.has(V7)
            }
        };
        // An interrupt can corrupt an `ldrd` into its own base on Cortex-M3 (erratum 602117).
        let is_safe = low.opcode == STR || ![high.value, low.base].contains(&low.value);
        (fits && is_safe).then(|| {
            let opcode = if low.opcode == LDR { LDRD } else { STRD };
            self.asm().doubleword(opcode, [low.value, high.value], low.base, low.offset);
            2
        })
    }
}
