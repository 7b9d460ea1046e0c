//! `invoke`, landing pads and `resume`.

use ir::{BlockId, Call, Constant, Error, Instruction, Op, Result, Type, Value};
use mir::generic::Listed;
use mir::{Block, Clause, Handler, Operand, Role, op};

use super::Translator;
use super::assembly::Exits;
use crate::abi::Extension;
use crate::calls::CallKind;

impl Translator<'_, '_> {
    pub(super) fn invoke(
        &mut self,
        instruction: &Instruction,
        call: &Call,
        normal: BlockId,
        unwind: BlockId,
    ) -> Result<()> {
        if self.is_wasm_pad(unwind) {
            return self.wasm_invoke(instruction, call, normal, unwind);
        }
        let is_assembly = self.assembly_of(call).is_some_and(|source| source.may_unwind);
        let runtime_call = self.runtime_call(call);
        if !self.is_real_call(call) && !is_assembly && runtime_call.is_none() {
            let value = self.inline_call(call)?;
            self.define(instruction, value);
            return self.jump(normal);
        }
        let make_call = |t: &mut Self, pad| match runtime_call {
            Some(kind) => t.translate_runtime_call(kind, (instruction, call), Some((unwind, pad))),
            None if is_assembly => t.inline_assembly(call, Exits::LandingPad(pad)),
            None => {
                let (layout, flags) = (t.call_layout(call)?, t.heed(call)?);
                t.real_call(call, &layout, CallKind::Invoke(pad), flags)
            }
        };
        if let Some(pad) = self.state.pads.at(unwind) {
            let value = self.invoke_with_pads(call, pad, make_call)?;
            self.define(instruction, value);
            return self.jump(normal);
        }
        // With PHIs, each edge has a pad of its own that passes their values on.
        let has_own_pad = self.has_params(unwind);
        let target = self.reach(unwind)?;
        let pad = if has_own_pad { self.b.new_block() } else { target };
        let errors = self.errors.current.clone();
        let value = make_call(self, pad)?;
        self.define(instruction, value);
        self.jump(normal)?;
        if has_own_pad {
            self.errors.current = errors;
            self.b.start_block(pad);
            let landing = self.body.block(unwind).start + self.phis(unwind).count();
            let caught = self.receive_exception(pad, landing)?;
            let mut arguments = self.phi_inputs(unwind)?;
            arguments.push(caught);
            self.b.jump(target, &arguments);
        }
        Ok(())
    }

    /// Translates the `landingpad` at `index`, in a block that has just been started.
    pub(super) fn start_landing_pad(&mut self, block: Block, index: usize) -> Result<()> {
        self.b.function.blocks[block].is_cold = true;
        if !self.has_params(self.block) {
            let caught = self.receive_exception(block, index)?;
            self.define(&self.body.instructions[index], caught);
        }
        Ok(())
    }

    fn receive_exception(&mut self, pad: Block, index: usize) -> Result<Operand> {
        let instruction = &self.body.instructions[index];
        self.add_handler(pad, instruction).map_err(|error| self.scope.locate(index, error))?;
        let mut registers = self.enter_pad(pad).into_iter();
        self.relocate_in_pad(index);
        self.map_leaves(self.result_type(instruction), [], |b, leaf, []| match registers.next() {
            Some(register) if leaf.ty.is_int() => {
                b.resize(b.word(), leaf.ty, Extension::Zero, register)
            }
            _ => {
                b.fail(Error::new("a `landingpad` gives only a pointer and a selector"));
                b.zero(leaf.ty)
            }
        })
    }

    /// Gives the exception and its selector.
    pub(super) fn enter_pad(&mut self, pad: Block) -> [Operand; 2] {
        let data = &mut self.b.function.blocks[pad];
        (data.is_landing_pad, data.is_cold) = (true, true);
        self.b.needs.has_landing_pads = true;
        let registers = [(); 2].map(|()| self.b.vreg(self.b.rules.word));
        let list = self.b.function.add_list(registers.map(|register| (register, Role::DEF)));
        self.b.push(Listed { opcode: op::LANDING_PAD, list });
        registers
    }

