//! WebAssembly: the programs in `tests/wasm`, those of `tests/run` that need no more than WASI has,
//! and what tools read from an object. Each program must print what `llc`'s build of it prints.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Trial;
use wasmparser::{KnownCustom, Linking, Parser, Payload, SymbolInfo};
use xtask::{WASM32, project};

use crate::cache::{cached, in_folder};
use crate::process::{DOWNHAUL, Run, downhaul, expect_same, text};
use crate::source::Source;
use crate::wasm_tools::{self, Engine, clang, link_and_run};
use crate::{Outcome, named, trials_of};

const PORTABLE: &[&str] = &[
    "data/alignment.ll",
    "data/block_addresses.c",
    "data/initializers.ll",
    "data/strings.c",
    "intrinsics/hints.ll",
    "intrinsics/large-values.ll",
    "linkage/aliases.ll",
];

/// One program, with one set of flags.
#[derive(Clone, Hash)]
struct Case {
    path: PathBuf,
    text: String,
    clang_flags: Vec<String>,
    flags: Vec<String>,
    /// The one that has its encoding of exceptions, if it uses any.
    exceptions: Option<Engine>,
}

pub fn trials() -> Vec<Trial> {
    let shared =
        Source::find("run", &["ll", "c"]).into_iter().filter(|it| PORTABLE.contains(&&*it.name));
    let own =
        Source::find("wasm", &["ll", "c", "cpp"]).into_iter().filter(|it| !it.name.contains('/'));
    let mut cases: Vec<_> = shared.chain(own).flat_map(|source| cases(&source)).collect();
    for (name, engine) in ENCODINGS {
        let text = crate::generated::throwing_program();
        let (path, clang_flags) = (PathBuf::from("generated.cpp"), vec!["-O1".to_owned()]);
        let case = Case { path, text, clang_flags, flags: Vec::new(), exceptions: Some(engine) };
        cases.push((format!("wasm::generated-exceptions::{name}"), case));
    }
    let programs = cases.into_iter().map(|(name, case)| {
        Trial::test(name.clone(), move || in_folder(&name, |folder| case.check(folder)))
    });
    let others = named![
        cc_builds_a_program_whose_functions_and_exports_have_their_names,
        dwarf_is_valid_and_the_same_from_text_and_changes_no_code,
        metadata_fills_custom_sections,
        types_and_symbols_are_those_of_llc_in_the_other_abis,
        the_convention_is_shown,
    ];
    programs.chain(trials_of("wasm", &others)).collect()
}

const ENCODINGS: [(&str, Engine); 2] = [("legacy", Engine::Node), ("references", Engine::Wasmtime)];

fn cases(source: &Source) -> Vec<(String, Case)> {
    let or = |given: Vec<&str>, usual: &[&str]| -> Vec<String> {
        (if given.is_empty() { usual } else { &given })
            .iter()
            .map(|&word| word.to_owned())
            .collect()
    };
    let levels = or(
        source.names("levels"),
        if source.name.ends_with(".ll") { &["O0"] } else { &["O0", "O2"] },
    );
    let encodings = ENCODINGS.into_iter().filter(|it| source.names("exceptions").contains(&it.0));
    let mut encodings: Vec<_> = encodings.map(|(name, engine)| (name, Some(engine))).collect();
    encodings.extend(encodings.is_empty().then_some(("", None)));
    let mut cases = Vec::new();
    for variant in or(source.directives("variant").collect(), &[""]) {
        for (level, &(encoding, exceptions)) in
            levels.iter().flat_map(|it| encodings.iter().map(move |with| (it, with)))
        {
            let mut clang_flags = or(source.words("cflags"), &[]);
            clang_flags
                .extend(variant.split_whitespace().map(str::to_owned).chain([format!("-{level}")]));
            let mut flags = or(source.words("flags"), &[]);
            flags.extend(variant.contains("-fPIC").then(|| "-relocation-model=pic".to_owned()));
            let words = ["wasm", &source.name, &variant.replace(' ', ""), encoding, level];
            let name =
                words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join("::");
            let (path, text) = (source.path.clone(), source.text.clone());
            cases.push((name, Case { path, text, clang_flags, flags, exceptions }));
        }
    }
    cases
}

impl Case {
    fn module(&self) -> Outcome<PathBuf> {
        if self.path.extension() == Some("ll".as_ref()) {
            return Ok(self.path.clone());
        }
        cached("module.bc", self, |output| {
            let copy = output.with_file_name(self.path.file_name().ok_or("a source has no name")?);
            fs::write(&copy, &self.text)?;
            let mut clang = clang();
            clang.args(&self.clang_flags).args(self.exceptions.map(|_| "-fwasm-exceptions"));
            clang.arg("-I").arg(self.path.with_file_name(".")).args(["-emit-llvm", "-c", "-o"]);
            clang.args([output, &copy]).succeed().map(drop)
        })
    }

