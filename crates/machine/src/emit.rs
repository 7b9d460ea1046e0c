//! What every target's encoder shares: labels, symbols, unwind facts and call sites.

use basis::Options;
use mc::{CodeBuffer, FunctionStart, InstructionSet, Label, Point, Pushed, UnwindStep};
use mir::assembly::Piece;
use mir::generic::{self, Unwind};
use mir::{
    Block, Function, Inst, ListId, Operand, Patch, SiteKind, StackMap, SymbolName, UnwindKind, op,
};

use crate::debug::Steps;
use crate::{Frame, Handlers};

/// An encoder walks `function.insts`, in which blocks now fall through. It offers each instruction
/// to [`Emitter::shared`] first, which leaves it its own, and `JUMP`, `COPY`, `SPILL` and `RELOAD`.
pub struct Emitter<'a> {
    pub code: &'a mut CodeBuffer,
    pub function: &'a Function,
    pub frame: &'a Frame,
    pub options: &'a Options,
    pub handlers: &'a Handlers,
    /// The alignment that the IR function states, in bytes.
    pub least_alignment: u32,
    /// The bytes that [`Emitter::begin`] puts before the first instruction.
    pub prologue_data: &'a [u8],
    /// For a function that has debug information.
    pub debug: Option<&'a mut Steps>,
    /// The list and the place of each call that has a stack map, so far.
    pub sites: Vec<(ListId, Point)>,
}

/// A call that has a landing pad or a stack map, and the label of its first byte.
#[derive(Clone, Copy)]
pub struct StartedCall(ListId, Label);

/// The label of a block.
#[inline]
pub fn label(block: Block) -> Label {
    Label(block.as_u32())
}

/// The symbol as fixups name it.
#[inline]
pub fn relocated(name: SymbolName) -> mc::Symbol {
    match name {
        SymbolName::Global(index) => mc::Symbol::Global(index),
        SymbolName::Runtime(name) => mc::Symbol::Runtime(name),
        SymbolName::BlockAddress { function, block } => {
            mc::Symbol::BlockAddress { function, block }
        }
    }
}

impl<'a> Emitter<'a> {
    /// `alignment` is the target's usual one for functions, in bytes.
    pub fn begin(&mut self, instruction_set: &'static InstructionSet, alignment: u32) {
        self.code.begin(FunctionStart {
            instruction_set,
            blocks: self.function.blocks.len() as u32,
            alignment: alignment.max(self.least_alignment),
            listing: self.options.assembly || self.frame.needs.has_inline_asm,
            unwinds: self.frame.needs.unwinds,
        });
        if let Some(debug) = &mut self.debug {
            debug.begin(self.code);
            if self.frame.needs.has_inline_asm && self.assembly_has_frame_rules() {
                self.code.list_debug_rules();
            }
        }
        if !self.prologue_data.is_empty() {
            let bytes = self.prologue_data;
            self.code.data(|code| bytes.iter().for_each(|&byte| code.integer(1, byte.into())));
        }
    }

