use mir::Traits;

use super::form::{CONDITION, HI_LO};
use super::{DESCRIPTORS, OPS, Op, views};

#[test]
fn views_have_the_roles_of_their_opcodes() {
    assert_eq!(mir::misfit(views::SHAPES, DESCRIPTORS), None);
}

#[test]
fn effects_agree_with_spellings_and_forms() {
    for &op in OPS.iter().filter(|op| !op.is_pseudo() && !matches!(op, Op::Sync | Op::Cfc1)) {
        let (row, descriptor) = (op.row(), &DESCRIPTORS[op.opcode().index()]);
        let accesses = |start| row.form.syntax.contains("I(") && row.mnemonic.starts_with(start);
        let has_flags = |set| !((CONDITION | HI_LO) & set).is_empty();
        for (effect, expected) in [
            (Traits::READS_MEMORY, accesses('l')),
            (Traits::WRITES_MEMORY, accesses('s')),
            (Traits::READS_FLAGS, has_flags(row.form.reads)),
            (Traits::SETS_FLAGS | Traits::CLOBBERS_FLAGS, has_flags(row.form.writes)),
        ] {
            assert_eq!(descriptor.is(effect), expected, "{op:?}: {effect:?}");
        }
    }
}
