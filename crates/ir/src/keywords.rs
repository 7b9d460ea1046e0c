//! Every attribute that LLVM spells as a keyword, with its number in bitcode and what becomes of it.
//!
//! Both readers and the printer go by this table, and an attribute that has no row is an error.
//! Attributes that are strings are kept as they are, and the code generator has their table.

use Bearer::{Either, Functions, Params};
use Keyword::{Align, Function, Hint, Inert, Param, Pointee, Refused, StackAlign};

use crate::{
    FunctionFlags as F, FunctionHints, FunctionHints as H, ParamAttributes, ParamFlags as P,
    ParamHints, ParamHints as V,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    /// `align`, of a pointer or a function.
    Align,
    /// `alignstack`, of an argument or a function's frame.
    StackAlign,
    Param(P),
    /// An attribute of a parameter that names the type which it points to.
    Pointee(P),
    Function(F),
    /// It asks for hardening that no target has, so a function that has it is not compiled. It
    /// means nothing to a caller.
    Refused(F),
    /// Only the IR optimiser reads it.
    Hint(Promise),
    /// It cannot change what generated code does: it permits or forbids an optimisation that
    /// Downhaul does not make, or directs a pass that has run before.
    Inert(Bearer),
}

/// What an attribute may be given to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bearer {
    Params,
    Functions,
    Either,
}

macro_rules! keywords {
    ($($code:literal $name:literal $meaning:expr,)*) => {
        impl Keyword {
            pub const ALL: &[(&[u8], Self)] = &[$(($name, $meaning)),*];

            #[inline]
            pub fn of_name(name: &[u8]) -> Option<Self> {
                match name {
                    $($name => Some($meaning),)*
                    _ => None,
                }
            }

            #[inline]
            pub fn of_code(code: u64) -> Option<Self> {
                match code {
                    $($code => Some($meaning),)*
                    _ => None,
                }
            }
        }
    };
}

