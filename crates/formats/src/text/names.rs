//! How symbols are spelled, so that any name stays a name.
//!
//! GNU `as` takes quoted names in most directives, but not reliably in operands. So a name that is
//! not a plain identifier is only ever quoted in directives, and operands use a `.weakref` to it,
//! which the assembler replaces with the symbol itself. So is a name that Intel syntax reserves.

use mc::{Binding, Object, Text, contains};
use rustc_hash::FxHashMap;

use super::reserved::is_reserved;
use crate::labels::label_prefix;

fn is_identifier_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$')
}

pub(crate) fn is_identifier(name: &[u8]) -> bool {
    !matches!(name, [] | [b'.'] | [b'0'..=b'9' | b'$', ..])
        && name.iter().copied().all(is_identifier_byte)
}

/// Appends a name for a directive, in quotes unless it is an identifier.
pub(crate) fn push_quoted(text: &mut Text, name: &[u8]) {
    if is_identifier(name) {
        return text.0.extend_from_slice(name);
    }
    text.push("\"");
    for &byte in name {
        match byte {
            b'"' | b'\\' => text.0.extend([b'\\', byte]),
            b'\n' => text.push("\\n"),
            _ => text.0.push(byte),
        }
    }
    text.push("\"");
}

pub(crate) struct Spellings<'o> {
    object: &'o Object<'o>,
    /// Starts every name that is made up here, and no other.
    pub prefix: String,
    /// Whether `.L` and a private name could be the name of another symbol.
    private_names_clash: bool,
    pub has_intel_syntax: bool,
    /// In COFF a `.weakref` would make the symbol weak, so odd names are quoted everywhere.
    pub quotes_operands: bool,
    /// The globals that are not private.
    pub public: FxHashMap<&'o [u8], u32>,
}

impl<'o> Spellings<'o> {
    pub fn new(object: &'o Object<'o>) -> Self {
        let names = object.globals.iter().map(|global| &global.declaration).zip(0..);
        let public = names.filter(|(declaration, _)| declaration.binding != Binding::Private);
        let public = public.map(|(declaration, index)| (&*declaration.name, index)).collect();
        let functions = object.functions.iter().filter(|placed| placed.function.holds_assembly);
        let texts = functions.filter_map(|placed| Some(&*placed.function.text()?.code));
        let has_intel_syntax =
            texts.chain([&*object.module_assembly]).any(|text| contains(text, ".intel_syntax"));
        let (prefix, private_names_clash) = label_prefix(object);
        Self {
            object,
            prefix,
            private_names_clash,
            has_intel_syntax,
            quotes_operands: false,
            public,
        }
    }

    fn is_plain(&self, name: &[u8]) -> bool {
        self.quotes_operands || is_identifier(name) && !(self.has_intel_syntax && is_reserved(name))
    }

    /// Whether operands reach this global through a `.weakref`.
    pub fn needs_reference(&self, global: u32) -> bool {
        let declaration = &self.object.globals[global as usize].declaration;
        declaration.binding != Binding::Private && !self.is_plain(&declaration.name)
    }

    /// Appends a global as an operand spells it.
    pub fn push_operand(&self, text: &mut Text, global: u32) {
        let declaration = &self.object.globals[global as usize].declaration;
        let is_private = declaration.binding == Binding::Private;
        let is_made_up = match is_private {
            true => !is_identifier(&declaration.name) || self.private_names_clash,
            false => !self.is_plain(&declaration.name),
        };
        if is_made_up {
            return write!(text, "{}G{global}", self.prefix);
        }
        if is_private {
            text.push(".L");
        }
        push_quoted(text, &declaration.name);
    }

    /// Appends the label that defines a global.
    pub fn push_label(&self, text: &mut Text, global: u32) {
        self.push_operand(text, global);
        if self.needs_reference(global) {
            text.push("_definition");
        }
    }

    pub fn block_address(&self, function: u32, block: u32) -> String {
        format!("{}B{function}_{block}", self.prefix)
    }
}
