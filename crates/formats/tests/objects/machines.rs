//! Just enough of four targets to write small functions by hand.

use downhaul_formats::elf::numbers::*;
use downhaul_formats::elf::{Description, Relocations};
use downhaul_formats::{Assembler, Container, Format, relocations};
use gimli::Register;
use mc::UnwindStep::*;
use mc::{
    Addends, CodeBuffer, DataFixup, DwarfUnwinding, Endian, EntryState, Field, FixupKind,
    FunctionStart, InstructionSet, Measure, Model, PointerEncoding, Pushed, Symbol, Unwinding,
    Wanted,
};

pub struct Machine {
    /// The prefix of the cross tools, and the emulator.
    pub triple: &'static str,
    pub emulator: &'static str,
    pub format: Format,
    pub instruction_set: &'static InstructionSet,
    /// Makes a frame of over 512 bytes, and overwrites a callee-saved register.
    pub enter: fn(&mut CodeBuffer),
    pub leave: fn(&mut CodeBuffer),
    pub call: fn(&mut CodeBuffer, Symbol),
    /// Passes a landing pad's exception and selector as arguments.
    pub pass_exception: fn(&mut CodeBuffer),
}

impl Machine {
    pub fn begin(&self) -> CodeBuffer {
        let mut code = CodeBuffer::new(&self.format.model);
        code.begin(FunctionStart {
            instruction_set: self.instruction_set,
            blocks: 0,
            alignment: 4,
            listing: true,
            unwinds: true,
        });
        code
    }
}

pub fn all() -> [Machine; 4] {
    [x86_64(), thumb(), aarch64(), mips()]
}

pub const PLAIN: InstructionSet = InstructionSet {
    fill_with_nops: |padding, _| padding.fill(0),
    shortest_instruction: 4,
    longest_instruction: 12,
    mapping_symbol: None,
    sets_low_bit: false,
    directives: "",
    island_jump: None,
};

const CALL: FixupKind = FixupKind::new(Wanted::Callee, Measure::FromPlace, Field::Instruction(0));
pub const RELATIVE: FixupKind = FixupKind { wanted: Wanted::Address, ..CALL };
pub const HIGH: FixupKind = FixupKind { measure: Measure::Absolute, ..RELATIVE };
pub const LOW: FixupKind = FixupKind { field: Field::Instruction(1), ..HIGH };
pub const GOT_ENTRY: FixupKind = FixupKind { wanted: Wanted::GotEntry, ..FixupKind::RELATIVE_4 };

/// `entry` has the stack pointer, the return address and the bytes that a call pushes.
pub fn format(
    triple: &str,
    machine: downhaul_formats::elf::numbers::Machine,
    relocations: Relocations,
    entry: [u8; 3],
    unwinding: Unwinding,
) -> Format {
    let data = relocations.data_fixups();
    let [stack_pointer, return_address] = [entry[0], entry[1]].map(|it| Register(it.into()));
    Format {
        container: Container::Elf,
        model: Model {
            pointer_size: if data.absolute(8).is_some() { 8 } else { 4 },
            endian: Endian::Little,
            // Only x86-64 is loaded.
            write_field: |_, code, value, endian| {
                endian.write(&mut code[..4], value as u64);
                mc::fits_bits(value, 32)
            },
            addends: Addends::Explicit,
            data,
            has_local_aliases: true,
            entry: EntryState { stack_pointer, return_address, depth: entry[2] },
            unwinding,
        },
        elf: Description {
            machine,
            flags: FileFlags(0),
            abi_version: 0,
            relocations,
            extra_sections: Vec::new(),
        },
        preamble: String::new(),
        assembler: Assembler { programs: vec![format!("{triple}-as")], ..Assembler::default() },
    }
}

pub fn push(mask: u32) -> mc::UnwindStep {
    Push { pushed: Pushed { first: 0, mask, bytes: 4 }, ends_run: true }
}

pub fn vpush(first: u16, count: u32) -> mc::UnwindStep {
    Push {
        pushed: Pushed { first: gimli::Arm::D0.0 + first, mask: (1 << count) - 1, bytes: 8 },
        ends_run: true,
    }
}

pub fn emit(code: &mut CodeBuffer, bytes: &[u8], line: &str) {
    code.instruction(bytes, |text| text.push(line));
}

fn word(code: &mut CodeBuffer, word: u32, line: &str) {
    code.instruction32(word, |text| text.push(line));
}

fn halves(code: &mut CodeBuffer, halves: &[u16], line: &str) {
    halves.iter().for_each(|&half| code.put16(half));
    code.line(|text| text.push(line));
}

