//! The kinds of node, and the one table that tells both readers where their fields are.
//!
//! A node's operands are in the order of its bitcode record. One that is missing reads as zero.
//! Fields that no debugger of C, C++ or Rust needs are left out.

use super::NodeId;
use crate::GlobalId;

/// A field as text names it.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: &'static str,
    /// The index of its operand.
    pub position: usize,
    /// Whether it holds a [`NodeId`], and not a number.
    pub is_node: bool,
}

trait Operand: From<u64> {
    const IS_NODE: bool;
}

impl Operand for u64 {
    const IS_NODE: bool = false;
}

impl Operand for NodeId {
    const IS_NODE: bool = true;
}

#[inline(always)]
fn operand<T: Operand>(operands: &[u64], position: usize) -> T {
    operands.get(position).copied().unwrap_or(0).into()
}

macro_rules! specialised_nodes {
    ($($(#[$doc:meta])* $kind:ident = $code:literal {
        $($position:literal $name:literal $field:ident: $ty:ty,)*
    })*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub enum Kind {
            #[default]
            Other,
            String,
            Tuple,
            Expression,
            Bits,
            Global,
            Local,
            $($kind,)*
        }

        #[derive(Clone, Copy, Debug)]
        pub enum Node<'a> {
            /// Null, an undefined value, or a kind that says nothing to a debugger.
            Other,
            String(&'a [u8]),
            Tuple(&'a [u64]),
            /// The elements of a `DIExpression`.
            Expression(&'a [u64]),
            /// An integer or a float, zero-extended.
            Bits { width: u32, bits: u128 },
            Global(GlobalId),
            /// An argument or an instruction's result.
            Local(u32),
            $($kind($kind),)*
        }

        $($(#[$doc])* #[derive(Clone, Copy, Debug)] pub struct $kind { $(pub $field: $ty,)* })*

        impl Kind {
            /// The specialised kind that has this record code in bitcode.
            #[inline]
            pub fn of_code(code: u32) -> Self {
                match code {
                    $($code => Self::$kind,)*
                    _ => Self::Other,
                }
            }

            /// The specialised kind that text writes as `!DI` and this name.
            pub fn of_name(name: &[u8]) -> Self {
                $(if name == stringify!($kind).as_bytes() { return Self::$kind; })*
                Self::Other
            }

            pub fn fields(self) -> &'static [Field] {
                match self {
                    $(Self::$kind => &[$(
                        Field { name: $name, position: $position, is_node: <$ty>::IS_NODE }
                    ),*],)*
                    _ => &[],
                }
            }
        }

        impl<'a> Node<'a> {
            #[inline(always)]
            pub(super) fn decode(kind: Kind, operands: &'a [u64]) -> Self {
                let number = |position| operand::<u64>(operands, position);
                match kind {
                    Kind::Other | Kind::String => Self::Other,
                    Kind::Tuple => Self::Tuple(operands),
                    Kind::Expression => Self::Expression(operands),
                    Kind::Bits => Self::Bits {
                        width: number(0) as u32,
                        bits: u128::from(number(2)) << 64 | u128::from(number(1)),
                    },
                    Kind::Global => Self::Global(GlobalId::from_u32(number(0) as u32)),
                    Kind::Local => Self::Local(number(0) as u32),
                    $(Kind::$kind => Self::$kind($kind {
                        $($field: operand(operands, $position),)*
                    }),)*
                }
            }
        }
    };
}

/// More than the position of any field.
pub const MOST_OPERANDS: usize = 20;

specialised_nodes! {
    Location = 7 {
        1 "line" line: u64,
        2 "column" column: u64,
        3 "scope" scope: NodeId,
        4 "inlinedAt" inlined_at: NodeId,
    }
    /// Each bound is a constant, a variable or an expression.
    Subrange = 13 {
        1 "count" count: NodeId,
        2 "lowerBound" lower_bound: NodeId,
        3 "upperBound" upper_bound: NodeId,
    }
    /// The value is extended to 128 bits.
    Enumerator = 14 {
        0 "isUnsigned" is_unsigned: u64,
        2 "name" name: NodeId,
        3 "value" low: u64,
        4 "" high: u64,
    }
    /// Sizes, alignments and offsets are in bits.
    BasicType = 15 {
        1 "tag" tag: u64,
        2 "name" name: NodeId,
        3 "size" size: u64,
        5 "encoding" encoding: u64,
    }
    File = 16 {
        1 "filename" name: NodeId,
        2 "directory" directory: NodeId,
        3 "checksumkind" checksum_kind: u64,
        4 "checksum" checksum: NodeId,
    }
    DerivedType = 17 {
        1 "tag" tag: u64,
        2 "name" name: NodeId,
        3 "file" file: NodeId,
        4 "line" line: u64,
        5 "scope" scope: NodeId,
        6 "baseType" base: NodeId,
        7 "size" size: u64,
        8 "align" align: u64,
        9 "offset" offset: u64,
        10 "flags" flags: u64,
        11 "extraData" extra: NodeId,
    }
    CompositeType = 18 {
        1 "tag" tag: u64,
        2 "name" name: NodeId,
        3 "file" file: NodeId,
        4 "line" line: u64,
        5 "scope" scope: NodeId,
        6 "baseType" base: NodeId,
        7 "size" size: u64,
        8 "align" align: u64,
        10 "flags" flags: u64,
        11 "elements" elements: NodeId,
        13 "vtableHolder" vtable_holder: NodeId,
        14 "templateParams" template_params: NodeId,
        16 "discriminator" discriminator: NodeId,
    }
    /// The first type is the result's, and a last one of null stands for `...`.
    SubroutineType = 19 {
        1 "flags" flags: u64,
        2 "types" types: NodeId,
        3 "cc" convention: u64,
    }
    CompileUnit = 20 {
        1 "language" language: u64,
        2 "file" file: NodeId,
        3 "producer" producer: NodeId,
        8 "emissionKind" emission_kind: u64,
        9 "enums" enums: NodeId,
        10 "retainedTypes" retained_types: NodeId,
        12 "globals" globals: NodeId,
        13 "imports" imports: NodeId,
    }
    Subprogram = 21 {
        1 "scope" scope: NodeId,
        2 "name" name: NodeId,
        3 "linkageName" linkage_name: NodeId,
        4 "file" file: NodeId,
        5 "line" line: u64,
        6 "type" ty: NodeId,
        7 "scopeLine" scope_line: u64,
        8 "containingType" containing_type: NodeId,
        9 "spFlags" traits: u64,
        10 "virtualIndex" virtual_index: u64,
        11 "flags" flags: u64,
        12 "unit" unit: NodeId,
        13 "templateParams" template_params: NodeId,
        14 "declaration" declaration: NodeId,
        15 "retainedNodes" retained_nodes: NodeId,
    }
    LexicalBlock = 22 {
        1 "scope" scope: NodeId,
        2 "file" file: NodeId,
    }
    /// The same scope, in another file or with a discriminator.
    LexicalBlockFile = 23 {
        1 "scope" scope: NodeId,
        2 "file" file: NodeId,
        3 "discriminator" discriminator: u64,
    }
    Namespace = 24 {
        0 "exportSymbols" is_inline: u64,
        1 "scope" scope: NodeId,
        2 "name" name: NodeId,
    }
    TemplateTypeParameter = 25 {
        1 "name" name: NodeId,
        2 "type" ty: NodeId,
        3 "defaulted" is_default: u64,
    }
    TemplateValueParameter = 26 {
        1 "tag" tag: u64,
        2 "name" name: NodeId,
        3 "type" ty: NodeId,
        4 "defaulted" is_default: u64,
        5 "value" value: NodeId,
    }
    GlobalVariable = 27 {
        1 "scope" scope: NodeId,
        2 "name" name: NodeId,
        3 "linkageName" linkage_name: NodeId,
        4 "file" file: NodeId,
        5 "line" line: u64,
        6 "type" ty: NodeId,
        7 "isLocal" is_local: u64,
        8 "isDefinition" is_definition: u64,
        9 "declaration" declaration: NodeId,
        10 "templateParams" template_params: NodeId,
        11 "align" align: u64,
    }
    /// Parameters are counted from one.
    LocalVariable = 28 {
        1 "scope" scope: NodeId,
        2 "name" name: NodeId,
        3 "file" file: NodeId,
        4 "line" line: u64,
        5 "type" ty: NodeId,
        6 "arg" parameter: u64,
        7 "flags" flags: u64,
        8 "align" align: u64,
    }
    ImportedEntity = 31 {
        1 "tag" tag: u64,
        2 "scope" scope: NodeId,
        3 "entity" entity: NodeId,
        4 "line" line: u64,
        5 "name" name: NodeId,
        6 "file" file: NodeId,
    }
    Module = 32 {
        2 "scope" scope: NodeId,
        3 "name" name: NodeId,
    }
    GlobalVariableExpression = 37 {
        1 "var" variable: NodeId,
        2 "expr" expression: NodeId,
    }
    Label = 40 {
        1 "scope" scope: NodeId,
        2 "name" name: NodeId,
        3 "file" file: NodeId,
        4 "line" line: u64,
    }
}

/// The bits of `flags`, which text writes as `DIFlag…`.
pub mod flag {
    /// 1 is private, 2 protected and 3 public.
    pub const ACCESS: u64 = 3;
    pub const DECLARATION: u64 = 1 << 2;
    pub const VIRTUAL: u64 = 1 << 5;
    pub const ARTIFICIAL: u64 = 1 << 6;
    pub const EXPLICIT: u64 = 1 << 7;
    pub const PROTOTYPED: u64 = 1 << 8;
    pub const OBJECT_POINTER: u64 = 1 << 10;
    pub const VECTOR: u64 = 1 << 11;
    pub const STATIC_MEMBER: u64 = 1 << 12;
    pub const LVALUE_REFERENCE: u64 = 1 << 13;
    pub const RVALUE_REFERENCE: u64 = 1 << 14;
    pub const EXPORT_SYMBOLS: u64 = 1 << 15;
    pub const BIT_FIELD: u64 = 1 << 19;
    pub const NO_RETURN: u64 = 1 << 20;
    pub const PASS_BY_VALUE: u64 = 1 << 22;
    pub const PASS_BY_REFERENCE: u64 = 1 << 23;
    pub const ENUM_CLASS: u64 = 1 << 24;
}

/// The bits of [`Subprogram::traits`], which text writes as `DISPFlag…`.
pub mod traits {
    /// 1 is virtual and 2 pure virtual, as in DWARF.
    pub const VIRTUALITY: u64 = 3;
    pub const LOCAL_TO_UNIT: u64 = 1 << 2;
    pub const DEFINITION: u64 = 1 << 3;
    pub const OPTIMIZED: u64 = 1 << 4;
    pub const MAIN: u64 = 1 << 8;
    pub const DELETED: u64 = 1 << 9;
}
