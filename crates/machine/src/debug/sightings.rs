//! Where allocated code shows which register holds a value.
//!
//! Allocators say nothing about where values go, and need not. An instruction that named a virtual
//! register names its physical one afterwards, in the same operand. It is recognised by its origin
//! and its opcode, and ignored if those do not tell it from every other.

use cranelift_entity::SecondaryMap;
use mir::generic::{Jump, Label, Move};
use mir::{Block, Function, Inst, Isa, ListId, Operand, PReg, Role, Traits, VReg, op};
use rustc_hash::FxHashMap;

/// The instruction at `position` reads or writes `value` in `register`.
#[derive(Clone, Copy)]
pub struct Sighting {
    pub position: u32,
    pub value: Operand,
    pub register: PReg,
    pub is_definition: bool,
}

#[derive(Clone, Copy, Default)]
struct Expected {
    /// Its range of [`Sightings::operands`].
    start: u32,
    end: u32,
    /// How many instructions fit, before and after allocation.
    before: u32,
    after: u32,
    position: u32,
}

#[derive(Default)]
pub struct Sightings {
    /// The register that each is a copy of, if it is one.
    originals: SecondaryMap<VReg, Option<VReg>>,
    is_wanted: SecondaryMap<VReg, bool>,
    /// By origin, whether any instruction is expected. It spares most of them the map.
    has_expected: Vec<bool>,
    expected: FxHashMap<(u32, usize), Expected>,
    /// The index of an operand, counting on into the instruction's list, and its value.
    operands: Vec<(usize, Operand)>,
    /// The wanted values that are parameters, with their blocks, in order.
    pub(super) parameters: Vec<(Operand, Block)>,
    /// Where one of those is the argument for another, in the order of the other.
    pub(super) handovers: Vec<Handover>,
    pub(super) found: Vec<Sighting>,
}

/// The jump that ends `block` gives `argument` to `parameter`.
#[derive(Clone, Copy)]
pub(super) struct Handover {
    pub parameter: Operand,
    pub argument: Operand,
    pub block: Block,
}

fn key(inst: &Inst) -> (u32, usize) {
    (inst.origin, inst.opcode.index())
}

/// The list of an instruction other than a jump, which loses its own in allocation.
fn list_of(isa: &Isa, inst: &Inst) -> Option<ListId> {
    inst.list().filter(|_| isa.descriptor(inst.opcode).is(Traits::LIST))
}

/// An instruction's own operands, and then those of its list.
fn operands(function: &Function, isa: &Isa, inst: &Inst) -> impl Iterator<Item = (Operand, Role)> {
    let own = inst.operands.into_iter().zip(isa.descriptor(inst.opcode).roles);
    own.chain(list_of(isa, inst).map_or(&[][..], |list| function.items(list)).iter().copied())
}

impl Sightings {
    fn original(&self, vreg: VReg) -> VReg {
        self.originals[vreg].unwrap_or(vreg)
    }

    /// Notes the instructions of a selected function that name any of `values`. A value that is a
    /// copy is replaced with its original.
    pub fn expect(&mut self, function: &Function, isa: &Isa, values: &mut [Operand]) {
        self.originals.clear();
        for Move { result, value, .. } in function.insts.iter().filter_map(Inst::view) {
            if let (Some(result), Some(source)) = (result.vreg(), value.vreg())
                && function.vregs[result] == function.vregs[source]
            {
                self.originals[result] = Some(self.original(source));
            }
        }
        self.is_wanted.clear();
        for value in values {
            if let Some(original) = value.vreg().map(|vreg| self.original(vreg)) {
                (*value, self.is_wanted[original]) = (original.into(), true);
            }
        }
        self.parameters.clear();
        for (block, data) in &function.blocks {
            let wanted = data.params().filter(|&vreg| self.is_wanted[vreg]);
            self.parameters.extend(wanted.map(|vreg| (vreg.into(), block)));
        }
        self.parameters.sort_unstable_by_key(|it| it.0.as_raw());
        self.find_handovers(function);
        self.has_expected.clear();
        self.expected.clear();
        self.expected.shrink_to(function.insts.len().max(1 << 10));
        self.operands.clear();
        function.insts.iter().for_each(|inst| self.expect_one(function, isa, inst));
        for inst in &function.insts {
            self.get(inst).into_iter().for_each(|expected| expected.before += 1);
        }
    }

    fn find_handovers(&mut self, function: &Function) {
        self.handovers.clear();
        let mut current = None;
        for inst in function.insts.iter().filter(|_| !self.parameters.is_empty()) {
            current = inst.view().map(|Label { block }| block).or(current);
            let (Some(Jump { arguments: Some(list), target }), Some(block)) =
                (inst.view(), current)
            else {
                continue;
            };
            for (parameter, item) in function.blocks[target].params().zip(function.items(list)) {
                let argument = item.0.vreg().map(|vreg| self.originals[vreg].unwrap_or(vreg));
                if let Some(argument) =
                    argument.filter(|&it| self.is_wanted[it] && self.is_wanted[parameter])
                {
                    let (parameter, argument) = (parameter.into(), argument.into());
                    self.handovers.push(Handover { parameter, argument, block });
                }
            }
        }
        self.handovers.sort_by_key(|handover| handover.parameter.as_raw());
    }

    #[inline]
    fn expect_one(&mut self, function: &Function, isa: &Isa, inst: &Inst) {
        let descriptor = isa.descriptor(inst.opcode);
        // An allocator makes more of these.
        if inst.opcode == op::COPY || descriptor.is(Traits::CHEAP) {
            return;
        }
        let start = self.operands.len() as u32;
        for (index, (operand, role)) in operands(function, isa, inst).enumerate() {
            let stays_put = role.is_def() || role.is_use() && !descriptor.is(Traits::COMMUTES);
            if stays_put
                && let Some(value) = operand.vreg().map(|vreg| self.original(vreg))
                && self.is_wanted[value]
            {
                self.operands.push((index, value.into()));
            }
        }
        let end = self.operands.len() as u32;
        if start < end {
            self.expected.insert(key(inst), Expected { start, end, ..Expected::default() });
            let origin = inst.origin.wrapping_add(1) as usize;
            self.has_expected.resize(self.has_expected.len().max(origin + 1), false);
            self.has_expected[origin] = true;
        }
    }

    #[inline]
    fn get(&mut self, inst: &Inst) -> Option<&mut Expected> {
        let may_be_expected = *self.has_expected.get(inst.origin.wrapping_add(1) as usize)?;
        may_be_expected.then(|| self.expected.get_mut(&key(inst)))?
    }

    /// The sightings in the allocated function, in the order of its instructions.
    pub fn find(&mut self, function: &Function, isa: &Isa) -> &[Sighting] {
        self.expected.values_mut().for_each(|expected| expected.after = 0);
        for (position, inst) in (0..).zip(&function.insts) {
            if let Some(expected) = self.get(inst) {
                (expected.after, expected.position) = (expected.after + 1, position);
            }
        }
        self.found.clear();
        for expected in self.expected.values().filter(|it| (it.before, it.after) == (1, 1)) {
            let position = expected.position;
            let inst = &function.insts[position as usize];
            for &(index, value) in &self.operands[expected.start as usize..expected.end as usize] {
                if let Some((operand, role)) = operands(function, isa, inst).nth(index)
                    && let Some(register) = operand.preg()
                {
                    let is_definition = role.is_def();
                    self.found.push(Sighting { position, value, register, is_definition });
                }
            }
        }
        self.found.sort_by_key(|sighting| sighting.position);
        &self.found
    }
}
