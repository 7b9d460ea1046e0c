//! The rows of the optional extensions, and of what else only an intrinsic asks for.

/// Puts them between two other runs of rows.
macro_rules! with_rows {
    ({ $($before:tt)* } { $($after:tt)* }) => { sve::with_rows! { { $($before)*

VSqrdmlah same_into(0x2e00_8400, "sqrdmlah").on(HS | S1).of(RDM, "neon.sqrdmlah");
VSqrdmlsh same_into(0x2e00_8c00, "sqrdmlsh").on(HS | S1).of(RDM, "neon.sqrdmlsh");
VSqrdmlahLane by_lane_into(0x2f00_d000, "sqrdmlah").of(RDM, "");
VSqrdmlahLaneH by_lane_into(0x2f00_d000, "sqrdmlah").of_halfwords().of(RDM, "");
VSqrdmlshLane by_lane_into(0x2f00_f000, "sqrdmlsh").of(RDM, "");
VSqrdmlshLaneH by_lane_into(0x2f00_f000, "sqrdmlsh").of_halfwords().of(RDM, "");

VSdot dot(0x0e80_9400, "sdot").of(DOTPROD, "neon.sdot");
VUdot dot(0x2e80_9400, "udot").of(DOTPROD, "neon.udot");
VUsdot dot(0x0e80_9c00, "usdot").of(I8MM, "neon.usdot");
VSdotLane dot_by_lane(0x0f80_e000, "sdot").of(DOTPROD, "");
VUdotLane dot_by_lane(0x2f80_e000, "udot").of(DOTPROD, "");
VUsdotLane dot_by_lane(0x0f80_f000, "usdot").of(I8MM, "");
VSmmla dot(0x0e80_a400, "smmla").on(S & FULL).of(I8MM, "neon.smmla");
VUmmla dot(0x2e80_a400, "ummla").on(S & FULL).of(I8MM, "neon.ummla");
VUsmmla dot(0x0e80_ac00, "usmmla").on(S & FULL).of(I8MM, "neon.usmmla");

Bfcvt row(0x1e63_4000, Fixed, &[Rd, Rn], "bfcvt h{n0}, s{n1}").typed("H=D", H1).of(BF16, "neon.bfcvt");
VBfcvtn narrow(0x0ea1_6800, "bfcvtn").sized(Width).on(H & SHORT).of(BF16, "");
VBfcvtn2 upper(0x0ea1_6800, "bfcvtn").sized(Width).on(H & FULL).of(BF16, "");
VBfdot half_dot(0x2e40_fc00, "bfdot").of(BF16, "neon.bfdot");
VBfdotLane dot_by_lane(0x0f40_f000, "bfdot").spelled(" {v0}, {h2}, v{n3}.2h[{4}]").of(BF16, "");
VBfmmla half_dot(0x2e40_ec00, "bfmmla").on(S & FULL).of(BF16, "neon.bfmmla");
VBfmlalb half_dot(0x2ec0_fc00, "bfmlalb").sized(Fixed).on(S & FULL).of(BF16, "neon.bfmlalb");
VBfmlalt half_dot(0x6ec0_fc00, "bfmlalt").sized(Fixed).on(S & FULL).of(BF16, "neon.bfmlalt");

VFmlal half_products(0x0e20_ec00, "fmlal").of(FP16FML, "neon.fmlal");
VFmlsl half_products(0x0ea0_ec00, "fmlsl").of(FP16FML, "neon.fmlsl");
VFmlal2 half_products(0x2e20_cc00, "fmlal2").of(FP16FML, "neon.fmlal2");
VFmlsl2 half_products(0x2ea0_cc00, "fmlsl2").of(FP16FML, "neon.fmlsl2");

VFcadd90 complex(0x2e00_e400, "fcadd").spelled(" {v0}, {v1}, {v2}, #90")
    .of(COMPLEX, "neon.vcadd.rot90");
VFcadd270 complex(0x2e00_f400, "fcadd").spelled(" {v0}, {v1}, {v2}, #270")
    .of(COMPLEX, "neon.vcadd.rot270");
VFcmla0 complex_into(0x2e00_c400, "fcmla").spelled(" {v0}, {v2}, {v3}, #0")
    .of(COMPLEX, "neon.vcmla.rot0");
VFcmla90 complex_into(0x2e00_cc00, "fcmla").spelled(" {v0}, {v2}, {v3}, #90")
    .of(COMPLEX, "neon.vcmla.rot90");
VFcmla180 complex_into(0x2e00_d400, "fcmla").spelled(" {v0}, {v2}, {v3}, #180")
    .of(COMPLEX, "neon.vcmla.rot180");
VFcmla270 complex_into(0x2e00_dc00, "fcmla").spelled(" {v0}, {v2}, {v3}, #270")
    .of(COMPLEX, "neon.vcmla.rot270");

Frint32z float_scalar(0x1e28_4000, "frint32z").on(S1 | D1).of(FPTOINT, "frint32z neon.frint32z");
Frint32x float_scalar(0x1e28_c000, "frint32x").on(S1 | D1).of(FPTOINT, "frint32x neon.frint32x");
Frint64z float_scalar(0x1e29_4000, "frint64z").on(S1 | D1).of(FPTOINT, "frint64z neon.frint64z");
Frint64x float_scalar(0x1e29_c000, "frint64x").on(S1 | D1).of(FPTOINT, "frint64x neon.frint64x");
VFrint32z float_unary(0x0e21_e800, "frint32z").on(S | D).of(FPTOINT, "neon.frint32z");
VFrint32x float_unary(0x2e21_e800, "frint32x").on(S | D).of(FPTOINT, "neon.frint32x");
VFrint64z float_unary(0x0e21_f800, "frint64z").on(S | D).of(FPTOINT, "neon.frint64z");
VFrint64x float_unary(0x2e21_f800, "frint64x").on(S | D).of(FPTOINT, "neon.frint64x");
Fjcvtzs float_to_w(0x1e3e_0000, "fjcvtzs").on(D1).of(JSCONV, "fjcvtzs"), CLOBBERS_FLAGS;

VFamax float_same(0x0ea0_dc00, "famax").of(FAMINMAX, "neon.famax");
VFamin float_same(0x2ea0_dc00, "famin").of(FAMINMAX, "neon.famin");
VFscale float_same(0x2ea0_fc00, "fscale").of(FP8, "neon.fp8.fscale");
VLuti2 row(0x4e80_1000, Fixed, &[Rd, Rn, Rm, At(13, 2)], "luti2 {v0}, {m1}, v{n2}[{3}]")
    .typed("V=A?c", B & FULL).of(LUT, "neon.vluti2.lane neon.vluti2.laneq");
VLuti2H row(0x4ec0_0000, Fixed, &[Rd, Rn, Rm, At(12, 3)], "luti2 {v0}, {m1}, v{n2}[{3}]")
    .typed("V=A?c", H & FULL).of(LUT, "neon.vluti2.lane neon.vluti2.laneq");
VLuti4 row(0x4e40_2000, Fixed, &[Rd, Rn, Rm, At(14, 1)], "luti4 {v0}, {m1}, v{n2}[{3}]")
    .typed("V=V?c", B & FULL).of(LUT, "neon.vluti4q.lane neon.vluti4q.laneq");
VLuti4H row(0x4e40_1000, Fixed, &[Rd, Searched(2, 0), Searched(2, 1), Rm, At(13, 2)], "")
    .spelled("luti4 {v0}, {m1}, v{n3}[{4}]").typed("V=VV?c", H & FULL)
    .of(LUT, "neon.vluti4q.lane.x2 neon.vluti4q.laneq.x2");

VAese hash1(0x4e28_4800, "aese").on(B & FULL).of(AES, "crypto.aese");
VAesd hash1(0x4e28_5800, "aesd").on(B & FULL).of(AES, "crypto.aesd");
VAesmc unary(0x0e28_6800, "aesmc").on(B & FULL).of(AES, "crypto.aesmc");
VAesimc unary(0x0e28_7800, "aesimc").on(B & FULL).of(AES, "crypto.aesimc");
VPmull64 row(0x0ee0_e000, Fixed, &[Rd, Rn, Rm], "pmull v{n0}.1q, v{n1}.1d, v{n2}.1d")
    .typed("Q=VV", D1).of(AES, "neon.pmull64");
VPmull64Upper row(0x4ee0_e000, Fixed, &[Rd, Rn, Rm], "pmull2 v{n0}.1q, {v1}, {v2}")
    .typed("Q=VV", D).of(AES, "");
VSha1c hash_word(0x5e00_0000, "sha1c").of(SHA2, "crypto.sha1c");
VSha1p hash_word(0x5e00_1000, "sha1p").of(SHA2, "crypto.sha1p");
VSha1m hash_word(0x5e00_2000, "sha1m").of(SHA2, "crypto.sha1m");
VSha1h unary(0x5e28_0800, "sha1h").sized(Fixed).on(S1).of(SHA2, "crypto.sha1h");
VSha1su0 hash2(0x5e00_3000, "sha1su0").of(SHA2, "crypto.sha1su0");
VSha1su1 hash1(0x5e28_1800, "sha1su1").of(SHA2, "crypto.sha1su1");
VSha256h hash_whole(0x5e00_4000, "sha256h").of(SHA2, "crypto.sha256h");
VSha256h2 hash_whole(0x5e00_5000, "sha256h2").of(SHA2, "crypto.sha256h2");
VSha256su0 hash1(0x5e28_2800, "sha256su0").of(SHA2, "crypto.sha256su0");
VSha256su1 hash2(0x5e00_6000, "sha256su1").of(SHA2, "crypto.sha256su1");
VSha512h hash_whole(0xce60_8000, "sha512h").on(D).of(SHA3, "crypto.sha512h");
VSha512h2 hash_whole(0xce60_8400, "sha512h2").on(D).of(SHA3, "crypto.sha512h2");
VSha512su0 hash1(0xcec0_8000, "sha512su0").on(D).of(SHA3, "crypto.sha512su0");
VSha512su1 hash2(0xce60_8800, "sha512su1").on(D).of(SHA3, "crypto.sha512su1");
VEor3 three_bitwise(0xce00_0000, "eor3").of(SHA3, "crypto.eor3s crypto.eor3u");
VBcax three_bitwise(0xce20_0000, "bcax").of(SHA3, "crypto.bcaxs crypto.bcaxu");
VRax1 same(0xce60_8c00, "rax1").sized(Fixed).on(D).of(SHA3, "crypto.rax1");
VXar row(0xce80_0000, Fixed, &[Rd, Rn, Rm, At(10, 6)], "xar {v0}, {v1}, {v2}, #{3}")
    .typed("V=VVc", D).of(SHA3, "crypto.xar");
VSm3ss1 three_bitwise(0xce40_0000, "sm3ss1").spelled(" {v0}, {v1}, {v2}, {v3}").on(S & FULL)
    .of(SM4, "crypto.sm3ss1");
VSm3tt1a hash_by_lane(0xce40_8000, "sm3tt1a").of(SM4, "crypto.sm3tt1a");
VSm3tt1b hash_by_lane(0xce40_8400, "sm3tt1b").of(SM4, "crypto.sm3tt1b");
VSm3tt2a hash_by_lane(0xce40_8800, "sm3tt2a").of(SM4, "crypto.sm3tt2a");
VSm3tt2b hash_by_lane(0xce40_8c00, "sm3tt2b").of(SM4, "crypto.sm3tt2b");
VSm3partw1 hash2(0xce60_c000, "sm3partw1").of(SM4, "crypto.sm3partw1");
VSm3partw2 hash2(0xce60_c400, "sm3partw2").of(SM4, "crypto.sm3partw2");
VSm4e hash1(0xcec0_8400, "sm4e").of(SM4, "crypto.sm4e");
VSm4ekey same(0xce60_c800, "sm4ekey").sized(Fixed).on(S & FULL).of(SM4, "crypto.sm4ekey");

Crc32b checksum(0x1ac0_4000, "crc32b").of(CRC, "crc32b");
Crc32h checksum(0x1ac0_4400, "crc32h").of(CRC, "crc32h");
Crc32w checksum(0x1ac0_4800, "crc32w").of(CRC, "crc32w");
Crc32x checksum(0x9ac0_4c00, "crc32x").spelled(" {w0}, {w1}, {x2}").taking("w=wx").of(CRC, "crc32x");
Crc32cb checksum(0x1ac0_5000, "crc32cb").of(CRC, "crc32cb");
Crc32ch checksum(0x1ac0_5400, "crc32ch").of(CRC, "crc32ch");
Crc32cw checksum(0x1ac0_5800, "crc32cw").of(CRC, "crc32cw");
Crc32cx checksum(0x9ac0_5c00, "crc32cx").spelled(" {w0}, {w1}, {x2}").taking("w=wx")
    .of(CRC, "crc32cx");

ClsW row(0x5ac0_1400, Fixed, &[Rd, Rn], "cls {w0}, {w1}").taking("w=w").intrinsic("cls");
ClsX row(0xdac0_1400, Fixed, &[Rd, Rn], "cls {x0}, {x1}").taking("w=x").intrinsic("cls64");
Hlt row(0xd440_0000, Fixed, &[Imm16], "hlt {0}").taking("=c").intrinsic("hlt"), EFFECT;
Clrex row(0xd503_3f5f, Fixed, &[], "clrex").taking("=").intrinsic("clrex"), MEMORY;
SetControl row(0xd51b_4400, Fixed, &[Rt], "msr fpcr, {x0}").taking("=x").intrinsic("set.fpcr"), EFFECT;
FloatStatus row(0xd53b_4420, Fixed, &[Rd], "mrs {x0}, fpsr").taking("x=").intrinsic("get.fpsr"), EFFECT;
SetStatus row(0xd51b_4420, Fixed, &[Rt], "msr fpsr, {x0}").taking("=x").intrinsic("set.fpsr"), EFFECT;
/// These two give zero if they have no number.
Random row(0xd53b_2400, Fixed, &[Rd], "mrs {x0}, rndr").taking("x=").of(RAND, ""), EFFECT, CLOBBERS_FLAGS;
Reseeded row(0xd53b_2420, Fixed, &[Rd], "mrs {x0}, rndrrs").taking("x=").of(RAND, ""), EFFECT, CLOBBERS_FLAGS;
RangePrefetch row(0xf8a0_4818, Fixed, &[Rn, Rm, At(0, 3)], "prfm #{2}+24, [{x0}, {w1}, uxtw]")
    .taking("=xxc"), EFFECT;

Irg row(0x9ac0_1000, Fixed, &[Rd, Rn, Rm], "irg {x0}, {x1}, {x2}").taking("x=xx").of(MTE, "irg"), EFFECT;
Gmi row(0x9ac0_1400, Fixed, &[Rd, Rn, Rm], "gmi {x0}, {x1}, {x2}").taking("x=xx").of(MTE, "gmi");
Subp row(0x9ac0_0000, Fixed, &[Rd, Rn, Rm], "subp {x0}, {x1}, {x2}").taking("x=xx").of(MTE, "subp");
Addg row(0x9180_0000, Fixed, &[Rd, Rn, At(10, 4)], "addg {x0}, {x1}, #0, #{2}").taking("x=xc")
    .of(MTE, "addg");
Ldg row(0xd960_0000, Fixed, &[Updated, Tied, Rn], "ldg {x0}, [{x2}]").taking("x=xx").of(MTE, "ldg"),
    READS_MEMORY;
Stg row(0xd920_0800, Fixed, &[Rt, Rn], "stg {x0}, [{x1}]").taking("=xx").of(MTE, "stg"), WRITES_MEMORY;

    } { $($after)* } } };
}

pub(super) use with_rows;
