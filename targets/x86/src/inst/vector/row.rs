//! What the table says of a family of instructions, and the words in which it says it.

use target::Feature;

use crate::features::{AVX512, AVX512BW, AVX512FP16};
use crate::inst::mode::{Length, Mode};
use crate::size::Size;

/// Which field of an encoding holds which operand. SSE has no `vvvv`, and there the result takes
/// the register of the operand that would be in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// `reg = op r/m`.
    Unary,
    /// `reg = vvvv op r/m`.
    Binary,
    Commutative,
    /// `reg = op(reg, vvvv, r/m)`.
    Ternary,
    /// `reg = reg op r/m`, in every encoding.
    Updating,
    /// `r/m = op reg`.
    Store,
    /// `vvvv = op r/m`, with this digit in `reg`.
    Digit(u8),
    /// Sets the flags from `reg` and `r/m`.
    Test,
    /// Like `Binary`, with a third source in the immediate.
    Blend,
    /// Like `Updating`, with a third source in `xmm0`.
    WithXmm0,
    /// Stores `reg` under the mask in `vvvv`, which is the first source.
    StoreMasked,
    /// Compares `reg` with `r/m`, whose lengths may be in `eax` and `edx`. The result is in `ecx`.
    StringIndex,
    /// The same, where it is in `xmm0`.
    StringMask,
    /// The encoder expands these four.
    Fill,
    Constant,
    Gather,
    Scatter,
}

impl Layout {
    /// How many sources an instruction has, apart from one that it merges into.
    pub fn sources(self) -> usize {
        use Layout::*;
        match self {
            Unary | Store | Digit(_) => 1,
            Ternary | Blend | WithXmm0 => 3,
            _ => 2,
        }
    }
}

/// The size of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// The instruction's length over this.
    Part(u8),
    Lane,
    Bytes(u8),
}

/// The encodings in which the W bit is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wide {
    Never,
    InEvex,
    /// In the SSE encoding, only if it has a general register.
    Always,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Quirks: u16 {
        /// It has an immediate byte.
        const BYTE = 1;
        /// Its result, or its last source, is a general register.
        const TO_GENERAL = 1 << 1;
        const FROM_GENERAL = 1 << 2;
        /// Its result, or its last source, is a mask register.
        const TO_MASK = 1 << 3;
        const FROM_MASK = 1 << 4;
        /// It takes no mask.
        const UNMASKED = 1 << 5;
        const NO_BROADCAST = 1 << 6;
        /// Its `r/m` is never in memory, or always.
        const NO_MEMORY = 1 << 7;
        const ONLY_MEMORY = 1 << 8;
        /// It can suppress exceptions, and it can also take a rounding mode.
        const QUIET = 1 << 9;
        const ROUNDS = 1 << 10;
        /// It has only the SSE encoding.
        const LEGACY = 1 << 11;
        /// Its result shares a register with no source.
        const DISTINCT = 1 << 12;
        /// Its first two sources are factors, and may change places.
        const FACTORS_FIRST = 1 << 13;
        /// It reads or writes only some lanes in memory, so a short displacement counts lanes.
        const SPARSE = 1 << 14;
    }
}

/// One member of a family.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    /// As in [`Encoding::code`](crate::inst::Encoding::code), where 5 and 6 are maps too. It is zero
    /// if there is no such member.
    pub code: u32,
    pub wide: Wide,
    /// What its EVEX encoding needs, if it has one.
    pub evex: Option<Feature>,
    pub is_evex_only: bool,
    /// What one bit of a mask governs.
    pub lane: Size,
}

#[derive(Clone, Copy)]
pub struct Row {
    /// The mnemonic, without the `v` of VEX if it has an SSE encoding. `*` stands for the letter of
    /// the lane, `%` for `ps` and its kin, and `#` for the size of a general register. Spaces part
    /// the names for each lane, `|` the VEX name from the EVEX one, and `/` packed from scalar.
    spelling: &'static str,
    /// For each size of lane, and then the same for scalars.
    variants: [Variant; 8],
    pub layout: Layout,
    /// Of the operands in those fields. That in `vvvv` has the whole length.
    pub reg: Width,
    pub rm: Width,
    pub lengths: [Length; 2],
    pub quirks: Quirks,
    /// The feature for its VEX encoding, if that came after the EVEX one.
    pub late_vex: Option<Feature>,
}

