//! The rows of NEON. Each belongs to one of the [families](super::families), unless it is alone.

/// Puts them between two other runs of rows.
macro_rules! with_rows {
    ({ $($before:tt)* } { $($after:tt)* }) => { extensions::with_rows! { { $($before)*

VMoviBytes row(0x4f00_e400, Fixed, &[Rd, Byte], "movi v{n0}.16b, {1}");
VMoviMask row(0x6f00_e400, Fixed, &[Rd, ByteMask], "movi v{n0}.2d, {1}");
VMoviHalves row(0x4f00_8400, Fixed, &[Rd, Byte, ByteShift], "movi v{n0}.8h, {1}, {2}");
VMoviWords row(0x4f00_0400, Fixed, &[Rd, Byte, ByteShift], "movi v{n0}.4s, {1}, {2}");
VMoviOnes row(0x4f00_c400, Fixed, &[Rd, Byte, OnesShift], "movi v{n0}.4s, {1}, {2}");
VMvniHalves row(0x6f00_8400, Fixed, &[Rd, Byte, ByteShift], "mvni v{n0}.8h, {1}, {2}");
VMvniWords row(0x6f00_0400, Fixed, &[Rd, Byte, ByteShift], "mvni v{n0}.4s, {1}, {2}");
VMvniOnes row(0x6f00_c400, Fixed, &[Rd, Byte, OnesShift], "mvni v{n0}.4s, {1}, {2}");
VFmovSingles row(0x4f00_f400, Fixed, &[Rd, FloatByte], "fmov v{n0}.4s, {1}");
VFmovDoubles row(0x6f00_f400, Fixed, &[Rd, FloatByte], "fmov v{n0}.2d, {1}");

VAnd bitwise(0x0e20_1c00, "and");
VBic bitwise(0x0e60_1c00, "bic");
VOrr bitwise(0x0ea0_1c00, "orr");
VOrn bitwise(0x0ee0_1c00, "orn");
VEor bitwise(0x2e20_1c00, "eor");
VBsl bitwise_into(0x2e60_1c00, "bsl");
VBit bitwise_into(0x2ea0_1c00, "bit");
VBif bitwise_into(0x2ee0_1c00, "bif");
VNot unary(0x2e20_5800, "mvn").sized(Width).spelled(" {b0}, {b1}").on(BHSD);
VCnt unary(0x0e20_5800, "cnt").on(B);
VRbit unary(0x2e60_5800, "rbit").on(B).intrinsic("neon.rbit");
VClz unary(0x2e20_4800, "clz");
VCls unary(0x0e20_4800, "cls").intrinsic("neon.cls");

VAdd same(0x0e20_8400, "add").on(BHSD);
VSub same(0x2e20_8400, "sub").on(BHSD);
VNeg unary(0x2e20_b800, "neg").on(BHSD);
VAbs unary(0x0e20_b800, "abs").on(BHSD | D1).intrinsic("neon.abs");
VMul same(0x0e20_9c00, "mul");
VMla same_into(0x0e20_9400, "mla");
VMls same_into(0x2e20_9400, "mls");
VPmul same(0x2e20_9c00, "pmul").on(B).intrinsic("neon.pmul");
VSmax same(0x0e20_6400, "smax").intrinsic("neon.smax");
VSmin same(0x0e20_6c00, "smin").intrinsic("neon.smin");
VUmax same(0x2e20_6400, "umax").intrinsic("neon.umax");
VUmin same(0x2e20_6c00, "umin").intrinsic("neon.umin");
VShadd same(0x0e20_0400, "shadd").intrinsic("neon.shadd");
VUhadd same(0x2e20_0400, "uhadd").intrinsic("neon.uhadd");
VSrhadd same(0x0e20_1400, "srhadd").intrinsic("neon.srhadd");
VUrhadd same(0x2e20_1400, "urhadd").intrinsic("neon.urhadd");
VShsub same(0x0e20_2400, "shsub").intrinsic("neon.shsub");
VUhsub same(0x2e20_2400, "uhsub").intrinsic("neon.uhsub");
VSabd same(0x0e20_7400, "sabd").intrinsic("neon.sabd");
VUabd same(0x2e20_7400, "uabd").intrinsic("neon.uabd");
VSaba same_into(0x0e20_7c00, "saba");
VUaba same_into(0x2e20_7c00, "uaba");
VUrecpe unary(0x0e21_c800, "urecpe").on(S).intrinsic("neon.urecpe");
VUrsqrte unary(0x2e21_c800, "ursqrte").on(S).intrinsic("neon.ursqrte");

VSqadd same(0x0e20_0c00, "sqadd").on(BHSD | S1 | D1).intrinsic("neon.sqadd");
VUqadd same(0x2e20_0c00, "uqadd").on(BHSD | S1 | D1).intrinsic("neon.uqadd");
VSqsub same(0x0e20_2c00, "sqsub").on(BHSD | S1 | D1).intrinsic("neon.sqsub");
VUqsub same(0x2e20_2c00, "uqsub").on(BHSD | S1 | D1).intrinsic("neon.uqsub");
VSqabs unary(0x0e20_7800, "sqabs").on(BHSD | S1 | D1).intrinsic("neon.sqabs");
VSqneg unary(0x2e20_7800, "sqneg").on(BHSD | S1 | D1).intrinsic("neon.sqneg");
VSuqadd unary_into(0x0e20_3800, "suqadd").intrinsic("neon.suqadd");
VUsqadd unary_into(0x2e20_3800, "usqadd").intrinsic("neon.usqadd");
VSqdmulh same(0x0e20_b400, "sqdmulh").on(HS | S1).intrinsic("neon.sqdmulh");
VSqrdmulh same(0x2e20_b400, "sqrdmulh").on(HS | S1).intrinsic("neon.sqrdmulh");

VCmeq same(0x2e20_8c00, "cmeq").on(BHSD);
VCmgt same(0x0e20_3400, "cmgt").on(BHSD);
VCmge same(0x0e20_3c00, "cmge").on(BHSD);
VCmhi same(0x2e20_3400, "cmhi").on(BHSD);
VCmhs same(0x2e20_3c00, "cmhs").on(BHSD);
VCmtst same(0x0e20_8c00, "cmtst").on(BHSD);
VCmeqZero with_zero(0x0e20_9800, "cmeq");
VCmgtZero with_zero(0x0e20_8800, "cmgt");
VCmgeZero with_zero(0x2e20_8800, "cmge");
VCmltZero with_zero(0x0e20_a800, "cmlt");
VCmleZero with_zero(0x2e20_9800, "cmle");

// Of the rows that have one intrinsic's name, the first that fits is taken.
VShl left(0x0f00_5400, "shl").taking("V=Vk").intrinsic("neon.sshl neon.ushl");
VSshr right(0x0f00_0400, "sshr").taking("V=Vn").intrinsic("neon.sshl");
VUshr right(0x2f00_0400, "ushr").taking("V=Vn").intrinsic("neon.ushl");
VSrshr right(0x0f00_2400, "srshr").taking("V=Vn").intrinsic("neon.srshl");
VUrshr right(0x2f00_2400, "urshr").taking("V=Vn").intrinsic("neon.urshl");
VSqshlImm left(0x0f00_7400, "sqshl").typed("V=Vk", BHSD | S1 | D1).intrinsic("neon.sqshl");
VUqshlImm left(0x2f00_7400, "uqshl").typed("V=Vk", BHSD | S1 | D1).intrinsic("neon.uqshl");
VSqshlu left(0x2f00_6400, "sqshlu").typed("V=VK", BHSD | S1 | D1).intrinsic("neon.sqshlu");
VSsra right_into(0x0f00_1400, "ssra");
VUsra right_into(0x2f00_1400, "usra");
VSrsra right_into(0x0f00_3400, "srsra");
VUrsra right_into(0x2f00_3400, "ursra");
VSli left_into(0x2f00_5400, "sli").intrinsic("neon.vsli");
VSri right_into(0x2f00_4400, "sri").intrinsic("neon.vsri");
VSshl same(0x0e20_4400, "sshl").on(BHSD | D1).intrinsic("neon.sshl");
VUshl same(0x2e20_4400, "ushl").on(BHSD | D1).intrinsic("neon.ushl");
VSrshl same(0x0e20_5400, "srshl").on(BHSD | D1).intrinsic("neon.srshl");
VUrshl same(0x2e20_5400, "urshl").on(BHSD | D1).intrinsic("neon.urshl");
VSqshl same(0x0e20_4c00, "sqshl").on(BHSD | S1 | D1).intrinsic("neon.sqshl");
VUqshl same(0x2e20_4c00, "uqshl").on(BHSD | S1 | D1).intrinsic("neon.uqshl");
VSqrshl same(0x0e20_5c00, "sqrshl").on(BHSD | S1 | D1).intrinsic("neon.sqrshl");
VUqrshl same(0x2e20_5c00, "uqrshl").on(BHSD | S1 | D1).intrinsic("neon.uqrshl");

VAddp same(0x0e20_bc00, "addp").on(BHSD).intrinsic("neon.addp");
VSmaxp same(0x0e20_a400, "smaxp").intrinsic("neon.smaxp");
VUmaxp same(0x2e20_a400, "umaxp").intrinsic("neon.umaxp");
VSminp same(0x0e20_ac00, "sminp").intrinsic("neon.sminp");
VUminp same(0x2e20_ac00, "uminp").intrinsic("neon.uminp");
VSaddlp pairs(0x0e20_2800, "saddlp").intrinsic("neon.saddlp");
VUaddlp pairs(0x2e20_2800, "uaddlp").intrinsic("neon.uaddlp");
VSadalp pairs_into(0x0e20_6800, "sadalp");
VUadalp pairs_into(0x2e20_6800, "uadalp");
VAddv across(0x0e31_b800, "addv");
VSmaxv across(0x0e30_a800, "smaxv");
VUmaxv across(0x2e30_a800, "umaxv");
VSminv across(0x0e31_a800, "sminv");
VUminv across(0x2e31_a800, "uminv");
VSaddlv across_long(0x0e30_3800, "saddlv").intrinsic("neon.saddlv");
VUaddlv across_long(0x2e30_3800, "uaddlv").intrinsic("neon.uaddlv");

VSshll long_left(0x0f00_a400, "sshll");
VUshll long_left(0x2f00_a400, "ushll");
VSaddl long(0x0e20_0000, "saddl");
VUaddl long(0x2e20_0000, "uaddl");
VSsubl long(0x0e20_2000, "ssubl");
VUsubl long(0x2e20_2000, "usubl");
VSaddw wide(0x0e20_1000, "saddw");
VUaddw wide(0x2e20_1000, "uaddw");
VSsubw wide(0x0e20_3000, "ssubw");
VUsubw wide(0x2e20_3000, "usubw");
VSabdl long(0x0e20_7000, "sabdl");
VUabdl long(0x2e20_7000, "uabdl");
VSabal long_into(0x0e20_5000, "sabal");
VUabal long_into(0x2e20_5000, "uabal");
VSmull long(0x0e20_c000, "smull").intrinsic("neon.smull");
VUmull long(0x2e20_c000, "umull").intrinsic("neon.umull");
VPmull long(0x0e20_e000, "pmull").on(B).intrinsic("neon.pmull");
VSmlal long_into(0x0e20_8000, "smlal");
VUmlal long_into(0x2e20_8000, "umlal");
VSmlsl long_into(0x0e20_a000, "smlsl");
VUmlsl long_into(0x2e20_a000, "umlsl");
VSqdmull long(0x0e20_d000, "sqdmull").on(HS | S1).intrinsic("neon.sqdmull neon.sqdmulls.scalar");
VSqdmlal long_into(0x0e20_9000, "sqdmlal").on(HS);
VSqdmlsl long_into(0x0e20_b000, "sqdmlsl").on(HS);

VXtn narrow(0x0e21_2800, "xtn");
VXtn2 upper(0x0e21_2800, "xtn");
VSqxtn narrow(0x0e21_4800, "sqxtn").on(SHORT | S1).intrinsic("neon.sqxtn neon.scalar.sqxtn");
VSqxtn2 upper(0x0e21_4800, "sqxtn");
VUqxtn narrow(0x2e21_4800, "uqxtn").on(SHORT | S1).intrinsic("neon.uqxtn neon.scalar.uqxtn");
VUqxtn2 upper(0x2e21_4800, "uqxtn");
VSqxtun narrow(0x2e21_2800, "sqxtun").on(SHORT | S1).intrinsic("neon.sqxtun neon.scalar.sqxtun");
VSqxtun2 upper(0x2e21_2800, "sqxtun");
VAddhn narrow_sum(0x0e20_4000, "addhn").intrinsic("neon.addhn");
VAddhn2 upper_sum(0x0e20_4000, "addhn");
VRaddhn narrow_sum(0x2e20_4000, "raddhn").intrinsic("neon.raddhn");
VRaddhn2 upper_sum(0x2e20_4000, "raddhn");
VSubhn narrow_sum(0x0e20_6000, "subhn").intrinsic("neon.subhn");
VSubhn2 upper_sum(0x0e20_6000, "subhn");
VRsubhn narrow_sum(0x2e20_6000, "rsubhn").intrinsic("neon.rsubhn");
VRsubhn2 upper_sum(0x2e20_6000, "rsubhn");
VShrn narrow_right(0x0f00_8400, "shrn");
VShrn2 upper_right(0x0f00_8400, "shrn");
VRshrn narrow_right(0x0f00_8c00, "rshrn").intrinsic("neon.rshrn");
VRshrn2 upper_right(0x0f00_8c00, "rshrn");
VSqshrn narrow_right(0x0f00_9400, "sqshrn").on(SHORT | S1).intrinsic("neon.sqshrn");
VSqshrn2 upper_right(0x0f00_9400, "sqshrn");
VUqshrn narrow_right(0x2f00_9400, "uqshrn").on(SHORT | S1).intrinsic("neon.uqshrn");
VUqshrn2 upper_right(0x2f00_9400, "uqshrn");
VSqrshrn narrow_right(0x0f00_9c00, "sqrshrn").on(SHORT | S1).intrinsic("neon.sqrshrn");
VSqrshrn2 upper_right(0x0f00_9c00, "sqrshrn");
VUqrshrn narrow_right(0x2f00_9c00, "uqrshrn").on(SHORT | S1).intrinsic("neon.uqrshrn");
VUqrshrn2 upper_right(0x2f00_9c00, "uqrshrn");
VSqshrun narrow_right(0x2f00_8400, "sqshrun").on(SHORT | S1).intrinsic("neon.sqshrun");
VSqshrun2 upper_right(0x2f00_8400, "sqshrun");
VSqrshrun narrow_right(0x2f00_8c00, "sqrshrun").on(SHORT | S1).intrinsic("neon.sqrshrun");
VSqrshrun2 upper_right(0x2f00_8c00, "sqrshrun");

VMulLane by_lane(0x0f00_8000, "mul");
VMulLaneH by_lane(0x0f00_8000, "mul").of_halfwords();
VMlaLane by_lane_into(0x2f00_0000, "mla");
VMlaLaneH by_lane_into(0x2f00_0000, "mla").of_halfwords();
VMlsLane by_lane_into(0x2f00_4000, "mls");
VMlsLaneH by_lane_into(0x2f00_4000, "mls").of_halfwords();
VSqdmulhLane by_lane(0x0f00_c000, "sqdmulh").intrinsic("neon.sqdmulh.lane neon.sqdmulh.laneq");
VSqdmulhLaneH by_lane(0x0f00_c000, "sqdmulh").of_halfwords()
    .intrinsic("neon.sqdmulh.lane neon.sqdmulh.laneq");
VSqrdmulhLane by_lane(0x0f00_d000, "sqrdmulh").intrinsic("neon.sqrdmulh.lane neon.sqrdmulh.laneq");
VSqrdmulhLaneH by_lane(0x0f00_d000, "sqrdmulh").of_halfwords()
    .intrinsic("neon.sqrdmulh.lane neon.sqrdmulh.laneq");
VSmullLane long_by_lane(0x0f00_a000, "smull");
VSmullLaneH long_by_lane(0x0f00_a000, "smull").of_halfwords();
VUmullLane long_by_lane(0x2f00_a000, "umull");
VUmullLaneH long_by_lane(0x2f00_a000, "umull").of_halfwords();
VSqdmullLane long_by_lane(0x0f00_b000, "sqdmull");
VSqdmullLaneH long_by_lane(0x0f00_b000, "sqdmull").of_halfwords();
VSmlalLane long_by_lane_into(0x0f00_2000, "smlal");
VSmlalLaneH long_by_lane_into(0x0f00_2000, "smlal").of_halfwords();
VUmlalLane long_by_lane_into(0x2f00_2000, "umlal");
VUmlalLaneH long_by_lane_into(0x2f00_2000, "umlal").of_halfwords();
VSmlslLane long_by_lane_into(0x0f00_6000, "smlsl");
VSmlslLaneH long_by_lane_into(0x0f00_6000, "smlsl").of_halfwords();
VUmlslLane long_by_lane_into(0x2f00_6000, "umlsl");
VUmlslLaneH long_by_lane_into(0x2f00_6000, "umlsl").of_halfwords();
VSqdmlalLane long_by_lane_into(0x0f00_3000, "sqdmlal");
VSqdmlalLaneH long_by_lane_into(0x0f00_3000, "sqdmlal").of_halfwords();
VSqdmlslLane long_by_lane_into(0x0f00_7000, "sqdmlsl");
VSqdmlslLaneH long_by_lane_into(0x0f00_7000, "sqdmlsl").of_halfwords();
VFmulLane by_lane(0x0f00_9000, "fmul").of_floats();
VFmulLaneH by_lane(0x0f00_9000, "fmul").of_floats().of_halfwords();
VFmulxLane by_lane(0x2f00_9000, "fmulx").of_floats();
VFmulxLaneH by_lane(0x2f00_9000, "fmulx").of_floats().of_halfwords();
VFmlaLane by_lane_into(0x0f00_1000, "fmla").of_floats();
VFmlaLaneH by_lane_into(0x0f00_1000, "fmla").of_floats().of_halfwords();
VFmlsLane by_lane_into(0x0f00_5000, "fmls").of_floats();
VFmlsLaneH by_lane_into(0x0f00_5000, "fmls").of_floats().of_halfwords();

VFadd float_same(0x0e20_d400, "fadd");
VFsub float_same(0x0ea0_d400, "fsub");
VFmul float_same(0x2e20_dc00, "fmul");
VFdiv float_same(0x2e20_fc00, "fdiv");
VFmla float_into(0x0e20_cc00, "fmla");
VFmls float_into(0x0ea0_cc00, "fmls");
VFmax float_same(0x0e20_f400, "fmax").intrinsic("neon.fmax");
VFmin float_same(0x0ea0_f400, "fmin").intrinsic("neon.fmin");
VFmaxnm float_same(0x0e20_c400, "fmaxnm").intrinsic("neon.fmaxnm");
VFminnm float_same(0x0ea0_c400, "fminnm").intrinsic("neon.fminnm");
VFabd float_same(0x2ea0_d400, "fabd").on(HSD | HSD1).intrinsic("neon.fabd sisd.fabd");
VFmulx float_same(0x0e20_dc00, "fmulx").on(HSD | HSD1).intrinsic("neon.fmulx");
VFrecps float_same(0x0e20_fc00, "frecps").on(HSD | HSD1).intrinsic("neon.frecps");
VFrsqrts float_same(0x0ea0_fc00, "frsqrts").on(HSD | HSD1).intrinsic("neon.frsqrts");
VFrecpe float_unary(0x0ea1_d800, "frecpe").on(HSD | HSD1).intrinsic("neon.frecpe");
VFrsqrte float_unary(0x2ea1_d800, "frsqrte").on(HSD | HSD1).intrinsic("neon.frsqrte");
VFrecpx float_unary(0x0ea1_f800, "frecpx").on(HSD1).intrinsic("neon.frecpx");
VFabs float_unary(0x0ea0_f800, "fabs");
VFneg float_unary(0x2ea0_f800, "fneg");
VFsqrt float_unary(0x2ea1_f800, "fsqrt");
VFrintn float_unary(0x0e21_8800, "frintn").intrinsic("neon.frintn");
VFrintp float_unary(0x0ea1_8800, "frintp");
VFrintm float_unary(0x0e21_9800, "frintm");
VFrintz float_unary(0x0ea1_9800, "frintz");
VFrinta float_unary(0x2e21_8800, "frinta");
VFrintx float_unary(0x2e21_9800, "frintx");
VFrinti float_unary(0x2ea1_9800, "frinti");

VFcmeq float_same(0x0e20_e400, "fcmeq");
VFcmge float_same(0x2e20_e400, "fcmge");
VFcmgt float_same(0x2ea0_e400, "fcmgt");
VFacge float_same(0x2e20_ec00, "facge").typed("I=VV", HSD | HSD1).intrinsic("neon.facge");
VFacgt float_same(0x2ea0_ec00, "facgt").typed("I=VV", HSD | HSD1).intrinsic("neon.facgt");
VFcmeqZero float_with_zero(0x0ea0_d800, "fcmeq");
VFcmgtZero float_with_zero(0x0ea0_c800, "fcmgt");
VFcmgeZero float_with_zero(0x2ea0_c800, "fcmge");
VFcmltZero float_with_zero(0x0ea0_e800, "fcmlt");
VFcmleZero float_with_zero(0x2ea0_d800, "fcmle");

VFaddp float_same(0x2e20_d400, "faddp").intrinsic("neon.faddp");
VFmaxp float_same(0x2e20_f400, "fmaxp").intrinsic("neon.fmaxp");
VFminp float_same(0x2ea0_f400, "fminp").intrinsic("neon.fminp");
VFmaxnmp float_same(0x2e20_c400, "fmaxnmp").intrinsic("neon.fmaxnmp");
VFminnmp float_same(0x2ea0_c400, "fminnmp").intrinsic("neon.fminnmp");
FaddPair float_pair(0x7e30_d800, "faddp").intrinsic("neon.faddv");
FmaxPair float_pair(0x7e30_f800, "fmaxp").intrinsic("neon.fmaxv");
FminPair float_pair(0x7eb0_f800, "fminp").intrinsic("neon.fminv");
FmaxnmPair float_pair(0x7e30_c800, "fmaxnmp").intrinsic("neon.fmaxnmv");
FminnmPair float_pair(0x7eb0_c800, "fminnmp").intrinsic("neon.fminnmv");
VFmaxv float_across(0x2e30_f800, "fmaxv").intrinsic("neon.fmaxv");
VFminv float_across(0x2eb0_f800, "fminv").intrinsic("neon.fminv");
VFmaxnmv float_across(0x2e30_c800, "fmaxnmv").intrinsic("neon.fmaxnmv");
VFminnmv float_across(0x2eb0_c800, "fminnmv").intrinsic("neon.fminnmv");

VScvtf float_unary(0x0e21_d800, "scvtf").on(HSD | HSD1);
VUcvtf float_unary(0x2e21_d800, "ucvtf").on(HSD | HSD1);
VFcvtzs float_unary(0x0ea1_b800, "fcvtzs").on(HSD | H1).intrinsic("neon.fcvtzs");
VFcvtzu float_unary(0x2ea1_b800, "fcvtzu").on(HSD | H1).intrinsic("neon.fcvtzu");
VFcvtns float_unary(0x0e21_a800, "fcvtns").on(HSD | H1).intrinsic("neon.fcvtns");
VFcvtnu float_unary(0x2e21_a800, "fcvtnu").on(HSD | H1).intrinsic("neon.fcvtnu");
VFcvtas float_unary(0x0e21_c800, "fcvtas").on(HSD | H1).intrinsic("neon.fcvtas");
VFcvtau float_unary(0x2e21_c800, "fcvtau").on(HSD | H1).intrinsic("neon.fcvtau");
VFcvtms float_unary(0x0e21_b800, "fcvtms").on(HSD | H1).intrinsic("neon.fcvtms");
VFcvtmu float_unary(0x2e21_b800, "fcvtmu").on(HSD | H1).intrinsic("neon.fcvtmu");
VFcvtps float_unary(0x0ea1_a800, "fcvtps").on(HSD | H1).intrinsic("neon.fcvtps");
VFcvtpu float_unary(0x2ea1_a800, "fcvtpu").on(HSD | H1).intrinsic("neon.fcvtpu");
VFcvtzsFixed fixed_point(0x0f00_fc00, "fcvtzs").intrinsic("neon.vcvtfp2fxs");
VFcvtzuFixed fixed_point(0x2f00_fc00, "fcvtzu").intrinsic("neon.vcvtfp2fxu");
VScvtfFixed fixed_point(0x0f00_e400, "scvtf").taking("V=Ir").intrinsic("neon.vcvtfxs2fp");
VUcvtfFixed fixed_point(0x2f00_e400, "ucvtf").taking("V=Ir").intrinsic("neon.vcvtfxu2fp");
VFcvtl row(0x0e21_7800, Precision, &[Rd, Rn], "fcvtl{q} {d0}, {v1}").typed("D=H", HS)
    .intrinsic("neon.vcvthf2fp");
VFcvtn narrow(0x0e21_6800, "fcvtn").sized(Precision).on(HS & SHORT).intrinsic("neon.vcvtfp2hf");
VFcvtn2 upper(0x0e21_6800, "fcvtn").sized(Precision).on(HS & FULL);
VFcvtxn narrow(0x2e21_6800, "fcvtxn").sized(Precision).on(S & SHORT | S1)
    .intrinsic("neon.fcvtxn sisd.fcvtxn");
VFcvtxn2 upper(0x2e21_6800, "fcvtxn").sized(Precision).on(S & FULL);

VZip1 same(0x0e00_3800, "zip1").on(BHSD);
VZip2 same(0x0e00_7800, "zip2").on(BHSD);
VUzp1 same(0x0e00_1800, "uzp1").on(BHSD);
VUzp2 same(0x0e00_5800, "uzp2").on(BHSD);
VTrn1 same(0x0e00_2800, "trn1").on(BHSD);
VTrn2 same(0x0e00_6800, "trn2").on(BHSD);
VRev16 unary(0x0e20_1800, "rev16").on(B);
VRev32 unary(0x2e20_0800, "rev32").on(B | H);
VRev64 unary(0x0e20_0800, "rev64");
VExt row(0x2e00_0000, Width, &[Rd, Rn, Rm, SourceLane], "ext {v0}, {v1}, {v2}, #{3}").on(B);
VTbl row(0x0e00_0000, Width, &[Rd, Rn, Rm], "tbl {v0}, {l1}, {v2}").typed("V=QV", B)
    .intrinsic("neon.tbl1");
VTbl2 row(0x0e00_2000, Width, &[Rd, Searched(2, 0), Searched(2, 1), Rm], "tbl {v0}, {l1}, {v3}")
    .typed("V=QQV", B).intrinsic("neon.tbl2");
VTbl3 row(0x0e00_4000, Width, &[Rd, Searched(3, 0), Searched(3, 1), Searched(3, 2), Rm], "")
    .spelled("tbl {v0}, {l1}, {v4}").typed("V=QQQV", B).intrinsic("neon.tbl3");
VTbx row(0x0e00_1000, Width, &[Updated, Tied, Rn, Rm], "tbx {v0}, {l2}, {v3}").typed("V=VQV", B)
    .intrinsic("neon.tbx1");
VTbx2 row(0x0e00_3000, Width, &[Updated, Tied, Searched(2, 0), Searched(2, 1), Rm], "")
    .spelled("tbx {v0}, {l2}, {v4}").typed("V=VQQV", B).intrinsic("neon.tbx2");

DupInt row(0x0e00_0c00, Duplicate, &[Rd, Rn], "dup {v0}, {r1}").on(BHSD);
DupLane row(0x0e00_0400, Duplicate, &[Rd, Rn, Lane], "dup {v0}, {e1}[{2}]").on(BHSD | HSD1);
InsInt row(0x4e00_1c00, Element, &[Updated, Tied, Rn, Lane], "ins {e0}[{3}], {r2}").on(FULL);
InsLane row(0x6e00_0400, Element, &[Updated, Tied, Rn, Lane, SourceLane], "")
    .spelled("ins {e0}[{3}], {e2}[{4}]").on(FULL);
LaneToW row(0x0e00_3c00, Element, &[Rd, Rn, Lane], "umov {w0}, {e1}[{2}]").on(BHS);
LaneToX row(0x4e00_3c00, Element, &[Rd, Rn, Lane], "umov {x0}, {e1}[{2}]").on(D);
SignedLaneToW row(0x0e00_2c00, Element, &[Rd, Rn, Lane], "smov {w0}, {e1}[{2}]").on(B | H);
SignedLaneToX row(0x4e00_2c00, Element, &[Rd, Rn, Lane], "smov {x0}, {e1}[{2}]").on(BHS);

Ld1Splat row(0x0d40_c000, Structure, &[Rd, Rn], "ld1r {m0}, [{x1}]").on(BHSD), READS_MEMORY;
Ld1Lane row(0x0d40_0000, Fixed, &[Updated, Tied, Rn, MemoryLane], "ld1 {k0}[{3}], [{x2}]")
    .on(FULL), READS_MEMORY;
St1Lane row(0x0d00_0000, Fixed, &[Rt, Rn, MemoryLane], "st1 {k0}[{2}], [{x1}]").on(FULL),
    WRITES_MEMORY;
Ld2 structures(0x0c40_8000, "ld2", 2), READS_MEMORY;
Ld3 structures(0x0c40_4000, "ld3", 3), READS_MEMORY;
Ld4 structures(0x0c40_0000, "ld4", 4), READS_MEMORY;
St2 structures(0x0c00_8000, "st2", 2), WRITES_MEMORY;
St3 structures(0x0c00_4000, "st3", 3), WRITES_MEMORY;
St4 structures(0x0c00_0000, "st4", 4), WRITES_MEMORY;
Ld2Post stepping_structures(0x0cdf_8000, "ld2", 2), READS_MEMORY;
Ld3Post stepping_structures(0x0cdf_4000, "ld3", 3), READS_MEMORY;
Ld4Post stepping_structures(0x0cdf_0000, "ld4", 4), READS_MEMORY;
St2Post stepping_structures(0x0c9f_8000, "st2", 2), WRITES_MEMORY;
St3Post stepping_structures(0x0c9f_4000, "st3", 3), WRITES_MEMORY;
St4Post stepping_structures(0x0c9f_0000, "st4", 4), WRITES_MEMORY;

    } { $($after)* } } };
}

pub(super) use with_rows;
