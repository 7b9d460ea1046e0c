//! Call sites: which kind of call each is, and whether it can be a tail call.

use std::rc::Rc;

use ir::{
    Call, Constant, Convention, Error, FunctionFlags, GlobalId, Incoming, Linkage, Op, ParamFlags,
    Result, TailKind, Type, Value, ValueKind,
};
use mir::Operand;

use super::Translator;
use super::assembly::Exits;
use super::swift_error::error_position;
use crate::Values;
use crate::abi::{CallLayout, Jumps, SignatureKey};
use crate::calls::tail::{self, Urgency};
use crate::calls::{CallKind, CallSite, site};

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

    #[inline]
    fn refuse_bundles(&self, call: &Call) -> Result<()> {
        match self.body.bundles[call.bundles].iter().find(|it| it.tag != ir::BundleTag::Funclet) {
            None => Ok(()),
            Some(bundle) => Err(Error::new(format!(
                "the operand bundle \"{}\" is not supported on this call",
                bundle.tag.name()
            ))),
        }
    }

    pub(super) fn inline_call(&mut self, call: &Call) -> Result<Operand> {
        self.refuse_bundles(call)?;
        let value = match self.intrinsic_of(call) {
            Some(_) if self.b.rules.has_spaces && self.move_between_spaces(call)? => Operand::NONE,
            Some(id) => self.intrinsic(id, call)?,
            None => self.inline_assembly(call, Exits::None)?,
        };
        let flags = || self.scope.module.function_attributes(call.attributes).flags;
        if self.optimises && flags().contains(FunctionFlags::NO_MERGE) {
            self.b.current_block().is_unique = true;
        }
        Ok(value)
    }

    /// Translates the `call` at `index`, and says whether it ended the block as a tail call.
    pub(super) fn call(&mut self, index: usize, call: &Call) -> Result<bool> {
        let instruction = &self.body.instructions[index];
        let is_real = self.is_real_call(call);
        if (!is_real || !call.bundles.is_empty())
            && let Some(kind) = self.runtime_call(call)
        {
            let value = self.translate_runtime_call(kind, (instruction, call), None)?;
            self.define(instruction, value);
            return Ok(false);
        } else if !is_real {
            let value = self.inline_call(call)?;
            self.define(instruction, value);
            return Ok(false);
        }
        let (layout, flags) = (self.call_layout(call)?, self.heed(call)?);
        let may_jump = call.tail != TailKind::None && !flags.contains(FunctionFlags::RETURNS_TWICE);
        let kind = if may_jump && self.is_tail_call(index, call, &layout) {
            self.call_hook(self.subtarget.hooks.exit);
            self.pop_roots()?;
            self.check_guard();
            CallKind::Tail
        } else {
            self.plain_call_kind(call)
        };
        if call.tail == TailKind::MustTail && kind != CallKind::Tail {
            return Err(Error::new(
                "this `musttail` call cannot be made a tail call on this target",
            ));
        }
        let mut value = self.real_call(call, &layout, kind, flags)?;
        if self.optimises && kind != CallKind::Tail {
            value = self.as_wanted(instruction, value);
        }
        self.define(instruction, value);
        Ok(kind == CallKind::Tail)
    }

    fn is_tail_call(&self, index: usize, call: &Call, layout: &CallLayout) -> bool {
        let urgency = self.urgency(call);
        // Some linkers turn a call to a missing weak function into a nop.
        let is_weak = |id| self.scope.module.globals[id].linkage == Linkage::ExternalWeak;
        let is_allowed = || {
            self.guard.is_none()
                && self.shadow_stack.is_none()
                && self.subtarget.hooks.exit.is_none()
                && !self.scope.global(call.callee).is_some_and(is_weak)
                && self.attributes.get("disable-tail-calls") != Some("true")
        };
        let is_in_reach = || match layout.jumps {
            Jumps::Anywhere | Jumps::SameResults => true,
            Jumps::ToSymbols => {
                self.scope.global(call.callee).is_some()
                    && !self.flags_of(call).contains(FunctionFlags::NON_LAZY_BIND)
            }
            Jumps::Nowhere => false,
        };
        (urgency == Urgency::Required || self.is_in_tail_position(index) && is_in_reach())
            && (urgency > Urgency::Optional || is_allowed())
            && self.returns_error_of(call, layout)
            && tail::is_possible(self.b, layout, urgency, |at| {
                self.is_own_parameter(call, layout, at)
            })
    }

    fn urgency(&self, call: &Call) -> Urgency {
        let promises = matches!(call.convention, Convention::TAIL | Convention::SWIFT_TAIL);
        match call.tail {
            TailKind::MustTail => Urgency::Required,
            _ if promises && call.convention == self.function.convention => Urgency::Promised,
            _ => Urgency::Optional,
        }
    }

    /// Whether an argument is the parameter that arrived in the same place.
    pub(super) fn is_own_parameter(&self, call: &Call, layout: &CallLayout, index: usize) -> bool {
        let ValueKind::Local(local) = self.body.values[call.args][index].kind() else {
            return false;
        };
        let own = self.b.layout.params.get(local as usize);
        own.is_some_and(|own| own.parts().eq(layout.params[index].parts()))
    }

    /// Whether a `musttail` call hands this function's unnamed arguments on.
    pub(super) fn forwards_unnamed(&self) -> bool {
        self.body.calls.iter().any(|call| call.tail == TailKind::MustTail)
    }

    /// Whether all that follows the instruction at `index` is to return its result, or nothing.
    /// Optimised code looks past the ends of lifetimes, and into a block that only returns.
    fn is_in_tail_position(&self, index: usize) -> bool {
        const FURTHEST: usize = 32;
        let body = self.body;
        let result = Value::local(body.instructions[index].result & Value::MAX_INDEX);
        let (mut next, mut same, mut has_jumped) = (index + 1, result, false);
        for _ in 0..FURTHEST {
            let instruction = &body.instructions[next];
            next += 1;
            match instruction.op {
                Op::Return(value) => return value.is_none_or(|it| it == result || it == same),
                _ if !self.optimises => return false,
                Op::Call(call)
                    if self
                        .is_intrinsic_named(&body.calls[call as usize], b"llvm.lifetime.end") => {}
                Op::Jump(target) if !has_jumped => {
                    (next, has_jumped) = (body.block(target).start, true)
                }
                Op::Phi(inputs) if inputs.len() <= FURTHEST => {
                    if body.incoming[inputs]
                        .contains(&Incoming { value: result, block: self.block })
                    {
                        same = Value::local(instruction.result);
                    }
                }
                _ => return false,
            }
        }
        false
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
        let callee = self.scope.global(call.callee).map(|id| &self.scope.module.globals[id]);
        let function =
            callee.filter(|it| it.value_type == function_type).and_then(|it| it.function());
        let declared = function.map(|it| it.attributes).unwrap_or_default();
        let key = SignatureKey { function_type, attributes, declared, convention, unnamed };
        self.b.layouts.of(self.scope.module, key)
    }

    pub(super) fn real_call(
        &mut self,
        call: &Call,
        layout: &CallLayout,
        kind: CallKind,
        mut flags: FunctionFlags,
    ) -> Result<Operand> {
        self.refuse_bundles(call)?;
        if !self.optimises || kind != CallKind::Plain {
            flags -= FunctionFlags::COLD;
        }
        // An exception is a way out of the function too.
        if flags & (FunctionFlags::NO_RETURN | FunctionFlags::NO_UNWIND) == FunctionFlags::NO_RETURN
            && kind != CallKind::Tail
        {
            self.check_guard();
        }
        if layout.params.iter().any(|param| param.has(ParamFlags::PREALLOCATED)) {
            return Err(Error::new("`preallocated` arguments are not supported"));
        }
        let mut arguments = Values::new();
        for &argument in &self.body.values[call.args] {
            arguments.push(self.value(argument)?);
        }
        if self.b.rules.has_spaces {
            self.reach_copied(call, layout, &mut arguments)?;
        }
        let callee = self.value(call.callee)?;
        let error = layout.error_register.and_then(|_| error_position(layout));
        if let Some(at) = error {
            arguments[at] = self.read_error(self.body.values[call.args][at])?;
        }
        let forwarded = if call.tail == TailKind::MustTail { &self.forwarded[..] } else { &[] };
        let result = site::call(
            self.b,
            CallSite { layout, callee, arguments: &arguments, kind, flags, forwarded },
        );
        if let Some(at) = error.filter(|_| kind != CallKind::Tail) {
            self.write_error(self.body.values[call.args][at], self.b.returned_error)?;
        }
        Ok(result)
    }
}
