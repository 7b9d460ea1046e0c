//! The values of a statement of inline assembly, on their way into its operands and out again.

use std::mem;

use ir::{Align, Error};
use mir::assembly::{Argument, File, Register, Spot, Statement, Step};
use mir::{Isa, LowType, Operand, PReg, Place, RegSet, Role, SlotKind, Ty, op};
use smallvec::{SmallVec, smallvec};

use crate::abi::{Extension, Location, Part};
use crate::assembly::constraints::{Direction, Entry};
use crate::assembly::crowding::Crowd;
use crate::assembly::plan::{Choice, Plan};
use crate::assembly::{Constraint, Dialect, RegisterFile, Registers};
use crate::calls::parts;
use crate::{Builder, Memory, Values};

/// What the IR gives for one constraint.
#[derive(Clone, Copy)]
pub(crate) struct Given {
    /// The type of the value, which for an indirect operand is in memory.
    pub ty: Option<LowType>,
    /// An input, or the pointer of an indirect operand.
    pub value: Operand,
    /// The input is `undef` or `poison`.
    pub is_undefined: bool,
}

impl Given {
    pub fn new(ty: Option<LowType>, value: Operand) -> Self {
        Self { ty, value, is_undefined: false }
    }
}

/// Where an output is after the statement.
pub(crate) enum Output {
    Registers(Ty, SmallVec<[Held; 2]>),
    Slot(Operand),
    /// In the memory that its pointer names.
    Stored,
}

/// One register's worth of an output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Held {
    In(Operand),
    /// At an offset in a slot.
    Staged(Operand, i64),
}

/// Gathers the list and the steps of one statement.
pub(crate) struct Operands<'a> {
    target: &'a dyn Dialect,
    isa: &'a Isa,
    plan: &'a Plan,
    pub statement: Statement,
    pub items: Vec<(Operand, Role)>,
    pub clobbers: RegSet,
    /// For each output, its index and place.
    pub outputs: Vec<(usize, Output)>,
    /// The base of each memory operand, and the item that holds it.
    bases: Vec<(Operand, usize)>,
    /// The items that carry a value to or from a general register that is off limits.
    carriers: Vec<(usize, PReg)>,
    /// The general registers that the allocator has in any frame.
    general: RegSet,
    /// Slots and symbols may stand in memory operands.
    names_memory: bool,
    /// A pointer in a register is read after the text, so no output may take its place.
    reads_late: bool,
}

/// Inputs that go through memory are stored at this alignment, and so are outputs.
const STAGING: Align = Align::covering(8);
const UNALIGNED: Memory = Memory::aligned(Align::ONE);

fn parts(carrier: Ty, count: usize) -> SmallVec<[Part; 2]> {
    smallvec![Part { ty: carrier, location: Location::Register(PReg::new(0)) }; count]
}

fn staged_word(b: &Builder) -> Memory {
    Memory::aligned(Align::covering(b.rules.word.bytes().into()))
}

/// The value of an output. One that is indirect is stored instead.
pub(crate) fn take_output(b: &mut Builder, output: &Output, given: Given) -> Option<Operand> {
    let ty = given.ty?;
    let value = match output {
        Output::Registers(carrier, held) => {
            let values = held.iter().map(|&held| match held {
                Held::In(value) => value,
                Held::Staged(slot, at) => b.load(b.word(), slot, at, staged_word(b)),
            });
            let values: Values = values.collect();
            parts::join_bits(b, ty, &parts(*carrier, values.len()), &values)
        }
        Output::Slot(slot) => b.load(ty, *slot, 0, Memory::aligned(STAGING)),
        Output::Stored => return None,
    };
    if given.value.is_none() {
        return Some(value);
    }
    b.store(ty, value, given.value, 0, UNALIGNED);
    None
}

