//! Checks the invariants that the crate's documentation lists. The allocator has its own checker.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::generic::Label;
use crate::{
    Block, Function, Inst, Isa, Kind, MAX_OPERANDS, Operand, Place, Role, Traits, VReg, op,
};

/// How far a function has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Generic,
    Selected,
    Allocated,
}

/// Gives the first fault, with the index and name of its instruction.
pub fn verify(function: &Function, isa: &Isa, form: Form) -> Result<(), String> {
    let mut verifier = Verifier {
        function,
        isa,
        form,
        defined: EntitySet::new(),
        placed: SecondaryMap::new(),
        ending: Ending::Closed,
        has_flags: false,
    };
    for Label { block } in function.insts.iter().filter_map(Inst::view) {
        if std::mem::replace(&mut verifier.placed[block], true) {
            return Err(format!("{block} has two labels"));
        }
    }
    for (index, inst) in function.insts.iter().enumerate() {
        let name = isa.descriptor(inst.opcode).name;
        let checked = verifier.structure(inst).and_then(|()| verifier.operands(inst));
        let checked = checked.and_then(|()| verifier.flags(inst));
        checked.map_err(|fault| format!("instruction {index} ({name}): {fault}"))?;
    }
    require(verifier.ending == Ending::Closed, "the last block has no terminator")
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Open,
    NeedsJump,
    Closed,
}

struct Verifier<'a> {
    function: &'a Function,
    isa: &'a Isa,
    form: Form,
    defined: EntitySet<VReg>,
    placed: SecondaryMap<Block, bool>,
    ending: Ending,
    /// An instruction of this block has set the flags, and none has clobbered them since.
    has_flags: bool,
}

fn require(holds: bool, fault: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}