    fn compile(&self, mut compiler: Command, flags: &[&str], output: &Path) -> Outcome {
        compiler.args(WASM32.ir_flags()).args(&self.flags).args(flags);
        if let Some(engine) = self.exceptions {
            compiler.args([
                "-wasm-enable-eh",
                "-exception-model=wasm",
                "-mattr=+exception-handling",
            ]);
            compiler.arg(format!("-wasm-use-legacy-eh={}", engine == Engine::Node));
        }
        compiler.arg("-o").arg(output).arg(self.module()?).succeed().map(drop)
    }

    fn run(&self, object: &Path) -> Outcome<String> {
        let mut objects = vec![object.to_owned()];
        if self.exceptions.is_some() {
            let source = project().join("tests/wasm/runtime/exceptions.c");
            objects.push(cached("runtime.o", fs::read(&source)?, |output| {
                let flags = ["-O1", "-mexception-handling", "-c", "-o"];
                clang().args(flags).args([output, &source]).succeed().map(drop)
            })?);
        }
        link_and_run(
            self.exceptions.unwrap_or(Engine::Node),
            &objects,
            &object.with_extension("wasm"),
        )
    }

    /// At `-O0` the object is run, and at `-O2` also what `llvm-mc` makes of the assembly.
    fn check(&self, folder: &Path) -> Outcome {
        let expected = fs::read_to_string(cached("stdout", self, |output| {
            let object = output.with_file_name("llc.o");
            self.compile(Command::new("llc-22"), &["-O1", "-filetype=obj"], &object)?;
            Ok(fs::write(output, self.run(&object)?)?)
        })?)?;
        let [object, assembly] = ["test.o", "test.s"].map(|name| folder.join(name));
        for level in ["-O0", "-O2"] {
            self.compile(downhaul(), &[level, "-filetype=obj"], &object)?;
            expect_same(("llc", &expected), (level, &self.run(&object)?))?;
        }
        self.compile(downhaul(), &["-O2"], &assembly)?;
        expect_same(("llc", &expected), ("assembly", &self.run(&assemble(&assembly)?)?))
    }
}

fn assemble(assembly: &Path) -> Outcome<PathBuf> {
    let object = assembly.with_extension("mc.o");
    let mut assembler = Command::new("llvm-mc-22");
    assembler.args([
        &format!("-triple={}", WASM32.triple),
        "-mcpu=bleeding-edge",
        "-filetype=obj",
        "-o",
    ]);
    assembler.args([&object, assembly]).succeed()?;
    Ok(object)
}

fn cc_builds_a_program_whose_functions_and_exports_have_their_names() -> Outcome {
    let folder = tempfile::tempdir()?;
    let (program, source) =
        (folder.path().join("program"), project().join("tests/wasm/linkage.cpp"));
    let mut compiler = Command::new(DOWNHAUL);
    compiler.args(["cc", &format!("--target={}", WASM32.triple), "-fno-exceptions", "-o"]);
    compiler.args([&program, &source]).succeed()?;
    let printed = wasm_tools::run(Engine::Node, &program)?;
    expect_same(("expected", "first\nsecond\n1 3 2 -1\nlast\n"), ("actual", &printed))?;
    let (bytes, mut exports, mut names) = (fs::read(&program)?, Vec::new(), String::new());
    for payload in Parser::new(0).parse_all(&bytes) {
        match payload? {
            Payload::ExportSection(all) => {
                exports.extend(all.into_iter().flatten().map(|it| it.name))
            }
            Payload::CustomSection(it) if matches!(it.as_known(), KnownCustom::Name(_)) => {
                names = text(it.data())
            }
            _ => {}
        }
    }
    assert!(exports.contains(&"shown"), "{exports:?}");
    assert!(names.contains("Shared<2>::next()"), "{names}");
    Ok(())
}

