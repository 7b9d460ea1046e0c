//! What a final instruction does to registers and memory, and so where it may go.

use machine::Frame;
use mir::generic::Spill;
use mir::{Access, Function, Inst, Isa, Kind, Operand, Traits, Ty, UnitMask, op, positions};

use crate::encode::{DESTROYED, Effects, is_one_load};
use crate::frame;
use crate::inst::{Op, fits_signed, is_short_constant, views as own};
use crate::regs::{AT, FIRST_FLOAT, FLOATS, FP, GP, RA, S7, SP, T9};
use crate::subtarget::Subtarget;

pub const EVERYTHING: UnitMask = UnitMask(u64::MAX);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mobility {
    /// A branch, jump, call or return, with the effects that its filler must commute with.
    Transfer(Effects),
    /// Nothing moves past it, and it fills no slot.
    Fixed,
    /// Nothing moves past it, but it can fill a slot where it stands.
    Anchored,
    Free,
    /// It can also run on a path that does not need it.
    Harmless,
}

/// The memory that an instruction reaches.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    reads: u8,
    writes: u8,
}

impl Reach {
    /// Spill slots and saved registers, which nothing else can reach.
    const PRIVATE: u8 = 1;
    const SHARED: u8 = 2;
    /// Volatile and atomic accesses keep their order, as if each wrote this.
    const ORDER: u8 = 4;

    pub fn union(self, other: Self) -> Self {
        Self { reads: self.reads | other.reads, writes: self.writes | other.writes }
    }

    pub fn commutes_with(self, other: Self) -> bool {
        self.writes & (other.reads | other.writes) | other.writes & self.reads == 0
    }
}

#[derive(Clone, Copy)]
pub struct Step {
    pub inst: Inst,
    pub reads: UnitMask,
    pub writes: UnitMask,
    pub memory: Reach,
    pub mobility: Mobility,
    /// It becomes exactly one machine instruction.
    pub is_word: bool,
    /// The registers that matter to the step that follows it.
    pub live_after: UnitMask,
}

impl Step {
    pub fn effects(&self) -> Effects {
        Effects { writes: self.writes, touches: self.reads | self.writes }
    }

    pub fn moves(&self) -> bool {
        matches!(self.mobility, Mobility::Free | Mobility::Harmless)
    }
}

/// A float stands for the whole of its pair.
fn mask(operand: Operand) -> UnitMask {
    match operand.preg() {
        Some(register) if register.unit() >= FIRST_FLOAT => UnitMask(3 << (register.unit() & !1)),
        register => register.map_or(UnitMask::EMPTY, |it| it.mask()),
    }
}

/// Describes the instructions of one function.
pub struct Describer<'a> {
    cpu: &'a Subtarget,
    isa: &'a Isa,
    function: &'a Function,
    frame: &'a Frame,
    gp: UnitMask,
    /// Those that the frame is reached from.
    bases: UnitMask,
    /// `$gp`, if calls may change it.
    lost: UnitMask,
    /// The registers that count as live everywhere. Nothing that writes one runs needlessly.
    pub pinned: UnitMask,
}

impl<'a> Describer<'a> {
    pub fn new(cpu: &'a Subtarget, isa: &'a Isa, function: &'a Function, frame: &'a Frame) -> Self {
        let reserved = !frame::allocatable(cpu, frame).bank(0);
        let gp = frame::global_pointer(cpu, frame).mask();
        let lost = if frame::reloads_gp(cpu, frame) { GP.mask() } else { UnitMask::EMPTY };
        let pinned = (reserved | gp | FLOATS.bank(0)).without(lost);
        let bases = reserved & (SP.mask() | FP.mask() | S7.mask());
        Self { cpu, isa, function, frame, gp, bases, lost, pinned }
    }

    pub fn describe(&self, inst: Inst) -> Step {
        let descriptor = self.isa.descriptor(inst.opcode);
        let registers =
            |set| positions(set).fold(UnitMask::EMPTY, |all, at| all | mask(inst.operands[at]));
        let is_fixed = descriptor.is(Traits::EFFECT | Traits::LIST)
            || descriptor.is(Traits::READS_MEMORY) && descriptor.is(Traits::WRITES_MEMORY);
        let mut step = Step {
            inst,
            reads: registers(descriptor.uses),
            writes: registers(descriptor.defs),
            memory: Reach::default(),
            mobility: if is_fixed { Mobility::Fixed } else { Mobility::Harmless },
            is_word: true,
            live_after: EVERYTHING,
        };
        match Op::of(&inst) {
            Some(op) => self.own(op, &mut step),
            None => self.generic(&mut step),
        }
        if step.moves() && !(step.writes & self.bases).is_empty() {
            step.mobility = Mobility::Anchored;
        }
        step
    }

    /// The load that makes `$gp` valid again after a call.
    pub fn reload_of_gp(&self, origin: u32) -> Step {
        let (slot, offset) = frame::place_of(self.cpu, self.frame, GP);
        let (value, base) = (GP.into(), slot.into());
        let load = own::Memory { op: Op::Lw, access: Access::whole(Ty::S32), value, base, offset };
        let step = self.describe(Inst { origin, ..load.into() });
        Step { memory: Reach { reads: Reach::PRIVATE, writes: 0 }, ..step }
    }

