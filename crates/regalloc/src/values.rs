//! One backward scan, which learns where each value is used and which registers would suit it.
//!
//! The walk goes forward, but must know what lies ahead: when a value dies, and which is needed last.
//! Going backward, the use that the scan saw most recently is the *next use*, so each operand can note
//! it at no cost. A *hint* is the set of units that a later instruction would like the value in.
//!
//! No liveness is computed. A *tree* is a block and those that only it leads to, at any remove. A value
//! that stays in its tree is live exactly until its last use. Any other is taken to be live to the end
//! of the last loop that uses it, which only keeps its slot for longer than it needs.
//!
//! # Example
//!
//! ```text
//! 1: %a = input         next use 2, end 4, hint r0
//! 2: %b = mix %a, %a    after this, the next use of %a is 4
//! 3: output %b
//! 4: return %a in r0
//! ```

use std::ops::{Index, IndexMut};

use mir::generic::Move;
use mir::{
    ClassId, Descriptor, Function, Inst, Isa, MAX_OPERANDS, PReg, Place, Role, Traits, Ty,
    UnitMask, VReg, op, positions,
};

use crate::Strategy;
use crate::classes::Classes;
use crate::operands::{is_repeatable, vregs_at};
use mir::flow::{Flow, NEVER};

/// How a value is kept while no register holds it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keeping {
    /// All its uses are in the tree that defines it. It is stored if it loses its register.
    Lazy,
    /// Other trees use it. It is stored as soon as it is defined.
    Stored,
    /// Its definition is repeated wherever it is needed.
    Repeated,
    /// A plan knows where it is live. It is stored if it loses its register.
    Tracked,
}

#[derive(Clone, Copy)]
pub struct Value {
    /// The units that would save a move or a spill.
    pub hint: UnitMask,
    /// The first use that the walk has not passed.
    pub next_use: u32,
    /// The last position at which it can be live, or zero if nothing uses it.
    pub end: u32,
    pub definition: u32,
    /// The index of its spill slot, or [`NEVER`].
    pub slot: u32,
    /// The root of the tree that holds its last use.
    tree: u32,
    pub register: Option<PReg>,
    pub ty: Ty,
    pub class: ClassId,
    pub keeping: Keeping,
    /// For a tracked value that is repeated and never stored, what that costs. Otherwise zero.
    pub repeat_cost: u8,
}

impl Value {
    #[inline]
    pub fn is_repeated(&self) -> bool {
        self.keeping == Keeping::Repeated || self.repeat_cost > 0
    }

    #[inline]
    pub fn is_used(&self) -> bool {
        self.end != 0
    }
}

#[derive(Default)]
pub struct Values {
    values: Vec<Value>,
    /// For each use in an instruction, the position of the value's next use in the stream.
    pub after_operand: Vec<[u32; MAX_OPERANDS]>,
    /// The same for each use in a list.
    pub after_item: Vec<u32>,
    /// The loops that the scan has passed, merged where they overlap. The earliest is last.
    loops: Vec<(u32, u32)>,
}

impl Index<VReg> for Values {
    type Output = Value;

    #[inline]
    fn index(&self, vreg: VReg) -> &Value {
        &self.values[vreg.as_u32() as usize]
    }
}

impl IndexMut<VReg> for Values {
    #[inline]
    fn index_mut(&mut self, vreg: VReg) -> &mut Value {
        &mut self.values[vreg.as_u32() as usize]
    }
}

/// Where the scan is.
struct Cursor {
    position: u32,
    tree: u32,
    next_call: u32,
    /// The units that the next call leaves alone.
    preserved: UnitMask,
    strategy: Strategy,
}

impl Values {
    /// For a global strategy, values that leave their block or cross a call come out as `Stored`,
    /// which a plan then replaces.
    pub fn compute(
        &mut self,
        function: &Function,
        isa: &Isa,
        flow: &Flow,
        classes: &Classes,
        strategy: Strategy,
    ) {
        self.reset(function, isa);
        let mut at =
            Cursor { position: 0, tree: 0, next_call: NEVER, preserved: UnitMask::EMPTY, strategy };
        for (index, node) in flow.nodes.iter().enumerate().rev() {
            at.tree = if strategy == Strategy::Fast { node.root } else { index as u32 };
            for position in (node.start + 1..node.end).rev() {
                at.position = position;
                let inst = &function.insts[position as usize];
                let descriptor = isa.descriptor(inst.opcode);
                if descriptor.unconstrained && inst.opcode != op::JUMP {
                    self.scan_plain(inst, descriptor, &at);
                } else if inst.opcode != op::JUMP || inst.list().is_some() {
                    self.scan_constrained(function, isa, inst, classes, &mut at);
                }
            }
            at.position = node.start;
            let last_entry = flow.nodes.get(node.last_predecessor as usize).map_or(0, |n| n.end);
            for param in function.blocks[node.block].params() {
                self.define(param, &at);
                // Every jump here may write its slot.
                if self[param].is_used() {
                    self[param].end = self[param].end.max(last_entry);
                }
            }
            if node.predecessor_count > 0 && node.last_predecessor as usize >= index {
                self.add_loop(node.start, last_entry);
            }
        }
    }

    /// Has a plan track each of these results of repeatable instructions.
    pub fn keep(&mut self, constants: &[(VReg, u8)]) {
        for &(vreg, cost) in constants {
            let value = &mut self[vreg];
            if value.keeping == Keeping::Repeated && value.is_used() {
                (value.keeping, value.repeat_cost) = (Keeping::Stored, cost.max(1));
            }
        }
    }

