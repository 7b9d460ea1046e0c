use mir::Traits;

use super::table::OPS;
use super::{DESCRIPTORS, THUMB1_DESCRIPTORS, encoding, views};

#[test]
fn views_have_the_roles_of_their_opcodes() {
    assert_eq!(mir::misfit(views::SHAPES, DESCRIPTORS), None);
    assert_eq!(mir::misfit(views::SHAPES, THUMB1_DESCRIPTORS), None);
}

#[test]
fn effects_agree_with_spellings() {
    for op in OPS.iter().filter(|op| !encoding(op.opcode()).name.is_empty()) {
        let (name, traits) = (encoding(op.opcode()).name, DESCRIPTORS[op.opcode().index()].traits);
        let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        let is_barrier = starts(&["dmb", "dsb", "isb", "mcr"]);
        for (effect, expected) in [
            (
                Traits::READS_MEMORY,
                is_barrier || starts(&["ldr", "ldm", "lda", "vld", "pop", "vpop"]),
            ),
            (
                Traits::WRITES_MEMORY,
                is_barrier || starts(&["str", "stm", "stl", "vst", "push", "vpush"]),
            ),
            (Traits::SETS_FLAGS, starts(&["cmp", "cmn", "tst", "vmrs APSR"])),
        ] {
            assert_eq!(traits.contains(effect), expected, "{op:?}: {effect:?}");
        }
    }
}
