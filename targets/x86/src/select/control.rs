//! Calls, returns, indirect jumps and the stack.

use ir::{Align, Error, Result};
use machine::Selector;
use mir::generic::{Call, DynamicAlloca, Listed, Return, StackRestore, TableJump, TailCall, Trap};
use mir::{Inst, ListId, Operand, PReg, Place, RegSet, Role, Slot, op};

use super::{NONE, Select, Source};
use crate::inst as x;
use crate::inst::{Mode, Size, views as own};
use crate::regs::{GPRS, R11, RBP, RBX, RDI, RSP, ST0, ST1};
use crate::subtarget::{RETPOLINE_CALLS, RETPOLINE_JUMPS};

/// A function with so many wide vectors aligns its frame for them, so that no spill spans two lines
/// of the cache.
const LIKELY_TO_SPILL: usize = 400;

impl Select<'_, '_> {
    /// Selects `inst` if it is one of these but no plain call, and says whether it was.
    #[inline]
    pub(super) fn control(&mut self, inst: &Inst) -> bool {
        let (word, size) = (self.target.word, self.target.word_size);
        match inst.opcode {
            op::ENTRY => {
                let entry @ Listed { list, .. } = inst.parts();
                self.with_cells_in_sse(list, |it| it.enter(entry));
            }
            op::RETURN => {
                let exit @ Return { list, .. } = inst.parts();
                self.with_cells_in_sse(list, |it| it.leave(exit));
            }
            op::TAIL_CALL => {
                let call @ TailCall { list, .. } = inst.parts();
                self.with_cells_in_sse(list, |it| it.tail_call(call));
            }
            op::JUMP_TABLE => self.switch(inst.parts()),
            op::INDIRECT_JUMP => {
                let TableJump { value, table, .. } = inst.parts();
                let address = self.register(value, word);
                self.prepare_jump();
                self.s.emit(own::JumpTo { address, table });
            }
            op::TRAP => match inst.parts() {
                Trap { kind: NONE } => self.bare(x::UD2),
                Trap { kind } => self.s.emit(own::CheckedTrap { kind }),
            },
            op::BREAKPOINT => self.bare(x::INT3),
            op::DYNAMIC_ALLOCA => self.dynamic_alloca(inst.parts()),
            op::STACK_SAVE => {
                self.emit_from(x::MOV, size, inst.result(), Operand::from(RSP).into())
            }
            op::STACK_RESTORE => {
                let saved = self.register(inst.parts::<StackRestore>().value, word);
                self.emit_from(x::MOV, size, RSP.into(), saved.into());
            }
            op::FRAME_ADDRESS => {
                self.s.needs.demands_frame_pointer = true;
                self.emit_from(x::MOV, size, inst.result(), Operand::from(RBP).into());
            }
            op::RETURN_ADDRESS => {
                let below = Operand::small(-(word.bytes() as i16));
                self.emit_from(
                    x::MOV,
                    size,
                    inst.result(),
                    Source::memory(Slot::INCOMING.into(), below),
                );
            }
            _ => return false,
        }
        true
    }

    fn enter(&mut self, entry: Listed) {
        let in_place = self.take_item(entry.list, Role::def_in(RSP));
        self.s.emit(entry);
        if !in_place.is_none() {
            self.address_of(in_place, Slot::INCOMING.into(), 0);
        }
        if !self.got.is_none() {
            self.s.emit(Inst::computing(x::GOT, 0, self.got, []));
        }
    }

    fn leave(&mut self, Return { list, popped_bytes }: Return) {
        for register in [ST1, ST0] {
            if let Some(value) = self.take_item(list, Role::use_in(register)).vreg() {
                self.push(value.into(), self.s.function.vregs[value]);
            }
        }
        self.s.emit(own::Return { mode: Mode::default(), list, popped_bytes });
    }

    /// An indirect jump may be a retpoline, whose call overwrites the red zone.
    fn prepare_jump(&mut self) {
        self.s.needs.shuns_red_zone |= self.target.has(RETPOLINE_JUMPS);
    }

    /// Whether the address of `callee` must be loaded, for a retpoline.
    fn needs_retpoline(&self, callee: Operand) -> bool {
        self.target.has(RETPOLINE_CALLS)
            && self.s.symbol(callee).is_none_or(|it| it.non_lazy && !it.dso_local)
    }

