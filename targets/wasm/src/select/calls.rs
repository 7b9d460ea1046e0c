//! Calls. An engine checks each against its callee's type, which C does not promise to match.

use cranelift_entity::EntityRef;
use ir::{GlobalId, GlobalKind, Result, Scope};
use mir::generic::Call;
use mir::{Inst, Operand, Role, SymbolName, Ty};

use super::{Selector, Task, linked, number};
use crate::abi::lacks_prototype;
use crate::features::{BULK_MEMORY_OPT, TAIL_CALL};
use crate::inst::{Op, op};
use crate::regs::{Signature, ValType};
use crate::step::Step;

type Item = (Operand, Role);

/// The instruction that makes one type of the other, if none is needed or there is one.
fn reinterpretation(from: ValType, to: ValType) -> Option<Option<Op>> {
    Some(match (from, to) {
        (ValType::F32, ValType::I32) => Some(op!(i32.reinterpret_f32)),
        (ValType::F64, ValType::I64) => Some(op!(i64.reinterpret_f64)),
        (ValType::I32, ValType::F32) => Some(op!(f32.reinterpret_i32)),
        (ValType::I64, ValType::F64) => Some(op!(f64.reinterpret_i64)),
        _ => (from == to).then_some(None)?,
    })
}

fn types(items: &[Item]) -> impl Iterator<Item = ValType> {
    items.iter().map(|item| ValType::of_role(item.1))
}

/// Whom a call reaches.
enum Callee {
    /// A function with the type of the call, or with another.
    Declared(mc::Symbol, Option<Signature>),
    /// One that has the type that its calls give it.
    Undeclared(mc::Symbol),
    Pointer,
}

impl<'a> Selector<'a> {
    /// The arguments and the results.
    fn items_of(&self, inst: &Inst) -> (&'a [Item], &'a [Item]) {
        let items = inst.list().map_or(&[][..], |list| self.function.items(list));
        items.split_at(items.partition_point(|item| item.1.is_use()))
    }

    pub(super) fn root_call(&mut self, inst: &Inst) -> Result<()> {
        let pad = self.function.lists[inst.parts::<Call>().list].landing_pad;
        if self.usage.has_pads {
            self.emit(Step::Guard(pad.map(|pad| self.nesting.index_of(pad))));
        }
        self.call(inst)?;
        self.items_of(inst).1.iter().rev().for_each(|item| self.assign(item.0));
        if self.usage.has_pads {
            self.emit(Step::EndGuard);
        }
        Ok(())
    }

    pub(super) fn call(&mut self, inst: &Inst) -> Result<()> {
        let (callee, (arguments, results)) = (inst.parts::<Call>().callee, self.items_of(inst));
        if let Some(SymbolName::Runtime(name)) =
            callee.symbol().map(|id| self.function.symbols[id].name)
            && self.routine(name, arguments, results)?
        {
            return Ok(());
        }
        let results: crate::regs::ValTypes = types(results).collect();
        self.call_as(op!(call), callee, arguments, &results)
    }

    /// The callee has the results of this function.
    pub(super) fn tail_call(&mut self, inst: &Inst) -> Result<()> {
        self.cpu.require(TAIL_CALL, "a `musttail` call")?;
        let callee = inst.parts::<mir::generic::TailCall>().callee;
        self.call_as(op!(return_call), callee, self.items_of(inst).0, &self.signature.results)
    }

    fn call_as(
        &mut self,
        op: Op,
        callee: Operand,
        arguments: &[Item],
        results: &[ValType],
    ) -> Result<()> {
        let is_tail = op == op!(return_call);
        let target = self.callee(callee, arguments, results)?;
        if let Callee::Declared(symbol, Some(other)) = &target {
            self.call_mismatched(*symbol, other, arguments, results);
            if is_tail {
                self.leave();
                self.op(op!(return));
            }
            return Ok(());
        }
        self.tasks.extend(arguments.iter().map(|it| Task::Read(it.0, ValType::of_role(it.1))));
        let mut own = || {
            self.out.signature(Signature {
                params: types(arguments).collect(),
                results: results.into(),
            })
        };
        let step = match target {
            Callee::Declared(symbol, _) => {
                Step::Call { op, name: self.out.name(symbol), signature: None }
            }
            Callee::Undeclared(symbol) => {
                let signature = Some(own());
                Step::Call { op, name: self.out.name(symbol), signature }
            }
            Callee::Pointer => {
                let signature = own();
                self.read(callee, Ty::S32);
                Step::CallIndirect { op: op.after(1), signature }
            }
        };
        if is_tail {
            self.leave();
        }
        self.emit(step);
        Ok(())
    }

