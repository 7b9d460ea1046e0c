//! Gives each virtual register its class, before selection.

use basis::Result;
use mir::generic::{Jump, Move};
use mir::{Function, Inst, Isa, Rewriter};

use crate::Backend;

/// Where the type decides, this reads no instruction.
pub fn pick_classes(
    function: &mut Function,
    backend: &dyn Backend,
    isa: &Isa,
    rewriter: &mut Rewriter,
) -> Result<()> {
    backend.choose_classes(function)?;
    if function.has_chosen_classes() {
        convert_arguments(function, isa, rewriter);
    }
    Ok(())
}

/// Copies each argument of a jump to its parameter's class, if it has another. Any other use is the
/// selector's to convert, since only it knows what an instruction can read.
fn convert_arguments(function: &mut Function, isa: &Isa, rewriter: &mut Rewriter) {
    for &inst in &*rewriter.take(function) {
        if let Some(Jump { arguments: Some(list), target }) = inst.view() {
            for (param, item) in function.blocks[target].params().zip(function.lists[list].range())
            {
                let (value, class) = (function.list_items[item].0, function.class_of(isa, param));
                if value.vreg().is_some_and(|vreg| function.class_of(isa, vreg) != class) {
                    let ty = function.vregs[param];
                    let result = function.add_vreg(ty, class).into();
                    let copy = Move { ty, result, value }.into();
                    function.insts.push(Inst { origin: inst.origin, ..copy });
                    function.list_items[item].0 = result;
                }
            }
        }
        function.insts.push(inst);
    }
}

#[cfg(test)]
mod tests {
    use mir::generic::{Bare, Label};
    use mir::{BlockData, ClassId, Form, Operand, RegClass, RegSet, Role, Ty, op};

    use super::*;

    const VECTOR: ClassId = ClassId(1);
    const ISA: Isa = Isa {
        descriptors: mir::descriptors!(&[]),
        classes: &[
            RegClass::new("scalar", RegSet::range(64, 127)),
            RegClass::new("vector", RegSet::range(0, 63)),
        ],
        class_of: &[ClassId(0); Ty::COUNT],
        register_name: |register| register.unit().to_string(),
        suffix: |_| String::new(),
    };

    #[test]
    fn a_uniform_argument_is_copied_to_the_class_of_a_divergent_parameter() {
        let (mut function, ty) = (Function::default(), Ty::S32);
        let [_, divergent, argument] = [(); 3].map(|()| function.vregs.push(ty));
        function.set_class(divergent, VECTOR);
        let entry = function.blocks.push(BlockData::default());
        let target = function.blocks.push(BlockData { param_count: 2, ..BlockData::default() });
        let list = function.add_list([(argument.into(), Role::USE); 2]);
        function.insts = vec![
            Label { block: entry }.into(),
            Move { ty, result: argument.into(), value: Operand::ONE }.into(),
            Jump { arguments: Some(list), target }.into(),
            Label { block: target }.into(),
            Bare { opcode: op::UNREACHABLE }.into(),
        ];
        assert!(mir::verify(&function, &ISA, Form::Selected).is_err());

        convert_arguments(&mut function, &ISA, &mut Rewriter::default());
        assert_eq!(mir::verify(&function, &ISA, Form::Selected), Ok(()));
        let [(kept, _), (result, _)] = *function.items(list) else { panic!() };
        assert_eq!((kept, function.insts.len()), (argument.into(), 6));
        assert_eq!(function.insts[2].view(), Some(Move { ty, result, value: kept }));
    }
}
