//! The constraints, register names and operand modifiers of inline assembly.
//!
//! The foreign registers are `mm0`–`mm7`.

mod snippets;

use ir::{Error, FloatKind, Result};
use lower::assembly::*;
use machine::Frame;
use machine::assembly::*;
use mc::Text;
use mir::assembly::*;
use mir::{Base, Lane, LowType, PReg, RegSet, Ty};

use crate::inst::{Length, Size};
use crate::regs::{self, *};
use crate::subtarget::{AVX, AVX512, AVX512BW, SSE2, Subtarget};

/// `a`, `b`, `c` and `d`, which have a high byte.
const LETTERED: RegSet = RegSet::range(0, 3);
const LEGACY: RegSet = RegSet::range(0, 7).without(RSP.units());
const SIZES: [Size; 4] = [Size::Byte, Size::Word, Size::Long, Size::Quad];
const CONDITIONS: [&str; 30] = [
    "a", "ae", "b", "be", "c", "e", "g", "ge", "l", "le", "na", "nae", "nb", "nbe", "nc", "ne",
    "ng", "nge", "nl", "nle", "no", "np", "ns", "nz", "o", "p", "pe", "po", "s", "z",
];

/// The bytes that saving a register takes, which keeps the stack aligned.
const PUSHED: i32 = 16;

static SYNTAX: Syntax = Syntax {
    comment: "#",
    private_prefix: ".L",
    jump: "jmp",
    push: [PUSHED, 0],
    intel: Some(["\t.intel_syntax noprefix\n", "\t.att_syntax\n"]),
    unused_registers: &[
        "dirflag", "fpsr", "fpcr", "fpsw", "fpcw", "flags", "eflags", "rflags", "df", "mxcsr",
        "redzone", "tmm", "bnd", "cr", "dr", "cs", "ds", "es", "fs", "gs", "ss", "ssp", "rip", "r",
    ],
    stack_pointer: RSP,
    any_register: RAX,
    link_register: None,
};

pub fn syntax_and_mode(is_64_bit: bool) -> String {
    format!("\t.att_syntax\n\t.code{}\n", if is_64_bit { 64 } else { 32 })
}

fn mmx(number: u8) -> Register {
    Register { file: File::Foreign, units: PReg::new(number) }
}

fn mask(number: u8) -> Register {
    PReg::new(FIRST_MASK + number).into()
}

fn x87(depth: u8) -> Register {
    Register { file: File::Stack, units: PReg::new(depth) }
}

fn high_byte(register: PReg) -> Option<&'static str> {
    ["ah", "ch", "dh", "bh"].get(usize::from(register.unit())).copied()
}

impl Subtarget {
    fn existing(&self, registers: RegSet) -> RegSet {
        if self.is_64_bit() { registers } else { registers.without(EXTENDED) }
    }

    fn in_general(&self, ty: LowType) -> Option<Registers> {
        let registers = Registers::general(self.word, ty)?;
        Some(if ty.total_bits() <= 8 && !self.is_64_bit() {
            registers.among(LETTERED)
        } else {
            registers
        })
    }

    /// Where a value could be in no register between statements, it passes through memory.
    fn in_vector(&self, ty: LowType, members: RegSet) -> Option<Registers> {
        let (bits, held) = (ty.total_bits(), members & self.vector_registers());
        let carrier = match bits {
            _ if !self.has(SSE2) || held.is_empty() || bits > self.vector_bits => None,
            ..=32 => Some(Ty::F32),
            33..=64 => Some(Ty::F64),
            128 | 256 | 512 => {
                let is_held = |it: &Ty| Ty::vectors(bits).any(|other| other == *it);
                Some(ty.exact().filter(is_held).unwrap_or(Ty::V2S64.with_bits(bits)))
            }
            _ => None,
        };
        let staged = [32, 64, 128, 256, 512].contains(&bits);
        let staged =
            staged.then(|| Registers::through_memory(File::Allocated, self.existing(members)));
        let all = self.vector_registers() & VECTORS;
        carrier
            .map(Registers::any)
            .map(|it| if held == all { it } else { it.among(held) })
            .or(staged)
    }

