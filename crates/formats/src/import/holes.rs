//! What the assembler is told of the code and data that it does not make.
//!
//! Assembly may name any symbol of the module, and what GNU `as` does with a name depends on its
//! binding, type, section and offset. So a section that holds a named symbol gets a *hole*: as many
//! zeros as we have bytes for it, with each such symbol defined at its offset. The merge puts our
//! bytes in the hole's place.
//!
//! ```text
//! gap: .long second - first       the user's text
//! .LDH0: first: .skip 12          the hole of section 0
//!        second: .skip 500
//! ```

use std::collections::BTreeMap;

use mc::image::Image;
use mc::object::Definition;
use mc::{Access, Error, GroupKind, InstructionSet, SectionId, SectionKind, Symbol};
use object::elf;

use crate::elf::Header;
use crate::text::Printer;

/// The name of a section that is only a hole, before the number of ours.
pub(crate) const LONE_HOLE: &str = ".downhaul.hole.";
/// The last one, so that the user's subsections and literal pools stay near their code.
const SUBSECTION: u32 = 8191;
/// GNU `as` pads ARM code to no greater alignment than this with instructions.
const MOST_NOPS: u64 = 64;

/// Where holes go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holes {
    /// Each in a section of its own, which takes no room in the assembler's object.
    Apart,
    /// At the end of their real sections, so that the distance from any label there is known.
    Joined,
}

struct StandIn {
    offset: u64,
    symbol: Symbol,
    instruction_set: Option<&'static InstructionSet>,
}

/// For each section that needs a hole, the symbols in it.
pub(crate) struct StandIns(BTreeMap<u32, Vec<StandIn>>);

impl StandIns {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The most bytes that joined holes add to the assembler's object.
    pub fn bytes(&self, printer: &Printer<'_>, image: &Image<'_>) -> u64 {
        let sections = self
            .0
            .keys()
            .filter(|&&id| printer.object.sections[id as usize].kind != SectionKind::Zeros);
        let extents = sections.map(|&id| image.extent(SectionId(id)));
        extents.fold(0, |sum, (size, alignment)| sum.saturating_add(size).saturating_add(alignment))
    }
}

impl Printer<'_> {
    /// Finds what the text names and does not define.
    pub fn stand_ins(&mut self, image: &Image<'_>) -> StandIns {
        let object = self.object;
        let mut sections = BTreeMap::<_, Vec<_>>::new();
        let mut add = |symbol, instruction_set: Option<&'static InstructionSet>| {
            let (section, value) = image.place(symbol)?;
            let offset = value - u64::from(instruction_set.is_some_and(|set| set.sets_low_bit));
            sections.entry(section.0).or_default().push(StandIn {
                offset,
                symbol,
                instruction_set,
            });
            Some(())
        };
        for (&(function, block), is_defined) in self.blocks.iter_mut().filter(|it| !*it.1) {
            *is_defined = add(Symbol::BlockAddress { function, block }, None).is_some();
            self.named[function as usize] |= !*is_defined;
        }
        for mut index in 0..object.globals.len() {
            while self.named[index]
                && let Definition::Alias { target: Symbol::Global(target), .. } =
                    object.globals[index].definition
                && !self.named[target as usize]
            {
                index = target as usize;
                self.named[index] = true;
            }
        }
        let functions = object.functions.iter();
        let functions = functions.map(|it| (it.global, Some(it.function.instruction_set)));
        let data = object.data.iter().filter_map(|datum| Some((datum.global?, None)));
        for (global, set) in functions.chain(data).filter(|it| self.named[it.0 as usize]) {
            add(Symbol::Global(global), set);
        }
        for placed in object.functions.iter().filter(|it| it.function.holds_assembly) {
            if image.extent(placed.section).0 > 0 {
                sections.entry(placed.section.0).or_default();
            }
        }
        sections.values_mut().for_each(|symbols| symbols.sort_by_key(|it| it.offset));
        StandIns(sections)
    }

    /// What starts the label of a hole, before the number of its section.
    pub fn hole_prefix(&self) -> String {
        format!("{}H", self.names.prefix)
    }

    pub fn holes(
        &mut self,
        stand_ins: &StandIns,
        image: &Image<'_>,
        holes: Holes,
    ) -> Result<(), Error> {
        for (&id, symbols) in &stand_ins.0 {
            let (size, alignment) = image.extent(SectionId(id));
            self.begin_hole(SectionId(id), holes);
            // Where a linker aligns code, the hole holds the padding for that.
            let is_code = self.object.sections[id as usize].access == Access::Execute;
            let shrinking = self.object.model.data.shrinking.filter(|_| is_code);
            let alignment = shrinking.map_or(alignment, |it| alignment.min(it.unit.into()));
            let label = self.hole_prefix();
            // Tools that decode a whole section, as Linux's objtool does, lose their way in zeros.
            let fill = if alignment <= MOST_NOPS { "" } else { ", 0" };
            writeln!(self.text, "\t.p2align {}{fill}\n{label}{id}:", alignment.ilog2());
            let mut reached = 0;
            for &StandIn { offset, symbol, instruction_set } in symbols {
                writeln!(self.text, "\t.zero {}", offset - reached);
                reached = offset;
                self.text.push(instruction_set.map_or("", |set| set.directives));
                match symbol {
                    Symbol::Global(global) => {
                        self.begin_definition(global)?;
                        self.with_label("", global, ":\n");
                        let size = image.symbols[global as usize].size;
                        self.size(global, Some(size));
                        self.end_definition(global);
                    }
                    block => self.expand(0, |text| writeln!(text, "{block}:")),
                }
            }
            writeln!(self.text, "\t.zero {}", size - reached);
        }
        Ok(())
    }

    fn begin_hole(&mut self, id: SectionId, holes: Holes) {
        let object = self.object;
        let section = &object.sections[id.0 as usize];
        // GNU `as` cannot tell apart two sections of one name in any other kind of group.
        let is_distinct =
            section.group.is_none_or(|it| object.groups[it.0 as usize].kind == GroupKind::Comdat);
        if holes == Holes::Joined && is_distinct && section.linked_to.is_none() {
            self.section = None;
            self.switch_to(id);
            writeln!(self.text, "\t.subsection {SUBSECTION}");
        } else {
            let name = format!("{LONE_HOLE}{}", id.0).into_bytes();
            let header =
                Header { kind: elf::SHT_NOBITS, ..Header::of(section, self.format.elf.machine) };
            self.directive(&header.section(&name), header, None);
        }
    }
}
