//! The instructions that [lowering of scalable vectors](crate::sve) asks for, and what they can take over
//! from each other.

use machine::Selector;
use mir::generic::{self, Binary, Branch, Custom, CustomAccess};
use mir::{Access, Cond, Inst, Operand, SlotData, SlotKind, Ty, op};

use super::{Select, X};
use crate::features::SVE2;
use crate::inst::Op::{self, *};
use crate::inst::scalable::{
    ALL, EVERY_LANE, FIRST_OF_ALL, P, STRUCTURES, Z, is_all_on, register_type, sized,
};
use crate::inst::{Condition, views as own};
use crate::regs::ZR;

/// An instruction of SVE whose sources are still generic operands.
#[derive(Clone, Copy)]
struct Request {
    op: Op,
    /// The `aux`, of which an access uses the high byte too.
    aux: u16,
    sources: [Operand; 4],
}

impl Request {
    fn of(inst: &Inst) -> Option<Self> {
        let Custom { a, b, c, d, number, .. } = inst.view()?;
        let op = Op::numbered(number as usize).filter(|op| op.is_scalable())?;
        Some(Self { op, aux: inst.aux, sources: [a, b, c, d] })
    }

    fn ty(self) -> Ty {
        Ty::from_aux(self.aux)
    }

    /// Another on the same lanes.
    fn with<const N: usize>(self, op: Op, given: [Operand; N]) -> Self {
        let sources = std::array::from_fn(|at| given.get(at).copied().unwrap_or(Operand::NONE));
        Self { op, sources, ..self }
    }
}

/// The instruction that does the same with its vectors exchanged, where every lane is on.
fn reversed(op: Op) -> Option<Op> {
    Some(match op {
        ZAddM | ZMulM | ZSmulhM | ZUmulhM | ZSmaxM | ZSminM | ZUmaxM | ZUminM => op,
        ZSdivM => ZSdivrM,
        ZUdivM => ZUdivrM,
        ZFdivM => ZFdivrM,
        _ => return None,
    })
}

/// The form that merges, of one that has no predicate.
fn merging(op: Op) -> Option<Op> {
    Some(match op {
        ZAdd => ZAddM,
        ZSub => ZSubM,
        ZMul => ZMulM,
        ZFadd => ZFaddM,
        ZFsub => ZFsubM,
        ZFmul => ZFmulM,
        _ => return None,
    })
}

impl Select<'_, '_> {
    /// Selects `inst` if it concerns SVE, and says whether it did.
    pub(super) fn scalable(&mut self, inst: &Inst) -> bool {
        match inst.opcode {
            op::SHL | op::MUL => return self.scaled_constant(inst.parts()).is_some(),
            op::BRANCH => return self.branch_on_predicate(inst.parts()).is_some(),
            op::TARGET_LOAD | op::TARGET_STORE => self.scalable_access(inst),
            op::SELECT if inst.ty().is_scalable() => self.choose_whole(inst.parts()),
            _ => match Request::of(inst) {
                Some(request) => self.request(inst.result(), request),
                None => return false,
            },
        }
        true
    }

    fn requested(&self, value: Operand) -> Option<Request> {
        Request::of(&self.s.definition(value)?)
    }

    /// The same if it has no other use, and works on the lanes of `user`.
    fn sole_request(&self, value: Operand, user: Request) -> Option<Request> {
        self.requested(value).filter(|it| self.s.has_one_use(value) && it.aux == user.aux)
    }

    fn request(&mut self, result: Operand, request: Request) {
        let [a, b, ..] = request.sources;
        let number = |value| self.s.signed(value, Ty::S64).unwrap_or(0);
        match request.op {
            ZRdvl => self.scale(result, number(a)),
            ZAddvl => {
                let (bytes, base) = (number(b) as i32, self.register(a, Ty::S64));
                self.emit_immediate(AddScaled, X, result, base, bytes);
            }
            ZPtest => {
                let condition = self.test_predicate(request);
                self.set_if(result, condition);
            }
            Weave => self.weave(result, request),
            _ => self.put_request(result, self.combined(request).unwrap_or(request)),
        }
    }

    fn put_request(&mut self, result: Operand, request: Request) {
        let row = request.op.row().expect("it is a machine instruction");
        let mut inst = Inst::new(request.op.opcode(), request.aux, [result]);
        let operands = &mut inst.operands[usize::from(row.has_result())..];
        operands[0] = Operand::NONE;
        for ((operand, &letter), value) in
            operands.iter_mut().zip(row.sources()).zip(request.sources)
        {
            *operand = match register_type(letter, request.ty()) {
                Some(ty) if ty.is_int() && row.mnemonic().starts_with("while") => {
                    self.reg_or_zero(value, ty)
                }
                Some(ty) => self.register(value, ty),
                None => Operand::raw(self.s.signed(value, Ty::S32).unwrap_or(0) as i32),
            };
        }
        self.s.emit(inst);
    }

