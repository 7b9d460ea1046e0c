//! What a function's calls pass in registers, and where they return to.
//!
//! A call is noted before selection, and known again afterward by its origin.

use std::ops::Range;

use debuginfo::{Call, Passed, Place, Trace};
use ir::debug::{Node, Nodes, traits};
use ir::{GlobalId, Module, ParamFlags};
use machine::debug::Mark;
use machine::{Backend, Frame};
use mir::{Function, Isa, Operand, PReg, Role, Slot, SymbolName, Traits, generic};
use rustc_hash::FxHashMap;

use super::formulas::Formulas;

/// The `emissionKind` of a unit that has variables.
const FULL_DEBUG: u64 = 1;

#[derive(Clone, Copy)]
enum Argument {
    Number(u64),
    Address(Slot),
    /// The index of a register that is followed.
    Followed(u32),
}

struct Noted {
    origin: u32,
    callee: Option<GlobalId>,
    is_tail: bool,
    arguments: Range<usize>,
    /// How many instructions fit in the final code, and where the last is.
    count: u32,
    position: u32,
}

#[derive(Default)]
pub(super) struct Calls {
    /// By origin.
    noted: Vec<Noted>,
    arguments: Vec<(PReg, Argument)>,
    known: FxHashMap<Operand, Argument>,
}

impl Calls {
    pub fn note(
        &mut self,
        ir::Scope { module, body }: ir::Scope,
        function: &Function,
        formulas: &Formulas,
    ) {
        self.noted.clear();
        self.arguments.clear();
        let nodes = Nodes { module: &module.debug.nodes, function: &body.debug.nodes };
        let Node::Subprogram(subprogram) = nodes.get(body.debug.subprogram) else { return };
        let unit = nodes.get(subprogram.unit);
        if !matches!(unit, Node::CompileUnit(unit) if unit.emission_kind == FULL_DEBUG) {
            return;
        }
        self.known.clear();
        for inst in &function.insts {
            if let Some(generic::Move { result, value, .. }) = inst.view() {
                self.known.extend(fixed(function, value).map(|argument| (result, argument)));
            }
            let (list, callee) = match (inst.view(), inst.view()) {
                (Some(generic::Call { list, callee, .. }), _) => (Some(list), callee),
                (_, Some(generic::TailCall { callee, .. })) => (None, callee),
                _ => continue,
            };
            let callee = callee.symbol().and_then(|symbol| match function.symbols[symbol].name {
                SymbolName::Global(global) => Some(GlobalId::from_u32(global)),
                _ => None,
            });
            let callee = callee.filter(|&it| module.globals[it].function().is_some());
            // Without optimisation, only a result's address has no home in the callee's frame.
            let is_wanted = callee.is_some_and(|it| {
                subprogram.traits & traits::OPTIMIZED != 0 || takes_result(module, it)
            });
            let start = self.arguments.len();
            for &item in list.filter(|_| is_wanted).map_or(&[][..], |list| function.items(list)) {
                self.arguments.extend(argument(function, &self.known, formulas, item));
            }
            let (arguments, is_tail) = (start..self.arguments.len(), list.is_none());
            if is_tail || !arguments.is_empty() {
                let origin = inst.origin;
                self.noted.push(Noted {
                    origin,
                    callee,
                    is_tail,
                    arguments,
                    count: 0,
                    position: 0,
                });
            }
        }
        self.noted.sort_by_key(|call| call.origin);
    }

    /// Finds the calls among the final instructions, and gives the position after each.
    pub fn find(&mut self, function: &Function, isa: &Isa) -> impl Iterator<Item = u32> {
        let insts = if self.noted.is_empty() { &[][..] } else { &function.insts };
        for (position, inst) in (0..).zip(insts) {
            let descriptor = isa.descriptor(inst.opcode);
            let is_exit = descriptor.is(Traits::EXIT);
            if (is_exit || descriptor.is(Traits::CALL))
                && let Ok(index) = self.noted.binary_search_by_key(&inst.origin, |it| it.origin)
                && let call = &mut self.noted[index]
                && call.is_tail == is_exit
            {
                (call.count, call.position) = (call.count + 1, position);
            }
        }
        self.noted.iter().filter(|call| call.count == 1).map(|call| call.position + 1)
    }

    /// `trace` has its stays.
    pub fn describe(&self, marks: &[Mark], frame: &Frame, target: &dyn Backend, trace: &mut Trace) {
        trace.calls.clear();
        trace.arguments.clear();
        for call in &self.noted {
            let after = marks.partition_point(|mark| mark.position <= call.position);
            let is_found = call.count == 1 && (call.is_tail || marks[after].is_exact);
            let start = trace.arguments.len();
            for &(register, argument) in self.arguments[call.arguments.clone()].iter() {
                let passed = match argument {
                    _ if !is_found => None,
                    Argument::Number(number) => Some(Passed::Number(number)),
                    Argument::Address(slot) if frame.scaled_address(slot).is_some() => None,
                    Argument::Address(slot) => {
                        let (base, offset) = frame.address(slot, 0);
                        Some(Passed::From(Place::Frame { base: target.dwarf_base(base), offset }))
                    }
                    Argument::Followed(index) => {
                        let step = after as u32 - 1;
                        let stay = trace.stay_from(index, step).filter(|stay| stay.from <= step);
                        let entry = trace.followed[index as usize].entry.map(Place::Entry);
                        stay.map(|stay| stay.place).or(entry).map(Passed::From)
                    }
                };
                trace.arguments.extend(target.dwarf_register(register).zip(passed));
            }
            // A tail call that is lost still tells the debugger that it may go anywhere.
            let (after, callee) = if is_found { (after as u32, call.callee) } else { (0, None) };
            let (arguments, is_tail) = (start..trace.arguments.len(), call.is_tail);
            if is_tail || !arguments.is_empty() {
                trace.calls.push(Call { after, callee, is_tail, arguments });
            }
        }
    }
}

fn takes_result(module: &Module, callee: GlobalId) -> bool {
    module.globals[callee].function().is_some_and(|function| {
        let params = &module.attributes[function.attributes].params;
        params.iter().any(|param| param.flags.contains(ParamFlags::STRUCT_RET))
    })
}

fn fixed(function: &Function, operand: Operand) -> Option<Argument> {
    let number = || function.constant(operand).map(|bits| Argument::Number(bits as u64));
    operand.slot().map(Argument::Address).or_else(number)
}

/// Only integers are described, and they are in the first bank.
fn argument(
    function: &Function,
    known: &FxHashMap<Operand, Argument>,
    formulas: &Formulas,
    (operand, role): (Operand, Role),
) -> Option<(PReg, Argument)> {
    let Role::Use(mir::Place::Fixed(register)) = role else { return None };
    let argument = fixed(function, operand).or_else(|| known.get(&operand).copied());
    let argument = argument.or_else(|| formulas.index_of(operand).map(Argument::Followed))?;
    (register.bank() == 0).then_some((register, argument))
}
