//! Bytes and text for each instruction, with the waits that they need.

mod arithmetic;
mod control;
mod memory;
mod waits;
mod words;

use basis::{Error, Result};
use cranelift_entity::EntityRef;
use machine::Emitter;
use mc::{InstructionSet, Text};
use mir::generic::{Jump, Label, Move};
use mir::{Inst, Operand, PReg, RegSet, Ty, op};

use crate::AmdGpu;
use crate::inst::{self, Alu, Known, Op};
use crate::regs;
use crate::survey::Resources;
use waits::Waits;
use words::Value;

pub static INSTRUCTION_SET: InstructionSet = InstructionSet {
    fill_with_nops: |padding, _| {
        padding
            .iter_mut()
            .zip(words::sopp(0, 0).to_le_bytes().into_iter().cycle())
            .for_each(|it| *it.0 = it.1);
    },
    shortest_instruction: 4,
    longest_instruction: 12,
    mapping_symbol: None,
    sets_low_bit: false,
    directives: "",
    island_jump: None,
};

/// `s_code_end`, which must follow all code, as far as the hardware may fetch ahead.
pub const CODE_END: u32 = words::sopp(31, 0);

struct Encoder<'e, 'a> {
    out: &'e mut Emitter<'a>,
    is_kernel: bool,
    waits: Waits,
    /// By block, what the forward branches to it leave under way.
    arriving: Vec<Option<Waits>>,
    /// By block: a branch after it leads there.
    is_looped_to: Vec<bool>,
    /// The last instruction can fall through.
    is_reached: bool,
    /// Every register that an instruction has named.
    touched: RegSet,
}

pub fn run(gpu: &AmdGpu, out: &mut Emitter) -> Result<()> {
    let (function, facts) = (out.function, gpu.facts(out.function));
    out.begin(&INSTRUCTION_SET, if facts.is_kernel { 256 } else { 4 });
    let (mut is_bound, mut is_looped_to) =
        (vec![false; function.blocks.len()], vec![false; function.blocks.len()]);
    for inst in &function.insts {
        match inst.view() {
            Some(Label { block }) => is_bound[block.index()] = true,
            None => function.for_each_target(&inst::ISA, inst, |to| {
                is_looped_to[to.index()] |= is_bound[to.index()]
            }),
        }
    }
    let mut encoder = Encoder {
        waits: if facts.is_kernel { Waits::default() } else { Waits::enter_function(out.code) },
        arriving: vec![None; function.blocks.len()],
        is_kernel: facts.is_kernel,
        is_reached: true,
        touched: RegSet::EMPTY,
        is_looped_to,
        out,
    };
    function.insts.iter().try_for_each(|inst| encoder.instruction(inst))?;

    let count = |is_vector| {
        let own =
            encoder.touched.iter().map(PReg::new).filter(|&it| regs::is_vector(it) == is_vector);
        own.filter(|it| is_vector || it.unit() < regs::VCC.unit())
            .last()
            .map_or(0, |it| u32::from(regs::number(it)) + 1)
    };
    let resources = Resources {
        vector_registers: count(true),
        scalar_registers: count(false),
        stack_bytes: encoder.out.frame.bytes,
    };
    // A function is compiled again if another of its batch fails.
    facts.resources.get_or_init(|| resources);
    Ok(())
}

impl Encoder<'_, '_> {
    fn instruction(&mut self, inst: &Inst) -> Result<()> {
        if let Some(Label { block }) = inst.view() {
            self.arrive(block);
        } else if let Some(list) =
            self.out.function.list_of(&inst::ISA, inst).filter(|_| inst.opcode == op::ENTRY)
        {
            self.out
                .function
                .items(list)
                .iter()
                .filter_map(|it| it.0.preg())
                .for_each(|it| self.touched.insert(it));
        }
        if self.out.shared(inst) {
        } else if let Some(Jump { target, .. }) = inst.view() {
            self.jump(target);
        } else if let Some(Move { result, value, .. }) = inst.view() {
            self.alu(inst::alu(Op::Move, result, [value]).parts());
        } else if let Some(Known { op: Op::Constant, result, value }) = inst.view() {
            self.alu(inst::alu(Op::Move, result, [value]).parts());
        } else if let Some(alu) = inst.view::<Alu>() {
            self.alu(alu);
        } else {
            match Op::of(inst)
                .ok_or_else(|| Error::new("internal error: a generic instruction was left"))?
            {
                Op::Compare => self.compare(inst.parts()),
                Op::Pick => self.pick(inst.parts()),
                Op::Aperture => self.aperture(inst.parts()),
                Op::Dpp => self.dpp(inst.parts()),
                Op::Permlane => self.permlane(inst.parts()),
                Op::AddressOf => {
                    self.address_of(register(inst.result()), inst.parts::<Known>().value)?
                }
                Op::Update => self.update(inst.parts()),
                Op::Call | Op::Return => self.transition(inst.parts())?,
                _ if let Some(branch) = inst.view() => self.branch(branch),
                _ if let Some(access) = inst.view() => self.access(access),
                _ => self.bare(inst.parts()),
            }
        }
        Ok(())
    }

    /// Appends an instruction that reads or writes `registers`.
    fn put(&mut self, registers: RegSet, words: &[u32], text: impl FnOnce(&mut Text)) {
        self.need(registers);
        words.iter().for_each(|&word| self.out.code.put32(word));
        self.out.code.line(text);
    }

    fn need(&mut self, registers: RegSet) {
        self.waits.need(self.out.code, registers);
        self.touched |= registers;
    }

    /// One word of an operand. A narrow register has zeros above it.
    fn word(&self, operand: Operand, index: u8) -> Value {
        match operand.preg() {
            Some(register) if index < register.width() => {
                Value::Register(regs::word(register, index))
            }
            _ => Value::Word(
                ((self.out.function.signed(operand, Ty::S64).unwrap_or(0) >> (32 * index)) as i32)
                    .into(),
            ),
        }
    }
}

fn register(operand: Operand) -> PReg {
    operand.preg().expect("allocation has given the operand a register")
}
