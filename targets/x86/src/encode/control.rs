//! Branches, calls, and the sequences that have labels or a shape that linkers know.

use machine::{label, relocated};
use mc::{
    Branch, BranchForm, BranchKind, CodeBuffer, DataFixup, JumpEntry, Label, Symbol, UnwindStep,
};
use mir::{Inst, ListId, Operand, PReg, Patch, PatchTarget};

use super::assembler::Fields;
use super::listing::Line;
use super::operands::{Address, Arg};
use super::{Encoder, register};
use crate::inst::views::Usual;
use crate::inst::{Cc, Reach, Size, views as own};
use crate::regs::{RAX, RBX, RCX, RDI, RSP};
use crate::subtarget::{RETPOLINE_CALLS, RETPOLINE_JUMPS};
use crate::{fixups, inst as x};

const RET: u8 = 0xc3;
const RET_AND_POP: u8 = 0xc2;
const SHORT_JUMP: u8 = 0xeb;
const SHORT_JCC: u8 = 0x70;
const NEAR_JCC: [u8; 2] = [0x0f, 0x80];
const NOTRACK: u8 = 0x3e;
const ADDRESS_SIZE: u8 = 0x67;
/// Of `movabs $ADDRESS, %r11` and `call *%r11`.
pub const PATCHED_CALL_BYTES: u32 = 13;
/// The instructions of each length that do nothing, from the table under NOP in Intel's manual.
const NOPS: [&[u8]; 8] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0x00],
    &[0x0f, 0x1f, 0x40, 0x00],
    &[0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00],
    &[0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
];

/// A way to reach other code: the opcode with a 32-bit distance, and the digit of the indirect form.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub opcode: mir::Opcode,
    direct: u8,
    digit: u8,
    /// Windows knows the indirect jump of an epilogue by a REX.W prefix.
    ends_epilogue: bool,
}

pub(super) const CALL: Transfer =
    Transfer { opcode: x::CALL, direct: 0xe8, digit: 2, ends_epilogue: false };
pub(super) const JUMP: Transfer =
    Transfer { opcode: x::JUMP_TO, direct: 0xe9, digit: 4, ends_epilogue: false };
const TAIL_JUMP: Transfer = Transfer { ends_epilogue: true, ..JUMP };

const SHORT: BranchForm = BranchForm { size: 2, min: -126, max: 129 };

const fn near(size: u32) -> BranchForm {
    BranchForm { size, min: i32::MIN + 8, max: i32::MAX }
}

static UNCONDITIONAL: BranchKind = BranchKind { forms: &[SHORT, near(5)], encode: encode_jump };
static CONDITIONAL: BranchKind = BranchKind { forms: &[SHORT, near(6)], encode: encode_jcc };

static LOCAL_CALL: BranchKind = BranchKind { forms: &[near(5)], encode: encode_call };

fn encode_call(code: &mut CodeBuffer, branch: Branch) {
    code.put8(CALL.direct);
    code.put32((branch.distance - 5) as u32);
    code.line(|text| write!(text, "call {}", branch.target));
}

fn encode_jump(code: &mut CodeBuffer, branch: Branch) {
    if branch.form == 0 {
        code.put(&[SHORT_JUMP, (branch.distance - 2) as u8]);
    } else {
        code.put8(JUMP.direct);
        code.put32((branch.distance - 5) as u32);
    }
    code.line(|text| write!(text, "jmp {}", branch.target));
}

fn encode_jcc(code: &mut CodeBuffer, branch: Branch) {
    let cc = branch.operand as u8;
    if branch.form == 0 {
        code.put(&[SHORT_JCC | cc, (branch.distance - 2) as u8]);
    } else {
        code.put(&[NEAR_JCC[0], NEAR_JCC[1] | cc]);
        code.put32((branch.distance - 6) as u32);
    }
    code.line(|text| write!(text, "j{} {}", Cc::ALL[usize::from(cc)].name(), branch.target));
}

