//! The object format, and what tells an assembler of the CPU.

use ir::Module;
use mc::elf::*;
use mc::{
    Addends, Assembler, Class, DataRelocation, DataRelocations, Endian, ExtraSection, Format,
    SectionFlags, Unwinding,
};

use crate::attributes::{Attributes, architecture, fpu};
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
        unwinding: Unwinding::Ehabi,
        preamble: preamble(cpu, module) + &marking.directives(),
        assembler: Assembler {
            absolute_cfi_pointers: false,
            programs: programs.into_iter().chain(native).map(str::to_owned).collect(),
            arguments: vec![if cpu.big_endian { "-EB" } else { "-EL" }.to_owned()],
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

fn preamble(cpu: Subtarget, module: &Module) -> String {
    let (arch, fpu) = (architecture(&cpu).0, fpu(&cpu).0);
    let mut preamble = format!("\t.syntax unified\n\t.arch {arch}\n\t.fpu {fpu}\n");
    let adds_divide = cpu.has(ARM_DIVIDE) || cpu.has(THUMB_DIVIDE) && !cpu.has(R_PROFILE);
    if adds_divide && cpu.has(V7) && !cpu.has(V8) {
        preamble.push_str("\t.arch_extension idiv\n");
    }
    let extensions = [(CRC, V8, "crc"), (MULTIPROCESSING, V7, "mp"), (TRUSTZONE, V7, "sec")];
    for (.., name) in extensions.into_iter().filter(|row| cpu.has(row.0) && cpu.has(row.1)) {
        preamble.push_str(&format!("\t.arch_extension {name}\n"));
    }
    if cpu.is_thumb() && !module.assembly.is_empty() {
        preamble.push_str("\t.thumb\n");
    }
    preamble
}
