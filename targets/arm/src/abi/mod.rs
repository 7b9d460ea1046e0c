//! The Procedure Call Standard (AAPCS32, "Parameter Passing") in its base and VFP variants. Where
//! IR can say more than C, values go where `llc` puts them.

pub mod routines;
pub mod thread_local;
pub mod variadic;

use ir::{Align, Error, FloatKind, ParamFlags, Result, Type, TypeId, Types};
use lower::abi::{
    CallLayout, Convention, Extension, Jumps, Location, PassedLeaf, Passing, Shape, Signature,
    StackArea,
};
use mir::{LowType, RegSet, Ty};

use crate::regs;
use crate::subtarget::{
    BF16, FP_REGISTERS, FP64, FULL_FP16, LONG_CALLS, MVE, NEON, SOFT_FLOAT, Subtarget, VFP2_SINGLE,
};

const WORD: Align = Align::covering(4);
const DOUBLEWORD: Align = Align::covering(8);
const CORE_ARGUMENTS: u32 = 4;
const SINGLE_ARGUMENTS: u32 = 16;

/// What a leaf is cut into, by the register that each piece would take in the VFP variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Piece {
    Word,
    Single,
    Double,
    Quad,
}

impl Piece {
    fn words(self) -> u32 {
        match self {
            Self::Word | Self::Single => 1,
            Self::Double => 2,
            Self::Quad => 4,
        }
    }
}

/// Argument registers of one kind, with a bit for each that is taken.
#[derive(Clone, Copy)]
struct Bank {
    taken: u32,
    size: u32,
}

impl Bank {
    /// Takes the first `count` free registers in a row that start at a multiple of `align`. This
    /// back-fills the holes that earlier alignment left.
    fn take(&mut self, count: u32, align: u32) -> Option<u32> {
        let last = self.size.checked_sub(count)?;
        let run = (1 << count) - 1;
        let first = (0..=last).step_by(align as usize).find(|at| self.taken & run << at == 0)?;
        self.taken |= run << first;
        Some(first)
    }

    fn next(self) -> u32 {
        self.taken.trailing_ones()
    }

    /// Gives up every register below `number`.
    fn skip_to(&mut self, number: u32) {
        self.taken |= (1 << number.min(self.size)) - 1;
    }

    fn exhaust(&mut self) {
        self.skip_to(self.size);
    }
}

const NO_CORE_TAKEN: Bank = Bank { taken: 0, size: CORE_ARGUMENTS };
const NO_VFP_TAKEN: Bank = Bank { taken: 0, size: SINGLE_ARGUMENTS };

pub struct Aapcs<'a> {
    cpu: Subtarget,
    signature: &'a Signature<'a>,
    vfp_variant: bool,
    core: Bank,
    vfp: Bank,
    stack: StackArea,
    clobbers: RegSet,
}

impl<'a> Aapcs<'a> {
    pub fn new(cpu: Subtarget, signature: &'a Signature) -> Result<Self> {
        use ir::Convention as Cc;
        let wants_vfp = match signature.convention {
            Cc::C | Cc::COLD | Cc::TAIL => cpu.hard_float_abi && cpu.has(FP_REGISTERS),
            Cc::FAST | Cc::CXX_FAST_TLS => cpu.has(VFP2_SINGLE),
            Cc::ARM_AAPCS_VFP | Cc::SWIFT | Cc::SWIFT_TAIL => true,
            Cc::ARM_AAPCS | Cc::PRESERVE_MOST | Cc::PRESERVE_ALL => false,
            other => {
                return Err(Error::new(format!("ARM has no calling convention `{other}`"))
                    .with_help(
                        "this target has ccc, fastcc, coldcc, tailcc, swiftcc, preserve_mostcc, \
                         arm_aapcscc and arm_aapcs_vfpcc",
                    ));
            }
        };
        let mut clobbers = regs::CALLER_SAVED;
        if signature.convention == Cc::SWIFT_TAIL {
            clobbers |= regs::SWIFT_SELF.units();
        }
        Ok(Self {
            cpu,
            signature,
            vfp_variant: wants_vfp && !cpu.is_thumb1() && signature.named.is_none(),
            core: NO_CORE_TAKEN,
            vfp: NO_VFP_TAKEN,
            stack: StackArea::default(),
            clobbers,
        })
    }

