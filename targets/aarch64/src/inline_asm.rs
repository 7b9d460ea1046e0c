//! The constraints, register names and operand modifiers of inline assembly.

mod snippets;

use lower::assembly::*;
use machine::Frame;
use machine::assembly::*;
use mc::Text;
use mir::assembly::*;
use mir::{Base, LowType, PReg, RegSet, Ty};
use target::{Feature, FeatureSet};

use crate::FEATURES;
use crate::immediate::{encode_bitmask, is_arithmetic};
use crate::regs::*;
use crate::subtarget::Subtarget;

const STACK_POINTER: PReg = x(31);
const CONDITIONS: [&str; 16] = [
    "eq", "ne", "cs", "hs", "cc", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le",
];

static SYNTAX: Syntax = Syntax {
    comment: "//",
    private_prefix: ".L",
    jump: "b",
    push: [16, 0],
    intel: None,
    unused_registers: &["nzcv", "fpcr", "fpsr", "fpmr", "ffr", "za", "zt", "xzr", "wzr"],
    stack_pointer: STACK_POINTER,
    any_register: x(0),
    link_register: Some(LINK),
};

/// The features that are versions of the architecture, from the newest that GNU `as` 2.40 knows.
const VERSIONS: [&str; 13] = [
    "v8r", "v9.3a", "v9.2a", "v9.1a", "v9a", "v8.8a", "v8.7a", "v8.6a", "v8.5a", "v8.4a", "v8.3a",
    "v8.2a", "v8.1a",
];
/// The extensions that it and LLVM's assembler both know, each after its feature if that differs.
const EXTENSIONS: &str = "crc lse pan lor ras rdm:rdma fullfp16:fp16 fp16fml spe:profile rcpc dotprod \
    complxnum:compnum aes sha2 sha3 sm4 sb predres rand:rng ssbs mte:memtag bf16 i8mm ls64 flagm \
    pauth mops hbc cssc sve sve2 f32mm f64mm sve-aes:sve2-aes sve-sha3:sve2-sha3 sve-sm4:sve2-sm4 \
    sve-bitperm:sve2-bitperm sme";

/// The directive that allows these features, and no others.
pub fn architecture(features: &FeatureSet) -> String {
    let version = VERSIONS.into_iter().find(|name| FEATURES.has(features, name)).unwrap_or("v8a");
    let (number, profile) = version.split_at(version.len() - 1);
    let rows = EXTENSIONS.split(' ').map(|row| row.split_once(':').unwrap_or((row, row)));
    let extensions = rows.filter(|row| FEATURES.has(features, row.0)).flat_map(|row| ["+", row.1]);
    format!("\t.arch arm{number}-{profile}{}\n", extensions.collect::<String>())
}

/// The directives that allow one more extension. GNU `as` has most only in later versions, and two
/// under no name. `.arch` sorts before the others, which it would undo.
pub fn enabling(feature: Feature) -> impl Iterator<Item = String> {
    let name = FEATURES.name(feature);
    let mut rows = EXTENSIONS.split(' ').filter_map(|row| row.split_once(':'));
    let own = rows.find(|row| row.0 == name).map_or(name, |row| row.1);
    let version = (!matches!(name, "crc" | "aes" | "sha2")).then(|| ".arch armv8.6-a".to_owned());
    let extension =
        (!matches!(name, "jsconv" | "fptoint")).then(|| format!(".arch_extension {own}"));
    version.into_iter().chain(extension)
}

/// The same as [`architecture`], unless it would only take away what the assembler's own arguments allow.
pub fn opening(features: &FeatureSet) -> String {
    Some(architecture(features))
        .filter(|it| *it != architecture(&FeatureSet::EMPTY))
        .unwrap_or_default()
}

/// Whether one `mov` can make a value of this width.
fn is_movable(value: u64, is_wide: bool) -> bool {
    let all = if is_wide { u64::MAX } else { u32::MAX.into() };
    let is_one_half = |bits: u64| (0..4).any(|half| bits & !(0xffff << (16 * half)) == 0);
    value <= all && (is_one_half(value) || is_one_half(!value & all) || is_bitmask(value, is_wide))
}

