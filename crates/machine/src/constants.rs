//! Lets uses share a constant or an address, in optimised code.
//!
//! Selection makes each anew for each use, by a [`CHEAP`](Traits::CHEAP) instruction. Within a block,
//! a later one simply gives way to an earlier that is equal. One that a loop needs often is defined once,
//! before the loop, and listed as kept. The allocator still repeats either kind
//! wherever it has no register for it, so sharing never causes a spill.

use std::hash::BuildHasher;

use cranelift_entity::EntityRef;
use mir::flow::{Flow, NEVER};
use mir::{Dominators, Function, Inst, Isa, Operand, Rewriter, Traits, VReg, Weights, op};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Tuning;

/// How many instructions a constant is kept over within a block, for each that it costs.
const REACH: u32 = 16;
const RECENT: usize = 64;
/// A kept constant saves at least so many instructions each time round.
const LEAST_GAIN: f32 = 0.3;
/// These two bound the liveness that the allocator has to find.
const MOST_IN_LOOP: u8 = 24;
const DEEPEST: u32 = 6;

/// What makes two instructions give one value, and the loop that they are in.
type Key = (mir::Opcode, u16, [Operand; mir::MAX_OPERANDS], mir::Ty, u32);

struct Candidate {
    inst: Inst,
    header: usize,
    cost: u8,
    /// How many instructions keeping it would save, in one call of the function.
    gain: f32,
    kept: Operand,
}

#[derive(Default)]
pub(crate) struct Sharer {
    flow: Flow,
    weights: Weights,
    dominators: Dominators,
    /// By virtual register, what replaces it.
    renames: Vec<Operand>,
    /// By virtual register: the index of its candidate, or [`NEVER`].
    candidate_of: Vec<u32>,
    indices: FxHashMap<Key, u32>,
    candidates: Vec<Candidate>,
    /// By node, how many constants its loop keeps.
    counts: Vec<u8>,
    insertions: Vec<(u32, Inst)>,
}

/// What a constant's instruction has besides its result, if it is one.
#[inline]
fn key_of(function: &Function, isa: &Isa, inst: &Inst, header: u32) -> Option<Key> {
    let descriptor = isa.descriptor(inst.opcode);
    let is_constant = descriptor.is(Traits::CHEAP) && descriptor.unconstrained;
    let result = inst.result().vreg().filter(|_| is_constant && descriptor.defs == 1)?;
    let has_usual_class =
        function.class_of(isa, result) == isa.class_of[function.vregs[result].index()];
    let mut operands = inst.operands;
    operands[0] = Operand::NONE;
    has_usual_class.then_some((inst.opcode, inst.aux, operands, function.vregs[result], header))
}

impl Sharer {
    pub fn run(
        &mut self,
        function: &mut Function,
        has_loops: bool,
        kept_constants: &mut Vec<(VReg, u8)>,
        tuning: &dyn Tuning,
        isa: &Isa,
        rewriter: &mut Rewriter,
    ) {
        self.renames.clear();
        self.renames.resize(function.vregs.len(), Operand::NONE);
        self.insertions.clear();
        if has_loops {
            self.find_candidates(function, tuning, isa);
            self.choose(function, kept_constants);
        }
        self.rename(function, tuning, isa);
        if !self.insertions.is_empty() {
            rewriter.insert(function, &mut self.insertions);
        }
    }

