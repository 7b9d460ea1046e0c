//! The ends of blocks, and exceptions.
//!
//! A landing pad defines the exception, and if it has a tag the thrown pointer and the selector. The
//! exception is an `exnref`. The legacy encoding has none: there it is the thrown pointer again, or
//! for a cleanup only stands for its pad.

use cranelift_entity::EntityRef;
use ir::Result;
use mir::generic::{Branch, Jump, Label, TableJump};
use mir::{Access, Block, Inst, Operand, Ty, op as generic};

use super::{Selector, Task};
use crate::features::EXCEPTION_HANDLING;
use crate::fixups::{OWN_EXCEPTION_TABLE, block_number};
use crate::inst::op;
use crate::regs::{Signature, ValType};
use crate::step::{Catch, Exit, Segment, Step};

impl Selector<'_> {
    /// Starts on the block whose terminator is at `last`.
    pub(super) fn exit(&mut self, last: usize) -> Result<Segment> {
        let (inst, before) = (self.take(last), self.function.insts[last - 1]);
        let index_of = |block| self.nesting.index_of(block);
        let exit = match inst.opcode {
            generic::JUMP if let Some(Branch { test, a, b, target }) = before.view() => {
                let targets = [target, inst.parts::<Jump>().target].map(index_of);
                self.take(last - 1);
                Exit::Branch(self.condition(test, a, b), targets)
            }
            generic::JUMP => self.jump(inst.parts()),
            generic::JUMP_TABLE | generic::INDIRECT_JUMP => self.table_jump(inst.parts()),
            generic::RETURN => {
                let values = inst.list().map_or(&[][..], |list| self.function.items(list));
                self.tasks.extend(values.iter().map(|it| Task::Read(it.0, ValType::of_role(it.1))));
                self.leave();
                Exit::Return
            }
            generic::TAIL_CALL => self.tail_call(&inst).map(|()| Exit::None)?,
            _ => {
                if before.opcode != generic::TRAP {
                    self.op(op!(unreachable));
                }
                Exit::None
            }
        };
        let (mut catch, mut unwind) = (None, None);
        if self.usage.has_pads {
            self.cpu.require(EXCEPTION_HANDLING, "a function that handles exceptions")?;
            catch = self.catch_at(self.label + 1);
            let list =
                before.list().filter(|_| generic::descriptor(before.opcode).is(mir::Traits::LIST));
            let pad = list.and_then(|list| self.function.lists[list].landing_pad);
            unwind = pad.map(|pad| self.nesting.index_of(pad));
        }
        Ok(Segment { steps: 0..0, exit, exit_origin: self.origin, catch, unwind })
    }

    /// All arguments are pushed before any is stored, so none overwrites another.
    fn jump(&mut self, Jump { arguments, target }: Jump) -> Exit {
        let items = arguments.map_or(&[][..], |list| self.function.items(list));
        for (param, &(value, _)) in self.function.blocks[target].params().zip(items) {
            if self.usage.values[param.index()].reads > 0 && !value.is_none() {
                self.tasks.push(Task::Pass(value, self.out.steps.len() as u32));
                self.place(Step::Receive { value: None.into(), param });
            }
        }
        Exit::Jump(self.nesting.index_of(target))
    }

    fn table_jump(&mut self, TableJump { opcode, value, table }: TableJump) -> Exit {
        let (blocks, start) = (self.function.table(table), self.out.table_targets.len());
        let (nesting, data) = (self.nesting, &self.function.blocks);
        let Some(&first) = blocks.first() else {
            self.discard(value);
            self.op(op!(unreachable));
            return Exit::None;
        };
        self.read(value, Ty::S32);
        if opcode == generic::JUMP_TABLE {
            self.out.table_targets.extend(blocks.iter().map(|&block| nesting.index_of(block)));
        } else {
            let number =
                |&block: &Block| block_number(data[block].address_of.unwrap_or(0)) as usize;
            let least = blocks.iter().map(number).min().unwrap_or(0);
            let count = blocks.iter().map(number).max().unwrap_or(0) - least + 1;
            self.out.table_targets.resize(start + count, nesting.index_of(first));
            for block in blocks {
                self.out.table_targets[start + number(block) - least] = nesting.index_of(*block);
            }
            self.add(-(least as i32));
        }
        Exit::Table(start..self.out.table_targets.len())
    }

    /// What the instruction at `index` catches, if it is a landing pad.
    fn catch_at(&self, index: usize) -> Option<Catch> {
        let inst =
            Some(&self.function.insts[index]).filter(|it| it.opcode == generic::LANDING_PAD)?;
        Some(match self.function.items(inst.list()?).len() {
            1 => Catch::All,
            2 => Catch::LongJump,
            _ => Catch::Cxx,
        })
    }

    pub(super) fn type_exceptions(&mut self) {
        if !self.usage.has_pads || self.cpu.has_legacy_exceptions {
            return;
        }
        for inst in self.function.insts.iter().filter(|it| it.opcode == generic::LANDING_PAD) {
            if let Some(exception) =
                inst.list().and_then(|list| self.function.items(list)[0].0.vreg())
            {
                self.out.types[exception.index()] = ValType::ExnRef;
            }
        }
    }

    /// What was caught is on the stack: the thrown pointer, if any, under the `exnref`, if any.
    pub(super) fn landing_pad(&mut self, inst: &Inst) {
        let items = inst.list().map_or(&[][..], |list| self.function.items(list));
        let [exception, thrown, selector] = [0, 1, 2].map(|at| items.get(at).map(|item| item.0));
        let is_read =
            |it: &Operand| it.vreg().is_some_and(|it| self.usage.values[it.index()].reads > 0);
        let (selector, kept) = (selector.filter(is_read), exception.filter(is_read));
        let thrown = thrown.and_then(Operand::vreg);
        if !self.cpu.has_legacy_exceptions {
            self.assign(kept.unwrap_or(Operand::NONE));
        } else if let Some(exception) = kept.and_then(Operand::vreg).filter(|_| thrown.is_some()) {
            self.emit(Step::Tee(exception));
        }
        thrown.into_iter().for_each(|thrown| self.emit(Step::Set(thrown)));
        self.restore_stack();
        let Label { block } = self.function.insts[self.label].parts();
        let handlers = &self.function.exceptions.handlers;
        let Some((thrown, Ok(index))) =
            thrown.map(|it| (it, handlers.binary_search_by_key(&block, |it| it.pad)))
        else {
            return;
        };
        // The personality also finds the address that `__cxa_begin_catch` will give.
        let catches_all = |&id: &u32| self.function.exceptions.types[id as usize - 1].is_none();
        match &handlers[index].clauses[..] {
            [mir::Clause::Catch(id)] if catches_all(id) => {
                if let Some(selector) = selector {
                    self.emit(Step::I32(*id as i32));
                    self.assign(selector);
                }
            }
            _ => self.call_personality(index, thrown, selector),
        }
    }

    /// "EHScheme" in the tool conventions. The context has the pad's index, the LSDA and the selector.
    fn call_personality(&mut self, index: usize, thrown: mir::VReg, selector: Option<Operand>) {
        let mut address = |name, is_local, is_thread_local| {
            let reach = self.cpu.reach(is_local, false, is_thread_local);
            Step::Address { name: self.out.name(mc::Symbol::Runtime(name)), reach, addend: 0 }
        };
        let context = address("__wasm_lpad_context", false, true);
        let table = address(OWN_EXCEPTION_TABLE, true, false);
        let word = Access::whole(Ty::S32);
        if !self.cpu.has_thread_storage() {
            self.emit(Step::AssumesOneThread);
        }
        for (value, offset) in [(Step::I32(index as i32), 0), (table, 4)] {
            self.emit(context);
            self.emit(value);
            self.access(op!(i32.store), word, offset);
        }
        self.emit(Step::Get(thrown));
        self.call_runtime(
            "_Unwind_CallPersonality",
            Signature::new(&[ValType::I32], &[ValType::I32]),
        );
        self.op(op!(drop));
        if let Some(selector) = selector {
            self.emit(context);
            self.access(op!(i32.load), word, 8);
            self.assign(selector);
        }
    }

    pub(super) fn throw(&mut self, name: &str, exception: Operand) -> Result<()> {
        self.cpu.require(EXCEPTION_HANDLING, "throwing an exception")?;
        let def = exception.vreg().map(|vreg| self.usage.values[vreg.index()].def as usize);
        let caught =
            def.filter(|_| name == lower::RETHROW).and_then(|at| Some((at, self.catch_at(at)?)));
        match caught {
            Some(_) if !self.cpu.has_legacy_exceptions => {
                self.tasks.push(Task::Read(exception, ValType::ExnRef));
                self.op(op!(throw_ref));
            }
            Some((def, Catch::All)) => {
                let Label { block } = self.function.insts[def - 1].parts();
                self.emit(Step::Rethrow(self.nesting.index_of(block)));
            }
            _ => {
                self.read(exception, Ty::S32);
                let catch = if name == lower::THROW[1] { Catch::LongJump } else { Catch::Cxx };
                let tag = self.out.name(mc::Symbol::Runtime(catch.tag().unwrap_or_default()));
                self.emit(Step::Named(op!(throw), tag));
            }
        }
        Ok(())
    }
}
