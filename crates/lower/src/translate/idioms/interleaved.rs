//! Arrays of structures, which the vectoriser loads whole and shuffles apart, or shuffles together
//! and stores whole.

use ir::{Op, Ordering, Type, TypeId, Value};
use mir::{LowType, Operand};
use smallvec::SmallVec;

use crate::Values;
use crate::legalize::vectors::{shuffle, structures};
use crate::translate::Translator;

/// How many instructions may lie between a load and the first that takes it apart.
const FARTHEST_LOAD: usize = 32;

/// Every `count`th lane of a vector, from `index` on.
pub(super) struct Member {
    pub whole: Value,
    pub count: u32,
    pub index: u32,
}

fn is_plain(access: ir::Access) -> bool {
    !access.volatile && access.ordering == Ordering::NotAtomic
}

/// The lane that these picks start at, if each is `step` after the one before.
fn start_of(picks: impl Iterator<Item = Option<u32>>, step: u32) -> Option<u32> {
    let mut starts = (0..).zip(picks).filter_map(|(at, pick)| Some(pick?.checked_sub(at * step)));
    let first = starts.next()?;
    first.filter(|_| starts.all(|start| start == first))
}

impl Translator<'_, '_> {
    pub(super) fn as_member(&mut self, op: &Op) -> Option<Member> {
        let &Op::Shuffle { first: whole, mask, .. } = op else { return None };
        let (lanes, own) = (self.type_of(whole)?.lanes, self.type_of(mask)?.lanes);
        let count = u32::from(lanes.checked_div(own).filter(|&it| it > 1 && it * own == lanes)?);
        let index = start_of(self.shuffle_mask(mask).ok()?.into_iter(), count)?;
        (index < count).then_some(Member { whole, count, index })
    }

    /// Loads `whole` again, as `count` vectors, if its memory surely holds the same here.
    fn load_members(&mut self, whole: Value, count: u32) -> Option<Values> {
        let (at, here) = (self.index_of(whole)?, self.b.origin as usize);
        (self.body.block(self.block).start..here).contains(&at).then_some(())?;
        if let Some(members) = self.state.idioms.members.get(&(whole, count)) {
            return Some(members.clone());
        }
        let (load, between) = self.body.instructions[at..here].split_first()?;
        let Op::Load { address, access } = load.op else { return None };
        let is_quiet = |it: &ir::Instruction| match it.op {
            Op::Load { access, .. } => is_plain(access),
            Op::Binary(..) | Op::Cast(..) | Op::Compare(..) | Op::Select { .. } => true,
            Op::Shuffle { .. } | Op::ElementPointer { .. } | Op::ExtractValue { .. } => true,
            _ => false,
        };
        (between.len() <= FARTHEST_LOAD && between.iter().all(is_quiet)).then_some(())?;
        let (ty, address) = (self.type_of(whole)?, self.plain_address(address, access)?);
        let ty = Some(ty.with_lanes(ty.lanes / count as u16))
            .filter(|it| it.lanes * count as u16 == ty.lanes)?;
        let members = structures::load_interleaved(self.b, ty, count, address, access.align)?;
        self.state.idioms.members.insert((whole, count), members.clone());
        Some(members)
    }

    fn plain_address(&mut self, address: Value, access: ir::Access) -> Option<Operand> {
        (is_plain(access) && self.scope.type_of(address) == TypeId::PTR).then_some(())?;
        self.operand(address)
    }

    pub(super) fn loaded_member(&mut self, op: &Op) -> Option<Operand> {
        let Member { whole, count, index } = self.as_member(op)?;
        Some(self.load_members(whole, count)?[index as usize])
    }

    /// The results of `vector.deinterleave2` and its kin.
    pub(super) fn loaded_members(&mut self, name: &str, whole: Value) -> Option<Operand> {
        let count = name
            .strip_prefix("vector.deinterleave")?
            .parse::<u16>()
            .ok()
            .filter(|it| (2..=4).contains(it))?;
        let (ty, result) = (
            self.type_of(whole)?,
            self.result_type(&self.body.instructions[self.b.origin as usize]),
        );
        let is_struct = matches!(self.scope.module.types[result], Type::Struct { .. });
        let leaves = self.leaves(result).ok().filter(|it| is_struct && it.len() == count.into())?;
        leaves.iter().all(|leaf| leaf.ty == ty.with_lanes(ty.lanes / count)).then_some(())?;
        let members = self.load_members(whole, count.into())?;
        Some(self.b.bundle(&members))
    }

    /// The vectors that a `ty` interleaves.
    fn stored_members(&mut self, ty: LowType, value: Value) -> Option<(LowType, Values)> {
        let op = self.op_of(value)?;
        let &Op::Shuffle { first, second, mask } = op else {
            let (_, members) =
                self.as_intrinsic(op).filter(|it| it.0.starts_with("vector.interleave"))?;
            let member = self.type_of(members[0])?;
            return Some((
                member,
                members.iter().map(|&it| self.operand(it)).collect::<Option<_>>()?,
            ));
        };
        let (mask, from) = (self.shuffle_mask(mask).ok()?, self.type_of(first)?);
        let sources = [self.operand(first)?, self.operand(second)?];
        (2..=4).filter(|count| mask.len().is_multiple_of(*count)).find_map(|count| {
            let member = ty.with_lanes((mask.len() / count) as u16);
            structures::can_interleave(self.b, member).then_some(())?;
            let lanes = u32::from(member.lanes);
            let starts =
                (0..count).map(|index| start_of(mask[index..].iter().copied().step_by(count), 1));
            let starts: SmallVec<[u32; 4]> = starts.collect::<Option<_>>()?;
            let members = starts.into_iter().map(|start| {
                let run: Vec<_> = (start..start.saturating_add(lanes)).map(Some).collect();
                (run.len() == lanes as usize).then(|| shuffle::shuffle(self.b, from, sources, &run))
            });
            Some((member, members.collect::<Option<_>>()?))
        })
    }

    pub(super) fn interleaved_store(
        &mut self,
        ty: LowType,
        value: Value,
        address: Value,
        access: ir::Access,
    ) -> Option<Operand> {
        let address = self.plain_address(address, access)?;
        let (member, members) = self.stored_members(ty, value)?;
        structures::store_interleaved(self.b, member, &members, address, access.align)?;
        Some(Operand::NONE)
    }
}