impl Verifier<'_> {
    fn structure(&mut self, inst: &Inst) -> Result<(), String> {
        let function = self.function;
        let is_label = inst.opcode == op::LABEL;
        require(is_label == (self.ending == Ending::Closed), "labels must follow terminators")?;
        let selected = inst.opcode.target_index().is_some() || op::outlives_selection(inst.opcode);
        require(selected || self.form == Form::Generic, "it was not selected")?;

        let arguments = match function.list_of(self.isa, inst) {
            Some(list) if inst.opcode == op::JUMP => function.items(list),
            _ => &[],
        };
        if self.ending == Ending::NeedsJump {
            require(inst.opcode == op::JUMP && arguments.is_empty(), "a plain jump belongs here")?;
        }
        let mut targets = Vec::new();
        function.for_each_target(self.isa, inst, |block| targets.push(block));
        for &block in &targets {
            require(self.placed[block], "its target has no label")?;
            let params = function.blocks[block].params();
            require(params.len() == arguments.len(), "arguments and parameters differ in number")?;
            for (param, argument) in params.zip(arguments) {
                let class = |vreg: VReg| function.class_of(self.isa, vreg);
                let same_class = argument.0.vreg().is_none_or(|vreg| class(vreg) == class(param));
                require(
                    same_class || self.form == Form::Generic,
                    "an argument is not of its parameter's class",
                )?;
            }
        }
        self.ending = match self.isa.descriptor(inst.opcode).is(Traits::TERMINATOR) {
            true => Ending::Closed,
            false if targets.is_empty() => Ending::Open,
            false => Ending::NeedsJump,
        };
        Ok(())
    }

    fn flags(&mut self, inst: &Inst) -> Result<(), String> {
        let effects = self.isa.descriptor(inst.opcode).traits.effects();
        require(self.has_flags || !effects.contains(Traits::READS_FLAGS), "no flags are set here")?;
        if effects.contains(Traits::CLOBBERS_FLAGS) || inst.opcode == op::LABEL {
            self.has_flags = false;
        }
        self.has_flags |= effects.contains(Traits::SETS_FLAGS);
        Ok(())
    }

    /// Checks that `vreg` can have the place that its operand asks for. `all` has the instruction's
    /// own operands, and then those of its list.
    fn place(&self, vreg: VReg, all: &[(Operand, Role)], index: usize) -> Result<(), String> {
        let (own, role) = (self.function.class(self.isa, vreg), all[index].1);
        let is_like = |bank, width| (bank, width) == (own.bank, own.width());
        match role.place() {
            // Classes have yet to be chosen.
            Some(Place::Fixed(_)) if self.form == Form::Generic => Ok(()),
            None | Some(Place::Any) => Ok(()),
            Some(Place::Fixed(register)) => require(
                own.is_shaped_like(register),
                "a fixed register has the wrong bank or width",
            ),
            Some(Place::Within(class)) => {
                let class = &self.isa.classes[class.index()];
                require(is_like(class.bank, class.width()), "a class has the wrong bank or width")
            }
            Some(Place::InRun(id, position)) => {
                let class = &self.isa.classes[id.index()];
                let is_member = |at: u8| {
                    let item = (index + usize::from(at)).checked_sub(position.into());
                    item.and_then(|item| all.get(item)).is_some_and(|&(operand, other)| {
                        operand.vreg().is_some()
                            && other.is_use() == role.is_use()
                            && other.place() == Some(Place::InRun(id, at))
                    })
                };
                let is_whole = position < class.length && (0..class.length).all(is_member);
                require(is_whole, "a run lacks an operand")?;
                let fits = is_like(class.bank, 1 << class.log2_units);
                require(fits, "a run has the wrong bank or width")
            }
            Some(Place::Slot | Place::RegisterOrSlot) => {
                require(role.is_use() && index >= MAX_OPERANDS, "only a listed use may be a slot")
            }
        }
    }

    fn operands(&mut self, inst: &Inst) -> Result<(), String> {
        let function = self.function;
        let own = inst.operands.into_iter().zip(self.isa.descriptor(inst.opcode).roles);
        let list = function.list_of(self.isa, inst).map_or(&[][..], |list| function.items(list));
        let mut defs = Vec::new();
        if let Some(Label { block }) = inst.view() {
            defs.extend(function.blocks[block].params());
        }
        let all: Vec<_> = own.chain(list.iter().copied()).collect();
        for (index, &(operand, role)) in all.iter().enumerate().filter(|it| it.1.1 != Role::Raw) {
            require(!matches!(operand.kind(), Kind::Bundle(_)), "it has a bundle")?;
            let Some(vreg) = operand.vreg() else { continue };
            require(self.form != Form::Allocated, "it still has a virtual register")?;
            match role {
                Role::Use(_) if !self.defined.contains(vreg) => {
                    return Err(format!("{vreg} is used before it is defined"));
                }
                Role::Other => return Err(format!("{vreg} has no role")),
                _ => defs.extend(role.is_def().then_some(vreg)),
            }
            self.place(vreg, &all, index)?;
        }
        match defs.into_iter().find(|&vreg| !self.defined.insert(vreg)) {
            Some(vreg) => Err(format!("{vreg} is defined twice")),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{BlockData, ClassId, Descriptor, Opcode, Ty};

    const SET: Opcode = Opcode::target(0);
    const READ: Opcode = Opcode::target(1);
    const CLOBBER: Opcode = Opcode::target(2);
    const PLAIN: Opcode = Opcode::target(3);
    const CALL: Opcode = Opcode::target(4);

    static ISA: Isa = Isa {
        descriptors: crate::descriptors!(&[
            Descriptor::new("SET", &[]).with(Traits::SETS_FLAGS),
            Descriptor::new("READ", &[]).with(Traits::READS_FLAGS),
            Descriptor::new("CLOBBER", &[]).with(Traits::CLOBBERS_FLAGS),
            Descriptor::new("PLAIN", &[]),
            Descriptor::new("CALL", &[]).with(Traits::CALL),
        ]),
        classes: &[],
        class_of: &[ClassId(0); Ty::COUNT],
        register_name: |_| String::new(),
        suffix: |_| String::new(),
    };

    /// Each block gets a label and a terminator around its opcodes.
    fn verify_blocks(blocks: &[&[Opcode]]) -> Result<(), String> {
        let mut function = Function::default();
        for opcodes in blocks {
            let block = function.blocks.push(BlockData::default());
            function.insts.push(Label { block }.into());
            let opcodes = opcodes.iter().chain(&[op::UNREACHABLE]);
            function.insts.extend(opcodes.map(|&opcode| Inst::new(opcode, 0, [])));
        }
        verify(&function, &ISA, Form::Generic)
    }

    #[test]
    fn flags_last_until_a_clobber_a_call_or_the_end_of_their_block() {
        assert_eq!(verify_blocks(&[&[SET, PLAIN, READ, READ, CLOBBER, SET, READ]]), Ok(()));
        let fault = |index| Err(format!("instruction {index} (READ): no flags are set here"));
        assert_eq!(verify_blocks(&[&[READ]]), fault(1));
        assert_eq!(verify_blocks(&[&[SET, CLOBBER, READ]]), fault(3));
        assert_eq!(verify_blocks(&[&[SET, CALL, READ]]), fault(3));
        assert_eq!(verify_blocks(&[&[SET], &[READ]]), fault(4));
    }
}
