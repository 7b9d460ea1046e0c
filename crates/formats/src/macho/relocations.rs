//! Turns the fixups of one section into relocations against atoms, and writes their addends.

use mc::image::{Image, ImageFixup, Meaning, Place, SectionIndex, SymbolIndex};
use mc::{Endian, Error, Field, FixupKind, Measure, PointerEncoding, SectionKind, Wanted};
use object::macho::{RelocationInfo, RelocationType};

use super::atoms::Atoms;
use super::symbols::Home;
use super::{Addend, Machine, Relocation};

pub(super) struct Relocator<'r, 'o> {
    pub machine: &'r Machine,
    pub image: &'r Image<'o>,
    pub atoms: &'r Atoms,
    pub homes: &'r [Home],
    pub indices: &'r [u32],
    pub section: SectionIndex,
    /// Its bytes, and where they start in the file's section.
    pub bytes: &'r mut [u8],
    pub start: u32,
    pub is_debug: bool,
    pub relocations: &'r mut Vec<RelocationInfo>,
}

impl Relocator<'_, '_> {
    /// They go from the last to the first, as linkers expect.
    pub fn run(&mut self) -> Result<(), Error> {
        let mut fixups = self.image.sections[self.section as usize].fixups.iter().rev();
        while let Some(fixup) = fixups.next() {
            let done = match fixup.kind {
                Meaning::Known(FixupKind { field: Field::Subtracted(size), .. }) => {
                    fixups.next().and_then(|end| self.difference(end, fixup, size))
                }
                Meaning::Known(kind) => self.single(fixup, kind),
                Meaning::Foreign(_) => None,
            };
            done.ok_or_else(|| self.refuse(fixup))?;
        }
        Ok(())
    }

    #[cold]
    fn refuse(&self, fixup: &ImageFixup) -> Error {
        let name = fixup.symbol.map_or(&[][..], |index| self.image.symbols[index as usize].name);
        Error::Unsupported(format!(
            "Mach-O has no relocation for this way of referring to `{}`, in `{}`",
            name.escape_ascii(),
            self.image.sections[self.section as usize].header.name.escape_ascii()
        ))
    }

    /// The written symbol and the addend that mean the same as a fixup's. `excess` is the part of
    /// the addend that does not lead to the target.
    #[inline]
    fn target(&self, fixup: &ImageFixup, excess: i64) -> Option<(SymbolIndex, i64)> {
        let index = fixup.symbol?;
        if self.atoms.is_written[index as usize] {
            return Some((index, fixup.addend));
        }
        let symbol = &self.image.symbols[index as usize];
        let Place::Section(section) = symbol.place else { return None };
        let sum = (symbol.value as i64).wrapping_add(fixup.addend);
        let is_section = symbol.kind == mc::SymbolKind::Section;
        let inside = if is_section { sum.wrapping_sub(excess) } else { symbol.value as i64 };
        let (start, atom) = self.atoms.at(section, inside)?;
        Some((atom, sum.wrapping_sub(start)))
    }

    #[inline]
    fn single(&mut self, fixup: &ImageFixup, kind: FixupKind) -> Option<()> {
        let (offset, size) = (fixup.offset as usize, kind.data_size());
        match (kind.wanted, kind.measure, kind.field) {
            (Wanted::Address, Measure::Absolute, Field::Data(_)) => self.address(fixup, size),
            (Wanted::Address, Measure::FromPlace, Field::Data(_)) => self.distance(fixup, size),
            _ => {
                let (symbol, addend) = self.target(fixup, 0)?;
                let before = self.bytes[..offset].last_chunk().copied().unwrap_or_default();
                self.apply((self.machine.instruction)(kind, addend, before)?, offset, symbol)
            }
        }
    }

    #[inline]
    fn apply(&mut self, relocation: Relocation, offset: usize, symbol: SymbolIndex) -> Option<()> {
        match relocation.addend {
            Addend::None | Addend::Before(_, 0) => {}
            Addend::InField(addend) => self.fill(offset, 4, addend.into())?,
            Addend::Before(kind, addend) => {
                mc::fits_bits(addend.into(), 24).then_some(())?;
                self.add(kind, offset, 4, addend as u32 & 0xff_ffff).r_extern = false;
            }
        }
        let symbol = self.indices[symbol as usize];
        self.add(relocation.kind, offset, 4, symbol).r_pcrel = relocation.is_relative;
        Some(())
    }

