//! One instruction of NEON, before it is emitted.
//!
//! A generic operation and an intrinsic both become a [`Simd`] where one instruction does them. So
//! [fusing](super::fuse) works on either: a sum takes in a product, whoever asked for that.

use asimd::Recognise;
use machine::Selector;
use mir::generic::{
    Binary, Convert, Custom, Dot, ExtractHalf, Long, MultiplyAdd, NarrowShift, Unary, Widen,
};
use mir::{Inst, Lane, Opcode, Operand, Ty, op};

use super::Select;
use crate::inst::shapes::{integers, resized};
use crate::inst::{Op, Row};
use crate::intrinsics::patterns::{is_constant, register_type};

const NONE: Operand = Operand::NONE;

#[derive(Clone, Copy)]
pub(super) struct Simd {
    pub op: Op,
    pub ty: Ty,
    /// In the order of the row's pattern. Any may be a constant.
    pub sources: [Operand; 4],
}

impl Simd {
    pub fn new<const N: usize>(op: Op, ty: Ty, given: [Operand; N]) -> Self {
        Self { op, ty, sources: std::array::from_fn(|at| given.get(at).copied().unwrap_or(NONE)) }
    }

    pub fn row(&self) -> &'static Row {
        self.op.row().expect("it is a machine instruction")
    }

    /// The instruction `op`, which takes `first` and then the sources of this one.
    pub fn after(self, op: Op, first: Operand) -> Self {
        let [a, b, c, _] = self.sources;
        Self { op, sources: [first, a, b, c], ..self }
    }

    pub fn result_lane_bits(&self) -> u32 {
        self.ty.lane_bits() << u32::from(self.row().pattern.starts_with(['D', 'P']))
    }
}

/// The instruction whose sources are those of an operation, and have its type.
fn same_type(opcode: Opcode) -> Option<Op> {
    Some(match opcode {
        op::ADD => Op::VAdd,
        op::SUB => Op::VSub,
        op::MUL => Op::VMul,
        op::AND => Op::VAnd,
        op::OR => Op::VOrr,
        op::XOR => Op::VEor,
        op::SMIN => Op::VSmin,
        op::SMAX => Op::VSmax,
        op::UMIN => Op::VUmin,
        op::UMAX => Op::VUmax,
        op::SADD_SAT => Op::VSqadd,
        op::UADD_SAT => Op::VUqadd,
        op::SSUB_SAT => Op::VSqsub,
        op::USUB_SAT => Op::VUqsub,
        op::SAVERAGE_UP => Op::VSrhadd,
        op::UAVERAGE_UP => Op::VUrhadd,
        op::SAVERAGE_DOWN => Op::VShadd,
        op::UAVERAGE_DOWN => Op::VUhadd,
        op::SDISTANCE => Op::VSabd,
        op::UDISTANCE => Op::VUabd,
        op::SHL_LANES => Op::VUshl,
        op::PACK_MASKS => Op::VUzp1,
        op::ABS => Op::VAbs,
        op::LEADING_ZEROS => Op::VClz,
        op::BIT_REVERSE => Op::VRbit,
        op::COUNT_ONES => Op::VCnt,
        op::FLOAT_TO_S32 | op::FLOAT_TO_S64 => Op::VFcvtzs,
        op::FLOAT_TO_U32 | op::FLOAT_TO_U64 => Op::VFcvtzu,
        op::S32_TO_FLOAT | op::S64_TO_FLOAT => Op::VScvtf,
        op::U32_TO_FLOAT | op::U64_TO_FLOAT => Op::VUcvtf,
        _ => float_forms(opcode)?[1],
    })
}

