//! Which instructions are live, and how often each value is read.

use cranelift_entity::EntityRef;
use mir::flow::NEVER;
use mir::generic::{Jump, Label};
use mir::{Function, Inst, Operand, Traits, VReg, op};
use structure::Nesting;

#[derive(Clone, Copy)]
pub(super) struct Value {
    /// The index of its definition, or [`NEVER`] for a block's parameter.
    pub def: u32,
    pub reads: u32,
    /// How many of those have no step yet.
    pub unplaced: u32,
    /// The constant or address that it is a copy of. That is made again at each read.
    pub constant: Operand,
    is_dead: bool,
}

/// What an instruction may be moved past.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// It has its steps, or needs none.
    Done,
    Pure,
    Load,
    Effect,
}

#[derive(Default)]
pub(super) struct Usage {
    pub values: Vec<Value>,
    pub kinds: Vec<Kind>,
    pub has_calls: bool,
    pub has_pads: bool,
    blocks: Vec<(usize, usize)>,
}

impl Usage {
    /// Reads follow definitions, so one backward walk counts those in live instructions alone.
    pub fn count(&mut self, function: &Function, nesting: &Nesting) {
        let blank =
            Value { def: NEVER, reads: 0, unplaced: 0, constant: Operand::NONE, is_dead: false };
        self.values.clear();
        self.values.resize(function.vregs.len(), blank);
        self.kinds.clear();
        self.kinds.resize(function.insts.len(), Kind::Done);
        (self.has_calls, self.has_pads) = (false, false);
        let mut blocks = std::mem::take(&mut self.blocks);
        blocks.clear();
        blocks.extend(nesting.order.iter().map(|it| (it.insts.start, it.insts.end)));
        if !nesting.keeps_dominance {
            blocks.sort_unstable();
        }
        for &(start, end) in blocks.iter().rev() {
            for index in (start + 1..end).rev() {
                self.visit(function, &function.insts[index], index);
            }
            for param in function.blocks[function.insts[start].parts::<Label>().block].params() {
                let value = &mut self.values[param.index()];
                value.is_dead = value.reads == 0;
            }
        }
        self.blocks = blocks;
    }

    #[inline]
    pub fn add_read(&mut self, vreg: VReg) {
        let value = &mut self.values[vreg.index()];
        value.reads += 1;
        value.unplaced += 1;
    }

    #[inline]
    fn visit(&mut self, function: &Function, inst: &Inst, index: usize) {
        let descriptor = op::descriptor(inst.opcode);
        let is_load = inst.opcode == op::LOAD;
        let has_effect = descriptor.is(Traits::EFFECT) || is_load && !inst.access().is_plain();
        if let Some(result) = inst.result().vreg().filter(|_| descriptor.defs & 1 != 0) {
            let value = &mut self.values[result.index()];
            value.def = index as u32;
            if inst.opcode == op::COPY && inst.operands[1].vreg().is_none() {
                value.constant = inst.operands[1];
                return;
            } else if value.reads == 0 && !has_effect {
                return;
            }
        }
        self.kinds[index] = match (has_effect, is_load) {
            (true, _) => Kind::Effect,
            (_, true) => Kind::Load,
            _ => Kind::Pure,
        };
        inst.vregs_at(descriptor.uses).for_each(|(_, vreg)| self.add_read(vreg));
        if let Some(Jump { arguments: Some(list), target }) = inst.view() {
            for (param, item) in function.blocks[target].params().zip(function.items(list)) {
                if let Some(vreg) = item.0.vreg().filter(|_| !self.values[param.index()].is_dead) {
                    self.add_read(vreg);
                }
            }
        } else if descriptor.is(Traits::LIST)
            && let Some(list) = inst.list()
        {
            self.has_calls |= inst.opcode == op::CALL;
            self.has_pads |= inst.opcode == op::LANDING_PAD;
            for &(operand, role) in function.items(list) {
                match operand.vreg() {
                    Some(vreg) if role.is_use() => self.add_read(vreg),
                    Some(vreg) => self.values[vreg.index()].def = index as u32,
                    None => {}
                }
            }
        }
    }
}
