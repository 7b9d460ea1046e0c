//! Keeps the user's text in Intel syntax meaning the module's symbols, where it names one that is
//! [reserved](super::reserved).

use mc::lines;
use mc::source::{is_word_byte, name_in, pieces};

use super::printer::Printer;
use super::reserved::{ONLY_GNU, is_among};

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
