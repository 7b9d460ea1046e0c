//! Builds functions for the test machine.

use mir::{
    Block, BlockData, Function, Inst, ListId, Names, Opcode, Operand, RegSet, Role, Ty, VReg, op,
};

use super::machine::{self, ISA, Sort};
use crate::Registers;

pub struct Program {
    pub function: Function,
    pub registers: Registers,
}

impl Program {
    pub fn new(registers: Registers) -> Self {
        let mut function = Function::default();
        function.reset();
        Self { function, registers }
    }

    pub fn value(&mut self, sort: impl Into<Sort>) -> VReg {
        match sort.into() {
            Sort(ty, class) if class == Sort::of(ty).1 => self.function.vregs.push(ty),
            Sort(ty, class) => self.function.add_vreg(ty, class),
        }
    }

    pub fn sort(&self, vreg: VReg) -> Sort {
        Sort(self.function.vregs[vreg], self.function.class_of(&ISA, vreg))
    }

    pub fn block(&mut self, params: &[Ty]) -> Block {
        self.block_of(&params.iter().copied().map(Sort::of).collect::<Vec<_>>())
    }

    pub fn block_of(&mut self, params: &[Sort]) -> Block {
        let first_param = self.function.vregs.len() as u32;
        params.iter().for_each(|&sort| _ = self.value(sort));
        let param_count = params.len() as u32;
        self.function.blocks.push(BlockData { first_param, param_count, ..BlockData::default() })
    }

    /// Starts `block`, and gives its parameters.
    pub fn label(&mut self, block: Block) -> Vec<VReg> {
        self.push(op::LABEL, [block.into()]);
        self.function.blocks[block].params().collect()
    }

    pub fn push<const N: usize>(&mut self, opcode: Opcode, operands: [Operand; N]) {
        self.function.insts.push(Inst::new(opcode, 0, operands));
    }

    /// A `CONSTANT` or an `INPUT`.
    pub fn make(&mut self, opcode: Opcode, sort: impl Into<Sort>, seed: i32) -> VReg {
        let result = self.value(sort);
        self.push(opcode, [result.into(), Operand::raw(seed)]);
        result
    }

    pub fn binary(&mut self, opcode: Opcode, left: VReg, right: VReg) -> VReg {
        let result = self.value(self.sort(left));
        self.push(opcode, [result.into(), left.into(), right.into()]);
        result
    }

    pub fn output(&mut self, value: VReg) {
        self.push(machine::OUTPUT, [value.into()]);
    }

    pub fn list(&mut self, items: &[(VReg, Role)]) -> ListId {
        self.function.add_list(items.iter().map(|&(vreg, role)| (vreg.into(), role)))
    }

    pub fn call(&mut self, items: &[(VReg, Role)]) -> ListId {
        let list = self.list(items);
        let clobbers = self.registers.allocatable.without(self.registers.callee_saved);
        self.function.lists[list].clobbers = clobbers | RegSet::of(&[machine::SPECIAL]);
        self.push(machine::CALL, [list.into()]);
        list
    }

    pub fn jump(&mut self, block: Block, arguments: &[VReg]) {
        let items: Vec<_> = arguments.iter().map(|&vreg| (vreg, Role::USE)).collect();
        let list = if items.is_empty() { Operand::NONE } else { self.list(&items).into() };
        self.push(op::JUMP, [list, block.into()]);
    }

    pub fn branch(&mut self, condition: VReg, taken: Block, otherwise: Block) {
        self.push(machine::BRANCH, [condition.into(), taken.into()]);
        self.jump(otherwise, &[]);
    }

    pub fn leave(&mut self, items: &[(VReg, Role)]) {
        let list = self.list(items);
        self.push(machine::RETURN, [list.into()]);
    }

    pub fn text(&self) -> String {
        mir::print(&self.function, &ISA, self)
    }
}

impl Names for Program {
    fn global(&self, index: u32) -> String {
        index.to_string()
    }

    fn type_of(&self, vreg: VReg) -> String {
        self.function.vregs[vreg].to_string()
    }
}
