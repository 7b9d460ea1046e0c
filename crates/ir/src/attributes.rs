//! The attributes that change generated code. [`Keyword`](crate::Keyword) lists them all.

use std::fmt;

use bitflags::bitflags;
use cranelift_entity::entity_impl;

use crate::{Align, FunctionHints, ParamHints, TypeId};

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ParamFlags: u16 {
        const ZERO_EXT = 1;
        const SIGN_EXT = 1 << 1;
        const IN_REG = 1 << 2;
        const BY_VAL = 1 << 3;
        const STRUCT_RET = 1 << 4;
        const NEST = 1 << 5;
        const RETURNED = 1 << 6;
        const IN_ALLOCA = 1 << 7;
        const PREALLOCATED = 1 << 8;
        const SWIFT_SELF = 1 << 9;
        const SWIFT_ERROR = 1 << 10;
        const SWIFT_ASYNC = 1 << 11;
        const BY_REF = 1 << 12;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FunctionFlags: u32 {
        const NO_UNWIND = 1;
        const NO_RETURN = 1 << 1;
        const RETURNS_TWICE = 1 << 2;
        const NAKED = 1 << 3;
        const UNWIND_TABLE = 1 << 4;
        const COLD = 1 << 5;
        const OPT_NONE = 1 << 6;
        const OPT_SIZE = 1 << 7;
        const MIN_SIZE = 1 << 8;
        const NO_RED_ZONE = 1 << 9;
        const NO_IMPLICIT_FLOAT = 1 << 10;
        const NON_LAZY_BIND = 1 << 11;
        const STACK_PROTECT = 1 << 12;
        const STACK_PROTECT_STRONG = 1 << 13;
        const STACK_PROTECT_REQUIRED = 1 << 14;
        const NO_CF_CHECK = 1 << 15;
        const SAFE_STACK = 1 << 16;
        const SHADOW_CALL_STACK = 1 << 17;
        const SPECULATIVE_LOAD_HARDENING = 1 << 18;
        const RETURN_THUNK_EXTERN = 1 << 19;
        const SANITIZE_MEMTAG = 1 << 20;
        const NO_MERGE = 1 << 21;
    }
}

/// The attributes of one parameter or of the result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ParamAttributes {
    pub flags: ParamFlags,
    /// The type in `byval`, `byref`, `sret`, `inalloca`, `preallocated` or `elementtype`.
    pub pointee: Option<TypeId>,
    pub align: Option<Align>,
    pub stack_align: Option<Align>,
    pub hints: ParamHints,
    /// How many bytes can be read through the pointer, or fewer.
    pub dereferenceable: u16,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FunctionAttributes {
    pub flags: FunctionFlags,
    pub hints: FunctionHints,
    pub stack_align: Option<Align>,
    /// Every `"key"="value"` attribute, sorted by key.
    pub strings: Vec<(Box<str>, Box<str>)>,
}

impl FunctionAttributes {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.strings.iter().find(|(name, _)| **name == *key).map(|(_, value)| &**value)
    }
}

/// Zero is the empty set.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct FunctionAttributesId(u32);
entity_impl!(FunctionAttributesId, "#");

/// All the attributes of a function or a call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes {
    pub function: FunctionAttributesId,
    pub result: ParamAttributes,
    /// Ends at the last parameter that has any.
    pub params: Vec<ParamAttributes>,
}

impl Attributes {
    pub fn param(&self, index: usize) -> ParamAttributes {
        self.params.get(index).copied().unwrap_or_default()
    }
}

/// Zero is the empty list.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct AttributesId(u32);
entity_impl!(AttributesId, "attributes");

/// A calling convention, by LLVM's number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Convention(pub u16);

macro_rules! conventions {
    ($($constant:ident = $number:literal $name:literal,)*) => {
        impl Convention {
            $(pub const $constant: Self = Self($number);)*
            const NAMES: &[(Self, &str)] = &[$((Self::$constant, $name)),*];
        }
    };
}

conventions! {
    C = 0 "ccc",
    FAST = 8 "fastcc",
    COLD = 9 "coldcc",
    GHC = 10 "ghccc",
    ANY_REG = 13 "anyregcc",
    PRESERVE_MOST = 14 "preserve_mostcc",
    PRESERVE_ALL = 15 "preserve_allcc",
    SWIFT = 16 "swiftcc",
    CXX_FAST_TLS = 17 "cxx_fast_tlscc",
    TAIL = 18 "tailcc",
    SWIFT_TAIL = 20 "swifttailcc",
    PRESERVE_NONE = 21 "preserve_nonecc",
    X86_STDCALL = 64 "x86_stdcallcc",
    X86_FASTCALL = 65 "x86_fastcallcc",
    ARM_APCS = 66 "arm_apcscc",
    ARM_AAPCS = 67 "arm_aapcscc",
    ARM_AAPCS_VFP = 68 "arm_aapcs_vfpcc",
    X86_THISCALL = 70 "x86_thiscallcc",
    SPIR_KERNEL = 76 "spir_kernel",
    X86_64_SYSV = 78 "x86_64_sysvcc",
    WIN64 = 79 "win64cc",
    X86_VECTORCALL = 80 "x86_vectorcallcc",
    X86_INTERRUPT = 83 "x86_intrcc",
    AMDGPU_VS = 87 "amdgpu_vs",
    AMDGPU_GS = 88 "amdgpu_gs",
    AMDGPU_PS = 89 "amdgpu_ps",
    AMDGPU_CS = 90 "amdgpu_cs",
    AMDGPU_KERNEL = 91 "amdgpu_kernel",
    AMDGPU_HS = 93 "amdgpu_hs",
    AMDGPU_LS = 95 "amdgpu_ls",
    AMDGPU_ES = 96 "amdgpu_es",
    AMDGPU_GFX = 100 "amdgpu_gfx",
    AMDGPU_CS_CHAIN = 104 "amdgpu_cs_chain",
    X86_REGCALL = 92 "x86_regcallcc",
    AARCH64_VECTOR = 97 "aarch64_vector_pcs",
    AARCH64_SVE = 98 "aarch64_sve_vector_pcs",
}

impl Convention {
    pub fn from_name(name: &[u8]) -> Option<Self> {
        Self::NAMES.iter().find(|entry| entry.1.as_bytes() == name).map(|entry| entry.0)
    }
}

impl fmt::Display for Convention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Self::NAMES.iter().find(|entry| entry.0 == *self) {
            Some((_, name)) => f.write_str(name),
            None => write!(f, "cc {}", self.0),
        }
    }
}
