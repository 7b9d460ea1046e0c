//! The bytes of each kind of instruction, and its text as `llvm-mc` reads it.

use mc::text::Sum;
use mc::{CodeBuffer, FunctionStart, InstructionSet, Symbol, Text};

use crate::fixups::{FUNCTION_TABLE, MEMORY_BASE, TABLE_BASE, THREAD_BASE, Wish};
use crate::inst::{Op, op};
use crate::regs::{Listed, Signature, ValType};
use crate::step::Reach;

static WASM: InstructionSet = InstructionSet {
    fill_with_nops: |padding, _| padding.fill(op!(nop).0 as u8),
    shortest_instruction: 1,
    longest_instruction: 1,
    mapping_symbol: None,
    sets_low_bit: false,
    directives: "",
    island_jump: None,
};

/// The type of a block that has no results.
const EMPTY: u8 = 0x40;

pub struct Assembler<'a> {
    pub code: &'a mut CodeBuffer,
}

impl<'a> Assembler<'a> {
    pub fn begin(code: &'a mut CodeBuffer, listing: bool) -> Self {
        code.begin(FunctionStart {
            instruction_set: &WASM,
            blocks: 0,
            alignment: 1,
            listing,
            unwinds: false,
        });
        Self { code }
    }

    /// Starts a function's body.
    pub fn declare(&mut self, own: Symbol, signature: &Signature, locals: &[(ValType, u32)]) {
        self.code.line(|text| write!(text, ".functype {own} {signature}"));
        self.unsigned(locals.len() as u32);
        for &(ty, count) in locals {
            self.unsigned(count);
            self.code.put8(ty as u8);
        }
        // Without this line, `llvm-mc` would put the first label before the count of locals.
        let each = locals.iter().flat_map(|&(ty, count)| std::iter::repeat_n(ty, count as usize));
        self.code.line(|text| write!(text, ".local {}", Listed(each)));
    }

    #[inline]
    pub fn unsigned(&mut self, mut number: u32) {
        while number >= 0x80 {
            self.code.put8(number as u8 | 0x80);
            number >>= 7;
        }
        self.code.put8(number as u8);
    }

    #[inline]
    fn signed(&mut self, mut number: i64) {
        while !(-0x40..0x40).contains(&number) {
            self.code.put8(number as u8 | 0x80);
            number >>= 7;
        }
        self.code.put8(number as u8 & 0x7f);
    }

    /// A number that the linker can rewrite in place.
    #[inline]
    pub fn field(&mut self, wish: Wish, symbol: Symbol, addend: i64) {
        self.code.fixup(0, wish.kind(), symbol, addend);
        self.code.put(&[0x80, 0x80, 0x80, 0x80, 0]);
    }

    #[inline]
    fn opcode(&mut self, op: Op) {
        match op.prefixed() {
            None => self.code.put8(op.0 as u8),
            Some((prefix, number)) => {
                self.code.put8(prefix);
                self.unsigned(number.into());
            }
        }
    }

    /// The caller appends the bytes of the operands that `operands` writes.
    #[inline]
    pub fn start(&mut self, op: Op, operands: impl FnOnce(&mut Text)) {
        self.opcode(op);
        self.list(op, operands);
    }

    #[inline]
    fn list(&mut self, op: Op, operands: impl FnOnce(&mut Text)) {
        self.code.line(move |text| {
            text.push(op.name());
            operands(text);
        });
    }

    #[inline]
    pub fn plain(&mut self, op: Op) {
        self.start(op, |_| {});
    }

    /// It has a local, a depth or a lane.
    #[inline(always)]
    pub fn indexed(&mut self, op: Op, index: u32) {
        self.list(op, move |text| write!(text, " {index}"));
        if op.prefixed().is_none() && index < 0x80 {
            return self.code.put(&[op.0 as u8, index as u8]);
        }
        self.opcode(op);
        self.unsigned(index);
    }

    pub fn select(&mut self, ty: ValType) {
        self.code.instruction(&[op!(select).0 as u8], |text| write!(text, "{ty}.select"));
    }

    pub fn memory(&mut self, op: Op) {
        let count = if op == op!(memory.copy) { 2 } else { 1 };
        let operands = if op == op!(atomic.fence) { "" } else { [" 0", " 0, 0"][count - 1] };
        self.start(op, |text| text.push(operands));
        self.code.put(&[0; 2][..count]);
    }

    #[inline(always)]
    pub fn access(&mut self, op: Op, log2_align: u8, offset: u32) {
        self.list(op, move |text| match op.is_atomic() {
            true => write!(text, " {offset}"),
            false => write!(text, " {offset}:p2align={log2_align}"),
        });
        if op.prefixed().is_none() && offset < 0x80 {
            return self.code.put(&[op.0 as u8, log2_align, offset as u8]);
        }
        self.opcode(op);
        self.code.put8(log2_align);
        self.unsigned(offset);
    }

    #[inline]
    pub fn integer(&mut self, op: Op, number: i64) {
        self.start(op, |text| write!(text, " {number}"));
        self.signed(number);
    }

    /// Text cannot spell a NaN's payload, so one is made from an integer.
    pub fn float(&mut self, ty: ValType, bits: u64) {
        let (is_double, single) = (ty == ValType::F64, f32::from_bits(bits as u32));
        let number = if is_double { f64::from_bits(bits) } else { single.into() };
        if number.is_nan() {
            let bits = if is_double { bits as i64 } else { (bits as i32).into() };
            self.integer(op!(i32.const).after(is_double.into()), bits);
            return self.plain(op!(f32.reinterpret_i32).after(is_double.into()));
        }
        self.start(op!(f32.const).after(is_double.into()), |text| {
            write!(text, " {}", exactly(number))
        });
        self.code.put(&bits.to_le_bytes()[..if is_double { 8 } else { 4 }]);
    }