impl<'a> Operands<'a> {
    pub fn new(
        target: &'a dyn Dialect,
        file: &'a RegisterFile,
        plan: &'a Plan,
        b: &Builder,
    ) -> Self {
        let (word, isa) = (b.rules.word, &file.isa);
        let general = isa.class(word).members.without(target.off_limits(word)) & file.sometimes;
        let clobbers = plan.clobbers.of(File::Allocated);
        let written = clobbers | plan.outputs.of(File::Allocated);
        let stack_pointer = target.syntax().stack_pointer;
        let touched = (written | plan.inputs.of(File::Allocated)).without(stack_pointer.units());
        let needs_register = |choice: &&Choice| match choice.registers() {
            Some(registers) => registers.members.is_none() && registers.carrier == Some(word),
            None => matches!(choice, Choice::Own(Constraint::Memory | Constraint::Address)),
        };
        let wanted = plan.choices.iter().filter(needs_register).count();
        // A slot is hard to reach while a frame's register is borrowed, but takes no register.
        let names_memory = target.addresses(None)
            && ((touched & target.off_limits(word)).is_empty()
                || wanted > general.without(touched).count() as usize);
        let moves_stack = (written | plan.inputs.of(File::Allocated)).touches(stack_pointer);
        let is_staged = |it: &Choice| it.registers().is_some_and(|it| it.carrier.is_none());
        Self {
            target,
            isa,
            plan,
            statement: Statement { moves_stack, ..Statement::new(target.syntax()) },
            items: Vec::new(),
            clobbers,
            outputs: Vec::new(),
            bases: Vec::new(),
            carriers: Vec::new(),
            general,
            names_memory,
            reads_late: !names_memory && plan.choices.iter().any(is_staged),
        }
    }

    /// Gives every constraint its argument.
    pub fn gather(&mut self, b: &mut Builder, entries: &[Entry], given: &[Given]) {
        let mut labels = 0..;
        for (index, (entry, &own)) in entries.iter().zip(given).enumerate() {
            let is_output = entry.direction == Direction::Output;
            let source = self.plan.source(index, entry.direction);
            // C names the stack pointer through a register variable that it never assigns.
            let is_stack =
                self.plan.firsts[index] == Some(self.target.syntax().stack_pointer.into());
            let source = source.filter(|&source| !(is_stack && given[source].is_undefined));
            let input = |b: &mut Builder| {
                let Given { ty, value, .. } = given[source?];
                let is_indirect = entries[source?].is_indirect;
                Some((ty?, if is_indirect { b.load(ty?, value, 0, UNALIGNED) } else { value }))
            };
            let argument = match self.plan.choices[index] {
                Choice::Label => Argument::Label(labels.next().unwrap_or_default()),
                Choice::Tied(first) | Choice::Repeated(first) => {
                    self.statement.arguments[first].clone()
                }
                Choice::Own(Constraint::Integer(value)) => Argument::Integer(value),
                Choice::Own(Constraint::Symbol) => {
                    let (base, offset) = b.base_and_offset(own.value);
                    let symbol = base.symbol().expect("the plan has seen a symbol");
                    Argument::Symbol(b.function.symbols[symbol].name, offset)
                }
                Choice::Own(Constraint::Address) => {
                    let ty = own.ty.unwrap_or(b.word());
                    let pointer = b.resize(ty, b.word(), Extension::Zero, own.value);
                    self.memory(b, pointer)
                }
                Choice::Own(Constraint::Memory) if entry.is_indirect => {
                    if is_output {
                        self.outputs.push((index, Output::Stored));
                    }
                    let is_elsewhere =
                        |tied: usize| !entries[tied].is_indirect || given[tied].value != own.value;
                    if is_output && source.is_some_and(is_elsewhere) {
                        match input(b) {
                            Some((ty, value)) => b.store(ty, value, own.value, 0, UNALIGNED),
                            None => b.fail(Error::new(
                                "inline assembly ties an aggregate to one at another address",
                            )),
                        }
                    }
                    self.memory(b, own.value)
                }
                Choice::Own(Constraint::Memory) => {
                    let input = input(b);
                    self.slot(b, is_output.then_some(index), own.ty, input)
                }
                Choice::Own(Constraint::Registers(registers) | Constraint::Flag(_, registers)) => {
                    let (ty, input) = (own.ty.unwrap_or(b.word()), input(b));
                    let spots = match registers.carrier {
                        Some(carrier) => {
                            self.in_registers(b, index, entry, registers, carrier, input)
                        }
                        None => self.through_memory(b, index, is_output, ty, input),
                    };
                    Argument::Registers(ty, spots)
                }
            };
            if let Choice::Own(Constraint::Flag(condition, _)) = self.plan.choices[index] {
                self.statement.after.push(Step::Flag(condition, argument.clone()));
            }
            self.statement.arguments.push(argument);
        }
        // A register stack fills from the bottom and empties from the top.
        let depth = |step: &Step<Argument>| match step {
            Step::Load(register, ..) | Step::Store(register, ..) => register.units.unit(),
            Step::Discard => u8::MAX,
            _ => 0,
        };
        self.statement.before.sort_by_key(|step| !depth(step));
        self.statement.after.sort_by_key(depth);
        self.make_room(b);
    }

