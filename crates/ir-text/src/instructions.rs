//! Instructions, other than calls. Each parser returns the operation and its result's type.

use ir::{
    Access, Align, BinaryOp, BlockId, Case, CastOp, Constant, Incoming, Instruction, List, Op,
    OpFlags, Ordering, Predicate, Result, RmwOp, SyncScope, TailKind, Type, TypeId, Value,
};

use crate::buffers::Shape;
use crate::cursor::error_at;
use crate::parser::Parser;

pub type Parsed = Result<(Op, TypeId)>;

pub fn binary_op(word: &[u8]) -> Option<BinaryOp> {
    Some(match word {
        b"add" => BinaryOp::Add,
        b"sub" => BinaryOp::Sub,
        b"mul" => BinaryOp::Mul,
        b"udiv" => BinaryOp::UDiv,
        b"sdiv" => BinaryOp::SDiv,
        b"urem" => BinaryOp::URem,
        b"srem" => BinaryOp::SRem,
        b"shl" => BinaryOp::Shl,
        b"lshr" => BinaryOp::LShr,
        b"ashr" => BinaryOp::AShr,
        b"and" => BinaryOp::And,
        b"or" => BinaryOp::Or,
        b"xor" => BinaryOp::Xor,
        b"fadd" => BinaryOp::FAdd,
        b"fsub" => BinaryOp::FSub,
        b"fmul" => BinaryOp::FMul,
        b"fdiv" => BinaryOp::FDiv,
        b"frem" => BinaryOp::FRem,
        _ => return None,
    })
}

pub fn cast_op(word: &[u8]) -> Option<CastOp> {
    Some(match word {
        b"trunc" => CastOp::Trunc,
        b"zext" => CastOp::ZExt,
        b"sext" => CastOp::SExt,
        b"fptoui" => CastOp::FpToUi,
        b"fptosi" => CastOp::FpToSi,
        b"uitofp" => CastOp::UiToFp,
        b"sitofp" => CastOp::SiToFp,
        b"fptrunc" => CastOp::FpTrunc,
        b"fpext" => CastOp::FpExt,
        b"ptrtoint" | b"ptrtoaddr" => CastOp::PtrToInt,
        b"inttoptr" => CastOp::IntToPtr,
        b"bitcast" => CastOp::Bitcast,
        b"addrspacecast" => CastOp::AddrSpaceCast,
        _ => return None,
    })
}

fn rmw_op(word: &[u8]) -> Option<RmwOp> {
    Some(match word {
        b"xchg" => RmwOp::Xchg,
        b"add" => RmwOp::Add,
        b"sub" => RmwOp::Sub,
        b"and" => RmwOp::And,
        b"nand" => RmwOp::Nand,
        b"or" => RmwOp::Or,
        b"xor" => RmwOp::Xor,
        b"max" => RmwOp::Max,
        b"min" => RmwOp::Min,
        b"umax" => RmwOp::UMax,
        b"umin" => RmwOp::UMin,
        b"fadd" => RmwOp::FAdd,
        b"fsub" => RmwOp::FSub,
        b"fmax" => RmwOp::FMax,
        b"fmin" => RmwOp::FMin,
        b"uinc_wrap" => RmwOp::UIncWrap,
        b"udec_wrap" => RmwOp::UDecWrap,
        b"usub_cond" => RmwOp::USubCond,
        b"usub_sat" => RmwOp::USubSat,
        b"fmaximum" => RmwOp::FMaximum,
        b"fminimum" => RmwOp::FMinimum,
        _ => return None,
    })
}

fn ordering(word: &[u8]) -> Option<Ordering> {
    Some(match word {
        b"unordered" => Ordering::Unordered,
        b"monotonic" => Ordering::Monotonic,
        b"acquire" => Ordering::Acquire,
        b"release" => Ordering::Release,
        b"acq_rel" => Ordering::AcquireRelease,
        b"seq_cst" => Ordering::SequentiallyConsistent,
        _ => return None,
    })
}

