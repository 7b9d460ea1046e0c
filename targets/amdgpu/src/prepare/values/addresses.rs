//! The part of [simplifying](super) that concerns memory and a function's inputs.
//!
//! Each access gets a [`Special::Address`] of its own just before it, in the narrowest space that its
//! pointer is known to lie in. A kernel's load from global memory becomes one from constant memory
//! if nothing can have stored before it, so that the scalar unit, whose cache no store updates, may
//! make it.

use basis::{Error, Result};
use ir::SyncScope;
use mir::flow::NEVER;
use mir::generic::{Binary, Call, Custom, Extend, Listed, Load, Store};
use mir::{Access, Inst, ListId, Operand, Order, Role, Slot, SymbolName, Ty, op};
use rustc_hash::FxHashMap;

use super::{Origin, Simplifier};
use crate::abi;
use crate::space::Space;
use crate::special::{Inputs, Special};

/// The operand of every kind of access that is its address.
const ADDRESS: usize = 1;

#[derive(Default)]
pub struct State {
    /// The start of a kernel's arguments.
    pub arguments: Option<Operand>,
    /// By the bit of each input, the value that arrives for it.
    inputs: [Option<Operand>; Inputs::NAMES.len()],
    /// By space and variable term, the last address that took no offset, its constant term and its block.
    anchors: FxHashMap<(u8, Operand), (Operand, i64, usize)>,
    /// The position and block of the address of each plain load from global memory.
    global_loads: Vec<(usize, usize)>,
    /// The same of the first instruction that may change what those read.
    first_change: Option<(usize, usize)>,
}

impl State {
    /// Lowering takes the arguments of a kernel to be on the stack.
    pub fn instead_of(&self, value: Operand) -> Operand {
        self.arguments.filter(|_| value.slot() == Some(Slot::INCOMING)).unwrap_or(value)
    }
}

fn bit_of(input: Inputs) -> usize {
    input.bits().trailing_zeros() as usize
}

