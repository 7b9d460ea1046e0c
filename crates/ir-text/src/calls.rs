//! `call`, `invoke` and `callbr`.

use ir::{
    BundleTag, Call, Convention, GlobalId, List, Op, OperandBundle, ParamAttributes, Result,
    TailKind, Type, TypeId, Value, ValueKind,
};

use crate::cursor::Identifier;
use crate::instructions::Parsed;
use crate::parser::Parser;

impl<'r> Parser<'_, 'r> {
    pub fn call(&mut self, tail: TailKind) -> Parsed {
        let (call, ty) = self.call_site(tail)?;
        Ok((Op::Call(call), ty))
    }

    /// What follows `tail`, `musttail` or `notail`.
    pub fn marked_call(&mut self, tail: TailKind) -> Parsed {
        self.text.expect_word("call")?;
        self.call(tail)
    }

    pub fn invoke(&mut self) -> Parsed {
        let (call, ty) = self.call_site(TailKind::None)?;
        self.text.expect_word("to")?;
        let normal = self.target()?;
        self.text.expect_word("unwind")?;
        Ok((Op::Invoke { call, normal, unwind: self.target()? }, ty))
    }

    pub fn call_branch(&mut self) -> Parsed {
        let (call, ty) = self.call_site(TailKind::None)?;
        self.text.expect_word("to")?;
        let fallthrough = self.target()?;
        Ok((Op::CallBranch { call, fallthrough, targets: self.targets()? }, ty))
    }

    /// Adds a call to the body. Returns its index and the type of its result.
    fn call_site(&mut self, tail: TailKind) -> Result<(u32, TypeId)> {
        let (convention, pointer) = self.before_result_type()?;
        let start = self.text.offset();
        let written = self.ty()?;
        let callee =
            if self.text.eat_word("asm") { self.inline_asm() } else { self.value(pointer) }?;

        let (first_argument, first_type) = (self.body.values.mark(), self.types.members.len());
        self.types.members.push(written);
        self.arguments_start = self.text.offset();
        self.arguments(tail)?;
        let args = self.body.values.since(first_argument);
        // Where only the result's type is written, the arguments give the rest.
        let (function_type, result) = match self.module.types[written] {
            Type::Function { result, .. } => {
                self.types.members.truncate(first_type);
                (written, result)
            }
            _ => (self.close_function_type(start, false, first_type)?, written),
        };

        let group = self.function_attributes()?;
        let attributes = self.close_attributes(group.attributes);
        let bundles =
            if self.text.peek() == b'[' { self.operand_bundles(callee)? } else { List::default() };
        let call = Call { callee, function_type, args, bundles, attributes, convention, tail };
        self.body.calls.push(call);
        Ok((self.body.calls.len() as u32 - 1, result))
    }

    /// Opens the call's attributes. Gives its convention, and the type of its callee.
    fn before_result_type(&mut self) -> Result<(Convention, TypeId)> {
        if let Some(b"void" | b"ptr " | b"i32 " | b"i64 ") = self.text.ahead() {
            self.open_attributes_with(ParamAttributes::default());
            return Ok((Convention::C, TypeId::PTR));
        }
        self.skip_flags();
        let convention = self.convention()?;
        self.open_attributes()?;
        Ok((convention, self.pointer_in_address_space()?))
    }

    /// Pushes the value and the type of each argument.
    fn arguments(&mut self, tail: TailKind) -> Result<()> {
        self.text.expect(b'(')?;
        let (mut first, mut index) = (true, 0);
        while self.text.next_item(&mut first, b')')? {
            if tail == TailKind::MustTail && self.text.eat_ellipsis() {
                return self.text.expect(b')');
            }
            let ty = self.value_type()?;
            let value = if ty == TypeId::METADATA {
                self.metadata_argument()?
            } else {
                self.add_param_attributes(index)?;
                self.value(ty)?
            };
            self.types.members.push(ty);
            self.body.values.push(value);
            index += 1;
        }
        Ok(())
    }

    /// Empty unless the callee is a named global.
    fn callee_name(&self, callee: Value) -> &'r [u8] {
        let ValueKind::ModuleConstant(global) = callee.kind() else { return &[] };
        match &self.outline.symbols[GlobalId::from_u32(global)].identifier {
            Identifier::Name(name) => name,
            Identifier::Number(_) => &[],
        }
    }

    /// Before LLVM 19, debug records are calls. If the last instruction is one, forgets it and
    /// gives the record's name.
    #[inline]
    pub fn take_debug_call(&mut self) -> Option<&'r [u8]> {
        let Op::Call(call) = self.body.instructions.last()?.op else { return None };
        let callee = self.callee_name(self.body.calls[call as usize].callee);
        let kind = callee.strip_prefix(b"llvm.dbg.")?;
        self.body.calls.pop();
        self.body.instructions.pop();
        Some(kind)
    }

    /// The bundles of `llvm.assume` only inform the optimiser, and are dropped.
    fn operand_bundles(&mut self, callee: Value) -> Result<List<OperandBundle>> {
        if self.callee_name(callee) == b"llvm.assume" {
            return self.text.skip_token().map(|()| List::default());
        }
        self.text.expect(b'[')?;
        let (first_bundle, mut first) = (self.body.bundles.mark(), true);
        while self.text.next_item(&mut first, b']')? {
            let start = self.text;
            let name = self.text.text()?;
            let tag = BundleTag::named(name.as_bytes()).ok_or_else(|| {
                start.error(format!("the operand bundle {name:?} is not supported"))
            })?;
            self.text.expect(b'(')?;
            let (first_value, mut first) = (self.body.values.mark(), true);
            while self.text.next_item(&mut first, b')')? {
                let ty = self.value_type()?;
                let value = self.value(ty)?;
                self.body.values.push(value);
            }
            let values = self.body.values.since(first_value);
            self.body.bundles.push(OperandBundle { tag, values });
        }
        Ok(self.body.bundles.since(first_bundle))
    }
}
