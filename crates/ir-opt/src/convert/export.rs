//! Makes a body of a graph that has just been swept.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use ir::{
    Align, Attributes, AttributesId, BlockId, Body, Case, Constant, Convention, GlobalId, Hint,
    Incoming, Instruction, OpFlags, ParamAttributes, TailKind, Type, TypeId,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::notes::NoteExporter;
use crate::graph::{Blob, Block, Call, Funclet, Graph, Op, OriginId, Value, empty, refill};
use crate::intrinsics::{Shape, declaration, name_and_shape};

/// A body, and what is left to do once the module can be changed.
#[derive(Default)]
pub struct Exported {
    pub body: Body,
    /// Constants that stand for a global that is [wanted](Blob::Wanted).
    pub wanted: Vec<(u32, Arc<Blob>)>,
    /// For each pinned block, its number in the input and in `body`.
    pub pinned: Vec<(BlockId, BlockId)>,
    pub personality: Option<ir::Value>,
}

type Types = SmallVec<[TypeId; 4]>;

#[derive(Default)]
pub struct Exporter {
    values: Vec<Option<ir::Value>>,
    blocks: Vec<BlockId>,
    /// For each block, the edge by which the latest block that was looked at first led to it.
    edges: Vec<Option<(Block, usize)>>,
    /// By name and the types of result and parameters.
    declared: FxHashMap<(&'static str, Types), (ir::Value, TypeId)>,
    notes: NoteExporter,
}

struct Writer<'a, 'm> {
    state: &'a mut Exporter,
    graph: &'a Graph<'m>,
    out: Exported,
    origin: OriginId,
    is_text: bool,
}

impl Exporter {
    /// Makes PHIs legal. Edges from one block must give each the same value, and an address in a
    /// slot is made in the block that it comes from.
    pub fn prepare(&mut self, graph: &mut Graph, blocks: &[Block]) {
        refill(&mut self.edges, graph.blocks.len(), None);
        for &block in blocks {
            for index in 0..graph[block].successors.len() {
                let target = graph.successor(block, index);
                if graph[target].phis.is_empty() {
                    continue;
                }
                let inputs = graph.inputs(block, index);
                let is_made =
                    |graph: &Graph, input| graph.slot_address(input).is_some_and(|it| it.1 != 0);
                let (from, first) = self.edges[target.index()].unwrap_or((block, index));
                let mut edge = (block, index);
                if from != block || first == index {
                    self.edges[target.index()] = Some(edge);
                } else if inputs == graph.inputs(block, first) {
                    continue;
                } else if graph.can_redirect(block) {
                    edge = (graph.split_edge(block, index), 0);
                } else {
                    let (phis, to) =
                        (graph[target].phis.clone(), graph[block].successors[index].index);
                    for (phi, input) in phis.into_iter().zip(graph.inputs(block, first)) {
                        graph[phi].operands[to as usize] = input;
                    }
                    continue;
                }
                let to = graph[edge.0].successors[edge.1].index as usize;
                for (at, input) in inputs.into_iter().enumerate() {
                    if is_made(graph, input) {
                        let (made, phi) = (graph.create_like(input), graph[target].phis[at]);
                        let mut end = graph.terminator(edge.0);
                        // Nothing can stand before a `catchswitch`.
                        if let Op::Funclet(Funclet::CatchSwitch { .. }) = graph[end].op {
                            end = graph.terminator(Block::ENTRY);
                        }
                        graph.put_before(end, made);
                        graph[phi].operands[to] = made;
                    }
                }
            }
        }
    }

    /// `blocks` are all that can be reached, in the order to keep.
    pub fn export(&mut self, graph: &Graph, blocks: &[Block]) -> Exported {
        refill(&mut self.values, graph.nodes.len(), None);
        refill(&mut self.blocks, graph.blocks.len(), BlockId::new(0));
        empty(&mut self.declared);
        let mut out = Exported { personality: graph.personality, ..Exported::default() };
        out.body.heading = graph.heading.clone();
        self.notes.begin(graph, &mut out.body.debug);
        for (number, &block) in blocks.iter().enumerate() {
            self.blocks[block.index()] = BlockId::new(number);
            out.pinned.extend(graph[block].pinned.map(|old| (old, BlockId::new(number))));
        }
        let is_text = graph.origins.values().any(|origin| origin.text_offset != 0);
        let mut writer = Writer { state: self, graph, out, origin: OriginId::NONE, is_text };
        writer.define_locals(blocks);
        blocks.iter().for_each(|&block| writer.block(block));
        writer.out
    }
}

impl Writer<'_, '_> {
    fn new_local(&mut self, ty: TypeId) -> ir::Value {
        self.out.body.local_types.push(ty);
        ir::Value::local(self.out.body.local_types.len() as u32 - 1)
    }