/// The scalar and vector forms of an operation on floats whose sources have its own type.
pub(super) fn float_forms(opcode: Opcode) -> Option<[Op; 2]> {
    Some(match opcode {
        op::FADD => [Op::Fadd, Op::VFadd],
        op::FSUB => [Op::Fsub, Op::VFsub],
        op::FMUL => [Op::Fmul, Op::VFmul],
        op::FDIV => [Op::Fdiv, Op::VFdiv],
        op::FMIN => [Op::Fminnm, Op::VFminnm],
        op::FMAX => [Op::Fmaxnm, Op::VFmaxnm],
        op::FMINIMUM => [Op::Fmin, Op::VFmin],
        op::FMAXIMUM => [Op::Fmax, Op::VFmax],
        op::FNEG => [Op::Fneg, Op::VFneg],
        op::FABS => [Op::Fabs, Op::VFabs],
        op::FSQRT => [Op::Fsqrt, Op::VFsqrt],
        op::FLOOR => [Op::Frintm, Op::VFrintm],
        op::CEIL => [Op::Frintp, Op::VFrintp],
        op::FTRUNC => [Op::Frintz, Op::VFrintz],
        op::FROUND => [Op::Frinta, Op::VFrinta],
        op::FROUND_EVEN => [Op::Frintn, Op::VFrintn],
        op::FRINT => [Op::Frintx, Op::VFrintx],
        op::FNEARBY => [Op::Frinti, Op::VFrinti],
        _ => return None,
    })
}

/// The same for an operation whose sources have other lanes than its result.
fn changing_lanes(opcode: Opcode) -> Option<Op> {
    Some(match opcode {
        op::WIDEN_ZERO => Op::VUshll,
        op::WIDEN_SIGN | op::WIDEN_MASK => Op::VSshll,
        op::SADD_LONG => Op::VSaddl,
        op::UADD_LONG => Op::VUaddl,
        op::SSUB_LONG => Op::VSsubl,
        op::USUB_LONG => Op::VUsubl,
        op::SMUL_LONG => Op::VSmull,
        op::UMUL_LONG => Op::VUmull,
        op::SADD_PAIRS => Op::VSaddlp,
        op::UADD_PAIRS => Op::VUaddlp,
        op::SDOT => Op::VSdot,
        op::UDOT => Op::VUdot,
        op::USDOT => Op::VUsdot,
        op::NARROW_SHIFT => Op::VShrn,
        op::SNARROW_SAT => Op::VSqxtn,
        op::UNARROW_SAT => Op::VUqxtn,
        op::SUNARROW_SAT => Op::VSqxtun,
        _ => return None,
    })
}

/// The type of an instruction that widens the lower or the upper half into a `wide`.
fn narrow_half(wide: Ty, is_upper: bool) -> Ty {
    integers(wide.lane_bits() / 2, if is_upper { 128 } else { 64 })
}

/// For each register that an operation narrows, the instruction that makes 64 bits of it.
pub(super) fn narrowing(inst: &Inst) -> Option<[Simd; 2]> {
    let (registers, amount) = match inst.opcode {
        op::NARROW_SHIFT => {
            let NarrowShift { low, high, amount, .. } = inst.parts();
            ([low, high], Operand::small(amount as i16))
        }
        op::SNARROW_SAT | op::UNARROW_SAT | op::SUNARROW_SAT => {
            let Binary { a, b, .. } = inst.parts();
            ([a, b], NONE)
        }
        _ => return None,
    };
    let (op, ty) = (changing_lanes(inst.opcode)?, resized(inst.ty(), 64));
    Some(registers.map(|register| Simd::new(op, ty, [register, amount])))
}

