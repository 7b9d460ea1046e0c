//! What writers spell alike: the names of private symbols, which start with `.L`, and strings.

use mc::object::Global;
use mc::{Binding, Declaration, Object, Text};

/// What starts every name that is made up here, and no other. Also says whether `.L` and a
/// private name could be the name of another symbol.
pub(crate) fn label_prefix(object: &Object<'_>) -> (String, bool) {
    let (mut longest_run, mut private_names_clash) = (0, false);
    for Global { declaration: Declaration { name, binding, .. }, .. } in &object.globals {
        let after_prefix = if *binding == Binding::Private {
            Some(&**name)
        } else {
            private_names_clash |= name.starts_with(b".L");
            name.strip_prefix(b".L")
        };
        let run = after_prefix.into_iter().flatten().take_while(|&&byte| byte == b'D').count();
        longest_run = longest_run.max(run);
    }
    (format!(".L{}", "D".repeat(longest_run + 1)), private_names_clash)
}

/// Appends any bytes as a string that every assembler reads back.
pub(crate) fn push_string(text: &mut Text, bytes: &[u8]) {
    text.push("\"");
    for &byte in bytes {
        let octal = |shift: u8| b'0' + (byte >> shift & 7);
        match byte {
            b'"' | b'\\' => text.0.extend([b'\\', byte]),
            b' '..=b'~' => text.0.push(byte),
            _ => text.0.extend([b'\\', octal(6), octal(3), octal(0)]),
        }
    }
    text.push("\"");
}
