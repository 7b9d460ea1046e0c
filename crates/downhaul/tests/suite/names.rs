//! Names stay names in assembly, and an object can have any number of sections.

use std::collections::BTreeSet;
use std::fmt::Write;

use libtest_mimic::Trial;
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget};
use xtask::{TARGETS, Target};

use crate::Outcome;
use crate::folder::Folder;
use crate::process::Run;

pub fn trials() -> Vec<Trial> {
    let each = TARGETS.iter().map(|target| {
        Trial::test(format!("names::{}::survive_the_assembler", target.name), || survive(target))
    });
    each.chain([Trial::test("names::more_sections_than_an_index_holds", many_sections)]).collect()
}

/// Assembler syntax, and the registers and operators of each target.
const NAMES: &[&[u8]] = &[
    b"a\"; .globl stray; stray: #",
    b"b\n.globl stray\nstray:",
    b"back\\slash\\",
    b"c /* open",
    b"d,e",
    b"f+1",
    b"g@PLT",
    b"h(GOT)",
    b"tab\tand\rreturn",
    b"\xff\xfe",
    b"1f",
    b"%rax",
    b"$dollar",
    b"rax",
    b"r0",
    b"sp",
    b"x1",
    b"lsl",
];

fn quoted(name: &[u8]) -> String {
    format!("\"{}\"", name.iter().map(|byte| format!("\\{byte:02X}")).collect::<String>())
}

/// Each of the names with the section that it is in, and the names that relocations refer to.
type Summary = (BTreeSet<(Vec<u8>, Vec<u8>)>, BTreeSet<Vec<u8>>);

fn summarise(bytes: &[u8]) -> Outcome<Summary> {
    let file = object::File::parse(bytes)?;
    let mut summary = Summary::default();
    for symbol in file.symbols().filter(|symbol| symbol.is_global()) {
        let section =
            symbol.section_index().map(|index| file.section_by_index(index)).transpose()?;
        let section = section.as_ref().map(ObjectSection::name_bytes).transpose()?;
        summary.0.insert((symbol.name_bytes()?.into(), section.unwrap_or_default().into()));
    }
    for (_, relocation) in file.sections().flat_map(|section| section.relocations()) {
        if let RelocationTarget::Symbol(index) = relocation.target() {
            summary.1.insert(file.symbol_by_index(index)?.name_bytes()?.into());
        }
    }
    summary.0.retain(|(name, _)| !name.starts_with(b"_"));
    summary.1.retain(|name| NAMES.contains(&&**name));
    Ok(summary)
}

/// Each name is in turn a function, a variable and an undefined function, with a section and a
/// comdat of the same name.
fn survive(target: &Target) -> Outcome {
    let folder = Folder::new()?;
    for turn in 0..3 {
        let mut module = format!("source_filename = {}\n", quoted(NAMES[turn]));
        let (mut uses, mut expected) = (String::new(), Summary::default());
        for (index, &bytes) in NAMES.iter().enumerate() {
            let (name, kind) = (quoted(bytes), (index + turn) % 3);
            let section = if kind == 2 { Vec::new() } else { [b"in ", bytes].concat() };
            let place = format!("section {}", quoted(&section));
            module += &match kind {
                0 => format!(
                    "${name} = comdat any\ndefine void @{name}() {place} comdat {{ ret void }}\n"
                ),
                1 => format!("@{name} = global ptr @{name}, {place}\n"),
                _ => format!("declare void @{name}()\n"),
            };
            writeln!(uses, "store volatile ptr @{name}, ptr %out")?;
            if kind != 1 {
                writeln!(uses, "call void @{name}()")?;
            }
            expected.0.insert((bytes.into(), section));
            expected.1.insert(bytes.into());
        }
        folder.write(
            "names.ll",
            &format!("{module}define void @_user(ptr %out) {{\n{uses}ret void }}"),
        )?;
        let model = ["pic", "static"][turn % 2];
        let flags = format!("names.ll -relocation-model={model} {}", target.ir_flags().join(" "));
        assert_eq!(summarise(&folder.succeed(&format!("{flags} -filetype=obj -o -"))?)?, expected);
        folder.succeed(&flags)?;
        target
            .tool("as")
            .current_dir(folder.path())
            .args(["names.s", "-o", "names.o"])
            .succeed()?;
        assert_eq!(summarise(&folder.read("names.o")?)?, expected);
    }
    Ok(())
}

/// Each function has a section, a group and relocations, and calls the one before it.
fn many_sections() -> Outcome {
    const FUNCTIONS: usize = 22_000;
    let mut module = "@count = global i32 0\ndefine i32 @f0() { ret i32 42 }\n".to_owned();
    for number in 1..=FUNCTIONS {
        writeln!(
            module,
            "$f{number} = comdat any\ndefine linkonce_odr i32 @f{number}() comdat {{"
        )?;
        writeln!(module, "%r = call i32 @f{}()\nret i32 %r }}", number / 2)?;
    }
    writeln!(module, "define i32 @main() {{ %r = call i32 @f{FUNCTIONS}()\nret i32 %r }}")?;
    let folder = Folder::new()?;
    folder.write("many.ll", &module)?;
    folder.succeed("many.ll -O0 -filetype=obj -function-sections -relocation-model=pic")?;
    assert!(object::File::parse(&*folder.read("many.o")?)?.sections().count() > 65_280);
    folder.command("cc", "many.o -fuse-ld=gold -o many").succeed()?;
    assert_eq!(folder.command("env", "./many").finish()?.status.code(), Some(42));
    Ok(())
}