    fn in_mask(&self, ty: LowType) -> Option<Registers> {
        let bits = ty.total_bits().next_power_of_two().max(16);
        let is_held = self.has(if bits > 16 { AVX512BW } else { AVX512 });
        let carrier = Ty::fixed(Lane::S1, bits).filter(|_| is_held).map(Registers::any);
        (bits <= 64).then(|| carrier.unwrap_or(Registers::through_memory(File::Allocated, MASKS)))
    }

    fn in_class(&self, code: &str, ty: LowType) -> Option<Registers> {
        let single = |members| {
            self.in_general(ty).filter(|it| it.second.is_none()).map(|it| it.among(members))
        };
        let named = |register: Register| self.starting_at(register, ty);
        let any_of = |first: Register, count: u8| {
            let unit = first.units.unit();
            Some(named(first)?.among(RegSet::range(unit, unit + count - 1)))
        };
        match code {
            "r" | "l" => self.in_general(ty),
            "q" | "R" if self.is_64_bit() == (code == "q") => self.in_general(ty),
            "q" | "Q" => single(LETTERED),
            "R" => single(LEGACY),
            "a" | "A" => named(RAX.into()),
            "b" => named(RBX.into()),
            "c" => named(RCX.into()),
            "d" => named(RDX.into()),
            "S" => named(RSI.into()),
            "D" => named(RDI.into()),
            "v" if self.has_high_vectors() => self.in_vector(ty, VECTORS),
            "x" | "v" | "Yi" | "Yt" | "Y2" => self.in_vector(ty, XMMS),
            "Yz" => named(xmm(0).into()),
            "t" => named(x87(0)),
            "u" => named(x87(1)),
            "f" => any_of(x87(0), 8),
            "y" | "Ym" => any_of(mmx(0), 8),
            "k" | "Yk" => self.in_mask(ty),
            _ => None,
        }
    }

    /// A register's name for a value of `bits`, without its `%`.
    fn name_for(&self, register: Register, bits: u32) -> String {
        match (register.file, register.units.unit()) {
            (File::Stack, 0) => "st".to_owned(),
            (File::Stack, depth) => format!("st({depth})"),
            (File::Foreign, unit) => format!("mm{unit}"),
            (_, FIRST_XMM..) => {
                regs::name_at(register.units, Size::Long, Length::holding(bits / 8))
            }
            _ => {
                let bytes = bits.div_ceil(8).next_power_of_two().min(self.word_bytes());
                regs::name(register.units, SIZES[bytes.ilog2() as usize])
            }
        }
    }

    fn spell_register(
        &self,
        text: &mut Text,
        register: Register,
        bits: u32,
        style: Style,
    ) -> Option<()> {
        let is_general = register.file == File::Allocated && GPRS.touches(register.units);
        let name = match (style.modifier, is_general) {
            (Some('h'), true) => high_byte(register.units)?.to_owned(),
            (Some('b'), true) => self.name_for(register, 8),
            (Some('w'), true) => self.name_for(register, 16),
            (Some('k'), true) => self.name_for(register, 32),
            (Some('q' | 'V'), true) => self.name_for(register, 64),
            (Some('x'), false) => self.name_for(register, 128),
            (Some('t'), false) => self.name_for(register, 256),
            (Some('g'), false) => self.name_for(register, 512),
            (None | Some('A' | 'c' | 'P'), _) => self.name_for(register, bits),
            _ => return None,
        };
        if style.modifier == Some('A') && !style.is_intel {
            text.push("*");
        }
        let is_bare = style.is_intel || style.modifier == Some('V');
        write!(text, "{}{name}", if is_bare { "" } else { "%" });
        Some(())
    }

