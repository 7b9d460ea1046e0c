//! A function: its instruction stream and the tables that operands point into.

use std::ops::Range;

use cranelift_entity::PrimaryMap;

use crate::assembly::Statement;
use crate::{
    Block, ClassId, Constants, Exceptions, Funclets, Inst, Isa, ListId, Operand, RegClass, RegSet,
    Role, Slot, StackMap, Symbol, SymbolId, TableId, Traits, Ty, VReg, op, positions,
};

#[derive(Clone, Copy, Debug, Default)]
pub struct BlockData {
    /// Parameters are consecutive virtual registers.
    pub first_param: u32,
    pub param_count: u32,
    /// Only the unwinder enters it, and no register but the frame's own survives the way there.
    pub is_landing_pad: bool,
    /// Set once the regions of [`Funclets`] have been put apart.
    pub starts_funclet: bool,
    /// The IR block that starts here, if a `blockaddress` may name it. The block then stays, even
    /// if it is empty or unreachable.
    pub address_of: Option<u32>,
    /// It is expected to run rarely.
    pub is_cold: bool,
    /// If a jump is all its code, that stays, so that a debugger can stop at a `break` or a `goto`.
    pub keeps_jump: bool,
    /// It holds a call that must keep an address of its own, so no other block shares its code.
    pub is_unique: bool,
    /// Of the branch at its end being taken.
    pub branch_odds: Odds,
}

/// How much more often something happens than not, as a power of the square root of two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Odds(i8);

impl Odds {
    pub const EVEN: Self = Self(0);
    /// A guess that is right about two times in three.
    pub const PROBABLE: Self = Self(2);
    const EXTREME: i32 = 16;

    pub fn of_counts(yes: u32, no: u32) -> Self {
        let ratio = (f64::from(yes) + 0.5) / (f64::from(no) + 0.5);
        // The exponent field is the logarithm, rounded down. `log2` would have each run load libm.
        let scaled = ratio * ratio * std::f64::consts::SQRT_2;
        let exponent = (scaled.to_bits() >> 52) as i32 - 1023;
        Self(exponent.clamp(-Self::EXTREME, Self::EXTREME) as i8)
    }

    pub fn inverse(self) -> Self {
        Self(-self.0)
    }

    pub fn ratio(self) -> f32 {
        let whole = f32::from_bits(((127 + i32::from(self.0 >> 1)) as u32) << 23);
        if self.0 & 1 == 0 { whole } else { whole * std::f32::consts::SQRT_2 }
    }
}