    /// Numbers the values, and writes the allocas of the slots.
    fn define_locals(&mut self, blocks: &[Block]) {
        let graph = self.graph;
        for &param in &graph.params {
            self.state.values[param.index()] = Some(self.new_local(graph.ty(param)));
        }
        for value in blocks.iter().flat_map(|&block| graph.all_of(block)) {
            let node = &graph[value];
            let ty = match node.op {
                Op::Invoke(call) => graph.result_type(call.function_type),
                Op::Outcome => {
                    self.state.values[value.index()] = self.state.values[node.operands[0].index()];
                    continue;
                }
                op if op.is_remark() => continue,
                _ => node.ty,
            };
            if ty != TypeId::VOID {
                self.state.values[value.index()] = Some(self.new_local(ty));
            }
            for (slot, _) in node.operands.iter().filter_map(|&it| graph.slot_address(it)) {
                if let (Op::Slot(ty, align), None) =
                    (graph[slot].op, self.state.values[slot.index()])
                {
                    let (local, count) = (self.new_local(TypeId::PTR), self.number(TypeId::I32, 1));
                    self.state.values[slot.index()] = Some(local);
                    let (align, swift_error, in_alloca) = (Some(align), false, false);
                    self.push(
                        ir::Op::Alloca { ty, count, align, swift_error, in_alloca },
                        Some(local),
                    );
                }
            }
        }
    }

    fn push(&mut self, op: ir::Op, result: Option<ir::Value>) {
        let body = &mut self.out.body;
        body.instructions.push(Instruction {
            op,
            result: result.and_then(local_index).unwrap_or(Instruction::NO_RESULT),
        });
        if !self.graph.subprogram.is_null() {
            let source = self.state.notes.source(self.graph, &mut body.debug, self.origin);
            body.debug.sources.push(source);
        }
        let cookie = self.graph.origins[self.origin].cookie;
        body.cookies.extend((cookie != 0).then_some((body.instructions.len() as u32 - 1, cookie)));
        if self.is_text {
            let own = Some(self.graph.origins[self.origin].text_offset).filter(|&it| it != 0);
            body.text_offsets.push(own.or(body.text_offsets.last().copied()).unwrap_or(0));
        }
    }

    fn block(&mut self, block: Block) {
        let graph = self.graph;
        for value in graph.all_of(block) {
            let node = &graph[value];
            self.origin = node.origin;
            match node.op {
                Op::Note(_) => {
                    let (body, values) = (&mut self.out.body, &self.state.values);
                    let local = |value: Value| values[value.index()].and_then(local_index);
                    self.state.notes.record(
                        graph,
                        &mut body.debug,
                        (value, body.instructions.len()),
                        local,
                    );
                }
                Op::Outcome | Op::Within | Op::Assume => {}
                _ => {
                    let op = self.operation(value);
                    let flags = node.flags & OpFlags::KEYWORDS.iter().map(|row| row.0).collect();
                    if !flags.is_empty()
                        && matches!(node.op, Op::Binary(_) | Op::Cast(_) | Op::Offset)
                    {
                        self.out
                            .body
                            .hints
                            .push((self.out.body.instructions.len() as u32, Hint::Flags(flags)));
                    }
                    self.push(op, self.state.values[value.index()]);
                }
            }
        }
        self.out.body.block_ends.push(self.out.body.instructions.len() as u32);
    }

    fn constant(&mut self, ty: TypeId, constant: Constant) -> ir::Value {
        ir::Value::body_constant(self.out.body.constants.push(ty, constant))
    }

    fn number(&mut self, ty: TypeId, bits: u64) -> ir::Value {
        self.constant(ty, Constant::Bits(bits))
    }

    #[inline]
    fn value(&mut self, value: Value) -> ir::Value {
        self.state.values[value.index()].unwrap_or_else(|| self.floating(value))
    }

