//! Finds the uses that only the dominator tree can judge.
//!
//! The type rules ask for the type of every operand, and each use is noted as they do. That spares
//! a second dispatch on the opcode. A value from earlier in the block, or from the entry block, is
//! plainly available. Unoptimised code seldom uses any other, and then needs no tree.

use std::cell::{Cell, Ref, RefCell};

use cranelift_entity::EntityRef;

use crate::{BlockId, Error, Instruction, Op};

/// Where a local value is defined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Home(u32);

impl Home {
    /// That of parameters too.
    const ENTRY: Self = Self(0);
    const NOT_YET_MET: Self = Self(u32::MAX);
    const ON_EDGE: u32 = 1 << 31;

    pub fn block(self) -> BlockId {
        BlockId::from_u32(self.0 & !Self::ON_EDGE)
    }

    /// Whether it is the normal edge of the `invoke` that ends the block.
    pub fn is_edge(self) -> bool {
        self.0 & Self::ON_EDGE != 0
    }

    /// Whether the value is available at the end of `block`, whatever the flow.
    #[inline]
    pub fn is_near(self, block: BlockId) -> bool {
        self == Self::ENTRY || self.0 == block.as_u32()
    }
}

#[derive(Clone, Copy)]
pub struct Use {
    pub local: u32,
    pub instruction: u32,
    pub block: BlockId,
}

pub struct Uses {
    homes: Vec<Cell<Home>>,
    /// Those of the instruction that is being checked.
    block: Cell<BlockId>,
    instruction: Cell<u32>,
    distant: RefCell<Vec<Use>>,
}

impl Default for Uses {
    fn default() -> Self {
        let (homes, instruction, distant) = Default::default();
        Self { homes, block: Cell::new(BlockId::new(0)), instruction, distant }
    }
}

impl Uses {
    pub fn start(&mut self, params: usize, locals: usize) {
        self.homes.clear();
        self.homes.resize(params, Cell::new(Home::ENTRY));
        self.homes.resize(locals, Cell::new(Home::NOT_YET_MET));
        self.distant.get_mut().clear();
    }

    #[inline]
    pub fn enter_block(&self, block: BlockId) {
        self.block.set(block);
    }

    #[inline]
    pub fn enter_instruction(&self, index: usize) {
        self.instruction.set(index as u32);
    }

    #[inline]
    pub fn note(&self, local: u32) {
        if !self.home(local).is_near(self.block.get()) {
            self.note_distant(local);
        }
    }

    #[inline(never)]
    fn note_distant(&self, local: u32) {
        let (instruction, block) = (self.instruction.get(), self.block.get());
        self.distant.borrow_mut().push(Use { local, instruction, block });
    }

    /// Call this once the instruction's own uses are noted.
    #[inline]
    pub fn define(&self, instruction: &Instruction) {
        if let Some(home) = self.homes.get(instruction.result as usize) {
            let edge = if matches!(instruction.op, Op::Invoke { .. }) { Home::ON_EDGE } else { 0 };
            home.set(Home(self.block.get().as_u32() | edge));
        }
    }

    #[inline]
    pub fn home(&self, local: u32) -> Home {
        self.homes[local as usize].get()
    }

    /// The uses that were not plainly available, in order.
    pub fn distant(&self) -> Ref<'_, Vec<Use>> {
        self.distant.borrow()
    }
}

#[cold]
pub fn not_dominated() -> Error {
    Error::new("the definition of an operand does not dominate this use")
        .with_help("a value must be computed on every path to its use; merge paths with `phi`")
}
