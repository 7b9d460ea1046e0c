//! The constraints, register names and operand modifiers of inline assembly.
//!
//! Where the FPU lacks `d16`–`d31`, those are the foreign registers, two units each.

mod snippets;
mod thumb1;

use lower::assembly::*;
use machine::Frame;
use machine::assembly::*;
use mc::Text;
use mir::assembly::*;
use mir::{LowType, PReg, RegSet, Ty};

use crate::immediate::modified;
use crate::regs::{self, *};
use crate::subtarget::{BASELINE, FEATURES, M_PROFILE, RESERVE_R9, Subtarget, V4T, V8};

const CONDITIONS: [&str; 16] = [
    "eq", "ne", "cs", "hs", "cc", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le",
];
const ALIASES: [&str; 7] = ["sb", "sl", "fp", "ip", "sp", "lr", "pc"];

static SYNTAX: Syntax = Syntax {
    comment: "@",
    private_prefix: ".L",
    jump: "b",
    push: [8, 0],
    intel: None,
    unused_registers: &["cpsr", "apsr", "fpscr", "vfpcc"],
    stack_pointer: SP,
    any_register: core(0),
    link_register: Some(LR),
};

/// From the newest that GNU `as` 2.40 knows, the versions that build attributes do not tell apart.
const VERSIONS: [&str; 11] =
    ["9.3", "9.2", "9.1", "9", "8.8", "8.7", "8.6", "8.5", "8.4", "8.3", "8.2"];

/// Each feature of Armv8, its name in `.arch_extension`, and a feature that makes that needless.
/// GNU `as` has the first five only from Armv8.2 on.
const EXTENSIONS: [(&str, &str, &str); 10] = [
    ("dotprod", "dotprod", "v8.4a"),
    ("fullfp16", "fp16", ""),
    ("fp16fml", "fp16fml", "v8.4a"),
    ("bf16", "bf16", "v8.6a"),
    ("i8mm", "i8mm", ""),
    ("neon", "simd", ""),
    ("aes", "crypto", ""),
    ("sha2", "crypto", "aes"),
    ("ras", "ras", "v8.2a"),
    ("sb", "sb", "v8.5a"),
];

/// The directives that allow every instruction of the CPU.
pub fn all_instructions(cpu: Subtarget) -> String {
    let has = |name: &str| FEATURES.has(&cpu.features, name);
    let mut lines = crate::attributes::selection(cpu);
    if cpu.has(M_PROFILE) {
        return lines;
    }
    let version = VERSIONS.into_iter().find(|number| has(&format!("v{number}a")));
    let version = version.or(EXTENSIONS[..5].iter().any(|row| has(row.0)).then_some("8.2"));
    lines.extend(version.map(|number| format!("\t.arch armv{number}-a\n")));
    let extensions = EXTENSIONS.iter().filter(|_| cpu.has(V8) || version.is_some());
    let extensions = extensions.filter(|row| has(row.0) && !has(row.2));
    lines.extend(extensions.map(|row| format!("\t.arch_extension {}\n", row.1)));
    lines
}

/// The register that holds `1 << log2_units` singles, by its number.
fn numbered_vfp(cpu: &Subtarget, number: u8, log2_units: u8) -> Register {
    match number << log2_units {
        single if single < 32 || cpu.has_large_fpu() => cpu.fpu_register(single, log2_units).into(),
        single => Register { file: File::Foreign, units: PReg::wide(single - 32, log2_units) },
    }
}

/// How many singles come before a register, if it is not a core register.
fn position(register: Register) -> Option<u8> {
    match register.file {
        File::Allocated => is_vfp(register.units).then(|| regs::position(register.units)),
        _ => Some(register.units.unit() + 32),
    }
}

fn name(register: Register) -> String {
    let log2_units = register.units.log2_units();
    match position(register) {
        Some(at) => format!("{}{}", ["s", "d", "q"][usize::from(log2_units)], at >> log2_units),
        None => Name(register.units).to_string(),
    }
}

