//! From allocated MIR to machine instructions: resolves slots, cells and symbols, and expands
//! pseudo-instructions.

mod assembler;
mod control;
mod hardening;
mod listing;
mod operands;
mod prefixes;
#[cfg(test)]
mod tests;
mod upper;
mod vector;

use ir::Result;
use machine::{Emitter, Frame, label, relocated};
use mc::{Endian, InstructionSet, Symbol};
use mir::generic::{Jump, Label, Move, Spill};
use mir::{Base, Function, Inst, Isa, Kind, Operand, PReg, Slot, Traits, op};

use crate::inst::intrinsics::{self, Shape};
use crate::inst::views::Usual;
use crate::inst::{Cc, Form, Length, Mode, Reach, Size, Sizing, views as own};
use crate::regs::{CELLS, FIRST_CELL, FIRST_MASK, FIRST_XMM, GPRS, RBP, RDI, RDX, RSP};
use crate::subtarget::{AVX, CMOV, Segment, Subtarget};
use crate::{fixups, inst as x};
use assembler::{Assembler, Fields, VARIANT, fits_byte};
use listing::Line;
use operands::{Address, Arg};
use upper::Uppers;

pub use control::PATCHED_CALL_BYTES;

const FUNCTION_ALIGNMENT: u32 = 16;
const NOP: u8 = 0x90;

static INSTRUCTION_SET: InstructionSet = InstructionSet {
    fill_with_nops: |padding, _: Endian| padding.fill(NOP),
    shortest_instruction: 1,
    longest_instruction: 15,
    mapping_symbol: None,
    sets_low_bit: false,
    directives: "",
    island_jump: None,
};

pub fn encode(target: &Subtarget, isa: Isa, emitter: &mut Emitter) -> Result<()> {
    emitter.begin(&INSTRUCTION_SET, FUNCTION_ALIGNMENT);
    let (function, frame) = (emitter.function, emitter.frame);
    let symbol = Symbol::Global(0);
    let mut encoder = Encoder { emitter, target, isa, function, frame, symbol };
    if !frame.needs.is_untracked {
        encoder.branch_target();
    }
    encoder.entry_hooks();
    let cleans_at_exits = target.platform.windows.is_none();
    let mut uppers =
        target.has(AVX).then(|| Uppers::survey(function, &isa, cleans_at_exits)).flatten();
    for (index, inst) in function.insts.iter().enumerate() {
        if uppers.as_mut().is_some_and(|uppers| uppers.need_cleaning_before(inst, &isa)) {
            encoder.asm().bare(x::VZEROUPPER);
        }
        if inst.opcode == op::INLINE_ASM {
            encoder.emitter.mark(inst);
            encoder.emitter.inline_assembly(target, inst)?;
        } else if !encoder.emitter.shared(inst) {
            encoder.instruction(inst, index);
        } else if let Some(Label { block }) = inst.view() {
            let data = &function.blocks[block];
            if data.is_landing_pad || data.address_of.is_some() {
                encoder.branch_target();
            }
        } else if inst.opcode == op::UNREACHABLE && target.platform.windows.is_some() {
            // The return address of a call must lie within its own function.
            encoder.asm().bare(x::INT3);
        }
    }
    encoder.emitter.describe_funclets();
    Ok(())
}

struct Encoder<'e, 'a> {
    emitter: &'e mut Emitter<'a>,
    target: &'e Subtarget,
    isa: Isa,
    function: &'a Function,
    frame: &'a Frame,
    /// The symbol of the last address that had one.
    symbol: Symbol,
}

fn register(operand: Operand) -> PReg {
    PReg::new(operand.unit())
}