fn dwarf_is_valid_and_the_same_from_text_and_changes_no_code() -> Outcome {
    let folder = tempfile::tempdir()?;
    let [module, bare, object, assembly] =
        ["g.bc", "bare.bc", "g.o", "g.s"].map(|it| folder.path().join(it));
    let dump = |tool: &str, flags: &[&str], file: &Path| -> Outcome<String> {
        let printed = text(&Command::new(tool).args(flags).arg(file).succeed()?);
        Ok(printed
            .lines()
            .filter(|line| !line.contains("file format") && !line.contains("total_length"))
            .collect::<Vec<_>>()
            .join("\n"))
    };
    for (level, wanted) in [("-O0", "DW_OP_fbreg"), ("-O2", "): DW_OP_WASM_location 0x0")] {
        let source = project().join("tests/wasm/features.c");
        clang().args([level, "-g", "-emit-llvm", "-c", "-o"]).args([&module, &source]).succeed()?;
        downhaul().args([level, "-filetype=obj", "-o"]).args([&object, &module]).succeed()?;
        downhaul().args([level, "-o"]).args([&assembly, &module]).succeed()?;
        dump("llvm-dwarfdump-22", &["--verify"], &object)?;
        let dwarf =
            |file: &Path| dump("llvm-dwarfdump-22", &["--debug-info", "--debug-line"], file);
        let own = dwarf(&object)?;
        assert!(
            own.contains(wanted) && own.contains("DW_AT_frame_base\t(DW_OP_WASM_location"),
            "{own}"
        );
        expect_same(("object", &own), ("assembly", &dwarf(&assemble(&assembly)?)?))?;

        let code = dump("llvm-objdump-22", &["-s", "-j", "CODE"], &object)?;
        Command::new("opt-22").args(["-strip-debug", "-o"]).args([&bare, &module]).succeed()?;
        downhaul().args([level, "-filetype=obj", "-o"]).args([&object, &bare]).succeed()?;
        expect_same(
            ("with DWARF", &code),
            ("without", &dump("llvm-objdump-22", &["-s", "-j", "CODE"], &object)?),
        )?;
    }
    Ok(())
}

fn metadata_fills_custom_sections() -> Outcome {
    let module = br#"target triple = "wasm32-unknown-unknown"
        !wasm.custom_sections = !{!0, !1}
        !0 = !{!"mine", !"a\00"}
        !1 = !{!"mine", !"b"}"#;
    let object = downhaul::compile(module, &downhaul::Options::default())?.bytes;
    let found = Parser::new(0).parse_all(&object).find_map(|payload| match payload {
        Ok(Payload::CustomSection(section)) if section.name() == "mine" => Some(section.data()),
        _ => None,
    });
    assert_eq!(found, Some(&b"a\0b"[..]));
    Ok(())
}

/// A program that calls only itself would run with any convention.
fn types_and_symbols_are_those_of_llc_in_the_other_abis() -> Outcome {
    let folder = tempfile::tempdir()?;
    let (source, object) = (folder.path().join("a.ll"), folder.path().join("a.o"));
    let module = "@llvm.used = appending global [1 x ptr] [ptr @pair], section \"llvm.metadata\"
        define { i32, double } @pair(i128 %a) { ret { i32, double } zeroinitializer }
        define fp128 @wide([2 x i8] %a) { ret fp128 zeroinitializer }
        define [3 x i1] @bits() { ret [3 x i1] zeroinitializer }";
    fs::write(&source, module)?;
    let several = "-mtriple=wasm32-wasip1 -mattr=+multivalue -target-abi=experimental-mv";
    for (flags, mark) in
        [(several, "[I32, F64]"), ("-mtriple=wasm32-unknown-emscripten", "EXPORTED")]
    {
        let describe = |mut compiler: Command| -> Outcome<String> {
            compiler.args(flags.split(' ')).args(["-filetype=obj", "-o"]);
            compiler.args([&object, &source]).succeed()?;
            let mut lines = Vec::new();
            for payload in Parser::new(0).parse_all(&fs::read(&object)?) {
                match payload? {
                    Payload::TypeSection(all) => {
                        let types = all.into_iter_err_on_gc_types().flatten();
                        lines.extend(
                            types.map(|it| format!("{:?} {:?}\n", it.params(), it.results())),
                        );
                    }
                    Payload::CustomSection(it) if let KnownCustom::Linking(all) = it.as_known() => {
                        for part in all {
                            let Linking::SymbolTable(table) = part? else { continue };
                            let symbols = table.into_iter().flatten();
                            let functions =
                                symbols.filter(|it| matches!(it, SymbolInfo::Func { .. }));
                            lines.extend(functions.map(|it| format!("{it:?}\n")));
                        }
                    }
                    _ => {}
                }
            }
            lines.sort();
            Ok(lines.concat())
        };
        let theirs = describe(Command::new("llc-22"))?;
        assert!(theirs.contains(mark), "{theirs}");
        expect_same(("llc", &theirs), (flags, &describe(downhaul())?))?;
    }
    Ok(())
}

fn the_convention_is_shown() -> Outcome {
    use downhaul::abi::Place::{Register, Stack};
    let mut options = downhaul::Options::default();
    options.triple = Some(WASM32.triple.to_owned());
    let layout = downhaul::abi::of_signature("i128 (fp128, float, ..., i32, double)", &options)?;
    let places: Vec<_> =
        layout.arguments.iter().flat_map(|it| &it.parts).map(|it| it.place.clone()).collect();
    let [wide, float] = ["i64", "f32"].map(|name| Register(name.to_owned()));
    assert_eq!(places, [wide.clone(), wide, float, Stack(0), Stack(8)]);
    assert!(layout.result_pointer.is_some());
    Ok(())
}
