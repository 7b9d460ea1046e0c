//! Constants and constant expressions.
//!
//! Aggregates take the forms that LLVM gives them (zero, undefined, or packed data), so that a
//! module compiles to the same bytes from text as from bitcode.

use cranelift_entity::EntityRef;
use ir::{
    BlockId, CastOp, Constant, Constants, GlobalId, InlineAsm, Result, Type, TypeId, Value,
    ValueKind,
};

use crate::cursor::{Cursor, error_at, unescaped};
use crate::instructions::{binary_op, cast_op};
use crate::parser::{Parser, Task};

impl Parser<'_, '_> {
    #[inline]
    pub fn constant(&mut self, ty: TypeId) -> Result<Value> {
        self.nested_constant(ty, 0)
    }

    pub fn typed_constant(&mut self) -> Result<Value> {
        self.nested_typed_constant(0).map(|(_, value)| value)
    }

    fn nested_typed_constant(&mut self, depth: u32) -> Result<(TypeId, Value)> {
        let ty = self.value_type()?;
        Ok((ty, self.nested_constant(ty, depth)?))
    }

    fn constant_of_type(&mut self, expected: TypeId, depth: u32) -> Result<Value> {
        let start = self.text.offset();
        match self.ty()? {
            ty if ty == expected => self.nested_constant(ty, depth),
            ty => Err(self.wrong_type(start, expected, ty)),
        }
    }

    fn nested_constant(&mut self, ty: TypeId, depth: u32) -> Result<Value> {
        if depth > Constants::MAX_DEPTH {
            let message = format!("this constant nests more than {} deep", Constants::MAX_DEPTH);
            return Err(self.text.error(message));
        }
        let start = self.text;
        let constant = match (start.peek(), &self.module.types[ty]) {
            (b'0'..=b'9' | b'-', &Type::Int(bits)) => self.integer(bits)?,
            (b'u' | b's', &Type::Int(bits)) if start.peek_at(1) == b'0' => self.integer(bits)?,
            (b'0'..=b'9' | b'-' | b'+', &Type::Float(kind)) => self.float(kind)?,
            (b'@', Type::Pointer { .. }) => return self.global_address(ty),
            (b'c', &Type::Array { element: TypeId::I8, len }) if start.peek_at(1) == b'"' => {
                self.byte_string(len)?
            }
            (b'[', &Type::Array { len, .. }) => self.aggregate(ty, len, b']', depth)?,
            (b'<', &Type::Vector { lanes, .. }) => self.aggregate(ty, lanes.into(), b'>', depth)?,
            (b'{', Type::Struct { fields, packed: false }) => {
                self.aggregate(ty, fields.len() as u64, b'}', depth)?
            }
            (b'<', Type::Struct { fields, packed: true }) => {
                self.text.expect(b'<')?;
                { self.text }.expect(b'{')?;
                let constant = self.aggregate(ty, fields.len() as u64, b'}', depth)?;
                self.text.expect(b'>')?;
                constant
            }
            (_, Type::Label | Type::Metadata) => return Err(self.not_a_value(start, ty)),
            _ => return self.keyword_constant(ty, depth),
        };
        Ok(self.add_constant(ty, constant))
    }

    #[cold]
    fn not_a_value(&self, start: Cursor, ty: TypeId) -> ir::Error {
        let kind = if start.peek() == b'%' { "constant" } else { "value" };
        start.expected(format_args!("a {kind} of type `{}`", self.spell(ty)))
    }

    fn keyword_constant(&mut self, ty: TypeId, depth: u32) -> Result<Value> {
        let start = self.text;
        let constant = match (self.text.take_word(), &self.module.types[ty]) {
            (b"null", Type::Pointer { .. }) | (b"zeroinitializer", _) => Constant::Zero,
            (b"undef" | b"poison", _) | (b"none", Type::Token | Type::Unsupported(_)) => {
                Constant::Undef
            }
            (b"true", Type::Int(1)) => Constant::Bits(1),
            (b"false", Type::Int(1)) => Constant::Bits(0),
            (b"dso_local_equivalent" | b"no_cfi", Type::Pointer { .. }) => {
                return self.global_address(ty);
            }
            (b"blockaddress", Type::Pointer { .. }) => self.block_address()?,
            (b"splat", &(Type::Vector { element, .. } | Type::Scalable { element, .. })) => {
                self.text.expect(b'(')?;
                let lane = self.constant_of_type(element, depth + 1)?;
                self.text.expect(b')')?;
                if self.is_zero(lane) { Constant::Zero } else { Constant::Splat(lane) }
            }
            (b"shufflevector" | b"insertelement", Type::Scalable { .. }) => {
                self.scalable_expression(start, depth + 1)?
            }
            _ => return self.expression(start, ty, depth + 1),
        };
        Ok(self.add_constant(ty, constant))
    }