impl Encoder<'_, '_> {
    pub(super) fn control(&mut self, inst: &Inst) {
        match inst.opcode {
            x::JCC => {
                let own::Branch { cc, target } = inst.parts();
                self.branch(cc, label(target));
            }
            x::CALL => self.call(inst),
            x::RET => self.leave(inst, inst.parts::<own::Return>().popped_bytes as i32),
            x::TAIL_JUMP => {
                let own::TailJump { list, callee, .. } = inst.parts();
                self.transfer(TAIL_JUMP, list, callee);
            }
            x::UD1 => self.checked_trap(inst.parts::<own::CheckedTrap>().kind),
            x::JUMP_TO => {
                let own::JumpTo { address, .. } = inst.parts();
                self.jump_within(register(address).into(), false);
            }
            x::SWITCH => self.switch(inst.parts()),
            x::TLS_CALL => {
                let Usual { mode, second: variable, .. } = inst.parts();
                self.tls_call(variable, mode.reach());
            }
            x::GOT => self.got(register(inst.result())),
            x::CHECK_STACK => self.check_stack(inst.result().as_raw()),
            x::PROBE => self.probe(register(inst.parts::<Usual>().second)),
            _ => unreachable!("every pseudo-instruction has an expansion"),
        }
    }

    /// Marks a place that an indirect branch may reach.
    pub(super) fn branch_target(&mut self) {
        if self.target.platform.tracks_branches {
            let opcode = if self.target.is_64_bit() { x::ENDBR64 } else { x::ENDBR32 };
            self.asm().bare(opcode);
        }
    }

    pub(super) fn jump(&mut self, target: Label) {
        self.emitter.code.branch(&UNCONDITIONAL, target, 0);
    }

    pub(super) fn branch(&mut self, cc: Cc, target: Label) {
        match cc {
            Cc::NeOrP => {
                self.branch(Cc::Ne, target);
                self.branch(Cc::P, target);
            }
            Cc::EAndNp => {
                let unordered = self.emitter.code.new_label();
                self.branch(Cc::P, unordered);
                self.branch(Cc::E, target);
                self.emitter.code.bind(unordered);
            }
            _ => self.emitter.code.branch(&CONDITIONAL, target, cc as u64),
        }
    }

    /// One that `is_untracked` may reach code without an `endbr`.
    fn indirect(&mut self, transfer: Transfer, target: Arg, is_untracked: bool) {
        let (row, word) = (x::encoding(transfer.opcode), self.target.word_size);
        let has_prefix = is_untracked && self.target.platform.tracks_branches;
        let is_wide = transfer.ends_epilogue && self.target.platform.windows.is_some();
        let mut asm = self.asm();
        if has_prefix {
            asm.code.put8(NOTRACK);
        }
        let sizing = if is_wide { x::Sizing::Wide } else { row.sizing };
        asm.put(&Fields::new(row.code, sizing, word).digit(transfer.digit, target));
        if asm.code.is_listing() {
            let mut line = Line::new(row, word, [target, Arg::None, Arg::None]);
            if is_wide {
                line.mnemonic.insert_str(0, "rex64 ");
            }
            if has_prefix {
                line.mnemonic.insert_str(0, "notrack ");
            }
            asm.line(Line { is_indirect: true, ..line });
        }
        if transfer.opcode == x::JUMP_TO {
            self.stop_speculation();
        }
    }

    fn jump_within(&mut self, target: Arg, is_untracked: bool) {
        match target {
            Arg::Register(it) if self.target.has(RETPOLINE_JUMPS) => self.retpoline(JUMP, it),
            _ => self.indirect(JUMP, target, is_untracked),
        }
    }

    pub(super) fn call_label(&mut self, target: Label) {
        self.emitter.code.branch(&LOCAL_CALL, target, 0);
    }