/// The low and high doubles of a quadword register.
fn halves(register: Register) -> Option<[String; 2]> {
    let at = position(register).filter(|_| register.units.log2_units() == 2)?;
    Some([0, 1].map(|half| format!("d{}", at / 2 + half)))
}

impl Subtarget {
    fn general(self) -> RegSet {
        if self.is_thumb1() { LOW } else { CORE }
    }

    /// A pair starts at an even register, as `ldrd` and `ldrexd` need.
    fn in_core(self, ty: LowType, members: Option<RegSet>) -> Option<Registers> {
        let registers = Registers::general(Ty::S32, ty)?;
        let pairs = || members.unwrap_or(self.general()) & RegSet::range(0, 10).every(2);
        Some(Registers { members: registers.second.map(|_| pairs()).or(members), ..registers })
    }

    /// A VFP register among the first `singles`.
    fn in_vfp(self, ty: LowType, singles: u8) -> Option<Registers> {
        let among = |any: Registers, most: u8| {
            let members = self.fpu_units(singles.min(most)).every(1 << any.log2_units);
            let is_limited = self.fpu_units(singles.min(most)) != self.fpu_units(most);
            if is_limited { any.among(members) } else { any }
        };
        let first = self.fpu_units(singles);
        let registers = match ty.total_bits() {
            ..=32 => among(Registers::any(Ty::F32), 32),
            64 => among(Registers { log2_units: 1, ..Registers::any(Ty::F64) }, 64),
            128 if self.has_vectors() => {
                among(Registers { log2_units: 2, ..Registers::any(QUAD_VECTOR) }, 64)
            }
            128 => {
                let staged = Registers::through_memory(File::Allocated, first.every(4));
                Registers { log2_units: 2, ..staged }
            }
            _ => return None,
        };
        self.has_vfp().then_some(registers)
    }

    fn accepts(self, code: &str, value: i32) -> bool {
        let is_modified = |value: i32| modified(self.is_thumb(), value as u32).is_some();
        match code {
            "j" => self.has(BASELINE) && u16::try_from(value).is_ok(),
            _ if self.is_thumb1() => thumb1::accepts(code, value),
            "I" => is_modified(value),
            "J" => (-4095..=4095).contains(&value),
            "K" => is_modified(!value),
            "L" => is_modified(value.wrapping_neg()),
            "M" => (0..=32).contains(&value) || value.count_ones() == 1,
            _ => false,
        }
    }

    fn part(self, registers: (Register, Option<Register>), letter: char) -> Option<String> {
        let (first, second) = registers;
        Some(match letter {
            'P' | 'q' => name(first),
            'H' => name(second?),
            'Q' | 'R' if (letter == 'Q') == self.big_endian => name(second?),
            'Q' | 'R' => name(first),
            'e' | 'f' => halves(first)?[usize::from(letter == 'f')].clone(),
            'y' => position(first).map(|at| format!("d{}[{}]", at / 2, at % 2))?,
            'a' => format!("[{}]", name(first)),
            'M' => match second {
                Some(second) => format!("{{{}, {}}}", name(first), name(second)),
                None => format!("{{{}}}", name(first)),
            },
            _ => return None,
        })
    }
}

