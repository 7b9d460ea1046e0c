//! The first pass: where everything is, and what each name refers to.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use cranelift_entity::{EntityRef, PrimaryMap};
use ir::metadata::Named;
use ir::{
    Align, BlockId, Comdat, ComdatId, ComdatKind, FunctionAttributesId, GlobalId, Name, Position,
    Result, TypeId,
};
use memchr::memmem;
use rustc_hash::FxHashMap;

use crate::cursor::{Cursor, Identifier, error_at};
use crate::foreign;

/// Keeps offsets within 32 bits, and counts of values within [`ir::Value::MAX_INDEX`].
const MAX_INPUT: usize = 1 << 31;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
pub const ENTITY: &str = "a top-level entity such as `define`, `declare` or `@name =`";

static INTRINSIC_FINDER: LazyLock<memmem::Finder> = LazyLock::new(|| memmem::Finder::new("@llvm."));

/// In the order that [`ir::Module::globals`] has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Variable,
    Function,
    Alias,
    IFunc,
}

pub type Labels<'a> = FxHashMap<Identifier<'a>, BlockId>;

pub struct Symbol<'a> {
    pub identifier: Identifier<'a>,
    pub kind: Kind,
    /// Up to the next entity. Empty for an intrinsic that is called without a declaration.
    pub text: Range<usize>,
    pub definition: Option<Box<Definition<'a>>>,
}

pub struct Definition<'a> {
    /// Where the parameter list opens.
    pub params: usize,
    /// From the opening brace.
    pub body: Range<usize>,
    /// Where the node of its `!dbg` is written.
    pub subprogram: Option<usize>,
    /// Filled when a `blockaddress` first names the function.
    pub labels: OnceLock<Result<Labels<'a>>>,
}

pub struct NamedType {
    /// What follows `= type`, up to the next entity.
    pub text: Range<usize>,
    pub id: OnceLock<TypeId>,
}

/// What parsers share while they work.
#[derive(Default)]
pub struct Outline<'a> {
    pub bytes: &'a [u8],
    pub symbols: PrimaryMap<GlobalId, Symbol<'a>>,
    pub globals: FxHashMap<Identifier<'a>, GlobalId>,
    pub types: FxHashMap<Identifier<'a>, NamedType>,
    pub comdats: FxHashMap<Name<'a>, ComdatId>,
    pub groups: FxHashMap<u32, Group>,
    /// The number and offset of each metadata node, sorted by number.
    pub nodes: Vec<(u32, u32)>,
}

/// What only the reading of the module needs.
#[derive(Default)]
pub struct Entities<'a> {
    pub source_filename: Option<Name<'a>>,
    pub triple: Option<String>,
    pub assembly: Vec<u8>,
    pub comdats: PrimaryMap<ComdatId, Comdat<'a>>,
    /// The number of each attribute group, and the offset of its opening brace.
    pub groups: Vec<(u32, usize)>,
    /// Where each list of named metadata starts.
    pub named: Vec<(Named, usize)>,
    /// The functions that call an intrinsic without a declaration.
    pub implicit_callers: Vec<Identifier<'a>>,
}

pub fn skim(bytes: &[u8]) -> Result<(Outline<'_>, Entities<'_>)> {
    if let Some(error) = foreign::binary_format(bytes) {
        return Err(error);
    }
    if bytes.len() > MAX_INPUT {
        return Err(error_at(0, "IR text is limited to 2 GiB").with_help("split the module"));
    }
    let start = if bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let mut skimmer = Skimmer {
        text: Cursor::new(bytes, start),
        outline: Outline { bytes, ..Outline::default() },
        entities: Entities::default(),
        symbols: Vec::new(),
        intrinsic_uses: Vec::new(),
    };
    if let Some(error) = foreign::source_language(skimmer.text) {
        return Err(error);
    }
    while !skimmer.text.at_end() {
        skimmer.entity()?;
    }
    skimmer.number_symbols()?;
    skimmer.outline.nodes.sort_unstable();
    Ok((skimmer.outline, skimmer.entities))
}

struct Skimmer<'a> {
    text: Cursor<'a>,
    outline: Outline<'a>,
    entities: Entities<'a>,
    symbols: Vec<Symbol<'a>>,
    /// Each `@llvm.` in a body: the function, and the offset.
    intrinsic_uses: Vec<(Identifier<'a>, usize)>,
}

impl<'a> Skimmer<'a> {
    fn entity(&mut self) -> Result<()> {
        match self.text.peek() {
            b'@' => self.variable_or_alias(),
            b'%' => self.named_type(),
            b'$' => self.comdat(),
            b'!' => self.metadata(),
            b'^' => self.summary(),
            _ => self.keyword_entity(),
        }
    }