impl Parser<'_, '_> {
    /// Appends an instruction without its result, and gives that result's type.
    #[inline(always)]
    pub fn instruction(&mut self) -> Result<TypeId> {
        // These are most of all instructions, and one byte tells them apart.
        match self.text.peek() {
            b'l' if self.text.eat_word("load") => self.append(Self::load),
            b's' if self.text.eat_word("store") => self.append(Self::store),
            b'g' if self.text.eat_word("getelementptr") => self.append(Self::element_pointer),
            b'b' if self.text.eat_word("br") => self.append(Self::branch),
            _ => self.append(Self::other_instruction),
        }
    }

    #[inline(always)]
    fn append(&mut self, parse: impl FnOnce(&mut Self) -> Parsed) -> Result<TypeId> {
        let (op, ty) = parse(self)?;
        self.body.instructions.push(Instruction { op, result: Instruction::NO_RESULT });
        Ok(ty)
    }

    #[inline(never)]
    fn other_instruction(&mut self) -> Parsed {
        let start = self.text;
        match self.text.take_word() {
            b"call" => self.call(TailKind::None),
            b"icmp" => self.compare(false),
            b"fcmp" => self.compare(true),
            b"alloca" => self.alloca(),
            b"phi" => self.phi(),
            b"ret" => self.ret(),
            b"select" => self.select(),
            b"tail" => self.marked_call(TailKind::Tail),
            b"musttail" => self.marked_call(TailKind::MustTail),
            b"notail" => {
                self.body.flag_next(OpFlags::NO_TAIL);
                self.marked_call(TailKind::None)
            }
            b"invoke" => self.invoke(),
            b"callbr" => self.call_branch(),
            b"switch" => self.switch(),
            b"indirectbr" => self.indirect_branch(),
            b"unreachable" => Ok((Op::Unreachable, TypeId::VOID)),
            b"resume" => Ok((Op::Resume(self.operand()?.1), TypeId::VOID)),
            b"landingpad" => self.landing_pad(),
            b"fneg" => self.unary(Op::FNeg),
            b"freeze" => self.unary(Op::Freeze),
            b"extractvalue" => self.extract_value(),
            b"insertvalue" => self.insert_value(),
            b"extractelement" => self.extract_element(),
            b"insertelement" => self.insert_element(),
            b"shufflevector" => self.shuffle(),
            b"fence" => self.fence(),
            b"cmpxchg" => self.compare_exchange(),
            b"atomicrmw" => self.atomic_rmw(),
            b"va_arg" => self.va_arg(),
            b"catchswitch" => self.catch_switch(),
            b"catchpad" => self.catch_pad(),
            b"catchret" => self.catch_return(),
            b"cleanuppad" => self.cleanup_pad(),
            b"cleanupret" => self.cleanup_return(),
            word => match (binary_op(word), cast_op(word)) {
                (Some(op), _) => self.binary(op),
                (_, Some(op)) => self.cast(op),
                _ => Err(start.expected("an instruction")),
            },
        }
    }

    #[inline(always)]
    pub fn value(&mut self, ty: TypeId) -> Result<Value> {
        match (self.text.peek(), ty) {
            (b'%', _) => self.local_value(ty),
            (b'0'..=b'9', TypeId::I32 | TypeId::I64)
                if let Some(number) = self.text.eat_short_integer() =>
            {
                Ok(self.add_constant(ty, Constant::Bits(number.into())))
            }
            _ => self.constant(ty),
        }
    }

    /// A type and a value.
    #[inline(never)]
    pub fn operand(&mut self) -> Result<(TypeId, Value)> {
        let ty = self.value_type()?;
        Ok((ty, self.value(ty)?))
    }

    /// An operand after a comma.
    #[inline(always)]
    fn next_operand(&mut self) -> Result<(TypeId, Value)> {
        self.text.expect(b',')?;
        self.operand()
    }