    fn spell_memory(&self, text: &mut Text, address: Address, offset: i64, style: Style) {
        let is_relative = self.is_64_bit() && style.modifier != Some('P');
        let name = |register| Some(regs::name(register, self.word_size));
        let (symbol, base) = match address {
            Address::Symbol(symbol) => (Some(symbol), is_relative.then(|| "rip".to_owned())),
            Address::Register(register) => (None, name(register)),
            Address::Frame(Base::StackPointer) => (None, name(RSP)),
            Address::Frame(Base::FramePointer) => (None, name(RBP)),
            Address::Frame(Base::BasePointer) => (None, name(self.base_pointer())),
        };
        let displacement = match symbol {
            Some(symbol) if offset == 0 => symbol.to_string(),
            Some(symbol) => format!("{symbol}{offset:+}"),
            None if offset == 0 => String::new(),
            None => offset.to_string(),
        };
        match (base, style.is_intel) {
            (Some(base), true) if displacement.is_empty() => write!(text, "[{base}]"),
            (Some(base), true) => write!(text, "[{base} + {displacement}]"),
            (Some(base), false) => write!(text, "{displacement}(%{base})"),
            (None, true) => write!(text, "[{displacement}]"),
            (None, false) => text.push(&displacement),
        }
    }

    /// The instruction that moves a value between `register` and its carrier.
    fn mover(&self, register: Register, ty: LowType, is_load: bool) -> String {
        let (bits, unit) = (ty.total_bits(), register.units.unit());
        let by_width =
            |names: [&'static str; 3]| names[usize::from(bits > 32) + usize::from(bits > 64)];
        let is_mask = unit >= FIRST_MASK;
        let name = match register.file {
            File::Stack if is_load => by_width(["flds", "fldl", "fldt"]),
            File::Stack => by_width(["fstps", "fstpl", "fstpt"]),
            _ if is_mask && bits <= 16 => "kmovw",
            _ if is_mask => by_width(["kmovd", "kmovq", "kmovq"]),
            File::Foreign => "movq",
            File::Allocated if unit < FIRST_XMM => "mov",
            File::Allocated if bits <= 128 && !self.has(AVX) && XMMS.touches(register.units) => {
                by_width(["movss", "movlps", "movups"])
            }
            _ => by_width(["vmovss", "vmovsd", "vmovups"]),
        };
        name.to_owned()
    }
}

impl Dialect for Subtarget {
    fn syntax(&self) -> &'static Syntax {
        &SYNTAX
    }

    fn constraint(&self, code: &str, operand: Wanted) -> Option<Constraint> {
        if let Some(name) = code.strip_prefix("@cc") {
            let condition = CONDITIONS.iter().find(|known| **known == name)?;
            let registers = operand.ty.filter(|ty| ty.is_int()).and(self.in_general(LowType::I8));
            return Some(Constraint::Flag(condition, registers?));
        }
        match code {
            "I" => operand.unsigned_if(|value| value < 32),
            "J" => operand.unsigned_if(|value| value < 64),
            "K" => operand.signed_if(|value| i8::try_from(value).is_ok()),
            "L" => operand.unsigned_if(|value| [0xff, 0xffff, 0xffff_ffff].contains(&value)),
            "M" => operand.unsigned_if(|value| value < 4),
            "N" => operand.unsigned_if(|value| value < 256),
            "O" => operand.unsigned_if(|value| value < 128),
            "e" => operand.signed_if(|value| i32::try_from(value).is_ok()),
            "Z" => operand.unsigned_if(|value| u32::try_from(value).is_ok()),
            "Ws" => Some(Constraint::Symbol),
            _ => self.in_class(code, operand.ty?).map(Constraint::Registers),
        }
    }