    fn keyword_entity(&mut self) -> Result<()> {
        let start = self.text;
        let text = &mut self.text;
        match text.take_word() {
            b"define" => return self.function(start.offset(), true),
            b"declare" => return self.function(start.offset(), false),
            b"attributes" => {
                if text.peek() != b'#' {
                    return Err(text.expected("an attribute group such as `#0`"));
                }
                let number = text.number_after(1)?;
                text.expect(b'=')?;
                self.entities.groups.push((number, text.offset()));
                { *text }.expect(b'{')?;
                text.skip_token()?;
            }
            b"source_filename" => {
                text.expect(b'=')?;
                self.entities.source_filename = Some(text.string()?);
            }
            b"target" if text.eat_word("triple") => {
                text.expect(b'=')?;
                self.entities.triple = Some(text.text()?).filter(|triple| !triple.is_empty());
            }
            b"target" if text.eat_word("datalayout") => {
                text.expect(b'=')?;
                text.raw_string(0)?;
            }
            b"target" => return Err(text.expected("`triple` or `datalayout`")),
            b"module" => {
                text.expect_word("asm")?;
                let assembly = &mut self.entities.assembly;
                assembly.extend_from_slice(&text.string()?);
                if assembly.last().is_some_and(|&last| last != b'\n') {
                    assembly.push(b'\n');
                }
            }
            b"uselistorder" | b"uselistorder_bb" => self.skip_to_entity()?,
            _ => return Err(start.expected(ENTITY)),
        }
        Ok(())
    }

    /// Whether the entity that is being skimmed has ended.
    fn at_entity(&self) -> bool {
        let mut ahead = self.text;
        match ahead.peek() {
            sigil @ (b'@' | b'%' | b'$' | b'^') => {
                ahead.identifier(sigil).is_ok() && ahead.peek() == b'='
            }
            b'!' => ahead.metadata_name().is_ok() && ahead.peek() == b'=',
            _ => match ahead.take_word() {
                b"define" | b"declare" | b"attributes" | b"source_filename" | b"module"
                | b"uselistorder" | b"uselistorder_bb" => true,
                b"target" => ahead.peek() != b'(',
                _ => self.text.at_end(),
            },
        }
    }

    fn skip_to_entity(&mut self) -> Result<()> {
        while !self.at_entity() {
            self.text.skip_token()?;
        }
        Ok(())
    }

    fn variable_or_alias(&mut self) -> Result<()> {
        let start = self.text.offset();
        let identifier = self.text.identifier(b'@')?;
        self.text.expect(b'=')?;
        // Without any of the keywords it is parsed as a variable, which finds the exact fault.
        let mut kind = Kind::Variable;
        while !self.at_entity() {
            match self.text.word() {
                b"alias" => kind = Kind::Alias,
                b"ifunc" => kind = Kind::IFunc,
                _ => {}
            }
            self.text.skip_token()?;
        }
        let text = start..self.text.offset();
        self.symbols.push(Symbol { identifier, kind, text, definition: None });
        Ok(())
    }

    fn function(&mut self, start: usize, defined: bool) -> Result<()> {
        while self.text.peek() != b'@' {
            if self.at_entity() {
                return Err(error_at(start, "this function has no name such as `@name`"));
            }
            self.text.skip_token()?;
        }
        let identifier = self.text.identifier(b'@')?;
        let params = self.text.offset();
        // Prefix and prologue data can be in braces too, so the body is the last pair.
        let (mut body, mut subprogram) = (None, None);
        while !self.at_entity() {
            if self.text.at_word("!dbg") {
                subprogram = Some(self.text.offset() + "!dbg".len());
            }
            let (open, is_brace) = (self.text.offset(), self.text.peek() == b'{');
            self.text.skip_token()?;
            if is_brace && defined {
                body = Some(open..self.text.offset());
            }
        }
        if defined && body.is_none() {
            let error = error_at(start, format!("`@{identifier}` is defined without a body"));
            return Err(error.with_help("use `declare` for a function from another module"));
        }
        if let Some(body) = &body {
            // Now, while the body is in the cache.
            let found = INTRINSIC_FINDER.find_iter(&self.outline.bytes[body.clone()]);
            self.intrinsic_uses.extend(found.map(|at| (identifier.clone(), body.start + at)));
        }
        let definition = body
            .map(|body| Box::new(Definition { params, body, subprogram, labels: OnceLock::new() }));
        let text = start..self.text.offset();
        self.symbols.push(Symbol { identifier, kind: Kind::Function, text, definition });
        Ok(())
    }