    #[inline]
    pub fn symbol(&self, operand: Operand) -> Option<&'a mir::Symbol> {
        operand.symbol().map(|id| &self.function.symbols[id])
    }

    /// Deals with `inst` if it means the same on every target, and says whether it did.
    #[inline]
    pub fn shared(&mut self, inst: &Inst) -> bool {
        self.mark(inst);
        match inst.opcode {
            op::LABEL => self.bind(inst.parts::<generic::Label>().block),
            op::UNWIND => self.unwind(inst),
            op::UNREACHABLE | op::BARRIER | op::ENTRY | op::LANDING_PAD => {}
            _ => return false,
        }
        true
    }

    /// The position of `inst`, which must lie in `function.insts`, if a step of the debug
    /// information starts with it.
    #[inline]
    fn starts_step(&mut self, inst: &Inst) -> Option<usize> {
        let debug = self.debug.as_mut()?;
        self.function.insts.element_offset(inst).filter(|&at| debug.starts_step(inst, at))
    }

    /// Tells `explain` which IR instruction the next lines of the listing come from.
    #[inline]
    pub fn list_origin(&mut self, origin: u32) {
        if self.options.explain {
            self.code.list_origin(origin);
        }
    }

    /// Tells debug information that the bytes of `inst` come next. [`Emitter::shared`] does so too.
    #[inline]
    pub fn mark(&mut self, inst: &Inst) {
        self.list_origin(inst.origin);
        if let Some((position, debug)) = self.starts_step(inst).zip(self.debug.as_mut()) {
            debug.mark(self.code, inst, position, true);
        }
    }

    /// Takes the place of [`Emitter::mark`] in an encoder that holds instructions back. It also takes
    /// the unwind rules that only a debugger needs. [`Emitter::catch_up`] must follow.
    #[inline]
    pub fn mark_later(&mut self, inst: &Inst) {
        self.list_origin(inst.origin);
        let position = match inst.opcode {
            op::UNWIND if !self.frame.needs.unwinds => self.function.insts.element_offset(inst),
            _ => self.starts_step(inst),
        };
        self.debug.iter_mut().for_each(|debug| debug.waiting.extend(position));
    }

    /// Says that the bytes of the latest instruction come next. `is_exact` is false if an earlier
    /// one is still held back.
    #[inline]
    pub fn catch_up(&mut self, is_exact: bool) {
        let Some(debug) = self.debug.take_if(|debug| !debug.waiting.is_empty()) else { return };
        for index in 0..debug.waiting.len() {
            let position = debug.waiting[index];
            match &self.function.insts[position] {
                inst if inst.opcode == op::UNWIND => self.unwind(inst),
                inst => debug.mark(self.code, inst, position, is_exact),
            }
        }
        debug.waiting.clear();
        self.debug = Some(debug);
    }

    fn bind(&mut self, block: Block) {
        if self.function.blocks[block].starts_funclet {
            self.code.start_region();
        }
        self.code.bind(label(block));
        if let Some(source) = self.function.blocks[block].address_of {
            self.code.define_block_address(source, label(block));
        }
    }

    fn unwind(&mut self, inst: &Inst) {
        let Unwind { step, register, offset: bytes } = inst.parts();
        let register = register as u16;
        self.code.unwind(match step {
            UnwindKind::EarlyPush | UnwindKind::Push => UnwindStep::Push {
                pushed: Pushed::one(register, bytes as u8),
                ends_run: step == UnwindKind::Push,
            },
            UnwindKind::Allocate => UnwindStep::Allocate(bytes as u32),
            UnwindKind::Save => UnwindStep::Save { register, offset: bytes },
            UnwindKind::CopyToFramePointer => UnwindStep::CopyToFramePointer(register),
            UnwindKind::SetFramePointer => UnwindStep::SetFramePointer { register, offset: bytes },
            UnwindKind::ToggleSignature => UnwindStep::ToggleSignature,
            UnwindKind::Depth => UnwindStep::Depth(bytes as u32),
            UnwindKind::LeaveFramePointer => UnwindStep::LeaveFramePointer,
            UnwindKind::Rebase => UnwindStep::Rebase { register, depth: bytes as u32 },
            UnwindKind::Restore => UnwindStep::Restore(register),
            UnwindKind::Remember => UnwindStep::Remember,
            UnwindKind::Recall => UnwindStep::Recall,
        });
    }

    /// Call this before the bytes of a call, whose first operand is its list, and give the result
    /// to [`Emitter::end_call`] at the place that the call returns to.
    #[inline]
    pub fn start_call(&mut self, call: &Inst) -> Option<StartedCall> {
        let id = call.list()?;
        let list = &self.function.lists[id];
        if list.landing_pad.is_none() && list.stack_map.is_none() {
            return None;
        }
        if self.stack_map(id).is_some_and(|map| map.kind != SiteKind::Statepoint) {
            self.sites.push((id, self.code.named_point()));
        }
        Some(StartedCall(id, self.code.here()))
    }

    /// With funclets, the action of a call is one more than its state.
    #[inline]
    pub fn end_call(&mut self, started: Option<StartedCall>) {
        let Some(StartedCall(id, start)) = started else { return };
        if let Some(pad) = self.function.lists[id].landing_pad {
            let state = self.function.funclets.calls[id];
            let action = state.map_or(self.handlers.actions[pad], |it| mc::Action(it.as_u32() + 1));
            self.code.call_site(start, label(pad), action);
        }
        if self.stack_map(id).is_some_and(|map| map.kind == SiteKind::Statepoint) {
            self.sites.push((id, self.code.named_point()));
        }
    }

    fn stack_map(&self, list: ListId) -> Option<&'a StackMap> {
        self.function.lists[list].stack_map.map(|index| &self.function.stack_maps[index as usize])
    }

    /// What a target that has [stack maps](mir::StackMap) must encode in place of the call.
    #[inline]
    pub fn patch(&self, started: Option<StartedCall>) -> Option<Patch> {
        self.stack_map(started?.0)?.patch
    }

    /// Whether statements may add to the function's unwind rules, with CFI directives or a macro
    /// that is named after them, and do not start a frame of their own.
    #[cold]
    fn assembly_has_frame_rules(&self) -> bool {
        let holds = |word: &str| {
            let mut pieces =
                self.function.statements.iter().flat_map(|statement| &statement.pieces);
            pieces.any(|piece| matches!(piece, Piece::Text(text) if mc::contains(text, word)))
        };
        holds("cfi") && !holds("cfi_startproc")
    }
}
