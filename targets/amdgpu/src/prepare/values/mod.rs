//! One forward walk that makes values as narrow as they can be, and shares equal ones.
//!
//! Each half of a 64-bit operation costs an instruction, so a result that is known to fit in 32 bits
//! gets a register of that width. From here on, such a register reads as 64 bits by zeros above it,
//! and the extension is no instruction at all. The walk also keeps each sum apart from its constant
//! term, and traces flat addresses to their spaces, for the accesses that
//! [`addresses`](addresses) builds.
//!
//! ```text
//! %1 = add.s32 %id, 1             11 bits, and is %id plus 1
//! %2 = zext.s64 %1                is %1
//! %3 = shl.s64 %2, 2              becomes shl.s32, and is (shl.s32 %id, 2) plus 4
//! ```

mod addresses;

use basis::{Error, Result};
use cranelift_entity::EntityRef;
use ir::SyncScope;
use mir::generic::{Binary, Compare, Custom, Extend, InlineAsm, Listed, Select};
use mir::{
    Comparison, Cond, Function, Inst, Kind, Opcode, Operand, Rewriter, Role, Ty, op, positions,
};
use rustc_hash::FxHashMap;

use crate::AmdGpu;
use crate::inst::{ISA, Op};
use crate::space::Space;
use crate::special::{self, Special};
use crate::wave::Graph;

/// A lane's stack is smaller than this many bits can count.
const SLOT_BITS: u32 = 18;

/// What a flat address was made from.
#[derive(Clone, Copy)]
pub struct Origin {
    pub space: Space,
    pub scope: SyncScope,
    pub pointer: Operand,
}

/// What is known of a virtual register.
#[derive(Clone, Copy)]
pub struct Facts {
    /// What has taken its place, or itself.
    name: Operand,
    /// The position of its definition, unless it is a parameter or in a list.
    def: Option<u32>,
    /// It is below two to the power of the first, and a multiple of two to the second.
    bits: u8,
    pub zeros: u8,
    /// It is the sum of these, in its own width.
    terms: (Operand, i64),
    /// That sum does not wrap around.
    is_exact: bool,
    pub origin: Option<Origin>,
}

#[derive(Default)]
pub struct Tables {
    facts: Vec<Facts>,
    /// Each computation so far, with its result and its block.
    known: FxHashMap<(Opcode, u16, [Operand; 5]), (Operand, usize)>,
}

pub struct Simplifier<'a> {
    pub gpu: &'a AmdGpu,
    pub function: &'a mut Function,
    pub graph: &'a Graph,
    tables: &'a mut Tables,
    pub node: usize,
    origin: u32,
    pub memory: addresses::State,
}

pub fn simplify(
    gpu: &AmdGpu,
    function: &mut Function,
    graph: &Graph,
    tables: &mut Tables,
    rewriter: &mut Rewriter,
) -> Result<()> {
    let old = &*rewriter.take(function);
    tables.facts.clear();
    tables.facts.extend(function.vregs.iter().map(|(vreg, &ty)| Facts::unknown(vreg.into(), ty)));
    tables.known.clear();
    let mut it =
        Simplifier { gpu, function, graph, tables, node: 0, origin: 0, memory: Default::default() };
    for (index, node) in graph.nodes.iter().enumerate() {
        it.node = index;
        old[node.insts.clone()].iter().try_for_each(|inst| it.instruction(*inst))?;
    }
    it.find_unchanging_loads();
    Ok(())
}

impl Facts {
    fn unknown(name: Operand, ty: Ty) -> Self {
        Self {
            name,
            def: None,
            bits: ty.bits() as u8,
            zeros: 0,
            terms: (name, 0),
            is_exact: true,
            origin: None,
        }
    }
}

fn integer(ty: Ty) -> Ty {
    if ty.bits() == 64 { Ty::S64 } else { Ty::S32 }
}

