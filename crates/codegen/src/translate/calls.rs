//! Call sites: which kind of call each is, and whether it can be a tail call.

use std::rc::Rc;

use ir::{
    Call, Constant, Error, FunctionFlags, GlobalId, Linkage, Op, ParamFlags, Result, TailKind,
    Type, Value,
};
use mir::Operand;

use super::Translator;
use super::assembly::Exits;
use crate::Values;
use crate::abi::CallLayout;
use crate::builder::{CallKind, CallSite};
use crate::subtarget::SignatureKey;

impl Translator<'_, '_> {
    /// The intrinsic that `call` names.
    #[inline]
    pub(super) fn intrinsic_of(&self, call: &Call) -> Option<GlobalId> {
        self.scope
            .global(call.callee)
            .filter(|&id| self.scope.module.globals[id].name.starts_with(b"llvm."))
    }

    /// Whether it is neither an intrinsic nor inline assembly.
    #[inline]
    pub(super) fn is_real_call(&self, call: &Call) -> bool {
        let is_assembly = self
            .scope
            .constant(call.callee)
            .is_some_and(|it| matches!(it.constant, Constant::InlineAsm(_)));
        !is_assembly && self.intrinsic_of(call).is_none()
    }

    pub(super) fn inline_call(&mut self, call: &Call) -> Result<Operand> {
        match self.intrinsic_of(call) {
            Some(id) => self.intrinsic(id, call),
            None => self.inline_assembly(call, Exits::None),
        }
    }

    /// Translates the `call` at `index`, and says whether it ended the block as a tail call.
    pub(super) fn call(&mut self, index: usize, call: &Call) -> Result<bool> {
        let instruction = &self.body.instructions[index];
        if !self.is_real_call(call) {
            let value = self.inline_call(call)?;
            self.define(instruction, value);
            return Ok(false);
        }
        let layout = self.call_layout(call)?;
        let kind = if self.returns_twice(call) {
            CallKind::ReturnsTwice
        } else if call.tail != TailKind::None && self.is_tail_call(index, call, &layout) {
            self.check_guard();
            CallKind::Tail
        } else {
            CallKind::Plain
        };
        if call.tail == TailKind::MustTail && kind != CallKind::Tail {
            return Err(Error::new(
                "this `musttail` call cannot be made a tail call on this target",
            ));
        }
        let value = self.real_call(call, &layout, kind)?;
        self.define(instruction, value);
        Ok(kind == CallKind::Tail)
    }

    fn returns_twice(&self, call: &Call) -> bool {
        let module = self.scope.module;
        let declared = self.scope.global(call.callee).and_then(|id| module.globals[id].function());
        let mut lists =
            [call.attributes].into_iter().chain(declared.map(|function| function.attributes));
        lists.any(|list| {
            module.function_attributes(list).flags.contains(FunctionFlags::RETURNS_TWICE)
        })
    }

    fn is_tail_call(&self, index: usize, call: &Call, layout: &CallLayout) -> bool {
        let result = Value::local(self.body.instructions[index].result & Value::MAX_INDEX);
        let forced = call.tail == TailKind::MustTail;
        let returns_result = match self.body.instructions[index + 1].op {
            Op::Return(value) => value.is_none_or(|value| value == result),
            _ => false,
        };
        // Some linkers turn a call to a missing weak function into a nop.
        let is_weak = |id| self.scope.module.globals[id].linkage == Linkage::ExternalWeak;
        let is_allowed = || {
            self.guard.is_none()
                && !self.scope.global(call.callee).is_some_and(is_weak)
                && self.attributes.get("disable-tail-calls") != Some("true")
        };
        let forwards_unnamed = forced && !self.b.frame.layout.unnamed.is_empty();
        returns_result
            && !forwards_unnamed
            && (forced || is_allowed())
            && self.b.can_tail_call(layout, forced)
    }

    pub(super) fn call_layout(&self, call: &Call) -> Result<Rc<CallLayout>> {
        let Call { function_type, attributes, convention, .. } = *call;
        let arguments = &self.body.values[call.args];
        let named = match &self.scope.module.types[function_type] {
            Type::Function { params, .. } => params.len(),
            _ => 0,
        };
        let unnamed =
            arguments.iter().skip(named).map(|&value| self.scope.type_of(value)).collect();
        let key = SignatureKey { function_type, attributes, convention, unnamed };
        let layout = self.b.subtarget.layout(self.scope.module, key)?;
        if layout.is_private {
            layout.check_reach(
                self.scope.global(call.callee).map(|id| &self.scope.module.globals[id]),
            )?;
        }
        Ok(layout)
    }

    pub(super) fn real_call(
        &mut self,
        call: &Call,
        layout: &CallLayout,
        kind: CallKind,
    ) -> Result<Operand> {
        let unsupported = ParamFlags::PREALLOCATED | ParamFlags::SWIFT_ERROR;
        if layout.params.iter().any(|param| param.has(unsupported)) {
            return Err(Error::new("`preallocated` and `swifterror` arguments are not supported"));
        }
        let mut arguments = Values::new();
        for &argument in &self.body.values[call.args] {
            arguments.push(self.value(argument)?);
        }
        let callee = self.value(call.callee)?;
        Ok(self.b.call(CallSite { layout, callee, arguments: &arguments, kind }))
    }
}
