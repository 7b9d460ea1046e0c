//! Just enough of four targets to write small functions by hand.

use downhaul_mc::elf::*;
use downhaul_mc::{
    Addends, Assembler, Cfi, Class, CodeBuffer, DataRelocation, DataRelocations, DwarfUnwinding,
    Ehabi, Endian, Format, FunctionStart, InstructionSet, PointerEncoding, Symbol, Unwinding,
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
        let mut code = CodeBuffer::new(&self.format);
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

const RELATIVE: DwarfUnwinding = DwarfUnwinding {
    section_type: SHT_PROGBITS,
    code_alignment: 1,
    data_alignment: -8,
    return_address: 16,
    initial: &[],
    code: PointerEncoding::RELATIVE_4,
    personality: PointerEncoding::RELATIVE_4.indirect(),
    lsda: PointerEncoding::RELATIVE_4,
    types: PointerEncoding::RELATIVE_4.indirect(),
};

fn format(
    triple: &str,
    machine: downhaul_mc::elf::Machine,
    data: DataRelocations,
    unwinding: Unwinding,
) -> Format {
    Format {
        class: if data.absolute[3].is_some() { Class::Elf64 } else { Class::Elf32 },
        endian: Endian::Little,
        machine,
        flags: FileFlags(0),
        abi_version: 0,
        addends: Addends::Explicit,
        data,
        has_local_aliases: true,
        unwinding,
        preamble: String::new(),
        assembler: Assembler { programs: vec![format!("{triple}-as")], ..Assembler::default() },
        extra_sections: Vec::new(),
    }
}

fn relocations(
    word: RelocationType,
    double: Option<RelocationType>,
    relative: RelocationType,
) -> DataRelocations {
    DataRelocations {
        absolute: [None, None, Some(word), double],
        relative: [None, None, Some(relative), None],
        ..Default::default()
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
    let plt = DataRelocation { kind: R_X86_64_PLT32, size: 4, spelling: ".4byte {}@PLT" };
    let data = relocations(R_X86_64_32, Some(R_X86_64_64), R_X86_64_PC32);
    let unwinding = Unwinding::Dwarf(DwarfUnwinding {
        section_type: SHT_X86_64_UNWIND,
        initial: &[
            Cfi::DefCfa { register: 7, offset: 8 },
            Cfi::Offset { register: 16, offset: -8 },
        ],
        ..RELATIVE
    });
    Machine {
        triple,
        emulator: "qemu-x86_64",
        format: format(
            triple,
            EM_X86_64,
            DataRelocations { plt_relative: Some(plt), ..data },
            unwinding,
        ),
        instruction_set: &X86,
        enter: |code| {
            emit(code, &[0x53], "pushq %rbx");
            code.cfi(Cfi::DefCfaOffset(16));
            code.cfi(Cfi::Offset { register: 3, offset: -16 });
            emit(code, &[0x48, 0x81, 0xec, 0, 4, 0, 0], "subq $1024, %rsp");
            code.cfi(Cfi::DefCfaOffset(1040));
            emit(code, &[0x31, 0xdb], "xorl %ebx, %ebx");
        },
        leave: |code| {
            emit(code, &[0x48, 0x81, 0xc4, 0, 4, 0, 0], "addq $1024, %rsp");
            emit(code, &[0x5b], "popq %rbx");
            emit(code, &[0xc3], "ret");
        },
        call: |code, callee| {
            code.relocate(1, R_X86_64_PLT32, callee, -4);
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
    let format = Format {
        flags: EF_ARM_EABI_VER5,
        // The only instruction that is relocated is `bl`, and it holds its addend of -4.
        addends: Addends::InPlace { write: |_, _, addend, _| addend == -4, pairs: &[] },
        preamble: "\t.syntax unified\n\t.arch armv7-a\n\t.fpu vfpv3\n".into(),
        ..format(triple, EM_ARM, relocations(R_ARM_ABS32, None, R_ARM_REL32), Unwinding::Ehabi)
    };
    Machine {
        triple,
        emulator: "qemu-arm",
        format,
        instruction_set: &THUMB,
        enter: |code| {
            code.ehabi(Ehabi::Save(0x40b0));
            halves(code, &[0xb5b0], "push {r4, r5, r7, lr}");
            code.ehabi(Ehabi::SetFp { register: 7, offset: 8 });
            halves(code, &[0xaf02], "add r7, sp, #8");
            code.ehabi(Ehabi::VSave { first: 8, count: 2 });
            halves(code, &[0xed2d, 0x8b04], "vpush {d8-d9}");
            code.ehabi(Ehabi::Pad(1024));
            halves(code, &[0xf5ad, 0x6d80], "sub.w sp, sp, #1024");
            halves(code, &[0x2400], "movs r4, #0");
        },
        leave: |code| {
            halves(code, &[0xf50d, 0x6d80], "add.w sp, sp, #1024");
            halves(code, &[0xecbd, 0x8b04], "vpop {d8-d9}");
            halves(code, &[0xbdb0], "pop {r4, r5, r7, pc}");
        },
        call: |code, callee| {
            code.relocate(0, R_ARM_THM_PC22, callee, -4);
            code.put16(0xf7ff);
            code.instruction16(0xfffe, |text| write!(text, "bl {callee}"));
        },
        pass_exception: |_| {},
    }
}

pub fn aarch64() -> Machine {
    static A64: InstructionSet = InstructionSet { mapping_symbol: Some("$x"), ..PLAIN };
    let triple = "aarch64-linux-gnu";
    let data = relocations(R_AARCH64_ABS32, Some(R_AARCH64_ABS64), R_AARCH64_PREL32);
    let unwinding = Unwinding::Dwarf(DwarfUnwinding {
        code_alignment: 4,
        return_address: 30,
        initial: &[Cfi::DefCfa { register: 31, offset: 0 }],
        ..RELATIVE
    });
    Machine {
        triple,
        emulator: "qemu-aarch64",
        format: format(triple, EM_AARCH64, data, unwinding),
        instruction_set: &A64,
        enter: |code| {
            word(code, 0xa9bf7bf3, "stp x19, x30, [sp, #-16]!");
            word(code, 0xd11003ff, "sub sp, sp, #1024");
            code.cfi(Cfi::DefCfaOffset(1040));
            code.cfi(Cfi::Offset { register: 19, offset: -16 });
            code.cfi(Cfi::Offset { register: 30, offset: -8 });
            word(code, 0xd2800013, "mov x19, #0");
        },
        leave: |code| {
            word(code, 0x911003ff, "add sp, sp, #1024");
            word(code, 0xa8c17bf3, "ldp x19, x30, [sp], #16");
            word(code, 0xd65f03c0, "ret");
        },
        call: |code, callee| {
            code.relocate(0, R_AARCH64_CALL26, callee, 0);
            code.instruction32(0x94000000, |text| write!(text, "bl {callee}"));
        },
        pass_exception: |_| {},
    }
}

pub fn mips() -> Machine {
    let triple = "mips-linux-gnu";
    let unwinding = Unwinding::Dwarf(DwarfUnwinding {
        data_alignment: -4,
        return_address: 31,
        initial: &[Cfi::DefCfa { register: 29, offset: 0 }],
        personality: PointerEncoding::ABSOLUTE.indirect(),
        lsda: PointerEncoding::ABSOLUTE,
        ..RELATIVE
    });
    let write = |kind, code: &mut [u8], addend: i64, endian: Endian| {
        let half = if kind == R_MIPS_HI16 { (addend + 0x8000) >> 16 } else { addend };
        endian.insert(&mut code[..4], 0xffff, half as u64);
        true
    };
    let r_mips_pc32 = RelocationType(248);
    let format = Format {
        endian: Endian::Big,
        flags: EF_MIPS_ARCH_32R2 | EF_MIPS_ABI_O32 | EF_MIPS_CPIC | EF_MIPS_NOREORDER,
        addends: Addends::InPlace { write, pairs: &[(R_MIPS_HI16, R_MIPS_LO16)] },
        preamble: "\t.module arch=mips32r2\n\t.abicalls\n\t.option pic0\n\t.set noreorder\n".into(),
        ..format(triple, EM_MIPS, relocations(R_MIPS_32, None, r_mips_pc32), unwinding)
    };
    Machine {
        triple,
        emulator: "qemu-mips",
        format,
        instruction_set: &PLAIN,
        enter: |code| {
            word(code, 0x27bdfc00, "addiu $sp, $sp, -1024");
            code.cfi(Cfi::DefCfaOffset(1024));
            word(code, 0xafbf03fc, "sw $ra, 1020($sp)");
            word(code, 0xafb003f8, "sw $s0, 1016($sp)");
            code.cfi(Cfi::Offset { register: 31, offset: -4 });
            code.cfi(Cfi::Offset { register: 16, offset: -8 });
            word(code, 0x24100000, "addiu $s0, $zero, 0");
        },
        leave: |code| {
            word(code, 0x8fbf03fc, "lw $ra, 1020($sp)");
            word(code, 0x8fb003f8, "lw $s0, 1016($sp)");
            word(code, 0x03e00008, "jr $ra");
            word(code, 0x27bd0400, "addiu $sp, $sp, 1024");
        },
        call: |code, callee| {
            code.relocate(0, R_MIPS_HI16, callee, 0);
            code.instruction32(0x3c190000, |text| write!(text, "lui $t9, %hi({callee})"));
            code.relocate(0, R_MIPS_LO16, callee, 0);
            code.instruction32(0x27390000, |text| write!(text, "addiu $t9, $t9, %lo({callee})"));
            word(code, 0x0320f809, "jalr $t9");
            word(code, 0, "nop");
        },
        pass_exception: |_| {},
    }
}
