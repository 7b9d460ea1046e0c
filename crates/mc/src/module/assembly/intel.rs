//! Names that GNU `as` does not take for symbols in Intel syntax. Most of them are numbers there,
//! so `call near` assembles without a word.

use super::printer::Printer;
use crate::source::{is_word_byte, lines, name_in, pieces};

/// LLVM's assembler takes these for symbols, so text that was written for it means them so.
const ONLY_GNU: &str = "near far flat oword eq ne lt le gt ge";
const KEYWORDS: &str = "byte word dword fword qword mmword tbyte xmmword ymmword zmmword short \
    ptr offset and or xor not mod shl shr";
const REGISTERS: &str = "al cl dl bl ah ch dh bh axl cxl dxl bxl spl bpl sil dil \
    es cs ss ds fs gs st rip eip riz eiz";
/// Each may follow `e` or `r`.
const WORD_REGISTERS: &str = "ax cx dx bx sp bp si di";
/// A number follows each.
const REGISTER_FILES: &str = "r cr dr db tr mm xmm ymm zmm tmm k bnd";

fn is_among(list: &str, name: &[u8]) -> bool {
    list.split(' ').any(|word| name.eq_ignore_ascii_case(word.as_bytes()))
}

pub(super) fn is_reserved(name: &[u8]) -> bool {
    let (stem, number) =
        name.split_at(name.iter().position(u8::is_ascii_digit).unwrap_or(name.len()));
    match (stem, number) {
        _ if name.len() > "xmmword".len() => false,
        ([b'e' | b'E' | b'r' | b'R', rest @ ..], []) if is_among(WORD_REGISTERS, rest) => true,
        (_, []) => {
            [ONLY_GNU, KEYWORDS, REGISTERS, WORD_REGISTERS].iter().any(|it| is_among(it, name))
        }
        _ => is_among(REGISTER_FILES, stem),
    }
}

impl Printer<'_> {
    /// Appends the user's text, with a reference in place of each reserved name in an operand
    /// that can only mean the module's symbol.
    pub fn push_with_references(&mut self, text: &[u8]) {
        let (mut done, mut is_intel) = (0, false);
        for line in lines(text) {
            is_intel =
                line.is_any(&[".intel_syntax"]) || is_intel && !line.is_any(&[".att_syntax"]);
            let has_values = !line.name.starts_with(b".")
                || line.is_any(&[".long", ".int", ".quad", ".4byte", ".8byte"]);
            let mut end = line.range.end - line.operands.len();
            for piece in pieces(line.operands).filter(|_| is_intel && has_values) {
                end += piece.len();
                let is_keyword = || {
                    let next = text[end..line.range.end].trim_ascii_start().first();
                    next.is_some_and(|&it| it == b':' || is_word_byte(it))
                };
                if (piece[0] == b'"' || is_among(ONLY_GNU, piece) && !is_keyword())
                    && let Some(&global) = self.names.public.get(name_in(piece))
                {
                    self.text.0.extend_from_slice(&text[done..end - piece.len()]);
                    self.global(global);
                    done = end;
                }
            }
        }
        self.text.0.extend_from_slice(&text[done..]);
    }
}
