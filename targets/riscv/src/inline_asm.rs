//! The constraints, register names and operand modifiers of inline assembly.

use lower::assembly::*;
use machine::Frame;
use machine::assembly::*;
use mc::Text;
use mir::assembly::*;
use mir::{LowType, PReg, RegSet, Ty};

use crate::features::{D, E, F, FEATURES};
use crate::immediate::fits;
use crate::inst::Op;
use crate::regs::*;
use crate::subtarget::Subtarget;
use crate::{frame, intrinsics};

const PUSHED_BYTES: i32 = 16;

static SYNTAX: Syntax = Syntax {
    comment: "#",
    private_prefix: ".L",
    jump: "j",
    push: [PUSHED_BYTES, 0],
    intel: None,
    unused_registers: &["v", "vl", "vtype", "vxrm", "vxsat", "fflags", "frm", "sf.vcix_state"],
    stack_pointer: SP,
    any_register: A0,
    link_register: Some(RA),
};

/// Extensions that are newer than GNU `as` 2.40, with the starts of their mnemonics. Only a
/// statement that uses one asks for it, so that no other needs a newer assembler.
const NEWER_EXTENSIONS: [(&str, &str); 6] = [
    ("zicond", "czero."),
    ("zacas", "amocas."),
    ("zihintntl", "ntl."),
    ("zimop", "mop."),
    ("zcmp", "cm."),
    ("zfa", "fli. fminm. fmaxm. fround fcvtmod. fmvh. fmvp. fleq. fltq."),
];

fn spelled(register: impl Into<Register>) -> &'static str {
    name(number(register.into().units))
}

impl Subtarget {
    fn in_float(&self, ty: LowType) -> Option<Registers> {
        match ty.total_bits() {
            32 if self.has(F) => Some(Registers::any(Ty::F32)),
            64 if self.has(D) => Some(Registers::any(Ty::F64)),
            _ => None,
        }
    }

    /// An even register and the next. The units of such a pair are consecutive too, but for `t1`.
    fn in_pair(&self, ty: LowType, among: RegSet) -> Option<Registers> {
        let pairs = Registers::general(self.platform.word, ty).filter(|it| it.second.is_some())?;
        let is_first =
            |it: &PReg| number(*it).is_multiple_of(2) && number(it.above(1)) == number(*it) + 1;
        let firsts =
            (among & self.registers).without(FLOATS).iter().map(PReg::new).filter(is_first);
        Some(pairs.among(firsts.fold(RegSet::EMPTY, |set, first| set | first.units())))
    }
}

impl Dialect for Subtarget {
    fn syntax(&self) -> &'static Syntax {
        &SYNTAX
    }

    fn snippet(&self, purpose: Purpose) -> Option<Snippet> {
        let Purpose::Intrinsic { name, arguments } = purpose else { return None };
        intrinsics::snippet(self, name, arguments)
    }

    fn constraint(&self, code: &str, operand: Wanted) -> Option<Constraint> {
        let general = |ty| Registers::general(self.platform.word, ty);
        let registers = match code {
            "I" => return operand.signed_if(fits),
            "J" => return operand.signed_if(|value| value == 0),
            "K" => return operand.unsigned_if(|value| value < 32),
            "A" => return Some(Constraint::Memory),
            "S" => return Some(Constraint::Symbol),
            "r" => general(operand.ty?),
            "f" => self.in_float(operand.ty?),
            "cr" => general(operand.ty?).map(|it| it.among(SHORT.without(FLOATS))),
            "cf" => self.in_float(operand.ty?).map(|it| it.among(SHORT & FLOATS)),
            "R" => self.in_pair(operand.ty?, GENERAL),
            "cR" => self.in_pair(operand.ty?, SHORT),
            _ => None,
        };
        registers.map(Constraint::Registers)
    }

    fn register(&self, name: &str) -> Option<Register> {
        let alias = NAMES.iter().position(|known| *known == name).map(|number| number as u8);
        let register = match alias.or((name == "fp").then_some(number(FP))) {
            Some(number @ ..FIRST_FLOAT) => Some(x(number)),
            Some(number) => Some(f(number - FIRST_FLOAT)),
            None => numbered(name, "x", 32).map(x).or(numbered(name, "f", 32).map(f)),
        };
        register.map(Register::from)
    }

    fn starting_at(&self, register: Register, ty: LowType) -> Option<Registers> {
        let first = register.units;
        let registers = match first.unit() {
            FIRST_FLOAT.. => self.in_float(ty)?,
            _ if self.has(E) && UPPER.touches(first) => return None,
            _ => Registers::general(self.platform.word, ty)?,
        };
        let has_next = || number(first.above(1)) == number(first) + 1;
        (registers.second.is_none() || has_next()).then_some(registers.at(register))
    }

    fn off_limits(&self, ty: Ty) -> RegSet {
        let class = &CLASSES[class_of(self.halves_saved_doubles())[ty.index()].index()];
        !(class.members & self.registers) | RegSet::of(&[FP, S1])
    }

    fn spare_registers(&self) -> Vec<PReg> {
        vec![T1, S1, FP]
    }
}

