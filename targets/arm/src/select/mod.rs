//! Instruction selection, for all three instruction sets.

mod compare;
mod control;
mod float;
mod integer;
mod intrinsics;
mod memory;
mod neon;

use std::collections::BTreeMap;

use ir::Result;
use machine::{Selection, Selector};
use mir::generic::Move;
use mir::{Inst, Kind, Opcode, Operand, PReg, Ty, VReg, op};

use crate::inst::{views as own, *};
use crate::regs;
use crate::subtarget::Subtarget;

pub fn run(cpu: Subtarget, selection: Selection) -> Result<()> {
    let ties = cpu.is_thumb() && !cpu.is_thumb1() && !selection.needs.is_stepped;
    let mut select = Select {
        cpu,
        s: selection,
        ties,
        has_vectors: cpu.has_vectors(),
        second_results: BTreeMap::new(),
    };
    select.run()?;
    select.repeat_arguments();
    if select.has_vectors && !select.s.needs.is_stepped {
        select.share_permutations();
    }
    Ok(())
}

struct Select<'a> {
    cpu: Subtarget,
    s: Selection<'a>,
    /// Whether to ask for the registers that Thumb-2's 16-bit forms need.
    ties: bool,
    has_vectors: bool,
    /// For the first result of an intrinsic that has two, the register for the other.
    second_results: BTreeMap<VReg, Operand>,
}

impl<'a> Selector<'a> for Select<'a> {
    const EXCEPTION_REGISTERS: [PReg; 2] = [regs::core(0), regs::core(1)];

    fn selection(&mut self) -> &mut Selection<'a> {
        &mut self.s
    }

    fn constant(&mut self, result: Operand, ty: Ty, value: Operand) {
        let opcode = match value.kind() {
            Kind::Slot(_) => SLOT_ADDRESS,
            Kind::Symbol(_) => SYMBOL_ADDRESS,
            Kind::PReg(_) => return self.s.emit(Move { ty, result, value }),
            _ => return self.s.emit(own::Constant { ty, result, value }),
        };
        let address = if ty == Ty::S32 { result } else { self.s.vreg(Ty::S32) };
        self.s.emit(own::WithNumber { opcode, result: address, base: value, number: 0 });
        if ty != Ty::S32 {
            self.emit(VMOVSR, result, [address]);
        }
    }

    fn select(&mut self, inst: &Inst) -> Result<()> {
        match inst.opcode {
            _ if self.has_vectors && self.neon(inst) => {}
            op::LOAD => self.load(inst.parts()),
            op::STORE => self.store(inst.parts()),
            op::LOAD_TWO | op::STORE_TWO => self.two(inst.parts()),
            op::BRANCH => self.branch(inst.parts()),
            op::COMPARE => self.compare(inst.parts()),
            op::COMPARE_PAIR => self.compare_pair(inst.parts()),
            op::SELECT => self.choose(inst.parts()),
            op::CALL => self.call(inst.parts()),
            op::TAIL_CALL => return self.tail_call(inst.parts()),
            _ if self.integer(inst)
                || self.control(inst)
                || self.float(inst)
                || self.ordering(inst) => {}
            _ => return self.intrinsic(inst),
        }
        Ok(())
    }
}

impl Select<'_> {
    #[inline]
    fn word(&self, operand: Operand) -> Option<u32> {
        self.s.function.constant(operand).map(|bits| bits as u32)
    }

    #[inline]
    fn int(&mut self, value: u32) -> Operand {
        self.s.function.int((value as i32).into())
    }

    #[inline]
    fn core(&mut self, operand: Operand) -> Operand {
        self.register(operand, Ty::S32)
    }

    #[inline]
    fn emit<const N: usize>(&mut self, opcode: Opcode, result: Operand, sources: [Operand; N]) {
        self.s.emit(Inst::computing(opcode, 0, result, sources));
    }

    /// An instruction that reads only registers of type `ty`.
    #[inline]
    fn plain<const N: usize>(
        &mut self,
        opcode: Opcode,
        ty: Ty,
        result: Operand,
        sources: [Operand; N],
    ) {
        let sources = sources.map(|source| self.register(source, ty));
        self.emit(opcode, result, sources);
    }

    /// Two instructions, of which the second reads the first. `types` are those that they read.
    fn chain(&mut self, opcodes: [Opcode; 2], types: [Ty; 2], result: Operand, value: Operand) {
        let between = self.s.vreg(types[1]);
        self.plain(opcodes[0], types[0], between, [value]);
        self.plain(opcodes[1], types[1], result, [between]);
    }

    /// An instruction on two registers, whose 16-bit form writes the first.
    fn in_place(&mut self, real: Opcode, result: Operand, a: Operand, b: Operand) {
        let commutes = matches!(real, ADD | AND | ORR | EOR | MUL);
        let opcode = if commutes { TIED_COMMUTING } else { TIED };
        match self.ties {
            true => self.s.emit(own::Tied { opcode, real: own::Real(real), result, a, b }),
            false => self.emit(real, result, [a, b]),
        }
    }

    /// The same value in a register that no other operand has.
    fn own_copy(&mut self, value: Operand) -> Operand {
        let result = self.s.vreg(Ty::S32);
        self.s.emit(Move { ty: Ty::S32, result, value });
        result
    }

    /// A register that only Thumb-1 needs, and that nothing reads.
    fn thumb1_scratch(&mut self) -> Operand {
        if self.cpu.is_thumb1() { self.s.vreg(Ty::S32) } else { Operand::NONE }
    }
}
