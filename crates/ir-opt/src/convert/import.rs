//! Makes a graph of a verified body.
//!
//! Only blocks that can be reached are read, each after one of its predecessors, so that
//! definitions come before uses. A `getelementptr` becomes arithmetic, an access to a small
//! aggregate becomes one for each leaf, and what attributes and metadata promise becomes remarks.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use ir::{
    Access, AliasTag, Align, BinaryOp, BlockId, CastOp, Constant, FunctionHints, Hint, Incoming,
    Instruction, List, OpFlags, ParamAttributes, ParamFlags, ParamHints, Scope, Type, TypeId,
    ValueKind,
};

use super::constants::{ConstantImporter, Step, steps};
use super::notes::NoteImporter;
use crate::analysis::summary;
use crate::graph::{
    Blob, Block, Call, Funclet, Graph, Op, Operands, OriginId, Summary, Value, is_plain, refill,
};
use crate::intrinsics::{Callee, Shape, name_and_shape};
use crate::unit::Context;

/// An access to an aggregate with more leaves stays whole.
const MOST_LEAVES: u32 = 8;

#[derive(Clone, Copy, Default)]
struct Hints {
    flags: OpFlags,
    tag: AliasTag,
    range: Option<[u64; 2]>,
}

#[derive(Default)]
pub struct Importer {
    locals: Vec<PackedOption<Value>>,
    blocks: Vec<PackedOption<Block>>,
    /// For each block of the graph, the one of the input that its edges stand for.
    sources: Vec<BlockId>,
    pending: Vec<BlockId>,
    phis: Vec<(Block, Value, List<Incoming>)>,
    /// For each block of the input, what it gives the PHI that is being filled.
    inputs: Vec<ir::Value>,
    hints: Vec<Hints>,
    markers: Vec<Value>,
    constants: ConstantImporter,
    notes: NoteImporter,
}

struct Reader<'a, 'm> {
    state: &'a mut Importer,
    graph: &'a mut Graph<'m>,
    context: &'a Context<'a>,
    scope: Scope<'a>,
    block: Block,
    origin: OriginId,
    hints: Hints,
    /// Some lifetime marker is for a part of an alloca, or for who knows which.
    has_odd_marker: bool,
}

impl Importer {
    pub fn import(&mut self, graph: &mut Graph, context: &Context, body: &ir::Body) {
        let module = graph.module;
        let global = &module.globals[context.id];
        if let Type::Function { params, .. } = &module.types[global.value_type] {
            graph.reset(params.iter().copied());
        }
        graph.personality = context.function.personality;
        graph.heading = body.heading.clone();
        refill(&mut self.locals, body.local_types.len(), None.into());
        refill(&mut self.blocks, body.block_ends.len(), None.into());
        refill(&mut self.inputs, body.block_ends.len(), ir::Value::local(0));
        self.locals.iter_mut().zip(&graph.params).for_each(|(local, &param)| *local = param.into());
        self.blocks[0] = Block::ENTRY.into();
        refill(&mut self.sources, 1, BlockId::new(0));
        self.pending.push(BlockId::new(0));
        self.markers.clear();
        self.constants.clear();
        self.gather_hints(body);
        let scope = Scope { module, body };
        self.notes.begin(graph, scope);
        let (block, origin, hints) = (Block::ENTRY, OriginId::NONE, Hints::default());
        Reader { state: self, graph, context, scope, block, origin, hints, has_odd_marker: false }
            .run();
    }

    fn gather_hints(&mut self, body: &ir::Body) {
        refill(&mut self.hints, body.instructions.len(), Hints::default());
        for &(index, hint) in &body.hints {
            let Some(hints) = self.hints.get_mut(index as usize) else { continue };
            match hint {
                Hint::Flags(flags) => hints.flags |= flags,
                Hint::Alias(tag) => hints.tag = tag,
                Hint::Range(low, high) => hints.range = Some([low, high]),
            }
        }
    }
}