impl Simplifier<'_> {
    fn facts(&self, value: Operand) -> Option<&Facts> {
        value.vreg().map(|it| &self.tables.facts[it.index()])
    }

    pub fn facts_mut(&mut self, value: Operand) -> Option<&mut Facts> {
        value.vreg().map(|it| &mut self.tables.facts[it.index()])
    }

    pub fn is_word(&self, value: Operand) -> bool {
        value.vreg().is_some_and(|it| self.function.vregs[it].bits() == 32)
    }

    pub fn definition(&self, value: Operand) -> Option<Inst> {
        Some(self.function.insts[self.facts(value)?.def? as usize])
    }

    /// How many bits a value has, read as `ty`.
    pub fn bits(&self, value: Operand, ty: Ty) -> u32 {
        let bits = match (self.facts(value), self.function.signed(value, ty)) {
            (Some(facts), _) => facts.bits.into(),
            (_, Some(constant)) => 64 - constant.leading_zeros(),
            _ if value.slot().is_some() && ty.bits() == 32 => SLOT_BITS,
            _ => 64,
        };
        bits.min(ty.bits())
    }

    pub fn zeros(&self, value: Operand) -> u32 {
        match value.kind() {
            Kind::VReg(vreg) => self.tables.facts[vreg.index()].zeros.into(),
            Kind::Slot(slot) => self.function.slots[slot].log2_align.into(),
            Kind::Symbol(symbol) => self.function.symbols[symbol].log2_align.into(),
            _ => self.function.constant(value).map_or(0, |it| it.trailing_zeros().min(64)),
        }
    }

    /// A value as a sum of another and a constant, read as `ty`.
    pub fn terms(&self, value: Operand, ty: Ty) -> (Operand, i64) {
        match (self.facts(value), self.function.signed(value, ty)) {
            (Some(facts), _) if facts.is_exact || ty == Ty::S32 || !self.is_word(value) => {
                facts.terms
            }
            (_, Some(constant)) => (Operand::ZERO, constant),
            _ => (value, 0),
        }
    }

    pub fn origin_of(&self, address: Operand) -> Option<Origin> {
        let private = Origin { space: Space::Private, scope: SyncScope::System, pointer: address };
        address.slot().map(|_| private).or(self.facts(address).and_then(|it| it.origin))
    }

    pub fn vreg(&mut self, ty: Ty) -> Operand {
        let vreg = self.function.vregs.push(ty).into();
        self.tables.facts.push(Facts::unknown(vreg, ty));
        vreg
    }

    pub fn push(&mut self, inst: impl Into<Inst>) {
        self.function.insts.push(Inst { origin: self.origin, ..inst.into() });
    }

    /// Appends an instruction whose first operand is to be a new register of `ty`, and gives that.
    pub fn define(&mut self, ty: Ty, inst: impl Into<Inst>) -> Operand {
        let (mut inst, result, def) =
            (inst.into(), self.vreg(ty), self.function.insts.len() as u32);
        inst.operands[0] = result;
        self.push(inst);
        self.tables.facts[self.function.vregs.len() - 1].def = Some(def);
        result
    }

    /// The same for one that only computes, unless its result is at hand.
    fn compute(&mut self, ty: Ty, inst: impl Into<Inst>) -> Operand {
        let inst: Inst = inst.into();
        if !self.gpu.cpu.optimises {
            return self.define(ty, inst);
        }
        let [_, sources @ ..] = inst.operands;
        let key = (inst.opcode, inst.aux, sources);
        // A mask that is made again costs one instruction, and one that is kept may cost more.
        let reaches = |node| {
            node == self.node
                || inst.opcode != op::COMPARE && self.graph.dominators.dominates(node, self.node)
        };
        if let Some(&(result, _)) = self.tables.known.get(&key).filter(|it| reaches(it.1)) {
            return result;
        }
        let result = self.define(ty, inst);
        self.tables.known.insert(key, (result, self.node));
        result
    }

    pub fn special(&mut self, special: Special, ty: Ty, sources: &[Operand]) -> Operand {
        self.compute(ty, special.inst(ty, Operand::NONE, sources))
    }

    pub fn bounded(&mut self, value: Operand, bits: u32) -> Operand {
        self.facts_mut(value).into_iter().for_each(|it| it.bits = bits.min(it.bits.into()) as u8);
        value
    }

    pub fn rename(&mut self, old: Operand, new: Operand) {
        self.facts_mut(old).into_iter().for_each(|it| it.name = new);
    }

    fn renamed(&self, value: Operand) -> Operand {
        self.facts(value).map_or_else(|| self.memory.instead_of(value), |it| it.name)
    }

    fn instruction(&mut self, mut inst: Inst) -> Result<()> {
        self.origin = inst.origin;
        for at in positions(op::descriptor(inst.opcode).uses) {
            inst.operands[at] = self.renamed(inst.operands[at]);
        }
        for at in
            self.function.list_of(&ISA, &inst).map_or(0..0, |it| self.function.lists[it].range())
        {
            self.function.list_items[at].0 = self.renamed(self.function.list_items[at].0);
        }
        let (ty, [result, first, ..]) = (inst.ty(), inst.operands);
        let value = match inst.opcode {
            op::COPY | op::FLOAT_TO_BITS | op::BITS_TO_FLOAT => first,
            op::ADD
            | op::SUB
            | op::MUL
            | op::AND
            | op::OR
            | op::XOR
            | op::SHL
            | op::LSHR
            | op::ASHR => {
                let Binary { opcode, a, b, .. } = inst.parts();
                self.traced(opcode, ty, a, b)
            }
            op::ZEXT | op::SEXT => self.extension(inst.parts()),
            op::COMPARE => {
                let compare @ Compare { test, a, b, .. } = inst.parts();
                let flag = self.compute(ty, Compare { test: self.narrowed(test, a, b), ..compare });
                self.bounded(flag, 1)
            }
            op::SELECT => self.select(inst.parts()),
            op::BRANCH => {
                let branch @ mir::generic::Branch { test, a, b, .. } = inst.parts();
                self.push(mir::generic::Branch { test: self.narrowed(test, a, b), ..branch });
                return Ok(());
            }
            op::TARGET_PURE if let Some((special, custom)) = Special::of(&inst) => {
                self.custom(special, custom)?
            }
            op::INLINE_ASM => return self.assembly(inst.parts()),
            op::DYNAMIC_ALLOCA | op::STACK_SAVE | op::STACK_RESTORE => {
                return Err(Error::new(
                    "an `alloca` outside the entry block, or of no fixed size, is not supported on AMDGPU",
                ));
            }
            op::FRAME_ADDRESS | op::RETURN_ADDRESS | op::FLOAT_CONTROL | op::TAIL_CALL => {
                let name = op::descriptor(inst.opcode).name.to_lowercase().replace('_', " ");
                return Err(Error::new(format!("a {name} is not supported on AMDGPU")));
            }
            _ if inst.opcode == op::LOAD || super::has_effect(&inst) => return self.effect(inst),
            _ => {
                let ty = result.vreg().map_or(ty, |it| self.function.vregs[it]);
                let value = self.compute(ty, inst);
                match inst.opcode {
                    op::LEADING_ZEROS | op::TRAILING_ZEROS | op::COUNT_ONES => {
                        self.bounded(value, 6)
                    }
                    op::UMIN => self.bounded(
                        value,
                        self.bits(first, ty).min(self.bits(inst.parts::<Binary>().b, ty)),
                    ),
                    _ => value,
                }
            }
        };
        self.rename(result, value);
        Ok(())
    }

    /// An empty statement hands its tied operands through, and keeps accesses in their order.
    fn assembly(&mut self, InlineAsm { list, statement, targets }: InlineAsm) -> Result<()> {
        let statement = &self.function.statements[statement as usize];
        if targets.is_some() || statement.only_alignment.is_none() {
            let mut error = statement.place.clone().unwrap_or_else(|| Error::new(""));
            error.0.message = "inline assembly must be empty on AMDGPU".to_owned();
            return Err(error);
        }
        let items = self.function.items(list).to_vec();
        for &(operand, role) in &items {
            match role {
                Role::Reuse(tied) => self.rename(operand, items[usize::from(tied)].0),
                _ if role.is_def() => self.rename(operand, Operand::ZERO),
                _ => {}
            }
        }
        let list = self.function.add_list([]);
        self.effect(Listed { opcode: op::BARRIER, list }.into())
    }

    fn custom(
        &mut self,
        special: Special,
        custom @ Custom { ty, a, b, .. }: Custom,
    ) -> Result<Operand> {
        Ok(match special {
            Special::Input(input) => self.input(input)?,
            Special::Arguments => self.memory.arguments.unwrap_or(Operand::ZERO),
            Special::Flat(space, scope) => {
                self.flat(Origin { space, scope, pointer: a }, !b.is_none())
            }
            Special::High => self.high(a),
            Special::Join => self.join(a, b),
            _ if special.is_convergent() => self.define(ty, custom),
            _ => {
                let value = self.compute(ty, custom);
                match special {
                    Special::OwnBit | Special::Machine(Op::VClassF32 | Op::VClassF64) => {
                        self.bounded(value, 1)
                    }
                    Special::Machine(Op::VMbcntLo | Op::VMbcntHi) => {
                        self.bounded(value, self.bits(b, ty).max(5) + 1)
                    }
                    _ => value,
                }
            }
        })
    }

    fn narrowed(&self, test: Comparison, a: Operand, b: Operand) -> Comparison {
        let most = 32 - u32::from(test.cond.is_signed());
        let fits = test.ty == Ty::S64 && self.bits(a, Ty::S64).max(self.bits(b, Ty::S64)) <= most;
        if fits { Comparison { ty: Ty::S32, ..test } } else { test }
    }

    pub fn select(
        &mut self,
        select @ Select { ty, test, a, b, if_true, if_false, .. }: Select,
    ) -> Operand {
        let bits = self.bits(if_true, ty).max(self.bits(if_false, ty));
        let ty = if bits <= 32 { Ty::S32 } else { integer(ty) };
        let value = self.compute(ty, Select { ty, test: self.narrowed(test, a, b), ..select });
        self.bounded(value, bits)
    }

    /// The low word, in a register of its own if it is not a constant.
    fn low(&mut self, value: Operand) -> Operand {
        match (self.function.signed(value, Ty::S32), self.definition(value)) {
            (Some(constant), _) => self.function.int((constant as u32).into()),
            _ if self.is_word(value) => value,
            (_, Some(inst)) if let Some((Special::Join, Custom { a, .. })) = Special::of(&inst) => {
                self.low(a)
            }
            (_, Some(inst)) if inst.opcode == op::SEXT => self.low(inst.parts::<Extend>().value),
            _ => {
                let copy = self.compute(
                    Ty::S32,
                    Inst::computing(op::COPY, Ty::S32.aux(), Operand::NONE, [value]),
                );
                self.bounded(copy, self.bits(value, Ty::S32))
            }
        }
    }

    pub fn high(&mut self, value: Operand) -> Operand {
        match (self.function.signed(value, Ty::S64), self.definition(value)) {
            (Some(constant), _) => self.function.int((constant as u64 >> 32) as i64),
            _ if self.bits(value, Ty::S64) <= 32 => Operand::ZERO,
            (_, Some(inst)) if let Some((Special::Join, Custom { b, .. })) = Special::of(&inst) => {
                self.low(b)
            }
            _ => {
                let high = self.special(Special::High, Ty::S32, &[value]);
                self.bounded(high, self.bits(value, Ty::S64) - 32)
            }
        }
    }

    pub fn join(&mut self, low: Operand, high: Operand) -> Operand {
        match [low, high].map(|it| self.function.signed(it, Ty::S32)) {
            [_, Some(0)] => self.low(low),
            [Some(low), Some(high)] => self.function.int(high << 32 | i64::from(low as u32)),
            _ => {
                let joined = self.special(Special::Join, Ty::S64, &[low, high]);
                self.bounded(joined, 32 + self.bits(high, Ty::S32))
            }
        }
    }

    pub fn extension(&mut self, Extend { opcode, ty, mut value, bits, .. }: Extend) -> Operand {
        let is_signed = opcode == op::SEXT && self.bits(value, Ty::S32) >= bits;
        if bits < 32 && is_signed {
            value = self.compute(
                Ty::S32,
                Extend { opcode, ty: Ty::S32, result: Operand::NONE, value, bits },
            );
        } else if bits < 32 {
            let mask = self.function.int((1 << bits) - 1);
            value = self.binary(op::AND, Ty::S32, value, mask);
        }
        match self.function.signed(value, Ty::S32) {
            _ if ty == Ty::S32 => value,
            Some(constant) if is_signed => self.function.int(constant),
            _ if is_signed => {
                self.compute(ty, Extend { opcode, ty, result: Operand::NONE, value, bits: 32 })
            }
            _ => self.low(value),
        }
    }

    /// [`Self::binary`], with the same operation on the pointer that a flat address was made from.
    fn traced(&mut self, opcode: Opcode, ty: Ty, a: Operand, b: Operand) -> Operand {
        let value = self.binary(opcode, ty, a, b);
        let keeps_space =
            opcode == op::ADD || opcode == op::AND && self.function.signed(b, ty) == Some(-4);
        if let Some(origin) = self
            .origin_of(a)
            .filter(|_| keeps_space && ty == Ty::S64 && self.origin_of(b).is_none())
        {
            let pointer = self.binary(opcode, origin.space.pointer(), origin.pointer, b);
            self.facts_mut(value)
                .into_iter()
                .for_each(|it| it.origin = Some(Origin { pointer, ..origin }));
        }
        value
    }

    /// Adds, subtracts, multiplies, shifts or combines bits.
    pub fn binary(&mut self, opcode: Opcode, ty: Ty, a: Operand, b: Operand) -> Operand {
        let is_shift = matches!(opcode, op::SHL | op::LSHR | op::ASHR);
        if a.is_constant() && !b.is_constant() && !is_shift && opcode != op::SUB {
            return self.binary(opcode, ty, b, a);
        }
        let by = self.function.signed(b, if is_shift { Ty::S32 } else { ty });
        let [x, y] = [a, b].map(|it| self.bits(it, ty));
        let is_wide = ty == Ty::S64;
        match (opcode, by) {
            (op::ADD | op::OR | op::SHL | op::LSHR, Some(0)) if is_wide || self.is_word(a) => {
                return a;
            }
            (op::AND, Some(mask)) if mask.trailing_ones() >= x && self.is_word(a) => return a,
            (op::ADD, Some(by)) if let Some(own) = self.function.signed(a, ty) => {
                return self.function.int(own.wrapping_add(by));
            }
            (op::ASHR, _) if x < ty.bits() => return self.binary(op::LSHR, ty, a, b),
            (op::SHL | op::LSHR | op::ASHR, Some(by @ 32..64)) if is_wide => {
                return self.shift_word(opcode, a, by as i16 - 32);
            }
            (op::OR | op::ADD, _)
                if is_wide
                    && let Some(joined) = self.rejoin(a, b).or_else(|| self.rejoin(b, a)) =>
            {
                return joined;
            }
            _ => {}
        }
        let amount = by.map(|it| it.clamp(0, 64) as u32);
        let bits = match opcode {
            op::ADD => x.max(y) + 1,
            op::MUL => x + y,
            op::AND => x.min(y),
            op::OR | op::XOR => x.max(y),
            op::SHL => x + amount.unwrap_or(64),
            op::LSHR => x.saturating_sub(amount.unwrap_or(0)),
            _ => 65,
        };
        let may_narrow = opcode != op::LSHR || x <= 32 && by.is_some();
        let own = if bits <= 32 && may_narrow && a.slot().is_none() { Ty::S32 } else { ty };
        let mut inst = Binary { opcode, ty: own, result: Operand::NONE, a, b }.into();
        if !is_shift && own == Ty::S32 && x.max(y) <= if opcode == op::MUL { 24 } else { 1 } {
            special::mark_small(&mut inst);
        }
        let count = self.function.vregs.len();
        let value = self.compute(own, inst);
        if self.function.vregs.len() > count {
            let [p, q] = [a, b].map(|it| self.zeros(it));
            let zeros = match opcode {
                op::MUL => p + q,
                op::AND => p.max(q),
                op::SHL => p + amount.unwrap_or(0),
                op::LSHR | op::ASHR => 0,
                _ => p.min(q),
            };
            let is_sum = opcode == op::ADD || opcode == op::OR && (p >= y || q >= x);
            let terms = self.split(if is_sum { op::ADD } else { opcode }, own, [a, b], by);
            let stays_exact =
                |it| self.terms(it, Ty::S64) == self.terms(it, own) && self.terms(it, own).1 >= 0;
            let is_exact = bits <= 32 && stays_exact(a) && stays_exact(b);
            let facts = &mut self.tables.facts[count];
            (facts.bits, facts.zeros) = (bits.min(own.bits()) as u8, zeros.min(own.bits()) as u8);
            if let Some(terms) = terms {
                (facts.terms, facts.is_exact) = (terms, is_exact && terms.0.slot().is_none());
            }
        }
        value
    }

    /// The terms of a result, if it has a constant one.
    fn split(
        &mut self,
        opcode: Opcode,
        ty: Ty,
        [a, b]: [Operand; 2],
        by: Option<i64>,
    ) -> Option<(Operand, i64)> {
        let [(rest, constant), (other, more)] = [a, b].map(|it| self.terms(it, ty));
        let (constant, other) = match (opcode, by) {
            (op::ADD, _) if constant | more != 0 => (constant.wrapping_add(more), other),
            (op::SHL, Some(by @ 0..32)) if constant != 0 => (constant << by, b),
            (op::MUL, Some(by)) if constant != 0 => (constant.wrapping_mul(by), b),
            _ => return None,
        };
        let constant = if ty == Ty::S32 { (constant as i32).into() } else { constant };
        if other == Operand::ZERO {
            // A wider register would not stand for the word that was added to.
            let is_same = ty == Ty::S64 || self.is_word(rest) || rest.slot().is_some();
            return is_same.then_some((rest, constant));
        }
        (self.gpu.cpu.optimises && !rest.is_constant())
            .then(|| (self.binary(opcode, ty, rest, other), constant))
    }

    /// A shift of 64 bits by `by` more than 32.
    fn shift_word(&mut self, opcode: Opcode, value: Operand, by: i16) -> Operand {
        let word = if opcode == op::SHL { value } else { self.high(value) };
        let value =
            if by == 0 { word } else { self.binary(opcode, Ty::S32, word, Operand::small(by)) };
        match opcode {
            op::SHL => self.join(Operand::ZERO, value),
            op::LSHR => value,
            _ => self.extension(Extend {
                opcode: op::SEXT,
                ty: Ty::S64,
                result: Operand::NONE,
                value,
                bits: 32,
            }),
        }
    }

    /// The sum of a value that has only a high word and one that has only a low word.
    fn rejoin(&mut self, upper: Operand, lower: Operand) -> Option<Operand> {
        let (Special::Join, Custom { a: Operand::ZERO, b: high, .. }) =
            Special::of(&self.definition(upper)?)?
        else {
            return None;
        };
        (self.bits(lower, Ty::S64) <= 32).then(|| self.join(lower, high))
    }

    /// A flat address that knows what it was made from.
    fn flat(
        &mut self,
        origin @ Origin { space, pointer, .. }: Origin,
        may_be_null: bool,
    ) -> Operand {
        let mut address = pointer;
        if space.is_narrow() {
            let start = self.special(Special::Aperture(space), Ty::S64, &[]);
            let high = self.high(start);
            address = self.join(pointer, high);
            if may_be_null && self.bits(pointer, Ty::S32) == 32 {
                let (test, result) = (Comparison { cond: Cond::Ne, ty: Ty::S32 }, Operand::NONE);
                let (a, b, if_true, if_false) =
                    (pointer, Operand::ALL_ONES, address, Operand::ZERO);
                address =
                    self.select(Select { ty: Ty::S64, test, result, a, b, if_true, if_false });
            }
        }
        let copy = self
            .define(Ty::S64, Inst::computing(op::COPY, Ty::S64.aux(), Operand::NONE, [address]));
        let origin = if space == Space::Flat { self.origin_of(pointer) } else { Some(origin) };
        self.facts_mut(copy).into_iter().for_each(|it| it.origin = origin);
        copy
    }
}
