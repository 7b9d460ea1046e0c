//! One forward pass, which picks the values to track and records what instructions ask of them.
//!
//! Later steps try many registers for each value, and should not read instructions again. So the
//! survey leaves them three kinds of note:
//!
//! - For each gap, the units that the instruction before it *kills*, by a clobber or a fixed operand,
//!   and the *room*: how many units of each file are left once operands and untracked values have theirs.
//! - For each tracked value, its *touches*: the gaps in which it must be in a register.
//! - Also its *affinities*: a *partner*, which is a value or some units, and the weight of the move
//!   that sharing a register with it would save.
//!
//! An untracked value passes an affinity along. Its *ancestor* is the partner whose register it takes
//! over, and it *bequeaths* its own to the result that reuses it, which is its *heir*.
//!
//! Touches and affinities are linked lists in two arrays, last first, so nothing is allocated by value.
//!
//! # Example
//!
//! ```text
//! 5: %t = sub %a, %b      reuses %a's register; only %t is untracked
//! 6: call %t in r0
//! ```
//!
//! `%a` and `%b` get a touch in gap 4. `%t` takes a unit of room in gap 5, and has `%a` as its ancestor,
//! so `%a` gets an affinity for `r0`. Gap 6 has `r0` and the call's clobbers as killed.

use mir::generic::Jump;
use mir::{
    ClassId, Descriptor, Function, Inst, Isa, Operand, PReg, Place, Role, Traits, UnitMask, VReg,
    op, positions,
};

use crate::classes::Classes;
use crate::operands::{LEFT, RIGHT, is_repeatable};
use crate::values::{Keeping, Values};
use mir::Weights;
use mir::flow::{Flow, NEVER};

#[derive(Clone, Copy)]
pub struct Gap {
    /// The units that are reserved for webs.
    pub taken: UnitMask,
    /// The units that no value keeps across the instruction before the gap.
    pub killed: UnitMask,
    /// The units in which some value would save a move.
    pub wished: UnitMask,
    /// By register file, the units that neither an operand nor an untracked value needs.
    pub room: [i8; Classes::FILES],
    /// Scratch for whichever web is being worked on.
    pub mark: u32,
}

/// A place where a tracked value must be in a register: after its definition or before a use.
#[derive(Clone, Copy)]
pub struct Touch {
    pub gap: u32,
    pub node: u32,
    pub kind: TouchKind,
    /// The index of the value's previous touch.
    previous: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TouchKind {
    Definition,
    Use,
    /// An argument of a jump, which can as well pass through memory.
    Argument,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Partner {
    /// A tracked value, in a gap.
    Value(VReg, u32),
    /// The units of one register.
    Fixed(UnitMask),
    /// Those of a class.
    Within(UnitMask),
}

/// A value saves a move of this weight if it has its partner's register. It may be negative.
#[derive(Clone, Copy)]
pub struct Affinity {
    pub partner: Partner,
    pub node: u32,
    pub weight: f32,
    /// The two are a parameter and its argument.
    pub is_edge: bool,
    previous: u32,
}

#[derive(Clone, Copy)]
struct Record {
    last_touch: u32,
    last_affinity: u32,
    /// For an untracked value, whose register it takes over.
    ancestor: Option<Partner>,
}

#[derive(Default)]
pub struct Survey {
    pub gaps: Vec<Gap>,
    pub tracked: Vec<VReg>,
    /// Untracked values, each with the result that takes over its register.
    pub bequests: Vec<(VReg, VReg)>,
    records: Vec<Record>,
    touches: Vec<Touch>,
    affinities: Vec<Affinity>,
    /// By gap and file: how many more units untracked values need there than in the gap before.
    steps: Vec<[i32; Classes::FILES]>,
}

struct Surveyor<'a> {
    survey: &'a mut Survey,
    function: &'a Function,
    isa: &'a Isa,
    classes: &'a Classes,
    values: &'a Values,
    node: u32,
    weight: f32,
    position: u32,
}

impl Survey {
    /// The touches of a value, last first.
    pub fn touches(&self, vreg: VReg) -> impl Iterator<Item = &Touch> {
        let last = self.touches.get(self.records[vreg.as_u32() as usize].last_touch as usize);
        std::iter::successors(last, |touch| self.touches.get(touch.previous as usize))
    }

    pub fn affinities(&self, vreg: VReg) -> impl Iterator<Item = &Affinity> {
        let last = self.affinities.get(self.records[vreg.as_u32() as usize].last_affinity as usize);
        std::iter::successors(last, |affinity| self.affinities.get(affinity.previous as usize))
    }

    /// Sets `mark` in the gaps that already leave room for the value.
    pub fn mark_touches(&mut self, vreg: VReg, mark: u32) {
        let mut index = self.records[vreg.as_u32() as usize].last_touch;
        while let Some(touch) = self.touches.get(index as usize) {
            if touch.kind != TouchKind::Argument {
                self.gaps[touch.gap as usize].mark = mark;
            }
            index = touch.previous;
        }
    }

