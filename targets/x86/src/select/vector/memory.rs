//! Loads and stores of vectors that do more than move a whole register.

use machine::Selector;
use mir::generic::{
    ExtractHalf, ExtractLane, Gather, MaskedLoad, MaskedStore, ResizeLanes, Scatter, Store,
};
use mir::{Indexing, Inst, Lane, Operand, Ty, op};

use super::{NONE, Op, Packed};
use crate::inst::vector::Operation;
use crate::inst::views::{self as own, Source};
use crate::inst::{self as x, Length, Mode, Size};
use crate::subtarget::SSE41;

impl Packed<'_, '_, '_> {
    /// A store of a float or a vector. An instruction that takes a part of a register can do it too.
    pub(in crate::select) fn store(&mut self, Store { access, value, base, offset, .. }: Store) {
        let first =
            self.s.defined_by::<ExtractLane>(value, op::EXTRACT_LANE).filter(|it| it.lane == 0);
        let whole = first.filter(|_| self.s.has_one_use(value)).map_or(value, |it| it.vector);
        let part =
            self.s.definition(whole).filter(|_| self.s.has_one_use(whole) && access.is_plain());
        let (ty, op, value) = match part {
            Some(inst)
                if let Some(ExtractHalf { ty, vector, is_upper: true, .. }) = inst.view()
                    && ty.bytes() == access.bytes() =>
            {
                (ty.with_bits(2 * ty.bits()), super::widths::extraction(ty), vector)
            }
            Some(inst)
                if let Some(it @ ResizeLanes { opcode: op::TRUNC_LANES, ty, vector, bits, .. }) =
                    inst.view()
                    && ty.lanes() * bits == 8 * access.bytes() =>
            {
                (ty, super::widths::truncation(it), vector)
            }
            _ => (self.ty, Op::new(x::FSTORE, Mode::moving(self.ty).size()), value),
        };
        let at = self.address(base, offset);
        self.at(ty).store_by(op, at, &[value], NONE);
    }

    /// Stores an integer straight from its lane, if that is where it comes from. Says whether it did.
    pub(in crate::select) fn store_lane(
        &mut self,
        Store { access, value, base, offset, .. }: Store,
    ) -> bool {
        let lane = self
            .s
            .defined_by::<ExtractLane>(value, op::EXTRACT_LANE)
            .filter(|_| self.s.has_one_use(value));
        let Some(ExtractLane { ty, vector, lane, .. }) =
            lane.filter(|it| it.ty.lane_bits() == 8 * access.bytes())
        else {
            return false;
        };
        let (ty, op) = match (Size::of(ty), lane) {
            _ if !access.is_plain() => return false,
            (Size::Long, 0) => (Ty::F32, Op::new(x::FSTORE, Size::Long)),
            (Size::Quad, 0) => (Ty::F64, Op::new(x::FSTORE, Size::Quad)),
            (size, _) if size != Size::Word && self.target.has(SSE41) => {
                (ty, Op::new(x::PEXTR, size).with(lane as u8))
            }
            _ => return false,
        };
        let at = self.address(base, offset);
        self.at(ty).store_by(op, at, &[vector], NONE);
        true
    }

    pub(super) fn store_by(&mut self, op: Op, at: Source, sources: &[Operand], mask: Operand) {
        let mut operation = Operation { mask, ..self.in_memory(self.operation(op, NONE), at) };
        for (index, &source) in sources.iter().enumerate() {
            operation.sources[index] = self.reg(source);
        }
        self.put(operation);
    }

    /// Whether masks for these lanes are in mask registers, at this length.
    fn is_governed(&self, length: Length) -> bool {
        self.target.has_evex(length)
    }

    pub(super) fn load_some(
        &mut self,
        MaskedLoad { opcode, ty, base, mask, others, .. }: MaskedLoad,
    ) -> Operand {
        let (result, at) = (self.s.vreg(ty), self.address(base, 0));
        if self.is_governed(self.length()) {
            let op = self.own(if opcode == op::EXPAND_LOAD { x::PEXPAND } else { x::MOVDQU });
            let (mask, operation) =
                (self.mask(mask), self.in_memory(self.operation(op, result), at));
            let mut operation = self.masking(operation, mask, others);
            if others != Operand::ZERO {
                operation.sources[0] = self.reg(others);
            }
            self.put(operation);
            return result;
        }
        let mut operation = self.in_memory(self.operation(self.own(x::MASKMOV), result), at);
        let signs = self.signs_of(mask);
        operation.sources[0] = self.reg(signs);
        self.put(operation);
        if others == Operand::ZERO { result } else { self.choose_bytes(mask, result, others) }
    }

    pub(super) fn store_some(&mut self, inst: &Inst) {
        let Some(MaskedStore { opcode, value, base, mask, .. }) = inst.view() else {
            return self.scatter(inst.parts());
        };
        let at = self.address(base, 0);
        if self.is_governed(self.length()) {
            let (op, mask) = (
                self.own(if opcode == op::COMPRESS_STORE { x::PCOMPRESS } else { x::STORE_DQU }),
                self.mask(mask),
            );
            return self.store_by(op, at, &[value], mask);
        }
        let signs = self.signs_of(mask);
        self.store_by(self.own(x::MASKSTORE), at, &[signs, value], NONE);
    }

    /// The mode of a gather or a scatter, and the registers of its base and its indices.
    fn indexed_by(
        &mut self,
        base: Operand,
        indices: Operand,
        indexing: Indexing,
    ) -> (Mode, Operand, Operand) {
        let (word, ty) = (self.target.word, indexing.indices);
        let base = if base == Operand::ZERO { NONE } else { self.register(base, word) };
        let length = self.length().max(Length::of(ty));
        let mode = Mode::MEMORY | self.size() | length | Mode::scaled(indexing.log2_scale);
        (mode, base, self.at(ty.with_bits(ty.bits().max(128))).reg(indices))
    }

    pub(super) fn gather(
        &mut self,
        Gather { ty, base, indices, mask, others, indexing, .. }: Gather,
    ) -> Operand {
        let (mode, base, indices) = self.indexed_by(base, indices, indexing);
        let mask_ty =
            if self.is_governed(mode.length()) { indexing.indices.with_lane(Lane::S1) } else { ty };
        let others = if mask == Operand::ALL_ONES || others == Operand::ZERO {
            NONE
        } else {
            self.reg(others)
        };
        let mask = match mask {
            Operand::ALL_ONES => NONE,
            _ if mask_ty.is_mask() => self.at(mask_ty).reg(mask),
            _ => {
                let signs = self.signs_of(mask);
                self.reg(signs)
            }
        };
        let opcode = if indexing.indices.lane_bits() == 32 { x::GATHER_D } else { x::GATHER_Q };
        let [result, scratch] = [ty, mask_ty].map(|ty| self.s.vreg(ty));
        self.s.emit(own::Gather { opcode, mode, result, others, mask, base, indices, scratch });
        result
    }

    fn scatter(&mut self, Scatter { value, base, indices, mask, indexing, .. }: Scatter) {
        let ((mode, base, indices), value) =
            (self.indexed_by(base, indices, indexing), self.reg(value));
        let mask_ty = indexing.indices.with_lane(Lane::S1);
        let mask = if mask == Operand::ALL_ONES { NONE } else { self.at(mask_ty).reg(mask) };
        let opcode = if indexing.indices.lane_bits() == 32 { x::SCATTER_D } else { x::SCATTER_Q };
        let scratch = self.s.vreg(mask_ty);
        self.s.emit(own::Scatter { opcode, mode, scratch, value, mask, base, indices });
    }
}
