//! An interpreter for functions before and after allocation, as a second opinion to the checker's.
//!
//! Every instruction hashes its inputs, and the hash decides its results and where it goes.

use std::hash::{DefaultHasher, Hash, Hasher};

use mir::generic::Label;
use mir::{Function, Inst, Kind, Operand, RegSet, Role, Traits, op};
use rustc_hash::FxHashMap;

use super::machine::ISA;

const STEPS: usize = 400;

fn hash(input: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);
    hasher.finish()
}

struct Machine {
    /// Virtual registers and slots.
    cells: FxHashMap<Operand, u64>,
    units: [u64; 256],
}

impl Machine {
    fn read(&self, operand: Operand) -> u64 {
        let Some(register) = operand.preg() else {
            return self.cells.get(&operand).copied().unwrap_or(0);
        };
        let value = self.units[usize::from(register.unit())];
        let holds = |(at, unit): (u64, u8)| self.units[usize::from(unit)] == value ^ at;
        let is_whole = (0..).zip(register.units().iter()).all(holds);
        if is_whole { value } else { 0 }
    }

    fn write(&mut self, operand: Operand, value: u64) {
        match operand.preg() {
            Some(register) => self.fill(register.units(), value),
            None => _ = self.cells.insert(operand, value),
        }
    }

    /// Each unit gets a different word, so that the ends of two runs never read as a third.
    fn fill(&mut self, units: RegSet, value: u64) {
        (0..).zip(units.iter()).for_each(|(at, unit)| self.units[usize::from(unit)] = value ^ at);
    }

    fn execute(&mut self, function: &Function, inst: &Inst, time: u64) -> u64 {
        let descriptor = ISA.descriptor(inst.opcode);
        let list = function.list_of(&ISA, inst);
        let listed = list.iter().flat_map(|&list| function.items(list)).copied();
        let operands: Vec<_> =
            inst.operands.into_iter().zip(descriptor.roles).chain(listed).collect();
        let with = |wanted: fn(Role) -> bool| {
            operands.iter().enumerate().filter(move |(_, item)| wanted(item.1))
        };
        with(|role| matches!(role, Role::EarlyDef(_))).for_each(|(_, item)| self.write(item.0, 1));
        let mut inputs: Vec<_> = with(Role::is_use).map(|(_, item)| self.read(item.0)).collect();
        if descriptor.is(Traits::COMMUTES) {
            inputs.sort_unstable();
        }
        inputs.extend(with(|role| role == Role::Raw).map(|(_, item)| item.0.as_raw() as u64));
        let outcome = hash((inst.opcode, inputs, time));
        for (index, item) in with(|role| matches!(role, Role::EarlyDef(_))) {
            self.write(item.0, hash((outcome, index)));
        }
        let clobbers = list.map_or(RegSet::EMPTY, |list| function.lists[list].clobbers);
        self.fill(descriptor.clobbers | clobbers, 2);
        for (index, item) in with(|role| matches!(role, Role::Def(_) | Role::Reuse(_))) {
            self.write(item.0, hash((outcome, index)));
        }
        outcome
    }
}

/// The hash of each instruction that runs, apart from those that an allocator may add or drop.
pub fn trace(function: &Function, seed: u64) -> Vec<u64> {
    let labels = function.insts.iter().enumerate().filter(|(_, inst)| inst.opcode == op::LABEL);
    let labels: FxHashMap<_, _> =
        labels.map(|(index, inst)| (Operand::from(inst.parts::<Label>().block), index)).collect();
    let mut machine = Machine { cells: FxHashMap::default(), units: [0; 256] };
    let (mut trace, mut index, mut idle) = (Vec::new(), 0, 0);
    while trace.len() < STEPS && idle < 100 * STEPS {
        let inst = &function.insts[index];
        let descriptor = ISA.descriptor(inst.opcode);
        (index, idle) = (index + 1, idle + 1);
        match (inst.opcode, inst.operands) {
            (op::LABEL, _) => {}
            (op::COPY | op::RELOAD, [to, from, ..]) | (op::SPILL, [from, to, ..]) => {
                machine.write(to, machine.read(from));
            }
            (op::JUMP, [arguments, target, ..]) => {
                if let (Kind::List(list), Kind::Block(block)) = (arguments.kind(), target.kind()) {
                    let values: Vec<_> =
                        function.items(list).iter().map(|a| machine.read(a.0)).collect();
                    let params = function.blocks[block].params();
                    params
                        .zip(values)
                        .for_each(|(param, value)| machine.write(param.into(), value));
                }
                index = labels[&target];
            }
            _ if descriptor.is(Traits::CHEAP) => _ = machine.execute(function, inst, 0),
            _ => {
                let outcome = machine.execute(function, inst, hash((seed, trace.len())));
                trace.push(outcome);
                let mut targets = Vec::new();
                function.for_each_target(&ISA, inst, |block| targets.push(block));
                let choices = targets.len() + usize::from(!descriptor.is(Traits::TERMINATOR));
                let Some(choice) = (outcome as usize).checked_rem(choices) else { break };
                if let Some(&target) = targets.get(choice) {
                    if function.blocks[target].is_landing_pad {
                        machine.units = [3; 256];
                    }
                    index = labels[&target.into()];
                }
            }
        }
    }
    trace
}