    pub fn compute(
        &mut self,
        function: &Function,
        isa: &Isa,
        classes: &Classes,
        flow: &Flow,
        weights: &Weights,
        values: &mut Values,
    ) {
        self.reset(function);
        self.choose_tracked(function, flow, values);
        let mut surveyor = Surveyor {
            survey: self,
            function,
            isa,
            classes,
            values,
            node: 0,
            weight: 0.0,
            position: 0,
        };
        for (index, node) in flow.nodes.iter().enumerate() {
            (surveyor.node, surveyor.weight) = (index as u32, weights.of(index));
            for position in node.start + 1..node.end {
                surveyor.position = position;
                surveyor.instruction(&function.insts[position as usize], flow);
            }
        }
        let mut room = classes.file_sizes();
        for (gap, steps) in self.gaps.iter_mut().zip(&self.steps) {
            room = std::array::from_fn(|file| room[file] - steps[file]);
            gap.room = room.map(|units| units.max(0) as i8);
        }
    }

    fn reset(&mut self, function: &Function) {
        let empty = UnitMask::EMPTY;
        let gap = Gap {
            taken: empty,
            killed: empty,
            wished: empty,
            room: [0; Classes::FILES],
            mark: NEVER,
        };
        self.gaps.clear();
        self.gaps.resize(function.insts.len(), gap);
        self.steps.clear();
        self.steps.resize(function.insts.len() + 1, [0; Classes::FILES]);
        self.records.clear();
        let record = Record { last_touch: NEVER, last_affinity: NEVER, ancestor: None };
        self.records.resize(function.vregs.len(), record);
        self.tracked.clear();
        self.bequests.clear();
        self.touches.clear();
        self.affinities.clear();
    }

    fn choose_tracked(&mut self, function: &Function, flow: &Flow, values: &mut Values) {
        for node in &flow.nodes {
            let last = &function.insts[node.end as usize - 1];
            let list = last.view().and_then(|jump: Jump| jump.arguments);
            let arguments = list.iter().flat_map(|&list| function.items(list));
            let arguments = arguments.filter_map(|item| item.0.vreg());
            for vreg in function.blocks[node.block].params().chain(arguments) {
                if values[vreg].keeping == Keeping::Lazy && values[vreg].is_used() {
                    values[vreg].keeping = Keeping::Tracked;
                }
            }
        }
        for vreg in function.vregs.keys() {
            if matches!(values[vreg].keeping, Keeping::Stored | Keeping::Tracked) {
                values[vreg].keeping = Keeping::Tracked;
                self.tracked.push(vreg);
            }
        }
    }
}

impl Surveyor<'_> {
    fn record(&mut self, vreg: VReg) -> &mut Record {
        &mut self.survey.records[vreg.as_u32() as usize]
    }

    fn is_tracked(&self, vreg: VReg) -> bool {
        self.values[vreg].keeping == Keeping::Tracked
    }

    fn instruction(&mut self, inst: &Inst, flow: &Flow) {
        let descriptor = self.isa.descriptor(inst.opcode);
        if inst.opcode == op::JUMP {
            return self.jump(inst, flow);
        } else if is_repeatable(descriptor) {
            return;
        }
        let list = self.function.list_of(self.isa, inst);
        let items = list.map_or(&[][..], |list| self.function.items(list));
        let bank = self.classes.bank;
        let clobbers = list.map(|list| self.function.lists[list].clobbers.bank(bank));
        self.survey.gaps[self.position as usize].killed =
            descriptor.clobbers.bank(bank) | clobbers.unwrap_or_default();
        for index in positions(descriptor.uses) {
            self.operand(inst.operands[index], descriptor.roles[index]);
        }
        items.iter().for_each(|&(operand, role)| self.operand(operand, role));
        for index in positions(descriptor.defs) {
            self.operand(inst.operands[index], descriptor.roles[index]);
            if let Some(result) = inst.operands[index].vreg() {
                self.relate_to_sources(result, inst, descriptor, descriptor.roles[index]);
            }
        }
    }

    fn jump(&mut self, jump: &Inst, flow: &Flow) {
        let Jump { arguments: Some(list), target } = jump.parts() else {
            return;
        };
        let params = self.function.blocks[target].params();
        for (param, item) in params.zip(self.function.items(list)) {
            let Some(argument) = item.0.vreg().filter(|&vreg| self.is_tracked(vreg)) else {
                continue;
            };
            self.touch(argument, self.position, TouchKind::Argument);
            if self.is_tracked(param) && param != argument {
                let node = flow.node_of(target);
                let partner = Partner::Value(param, flow.nodes[node].start);
                self.add_affinity(argument, partner, self.node, self.weight, true);
                let partner = Partner::Value(argument, self.position);
                self.add_affinity(param, partner, node as u32, self.weight, true);
            }
        }
    }

