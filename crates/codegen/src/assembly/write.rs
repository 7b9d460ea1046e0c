//! The text of a statement, once its operands have their registers.

use ir::{Error, Result};
use mc::{Label, Symbol, Text};
use mir::{Inst, ListId, PReg, RegSet};

use super::template::Piece;
use super::{Address, Argument, Assembly, Register, Shown, Spot, Statement, Step, Style};
use crate::{Emitter, Frame, label, relocated};

struct Writer<'a> {
    target: &'a dyn Assembly,
    function: &'a mir::Function,
    frame: &'a Frame,
    statement: &'a Statement,
    list: ListId,
    /// What the statement's labels stand for.
    labels: Vec<Label>,
    /// The frame's registers that it clobbers.
    saved: RegSet,
    text: Text,
}

impl Emitter<'_> {
    /// Writes an `INLINE_ASM` instruction.
    #[cold]
    pub fn inline_assembly(&mut self, target: &dyn Assembly, inst: &Inst) -> Result<()> {
        let (function, frame) = (self.function, self.frame);
        let [list, index, table, ..] = inst.operands;
        let list = list.list().expect("the opcode has a list");
        let statement = &frame.statements[index.as_raw() as usize];
        let frame_registers = target.frame_registers(frame);
        let mut saved = function.lists[list].clobbers & frame_registers;
        if let Some(alignment) = statement.only_alignment {
            saved = RegSet::EMPTY;
            if alignment > 1 {
                self.code.align(alignment);
            }
        }
        let is_slot =
            |it: &Argument| matches!(it, Argument::Named(base, _) if base.slot().is_some());
        let steps = statement.before.iter().chain(&statement.after);
        let mut arguments = steps.filter_map(Step::carrier).chain(&statement.arguments);
        let needs_frame = statement.moves_stack
            || function.lists[list].landing_pad.is_some()
            || arguments.any(is_slot);
        if statement.is_reentered && frame.has_base_pointer {
            let message = "`__builtin_setjmp` is not supported in a frame that is both realigned \
                           and dynamic";
            return Err(Error::new(message));
        } else if !(statement.pinned & frame_registers).is_empty()
            || !saved.is_empty() && needs_frame
        {
            let message = "inline assembly takes the register that this function's frame is \
                           reached from";
            return Err(Error::new(message));
        } else if statement.only_alignment.is_some() {
            return Ok(());
        }

        let blocks = table.table().map_or(&[][..], |table| function.table(table));
        let has_detours = !(blocks.is_empty() || statement.after.is_empty() && saved.is_empty());
        let labels = blocks.iter().map(|&block| match has_detours {
            true => self.code.new_label(),
            false => label(block),
        });
        let (labels, text) = (labels.collect(), Text::default());
        let mut writer = Writer { target, function, frame, statement, list, labels, saved, text };
        let syntax = target.syntax();
        writer.text.push(syntax.around[0]);
        writer.enter();
        writer.template()?;
        writer.leave();
        // The steps that follow the text are repeated on the way to each label.
        if has_detours {
            let end = self.code.new_label();
            writeln!(writer.text, "\t{} {end}", syntax.jump);
            for (index, &block) in blocks.iter().enumerate() {
                writeln!(writer.text, "{}:", writer.labels[index]);
                writer.leave();
                writeln!(writer.text, "\t{} {}", syntax.jump, label(block));
            }
            writeln!(writer.text, "{end}:");
        }
        writer.text.push(syntax.around[1]);
        let started = self.start_call(inst);
        self.code.inline_assembly(|text| *text = writer.text);
        self.end_call(started);
        Ok(())
    }
}

impl<Carrier> Step<Carrier> {
    fn carrier(&self) -> Option<&Carrier> {
        match self {
            Self::Load(.., carrier) | Self::Store(.., carrier) | Self::Flag(_, carrier) => {
                Some(carrier)
            }
            Self::Discard | Self::Save(_) | Self::Restore(_) => None,
        }
    }
}