    /// The same, where it is nearly always a `ptr` in a local.
    #[inline(always)]
    fn next_address(&mut self) -> Result<(TypeId, Value)> {
        if !self.text.starts_with(", ptr %") {
            return self.next_operand();
        }
        self.text.advance_exactly(", ptr ".len());
        Ok((TypeId::PTR, self.local_value(TypeId::PTR)?))
    }

    /// Two values that share a type.
    fn operand_pair(&mut self) -> Result<(TypeId, Value, Value)> {
        let (ty, a) = self.operand()?;
        self.text.expect(b',')?;
        Ok((ty, a, self.value(ty)?))
    }

    pub fn target(&mut self) -> Result<BlockId> {
        self.text.expect_word("label")?;
        self.block_name()
    }

    /// `[label %a, label %b]`.
    pub fn targets(&mut self) -> Result<List<BlockId>> {
        self.text.expect(b'[')?;
        let (mark, mut first) = (self.body.targets.mark(), true);
        while self.text.next_item(&mut first, b']')? {
            let target = self.target()?;
            self.body.targets.push(target);
        }
        Ok(self.body.targets.since(mark))
    }

    fn unary(&mut self, op: fn(Value) -> Op) -> Parsed {
        self.skip_flags();
        let (ty, value) = self.operand()?;
        Ok((op(value), ty))
    }

    fn binary(&mut self, op: BinaryOp) -> Parsed {
        let flags = self.skip_flags();
        if self.module.keeps_hints || op.has_flags_for_code() {
            self.body.flag_next(flags);
        }
        let (ty, a, b) = self.operand_pair()?;
        Ok((Op::Binary(op, a, b), ty))
    }

    fn cast(&mut self, op: CastOp) -> Parsed {
        self.flags(!(OpFlags::REASSOCIATES | OpFlags::CONTRACTS));
        let (_, value) = self.operand()?;
        self.text.expect_word("to")?;
        Ok((Op::Cast(op, value), self.value_type()?))
    }

    pub fn predicate(&mut self, float: bool) -> Result<Predicate> {
        let (names, first, example): (&[&str], _, _) = match float {
            true => (&Predicate::FLOAT_NAMES, 0, "a predicate such as `oeq` or `olt`"),
            false => (&Predicate::INT_NAMES, Predicate::FIRST_INT, "a predicate such as `eq`"),
        };
        let predicate = self.text.keyword(|word| {
            let index = names.iter().position(|name| name.bytes().eq(word.iter().copied()))?;
            Predicate::from_number(u64::from(first) + index as u64)
        });
        predicate.ok_or_else(|| self.text.expected(example))
    }

    fn compare(&mut self, float: bool) -> Parsed {
        self.skip_flags();
        let predicate = self.predicate(float)?;
        let (ty, a, b) = self.operand_pair()?;
        Ok((Op::Compare(predicate, a, b), self.in_lanes_of(ty, TypeId::I1)))
    }

    fn select(&mut self) -> Parsed {
        self.skip_flags();
        let (_, condition) = self.operand()?;
        let (ty, if_true) = self.next_operand()?;
        let (_, if_false) = self.next_operand()?;
        Ok((Op::Select { condition, if_true, if_false }, ty))
    }

    fn phi(&mut self) -> Parsed {
        self.skip_flags();
        let ty = self.value_type()?;
        let mark = self.body.incoming.mark();
        let mut more = self.text.peek() == b'[';
        while more {
            self.text.expect(b'[')?;
            let value = self.value(ty)?;
            self.text.expect(b',')?;
            let block = self.block_name()?;
            self.text.expect(b']')?;
            self.body.incoming.push(Incoming { value, block });
            more = self.text.eat_operand_comma();
        }
        Ok((Op::Phi(self.body.incoming.since(mark)), ty))
    }

