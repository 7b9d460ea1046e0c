//! The intrinsics that are one instruction on general registers or on none. A row is the whole of
//! one: its names without `llvm.x86.`, its [pattern](crate::intrinsics), the feature that it needs, its
//! spelling, its [code](Encoding::code) and its shape. Each row is an opcode, after those of the main
//! table.

use mir::{Descriptor, Opcode, PReg, Place, RegSet, Role, Traits};

use super::table::{D, O, Operands, U};
use super::{COUNT, Cc, Encoding, Form, Size, Sizing};
use crate::regs::{BYTE, RAX, RBX, RCX, RDI, RDX, RSI, XMMS};

/// Where an instruction has its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// `result = a op b`, in the register of `a`.
    Binary,
    /// The same, where `b` is a byte.
    WithByte,
    /// `result = a op b` behind a VEX prefix.
    Vex,
    /// The same, with `b` in `vvvv`.
    VexByCount,
    /// It has only an address, with this digit in ModRM.
    Address(u8),
    Bare,
    /// It has no operands, and changes the first 16 vector registers.
    Clearing,
    /// It takes any argument in `ecx`, and gives `edx:eax`, and perhaps `ecx`.
    Counter,
    /// It gives a register and the carry flag, with this digit in ModRM.
    Random(u8),
    /// Its bytes are these and then any immediate, and its spelling is the whole line. It takes its
    /// arguments in these registers, and zero in any that are left.
    Fixed(&'static [u8], &'static [PReg], Answer),
}

/// What an instruction of [`Shape::Fixed`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Nothing,
    /// It may change `rdx` too.
    InRax,
    Flag(Cc),
}

pub struct Row {
    pub names: &'static [&'static str],
    pub pattern: &'static str,
    /// The names of features, any of which will do. `64bit-mode` is needed as well if it is there.
    pub features: &'static str,
    pub shape: Shape,
    pub(super) encoding: Encoding,
}

impl Shape {
    const fn layout(self) -> (Form, Sizing) {
        match self {
            Self::Binary => (Form::Load, Sizing::Wide),
            Self::WithByte => (Form::LoadFrom(Size::Byte), Sizing::Fixed),
            Self::Vex => (Form::Vex, Sizing::Wide),
            Self::VexByCount => (Form::Vex, Sizing::Integer),
            Self::Address(digit) => (Form::Digit(digit), Sizing::Fixed),
            Self::Bare | Self::Clearing | Self::Counter => (Form::Bare, Sizing::Fixed),
            Self::Random(digit) => (Form::Digit(digit), Sizing::Wide),
            Self::Fixed(..) => (Form::Pseudo, Sizing::Fixed),
        }
    }
}

