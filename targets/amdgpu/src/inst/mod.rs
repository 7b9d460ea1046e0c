//! The instructions, and which constants they can hold.

mod table;
mod views;

use mir::{Inst, Isa, Operand};

use crate::regs;
pub use table::{Op, ROWS, Row, Unit};
pub use views::*;

pub static ISA: Isa = Isa {
    descriptors: mir::descriptors!(&table::descriptors()),
    classes: &regs::CLASSES,
    class_of: &regs::CLASS_OF,
    register_name: regs::name,
    suffix,
};

impl Op {
    pub fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }
}

/// `result = op(sources)`, without modifiers.
pub fn alu<const N: usize>(op: Op, result: impl Into<Operand>, sources: [Operand; N]) -> Inst {
    Inst::computing(op, 0, result.into(), sources)
}

/// The floats that an operand can name, from code 240 on, as a `float` and as a `double`.
pub const INLINE_FLOATS: [(u32, u64, &str); 9] = [
    (0x3f00_0000, 0x3fe0 << 48, "0.5"),
    (0xbf00_0000, 0xbfe0 << 48, "-0.5"),
    (0x3f80_0000, 0x3ff0 << 48, "1.0"),
    (0xbf80_0000, 0xbff0 << 48, "-1.0"),
    (0x4000_0000, 0x4000 << 48, "2.0"),
    (0xc000_0000, 0xc000 << 48, "-2.0"),
    (0x4080_0000, 0x4010 << 48, "4.0"),
    (0xc080_0000, 0xc010 << 48, "-4.0"),
    (0x3e22_f983, 0x3fc4_5f30_6dc9_c882, "0.15915494309189532"),
];

/// The code of an operand that stands for a constant, which is sign-extended from its width.
pub fn inline_code(value: i64, is_wide: bool) -> Option<u32> {
    let is_same =
        |it: &(u32, u64, _)| if is_wide { it.1 == value as u64 } else { it.0 == value as u32 };
    match value {
        0..=64 => Some(128 + value as u32),
        -16..0 => Some(192 + -value as u32),
        _ => INLINE_FLOATS.iter().position(is_same).map(|index| 240 + index as u32),
    }
}

/// The fields of an access to two places in local memory, and whether they count 64 values each.
pub fn two_offsets(size: i32, first: i32, second: i32) -> Option<([i32; 2], bool)> {
    let fits = |unit: &i32| [first, second].iter().all(|it| it % unit == 0 && it / unit < 256);
    [size, 64 * size]
        .into_iter()
        .find(fits)
        .map(|unit| ([first / unit, second / unit], unit > size))
}

fn suffix(inst: &Inst) -> String {
    let text = match (inst.view(), inst.view()) {
        (Some(Access { transfer, .. }), _) | (_, Some(Update { transfer, .. })) => {
            format!(".{:?}.{}", transfer.space, 8 << transfer.log2_bytes)
        }
        _ if inst.aux == 0 => String::new(),
        _ => format!(".{:#x}", inst.aux),
    };
    let test = inst.view().map(|it: Compare| it.test);
    let test =
        test.or(inst.view().map(|it: Pick| it.test)).or(inst.view().map(|it: Branch| it.test));
    test.map_or(text.clone(), |Test(it)| format!(".{:?}.{}{text}", it.cond, it.ty)).to_lowercase()
}

#[cfg(test)]
mod tests {
    #[test]
    fn views_name_the_operands_that_opcodes_have() {
        assert_eq!(mir::misfit(super::views::SHAPES, super::ISA.descriptors), None);
    }
}