fn is_bitmask(value: u64, is_wide: bool) -> bool {
    match is_wide {
        true => encode_bitmask(value as i64, true).is_some(),
        false => {
            u32::try_from(value).is_ok_and(|it| encode_bitmask((it as i32).into(), false).is_some())
        }
    }
}

/// A register's name in the view that `letter` gives, if it has that view.
fn view(register: PReg, letter: char) -> Option<String> {
    let number = number(register.into());
    match (SIMD.touches(register), letter) {
        (false, 'x') if register == STACK_POINTER => Some("sp".to_owned()),
        (false, 'w') if register == STACK_POINTER => Some("wsp".to_owned()),
        (false, 'w' | 'x') | (true, 'b' | 'h' | 's' | 'd' | 'q' | 'z') => {
            Some(format!("{letter}{number}"))
        }
        _ => None,
    }
}

fn copy(text: &mut Text, to: PReg, from: PReg) {
    let lanes = if SIMD.touches(to) { ".16b" } else { "" };
    write!(text, "mov {}{lanes}, {}{lanes}", name(to), name(from));
}

impl Subtarget {
    fn in_simd(&self, ty: LowType) -> Option<Registers> {
        let carrier = match ty.total_bits() {
            ..=32 => Ty::F32,
            33..=64 => Ty::F64,
            128 => ty.exact().unwrap_or(Ty::V2S64),
            _ => return None,
        };
        (self.has_simd && !ty.scalable).then_some(Registers::any(carrier))
    }

    /// A pair starts at an even register, as `casp` needs.
    fn in_general(&self, ty: LowType) -> Option<Registers> {
        let registers = Registers::general(Ty::S64, ty).filter(|_| !ty.scalable)?;
        let even = x_range(0, 15).every(2);
        Some(if registers.second.is_some() { registers.among(even) } else { registers })
    }
}

impl Dialect for Subtarget {
    fn syntax(&self) -> &'static Syntax {
        &SYNTAX
    }

    fn snippet(&self, purpose: Purpose) -> Option<Snippet> {
        snippets::snippet(self, purpose)
    }

    fn float_controls(&self) -> Vec<FloatControl> {
        snippets::float_controls(self)
    }

    fn constraint(&self, code: &str, operand: Wanted) -> Option<Constraint> {
        if let Some(name) = code.strip_prefix("@cc") {
            let condition = CONDITIONS.iter().find(|known| **known == name)?;
            let is_int = operand.ty.is_some_and(LowType::is_int);
            return is_int.then_some(Constraint::Flag(condition, Registers::any(Ty::S64)));
        }
        let registers = match code {
            "I" => return operand.signed_if(|value| value >= 0 && is_arithmetic(value)),
            "J" => {
                return operand
                    .signed_if(|value| value <= 0 && is_arithmetic(value.wrapping_neg()));
            }
            "K" | "L" => return operand.unsigned_if(|value| is_bitmask(value, code == "L")),
            "M" | "N" => return operand.unsigned_if(|value| is_movable(value, code == "N")),
            "Z" | "z" => return operand.signed_if(|value| value == 0),
            "S" => return Some(Constraint::Symbol),
            "Q" | "Ump" => return Some(Constraint::Memory),
            "r" => self.in_general(operand.ty?)?,
            "w" => self.in_simd(operand.ty?)?,
            "x" => self.in_simd(operand.ty?)?.among(v_range(0, 15)),
            "y" => self.in_simd(operand.ty?)?.among(v_range(0, 7)),
            _ => return None,
        };
        Some(Constraint::Registers(registers))
    }

    fn register(&self, name: &str) -> Option<Register> {
        let among = |stems: &[&str], count| stems.iter().find_map(|it| numbered(name, it, count));
        let register = match name {
            "sp" | "wsp" => STACK_POINTER,
            "fp" => FRAME_POINTER,
            "lr" => LINK,
            _ => among(&["x", "w", "r"], 31)
                .map(x)
                .or_else(|| among(&["v", "b", "h", "s", "d", "q", "z"], 32).map(v))
                .or_else(|| among(&["p", "pn"], 16).map(p))?,
        };
        Some(register.into())
    }

    fn starting_at(&self, register: Register, ty: LowType) -> Option<Registers> {
        let registers = match SIMD.touches(register.units) {
            true => self.in_simd(ty)?,
            false if PREDICATES.touches(register.units) => return None,
            false => self.in_general(ty)?,
        };
        let fits = registers.second.is_none() || register.units.unit() < LINK.unit();
        fits.then_some(registers.at(register))
    }

    fn off_limits(&self, ty: Ty) -> RegSet {
        let frame = RegSet::of(&[BASE_POINTER, FRAME_POINTER]);
        let general = x_range(0, 31).without(GENERAL) | frame | self.reserved;
        if ty.is_vector() { general | HALF_PRESERVED } else { general }
    }

    fn spare_registers(&self) -> Vec<PReg> {
        vec![x(16), x(17), LINK, BASE_POINTER, FRAME_POINTER]
    }
}

