//! Checks the encoders: `llvm-mc` assembles Downhaul's assembly, and the result must disassemble to
//! the same instructions as Downhaul's own object.
//!
//! Two right objects can still differ in padding, in the length of a branch, and in whether a
//! reference is resolved or left to the linker. So padding is dropped, a branch's target is
//! compared as the number of an instruction, and the numbers in an instruction are not compared
//! when only one side relocates it.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use xtask::Target;

use crate::Outcome;
use crate::process::{Run, expect_same, text};

const COMMENTS: [&str; 3] = [" # ", " @ ", " // "];

/// How the instructions start whose last operand is dumped as an address.
const REFERRING_MNEMONICS: [&str; 7] = ["adr", "b", "call", "cb", "j", "ldr", "tb"];

struct Instruction {
    address: u64,
    text: String,
    /// The address that it branches to or loads from.
    refers_to: Option<u64>,
    /// The type of each relocation, with its symbol unless that is a local one.
    relocations: String,
}

pub fn compare(target: &Target, assembly: &Path, object: &Path) -> Outcome {
    let reference = object.with_file_name("llvm-mc.o");
    let mut assembler = Command::new("llvm-mc-22");
    assembler
        .args(["-filetype=obj", "-triple", target.triple])
        .args(target.ir_flags()[1..].iter().filter(|flag| !flag.starts_with("-code-model")));
    assembler.arg(assembly).arg("-o").arg(&reference).succeed()?;

    let (theirs, ours) = (disassemble(&reference)?, disassemble(object)?);
    if ours.values().all(Vec::is_empty) {
        return Err("the object has no instructions".into());
    }
    expect_same(("llvm-mc", &listing(&theirs, &ours)), ("downhaul", &listing(&ours, &theirs)))
}

/// Each function's instructions, by its name.
type Functions = BTreeMap<String, Vec<Instruction>>;

fn listing(functions: &Functions, other_side: &Functions) -> String {
    let mut lines = Vec::new();
    for (name, instructions) in functions {
        lines.push(format!("{name}:"));
        for (index, instruction) in instructions.iter().enumerate() {
            let other = other_side.get(name).and_then(|instructions| instructions.get(index));
            let relocated = !instruction.relocations.is_empty();
            let other_relocated = other.is_some_and(|other| !other.relocations.is_empty());
            let inside = instruction.refers_to.filter(|&address| {
                (instructions[0].address..=instructions[instructions.len() - 1].address)
                    .contains(&address)
            });
            let shape = without_numbers(&instruction.text);
            lines.push(match inside {
                _ if relocated && other_relocated => {
                    format!("  {shape}{}", instruction.relocations)
                }
                _ if relocated || other_relocated => format!("  {shape}"),
                Some(address) => {
                    let number = instructions.partition_point(|before| before.address < address);
                    format!("  {shape} -> instruction {number}")
                }
                None if instruction.refers_to.is_some() => format!("  {shape}"),
                None => format!("  {}", instruction.text),
            });
        }
    }
    lines.join("\n") + "\n"
}

/// Keeps the mnemonic and registers.
fn without_numbers(text: &str) -> String {
    let words = text.split([' ', ',', '(', ')', '[', ']', '#']).filter(|word| {
        let digits = word.trim_start_matches(['*', '$', '-']);
        !digits.is_empty() && !digits.starts_with("0x") && !word.ends_with(":0x0")
    });
    // RISC-V's `addi` reads as `mv` if its field is zero.
    words.map(|word| if word == "mv" { "addi" } else { word }).collect::<Vec<_>>().join(" ")
}