const SIZES: [Size; 4] = [Size::Byte, Size::Word, Size::Long, Size::Quad];
const ABSENT: Variant =
    Variant { code: 0, wide: Wide::Never, evex: None, is_evex_only: false, lane: Size::Long };

const fn has_letter(letters: &str, letter: u8) -> bool {
    let mut at = 0;
    while at < letters.len() && letters.as_bytes()[at] != letter {
        at += 1;
    }
    at < letters.len()
}

const fn variant(code: u32, lane: Size) -> Variant {
    let wide = if matches!(lane, Size::Quad) { Wide::InEvex } else { Wide::Never };
    let evex = Some(if matches!(lane, Size::Byte | Size::Word) { AVX512BW } else { AVX512 });
    if code == 0 { ABSENT } else { Variant { code, wide, evex, is_evex_only: false, lane } }
}

/// A family with a code for bytes, words, doublewords and quadwords. Where the first two share one,
/// the W bit tells them apart.
pub(super) const fn lanes(spelling: &'static str, codes: [u32; 4], layout: Layout) -> Row {
    let (mut variants, mut at) = ([ABSENT; 8], 0);
    while at < 4 {
        variants[at] = variant(codes[at], SIZES[at]);
        at += 1;
    }
    if codes[0] == codes[1] {
        variants[1].wide = Wide::InEvex;
    }
    let (whole, lengths) = (Width::Part(1), [Length::X, Length::Z]);
    let quirks = Quirks::empty();
    Row { spelling, variants, layout, reg: whole, rm: whole, lengths, quirks, late_vex: None }
}

/// One instruction, whatever size a mode names.
pub(super) const fn one(lane: Size, spelling: &'static str, code: u32, layout: Layout) -> Row {
    let (mut row, it) = (lanes(spelling, [0; 4], layout), variant(code, lane));
    row.variants = [it, it, it, it, ABSENT, ABSENT, ABSENT, ABSENT];
    row
}

/// A family with a code for packed and for scalar halves, singles and doubles.
pub(super) const fn formats(spelling: &'static str, codes: [[u32; 3]; 2], layout: Layout) -> Row {
    let (mut row, mut at) = (lanes(spelling, [0; 4], layout), 0);
    while at < 6 {
        let (code, size) = (codes[at / 3][at % 3], at % 3 + 1);
        let mut it = variant(code, SIZES[size]);
        if size == 1 && code != 0 {
            (it.evex, it.is_evex_only) = (Some(AVX512FP16), true);
        }
        row.variants[at / 3 * 4 + size] = it;
        at += 1;
    }
    row
}

/// Those of `codes` whose letters are in `members`: `hsd` for packed floats, and `HSD` for scalars.
const fn among(members: &str, mut codes: [[u32; 3]; 2]) -> [[u32; 3]; 2] {
    let mut at = 0;
    while at < 6 {
        if !has_letter(members, b"hsdHSD"[at]) {
            codes[at / 3][at % 3] = 0;
        }
        at += 1;
    }
    codes
}

/// Floats of the first map, whose prefix tells their format.
pub(super) const fn floats(
    spelling: &'static str,
    members: &str,
    opcode: u32,
    layout: Layout,
) -> Row {
    let (half, other) = (0x0500 | opcode, 0x0f00 | opcode);
    let codes = [
        [half, other, 0x66 << 16 | other],
        [0xf3 << 16 | half, 0xf3 << 16 | other, 0xf2 << 16 | other],
    ];
    formats(spelling, among(members, codes), layout)
}

