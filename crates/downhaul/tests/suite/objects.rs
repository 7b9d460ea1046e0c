//! What an object holds beside its code, and what the assembler says while it is made.

use std::collections::BTreeSet;
use std::fmt::Write;

use downhaul::{Options, compile};
use libtest_mimic::Trial;
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionFlags};
use xtask::{TARGETS, Target};

use crate::folder::Folder;
use crate::process::{Run, text};
use crate::{Outcome, named, trials_of};

pub fn trials() -> Vec<Trial> {
    let tests = named![
        local_symbols_have_names_of_their_own,
        named_metadata_and_prefixes_get_their_sections,
        versions_reach_every_reference,
        module_assembly_comes_first_in_its_section,
        code_after_assembly_is_padded_with_instructions,
        a_jump_to_a_replaceable_function_is_left_to_the_linker,
        a_clash_of_section_flags_leaves_the_sections_apart,
        frame_rules_of_statements_reach_the_debugger,
        the_assembler_warns_of_each_statement,
        too_much_data_is_refused_before_it_is_made,
    ];
    trials_of("objects", &tests)
}

/// The object as Downhaul writes it, and as GNU `as` makes it of Downhaul's assembly.
fn both_ways(target: &str, flags: &str, module: &str) -> Outcome<[Vec<u8>; 2]> {
    let (folder, target) = (Folder::new()?, Target::named(target).ok_or("no such target")?);
    folder.write("in.ll", module)?;
    let flags = format!("in.ll {} {flags}", target.ir_flags().join(" "));
    folder.succeed(&format!("{flags} -filetype=asm -o in.s"))?;
    let mut gcc = target.tool("gcc");
    gcc.args(target.c_flags).current_dir(folder.path()).args(["-c", "in.s"]).succeed()?;
    Ok([folder.succeed(&format!("{flags} -filetype=obj -o -"))?, folder.read("in.o")?])
}

fn local_symbols_have_names_of_their_own() -> Outcome {
    let module = r#"
        @0 = private unnamed_addr constant [2 x i8] c"a\00"
        @D7 = private unnamed_addr constant [2 x i8] c"b\00"
        @twin = private unnamed_addr constant [2 x i8] c"c\00"
        @.Ltwin = internal global i8 1
        declare void @take(ptr, ptr, ptr, ptr, double)
        define void @f(double %x) {
          %a = fmul double %x, 8.1
          %b = fadd double %a, 2.1
          call void @take(ptr @0, ptr @D7, ptr @twin, ptr @.Ltwin, double %b)
          ret void
        }"#;
    for target in &TARGETS {
        let [bytes, _] = both_ways(target.name, "-relocation-model=pic", module)?;
        let file = object::File::parse(&*bytes)?;
        let names = file.symbols().filter_map(|symbol| symbol.name().ok());
        let mut names: Vec<_> = names.filter(|name| name.starts_with(".L")).collect();
        assert!(names.len() >= 4, "{}: {names:?}", target.name);
        // RISC-V's tools give this to every label that has no name.
        names.retain(|&name| name != ".L0 ");
        assert_eq!(BTreeSet::from_iter(&names).len(), names.len(), "{}: {names:?}", target.name);
    }
    Ok(())
}

