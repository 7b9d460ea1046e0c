//! The types of the leaves that IR values flatten to.

use std::fmt;

use ir::{Error, FloatKind, Result, Type, TypeId, Types};
use mir::Ty;

/// An integer or float of any width, or a vector of them. A pointer is an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LowType {
    /// The width of the scalar, or of one lane.
    pub bits: u32,
    /// Zero for a scalar.
    pub lanes: u16,
    pub float: Option<FloatKind>,
}

/// A scalar or vector inside a value, and where it lies when the value is in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leaf {
    pub ty: LowType,
    pub offset: u64,
}

impl LowType {
    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I16: Self = Self::int(16);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    pub const I128: Self = Self::int(128);
    pub const F32: Self = Self::float(FloatKind::Single);
    pub const F64: Self = Self::float(FloatKind::Double);

    /// The widest integer that can be a value. Multiplying one takes code of quadratic size.
    pub const MAX_INT_BITS: u32 = 1 << 14;
    pub const MAX_LANES: u32 = 1 << 14;
    pub const MAX_VECTOR_BITS: u64 = 1 << 20;
    /// The most members that an aggregate value can have, where each lane and each 64 bits count as
    /// one. Passing it takes a few instructions for each, however short its type is to write. Memory
    /// has no such limit.
    pub const MAX_MEMBERS: u64 = 1 << 16;

    pub const fn int(bits: u32) -> Self {
        Self { bits, lanes: 0, float: None }
    }

    pub const fn float(kind: FloatKind) -> Self {
        let bits = match kind {
            FloatKind::Half | FloatKind::BFloat => 16,
            FloatKind::Single => 32,
            FloatKind::Double => 64,
            FloatKind::X87 => 80,
            FloatKind::Quad => 128,
        };
        Self { bits, lanes: 0, float: Some(kind) }
    }

    pub const fn with_lanes(self, lanes: u16) -> Self {
        Self { lanes, ..self }
    }

    /// Integers of `bits`, in as many lanes as this has.
    pub const fn with_int(self, bits: u32) -> Self {
        Self { bits, lanes: self.lanes, float: None }
    }

    /// The vector that stands for this one in registers. A mask's lanes grow to fill one.
    pub fn carrier(self) -> Self {
        match (self.bits, u32::from(self.lanes)) {
            (1, lanes @ 2..) => self.with_int((128 / lanes.next_power_of_two()).max(8)),
            _ => self,
        }
    }

    pub const fn lane(self) -> Self {
        self.with_lanes(0)
    }

    pub const fn is_vector(self) -> bool {
        self.lanes != 0
    }

    /// Whether it is a scalar integer.
    pub const fn is_int(self) -> bool {
        self.lanes == 0 && self.float.is_none()
    }

    pub fn total_bits(self) -> u32 {
        self.bits * u32::from(self.lanes.max(1))
    }

    /// What it counts towards [`LowType::MAX_MEMBERS`].
    pub(crate) fn members(self) -> u64 {
        u64::from(self.lanes.max(1)) * u64::from(self.bits.div_ceil(64))
    }

    /// How many bytes a store writes.
    pub fn store_bytes(self) -> u32 {
        self.total_bits().div_ceil(8)
    }

    /// The type of a scalar or vector, or `None` for any other.
    pub fn of(types: &Types, id: TypeId) -> Result<Option<Self>> {
        let beyond = |limit: String| {
            let message = format!("values of type `{}` are too large", types.display(id));
            Err(Error::new(message).with_help(format!("the limit is {limit}")))
        };
        Ok(Some(match types[id] {
            Type::Int(bits) if bits > Self::MAX_INT_BITS => {
                return beyond(format!("{} bits", Self::MAX_INT_BITS));
            }
            Type::Int(bits) => Self::int(bits),
            Type::Float(kind) => Self::float(kind),
            Type::Pointer { address_space: 0..256 } => {
                Self::int(types.data_layout().pointer_bits())
            }
            Type::Vector { element, lanes } => match Self::of(types, element)? {
                Some(lane)
                    if lanes > Self::MAX_LANES
                        || u64::from(lane.bits) * u64::from(lanes) > Self::MAX_VECTOR_BITS =>
                {
                    let (lanes, bits) = (Self::MAX_LANES, Self::MAX_VECTOR_BITS);
                    return beyond(format!("{lanes} lanes and {bits} bits"));
                }
                Some(lane) => lane.with_lanes(lanes as u16),
                None => return Ok(None),
            },
            Type::Unsupported(_) | Type::Pointer { .. } => {
                let message = format!("values of type `{}` are not supported", types.display(id));
                return Err(Error::new(message));
            }
            _ => return Ok(None),
        }))
    }