    fn register(&self, name: &str) -> Option<Register> {
        let is_named = |register: &PReg| {
            high_byte(*register) == Some(name)
                || SIZES.iter().any(|&size| regs::name(*register, size) == name)
        };
        let general = GPRS.iter().map(PReg::new).find(is_named).map(Register::from);
        let depth = name.strip_suffix(')').and_then(|name| numbered(name, "st(", 8));
        general
            .or_else(|| {
                ["xmm", "ymm", "zmm"]
                    .iter()
                    .find_map(|it| numbered(name, it, 32))
                    .map(|it| xmm(it).into())
            })
            .or_else(|| depth.or((name == "st").then_some(0)).map(x87))
            .or_else(|| numbered(name, "mm", 8).map(mmx))
            .or_else(|| numbered(name, "k", 8).map(mask))
    }

    fn starting_at(&self, register: Register, ty: LowType) -> Option<Registers> {
        let (bits, unit) = (ty.total_bits(), register.units.unit());
        let staged =
            |fits: bool| fits.then(|| Registers::through_memory(register.file, RegSet::EMPTY));
        let is_x87 = |kind| matches!(kind, FloatKind::Single | FloatKind::Double | FloatKind::X87);
        let registers = match register.file {
            File::Stack => staged(!ty.is_vector() && ty.float.is_some_and(is_x87))?,
            File::Foreign => staged(bits == 64)?,
            _ if self.existing(register.units.units()).is_empty() => return None,
            _ if unit == FIRST_MASK => staged(bits <= 64)?,
            _ if unit > FIRST_MASK => self.in_mask(ty)?,
            _ if unit >= FIRST_XMM => self.in_vector(ty, register.units.units())?,
            _ => match self.in_general(ty)? {
                pair @ Registers { second: Some(_), .. } if register.units == RAX => {
                    Registers { second: Some(RDX.unit()), ..pair }
                }
                Registers { second: Some(_), .. } => return None,
                single => single,
            },
        };
        Some(registers.at(register))
    }

    /// i686 has too few registers to carry values to its base pointer, which few frames need.
    fn off_limits(&self, _: Ty) -> RegSet {
        let base_pointer = if self.is_64_bit() { self.base_pointer() } else { RBP };
        RegSet::of(&[RSP, RBP, base_pointer])
    }

    fn spare_registers(&self) -> Vec<PReg> {
        self.is_64_bit().then(|| self.base_pointer()).into_iter().chain([RBP]).collect()
    }

    fn addresses(&self, symbol: Option<&mir::Symbol>) -> bool {
        symbol.is_none_or(|symbol| match self.is_64_bit() {
            true => symbol.dso_local,
            false => !self.platform.is_pic,
        })
    }

    fn snippet(&self, purpose: Purpose) -> Option<Snippet> {
        snippets::snippet(self, purpose)
    }

    fn float_controls(&self) -> Vec<FloatControl> {
        snippets::float_controls(self)
    }

    fn non_local_jump(&self) -> Result<[(String, &'static str); 2]> {
        if self.platform.has_shadow_stack {
            let message =
                "`__builtin_setjmp` and `__builtin_longjmp` do not support a shadow stack";
            return Err(Error::new(message));
        }
        let [ax, cx, bp, sp] = [RAX, RCX, RBP, RSP].map(|it| self.name_for(it.into(), 64));
        let (resume, stack) = (self.word_bytes(), 2 * self.word_bytes());
        let landing = match self.platform.tracks_branches {
            true => format!("endbr{}", self.word.bits()),
            false => String::new(),
        };
        // The call finds the address that follows it, with or without a GOT.
        let set = format!(
            "call 0f\n\t{landing}\n\tmovl $$1, %eax\n\tjmp 1f\n\
             0:\tpop {resume}(%{ax})\n\txorl %eax, %eax\n1:"
        );
        let jump = format!(
            "mov {resume}(%{ax}), %{cx}\n\tmov (%{ax}), %{bp}\n\tmov {stack}(%{ax}), %{sp}\n\t\
             jmp *%{cx}"
        );
        Ok([(set, "={ax},{ax}"), (jump, "{ax}")])
    }
}

impl Spelling for Subtarget {
    fn state(&self, _: &[u8]) -> State {
        State { restore: syntax_and_mode(self.is_64_bit()), ..State::default() }
    }

