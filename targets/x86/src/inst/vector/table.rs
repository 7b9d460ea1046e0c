//! The families of vector instructions, by volume 2 of Intel's manual.

use mir::Opcode;

use super::row::Layout::*;
use super::row::Width::*;
use super::row::{Quirks, Row, Wide, convert, floats, formats, lanes, later, masks, one};
use crate::features::*;
use crate::inst::FIRST_VECTOR;
use crate::inst::mode::Length::{X, Y, Z};
use crate::size::Size::{Byte as B, Long as D, Quad as Q, Word as W};

const ROUNDS: Quirks = Quirks::ROUNDS.union(Quirks::QUIET);
const QUIET: Quirks = Quirks::QUIET;
const UNMASKED: Quirks = Quirks::UNMASKED;
const NO_BROADCAST: Quirks = Quirks::NO_BROADCAST;
const NO_MEMORY: Quirks = Quirks::NO_MEMORY;
const ONLY_MEMORY: Quirks = Quirks::ONLY_MEMORY;
const TO_MASK: Quirks = Quirks::TO_MASK;
const FROM_MASK: Quirks = Quirks::FROM_MASK.union(NO_MEMORY).union(UNMASKED);
const TO_GENERAL: Quirks = Quirks::TO_GENERAL.union(UNMASKED);
const FROM_GENERAL: Quirks = Quirks::FROM_GENERAL;
const ALL: &str = "bwdq";
const NO_FLOATS: [u32; 3] = [0; 3];

/// A conversion of one float to an integer in a general register, or from one.
const fn general(spelling: &'static str, opcode: u32, bytes: u8, is_result: bool) -> Row {
    let wide = if bytes == 8 { Wide::Always } else { Wide::Never };
    match is_result {
        true => floats(spelling, "HSD", opcode, Unary).with(TO_GENERAL),
        false => floats(spelling, "HSD", opcode, Binary).with(FROM_GENERAL).rm(Bytes(bytes)),
    }
    .wide(ALL, wide)
    .with(UNMASKED)
}

const fn fused(spelling: &'static str, code: u32) -> Row {
    later(spelling, "hsdHSD", code, Ternary).with(ROUNDS)
}

/// A product of complex numbers, each of which is two halves.
const fn complex(spelling: &'static str, code: u32, layout: super::Layout) -> Row {
    let row = formats(spelling, [[0, code, 0], [0, code + 1, 0]], layout);
    row.evex().needs(AVX512FP16).with(ROUNDS.union(Quirks::DISTINCT))
}

const fn halves(
    spelling: &'static str,
    code: u32,
    from: crate::size::Size,
    to: crate::size::Size,
) -> Row {
    convert(spelling, code, from, to).evex().needs(AVX512FP16)
}

const fn quads(
    spelling: &'static str,
    code: u32,
    from: crate::size::Size,
    to: crate::size::Size,
) -> Row {
    convert(spelling, code, from, to).evex().needs(AVX512DQ)
}

/// Extends lanes to `ratio` times their width. The size is that of the result's.
const fn extend(spelling: &'static str, codes: [u32; 4], ratio: u8) -> Row {
    lanes(spelling, codes, Unary).rm(Part(ratio)).wide(ALL, Wide::Never)
}

/// The inverse. The size is that of the source's lanes.
const fn narrow(spelling: &'static str, codes: [u32; 4], ratio: u8) -> Row {
    lanes(spelling, codes, Store).rm(Part(ratio)).wide(ALL, Wide::Never).evex()
}

const fn shift(spelling: &'static str, codes: [u32; 4], digit: u8) -> Row {
    lanes(spelling, codes, Digit(digit)).byte().with(NO_MEMORY)
}

/// Adds the products of the narrow lanes within each doubleword to it.
const fn dot(spelling: &'static str, code: u32) -> Row {
    one(D, spelling, code, Ternary)
}

