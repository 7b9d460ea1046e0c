//! What code and data leave open until symbols have addresses.
//!
//! A *fixup* asks for `wanted + addend - base` to be written into a field. Its kind has those three
//! parts: what is [`Wanted`] of the symbol, the base that it is [measured](Measure) from, and the
//! [`Field`]. A format maps each kind to one of its relocations. A loader needs no such table: it
//! finds the two addresses, and calls [`Model::apply`](crate::Model::apply).
//!
//! AArch64 loads the address of `g` from the GOT with two:
//!
//! ```text
//! adrp x0, :got:g               GotEntry, FromPage, the field of `adrp`
//! ldr  x0, [x0, :got_lo12:g]    GotEntry, Absolute, the offset in a page of an 8-byte access
//! ```

use crate::symbol::Symbol;

/// The address or number that a fixup wants, given its symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wanted {
    /// The fixup only tells a linker something.
    Nothing,
    Address,
    /// The address of a function, or of a stub that leads to it.
    Callee,
    /// The address of the GOT, whatever the symbol.
    Got,
    /// The address of a word that holds the symbol's.
    GotEntry,
    /// The same, but only calls use it, so it may be bound lazily.
    CalleeEntry,
    /// The distance from the thread pointer to a variable.
    ThreadOffset,
    /// The address of a word that holds that distance.
    ThreadOffsetEntry,
    /// The offset of a variable in its module's thread-local block.
    ModuleOffset,
    /// The address of the argument with which `__tls_get_addr` finds a variable.
    VariableEntry,
    /// The same for the start of its module's block.
    ModuleEntry,
    /// The address of a thread-local variable's descriptor, which names the routine that finds it.
    Descriptor,
    /// A function, in the way that the platform lists constructors.
    Constructor,
    /// A type's description, in the way that the platform's EHABI tables hold it.
    TypeInfo,
}

/// What is subtracted from the value that a fixup wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    Absolute,
    /// The address of the field.
    FromPlace,
    /// The same, after both are rounded down to 4 KiB.
    FromPage,
    /// The address of the field, rounded down to 256 MiB.
    FromRegion,
    /// What the register that reaches the GOT holds.
    FromGot,
    /// The start of the program or library.
    FromImage,
    /// The start of the section that holds the symbol.
    FromSection,
}