impl Reader<'_, '_> {
    fn run(mut self) {
        let Scope { module, body } = self.scope;
        for (index, param) in self.graph.params.clone().into_iter().enumerate() {
            let mut attributes = module.attributes[self.context.function.attributes].param(index);
            if attributes.flags.contains(ParamFlags::BY_VAL) {
                attributes.hints |= ParamHints::NO_ALIAS;
            }
            self.promise(param, attributes);
        }
        while let Some(source) = self.state.pending.pop() {
            self.block = self.state.blocks[source.index()].unwrap();
            for index in body.block(source) {
                self.origin = self.state.notes.origin(self.graph, self.scope, index);
                self.hints = self.state.hints[index];
                let Instruction { op, result } = body.instructions[index];
                if !matches!(op, ir::Op::Phi(_)) && !op.is_pad() {
                    self.state.notes.place(
                        self.graph,
                        self.scope,
                        self.block,
                        body.block(source).start,
                        index,
                    );
                }
                let ty = body.local_types.get(result as usize).copied().unwrap_or(TypeId::VOID);
                let value = self.instruction(op, ty, (source, index));
                if let Some(local) = self.state.locals.get_mut(result as usize) {
                    *local = value.into();
                }
            }
        }
        self.fill_phis();
        self.state.notes.finish(self.graph, self.scope, &self.state.locals);
        if self.has_odd_marker {
            self.state.markers.iter().for_each(|&marker| self.graph.remove(marker));
        }
        let own = body.constants.entries.iter().filter_map(|entry| match entry.1 {
            Constant::BlockAddress { function, block } if function == self.context.id => {
                Some(block)
            }
            _ => None,
        });
        own.chain(self.context.program.addressed_blocks(self.context.id))
            .for_each(|it| self.pin(it));
    }

    fn pin(&mut self, source: BlockId) {
        if let Some(block) = self.state.blocks.get(source.index()).and_then(|it| it.expand()) {
            self.graph[block].pinned = Some(source);
        }
    }

    fn fill_phis(&mut self) {
        let mut phis = std::mem::take(&mut self.state.phis);
        for (block, phi, incoming) in phis.drain(..) {
            for input in &self.scope.body.incoming[incoming] {
                self.state.inputs[input.block.index()] = input.value;
            }
            for index in 0..self.graph[block].predecessors.len() {
                let source =
                    self.state.sources[self.graph[block].predecessors[index].block.index()];
                let input = self.value(self.state.inputs[source.index()]);
                self.graph[phi].operands.push(input);
            }
            self.graph.put_phi(block, phi);
        }
        self.state.phis = phis;
    }

    #[inline]
    fn value(&mut self, value: ir::Value) -> Value {
        match value.kind() {
            ValueKind::Local(index) => self.state.locals[index as usize].unwrap(),
            _ => self.state.constants.import(self.graph, self.scope, value),
        }
    }

    fn values(&mut self, values: impl IntoIterator<Item = ir::Value>) -> Operands {
        values.into_iter().map(|value| self.value(value)).collect()
    }

