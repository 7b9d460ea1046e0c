//! Shuffles: any choice of 16 bytes from two registers.
//!
//! A look-up in a table (`tbl`) can do any shuffle, but needs its indices in a register, and a
//! second look-up for a second source. So NEON's fixed permutations come first. Each is a
//! [`Pattern`], and a *fit* is the operands with which it puts every defined byte in its place.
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

use machine::Selector;
use mir::{Operand, Shuffle, Ty};

use super::Select;
use crate::inst::{Op, views as own};

const BYTES: Ty = Ty::V16S8;

/// For each lane of the result and the number of lanes, the lane of the operands that goes there.
type Pattern = fn(u8, u8) -> u8;

const PERMUTATIONS: [(Op, Pattern); 6] = [
    (Op::VZip1, |lane, count| lane / 2 + lane % 2 * count),
    (Op::VZip2, |lane, count| (count + lane) / 2 + lane % 2 * count),
    (Op::VUzp1, |lane, _| 2 * lane),
    (Op::VUzp2, |lane, _| 2 * lane + 1),
    (Op::VTrn1, |lane, count| lane / 2 * 2 + lane % 2 * count),
    (Op::VTrn2, |lane, count| lane / 2 * 2 + 1 + lane % 2 * count),
];

/// Each reverses the lanes in groups of so many bytes.
const REVERSALS: [(Op, u8); 3] = [(Op::VRev16, 2), (Op::VRev32, 4), (Op::VRev64, 8)];

impl Select<'_, '_> {
    pub(super) fn shuffle(&mut self, result: Operand, shuffle: Shuffle) {
        let integers = &Ty::VECTORS[..4];
        if integers.iter().rev().any(|&ty| self.permute(result, &shuffle, ty)) {
            return;
        } else if let Some((distance, operands)) = shuffle.fit_slide() {
            let operands = self.operands_of(operands);
            return self.slide(result, operands, distance.into());
        }
        for &ty in &integers[..3] {
            let last = ty.lanes() as u8 - 1;
            if let Some([source, _]) = shuffle.fit(16 / (last + 1), |lane| last - lane) {
                let halves = self.define(Op::VRev64, ty, [source]);
                return self.slide(result, [halves; 2], 8);
            }
        }
        let [first, second] = [0, 1].map(|source| shuffle.only(source));
        let look_up = |this: &mut Self, part: Shuffle| {
            let indices = this.s.function.bits(part.bits());
            [part.sources[0], indices].map(|value| this.register(value, BYTES))
        };
        let [table, indices] = look_up(self, first);
        // An index beyond the table gives zero, or for `tbx` keeps the byte.
        if shuffle.is_unary() || shuffle.sources[1] == Operand::ZERO {
            return self.emit(Op::VTbl, BYTES.aux(), result, [table, indices]);
        }
        let is_in_place = first.defined().all(|(at, pick)| at == pick);
        let start =
            if is_in_place { table } else { self.define(Op::VTbl, BYTES, [table, indices]) };
        let [table, indices] = look_up(self, second);
        self.emit(Op::VTbx, BYTES.aux(), result, [start, table, indices]);
    }

    fn slide(&mut self, result: Operand, [a, b]: [Operand; 2], start: i32) {
        self.s.emit(own::Extract { op: Op::VExt, ty: BYTES, result, a, b, start });
    }

    /// Puts the operands of a fit in registers. One that may be anything is the other.
    fn operands_of(&mut self, [a, b]: [Operand; 2]) -> [Operand; 2] {
        let pair = [if a.is_none() { b } else { a }, if b.is_none() { a } else { b }];
        pair.map(|value| self.register(value, BYTES))
    }

    /// Does the shuffle by one instruction on the lanes of a `ty`, if there is one.
    fn permute(&mut self, result: Operand, shuffle: &Shuffle, ty: Ty) -> bool {
        let (count, aux) = (ty.lanes() as u8, ty.aux());
        let width = 16 / count;
        let Some((_, first)) = shuffle.defined().next() else { return false };
        if let Some([source, _]) = shuffle.fit(width, |_| first / width % count) {
            let source = self.register(source, ty);
            self.emit_immediate(Op::DupLane, aux, result, source, (first / width % count).into());
            return true;
        }
        for (op, pattern) in PERMUTATIONS {
            if let Some(operands) = shuffle.fit(width, |lane| pattern(lane, count)) {
                let [a, b] = self.operands_of(operands);
                self.emit(op, aux, result, [a, b]);
                return true;
            }
        }
        for (op, group) in REVERSALS.into_iter().filter(|reversal| reversal.1 > width) {
            if let Some(operands) = shuffle.fit(width, |lane| lane ^ (group / width - 1)) {
                let [source, _] = self.operands_of(operands);
                self.emit(op, aux, result, [source]);
                return true;
            }
        }
        // One lane may be out of place in either source.
        for base in [0, 16] {
            let Some((at, pick)) = shuffle.defined().find(|&(at, pick)| pick != base + at) else {
                continue;
            };
            let (to, from) = (at / width, pick / width % count);
            let pattern = |lane| if lane == to { count + from } else { lane };
            if let Some(operands) = shuffle.fit(width, pattern) {
                let [vector, source] = self.operands_of(operands);
                let (lane, source_lane) = (to.into(), from.into());
                self.s.emit(own::InsertLane { ty, result, vector, source, lane, source_lane });
                return true;
            }
        }
        false
    }
}
