//! Reads `llvm-objdump`'s lines.

use std::cell::OnceCell;

pub const VCC: usize = 106;
pub const NULL: usize = 124;
pub const M0: usize = 125;
pub const EXEC: usize = 126;
pub const LOCAL_APERTURE: u64 = 1 << 48;
pub const PRIVATE_APERTURE: u64 = 2 << 48;

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// The first register, and how many there are.
    Scalar(usize, usize),
    Vector(usize, usize),
    /// A vector register's lower 16 bits, or its upper.
    Half(usize, bool),
    Integer(i64),
    /// It is written in hexadecimal, and for a `double` is the high word.
    Literal(u64),
    Float(f64),
    Off,
}

#[derive(Clone, Copy)]
pub struct Operand {
    pub place: Place,
    pub is_negated: bool,
    pub is_absolute: bool,
}

pub struct Instruction {
    pub address: u64,
    pub text: String,
    /// Without the suffix that names its encoding.
    pub name: String,
    pub operands: Vec<Operand>,
    /// The other words, such as `glc` or `offset:8`.
    modifiers: Vec<String>,
    /// The second half of a dual instruction.
    pub partner: Option<Box<Instruction>>,
    /// Its low 16 bits.
    pub immediate: u16,
}

fn integer(word: &str) -> Option<i64> {
    match (word.strip_prefix('-'), word.strip_prefix("0x")) {
        (Some(size), _) => integer(size).map(i64::wrapping_neg),
        (_, Some(digits)) => u64::from_str_radix(digits, 16).ok().map(|it| it as i64),
        _ => word.parse().ok(),
    }
}

fn place(word: &str) -> Option<Place> {
    let range = |text: &str| match text
        .strip_prefix('[')
        .and_then(|it| it.strip_suffix(']')?.split_once(':'))
    {
        Some((first, last)) => {
            first.parse::<usize>().ok().zip(last.parse::<usize>().ok()).map(|(a, b)| (a, b - a + 1))
        }
        None => text.parse().ok().map(|it| (it, 1)),
    };
    Some(match word {
        "off" => Place::Off,
        "vcc" => Place::Scalar(VCC, 2),
        "vcc_lo" => Place::Scalar(VCC, 1),
        "vcc_hi" => Place::Scalar(VCC + 1, 1),
        "null" => Place::Scalar(NULL, 1),
        "m0" => Place::Scalar(M0, 1),
        "exec_lo" => Place::Scalar(EXEC, 1),
        "src_shared_base" => Place::Integer(LOCAL_APERTURE as i64),
        "src_private_base" => Place::Integer(PRIVATE_APERTURE as i64),
        _ if let Some((first, count)) = word.strip_prefix('s').and_then(range) => {
            Place::Scalar(first, count)
        }
        _ if let Some((first, count)) = word.strip_prefix('v').and_then(range) => {
            Place::Vector(first, count)
        }
        _ if let Some((number, half)) =
            word.strip_prefix('v').and_then(|it| it.split_once('.')) =>
        {
            Place::Half(number.parse().ok()?, half == "h")
        }
        _ if word.starts_with("0x") => Place::Literal(integer(word)? as u64),
        _ if word.contains('.') => Place::Float(word.parse().ok()?),
        _ => Place::Integer(integer(word)?),
    })
}

fn operand(word: &str) -> Option<Operand> {
    let inside = |word: &'_ str, before, after| {
        word.strip_prefix(before).and_then(|it: &str| it.strip_suffix(after)).map(str::to_owned)
    };
    if let Some(place) = place(word) {
        Some(Operand { place, is_negated: false, is_absolute: false })
    } else if let Some(inner) = inside(word, "-", "").or(inside(word, "neg(", ")")) {
        operand(&inner).map(|it| Operand { is_negated: true, ..it })
    } else if let Some(inner) = inside(word, "|", "|") {
        operand(&inner).map(|it| Operand { is_absolute: true, ..it })
    } else {
        operand(&inside(word, "lit(", ")")?)
    }
}

fn instruction(address: u64, immediate: u16, text: &str) -> Instruction {
    let (own, partner) =
        text.split_once(" :: ").map_or((text, None), |(own, other)| (own, Some(other)));
    let mut words = own.split_whitespace().map(|word| word.trim_end_matches(','));
    let name = words
        .next()
        .unwrap_or_default()
        .replace("_dual", "")
        .replace("_e32", "")
        .replace("_e64", "")
        .replace("_dpp", "");
    Instruction {
        operands: words.clone().filter_map(operand).collect(),
        modifiers: words.filter(|word| operand(word).is_none()).map(str::to_owned).collect(),
        partner: partner.map(|text| Box::new(instruction(address, 0, text))),
        text: text.to_owned(),
        address,
        name,
        immediate,
    }
}

/// Most lines never run, so each is read when it first does.
pub struct Line {
    pub address: u64,
    immediate: u16,
    text: String,
    parsed: OnceCell<Instruction>,
}

impl Line {
    pub fn instruction(&self) -> &Instruction {
        self.parsed.get_or_init(|| instruction(self.address, self.immediate, self.text.trim()))
    }
}

pub fn parse(listing: &str) -> Vec<Line> {
    let lines = listing.lines().filter_map(|line| {
        let (text, comment) = line.strip_prefix('\t')?.split_once('/')?;
        let (address, bytes) = comment.get(2..)?.split_once(':')?;
        let (address, immediate) = (
            u64::from_str_radix(address, 16).ok()?,
            u16::from_str_radix(bytes.get(5..9)?, 16).ok()?,
        );
        Some(Line { address, immediate, text: text.to_owned(), parsed: OnceCell::new() })
    });
    lines.collect()
}

impl Instruction {
    pub fn has_modifiers(&self) -> bool {
        !self.modifiers.is_empty()
    }

    /// What follows `key` in a modifier.
    pub fn modifier(&self, key: &str) -> Option<&str> {
        self.modifiers.iter().find_map(|word| word.strip_prefix(key))
    }

    /// The number in `key:4` or `key(4)`, where `key` has the mark.
    pub fn number(&self, key: &str) -> Option<i64> {
        integer(self.modifier(key)?.trim_end_matches(')'))
    }

    /// The number at `index` in `key:[1,0]`.
    pub fn listed(&self, key: &str, index: usize) -> Option<i64> {
        integer(self.modifier(key)?.trim_matches(['[', ']']).split(',').nth(index)?)
    }
}
