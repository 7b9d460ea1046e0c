//! Blocks, their parameters, and the jumps between them.

use mir::generic::{Branch, Jump, Label};
use mir::{Block, BlockData, ListId, LowType, Operand, Role};

use super::{Builder, Test};

impl Builder<'_> {
    pub fn new_block(&mut self) -> Block {
        self.function.blocks.push(BlockData::default())
    }

    /// Adds a parameter. No other register may be made between those of one block.
    pub fn add_param(&mut self, block: Block, ty: LowType) -> Operand {
        let before = self.function.vregs.len() as u32;
        let value = self.assemble(ty, &mut |b, ty| b.vreg(ty));
        let data = &mut self.function.blocks[block];
        data.first_param = before - data.param_count;
        data.param_count += self.function.vregs.len() as u32 - before;
        value
    }

    /// Starts to fill `block`. The one before must have ended.
    #[inline]
    pub fn start_block(&mut self, block: Block) {
        self.block_start = self.function.insts.len() as u32;
        self.push(Label { block });
    }

    /// Ends the block. `arguments` has a value for each parameter of `target`.
    #[inline]
    pub fn jump(&mut self, target: Block, arguments: &[Operand]) {
        let has_params = self.function.blocks[target].param_count != 0;
        let arguments = has_params.then(|| self.jump_arguments(target, arguments));
        self.push(Jump { arguments, target });
    }

    fn jump_arguments(&mut self, target: Block, arguments: &[Operand]) -> ListId {
        let start = self.function.list_items.len();
        arguments.iter().for_each(|&value| self.list_registers(value, Role::USE));
        for (index, param) in (start..).zip(self.function.blocks[target].params()) {
            let mut value = self.function.list_items[index].0;
            if self.optimises {
                value = self.argument_for(param, value);
            }
            self.function.list_items[index].0 = self.as_argument(value, self.function.vregs[param]);
        }
        self.function.close_list(start)
    }

    /// What is known of the block that is being filled.
    pub(crate) fn current_block(&mut self) -> &mut BlockData {
        let Label { block } = self.function.insts[self.block_start as usize].parts();
        &mut self.function.blocks[block]
    }

    /// Ends the block. Neither target may have parameters.
    #[inline]
    pub fn branch(&mut self, condition: Operand, yes: Block, no: Block) {
        let test = self.test(condition);
        self.branch_on(test, yes, no);
    }

    #[inline]
    pub(crate) fn branch_on(&mut self, test: Test, yes: Block, no: Block) {
        self.push(Branch { test: test.comparison(), a: test.a, b: test.b, target: yes });
        self.jump(no, &[]);
    }

    /// Goes to `target` if `condition` holds, and otherwise on in a new block.
    pub fn branch_or_continue(&mut self, condition: Operand, target: Block) {
        let next = self.new_block();
        self.branch(condition, target, next);
        self.start_block(next);
    }

    /// Runs what `body` builds only if `condition` holds.
    pub fn only_if(&mut self, condition: Operand, body: impl FnOnce(&mut Self)) {
        let (inside, after) = (self.new_block(), self.new_block());
        self.branch(condition, inside, after);
        self.start_block(inside);
        body(self);
        self.jump(after, &[]);
        self.start_block(after);
    }

    /// The value that `body` builds if `condition` holds, and otherwise `other`.
    pub fn value_if(
        &mut self,
        ty: LowType,
        condition: Operand,
        other: Operand,
        body: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        let (inside, join) = (self.new_block(), self.new_block());
        let result = self.add_param(join, ty);
        self.branch_or_continue(condition, inside);
        self.jump(join, &[other]);
        self.start_block(inside);
        let value = body(self);
        self.jump(join, &[value]);
        self.start_block(join);
        result
    }

    /// A loop that runs at least once. `body` takes the loop's variables, and gives their next
    /// values and whether to go round again. The result is the last values that it gave.
    pub fn repeat<const N: usize>(
        &mut self,
        start: [(LowType, Operand); N],
        body: impl FnOnce(&mut Self, [Operand; N]) -> ([Operand; N], Operand),
    ) -> [Operand; N] {
        let (header, latch, exit) = (self.new_block(), self.new_block(), self.new_block());
        let variables = start.map(|(ty, _)| self.add_param(header, ty));
        self.jump(header, &start.map(|(_, value)| value));
        self.start_block(header);
        let (next, again) = body(self, variables);
        self.branch(again, latch, exit);
        self.start_block(latch);
        self.jump(header, &next);
        self.start_block(exit);
        next
    }
}
