//! The encoder.

mod address;
mod branch;
mod compress;
#[cfg(test)]
mod tests;
mod word;

use ir::{Error, Result};
use machine::{Emitter, label, relocated};
use mc::{DataFixup, InstructionSet, JumpEntry, Label, Symbol};
use mir::generic::{Jump, Move, Spill};
use mir::{Inst, Operand, PReg, Slot, Ty, op};

use crate::features::{D, RELAX};
use crate::inst::{Form, Op, views as own};
use crate::regs::{FIRST_FLOAT, number};
use crate::subtarget::{Interrupt, Subtarget};
use crate::{frame, object};
use compress::Compression;
use word::{RA, SP, T1, TP, Word, ZERO};

static FULL: InstructionSet = InstructionSet {
    fill_with_nops: |padding, _| {
        let (words, rest) = padding.as_chunks_mut();
        words.fill(Word::bare(Op::Addi).bits().to_le_bytes());
        rest.as_chunks_mut().0.fill(compress::NOP.to_le_bytes());
    },
    shortest_instruction: 4,
    // That is `li` with 64 bits.
    longest_instruction: 32,
    mapping_symbol: Some("$x"),
    sets_low_bit: false,
    directives: "",
    island_jump: None,
};
static COMPRESSED: InstructionSet = InstructionSet { shortest_instruction: 2, ..FULL };

/// The bit `rl` of an order.
const RELEASE: i32 = 1;

pub fn run(cpu: &Subtarget, emitter: &mut Emitter) -> Result<()> {
    let compression = Compression::of(cpu);
    let set = if compression.is_on { &COMPRESSED } else { &FULL };
    // The register that points to a handler has no room for the two lowest bits.
    emitter.begin(set, if cpu.interrupt.is_some() { 4 } else { set.shortest_instruction });
    let options = if emitter.code.is_listing() { object::own_options(cpu) } else { String::new() };
    if !options.is_empty() {
        emitter.code.line(|text| write!(text, ".option push\n{}", options.trim_end()));
    }
    let (function, relaxes) = (emitter.function, cpu.has(RELAX));
    let mut encoder = Encoder { cpu, e: emitter, compression, relaxes, near: None, skip: None };
    (0..cpu.entry_nops).for_each(|_| encoder.put(Word::bare(Op::Addi)));
    for inst in &function.insts {
        if encoder.skip.is_some() && inst.opcode != Op::Select.opcode() {
            encoder.end_skip();
        }
        if encoder.e.shared(inst) {
            encoder.near = None;
        } else if let Some(op) = Op::of(inst) {
            encoder.instruction(op, inst);
        } else {
            encoder.generic(inst)?;
        }
    }
    encoder.end_skip();
    if !options.is_empty() {
        emitter.code.line(|text| text.push(".option pop"));
    }
    Ok(())
}

/// The scratch register holds `base + addend`.
#[derive(Clone, Copy)]
struct Near {
    base: u8,
    addend: i32,
}

struct Encoder<'e, 'a> {
    cpu: &'e Subtarget,
    e: &'e mut Emitter<'a>,
    compression: Compression,
    relaxes: bool,
    near: Option<Near>,
    /// The branch of the latest choice and its label, while another choice may join that one.
    skip: Option<(Word, Label)>,
}

#[inline]
fn register(operand: Operand) -> u8 {
    number(PReg::new(operand.unit()))
}

impl Encoder<'_, '_> {
    /// Says that a register is about to change.
    #[inline]
    fn overwrite(&mut self, register: u8) {
        self.near.take_if(|near| register == near.base || register == T1);
    }

    #[inline]
    fn put(&mut self, word: Word) {
        self.overwrite(word.rd);
        match self.compression.apply(&word) {
            Some(half) => self.e.code.instruction16(half, |text| word.spell(text)),
            None => self.e.code.instruction32(word.bits(), |text| word.spell(text)),
        }
    }

    /// A long branch changes the scratch register only on the way to a label.
    #[inline]
    fn branch(&mut self, op: Op, a: u8, b: u8, target: Label) {
        branch::write(self.e.code, Word::three(op, ZERO, a, b), target, self.compression.is_on);
    }

    #[inline]
    fn copy(&mut self, to: u8, from: u8, ty: Ty) {
        match to < FIRST_FLOAT {
            true => self.put(Word::immediate(Op::Addi, to, from, 0)),
            false => self.put(Word::three(Op::FsgnjS.sized(ty), to, from, from)),
        }
    }