impl Dialect for Subtarget {
    fn syntax(&self) -> &'static Syntax {
        &SYNTAX
    }

    fn snippet(&self, purpose: Purpose) -> Option<Snippet> {
        snippets::snippet(purpose)
    }

    fn float_controls(&self) -> Vec<FloatControl> {
        snippets::float_controls(*self)
    }

    fn constraint(&self, code: &str, operand: Wanted) -> Option<Constraint> {
        if let Some(name) = code.strip_prefix("@cc").filter(|_| !self.is_thumb1()) {
            let condition = CONDITIONS.iter().find(|known| **known == name)?;
            let is_int = operand.ty.is_some_and(LowType::is_int);
            return is_int.then_some(Constraint::Flag(condition, Registers::any(Ty::S32)));
        }
        let registers = match code {
            "Q" | "Um" | "Un" | "Uq" | "Us" | "Ut" | "Uv" | "Uy" => {
                return Some(Constraint::Memory);
            }
            "l" if self.is_thumb() => self.in_core(operand.ty?, Some(LOW))?,
            "r" | "l" => self.in_core(operand.ty?, None)?,
            "h" if self.is_thumb() => self.in_core(operand.ty?, Some(RegSet::range(8, 12)))?,
            "Te" => self.in_core(operand.ty?, Some(self.general().every(2)))?,
            "To" => self.in_core(
                operand.ty.filter(|ty| ty.bits <= 32)?,
                Some(self.general().without(CORE.every(2))),
            )?,
            "w" => self.in_vfp(operand.ty?, 64)?,
            "t" => self.in_vfp(operand.ty?, 32)?,
            "x" => self.in_vfp(operand.ty?, 16)?,
            _ => {
                let fits =
                    |value| i32::try_from(value).is_ok_and(|value| self.accepts(code, value));
                return operand.signed_if(fits);
            }
        };
        Some(Constraint::Registers(registers))
    }

    fn register(&self, name: &str) -> Option<Register> {
        let alias = ALIASES.iter().position(|alias| *alias == name).map(|index| 9 + index as u8);
        let mut files = [("s", 32), ("d", 32), ("q", 16)].into_iter().zip(0..);
        alias.or_else(|| numbered(name, "r", 16)).map(|number| core(number).into()).or_else(|| {
            files.find_map(|((stem, count), log2)| {
                Some(numbered_vfp(self, numbered(name, stem, count)?, log2))
            })
        })
    }

    fn starting_at(&self, register: Register, ty: LowType) -> Option<Registers> {
        let (registers, fits) = match position(register) {
            Some(at) => {
                let registers = self.in_vfp(ty, 64)?;
                let has_width = at < 32 || registers.log2_units > 0;
                (registers, has_width && at.is_multiple_of(1 << registers.log2_units))
            }
            None => {
                let registers = self.in_core(ty, None)?;
                let last = if registers.second.is_some() { ARM_FRAME_POINTER } else { LR };
                (registers, register.units.unit() <= last.unit())
            }
        };
        fits.then_some(registers.at(register))
    }

    fn off_limits(&self, _: Ty) -> RegSet {
        let platform = if self.has(RESERVE_R9) { PLATFORM } else { SP };
        RegSet::of(&[IP, SP, PC, BASE_POINTER, self.frame_pointer(), platform])
    }

    fn spare_registers(&self) -> Vec<PReg> {
        let ip = (!self.is_thumb1()).then_some(IP);
        ip.into_iter().chain([BASE_POINTER, self.frame_pointer()]).collect()
    }

    /// The function that is jumped to may be in either instruction set, so both frame pointers
    /// are loaded.
    fn non_local_jump(&self) -> ir::Result<[(String, &'static str); 2]> {
        if self.is_thumb1() {
            return Ok(thumb1::non_local_jump());
        }
        let set = format!(
            "adr ip, 0f\n\torr ip, ip, #{}\n\tstr ip, [r0, #4]\n\tmov r0, #0\n\tb 1f\n\
             \t.p2align 2\n0:\tmov r0, #1\n1:",
            u8::from(self.is_thumb())
        );
        let jump = format!(
            "ldr r7, [r0]\n\tmov r11, r7\n\tldr ip, [r0, #4]\n\tldr r0, [r0, #8]\n\t\
             mov sp, r0\n\t{} ip",
            if self.has(V4T) { "bx" } else { "mov pc," }
        );
        Ok([(set, "={r0},{r0}"), (jump, "{r0}")])
    }
}

