//! The rows of NEON, by family (Arm ARM, "Advanced SIMD data-processing"). Of the rows that have one
//! intrinsic's name, the first that fits is taken.

use target::Feature;

use super::Sizing::{self, *};
use super::{Lanes, Row};
use crate::features::{AES, BF16, DOTPROD, FP16, I8MM, SHA2, V8, V8_1, V8_3, VFP4_SINGLE};

const B: Lanes = 1;
const H: Lanes = 2;
const S: Lanes = 4;
const D: Lanes = 8;
const HS: Lanes = H | S;
const BHS: Lanes = B | HS;
const BHSD: Lanes = BHS | D;
const FLOATS: Lanes = HS << 4;
const ANY: Lanes = !0;

const fn row(bits: u32, mnemonic: &'static str, sizing: Sizing, pattern: &'static str) -> Row {
    let (mut rest, mut unsigned_bits) = (mnemonic.as_bytes(), 0);
    while let [letter, after @ ..] = rest {
        unsigned_bits |= ((*letter == b'?') as u32) << 24;
        rest = after;
    }
    Row {
        mnemonic,
        tail: "",
        bits,
        unsigned_bits,
        by_lane_bits: None,
        sizing,
        pattern,
        accumulates: false,
        lanes: BHS,
        names: "",
        feature: None,
    }
}

macro_rules! families {
    ($($name:ident $sizing:expr, $pattern:literal $lanes:ident $accumulates:literal;)*) => {$(
        const fn $name(bits: u32, mnemonic: &'static str) -> Row {
            Row { lanes: $lanes, accumulates: $accumulates, ..row(bits, mnemonic, $sizing, $pattern) }
        }
    )*};
}

families! {
    same At(20), "V=VV" BHS false;
    same_into At(20), "V=VVV" BHS true;
    bitwise Fixed, "V=VV" ANY false;
    bitwise_into Fixed, "V=VVV" ANY true;
    pairwise At(20), "N=NN" BHS false;
    shift Reversed, "V=VV" BHSD false;
    left Left, "V=Vk" BHSD false;
    right Right, "V=Vn" BHSD false;
    right_into Right, "V=VVn" BHSD true;
    unary At(18), "V=V" BHS false;
    long At(20), "W=NN" BHS false;
    long_into At(20), "W=WNN" BHS true;
    narrow At(18), "N=W" BHS false;
    narrow_sum At(20), "N=WW" BHS false;
    narrow_right Right, "N=Wn" BHS false;
    float Half, "V=VV" FLOATS false;
    float_into Half, "V=VVV" FLOATS true;
    float_pairwise Half, "N=NN" FLOATS false;
    float_unary At(18), "V=V" FLOATS false;
    dot Fixed, "V=VXX" ANY true;
    whole1 Fixed, "Q=Q" ANY false;
    whole2 Fixed, "Q=QQ" ANY true;
    whole3 Fixed, "Q=QQQ" ANY true;
}

impl Row {
    const fn on(self, lanes: Lanes) -> Self {
        Self { lanes, ..self }
    }

    const fn taking(self, pattern: &'static str) -> Self {
        Self { pattern, ..self }
    }

    const fn accumulating(self) -> Self {
        Self { accumulates: true, ..self }
    }

    const fn unsigned_by(self, unsigned_bits: u32) -> Self {
        Self { unsigned_bits, ..self }
    }

    /// `opcode` is the field `opc` of "two registers and a scalar".
    const fn by_lane(self, opcode: u32) -> Self {
        Self { by_lane_bits: Some(0xf280_0040 | opcode << 8), ..self }
    }

    const fn ending(self, tail: &'static str) -> Self {
        Self { tail, ..self }
    }

    const fn needing(self, feature: Feature) -> Self {
        Self { feature: Some(feature), ..self }
    }

    /// A `?` stands for `s` and for `u`.
    const fn named(self, names: &'static str) -> Self {
        Self { names, ..self }
    }
}

const fn with_zero(bits: u32, mnemonic: &'static str) -> Row {
    unary(bits, mnemonic).ending(", #0")
}

const fn to_integer(bits: u32, mnemonic: &'static str) -> Row {
    float_unary(bits, mnemonic).unsigned_by(0x80)
}

const fn look_up(count: u8, pattern: &'static str) -> Row {
    row(0xf3b0_0800, "vtbl.8", Table(count), pattern).on(B)
}