    pub(super) fn use_personality(&mut self) -> Result<()> {
        let personality =
            self.function.personality.map(|routine| self.type_symbol(routine)).transpose()?;
        let personality =
            personality.flatten().ok_or_else(|| Error::new("the function has no personality"))?;
        self.b.function.exceptions.personality = Some(personality);
        Ok(())
    }

    fn add_handler(&mut self, pad: Block, instruction: &Instruction) -> Result<()> {
        let Op::LandingPad { cleanup, clauses } = instruction.op else {
            return Err(self.refuse_funclets(&instruction.op));
        };
        if self.funclet_scheme().is_some() {
            return Err(Error::new("this personality needs funclets, not `landingpad`"));
        }
        self.use_personality()?;

        // Types are numbered from the last clause, as in `llc`.
        let (values, mut clauses) = (&self.body.values[clauses], Vec::new());
        for &clause in values.iter().rev() {
            let (is_filter, types) = self.clause_types(clause)?;
            let ids: Vec<_> = types.into_iter().map(|ty| self.type_id(ty)).collect();
            clauses.push(if is_filter { Clause::Filter(ids) } else { Clause::Catch(ids[0]) });
        }
        clauses.reverse();
        self.b.function.exceptions.handlers.push(Handler { pad, clauses, cleanup });
        Ok(())
    }

    /// The selector that a landing pad receives when it catches this type.
    pub(super) fn type_id(&mut self, description: Option<u32>) -> u32 {
        let types = &mut self.b.function.exceptions.types;
        *self.state.type_ids.entry(description).or_insert_with(|| {
            types.push(description);
            types.len() as u32
        })
    }

    /// Whether a clause is a filter, and the types that it names.
    fn clause_types(&self, clause: Value) -> Result<(bool, Vec<Option<u32>>)> {
        let Type::Array { len, .. } = self.scope.module.types[self.scope.type_of(clause)] else {
            return Ok((false, vec![self.type_symbol(clause)?]));
        };
        let types = match self.scope.constant(clause).map(|filter| (filter.constant, filter.table))
        {
            Some((Constant::Aggregate(members), table)) => table.values[members]
                .iter()
                .map(|&member| self.type_symbol(member))
                .collect::<Result<_>>()?,
            _ => vec![None; len.min(1) as usize],
        };
        Ok((true, types))
    }

    /// The global that describes a type, or `None` for null.
    pub(super) fn type_symbol(&self, value: Value) -> Result<Option<u32>> {
        match (self.scope.global(value), self.scope.bits(value)) {
            (Some(global), _) => Ok(Some(global.as_u32())),
            (_, Some(0)) => Ok(None),
            _ => Err(Error::new("an exception's type or personality must be a global or null")),
        }
    }

    pub(super) fn resume(&mut self, exception: Value) -> Result<()> {
        let mut pointer = self.value(exception)?;
        while let [first, ..] = self.b.members(pointer) {
            pointer = *first;
        }
        self.resume_unwinding(pointer)
    }

    pub(super) fn resume_unwinding(&mut self, pointer: Operand) -> Result<()> {
        self.pop_roots()?;
        let personality = self.function.personality.and_then(|routine| self.scope.global(routine));
        let is_cxx = personality
            .is_some_and(|id| *self.scope.module.globals[id].name == *b"__gxx_personality_v0");
        self.check_guard();
        if self.b.rules.ends_cleanups && is_cxx {
            // The C++ ABI for ARM, "Cleanups": the runtime has kept the exception itself.
            self.b.call_runtime("__cxa_end_cleanup", None, &[]);
        } else {
            self.b.call_runtime("_Unwind_Resume", None, &[(self.b.word(), pointer)]);
        }
        self.b.unreachable();
        Ok(())
    }
}
