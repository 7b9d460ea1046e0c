//! The functions and data that the IR only implies: a `main` that takes arguments, the calls that
//! register destructors, and exception tables.

use std::collections::BTreeMap;

use ir::{Error, Module, Result};
use mc::object::{Definition, Piece};
use mc::{
    Binding, CodeBuffer, Contents, Declaration, Object, Part, Section, SectionKind, Symbol,
    SymbolKind, Target, Visibility,
};
use rustc_hash::FxHashMap;

use crate::abi::Signatures;
use crate::encode::assembler::Assembler;
use crate::inst::op;
use crate::regs::Signature;
use crate::regs::ValType::I32;
use crate::subtarget::Subtarget;

/// That of a constructor that states none.
const LAST_PRIORITY: u32 = 65535;

#[derive(Default)]
pub(super) struct Added {
    pub signatures: FxHashMap<u32, Signature>,
    /// The priority and the global of each.
    pub constructors: Vec<(u32, u32)>,
    /// By a function's global, that of its LSDA.
    pub exception_tables: FxHashMap<u32, u32>,
}

struct Adder<'o, 'a> {
    cpu: &'o Subtarget,
    module: &'o Module<'o>,
    object: &'o mut Object<'a>,
    is_text: bool,
    added: Added,
}

pub(super) fn add(
    cpu: &Subtarget,
    module: &Module,
    object: &mut Object,
    is_text: bool,
) -> Result<Added> {
    let mut adder = Adder { cpu, module, object, is_text, added: Added::default() };
    adder.wrap_main()?;
    adder.structors()?;
    adder.exception_tables()?;
    Ok(adder.added)
}

fn private(name: String, kind: SymbolKind) -> Declaration<'static> {
    let name = name.into_bytes().into();
    Declaration { name, binding: Binding::Private, kind, visibility: Visibility::Default }
}

impl<'a> Adder<'_, 'a> {
    fn function(
        &mut self,
        declaration: Declaration<'a>,
        signature: Signature,
        body: impl FnOnce(&mut Assembler),
    ) -> Result<u32> {
        let (global, mut code) =
            (self.object.declare(declaration), CodeBuffer::new(self.object.model));
        let mut out = Assembler::begin(&mut code, self.is_text);
        out.declare(Symbol::Global(global), &signature, &[]);
        body(&mut out);
        out.end("function");
        let function = code.finish(None).map_err(|error| Error::new(error.to_string()))?;
        let section = self.object.shared_section(Contents::Code);
        self.object.define_function(global, section, function);
        self.added.signatures.insert(global, signature);
        Ok(global)
    }

    /// Start files call either `__original_main`, or a `main` that has two parameters.
    fn wrap_main(&mut self) -> Result<()> {
        let is_main = |it: &(_, &ir::Global)| *it.1.name == *b"main" && it.1.function().is_some();
        let Some((id, _)) = self.module.globals.iter().find(is_main) else { return Ok(()) };
        if *Signatures::new(*self.cpu).of(self.module, id)? != Signature::new(&[], &[I32]) {
            return Ok(());
        }
        let original = &mut self.object.globals[id.as_u32() as usize];
        let declaration = original.declaration.clone();
        original.declaration.name = b"__original_main".into();
        if !matches!(original.definition, Definition::Undefined) {
            let call = |out: &mut Assembler| out.call(op!(call), Symbol::Global(id.as_u32()), None);
            self.function(declaration, Signature::new(&[I32; 2], &[I32]), call)?;
        }
        Ok(())
    }

    /// An object can list only constructors. So for each priority, one registers the destructors.
    fn structors(&mut self) -> Result<()> {
        let mut destructors = BTreeMap::<u32, Vec<u32>>::new();
        for datum in &self.object.data {
            let section = &self.object.sections[datum.section.0 as usize];
            let number = section.name.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
            let priority = || String::from_utf8_lossy(number).parse().unwrap_or(LAST_PRIORITY);
            let listed =
                self.object.pieces[datum.pieces.clone()].iter().filter_map(|piece| match piece {
                    Piece::Value(mc::object::Value { symbol: Symbol::Global(global), .. }) => {
                        Some(*global)
                    }
                    _ => None,
                });
            match section.kind {
                SectionKind::Constructors => {
                    self.added.constructors.extend(listed.map(|it| (priority(), it)))
                }
                SectionKind::Destructors => {
                    destructors.entry(priority()).or_default().extend(listed)
                }
                _ => {}
            }
        }
        for (priority, functions) in destructors {
            let mut signatures = Signatures::new(*self.cpu);
            for id in functions.iter().map(|&global| ir::GlobalId::from_u32(global)) {
                if signatures.of(self.module, id).ok() != Some(&Signature::default()) {
                    let error = Error::new("a destructor can have no parameters and no result");
                    return Err(self.module.blame(id, error));
                }
            }
            let name = |stem| private(format!("{stem}.{priority}"), SymbolKind::Function);
            let caller = self.function(name("call_dtors"), Signature::new(&[I32], &[]), |out| {
                functions
                    .iter()
                    .rev()
                    .for_each(|&it| out.call(op!(call), Symbol::Global(it), None));
            })?;
            let [code, data] =
                [true, false].map(|is_function| self.cpu.reach(true, is_function, false));
            let register =
                self.function(name("register_call_dtors"), Signature::default(), |out| {
                    out.address(Symbol::Global(caller), code, 0);
                    out.integer(op!(i32.const), 0);
                    out.address(Symbol::Runtime("__dso_handle"), data, 0);
                    let signature = Signature::new(&[I32; 3], &[I32]);
                    out.call(op!(call), Symbol::Runtime("__cxa_atexit"), Some(&signature));
                    out.open(op!(if), &[]);
                    out.plain(op!(unreachable));
                    out.end("if");
                })?;
            self.added.constructors.push((priority, register));
        }
        Ok(())
    }

    fn exception_tables(&mut self) -> Result<()> {
        let functions = std::mem::take(&mut self.object.functions);
        for placed in &functions {
            let bytes = placed.function.part(Part::Exceptions);
            if bytes.is_empty() {
                continue;
            }
            let name = format!("GCC_except_table{}", self.added.exception_tables.len());
            let global = self.object.declare(private(name, SymbolKind::Object));
            self.added.exception_tables.insert(placed.global, global);
            let group = self.object.sections[placed.section.0 as usize].group;
            let contents = if self.cpu.is_pic { Contents::Data } else { Contents::ReadOnly };
            let section = Section { group, ..self.object.conventions.section(contents.into()) };
            let section = self.object.section(section);
            let (mut data, mut done) = (self.object.define_data(Some(global), section, 4), 0);
            for fixup in placed.function.fixups.iter().filter(|it| it.part == Part::Exceptions) {
                let Target::Symbol(symbol) = fixup.target else { continue };
                data.bytes(&bytes[done..fixup.offset as usize]);
                data.address(4, symbol, 0).map_err(|error| Error::new(error.to_string()))?;
                done = fixup.offset as usize + 4;
            }
            data.bytes(&bytes[done..]);
        }
        self.object.functions = functions;
        Ok(())
    }
}
