//! Instruction selection, for ARM and Thumb-2 alike.

mod control;
mod integer;
mod memory;

use ir::{Error, Result};
use machine::{Selection, Selector};
use mir::{Inst, Kind, Opcode, Operand, Ty, op};

use crate::inst::*;
use crate::regs::SP;
use crate::subtarget::Subtarget;

pub fn run(cpu: Subtarget, selection: Selection) -> Result<()> {
    ArmSelector { cpu, s: selection }.run()
}

struct ArmSelector<'a> {
    cpu: Subtarget,
    s: Selection<'a>,
}

impl<'a> Selector<'a> for ArmSelector<'a> {
    fn selection(&mut self) -> &mut Selection<'a> {
        &mut self.s
    }

    fn constant(&mut self, result: Operand, ty: Ty, value: Operand) -> Result<()> {
        let opcode = match value.kind() {
            Kind::Slot(_) => SLOT_ADDRESS,
            Kind::Symbol(_) => SYMBOL_ADDRESS,
            Kind::Imm(_) | Kind::Const(_) => {
                self.s.emit(CONSTANT, ty.aux(), [result, value]);
                return Ok(());
            }
            Kind::PReg(_) => {
                self.s.emit(op::COPY, ty.aux(), [result, value]);
                return Ok(());
            }
            other => return Err(Error::new(format!("internal error: {other:?} is no value"))),
        };
        let address = if ty == Ty::S32 { result } else { self.s.vreg(Ty::S32) };
        self.s.emit(opcode, 0, [address, value, Operand::raw(0)]);
        if ty != Ty::S32 {
            self.s.emit(VMOVSR, 0, [result, address]);
        }
        Ok(())
    }

    fn select(&mut self, inst: &Inst) -> Result<()> {
        let [result, a, b, c, number, _] = inst.operands;
        let ty = inst.ty();
        match inst.opcode {
            op::LOAD | op::STORE => self.access(inst)?,
            op::ADD => self.add(result, a, b)?,
            op::SUB => self.subtract(result, a, b)?,
            op::MUL => self.multiply(result, a, b)?,
            op::AND => self.and(result, a, b)?,
            op::OR => self.commutative(ORR, result, a, b)?,
            op::XOR if self.word(b) == Some(!0) => self.plain(MVN, Ty::S32, result, [a])?,
            op::XOR => self.commutative(EOR, result, a, b)?,
            op::SHL => self.shift(LSL, result, a, b)?,
            op::LSHR => self.shift(LSR, result, a, b)?,
            op::ASHR => self.shift(ASR, result, a, b)?,
            op::ROTATE_RIGHT => self.shift(ROR, result, a, b)?,
            op::ZEXT | op::SEXT => self.extend(inst.opcode == op::SEXT, result, a, b.as_raw())?,
            op::SDIV => self.plain(SDIV, ty, result, [a, b])?,
            op::UDIV => self.plain(UDIV, ty, result, [a, b])?,
            op::SREM => self.remainder(SDIV, result, a, b)?,
            op::UREM => self.remainder(UDIV, result, a, b)?,
            op::UMUL_WIDE => self.multiply_long(UMULL, Some(result), a, [b, c])?,
            op::UMUL_HIGH => self.multiply_long(UMULL, None, result, [a, b])?,
            op::SMUL_HIGH => self.multiply_long(SMULL, None, result, [a, b])?,
            op::ADD_PAIR | op::SUB_PAIR => self.pair(inst)?,
            op::LEADING_ZEROS => self.plain(CLZ, ty, result, [a])?,
            op::TRAILING_ZEROS => self.chain([RBIT, CLZ], [ty, ty], result, a)?,
            op::BIT_REVERSE => self.plain(RBIT, ty, result, [a])?,
            op::BYTE_SWAP => self.plain(REV, ty, result, [a])?,

            op::COMPARE | op::COMPARE_PAIR => self.compare(inst)?,
            op::SELECT => self.choose(inst)?,
            op::BRANCH => self.branch(inst)?,
            op::JUMP_TABLE | op::INDIRECT_JUMP => {
                let opcode = if inst.opcode == op::JUMP_TABLE { JUMP_TABLE } else { INDIRECT_JUMP };
                let target = self.core(result)?;
                self.s.emit(opcode, 0, [target, a]);
            }
            op::ENTRY => self.entry(inst),
            op::LANDING_PAD => self.landing_pad(inst),
            op::CALL | op::TAIL_CALL => self.call(inst)?,
            op::RETURN => self.s.emit(RETURN, 0, [result, a]),
            op::TRAP => self.s.emit(UDF, 0, []),
            op::BREAKPOINT => self.s.emit(BKPT, 0, []),

            op::FADD => self.plain(VADD, ty, result, [a, b])?,
            op::FSUB => self.plain(VSUB, ty, result, [a, b])?,
            op::FMUL => self.plain(VMUL, ty, result, [a, b])?,
            op::FDIV => self.plain(VDIV, ty, result, [a, b])?,
            op::FMA => self.plain(VFMA, ty, result, [c, a, b])?,
            op::FNEG => self.plain(VNEG, ty, result, [a])?,
            op::FABS => self.plain(VABS, ty, result, [a])?,
            op::FSQRT => self.plain(VSQRT, ty, result, [a])?,
            op::FCONVERT => self.plain(VCVT, inst.source_ty(), result, [a])?,
            op::FLOAT_TO_S32 => self.chain([VTOS, VMOVRS], [ty, Ty::F32], result, a)?,
            op::FLOAT_TO_U32 => self.chain([VTOU, VMOVRS], [ty, Ty::F32], result, a)?,
            op::S32_TO_FLOAT => self.chain([VMOVSR, VFROMS], [Ty::S32, Ty::F32], result, a)?,
            op::U32_TO_FLOAT => self.chain([VMOVSR, VFROMU], [Ty::S32, Ty::F32], result, a)?,
            op::FLOAT_TO_BITS => self.plain(VMOVRS, Ty::F32, result, [a])?,
            op::BITS_TO_FLOAT => self.plain(VMOVSR, Ty::S32, result, [a])?,
            op::BITS_PAIR_TO_FLOAT => self.plain(VMOVDRR, Ty::S32, result, [a, b])?,
            op::FLOAT_TO_BITS_PAIR => {
                let value = self.register(b, Ty::F64)?;
                self.s.emit(VMOVRRD, 0, [result, a, value]);
            }

            op::DYNAMIC_ALLOCA => {
                let (bytes, _) = self.unshifted(a)?;
                self.s.emit(ALLOCA, 0, [result, bytes, b]);
            }
            op::STACK_SAVE => self.s.emit(MOV, 0, [result, SP.into()]),
            op::STACK_RESTORE => self.plain(MOV, ty, SP.into(), [result])?,
            op::FRAME_ADDRESS => self.s.emit(MOV, 0, [result, self.cpu.frame_pointer().into()]),
            op::RETURN_ADDRESS => self.return_address(result),
            op::TLS_ADDRESS => self.s.emit(TLS_OPERAND, 0, [result, a]),
            op::TARGET_PURE => self.s.emit(MRC, 0, [result, number]),
            op::TARGET_EFFECT => {
                let option = self.word(a).ok_or_else(|| unselected(inst.opcode))?;
                self.s.emit(from_operand(number), 0, [Operand::raw(option as i32)]);
            }
            op::PREFETCH => {
                let address = self.core(result)?;
                self.s.emit(PLD, 0, [address]);
            }
            op::FENCE => self.barrier(),
            op::FLOAT_CONTROL => self.s.emit(FPSCR, 0, [result]),
            op::LOAD_PAIR => self.access_pair(LDRD, inst)?,
            op::STORE_PAIR => self.access_pair(STRD, inst)?,
            op::ATOMIC_LOAD_PAIR => self.access_pair(LDREXD, inst)?,
            op::COMPARE_EXCHANGE
            | op::COMPARE_EXCHANGE_PAIR
            | op::ATOMIC_SWAP
            | op::ATOMIC_ADD
            | op::ATOMIC_AND
            | op::ATOMIC_OR
            | op::ATOMIC_XOR => self.atomic(inst)?,
            other => return Err(unselected(other)),
        }
        Ok(())
    }
}