    fn alloca(&mut self) -> Parsed {
        let in_alloca = self.text.eat_word("inalloca");
        let swift_error = self.text.eat_word("swifterror");
        let ty = self.value_type()?;
        let (mut count, mut align, mut pointer) = (None, self.small_alignment(), TypeId::PTR);
        while self.text.eat_operand_comma() {
            if self.text.eat_word("align") {
                align = Some(self.alignment()?);
            } else if self.text.at_word("addrspace") {
                pointer = self.pointer_in_address_space()?;
            } else if count.is_none() {
                count = Some(self.operand()?.1);
            } else {
                return Err(self.text.expected("`align`"));
            }
        }
        let count = count.unwrap_or_else(|| self.add_constant(TypeId::I32, Constant::Bits(1)));
        Ok((Op::Alloca { ty, count, align, swift_error, in_alloca }, pointer))
    }

    /// Takes an alignment of one digit, spelled as LLVM spells it.
    #[inline(always)]
    fn small_alignment(&mut self) -> Option<Align> {
        let [words @ .., digit, b'\n' | b','] = self.text.ahead::<10>()? else { return None };
        if words != b", align " || !digit.is_ascii_digit() {
            return None;
        }
        let align = Align::from_bytes((digit - b'0').into())?;
        self.text.advance_exactly(words.len() + 1);
        if !self.text.eat_phrase("\n  ") {
            self.text.advance(0);
        }
        Some(align)
    }

    #[inline(always)]
    fn optional_alignment(&mut self) -> Result<Option<Align>> {
        if let Some(align) = self.small_alignment() {
            return Ok(Some(align));
        }
        if !self.text.eat_operand_comma() {
            return Ok(None);
        }
        self.text.expect_word("align")?;
        self.alignment().map(Some)
    }

    /// An optional `syncscope`.
    fn scope(&mut self) -> Result<SyncScope> {
        if !self.text.eat_word("syncscope") {
            return Ok(SyncScope::System);
        }
        self.text.expect(b'(')?;
        let name = self.text.string()?;
        self.text.expect(b')')?;
        Ok(SyncScope::named(&name))
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.text
            .keyword(ordering)
            .ok_or_else(|| self.text.expected("an ordering such as `seq_cst`"))
    }

    /// Whether a load or store is atomic, and whether it is volatile.
    #[inline(always)]
    fn access_flags(&mut self) -> (bool, bool) {
        match self.text.peek() {
            b'a' | b'v' => (self.text.eat_word("atomic"), self.text.eat_word("volatile")),
            _ => (false, false),
        }
    }

    /// What follows the address of a load or store.
    #[inline(always)]
    fn access(&mut self, ty: TypeId, atomic: bool, volatile: bool) -> Result<Access> {
        let (mut scope, mut ordering) = (SyncScope::System, Ordering::NotAtomic);
        if atomic {
            scope = self.scope()?;
            ordering = self.ordering()?;
        }
        let align = match self.optional_alignment()? {
            Some(align) => align,
            None if atomic => return Err(self.text.expected("the `align` that `atomic` needs")),
            None => self.module.types.layout(ty).align,
        };
        Ok(Access { align, volatile, ordering, scope })
    }

    #[inline(always)]
    fn load(&mut self) -> Parsed {
        let (atomic, volatile) = self.access_flags();
        let ty = self.value_type()?;
        let (_, address) = self.next_address()?;
        Ok((Op::Load { address, access: self.access(ty, atomic, volatile)? }, ty))
    }

    #[inline(always)]
    fn store(&mut self) -> Parsed {
        let (atomic, volatile) = self.access_flags();
        let (ty, value) = self.operand()?;
        let (_, address) = self.next_address()?;
        let access = self.access(ty, atomic, volatile)?;
        Ok((Op::Store { address, value, access }, TypeId::VOID))
    }

    fn element_pointer(&mut self) -> Parsed {
        if !self.module.keeps_hints {
            let _ = self.text.eat_phrase("inbounds nuw ") || self.text.eat_phrase("inbounds ");
        }
        self.flags(OpFlags::IN_BOUNDS);
        let source = self.ty()?;
        let mark = self.body.values.mark();
        let (mut ty, base) = self.next_address()?;
        self.body.values.push(base);
        while self.text.eat_operand_comma() {
            let index_type = self.value_type()?;
            let index = self.value(index_type)?;
            self.body.values.push(index);
            if !matches!(index_type, TypeId::I32 | TypeId::I64)
                && matches!(self.module.types[ty], Type::Pointer { .. })
            {
                ty = self.in_lanes_of(index_type, ty);
            }
        }
        Ok((Op::ElementPointer { source, operands: self.body.values.since(mark) }, ty))
    }