impl Spelling for Subtarget {
    fn state(&self, template: &[u8]) -> State {
        let mut open = "\t.option push\n".to_owned();
        for (feature, starts) in NEWER_EXTENSIONS {
            let is_used = starts.split(' ').any(|start| mc::contains(template, start));
            if is_used && FEATURES.has(&self.features, feature) {
                open += &format!("\t.option arch, +{feature}\n");
            }
        }
        let close = "\t.option pop\n".to_owned();
        State { restore: close.clone() + &open, open, close }
    }

    fn frame_registers(&self, frame: &Frame) -> RegSet {
        (RegSet::of(&[FP, S1]) & self.registers).without(frame::allocatable(self, frame))
    }

    fn spell(&self, text: &mut Text, operand: Shown, style: Style) -> Option<()> {
        match (operand, style.modifier) {
            (Shown::Registers { first, .. }, None | Some('z')) => text.push(spelled(first)),
            (Shown::Registers { .. }, Some('i')) => {}
            (Shown::Registers { first, .. }, Some('N')) => {
                write!(text, "{}", number(first.units) % FIRST_FLOAT);
            }
            (Shown::Integer(_) | Shown::Symbol(..), Some('i')) => text.push("i"),
            (Shown::Integer(0), Some('z')) => text.push("zero"),
            (Shown::Integer(value), None | Some('z')) => write!(text, "{value}"),
            (Shown::Symbol(symbol, offset), None | Some('z')) => text.push_sum(symbol, offset),
            (Shown::Memory(Address::Register(base), offset), None) => {
                write!(text, "{offset}({})", spelled(base));
            }
            _ => return None,
        }
        Some(())
    }

    fn step(&self, text: &mut Text, step: Step<Shown>) {
        let [load, store] = Op::accesses(self.platform.word).map(|op| op.row().mnemonic);
        match step {
            Step::Load(to, ty, Shown::Registers { first: from, .. })
            | Step::Store(from, ty, Shown::Registers { first: to, .. }) => {
                let mnemonic = match (to.units.unit(), ty.total_bits()) {
                    (..FIRST_FLOAT, _) => "mv",
                    (_, 32) => "fmv.s",
                    _ => "fmv.d",
                };
                write!(text, "{mnemonic} {}, {}", spelled(to), spelled(from));
            }
            Step::Load(register, _, Shown::Memory(Address::Register(base), offset))
            | Step::Store(register, _, Shown::Memory(Address::Register(base), offset)) => {
                let mnemonic = if matches!(step, Step::Load(..)) { load } else { store };
                write!(text, "{mnemonic} {}, {offset}({})", spelled(register), spelled(base));
            }
            Step::Point(register, base, offset) => {
                let (to, base, scratch) = (spelled(register), spelled(pointer(base)), spelled(T1));
                write!(text, "li {scratch}, {offset}\n\tadd {to}, {base}, {scratch}");
            }
            Step::Save(register) => {
                write!(
                    text,
                    "addi sp, sp, -{PUSHED_BYTES}\n\t{store} {}, 0(sp)",
                    spelled(register)
                );
            }
            Step::Restore(register) => {
                write!(text, "{load} {}, 0(sp)\n\taddi sp, sp, {PUSHED_BYTES}", spelled(register));
            }
            _ => unreachable!("memory is reached through a register, and there are no flags"),
        }
    }
}
