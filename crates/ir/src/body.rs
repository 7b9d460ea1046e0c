//! One function's instructions. A worker keeps one [`Body`] and fills it again for each function.

use std::ops::Range;

use cranelift_entity::EntityRef;

use crate::debug::BodyDebug;
use crate::item::Item;
use crate::{
    BlockId, BundleTag, Call, Case, Constants, Hint, Incoming, Instruction, Op, OpFlags,
    OperandBundle, Pool, Position, TypeId, Value,
};

/// A body has at least one block, and each block ends with its only terminator.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub instructions: Vec<Instruction>,
    /// For each block, the index after its terminator.
    pub block_ends: Vec<u32>,
    /// The type of each local value.
    pub local_types: Vec<TypeId>,
    pub constants: Constants,
    pub calls: Vec<Call>,
    pub bundles: Pool<OperandBundle>,
    pub values: Pool<Value>,
    pub indices: Pool<u32>,
    pub incoming: Pool<Incoming>,
    pub cases: Pool<Case>,
    pub targets: Pool<BlockId>,
    /// For text, the byte offset of each instruction. Empty for bitcode.
    pub text_offsets: Vec<u32>,
    /// For text, the byte offset of each block, and last that of the closing brace.
    pub block_text_offsets: Vec<u32>,
    pub heading: Heading,
    pub debug: BodyDebug,
    /// Whether a reader should fill `branch_weights`. It stays from one function to the next.
    pub wants_branch_weights: bool,
    /// In order, the indices of branches that have `!prof`, with the weight of each side.
    pub branch_weights: Vec<(u32, [u32; 2])>,
    /// In order, the indices of calls that have `!srcloc`, with its first number.
    pub cookies: Vec<(u32, u64)>,
    /// The indices of instructions, in no order, with what only the optimiser needs of each.
    pub hints: Vec<(u32, Hint)>,
}

impl Body {
    pub fn clear(&mut self) {
        self.instructions.clear();
        self.block_ends.clear();
        self.local_types.clear();
        self.constants.clear();
        self.calls.clear();
        self.bundles.clear();
        self.values.clear();
        self.indices.clear();
        self.incoming.clear();
        self.cases.clear();
        self.targets.clear();
        self.text_offsets.clear();
        self.block_text_offsets.clear();
        self.heading = Heading::default();
        self.debug.clear();
        self.branch_weights.clear();
        self.cookies.clear();
        self.hints.clear();
    }

    /// Gives flags to the instruction that is added next.
    pub fn flag_next(&mut self, flags: OpFlags) {
        if !flags.is_empty() {
            self.hints.push((self.instructions.len() as u32, Hint::Flags(flags)));
        }
    }

    /// The indices of a block's instructions.
    #[inline]
    pub fn block(&self, block: BlockId) -> Range<usize> {
        let start = block.index().checked_sub(1).map_or(0, |before| self.block_ends[before]);
        start as usize..self.block_ends[block.index()] as usize
    }

    /// The index of a block's first instruction that is no PHI.
    pub fn after_phis(&self, block: BlockId) -> usize {
        let range = self.block(block);
        let is_phi = |it: &&Instruction| matches!(it.op, Op::Phi(_));
        range.start + self.instructions[range].iter().take_while(is_phi).count()
    }

    pub fn terminator(&self, block: BlockId) -> &Op {
        &self.instructions[self.block_ends[block.index()] as usize - 1].op
    }

    pub fn position(&self, instruction: usize) -> Position {
        match self.text_offsets.get(instruction) {
            Some(&offset) => Position::Byte(offset as usize),
            None => Position::Instruction(instruction as u32),
        }
    }

    /// The values of the call's bundle with this tag, if it has one.
    pub fn bundle(&self, call: &Call, tag: BundleTag) -> Option<&[Value]> {
        let found = self.bundles[call.bundles].iter().find(|bundle| bundle.tag == tag);
        found.map(|bundle| &self.values[bundle.values])
    }

