//! Lines the allocated instructions up with the original ones, and runs each block on symbols.

use std::collections::hash_map::Entry;

use mir::{
    Block, Function, Inst, Isa, Kind, MAX_OPERANDS, Opcode, Operand, PReg, Place, RegSet, Role,
    Slot, SlotKind, Traits, Ty, VReg, op,
};
use rustc_hash::FxHashMap;

use super::{Claim, Content, Facts, Fault, Location, Name, Original, Summary};
use crate::Registers;

type Checked<T = ()> = Result<T, &'static str>;
/// A `CHEAP` instruction without its result.
type Recipe = (Opcode, u16, [Operand; MAX_OPERANDS]);

/// An operand before and after allocation.
#[derive(Clone, Copy)]
struct Pair {
    old: Operand,
    new: Operand,
    role: Role,
    /// The index of the first pair of its instruction or list.
    base: usize,
}

struct Replay<'a> {
    original: &'a Original,
    function: &'a Function,
    isa: &'a Isa,
    allocatable: RegSet,
    written: RegSet,
    /// The units that some operand is fixed to.
    fixed: RegSet,
    facts: Facts,
    /// The first result in each class, since a register's class can change what a recipe means.
    recipes: FxHashMap<Recipe, Vec<VReg>>,
    /// The number of each allocated block, and the index of its last instruction.
    places: FxHashMap<Block, (usize, usize)>,
    /// What each changed unit holds, and the whole register that this was written to.
    units: [Option<(PReg, Content)>; 64],
    pairs: Vec<Pair>,
    at: usize,
}

pub(super) fn run(
    original: &Original,
    function: &Function,
    isa: &Isa,
    registers: &Registers,
    written: RegSet,
) -> Result<Facts, Fault> {
    let mut replay = Replay {
        original,
        function,
        isa,
        allocatable: registers.allocatable,
        written,
        fixed: RegSet::EMPTY,
        facts: Facts::default(),
        recipes: FxHashMap::default(),
        places: FxHashMap::default(),
        units: [None; 64],
        pairs: Vec::new(),
        at: 0,
    };
    match replay.function() {
        Ok(()) => Ok(replay.facts),
        Err(what) => Err(Fault { at: replay.at, what: what.to_owned() }),
    }
}

fn require(holds: bool, fault: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(fault) }
}

fn blocks_of(insts: &[Inst]) -> impl Iterator<Item = &[Inst]> {
    insts.chunk_by(|_, next| next.opcode != op::LABEL)
}

fn label_of(insts: &[Inst]) -> Checked<Block> {
    insts[0].operands[0].block().filter(|_| insts[0].opcode == op::LABEL).ok_or("no label")
}

