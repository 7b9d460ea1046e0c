//! The ELF facts of the two psABIs.

use mc::elf::*;
use mc::{
    Addends, Architectures, Assembler, Cfi, Class, DataRelocation, DataRelocations, DwarfUnwinding,
    Endian, ExtraSection, Format, PointerEncoding, SectionFlags, Unwinding,
};

use crate::subtarget::Platform;

const RIP: u8 = 16;
const EIP: u8 = 8;
const AT_ENTRY_64: &[Cfi] =
    &[Cfi::DefCfa { register: 7, offset: 8 }, Cfi::Offset { register: RIP as u16, offset: -8 }];
const AT_ENTRY_32: &[Cfi] =
    &[Cfi::DefCfa { register: 4, offset: 4 }, Cfi::Offset { register: EIP as u16, offset: -4 }];

pub fn format(platform: &Platform) -> Format {
    let is_64_bit = platform.is_64_bit;
    let (class, machine, prefix, option) = match is_64_bit {
        true => (Class::Elf64, EM_X86_64, "x86_64", "--64"),
        false => (Class::Elf32, EM_386, "i686", "--32"),
    };
    let mut programs = vec![format!("{prefix}-linux-gnu-as")];
    if cfg!(any(target_arch = "x86_64", target_arch = "x86")) {
        programs.push("as".to_owned());
    }
    Format {
        class,
        endian: Endian::Little,
        machine,
        flags: FileFlags(0),
        abi_version: 0,
        addends: match is_64_bit {
            true => Addends::Explicit,
            false => Addends::InPlace { write: write_addend, pairs: &[] },
        },
        data: data_relocations(is_64_bit),
        has_local_aliases: true,
        unwinding: Unwinding::Dwarf(unwinding(platform)),
        preamble: String::new(),
        assembler: Assembler {
            absolute_cfi_pointers: false,
            programs,
            // `-mshared` leaves a jump to a global symbol to the linker, which may bind it elsewhere.
            arguments: vec![option.to_owned(), "-mshared".to_owned()],
            state: crate::inline_asm::syntax_and_mode(is_64_bit),
            architectures: Architectures::Ignored,
        },
        extra_sections: property_note(platform, class).into_iter().collect(),
    }
}

/// Every field that an instruction has relocated is 32 bits wide.
fn write_addend(_kind: RelocationType, code: &mut [u8], addend: i64, endian: Endian) -> bool {
    endian.write(&mut code[..4], addend as u64);
    true
}

pub fn data_relocations(is_64_bit: bool) -> DataRelocations {
    let plt = if is_64_bit { R_X86_64_PLT32 } else { R_386_PLT32 };
    DataRelocations {
        absolute: match is_64_bit {
            true => [R_X86_64_8, R_X86_64_16, R_X86_64_32, R_X86_64_64].map(Some),
            false => [Some(R_386_8), Some(R_386_16), Some(R_386_32), None],
        },
        relative: match is_64_bit {
            true => [R_X86_64_PC8, R_X86_64_PC16, R_X86_64_PC32, R_X86_64_PC64].map(Some),
            false => [Some(R_386_PC8), Some(R_386_PC16), Some(R_386_PC32), None],
        },
        plt_relative: Some(DataRelocation { kind: plt, size: 4, spelling: ".long {}@PLT" }),
        constructor: None,
    }
}

fn unwinding(platform: &Platform) -> DwarfUnwinding {
    let is_64_bit = platform.is_64_bit;
    let (direct, shared) = match (platform.is_pic, is_64_bit) {
        (true, _) => (PointerEncoding::RELATIVE_4, PointerEncoding::RELATIVE_4.indirect()),
        (false, true) => (PointerEncoding::ABSOLUTE_4, PointerEncoding::ABSOLUTE_4),
        (false, false) => (PointerEncoding::ABSOLUTE, PointerEncoding::ABSOLUTE),
    };
    DwarfUnwinding {
        section_type: if is_64_bit { SHT_X86_64_UNWIND } else { SHT_PROGBITS },
        code_alignment: 1,
        data_alignment: if is_64_bit { -8 } else { -4 },
        return_address: if is_64_bit { RIP } else { EIP },
        initial: if is_64_bit { AT_ENTRY_64 } else { AT_ENTRY_32 },
        code: PointerEncoding::RELATIVE_4,
        personality: shared,
        lsda: direct,
        types: shared,
    }
}

/// Tells the linker which parts of control-flow enforcement the object is fit for.
fn property_note(platform: &Platform, class: Class) -> Option<ExtraSection> {
    let bits = (u32::from(platform.tracks_branches) * GNU_PROPERTY_X86_FEATURE_1_IBT)
        | (u32::from(platform.has_shadow_stack) * GNU_PROPERTY_X86_FEATURE_1_SHSTK);
    let alignment = u32::from(class.pointer_size());
    let property = [GNU_PROPERTY_X86_FEATURE_1_AND.0, 4, bits, 0];
    let bytes = 12u32.next_multiple_of(alignment);
    let header = [4, bytes, NT_GNU_PROPERTY_TYPE_0.0, u32::from_le_bytes(*b"GNU\0")];
    let words = header.iter().chain(&property[..bytes as usize / 4]);
    (bits != 0).then(|| ExtraSection {
        name: ".note.gnu.property",
        kind: SHT_NOTE,
        flags: SectionFlags::ALLOC,
        alignment,
        entry_size: 0,
        bytes: words.flat_map(|word| word.to_le_bytes()).collect(),
        made_by_assembler: false,
    })
}
