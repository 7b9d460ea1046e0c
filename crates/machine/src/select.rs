//! The shared half of instruction selection.
//!
//! Selection walks the generic stream backward. A pure instruction is selected only if something
//! already selected reads its result, so folding an instruction into its user takes no more than
//! reading its operands in place of its result.
//!
//! A first walk counts the uses of each register in live instructions, which tells a target whether
//! folding would repeat work. The second calls the target, and marks as *needed* each register that
//! an emitted instruction reads. Uses follow definitions, so by the time that the walk reaches a
//! definition, its mark is final.
//!
//! ```text
//! %2 = shl %1, 2          skipped: nothing needs %2
//! %3 = add %0, %2         skipped: nothing needs %3
//! %4 = load %3            selected first, as `mov (%0,%1,4), %4`, which needs %0 and %1
//! ```
//!
//! A first backward walk counts each register's uses in live code, and the *effects* (stores, calls,
//! labels) after each instruction. A load may move to its user if no effect lies between. A
//! register is *needed* once a selected instruction reads it. Until the walk ends, the function's
//! stream holds the selected sequences last first, each of them reversed.
//!
//! ```text
//! %1 = add %0, 8       3. Nothing needs %1, so it is skipped.
//! %2 = load %1, 0      2. Nothing needs %2 either.
//! %3 = add %4, %2      1. Folds both: `%3 = add %4, [%0 + 8]` needs %4 and %0.
//! ```

use basis::{Error, Options, Result};
use cranelift_entity::EntityRef;
use mir::generic::{Binary, Extend, ExtractLane, Jump, Label, Listed, Load, Move};
use mir::{
    Access, Function, Inst, Isa, ListId, Needs, Opcode, Operand, PReg, Rewriter, Role, Symbol,
    Traits, Ty, VReg, View, op, positions,
};

/// A target's selector. Within one call, instructions are emitted in the order in which they run.
pub trait Selector<'a> {
    /// Where the unwinder leaves the exception pointer and the selector for a landing pad.
    const EXCEPTION_REGISTERS: [PReg; 2];

    fn selection(&mut self) -> &mut Selection<'a>;

    /// Puts a constant, or the address of a slot or symbol, in `result`. This is never called
    /// between an instruction that sets flags and one that reads them, unless the target does so.
    fn constant(&mut self, result: Operand, ty: Ty, value: Operand);

    /// Selects one generic instruction. What it emits must define the instruction's results.
    fn select(&mut self, inst: &Inst) -> Result<()>;

    /// The operand in a register, which is a new one unless it is in one already.
    #[inline]
    fn register(&mut self, operand: Operand, ty: Ty) -> Operand {
        if operand.vreg().is_some() {
            return operand;
        }
        let result = self.selection().vreg(ty);
        self.constant(result, ty, operand);
        result
    }

    /// Selects the whole function.
    fn run(&mut self) -> Result<()> {
        while let Some(inst) = self.selection().previous() {
            match inst.opcode {
                op::COPY
                    if let Move { ty, result, value } = inst.parts()
                        && value.vreg().is_none() =>
                {
                    self.constant(result, ty, value);
                }
                op::ENTRY => self.select(&inst)?,
                op::LANDING_PAD => {
                    let (s, Listed { list, .. }) = (self.selection(), inst.parts());
                    s.set_roles(list, Self::EXCEPTION_REGISTERS.map(Role::def_in));
                    s.emit(inst);
                }
                op::LABEL => self.selection().push(inst),
                op::JUMP if inst.list().is_none() => self.selection().push(inst),
                opcode if op::outlives_selection(opcode) => self.selection().emit(inst),
                _ => self.select(&inst)?,
            }
        }
        Ok(())
    }
}

/// The error for an instruction that a target's rules call legal, and that its selector lacks.
#[cold]
pub fn unselectable(inst: &Inst) -> Error {
    let name = op::descriptor(inst.opcode).name.to_lowercase();
    Error::new(format!("internal error: this target cannot select `{name}.{}`", inst.ty()))
}

#[derive(Clone, Copy, Default)]
struct Usage {
    /// The index of its generic definition, or zero for a block parameter.
    def: u32,
    /// How many live generic instructions read it.
    count: u32,
    /// How many of them are loads and stores that have it as their base. It may fall short.
    as_base: u16,
    /// One of those adds a constant to it.
    is_offset: bool,
    /// Whether a selected instruction reads it.
    needed: bool,
    /// It is a parameter that nothing reads.
    is_dead: bool,
}

#[derive(Default)]
pub struct SelectionBuffers {
    usage: Vec<Usage>,
    /// For each generic instruction, the number of effects that follow it.
    effects_after: Vec<u32>,
    /// The indices of the labels that selection has not yet passed.
    labels: Vec<u32>,
}

