//! RISC-V's boards. Each CPU traps the extensions that its code must not use.

use super::{Board, Target};

const fn board(name: &'static str, c_flags: &'static [&'static str]) -> Target {
    let is_64_bit = matches!(name.as_bytes(), [b'r', b'v', b'6', ..]);
    let qemu = if is_64_bit { "qemu-system-riscv64" } else { "qemu-system-riscv32" };
    Target {
        triple: if is_64_bit { "riscv64-unknown-elf" } else { "riscv32-unknown-elf" },
        c_flags,
        board: Some(Board { flash: 0x8000_0000, ram: 0x8100_0000 }),
        ..Target::new(name, "riscv64-unknown-elf", qemu)
    }
}

macro_rules! virt {
    ($($cpu:literal),*) => {
        &["-M", "virt", "-bios", "none", "-cpu", concat!($($cpu),*)]
    };
}

pub const RISCV32: Target = Target {
    cpu_flags: &["-mattr=+m,+a,+c,+relax"],
    qemu_flags: virt!("rv32,f=false,d=false", ",zba=false,zbb=false,zbs=false"),
    ..board("riscv32", &["-march=rv32imac", "-mabi=ilp32"])
};

/// The other ABIs and extensions. They run the generated tests of scalars and of signatures, and
/// the programs that name them.
pub static RISCV_VARIANTS: &[Target] = &[
    Target {
        cpu_flags: &["-mattr=+e"],
        qemu_flags: virt!("rv32,m=false,a=false,f=false,d=false,c=false,zbb=false"),
        ..board("rv32e", &["-march=rv32e", "-mabi=ilp32e"])
    },
    Target {
        cpu_flags: &["-mattr=+m,+a,+f,+c"],
        qemu_flags: virt!("rv32,d=false,zbb=false"),
        ..board("rv32f", &["-march=rv32imafc", "-mabi=ilp32f"])
    },
    Target {
        cpu_flags: &["-mattr=+m,+a,+d,+c,+b,+relax"],
        qemu_flags: virt!("rv32"),
        ..board("rv32d", &["-march=rv32imafdc", "-mabi=ilp32d"])
    },
    Target {
        cpu_flags: &["-mattr=+relax", "-code-model=medium"],
        qemu_flags: virt!("rv64,m=false,a=false,f=false,d=false,c=false,zbb=false"),
        ..board("rv64i", &["-march=rv64i", "-mabi=lp64", "-mcmodel=medany"])
    },
    Target {
        cpu_flags: &["-mattr=+m,+a,+d,+c,+b", "-target-abi=lp64f", "-code-model=medium"],
        qemu_flags: virt!("rv64"),
        ..board("rv64f", &["-march=rv64imafc", "-mabi=lp64f", "-mcmodel=medany"])
    },
];
