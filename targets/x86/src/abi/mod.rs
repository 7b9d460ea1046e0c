//! Calling conventions.
//!
//! A leaf is first cut into [`Piece`]s, the types that LLVM keeps in registers. A convention then
//! places one piece at a time.

mod ghc;
mod i386;
mod pieces;
mod sysv;
pub mod variadic;
mod win64;

use ir::{Align, Convention as Cc, Error, ParamFlags, Result, Types};
use lower::abi::{CallLayout, Convention, PassedLeaf, Passing, Routine, Signature, StackArea};
use mir::{PReg, RegSet, Ty};

use crate::regs::*;
use crate::subtarget::{AVX, SSE, Subtarget, X87};
use pieces::Piece;
pub use win64::VOLATILE as WINDOWS_VOLATILE;

const CONVENTIONS_64: &[Cc] = &[
    Cc::C,
    Cc::FAST,
    Cc::COLD,
    Cc::TAIL,
    Cc::PRESERVE_MOST,
    Cc::PRESERVE_ALL,
    Cc::PRESERVE_NONE,
    Cc::SWIFT,
    Cc::SWIFT_TAIL,
    Cc::X86_64_SYSV,
    Cc::CXX_FAST_TLS,
    Cc::WIN64,
    Cc::GHC,
];
const CONVENTIONS_32: &[Cc] = &[
    Cc::C,
    Cc::FAST,
    Cc::COLD,
    Cc::TAIL,
    Cc::X86_STDCALL,
    Cc::X86_FASTCALL,
    Cc::X86_THISCALL,
    Cc::PRESERVE_MOST,
    Cc::GHC,
];

/// The registers that may hold an argument of a C function.
pub const ARGUMENTS_64: RegSet =
    RegSet::of(&sysv::GPRS).union(RegSet::range(FIRST_XMM, FIRST_XMM + sysv::XMM_COUNT - 1));

pub fn convention<'a>(
    target: &'a Subtarget,
    signature: &'a Signature,
) -> Result<Box<dyn Convention + 'a>> {
    let (name, known) = match target.is_64_bit() {
        true => ("x86-64", CONVENTIONS_64),
        false => ("i686", CONVENTIONS_32),
    };
    let is_windows = target.platform.windows.is_some();
    let known = [known, if is_windows { &[Cc::X86_VECTORCALL] } else { &[] }].concat();
    let is_runtime = is_windows && signature.convention == win64::RUNTIME;
    let convention = if is_runtime { Cc::C } else { signature.convention };
    if !known.contains(&convention) {
        let known: Vec<_> = known.iter().map(ToString::to_string).collect();
        return Err(Error::new(format!("{name} has no calling convention `{convention}`"))
            .with_help(format!("this target has {}", known.join(", "))));
    }
    if convention == Cc::PRESERVE_ALL && target.has(AVX) {
        return Err(Error::new("`preserve_allcc` is not supported with AVX"));
    }
    let is_win64 = convention == Cc::WIN64
        || is_windows && !matches!(convention, Cc::X86_64_SYSV | Cc::PRESERVE_NONE | Cc::GHC);
    let has_homes =
        is_win64 && !matches!(convention, Cc::COLD | Cc::PRESERVE_MOST | Cc::PRESERVE_ALL);
    let home_bytes = if has_homes { win64::HOME_BYTES } else { 0 };
    Ok(Box::new(Assigner {
        win64: is_win64.then(|| win64::State::new(home_bytes, is_runtime)),
        target,
        types: signature.types,
        convention,
        is_variadic: signature.named.is_some(),
        register_words: signature.register_words,
        taken: RegSet::EMPTY,
        results: RegSet::EMPTY,
        stack: StackArea { bytes: home_bytes },
        flags: ParamFlags::empty(),
        has_sret_on_stack: false,
        widest_on_stack: 0,
    }))
}

/// As in `llc`, `-mregparm` does not hold for the unwinder and libatomic, which are the system's.
pub fn routine(target: &Subtarget, name: &'static str) -> Routine {
    if target.platform.is_macos {
        return Routine::on_macos(name);
    }
    if target.platform.windows.is_some() {
        return Routine { convention: win64::RUNTIME, ..Routine::plain(name) };
    }
    let words = target.platform.register_words;
    let is_exempt = || ["_Unwind_", "__atomic_"].iter().any(|start| name.starts_with(start));
    Routine {
        register_words: if words == 0 || is_exempt() { 0 } else { words },
        ..Routine::plain(name)
    }
}

