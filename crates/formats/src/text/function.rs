//! A function as text, with its unwind directives and its tables.

use mc::object::PlacedFunction;
use mc::{Error, Label, Part, Symbol, Table, Unwinding};

use super::printer::Printer;

impl<'o> Printer<'o> {
    pub fn function(&mut self, placed: &'o PlacedFunction) -> Result<(), Error> {
        let PlacedFunction { global, section, ref function, prefix } = *placed;
        let listing = function.text().ok_or_else(|| {
            let name = self.object.describe(Symbol::Global(global));
            Error::Internal(format!("{name} was encoded without a listing"))
        })?;
        self.constants(placed);
        if let Some(prefix) = prefix {
            self.datum(&self.object.data[prefix])?;
        }
        self.switch_to(section);
        self.align(function.alignment.into());
        self.begin_definition(global)?;
        self.text.push(function.instruction_set.directives);
        self.with_label("", global, ":\n");
        self.begin_unwind(placed);
        let has_debug_rules = function.has_debug_rules();
        self.text.push(if has_debug_rules { "\t.cfi_startproc\n" } else { "" });
        self.code(&listing.code, placed);
        self.text.push(if has_debug_rules { "\t.cfi_endproc\n" } else { "" });
        self.size(global, None);
        self.end_unwind(placed, &listing.lsda);
        self.end_definition(global);
        // Inline assembly may have left the assembler in another section or architecture.
        if function.holds_assembly {
            self.section = None;
            self.text.push(&self.format.assembler.state);
        }
        for &(block, _, label) in function.block_addresses() {
            let address = Symbol::BlockAddress { function: global, block };
            self.expand(global, |text| writeln!(text, "\t.set {address}, {}", Label(label)));
            self.blocks.insert((global, block), true);
        }
        if !function.part(Part::JumpTables).is_empty() {
            self.switch_to(self.companions.table(section, Table::Jumps));
        }
        self.listing(&listing.jump_tables, global);
        Ok(())
    }

    fn constants(&mut self, placed: &'o PlacedFunction) {
        let Some(rare) = &placed.function.rare else { return };
        for (index, constant) in rare.constants.iter().enumerate() {
            let bytes = &rare.constant_bytes[constant.bytes.clone()];
            let (section, alignment) = self.companions.constant(bytes.len(), constant.alignment);
            let symbol = Symbol::Constant(index as u32);
            if let Some(&(function, first)) = self.constants.get(&(bytes, alignment)) {
                self.expand(placed.global, |text| write!(text, "\t.set {symbol}, "));
                self.expand(function, |text| writeln!(text, "{}", Symbol::Constant(first as u32)));
            } else {
                self.constants.insert((bytes, alignment), (placed.global, index));
                self.switch_to(section);
                self.align(alignment.into());
                self.expand(placed.global, |text| writeln!(text, "{symbol}:"));
                self.bytes(bytes);
            }
        }
    }

    fn lsda_label(&self, placed: &PlacedFunction) -> String {
        format!("{}{}_lsda", self.names.prefix, placed.global)
    }

    fn begin_unwind(&mut self, placed: &PlacedFunction) {
        let dwarf = match self.object.model.unwinding {
            Unwinding::Ehabi => return self.text.push("\t.fnstart\n"),
            Unwinding::Windows => return,
            Unwinding::Dwarf(_) if !placed.function.unwinds => return,
            Unwinding::Dwarf(dwarf) => dwarf,
        };
        self.text.push("\t.cfi_startproc\n");
        if let Some(personality) = placed.function.personality() {
            let (personality, lsda) =
                (self.companions.personality(personality), self.lsda_label(placed));
            let absolute = self.format.assembler.absolute_cfi_pointers;
            let [first, second] = [dwarf.personality, dwarf.lsda]
                .map(|encoding| if absolute { encoding.absolute().0 } else { encoding.0 });
            self.expand(placed.global, |text| {
                writeln!(text, "\t.cfi_personality {first:#x}, {personality}");
                writeln!(text, "\t.cfi_lsda {second:#x}, {lsda}");
            });
        }
    }

    fn end_unwind(&mut self, placed: &PlacedFunction, lsda: &[u8]) {
        let function = &placed.function;
        match (self.object.model.unwinding, function.unwinds, function.personality()) {
            (Unwinding::Windows, ..) => {
                let index = function.text().map_or(&[][..], |listing| &listing.index);
                for (table, listing) in [(Table::Exceptions, lsda), (Table::Index, index)] {
                    self.switch_to(self.companions.table(placed.section, table));
                    self.align(4);
                    self.listing(listing, placed.global);
                }
            }
            (Unwinding::Dwarf(_), false, _) => {}
            (Unwinding::Dwarf(_), true, None) => self.text.push("\t.cfi_endproc\n"),
            (Unwinding::Dwarf(_), true, Some(_)) => {
                self.text.push("\t.cfi_endproc\n");
                self.switch_to(self.companions.table(placed.section, Table::Exceptions));
                self.align(4);
                let label = self.lsda_label(placed);
                writeln!(self.text, "{label}:");
                self.listing(lsda, placed.global);
            }
            (Unwinding::Ehabi, false, _) => self.text.push("\t.cantunwind\n\t.fnend\n"),
            (Unwinding::Ehabi, true, None) => self.text.push("\t.fnend\n"),
            (Unwinding::Ehabi, true, Some(personality)) => {
                self.expand(placed.global, |text| writeln!(text, "\t.personality {personality}"));
                self.text.push("\t.handlerdata\n");
                self.listing(lsda, placed.global);
                self.text.push("\t.p2align 2\n\t.fnend\n");
            }
        }
    }
}