    /// A better instruction that gives the same.
    fn combined(&self, request: Request) -> Option<Request> {
        let [a, b, c, _] = request.sources;
        match request.op {
            ZAdd => self.sum(request, a, b).or_else(|| self.sum(request, b, a)),
            ZSub => self.factors(b, request).map(|[x, y]| request.with(ZMls, [ALL, a, x, y])),
            ZSel => {
                let inner = self.sole_request(b, request).filter(|it| it.sources[0] == c)?;
                Some(request.with(merging(inner.op)?, [a, c, inner.sources[1]]))
            }
            op => {
                let op =
                    reversed(op).filter(|_| !self.s.has_one_use(b) && self.s.has_one_use(c))?;
                is_all_on(self.s.function, a, request.ty().lanes())
                    .then(|| request.with(op, [a, c, b]))
            }
        }
    }

    fn factors(&self, product: Operand, user: Request) -> Option<[Operand; 2]> {
        match self.sole_request(product, user)? {
            Request { op: ZMul, sources: [x, y, ..], .. }
            | Request { op: ZMulM, sources: [ALL, x, y, _], .. } => Some([x, y]),
            _ => None,
        }
    }

    /// One instruction that makes `term` and adds it to `other`.
    fn sum(&self, sum: Request, other: Operand, term: Operand) -> Option<Request> {
        if let Some([x, y]) = self.factors(term, sum) {
            return Some(match self.s.has_one_use(other) || !self.s.has_one_use(x) {
                true => sum.with(ZMla, [ALL, other, x, y]),
                false => sum.with(ZMad, [ALL, x, y, other]),
            });
        }
        let Request { op, sources: [a, b, ..], .. } = self.sole_request(term, sum)?;
        match op {
            ZLsr if self.cpu.has(SVE2) => Some(sum.with(ZUsra, [other, a, b])),
            ZAsr if self.cpu.has(SVE2) => Some(sum.with(ZSsra, [other, a, b])),
            // Less minus one is plus one, and that constant is the same for all lanes.
            ZCpyOrZero => Some(sum.with(if b == ALL { ZAddM } else { ZSubM }, [a, other, ALL])),
            _ => None,
        }
    }

    /// `factor` times `vscale`.
    fn scale(&mut self, result: Operand, factor: i64) {
        let count = |s: &mut Self, result, unit: i64, times: i64| {
            let sources = [EVERY_LANE.into(), times as i32].map(Operand::raw);
            s.emit(ZCount, sized(128 / unit as u32).aux(), result, sources);
        };
        let divides = |unit: &i64| factor % unit == 0 && (1..=16).contains(&(factor / unit));
        if factor % 16 == 0 && (-32..32).contains(&(factor / 16)) {
            return self.emit(ZRdvl, Ty::V16S8.aux(), result, [Operand::raw(factor as i32 / 16)]);
        } else if let Some(unit) = [8, 4, 2].into_iter().find(divides) {
            return count(self, result, unit, factor / unit);
        }
        let (ty, twice) = (Ty::S64, self.s.vreg(Ty::S64));
        let once = if factor == 1 { result } else { self.s.vreg(ty) };
        count(self, twice, 2, 1);
        self.s.emit(own::Bitfield {
            op: Ubfm,
            ty,
            result: once,
            value: twice,
            rotation: 1,
            highest: 63,
        });
        if factor != 1 {
            let factor = self.s.function.int(factor);
            self.plain(Mul, ty, result, [once, factor]);
        }
    }

    fn scaled_constant(&mut self, Binary { opcode, ty, result, a, b }: Binary) -> Option<()> {
        let inner = self.requested(a).filter(|it| it.op == ZRdvl && ty == Ty::S64)?;
        let (inner, by) = (self.s.signed(inner.sources[0], ty)?, self.s.signed(b, ty)?);
        let factor =
            if opcode == op::SHL { inner.wrapping_shl(by as u32) } else { inner.wrapping_mul(by) };
        self.scale(result, factor);
        Some(())
    }

    /// Sets the flags, and gives the condition that was asked for.
    fn test_predicate(&mut self, test: Request) -> Condition {
        let starts_on = self.s.function.constant(test.sources[0]).is_some_and(|it| it & 1 == 1);
        let aux = if starts_on { FIRST_OF_ALL.aux() } else { test.aux };
        self.put_request(Operand::NONE, Request { aux, ..test });
        Condition::ALL[self.s.signed(test.sources[2], Ty::S32).unwrap_or(0) as usize]
    }

    fn branch_on_predicate(&mut self, Branch { test, a, b, target }: Branch) -> Option<()> {
        let is_plain = b == Operand::ZERO && test.cond.is_equality();
        let request = self.requested(a).filter(|it| it.op == ZPtest && is_plain)?;
        let holds = self.test_predicate(request);
        let condition = if test.cond == Cond::Ne { holds } else { holds.inverse() };
        self.s.emit(own::FlagsBranch { target: target.into(), condition });
        Some(())
    }

