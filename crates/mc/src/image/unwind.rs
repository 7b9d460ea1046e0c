//! The index of functions that an unwinder searches: DWARF's frames, or EHABI's index.

use super::place::Start;
use super::{Image, ImageFixup, Meaning, SectionIndex, Slot, SymbolIndex};
use crate::code::Function;
use crate::error::Error;
use crate::fixup::{FixupKind, Part};
use crate::model::Model;
use crate::object::PlacedFunction;
use crate::section::{Contents, Table};
use crate::symbol::Symbol;
use crate::unwind::{Cfi, DwarfUnwinding, PointerEncoding, Unwinding, append_sleb, append_uleb};

const CIE_VERSION: u8 = 1;
const EXIDX_CANTUNWIND: u64 = 1;

impl Image<'_> {
    /// Gives the place of DWARF's rules, if the function has any.
    pub(super) fn place_unwind(
        &mut self,
        placed: &PlacedFunction,
        code: Start,
        exceptions: Option<Start>,
    ) -> Result<Start, Error> {
        let model = self.object.model;
        match &model.unwinding {
            Unwinding::Dwarf(dwarf) if placed.function.unwinds => {
                return self.place_fde(dwarf, &placed.function, code, exceptions);
            }
            Unwinding::Dwarf(_) | Unwinding::Windows => {}
            Unwinding::Ehabi => self.place_index_entry(placed, code, exceptions),
        }
        Ok(Start::default())
    }

    /// An entry of the index (EHABI, section 6).
    fn place_index_entry(&mut self, placed: &PlacedFunction, code: Start, entry: Option<Start>) {
        let (function, endian) = (&placed.function, self.object.model.endian);
        let index = self.companions.table(placed.section, Table::Index).0;
        self.section(index).link = Some(code.section);
        let offset = self.section(index).align(4);
        if function.unwinds && function.personality().is_none() {
            // Nothing calls these routines by name, so a fixup makes the linker bring them in.
            let routine: &[u8] =
                if entry.is_some() { b"__aeabi_unwind_cpp_pr1" } else { b"__aeabi_unwind_cpp_pr0" };
            let (symbol, slot) = (Some(self.named(routine)), Slot::default());
            let dependency = ImageFixup {
                offset,
                addend: 0,
                kind: Meaning::Known(FixupKind::DEPENDENCY),
                symbol,
                slot,
            };
            self.section(index).fixups.push(dependency);
        }
        for start in [Some(code), entry].into_iter().flatten() {
            let symbol = self.section_symbol(start.section);
            self.section(index).append_address(FixupKind::RELATIVE_31, symbol, start.offset as i64);
        }
        let owned = &mut self.section(index).contents.owned;
        if function.unwinds {
            owned.extend_from_slice(function.part(Part::Unwind));
        } else {
            endian.append(owned, 4, EXIDX_CANTUNWIND);
        }
    }

    /// The one section of frames. Records are only ever copied into it, so offsets index its own bytes.
    pub fn eh_frame(&mut self) -> SectionIndex {
        if let Some(section) = self.eh_frame {
            return section;
        }
        let section = self.add_section(self.object.conventions.section(Contents::Frames.into()));
        let alignment = self.object.model.pointer_size.into();
        self.section(section).align(alignment);
        *self.eh_frame.insert(section)
    }

    fn frame_bytes(&mut self) -> &mut Vec<u8> {
        let section = self.eh_frame();
        &mut self.section(section).contents.owned
    }

    /// A Frame Description Entry (Linux Standard Base, section 10.6).
    fn place_fde(
        &mut self,
        dwarf: &DwarfUnwinding,
        function: &Function,
        code: Start,
        lsda: Option<Start>,
    ) -> Result<Start, Error> {
        let endian = self.object.model.endian;
        let key = (function.personality(), function.signs_with_b_key);
        let cie = match self.cies.get(&key) {
            Some(&cie) => cie,
            None => {
                let cie = self.place_cie(dwarf, key.0, key.1)?;
                self.cies.insert(key, cie);
                cie
            }
        };
        let bytes = self.frame_bytes();
        let start = bytes.len();
        endian.append(bytes, 4, 0);
        endian.append(bytes, 4, start as u64 + 4 - cie);
        let (symbol, offset) = self.in_code(code.section, code.offset);
        let size = self.append_pointer(dwarf.code, symbol, offset);
        let (section, mut length) = (self.eh_frame(), function.code().len() as u64);
        if function.may_shrink {
            let end = self.label_at(code.section, code.offset + std::mem::take(&mut length));
            let frames = self.section(section);
            let (offset, slot) = (frames.contents.size(), Slot::default());
            for (kind, symbol) in FixupKind::pair(size).into_iter().zip([end, symbol]) {
                let (kind, symbol) = (Meaning::Known(kind), Some(symbol));
                frames.fixups.push(ImageFixup { offset, addend: 0, kind, symbol, slot });
            }
        }
        let bytes = self.frame_bytes();
        endian.append(bytes, size, length);
        let augmentation = bytes.len();
        bytes.push(0);
        if let Some(lsda) = lsda {
            let symbol = self.section_symbol(lsda.section);
            let size = self.append_pointer(dwarf.lsda, symbol, lsda.offset);
            self.frame_bytes()[augmentation] = size;
        }
        let rules = self.frame_bytes().len();
        self.frame_bytes().extend_from_slice(function.part(Part::Unwind));
        self.end_record(start);
        Ok(Start { section, offset: rules as u64, owned_offset: rules as u32 })
    }

    /// A Common Information Entry. Returns its offset.
    fn place_cie(
        &mut self,
        dwarf: &DwarfUnwinding,
        personality: Option<Symbol>,
        signs_with_b_key: bool,
    ) -> Result<u64, Error> {
        let Model { endian, entry, .. } = *self.object.model;
        let bytes = self.frame_bytes();
        let start = bytes.len();
        // The length, and the zero that tells a CIE from an FDE.
        endian.append(bytes, 8, 0);
        bytes.push(CIE_VERSION);
        bytes.extend_from_slice(if personality.is_some() { b"zPLR" } else { b"zR" });
        bytes.extend_from_slice(if signs_with_b_key { b"B\0" } else { b"\0" });
        append_uleb(bytes, dwarf.code_alignment.into());
        append_sleb(bytes, dwarf.data_alignment.into());
        bytes.push(entry.return_address.0 as u8);
        let augmentation = bytes.len();
        bytes.push(0);
        if let Some(personality) = personality {
            bytes.push(dwarf.personality.0);
            let symbol = self.symbol(self.companions.personality(personality))?;
            self.append_pointer(dwarf.personality, symbol, 0);
            self.frame_bytes().push(dwarf.lsda.0);
        }
        let bytes = self.frame_bytes();
        bytes.push(dwarf.code.0);
        bytes[augmentation] = (bytes.len() - augmentation - 1) as u8;
        Cfi::at_entry(entry).for_each(|rule| rule.encode(dwarf.data_alignment, bytes));
        self.end_record(start);
        Ok(start as u64)
    }

    /// Appends a pointer to the frames, and returns its size.
    fn append_pointer(
        &mut self,
        encoding: PointerEncoding,
        symbol: SymbolIndex,
        offset: u64,
    ) -> u8 {
        let (fixup, section) = (encoding.fixup(self.object.model.pointer_size), self.eh_frame());
        self.section(section).append_address(fixup.kind, symbol, offset as i64);
        fixup.size()
    }

    /// Pads the record at `start` with `DW_CFA_nop`, and fills in its length.
    fn end_record(&mut self, start: usize) {
        let model = self.object.model;
        let bytes = self.frame_bytes();
        let end = bytes.len().next_multiple_of(model.pointer_size.into());
        bytes.resize(end, gimli::DW_CFA_nop.0);
        model.endian.write(&mut bytes[start..start + 4], (end - start - 4) as u64);
    }
}
