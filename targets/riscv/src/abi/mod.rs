//! The calling conventions (RISC-V ELF psABI, "Procedure Calling Convention"), and LLVM's `fastcc`.
//!
//! A front end has already flattened each struct that travels in floating-point registers, so an
//! aggregate is only its leaves in turn. As in LLVM, a vector is cut into its lanes.

pub mod thread_local;
pub mod variadic;

use ir::{Align, Error, FloatKind, ParamFlags, Result};
use lower::abi::{
    CallLayout, Convention, Extension, Jumps, PassedLeaf, Passing, Shape, Signature, StackArea,
};
use mir::{LowType, PReg, RegSet, Ty};

use crate::features::{D, F};
use crate::regs::{FLOATS, RA, T2, f, x};
use crate::subtarget::{Abi, Subtarget};

/// The numbers of the registers that take arguments. Only `fastcc` goes beyond the first eight.
const GENERAL_ARGUMENTS: [u8; 12] = [10, 11, 12, 13, 14, 15, 16, 17, 28, 29, 30, 31];
const FLOAT_ARGUMENTS: [u8; 20] =
    [10, 11, 12, 13, 14, 15, 16, 17, 0, 1, 2, 3, 4, 5, 6, 7, 28, 29, 30, 31];
const STATIC_CHAIN: PReg = T2;
/// What a `preserve_mostcc` callee may change, besides its results.
const FEW_CLOBBERS: RegSet = FLOATS.union(RegSet::of(&[RA, T2, x(28)]));

pub fn convention<'a>(cpu: &'a Subtarget, call: &Signature) -> Result<Box<dyn Convention + 'a>> {
    use ir::Convention as Kind;
    let (kind, is_variadic) = (call.convention, call.named.is_some());
    if ![Kind::C, Kind::FAST, Kind::COLD, Kind::TAIL, Kind::PRESERVE_MOST].contains(&kind) {
        return Err(Error::new(format!("RISC-V has no calling convention `{kind}`"))
            .with_help("this target has ccc, fastcc, coldcc, tailcc and preserve_mostcc"));
    }
    let arguments = Assigner::new(cpu, kind == Kind::FAST && !is_variadic);
    Ok(Box::new(Standard { kind, is_variadic, arguments }))
}

struct Standard<'a> {
    kind: ir::Convention,
    is_variadic: bool,
    arguments: Assigner<'a>,
}

/// Hands out the registers that are left, and then the stack.
struct Assigner<'a> {
    cpu: &'a Subtarget,
    word: Ty,
    /// Each part goes by itself, and floats are in their own registers whatever the ABI.
    is_fast: bool,
    general: &'static [u8],
    floats: &'static [u8],
    area: StackArea,
}

/// Decides the shape of a leaf, and gives the type and number of its parts.
fn split(cpu: &Subtarget, leaf: &mut PassedLeaf) -> (Ty, u32) {
    let (LowType { bits, lanes, float, .. }, word) = (leaf.ty, cpu.platform.word);
    if leaf.ty.is_vector() {
        leaf.shape = Shape::Lanes;
    }
    let (ty, per_lane) = match float {
        Some(FloatKind::Half | FloatKind::BFloat | FloatKind::Single) if cpu.has(F) => (Ty::F32, 1),
        Some(FloatKind::Double) if cpu.has(D) => (Ty::F64, 1),
        _ => (word, bits.div_ceil(word.bits())),
    };
    leaf.is_boxed = ty == Ty::F32 && bits == 16;
    // The C library's `int` and `unsigned` are both sign-extended, and its calls have no attributes.
    if leaf.ty == LowType::I32 && leaf.extension == Extension::Any {
        leaf.extension = Extension::Sign;
    }
    (ty, per_lane * u32::from(lanes.max(1)))
}

impl<'a> Assigner<'a> {
    fn new(cpu: &'a Subtarget, is_fast: bool) -> Self {
        let (general, floats) = match is_fast {
            true => (&GENERAL_ARGUMENTS[..], &FLOAT_ARGUMENTS[..]),
            false => (&GENERAL_ARGUMENTS[..8], &FLOAT_ARGUMENTS[..8]),
        };
        let general = if cpu.platform.abi == Abi::Embedded { &general[..6] } else { general };
        Self { cpu, word: cpu.platform.word, is_fast, general, floats, area: StackArea::default() }
    }

    fn reserve(&mut self, bytes: u32, align: Align) -> u32 {
        self.area.reserve(bytes.into(), align.max(Align::covering(bytes.into())))
    }

    /// One word. An `S32` in a register promises its sign extension, which not every sender makes.
    fn integer(&mut self, leaf: &mut PassedLeaf, align: Align) {
        let is_extended = leaf.trusted
            && leaf.ty.is_int()
            && leaf.ty.bits + u32::from(leaf.extension == Extension::Zero) <= 32;
        match self.general.split_off_first() {
            Some(&number) => {
                leaf.in_register(if is_extended { Ty::S32 } else { self.word }, x(number))
            }
            None => leaf.on_stack(self.word, self.reserve(self.word.bytes(), align)),
        }
    }

    /// A variadic argument of two words that is aligned to its size starts at an even register.
    fn skip_odd_register(&mut self, leaf: &PassedLeaf) {
        let pair = 2 * self.word.bytes();
        if leaf.align.bytes() == pair.into()
            && leaf.ty.store_bytes() <= pair
            && self.cpu.platform.stack_align().bytes() > 4
            && self.general.len() % 2 == 1
        {
            self.general.split_off_first();
        }
    }

