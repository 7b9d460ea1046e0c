//! Random signatures, with one side of each call from Downhaul and the other from `llc`.

use std::path::Path;

use fastrand::Rng;
use libtest_mimic::Trial;
use xtask::{BOARDS, MACOS, MINGW, SIBLINGS, TARGETS, Target};

use super::text::{Body, DOUBLE, FLOAT, HASHING, QUAD, Ty, X87, int, name_constant};
use super::{link_and_run, needs_avx512, our_object, reference_object, reference_output, seed};
use crate::Outcome;
use crate::cache::in_folder;
use crate::process::expect_same;
use crate::source::host_has_avx512;

const FUNCTIONS: usize = 60;

/// Which types a signature has, besides integers.
#[derive(Clone, Copy, PartialEq)]
enum Mix {
    Usual,
    Vectors,
    Only(&'static [Ty]),
}

/// Features that change where values travel, each with the types that `llc` can then pass.
const VARIANTS: [(&str, &str, Mix); 22] = [
    ("x86_64", "+sse2", Mix::Vectors),
    ("x86_64", "+avx2", Mix::Vectors),
    ("x86_64", "-sse2", Mix::Only(&[FLOAT, FLOAT, FLOAT, X87])),
    ("x86_64", "-x87", Mix::Only(&[FLOAT, DOUBLE, QUAD])),
    ("x86_64", "-x87,-sse", Mix::Only(&[FLOAT, DOUBLE, QUAD])),
    ("mingw", "+sse2", Mix::Vectors),
    ("mingw", "+avx2", Mix::Vectors),
    ("i686", "+avx", Mix::Vectors),
    ("x86_64", "+avx512f", Mix::Vectors),
    ("x86_64", "+avx512vl,+avx512bw,+avx512dq", Mix::Vectors),
    ("i686", "+avx512vl,+avx512bw,+avx512dq", Mix::Vectors),
    ("i686", "-x87,+sse2", Mix::Only(&[FLOAT, DOUBLE])),
    ("i686", "-x87,+sse", Mix::Only(&[FLOAT, DOUBLE])),
    ("aarch64", "+neon", Mix::Vectors),
    ("macos::aarch64", "+neon", Mix::Vectors),
    ("armv7", "-fp64", Mix::Usual),
    ("armv7_neon", "+neon", Mix::Vectors),
    ("armv5", "+v7,+neon", Mix::Vectors),
    ("mips64", "+mips64r2", Mix::Vectors),
    ("riscv64", "+d", Mix::Vectors),
    ("rv32f", "+f", Mix::Vectors),
    ("wasm32", "+simd128", Mix::Vectors),
];

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for target in TARGETS
        .iter()
        .chain(SIBLINGS)
        .chain(BOARDS)
        .chain(xtask::RISCV_VARIANTS)
        .chain(xtask::WITH_NEON)
        .chain(&MACOS)
        .chain([&MINGW])
        .chain([&xtask::WASM32])
    {
        let variants = VARIANTS.iter().filter(|it| it.0 == target.name);
        let variants = variants.map(|it| (Some(it.1), it.2));
        for (features, mix) in [(None, Mix::Usual)].into_iter().chain(variants) {
            for (side, name) in ["callee", "caller"].into_iter().enumerate() {
                let suffix = features.map(|name| format!("::{name}")).unwrap_or_default();
                let name = format!("signatures::{}::{name}{suffix}", target.name);
                let is_ignored = features.is_some_and(needs_avx512) && !host_has_avx512();
                trials.push(
                    Trial::test(name.clone(), move || {
                        in_folder(&name, |folder| check(target, features, mix, side, folder))
                    })
                    .with_ignored_flag(is_ignored),
                );
            }
        }
    }
    trials
}

fn is_arm(target: &str) -> bool {
    ["arm", "thumb", "cortex"].iter().any(|family| target.starts_with(family))
}

