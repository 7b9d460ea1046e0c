//! The second pass: variables, aliases and function headers.

use cranelift_entity::PrimaryMap;
use ir::metadata::{Attachment, Named};
use ir::{
    AttributesId, Body, BodyReader, ComdatId, Constant, Convention, DllStorage, Function, Global,
    GlobalId, GlobalKind, Linkage, Module, Position, Result, Scope, TlsModel, Type, TypeId,
    Visibility,
};
use rustc_hash::FxHashMap;

use crate::cursor::{Cursor, Identifier, error_at};
use crate::outline::{ENTITY, Entities, Group, Kind, Outline, Symbol};
use crate::parser::{Parser, Task};

/// Clang's output has about this many bytes for each instruction.
const BYTES_PER_INSTRUCTION: usize = 45;

pub fn read_module<'a>(
    outline: &mut Outline<'a>,
    entities: Entities<'a>,
    keeps_hints: bool,
) -> Result<Module<'a>> {
    let mut module = Module { keeps_hints, ..Module::default() };
    if !entities.groups.is_empty() {
        outline.groups = Parser::new(outline, &module).groups(&entities.groups)?;
    }

    let mut parser = Parser::new(outline, &module).with_task(Task::Module);
    for global in outline.symbols.keys() {
        parser.add_constant(TypeId::PTR, Constant::Global(global));
    }
    let mut globals = PrimaryMap::with_capacity(outline.symbols.len());
    for (id, symbol) in &outline.symbols {
        globals.push(parser.symbol(id, symbol).map_err(|error| symbol.blame(error))?);
    }
    let (mut named_nodes, mut units) = (Vec::new(), Vec::new());
    for &(named, list) in &entities.named {
        for node in parser.named_nodes(list)? {
            match named {
                Named::Units => units.push(node),
                _ => named_nodes.push((named, node, parser.items(node, Named::MOST_ITEMS)?)),
            }
        }
    }
    // The parser borrows the module, so another one takes the named metadata.
    let mut notes: Option<Box<Module>> = None;
    for (named, node, items) in named_nodes {
        let added = notes.get_or_insert_default().add_named(named, &items);
        added.map_err(|error| error.at(Position::Byte(node)))?;
    }
    if let Some(notes) = notes.as_mut().filter(|it| !units.is_empty() && it.has_debug_version()) {
        notes.debug = parser.module_debug(&units)?;
    }
    let constants = { parser }.body.constants;
    if let Some(notes) = notes {
        let Module { types, attributes, function_attributes, .. } = module;
        module = Module { types, attributes, function_attributes, keeps_hints, ..*notes };
    }

    let Entities { source_filename, triple, assembly, comdats, implicit_callers, .. } = entities;
    (module.source_filename, module.triple, module.assembly) = (source_filename, triple, assembly);
    (module.globals, module.comdats, module.constants) = (globals, comdats, constants);
    module.text_offsets = outline.symbols.values().map(|symbol| symbol.text.start as u32).collect();
    type_undeclared_intrinsics(outline, &mut module, &implicit_callers)?;
    Ok(module)
}

/// An intrinsic without a declaration has the type with which it is called.
fn type_undeclared_intrinsics<'a>(
    outline: &Outline<'a>,
    module: &mut Module,
    callers: &[Identifier<'a>],
) -> Result<()> {
    for caller in callers {
        let mut body = Body::default();
        Parser::new(outline, module).read(outline.globals[caller], &mut body)?;
        for call in &body.calls {
            if let Some(callee) = (Scope { module, body: &body }).global(call.callee)
                && outline.symbols[callee].text.is_empty()
            {
                module.globals[callee].value_type = call.function_type;
            }
        }
    }
    Ok(())
}

impl Symbol<'_> {
    pub fn blame(&self, error: ir::Error) -> ir::Error {
        error.in_global(self.identifier.to_string().as_bytes())
    }
}

/// The keywords that open a global.
pub struct Binding {
    linkage: Option<Linkage>,
    is_odr: bool,
    dso_local: bool,
    visibility: Visibility,
    dll_storage: DllStorage,
}

