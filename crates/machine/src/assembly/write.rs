//! The text of a statement, once its operands have their registers.

use std::mem;
use std::sync::Arc;

use basis::{Error, Result};
use mc::{Label, Symbol, Text};
use mir::assembly::{Argument, Piece, Register, Spot, Staged, Statement, Step};
use mir::generic::InlineAsm;
use mir::{Base, Inst, ListId, LowType, PReg, RegSet, Slot};

use super::{Address, Shown, State, Style};
use crate::assembly::Spelling;
use crate::{Emitter, Frame, label, relocated};

struct Writer<'a> {
    target: &'a dyn Spelling,
    function: &'a mir::Function,
    frame: &'a Frame,
    statement: &'a Statement,
    list: ListId,
    /// What the statement's labels stand for.
    labels: Vec<Label>,
    /// The frame's registers that it clobbers.
    saved: RegSet,
    /// Whether the address of the staged outputs' slot is pushed after those.
    keeps_pointer: bool,
    word: LowType,
    text: Text,
}

impl Emitter<'_> {
    /// Writes an `INLINE_ASM` instruction.
    #[cold]
    pub fn inline_assembly(&mut self, target: &dyn Spelling, inst: &Inst) -> Result<()> {
        let (function, frame) = (self.function, self.frame);
        let InlineAsm { list, statement, targets } = inst.parts();
        let statement = &function.statements[statement as usize];
        let frame_registers = target.frame_registers(frame);
        let mut saved = function.lists[list].clobbers & frame_registers;
        if let Some(alignment) = statement.only_alignment {
            saved = RegSet::EMPTY;
            if alignment > 1 {
                self.code.align(alignment);
            }
        }
        let keeps_pointer = statement.staged.iter().flat_map(|it| &it.1).any(|it| it.is_output);
        let (labels, word, text) = (Vec::new(), self.code.pointer_size(), Text::default());
        let word = LowType::int(8 * u32::from(word));
        let mut writer = Writer {
            target,
            function,
            frame,
            statement,
            list,
            labels,
            saved,
            keeps_pointer,
            word,
            text,
        };
        if statement.is_reentered && frame.has_base_pointer {
            let message = "`__builtin_setjmp` is not supported in a frame that is both realigned \
                           and dynamic";
            return Err(Error::new(message));
        } else if !(statement.pinned & frame_registers).is_empty() || !writer.keeps_frame() {
            let message = "inline assembly takes the register that this function's frame is \
                           reached from";
            return Err(Error::new(message));
        } else if statement.only_alignment.is_some() {
            return Ok(());
        }

        let blocks = targets.map_or(&[][..], |table| function.table(table));
        let has_detours =
            !(blocks.is_empty() || statement.after.is_empty() && writer.pushed() == 0);
        writer.labels.extend(blocks.iter().map(|&block| match has_detours {
            true => self.code.new_label(),
            false => label(block),
        }));
        let syntax = statement.syntax;
        writer.template()?;
        let template = mem::take(&mut writer.text);
        let State { open, restore, close } = target.state(template.as_bytes());
        writer.text.push(&open);
        writer.enter();
        let before = mem::take(&mut writer.text);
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
        writer.text.push(&close);
        let (after, origin) =
            (writer.text, Arc::new(statement.place.clone().expect("it needs the assembler")));
        let started = self.start_call(inst);
        self.code.inline_assembly(mc::Statement { before, template, restore, after, origin });
        self.end_call(started);
        Ok(())
    }
}