fn check(
    target: &Target,
    features: Option<&str>,
    mix: Mix,
    our_side: usize,
    folder: &Path,
) -> Outcome {
    let (rng, has_vectors) = (Rng::with_seed(seed()), mix == Mix::Vectors);
    let mut modules = Generator {
        rng,
        target: target.name.trim_start_matches("macos::"),
        mix,
        has_masks: features.is_some_and(needs_avx512),
    }
    .modules();
    if let Some(features) = features {
        let opening = format!(") \"target-features\"=\"{features}\" {{\n");
        modules = modules.map(|module| module.replace(") {\n", &opening));
    }
    // The routines that libgcc lacks. No NaN changes on its way there, so none need be found.
    let missing: &[_] = match features {
        Some(list) if list.starts_with("-x87") => &["sf", "df", "tf"],
        _ if is_arm(target.name) => &["tf"],
        _ => &[],
    };
    for mode in missing {
        modules[1] += &format!("define i32 @__unord{mode}2() {{\n  ret i32 0\n}}\n");
    }
    let target = if has_vectors && !features.is_some_and(needs_avx512) {
        &target.emulated()
    } else {
        target
    };
    let ours = our_object(target, "-O0", &modules[our_side], folder)?;
    let theirs = reference_object(target, &modules[1 - our_side])?;
    let actual = link_and_run(target, &[ours, theirs], &folder.join("program"))?;
    let expected = reference_output(target, &[&modules[0], &modules[1]])?;
    assert_eq!(expected.lines().count(), FUNCTIONS);
    expect_same(("llc", &expected), ("downhaul", &actual))
}

#[derive(Clone)]
enum Shape {
    Leaf(Ty),
    Struct(Vec<Shape>),
    Array(usize, Box<Shape>),
}

impl Shape {
    fn members(&self) -> Vec<&Self> {
        match self {
            Self::Leaf(_) => Vec::new(),
            Self::Struct(fields) => fields.iter().collect(),
            Self::Array(len, element) => vec![element; *len],
        }
    }

    fn name(&self) -> String {
        match self {
            Self::Leaf(ty) => ty.to_string(),
            Self::Struct(fields) => {
                format!("{{{}}}", fields.iter().map(Self::name).collect::<Vec<_>>().join(", "))
            }
            Self::Array(len, element) => format!("[{len} x {}]", element.name()),
        }
    }

    fn constant(&self, rng: &mut Rng) -> String {
        let members = self
            .members()
            .into_iter()
            .map(|member| format!("{} {}", member.name(), member.constant(rng)));
        let members = members.collect::<Vec<_>>().join(", ");
        match self {
            Self::Leaf(ty) => ty.random_constant(rng),
            Self::Struct(_) => format!("{{{members}}}"),
            Self::Array(..) => format!("[{members}]"),
        }
    }

    fn observe(&self, body: &mut Body, value: &str) {
        if let Self::Leaf(ty) = self {
            body.observe(*ty, value);
        }
        for (index, member) in self.members().into_iter().enumerate() {
            let part = body.value(format!("extractvalue {} {value}, {index}", self.name()));
            member.observe(body, &part);
        }
    }
}

struct Generator {
    rng: Rng,
    target: &'static str,
    mix: Mix,
    has_masks: bool,
}

impl Generator {
    fn scalar(&mut self) -> Ty {
        if self.mix == Mix::Vectors && self.rng.u32(..4) > 0 {
            let lanes = [int(1), int(8), int(16), int(32), int(64), FLOAT, DOUBLE];
            let lane = lanes[self.rng.usize(..lanes.len())];
            // llc crashes on a `<3 x float>` on AArch64's stack.
            let odd = if lane == FLOAT && self.target == "aarch64" { 4 } else { 3 };
            // With AVX-512, llc -O0 and -O2 disagree on the longest mask.
            let most = if self.has_masks && lane.bits == 1 { 16 } else { 512 };
            let counts = [1, 2, odd, 4, 6, 8, 16, 32].into_iter().filter(|n| n * lane.bits <= most);
            return lane.times(self.rng.choice(counts.collect::<Vec<_>>()).unwrap_or(1));
        }
        let mut types = [1, 8, 16, 24, 32, 32, 32, 33, 64, 64, 65, 128].map(int).to_vec();
        if let Mix::Only(floats) = self.mix {
            types.extend(floats.repeat(3));
            return types[self.rng.usize(..types.len())];
        }
        types.extend([FLOAT, FLOAT, DOUBLE, DOUBLE, DOUBLE]);
        let vectors = [int(32).times(4), FLOAT.times(2), DOUBLE.times(2), int(8).times(16)];
        match self.target {
            "x86_64" | "mingw" => types.extend([X87, QUAD].into_iter().chain(vectors)),
            "aarch64" | "mips64" | "mips64el" => types.extend([QUAD].into_iter().chain(vectors)),
            "mips" | "mipsel" => types.extend(vectors),
            "i686" => types.push(X87),
            _ => types.push(QUAD),
        }
        types[self.rng.usize(..types.len())]
    }

