//! Calls of inline assembly, and `callbr`.

use std::rc::Rc;

use ir::{BlockId, Call, Constant, Error, InlineAsm, Instruction, Result, Type, TypeId, Value};
use mir::assembly::Argument;
use mir::{Block, Cond, LowType, Operand, SymbolName, generic};

use super::Translator;
use crate::Values;
use crate::assembly::constraints::{self, Constraints, Direction, Entry};
use crate::assembly::operands::{self, Given, Operands};
use crate::assembly::plan::{Known, plan};
use crate::assembly::template::{self, Template};
use crate::assembly::{Purpose, Snippet, Wanted};

/// Where control can go from a statement, other than on.
#[derive(Clone, Copy)]
pub(super) enum Exits<'a> {
    None,
    LandingPad(Block),
    /// The statement ends its block, and this instruction has its result.
    Labels {
        instruction: &'a Instruction,
        fallthrough: BlockId,
        targets: &'a [BlockId],
    },
}

pub(super) fn with_side_effects(template: &str, constraints: &str) -> InlineAsm {
    InlineAsm {
        template: template.as_bytes().into(),
        constraints: constraints.into(),
        side_effects: true,
        align_stack: false,
        intel_syntax: false,
        may_unwind: false,
    }
}

fn mismatch(what: &str) -> Error {
    Error::new(format!("the constraints of inline assembly do not match its {what}"))
}