    /// Takes items from the allocator, if it may not have registers for all.
    fn make_room(&mut self, b: &mut Builder) {
        let (word, isa) = (b.rules.word, self.isa);
        let is_general = |ty| isa.class(ty).members == isa.class(word).members;
        let roles = self.items.iter().map(|&(operand, role)| {
            operand.vreg().filter(|&vreg| is_general(b.function.vregs[vreg])).map(|_| role)
        });
        let crowd = Crowd {
            roles: &roles.collect::<Vec<_>>(),
            carriers: &self.carriers,
            free: self.general.without(self.clobbers),
            spare: &self.target.spare_registers(),
            clobbers: self.clobbers,
        };
        let staged = crowd.thin();
        if staged.is_empty() {
            return;
        }
        let slot = b.slot(word.bytes() * staged.len() as u32, STAGING, SlotKind::Local);
        for (each, offset) in staged.iter().zip((0..).step_by(word.bytes() as usize)) {
            let (value, _) = mem::replace(&mut self.items[each.item], (Operand::NONE, Role::Other));
            self.clobbers |= each.register.units();
            if !each.is_output {
                b.store(b.word(), value, slot, offset, staged_word(b));
            }
            for (_, output) in &mut self.outputs {
                let Output::Registers(_, parts) = output else { continue };
                let own = parts.iter_mut().filter(|part| **part == Held::In(value));
                own.for_each(|part| *part = Held::Staged(slot, offset));
            }
        }
        self.statement.staged = Some((slot, staged));
    }

    fn item(&mut self, operand: Operand, role: Role) -> usize {
        self.items.push((operand, role));
        self.items.len() - 1
    }

    fn memory(&mut self, b: &mut Builder, pointer: Operand) -> Argument {
        const NEAR: std::ops::Range<i64> = -(1 << 19)..1 << 19;
        let (base, offset) = b.base_and_offset(pointer);
        let symbol = base.symbol().map(|id| &b.function.symbols[id]);
        let is_named = match symbol {
            Some(_) => self.target.addresses(symbol),
            None => self.names_memory && base.slot().is_some(),
        };
        if is_named && NEAR.contains(&offset) {
            return Argument::Named(base, offset as i32);
        }
        // Where addresses have offsets, operands near each other share a register.
        let has_offset = self.target.addresses(None) && NEAR.contains(&offset);
        let (base, offset) = if has_offset { (base, offset as i32) } else { (pointer, 0) };
        let known = self.bases.iter().find(|known| known.0 == base).map(|known| known.1);
        let item = known.unwrap_or_else(|| self.item(b.in_vreg(base, b.rules.word), Role::USE));
        self.bases.push((base, item));
        Argument::Pointed(item, offset)
    }

    /// A new slot that holds `input` before the statement, and the `output` afterward.
    fn slot(
        &mut self,
        b: &mut Builder,
        output: Option<usize>,
        ty: Option<LowType>,
        input: Option<(LowType, Operand)>,
    ) -> Argument {
        let types = ty.into_iter().chain(input.map(|input| input.0));
        let bytes = types.map(LowType::store_bytes).max().unwrap_or(0).next_power_of_two();
        let align = Align::covering(bytes.min(64).into()).max(STAGING);
        let slot = b.slot(bytes.max(8), align, SlotKind::Local);
        if let Some((ty, value)) = input {
            b.store(ty, value, slot, 0, Memory::aligned(STAGING));
        }
        self.outputs.extend(output.map(|index| (index, Output::Slot(slot))));
        self.memory(b, slot)
    }

