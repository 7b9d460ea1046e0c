//! The generic operations that this target numbers itself, and its marks on the others.

use bitflags::bitflags;
use ir::SyncScope;
use lower::Builder;
use mir::generic::Custom;
use mir::{Inst, Opcode, Operand, Ty, op};

use crate::inst::{Change, Op};
use crate::space::Space;

bitflags! {
    /// What the hardware gives a kernel, and callers hand on. Scalar ones are in the order of
    /// their registers.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Inputs: u16 {
        const DISPATCH = 1;
        const QUEUE = 1 << 1;
        /// The hidden arguments. A kernel gets the start of all its arguments instead.
        const HIDDEN = 1 << 2;
        const DISPATCH_ID = 1 << 3;
        const GROUP_X = 1 << 4;
        const GROUP_Y = 1 << 5;
        const GROUP_Z = 1 << 6;
        /// These three share a vector register, at 10 bits each.
        const ITEM_X = 1 << 7;
        const ITEM_Y = 1 << 8;
        const ITEM_Z = 1 << 9;
    }
}

impl Inputs {
    pub const WIDE: Self =
        Self::DISPATCH.union(Self::QUEUE).union(Self::HIDDEN).union(Self::DISPATCH_ID);
    pub const GROUPS: Self = Self::GROUP_X.union(Self::GROUP_Y).union(Self::GROUP_Z);
    pub const ITEMS: Self = Self::ITEM_X.union(Self::ITEM_Y).union(Self::ITEM_Z);

    /// Each with the intrinsic that reads it, less `llvm.amdgcn.`, and the attribute that denies it.
    pub const NAMES: [(Self, &str, &str); 10] = [
        (Self::DISPATCH, "dispatch.ptr", "amdgpu-no-dispatch-ptr"),
        (Self::QUEUE, "queue.ptr", "amdgpu-no-queue-ptr"),
        (Self::HIDDEN, "implicitarg.ptr", "amdgpu-no-implicitarg-ptr"),
        (Self::DISPATCH_ID, "dispatch.id", "amdgpu-no-dispatch-id"),
        (Self::GROUP_X, "workgroup.id.x", "amdgpu-no-workgroup-id-x"),
        (Self::GROUP_Y, "workgroup.id.y", "amdgpu-no-workgroup-id-y"),
        (Self::GROUP_Z, "workgroup.id.z", "amdgpu-no-workgroup-id-z"),
        (Self::ITEM_X, "workitem.id.x", "amdgpu-no-workitem-id-x"),
        (Self::ITEM_Y, "workitem.id.y", "amdgpu-no-workitem-id-y"),
        (Self::ITEM_Z, "workitem.id.z", "amdgpu-no-workitem-id-z"),
    ];

    pub fn read_by(intrinsic: &str) -> Option<Self> {
        Self::NAMES.iter().find(|it| it.1 == intrinsic).map(|it| it.0)
    }
}

/// The sources are `a` to `d` of a [`Custom`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Special {
    /// One vector instruction, or an operation on lanes, with the sources that its row lists.
    Machine(Op),
    Input(Inputs),
    /// The start of a kernel's arguments.
    Arguments,
    /// The flat address of `a`. Unless `b` is nothing, `a` may be null.
    Flat(Space, SyncScope),
    /// The address of one access, in its own space: `a` plus the constant `d`. Unless they are nothing,
    /// `a` is the sum of `b` and the 32 bits of `c`. The detail is the logarithm of `a`'s alignment.
    Address(Space, SyncScope),
    Aperture(Space),
    /// The upper word of `a`.
    High,
    /// From the low word and the high one.
    Join,
    /// What `a` is in the first active lane.
    First,
    /// A bit for each active lane in which `a` is 1.
    Ballot,
    /// The lane's bit of `a`.
    OwnBit,
    /// Changes what is at `a` by `b`. The detail is its [`mir::Order`].
    Update(Change),
    /// The detail says whether it acquires.
    Fence(SyncScope),
    /// An instruction that has no operand but the constant `a`.
    Bare(Op),
}

const SCOPES: [SyncScope; 5] = {
    use SyncScope::*;
    [SingleThread, Wavefront, Workgroup, Agent, System]
};

