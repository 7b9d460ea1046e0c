//! CodeView, as `llvm-pdbutil` and `llvm-symbolizer` read it back from the PDB of `lld-link`.

use std::collections::BTreeSet;
use std::fs;

use libtest_mimic::Trial;
use xtask::project;

use crate::folder::Folder;
use crate::process::{DOWNHAUL, Run, text};
use crate::{Outcome, named, trials_of};

const CLANG: &str = "--target=x86_64-pc-windows-msvc -g -gcodeview -fdebug-compilation-dir=/src \
                     -c -emit-llvm shapes.cpp";

pub fn trials() -> Vec<Trial> {
    let tests = named![
        lines_and_inlined_calls_are_those_of_llc,
        optimised_variables_are_in_their_registers,
        text_gives_the_same_lines_and_variables,
        types_and_variables_are_read_back,
    ];
    trials_of("codeview", &tests)
}

struct Program(Folder);

impl Program {
    /// `steps` are the commands that turn `shapes.bc` into `shapes.obj`.
    fn new(level: &str, steps: &[(&str, &str)]) -> Outcome<Self> {
        let program = Self(Folder::new()?);
        let source = fs::read_to_string(project().join("tests/codeview/shapes.cpp"))?;
        program.0.write("shapes.cpp", &source)?;
        program.run("clang-22", &format!("{CLANG} {level}"))?;
        for (tool, arguments) in steps {
            program.run(tool, arguments)?;
        }
        program.run("llvm-readobj-22", "--codeview shapes.obj")?;
        program.run("lld-link-22", "/debug /wx /entry:start /subsystem:console shapes.obj")?;
        Ok(program)
    }

    fn of(compiler: &str, level: &str) -> Outcome<Self> {
        Self::new(level, &[(compiler, &format!("{level} -filetype=obj shapes.bc -o shapes.obj"))])
    }

    fn run(&self, tool: &str, arguments: &str) -> Outcome<String> {
        Ok(text(&self.0.command(tool, arguments).succeed()?))
    }

    /// On one line, with single spaces.
    fn dump(&self, what: &str) -> Outcome<String> {
        let dump = self.run("llvm-pdbutil-22", &format!("dump {what} shapes.pdb"))?;
        Ok(dump.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// The functions and lines that any address of the code is in, from the innermost.
    fn places(&self) -> Outcome<BTreeSet<String>> {
        let addresses: String = (0x1000..0x1100).map(|at| format!(" {at:#x}")).collect();
        let arguments = format!("--obj=shapes.exe --relative-address --basenames{addresses}");
        let answers = self.run("llvm-symbolizer-22", &arguments)?;
        let known =
            answers.split("\n\n").filter(|it| it.contains("shapes.cpp") && !it.contains(":0:"));
        Ok(known.map(|answer| answer.replace('\n', " ")).collect())
    }
}

fn expect_all(dump: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(dump.contains(part), "no `{part}` in\n{dump}"));
}

/// The record that says where a variable is first.
fn location<'d>(symbols: &'d str, name: &str) -> &'d str {
    let rest = symbols.split_once(&format!("`{name}`")).map_or("", |it| it.1);
    rest.split(" | ").nth(1).unwrap_or_default()
}

fn lines_and_inlined_calls_are_those_of_llc() -> Outcome {
    let places = Program::of(DOWNHAUL, "-O0")?.places()?;
    assert_eq!(places, Program::of("llc-22", "-O0")?.places()?);
    assert!(places.iter().any(|it| it.contains("shapes.cpp:18:") && it.contains("shapes.cpp:23:")));
    Ok(())
}

fn types_and_variables_are_read_back() -> Outcome {
    let program = Program::of(DOWNHAUL, "-O0")?;
    expect_all(
        &program.dump("-types")?,
        &[
            "`geometry::Box`",
            "sizeof 48",
            "LF_BCLASS",
            "name = `id`, Type = 0x0012 (long), offset = 0",
            "size: 24, index type",
            "bit offset = 3, # bits = 9",
            "[Flat = -1]",
            "LF_MFUNCTION",
        ],
    );
    expect_all(&program.dump("-globals")?, &["`crate`", "`Crate`", "`geometry::Box::area`"]);
    let symbols = program.dump("-symbols")?;
    expect_all(&symbols, &["`factor` type=0x0074 (int), flags = param", "S_BLOCK32", "`noted`"]);

    // The prologue stores the second argument where its record says.
    let record = location(&symbols, "factor");
    let offset = record.split_once("offset = ").and_then(|it| it.1.split(',').next());
    let code = program.run("llvm-objdump-22", "-d --no-print-imm-hex shapes.exe")?;
    expect_all(record, &["S_DEFRANGE_REGISTER_REL", "register = RSP"]);
    expect_all(&code, &[&format!("%edx, {}(%rsp)", offset.unwrap_or("?"))]);
    Ok(())
}

fn optimised_variables_are_in_their_registers() -> Outcome {
    let symbols = Program::of(DOWNHAUL, "-O2")?.dump("-symbols")?;
    expect_all(location(&symbols, "total"), &["S_DEFRANGE_REGISTER ", "register = RAX"]);
    expect_all(location(&symbols, "inner"), &["S_DEFRANGE_REGISTER_REL", "register = RSP"]);
    Ok(())
}

fn text_gives_the_same_lines_and_variables() -> Outcome {
    let assemble = "-triple=x86_64-pc-windows-msvc -filetype=obj shapes.s -o shapes.obj";
    let steps = [(DOWNHAUL, "-O0 -filetype=asm shapes.bc -o shapes.s"), ("llvm-mc-22", assemble)];
    let (listed, direct) = (Program::new("-O0", &steps)?, Program::of(DOWNHAUL, "-O0")?);
    let mut outermost = direct.places()?;
    outermost.retain(|place| place.matches("shapes.cpp").count() == 1);
    assert!(outermost.len() > 5 && listed.places()?.is_superset(&outermost));
    let [listed, direct] = [listed.dump("-symbols")?, direct.dump("-symbols")?];
    let place = |symbols| location(symbols, "total").split("range").next().map(str::to_owned);
    assert_eq!(place(&listed), place(&direct));
    Ok(())
}
