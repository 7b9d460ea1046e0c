//! The families of NEON's instructions, whose members differ only in their bits and mnemonics.
//!
//! The bits are those of the form on 64 bits. An instruction's type gives the size of its lanes,
//! and makes it the form on 128 bits or on one lane. One that widens or narrows has the narrow type,
//! so with 128 bits it is the `2` form, which works on the upper half.

use super::row;
use crate::inst::Field::{self, *};
use crate::inst::Row;
use crate::inst::Sizing::{self, *};
use crate::inst::shapes::*;

macro_rules! families {
    ($($(#[$doc:meta])* $name:ident $sizing:ident $fields:tt $spelling:literal $pattern:literal $shapes:expr;)*) => {$(
        $(#[$doc])*
        pub const fn $name(bits: u32, mnemonic: &'static str) -> Row {
            const FIELDS: &[Field] = &$fields;
            Row { mnemonic, ..row(bits, $sizing, FIELDS, $spelling).typed($pattern, $shapes) }
        }
    )*};
}

pub(super) use families;

families! {
    same Lanes [Rd, Rn, Rm] " {v0}, {v1}, {v2}" "V=VV" BHS;
    same_into Lanes [Updated, Tied, Rn, Rm] " {v0}, {v2}, {v3}" "V=VVV" BHS;
    bitwise Width [Rd, Rn, Rm] " {b0}, {b1}, {b2}" "V=VV" BHSD;
    bitwise_into Width [Updated, Tied, Rn, Rm] " {b0}, {b2}, {b3}" "V=VVV" BHSD;
    unary Lanes [Rd, Rn] " {v0}, {v1}" "V=V" BHS;
    unary_into Lanes [Updated, Tied, Rn] " {v0}, {v2}" "V=VV" BHSD | S1 | D1;
    with_zero Lanes [Rd, Rn] " {v0}, {v1}, #0" "V=V" BHSD;
    left Width [Rd, Rn, Left] " {v0}, {v1}, {2}" "V=Vl" BHSD | D1;
    right Width [Rd, Rn, Right] " {v0}, {v1}, {2}" "V=Vr" BHSD | D1;
    left_into Width [Updated, Tied, Rn, Left] " {v0}, {v2}, {3}" "V=VVl" BHSD | D1;
    right_into Width [Updated, Tied, Rn, Right] " {v0}, {v2}, {3}" "V=VVr" BHSD | D1;
    /// It takes at least four lanes.
    across Lanes [Rd, Rn] " {f0}, {v1}" "L=V" BHS & !(S & SHORT);
    across_long Lanes [Rd, Rn] " {g0}, {v1}" "U=V" BHS & !(S & SHORT);

    long Lanes [Rd, Rn, Rm] "{q} {d0}, {v1}, {v2}" "D=HH" BHS;
    long_into Lanes [Updated, Tied, Rn, Rm] "{q} {d0}, {v2}, {v3}" "D=DHH" BHS;
    long_left Width [Rd, Rn, Left] "{q} {d0}, {v1}, {2}" "D=Hl" BHS;
    wide Lanes [Rd, Rn, Rm] "{q} {d0}, {d1}, {v2}" "D=DH" BHS;
    pairs Lanes [Rd, Rn] " {p0}, {v1}" "P=V" BHS;
    pairs_into Lanes [Updated, Tied, Rn] " {p0}, {v2}" "P=PV" BHS;
    narrow Lanes [Rd, Rn] " {v0}, {d1}" "H=D" SHORT;
    narrow_sum Lanes [Rd, Rn, Rm] " {v0}, {d1}, {d2}" "H=DD" SHORT;
    narrow_right Width [Rd, Rn, Right] " {v0}, {d1}, {2}" "H=Dr" SHORT;
    /// These three keep the lower half of their result.
    upper Lanes [Updated, Tied, Rn] "2 {v0}, {d2}" "V=VD" BHS & FULL;
    upper_sum Lanes [Updated, Tied, Rn, Rm] "2 {v0}, {d2}, {d3}" "V=VDD" BHS & FULL;
    upper_right Width [Updated, Tied, Rn, Right] "2 {v0}, {d2}, {3}" "V=VDr" BHS & FULL;

    float_same FloatSame [Rd, Rn, Rm] " {v0}, {v1}, {v2}" "V=VV" HSD;
    float_into FloatSame [Updated, Tied, Rn, Rm] " {v0}, {v2}, {v3}" "V=VVV" HSD;
    float_unary FloatUnary [Rd, Rn] " {v0}, {v1}" "V=V" HSD;
    float_with_zero FloatUnary [Rd, Rn] " {v0}, {v1}, #0.0" "V=V" HSD;
    fixed_point FloatShift [Rd, Rn, Right] " {v0}, {v1}, {2}" "I=Vr" HSD | HSD1;
    float_across FloatAcross [Rd, Rn] " {f0}, {v1}" "L=V" H | S & FULL;
    /// It combines the two lanes of a vector.
    float_pair FloatPair [Rd, Rn] " {f0}, {v1}" "L=V" S & SHORT | D;
    float_scalar Float [Rd, Rn] " {f0}, {f1}" "V=V" HSD1;
    float_scalars Float [Rd, Rn, Rm] " {f0}, {f1}, {f2}" "V=VV" HSD1;
    float_fused Float [Rd, Rn, Rm, Ra] " {f0}, {f1}, {f2}, {f3}" "V=VVV" HSD1;
    float_to_w Float [Rd, Rn] " {w0}, {f1}" "w=V" HSD1;
    float_to_x Float [Rd, Rn] " {x0}, {f1}" "x=V" HSD1;

    /// The last source is one lane of a vector. See [`Row::of_halfwords`].
    by_lane Lanes [Rd, Rn, Rm, Index] " {v0}, {v1}, {e2}[{3}]" "V=VAi" S;
    by_lane_into Lanes [Updated, Tied, Rn, Rm, Index] " {v0}, {v2}, {e3}[{4}]" "V=VVAi" S;
    long_by_lane Lanes [Rd, Rn, Rm, Index] "{q} {d0}, {v1}, {e2}[{3}]" "D=HAi" S;
    long_by_lane_into Lanes [Updated, Tied, Rn, Rm, Index] "{q} {d0}, {v2}, {e3}[{4}]" "D=DHAi" S;

    /// Each word of the result gains a sum of products of narrower lanes.
    dot Width [Updated, Tied, Rn, Rm] " {v0}, {b2}, {b3}" "V=VWW" S;
    dot_by_lane Width [Updated, Tied, Rn, Rm, Index] " {v0}, {b2}, v{n3}.4b[{4}]" "V=VWAi" S;
    half_dot Width [Updated, Tied, Rn, Rm] " {v0}, {h2}, {h3}" "V=VWW" S;
    half_products Width [Updated, Tied, Rn, Rm] " {v0}, {o2}, {o3}" "V=VWW" S;
    complex Complex [Rd, Rn, Rm] "" "V=VV" HSD;
    complex_into Complex [Updated, Tied, Rn, Rm] "" "V=VVV" HSD;

    /// Those of cryptography have one shape.
    hash1 Fixed [Updated, Tied, Rn] " {v0}, {v2}" "V=VV" S & FULL;
    hash2 Fixed [Updated, Tied, Rn, Rm] " {v0}, {v2}, {v3}" "V=VVV" S & FULL;
    hash_whole Fixed [Updated, Tied, Rn, Rm] " q{n0}, q{n2}, {v3}" "V=VVV" S & FULL;
    hash_word Fixed [Updated, Tied, Rn, Rm] " q{n0}, s{n2}, {v3}" "V=VeV" S & FULL;
    hash_by_lane Fixed [Updated, Tied, Rn, Rm, At(12, 2)] " {v0}, {v2}, {e3}[{4}]" "V=VVVc" S & FULL;
    three_bitwise Fixed [Rd, Rn, Rm, Ra] " {b0}, {b1}, {b2}, {b3}" "V=VVV" FULL;
    checksum Fixed [Rd, Rn, Rm] " {w0}, {w1}, {w2}" "w=ww" 0;
}

/// The operands of `ld2` to `ld4`, and of `st2` to `st4`, with this way to reach memory.
macro_rules! structure_fields {
    ($member:ident $(, $address:ident)*) => {
        [
            &[$member(2, 0), $member(2, 1) $(, $address)*] as &[Field],
            &[$member(3, 0), $member(3, 1), $member(3, 2) $(, $address)*],
            &[$member(4, 0), $member(4, 1), $member(4, 2), $member(4, 3) $(, $address)*],
        ]
    };
}

/// Moves `count` vectors, which lie in memory as an array of structures.
pub const fn structures(bits: u32, mnemonic: &'static str, count: usize) -> Row {
    let is_load = mnemonic.as_bytes()[0] == b'l';
    let fields =
        if is_load { structure_fields!(Loaded, Rn) } else { structure_fields!(Stored, Rn) };
    let spelling = [" {m0}, [{x2}]", " {m0}, [{x3}]", " {m0}, [{x4}]"][count - 2];
    Row { mnemonic, ..row(bits, Structure, fields[count - 2], spelling).on(BHSD) }
}

/// The same, and then moves the address past them. They are made after allocation.
pub const fn stepping_structures(bits: u32, mnemonic: &'static str, count: usize) -> Row {
    let fields = match mnemonic.as_bytes()[0] {
        b'l' => structure_fields!(Loaded, Stepped, Length),
        _ => structure_fields!(Stored, Stepped, Length),
    };
    let spelling = [" {m0}, [{x2}], {3}", " {m0}, [{x3}], {4}", " {m0}, [{x4}], {5}"][count - 2];
    Row { fields: fields[count - 2], spelling, ..structures(bits, mnemonic, count) }
}

impl Row {
    /// The type of a row by lane for halfwords, whose longer index leaves four bits for its register.
    pub(super) const fn of_halfwords(self) -> Self {
        let fields: &[Field] = match self.fields.len() {
            4 => &[Rd, Rn, RmLow, Index],
            _ => &[Updated, Tied, Rn, RmLow, Index],
        };
        Self { fields, shapes: if self.shapes & S1 == 0 { H } else { H | H1 }, ..self }
    }

    /// The same for floats, which have it for doublewords and for scalars too.
    pub(super) const fn of_floats(self) -> Self {
        self.sized(FloatIndexed).on(S | D | S1 | D1)
    }

    pub(super) const fn sized(self, sizing: Sizing) -> Self {
        Self { sizing, ..self }
    }

    pub(super) const fn spelled(self, spelling: &'static str) -> Self {
        Self { spelling, ..self }
    }
}