pub struct Selection<'a> {
    /// Its stream holds what has been selected, in no useful order.
    pub function: &'a mut Function,
    pub needs: &'a mut Needs,
    pub options: &'a Options,
    isa: &'a Isa,
    generic: &'a mut [Inst],
    buffers: &'a mut SelectionBuffers,
    /// The index of the generic instruction that is being selected.
    position: usize,
    origin: u32,
    /// Where its selected instructions start.
    sequence_start: usize,
}

impl<'a> Selection<'a> {
    pub fn new(
        function: &'a mut Function,
        needs: &'a mut Needs,
        options: &'a Options,
        isa: &'a Isa,
        buffers: &'a mut SelectionBuffers,
        rewriter: &'a mut Rewriter,
    ) -> Self {
        let generic = rewriter.take(function);
        buffers.count_uses(function, generic);
        let position = generic.len();
        Self {
            function,
            needs,
            options,
            isa,
            generic,
            buffers,
            position,
            origin: 0,
            sequence_start: 0,
        }
    }

    /// Moves to the next instruction that has to be selected. At the end, puts the stream in order.
    #[inline]
    fn previous(&mut self) -> Option<Inst> {
        if let Some(sequence @ [_, _, ..]) = self.function.insts.get_mut(self.sequence_start..) {
            sequence.reverse();
        }
        self.sequence_start = self.function.insts.len();
        while self.position > 0 {
            self.position -= 1;
            let inst = &self.generic[self.position];
            let is_needed = |vreg: VReg| self.buffers.usage[vreg.index()].needed;
            if !has_read_result(inst, is_needed) && !has_effect(inst) {
                continue;
            }
            self.origin = inst.origin;
            let opcode = inst.opcode;
            match opcode {
                op::ZEXT | op::SEXT if self.merge_into_load() => continue,
                op::LABEL => _ = self.buffers.labels.pop(),
                _ => {}
            }
            return Some(self.generic[self.position]);
        }
        self.function.insts.reverse();
        None
    }

    /// Makes a load that only the current extension reads do the extending itself.
    #[inline(never)]
    fn merge_into_load(&mut self) -> bool {
        let Extend { opcode, ty, result, value, bits } = self.generic[self.position].parts();
        let Some(usage @ Usage { count: 1, needed: false, .. }) = self.usage(value) else {
            return false;
        };
        let inst = &mut self.generic[usage.def as usize];
        let Some(load @ Load { access, .. }) = inst.view() else { return false };
        if access.bytes() * 8 != bits || !access.is_plain() || !access.is_aligned {
            return false;
        }
        inst.replace(Load {
            ty,
            access: Access { signed: opcode == op::SEXT, ..access },
            result,
            ..load
        });
        true
    }

    #[inline]
    fn usage(&self, operand: Operand) -> Option<Usage> {
        self.buffers.usage.get(operand.vreg()?.index()).copied()
    }

    #[inline]
    pub fn vreg(&mut self, ty: Ty) -> Operand {
        self.function.vregs.push(ty).into()
    }

    /// Gives the first items of a list the places that an instruction needs them in.
    pub fn set_roles(&mut self, list: ListId, roles: impl IntoIterator<Item = Role>) {
        self.function.items_mut(list).iter_mut().zip(roles).for_each(|(item, role)| item.1 = role);
    }

    /// Finish an instruction's list before emitting it.
    #[inline(always)]
    pub fn emit(&mut self, inst: impl Into<Inst>) {
        self.emit_inst(inst.into());
    }

    #[inline]
    fn emit_inst(&mut self, inst: Inst) {
        let usage = &mut self.buffers.usage;
        let mut need = |vreg: VReg| {
            if let Some(usage) = usage.get_mut(vreg.index()) {
                usage.needed = true;
            }
        };
        let descriptor = self.isa.descriptor(inst.opcode);
        inst.vregs_at(descriptor.uses).for_each(|(_, vreg)| need(vreg));
        if let Some(list) = self.function.list_of(self.isa, &inst) {
            let uses = self.function.items(list).iter().filter(|item| item.1.is_use());
            uses.filter_map(|item| item.0.vreg()).for_each(need);
        }
        self.needs.has_calls |= descriptor.is(Traits::CALL);
        self.push(inst);
    }

    /// Is enough for an instruction that reads no register and calls nothing.
    #[inline]
    fn push(&mut self, inst: Inst) {
        self.function.insts.push_mut(inst).origin = self.origin;
    }

