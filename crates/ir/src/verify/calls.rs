//! Calls, and the attributes of calls and functions.

use super::Owner;
use super::constants::is_inline_asm;
use super::rules::{Lane, Rules};
use crate::{
    AttributesId, Call, CastOp, Constant, Convention, Instruction, Op, OperandBundle,
    ParamAttributes, ParamFlags, Result, TailKind, Type, TypeId, Value,
};

const EXTENSION: ParamFlags = ParamFlags::ZERO_EXT.union(ParamFlags::SIGN_EXT);
/// The argument is the memory that the pointer leads to.
const IN_MEMORY: ParamFlags =
    ParamFlags::BY_VAL.union(ParamFlags::IN_ALLOCA).union(ParamFlags::PREALLOCATED);
const WITH_POINTEE: ParamFlags = IN_MEMORY.union(ParamFlags::STRUCT_RET);
/// Each of these has one register, or one meaning for the result.
const UNIQUE: ParamFlags = ParamFlags::STRUCT_RET
    .union(ParamFlags::NEST)
    .union(ParamFlags::RETURNED)
    .union(ParamFlags::SWIFT_SELF)
    .union(ParamFlags::SWIFT_ERROR)
    .union(ParamFlags::SWIFT_ASYNC);

/// The attributes that decide where an argument travels.
fn placement(attributes: ParamAttributes) -> ParamAttributes {
    let flags = attributes.flags - EXTENSION - ParamFlags::RETURNED - ParamFlags::NEST;
    let kept = if flags.intersects(IN_MEMORY) { attributes } else { ParamAttributes::default() };
    let (pointee, align, stack_align) = (kept.pointee, kept.align, attributes.stack_align);
    ParamAttributes { flags, pointee, align, stack_align, ..ParamAttributes::default() }
}