impl Row {
    pub(super) const fn descriptor(&self, is_64_bit: bool) -> Descriptor {
        const ANYTHING: Traits = Traits::MEMORY.union(Traits::EFFECT);
        let name = self.encoding.spelling;
        let byte = Role::Use(if is_64_bit { Place::Any } else { Place::Within(BYTE) });
        let (roles, traits): (&[Role], _) = match self.shape {
            Shape::Binary => return Operands::Binary.descriptor(name, is_64_bit),
            Shape::WithByte => (&[Role::Reuse(1), U, byte], Traits::empty()),
            Shape::Vex => (&[D, O, U, U], Traits::empty()),
            Shape::VexByCount => (&[D, O, U, U], Traits::CLOBBERS_FLAGS),
            Shape::Address(_) => (&[O, U, U, U, U], ANYTHING),
            Shape::Bare => (&[], ANYTHING),
            Shape::Clearing => return Descriptor::new(name, &[]).with(ANYTHING).clobbering(XMMS),
            Shape::Counter => (
                &[Role::def_in(RAX), Role::def_in(RDX), Role::def_in(RCX), Role::use_in(RCX)],
                Traits::EFFECT,
            ),
            Shape::Random(_) => (&[D], Traits::EFFECT.union(Traits::SETS_FLAGS)),
            Shape::Fixed(_, uses, answer) => {
                let (mut roles, mut at) = ([Role::def_in(RAX), O, O, O], 0);
                while at < uses.len() {
                    roles[at + 1] = Role::use_in(uses[at]);
                    at += 1;
                }
                let (flags, clobbers) = match answer {
                    Answer::Flag(_) => (Traits::SETS_FLAGS, RegSet::EMPTY),
                    Answer::InRax => (Traits::CLOBBERS_FLAGS, RDX.units()),
                    Answer::Nothing => (Traits::CLOBBERS_FLAGS, RegSet::EMPTY),
                };
                return Descriptor::new(name, &roles)
                    .with(ANYTHING.union(flags))
                    .clobbering(clobbers);
            }
        };
        Descriptor::new(name, roles).with(traits)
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

/// It saves or restores the parts of the CPU's state that `edx:eax` names.
const fn state(bytes: &'static [u8]) -> Shape {
    Shape::Fixed(bytes, &[RDI, RDX, RAX], Answer::Nothing)
}

const fn takes(bytes: &'static [u8], registers: &'static [PReg]) -> Shape {
    Shape::Fixed(bytes, registers, Answer::Nothing)
}

const fn gives(bytes: &'static [u8], registers: &'static [PReg]) -> Shape {
    Shape::Fixed(bytes, registers, Answer::InRax)
}

macro_rules! rows {
    ($($($name:literal)|+ : $pattern:literal $features:literal $spelling:literal $($code:literal)? => $shape:expr;)*) => {{
        use Shape::*;
        &[$(Row {
            names: &[$($name),+],
            pattern: $pattern,
            features: $features,
            shape: $shape,
            encoding: {
                let (form, sizing) = $shape.layout();
                Encoding { spelling: $spelling, code: 0 $(| $code)?, form, sizing }
            },
        }),*]
    }};
}

pub const ROWS: &[Row] = rows! {
    "sse2.pause":     "="    ""           "pause"      0xf390   => Bare;
    "sse2.mfence":    "="    "sse2 64bit" "mfence"     0x0faef0 => Bare;
    "sse2.lfence":    "="    "sse2"       "lfence"     0x0faee8 => Bare;
    "sse.sfence":     "="    "sse"        "sfence"     0x0faef8 => Bare;
    "mmx.emms":       "="    "mmx"        "emms"       0x0f77   => Bare;
    "avx.vzeroupper": "="    "avx"        "vzeroupper" 0xc5f877 => Clearing;
    "avx.vzeroall":   "="    "avx"        "vzeroall"   0xc5fc77 => Clearing;
    "wbinvd":         "="    ""           "wbinvd"     0x0f09   => Bare;
    "wbnoinvd":       "="    "wbnoinvd"   "wbnoinvd"   0xf30f09 => Bare;
    "serialize":      "="    "serialize"  "serialize"  0x0f01e8 => Bare;
    "xend":           "="    "rtm"        "xend"       0x0f01d5 => Bare;
    "xsusldtrk":      "="    "tsxldtrk"   "xsusldtrk"  0xf20f01e8 => Bare;
    "xresldtrk":      "="    "tsxldtrk"   "xresldtrk"  0xf20f01e9 => Bare;
    "saveprevssp":    "="    ""           "saveprevssp" 0xf30f01ea => Bare;
    "setssbsy":       "="    ""           "setssbsy"   0xf30f01e8 => Bare;
    "sse.ldmxcsr":    "=p"   "sse"        "ldmxcsr"    0x0fae   => Address(2);
    "sse.stmxcsr":    "=p"   "sse"        "stmxcsr"    0x0fae   => Address(3);
    "sse2.clflush":   "=p"   "sse2 64bit" "clflush"    0x0fae   => Address(7);
    "clflushopt":     "=p"   "clflushopt" "clflushopt" 0x660fae => Address(7);
    "clwb":           "=p"   "clwb"       "clwb"       0x660fae => Address(6);
    "cldemote":       "=p"   ""           "cldemote"   0x0f1c   => Address(0);
    "fxsave":         "=p"   "fxsr"       "fxsave"     0x0fae   => Address(0);
    "fxrstor":        "=p"   "fxsr"       "fxrstor"    0x0fae   => Address(1);
    "rstorssp":       "=p"   ""           "rstorssp"   0xf30f01 => Address(5);
    "clrssbsy":       "=p"   ""           "clrssbsy"   0xf30fae => Address(6);
    "rdtsc":          "q="   ""           "rdtsc"      0x0f31   => Counter;
    "rdtscp":         "qn="  ""           "rdtscp"     0x0f01f9 => Counter;
    "rdpmc":          "q=n"  ""           "rdpmc"      0x0f33   => Counter;
    "rdpru":          "q=n"  ""           "rdpru"      0x0f01fd => Counter;
    "xgetbv":         "q=n"  ""           "xgetbv"     0x0f01d0 => Counter;
    "rdrand.16" | "rdrand.32" | "rdrand.64": "nn=" "rdrnd" "rdrand" 0x0fc7 => Random(6);
    "rdseed.16" | "rdseed.32" | "rdseed.64": "nn=" "rdseed" "rdseed" 0x0fc7 => Random(7);

    "sse42.crc32.32.8": "n=nn" "crc32 sse4.2" "crc32b" 0xf238f0 => WithByte;
    "sse42.crc32.32.32" | "sse42.crc32.64.64": "n=nn" "crc32 sse4.2" "crc32" 0xf238f1 => Binary;
    "bmi.bextr.32" | "bmi.bextr.64": "n=nn" "bmi"  "bextr" 0x38f7   => VexByCount;
    "bmi.bzhi.32" | "bmi.bzhi.64":   "n=nn" "bmi2" "bzhi"  0x38f5   => VexByCount;
    "bmi.pdep.32" | "bmi.pdep.64":   "n=nn" "bmi2" "pdep"  0xf238f5 => Vex;
    "bmi.pext.32" | "bmi.pext.64":   "n=nn" "bmi2" "pext"  0xf338f5 => Vex;

    "fxsave64":    "=p"   "fxsr 64bit-mode"     "fxsave64 (%rdi)"   => takes(b"\x48\x0f\xae\x07", &[RDI]);
    "fxrstor64":   "=p"   "fxsr 64bit-mode"     "fxrstor64 (%rdi)"  => takes(b"\x48\x0f\xae\x0f", &[RDI]);
    "xsave":       "=pnn" "xsave"               "xsave (%rdi)"      => state(b"\x0f\xae\x27");
    "xrstor":      "=pnn" "xsave"               "xrstor (%rdi)"     => state(b"\x0f\xae\x2f");
    "xsaveopt":    "=pnn" "xsaveopt"            "xsaveopt (%rdi)"   => state(b"\x0f\xae\x37");
    "xsavec":      "=pnn" "xsavec"              "xsavec (%rdi)"     => state(b"\x0f\xc7\x27");
    "xsaves":      "=pnn" "xsaves"              "xsaves (%rdi)"     => state(b"\x0f\xc7\x2f");
    "xrstors":     "=pnn" "xsaves"              "xrstors (%rdi)"    => state(b"\x0f\xc7\x1f");
    "xsave64":     "=pnn" "xsave 64bit-mode"    "xsave64 (%rdi)"    => state(b"\x48\x0f\xae\x27");
    "xrstor64":    "=pnn" "xsave 64bit-mode"    "xrstor64 (%rdi)"   => state(b"\x48\x0f\xae\x2f");
    "xsaveopt64":  "=pnn" "xsaveopt 64bit-mode" "xsaveopt64 (%rdi)" => state(b"\x48\x0f\xae\x37");
    "xsavec64":    "=pnn" "xsavec 64bit-mode"   "xsavec64 (%rdi)"   => state(b"\x48\x0f\xc7\x27");
    "xsaves64":    "=pnn" "xsaves 64bit-mode"   "xsaves64 (%rdi)"   => state(b"\x48\x0f\xc7\x2f");
    "xrstors64":   "=pnn" "xsaves 64bit-mode"   "xrstors64 (%rdi)"  => state(b"\x48\x0f\xc7\x1f");
    "xsetbv":      "=nnn" ""                    "xsetbv"            => takes(b"\x0f\x01\xd1", &[RCX, RDX, RAX]);
    "rdfsbase.32": "n="   "fsgsbase 64bit-mode" "rdfsbasel %eax"    => gives(b"\xf3\x0f\xae\xc0", &[]);
    "rdgsbase.32": "n="   "fsgsbase 64bit-mode" "rdgsbasel %eax"    => gives(b"\xf3\x0f\xae\xc8", &[]);
    "wrfsbase.32": "=n"   "fsgsbase 64bit-mode" "wrfsbasel %eax"    => takes(b"\xf3\x0f\xae\xd0", &[RAX]);
    "wrgsbase.32": "=n"   "fsgsbase 64bit-mode" "wrgsbasel %eax"    => takes(b"\xf3\x0f\xae\xd8", &[RAX]);
    "rdfsbase.64": "n="   "fsgsbase 64bit-mode" "rdfsbaseq %rax"    => gives(b"\xf3\x48\x0f\xae\xc0", &[]);
    "rdgsbase.64": "n="   "fsgsbase 64bit-mode" "rdgsbaseq %rax"    => gives(b"\xf3\x48\x0f\xae\xc8", &[]);
    "wrfsbase.64": "=n"   "fsgsbase 64bit-mode" "wrfsbaseq %rax"    => takes(b"\xf3\x48\x0f\xae\xd0", &[RAX]);
    "wrgsbase.64": "=n"   "fsgsbase 64bit-mode" "wrgsbaseq %rax"    => takes(b"\xf3\x48\x0f\xae\xd8", &[RAX]);
    "rdpid":       "n="   "rdpid"               "rdpid %rax"        => gives(b"\xf3\x0f\xc7\xf8", &[]);
    "rdpkru":      "n="   ""                    "rdpkru"            => gives(b"\x0f\x01\xee", &[RCX]);
    "wrpkru":      "=n"   ""                    "wrpkru"            => takes(b"\x0f\x01\xef", &[RAX, RCX, RDX]);
    "invpcid":     "=np"  "invpcid"             "invpcid (%rdi), %rax" => takes(b"\x66\x0f\x38\x82\x07", &[RAX, RDI]);
    "sse3.monitor": "=pnn" "sse3"               "monitor"           => takes(b"\x0f\x01\xc8", &[RAX, RCX, RDX]);
    "sse3.mwait":  "=nn"  ""                    "mwait"             => takes(b"\x0f\x01\xc9", &[RCX, RAX]);
    "monitorx":    "=pnn" "mwaitx"              "monitorx"          => takes(b"\x0f\x01\xfa", &[RAX, RCX, RDX]);
    "mwaitx":      "=nnn" ""                    "mwaitx"            => takes(b"\x0f\x01\xfb", &[RCX, RAX, RBX]);
    "clzero":      "=p"   "clzero"              "clzero"            => takes(b"\x0f\x01\xfc", &[RAX]);
    "umonitor":    "=p"   "waitpkg"             "umonitor %rax"     => takes(b"\xf3\x0f\xae\xf0", &[RAX]);
    "umwait":      "n=nnn" "waitpkg"            "umwait %ecx"       => Fixed(b"\xf2\x0f\xae\xf1", &[RCX, RDX, RAX], Answer::Flag(Cc::B));
    "tpause":      "n=nnn" "waitpkg"            "tpause %ecx"       => Fixed(b"\x66\x0f\xae\xf1", &[RCX, RDX, RAX], Answer::Flag(Cc::B));
    "directstore32": "=pn" "movdiri"            "movdiri %eax, (%rdi)" => takes(b"\x0f\x38\xf9\x07", &[RDI, RAX]);
    "directstore64": "=pn" "movdiri 64bit-mode" "movdiri %rax, (%rdi)" => takes(b"\x48\x0f\x38\xf9\x07", &[RDI, RAX]);
    "movdir64b":   "=pp"  "movdir64b"           "movdir64b (%rsi), %rax" => takes(b"\x66\x0f\x38\xf8\x06", &[RAX, RSI]);
    "ptwrite32":   "=n"   "ptwrite"             "ptwritel %eax"     => takes(b"\xf3\x0f\xae\xe0", &[RAX]);
    "ptwrite64":   "=n"   "ptwrite 64bit-mode"  "ptwriteq %rax"     => takes(b"\xf3\x48\x0f\xae\xe0", &[RAX]);
    "incsspd":     "=n"   ""                    "incsspd %eax"      => takes(b"\xf3\x0f\xae\xe8", &[RAX]);
    "incsspq":     "=n"   "64bit-mode"          "incsspq %rax"      => takes(b"\xf3\x48\x0f\xae\xe8", &[RAX]);
    "rdsspd":      "n=n"  ""                    "rdsspd %eax"       => gives(b"\xf3\x0f\x1e\xc8", &[RAX]);
    "rdsspq":      "n=n"  "64bit-mode"          "rdsspq %rax"       => gives(b"\xf3\x48\x0f\x1e\xc8", &[RAX]);
    "wrssd":       "=np"  ""                    "wrssd %eax, (%rdi)" => takes(b"\x0f\x38\xf6\x07", &[RAX, RDI]);
    "wrssq":       "=np"  "64bit-mode"          "wrssq %rax, (%rdi)" => takes(b"\x48\x0f\x38\xf6\x07", &[RAX, RDI]);
    "wrussd":      "=np"  ""                    "wrussd %eax, (%rdi)" => takes(b"\x66\x0f\x38\xf5\x07", &[RAX, RDI]);
    "wrussq":      "=np"  "64bit-mode"          "wrussq %rax, (%rdi)" => takes(b"\x66\x48\x0f\x38\xf5\x07", &[RAX, RDI]);
    "flags.read.u32" | "flags.read.u64": "n=" "" "pushf\n\tpop %rax" => gives(b"\x9c\x58", &[]);
    "flags.write.u32" | "flags.write.u64": "=n" "" "push %rax\n\tpopf" => takes(b"\x50\x9d", &[RAX]);
    // An abort undoes all that came since, and goes on at the next instruction with a status.
    "xbegin":      "n="   "rtm" "movl $-1, %eax\n\txbegin .+6" => gives(b"\xb8\xff\xff\xff\xff\xc7\xf8\0\0\0\0", &[]);
    "xtest":       "n="   "rtm"                 "xtest"             => Fixed(b"\x0f\x01\xd6", &[], Answer::Flag(Cc::Ne));
    "xabort":      "=i"   "rtm"                 "xabort"            => takes(b"\xc6\xf8", &[]);
    "int":         "=i"   ""                    "int"               => takes(b"\xcd", &[]);
};
