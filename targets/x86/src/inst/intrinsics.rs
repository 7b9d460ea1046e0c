//! The intrinsics that are one instruction, or one for each 128 bits. A row is the whole of one:
//! its names without `llvm.x86.`, its [pattern](crate::intrinsics), its spelling, its
//! [code](Encoding::code) and its shape. Each row is an opcode, after those of the main table.

use mir::{Descriptor, Opcode, Place, Role, Traits};

use super::table::{D, O, Operands, U};
use super::{COUNT, Cc, Encoding, Form, Size, Sizing};
use crate::regs::{BYTE, RAX, RCX, RDX, xmm};

/// Where an instruction has its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// `result = op a`.
    Unary,
    /// `result = a op b`, in the register of `a`. With one argument, `b` is `a` too.
    Binary,
    /// The same, where `b` is a byte.
    WithByte,
    /// The same, with a third argument in `xmm0`.
    WithMask,
    /// `result = a op b` behind a VEX prefix. `PackedDouble` sets its W bit.
    Vex(Size),
    /// The same, with `b` in `vvvv`.
    VexByCount,
    /// `result = op a` behind a VEX prefix, with the result in `r/m`.
    VexStore,
    /// It compares `a` with `b`, and the result is this condition.
    Flag(Cc),
    /// It compares two strings, and leaves an index in `ecx` or a mask in `xmm0`. Lengths, if the
    /// pattern has any, go in `eax` and `edx`. The result is the condition, if there is one.
    StringIndex(Option<Cc>),
    StringMask,
    /// It has only an address, with this digit in ModRM.
    Address(u8),
    Bare,
    /// It takes any argument in `ecx`, and gives `edx:eax`, and perhaps `ecx`.
    Counter,
    /// It gives a register and the carry flag, with this digit in ModRM.
    Random(u8),
}

pub struct Row {
    pub names: &'static [&'static str],
    pub pattern: &'static str,
    pub shape: Shape,
    pub(super) encoding: Encoding,
}

impl Shape {
    const fn layout(self) -> (Form, Sizing) {
        match self {
            Self::Unary | Self::Binary => (Form::Load, Sizing::Wide),
            Self::WithMask | Self::Flag(_) => (Form::Load, Sizing::Fixed),
            Self::WithByte => (Form::LoadFrom(Size::Byte), Sizing::Fixed),
            Self::Vex(_) => (Form::Vex, Sizing::Wide),
            Self::VexByCount => (Form::Vex, Sizing::Integer),
            Self::VexStore => (Form::VexStore, Sizing::Fixed),
            Self::StringIndex(_) | Self::StringMask => (Form::Unnamed, Sizing::Fixed),
            Self::Address(digit) => (Form::Digit(digit), Sizing::Fixed),
            Self::Bare | Self::Counter => (Form::Bare, Sizing::Fixed),
            Self::Random(digit) => (Form::Digit(digit), Sizing::Wide),
        }
    }
}

impl Row {
    pub(super) const fn descriptor(&self, is_64_bit: bool) -> Descriptor {
        const fn strings(name: &'static str, result: mir::PReg) -> Descriptor {
            let roles = [Role::def_in(result), U, U, Role::use_in(RAX), Role::use_in(RDX)];
            Descriptor::new(name, &roles).with(Traits::SETS_FLAGS)
        }
        let name = self.encoding.spelling;
        let byte = Role::Use(if is_64_bit { Place::Any } else { Place::Within(BYTE) });
        let roles: &[Role] = match self.shape {
            Shape::Unary | Shape::Vex(_) | Shape::VexByCount | Shape::Random(_) => &[D, O, U, U, U],
            Shape::VexStore => &[D, O, U],
            Shape::Binary => return Operands::Binary.descriptor(name, is_64_bit),
            Shape::WithByte => &[Role::Reuse(1), U, byte],
            Shape::WithMask => &[Role::Reuse(1), U, U, Role::use_in(xmm(0))],
            Shape::Flag(_) | Shape::Address(_) => &[O, U, U, U, U],
            Shape::StringIndex(_) => return strings(name, RCX),
            Shape::StringMask => return strings(name, xmm(0)),
            Shape::Bare => &[],
            Shape::Counter => {
                &[Role::def_in(RAX), Role::def_in(RDX), Role::def_in(RCX), Role::use_in(RCX)]
            }
        };
        Descriptor::new(name, roles).with(match self.shape {
            Shape::Unary | Shape::VexStore => Traits::READS_MEMORY,
            Shape::VexByCount => Traits::CLOBBERS_FLAGS,
            Shape::Flag(_) => Traits::SETS_FLAGS,
            Shape::Address(_) | Shape::Bare => Traits::MEMORY.union(Traits::EFFECT),
            Shape::Counter => Traits::EFFECT,
            Shape::Random(_) => Traits::EFFECT.union(Traits::SETS_FLAGS),
            _ => Traits::empty(),
        })
    }
}

