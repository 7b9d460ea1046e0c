//! The families of SVE's instructions. An instruction's type is the vector of 128 bits that has its size
//! of lane. The letters of the patterns are [SVE's own](crate::inst::scalable).

use super::families::families;
use super::row;
use crate::inst::Field::{self, *};
use crate::inst::Row;
use crate::inst::Sizing::*;
use crate::inst::shapes::*;

families! {
    /// These work where a predicate is on, and elsewhere keep their first vector.
    merging Size [Overwrites(2), Governing, Tied, Rn] " {z0}, p{n1}/m, {z0}, {z3}" "V=PVV" BHSD;
    merging_wide Size [Overwrites(2), Governing, Tied, Rn] " {z0}, p{n1}/m, {z0}, z{n3}.d" "V=PVd" BHS;
    merging_left Fixed [Overwrites(2), Governing, Tied, Up(5)] " {z0}, p{n1}/m, {z0}, {3}" "V=PV<" BHSD;
    merging_right Fixed [Overwrites(2), Governing, Tied, Down(5)] " {z0}, p{n1}/m, {z0}, {3}" "V=PV>" BHSD;
    merging_pairs Size [Overwrites(2), Governing, Tied, Rn] " {z0}, p{n1}/m, {y3}" "V=PVH" HSD;
    merging_unary Size [Updated, Tied, Governing, Rn] " {z0}, p{n2}/m, {z3}" "V=VPV" BHSD;
    merging_product Size [Overwrites(2), Governing, Tied, Rn, Rm] " {z0}, p{n1}/m, {z3}, {z4}" "V=PVVV" BHSD;
    merging_factor Size [Overwrites(2), Governing, Tied, Rm, Rn] " {z0}, p{n1}/m, {z3}, {z4}" "V=PVVV" BHSD;
    picking Size [Overwrites(2), Governing, Tied, Rn] " {z0}, p{n1}, {z0}, {z3}" "V=PVV" BHSD;

    plain Size [Rd, Rn, Rm] " {z0}, {z1}, {z2}" "V=VV" BHSD;
    plain_into Size [Updated, Tied, Rn, Rm] " {z0}, {z2}, {z3}" "V=VVV" BHSD;
    plain_unary Size [Rd, Rn] " {z0}, {z1}" "V=V" BHSD;
    plain_left Fixed [Rd, Rn, Up(16)] " {z0}, {z1}, {2}" "V=V<" BHSD;
    plain_right Fixed [Rd, Rn, Down(16)] " {z0}, {z1}, {2}" "V=V>" BHSD;
    plain_left_into Fixed [Updated, Tied, Rn, Up(16)] " {z0}, {z2}, {3}" "V=VV<" BHSD;
    plain_right_into Fixed [Updated, Tied, Rn, Down(16)] " {z0}, {z2}, {3}" "V=VV>" BHSD;
    two_bits Fixed [Rd, Rn, Rm] " z{n0}.d, z{n1}.d, z{n2}.d" "V=VV" BHSD;
    three_bits Fixed [Updated, Tied, Rm, Rn] " z{n0}.d, z{n0}.d, z{n2}.d, z{n3}.d" "V=VVV" BHSD;
    /// The last source is one lane of each 128 bits of a vector.
    by_segment SizeOrIndex [Rd, Rn, RmLow, Segment] " {z0}, {z1}, {z2}[{3}]" "V=VVi" HSD;
    by_segment_into SizeOrIndex [Updated, Tied, Rn, RmLow, Segment] " {z0}, {z2}, {z3}[{4}]" "V=VVVi" HSD;
    turning Size [Updated, Tied, Rn, Turn(10, 1)] " {z0}, {z0}, {z2}, {3}" "V=VVt" BHSD;
    turning_into Size [Updated, Tied, Rn, Rm, Turn(10, 2)] " {z0}, {z2}, {z3}, {4}" "V=VVVT" BHSD;

    unpacking Size [Rd, Rn] " {z0}, {y1}" "V=H" HSD;
    /// These take or make the even lanes of the narrow vector if they end in `b`, and the odd ones if in `t`.
    lengthening Size [Rd, Rn, Rm] " {z0}, {y1}, {y2}" "V=HH" HSD;
    lengthening_into Size [Updated, Tied, Rn, Rm] " {z0}, {y2}, {y3}" "V=VHH" HSD;
    lengthening_left Fixed [Rd, Rn, Up(16)] " {W0}, {z1}, {2}" "W=V<" BHS;
    widening Size [Rd, Rn, Rm] " {z0}, {z1}, {y2}" "V=VH" HSD;
    bottom SizeBit [Rd, Rn] " {z0}, {W1}" "V=W" BHS;
    top SizeBit [Updated, Tied, Rn] " {z0}, {W2}" "V=VW" BHS;
    bottom_sum Size [Rd, Rn, Rm] " {y0}, {z1}, {z2}" "H=VV" HSD;
    top_sum Size [Updated, Tied, Rn, Rm] " {y0}, {z2}, {z3}" "H=HVV" HSD;
    bottom_right Fixed [Rd, Rn, Down(16)] " {z0}, {W1}, {2}" "V=W>" BHS;
    top_right Fixed [Updated, Tied, Rn, Down(16)] " {z0}, {W2}, {3}" "V=VW>" BHS;
    quarters Size [Updated, Tied, Rn, Rm] " {z0}, {u2}, {u3}" "V=VQQ" SD;
    quarters_by_segment Size [Updated, Tied, Rn, RmLow, Segment] " {z0}, {u2}, {u3}[{4}]" "V=VQQi" SD;
    brain_floats Fixed [Updated, Tied, Rn, Rm] " {z0}, {y2}, {y3}" "V=Vyy" S;

    /// Each conversion leaves or finds the narrower lane at the bottom of the wider.
    h_from_h Fixed [Updated, Tied, Governing, Rn] " z{n0}.h, p{n2}/m, z{n3}.h" "h=hBh" B;
    h_from_s Fixed [Updated, Tied, Governing, Rn] " z{n0}.h, p{n2}/m, z{n3}.s" "h=hBs" B;
    h_from_d Fixed [Updated, Tied, Governing, Rn] " z{n0}.h, p{n2}/m, z{n3}.d" "h=hBd" B;
    s_from_h Fixed [Updated, Tied, Governing, Rn] " z{n0}.s, p{n2}/m, z{n3}.h" "s=sBh" B;
    s_from_s Fixed [Updated, Tied, Governing, Rn] " z{n0}.s, p{n2}/m, z{n3}.s" "s=sBs" B;
    s_from_d Fixed [Updated, Tied, Governing, Rn] " z{n0}.s, p{n2}/m, z{n3}.d" "s=sBd" B;
    d_from_h Fixed [Updated, Tied, Governing, Rn] " z{n0}.d, p{n2}/m, z{n3}.h" "d=dBh" B;
    d_from_s Fixed [Updated, Tied, Governing, Rn] " z{n0}.d, p{n2}/m, z{n3}.s" "d=dBs" B;
    d_from_d Fixed [Updated, Tied, Governing, Rn] " z{n0}.d, p{n2}/m, z{n3}.d" "d=dBd" B;

    comparing Size [Rd, Governing, Rn, Rm] " {P0}, p{n1}/z, {z2}, {z3}" "P=PVV" BHSD;
    comparing_wide Size [Rd, Governing, Rn, Rm] " {P0}, p{n1}/z, {z2}, z{n3}.d" "P=PVd" BHS;
    comparing_with Size [Rd, Governing, Rn, Signed(16, 5)] " {P0}, p{n1}/z, {z2}, {3}" "P=PVc" BHSD;
    reducing Size [Rd, Governing, Rn] " {f0}, p{n1}, {z2}" "L=PV" BHSD;
    summing Size [Rd, Governing, Rn] " d{n0}, p{n1}, {z2}" "U=PV" BHSD;
    last Size [Rd, Governing, Rn] " {r0}, p{n1}, {z2}" "r=PV" BHSD;
    last_or Size [Overwrites(2), Governing, Tied, Rn] " {r0}, p{n1}, {r0}, {z3}" "r=PrV" BHSD;
    folding Size [Overwrites(2), Governing, Tied, Rn] " {f0}, p{n1}, {f0}, {z3}" "L=PLV" BHSD;

    logic Fixed [Rd, Ra, Rn, Rm] " p{n0}.b, p{n1}/z, p{n2}.b, p{n3}.b" "B=BBB" B;
    breaking Fixed [Rd, Ra, Rn] " p{n0}.b, p{n1}/z, p{n2}.b" "B=BB" B;
    breaking_into Fixed [Updated, Tied, Ra, Rn] " p{n0}.b, p{n2}/m, p{n3}.b" "B=BBB" B;
    permuting Size [Rd, Rn, Rm] " {P0}, {P1}, {P2}" "P=PP" BHSD;
    while_x Size [Rd, Rn, Rm] " {P0}, {x1}, {x2}" "P=xx" BHSD;
    while_w Size [Rd, Rn, Rm] " {P0}, {w1}, {w2}" "P=ww" BHSD;

    /// The spelling of each of these ends in the way that it finds its offsets.
    gathering Scattered [Rd, Governing, Rn, Rm] "" "V=PxV" S;
    scattering Scattered [Rt, Governing, Rn, Rm] "" "=VPxV" S;
    whole_load Fixed [Rd, Rn, Split] "" "V=xc" B;
    whole_store Fixed [Rt, Rn, Split] "" "=Vxc" B;
}
