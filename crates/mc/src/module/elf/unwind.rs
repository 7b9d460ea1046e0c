//! The index of functions that an unwinder searches: `.eh_frame` or `.ARM.exidx`.

use super::image::{Field, Image, ImageRelocation, SectionIndex, SymbolIndex};
use super::place::Start;
use crate::code::Part;
use crate::module::companions::Table;
use crate::module::description::PlacedFunction;
use crate::unwind::{append_sleb, append_uleb, encode_cfi};
use crate::{
    DwarfUnwinding, Error, Function, PointerEncoding, Section, SectionFlags, Symbol, Unwinding,
};
use object::elf::{R_ARM_NONE, R_ARM_PREL31};

pub(super) const EH_FRAME: &[u8] = b".eh_frame";
const CIE_VERSION: u8 = 1;
const EXIDX_CANTUNWIND: u64 = 1;

impl Image<'_> {
    pub fn place_unwind(
        &mut self,
        placed: &PlacedFunction,
        code: Start,
        exceptions: Option<Start>,
    ) -> Result<(), Error> {
        let format = self.object.format;
        match &format.unwinding {
            Unwinding::Dwarf(dwarf) if placed.function.unwinds => {
                self.place_fde(dwarf, &placed.function, code, exceptions)?;
            }
            Unwinding::Dwarf(_) => {}
            Unwinding::Ehabi => self.place_index_entry(placed, code, exceptions),
        }
        Ok(())
    }

    /// An entry of `.ARM.exidx` (EHABI, section 6).
    fn place_index_entry(&mut self, placed: &PlacedFunction, code: Start, entry: Option<Start>) {
        let (function, endian) = (&placed.function, self.object.format.endian);
        let index = self.companions.table(placed.section, Table::Index).0;
        self.section(index).link = Some(code.section);
        let offset = self.section(index).align(4);
        if function.unwinds && function.personality().is_none() {
            // Nothing calls these routines by name, so a relocation makes the linker bring them in.
            let routine: &[u8] =
                if entry.is_some() { b"__aeabi_unwind_cpp_pr1" } else { b"__aeabi_unwind_cpp_pr0" };
            let (symbol, field) = (Some(self.named(routine)), Field::default());
            let dependency = ImageRelocation { offset, addend: 0, kind: R_ARM_NONE, symbol, field };
            self.section(index).relocations.push(dependency);
        }
        for start in [Some(code), entry].into_iter().flatten() {
            let symbol = self.section_symbol(start.section);
            self.section(index).append_address(R_ARM_PREL31, 4, symbol, start.offset as i64);
        }
        let owned = &mut self.section(index).contents.owned;
        if function.unwinds {
            owned.extend_from_slice(function.part(Part::Unwind));
        } else {
            endian.append(owned, 4, EXIDX_CANTUNWIND);
        }
    }

    /// The one `.eh_frame`. Records are only ever copied into it, so offsets index its own bytes.
    pub fn eh_frame(&mut self, dwarf: &DwarfUnwinding) -> SectionIndex {
        if let Some(section) = self.eh_frame {
            return section;
        }
        let section =
            self.add_section(Section::new(EH_FRAME, dwarf.section_type, SectionFlags::ALLOC));
        let alignment = self.object.format.class.pointer_size().into();
        self.section(section).align(alignment);
        *self.eh_frame.insert(section)
    }

    fn frame_bytes(&mut self, dwarf: &DwarfUnwinding) -> &mut Vec<u8> {
        let section = self.eh_frame(dwarf);
        &mut self.section(section).contents.owned
    }

    /// A Frame Description Entry (Linux Standard Base, section 10.6).
    fn place_fde(
        &mut self,
        dwarf: &DwarfUnwinding,
        function: &Function,
        code: Start,
        lsda: Option<Start>,
    ) -> Result<(), Error> {
        let endian = self.object.format.endian;
        let key = (function.personality(), function.signs_with_b_key);
        let cie = match self.cies.get(&key) {
            Some(&cie) => cie,
            None => {
                let cie = self.place_cie(dwarf, key.0, key.1)?;
                self.cies.insert(key, cie);
                cie
            }
        };
        let bytes = self.frame_bytes(dwarf);
        let start = bytes.len();
        endian.append(bytes, 4, 0);
        endian.append(bytes, 4, start as u64 + 4 - cie);
        let symbol = self.section_symbol(code.section);
        let size = self.append_pointer(dwarf, dwarf.code, symbol, code.offset)?;
        let bytes = self.frame_bytes(dwarf);
        endian.append(bytes, size, function.code().len() as u64);
        let augmentation = bytes.len();
        bytes.push(0);
        if let Some(lsda) = lsda {
            let symbol = self.section_symbol(lsda.section);
            let size = self.append_pointer(dwarf, dwarf.lsda, symbol, lsda.offset)?;
            self.frame_bytes(dwarf)[augmentation] = size;
        }
        self.frame_bytes(dwarf).extend_from_slice(function.part(Part::Unwind));
        self.end_record(dwarf, start);
        Ok(())
    }

    /// A Common Information Entry. Returns its offset.
    fn place_cie(
        &mut self,
        dwarf: &DwarfUnwinding,
        personality: Option<Symbol>,
        signs_with_b_key: bool,
    ) -> Result<u64, Error> {
        let endian = self.object.format.endian;
        let bytes = self.frame_bytes(dwarf);
        let start = bytes.len();
        // The length, and the zero that tells a CIE from an FDE.
        endian.append(bytes, 8, 0);
        bytes.push(CIE_VERSION);
        bytes.extend_from_slice(if personality.is_some() { b"zPLR" } else { b"zR" });
        bytes.extend_from_slice(if signs_with_b_key { b"B\0" } else { b"\0" });
        append_uleb(bytes, dwarf.code_alignment.into());
        append_sleb(bytes, dwarf.data_alignment.into());
        bytes.push(dwarf.return_address);
        let augmentation = bytes.len();
        bytes.push(0);
        if let Some(personality) = personality {
            bytes.push(dwarf.personality.0);
            let symbol = self.symbol(self.companions.personality(personality))?;
            self.append_pointer(dwarf, dwarf.personality, symbol, 0)?;
            self.frame_bytes(dwarf).push(dwarf.lsda.0);
        }
        let bytes = self.frame_bytes(dwarf);
        bytes.push(dwarf.code.0);
        bytes[augmentation] = (bytes.len() - augmentation - 1) as u8;
        encode_cfi(dwarf.initial.iter().map(|&rule| (0, rule)), dwarf, endian, bytes);
        self.end_record(dwarf, start);
        Ok(start as u64)
    }

    /// Appends a pointer to `.eh_frame`, and returns its size.
    fn append_pointer(
        &mut self,
        dwarf: &DwarfUnwinding,
        encoding: PointerEncoding,
        symbol: SymbolIndex,
        offset: u64,
    ) -> Result<u8, Error> {
        let format = self.object.format;
        let relocation = encoding.relocation(format.class, &format.data)?;
        let section = self.eh_frame(dwarf);
        self.section(section).append_address(
            relocation.kind,
            relocation.size,
            symbol,
            offset as i64,
        );
        Ok(relocation.size)
    }

    /// Pads the record at `start` with `DW_CFA_nop`, and fills in its length.
    fn end_record(&mut self, dwarf: &DwarfUnwinding, start: usize) {
        let format = self.object.format;
        let bytes = self.frame_bytes(dwarf);
        let end = bytes.len().next_multiple_of(format.class.pointer_size().into());
        bytes.resize(end, 0);
        format.endian.write(&mut bytes[start..start + 4], (end - start - 4) as u64);
    }
}
