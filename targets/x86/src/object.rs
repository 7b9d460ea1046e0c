//! What objects and assembly text may assume, in the two modes.

use formats::{Architectures, Assembler, Container, Format};
use gimli::{X86, X86_64};
use mc::{
    Addends, DataFixup, DataFixups, DwarfUnwinding, Endian, EntryState, FixupKind, Model,
    PointerEncoding, ThreadOffset, Unwinding,
};

use crate::elf;
use crate::fixups::write_field;
use crate::subtarget::Platform;

pub fn format(platform: &Platform) -> Format {
    let elf = elf::description(platform);
    let model = model(platform, elf.relocations.data_fixups());
    Format {
        container: Container::Elf,
        model,
        elf,
        preamble: String::new(),
        assembler: assembler(platform.is_64_bit),
    }
}

fn model(platform: &Platform, plain: DataFixups) -> Model {
    let (word, stack_pointer, return_address) = match platform.is_64_bit {
        true => (8, X86_64::RSP, X86_64::RA),
        false => (4, X86::ESP, X86::RA),
    };
    let fixup = match platform.is_64_bit {
        true => DataFixup { kind: FixupKind::MODULE_OFFSET_8, spelling: ".quad {}@DTPOFF" },
        false => DataFixup { kind: FixupKind::MODULE_OFFSET_4, spelling: ".long {}@DTPOFF" },
    };
    let mut dwarf = DwarfUnwinding::relative(1, -(word as i8));
    if !platform.is_pic {
        let plain = if platform.is_64_bit && !platform.is_kernel {
            PointerEncoding::ABSOLUTE_4
        } else {
            PointerEncoding::ABSOLUTE
        };
        (dwarf.personality, dwarf.lsda, dwarf.types) = (plain, plain, plain);
    }
    Model {
        pointer_size: word,
        endian: Endian::Little,
        write_field,
        addends: match platform.is_64_bit {
            true => Addends::Explicit,
            false => Addends::InPlace { write: write_field, pairs: &[] },
        },
        data: DataFixups {
            callee: Some(DataFixup { kind: FixupKind::CALLEE_4, spelling: ".long {}@PLT" }),
            thread_offset: Some(ThreadOffset { fixup, addend: 0 }),
            ..plain
        },
        has_local_aliases: true,
        entry: EntryState { stack_pointer, return_address, depth: word },
        unwinding: Unwinding::Dwarf(dwarf),
    }
}

fn assembler(is_64_bit: bool) -> Assembler {
    let (prefix, option) = if is_64_bit { ("x86_64", "--64") } else { ("i686", "--32") };
    let mut programs = vec![format!("{prefix}-linux-gnu-as")];
    if cfg!(any(target_arch = "x86_64", target_arch = "x86")) {
        programs.push("as".to_owned());
    }
    Assembler {
        absolute_cfi_pointers: false,
        programs,
        // `-mshared` leaves a jump to a global symbol to the linker, which may bind it elsewhere.
        arguments: vec![option.to_owned(), "-mshared".to_owned()],
        state: crate::inline_asm::syntax_and_mode(is_64_bit),
        architectures: Architectures::Ignored,
    }
}
