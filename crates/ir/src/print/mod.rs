//! Prints IR in a canonical form of LLVM's syntax.
//!
//! The output depends on what a module means, not on how a reader numbered or stored it: values
//! are numbered in the order of their definitions, blocks are `%b0`, `%b1` and so on, and
//! attributes are written where they apply. So two readers agree if they print the same text.
//!
//! Everything is written as it is formatted, so [`brief`] can stop early in a huge type.

mod attributes;
mod constants;
mod globals;
mod instructions;

use std::fmt::{self, Display, Write, from_fn};

use crate::spelling::{ellipsis, separated};
use crate::{Bodies, Body, Module, Result, Scope};

pub use constants::constant;
pub use globals::{global, module};
pub use instructions::{body, instruction, instructions};

/// A module with the body of each function that it defines.
pub fn module_with_bodies(module: &Module, bodies: &dyn Bodies) -> Result<String> {
    let mut text = globals::preamble(module).to_string();
    let (mut reader, mut decoded) = (bodies.reader(module), Body::default());
    for (id, item) in &module.globals {
        text += &global(module, id).to_string();
        if item.function().is_some_and(|function| function.size_estimate.is_some()) {
            reader.read(id, &mut decoded)?;
            text += &format!(" {{\n{}}}", body(Scope { module, body: &decoded }));
        }
        text.push('\n');
    }
    Ok(text)
}

/// The start of `item`, short enough for a message.
pub fn brief(item: impl Display) -> String {
    const LONGEST: usize = 200;

    struct Bounded(String);

    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let fits = text.floor_char_boundary(LONGEST - self.0.len());
            self.0.push_str(&text[..fits]);
            if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
        }
    }

    let mut text = Bounded(String::new());
    if write!(text, "{item}").is_err() {
        text.0.push_str("...");
    }
    text.0
}

fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

/// `prefix` and the item, if there is one.
fn optional(prefix: &str, item: Option<impl Display>) -> impl Display {
    from_fn(move |f| item.as_ref().map_or(Ok(()), |item| write!(f, "{prefix}{item}")))
}

/// The keyword of an operator whose variant is named after it.
pub fn keyword(variant: impl fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

fn quoted(bytes: &[u8]) -> impl Display {
    from_fn(move |f| {
        f.write_char('"')?;
        for &byte in bytes {
            match byte {
                b'"' | b'\\' | ..b' ' | 0x7f.. => write!(f, "\\{byte:02X}")?,
                _ => f.write_char(byte.into())?,
            }
        }
        f.write_char('"')
    })
}

/// A name, in quotes if it needs them.
fn identifier(name: &[u8]) -> impl Display {
    let plain = name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-$._".contains(byte));
    from_fn(move |f| if plain { name.escape_ascii().fmt(f) } else { quoted(name).fmt(f) })
}
