//! Builds small objects, and links and runs them with the system's tools.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use mc::{
    Access, Binding, CodeBuffer, Declaration, Object, Section, SectionId, SectionKind, Statement,
    SymbolKind, Text, Visibility,
};

use crate::machines::Machine;

pub fn declare(object: &mut Object<'_>, name: &str, binding: Binding, kind: SymbolKind) -> u32 {
    let name = name.as_bytes().to_vec().into();
    object.declare(Declaration { name, binding, kind, visibility: Visibility::Default })
}

pub fn external(object: &mut Object<'_>, name: &str) -> u32 {
    declare(object, name, Binding::Global, SymbolKind::Unknown)
}

pub fn section<'a>(name: &str, access: Access) -> Section<'a> {
    Section::new(name.as_bytes().to_vec(), SectionKind::Bytes, access)
}

pub fn text(object: &mut Object<'_>) -> SectionId {
    object.section(section(".text", Access::Execute))
}

pub fn define(object: &mut Object<'_>, name: &str, binding: Binding, mut code: CodeBuffer) -> u32 {
    let (global, text) = (declare(object, name, binding, SymbolKind::Function), text(object));
    object.define_function(global, text, code.finish(None).unwrap());
    global
}

pub fn statement(assembly: &str) -> Statement {
    let [before, mut template, after] = <[Text; 3]>::default();
    template.push(assembly);
    Statement { before, template, restore: String::new(), after, origin: Arc::new(()) }
}

/// Runs a command in `folder`, which must succeed, and returns its output.
pub fn run(folder: &Path, command: &str) -> String {
    let mut words = command.split_whitespace();
    let output = Command::new(words.next().unwrap()).args(words).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run `{command}`: {error}"));
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "`{command}` ended with {}:\n{messages}", output.status);
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Writes `direct.o` as ELF, and `text.o` by way of assembly.
pub fn write_both<'a>(machine: &Machine, folder: &Path, build: impl Fn() -> Object<'a>) {
    let (mut direct, mut text) = (Vec::new(), Vec::new());
    machine.format.write_object(build(), &mut direct).unwrap();
    machine.format.write_assembly(build(), &mut text).unwrap();
    fs::write(folder.join("direct.o"), direct).unwrap();
    fs::write(folder.join("text.s"), text).unwrap();
    run(folder, &format!("{}-as --fatal-warnings text.s -o text.o", machine.triple));
}

/// Links the object with a C++ program, in both formats and with each linker, and checks the output.
pub fn check<'a>(machine: &Machine, build: impl Fn() -> Object<'a>, program: &str, expected: &str) {
    let folder = tempfile::tempdir().unwrap();
    let (folder, triple) = (folder.path(), machine.triple);
    write_both(machine, folder, build);
    fs::write(
        folder.join("main.cc"),
        format!("extern \"C\" int printf(const char *, ...);{program}"),
    )
    .unwrap();
    run(folder, &format!("{triple}-g++ -O1 -c main.cc"));
    let is_native = triple.starts_with(std::env::consts::ARCH);
    let mut links = vec![("direct.o", "bfd"), ("text.o", "bfd")];
    if triple.starts_with("x86_64") {
        links.extend([("direct.o", "gold"), ("direct.o", "lld-22")]);
    }
    for (object, linker) in links {
        let driver = match linker {
            "lld-22" => format!("clang++-22 --target={triple}"),
            _ => format!("{triple}-g++"),
        };
        let position = if triple.starts_with("mips") { "-no-pie" } else { "-pie" };
        let flags = format!("{position} -fuse-ld={linker} -Wl,--gc-sections,--fatal-warnings");
        run(folder, &format!("{driver} {flags} main.o {object} -o program"));
        let emulator = format!("{} -L /usr/{triple}", machine.emulator);
        let launcher = if is_native { "" } else { &emulator };
        let output = run(folder, &format!("{launcher} {}", folder.join("program").display()));
        assert_eq!(output, expected, "{triple}, {object}, {linker}");
    }
}