    fn callee(
        &mut self,
        callee: Operand,
        arguments: &[Item],
        results: &[ValType],
    ) -> Result<Callee> {
        let Some(symbol) = callee.symbol().map(|id| self.function.symbols[id]) else {
            return Ok(Callee::Pointer);
        };
        let function = match symbol.name {
            SymbolName::Global(index) => self.function_behind(GlobalId::new(index as usize)),
            SymbolName::Runtime(_) => return Ok(Callee::Undeclared(linked(&symbol))),
            SymbolName::BlockAddress { .. } => None,
        };
        let Some(function) = function else { return Ok(Callee::Pointer) };
        let own = self.signatures.of(self.module, function)?;
        let is_same = types(arguments).eq(own.params.iter().copied()) && *own.results == *results;
        // Such a function's own type is that of `f(...)`.
        let may_lack_prototype = *own.params == [ValType::I32];
        Ok(match may_lack_prototype && lacks_prototype(self.module, function) {
            true => Callee::Undeclared(linked(&symbol)),
            false => Callee::Declared(linked(&symbol), (!is_same).then(|| own.clone())),
        })
    }

    /// The function that a global is, or is an alias of.
    fn function_behind(&self, mut id: GlobalId) -> Option<GlobalId> {
        const LONGEST_CHAIN: usize = 16;
        for _ in 0..LONGEST_CHAIN {
            match self.module.globals[id].kind {
                GlobalKind::Function(_) => return Some(id),
                GlobalKind::Alias(value) => {
                    id = Scope::of_module(self.module).global(value)?;
                }
                _ => break,
            }
        }
        None
    }

    /// As LLVM's thunks do, this drops what is too much and makes up what is missing. If a value has
    /// the wrong size, it traps.
    #[cold]
    fn call_mismatched(
        &mut self,
        callee: mc::Symbol,
        own: &Signature,
        arguments: &[Item],
        results: &[ValType],
    ) {
        let zero = |ty| number(ty, 0, Operand::ZERO);
        let inward =
            types(arguments).zip(&own.params).map(|(from, &to)| reinterpretation(from, to));
        let outward = match (&own.results[..], results) {
            (&[from], &[to]) => reinterpretation(from, to),
            (from, to) => (from.is_empty() || to.is_empty() || from == to).then_some(None),
        };
        let Some((inward, outward)) = inward.collect::<Option<Vec<_>>>().zip(outward) else {
            arguments.iter().for_each(|item| self.discard(item.0));
            return self.op(op!(unreachable));
        };
        for (item, change) in arguments.iter().zip(&inward) {
            self.tasks.push(Task::Read(item.0, ValType::of_role(item.1)));
            change.iter().for_each(|&op| self.op(op));
        }
        arguments[inward.len()..].iter().for_each(|item| self.discard(item.0));
        own.params[inward.len()..].iter().for_each(|&ty| self.emit(zero(ty)));
        let name = self.out.name(callee);
        self.emit(Step::Call { op: op!(call), name, signature: None });
        outward.into_iter().for_each(|op| self.op(op));
        own.results.iter().skip(results.len()).for_each(|_| self.op(op!(drop)));
        results.iter().skip(own.results.len()).for_each(|&ty| self.emit(zero(ty)));
    }

    /// The arguments are on the stack.
    pub(super) fn call_runtime(&mut self, name: &'static str, signature: Signature) {
        let (name, signature) =
            (self.out.name(mc::Symbol::Runtime(name)), self.out.signature(signature));
        self.emit(Step::Call { op: op!(call), name, signature: Some(signature) });
    }

    /// Takes the routines that are instructions here, and those whose result lowering ignores.
    fn routine(
        &mut self,
        name: &'static str,
        arguments: &[Item],
        results: &[Item],
    ) -> Result<bool> {
        match (name, arguments, results) {
            (_, &[(exception, _)], [])
                if name == lower::RETHROW || lower::THROW.contains(&name) =>
            {
                self.throw(name, exception)?
            }
            ("memcpy" | "memmove" | "memset", &[(to, _), (from, _), (size, _)], []) => {
                self.bulk(name, [to, from, size]);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn bulk(&mut self, name: &'static str, operands @ [.., size]: [Operand; 3]) {
        let bulk = Step::Memory(if name == "memset" { op!(memory.fill) } else { op!(memory.copy) });
        let is_certain =
            self.function.signed(self.original(size), Ty::S32).is_some_and(|it| it != 0);
        if !self.cpu.has(BULK_MEMORY_OPT) {
            operands.into_iter().for_each(|operand| self.read(operand, Ty::S32));
            self.call_runtime(name, Signature::new(&[ValType::I32; 3], &[ValType::I32]));
            self.op(op!(drop));
        } else if is_certain {
            operands.into_iter().for_each(|operand| self.read(operand, Ty::S32));
            self.emit(bulk);
        } else {
            // With no bytes the pointers may be anything, and the instruction would check them.
            self.read_again(size, Ty::S32);
            self.emit(Step::If);
            operands.into_iter().for_each(|operand| self.read_in_place(operand, Ty::S32));
            self.emit(bulk);
            self.op(op!(end));
        }
    }
}
