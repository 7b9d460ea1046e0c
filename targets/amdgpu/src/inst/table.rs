//! The instructions. Numbers are those of AMD's "RDNA 3 Instruction Set Architecture", chapter 16.

use mir::{Descriptor, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// SOP1 or SOP2, by its number of sources.
    Scalar,
    /// Its code is that of VOP3, from which that of any shorter form follows.
    Vector,
    /// It is slow to hand its result on.
    Transcendental,
    /// VOP3SD: it has a second, scalar result.
    Carrying,
    /// The encoder has a case for it, which may make several instructions.
    Own,
}

#[derive(Clone, Copy)]
pub struct Row {
    pub name: &'static str,
    pub unit: Unit,
    pub code: u16,
    /// A letter for the result, and for each source: `i` and `l` for integers of 32 and 64 bits,
    /// `h`, `f` and `d` for floats, `s` for what must be scalar, and `v` for what must not.
    pub types: &'static [u8],
    roles: &'static [Role],
}

impl Row {
    const fn descriptor(&self, name: &'static str) -> Descriptor {
        Descriptor::new(if self.name.is_empty() { name } else { self.name }, self.roles)
    }

    /// Its result must share no register with a source, for a fault of the hardware.
    const fn apart(self) -> Self {
        Self { roles: &[Role::EARLY, U, U, U], ..self }
    }
}

const D: Role = Role::DEF;
const U: Role = Role::USE;
const R: Role = Role::Raw;
const O: Role = Role::Other;
/// The result keeps some of the first source.
const T: Role = Role::Reuse(1);

const fn real(unit: Unit, name: &'static str, code: u16, types: &'static str) -> Row {
    Row { name, unit, code, types: types.as_bytes(), roles: &[D, U, U, U] }
}

const fn scalar(name: &'static str, code: u16, types: &'static str) -> Row {
    real(Unit::Scalar, name, code, types)
}

const fn vector(name: &'static str, code: u16, types: &'static str) -> Row {
    real(Unit::Vector, name, code, types)
}

const fn slow(name: &'static str, code: u16, types: &'static str) -> Row {
    real(Unit::Transcendental, name, code, types)
}

const fn carrying(name: &'static str, code: u16, types: &'static str) -> Row {
    real(Unit::Carrying, name, code, types)
}

const fn own(roles: &'static [Role]) -> Row {
    Row { name: "", unit: Unit::Own, code: 0, types: &[], roles }
}

