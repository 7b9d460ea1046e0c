//! The functions of the C library whose declarations say less than the standard does.

use ir::{Global, Module, Type, TypeId};

use crate::graph::{Effects, Summary};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Library {
    Strlen,
    Memcmp,
    /// Any other that only reads its arguments, and gives a number.
    Compares,
    /// One that only reads them, and gives a pointer into the first.
    Searches,
    /// What `_FORTIFY_SOURCE` makes of `memcpy` or `memmove`. The last argument is the room there is.
    CheckedCopy {
        may_overlap: bool,
    },
    CheckedFill,
}

impl Library {
    pub fn of(module: &Module, global: &Global) -> Option<Self> {
        // A letter for the result and each parameter: `p` for a pointer, and `n` for an integer.
        let (function, pattern) = match &*global.name {
            b"strlen" => (Self::Strlen, "np"),
            b"memcmp" | b"bcmp" => (Self::Memcmp, "nppn"),
            b"strcmp" | b"strspn" | b"strcspn" => (Self::Compares, "npp"),
            b"strncmp" => (Self::Compares, "nppn"),
            b"strnlen" => (Self::Compares, "npn"),
            b"strchr" | b"strrchr" => (Self::Searches, "ppn"),
            b"memchr" => (Self::Searches, "ppnn"),
            b"strstr" | b"strpbrk" => (Self::Searches, "ppp"),
            b"__memcpy_chk" => (Self::CheckedCopy { may_overlap: false }, "pppnn"),
            b"__memmove_chk" => (Self::CheckedCopy { may_overlap: true }, "pppnn"),
            b"__memset_chk" => (Self::CheckedFill, "ppnnn"),
            _ => return None,
        };
        let Type::Function { result, params, variadic: false } = &module.types[global.value_type]
        else {
            return None;
        };
        let letter = |&ty: &TypeId| match ty {
            TypeId::PTR => 'p',
            TypeId::I32 | TypeId::I64 => 'n',
            _ => '?',
        };
        let is_barred = module
            .function_attributes(global.function()?.attributes)
            .hints
            .contains(ir::FunctionHints::NO_BUILTIN);
        let fits = [result].into_iter().chain(params).map(letter).eq(pattern.chars());
        (fits && !is_barred && global.function()?.size_estimate.is_none()).then_some(function)
    }

    pub fn summary(self) -> Summary {
        if matches!(self, Self::CheckedCopy { .. } | Self::CheckedFill) {
            return Summary::ANYTHING;
        }
        let captures = (self == Self::Searches).into();
        Summary { effects: Effects::READS_ARGUMENTS | Effects::RETURNS, captures, writes: 0 }
    }
}
