//! `setjmp` and `longjmp` by exceptions: "SetjmpLongjmp" in the tool conventions.
//!
//! `longjmp` throws. A function that calls `setjmp` numbers those calls from one, and becomes a loop
//! that starts by going to the place of a number. Each of its other calls unwinds to a pad that asks
//! the runtime whether the jump is for this activation, and with which number.
//!
//! ```text
//!         jump again(0)
//! again(number, value): go to the start, or after the `setjmp` of that number with `value`
//!         ...
//! pad:    number = __wasm_setjmp_test(buffer, activation)
//!         jump again(number, value), or if it is zero throw again
//! ```
//!
//! Definitions then no longer dominate their uses.

use cranelift_entity::EntityRef;
use ir::{Error, GlobalId, Module, Result};
use mir::generic::{Bare, Branch, Call, Jump, Label, Listed, Load, Move, TableJump};
use mir::{
    Access, Block, BlockData, Comparison, Cond, Function, Inst, Operand, Role, SlotData, SlotKind,
    Symbol, SymbolName, Ty, op,
};

use crate::fixups::LONG_JUMP;
use crate::regs::ValType;

fn is_named(module: &Module, symbol: &Symbol, names: [&str; 2]) -> bool {
    let SymbolName::Global(index) = symbol.name else { return false };
    let global = &module.globals[GlobalId::new(index as usize)];
    !global.is_defined() && names.iter().any(|name| *global.name == *name.as_bytes())
}

/// Says whether the function calls `setjmp`.
pub fn lower(module: &Module, function: &mut Function) -> Result<bool> {
    for symbol in function.symbols.values_mut() {
        if is_named(module, symbol, ["longjmp", "_longjmp"]) {
            symbol.name = SymbolName::Runtime(LONG_JUMP);
        }
    }
    let is_setjmp = |symbol: &Symbol| is_named(module, symbol, ["setjmp", "_setjmp"]);
    let Some(&model) = function.symbols.values().find(|it| is_setjmp(it)) else { return Ok(false) };
    let old = std::mem::take(&mut function.insts);
    let slot = SlotData { bytes: 4, log2_align: 2, kind: SlotKind::Local };
    let activation = function.slots.push(slot).into();
    let mut it = Rewrite { function, model, activation, origin: Inst::NO_ORIGIN };
    let (again, [number, value]) = it.block_with();
    let (pad, start) = (it.block(), it.block());
    let (head, body) = old.split_at(2);
    it.function.insts.extend(head);
    it.jump(again, &[Operand::ZERO, Operand::NONE]);
    it.push(Label { block: again });
    let switch = it.function.insts.len();
    it.push(Bare { opcode: op::UNREACHABLE });
    it.push(Label { block: start });

    let mut resumptions = Vec::new();
    for inst in body {
        it.origin = inst.origin;
        match inst.view() {
            Some(Call { list, callee, .. })
                if callee.symbol().is_some_and(|id| is_setjmp(&it.function.symbols[id])) =>
            {
                resumptions.push(it.set_jump(list, resumptions.len() + 1)?);
            }
            _ => it.guard(inst, pad),
        }
    }
    it.origin = Inst::NO_ORIGIN;
    let mut targets = vec![start];
    for resumption in resumptions {
        let block = it.block();
        it.push(Label { block });
        it.jump(resumption, &[value]);
        targets.push(block);
    }
    let table = it.function.add_table(targets);
    it.function.insts[switch] = TableJump { opcode: op::JUMP_TABLE, value: number, table }.into();
    it.catch(pad, again);
    Ok(true)
}

struct Rewrite<'a> {
    function: &'a mut Function,
    /// What the symbols of the runtime's routines are like.
    model: Symbol,
    /// An address that no other activation has.
    activation: Operand,
    origin: u32,
}

