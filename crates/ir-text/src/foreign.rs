//! Says what a file is when it is not IR text.

use ir::Error;

use crate::cursor::{Cursor, error_at};

const MAGIC_NUMBERS: &[(&[u8], &str)] = &[
    (b"\x7fELF", "an ELF object file or program"),
    (b"\xcf\xfa\xed\xfe", "a Mach-O file"),
    (b"\xce\xfa\xed\xfe", "a Mach-O file"),
    (b"MZ", "a Windows program"),
    (b"\x64\x86", "a COFF object file"),
    (b"\0asm", "a WebAssembly module"),
    (b"!<arch>", "an archive"),
    (b"!<thin>", "an archive"),
    (b"\x1f\x8b", "a gzip file"),
    (b"\x28\xb5\x2f\xfd", "a zstd file"),
    (b"\xfd7zXZ", "an xz file"),
    (b"PK\x03\x04", "a zip file"),
    (b"BC\xc0\xde", "LLVM bitcode"),
    (b"\xde\xc0\x17\x0b", "LLVM bitcode"),
];

/// The error for a file whose first bytes show another format.
pub fn binary_format(bytes: &[u8]) -> Option<Error> {
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Some(error_at(0, "this text is in UTF-16").with_help("save it as UTF-8"));
    }
    let (_, format) = MAGIC_NUMBERS.iter().find(|(magic, _)| bytes.starts_with(magic))?;
    Some(error_at(0, format!("this is {format}, not LLVM IR text")))
}

/// The error for a file whose first token starts no IR entity, but is common in another language.
pub fn source_language(first: Cursor) -> Option<Error> {
    let c = ("C or C++ source", "make IR from it with `clang -S -emit-llvm`");
    let (language, help) = match (first.word(), first.rest()) {
        (b"fn" | b"pub" | b"use" | b"mod", _) | (_, [b'#', b'[' | b'!', ..]) => {
            ("Rust source", "make IR from it with `rustc --emit=llvm-ir`")
        }
        (
            b"int" | b"void" | b"char" | b"long" | b"short" | b"unsigned" | b"float" | b"double"
            | b"static" | b"extern" | b"const" | b"typedef" | b"struct" | b"enum" | b"union"
            | b"class" | b"namespace" | b"template" | b"using",
            _,
        )
        | (_, [b'#', b'a'..=b'z', ..] | [b'/', b'/', ..]) => c,
        (_, [b'.', b'a'..=b'z', ..]) => ("assembly", "assemble it with `as`"),
        _ => return None,
    };
    Some(first.error(format!("this looks like {language}, not LLVM IR")).with_help(help))
}
