//! Chooses one meaning for each constraint, and the registers that the allocator is not to choose.

use ir::{Error, Result};
use mir::assembly::{File, Register};
use mir::{PReg, RegSet, Ty};

use super::constraints::{Code, Constraints, Direction, Entry};
use super::{Constraint, Dialect, Registers, Wanted};

/// What is known of an operand's value.
#[derive(Clone, Copy)]
pub struct Known {
    pub wanted: Wanted,
    pub is_symbol: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Choice {
    Own(Constraint),
    /// The registers of the output with this index.
    Tied(usize),
    /// An input that names the one register which the operand with this index reads already.
    Repeated(usize),
    Label,
}

impl Choice {
    pub fn registers(self) -> Option<Registers> {
        match self {
            Self::Own(Constraint::Registers(registers) | Constraint::Flag(_, registers)) => {
                Some(registers)
            }
            _ => None,
        }
    }
}

/// A set of units for each [`File`].
#[derive(Clone, Copy, Default)]
pub struct Units([RegSet; 3]);

impl Units {
    pub fn of(&self, file: File) -> RegSet {
        self.0[file as usize]
    }

    fn add(&mut self, file: File, units: RegSet) {
        self.0[file as usize] |= units;
    }
}

pub struct Plan {
    pub choices: Vec<Choice>,
    /// For each operand whose registers are not left to the allocator, the first.
    pub firsts: Vec<Option<Register>>,
    pub clobbers: Units,
    /// What those operands take.
    pub inputs: Units,
    pub outputs: Units,
    /// Those of the outputs that an input may share only by naming the register.
    early: Units,
}

impl Registers {
    /// The registers of a value that starts in `first`.
    pub(crate) fn from(self, first: Register) -> impl Iterator<Item = Register> {
        [0].into_iter().chain(self.second).map(move |distance| Register {
            file: first.file,
            units: PReg::wide(first.units.unit() + distance, self.log2_units),
        })
    }
}

pub fn plan(target: &dyn Dialect, constraints: &Constraints, known: &[Known]) -> Result<Plan> {
    let entries = &constraints.operands;
    let alternatives = entries.iter().map(Entry::alternative_count).max().unwrap_or(1);
    let attempt = |alternative| choose_all(target, entries, known, alternative);
    let choices = attempt(0)
        .or_else(|error| (1..alternatives).find_map(|next| attempt(next).ok()).ok_or(error))?;
    let (firsts, none) = (vec![None; choices.len()], Units::default());
    let mut plan =
        Plan { choices, firsts, clobbers: none, inputs: none, outputs: none, early: none };
    plan.join_repeats(entries, known);
    for name in &constraints.clobbers {
        plan.clobber(target, name)?;
    }
    // Those with the fewest registers to choose from go first.
    let count = |choice: &Choice| choice.registers()?.members.map(RegSet::count);
    let order = plan.choices.iter().enumerate().filter_map(|(at, it)| Some((count(it)?, at)));
    let mut order: Vec<_> = order.collect();
    order.sort_unstable();
    for (_, index) in order {
        plan.place(target, &entries[index], index)?;
    }
    for stack in [plan.inputs, plan.outputs].map(|units| units.of(File::Stack).bank(0).0) {
        if stack & (stack + 1) != 0 {
            return Err(Error::new(
                "inline assembly leaves a gap among its register stack operands",
            ));
        }
    }
    Ok(plan)
}

fn choose_all(
    target: &dyn Dialect,
    entries: &[Entry],
    known: &[Known],
    alternative: usize,
) -> Result<Vec<Choice>> {
    let mut choices: Vec<Choice> = Vec::new();
    for (index, (entry, known)) in entries.iter().zip(known).enumerate() {
        let is_tied = entries.iter().any(|it| it.codes(alternative).contains(&Code::Tied(index)));
        let mut candidates = Vec::new();
        for &code in entry.codes(alternative) {
            match (entry.direction, code) {
                (Direction::Label, _) => candidates.push(Choice::Label),
                (Direction::Input, Code::Tied(output)) => {
                    let is_taken =
                        choices.iter().any(|it| matches!(*it, Choice::Tied(to) if to == output));
                    let fits = output < index
                        && entries[output].direction == Direction::Output
                        && can_share(choices[output], known);
                    candidates.extend((fits && !is_taken).then_some(Choice::Tied(output)));
                }
                _ => candidates.extend(meanings(target, code, known).into_iter().map(Choice::Own)),
            }
        }
        // Where a slot needs no register, memory keeps a statement with many operands possible.
        let prefers_memory = !is_tied && target.addresses(None);
        let is_output = entry.direction == Direction::Output;
        let rank = |choice: &Choice| match choice {
            Choice::Own(Constraint::Flag(..)) if !is_output => None,
            Choice::Own(Constraint::Integer(_) | Constraint::Symbol | Constraint::Address) => {
                (!is_output && !entry.is_indirect).then_some(0)
            }
            Choice::Own(Constraint::Memory) => Some(if prefers_memory { 2 } else { 4 }),
            Choice::Own(_) => Some(3),
            Choice::Tied(_) | Choice::Repeated(_) | Choice::Label => Some(1),
        };
        let best = candidates.into_iter().filter(|it| rank(it).is_some()).min_by_key(rank);
        choices.push(best.ok_or_else(|| unsatisfied(entry, known))?);
    }
    Ok(choices)
}

/// Whether an input can be where an output is.
fn can_share(output: Choice, input: &Known) -> bool {
    match (output, input.wanted.ty) {
        (Choice::Own(Constraint::Registers(Registers { carrier, second, .. })), Some(ty)) => {
            carrier.is_none_or(|each| ty.total_bits() <= each.bits() << u8::from(second.is_some()))
        }
        (Choice::Own(Constraint::Memory), _) => true,
        _ => false,
    }
}

fn meanings(target: &dyn Dialect, code: Code, known: &Known) -> Vec<Constraint> {
    let Known { wanted, is_symbol } = *known;
    let (integer, symbol) = (wanted.signed.map(Constraint::Integer), Some(Constraint::Symbol));
    let (general, memory) = (|| target.constraint("r", wanted), Some(Constraint::Memory));
    let found = match code {
        Code::Letters("g") => vec![integer, symbol, general(), memory],
        Code::Letters("X") => vec![integer, symbol, general().or(memory)],
        Code::Letters("i") => vec![integer, symbol],
        Code::Letters("n") => vec![integer],
        Code::Letters("s") => vec![symbol],
        Code::Letters("m" | "o" | "V") => vec![memory],
        Code::Letters("p") => vec![wanted.ty.filter(|ty| ty.is_int()).map(|_| Constraint::Address)],
        Code::Letters(code) => vec![target.constraint(code, wanted)],
        Code::Named(flag) if flag.starts_with("@cc") => vec![target.constraint(flag, wanted)],
        Code::Named(name) => {
            let register = target.register(&name.to_ascii_lowercase()).zip(wanted.ty);
            let registers = register.and_then(|(register, ty)| target.starting_at(register, ty));
            vec![registers.map(Constraint::Registers)]
        }
        Code::Tied(_) => Vec::new(),
    };
    let found = found.into_iter().flatten();
    found.filter(|meaning| is_symbol || !matches!(meaning, Constraint::Symbol)).collect()
}

fn unsatisfied(entry: &Entry, known: &Known) -> Error {
    let operand = match (known.wanted.signed, known.wanted.ty) {
        (Some(value), _) => format!("the constant {value}"),
        (_, Some(ty)) => format!("a value of type `{ty}`"),
        _ => "an aggregate".to_owned(),
    };
    let text = entry.text;
    Error::new(format!(
        "the inline assembly constraint `{text}` cannot take {operand} on this target"
    ))
}

impl Plan {
    fn clobber(&mut self, target: &dyn Dialect, name: &str) -> Result<()> {
        let lower = name.to_ascii_lowercase();
        let stem = lower.trim_end_matches(|letter: char| letter.is_ascii_digit());
        match target.register(&lower) {
            Some(Register { file: File::Allocated, units }) => {
                self.clobbers.add(File::Allocated, target.overlapping(units));
            }
            Some(Register { file, units }) => self.clobbers.add(file, units.units()),
            None if ["memory", "cc"].contains(&stem) => {}
            None if target.syntax().unused_registers.contains(&stem) => {}
            None => {
                let message = format!("inline assembly clobbers `{name}`, which this target lacks");
                return Err(Error::new(message));
            }
        }
        Ok(())
    }

