//! Strength reduction and hoisting, in innermost loops that have one way in, one way round and no call.
//!
//! A *counter* is a parameter of the header that grows by a constant each time round. One walk over the
//! loop finds the words that are [linear](super::linear) in a counter. Accesses whose addresses differ
//! only by a small constant are one *sweep*. A sweep that the target cannot address for free gets a
//! pointer of its own, as a new parameter. If the counter then serves only to end the loop, a pointer
//! does that too.
//!
//! ```text
//! bb1(%i):                                 %end = add %a, (shl %n, 2)
//!   %v = load (add %a, (shl %i, 2))   →  bb1(%p):
//!   %next = add %i, 1                      %v = load %p
//!   branch ne %next, %n                    %next = add %p, 4;  branch ne %next, %end
//! ```
//!
//! The pointer could meet its end before the counter would have, by wrapping round. The first loop would
//! then have swept all of memory, provided that it has no other exit and makes the access each time.

use cranelift_entity::EntityRef;
use mir::flow::NEVER;
use mir::generic::{Binary, Branch, Jump, Load, Move, Store};
use mir::{
    DroppedCounter, Function, Inst, Landmark, Operand, Rewriter, Role, Traits, Ty, VReg, op,
};
use smallvec::SmallVec;

use super::linear::{Algebra, Linear, Setup};
use super::{Place, Renames, Shape, computed};
use crate::Tuning;

/// How far the accesses of a sweep may lie from its first.
const REACH: u64 = 256;
const MOST_SWEEPS: usize = 32;
const MOST_PARAMS: u32 = 64;

pub struct Job<'a> {
    pub shape: &'a Shape,
    pub tuning: &'a dyn Tuning,
    /// By virtual register. The uses that a loop can do without are taken off.
    pub uses: &'a mut [u32],
    pub renames: &'a mut Renames,
}

#[derive(Clone, Copy)]
struct Sweep {
    /// With the lowest offset of its accesses.
    address: Linear,
    first_offset: i64,
    /// These two hold of every access.
    is_free: bool,
    steps: bool,
    /// One plain access is made each time round.
    is_regular: bool,
    /// Its own, and what that starts as.
    pointer: Option<(Operand, Operand)>,
}

#[derive(Default)]
pub struct Reducer {
    /// By node, the next block of its loop. A header that has loops inside has itself.
    next_member: Vec<u32>,
    /// By virtual register: the header of the innermost loop that defines it, and the position there.
    homes: Vec<(u32, u32)>,
    /// By virtual register. It is empty between loops.
    forms: Vec<Option<Linear>>,
    formed: Vec<VReg>,
    sweeps: Vec<Sweep>,
    /// The position, the sweep and the whole offset of each access.
    accesses: Vec<(usize, usize, i64)>,
    setup: Setup,
    /// New instructions, each with the position that it goes before.
    insertions: Vec<(u32, Inst)>,
}

/// One loop under reduction. The positions are of its jumps to the header.
struct Loop<'a, 'j> {
    reducer: &'a mut Reducer,
    job: &'a mut Job<'j>,
    function: &'a mut Function,
    word: Ty,
    header: usize,
    latch: usize,
    entry_jump: usize,
    latch_jump: usize,
}

/// The branch that alone ends a loop, once its counter is `last`.
#[derive(Clone, Copy)]
struct Exit {
    position: usize,
    counter: usize,
    last: Linear,
}

impl Reducer {
    pub(super) fn run(&mut self, function: &mut Function, mut job: Job, rewriter: &mut Rewriter) {
        self.survey(function, job.shape);
        self.insertions.clear();
        for header in 0..job.shape.flow.nodes.len() {
            if let Some([entry, latch]) = self.ways_in(function, job.shape, header) {
                let [entry_jump, latch_jump] =
                    [entry, latch].map(|node| job.shape.flow.nodes[node].exit as usize);
                let (word, reducer, job) = (job.tuning.word(), &mut *self, &mut job);
                Loop { reducer, job, function, word, header, latch, entry_jump, latch_jump }.run();
            }
        }
        if self.insertions.is_empty() {
            return;
        }
        rewriter.insert(function, &mut self.insertions);
        function.insts.retain(|inst| !inst.is_gap());
        (0..function.insts.len()).for_each(|position| job.renames.apply_at(function, position));
    }