    fn operand(&mut self, operand: Operand, role: Role) {
        let Some(vreg) = operand.vreg() else { return };
        let (value, position) = (self.values[vreg], self.position);
        let gap = position - u32::from(role.is_use());
        match value.keeping {
            Keeping::Tracked => {
                let kind = if role.is_use() { TouchKind::Use } else { TouchKind::Definition };
                if self.touch(vreg, gap, kind) {
                    self.need(value.class, gap, gap + 1);
                }
            }
            Keeping::Repeated => self.need(value.class, gap, gap + 1),
            _ if role.is_use() => {}
            _ => self.need(value.class, gap, value.end.max(gap + 1)),
        }
        if let Role::EarlyDef(_) = role {
            self.need(value.class, position - 1, position);
        }
        let partner = match role.place() {
            Some(Place::Fixed(register)) => {
                self.survey.gaps[position as usize].killed |= register.mask();
                self.wish(vreg, register, role);
                Partner::Fixed(register.mask())
            }
            Some(Place::Within(class)) => Partner::Within(self.classes[class].mask()),
            _ => return,
        };
        if role.is_use() || self.is_tracked(vreg) {
            self.relate(self.ancestor(vreg, gap), Some(partner), self.weight);
        } else if let Partner::Fixed(_) = partner {
            self.record(vreg).ancestor = Some(partner);
        }
    }

    /// Asks others to keep out of a fixed register. A tracked value's web asks for the rest of its
    /// life.
    fn wish(&mut self, vreg: VReg, register: PReg, role: Role) {
        let (value, position) = (&self.values[vreg], self.position);
        let (start, end) = match (value.keeping, role.is_use()) {
            (Keeping::Lazy, true) => (value.definition, position),
            (Keeping::Lazy, false) => (position, value.end.max(position)),
            (_, true) => (position - 1, position),
            (_, false) => return,
        };
        let start = start.max(end.saturating_sub(super::LOOKAHEAD));
        let gaps = &mut self.survey.gaps[start as usize..end as usize];
        gaps.iter_mut().for_each(|gap| gap.wished |= register.mask());
    }

    /// Says whether the value was not yet counted in this gap.
    fn touch(&mut self, vreg: VReg, gap: u32, kind: TouchKind) -> bool {
        let index = self.survey.touches.len() as u32;
        let previous = std::mem::replace(&mut self.record(vreg).last_touch, index);
        self.survey.touches.push(Touch { gap, node: self.node, kind, previous });
        self.survey.touches.get(previous as usize).is_none_or(|touch| touch.gap != gap)
    }

    fn need(&mut self, class: ClassId, from: u32, to: u32) {
        let (file, units) = (self.classes.file(class), self.classes[class].width());
        self.survey.steps[from as usize][file] += i32::from(units);
        self.survey.steps[to as usize][file] -= i32::from(units);
    }

    /// What decides the register that `vreg` has in `gap`.
    fn ancestor(&self, vreg: VReg, gap: u32) -> Option<Partner> {
        match self.is_tracked(vreg) {
            true => Some(Partner::Value(vreg, gap)),
            false => self.survey.records[vreg.as_u32() as usize].ancestor,
        }
    }

    fn relate_to_sources(
        &mut self,
        result: VReg,
        inst: &Inst,
        descriptor: &Descriptor,
        role: Role,
    ) {
        let tied = match role {
            Role::Reuse(index) => usize::from(index),
            _ if inst.opcode == op::COPY => descriptor.uses.trailing_zeros() as usize,
            _ => return,
        };
        let mut is_bequeathed = false;
        for index in positions(descriptor.uses) {
            let Some(source) = inst.operands[index].vreg() else { continue };
            let ancestor = self.ancestor(source, self.position - 1);
            let heir = self.is_tracked(result).then_some(Partner::Value(result, self.position));
            if index != tied && !(descriptor.is(Traits::COMMUTES) && index + tied == LEFT + RIGHT) {
                // The copy into the result's register would overwrite this operand.
                self.relate(ancestor, heir, -self.weight);
                continue;
            }
            let value = self.values[source];
            if value.keeping != Keeping::Tracked && value.end > self.position {
                continue;
            }
            self.relate(ancestor, heir, self.weight);
            let record = self.record(result);
            record.ancestor = record.ancestor.or(ancestor);
            if value.keeping != Keeping::Tracked && !std::mem::replace(&mut is_bequeathed, true) {
                self.survey.bequests.push((source, result));
            }
        }
    }

    fn relate(&mut self, first: Option<Partner>, second: Option<Partner>, weight: f32) {
        for pair in [first.zip(second), second.zip(first)] {
            if let Some((Partner::Value(vreg, _), partner)) = pair {
                self.add_affinity(vreg, partner, self.node, weight, false);
            }
        }
    }

    fn add_affinity(
        &mut self,
        vreg: VReg,
        partner: Partner,
        node: u32,
        weight: f32,
        is_edge: bool,
    ) {
        let index = self.survey.affinities.len() as u32;
        let previous = std::mem::replace(&mut self.record(vreg).last_affinity, index);
        self.survey.affinities.push(Affinity { partner, node, weight, is_edge, previous });
    }
}