    /// Two words, of which the second may be alone on the stack.
    fn pair(&mut self, leaf: &mut PassedLeaf, align: Align) {
        let is_packed = self.cpu.platform.stack_align().bytes() == 4;
        self.integer(leaf, if is_packed { Align::ONE } else { align });
        self.integer(leaf, Align::ONE);
    }

    fn float(&mut self, leaf: &mut PassedLeaf, ty: Ty, is_unnamed: bool) {
        let is_hard =
            self.is_fast || ty.bytes() <= self.cpu.platform.abi.float_bytes() && !is_unnamed;
        if is_hard && let Some(&number) = self.floats.split_off_first() {
            leaf.in_register(ty, f(number));
        } else if self.is_fast || self.general.is_empty() && ty.bytes() >= self.word.bytes() {
            leaf.on_stack(ty, self.reserve(ty.bytes(), Align::ONE));
        } else if ty.bytes() > self.word.bytes() {
            self.pair(leaf, Align::ONE);
        } else {
            self.integer(leaf, Align::ONE);
        }
    }

    /// What takes more than two words is passed by its address. Each lane takes a word of the copy.
    fn by_address(&mut self, leaf: &mut PassedLeaf, count: u32) {
        if leaf.ty.is_vector() {
            let (mut pieces, bytes) = (leaf.clone(), self.word.bytes());
            (0..count).for_each(|index| pieces.on_stack(self.word, index * bytes));
            leaf.shape = Shape::Scattered { bytes: count * bytes };
            leaf.pieces = Some(pieces.into());
        } else {
            leaf.shape = Shape::Indirect;
        }
        self.integer(leaf, Align::ONE);
    }

    fn assign(&mut self, leaf: &mut PassedLeaf, (ty, count): (Ty, u32), is_unnamed: bool) {
        if is_unnamed && (count <= 2 || ty.is_float()) {
            self.skip_odd_register(leaf);
        }
        match count {
            _ if ty.is_float() => {
                (0..count).for_each(|_| self.float(leaf, ty, is_unnamed));
                share_equally(leaf, count);
            }
            _ if self.is_fast => (0..count).for_each(|_| self.integer(leaf, Align::ONE)),
            1 => self.integer(leaf, Align::ONE),
            2 => self.pair(leaf, leaf.align),
            _ => self.by_address(leaf, count),
        }
    }
}

/// Lanes share a leaf's parts equally. If some doubles took two words and others one part, the parts
/// hold the vector's bits instead, which comes to the same.
fn share_equally(leaf: &mut PassedLeaf, lanes: u32) {
    if leaf.parts.len() as u32 != lanes {
        leaf.shape = Shape::Bits;
    }
}

impl Convention for Standard<'_> {
    /// A result of up to two parts travels as the first arguments would.
    fn result(&mut self, value: &mut Passing) -> Result<bool> {
        let cpu = self.arguments.cpu;
        let (mut results, mut parts) = (Assigner::new(cpu, false), 0);
        for leaf in &mut value.leaves {
            let (ty, count) = split(cpu, leaf);
            parts += count;
            if parts > 2 {
                return Ok(false);
            }
            results.assign(leaf, (ty, count), false);
        }
        Ok(true)
    }

    fn argument(&mut self, value: &mut Passing) -> Result<()> {
        let (is_chain, arguments) = (value.has(ParamFlags::NEST), &mut self.arguments);
        let mut copied = 0u32;
        for leaf in &mut value.leaves {
            if is_chain && !arguments.is_fast {
                leaf.in_register(arguments.word, STATIC_CHAIN);
                continue;
            } else if let Shape::ByVal { bytes, align } = leaf.shape {
                leaf.shape = Shape::Copied { bytes, align };
            }
            let parts = split(arguments.cpu, leaf);
            arguments.assign(leaf, parts, value.unnamed);
            // LLVM makes one copy for a value, and sets only the first pointer to it.
            if matches!(leaf.shape, Shape::Indirect) {
                leaf.after_first_copy = (copied > 0).then_some(copied);
                copied = copied
                    .saturating_add(leaf.ty.store_bytes().next_multiple_of(arguments.word.bytes()));
            }
        }
        Ok(())
    }

    fn finish(&mut self, layout: &mut CallLayout) {
        let Assigner { cpu, word, general, area, .. } = self.arguments;
        layout.stack_bytes = area.bytes;
        layout.clobbers = cpu.clobbers();
        if self.kind == ir::Convention::TAIL && !self.is_variadic {
            layout.stack_bytes = cpu.platform.stack_align().round_up(area.bytes.into()) as u32;
            layout.callee_pops = layout.stack_bytes;
        } else if self.kind == ir::Convention::PRESERVE_MOST {
            let results = layout.result.parts().filter_map(|part| match part.location {
                lower::abi::Location::Register(register) => Some(register.units()),
                lower::abi::Location::Stack { .. } => None,
            });
            layout.clobbers = results.fold(FEW_CLOBBERS, RegSet::union);
        }
        if self.is_variadic {
            layout.unnamed = general.iter().map(|&number| (x(number), word)).collect();
        }
        if cpu.interrupt.is_some() {
            layout.jumps = Jumps::Nowhere;
        }
    }
}