impl Binding {
    fn apply(&self, global: &mut Global) {
        global.linkage = self.linkage.unwrap_or_default();
        global.is_odr = self.is_odr;
        (global.visibility, global.dll_storage) = (self.visibility, self.dll_storage);
        global.dso_local = self.dso_local
            || matches!(global.linkage, Linkage::Internal | Linkage::Private)
            || global.visibility != Visibility::Default && global.linkage != Linkage::ExternalWeak;
    }
}

fn dll_storage(word: &[u8]) -> Option<DllStorage> {
    match word {
        b"dllimport" => Some(DllStorage::Import),
        b"dllexport" => Some(DllStorage::Export),
        _ => None,
    }
}

fn linkage(word: &[u8]) -> Option<Linkage> {
    Some(match word {
        b"external" => Linkage::External,
        b"extern_weak" => Linkage::ExternalWeak,
        b"available_externally" => Linkage::AvailableExternally,
        b"linkonce" | b"linkonce_odr" => Linkage::LinkOnce,
        b"weak" | b"weak_odr" => Linkage::Weak,
        b"common" => Linkage::Common,
        b"appending" => Linkage::Appending,
        b"internal" => Linkage::Internal,
        b"private" => Linkage::Private,
        _ => return None,
    })
}

fn visibility(word: &[u8]) -> Option<Visibility> {
    Some(match word {
        b"default" => Visibility::Default,
        b"hidden" => Visibility::Hidden,
        b"protected" => Visibility::Protected,
        _ => return None,
    })
}

fn tls_model(word: &[u8]) -> Option<TlsModel> {
    Some(match word {
        b"localdynamic" => TlsModel::LocalDynamic,
        b"initialexec" => TlsModel::InitialExec,
        b"localexec" => TlsModel::LocalExec,
        _ => return None,
    })
}

fn declaration(convention: Convention, attributes: AttributesId) -> Function {
    Function { convention, attributes, ..Function::default() }
}