    /// C names a register once for each mention of a register variable.
    fn join_repeats(&mut self, entries: &[Entry], known: &[Known]) {
        let is_input = |index: usize| entries[index].direction == Direction::Input;
        for index in (0..entries.len()).filter(|&index| is_input(index)) {
            let named = |at: usize| {
                let registers = self.choices[at].registers()?;
                let only = registers.members.filter(|members| members.count() == 1)?;
                Some((registers.file, only, known[at].wanted.ty))
            };
            let Some(own) = named(index) else { continue };
            let reads = |at: usize| is_input(at) || self.tied_to(at).is_some();
            if let Some(first) = (0..index).find(|&at| named(at) == Some(own) && reads(at)) {
                self.choices[index] = Choice::Repeated(first);
            }
        }
    }

    /// The input that gives an operand its value. Of several, that is the last, as in LLVM.
    pub fn source(&self, operand: usize, direction: Direction) -> Option<usize> {
        let names_it = |choice: &Choice| matches!(*choice, Choice::Tied(to) | Choice::Repeated(to) if to == operand);
        let own = (direction != Direction::Output).then_some(operand);
        self.choices.iter().rposition(names_it).or(own)
    }

    /// The input that is tied to an output.
    fn tied_to(&self, output: usize) -> Option<usize> {
        self.choices.iter().position(|choice| matches!(*choice, Choice::Tied(to) if to == output))
    }