    /// Gives the leaf its shape, and says what pieces it has and how many.
    fn cut(&self, leaf: &mut PassedLeaf) -> (Piece, u32) {
        let ty = leaf.ty;
        if let Some(container) = self.containerised(ty) {
            if container != ty {
                leaf.shape = Shape::Reshaped(container);
            }
            return match container.total_bits() {
                64 => (Piece::Double, 1),
                bits => (Piece::Quad, bits / 128),
            };
        }
        if ty.is_vector() {
            leaf.shape = Shape::Lanes;
        } else if ty.float == Some(FloatKind::Half) && !self.vfp_variant {
            // libgcc's conversions take a half as an `unsigned short`.
            leaf.extension = Extension::Zero;
        }
        let (piece, count) = match ty.float.filter(|_| self.cpu.has_vfp()) {
            Some(FloatKind::Half | FloatKind::BFloat | FloatKind::Single) => (Piece::Single, 1),
            Some(FloatKind::Double) => (Piece::Double, 1),
            // NEON has a register type for a vector of one `i64`.
            _ if ty.is_vector() && ty.bits == 64 && self.has_neon() => (Piece::Double, 1),
            _ => (Piece::Word, ty.bits.div_ceil(32)),
        };
        (piece, count * u32::from(ty.lanes.max(1)))
    }

    fn has_neon(&self) -> bool {
        self.cpu.has(NEON) && self.cpu.has_vfp()
    }

    /// The vector of whole NEON registers that `ty` travels as, if it does not go lane by lane.
    fn containerised(&self, ty: LowType) -> Option<LowType> {
        let is_lane = match ty.float {
            Some(FloatKind::Half) => self.cpu.has(FULL_FP16) && ty.lanes > 2,
            Some(FloatKind::BFloat) => self.cpu.has(BF16) && ty.lanes > 2,
            _ => true,
        };
        if !self.has_neon() || !is_lane || ty.bits > 64 {
            return None;
        }
        let bits = ty.bits.next_power_of_two().max(8);
        match ty.lanes {
            0 | 1 => None,
            lanes if lanes.is_power_of_two() => {
                Some(LowType { bits: bits.max(64 / u32::from(lanes)), ..ty })
                    .filter(|&wider| wider == ty || wider.total_bits() <= 128)
            }
            lanes => Some(ty.with_lanes(lanes.next_power_of_two()))
                .filter(|wider| bits == ty.bits && matches!(wider.total_bits(), 64 | 128)),
        }
    }

    /// Rules C.3 to C.8, a word at a time: an even register or offset if `align` asks for it, then
    /// core registers while they last, then the stack.
    fn in_core(&mut self, leaf: &mut PassedLeaf, words: u32, align: Align) {
        let mut align = align.clamp(WORD, DOUBLEWORD);
        self.core.skip_to(self.core.next().next_multiple_of(align.bytes() as u32 / 4));
        for _ in 0..words {
            match self.core.take(1, 1) {
                Some(number) => leaf.in_register(Ty::S32, regs::core(number as u8)),
                None => leaf.on_stack(Ty::S32, self.stack.reserve(4, align)),
            }
            align = WORD;
        }
    }

    /// The type of a piece, if it is a whole vector that registers hold.
    fn vector_part(&self, leaf: &PassedLeaf, piece: Piece) -> Option<Ty> {
        let is_whole = leaf.ty.is_vector() && leaf.shape != Shape::Lanes && self.cpu.has_vectors();
        is_whole.then(|| Ty::V4S32.with_bits(32 * piece.words()))
    }

    /// Gives a piece the VFP registers from the single numbered `first` on. Where the FPU does not
    /// compute doubles, one travels as the two halves of its register.
    fn in_registers(&self, leaf: &mut PassedLeaf, piece: Piece, first: u32) {
        if let Some(ty) = self.vector_part(leaf, piece) {
            let register = self.cpu.fpu_register(first as u8, piece.words().ilog2() as u8);
            return leaf.in_register(ty, register);
        } else if piece == Piece::Single || !self.cpu.has(FP64) {
            let last = first + piece.words() - 1;
            for single in first..=last {
                let single = if self.cpu.big_endian { first + last - single } else { single };
                leaf.in_register(Ty::F32, self.cpu.fpu_register(single as u8, 0));
            }
            return;
        }
        for double in first / 2..(first + piece.words()) / 2 {
            leaf.in_register(Ty::F64, self.cpu.fpu_register(2 * double as u8, 1));
        }
    }

    /// Refuses a float that would travel in the registers of an FPU that has no instructions,
    /// and a vector that would travel in those of MVE.
    fn check_registers(&self, value: &Passing) -> Result<()> {
        let cpu = self.cpu;
        if cpu.has(MVE) && value.leaves.iter().any(|leaf| leaf.ty.is_vector()) {
            let message = "passing vectors with MVE is not supported";
            return Err(Error::new(message).with_help("add `+nomve` to `-mcpu` or `-march`"));
        }
        let is_bare = cpu.has(FP_REGISTERS) && !cpu.has(VFP2_SINGLE) && !cpu.has(SOFT_FLOAT);
        if is_bare && self.vfp_variant && value.leaves.iter().any(|leaf| leaf.ty.float.is_some()) {
            let message = "passing floats with `+fpregs` but no FPU is not supported";
            return Err(Error::new(message).with_help("add `-mattr=-fpregs` or `-mattr=+vfp2`"));
        }
        Ok(())
    }

