//! Initialised data.

use std::ops::Range;

use super::Object;
use super::symbols::Definition;
use crate::error::Error;
use crate::fixup::DataFixup;
use crate::section::SectionId;
use crate::symbol::Symbol;

/// A run of zeros shorter than this is kept as bytes, so that padding does not split a struct.
const SHORTEST_RUN: u64 = 64;

#[derive(Clone, Debug)]
pub enum Piece {
    /// A range of [`Object::data_bytes`].
    Bytes(Range<usize>),
    Zeros(u64),
    Value(Value),
}

/// `symbol - base + addend`, which is not known before the sections are laid out.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub size: u8,
    pub symbol: Symbol,
    pub base: Option<Symbol>,
    pub addend: i64,
    /// With a base this is relative to the place. Without it, the base must be in the same section.
    pub fixup: Option<DataFixup>,
}

/// One variable, or data that has no symbol.
pub struct Datum {
    pub global: Option<u32>,
    pub section: SectionId,
    /// Whether it is placed with a function, and not with the other data.
    pub is_prefix: bool,
    pub alignment: u64,
    pub size: u64,
    /// A range of [`Object::pieces`].
    pub pieces: Range<usize>,
}

impl Datum {
    /// The zeros between an aligned offset and a prefix that ends at another.
    pub fn leading_zeros(&self) -> u64 {
        if self.is_prefix { self.size.wrapping_neg() & (self.alignment - 1) } else { 0 }
    }
}

/// Appends the contents of one variable. Its symbol's size is all that was appended.
///
/// Data may name a [`Symbol::Global`], `Runtime` or `BlockAddress`.
pub struct DataWriter<'o, 'a> {
    object: &'o mut Object<'a>,
}

impl<'a> Object<'a> {
    /// Starts data in `section`, which defines `global` if there is one. In a section of
    /// [zeros](crate::SectionKind::Zeros) it must be all zeros.
    pub fn define_data(
        &mut self,
        global: Option<u32>,
        section: SectionId,
        alignment: u64,
    ) -> DataWriter<'_, 'a> {
        if let Some(global) = global {
            self.globals[global as usize].definition = Definition::Placed;
        }
        let pieces = self.pieces.len()..self.pieces.len();
        let alignment = alignment.max(1);
        self.data.push(Datum { global, section, is_prefix: false, alignment, size: 0, pieces });
        DataWriter { object: self }
    }

    /// Starts data that ends at the entry of the function that was defined last. The entry keeps
    /// the function's alignment, and has at least `alignment`.
    pub fn define_prefix(&mut self, alignment: u64) -> DataWriter<'_, 'a> {
        let index = self.data.len();
        let placed = self.functions.last_mut().expect("a prefix comes after its function");
        placed.prefix = Some(index);
        let (section, alignment) =
            (placed.section, alignment.max(placed.function.alignment.into()));
        self.define_data(None, section, alignment);
        self.data[index].is_prefix = true;
        DataWriter { object: self }
    }
}

impl DataWriter<'_, '_> {
    /// The bytes appended so far.
    pub fn size(&self) -> u64 {
        self.object.data.last().map_or(0, |datum| datum.size)
    }

    fn push(&mut self, size: u64, piece: Piece) {
        let Object { data, pieces, .. } = &mut *self.object;
        let datum = data.last_mut().expect("a writer has a datum");
        datum.size = datum.size.saturating_add(size);
        match (pieces[datum.pieces.clone()].last_mut(), piece) {
            (Some(Piece::Bytes(last)), Piece::Bytes(more)) => last.end = more.end,
            (Some(Piece::Zeros(last)), Piece::Zeros(more)) => *last = last.saturating_add(more),
            (_, piece) => pieces.push(piece),
        }
        datum.pieces.end = pieces.len();
    }

    fn append(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.object.data_bytes.len();
        write(&mut self.object.data_bytes);
        let end = self.object.data_bytes.len();
        self.push((end - start) as u64, Piece::Bytes(start..end));
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.append(|data| data.extend_from_slice(bytes));
    }

    /// Appends the low `size` bytes of `value`, at most 8, in the target's byte order.
    pub fn integer(&mut self, size: u8, value: u64) {
        let endian = self.object.model.endian;
        self.append(|data| endian.append(data, size, value));
    }

    /// Appends zeros. A long run takes no memory.
    pub fn zeros(&mut self, count: u64) {
        let follows_bytes =
            self.size() > 0 && matches!(self.object.pieces.last(), Some(Piece::Bytes(_)));
        if count < SHORTEST_RUN && follows_bytes {
            self.append(|data| data.resize(data.len() + count as usize, 0));
        } else if count > 0 {
            self.push(count, Piece::Zeros(count));
        }
    }

    /// Appends `symbol + addend` in `size` bytes.
    pub fn address(&mut self, size: u8, symbol: Symbol, addend: i64) -> Result<(), Error> {
        let fixup = self.object.model.data.absolute(size).ok_or_else(|| {
            Error::Unsupported(format!("the target cannot hold an address in {size} bytes"))
        })?;
        self.relocated(fixup, symbol, addend);
        Ok(())
    }

    /// Appends `symbol + addend` through a fixup of the caller's choice.
    pub fn relocated(&mut self, fixup: DataFixup, symbol: Symbol, addend: i64) {
        self.value(fixup.size(), symbol, None, addend, Some(fixup));
    }

    /// Appends `symbol - base + addend` in 1, 2, 4 or 8 bytes. Writing the object fails unless
    /// `base` is in the section of `symbol`, or in that of this data, or is the start of the image.
    pub fn difference(&mut self, size: u8, symbol: Symbol, base: Symbol, addend: i64) {
        if let Some(fixup) = self.object.model.data.from_image.filter(|it| it.size() == size)
            && let Symbol::Global(base) = base
            && *self.object.globals[base as usize].declaration.name == *b"__ImageBase"
        {
            return self.relocated(fixup, symbol, addend);
        }
        let symbol = match symbol {
            Symbol::Global(global) => Symbol::Global(self.object.local_alias(global)),
            other => other,
        };
        self.value(size, symbol, Some(base), addend, self.object.model.data.relative(size));
    }

    /// Like [`difference`](Self::difference), but to a PLT entry if the target can say so.
    pub fn plt_difference(&mut self, size: u8, symbol: Symbol, base: Symbol, addend: i64) {
        match self.object.model.data.callee.filter(|plt| plt.size() == size) {
            Some(plt) => self.value(size, symbol, Some(base), addend, Some(plt)),
            None => self.difference(size, symbol, base, addend),
        }
    }

    fn value(
        &mut self,
        size: u8,
        symbol: Symbol,
        base: Option<Symbol>,
        addend: i64,
        fixup: Option<DataFixup>,
    ) {
        self.push(size.into(), Piece::Value(Value { size, symbol, base, addend, fixup }));
    }
}
