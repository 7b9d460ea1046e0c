//! Loads and stores of several vectors at once, as the intrinsics of SIMD units have them. Each
//! gives nothing if the types are wrong.

use ir::Align;
use mir::generic::Interleaved;
use mir::{LowType, Operand, Ty, op};

use crate::legalize::vectors::shuffle;
use crate::{Builder, Memory, Values};

/// How the vectors lie in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    InTurn,
    /// As an array of structures, with a member from each vector.
    Interleaved,
    /// As one such structure, whose members fill every lane. It can only be loaded.
    Repeated,
}

/// The one type of up to four vectors of 64 or 128 bits.
fn common_type(mut types: impl ExactSizeIterator<Item = LowType>) -> Option<LowType> {
    let (count, ty) = (types.len(), types.next()?);
    let is_register = ty.is_vector() && ty.bits >= 8 && matches!(ty.total_bits(), 64 | 128);
    (is_register && count <= 4 && types.all(|other| other == ty)).then_some(ty)
}

/// Whether instructions take arrays of structures apart into vectors of `ty`.
pub(crate) fn can_interleave(b: &Builder, ty: LowType) -> bool {
    b.is_packed_data(ty)
        && b.piece_type(ty).is_some_and(|piece| {
            b.rules.is_legal(op::LOAD_INTERLEAVED, piece)
                && ty.total_bits().is_multiple_of(piece.bits())
        })
}

/// The registers of a `ty`, if instructions move `count` of those at this alignment.
fn interleaved_piece(b: &Builder, ty: LowType, count: usize, align: Align) -> Option<Ty> {
    let piece = b.piece_type(ty).filter(|_| can_interleave(b, ty) && (2..=4).contains(&count))?;
    (align.bytes() >= u64::from(b.rules.min_align[piece.index()]).min(lane_bytes(ty) as u64))
        .then_some(piece)
}

fn lane_bytes(ty: LowType) -> i64 {
    (ty.bits / 8).into()
}

/// Moves the `index`th register of each member.
fn transfer(
    b: &mut Builder,
    opcode: mir::Opcode,
    ty: Ty,
    base: Operand,
    index: usize,
    mut registers: impl FnMut(&mut Builder, usize) -> Operand,
    count: usize,
) {
    let address = b.offset(base, (index * count) as i64 * i64::from(ty.bytes()));
    let [first, second, third, fourth] =
        [0, 1, 2, 3].map(|at| if at < count { registers(b, at) } else { Operand::NONE });
    b.push(Interleaved { opcode, ty, first, second, third, fourth, address });
}

/// The `count` members of an array of structures, each a `ty`, if instructions load them so.
pub(crate) fn load_interleaved(
    b: &mut Builder,
    ty: LowType,
    count: u32,
    address: Operand,
    align: Align,
) -> Option<Values> {
    let piece = interleaved_piece(b, ty, count as usize, align)?;
    let mut members = vec![Values::new(); count as usize];
    for index in 0..(ty.total_bits() / piece.bits()) as usize {
        let result = |b: &mut Builder, at: usize| {
            members[at].push(b.vreg(piece));
            members[at][index]
        };
        transfer(b, op::LOAD_INTERLEAVED, piece, address, index, result, count as usize);
    }
    Some(members.iter().map(|pieces| b.pack(pieces)).collect())
}

pub(crate) fn store_interleaved(
    b: &mut Builder,
    ty: LowType,
    members: &[Operand],
    address: Operand,
    align: Align,
) -> Option<()> {
    let piece = interleaved_piece(b, ty, members.len(), align)?;
    for index in 0..ty.total_bits() / piece.bits() {
        let register = |b: &mut Builder, at: usize| b.piece(members[at], index);
        transfer(b, op::STORE_INTERLEAVED, piece, address, index as usize, register, members.len());
    }
    Some(())
}

/// An intrinsic's pointer is one to lanes.
fn lane_memory(ty: LowType) -> Memory {
    Memory::aligned(Align::covering(lane_bytes(ty) as u64))
}

