//! Random programs with defined behaviour: many variables of mixed types, calls, and any control
//! flow, irreducible loops included. Variables start in memory, and `opt` makes PHIs of them.

use std::fs;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use libtest_mimic::Trial;
use xtask::{BOARDS, SIBLINGS, TARGETS, Target};

use super::text::{Body, DOUBLE, FLOAT, HASHING, Ty, int, name_constant};
use super::{compile, link_and_run, our_object, reference_output, seed};
use crate::Outcome;
use crate::cache::{cached, in_folder};
use crate::process::{Run, downhaul, expect_same};

/// Each function is a program of its own, with its own line of output.
const FUNCTIONS: usize = 20;
/// The first few functions make no calls, and the others call only them.
const LEAVES: usize = 6;
/// How many blocks a function runs before it returns.
const FUEL: u32 = 60;

#[rustfmt::skip]
const TYPES: [Ty; 20] = [
    int(1), int(5), int(8), int(16), int(24), int(32), int(32), int(32), int(32), int(47), int(64),
    int(64), int(96), FLOAT, DOUBLE, DOUBLE,
    int(32).times(4), int(16).times(3), int(64).times(2), FLOAT.times(4),
];

/// `DOWNHAUL_MODULES` asks for more modules than the suite's one.
pub fn trials() -> Vec<Trial> {
    let count =
        std::env::var("DOWNHAUL_MODULES").map_or(1, |count| count.parse().expect("a count"));
    let mut trials = Vec::new();
    for seed in seed()..seed() + count {
        for target in TARGETS.iter().chain(SIBLINGS).chain(BOARDS).chain([&xtask::WASM32]) {
            let name = format!("random::{}::{seed}", target.name);
            trials.push(Trial::test(name.clone(), move || {
                in_folder(&name, |folder| check(target, seed, folder))
            }));
        }
    }
    trials
}

fn check(target: &Target, seed: u64, folder: &Path) -> Outcome {
    let in_memory = Generator { rng: Rng::with_seed(seed), signatures: Vec::new() }.module();
    let promoted = cached("promoted.ll", &in_memory, |output| {
        let input = output.with_file_name("input.ll");
        fs::write(&input, &in_memory)?;
        Command::new("opt-22")
            .args(["-S", "-passes=mem2reg", "-o"])
            .args([output, &input])
            .succeed()
            .map(drop)
    })?;
    let module = fs::read_to_string(promoted)?;
    let expected = reference_output(Target::named("x86_64").ok_or("no such target")?, &[&module])?;
    assert_eq!(expected.lines().count(), FUNCTIONS);
    for level in ["-O0", "-O2"] {
        let object = our_object(target, level, &module, folder)?;
        let actual = link_and_run(target, &[object], &folder.join("program"))?;
        expect_same(("llc", &expected), (&format!("downhaul {level}"), &actual))?;
    }
    // These have the most to choose between short forms and long ones.
    if ["thumb", "cortex", "riscv32"].iter().any(|family| target.name.starts_with(family)) {
        let object = our_object(target, "-O2", &module.replace(") {\n", ") minsize {\n"), folder)?;
        let actual = link_and_run(target, &[object], &folder.join("program"))?;
        expect_same(("llc", &expected), ("downhaul minsize", &actual))?;
    }
    let (mut compiler, object) = (downhaul(), folder.join("test.o"));
    compiler.arg("-optimize-ir");
    compile(compiler, target, "-O2", &in_memory, &object)?;
    let actual = link_and_run(target, &[object], &folder.join("program"))?;
    expect_same(("llc", &expected), ("downhaul -optimize-ir", &actual))
}

struct Signature {
    convention: &'static str,
    params: Vec<Ty>,
    results: [Ty; 2],
}

impl Signature {
    fn result(&self) -> String {
        format!("{{{}, {}}}", self.results[0], self.results[1])
    }
}