impl Simplifier<'_> {
    /// Copies an instruction that does more than compute.
    pub(super) fn effect(&mut self, mut inst: Inst) -> Result<()> {
        let special = Special::of(&inst);
        let is_ordered = |order: u8| order > Order::Relaxed as u8;
        let changes_global = match (inst.opcode, special) {
            (op::ENTRY, _) => {
                self.receive(inst.parts());
                return Ok(());
            }
            (op::LOAD, _) => {
                self.load(inst.parts());
                return Ok(());
            }
            (op::STORE, _) => {
                let store @ Store { base, offset, .. } = inst.parts();
                let (base, space) = self.address(base, offset.into());
                inst = Store { base, offset: 0, ..store }.into();
                space.may_overlap(Space::Global) || space == Space::Constant
            }
            (op::COMPARE_EXCHANGE, _) | (_, Some((Special::Update(_), _))) => {
                let space;
                (inst.operands[ADDRESS], space) = self.address(inst.operands[ADDRESS], 0);
                if space == Space::Private {
                    return Err(Error::new("AMDGPU has no atomic updates of private memory"));
                }
                space != Space::Local
                    || is_ordered(special.map_or(inst.access().order as u8, |it| it.1.detail))
            }
            (op::CALL, _) => self.hand_on(inst.parts()).map(|()| true)?,
            (_, Some((Special::Fence(scope), _))) => scope > SyncScope::Workgroup,
            (opcode, _) => matches!(opcode, op::FENCE | op::BARRIER),
        };
        if changes_global {
            self.note_change();
        }
        self.push(inst);
        Ok(())
    }

    fn note_change(&mut self) {
        self.memory.first_change.get_or_insert((self.function.insts.len(), self.node));
    }

    fn receive(&mut self, entry @ Listed { list, .. }: Listed) {
        let (chip, facts) = (self.gpu.chip, self.gpu.facts(self.function));
        let mut items = None;
        for input in facts.inputs {
            let register = match facts.is_kernel {
                true => abi::input_of_kernel(chip, facts.inputs, input),
                false => abi::input_of_function(input),
            };
            let value = items.unwrap_or_else(|| {
                let value = self.vreg(if register.width() == 2 { Ty::S64 } else { Ty::S32 });
                self.function.extend_list(list, value, Role::def_in(register));
                value
            });
            items = Inputs::ITEMS.contains(input).then_some(value);
            self.memory.inputs[bit_of(input)] = Some(value);
            if let Some(known) = self
                .facts_mut(value)
                .filter(|_| register.width() == 2 && input != Inputs::DISPATCH_ID)
            {
                known.zeros = 3;
                known.origin = Some(Origin {
                    space: Space::Constant,
                    scope: SyncScope::System,
                    pointer: value,
                });
            }
        }
        if facts.is_kernel {
            self.memory.arguments = self.memory.inputs[bit_of(Inputs::HIDDEN)];
        }
        self.push(entry);
    }

    /// An input as a callee takes it.
    fn whole_input(&mut self, input: Inputs) -> Result<Operand> {
        let value = self.memory.inputs[bit_of(input)];
        let value = value
            .ok_or_else(|| Error::new("internal error: a function lacks one of its inputs"))?;
        let offset =
            if input == Inputs::HIDDEN { self.gpu.facts(self.function).hidden_offset } else { 0 };
        let offset = self.function.int(offset.into());
        Ok(self.binary(op::ADD, Ty::S64, value, offset))
    }

    pub(super) fn input(&mut self, input: Inputs) -> Result<Operand> {
        const ITEM_BITS: u32 = 10;
        let (value, facts) = (self.whole_input(input)?, self.gpu.facts(self.function));
        Ok(if !Inputs::ITEMS.contains(input) {
            value
        } else if facts.is_kernel && facts.inputs & Inputs::ITEMS == Inputs::ITEM_X {
            self.bounded(value, ITEM_BITS)
        } else {
            self.field(
                value,
                ITEM_BITS * (bit_of(input) - bit_of(Inputs::ITEM_X)) as u32,
                ITEM_BITS,
            )
        })
    }

    fn field(&mut self, word: Operand, position: u32, bits: u32) -> Operand {
        let lowered = self.binary(op::LSHR, Ty::S32, word, Operand::small(position as i16));
        let mask = self.function.int((1 << bits) - 1);
        self.binary(op::AND, Ty::S32, lowered, mask)
    }

    /// Gives a call the inputs that its callee may read.
    fn hand_on(&mut self, Call { list, callee, .. }: Call) -> Result<()> {
        let global = match callee.symbol().map(|it| self.function.symbols[it].name) {
            Some(SymbolName::Global(index)) => Some(index),
            _ => None,
        };
        // The survey took a callee that is only now known for an unknown one.
        let inputs = self.gpu.survey.callee(global).inputs & self.gpu.facts(self.function).inputs;
        let items = (inputs & Inputs::ITEMS).iter().next();
        (inputs - Inputs::ITEMS).iter().chain(items).try_for_each(|input| self.pass(list, input))
    }

    fn pass(&mut self, list: ListId, input: Inputs) -> Result<()> {
        let value = self.whole_input(input)?;
        self.function.extend_list(list, value, Role::use_in(abi::input_of_function(input)));
        Ok(())
    }

    fn origin_or_flat(&self, address: Operand) -> Origin {
        self.origin_of(address).unwrap_or(Origin {
            space: Space::Flat,
            scope: SyncScope::System,
            pointer: address,
        })
    }

    fn load(&mut self, load @ Load { ty, mut access, result, base, offset }: Load) {
        let Origin { space, pointer, .. } = self.origin_or_flat(base);
        let (rest, constant) = self.terms(pointer, space.pointer());
        // How far it lies into a word, if that is known. The scalar unit loads only whole ones.
        let is_known = space == Space::Constant && access.is_plain() && self.zeros(rest) >= 2;
        let skew = is_known.then(|| constant.wrapping_add(offset.into()) as u32 % 4);
        let (bytes, is_signed) = (access.bytes(), access.signed);
        let within = skew.filter(|skew| skew + bytes <= 4 && bytes < 4);
        if within.is_some() {
            access = Access::whole(Ty::S32);
        }
        access.is_aligned |= skew == Some(0);
        let (base, _) = self.address(base, i64::from(offset) - i64::from(within.unwrap_or(0)));
        if space == Space::Global && access.is_plain() {
            self.memory.global_loads.push((self.function.insts.len() - 1, self.node));
        } else if access.order > Order::Relaxed {
            self.note_change();
        }
        let own = if bytes == 8 { ty } else { Ty::S32 };
        let access = Access { signed: is_signed && within.is_none() && bytes < 4, ..access };
        let mut value = self.define(own, Load { ty: own, access, base, offset: 0, ..load });
        match within {
            Some(skew) => value = self.field(value, 8 * skew, 8 * bytes),
            None if !is_signed => value = self.bounded(value, 8 * bytes),
            None => {}
        }
        if is_signed && bytes < 8 {
            let bits = if within.is_some() { 8 * bytes } else { 32 };
            value = self.extension(Extend { opcode: op::SEXT, ty, result, value, bits });
        }
        self.rename(result, value);
    }

    /// An address that every lane here has already reached, and its distance from `rest`.
    fn anchor(&self, space: Space, rest: Operand) -> Option<(Operand, i64)> {
        let &(base, distance, node) = self.memory.anchors.get(&(space as u8, rest))?;
        self.graph.dominators.dominates(node, self.node).then_some((base, distance))
    }

    /// Appends the address of an access.
    fn address(&mut self, flat: Operand, offset: i64) -> (Operand, Space) {
        let Origin { space, scope, pointer } = self.origin_or_flat(flat);
        let ty = space.pointer();
        let (rest, constant) = self.terms(pointer, ty);
        let total = constant.wrapping_add(offset);
        // The hardware tests what the offset is added to, which so must lie in the space too.
        let may_fold = match space {
            Space::Flat => constant == 0,
            Space::Private => constant == 0 || self.bits(rest, ty) < 32,
            _ => true,
        };
        let anchored = self.anchor(space, rest).map(|(base, own)| (base, total.wrapping_sub(own)));
        let (base, offset) = if may_fold
            && (space.takes_offset(total)
                || rest.slot().is_some() && total >= 0 && space == Space::Private)
        {
            (rest, total)
        } else if let Some(anchored) = anchored.filter(|it| space.takes_offset(it.1)) {
            anchored
        } else if space.takes_offset(offset) {
            (pointer, offset)
        } else {
            let offset = self.function.int(offset);
            (self.binary(op::ADD, ty, pointer, offset), 0)
        };
        if offset == 0 && !rest.is_constant() {
            self.memory.anchors.insert((space as u8, rest), (base, total, self.node));
        }
        let sum = self
            .definition(base)
            .and_then(|it| it.view::<Binary>())
            .filter(|it| it.opcode == op::ADD && it.ty == Ty::S64);
        let [start, index] = match sum.filter(|_| !space.is_narrow() && space != Space::Flat) {
            Some(Binary { a, b, .. }) if self.is_word(b) => [a, b],
            Some(Binary { a, b, .. }) if self.is_word(a) => [b, a],
            _ => [Operand::NONE; 2],
        };
        let sources = [base, start, index, self.function.int(offset)];
        let detail = self.zeros(base).min(4) as u8;
        (
            self.define(
                ty,
                Custom {
                    detail,
                    ..Special::Address(space, scope).inst(ty, Operand::NONE, &sources)
                },
            ),
            space,
        )
    }

    pub(super) fn find_unchanging_loads(&mut self) {
        if !self.gpu.facts(self.function).is_kernel {
            return;
        }
        // A change inside a loop comes before all of that loop.
        let (mut first, mut node) = self.memory.first_change.unwrap_or((usize::MAX, usize::MAX));
        let mut header = if first == usize::MAX { NEVER } else { self.graph.innermost_loop(node) };
        while header != NEVER {
            (first, node, header) =
                (0, header as usize, self.graph.nodes[header as usize].enclosing);
        }
        for &(position, _) in
            self.memory.global_loads.iter().filter(|it| it.1 < node || it.0 < first)
        {
            let inst = &mut self.function.insts[position];
            if let Some((Special::Address(_, scope), custom)) = Special::of(inst) {
                let number = Special::Address(Space::Constant, scope)
                    .inst(custom.ty, Operand::NONE, &[])
                    .number;
                inst.replace(Custom { number, ..custom });
            }
        }
    }
}
