//! How one argument or result travels.

use ir::{Align, ParamAttributes, ParamFlags, Result, Type, TypeId, Types};
use mir::{LowType, PReg, Ty};
use smallvec::SmallVec;

use crate::flatten;

#[derive(Clone, Debug)]
pub struct Passing {
    pub ty: TypeId,
    pub attributes: ParamAttributes,
    /// It is a struct or an array.
    pub is_aggregate: bool,
    /// It is in the variadic part of a call.
    pub unnamed: bool,
    pub leaves: SmallVec<[PassedLeaf; 1]>,
}

impl Default for Passing {
    fn default() -> Self {
        Self {
            ty: TypeId::VOID,
            attributes: ParamAttributes::default(),
            is_aggregate: false,
            unnamed: false,
            leaves: SmallVec::new(),
        }
    }
}

/// A leaf arrives with no parts. The convention adds them, and may change the other fields.
#[derive(Clone, Debug)]
pub struct PassedLeaf {
    pub ty: LowType,
    /// Where it lies in its aggregate.
    pub offset: u64,
    /// The alignment of its type.
    pub align: Align,
    /// It starts as [`Shape::ByVal`] for a `byval` pointer, and otherwise as [`Shape::Bits`].
    pub shape: Shape,
    /// What the sender puts in the bits that its parts have to spare.
    pub extension: Extension,
    /// Whether the receiver may count on that. It starts as true if an attribute asks for it.
    pub trusted: bool,
    /// The scalar, or each lane, is narrower than its one part and lies in the top bits.
    pub left_justified: bool,
    /// The scalar, or each lane, is narrower than its one part, whose other bits are ones.
    pub is_boxed: bool,
    /// For [`Shape::Indirect`]: its copy lies this far after that of the value's first such leaf, and
    /// the callee finds it from there.
    pub after_first_copy: Option<u32>,
    pub parts: SmallVec<[Part; 2]>,
    /// For [`Shape::Scattered`], the leaf as it would lie on the stack from offset zero.
    pub pieces: Option<Box<PassedLeaf>>,
}

/// What the parts of a leaf hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The leaf's bits, extended to fill all the parts, in the order of memory: on a big-endian
    /// target the first part is the most significant. Parts may be of any legal types, so a
    /// `double` can be two `S32`, a `half` an `F32`, and an `fp128` or `<2 x i8>` a `V2S64`.
    Bits,
    /// A vector's lanes in turn, each as [`Shape::Bits`] in an equal share of the parts.
    Lanes,
    /// The bits of this vector, whose lanes are wider integers, or more, or both.
    Reshaped(LowType),
    /// One part, which points to a copy that the caller makes.
    Indirect,
    /// Each part points to the next `bytes` of a copy, which [`PassedLeaf::pieces`] lays out.
    Scattered { bytes: u32 },
    /// One part, which points to the caller's copy of what a `byval` pointer points to.
    Copied { bytes: u64, align: Align },
    /// The pointer of a `byval` argument itself, through which the callee makes its own copy.
    Lent { bytes: u64, align: Align },
    /// The memory that the leaf points to: a word in each register part, then the rest from the
    /// offset of one last stack part, whose type and size are ignored.
    ByVal { bytes: u64, align: Align },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    Any,
    Zero,
    Sign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub ty: Ty,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Register(PReg),
    /// `offset` bytes above the stack pointer at the call. An integer part may take fewer `bytes`
    /// than its type, and is then truncated.
    Stack {
        offset: u32,
        bytes: u32,
    },
}

impl Passing {
    pub(super) fn new(types: &Types, (ty, attributes): (TypeId, ParamAttributes)) -> Result<Self> {
        let flags = attributes.flags;
        let shape = match attributes.pointee.filter(|_| flags.contains(ParamFlags::BY_VAL)) {
            Some(pointee) => {
                let layout = types.layout(pointee);
                let align = attributes.stack_align.or(attributes.align).unwrap_or(layout.align);
                Shape::ByVal { bytes: layout.size, align }
            }
            None => Shape::Bits,
        };
        let trusted = flags.intersects(ParamFlags::SIGN_EXT | ParamFlags::ZERO_EXT);
        let rules = types.data_layout();
        let leaves = flatten(types, ty)?.into_iter().map(|leaf| PassedLeaf {
            ty: leaf.ty,
            offset: leaf.offset,
            align: match leaf.ty.float {
                _ if leaf.ty.is_vector() => rules.vector_align(leaf.ty.total_bits().into()),
                Some(kind) => rules.float_align(kind),
                None => rules.int_align(leaf.ty.bits),
            },
            shape,
            // Some conventions want a bare `i1` extended, and none minds.
            extension: match flags.contains(ParamFlags::SIGN_EXT) {
                true => Extension::Sign,
                false if trusted || leaf.ty == LowType::I1 => Extension::Zero,
                false => Extension::Any,
            },
            trusted,
            left_justified: false,
            is_boxed: false,
            after_first_copy: None,
            parts: SmallVec::new(),
            pieces: None,
        });
        let is_aggregate = matches!(types[ty], Type::Struct { .. } | Type::Array { .. });
        Ok(Self { ty, attributes, is_aggregate, unnamed: false, leaves: leaves.collect() })
    }

    pub fn has(&self, flags: ParamFlags) -> bool {
        self.attributes.flags.intersects(flags)
    }

    /// The type of every leaf, if there are some and they all have one type.
    pub fn uniform_leaf(&self) -> Option<LowType> {
        let first = self.leaves.first()?.ty;
        self.leaves.iter().all(|leaf| leaf.ty == first).then_some(first)
    }

    /// The register that holds the whole value as it is, which is how most travel.
    #[inline]
    pub(crate) fn sole_register(&self) -> Option<(Ty, PReg)> {
        let [leaf] = &self.leaves[..] else { return None };
        let [Part { ty, location: Location::Register(register) }] = leaf.parts[..] else {
            return None;
        };
        let is_plain =
            matches!(leaf.shape, Shape::Bits) && !leaf.left_justified && !self.is_aggregate;
        (is_plain && leaf.ty.exact() == Some(ty)).then_some((ty, register))
    }

    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.leaves.iter().flat_map(|leaf| &leaf.parts)
    }
}

impl PassedLeaf {
    /// The integer parts that its bits take, as their type and number.
    pub fn words(&self, word: Ty) -> (Ty, u32) {
        match self.ty.total_bits() {
            0..=32 => (Ty::S32, 1),
            bits => (word, bits.div_ceil(word.bits())),
        }
    }

    pub fn in_register(&mut self, ty: Ty, register: PReg) {
        self.parts.push(Part { ty, location: Location::Register(register) });
    }

    /// Adds a part that takes the full size of its type.
    pub fn on_stack(&mut self, ty: Ty, offset: u32) {
        self.parts.push(Part { ty, location: Location::Stack { offset, bytes: ty.bits() / 8 } });
    }
}
