//! Values. One of any type is one [`Operand`], whose form follows from the type alone:
//!
//! | Type | Value |
//! |---|---|
//! | Integer up to a word | An `S32` or `S64`. The bits above its width may be anything. |
//! | Wider integer | A bundle of words, lowest first. The last may have spare bits too. |
//! | Float with registers | An `F32`, `F64` or `F80`, or on some targets an `F16` or `BF16`. |
//! | Other float | The integer of its width. |
//! | Vector whose lanes suit registers | One, or a bundle of them. Spare lanes may be anything. |
//! | The same of `i1` | Mask registers, or else those of its [`LowType::carrier`], all ones or zeros. |
//! | Scalable vector | One register, or a bundle: see [`LowType::scalable_pieces`]. |
//! | Other vector | A bundle of its lanes' values. |
//! | Struct or array | A bundle of its leaves' values. |
//!
//! Bundles exist only here, so taking one apart or building one emits nothing. What is known of
//! each register's spare bits is kept, so that most extensions emit nothing either.

use mir::{Kind, Lane, LowType, Operand, Role, Ty};
use smallvec::SmallVec;

use super::{Builder, sign_extend};

/// The members of a bundle.
pub type Values = SmallVec<[Operand; 8]>;

/// The form of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Register(Ty),
    Words(u32),
    /// Two or more vector registers.
    Pieces(Ty, u32),
    Lanes(u32),
}

/// The registers of a packed vector.
#[derive(Clone, Copy)]
pub(crate) struct Packing {
    pub piece: Ty,
    pub count: u32,
}