    fn shape(&mut self, depth: u32) -> Shape {
        match self.rng.u32(..if depth < 2 - u32::from(self.mix == Mix::Vectors) { 10 } else { 7 }) {
            7 => Shape::Struct((0..self.rng.u32(..5)).map(|_| self.shape(depth + 1)).collect()),
            8 | 9 => Shape::Array(self.rng.usize(1..6), Box::new(self.shape(depth + 1))),
            // On RISC-V, llc puts the rest of an aggregate behind a member that goes by address.
            _ if depth > 0 && ["riscv", "rv"].iter().any(|it| self.target.starts_with(it)) => {
                loop {
                    if let ty @ Ty { lanes: 0, bits: ..=64, .. } = self.scalar() {
                        break Shape::Leaf(ty);
                    }
                }
            }
            _ => Shape::Leaf(self.scalar()),
        }
    }

    /// An attribute for a narrow integer. A receiver may count on it, so it sees the extension.
    fn extension(&mut self, shape: &Shape) -> &'static str {
        match shape {
            Shape::Leaf(ty) if *ty == int(8) || *ty == int(16) => {
                ["", "zeroext", "signext"][self.rng.usize(..3)]
            }
            _ => "",
        }
    }

    fn receive(body: &mut Body, shape: &Shape, extension: &str, value: &str) {
        shape.observe(body, value);
        if extension == "signext" {
            let wide = body.value(format!("sext {} {value} to i32", shape.name()));
            body.observe(int(32), &wide);
        }
    }

    /// Adds one parameter to the callee, and gives it as declared and as passed.
    fn parameter(
        &mut self,
        name: &str,
        copies: bool,
        callee: &mut Body,
        caller: &mut Body,
    ) -> (String, String) {
        if self.rng.u32(..8) > 0 || !copies {
            let shape = self.shape(0);
            let extension = self.extension(&shape);
            Self::receive(callee, &shape, extension, name);
            return (format!("{} {extension}", shape.name()), shape.constant(&mut self.rng));
        }
        // On ARM, llc loses the last bytes of a copy that ends inside its second register.
        let odd = if is_arm(self.target) { 8 } else { 7 };
        let len = [1, 3, 4, odd, 12, 18, 40, 301][self.rng.usize(..8)];
        let (bytes, align) =
            (Shape::Array(len, Box::new(Shape::Leaf(int(8)))), 4 << self.rng.u32(..2));
        let copy = caller.value(format!("alloca {}, align {align}", bytes.name()));
        caller.effect(format!(
            "store {} {}, ptr {copy}",
            bytes.name(),
            bytes.constant(&mut self.rng)
        ));
        let loaded = callee.value(format!("load {}, ptr {name}", bytes.name()));
        bytes.observe(callee, &loaded);
        (format!("ptr byval({}) align {align}", bytes.name()), copy)
    }

    /// The callees' module and the callers'.
    fn modules(mut self) -> [String; 2] {
        let mut callees = "declare void @mix(i32)\n".to_owned();
        let (mut callers, mut main) = (HASHING.to_owned(), Body::default());
        for number in 0..FUNCTIONS {
            let has_more = matches!(self.target, "x86_64" | "aarch64") && self.mix == Mix::Usual;
            let convention = match number % 4 {
                3 => "fastcc",
                2 if has_more => "preserve_nonecc",
                _ => "",
            };
            // llc crashes on a `byval` argument there.
            let copies = !(self.target == "aarch64" && convention == "preserve_nonecc");
            let (mut callee, mut caller) = (Body::default(), Body::default());
            let (mut declared, mut passed) = (Vec::new(), Vec::new());
            for index in 0..self.rng.u32(..12) {
                let (ty, value) =
                    self.parameter(&format!("%a{index}"), copies, &mut callee, &mut caller);
                declared.push(format!("{ty} %a{index}"));
                passed.push(format!("{ty} {value}"));
            }
            let result = self.shape(0);
            let extension = self.extension(&result);
            let head = format!("{convention} {extension} {} @f{number}", result.name());
            let (declared, returned) = (declared.join(", "), result.constant(&mut self.rng));
            callees += &format!(
                "define {head}({declared}) {{\n{}  ret {} {returned}\n}}\n",
                callee.text,
                result.name()
            );

            let value = caller.value(format!("call {head}({})", passed.join(", ")));
            Self::receive(&mut caller, &result, extension, &value);
            callers += &name_constant(number, &format!("f{number}"));
            callers += &format!(
                "declare {head}({declared})\ndefine void @call{number}() {{\n{}  ret void\n}}\n",
                caller.text
            );
            main.effect(format!(
                "call void @call{number}()\n  call void @report(ptr @name{number})"
            ));
        }
        [callees, format!("{callers}define i32 @main() {{\n{}  ret i32 0\n}}\n", main.text)]
    }
}
