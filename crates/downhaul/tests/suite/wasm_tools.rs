//! Linking, validating and running WebAssembly.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use wasmparser::{Validator, WasmFeatures};
use xtask::{WASM32, project, wasmtime_folder, with_deadline};

use crate::Outcome;
use crate::cache::cached;
use crate::process::{Run, text};

/// Node has only the legacy encoding of exceptions, and Wasmtime only the other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Engine {
    Node,
    Wasmtime,
}

const NODE: &str = "
    const [path] = process.argv.slice(1);
    const wasi = new (require('wasi').WASI)({ version: 'preview1', args: [path], returnOnExit: true });
    const code = new WebAssembly.Module(require('fs').readFileSync(path));
    process.exitCode = wasi.start(new WebAssembly.Instance(code, { wasi_snapshot_preview1: wasi.wasiImport }));";

const WASMTIME: &str = "
import sys, wasmtime as w
config, wasi = w.Config(), w.WasiConfig()
config.wasm_exceptions = True
wasi.inherit_stdout()
store = w.Store(w.Engine(config))
store.set_wasi(wasi)
linker = w.Linker(store.engine)
linker.define_wasi()
linker.instantiate(store, w.Module.from_file(store.engine, sys.argv[1])).exports(store)['_start'](store)";

pub fn validate(module: &Path) -> Outcome {
    let verdict =
        Validator::new_with_features(WasmFeatures::all()).validate_all(&fs::read(module)?);
    verdict.map(drop).map_err(|fault| format!("{} is not valid: {fault}", module.display()).into())
}

pub fn clang() -> Command {
    let mut clang = Command::new("clang-22");
    clang.args([&format!("--target={}", WASM32.triple), "-w"]);
    clang
}

pub fn link(objects: &[PathBuf], program: &Path) -> Outcome {
    objects.iter().try_for_each(|object| validate(object))?;
    let flags = ["-lc-printscan-long-double", "-Wl,--fatal-warnings,-z,stack-size=1048576", "-o"];
    let source = project().join("tests/wasm/runtime/missing.c");
    let missing = cached("missing.o", fs::read(&source)?, |output| {
        clang().args(["-O1", "-c", "-o"]).args([output, &source]).succeed().map(drop)
    })?;
    clang().args(objects).arg(missing).args(flags).arg(program).succeed()?;
    validate(program)
}

pub fn run(engine: Engine, program: &Path) -> Outcome<String> {
    let mut command = with_deadline();
    match engine {
        Engine::Node => command.args([
            "node",
            "--no-warnings",
            "--experimental-wasi-unstable-preview1",
            "-e",
            NODE,
        ]),
        Engine::Wasmtime => {
            command.env("PYTHONPATH", wasmtime_folder()).args(["python3", "-c", WASMTIME])
        }
    };
    Ok(text(&command.arg(program).succeed()?))
}

pub fn link_and_run(engine: Engine, objects: &[PathBuf], program: &Path) -> Outcome<String> {
    link(objects, program)?;
    run(engine, program)
}