keywords! {
    1 b"align" Align,
    25 b"alignstack" StackAlign,

    34 b"zeroext" Param(P::ZERO_EXT),
    24 b"signext" Param(P::SIGN_EXT),
    5 b"inreg" Param(P::IN_REG),
    8 b"nest" Param(P::NEST),
    22 b"returned" Param(P::RETURNED),
    46 b"swiftself" Param(P::SWIFT_SELF),
    47 b"swifterror" Param(P::SWIFT_ERROR),
    75 b"swiftasync" Param(P::SWIFT_ASYNC),

    3 b"byval" Pointee(P::BY_VAL),
    69 b"byref" Pointee(P::BY_REF),
    29 b"sret" Pointee(P::STRUCT_RET),
    38 b"inalloca" Pointee(P::IN_ALLOCA),
    65 b"preallocated" Pointee(P::PREALLOCATED),
    77 b"elementtype" Pointee(P::empty()),

    18 b"nounwind" Function(F::NO_UNWIND),
    17 b"noreturn" Function(F::NO_RETURN),
    23 b"returns_twice" Function(F::RETURNS_TWICE),
    7 b"naked" Function(F::NAKED),
    33 b"uwtable" Function(F::UNWIND_TABLE),
    36 b"cold" Function(F::COLD),
    37 b"optnone" Function(F::OPT_NONE),
    19 b"optsize" Function(F::OPT_SIZE),
    6 b"minsize" Function(F::MIN_SIZE),
    16 b"noredzone" Function(F::NO_RED_ZONE),
    13 b"noimplicitfloat" Function(F::NO_IMPLICIT_FLOAT),
    15 b"nonlazybind" Function(F::NON_LAZY_BIND),
    26 b"ssp" Function(F::STACK_PROTECT),
    28 b"sspstrong" Function(F::STACK_PROTECT_STRONG),
    27 b"sspreq" Function(F::STACK_PROTECT_REQUIRED),
    56 b"nocf_check" Function(F::NO_CF_CHECK),
    84 b"fn_ret_thunk_extern" Function(F::RETURN_THUNK_EXTERN),
    66 b"nomerge" Function(F::NO_MERGE),

    44 b"safestack" Refused(F::SAFE_STACK),
    58 b"shadowcallstack" Refused(F::SHADOW_CALL_STACK),
    59 b"speculative_load_hardening" Refused(F::SPECULATIVE_LOAD_HARDENING),
    64 b"sanitize_memtag" Refused(F::SANITIZE_MEMTAG),

    // Promises about a value.
    80 b"allocalign" Inert(Params),
    81 b"allocptr" Inert(Params),
    102 b"captures" Hint(Promise::Captures),
    103 b"dead_on_return" Inert(Params),
    91 b"dead_on_unwind" Inert(Params),
    41 b"dereferenceable" Hint(Promise::Dereferenceable),
    42 b"dereferenceable_or_null" Inert(Params),
    60 b"immarg" Inert(Params),
    94 b"initializes" Inert(Params),
    9 b"noalias" Hint(Promise::Param(V::NO_ALIAS)),
    11 b"nocapture" Hint(Promise::Param(V::NO_CAPTURE)),
    99 b"noext" Inert(Params),
    87 b"nofpclass" Inert(Params),
    39 b"nonnull" Hint(Promise::Param(V::NON_NULL)),
    68 b"noundef" Hint(Promise::Param(V::NO_UNDEF)),
    92 b"range" Inert(Params),
    89 b"writable" Inert(Params),

    // Promises about what a function does.
    62 b"nofree" Inert(Either),
    20 b"readnone" Hint(Promise::Either(V::READ_ONLY, H::NO_MEMORY)),
    21 b"readonly" Hint(Promise::Either(V::READ_ONLY, H::NO_WRITE)),
    52 b"writeonly" Inert(Either),
    82 b"allockind" Inert(Functions),
    51 b"allocsize" Inert(Functions),
    45 b"argmemonly" Hint(Promise::Function(H::NO_OTHER.union(H::NO_HIDDEN))),
    50 b"inaccessiblemem_or_argmemonly" Inert(Functions),
    49 b"inaccessiblememonly" Inert(Functions),
    86 b"memory" Hint(Promise::Memory),
    70 b"mustprogress" Hint(Promise::Function(H::MUST_PROGRESS)),
    71 b"nocallback" Inert(Functions),
    105 b"nocreateundeforpoison" Inert(Functions),
    100 b"nodivergencesource" Inert(Functions),
    48 b"norecurse" Inert(Functions),
    63 b"nosync" Inert(Functions),
    53 b"speculatable" Inert(Functions),
    74 b"vscale_range" Inert(Functions),
    61 b"willreturn" Hint(Promise::Function(H::WILL_RETURN)),

    // Advice and limits for an optimiser.
    2 b"alwaysinline" Hint(Promise::Function(H::ALWAYS_INLINE)),
    35 b"builtin" Inert(Functions),
    43 b"convergent" Hint(Promise::Function(H::CONVERGENT)),
    72 b"hot" Inert(Functions),
    4 b"inlinehint" Hint(Promise::Function(H::INLINE_HINT)),
    40 b"jumptable" Inert(Functions),
    10 b"nobuiltin" Hint(Promise::Function(H::NO_BUILTIN)),
    12 b"noduplicate" Hint(Promise::Function(H::NO_DUPLICATE)),
    14 b"noinline" Hint(Promise::Function(H::NO_INLINE)),
    67 b"null_pointer_is_valid" Hint(Promise::Function(H::NULL_IS_VALID)),
    88 b"optdebug" Inert(Functions),
    57 b"optforfuzzing" Inert(Functions),
    54 b"strictfp" Hint(Promise::Function(H::STRICT_FLOATS)),

    // For the passes that instrument IR or split coroutines. What those leave undone is an
    // intrinsic, and is refused as that.
    98 b"coro_elide_safe" Inert(Functions),
    90 b"coro_only_destroy_when_complete" Inert(Functions),
    78 b"disable_sanitizer_instrumentation" Inert(Functions),
    73 b"noprofile" Inert(Functions),
    79 b"nosanitize_bounds" Inert(Functions),
    76 b"nosanitize_coverage" Inert(Functions),
    83 b"presplitcoroutine" Inert(Functions),
    30 b"sanitize_address" Inert(Functions),
    104 b"sanitize_alloc_token" Inert(Functions),
    55 b"sanitize_hwaddress" Inert(Functions),
    32 b"sanitize_memory" Inert(Functions),
    93 b"sanitize_numerical_stability" Inert(Functions),
    96 b"sanitize_realtime" Inert(Functions),
    97 b"sanitize_realtime_blocking" Inert(Functions),
    31 b"sanitize_thread" Inert(Functions),
    101 b"sanitize_type" Inert(Functions),
    85 b"skipprofile" Inert(Functions),

    // Only ARM64EC reads it.
    95 b"hybrid_patchable" Inert(Functions),
}

impl Keyword {
    #[inline]
    pub fn bearer(self) -> Bearer {
        match self {
            Align | StackAlign | Pointee(P::PREALLOCATED) | Hint(Promise::Either(..)) => Either,
            Function(_) | Refused(_) | Hint(Promise::Function(_) | Promise::Memory) => Functions,
            Param(_) | Pointee(_) | Hint(_) => Params,
            Inert(bearer) => bearer,
        }
    }

    /// The flags of the rows that are refused.
    pub const REFUSED: F = {
        let (mut flags, mut row) = (F::empty(), 0);
        while row < Self::ALL.len() {
            if let Refused(flag) = Self::ALL[row].1 {
                flags = flags.union(flag);
            }
            row += 1;
        }
        flags
    };

    /// The name of each row that `is_wanted`.
    pub fn names(is_wanted: impl Fn(Self) -> bool) -> impl Iterator<Item = &'static str> {
        let rows = Self::ALL.iter().filter(move |row| is_wanted(row.1));
        rows.filter_map(|row| str::from_utf8(row.0).ok())
    }
}

/// What an attribute that is a keyword tells the optimiser.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Promise {
    Param(ParamHints),
    Function(FunctionHints),
    /// Before LLVM 16, `readonly` and `readnone` were also given to functions.
    Either(ParamHints, FunctionHints),
    /// These three have arguments.
    Captures,
    Dereferenceable,
    Memory,
}

impl Promise {
    /// Takes in one that has no arguments.
    pub fn apply(self, param: &mut ParamAttributes, function: &mut FunctionHints) {
        match self {
            Self::Param(hints) => param.hints |= hints,
            Self::Function(hints) => *function |= hints,
            Self::Either(of_param, of_function) => {
                param.hints |= of_param;
                *function |= of_function;
            }
            Self::Captures | Self::Dereferenceable | Self::Memory => {}
        }
    }
}