    /// An `insertelement`, or a splat that is spelled as a `shufflevector` of one.
    fn scalable_expression(&mut self, start: Cursor, depth: u32) -> Result<Constant> {
        let operands @ [vector, _, mask] = self.expression_operands(depth)?;
        self.text.expect(b')')?;
        match (start.word(), self.own_constant(vector)) {
            (b"insertelement", _) => Ok(Constant::Insert(operands)),
            (_, Some(Constant::Insert([_, lane, at])))
                if self.is_zero(at) && self.is_zero(mask) =>
            {
                Ok(Constant::Splat(lane))
            }
            _ => Err(start.error("a constant `shufflevector` must be a splat")),
        }
    }

    pub fn global(&mut self) -> Result<GlobalId> {
        let name = self.text;
        match self.outline.globals.get(&self.text.identifier(b'@')?) {
            Some(&global) => Ok(global),
            None => Err(name.error(format!("`{}` is not declared", name.spelling()))),
        }
    }

    /// The module's first constants are the addresses of its globals.
    fn global_address(&mut self, ty: TypeId) -> Result<Value> {
        let global = self.global()?;
        Ok(match ty {
            TypeId::PTR => Value::module_constant(global.index() as u32),
            _ => self.add_constant(ty, Constant::Global(global)),
        })
    }

    fn block_address(&mut self) -> Result<Constant> {
        self.text.expect(b'(')?;
        let function_name = self.text;
        let function = self.global()?;
        self.text.expect(b',')?;
        let label_name = self.text;
        let label = self.text.identifier(b'%')?;
        self.text.expect(b')')?;
        let name = || function_name.spelling();
        let Some(definition) = &self.outline.symbols[function].definition else {
            return Err(function_name.error(format!("`{}` is not a defined function", name())));
        };
        if self.task == Task::Labels {
            return Ok(Constant::BlockAddress { function, block: BlockId::new(0) });
        }
        let labels = definition.labels.get_or_init(|| {
            Parser::new(self.outline, self.module).with_task(Task::Labels).labels(function)
        });
        match labels.as_ref().map_err(Clone::clone)?.get(&label) {
            Some(&block) => Ok(Constant::BlockAddress { function, block }),
            None => Err(label_name.error(format!("`{}` has no block `%{label}`", name()))),
        }
    }

    fn byte_string(&mut self, len: u64) -> Result<Constant> {
        let start = self.text.offset();
        let raw = self.text.raw_string(1)?;
        let bytes = &mut self.body.constants.bytes;
        let list = bytes.add(unescaped(raw));
        if list.len() as u64 != len {
            let message = format!("this string has {} bytes, but its type has {len}", list.len());
            return Err(error_at(start, message));
        }
        let zero = bytes[list].iter().all(|&byte| byte == 0);
        Ok(if zero { Constant::Zero } else { Constant::Data(list) })
    }

    /// From the opening bracket to `close`.
    fn aggregate(&mut self, ty: TypeId, len: u64, close: u8, depth: u32) -> Result<Constant> {
        let start = self.text.offset();
        self.text.advance(1);
        let (mark, entries) = (self.members.len(), self.body.constants.entries.len());
        let (mut first, mut count) = (true, 0);
        while self.text.next_item(&mut first, close)? {
            let member = match self.module.types.member(ty, count) {
                Some(member_type) => self.constant_of_type(member_type, depth + 1)?,
                None => self.nested_typed_constant(depth + 1)?.1,
            };
            self.members.push(member);
            count += 1;
        }
        if count != len {
            let ty = self.spell(ty);
            return Err(error_at(start, format!("`{ty}` has {len} members, not {count}")));
        }
        let constant = match self.compact_aggregate(ty, mark) {
            Some(constant) => {
                self.body.constants.entries.truncate(entries);
                constant
            }
            None => {
                let members = self.members[mark..].iter().copied();
                Constant::Aggregate(self.body.constants.values.add(members))
            }
        };
        self.members.truncate(mark);
        Ok(constant)
    }

    /// A form of the members since `mark` that does not refer to them.
    fn compact_aggregate(&mut self, ty: TypeId, mark: usize) -> Option<Constant> {
        let members = mark..self.members.len();
        let all = |test: fn(Option<Constant>) -> bool| {
            self.members[mark..].iter().all(|&member| test(self.own_constant(member)))
        };
        // To LLVM, `[]` is undefined but `{}` is zero.
        if members.is_empty() && matches!(self.module.types[ty], Type::Array { .. }) {
            return Some(Constant::Undef);
        }
        if self.members[mark..].iter().all(|&member| self.is_zero(member)) {
            return Some(Constant::Zero);
        }
        if all(|member| matches!(member, Some(Constant::Undef))) {
            return Some(Constant::Undef);
        }
        let (Type::Array { element, .. } | Type::Vector { element, .. }) = self.module.types[ty]
        else {
            return None;
        };
        let size = match self.module.types[element] {
            Type::Int(bits @ (8 | 16 | 32 | 64)) => bits / 8,
            Type::Float(kind) if kind.bits() <= 64 => kind.bits() / 8,
            _ => return None,
        };
        if !all(|member| matches!(member, Some(Constant::Bits(_) | Constant::Zero))) {
            return None;
        }
        let start = self.body.constants.bytes.mark();
        for index in members {
            let bits = match self.own_constant(self.members[index]) {
                Some(Constant::Bits(bits)) => bits,
                _ => 0,
            };
            self.body.constants.bytes.add(bits.to_le_bytes().into_iter().take(size as usize));
        }
        Some(Constant::Data(self.body.constants.bytes.since(start)))
    }

