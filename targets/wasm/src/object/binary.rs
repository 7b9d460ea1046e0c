//! The bytes of an object. Each relocated field holds what it would if the object were the whole
//! program, so that the object is a valid module and its DWARF can be read.

use ir::{Error, Result};
use mc::GroupKind;
use mc::object::Piece;
use wasm_encoder::{
    ConstExpr, ElementSection, Elements, Encode, EntityType, ExportKind, ExportSection,
    FunctionSection, GlobalType, ImportSection, MemoryType, RefType, Section, SectionId, TableType,
    TagKind, TagType, TypeSection,
};

use super::Contents;
use super::symbols::RelocationType::*;
use super::symbols::{EXPLICIT_NAME, Entry, Relocation, UNDEFINED, What, Word, size_of_piece};
use crate::fixups::{FUNCTION_TABLE, padded};
use crate::regs::ValType;

const LINKING_VERSION: u32 = 2;
const SEGMENT_INFO: u8 = 5;
const INIT_FUNCS: u8 = 6;
const COMDAT_INFO: u8 = 7;
const SYMBOL_TABLE: u8 = 8;
/// The module that a linker resolves imports from.
const ENVIRONMENT: &str = "env";
const PAGE_BYTES: u32 = 1 << 16;
/// Generous guesses, so that the output is seldom moved.
const BYTES_PER_SYMBOL: usize = 96;
const BYTES_PER_RELOCATION: usize = 10;

struct Writer<'a> {
    contents: &'a Contents<'a>,
    out: Vec<u8>,
    sections: u32,
    /// By symbol, its index among things of its kind, that of its global in the GOT, and its place in
    /// the function table.
    indices: Vec<u32>,
    got: Vec<u32>,
    slots: Vec<u32>,
    first_body: u32,
    /// By function, where its body starts in the code section.
    starts: Vec<u32>,
    /// For each section that has some, its name and index.
    relocations: Vec<(&'a str, u32, Vec<Relocation>)>,
}

pub(super) fn write(contents: &Contents) -> Result<Vec<u8>> {
    let blank = vec![0; contents.symbols.entries.len()];
    let functions = contents.object.functions.iter().map(|placed| &placed.function);
    let code: usize =
        functions.map(|it| it.code().len() + BYTES_PER_RELOCATION * it.fixups.len()).sum();
    let mut out = Vec::with_capacity(
        code + contents.segments.end as usize + BYTES_PER_SYMBOL * (blank.len() + 16),
    );
    out.extend(wasm_encoder::Module::HEADER);
    let mut writer = Writer {
        contents,
        out,
        sections: 0,
        indices: blank.clone(),
        got: blank.clone(),
        slots: blank,
        first_body: 0,
        starts: Vec::new(),
        relocations: Vec::new(),
    };
    writer.declarations()?;
    writer.code();
    writer.data();
    writer.debug();
    writer.linking();
    writer.relocation_sections();
    contents.notes.iter().for_each(|(name, bytes)| writer.custom(name, bytes));
    Ok(writer.out)
}

fn value_type(&ty: &ValType) -> wasm_encoder::ValType {
    use wasm_encoder::ValType as Theirs;
    [Theirs::I32, Theirs::I64, Theirs::F32, Theirs::F64, Theirs::V128, Theirs::EXNREF][ty.index()]
}

fn text(name: &[u8]) -> Result<&str> {
    str::from_utf8(name)
        .map_err(|_| Error::new(format!("the name `{}` is not UTF-8", name.escape_ascii())))
}

impl<'a> Writer<'a> {
    fn section(&mut self, section: &impl Section, count: u32) {
        if count > 0 {
            section.append_to(&mut self.out);
            self.sections += 1;
        }
    }

    /// Takes the output, to append a large section in place. It also gives where the contents start.
    fn open(&mut self, id: SectionId) -> (Vec<u8>, usize) {
        self.out.push(id.into());
        self.out.extend(padded(0));
        let base = self.out.len();
        (std::mem::take(&mut self.out), base)
    }

    fn close(&mut self, name: &'a str, mut out: Vec<u8>, base: usize, list: Vec<Relocation>) {
        let size = padded((out.len() - base) as i64);
        out[base - size.len()..base].copy_from_slice(&size);
        self.relocations.push((name, self.sections, list));
        (self.out, self.sections) = (out, self.sections + 1);
    }

    fn custom(&mut self, name: &str, bytes: &[u8]) {
        self.section(&wasm_encoder::CustomSection { name: name.into(), data: bytes.into() }, 1);
    }

