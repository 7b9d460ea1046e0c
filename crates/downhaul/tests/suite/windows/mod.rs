//! Windows, under Wine.

mod clauses;
mod objects;
mod programs;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Trial;
use xtask::MINGW;

use crate::Outcome;
use crate::cache::cached;
use crate::process::{Run, text};

const GNU: &str = "x86_64-w64-windows-gnu";
const MSVC: &str = "x86_64-pc-windows-msvc";

/// What Microsoft's static libraries would give. Wine has the rest, and MinGW the start-up code.
const GLUE: &str = r#"
void *type_info_table[1] __asm__("\"??_7type_info@@6B@\"");
int _fltused;
unsigned long long __security_cookie = 0x2b992ddfa232;
__asm__(".text\n.globl __chkstk\n__chkstk: jmp ___chkstk_ms");
int puts(const char *); void exit(int);
void __security_check_cookie(unsigned long long found) {
  if (found != __security_cookie) { puts("smashed"); exit(0); }
}
"#;

pub fn trials() -> Vec<Trial> {
    [programs::trials(), objects::trials(), clauses::trials()].into_iter().flatten().collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Linker {
    Gnu,
    Lld,
}

fn import_library(dll: &str, exports: &str) -> Outcome<PathBuf> {
    cached("imports.lib", (dll, exports), |library| {
        let definition = library.with_extension("def");
        fs::write(
            &definition,
            format!("LIBRARY {dll}\nEXPORTS\n{}\n", exports.replace(' ', "\n")),
        )?;
        let mut dlltool = Command::new("llvm-dlltool-22");
        dlltool.args(["-m", "i386:x86-64", "-d"]).arg(definition).arg("-l").arg(library);
        dlltool.succeed().map(drop)
    })
}

fn microsoft_runtime() -> Outcome<[PathBuf; 2]> {
    let glue = cached("glue.o", GLUE, |object| {
        let source = object.with_extension("c");
        fs::write(&source, GLUE)?;
        MINGW.tool("gcc").arg("-c").arg(source).arg("-o").arg(object).succeed().map(drop)
    })?;
    let routines = "__CxxFrameHandler3 _CxxThrowException __C_specific_handler __std_terminate";
    Ok([glue, import_library("vcruntime140.dll", routines)?])
}

/// What a program prints, with plain newlines.
fn run(program: &Path) -> Outcome<String> {
    Ok(text(&MINGW.launch(program).succeed()?).replace("\r\n", "\n"))
}

fn link_and_run(
    triple: &str,
    linker: Linker,
    objects: &[PathBuf],
    folder: &Path,
) -> Outcome<String> {
    let (mut driver, program) = (MINGW.tool("g++"), folder.join("test.exe"));
    if linker == Linker::Lld {
        let libgcc = PathBuf::from(text(&driver.arg("-print-libgcc-file-name").succeed()?).trim());
        driver = Command::new("clang++-22");
        driver.arg(format!("--target={GNU}")).args(["-fuse-ld=lld", "-pthread", "-L"]);
        driver.args(libgcc.parent());
    }
    driver.args(MINGW.c_flags).args(objects).arg("-o").arg(&program);
    match triple {
        MSVC => driver.args(microsoft_runtime()?),
        _ => driver.arg("-lssp"),
    };
    driver.succeed()?;
    run(&program)
}
