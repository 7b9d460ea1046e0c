//! What objects and assembly text may assume, and what tells an assembler of the CPU.

use formats::{Architectures, Assembler, Container, Format};
use gimli::Arm;
use ir::Module;
use mc::{
    Addends, DataFixup, DataFixups, Endian, EntryState, FixupKind, Model, ThreadOffset, Unwinding,
};

use crate::attributes::{Attributes, selection};
use crate::elf;
use crate::fixups::{CONSTRUCTOR, write_addend, write_field};
use crate::inline_asm::all_instructions;
use crate::subtarget::*;

/// `cpu` covers every function of the module, and `marking` is what the object says that it needs.
pub fn format(cpu: Subtarget, marking: &Attributes, module: &Module) -> Format {
    let endian = if cpu.big_endian { Endian::Big } else { Endian::Little };
    let programs = ["arm-linux-gnueabihf-as", "arm-linux-gnueabi-as", "arm-none-eabi-as"];
    let native = cfg!(target_arch = "arm").then_some("as");
    let elf = elf::description(marking.section(endian));
    let fixup = DataFixup { kind: FixupKind::MODULE_OFFSET_4, spelling: ".word {}(tlsldo)" };
    Format {
        container: Container::Elf,
        model: Model {
            pointer_size: 4,
            endian,
            write_field,
            addends: Addends::InPlace { write: write_addend, pairs: &[] },
            data: DataFixups {
                constructor: Some(DataFixup { kind: CONSTRUCTOR, spelling: ".long {}(target1)" }),
                thread_offset: Some(ThreadOffset { fixup, addend: 0 }),
                ..elf.relocations.data_fixups()
            },
            has_local_aliases: true,
            entry: EntryState { stack_pointer: Arm::SP, return_address: Arm::LR, depth: 0 },
            unwinding: Unwinding::Ehabi,
        },
        elf,
        preamble: preamble(cpu, module) + &marking.directives(),
        assembler: Assembler {
            absolute_cfi_pointers: false,
            programs: programs.into_iter().chain(native).map(str::to_owned).collect(),
            arguments: vec![if cpu.big_endian { "-EB" } else { "-EL" }.to_owned()],
            state: if has_extensions(cpu) { all_instructions(cpu) } else { selection(cpu) },
            architectures: Architectures::Obeyed,
        },
    }
}

/// Whether the code may have instructions of NEON that [`selection`] does not allow.
fn has_extensions(cpu: Subtarget) -> bool {
    let has_part_of_crypto = (cpu.has(AES) || cpu.has(SHA2)) && !cpu.has(CRYPTO);
    let has_other = [V8_1, DOTPROD, FULL_FP16, BF16, I8MM].into_iter().any(|it| cpu.has(it));
    cpu.has_vectors() && (has_part_of_crypto || has_other)
}

/// Only those and the module's own assembly need more than [`selection`].
fn preamble(cpu: Subtarget, module: &Module) -> String {
    let mode = if cpu.is_thumb() { "\t.thumb\n" } else { "" };
    if has_extensions(cpu) {
        // LLVM's assembler has no names for most, but Armv8.6-A gives it them.
        let all = "\t.arch armv8.6-a\n\t.fpu crypto-neon-fp-armv8\n\t.arch_extension fp16\n";
        let (gnu, llvm) = (all_instructions(cpu), selection(cpu) + all);
        return format!("\t.ifdef .gasversion.\n{gnu}\t.else\n{llvm}\t.endif\n{mode}");
    } else if module.assembly.is_empty() {
        return selection(cpu);
    }
    all_instructions(cpu) + mode
}
