//! The leaves that IR values flatten to.

use ir::{Error, Result, Type, TypeId, Types};
use mir::LowType;

/// The address spaces of x86's `%gs` and `%fs`. Those below them are all plain memory.
pub const SEGMENT_SPACES: [u32; 2] = [256, 257];

/// A scalar or vector inside a value, and where it lies when the value is in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leaf {
    pub ty: LowType,
    pub offset: u64,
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
            _ => leaves.extend(leaf_type(types, id)?.map(|ty| Leaf { ty, offset })),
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

/// The type of a scalar or vector, or `None` for any other.
pub fn leaf_type(types: &Types, id: TypeId) -> Result<Option<LowType>> {
    let beyond = |limit: String| {
        let message = format!("values of type `{}` are too large", types.display(id));
        Err(Error::new(message).with_help(format!("the limit is {limit}")))
    };
    Ok(Some(match types[id] {
        Type::Int(bits) if bits > LowType::MAX_INT_BITS => {
            return beyond(format!("{} bits", LowType::MAX_INT_BITS));
        }
        Type::Int(bits) => LowType::int(bits),
        Type::Float(kind) => LowType::float(kind),
        Type::Pointer { address_space: space @ 0..258 } => {
            LowType::int(types.data_layout().pointer_bits_in(space))
        }
        Type::Vector { element, lanes } => match leaf_type(types, element)? {
            Some(lane)
                if lanes > LowType::MAX_LANES
                    || u64::from(lane.bits) * u64::from(lanes) > LowType::MAX_VECTOR_BITS =>
            {
                let (lanes, bits) = (LowType::MAX_LANES, LowType::MAX_VECTOR_BITS);
                return beyond(format!("{lanes} lanes and {bits} bits"));
            }
            Some(lane) => lane.with_lanes(lanes as u16),
            None => return Ok(None),
        },
        Type::Scalable { element, lanes: lanes @ ..=LowType::MAX_LANES }
            if let Some(lane) = leaf_type(types, element)?
                && let vector = lane.with_lanes(lanes as u16).scaled()
                && vector.scalable_pieces().is_some() =>
        {
            vector
        }
        Type::Scalable { .. } | Type::Unsupported(_) | Type::Pointer { .. } => {
            let message = format!("values of type `{}` are not supported", types.display(id));
            return Err(Error::new(message));
        }
        _ => return Ok(None),
    }))
}

pub fn ir_type(types: &Types, ty: LowType) -> TypeId {
    let element = types.intern(&ty.float.map_or(Type::Int(ty.bits), Type::Float));
    match ty.lanes {
        0 => element,
        lanes if ty.scalable => types.intern(&Type::Scalable { element, lanes: lanes.into() }),
        lanes => types.intern(&Type::Vector { element, lanes: lanes.into() }),
    }
}
