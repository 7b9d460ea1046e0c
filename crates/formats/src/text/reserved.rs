//! Names that GNU `as` does not take for symbols in Intel syntax. Most of them are numbers there,
//! so `call near` assembles without a word.

/// LLVM's assembler takes these for symbols, so text that was written for it means them so.
pub(super) const ONLY_GNU: &str = "near far flat oword eq ne lt le gt ge";
const KEYWORDS: &str = "byte word dword fword qword mmword tbyte xmmword ymmword zmmword short \
    ptr offset and or xor not mod shl shr";
const REGISTERS: &str = "al cl dl bl ah ch dh bh axl cxl dxl bxl spl bpl sil dil \
    es cs ss ds fs gs st rip eip riz eiz";
/// Each may follow `e` or `r`.
const WORD_REGISTERS: &str = "ax cx dx bx sp bp si di";
/// A number follows each.
const REGISTER_FILES: &str = "r cr dr db tr mm xmm ymm zmm tmm k bnd";
pub(super) fn is_among(list: &str, name: &[u8]) -> bool {
    list.split(' ').any(|word| name.eq_ignore_ascii_case(word.as_bytes()))
}

pub(crate) fn is_reserved(name: &[u8]) -> bool {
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
