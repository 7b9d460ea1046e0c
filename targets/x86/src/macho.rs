//! Mach-O objects, by `<mach-o/x86_64/reloc.h>`.

use formats::macho::numbers::*;
use formats::macho::{Addend, Machine, Modifier, Relocation};
use mc::FixupKind;

use crate::fixups::*;

/// The opcode of `mov` from memory, and the bytes of a displacement.
const LOAD: u8 = 0x8b;
const FIELD_BYTES: i32 = 4;

pub static MACHINE: Machine = Machine {
    cpu: (CPU_TYPE_X86_64, CPU_SUBTYPE_X86_64_ALL),
    unsigned: X86_64_RELOC_UNSIGNED,
    subtractor: X86_64_RELOC_SUBTRACTOR,
    to_got: relative(X86_64_RELOC_GOT, FIELD_BYTES),
    instruction,
    modifiers: &[
        Modifier { mnemonic: "", gnu: ["", "@PLT"], apple: "" },
        Modifier { mnemonic: "", gnu: ["", "@GOTTPOFF"], apple: "@TLVP" },
    ],
    comments_with_semicolon: false,
};

/// Its addend counts from the end of the field.
const fn relative(kind: RelocationType, addend: i32) -> Relocation {
    Relocation { kind, is_relative: true, addend: Addend::InField(addend) }
}

fn instruction(kind: FixupKind, addend: i64, [opcode, _]: [u8; 2]) -> Option<Relocation> {
    let addend = i32::try_from(addend).ok()?.checked_add(FIELD_BYTES)?;
    let kind = match (kind, addend) {
        (CALLEE | FixupKind::CALLEE_4, _) => X86_64_RELOC_BRANCH,
        // These tell a linker that an immediate follows, so that it still finds the right atom.
        (RELATIVE, -1) => X86_64_RELOC_SIGNED_1,
        (RELATIVE, -2) => X86_64_RELOC_SIGNED_2,
        (RELATIVE, -4) => X86_64_RELOC_SIGNED_4,
        (RELATIVE, _) => X86_64_RELOC_SIGNED,
        (REX_GOT_LOAD, 0) if opcode == LOAD => X86_64_RELOC_GOT_LOAD,
        (GOT_LOAD | REX_GOT_LOAD, _) => X86_64_RELOC_GOT,
        // It stands for the word that holds the address of a variable's descriptor.
        (OFFSET_ENTRY, 0) => X86_64_RELOC_TLV,
        _ => return None,
    };
    Some(relative(kind, addend))
}
