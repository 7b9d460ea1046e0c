//! What objects and assembly text may assume, and what tells an assembler of the CPU.

use formats::{Architectures, Assembler, Container, Format};
use gimli::MIPS;
use mc::{
    Addends, DataFixup, DataFixups, DwarfUnwinding, Endian, EntryState, FixupKind, Model,
    ThreadOffset, Unwinding,
};

use crate::elf;
use crate::fixups::{GOT, HI, LO, write_addend, write_field};
use crate::inline_asm::extensions;
use crate::subtarget::{FloatMode, Subtarget};

pub fn format(cpu: &Subtarget) -> Format {
    let endian = if cpu.big_endian { Endian::Big } else { Endian::Little };
    let elf = elf::description(cpu, endian);
    let fixup = DataFixup { kind: FixupKind::MODULE_OFFSET_4, spelling: ".dtprelword {}" };
    // The linker measures from this far into the block, and a debugger from its start.
    let thread_offset = Some(ThreadOffset { fixup, addend: 0x8000 });
    Format {
        container: Container::Elf,
        model: Model {
            pointer_size: 4,
            endian,
            write_field,
            addends: Addends::InPlace { write: write_addend, pairs: &[(HI, LO), (GOT, LO)] },
            data: DataFixups { thread_offset, ..elf.relocations.data_fixups() },
            has_local_aliases: false,
            entry: EntryState { stack_pointer: MIPS::SP, return_address: MIPS::RA, depth: 0 },
            unwinding: Unwinding::Dwarf(DwarfUnwinding::relative(1, -4)),
        },
        elf,
        preamble: preamble(cpu),
        assembler: assembler(cpu),
    }
}

pub fn architecture(cpu: &Subtarget) -> &'static str {
    match cpu.release {
        1 => "mips32",
        2 => "mips32r2",
        3 => "mips32r3",
        _ => "mips32r5",
    }
}

/// What `.module` and `.set` say of the floating-point unit.
pub fn float_options(cpu: &Subtarget) -> &'static [&'static str] {
    match (cpu.float, cpu.odd_singles) {
        (FloatMode::Soft, _) => &["softfloat"],
        (FloatMode::Fp32, true) => &["hardfloat", "fp=32", "oddspreg"],
        (FloatMode::Fp32, false) => &["hardfloat", "fp=32", "nooddspreg"],
        (FloatMode::FpXx, true) => &["hardfloat", "fp=xx", "oddspreg"],
        (FloatMode::FpXx, false) => &["hardfloat", "fp=xx", "nooddspreg"],
        (FloatMode::Fp64, true) => &["hardfloat", "fp=64", "oddspreg"],
        (FloatMode::Fp64, false) => &["hardfloat", "fp=64", "nooddspreg"],
    }
}

fn preamble(cpu: &Subtarget) -> String {
    let calls = match (cpu.abicalls, cpu.pic) {
        (true, true) => "\t.abicalls\n",
        (true, false) => "\t.abicalls\n\t.option pic0\n",
        (false, _) => "",
    };
    let nan = if cpu.nan2008 { "2008" } else { "legacy" };
    let options = float_options(cpu).iter().map(|option| format!("\t.module {option}\n"));
    format!("{calls}\t.nan {nan}\n{}{}", options.collect::<String>(), extensions(cpu))
}

fn assembler(cpu: &Subtarget) -> Assembler {
    let (endian, programs) = match cpu.big_endian {
        true => ("EB", ["mips-linux-gnu-as", "mipsel-linux-gnu-as"]),
        false => ("EL", ["mipsel-linux-gnu-as", "mips-linux-gnu-as"]),
    };
    let native = cfg!(target_arch = "mips").then_some("as");
    // `-O1` fills a delay slot with a `nop`, and never moves an instruction into it.
    let flags = [endian, "mabi=32", architecture(cpu), "O1", "mno-fix-loongson3-llsc"];
    Assembler {
        absolute_cfi_pointers: true,
        programs: programs.into_iter().chain(native).map(str::to_owned).collect(),
        arguments: flags.map(|flag| format!("-{flag}")).into(),
        state: "\t.set mips0\n\t.set nomips16\n\t.set nomicromips\n".to_owned(),
        architectures: Architectures::Obeyed,
    }
}