    #[inline]
    fn generic(&mut self, inst: &Inst) -> Result<()> {
        match inst.opcode {
            op::COPY => {
                let Move { ty, result, value } = inst.parts();
                self.copy(register(result), register(value), ty);
            }
            op::SPILL | op::RELOAD => {
                let Spill { opcode, ty, register: value, slot } = inst.parts();
                let op = Op::accesses(ty)[usize::from(opcode == op::SPILL)];
                self.access_at(op, register(value), self.slot(slot, 0));
            }
            op::JUMP => self.branch(Op::J, ZERO, ZERO, label(inst.parts::<Jump>().target)),
            op::INLINE_ASM => {
                self.near = None;
                self.e.inline_assembly(self.cpu, inst)?;
            }
            other => {
                let name = op::descriptor(other).name;
                return Err(Error::new(format!("RISC-V has no encoding for `{name}`")));
            }
        }
        Ok(())
    }

    #[inline]
    fn instruction(&mut self, op: Op, inst: &Inst) {
        let at = |index: usize| register(inst.operands[index]);
        match op.row().form {
            Form::Load | Form::Store => {
                let own::Memory { value, base, offset, .. } = inst.parts();
                self.access(op, register(value), base, offset);
            }
            Form::Immediate => {
                let own::Immediate { result, value, immediate, .. } = inst.parts();
                match op {
                    Op::Addi => self.add(register(result), register(value), immediate),
                    _ => {
                        self.put(Word::immediate(op, register(result), register(value), immediate))
                    }
                }
            }
            Form::Branch => {
                let own::Branch { a, b, target, .. } = inst.parts();
                self.branch(op, register(a), register(b), label(target));
            }
            Form::Atomic => {
                let own::Update { old, address, value, order, .. } = inst.parts();
                let [old, address, value] = [old, address, value].map(register);
                self.put(Word { immediate: order, ..Word::three(op, old, address, value) });
            }
            Form::Three => self.put(Word::three(op, at(0), at(1), at(2))),
            Form::Four => {
                self.put(Word { immediate: at(3).into(), ..Word::three(op, at(0), at(1), at(2)) })
            }
            Form::Two | Form::Truncating => self.put(Word::three(op, at(0), at(1), ZERO)),
            Form::Read => self.put(Word::three(op, at(0), ZERO, ZERO)),
            Form::Write => self.put(Word::three(op, ZERO, at(0), ZERO)),
            Form::Bare => self.put(Word::bare(op)),
            _ => self.expand(op, inst),
        }
    }

    #[inline]
    fn expand(&mut self, op: Op, inst: &Inst) {
        match op {
            Op::Constant | Op::SingleConstant | Op::DoubleConstant => {
                let own::Constant { result, low, high, .. } = inst.parts();
                let (to, bits) = (register(result), i64::from(high) << 32 | i64::from(low as u32));
                match op {
                    Op::Constant => self.constant(to, bits),
                    Op::SingleConstant => self.float_constant(to, Ty::F32, bits),
                    _ => self.float_constant(to, Ty::F64, bits),
                }
            }
            Op::Address => {
                let own::Address { result, base, offset } = inst.parts();
                self.address(register(result), base, offset);
            }
            Op::Call | Op::TailCall => self.call(inst),
            Op::Return => self.put(match self.cpu.interrupt {
                None => Word::immediate(Op::Jalr, ZERO, RA, 0),
                Some(Interrupt::Machine) => Word::bare(Op::Mret),
                Some(Interrupt::Supervisor) => Word::bare(Op::Sret),
            }),
            Op::Select => self.choose(inst.parts()),
            Op::ThreadPointer => self.add(register(inst.result()), TP, 0),
            Op::ThreadLocal => {
                let own::ThreadLocal { result, variable } = inst.parts();
                let variable = self.e.symbol(variable).expect("the selector gave a symbol");
                self.thread_local(register(result), variable);
            }
            Op::ReturnAddress => {
                let offset = frame::return_address_offset(self.cpu, self.e.frame);
                let place = self.slot(Slot::INCOMING, offset);
                self.access_at(self.load_word(), register(inst.result()), place);
            }
            Op::Multiply => {
                let routine = if self.cpu.platform.is_64_bit() { "__muldi3" } else { "__mulsi3" };
                self.near = None;
                self.call_symbol(RA, Symbol::Runtime(routine));
            }
            Op::ExchangeW | Op::ExchangeD => self.compare_exchange(inst.parts()),
            Op::Probe => self.probe(register(inst.parts::<own::Probe>().bottom)),
            Op::JumpTable => self.jump_table(inst.parts()),
            Op::JumpIndirect => {
                let own::JumpIndirect { address, .. } = inst.parts();
                self.put(Word::immediate(Op::Jalr, ZERO, register(address), 0));
            }
            _ => unreachable!("MIR has no `{}`", op.row().mnemonic),
        }
    }

