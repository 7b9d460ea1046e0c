//! Gives each value that a debug record names a [`Formula`], from the function's generic MIR.
//!
//! Selection folds a value into its users, the improver moves or drops it, and it loses its register
//! with its last use. So a formula also has ways to it from other registers: through the instruction
//! that defines it, and back through one that reads it and loses none of its bits.
//!
//! A register is known at a place only if every path there defines it. That never holds on the way
//! into a loop that defines it, so no formula can mix the values of two rounds.

use cranelift_entity::SecondaryMap;
use debuginfo::{Formula, FormulaId, Operator};
use ir::debug::{Node, Nodes, RecordKind};
use ir::{FloatKind, GlobalId, Scope, Type};
use mir::generic::{Binary, Extend, Load, Move, Store, Two};
use mir::{
    DroppedCounter, Function, Inst, Kind, Landmark, Operand, Slot, SymbolName, Ty, VReg, op,
};

/// How many instructions a formula may go through.
const DEPTH: u8 = 2;

/// What is known of a virtual register. Instructions are positions, and none is the first.
#[derive(Clone, Copy, Default)]
struct Uses {
    definition: u32,
    /// An extension of it, and a sum of it and a constant.
    extension: u32,
    sum: u32,
    followed: Option<u32>,
    /// Its index among the function's dropped counters.
    dropped: Option<u32>,
}

#[derive(Default)]
pub(super) struct Formulas {
    /// By local.
    pub locals: Vec<FormulaId>,
    pub list: Vec<Formula>,
    /// The registers that [`Formula::Stays`] names.
    pub followed: Vec<Operand>,
    /// The formulas that stand for an address in the frame, until that is laid out.
    pub addresses: Vec<(FormulaId, Slot, i32)>,
    /// Those for an argument that the caller left on the stack, with its offset and its bytes.
    pub stack_arguments: Vec<(FormulaId, i32, u8)>,
    /// The function may write where those are, as for a tail call.
    reuses_arguments: bool,
    /// It is empty until a value turns out to be in a register.
    uses: SecondaryMap<VReg, Uses>,
    is_surveyed: bool,
}

/// The ways to a value that are still worth trying.
#[derive(Clone, Copy)]
struct Search {
    /// How many of its low bits must be right.
    bits: u32,
    depth: u8,
    /// The instruction that the search came through.
    from: u32,
}

struct Finder<'a> {
    formulas: &'a mut Formulas,
    function: &'a Function,
    /// A debugger computes with this many bits.
    address_bits: u32,
}

impl Formulas {
    /// `values` has the operand of each of the body's locals.
    pub fn find(&mut self, Scope { module, body }: Scope, values: &[Operand], function: &Function) {
        self.locals.clear();
        self.locals.resize(body.local_types.len(), FormulaId::UNKNOWN);
        self.list.clear();
        self.list.push(Formula::Unknown);
        self.followed.clear();
        self.addresses.clear();
        self.stack_arguments.clear();
        self.uses.clear();
        self.is_surveyed = false;
        let nodes = Nodes { module: &module.debug.nodes, function: &body.debug.nodes };
        let address_bits = module.types.data_layout().pointer_bits();
        let mut finder = Finder { formulas: self, function, address_bits };
        for record in &body.debug.records {
            let address = match record.kind {
                RecordKind::Assign { address, .. } => Some(address),
                _ => None,
            };
            for node in address.into_iter().chain([record.value]).chain(nodes.members(record.value))
            {
                if let Node::Local(local) = nodes.get(node)
                    && finder.formulas.locals[local as usize] == FormulaId::UNKNOWN
                {
                    let ty = &module.types[body.local_types[local as usize]];
                    let found = finder.local(ty, values[local as usize], values);
                    finder.formulas.locals[local as usize] = found.unwrap_or(FormulaId::UNKNOWN);
                }
            }
        }
    }

    /// The index of a register among those that are followed.
    pub fn index_of(&self, operand: Operand) -> Option<u32> {
        self.uses[operand.vreg()?].followed
    }