    fn find_candidates(&mut self, function: &Function, tuning: &dyn Tuning, isa: &Isa) {
        self.flow.compute(function, isa);
        self.weights.compute(function, isa, &self.flow);
        self.dominators.compute(&self.flow, self.weights.ranking());
        self.indices.clear();
        self.indices.shrink_to(RECENT);
        self.candidates.clear();
        self.candidate_of.clear();
        self.candidate_of.resize(function.vregs.len(), NEVER);
        for (index, node) in self.flow.nodes.iter().enumerate() {
            let header = self.weights.loops().innermost(index);
            let Some(header) = header.filter(|&header| {
                self.weights.depth(header) <= DEEPEST && self.dominators.dominates(header, index)
            }) else {
                continue;
            };
            for inst in &function.insts[node.start as usize + 1..node.end as usize] {
                if let Some(key) = key_of(function, isa, inst, header as u32)
                    && let Some(result) = inst.result().vreg()
                {
                    self.candidate_of[result.index()] =
                        *self.indices.entry(key).or_insert_with(|| {
                            let (cost, kept) = (tuning.repeat_cost(function, inst), Operand::NONE);
                            self.candidates.push(Candidate {
                                inst: *inst,
                                header,
                                cost,
                                gain: 0.0,
                                kept,
                            });
                            self.candidates.len() as u32 - 1
                        });
                }
                // An operand in a list would need a copy from the shared register, so it keeps its own.
                for (_, vreg) in inst.vregs_at(isa.descriptor(inst.opcode).uses) {
                    if let Some(it) =
                        self.candidates.get_mut(self.candidate_of[vreg.index()] as usize)
                    {
                        it.gain += f32::from(it.cost) * self.weights.frequency(index);
                    }
                }
            }
        }
    }

    fn choose(&mut self, function: &mut Function, kept_constants: &mut Vec<(VReg, u8)>) {
        self.counts.clear();
        self.counts.resize(self.flow.nodes.len(), 0);
        for Candidate { inst, header, cost, gain, kept } in &mut self.candidates {
            let Some((above, own)) = self.dominators.immediate(*header).zip(inst.result().vreg())
            else {
                continue;
            };
            if *gain >= LEAST_GAIN * self.weights.frequency(*header)
                && self.counts[*header] < MOST_IN_LOOP
            {
                self.counts[*header] += 1;
                let vreg = function.vregs.push(function.vregs[own]);
                kept_constants.push((vreg, *cost));
                (*kept, inst.operands[0]) = (vreg.into(), vreg.into());
                // Nothing may come between a comparison and its branch, so it goes first in its block.
                let start = self.flow.nodes[above].start as usize + 1;
                let is_opening =
                    matches!(function.insts[start].opcode, op::ENTRY | op::LANDING_PAD);
                self.insertions.push(((start + usize::from(is_opening)) as u32, *inst));
            }
        }
        for (rename, &index) in self.renames.iter_mut().zip(&self.candidate_of) {
            *rename = self.candidates.get(index as usize).map_or(Operand::NONE, |it| it.kept);
        }
    }

    fn rename(&mut self, function: &mut Function, tuning: &dyn Tuning, isa: &Isa) {
        // By hash, the position of a definition and that of its latest repeat.
        let (mut recent, mut block_start) = ([(0, 0); RECENT], 0);
        for position in 0..function.insts.len() as u32 {
            let inst = &function.insts[position as usize];
            if let Some(key) = key_of(function, isa, inst, NEVER)
                && let Some(result) = inst.result().vreg()
            {
                let (first, latest) = &mut recent[FxBuildHasher.hash_one(key) as usize % RECENT];
                let twin = &function.insts[*first as usize];
                if !self.renames[result.index()].is_none() {
                } else if *first > block_start
                    && key_of(function, isa, twin, NEVER) == Some(key)
                    && position - *latest <= REACH * u32::from(tuning.repeat_cost(function, inst))
                {
                    (self.renames[result.index()], *latest) = (twin.result(), position);
                } else {
                    (*first, *latest) = (position, position);
                }
            } else if inst.opcode == op::LABEL {
                block_start = position;
            } else {
                let inst = &mut function.insts[position as usize];
                for index in mir::positions(inst.vreg_mask() & isa.descriptor(inst.opcode).uses) {
                    let new = inst.operands[index].vreg().map(|vreg| self.renames[vreg.index()]);
                    inst.operands[index] =
                        new.filter(|it| !it.is_none()).unwrap_or(inst.operands[index]);
                }
            }
        }
    }
}