    fn named_type(&mut self) -> Result<()> {
        let name = self.text;
        let identifier = self.text.identifier(b'%')?;
        self.text.expect(b'=')?;
        self.text.expect_word("type")?;
        let start = self.text.offset();
        self.skip_to_entity()?;
        let named = NamedType { text: start..self.text.offset(), id: OnceLock::new() };
        match self.outline.types.insert(identifier, named) {
            None => Ok(()),
            Some(_) => Err(name.error(format!("type `{}` is defined twice", name.spelling()))),
        }
    }

    fn comdat(&mut self) -> Result<()> {
        let start = self.text;
        let name = self.text.identifier(b'$')?.name();
        self.text.expect(b'=')?;
        self.text.expect_word("comdat")?;
        let named =
            |word: &[u8]| ComdatKind::ALL.into_iter().find(|it| it.name().as_bytes() == word);
        let kind = self.text.keyword(named);
        let kind = kind.ok_or_else(|| self.text.expected("a comdat kind such as `any`"))?;
        let id = self.entities.comdats.push(Comdat { name: name.clone(), kind });
        match self.outline.comdats.insert(name, id) {
            None => Ok(()),
            Some(_) => Err(start.error(format!("comdat `{}` is defined twice", start.spelling()))),
        }
    }

    fn metadata(&mut self) -> Result<()> {
        let text = &mut self.text;
        if text.peek_at(1).is_ascii_digit() {
            let number = text.number_after(1)?;
            text.expect(b'=')?;
            text.eat_word("distinct");
            self.outline.nodes.push((number, text.offset() as u32));
        } else {
            let start = Position::Byte(text.offset());
            let named = Named::of_name(text.metadata_name()?).map_err(|error| error.at(start))?;
            text.expect(b'=')?;
            self.entities.named.extend(named.map(|named| (named, text.offset())));
        }
        text.skip_metadata()
    }

    /// A ThinLTO summary entry, such as `^0 = module: (path: "a.o")`.
    fn summary(&mut self) -> Result<()> {
        self.text.identifier(b'^')?;
        self.text.expect(b'=')?;
        self.text.take_word();
        self.text.expect(b':')?;
        self.text.skip_token()
    }

    fn number_symbols(&mut self) -> Result<()> {
        let mut symbols = std::mem::take(&mut self.symbols);
        symbols.sort_by_key(|symbol| symbol.kind);
        let globals = &mut self.outline.globals;
        globals.reserve(symbols.len());
        for (index, symbol) in symbols.iter().enumerate() {
            if let Some(other) = globals.insert(symbol.identifier.clone(), GlobalId::new(index)) {
                let later = symbol.text.start.max(symbols[other.index()].text.start);
                return Err(error_at(later, format!("`@{}` is defined twice", symbol.identifier)));
            }
        }
        let intrinsics = self.undeclared_intrinsics();
        if !intrinsics.is_empty() {
            let after_functions = symbols.partition_point(|symbol| symbol.kind <= Kind::Function);
            symbols.splice(after_functions..after_functions, intrinsics);
            for (index, symbol) in symbols.iter().enumerate().skip(after_functions) {
                self.outline.globals.insert(symbol.identifier.clone(), GlobalId::new(index));
            }
        }
        self.outline.symbols = symbols.into();
        Ok(())
    }

    /// LLVM lets an intrinsic be called without a declaration. Workers cannot add globals, so
    /// such calls are found here. A match in a comment only adds a declaration that nothing uses.
    fn undeclared_intrinsics(&mut self) -> Vec<Symbol<'a>> {
        let mut intrinsics = Vec::new();
        for (caller, start) in std::mem::take(&mut self.intrinsic_uses) {
            let Ok(identifier) = self.text.at(start).identifier(b'@') else { continue };
            if let Entry::Vacant(entry) = self.outline.globals.entry(identifier) {
                let (identifier, text) = (entry.key().clone(), start..start);
                entry.insert(GlobalId::new(0));
                intrinsics.push(Symbol {
                    identifier,
                    kind: Kind::Function,
                    text,
                    definition: None,
                });
                self.entities.implicit_callers.push(caller);
            }
        }
        self.entities.implicit_callers.dedup();
        intrinsics
    }
}

/// A list of function attributes. LLVM lets the function's alignment stand among them.
#[derive(Clone, Copy, Default)]
pub struct Group {
    pub attributes: FunctionAttributesId,
    pub align: Option<Align>,
}