    fn survey(&mut self, function: &Function) {
        if std::mem::replace(&mut self.is_surveyed, true) {
            return;
        }
        self.reuses_arguments = reuses_arguments(function);
        for (index, counter) in (0..).zip(&function.dropped_counters) {
            self.uses[counter.counter].dropped = Some(index);
        }
        for (position, inst) in (0..).zip(&function.insts) {
            let mut note = |operand: Operand, part: fn(&mut Uses) -> &mut u32| {
                operand.vreg().into_iter().for_each(|it| *part(&mut self.uses[it]) = position);
            };
            match (inst.view(), inst.view()) {
                (Some(Binary { opcode: op::ADD, a, b, .. }), _) if b.is_constant() => {
                    note(a, |uses| &mut uses.sum);
                }
                (_, Some(Extend { value, .. })) => note(value, |uses| &mut uses.extension),
                (None, None) if inst.opcode != op::COPY => {
                    stack_arguments(inst).for_each(|it| note(it.0, |uses| &mut uses.definition));
                    continue;
                }
                _ => {}
            }
            note(inst.result(), |uses| &mut uses.definition);
        }
    }
}

impl Finder<'_> {
    fn add(&mut self, formula: Formula) -> FormulaId {
        self.formulas.list.push(formula);
        FormulaId(self.formulas.list.len() as u32 - 1)
    }

    fn local(&mut self, ty: &Type, value: Operand, values: &[Operand]) -> Option<FormulaId> {
        let bits = match *ty {
            Type::Pointer { .. } => self.address_bits,
            Type::Int(bits) => bits,
            Type::Float(FloatKind::X87) => return None,
            Type::Float(kind) => kind.bits(),
            _ => return None,
        };
        if let Kind::Bundle(start) = value.kind() {
            let words = values.get(start as usize..)?.split(|word| word.is_none()).next()?;
            return self.halves(words, bits);
        }
        match (ty, value.vreg().map(|vreg| self.function.vregs[vreg])) {
            (Type::Float(_), Some(held)) if held.bits() == bits => {
                let index = self.follow(value.vreg()?);
                Some(self.add(Formula::Stays(index)))
            }
            (Type::Float(_), _) => None,
            _ => self.integer(value, Search { bits, depth: DEPTH, from: 0 }),
        }
    }

    /// `words` hold `bits` between them, the lowest first.
    fn halves(&mut self, words: &[Operand], bits: u32) -> Option<FormulaId> {
        if let &[word] = words {
            return self.integer(word, Search { bits, depth: DEPTH, from: 0 });
        } else if !words.len().is_power_of_two() || !bits.is_power_of_two() {
            return None;
        }
        let (low, high) = words.split_at(words.len() / 2);
        let [low, high] =
            [low, high].map(|half| self.halves(half, bits / 2).unwrap_or(FormulaId::UNKNOWN));
        Some(self.add(Formula::Halves(low, high)))
    }

    fn follow(&mut self, vreg: VReg) -> u32 {
        let Formulas { uses, followed, .. } = self.formulas;
        *uses[vreg].followed.get_or_insert_with(|| {
            followed.push(vreg.into());
            followed.len() as u32 - 1
        })
    }

    fn address(&mut self, slot: Slot, offset: i32) -> FormulaId {
        let id = self.add(Formula::Unknown);
        self.formulas.addresses.push((id, slot, offset));
        id
    }

    fn integer(&mut self, value: Operand, search: Search) -> Option<FormulaId> {
        let function = self.function;
        if let Some(slot) = value.slot() {
            return Some(self.address(slot, 0));
        } else if let Some(bits) = function.constant(value) {
            return Some(self.add(Formula::Number(bits as i64)));
        } else if let Some(symbol) = value.symbol().map(|id| &function.symbols[id]) {
            let SymbolName::Global(global) = symbol.name else { return None };
            let formula = Formula::Global(GlobalId::from_u32(global));
            return symbol.tls.is_none().then(|| self.add(formula));
        }
        let fits = |ty: Ty| ty.is_int() && search.bits <= ty.bits();
        let vreg = value.vreg().filter(|&vreg| fits(function.vregs[vreg]))?;
        self.formulas.survey(function);
        let Uses { definition, extension, sum, dropped, .. } = self.formulas.uses[vreg];
        if let Some((slot, offset)) = frame_address(function, &function.insts[definition as usize])
        {
            return Some(self.address(slot, offset));
        }
        if let Some(index) = dropped {
            return self.counter(&function.dropped_counters[index as usize], search);
        } else if let Some((_, offset, bytes)) =
            stack_arguments(&function.insts[definition as usize]).find(|it| it.0 == value)
            && search.bits <= 8 * u32::from(bytes)
            && !self.formulas.reuses_arguments
        {
            let id = self.add(Formula::Unknown);
            self.formulas.stack_arguments.push((id, offset, bytes));
            return Some(id);
        }
        let index = self.follow(vreg);
        let mut found = self.add(Formula::Stays(index));
        let may_go_on = search.depth > 0 && search.bits <= self.address_bits;
        for position in [definition, extension, sum] {
            if position != 0 && position != search.from && may_go_on {
                let further = Search { depth: search.depth - 1, from: position, ..search };
                let inst = &function.insts[position as usize];
                let other = match position == definition {
                    true => self.result_of(inst, further),
                    false => self.operand_of(inst, further),
                };
                found = other.map_or(found, |other| self.add(Formula::Either(found, other)));
            }
        }
        if definition == 0 {
            let entry = self.add(Formula::Entry(index));
            found = self.add(Formula::Either(found, entry));
        }
        Some(found)
    }

    /// A counter is as far from a known count as its pointer is from where it was then.
    fn counter(&mut self, dropped: &DroppedCounter, search: Search) -> Option<FormulaId> {
        let search =
            Search { bits: self.address_bits, depth: search.depth.checked_sub(1)?, from: 0 };
        let pointer = self.integer(dropped.pointer, search)?;
        let mut found = None;
        for &Landmark { address, count, offset } in &dropped.landmarks {
            let count = if count.is_none() { Operand::ZERO } else { count };
            let (Some(address), Some(count)) =
                (self.integer(address, search), self.integer(count, search))
            else {
                continue;
            };
            let [scale, offset] = [dropped.scale, offset].map(|it| self.add(Formula::Number(it)));
            let mut way = pointer;
            for (operator, operand) in [
                (Operator::Subtract, address),
                (Operator::DivideSigned, scale),
                (Operator::Add, count),
                (Operator::Add, offset),
            ] {
                way = self.add(Formula::Binary(operator, way, operand));
            }
            found = Some(found.map_or(way, |first| self.add(Formula::Either(first, way))));
        }
        found
    }

    /// The low `bits` of a value, extended.
    fn extended(
        &mut self,
        value: Operand,
        (bits, is_signed): (u32, bool),
        search: Search,
    ) -> Option<FormulaId> {
        let value =
            self.integer(value, Search { bits, ..search }).filter(|_| bits <= self.address_bits)?;
        Some(self.add(Formula::Extend { value, bits: bits as u8, is_signed }))
    }

    /// The result of an instruction, from its operands.
    fn result_of(&mut self, inst: &Inst, search: Search) -> Option<FormulaId> {
        let own_bits = Some(inst.ty()).filter(|ty| ty.is_int())?.bits();
        // The builder makes a 32-bit result its own extension, where the CPU clears the rest.
        if search.bits > own_bits {
            let narrow = Search { bits: own_bits, ..search };
            let value = self.result_of(inst, narrow).filter(|_| inst.opcode != op::COPY)?;
            return Some(self.add(Formula::Extend {
                value,
                bits: own_bits as u8,
                is_signed: false,
            }));
        }
        if let Some(Move { value, .. }) = inst.view() {
            return self.integer(value, search);
        } else if let Some(Extend { opcode, value, bits, .. }) = inst.view() {
            return self.extended(value, (bits, opcode == op::SEXT), search);
        }
        let Binary { opcode, a, b, .. } = inst.view()?;
        let operator = match opcode {
            op::ADD => Operator::Add,
            op::SUB => Operator::Subtract,
            op::MUL => Operator::Multiply,
            op::AND => Operator::And,
            op::OR => Operator::Or,
            op::XOR => Operator::Xor,
            op::SHL if b.is_constant() => Operator::ShiftLeft,
            op::LSHR if b.is_constant() => Operator::ShiftRight,
            op::ASHR if b.is_constant() => Operator::ShiftRightSigned,
            _ => return None,
        };
        let a = match opcode {
            op::LSHR | op::ASHR => self.extended(a, (own_bits, opcode == op::ASHR), search)?,
            _ => self.integer(a, search)?,
        };
        let b = self.integer(b, search)?;
        Some(self.add(Formula::Binary(operator, a, b)))
    }

    /// The register that an extension or a sum reads, from its result.
    fn operand_of(&mut self, inst: &Inst, search: Search) -> Option<FormulaId> {
        if let Some(Extend { result, bits, .. }) = inst.view() {
            return (search.bits <= bits).then(|| self.integer(result, search))?;
        }
        let Binary { ty, result, b, .. } = inst.view()?;
        let sum =
            (ty.is_int() && search.bits <= ty.bits()).then(|| self.integer(result, search))??;
        let constant = self.integer(b, search)?;
        Some(self.add(Formula::Binary(Operator::Subtract, sum, constant)))
    }
}