    pub fn vector(&mut self, op: Op, bytes: [u8; 16]) {
        self.start(op, |text| write!(text, " {}", Listed(bytes.iter())));
        self.code.put(&bytes);
    }

    /// It has a global or a tag.
    pub fn named(&mut self, op: Op, symbol: Symbol) {
        self.start(op, |text| write!(text, " {symbol}"));
        let is_global = op == op!(global.get) || op == op!(global.set);
        self.field(if is_global { Wish::Global } else { Wish::Tag }, symbol, 0);
    }

    pub fn address(&mut self, symbol: Symbol, reach: Reach, addend: i32) {
        let (op, wish, base, suffix) = match reach {
            Reach::Absolute => (op!(i32.const), Wish::Address, None, ""),
            Reach::FromMemory => (op!(i32.const), Wish::FromMemory, Some(MEMORY_BASE), "@MBREL"),
            Reach::FromTable => (op!(i32.const), Wish::FromTable, Some(TABLE_BASE), "@TBREL"),
            Reach::FromThread => (op!(i32.const), Wish::FromThread, Some(THREAD_BASE), "@TLSREL"),
            Reach::Got => (op!(global.get), Wish::Got, None, "@GOT"),
            Reach::ThreadGot => (op!(global.get), Wish::Got, None, "@GOT@TLS"),
        };
        base.into_iter().for_each(|base| self.named(op!(global.get), base));
        self.start(op, |text| write!(text, " {symbol}{}", Sum(suffix, addend.into())));
        self.field(wish, symbol, addend.into());
        base.into_iter().for_each(|_| self.plain(op!(i32.add)));
    }

    fn constant(&mut self, signature: &Signature) -> Symbol {
        self.code.constant(&signature.to_bytes(), 1)
    }

    #[inline]
    pub fn call(&mut self, op: Op, callee: Symbol, signature: Option<&Signature>) {
        self.start(op, |text| write!(text, " {callee}"));
        let addend = match signature.map(|signature| self.constant(signature)) {
            Some(Symbol::Constant(index)) => i64::from(index) + 1,
            _ => 0,
        };
        self.field(Wish::Callee, callee, addend);
    }

    /// Older engines take only a single zero for the table.
    pub fn call_indirect(&mut self, op: Op, signature: &Signature, names_table: bool) {
        let table = Symbol::Runtime(FUNCTION_TABLE);
        self.start(op, |text| match names_table {
            true => write!(text, " {table}, {signature}"),
            false => write!(text, " {signature}"),
        });
        let constant = self.constant(signature);
        self.field(Wish::Type, constant, 0);
        if names_table { self.field(Wish::Table, table, 0) } else { self.code.put8(0) }
    }

    /// Opens a `block`, `loop`, `if` or `try`.
    pub fn open(&mut self, op: Op, results: &[ValType]) {
        match results {
            [] => self.start(op, |_| {}),
            [one] => self.start(op, |text| write!(text, " {one}")),
            _ => {
                let signature = Signature::new(&[], results);
                self.start(op, |text| write!(text, " {signature}"));
                let constant = self.constant(&signature);
                return self.field(Wish::Type, constant, 0);
            }
        }
        self.code.put8(results.first().map_or(EMPTY, |&ty| ty as u8));
    }

    /// Opens a `try_table`. Each clause has a tag, unless it catches all, and a depth.
    pub fn try_table(&mut self, clauses: &[(Option<&'static str>, u32)]) {
        const CATCH_REF: u8 = 1;
        const CATCH_ALL_REF: u8 = 3;
        self.start(op!(try_table), |text| {
            clauses.iter().for_each(|&(tag, depth)| match tag {
                Some(tag) => write!(text, " (catch_ref {} {depth})", Symbol::Runtime(tag)),
                None => write!(text, " (catch_all_ref {depth})"),
            });
        });
        self.code.put(&[EMPTY, clauses.len() as u8]);
        for &(tag, depth) in clauses {
            self.code.put8(if tag.is_some() { CATCH_REF } else { CATCH_ALL_REF });
            tag.into_iter().for_each(|tag| self.field(Wish::Tag, Symbol::Runtime(tag), 0));
            self.unsigned(depth);
        }
    }

    /// Closes what has this name.
    pub fn end(&mut self, what: &str) {
        self.code.instruction(&[op!(end).0 as u8], |text| write!(text, "end_{what}"));
    }
}

/// In hexadecimal, since `llvm-mc` refuses a decimal that it would have to round.
fn exactly(number: f64) -> String {
    let sign = if number.is_sign_negative() { "-" } else { "" };
    let (exponent, fraction) = (number.abs().to_bits() >> 52, number.to_bits() & ((1 << 52) - 1));
    let digits = format!("{fraction:013x}");
    let digits = digits.trim_end_matches('0');
    match exponent {
        0x7ff => format!("{sign}infinity"),
        0 if fraction == 0 => format!("{sign}0x0p0"),
        0 => format!("{sign}0x0.{digits}p-1022"),
        _ => format!("{sign}0x1.{digits}p{}", exponent as i32 - 1023),
    }
}
