//! Types. A typed pointer becomes `ptr`.

use cranelift_entity::EntityRef;
use ir::{FloatKind, Result, Type, TypeId, Types};

use crate::buffers::Shape;
use crate::cursor::error_at;
use crate::outline::ENTITY;
use crate::parser::{Parser, Task};

const MAX_INT_BITS: u32 = 1 << 23;

/// Where a type is written.
#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: u32,
    /// Inside the definition of a named type.
    named: bool,
}

impl Parser<'_, '_> {
    #[inline(always)]
    pub fn ty(&mut self) -> Result<TypeId> {
        self.common_type().map_or_else(|| self.nested_type(Nesting::default()), Ok)
    }

    /// The type of an operand, a parameter or a member.
    #[inline(always)]
    pub fn value_type(&mut self) -> Result<TypeId> {
        self.common_type().map_or_else(|| self.nested_value_type(Nesting::default()), Ok)
    }

    /// Takes one of the types that most operands have, if what follows is plainly no part of it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn common_type(&mut self) -> Option<TypeId> {
        let (ty, len, after) = match *self.text.ahead()? {
            [b'p', b't', b'r', a, b] => (TypeId::PTR, 3, [a, b]),
            [b'i', b'3', b'2', a, b] => (TypeId::I32, 3, [a, b]),
            [b'i', b'6', b'4', a, b] => (TypeId::I64, 3, [a, b]),
            [b'i', b'1', b'6', a, b] => (TypeId::I16, 3, [a, b]),
            [b'i', b'8', a, b, _] => (TypeId::I8, 2, [a, b]),
            [b'i', b'1', a, b, _] => (TypeId::I1, 2, [a, b]),
            _ => return None,
        };
        self.text.advance_exactly(match after {
            [b',', _] => len,
            [b' ', b'%' | b'@' | b'-' | b'0'..=b'9' | b'b'..=b'z'] => len + 1,
            _ => return None,
        });
        Some(ty)
    }

    /// A type that stops before a parameter list.
    pub fn result_type(&mut self) -> Result<TypeId> {
        let mut ty = self.type_without_suffix(Nesting::default())?;
        while let Some(pointer) = self.pointer_suffix()? {
            ty = pointer;
        }
        Ok(ty)
    }

    fn nested_value_type(&mut self, nesting: Nesting) -> Result<TypeId> {
        let start = self.text.offset();
        let ty = self.nested_type(nesting)?;
        let predefined = ty.index() <= TypeId::METADATA.index();
        if ty == TypeId::VOID
            || !predefined && matches!(self.module.types[ty], Type::Function { .. })
        {
            return Err(error_at(start, format!("no value has type `{}`", self.spell(ty))));
        }
        Ok(ty)
    }

    #[inline(never)]
    fn nested_type(&mut self, nesting: Nesting) -> Result<TypeId> {
        if nesting.named
            && let Some(pointer) = self.typed_pointer()?
        {
            return Ok(pointer);
        }
        let ty = self.type_without_suffix(nesting)?;
        match self.text.peek() {
            b'*' | b'(' | b'a' => self.suffixes(ty, nesting),
            _ => Ok(ty),
        }
    }

    /// Passes a whole type if it is a typed pointer. A named type may refer to itself behind
    /// one, so its pointee must not be resolved.
    fn typed_pointer(&mut self) -> Result<Option<TypeId>> {
        let start = self.text;
        if self.text.peek() == b'%' {
            self.text.identifier(b'%')?;
        } else if self.text.eat(b'<') {
            while !self.text.eat(b'>') {
                self.text.skip_token()?;
            }
        } else {
            self.text.skip_token()?;
        }
        let mut last = None;
        loop {
            if self.text.peek() == b'(' {
                self.text.skip_token()?;
                last = None;
            } else if start.at_word("ptr") {
                break;
            } else if let Some(pointer) = self.pointer_suffix()? {
                last = Some(pointer);
            } else {
                break;
            }
        }
        if last.is_none() {
            self.text = start;
        }
        Ok(last)
    }

    fn pointer_suffix(&mut self) -> Result<Option<TypeId>> {
        if self.text.peek() != b'*' && !self.text.at_word("addrspace") {
            return Ok(None);
        }
        let pointer = self.pointer_in_address_space()?;
        self.text.expect(b'*')?;
        Ok(Some(pointer))
    }

    fn suffixes(&mut self, mut ty: TypeId, nesting: Nesting) -> Result<TypeId> {
        loop {
            ty = match self.pointer_suffix()? {
                Some(pointer) => pointer,
                None if self.text.peek() == b'(' => self.function_type(ty, nesting)?,
                None => return Ok(ty),
            };
        }
    }

    /// The pointer type for an optional `addrspace(n)`.
    #[inline(always)]
    pub fn pointer_in_address_space(&mut self) -> Result<TypeId> {
        if self.text.eat_word("addrspace") { self.address_space() } else { Ok(TypeId::PTR) }
    }

    fn address_space(&mut self) -> Result<TypeId> {
        self.text.expect(b'(')?;
        // "A", "G" and "P" name the data layout's spaces, which are zero on every ELF target.
        let address_space = match self.text.peek() {
            b'"' => self.text.raw_string(0).map(|_| 0)?,
            _ => self.text.number()?,
        };
        self.text.expect(b')')?;
        Ok(self.simple_type(Type::Pointer { address_space }))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn type_without_suffix(&mut self, nesting: Nesting) -> Result<TypeId> {
        if self.text.peek() == b'%' {
            self.named_type(self.deeper(nesting)?)
        } else if self.text.eat_word("ptr") {
            self.pointer_in_address_space()
        } else if self.text.eat_word("i32") {
            Ok(TypeId::I32)
        } else if self.text.eat_word("i64") {
            Ok(TypeId::I64)
        } else if self.text.eat_word("void") {
            Ok(TypeId::VOID)
        } else {
            self.other_type(nesting)
        }
    }

    #[inline(never)]
    fn other_type(&mut self, nesting: Nesting) -> Result<TypeId> {
        let start = self.text;
        let ty = match self.text.take_word() {
            b"i1" => return Ok(TypeId::I1),
            b"i8" => return Ok(TypeId::I8),
            b"i16" => return Ok(TypeId::I16),
            b"float" => return Ok(TypeId::FLOAT),
            b"double" => return Ok(TypeId::DOUBLE),
            b"label" => return Ok(TypeId::LABEL),
            b"metadata" => return Ok(TypeId::METADATA),
            b"" => return self.composite_type(nesting),
            b"half" => Type::Float(FloatKind::Half),
            b"bfloat" => Type::Float(FloatKind::BFloat),
            b"x86_fp80" => Type::Float(FloatKind::X87),
            b"fp128" => Type::Float(FloatKind::Quad),
            b"token" => Type::Token,
            b"x86_mmx" => Type::Vector { element: TypeId::I64, lanes: 1 },
            b"ppc_fp128" | b"x86_amx" => {
                return self.unsupported_type(start.offset(), start.spelling(), nesting);
            }
            b"target" if self.text.peek() == b'(' => {
                let name = self.text.at(self.text.offset() + 1).text()?;
                self.text.skip_token()?;
                return self.unsupported_type(start.offset(), format!("target({name:?})"), nesting);
            }
            [b'i', digits @ ..] if !digits.is_empty() && start.digits(1).1 == digits.len() => {
                match { start }.number_after(1) {
                    Ok(bits @ 1..=MAX_INT_BITS) => Type::Int(bits),
                    _ => return Err(start.error(format!("integers have 1 to {MAX_INT_BITS} bits"))),
                }
            }
            _ => return Err(start.expected("a type")),
        };
        Ok(self.simple_type(ty))
    }

    /// A type that a module may declare, but a function may not use.
    fn unsupported_type(
        &mut self,
        start: usize,
        spelling: impl ToString,
        nesting: Nesting,
    ) -> Result<TypeId> {
        let spelling = spelling.to_string();
        if self.task != Task::Module && !nesting.named {
            return Err(error_at(start, format!("the type `{spelling}` is not supported")));
        }
        Ok(self.simple_type(Type::Unsupported(spelling.into())))
    }

    fn deeper(&self, nesting: Nesting) -> Result<Nesting> {
        if nesting.depth > Types::MAX_DEPTH * 2 {
            return Err(too_deep(self.text.offset(), nesting));
        }
        Ok(Nesting { depth: nesting.depth + 1, ..nesting })
    }

    fn check_depth(&self, start: usize, ty: TypeId) -> Result<TypeId> {
        if self.module.types.layout(ty).depth > Types::MAX_DEPTH {
            return Err(too_deep(start, Nesting::default()));
        }
        Ok(ty)
    }

    fn composite_type(&mut self, nesting: Nesting) -> Result<TypeId> {
        let start = self.text.offset();
        let inner = self.deeper(nesting)?;
        let ty = if self.text.eat(b'[') {
            let len = self.text.number()?;
            self.text.expect_word("x")?;
            let element = self.member_type(inner)?;
            self.text.expect(b']')?;
            self.simple_type(Type::Array { element, len })
        } else if self.text.eat(b'{') {
            self.struct_type(Shape::Struct, inner)?
        } else if self.text.eat(b'<') {
            let ty = if self.text.eat(b'{') {
                self.struct_type(Shape::PackedStruct, inner)?
            } else {
                self.vector_type(start, inner)?
            };
            self.text.expect(b'>')?;
            ty
        } else {
            return Err(self.text.expected("a type"));
        };
        self.check_depth(start, ty)
    }

    fn member_type(&mut self, nesting: Nesting) -> Result<TypeId> {
        let start = self.text.offset();
        match self.nested_value_type(nesting)? {
            ty @ (TypeId::LABEL | TypeId::METADATA) => {
                Err(error_at(start, format!("an aggregate cannot hold `{}`", self.spell(ty))))
            }
            ty => Ok(ty),
        }
    }

    fn struct_type(&mut self, shape: Shape, nesting: Nesting) -> Result<TypeId> {
        let (mark, mut first) = (self.types.members.len(), true);
        while self.text.next_item(&mut first, b'}')? {
            let field = self.member_type(nesting)?;
            self.types.members.push(field);
        }
        Ok(self.list_type(shape, mark))
    }

    fn vector_type(&mut self, start: usize, nesting: Nesting) -> Result<TypeId> {
        let scalable = self.text.eat_word("vscale");
        if scalable {
            self.text.expect_word("x")?;
        }
        let lanes = self.text.number()?;
        self.text.expect_word("x")?;
        let element = self.nested_type(nesting)?;
        if lanes == 0 || self.module.types.scalar_bits(element).is_none() {
            return Err(error_at(start, "a vector holds one or more integers, floats or pointers"));
        }
        Ok(self.simple_type(match scalable {
            true => Type::Scalable { element, lanes },
            false => Type::Vector { element, lanes },
        }))
    }

    fn function_type(&mut self, result: TypeId, nesting: Nesting) -> Result<TypeId> {
        let start = self.text.offset();
        let inner = self.deeper(nesting)?;
        let (mark, mut first, mut variadic) = (self.types.members.len(), true, false);
        self.types.members.push(result);
        self.text.expect(b'(')?;
        while self.text.next_item(&mut first, b')')? {
            if self.text.eat_ellipsis() {
                variadic = true;
                self.text.expect(b')')?;
                break;
            }
            let param = self.nested_value_type(inner)?;
            self.types.members.push(param);
        }
        self.close_function_type(start, variadic, mark)
    }

    /// Makes a function type of the result and parameters that were pushed since `mark`.
    pub fn close_function_type(
        &mut self,
        start: usize,
        variadic: bool,
        mark: usize,
    ) -> Result<TypeId> {
        let result = self.types.members[mark];
        if let Type::Function { .. } | Type::Label | Type::Metadata = self.module.types[result] {
            let result = self.spell(result);
            return Err(error_at(start, format!("a function cannot return `{result}`")));
        }
        let ty = self.list_type(Shape::function(variadic), mark);
        self.check_depth(start, ty)
    }

    #[inline(never)]
    fn named_type(&mut self, nesting: Nesting) -> Result<TypeId> {
        let name = self.text;
        let Some(named) = self.outline.types.get(&self.text.identifier(b'%')?) else {
            return Err(name.error(format!("type `{}` is not defined", name.spelling())));
        };
        if let Some(&ty) = named.id.get() {
            return Ok(ty);
        }
        let resume = self.text;
        self.seek(named.text.start);
        let ty = if self.text.eat_word("opaque") {
            self.simple_type(Type::Opaque)
        } else {
            self.nested_type(Nesting { named: true, ..nesting })?
        };
        if self.text.offset() != named.text.end {
            return Err(self.text.expected(ENTITY));
        }
        self.text = resume;
        Ok(*named.id.get_or_init(|| ty))
    }

    /// Interns a type that holds no list.
    pub fn simple_type(&mut self, ty: Type) -> TypeId {
        *self.types.simple.entry(ty).or_insert_with_key(|ty| self.module.types.intern(ty))
    }

    /// Interns a type whose members were pushed since `mark`, and pops them.
    pub fn list_type(&mut self, shape: Shape, mark: usize) -> TypeId {
        let members = &self.types.members[mark..];
        let known = &mut self.types.lists[shape as usize];
        let id = known.get(members).copied().unwrap_or_else(|| {
            let id = self.module.types.intern(&match shape {
                Shape::Struct | Shape::PackedStruct => Type::Struct {
                    fields: members.into(),
                    packed: matches!(shape, Shape::PackedStruct),
                },
                Shape::Function | Shape::VariadicFunction => Type::Function {
                    result: members[0],
                    params: members[1..].into(),
                    variadic: matches!(shape, Shape::VariadicFunction),
                },
            });
            known.insert(members.into(), id);
            id
        });
        self.types.members.truncate(mark);
        id
    }

    /// `element`, in as many lanes as `like` has.
    pub fn in_lanes_of(&mut self, like: TypeId, element: TypeId) -> TypeId {
        let vector = self.module.types[like].with_element(element);
        vector.map_or(element, |vector| self.simple_type(vector))
    }
}

fn too_deep(offset: usize, nesting: Nesting) -> ir::Error {
    let or_cyclic = if nesting.named { "contains itself or " } else { "" };
    error_at(offset, format!("this type {or_cyclic}nests more than {} deep", Types::MAX_DEPTH))
}
