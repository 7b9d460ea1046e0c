//! A function as a sequence of stack instructions, before its values have locals and its branches
//! have depths. Blocks are named by their index in the [`Nesting`](structure::Nesting).

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use mir::{Operand, VReg};

use crate::inst::Op;
use crate::regs::{Signature, ValType};

/// How code finds a symbol's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Absolute,
    /// From `__memory_base`, `__table_base` and `__tls_base`.
    FromMemory,
    FromTable,
    FromThread,
    Got,
    ThreadGot,
}

/// An index into [`Code::symbols`].
#[derive(Clone, Copy, Debug)]
pub struct Name(pub u32);

#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// The first of each block. It has no bytes.
    Start,
    Plain(Op),
    Select(ValType),
    Lane(Op, u8),
    /// It names the memory and no address.
    Memory(Op),
    Access {
        op: Op,
        log2_align: u8,
        offset: u32,
    },
    /// The address of the frame, which is the first of [`Code::variables`].
    Frame,
    /// The same, and then an access.
    LoadFromFrame {
        op: Op,
        log2_align: u8,
        offset: u32,
    },
    I32(i32),
    I64(i64),
    F32(u32),
    F64(u64),
    /// `v128.const` or `i8x16.shuffle`, with a constant of the function.
    Vector(Op, Operand),
    Address {
        name: Name,
        reach: Reach,
        addend: i32,
    },
    /// It has a global or a tag.
    Named(Op, Name),
    /// An index into [`Code::signatures`] gives the type of a callee that has no declaration.
    Call {
        op: Op,
        name: Name,
        signature: Option<u32>,
    },
    CallIndirect {
        op: Op,
        signature: u32,
    },

    Get(VReg),
    Set(VReg),
    Tee(VReg),
    /// The two halves of a jump's argument. Both vanish if `value` has the local of `param`.
    Pass {
        value: VReg,
        param: VReg,
    },
    Receive {
        value: PackedOption<VReg>,
        param: VReg,
    },

    /// Starts a run without branches, which `end` closes.
    If,
    /// Exceptions go to this pad, or to the caller, until the next `EndGuard`.
    Guard(Option<u32>),
    EndGuard,
    /// In the legacy encoding, of the exception that this pad caught.
    Rethrow(u32),
    /// It has no bytes, and says that the object is unfit for a shared memory.
    AssumesOneThread,
}

/// What ends a condition: the last instruction, if any, and whether the result is then inverted.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub op: Option<Op>,
    pub is_negated: bool,
}

/// How a block ends.
#[derive(Clone, Debug)]
pub enum Exit {
    Jump(u32),
    /// Goes to either target if the test of the same index passes. Exactly one does.
    Branch([Test; 2], [u32; 2]),
    /// A range of [`Code::table_targets`]. The last is for an index beyond the others too.
    Table(Range<usize>),
    Return,
    /// Its last step never continues.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Catch {
    /// Any exception, for a cleanup.
    All,
    Cxx,
    LongJump,
}

impl Catch {
    pub fn tag(self) -> Option<&'static str> {
        match self {
            Self::All => None,
            Self::Cxx => Some("__cpp_exception"),
            Self::LongJump => Some("__c_longjmp"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Segment {
    pub steps: Range<u32>,
    pub exit: Exit,
    pub exit_origin: u32,
    /// What it catches, if it is a landing pad.
    pub catch: Option<Catch>,
    /// Where an exception from its call goes. For a pad, where one goes that it does not catch.
    pub unwind: Option<u32>,
}

#[derive(Default)]
pub struct Code {
    pub steps: Vec<Step>,
    /// The origin of each step, if any is wanted.
    pub origins: Vec<u32>,
    /// One for each block.
    pub segments: Vec<Segment>,
    pub table_targets: Vec<u32>,
    pub symbols: Vec<mc::Symbol>,
    pub signatures: Vec<Signature>,
    /// By virtual register.
    pub types: Vec<ValType>,
    /// The values that arrive in the function's parameters.
    pub params: Vec<VReg>,
    /// The values that are set more than once, or must last for a debugger. The first is the
    /// address of the frame, if there is one.
    pub variables: Vec<VReg>,
}

impl Code {
    pub fn clear(&mut self) {
        self.steps.clear();
        self.origins.clear();
        self.segments.clear();
        self.table_targets.clear();
        self.symbols.clear();
        self.signatures.clear();
        self.types.clear();
        self.params.clear();
        self.variables.clear();
    }

    pub fn name(&mut self, symbol: mc::Symbol) -> Name {
        self.symbols.push(symbol);
        Name(self.symbols.len() as u32 - 1)
    }

    pub fn signature(&mut self, signature: Signature) -> u32 {
        self.signatures.push(signature);
        self.signatures.len() as u32 - 1
    }

    #[inline]
    pub fn steps_of(&self, segment: &Segment) -> &[Step] {
        &self.steps[segment.steps.start as usize..segment.steps.end as usize]
    }

    #[inline]
    pub fn type_of(&self, value: VReg) -> ValType {
        self.types[value.as_u32() as usize]
    }
}
