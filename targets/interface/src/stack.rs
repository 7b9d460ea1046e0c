//! The back end of a machine that has an operand stack and locals in place of registers.

use std::ops::Range;

use basis::Options;
use ir::{GlobalId, Module, Result};
use machine::Frame;
use mc::{CodeBuffer, Label};
use mir::{Function, Isa, Needs, VReg};

/// It takes legal generic MIR, and makes no other.
pub trait StackBackend {
    /// What the printer, the verifier and inline assembly need.
    fn isa(&self) -> Isa;

    fn compile(&self, job: StackJob) -> Result<mc::Function>;
}

pub struct StackJob<'a> {
    pub module: &'a Module<'a>,
    pub id: GlobalId,
    pub options: &'a Options,
    pub function: &'a mut Function,
    pub needs: &'a Needs,
    /// It is to be laid out, with every slot above the stack pointer.
    pub frame: &'a mut Frame,
    pub code: &'a mut CodeBuffer,
    /// For a function that has debug information.
    pub trail: Option<&'a mut Trail>,
    /// Charges the time since the last call to a stage.
    pub lap: &'a mut dyn FnMut(&'static str),
}

/// Where a function's statements and values went. The back end fills all but the first two.
#[derive(Default)]
pub struct Trail {
    /// For each IR instruction, the first of those that share its mark.
    pub groups: Vec<u32>,
    pub values: Vec<VReg>,
    /// The first is at the function's start, and the last at its end.
    pub marks: Vec<Mark>,
    /// For each of `values`, its local, and the positions after which that holds it.
    pub homes: Vec<Option<(u32, Range<u32>)>>,
    /// The local that points to the frame.
    pub frame_base: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct Mark {
    pub label: Label,
    pub origin: u32,
    /// It rises with the offset.
    pub position: u32,
}
