//! Writing IR: types, constants, and a running hash of the values that a program sees.

use std::fmt::{self, Write};

use fastrand::Rng;

/// `@mix` adds a word to the hash. `@report` prints a name and the hash, and starts it afresh.
pub const HASHING: &str = r#"
@hash = internal global i32 0
@format = internal constant [9 x i8] c"%s %08x\0A\00"
declare i32 @printf(ptr, ...)
define void @mix(i32 %word) noinline {
  %old = load i32, ptr @hash
  %high = lshr i32 %old, 15
  %folded = xor i32 %old, %high
  %sum = add i32 %folded, %word
  %new = mul i32 %sum, 16777619
  store i32 %new, ptr @hash
  ret void
}
define void @report(ptr %name) noinline {
  %hash = load i32, ptr @hash
  call i32 (ptr, ...) @printf(ptr @format, ptr %name, i32 %hash)
  store i32 1, ptr @hash
  ret void
}
"#;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ty {
    pub bits: u32,
    /// Zero for a scalar.
    pub lanes: u32,
    /// The name of a float, with the bits of its exponent.
    pub float: Option<(&'static str, u32)>,
}

pub const HALF: Ty = float("half", 16, 5);
pub const BFLOAT: Ty = float("bfloat", 16, 8);
pub const FLOAT: Ty = float("float", 32, 8);
pub const DOUBLE: Ty = float("double", 64, 11);
pub const X87: Ty = float("x86_fp80", 80, 15);
pub const QUAD: Ty = float("fp128", 128, 15);

pub const fn int(bits: u32) -> Ty {
    Ty { bits, lanes: 0, float: None }
}

const fn float(name: &'static str, bits: u32, exponent_bits: u32) -> Ty {
    Ty { bits, lanes: 0, float: Some((name, exponent_bits)) }
}

impl Ty {
    pub const fn times(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    pub fn lane(self) -> Self {
        self.times(0)
    }

    pub fn with_bits(self, bits: u32) -> Self {
        int(bits).times(self.lanes)
    }

    pub fn splat(self, lane: impl fmt::Display) -> String {
        if self.lanes == 0 { lane.to_string() } else { format!("splat ({} {lane})", self.lane()) }
    }

    /// The bits of a float, from its sign, its unbiased exponent and the top of its fraction.
    pub fn float_bits(self, negative: bool, exponent: i64, fraction: u128) -> u128 {
        let exponent_bits = self.float.map_or(0, |float| float.1);
        let biased = (exponent + (1 << (exponent_bits - 1)) - 1).clamp(0, (1 << exponent_bits) - 1);
        let width = self.bits - 1 - exponent_bits;
        let fraction = match self.lane() == X87 {
            true => u128::from(biased != 0) << 63 | fraction >> 65,
            false => fraction >> (128 - width),
        };
        u128::from(negative) << (self.bits - 1) | (biased as u128) << width | fraction
    }

    pub fn float_constant(self, bits: u128) -> String {
        self.splat(format!("bitcast (i{} {bits} to {})", self.bits, self.lane()))
    }

    /// Any integer, or a float that is a number, in each lane.
    pub fn random_constant(self, rng: &mut Rng) -> String {
        if self.lanes > 0 {
            let lanes = (0..self.lanes)
                .map(|_| format!("{} {}", self.lane(), self.lane().random_constant(rng)));
            format!("<{}>", lanes.collect::<Vec<_>>().join(", "))
        } else if self.float.is_some() {
            self.float_constant(self.float_bits(rng.bool(), rng.i64(-9..9), rng.u128(..)))
        } else {
            hexadecimal(self.bits, |_| rng.bool())
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lanes, self.float) {
            (0, None) => write!(f, "i{}", self.bits),
            (0, Some((name, _))) => f.write_str(name),
            (lanes, _) => write!(f, "<{lanes} x {}>", self.lane()),
        }
    }
}

/// An integer constant of any width, from each of its bits.
pub fn hexadecimal(bits: u32, mut bit: impl FnMut(u32) -> bool) -> String {
    let digits = (0..bits.div_ceil(4)).rev().map(|digit| {
        let set = (digit * 4..bits.min(digit * 4 + 4)).filter(|&index| bit(index));
        format!("{:X}", set.map(|index| 1 << (index % 4)).sum::<u32>())
    });
    format!("u0x{}", digits.collect::<String>())
}

/// The instructions of a function.
#[derive(Default)]
pub struct Body {
    pub text: String,
    count: u32,
}

impl Body {
    pub fn effect(&mut self, instruction: impl fmt::Display) {
        _ = writeln!(self.text, "  {instruction}");
    }

    /// Appends an instruction, and gives the name of its result.
    pub fn value(&mut self, instruction: impl fmt::Display) -> String {
        self.count += 1;
        _ = writeln!(self.text, "  %v{} = {instruction}", self.count);
        format!("%v{}", self.count)
    }

    pub fn select(&mut self, ty: Ty, condition: &str, yes: &str, no: &str) -> String {
        self.value(format!("select {} {condition}, {ty} {yes}, {ty} {no}", ty.with_bits(1)))
    }

    /// Adds a value to the hash. Every NaN counts the same, since targets make different ones.
    pub fn observe(&mut self, ty: Ty, value: &str) {
        if ty.lanes > 0 {
            for lane in 0..ty.lanes {
                let lane = self.value(format!("extractelement {ty} {value}, i32 {lane}"));
                self.observe(ty.lane(), &lane);
            }
        } else if ty.float.is_some() {
            let bits = self.value(format!("bitcast {ty} {value} to i{}", ty.bits));
            let is_nan = self.value(format!("fcmp uno {ty} {value}, {value}"));
            let bits = self.select(int(ty.bits), &is_nan, "-1", &bits);
            self.observe(int(ty.bits), &bits);
        } else if ty.bits == 32 {
            self.effect(format!("call void @mix(i32 {value})"));
        } else {
            for shift in (0..ty.bits).step_by(32) {
                let part = self.value(format!("lshr {ty} {value}, {shift}"));
                let cast = if ty.bits < 32 { "zext" } else { "trunc" };
                let word = self.value(format!("{cast} {ty} {part} to i32"));
                self.observe(int(32), &word);
            }
        }
    }
}

/// Defines `@nameN`, a C string.
pub fn name_constant(number: usize, name: &str) -> String {
    format!("@name{number} = private constant [{} x i8] c\"{name}\\00\"\n", name.len() + 1)
}