fn named_metadata_and_prefixes_get_their_sections() -> Outcome {
    let module = r#"
        @often = global i32 1, !section_prefix !4
        @placed = global i32 1, section "mine", !section_prefix !4
        define void @rare() !section_prefix !5 { ret void }
        !llvm.dependent-libraries = !{!0, !1}
        !llvm.linker.options = !{!2}
        !llvm.commandline = !{!3}
        !0 = !{!"m"}
        !1 = !{!"a \22b"}
        !2 = !{!"key", !"value"}
        !3 = !{!"cc -O2"}
        !4 = !{!"section_prefix", !"hot"}
        !5 = !{!"section_prefix", !"unlikely"}"#;
    for (flags, expected) in [
        ("", [".data.hot.", "mine", ".text.unlikely."]),
        ("-function-sections -data-sections", [".data.hot.often", "mine", ".text.unlikely.rare"]),
    ] {
        for target in ["x86_64", "armv7"] {
            for bytes in both_ways(target, flags, module)? {
                let file = object::File::parse(&*bytes)?;
                for (symbol, expected) in ["often", "placed", "rare"].into_iter().zip(expected) {
                    let index = file.symbol_by_name(symbol).and_then(|it| it.section_index());
                    assert_eq!(file.section_by_index(index.ok_or(symbol)?)?.name()?, expected);
                }
                for (name, kind, flags, contents) in [
                    (".deplibs", 0x6fff_4c04, 0x30, "m\0a \"b\0"),
                    (".linker-options", 0x6fff_4c01, 0x8000_0000, "key\0value\0"),
                    (".GCC.command.line", 1, 0x30, "\0cc -O2\0"),
                ] {
                    let section = file.section_by_name(name).ok_or(name)?;
                    let SectionFlags::Elf { sh_type, sh_flags } = section.flags() else { panic!() };
                    let found = (sh_type.0, sh_flags.0, text(section.data()?));
                    assert_eq!(found, (kind, flags, contents.to_owned()));
                }
            }
        }
    }
    Ok(())
}

fn versions_reach_every_reference() -> Outcome {
    let module = r#"
        module asm ".symver memcpy, memcpy@OLD"
        module asm ".symver fmod, fmod@OLD"
        module asm ".symver errno, errno@OLD"
        module asm ".symver own, public@@@NEW"
        @errno = external thread_local(initialexec) global i32
        @other = alias void (), ptr @own
        define void @own() { ret void }
        define double @f(ptr %to, ptr %from, i32 %count, double %x) {
          call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %from, i32 %count, i1 false)
          store i32 0, ptr @errno
          call void @own()
          %rest = frem double %x, 3.0
          ret double %rest
        }"#;
    for target in ["x86_64", "i686", "aarch64", "mips"] {
        for bytes in both_ways(target, "-relocation-model=pic", module)? {
            let file = object::File::parse(&*bytes)?;
            let mut names = BTreeSet::new();
            for (_, relocation) in file.sections().flat_map(|section| section.relocations()) {
                if let RelocationTarget::Symbol(index) = relocation.target() {
                    names.insert(file.symbol_by_index(index)?.name()?);
                }
            }
            names.retain(|name| name.starts_with(char::is_alphabetic));
            let expected = ["errno@OLD", "fmod@OLD", "memcpy@OLD", "public@@NEW"];
            assert_eq!(Vec::from_iter(names), expected, "{target}");
            assert!(file.symbol_by_name("own").is_none(), "{target}");
        }
    }
    Ok(())
}

fn module_assembly_comes_first_in_its_section() -> Outcome {
    let module = r#"
        module asm "entry: jmp main; .org 32; late: ret"
        define void @main() { ret void }"#;
    for bytes in both_ways("x86_64", "", module)? {
        let file = object::File::parse(&*bytes)?;
        let places = ["entry", "late", "main"].map(|name| {
            file.symbol_by_name(name).map(|symbol| (symbol.section_index(), symbol.address()))
        });
        let text = file.section_by_name(".text").map(|section| section.index());
        assert_eq!(places, [0, 32, 48].map(|offset| Some((text, offset))));
    }
    Ok(())
}

fn code_after_assembly_is_padded_with_instructions() -> Outcome {
    const NOP: u8 = 0x90;
    let module = "module asm \".fill 15, 1, 0xcc; .set other, f\"\ndefine void @f() { ret void }";
    for bytes in both_ways("x86_64", "", module)? {
        let file = object::File::parse(&*bytes)?;
        let code = file.section_by_name(".text").ok_or("no code")?.data()?;
        assert_eq!(code[14..16], [0xcc, NOP]);
    }
    Ok(())
}

