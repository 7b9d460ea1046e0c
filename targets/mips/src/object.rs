//! What objects and assembly text may assume, and what tells an assembler of the CPU.

use formats::{Architectures, Assembler, Container, Format};
use gimli::MIPS;
use mc::{
    Addends, DataFixup, DataFixups, DwarfUnwinding, Endian, EntryState, FixupKind, Model,
    ThreadOffset, Unwinding,
};

use crate::elf;
use crate::features::{OCTEON, OCTEON_PLUS};
use crate::fixups::{GOT, HI, LO, write_addend, write_field};
use crate::inline_asm::extensions;
use crate::subtarget::{FloatMode, Subtarget};

pub fn format(cpu: &Subtarget) -> Format {
    let endian = if cpu.big_endian { Endian::Big } else { Endian::Little };
    let elf = elf::description(cpu, endian);
    let (fixup, addends) = match cpu.is_64_bit() {
        true => (
            DataFixup { kind: FixupKind::MODULE_OFFSET_8, spelling: ".dtpreldword {}" },
            Addends::Explicit,
        ),
        false => (
            DataFixup { kind: FixupKind::MODULE_OFFSET_4, spelling: ".dtprelword {}" },
            Addends::InPlace { write: write_addend, pairs: &[(HI, LO), (GOT, LO)] },
        ),
    };
    // The linker measures from this far into the block, and a debugger from its start.
    let thread_offset = Some(ThreadOffset { fixup, addend: 0x8000 });
    Format {
        container: Container::Elf,
        model: Model {
            pointer_size: cpu.word.bytes() as u8,
            endian,
            write_field,
            addends,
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

/// What follows `.set`, or with an `m` before any `arch=` is the assembler's option.
pub fn architecture(cpu: &Subtarget) -> &'static str {
    let names = match cpu.release {
        _ if cpu.features.has(OCTEON_PLUS) => return "arch=octeon+",
        _ if cpu.features.has(OCTEON) => return "arch=octeon",
        1 => ["mips32", "mips64"],
        2 => ["mips32r2", "mips64r2"],
        3 => ["mips32r3", "mips64r3"],
        _ => ["mips32r5", "mips64r5"],
    };
    names[usize::from(cpu.is_64_bit())]
}

/// What `.module` and `.set` say of the floating-point unit.
pub fn float_options(cpu: &Subtarget) -> &'static [&'static str] {
    match (cpu.float, cpu.odd_singles) {
        (FloatMode::Soft, _) => &["softfloat"],
        _ if cpu.is_64_bit() => &["hardfloat"],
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
        // GCC tells its assembler that code is position-independent, unless the text says otherwise.
        (false, _) => "\t.option pic0\n",
    };
    let nan = if cpu.nan2008 { "2008" } else { "legacy" };
    let options = float_options(cpu).iter().map(|option| format!("\t.module {option}\n"));
    format!("{calls}\t.nan {nan}\n{}{}", options.collect::<String>(), extensions(cpu))
}

fn assembler(cpu: &Subtarget) -> Assembler {
    let prefixes =
        ["mips-linux-gnu", "mipsel-linux-gnu", "mips64-linux-gnuabi64", "mips64el-linux-gnuabi64"];
    // Any of them serves, given its options. The target's own comes first.
    let own = usize::from(!cpu.big_endian) + 2 * usize::from(cpu.is_64_bit());
    let programs = (0..prefixes.len()).map(|index| format!("{}-as", prefixes[index ^ own]));
    let native = cfg!(any(target_arch = "mips", target_arch = "mips64")).then(|| "as".to_owned());
    let endian = if cpu.big_endian { "EB" } else { "EL" };
    let abi = if cpu.is_64_bit() { "mabi=64" } else { "mabi=32" };
    let architecture = architecture(cpu).replace("arch=", "march=");
    let symbols = if cpu.is_64_bit() && cpu.short_symbols { "msym32" } else { "mno-sym32" };
    // `-O1` fills a delay slot with a `nop`, and never moves an instruction into it.
    let flags = [endian, abi, &architecture, symbols, "G0", "O1", "mno-fix-loongson3-llsc"];
    Assembler {
        absolute_cfi_pointers: true,
        programs: programs.chain(native).collect(),
        arguments: flags.map(|flag| format!("-{flag}")).into(),
        state: "\t.set mips0\n\t.set nomips16\n\t.set nomicromips\n".to_owned(),
        architectures: Architectures::Obeyed,
    }
}
