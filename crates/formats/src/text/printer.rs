//! The text being written, with its current section and the symbols that it has named.

use std::collections::BTreeMap;
use std::ops::Range;

use mc::object::{Companions, Definition, PlacedFunction};
use mc::text::{Token, tokens};
use mc::{
    Binding, Error, GroupId, GroupKind, Object, Origin, Section, SectionId, Symbol, SymbolKind,
    Text, Unwinding, Visibility, contains,
};
use object::elf;
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{Spellings, push_quoted};
use crate::Format;
use crate::elf::{Header, SHF_LARGE};

const FLAG_LETTERS: [(elf::SectionFlags, &str); 9] = [
    (elf::SHF_ALLOC, "a"),
    (elf::SHF_EXCLUDE, "e"),
    (elf::SHF_WRITE, "w"),
    (elf::SHF_EXECINSTR, "x"),
    (elf::SHF_MERGE, "M"),
    (elf::SHF_STRINGS, "S"),
    (elf::SHF_TLS, "T"),
    (elf::SHF_GNU_RETAIN, "R"),
    (SHF_LARGE, "l"),
];

/// A part of the text that the user wrote.
pub(crate) struct Span<'o> {
    pub range: Range<usize>,
    /// `None` for the module's assembly.
    pub origin: Option<&'o Origin>,
}

