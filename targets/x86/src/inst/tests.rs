use mir::{Operand, Traits};

use super::views::{self, Source, Usual};
use super::*;
use crate::regs::{RAX, RCX};

#[test]
fn views_have_the_roles_of_their_opcodes() {
    for descriptors in [DESCRIPTORS_64, DESCRIPTORS_32] {
        assert_eq!(mir::misfit(views::SHAPES, descriptors), None);
    }
}

/// By the "Flags Affected" of each instruction in volume 2 of Intel's manual.
#[test]
fn effects_on_flags_agree_with_spellings() {
    const WRITERS: &str = "add or adc sbb and sub xor cmp test neg imul mul div idiv ror shl shr sar \
        bsf bsr tzcnt lzcnt popcnt xadd cmpxchg cmpxchg8b cmpxchg16b fucomip sahf \
        rdrand rdseed bextr bzhi";
    for index in 0..FIRST_VECTOR as u16 {
        let opcode = Opcode::target(index);
        let (row, descriptor) = (encoding(opcode), &DESCRIPTORS_64[opcode.index()]);
        let mnemonic = row.spelling.split(' ').next().unwrap();
        if !mnemonic.is_empty() && row.form != Form::Pseudo {
            let writes = WRITERS.split(' ').any(|it| it == mnemonic);
            let reads = matches!(mnemonic, "adc" | "sbb" | "set" | "cmov");
            assert_eq!(
                descriptor.is(Traits::SETS_FLAGS | Traits::CLOBBERS_FLAGS),
                writes,
                "{mnemonic}"
            );
            assert_eq!(descriptor.is(Traits::READS_FLAGS), reads, "{mnemonic}");
        }
    }
}

#[test]
fn effects_on_memory_follow_the_operands() {
    let (none, rax) = (Operand::NONE, Operand::from(RAX));
    let address = Source::memory(RCX.into(), none);
    for (opcode, result, source, expected) in [
        (ADD, rax, rax.into(), Traits::empty()),
        (LEA, rax, address, Traits::empty()),
        (ADD, rax, address, Traits::READS_MEMORY),
        (CMP, none, address.storing(rax), Traits::READS_MEMORY),
        (MOV, none, address.storing(rax), Traits::WRITES_MEMORY),
        (ADD, none, address.storing(rax), Traits::MEMORY),
        (XCHG, rax, address.storing(rax), Traits::MEMORY),
        (PUSH, none, rax.into(), Traits::MEMORY),
    ] {
        let inst = Usual::new(opcode, Size::Long, result, none, source).into();
        assert_eq!(effects(&inst) & Traits::MEMORY, expected, "{inst:?}");
    }
}
