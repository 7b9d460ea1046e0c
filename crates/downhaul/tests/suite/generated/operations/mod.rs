//! Every operation and intrinsic, across widths and vector shapes, on every pair of edge values.
//!
//! Each case is a function that fetches its operands from tables, works on them and hashes the
//! result. Integers are cut from wider ones, so that their registers have stray upper bits.

mod chains;
mod floats;
mod integers;
mod lanes;
mod memory;
mod packed;
mod rare;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fastrand::Rng;
use libtest_mimic::Trial;
use xtask::{BOARDS, SIBLINGS, TARGETS, Target};

use super::text::{Body, HASHING, Ty, hexadecimal, int, name_constant};
use super::{compare_encodings, compile, link_and_run, needs_avx512, reference_output, seed};
use crate::Outcome;
use crate::cache::in_folder;
use crate::process::{downhaul, expect_same};
use crate::source::host_has_avx512;

/// How many values each table has.
const VALUES: u32 = 16;
const ICE_LAKE: &str = "avx512vl,+avx512dq,+avx512cd,+avx512vbmi,+avx512vbmi2,+avx512bitalg,+avx512vpopcntdq,+avx512vnni,+gfni";

/// It takes a denormal `float` in a vector as zero, so its programs have none.
const NEON: &str = "neon";

struct Family {
    name: &'static str,
    add_cases: fn(&mut Program),
    /// All targets, if it is empty.
    targets: &'static [&'static str],
    level: &'static str,
    /// It runs on each of these targets with these features too, under QEMU.
    extensions: &'static [(&'static str, &'static str)],
    /// The target whose `llc` build is the reference for a target.
    oracle: fn(&'static Target) -> &'static str,
}

/// Most results are the same everywhere, and `llc` needs routines that only x86-64's libgcc has.
const fn family(name: &'static str, add_cases: fn(&mut Program)) -> Family {
    Family { name, add_cases, targets: &[], level: "-O0", extensions: &[], oracle: |_| "x86_64" }
}

/// A family for the targets that have vector registers, with each set of features that is selected
/// differently.
const fn packed(name: &'static str, add_cases: fn(&mut Program)) -> Family {
    let extensions = &[
        ("i686", "sse2"),
        ("x86_64", "avx"),
        ("x86_64", "avx2"),
        ("x86_64", "avx512f"),
        ("x86_64", ICE_LAKE),
        ("armv7", NEON),
        ("wasm32", "simd128"),
    ];
    Family { targets: &["x86_64", "aarch64"], level: "-O2", extensions, ..family(name, add_cases) }
}

static FAMILIES: [Family; 16] = [
    family("narrow_integers", integers::narrow),
    family("wide_integers", integers::wide),
    family("integer_vectors", integers::vectors),
    family("floats", floats::common),
    family("float_vectors", floats::vectors),
    Family { targets: &["x86_64", "i686"], ..family("x87", floats::x87) },
    Family {
        targets: &["x86_64", "i686", "aarch64", "mips64", "mips64el", "riscv64", "wasm32"],
        ..family("quads", floats::quads)
    },
    Family { extensions: &[("thumbv7", NEON)], ..family("lanes", lanes::cases) },
    packed("packed_arithmetic", packed::arithmetic),
    packed("packed_movement", packed::movement),
    packed("packed_chains", chains::cases),
    Family {
        targets: &["x86_64"],
        extensions: &[
            ("x86_64", "avx2,+fma"),
            ("x86_64", "avx512f"),
            ("x86_64", ICE_LAKE),
            ("i686", ICE_LAKE),
        ],
        ..packed("packed_wide", packed::wide)
    },
    family("rare_intrinsics", rare::portable),
    Family { oracle: |target| target.name, ..family("library", rare::library) },
    family("atomics", memory::atomics),
    Family {
        oracle: |target| if ["mips", "mips64"].contains(&target.name) { "mips" } else { "x86_64" },
        ..family("byte_order", memory::byte_order)
    },
];

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for family in &FAMILIES {
        for target in TARGETS
            .iter()
            .chain(SIBLINGS)
            .chain(BOARDS)
            .chain(xtask::RISCV_VARIANTS)
            .chain([&xtask::WASM32])
        {
            let applies = family.targets.is_empty() || family.targets.contains(&target.name);
            // wasi-libc and picolibc lack some of the routines that these call, and their `fmaf`
            // differs from glibc's.
            let has_routines = target.name != "wasm32" && target.board.is_none()
                || !["library", "atomics", "float_vectors"].contains(&family.name);
            let is_variant = xtask::RISCV_VARIANTS.iter().any(|it| it.name == target.name);
            let is_scalar = ["narrow_integers", "wide_integers", "floats"].contains(&family.name);
            let applies = applies && has_routines && (is_scalar || !is_variant);
            let extensions = family.extensions.iter().filter(|it| it.0 == target.name);
            for extension in
                applies.then_some(None).into_iter().chain(extensions.map(|it| Some(it.1)))
            {
                let first = extension.and_then(|list| list.split(',').next());
                let suffix = first.map(|name| format!("::{name}")).unwrap_or_default();
                let name = format!("operations::{}::{}{suffix}", target.name, family.name);
                // A test of the target's own has every form of x86-64, so a sample will do there.
                let is_encoded = family.name == "packed_chains" || target.name == "i686";
                if let Some(extension) = extension.filter(|list| is_encoded && needs_avx512(list)) {
                    let name = format!("{name}::encoding");
                    trials.push(Trial::test(name.clone(), move || {
                        in_folder(&name, |folder| check_encoding(family, target, extension, folder))
                    }));
                }
                let is_ignored = extension.is_some_and(needs_avx512) && !host_has_avx512();
                trials.push(
                    Trial::test(name.clone(), move || {
                        in_folder(&name, |folder| check(family, target, extension, false, folder))
                    })
                    .with_ignored_flag(is_ignored),
                );
            }
            if applies && ["x86_64", "mips"].contains(&target.name) {
                let name = format!("operations::{}::{}::optimize-ir", target.name, family.name);
                trials.push(Trial::test(name.clone(), move || {
                    in_folder(&name, |folder| check(family, target, None, true, folder))
                }));
            }
        }
    }
    trials
}

