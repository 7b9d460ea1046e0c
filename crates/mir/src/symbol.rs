//! The symbols that operands name.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolName {
    /// The index of one of the module's globals.
    Global(u32),
    /// A routine or variable of libgcc, libc or the linker.
    Runtime(&'static str),
    /// The indices of a function and of one of its IR blocks.
    BlockAddress { function: u32, block: u32 },
}

/// From the most general to the most specific.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TlsModel {
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

/// A symbol, with what a selector needs to choose how to reach it.
#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    pub name: SymbolName,
    /// It resolves inside the executable or shared library, so it needs no GOT or PLT entry.
    pub dso_local: bool,
    /// It is invisible outside this object.
    pub internal: bool,
    pub is_function: bool,
    /// It may turn out to be null.
    pub undefined_weak: bool,
    /// It stands for a number, which does not move with the image and may take all the bits.
    pub is_number: bool,
    /// Calls to it go through the GOT, not the PLT.
    pub non_lazy: bool,
    pub log2_align: u8,
    /// For a thread-local variable, the best model that is allowed.
    pub tls: Option<TlsModel>,
}