/// Where a fixup's value goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    None,
    /// An integer of so many bytes.
    Data(u8),
    /// The low 31 bits of an integer of 4 bytes.
    Data31,
    /// It is added to an integer of so many bytes, or taken from it. The two together make a
    /// distance that only the linker knows.
    Added(u8),
    Subtracted(u8),
    /// Some bits of an instruction, by a number of the target's own.
    Instruction(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FixupKind {
    pub wanted: Wanted,
    pub measure: Measure,
    pub field: Field,
}

impl FixupKind {
    pub const ABSOLUTE_1: Self = Self::absolute(1);
    pub const ABSOLUTE_2: Self = Self::absolute(2);
    pub const ABSOLUTE_4: Self = Self::absolute(4);
    pub const ABSOLUTE_8: Self = Self::absolute(8);
    pub const RELATIVE_1: Self = Self::relative(1);
    pub const RELATIVE_2: Self = Self::relative(2);
    pub const RELATIVE_4: Self = Self::relative(4);
    pub const RELATIVE_8: Self = Self::relative(8);
    pub const RELATIVE_31: Self = Self::new(Wanted::Address, Measure::FromPlace, Field::Data31);
    pub const CALLEE_4: Self = Self::new(Wanted::Callee, Measure::FromPlace, Field::Data(4));
    pub const FROM_GOT_4: Self = Self::new(Wanted::Address, Measure::FromGot, Field::Data(4));
    pub const FROM_IMAGE_4: Self = Self::new(Wanted::Address, Measure::FromImage, Field::Data(4));
    pub const FROM_SECTION_4: Self =
        Self::new(Wanted::Address, Measure::FromSection, Field::Data(4));
    pub const MODULE_OFFSET_4: Self =
        Self::new(Wanted::ModuleOffset, Measure::Absolute, Field::Data(4));
    pub const MODULE_OFFSET_8: Self =
        Self::new(Wanted::ModuleOffset, Measure::Absolute, Field::Data(8));
    pub const TYPE_INFO_4: Self = Self::new(Wanted::TypeInfo, Measure::Absolute, Field::Data(4));
    /// The number that the linked file has for the symbol's section. It takes no addend.
    pub const SECTION_NUMBER: Self =
        Self::new(Wanted::Nothing, Measure::FromSection, Field::Data(2));
    /// Makes a linker bring the symbol in.
    pub const DEPENDENCY: Self = Self::new(Wanted::Nothing, Measure::Absolute, Field::None);

    pub const fn new(wanted: Wanted, measure: Measure, field: Field) -> Self {
        Self { wanted, measure, field }
    }

    /// An address in `size` bytes.
    pub const fn absolute(size: u8) -> Self {
        Self::new(Wanted::Address, Measure::Absolute, Field::Data(size))
    }

    /// A distance from the place itself in `size` bytes.
    pub const fn relative(size: u8) -> Self {
        Self::new(Wanted::Address, Measure::FromPlace, Field::Data(size))
    }

    /// The two that make a distance in `size` bytes: for its end, and for its start.
    pub const fn pair(size: u8) -> [Self; 2] {
        let end = Self::new(Wanted::Address, Measure::Absolute, Field::Added(size));
        [end, Self { field: Field::Subtracted(size), ..end }]
    }

    /// The bytes in its integer, or zero if it is not for data.
    #[inline]
    pub const fn data_size(self) -> u8 {
        match self.field {
            Field::Data(size) | Field::Added(size) | Field::Subtracted(size) => size,
            Field::Data31 => 4,
            Field::None | Field::Instruction(_) => 0,
        }
    }
}

/// Whether `value` is a signed number of so many bits, from 1 to 64.
#[inline]
pub fn fits_bits(value: i64, bits: u32) -> bool {
    matches!(value >> (bits - 1), -1..=0)
}

/// A kind of fixup for data, with the directive that asks an assembler for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DataFixup {
    pub kind: FixupKind,
    /// With `{}` for the symbol: `.4byte {}@GOTOFF`, `.gpword {}`. The addend is written after it.
    pub spelling: &'static str,
}

impl DataFixup {
    /// An address in 1, 2, 4 or 8 bytes.
    pub const fn absolute(size: u8) -> Self {
        let spellings = [".byte {}", ".2byte {}", ".4byte {}", ".8byte {}"];
        Self { kind: FixupKind::absolute(size), spelling: spellings[size.ilog2() as usize] }
    }

    /// A distance from the place itself in 1, 2, 4 or 8 bytes.
    pub const fn relative(size: u8) -> Self {
        let spellings = [".byte {}-.", ".2byte {}-.", ".4byte {}-.", ".8byte {}-."];
        Self { kind: FixupKind::relative(size), spelling: spellings[size.ilog2() as usize] }
    }

    #[inline]
    pub const fn size(self) -> u8 {
        self.kind.data_size()
    }
}

/// The directive for an integer of 1, 2, 4 or 8 bytes. These never align, unlike `.word`.
pub fn integer_directive(size: u8) -> &'static str {
    match size {
        1 => ".byte",
        2 => ".2byte",
        4 => ".4byte",
        _ => ".8byte",
    }
}

/// How a debugger is told the offset of a variable in its module's thread-local block.
#[derive(Clone, Copy, Debug)]
pub struct ThreadOffset {
    pub fixup: DataFixup,
    pub addend: i64,
}

/// How code stays aligned where a linker may shorten what comes before it.
#[derive(Clone, Copy, Debug)]
pub struct Shrinking {
    /// Marks padding, whose size is the addend. The linker keeps just what it takes to reach a
    /// multiple of the next power of two.
    pub padding: FixupKind,
    /// The linker deletes multiples of so many bytes.
    pub unit: u32,
}