fn check(
    family: &Family,
    target: &'static Target,
    extension: Option<&str>,
    optimizes_ir: bool,
    folder: &Path,
) -> Outcome {
    let module = Program::of(family, extension);
    let oracle = Target::named((family.oracle)(target)).ok_or("no such target")?;
    let expected = reference_output(oracle, &[&module])?;
    // The flags of the usual targets would turn NEON off again.
    let with_neon = Target::named(&format!("{}_neon", target.name));
    let target = with_neon.filter(|_| extension == Some(NEON)).unwrap_or(target);
    let (mut compiler, object) = (downhaul(), folder.join("test.o"));
    compiler.args(extension.map(|name| format!("-mattr=+{name}")));
    compiler.args(optimizes_ir.then_some("-optimize-ir"));
    compile(compiler, target, family.level, &module, &object)?;
    let runner =
        if extension.is_some_and(|list| !needs_avx512(list)) { &target.emulated() } else { target };
    let actual = link_and_run(runner, &[object], &folder.join("program"))?;
    assert!(expected.lines().count() > 20, "the family has too few cases");
    // picolibc's `fma` rounds twice, and its `truncf` is wrong for large numbers on RISC-V.
    let is_fair = |line: &&str| {
        target.board.is_none()
            || !line.contains(" fma of double ") && !line.contains(" trunc of float ")
    };
    let [expected, actual]: [String; 2] =
        [expected, actual].map(|it| it.split_inclusive('\n').filter(is_fair).collect());
    expect_same(("llc", &expected), ("downhaul", &actual))
}

fn check_encoding(family: &Family, target: &Target, extension: &str, folder: &Path) -> Outcome {
    let flags = [family.level, &format!("-mattr=+{extension}")];
    compare_encodings(target, &flags, &Program::of(family, Some(extension)), folder)
}

#[derive(Default)]
struct Program {
    rng: Rng,
    /// No `float` may be denormal.
    flushes: bool,
    /// For each scalar type, the number in the name of the function that fetches one.
    tables: BTreeMap<Ty, usize>,
    text: String,
    main: Body,
    cases: usize,
    /// Each type of vector is fetched and hashed by a function of its own, for a smaller program.
    calls_for_vectors: bool,
    vectors: BTreeSet<Ty>,
}

/// Calls a case with every pair of indices.
const DRIVER: &str = "
define internal void @try(ptr %case, ptr %name) {
entry:
  br label %loop
loop:
  %count = phi i32 [0, %entry], [%next, %loop]
  %i = lshr i32 %count, 4
  %k = add i32 %i, %count
  call void %case(i32 %i, i32 %count, i32 %k)
  %next = add i32 %count, 1
  %again = icmp ult i32 %next, 256
  br i1 %again, label %loop, label %done
done:
  call void @report(ptr %name)
  ret void
}
";

impl Program {
    fn of(family: &Family, extension: Option<&str>) -> String {
        let (rng, text) = (Rng::with_seed(seed()), [HASHING, DRIVER].concat());
        let mut program = Self { rng, text, flushes: extension == Some(NEON), ..Self::default() };
        (family.add_cases)(&mut program);
        format!("{}define i32 @main() {{\n{}  ret i32 0\n}}\n", program.text, program.main.text)
    }

