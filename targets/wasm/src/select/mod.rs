//! Turns generic MIR into [steps](Step), and keeps values on the operand stack where it can.
//!
//! Steps are made last first. Each instruction that has none yet is a *root*, and is *expanded* into
//! tasks: its reads, then its own steps. When a read is the first of its value to run, the value's
//! definition is *sunk* there and expanded in turn, if nothing that it would pass forbids that. A
//! value that has other reads is also teed to a local. What is not sunk becomes a root later.
//!
//! ```text
//! %1 = load %0         get %0   load   tee %1      The store's first read of %1 sinks the load.
//! %2 = add %1, 1       get %1   const 1   add      Nothing else reads %2, so it has no local.
//! store %2, %1         store
//! ```
//!
//! The commonest instructions skip the tasks: their own step is placed at once, and their last read next.
//!
//! All that has steps runs after the place where a definition lands. So a load need only lie after
//! the last effect that has no steps, and an effect after the last load too.

mod calls;
mod conditions;
mod control;
mod frame;
mod memory;
mod operations;
mod usage;

use cranelift_entity::EntityRef;
use ir::{Module, Result};
use mir::generic::Binary;
use mir::{Function, Inst, Kind as Is, Operand, Symbol, SymbolName, Ty, VReg, op as generic};
use structure::Nesting;

use crate::abi::Signatures;
use crate::fixups::block_number;
use crate::inst::{NATIVES, Natives, Op, op, shape};
use crate::regs::{Signature, ValType};
use crate::step::{Code, Reach, Step};
use crate::subtarget::Subtarget;
use frame::Pointers;
use usage::{Kind, Usage};

#[derive(Clone, Copy)]
enum Task {
    Emit(Step),
    Read(Operand, ValType),
    /// The same where the steps may not run, so that nothing can be sunk.
    ReadInPlace(Operand, ValType),
    /// A jump's argument, with the index of the step that receives it.
    Pass(Operand, u32),
    /// The tasks below it have this origin.
    Resume(u32),
}

/// What is left of an instruction that has been offered the short way.
enum Rest {
    Nothing,
    /// Its last read. Any others are tasks.
    Read(Operand, ValType),
    /// It must be expanded.
    All,
}

#[derive(Default)]
pub struct Buffers {
    usage: Usage,
    tasks: Vec<Task>,
}

pub struct Input<'a> {
    pub cpu: &'a Subtarget,
    pub module: &'a Module<'a>,
    pub function: &'a Function,
    pub needs: &'a mir::Needs,
    pub nesting: &'a Nesting,
    pub signature: &'a Signature,
    pub wants_origins: bool,
}

struct Selector<'a> {
    cpu: &'a Subtarget,
    module: &'a Module<'a>,
    function: &'a Function,
    nesting: &'a Nesting,
    signature: &'a Signature,
    wants_origins: bool,
    natives: &'static Natives,
    signatures: &'a mut Signatures,
    frame: &'a machine::Frame,
    pointers: Pointers,
    usage: &'a mut Usage,
    tasks: &'a mut Vec<Task>,
    out: &'a mut Code,
    origin: u32,
    /// The index of the block's label, and that after its terminator.
    label: usize,
    end: usize,
    /// Nothing after these indices is an effect without steps, or such a load.
    last_effect: usize,
    last_load: usize,
}

pub fn run(
    input: Input,
    frame: &mut machine::Frame,
    signatures: &mut Signatures,
    Buffers { usage, tasks }: &mut Buffers,
    out: &mut Code,
) -> Result<()> {
    let Input { cpu, module, function, needs, nesting, signature, wants_origins } = input;
    usage.count(function, nesting);
    tasks.clear();
    out.clear();
    out.types.extend(function.vregs.values().map(|&ty| ValType::of(ty)));
    let pointers = Pointers::new(function, needs, usage, frame, out)?;
    let mut selector = Selector {
        cpu,
        module,
        function,
        nesting,
        signature,
        wants_origins,
        natives: &NATIVES,
        signatures,
        frame,
        pointers,
        usage,
        tasks,
        out,
        origin: Inst::NO_ORIGIN,
        label: 0,
        end: 0,
        last_effect: 0,
        last_load: 0,
    };
    selector.type_exceptions();
    nesting.order.iter().rev().try_for_each(|position| selector.block(position.insts.clone()))?;
    out.steps.reverse();
    out.origins.reverse();
    out.segments.reverse();
    let count = out.steps.len() as u32;
    out.segments.iter_mut().for_each(|it| it.steps = count - it.steps.end..count - it.steps.start);
    Ok(())
}