/// The fixups that a target's data can have.
#[derive(Clone, Copy, Debug)]
pub struct DataFixups {
    /// The sum of the sizes that an address can have, and that of a distance from the place.
    pub absolute_sizes: u8,
    pub relative_sizes: u8,
    /// Whether any distance can be a [pair](FixupKind::pair). One within code then always is, as
    /// the linker may shorten the code, and each place in code is named by a symbol of its own.
    pub has_pairs: bool,
    /// If any of the module's code [allows that](crate::CodeBuffer::allow_shrinking).
    pub shrinking: Option<Shrinking>,
    /// The distance to a [`Wanted::Callee`], spelled without the place: `.4byte {}@PLT`.
    pub callee: Option<DataFixup>,
    /// For lists of constructors and destructors, if they do not hold plain addresses.
    pub constructor: Option<DataFixup>,
    /// Without one, debuggers are not told where thread-local variables are.
    pub thread_offset: Option<ThreadOffset>,
    /// An address in 4 bytes, from the start of the image.
    pub from_image: Option<DataFixup>,
    /// An offset into a section, if a plain address will not do for one that is not loaded.
    pub from_section: Option<DataFixup>,
    /// If not, a [`Wanted::GotEntry`] becomes the address of a word that the object itself names.
    pub has_got: bool,
}

impl DataFixups {
    /// The plain ones for which a format has relocations.
    pub fn among(has: impl Fn(FixupKind) -> bool) -> Self {
        let sizes = |kind: fn(u8) -> FixupKind| {
            [1, 2, 4, 8].into_iter().filter(|&size| has(kind(size))).sum()
        };
        Self {
            absolute_sizes: sizes(FixupKind::absolute),
            relative_sizes: sizes(FixupKind::relative),
            has_pairs: FixupKind::pair(4).into_iter().all(&has),
            shrinking: None,
            callee: None,
            constructor: None,
            thread_offset: None,
            from_image: None,
            from_section: None,
            has_got: true,
        }
    }

    #[inline]
    pub fn absolute(&self, size: u8) -> Option<DataFixup> {
        (size.is_power_of_two() && self.absolute_sizes & size != 0)
            .then(|| DataFixup::absolute(size))
    }

    #[inline]
    pub fn relative(&self, size: u8) -> Option<DataFixup> {
        (size.is_power_of_two() && self.relative_sizes & size != 0)
            .then(|| DataFixup::relative(size))
    }
}

/// The runs of bytes that a function adds to an object's sections.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Code,
    JumpTables,
    /// The LSDA, or under EHABI and on Windows the function's whole entry in the exception table.
    Exceptions,
    /// The instructions of the FDE, or under EHABI the compact word for the index, or on Windows
    /// the function's entries in the index.
    Unwind,
}

/// What a finished fixup refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    None,
    /// A global, runtime name, block address or constant.
    Symbol(Symbol),
    /// A word of data that points to a global.
    IndirectGlobal(u32),
    IndirectRuntime(&'static str),
    /// An offset into the function's code.
    Code(u32),
    /// An offset into the function's jump tables.
    JumpTables(u32),
    /// An offset into its [`Part::Exceptions`].
    Exceptions(u32),
}

impl Target {
    /// The word that points to a global or a runtime name.
    pub fn pointer_to(symbol: Symbol) -> Option<Self> {
        match symbol {
            Symbol::Global(index) => Some(Self::IndirectGlobal(index)),
            Symbol::Runtime(name) => Some(Self::IndirectRuntime(name)),
            _ => None,
        }
    }

    /// The symbol that an indirect word points to.
    pub fn indirect(self) -> Option<Symbol> {
        match self {
            Self::IndirectGlobal(index) => Some(Symbol::Global(index)),
            Self::IndirectRuntime(name) => Some(Symbol::Runtime(name)),
            _ => None,
        }
    }
}

/// A fixup of a finished function. Where addends are kept in place, an instruction already holds
/// its own, and data does not.
#[derive(Clone, Copy, Debug)]
pub struct Fixup {
    /// From the start of its part.
    pub offset: u32,
    pub kind: FixupKind,
    pub part: Part,
    pub addend: i64,
    pub target: Target,
}

impl Fixup {
    /// The two that put the distance between offsets into code in an integer of `size` bytes.
    pub(crate) fn distance(part: Part, offset: usize, size: u8, [from, to]: [u32; 2]) -> [Self; 2] {
        let ([end, start], offset) = (FixupKind::pair(size), offset as u32);
        [(end, to), (start, from)].map(|(kind, at)| Self {
            offset,
            kind,
            part,
            addend: 0,
            target: Target::Code(at),
        })
    }
}
