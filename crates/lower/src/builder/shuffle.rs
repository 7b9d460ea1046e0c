//! Moving lanes: shuffles, and the changes of width and type that keep their order.

use ir::BinaryOp::{And, FAdd, FMul, FSub, LShr, Or};
use ir::{CastOp, FloatKind};
use mir::{Cond, LowType, Opcode, Operand, Shuffle, Ty, convert_aux, op};

use super::vector::integer_piece;
use super::{Builder, Values};

impl Builder<'_> {
    /// The lanes of `first` and then `second` that `mask` names. `None` leaves a lane undefined.
    pub fn shuffle(&mut self, ty: LowType, sources: [Operand; 2], mask: &[Option<u32>]) -> Operand {
        let (count, to) = (u32::from(ty.lanes), ty.with_lanes(mask.len() as u16));
        let place = |index: Option<u32>| {
            let index = index.filter(|&index| index < 2 * count)?;
            Some((sources[(index / count) as usize], index % count))
        };
        let (Some(from), Some(packing)) = (self.packing(ty), self.packing(to)) else {
            let mut found = vec![Operand::NONE; 2 * count as usize];
            let lanes = mask.iter().map(|&index| match (index, place(index)) {
                (Some(index), Some((source, at))) => {
                    if found[index as usize].is_none() {
                        found[index as usize] = self.lane(ty, source, at);
                    }
                    found[index as usize]
                }
                _ => self.zero(ty.lane()),
            });
            let lanes: Values = lanes.collect();
            return self.vector(to, &lanes);
        };
        if ty.bits == 1 {
            // Even an undefined lane must be all ones or zeros, since it may be frozen.
            let mask: Vec<_> = mask.iter().map(|index| index.or(Some(0))).collect();
            let (int, sources) = self.natural_masks(ty, sources);
            let lanes = self.shuffle(int, sources, &mask);
            return self.mask_from(to.with_int(int.bits), lanes);
        }
        let (width, each) = (ty.bits / 8, packing.piece.lanes());
        let pieces = mask.chunks(each as usize).map(|mask| {
            let mut defined = mask.iter().filter_map(|&index| place(index));
            if let Some((source, at)) = defined.next()
                && defined.all(|other| other == (source, at))
                && mask[1..].iter().any(Option::is_some)
                && let Some(lane) = self.known_lane(from, source, at)
            {
                return self.splat(packing.piece.into(), lane);
            }
            let byte = |byte: usize| {
                let (source, at) = place(*mask.get(byte / width as usize)?)?;
                Some((
                    self.piece(source, at / each),
                    (at % each * width + byte as u32 % width) as u8,
                ))
            };
            let bytes = std::array::from_fn(byte);
            self.gather_bytes(bytes)
        });
        let pieces: Values = pieces.collect();
        self.pack(&pieces)
    }

    /// A vector with the first lane of each of `vectors`, then the second of each, and so on.
    pub fn interleave(&mut self, ty: LowType, vectors: &[Operand]) -> Operand {
        let (lanes, count) = (u32::from(ty.lanes), vectors.len() as u32);
        let whole = ty.with_lanes((lanes * count) as u16);
        let order = (0..lanes * count).map(|at| Some(at % count * lanes + at / count));
        let order: Vec<_> = order.collect();
        if let [first, second] = *vectors {
            return self.shuffle(ty, [first, second], &order);
        }
        let joined = if self.is_packed_data(ty) && ty.total_bits().is_multiple_of(128) {
            let pieces: Values = vectors.iter().flat_map(|&vector| self.spread(vector)).collect();
            self.bundle(&pieces)
        } else {
            let all: Values = vectors.iter().flat_map(|&vector| self.lanes(ty, vector)).collect();
            self.vector(whole, &all)
        };
        self.shuffle(whole, [joined; 2], &order)
    }

    /// The `count` vectors that [`Builder::interleave`] would make this one from.
    pub fn deinterleave(&mut self, ty: LowType, vector: Operand, count: u32) -> Values {
        let vectors = (0..count).map(|first| {
            let own: Vec<_> = (first..ty.lanes.into()).step_by(count as usize).map(Some).collect();
            self.shuffle(ty, [vector; 2], &own)
        });
        vectors.collect()
    }

    /// A register in which each byte is undefined, or is one of some other register.
    pub(super) fn gather_bytes(&mut self, mut bytes: [Option<(Operand, u8)>; 16]) -> Operand {
        let known = bytes.map(|byte| {
            let (source, at) = byte?;
            Some(self.function.constant(source)?.to_le_bytes()[usize::from(at)])
        });
        let constant = self.function.bits(u128::from_le_bytes(known.map(|byte| byte.unwrap_or(0))));
        let mut sources = Values::new();
        for (at, byte) in (0..).zip(&mut bytes) {
            match *byte {
                Some((source, _)) if source.is_constant() => *byte = Some((constant, at)),
                Some((source, _)) if !sources.contains(&source) => sources.push(source),
                _ => {}
            }
        }
        if sources.is_empty() {
            return constant;
        }
        sources.extend(known.iter().any(Option::is_some).then_some(constant));
        let mut gathered = sources[0];
        for &next in &sources[1.min(sources.len() - 1)..] {
            let picks = bytes.map(|byte| match byte? {
                (source, at) if source == gathered => Some(at),
                (source, at) => (source == next).then_some(16 + at),
            });
            let shuffle = Shuffle { sources: [gathered, next], picks };
            if shuffle.defined().any(|(at, pick)| at != pick) {
                let picks = self.function.bits(shuffle.bits());
                let second = if next == gathered { Operand::ZERO } else { next };
                gathered = self.define(op::SHUFFLE, Ty::V16S8 as u16, [gathered, second, picks]);
                shuffle.defined().for_each(|(at, _)| bytes[usize::from(at)] = Some((gathered, at)));
            }
        }
        gathered
    }

    /// A register whose lower half is the upper half of this one.
    pub(super) fn upper_half(&mut self, register: Operand) -> Operand {
        self.gather_bytes(std::array::from_fn(|at| (at < 8).then_some((register, at as u8 + 8))))
    }

    /// Doubles the width of the lanes with `WIDEN_ZERO`, `WIDEN_SIGN` or `WIDEN_MASK`.
    pub(super) fn widen_lanes(&mut self, opcode: Opcode, ty: LowType, value: Operand) -> Operand {
        let (narrow, wide) = (integer_piece(ty.bits), integer_piece(2 * ty.bits));
        let pieces = (0..ty.total_bits().div_ceil(64)).map(|index| {
            let (source, half) = (self.piece(value, index / 2), index % 2);
            let packing = self.defined_by(source, op::PACK_MASKS).filter(|it| it.ty() == narrow);
            match (self.function.constant(source), packing) {
                (Some(bits), _) => {
                    let lanes = (0..wide.lanes()).map(|at| {
                        let top = (bits >> (half * 64 + at * ty.bits)) << (128 - ty.bits);
                        let lane = match opcode {
                            op::WIDEN_ZERO => top >> ty.bits,
                            _ => (top as i128 >> ty.bits) as u128,
                        };
                        lane >> (128 - 2 * ty.bits) << (at * 2 * ty.bits)
                    });
                    self.function.bits(lanes.sum())
                }
                (_, Some(inst)) if opcode == op::WIDEN_MASK => inst.operands[1 + half as usize],
                _ => self.define(opcode, wide as u16, [source, Operand::raw(half as i32)]),
            }
        });
        let pieces: Values = pieces.collect();
        self.pack(&pieces)
    }

    pub(super) fn cast_vector(
        &mut self,
        cast: CastOp,
        from: LowType,
        to: LowType,
        value: Operand,
    ) -> Operand {
        let signed = matches!(cast, CastOp::SExt | CastOp::SiToFp | CastOp::FpToSi);
        let native = match (from.float, to.float) {
            _ if from == to => Some(value),
            _ if self.packing(from).is_none() || self.packing(to).is_none() => None,
            (None, None) => Some(self.resize_lanes(signed, from, to, value)),
            (None, Some(_)) => self.lanes_to_floats(signed, from, to, value),
            (Some(_), None) => self.lanes_to_integers(signed, from, to, value),
            _ if to.bits > from.bits => {
                let aux = convert_aux(Ty::V2F64, Ty::V4F32);
                Some(self.convert_halves(op::FCONVERT, aux, to, value))
            }
            _ => {
                Some(self.convert_to_halves(op::FCONVERT, convert_aux(Ty::V4F32, Ty::V2F64), value))
            }
        };
        native.unwrap_or_else(|| {
            self.map_lanes(to, [(from, value)], |b, [it]| b.cast(cast, from.lane(), to.lane(), it))
        })
    }

    fn resize_lanes(
        &mut self,
        signed: bool,
        mut from: LowType,
        to: LowType,
        mut value: Operand,
    ) -> Operand {
        if from.bits == 1 {
            let lanes = self.mask_as(from, to.bits, value);
            return match (signed, to.bits) {
                (true, _) => lanes,
                (false, 8) => self.binary_by(And, to, lanes, 1),
                (false, bits) => self.binary_by(LShr, to, lanes, (bits - 1).into()),
            };
        } else if to.bits == 1 {
            let bit = self.binary_by(And, from, value, 1);
            return self.compare_with(Cond::Ne, from, bit, 0);
        }
        while from.bits < to.bits {
            let opcode = if signed { op::WIDEN_SIGN } else { op::WIDEN_ZERO };
            value = self.widen_lanes(opcode, from, value);
            from.bits *= 2;
        }
        while from.bits > to.bits {
            from.bits /= 2;
            let even: Vec<_> = (0..from.lanes.into()).map(|at: u32| Some(2 * at)).collect();
            value = self.shuffle(from.with_lanes(2 * from.lanes), [value; 2], &even);
        }
        value
    }

    /// Makes each register of a `to` from half of one of `value`.
    fn convert_halves(&mut self, opcode: Opcode, aux: u16, to: LowType, value: Operand) -> Operand {
        let pieces = (0..to.total_bits().div_ceil(128)).map(|index| {
            let source = self.piece(value, index / 2);
            let source = if index % 2 == 0 { source } else { self.upper_half(source) };
            self.define(opcode, aux, [source])
        });
        let pieces: Values = pieces.collect();
        self.pack(&pieces)
    }

    /// Makes half a register from each one of `value`.
    fn convert_to_halves(&mut self, opcode: Opcode, aux: u16, value: Operand) -> Operand {
        let halves = self.map_pieces([value], |b, source| b.define(opcode, aux, source));
        let halves = self.spread(halves);
        let pieces = halves.chunks(2).map(|pair| {
            self.gather_bytes(std::array::from_fn(|at| Some((*pair.get(at / 8)?, at as u8 % 8))))
        });
        let pieces: Values = pieces.collect();
        self.pack(&pieces)
    }

    fn lanes_to_floats(
        &mut self,
        signed: bool,
        from: LowType,
        to: LowType,
        value: Operand,
    ) -> Option<Operand> {
        let (int, words) = (to.with_int(to.bits), to.with_int(32));
        let opcode = match (to.bits, signed || from.bits < to.bits) {
            _ if from.bits > to.bits => return None,
            (32, true) => op::S32_TO_FLOAT,
            (32, false) => op::U32_TO_FLOAT,
            (_, true) => op::S64_TO_FLOAT,
            (_, false) => op::U64_TO_FLOAT,
        };
        let whole = self.resize_lanes(signed, from, int, value);
        if let Some(result) = self.try_native(opcode, to, [whole]) {
            return Some(result);
        } else if from.bits > 32 {
            return None;
        } else if signed || from.bits < 32 {
            let value = self.resize_lanes(signed, from, words, value);
            return (to.bits == 64 && self.rules.is_legal(op::S32_TO_FLOAT, Ty::V2F64))
                .then(|| self.convert_halves(op::S32_TO_FLOAT, Ty::V2F64 as u16, to, value));
        } else if to.bits == 64 {
            // The integer becomes the fraction of a float in which the last place is worth one.
            let offset = self.power_of_two(FloatKind::Double, 52);
            let offset = self.splat(to, offset);
            let sum = self.binary(Or, int, whole, offset);
            return Some(self.binary(FSub, to, sum, offset));
        }
        // Each half is exact, so the sum is rounded once.
        let halves =
            [self.binary_by(LShr, int, value, 16), self.binary_by(And, int, value, 0xffff)];
        let [high, low] = halves.map(|half| self.cast(CastOp::SiToFp, int, to, half));
        let scale = self.power_of_two(FloatKind::Single, 16);
        let scale = self.splat(to, scale);
        let high = self.binary(FMul, to, high, scale);
        Some(self.binary(FAdd, to, high, low))
    }

    fn lanes_to_integers(
        &mut self,
        signed: bool,
        from: LowType,
        to: LowType,
        value: Operand,
    ) -> Option<Operand> {
        let opcode = match (from.bits, signed || to.bits < from.bits) {
            _ if to.bits > from.bits => return None,
            (32, true) => op::FLOAT_TO_S32,
            (32, false) => op::FLOAT_TO_U32,
            (_, true) => op::FLOAT_TO_S64,
            (_, false) => op::FLOAT_TO_U64,
        };
        let fits_word = from.bits == 64 && to.bits + u32::from(!signed) <= 32;
        let (bits, whole) = match self.try_native(opcode, from, [value]) {
            Some(whole) => (from.bits, whole),
            None if fits_word && self.rules.is_legal(op::FLOAT_TO_S32, Ty::V2F64) => {
                (32, self.convert_to_halves(op::FLOAT_TO_S32, Ty::V2F64 as u16, value))
            }
            None => return None,
        };
        Some(self.resize_lanes(signed, to.with_int(bits), to, whole))
    }
}