struct Assigner<'a> {
    target: &'a Subtarget,
    types: &'a Types,
    convention: Cc,
    is_variadic: bool,
    /// Only if arguments travel as Microsoft has it.
    win64: Option<win64::State>,
    /// What is left of [`Signature::register_words`].
    register_words: u32,
    /// The registers that hold arguments, and those that hold results.
    taken: RegSet,
    results: RegSet,
    stack: StackArea,
    /// Those of any argument so far.
    flags: ParamFlags,
    has_sret_on_stack: bool,
    /// The alignment of the most aligned piece on the stack.
    widest_on_stack: u32,
}

/// Takes the first of `choices` that is not in `taken`.
fn take(taken: &mut RegSet, choices: impl IntoIterator<Item = PReg>) -> Option<PReg> {
    let register = choices.into_iter().find(|&register| !taken.touches(register))?;
    *taken |= register.units();
    Some(register)
}

impl Assigner<'_> {
    /// The first `count` SSE registers, if the CPU has any.
    fn sse(&self, count: u8) -> impl Iterator<Item = PReg> + use<> {
        (0..if self.target.has_sse_registers() { count } else { 0 }).map(xmm)
    }

    fn reserve(&mut self, bytes: u64, align: u64) -> u32 {
        self.stack.reserve(bytes, Align::covering(align))
    }

    /// Puts a piece in its register, or else in `bytes` of the stack at a multiple of `align`.
    fn place(
        &mut self,
        leaf: &mut PassedLeaf,
        piece: Piece,
        register: Option<PReg>,
        [bytes, align]: [u32; 2],
    ) {
        match register {
            Some(register) => piece.put_in(leaf, register),
            None => {
                self.widest_on_stack = self.widest_on_stack.max(align);
                piece.put_at(leaf, self.reserve(bytes.into(), align.into()));
            }
        }
    }

    fn is_swift(&self) -> bool {
        matches!(self.convention, Cc::SWIFT | Cc::SWIFT_TAIL)
    }

    /// The callee pops its arguments, and leaves the stack aligned, so that any call in tail
    /// position can be a jump.
    fn guarantees_tail_calls(&self) -> bool {
        matches!(self.convention, Cc::TAIL | Cc::SWIFT_TAIL) && !self.is_variadic
    }

    /// Gives the register, and the piece as that holds it.
    fn result_register(&mut self, piece: Piece, value: &Passing) -> Option<(PReg, Piece)> {
        let floats_in_sse = match self.convention {
            _ if self.is_swift() => 4,
            Cc::X86_VECTORCALL => 4,
            Cc::FAST | Cc::TAIL => 3,
            _ if self.target.is_64_bit() => 2,
            _ => 3 * u8::from(value.has(ParamFlags::IN_REG)),
        };
        let (sse, x87) = match piece {
            Piece::Integer(_) => {
                let count = if self.is_swift() { 4 } else { 3 };
                let choices = [RAX, RDX, RCX, R8].into_iter().take(count);
                return Some((take(&mut self.results, choices)?, piece));
            }
            Piece::Float(_) => (floats_in_sse, 2),
            Piece::Half => (3, 0),
            Piece::Quad => (if floats_in_sse == 4 { 4 } else { 2 }, 0),
            Piece::Extended
                if self.target.platform.windows.is_some() && self.convention != Cc::X86_64_SYSV =>
            {
                (0, 0)
            }
            Piece::Extended => (0, 2),
            Piece::Vector(_) => (RESULT_VECTORS, 0),
        };
        let has_x87 = self.target.has(X87);
        let choices =
            self.sse(sse).chain([ST0, ST1].into_iter().take(if has_x87 { x87 } else { 0 }));
        match take(&mut self.results, choices) {
            None if !has_x87 && piece == Piece::Float(Ty::F32) => {
                self.result_register(Piece::Integer(Ty::S32), value)
            }
            register => Some((register?, piece)),
        }
    }

    fn clobbers(&self) -> RegSet {
        let without = |register: PReg| GPRS.without(register.units());
        let volatile = if self.win64.is_some() { win64::VOLATILE } else { VOLATILE_64 };
        let by_convention = match self.convention {
            Cc::GHC if self.target.is_64_bit() => without(RSP) | XMMS,
            Cc::GHC => (without(RSP) | XMMS).without(EXTENDED),
            Cc::PRESERVE_MOST if !self.target.is_64_bit() => XMMS.without(EXTENDED),
            _ if !self.target.is_64_bit() => VOLATILE_32,
            Cc::COLD => RAX.units(),
            Cc::CXX_FAST_TLS => RegSet::of(&[RAX, RDI]) | XMMS,
            Cc::PRESERVE_ALL => R11.units(),
            Cc::PRESERVE_MOST => R11.units() | volatile & XMMS,
            Cc::PRESERVE_NONE => without(RBP) & without(RSP) | XMMS,
            Cc::SWIFT_TAIL => volatile | R13.units() | R14.units(),
            _ => volatile,
        };
        by_convention
            | AVX512_REGISTERS & self.target.vector_registers()
            | self.results & (GPRS | XMMS)
    }
}

