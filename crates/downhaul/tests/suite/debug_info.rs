//! The DWARF of the programs in `tests/debug`, as LLVM's tools read it.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use libtest_mimic::Trial;

use crate::Outcome;
use crate::cache::in_folder;
use crate::debugger::{Program, targets_of};
use crate::ir_optimizer::RAW;
use crate::process::{Run, downhaul, expect_same, text};
use crate::source::Source;

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for source in Source::find("debug", &["c", "cpp", "rs"]).into_iter().map(Arc::new) {
        for target in targets_of(&source) {
            let (name, source) =
                (format!("dwarf::{}::{}", target.name, source.name), source.clone());
            trials.push(Trial::test(name.clone(), move || {
                in_folder(&name, |folder| check(&Program { source: &source, target }, folder))
            }));
        }
    }
    trials
}

fn check(program: &Program, folder: &Path) -> Outcome {
    // Without unwind tables, most functions get an entry in `.debug_frame`.
    let optimized = ["-O2", "-gdwarf-4", "-fno-asynchronous-unwind-tables"];
    let ways = [("-O0", &["-O0"][..]), ("-O2", &optimized), ("-optimize-ir", &RAW)];
    for (level, clang_flags) in
        ways.into_iter().take(2 + usize::from(program.target.name == "x86_64"))
    {
        let module = program.module(clang_flags)?;
        let compile = |input: &Path, flags: &[&str], output: &str| {
            let mut command = downhaul();
            command.args([level, "-relocation-model=pic", "-generate-arange-section"]).args(flags);
            command.current_dir(folder).arg(input).args(["-o", output]).succeed()
        };
        let tool = |name: &str, arguments: &[&str]| -> Outcome<String> {
            Ok(text(&Command::new(name).current_dir(folder).args(arguments).succeed()?))
        };
        fs::copy(&module, folder.join("module.bc"))?;
        tool("llvm-dis-22", &["module.bc"])?;
        compile(&module, &["-filetype=obj"], "bitcode.o")?;
        compile("module.ll".as_ref(), &["-filetype=obj"], "text.o")?;
        compile(&module, &["-filetype=asm"], "assembly.s")?;
        let mut gcc = program.target.tool("gcc");
        gcc.args(program.target.c_flags)
            .current_dir(folder)
            .args(["-c", "assembly.s"])
            .succeed()?;

        let mut facts = Vec::new();
        for object in ["bitcode.o", "text.o", "assembly.o"] {
            let verdict = tool("llvm-dwarfdump-22", &["--verify", object])?;
            if verdict.contains("warning") {
                return Err(verdict.into());
            }
            let dump = tool("llvm-dwarfdump-22", &["--debug-info", "--debug-line", object])?;
            facts.push(facts_of(&dump));
        }
        if !facts[0].contains("DW_AT_location") || !facts[0].contains("prologue_end") {
            return Err("the object describes no variable or no line".into());
        }
        expect_same(("bitcode", &facts[0]), ("text", &facts[1]))?;
        expect_same(("object", &facts[0]), ("assembly", &facts[2]))?;

        tool("opt-22", &["-strip-debug", "module.bc", "-o", "stripped.bc"])?;
        compile("stripped.bc".as_ref(), &["-filetype=obj"], "stripped.o")?;
        let code = |object| -> Outcome<String> {
            tool("llvm-objcopy-22", &["--strip-debug", object, "code.o"])?;
            tool("llvm-objdump-22", &["--disassemble", "--reloc", "code.o"])
        };
        expect_same(("without -g", &code("stripped.o")?), ("with -g", &code("bitcode.o")?))?;
    }
    Ok(())
}

/// The lines of a dump, sorted, and without the offsets and file numbers that depend on their order.
fn facts_of(dump: &str) -> String {
    let mut facts = Vec::new();
    // A location list counts by its ranges that are not empty, which only the assembler can tell.
    for line in dump.lines().filter(|line| !line.trim_end_matches(')').ends_with(": ")) {
        let range = line.trim_start().strip_prefix('[').and_then(|rest| rest.split_once("): "));
        let bounds = range.and_then(|range| range.0.split_once(", "));
        let is_location = bounds.is_some_and(|(start, end)| start != end);
        let words = line.split([' ', '\t', '(', ')', '[']).filter(|word| !word.is_empty());
        let mut words: Vec<_> = words.filter(|word| !word.starts_with("0x")).collect();
        let is_row = line.starts_with("0x") && words.len() >= 6;
        if is_row {
            words.remove(2);
        }
        if is_row || is_location || line.contains("DW_AT_") || line.contains("DW_TAG_") {
            facts.push(words.join(" ") + "\n");
        }
    }
    facts.sort_unstable();
    facts.concat()
}