/// An index beyond the table keeps the byte of the first source.
const fn look_up_into(count: u8, pattern: &'static str) -> Row {
    row(0xf3b0_0840, "vtbx.8", Table(count), pattern).on(B).accumulating()
}

macro_rules! rows {
    ($($(#[$doc:meta])* $name:ident $row:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op { $($(#[$doc])* $name),* }

        pub static OPS: &[Op] = &[$(Op::$name),*];
        pub(super) static ROWS: &[Row] = &[$($row),*];
    };
}

rows! {
    And bitwise(0xf200_0110, "vand");
    Bic bitwise(0xf210_0110, "vbic");
    Orr bitwise(0xf220_0110, "vorr");
    Orn bitwise(0xf230_0110, "vorn");
    Eor bitwise(0xf300_0110, "veor");
    Bsl bitwise_into(0xf310_0110, "vbsl").named("vbsl");
    Bit bitwise_into(0xf320_0110, "vbit");
    Bif bitwise_into(0xf330_0110, "vbif");
    Mvn bitwise(0xf3b0_0580, "vmvn").taking("V=V");
    Cnt unary(0xf3b0_0500, "vcnt.8");
    Clz unary(0xf3b0_0480, "vclz.i#");
    Cls unary(0xf3b0_0400, "vcls.s#").named("vcls");

    Add same(0xf200_0800, "vadd.i#");
    Sub same(0xf300_0800, "vsub.i#");
    Neg unary(0xf3b1_0380, "vneg.s#");
    Abs unary(0xf3b1_0300, "vabs.s#").named("vabs");
    Mul same(0xf200_0910, "vmul.i#").by_lane(8);
    Mla same_into(0xf200_0900, "vmla.i#").by_lane(0);
    Mls same_into(0xf300_0900, "vmls.i#").by_lane(4);
    Pmul same(0xf300_0910, "vmul.p8").on(B).named("vmulp");
    Max same(0xf200_0600, "vmax.?#").named("vmax?");
    Min same(0xf200_0610, "vmin.?#").named("vmin?");
    Hadd same(0xf200_0000, "vhadd.?#").named("vhadd?");
    Rhadd same(0xf200_0100, "vrhadd.?#").named("vrhadd?");
    Hsub same(0xf200_0200, "vhsub.?#").named("vhsub?");
    Abd same(0xf200_0700, "vabd.?#").named("vabd?");
    Aba same_into(0xf200_0710, "vaba.?#");
    Recpe unary(0xf3b3_0400, "vrecpe.u32").on(S).named("vrecpe");
    Rsqrte unary(0xf3b3_0480, "vrsqrte.u32").on(S).named("vrsqrte");

    Qadd same(0xf200_0010, "vqadd.?#").on(BHSD).named("vqadd?");
    Qsub same(0xf200_0210, "vqsub.?#").on(BHSD).named("vqsub?");
    Qabs unary(0xf3b0_0700, "vqabs.s#").named("vqabs");
    Qneg unary(0xf3b0_0780, "vqneg.s#").named("vqneg");
    Qdmulh same(0xf200_0b00, "vqdmulh.s#").by_lane(12).on(HS).named("vqdmulh");
    Qrdmulh same(0xf300_0b00, "vqrdmulh.s#").by_lane(13).on(HS).named("vqrdmulh");
    Qrdmlah same_into(0xf300_0b10, "vqrdmlah.s#").by_lane(14).on(HS).needing(V8_1).named("vqrdmlah");
    Qrdmlsh same_into(0xf300_0c10, "vqrdmlsh.s#").by_lane(15).on(HS).needing(V8_1).named("vqrdmlsh");

    Ceq same(0xf300_0810, "vceq.i#");
    Cgt same(0xf200_0300, "vcgt.?#");
    Cge same(0xf200_0310, "vcge.?#");
    Tst same(0xf200_0810, "vtst.#");
    CgtZero with_zero(0xf3b1_0000, "vcgt.s#");
    CgeZero with_zero(0xf3b1_0080, "vcge.s#");
    CeqZero with_zero(0xf3b1_0100, "vceq.i#");
    CleZero with_zero(0xf3b1_0180, "vcle.s#");
    CltZero with_zero(0xf3b1_0200, "vclt.s#");

    Shl left(0xf280_0510, "vshl.i#").named("vshift?");
    Shr right(0xf280_0010, "vshr.?#").named("vshift?");
    Rshr right(0xf280_0210, "vrshr.?#").named("vrshift?");
    Qshl left(0xf280_0710, "vqshl.?#").named("vqshift?");
    Qshlu left(0xf380_0610, "vqshlu.s#").named("vqshiftsu");
    Sra right_into(0xf280_0110, "vsra.?#");
    Rsra right_into(0xf280_0310, "vrsra.?#");
    Sli left(0xf380_0510, "vsli.#").taking("V=VVk").accumulating().named("vshiftins");
    Sri right_into(0xf380_0410, "vsri.#").named("vshiftins");
    /// These four go left, or right if the low byte of the amount is negative.
    ShlBy shift(0xf200_0400, "vshl.?#").named("vshift?");
    RshlBy shift(0xf200_0500, "vrshl.?#").named("vrshift?");
    QshlBy shift(0xf200_0410, "vqshl.?#").named("vqshift?");
    QrshlBy shift(0xf200_0510, "vqrshl.?#").named("vqrshift?");

    Padd pairwise(0xf200_0b10, "vpadd.i#").named("vpadd");
    Pmax pairwise(0xf200_0a00, "vpmax.?#").named("vpmax?");
    Pmin pairwise(0xf200_0a10, "vpmin.?#").named("vpmin?");
    Paddl unary(0xf3b0_0200, "vpaddl.?#").taking("P=V").unsigned_by(0x80).named("vpaddl?");
    Padal unary(0xf3b0_0600, "vpadal.?#").taking("P=PV").accumulating().unsigned_by(0x80)
        .named("vpadal?");

    Movl row(0xf280_0a10, "vmovl.?#", Left, "W=N");
    Shll row(0xf280_0a10, "vshll.?#", Left, "W=Nl");
    Addl long(0xf280_0000, "vaddl.?#");
    Addw long(0xf280_0100, "vaddw.?#").taking("W=WN");
    Subl long(0xf280_0200, "vsubl.?#");
    Subw long(0xf280_0300, "vsubw.?#").taking("W=WN");
    Abdl long(0xf280_0700, "vabdl.?#");
    Abal long_into(0xf280_0500, "vabal.?#");
    Mull long(0xf280_0c00, "vmull.?#").by_lane(10).named("vmull?");
    Mlal long_into(0xf280_0800, "vmlal.?#").by_lane(2);
    Mlsl long_into(0xf280_0a00, "vmlsl.?#").by_lane(6);
    Qdmull long(0xf280_0d00, "vqdmull.s#").by_lane(11).on(HS).named("vqdmull");
    Qdmlal long_into(0xf280_0900, "vqdmlal.s#").by_lane(3);
    Qdmlsl long_into(0xf280_0b00, "vqdmlsl.s#").by_lane(7);
    Pmull long(0xf280_0e00, "vmull.p8").on(B).named("vmullp");
    Pmull64 row(0xf2a0_0e00, "vmull.p64", Fixed, "Q=NN").on(D).needing(AES).named("vmullp");

    Movn narrow(0xf3b2_0200, "vmovn.i%");
    Qmovn narrow(0xf3b2_0280, "vqmovn.?%").unsigned_by(0x40).named("vqmovn?");
    Qmovun narrow(0xf3b2_0240, "vqmovun.s%").named("vqmovnsu");
    Addhn narrow_sum(0xf280_0400, "vaddhn.i%");
    Raddhn narrow_sum(0xf380_0400, "vraddhn.i%").named("vraddhn");
    Subhn narrow_sum(0xf280_0600, "vsubhn.i%");
    Rsubhn narrow_sum(0xf380_0600, "vrsubhn.i%").named("vrsubhn");
    Shrn narrow_right(0xf280_0810, "vshrn.i%");
    Rshrn narrow_right(0xf280_0850, "vrshrn.i%").named("vrshiftn");
    Qshrn narrow_right(0xf280_0910, "vqshrn.?%").named("vqshiftn?");
    Qrshrn narrow_right(0xf280_0950, "vqrshrn.?%").named("vqrshiftn?");
    Qshrun narrow_right(0xf380_0810, "vqshrun.s%").named("vqshiftnsu");
    Qrshrun narrow_right(0xf380_0850, "vqrshrun.s%").named("vqrshiftnsu");

    Fadd float(0xf200_0d00, "vadd.f#");
    Fsub float(0xf220_0d00, "vsub.f#");
    Fmul float(0xf300_0d10, "vmul.f#").by_lane(9);
    /// These two round the product.
    Fmla float_into(0xf200_0d10, "vmla.f#").by_lane(1);
    Fmls float_into(0xf220_0d10, "vmls.f#").by_lane(5);
    Fma float_into(0xf200_0c10, "vfma.f#").needing(VFP4_SINGLE);
    Fms float_into(0xf220_0c10, "vfms.f#").needing(VFP4_SINGLE);
    Fabd float(0xf320_0d00, "vabd.f#").named("vabds");
    Fmax float(0xf200_0f00, "vmax.f#").named("vmaxs");
    Fmin float(0xf220_0f00, "vmin.f#").named("vmins");
    Fmaxnm float(0xf300_0f10, "vmaxnm.f#").needing(V8).named("vmaxnm");
    Fminnm float(0xf320_0f10, "vminnm.f#").needing(V8).named("vminnm");
    Frecps float(0xf200_0f10, "vrecps.f#").named("vrecps");
    Frsqrts float(0xf220_0f10, "vrsqrts.f#").named("vrsqrts");
    Frecpe float_unary(0xf3b3_0500, "vrecpe.f#").named("vrecpe");
    Frsqrte float_unary(0xf3b3_0580, "vrsqrte.f#").named("vrsqrte");
    Fabs float_unary(0xf3b1_0700, "vabs.f#").named("vabs");
    Fneg float_unary(0xf3b1_0780, "vneg.f#");
    Fpadd float_pairwise(0xf300_0d00, "vpadd.f#").named("vpadd");
    Fpmax float_pairwise(0xf300_0f00, "vpmax.f#").named("vpmaxs");
    Fpmin float_pairwise(0xf320_0f00, "vpmin.f#").named("vpmins");
    Cadd90 row(0xfc80_0800, "vcadd.f#", Single, "V=VV").on(FLOATS).ending(", #90").needing(V8_3)
        .named("vcadd.rot90");
    Cadd270 row(0xfd80_0800, "vcadd.f#", Single, "V=VV").on(FLOATS).ending(", #270").needing(V8_3)
        .named("vcadd.rot270");

    Fceq float(0xf200_0e00, "vceq.f#");
    Fcge float(0xf300_0e00, "vcge.f#");
    Fcgt float(0xf320_0e00, "vcgt.f#");
    Facge float(0xf300_0e10, "vacge.f#").named("vacge");
    Facgt float(0xf320_0e10, "vacgt.f#").named("vacgt");
    FcgtZero with_zero(0xf3b1_0400, "vcgt.f#");
    FcgeZero with_zero(0xf3b1_0480, "vcge.f#");
    FceqZero with_zero(0xf3b1_0500, "vceq.f#");
    FcleZero with_zero(0xf3b1_0580, "vcle.f#");
    FcltZero with_zero(0xf3b1_0600, "vclt.f#");

    Rintn float_unary(0xf3b2_0400, "vrintn.f#").needing(V8).named("vrintn");
    Rintx float_unary(0xf3b2_0480, "vrintx.f#").needing(V8).named("vrintx");
    Rinta float_unary(0xf3b2_0500, "vrinta.f#").needing(V8).named("vrinta");
    Rintz float_unary(0xf3b2_0580, "vrintz.f#").needing(V8).named("vrintz");
    Rintm float_unary(0xf3b2_0680, "vrintm.f#").needing(V8).named("vrintm");
    Rintp float_unary(0xf3b2_0780, "vrintp.f#").needing(V8).named("vrintp");
    ToInteger to_integer(0xf3b3_0700, "vcvt.?#.f#");
    Cvta to_integer(0xf3b3_0000, "vcvta.?#.f#").needing(V8).named("vcvta?");
    Cvtn to_integer(0xf3b3_0100, "vcvtn.?#.f#").needing(V8).named("vcvtn?");
    Cvtp to_integer(0xf3b3_0200, "vcvtp.?#.f#").needing(V8).named("vcvtp?");
    Cvtm to_integer(0xf3b3_0300, "vcvtm.?#.f#").needing(V8).named("vcvtm?");
    FromInteger unary(0xf3b3_0600, "vcvt.f#.?#").unsigned_by(0x80);
    ToFixed row(0xf280_0f10, "vcvt.?#.f#", Fraction, "V=Vr").on(FLOATS).named("vcvtfp2fx?");
    FromFixed row(0xf280_0e10, "vcvt.f#.?#", Fraction, "V=Vr").on(HS).named("vcvtfx?2fp");
    ToHalves row(0xf3b6_0600, "vcvt.f16.f32", Fixed, "N=W").on(H).needing(FP16).named("vcvtfp2hf");
    FromHalves row(0xf3b6_0700, "vcvt.f32.f16", Fixed, "W=N").on(H).needing(FP16)
        .named("vcvthf2fp");
    ToBrains row(0xf3b6_0640, "vcvt.bf16.f32", Fixed, "N=W").on(H | H << 4).needing(BF16)
        .named("vcvtfp2bf");

    Dot dot(0xfc20_0d00, "v?dot.?8").unsigned_by(0x10).needing(DOTPROD).named("?dot");
    Usdot dot(0xfca0_0d00, "vusdot.s8").needing(I8MM).named("usdot");
    Bfdot dot(0xfc00_0d00, "vdot.bf16").needing(BF16).named("bfdot");
    Mmla whole3(0xfc20_0c40, "v?mmla.?8").unsigned_by(0x10).needing(I8MM).named("?mmla");
    Usmmla whole3(0xfca0_0c40, "vusmmla.s8").needing(I8MM).named("usmmla");
    Bfmmla whole3(0xfc00_0c40, "vmmla.bf16").needing(BF16).named("bfmmla");
    Bfmlalb whole3(0xfc30_0810, "vfmab.bf16").needing(BF16).named("bfmlalb");
    Bfmlalt whole3(0xfc30_0850, "vfmat.bf16").needing(BF16).named("bfmlalt");

    Aese whole2(0xf3b0_0300, "aese.8").needing(AES).named("aese");
    Aesd whole2(0xf3b0_0340, "aesd.8").needing(AES).named("aesd");
    Aesmc whole1(0xf3b0_0380, "aesmc.8").needing(AES).named("aesmc");
    Aesimc whole1(0xf3b0_03c0, "aesimc.8").needing(AES).named("aesimc");
    Sha1h whole1(0xf3b9_02c0, "sha1h.32").needing(SHA2).named("sha1h");
    Sha1c whole3(0xf200_0c40, "sha1c.32").needing(SHA2).named("sha1c");
    Sha1p whole3(0xf210_0c40, "sha1p.32").needing(SHA2).named("sha1p");
    Sha1m whole3(0xf220_0c40, "sha1m.32").needing(SHA2).named("sha1m");
    Sha1su0 whole3(0xf230_0c40, "sha1su0.32").needing(SHA2).named("sha1su0");
    Sha1su1 whole2(0xf3ba_0380, "sha1su1.32").needing(SHA2).named("sha1su1");
    Sha256h whole3(0xf300_0c40, "sha256h.32").needing(SHA2).named("sha256h");
    Sha256h2 whole3(0xf310_0c40, "sha256h2.32").needing(SHA2).named("sha256h2");
    Sha256su0 whole2(0xf3ba_03c0, "sha256su0.32").needing(SHA2).named("sha256su0");
    Sha256su1 whole3(0xf320_0c40, "sha256su1.32").needing(SHA2).named("sha256su1");

    /// These three write both of their registers.
    Trn unary(0xf3b2_0080, "vtrn.#");
    Uzp unary(0xf3b2_0100, "vuzp.#");
    Zip unary(0xf3b2_0180, "vzip.#");
    Rev64 unary(0xf3b0_0000, "vrev64.#");
    Rev32 unary(0xf3b0_0080, "vrev32.#");
    Rev16 unary(0xf3b0_0100, "vrev16.#");
    Ext row(0xf2b0_0000, "vext.8", Slide, "V=VVc");
    Tbl1 look_up(1, "N=NN").named("vtbl1");
    Tbl2 look_up(2, "N=QN").named("vtbl2");
    Tbl3 look_up(3, "N=QQN").named("vtbl3");
    Tbl4 look_up(4, "N=QQN").named("vtbl4");
    Tbx1 look_up_into(1, "N=NNN").named("vtbx1");
    Tbx2 look_up_into(2, "N=NQN").named("vtbx2");
    Tbx3 look_up_into(3, "N=NQQN").named("vtbx3");
    Tbx4 look_up_into(4, "N=NQQN").named("vtbx4");

    DupLane row(0xf3b0_0c00, "vdup.#", Duplicate, "V=L");
    DupCore row(0xee80_0b10, "vdup.#", Transfer, "V=R");
    /// The scalar of these two is in a core register or a single.
    SetLane row(0xee00_0b10, "vmov.#", Transfer, "V=VR").accumulating();
    GetLane row(0xee10_0b10, "vmov.?#", Transfer, "R=L").unsigned_by(1 << 23);
    FromWords row(0, "vmov", Transfer, "N=RR");
    /// It is left out if its registers are the same.
    Move row(0, "vmov", Transfer, "N=N");
}