impl Writer<'_> {
    /// The bytes that lie pushed on the stack while the text runs.
    fn pushed(&self) -> i32 {
        (self.saved.count() as i32 + i32::from(self.keeps_pointer)) * self.statement.syntax.push[0]
    }

    /// How the text reaches a slot. If it has the frame pointer, the stack pointer may do instead.
    fn address(&self, slot: Slot, offset: i32) -> (Base, i32) {
        let frame = self.frame;
        let is_fixed = !frame.needs.has_dynamic_allocas
            && frame.needs.realign.is_none()
            && !frame.needs.has_funclets;
        match frame.address(slot, offset) {
            (Base::FramePointer, offset) if is_fixed && !self.saved.is_empty() => {
                let above = (frame.bytes - frame.shape.frame_pointer_depth) as i32;
                (Base::StackPointer, offset + above + self.pushed())
            }
            (Base::StackPointer, offset) => (Base::StackPointer, offset + self.pushed()),
            other => other,
        }
    }

    /// Whether what is saved and pushed leaves the statement all that it needs of the frame.
    fn keeps_frame(&self) -> bool {
        let statement = self.statement;
        let steps = statement.before.iter().chain(&statement.after);
        let mut arguments = steps.filter_map(Step::carrier).chain(&statement.arguments);
        let is_lost = |argument: &Argument| {
            let Argument::Named(base, _) = argument else { return false };
            base.slot().is_some_and(|slot| self.address(slot, 0).0 != Base::StackPointer)
        };
        let needs_stack =
            statement.moves_stack || self.function.lists[self.list].landing_pad.is_some();
        !(needs_stack && self.pushed() > 0 || !self.saved.is_empty() && arguments.any(is_lost))
    }

    fn item(&self, index: usize) -> PReg {
        let staged = self.statement.staged.iter().flat_map(|it| &it.1).find(|it| it.item == index);
        let allocated = self.function.items(self.list)[index].0.preg();
        allocated.or(staged.map(|it| it.register)).expect("an item is allocated or staged")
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
            Argument::Symbol(symbol, offset) => Shown::Symbol(relocated(symbol), offset),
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
                    let (base, offset) = self.address(slot, offset);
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
            Step::Point(register, base, offset) => Step::Point(*register, *base, *offset),
        };
        self.write(step);
    }

    fn write(&mut self, step: Step<Shown>) {
        self.text.push("\t");
        self.target.step(&mut self.text, step);
        self.text.push("\n");
    }

    /// Each staged operand, with its word in the slot that `pointer` points to.
    fn staged_at(&self, pointer: PReg) -> Vec<(Staged, Shown)> {
        let staged = self.statement.staged.iter().flat_map(|it| &it.1);
        let offsets = (0..).step_by(self.word.store_bytes() as usize);
        let words = offsets.map(|offset| Shown::Memory(Address::Register(pointer), offset));
        staged.copied().zip(words).collect()
    }

    fn enter(&mut self) {
        self.saved.iter().for_each(|unit| self.write(Step::Save(PReg::new(unit))));
        if let Some((slot, staged)) = &self.statement.staged {
            let (pointer, slot) = (staged[0].register, slot.slot().expect("it is a slot"));
            let (base, offset) = self.frame.address(slot, 0);
            let pushed = self.saved.count() as i32 * self.statement.syntax.push[0];
            let offset = offset + if base == Base::StackPointer { pushed } else { 0 };
            self.write(Step::Point(pointer, base, offset));
            if self.keeps_pointer {
                self.write(Step::Save(pointer));
            }
            let mut words = self.staged_at(pointer);
            words.sort_by_key(|(each, _)| each.register == pointer);
            for (each, word) in words.into_iter().filter(|(each, _)| !each.is_output) {
                self.write(Step::Load(each.register.into(), self.word, word));
            }
        }
        self.statement.before.iter().for_each(|step| self.step(step));
    }

    fn leave(&mut self) {
        self.statement.after.iter().for_each(|step| self.step(step));
        if let Some((_, staged)) = self.statement.staged.as_ref().filter(|_| self.keeps_pointer) {
            // Any register that is not spare will do for a moment.
            let (syntax, pointer) = (self.statement.syntax, self.statement.syntax.any_register);
            let kept = Address::Register(syntax.stack_pointer);
            let kept = Shown::Memory(kept, syntax.push[0] + syntax.push[1]);
            self.write(Step::Save(pointer));
            self.write(Step::Load(pointer.into(), self.word, kept));
            for (each, word) in self.staged_at(pointer).into_iter().filter(|it| it.0.is_output) {
                self.write(Step::Store(each.register.into(), self.word, word));
            }
            self.write(Step::Restore(pointer));
            self.write(Step::Restore(staged[0].register));
        }
        let saved: Vec<_> = self.saved.iter().map(PReg::new).collect();
        saved.into_iter().rev().for_each(|register| self.write(Step::Restore(register)));
    }

    fn template(&mut self) -> Result<()> {
        let Statement { pieces, arguments, is_intel, .. } = self.statement;
        let [open, close] = self.statement.syntax.intel.filter(|_| *is_intel).unwrap_or_default();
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
        if !close.is_empty() {
            write!(self.text, "\n{close}");
        }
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