    /// Gives a place in the table to each function whose address is taken, and lists their symbols.
    fn fill_table(&mut self) -> Vec<usize> {
        let symbols = &self.contents.symbols;
        let mut data: Vec<_> = symbols.data.iter().collect();
        data.sort_unstable_by_key(|word| word.0);
        let data = data.into_iter().filter_map(|word| match word.1 {
            Word::Relocated(relocation) => Some(relocation),
            Word::Number(_) => None,
        });
        let mut listed = Vec::new();
        for relocation in symbols.code.iter().flatten().chain(data) {
            let index = relocation.index as usize;
            if matches!(relocation.ty, TableIndexSleb | TableIndexI32 | TableIndexRelativeSleb)
                && self.slots[index] == 0
            {
                listed.push(index);
                self.slots[index] = listed.len() as u32;
            }
        }
        listed
    }

    fn imports(&mut self, table_size: usize) -> Result<ImportSection> {
        let Contents { symbols, segments, .. } = self.contents;
        let mut imports = ImportSection::new();
        let minimum = segments.end.div_ceil(PAGE_BYTES).into();
        let memory = MemoryType {
            minimum,
            maximum: None,
            memory64: false,
            shared: false,
            page_size_log2: None,
        };
        imports.import(ENVIRONMENT, "__linear_memory", memory);
        let word =
            |mutable| GlobalType { val_type: wasm_encoder::ValType::I32, mutable, shared: false };
        let [mut functions, mut globals, mut tags] = [0; 3];
        for (at, entry) in symbols.entries.iter().enumerate() {
            let (ty, count) = match entry.what {
                What::Function { ty, body: None } => (EntityType::Function(ty), &mut functions),
                What::Global { is_mutable } => (word(is_mutable).into(), &mut globals),
                What::Tag { ty } => {
                    (TagType { kind: TagKind::Exception, func_type_idx: ty }.into(), &mut tags)
                }
                _ => continue,
            };
            let [module, name] = entry.import;
            imports.import(
                module.unwrap_or(ENVIRONMENT),
                name.map_or_else(|| text(&entry.name), Ok)?,
                ty,
            );
            self.indices[at] = std::mem::replace(count, *count + 1);
        }
        self.first_body = functions;
        let is_indirect = |it: &Relocation| it.ty == TypeIndexLeb;
        let has_symbol = symbols.entries.iter().any(|entry| matches!(entry.what, What::Table));
        if table_size > 0
            || has_symbol
            || symbols.code.iter().flatten().any(is_indirect) && !symbols.numbers_tables()
        {
            let minimum = table_size as u64 + u64::from(table_size > 0);
            let table = TableType {
                element_type: RefType::FUNCREF,
                table64: false,
                minimum,
                maximum: None,
                shared: false,
            };
            imports.import(ENVIRONMENT, FUNCTION_TABLE, table);
        }
        for (at, entry) in symbols.entries.iter().enumerate() {
            if let What::Function { body: Some(body), .. } = entry.what {
                self.indices[at] = self.first_body + body;
            }
            if entry.is_in_got {
                let module =
                    if matches!(entry.what, What::Data(_)) { "GOT.mem" } else { "GOT.func" };
                imports.import(module, text(&entry.name)?, word(true));
                (self.got[at], globals) = (globals, globals + 1);
            }
        }
        Ok(imports)
    }

    fn declarations(&mut self) -> Result<()> {
        let Contents { symbols, segments, .. } = self.contents;
        let mut types = TypeSection::new();
        for signature in &symbols.types {
            types.ty().function(
                signature.params.iter().map(value_type),
                signature.results.iter().map(value_type),
            );
        }
        self.section(&types, types.len());
        let table = self.fill_table();
        let imports = self.imports(table.len())?;
        self.section(&imports, imports.len());
        let (mut functions, mut exports) = (FunctionSection::new(), ExportSection::new());
        for (entry, &index) in symbols.entries.iter().zip(&self.indices) {
            if let (What::Function { ty, body: Some(_) }, None) = (entry.what, entry.alias) {
                functions.function(ty);
            }
            entry
                .export
                .into_iter()
                .for_each(|name| _ = exports.export(name, ExportKind::Func, index));
        }
        self.section(&functions, functions.len());
        self.section(&exports, exports.len());
        let listed: Vec<_> = table.into_iter().map(|symbol| self.indices[symbol]).collect();
        let mut elements = ElementSection::new();
        elements.active(None, &ConstExpr::i32_const(1), Elements::Functions((&listed).into()));
        self.section(&elements, listed.len() as u32);
        let count = segments.all.len() as u32;
        self.section(&wasm_encoder::DataCountSection { count }, count);
        Ok(())
    }