    /// Defines `result` as `value`. If the last instruction has just made that, and nothing reads
    /// it yet, it makes `result` instead.
    pub fn define_as_last(&mut self, result: Operand, value: Operand, ty: Ty) {
        let (function, isa) = (&*self.function, self.isa);
        // A class that the target chose may be one that the last instruction cannot write.
        let has_class = |vreg: VReg| {
            !function.has_chosen_classes()
                || result.vreg().map(|it| function.class_of(isa, it))
                    == Some(function.class_of(isa, vreg))
        };
        let is_like = |vreg: VReg| function.vregs[vreg].bits() == ty.bits() && has_class(vreg);
        let is_temporary = value.vreg().is_some_and(is_like) && self.usage(value).is_none();
        match self.function.insts[self.sequence_start..].last_mut() {
            Some(last) if is_temporary && last.result() == value => last.operands[0] = result,
            _ => self.emit(Move { ty, result, value }),
        }
    }

    /// A constant as a 32- or 64-bit `ty` reads it, sign-extended.
    #[inline]
    pub fn signed(&self, operand: Operand, ty: Ty) -> Option<i64> {
        self.function.signed(operand, ty)
    }

    #[inline]
    pub fn symbol(&self, operand: Operand) -> Option<&Symbol> {
        operand.symbol().map(|id| &self.function.symbols[id])
    }

    /// Whether anything reads this result of the current instruction.
    pub fn is_needed(&self, result: Operand) -> bool {
        self.usage(result).is_none_or(|usage| usage.needed)
    }

    /// The pure computation in this block that defines `operand`, however many uses it has.
    ///
    /// Compare its type with the one that `operand` is read as: an `S64` result may be read as
    /// `S32`, and the other way round.
    #[inline]
    pub fn definition(&self, operand: Operand) -> Option<Inst> {
        let def = self.usage(operand)?.def;
        let inst = &self.generic[def as usize];
        let is_pure = inst.opcode != op::LOAD && !op::descriptor(inst.opcode).is(Traits::EFFECT);
        (is_pure && def > *self.buffers.labels.last()?).then_some(*inst)
    }

    /// The parts of its [`definition`](Self::definition), if that has this opcode.
    #[inline]
    pub fn defined_by<V: View>(&self, operand: Operand, opcode: Opcode) -> Option<V> {
        self.definition(operand).filter(|inst| inst.opcode == opcode).map(|inst| inst.parts())
    }

    /// Its [`definition`](Self::definition), if that has this type and no other use.
    #[inline]
    pub fn sole_definition(&self, operand: Operand, ty: Ty) -> Option<Inst> {
        if !self.has_one_use(operand) {
            return None;
        }
        self.definition(operand).filter(|inst| inst.ty() == ty)
    }

    /// Whether a register holds the sign extension of its low half, on a target whose every `S32`
    /// does. If not, an instruction that reads it as an `S32` may need that made first.
    #[inline]
    pub fn is_sign_extended(&self, register: Operand) -> bool {
        register.vreg().is_none_or(|vreg| self.function.vregs[vreg] != Ty::S64)
            || self.usage(register).is_some_and(|it| self.fits_half(&self.generic[it.def as usize]))
    }

    fn fits_half(&self, inst: &Inst) -> bool {
        if let Some(Load { access, .. }) = inst.view() {
            access.bytes() < 4 || access.bytes() == 4 && access.signed
        } else if let Some(Extend { opcode, bits, .. }) = inst.view() {
            opcode == op::SEXT || bits < 32
        } else if let Some(Binary { opcode, b, .. }) = inst.view() {
            matches!(
                (opcode, self.signed(b, Ty::S64)),
                (op::AND, Some(0..=0x7fff_ffff)) | (op::LSHR, Some(33..)) | (op::ASHR, Some(32..))
            )
        } else {
            false
        }
    }

    /// What a vector is the complement of.
    pub fn complemented(&self, operand: Operand) -> Option<Operand> {
        let Binary { a, b, .. } = self.defined_by(operand, op::XOR)?;
        (b == Operand::ALL_ONES).then_some(a)
    }

    /// The vector whose first lane `operand` is, if that has no other use.
    #[inline]
    pub fn first_lane_of(&self, operand: Operand) -> Option<Operand> {
        let ExtractLane { vector, lane, .. } = self.defined_by(operand, op::EXTRACT_LANE)?;
        (lane == 0 && self.has_one_use(operand)).then_some(vector)
    }

    /// The parts of its [`sole_definition`](Self::sole_definition), if that has this opcode.
    #[inline]
    pub fn foldable<V: View>(&self, operand: Operand, opcode: Opcode, ty: Ty) -> Option<V> {
        let inst = self.definition(operand)?;
        (inst.opcode == opcode && inst.ty() == ty && self.has_one_use(operand))
            .then(|| inst.parts())
    }

