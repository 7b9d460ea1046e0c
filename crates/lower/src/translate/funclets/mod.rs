//! Windows's funclets: pads, their returns, and the edges between them.
//!
//! Each pad is a landing pad of MIR. An unwinder, and not the code, goes from one to the next, so
//! such an edge hangs on an instruction that has no bytes:
//!
//! ```text
//! catchswitch [a, b] unwind c     barrier unwind a; barrier unwind b; barrier unwind c; unreachable
//! cleanupret unwind c             barrier unwind c; return
//! catchret to next                barrier unwind landing; return &landing     landing: jump next
//! ```
//!
//! No such edge can hold code, so [`phis`] sends the values of PHIs through the frame. Once all
//! blocks are there, [`states`] numbers the states.

mod phis;
mod states;

use cranelift_entity::{EntityRef, SecondaryMap};
use ir::{BlockId, Call, Error, Funclets, Op, PadId, PadKind, Result};
use mir::generic::Listed;
use mir::{Block, ListId, Operand, Role, Scheme, SlotKind, op};

use super::Translator;
use crate::calls::boundary;

const PERSONALITIES: [(&str, Scheme); 3] = [
    ("__CxxFrameHandler3", Scheme::Cxx),
    ("__C_specific_handler", Scheme::Structured),
    ("ProcessCLRException", Scheme::CoreClr),
];

/// What the runtime of C++ takes for a frame that it has not begun to unwind.
const NOT_UNWOUND: i64 = -2;

#[derive(Clone, Copy)]
struct Invoke {
    list: ListId,
    within: Option<PadId>,
    unwind: PadId,
}

#[derive(Default)]
pub(super) struct Pads {
    all: Funclets,
    /// Those of the pads that have been translated.
    blocks: SecondaryMap<PadId, Option<Block>>,
    invokes: Vec<Invoke>,
    /// Where each `catchret` lands, with the `catchpad` that it leaves.
    landings: Vec<(PadId, Block)>,
    waiting: phis::Waiting,
}

impl Pads {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    #[inline]
    pub fn clear(&mut self) {
        if !self.is_empty() {
            *self = Self::default();
        }
    }

    #[inline]
    pub fn at(&self, block: BlockId) -> Option<PadId> {
        self.all.at(block)
    }

    pub fn blocks(&self) -> impl Iterator<Item = BlockId> {
        self.all.pads.values().map(|pad| pad.block)
    }
}

impl Translator<'_, '_> {
    /// The scheme of the function's personality, if that is one for funclets.
    pub(super) fn funclet_scheme(&self) -> Option<(Scheme, u32)> {
        let routine = self.scope.global(self.function.personality?)?;
        let name = &*self.scope.module.globals[routine].name;
        let known = PERSONALITIES.iter().find(|known| known.0.as_bytes() == name)?;
        self.b.rules.has_funclets.then_some((known.1, routine.as_u32()))
    }

    pub(super) fn find_pads(&mut self) {
        if self.b.rules.has_funclets && self.funclet_scheme().is_some() {
            self.state.pads.all.find(self.body);
        }
    }

    /// Call this in the entry block of a function that has pads.
    pub(super) fn prepare_pads(&mut self) -> Result<()> {
        if !self.errors.is_empty() {
            return Err(Error::new("`swifterror` is not supported in a function with funclets"));
        }
        self.b.function.funclets.scheme = self.funclet_scheme();
        let needs = &mut self.b.needs;
        (needs.has_landing_pads, needs.has_funclets, needs.demands_frame_pointer) =
            (true, true, true);
        if self.scheme() != Scheme::Structured {
            let (word, memory) = (self.b.word(), self.b.word_memory());
            let anchor = self.b.slot(word.store_bytes(), memory.align, SlotKind::Fixed);
            self.b.function.funclets.anchor = anchor.slot();
            let value = match self.scheme() {
                Scheme::Cxx => self.b.int(word, NOT_UNWOUND),
                _ => self.b.define(op::FRAME_ADDRESS, self.b.rules.word, []),
            };
            self.b.store_word(value, anchor, 0);
        }
        self.give_phis_slots();
        Ok(())
    }

    fn scheme(&self) -> Scheme {
        self.b.function.funclets.scheme.map_or(Scheme::Cxx, |scheme| scheme.0)
    }

