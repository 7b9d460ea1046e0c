//! The object format, and what tells an assembler of the CPU.

use ir::Module;
use mc::elf::*;
use mc::{
    Addends, Architectures, Assembler, Class, DataRelocation, DataRelocations, Endian,
    ExtraSection, Format, SectionFlags, Unwinding,
};

use crate::attributes::{Attributes, architecture, fpu};
use crate::inline_asm::all_instructions;
use crate::subtarget::*;

/// `cpu` covers every function of the module, and `marking` is what the object says that it needs.
pub fn format(cpu: Subtarget, marking: &Attributes, module: &Module) -> Format {
    let endian = if cpu.big_endian { Endian::Big } else { Endian::Little };
    let programs = ["arm-linux-gnueabihf-as", "arm-linux-gnueabi-as", "arm-none-eabi-as"];
    let native = cfg!(target_arch = "arm").then_some("as");
    Format {
        class: Class::Elf32,
        endian,
        machine: EM_ARM,
        flags: EF_ARM_EABI_VER5,
        abi_version: 0,
        addends: Addends::InPlace { write: crate::encode::write_addend, pairs: &[] },
        data: DataRelocations {
            absolute: [Some(R_ARM_ABS8), Some(R_ARM_ABS16), Some(R_ARM_ABS32), None],
            relative: [None, None, Some(R_ARM_REL32), None],
            plt_relative: None,
            constructor: Some(DataRelocation {
                kind: R_ARM_TARGET1,
                size: 4,
                spelling: ".long {}(target1)",
            }),
        },
        has_local_aliases: true,
        unwinding: Unwinding::Ehabi,
        preamble: preamble(cpu, module) + &marking.directives(),
        assembler: Assembler {
            absolute_cfi_pointers: false,
            programs: programs.into_iter().chain(native).map(str::to_owned).collect(),
            arguments: vec![if cpu.big_endian { "-EB" } else { "-EL" }.to_owned()],
            state: selection(cpu),
            architectures: Architectures::Obeyed,
        },
        extra_sections: vec![ExtraSection {
            name: ".ARM.attributes",
            kind: SHT_ARM_ATTRIBUTES,
            flags: SectionFlags::empty(),
            alignment: 1,
            entry_size: 0,
            bytes: marking.section(endian),
            made_by_assembler: true,
        }],
    }
}

/// Only the module's own assembly needs more than [`selection`].
fn preamble(cpu: Subtarget, module: &Module) -> String {
    if module.assembly.is_empty() {
        return selection(cpu);
    }
    all_instructions(cpu) + if cpu.is_thumb() { "\t.thumb\n" } else { "" }
}

/// The directives that allow what compiled code may use, and that build attributes can describe.
pub fn selection(cpu: Subtarget) -> String {
    let (arch, fpu) = (architecture(&cpu).0, fpu(&cpu).0);
    let mut lines = format!("\t.syntax unified\n\t.arch {arch}\n\t.fpu {fpu}\n");
    let is_v7 = cpu.has(V7) && !cpu.has(V8);
    let adds_divide = cpu.has(ARM_DIVIDE) || cpu.has(THUMB_DIVIDE) && !cpu.has(R_PROFILE);
    for (is_on, name) in [
        (is_v7 && adds_divide, "idiv"),
        (cpu.has(V8) && cpu.has(CRC), "crc"),
        (cpu.has(V7) && cpu.has(MULTIPROCESSING), "mp"),
        (cpu.has(V7) && cpu.has(TRUSTZONE), "sec"),
        (is_v7 && cpu.has(VIRTUALIZATION) && !cpu.has(R_PROFILE), "virt"),
    ] {
        lines.extend(is_on.then(|| format!("\t.arch_extension {name}\n")));
    }
    lines
}