impl<'a> Translator<'a, '_> {
    pub(super) fn assembly_of(&self, call: &Call) -> Option<&'a InlineAsm> {
        let found = self.scope.constant(call.callee)?;
        let Constant::InlineAsm(index) = found.constant else { return None };
        Some(&found.table.inline_asm[index as usize])
    }

    #[cold]
    pub(super) fn inline_assembly(&mut self, call: &Call, exits: Exits) -> Result<Operand> {
        let source = self.assembly_of(call).ok_or_else(|| Error::new("not inline assembly"))?;
        self.without_scalable_slots(call, |t| t.statement(source, call, exits))
    }

    pub(super) fn statement(
        &mut self,
        source: &InlineAsm,
        call: &Call,
        exits: Exits,
    ) -> Result<Operand> {
        let parsed = constraints::parse(&source.constraints)?;
        let result = match self.scope.module.types[call.function_type] {
            Type::Function { result, .. } => result,
            _ => TypeId::VOID,
        };
        let given = self.assembly_operands(call, result, &parsed.operands)?;
        let is_scalar = self.leaf_type(result)?.is_some();
        self.build_statement(source, &parsed, &given, is_scalar, exits)
    }

    /// The name of a register becomes assembly, so it must be no more than a name.
    pub(super) fn snippet_for(&self, purpose: Purpose) -> Option<Snippet> {
        if let Purpose::Read { register, .. } | Purpose::Write { register, .. } = purpose
            && !register.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_:".contains(&byte))
        {
            return None;
        }
        self.subtarget.lowering.assembly().snippet(purpose)
    }

    pub(super) fn snippet(
        &mut self,
        snippet: &Snippet,
        result: Option<LowType>,
        inputs: &[(LowType, Operand)],
    ) -> Result<Operand> {
        self.snippet_giving(snippet, result.as_slice(), inputs)
    }

    /// Several results are a bundle.
    pub(super) fn snippet_giving(
        &mut self,
        Snippet { template, constraints }: &Snippet,
        results: &[LowType],
        inputs: &[(LowType, Operand)],
    ) -> Result<Operand> {
        let parsed = constraints::parse(constraints)?;
        let operands = results.iter().map(|&ty| (ty, Operand::NONE)).chain(inputs.iter().copied());
        let given = operands.map(|(ty, value)| Given::new(Some(ty), value));
        let given: Vec<_> = given.take(parsed.operands.len()).collect();
        if given.len() < parsed.operands.len() || constraints.matches('=').count() != results.len()
        {
            return Err(Error::new("this intrinsic cannot have these arguments and results"));
        }
        let source = with_side_effects(template, constraints);
        self.build_statement(&source, &parsed, &given, results.len() == 1, Exits::None)
    }

    fn build_statement(
        &mut self,
        source: &InlineAsm,
        parsed: &Constraints,
        given: &[Given],
        is_scalar: bool,
        exits: Exits,
    ) -> Result<Operand> {
        let known = parsed.operands.iter().zip(given).map(|(entry, &it)| self.known(entry, it));
        let known: Vec<_> = known.collect();
        let target = self.subtarget.lowering.assembly();
        let (syntax, is_intel) = (target.syntax(), source.intel_syntax);
        let statements = self.b.function.statements.len() as u64;
        let unique = statements * self.scope.module.globals.len() as u64 + self.id.as_u32() as u64;
        let context = template::Context { syntax, is_intel, operands: given.len(), unique };
        let pieces = template::parse(&source.template, &context)?;
        let plan = plan(target, parsed, &known)?;

        let mut operands = Operands::new(target, &self.subtarget.registers, &plan, self.b);
        operands.gather(self.b, &parsed.operands, given);
        let Operands { mut statement, items, clobbers, outputs, .. } = operands;
        let targets = if let Exits::Labels { targets, .. } = exits { targets } else { &[] };
        self.find_labels(&mut statement.arguments, targets)?;
        let has_steps = !(statement.before.is_empty() && statement.after.is_empty())
            || statement.staged.is_some();
        statement.only_alignment = match Template::classify(&source.template) {
            Template::Blank if !has_steps => Some(1),
            Template::Align(bytes) if !has_steps => Some(bytes),
            _ => None,
        };
        (statement.pieces, statement.is_intel) = (pieces, is_intel);
        if statement.only_alignment.is_none() {
            statement.place = Some(self.scope.locate(self.b.origin as usize, Error::new("")));
        }

        let needs = &mut self.b.needs;
        needs.has_inline_asm |= statement.only_alignment.is_none();
        needs.has_dynamic_allocas |= statement.moves_stack;
        needs.has_calls |= source.may_unwind
            || syntax.link_register.is_some_and(|register| clobbers.touches(register));
        self.b.function.statements.push(statement);
        let list = self.b.function.add_list(items);
        self.b.function.lists[list].clobbers = clobbers.without(syntax.stack_pointer.units());
        let edges: Vec<_> = targets.iter().map(|_| self.b.new_block()).collect();
        let table = (!edges.is_empty()).then(|| self.b.function.add_table(edges.iter().copied()));
        self.b.push(generic::InlineAsm { list, statement: statements as u32, targets: table });
        if let Exits::LandingPad(pad) = exits {
            self.b.function.lists[list].landing_pad = Some(pad);
        }
        if !edges.is_empty() || matches!(exits, Exits::LandingPad(_)) {
            let next = self.b.new_block();
            self.b.jump(next, &[]);
            self.b.start_block(next);
        }

        let taken = (!outputs.is_empty() && !edges.is_empty()).then(|| self.join_edges(&edges));
        let values = outputs
            .iter()
            .filter_map(|(at, output)| operands::take_output(self.b, output, given[*at]));
        let values: Values = values.collect();
        let value = if is_scalar { values[0] } else { self.b.bundle(&values) };
        if let Exits::Labels { instruction, fallthrough, targets } = exits {
            self.define(instruction, value);
            self.follow_labels(taken, &edges, fallthrough, targets)?;
        }
        Ok(value)
    }

    /// Pairs each constraint with its argument or its part of the result.
    fn assembly_operands(
        &mut self,
        call: &Call,
        result: TypeId,
        entries: &[Entry],
    ) -> Result<Vec<Given>> {
        let attributes = &self.scope.module.attributes[call.attributes];
        let leaves = if result == TypeId::VOID { Rc::default() } else { self.leaves(result)? };
        let (scope, arguments) = (self.scope, self.body.values[call.args].iter().zip(0..));
        let mut arguments = arguments.filter(|it| scope.type_of(*it.0) != TypeId::METADATA);
        let mut results = leaves.iter();
        let mut operands = Vec::new();
        for entry in entries {
            let given = if entry.direction == Direction::Label {
                Given::new(None, Operand::NONE)
            } else if entry.direction == Direction::Output && !entry.is_indirect {
                let leaf = results.next().ok_or_else(|| mismatch("result"))?;
                Given::new(Some(leaf.ty), Operand::NONE)
            } else {
                let (&argument, index) = arguments.next().ok_or_else(|| mismatch("arguments"))?;
                self.assembly_argument(entry, argument, attributes.param(index).pointee)?
            };
            operands.push(given);
        }
        match (results.next(), arguments.next()) {
            (Some(_), _) => Err(mismatch("result")),
            (_, Some(_)) => Err(mismatch("arguments")),
            _ => Ok(operands),
        }
    }

    fn assembly_argument(
        &mut self,
        entry: &Entry,
        argument: Value,
        pointee: Option<TypeId>,
    ) -> Result<Given> {
        let id = self.scope.type_of(argument);
        if entry.is_indirect {
            if !matches!(self.scope.module.types[id], Type::Pointer { .. }) {
                return Err(mismatch("arguments"));
            }
            self.refuse_segment(argument, "an operand of inline assembly")?;
            // Memory may have a type that no value can.
            let ty = pointee.and_then(|pointee| self.leaf_type(pointee).ok()?);
            return Ok(Given::new(ty, self.value(argument)?));
        }
        // A thread-local variable has no constant address, but its name can still be spelled.
        let value = match self.scope.global(argument) {
            Some(global) if ["i", "s", "S", "^Ws"].contains(&entry.text) => self.symbol(global),
            _ => self.value(argument)?,
        };
        let constant = self.scope.constant(argument);
        let is_undefined = constant.is_some_and(|it| matches!(it.constant, Constant::Undef));
        Ok(Given { ty: Some(self.low(id)?), value, is_undefined })
    }

    fn known(&self, entry: &Entry, Given { ty, value, .. }: Given) -> Known {
        let scalar = ty.filter(|ty| !entry.is_indirect && !ty.is_vector() && ty.bits <= 64);
        let bits = self.b.function.constant(value).zip(scalar.filter(|ty| ty.is_int()));
        let raised = bits.map(|(bits, ty)| ((bits as u64) << (64 - ty.bits), 64 - ty.bits));
        let unsigned = raised.map(|(bits, shift)| bits >> shift);
        let signed = match scalar {
            Some(LowType::I1) => unsigned.map(|bit| bit as i64),
            _ => raised.map(|(bits, shift)| bits as i64 >> shift),
        };
        let is_symbol = scalar.is_some() && self.b.base_and_offset(value).0.symbol().is_some();
        Known { wanted: Wanted { ty, signed, unsigned }, is_symbol }
    }

    /// Checks the labels. Before LLVM 15 they are the addresses of their blocks.
    fn find_labels(&self, arguments: &mut [Argument], targets: &[BlockId]) -> Result<()> {
        let count = arguments.iter().filter(|it| matches!(it, Argument::Label(_))).count();
        if count != 0 {
            return if count == targets.len() { Ok(()) } else { Err(mismatch("labels")) };
        }
        for argument in arguments {
            if let Argument::Symbol(SymbolName::BlockAddress { function, block }, 0) = *argument
                && function == self.id.as_u32()
                && let Some(index) = targets.iter().position(|target| target.as_u32() == block)
            {
                *argument = Argument::Label(index);
            }
        }
        Ok(())
    }

    /// Leads all the ways out of a statement to one block, where its outputs can become one value.
    /// Gives the index of the edge that was taken, which is -1 if none was.
    fn join_edges(&mut self, edges: &[Block]) -> Operand {
        let join = self.b.new_block();
        let taken = self.b.add_param(join, LowType::I32);
        self.b.jump(join, &[Operand::ALL_ONES]);
        for (&edge, index) in edges.iter().zip(0..) {
            self.b.start_block(edge);
            let index = self.b.function.int(index);
            self.b.jump(join, &[index]);
        }
        self.b.start_block(join);
        taken
    }

    fn follow_labels(
        &mut self,
        taken: Option<Operand>,
        edges: &[Block],
        fallthrough: BlockId,
        targets: &[BlockId],
    ) -> Result<()> {
        let Some(taken) = taken else {
            self.jump(fallthrough)?;
            return edges.iter().zip(targets).try_for_each(|(&edge, &target)| {
                self.b.start_block(edge);
                self.jump(target)
            });
        };
        for (&target, index) in targets.iter().zip(0..) {
            let (index, edge) = (self.b.function.int(index), self.edge(target)?);
            let is_taken = self.b.compare(Cond::Eq, LowType::I32, taken, index);
            self.b.branch_or_continue(is_taken, edge);
        }
        self.jump(fallthrough)
    }
}
