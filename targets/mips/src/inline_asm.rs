//! The constraints, register names and operand modifiers of inline assembly.
//!
//! The foreign registers are LO and HI.

mod snippets;

use lower::assembly::*;
use machine::Frame;
use machine::assembly::*;
use mc::Text;
use mir::assembly::*;
use mir::{Base, LowType, PReg, RegSet, Ty};

use crate::inst::Op;
use crate::regs::*;
use crate::subtarget::{FloatMode, Subtarget};
use crate::{FEATURES, Mips};

const ACCUMULATORS: [&str; 2] = ["lo", "hi"];

const O32_SYNTAX: Syntax = Syntax {
    comment: "#",
    private_prefix: "$",
    jump: "b",
    push: [24, 16],
    intel: None,
    unused_registers: &["$fcc", "$ac", "$hi", "$lo", "hi", "lo", "$mpl", "$p", "$msair", "$msacsr"],
    stack_pointer: SP,
    any_register: V0,
    link_register: Some(RA),
};

const N64_SYNTAX: Syntax = Syntax { push: [16, 0], ..O32_SYNTAX };

/// The directives that allow the CPU's extensions. Each has the name of its feature.
pub fn extensions(cpu: &Subtarget) -> String {
    let names = ["dsp", "dspr2", "dspr3", "mt", "virt", "eva", "crc", "ginv", "mips3d", "msa"];
    let names = names.into_iter().filter(|name| FEATURES.has(&cpu.features, name));
    // GNU `as` refuses these two where floating-point registers may be narrow.
    let names =
        names.filter(|name| cpu.float == FloatMode::Fp64 || !["mips3d", "msa"].contains(name));
    names.map(|name| format!("\t.set {name}\n")).collect()
}

fn accumulator(index: usize) -> Register {
    Register { file: File::Foreign, units: PReg::new(index as u8) }
}

fn spelled(register: Register) -> String {
    match (register.file, register.units.unit()) {
        (File::Allocated, unit @ ..FIRST_FLOAT) => format!("${unit}"),
        (File::Allocated, unit) => format!("$f{}", unit - FIRST_FLOAT),
        (_, unit) => format!("${}", ACCUMULATORS[usize::from(unit)]),
    }
}

impl Mips {
    fn in_float(&self, ty: LowType) -> Option<Registers> {
        let carrier = match ty.total_bits() {
            32 => Ty::F32,
            64 => Ty::F64,
            _ => return None,
        };
        let log2_units = self.cpu.float_file().register(0, carrier).log2_units();
        self.cpu.has_fpu().then_some(Registers { log2_units, ..Registers::any(carrier) })
    }

    /// Which word of a pair a modifier means: the second, the least or the most significant.
    fn word_index(&self, modifier: Option<char>) -> Option<usize> {
        match modifier {
            None | Some('z') => Some(0),
            Some('D') => Some(1),
            Some(letter @ ('L' | 'M')) => Some(usize::from((letter == 'L') == self.cpu.big_endian)),
            _ => None,
        }
    }
}