    /// Visits the target of each edge that leaves `block`.
    #[inline]
    pub fn for_each_successor(&self, block: BlockId, mut visit: impl FnMut(BlockId)) {
        match *self.terminator(block) {
            Op::Jump(target) | Op::CatchReturn { target, .. } => visit(target),
            Op::Branch { if_true: first, if_false: second, .. }
            | Op::Invoke { normal: first, unwind: second, .. } => {
                visit(first);
                visit(second);
            }
            Op::Switch { default, cases, .. } => {
                visit(default);
                self.cases[cases].iter().for_each(|case| visit(case.block));
            }
            Op::IndirectBranch { targets, .. } => {
                self.targets[targets].iter().copied().for_each(visit)
            }
            Op::CallBranch { fallthrough, targets, .. } => {
                visit(fallthrough);
                self.targets[targets].iter().copied().for_each(visit);
            }
            Op::CatchSwitch { handlers, unwind, .. } => {
                self.targets[handlers].iter().copied().chain(unwind.expand()).for_each(visit);
            }
            Op::CleanupReturn { unwind, .. } => unwind.expand().into_iter().for_each(visit),
            _ => {}
        }
    }

    /// Visits each operand of `op`.
    #[inline]
    pub fn for_each_operand(&self, op: &Op, mut visit: impl FnMut(Value)) {
        let mut all = |values: &[Value]| values.iter().copied().for_each(&mut visit);
        match *op {
            Op::FNeg(a)
            | Op::Cast(_, a)
            | Op::Freeze(a)
            | Op::Alloca { count: a, .. }
            | Op::Load { address: a, .. }
            | Op::ExtractValue { aggregate: a, .. }
            | Op::VaArg(a)
            | Op::Return(Some(a))
            | Op::Branch { condition: a, .. }
            | Op::IndirectBranch { address: a, .. }
            | Op::CatchSwitch { parent: a, .. }
            | Op::CatchReturn { pad: a, .. }
            | Op::CleanupReturn { pad: a, .. }
            | Op::Resume(a) => all(&[a]),
            Op::CatchPad { switch: parent, args } | Op::CleanupPad { parent, args } => {
                all(&[parent]);
                all(&self.values[args]);
            }
            Op::Binary(_, a, b)
            | Op::Compare(_, a, b)
            | Op::Store { address: a, value: b, .. }
            | Op::AtomicRmw { address: a, value: b, .. }
            | Op::InsertValue { operands: [a, b], .. }
            | Op::ExtractElement { vector: a, index: b } => all(&[a, b]),
            Op::Select { condition: a, if_true: b, if_false: c }
            | Op::CompareExchange { address: a, expected: b, new: c, .. }
            | Op::InsertElement { vector: a, element: b, index: c }
            | Op::Shuffle { first: a, second: b, mask: c } => all(&[a, b, c]),
            Op::ElementPointer { operands: list, .. } | Op::LandingPad { clauses: list, .. } => {
                all(&self.values[list]);
            }
            Op::Phi(incoming) => self.incoming[incoming].iter().for_each(|edge| all(&[edge.value])),
            Op::Switch { value, cases, .. } => {
                all(&[value]);
                self.cases[cases].iter().for_each(|case| all(&[case.value]));
            }
            Op::Call(call) | Op::Invoke { call, .. } | Op::CallBranch { call, .. } => {
                let call = &self.calls[call as usize];
                all(&[call.callee]);
                all(&self.values[call.args]);
                self.bundles[call.bundles].iter().for_each(|it| all(&self.values[it.values]));
            }
            Op::Fence { .. } | Op::Return(None) | Op::Jump(_) | Op::Unreachable => {}
        }
    }
}

/// What the attachments of a function's definition say. Bitcode has them in the body.
#[derive(Clone, Debug, Default)]
pub struct Heading {
    /// `!func_sanitize`: the words before the function, by which callers check its type.
    pub signature: Option<[u32; 2]>,
    /// For [`Global::section_prefix`](crate::Global::section_prefix).
    pub section_prefix: Option<Box<[u8]>>,
    pub kernel: Vec<(KernelFact, Vec<Item<'static>>)>,
}

/// An attachment of an OpenCL kernel. The first three have a string for each argument, and the
/// others a number for each dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KernelFact {
    ArgumentNames,
    ArgumentTypes,
    ArgumentQualifiers,
    RequiredGroupSize,
    LikelyGroupSize,
}
