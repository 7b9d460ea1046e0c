//! What a subtarget can do directly. The builder makes everything else out of that.

use ir::{Align, Error, FloatKind};
use mir::{Opcode, Ty, TypeSet};

/// Start from [`Rules::new`], which allows only what [`mir::op`] calls required:
///
/// ```
/// use downhaul_lower::Rules;
/// use mir::{types::*, op::*};
///
/// let has_divide = false;
/// let mut rules = Rules::new(S32, &[F32, F64]);
/// rules.on(&[SDIV, UDIV]).legal_if(has_divide, &[S32]);
/// rules.on(&[FNEG, FSQRT]).legal(&[F32, F64]);
/// assert!(rules.is_legal(FSQRT, F64) && !rules.is_legal(SDIV, S32));
/// ```
#[derive(Clone, Debug)]
pub struct Rules {
    /// The type of pointers. `S64` may be legal beside a narrower one.
    pub word: Ty,
    pub stack_align: Align,
    /// What the C library's `sinl` and its kin take.
    pub long_double: FloatKind,
    /// The least alignment, in bytes, that a full-width load or store of each type needs.
    pub min_align: [u8; Ty::COUNT],
    /// The same for 16-bit accesses.
    pub min_align_of_halves: u8,
    /// The narrowest legal `COMPARE_EXCHANGE` and `ATOMIC_*`, in bytes. Narrower ones become
    /// loops over a word.
    pub min_atomic_bytes: u8,
    /// The widest atomic operation, in bytes, that calls libgcc's `__sync` routines if it has no
    /// instruction. Others call libatomic.
    pub max_sync_bytes: u8,
    /// Whether atomic operations are plain ones under [`ThreadModel::Single`](basis::ThreadModel).
    pub may_drop_atomics: bool,
    /// The least alignment, in bytes, of `LOAD_PAIR` and `STORE_PAIR`.
    pub min_align_of_pairs: u8,
    /// Where `FLOAT_CONTROL` has the rounding mode.
    pub rounding: RoundingField,
    /// Whether a call leaves its return address on the stack, directly below the arguments.
    pub pushes_return_address: bool,
    /// Whether a frame pointer points at the caller's, with the return address in the next word.
    pub chains_frames: bool,
    /// Whether a `switch` may jump through a table.
    pub has_jump_tables: bool,
    /// How far above the frame pointer those two words really lie, in bytes.
    pub frame_record_offset: i8,
    /// Whether conventions have a register for `swifterror`. If not, it is an ordinary pointer.
    pub swift_error: bool,
    pub upper_half: UpperHalf,
    /// Whether the sum of an access's base and offset wraps around. If not, a constant becomes the
    /// offset only if it is known to stay within an object.
    pub offsets_wrap: bool,
    /// Whether [`Lowering::spaces`](crate::Lowering::spaces) answers.
    pub has_spaces: bool,
    /// Whether conditions are better joined as values than by a branch for each.
    pub has_lane_masks: bool,
    /// Whether to convert between `half` and `float` by `__extendhfsf2` and `__truncsfhf2`.
    pub has_half_routines: bool,
    /// Whether to divide by a constant as by anything else, not by its reciprocal.
    pub divides_cheaply: bool,
    /// Whether `FLOAT_TO_S32` and its kin saturate, and give zero for a NaN.
    pub conversions_saturate: bool,
    /// Whether conventions can place an `inalloca` argument.
    pub in_alloca: bool,
    /// Whether a C++ cleanup ends by calling `__cxa_end_cleanup`, as under ARM's EHABI.
    pub ends_cleanups: bool,
    /// Whether exceptions may be handled by Windows's funclets.
    pub has_funclets: bool,
    /// Whether every function needs an entry in the unwind tables.
    pub always_unwinds: bool,
    /// The routine that a damaged stack guard is handed to, if it is mixed with its own address as in
    /// Microsoft's runtime.
    pub guard_checker: Option<&'static str>,
    /// C's `long` has 32 bits, whatever a word has.
    pub has_short_long: bool,
    /// The runtime lacks `ldexpf`, `frexpf` and libgcc's `__powi` routines, as Microsoft's does.
    pub has_sparse_libm: bool,
    /// The routine that counts calls for `gprof`, and whether it takes the return address. It is
    /// called like any other, unless the target has a snippet for it.
    pub call_counter: Option<(&'static str, bool)>,
    /// The size of a `va_list`, which `va_copy` copies.
    pub va_list_bytes: u8,
    /// The most loads and stores that a `memcpy` becomes in place of a call.
    pub max_inline_moves: u8,
    /// The widest of those, in bytes, if it is in a vector register. With zero, none is.
    pub widest_copy: u8,
    /// The narrowest and the widest vector register, in bits.
    vector_bits: [u32; 2],
    /// The lanes of the longest mask register, or zero.
    mask_lanes: u32,
    types: TypeSet,
    legal: [TypeSet; Opcode::FIRST_TARGET],
    /// The operations on integers that pass through float or vector registers.
    borrowers: Vec<Opcode>,
}

/// What lies above an `S32` in a register of 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpperHalf {
    Anything,
    /// After arithmetic and loads in `S32`.
    Zeros,
    /// In every virtual register whose type is `S32`, so that extending its sign is free.
    ///
    /// An `S64` may still be read as an `S32`, and then has any upper half. The builder mends that
    /// in the lists of jumps, calls and returns, by a `SEXT` of 32 bits in `S32`. Anywhere else the
    /// selector does, if its instruction minds. A convention gives a part the type `S32` only if
    /// every sender extends its sign.
    Sign,
}

