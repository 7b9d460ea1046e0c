//! Selects instructions. The bank of each result says which unit computes it.

mod control;
mod float;
mod integer;
mod lanes;
mod memory;
mod runs;
mod sources;

use basis::Result;
use machine::{Selection, Selector, unselectable};
use mir::generic::{Custom, Move};
use mir::{Inst, Operand, PReg, Ty, op};

use crate::AmdGpu;
use crate::inst::{self, Aperture, Bare, Op};
use crate::regs::{self, Bank};
use crate::special::Special;

const EXEC: Operand = Operand::register(regs::EXEC);

/// An operand, and how an instruction is to read it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Source {
    operand: Operand,
    /// As they are for a first source.
    modifiers: inst::Modifiers,
}

impl From<Operand> for Source {
    fn from(operand: Operand) -> Self {
        Self { operand, modifiers: inst::Modifiers::empty() }
    }
}

struct GpuSelector<'a> {
    s: Selection<'a>,
    gpu: &'a AmdGpu,
    /// A product may be fused with the sum that takes it.
    fuses: bool,
}

pub fn run<'a>(gpu: &'a AmdGpu, s: Selection<'a>) -> Result<()> {
    let fuses = gpu.cpu.fuses
        || gpu.facts(s.function).contracts && s.options.fp_contract != basis::FpContract::Off;
    let mut selector = GpuSelector { s, gpu, fuses };
    selector.run()?;
    let function = selector.s.function;
    for at in 0..function.insts.len() {
        if let Some(Move { result, value, .. }) = function.insts[at].view() {
            let is_mask = value
                .vreg()
                .is_some_and(|it| Bank::of_class(function.class_of(&inst::ISA, it)) == Bank::Mask);
            function.insts[at].replace(match is_mask {
                true => inst::alu(Op::Blend, result, [Operand::ZERO, Operand::ONE, value]),
                false => inst::alu(Op::Move, result, [value]),
            });
        }
    }
    if !selector.s.needs.is_stepped {
        runs::improve(function);
    }
    Ok(())
}

impl<'a> Selector<'a> for GpuSelector<'a> {
    /// There are no landing pads.
    const EXCEPTION_REGISTERS: [PReg; 2] = [regs::v(0), regs::v(1)];

    fn selection(&mut self) -> &mut Selection<'a> {
        &mut self.s
    }

    fn constant(&mut self, result: Operand, ty: Ty, value: Operand) {
        let source = match self.s.signed(value, ty) {
            Some(constant) => self.s.function.int(constant).into(),
            None if ty.bits() == 64 => self.whole(value).into(),
            None if value.slot().is_some() => value.into(),
            None => self.word(value),
        };
        self.emit(Op::Move, result, [source]);
    }

    fn select(&mut self, inst: &Inst) -> Result<()> {
        match (inst.opcode, Special::of(inst)) {
            (op::ENTRY, _) => self.s.emit(*inst),
            (op::CALL, _) => self.call(inst.parts()),
            (op::RETURN, _) => self.leave(inst.parts()),
            (op::BRANCH, _) => self.branch(inst),
            (op::COMPARE, _) => self.compare(inst.parts()),
            (op::SELECT, _) => self.choose(inst.parts()),
            (op::TRAP, _) => self.s.emit(Bare { op: Op::Trap, number: 0 }),
            (op::BREAKPOINT, _) => self.s.emit(Bare { op: Op::Breakpoint, number: 0 }),
            (op::LOAD, _) => self.load(inst.parts())?,
            (op::STORE, _) => self.store(inst.parts())?,
            (op::COMPARE_EXCHANGE, _) => self.compare_exchange(inst.parts())?,
            (op::FENCE, _) => self.fence(ir::SyncScope::System, true),
            (_, Some((special, custom))) => self.special(special, custom)?,
            _ if inst.ty().is_float() => self.float(inst).ok_or_else(|| unselectable(inst))?,
            _ => self.integer(inst).ok_or_else(|| unselectable(inst))?,
        }
        Ok(())
    }
}

impl GpuSelector<'_> {
    fn special(
        &mut self,
        special: Special,
        custom @ Custom { result, a, b, detail, .. }: Custom,
    ) -> Result<()> {
        match special {
            Special::Machine(op) if op.row().types.is_empty() || op == Op::VReadlane => {
                self.across_lanes(op, custom)
            }
            Special::Machine(op) => self.machine(op, custom),
            Special::Aperture(space) => self.define_in(Bank::Scalar, result, |it, result| {
                it.s.emit(Aperture { result, space })
            }),
            Special::High => {
                let high = self.high(a);
                self.emit(Op::Move, result, [high]);
            }
            Special::Join => {
                let words = [self.word(a), self.word(b)];
                self.emit(Op::Join, result, words);
            }
            Special::First => {
                let value = if self.is_wide(result) { self.whole(a).into() } else { self.word(a) };
                self.define_in(Bank::Scalar, result, |it, result| {
                    it.emit(Op::Move, result, [value])
                });
            }
            Special::Ballot => self.ballot(result, a),
            Special::OwnBit => {
                let mask = self.scalar_word(a);
                self.define_in(Bank::Mask, result, |it, result| it.emit(Op::Move, result, [mask]));
            }
            Special::Update(change) => self.update(change, custom)?,
            Special::Fence(scope) => self.fence(scope, detail != 0),
            Special::Bare(op) => {
                self.s.emit(Bare { op, number: self.s.signed(a, Ty::S32).unwrap_or(0) as u32 })
            }
            Special::Input(_) | Special::Arguments | Special::Flat(..) | Special::Address(..) => {
                return Err(unselectable(&custom.into()));
            }
        }
        Ok(())
    }
}