impl Select<'_, '_> {
    /// The one instruction that does just what a generic one does.
    pub(super) fn as_simd(&self, inst: &Inst) -> Option<Simd> {
        let (opcode, ty) = (inst.opcode, inst.ty());
        if let Some(Custom { a, b, c, d, number, .. }) = inst.view() {
            return Some(Simd::new(Op::numbered(number as usize)?, ty, [a, b, c, d]));
        } else if !ty.is_vector() {
            return None;
        } else if let Some([low, high]) = narrowing(inst) {
            return high.sources[0].is_none().then_some(low);
        }
        Some(match opcode {
            op::SHL | op::LSHR | op::ASHR => {
                let Binary { a, b, .. } =
                    Some(inst.parts::<Binary>()).filter(|it| it.b.is_constant())?;
                let right = if opcode == op::LSHR { Op::VUshr } else { Op::VSshr };
                Simd::new(if opcode == op::SHL { Op::VShl } else { right }, ty, [a, b])
            }
            op::FMA => {
                let MultiplyAdd { a, b, addend, .. } = inst.parts();
                Simd::new(Op::VFmla, ty, [addend, a, b])
            }
            op::FCONVERT => {
                let (Convert { value, .. }, from) = (inst.parts(), inst.source_ty());
                match ty.lane_kind() {
                    Lane::BF16 => Simd::new(Op::VBfcvtn, resized(ty, 64), [value]),
                    _ if from.lane_bits() > ty.lane_bits() => {
                        Simd::new(Op::VFcvtn, resized(ty, 64), [value])
                    }
                    _ => Simd::new(Op::VFcvtl, resized(from, 64), [value]),
                }
            }
            op::EXTRACT_HALF => self.as_truncation(inst.parts())?,
            _ if let Some(op) = same_type(opcode) => match inst.view() {
                Some(Binary { a, b, .. }) => Simd::new(op, ty, [a, b]),
                None => Simd::new(op, ty, [inst.parts::<Unary>().value]),
            },
            _ => {
                let op = changing_lanes(opcode)?;
                if let Some(Widen { vector, is_upper, .. }) = inst.view() {
                    Simd::new(op, narrow_half(ty, is_upper), [vector, Operand::ZERO])
                } else if let Some(Long { a, b, is_upper, .. }) = inst.view() {
                    Simd::new(op, narrow_half(ty, is_upper), [a, b])
                } else if let Some(Dot { a, b, addend, .. }) = inst.view() {
                    Simd::new(op, ty, [addend, a, b])
                } else {
                    let narrow = integers(ty.lane_bits() / 2, ty.bits());
                    Simd::new(op, narrow, [inst.parts::<Unary>().value])
                }
            }
        })
    }

    /// The lower half of a shuffle that takes every other lane.
    fn as_truncation(&self, ExtractHalf { vector, is_upper, .. }: ExtractHalf) -> Option<Simd> {
        let shuffle =
            self.shuffle_of(vector).filter(|_| !is_upper && self.s.has_one_use(vector))?;
        let shuffle = Some(shuffle).filter(|it| it.defined().all(|(at, _)| at < 8))?;
        [32, 16, 8].into_iter().find_map(|bits| {
            let [source, _] = shuffle.fit(bits / 8, |lane| 2 * lane)?;
            Some(Simd::new(Op::VXtn, integers(bits.into(), 64), [source]))
        })
    }

    /// The instruction in this block that makes `value`, if its lanes have `bits`.
    pub(super) fn maker(&self, value: Operand, bits: u32) -> Option<Simd> {
        self.as_simd(&self.s.definition(value)?).filter(|it| it.result_lane_bits() == bits)
    }

    /// The same, if nothing else reads `value`.
    pub(super) fn sole_maker(&self, value: Operand, bits: u32) -> Option<Simd> {
        self.maker(value, bits).filter(|_| self.s.has_one_use(value))
    }

    /// A vector in a register, which may be wider or narrower if it starts with the same lanes.
    pub(super) fn vector_register(&mut self, value: Operand, ty: Ty) -> Operand {
        let value = self.start_of(value);
        // Equal constants share a register only if they have one type.
        self.register(value, if ty.bits() == 128 { Ty::V2S64 } else { ty })
    }

    /// Its sources as an instruction has them.
    pub(super) fn source_operands(
        &mut self,
        simd @ Simd { ty, mut sources, .. }: Simd,
    ) -> [Operand; 4] {
        let row = simd.row();
        for (value, &letter) in sources.iter_mut().zip(row.sources()) {
            *value = match register_type(letter, ty) {
                _ if is_constant(letter) => {
                    Operand::raw(self.s.signed(*value, Ty::S32).unwrap_or(0) as i32)
                }
                // It then serves the `2` form too.
                own if letter == b'H'
                    && own.bits() == 64
                    && own.is_vector()
                    && let Some(bits) = self.s.vector_bits(*value, own) =>
                {
                    let both = self.s.function.bits(bits << 64 | bits);
                    self.register(both, Ty::V2S64)
                }
                own if own.is_int() => self.register(*value, own),
                own => self.vector_register(*value, own),
            };
        }
        sources
    }

    /// Emits it as it stands.
    pub(super) fn emit_simd(&mut self, result: Operand, simd: Simd) {
        let sources = self.source_operands(simd);
        self.emit(simd.op, simd.ty.aux(), result, sources);
    }

    /// The same into a new register.
    pub(super) fn define_simd(&mut self, simd: Simd) -> Operand {
        let result = self.s.vreg(register_type(simd.row().pattern.as_bytes()[0], simd.ty));
        self.emit_simd(result, simd);
        result
    }
}