    fn frame_registers(&self, frame: &Frame) -> RegSet {
        let unallocated = GPRS.without(crate::frame::allocatable(self, frame));
        self.existing(unallocated).without(RSP.units())
    }

    fn spell(&self, text: &mut Text, operand: Shown, style: Style) -> Option<()> {
        let is_size = style.modifier.is_none_or(|letter| "bhwkq".contains(letter));
        match (operand, style.modifier) {
            (Shown::Registers { first, .. }, Some('a')) => {
                self.spell_memory(text, Address::Register(first.units), 0, style);
            }
            (Shown::Registers { ty, first, .. }, _) => {
                self.spell_register(text, first, ty.total_bits(), style)?;
            }
            (Shown::Memory(address, offset), Some('H')) => {
                self.spell_memory(text, address, i64::from(offset) + 8, style);
            }
            (Shown::Memory(address, offset), Some('P' | 'a') | None) => {
                self.spell_memory(text, address, offset.into(), style);
            }
            (Shown::Memory(address, offset), _) if is_size => {
                self.spell_memory(text, address, offset.into(), style);
            }
            (Shown::Integer(value), Some('a' | 'P' | 'p')) => write!(text, "{value}"),
            (Shown::Integer(value), _) if is_size => {
                write!(text, "{}{value}", if style.is_intel { "" } else { "$" });
            }
            (Shown::Symbol(symbol, offset), Some('a')) => {
                self.spell_memory(text, Address::Symbol(symbol), offset, style);
            }
            (Shown::Symbol(symbol, offset), Some('P' | 'p')) => text.push_sum(symbol, offset),
            (Shown::Symbol(symbol, offset), _) if is_size => {
                text.push(if style.is_intel { "offset " } else { "$" });
                text.push_sum(symbol, offset);
            }
            _ => return None,
        }
        Some(())
    }

    fn step(&self, text: &mut Text, step: Step<Shown>) {
        let stack = self.name_for(RSP.into(), 64);
        let mut spelled = |mnemonic: &str, operands: &[Shown]| {
            for (index, &operand) in operands.iter().enumerate() {
                write!(text, "{} ", if index == 0 { mnemonic } else { "," });
                self.spell(text, operand, Style::default());
            }
        };
        let whole = |first, ty| Shown::Registers { ty, first, second: None };
        match step {
            Step::Load(register, ty, carrier) | Step::Store(register, ty, carrier) => {
                let is_load = matches!(step, Step::Load(..));
                let (mnemonic, own) = (self.mover(register, ty, is_load), whole(register, ty));
                match register.file {
                    File::Stack => spelled(&mnemonic, &[carrier]),
                    _ if is_load => spelled(&mnemonic, &[carrier, own]),
                    _ => spelled(&mnemonic, &[own, carrier]),
                }
            }
            Step::Discard => text.push("fstp %st(0)"),
            Step::Flag(condition, carrier) => {
                let Shown::Registers { first, .. } = carrier else { return };
                let [byte, long] = [8, 32].map(|bits| self.name_for(first, bits));
                write!(text, "set{condition} %{byte}\n\tmovzbl %{byte}, %{long}");
            }
            Step::Save(register) => {
                let name = self.name_for(register.into(), 64);
                write!(text, "lea -{PUSHED}(%{stack}), %{stack}\n\tmov %{name}, (%{stack})");
            }
            Step::Restore(register) => {
                let name = self.name_for(register.into(), 64);
                write!(text, "mov (%{stack}), %{name}\n\tlea {PUSHED}(%{stack}), %{stack}");
            }
            Step::Point(register, base, offset) => {
                let place = Shown::Memory(Address::Frame(base), offset);
                spelled("lea", &[place, whole(register.into(), self.word.into())]);
            }
        }
    }
}
