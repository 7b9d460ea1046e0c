//! Calls, returns, indirect jumps and the stack.

use ir::{Error, Result};
use mir::{Inst, ListId, Opcode, Operand, PReg, Place, RegSet, Role, Slot, op};

use super::{NONE, Select, Source};
use crate::inst::{self as x, Mode, Size};
use crate::regs::{GPRS, RAX, RBP, RBX, RDI, RDX, RSP, ST0, ST1};
use crate::subtarget::AVX;

#[inline]
pub fn handles(opcode: Opcode) -> bool {
    use op::*;
    matches!(opcode, LANDING_PAD | JUMP_TABLE | INDIRECT_JUMP | TRAP)
        || matches!(opcode, BREAKPOINT | DYNAMIC_ALLOCA | STACK_SAVE | STACK_RESTORE)
        || matches!(opcode, FRAME_ADDRESS | RETURN_ADDRESS)
}

pub fn list(inst: &Inst) -> ListId {
    inst.operands[0].list().expect("the opcode has a list")
}

impl Select<'_, '_> {
    pub(super) fn control(&mut self, inst: &Inst) {
        let [first, second, ..] = inst.operands;
        let (word, size) = (self.target.word, self.target.word_size);
        match inst.opcode {
            op::ENTRY => {
                let in_place = self.take_item(list(inst), Role::def_in(RSP));
                match self.target.has(AVX) {
                    true => self.enter_with_upper_halves(inst, list(inst)),
                    false => self.s.emit_inst(*inst),
                }
                if !in_place.is_none() {
                    self.address_of(in_place, Slot::INCOMING.into(), 0);
                }
                if !self.got.is_none() {
                    self.s.emit(x::GOT, 0, [self.got]);
                }
            }
            op::LANDING_PAD => {
                let items = self.s.function.items_mut(list(inst)).iter_mut();
                items.zip([RAX, RDX]).for_each(|(item, register)| item.1 = Role::def_in(register));
                self.s.emit_inst(*inst);
            }
            op::RETURN => {
                for register in [ST1, ST0] {
                    if let Some(value) = self.take_item(list(inst), Role::use_in(register)).vreg() {
                        self.push(value.into(), self.s.function.vregs[value]);
                    }
                }
                self.send_wide_vectors(list(inst));
                self.s.emit(x::RET, 0, [first, second]);
            }
            op::TAIL_CALL => self.tail_call(list(inst), second, inst.operands[2]),
            op::JUMP_TABLE => {
                let (index, platform) = (self.reg(first, word), self.target.platform);
                let got = if self.target.needs_got_register() { self.got() } else { NONE };
                let needed = [platform.is_pic, platform.is_pic && platform.is_64_bit];
                let [target, base] =
                    needed.map(|needed| if needed { self.s.vreg(word) } else { NONE });
                self.s.emit(x::SWITCH, 0, [index, second, got, target, base]);
            }
            op::INDIRECT_JUMP => {
                let address = self.reg(first, word);
                self.s.emit(x::JUMP_TO, 0, [address, second]);
            }
            op::TRAP if first.is_none() => self.bare(x::UD2),
            op::TRAP => self.s.emit(x::UD1, 0, [first]),
            op::BREAKPOINT => self.bare(x::INT3),
            op::DYNAMIC_ALLOCA => self.dynamic_alloca(inst),
            op::STACK_SAVE => self.emit(x::MOV, size, first, NONE, Operand::from(RSP).into()),
            op::STACK_RESTORE => {
                let saved = self.reg(first, word);
                self.emit(x::MOV, size, RSP.into(), NONE, saved.into());
            }
            op::FRAME_ADDRESS => {
                self.s.needs.demands_frame_pointer = true;
                self.emit(x::MOV, size, first, NONE, Operand::from(RBP).into());
            }
            _ => {
                let below = Operand::small(-(word.bytes() as i16));
                self.emit(x::MOV, size, first, NONE, Source::memory(Slot::INCOMING.into(), below));
            }
        }
    }