impl Spelling for Subtarget {
    fn state(&self, _: &[u8]) -> State {
        let open = all_instructions(*self);
        let restore = format!("{open}\t.{}\n", if self.is_thumb() { "thumb" } else { "arm" });
        State { open, restore, close: String::new() }
    }

    fn frame_registers(&self, frame: &Frame) -> RegSet {
        let candidates = RegSet::of(&[BASE_POINTER, self.frame_pointer()]);
        candidates.without(crate::frame::allocatable(*self, frame))
    }

    fn spell(&self, text: &mut Text, operand: Shown, style: Style) -> Option<()> {
        match (operand, style.modifier) {
            (Shown::Registers { first, .. }, None) => text.push(&name(first)),
            (Shown::Registers { first, second, .. }, Some(letter)) => {
                text.push(&self.part((first, second), letter)?);
            }
            (Shown::Memory(Address::Register(base), _), None | Some('a' | 'A')) => {
                write!(text, "[{}]", Name(base));
            }
            (Shown::Memory(Address::Register(base), _), Some('m')) => {
                write!(text, "{}", Name(base))
            }
            (Shown::Integer(value), None) => write!(text, "#{value}"),
            (Shown::Integer(value), Some('a')) => write!(text, "{value}"),
            (Shown::Integer(value), Some('B')) => write!(text, "{}", !value),
            (Shown::Integer(value), Some('L')) => write!(text, "{}", value as u16),
            (Shown::Symbol(symbol, offset), None | Some('a')) => text.push_sum(symbol, offset),
            _ => return None,
        }
        Some(())
    }

    fn step(&self, text: &mut Text, step: Step<Shown>) {
        match step {
            _ if self.is_thumb1() && thumb1::step(*self, text, step) => {}
            Step::Load(to, _, Shown::Registers { first: from, .. })
            | Step::Store(from, _, Shown::Registers { first: to, .. }) => {
                let mnemonic = if position(to).is_some() { "vmov.f64" } else { "mov" };
                write!(text, "{mnemonic} {}, {}", name(to), name(from));
            }
            Step::Load(register, _, Shown::Memory(Address::Register(base), offset))
            | Step::Store(register, _, Shown::Memory(Address::Register(base), offset))
                if position(register).is_none() =>
            {
                let mnemonic = if matches!(step, Step::Load(..)) { "ldr" } else { "str" };
                write!(text, "{mnemonic} {}, [{}, #{offset}]", name(register), Name(base));
            }
            Step::Point(register, base, offset) => {
                let base = self.base_register(base);
                let (to, mnemonic) = (Name(register), if offset < 0 { "sub" } else { "add" });
                write!(text, "mov {to}, {}", Name(base));
                let bytes = [0, 8, 16, 24].map(|shift| offset.unsigned_abs() & 0xff << shift);
                for byte in bytes.into_iter().filter(|&byte| byte != 0) {
                    write!(text, "\n\t{mnemonic} {to}, {to}, #{byte}");
                }
            }
            Step::Load(register, _, Shown::Memory(Address::Register(base), _))
            | Step::Store(register, _, Shown::Memory(Address::Register(base), _)) => {
                let mnemonic = if matches!(step, Step::Load(..)) { "vldmia" } else { "vstmia" };
                let [low, high] = halves(register).unwrap_or_default();
                write!(text, "{mnemonic} {}, {{{low}, {high}}}", Name(base));
            }
            Step::Flag(condition, Shown::Registers { first, .. }) => {
                let name = name(first);
                write!(text, "mov {name}, #0\n\tit {condition}\n\tmov{condition} {name}, #1");
            }
            Step::Save(register) => write!(text, "str {}, [sp, #-8]!", Name(register)),
            Step::Restore(register) => write!(text, "ldr {}, [sp], #8", Name(register)),
            _ => {
                unreachable!("memory is reached through a register, and there is no register stack")
            }
        }
    }
}