    fn through_memory(
        &mut self,
        b: &mut Builder,
        index: usize,
        is_output: bool,
        ty: LowType,
        input: Option<(LowType, Operand)>,
    ) -> SmallVec<[Spot; 2]> {
        let register = self.plan.firsts[index].expect("such registers are chosen by the plan");
        let memory = self.slot(b, is_output.then_some(index), Some(ty), input);
        if let Some((ty, _)) = input {
            self.statement.before.push(Step::Load(register, ty, memory.clone()));
        }
        // The text pops an input only if that names its register and something overwrites it.
        let overwritten = self.plan.clobbers.of(File::Stack) | self.plan.outputs.of(File::Stack);
        let members = self.plan.choices[index].registers().and_then(|it| it.members);
        let is_popped =
            members == Some(register.units.units()) && overwritten.touches(register.units);
        if is_output {
            self.statement.after.push(Step::Store(register, ty, memory));
        } else if register.file == File::Stack && !is_popped {
            self.statement.after.push(Step::Discard);
        }
        self.clobber(register);
        smallvec![Spot::Fixed(register)]
    }

    fn clobber(&mut self, register: Register) {
        if register.file == File::Allocated {
            self.clobbers |= self.target.overlapping(register.units);
        }
    }

    fn in_registers(
        &mut self,
        b: &mut Builder,
        index: usize,
        entry: &Entry,
        registers: Registers,
        carrier: Ty,
        input: Option<(LowType, Operand)>,
    ) -> SmallVec<[Spot; 2]> {
        let count = 1 + usize::from(registers.second.is_some());
        let (mut inputs, mut results) = (Values::new(), SmallVec::new());
        if let Some((ty, value)) = input {
            let is_signed = b.extends_signs() && ty.total_bits() == 32;
            let extension = if is_signed { Extension::Sign } else { Extension::Zero };
            parts::split_bits(b, ty, extension, value, &parts(carrier, count), &mut inputs);
        }
        let is_output = entry.direction == Direction::Output;
        let is_early = is_output && (entry.is_early || self.reads_late);
        let mut chosen =
            self.plan.firsts[index].into_iter().flat_map(|first| registers.from(first));
        let spots = (0..count).map(|part| {
            // A copy is another value, so no other input can share its register.
            let input = inputs.get(part).map(|&value| match is_early {
                true => b.define(op::COPY, carrier, [value]),
                false => b.in_vreg(value, carrier),
            });
            let result = is_output.then(|| b.vreg(carrier));
            results.extend(result.map(Held::In));
            match chosen.next() {
                None => self.anywhere(input, result, is_early),
                Some(register) => self.fixed(register, carrier, input, result, is_early),
            }
        });
        let spots = spots.collect();
        self.outputs.extend(is_output.then_some((index, Output::Registers(carrier, results))));
        spots
    }

    fn anywhere(&mut self, input: Option<Operand>, result: Option<Operand>, early: bool) -> Spot {
        let read = input.map(|value| self.item(value, Role::USE));
        let role = match read {
            Some(item) => Role::Reuse(item as u8),
            None if early => Role::EARLY,
            None => Role::DEF,
        };
        Spot::Item(result.map(|result| self.item(result, role)).or(read).unwrap_or_default())
    }

    fn fixed(
        &mut self,
        register: Register,
        carrier: Ty,
        input: Option<Operand>,
        result: Option<Operand>,
        is_early: bool,
    ) -> Spot {
        let is_own = register.file == File::Allocated
            && !self.target.off_limits(carrier).touches(register.units);
        if is_early || !is_own {
            self.clobber(register);
        }
        let place = if is_own { Place::Fixed(register.units) } else { Place::Any };
        let ty = LowType::from(carrier);
        let holder = |item| Argument::Registers(ty, smallvec![Spot::Item(item)]);
        let read = input.map(|value| self.item(value, Role::Use(place)));
        let role = if self.reads_late && !is_own { Role::EARLY } else { Role::Def(place) };
        let written = result.map(|result| self.item(result, role));
        if is_own {
            self.statement.pinned |= register.units.units();
        } else {
            let items =
                read.into_iter().chain(written).filter(|_| register.file == File::Allocated);
            self.carriers.extend(items.map(|item| (item, register.units)));
            self.statement.before.extend(read.map(|item| Step::Load(register, ty, holder(item))));
            self.statement
                .after
                .extend(written.map(|item| Step::Store(register, ty, holder(item))));
        }
        Spot::Fixed(register)
    }
}
