//! MIR as text, for people and for tests.

use cranelift_entity::EntityRef;

use crate::generic::{Jump, Label, Recorded};
use crate::op::{self, Aux};
use crate::{
    Function, Inst, Isa, Kind, Operand, Order, Place, Role, Slot, SlotKind, SymbolName, UnwindKind,
    VReg,
};

/// What the printer cannot learn from the function.
pub trait Names {
    fn global(&self, index: u32) -> String;
    /// What to show after a virtual register where it is defined.
    fn type_of(&self, vreg: VReg) -> String;
}

/// The function's slots and blocks, a line each.
pub fn print(function: &Function, isa: &Isa, names: &dyn Names) -> String {
    let slots = function.slots.iter().filter(|(_, data)| data.kind != SlotKind::Arguments);
    let slots = slots.map(|(slot, data)| {
        let kind = format!("{:?}", data.kind).to_lowercase();
        format!("  {slot}: {kind}, {} bytes, align {}\n", data.bytes, 1u64 << data.log2_align)
    });
    slots.chain(print_lines(function, isa, names).into_iter().map(|line| line + "\n")).collect()
}

/// The text of each instruction.
pub fn print_lines(function: &Function, isa: &Isa, names: &dyn Names) -> Vec<String> {
    let printer = Printer { function, isa, names };
    function.insts.iter().map(|inst| printer.line(inst)).collect()
}

struct Printer<'a> {
    function: &'a Function,
    isa: &'a Isa,
    names: &'a dyn Names,
}

impl Printer<'_> {
    fn line(&self, inst: &Inst) -> String {
        if let Some(Label { block }) = inst.view() {
            let params = self.function.blocks[block].params();
            let params: Vec<_> = params.map(|p| self.operand(p.into(), Role::DEF)).collect();
            format!("{block}{}:", parenthesised(&params))
        } else if let Some(Jump { arguments, target }) = inst.view() {
            let items = arguments.map_or(&[][..], |list| self.function.items(list));
            let arguments: Vec<_> = items.iter().map(|item| self.plain(item.0)).collect();
            format!("  jump {target}{}", parenthesised(&arguments))
        } else {
            self.instruction(inst)
        }
    }

    fn instruction(&self, inst: &Inst) -> String {
        let descriptor = self.isa.descriptor(inst.opcode);
        let list = self.function.list_of(self.isa, inst);
        let mut name = descriptor.name.to_lowercase() + &self.suffix(inst);
        let mut own = usize::from(list.is_some())..inst.operands.len();
        if let Some(Recorded { name: symbol, .. }) = inst.view() {
            name = self.plain(symbol).split_off(1);
            own = 0..0;
        }
        let own = own.map(|index| (inst.operands[index], descriptor.roles[index]));
        let listed = list.iter().flat_map(|&list| self.function.items(list)).copied();
        let (mut defs, mut uses) = (Vec::new(), Vec::new());
        for (operand, role) in own.chain(listed) {
            if role == Role::Raw || !operand.is_none() {
                let side = if role.is_def() { &mut defs } else { &mut uses };
                side.push(self.operand(operand, role));
            }
        }
        let pad = list.and_then(|list| self.function.lists[list].landing_pad);
        uses.extend(pad.map(|pad| format!("unwind {pad}")));
        let assignment = if defs.is_empty() { String::new() } else { defs.join(", ") + " = " };
        format!("  {assignment}{name} {}", uses.join(", ")).trim_end().to_owned()
    }

    fn suffix(&self, inst: &Inst) -> String {
        if inst.opcode.target_index().is_some() {
            return (self.isa.suffix)(inst);
        }
        let ty = inst.ty();
        match op::aux(inst.opcode) {
            Aux::Nothing => String::new(),
            Aux::Type => format!(".{ty}"),
            Aux::Types => format!(".{}", inst.source_ty()),
            Aux::Cond => format!(".{:?}.{}", inst.cond(), inst.source_ty()).to_lowercase(),
            Aux::Unwind => format!(".{:?}", UnwindKind::ALL[usize::from(inst.aux)]),
            Aux::Access => {
                let access = inst.access();
                let words = [
                    Some(ty.to_string()),
                    (access.bytes() != inst.ty().bytes()).then(|| {
                        format!("{}{}", if access.signed { "i" } else { "u" }, access.bytes() * 8)
                    }),
                    (!access.is_aligned).then(|| "unaligned".to_owned()),
                    access.volatile.then(|| "volatile".to_owned()),
                    (access.order != Order::Plain).then(|| format!("{:?}", access.order)),
                ];
                words
                    .into_iter()
                    .flatten()
                    .map(|word| format!(".{}", word.to_lowercase()))
                    .collect()
            }
        }
    }

    fn operand(&self, operand: Operand, role: Role) -> String {
        if role == Role::Raw {
            return operand.as_raw().to_string();
        }
        let mut text = self.plain(operand);
        if let (Some(vreg), true) = (operand.vreg(), role.is_def()) {
            text = format!("{text}:{}", self.names.type_of(vreg));
        }
        match role {
            Role::Use(Place::Fixed(register))
            | Role::Def(Place::Fixed(register))
            | Role::EarlyDef(Place::Fixed(register))
                if operand.preg().is_none() =>
            {
                format!("{text} in {}", self.plain(register.into()))
            }
            _ if operand.vreg().is_none() => text,
            _ => match role.place() {
                Some(Place::InRun(class, position)) => {
                    format!("{text} in {}[{position}]", self.isa.classes[class.index()].name)
                }
                Some(Place::Slot) => format!("{text} in a slot"),
                Some(Place::RegisterOrSlot) => format!("{text} anywhere"),
                _ => text,
            },
        }
    }

    fn plain(&self, operand: Operand) -> String {
        match operand.kind() {
            Kind::VReg(vreg) => vreg.to_string(),
            Kind::PReg(register) => format!("${}", (self.isa.register_name)(register)),
            Kind::Imm(value) => value.to_string(),
            Kind::Const(_) if let Some(bytes) = self.function.constants.wide_bytes(operand) => {
                bytes.iter().rev().fold("0x".to_owned(), |text, byte| format!("{text}{byte:02x}"))
            }
            Kind::Const(_) => {
                let bits = self.function.constant(operand).unwrap_or_default();
                match i64::try_from(bits as i128) {
                    Ok(narrow) => format!("{narrow:#x}"),
                    Err(_) => format!("{bits:#x}"),
                }
            }
            Kind::Slot(Slot::OUTGOING) => "outgoing".to_owned(),
            Kind::Slot(Slot::INCOMING) => "incoming".to_owned(),
            Kind::Slot(slot) => slot.to_string(),
            Kind::Symbol(symbol) => match self.function.symbols[symbol].name {
                SymbolName::Global(index) => format!("@{}", self.names.global(index)),
                SymbolName::Runtime(name) => format!("&{name}"),
                SymbolName::BlockAddress { function, block } => {
                    format!("blockaddress(@{}, {block})", self.names.global(function))
                }
            },
            Kind::Block(block) => block.to_string(),
            Kind::Table(table) => {
                let blocks = self.function.table(table).iter().map(ToString::to_string);
                format!("[{}]", blocks.collect::<Vec<_>>().join(", "))
            }
            Kind::List(list) => format!("list{}", list.index()),
            Kind::Bundle(index) => format!("bundle{index}"),
            Kind::None => "none".to_owned(),
        }
    }
}

fn parenthesised(items: &[String]) -> String {
    if items.is_empty() { String::new() } else { format!("({})", items.join(", ")) }
}