    pub fn to_ir(self, types: &Types) -> TypeId {
        let element = types.intern(&self.float.map_or(Type::Int(self.bits), Type::Float));
        match self.lanes {
            0 => element,
            lanes => types.intern(&Type::Vector { element, lanes: lanes.into() }),
        }
    }

    /// The register type that has exactly this shape, whether or not a target has it.
    pub fn exact(self) -> Option<Ty> {
        use FloatKind::{Double, Single, X87};
        Some(match (self.lanes, self.bits, self.float) {
            (0, 32, None) => Ty::S32,
            (0, 64, None) => Ty::S64,
            (0, _, Some(Single)) => Ty::F32,
            (0, _, Some(Double)) => Ty::F64,
            (0, _, Some(X87)) => Ty::F80,
            (16, 8, None) => Ty::V16S8,
            (8, 16, None) => Ty::V8S16,
            (4, 32, None) => Ty::V4S32,
            (2, 64, None) => Ty::V2S64,
            (4, _, Some(Single)) => Ty::V4F32,
            (2, _, Some(Double)) => Ty::V2F64,
            _ => return None,
        })
    }
}

impl From<Ty> for LowType {
    fn from(ty: Ty) -> Self {
        let lane = match ty.lane() {
            Ty::F32 => Self::F32,
            Ty::F64 => Self::F64,
            Ty::F80 => Self::float(FloatKind::X87),
            _ => Self::int(ty.bits() / ty.lanes()),
        };
        if ty.is_vector() { lane.with_lanes(ty.lanes() as u16) } else { lane }
    }
}

impl fmt::Display for LowType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lanes, self.float) {
            (0, None) => write!(f, "i{}", self.bits),
            (0, Some(kind)) => f.write_str(kind.name()),
            (lanes, _) => write!(f, "<{lanes} x {}>", self.lane()),
        }
    }
}

/// The leaves of a value of type `id`, in order.
pub fn flatten(types: &Types, id: TypeId) -> Result<Vec<Leaf>> {
    fn visit(types: &Types, id: TypeId, offset: u64, leaves: &mut Vec<Leaf>) -> Result<()> {
        let layout = types.layout(id);
        match &types[id] {
            _ if layout.leaves == 0 => {}
            Type::Struct { fields, .. } => {
                for (&field, placed) in fields.iter().zip(&layout.fields) {
                    visit(types, field, offset + placed.offset, leaves)?;
                }
            }
            &Type::Array { element, len } => {
                for index in 0..len {
                    visit(types, element, offset + index * types.layout(element).size, leaves)?;
                }
            }
            _ => leaves.extend(LowType::of(types, id)?.map(|ty| Leaf { ty, offset })),
        }
        Ok(())
    }

    let within_limit = |members: u64| match members <= LowType::MAX_MEMBERS {
        true => Ok(()),
        false => Err(Error::new(format!(
            "an aggregate value has more than {} members",
            LowType::MAX_MEMBERS
        ))
        .with_help("keep it in memory, and copy it with memcpy")),
    };
    within_limit(types.layout(id).leaves.into())?;
    let mut leaves = Vec::with_capacity(types.layout(id).leaves as usize);
    visit(types, id, 0, &mut leaves)?;
    within_limit(leaves.iter().map(|leaf| leaf.ty.members()).sum())?;
    Ok(leaves)
}