pub(crate) struct Printer<'o> {
    pub format: &'o Format,
    pub object: &'o Object<'o>,
    pub companions: &'o Companions,
    pub names: Spellings<'o>,
    /// `None` for the directives of ELF.
    pub coff: Option<Coff>,
    pub text: Text,
    /// For each global, whether the text names it, and whether it defines it.
    pub named: Vec<bool>,
    pub defined: Vec<bool>,
    /// The block addresses that the text names, and whether it defines them.
    pub blocks: BTreeMap<(u32, u32), bool>,
    /// The label of each constant, as its function and index.
    pub constants: FxHashMap<(&'o [u8], u32), (u32, usize)>,
    pub section: Option<SectionId>,
    /// The user's parts of the text, in order.
    pub spans: Vec<Span<'o>>,
    /// Whether they have defined a macro, so that any line may be a directive.
    pub has_macros: bool,
    /// The section of each function whose address has its low bit set.
    pub odd_functions: FxHashMap<u32, SectionId>,
    /// The first section of each name in each group. GNU `as` needs a number to tell others from it.
    first_sections: FxHashMap<(&'o [u8], Option<GroupId>), SectionId>,
}

/// What is kept only for COFF's text.
pub(crate) struct Coff {
    pub flavor: crate::coff::Flavor,
    /// The section of each global that has one.
    pub homes: Vec<Option<SectionId>>,
    /// The sections that have been made `.linkonce`.
    pub linked_once: rustc_hash::FxHashSet<SectionId>,
}

impl<'o> Printer<'o> {
    pub fn new(format: &'o Format, object: &'o Object<'o>, companions: &'o Companions) -> Self {
        let odd = object.functions.iter().filter(|it| it.function.instruction_set.sets_low_bit);
        Self {
            format,
            object,
            companions,
            names: Spellings::new(object),
            coff: None,
            text: Text::default(),
            named: vec![false; object.globals.len()],
            defined: vec![false; object.globals.len()],
            blocks: BTreeMap::new(),
            constants: FxHashMap::default(),
            section: None,
            spans: Vec::new(),
            has_macros: false,
            odd_functions: odd.map(|placed| (placed.global, placed.section)).collect(),
            first_sections: FxHashMap::default(),
        }
    }

    /// The target's directives, the references to odd names, and the module's own assembly.
    pub fn preamble(&mut self) {
        let object = self.object;
        self.text.push(&self.format.preamble);
        if !self.text.0.is_empty() && !self.text.0.ends_with(b"\n") {
            self.text.push("\n");
        }
        for (index, global) in object.globals.iter().enumerate() {
            if self.names.needs_reference(index as u32) {
                self.text.push("\t.weakref ");
                self.names.push_operand(&mut self.text, index as u32);
                self.text.push(", ");
                push_quoted(&mut self.text, &global.declaration.name);
                self.text.push("\n");
            }
        }
        self.text.push("\t.text\n");
        self.choose_frame_section();
        self.module_assembly();
    }

    /// GNU `as` puts all frames in one section. If an unwinder needs some, the rest join them.
    fn choose_frame_section(&mut self) {
        let object = self.object;
        let functions = || object.functions.iter().map(|placed| &placed.function);
        let is_dwarf = matches!(object.model.unwinding, Unwinding::Dwarf(_));
        let is_chosen = || {
            let asks = |directive| contains(&object.module_assembly, directive);
            let unwinds = functions().any(|it| it.unwinds) || asks(".cfi_startproc");
            asks(".cfi_sections") || is_dwarf && unwinds
        };
        if functions().any(|it| it.has_debug_rules()) && !is_chosen() {
            self.text.push("\t.cfi_sections .debug_frame\n");
        }
    }

    /// Appends the listing of a function's code.
    pub fn code(&mut self, listing: &[u8], placed: &'o PlacedFunction) {
        let (mut start, mut tokens) = (0, tokens(listing));
        while let Some(token) = tokens.next() {
            match token {
                Token::Indirect if let Some(symbol) = tokens.next() => {
                    self.global(self.companions.indirect_named(symbol));
                }
                Token::Global(index) => self.global(self.object.local_alias(index)),
                Token::StatementStart => start = self.text.0.len(),
                Token::StatementEnd(index) => self.end_statement(placed, index as usize, start),
                _ => self.token(token, placed.global),
            }
        }
    }

    /// Appends a listing of the function whose global is `function`, with its symbols spelled out.
    pub fn listing(&mut self, listing: &[u8], function: u32) {
        let mut is_indirect = false;
        for token in tokens(listing) {
            match is_indirect {
                true => self.global(self.companions.indirect_named(token)),
                false => self.token(token, function),
            }
            is_indirect = token == Token::Indirect;
        }
    }

    fn token(&mut self, token: Token<'_>, function: u32) {
        match token {
            Token::Plain(bytes) => self.text.0.extend_from_slice(bytes),
            Token::Global(index) => self.global(index),
            Token::Runtime(name) => match self.names.public.get(name.as_bytes()) {
                Some(&index) => self.global(index),
                None => self.text.push(name),
            },
            Token::BlockAddress { function, block } => {
                self.blocks.entry((function, block)).or_insert(false);
                self.text.push(&self.names.block_address(function, block));
            }
            Token::InFunction(name) => write!(self.text, "{}{function}_{name}", self.names.prefix),
            Token::Indirect | Token::Origin(_) | Token::StatementStart | Token::StatementEnd(_) => {
            }
        }
    }

    /// Appends what `write` writes, with its symbols spelled out.
    pub fn expand(&mut self, function: u32, write: impl FnOnce(&mut Text)) {
        let start = self.text.0.len();
        write(&mut self.text);
        let listing = self.text.0.split_off(start);
        self.listing(&listing, function);
    }

    pub fn global(&mut self, global: u32) {
        self.named[global as usize] = true;
        self.names.push_operand(&mut self.text, global);
    }

    pub fn align(&mut self, alignment: u64) {
        if alignment > 1 {
            writeln!(self.text, "\t.p2align {}", alignment.ilog2());
        }
    }

    pub fn switch_to(&mut self, id: SectionId) {
        if self.section != Some(id) {
            let section = &self.object.sections[id.0 as usize];
            let first = *self.first_sections.entry((&section.name, section.group)).or_insert(id);
            // An assembler starts with a `.text` whose flags are the usual ones.
            let is_second = first != id || section.is_execute_only && *section.name == *b".text";
            match self.coff {
                Some(_) => self.coff_section(section, Some(id)),
                None => self.section_directive(section, is_second.then_some(id.0)),
            }
            self.section = Some(id);
        }
    }

    pub fn section_directive(&mut self, section: &Section<'_>, unique: Option<u32>) {
        match self.coff {
            Some(_) => self.coff_section(section, None),
            None => self.directive(section, Header::of(section, self.format.elf.machine), unique),
        }
    }

    /// Starts a section whose type and flags are those of `header`.
    pub fn directive(&mut self, section: &Section<'_>, header: Header, unique: Option<u32>) {
        let object = self.object;
        let is_placed = |&global: &u32| {
            let definition = object.globals[global as usize].definition;
            matches!(definition, Definition::Placed)
        };
        let linked_to = section.linked_to.filter(is_placed);
        let text = &mut self.text;
        text.push("\t.section ");
        push_quoted(text, &section.name);
        text.push(",\"");
        let mut flags = header.flags;
        // LLVM's assembler takes letters or a number, but not both.
        let is_number = section.is_execute_only && linked_to.is_none() && section.group.is_none();
        for (flag, letter) in FLAG_LETTERS.into_iter().filter(|_| !is_number) {
            text.push(if flags.contains(flag) { letter } else { "" });
            flags.0 &= !flag.0;
        }
        text.push(if linked_to.is_some() { "o" } else { "" });
        text.push(if section.group.is_some() { "G" } else { "" });
        if flags.0 != 0 {
            write!(text, "{:#x}", flags.0);
        }
        text.push("\",%");
        match header.kind {
            elf::SHT_PROGBITS => text.push("progbits"),
            elf::SHT_NOBITS => text.push("nobits"),
            elf::SHT_NOTE => text.push("note"),
            elf::SHT_INIT_ARRAY => text.push("init_array"),
            elf::SHT_FINI_ARRAY => text.push("fini_array"),
            elf::SHT_PREINIT_ARRAY => text.push("preinit_array"),
            kind => write!(text, "{kind:#x}"),
        }
        if header.flags.contains(elf::SHF_MERGE) {
            write!(text, ",{}", header.entry_size);
        }
        if let Some(global) = linked_to {
            text.push(",");
            self.named[global as usize] = true;
            self.names.push_label(text, global);
        }
        let group = section.group.map(|group| &object.groups[group.0 as usize]);
        if let Some(group) = group {
            text.push(",");
            push_quoted(text, &group.name);
            text.push(if group.kind == GroupKind::Comdat { ",comdat" } else { "" });
        }
        // After the name of any other group, GNU `as` takes nothing more.
        if let Some(unique) = unique.filter(|_| group.is_none_or(|it| it.kind == GroupKind::Comdat))
        {
            write!(text, ",unique,{unique}");
        }
        text.push("\n");
        self.section = None;
    }

    /// Writes the binding and the visibility of a global.
    pub fn linkage(&mut self, global: u32) -> Result<(), Error> {
        if self.coff.is_some() {
            self.coff_linkage(global);
            return Ok(());
        }
        let declaration = &self.object.globals[global as usize].declaration;
        let has_newline = declaration.name.contains(&b'\n');
        let binding = match declaration.binding {
            Binding::Private => return Ok(()),
            Binding::Local => None,
            // The same as `.globl`, which on MIPS does not read escapes.
            Binding::Global if has_newline => Some(".xdef"),
            Binding::Global | Binding::Unique => Some(".globl"),
            Binding::Weak => Some(".weak"),
        };
        let visibility = match declaration.visibility {
            Visibility::Default => None,
            Visibility::Hidden => Some(".hidden"),
            Visibility::Protected => Some(".protected"),
        };
        let variant = self.object.variant_callees.contains(&global).then_some(".variant_pcs");
        for directive in binding.into_iter().chain(visibility).chain(variant) {
            if has_newline && directive != ".xdef" {
                return Err(Error::Unsupported(format!(
                    "GNU as cannot apply `{directive}` to {}, whose name holds a newline",
                    self.object.describe(Symbol::Global(global))
                )));
            }
            write!(self.text, "\t{directive} ");
            push_quoted(&mut self.text, &declaration.name);
            self.text.push("\n");
        }
        Ok(())
    }

    /// Writes `before`, the label that defines a global, and `after`.
    pub fn with_label(&mut self, before: &str, global: u32, after: impl std::fmt::Display) {
        self.text.push(before);
        self.names.push_label(&mut self.text, global);
        write!(self.text, "{after}");
    }

    /// Writes what comes before a global's label.
    pub fn begin_definition(&mut self, global: u32) -> Result<(), Error> {
        self.defined[global as usize] = true;
        self.linkage(global)?;
        if self.coff.is_some() {
            self.coff_type(global);
            return Ok(());
        }
        let kind = match self.object.globals[global as usize].declaration.kind {
            SymbolKind::Unknown | SymbolKind::Section => return Ok(()),
            SymbolKind::Function => "function",
            SymbolKind::Object => "object",
            SymbolKind::ThreadLocal => "tls_object",
            SymbolKind::IndirectFunction => "gnu_indirect_function",
        };
        self.with_label("\t.type ", global, format_args!(",%{kind}\n"));
        Ok(())
    }

    /// Says how large a global is: `bytes`, or else all up to here. COFF has no sizes.
    pub fn size(&mut self, global: u32, bytes: Option<u64>) {
        if self.coff.is_none() {
            self.with_label("\t.size ", global, ", ");
            match bytes {
                Some(bytes) => writeln!(self.text, "{bytes}"),
                None => self.with_label(".-", global, "\n"),
            }
        }
    }

    /// Gives an odd name the place, type and size of its label.
    pub fn end_definition(&mut self, global: u32) {
        if self.names.needs_reference(global) {
            // On MIPS, `.set` is also another directive, which misreads quoted names.
            self.text.push("\t.equiv ");
            push_quoted(&mut self.text, &self.object.globals[global as usize].declaration.name);
            self.with_label(", ", global, "\n");
        }
    }

    /// Declares each global that the text names and does not define.
    pub fn undefined_symbols(&mut self) -> Result<(), Error> {
        let sections = self.first_sections.keys().map(|&(name, _)| name);
        let sections: FxHashSet<_> = sections.chain([&b".text"[..], b".data", b".bss"]).collect();
        for (index, global) in self.object.globals.iter().enumerate() {
            let name = &*global.declaration.name;
            let is_taken = match self.defined[index] {
                true => name == b"." && self.names.needs_reference(index as u32),
                false => self.named[index] && (name == b"." || sections.contains(name)),
            };
            if is_taken {
                return Err(Error::Unsupported(format!(
                    "GNU as takes the name of {} for a section or the current place",
                    self.object.describe(Symbol::Global(index as u32))
                )));
            }
            let is_plain = global.declaration.binding == Binding::Global
                && global.declaration.visibility == Visibility::Default
                && !self.object.variant_callees.contains(&(index as u32))
                && !self.names.needs_reference(index as u32);
            if self.named[index] && !self.defined[index] && !is_plain {
                self.linkage(index as u32)?;
            }
        }
        Ok(())
    }

    /// Defines the block addresses that no function did, as the starts of their functions.
    pub fn unreachable_blocks(&mut self) {
        for (&(function, block), _) in self.blocks.clone().iter().filter(|(_, defined)| !**defined)
        {
            let name = self.names.block_address(function, block);
            self.with_label(&format!("\t.set {name}, "), function, "\n");
        }
    }
}
