//! What a target provides for the stages after lowering.

use basis::Result;
use mir::{Base, Function, Inst, Isa, PReg, RegSet, Traits};

use crate::{Emitter, Frame, Selection, Tuning};

/// One instruction set with one set of features. The methods are in the order of the pipeline.
pub trait Backend {
    fn isa(&self) -> Isa;

    /// What a register is called while it holds a `ty`.
    fn name_holding(&self, register: mir::PReg, _ty: mir::Ty) -> String {
        (self.isa().register_name)(register)
    }

    /// Without one, optimised code goes through none of the passes that ask it.
    fn tuning(&self) -> Option<&dyn Tuning> {
        None
    }

    /// Calls [`Function::set_class`] for each virtual register of a generic function whose type does
    /// not decide its class. The encoder must then take a `COPY` from an argument's class to its
    /// parameter's.
    fn choose_classes(&self, _function: &mut Function) -> Result<()> {
        Ok(())
    }

    /// Makes a [`Selector`](crate::Selector), and runs it.
    fn select(&self, selection: Selection) -> Result<()>;

    /// What an instruction may do, as [`Traits::effects`] names it. A target whose descriptors
    /// cover several forms of an opcode can say less than they do.
    fn effects(&self, inst: &Inst) -> Traits {
        inst.effects(self.isa().descriptor(inst.opcode))
    }

    /// The registers that the allocator may hand out, given the pointers that the frame needs.
    fn allocatable(&self, frame: &Frame) -> RegSet;

    /// Allocates by `run`, which takes every virtual register that it sees. A target whose banks
    /// follow different graphs of blocks can show it each in turn.
    fn allocate(
        &self,
        f: &mut Function,
        run: &mut dyn FnMut(&mut Function) -> Result<()>,
    ) -> Result<()> {
        run(f)
    }

    /// Calls [`Frame::lay_out`], and appends the instructions that build the frame.
    fn prologue(&self, f: &mut Function, frame: &mut Frame, out: &mut Vec<Inst>) -> Result<()>;

    /// Appends the instructions that take the frame down, and `exit` or what replaces it. Unless
    /// `is_last`, more of the function follows, and unwind rules must be as they were before.
    fn epilogue(&self, f: &Function, frame: &Frame, exit: Inst, is_last: bool, out: &mut Vec<Inst>);

    /// Like [`Backend::prologue`], which has run, for each funclet. Only a target that allows them
    /// needs this and the next.
    fn funclet_prologue(&self, _f: &mut Function, _frame: &Frame, _out: &mut Vec<Inst>) {}

    fn funclet_epilogue(&self, _f: &mut Function, _frame: &Frame, exit: Inst, out: &mut Vec<Inst>) {
        out.push(exit);
    }

    /// Makes a conditional branch go exactly when it did not, if that can be done.
    fn invert(&self, branch: &mut Inst) -> bool;

    /// May rearrange the final stream of an optimised function, as a machine with delay slots does.
    fn reorder(&self, _f: &mut Function, _frame: &Frame) {}

    /// Calls [`Emitter::begin`], and encodes the function's stream.
    fn encode(&self, emitter: &mut Emitter) -> Result<()>;

    /// The DWARF number of one of the frame's pointers.
    fn dwarf_base(&self, base: Base) -> u16;

    /// The DWARF number of an allocatable register, if a debugger can read a scalar from it.
    fn dwarf_register(&self, register: PReg) -> Option<u16>;
}