    /// The sum that defines `base`, if each of its users is an access that can add for itself. One in
    /// another block keeps two registers busy in place of one, so it must be near.
    #[inline]
    pub fn address_sum(&self, base: Operand, word: Ty) -> Option<Binary> {
        const NEAR: usize = 48;
        let Usage { def, count, as_base, .. } = self.usage(base)?;
        let inst = &self.generic[def as usize];
        let is_shared = || {
            count == as_base.into() && def as usize + NEAR > self.position && !self.needs.is_stepped
        };
        let folds = || {
            count == 1 && self.buffers.labels.last().is_some_and(|&label| def > label)
                || is_shared()
        };
        (inst.opcode == op::ADD && inst.ty() == word && folds()).then(|| inst.parts())
    }

    /// Whether every access that has `base` as its base is at just that address.
    #[inline]
    pub fn is_never_offset(&self, base: Operand) -> bool {
        self.usage(base).is_some_and(|usage| !usage.is_offset)
    }

    #[inline]
    pub fn has_one_use(&self, operand: Operand) -> bool {
        self.usage(operand).is_some_and(|usage| usage.count == 1)
    }

    /// The plain load that defines `operand`, if it has no other use and may move here.
    #[inline]
    pub fn foldable_load(&self, operand: Operand) -> Option<Load> {
        let usage = self.usage(operand).filter(|usage| usage.count == 1)?;
        let (def, effects) = (usage.def as usize, &self.buffers.effects_after);
        let inst = &self.generic[def];
        let is_load = inst.opcode == op::LOAD && inst.access().is_plain();
        (is_load && effects[def] == effects[self.position - 1]).then(|| inst.parts())
    }
}

#[inline]
fn has_effect(inst: &Inst) -> bool {
    op::descriptor(inst.opcode).is(Traits::EFFECT)
        || inst.opcode == op::LOAD && !inst.access().is_plain()
}

#[inline(always)]
fn has_read_result(inst: &Inst, is_read: impl Fn(VReg) -> bool) -> bool {
    let is_read = |index: usize| inst.operands[index].vreg().is_some_and(&is_read);
    match op::descriptor(inst.opcode).defs {
        1 => is_read(0),
        results => positions(results).any(is_read),
    }
}

impl SelectionBuffers {
    /// Uses follow definitions, so one backward walk counts those in live instructions alone.
    #[inline(never)]
    fn count_uses(&mut self, function: &mut Function, generic: &[Inst]) {
        self.usage.clear();
        self.usage.resize(function.vregs.len(), Usage::default());
        self.effects_after.clear();
        self.effects_after.resize(generic.len(), 0);
        self.labels.clear();
        let (usage, mut effects) = (&mut self.usage[..], 0);
        let places = generic.iter().zip(&mut self.effects_after).enumerate();
        for (index, (inst, effects_after)) in places.rev() {
            *effects_after = effects;
            if has_effect(inst) {
                effects += 1;
            } else if !has_read_result(inst, |vreg| usage[vreg.index()].count > 0) {
                continue;
            }
            match inst.opcode {
                op::LABEL => {
                    let Label { block } = inst.parts();
                    self.labels.push(index as u32);
                    for param in function.blocks[block].params() {
                        let usage = &mut usage[param.index()];
                        usage.is_dead = usage.count == 0;
                    }
                }
                op::JUMP => count_arguments(usage, function, inst),
                _ => count_operands(usage, function, inst, index as u32),
            }
        }
        self.labels.reverse();
    }
}

/// A forward jump loses its arguments for parameters that have no use.
#[inline]
fn count_arguments(usage: &mut [Usage], function: &mut Function, jump: &Inst) {
    let Jump { arguments: Some(list), target } = jump.parts() else { return };
    for (param, (argument, _)) in function.blocks[target].params().zip(function.items_mut(list)) {
        match argument.vreg().filter(|_| !usage[param.index()].is_dead) {
            Some(vreg) => usage[vreg.index()].count += 1,
            None => *argument = Operand::NONE,
        }
    }
}

#[inline]
fn count_operands(usage: &mut [Usage], function: &Function, inst: &Inst, index: u32) {
    let descriptor = op::descriptor(inst.opcode);
    for (_, vreg) in inst.vregs_at(descriptor.defs) {
        usage[vreg.index()].def = index;
    }
    for (at, vreg) in inst.vregs_at(descriptor.uses) {
        let usage = &mut usage[vreg.index()];
        usage.count += 1;
        let is_base = at == 1 && matches!(inst.opcode, op::LOAD | op::STORE);
        usage.as_base = usage.as_base.saturating_add(is_base.into());
        usage.is_offset |= is_base && inst.operands[2].as_raw() != 0;
    }
    if let Some(list) = inst.list()
        && descriptor.is(Traits::EFFECT)
    {
        let uses = function.items(list).iter().filter(|item| item.1.is_use());
        uses.filter_map(|item| item.0.vreg()).for_each(|vreg| usage[vreg.index()].count += 1);
    }
}