    /// Puts the callee's address in one of `choices` that holds no argument, or else in `edi`. A
    /// program need only have thunks for the registers that LLVM uses.
    fn pin_callee(&mut self, list: ListId, callee: Operand, choices: RegSet) -> Operand {
        let taken =
            self.s.function.items(list).iter().fold(RegSet::EMPTY, |set, item| match item.1 {
                Role::Use(Place::Fixed(register)) => set | register.units(),
                _ => set,
            });
        let free = (choices & GPRS).without(taken);
        let register = match free.touches(R11) && self.target.has(RETPOLINE_CALLS) {
            true => R11,
            false => free.iter().next().map_or(RDI, PReg::new),
        };
        let address = self.register(callee, self.target.word);
        self.s.function.extend_list(list, address, Role::use_in(register));
        register.into()
    }

    fn switch(&mut self, TableJump { value, table, .. }: TableJump) {
        let (word, platform) = (self.target.word, self.target.platform);
        let index = self.register(value, word);
        let got = if self.target.needs_got_register() { self.got() } else { NONE };
        self.prepare_jump();
        let needs_target = self.target.has(RETPOLINE_JUMPS) || platform.is_pic;
        let needed = [needs_target, platform.is_pic && platform.is_64_bit];
        let [target, base] = needed.map(|needed| if needed { self.s.vreg(word) } else { NONE });
        self.s.emit(own::Switch { index, table, got, target, base });
    }

    /// Marks the calls and exits that pass vectors of more than 128 bits. No convention preserves
    /// more than that of a register, so calls clobber them all in a function that has such vectors.
    pub(super) fn provide_for_wide_vectors(&mut self) {
        let function = &mut *self.s.function;
        let wide = function.vregs.values().filter(|ty| ty.bits() > 128);
        let (count, widest) = (wide.clone().count(), wide.map(|ty| ty.bytes()).max().unwrap_or(0));
        for at in (0..function.insts.len()).filter(|_| count > 0) {
            let inst = function.insts[at];
            let Some(list) =
                inst.list().filter(|_| matches!(inst.opcode, x::CALL | x::RET | x::TAIL_JUMP))
            else {
                continue;
            };
            let items =
                function.items(list).iter().filter_map(|item| Some((item.0.vreg()?, item.1)));
            let roles = items.filter(|item| function.vregs[item.0].bits() > 128).map(|item| item.1);
            let marks = roles
                .map(|role| if role.is_use() { Mode::SENDS_WIDE } else { Mode::RECEIVES_WIDE });
            function.insts[at].aux = marks.fold(Mode(inst.aux), |mode, mark| mode | mark).0;
            if inst.opcode == x::CALL {
                function.lists[list].clobbers |= self.target.vector_registers();
            }
        }
        let needs = &mut *self.s.needs;
        let keeps_frame_pointer =
            || function.lists.values().all(|list| !list.clobbers.touches(RBP));
        if count >= LIKELY_TO_SPILL
            && self.target.may_realign
            && !(needs.is_stepped
                || needs.has_dynamic_allocas
                || needs.has_funclets
                || needs.has_inline_asm)
            && !needs.clobbers.touches(RBP)
            && keeps_frame_pointer()
        {
            needs.realign = needs.realign.max(Some(Align::covering(widest.into())));
        }
    }

    /// Removes the item that has this role, and gives it, or nothing.
    #[inline]
    fn take_item(&mut self, list: ListId, role: Role) -> Operand {
        let item = self.s.function.items_mut(list).iter_mut().find(|item| item.1 == role);
        item.map_or(NONE, |item| std::mem::replace(item, (NONE, Role::Other)).0)
    }

    /// Whether a call of `callee` goes through i686's PLT, which needs the GOT in `ebx`.
    fn needs_plt_register(&self, callee: Operand) -> bool {
        self.target.needs_got_register() && self.s.symbol(callee).is_some_and(|it| !it.dso_local)
    }

