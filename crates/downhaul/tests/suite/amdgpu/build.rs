//! Builds one source for the GPU and for the host, and compares what the two give.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use xtask::{gpu_clang, project};

use super::emulator::{Count, Launch, Program};
use crate::Outcome;
use crate::cache::cached;
use crate::process::{Run, downhaul};

const BUFFER_BYTES: usize = 4 * 4096;
const N: u32 = 37;

#[derive(Clone, Copy)]
pub enum Compiler {
    Llc,
    Downhaul(&'static str),
}

impl Compiler {
    /// `stem` names the object if it is not cached.
    pub fn object(self, module: &Path, stem: &Path) -> Outcome<PathBuf> {
        let compile = |command: &mut Command, object: &Path| {
            command
                .args(["-mcpu=gfx1100", "-filetype=obj", "-o"])
                .args([object, module])
                .succeed()
                .map(drop)
        };
        match self {
            Self::Llc => cached("amdgpu.o", fs::read(module)?, |object| {
                compile(Command::new("llc-22").arg("-O2"), object)
            }),
            Self::Downhaul(level) => {
                let object = stem.with_extension("o");
                compile(downhaul().arg(level), &object).map(|()| object)
            }
        }
    }
}

pub fn link(objects: &[PathBuf], stem: &Path) -> Outcome<PathBuf> {
    let library = stem.with_extension("so");
    Command::new("ld.lld-22")
        .args(["-shared", "--no-undefined", "--discard-locals", "-o"])
        .arg(&library)
        .args(objects)
        .succeed()?;
    Ok(library)
}

pub fn noise() -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..BUFFER_BYTES).map(|_| rng.u8(..)).collect()
}

#[derive(Clone)]
pub struct Kernels {
    pub text: String,
    pub is_hip: bool,
    pub launch: Launch,
}

impl Kernels {
    pub fn names(&self) -> Vec<&str> {
        self.text
            .split("KERNEL(")
            .skip(1)
            .filter_map(|rest| Some(rest.split_once(')')?.0))
            .collect()
    }

    /// What every build depends on.
    fn key(&self) -> Outcome<impl std::hash::Hash> {
        let runtime = |name| fs::read(project().join("tests/amdgpu/runtime").join(name));
        Ok((&self.text, runtime("kernel.h")?, runtime("host.c")?))
    }

    fn source_beside(&self, output: &Path) -> Outcome<PathBuf> {
        let source = output.with_file_name("kernels.c");
        fs::write(&source, &self.text)?;
        Ok(source)
    }

    /// What clang makes of it. Every operation is rounded, as on the host.
    pub fn module(&self, level: &str, flags: &[&str]) -> Outcome<PathBuf> {
        cached("kernels.bc", (self.key()?, self.is_hip, level, flags), |module| {
            let mut clang = gpu_clang(self.is_hip);
            clang.args([level, "-ffp-contract=off", "-Xclang", "-disable-O0-optnone"]).args(flags);
            clang.arg(self.source_beside(module)?).arg("-o").arg(module).succeed().map(drop)
        })
    }

    /// The first buffer, after each kernel in turn.
    fn on_host(&self) -> Outcome<Vec<u8>> {
        let path = cached("results", (self.key()?, self.launch), |results| {
            let (program, input) =
                (results.with_file_name("host"), results.with_file_name("input"));
            let mut clang = Command::new("clang-22");
            clang
                .args(["-w", "-ffp-contract=off", "-fexcess-precision=16", "-lm", "-I"])
                .arg(project().join("tests/amdgpu"));
            clang
                .arg(format!("-DSOURCE={:?}", self.source_beside(results)?))
                .arg(format!("-DKERNELS={}", self.names().join(",")));
            clang
                .arg(project().join("tests/amdgpu/runtime/host.c"))
                .arg("-o")
                .arg(&program)
                .succeed()?;
            fs::write(&input, noise())?;
            let sizes = self.launch.groups.iter().chain(&self.launch.items).map(u32::to_string);
            let status = xtask::with_deadline()
                .arg(program)
                .args(sizes)
                .stdin(File::open(input)?)
                .stdout(File::create(results)?)
                .status()?;
            if status.success() {
                Ok(())
            } else {
                Err(format!("the host's build ended with {status}").into())
            }
        })?;
        Ok(fs::read(path)?)
    }

    /// Runs each kernel of a code object, and gives what that took.
    pub fn run(&self, library: &Path, is_mixed: bool) -> Outcome<Vec<Count>> {
        let (mut program, expected, input) = (Program::load(library)?, self.on_host()?, noise());
        program.is_mixed = is_mixed;
        let check = |(name, expected): (&str, &[u8])| {
            let (actual, count) = program.run(name, self.launch, &input, N)?;
            match actual.chunks(4).zip(expected.chunks(4)).enumerate().find(|(_, (a, b))| a != b) {
                Some((at, (actual, expected))) => {
                    Err(format!("word {at} is {actual:02x?}, and on the host {expected:02x?}"))
                }
                None if actual.iter().all(|&byte| byte == 0) => {
                    Err("it leaves no result".to_owned())
                }
                None => Ok(count),
            }
        };
        let results = self
            .names()
            .into_iter()
            .enumerate()
            .map(|(at, name)| (name, &expected[at * BUFFER_BYTES..][..BUFFER_BYTES]));
        results
            .map(|it| {
                check(it)
                    .map_err(|fault| format!("{} of {}: {fault}", it.0, library.display()).into())
            })
            .collect()
    }
}