    fn survey(&mut self, function: &Function, shape: &Shape) {
        self.next_member.clear();
        self.next_member.resize(shape.flow.nodes.len(), NEVER);
        self.homes.clear();
        self.homes.resize(function.vregs.len(), (NEVER, NEVER));
        self.forms.resize(function.vregs.len(), None);
        for (index, node) in shape.flow.nodes.iter().enumerate().rev() {
            let header = shape.loop_of(index);
            if let Some(outer) = shape.loops.enclosing(index) {
                let first = self.next_member[outer];
                if shape.loops.is_header(index) || first == outer as u32 {
                    self.next_member[outer] = outer as u32;
                } else {
                    (self.next_member[index], self.next_member[outer]) = (first, index as u32);
                }
            }
            for param in function.blocks[node.block].params() {
                self.homes[param.index()] = (header, NEVER);
            }
            for position in node.start + 1..node.end {
                let inst = &function.insts[position as usize];
                for (_, result) in inst.vregs_at(op::descriptor(inst.opcode).defs) {
                    self.homes[result.index()] = (header, position);
                }
            }
        }
    }

    fn members(&self, header: usize) -> impl Iterator<Item = usize> {
        let next = |&node: &usize| Some(self.next_member[node]).filter(|&next| next != NEVER);
        std::iter::successors(Some(header), move |node| Some(next(node)? as usize))
    }

    /// The blocks that enter a loop and go round it, if it is one for this pass.
    fn ways_in(&self, function: &Function, shape: &Shape, header: usize) -> Option<[usize; 2]> {
        let node = &shape.flow.nodes[header];
        let ways = [node.first_predecessor as usize, node.last_predecessor as usize];
        let is_plain = |member: usize| {
            let node = &shape.flow.nodes[member];
            let code = &function.insts[node.start as usize + 1..node.end as usize];
            shape.dominators.dominates(header, member)
                && code.iter().all(|inst| {
                    matches!(inst.opcode, op::STORE | op::BRANCH | op::JUMP | op::PREFETCH)
                        || inst.opcode == op::BARRIER
                        || !op::descriptor(inst.opcode).is(Traits::LIST | Traits::TERMINATOR)
                })
        };
        let suits = shape.loops.is_header(header)
            && self.next_member[header] != header as u32
            && node.predecessor_count == 2
            && (1..=MOST_PARAMS).contains(&function.blocks[node.block].param_count)
            && self.members(header).all(is_plain);
        suits.then_some(ways)
    }
}

impl Loop<'_, '_> {
    fn run(mut self) {
        self.reducer.setup.insts.clear();
        self.reducer.setup.may_multiply = false;
        self.reducer.sweeps.clear();
        self.reducer.accesses.clear();
        let steps = self.find_counters();
        let members: SmallVec<[usize; 8]> = self.reducer.members(self.header).collect();
        let mut is_changed = false;
        for &member in &members {
            let node = self.job.shape.flow.nodes[member];
            let is_regular = self.job.shape.dominators.dominates(member, self.latch);
            for position in node.start as usize + 1..node.exit as usize {
                is_changed |= is_regular && self.hoist(position);
                self.examine(position, is_regular);
            }
        }
        let exit = self.find_exit(&members).filter(|exit| self.has_no_other_use(exit.counter));
        let spent = self.choose_pointers(exit);
        if self.reducer.sweeps.iter().any(|sweep| sweep.pointer.is_some()) {
            self.add_pointers(&steps, spent);
            is_changed = true;
        }
        let Reducer { setup, insertions, forms, formed, .. } = self.reducer;
        if is_changed {
            insertions.extend(setup.insts.iter().map(|&inst| (self.entry_jump as u32, inst)));
        }
        formed.drain(..).for_each(|vreg| forms[vreg.index()] = None);
    }