impl Builder<'_> {
    #[inline]
    pub fn form(&self, ty: LowType) -> Form {
        if ty.is_int() || self.sink.records() {
            return self.int_form(ty.bits);
        }
        self.float_or_vector_form(ty)
    }

    #[inline]
    pub(crate) fn int_form(&self, bits: u32) -> Form {
        let word = self.widest();
        match bits {
            0..=32 => Form::Register(Ty::S32),
            _ if bits <= word.bits() || self.sink.records() => Form::Register(word),
            _ => Form::Words(bits.div_ceil(word.bits())),
        }
    }

    fn float_or_vector_form(&self, ty: LowType) -> Form {
        let legal = |ty: LowType| ty.register().filter(|&own| self.rules.has_type(own));
        if !ty.is_vector() {
            return legal(ty).map_or(self.int_form(ty.bits), Form::Register);
        }
        let scalable = || ty.scalable_pieces().map(|(piece, count)| Packing { piece, count });
        match if ty.scalable { scalable() } else { self.packing(ty) } {
            Some(packing) if packing.count == 1 => Form::Register(packing.piece),
            Some(packing) => Form::Pieces(packing.piece, packing.count),
            None => Form::Lanes(ty.lanes.into()),
        }
    }

    pub(crate) fn packing(&self, ty: LowType) -> Option<Packing> {
        if ty.lanes < 2 || ty.scalable || self.sink.records() {
            return None;
        }
        if ty.bits == 1 && self.rules.has_mask_registers() {
            let each = u32::from(ty.lanes).next_power_of_two().min(self.rules.mask_lanes());
            let piece = Ty::fixed(Lane::S1, each)?;
            return Some(Packing { piece, count: u32::from(ty.lanes).div_ceil(each) });
        }
        let carrier = ty.carrier();
        let bits = self.rules.register_bits(carrier.total_bits());
        let piece = carrier.with_lanes((bits / carrier.bits) as u16).register()?;
        (piece.is_vector() && self.rules.has_type(piece))
            .then(|| Packing { piece, count: carrier.total_bits().div_ceil(bits) })
    }

    /// The type of each register of a vector, if it is packed.
    pub fn piece_type(&self, ty: LowType) -> Option<Ty> {
        self.packing(ty).map(|packing| packing.piece)
    }

    /// Whether it is a packed vector whose registers hold just its bits, as a mask's do not.
    #[inline]
    pub fn is_packed_data(&self, ty: LowType) -> bool {
        ty.is_vector() && ty.bits > 1 && self.packing(ty).is_some()
    }

    /// How many lanes each member holds, if the vector is a bundle.
    pub(crate) fn lanes_per_member(&self, ty: LowType) -> Option<u32> {
        match self.form(ty) {
            Form::Pieces(piece, _) => Some(piece.lanes()),
            Form::Lanes(_) => Some(1),
            Form::Register(_) | Form::Words(_) => None,
        }
    }

    /// Makes a value of type `ty` from one operand for each register that it takes.
    pub(crate) fn assemble(
        &mut self,
        ty: LowType,
        register: &mut dyn FnMut(&mut Self, Ty) -> Operand,
    ) -> Operand {
        let widest = self.widest();
        match self.form(ty) {
            Form::Register(single) => {
                let value = register(self, single);
                self.note_type(value, ty);
                value
            }
            Form::Words(count) => self.collect(count, |b, _| register(b, widest)),
            Form::Pieces(piece, count) => self.collect(count, |b, _| register(b, piece)),
            Form::Lanes(count) => self.collect(count, |b, _| b.assemble(ty.lane(), register)),
        }
    }

    /// A value with no bit set.
    pub fn zero(&mut self, ty: LowType) -> Operand {
        self.assemble(ty, &mut |_, _| Operand::ZERO)
    }

    /// An integer constant, sign-extended to any width, in every lane.
    #[inline]
    pub fn int(&mut self, ty: LowType, value: i64) -> Operand {
        match self.form(ty) {
            Form::Register(_) if !ty.is_vector() => self.function.int(value),
            _ => self.constant(ty, &[value as u64, (value >> 63) as u64]),
        }
    }

    /// A constant from its bits, lowest word first, in every lane. The last word repeats.
    pub fn constant(&mut self, ty: LowType, words: &[u64]) -> Operand {
        let word = |index: u32| words[(index as usize).min(words.len() - 1)];
        if ty.is_vector() {
            let lane = self.constant(ty.lane(), words);
            return self.splat(ty, lane);
        }
        match self.form(ty) {
            Form::Words(count) => self.collect(count, |b, index| match b.widest() {
                Ty::S32 => b.function.int(((word(index / 2) >> (index % 2 * 32)) as i32).into()),
                _ => b.function.int(word(index) as i64),
            }),
            _ if ty.bits > 64 => self.function.bits(u128::from(word(1)) << 64 | word(0) as u128),
            _ if ty.bits == 1 => self.function.int(word(0) as i64 & 1),
            _ => self.function.int(sign_extend(word(0) as i64, ty.bits)),
        }
    }

    /// An integer with only bit `index` set.
    pub fn single_bit(&mut self, ty: LowType, index: u32) -> Operand {
        let mut words = vec![0; index as usize / 64 + 2];
        words[index as usize / 64] = 1 << (index % 64);
        self.constant(ty, &words)
    }

    /// An integer with its low `count` bits set.
    pub fn low_bits(&mut self, ty: LowType, count: u32) -> Operand {
        let mut words = vec![u64::MAX; count as usize / 64];
        words.extend([(1 << (count % 64)) - 1, 0]);
        self.constant(ty, &words)
    }

    pub fn bundle(&mut self, members: &[Operand]) -> Operand {
        let bundle = Operand::bundle(self.bundles.len());
        self.bundles.push(Operand::raw(members.len() as i32));
        self.bundles.extend_from_slice(members);
        bundle
    }

    /// A bundle of what `member` gives for each index below `count`.
    pub fn collect(
        &mut self,
        count: u32,
        mut member: impl FnMut(&mut Self, u32) -> Operand,
    ) -> Operand {
        let members: Values = (0..count).map(|index| member(self, index)).collect();
        self.bundle(&members)
    }

    pub fn pack(&mut self, words: &[Operand]) -> Operand {
        if let [single] = words { *single } else { self.bundle(words) }
    }

    /// The bits of `values`, each `width` wide and the first lowest, if all are constants.
    pub(crate) fn pack_constants(&self, values: &[Operand], width: u32) -> Option<u128> {
        values.iter().rev().try_fold(0u128, |bits, &value| {
            Some(bits << width | self.function.constant(value)? & ((1 << width) - 1))
        })
    }

    /// The members of a bundle. Anything else has none.
    #[inline]
    pub fn members(&self, bundle: Operand) -> &[Operand] {
        let Kind::Bundle(start) = bundle.kind() else { return &[] };
        let rest = &self.bundles[start as usize..];
        &rest[1..=rest[0].as_raw() as usize]
    }

    #[inline]
    pub fn member(&self, bundle: Operand, index: u32) -> Operand {
        self.members(bundle)[index as usize]
    }

    /// The members of a bundle, or else the value itself.
    pub fn spread(&self, value: Operand) -> Values {
        match value.kind() {
            Kind::Bundle(_) => Values::from_slice(self.members(value)),
            _ => Values::from_slice(&[value]),
        }
    }

    /// One register of a packed vector.
    pub(crate) fn piece(&self, vector: Operand, index: u32) -> Operand {
        self.members(vector).get(index as usize).copied().unwrap_or(vector)
    }

    /// Applies `work` to each register of packed vectors that have as many.
    pub(crate) fn map_pieces<const N: usize>(
        &mut self,
        inputs: [Operand; N],
        mut work: impl FnMut(&mut Self, [Operand; N]) -> Operand,
    ) -> Operand {
        match self.members(inputs[0]).len() as u32 {
            0 => work(self, inputs),
            count => self.collect(count, |b, at| {
                let pieces = inputs.map(|input| b.member(input, at));
                work(b, pieces)
            }),
        }
    }

    /// Appends each register or constant of `value` to the open list.
    pub(crate) fn list_registers(&mut self, value: Operand, role: Role) {
        if !matches!(value.kind(), Kind::Bundle(_)) {
            return self.function.list_items.push((value, role));
        }
        for index in 0..self.members(value).len() {
            self.list_registers(self.member(value, index as u32), role);
        }
    }
}
