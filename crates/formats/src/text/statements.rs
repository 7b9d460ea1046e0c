//! The user's own text, and the directives that keep its effects from the code that follows.

use mc::object::PlacedFunction;
use mc::source::erase_architecture;
use mc::{Origin, contains, lines};

use super::printer::{Printer, Span};
use crate::assembler::Architectures;

impl<'o> Printer<'o> {
    pub fn module_assembly(&mut self) {
        let (object, start) = (self.object, self.text.0.len());
        if !object.module_assembly.is_empty() {
            self.text.0.extend_from_slice(&object.module_assembly);
            self.end_span(start, None);
            self.text.push(&self.format.assembler.state);
        }
    }

    /// Ends the statement of this index, whose text began at `start`.
    pub fn end_statement(&mut self, placed: &'o PlacedFunction, index: usize, start: usize) {
        let statement = &placed.function.statements()[index];
        self.end_span(start, Some(&statement.origin));
        let has_directive = lines(&self.text.0[start..]).any(|line| line.name.starts_with(b"."));
        if has_directive || self.has_macros {
            if statement.ends_in_code {
                self.section = None;
                self.switch_to(placed.section);
            }
            self.text.push(&statement.restore);
        }
    }

    /// GNU `as` leaves a word that names a Thumb function to the linker, and so refuses a plain
    /// distance between two. It works out a product itself.
    fn measure_without_low_bits(&mut self, start: usize) {
        if self.odd_functions.is_empty() {
            return;
        }
        let text = self.text.0.split_off(start);
        let section =
            |name: &[u8]| self.odd_functions.get(self.names.public.get(name.trim_ascii())?);
        let mut done = 0;
        for line in lines(&text).filter(|line| line.is_any(&[".long", ".word", ".int", ".4byte"])) {
            let mut at = line.range.end - line.operands.len();
            for value in line.operands.split(|&byte| byte == b',') {
                let sections: Vec<_> = value.split(|&byte| byte == b'-').map(section).collect();
                if matches!(sections[..], [Some(to), Some(from)] if to == from) {
                    self.text.0.extend([&text[done..at], b"(", value, b")*1"].concat());
                    done = at + value.len();
                }
                at += value.len() + 1;
            }
        }
        self.text.0.extend_from_slice(&text[done..]);
    }

    fn end_span(&mut self, start: usize, origin: Option<&'o Origin>) {
        if let crate::Container::MachO(description) = self.format.container {
            let text = self.text.0.split_off(start);
            self.text.0.extend(crate::macho::for_gnu_as(description.machine, &text));
        }
        if self.names.has_intel_syntax {
            let text = self.text.0.split_off(start);
            self.push_with_references(&text);
        }
        self.measure_without_low_bits(start);
        let text = &mut self.text.0[start..];
        self.has_macros = self.has_macros || contains(text, ".macro") || contains(text, ".include");
        if self.format.assembler.architectures == Architectures::Ignored {
            erase_architecture(text);
        }
        self.spans.push(Span { range: start..self.text.0.len(), origin });
    }
}