fn a_jump_to_a_replaceable_function_is_left_to_the_linker() -> Outcome {
    let module = "module asm \"jmp f\"\ndefine void @f() { ret void }";
    let [bytes, _] = both_ways("x86_64", "-relocation-model=pic", module)?;
    let file = object::File::parse(&*bytes)?;
    let code = file.section_by_name(".text").ok_or("no code")?;
    let targets: Vec<_> = code.relocations().map(|(_, relocation)| relocation.target()).collect();
    assert_eq!(
        targets,
        [RelocationTarget::Symbol(file.symbol_by_name("f").ok_or("no f")?.index())]
    );
    Ok(())
}

fn a_clash_of_section_flags_leaves_the_sections_apart() -> Outcome {
    let module = br#"
        module asm ".section mine, \22a\22; .long value"
        @value = internal global i32 5, section "mine""#;
    let output = compile(module, &Options::default())?;
    let file = object::File::parse(&*output.bytes)?;
    assert_eq!(file.sections().filter(|section| section.name() == Ok("mine")).count(), 2);
    assert!(output.warnings.is_empty());
    Ok(())
}

const DEBUG_INFO: &str = r#"
    !llvm.module.flags = !{!0}
    !llvm.dbg.cu = !{!1}
    !0 = !{i32 2, !"Debug Info Version", i32 3}
    !1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
    !2 = !DIFile(filename: "source.c", directory: "/")
    !3 = !DISubroutineType(types: !{})
    !4 = distinct !DISubprogram(name: "f", file: !2, type: !3, unit: !1, spFlags: DISPFlagDefinition)
    !5 = distinct !DISubprogram(name: "g", file: !2, type: !3, unit: !1, spFlags: DISPFlagDefinition)
    !6 = !DILocation(line: 7, column: 5, scope: !4)"#;

fn frame_rules_of_statements_reach_the_debugger() -> Outcome {
    let functions = r#"
        define void @f() nounwind !dbg !4 {
          call void asm sideeffect "nop; .cfi_def_cfa_offset 1240; nop", ""(), !dbg !6
          ret void
        }
        define void @g() nounwind !dbg !5 { ret void }"#;
    let folder = Folder::new()?;
    for target in &TARGETS {
        for bytes in both_ways(target.name, "", &format!("{functions}{DEBUG_INFO}"))? {
            std::fs::write(folder.path().join("f.o"), bytes)?;
            let dump = text(&folder.command("readelf", "--debug-dump=frames f.o").succeed()?);
            assert!(dump.contains("offset: 1240") && !dump.contains(".eh_frame"), "{dump}");
            assert_eq!(dump.matches(" FDE ").count(), 2, "{dump}");
        }
    }
    Ok(())
}

fn the_assembler_warns_of_each_statement() -> Outcome {
    let functions = r#"
        module asm ".byte 300"
        define void @f() !dbg !4 {
          call void asm sideeffect "nop", ""(), !srcloc !{i64 11}
          call void asm sideeffect ".rept 4; .warning \22odd\22; .endr", ""(), !dbg !6, !srcloc !{i64 22}
          ret void
        }"#;
    let output = compile(format!("{functions}{DEBUG_INFO}").as_bytes(), &Options::default())?;
    let [module, statement] = &output.warnings[..] else { panic!("{:?}", output.warnings) };
    assert_eq!([module.name(), statement.name()], ["inline-asm"; 2]);
    assert!(module.message().contains("at `.byte 300`: value 0x12c truncated"), "{module}");
    assert!(statement.message().ends_with(": odd"), "{statement}");
    assert_eq!((module.global(), module.cookie()), (None, None));
    assert_eq!((statement.global(), statement.cookie()), (Some("f"), Some(22)));
    assert_eq!(statement.source_line().map(|it| (it.file, it.line)), Some(("source.c", 7)));
    Ok(())
}

fn too_much_data_is_refused_before_it_is_made() -> Outcome {
    // Were the variables built in turn, the first would be refused for its initialiser.
    let mut module = "@first = global i8 xor (i8 ptrtoint (ptr @first to i8), i8 1)\n".to_owned();
    for index in 0..3000 {
        writeln!(module, "@g{index} = global <1000000 x i8> splat (i8 1)")?;
    }
    let error = compile(module.as_bytes(), &Options::default()).unwrap_err();
    assert!(error.message().contains("more than 2 GiB"), "{error}");
    Ok(())
}
