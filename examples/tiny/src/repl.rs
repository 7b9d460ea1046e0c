//! Reads a definition or an expression, runs it, and prints its value. Each is a module of its own.

use std::collections::HashMap;
use std::error::Error;
use std::io::{self, IsTerminal};

use downhaul::Options;
use downhaul::jit::{Jit, Module};

use crate::front;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

struct Session {
    jit: Jit,
    /// By symbol.
    functions: HashMap<String, Module>,
}

impl Session {
    /// A function that is defined again has its new meaning from then on. The JIT keeps the old
    /// code for the functions that already call it.
    fn define(&mut self, source: &str) -> Result<String> {
        let is_known = |symbol: &str| self.jit.lookup(symbol).is_some();
        let (symbol, module) = front::translate_function(source, is_known)?;
        let compiled = self.jit.compile(module.as_bytes(), &Options::default())?;
        self.functions.remove(&symbol).into_iter().for_each(Module::free);
        self.functions.insert(symbol.clone(), self.jit.link([compiled])?);
        Ok(symbol)
    }

    fn evaluate(&mut self, source: &str) -> Result<i64> {
        let symbol = self.define(&format!("fn typed_in() {{ {source}\n}}"))?;
        let address = self.jit.lookup(&symbol).ok_or("the function is gone")?;
        // SAFETY: `front` gives this type to a function without parameters.
        let function: extern "C" fn() -> i64 = unsafe { std::mem::transmute(address) };
        Ok(function())
    }
}

pub fn run() -> Result {
    let mut session = Session { jit: Jit::default(), functions: HashMap::new() };
    session.jit.add(front::RUNTIME.as_bytes(), &Options::default())?;
    let (input, mut entry) = (io::stdin(), String::new());
    loop {
        if input.is_terminal() {
            eprint!("{}", if entry.is_empty() { "> " } else { ". " });
        }
        let has_ended = input.read_line(&mut entry)? == 0;
        let tokens = front::tokens(&entry);
        let count = |sign| tokens.iter().filter(|&&token| token == sign).count();
        let outcome = match tokens.last() {
            _ if count("{") > count("}") && !has_ended => continue,
            None => Ok(()),
            Some(&"fn") => session.define(&entry).map(drop),
            Some(_) => session.evaluate(&entry).map(|value| println!("= {value}")),
        };
        outcome.unwrap_or_else(|error| eprintln!("error: {error}"));
        if has_ended {
            return Ok(());
        }
        entry.clear();
    }
}