    fn on_stack(&mut self, leaf: &mut PassedLeaf, piece: Piece, align: Align) {
        let offset = self.stack.reserve(u64::from(piece.words()) * 4, align);
        match piece {
            _ if let Some(ty) = self.vector_part(leaf, piece) => leaf.on_stack(ty, offset),
            Piece::Word => leaf.on_stack(Ty::S32, offset),
            Piece::Single => leaf.on_stack(Ty::F32, offset),
            Piece::Double if !self.cpu.has(FP64) => {
                (0..2).for_each(|half| leaf.on_stack(Ty::S32, offset + 4 * half));
            }
            Piece::Double | Piece::Quad => {
                (0..piece.words() / 2).for_each(|half| leaf.on_stack(Ty::F64, offset + 8 * half));
            }
        }
    }

    /// A leaf that is no member of a block.
    fn alone(&mut self, leaf: &mut PassedLeaf) {
        let (piece, count) = self.cut(leaf);
        let natural = if piece.words() > 1 { DOUBLEWORD } else { WORD };
        if piece == Piece::Word || !self.vfp_variant {
            // LLVM heeds only a scalar's alignment of exactly eight, which `fp128` exceeds.
            let align = if leaf.ty == LowType::float(FloatKind::Quad) {
                WORD
            } else {
                leaf.align.max(natural)
            };
            return self.in_core(leaf, count * piece.words(), align);
        }
        for _ in 0..count {
            match self.vfp.take(piece.words(), piece.words()) {
                Some(first) => self.in_registers(leaf, piece, first),
                None => {
                    self.vfp.exhaust();
                    self.on_stack(leaf, piece, natural);
                }
            }
        }
    }

    /// Rules C.1.vfp and C.2.vfp for a homogeneous aggregate, which takes consecutive registers or
    /// none. An array of integers is a block too, which rule C.5 splits only if the stack is empty.
    fn block(&mut self, value: &mut Passing) {
        let cuts: Vec<_> = value.leaves.iter_mut().map(|leaf| self.cut(leaf)).collect();
        let Some(&(piece, _)) = cuts.first() else { return };
        let words: u32 = cuts.iter().map(|(piece, count)| piece.words() * count).sum();
        let mut align = value.leaves[0].align.clamp(WORD, DOUBLEWORD);
        let mut next = if piece == Piece::Word {
            self.core.skip_to(self.core.next().next_multiple_of(align.bytes() as u32 / 4));
            if self.stack.bytes == 0 || self.core.next() + words <= CORE_ARGUMENTS {
                let leaves = value.leaves.iter_mut().zip(cuts);
                return leaves.for_each(|(leaf, (_, count))| self.in_core(leaf, count, WORD));
            }
            self.core.exhaust();
            None
        } else {
            self.vfp.take(words, piece.words()).or_else(|| {
                self.vfp.exhaust();
                None
            })
        };
        if let Some(asked) = value.attributes.stack_align.filter(|_| self.cpu.bare_eabi) {
            align = asked.clamp(WORD, DOUBLEWORD);
        }
        for (leaf, (piece, count)) in value.leaves.iter_mut().zip(cuts) {
            for _ in 0..count {
                match next {
                    Some(first) => self.in_registers(leaf, piece, first),
                    None => self.on_stack(leaf, piece, std::mem::replace(&mut align, WORD)),
                }
                next = next.map(|first| first + piece.words());
            }
        }
    }

    fn is_block(&self, value: &Passing) -> bool {
        let types = self.signature.types;
        let is_int_array = matches!(
            types[value.ty],
            Type::Array { element, .. } if matches!(types[element], Type::Int(_))
        );
        self.vfp_variant && (is_int_array || is_homogeneous(types, value))
    }

    /// Rule C.5: memory goes into the core registers that are left, and the rest follows at the
    /// bottom of the stack.
    fn by_value(&mut self, leaf: &mut PassedLeaf, bytes: u64, align: Align) {
        let (bytes, align) = (WORD.round_up(bytes.max(1)), align.max(WORD));
        let step = (align.bytes() / 4).min(CORE_ARGUMENTS.into()) as u32 * 4;
        let free = (CORE_ARGUMENTS - self.core.next()) * 4;
        let free = if align.bytes() > 16 { 0 } else { free / step * step };
        let splits = bytes <= free.into() || self.stack.bytes == 0;
        let in_registers = if splits { bytes.min(free.into()) as u32 } else { 0 };
        self.core.skip_to(if splits { CORE_ARGUMENTS - free / 4 } else { CORE_ARGUMENTS });
        if in_registers > 0 {
            self.in_core(leaf, in_registers / 4, WORD);
        }
        let rest = bytes - u64::from(in_registers);
        let offset = self.stack.reserve(rest, align);
        if rest > 0 {
            leaf.on_stack(Ty::S32, offset);
        }
    }
}