impl Rewrite<'_> {
    fn push(&mut self, inst: impl Into<Inst>) {
        self.function.insts.push(Inst { origin: self.origin, ..inst.into() });
    }

    fn word(&mut self) -> Operand {
        self.function.vregs.push(Ty::S32).into()
    }

    fn block(&mut self) -> Block {
        self.block_with::<0>().0
    }

    fn block_with<const N: usize>(&mut self) -> (Block, [Operand; N]) {
        let (first_param, param_count) = (self.function.vregs.len() as u32, N as u32);
        let data = BlockData { first_param, param_count, ..BlockData::default() };
        (self.function.blocks.push(data), [(); N].map(|()| self.word()))
    }

    fn jump(&mut self, target: Block, values: &[Operand]) {
        let items = values.iter().map(|&value| (value, Role::USE));
        let arguments = (!values.is_empty()).then(|| self.function.add_list(items));
        self.push(Jump { arguments, target });
    }

    fn call(&mut self, name: &'static str, arguments: &[Operand], result: Option<Operand>) {
        let symbol = Symbol { name: SymbolName::Runtime(name), ..self.model };
        let (callee, word) = (self.function.symbols.push(symbol).into(), ValType::I32.register());
        let uses = arguments.iter().map(|&value| (value, Role::use_in(word)));
        let list = self.function.add_list(uses.chain(result.map(|it| (it, Role::def_in(word)))));
        self.push(Call { list, callee, popped_bytes: 0 });
    }

    /// Gives the block that follows the call, whose parameter is the result.
    fn set_jump(&mut self, list: mir::ListId, number: usize) -> Result<Block> {
        let items = self.function.items(list);
        let &[(buffer, Role::Use(_)), .., (result, Role::Def(_))] = items else {
            return Err(Error::new("`setjmp` takes a buffer and gives an integer"));
        };
        let number = self.function.int(number as i64);
        self.call("__wasm_setjmp", &[buffer, number, self.activation], None);
        let (block, [value]) = self.block_with();
        self.jump(block, &[Operand::ZERO]);
        self.push(Label { block });
        self.push(Move { ty: Ty::S32, result, value });
        Ok(block)
    }

    /// Copies an instruction. What would unwind from it to the caller goes to `pad` first.
    fn guard(&mut self, inst: &Inst, pad: Block) {
        self.push(*inst);
        let may_jump = match inst.view() {
            Some(Call { callee, .. }) => {
                match callee.symbol().map(|id| self.function.symbols[id]) {
                    Some(Symbol { name: SymbolName::Runtime(name), .. }) => {
                        [LONG_JUMP, lower::RETHROW].contains(&name)
                    }
                    _ => true,
                }
            }
            // A cleanup has only the exception, and catches every one.
            None => {
                inst.opcode == op::LANDING_PAD
                    && inst.list().is_some_and(|list| self.function.items(list).len() > 1)
            }
        };
        if let Some(list) = inst.list().filter(|_| may_jump)
            && let unwind @ None = &mut self.function.lists[list].landing_pad
        {
            *unwind = Some(pad);
            let block = self.block();
            self.jump(block, &[]);
            self.push(Label { block });
        }
    }

    fn catch(&mut self, pad: Block, again: Block) {
        self.function.blocks[pad].is_landing_pad = true;
        let [exception, thrown, buffer, value, number] = [(); 5].map(|()| self.word());
        self.push(Label { block: pad });
        let list = self.function.add_list([exception, thrown].map(|it| (it, Role::DEF)));
        self.push(Listed { opcode: op::LANDING_PAD, list });
        for (result, offset) in [(buffer, 0), (value, 4)] {
            let (ty, access) = (Ty::S32, Access::whole(Ty::S32));
            self.push(Load { ty, access, result, base: thrown, offset });
        }
        self.call("__wasm_setjmp_test", &[buffer, self.activation], Some(number));
        let (ours, other) = (self.block(), self.block());
        let test = Comparison { cond: Cond::Eq, ty: Ty::S32 };
        self.push(Branch { test, a: number, b: Operand::ZERO, target: other });
        self.jump(ours, &[]);
        self.push(Label { block: ours });
        self.jump(again, &[number, value]);
        self.push(Label { block: other });
        self.call(LONG_JUMP, &[buffer, value], None);
        self.push(Bare { opcode: op::UNREACHABLE });
    }
}
