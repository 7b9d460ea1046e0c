//! What linkers and other tools make of COFF objects.

use libtest_mimic::Trial;
use xtask::MINGW;

use super::{GNU, MSVC, import_library, run};
use crate::folder::Folder;
use crate::process::{Run, text};
use crate::{Outcome, named, trials_of};

pub fn trials() -> Vec<Trial> {
    let tests = named![
        a_dll_exports_what_a_program_imports,
        mingw_imports_variables_unasked,
        each_kind_of_comdat_is_chosen_as_it_says,
        a_big_object_links,
        dwarf_gives_lines_and_variables,
    ];
    trials_of("windows", &tests)
}

fn tool(folder: &Folder, program: &str, arguments: &str) -> Outcome<String> {
    Ok(text(&folder.command(program, arguments).succeed()?))
}

/// Links with no start-up code, so `start` must call `exit`.
fn link_bare(folder: &Folder, arguments: &str) -> Outcome<String> {
    let library = import_library("msvcrt.dll", "printf exit")?;
    let mut linker = folder.command("lld-link-22", "/entry:start /subsystem:console /out:a.exe");
    linker.args(arguments.split(' ')).arg(library).succeed()?;
    run(&folder.path().join("a.exe"))
}

fn a_dll_exports_what_a_program_imports() -> Outcome {
    let folder = Folder::new()?;
    folder.write(
        "library.cpp",
        "__declspec(dllexport) int count = 5;
         __declspec(dllexport) int twice(int x) { return 2 * x + count; }",
    )?;
    folder.write(
        "main.cpp",
        r#"#pragma comment(lib, "library.lib")
           extern "C" { int printf(const char *, ...); void exit(int); }
           __declspec(dllimport) extern int count;
           __declspec(dllimport) int twice(int);
           __attribute__((noinline)) int jump(int x) { return twice(x); }
           extern "C" void start() { count++; printf("%d %d\n", twice(10), jump(20)); exit(0); }"#,
    )?;
    folder.succeed(&format!("c++ --target={MSVC} -O2 -c library.cpp main.cpp"))?;
    tool(&folder, "lld-link-22", "/dll /noentry library.o")?;
    assert_eq!(link_bare(&folder, "main.o")?, "26 46\n");
    Ok(())
}

fn mingw_imports_variables_unasked() -> Outcome {
    let folder = Folder::new()?;
    folder.write("library.c", "int count = 5; int get(void) { return count; }")?;
    folder.write(
        "main.c",
        "#include <stdio.h>\nextern int count; int get(void);
         int main(void) { count += 2; printf(\"%d\\n\", get()); }",
    )?;
    folder.succeed(&format!("cc --target={GNU} -shared library.c -o library.dll"))?;
    folder.succeed(&format!("cc --target={GNU} -O2 main.c library.dll -o a.exe"))?;
    assert_eq!(run(&folder.path().join("a.exe"))?, "7\n");
    Ok(())
}

fn each_kind_of_comdat_is_chosen_as_it_says() -> Outcome {
    let folder = Folder::new()?;
    let compile = |name: &str, kind: &str, values: &[i32], rest: &str| {
        let items: Vec<_> = values.iter().map(|value| format!("i32 {value}")).collect();
        let (count, items) = (values.len(), items.join(", "));
        // lld keeps the companions of a section that a larger one replaces.
        let with = match kind {
            "largest" => "internal global i32 2",
            _ => &format!("global i32 {count}, section \"other\", comdat($g)"),
        };
        let module = format!(
            "$g = comdat {kind}\n@g = global [{count} x i32] [{items}], comdat
             @with = {with}\n{rest}"
        );
        folder.write("a.ll", &module)?;
        folder.succeed(&format!("-mtriple={MSVC} -filetype=obj a.ll -o {name}"))
    };
    let start = r#"@format = constant [7 x i8] c"%d %d\0A\00"
        declare i32 @printf(ptr, ...)  declare void @exit(i32)
        define void @start() { %a = load i32, ptr @g  %b = load i32, ptr @with
          call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b)  call void @exit(i32 0)  ret void }"#;
    for (kind, second, expected) in [
        ("any", &[2, 2][..], Some("1 1\n")),
        ("largest", &[2, 2], Some("2 2\n")),
        ("samesize", &[2], Some("1 1\n")),
        ("samesize", &[2, 2], None),
        ("exactmatch", &[1], Some("1 1\n")),
        ("exactmatch", &[2], None),
        ("nodeduplicate", &[1], None),
    ] {
        compile("first.obj", kind, &[1], start)?;
        compile("second.obj", kind, second, "")?;
        match (link_bare(&folder, "first.obj second.obj"), expected) {
            (linked, Some(expected)) => assert_eq!(linked?, expected, "{kind}"),
            (linked, None) => {
                assert!(format!("{linked:?}").contains("duplicate symbol: g"), "{kind}")
            }
        }
    }
    Ok(())
}

/// It has more sections than a plain header can count, and one with more relocations than its own can.
fn a_big_object_links() -> Outcome {
    const COUNT: u32 = 66_000;
    let folder = Folder::new()?;
    let mut module: String = (0..COUNT).map(|n| format!("@v{n} = global i32 {n}\n")).collect();
    let addresses: Vec<_> = (0..COUNT).map(|n| format!("ptr @v{n}")).collect();
    module += &format!(
        r#"@all = global [{COUNT} x ptr] [{}]  @format = constant [4 x i8] c"%d\0A\00"
        declare i32 @printf(ptr, ...)  declare void @exit(i32)
        define void @start() {{ %p = load ptr, ptr getelementptr (ptr, ptr @all, i32 65999)
          %v = load i32, ptr %p  call i32 (ptr, ...) @printf(ptr @format, i32 %v)
          call void @exit(i32 0)  ret void }}"#,
        addresses.join(", ")
    );
    folder.write("big.ll", &module)?;
    folder.succeed(&format!(
        "-mtriple={MSVC} -filetype=obj -data-sections -function-sections big.ll"
    ))?;
    assert_eq!(link_bare(&folder, "big.obj")?, "65999\n");
    Ok(())
}

fn dwarf_gives_lines_and_variables() -> Outcome {
    let folder = Folder::new()?;
    folder.write("first.c", "int first(int other) { return other; }")?;
    folder.write(
        "main.c",
        "int first(int);\n\nint main(void) {\n  int local = 0;\n  return first(local);\n}",
    )?;
    for text_flag in ["", "-S"] {
        folder.succeed(&format!("cc --target={GNU} -g -c {text_flag} first.c main.c"))?;
        let inputs =
            if text_flag.is_empty() { ["first.o", "main.o"] } else { ["first.s", "main.s"] };
        MINGW.tool("gcc").current_dir(folder.path()).args(inputs).succeed()?;
        let entry = tool(&folder, "llvm-dwarfdump-22", "--name=local --show-parents a.exe")?;
        assert!(entry.contains("DW_OP_fbreg") && entry.contains("(\"main\")"), "{entry}");
        let symbols = tool(&folder, "llvm-nm-22", "a.exe")?;
        let main =
            symbols.lines().find_map(|line| line.strip_suffix(" T main")).ok_or("no main")?;
        let place = tool(&folder, "llvm-symbolizer-22", &format!("--obj=a.exe 0x{main}"))?;
        assert!(place.starts_with("main\n") && place.contains("main.c:3:"), "{place}");
    }
    Ok(())
}