    #[inline]
    fn call(&mut self, inst: &Inst) {
        let own::Call { op, callee, bytes, .. } = inst.parts();
        let (site, link) = (self.e.start_call(inst), if op == Op::Call { RA } else { ZERO });
        match self.e.symbol(callee) {
            Some(symbol) => self.call_symbol(link, relocated(symbol.name)),
            None => self.put(Word::immediate(Op::Jalr, link, register(callee), 0)),
        }
        self.near = None;
        self.e.end_call(site);
        if op == Op::Call && bytes != 0 {
            self.add(SP, SP, -bytes);
        }
    }

    /// Choices that follow each other and have the same test share its branch.
    fn choose(&mut self, own::Select { result, a, b, moved, unless, .. }: own::Select) {
        let (to, test) = (register(result), Word::three(unless, ZERO, register(a), register(b)));
        if self.skip.is_none_or(|skip| skip.0 != test) {
            self.end_skip();
            let after = self.e.code.new_label();
            self.branch(unless, test.rs1, test.rs2, after);
            self.skip = Some((test, after));
        }
        match moved.kind() {
            mir::Kind::Imm(value) => self.constant(to, value.into()),
            _ => self.copy(to, register(moved), if self.cpu.has(D) { Ty::F64 } else { Ty::F32 }),
        }
        if to == test.rs1 || to == test.rs2 {
            self.end_skip();
        }
    }

    fn end_skip(&mut self) {
        if let Some((_, after)) = self.skip.take() {
            self.e.code.bind(after);
        }
    }

    /// Entries are addresses if 32 bits can hold those, and otherwise distances from the table.
    fn jump_table(&mut self, own::JumpTable { scratch, table, .. }: own::JumpTable) {
        let (platform, target) = (&self.cpu.platform, register(scratch));
        let is_absolute = platform.is_low || !platform.pic && !platform.is_64_bit();
        let entry = match is_absolute {
            true => JumpEntry::Relocated { fixup: DataFixup::absolute(4), addend: 0 },
            false => JumpEntry::FromTable { size: 4 },
        };
        let table =
            self.e.code.jump_table(entry, self.e.function.table(table).iter().copied().map(label));
        self.local_address(T1, table);
        self.put(Word::three(Op::Add, target, target, T1));
        self.put(Word::access(Op::Lw, target, target, 0));
        if !is_absolute {
            self.put(Word::three(Op::Add, target, target, T1));
        }
        self.put(Word::immediate(Op::Jalr, ZERO, target, 0));
    }

    fn compare_exchange(
        &mut self,
        own::Exchange { op, old, address, expected, new, order }: own::Exchange,
    ) {
        let ty = if op == Op::ExchangeW { Ty::S32 } else { Ty::S64 };
        let [old, address, expected, new] = [old, address, expected, new].map(register);
        let (retry, done) = (self.e.code.here(), self.e.code.new_label());
        self.put(Word::immediate(Op::LrW.sized(ty), old, address, order));
        self.branch(Op::Bne, old, expected, done);
        self.put(Word {
            immediate: order & RELEASE,
            ..Word::three(Op::ScW.sized(ty), T1, address, new)
        });
        self.branch(Op::Bne, T1, ZERO, retry);
        self.e.code.bind(done);
    }

    /// The stack pointer may pass the bottom for a moment, but nothing is touched there.
    fn probe(&mut self, bottom: u8) {
        let step = self.cpu.probe_step.expect("only a function that asks for probes has them");
        let touch = Word::access(Op::Lbu, ZERO, SP, 0);
        let (again, done) = (self.e.code.here(), self.e.code.new_label());
        self.add(SP, SP, -(step as i32));
        self.branch(Op::Bgeu, bottom, SP, done);
        self.put(touch);
        self.branch(Op::J, ZERO, ZERO, again);
        self.e.code.bind(done);
        self.add(SP, bottom, 0);
        self.put(touch);
    }
}
