//! What code leaves to the linker, and the names that it shares with the linker and the runtime.

use mc::{Field, FixupKind, Measure, Symbol, Wanted};

pub const STACK_POINTER: Symbol = Symbol::Runtime("__stack_pointer");
pub const MEMORY_BASE: Symbol = Symbol::Runtime("__memory_base");
pub const TABLE_BASE: Symbol = Symbol::Runtime("__table_base");
pub const THREAD_BASE: Symbol = Symbol::Runtime("__tls_base");
pub const FUNCTION_TABLE: &str = "__indirect_function_table";
pub const LONG_JUMP: &str = "__wasm_longjmp";
/// Stands for the LSDA of the function that names it.
pub const OWN_EXCEPTION_TABLE: &str = "GCC_except_table";

/// What a field of five bytes holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wish {
    /// The index of a function. An addend is one more than the constant that has its type.
    Callee,
    /// The index of the type that a constant holds.
    Type,
    Address,
    FromMemory,
    FromTable,
    FromThread,
    /// The index of the global that holds an address.
    Got,
    Global,
    Tag,
    Table,
    /// It has no field. The code is unfit for a shared memory.
    OneThread,
}

impl Wish {
    const ALL: [Self; 11] = {
        use Wish::*;
        [
            Callee, Type, Address, FromMemory, FromTable, FromThread, Got, Global, Tag, Table,
            OneThread,
        ]
    };

    pub fn kind(self) -> FixupKind {
        FixupKind::new(Wanted::Address, Measure::Absolute, Field::Instruction(self as u8))
    }

    pub fn of(kind: FixupKind) -> Option<Self> {
        let Field::Instruction(number) = kind.field else { return None };
        Self::ALL.get(usize::from(number)).copied()
    }
}

/// A block has no address, so `blockaddress` is a number that `indirectbr` looks up.
pub fn block_number(block: u32) -> u32 {
    block + 1
}

/// A signed or unsigned number of 32 bits, as a LEB128 of five bytes.
pub fn padded(number: i64) -> [u8; 5] {
    std::array::from_fn(|at| (number >> (7 * at)) as u8 & 0x7f | if at < 4 { 0x80 } else { 0 })
}
