//! The words that stand for numbers in debug metadata.

use std::sync::LazyLock;

use gimli::{DwAte, DwCc, DwLang, DwOp, DwTag};
use ir::debug::{flag, traits};
use rustc_hash::FxHashMap;

/// Stands for an operation of LLVM's own that no expression in the output can hold.
const UNKNOWN_OPERATION: u64 = u64::MAX;

const LLVM_WORDS: [(&str, u64); 44] = [
    ("false", 0),
    ("true", 1),
    ("NoDebug", 0),
    ("FullDebug", 1),
    ("LineTablesOnly", 2),
    ("DebugDirectivesOnly", 3),
    ("CSK_MD5", 1),
    ("CSK_SHA1", 2),
    ("CSK_SHA256", 3),
    ("DW_VIRTUALITY_none", 0),
    ("DW_VIRTUALITY_virtual", 1),
    ("DW_VIRTUALITY_pure_virtual", 2),
    ("DW_OP_LLVM_fragment", 0x1000),
    ("DW_OP_LLVM_convert", 0x1001),
    ("DW_OP_LLVM_tag_offset", 0x1002),
    ("DW_OP_LLVM_entry_value", 0x1003),
    ("DW_OP_LLVM_arg", 0x1005),
    ("DIFlagPrivate", 1),
    ("DIFlagProtected", 2),
    ("DIFlagPublic", 3),
    ("DIFlagFwdDecl", flag::DECLARATION),
    ("DIFlagVirtual", flag::VIRTUAL),
    ("DIFlagArtificial", flag::ARTIFICIAL),
    ("DIFlagExplicit", flag::EXPLICIT),
    ("DIFlagPrototyped", flag::PROTOTYPED),
    ("DIFlagObjectPointer", flag::OBJECT_POINTER),
    ("DIFlagVector", flag::VECTOR),
    ("DIFlagStaticMember", flag::STATIC_MEMBER),
    ("DIFlagLValueReference", flag::LVALUE_REFERENCE),
    ("DIFlagRValueReference", flag::RVALUE_REFERENCE),
    ("DIFlagExportSymbols", flag::EXPORT_SYMBOLS),
    ("DIFlagBitField", flag::BIT_FIELD),
    ("DIFlagNoReturn", flag::NO_RETURN),
    ("DIFlagTypePassByValue", flag::PASS_BY_VALUE),
    ("DIFlagTypePassByReference", flag::PASS_BY_REFERENCE),
    ("DIFlagEnumClass", flag::ENUM_CLASS),
    ("DIFlagIndirectVirtualBase", flag::DECLARATION | flag::VIRTUAL),
    ("DISPFlagVirtual", 1),
    ("DISPFlagPureVirtual", 2),
    ("DISPFlagLocalToUnit", traits::LOCAL_TO_UNIT),
    ("DISPFlagDefinition", traits::DEFINITION),
    ("DISPFlagOptimized", traits::OPTIMIZED),
    ("DISPFlagMainSubprogram", traits::MAIN),
    ("DISPFlagDeleted", traits::DELETED),
];

static NUMBERS: LazyLock<FxHashMap<&'static [u8], u64>> = LazyLock::new(|| {
    let mut numbers = FxHashMap::default();
    let mut add = |name: Option<&'static str>, number: u64| {
        numbers.extend(name.map(|name| (name.as_bytes(), number)));
    };
    for byte in 0..=u8::MAX {
        let half = u16::from(byte);
        add(DwAte(byte).static_string(), byte.into());
        add(DwCc(byte).static_string(), byte.into());
        add(DwOp(byte).static_string(), byte.into());
        for language in [half, 0x8000 + half] {
            add(DwLang(language).static_string(), language.into());
        }
        for tag in [half, 0x4100 + half] {
            add(DwTag(tag).static_string(), tag.into());
        }
    }
    LLVM_WORDS.into_iter().for_each(|(name, number)| add(Some(name), number));
    numbers
});

pub fn number_of(word: &[u8]) -> Option<u64> {
    if let Some(&number) = NUMBERS.get(word) {
        return Some(number);
    }
    let is_ignored =
        ["DIFlag", "DISPFlag", "DW_CC_"].iter().any(|it| word.starts_with(it.as_bytes()));
    is_ignored.then_some(0).or(word.starts_with(b"DW_OP_").then_some(UNKNOWN_OPERATION))
}