impl Rules<'_> {
    pub fn call(&self, call: &Call, ty: TypeId) -> Result<()> {
        let Type::Function { result, ref params, variadic } = self.types[call.function_type] else {
            return Err(self.mismatch("what is called", "a function", call.function_type));
        };
        self.pointer("the callee", self.type_of(call.callee))?;
        self.same("the result", result, ty)?;
        if ty != TypeId::VOID {
            self.value_type(ty)?;
        }
        let args = &self.scope.body.values[call.args];
        ensure!(
            args.len() == params.len() || variadic && args.len() > params.len(),
            "the call has {} arguments, but `{}` takes {}",
            args.len(),
            self.spell(call.function_type),
            params.len()
        );
        for (index, &arg) in args.iter().enumerate() {
            let ty = self.type_of(arg);
            if let Some(&param) = params.get(index) {
                self.same(format_args!("argument {}", index + 1), param, ty)?;
            }
            if ty == TypeId::METADATA {
                ensure!(self.is_intrinsic(call.callee), "only an intrinsic takes metadata");
            } else {
                self.value_type(ty)?;
            }
        }
        if !call.bundles.is_empty() {
            self.bundles(&self.scope.body.bundles[call.bundles])?;
        }
        self.attributes(call.attributes, result, args.iter().map(|&arg| self.type_of(arg)))
    }

    #[inline(never)]
    fn bundles(&self, bundles: &[OperandBundle]) -> Result<()> {
        for (index, bundle) in bundles.iter().enumerate() {
            ensure!(
                bundles[..index].iter().all(|earlier| earlier.tag != bundle.tag),
                "the call has two \"{}\" operand bundles",
                bundle.tag.name()
            );
            let values = &self.scope.body.values[bundle.values];
            values.iter().try_for_each(|&value| self.value_type(self.type_of(value)))?;
        }
        Ok(())
    }

    pub fn passed_types(&self, result: TypeId, params: &[TypeId]) -> Result<()> {
        let result = Some(&result).filter(|&&result| result != TypeId::VOID);
        params.iter().chain(result).try_for_each(|&ty| self.value_type(ty))
    }

    fn is_intrinsic(&self, callee: Value) -> bool {
        let globals = &self.scope.module.globals;
        self.scope.global(callee).is_some_and(|id| globals[id].name.starts_with(b"llvm."))
    }

    pub fn call_branch(&self, call: &Call, ty: TypeId) -> Result<()> {
        ensure!(is_inline_asm(self.scope, call.callee), "`callbr` can only call inline assembly");
        self.call(call, ty)
    }

    /// A `musttail` call reuses its caller's frame, so the two must agree and nothing may follow.
    #[inline]
    pub(super) fn tail_position(&self, owner: &Owner, call: &Call, index: usize) -> Result<()> {
        if call.tail != TailKind::MustTail {
            return Ok(());
        }
        ensure!(
            call.convention == owner.function.convention,
            "a `musttail` call must have its caller's calling convention"
        );
        if !matches!(call.convention, Convention::TAIL | Convention::SWIFT_TAIL)
            && !self.is_intrinsic(call.callee)
        {
            ensure!(
                call.function_type == owner.ty,
                "a `musttail` call must have its caller's type"
            );
            let lists = &self.scope.module.attributes;
            let (own, passed) = (&lists[owner.function.attributes], &lists[call.attributes]);
            ensure!(
                (0..own.params.len().max(passed.params.len())).all(|index| placement(
                    own.param(index)
                ) == placement(
                    passed.param(index)
                )),
                "a `musttail` call must have its caller's attributes, such as `byval` and `sret`"
            );
        }
        let instructions = &self.scope.body.instructions;
        let result = |index: usize| match instructions[index].result {
            Instruction::NO_RESULT => None,
            local => Some(Value::local(local)),
        };
        let last = match instructions[index + 1].op {
            Op::Cast(CastOp::Bitcast, value) if Some(value) == result(index) => index + 1,
            _ => index,
        };
        let returns_it = match instructions[last + 1].op {
            Op::Return(Some(value)) => {
                let constant = self.scope.constant(value).map(|found| found.constant);
                Some(value) == result(last) || matches!(constant, Some(Constant::Undef))
            }
            Op::Return(None) => true,
            _ => false,
        };
        ensure!(returns_it, "a `musttail` call must be followed by a `ret` of its result");
        Ok(())
    }

    pub fn attributes(
        &self,
        list: AttributesId,
        result: TypeId,
        types: impl ExactSizeIterator<Item = TypeId>,
    ) -> Result<()> {
        let list = &self.scope.module.attributes[list];
        ensure!(list.params.len() <= types.len(), "there are attributes past the last parameter");
        if !list.result.flags.is_empty() {
            ensure!(
                (EXTENSION | ParamFlags::IN_REG).contains(list.result.flags),
                "the result has an attribute that only a parameter can have"
            );
            self.param(list.result, result)?;
        }
        let mut seen = ParamFlags::empty();
        for (index, (&attributes, ty)) in list.params.iter().zip(types).enumerate() {
            let flags = attributes.flags;
            if flags.is_empty() {
                continue;
            }
            self.param(attributes, ty)?;
            ensure!(
                !seen.intersects(flags & UNIQUE),
                "two parameters have an attribute such as `sret` or `nest` that only one can have"
            );
            seen |= flags;
            ensure!(
                index < 2 || !flags.contains(ParamFlags::STRUCT_RET),
                "only the first or second parameter can be `sret`"
            );
            if flags.contains(ParamFlags::RETURNED) && self.shape(ty).1.is_none() {
                self.same("a `returned` parameter", result, ty)?;
            }
        }
        Ok(())
    }

    fn param(&self, attributes: ParamAttributes, ty: TypeId) -> Result<()> {
        let flags = attributes.flags;
        if flags.intersects(EXTENSION) {
            ensure!(!flags.contains(EXTENSION), "a value cannot be both `zeroext` and `signext`");
            if !matches!(self.shape(ty).0, Lane::Int(_)) {
                return Err(self.mismatch("a `zeroext` or `signext` value", "an integer", ty));
            }
        }
        // `sret` and `inreg` go together.
        let ways = (flags & (IN_MEMORY | ParamFlags::NEST)).bits().count_ones()
            + u32::from(flags.intersects(ParamFlags::STRUCT_RET | ParamFlags::IN_REG));
        ensure!(ways <= 1, "`byval`, `inalloca`, `nest` and `sret` or `inreg` exclude each other");
        if flags.contains(ParamFlags::SWIFT_ERROR) {
            self.pointer("a `swifterror` parameter", ty)?;
            ensure!(!flags.intersects(IN_MEMORY), "a `swifterror` parameter cannot be in memory");
        }
        if flags.intersects(WITH_POINTEE) {
            self.pointer("a parameter such as `byval` or `sret`", ty)?;
            let pointee = attributes.pointee.unwrap_or(TypeId::VOID);
            self.sized(pointee)?;
            let size = self.types.layout(pointee).size;
            ensure!(
                !flags.intersects(IN_MEMORY) || !self.types.layout(pointee).scales,
                "an argument in memory cannot hold a scalable vector"
            );
            ensure!(
                !flags.intersects(IN_MEMORY) || size <= u32::MAX.into(),
                "an argument in memory must be smaller than 4 GiB"
            );
        }
        Ok(())
    }
}