macro_rules! rows {
    ($($(#[$doc:meta])* $name:ident $row:expr;)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "numbers constants")]
        enum Number { $($name),* }

        pub mod opcodes {
            use super::{FIRST_VECTOR, Number, Opcode};
            $($(#[$doc])* pub const $name: Opcode =
                Opcode::target((FIRST_VECTOR + Number::$name as usize) as u16);)*
        }

        pub(super) const NAMES: &[&str] = &[$(stringify!($name)),*];
        pub static ROWS: [Row; NAMES.len()] = [$($row),*];
    };
}

rows! {
    /// `result, nothing, bits`: a register whose every bit is that of the immediate.
    FILL        one(D, "--", 1, Fill);
    /// Loads a constant that has an address of its own.
    FMOV_FIXED  floats("movu%/mov%", "sdSD", 0x10, Constant);
    FMOV        floats("movu%/mov%", "sdSD", 0x10, Unary).with(ONLY_MEMORY.union(NO_BROADCAST));
    FSTORE      floats("movu%/mov%", "sdSD", 0x11, Store).with(ONLY_MEMORY);
    /// Replaces the low lane.
    FMERGE      floats("mov%", "SD", 0x10, Binary).with(NO_MEMORY);
    MOVAPS      one(D, "movaps", 0x0f28, Unary).with(NO_MEMORY);
    MOVDQU      lanes("vmovdqu8 vmovdqu16 vmovdqu32 vmovdqu64", [0xf20f6f, 0xf20f6f, 0xf30f6f, 0xf30f6f], Unary)
                    .evex().with(NO_BROADCAST);
    STORE_DQU   lanes("vmovdqu8 vmovdqu16 vmovdqu32 vmovdqu64", [0xf20f7f, 0xf20f7f, 0xf30f7f, 0xf30f7f], Store)
                    .evex().with(ONLY_MEMORY);
    MOVD_IN     lanes("mov*", [0, 0, 0x660f6e, 0x660f6e], Unary)
                    .wide("q", Wide::Always).short().with(FROM_GENERAL.union(NO_MEMORY));
    MOVD_OUT    lanes("mov*", [0, 0, 0x660f7e, 0x660f7e], Store)
                    .wide("q", Wide::Always).short().with(TO_GENERAL.union(NO_MEMORY));
    MASKMOV     formats("vmaskmov%", [[0, 0x66382c, 0x66382d], NO_FLOATS], Binary).no_evex().with(ONLY_MEMORY);
    MASKSTORE   formats("vmaskmov%", [[0, 0x66382e, 0x66382f], NO_FLOATS], StoreMasked).no_evex().with(ONLY_MEMORY);
    PEXPAND     lanes("vpexpand*", [0x663862, 0x663862, 0x663889, 0x663889], Unary)
                    .evex().needs_for("bw", AVX512VBMI2).with(Quirks::SPARSE);
    PCOMPRESS   lanes("vpcompress*", [0x663863, 0x663863, 0x66388b, 0x66388b], Store)
                    .evex().needs_for("bw", AVX512VBMI2).with(Quirks::SPARSE);
    /// `result, others, mask, base, indices, scratch`, by indices of 32 bits or of 64. Others that are
    /// absent are zero, and so is a base. A mask that is absent is all on.
    GATHER_D    lanes("vpgatherd*", [0, 0, 0x663890, 0x663890], Gather).wide("q", Wide::Always).rm(Lane);
    GATHER_Q    lanes("vpgatherq*", [0, 0, 0x663891, 0x663891], Gather).wide("q", Wide::Always).rm(Lane);
    /// `scratch, value, mask, base, indices`.
    SCATTER_D   lanes("vpscatterd*", [0, 0, 0x6638a0, 0x6638a0], Scatter).evex().rm(Lane);
    SCATTER_Q   lanes("vpscatterq*", [0, 0, 0x6638a1, 0x6638a1], Scatter).evex().rm(Lane);

    FADD        floats("add%", "hsdHSD", 0x58, Commutative).with(ROUNDS);
    FMUL        floats("mul%", "hsdHSD", 0x59, Commutative).with(ROUNDS);
    FSUB        floats("sub%", "hsdHSD", 0x5c, Binary).with(ROUNDS);
    FDIV        floats("div%", "hsdHSD", 0x5e, Binary).with(ROUNDS);
    /// These two give their second operand unless the first is strictly better.
    FMIN        floats("min%", "hsdHSD", 0x5d, Binary).with(QUIET);
    FMAX        floats("max%", "hsdHSD", 0x5f, Binary).with(QUIET);
    FSQRT       floats("sqrt%", "hsd", 0x51, Unary).with(ROUNDS);
    /// Like each row that ends so, it takes the other lanes from its first source.
    FSQRT_LOW   floats("sqrt%", "HSD", 0x51, Binary).with(ROUNDS);
    RCP         floats("rcp%", "s", 0x53, Unary).no_evex();
    RCP_LOW     floats("rcp%", "S", 0x53, Binary).no_evex();
    RSQRT       floats("rsqrt%", "s", 0x52, Unary).no_evex();
    RSQRT_LOW   floats("rsqrt%", "S", 0x52, Binary).no_evex();
    RCP14       later("- vrcp% vrcp14% vrcp14%", "hsd", 0x66384c, Unary).evex();
    RCP14_LOW   later("- vrcp% vrcp14% vrcp14%", "HSD", 0x66384c, Binary).evex();
    RSQRT14     later("- vrsqrt% vrsqrt14% vrsqrt14%", "hsd", 0x66384e, Unary).evex();
    RSQRT14_LOW later("- vrsqrt% vrsqrt14% vrsqrt14%", "HSD", 0x66384e, Binary).evex();
    GETEXP      later("vgetexp%", "hsd", 0x663842, Unary).evex().with(QUIET);
    GETEXP_LOW  later("vgetexp%", "HSD", 0x663842, Binary).evex().with(QUIET);
    GETMANT     later("vgetmant%", "hsd", 0x663a26, Unary).evex().byte().with(QUIET);
    GETMANT_LOW later("vgetmant%", "HSD", 0x663a26, Binary).evex().byte().with(QUIET);
    REDUCE      later("vreduce%", "hsd", 0x663a56, Unary).evex().needs_for("dq", AVX512DQ).byte().with(QUIET);
    REDUCE_LOW  later("vreduce%", "HSD", 0x663a56, Binary).evex().needs_for("dq", AVX512DQ).byte().with(QUIET);
    ROUND       formats("round%|vrndscale%", [[0, 0x663a08, 0x663a09], NO_FLOATS], Unary).byte();
    ROUND_LOW   formats("round%|vrndscale%", [NO_FLOATS, [0, 0x663a0a, 0x663a0b]], Binary).byte();
    RNDSCALE    formats("vrndscale%", [[0x3a08, 0x663a08, 0x663a09], NO_FLOATS], Unary).evex().byte().with(QUIET);
    RNDSCALE_LOW formats("vrndscale%", [NO_FLOATS, [0x3a0a, 0x663a0a, 0x663a0b]], Binary).evex().byte().with(QUIET);
    SCALEF      later("vscalef%", "hsdHSD", 0x66382c, Binary).evex().with(ROUNDS);
    RANGE       later("vrange%", "sdSD", 0x663a50, Binary).evex().needs(AVX512DQ).byte().with(QUIET);
    FIXUPIMM    later("vfixupimm%", "sdSD", 0x663a54, Ternary).evex().byte().with(QUIET);
    FPCLASS     later("vfpclass%", "hsdHSD", 0x663a66, Unary)
                    .evex().needs_for("dq", AVX512DQ).byte().with(TO_MASK.union(NO_MEMORY));
    ADDSUB      formats("addsub%", [[0, 0xf20fd0, 0x660fd0], NO_FLOATS], Binary).no_evex();
    HADD        formats("hadd%", [[0, 0xf20f7c, 0x660f7c], NO_FLOATS], Binary).no_evex();
    HSUB        formats("hsub%", [[0, 0xf20f7d, 0x660f7d], NO_FLOATS], Binary).no_evex();
    DPPS        one(D, "dpps", 0x663a40, Binary).byte().no_evex();
    DPPD        one(Q, "dppd", 0x663a41, Binary).byte().short().no_evex();
    FCMP        floats("cmp%", "sdSD", 0xc2, Binary).byte().no_evex();
    FCMP_MASK   formats("vcmp%", [[0x3ac2, 0x0fc2, 0x660fc2], [0xf33ac2, 0xf30fc2, 0xf20fc2]], Binary)
                    .evex().byte().with(TO_MASK.union(QUIET));
    UCOMI       lanes("- - ucomiss ucomisd", [0, 0, 0x0f2e, 0x660f2e], Test).rm(Lane).short();
    FAND        floats("and%", "sd", 0x54, Commutative).needs(AVX512DQ);
    FANDN       floats("andn%", "sd", 0x55, Binary).needs(AVX512DQ);
    FOR         floats("or%", "sd", 0x56, Commutative).needs(AVX512DQ);
    FXOR        floats("xor%", "sd", 0x57, Commutative).needs(AVX512DQ);

    // The digits name the sources that are the two factors and the addend.
    FMADD132    fused("vfmadd132%", 0x663898);
    FMSUB132    fused("vfmsub132%", 0x66389a);
    FNMADD132   fused("vfnmadd132%", 0x66389c);
    FNMSUB132   fused("vfnmsub132%", 0x66389e);
    FMADD213    fused("vfmadd213%", 0x6638a8).with(Quirks::FACTORS_FIRST);
    FMSUB213    fused("vfmsub213%", 0x6638aa).with(Quirks::FACTORS_FIRST);
    FNMADD213   fused("vfnmadd213%", 0x6638ac).with(Quirks::FACTORS_FIRST);
    FNMSUB213   fused("vfnmsub213%", 0x6638ae).with(Quirks::FACTORS_FIRST);
    FMADD231    fused("vfmadd231%", 0x6638b8);
    FMSUB231    fused("vfmsub231%", 0x6638ba);
    FNMADD231   fused("vfnmadd231%", 0x6638bc);
    FNMSUB231   fused("vfnmsub231%", 0x6638be);
    FMADDSUB213 later("vfmaddsub213%", "hsd", 0x6638a6, Ternary).with(ROUNDS);
    FMADDC      complex("vfmaddcph/vfmaddcsh", 0xf30656, Ternary);
    FCMADDC     complex("vfcmaddcph/vfcmaddcsh", 0xf20656, Ternary);
    FMULC       complex("vfmulcph/vfmulcsh", 0xf306d6, Binary);
    FCMULC      complex("vfcmulcph/vfcmulcsh", 0xf206d6, Binary);
    DPBF16PS    dot("vdpbf16ps", 0xf33852).evex().needs(AVX512BF16);

    // The size of a conversion of one float is that of its source, or else of its result.
    CVT2SD      formats("cvt%2sd", [NO_FLOATS, [0xf3055a, 0xf30f5a, 0]], Binary).with(QUIET);
    CVT2SS      formats("cvt%2ss", [NO_FLOATS, [0, 0, 0xf20f5a]], Binary).with(ROUNDS);
    CVTSH2SS    formats("cvt%2ss", [NO_FLOATS, [0x0613, 0, 0]], Binary).with(QUIET);
    CVT2SH      formats("vcvt%2sh", [NO_FLOATS, [0, 0x051d, 0xf2055a]], Binary).evex().needs(AVX512FP16).with(ROUNDS);
    CVT2SI      general("cvt%2si", 0x2d, 4, true).with(ROUNDS);
    CVT2SI64    general("cvt%2si", 0x2d, 8, true).with(ROUNDS);
    CVTT2SI     general("cvtt%2si", 0x2c, 4, true).with(QUIET);
    CVTT2SI64   general("cvtt%2si", 0x2c, 8, true).with(QUIET);
    CVT2USI     general("vcvt%2usi", 0x79, 4, true).evex().with(ROUNDS);
    CVT2USI64   general("vcvt%2usi", 0x79, 8, true).evex().with(ROUNDS);
    CVTT2USI    general("vcvtt%2usi", 0x78, 4, true).evex().with(QUIET);
    CVTT2USI64  general("vcvtt%2usi", 0x78, 8, true).evex().with(QUIET);
    CVTSI2      general("cvtsi2%#", 0x2a, 4, false).with(ROUNDS);
    CVTSI642    general("cvtsi2%#", 0x2a, 8, false).with(ROUNDS);
    CVTUSI2     general("vcvtusi2%#", 0x7b, 4, false).evex().with(ROUNDS);
    CVTUSI642   general("vcvtusi2%#", 0x7b, 8, false).evex().with(ROUNDS);

    CVTDQ2PS    convert("cvtdq2ps", 0x0f5b, D, D).with(ROUNDS);
    CVTPS2DQ    convert("cvtps2dq", 0x660f5b, D, D).with(ROUNDS);
    CVTTPS2DQ   convert("cvttps2dq", 0xf30f5b, D, D).with(QUIET);
    CVTPS2PD    convert("cvtps2pd", 0x0f5a, D, Q).with(QUIET);
    CVTPD2PS    convert("cvtpd2ps", 0x660f5a, Q, D).with(ROUNDS);
    CVTDQ2PD    convert("cvtdq2pd", 0xf30fe6, D, Q);
    CVTPD2DQ    convert("cvtpd2dq", 0xf20fe6, Q, D).with(ROUNDS);
    CVTTPD2DQ   convert("cvttpd2dq", 0x660fe6, Q, D).with(QUIET);
    CVTUDQ2PS   convert("vcvtudq2ps", 0xf20f7a, D, D).evex().with(ROUNDS);
    CVTPS2UDQ   convert("vcvtps2udq", 0x0f79, D, D).evex().with(ROUNDS);
    CVTTPS2UDQ  convert("vcvttps2udq", 0x0f78, D, D).evex().with(QUIET);
    CVTPD2UDQ   convert("vcvtpd2udq", 0x0f79, Q, D).evex().with(ROUNDS);
    CVTTPD2UDQ  convert("vcvttpd2udq", 0x0f78, Q, D).evex().with(QUIET);
    CVTQQ2PS    quads("vcvtqq2ps", 0x0f5b, Q, D).with(ROUNDS);
    CVTQQ2PD    quads("vcvtqq2pd", 0xf30fe6, Q, Q).with(ROUNDS);
    CVTUQQ2PS   quads("vcvtuqq2ps", 0xf20f7a, Q, D).with(ROUNDS);
    CVTUQQ2PD   quads("vcvtuqq2pd", 0xf30f7a, Q, Q).with(ROUNDS);
    CVTPS2QQ    quads("vcvtps2qq", 0x660f7b, D, Q).with(ROUNDS);
    CVTPD2QQ    quads("vcvtpd2qq", 0x660f7b, Q, Q).with(ROUNDS);
    CVTTPS2QQ   quads("vcvttps2qq", 0x660f7a, D, Q).with(QUIET);
    CVTTPD2QQ   quads("vcvttpd2qq", 0x660f7a, Q, Q).with(QUIET);
    CVTPS2UQQ   quads("vcvtps2uqq", 0x660f79, D, Q).with(ROUNDS);
    CVTPD2UQQ   quads("vcvtpd2uqq", 0x660f79, Q, Q).with(ROUNDS);
    CVTTPS2UQQ  quads("vcvttps2uqq", 0x660f78, D, Q).with(QUIET);
    CVTTPD2UQQ  quads("vcvttpd2uqq", 0x660f78, Q, Q).with(QUIET);
    CVTPH2PS    convert("vcvtph2ps", 0x663813, W, D).with(QUIET);
    CVTPS2PH    one(D, "vcvtps2ph", 0x663a1d, Store).rm(Part(2)).byte();
    CVTPH2PSX   halves("vcvtph2psx", 0x660613, W, D).with(QUIET);
    CVTPS2PHX   halves("vcvtps2phx", 0x66051d, D, W).with(ROUNDS);
    CVTPH2PD    halves("vcvtph2pd", 0x055a, W, Q).with(QUIET);
    CVTPD2PH    halves("vcvtpd2ph", 0x66055a, Q, W).with(ROUNDS);
    CVTW2PH     halves("vcvtw2ph", 0xf3057d, W, W).with(ROUNDS);
    CVTUW2PH    halves("vcvtuw2ph", 0xf2057d, W, W).with(ROUNDS);
    CVTDQ2PH    halves("vcvtdq2ph", 0x055b, D, W).with(ROUNDS);
    CVTUDQ2PH   halves("vcvtudq2ph", 0xf2057a, D, W).with(ROUNDS);
    CVTQQ2PH    halves("vcvtqq2ph", 0x055b, Q, W).with(ROUNDS);
    CVTUQQ2PH   halves("vcvtuqq2ph", 0xf2057a, Q, W).with(ROUNDS);
    CVTPH2W     halves("vcvtph2w", 0x66057d, W, W).with(ROUNDS);
    CVTPH2UW    halves("vcvtph2uw", 0x057d, W, W).with(ROUNDS);
    CVTPH2DQ    halves("vcvtph2dq", 0x66055b, W, D).with(ROUNDS);
    CVTPH2UDQ   halves("vcvtph2udq", 0x0579, W, D).with(ROUNDS);
    CVTPH2QQ    halves("vcvtph2qq", 0x66057b, W, Q).with(ROUNDS);
    CVTPH2UQQ   halves("vcvtph2uqq", 0x660579, W, Q).with(ROUNDS);
    CVTTPH2W    halves("vcvttph2w", 0x66057c, W, W).with(QUIET);
    CVTTPH2UW   halves("vcvttph2uw", 0x057c, W, W).with(QUIET);
    CVTTPH2DQ   halves("vcvttph2dq", 0xf3055b, W, D).with(QUIET);
    CVTTPH2UDQ  halves("vcvttph2udq", 0x0578, W, D).with(QUIET);
    CVTTPH2QQ   halves("vcvttph2qq", 0x66057a, W, Q).with(QUIET);
    CVTTPH2UQQ  halves("vcvttph2uqq", 0x660578, W, Q).with(QUIET);
    CVTNE2PS2BF16 one(W, "vcvtne2ps2bf16", 0xf23872, Binary).evex().needs(AVX512BF16);
    CVTNEPS2BF16 convert("vcvtneps2bf16", 0xf33872, D, W).needs(AVX512BF16).late_vex(AVXNECONVERT);
    BCSTNEBF16  one(D, "vbcstnebf162ps", 0xf338b1, Unary).rm(Bytes(2)).no_evex().with(ONLY_MEMORY);
    BCSTNESH    one(D, "vbcstnesh2ps", 0x6638b1, Unary).rm(Bytes(2)).no_evex().with(ONLY_MEMORY);
    CVTNEEBF16  one(D, "vcvtneebf162ps", 0xf338b0, Unary).no_evex().with(ONLY_MEMORY);
    CVTNEOBF16  one(D, "vcvtneobf162ps", 0xf238b0, Unary).no_evex().with(ONLY_MEMORY);
    CVTNEEPH    one(D, "vcvtneeph2ps", 0x6638b0, Unary).no_evex().with(ONLY_MEMORY);
    CVTNEOPH    one(D, "vcvtneoph2ps", 0x38b0, Unary).no_evex().with(ONLY_MEMORY);

    PAND        lanes("pand|vpand*", [0, 0, 0x660fdb, 0x660fdb], Commutative);
    PANDN       lanes("pandn|vpandn*", [0, 0, 0x660fdf, 0x660fdf], Binary);
    POR         lanes("por|vpor*", [0, 0, 0x660feb, 0x660feb], Commutative);
    PXOR        lanes("pxor|vpxor*", [0, 0, 0x660fef, 0x660fef], Commutative);
    PTERNLOG    lanes("vpternlog*", [0, 0, 0x663a25, 0x663a25], Ternary).evex().byte();
    PADD        lanes("padd*", [0x660ffc, 0x660ffd, 0x660ffe, 0x660fd4], Commutative);
    PSUB        lanes("psub*", [0x660ff8, 0x660ff9, 0x660ffa, 0x660ffb], Binary);
    PADDS       lanes("padds*", [0x660fec, 0x660fed, 0, 0], Commutative);
    PADDUS      lanes("paddus*", [0x660fdc, 0x660fdd, 0, 0], Commutative);
    PSUBS       lanes("psubs*", [0x660fe8, 0x660fe9, 0, 0], Binary);
    PSUBUS      lanes("psubus*", [0x660fd8, 0x660fd9, 0, 0], Binary);
    PAVG        lanes("pavg*", [0x660fe0, 0x660fe3, 0, 0], Commutative);
    PABS        lanes("pabs*", [0x66381c, 0x66381d, 0x66381e, 0x66381f], Unary).new_in("q");
    PMINS       lanes("pmins*", [0x663838, 0x660fea, 0x663839, 0x663839], Commutative).new_in("q");
    PMAXS       lanes("pmaxs*", [0x66383c, 0x660fee, 0x66383d, 0x66383d], Commutative).new_in("q");
    PMINU       lanes("pminu*", [0x660fda, 0x66383a, 0x66383b, 0x66383b], Commutative).new_in("q");
    PMAXU       lanes("pmaxu*", [0x660fde, 0x66383e, 0x66383f, 0x66383f], Commutative).new_in("q");
    PSIGN       lanes("psign*", [0x663808, 0x663809, 0x66380a, 0], Binary).no_evex();
    PMULL       lanes("pmull*", [0, 0x660fd5, 0x663840, 0x663840], Commutative).new_in("q").needs_for("q", AVX512DQ);
    PMULHW      one(W, "pmulhw", 0x660fe5, Commutative);
    PMULHUW     one(W, "pmulhuw", 0x660fe4, Commutative);
    PMULHRSW    one(W, "pmulhrsw", 0x66380b, Commutative);
    /// These two multiply the even doublewords into quadwords.
    PMULUDQ     one(Q, "pmuludq", 0x660ff4, Commutative);
    PMULDQ      one(Q, "pmuldq", 0x663828, Commutative);
    /// Multiplies signed words, and adds each pair.
    PMADDWD     one(D, "pmaddwd", 0x660ff5, Commutative).needs(AVX512BW).with(NO_BROADCAST);
    PMADDUBSW   one(W, "pmaddubsw", 0x663804, Binary);
    PMADD52L    one(Q, "vpmadd52luq", 0x6638b4, Ternary).wide(ALL, Wide::Always).needs(AVX512IFMA).late_vex(AVXIFMA);
    PMADD52H    one(Q, "vpmadd52huq", 0x6638b5, Ternary).wide(ALL, Wide::Always).needs(AVX512IFMA).late_vex(AVXIFMA);
    PDPBUSD     dot("vpdpbusd", 0x663850).needs(AVX512VNNI).late_vex(AVXVNNI);
    PDPBUSDS    dot("vpdpbusds", 0x663851).needs(AVX512VNNI).late_vex(AVXVNNI);
    PDPWSSD     dot("vpdpwssd", 0x663852).needs(AVX512VNNI).late_vex(AVXVNNI);
    PDPWSSDS    dot("vpdpwssds", 0x663853).needs(AVX512VNNI).late_vex(AVXVNNI);
    PDPBSSD     dot("vpdpbssd", 0xf23850).no_evex();
    PDPBSSDS    dot("vpdpbssds", 0xf23851).no_evex();
    PDPBSUD     dot("vpdpbsud", 0xf33850).no_evex();
    PDPBSUDS    dot("vpdpbsuds", 0xf33851).no_evex();
    PDPBUUD     dot("vpdpbuud", 0x3850).no_evex();
    PDPBUUDS    dot("vpdpbuuds", 0x3851).no_evex();
    PDPWSUD     dot("vpdpwsud", 0xf338d2).no_evex();
    PDPWSUDS    dot("vpdpwsuds", 0xf338d3).no_evex();
    PDPWUSD     dot("vpdpwusd", 0x6638d2).no_evex();
    PDPWUSDS    dot("vpdpwusds", 0x6638d3).no_evex();
    PDPWUUD     dot("vpdpwuud", 0x38d2).no_evex();
    PDPWUUDS    dot("vpdpwuuds", 0x38d3).no_evex();
    PSADBW      one(B, "psadbw", 0x660ff6, Commutative).with(UNMASKED);
    MPSADBW     one(W, "mpsadbw", 0x663a42, Binary).byte().no_evex();
    DBPSADBW    one(W, "vdbpsadbw", 0x663a42, Binary).byte().evex();
    PHADD       lanes("phadd*", [0, 0x663801, 0x663802, 0], Binary).no_evex();
    PHSUB       lanes("phsub*", [0, 0x663805, 0x663806, 0], Binary).no_evex();
    PHADDSW     one(W, "phaddsw", 0x663803, Binary).no_evex();
    PHSUBSW     one(W, "phsubsw", 0x663807, Binary).no_evex();
    PHMINPOSUW  one(W, "phminposuw", 0x663841, Unary).short().no_evex();
    POPCOUNT    lanes("vpopcnt*", [0x663854, 0x663854, 0x663855, 0x663855], Unary)
                    .evex().needs(AVX512VPOPCNTDQ).needs_for("bw", AVX512BITALG);
    PLZCNT      lanes("vplzcnt*", [0, 0, 0x663844, 0x663844], Unary).evex().needs(AVX512CD);
    PCONFLICT   lanes("vpconflict*", [0, 0, 0x6638c4, 0x6638c4], Unary).evex().needs(AVX512CD);

    PSLL        shift("psll*", [0, 0x660f71, 0x660f72, 0x660f73], 6);
    PSRL        shift("psrl*", [0, 0x660f71, 0x660f72, 0x660f73], 2);
    PSRA        shift("psra*", [0, 0x660f71, 0x660f72, 0x660f72], 4).new_in("q");
    PROR        shift("vpror*", [0, 0, 0x660f72, 0x660f72], 0).evex();
    PSLLDQ      one(B, "pslldq", 0x660f73, Digit(7)).byte().with(UNMASKED.union(NO_MEMORY));
    PSRLDQ      one(B, "psrldq", 0x660f73, Digit(3)).byte().with(UNMASKED.union(NO_MEMORY));
    /// These three shift every lane by the low 64 bits of their second source.
    PSLL_BY     lanes("psll*", [0, 0x660ff1, 0x660ff2, 0x660ff3], Binary).rm(Bytes(16));
    PSRL_BY     lanes("psrl*", [0, 0x660fd1, 0x660fd2, 0x660fd3], Binary).rm(Bytes(16));
    PSRA_BY     lanes("psra*", [0, 0x660fe1, 0x660fe2, 0x660fe2], Binary).rm(Bytes(16)).new_in("q");
    PSLLV       lanes("vpsllv*", [0, 0x663812, 0x663847, 0x663847], Binary).wide("wq", Wide::Always).new_in("w");
    PSRLV       lanes("vpsrlv*", [0, 0x663810, 0x663845, 0x663845], Binary).wide("wq", Wide::Always).new_in("w");
    PSRAV       lanes("vpsrav*", [0, 0x663811, 0x663846, 0x663846], Binary).wide("wq", Wide::Always).new_in("wq");
    PRORV       lanes("vprorv*", [0, 0, 0x663814, 0x663814], Binary).evex();
    PMULTISHIFT one(B, "vpmultishiftqb", 0x663883, Binary).wide(ALL, Wide::InEvex).evex().needs(AVX512VBMI);

    PCMPEQ      lanes("pcmpeq*", [0x660f74, 0x660f75, 0x660f76, 0x663829], Commutative).no_evex();
    PCMPGT      lanes("pcmpgt*", [0x660f64, 0x660f65, 0x660f66, 0x663837], Binary).no_evex();
    PCMP        lanes("vpcmp*", [0x663a3f, 0x663a3f, 0x663a1f, 0x663a1f], Binary).evex().byte().with(TO_MASK);
    PCMPU       lanes("vpcmpu*", [0x663a3e, 0x663a3e, 0x663a1e, 0x663a1e], Binary).evex().byte().with(TO_MASK);
    PTESTM      lanes("vptestm*", [0x663826, 0x663826, 0x663827, 0x663827], Commutative).evex().with(TO_MASK);
    PTESTNM     lanes("vptestnm*", [0xf33826, 0xf33826, 0xf33827, 0xf33827], Commutative).evex().with(TO_MASK);
    PSHUFBITQMB one(B, "vpshufbitqmb", 0x66388f, Binary).evex().needs(AVX512BITALG).with(TO_MASK);
    PTEST       one(D, "ptest", 0x663817, Test).no_evex();
    VTEST       formats("vtest%", [[0, 0x66380e, 0x66380f], NO_FLOATS], Test).no_evex();
    PCMPISTRI   one(B, "pcmpistri", 0x663a63, StringIndex).byte().short().no_evex().with(NO_MEMORY);
    PCMPISTRM   one(B, "pcmpistrm", 0x663a62, StringMask).byte().short().no_evex().with(NO_MEMORY);
    PCMPESTRI   one(B, "pcmpestri", 0x663a61, StringIndex).byte().short().no_evex().with(NO_MEMORY);
    PCMPESTRM   one(B, "pcmpestrm", 0x663a60, StringMask).byte().short().no_evex().with(NO_MEMORY);
    PMOVMSK     lanes("pmovmskb - movmskps movmskpd", [0x660fd7, 0, 0x0f50, 0x660f50], Unary)
                    .no_evex().with(TO_GENERAL.union(NO_MEMORY));
    PMOVM2      lanes("vpmovm2*", [0xf33828, 0xf33828, 0xf33838, 0xf33838], Unary)
                    .evex().needs_for("dq", AVX512DQ).with(FROM_MASK);
    PBROADCASTM lanes("- - vpbroadcastmw2d vpbroadcastmb2q", [0, 0, 0xf3383a, 0xf3382a], Unary)
                    .evex().needs(AVX512CD).with(FROM_MASK);

    PSHUFD      one(D, "pshufd", 0x660f70, Unary).byte();
    PSHUFLW     one(W, "pshuflw", 0xf20f70, Unary).byte();
    PSHUFHW     one(W, "pshufhw", 0xf30f70, Unary).byte();
    PSHUFB      one(B, "pshufb", 0x663800, Binary);
    PALIGNR     one(B, "palignr", 0x663a0f, Binary).byte();
    SHUFP       floats("shuf%", "sd", 0xc6, Binary).byte();
    PERMILPS    one(D, "vpermilps", 0x663a04, Unary).byte();
    PERMIL      formats("vpermil%", [[0, 0x66380c, 0x66380d], NO_FLOATS], Binary);
    PUNPCKL     lanes("punpcklbw punpcklwd punpckldq punpcklqdq", [0x660f60, 0x660f61, 0x660f62, 0x660f6c], Binary);
    PUNPCKH     lanes("punpckhbw punpckhwd punpckhdq punpckhqdq", [0x660f68, 0x660f69, 0x660f6a, 0x660f6d], Binary);
    UNPCKL      floats("unpckl%", "sd", 0x14, Binary);
    UNPCKH      floats("unpckh%", "sd", 0x15, Binary);
    /// The size of these two is that of the result's lanes.
    PACKSS      lanes("packsswb packssdw", [0x660f63, 0x660f6b, 0, 0], Binary);
    PACKUS      lanes("packuswb packusdw", [0x660f67, 0x66382b, 0, 0], Binary);
    PBLENDW     one(W, "pblendw", 0x663a0e, Binary).byte().no_evex();
    BLENDPS     one(D, "blendps", 0x663a0c, Binary).byte().no_evex();
    /// These three take the second source where the third, or the mask, is set.
    BLENDV      lanes("pblendvb - blendvps blendvpd", [0x663810, 0, 0x663814, 0x663815], WithXmm0).legacy().with(NO_MEMORY);
    VBLENDV     lanes("vpblendvb - vblendvps vblendvpd", [0x663a4c, 0, 0x663a4a, 0x663a4b], Blend).no_evex().with(NO_MEMORY);
    PBLENDM     lanes("vpblendm*", [0x663866, 0x663866, 0x663864, 0x663864], Binary).evex();
    INSERTPS    one(D, "insertps", 0x663a21, Binary).byte().short().with(NO_MEMORY);
    PINSR       lanes("pinsr*", [0x663a20, 0x660fc4, 0x663a22, 0x663a22], Binary)
                    .wide("q", Wide::Always).needs_for("dq", AVX512DQ).rm(Lane).byte().short().with(FROM_GENERAL);
    PEXTR       lanes("pextr*", [0x663a14, 0, 0x663a16, 0x663a16], Store)
                    .wide("q", Wide::Always).needs_for("dq", AVX512DQ).rm(Lane).byte().short().with(TO_GENERAL);
    PEXTRW      one(W, "pextrw", 0x660fc5, Unary).byte().short().with(TO_GENERAL.union(NO_MEMORY));
    PBROADCAST  lanes("vpbroadcast*", [0x663878, 0x663879, 0x663858, 0x663859], Unary).rm(Lane);
    PBROADCASTR lanes("vpbroadcast*", [0x66387a, 0x66387b, 0x66387c, 0x66387c], Unary)
                    .evex().with(FROM_GENERAL.union(NO_MEMORY));
    BROADCASTSS one(D, "vbroadcastss", 0x663818, Unary).rm(Lane);
    BROADCASTSD one(Q, "vbroadcastsd", 0x663819, Unary).rm(Lane).at(Y, Z);
    MOVDDUP     one(Q, "movddup", 0xf20f12, Unary).rm(Lane).at(X, X);
    INSERT128   one(D, "vinsertf128|vinsertf32x4", 0x663a18, Binary).rm(Bytes(16)).byte().at(Y, Z);
    INSERT256   one(Q, "vinsertf64x4", 0x663a1a, Binary).rm(Bytes(32)).byte().at(Z, Z).evex();
    EXTRACT128  one(D, "vextractf128|vextractf32x4", 0x663a19, Store).rm(Bytes(16)).byte().at(Y, Z);
    EXTRACT256  one(Q, "vextractf64x4", 0x663a1b, Store).rm(Bytes(32)).byte().at(Z, Z).evex();
    PERM2F128   one(D, "vperm2f128", 0x663a06, Binary).byte().at(Y, Y).no_evex();
    SHUFF64X2   one(Q, "vshuff64x2", 0x663a23, Binary).byte().at(Y, Z).evex();
    PERMQ       one(Q, "vpermq", 0x663a00, Unary).wide(ALL, Wide::Always).byte().at(Y, Z);
    /// These two take the indices first.
    PERM_NARROW lanes("vperm*", [0x66388d, 0x66388d, 0, 0], Binary).evex().needs_for("b", AVX512VBMI);
    PERM        lanes("vperm*", [0, 0, 0x663836, 0x663836], Binary).new_in("q").at(Y, Z);
    /// Its indices lie between its two tables.
    PERMT2      lanes("vpermt2*", [0x66387d, 0x66387d, 0x66387e, 0x66387e], Ternary).evex().needs_for("b", AVX512VBMI);
    ALIGN       lanes("valign*", [0, 0, 0x663a03, 0x663a03], Binary).evex().byte();

    PMOVZX2     extend("- pmovzxbw pmovzxwd pmovzxdq", [0, 0x663830, 0x663833, 0x663835], 2);
    PMOVZX4     extend("- - pmovzxbd pmovzxwq", [0, 0, 0x663831, 0x663834], 4);
    PMOVZX8     extend("- - - pmovzxbq", [0, 0, 0, 0x663832], 8);
    PMOVSX2     extend("- pmovsxbw pmovsxwd pmovsxdq", [0, 0x663820, 0x663823, 0x663825], 2);
    PMOVSX4     extend("- - pmovsxbd pmovsxwq", [0, 0, 0x663821, 0x663824], 4);
    PMOVSX8     extend("- - - pmovsxbq", [0, 0, 0, 0x663822], 8);
    PMOV2       narrow("- vpmovwb vpmovdw vpmovqd", [0, 0xf33830, 0xf33833, 0xf33835], 2);
    PMOV4       narrow("- - vpmovdb vpmovqw", [0, 0, 0xf33831, 0xf33834], 4);
    PMOV8       narrow("- - - vpmovqb", [0, 0, 0, 0xf33832], 8);
    PMOVS2      narrow("- vpmovswb vpmovsdw vpmovsqd", [0, 0xf33820, 0xf33823, 0xf33825], 2);
    PMOVS4      narrow("- - vpmovsdb vpmovsqw", [0, 0, 0xf33821, 0xf33824], 4);
    PMOVS8      narrow("- - - vpmovsqb", [0, 0, 0, 0xf33822], 8);
    PMOVUS2     narrow("- vpmovuswb vpmovusdw vpmovusqd", [0, 0xf33810, 0xf33813, 0xf33815], 2);
    PMOVUS4     narrow("- - vpmovusdb vpmovusqw", [0, 0, 0xf33811, 0xf33814], 4);
    PMOVUS8     narrow("- - - vpmovusqb", [0, 0, 0, 0xf33812], 8);

    AESENC      one(B, "aesenc", 0x6638dc, Binary).needs(VAES).with(UNMASKED);
    AESENCLAST  one(B, "aesenclast", 0x6638dd, Binary).needs(VAES).with(UNMASKED);
    AESDEC      one(B, "aesdec", 0x6638de, Binary).needs(VAES).with(UNMASKED);
    AESDECLAST  one(B, "aesdeclast", 0x6638df, Binary).needs(VAES).with(UNMASKED);
    AESIMC      one(B, "aesimc", 0x6638db, Unary).short().no_evex();
    AESKEYGEN   one(B, "aeskeygenassist", 0x663adf, Unary).byte().short().no_evex();
    PCLMULQDQ   one(B, "pclmulqdq", 0x663a44, Binary).byte().needs(VPCLMULQDQ).with(UNMASKED);
    GF2P8MULB   one(B, "gf2p8mulb", 0x6638cf, Commutative).needs(AVX512);
    GF2P8AFFINE one(B, "gf2p8affineqb", 0x663ace, Binary).wide(ALL, Wide::Always).byte().needs(AVX512);
    GF2P8INVERSE one(B, "gf2p8affineinvqb", 0x663acf, Binary).wide(ALL, Wide::Always).byte().needs(AVX512);
    SHA1NEXTE   one(D, "sha1nexte", 0x38c8, Updating).legacy();
    SHA1MSG1    one(D, "sha1msg1", 0x38c9, Updating).legacy();
    SHA1MSG2    one(D, "sha1msg2", 0x38ca, Updating).legacy();
    SHA1RNDS4   one(D, "sha1rnds4", 0x3acc, Updating).byte().legacy();
    SHA256RNDS2 one(D, "sha256rnds2", 0x38cb, WithXmm0).legacy().with(NO_MEMORY);
    SHA256MSG1  one(D, "sha256msg1", 0x38cc, Updating).legacy();
    SHA256MSG2  one(D, "sha256msg2", 0x38cd, Updating).legacy();
    SHA512RNDS2 one(Q, "vsha512rnds2", 0xf238cb, Ternary).rm(Bytes(16)).at(Y, Y).no_evex().with(NO_MEMORY);
    SHA512MSG1  one(Q, "vsha512msg1", 0xf238cc, Updating).rm(Bytes(16)).at(Y, Y).no_evex().with(NO_MEMORY);
    SHA512MSG2  one(Q, "vsha512msg2", 0xf238cd, Updating).at(Y, Y).no_evex().with(NO_MEMORY);
    SM3MSG1     one(D, "vsm3msg1", 0x38da, Ternary).short().no_evex();
    SM3MSG2     one(D, "vsm3msg2", 0x6638da, Ternary).short().no_evex();
    SM3RNDS2    one(D, "vsm3rnds2", 0x663ade, Ternary).byte().short().no_evex();
    SM4KEY4     one(D, "vsm4key4", 0xf338da, Binary).no_evex();
    SM4RNDS4    one(D, "vsm4rnds4", 0xf238da, Binary).no_evex();
    EXTRQ       one(D, "extrq", 0x660f79, Updating).legacy().with(NO_MEMORY);
    INSERTQ     one(D, "insertq", 0xf20f79, Updating).legacy().with(NO_MEMORY);

    KMOV        masks("kmov*", 0x90, Unary);
    KSTORE      masks("kmov*", 0x91, Store).with(ONLY_MEMORY);
    KMOV_IN     lanes("kmov*", [0x660f92, 0x0f92, 0xf20f92, 0xf20f92], Unary)
                    .wide("q", Wide::Always).on_masks().with(FROM_GENERAL.union(NO_MEMORY));
    KMOV_OUT    lanes("kmov*", [0x660f93, 0x0f93, 0xf20f93, 0xf20f93], Unary)
                    .wide("q", Wide::Always).on_masks().with(TO_GENERAL.union(NO_MEMORY));
    KAND        masks("kand*", 0x41, Binary).with(NO_MEMORY);
    KANDN       masks("kandn*", 0x42, Binary).with(NO_MEMORY);
    KNOT        masks("knot*", 0x44, Unary).with(NO_MEMORY);
    KOR         masks("kor*", 0x45, Binary).with(NO_MEMORY);
    KXNOR       masks("kxnor*", 0x46, Binary).with(NO_MEMORY);
    KXOR        masks("kxor*", 0x47, Binary).with(NO_MEMORY);
    KADD        masks("kadd*", 0x4a, Binary).with(NO_MEMORY);
    KTEST       masks("ktest*", 0x99, Test).with(NO_MEMORY);
    /// Its first source becomes the upper half. The size is the result's.
    KUNPCK      lanes("- kunpckbw kunpckwd kunpckdq", [0, 0x660f4b, 0x0f4b, 0x0f4b], Binary)
                    .wide("q", Wide::Always).on_masks().with(NO_MEMORY);
    KSHIFTL     lanes("kshiftl*", [0x663a32, 0x663a32, 0x663a33, 0x663a33], Unary)
                    .wide("wq", Wide::Always).on_masks().byte().with(NO_MEMORY);
    KSHIFTR     lanes("kshiftr*", [0x663a30, 0x663a30, 0x663a31, 0x663a31], Unary)
                    .wide("wq", Wide::Always).on_masks().byte().with(NO_MEMORY);
}