    fn generic(&self, step: &mut Step) {
        match step.inst.opcode {
            op::SPILL | op::RELOAD => {
                let Spill { opcode, slot, .. } = step.inst.parts();
                step.mobility = Mobility::Harmless;
                self.access(step, slot.into(), 0, Reach::PRIVATE, opcode == op::SPILL);
            }
            op::JUMP => step.mobility = branch(step),
            op::INLINE_ASM => step.reads = EVERYTHING,
            op::LANDING_PAD => step.writes = self.lost,
            _ => {}
        }
    }

    fn own(&self, op: Op, step: &mut Step) {
        let (inst, form) = (step.inst, &op.row().form);
        (step.reads, step.writes) = (step.reads | form.reads, step.writes | form.writes);
        step.is_word = !op.is_pseudo();
        if let Some(own::Memory { access, base, offset, .. }) = inst.view() {
            let is_store = !op.row().form.writes_first;
            step.mobility = Mobility::Harmless;
            self.access(step, base, offset, Reach::SHARED, is_store);
            if !access.is_plain() {
                step.memory.writes |= Reach::ORDER;
                step.mobility = Mobility::Free;
            }
            return;
        }
        match op {
            Op::Constant => step.is_word = is_short_constant(inst.parts::<own::Constant>().bits),
            Op::Address => {
                let own::Address { base, offset, .. } = inst.parts();
                let is_entry = |id| is_one_load(self.cpu, &self.function.symbols[id]);
                step.is_word = self.is_near(base, offset)
                    || offset == 0 && base.symbol().is_some_and(is_entry);
                step.reads |= if base.slot().is_some() { self.bases } else { self.got() };
            }
            Op::SingleConstant | Op::DoubleConstant => {
                (step.reads, step.writes) = (self.got(), step.writes | AT.mask());
            }
            Op::TlsEntry => step.reads = self.gp,
            Op::ReturnAddress | Op::Rdhwr => step.mobility = Mobility::Fixed,
            Op::SetGp => (step.reads, step.writes) = (T9.mask(), self.gp),
            Op::LoadCallee => (step.reads, step.writes) = (self.got(), T9.mask()),
            Op::JumpTable | Op::JumpIndirect => {
                step.reads |= if op == Op::JumpTable { self.got() } else { UnitMask::EMPTY };
                step.mobility = branch(step);
            }
            Op::Call | Op::TailCall | Op::Return => self.call_or_exit(op, step),
            _ if op.inverse().is_some() => step.mobility = branch(step),
            _ => {}
        }
    }

    /// What the address of a symbol is found from.
    fn got(&self) -> UnitMask {
        if self.cpu.pic { self.gp } else { UnitMask::EMPTY }
    }

    fn is_near(&self, base: Operand, offset: i32) -> bool {
        match base.kind() {
            Kind::Slot(slot) => fits_signed(self.frame.address(slot, offset).1),
            Kind::Symbol(_) => false,
            _ => fits_signed(offset),
        }
    }

    fn access(&self, step: &mut Step, base: Operand, offset: i32, part: u8, is_store: bool) {
        let (is_slot, is_save_area) = (base.slot().is_some(), base == SP.into());
        step.memory = Reach { reads: part, writes: if is_store { part } else { 0 } };
        if !self.is_near(base, offset) {
            (step.is_word, step.writes) = (false, step.writes | AT.mask());
        }
        if is_slot {
            step.reads |= self.bases;
        } else if base.symbol().is_some() {
            step.reads |= self.got();
        }
        if is_store && is_save_area {
            step.mobility = Mobility::Anchored;
        } else if is_store || !(is_save_area || part == Reach::PRIVATE) {
            step.mobility = Mobility::Free;
        }
    }

    fn call_or_exit(&self, op: Op, step: &mut Step) {
        let list = step.inst.list().expect("calls and exits have lists");
        let mut own = Effects { writes: UnitMask::EMPTY, touches: step.reads | RA.mask() };
        if op != Op::Return && step.inst.parts::<own::Call>().callee.symbol().is_some() {
            own = Effects { touches: own.touches | self.got(), ..own }.and_writes(T9.mask());
            step.reads |= if op == Op::Call { self.got() } else { T9.mask() };
        }
        for &(operand, role) in self.function.items(list) {
            *(if role.is_use() { &mut step.reads } else { &mut step.writes }) |= mask(operand);
        }
        if op == Op::Call {
            step.writes |= self.function.lists[list].clobbers.bank(0) & !GP.mask() | self.lost;
            own = own.and_writes(RA.mask());
        } else {
            step.reads |= !(self.frame.needs.clobbers.bank(0) | self.lost);
        }
        step.mobility = Mobility::Transfer(own);
    }
}

fn branch(step: &Step) -> Mobility {
    Mobility::Transfer(step.effects().and_writes(DESTROYED))
}