mir::instructions! {
    Row();

    SMov scalar("s_mov_b32", 0, "ii");
    SMov64 scalar("s_mov_b64", 1, "ll");
    SBrev scalar("s_brev_b32", 4, "ii");
    SCtz scalar("s_ctz_i32_b32", 8, "ii");
    SClz scalar("s_clz_i32_u32", 10, "ii");
    SSext8 scalar("s_sext_i32_i8", 14, "ii");
    SSext16 scalar("s_sext_i32_i16", 15, "ii");
    SBcnt scalar("s_bcnt1_i32_b32", 24, "ii");
    SAddU scalar("s_add_u32", 0, "iii");
    SSubU scalar("s_sub_u32", 1, "iii");
    SAdd scalar("s_add_i32", 2, "iii");
    SSub scalar("s_sub_i32", 3, "iii");
    SAddc scalar("s_addc_u32", 4, "iii");
    SSubb scalar("s_subb_u32", 5, "iii");
    SLshl scalar("s_lshl_b32", 8, "iii");
    SLshl64 scalar("s_lshl_b64", 9, "lli");
    SLshr scalar("s_lshr_b32", 10, "iii");
    SLshr64 scalar("s_lshr_b64", 11, "lli");
    SAshr scalar("s_ashr_i32", 12, "iii");
    SAshr64 scalar("s_ashr_i64", 13, "lli");
    SMinI scalar("s_min_i32", 18, "iii");
    SMinU scalar("s_min_u32", 19, "iii");
    SMaxI scalar("s_max_i32", 20, "iii");
    SMaxU scalar("s_max_u32", 21, "iii");
    SAnd scalar("s_and_b32", 22, "iii");
    SOr scalar("s_or_b32", 24, "iii");
    SXor scalar("s_xor_b32", 26, "iii");
    SAndNot scalar("s_and_not1_b32", 34, "iii");
    SBfe scalar("s_bfe_u32", 38, "iii");
    SMul scalar("s_mul_i32", 44, "iii");
    SMulHiU scalar("s_mul_hi_u32", 45, "iii");
    SMulHiI scalar("s_mul_hi_i32", 46, "iii");
    SCselect scalar("s_cselect_b32", 48, "iii");

    VClassF32 vector("v_cmp_class_f32", 126, "sfi");
    VClassF64 vector("v_cmp_class_f64", 127, "sdi");
    VCndmask vector("v_cndmask_b32", 257, "iiis");
    VAddF32 vector("v_add_f32", 259, "fff");
    VSubF32 vector("v_sub_f32", 260, "fff");
    VMulF32 vector("v_mul_f32", 264, "fff");
    VMulI24 vector("v_mul_i32_i24", 265, "iii");
    VMulU24 vector("v_mul_u32_u24", 267, "iii");
    VMinF32 vector("v_min_f32", 271, "fff");
    VMaxF32 vector("v_max_f32", 272, "fff");
    VMinI vector("v_min_i32", 273, "iii");
    VMaxI vector("v_max_i32", 274, "iii");
    VMinU vector("v_min_u32", 275, "iii");
    VMaxU vector("v_max_u32", 276, "iii");
    /// A vector shift takes the amount first.
    VLshl vector("v_lshlrev_b32", 280, "iii");
    VLshr vector("v_lshrrev_b32", 281, "iii");
    VAshr vector("v_ashrrev_i32", 282, "iii");
    VAnd vector("v_and_b32", 283, "iii");
    VOr vector("v_or_b32", 284, "iii");
    VXor vector("v_xor_b32", 285, "iii");
    VAddc carrying("v_add_co_ci_u32", 288, "iiis");
    VSubb carrying("v_sub_co_ci_u32", 289, "iiis");
    VAdd vector("v_add_nc_u32", 293, "iii");
    VSub vector("v_sub_nc_u32", 294, "iii");
    VAddF16 vector("v_add_f16", 306, "hhh");
    VSubF16 vector("v_sub_f16", 307, "hhh");
    VMulF16 vector("v_mul_f16", 309, "hhh");
    VMov vector("v_mov_b32", 385, "ii");
    VCvtI32F64 vector("v_cvt_i32_f64", 387, "id");
    VCvtF64I32 vector("v_cvt_f64_i32", 388, "di");
    VCvtF32I32 vector("v_cvt_f32_i32", 389, "fi");
    VCvtF32U32 vector("v_cvt_f32_u32", 390, "fi");
    VCvtU32F32 vector("v_cvt_u32_f32", 391, "if");
    VCvtI32F32 vector("v_cvt_i32_f32", 392, "if");
    VCvtF16F32 vector("v_cvt_f16_f32", 394, "hf");
    VCvtF32F16 vector("v_cvt_f32_f16", 395, "fh");
    VCvtF32F64 vector("v_cvt_f32_f64", 399, "fd");
    VCvtF64F32 vector("v_cvt_f64_f32", 400, "df");
    VCvtU32F64 vector("v_cvt_u32_f64", 405, "id");
    VCvtF64U32 vector("v_cvt_f64_u32", 406, "di");
    VTruncF64 vector("v_trunc_f64", 407, "dd");
    VCeilF64 vector("v_ceil_f64", 408, "dd");
    VRndneF64 vector("v_rndne_f64", 409, "dd");
    VFloorF64 vector("v_floor_f64", 410, "dd");
    VFractF32 vector("v_fract_f32", 416, "ff");
    VTruncF32 vector("v_trunc_f32", 417, "ff");
    VCeilF32 vector("v_ceil_f32", 418, "ff");
    VRndneF32 vector("v_rndne_f32", 419, "ff");
    VFloorF32 vector("v_floor_f32", 420, "ff");
    VExpF32 slow("v_exp_f32", 421, "ff");
    VLogF32 slow("v_log_f32", 423, "ff");
    VRcpF32 slow("v_rcp_f32", 426, "ff");
    VRcpIflagF32 slow("v_rcp_iflag_f32", 427, "ff");
    VRsqF32 slow("v_rsq_f32", 430, "ff");
    VRcpF64 slow("v_rcp_f64", 431, "dd");
    VRsqF64 slow("v_rsq_f64", 433, "dd");
    VSqrtF32 slow("v_sqrt_f32", 435, "ff");
    VSqrtF64 slow("v_sqrt_f64", 436, "dd");
    VSinF32 slow("v_sin_f32", 437, "ff");
    VCosF32 slow("v_cos_f32", 438, "ff");
    VBrev vector("v_bfrev_b32", 440, "ii");
    VClz vector("v_clz_i32_u32", 441, "ii");
    VCtz vector("v_ctz_i32_b32", 442, "ii");
    VFrexpExpF64 vector("v_frexp_exp_i32_f64", 444, "id");
    VFrexpMantF64 vector("v_frexp_mant_f64", 445, "dd");
    VFractF64 vector("v_fract_f64", 446, "dd");
    VFrexpExpF32 vector("v_frexp_exp_i32_f32", 447, "if");
    VFrexpMantF32 vector("v_frexp_mant_f32", 448, "ff");
    VMadU24 vector("v_mad_u32_u24", 523, "iiii");
    VBfeU vector("v_bfe_u32", 528, "iiii");
    VBfeI vector("v_bfe_i32", 529, "iiii");
    VFmaF32 vector("v_fma_f32", 531, "ffff");
    VFmaF64 vector("v_fma_f64", 532, "dddd");
    VAlignbit vector("v_alignbit_b32", 534, "iiii");
    VAlignbyte vector("v_alignbyte_b32", 535, "iiii");
    VMed3F32 vector("v_med3_f32", 543, "ffff");
    VDivFixupF32 vector("v_div_fixup_f32", 551, "ffff");
    VDivFixupF64 vector("v_div_fixup_f64", 552, "dddd");
    /// These two read `vcc`, which a `v_div_scale` of the same division has left.
    VDivFmasF32 vector("v_div_fmas_f32", 567, "ffff"), EFFECT;
    VDivFmasF64 vector("v_div_fmas_f64", 568, "dddd"), EFFECT;
    VXor3 vector("v_xor3_b32", 576, "iiii");
    VPerm vector("v_perm_b32", 580, "iiii");
    VXorAdd vector("v_xad_u32", 581, "iiii");
    VLshlAdd vector("v_lshl_add_u32", 582, "iiii");
    VAddLshl vector("v_add_lshl_u32", 583, "iiii");
    VFmaF16 vector("v_fma_f16", 584, "hhhh");
    VAdd3 vector("v_add3_u32", 597, "iiii");
    VLshlOr vector("v_lshl_or_b32", 598, "iiii");
    VAndOr vector("v_and_or_b32", 599, "iiii");
    VOr3 vector("v_or3_b32", 600, "iiii");
    VDivScaleF32 carrying("v_div_scale_f32", 764, "ffff"), EFFECT;
    VDivScaleF64 carrying("v_div_scale_f64", 765, "dddd"), EFFECT;
    VMadU64 carrying("v_mad_u64_u32", 766, "liil").apart();
    VMadI64 carrying("v_mad_i64_i32", 767, "liil").apart();
    VAddCo carrying("v_add_co_u32", 768, "iii");
    VSubCo carrying("v_sub_co_u32", 769, "iii");
    VLdexpF32 vector("v_ldexp_f32", 796, "ffi");
    VBcnt vector("v_bcnt_u32_b32", 798, "iii");
    VMbcntLo vector("v_mbcnt_lo_u32_b32", 799, "iii");
    VMbcntHi vector("v_mbcnt_hi_u32_b32", 800, "iii");
    VAddF64 vector("v_add_f64", 807, "ddd");
    VMulF64 vector("v_mul_f64", 808, "ddd");
    VMinF64 vector("v_min_f64", 809, "ddd");
    VMaxF64 vector("v_max_f64", 810, "ddd");
    VLdexpF64 vector("v_ldexp_f64", 811, "ddi");
    VMul vector("v_mul_lo_u32", 812, "iii");
    VMulHiU vector("v_mul_hi_u32", 813, "iii");
    VMulHiI vector("v_mul_hi_i32", 814, "iii");
    VLshl64 vector("v_lshlrev_b64", 828, "lil");
    VLshr64 vector("v_lshrrev_b64", 829, "lil");
    VAshr64 vector("v_ashrrev_i64", 830, "lil");
    VReadlane vector("v_readlane_b32", 864, "svs");

    // The next few work in the bank and width of their result. Where 64 bits are read from a
    // register of 32, the upper half is zero.

    /// From a vector register to a scalar one, it takes the first active lane.
    Move own(&[D, U, U, U]);
    /// A constant or a slot's address. Only the allocation of its own bank sees one.
    Constant own(&[D, O]), CHEAP;
    /// From the low word and the high one.
    Join own(&[D, U, U, U]);
    WidenSigned own(&[D, U, U, U]);
    AddPair own(&[D, U, U, U]);
    SubPair own(&[D, U, U, U]);
    AndPair own(&[D, U, U, U]);
    OrPair own(&[D, U, U, U]);
    XorPair own(&[D, U, U, U]);
    /// The second source where the mask that is the third is set, and elsewhere the first.
    Blend own(&[D, U, U, U]);
    /// The first source, with the other two added to its high word.
    AddHigh own(&[T, U, U, U]);
    Compare own(&[D, U, U, R]);
    Pick own(&[D, U, U, U, U, R]);
    AddressOf own(&[D, O]);
    /// The flat address at which a space starts.
    Aperture own(&[D, R]);

    /// The old value, the new one, and its lane.
    Writelane own(&[T, U, U, U]);
    /// The old value, the source, and the control word with its masks.
    Dpp own(&[T, U, U, R]);
    Permlane own(&[T, U, U, U, U, R]);
    /// These three pass through the LDS's crossbar. They have the value, then the address or pattern.
    Permute own(&[D, U, U, U]);
    Bpermute own(&[D, U, U, U]);
    Swizzle own(&[D, U, U, U]);

    Load own(&[D, U, U, R]), READS_MEMORY;
    Store own(&[U, U, U, R]), WRITES_MEMORY;
    LoadRun own(&[O, U, U, R]), LIST, READS_MEMORY;
    StoreRun own(&[O, U, U, R]), LIST, WRITES_MEMORY;
    /// Like the last two, from two places in local memory. Each has 16 bits of the offset.
    LoadTwo own(&[O, U, U, R]), LIST, READS_MEMORY;
    StoreTwo own(&[O, U, U, R]), LIST, WRITES_MEMORY;
    /// Its list has the old value, and then the new and the expected one in a run.
    Exchange own(&[O, U, U, R]), LIST, EFFECT, WRITES_MEMORY;
    Update own(&[D, U, U, R, U, R]), EFFECT, WRITES_MEMORY;

    /// Waits for every access so far.
    Drain own(&[R]), EFFECT;
    /// Empties the first cache, and for 1 the second too.
    Invalidate own(&[R]), EFFECT;
    Barrier own(&[R]), EFFECT;
    Sleep own(&[R]), EFFECT;
    DenormMode own(&[R]), EFFECT;
    Trap own(&[R]), EFFECT;
    Breakpoint own(&[R]), EFFECT;

    BranchScalar own(&[O, U, U, R]), BRANCH, EFFECT;
    BranchVector own(&[O, U, U, R]), BRANCH, EFFECT;
    /// These two compare with zero: a mask, and `exec`.
    BranchMask own(&[O, U, U, R]), BRANCH, EFFECT;
    BranchExec own(&[O, U, U, R]), BRANCH, EFFECT;
    Call own(&[O, U]), LIST, CALL, EFFECT;
    Return own(&[O, U]), LIST, TERMINATOR, EXIT, EFFECT;
}
