//! Defences against speculation and gadgets, and the places at which tracers hook into a function.

use mc::Symbol;
use mir::{Inst, PReg, RegSet};

use super::control::{CALL, JUMP, Transfer};
use super::operands::Address;
use super::{Encoder, NOP};
use crate::inst as x;
use crate::inst::Size;
use crate::regs::{CELLS, EXTENDED, GPRS, RAX, RCX, RDX, RSP};
use crate::subtarget::{EXTERNAL_THUNK, SLS_JUMPS, SLS_RETURNS, X87};

/// It makes room for a kernel to patch in `lfence; call *%r11`.
const CS_PREFIX: u8 = 0x2e;

macro_rules! thunks {
    ($($register:ident)*) => { [$(concat!("__x86_indirect_thunk_", stringify!($register))),*] };
}
const THUNKS_64: [&str; 16] =
    thunks!(rax rcx rdx rbx rsp rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15);
const THUNKS_32: [&str; 8] = thunks!(eax ecx edx ebx esp ebp esi edi);

impl Encoder<'_, '_> {
    /// Comes before the prologue.
    pub(super) fn entry_hooks(&mut self) {
        if self.target.calls_fentry {
            self.direct(CALL, Symbol::Runtime("__fentry__"), !self.target.platform.is_pic);
        }
        for _ in 0..self.target.entry_nops {
            self.emitter.code.instruction(&[NOP], |text| text.push("nop"));
        }
    }

    /// Reaches `target` by a return, whose prediction an attacker cannot train (Intel's
    /// "Retpoline: A Branch Target Injection Mitigation").
    pub(super) fn retpoline(&mut self, transfer: Transfer, target: PReg) {
        if self.target.has(EXTERNAL_THUNK) {
            let thunks = if self.target.is_64_bit() { &THUNKS_64[..] } else { &THUNKS_32 };
            self.thunk(transfer, thunks[usize::from(target.unit())], EXTENDED.touches(target));
            return if transfer.opcode == x::JUMP_TO {
                self.stop_speculation()
            };
        }
        if transfer.opcode == x::JUMP_TO {
            return self.jump_by_returning(target);
        }
        let after = self.emitter.code.new_label();
        self.jump(after);
        let thunk = self.emitter.code.here();
        self.jump_by_returning(target);
        self.emitter.code.bind(after);
        self.call_label(thunk);
    }

    fn jump_by_returning(&mut self, target: PReg) {
        let (leave, word) = (self.emitter.code.new_label(), self.target.word_size);
        self.call_label(leave);
        let trap = self.emitter.code.here();
        self.emitter.code.instruction(&[0xf3, 0x90], |text| text.push("pause"));
        self.emitter.code.instruction(&[0x0f, 0xae, 0xe8], |text| text.push("lfence"));
        self.jump(trap);
        self.emitter.code.bind(leave);
        self.asm().store(word, Address::at(RSP, 0), target);
        self.ret(0);
    }

    fn thunk(&mut self, transfer: Transfer, name: &'static str, may_be_padded: bool) {
        if may_be_padded && self.target.platform.pads_thunk_calls {
            self.emitter
                .code
                .instruction(&[CS_PREFIX], |text| write!(text, ".byte {CS_PREFIX:#x}"));
        }
        self.direct(transfer, Symbol::Runtime(name), true);
    }

    pub(super) fn leave(&mut self, exit: &Inst, popped: i32) {
        self.clear_registers(exit);
        if self.frame.needs.returns_by_thunk && popped == 0 {
            return self.thunk(JUMP, "__x86_return_thunk", false);
        }
        self.ret(popped);
        if self.target.has(SLS_RETURNS) {
            self.asm().bare(x::INT3);
        }
    }

    /// A CPU may speculate straight past an indirect jump.
    pub(super) fn stop_speculation(&mut self) {
        if self.target.has(SLS_JUMPS) {
            self.asm().bare(x::INT3);
        }
    }

    fn clear_registers(&mut self, exit: &Inst) {
        let Some(clearing) = self.target.clearing else { return };
        let (general, arguments) = match self.target.is_64_bit() {
            true => (GPRS, crate::abi::ARGUMENTS_64),
            false => (GPRS.without(EXTENDED), RegSet::of(&[RAX, RCX, RDX])),
        };
        let kinds = [general, self.target.vector_registers(), arguments];
        for register in clearing.registers(self.emitter, exit, kinds).iter().map(PReg::new) {
            match GPRS.touches(register) {
                true => self.asm().op(x::XOR, Size::Long, register, register),
                false => self.fill(register, Size::Word.into(), false),
            }
        }
        // The stack may hold two results, and no operation reaches deeper than the rest.
        if self.target.has(X87) && clearing.covers_others(self.frame, CELLS) {
            [x::FLDZ, x::FDROP]
                .iter()
                .for_each(|&opcode| (0..6).for_each(|_| self.asm().bare(opcode)));
        }
    }
}