    pub(super) fn direct(&mut self, transfer: Transfer, symbol: Symbol, is_local: bool) {
        let is_local = is_local || self.target.platform.windows.is_some();
        let (kind, suffix) = match self.target.is_64_bit() {
            true => (fixups::CALLEE, if is_local { "" } else { "@PLT" }),
            false if is_local || !self.target.platform.is_pic => (fixups::RELATIVE, ""),
            false => (fixups::CALLEE, "@PLT"),
        };
        let spelling = x::encoding(transfer.opcode).spelling;
        self.emitter.code.fixup(1, kind, symbol, -4);
        self.emitter.code.instruction(&[transfer.direct, 0, 0, 0, 0], |text| {
            write!(text, "{spelling} {symbol}{suffix}");
        });
    }

    /// Sanitizers' runtimes and Linux read the kind from these very bytes.
    fn checked_trap(&mut self, kind: Operand) {
        let kind = self.function.constant(kind).unwrap_or(0) as i32;
        let (row, is_64_bit) = (x::encoding(x::UD1), self.target.is_64_bit());
        if is_64_bit {
            self.emitter.code.put8(ADDRESS_SIZE);
        }
        let fields = Fields::new(row.code, row.sizing, Size::Long);
        self.asm().put(&fields.operands(RAX.into(), Address::at(RAX, kind).into()));
        self.emitter.code.line(|text| write!(text, "{} {kind}(%eax), %eax", row.spelling));
    }

    fn transfer(&mut self, transfer: Transfer, list: ListId, callee: Operand) {
        let is_untracked = self.function.lists[list].is_untracked;
        match self.emitter.symbol(callee) {
            None if self.target.has(RETPOLINE_CALLS) => self.retpoline(transfer, register(callee)),
            None => self.indirect(transfer, register(callee).into(), is_untracked),
            Some(symbol) if symbol.non_lazy && !symbol.dso_local && self.target.is_64_bit() => {
                let entry = self.symbolic(relocated(symbol.name), Reach::Got);
                self.indirect(transfer, entry.into(), is_untracked);
            }
            Some(symbol) => self.direct(transfer, relocated(symbol.name), symbol.dso_local),
        }
    }

    /// Tells an unwinder that goes by the stack pointer how far below its usual place that is.
    fn note_stack_depth(&mut self, bytes: i32) {
        if !self.frame.has_frame_pointer {
            self.emitter
                .code
                .unwind(UnwindStep::Depth(self.frame.bytes.wrapping_add_signed(bytes)));
        }
    }

    fn call(&mut self, inst: &Inst) {
        let own::Call { mode, list, callee, popped_bytes, st0, st1, slot } = inst.parts();
        let started = self.emitter.start_call(inst);
        match self.emitter.patch(started) {
            None => self.transfer(CALL, list, callee),
            Some(patch) => self.patch(callee, patch),
        }
        self.emitter.end_call(started);
        if started.is_some() && self.target.platform.windows.is_some() {
            // The range of the call takes in its return address, where nothing may fault.
            self.asm().bare(x::NOP);
        }
        if self.function.calls_returns_twice {
            self.branch_target();
        }
        if let popped @ 1.. = popped_bytes as i32 {
            let word = self.target.word_size;
            self.note_stack_depth(-popped);
            self.asm().op(x::SUB, word, RSP, Arg::Immediate(popped.into()));
            self.note_stack_depth(0);
        }
        for (result, size) in [st0, st1].into_iter().zip(mode.results()) {
            if !result.is_none() {
                self.pop_x87(size, result, slot);
            }
        }
    }