#[cold]
fn unselected(opcode: Opcode) -> Error {
    let name = op::descriptor(opcode).name.to_lowercase();
    Error::new(format!("internal error: ARM cannot select this `{name}`"))
}

impl ArmSelector<'_> {
    #[inline]
    fn word(&self, operand: Operand) -> Option<u32> {
        self.s.function.constant(operand).map(|bits| bits as u32)
    }

    #[inline]
    fn int(&mut self, value: u32) -> Operand {
        self.s.function.int((value as i32).into())
    }

    #[inline]
    fn core(&mut self, operand: Operand) -> Result<Operand> {
        self.register(operand, Ty::S32)
    }

    /// An instruction that reads only registers of type `ty`.
    #[inline]
    fn plain<const N: usize>(
        &mut self,
        opcode: Opcode,
        ty: Ty,
        result: Operand,
        uses: [Operand; N],
    ) -> Result<()> {
        let mut inst = Inst::new(opcode, 0, [result]);
        for (index, operand) in uses.into_iter().enumerate() {
            inst.operands[index + 1] = self.register(operand, ty)?;
        }
        self.s.emit_inst(inst);
        Ok(())
    }

    /// Two instructions, of which the second reads the first. `types` are those that they read.
    fn chain(
        &mut self,
        opcodes: [Opcode; 2],
        types: [Ty; 2],
        result: Operand,
        value: Operand,
    ) -> Result<()> {
        let between = self.s.vreg(types[1]);
        self.plain(opcodes[0], types[0], between, [value])?;
        self.plain(opcodes[1], types[1], result, [between])
    }
}