/// Two bits of a control register.
#[derive(Clone, Copy, Debug)]
pub struct RoundingField {
    pub shift: u8,
    /// What each value of the field means.
    pub modes: [Rounding; 4],
}

/// In the order of C's `FLT_ROUNDS`.
#[derive(Clone, Copy, Debug)]
pub enum Rounding {
    TowardZero,
    ToNearest,
    Upward,
    Downward,
}

impl Rules {
    /// `others` are the float and vector types that have registers. A float that has none is
    /// an integer, worked on by runtime calls. A vector that has none is a list of scalars.
    ///
    /// Vector registers need a little-endian target. They have 128 bits, and perhaps each other power
    /// of two in a range around that, and at each width come as all that [`Ty::vectors`] gives.
    /// Besides what is required, they must have bitwise operations, sums, differences, comparisons,
    /// and logical shifts by one amount. Above 128 bits those may be left to narrower registers, as
    /// may any optional operation on lanes.
    ///
    /// `F16` and `BF16` may have registers too, with `FLOAT_TO_BITS` and `BITS_TO_FLOAT`. Where they do,
    /// their vectors may, at every width. What is not legal on them is done in `F32`.
    ///
    /// Mask registers come as each power of two of `S1` lanes from two up.
    pub fn new(word: Ty, others: &[Ty]) -> Self {
        use mir::op::*;

        let integers = [Ty::S32, word];
        let floats: Vec<Ty> =
            others.iter().copied().filter(|ty| ty.is_float() && ty.bits() > 16).collect();
        let fixed = others.iter().filter(|ty| ty.is_vector() && !ty.is_scalable());
        let widths = fixed.clone().filter(|ty| !ty.is_mask()).map(|ty| ty.bits());
        let mut rules = Self {
            word,
            stack_align: Align::covering(2 * u64::from(word.bytes())),
            long_double: FloatKind::Double,
            min_align: [1; Ty::COUNT],
            min_align_of_halves: 1,
            min_atomic_bytes: 1,
            max_sync_bytes: 0,
            may_drop_atomics: false,
            min_align_of_pairs: 1,
            rounding: RoundingField { shift: 0, modes: [Rounding::ToNearest; 4] },
            pushes_return_address: false,
            chains_frames: true,
            has_jump_tables: true,
            frame_record_offset: 0,
            swift_error: false,
            upper_half: UpperHalf::Anything,
            offsets_wrap: true,
            has_spaces: false,
            has_lane_masks: false,
            has_half_routines: false,
            divides_cheaply: false,
            conversions_saturate: false,
            in_alloca: false,
            ends_cleanups: false,
            has_funclets: false,
            always_unwinds: false,
            guard_checker: None,
            has_short_long: false,
            has_sparse_libm: false,
            call_counter: None,
            va_list_bytes: word.bytes() as u8,
            max_inline_moves: 4,
            widest_copy: 16,
            vector_bits: [widths.clone().min().unwrap_or(128), widths.max().unwrap_or(128)],
            mask_lanes: fixed.filter(|ty| ty.is_mask()).map(|ty| ty.lanes()).max().unwrap_or(0),
            types: integers.iter().chain(others).copied().collect(),
            legal: [TypeSet::default(); Opcode::FIRST_TARGET],
            borrowers: Vec::new(),
        };
        rules.on(&[ADD, SUB, MUL, AND, OR, XOR, SHL, LSHR, ASHR, COMPARE]).legal(&integers);
        rules.on(&[FADD, FSUB, FMUL, FDIV, COMPARE]).legal(&floats);
        rules
    }