    #[inline]
    fn add(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Value {
        let value = self.graph.create(op, ty, operands, self.origin);
        self.graph.put_last(self.block, value);
        value
    }

    #[inline]
    fn add_flagged(&mut self, op: Op, ty: TypeId, operands: &[Value], flags: OpFlags) -> Value {
        let value = self.add(op, ty, operands);
        self.graph[value].flags = flags;
        value
    }

    /// A node with operands of the input, and the instruction's flags.
    #[inline]
    fn copy<const N: usize>(&mut self, op: Op, ty: TypeId, operands: [ir::Value; N]) -> Value {
        let operands = operands.map(|operand| self.value(operand));
        self.add_flagged(op, ty, &operands, self.hints.flags)
    }

    fn instruction(&mut self, op: ir::Op, ty: TypeId, place: (BlockId, usize)) -> Value {
        use ir::Op as In;
        let body = self.scope.body;
        match op {
            In::Binary(op, a, b) => self.copy(Op::Binary(op), ty, [a, b]),
            In::FNeg(a) => self.copy(Op::FNeg, ty, [a]),
            In::Cast(CastOp::Bitcast, a) if self.scope.type_of(a) == ty => self.value(a),
            In::Cast(op, a) => self.copy(Op::Cast(op), ty, [a]),
            In::Compare(predicate, a, b) => self.copy(Op::Compare(predicate), ty, [a, b]),
            In::Select { condition, if_true, if_false } => {
                self.copy(Op::Select, ty, [condition, if_true, if_false])
            }
            In::Freeze(a) => self.copy(Op::Freeze, ty, [a]),
            In::Phi(incoming) => {
                let phi = self.graph.create(Op::Phi, ty, &[], self.origin);
                self.state.phis.push((self.block, phi, incoming));
                phi
            }
            In::Alloca { ty: element, count, align, swift_error, in_alloca } => {
                let is_ordinary = !swift_error && !in_alloca && self.block == Block::ENTRY;
                let count = self.value(count);
                let op = Op::Alloca { ty: element, align, swift_error, in_alloca };
                let slot = is_ordinary.then(|| self.graph.slot_for(op, ty, count)).flatten();
                slot.unwrap_or_else(|| self.add(op, ty, &[count]))
            }
            In::Load { address, access } => {
                let address = self.value(address);
                let value = self.load(ty, address, access, self.hints.tag);
                self.promise_loaded(value);
                value
            }
            In::Store { address, value, access } => {
                let [address, value] = [address, value].map(|it| self.value(it));
                self.store(value, address, access, self.hints.tag);
                value
            }
            In::ElementPointer { source, operands } => {
                self.address(source, &body.values[operands], ty)
            }
            In::Fence { ordering, scope } => self.copy(Op::Fence(ordering, scope), ty, []),
            In::CompareExchange { address, expected, new, access } => {
                self.copy(Op::CompareExchange(access), ty, [address, expected, new])
            }
            In::AtomicRmw { op, address, value, access } => {
                self.copy(Op::AtomicRmw(op, access), ty, [address, value])
            }
            In::ExtractValue { aggregate, indices } => {
                let aggregate = self.value(aggregate);
                body.indices[indices]
                    .iter()
                    .fold(aggregate, |whole, &index| self.member(whole, index))
            }
            In::InsertValue { operands, indices } => {
                let [whole, member] = operands.map(|it| self.value(it));
                self.with_member(whole, &body.indices[indices], member)
            }
            In::ExtractElement { vector, index } => self.copy(Op::Lane, ty, [vector, index]),
            In::InsertElement { vector, element, index } => {
                self.copy(Op::WithLane, ty, [vector, element, index])
            }
            In::Shuffle { first, second, mask } => {
                self.copy(Op::Shuffle, ty, [first, second, mask])
            }
            In::Call(call) => self.call(&body.calls[call as usize], ty),
            In::VaArg(list) => self.copy(Op::VaArg, ty, [list]),
            In::LandingPad { cleanup, clauses } => {
                let clauses = self.values(body.values[clauses].iter().copied());
                self.add(Op::LandingPad(cleanup), ty, &clauses)
            }
            In::CatchPad { .. } => self.funclet(Funclet::CatchPad, op, ty),
            In::CleanupPad { .. } => self.funclet(Funclet::CleanupPad, op, ty),
            _ => self.terminator(op, ty, place),
        }
    }

    fn terminator(&mut self, op: ir::Op, ty: TypeId, (source, index): (BlockId, usize)) -> Value {
        use ir::Op as In;
        let body = self.scope.body;
        let value = match op {
            In::Return(Some(value)) => self.copy(Op::Return, ty, [value]),
            In::Return(None) => self.copy(Op::Return, ty, []),
            In::Jump(_) => self.copy(Op::Jump, ty, []),
            In::Branch { condition, .. } => {
                let at = body.branch_weights.binary_search_by_key(&index, |it| it.0 as usize);
                self.copy(
                    Op::Branch(at.map_or([0; 2], |at| body.branch_weights[at].1)),
                    ty,
                    [condition],
                )
            }
            In::Switch { value, cases, .. } => {
                let cases = body.cases[cases].iter().map(|case| case.value);
                let operands = self.values([value].into_iter().chain(cases));
                self.add(Op::Switch, ty, &operands)
            }
            In::IndirectBranch { address, .. } => self.copy(Op::IndirectBranch, ty, [address]),
            In::Invoke { call, normal, unwind } => {
                return self.invoke(&body.calls[call as usize], ty, source, [normal, unwind]);
            }
            In::CallBranch { call, .. } => {
                let (call, operands) = self.call_parts(&body.calls[call as usize]);
                self.add(Op::CallBranch(call), ty, &operands)
            }
            In::Resume(exception) => self.copy(Op::Resume, ty, [exception]),
            In::CatchSwitch { unwind, .. } => {
                self.funclet(Funclet::CatchSwitch { unwinds: unwind.is_some() }, op, ty)
            }
            In::CatchReturn { .. } => self.funclet(Funclet::CatchReturn, op, ty),
            In::CleanupReturn { .. } => self.funclet(Funclet::CleanupReturn, op, ty),
            _ => self.copy(Op::Unreachable, ty, []),
        };
        body.for_each_successor(source, |target| {
            let block = self.reach(target);
            self.graph.add_edge(self.block, block, &[]);
            if matches!(op, In::IndirectBranch { .. } | In::CallBranch { .. }) {
                self.pin(target);
            }
        });
        value
    }

    fn funclet(&mut self, kind: Funclet, op: ir::Op, ty: TypeId) -> Value {
        let (body, mut operands) = (self.scope.body, Operands::new());
        body.for_each_operand(&op, |operand| operands.push(self.value(operand)));
        self.add(Op::Funclet(kind), ty, &operands)
    }

    fn new_block(&mut self, source: BlockId) -> Block {
        self.state.sources.push(source);
        self.graph.new_block()
    }

    fn reach(&mut self, source: BlockId) -> Block {
        if self.state.blocks[source.index()].is_none() {
            self.state.blocks[source.index()] = self.new_block(source).into();
            self.state.pending.push(source);
        }
        self.state.blocks[source.index()].unwrap()
    }

    fn invoke(&mut self, call: &ir::Call, ty: TypeId, source: BlockId, to: [BlockId; 2]) -> Value {
        let (op, operands) = self.call_parts(call);
        let invoke = self.add(Op::Invoke(op), TypeId::VOID, &operands);
        let [normal, unwind] = to.map(|target| self.reach(target));
        let next = if ty == TypeId::VOID { normal } else { self.new_block(source) };
        self.graph.add_edge(self.block, next, &[]);
        self.graph.add_edge(self.block, unwind, &[]);
        if ty == TypeId::VOID {
            return invoke;
        }
        self.block = next;
        let outcome = self.add(Op::Outcome, ty, &[invoke]);
        self.promise(outcome, self.scope.module.attributes[call.attributes].result);
        self.graph.jump(next, normal, &[]);
        outcome
    }

    fn call_parts(&mut self, call: &ir::Call) -> (Call, Operands) {
        let ir::Call { callee, function_type, args, bundles, attributes, convention, tail } = *call;
        let body = self.scope.body;
        let mut operands =
            self.values([callee].into_iter().chain(body.values[args].iter().copied()));
        for bundle in &body.bundles[bundles] {
            operands.push(self.graph.blob(TypeId::I1, Arc::new(Blob::Bundle(bundle.tag))));
            operands.extend(body.values[bundle.values].iter().map(|&value| self.value(value)));
        }
        let has_bundles = !bundles.is_empty();
        let summary = match has_bundles {
            true => Summary::ANYTHING,
            false => summary::of_call(self.scope, call, |id| self.context.program.declared(id)),
        };
        (Call { function_type, attributes, convention, tail, summary, has_bundles }, operands)
    }

    fn call(&mut self, call: &ir::Call, ty: TypeId) -> Value {
        let module = self.scope.module;
        let (op, operands) = self.call_parts(call);
        let is_proper = |id: &ir::GlobalId| module.globals[*id].value_type == call.function_type;
        let callee = self.scope.global(call.callee).filter(|id| is_proper(id) && !op.has_bundles);
        let (arguments, attributes) = (&operands[1..], &module.attributes[call.attributes]);
        let align = |index| attributes.param(index).align.unwrap_or(Align::ONE);
        let is_zero = |index: usize| self.graph.as_u64(arguments[index]) == Some(0);
        match callee.map_or(Callee::Ordinary, |id| self.context.program.callee(id)) {
            Callee::Pure(intrinsic) if name_and_shape(intrinsic).1 == Shape::Flagged => {
                let flags = if is_zero(1) { OpFlags::empty() } else { OpFlags::NSW };
                self.add_flagged(Op::Intrinsic(intrinsic), ty, &arguments[..1], flags)
            }
            Callee::Pure(intrinsic) => self.add(Op::Intrinsic(intrinsic), ty, arguments),
            Callee::Copy { may_overlap } if is_zero(3) => {
                let op = Op::Copy { to: align(0), from: align(1), may_overlap };
                self.add(op, ty, &arguments[..3])
            }
            Callee::Fill if is_zero(3) => self.add(Op::Fill(align(0)), ty, &arguments[..3]),
            Callee::LifeStart => self.marker(Op::LifeStart, arguments),
            Callee::LifeEnd => self.marker(Op::LifeEnd, arguments),
            Callee::Assume => self.add(Op::Assume, ty, arguments),
            Callee::Nothing => operands[0],
            _ => {
                let value = self.add_flagged(
                    Op::Call(op),
                    ty,
                    &operands,
                    self.hints.flags & OpFlags::NO_TAIL,
                );
                if call.tail != ir::TailKind::MustTail {
                    self.promise(value, attributes.result);
                }
                value
            }
        }
    }

    /// Before LLVM 22 a marker had a size first, and could be for any pointer.
    fn marker(&mut self, op: Op, arguments: &[Value]) -> Value {
        let pointer = arguments[arguments.len() - 1];
        let size = self.graph.as_u64(arguments[0]).unwrap_or(u64::MAX);
        match self.graph[pointer].op {
            Op::Slot(ty, _) if size >= self.scope.module.types.layout(ty).size => {
                let marker = self.add(op, TypeId::VOID, &[pointer]);
                self.state.markers.push(marker);
            }
            Op::Undef => {}
            _ => self.has_odd_marker = true,
        }
        pointer
    }

    /// What the attributes of a parameter or a result say of it.
    fn promise(&mut self, value: Value, attributes: ParamAttributes) {
        if self.graph.ty(value) != TypeId::PTR {
            return;
        }
        self.graph[value]
            .flags
            .set(OpFlags::NO_ALIAS, attributes.hints.contains(ParamHints::NO_ALIAS));
        if attributes.hints.contains(ParamHints::NON_NULL | ParamHints::NO_UNDEF)
            || attributes.dereferenceable > 0 && !self.context.has(FunctionHints::NULL_IS_VALID)
        {
            self.within(value, self.graph.word, [1, 0]);
        }
    }

    /// Without `!noundef`, a value that is out of range is only poison.
    fn promise_loaded(&mut self, value: Value) {
        let ty = self.graph.ty(value);
        match self.hints.range {
            _ if !self.hints.flags.contains(OpFlags::NO_UNDEF) => {}
            Some(range) if self.graph.int_bits(ty).is_some_and(|bits| bits <= 64) => {
                self.within(value, ty, range)
            }
            _ if self.hints.flags.contains(OpFlags::NON_NULL) && ty == TypeId::PTR => {
                self.within(value, self.graph.word, [1, 0])
            }
            _ => {}
        }
    }

    fn within(&mut self, value: Value, ty: TypeId, range: [u64; 2]) {
        let [low, high] = range.map(|end| self.graph.int(ty, end.into()));
        self.add(Op::Within, TypeId::VOID, &[value, low, high]);
    }

    fn member(&mut self, whole: Value, index: u32) -> Value {
        let ty = self.scope.module.types.member(self.graph.ty(whole), index.into());
        self.add(Op::Member(index), ty.unwrap_or(TypeId::VOID), &[whole])
    }

    fn with_member(&mut self, whole: Value, path: &[u32], mut member: Value) -> Value {
        if path.len() > 1 {
            let inner = self.member(whole, path[0]);
            member = self.with_member(inner, &path[1..], member);
        }
        self.add(Op::WithMember(path[0]), self.graph.ty(whole), &[whole, member])
    }

    /// The index, type and offset of each member, if an access of this type is to be split.
    fn members(&self, ty: TypeId, access: Access) -> Option<Vec<(u32, TypeId, u64)>> {
        let types = &self.scope.module.types;
        let (count, layout) = match &types[ty] {
            Type::Struct { fields, .. } => (fields.len() as u64, types.layout(ty)),
            &Type::Array { len, .. } => (len, types.layout(ty)),
            _ => return None,
        };
        let member = |index: u32| {
            let member = types.member(ty, index.into())?;
            let in_array = u64::from(index) * types.layout(member).size;
            Some((
                index,
                member,
                layout.fields.get(index as usize).map_or(in_array, |it| it.offset),
            ))
        };
        let is_small = (1..=MOST_LEAVES).contains(&layout.leaves) && count <= MOST_LEAVES.into();
        (is_small && !layout.scales && is_plain(access))
            .then(|| (0..count as u32).filter_map(member).collect())
    }

    fn offset(&mut self, pointer: Value, bytes: u64, flags: OpFlags) -> Value {
        if bytes == 0 {
            return pointer;
        }
        self.graph.floating_offset(pointer, bytes).unwrap_or_else(|| {
            let bytes = self.graph.int(self.graph.word, bytes.into());
            self.add_flagged(Op::Offset, self.graph.ty(pointer), &[pointer, bytes], flags)
        })
    }

    #[inline]
    fn load(&mut self, ty: TypeId, address: Value, access: Access, tag: AliasTag) -> Value {
        let Some(members) = self.members(ty, access) else {
            let flags = self.hints.flags & OpFlags::INVARIANT;
            return self.add_flagged(Op::Load(access, tag), ty, &[address], flags);
        };
        let blank = self.graph.undef(ty);
        members.into_iter().fold(blank, |whole, (index, member, offset)| {
            let address = self.offset(address, offset, OpFlags::empty());
            let access = Access { align: access.align.at_offset(offset), ..access };
            let member = self.load(member, address, access, AliasTag::NONE);
            self.add(Op::WithMember(index), ty, &[whole, member])
        })
    }

    #[inline]
    fn store(&mut self, value: Value, address: Value, access: Access, tag: AliasTag) {
        let Some(members) = self.members(self.graph.ty(value), access) else {
            self.add(Op::Store(access, tag), TypeId::VOID, &[address, value]);
            return;
        };
        for (index, _, offset) in members {
            let (member, address) =
                (self.member(value, index), self.offset(address, offset, OpFlags::empty()));
            let access = Access { align: access.align.at_offset(offset), ..access };
            self.store(member, address, access, AliasTag::NONE);
        }
    }

    /// The constant part comes last, where a load or store can take it over.
    fn address(&mut self, source: TypeId, operands: &[ir::Value], ty: TypeId) -> Value {
        let types = &self.scope.module.types;
        if !matches!(types[ty], Type::Pointer { .. }) || types.layout(source).scales {
            let operands = self.values(operands.iter().copied());
            return self.add(Op::ElementPointer(source), ty, &operands);
        }
        let is_in_bounds = self.hints.flags.contains(OpFlags::IN_BOUNDS);
        let never_null = ty == TypeId::PTR && !self.context.has(FunctionHints::NULL_IS_VALID);
        let mut flags =
            if is_in_bounds && never_null { OpFlags::IN_BOUNDS } else { OpFlags::empty() };
        let (mut pointer, mut constant, word) = (self.value(operands[0]), 0u64, self.graph.word);
        for step in steps(self.scope, source, &operands[1..]) {
            let (index, stride) = match step {
                Step::Bytes(bytes) => {
                    constant = constant.wrapping_add(bytes);
                    continue;
                }
                Step::Scaled(index, stride) => (self.value(index), stride),
            };
            // In another order, the steps may leave the object on the way.
            if constant != 0 {
                flags = OpFlags::empty();
            }
            let mut bytes = match self.graph.int_bits(self.graph.ty(index)) {
                _ if self.graph.ty(index) == word => index,
                Some(bits) if bits > self.graph.word_bits() => {
                    self.add(Op::Cast(CastOp::Trunc), word, &[index])
                }
                _ => self.add(Op::Cast(CastOp::SExt), word, &[index]),
            };
            if stride != 1 {
                let stride = self.graph.int(word, stride.into());
                let exact = if is_in_bounds { OpFlags::NSW } else { OpFlags::empty() };
                bytes = self.add_flagged(Op::Binary(BinaryOp::Mul), word, &[bytes, stride], exact);
            }
            pointer = self.add_flagged(Op::Offset, ty, &[pointer, bytes], flags);
        }
        self.offset(pointer, constant, flags)
    }
}
