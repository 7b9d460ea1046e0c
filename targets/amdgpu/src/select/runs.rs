//! Improves each selected block: makes no computation twice, and joins neighbouring accesses.
//!
//! Selection moves a constant or a scalar into a vector register for each of its users. Once those are
//! shared, accesses that differ only in their offsets form a *group*, which stays open until something
//! may reach the same memory. Its loads move up to the first of a run, and its stores down to the last.

use cranelift_entity::EntityRef;
use mir::{ClassId, Function, Inst, Opcode, Operand, Place, Role, Traits, op, positions};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::inst::{Access, Caching, ISA, Op, Transfer};
use crate::regs;
use crate::space::Space;

/// How far apart two instructions may be. Sharing or moving over more takes too many registers.
const WINDOW: usize = 64;
const MOST_GROUPS: usize = 16;

pub fn improve(function: &mut Function) {
    share(function);
    let (mut groups, mut is_gone) = (Vec::<Group>::new(), vec![false; function.insts.len()]);
    for position in 0..function.insts.len() {
        let inst = function.insts[position];
        let access = inst.view::<Access>().filter(|it| matches!(it.op, Op::Load | Op::Store));
        let is_barrier = ISA.descriptor(inst.opcode).is(Traits::EFFECT);
        if access.is_none() && !is_barrier {
            continue;
        }
        let crowded = groups.len() > MOST_GROUPS;
        let must_close = |group: &mut Group| {
            crowded || is_barrier || access.is_some_and(|it| !group.may_pass(it, position))
        };
        groups.extract_if(.., must_close).for_each(|group| group.close(function, &mut is_gone));
        if let Some(access) =
            access.filter(|it| it.transfer.caching == Caching::Plain && it.transfer.log2_bytes >= 2)
        {
            match groups.iter_mut().find(|group| group.takes(access)) {
                Some(group) => group.members.push((access.offset, position)),
                None => groups.push(Group {
                    model: access,
                    members: smallvec::smallvec![(access.offset, position)],
                }),
            }
        }
    }
    let mut is_gone = is_gone.into_iter();
    function.insts.retain(|_| is_gone.next() == Some(false));
}

fn share(function: &mut Function) {
    let mut names: Vec<Operand> = function.vregs.keys().map(Operand::from).collect();
    let mut known = FxHashMap::<(Opcode, u16, [Operand; 5], u8), (Operand, usize)>::default();
    let (mut kept, mut start) = (0, 0);
    for position in 0..function.insts.len() {
        let (mut inst, rename) =
            (function.insts[position], |it: Operand| it.vreg().map_or(it, |it| names[it.index()]));
        let descriptor = ISA.descriptor(inst.opcode);
        positions(descriptor.uses).for_each(|at| inst.operands[at] = rename(inst.operands[at]));
        for at in function.list_of(&ISA, &inst).map_or(0..0, |list| function.lists[list].range()) {
            function.list_items[at].0 = rename(function.list_items[at].0);
        }
        if inst.opcode == op::LABEL
            || descriptor.is(Traits::CALL)
            || Op::of(&inst) == Some(Op::DenormMode)
        {
            start = position;
        } else if let Some(result) = inst.result().vreg().filter(|_| descriptor.traits.is_empty()) {
            let ([_, sources @ ..], ClassId(class)) =
                (inst.operands, function.class_of(&ISA, result));
            let entry =
                known.entry((inst.opcode, inst.aux, sources, class)).or_insert((result.into(), 0));
            if entry.1 > start && entry.1 + 2 * WINDOW > position {
                (names[result.index()], entry.1) = (entry.0, position);
                continue;
            }
            *entry = (result.into(), position);
        }
        function.insts[kept] = inst;
        kept += 1;
    }
    function.insts.truncate(kept);
}

struct Group {
    model: Access,
    /// The offset and the position of each.
    members: SmallVec<[(i32, usize); 8]>,
}

impl Group {
    fn takes(&self, access: Access) -> bool {
        Access { data: self.model.data, offset: self.model.offset, ..access } == self.model
    }

    /// Whether later members may still be joined with those before `access`.
    fn may_pass(&self, access: Access, position: usize) -> bool {
        let own = self.model;
        let both_load = own.op == Op::Load && access.op == Op::Load;
        let is_apart = |&(offset, _): &(i32, usize)| {
            offset + (1 << own.transfer.log2_bytes) <= access.offset
                || access.offset + (1 << access.transfer.log2_bytes) <= offset
        };
        let is_harmless = both_load
            || !own.transfer.space.may_overlap(access.transfer.space)
            || self.takes(access) && self.members.iter().all(is_apart);
        is_harmless && self.members[0].1 + WINDOW > position
    }

    fn close(mut self, function: &mut Function, is_gone: &mut [bool]) {
        let (Transfer { space, log2_bytes, log2_align, .. }, is_load) =
            (self.model.transfer, self.model.op == Op::Load);
        let Some(class) = self.model.data.vreg().map(|it| function.class_of(&ISA, it)) else {
            return;
        };
        self.members.sort_unstable();
        let (size, mut rest) = (1 << log2_bytes, &self.members[..]);
        while let [(first, _), others @ ..] = rest {
            let following =
                (1..).zip(others).take_while(|(index, it)| it.0 == first + index * size).count();
            // Local memory is slow to move a run that is not aligned.
            let aligned = 1usize << (first | 1 << log2_align).trailing_zeros();
            let suits = |&length: &usize| {
                space != Space::Local || (length << log2_bytes).next_power_of_two() <= aligned
            };
            let length = (2..=following + 1)
                .rev()
                .filter(suits)
                .find(|&it| regs::run_of(class, it).is_some());
            let (op, length, offset) = match (length, others.first()) {
                (Some(length), _) => {
                    (if is_load { Op::LoadRun } else { Op::StoreRun }, length, *first)
                }
                (None, Some(&(second, _)))
                    if space == Space::Local
                        && crate::inst::two_offsets(size, *first, second).is_some() =>
                {
                    (if is_load { Op::LoadTwo } else { Op::StoreTwo }, 2, second << 16 | first)
                }
                _ => {
                    rest = others;
                    continue;
                }
            };
            let (run, positions) = (
                regs::run_of(class, length).unwrap_or(class),
                rest[..length].iter().map(|it| it.1),
            );
            let item = |(at, position): (u8, usize)| {
                let role = match op {
                    Op::StoreTwo => Role::USE,
                    Op::StoreRun => Role::Use(Place::InRun(run, at)),
                    _ => Role::Def(Place::InRun(run, at)),
                };
                (function.insts[position].parts::<Access>().data, role)
            };
            let items: SmallVec<[_; 8]> = (0..).zip(positions.clone()).map(item).collect();
            let place = if is_load { positions.clone().min() } else { positions.clone().max() }
                .unwrap_or(0);
            positions.for_each(|it| is_gone[it] = it != place);
            let joined = Inst::from(Access {
                op,
                data: function.add_list(items).into(),
                offset,
                ..self.model
            });
            function.insts[place].replace(joined);
            rest = &rest[length..];
        }
    }
}