    #[inline]
    pub(super) fn call(&mut self, Call { list, mut callee, popped_bytes }: Call) -> Result<()> {
        let is_lazy = self.s.symbol(callee).is_some_and(|it| !it.non_lazy);
        if self.needs_plt_register(callee) && is_lazy {
            let got = self.got();
            self.s.function.extend_list(list, got, Role::use_in(RBX));
        } else if self.needs_retpoline(callee) {
            callee = self.pin_callee(list, callee, self.s.function.lists[list].clobbers);
        } else if callee.symbol().is_none() || self.needs_plt_register(callee) {
            callee = self.register(callee, self.target.word);
        }
        let is_special = |item: &(Operand, Role)| {
            matches!(item.1, Role::Def(Place::Fixed(ST0)) | Role::Use(Place::Fixed(RSP)))
        };
        let mode = Mode::default();
        let plain =
            own::Call { mode, list, callee, popped_bytes, st0: NONE, st1: NONE, slot: NONE };
        if !self.s.function.items(list).iter().any(is_special) {
            self.s.emit(plain);
            return Ok(());
        }

        let results @ [st0, st1] =
            [ST0, ST1].map(|register| self.take_item(list, Role::def_in(register)));
        let types = results.map(|result| result.vreg().map(|vreg| self.s.function.vregs[vreg]));
        let is_in_sse = types.into_iter().flatten().any(|ty| !self.target.is_x87(ty));
        let slot = if is_in_sse { self.transfer_slot() } else { NONE };
        let mode = Mode::of_results(types.map(|ty| ty.map_or(Size::Implied, Size::of)));
        let call = own::Call { mode, st0, st1, slot, ..plain };
        match self.take_item(list, Role::use_in(RSP)) {
            NONE => self.s.emit(call),
            arguments => self.call_in_place(call, arguments)?,
        }
        Ok(())
    }

    /// An `inalloca` argument is the newest allocation, so the call can run right below it.
    fn call_in_place(&mut self, call: own::Call, arguments: Operand) -> Result<()> {
        if self.s.function.lists[call.list].landing_pad.is_some() {
            return Err(Error::new("`inalloca` is not supported in an `invoke`"));
        }
        if !self.s.needs.has_dynamic_allocas {
            return Err(Error::new("an `inalloca` argument must come from an `alloca inalloca`"));
        }
        let (word, size) = (self.target.word, self.target.word_size);
        let saved = self.define(x::MOV, word, NONE, Operand::from(RSP).into());
        self.emit_from(x::MOV, size, RSP.into(), arguments.into());
        self.s.emit(own::Call { popped_bytes: 0, ..call });
        self.emit_from(x::MOV, size, RSP.into(), saved.into());
        Ok(())
    }

    /// The address of the callee goes in a register that holds no argument, and that the epilogue
    /// does not restore. If i686 has none, the epilogue makes do with `edi`.
    fn tail_call(&mut self, TailCall { list, mut callee, shift }: TailCall) {
        // An `inalloca` argument can only be this function's own, which is in place.
        self.take_item(list, Role::use_in(RSP));
        if callee.symbol().is_none()
            || self.needs_plt_register(callee)
            || self.needs_retpoline(callee)
        {
            callee = self.pin_callee(list, callee, self.s.needs.clobbers);
        }
        self.s.emit(own::TailJump { mode: Mode::default(), list, callee, shift });
    }

    fn dynamic_alloca(&mut self, DynamicAlloca { result, bytes, alignment, .. }: DynamicAlloca) {
        let (word, size) = (self.target.word, self.target.word_size);
        let outgoing = i64::from(self.s.needs.aligned_outgoing_bytes());
        let alignment = i64::from(alignment);
        let [up, down, mask] = [outgoing, -outgoing, -alignment].map(|n| self.s.function.int(n));
        let bytes = self.reg_or_immediate(bytes, word);
        let top = self.define(x::LEA, word, NONE, Source::memory(RSP.into(), up));
        if alignment > self.target.platform.stack_align.bytes() as i64 {
            let unaligned = self.define(x::SUB, word, top, bytes.into());
            self.emit(x::AND, size, result, unaligned, mask.into());
        } else {
            self.emit(x::SUB, size, result, top, bytes.into());
        }
        if self.target.probe_interval.is_some() {
            let bottom = self.define(x::SUM, word, result, down.into());
            self.emit_on(x::PROBE, size, bottom.into());
        } else {
            self.emit_from(x::LEA, size, RSP.into(), Source::memory(result, down));
        }
    }
}