    /// Fills the field of a relocation, whose function, segment or section starts `bytes`.
    fn fill(&self, bytes: &mut [u8], Relocation { ty, offset, index, addend }: Relocation) {
        let (at, field) = (index as usize, &mut bytes[offset as usize..]);
        let value = match (ty, self.contents.symbols.entries.get(at).map(|entry| entry.what)) {
            (TypeIndexLeb, _) => index,
            (TableIndexSleb | TableIndexI32, _) => self.slots[at],
            (TableIndexRelativeSleb, _) => self.slots[at] - 1,
            (GlobalIndexLeb, Some(What::Function { .. } | What::Data(_))) => self.got[at],
            (FunctionOffsetI32, _) => self.starts[(self.indices[at] - self.first_body) as usize],
            (_, Some(What::Data(Some(place)))) if place.size > 0 => {
                self.contents.segments.address(place)
            }
            (SectionOffsetI32, _) | (_, Some(What::Data(_))) => 0,
            _ => self.indices[at],
        };
        let value = (value as i32).wrapping_add(addend);
        match ty {
            TableIndexI32
            | MemoryAddressI32
            | FunctionOffsetI32
            | SectionOffsetI32
            | MemoryAddressFromPlaceI32 => {
                field[..4].copy_from_slice(&value.to_le_bytes());
            }
            _ => field[..5].copy_from_slice(&padded(value.into())),
        }
    }

    /// Fills a field of what starts at `start` in a section, and lists its relocation.
    fn relocate(
        &self,
        bytes: &mut [u8],
        start: usize,
        relocation: Relocation,
        list: &mut Vec<Relocation>,
    ) {
        self.fill(&mut bytes[start..], relocation);
        list.push(Relocation { offset: start as u32 + relocation.offset, ..relocation });
    }

    fn code(&mut self) {
        let Contents { object, symbols, .. } = self.contents;
        if object.functions.is_empty() {
            return;
        }
        let (mut bytes, base) = self.open(SectionId::Code);
        let mut list = Vec::with_capacity(symbols.code.iter().map(Vec::len).sum());
        object.functions.len().encode(&mut bytes);
        for (placed, relocations) in object.functions.iter().zip(&symbols.code) {
            placed.function.code().encode(&mut bytes);
            let start = bytes.len() - base - placed.function.code().len();
            self.starts.push(start as u32);
            relocations
                .iter()
                .for_each(|&it| self.relocate(&mut bytes[base..], start, it, &mut list));
        }
        self.close("CODE", bytes, base, list);
    }

    fn data(&mut self) {
        let Contents { object, symbols, segments, .. } = self.contents;
        if segments.all.is_empty() {
            return;
        }
        let ((mut bytes, base), mut list) = (self.open(SectionId::Data), Vec::new());
        segments.all.len().encode(&mut bytes);
        for segment in &segments.all {
            bytes.push(0);
            ConstExpr::i32_const(segment.address as i32).encode(&mut bytes);
            segment.size.encode(&mut bytes);
            let start = bytes.len();
            bytes.resize(start + segment.size as usize, 0);
            for &(index, offset) in &segment.data {
                let mut at = start + offset as usize;
                for number in object.data[index].pieces.clone() {
                    let (piece, size) =
                        (&object.pieces[number], size_of_piece(&object.pieces[number]));
                    match piece {
                        Piece::Bytes(range) => {
                            bytes[at..at + size].copy_from_slice(&object.data_bytes[range.clone()])
                        }
                        Piece::Zeros(_) => {}
                        Piece::Value(_) => match symbols.data[&number] {
                            Word::Number(number) => {
                                bytes[at..at + size].copy_from_slice(&number.to_le_bytes()[..size])
                            }
                            Word::Relocated(relocation) => self.relocate(
                                &mut bytes[base..],
                                start - base,
                                relocation,
                                &mut list,
                            ),
                        },
                    }
                    at += size;
                }
            }
        }
        self.close("DATA", bytes, base, list);
    }

    fn debug(&mut self) {
        let Contents { object, symbols, .. } = self.contents;
        let mut numbers = Vec::new();
        for (section, words) in object.debug.sections.iter().zip(&symbols.debug) {
            let (mut bytes, mut list) = (section.bytes.clone(), Vec::new());
            for (&(at, _), &(size, word)) in section.values.iter().zip(words) {
                let (at, size) = (at as usize, usize::from(size));
                match word {
                    Word::Number(number) => {
                        bytes[at..at + size].copy_from_slice(&number.to_le_bytes()[..size])
                    }
                    Word::Relocated(relocation) => {
                        self.relocate(&mut bytes, 0, relocation, &mut list)
                    }
                }
            }
            numbers.push(self.sections);
            if !bytes.is_empty() {
                self.relocations.push((section.name, self.sections, list));
                self.custom(section.name, &bytes);
            }
        }
        for (entry, index) in symbols.entries.iter().zip(&mut self.indices) {
            if let What::Section(section) = entry.what {
                *index = numbers[section];
            }
        }
    }