impl Selector<'_> {
    fn block(&mut self, insts: std::ops::Range<usize>) -> Result<()> {
        let first = self.out.steps.len() as u32;
        (self.label, self.end) = (insts.start, insts.end);
        (self.last_effect, self.last_load) = (insts.end - 1, insts.end - 1);
        let mut segment = self.exit(insts.end - 1)?;
        self.finish_tasks()?;
        for index in (insts.start + 1..insts.end - 1).rev() {
            if self.usage.kinds[index] != Kind::Done {
                self.root(index)?;
                self.finish_tasks()?;
            }
        }
        self.place(Step::Start);
        segment.steps = first..self.out.steps.len() as u32;
        self.out.segments.push(segment);
        Ok(())
    }

    fn root(&mut self, index: usize) -> Result<()> {
        let inst = self.take(index);
        match inst.opcode {
            generic::CALL => self.root_call(&inst)?,
            generic::STORE if self.place_store(inst.parts())? => {}
            generic::ENTRY => self.enter(&inst),
            generic::LANDING_PAD => self.landing_pad(&inst),
            generic::INLINE_ASM => self.inline_assembly(&inst)?,
            generic::BARRIER => {
                for &(value, _) in inst.list().map_or(&[][..], |list| self.function.items(list)) {
                    self.discard(value);
                }
            }
            _ => {
                self.expand(&inst)?;
                if generic::descriptor(inst.opcode).defs != 0 {
                    self.assign(inst.result());
                }
            }
        }
        Ok(())
    }

    /// Starts on an instruction.
    #[inline]
    fn take(&mut self, index: usize) -> Inst {
        let inst = self.function.insts[index];
        (self.usage.kinds[index], self.origin) = (Kind::Done, inst.origin);
        inst
    }

    #[inline]
    fn place(&mut self, step: Step) {
        self.out.steps.push(step);
        if self.wants_origins {
            self.out.origins.push(self.origin);
        }
    }

    #[inline]
    fn finish_tasks(&mut self) -> Result<()> {
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Emit(step) => self.place(step),
                Task::Read(operand, ty) => self.place_read(operand, ty, true)?,
                Task::ReadInPlace(operand, ty) => self.place_read(operand, ty, false)?,
                Task::Pass(operand, receiver) => self.place_argument(operand, receiver as usize)?,
                Task::Resume(origin) => self.origin = origin,
            }
        }
        Ok(())
    }

    /// What a value is a copy of, if that is a constant or an address.
    #[inline]
    fn original(&self, operand: Operand) -> Operand {
        let known = operand.vreg().map(|vreg| self.usage.values[vreg.index()].constant);
        known.filter(|constant| !constant.is_none()).unwrap_or(operand)
    }

    fn place_read(&mut self, mut operand: Operand, mut ty: ValType, may_sink: bool) -> Result<()> {
        while let Some(inst) = self.read_or_sink(operand, ty, may_sink)? {
            (operand, ty) = match self.place_at_once(&inst) {
                Rest::Nothing => break,
                Rest::Read(operand, ty) => (operand, ty),
                Rest::All => return self.expand(&inst),
            };
        }
        Ok(())
    }

    /// Gives the operand's definition, if that is to be placed next.
    #[inline(always)]
    fn read_or_sink(
        &mut self,
        operand: Operand,
        ty: ValType,
        may_sink: bool,
    ) -> Result<Option<Inst>> {
        let operand = self.original(operand);
        let Some(vreg) = operand.vreg() else { return self.constant(operand, ty).map(|()| None) };
        match (self.out.type_of(vreg), ty) {
            (ValType::I64, ValType::I32) => self.place(Step::Plain(op!(i32.wrap_i64))),
            (ValType::I32, ValType::I64) => self.place(Step::Plain(op!(i64.extend_i32_u))),
            _ => {}
        }
        let sinks = may_sink && self.can_sink(vreg);
        let value = &mut self.usage.values[vreg.index()];
        value.unplaced -= 1;
        let (def, is_shared) = (value.def as usize, value.reads > 1);
        if !sinks {
            self.place(Step::Get(vreg));
            return Ok(None);
        }
        if self.wants_origins {
            self.tasks.push(Task::Resume(self.origin));
        }
        let inst = self.take(def);
        if is_shared {
            self.place(Step::Tee(vreg));
        }
        Ok(Some(inst))
    }

    #[inline(always)]
    fn place_at_once(&mut self, inst: &Inst) -> Rest {
        use generic::{ADD, AND, ASHR, LOAD, LSHR, MUL, OR, SHL, SUB, XOR};
        match inst.opcode {
            LOAD => self.place_load(inst.parts()),
            ADD | SUB | MUL | AND | OR | XOR | SHL | LSHR | ASHR
                if let Binary { opcode, ty: ty @ (Ty::S32 | Ty::S64), a, b, .. } = inst.parts()
                    && a.vreg().is_some()
                    && let Some(op) = self.native(opcode, ty) =>
            {
                self.place(Step::Plain(op));
                self.read(a, ty);
                Rest::Read(b, ValType::of(ty))
            }
            _ => Rest::All,
        }
    }

    /// Whether a value's definition can run just before the steps that are placed.
    #[inline]
    fn can_sink(&mut self, vreg: VReg) -> bool {
        let usage::Value { def, unplaced, .. } = self.usage.values[vreg.index()];
        let (def, label, kinds) = (def as usize, self.label, &self.usage.kinds);
        let latest = |cursor: &mut usize, kind| {
            while *cursor > label && kinds[*cursor] != kind {
                *cursor -= 1;
            }
            *cursor
        };
        match kinds.get(def).filter(|_| unplaced == 1 && def > label && def <= self.end) {
            None | Some(Kind::Done) => false,
            Some(Kind::Pure) => true,
            Some(Kind::Load) => latest(&mut self.last_effect, Kind::Effect) < def,
            Some(Kind::Effect) => {
                latest(&mut self.last_effect, Kind::Effect) == def
                    && latest(&mut self.last_load, Kind::Load) < def
                    && self.is_expression(&self.function.insts[def])
            }
        }
    }

    /// Whether an effect can leave its one result on the stack.
    fn is_expression(&self, inst: &Inst) -> bool {
        let results = |list| self.function.items(list).iter().filter(|it| it.1.is_def()).count();
        match inst.opcode {
            generic::CALL => !self.usage.has_pads && inst.list().map(results) == Some(1),
            opcode => generic::descriptor(opcode).defs == 1,
        }
    }

    fn place_argument(&mut self, operand: Operand, receiver: usize) -> Result<()> {
        let Step::Receive { param, .. } = self.out.steps[receiver] else { unreachable!() };
        let ty = self.out.type_of(param);
        match self.original(operand).vreg() {
            Some(value)
                if self.out.type_of(value) == ty
                    && (self.usage.values[value.index()].reads > 1 || !self.can_sink(value)) =>
            {
                self.usage.values[value.index()].unplaced -= 1;
                self.out.steps[receiver] = Step::Receive { value: value.into(), param };
                self.place(Step::Pass { value, param });
                Ok(())
            }
            _ => self.place_read(operand, ty, true),
        }
    }

    fn constant(&mut self, operand: Operand, ty: ValType) -> Result<()> {
        match operand.kind() {
            Is::Slot(_) | Is::Symbol(_) => {
                self.address(operand, 0);
                if ty == ValType::I64 {
                    self.op(op!(i64.extend_i32_u));
                }
            }
            _ => {
                let bits = self.function.constant(operand).unwrap_or(0);
                self.place(number(ty, bits, operand));
            }
        }
        Ok(())
    }

    /// That of a slot or a symbol.
    fn address(&mut self, base: Operand, offset: i32) {
        if let Some(slot) = base.slot() {
            let offset = self.frame_address(slot, offset);
            return self.add(offset);
        }
        let symbol = self.function.symbols[base.symbol().expect("it is no slot")];
        match symbol.name {
            SymbolName::BlockAddress { block, .. } => {
                self.emit(Step::I32((block_number(block) as i32).wrapping_add(offset)));
            }
            _ => {
                let reach = self.reach(&symbol);
                let has_addend =
                    !symbol.is_function && !matches!(reach, Reach::Got | Reach::ThreadGot);
                let (name, addend) =
                    (self.out.name(linked(&symbol)), offset * i32::from(has_addend));
                self.emit(Step::Address { name, reach, addend });
                self.add(offset - addend);
            }
        }
    }

    fn reach(&self, symbol: &Symbol) -> Reach {
        let is_local = symbol.dso_local && !symbol.undefined_weak || symbol.internal;
        self.cpu.reach(is_local, symbol.is_function, symbol.tls.is_some())
    }

    #[inline]
    fn emit(&mut self, step: Step) {
        self.tasks.push(Task::Emit(step));
    }

    #[inline]
    fn op(&mut self, op: Op) {
        self.emit(Step::Plain(op));
    }

    fn add(&mut self, offset: i32) {
        if offset != 0 {
            self.emit(Step::I32(offset));
            self.op(op!(i32.add));
        }
    }

    #[inline]
    fn read(&mut self, operand: Operand, ty: Ty) {
        self.tasks.push(Task::Read(operand, ValType::of(ty)));
    }

    /// Reads an operand once more than its instruction names it.
    fn read_again(&mut self, operand: Operand, ty: Ty) {
        operand.vreg().into_iter().for_each(|vreg| self.usage.add_read(vreg));
        self.read(operand, ty);
    }

    /// Gives up a read.
    fn discard(&mut self, operand: Operand) {
        if let Some(vreg) = operand.vreg() {
            let value = &mut self.usage.values[vreg.index()];
            (value.reads, value.unplaced) = (value.reads - 1, value.unplaced - 1);
        }
    }

    /// Takes a result off the stack.
    fn assign(&mut self, result: Operand) {
        let read = result.vreg().filter(|vreg| self.usage.values[vreg.index()].reads > 0);
        self.emit(read.map_or(Step::Plain(op!(drop)), Step::Set));
    }

    #[inline]
    fn native(&self, opcode: mir::Opcode, ty: Ty) -> Option<Op> {
        self.natives[opcode.index()][shape(ty)]
    }
}

/// A constant. That of a vector is `operand`.
fn number(ty: ValType, bits: u128, operand: Operand) -> Step {
    match ty {
        ValType::I64 => Step::I64(bits as i64),
        ValType::F32 => Step::F32(bits as u32),
        ValType::F64 => Step::F64(bits as u64),
        ValType::V128 => Step::Vector(op!(v128.const), operand),
        ValType::I32 | ValType::ExnRef => Step::I32(bits as i32),
    }
}

fn linked(symbol: &Symbol) -> mc::Symbol {
    match symbol.name {
        SymbolName::Global(index) => mc::Symbol::Global(index),
        SymbolName::Runtime(name) => mc::Symbol::Runtime(name),
        SymbolName::BlockAddress { function, block } => {
            mc::Symbol::BlockAddress { function, block }
        }
    }
}

/// A value that MIR does not have.
fn new_value(out: &mut Code, ty: ValType) -> VReg {
    out.types.push(ty);
    VReg::new(out.types.len() - 1)
}
