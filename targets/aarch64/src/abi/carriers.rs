//! The registers that carry one leaf. AAPCS64 covers C's types; for the rest of IR's, this is what
//! `llc`'s type legalisation comes to.

use lower::abi::Shape;
use mir::{LowType, Ty};

use crate::subtarget::Subtarget;

/// Some parts of one type.
#[derive(Clone, Copy)]
pub struct Carriers {
    pub shape: Shape,
    pub ty: Ty,
    pub count: u32,
    /// How much of each lies on the stack.
    pub bytes: u32,
}

impl Carriers {
    pub fn of(cpu: &Subtarget, leaf: LowType) -> Self {
        if !leaf.is_vector() {
            return Self::of_scalar(cpu, leaf);
        }
        match register_shape(leaf).filter(|_| cpu.has_simd) {
            Some(vector) => {
                let shape = if vector == leaf { Shape::Bits } else { Shape::Reshaped(vector) };
                let full = vector.with_lanes((128 / vector.bits) as u16).exact();
                match vector.total_bits() {
                    64 => Self { shape, ..Self::new(Ty::F64, 1) },
                    bits => Self { shape, ..Self::new(full.unwrap_or(Ty::V8S16), bits / 128) },
                }
            }
            None => {
                // `<1 x i64>` is a short vector, so longer ones come apart into those.
                let lane = if leaf.bits == 64 { LowType::F64 } else { leaf.lane() };
                let each = Self::of_scalar(cpu, lane);
                Self { shape: Shape::Lanes, count: each.count * u32::from(leaf.lanes), ..each }
            }
        }
    }

    fn new(ty: Ty, count: u32) -> Self {
        Self { shape: Shape::Bits, ty, count, bytes: ty.bytes() }
    }

    fn of_scalar(cpu: &Subtarget, scalar: LowType) -> Self {
        match (scalar.float.is_some() && cpu.has_simd, scalar.bits) {
            (true, 16 | 32) => Self { bytes: scalar.store_bytes(), ..Self::new(Ty::F32, 1) },
            (true, 64) => Self::new(Ty::F64, 1),
            (true, _) => Self::new(Ty::V2S64, 1),
            (false, ..=32) => Self::new(Ty::S32, 1),
            (false, bits) => Self::new(Ty::S64, bits.div_ceil(64)),
        }
    }
}

/// The vector of 64 bits, or of a multiple of 128, that stands in for `vector`. One that has none
/// travels a lane at a time.
fn register_shape(vector: LowType) -> Option<LowType> {
    let fits_one = |shape: &LowType| matches!(shape.total_bits(), 64 | 128);
    let has_plain_lanes = matches!(vector.bits, 8 | 16 | 32 | 64);
    let is_half = vector.float.is_some() && vector.bits == 16;
    let padded_to_64_bits = || vector.with_lanes(vector.lanes.max((64 / vector.bits) as u16));
    match vector.lanes {
        1 => (has_plain_lanes && !is_half).then(padded_to_64_bits),
        lanes if !lanes.is_power_of_two() => Some(vector.with_lanes(lanes.next_power_of_two()))
            .filter(|it| has_plain_lanes && fits_one(it)),
        _ if has_plain_lanes && (vector.float.is_some() || vector.total_bits() >= 64) => {
            Some(padded_to_64_bits())
        }
        _ if vector.float.is_some() => None,
        lanes => {
            let bits = vector.bits.next_power_of_two().max(64 / u32::from(lanes)).max(8);
            Some(vector.with_int(bits)).filter(fits_one)
        }
    }
}
