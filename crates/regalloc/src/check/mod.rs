//! Proves an allocation right, without anything that the allocator worked out.
//!
//! [`replay`] runs each allocated block beside the original, on symbols: a location holds a value
//! made in that block, or whatever some location held on entry. It checks the constraints, and
//! leaves a claim for each use. [`prove`] then follows each claim backwards along every path, and
//! renames parameters to arguments on the way, until it meets the definition.
//!
//! # Example
//!
//! ```text
//! bb0: %a = input;  jump bb1(%a)      r0 = input;  spill r0, slot2;  jump bb1
//! bb1(%p): output %p                  r1 = reload slot2;  output r1
//! ```
//!
//! The *claim* is that `r1` holds `%p`. Replay finds in `r1` what `slot2` held as `bb1` began. On the
//! edge from `bb0`, `%p` is `%a`, and `bb0` leaves `%a` in `slot2`.

mod prove;
mod replay;

use mir::{BlockData, Function, Inst, Isa, Operand, PReg, RegSet, Role, Slot, VReg};
use rustc_hash::FxHashMap;

use crate::Registers;

/// What allocation overwrites.
pub struct Original {
    insts: Vec<Inst>,
    list_items: Vec<(Operand, Role)>,
    blocks: Vec<BlockData>,
}

impl Original {
    pub fn of(function: &Function) -> Self {
        Self {
            insts: function.insts.clone(),
            list_items: function.list_items.clone(),
            blocks: function.blocks.values().copied().collect(),
        }
    }

    /// Gives the first fault of `allocated`, which is said to write only `written`.
    pub fn check(
        &self,
        allocated: &Function,
        isa: &Isa,
        registers: &Registers,
        written: RegSet,
    ) -> Result<(), String> {
        let checked = replay::run(self, allocated, isa, registers, written)
            .and_then(|facts| prove::run(self, allocated, &facts));
        checked.map_err(|Fault { at, what }| {
            let name =
                allocated.insts.get(at).map_or("end", |inst| isa.descriptor(inst.opcode).name);
            format!("wrong register allocation at instruction {at} ({name}): {what}")
        })
    }
}

struct Fault {
    /// An index into the allocated instructions.
    at: usize,
    what: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Location {
    Register(PReg),
    Slot(Slot),
}

/// The low bytes of a value. Copies, and equal `CHEAP` instructions, go by the name of the first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Name {
    vreg: VReg,
    bytes: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Garbage,
    Value(Name),
    /// As many bytes of what a location held when the block began.
    Inherited(Location, u32),
}

impl Content {
    fn truncated(self, limit: u32) -> Self {
        match self {
            Self::Garbage => self,
            Self::Value(name) => Self::Value(Name { bytes: name.bytes.min(limit), ..name }),
            Self::Inherited(location, bytes) => Self::Inherited(location, bytes.min(limit)),
        }
    }
}

/// A use must read the value that it named.
struct Claim {
    at: usize,
    block: usize,
    /// One use twice, or two uses that may have been exchanged.
    found: [Content; 2],
    wanted: [VReg; 2],
}

/// An allocated block. Blocks are numbered in the order of the stream.
#[derive(Default)]
struct Summary {
    data: BlockData,
    successors: Vec<usize>,
    /// The list items that its original jump passes.
    arguments: std::ops::Range<usize>,
    changed: RegSet,
}

#[derive(Default)]
struct Facts {
    blocks: Vec<Summary>,
    /// What blocks leave in the locations that they write. Other changed registers hold garbage.
    results: FxHashMap<(usize, Location), Content>,
    /// The blocks that write each slot, in order.
    writers: FxHashMap<Slot, Vec<usize>>,
    /// By virtual register.
    names: Vec<Name>,
    /// By virtual register: its block, unless its definition may be repeated.
    homes: Vec<Option<usize>>,
    claims: Vec<Claim>,
}

impl Facts {
    fn name(&self, vreg: VReg) -> Name {
        self.names[vreg.as_u32() as usize]
    }

    fn at_exit(&self, block: usize, location: Location) -> Content {
        match (self.results.get(&(block, location)), location) {
            (Some(&content), _) => content,
            (None, Location::Register(register))
                if self.blocks[block].changed.touches(register) =>
            {
                Content::Garbage
            }
            (None, _) => Content::Inherited(location, u32::MAX),
        }
    }
}