    fn choose_whole(&mut self, select: generic::Select) {
        let generic::Select { ty, test, result, a, b, if_true, if_false } = select;
        let (condition, limit) = (self.set_flags(test, a, b).inverse(), self.s.vreg(Ty::S64));
        self.s.emit(own::Conditional {
            op: Csinv,
            ty: Ty::S64,
            result: limit,
            if_true: ZR,
            if_false: ZR,
            condition,
        });
        let (mask, aux) = (self.s.vreg(P), Ty::V16S8.aux());
        self.emit(ZWhilelo, aux, mask, [ZR, limit]);
        let op = if ty.is_mask() { ZPSel } else { ZSel };
        self.put_request(
            result,
            Request { op, aux, sources: [mask, if_true, if_false, Operand::NONE] },
        );
    }

    /// One piece of the interleaving of two to four vectors, which no store took over.
    fn weave(&mut self, result: Operand, Request { aux, sources, .. }: Request) {
        let (ty, position) = (Ty::from_aux(aux), i32::from(aux >> 8));
        let count = sources.iter().filter(|it| !it.is_none()).count();
        if count == 2 {
            let op = if position == 0 { ZZip1 } else { ZZip2 };
            return self.put_request(result, Request { op, aux: ty.aux(), sources });
        }
        let slot = SlotData { bytes: 16 * count as u32, log2_align: 4, kind: SlotKind::Scalable };
        let base = self.s.function.slots.push(slot).into();
        self.structure(STRUCTURES[count - 2][1], ty, &sources[..count], ALL, base);
        let (op, aux, offset) = (LoadScaled, Z.aux(), 16 * position);
        self.s.emit(own::Memory { op, aux, value: result, base, offset });
    }

    fn structure(&mut self, op: Op, ty: Ty, values: &[Operand], mask: Operand, address: Operand) {
        let mut inst = Inst::new(op.opcode(), ty.aux(), []);
        let all = values.iter().map(|&it| (it, Z)).chain([(mask, P), (address, Ty::S64)]);
        for (operand, (value, ty)) in inst.operands.iter_mut().zip(all) {
            *operand = self.register(value, ty);
        }
        self.s.emit(inst);
    }

    /// The base and the index of an address, if the index counts lanes of this size.
    fn by_lanes(&self, address: Operand, access: Access) -> Option<[Operand; 2]> {
        let Binary { ty, a, b, .. } = self.s.defined_by(address, op::ADD)?;
        let index = |bytes: Operand| match self.s.defined_by::<Binary>(bytes, op::SHL) {
            _ if access.log2_bytes == 0 => bytes.vreg().map(|_| bytes),
            shift => shift
                .filter(|it| it.ty == Ty::S64 && it.b == Operand::small(access.log2_bytes.into()))
                .map(|it| it.a),
        };
        index(b).map(|it| [a, it]).or_else(|| index(a).map(|it| [b, it])).filter(|_| ty == Ty::S64)
    }

    fn scalable_access(&mut self, inst: &Inst) {
        let CustomAccess { opcode, ty, first, second, third, fourth, address, mask, .. } =
            inst.parts();
        let (access, stores) = (inst.access(), usize::from(opcode == op::TARGET_STORE));
        let values = [first, second, third, fourth];
        if let count @ 2.. = values.iter().filter(|it| !it.is_none()).count() {
            return self.structure(
                STRUCTURES[count - 2][stores],
                ty,
                &values[..count],
                mask,
                address,
            );
        }
        let own = if ty.is_mask() { P } else { Z };
        let step = if ty.is_mask() { 2 } else { (ty.lanes() * access.bytes()) as i32 };
        let is_whole = ty.is_mask()
            || step == 16 && is_all_on(self.s.function, mask, ty.lanes()) && !self.cpu.strict_align;
        let stepped = self.requested(address).filter(|it| it.op == ZAddvl).and_then(|it| {
            let bytes = self.s.signed(it.sources[1], Ty::S32)? as i32;
            (bytes % step == 0 && (is_whole || (-8..8).contains(&(bytes / step))))
                .then_some((it.sources[0], bytes))
        });
        let ((base, offset), value) = (stepped.unwrap_or((address, 0)), self.register(first, own));
        let indexed = self.by_lanes(base, access).filter(|_| offset == 0 && !ty.is_mask());
        if is_whole && indexed.is_none() {
            let base = if base.slot().is_some() { base } else { self.register(base, Ty::S64) };
            let op = [LoadScaled, StoreScaled][stores];
            return self.s.emit(own::Memory { op, aux: own.aux(), value, base, offset });
        }
        let mask = self.register(mask, P);
        let (op, base, last) = match indexed.map(|both| both.map(|it| self.register(it, Ty::S64))) {
            Some([base, index]) => ([ZLd1X, ZSt1X][stores], base, index),
            None => {
                ([ZLd1, ZSt1][stores], self.register(base, Ty::S64), Operand::raw(offset / step))
            }
        };
        self.s.emit(Inst::new(op.opcode(), inst.aux, [value, mask, base, last]));
    }
}