struct Generator {
    rng: Rng,
    signatures: Vec<Signature>,
}

impl Generator {
    fn types(&mut self, count: usize) -> Vec<Ty> {
        (0..count).map(|_| TYPES[self.rng.usize(..TYPES.len())]).collect()
    }

    fn module(mut self) -> String {
        let (mut text, mut main) = (HASHING.to_owned(), Body::default());
        for number in 0..FUNCTIONS {
            let [param_count, variable_count] = [self.rng.usize(1..10), self.rng.usize(2..24)];
            let (params, mut variables) = (self.types(param_count), self.types(variable_count));
            variables.splice(0..0, params.clone());
            let results = [variables[0], variables[variables.len() - 1]];
            let signature = Signature {
                convention: if self.rng.bool() { "fastcc" } else { "" },
                params,
                results,
            };
            let callees = if number < LEAVES { &[] } else { &self.signatures[..LEAVES] };
            let mut writer = Writer {
                rng: &mut self.rng,
                body: Body::default(),
                variables: &variables,
                callees,
            };
            text += &writer.function(number, &signature);
            text += &name_constant(number, &format!("f{number}"));

            let arguments =
                signature.params.iter().map(|&ty| format!("{ty} {}", writer.constant(ty)));
            let (arguments, result) =
                (arguments.collect::<Vec<_>>().join(", "), signature.result());
            main.value(format!("call {} {result} @f{number}({arguments})", signature.convention));
            main.effect(format!("call void @report(ptr @name{number})"));
            self.signatures.push(signature);
        }
        format!("{text}define i32 @main() {{\n{}  ret i32 0\n}}\n", main.text)
    }
}

/// Writes one function. Floats hold only small integers, so that every target computes them alike.
struct Writer<'a> {
    rng: &'a mut Rng,
    body: Body,
    variables: &'a [Ty],
    callees: &'a [Signature],
}

