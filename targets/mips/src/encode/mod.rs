//! The encoder, which also fills delay slots.
//!
//! The instruction after a branch or a call, in its *delay slot*, runs before control moves. MIR
//! has no such slots, and a `nop` in each would waste a word. So the encoder *holds* the latest
//! instruction back. If a branch or a call comes next and the two commute, the held one becomes the
//! *filler* of the slot. Two instructions *commute* if neither writes a register that the other
//! reads or writes. What only prepares the branch, such as the load of a callee's address, is
//! written ahead of the held instruction where those two commute.
//!
//! At most one instruction is held, and the code so far followed by that one does what the MIR so
//! far does. It is written out before a label, an unwind step or inline assembly, so a filler never
//! leaves its block.
//!
//! ```text
//! in order                     held     written
//! addiu $a0, $s0, 4            addiu
//! lw    $t9, %call16(f)($gp)   addiu    lw
//! jalr  $t9                             jalr, addiu
//! ```

mod address;
mod branch;
#[cfg(test)]
mod tests;
mod word;

use ir::{Error, Result};
use machine::{Emitter, label, relocated};
use mc::{DataFixup, InstructionSet, JumpEntry, Label};
use mir::generic::{Jump, Move, Spill};
use mir::{Block, Inst, Operand, PReg, TableId, Traits, Ty, op};

use crate::elf::CALL_HINT_NAME;
use crate::inst::{DESCRIPTORS, OPS, Op, views as own};
use crate::regs::{AT, RA, T9};
use crate::subtarget::{FloatMode, Subtarget};
use crate::{Mips, fixups, frame, object};
use address::Reference;
use word::{DTPREL_HI, DTPREL_LO, REGION, Word};

pub use address::{is_one_load, is_pooled_double};
pub use branch::DESTROYED;
pub use word::Effects;

static MIPS: InstructionSet = InstructionSet {
    fill_with_nops: |padding, _| padding.fill(0),
    shortest_instruction: 4,
    // The `div` macro checks for zero and for overflow.
    longest_instruction: 48,
    mapping_symbol: None,
    sets_low_bit: false,
    directives: "",
    island_jump: None,
};

pub fn run(target: &Mips, emitter: &mut Emitter) -> Result<()> {
    emitter.begin(&MIPS, 4);
    let function = emitter.function;
    let (cpu, frame) = (target.cpu, emitter.frame);
    let needs_start = cpu.is_64_bit() && cpu.pic && frame.needs.uses_global_pointer;
    let mut encoder = Encoder {
        start: needs_start.then(|| emitter.code.here()),
        gp: frame::global_pointer(&cpu, frame),
        target,
        cpu,
        e: emitter,
        held: None,
        origin: Inst::NO_ORIGIN,
        held_origin: Inst::NO_ORIGIN,
        gp_is_stale: false,
        is_delayed: false,
    };
    encoder.push_options();
    let is_stepped = encoder.e.frame.needs.is_stepped;
    for inst in &function.insts {
        // A debugger that stops at a call must see the assignment on the line before it.
        if std::mem::replace(&mut encoder.origin, inst.origin) != inst.origin
            && is_stepped
            && encoder.holds_store()
        {
            encoder.flush();
        }
        encoder.e.mark_later(inst);
        match Op::of(inst) {
            Some(op) => encoder.instruction(op, inst),
            None => encoder.generic(inst)?,
        }
    }
    encoder.flush();
    encoder.set("pop");
    Ok(())
}

struct Encoder<'e, 'a> {
    target: &'e Mips,
    cpu: Subtarget,
    e: &'e mut Emitter<'a>,
    /// The register that points at the GOT.
    gp: PReg,
    /// Under n64, the first instruction, from which the distance to the GOT is measured.
    start: Option<Label>,
    /// The latest instruction, which is not written yet.
    held: Option<Word>,
    /// Where the instruction that is being encoded came from, and where the held one did.
    origin: u32,
    held_origin: u32,
    /// A call may have changed `$gp` since it was last loaded. Optimised code has its own reloads.
    gp_is_stale: bool,
    /// An [`Op::Delay`] has promised the held instruction to the next branch.
    is_delayed: bool,
}

#[inline]
fn register(operand: Operand) -> PReg {
    PReg::new(operand.unit())
}

/// A machine instruction as MIR has it.
#[inline]
fn word_of(op: Op, inst: &Inst) -> Word {
    let count = usize::from(op.row().form.registers);
    let unit = |index: usize| if index < count { inst.operands[index].unit() } else { 0 };
    Word { op, units: [0, 1, 2].map(unit), immediate: inst.operands[count].as_raw().into() }
}

impl Encoder<'_, '_> {
    fn set(&mut self, option: &str) {
        self.e.code.line(|text| write!(text, ".set {option}"));
    }

