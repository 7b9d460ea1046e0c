//! Instruction selection: calls, the stack, and what the other files share.

mod compare;
mod integer;
pub mod intrinsics;
mod memory;
mod neon;
mod shuffle;
mod simd;

use ir::{Error, Result};
use machine::{Selection, Selector};
use mir::{Inst, Operand, Role, Symbol, TlsModel, Ty, op};

use crate::immediate::encode_bitmask;
use crate::inst::{Op, Shift};
use crate::regs::{FP, SP, ZR, x};
use crate::subtarget::Subtarget;

const X: u16 = Ty::S64.aux();
const NOTHING: Operand = Operand::raw(0);

/// The numbers that `brk` has for `llvm.trap` and `llvm.debugtrap`.
const TRAP: Operand = Operand::raw(1);
const BREAKPOINT: Operand = Operand::raw(0xf000);
/// That of `llvm.ubsantrap` has the kind in its low byte.
const CHECK_TRAP: i32 = 0x5500;

pub fn run<'a>(cpu: &'a Subtarget, s: Selection<'a>) -> Result<()> {
    Select { cpu, s }.run()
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
    #[inline]
    fn selection(&mut self) -> &mut Selection<'a> {
        &mut self.s
    }

    #[inline]
    fn constant(&mut self, result: Operand, ty: Ty, value: Operand) -> Result<()> {
        self.materialize(result, ty, value);
        Ok(())
    }

    #[inline]
    fn select(&mut self, inst: &Inst) -> Result<()> {
        let [a, b, c, ..] = inst.operands;
        match inst.opcode {
            op::LOAD | op::STORE => self.access(inst),
            op::BRANCH => self.branch(inst),
            op::COMPARE if inst.source_ty().is_vector() => self.compare_lanes(inst),
            op::COMPARE => self.compare(inst),
            op::COMPARE_PAIR => self.compare_pair(inst),
            op::SELECT => self.choose(inst),
            op::CALL => self.call(Op::Call, inst),
            op::TAIL_CALL => self.call(Op::TailCall, inst),
            op::RETURN => self.emit(Op::Return, 0, [a, b]),
            op::ENTRY => self.s.emit_inst(*inst),
            op::LANDING_PAD => self.landing_pad(inst),
            op::JUMP_TABLE | op::INDIRECT_JUMP => {
                let op = if inst.opcode == op::JUMP_TABLE { Op::JumpTable } else { Op::Br };
                let register = self.reg(a, Ty::S64);
                self.emit(op, 0, [register, b]);
            }
            op::TRAP => {
                let kind = self.s.signed(a, Ty::S32);
                self.emit(
                    Op::Brk,
                    0,
                    [kind.map_or(TRAP, |it| Operand::raw(CHECK_TRAP | it as i32))],
                );
            }
            op::FLOAT_CONTROL => self.emit(Op::FloatControl, 0, [a]),
            op::LOAD_PAIR | op::ATOMIC_LOAD_PAIR | op::STORE_PAIR => self.access_pair(inst),
            op::BREAKPOINT => self.emit(Op::Brk, 0, [BREAKPOINT]),
            op::DYNAMIC_ALLOCA => self.dynamic_alloca(a, b, c.as_raw() as u32),
            op::STACK_SAVE => self.emit(Op::AddImm, X, [a, SP, NOTHING]),
            op::STACK_RESTORE => {
                let saved = self.reg(a, Ty::S64);
                self.emit(Op::AddImm, X, [SP, saved, NOTHING]);
            }
            op::FRAME_ADDRESS => {
                self.s.needs.demands_frame_pointer = true;
                self.emit(Op::Mov, X, [a, FP]);
            }
            op::RETURN_ADDRESS => {
                self.s.needs.takes_return_address = true;
                self.emit(Op::ReturnAddress, X, [a]);
            }
            op::TLS_ADDRESS => self.thread_local_address(a, b),
            op::FENCE => self.emit(Op::DmbIsh, 0, []),
            op::PREFETCH => self.prefetch(a, b.as_raw() != 0, c.as_raw()),
            op::COMPARE_EXCHANGE => self.compare_exchange(inst),
            op::COMPARE_EXCHANGE_PAIR => self.compare_exchange_pair(inst),
            op::ATOMIC_SWAP => self.update(inst, Op::Swp, Op::AtomicSwap),
            op::ATOMIC_ADD => self.update(inst, Op::Ldadd, Op::AtomicAdd),
            op::ATOMIC_AND => self.update(inst, Op::Ldclr, Op::AtomicAnd),
            op::ATOMIC_OR => self.update(inst, Op::Ldset, Op::AtomicOr),
            op::ATOMIC_XOR => self.update(inst, Op::Ldeor, Op::AtomicXor),
            op::TARGET_PURE | op::TARGET_EFFECT => return self.intrinsic(inst),
            _ if inst.ty().is_int() => return self.integer(inst),
            _ => return self.simd(inst),
        }
        Ok(())
    }
}