impl BlockData {
    pub fn params(&self) -> impl ExactSizeIterator<Item = VReg> + use<> {
        (self.first_param..self.first_param + self.param_count).map(VReg::from_u32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotKind {
    /// [`Slot::OUTGOING`] or [`Slot::INCOMING`].
    Arguments,
    Local,
    /// A local that a stack protector watches. These lie directly below the guard.
    Buffer,
    /// The stack protector's copy of the guard value, which lies above every local.
    Guard,
    /// A runtime or another function finds it from the frame pointer, so the target places it.
    Fixed,
    Spill,
    /// A local or a spill slot whose size is multiplied by the CPU's `vscale`.
    Scalable,
}

impl SlotKind {
    pub fn spill_of(ty: Ty) -> Self {
        if ty.is_scalable() { Self::Scalable } else { Self::Spill }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct SlotData {
    pub bytes: u32,
    pub log2_align: u8,
    pub kind: SlotKind,
}

/// The operands of an instruction that has more than fit in it, each with its own role.
#[derive(Clone, Copy, Debug, Default)]
pub struct OperandList {
    start: u32,
    len: u32,
    pub clobbers: RegSet,
    /// Where an exception from this call goes.
    pub landing_pad: Option<Block>,
    /// The callee need not be marked as the target of an indirect branch.
    pub is_untracked: bool,
    /// An index into [`Function::stack_maps`].
    pub stack_map: Option<u32>,
}

impl OperandList {
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

/// A loop's counter that has given way to a pointer, which moves `scale` times as far.
#[derive(Clone, Copy, Debug)]
pub struct DroppedCounter {
    pub counter: VReg,
    pub pointer: Operand,
    pub scale: i64,
    /// The loop's start and its end.
    pub landmarks: [Landmark; 2],
}

/// The pointer is at `address` when the counter is `count`, which may be nothing, plus `offset`.
#[derive(Clone, Copy, Debug)]
pub struct Landmark {
    pub address: Operand,
    pub count: Operand,
    pub offset: i64,
}

#[derive(Debug, Default)]
pub struct Function {
    /// The index of the module's global that it defines.
    pub global: u32,
    pub insts: Vec<Inst>,
    pub vregs: PrimaryMap<VReg, Ty>,
    /// By virtual register, the classes that were chosen. It is empty where the type decides.
    classes: Vec<Option<ClassId>>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub slots: PrimaryMap<Slot, SlotData>,
    pub symbols: PrimaryMap<SymbolId, Symbol>,
    pub constants: Constants,
    pub lists: PrimaryMap<ListId, OperandList>,
    pub list_items: Vec<(Operand, Role)>,
    /// Ranges of `table_blocks`.
    pub tables: PrimaryMap<TableId, Range<usize>>,
    pub table_blocks: Vec<Block>,
    pub statements: Vec<Statement>,
    pub exceptions: Exceptions,
    pub funclets: Funclets,
    pub stack_maps: Vec<StackMap>,
    /// Only debug information reads these.
    pub dropped_counters: Vec<DroppedCounter>,
    /// It calls something like `setjmp`. Such a call clobbers every register, and no two values
    /// may share a spill slot.
    pub calls_returns_twice: bool,
}

impl Function {
    /// Empties the function, and keeps its memory.
    pub fn reset(&mut self) {
        self.insts.clear();
        self.vregs.clear();
        self.classes.clear();
        self.blocks.clear();
        self.slots.clear();
        self.symbols.clear();
        self.constants.clear();
        self.lists.clear();
        self.list_items.clear();
        self.tables.clear();
        self.table_blocks.clear();
        self.statements.clear();
        self.exceptions.clear();
        self.funclets.clear();
        self.stack_maps.clear();
        self.dropped_counters.clear();
        self.calls_returns_twice = false;
        for _ in [Slot::OUTGOING, Slot::INCOMING] {
            self.slots.push(SlotData { bytes: 0, log2_align: 0, kind: SlotKind::Arguments });
        }
    }

    /// The class that was chosen for a virtual register, or else that of its type.
    #[inline]
    pub fn class_of(&self, isa: &Isa, vreg: VReg) -> ClassId {
        let chosen = self.classes.get(vreg.as_u32() as usize).copied().flatten();
        chosen.unwrap_or_else(|| isa.class_of[self.vregs[vreg].index()])
    }

    #[inline]
    pub fn class(&self, isa: &Isa, vreg: VReg) -> &'static RegClass {
        &isa.classes[self.class_of(isa, vreg).index()]
    }

    pub fn set_class(&mut self, vreg: VReg, class: ClassId) {
        self.classes.resize(self.vregs.len(), None);
        self.classes[vreg.as_u32() as usize] = Some(class);
    }

    pub fn add_vreg(&mut self, ty: Ty, class: ClassId) -> VReg {
        let vreg = self.vregs.push(ty);
        self.set_class(vreg, class);
        vreg
    }

    #[inline]
    pub fn has_chosen_classes(&self) -> bool {
        !self.classes.is_empty()
    }

    /// The virtual registers whose class was chosen.
    #[inline]
    pub fn chosen_classes(&self) -> impl Iterator<Item = (VReg, ClassId)> {
        (0..).zip(&self.classes).filter_map(|(n, class)| Some((VReg::from_u32(n), (*class)?)))
    }

    #[inline]
    pub fn int(&mut self, value: i64) -> Operand {
        self.constants.int(value)
    }

    /// A constant of up to 128 bits. Lane 0 of a vector is lowest.
    #[inline]
    pub fn bits(&mut self, bits: u128) -> Operand {
        self.constants.bits(bits)
    }

    /// The low 128 bits of a constant. Those beyond the type of its use may be anything.
    #[inline]
    pub fn constant(&self, operand: Operand) -> Option<u128> {
        self.constants.low_bits(operand)
    }

    /// A constant as a 32- or 64-bit `ty` reads it, sign-extended.
    #[inline]
    pub fn signed(&self, operand: Operand, ty: Ty) -> Option<i64> {
        let bits = self.constant(operand)?;
        Some(if ty.bits() == 32 { (bits as i32).into() } else { bits as i64 })
    }

    /// Makes a list of the items that were pushed since `list_items` had `start` of them.
    #[inline]
    pub fn close_list(&mut self, start: usize) -> ListId {
        let (start, len) = (start as u32, (self.list_items.len() - start) as u32);
        self.lists.push(OperandList { start, len, ..OperandList::default() })
    }

    pub fn add_list(&mut self, items: impl IntoIterator<Item = (Operand, Role)>) -> ListId {
        let start = self.list_items.len();
        self.list_items.extend(items);
        self.close_list(start)
    }

    pub fn extend_list(&mut self, id: ListId, operand: Operand, role: Role) {
        let list = &mut self.lists[id];
        if list.range().end != self.list_items.len() {
            let start = self.list_items.len() as u32;
            self.list_items.extend_from_within(list.range());
            list.start = start;
        }
        self.list_items.push((operand, role));
        list.len += 1;
    }

    #[inline]
    pub fn items(&self, list: ListId) -> &[(Operand, Role)] {
        &self.list_items[self.lists[list].range()]
    }

    #[inline]
    pub fn items_mut(&mut self, list: ListId) -> &mut [(Operand, Role)] {
        &mut self.list_items[self.lists[list].range()]
    }

    pub fn add_table(&mut self, blocks: impl IntoIterator<Item = Block>) -> TableId {
        let start = self.table_blocks.len();
        self.table_blocks.extend(blocks);
        self.tables.push(start..self.table_blocks.len())
    }

    pub fn table(&self, table: TableId) -> &[Block] {
        &self.table_blocks[self.tables[table].clone()]
    }

    /// An instruction's list, or a jump's arguments.
    #[inline]
    pub fn list_of(&self, isa: &Isa, inst: &Inst) -> Option<ListId> {
        let list = inst.list()?;
        (inst.opcode == op::JUMP || isa.descriptor(inst.opcode).is(Traits::LIST)).then_some(list)
    }

    /// Visits each virtual register of `inst` and of its list, but not the parameters of a label.
    #[inline]
    pub fn for_each_vreg(&self, isa: &Isa, inst: &Inst, mut visit: impl FnMut(VReg, Role)) {
        let descriptor = isa.descriptor(inst.opcode);
        for (index, vreg) in inst.vregs_at(descriptor.uses | descriptor.defs) {
            visit(vreg, descriptor.roles[index]);
        }
        for &(operand, role) in self.list_of(isa, inst).map_or(&[][..], |list| self.items(list)) {
            if let Some(vreg) = operand.vreg() {
                visit(vreg, role);
            }
        }
    }

    /// Visits each block that `inst` can pass control to, its landing pad included.
    #[inline]
    pub fn for_each_target(&self, isa: &Isa, inst: &Inst, mut visit: impl FnMut(Block)) {
        let descriptor = isa.descriptor(inst.opcode);
        if !descriptor.is(Traits::TERMINATOR | Traits::BRANCH | Traits::LIST) {
            return;
        }
        for at in positions(inst.target_mask() & !descriptor.raw) {
            let operand = inst.operands[at];
            if let Some(block) = operand.block() {
                visit(block);
            } else if let Some(list) = operand.list() {
                self.lists[list].landing_pad.into_iter().for_each(&mut visit);
            } else if let Some(table) = operand.table() {
                self.table(table).iter().copied().for_each(&mut visit);
            }
        }
    }

    pub fn spill_slot(&mut self, ty: Ty) -> Slot {
        let log2_align = ty.bytes().trailing_zeros() as u8;
        self.slots.push(SlotData { bytes: ty.bytes(), log2_align, kind: SlotKind::spill_of(ty) })
    }

    /// Whether every index still fits in an operand, with room for what later stages add. There are
    /// fewer blocks, lists and tables than instructions.
    #[inline]
    pub fn fits_operands(&self) -> bool {
        let pooled = self.constants.count() | self.slots.len() | self.symbols.len();
        (self.insts.len() | self.vregs.len() | self.list_items.len() | pooled) < Self::MAX_ENTRIES
    }

    pub const MAX_ENTRIES: usize = (Operand::MAX_INDEX as usize + 1) / 4;
}