    fn place(&mut self, target: &dyn Dialect, entry: &Entry, index: usize) -> Result<()> {
        let Some(registers @ Registers { file, members: Some(members), .. }) =
            self.choices[index].registers()
        else {
            return Ok(());
        };
        let writes = entry.direction == Direction::Output;
        let is_stack = file == File::Stack;
        let reads = !writes || self.tied_to(index).is_some();
        let (is_early, has_choice) = (entry.is_early && !is_stack, members.count() > 1);
        let only_if = |condition, units| if condition { units } else { RegSet::EMPTY };
        let taken = only_if(reads || is_early && has_choice, self.inputs.of(file))
            | only_if(reads && has_choice, self.early.of(file))
            | only_if(writes, self.outputs.of(file))
            | only_if(has_choice && !is_stack, self.clobbers.of(file));
        let units =
            |first| registers.from(first).fold(RegSet::EMPTY, |all, it| all | it.units.units());
        let awkward = target.off_limits(registers.carrier.unwrap_or(Ty::S32));
        let first = members
            .iter()
            .map(|unit| Register { file, units: PReg::wide(unit, registers.log2_units) })
            .filter(|&first| (units(first) & taken).is_empty())
            .min_by_key(|&first| file == File::Allocated && !(units(first) & awkward).is_empty());
        let first = first.ok_or_else(|| {
            let text = entry.text;
            Error::new(format!("no register is left for the inline assembly constraint `{text}`"))
        })?;
        self.inputs.add(file, only_if(reads, units(first)));
        self.outputs.add(file, only_if(writes, units(first)));
        self.early.add(file, only_if(is_early, units(first)));
        self.firsts[index] = Some(first);
        Ok(())
    }
}
