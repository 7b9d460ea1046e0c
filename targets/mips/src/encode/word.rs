//! One machine instruction: its bits, its text, and the registers that it depends on.

use mc::{CodeBuffer, FixupKind, Label, Symbol, Text};
use mir::{PReg, UnitMask};

use crate::fixups;
use crate::inst::Op;
use crate::regs::{FIRST_FLOAT, ZERO, general_names};

/// An operator such as `%hi`, which makes an immediate of a symbol.
#[derive(Debug)]
pub struct Operator {
    kind: FixupKind,
    /// Empty for the bare symbol. Several may be nested.
    name: &'static str,
}

macro_rules! operators {
    ($($constant:ident $name:literal ,)*) => {
        $(pub const $constant: &Operator = &Operator { kind: fixups::$constant, name: $name };)*
    };
}

operators! {
    REGION "",
    HI "%hi",
    LO "%lo",
    HIGHER "%higher",
    HIGHEST "%highest",
    TO_GP_HI "%hi(%neg(%gp_rel",
    TO_GP_LO "%lo(%neg(%gp_rel",
    GOT_PAGE "%got_page",
    GOT_OFFSET "%got_ofst",
    GOT_DISPLACEMENT "%got_disp",
    GOT "%got",
    GOT_HI "%got_hi",
    GOT_LO "%got_lo",
    CALL "%call16",
    CALL_HI "%call_hi",
    CALL_LO "%call_lo",
    TLS_GD "%tlsgd",
    TLS_LDM "%tlsldm",
    DTPREL_HI "%dtprel_hi",
    DTPREL_LO "%dtprel_lo",
    GOT_TPREL "%gottprel",
    TPREL_HI "%tprel_hi",
    TPREL_LO "%tprel_lo",
}

/// An immediate: a number, or an operator applied to a symbol plus that number.
#[derive(Clone, Copy, Debug)]
pub struct Immediate {
    pub value: i32,
    pub symbol: Option<(&'static Operator, Symbol)>,
}

impl From<i32> for Immediate {
    #[inline]
    fn from(value: i32) -> Self {
        Self { value, symbol: None }
    }
}

impl Operator {
    #[inline]
    pub fn of(&'static self, symbol: Symbol, addend: i32) -> Immediate {
        Immediate { value: addend, symbol: Some((self, symbol)) }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub op: Op,
    /// The units of its registers. Those that its form lacks are zero.
    pub units: [u8; 3],
    pub immediate: Immediate,
}

impl Word {
    #[inline]
    pub fn new<const N: usize>(op: Op, registers: [PReg; N]) -> Self {
        let mut units = [0; 3];
        units[..N].copy_from_slice(&registers.map(PReg::unit));
        Self { op, units, immediate: 0.into() }
    }

    #[inline]
    pub fn with(self, immediate: impl Into<Immediate>) -> Self {
        Self { immediate: immediate.into(), ..self }
    }

    #[inline]
    pub fn copy(to: PReg, from: PReg) -> Self {
        Self::new(Op::Or, [to, from, ZERO])
    }

    #[inline]
    pub fn bits(&self) -> u32 {
        let row = self.op.row();
        let field = |index: usize| u32::from(self.units[index] & 31) * row.form.places[index];
        let value = if self.immediate.symbol.is_some() { 0 } else { self.immediate.value as u32 };
        let immediate = (value & row.form.immediate_mask) * row.form.immediate_place;
        row.bits | field(0) | field(1) | field(2) | immediate
    }

    /// What it writes, and what it reads or writes. A float stands for the whole of its pair.
    #[inline]
    pub fn effects(&self) -> Effects {
        let form = &self.op.row().form;
        let [first, second, third] =
            self.units.map(|unit| UnitMask(1 << (unit & !(unit / FIRST_FLOAT))));
        let writes = if form.writes_first { first | form.writes } else { form.writes };
        Effects { writes, touches: first | second | third | form.reads | writes }
    }

    #[inline]
    pub fn write(&self, code: &mut CodeBuffer) {
        if let Some((operator, symbol)) = self.immediate.symbol {
            code.fixup(0, operator.kind, symbol, self.immediate.value.into());
        }
        self.write_spelled(code, |text| self.spell_immediate(text));
    }

    /// Appends the instruction, with other text in place of its immediate.
    #[inline]
    pub fn write_spelled(&self, code: &mut CodeBuffer, immediate: impl Fn(&mut Text)) {
        let is_64_bit = code.pointer_size() == 8;
        code.instruction32(self.bits(), |text| self.spell(text, is_64_bit, &immediate));
    }

    /// Appends a branch to `label`, which is `distance` bytes from its first byte.
    #[inline]
    pub fn write_branch(self, code: &mut CodeBuffer, label: Label, distance: i32) {
        self.with((distance - 4) >> 2).write_spelled(code, |text| write!(text, "{label}"));
    }

    fn spell_immediate(&self, text: &mut Text) {
        let value = self.immediate.value;
        match self.immediate.symbol {
            None => write!(text, "{value}"),
            Some((Operator { name: "", .. }, symbol)) => text.push_sum(symbol, value.into()),
            Some((operator, symbol)) => {
                write!(text, "{}(", operator.name);
                text.push_sum(symbol, value.into());
                operator.name.matches('%').for_each(|_| text.push(")"));
            }
        }
    }

    fn spell(&self, text: &mut Text, is_64_bit: bool, immediate: &dyn Fn(&mut Text)) {
        let row = self.op.row();
        let (mnemonic, syntax) = match (self.op, self.units) {
            (Op::Or, [.., 0]) => ("move", "A, B"),
            _ => (row.mnemonic, row.form.syntax),
        };
        text.push(mnemonic);
        text.push(if syntax.is_empty() { "" } else { " " });
        for letter in syntax.bytes() {
            match letter {
                b'A'..=b'C' => {
                    let unit = self.units[usize::from(letter - b'A')];
                    write!(text, "${}", general_names(is_64_bit)[usize::from(unit)]);
                }
                b'a'..=b'c' => write!(text, "$f{}", self.units[usize::from(letter - b'a')] & 31),
                b'I' => immediate(text),
                b'P' => write!(text, "{}", self.immediate.value & 31),
                b'S' => write!(text, "{}", (self.immediate.value >> 5) + 1),
                b'Q' => write!(text, "{}", (self.immediate.value & 31) + 32),
                b'T' => write!(text, "{}", (self.immediate.value >> 5) + 33),
                b'F' => text.push("$fcc0"),
                _ => text.push_bytes(&[letter]),
            }
        }
    }
}

/// The registers of an instruction, as far as they keep it in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    pub writes: UnitMask,
    pub touches: UnitMask,
}

impl Effects {
    pub fn and_writes(self, more: UnitMask) -> Self {
        Self { writes: self.writes | more, touches: self.touches | more }
    }

    /// Whether the two instructions can change places, memory aside.
    #[inline]
    pub fn commutes_with(self, other: Self) -> bool {
        ((self.writes & other.touches) | (other.writes & self.touches)).is_empty()
    }
}

/// The immediates of a `lui` and of an instruction that adds a signed low half.
#[inline]
pub fn halves(value: i32) -> (i32, i32) {
    (value.wrapping_add(0x8000) >> 16 & 0xffff, (value as i16).into())
}
