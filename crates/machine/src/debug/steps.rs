//! Cuts a function's bytes into *steps*: runs in which the source statement, and the place of each
//! value, stay the same.

use mc::{CodeBuffer, Label};
use mir::{Function, Inst, op};

use super::Tracker;

/// The start of a step.
#[derive(Clone, Copy)]
pub struct Mark {
    pub label: Label,
    pub origin: u32,
    /// The index of its first instruction.
    pub position: u32,
    /// Everything before that instruction has been written, and nothing after it.
    pub is_exact: bool,
}

#[derive(Default)]
pub struct Steps {
    /// For each IR instruction, the first of those that share its step.
    pub groups: Vec<u32>,
    pub tracker: Tracker,
    pub marks: Vec<Mark>,
    /// The origin of the latest step, which may not have its mark yet.
    origin: u32,
    /// See [`Emitter::mark_later`](crate::Emitter::mark_later).
    pub(crate) waiting: Vec<usize>,
}

impl Steps {
    pub(crate) fn begin(&mut self, code: &mut CodeBuffer) {
        self.origin = Inst::NO_ORIGIN;
        self.waiting.clear();
        self.marks.clear();
        let (label, origin) = (code.begin_debug(), self.origin);
        self.marks.push(Mark { label, origin, position: 0, is_exact: true });
    }

    #[inline]
    fn group_of(&self, inst: &Inst) -> Option<u32> {
        let shared = || (inst.origin == Inst::SHARED_ORIGIN).then_some(Inst::SHARED_ORIGIN);
        self.groups.get(inst.origin as usize).copied().or_else(shared)
    }

    /// Whether a step starts with `inst`, which is at `position` in the function.
    #[inline]
    pub(crate) fn starts_step(&mut self, inst: &Inst, position: usize) -> bool {
        let origin = self.group_of(inst).unwrap_or(self.origin);
        let has_no_bytes = matches!(
            inst.opcode,
            op::LABEL | op::UNWIND | op::UNREACHABLE | op::BARRIER | op::ENTRY | op::LANDING_PAD
        );
        !has_no_bytes
            && (std::mem::replace(&mut self.origin, origin) != origin)
                | self.tracker.moves_before(position)
    }

    #[inline]
    pub(crate) fn mark(
        &mut self,
        code: &mut CodeBuffer,
        inst: &Inst,
        position: usize,
        is_exact: bool,
    ) {
        let latest = self.marks.last().map_or(Inst::NO_ORIGIN, |mark| mark.origin);
        let origin = self.group_of(inst).unwrap_or(latest);
        let (label, position) = (code.debug_label(), position as u32);
        self.marks.push(Mark { label, origin, position, is_exact });
    }

    /// Call this after the last instruction.
    pub fn end(&mut self, code: &mut CodeBuffer, function: &Function) {
        let (label, position) = (code.debug_label(), function.insts.len() as u32);
        self.marks.push(Mark { label, origin: Inst::NO_ORIGIN, position, is_exact: true });
    }
}