impl Replay<'_> {
    fn function(&mut self) -> Checked {
        let mut end = 0;
        for (number, insts) in blocks_of(&self.function.insts).enumerate() {
            end += insts.len();
            let is_new = self.places.insert(label_of(insts)?, (number, end - 1)).is_none();
            require(is_new, "a block has two labels")?;
        }
        self.name_values();
        let mut originals = blocks_of(&self.original.insts);
        for insts in blocks_of(&self.function.insts) {
            let block = label_of(insts)?;
            require(self.function.blocks[block].param_count == 0, "a block has parameters")?;
            let old = if self.is_detour(block) { None } else { originals.next() };
            self.block(block, old, insts)?;
        }
        require(originals.next().is_none(), "a block is missing")
    }

    fn is_detour(&self, block: Block) -> bool {
        block.as_u32() as usize >= self.original.blocks.len()
    }

    /// The result and the recipe of an instruction that may be repeated.
    fn recipe(&self, inst: &Inst) -> Option<(Operand, Recipe)> {
        let descriptor = self.isa.descriptor(inst.opcode);
        let mut operands = inst.operands;
        let result = operands.get_mut(descriptor.defs.trailing_zeros() as usize)?;
        let result = std::mem::replace(result, Operand::NONE);
        let is_cheap = descriptor.is(Traits::CHEAP) && descriptor.unconstrained;
        is_cheap.then_some((result, (inst.opcode, inst.aux, operands)))
    }

    /// Whether an original instruction only gives a new name to a value.
    fn is_alias(&self, inst: &Inst) -> bool {
        match self.recipe(inst) {
            Some((result, _)) => result.vreg().is_some(),
            None => {
                inst.opcode == op::COPY && inst.operands[..2].iter().all(|o| o.vreg().is_some())
            }
        }
    }

    fn name_values(&mut self) {
        let vregs = self.function.vregs.iter();
        self.facts.names = vregs.map(|(vreg, ty)| Name { vreg, bytes: ty.bytes() }).collect();
        self.facts.homes = vec![None; self.facts.names.len()];
        for inst in &self.original.insts {
            self.isa.descriptor(inst.opcode).roles.iter().for_each(|role| self.note_fixed(*role));
            if !self.is_alias(inst) {
                continue;
            }
            let (result, recipe) = self.recipe(inst).unzip();
            let Some(result) = result.unwrap_or(inst.operands[0]).vreg() else { continue };
            let source = match (recipe, inst.operands[1].vreg()) {
                (Some(recipe), _) => Name { vreg: self.first_of(recipe, result), bytes: u32::MAX },
                (None, source) => self.facts.name(source.unwrap_or(result)),
            };
            let name = &mut self.facts.names[result.as_u32() as usize];
            *name = Name { vreg: source.vreg, bytes: source.bytes.min(name.bytes) };
        }
        self.original.list_items.iter().for_each(|item| self.note_fixed(item.1));
    }

    fn first_of(&mut self, recipe: Recipe, result: VReg) -> VReg {
        let class = |vreg: VReg| self.isa.class_of[self.function.vregs[vreg].index()];
        let firsts = self.recipes.entry(recipe).or_default();
        firsts.iter().copied().find(|&first| class(first) == class(result)).unwrap_or_else(|| {
            firsts.push(result);
            result
        })
    }

    fn note_fixed(&mut self, role: Role) {
        if let Role::Use(Place::Fixed(register)) = role {
            self.fixed |= register.units();
        }
    }

    fn number(&self) -> usize {
        self.facts.blocks.len() - 1
    }

    fn summary(&mut self) -> &mut Summary {
        let number = self.number();
        &mut self.facts.blocks[number]
    }

    fn block(&mut self, block: Block, old: Option<&[Inst]>, new: &[Inst]) -> Checked {
        self.facts.blocks.push(Summary::default());
        self.units = [None; 64];
        let mut rest: &[Inst] = &[];
        if let Some(old) = old {
            require(label_of(old)? == block, "the blocks are out of order")?;
            self.summary().data = self.original.blocks[block.as_u32() as usize];
            for param in self.summary().data.params() {
                self.facts.homes[param.as_u32() as usize] = Some(self.number());
            }
            rest = &old[1..];
        }
        let mut has_branched = false;
        for (index, inst) in new.iter().enumerate().skip(1) {
            self.at += 1;
            while rest.first().is_some_and(|old| self.is_alias(old)) {
                rest = &rest[1..];
            }
            require(!has_branched || inst.opcode == op::JUMP, "it parts a branch from its jump")?;
            let is_last = index + 1 == new.len();
            let is_terminator = self.isa.descriptor(inst.opcode).is(Traits::TERMINATOR);
            require(is_last == is_terminator, "only a terminator may end a block")?;
            match rest.first().filter(|old| self.corresponds(old, inst)) {
                Some(old) => {
                    let is_entry = matches!(inst.opcode, op::ENTRY | op::LANDING_PAD);
                    require(!is_entry || index == 1, "it does not follow its label")?;
                    self.kept(old, inst)?;
                    rest = &rest[1..];
                }
                None if old.is_none() && inst.opcode == op::JUMP => {}
                None => self.inserted(inst)?,
            }
            let mut targets = Vec::new();
            self.function.for_each_target(self.isa, inst, |target| targets.push(target));
            has_branched = !targets.is_empty();
            for target in targets {
                let &(number, _) = self.places.get(&target).ok_or("its target has no label")?;
                self.summary().successors.push(number);
            }
        }
        require(rest.is_empty(), "an instruction is missing")?;
        self.at += 1;
        for (register, _) in self.units.into_iter().flatten() {
            let content = self.read(register);
            self.facts.results.insert((self.number(), Location::Register(register)), content);
        }
        Ok(())
    }

    /// Whether `new` is what `old` became, and not something inserted before it.
    fn corresponds(&self, old: &Inst, new: &Inst) -> bool {
        let could_be_inserted = new.opcode == op::COPY || self.recipe(new).is_some();
        let mut operands = old.operands.iter().zip(&new.operands);
        (old.opcode, old.aux) == (new.opcode, new.aux)
            && (!could_be_inserted || operands.all(|(old, new)| old == new || old.vreg().is_some()))
    }

    fn read(&mut self, register: PReg) -> Content {
        if !self.summary().changed.touches(register) {
            return Content::Inherited(Location::Register(register), u32::MAX);
        }
        let first = self.units[usize::from(register.unit())];
        let is_whole = register.units().iter().all(|unit| self.units[usize::from(unit)] == first);
        first.filter(|first| is_whole && first.0 == register).map_or(Content::Garbage, |f| f.1)
    }

    fn change(&mut self, units: RegSet, to: Option<(PReg, Content)>) -> Checked {
        units.iter().for_each(|unit| self.units[usize::from(unit)] = to);
        self.summary().changed |= units;
        require(units.without(self.written).is_empty(), "it writes a register that is not reported")
    }

    fn write(&mut self, register: PReg, content: Content) -> Checked {
        self.change(register.units(), Some((register, content)))
    }

    fn register_for(&self, operand: Operand, ty: Ty) -> Checked<PReg> {
        let fits = |register: &PReg| register.log2_units() == self.isa.class(ty).log2_units;
        operand.preg().filter(fits).ok_or("an operand is not a register of its type's width")
    }

    fn slot_for(&self, operand: Operand, ty: Ty) -> Checked<Slot> {
        let fits = |&slot: &Slot| {
            let data = self.function.slots.get(slot);
            data.is_some_and(|data| data.kind == SlotKind::Spill && data.bytes == ty.bytes())
        };
        operand.slot().filter(fits).ok_or("an operand is not a spill slot of its type's size")
    }

    fn inserted(&mut self, inst: &Inst) -> Checked {
        let [first, second, ..] = inst.operands;
        let (result, ty, content) = match inst.opcode {
            op::COPY => {
                require(first != second, "it copies a register to itself")?;
                (first, inst.ty(), self.read(self.register_for(second, inst.ty())?))
            }
            op::RELOAD => {
                let slot = Location::Slot(self.slot_for(second, inst.ty())?);
                (first, inst.ty(), self.facts.at_exit(self.number(), slot))
            }
            op::SPILL => {
                let content = self.read(self.register_for(first, inst.ty())?);
                let (slot, number) = (self.slot_for(second, inst.ty())?, self.number());
                let result = self.facts.results.entry((number, Location::Slot(slot)));
                if matches!(result, Entry::Vacant(_)) {
                    self.facts.writers.entry(slot).or_default().push(number);
                }
                result.insert_entry(content.truncated(inst.ty().bytes()));
                return Ok(());
            }
            _ => {
                let (result, recipe) = self.recipe(inst).ok_or("it is not in the original")?;
                let fit = |&vreg: &VReg| {
                    let ty = self.function.vregs[vreg];
                    let register = self.register_for(result, ty).ok();
                    register.map(|register| self.isa.class(ty).members.touches(register))
                };
                let firsts = self.recipes.get(&recipe).into_iter().flatten().copied();
                let vreg = firsts.max_by_key(fit).ok_or("it repeats nothing")?;
                (result, self.function.vregs[vreg], Content::Value(Name { vreg, bytes: u32::MAX }))
            }
        };
        let register = self.register_for(result, ty)?;
        let is_allowed = self.fixed.touches(register) || self.suits(register, ty, Place::Any);
        require(is_allowed, "it writes a register that is reserved or of another class")?;
        let is_move = matches!(inst.opcode, op::COPY | op::RELOAD);
        self.write(register, if is_move { content.truncated(ty.bytes()) } else { content })
    }

    fn suits(&self, register: PReg, ty: Ty, place: Place) -> bool {
        let class = match place {
            Place::Fixed(fixed) => return register == fixed,
            Place::Any => self.isa.class(ty),
            Place::Within(class) => &self.isa.classes[usize::from(class.0)],
        };
        class.members.touches(PReg::new(register.unit()))
            && register.units().without(self.allocatable).is_empty()
    }

    /// Checks an instruction that was in the original.
    fn kept(&mut self, old: &Inst, new: &Inst) -> Checked {
        let descriptor = self.isa.descriptor(old.opcode);
        let list = self.function.list_of(self.isa, old).map(|list| self.function.lists[list]);
        if old.opcode == op::JUMP {
            require(new.operands[0].is_none(), "it has arguments")?;
            self.summary().arguments = list.map_or(0..0, |list| list.range());
            return self.unchanged(old.operands[1], new.operands[1], false);
        }
        self.pairs.clear();
        for (index, &role) in descriptor.roles.iter().enumerate() {
            let (old, new) = (old.operands[index], new.operands[index]);
            self.pairs.push(Pair { old, new, role, base: 0 });
        }
        for index in list.map_or(0..0, |list| list.range()) {
            let ((old, role), (new, _)) =
                (self.original.list_items[index], self.function.list_items[index]);
            self.pairs.push(Pair { old, new, role, base: MAX_OPERANDS });
        }
        for index in 0..self.pairs.len() {
            self.constraint(self.pairs[index], descriptor.is(Traits::TERMINATOR))?;
        }

        let mut results = RegSet::EMPTY;
        self.write_results(&mut results, |role| matches!(role, Role::EarlyDef(_)))?;
        let virtual_use =
            |pair: &Pair| pair.old.vreg().zip(pair.new.preg()).filter(|_| pair.role.is_use());
        for index in 0..self.pairs.len() {
            let commutes = descriptor.is(Traits::COMMUTES) && matches!(index, 1 | 2);
            let Some(this) = virtual_use(&self.pairs[index]) else { continue };
            let other = commutes.then(|| virtual_use(&self.pairs[3 - index])).flatten();
            let other = other.unwrap_or(this);
            let found = [self.read(this.1), self.read(other.1)];
            let claim =
                Claim { at: self.at, block: self.number(), found, wanted: [this.0, other.0] };
            self.facts.claims.push(claim);
        }
        self.change(descriptor.clobbers | list.map_or(RegSet::EMPTY, |list| list.clobbers), None)?;
        self.write_results(&mut results, |role| matches!(role, Role::Def(_) | Role::Reuse(_)))
    }

    fn write_results(&mut self, results: &mut RegSet, is_due: fn(Role) -> bool) -> Checked {
        for index in 0..self.pairs.len() {
            let Pair { old, new, role, .. } = self.pairs[index];
            let Some(register) = new.preg().filter(|_| is_due(role)) else { continue };
            let Some(vreg) = old.vreg() else {
                self.write(register, Content::Garbage)?;
                continue;
            };
            require(!results.touches(register), "two results overlap")?;
            *results |= register.units();
            self.facts.homes[vreg.as_u32() as usize] = Some(self.number());
            self.write(register, Content::Value(self.facts.name(vreg)))?;
        }
        Ok(())
    }

    fn constraint(&self, pair: Pair, in_terminator: bool) -> Checked {
        let place = match (pair.role, pair.old.vreg()) {
            (Role::Raw, _) => return require(pair.old == pair.new, "an operand has changed"),
            (Role::Other, _) | (_, None) => {
                return self.unchanged(pair.old, pair.new, in_terminator);
            }
            (Role::Reuse(index), _) => match self.pairs.get(pair.base + usize::from(index)) {
                Some(tied) if tied.old.vreg().is_some() => {
                    return require(
                        pair.new == tied.new,
                        "a result is not in the register it reuses",
                    );
                }
                _ => Place::Any,
            },
            (Role::Use(place) | Role::Def(place) | Role::EarlyDef(place), _) => place,
        };
        let ty = pair.old.vreg().map_or(Ty::S32, |vreg| self.function.vregs[vreg]);
        require(self.suits(self.register_for(pair.new, ty)?, ty, place), "an operand is misplaced")
    }

    /// An operand that is no virtual register may only change to go through a detour.
    fn unchanged(&self, old: Operand, new: Operand, in_terminator: bool) -> Checked {
        let leads_to = |new: Block, old: Block| {
            let last = self.places.get(&new).map(|place| &self.function.insts[place.1]);
            let is_address = in_terminator && self.function.blocks[old].address_of.is_some();
            let is_detour = self.is_detour(new) && !is_address;
            new == old || is_detour && last.is_some_and(|jump| jump.operands[1] == old.into())
        };
        let is_same = match (old.kind(), new.kind()) {
            (Kind::Block(old), Kind::Block(new)) => leads_to(new, old),
            (Kind::Table(old), Kind::Table(new)) => {
                let (old, new) = (self.function.table(old), self.function.table(new));
                old.len() == new.len() && new.iter().zip(old).all(|(&new, &old)| leads_to(new, old))
            }
            _ => old == new,
        };
        require(is_same, "an operand has changed")
    }
}
