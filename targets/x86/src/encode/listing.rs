//! One machine instruction in AT&T syntax.

use mc::text::Indirect;
use mc::{Symbol, Text};

use super::operands::{Address, Arg, fixup};
use crate::inst::{Encoding, Form, Length, Reach, Size, Sizing};
use crate::regs;
use crate::subtarget::Segment;
use crate::toolchain::Windows;

pub struct Line {
    pub mnemonic: String,
    /// In the order of the text, each with the size by which a general register is named.
    pub args: [(Arg, Size); 3],
    /// The operand is the target of an indirect jump or call.
    pub is_indirect: bool,
}

impl Line {
    #[cold]
    pub fn new(row: &Encoding, size: Size, args: [Arg; 3]) -> Self {
        let suffixes = match row.sizing {
            Sizing::Integer => ["", "b", "w", "l", "q", ""],
            Sizing::X87 => ["", "", "", "s", "l", ""],
            Sizing::Fixed | Sizing::Wide => [""; 6],
        };
        let mnemonic = format!("{}{}", row.spelling, suffixes[size as usize]);
        Self { mnemonic, args: args.map(|arg| (arg, size)), is_indirect: false }
    }

    #[cold]
    pub fn of(row: &Encoding, size: Size, to: Arg, from: Arg) -> Self {
        let mut line = Self::new(row, size, [Arg::None, from, to]);
        match (row.form, from) {
            (Form::LoadFrom(source), _) => line.args[1].1 = source,
            (Form::Shift(_), _) => line.args[1].1 = Size::Byte,
            (Form::Move, Arg::Immediate(value)) if i32::try_from(value).is_err() => {
                line.mnemonic = "movabsq".to_owned();
            }
            _ => {}
        }
        line
    }
}

/// `length` is that of an index in a vector register.
pub fn write_address(
    text: &mut Text,
    address: &Address,
    length: Length,
    symbol: Symbol,
    is_64_bit: bool,
    windows: Option<Windows>,
) {
    let word = if is_64_bit { Size::Quad } else { Size::Long };
    if let Some(segment) = address.segment {
        text.push(if segment == Segment::Fs { "%fs:" } else { "%gs:" });
    }
    let Address { displacement, base, index, .. } = *address;
    match address.reach {
        Some(reach) => {
            match (reach, windows) {
                (Reach::Got, Some(_)) => write!(text, "{}", Indirect(symbol)),
                (Reach::ModuleOffset, Some(Windows { lists_coff: true, .. })) => {
                    write!(text, "{symbol}@SECREL32");
                }
                _ => write!(text, "{symbol}{}", fixup(reach, is_64_bit, address.has_registers()).1),
            }
            if displacement != 0 {
                write!(text, "{displacement:+}");
            }
        }
        None if displacement != 0 || base.is_none() => write!(text, "{displacement}"),
        None => {}
    }
    let name = |register| format!("%{}", regs::name_at(register, word, length));
    match (base.map(name), index.map(name)) {
        (base, Some(index)) => {
            write!(text, "({},{index},{})", base.unwrap_or_default(), 1 << address.log2_scale);
        }
        (Some(base), None) => write!(text, "({base})"),
        (None, None) if is_64_bit && address.reach.is_some() => text.push("(%rip)"),
        (None, None) => {}
    }
}
