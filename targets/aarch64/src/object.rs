//! What objects and assembly text may assume.

use formats::{Architectures, Assembler, Container, Format};
use gimli::AArch64;
use ir::Module;
use mc::{
    Addends, DataFixup, DataFixups, DwarfUnwinding, Endian, EntryState, FixupKind, Model, Unwinding,
};
use target::FeatureSet;

use crate::elf;
use crate::fixups::write_field;
use crate::inline_asm::{architecture, opening};

pub fn format(features: &FeatureSet, module: &Module) -> Format {
    let native = cfg!(target_arch = "aarch64").then_some("as");
    let elf = elf::description(module);
    let callee = Some(DataFixup { kind: FixupKind::CALLEE_4, spelling: ".4byte {}@PLT" });
    Format {
        container: Container::Elf,
        model: Model {
            pointer_size: 8,
            endian: Endian::Little,
            write_field,
            addends: Addends::Explicit,
            data: DataFixups { callee, ..elf.relocations.data_fixups() },
            has_local_aliases: true,
            entry: EntryState {
                stack_pointer: AArch64::SP,
                return_address: AArch64::X30,
                depth: 0,
            },
            unwinding: Unwinding::Dwarf(DwarfUnwinding::relative(4, -8)),
        },
        elf,
        preamble: if module.assembly.is_empty() { String::new() } else { opening(features) },
        assembler: Assembler {
            absolute_cfi_pointers: false,
            programs: ["aarch64-linux-gnu-as"].into_iter().chain(native).map(Into::into).collect(),
            // The front end has decided which extensions a statement may use.
            arguments: vec!["-march=all".to_owned()],
            state: architecture(features),
            architectures: Architectures::AllInObjects,
        },
    }
}