    pub fn on<'r>(&'r mut self, opcodes: &'r [Opcode]) -> Rule<'r> {
        Rule { rules: self, opcodes }
    }

    /// For a function that may touch float and vector registers only where its IR has such values.
    pub(crate) fn spare_float_registers(&mut self) {
        for opcode in self.borrowers.drain(..) {
            [Ty::S32, Ty::S64].into_iter().for_each(|ty| self.legal[opcode.index()].remove(ty));
        }
    }

    #[inline]
    pub fn has_type(&self, ty: Ty) -> bool {
        self.types.contains(ty)
    }

    /// The width of the narrowest vector register that has `bits`, or else of the widest.
    #[inline]
    pub fn register_bits(&self, bits: u32) -> u32 {
        bits.clamp(self.vector_bits[0], self.vector_bits[1]).next_power_of_two()
    }

    #[inline]
    pub fn has_mask_registers(&self) -> bool {
        self.mask_lanes != 0
    }

    pub(crate) fn has_scalable_vectors(&self) -> bool {
        self.has_type(Ty::V16S8.scalable())
    }

    #[cold]
    pub(crate) fn lack_of_scalable_vectors() -> Error {
        Error::new("this target, with the function's features, has no scalable (`vscale`) vectors")
            .with_help("on AArch64 they need `+sve`")
    }

    pub(crate) fn mask_lanes(&self) -> u32 {
        self.mask_lanes
    }

    /// The widest part of a vector register on which an operation is legal.
    pub fn legal_part(&self, opcode: Opcode, mut piece: Ty) -> Option<Ty> {
        while !self.is_legal(opcode, piece) {
            piece = Some(piece.half()).filter(|half| half.bits() >= 128)?;
        }
        Some(piece)
    }

    /// `FENCE`, `PREFETCH` and the operations on pairs of integers are looked up under the word.
    #[inline]
    pub fn is_legal(&self, opcode: Opcode, ty: Ty) -> bool {
        self.legal[opcode.index()].contains(ty)
    }
}

pub struct Rule<'r> {
    rules: &'r mut Rules,
    opcodes: &'r [Opcode],
}

impl Rule<'_> {
    /// Types without registers are passed over.
    pub fn legal(self, types: &[Ty]) -> Self {
        let Rules { types: held, legal, .. } = &mut *self.rules;
        for &ty in types.iter().filter(|&&ty| held.contains(ty)) {
            self.opcodes.iter().for_each(|opcode| legal[opcode.index()].insert(ty));
        }
        self
    }

    /// Vectors with the lanes of `types`, at each of these widths.
    pub fn legal_at(self, widths: &[u32], types: &[Ty]) -> Self {
        widths.iter().fold(self, |rule, &bits| {
            let resized = types.iter().filter_map(|ty| ty.resized(bits));
            rule.legal(&resized.collect::<Vec<_>>())
        })
    }

    /// Says that on integers they use float or vector registers, which `noimplicitfloat` forbids.
    pub fn borrowing_floats(self) -> Self {
        self.rules.borrowers.extend(self.opcodes);
        self
    }

    pub fn legal_if(self, condition: bool, types: &[Ty]) -> Self {
        if condition { self.legal(types) } else { self }
    }
}
