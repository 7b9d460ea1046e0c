//! What objects and assembly text may assume, and what tells an assembler of the CPU.

use formats::{Architectures, Assembler, Container, Format};
use gimli::RiscV;
use mc::{Addends, DataFixups, DwarfUnwinding, Endian, EntryState, Model, Shrinking, Unwinding};

use crate::features::{RELAX, ZCA};
use crate::subtarget::{Platform, Subtarget};
use crate::{attributes, elf, fixups};

const ASSEMBLERS: [&str; 4] = [
    "riscv64-linux-gnu-as",
    "riscv64-unknown-elf-as",
    "riscv32-unknown-elf-as",
    "riscv-none-elf-as",
];

pub fn format(platform: &Platform) -> Format {
    let elf = elf::description(platform);
    let unit = if platform.used.has(ZCA) { 2 } else { 4 };
    let shrinking = platform.used.has(RELAX).then_some(Shrinking { padding: fixups::ALIGN, unit });
    let extensions = attributes::for_assembler(platform.features);
    let architecture = attributes::architecture(platform, &extensions);
    let options = option("relax", platform.features.has(RELAX)) + &option("pic", platform.pic);
    let native = cfg!(any(target_arch = "riscv32", target_arch = "riscv64")).then_some("as");
    let align = platform.stack_align().bytes();
    Format {
        container: Container::Elf,
        model: Model {
            pointer_size: platform.word.bytes() as u8,
            endian: Endian::Little,
            write_field: fixups::write_field,
            addends: Addends::Explicit,
            data: DataFixups { shrinking, ..elf.relocations.data_fixups() },
            has_local_aliases: true,
            entry: EntryState { stack_pointer: RiscV::SP, return_address: RiscV::RA, depth: 0 },
            unwinding: Unwinding::Dwarf(DwarfUnwinding::relative(1, -4)),
        },
        elf,
        preamble: format!(
            "\t.attribute stack_align, {align}\n\t.attribute arch, \"{architecture}\"\n{options}"
        ),
        assembler: Assembler {
            absolute_cfi_pointers: false,
            programs: ASSEMBLERS.into_iter().chain(native).map(str::to_owned).collect(),
            arguments: vec![
                format!("-march={architecture}"),
                format!("-mabi={}", platform.abi.name(platform.word)),
            ],
            state: format!("\t.option arch, {architecture}\n{options}"),
            architectures: Architectures::Obeyed,
        },
    }
}

fn option(name: &str, is_on: bool) -> String {
    format!("\t.option {}{name}\n", if is_on { "" } else { "no" })
}

/// The directives that take an assembler from the module's features to those of a function.
pub fn own_options(cpu: &Subtarget) -> String {
    let (usual, mut lines) = (cpu.platform.features, String::new());
    if cpu.features == usual {
        return lines;
    }
    let known = attributes::for_assembler(usual);
    for name in attributes::for_assembler(cpu.features).into_iter().skip(1) {
        lines.extend((!known.contains(&name)).then(|| format!("\t.option arch, +{name}\n")));
    }
    for (name, feature) in [("rvc", ZCA), ("relax", RELAX)] {
        lines.extend(
            (cpu.has(feature) != usual.has(feature)).then(|| option(name, cpu.has(feature))),
        );
    }
    lines
}