/// The shape of an opcode that is one of these rows.
pub fn shape(opcode: Opcode) -> Option<Shape> {
    Some(ROWS.get(opcode.target_index()?.checked_sub(COUNT)?)?.shape)
}

/// The opcode of the row at this index.
pub fn opcode(index: usize) -> Opcode {
    Opcode::target((COUNT + index) as u16)
}

macro_rules! rows {
    ($($($name:literal)|+ : $pattern:literal $spelling:literal $code:literal $shape:expr;)*) => {{
        use {Cc::*, Shape::*, Size::{Implied, PackedDouble}};
        &[$(Row {
            names: &[$($name),+],
            pattern: $pattern,
            shape: $shape,
            encoding: {
                let (form, sizing) = $shape.layout();
                Encoding { spelling: $spelling, code: $code, form, sizing }
            },
        }),*]
    }};
}

pub const ROWS: &[Row] = rows! {
    "sse2.pause":                                    "="     "pause"     0xf390   Bare;
    "sse2.mfence":                                   "="     "mfence"    0x0faef0 Bare;
    "sse2.lfence":                                   "="     "lfence"    0x0faee8 Bare;
    "sse.sfence":                                    "="     "sfence"    0x0faef8 Bare;
    // No value lives in an upper half, and those in the lower halves have to stay.
    "avx.vzeroupper" | "avx.vzeroall":               "="     "vzeroupper" 0xc5f877 Bare;
    "sse.ldmxcsr":                                   "=p"    "ldmxcsr"   0x0fae   Address(2);
    "sse.stmxcsr":                                   "=p"    "stmxcsr"   0x0fae   Address(3);
    "sse2.clflush":                                  "=p"    "clflush"   0x0fae   Address(7);
    "clflushopt":                                    "=p"    "clflushopt" 0x660fae Address(7);
    "clwb":                                          "=p"    "clwb"      0x660fae Address(6);
    "rdtsc":                                         "q="    "rdtsc"     0x0f31   Counter;
    "rdtscp":                                        "qn="   "rdtscp"    0x0f01f9 Counter;
    "rdpmc":                                         "q=n"   "rdpmc"     0x0f33   Counter;
    "xgetbv":                                        "q=n"   "xgetbv"    0x0f01d0 Counter;
    "rdrand.16" | "rdrand.32" | "rdrand.64":         "nn="   "rdrand"    0x0fc7   Random(6);
    "rdseed.16" | "rdseed.32" | "rdseed.64":         "nn="   "rdseed"    0x0fc7   Random(7);

    "sse42.crc32.32.8":                              "n=nn"  "crc32b"    0xf238f0 WithByte;
    "sse42.crc32.32.32" | "sse42.crc32.64.64":       "n=nn"  "crc32"     0xf238f1 Binary;
    "bmi.bextr.32" | "bmi.bextr.64":                 "n=nn"  "bextr"     0x38f7   VexByCount;
    "bmi.bzhi.32" | "bmi.bzhi.64":                   "n=nn"  "bzhi"      0x38f5   VexByCount;
    "bmi.pdep.32" | "bmi.pdep.64":                   "n=nn"  "pdep"      0xf238f5 Vex(Implied);
    "bmi.pext.32" | "bmi.pext.64":                   "n=nn"  "pext"      0xf338f5 Vex(Implied);

    "sse.min.ps" | "avx.min.ps.256":                 "V=VV"  "minps"     0x0f5d   Binary;
    "sse.max.ps" | "avx.max.ps.256":                 "V=VV"  "maxps"     0x0f5f   Binary;
    "sse2.min.pd" | "avx.min.pd.256":                "V=VV"  "minpd"     0x660f5d Binary;
    "sse2.max.pd" | "avx.max.pd.256":                "V=VV"  "maxpd"     0x660f5f Binary;
    "sse.min.ss":                                    "v=vv"  "minss"     0xf30f5d Binary;
    "sse.max.ss":                                    "v=vv"  "maxss"     0xf30f5f Binary;
    "sse2.min.sd":                                   "v=vv"  "minsd"     0xf20f5d Binary;
    "sse2.max.sd":                                   "v=vv"  "maxsd"     0xf20f5f Binary;
    "sse.rcp.ps" | "avx.rcp.ps.256":                 "V=V"   "rcpps"     0x0f53   Unary;
    "sse.rsqrt.ps" | "avx.rsqrt.ps.256":             "V=V"   "rsqrtps"   0x0f52   Unary;
    "sse.rcp.ss":                                    "v=v"   "rcpss"     0xf30f53 Binary;
    "sse.rsqrt.ss":                                  "v=v"   "rsqrtss"   0xf30f52 Binary;
    "sse3.addsub.ps" | "avx.addsub.ps.256":          "V=VV"  "addsubps"  0xf20fd0 Binary;
    "sse3.addsub.pd" | "avx.addsub.pd.256":          "V=VV"  "addsubpd"  0x660fd0 Binary;
    "sse3.hadd.ps" | "avx.hadd.ps.256":              "V=VV"  "haddps"    0xf20f7c Binary;
    "sse3.hadd.pd" | "avx.hadd.pd.256":              "V=VV"  "haddpd"    0x660f7c Binary;
    "sse3.hsub.ps" | "avx.hsub.ps.256":              "V=VV"  "hsubps"    0xf20f7d Binary;
    "sse3.hsub.pd" | "avx.hsub.pd.256":              "V=VV"  "hsubpd"    0x660f7d Binary;
    "sse41.dpps" | "avx.dp.ps.256":                  "V=VVi" "dpps"      0x663a40 Binary;
    "sse41.dppd":                                    "v=vvi" "dppd"      0x663a41 Binary;
    "sse41.round.ps" | "avx.round.ps.256":           "V=Vi"  "roundps"   0x663a08 Unary;
    "sse41.round.pd" | "avx.round.pd.256":           "V=Vi"  "roundpd"   0x663a09 Unary;
    "sse41.round.ss":                                "v=vvi" "roundss"   0x663a0a Binary;
    "sse41.round.sd":                                "v=vvi" "roundsd"   0x663a0b Binary;

    "sse.cvtss2si" | "sse.cvtss2si64":               "n=v"   "cvtss2si"  0xf30f2d Unary;
    "sse.cvttss2si" | "sse.cvttss2si64":             "n=v"   "cvttss2si" 0xf30f2c Unary;
    "sse2.cvtsd2si" | "sse2.cvtsd2si64":             "n=v"   "cvtsd2si"  0xf20f2d Unary;
    "sse2.cvttsd2si" | "sse2.cvttsd2si64":           "n=v"   "cvttsd2si" 0xf20f2c Unary;
    "sse2.cvtps2dq" | "avx.cvt.ps2dq.256":           "V=V"   "cvtps2dq"  0x660f5b Unary;
    "sse2.cvttps2dq" | "avx.cvtt.ps2dq.256":         "V=V"   "cvttps2dq" 0xf30f5b Unary;
    "sse2.cvtpd2dq" | "avx.cvt.pd2dq.256":           "v=V"   "cvtpd2dq"  0xf20fe6 Unary;
    "sse2.cvttpd2dq" | "avx.cvtt.pd2dq.256":         "v=V"   "cvttpd2dq" 0x660fe6 Unary;
    "sse2.cvtpd2ps" | "avx.cvt.pd2.ps.256":          "v=V"   "cvtpd2ps"  0x660f5a Unary;
    "vcvtps2ph.128" | "vcvtps2ph.256":               "v=Vi"  "vcvtps2ph" 0x663a1d VexStore;
    "sse2.cvtsd2ss":                                 "v=vv"  "cvtsd2ss"  0xf20f5a Binary;

    "sse2.packsswb.128" | "avx2.packsswb" | "avx512.packsswb.512":
                                                     "V=VV"  "packsswb"  0x660f63 Binary;
    "sse2.packssdw.128" | "avx2.packssdw" | "avx512.packssdw.512":
                                                     "V=VV"  "packssdw"  0x660f6b Binary;
    "sse2.packuswb.128" | "avx2.packuswb" | "avx512.packuswb.512":
                                                     "V=VV"  "packuswb"  0x660f67 Binary;
    "sse41.packusdw" | "avx2.packusdw" | "avx512.packusdw.512":
                                                     "V=VV"  "packusdw"  0x66382b Binary;
    "sse2.pavg.b" | "avx2.pavg.b" | "avx512.pavg.b.512":
                                                     "V=VV"  "pavgb"     0x660fe0 Binary;
    "sse2.pavg.w" | "avx2.pavg.w" | "avx512.pavg.w.512":
                                                     "V=VV"  "pavgw"     0x660fe3 Binary;
    "sse2.pmadd.wd" | "avx2.pmadd.wd" | "avx512.pmaddw.d.512":
                                                     "V=VV"  "pmaddwd"   0x660ff5 Binary;
    "sse2.pmulh.w" | "avx2.pmulh.w" | "avx512.pmulh.w.512":
                                                     "V=VV"  "pmulhw"    0x660fe5 Binary;
    "sse2.pmulhu.w" | "avx2.pmulhu.w" | "avx512.pmulhu.w.512":
                                                     "V=VV"  "pmulhuw"   0x660fe4 Binary;
    "sse2.psad.bw" | "avx2.psad.bw" | "avx512.psad.bw.512":
                                                     "V=VV"  "psadbw"    0x660ff6 Binary;
    "ssse3.phadd.w.128" | "avx2.phadd.w":            "V=VV"  "phaddw"    0x663801 Binary;
    "ssse3.phadd.d.128" | "avx2.phadd.d":            "V=VV"  "phaddd"    0x663802 Binary;
    "ssse3.phadd.sw.128" | "avx2.phadd.sw":          "V=VV"  "phaddsw"   0x663803 Binary;
    "ssse3.phsub.w.128" | "avx2.phsub.w":            "V=VV"  "phsubw"    0x663805 Binary;
    "ssse3.phsub.d.128" | "avx2.phsub.d":            "V=VV"  "phsubd"    0x663806 Binary;
    "ssse3.phsub.sw.128" | "avx2.phsub.sw":          "V=VV"  "phsubsw"   0x663807 Binary;
    "ssse3.pmadd.ub.sw.128" | "avx2.pmadd.ub.sw" | "avx512.pmaddubs.w.512":
                                                     "V=VV"  "pmaddubsw" 0x663804 Binary;
    "ssse3.pmul.hr.sw.128" | "avx2.pmul.hr.sw" | "avx512.pmul.hr.sw.512":
                                                     "V=VV"  "pmulhrsw"  0x66380b Binary;
    "ssse3.psign.b.128" | "avx2.psign.b":            "V=VV"  "psignb"    0x663808 Binary;
    "ssse3.psign.w.128" | "avx2.psign.w":            "V=VV"  "psignw"    0x663809 Binary;
    "ssse3.psign.d.128" | "avx2.psign.d":            "V=VV"  "psignd"    0x66380a Binary;
    "sse41.mpsadbw":                                 "v=vvi" "mpsadbw"   0x663a42 Binary;
    "sse41.phminposuw":                              "v=v"   "phminposuw" 0x663841 Unary;

    "sse2.psll.w" | "avx2.psll.w" | "avx512.psll.w.512":
                                                     "V=Vv"  "psllw"     0x660ff1 Binary;
    "sse2.psll.d" | "avx2.psll.d" | "avx512.psll.d.512":
                                                     "V=Vv"  "pslld"     0x660ff2 Binary;
    "sse2.psll.q" | "avx2.psll.q" | "avx512.psll.q.512":
                                                     "V=Vv"  "psllq"     0x660ff3 Binary;
    "sse2.psrl.w" | "avx2.psrl.w" | "avx512.psrl.w.512":
                                                     "V=Vv"  "psrlw"     0x660fd1 Binary;
    "sse2.psrl.d" | "avx2.psrl.d" | "avx512.psrl.d.512":
                                                     "V=Vv"  "psrld"     0x660fd2 Binary;
    "sse2.psrl.q" | "avx2.psrl.q" | "avx512.psrl.q.512":
                                                     "V=Vv"  "psrlq"     0x660fd3 Binary;
    "sse2.psra.w" | "avx2.psra.w" | "avx512.psra.w.512":
                                                     "V=Vv"  "psraw"     0x660fe1 Binary;
    "sse2.psra.d" | "avx2.psra.d" | "avx512.psra.d.512":
                                                     "V=Vv"  "psrad"     0x660fe2 Binary;
    "avx2.psllv.d" | "avx2.psllv.d.256":             "V=VV"  "vpsllvd"   0x663847 Vex(Implied);
    "avx2.psrlv.d" | "avx2.psrlv.d.256":             "V=VV"  "vpsrlvd"   0x663845 Vex(Implied);
    "avx2.psrav.d" | "avx2.psrav.d.256":             "V=VV"  "vpsravd"   0x663846 Vex(Implied);
    "avx2.psllv.q" | "avx2.psllv.q.256": "V=VV"  "vpsllvq"   0x663847 Vex(PackedDouble);
    "avx2.psrlv.q" | "avx2.psrlv.q.256": "V=VV"  "vpsrlvq"   0x663845 Vex(PackedDouble);

    "ssse3.pshuf.b.128" | "avx2.pshuf.b" | "avx512.pshuf.b.512":
                                                     "V=VV"  "pshufb"    0x663800 Binary;
    "avx.vpermilvar.ps" | "avx.vpermilvar.ps.256":   "V=VV"  "vpermilps" 0x66380c Vex(Implied);
    "avx.vpermilvar.pd" | "avx.vpermilvar.pd.256":   "V=VV"  "vpermilpd" 0x66380d Vex(Implied);
    "sse41.insertps":                                "v=vvi" "insertps"  0x663a21 Binary;
    "sse41.pblendvb" | "avx2.pblendvb":              "V=VVV" "pblendvb"  0x663810 WithMask;
    "sse41.blendvps" | "avx.blendv.ps.256":          "V=VVV" "blendvps"  0x663814 WithMask;
    "sse41.blendvpd" | "avx.blendv.pd.256":          "V=VVV" "blendvpd"  0x663815 WithMask;
    "sse41.ptestz":                                  "n=vv"  "ptest"     0x663817 Flag(E);
    "sse41.ptestc":                                  "n=vv"  "ptest"     0x663817 Flag(B);
    "sse41.ptestnzc":                                "n=vv"  "ptest"     0x663817 Flag(A);

    "sse42.pcmpistrm128":                            "v=vvi" "pcmpistrm" 0x663a62 StringMask;
    "sse42.pcmpistri128":                            "n=vvi" "pcmpistri" 0x663a63 StringIndex(None);
    "sse42.pcmpistria128":       "n=vvi" "pcmpistri" 0x663a63 StringIndex(Some(A));
    "sse42.pcmpistric128":       "n=vvi" "pcmpistri" 0x663a63 StringIndex(Some(B));
    "sse42.pcmpistrio128":       "n=vvi" "pcmpistri" 0x663a63 StringIndex(Some(Cc::O));
    "sse42.pcmpistris128":       "n=vvi" "pcmpistri" 0x663a63 StringIndex(Some(S));
    "sse42.pcmpistriz128":       "n=vvi" "pcmpistri" 0x663a63 StringIndex(Some(E));
    "sse42.pcmpestrm128":                            "v=vnvni" "pcmpestrm" 0x663a60 StringMask;
    "sse42.pcmpestri128":        "n=vnvni" "pcmpestri" 0x663a61 StringIndex(None);
    "sse42.pcmpestria128":       "n=vnvni" "pcmpestri" 0x663a61 StringIndex(Some(A));
    "sse42.pcmpestric128":       "n=vnvni" "pcmpestri" 0x663a61 StringIndex(Some(B));
    "sse42.pcmpestrio128":       "n=vnvni" "pcmpestri" 0x663a61 StringIndex(Some(Cc::O));
    "sse42.pcmpestris128":       "n=vnvni" "pcmpestri" 0x663a61 StringIndex(Some(S));
    "sse42.pcmpestriz128":       "n=vnvni" "pcmpestri" 0x663a61 StringIndex(Some(E));

    "aesni.aesenc" | "aesni.aesenc.256" | "aesni.aesenc.512":
                                                     "V=VV"  "aesenc"    0x6638dc Binary;
    "aesni.aesenclast" | "aesni.aesenclast.256" | "aesni.aesenclast.512":
                                                     "V=VV"  "aesenclast" 0x6638dd Binary;
    "aesni.aesdec" | "aesni.aesdec.256" | "aesni.aesdec.512":
                                                     "V=VV"  "aesdec"    0x6638de Binary;
    "aesni.aesdeclast" | "aesni.aesdeclast.256" | "aesni.aesdeclast.512":
                                                     "V=VV"  "aesdeclast" 0x6638df Binary;
    "aesni.aesimc":                                  "v=v"   "aesimc"    0x6638db Unary;
    "aesni.aeskeygenassist":                         "v=vi"  "aeskeygenassist" 0x663adf Unary;
    "pclmulqdq" | "pclmulqdq.256" | "pclmulqdq.512": "V=VVi" "pclmulqdq" 0x663a44 Binary;
    "sha1nexte":                                     "v=vv"  "sha1nexte" 0x38c8   Binary;
    "sha1msg1":                                      "v=vv"  "sha1msg1"  0x38c9   Binary;
    "sha1msg2":                                      "v=vv"  "sha1msg2"  0x38ca   Binary;
    "sha1rnds4":                                     "v=vvi" "sha1rnds4" 0x3acc   Binary;
    "sha256rnds2":                                   "v=vvv" "sha256rnds2" 0x38cb   WithMask;
    "sha256msg1":                                    "v=vv"  "sha256msg1" 0x38cc   Binary;
    "sha256msg2":                                    "v=vv"  "sha256msg2" 0x38cd   Binary;
};