    fn linking(&mut self) {
        let Contents { symbols, segments, constructors, .. } = self.contents;
        let mut bytes = Vec::new();
        LINKING_VERSION.encode(&mut bytes);
        let entries = symbols.entries.iter().zip(&self.indices);
        subsection(&mut bytes, SYMBOL_TABLE, entries, |(entry, &index), out| {
            symbol(entry, index, out)
        });
        subsection(&mut bytes, SEGMENT_INFO, segments.all.iter(), |segment, out| {
            segment.name.encode(out);
            [segment.alignment.ilog2(), segment.flags].iter().for_each(|it| it.encode(out));
        });
        subsection(&mut bytes, INIT_FUNCS, constructors.iter(), |&pair, out| {
            <[u32; 2]>::from(pair).iter().for_each(|it| it.encode(out));
        });
        subsection(&mut bytes, COMDAT_INFO, self.comdats().into_iter(), |(name, members), out| {
            name.encode(out);
            out.push(0);
            members.len().encode(out);
            members.iter().flatten().for_each(|it| it.encode(out));
        });
        self.custom("linking", &bytes);
    }

    /// Each has its name, and the kind and index of each member.
    fn comdats(&self) -> Vec<(&'a [u8], Vec<[u32; 2]>)> {
        const DATA: u32 = 0;
        const FUNCTION: u32 = 1;
        let Contents { object, segments, .. } = self.contents;
        let mut comdats: Vec<_> = object.groups.iter().map(|it| (&*it.name, Vec::new())).collect();
        let data =
            segments.all.iter().zip(0..).map(|(segment, index)| (segment.group, [DATA, index]));
        let functions = object.functions.iter().zip(self.first_body..);
        let functions = functions
            .map(|(it, index)| (object.sections[it.section.0 as usize].group, [FUNCTION, index]));
        for (group, member) in data.chain(functions) {
            if let Some(group) =
                group.filter(|it| object.groups[it.0 as usize].kind == GroupKind::Comdat)
            {
                comdats[group.0 as usize].1.push(member);
            }
        }
        comdats.retain(|comdat| !comdat.1.is_empty());
        comdats
    }

    fn relocation_sections(&mut self) {
        for (name, section, list) in std::mem::take(&mut self.relocations) {
            let mut bytes = Vec::with_capacity(8 * list.len());
            section.encode(&mut bytes);
            list.len().encode(&mut bytes);
            for &Relocation { ty, offset, index, addend } in &list {
                bytes.push(ty as u8);
                offset.encode(&mut bytes);
                index.encode(&mut bytes);
                let is_index = matches!(
                    ty,
                    FunctionIndexLeb | TypeIndexLeb | GlobalIndexLeb | TagIndexLeb | TableNumberLeb
                );
                if !is_index
                    && !matches!(ty, TableIndexSleb | TableIndexI32 | TableIndexRelativeSleb)
                {
                    addend.encode(&mut bytes);
                }
            }
            if !list.is_empty() {
                self.custom(&format!("reloc.{name}"), &bytes);
            }
        }
    }
}

fn subsection<I: ExactSizeIterator>(
    out: &mut Vec<u8>,
    id: u8,
    items: I,
    write: impl Fn(I::Item, &mut Vec<u8>),
) {
    if items.len() > 0 {
        let mut bytes = Vec::new();
        items.len().encode(&mut bytes);
        items.for_each(|item| write(item, &mut bytes));
        out.push(id);
        bytes.encode(out);
    }
}

fn symbol(entry: &Entry, index: u32, out: &mut Vec<u8>) {
    out.push(match entry.what {
        What::Function { .. } => 0,
        What::Data(_) => 1,
        What::Global { .. } => 2,
        What::Section(_) => 3,
        What::Tag { .. } => 4,
        What::Table => 5,
    });
    entry.flags.encode(out);
    if let What::Data(place) = entry.what {
        entry.name.encode(out);
        return place
            .iter()
            .flat_map(|it| [it.segment, it.offset, it.size])
            .for_each(|it| it.encode(out));
    }
    index.encode(out);
    // An import has its name already.
    if entry.flags & (UNDEFINED | EXPLICIT_NAME) != UNDEFINED
        && !matches!(entry.what, What::Section(_))
    {
        entry.name.encode(out);
    }
}