    /// An address in a slot is made again for each use, which is cheaper than to keep it.
    fn floating(&mut self, value: Value) -> ir::Value {
        let (graph, node) = (self.graph, &self.graph[value]);
        let operands: SmallVec<[_; 4]> = node.operands.iter().map(|&it| self.value(it)).collect();
        if graph.slot_address(value).is_some() {
            let (operands, local) = (self.out.body.values.add(operands), self.new_local(node.ty));
            self.push(ir::Op::ElementPointer { source: TypeId::I8, operands }, Some(local));
            return local;
        }
        let table = &mut self.out.body.constants;
        let words = graph.module.types.scalar_bits(node.ty).unwrap_or(0).div_ceil(64) as usize;
        let mut wide = |low: &[u64]| {
            Constant::WideBits(
                table.words.add(low.iter().copied().chain(std::iter::repeat(0)).take(words)),
            )
        };
        let constant = match node.op {
            Op::Bits(_) if matches!(graph.type_of(value), Type::Pointer { .. }) => Constant::Zero,
            Op::Bits(bits) if words > 1 => wide(&[bits]),
            Op::Bits(bits) => Constant::Bits(bits),
            Op::Blob(index) => match &*graph.blobs[index as usize] {
                Blob::Words(low) => wide(low),
                Blob::Assembly(assembly) => {
                    table.inline_asm.push(assembly.clone());
                    Constant::InlineAsm(table.inline_asm.len() as u32 - 1)
                }
                Blob::Metadata(bytes) => Constant::Metadata(table.bytes.add(bytes.iter().copied())),
                Blob::Bundle(_) => Constant::Undef,
                Blob::Wanted(_) => self.want(Arc::clone(&graph.blobs[index as usize])),
            },
            Op::Undef => Constant::Undef,
            Op::Zero => Constant::Zero,
            Op::Global(id) => Constant::Global(id),
            Op::BlockAddress(function, block) => Constant::BlockAddress { function, block },
            Op::Aggregate => Constant::Aggregate(table.values.add(operands)),
            Op::Splat => Constant::Splat(operands[0]),
            Op::Cast(op) => Constant::Cast(op, operands[0]),
            Op::Binary(op) => Constant::Binary(op, operands[0], operands[1]),
            Op::Compare(predicate) => Constant::Compare(predicate, operands[0], operands[1]),
            Op::WithLane => Constant::Insert([operands[0], operands[1], operands[2]]),
            Op::Select => Constant::Select {
                condition: operands[0],
                if_true: operands[1],
                if_false: operands[2],
            },
            Op::Offset => Constant::ElementPointer {
                source: TypeId::I8,
                operands: table.values.add(operands),
            },
            Op::ElementPointer(source) => {
                Constant::ElementPointer { source, operands: table.values.add(operands) }
            }
            op => unreachable!("{op:?} is used, but is in no block"),
        };
        let made = self.constant(node.ty, constant);
        self.state.values[value.index()] = Some(made);
        made
    }

    /// What stands for a new global, as the next constant.
    fn want(&mut self, blob: Arc<Blob>) -> Constant {
        self.out.wanted.push((self.out.body.constants.entries.len() as u32, blob));
        Constant::Global(GlobalId::new(0))
    }

