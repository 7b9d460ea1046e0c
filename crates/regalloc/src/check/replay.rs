//! Lines the allocated instructions up with the original ones, and runs each block on symbols.
//!
//! An allocated instruction is either *kept*, and matches the next original one, or *inserted*, and may
//! only move a value or repeat a *recipe*, which is a `CHEAP` instruction less its result. An original
//! copy or recipe is an *alias*: it only names a value again, so the allocator may drop or move it.

use std::collections::hash_map::Entry;
use std::ptr;

use mir::generic::{Jump, Label, Move, Spill};
use mir::{
    BANK_UNITS, BANKS, Block, Function, Inst, Isa, Kind, MAX_OPERANDS, Opcode, Operand, PReg,
    Place, RegClass, RegSet, Role, Slot, SlotKind, Traits, Ty, VReg, op,
};
use rustc_hash::FxHashMap;

use super::{Claim, Content, Facts, Fault, Location, Name, Original, Summary};
use crate::Registers;

const MISPLACED: &str = "it writes a register that is reserved or of another class";
const UNITS: usize = BANKS * BANK_UNITS as usize;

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
    /// The first units of the registers that some use may ask for, whatever its value's class.
    demanded: RegSet,
    /// The classes that values of each type have.
    classes: FxHashMap<Ty, Vec<&'static RegClass>>,
    /// The classes of the result and the source of each original copy that has two.
    crossings: Vec<[&'static RegClass; 2]>,
    facts: Facts,
    /// The first result in each family of classes, since a register's class can change what a recipe means.
    recipes: FxHashMap<Recipe, Vec<VReg>>,
    /// The number of each allocated block, and the index of its last instruction.
    places: FxHashMap<Block, (usize, usize)>,
    /// What each changed unit holds, and the whole register that this was written to.
    units: [Option<(PReg, Content)>; UNITS],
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
        demanded: RegSet::EMPTY,
        classes: FxHashMap::default(),
        crossings: Vec::new(),
        facts: Facts::default(),
        recipes: FxHashMap::default(),
        places: FxHashMap::default(),
        units: [None; UNITS],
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
    insts[0].view().map(|Label { block }| block).ok_or("no label")
}