/// What an instruction gives, if that is an offset from a slot, such as a `byval` argument.
fn frame_address(function: &Function, inst: &Inst) -> Option<(Slot, i32)> {
    let Binary { ty, a, b, .. } = inst.view().filter(|_| inst.opcode == op::ADD)?;
    Some((a.slot()?, function.signed(b, ty)?.try_into().ok()?))
}

/// The results of an instruction that fetches arguments as the function starts, each with its
/// offset and its bytes.
fn stack_arguments(inst: &Inst) -> impl Iterator<Item = (Operand, i32, u8)> {
    let fetched = match (inst.view(), inst.view()) {
        (Some(Load { result, base, offset, access, .. }), _) => {
            Some(([result, Operand::NONE], base, offset, 1 << access.log2_bytes))
        }
        (_, Some(Two { opcode: op::LOAD_TWO, ty, first, second, base, offset, .. })) => {
            Some(([first, second], base, offset, ty.bytes() as u8))
        }
        _ => None,
    };
    let is_first = inst.origin == Inst::NO_ORIGIN;
    let fetched = fetched.filter(|it| is_first && it.1.slot() == Some(Slot::INCOMING));
    fetched.into_iter().flat_map(|([first, second], _, offset, bytes)| {
        [(first, offset, bytes), (second, offset + i32::from(bytes), bytes)]
    })
}

/// Whether the function may write over the arguments that it was passed on the stack.
fn reuses_arguments(function: &Function) -> bool {
    let incoming = Operand::from(Slot::INCOMING);
    let stores = |inst: &Inst| {
        inst.view().is_some_and(|Store { base, offset, .. }| base == incoming && offset >= 0)
            || inst.view().is_some_and(|Two { opcode, base, offset, .. }| {
                opcode == op::STORE_TWO && base == incoming && offset >= 0
            })
    };
    let takes_address = |inst: &Inst| {
        !matches!(inst.opcode, op::LOAD | op::LOAD_TWO) && inst.operands.contains(&incoming)
    };
    // Half of a pair may be part of a `byval` argument, which changes through its address.
    let is_doubtful = |inst: &Inst| {
        inst.opcode == op::TAIL_CALL
            || inst.opcode == op::LOAD_TWO && inst.operands.contains(&incoming)
    };
    function.insts.iter().any(stores)
        || function.insts.iter().any(is_doubtful)
            && (function.insts.iter().any(takes_address)
                || function.list_items.iter().any(|item| item.0 == incoming))
}
