//! Accesses of two registers, and those that move their base.

use mir::Inst;

use super::{Encoder, address};
use crate::inst::Op;
use crate::inst::views::{Memory, Pair, Stepping};

impl Encoder<'_, '_> {
    /// Out of a pair's reach it is two accesses, of which one that overwrites the base comes last.
    pub(super) fn two(&mut self, inst: &Inst) {
        let two @ Pair { op, aux, first, second, base, offset } = inst.parts();
        let (base, offset) = base.slot().map_or((base, offset), |it| self.slot_address(it, offset));
        let (op, forms) = match op {
            Op::LoadTwo => (Op::Ldp, address::LOADS),
            _ => (Op::Stp, address::STORES),
        };
        if Pair::reaches(inst.access(), offset) {
            return self.put(Pair { op, base, offset, ..two });
        }
        let mut both = [(first, offset), (second, offset + inst.access().bytes() as i32)];
        both.sort_by_key(|&(value, _)| value == base);
        both.into_iter().for_each(|(value, offset)| self.access(forms, aux, value, base, offset));
    }

    pub(super) fn stepping(&mut self, stepping: Stepping) {
        let Stepping { op, aux, first, second, base, step: offset, is_early } = stepping;
        let (single, pair) = match (op, is_early) {
            (Op::LoadStepping, true) => (Op::LdrPre, Op::LdpPre),
            (Op::LoadStepping, false) => (Op::LdrPost, Op::LdpPost),
            (_, true) => (Op::StrPre, Op::StpPre),
            (_, false) => (Op::StrPost, Op::StpPost),
        };
        match second.is_none() {
            true => self.put(Memory { op: single, aux, value: first, base, offset }),
            false => self.put(Pair { op: pair, aux, first, second, base, offset }),
        }
    }
}