    fn fence(&mut self) -> Parsed {
        let scope = self.scope()?;
        Ok((Op::Fence { ordering: self.ordering()?, scope }, TypeId::VOID))
    }

    /// Without `align`, a read-modify-write is aligned to its size.
    fn rmw_access(
        &mut self,
        ty: TypeId,
        volatile: bool,
        scope: SyncScope,
        ordering: Ordering,
    ) -> Result<Access> {
        let size = self.module.types.layout(ty).size;
        let natural = Align::from_bytes(size).unwrap_or(self.module.types.layout(ty).align);
        Ok(Access {
            align: self.optional_alignment()?.unwrap_or(natural),
            volatile,
            ordering,
            scope,
        })
    }

    fn compare_exchange(&mut self) -> Parsed {
        self.text.eat_word("weak");
        let volatile = self.text.eat_word("volatile");
        let (_, address) = self.operand()?;
        let (ty, expected) = self.next_operand()?;
        let (_, new) = self.next_operand()?;
        let scope = self.scope()?;
        let orderings = self.text.offset();
        let ordering = match (self.ordering()?, self.ordering()?) {
            (Ordering::Unordered, _)
            | (_, Ordering::Unordered | Ordering::Release | Ordering::AcquireRelease) => {
                return Err(error_at(orderings, "`cmpxchg` cannot have these orderings"));
            }
            (_, failure @ Ordering::SequentiallyConsistent) | (Ordering::Monotonic, failure) => {
                failure
            }
            (Ordering::Release, Ordering::Acquire) => Ordering::AcquireRelease,
            (success, _) => success,
        };
        let access = self.rmw_access(ty, volatile, scope, ordering)?;
        if self.module.types.scalar_bits(ty).is_none() {
            return Err(error_at(orderings, "`cmpxchg` takes integers or pointers"));
        }
        let mark = self.types.members.len();
        self.types.members.extend([ty, TypeId::I1]);
        let result = self.list_type(Shape::Struct, mark);
        Ok((Op::CompareExchange { address, expected, new, access }, result))
    }

    fn atomic_rmw(&mut self) -> Parsed {
        let volatile = self.text.eat_word("volatile");
        let Some(op) = self.text.keyword(rmw_op) else {
            return Err(self.text.expected("an operation such as `add` or `xchg`"));
        };
        let (_, address) = self.operand()?;
        let (ty, value) = self.next_operand()?;
        let scope = self.scope()?;
        let ordering = self.ordering()?;
        let access = self.rmw_access(ty, volatile, scope, ordering)?;
        Ok((Op::AtomicRmw { op, address, value, access }, ty))
    }

    /// The indices into an aggregate of type `ty`, and the member's type.
    fn member_path(&mut self, mut ty: TypeId) -> Result<(List<u32>, TypeId)> {
        let mark = self.body.indices.mark();
        self.text.expect(b',')?;
        loop {
            let start = self.text.offset();
            let index: u32 = self.text.number()?;
            let types = &self.module.types;
            ty = match types.member(ty, index.into()) {
                Some(member) if !matches!(types[ty], Type::Vector { .. }) => member,
                _ => {
                    let ty = self.spell(ty);
                    return Err(error_at(start, format!("`{ty}` has no member {index}")));
                }
            };
            self.body.indices.push(index);
            if !self.text.eat_operand_comma() {
                return Ok((self.body.indices.since(mark), ty));
            }
        }
    }

    fn extract_value(&mut self) -> Parsed {
        let (ty, aggregate) = self.operand()?;
        let (indices, member) = self.member_path(ty)?;
        Ok((Op::ExtractValue { aggregate, indices }, member))
    }