    /// The error for a funclet's instruction in a function that cannot have one.
    #[cold]
    pub(super) fn refuse_funclets(&self, op: &Op) -> Error {
        let name = match op {
            Op::CatchSwitch { .. } => "catchswitch",
            Op::CatchPad { .. } | Op::CatchReturn { .. } => "catchpad",
            _ => "cleanuppad",
        };
        if !self.b.rules.has_funclets {
            return Error::new(format!("`{name}` is not supported on this target"))
                .with_help("funclets belong to Windows; this target uses `landingpad`");
        }
        let known = PERSONALITIES.map(|known| known.0).join(", ");
        Error::new(format!("`{name}` is not supported with this personality"))
            .with_help(format!("funclets need one of {known}"))
    }

    /// Starts a landing pad, and gives the two registers that an unwinder fills.
    fn land(&mut self, block: Block) -> [Operand; 2] {
        let data = &mut self.b.function.blocks[block];
        (data.is_landing_pad, data.is_cold) = (true, true);
        let registers = [(); 2].map(|()| self.b.vreg(self.b.rules.word));
        let list = self.b.function.add_list(registers.map(|register| (register, Role::DEF)));
        self.b.push(Listed { opcode: op::LANDING_PAD, list });
        registers
    }

    /// Says that an unwinder may go to `pad`, with the frame as it is here.
    fn leave_for(&mut self, pad: Block) {
        let (list, next) = (self.b.function.add_list([]), self.b.new_block());
        self.b.function.lists[list].landing_pad = Some(pad);
        self.b.push(Listed { opcode: op::BARRIER, list });
        self.b.jump(next, &[]);
        self.b.start_block(next);
    }

    /// Translates a pad's block, which has just been started.
    pub(super) fn pad_block(&mut self, id: PadId, block: Block) -> Result<()> {
        let pad = self.state.pads.all.pads[id];
        let (instruction, registers) = (&self.body.instructions[pad.instruction], self.land(block));
        self.state.pads.blocks[id] = Some(block);
        if let Op::CatchSwitch { handlers, unwind, .. } = instruction.op {
            let first = self.reach(self.body.targets[handlers][0])?;
            self.b.function.funclets.switches.push((block, first));
            for &target in self.body.targets[handlers].iter().chain(&unwind.expand()) {
                let target = self.reach(target)?;
                self.leave_for(target);
            }
            self.b.unreachable();
            return Ok(());
        }
        // A token stands for what the runtime hands over: a code, or the exception.
        match (pad.kind, self.scheme()) {
            (PadKind::Catch, Scheme::Structured) => self.define(instruction, registers[0]),
            (PadKind::Catch, Scheme::CoreClr) => self.define(instruction, registers[1]),
            _ => {}
        }
        self.receive_phis(id)?;
        self.load_waiting_values()?;
        self.instructions(pad.instruction + 1)
    }

    /// An `invoke` whose call `make` appends, given its landing pad.
    pub(super) fn invoke_with_pads(
        &mut self,
        call: &Call,
        unwind: PadId,
        make: impl FnOnce(&mut Self, Block) -> Result<Operand>,
    ) -> Result<Operand> {
        self.send_phis(unwind)?;
        let pad = self.reach(self.state.pads.all.pads[unwind].block)?;
        let value = make(self, pad)?;
        let mut lists = self.b.function.lists.iter().rev();
        let list = lists.find(|list| list.1.landing_pad == Some(pad));
        let (list, _) = list.ok_or_else(|| Error::new("internal error: `invoke` made no call"))?;
        let within = self.state.pads.all.around(self.body, call);
        self.state.pads.invokes.push(Invoke { list, within, unwind });
        self.restore_phis(Some(unwind))?;
        Ok(value)
    }

    /// `catchret` and `cleanupret`.
    pub(super) fn leave_funclet(&mut self, op: &Op) -> Result<()> {
        let (Op::CatchReturn { pad, .. } | Op::CleanupReturn { pad, .. }) = *op else {
            return Err(self.refuse_funclets(op));
        };
        let pad = self.state.pads.all.named(pad).ok_or_else(|| self.refuse_funclets(op))?;
        let Op::CatchReturn { target, .. } = *op else {
            if let Some(unwind) = self.state.pads.all.pads[pad].unwind {
                self.send_phis(unwind)?;
                let next = self.reach(self.state.pads.all.pads[unwind].block)?;
                self.leave_for(next);
            }
            return boundary::leave_funclet(self.b, None);
        };
        if self.scheme() != Scheme::Structured {
            let landing = self.b.new_block();
            let number = (self.body.block_ends.len() + landing.index()) as u32;
            self.b.function.blocks[landing].address_of = Some(number);
            self.state.pads.landings.push((pad, landing));
            self.leave_for(landing);
            let address = self.block_address(self.id, number);
            boundary::leave_funclet(self.b, Some(address))?;
            self.b.start_block(landing);
            self.land(landing);
        }
        self.jump(target)
    }
}