impl Dialect for Mips {
    fn syntax(&self) -> &'static Syntax {
        if self.cpu.is_64_bit() { &N64_SYNTAX } else { &O32_SYNTAX }
    }

    fn snippet(&self, purpose: Purpose) -> Option<Snippet> {
        snippets::snippet(&self.cpu, purpose)
    }

    fn float_controls(&self) -> Vec<FloatControl> {
        snippets::float_controls(&self.cpu)
    }

    fn constraint(&self, code: &str, operand: Wanted) -> Option<Constraint> {
        let is_half = |value| i16::try_from(value).is_ok();
        let registers = match code {
            "I" => return operand.signed_if(is_half),
            "J" => return operand.signed_if(|value| value == 0),
            "K" => return operand.unsigned_if(|value| value <= 0xffff),
            "L" => return operand.signed_if(|value| value & 0xffff == 0 && is_half(value >> 16)),
            "N" => return operand.signed_if(|value| (-65535..0).contains(&value)),
            "O" => return operand.signed_if(|value| (-16384..16384).contains(&value)),
            "P" => return operand.signed_if(|value| (1..=65535).contains(&value)),
            "R" | "ZC" => return Some(Constraint::Memory),
            "r" | "d" | "y" => Registers::general(self.cpu.word, operand.ty?),
            "f" => self.in_float(operand.ty?),
            "c" => self.starting_at(T9.into(), operand.ty?),
            "v" => self.starting_at(V1.into(), operand.ty?),
            "l" => self.starting_at(accumulator(0), operand.ty?),
            _ => None,
        };
        registers.map(Constraint::Registers)
    }

    fn register(&self, name: &str) -> Option<Register> {
        let name = name.strip_prefix('$').unwrap_or(name);
        let find = |names: &[&str]| names.iter().position(|known| *known == name);
        let alias = find(general_names(self.cpu.is_64_bit()))
            .map(|unit| unit as u8)
            .or((name == "s8").then_some(FP.unit()));
        let float =
            || numbered(name, "f", 32).or(numbered(name, "w", 32)).map(|it| FIRST_FLOAT + it);
        let unit = alias.or_else(|| numbered(name, "", 32)).or_else(float);
        unit.map(|unit| PReg::new(unit).into()).or_else(|| find(&ACCUMULATORS).map(accumulator))
    }

    fn starting_at(&self, register: Register, ty: LowType) -> Option<Registers> {
        let unit = register.units.unit();
        let (registers, fits) = if unit >= FIRST_FLOAT {
            let registers = self.in_float(ty)?;
            let is_any = self.cpu.float_file() == FloatFile::Wide || ty.total_bits() == 32;
            (registers, is_any || unit.is_multiple_of(2))
        } else {
            let registers = Registers::general(self.cpu.word, ty)?;
            let has_next = register.file == File::Allocated && register.units != RA;
            (registers, has_next || registers.second.is_none())
        };
        fits.then_some(registers.at(register))
    }

    fn overlapping(&self, register: PReg) -> RegSet {
        match self.cpu.float_file() {
            FloatFile::Even => register.units() | whole_registers(register.units()),
            _ => register.units(),
        }
    }

    fn off_limits(&self, ty: Ty) -> RegSet {
        let file = self.cpu.float_file();
        let class = &file.classes()[usize::from(file.class_of()[ty.index()].0)];
        let others = if class.log2_units == 0 { !class.members } else { !FLOATS };
        others | RegSet::of(&[FP, S7])
    }

    fn spare_registers(&self) -> Vec<PReg> {
        vec![RA, S7, FP]
    }
}

impl Spelling for Mips {
    /// As with GCC, the assembler fills a statement's delay slots and expands its macros.
    fn state(&self, template: &[u8]) -> State {
        const POP: &str = "\t.set pop\n";
        let own = format!("\t.set at\n\t.set macro\n\t.set reorder\n{}", extensions(&self.cpu));
        let push = |count: usize| "\t.set push\n".repeat(count);
        // The template's own pushes and pops need not pair up.
        let (mut pushes, mut pops) = (0, 0);
        for line in mc::lines(template).filter(|line| line.name == b".set") {
            match line.operands.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').next()
            {
                Some(b"push") => pushes += 1,
                Some(b"pop") if pushes > 0 => pushes -= 1,
                Some(b"pop") => pops += 1,
                _ => {}
            }
        }
        State {
            open: push(1) + &own + &push(pops),
            restore: POP.repeat(pushes + 1) + &push(1) + &own,
            close: POP.to_owned(),
        }
    }