    /// Tells an assembler to take the function's instructions as they are.
    fn push_options(&mut self) {
        if !self.e.code.is_listing() {
            return;
        }
        let cpu = self.cpu;
        for option in ["push", "noreorder", "nomacro", "noat", object::architecture(&cpu)] {
            self.set(option);
        }
        // LLVM's assembler forgets `fp=64` when it is given an architecture.
        let floats = object::float_options(&cpu);
        if cpu.float == FloatMode::Fp64 || floats != object::float_options(&self.target.marking) {
            floats.iter().for_each(|option| self.set(option));
        }
    }

    #[inline]
    fn holds_store(&self) -> bool {
        let effects = |held: &Word| &DESCRIPTORS[held.op.opcode().index()];
        self.held.as_ref().is_some_and(|held| effects(held).is(Traits::WRITES_MEMORY))
    }

    /// Writes what was held, or a delay slot's filler.
    #[inline]
    fn write_held(&mut self, word: Word) {
        self.e.list_origin(self.held_origin);
        word.write(self.e.code);
        self.e.list_origin(self.origin);
    }

    #[inline]
    fn flush(&mut self) {
        if let Some(held) = self.held.take() {
            self.write_held(held);
        }
        self.e.catch_up(true);
    }

    /// Appends an instruction that may go into a delay slot.
    #[inline]
    fn put(&mut self, word: Word) {
        self.flush();
        (self.held, self.held_origin) = (Some(word), self.origin);
    }

    /// Appends an instruction that must stay where it is.
    fn put_fixed(&mut self, word: Word) {
        self.flush();
        word.write(self.e.code);
    }

    /// Appends an instruction that reads no memory which the function can change. The held
    /// instruction stays held, if the two are independent.
    #[inline]
    fn put_early(&mut self, word: Word) {
        match &self.held {
            Some(held) if held.effects().commutes_with(word.effects()) => {
                self.e.catch_up(false);
                word.write(self.e.code);
            }
            _ => self.put(word),
        }
    }

    /// The instruction for the delay slot of a branch that is about to be written.
    #[inline]
    fn take_filler(&mut self, branch: Effects) -> Word {
        let is_delayed = std::mem::take(&mut self.is_delayed);
        let filler = self.held.take_if(|held| is_delayed || held.effects().commutes_with(branch));
        if filler.is_some() {
            self.e.catch_up(false);
        }
        self.flush();
        self.held_origin = if filler.is_some() { self.held_origin } else { self.origin };
        filler.unwrap_or(Word::new(Op::Nop, []))
    }

    #[inline]
    fn branch(&mut self, word: Word, target: Block) {
        self.restore_gp_for_successor();
        let filler = self.take_filler(word.effects().and_writes(branch::DESTROYED));
        branch::write(self.e.code, &word, label(target), self.cpu.pic);
        self.write_held(filler);
    }

    /// A jump or call that is not to a label. `hint` lets the linker make it a direct branch.
    #[inline]
    fn jump(&mut self, word: Word, hint: Option<mc::Symbol>) {
        let filler = self.take_filler(word.effects());
        if let Some(callee) = hint {
            self.e.code.fixup(0, fixups::CALL_HINT, callee, 0);
            self.e.code.line(|text| write!(text, ".reloc ., {CALL_HINT_NAME}, {callee}"));
        }
        word.write(self.e.code);
        self.write_held(filler);
    }

