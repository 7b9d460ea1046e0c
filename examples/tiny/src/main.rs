//! A tiny language: `cargo run -p tiny examples/tiny/primes.tiny`.
//!
//! `front` writes LLVM IR, Downhaul makes an object of it, and the system's `cc` links that.
//! Without a program, it reads definitions and expressions one by one, and runs them in the JIT.

mod front;
mod repl;

use std::error::Error;
use std::process::{Command, ExitCode};
use std::{env, fs};

fn run() -> Result<bool, Box<dyn Error>> {
    let Some(path) = env::args_os().nth(1) else { return repl::run().map(|()| true) };
    let module = front::translate(&fs::read_to_string(path)?)?;

    let mut options = downhaul::Options::default();
    options.opt_level = downhaul::OptLevel::O2;
    options.optimize_ir = true;
    let object = downhaul::compile(module.as_bytes(), &options)?.bytes;

    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("program.o"), object)?;
    Ok(Command::new("cc").current_dir(&folder).arg("program.o").status()?.success()
        && Command::new(folder.path().join("a.out")).status()?.success())
}

fn main() -> ExitCode {
    match run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