    fn operation(&mut self, value: Value) -> ir::Op {
        use ir::Op as Out;
        let (graph, node) = (self.graph, &self.graph[value]);
        let operands: SmallVec<[_; 8]> = node.operands.iter().map(|&it| self.value(it)).collect();
        let body = &mut self.out.body;
        match (node.op, &operands[..]) {
            (Op::Binary(op), &[a, b]) => Out::Binary(op, a, b),
            (Op::FNeg, &[a]) => Out::FNeg(a),
            (Op::Cast(op), &[a]) => Out::Cast(op, a),
            (Op::Compare(predicate), &[a, b]) => Out::Compare(predicate, a, b),
            (Op::Select, &[condition, if_true, if_false]) => {
                Out::Select { condition, if_true, if_false }
            }
            (Op::Freeze, &[a]) => Out::Freeze(a),
            (Op::Offset, _) => {
                Out::ElementPointer { source: TypeId::I8, operands: body.values.add(operands) }
            }
            (Op::ElementPointer(source), _) => {
                Out::ElementPointer { source, operands: body.values.add(operands) }
            }
            (Op::Member(index), &[aggregate]) => {
                Out::ExtractValue { aggregate, indices: body.indices.add([index]) }
            }
            (Op::WithMember(index), &[whole, member]) => {
                Out::InsertValue { operands: [whole, member], indices: body.indices.add([index]) }
            }
            (Op::Lane, &[vector, index]) => Out::ExtractElement { vector, index },
            (Op::WithLane, &[vector, element, index]) => {
                Out::InsertElement { vector, element, index }
            }
            (Op::Shuffle, &[first, second, mask]) => Out::Shuffle { first, second, mask },
            (Op::Phi, _) => {
                let from = graph.predecessors(node.block().unwrap_or(Block::ENTRY));
                let inputs = from.zip(operands).map(|(from, value)| Incoming {
                    value,
                    block: self.state.blocks[from.index()],
                });
                Out::Phi(body.incoming.add(inputs))
            }
            (Op::Alloca { ty, align, swift_error, in_alloca }, &[count]) => {
                Out::Alloca { ty, count, align, swift_error, in_alloca }
            }
            (Op::Load(access, _), &[address]) => Out::Load { address, access },
            (Op::Store(access, _), &[address, value]) => Out::Store { address, value, access },
            (Op::Fence(ordering, scope), _) => Out::Fence { ordering, scope },
            (Op::CompareExchange(access), &[address, expected, new]) => {
                Out::CompareExchange { address, expected, new, access }
            }
            (Op::AtomicRmw(op, access), &[address, value]) => {
                Out::AtomicRmw { op, address, value, access }
            }
            (Op::VaArg, &[list]) => Out::VaArg(list),
            (Op::LandingPad(cleanup), _) => {
                Out::LandingPad { cleanup, clauses: body.values.add(operands) }
            }
            (Op::Funclet(Funclet::CatchPad), &[switch, ref args @ ..]) => {
                Out::CatchPad { switch, args: body.values.add(args.iter().copied()) }
            }
            (Op::Funclet(Funclet::CleanupPad), &[parent, ref args @ ..]) => {
                Out::CleanupPad { parent, args: body.values.add(args.iter().copied()) }
            }
            (Op::Call(call), _) => Out::Call(self.stated_call(call, value, &operands)),
            (Op::Intrinsic(_) | Op::Copy { .. } | Op::Fill(_) | Op::LifeStart | Op::LifeEnd, _) => {
                self.intrinsic(value, operands)
            }
            _ => self.terminator(value, &operands),
        }
    }

    fn terminator(&mut self, value: Value, operands: &[ir::Value]) -> ir::Op {
        use ir::Op as Out;
        let (graph, node) = (self.graph, &self.graph[value]);
        let targets = graph.successors(node.block().unwrap_or(Block::ENTRY));
        let targets: SmallVec<[_; 2]> = targets.map(|it| self.state.blocks[it.index()]).collect();
        let body = &mut self.out.body;
        match node.op {
            Op::Return => Out::Return(operands.first().copied()),
            Op::Jump => Out::Jump(targets[0]),
            Op::Branch(weights) => {
                let index = body.instructions.len() as u32;
                body.branch_weights.extend((weights != [0; 2]).then_some((index, weights)));
                Out::Branch { condition: operands[0], if_true: targets[0], if_false: targets[1] }
            }
            Op::Switch => {
                let cases = operands
                    .iter()
                    .zip(&targets)
                    .skip(1)
                    .map(|(&value, &block)| Case { value, block });
                Out::Switch {
                    value: operands[0],
                    default: targets[0],
                    cases: body.cases.add(cases),
                }
            }
            Op::IndirectBranch => {
                Out::IndirectBranch { address: operands[0], targets: body.targets.add(targets) }
            }
            Op::Invoke(call) => Out::Invoke {
                call: self.stated_call(call, value, operands),
                normal: targets[0],
                unwind: targets[1],
            },
            Op::CallBranch(call) => {
                let labels = body.targets.add(targets[1..].iter().copied());
                Out::CallBranch {
                    call: self.stated_call(call, value, operands),
                    fallthrough: targets[0],
                    targets: labels,
                }
            }
            Op::Resume => Out::Resume(operands[0]),
            Op::Funclet(Funclet::CatchSwitch { unwinds }) => {
                let (handlers, unwind) = targets.split_at(targets.len() - usize::from(unwinds));
                let (handlers, unwind) = (handlers.iter().copied(), unwind.first().copied().into());
                Out::CatchSwitch {
                    parent: operands[0],
                    handlers: body.targets.add(handlers),
                    unwind,
                }
            }
            Op::Funclet(Funclet::CatchReturn) => {
                Out::CatchReturn { pad: operands[0], target: targets[0] }
            }
            Op::Funclet(Funclet::CleanupReturn) => {
                Out::CleanupReturn { pad: operands[0], unwind: targets.first().copied().into() }
            }
            Op::Unreachable => Out::Unreachable,
            op => unreachable!("{op:?} cannot be in a block"),
        }
    }