impl Writer<'_> {
    fn item(&self, index: usize) -> PReg {
        self.function.items(self.list)[index].0.preg().expect("allocation leaves a register here")
    }

    fn show(&self, argument: &Argument) -> Shown {
        let register = |spot: &Spot| match *spot {
            Spot::Item(index) => Register::from(self.item(index)),
            Spot::Fixed(register) => register,
        };
        match *argument {
            Argument::Registers(ty, ref spots) => Shown::Registers {
                ty,
                first: register(&spots[0]),
                second: spots.get(1).map(register),
            },
            Argument::Integer(value) => Shown::Integer(value),
            Argument::Symbol(symbol, offset) => Shown::Symbol(symbol, offset),
            Argument::Label(index) => Shown::Symbol(Symbol::Label(self.labels[index]), 0),
            Argument::Pointed(index, offset) => {
                Shown::Memory(Address::Register(self.item(index)), offset)
            }
            Argument::Named(base, offset) => match base.symbol() {
                Some(id) => Shown::Memory(
                    Address::Symbol(relocated(self.function.symbols[id].name)),
                    offset,
                ),
                None => {
                    let slot = base.slot().expect("only slots and symbols are named");
                    let (base, offset) = self.frame.address(slot, offset);
                    Shown::Memory(Address::Frame(base), offset)
                }
            },
        }
    }

    fn step(&mut self, step: &Step<Argument>) {
        let step = match step {
            Step::Load(register, ty, carrier) => Step::Load(*register, *ty, self.show(carrier)),
            Step::Store(register, ty, carrier) => Step::Store(*register, *ty, self.show(carrier)),
            Step::Flag(condition, carrier) => Step::Flag(condition, self.show(carrier)),
            Step::Discard => Step::Discard,
            Step::Save(register) => Step::Save(*register),
            Step::Restore(register) => Step::Restore(*register),
        };
        self.text.push("\t");
        self.target.step(&mut self.text, step);
        self.text.push("\n");
    }

    fn enter(&mut self) {
        self.saved.iter().for_each(|unit| self.step(&Step::Save(PReg::new(unit))));
        self.statement.before.iter().for_each(|step| self.step(step));
    }

    fn leave(&mut self) {
        self.statement.after.iter().for_each(|step| self.step(step));
        let saved: Vec<_> = self.saved.iter().map(PReg::new).collect();
        saved.into_iter().rev().for_each(|register| self.step(&Step::Restore(register)));
    }

    fn template(&mut self) -> Result<()> {
        let Statement { pieces, arguments, is_intel, .. } = self.statement;
        let [open, close] = self.target.syntax().intel.filter(|_| *is_intel).unwrap_or_default();
        write!(self.text, "{open}\t");
        for piece in pieces {
            match *piece {
                Piece::Text(ref bytes) => self.text.push_bytes(bytes),
                Piece::Operand(index, modifier) => {
                    let style = Style { modifier, is_intel: *is_intel };
                    self.operand(&arguments[index], style).ok_or_else(|| {
                        let modifier = modifier.map(|it| format!(":{it}")).unwrap_or_default();
                        Error::new(format!(
                            "`${{{index}{modifier}}}` in the template of inline assembly has a \
                             modifier that its operand cannot take"
                        ))
                    })?;
                }
            }
        }
        write!(self.text, "\n{close}");
        Ok(())
    }

    fn operand(&mut self, argument: &Argument, style: Style) -> Option<()> {
        match (self.show(argument), style.modifier) {
            (Shown::Integer(value), Some('c')) => write!(self.text, "{value}"),
            (Shown::Integer(value), Some('n')) => write!(self.text, "{}", value.wrapping_neg()),
            (Shown::Symbol(symbol @ Symbol::Label(_), offset), _)
            | (Shown::Symbol(symbol, offset), Some('c' | 'l')) => {
                self.text.push_sum(symbol, offset)
            }
            (shown, _) => return self.target.spell(&mut self.text, shown, style),
        }
        Some(())
    }
}