    /// A constant of the table that is being filled.
    fn own_constant(&self, value: Value) -> Option<Constant> {
        let index = match (value.kind(), self.task) {
            (ValueKind::BodyConstant(index), _)
            | (ValueKind::ModuleConstant(index), Task::Module) => index,
            _ => return None,
        };
        Some(self.body.constants.entries[index as usize].1)
    }

    fn is_zero(&self, value: Value) -> bool {
        match self.own_constant(value) {
            Some(Constant::Zero | Constant::Bits(0)) => true,
            Some(Constant::WideBits(words)) => {
                self.body.constants.words[words].iter().all(|&word| word == 0)
            }
            _ => false,
        }
    }

    /// What follows the operator at `start`. The verifier checks the result against `ty`.
    fn expression(&mut self, start: Cursor, ty: TypeId, depth: u32) -> Result<Value> {
        let operator = start.word();
        let constant = if let Some(op) = cast_op(operator) {
            self.text.expect(b'(')?;
            let (from, operand) = self.nested_typed_constant(depth)?;
            self.text.expect_word("to")?;
            let to = self.ty()?;
            if to != ty {
                return Err(self.wrong_type(start.offset(), ty, to));
            }
            if op == CastOp::Bitcast && from == to {
                return self.text.expect(b')').map(|()| operand);
            }
            Constant::Cast(op, operand)
        } else if let Some(op) = binary_op(operator) {
            self.skip_flags();
            let [a, b] = self.expression_operands(depth)?;
            Constant::Binary(op, a, b)
        } else {
            match operator {
                b"getelementptr" => self.constant_element_pointer(depth)?,
                b"icmp" | b"fcmp" => {
                    let predicate = self.predicate(operator == b"fcmp")?;
                    let [a, b] = self.expression_operands(depth)?;
                    Constant::Compare(predicate, a, b)
                }
                b"select" => {
                    let [condition, if_true, if_false] = self.expression_operands(depth)?;
                    Constant::Select { condition, if_true, if_false }
                }
                b"extractelement" | b"insertelement" | b"shufflevector" | b"extractvalue"
                | b"insertvalue" | b"fneg" | b"ptrauth" => {
                    let name = start.spelling();
                    return Err(start.error(format!("`{name}` is not supported in a constant")));
                }
                _ => return Err(self.not_a_value(start, ty)),
            }
        };
        self.text.expect(b')')?;
        Ok(self.add_constant(ty, constant))
    }

    /// Stops before the closing parenthesis.
    fn expression_operands<const N: usize>(&mut self, depth: u32) -> Result<[Value; N]> {
        let mut operands = [Value::local(0); N];
        for (index, operand) in operands.iter_mut().enumerate() {
            self.text.expect(if index == 0 { b'(' } else { b',' })?;
            *operand = self.nested_typed_constant(depth)?.1;
        }
        Ok(operands)
    }

    fn constant_element_pointer(&mut self, depth: u32) -> Result<Constant> {
        self.skip_flags();
        if self.text.eat_word("inrange") {
            self.text.skip_arguments()?;
        }
        self.text.expect(b'(')?;
        let source = self.ty()?;
        let mark = self.members.len();
        self.text.expect(b',')?;
        loop {
            // Before LLVM 19, it marks an index.
            self.text.eat_word("inrange");
            let (_, operand) = self.nested_typed_constant(depth)?;
            self.members.push(operand);
            if !self.text.eat(b',') {
                break;
            }
        }
        let operands = self.body.constants.values.add(self.members.drain(mark..));
        Ok(Constant::ElementPointer { source, operands })
    }

    /// What follows `asm`.
    pub fn inline_asm(&mut self) -> Result<Value> {
        let side_effects = self.text.eat_word("sideeffect");
        let align_stack = self.text.eat_word("alignstack");
        let intel_syntax = self.text.eat_word("inteldialect");
        let may_unwind = self.text.eat_word("unwind");
        let template = self.text.string()?.into();
        self.text.expect(b',')?;
        let constraints = self.text.text()?.into();
        let table = &mut self.body.constants.inline_asm;
        let constant = Constant::InlineAsm(table.len() as u32);
        table.push(InlineAsm {
            template,
            constraints,
            side_effects,
            align_stack,
            intel_syntax,
            may_unwind,
        });
        Ok(self.add_constant(TypeId::PTR, constant))
    }
}