    /// Runtimes rewrite the address in the `movabs`, so that has its full length whatever it holds.
    #[cold]
    fn patch(&mut self, callee: Operand, Patch { bytes, target }: Patch) {
        const MOVABS_R11: [u8; 2] = [0x49, 0xbb];
        const CALL_THROUGH_GOT_BYTES: u32 = 6;
        let taken = match (target, self.emitter.symbol(callee)) {
            (PatchTarget::Address(address), _) => {
                let bytes = [&MOVABS_R11[..], &address.to_le_bytes()].concat();
                self.emitter
                    .code
                    .instruction(&bytes, |text| write!(text, "movabsq ${address}, %r11"));
                self.indirect(CALL, crate::regs::R11.into(), false);
                PATCHED_CALL_BYTES
            }
            (PatchTarget::Callee, Some(symbol)) => {
                let entry = self.symbolic(relocated(symbol.name), Reach::Got);
                self.indirect(CALL, entry.into(), false);
                CALL_THROUGH_GOT_BYTES
            }
            _ => 0,
        };
        let mut left = (bytes - taken) as usize;
        while left > 0 {
            let nop = NOPS[left.min(NOPS.len()) - 1];
            self.emitter.code.instruction(nop, |text| {
                text.push(".byte ");
                text.push(&nop.iter().map(u8::to_string).collect::<Vec<_>>().join(", "));
            });
            left -= nop.len();
        }
    }

    pub(super) fn ret(&mut self, popped: i32) {
        let word = self.target.word_size;
        match u16::try_from(popped).map(u16::to_le_bytes) {
            Ok([0, 0]) => self.emitter.code.instruction(&[RET], |text| text.push("ret")),
            Ok([low, high]) => {
                let bytes = [RET_AND_POP, low, high];
                self.emitter.code.instruction(&bytes, |text| write!(text, "ret ${popped}"));
            }
            Err(_) => {
                self.asm().op(x::POP, word, RCX, Arg::None);
                self.asm().op(x::ADD, word, RSP, Arg::Immediate(popped.into()));
                self.asm().op(x::PUSH, word, RCX, Arg::None);
                self.ret(0);
            }
        }
    }

    fn switch(&mut self, own::Switch { index, table, got, target, base }: own::Switch) {
        let (platform, word) = (self.target.platform, self.target.word_size);
        let entry = match (platform.is_pic, platform.is_64_bit) {
            (false, _) => {
                JumpEntry::Relocated { fixup: DataFixup::absolute(word.bytes() as u8), addend: 0 }
            }
            (true, true) => JumpEntry::FromTable { size: 4 },
            (true, false) => JumpEntry::Relocated { fixup: fixups::WORD_FROM_GOT, addend: 0 },
        };
        let blocks = self.function.table(table);
        let table = self.emitter.code.jump_table(entry, blocks.iter().copied().map(label));
        let row = |address, log2_scale| Address { index: index.preg(), log2_scale, ..address };
        let start =
            self.symbolic(table, if got.is_none() { Reach::Direct } else { Reach::GotOffset });
        let destination = if let Some(target) = target.preg().filter(|_| !platform.is_pic) {
            self.asm().op(x::MOV, word, target, row(start, word.bytes().ilog2() as u8));
            target.into()
        } else if !platform.is_pic {
            row(start, word.bytes().ilog2() as u8).into()
        } else if platform.is_64_bit {
            let (target, base) = (register(target), register(base));
            self.asm().op(x::LEA, word, base, start);
            self.asm().op(x::MOVSXL, word, target, row(Address::at(base, 0), 2));
            self.asm().op(x::ADD, word, target, base);
            target.into()
        } else {
            let target = register(target);
            self.asm().op(x::MOV, word, target, row(Address { base: got.preg(), ..start }, 2));
            self.asm().op(x::ADD, word, target, register(got));
            target.into()
        };
        self.jump_within(destination, true);
    }

