//! What `downhaul explain` shows of one function: each stage's lines with the IR instruction that
//! they came from, and the frame.

use basis::Stage;
use cranelift_entity::{EntityRef, SecondaryMap};
use ir::{Body, GlobalId, Op};
use lower::Lowered;
use mir::{Base, Inst, Operand, PReg, Slot, SlotKind};

use crate::trace::{self, View};
use crate::unit::Unit;

#[derive(Default)]
pub struct Explanation {
    pub stages: Vec<(Stage, Vec<Line>)>,
    pub assembly: Vec<Line>,
    /// From the highest address to the lowest.
    pub frame: Vec<Area>,
    pub frame_bytes: u32,
    /// For each slot, its `alloca` and the IR instructions whose code names it.
    users: SecondaryMap<Slot, Vec<u32>>,
}

pub struct Line {
    pub text: String,
    /// The index of an IR instruction, or [`Explanation::ENTRY`]. A label has none, nor has
    /// code that several share.
    pub origin: Option<u32>,
}

/// A part of the frame.
pub struct Area {
    pub name: String,
    /// Where it starts, from a register as it is after the prologue.
    pub place: (Base, i32),
    pub bytes: u32,
    /// The IR instructions that make or use it. An `alloca` comes first.
    pub origins: Vec<u32>,
}

impl Explanation {
    /// The origin of what receives the arguments and builds the frame.
    pub const ENTRY: u32 = Inst::NO_ORIGIN;

    pub(crate) fn record(&mut self, view: &View, body: &Body) {
        let View { unit, stage, .. } = *view;
        let Lowered { function, values, .. } = &unit.lowered;
        let lines = view.lines().into_iter().zip(&function.insts).map(|(text, inst)| {
            let has_origin = inst.opcode != mir::op::LABEL && inst.origin != Inst::SHARED_ORIGIN;
            Line { text, origin: has_origin.then_some(inst.origin) }
        });
        self.stages.push((stage, lines.collect()));
        match stage {
            Stage::Legalizer => self.note_allocas(body, values),
            Stage::RegAlloc => self.note_users(unit),
            Stage::PrologEpilog => self.note_frame(unit),
            _ => {}
        }
    }

    fn note_allocas(&mut self, body: &Body, values: &[Operand]) {
        for (index, instruction) in (0..).zip(&body.instructions) {
            if let Op::Alloca { .. } = instruction.op
                && let Some(slot) = values[instruction.result as usize].slot()
            {
                self.users[slot].push(index);
            }
        }
    }

    fn note_users(&mut self, unit: &Unit) {
        for inst in &unit.lowered.function.insts {
            let roles = unit.subtarget.isa.descriptor(inst.opcode).roles;
            let operands = inst.operands.iter().zip(roles).filter(|it| it.1 != mir::Role::Raw);
            for slot in operands.filter_map(|(operand, _)| operand.slot()) {
                self.users[slot].push(inst.origin);
            }
        }
    }

    fn note_frame(&mut self, unit: &Unit) {
        let (frame, isa) = (&unit.frame, &unit.subtarget.isa);
        let mut area = |name: String, slot: Slot, offset: i32, bytes: u32| {
            let origins = if offset < 0 { vec![Self::ENTRY] } else { self.users[slot].clone() };
            let area = Area { name, place: frame.address(slot, offset), bytes, origins };
            self.frame.extend((bytes > 0).then_some(area));
        };
        area("incoming arguments".into(), Slot::INCOMING, 0, frame.needs.incoming_bytes);

        let saved: Vec<_> = frame.saved.iter().map(PReg::new).map(isa.register_name).collect();
        let name = match saved.is_empty() {
            true => "call linkage".to_owned(),
            false => format!("call linkage, and saved {}", saved.join(" ")),
        };
        area(name, Slot::INCOMING, -(frame.shape.top_bytes as i32), frame.shape.top_bytes);

        let mut slots: Vec<_> = unit.lowered.function.slots.iter().collect();
        slots.sort_by_key(|&(slot, _)| std::cmp::Reverse(frame.address(slot, 0).1));
        slots.retain(|it| ![SlotKind::Arguments, SlotKind::Scalable].contains(&it.1.kind));
        for (slot, data) in slots {
            area(format!("{slot}: {}", ir::print::keyword(data.kind)), slot, 0, data.bytes);
        }
        let (above, scalable) = (frame.needs.aligned_outgoing_bytes() as i32, frame.scalable.bytes);
        area("scalable slots, times vscale".into(), Slot::OUTGOING, above, scalable);
        area("outgoing arguments".into(), Slot::OUTGOING, 0, frame.needs.outgoing_bytes);
        self.frame_bytes = frame.bytes;
    }

    pub(crate) fn record_code(&mut self, module: &ir::Module, code: &mc::Function) {
        let name = |index| trace::global_name(module, GlobalId::new(index as usize));
        let lines = code.listed_lines(name).into_iter().map(|(text, origin)| {
            let is_instruction = text.starts_with('\t') && !text.starts_with("\t.");
            let has_origin = is_instruction && origin != Some(Inst::SHARED_ORIGIN);
            Line { origin: has_origin.then(|| origin.unwrap_or(Self::ENTRY)), text }
        });
        self.assembly = lines.collect();
    }
}