/// The result and the source of a copy between virtual registers.
fn virtual_copy(inst: &Inst) -> Option<(VReg, VReg)> {
    let Move { result, value, .. } = inst.view()?;
    result.vreg().zip(value.vreg())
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
            None => virtual_copy(inst).is_some(),
        }
    }

    fn name_values(&mut self) {
        let vregs = self.function.vregs.iter();
        self.facts.names = vregs.map(|(vreg, ty)| Name { vreg, bytes: ty.bytes() }).collect();
        self.facts.homes = vec![None; self.facts.names.len()];
        for (vreg, &ty) in &self.function.vregs {
            self.note_class(ty, vreg);
        }
        for inst in &self.original.insts {
            self.isa.descriptor(inst.opcode).roles.iter().for_each(|role| self.note_demand(*role));
            let (result, source) = if let Some((result, source)) = virtual_copy(inst) {
                self.note_copy(inst.ty(), result, source);
                (result, self.facts.name(source))
            } else if let Some((result, recipe)) = self.recipe(inst)
                && let Some(result) = result.vreg()
            {
                (result, Name { vreg: self.first_of(recipe, result), bytes: u32::MAX })
            } else {
                continue;
            };
            let name = &mut self.facts.names[result.as_u32() as usize];
            *name = Name { vreg: source.vreg, bytes: source.bytes.min(name.bytes) };
        }
        self.original.list_items.iter().for_each(|item| self.note_demand(item.1));
    }

    fn class(&self, vreg: VReg) -> &'static RegClass {
        self.function.class(self.isa, vreg)
    }

    /// The largest class that has every member of a value's own.
    fn family(&self, vreg: VReg) -> &'static RegClass {
        let own = self.class(vreg);
        let covers = |other: &&RegClass| {
            other.width() == own.width() && own.members.without(other.members).is_empty()
        };
        self.isa.classes.iter().filter(covers).max_by_key(|it| it.members.count()).unwrap_or(own)
    }

    fn first_of(&mut self, recipe: Recipe, result: VReg) -> VReg {
        let mut firsts = self.recipes.get(&recipe).into_iter().flatten().copied();
        let first = firsts.find(|&first| ptr::eq(self.family(first), self.family(result)));
        first.unwrap_or_else(|| {
            self.recipes.entry(recipe).or_default().push(result);
            result
        })
    }

    fn note_class(&mut self, ty: Ty, vreg: VReg) {
        // A value that nothing defines may have a type that the target lacks.
        let id = self.function.class_of(self.isa, vreg);
        let Some(class) = self.isa.classes.get(id.index()) else { return };
        let known = self.classes.entry(ty).or_default();
        if !known.iter().any(|&other| ptr::eq(other, class)) {
            known.push(class);
        }
    }

    fn note_copy(&mut self, ty: Ty, result: VReg, source: VReg) {
        self.note_class(ty, result);
        let [to, from] = [self.class(result), self.class(source)];
        let is_known = |pair: &[&RegClass; 2]| ptr::eq(pair[0], to) && ptr::eq(pair[1], from);
        if !ptr::eq(to, from) && !self.crossings.iter().any(is_known) {
            self.crossings.push([to, from]);
        }
    }

    fn note_demand(&mut self, role: Role) {
        match role {
            Role::Use(Place::Fixed(register)) => self.demanded.insert(PReg::new(register.unit())),
            Role::Use(Place::Within(class)) => {
                self.demanded |= self.isa.classes[class.index()].members & self.allocatable;
            }
            Role::Use(Place::InRun(class, position)) => {
                let class = &self.isa.classes[class.index()];
                let firsts = class.members.iter().map(PReg::new);
                let units = firsts.map(|run| class.register(run, position).unit());
                for unit in units.map(PReg::new).filter(|&unit| self.allocatable.touches(unit)) {
                    self.demanded.insert(unit);
                }
            }
            _ => {}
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
        let changed = self.summary().changed;
        for unit in changed.iter() {
            if let Some((register, _)) = self.units[usize::from(unit)] {
                let content = self.read(register);
                self.facts.results.insert((self.number(), Location::Register(register)), content);
            }
        }
        changed.iter().for_each(|unit| self.units[usize::from(unit)] = None);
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

    /// The classes that hold a `ty` in registers of the same bank and width.
    fn classes_like(&self, register: PReg, ty: Ty) -> impl Iterator<Item = &'static RegClass> {
        let classes = self.classes.get(&ty).into_iter().flatten().copied();
        classes.filter(move |class| class.is_shaped_like(register))
    }

    fn register_for(&self, operand: Operand, ty: Ty) -> Checked<PReg> {
        let fits = |&register: &PReg| self.classes_like(register, ty).next().is_some();
        operand.preg().filter(fits).ok_or("an operand is not a register for its type")
    }

    fn slot_for(&self, slot: Slot, ty: Ty) -> Checked<Location> {
        let data = self.function.slots.get(slot).map(|data| (data.kind, data.bytes));
        let fits = data == Some((SlotKind::spill_of(ty), ty.bytes()));
        fits.then_some(Location::Slot(slot)).ok_or("a slot is no spill slot of its type's size")
    }

    fn inserted(&mut self, inst: &Inst) -> Checked {
        let (result, ty, content) = if let Some(Move { ty, result, value }) = inst.view() {
            require(result != value, "it copies a register to itself")?;
            let (to, from) = result.preg().zip(value.preg()).ok_or("it copies no register")?;
            let is_asked =
                |pair: &[&RegClass; 2]| pair[0].is_shaped_like(to) && pair[1].is_shaped_like(from);
            let is_alike = (to.bank(), to.width()) == (from.bank(), from.width());
            require(is_alike || self.crossings.iter().any(is_asked), "it copies across classes")?;
            (result, ty, self.read(from).truncated(ty.bytes()))
        } else if let Some(Spill { opcode, ty, register, slot }) = inst.view() {
            let (location, number) = (self.slot_for(slot, ty)?, self.number());
            if opcode == op::SPILL {
                let content = self.read(self.register_for(register, ty)?);
                let result = self.facts.results.entry((number, location));
                if matches!(result, Entry::Vacant(_)) {
                    self.facts.writers.entry(slot).or_default().push(number);
                }
                result.insert_entry(content.truncated(ty.bytes()));
                return Ok(());
            }
            (register, ty, self.facts.at_exit(number, location).truncated(ty.bytes()))
        } else {
            let (result, recipe) = self.recipe(inst).ok_or("it is not in the original")?;
            let register = result.preg().ok_or("it has no register")?;
            let fit = |&vreg: &VReg| {
                let family = self.family(vreg);
                (family.is_shaped_like(register), family.contains(register))
            };
            let firsts = self.recipes.get(&recipe).into_iter().flatten().copied();
            let vreg = firsts.max_by_key(fit).ok_or("it repeats nothing")?;
            let family = self.family(vreg);
            require(family.is_shaped_like(register), "it repeats a value of another class")?;
            require(self.may_write(register, family), MISPLACED)?;
            return self.write(register, Content::Value(Name { vreg, bytes: u32::MAX }));
        };
        let register = self.register_for(result, ty)?;
        let is_allowed = self.classes_like(register, ty).any(|it| self.may_write(register, it));
        require(is_allowed, MISPLACED)?;
        self.write(register, content)
    }

    fn may_write(&self, register: PReg, class: &RegClass) -> bool {
        self.demanded.touches(PReg::new(register.unit())) || self.is_offered(register, class)
    }

    fn is_offered(&self, register: PReg, class: &RegClass) -> bool {
        class.contains(register) && register.units().without(self.allocatable).is_empty()
    }

    /// Whether the pair at `index` may have `register` for `vreg`.
    fn suits(&self, index: usize, register: PReg, vreg: VReg, place: Place) -> bool {
        let own = self.class(vreg);
        own.is_shaped_like(register)
            && match place {
                Place::Any | Place::RegisterOrSlot => self.is_offered(register, own),
                Place::Fixed(fixed) => register == fixed,
                Place::Within(class) => self.is_offered(register, &self.isa.classes[class.index()]),
                Place::InRun(class, position) => {
                    let class = &self.isa.classes[class.index()];
                    let first = index.checked_sub(position.into());
                    first.and_then(|first| self.pairs[first].new.preg()).is_some_and(|first| {
                        let run = PReg::run(first.unit(), class.width());
                        self.is_offered(run, class) && class.register(run, position) == register
                    })
                }
                Place::Slot => false,
            }
    }

    /// Checks an instruction that was in the original.
    fn kept(&mut self, old: &Inst, new: &Inst) -> Checked {
        let descriptor = self.isa.descriptor(old.opcode);
        let list = self.function.list_of(self.isa, old).map(|list| self.function.lists[list]);
        if old.opcode == op::JUMP {
            let (old, new): (Jump, Jump) = (old.parts(), new.parts());
            require(new.arguments.is_none(), "it has arguments")?;
            self.summary().arguments = list.map_or(0..0, |list| list.range());
            return self.unchanged(old.target.into(), new.target.into(), false);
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
            self.constraint(index, descriptor.is(Traits::TERMINATOR))?;
        }

        let mut results = RegSet::EMPTY;
        self.write_results(&mut results, |role| matches!(role, Role::EarlyDef(_)))?;
        let virtual_use = |pair: &Pair| {
            let is_read_now = matches!(pair.role, Role::Use(place) if !place.allows_slot());
            pair.old.vreg().zip(pair.new.preg()).filter(|_| is_read_now)
        };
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
        self.write_results(&mut results, |role| matches!(role, Role::Def(_) | Role::Reuse(_)))?;
        self.lasting_uses()
    }

    /// A use that may be a slot must still hold its value when the instruction is over.
    fn lasting_uses(&mut self) -> Checked {
        for index in 0..self.pairs.len() {
            let Pair { old, new, role, .. } = self.pairs[index];
            let lasts = role.place().is_some_and(Place::allows_slot);
            let Some(vreg) = old.vreg().filter(|_| lasts) else { continue };
            let content = match new.kind() {
                Kind::PReg(register) => self.read(register),
                Kind::Slot(slot) => {
                    let location = self.slot_for(slot, self.function.vregs[vreg])?;
                    self.facts.at_exit(self.number(), location)
                }
                _ => return Err("an operand is neither a register nor a slot"),
            };
            let (at, block) = (self.at, self.number());
            self.facts.claims.push(Claim { at, block, found: [content; 2], wanted: [vreg; 2] });
        }
        Ok(())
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

    fn constraint(&self, index: usize, in_terminator: bool) -> Checked {
        let Pair { old, new, role, base } = self.pairs[index];
        let (place, vreg) = match (role, old.vreg()) {
            (Role::Raw, _) => return require(old == new, "an operand has changed"),
            (Role::Other, _) | (_, None) => return self.unchanged(old, new, in_terminator),
            (Role::Reuse(tied), Some(vreg)) => match self.pairs.get(base + usize::from(tied)) {
                Some(tied) if tied.old.vreg().is_some() => {
                    return require(new == tied.new, "a result is not in the register it reuses");
                }
                _ => (Place::Any, vreg),
            },
            (Role::Use(place) | Role::Def(place) | Role::EarlyDef(place), Some(vreg)) => {
                (place, vreg)
            }
        };
        let suits = match new.preg() {
            Some(register) => self.suits(index, register, vreg, place),
            None => place.allows_slot(),
        };
        require(suits, "an operand is misplaced")
    }

    /// An operand that is no virtual register may only change to go through a detour.
    fn unchanged(&self, old: Operand, new: Operand, in_terminator: bool) -> Checked {
        let leads_to = |new: Block, old: Block| {
            let last = self.places.get(&new).map(|place| &self.function.insts[place.1]);
            let is_address = in_terminator && self.function.blocks[old].address_of.is_some();
            let is_detour = self.is_detour(new) && !is_address;
            new == old
                || is_detour && last.and_then(Inst::view).is_some_and(|it: Jump| it.target == old)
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
