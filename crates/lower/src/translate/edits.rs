//! Large aggregates and vectors that are changed a member at a time.
//!
//! A bundle is copied to change one member, so building a value of n members would take n² words.
//! The result of an insertion into a large value is therefore a *version*: the bundle that it
//! started from, and a trie of the members that differ. An insertion copies one path of the trie,
//! and earlier versions stay as they were. Insertions and extractions at a constant place read a
//! version as it is. A result that has any other use is a bundle, which costs no more than that
//! use does.
//!
//! So `%b = insertvalue %a, %x, 7` shares all of `%a` but the nodes on the way to member 7, and
//! `extractvalue %b, 8` misses in the trie and reads the first bundle.

use ir::{Op, Result, Value, ValueKind};
use mir::Operand;
use rustc_hash::FxHashMap;

use super::Translator;
use crate::Values;

/// A bundle of up to this many members is simply copied.
pub(super) const SMALL: usize = 32;
const DIGIT_BITS: u32 = 4;
/// Enough digits for [`LowType::MAX_MEMBERS`](crate::LowType::MAX_MEMBERS).
const LEVELS: u32 = 4;

/// An entry is the index of a node, or on the last level a member. [`Operand::NONE`] is neither.
type Node = [Operand; 1 << DIGIT_BITS];

#[derive(Clone, Copy)]
pub(super) struct Version {
    base: Operand,
    root: Operand,
}

#[derive(Default)]
pub(super) struct Edits {
    /// By local.
    versions: FxHashMap<u32, Version>,
    nodes: Vec<Node>,
    /// For each local, whether some use needs a bundle. It is empty until a version is made.
    is_used_whole: Vec<bool>,
}

fn digit(index: u32, level: u32) -> usize {
    (index >> (level * DIGIT_BITS)) as usize % (1 << DIGIT_BITS)
}

impl Edits {
    fn node(&self, entry: Operand) -> Option<&Node> {
        self.nodes.get(entry.as_raw() as usize)
    }

    fn get(&self, root: Operand, index: u32) -> Option<Operand> {
        let step = |entry, level| Some(self.node(entry)?[digit(index, level)]);
        (0..LEVELS).rev().try_fold(root, step).filter(|member| !member.is_none())
    }

    fn set(&mut self, entry: Operand, level: u32, index: u32, member: Operand) -> Operand {
        let mut node = self.node(entry).copied().unwrap_or([Operand::NONE; _]);
        let child = &mut node[digit(index, level)];
        *child = if level == 0 { member } else { self.set(*child, level - 1, index, member) };
        self.nodes.push(node);
        Operand::raw(self.nodes.len() as i32 - 1)
    }
}

impl Translator<'_, '_> {
    /// An aggregate or a vector, to read or replace members of.
    pub(super) fn version(&mut self, value: Value) -> Result<Version> {
        match value.kind() {
            ValueKind::Local(local) if let Some(&known) = self.edits.versions.get(&local) => {
                Ok(known)
            }
            _ => Ok(Version { base: self.value(value)?, root: Operand::NONE }),
        }
    }

    pub(super) fn member(&self, version: Version, index: u32) -> Operand {
        self.edits.get(version.root, index).unwrap_or_else(|| self.b.member(version.base, index))
    }

    /// The value of the local `result`, which has `members` from `first` on, and is otherwise `old`.
    pub(super) fn replace_members(
        &mut self,
        result: u32,
        old: Version,
        first: u32,
        members: &[Operand],
    ) -> Operand {
        let is_small = self.b.members(old.base).len() <= SMALL;
        if is_small || members.len() > SMALL || self.is_used_whole(result) {
            let mut all = Values::from_slice(self.b.members(old.base));
            if !old.root.is_none() {
                (0..).zip(&mut all).for_each(|(at, member)| *member = self.member(old, at));
            }
            all[first as usize..][..members.len()].copy_from_slice(members);
            return self.b.bundle(&all);
        }
        let changes = (first..).zip(members);
        let root =
            changes.fold(old.root, |root, (at, &it)| self.edits.set(root, LEVELS - 1, at, it));
        self.edits.versions.insert(result, Version { root, ..old });
        Operand::NONE
    }

    fn is_used_whole(&mut self, local: u32) -> bool {
        let (scope, whole) = (self.scope, &mut self.edits.is_used_whole);
        if whole.is_empty() {
            whole.resize(scope.body.local_types.len(), false);
            let mut note = |value: Value| {
                if let ValueKind::Local(local) = value.kind() {
                    whole[local as usize] = true;
                }
            };
            for instruction in &scope.body.instructions {
                match instruction.op {
                    Op::InsertValue { operands: [_, member], .. } => note(member),
                    Op::ExtractValue { .. } => {}
                    Op::InsertElement { index, .. } | Op::ExtractElement { index, .. }
                        if scope.bits(index).is_some() => {}
                    ref other => scope.body.for_each_operand(other, &mut note),
                }
            }
        }
        whole[local as usize]
    }
}
