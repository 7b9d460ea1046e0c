//! The rows of SVE. Each belongs to one of [its families](super::sve_families), unless it is alone.
//!
//! A name ends in `M` if it merges under a predicate and another row does not. Intrinsics lack their
//! `aarch64.sve.`.

/// Puts them between two other runs of rows.
macro_rules! with_rows {
    ({ $($before:tt)* } { $($after:tt)* }) => { sve2::with_rows! { { $($before)*

ZDup row(0x0520_3800, Size, &[Rd, Rn], "dup {z0}, {r1}").typed("V=r", BHSD).of(SVE, "");
ZDupScalar row(0x0520_2000, Element, &[Rd, Rn], "mov {z0}, {f1}")
    .typed("V=L", BHSD).of(SVE, "");
ZDupImm row(0x2538_c000, Size, &[Rd, Signed(5, 8)], "dup {z0}, {1}")
    .typed("V=c", BHSD).of(SVE, "");
ZDupMask row(0x05c0_0000, Fixed, &[Rd, WideMask], "dupm z{n0}.d, {1}")
    .typed("V=c", D).of(SVE, "");
ZDupFloat row(0x2539_c000, Size, &[Rd, FloatLanes], "fdup {z0}, {1}")
    .typed("V=c", SD).of(SVE, "");
ZDupSegment row(0x0530_2000, Fixed, &[Rd, Rn, At(22, 2)], "dup z{n0}.q, z{n1}.q[{2}]")
    .typed("V=Vc", BHSD).of(SVE, "dupq.lane");
ZCpy row(0x0528_a000, Size, &[Updated, Tied, Governing, Rn], "cpy {z0}, p{n2}/m, {r3}")
    .typed("V=VPr", BHSD).of(SVE, "dup");
ZCpyScalar row(0x0520_8000, Size, &[Updated, Tied, Governing, Rn], "cpy {z0}, p{n2}/m, {f3}")
    .typed("V=VPL", BHSD).of(SVE, "dup");
ZCpyOrZero row(0x0510_0000, Size, &[Rd, Rm, Signed(5, 8)], "cpy {z0}, p{n1}/z, {2}")
    .typed("V=Pc", BHSD).of(SVE, "");
ZSel row(0x0520_c000, Size, &[Rd, Ra, Rn, Rm], "sel {z0}, p{n1}, {z2}, {z3}")
    .typed("V=PVV", BHSD).of(SVE, "sel");
ZIndex row(0x0420_4c00, Size, &[Rd, Rn, Rm], "index {z0}, {r1}, {r2}")
    .typed("V=rr", BHSD).of(SVE, "index");
ZSteps row(0x0421_4000, Size, &[Rd], "index {z0}, #0, #1").typed("V=", BHSD).of(SVE, "");
ZInsr row(0x0524_3800, Size, &[Updated, Tied, Rn], "insr {z0}, {r2}")
    .typed("V=Vr", BHSD).of(SVE, "insr");
ZInsrScalar row(0x0534_3800, Size, &[Updated, Tied, Rn], "insr {z0}, {f2}")
    .typed("V=VL", BHSD).of(SVE, "insr");
ZExt row(0x0520_0000, Fixed, &[Updated, Tied, Rn, Split], "ext z{n0}.b, z{n0}.b, z{n2}.b, {3}")
    .typed("V=VVe", BHSD).of(SVE, "ext");
ZTbl row(0x0520_3000, Size, &[Rd, Rn, Rm], "tbl {z0}, {Z1}, {z2}")
    .typed("V=VV", BHSD).of(SVE, "tbl");
ZTbl2 row(0x0520_2800, Size, &[Rd, Searched(2, 0), Searched(2, 1), Rm], "tbl {z0}, {Z1}, {z3}")
    .typed("V=VVV", BHSD).of(SVE2, "tbl2");
ZCompact row(0x0521_8000, Size, &[Rd, Governing, Rn], "compact {z0}, p{n1}, {z2}")
    .typed("V=PV", SD).of(SVE, "compact");
ZZip1 plain(0x0520_6000, "zip1").of(SVE, "zip1");
ZZip2 plain(0x0520_6400, "zip2").of(SVE, "zip2");
ZUzp1 plain(0x0520_6800, "uzp1").of(SVE, "uzp1");
ZUzp2 plain(0x0520_6c00, "uzp2").of(SVE, "uzp2");
ZTrn1 plain(0x0520_7000, "trn1").of(SVE, "trn1");
ZTrn2 plain(0x0520_7400, "trn2").of(SVE, "trn2");
ZRev plain_unary(0x0538_3800, "rev").of(SVE, "rev");
ZSplice picking(0x052c_8000, "splice").of(SVE, "splice");
ZClasta picking(0x0528_8000, "clasta").of(SVE, "clasta");
ZClastb picking(0x0529_8000, "clastb").of(SVE, "clastb");
ZSunpklo unpacking(0x0530_3800, "sunpklo").of(SVE, "sunpklo");
ZSunpkhi unpacking(0x0531_3800, "sunpkhi").of(SVE, "sunpkhi");
ZUunpklo unpacking(0x0532_3800, "uunpklo").of(SVE, "uunpklo");
ZUunpkhi unpacking(0x0533_3800, "uunpkhi").of(SVE, "uunpkhi");
ZLasta last(0x0520_a000, "lasta").of(SVE, "lasta");
ZLastb last(0x0521_a000, "lastb").of(SVE, "lastb");
ZLastaScalar reducing(0x0522_8000, "lasta").of(SVE, "lasta");
ZLastbScalar reducing(0x0523_8000, "lastb").of(SVE, "lastb");
ZClastaN last_or(0x0530_a000, "clasta").of(SVE, "clasta.n");
ZClastbN last_or(0x0531_a000, "clastb").of(SVE, "clastb.n");
ZClastaScalar folding(0x052a_8000, "clasta").of(SVE, "clasta.n");
ZClastbScalar folding(0x052b_8000, "clastb").of(SVE, "clastb.n");

ZRdvl row(0x04bf_5000, Fixed, &[Rd, Signed(5, 6)], "rdvl {x0}, {1}")
    .typed("x=c", B).of(SVE, ""), CHEAP;
ZCount row(0x0420_e000, Size, &[Rd, At(5, 5), Multiplier], "cnt{L} {x0}, #{1}, mul {2}")
    .typed("x=cc", BHSD).of(SVE, ""), CHEAP;
ZAddvl row(0x0420_5000, Fixed, &[Rd, Rm, Signed(5, 6)], "addvl {x0}, {x1}, {2}")
    .typed("x=xc", B).of(SVE, "");
ZAddpl row(0x0460_5000, Fixed, &[Rd, Rm, Signed(5, 6)], "addpl {x0}, {x1}, {2}")
    .typed("x=xc", B).of(SVE, "");

ZAdd plain(0x0420_0000, "add").of(SVE, "");
ZSub plain(0x0420_0400, "sub").of(SVE, "");
ZSqadd plain(0x0420_1000, "sqadd").of(SVE, "sqadd.x");
ZUqadd plain(0x0420_1400, "uqadd").of(SVE, "uqadd.x");
ZSqsub plain(0x0420_1800, "sqsub").of(SVE, "sqsub.x");
ZUqsub plain(0x0420_1c00, "uqsub").of(SVE, "uqsub.x");
ZAnd two_bits(0x0420_3000, "and").of(SVE, "");
ZOrr two_bits(0x0460_3000, "orr").of(SVE, "");
ZEor two_bits(0x04a0_3000, "eor").of(SVE, "");
ZBic two_bits(0x04e0_3000, "bic").of(SVE, "");
ZLsl plain_left(0x0420_9c00, "lsl").of(SVE, "");
ZLsr plain_right(0x0420_9400, "lsr").of(SVE, "");
ZAsr plain_right(0x0420_9000, "asr").of(SVE, "");
ZAddM merging(0x0400_0000, "add").of(SVE, "add");
ZSubM merging(0x0401_0000, "sub").of(SVE, "sub");
ZSubrM merging(0x0403_0000, "subr").of(SVE, "subr");
ZMulM merging(0x0410_0000, "mul").of(SVE, "mul");
ZSmulhM merging(0x0412_0000, "smulh").of(SVE, "smulh");
ZUmulhM merging(0x0413_0000, "umulh").of(SVE, "umulh");
ZSmaxM merging(0x0408_0000, "smax").of(SVE, "smax");
ZSminM merging(0x040a_0000, "smin").of(SVE, "smin");
ZUmaxM merging(0x0409_0000, "umax").of(SVE, "umax");
ZUminM merging(0x040b_0000, "umin").of(SVE, "umin");
ZSabdM merging(0x040c_0000, "sabd").of(SVE, "sabd");
ZUabdM merging(0x040d_0000, "uabd").of(SVE, "uabd");
ZAndM merging(0x041a_0000, "and").of(SVE, "and");
ZOrrM merging(0x0418_0000, "orr").of(SVE, "orr");
ZEorM merging(0x0419_0000, "eor").of(SVE, "eor");
ZBicM merging(0x041b_0000, "bic").of(SVE, "bic");
ZLslM merging(0x0413_8000, "lsl").of(SVE, "lsl");
ZLsrM merging(0x0411_8000, "lsr").of(SVE, "lsr");
ZAsrM merging(0x0410_8000, "asr").of(SVE, "asr");
ZSdivM merging(0x0414_0000, "sdiv").on(SD).of(SVE, "sdiv");
ZUdivM merging(0x0415_0000, "udiv").on(SD).of(SVE, "udiv");
ZSdivrM merging(0x0416_0000, "sdivr").on(SD).of(SVE, "sdivr");
ZUdivrM merging(0x0417_0000, "udivr").on(SD).of(SVE, "udivr");
ZLslWide merging_wide(0x041b_8000, "lsl").of(SVE, "lsl.wide");
ZLsrWide merging_wide(0x0419_8000, "lsr").of(SVE, "lsr.wide");
ZAsrWide merging_wide(0x0418_8000, "asr").of(SVE, "asr.wide");
ZAsrd merging_right(0x0404_8000, "asrd").of(SVE, "asrd");
ZMla merging_product(0x0400_4000, "mla").of(SVE, "mla");
ZMls merging_product(0x0400_6000, "mls").of(SVE, "mls");
ZMad merging_factor(0x0400_c000, "mad").of(SVE, "mad");
ZMsb merging_factor(0x0400_e000, "msb").of(SVE, "msb");
ZAbs merging_unary(0x0416_a000, "abs").of(SVE, "abs");
ZNeg merging_unary(0x0417_a000, "neg").of(SVE, "neg");
ZNot merging_unary(0x041e_a000, "not").of(SVE, "not");
ZCnot merging_unary(0x041b_a000, "cnot").of(SVE, "cnot");
ZCls merging_unary(0x0418_a000, "cls").of(SVE, "cls");
ZClz merging_unary(0x0419_a000, "clz").of(SVE, "clz");
ZCnt merging_unary(0x041a_a000, "cnt").of(SVE, "cnt");
ZRbit merging_unary(0x0527_8000, "rbit").of(SVE, "rbit");
ZRevb merging_unary(0x0524_8000, "revb").on(HSD).of(SVE, "revb");
ZSxtb merging_unary(0x0410_a000, "sxtb").on(HSD).of(SVE, "sxtb");
ZUxtb merging_unary(0x0411_a000, "uxtb").on(HSD).of(SVE, "uxtb");
ZRevh merging_unary(0x0525_8000, "revh").on(SD).of(SVE, "revh");
ZSxth merging_unary(0x0412_a000, "sxth").on(SD).of(SVE, "sxth");
ZUxth merging_unary(0x0413_a000, "uxth").on(SD).of(SVE, "uxth");
ZRevw merging_unary(0x0526_8000, "revw").on(D).of(SVE, "revw");
ZSxtw merging_unary(0x0414_a000, "sxtw").on(D).of(SVE, "sxtw");
ZUxtw merging_unary(0x0415_a000, "uxtw").on(D).of(SVE, "uxtw");
ZSdot quarters(0x4400_0000, "sdot").of(SVE, "sdot");
ZUdot quarters(0x4400_0400, "udot").of(SVE, "udot");
ZSdotLane quarters_by_segment(0x4420_0000, "sdot").of(SVE, "sdot.lane");
ZUdotLane quarters_by_segment(0x4420_0400, "udot").of(SVE, "udot.lane");
ZUsdot quarters(0x4400_7800, "usdot").on(S).of(I8MM, "usdot");
ZSmmla quarters(0x4580_9800, "smmla").on(S).of(I8MM, "smmla");
ZUmmla quarters(0x4540_9800, "ummla").on(S).of(I8MM, "ummla");
ZUsmmla quarters(0x4500_9800, "usmmla").on(S).of(I8MM, "usmmla");
ZAdrb plain(0x0420_a000, "adr").spelled(" {z0}, [{z1}, {z2}]").on(SD).of(SVE, "adrb");
ZAdrh plain(0x0420_a400, "adr").spelled(" {z0}, [{z1}, {z2}, lsl #1]").on(SD).of(SVE, "adrh");
ZAdrw plain(0x0420_a800, "adr").spelled(" {z0}, [{z1}, {z2}, lsl #2]").on(SD).of(SVE, "adrw");
ZAdrd plain(0x0420_ac00, "adr").spelled(" {z0}, [{z1}, {z2}, lsl #3]").on(SD).of(SVE, "adrd");
ZUaddv summing(0x0401_2000, "uaddv").of(SVE, "uaddv");
ZSaddv summing(0x0400_2000, "saddv").on(BHS).of(SVE, "saddv");
ZAndv reducing(0x041a_2000, "andv").of(SVE, "andv");
ZOrv reducing(0x0418_2000, "orv").of(SVE, "orv");
ZEorv reducing(0x0419_2000, "eorv").of(SVE, "eorv");
ZSmaxv reducing(0x0408_2000, "smaxv").of(SVE, "smaxv");
ZSminv reducing(0x040a_2000, "sminv").of(SVE, "sminv");
ZUmaxv reducing(0x0409_2000, "umaxv").of(SVE, "umaxv");
ZUminv reducing(0x040b_2000, "uminv").of(SVE, "uminv");

ZFadd plain(0x6500_0000, "fadd").on(HSD).of(SVE, "");
ZFsub plain(0x6500_0400, "fsub").on(HSD).of(SVE, "");
ZFmul plain(0x6500_0800, "fmul").on(HSD).of(SVE, "");
ZFrecps plain(0x6500_1800, "frecps").on(HSD).of(SVE, "frecps.x");
ZFrsqrts plain(0x6500_1c00, "frsqrts").on(HSD).of(SVE, "frsqrts.x");
ZFtsmul plain(0x6500_0c00, "ftsmul").on(HSD).of(SVE, "ftsmul.x");
ZFtssel plain(0x0420_b000, "ftssel").on(HSD).of(SVE, "ftssel.x");
ZFrecpe plain_unary(0x650e_3000, "frecpe").on(HSD).of(SVE, "frecpe.x");
ZFrsqrte plain_unary(0x650f_3000, "frsqrte").on(HSD).of(SVE, "frsqrte.x");
ZFexpa plain_unary(0x0420_b800, "fexpa").on(HSD).of(SVE, "fexpa.x");
ZFaddM merging(0x6500_8000, "fadd").on(HSD).of(SVE, "fadd");
ZFsubM merging(0x6501_8000, "fsub").on(HSD).of(SVE, "fsub");
ZFsubrM merging(0x6503_8000, "fsubr").on(HSD).of(SVE, "fsubr");
ZFmulM merging(0x6502_8000, "fmul").on(HSD).of(SVE, "fmul");
ZFmulxM merging(0x650a_8000, "fmulx").on(HSD).of(SVE, "fmulx");
ZFdivM merging(0x650d_8000, "fdiv").on(HSD).of(SVE, "fdiv");
ZFdivrM merging(0x650c_8000, "fdivr").on(HSD).of(SVE, "fdivr");
ZFabdM merging(0x6508_8000, "fabd").on(HSD).of(SVE, "fabd");
ZFmaxM merging(0x6506_8000, "fmax").on(HSD).of(SVE, "fmax");
ZFminM merging(0x6507_8000, "fmin").on(HSD).of(SVE, "fmin");
ZFmaxnmM merging(0x6504_8000, "fmaxnm").on(HSD).of(SVE, "fmaxnm");
ZFminnmM merging(0x6505_8000, "fminnm").on(HSD).of(SVE, "fminnm");
ZFscaleM merging(0x6509_8000, "fscale").on(HSD).of(SVE, "fscale");
ZFmla merging_product(0x6520_0000, "fmla").on(HSD).of(SVE, "fmla");
ZFmls merging_product(0x6520_2000, "fmls").on(HSD).of(SVE, "fmls");
ZFnmla merging_product(0x6520_4000, "fnmla").on(HSD).of(SVE, "fnmla");
ZFnmls merging_product(0x6520_6000, "fnmls").on(HSD).of(SVE, "fnmls");
ZFmad merging_product(0x6520_8000, "fmad").on(HSD).of(SVE, "fmad");
ZFmsb merging_product(0x6520_a000, "fmsb").on(HSD).of(SVE, "fmsb");
ZFnmad merging_product(0x6520_c000, "fnmad").on(HSD).of(SVE, "fnmad");
ZFnmsb merging_product(0x6520_e000, "fnmsb").on(HSD).of(SVE, "fnmsb");
ZFmulLane by_segment(0x6420_2000, "fmul").of(SVE, "fmul.lane");
ZFmlaLane by_segment_into(0x6420_0000, "fmla").of(SVE, "fmla.lane");
ZFmlsLane by_segment_into(0x6420_0400, "fmls").of(SVE, "fmls.lane");
ZFabs merging_unary(0x041c_a000, "fabs").on(HSD).of(SVE, "fabs");
ZFneg merging_unary(0x041d_a000, "fneg").on(HSD).of(SVE, "fneg");
ZFsqrt merging_unary(0x650d_a000, "fsqrt").on(HSD).of(SVE, "fsqrt");
ZFrecpx merging_unary(0x650c_a000, "frecpx").on(HSD).of(SVE, "frecpx");
ZFrinta merging_unary(0x6504_a000, "frinta").on(HSD).of(SVE, "frinta");
ZFrinti merging_unary(0x6507_a000, "frinti").on(HSD).of(SVE, "frinti");
ZFrintm merging_unary(0x6502_a000, "frintm").on(HSD).of(SVE, "frintm");
ZFrintn merging_unary(0x6500_a000, "frintn").on(HSD).of(SVE, "frintn");
ZFrintp merging_unary(0x6501_a000, "frintp").on(HSD).of(SVE, "frintp");
ZFrintx merging_unary(0x6506_a000, "frintx").on(HSD).of(SVE, "frintx");
ZFrintz merging_unary(0x6503_a000, "frintz").on(HSD).of(SVE, "frintz");
ZFtmad row(0x6510_8000, Size, &[Updated, Tied, Rn, At(16, 3)], "ftmad {z0}, {z0}, {z2}, #{3}")
    .typed("V=VVc", HSD).of(SVE, "ftmad.x");
ZFcadd row(0x6400_8000, Size, &[Overwrites(2), Governing, Tied, Rn, Turn(16, 1)], "fcadd {z0}, p{n1}/m, {z0}, {z3}, {4}")
    .typed("V=PVVt", HSD).of(SVE, "fcadd");
ZFcmla0 merging_product(0x6400_0000, "fcmla").spelled(" {z0}, p{n1}/m, {z3}, {z4}, #0").on(HSD).of(SVE, "");
ZFcmla90 merging_product(0x6400_2000, "fcmla").spelled(" {z0}, p{n1}/m, {z3}, {z4}, #90").on(HSD).of(SVE, "");
ZFcmla180 merging_product(0x6400_4000, "fcmla").spelled(" {z0}, p{n1}/m, {z3}, {z4}, #180").on(HSD).of(SVE, "");
ZFcmla270 merging_product(0x6400_6000, "fcmla").spelled(" {z0}, p{n1}/m, {z3}, {z4}, #270").on(HSD).of(SVE, "");
ZFaddv reducing(0x6500_2000, "faddv").on(HSD).of(SVE, "faddv");
ZFmaxv reducing(0x6506_2000, "fmaxv").on(HSD).of(SVE, "fmaxv");
ZFminv reducing(0x6507_2000, "fminv").on(HSD).of(SVE, "fminv");
ZFmaxnmv reducing(0x6504_2000, "fmaxnmv").on(HSD).of(SVE, "fmaxnmv");
ZFminnmv reducing(0x6505_2000, "fminnmv").on(HSD).of(SVE, "fminnmv");
ZFadda folding(0x6518_2000, "fadda").on(HSD).of(SVE, "fadda");
ZFcvtHS h_from_s(0x6588_a000, "fcvt").of(SVE, "fcvt");
ZFcvtHD h_from_d(0x65c8_a000, "fcvt").of(SVE, "fcvt");
ZFcvtSH s_from_h(0x6589_a000, "fcvt").of(SVE, "fcvt");
ZFcvtSD s_from_d(0x65ca_a000, "fcvt").of(SVE, "fcvt");
ZFcvtDH d_from_h(0x65c9_a000, "fcvt").of(SVE, "fcvt");
ZFcvtDS d_from_s(0x65cb_a000, "fcvt").of(SVE, "fcvt");
ZFcvtzsHH h_from_h(0x655a_a000, "fcvtzs").of(SVE, "fcvtzs");
ZFcvtzsSH s_from_h(0x655c_a000, "fcvtzs").of(SVE, "fcvtzs");
ZFcvtzsDH d_from_h(0x655e_a000, "fcvtzs").of(SVE, "fcvtzs");
ZFcvtzsSS s_from_s(0x659c_a000, "fcvtzs").of(SVE, "fcvtzs");
ZFcvtzsDS d_from_s(0x65dc_a000, "fcvtzs").of(SVE, "fcvtzs");
ZFcvtzsSD s_from_d(0x65d8_a000, "fcvtzs").of(SVE, "fcvtzs");
ZFcvtzsDD d_from_d(0x65de_a000, "fcvtzs").of(SVE, "fcvtzs");
ZFcvtzuHH h_from_h(0x655b_a000, "fcvtzu").of(SVE, "fcvtzu");
ZFcvtzuSH s_from_h(0x655d_a000, "fcvtzu").of(SVE, "fcvtzu");
ZFcvtzuDH d_from_h(0x655f_a000, "fcvtzu").of(SVE, "fcvtzu");
ZFcvtzuSS s_from_s(0x659d_a000, "fcvtzu").of(SVE, "fcvtzu");
ZFcvtzuDS d_from_s(0x65dd_a000, "fcvtzu").of(SVE, "fcvtzu");
ZFcvtzuSD s_from_d(0x65d9_a000, "fcvtzu").of(SVE, "fcvtzu");
ZFcvtzuDD d_from_d(0x65df_a000, "fcvtzu").of(SVE, "fcvtzu");
ZScvtfHH h_from_h(0x6552_a000, "scvtf").of(SVE, "scvtf");
ZScvtfHS h_from_s(0x6554_a000, "scvtf").of(SVE, "scvtf");
ZScvtfHD h_from_d(0x6556_a000, "scvtf").of(SVE, "scvtf");
ZScvtfSS s_from_s(0x6594_a000, "scvtf").of(SVE, "scvtf");
ZScvtfSD s_from_d(0x65d4_a000, "scvtf").of(SVE, "scvtf");
ZScvtfDS d_from_s(0x65d0_a000, "scvtf").of(SVE, "scvtf");
ZScvtfDD d_from_d(0x65d6_a000, "scvtf").of(SVE, "scvtf");
ZUcvtfHH h_from_h(0x6553_a000, "ucvtf").of(SVE, "ucvtf");
ZUcvtfHS h_from_s(0x6555_a000, "ucvtf").of(SVE, "ucvtf");
ZUcvtfHD h_from_d(0x6557_a000, "ucvtf").of(SVE, "ucvtf");
ZUcvtfSS s_from_s(0x6595_a000, "ucvtf").of(SVE, "ucvtf");
ZUcvtfSD s_from_d(0x65d5_a000, "ucvtf").of(SVE, "ucvtf");
ZUcvtfDS d_from_s(0x65d1_a000, "ucvtf").of(SVE, "ucvtf");
ZUcvtfDD d_from_d(0x65d7_a000, "ucvtf").of(SVE, "ucvtf");
ZBfcvt h_from_s(0x658a_a000, "bfcvt").taking("y=yBs").of(BF16, "fcvt");
ZBfcvtnt h_from_s(0x648a_a000, "bfcvtnt").taking("y=yBs").of(BF16, "fcvtnt");
ZBfdot brain_floats(0x6460_8000, "bfdot").of(BF16, "bfdot");
ZBfmlalb brain_floats(0x64e0_8000, "bfmlalb").of(BF16, "bfmlalb");
ZBfmlalt brain_floats(0x64e0_8400, "bfmlalt").of(BF16, "bfmlalt");
ZBfmmla brain_floats(0x6460_e400, "bfmmla").of(BF16, "bfmmla");

ZCmpeq comparing(0x2400_a000, "cmpeq").of(SVE, "cmpeq"), CLOBBERS_FLAGS;
ZCmpne comparing(0x2400_a010, "cmpne").of(SVE, "cmpne"), CLOBBERS_FLAGS;
ZCmpge comparing(0x2400_8000, "cmpge").of(SVE, "cmpge"), CLOBBERS_FLAGS;
ZCmpgt comparing(0x2400_8010, "cmpgt").of(SVE, "cmpgt"), CLOBBERS_FLAGS;
ZCmphi comparing(0x2400_0010, "cmphi").of(SVE, "cmphi"), CLOBBERS_FLAGS;
ZCmphs comparing(0x2400_0000, "cmphs").of(SVE, "cmphs"), CLOBBERS_FLAGS;
ZCmpeqImm comparing_with(0x2500_8000, "cmpeq").of(SVE, ""), CLOBBERS_FLAGS;
ZCmpneImm comparing_with(0x2500_8010, "cmpne").of(SVE, ""), CLOBBERS_FLAGS;
ZCmpgeImm comparing_with(0x2500_0000, "cmpge").of(SVE, ""), CLOBBERS_FLAGS;
ZCmpgtImm comparing_with(0x2500_0010, "cmpgt").of(SVE, ""), CLOBBERS_FLAGS;
ZCmpleImm comparing_with(0x2500_2010, "cmple").of(SVE, ""), CLOBBERS_FLAGS;
ZCmpltImm comparing_with(0x2500_2000, "cmplt").of(SVE, ""), CLOBBERS_FLAGS;
ZCmpeqWide comparing_wide(0x2400_2000, "cmpeq").of(SVE, "cmpeq.wide"), CLOBBERS_FLAGS;
ZCmpneWide comparing_wide(0x2400_2010, "cmpne").of(SVE, "cmpne.wide"), CLOBBERS_FLAGS;
ZCmpgeWide comparing_wide(0x2400_4000, "cmpge").of(SVE, "cmpge.wide"), CLOBBERS_FLAGS;
ZCmpgtWide comparing_wide(0x2400_4010, "cmpgt").of(SVE, "cmpgt.wide"), CLOBBERS_FLAGS;
ZCmpleWide comparing_wide(0x2400_6010, "cmple").of(SVE, "cmple.wide"), CLOBBERS_FLAGS;
ZCmpltWide comparing_wide(0x2400_6000, "cmplt").of(SVE, "cmplt.wide"), CLOBBERS_FLAGS;
ZCmphiWide comparing_wide(0x2400_c010, "cmphi").of(SVE, "cmphi.wide"), CLOBBERS_FLAGS;
ZCmphsWide comparing_wide(0x2400_c000, "cmphs").of(SVE, "cmphs.wide"), CLOBBERS_FLAGS;
ZCmploWide comparing_wide(0x2400_e000, "cmplo").of(SVE, "cmplo.wide"), CLOBBERS_FLAGS;
ZCmplsWide comparing_wide(0x2400_e010, "cmpls").of(SVE, "cmpls.wide"), CLOBBERS_FLAGS;
ZFcmeq comparing(0x6500_6000, "fcmeq").on(HSD).of(SVE, "fcmpeq");
ZFcmne comparing(0x6500_6010, "fcmne").on(HSD).of(SVE, "fcmpne");
ZFcmge comparing(0x6500_4000, "fcmge").on(HSD).of(SVE, "fcmpge");
ZFcmgt comparing(0x6500_4010, "fcmgt").on(HSD).of(SVE, "fcmpgt");
ZFcmuo comparing(0x6500_c000, "fcmuo").on(HSD).of(SVE, "fcmpuo");
ZFacge comparing(0x6500_c010, "facge").on(HSD).of(SVE, "facge");
ZFacgt comparing(0x6500_e010, "facgt").on(HSD).of(SVE, "facgt");
ZWhilelo while_x(0x2520_1c00, "whilelo").of(SVE, "whilelo"), CLOBBERS_FLAGS;
ZWhilels while_x(0x2520_1c10, "whilels").of(SVE, "whilels"), CLOBBERS_FLAGS;
ZWhilelt while_x(0x2520_1400, "whilelt").of(SVE, "whilelt"), CLOBBERS_FLAGS;
ZWhilele while_x(0x2520_1410, "whilele").of(SVE, "whilele"), CLOBBERS_FLAGS;
ZWhileloW while_w(0x2520_0c00, "whilelo").of(SVE, "whilelo"), CLOBBERS_FLAGS;
ZWhilelsW while_w(0x2520_0c10, "whilels").of(SVE, "whilels"), CLOBBERS_FLAGS;
ZWhileltW while_w(0x2520_0400, "whilelt").of(SVE, "whilelt"), CLOBBERS_FLAGS;
ZWhileleW while_w(0x2520_0410, "whilele").of(SVE, "whilele"), CLOBBERS_FLAGS;
ZPtrue row(0x2518_e000, Size, &[Rd, At(5, 5)], "ptrue {P0}, #{1}")
    .typed("P=c", BHSD).of(SVE, "ptrue"), CHEAP;
ZPfalse row(0x2518_e400, Fixed, &[Rd], "pfalse p{n0}.b").typed("B=", B).of(SVE, "");
ZPtest row(0x2550_c000, Fixed, &[Ra, Rn], "ptest p{n0}, p{n1}.b")
    .typed("=BB", B).of(SVE, ""), SETS_FLAGS;
ZPAnd logic(0x2500_4000, "and").of(SVE, "and.z");
ZPBic logic(0x2500_4010, "bic").of(SVE, "bic.z");
ZPEor logic(0x2500_4200, "eor").of(SVE, "eor.z");
ZPNand logic(0x2580_4210, "nand").of(SVE, "nand.z");
ZPNor logic(0x2580_4200, "nor").of(SVE, "nor.z");
ZPOrn logic(0x2580_4010, "orn").of(SVE, "orn.z");
ZPOrr logic(0x2580_4000, "orr").of(SVE, "orr.z");
ZPSel logic(0x2500_4210, "sel").spelled(" p{n0}.b, p{n1}, p{n2}.b, p{n3}.b").of(SVE, "sel");
ZBrkpa logic(0x2500_c000, "brkpa").of(SVE, "brkpa.z");
ZBrkpb logic(0x2500_c010, "brkpb").of(SVE, "brkpb.z");
ZBrka breaking(0x2510_4000, "brka").of(SVE, "brka.z");
ZBrkb breaking(0x2590_4000, "brkb").of(SVE, "brkb.z");
ZBrkaM breaking_into(0x2510_4010, "brka").of(SVE, "brka");
ZBrkbM breaking_into(0x2590_4010, "brkb").of(SVE, "brkb");
ZBrkn row(0x2518_4000, Fixed, &[Overwrites(3), Ra, Rn, Tied], "brkn p{n0}.b, p{n1}/z, p{n2}.b, p{n0}.b")
    .typed("B=BBB", B).of(SVE, "brkn.z");
ZPfirst row(0x2558_c000, Fixed, &[Overwrites(2), Rn, Tied], "pfirst p{n0}.b, p{n1}, p{n0}.b")
    .typed("B=BB", B).of(SVE, "pfirst"), CLOBBERS_FLAGS;
ZPnext row(0x2519_c400, Size, &[Overwrites(2), Rn, Tied], "pnext {P0}, p{n1}, {P0}")
    .typed("P=PP", BHSD).of(SVE, "pnext"), CLOBBERS_FLAGS;
ZCntp row(0x2520_8000, Size, &[Rd, Ra, Rn], "cntp {x0}, p{n1}, {P2}")
    .typed("x=PP", BHSD).of(SVE, "cntp");
ZPZip1 permuting(0x0520_4000, "zip1").of(SVE, "zip1");
ZPZip2 permuting(0x0520_4400, "zip2").of(SVE, "zip2");
ZPUzp1 permuting(0x0520_4800, "uzp1").of(SVE, "uzp1");
ZPUzp2 permuting(0x0520_4c00, "uzp2").of(SVE, "uzp2");
ZPTrn1 permuting(0x0520_5000, "trn1").of(SVE, "trn1");
ZPTrn2 permuting(0x0520_5400, "trn2").of(SVE, "trn2");
ZPRev row(0x0534_4000, Size, &[Rd, Rn], "rev {P0}, {P1}").typed("P=P", BHSD).of(SVE, "rev");
ZPunpklo row(0x0530_4000, Fixed, &[Rd, Rn], "punpklo p{n0}.h, p{n1}.b")
    .typed("B=B", B).of(SVE, "punpklo");
ZPunpkhi row(0x0531_4000, Fixed, &[Rd, Rn], "punpkhi p{n0}.h, p{n1}.b")
    .typed("B=B", B).of(SVE, "punpkhi");

ZLdrZ whole_load(0x8580_4000, "ldr").spelled(" z{n0}, [{x1}, {2}, mul vl]").of(SVE, ""), READS_MEMORY;
ZStrZ whole_store(0xe580_4000, "str").spelled(" z{n0}, [{x1}, {2}, mul vl]").of(SVE, ""), WRITES_MEMORY;
ZLdrP whole_load(0x8580_0000, "ldr").spelled(" p{n0}, [{x1}, {2}, mul vl]").of(SVE, ""), READS_MEMORY;
ZStrP whole_store(0xe580_0000, "str").spelled(" p{n0}, [{x1}, {2}, mul vl]").of(SVE, ""), WRITES_MEMORY;
ZLd1 row(0xa400_a000, Contiguous, &[Rd, Governing, Rn, Signed(16, 4)], "ld1{M} {Z0}, p{n1}/z, [{x2}, {3}, mul vl]")
    .typed("V=Pxc", BHSD).of(SVE, ""), READS_MEMORY;
ZLd1X row(0xa400_4000, Contiguous, &[Rd, Governing, Rn, Rm], "ld1{M} {Z0}, p{n1}/z, [{x2}, {x3}{I}]")
    .typed("V=Pxx", BHSD).of(SVE, ""), READS_MEMORY;
ZSt1 row(0xe400_e000, Contiguous, &[Rt, Governing, Rn, Signed(16, 4)], "st1{M} {Z0}, p{n1}, [{x2}, {3}, mul vl]")
    .typed("=VPxc", BHSD).of(SVE, ""), WRITES_MEMORY;
ZSt1X row(0xe400_4000, Contiguous, &[Rt, Governing, Rn, Rm], "st1{M} {Z0}, p{n1}, [{x2}, {x3}{I}]")
    .typed("=VPxx", BHSD).of(SVE, ""), WRITES_MEMORY;
ZLdff1 row(0xa41f_6000, Contiguous, &[Rd, Governing, Rn], "ldff1{M} {Z0}, p{n1}/z, [{x2}]")
    .typed("V=Px", BHSD).of(SVE, ""), READS_MEMORY, EFFECT;
ZLdnf1 row(0xa410_a000, Contiguous, &[Rd, Governing, Rn], "ldnf1{M} {Z0}, p{n1}/z, [{x2}]")
    .typed("V=Px", BHSD).of(SVE, ""), READS_MEMORY, EFFECT;
ZLdnt1 row(0xa400_e000, Elements, &[Rd, Governing, Rn], "ldnt1{L} {Z0}, p{n1}/z, [{x2}]")
    .typed("V=Px", BHSD).of(SVE, "ldnt1"), READS_MEMORY;
ZLd1rq row(0xa400_2000, Elements, &[Rd, Governing, Rn], "ld1rq{L} {Z0}, p{n1}/z, [{x2}]")
    .typed("V=Px", BHSD).of(SVE, "ld1rq"), READS_MEMORY;
ZStnt1 row(0xe410_e000, Elements, &[Rt, Governing, Rn], "stnt1{L} {Z0}, p{n1}, [{x2}]")
    .typed("=VPx", BHSD).of(SVE, "stnt1"), WRITES_MEMORY;
ZLd2 row(0xa420_e000, Elements, &[Loaded(2, 0), Loaded(2, 1), Governing, Rn], "ld2{L} {Z0}, p{n2}/z, [{x3}]")
    .typed("VV=Px", BHSD).of(SVE, ""), READS_MEMORY;
ZSt2 row(0xe430_e000, Elements, &[Stored(2, 0), Stored(2, 1), Governing, Rn], "st2{L} {Z0}, p{n2}, [{x3}]")
    .typed("=VVPx", BHSD).of(SVE, ""), WRITES_MEMORY;
ZLd3 row(0xa440_e000, Elements, &[Loaded(3, 0), Loaded(3, 1), Loaded(3, 2), Governing, Rn], "ld3{L} {Z0}, p{n3}/z, [{x4}]")
    .typed("VVV=Px", BHSD).of(SVE, ""), READS_MEMORY;
ZSt3 row(0xe450_e000, Elements, &[Stored(3, 0), Stored(3, 1), Stored(3, 2), Governing, Rn], "st3{L} {Z0}, p{n3}, [{x4}]")
    .typed("=VVVPx", BHSD).of(SVE, ""), WRITES_MEMORY;
ZLd4 row(0xa460_e000, Elements, &[Loaded(4, 0), Loaded(4, 1), Loaded(4, 2), Loaded(4, 3), Governing, Rn], "ld4{L} {Z0}, p{n4}/z, [{x5}]")
    .typed("VVVV=Px", BHSD).of(SVE, ""), READS_MEMORY;
ZSt4 row(0xe470_e000, Elements, &[Stored(4, 0), Stored(4, 1), Stored(4, 2), Stored(4, 3), Governing, Rn], "st4{L} {Z0}, p{n4}, [{x5}]")
    .typed("=VVVVPx", BHSD).of(SVE, ""), WRITES_MEMORY;
ZGather gathering(0xc440_8000, "ld1").spelled("{M} {Z0}, p{n1}/z, [{x2}, {z3}]").on(D).of(SVE, ""), READS_MEMORY;
ZGatherLsl gathering(0xc460_8000, "ld1").spelled("{M} {Z0}, p{n1}/z, [{x2}, {z3}, lsl{J}]").on(D).of(SVE, ""), READS_MEMORY;
ZGatherU gathering(0x8400_0000, "ld1").spelled("{M} {Z0}, p{n1}/z, [{x2}, {z3}, uxtw]").of(SVE, ""), READS_MEMORY;
ZGatherUScaled gathering(0x8420_0000, "ld1").spelled("{M} {Z0}, p{n1}/z, [{x2}, {z3}, uxtw{J}]").of(SVE, ""), READS_MEMORY;
ZGatherS gathering(0x8440_0000, "ld1").spelled("{M} {Z0}, p{n1}/z, [{x2}, {z3}, sxtw]").of(SVE, ""), READS_MEMORY;
ZGatherSScaled gathering(0x8460_0000, "ld1").spelled("{M} {Z0}, p{n1}/z, [{x2}, {z3}, sxtw{J}]").of(SVE, ""), READS_MEMORY;
ZGatherFirst gathering(0xc440_a000, "ldff1").spelled("{M} {Z0}, p{n1}/z, [{x2}, {z3}]").on(D).of(SVE, ""), READS_MEMORY, EFFECT;
ZGatherFirstLsl gathering(0xc460_a000, "ldff1").spelled("{M} {Z0}, p{n1}/z, [{x2}, {z3}, lsl{J}]").on(D).of(SVE, ""), READS_MEMORY, EFFECT;
ZGatherFirstU gathering(0x8400_2000, "ldff1").spelled("{M} {Z0}, p{n1}/z, [{x2}, {z3}, uxtw]").of(SVE, ""), READS_MEMORY, EFFECT;
ZGatherFirstUScaled gathering(0x8420_2000, "ldff1").spelled("{M} {Z0}, p{n1}/z, [{x2}, {z3}, uxtw{J}]").of(SVE, ""), READS_MEMORY, EFFECT;
ZGatherFirstS gathering(0x8440_2000, "ldff1").spelled("{M} {Z0}, p{n1}/z, [{x2}, {z3}, sxtw]").of(SVE, ""), READS_MEMORY, EFFECT;
ZGatherFirstSScaled gathering(0x8460_2000, "ldff1").spelled("{M} {Z0}, p{n1}/z, [{x2}, {z3}, sxtw{J}]").of(SVE, ""), READS_MEMORY, EFFECT;
ZScatter scattering(0xe400_e000, "st1").spelled("{M} {Z0}, p{n1}, [{x2}, {z3}]").on(D).of(SVE, ""), WRITES_MEMORY;
ZScatterLsl scattering(0xe420_e000, "st1").spelled("{M} {Z0}, p{n1}, [{x2}, {z3}, lsl{J}]").on(D).of(SVE, ""), WRITES_MEMORY;
ZScatterU scattering(0xe440_c000, "st1").spelled("{M} {Z0}, p{n1}, [{x2}, {z3}, uxtw]").of(SVE, ""), WRITES_MEMORY;
ZScatterUScaled scattering(0xe460_c000, "st1").spelled("{M} {Z0}, p{n1}, [{x2}, {z3}, uxtw{J}]").of(SVE, ""), WRITES_MEMORY;
ZScatterS scattering(0xe440_8000, "st1").spelled("{M} {Z0}, p{n1}, [{x2}, {z3}, sxtw]").of(SVE, ""), WRITES_MEMORY;
ZScatterSScaled scattering(0xe460_8000, "st1").spelled("{M} {Z0}, p{n1}, [{x2}, {z3}, sxtw{J}]").of(SVE, ""), WRITES_MEMORY;
ZPrefetch row(0x85c0_0000, Fixed, &[Governing, Rn, At(0, 4)], "prfb #{2}, p{n0}, [{x1}]")
    .typed("=Bxc", B).of(SVE, "prf"), EFFECT;
ZSetffr row(0x252c_9000, Fixed, &[], "setffr").typed("=", B).of(SVE, "setffr"), EFFECT;
ZWrffr row(0x2528_9000, Fixed, &[Rn], "wrffr p{n0}.b").typed("=B", B).of(SVE, "wrffr"), EFFECT;
ZRdffr row(0x2519_f000, Fixed, &[Rd], "rdffr p{n0}.b").typed("B=", B).of(SVE, "rdffr"), EFFECT;
ZRdffrZ row(0x2518_f000, Fixed, &[Rd, Rn], "rdffr p{n0}.b, p{n1}/z")
    .typed("B=B", B).of(SVE, "rdffr.z"), EFFECT;

    } { $($after)* } } };
}

pub(super) use with_rows;