/// One to four floats, doubles, 64-bit vectors or 128-bit vectors, and no empty member.
fn is_homogeneous(types: &Types, value: &Passing) -> bool {
    fn has_empty_member(types: &Types, id: TypeId) -> bool {
        types.layout(id).leaves == 0
            || match &types[id] {
                Type::Struct { fields, .. } => fields.iter().any(|&f| has_empty_member(types, f)),
                &Type::Array { element, .. } => has_empty_member(types, element),
                _ => false,
            }
    }
    let base = |leaf: &PassedLeaf| match (leaf.ty.is_vector(), leaf.ty.total_bits()) {
        (true, bits @ (64 | 128)) => Some((true, bits)),
        (false, bits @ (32 | 64)) if leaf.ty.float.is_some() => Some((false, bits)),
        _ => None,
    };
    let first = value.leaves.first().and_then(base);
    first.is_some()
        && value.leaves.len() <= 4
        && value.leaves.iter().all(|leaf| base(leaf) == first)
        && !has_empty_member(types, value.ty)
}

impl Convention for Aapcs<'_> {
    /// Each piece takes the first registers that suit it. Only a double in core registers is
    /// aligned, not a wide integer.
    fn result(&mut self, value: &mut Passing) -> Result<bool> {
        self.check_registers(value)?;
        let (mut core, mut vfp) = (NO_CORE_TAKEN, NO_VFP_TAKEN);
        for leaf in &mut value.leaves {
            let (piece, count) = self.cut(leaf);
            let words = piece.words();
            for _ in 0..count {
                if piece != Piece::Word && self.vfp_variant {
                    let Some(first) = vfp.take(words, words) else { return Ok(false) };
                    self.in_registers(leaf, piece, first);
                } else {
                    let Some(first) = core.take(words, words.min(2)) else { return Ok(false) };
                    (first..first + words)
                        .for_each(|number| leaf.in_register(Ty::S32, regs::core(number as u8)));
                }
            }
        }
        Ok(true)
    }

    fn argument(&mut self, value: &mut Passing) -> Result<()> {
        self.check_registers(value)?;
        let own_register = match () {
            () if value.has(ParamFlags::NEST) && !self.vfp_variant => Some(regs::IP),
            () if value.has(ParamFlags::SWIFT_SELF) => Some(regs::SWIFT_SELF),
            () if value.has(ParamFlags::SWIFT_ERROR) => Some(regs::SWIFT_ERROR),
            () => None,
        };
        if self.is_block(value) {
            self.block(value);
            return Ok(());
        }
        let is_one_word = value.leaves.len() == 1 && value.leaves[0].ty.total_bits() <= 32;
        for leaf in &mut value.leaves {
            match (leaf.shape, own_register) {
                (Shape::ByVal { bytes, align }, _) => self.by_value(leaf, bytes, align),
                (_, Some(register)) if is_one_word => leaf.in_register(Ty::S32, register),
                _ => self.alone(leaf),
            }
        }
        Ok(())
    }

    fn finish(&mut self, layout: &mut CallLayout) {
        layout.stack_bytes = self.stack.bytes;
        layout.clobbers = self.clobbers;
        // Only `ip` and the argument registers outlive an epilogue.
        let takes = |register| {
            let mut parts = layout.arguments().flat_map(Passing::parts);
            parts.any(|part| part.location == Location::Register(register))
        };
        let (is_crowded, is_thumb1) =
            (takes(regs::IP) && takes(regs::core(3)), self.cpu.is_thumb1());
        let is_promised =
            matches!(self.signature.convention, ir::Convention::TAIL | ir::Convention::SWIFT_TAIL);
        layout.jumps = match () {
            () if self.cpu.handler_offset.is_some() => Jumps::Nowhere,
            // Thumb-1 can neither pop `lr` nor branch far, so a call is shorter and no slower.
            () if is_thumb1 && !is_promised => Jumps::Nowhere,
            () if is_crowded && (is_thumb1 || self.cpu.has(LONG_CALLS)) => Jumps::Nowhere,
            () if is_crowded => Jumps::ToSymbols,
            () => Jumps::Anywhere,
        };
        if is_promised {
            layout.stack_bytes = DOUBLEWORD.round_up(self.stack.bytes.into()) as u32;
            layout.callee_pops = layout.stack_bytes;
        }
        if self.signature.named.is_some() {
            let free = self.core.next()..CORE_ARGUMENTS;
            layout.unnamed = free.map(|number| (regs::core(number as u8), Ty::S32)).collect();
        }
    }
}