    fn frame_registers(&self, frame: &Frame) -> RegSet {
        let pointers = RegSet::of(&[FP, S7]).without(crate::frame::allocatable(&self.cpu, frame));
        // Under n64 the caller relies on `$gp`, even where this function does not.
        if frame.needs.uses_global_pointer || self.cpu.is_64_bit() && self.cpu.abicalls {
            pointers | GP.units()
        } else {
            pointers
        }
    }

    fn spell(&self, text: &mut Text, operand: Shown, style: Style) -> Option<()> {
        match (operand, style.modifier) {
            (Shown::Registers { first, second, .. }, modifier) => {
                let register = [Some(first), second][self.word_index(modifier)?];
                text.push(&spelled(register.or((modifier != Some('D')).then_some(first))?));
            }
            (Shown::Memory(Address::Register(base), _), modifier) => {
                write!(text, "{}({})", 4 * self.word_index(modifier)?, spelled(base.into()));
            }
            (Shown::Integer(0), Some('z')) => text.push("$0"),
            (Shown::Integer(value), None | Some('d' | 'z')) => write!(text, "{value}"),
            (Shown::Integer(value), Some('X')) => write!(text, "{value:#x}"),
            (Shown::Integer(value), Some('x')) => write!(text, "{:#x}", value as u16),
            (Shown::Integer(value), Some('m')) => write!(text, "{}", value.wrapping_sub(1)),
            (Shown::Integer(value), Some('y')) if value.count_ones() == 1 => {
                write!(text, "{}", value.trailing_zeros());
            }
            (Shown::Symbol(symbol, offset), None) => text.push_sum(symbol, offset),
            _ => return None,
        }
        Some(())
    }

    fn step(&self, text: &mut Text, step: Step<Shown>) {
        let ops = [Op::Lw, Op::Sw, Op::Addu, Op::Addiu];
        let [load, store, add, add_immediate] =
            ops.map(|op| op.sized(self.cpu.word).row().mnemonic);
        let [pushed, place] = self.syntax().push;
        match step {
            Step::Load(to, ty, Shown::Registers { first: from, .. })
            | Step::Store(from, ty, Shown::Registers { first: to, .. }) => {
                let [target, source] = [to, from].map(spelled);
                match (to.file, from.file, ty.exact()) {
                    (File::Foreign, ..) => write!(text, "mt{} {source}", &target[1..]),
                    (_, File::Foreign, _) => write!(text, "mf{} {target}", &source[1..]),
                    (.., Some(Ty::F32)) => write!(text, "mov.s {target}, {source}"),
                    (.., Some(Ty::F64)) => write!(text, "mov.d {target}, {source}"),
                    _ => write!(text, "move {target}, {source}"),
                }
            }
            Step::Load(register, _, Shown::Memory(Address::Register(base), offset))
            | Step::Store(register, _, Shown::Memory(Address::Register(base), offset)) => {
                let mnemonic = if matches!(step, Step::Load(..)) { load } else { store };
                write!(
                    text,
                    "{mnemonic} {}, {offset}({})",
                    spelled(register),
                    spelled(base.into())
                );
            }
            Step::Point(register, base, offset) => {
                let base = match base {
                    Base::StackPointer => SP,
                    Base::FramePointer => FP,
                    Base::BasePointer => S7,
                };
                let [to, base] = [register, base].map(|it| spelled(it.into()));
                write!(text, ".set noat\n\tli $1, {offset}\n\t{add} {to}, {base}, $1\n\t.set at");
            }
            // Under o32 the lowest 16 bytes belong to any function that the statement calls.
            Step::Save(register) => {
                let register = spelled(register.into());
                writeln!(text, "{add_immediate} $sp, $sp, -{pushed}");
                write!(text, "\t{store} {register}, {place}($sp)");
            }
            Step::Restore(register) => {
                writeln!(text, "{load} {}, {place}($sp)", spelled(register.into()));
                write!(text, "\t{add_immediate} $sp, $sp, {pushed}");
            }
            _ => unreachable!("memory is reached through a register, and there are no flags"),
        }
    }
}
