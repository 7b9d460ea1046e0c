//! A function whose handlers are *funclets*: routines that an unwinder calls, and that work on the
//! frame of the function's body.
//!
//! The body and each funclet are *regions*, each with its own prologue. Until the frame is built
//! they are one graph, in which every way between regions is an edge to a landing pad. So no value
//! crosses in a register, and the allocator need know nothing of them.
//!
//! A *state* says what becomes of an exception: each has an action, and an outer state whose turn
//! comes next.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use crate::{Block, ListId, Slot};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegionId(u32);
entity_impl!(RegionId, "region");

impl RegionId {
    pub const BODY: Self = Self(0);
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(u32);
entity_impl!(StateId, "state");

/// The tables that a personality reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    /// Microsoft's C++.
    Cxx,
    /// `__try`. Its `__except` blocks are landing pads, and only `__finally` makes a funclet.
    Structured,
    CoreClr,
}

#[derive(Clone, Debug)]
pub struct Region {
    pub entry: Block,
    /// Its other blocks that an unwinder goes on at.
    pub landings: Vec<Block>,
    pub is_cleanup: bool,
    /// That of its code outside any `invoke`.
    pub state: Option<StateId>,
}

#[derive(Clone, Copy, Debug)]
pub enum StateAction {
    /// It only marks the code of a [`Try`], or of its catches.
    Nothing,
    Cleanup(RegionId),
    /// A cleanup that the runtime enters only for an exception.
    Fault(RegionId),
    /// Goes to `landing` if the global `filter` says so, or without one always.
    Except {
        filter: Option<u32>,
        landing: Block,
    },
    /// Catches the class that has this token in the runtime's metadata.
    Catch {
        class: u32,
        region: RegionId,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct State {
    pub action: StateAction,
    pub outer: Option<StateId>,
}

/// A `try` of C++. Its own states start at `first`, and those of its catches follow them.
#[derive(Clone, Debug)]
pub struct Try {
    pub first: StateId,
    pub first_of_catches: StateId,
    pub last_of_catches: StateId,
    pub catches: Vec<Catch>,
}

#[derive(Clone, Copy, Debug)]
pub struct Catch {
    /// The global that describes the type. `None` matches all.
    pub ty: Option<u32>,
    /// The runtime's flags, such as that for a reference.
    pub adjectives: u32,
    /// Where the runtime puts the exception.
    pub object: Option<Slot>,
    pub region: RegionId,
}

#[derive(Debug, Default)]
pub struct Funclets {
    /// With the global of the personality. A function has them only if it has pads.
    pub scheme: Option<(Scheme, u32)>,
    /// The body comes first, and each funclet after the region that it is written in.
    pub regions: PrimaryMap<RegionId, Region>,
    pub states: PrimaryMap<StateId, State>,
    pub tries: Vec<Try>,
    /// By its list, the state of each call that has a landing pad.
    pub calls: SecondaryMap<ListId, Option<StateId>>,
    /// The landing pad of each `catchswitch`, which has no code, and that of its first handler.
    pub switches: Vec<(Block, Block)>,
    /// A word for the runtime: how far C++ has unwound, or for CoreCLR the body's frame.
    pub anchor: Option<Slot>,
    /// The addresses that `llvm.localescape` lists. They start where the frame pointer points.
    pub escapes: Option<Slot>,
}

impl Funclets {
    #[inline]
    pub fn clear(&mut self) {
        if self.scheme.is_some() || self.escapes.is_some() || self.anchor.is_some() {
            *self = Self::default();
        }
    }
}
