//! Mach-O objects, by `<mach-o/arm64/reloc.h>`.

use formats::macho::numbers::*;
use formats::macho::{Addend, Machine, Modifier, Relocation};
use mc::{FixupKind, Measure, Wanted};

use crate::fixups::*;

pub static MACHINE: Machine = Machine {
    cpu: (CPU_TYPE_ARM64, CPU_SUBTYPE_ARM64_ALL),
    unsigned: ARM64_RELOC_UNSIGNED,
    subtractor: ARM64_RELOC_SUBTRACTOR,
    to_got: Relocation {
        kind: ARM64_RELOC_POINTER_TO_GOT,
        is_relative: true,
        addend: Addend::None,
    },
    instruction,
    modifiers: &[
        Modifier { mnemonic: "", gnu: [":lo12:", ""], apple: "@PAGEOFF" },
        Modifier { mnemonic: "", gnu: [":got:", ""], apple: "@GOTPAGE" },
        Modifier { mnemonic: "", gnu: [":got_lo12:", ""], apple: "@GOTPAGEOFF" },
        Modifier { mnemonic: "", gnu: [":tlsdesc:", ""], apple: "@TLVPPAGE" },
        Modifier { mnemonic: "", gnu: [":tlsdesc_lo12:", ""], apple: "@TLVPPAGEOFF" },
        Modifier { mnemonic: "adrp", gnu: ["", ""], apple: "@PAGE" },
    ],
    comments_with_semicolon: true,
};

fn instruction(fixup: FixupKind, addend: i64, _: [u8; 2]) -> Option<Relocation> {
    let kind = match fixup {
        CALL | JUMP => ARM64_RELOC_BRANCH26,
        PAGE => ARM64_RELOC_PAGE21,
        IN_PAGE | ACCESS_8 | ACCESS_16 | ACCESS_32 | ACCESS_64 | ACCESS_128 => {
            ARM64_RELOC_PAGEOFF12
        }
        GOT_PAGE => ARM64_RELOC_GOT_LOAD_PAGE21,
        GOT_LOAD => ARM64_RELOC_GOT_LOAD_PAGEOFF12,
        DESCRIPTOR_PAGE => ARM64_RELOC_TLVP_LOAD_PAGE21,
        DESCRIPTOR_LOAD => ARM64_RELOC_TLVP_LOAD_PAGEOFF12,
        _ => return None,
    };
    let addend = match fixup.wanted {
        Wanted::Address | Wanted::Callee => {
            Addend::Before(ARM64_RELOC_ADDEND, addend.try_into().ok()?)
        }
        _ => (addend == 0).then_some(Addend::None)?,
    };
    Some(Relocation { kind, is_relative: fixup.measure != Measure::Absolute, addend })
}