    fn reset(&mut self, function: &Function, isa: &Isa) {
        self.values.clear();
        self.values.extend(function.vregs.values().map(|&ty| Value {
            hint: UnitMask::EMPTY,
            next_use: NEVER,
            end: 0,
            definition: 0,
            slot: NEVER,
            tree: NEVER,
            register: None,
            ty,
            class: isa.class_of[ty.index()],
            keeping: Keeping::Lazy,
            repeat_cost: 0,
        }));
        function.chosen_classes().for_each(|(vreg, class)| self[vreg].class = class);
        // The scan writes every entry that the walk reads, so old contents may stay.
        if self.after_operand.len() < function.insts.len() {
            self.after_operand.resize(function.insts.len(), [NEVER; MAX_OPERANDS]);
        }
        self.after_item.resize(function.list_items.len(), NEVER);
        self.loops.clear();
    }

    #[inline]
    fn scan_plain(&mut self, inst: &Inst, descriptor: &Descriptor, at: &Cursor) {
        let virtuals = inst.vreg_mask();
        for (index, vreg) in vregs_at(inst, virtuals & descriptor.defs) {
            self.define(vreg, at);
            if is_repeatable(descriptor) {
                self[vreg].keeping = Keeping::Repeated;
            }
            self.pass_hint_back(vreg, inst, descriptor.roles[index]);
        }
        for (index, vreg) in vregs_at(inst, virtuals & descriptor.uses) {
            self.after_operand[at.position as usize][index] = self.read(vreg, at);
        }
    }

    fn scan_constrained(
        &mut self,
        function: &Function,
        isa: &Isa,
        inst: &Inst,
        classes: &Classes,
        at: &mut Cursor,
    ) {
        let descriptor = isa.descriptor(inst.opcode);
        let mut clobbers = descriptor.clobbers.bank(classes.bank);
        for index in positions(descriptor.defs | descriptor.uses) {
            let Some(vreg) = inst.operands[index].vreg() else { continue };
            if let Role::Use(place) = descriptor.roles[index] {
                self.after_operand[at.position as usize][index] = self.read(vreg, at);
                self.hint_place(vreg, place, classes);
            } else {
                self.define(vreg, at);
                self.pass_hint_back(vreg, inst, descriptor.roles[index]);
            }
        }
        if let Some(list) = function.list_of(isa, inst) {
            clobbers |= function.lists[list].clobbers.bank(classes.bank);
            for index in function.lists[list].range() {
                let (operand, role) = function.list_items[index];
                let Some(vreg) = operand.vreg() else { continue };
                if let Role::Use(place) = role {
                    self.after_item[index] = self.read(vreg, at);
                    self.hint_place(vreg, place, classes);
                } else {
                    self.define(vreg, at);
                }
            }
        }
        if descriptor.is(Traits::CALL) {
            at.next_call = at.position;
            at.preserved = classes.allocatable.without(clobbers);
        }
    }

    /// Notes a use, and gives the position of the one after it.
    #[inline]
    fn read(&mut self, vreg: VReg, at: &Cursor) -> u32 {
        let value = &mut self[vreg];
        if !value.is_used() {
            (value.end, value.tree) = (at.position, at.tree);
        } else if value.tree != at.tree {
            value.keeping = Keeping::Stored;
        }
        std::mem::replace(&mut value.next_use, at.position)
    }

    #[inline]
    fn define(&mut self, vreg: VReg, at: &Cursor) {
        let value = &mut self.values[vreg.as_u32() as usize];
        value.definition = at.position;
        if value.keeping == Keeping::Lazy && value.tree == at.tree {
            if value.end > at.next_call {
                match at.strategy {
                    Strategy::Fast => value.hint = at.preserved,
                    Strategy::Global => value.keeping = Keeping::Stored,
                }
            }
        } else if value.is_used() {
            value.keeping = Keeping::Stored;
            // A value that a later loop uses lives until that loop ends.
            let enclosing = self.loops.partition_point(|&(start, _)| start > value.end);
            value.end = value.end.max(self.loops.get(enclosing).map_or(0, |&(_, end)| end));
        }
    }

    fn hint_place(&mut self, vreg: VReg, place: Place, classes: &Classes) {
        match place {
            Place::Any | Place::InRun(..) | Place::Slot | Place::RegisterOrSlot => {}
            Place::Fixed(register) => self[vreg].hint = register.mask(),
            Place::Within(class) => self[vreg].hint = classes[class].mask(),
        }
    }

    /// A result that takes over the register of a dying operand wants that operand in its place.
    #[inline]
    fn pass_hint_back(&mut self, result: VReg, inst: &Inst, role: Role) {
        let source = match role {
            Role::Reuse(index) => inst.operands[usize::from(index)],
            _ if let Some(Move { value, .. }) = inst.view() => value,
            _ => return,
        };
        if let Some(source) = source.vreg().filter(|&source| !self[source].is_used()) {
            self[source].hint = self[result].hint;
        }
    }

    fn add_loop(&mut self, start: u32, mut end: u32) {
        while let Some((_, inner_end)) = self.loops.pop_if(|inner| inner.0 < end) {
            end = end.max(inner_end);
        }
        self.loops.push((start, end));
    }
}