fn disassemble(path: &Path) -> Outcome<Functions> {
    let bytes = fs::read(path)?;
    let file = object::File::parse(&*bytes)?;
    // Assembly reaches a name that needs quotes through a local alias.
    let is_plain =
        |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "_.$".contains(c));
    let is_global = |name: &str| {
        is_plain(name) && file.symbol_by_name(name).is_some_and(|symbol| !symbol.is_local())
    };
    let dump = text(&Command::new("llvm-objdump-22").arg("-drz").arg(path).succeed()?);

    let thumb_bit = u64::from(file.architecture() == object::Architecture::Arm);

    // Sections can share a name, but the dump has them in the order of the file.
    let mut remaining = file.sections();
    let mut functions = Functions::new();
    for part in dump.split("Disassembly of section ").skip(1) {
        let name = part.split_once(":\n").map_or("", |(name, _)| name);
        let section = remaining.find(|section| section.name() == Ok(name) && section.size() > 0);
        let section = section.ok_or(format!("the dump has a section {name}, but not the file"))?;
        let mut instructions = parse(part, thumb_bit, is_global);
        for symbol in file.symbols() {
            if symbol.kind() == SymbolKind::Text && symbol.section_index() == Some(section.index())
            {
                let start = symbol.address() & !thumb_bit;
                let body = take_range(&mut instructions, start..start + symbol.size());
                // An alias shares its function's instructions, so they go by the first name.
                let names = file.symbols().filter(|alias| {
                    alias.kind() == SymbolKind::Text
                        && (alias.section(), alias.address())
                            == (symbol.section(), symbol.address())
                });
                // On MIPS, `llvm-mc` keeps the private `.L` names.
                let names = names.filter_map(|alias| alias.name_bytes().ok());
                let name = names.min_by_key(|name| (name.starts_with(b".L"), *name));
                functions.entry(text(name.unwrap_or_default())).or_default().extend(body);
            }
        }
    }
    Ok(functions)
}

fn take_range(instructions: &mut Vec<Instruction>, range: Range<u64>) -> Vec<Instruction> {
    instructions.extract_if(.., |instruction| range.contains(&instruction.address)).collect()
}

/// Reads lines of the forms `ADDRESS: BYTES <tab> TEXT` and `ADDRESS: R_TYPE <tab> SYMBOL`.
fn parse(dump: &str, thumb_bit: u64, is_global: impl Fn(&str) -> bool) -> Vec<Instruction> {
    let mut instructions: Vec<Instruction> = Vec::new();
    let mut relocations = Vec::new();
    for line in dump.lines() {
        let Some((address, rest)) = line.trim_start().split_once(':') else { continue };
        let Ok(address) = u64::from_str_radix(address, 16) else { continue };
        let Some((raw, rest)) = rest.trim_start().split_once('\t') else { continue };
        if raw.starts_with("R_") {
            let symbol = rest.split(['+', '-']).next().filter(|&name| is_global(name));
            // Whether a linker may shorten these is the assembler's choice.
            let is_optional = |it: &(u64, String)| {
                it.0 == address && ["R_RISCV_JAL", "R_RISCV_GOT"].iter().any(|&r| it.1.contains(r))
            };
            if raw == "R_RISCV_RELAX" && relocations.last().is_some_and(is_optional) {
                continue;
            }
            relocations.push((address, format!(" {raw} {}", symbol.map_or("(local)", |_| rest))));
            continue;
        }
        let before_label = rest.split_once(" <").map(|(before, _)| before);
        // The dump also puts a label after some plain numbers.
        let is_reference = COMMENTS.iter().any(|comment| rest.contains(comment))
            || REFERRING_MNEMONICS.iter().any(|start| rest.starts_with(start));
        let refers_to = before_label
            .filter(|_| is_reference)
            .and_then(|before| u64::from_str_radix(before.rsplit_once("0x")?.1, 16).ok());
        let code = COMMENTS.iter().fold(before_label.unwrap_or(rest), |code, comment| {
            code.split_once(comment).map_or(code, |(before, _)| before)
        });
        let mut text = code.split_whitespace().collect::<Vec<_>>().join(" ");
        if text == "<unknown>" {
            text = raw.trim().to_owned();
        }
        // The dump takes the odd value of a Thumb ifunc for the start of an instruction.
        let is_padding = text.starts_with("nop") || ["mov r0, r0", "mov r8, r8"].contains(&&*text);
        if !is_padding && address & thumb_bit == 0 {
            instructions.push(Instruction { address, text, refers_to, relocations: String::new() });
        }
    }
    for (address, relocation) in relocations {
        let after = instructions.partition_point(|instruction| instruction.address <= address);
        if let Some(instruction) = instructions[..after].last_mut() {
            instruction.relocations += &relocation;
        }
    }
    instructions
}