    fn insert_value(&mut self) -> Parsed {
        let (ty, aggregate) = self.operand()?;
        let (_, member) = self.next_operand()?;
        let (indices, _) = self.member_path(ty)?;
        Ok((Op::InsertValue { operands: [aggregate, member], indices }, ty))
    }

    /// A vector operand, and the type of its elements.
    fn vector_operand(&mut self) -> Result<(TypeId, Value)> {
        let start = self.text.offset();
        let (ty, vector) = self.operand()?;
        match self.module.types[ty] {
            Type::Vector { element, .. } | Type::Scalable { element, .. } => Ok((element, vector)),
            _ => Err(error_at(start, format!("expected a vector, found `{}`", self.spell(ty)))),
        }
    }

    fn extract_element(&mut self) -> Parsed {
        let (element, vector) = self.vector_operand()?;
        Ok((Op::ExtractElement { vector, index: self.next_operand()?.1 }, element))
    }

    fn insert_element(&mut self) -> Parsed {
        let (ty, vector) = self.operand()?;
        let (_, element) = self.next_operand()?;
        Ok((Op::InsertElement { vector, element, index: self.next_operand()?.1 }, ty))
    }

    fn shuffle(&mut self) -> Parsed {
        let (element, first) = self.vector_operand()?;
        let (_, second) = self.next_operand()?;
        let (mask_type, mask) = self.next_operand()?;
        Ok((Op::Shuffle { first, second, mask }, self.in_lanes_of(mask_type, element)))
    }

    fn va_arg(&mut self) -> Parsed {
        let (_, list) = self.operand()?;
        self.text.expect(b',')?;
        Ok((Op::VaArg(list), self.value_type()?))
    }

    fn landing_pad(&mut self) -> Parsed {
        let ty = self.value_type()?;
        let cleanup = self.text.eat_word("cleanup");
        let mark = self.body.values.mark();
        while let keyword @ (b"catch" | b"filter") = self.text.word() {
            let start = self.text.offset();
            self.text.take_word();
            let clause_type = self.value_type()?;
            let is_array = matches!(self.module.types[clause_type], Type::Array { .. });
            if is_array != (keyword == b"filter") {
                return Err(error_at(start, "`filter` takes an array, and `catch` does not"));
            }
            let clause = self.constant(clause_type)?;
            self.body.values.push(clause);
        }
        Ok((Op::LandingPad { cleanup, clauses: self.body.values.since(mark) }, ty))
    }

    fn ret(&mut self) -> Parsed {
        let start = self.text;
        if self.ty()? == TypeId::VOID {
            return Ok((Op::Return(None), TypeId::VOID));
        }
        self.text = start;
        Ok((Op::Return(Some(self.operand()?.1)), TypeId::VOID))
    }

    fn branch(&mut self) -> Parsed {
        if self.text.eat_word("label") {
            return Ok((Op::Jump(self.block_name()?), TypeId::VOID));
        }
        let (_, condition) = self.operand()?;
        self.text.expect(b',')?;
        let if_true = self.target()?;
        self.text.expect(b',')?;
        Ok((Op::Branch { condition, if_true, if_false: self.target()? }, TypeId::VOID))
    }

    fn switch(&mut self) -> Parsed {
        let (_, value) = self.operand()?;
        self.text.expect(b',')?;
        let default = self.target()?;
        self.text.expect(b'[')?;
        let mark = self.body.cases.mark();
        while !self.text.eat(b']') {
            let value = self.typed_constant()?;
            self.text.expect(b',')?;
            let block = self.target()?;
            self.body.cases.push(Case { value, block });
        }
        Ok((Op::Switch { value, default, cases: self.body.cases.since(mark) }, TypeId::VOID))
    }

    fn indirect_branch(&mut self) -> Parsed {
        let (_, address) = self.operand()?;
        self.text.expect(b',')?;
        Ok((Op::IndirectBranch { address, targets: self.targets()? }, TypeId::VOID))
    }
}