    /// Adds a case with up to three operands. `work` gives the result, and its type.
    fn case<const N: usize>(
        &mut self,
        name: &str,
        types: [Ty; N],
        work: impl FnOnce(&mut Body, [String; N]) -> (Ty, String),
    ) {
        let mut body = Body::default();
        let operands =
            std::array::from_fn(|at| self.fetch(&mut body, types[at], ["%i", "%j", "%k"][at]));
        let (ty, result) = work(&mut body, operands);
        match self.vector_functions(ty) {
            Some(suffix) => body.effect(format!("call void @observe.{suffix}({ty} {result})")),
            None => body.observe(ty, &result),
        }
        let number = self.cases;
        self.cases += 1;
        self.text += &name_constant(number, &format!("case{number} {name} of {}", types[0]));
        self.text += &format!(
            "define internal void @case{number}(i32 %i, i32 %j, i32 %k) {{\n{}  ret void\n}}\n",
            body.text
        );
        self.main.effect(format!("call void @try(ptr @case{number}, ptr @name{number})"));
    }

    /// A case that calls an intrinsic, whose operands and result all have one type.
    fn intrinsic<const N: usize>(&mut self, name: &str, ty: Ty, more: &str) {
        self.case(name, [ty; N], |body, operands| {
            let operands = operands.map(|operand| format!("{ty} {operand}")).join(", ");
            (ty, body.value(format!("call {ty} @llvm.{name}.{}({operands}{more})", mangled(ty))))
        });
    }

    /// The end of the names of the functions that fetch and hash a `ty`, if it has any.
    fn vector_functions(&mut self, ty: Ty) -> Option<String> {
        let suffix = (self.calls_for_vectors && ty.lanes > 0).then(|| mangled(ty))?;
        if self.vectors.insert(ty) {
            let (mut fetch, mut observe) = (Body::default(), Body::default());
            let value = self.fetch_inline(&mut fetch, ty, "%index");
            observe.observe(ty, "%value");
            let (fetch, observe) = (fetch.text, observe.text);
            self.text += &format!(
                "define internal {ty} @fetch.{suffix}(i32 %index) {{\n{fetch}  ret {ty} {value}\n}}
define internal void @observe.{suffix}({ty} %value) {{\n{observe}  ret void\n}}\n"
            );
        }
        Some(suffix)
    }

    fn fetch(&mut self, body: &mut Body, ty: Ty, index: &str) -> String {
        match self.vector_functions(ty) {
            Some(suffix) => body.value(format!("call {ty} @fetch.{suffix}(i32 {index})")),
            None => self.fetch_inline(body, ty, index),
        }
    }

    fn fetch_inline(&mut self, body: &mut Body, ty: Ty, index: &str) -> String {
        let (lane, table) = (ty.lane(), self.table(ty.lane()));
        let fetch_lane = |body: &mut Body, at: u32| {
            let wider = int(lane.bits + 8);
            let value =
                body.value(format!("call {wider} @fetch{table}(i32 {index}, i32 {})", at * 3));
            let value = body.value(format!("trunc {wider} {value} to i{}", lane.bits));
            body.value(format!("bitcast i{} {value} to {lane}", lane.bits))
        };
        if ty.lanes == 0 {
            return fetch_lane(body, 0);
        }
        (0..ty.lanes).fold("poison".to_owned(), |vector, at| {
            let value = fetch_lane(body, at);
            body.value(format!("insertelement {ty} {vector}, {lane} {value}, i32 {at}"))
        })
    }

    fn table(&mut self, ty: Ty) -> usize {
        if let Some(&number) = self.tables.get(&ty) {
            return number;
        }
        let (number, wider) = (self.tables.len(), int(ty.bits + 8));
        self.tables.insert(ty, number);
        let values = (0..VALUES).map(|index| {
            let is_flushed = self.flushes && ty == super::text::FLOAT && index == floats::DENORMAL;
            let edge = if is_flushed { VALUES } else { index };
            let float = ty.float.map(|_| floats::edge_value(ty, edge, &mut self.rng));
            let value = hexadecimal(wider.bits, |bit| match float {
                _ if bit >= ty.bits => self.rng.bool(),
                Some(bits) => bits >> bit & 1 == 1,
                None => integers::edge_bit(ty.bits, index, bit, &mut self.rng),
            });
            format!("{wider} {value}")
        });
        let values = values.collect::<Vec<_>>().join(", ");
        self.text += &format!(
            "@table{number} = internal constant [{VALUES} x {wider}] [{values}]
define internal {wider} @fetch{number}(i32 %index, i32 %lane) noinline {{
  %sum = add i32 %index, %lane
  %wrapped = urem i32 %sum, {VALUES}
  %address = getelementptr {wider}, ptr @table{number}, i32 %wrapped
  %value = load {wider}, ptr %address
  ret {wider} %value
}}\n"
        );
        number
    }
}

/// A type as the names of intrinsics spell it.
fn mangled(ty: Ty) -> String {
    let lanes = if ty.lanes == 0 { String::new() } else { format!("v{}", ty.lanes) };
    match ty.float {
        Some(("bfloat", _)) => format!("{lanes}bf16"),
        Some(_) => format!("{lanes}f{}", ty.bits),
        None => format!("{lanes}i{}", ty.bits),
    }
}