#[cold]
fn cannot_select(inst: &Inst) -> Error {
    let name = op::descriptor(inst.opcode).name.to_lowercase();
    Error::new(format!("AArch64 has no instruction for `{name}.{}`", inst.ty()))
}

impl Select<'_, '_> {
    #[inline]
    fn emit<const N: usize>(&mut self, op: Op, aux: u16, operands: [Operand; N]) {
        self.s.emit(op.opcode(), aux, operands);
    }

    /// Emits an instruction whose result is a new register of its type.
    #[inline]
    fn define<const N: usize>(&mut self, op: Op, ty: Ty, uses: [Operand; N]) -> Operand {
        let result = self.s.vreg(ty);
        let mut inst = op.inst(ty.aux(), [result]);
        inst.operands[1..=N].copy_from_slice(&uses);
        self.s.emit_inst(inst);
        result
    }

    #[inline]
    fn materialize(&mut self, result: Operand, ty: Ty, value: Operand) {
        match value.is_constant() {
            true => self.emit(Op::Constant, ty.aux(), [result, value]),
            false => self.emit(Op::Address, X, [result, value, NOTHING]),
        }
    }

    #[inline]
    fn reg(&mut self, value: Operand, ty: Ty) -> Operand {
        if value.vreg().is_some() {
            return value;
        }
        let result = self.s.vreg(ty);
        self.materialize(result, ty, value);
        result
    }

    /// For an integer in a field where 31 is the zero register.
    #[inline]
    fn reg_or_zero(&mut self, value: Operand, ty: Ty) -> Operand {
        if value == Operand::ZERO { ZR } else { self.reg(value, ty) }
    }

    #[inline]
    fn symbol(&self, operand: Operand) -> Option<Symbol> {
        operand.symbol().map(|id| self.s.function.symbols[id])
    }

    fn call(&mut self, op: Op, inst: &Inst) {
        let [list, mut callee, popped, ..] = inst.operands;
        // A linker turns a jump to a missing weak symbol into a `nop`, which would run on.
        let by_name = |it: Symbol| {
            (it.dso_local || !it.non_lazy) && !(it.undefined_weak && op == Op::TailCall)
        };
        if !self.symbol(callee).is_some_and(by_name) {
            callee = self.reg(callee, Ty::S64);
        }
        self.emit(op, 0, [list, callee, popped]);
    }

    fn landing_pad(&mut self, inst: &Inst) {
        if let Some(list) = inst.operands[0].list() {
            for (number, item) in (0..).zip(self.s.function.items_mut(list)) {
                item.1 = Role::def_in(x(number));
            }
        }
        self.s.emit_inst(*inst);
    }

    fn dynamic_alloca(&mut self, result: Operand, bytes: Operand, alignment: u32) {
        let outgoing = self.s.needs.aligned_outgoing_bytes() as i32;
        let bytes = self.reg(bytes, Ty::S64);
        let top = self.define(Op::Offset, Ty::S64, [SP, Operand::raw(outgoing)]);
        match encode_bitmask(-i64::from(alignment), true).filter(|_| alignment > 16) {
            Some(mask) => {
                let start = self.define(Op::Sub, Ty::S64, [top, bytes, Shift::NONE]);
                self.emit(Op::AndImm, X, [result, start, Operand::raw(mask)]);
            }
            None => self.emit(Op::Sub, X, [result, top, bytes, Shift::NONE]),
        }
        let below = Operand::raw(-outgoing);
        if self.cpu.probe_bytes.is_some() {
            let bottom = self.define(Op::Offset, Ty::S64, [result, below]);
            self.emit(Op::ProbeTo, X, [bottom]);
        } else {
            self.emit(Op::Offset, X, [SP, result, below]);
        }
    }

    /// As in `llc`, a local-dynamic variable has a descriptor of its own.
    fn thread_local_address(&mut self, result: Operand, symbol: Operand) {
        let offset = match self.symbol(symbol).and_then(|symbol| symbol.tls) {
            Some(TlsModel::LocalExec) => {
                let thread = self.define(Op::ThreadPointer, Ty::S64, []);
                return self.emit(Op::TlsLocal, X, [result, thread, symbol]);
            }
            Some(TlsModel::InitialExec) => self.define(Op::TlsOffset, Ty::S64, [symbol]),
            _ => {
                self.s.needs.has_calls = true;
                self.define(Op::TlsDescriptor, Ty::S64, [symbol])
            }
        };
        let thread = self.define(Op::ThreadPointer, Ty::S64, []);
        self.emit(Op::Add, X, [result, thread, offset, Shift::NONE]);
    }
}
