//! Shuffles: any choice of 8 or 16 bytes from two registers of that size.
//!
//! A look-up in a table (`tbl`) can do any shuffle, but needs its indices in a register, and a
//! second look-up for a second source. So NEON's fixed permutations come first. Each is a
//! pattern, and a *fit* is the operands with which it puts every defined byte in its place.
//! They are tried from the widest lanes to the narrowest, and then come a slide (`ext`) and a
//! reversal of the whole register. Nothing is emitted until something fits, so a failed try leaves
//! no trace.
//!
//! No one instruction reverses four words, but two do:
//!
//! ```text
//!               0 1 2 3
//! rev64 .4s     1 0 3 2
//! ext   #8      3 2 1 0
//! ```

use asimd::permutations::Permutation;
use mir::{ByteShuffle, Operand, Ty};

use super::Select;
use crate::inst::shapes::integers;
use crate::inst::{Op, views as own};

/// The instructions for the two results of each.
const PERMUTATIONS: [([Op; 2], Permutation); 3] = [
    ([Op::VZip1, Op::VZip2], Permutation::Zip),
    ([Op::VUzp1, Op::VUzp2], Permutation::Unzip),
    ([Op::VTrn1, Op::VTrn2], Permutation::Transpose),
];
/// Each reverses the lanes in groups of so many bytes.
const REVERSALS: [(Op, u8); 3] = [(Op::VRev16, 2), (Op::VRev32, 4), (Op::VRev64, 8)];

impl Select<'_, '_> {
    pub(super) fn shuffle<const WIDTH: usize>(
        &mut self,
        result: Operand,
        shuffle: ByteShuffle<WIDTH>,
    ) {
        let (bits, bytes) = (8 * WIDTH as u32, integers(8, 8 * WIDTH as u32));
        let types = [64, 32, 16, 8].into_iter().filter(|&lane| lane < bits);
        let types = types.map(|lane| integers(lane, bits));
        if types.clone().any(|ty| self.permute(result, &shuffle, ty)) {
            return;
        } else if let Some((distance, operands)) = shuffle.fit_slide() {
            let operands = self.operands_of(operands, bytes);
            return self.slide(bytes, result, operands, distance.into());
        }
        for ty in types.filter(|ty| bits == 128 && ty.lanes() > 2) {
            let last = ty.lanes() as u8 - 1;
            if let Some(operands) = shuffle.fit(16 / (last + 1), |lane| last - lane) {
                let [source, _] = self.operands_of(operands, bytes);
                let halves = self.define(Op::VRev64, ty, [source]);
                return self.slide(bytes, result, [halves; 2], 8);
            }
        }
        let [first, second] = [0, 1].map(|source| shuffle.only(source));
        let look_up = |this: &mut Self, part: ByteShuffle<WIDTH>| {
            let indices = part.pooled(this.s.function);
            [part.sources[0], indices].map(|value| this.vector_register(value, bytes))
        };
        let [table, indices] = look_up(self, first);
        // An index beyond the table gives zero, or for `tbx` keeps the byte.
        if shuffle.is_unary() || shuffle.sources[1] == Operand::ZERO {
            return self.emit(Op::VTbl, bytes.aux(), result, [table, indices]);
        }
        let is_in_place = first.defined().all(|(at, pick)| at == pick);
        let start =
            if is_in_place { table } else { self.define(Op::VTbl, bytes, [table, indices]) };
        let [table, indices] = look_up(self, second);
        self.emit(Op::VTbx, bytes.aux(), result, [start, table, indices]);
    }

    fn slide(&mut self, ty: Ty, result: Operand, [a, b]: [Operand; 2], start: i32) {
        self.s.emit(own::Extract { op: Op::VExt, ty, result, a, b, start });
    }

    /// Puts the operands of a fit in registers. One that may be anything is the other.
    fn operands_of(&mut self, [a, b]: [Operand; 2], ty: Ty) -> [Operand; 2] {
        let first = self.vector_register(if a.is_none() { b } else { a }, ty);
        [first, if a.is_none() || b.is_none() { first } else { self.vector_register(b, ty) }]
    }

    /// Does the shuffle by one instruction on the lanes of a `ty`, if there is one.
    fn permute<const WIDTH: usize>(
        &mut self,
        result: Operand,
        shuffle: &ByteShuffle<WIDTH>,
        ty: Ty,
    ) -> bool {
        let (count, width, aux) = (ty.lanes() as u8, (ty.lane_bits() / 8) as u8, ty.aux());
        let Some((_, first)) = shuffle.defined().next() else { return false };
        if let Some([source, _]) = shuffle.fit(width, |_| first / width % count) {
            let source = self.vector_register(source, ty);
            self.emit_immediate(Op::DupLane, aux, result, source, (first / width % count).into());
            return true;
        }
        for ((ops, permutation), which) in
            PERMUTATIONS.into_iter().flat_map(|it| [(it, 0), (it, 1)])
        {
            if let Some(operands) =
                shuffle.fit(width, |lane| permutation.source(which, lane, count))
            {
                let op = ops[usize::from(which)];
                let [a, b] = self.operands_of(operands, ty);
                self.emit(op, aux, result, [a, b]);
                return true;
            }
        }
        for (op, group) in REVERSALS.into_iter().filter(|reversal| reversal.1 > width) {
            if let Some(operands) = shuffle.fit(width, |lane| lane ^ (group / width - 1)) {
                let [source, _] = self.operands_of(operands, ty);
                self.emit(op, aux, result, [source]);
                return true;
            }
        }
        // One lane may be out of place in either source.
        for base in [0, WIDTH as u8] {
            let Some((at, pick)) = shuffle.defined().find(|&(at, pick)| pick != base + at) else {
                continue;
            };
            let (to, from) = (at / width, pick / width % count);
            let pattern = |lane| if lane == to { count + from } else { lane };
            if let Some(operands) = shuffle.fit(width, pattern) {
                let [vector, source] = self.operands_of(operands, ty);
                let (lane, source_lane) = (to.into(), from.into());
                self.s.emit(own::InsertLane { ty, result, vector, source, lane, source_lane });
                return true;
            }
        }
        false
    }
}