    /// Linkers rewrite these sequences into faster models, so each byte is prescribed.
    fn tls_call(&mut self, variable: Operand, reach: Reach) {
        let Some(variable) = self.emitter.symbol(variable) else { return };
        if self.emitter.options.tls_descriptors {
            return self.tls_descriptor(relocated(variable.name));
        }
        let argument = self.symbolic(relocated(variable.name), reach);
        // On macOS the entry points to a descriptor, which starts with the routine to call.
        if self.target.platform.is_macos {
            self.asm().op(x::MOV, Size::Quad, RDI, argument);
            return self.indirect(CALL, Address::at(RDI, 0).into(), false);
        }
        let is_general = reach == Reach::GeneralDynamic;
        if !self.target.is_64_bit() {
            let (base, index) = if is_general { (None, Some(RBX)) } else { (Some(RBX), None) };
            self.asm().op(x::LEA, Size::Long, RAX, Address { base, index, ..argument });
            return self.direct(CALL, Symbol::Runtime("___tls_get_addr"), false);
        }
        if is_general {
            self.emitter.code.instruction(&[0x66], |text| text.push(".byte 0x66"));
        }
        self.asm().op(x::LEA, Size::Quad, RDI, argument);
        if is_general {
            let padding = [0x66, 0x66, 0x48];
            self.emitter.code.instruction(&padding, |text| text.push(".byte 0x66, 0x66, 0x48"));
        }
        self.direct(CALL, Symbol::Runtime("__tls_get_addr"), false);
    }

    /// Leaves the variable's distance from the thread pointer in the first register.
    fn tls_descriptor(&mut self, variable: Symbol) {
        let (lea, kind, addend, base, result): (&[u8], _, _, _, _) = match self.target.is_64_bit() {
            true => (&[0x48, 0x8d, 0x05, 0, 0, 0, 0], fixups::DESCRIPTOR, -4, "rip", "rax"),
            false => (&[0x8d, 0x83, 0, 0, 0, 0], fixups::DESCRIPTOR_IN_GOT, 0, "ebx", "eax"),
        };
        let code = &mut self.emitter.code;
        code.fixup(lea.len() as u32 - 4, kind, variable, addend);
        code.instruction(lea, |text| write!(text, "lea {variable}@TLSDESC(%{base}), %{result}"));
        code.fixup(0, fixups::DESCRIPTOR_CALL, variable, 0);
        code.instruction(&[0xff, 0x10], |text| write!(text, "call *{variable}@TLSCALL(%{result})"));
    }

    /// CPUs and shadow stacks know that a call of the next instruction never returns.
    fn got(&mut self, to: PReg) {
        let next = self.emitter.code.new_label();
        self.emitter
            .code
            .instruction(&[CALL.direct, 0, 0, 0, 0], |text| write!(text, "call {next}"));
        self.emitter.code.bind(next);
        self.note_stack_depth(4);
        self.asm().op(x::POP, Size::Long, to, Arg::None);
        self.note_stack_depth(0);
        let (got, field) =
            (Symbol::Runtime("_GLOBAL_OFFSET_TABLE_"), if to == RAX { 1 } else { 2 });
        self.emitter.code.fixup_from(field, fixups::GOT, got, 0, next);
        self.asm().put(&Fields::add_immediate(to));
        self.emitter.code.line(|text| {
            write!(text, "addl ${got}+(.-{next}), %{}", crate::regs::name(to, Size::Long));
        });
    }

    fn check_stack(&mut self, bytes: i32) {
        if let Some(windows) = self.target.platform.windows {
            self.asm().op(x::MOV, Size::Long, RAX, Arg::Immediate(bytes.into()));
            self.direct(CALL, Symbol::Runtime(windows.stack_checker()), true);
        }
    }

    fn probe(&mut self, bottom: PReg) {
        let word = self.target.word_size;
        let interval = Arg::Immediate(self.target.probe_interval.unwrap_or(0).into());
        let again = self.emitter.code.here();
        self.touch_stack();
        self.asm().op(x::SUB, word, RSP, interval);
        self.asm().op(x::CMP, word, RSP, bottom);
        self.branch(Cc::A, again);
        self.asm().op(x::MOV, word, RSP, bottom);
        self.touch_stack();
    }
}