pub fn x86_64() -> Machine {
    static X86: InstructionSet = InstructionSet {
        fill_with_nops: |padding, _| padding.fill(0x90),
        shortest_instruction: 1,
        ..PLAIN
    };
    let triple = "x86_64-linux-gnu";
    let relocations = relocations! {
        FixupKind::ABSOLUTE_4 => R_X86_64_32,
        FixupKind::ABSOLUTE_8 => R_X86_64_64,
        FixupKind::RELATIVE_4 => R_X86_64_PC32,
        FixupKind::CALLEE_4 => R_X86_64_PLT32,
        RELATIVE => R_X86_64_PC32,
        CALL => R_X86_64_PLT32,
    };
    let unwinding = Unwinding::Dwarf(DwarfUnwinding::relative(1, -8));
    let mut format = format(triple, EM_X86_64, relocations, [7, 16, 8], unwinding);
    format.model.data.callee =
        Some(DataFixup { kind: FixupKind::CALLEE_4, spelling: ".4byte {}@PLT" });
    Machine {
        triple,
        emulator: "qemu-x86_64",
        format,
        instruction_set: &X86,
        enter: |code| {
            emit(code, &[0x53], "pushq %rbx");
            code.unwind(Push { pushed: Pushed::one(3, 8), ends_run: true });
            emit(code, &[0x48, 0x81, 0xec, 0, 4, 0, 0], "subq $1024, %rsp");
            code.unwind(Allocate(1024));
            emit(code, &[0x31, 0xdb], "xorl %ebx, %ebx");
        },
        leave: |code| {
            emit(code, &[0x48, 0x81, 0xc4, 0, 4, 0, 0], "addq $1024, %rsp");
            emit(code, &[0x5b], "popq %rbx");
            emit(code, &[0xc3], "ret");
        },
        call: |code, callee| {
            code.fixup(1, CALL, callee, -4);
            code.instruction(&[0xe8, 0, 0, 0, 0], |text| write!(text, "call {callee}@PLT"));
        },
        pass_exception: |code| {
            emit(code, &[0x48, 0x89, 0xc7], "movq %rax, %rdi");
            emit(code, &[0x89, 0xd6], "movl %edx, %esi");
        },
    }
}

pub fn thumb() -> Machine {
    static THUMB: InstructionSet = InstructionSet {
        shortest_instruction: 2,
        mapping_symbol: Some("$t"),
        sets_low_bit: true,
        directives: "\t.thumb\n\t.thumb_func\n",
        ..PLAIN
    };
    let triple = "arm-linux-gnueabihf";
    let relocations = relocations! {
        FixupKind::DEPENDENCY => R_ARM_NONE,
        FixupKind::ABSOLUTE_4 => R_ARM_ABS32,
        FixupKind::RELATIVE_4 => R_ARM_REL32,
        FixupKind::RELATIVE_31 => R_ARM_PREL31,
        FixupKind::TYPE_INFO_4 => R_ARM_TARGET2,
        GOT_ENTRY => R_ARM_GOT_PREL,
        CALL => R_ARM_THM_PC22,
    };
    let mut format = format(triple, EM_ARM, relocations, [13, 14, 0], Unwinding::Ehabi);
    format.elf.flags = EF_ARM_EABI_VER5;
    // The only instruction that is relocated is `bl`, and it holds its addend of -4.
    format.model.addends = Addends::InPlace { write: |_, _, addend, _| addend == -4, pairs: &[] };
    format.preamble = "\t.syntax unified\n\t.arch armv7-a\n\t.fpu vfpv3\n".into();
    Machine {
        triple,
        emulator: "qemu-arm",
        format,
        instruction_set: &THUMB,
        enter: |code| {
            code.unwind(push(0x40b0));
            halves(code, &[0xb5b0], "push {r4, r5, r7, lr}");
            code.unwind(SetFramePointer { register: 7, offset: 8 });
            halves(code, &[0xaf02], "add r7, sp, #8");
            code.unwind(vpush(8, 2));
            halves(code, &[0xed2d, 0x8b04], "vpush {d8-d9}");
            code.unwind(Allocate(1024));
            halves(code, &[0xf5ad, 0x6d80], "sub.w sp, sp, #1024");
            halves(code, &[0x2400], "movs r4, #0");
        },
        leave: |code| {
            halves(code, &[0xf50d, 0x6d80], "add.w sp, sp, #1024");
            halves(code, &[0xecbd, 0x8b04], "vpop {d8-d9}");
            halves(code, &[0xbdb0], "pop {r4, r5, r7, pc}");
        },
        call: |code, callee| {
            code.fixup(0, CALL, callee, -4);
            code.put16(0xf7ff);
            code.instruction16(0xfffe, |text| write!(text, "bl {callee}"));
        },
        pass_exception: |_| {},
    }
}