impl<'a> Parser<'a, '_> {
    fn groups(&mut self, offsets: &[(u32, usize)]) -> Result<FxHashMap<u32, Group>> {
        let mut groups = FxHashMap::default();
        for &(number, offset) in offsets {
            self.seek(offset + 1);
            let group = self.function_attributes()?;
            if self.text.peek() != b'}' {
                return Err(self.text.expected("a function attribute"));
            }
            if groups.insert(number, group).is_some() {
                let message = format!("attribute group `#{number}` is defined twice");
                return Err(error_at(offset, message));
            }
        }
        Ok(groups)
    }

    fn symbol(&mut self, id: GlobalId, symbol: &Symbol<'a>) -> Result<Global<'a>> {
        let kind = GlobalKind::Function(declaration(Convention::C, AttributesId::default()));
        let mut global = Global::new(symbol.identifier.name(), kind, TypeId::VOID);
        self.seek(symbol.text.start);
        if symbol.text.is_empty() {
            let (result, params) = (TypeId::VOID, Box::default());
            global.value_type =
                self.module.types.intern(&Type::Function { result, params, variadic: true });
            return Ok(global);
        }
        if global.name.contains(&0) {
            return Err(self.text.error("a name cannot hold a zero byte"));
        }
        match symbol.kind {
            Kind::Function => self.function(id, symbol, &mut global)?,
            kind => self.variable_or_alias(id, kind, &mut global)?,
        }
        if self.text.offset() != symbol.text.end {
            return Err(self.text.expected(ENTITY));
        }
        Ok(global)
    }

    pub fn linkage_and_visibility(&mut self) -> Binding {
        let is_odr = self.text.starts_with("linkonce_odr") || self.text.starts_with("weak_odr");
        let linkage = self.text.keyword(linkage);
        let dso_local = !self.text.eat_word("dso_preemptable") && self.text.eat_word("dso_local");
        let visibility = self.text.keyword(visibility).unwrap_or_default();
        let dll_storage = self.text.keyword(dll_storage).unwrap_or_default();
        Binding { linkage, is_odr, dso_local, visibility, dll_storage }
    }

    pub fn unnamed_addr(&mut self) -> bool {
        !self.text.eat_word("local_unnamed_addr") && self.text.eat_word("unnamed_addr")
    }

    fn thread_local(&mut self) -> Result<Option<TlsModel>> {
        if !self.text.eat_word("thread_local") {
            return Ok(None);
        }
        if !self.text.eat(b'(') {
            return Ok(Some(TlsModel::GeneralDynamic));
        }
        let Some(model) = self.text.keyword(tls_model) else {
            return Err(self.text.expected("`localdynamic`, `initialexec` or `localexec`"));
        };
        self.text.expect(b')')?;
        Ok(Some(model))
    }

    fn variable_or_alias(
        &mut self,
        id: GlobalId,
        kind: Kind,
        global: &mut Global<'a>,
    ) -> Result<()> {
        self.text.identifier(b'@')?;
        self.text.expect(b'=')?;
        let binding = self.linkage_and_visibility();
        binding.apply(global);
        global.thread_local = self.thread_local()?;
        global.unnamed_addr = self.unnamed_addr();
        global.address_type = self.pointer_in_address_space()?;
        global.is_externally_initialized = self.text.eat_word("externally_initialized");
        let keyword = self.text;
        global.kind = match (self.text.take_word(), kind) {
            (word @ (b"global" | b"constant"), Kind::Variable) => {
                global.value_type = self.value_type()?;
                let initializer = match binding.linkage {
                    Some(Linkage::External | Linkage::ExternalWeak) => None,
                    _ => Some(self.constant(global.value_type)?),
                };
                GlobalKind::Variable { initializer, constant: word == b"constant" }
            }
            (b"alias", Kind::Alias) => GlobalKind::Alias(self.aliasee(global)?),
            (b"ifunc", Kind::IFunc) => GlobalKind::IFunc(self.aliasee(global)?),
            _ => return Err(keyword.expected("`global`, `constant`, `alias` or `ifunc`")),
        };
        while self.text.eat(b',') {
            if self.text.peek() == b'!' {
                self.attachment(id, global)?;
            } else if !self.placement(global)? {
                return Err(self.text.expected("a property such as `align` or `section`"));
            }
        }
        self.variable_attributes()
    }

    fn attachment(&mut self, id: GlobalId, global: &mut Global<'a>) -> Result<()> {
        let start = self.text.offset();
        let kind = self.text.attachment_kind()?;
        if kind == Attachment::Debug && global.function().is_none() {
            self.debug.attachments.push((id, self.text.offset()));
        }
        self.attached_node(start, kind, |_, items| global.attach(kind, items))
    }

    fn aliasee(&mut self, global: &mut Global) -> Result<ir::Value> {
        global.value_type = self.ty()?;
        self.text.expect(b',')?;
        match self.text.word() {
            b"bitcast" | b"getelementptr" | b"addrspacecast" | b"inttoptr" => {
                self.constant(TypeId::PTR)
            }
            _ => self.typed_constant(),
        }
    }

    fn variable_attributes(&mut self) -> Result<()> {
        let start = self.text.offset();
        let group = self.function_attributes()?;
        let strings = &self.module.function_attributes[group.attributes].strings;
        match strings.iter().find(|(key, _)| key.ends_with("-section")) {
            None => Ok(()),
            Some((key, _)) => {
                Err(error_at(start, format!("the attribute \"{key}\" is not supported"))
                    .with_help("use a `section` attribute instead of `#pragma clang section`"))
            }
        }
    }

    /// Takes one of the properties that variables and functions share, if one is next.
    fn placement(&mut self, global: &mut Global<'a>) -> Result<bool> {
        let start = self.text;
        match self.text.take_word() {
            b"align" => global.align = Some(self.alignment()?),
            b"section" => global.section = Some(self.text.string()?).filter(|s| !s.is_empty()),
            b"comdat" => global.comdat = Some(self.comdat(start, global)?),
            b"code_model" => match &*self.text.string()? {
                model @ (b"small" | b"large") => global.is_large = Some(model == b"large"),
                _ => return Err(start.error("this `code_model` is not supported")),
            },
            word @ (b"partition" | b"sanitize_memtag") => {
                let word = String::from_utf8_lossy(word);
                return Err(start.error(format!("`{word}` is not supported")));
            }
            b"no_sanitize_address" | b"no_sanitize_hwaddress" | b"sanitize_address_dyninit" => {}
            _ => {
                self.text = start;
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn comdat(&mut self, start: Cursor, global: &Global<'a>) -> Result<ComdatId> {
        let mut name = global.name.clone();
        if self.text.eat(b'(') {
            name = self.text.identifier(b'$')?.name();
            self.text.expect(b')')?;
        }
        self.outline.comdats.get(&name).copied().ok_or_else(|| {
            start.error(format!("comdat `${}` is not defined", String::from_utf8_lossy(&name)))
        })
    }

    fn function(
        &mut self,
        id: GlobalId,
        symbol: &Symbol<'a>,
        global: &mut Global<'a>,
    ) -> Result<()> {
        self.text.take_word();
        while self.text.peek() == b'!' {
            self.attachment(id, global)?;
        }
        self.linkage_and_visibility().apply(global);
        let convention = self.convention()?;
        self.open_attributes()?;
        let (start, mark) = (self.text.offset(), self.types.members.len());
        let result = self.ty()?;
        self.types.members.push(result);
        self.text.identifier(b'@')?;
        let variadic = self.params(|parser, ty, _| {
            parser.types.members.push(ty);
            Ok(())
        })?;
        global.value_type = self.close_function_type(start, variadic, mark)?;
        global.unnamed_addr = self.unnamed_addr();
        self.pointer_in_address_space()?;
        let group = self.function_attributes()?;
        global.align = group.align;
        let mut function = declaration(convention, self.close_attributes(group.attributes));
        while self.placement(global)? {}
        if self.text.eat_word("gc") {
            let start = ir::Position::Byte(self.text.offset());
            let collector = ir::Collector::named(&self.text.string()?);
            function.collector = Some(collector.map_err(|error| error.at(start))?);
        }
        for (keyword, field) in [
            ("prefix", &mut function.prefix),
            ("prologue", &mut function.prologue),
            ("personality", &mut function.personality),
        ] {
            if self.text.eat_word(keyword) {
                *field = Some(self.typed_constant()?);
            }
        }
        if let Some(definition) = &symbol.definition {
            while self.text.peek() == b'!' {
                self.text.attachment_kind()?;
                self.text.skip_metadata()?;
            }
            if self.text.peek() != b'{' {
                return Err(self.text.expected("a function attribute or `{`"));
            }
            if self.text.offset() == definition.body.start {
                self.seek(definition.body.end);
            } else {
                // Something stray follows the body, and the caller reports it.
                self.text.skip_token()?;
            }
            function.size_estimate = Some((definition.body.len() / BYTES_PER_INSTRUCTION) as u32);
        }
        global.kind = GlobalKind::Function(function);
        Ok(())
    }

    /// A function's parameter list, whose attributes go to the open list. `each` gets a
    /// parameter's type and its name's place. Returns whether the function is variadic.
    pub fn params(
        &mut self,
        mut each: impl FnMut(&mut Self, TypeId, Option<Cursor<'a>>) -> Result<()>,
    ) -> Result<bool> {
        self.text.expect(b'(')?;
        let (mut first, mut index) = (true, 0);
        while self.text.next_item(&mut first, b')')? {
            if self.text.eat_ellipsis() {
                return self.text.expect(b')').map(|()| true);
            }
            let ty = self.value_type()?;
            self.add_param_attributes(index)?;
            let name = Some(self.text).filter(|text| text.peek() == b'%');
            if name.is_some() {
                self.text.identifier(b'%')?;
            }
            each(self, ty, name)?;
            index += 1;
        }
        Ok(false)
    }
}
