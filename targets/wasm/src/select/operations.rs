//! The instructions that compute a value or have an effect, and do not branch.

use ir::{Error, Result};
use mir::generic::*;
use mir::op::*;
use mir::{Inst, Operand, Slot, Ty};

use super::Selector;
use crate::features::{NONTRAPPING_FPTOINT, SIGN_EXT};
use crate::inst::{Op, op};
use crate::intrinsics::THREAD_GLOBALS;
use crate::regs::{Signature, ValType};
use crate::step::{Step, Test};

impl Selector<'_> {
    /// Adds the tasks of an instruction, which leave its result on the stack.
    pub(super) fn expand(&mut self, inst: &Inst) -> Result<()> {
        let ty = inst.ty();
        match inst.opcode {
            LOAD => self.load(inst.parts()),
            STORE => self.store(inst.parts()),
            CALL => self.call(inst)?,
            ADD if let Binary { a, b, .. } = inst.parts()
                && ty == Ty::S32
                && (a.slot().is_some() || a.symbol().is_some())
                && let Some(offset) = self.function.signed(b, ty) =>
            {
                self.address(a, offset as i32);
            }
            COPY => self.read(inst.parts::<Move>().value, ty),
            ZEXT | SEXT => self.extend(inst.parts()),
            COMPARE => {
                let Compare { test, a, b, .. } = inst.parts();
                match self.condition(test, a, b)[0] {
                    Test { op: None, is_negated: false } => {
                        self.emit(Step::I32(0));
                        self.op(op!(i32.ne));
                    }
                    end => self.end_test(end, test.ty),
                }
            }
            SELECT => self.select(inst.parts()),
            FLOAT_TO_S32 | FLOAT_TO_U32 | FLOAT_TO_S64 | FLOAT_TO_U64 => {
                self.truncate(inst.parts())
            }
            FLOAT_TO_BITS => {
                self.read(inst.parts::<Unary>().value, ty);
                self.op(op!(i32.reinterpret_f32).after((ty == Ty::F64).into()));
            }
            FENCE => self.fence(),
            COMPARE_EXCHANGE => self.compare_exchange(inst.parts()),
            ATOMIC_SWAP | ATOMIC_ADD | ATOMIC_AND | ATOMIC_OR | ATOMIC_XOR => {
                self.update(inst.parts())
            }
            DYNAMIC_ALLOCA => self.dynamic_alloca(inst.parts()),
            STACK_SAVE => self.stack_pointer(op!(global.get)),
            STACK_RESTORE => {
                self.read(inst.parts::<StackRestore>().value, ty);
                self.move_stack();
            }
            FRAME_ADDRESS => _ = self.frame_address(Slot::OUTGOING, 0),
            RETURN_ADDRESS if self.cpu.is_emscripten => {
                self.emit(Step::I32(0));
                let signature = Signature::new(&[ValType::I32], &[ValType::I32]);
                self.call_runtime("emscripten_return_address", signature);
            }
            RETURN_ADDRESS => return Err(Error::new("WebAssembly has no return addresses")),
            TRAP | BREAKPOINT => self.op(op!(unreachable)),
            TARGET_PURE | TARGET_EFFECT => self.intrinsic(inst.parts()),
            SHUFFLE | BLEND | WIDEN_ZERO | WIDEN_SIGN | WIDEN_MASK | PACK_MASKS => {
                self.rearrange(inst)
            }
            _ => self.single(inst)?,
        }
        Ok(())
    }

    /// What is one instruction after its operands.
    #[inline]
    fn single(&mut self, inst: &Inst) -> Result<()> {
        let (ty, [_, a, b, ..]) = (inst.ty(), inst.operands);
        let opcode = match inst.opcode {
            LOW_LANE => SPLAT,
            UMUL_HALVES => MUL,
            other => other,
        };
        let op = self.native(opcode, ty).ok_or_else(|| {
            Error::new(format!(
                "internal error: no instruction for {}.{ty}",
                descriptor(opcode).name
            ))
        })?;
        let source = match opcode {
            SPLAT => ty.lane(),
            FCONVERT => inst.source_ty(),
            _ if ty.is_vector() => ty,
            S32_TO_FLOAT | U32_TO_FLOAT => Ty::S32,
            S64_TO_FLOAT | U64_TO_FLOAT => Ty::S64,
            BITS_TO_FLOAT => [Ty::S32, Ty::S64][usize::from(ty == Ty::F64)],
            _ => ty,
        };
        self.read(a, source);
        match opcode {
            EXTRACT_LANE => self.emit(Step::Lane(op, inst.parts::<ExtractLane>().lane as u8)),
            INSERT_LANE => {
                let InsertLane { value, lane, .. } = inst.parts();
                self.read(value, ty.lane());
                self.emit(Step::Lane(op, lane as u8));
            }
            _ => {
                if !b.is_none() {
                    let is_amount = ty.is_vector() && matches!(opcode, SHL | LSHR | ASHR);
                    self.read(b, if is_amount { Ty::S32 } else { ty });
                }
                self.op(op);
            }
        }
        Ok(())
    }

    fn extend(&mut self, extend: Extend) {
        let Extend { opcode, ty, value, bits, .. } = extend;
        if self.extending_load(extend) {
            return;
        }
        self.read(value, Ty::S32);
        match (opcode, bits) {
            (_, 32) => {}
            (ZEXT, _) => {
                self.emit(Step::I32((1 << bits) - 1));
                self.op(op!(i32.and));
            }
            _ if self.cpu.has(SIGN_EXT) => self.op(op!(i32.extend8_s).after((bits == 16).into())),
            _ => {
                for shift in [op!(i32.shl), op!(i32.shr_s)] {
                    self.emit(Step::I32(32 - bits as i32));
                    self.op(shift);
                }
            }
        }
        if ty == Ty::S64 {
            self.op(op!(i64.extend_i32_s).after((opcode == ZEXT).into()));
        }
    }

    fn select(&mut self, Select { ty, test, a, b, if_true, if_false, .. }: Select) {
        let first = self.tasks.len();
        self.read(if_true, ty);
        self.read(if_false, ty);
        let [holds, fails] = self.condition(test, a, b);
        if holds.is_negated {
            self.tasks.swap(first, first + 1);
        }
        self.end_test(if holds.is_negated { fails } else { holds }, test.ty);
        self.emit(Step::Select(ValType::of(ty)));
    }

    /// A float that is out of range may give anything, but must not trap.
    fn truncate(&mut self, Unary { opcode, ty, value, .. }: Unary) {
        let is_unsigned = matches!(opcode, FLOAT_TO_U32 | FLOAT_TO_U64);
        let is_wide = matches!(opcode, FLOAT_TO_S64 | FLOAT_TO_U64);
        let place = 2 * u16::from(ty == Ty::F64) + u16::from(is_unsigned);
        self.read(value, ty);
        let first = match (ty, is_wide) {
            (Ty::V4F32, _) => op!(i32x4.trunc_sat_f32x4_s),
            (Ty::V2F64, _) => op!(i32x4.trunc_sat_f64x2_s_zero),
            (_, false) if self.cpu.has(NONTRAPPING_FPTOINT) => op!(i32.trunc_sat_f32_s),
            (_, true) if self.cpu.has(NONTRAPPING_FPTOINT) => op!(i64.trunc_sat_f32_s),
            _ => {
                let limit =
                    (1u128 << (31 + 32 * u32::from(is_wide) + u32::from(is_unsigned))) as f64;
                self.clamp(ty, value, if is_unsigned { -1.0 } else { -limit }, limit);
                if is_wide { op!(i64.trunc_f32_s) } else { op!(i32.trunc_f32_s) }
            }
        };
        self.op(first.after(place));
    }

    /// Keeps the `value` on the stack if it lies between the two. If not, it becomes the least that
    /// can be converted.
    fn clamp(&mut self, ty: Ty, value: Operand, low: f64, high: f64) {
        let float = |number: f64| match ty {
            Ty::F32 => Step::F32((number as f32).to_bits()),
            _ => Step::F64(number.to_bits()),
        };
        let less = if ty == Ty::F32 { op!(f32.lt) } else { op!(f64.lt) };
        self.emit(float(if low == -1.0 { 0.0 } else { low }));
        self.emit(float(low));
        self.read_again(value, ty);
        self.op(less);
        self.read_again(value, ty);
        self.emit(float(high));
        self.op(less);
        self.op(op!(i32.and));
        self.emit(Step::Select(ValType::of(ty)));
    }

    fn rearrange(&mut self, inst: &Inst) {
        let ty = inst.ty();
        match inst.opcode {
            SHUFFLE => {
                let Permute { a, b, picks, .. } = inst.parts();
                self.read(a, ty);
                if mir::Shuffle::of(self.function, inst).is_unary() {
                    self.discard(b);
                    self.read_again(a, ty);
                } else {
                    self.read(b, ty);
                }
                self.emit(Step::Vector(op!(i8x16.shuffle), picks));
            }
            BLEND => {
                let Blend { mask, if_set, if_clear, .. } = inst.parts();
                [if_set, if_clear, mask].into_iter().for_each(|operand| self.read(operand, ty));
                self.op(op!(v128.bitselect));
            }
            PACK_MASKS => {
                // Saturating any narrower lanes keeps all ones and all zeros too.
                let Binary { a, b, .. } = inst.parts();
                self.read(a, ty);
                self.read(b, ty);
                self.op(op!(i8x16.narrow_i16x8_s));
            }
            _ => {
                let Widen { opcode, vector, is_upper, .. } = inst.parts();
                let first = match ty.lane_bits() {
                    16 => op!(i16x8.extend_low_i8x16_s),
                    32 => op!(i32x4.extend_low_i16x8_s),
                    _ => op!(i64x2.extend_low_i32x4_s),
                };
                self.read(vector, ty);
                self.op(first.after(u16::from(is_upper) + 2 * u16::from(opcode == WIDEN_ZERO)));
            }
        }
    }

    fn intrinsic(&mut self, Custom { opcode, detail, a, b, c, number, .. }: Custom) {
        for vreg in [a, b, c].into_iter().filter_map(Operand::vreg) {
            self.read(vreg.into(), self.function.vregs[vreg]);
        }
        let op = Op(number as u16);
        let step = match op {
            _ if opcode == TARGET_PURE => Step::Plain(op),
            _ if op == op!(global.get) => {
                let global = mc::Symbol::Runtime(THREAD_GLOBALS[usize::from(detail)].1);
                Step::Named(op, self.out.name(global))
            }
            _ if op.prefixed().is_none() => Step::Memory(op),
            _ => {
                let log2_align = if op == op!(memory.atomic.wait64) { 3 } else { 2 };
                Step::Access { op, log2_align, offset: 0 }
            }
        };
        self.emit(step);
    }

    /// An empty statement only gives its inputs to the outputs that are tied to them.
    pub(super) fn inline_assembly(&mut self, inst: &Inst) -> Result<()> {
        let InlineAsm { list, statement, targets } = inst.parts();
        let statement = &self.function.statements[statement as usize];
        if statement.only_alignment.is_none() || targets.is_some() {
            let mut error = statement.place.clone().unwrap_or_else(|| Error::new(""));
            error.0.message = "WebAssembly takes only empty statements of inline assembly".into();
            return Err(error);
        }
        let items = self.function.items(list);
        for &(output, role) in items.iter().filter(|item| item.1.is_def()) {
            let Some(ty) = output.vreg().map(|vreg| self.function.vregs[vreg]) else { continue };
            let tied =
                if let mir::Role::Reuse(at) = role { items.get(usize::from(at)) } else { None };
            self.read_again(tied.map_or(Operand::ZERO, |item| item.0), ty);
            self.assign(output);
        }
        items.iter().filter(|item| item.1.is_use()).for_each(|item| self.discard(item.0));
        Ok(())
    }
}