impl Writer<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn function(&mut self, number: usize, signature: &Signature) -> String {
        self.body.effect(format!("%fuel = alloca i32\n  store i32 {FUEL}, ptr %fuel"));
        self.body.effect(
            "%array = alloca [9 x i32], align 32\n  store [9 x i32] zeroinitializer, ptr %array",
        );
        for (index, &ty) in self.variables.iter().enumerate() {
            let first = if index < signature.params.len() {
                format!("%a{index}")
            } else {
                self.constant(ty)
            };
            self.body
                .effect(format!("%x{index} = alloca {ty}\n  store {ty} {first}, ptr %x{index}"));
        }
        self.body.effect("br label %b0");
        let blocks = self.rng.u32(1..10);
        for block in 0..blocks {
            self.body.effect(format!("b{block}:"));
            (0..self.rng.u32(..7)).for_each(|_| self.statement());
            self.terminator(block, blocks);
        }
        self.body.effect("exit:");
        let values: Vec<_> = (0..self.variables.len()).map(|index| self.load(index)).collect();
        self.variables.iter().zip(&values).for_each(|(&ty, value)| self.body.observe(ty, value));
        let (result, [first, second]) = (signature.result(), signature.results);
        let half =
            self.body.value(format!("insertvalue {result} poison, {first} {}, 0", values[0]));
        let whole = self.body.value(format!(
            "insertvalue {result} {half}, {second} {}, 1",
            values[values.len() - 1]
        ));
        let params =
            signature.params.iter().enumerate().map(|(index, ty)| format!("{ty} %a{index}"));
        let params = params.collect::<Vec<_>>().join(", ");
        format!(
            "define {} {result} @f{number}({params}) {{\n{}  ret {result} {whole}\n}}\n",
            signature.convention, self.body.text
        )
    }

    /// A block that may go backward first burns fuel.
    fn terminator(&mut self, block: u32, blocks: u32) {
        let goes_back = block + 1 == blocks || self.rng.bool();
        if goes_back {
            let fuel = self.body.value("load i32, ptr %fuel");
            let left =
                self.body.value(format!("sub i32 {fuel}, {}", blocks - 1 + u32::from(blocks == 1)));
            let is_spent = self.body.value(format!("icmp slt i32 {left}, 0"));
            self.body.effect(format!("store i32 {left}, ptr %fuel\n  br i1 {is_spent}, label %exit, label %c{block}\nc{block}:"));
        }
        let range = if goes_back { 0..blocks } else { block + 1..blocks };
        let labels: Vec<_> =
            (0..8).map(|_| format!("label %b{}", self.rng.u32(range.clone()))).collect();
        let terminator = match self.rng.u32(..5) {
            0 => format!("br {}", labels[0]),
            1 => {
                let (value, stride) = (self.operand(int(4)), self.pick(&[1, 2]));
                let cases = labels[1..]
                    .iter()
                    .zip(0..)
                    .map(|(label, case)| format!("i4 {}, {label}", case * stride - 7));
                format!(
                    "switch i4 {value}, {} [{}]",
                    labels[0],
                    cases.collect::<Vec<_>>().join(" ")
                )
            }
            _ => format!("br i1 {}, {}, {}", self.condition(), labels[0], labels[1]),
        };
        self.body.effect(terminator);
    }

    fn statement(&mut self) {
        let index = self.rng.usize(..self.variables.len());
        let ty = self.variables[index];
        let value = match self.rng.u32(..12) {
            0 if !self.callees.is_empty() => self.call(ty),
            1 => {
                let (condition, yes, no) = (self.condition(), self.operand(ty), self.operand(ty));
                self.body.value(format!("select i1 {condition}, {ty} {yes}, {ty} {no}"))
            }
            2 => self.through_array(ty),
            // Rotating variables of one type makes a cycle of PHIs.
            3 | 4 => {
                let alike: Vec<_> = (0..self.variables.len())
                    .filter(|&other| self.variables[other] == ty)
                    .collect();
                let values: Vec<_> = alike.iter().map(|&other| self.load(other)).collect();
                for (other, value) in alike.iter().zip(values.iter().cycle().skip(1)) {
                    self.body.effect(format!("store {ty} {value}, ptr %x{other}"));
                }
                return;
            }
            _ => self.arithmetic(ty, 2),
        };
        self.body.effect(format!("store {ty} {value}, ptr %x{index}"));
    }

    fn arithmetic(&mut self, ty: Ty, depth: u32) -> String {
        if depth == 0 || self.rng.u32(..4) == 0 {
            return self.operand(ty);
        }
        let (a, mut b) = (self.arithmetic(ty, depth - 1), self.arithmetic(ty, depth - 1));
        if ty.float.is_some() {
            let name = self.pick(&["fadd", "fsub", "fmul"]);
            let large = self.body.value(format!("{name} {ty} {a}, {b}"));
            let whole = self.body.value(format!("fptosi {ty} {large} to {}", ty.with_bits(32)));
            return self.convert(ty.with_bits(32), ty, whole);
        }
        let name = self.pick(&[
            "add", "add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "udiv", "srem",
        ]);
        match name {
            "shl" | "lshr" | "ashr" if self.rng.bool() => b = ty.splat(self.rng.u32(..ty.bits)),
            "shl" | "lshr" | "ashr" => {
                b = self
                    .body
                    .value(format!("and {ty} {b}, {}", ty.splat((1 << ty.bits.ilog2()) - 1)))
            }
            "udiv" | "srem" if ty.bits == 1 => return b,
            "udiv" | "srem" => {
                let positive = self.body.value(format!("lshr {ty} {b}, {}", ty.splat(ty.bits / 2)));
                b = self.body.value(format!("or {ty} {positive}, {}", ty.splat(1)));
            }
            _ => {}
        }
        self.body.value(format!("{name} {ty} {a}, {b}"))
    }

    fn condition(&mut self) -> String {
        let ty = self.pick(self.variables).lane();
        let name = match ty.float {
            Some(_) => self.pick(&["fcmp olt", "fcmp uge", "fcmp one", "fcmp oeq"]),
            None => {
                self.pick(&["icmp eq", "icmp ne", "icmp slt", "icmp sge", "icmp ult", "icmp ugt"])
            }
        };
        let (a, b) = (self.arithmetic(ty, 1), self.operand(ty));
        self.body.value(format!("{name} {ty} {a}, {b}"))
    }

    /// Reads one word of the array, changes another, and only then uses what it read.
    fn through_array(&mut self, ty: Ty) -> String {
        let [from, to] = [(); 2].map(|()| {
            let index = self.operand(int(3));
            let index = self.body.value(format!("zext i3 {index} to i32"));
            let element = self.body.value(format!("getelementptr i32, ptr %array, i32 {index}"));
            self.body
                .value(format!("getelementptr i8, ptr {element}, i32 {}", self.rng.u32(..2) * 4))
        });
        let (old, new) = (self.body.value(format!("load i32, ptr {from}")), self.operand(int(32)));
        self.body.effect(format!("store i32 {new}, ptr {to}"));
        let sum = self.body.value(format!("add i32 {new}, {old}"));
        self.convert(int(32), ty, sum)
    }

    fn call(&mut self, ty: Ty) -> String {
        let (callees, which) = (self.callees, self.rng.usize(..2));
        let number = self.rng.usize(..callees.len());
        let arguments =
            callees[number].params.iter().map(|&param| format!("{param} {}", self.operand(param)));
        let (arguments, result) =
            (arguments.collect::<Vec<_>>().join(", "), callees[number].result());
        let both = self
            .body
            .value(format!("call {} {result} @f{number}({arguments})", callees[number].convention));
        let value = self.body.value(format!("extractvalue {result} {both}, {which}"));
        self.convert(callees[number].results[which], ty, value)
    }

    fn constant(&mut self, ty: Ty) -> String {
        match ty.float {
            Some(_) => ty.splat(format!("{}.0", self.rng.i32(-99..99))),
            None if ty.bits > 8 && self.rng.bool() => ty.splat(self.rng.i32(-3..128)),
            None => ty.random_constant(self.rng),
        }
    }

    fn load(&mut self, index: usize) -> String {
        self.body.value(format!("load {}, ptr %x{index}", self.variables[index]))
    }

    fn operand(&mut self, ty: Ty) -> String {
        if self.rng.u32(..5) == 0 {
            return self.constant(ty);
        }
        let index = self.rng.usize(..self.variables.len());
        let value = self.load(index);
        self.convert(self.variables[index], ty, value)
    }

    fn convert(&mut self, from: Ty, to: Ty, value: String) -> String {
        let mut step = |through: Ty, instruction: String| {
            let value = self.body.value(instruction);
            self.convert(through, to, value)
        };
        if from == to {
            value
        } else if from.lanes != to.lanes && from.lanes > 0 {
            step(
                from.lane(),
                format!("extractelement {from} {value}, i32 {}", from.bits % from.lanes),
            )
        } else if from.lanes != to.lanes {
            let lane = self.convert(from, to.lane(), value);
            let (others, index) = (self.constant(to), self.rng.u32(..to.lanes));
            self.body
                .value(format!("insertelement {to} {others}, {} {lane}, i32 {index}", to.lane()))
        } else if from.float.is_some() {
            step(from.with_bits(16), format!("fptosi {from} {value} to {}", from.with_bits(16)))
        } else if to.float.is_some() {
            let small = self.convert(from, from.with_bits(11), value);
            self.body.value(format!("sitofp {} {small} to {to}", from.with_bits(11)))
        } else {
            let cast = if to.bits < from.bits { "trunc" } else { self.pick(&["zext", "sext"]) };
            self.body.value(format!("{cast} {from} {value} to {to}"))
        }
    }
}
