//! From allocated MIR to the instructions on vector and mask registers.

use mir::{Inst, Opcode, Operand, PReg};

use super::operands::Arg;
use super::prefixes::Vector;
use super::{Encoder, register};
use crate::inst::vector::{self, Layout, Operation, Quirks, Tie};
use crate::inst::views::{Gather, Scatter, Usual};
use crate::inst::{self as x, Length, Mode, Size};
use crate::regs::{FIRST_MASK, HIGH_XMMS};
use crate::subtarget::AVX;

/// The table of `vpternlog` that gives ones whatever it reads.
const ALWAYS: u8 = 0xff;

impl Encoder<'_, '_> {
    fn put_vector(&mut self, it: &Vector) {
        let features = &self.target.features;
        self.asm().vector(it, features);
    }

    fn vector_op(&mut self, opcode: Opcode, mode: Mode, to: Arg, sources: &[Arg]) {
        self.put_vector(&Vector::new(vector::row(opcode), mode, to, sources));
    }

    pub(super) fn vector(&mut self, inst: &Inst) {
        let row = vector::row(inst.opcode);
        match row.layout {
            Layout::Fill => {
                let Usual { mode, result, second, .. } = inst.parts();
                return self.fill(register(result), mode, second != Operand::ZERO);
            }
            Layout::Constant => return self.vector(&self.constant_load(inst.parts()).into()),
            Layout::Gather => return self.gather(inst),
            Layout::Scatter => return self.scatter(inst),
            _ => {}
        }
        let operation @ Operation { mode, result, byte, rounding, .. } = Operation::of(inst);
        let arg = |operand: Operand| operand.preg().map_or(Arg::None, Arg::Register);
        let (mut to, mut sources) = (arg(result), operation.sources.map(arg));
        if mode.has(Mode::MEMORY) {
            let is_destination = matches!(row.layout, Layout::Store | Layout::StoreMasked);
            let place =
                if is_destination { &mut to } else { &mut sources[operation.source_count()] };
            *place = self.address(inst).into();
        }
        if row.has(Quirks::DISTINCT)
            && (operation.tie == Tie::Merging || row.layout == Layout::Ternary)
        {
            self.copy(mode, result, operation.sources[0]);
        }
        self.put_vector(&Vector {
            row,
            mode,
            to,
            sources,
            mask: operation.mask.preg(),
            byte,
            rounding,
        });
    }

    /// Moves a value between vector or mask registers and memory.
    pub(super) fn copy_vector(&mut self, unit: u8, mode: Mode, to: Arg, from: Arg) {
        let (opcode, mode) = match (to, from) {
            (Arg::Memory(_), _) if unit >= FIRST_MASK => (x::KSTORE, mode),
            _ if unit >= FIRST_MASK => (x::KMOV, mode),
            (Arg::Memory(_), _) => (x::FSTORE, mode),
            (_, Arg::Memory(_)) => (x::FMOV, mode),
            _ => (x::MOVAPS, mode),
        };
        self.vector_op(opcode, mode, to, &[from]);
    }

    /// Sets or clears every bit of a register, without waiting for what it held.
    pub(super) fn fill(&mut self, to: PReg, mode: Mode, is_set: bool) {
        let (is_high, own) = (HIGH_XMMS.touches(to), Arg::from(to));
        let whole = Mode::from(Size::Long) | mode.length().max(Length::X);
        if to.unit() >= FIRST_MASK {
            let unused = PReg::new(FIRST_MASK).into();
            self.vector_op(if is_set { x::KXNOR } else { x::KXOR }, mode, own, &[unused; 2]);
        } else if !is_set {
            // The VEX and EVEX encodings clear all above their own length.
            self.vector_op(if is_high { x::PXOR } else { x::FXOR }, Mode::XMM, own, &[own; 2]);
        } else if is_high || mode.length() == Length::Z {
            let it = Vector::new(vector::row(x::PTERNLOG), whole, own, &[own; 3]);
            self.put_vector(&Vector { byte: ALWAYS, ..it });
        } else {
            self.vector_op(x::PCMPEQ, whole, own, &[own; 2]);
        }
    }

    /// A constant whose lanes are all alike is kept as one of them.
    fn constant_load(&self, load: Usual) -> Usual {
        let (length, is_mask) = (load.mode.length(), load.result.unit() >= FIRST_MASK);
        let bytes = self.function.constants.bytes(load.base, length.bytes() as usize);
        let repeats = |period: usize| {
            bytes.as_ref().is_some_and(|it| it[period..] == it[..it.len() - period])
        };
        let opcode = match length {
            _ if is_mask => x::KMOV,
            _ if !self.target.has(AVX) => x::FMOV,
            Length::X | Length::Y | Length::Z if repeats(4) => x::BROADCASTSS,
            Length::Y | Length::Z if repeats(8) => x::BROADCASTSD,
            _ => x::FMOV,
        };
        Usual { opcode, ..load }
    }

    /// The instructions clear each bit of their mask when its lane is done, so they get a copy.
    fn copy_of_mask(&mut self, scratch: Operand, mask: Operand, mode: Mode) {
        let mode = if scratch.unit() >= FIRST_MASK {
            Size::Word.into()
        } else {
            Mode::XMM.with_length(mode.length())
        };
        match mask.is_none() {
            true => self.fill(register(scratch), mode, true),
            false => self.copy(mode, scratch, mask),
        }
    }

    fn gather(&mut self, inst: &Inst) {
        let Gather { opcode, mode, result, others, mask, scratch, .. } = inst.parts();
        self.copy_of_mask(scratch, mask, mode);
        match others.is_none() {
            true => self.fill(register(result), mode, false),
            false => self.copy(Mode::XMM.with_length(mode.length()), result, others),
        }
        let (row, to, scratch) = (vector::row(opcode), register(result).into(), register(scratch));
        let from = self.indexed_by_vector(inst);
        self.put_vector(&match scratch.unit() >= FIRST_MASK {
            true => Vector { mask: Some(scratch), ..Vector::new(row, mode, to, &[from]) },
            false => Vector::new(row, mode, to, &[scratch.into(), from]),
        });
    }

    fn scatter(&mut self, inst: &Inst) {
        let Scatter { opcode, mode, scratch, value, mask, .. } = inst.parts();
        self.copy_of_mask(scratch, mask, mode);
        let to = self.indexed_by_vector(inst);
        let it = Vector::new(vector::row(opcode), mode, to, &[register(value).into()]);
        self.put_vector(&Vector { mask: scratch.preg(), ..it });
    }

    fn indexed_by_vector(&self, inst: &Inst) -> Arg {
        let Usual { mode, base, index, .. } = inst.parts();
        let (base, index, log2_scale) = (base.preg(), index.preg(), mode.log2_scale());
        super::Address { base, index, log2_scale, ..Default::default() }.into()
    }
}