    #[inline]
    fn send_wide_vectors(&mut self, list: ListId) {
        if self.target.has(AVX) {
            self.send_upper_halves(list);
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
        self.target.needs_got_register()
            && callee.symbol().is_some_and(|id| !self.s.function.symbols[id].dso_local)
    }

    #[inline]
    pub(super) fn call(&mut self, inst: &Inst) -> Result<()> {
        let (list, [_, mut callee, popped, ..]) = (list(inst), inst.operands);
        let is_lazy = callee.symbol().is_some_and(|id| !self.s.function.symbols[id].non_lazy);
        if self.needs_plt_register(callee) && is_lazy {
            let got = self.got();
            self.s.function.extend_list(list, got, Role::use_in(RBX));
        } else if callee.symbol().is_none() || self.needs_plt_register(callee) {
            callee = self.reg(callee, self.target.word);
        }
        self.send_wide_vectors(list);
        let is_special = |item: &(Operand, Role)| {
            matches!(item.1, Role::Def(Place::Fixed(ST0)) | Role::Use(Place::Fixed(RSP)))
        };
        if !self.s.function.items(list).iter().any(is_special) {
            self.s.emit(x::CALL, 0, [list.into(), callee, popped]);
            return Ok(());
        }

        let results = [ST0, ST1].map(|register| self.take_item(list, Role::def_in(register)));
        let types = results.map(|result| result.vreg().map(|vreg| self.s.function.vregs[vreg]));
        let is_in_sse = types.into_iter().flatten().any(|ty| !self.target.is_x87(ty));
        let slot = if is_in_sse { self.transfer_slot() } else { NONE };
        let mode = Mode::of_results(types.map(|ty| ty.map_or(Size::Implied, Size::of)));
        let call =
            Inst::new(x::CALL, mode.0, [list.into(), callee, popped, results[0], results[1], slot]);
        match self.take_item(list, Role::use_in(RSP)) {
            NONE => self.s.emit_inst(call),
            arguments => self.call_in_place(call, arguments)?,
        }
        Ok(())
    }

    /// An `inalloca` argument is the newest allocation, so the call can run right below it.
    fn call_in_place(&mut self, mut call: Inst, arguments: Operand) -> Result<()> {
        if self.s.function.lists[list(&call)].landing_pad.is_some() {
            return Err(Error::new("`inalloca` is not supported in an `invoke`"));
        }
        if !self.s.needs.has_dynamic_allocas {
            return Err(Error::new("an `inalloca` argument must come from an `alloca inalloca`"));
        }
        let (word, size) = (self.target.word, self.target.word_size);
        let saved = self.define(x::MOV, word, NONE, Operand::from(RSP).into());
        self.emit(x::MOV, size, RSP.into(), NONE, arguments.into());
        call.operands[2] = Operand::raw(0);
        self.s.emit_inst(call);
        self.emit(x::MOV, size, RSP.into(), NONE, saved.into());
        Ok(())
    }

    /// The address of the callee goes in a register that holds no argument, and that the epilogue
    /// does not restore. If i686 has none, the epilogue makes do with `edi`.
    fn tail_call(&mut self, list: ListId, mut callee: Operand, shift: Operand) {
        // An `inalloca` argument can only be this function's own, which is in place.
        self.take_item(list, Role::use_in(RSP));
        if callee.symbol().is_none() || self.needs_plt_register(callee) {
            let taken =
                self.s.function.items(list).iter().fold(RegSet::EMPTY, |set, item| match item.1 {
                    Role::Use(Place::Fixed(register)) => set | register.units(),
                    _ => set,
                });
            let free = (self.s.needs.clobbers & GPRS).without(taken);
            let register = free.iter().next().map_or(RDI, PReg::new);
            let address = self.reg(callee, self.target.word);
            self.s.function.extend_list(list, address, Role::use_in(register));
            callee = register.into();
        }
        self.send_wide_vectors(list);
        self.s.emit(x::TAIL_JUMP, 0, [list.into(), callee, shift]);
    }

    fn dynamic_alloca(&mut self, inst: &Inst) {
        let [result, bytes, alignment, ..] = inst.operands;
        let (word, size) = (self.target.word, self.target.word_size);
        let outgoing = i64::from(self.s.needs.aligned_outgoing_bytes());
        let alignment = i64::from(alignment.as_raw() as u32);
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
            self.emit(x::PROBE, size, NONE, NONE, bottom.into());
        } else {
            self.emit(x::LEA, size, RSP.into(), NONE, Source::memory(result, down));
        }
    }
}
