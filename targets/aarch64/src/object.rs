//! The ELF object: "ELF for the Arm 64-bit Architecture" and its System V supplement.

use ir::Module;
use mc::elf::*;
use mc::{
    Addends, Architectures, Assembler, Cfi, Class, DataRelocation, DataRelocations, DwarfUnwinding,
    Endian, ExtraSection, Format, PointerEncoding, SectionFlags, Unwinding,
};
use target::FeatureSet;

use crate::inline_asm::{architecture, opening};

/// The module flag that sets each bit of `GNU_PROPERTY_AARCH64_FEATURE_1_AND`, lowest first.
const PROPERTY_FLAGS: [&str; 3] =
    ["branch-target-enforcement", "sign-return-address", "guarded-control-stack"];

pub fn format(features: &FeatureSet, module: &Module) -> Format {
    let native = cfg!(target_arch = "aarch64").then_some("as");
    Format {
        class: Class::Elf64,
        endian: Endian::Little,
        machine: EM_AARCH64,
        flags: FileFlags(0),
        abi_version: 0,
        addends: Addends::Explicit,
        data: DataRelocations {
            absolute: [None, Some(R_AARCH64_ABS16), Some(R_AARCH64_ABS32), Some(R_AARCH64_ABS64)],
            relative: [
                None,
                Some(R_AARCH64_PREL16),
                Some(R_AARCH64_PREL32),
                Some(R_AARCH64_PREL64),
            ],
            plt_relative: Some(DataRelocation {
                kind: R_AARCH64_PLT32,
                size: 4,
                spelling: ".4byte {}@PLT",
            }),
            constructor: None,
        },
        has_local_aliases: true,
        unwinding: Unwinding::Dwarf(DwarfUnwinding {
            section_type: SHT_PROGBITS,
            code_alignment: 4,
            data_alignment: -8,
            return_address: 30,
            initial: &[Cfi::DefCfa { register: 31, offset: 0 }],
            code: PointerEncoding::RELATIVE_4,
            personality: PointerEncoding::RELATIVE_4.indirect(),
            lsda: PointerEncoding::RELATIVE_4,
            types: PointerEncoding::RELATIVE_4.indirect(),
        }),
        preamble: if module.assembly.is_empty() { String::new() } else { opening(features) },
        assembler: Assembler {
            absolute_cfi_pointers: false,
            programs: ["aarch64-linux-gnu-as"].into_iter().chain(native).map(Into::into).collect(),
            // The front end has decided which extensions a statement may use.
            arguments: vec!["-march=all".to_owned()],
            state: architecture(features),
            architectures: Architectures::AllInObjects,
        },
        extra_sections: property_note(module).into_iter().collect(),
    }
}

/// A linker turns a protection on only if every object has its bit.
fn property_note(module: &Module) -> Option<ExtraSection> {
    let bit = |(index, flag)| u32::from(module.int_flag(flag) != 0) << index;
    let features: u32 = PROPERTY_FLAGS.into_iter().enumerate().map(bit).sum();
    let header = [4, 16, NT_GNU_PROPERTY_TYPE_0.0, u32::from_le_bytes(*b"GNU\0")];
    let property = [GNU_PROPERTY_AARCH64_FEATURE_1_AND.0, 4, features, 0];
    (features != 0).then(|| ExtraSection {
        name: ".note.gnu.property",
        kind: SHT_NOTE,
        flags: SectionFlags::ALLOC,
        alignment: 8,
        entry_size: 0,
        bytes: header.into_iter().chain(property).flat_map(u32::to_le_bytes).collect(),
        made_by_assembler: false,
    })
}