pub fn aarch64() -> Machine {
    static A64: InstructionSet = InstructionSet { mapping_symbol: Some("$x"), ..PLAIN };
    let triple = "aarch64-linux-gnu";
    let relocations = relocations! {
        FixupKind::ABSOLUTE_4 => R_AARCH64_ABS32,
        FixupKind::ABSOLUTE_8 => R_AARCH64_ABS64,
        FixupKind::RELATIVE_4 => R_AARCH64_PREL32,
        CALL => R_AARCH64_CALL26,
    };
    let unwinding = Unwinding::Dwarf(DwarfUnwinding::relative(4, -8));
    Machine {
        triple,
        emulator: "qemu-aarch64",
        format: format(triple, EM_AARCH64, relocations, [31, 30, 0], unwinding),
        instruction_set: &A64,
        enter: |code| {
            word(code, 0xa9bf7bf3, "stp x19, x30, [sp, #-16]!");
            word(code, 0xd11003ff, "sub sp, sp, #1024");
            code.unwind(Allocate(1040));
            code.unwind(Save { register: 19, offset: -16 });
            code.unwind(Save { register: 30, offset: -8 });
            word(code, 0xd2800013, "mov x19, #0");
        },
        leave: |code| {
            word(code, 0x911003ff, "add sp, sp, #1024");
            word(code, 0xa8c17bf3, "ldp x19, x30, [sp], #16");
            word(code, 0xd65f03c0, "ret");
        },
        call: |code, callee| {
            code.fixup(0, CALL, callee, 0);
            code.instruction32(0x94000000, |text| write!(text, "bl {callee}"));
        },
        pass_exception: |_| {},
    }
}

pub fn mips() -> Machine {
    let triple = "mips-linux-gnu";
    let unwinding = Unwinding::Dwarf(DwarfUnwinding {
        personality: PointerEncoding::ABSOLUTE.indirect(),
        lsda: PointerEncoding::ABSOLUTE,
        ..DwarfUnwinding::relative(1, -4)
    });
    let write = |kind, code: &mut [u8], addend: i64, endian: Endian| {
        let half = if kind == HIGH { (addend + 0x8000) >> 16 } else { addend };
        endian.insert(&mut code[..4], 0xffff, half as u64);
        true
    };
    const R_MIPS_PC32: RelocationType = RelocationType(248);
    let relocations = relocations! {
        FixupKind::ABSOLUTE_4 => R_MIPS_32,
        FixupKind::RELATIVE_4 => R_MIPS_PC32,
        HIGH => R_MIPS_HI16,
        LOW => R_MIPS_LO16,
    };
    let mut format = format(triple, EM_MIPS, relocations, [29, 31, 0], unwinding);
    format.model.endian = Endian::Big;
    format.model.addends = Addends::InPlace { write, pairs: &[(HIGH, LOW)] };
    format.elf.flags = EF_MIPS_ARCH_32R2 | EF_MIPS_ABI_O32 | EF_MIPS_CPIC | EF_MIPS_NOREORDER;
    format.preamble =
        "\t.module arch=mips32r2\n\t.abicalls\n\t.option pic0\n\t.set noreorder\n".into();
    Machine {
        triple,
        emulator: "qemu-mips",
        format,
        instruction_set: &PLAIN,
        enter: |code| {
            word(code, 0x27bdfc00, "addiu $sp, $sp, -1024");
            code.unwind(Allocate(1024));
            word(code, 0xafbf03fc, "sw $ra, 1020($sp)");
            word(code, 0xafb003f8, "sw $s0, 1016($sp)");
            code.unwind(Save { register: 31, offset: -4 });
            code.unwind(Save { register: 16, offset: -8 });
            word(code, 0x24100000, "addiu $s0, $zero, 0");
        },
        leave: |code| {
            word(code, 0x8fbf03fc, "lw $ra, 1020($sp)");
            word(code, 0x8fb003f8, "lw $s0, 1016($sp)");
            word(code, 0x03e00008, "jr $ra");
            word(code, 0x27bd0400, "addiu $sp, $sp, 1024");
        },
        call: |code, callee| {
            code.fixup(0, HIGH, callee, 0);
            code.instruction32(0x3c190000, |text| write!(text, "lui $t9, %hi({callee})"));
            code.fixup(0, LOW, callee, 0);
            code.instruction32(0x27390000, |text| write!(text, "addiu $t9, $t9, %lo({callee})"));
            word(code, 0x0320f809, "jalr $t9");
            word(code, 0, "nop");
        },
        pass_exception: |_| {},
    }
}
