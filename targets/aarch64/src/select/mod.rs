//! Instruction selection.

mod compare;
mod control;
mod float;
mod fuse;
mod integer;
mod intrinsics;
mod lanes;
mod memory;
mod scalable;
mod shuffle;
mod simd;
mod vector;

use ir::Result;
use machine::{Selection, Selector};
use mir::{Function, Inst, Operand, PReg, SlotKind, Symbol, Ty, op};

use crate::frame;
use crate::inst::{Modifier, Op, views as own};
use crate::regs::{ANY_SIMD, VECTORS, ZR, x};
use crate::subtarget::Subtarget;

const X: u16 = Ty::S64.aux();

pub fn run<'a>(cpu: &'a Subtarget, s: Selection<'a>) -> Result<()> {
    let (generic_vregs, mut select) = (s.function.vregs.len(), Select { cpu, s });
    if cpu.has_sve {
        let Selection { function, needs, .. } = &mut select.s;
        needs.has_scalable_values = frame::preserves_scalable(needs)
            || function.vregs.values().any(|ty| ty.is_scalable())
            || function.slots.values().any(|slot| slot.kind == SlotKind::Scalable);
    }
    select.run()?;
    if cpu.has_sve {
        // Constants that were only operands have registers now.
        let mut new = select.s.function.vregs.values().skip(generic_vregs);
        select.s.needs.has_scalable_values |= new.any(|ty| ty.is_scalable());
    }
    if !select.s.needs.is_stepped && !select.s.needs.has_calls {
        allow_every_register(select.s.function, generic_vregs);
    }
    Ok(())
}

/// With no callee to lose their upper halves, a function's many vectors may lie in `v8` to `v15` too.
/// The selector's own keep their class, so that constants can be shared.
fn allow_every_register(function: &mut Function, generic_vregs: usize) {
    let is_full = |ty: &Ty| ty.bits() == 128;
    let full = function.vregs.iter().take(generic_vregs).filter(|it| is_full(it.1));
    let full: Vec<_> = full.map(|it| it.0).collect();
    if full.len() > VECTORS.count() as usize {
        full.into_iter().for_each(|vreg| function.set_class(vreg, ANY_SIMD));
    }
}

/// Whether a symbol is reached without the GOT. `adrp` cannot give a null address.
#[inline]
pub fn is_direct(symbol: &Symbol) -> bool {
    symbol.dso_local && !symbol.undefined_weak
}

struct Select<'c, 'a> {
    cpu: &'c Subtarget,
    s: Selection<'a>,
}

impl<'a> Selector<'a> for Select<'_, 'a> {
    const EXCEPTION_REGISTERS: [PReg; 2] = [x(0), x(1)];

    #[inline]
    fn selection(&mut self) -> &mut Selection<'a> {
        &mut self.s
    }

    #[inline]
    fn constant(&mut self, result: Operand, ty: Ty, value: Operand) {
        match value.is_constant() {
            true => self.emit(Op::Constant, ty.aux(), result, [value]),
            false => self.emit_immediate(Op::Address, X, result, value, 0),
        }
    }

    #[inline]
    fn select(&mut self, inst: &Inst) -> Result<()> {
        match inst.opcode {
            _ if self.cpu.has_sve && self.scalable(inst) => {}
            op::LOAD => self.load(inst.parts()),
            op::STORE => self.store(inst.parts()),
            op::BRANCH => self.branch(inst.parts()),
            op::COMPARE if inst.source_ty().is_vector() => self.compare_lanes(inst.parts()),
            op::COMPARE => self.compare(inst.parts()),
            op::COMPARE_PAIR => self.compare_pair(inst.parts()),
            op::SELECT => self.choose(inst.parts()),
            op::TARGET_PURE | op::TARGET_EFFECT => return self.intrinsic(inst),
            _ if self.control(inst) || self.ordering(inst) => {}
            _ if inst.ty().is_int() => return self.integer(inst),
            _ if inst.ty().is_float() && self.float(inst) => {}
            _ => return self.vector(inst),
        }
        Ok(())
    }
}

impl Select<'_, '_> {
    #[inline]
    fn emit<const N: usize>(&mut self, op: Op, aux: u16, result: Operand, sources: [Operand; N]) {
        self.s.emit(Inst::computing(op, aux, result, sources));
    }

    /// The same into a new register of its type.
    #[inline]
    fn define<const N: usize>(&mut self, op: Op, ty: Ty, sources: [Operand; N]) -> Operand {
        let result = self.s.vreg(ty);
        self.emit(op, ty.aux(), result, sources);
        result
    }

    /// An instruction that reads only registers of its own type.
    #[inline]
    fn plain<const N: usize>(&mut self, op: Op, ty: Ty, result: Operand, sources: [Operand; N]) {
        let sources = sources.map(|source| self.register(source, ty));
        self.emit(op, ty.aux(), result, sources);
    }

    #[inline]
    fn emit_immediate(
        &mut self,
        op: Op,
        aux: u16,
        result: Operand,
        value: Operand,
        immediate: i32,
    ) {
        self.s.emit(own::Immediate { op, aux, result, value, immediate });
    }

    /// An [`Op::Offset`] or [`Op::Address`] into a new register.
    fn offset(&mut self, op: Op, base: Operand, offset: i32) -> Operand {
        let result = self.s.vreg(Ty::S64);
        self.emit_immediate(op, X, result, base, offset);
        result
    }

    /// An instruction that could shift `b`, and does not.
    #[inline]
    fn emit_unshifted(&mut self, op: Op, ty: Ty, result: Operand, a: Operand, b: Operand) {
        self.s.emit(own::Modified { op, ty, result, a, b, modifier: Modifier::NONE });
    }

    /// For an integer in a field where 31 is the zero register.
    #[inline]
    fn reg_or_zero(&mut self, value: Operand, ty: Ty) -> Operand {
        if value == Operand::ZERO { ZR } else { self.register(value, ty) }
    }
}