impl Encoder<'_, '_> {
    #[inline]
    fn asm(&mut self) -> Assembler<'_> {
        Assembler {
            code: self.emitter.code,
            is_64_bit: self.target.is_64_bit(),
            windows: self.target.platform.windows,
            symbol: self.symbol,
        }
    }

    #[inline]
    fn slot(&self, slot: Slot, offset: i32) -> Address {
        let (base, displacement) = self.frame.address(slot, offset);
        let base = match base {
            Base::StackPointer => RSP,
            Base::FramePointer => RBP,
            Base::BasePointer => self.target.base_pointer(),
        };
        Address::at(base, displacement)
    }

    /// A register, cell, slot or immediate.
    #[inline(always)]
    fn arg(&self, operand: Operand, size: Size) -> Arg {
        match operand.kind() {
            Kind::PReg(register) if register.unit() < FIRST_CELL => Arg::Register(register),
            Kind::Imm(value) => Arg::Immediate(size.truncate(value.into())),
            Kind::None => Arg::None,
            _ => self.rare_arg(operand, size),
        }
    }

    fn rare_arg(&self, operand: Operand, size: Size) -> Arg {
        match operand.kind() {
            Kind::PReg(mask) if mask.unit() >= FIRST_MASK => Arg::Register(mask),
            Kind::PReg(cell) => {
                let (slot, offset) =
                    crate::frame::cell(self.target, self.function, self.frame, cell.unit());
                self.slot(slot, offset).into()
            }
            Kind::Slot(slot) => self.slot(slot, 0).into(),
            _ => match self.function.constant(operand) {
                Some(bits) => Arg::Immediate(size.truncate(bits as i64)),
                None => Arg::None,
            },
        }
    }

    #[inline(always)]
    fn address(&mut self, inst: &Inst) -> Address {
        let Usual { mode, base, index, displacement, .. } = inst.parts();
        let displacement = self.function.constant(displacement).unwrap_or(0) as i32;
        let address = match base.kind() {
            Kind::Slot(slot) => self.slot(slot, displacement),
            Kind::PReg(base) => Address::at(base, displacement),
            _ => return self.address_without_base(inst, displacement),
        };
        Address {
            index: index.preg(),
            log2_scale: mode.log2_scale(),
            segment: self.segment(mode),
            ..address
        }
    }

    #[inline(always)]
    fn segment(&self, mode: Mode) -> Option<Segment> {
        let is_thread = mode.has(Mode::THREAD);
        let segment = || Segment::of_thread(self.target.is_64_bit() == is_thread);
        mode.has(Mode::THREAD | Mode::OTHER_SEGMENT).then(segment)
    }

    fn address_without_base(&mut self, inst: &Inst, displacement: i32) -> Address {
        let Usual { mode, base, index, .. } = inst.parts();
        if let Some(symbol) = self.emitter.symbol(base) {
            self.symbol = relocated(symbol.name);
        } else if base.is_constant() {
            let count = match x::vector::is_vector(inst.opcode) {
                true => x::vector::row(inst.opcode).memory_bytes(mode),
                false => mode.size().bytes(),
            };
            let bytes = self.function.constants.bytes(base, count as usize).unwrap_or_default();
            self.symbol = self.emitter.code.constant(&bytes, count);
        }
        let is_scaled = mode.log2_scale() != 0;
        Address {
            base: index.preg().filter(|_| !is_scaled),
            index: index.preg().filter(|_| is_scaled),
            log2_scale: mode.log2_scale(),
            segment: self.segment(mode),
            reach: (!base.is_none()).then_some(mode.reach()),
            displacement,
        }
    }

    #[inline]
    fn instruction(&mut self, inst: &Inst, index: usize) {
        let size = Mode(inst.aux).size();
        match inst.opcode {
            op::JUMP => self.jump(label(inst.parts::<Jump>().target)),
            op::COPY => {
                let Move { ty, result, value } = inst.parts();
                self.copy(Mode::moving(ty), result, value);
            }
            op::RELOAD => {
                let Spill { ty, register, slot, .. } = inst.parts();
                self.copy(Mode::moving(ty), register, slot.into());
            }
            op::SPILL => {
                let Spill { ty, register, slot, .. } = inst.parts();
                self.copy(Mode::moving(ty), slot.into(), register);
            }
            x::MOV
                if let Usual { mode, result, second, .. } = inst.parts()
                    && mode.has(Mode::MEMORY)
                    && let Some(value) = result.preg().or(second.preg()) =>
            {
                let address = self.address(inst);
                match result.is_none() {
                    true => self.asm().store(size, address, value),
                    false => self.asm().load(size, value, address),
                }
            }
            x::DIV | x::IDIV | x::UMUL_WIDE | x::SMUL_WIDE => {
                match (inst.opcode, size) {
                    (x::DIV, _) => self.asm().op(x::XOR, Size::Long, RDX, RDX),
                    (x::IDIV, Size::Quad) => self.asm().bare(x::CQTO),
                    (x::IDIV, _) => self.asm().bare(x::CLTD),
                    _ => {}
                }
                let own::Accumulate { b, .. } = inst.parts();
                self.asm().op(inst.opcode, size, register(b), Arg::None);
            }
            x::CMPXCHG8B | x::CMPXCHG16B => {
                self.asm().bare(x::LOCK);
                self.asm().op(inst.opcode, size, Address::at(RDI, 0), Arg::None);
            }
            x::XADD | x::CMPXCHG => {
                self.asm().bare(x::LOCK);
                self.regular(inst);
            }
            opcode if x::vector::is_vector(opcode) => self.vector(inst),
            opcode => match x::encoding(opcode).form {
                Form::Pseudo => self.pseudo(inst, index),
                Form::Bare => self.asm().bare(opcode),
                Form::Vex => {
                    let own::Vex { result, vvvv, rm, .. } = inst.parts();
                    self.asm().vex(x::encoding(opcode), size, [result, vvvv, rm].map(register));
                }
                _ => self.regular(inst),
            },
        }
    }

    /// An instruction that has the usual operands.
    #[inline]
    fn regular(&mut self, inst: &Inst) {
        let Usual { opcode, mode, result, first, second, .. } = inst.parts();
        let (row, mut size) = (x::encoding(opcode), mode.size());
        let mut to = self.arg(if result.is_none() { first } else { result }, size);
        let mut from = self.arg(second, size);
        if mode.has(Mode::MEMORY) {
            let address = self.address(inst).into();
            match (to, from) {
                (Arg::Register(_), Arg::None) => from = address,
                _ => to = address,
            }
        } else if let Arg::None = to {
            (to, from) = (from, Arg::None);
        }
        if let (Form::Test, Arg::Immediate(0..=127)) = (row.form, from)
            && (self.target.is_64_bit() || !matches!(to, Arg::Register(r) if r.unit() >= 4))
        {
            size = Size::Byte;
        }
        self.asm().instruction(row, size, to, from);
    }

    /// Moves a value between registers, cells and slots, and leaves the flags alone.
    fn copy(&mut self, mode: Mode, to: Operand, from: Operand) {
        if to == from {
            return;
        }
        let unit = to.preg().or(from.preg()).map_or(0, PReg::unit);
        let size = mode.size();
        let (to, from) = (self.arg(to, size), self.arg(from, size));
        let mut asm = self.asm();
        match (unit, to, from) {
            (..FIRST_XMM, Arg::Register(to), Arg::Register(from)) => asm.copy(size, to, from),
            (..FIRST_XMM, Arg::Register(to), Arg::Memory(from)) => asm.load(size, to, from),
            (..FIRST_XMM, Arg::Memory(to), Arg::Register(from)) => asm.store(size, to, from),
            (..FIRST_XMM, ..) => asm.op(x::MOV, size, to, from),
            (FIRST_CELL..FIRST_MASK, ..) => {
                // As integers, so that a signalling NaN stays what it is.
                let (load, store) = match size {
                    Size::Long => (x::FILDL, x::FISTPL),
                    Size::Quad => (x::FILDLL, x::FISTPLL),
                    _ => (x::FLDT, x::FSTPT),
                };
                asm.op(load, size, from, Arg::None);
                asm.op(store, size, to, Arg::None);
            }
            _ => self.copy_vector(unit, mode, to, from),
        }
    }

    fn pseudo(&mut self, inst: &Inst, index: usize) {
        match inst.opcode {
            x::CONSTANT => {
                let Usual { mode, result, second, .. } = inst.parts();
                self.constant(register(result), self.arg(second, mode.size()), mode.size(), index);
            }
            x::ABSOLUTE => self.absolute(inst),
            x::SUM => {
                let Usual { mode, result, first, second, .. } = inst.parts();
                let size = mode.size();
                self.sum(size, register(result), register(first), self.arg(second, size));
            }
            x::IMUL_BY => self.multiply(inst),
            x::SET => {
                let own::Set { cc, result } = inst.parts();
                self.set(cc, register(result));
            }
            x::CMOV => {
                let Usual { mode, result, second, .. } = inst.parts();
                let moved = Mode::from(mode.size()) | Length::ALL[usize::from(mode.log2_scale())];
                self.conditional_move(mode.cc(), moved, result, second);
            }
            x::CLEAN_UPPERS => {}
            x::ADJUST_SP => {
                let own::AdjustStack { size, bytes } = inst.parts();
                let opcode = if bytes < 0 { x::SUB } else { x::ADD };
                self.asm().op(opcode, size, RSP, Arg::Immediate(i64::from(bytes).abs()));
            }
            x::LOCKED_NOP => {
                self.asm().bare(x::LOCK);
                self.touch_stack();
            }
            _ if let Some(fixed) = inst.view() => self.fixed(fixed),
            _ => self.control(inst),
        }
    }

    fn fixed(&mut self, own::Fixed { opcode, byte, .. }: own::Fixed) {
        let Some(Shape::Fixed(bytes, ..)) = intrinsics::shape(opcode) else { return };
        let (byte, spelling) =
            (self.function.constant(byte).map(|it| it as u8), x::encoding(opcode).spelling);
        let stem = if self.target.is_64_bit() { "%r" } else { "%e" };
        self.emitter.code.instruction(&[bytes, byte.as_slice()].concat(), |text| {
            text.push(&spelling.replace("%r", stem));
            byte.into_iter().for_each(|byte| write!(text, " ${byte}"));
        });
    }

    fn touch_stack(&mut self) {
        self.asm().op(x::OR, Size::Long, Address::at(RSP, 0), Arg::Immediate(0));
    }

    /// Any instruction that leaves the flags alone may stand before one that reads them, so only
    /// one that surely ends them counts. The search is short, so that cost stays linear.
    fn flags_are_dead_after(&self, index: usize) -> bool {
        let ends_flags = |inst: &Inst| {
            self.isa.descriptor(inst.opcode).is(Traits::CALL | Traits::TERMINATOR)
                || inst.opcode == op::LABEL
                || x::overwrites_flags(inst.opcode)
        };
        // Debug information adds unwind steps, and must not change the code.
        let following = self.function.insts[index + 1..].iter();
        let is_counted = |inst: &&Inst| self.frame.needs.unwinds || inst.opcode != op::UNWIND;
        let mut following = following.filter(is_counted).take(12);
        let first = following.find(|inst| x::reads_flags(inst.opcode) || ends_flags(inst));
        first.is_some_and(|inst| !x::reads_flags(inst.opcode))
    }

    fn constant(&mut self, to: PReg, value: Arg, size: Size, index: usize) {
        match value {
            Arg::Immediate(0) if self.flags_are_dead_after(index) => {
                self.asm().op(x::XOR, Size::Long, to, to);
            }
            Arg::Immediate(value @ 0..=0xffff_ffff) => {
                self.asm().op(x::MOV, Size::Long, to, Arg::Immediate(Size::Long.truncate(value)));
            }
            _ => self.asm().op(x::MOV, size, to, value),
        }
    }

    /// Small static code lies in the low 2 GiB, and a kernel in the top ones. A symbol that is a
    /// number may need all 64 bits.
    fn absolute(&mut self, inst: &Inst) {
        let Usual { result, base, .. } = inst.parts();
        let (to, addend) = (register(result), self.address(inst).displacement.into());
        let symbol = self.symbol;
        let is_number = self.emitter.symbol(base).is_some_and(|it| it.is_number);
        if is_number && self.target.is_64_bit() {
            self.emitter.code.fixup(2, fixups::WIDE_IMMEDIATE, symbol, addend);
            self.asm().put(&Fields::move_wide_immediate(to));
            let name = crate::regs::name(to, Size::Quad);
            return self.emitter.code.line(|text| write!(text, "movabsq $({symbol}), %{name}"));
        }
        if self.target.platform.is_kernel {
            self.emitter.code.fixup(3, fixups::DISPLACEMENT, symbol, addend);
            self.asm().put(&Fields::move_signed_immediate(to));
            let name = crate::regs::name(to, Size::Quad);
            return self.emitter.code.line(|it| write!(it, "movq $({symbol}{addend:+}), %{name}"));
        }
        let kind = if self.target.is_64_bit() { fixups::IMMEDIATE } else { fixups::DISPLACEMENT };
        self.emitter.code.fixup(1 + u32::from(to.unit() >= 8), kind, symbol, addend);
        self.asm().put(&Fields::move_immediate(to));
        self.emitter.code.line(|text| {
            text.push("movl $(");
            text.push_sum(symbol, addend);
            write!(text, "), %{}", crate::regs::name(to, Size::Long));
        });
    }

    fn sum(&mut self, size: Size, to: PReg, first: PReg, second: Arg) {
        let mut asm = self.asm();
        match second {
            _ if to == first => asm.op(x::ADD, size, to, second),
            Arg::Register(second) if to == second => asm.op(x::ADD, size, to, first),
            Arg::Register(second) => {
                // `rbp` and `r13` need a displacement as the base, but not as the index.
                let is_awkward = first.unit() & 7 == RBP.unit();
                let (base, index) = if is_awkward { (second, first) } else { (first, second) };
                asm.op(x::LEA, size, to, Address { index: Some(index), ..Address::at(base, 0) });
            }
            Arg::Immediate(value) => asm.op(x::LEA, size, to, Address::at(first, value as i32)),
            Arg::None | Arg::Memory(_) => unreachable!("a sum has registers and immediates"),
        }
    }

    fn multiply(&mut self, inst: &Inst) {
        let Usual { mode, result, first, second: factor, .. } = inst.parts();
        let (row, size) = (x::encoding(x::IMUL_BY), mode.size());
        let from = if first.is_none() { self.address(inst).into() } else { self.arg(first, size) };
        let factor = size.truncate(self.function.constant(factor).unwrap_or(0) as i64);
        let (code, bytes) = if fits_byte(factor) { (row.code | VARIANT, 1) } else { (row.code, 4) };
        let (to, mut asm) = (register(result).into(), self.asm());
        asm.put(&Fields::new(code, row.sizing, size).operands(to, from).immediate(factor, bytes));
        if asm.code.is_listing() {
            asm.line(Line::new(row, size, [Arg::Immediate(factor), from, to]));
        }
    }

    fn set(&mut self, cc: Cc, to: PReg) {
        let (row, to, mut asm) = (x::encoding(x::SET), Arg::from(to), self.asm());
        let fields = Fields::new(row.code | cc as u32, Sizing::Fixed, Size::Byte);
        asm.put(&fields.digit(0, to).naming_byte(to));
        if asm.code.is_listing() {
            let line = Line::new(row, Size::Byte, [to, Arg::None, Arg::None]);
            asm.line(Line { mnemonic: format!("set{}", cc.name()), ..line });
        }
        asm.op(x::MOVZXB, Size::Long, to, to);
    }

    fn conditional_move(&mut self, cc: Cc, mode: Mode, to: Operand, from: Operand) {
        if cc.is_compound() || !GPRS.touches(register(to)) || !self.target.has(CMOV) {
            let skip = self.emitter.code.new_label();
            self.branch(cc.inverse(), skip);
            self.copy(mode, to, from);
            return self.emitter.code.bind(skip);
        }
        let (size, row, mut asm) = (mode.size(), x::encoding(x::CMOV), self.asm());
        let (to, from) = (register(to).into(), register(from).into());
        asm.put(&Fields::new(row.code | cc as u32, row.sizing, size).operands(to, from));
        if asm.code.is_listing() {
            let line = Line::new(row, size, [from, to, Arg::None]);
            asm.line(Line { mnemonic: format!("cmov{}", cc.name()), ..line });
        }
    }

    /// Takes a call's result off the x87 stack.
    fn pop_x87(&mut self, size: Size, to: Operand, slot: Operand) {
        let is_cell = CELLS.touches(register(to));
        let place = self.arg(if is_cell { to } else { slot }, size);
        let opcode = if size == Size::Extended { x::FSTPT } else { x::FSTP };
        self.asm().op(opcode, size, place, Arg::None);
        if !is_cell {
            self.copy(size.into(), to, slot);
        }
    }

    /// An address of `symbol` alone, to which registers may be added.
    fn symbolic(&mut self, symbol: Symbol, reach: Reach) -> Address {
        self.symbol = symbol;
        Address { reach: Some(reach), ..Address::default() }
    }
}