    fn algebra(&mut self) -> Algebra<'_> {
        let (word, origin) = (self.word, self.function.insts[self.entry_jump].origin);
        Algebra { function: self.function, setup: &mut self.reducer.setup, word, origin }
    }

    fn arguments(&self, jump: usize) -> &[(Operand, Role)] {
        self.function.insts[jump].list().map_or(&[], |list| self.function.items(list))
    }

    fn params(&self) -> impl Iterator<Item = VReg> + use<> {
        self.function.blocks[self.job.shape.flow.nodes[self.header].block].params()
    }

    fn definition(&self, operand: Operand) -> Option<&Inst> {
        let vreg = operand.vreg().filter(|&vreg| self.function.vregs[vreg] == self.word)?;
        let inst = self.function.insts.get(self.reducer.homes.get(vreg.index())?.1 as usize)?;
        (inst.result() == operand && inst.ty() == self.word).then_some(inst)
    }

    /// A word as a term and a constant.
    fn split(&self, operand: Operand) -> (Operand, i64) {
        let definition = self.definition(operand);
        let (term, constant) = match definition.map(|inst| (inst.view(), inst.view())) {
            Some((Some(Binary { opcode: op::ADD, a, b, .. }), _)) => (a, b),
            Some((_, Some(Move { value, .. }))) => (Operand::NONE, value),
            _ => (Operand::NONE, operand),
        };
        self.function.signed(constant, self.word).map_or((operand, 0), |offset| (term, offset))
    }

    fn is_fixed(&self, operand: Operand) -> bool {
        let home = operand.vreg().and_then(|vreg| self.reducer.homes.get(vreg.index()));
        home.is_none_or(|home| home.0 != self.header as u32)
    }

    fn form(&self, operand: Operand) -> Option<Linear> {
        if !self.is_fixed(operand) {
            return self.reducer.forms[operand.vreg()?.index()];
        }
        let (term, offset) = self.split(operand);
        Some(Linear::fixed(term, offset))
    }

    fn set_form(&mut self, vreg: VReg, form: Linear) {
        self.reducer.forms[vreg.index()] = Some(form);
        self.reducer.formed.push(vreg);
    }

    /// Notes a use that would go with the counter.
    fn discount(&mut self, operand: Operand) {
        if let Some(vreg) = operand.vreg().filter(|_| !self.is_fixed(operand)) {
            self.job.uses[vreg.index()] -= 1;
        }
    }

    /// What each parameter grows by, which is zero unless it is a counter.
    fn find_counters(&mut self) -> SmallVec<[i64; 8]> {
        let params = self.params();
        let find = |(counter, param): (usize, VReg)| {
            let next = self.arguments(self.latch_jump)[counter].0;
            let (term, step) = self.split(next);
            let has_start = !self.arguments(self.entry_jump)[counter].0.is_none();
            if term != param.into()
                || step == 0
                || self.function.vregs[param] != self.word
                || !has_start
            {
                return 0;
            }
            self.set_form(param, Linear { counter, scale: 1, term: Operand::NONE, offset: 0 });
            self.discount(next);
            step
        };
        params.enumerate().map(find).collect()
    }

    /// Moves an instruction out of the loop, if it is fixed there, and no user could have it for free.
    fn hoist(&mut self, position: usize) -> bool {
        let inst = self.function.insts[position];
        let descriptor = op::descriptor(inst.opcode);
        let pays = match inst.opcode {
            op::SPLAT | op::SHUFFLE | op::LOW_LANE | op::MUL => true,
            // What rounds must stay behind a change of the rounding mode.
            _ => inst.ty().is_vector() && inst.ty().lane().is_int() && inst.opcode != op::COPY,
        };
        let Some(result) = computed(&inst).filter(|_| pays && !descriptor.is(Traits::TRAPS)) else {
            return false;
        };
        let moves = inst.vregs_at(descriptor.uses).all(|(_, vreg)| self.is_fixed(vreg.into()));
        if moves {
            self.reducer.homes[result.index()] = (NEVER, NEVER);
            self.reducer.setup.insts.push(inst);
            self.function.insts[position] = Inst::gap();
        }
        moves
    }

    fn examine(&mut self, position: usize, is_regular: bool) -> Option<()> {
        let inst = self.function.insts[position];
        if let Some(Binary { opcode, ty, result, a, b }) = inst.view() {
            let result =
                result.vreg().filter(|&it| [ty, self.function.vregs[it]] == [self.word; 2])?;
            let (first, second) = (self.form(a)?, self.form(b)?);
            let form = self.algebra().apply(opcode, first, second)?;
            self.set_form(result, form);
            [a, b].into_iter().for_each(|operand| self.discount(operand));
            return Some(());
        }
        let Place { ty, access, base, offset } = Place::of(&inst)?;
        let form = self.form(base).filter(|form| form.scale != 0)?;
        // Its base is a pointer already.
        if form.scale == 1 && form.term.is_none() {
            return None;
        }
        let address = Linear { offset: form.offset.checked_add(offset.into())?, ..form };
        let (tuning, Reducer { sweeps, homes, .. }) = (self.job.tuning, &mut *self.reducer);
        let is_own = |sweep: &Sweep| {
            Linear { offset: address.offset, ..sweep.address } == address
                && sweep.first_offset.abs_diff(address.offset) < REACH
        };
        let index = sweeps.iter().position(is_own).unwrap_or(sweeps.len());
        if index == MOST_SWEEPS {
            return None;
        } else if index == sweeps.len() {
            let (first_offset, pointer) = (address.offset, None);
            let is_free = form.term.vreg().is_none_or(|term| term.index() < homes.len());
            sweeps.push(Sweep {
                address,
                first_offset,
                is_free,
                steps: true,
                is_regular: false,
                pointer,
            });
        }
        let sweep = &mut sweeps[index];
        sweep.address.offset = sweep.address.offset.min(address.offset);
        sweep.is_free &= tuning.indexes(ty, access, form.scale, offset != 0);
        sweep.steps &= tuning.steps(ty, access);
        sweep.is_regular |= is_regular && access.is_plain();
        self.reducer.accesses.push((position, index, address.offset));
        self.discount(base);
        Some(())
    }

    fn find_exit(&mut self, members: &[usize]) -> Option<Exit> {
        let shape = self.job.shape;
        let targets = members.iter().flat_map(|&member| shape.flow.successors(member));
        let exits = targets.filter(|&target| shape.loop_of(target) != self.header as u32).count();
        let source = shape.source_of_edge(self.latch).filter(|_| exits == 1)?;
        let position = shape.flow.nodes[source].exit as usize;
        let Branch { test, a, b, target } = self.function.insts[position].view()?;
        let goes_round = shape.flow.node_of(target) == self.latch;
        let leaves =
            shape.flow.successors(source).any(|to| shape.loop_of(to) != self.header as u32);
        let ends_at_equal = test.cond == if goes_round { mir::Cond::Ne } else { mir::Cond::Eq };
        let (count, bound) = if self.is_fixed(a) { (b, a) } else { (a, b) };
        let (form, bound) = (self.form(count)?, self.form(bound).filter(|_| self.is_fixed(bound))?);
        if !(leaves
            && ends_at_equal
            && test.ty == self.word
            && form.scale == 1
            && form.term.is_none())
        {
            return None;
        }
        self.discount(count);
        let last = Linear { offset: bound.offset.wrapping_sub(form.offset), ..bound };
        Some(Exit { position, counter: form.counter, last })
    }

    fn has_no_other_use(&self, counter: usize) -> bool {
        self.reducer.formed.iter().all(|vreg| {
            let is_other = |form: Linear| form.counter != counter || form.scale == 0;
            self.reducer.forms[vreg.index()].is_some_and(is_other)
                || self.job.uses[vreg.index()] == 0
        })
    }

    /// Gives the exit back if its counter is to go.
    fn choose_pointers(&mut self, exit: Option<Exit>) -> Option<Exit> {
        let mut spare = self.job.tuning.spare_pointers();
        let ends = |sweep: &Sweep| exit.is_some_and(|exit| exit.counter == sweep.address.counter);
        let own = || self.reducer.sweeps.iter().filter(|sweep| ends(sweep));
        let takes_all = own().count() <= spare
            && own().all(|sweep| sweep.is_regular && (sweep.steps || !sweep.is_free));
        for index in 0..self.reducer.sweeps.len() {
            let sweep = self.reducer.sweeps[index];
            if spare > 0 && (sweep.is_regular && !sweep.is_free || takes_all && ends(&sweep)) {
                let first = self.form(self.arguments(self.entry_jump)[sweep.address.counter].0);
                let mut algebra = self.algebra();
                let start = first.and_then(|first| algebra.evaluate(sweep.address, first));
                let pointer = start.map(|start| (Operand::NONE, algebra.in_register(start)));
                self.reducer.sweeps[index].pointer = pointer;
                spare -= 1;
            }
        }
        let mut own = self.reducer.sweeps.iter().filter(|sweep| ends(sweep));
        exit.filter(|_| own.all(|sweep| sweep.pointer.is_some()))
    }

    fn add_pointers(&mut self, steps: &[i64], mut spent: Option<Exit>) {
        let [mut starts, mut nexts] = [self.entry_jump, self.latch_jump]
            .map(|jump| SmallVec::<[(Operand, Role); 8]>::from_slice(self.arguments(jump)));
        self.renumber_params();
        let shape = self.job.shape;
        let end = shape.flow.nodes[shape.source_of_edge(self.latch).unwrap_or(self.latch)].exit;
        let (ty, origin) = (self.word, self.function.insts[end as usize].origin);
        for index in 0..self.reducer.sweeps.len() {
            let Sweep { address, pointer: Some((a, start)), .. } = self.reducer.sweeps[index]
            else {
                continue;
            };
            let step = steps[address.counter];
            let (result, b) =
                (self.function.vregs.push(ty).into(), address.scale.wrapping_mul(step));
            let b = self.function.int(b);
            let sum = Binary { opcode: op::ADD, ty, result, a, b }.into();
            self.reducer.insertions.push((end, Inst { origin, ..sum }));
            starts.push((start, Role::USE));
            nexts.push((result, Role::USE));

            let moves = self.function.signed(b, ty) != Some(0);
            if let Some(exit) = spent.take_if(|exit| exit.counter == address.counter && moves) {
                let past = Linear { offset: exit.last.offset.wrapping_add(step), ..exit.last };
                let Some(b) = self.algebra().evaluate(address, past) else { continue };
                let branch = &mut self.function.insts[exit.position];
                branch.replace(Branch { a: result, b, ..branch.parts() });
                let landmarks = [
                    Landmark { address: start, count: starts[exit.counter].0, offset: 0 },
                    Landmark { address: b, count: past.term, offset: past.offset },
                ];
                let (counter, scale) = (self.params().nth(exit.counter), address.scale);
                let dropped = |counter| DroppedCounter { counter, pointer: a, scale, landmarks };
                self.function.dropped_counters.extend(counter.map(dropped));
                (starts[exit.counter].0, nexts[exit.counter].0) = (Operand::NONE, Operand::NONE);
            }
        }
        for (jump, arguments) in [(self.entry_jump, starts), (self.latch_jump, nexts)] {
            let arguments = Some(self.function.add_list(arguments));
            let jump = &mut self.function.insts[jump];
            jump.replace(Jump { arguments, ..jump.parts() });
        }
        for &(position, sweep, offset) in &self.reducer.accesses {
            let Sweep { address, pointer: Some((base, _)), .. } = self.reducer.sweeps[sweep] else {
                continue;
            };
            let (inst, offset) =
                (&mut self.function.insts[position], (offset - address.offset) as i32);
            match inst.view() {
                Some(load @ Load { .. }) => inst.replace(Load { base, offset, ..load }),
                None => inst.replace(Store { base, offset, ..inst.parts() }),
            }
        }
    }

    /// Parameters are consecutive, so the old ones get new names, and the pointers follow.
    fn renumber_params(&mut self) {
        let first_param = self.function.vregs.len() as u32;
        for old in self.params() {
            let new = self.function.vregs.push(self.function.vregs[old]);
            self.job.renames.add(self.function, old, new.into());
        }
        for (pointer, _) in self.reducer.sweeps.iter_mut().filter_map(|it| it.pointer.as_mut()) {
            *pointer = self.function.vregs.push(self.word).into();
        }
        let param_count = self.function.vregs.len() as u32 - first_param;
        let data = &mut self.function.blocks[self.job.shape.flow.nodes[self.header].block];
        (data.first_param, data.param_count) = (first_param, param_count);
    }
}