/// Floats of the later maps, where W marks doubles and scalars have the next opcode.
pub(super) const fn later(spelling: &'static str, members: &str, code: u32, layout: Layout) -> Row {
    let half = if code >> 8 & 0xff == 0x38 { code & !0xff00 | 0x0600 } else { code & 0xffff };
    let codes = [[half, code, code], [half + 1, code + 1, code + 1]];
    formats(spelling, among(members, codes), layout).wide("q", Wide::Always)
}

/// A conversion of each lane. The wider side has the instruction's length.
pub(super) const fn convert(spelling: &'static str, code: u32, from: Size, to: Size) -> Row {
    let (narrow, wide) = if (from as u8) < to as u8 { (from, to) } else { (to, from) };
    let (mut row, part) =
        (one(wide, spelling, code, Layout::Unary), Width::Part(1 << (wide as u8 - narrow as u8)));
    if (from as u8) < to as u8 {
        row.rm = part;
    } else if (from as u8) > to as u8 {
        // A listing could not tell the size of an operand in memory.
        row = Row { reg: part, ..row.with(Quirks::NO_MEMORY) };
    }
    row.wide("bwdq", if matches!(from, Size::Quad) { Wide::InEvex } else { Wide::Never })
}

/// An operation on mask registers of 8, 16, 32 or 64 bits.
pub(super) const fn masks(spelling: &'static str, opcode: u32, layout: Layout) -> Row {
    let codes = [0x660f00 | opcode, 0x0f00 | opcode, 0x660f00 | opcode, 0x0f00 | opcode];
    lanes(spelling, codes, layout).wide("dq", Wide::Always).on_masks()
}

/// Changes each variant whose lane has one of these letters.
macro_rules! for_variants {
    ($row:ident, $letters:expr, |$it:ident| $change:expr) => {{
        let mut at = 0;
        while at < 8 {
            let $it = &mut $row.variants[at];
            if $it.code != 0 && has_letter($letters, b"bwdq"[at % 4]) {
                $change;
            }
            at += 1;
        }
        $row
    }};
}

impl Row {
    pub(super) const fn with(self, quirks: Quirks) -> Self {
        Self { quirks: self.quirks.union(quirks), ..self }
    }

    pub(super) const fn byte(self) -> Self {
        self.with(Quirks::BYTE)
    }

    pub(super) const fn rm(self, rm: Width) -> Self {
        Self { rm, ..self }
    }

    pub(super) const fn at(self, shortest: Length, longest: Length) -> Self {
        Self { lengths: [shortest, longest], ..self }
    }

    /// It has only 128 bits, and takes no mask.
    pub(super) const fn short(self) -> Self {
        self.at(Length::X, Length::X).with(Quirks::UNMASKED)
    }

    pub(super) const fn wide(mut self, letters: &str, wide: Wide) -> Self {
        for_variants!(self, letters, |it| it.wide = wide)
    }

    /// These variants have only the EVEX encoding.
    pub(super) const fn new_in(mut self, letters: &str) -> Self {
        for_variants!(self, letters, |it| it.is_evex_only = true)
    }

    pub(super) const fn evex(self) -> Self {
        self.new_in("bwdq")
    }

    /// The EVEX encodings of these variants need `feature`.
    pub(super) const fn needs_for(mut self, letters: &str, feature: Feature) -> Self {
        for_variants!(self, letters, |it| it.evex = Some(feature))
    }

    pub(super) const fn needs(self, feature: Feature) -> Self {
        self.needs_for("bwdq", feature)
    }

    pub(super) const fn no_evex(mut self) -> Self {
        self.lengths[1] =
            if matches!(self.lengths[1], Length::Z) { Length::Y } else { self.lengths[1] };
        for_variants!(self, "bwdq", |it| it.evex = None)
    }

    pub(super) const fn legacy(self) -> Self {
        self.short().no_evex().with(Quirks::LEGACY)
    }

    pub(super) const fn late_vex(self, feature: Feature) -> Self {
        Self { late_vex: Some(feature), ..self }
    }

    pub(super) const fn on_masks(self) -> Self {
        self.short().no_evex().rm(Width::Lane).with(Quirks::TO_MASK.union(Quirks::FROM_MASK))
    }