impl Special {
    fn number(self) -> i32 {
        let placed = |space, scope| (space as i32) << 8 | scope as i32;
        let (kind, rest) = match self {
            Self::Machine(op) => (0, op as i32),
            Self::Input(input) => (1, input.bits().into()),
            Self::Arguments => (2, 0),
            Self::Flat(space, scope) => (3, placed(space, scope)),
            Self::Address(space, scope) => (4, placed(space, scope)),
            Self::Aperture(space) => (5, placed(space, SyncScope::SingleThread)),
            Self::High => (6, 0),
            Self::Join => (7, 0),
            Self::First => (8, 0),
            Self::Ballot => (9, 0),
            Self::OwnBit => (10, 0),
            Self::Update(change) => (11, change as i32),
            Self::Fence(scope) => (12, scope as i32),
            Self::Bare(op) => (13, op as i32),
        };
        rest << 4 | kind
    }

    pub fn of(inst: &Inst) -> Option<(Self, Custom)> {
        let custom: Custom = inst.view()?;
        let rest = custom.number as usize >> 4;
        let (space, scope) = (|| Space::ALL[rest >> 8], || SCOPES[rest & 0xff]);
        let special = match custom.number & 15 {
            0 => Self::Machine(Op::numbered(rest)?),
            1 => Self::Input(Inputs::from_bits_retain(rest as u16)),
            2 => Self::Arguments,
            3 => Self::Flat(space(), scope()),
            4 => Self::Address(space(), scope()),
            5 => Self::Aperture(space()),
            6 => Self::High,
            7 => Self::Join,
            8 => Self::First,
            9 => Self::Ballot,
            10 => Self::OwnBit,
            11 => Self::Update(Change::ALL[rest]),
            12 => Self::Fence(scope()),
            _ => Self::Bare(Op::numbered(rest)?),
        };
        Some((special, custom))
    }

    fn opcode(self) -> Opcode {
        match self {
            Self::Update(_) | Self::Fence(_) | Self::Bare(_) => op::TARGET_EFFECT,
            _ => op::TARGET_PURE,
        }
    }

    pub fn inst(self, ty: Ty, result: Operand, sources: &[Operand]) -> Custom {
        let [a, b, c, d] =
            std::array::from_fn(|at| sources.get(at).copied().unwrap_or(Operand::NONE));
        Custom { opcode: self.opcode(), ty, detail: 0, result, a, b, c, number: self.number(), d }
    }

    pub fn define(self, b: &mut Builder, ty: Ty, sources: &[Operand]) -> Operand {
        b.define_custom(self.opcode(), ty, self.number(), sources)
    }

    /// Whether the result depends on which lanes are active, so that it must stay where it is.
    pub fn is_convergent(self) -> bool {
        use Op::{Bpermute, Dpp, Permlane, Permute, Swizzle, VReadlane};
        matches!(self, Self::First | Self::Ballot)
            || matches!(
                self,
                Self::Machine(Bpermute | Permute | Swizzle | Dpp | Permlane | VReadlane)
            )
    }
}

const SMALL: u16 = 1 << 8;

/// Says that the sources of a `MUL` have at most 24 bits, or those of an `AND`, `OR` or `XOR` one.
pub fn mark_small(inst: &mut Inst) {
    inst.aux |= SMALL;
}

pub fn is_small(inst: &Inst) -> bool {
    matches!(inst.opcode, op::MUL | op::AND | op::OR | op::XOR) && inst.aux & SMALL != 0
}

/// The operand that a generic `BRANCH` has to spare.
const DIVERGES: usize = 3;

pub fn mark_divergent(branch: &mut Inst) {
    branch.operands[DIVERGES] = Operand::ONE;
}

pub fn is_divergent(branch: &Inst) -> bool {
    branch.operands[DIVERGES] == Operand::ONE
}

/// Whether the scalar unit can make a comparison.
pub fn compares_scalars(test: mir::Comparison) -> bool {
    test.ty == Ty::S32 || test.ty == Ty::S64 && test.cond.is_equality()
}

/// Whether the scalar unit can make a load from an address that it holds.
pub fn loads_scalars(space: Space, access: mir::Access, offset: i64) -> bool {
    let is_whole = access.bytes() >= 4 && access.is_aligned && offset >= 0 && offset % 4 == 0;
    space == Space::Constant && access.is_plain() && is_whole
}