    /// Debug information is never linked. Its offsets are final, and `dsymutil` expects the
    /// addresses of this object in place.
    fn address(&mut self, fixup: &ImageFixup, size: u8) -> Option<()> {
        let (offset, symbol) = (fixup.offset as usize, &self.image.symbols[fixup.symbol? as usize]);
        if let (true, Place::Section(section)) = (self.is_debug, symbol.place) {
            let within = (symbol.value as i64).wrapping_add(fixup.addend);
            if size == 4 {
                return self.fill(offset, size, within);
            }
            let Home { number, address } = self.homes[section as usize];
            self.add(self.machine.unsigned, offset, size, number.into()).r_extern = false;
            return self.fill(offset, size, within.wrapping_add(address as i64));
        }
        let (symbol, addend) = self.target(fixup, 0).filter(|_| size == 8)?;
        self.add(self.machine.unsigned, offset, size, self.indices[symbol as usize]);
        self.fill(offset, size, addend)
    }

    /// A distance from the field is one from the start of the field's atom, less the rest.
    fn distance(&mut self, fixup: &ImageFixup, size: u8) -> Option<()> {
        let offset = fixup.offset as usize;
        let is_frame =
            self.image.sections[self.section as usize].header.kind == SectionKind::Frames;
        if is_frame && self.is_personality(offset) {
            self.bytes[offset - 1] = PointerEncoding::RELATIVE_4.indirect().0;
            return self.apply(self.machine.to_got, offset, self.target(fixup, 0)?.0);
        }
        let (start, base) = self.atoms.at(self.section, offset as i64)?;
        let rest = offset as i64 - start;
        // The entries of a jump table count from its start.
        let (symbol, addend) = self.target(fixup, if is_frame { 0 } else { rest })?;
        self.subtract([symbol, base], offset, size, addend.wrapping_sub(rest))
    }

    /// Only a CIE points to a personality. It has zero where an FDE has the way to its CIE, and
    /// is short.
    fn is_personality(&self, offset: usize) -> bool {
        const START: &[u8] = b"\0\0\0\0\x01zP";
        let before = &self.bytes[offset.saturating_sub(16)..offset];
        before.last() == Some(&PointerEncoding::RELATIVE_4.0)
            && before.windows(START.len()).any(|window| window == START)
    }

    fn difference(&mut self, end: &ImageFixup, start: &ImageFixup, size: u8) -> Option<()> {
        let ((symbol, added), (base, taken)) = (self.target(end, 0)?, self.target(start, 0)?);
        matches!(self.image.symbols[base as usize].place, Place::Section(_)).then_some(())?;
        self.subtract([symbol, base], end.offset as usize, size, added.wrapping_sub(taken))
    }

    fn subtract(
        &mut self,
        [symbol, base]: [SymbolIndex; 2],
        offset: usize,
        size: u8,
        addend: i64,
    ) -> Option<()> {
        if symbol != base {
            matches!(size, 4 | 8).then_some(())?;
            self.add(self.machine.subtractor, offset, size, self.indices[base as usize]);
            self.add(self.machine.unsigned, offset, size, self.indices[symbol as usize]);
        }
        self.fill(offset, size, addend)
    }

    #[inline]
    fn fill(&mut self, offset: usize, size: u8, value: i64) -> Option<()> {
        Endian::Little.write(self.bytes.get_mut(offset..offset + usize::from(size))?, value as u64);
        (size == 8 || mc::fits_bits(value, 8 * u32::from(size) + 1)).then_some(())
    }

    #[inline]
    fn add(
        &mut self,
        r_type: RelocationType,
        offset: usize,
        size: u8,
        r_symbolnum: u32,
    ) -> &mut RelocationInfo {
        self.relocations.push_mut(RelocationInfo {
            r_address: self.start + offset as u32,
            r_symbolnum,
            r_pcrel: false,
            r_length: size.ilog2() as u8,
            r_extern: true,
            r_type,
        })
    }
}