    #[inline]
    pub const fn has(&self, quirks: Quirks) -> bool {
        self.quirks.intersects(quirks)
    }

    /// Whether it works on nothing but mask registers and general ones.
    pub fn is_on_masks(&self) -> bool {
        self.has(Quirks::TO_MASK) && self.has(Quirks::FROM_MASK)
    }

    /// A row that has no scalars takes that length for 128 bits.
    #[inline]
    fn is_scalar(&self, mode: Mode) -> bool {
        mode.length() == Length::Scalar
            && self.variants[4 + (mode.size() as usize + 3) % 4].code != 0
    }

    #[inline]
    pub fn variant(&self, mode: Mode) -> &Variant {
        &self.variants[4 * usize::from(self.is_scalar(mode)) + (mode.size() as usize + 3) % 4]
    }

    /// The mode of each variant, at the shortest length.
    pub fn modes(&self) -> impl Iterator<Item = Mode> {
        let present = (0..8).filter(|&at| self.variants[at].code != 0);
        present.map(|at| {
            Mode::from(SIZES[at % 4]) | if at < 4 { self.lengths[0] } else { Length::Scalar }
        })
    }

    /// How many bytes an operand has.
    #[inline]
    pub fn bytes(&self, width: Width, mode: Mode) -> u32 {
        match width {
            Width::Bytes(bytes) => bytes.into(),
            Width::Part(part) if !self.is_scalar(mode) => mode.length().bytes() / u32::from(part),
            _ => self.variant(mode).lane.bytes(),
        }
    }

    /// How many bytes it reads or writes, if `r/m` is in memory.
    #[inline]
    pub fn memory_bytes(&self, mode: Mode) -> u32 {
        self.bytes(if mode.has(Mode::BROADCAST) { Width::Lane } else { self.rm }, mode)
    }

    /// Whether one lane in memory can stand for all those of `r/m`.
    pub fn broadcasts(&self, mode: Mode) -> bool {
        let quirks = Quirks::NO_BROADCAST | Quirks::UNMASKED | Quirks::NO_MEMORY | Quirks::SPARSE;
        (self.rm == Width::Part(1) && !self.is_scalar(mode) && self.layout != Layout::Store)
            && self.variant(mode).lane >= Size::Long
            && !self.has(quirks)
    }

    /// The mnemonic, in pieces, and without any `#`.
    pub fn name(&self, mode: Mode, is_evex: bool) -> [&'static str; 3] {
        let (lane, is_scalar) = ((mode.size() as usize + 3) % 4, self.is_scalar(mode));
        let pick = |text: &'static str, mark, at: usize| text.split(mark).nth(at).unwrap_or(text);
        let name = pick(pick(self.spelling, ' ', lane), '|', is_evex.into());
        let name = pick(name, '/', is_scalar.into()).trim_end_matches('#');
        let (suffixes, parts) = match name.split_once('%') {
            Some(parts) if is_scalar => (["", "sh", "ss", "sd"], parts),
            Some(parts) => (["", "ph", "ps", "pd"], parts),
            None if let Some(parts) = name.split_once('*') => (["b", "w", "d", "q"], parts),
            None => ([""; 4], (name, "")),
        };
        [parts.0, suffixes[lane], parts.1]
    }

    /// Whether its mnemonic ends with the size of its general register.
    pub fn names_general_size(&self) -> bool {
        self.spelling.ends_with('#')
    }

    /// The mode of the variant that has this mnemonic, where neither has a leading `v`.
    pub fn mode_named(&self, name: &str) -> Option<Mode> {
        let own = self.spelling.trim_start_matches(['-', ' ', 'v']);
        if own.as_bytes()[..2] != *name.as_bytes().get(..2)? && !self.spelling.contains(' ') {
            return None;
        }
        self.modes().find(|&mode| {
            let [stem, suffix, end] = self.name(mode, false);
            let rest = name.strip_prefix(stem.trim_start_matches('v'));
            rest.and_then(|rest| rest.strip_prefix(suffix)) == Some(end)
        })
    }
}