impl Convention for Assigner<'_> {
    fn result(&mut self, value: &mut Passing) -> Result<bool> {
        if self.wide_runtime_result(value) {
            return Ok(true);
        }
        for index in 0..value.leaves.len() {
            // LLVM extends no result beyond a byte, whatever its attributes say.
            value.leaves[index].trusted = false;
            let (piece, count) = self.cut(&mut value.leaves[index])?;
            if matches!(piece, Piece::Float(_)) && self.target.is_64_bit() && !self.target.has(SSE)
            {
                let message = format!(
                    "x86-64 returns a `{}` in SSE registers, which are turned off",
                    value.leaves[index].ty
                );
                return Err(Error::new(message).with_help("turn `sse` on, or use soft floats"));
            }
            for _ in 0..count {
                let Some((register, piece)) = self.result_register(piece, value) else {
                    self.results = RegSet::EMPTY;
                    return Ok(false);
                };
                piece.put_in(&mut value.leaves[index], register);
            }
        }
        Ok(true)
    }

    fn argument(&mut self, value: &mut Passing) -> Result<()> {
        if value.has(ParamFlags::PREALLOCATED) {
            return Err(Error::new("`preallocated` arguments are not supported"));
        }
        self.flags |= value.attributes.flags;
        match self.convention {
            Cc::GHC => self.ghc_argument(value),
            _ if !self.target.is_64_bit() => self.i386_argument(value),
            _ if self.win64.is_some() => self.win64_argument(value),
            _ => self.sysv_argument(value),
        }
    }

    fn finish(&mut self, layout: &mut CallLayout) {
        self.finish_win64(layout);
        let word = self.target.word_bytes();
        layout.stack_bytes = self.stack.bytes;
        if self.guarantees_tail_calls() {
            let align = self.target.platform.stack_align.bytes() as u32;
            layout.stack_bytes = (self.stack.bytes + word).next_multiple_of(align) - word;
        }
        let pops_all =
            matches!(self.convention, Cc::X86_STDCALL | Cc::X86_FASTCALL | Cc::X86_THISCALL);
        layout.callee_pops = match pops_all && !self.is_variadic || self.guarantees_tail_calls() {
            true => layout.stack_bytes,
            false => u32::from(self.has_sret_on_stack) * word,
        };
        layout.clobbers = self.clobbers();
        if self.flags.contains(ParamFlags::STRUCT_RET) && !self.is_swift() {
            layout.returns_sret = Some(RAX);
            layout.clobbers |= RAX.units();
        }
        layout.stack_align =
            (self.widest_on_stack > 16).then(|| Align::covering(self.widest_on_stack.into()));
        if self.is_variadic && self.target.is_64_bit() {
            let unnamed: Vec<(PReg, Ty)> = match self.convention {
                // A `musttail` call hands on floats that its caller took for named ones.
                _ if self.win64.is_some() => {
                    let vectors = self.sse(4).map(|register| (register, Ty::V2S64));
                    win64::GPRS
                        .map(|register| (register, Ty::S64))
                        .into_iter()
                        .chain(vectors)
                        .collect()
                }
                _ => {
                    layout.implicit = Some((RAX, (self.taken & XMMS).count()));
                    let gprs = sysv::GPRS.into_iter().map(|register| (register, Ty::S64));
                    gprs.chain(self.sse(sysv::XMM_COUNT).map(|register| (register, Ty::V2S64)))
                        .collect()
                }
            };
            layout.unnamed =
                unnamed.into_iter().filter(|free| !self.taken.touches(free.0)).collect();
        }
    }
}
