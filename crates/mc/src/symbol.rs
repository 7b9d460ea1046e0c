/// A place in the current function.
///
/// The labels below [`FunctionStart::blocks`](crate::FunctionStart::blocks) stand for the blocks,
/// and [`CodeBuffer::new_label`](crate::CodeBuffer::new_label) makes the others. In a listing,
/// write it with `{}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

/// What a fixup refers to. In a listing, write it with `{}`: the name is filled in, and
/// escaped, when the module is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// The symbol that [`Object::declare`](crate::Object::declare) gave this number, which is the
    /// index of the IR global.
    Global(u32),
    /// A name from libgcc, libc or the linker. It means the module's own global of that name if
    /// there is one.
    Runtime(&'static str),
    /// A label of the current function.
    Label(Label),
    /// A block of any function, which defines it with
    /// [`CodeBuffer::define_block_address`](crate::CodeBuffer::define_block_address).
    /// `function` is that function's `Global` number.
    BlockAddress { function: u32, block: u32 },
    /// From [`CodeBuffer::constant`](crate::CodeBuffer::constant), in the current function.
    Constant(u32),
    /// From [`CodeBuffer::jump_table`](crate::CodeBuffer::jump_table), in the current function.
    JumpTable(u32),
}

impl Symbol {
    /// Whether this always becomes a local symbol. A `Global` is local if its linkage says so.
    pub fn is_always_local(self) -> bool {
        !matches!(self, Self::Global(_) | Self::Runtime(_))
    }
}

impl From<Label> for Symbol {
    fn from(label: Label) -> Self {
        Self::Label(label)
    }
}
