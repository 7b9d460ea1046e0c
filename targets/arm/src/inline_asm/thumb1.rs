//! What inline assembly does differently in Thumb-1.

use machine::assembly::Shown;
use mc::Text;
use mir::assembly::Step;

use crate::regs::{LOW, Name};
use crate::subtarget::Subtarget;

/// GCC's constraints for constants.
pub fn accepts(code: &str, value: i32) -> bool {
    match code {
        "I" => (0..=255).contains(&value),
        "J" => (-255..=-1).contains(&value),
        "K" => value != 0 && value as u32 >> value.trailing_zeros() < 256,
        "L" => (-7..=7).contains(&value),
        "M" => (0..=1020).contains(&value) && value % 4 == 0,
        "N" => (0..=31).contains(&value),
        "O" => (-508..=508).contains(&value) && value % 4 == 0,
        _ => false,
    }
}

/// The address to go on at is 10 bytes past the `mov`, which reads `pc` as 4, and has Thumb's bit.
pub fn non_local_jump() -> [(String, &'static str); 2] {
    let set = "mov r1, pc\n\tadds r1, #7\n\tstr r1, [r0, #4]\n\tmovs r0, #0\n\tb.n 1f\n\t\
               movs r0, #1\n1:";
    let jump = "ldr r7, [r0]\n\tmov r11, r7\n\tldr r1, [r0, #4]\n\tldr r0, [r0, #8]\n\t\
                mov sp, r0\n\tbx r1";
    [(set.to_owned(), "={r0},{r0}"), (jump.to_owned(), "{r0}")]
}

/// Writes a step if the usual instructions do not exist, and says whether it did. No output is a
/// flag here, so a step may set them.
pub fn step(cpu: Subtarget, text: &mut Text, step: Step<Shown>) -> bool {
    match step {
        Step::Load(to, _, Shown::Registers { first: from, .. })
        | Step::Store(from, _, Shown::Registers { first: to, .. })
            if LOW.touches(to.units) && LOW.touches(from.units) =>
        {
            write!(text, "movs {}, {}", Name(to.units), Name(from.units));
        }
        Step::Point(register, base, offset) => {
            let (to, [top, rest @ ..]) = (Name(register), offset.to_be_bytes());
            write!(text, "mov ip, {}\n\tmovs {to}, #{top}", Name(cpu.base_register(base)));
            rest.iter().for_each(|byte| write!(text, "\n\tlsls {to}, #8\n\tadds {to}, #{byte}"));
            write!(text, "\n\tadd {to}, ip");
        }
        Step::Save(register) => write!(text, "sub sp, #4\n\tpush {{{}}}", Name(register)),
        Step::Restore(register) => write!(text, "pop {{{}}}\n\tadd sp, #4", Name(register)),
        _ => return false,
    }
    true
}