/// The type of the vectors, and the lane as an index.
fn lane_of(
    b: &Builder,
    vectors: &[(LowType, Operand)],
    lane: Operand,
    address: LowType,
) -> Option<(LowType, u32)> {
    let ty = common_type(vectors.iter().map(|it| it.0)).filter(|_| address == b.word())?;
    let lane = b
        .function
        .signed(b.spread(lane)[0], Ty::S32)
        .filter(|it| (0..ty.lanes.into()).contains(it))?;
    Some((ty, lane as u32))
}

/// Replaces one lane of each vector by a member of one structure.
pub fn load_lane(
    b: &mut Builder,
    vectors: &[(LowType, Operand)],
    lane: (LowType, Operand),
    (address_ty, address): (LowType, Operand),
) -> Option<Vec<Operand>> {
    let (ty, _) = lane_of(b, vectors, lane.1, address_ty)?;
    let loaded = (0..).zip(vectors).map(|(at, vector)| {
        let member = b.load(ty.lane(), address, at * lane_bytes(ty), lane_memory(ty));
        b.insert_element(ty, vector.1, member, lane)
    });
    Some(loaded.collect())
}

pub fn store_lane(
    b: &mut Builder,
    vectors: &[(LowType, Operand)],
    lane: (LowType, Operand),
    (address_ty, address): (LowType, Operand),
) -> Option<()> {
    let (ty, lane) = lane_of(b, vectors, lane.1, address_ty)?;
    for (at, vector) in (0..).zip(vectors) {
        let member = b.lane(ty, vector.1, lane);
        b.store(ty.lane(), member, address, at * lane_bytes(ty), lane_memory(ty));
    }
    Some(())
}

pub fn load(
    b: &mut Builder,
    order: Order,
    results: &[LowType],
    (address_ty, address): (LowType, Operand),
) -> Option<Vec<Operand>> {
    let ty = common_type(results.iter().copied()).filter(|_| address_ty == b.word())?;
    let (count, memory) = (results.len() as u16, Memory::aligned(Align::ONE));
    if order == Order::Repeated {
        let members = (0..count.into()).map(|at: i64| {
            let member = b.load(ty.lane(), address, at * lane_bytes(ty), lane_memory(ty));
            b.splat(ty, member)
        });
        return Some(members.collect());
    } else if order == Order::Interleaved {
        if let Some(members) = load_interleaved(b, ty, count.into(), address, lane_memory(ty).align)
        {
            return Some(members.to_vec());
        }
        let whole = ty.with_lanes(ty.lanes * count);
        let all = b.load(whole, address, 0, memory);
        return Some(shuffle::deinterleave(b, whole, all, count.into()).to_vec());
    }
    let offsets = (0..count.into()).map(|index: i64| index * i64::from(ty.store_bytes()));
    Some(offsets.map(|offset| b.load(ty, address, offset, memory)).collect())
}

pub fn store(
    b: &mut Builder,
    order: Order,
    vectors: &[(LowType, Operand)],
    (address_ty, address): (LowType, Operand),
) -> Option<()> {
    let mut ty = common_type(vectors.iter().map(|it| it.0)).filter(|_| address_ty == b.word())?;
    let mut vectors: Vec<_> = vectors.iter().map(|vector| vector.1).collect();
    if order == Order::Interleaved && vectors.len() > 1 {
        if store_interleaved(b, ty, &vectors, address, lane_memory(ty).align).is_some() {
            return Some(());
        }
        let whole = ty.with_lanes(ty.lanes * vectors.len() as u16);
        (ty, vectors) = (whole, vec![shuffle::interleave(b, ty, &vectors)]);
    }
    for (index, vector) in (0..).zip(vectors) {
        let offset = index * i64::from(ty.store_bytes());
        b.store(ty, vector, address, offset, Memory::aligned(Align::ONE));
    }
    Some(())
}