    /// The call that is the node `value`, with its operand bundles.
    fn stated_call(&mut self, call: Call, value: Value, operands: &[ir::Value]) -> u32 {
        if !call.has_bundles {
            return self.call(call, operands);
        }
        let (graph, body, mut end) = (self.graph, &mut self.out.body, operands.len());
        let mut bundles = SmallVec::<[_; 3]>::new();
        for (at, &operand) in graph[value].operands.iter().enumerate().rev() {
            if let Op::Blob(index) = graph[operand].op
                && let Blob::Bundle(tag) = *graph.blobs[index as usize]
            {
                let values = body.values.add(operands[at + 1..end].iter().copied());
                bundles.push(ir::OperandBundle { tag, values });
                end = at;
            }
        }
        let index = self.call(call, &operands[..end]);
        let body = &mut self.out.body;
        body.calls[index as usize].bundles = body.bundles.add(bundles.into_iter().rev());
        index
    }

    fn call(&mut self, call: Call, operands: &[ir::Value]) -> u32 {
        let Call { function_type, attributes, convention, tail, .. } = call;
        let (callee, args) = (operands[0], self.out.body.values.add(operands[1..].iter().copied()));
        self.out.body.calls.push(ir::Call {
            callee,
            function_type,
            args,
            bundles: ir::List::default(),
            attributes,
            convention,
            tail,
        });
        self.out.body.calls.len() as u32 - 1
    }

    fn intrinsic(&mut self, value: Value, mut arguments: SmallVec<[ir::Value; 8]>) -> ir::Op {
        let (graph, node) = (self.graph, &self.graph[value]);
        let mut params: Types = node.operands.iter().map(|&it| graph.ty(it)).collect();
        let (main, mut attributes) = (params[0], AttributesId::default());
        let mut aligned = |aligns: &[Align]| {
            let param =
                |&align| ParamAttributes { align: Some(align), ..ParamAttributes::default() };
            let list =
                Attributes { params: aligns.iter().map(param).collect(), ..Attributes::default() };
            attributes = graph.module.attributes.intern(&list);
        };
        let (stem, overloaded, flag): (_, &[TypeId], _) = match node.op {
            Op::Copy { to, from, may_overlap } => {
                aligned(&[to, from]);
                (
                    if may_overlap { "memmove" } else { "memcpy" },
                    &[main, main, params[2]],
                    Some(false),
                )
            }
            Op::Fill(align) => {
                aligned(&[align]);
                ("memset", &[main, params[2]], Some(false))
            }
            Op::LifeStart => ("lifetime.start", &[main], None),
            Op::Intrinsic(intrinsic) => match name_and_shape(intrinsic) {
                (stem, Shape::Flagged) => (stem, &[main], Some(node.flags.contains(OpFlags::NSW))),
                (stem, Shape::Ordering) => (stem, &[node.ty, main], None),
                (stem, Shape::Query) if params.len() > 1 => (stem, &[node.ty, main], None),
                (stem, _) => (stem, &[main], None),
            },
            _ => ("lifetime.end", &[main], None),
        };
        if let Some(flag) = flag {
            params.push(TypeId::I1);
            arguments.push(self.number(TypeId::I1, flag.into()));
        }
        let key = (stem, params.iter().copied().chain([node.ty]).collect());
        let (callee, function_type) = self.state.declared.get(&key).copied().unwrap_or_else(|| {
            let (wanted, ty) =
                declaration(&graph.module.types, stem, overloaded, (node.ty, &params));
            let constant = self.want(Arc::new(Blob::Wanted(wanted)));
            let callee = self.constant(TypeId::PTR, constant);
            self.state.declared.insert(key, (callee, ty));
            (callee, ty)
        });
        arguments.insert(0, callee);
        let (convention, tail, summary) =
            (Convention::C, TailKind::None, crate::graph::Summary::ANYTHING);
        ir::Op::Call(self.call(
            Call { function_type, attributes, convention, tail, summary, has_bundles: false },
            &arguments,
        ))
    }
}

fn local_index(value: ir::Value) -> Option<u32> {
    match value.kind() {
        ir::ValueKind::Local(index) => Some(index),
        _ => None,
    }
}