impl Spelling for Subtarget {
    fn state(&self, _: &[u8]) -> State {
        let (open, restore) = (opening(&self.features), architecture(&self.features));
        State { open, restore, close: String::new() }
    }

    fn frame_registers(&self, frame: &Frame) -> RegSet {
        RegSet::of(&[BASE_POINTER, FRAME_POINTER]).without(crate::frame::allocatable(self, frame))
    }

    fn spell(&self, text: &mut Text, operand: Shown, style: Style) -> Option<()> {
        match (operand, style.modifier) {
            (Shown::Registers { first, .. }, None) => text.push(&name(first.units)),
            (Shown::Registers { second, .. }, Some('H')) => text.push(&name(second?.units)),
            (Shown::Registers { first: Register { units: base, .. }, .. }, Some('a'))
            | (Shown::Memory(Address::Register(base), _), None | Some('a')) => {
                write!(text, "[{}]", name(base));
            }
            (Shown::Registers { first, .. }, Some(letter)) => {
                text.push(&view(first.units, letter)?)
            }
            (Shown::Integer(0), Some(letter @ ('w' | 'x'))) => write!(text, "{letter}zr"),
            (Shown::Integer(value), None | Some('w' | 'x' | 'a')) => write!(text, "{value}"),
            (Shown::Symbol(symbol, offset), None | Some('a')) => text.push_sum(symbol, offset),
            _ => return None,
        }
        Some(())
    }

    fn step(&self, text: &mut Text, step: Step<Shown>) {
        match step {
            Step::Load(to, _, Shown::Registers { first: from, .. })
            | Step::Store(from, _, Shown::Registers { first: to, .. }) => {
                copy(text, to.units, from.units)
            }
            Step::Load(register, _, Shown::Memory(Address::Register(base), offset))
            | Step::Store(register, _, Shown::Memory(Address::Register(base), offset)) => {
                let mnemonic = if matches!(step, Step::Load(..)) { "ldr" } else { "str" };
                write!(text, "{mnemonic} {}, [{}, #{offset}]", name(register.units), name(base));
            }
            Step::Point(register, base, offset) => {
                let base = match base {
                    Base::StackPointer => STACK_POINTER,
                    Base::FramePointer => FRAME_POINTER,
                    Base::BasePointer => BASE_POINTER,
                };
                let (to, mnemonic) = (name(register), if offset < 0 { "sub" } else { "add" });
                let mut pages = offset.unsigned_abs() >> 12;
                write!(text, "{mnemonic} {to}, {}, #{}", name(base), offset.unsigned_abs() & 0xfff);
                while pages > 0 {
                    write!(text, "\n\t{mnemonic} {to}, {to}, #{}, lsl #12", pages.min(0xfff));
                    pages -= pages.min(0xfff);
                }
            }
            Step::Flag(condition, Shown::Registers { first, .. }) => {
                write!(text, "cset {}, {condition}", name(first.units));
            }
            Step::Save(register) => write!(text, "str {}, [sp, #-16]!", name(register)),
            Step::Restore(register) => write!(text, "ldr {}, [sp], #16", name(register)),
            _ => {
                unreachable!("memory is reached through a register, and there is no register stack")
            }
        }
    }
}