    #[inline]
    fn generic(&mut self, inst: &Inst) -> Result<()> {
        let by_type = |[word, single, double]: [Op; 3]| match inst.ty() {
            Ty::F32 => single,
            Ty::F64 => double,
            ty => word.sized(ty),
        };
        match inst.opcode {
            op::COPY => {
                let Move { result, value, .. } = inst.parts();
                let op = by_type([Op::Or, Op::MovS, Op::MovD]);
                self.put(Word::new(op, [register(result), register(value)]));
            }
            op::SPILL | op::RELOAD => {
                let Spill { opcode, register: value, slot, .. } = inst.parts();
                let op = match opcode {
                    op::SPILL => by_type([Op::Sw, Op::Swc1, Op::Sdc1]),
                    _ => by_type([Op::Lw, Op::Lwc1, Op::Ldc1]),
                };
                self.access(op, register(value), slot.into(), 0);
            }
            op::JUMP => self.branch(Word::new(Op::B, []), inst.parts::<Jump>().target),
            op::ENTRY | op::BARRIER => {}
            op::INLINE_ASM => {
                self.restore_gp_for_successor();
                self.flush();
                self.e.inline_assembly(self.target, inst)?;
            }
            op::UNWIND if !self.e.frame.needs.unwinds => {}
            op::LANDING_PAD => self.forget_gp(),
            op::UNREACHABLE => self.gp_is_stale = false,
            other => {
                if other == op::LABEL {
                    self.restore_gp_for_successor();
                }
                self.flush();
                if !self.e.shared(inst) {
                    let name = op::descriptor(other).name;
                    return Err(Error::new(format!("MIPS has no encoding for `{name}`")));
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn forget_gp(&mut self) {
        let frame = self.e.frame;
        self.gp_is_stale = frame.needs.is_stepped && frame::reloads_gp(&self.cpu, frame);
    }

    #[inline]
    fn instruction(&mut self, op: Op, inst: &Inst) {
        use Op::*;
        match op {
            Lb | Lbu | Lh | Lhu | Lw | Lwu | Ld | Lwc1 | Ldc1 | Sb | Sh | Sw | Sd | Swc1 | Sdc1 => {
                let own::Memory { value, base, offset, .. } = inst.parts();
                self.access(op, register(value), base, offset);
            }
            Beq | Bne => self.branch(word_of(op, inst), inst.parts::<own::Branch>().target),
            Blez | Bgtz | Bltz | Bgez => {
                self.branch(word_of(op, inst), inst.parts::<own::SignBranch>().target)
            }
            Bc1f | Bc1t => self.branch(word_of(op, inst), inst.parts::<own::FlagBranch>().target),
            Break | Sync | Teq | Cfc1 => self.put_fixed(word_of(op, inst)),
            Slt | Sltu | Slti | Sltiu if self.e.frame.needs.is_stepped => {
                self.put_early(word_of(op, inst))
            }
            Delay => {
                self.flush();
                self.is_delayed = true;
            }
            Rdhwr => {
                self.flush();
                self.set("push");
                self.set(if self.cpu.is_64_bit() { "mips64r2" } else { "mips32r2" });
                self.put_fixed(word_of(op, inst));
                self.set("pop");
            }
            Constant => {
                let own::Constant { result, bits, .. } = inst.parts();
                self.constant(register(result), bits);
            }
            Address => {
                let own::Address { result, base, offset } = inst.parts();
                self.address(register(result), base, offset);
            }
            Call => self.call(inst),
            Return => {
                self.gp_is_stale = false;
                self.jump(Word::new(Jr, [RA]), None);
            }
            _ if op.is_pseudo() => self.expand(op, inst),
            _ => self.put(word_of(op, inst)),
        }
    }

    /// The pseudo-instructions that are rare.
    fn expand(&mut self, op: Op, inst: &Inst) {
        match op {
            Op::SingleConstant => {
                let own::Constant { result, bits, .. } = inst.parts();
                let bits = self.scratch_constant(bits);
                self.put(Word::new(Op::Mtc1, [register(result), bits]));
            }
            Op::LongConstant => {
                let own::WideConstant { result, low, high, .. } = inst.parts();
                self.long_constant(register(result), i64::from(high) << 32 | i64::from(low as u32));
            }
            Op::DoubleConstant => {
                let own::WideConstant { result, low, high, .. } = inst.parts();
                self.double_constant(register(result), low, high);
            }
            Op::BuildDouble => {
                let own::BuildDouble { result, low, high } = inst.parts();
                self.build_double(register(result), register(low), register(high));
            }
            Op::UpperHalf => {
                let own::UpperHalf { result, double } = inst.parts();
                let (op, half) = self.upper_half([Op::Mfhc1, Op::Mfc1], register(double));
                self.put(Word::new(op, [register(result), half]));
            }
            Op::LoadUnaligned => self.unaligned([Op::Lwl, Op::Lwr], 4, inst.parts()),
            Op::StoreUnaligned => self.unaligned([Op::Swl, Op::Swr], 4, inst.parts()),
            Op::LoadLongUnaligned => self.unaligned([Op::Ldl, Op::Ldr], 8, inst.parts()),
            Op::StoreLongUnaligned => self.unaligned([Op::Sdl, Op::Sdr], 8, inst.parts()),
            Op::TlsEntry | Op::TlsOffset => {
                let own::ThreadLocal { result, variable, .. } = inst.parts();
                let variable = self.e.symbol(variable).expect("the selector gave a symbol");
                let to = register(result);
                match op {
                    Op::TlsEntry => self.tls_entry(to, variable),
                    _ => self.both_halves(to, relocated(variable.name), [DTPREL_HI, DTPREL_LO]),
                }
            }
            Op::ReturnAddress => {
                let load = self.load_saved(register(inst.result()), RA);
                self.put(load);
            }
            Op::SetGp => self.set_gp(),
            Op::LoadCallee => self.prepare_call(inst.parts::<own::LoadCallee>().callee, true),
            Op::TailCall => {
                self.gp_is_stale = false;
                self.transfer([Op::J, Op::Jr], inst.parts::<own::Call>().callee);
            }
            Op::JumpTable => {
                let own::TableJump { value, table, .. } = inst.parts();
                self.jump_table(register(value), table);
            }
            Op::JumpIndirect => {
                let own::TableJump { value, .. } = inst.parts();
                self.restore_gp_for_successor();
                self.jump(Word::new(Op::Jr, [register(value)]), None);
            }
            Op::Atomic | Op::AtomicSwap => self.update(inst.parts()),
            Op::CompareExchange => {
                let own::Exchange { ty, old, address, expected, new } = inst.parts();
                let update = Word::copy(AT, register(new));
                self.atomic(ty, register(old), register(address), Some(register(expected)), update);
            }
            _ => unreachable!("`{}` is not a rare pseudo-instruction", op.row().mnemonic),
        }
    }

    /// Release 1 has no instruction for the upper half of a double, which is the odd register.
    fn upper_half(&self, [upper, plain]: [Op; 2], double: PReg) -> (Op, PReg) {
        if self.cpu.has_r2() { (upper, double) } else { (plain, PReg::new(double.unit() + 1)) }
    }

    fn build_double(&mut self, to: PReg, low: PReg, high: PReg) {
        // With 64-bit registers `mtc1` leaves the upper half undefined, so it comes first.
        self.put(Word::new(Op::Mtc1, [to, low]));
        let (op, half) = self.upper_half([Op::Mthc1, Op::Mtc1], to);
        self.put(Word::new(op, [half, high]));
    }

    #[inline]
    fn prepare_call(&mut self, callee: Operand, is_tail: bool) {
        match self.e.symbol(callee) {
            Some(symbol) if self.target.calls_through_register(symbol) => {
                self.load_callee(symbol.into(), is_tail);
            }
            _ => {}
        }
    }

    /// Goes to a callee, once [`Self::prepare_call`] has run.
    #[inline]
    fn transfer(&mut self, [direct, indirect]: [Op; 2], callee: Operand) {
        match self.e.symbol(callee) {
            Some(symbol) if !self.target.calls_through_register(symbol) => {
                self.jump(Word::new(direct, []).with(REGION.of(relocated(symbol.name), 0)), None);
            }
            symbol => {
                // The linker can shorten only a call to a function that it finds in the output.
                let hinted = symbol.filter(|symbol| self.cpu.pic && symbol.is_function);
                self.jump(Word::new(indirect, [T9]), hinted.map(|symbol| relocated(symbol.name)));
            }
        }
    }

    #[inline]
    fn call(&mut self, inst: &Inst) {
        let own::Call { callee, .. } = inst.parts();
        let site = self.e.start_call(inst);
        self.prepare_call(callee, false);
        self.transfer([Op::Jal, Op::Jalr], callee);
        self.e.end_call(site);
        self.forget_gp();
    }

    fn jump_table(&mut self, offset: PReg, table: TableId) {
        let fixup = match self.cpu.pic {
            true => fixups::from_gp(self.cpu.is_64_bit()),
            false => DataFixup::absolute(self.e.code.pointer_size()),
        };
        let blocks = self.e.function.table(table);
        let entry = JumpEntry::Relocated { fixup, addend: 0 };
        let table = self.e.code.jump_table(entry, blocks.iter().copied().map(label));
        self.restore_gp_for_successor();
        let low = self.near_symbol(AT, Reference::local(table), 0);
        self.put_early(self.on_address(Op::Addu, [AT, AT, offset]));
        self.put_early(self.on_address(Op::Lw, [AT, AT]).with(low));
        if self.cpu.pic {
            self.put_early(self.on_address(Op::Addu, [AT, AT, self.gp]));
        }
        self.jump(Word::new(Op::Jr, [AT]), None);
    }

    fn update(&mut self, own::Update { op, ty, operation, old, address, value }: own::Update) {
        let (old, value) = (register(old), register(value));
        let update = match op {
            Op::Atomic => Word::new(OPS[usize::from(operation)], [AT, old, value]),
            _ => Word::copy(AT, value),
        };
        self.atomic(ty, old, register(address), None, update);
    }

    /// A loop that repeats until nothing comes between its `ll` and its `sc`, or until `old` is
    /// not what is `expected`. `update` puts what it stores in `$at`.
    fn atomic(&mut self, ty: Ty, old: PReg, address: PReg, expected: Option<PReg>, update: Word) {
        self.flush();
        let code = &mut *self.e.code;
        let (retry, done): (Label, Label) = (code.here(), code.new_label());
        let mut distance = -12;
        Word::new(Op::Ll.sized(ty), [old, address]).write(code);
        if let Some(expected) = expected {
            Word::new(Op::Bne, [old, expected]).write_branch(code, done, 20);
            distance -= 4;
        }
        update.write(code);
        Word::new(Op::Sc.sized(ty), [AT, address]).write(code);
        Word::new(Op::Beq, [AT]).write_branch(code, retry, distance);
        Word::new(Op::Nop, []).write(code);
        code.bind(done);
    }
}
