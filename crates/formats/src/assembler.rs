//! What a target says about its assembler.

/// How to run the target's GNU `as`, which only inline and module assembly need.
#[derive(Clone, Debug, Default)]
pub struct Assembler {
    /// Commands to try in order, such as `mips-linux-gnu-as`. The first that exists is used.
    pub programs: Vec<String>,
    /// Arguments that select the target, such as `--32` or `-EB`.
    pub arguments: Vec<String>,
    /// Its `.cfi_personality` and `.cfi_lsda` take only absolute pointers, whatever objects use.
    pub absolute_cfi_pointers: bool,
    /// Lines that bring the module's architecture and syntax back, after its own assembly and
    /// after each function that holds any.
    pub state: String,
    pub architectures: Architectures,
}

/// What becomes of `.arch`, `.arch_extension` and `.cpu`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Architectures {
    #[default]
    Obeyed,
    /// [`Assembler::arguments`] allow every instruction, and no directive could go back to that. So
    /// the directives stay only in assembly output.
    AllInObjects,
    /// The assembler always allows every instruction, until it is told otherwise.
    Ignored,
}
