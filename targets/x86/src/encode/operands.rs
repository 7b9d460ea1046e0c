//! The operands of a machine instruction.

use mc::FixupKind;
use mir::PReg;

use crate::fixups;
use crate::inst::Reach;
use crate::subtarget::Segment;

#[derive(Clone, Copy, Debug, Default)]
pub struct Address {
    pub base: Option<PReg>,
    pub index: Option<PReg>,
    pub log2_scale: u8,
    pub segment: Option<Segment>,
    /// The displacement adds [`Assembler::symbol`], reached in this way.
    pub reach: Option<Reach>,
    pub displacement: i32,
}

impl Address {
    #[inline]
    pub fn at(base: PReg, displacement: i32) -> Self {
        Self { base: Some(base), displacement, ..Self::default() }
    }

    /// Its base, if it is no more than [`Self::at`] makes.
    #[inline(always)]
    pub fn only_base(&self) -> Option<PReg> {
        match *self {
            Self { base, index: None, log2_scale: 0, segment: None, reach: None, .. } => base,
            _ => None,
        }
    }

    #[inline]
    pub fn has_registers(&self) -> bool {
        self.base.is_some() || self.index.is_some()
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Arg {
    None,
    Register(PReg),
    Memory(Address),
    Immediate(i64),
}

impl From<PReg> for Arg {
    #[inline]
    fn from(register: PReg) -> Self {
        Self::Register(register)
    }
}

impl From<Address> for Arg {
    #[inline]
    fn from(address: Address) -> Self {
        Self::Memory(address)
    }
}

/// The fixup of a displacement, and what follows its symbol in assembly.
pub fn fixup(reach: Reach, is_64_bit: bool, has_registers: bool) -> (FixupKind, &'static str) {
    match (is_64_bit, reach) {
        (true, Reach::Direct) if has_registers => (fixups::DISPLACEMENT, ""),
        (true, Reach::Direct | Reach::GotOffset) => (fixups::RELATIVE, ""),
        (true, Reach::Got) => (fixups::GOT_LOAD, "@GOTPCREL"),
        (true, Reach::ThreadOffset) => (fixups::THREAD_OFFSET, "@TPOFF"),
        (true, Reach::GotThreadOffset) => (fixups::OFFSET_ENTRY, "@GOTTPOFF"),
        (true, Reach::ModuleOffset) => (fixups::MODULE_OFFSET, "@DTPOFF"),
        (true, Reach::GeneralDynamic) => (fixups::VARIABLE_ENTRY, "@TLSGD"),
        (true, Reach::LocalDynamic) => (fixups::MODULE_ENTRY, "@TLSLD"),
        (false, Reach::Direct) => (fixups::DISPLACEMENT, ""),
        (false, Reach::Got) => (fixups::LOAD_IN_GOT, "@GOT"),
        (false, Reach::GotOffset) => (fixups::FROM_GOT, "@GOTOFF"),
        (false, Reach::ThreadOffset) => (fixups::THREAD_OFFSET, "@NTPOFF"),
        (false, Reach::GotThreadOffset) if has_registers => (fixups::OFFSET_IN_GOT, "@GOTNTPOFF"),
        (false, Reach::GotThreadOffset) => (fixups::OFFSET_AT, "@INDNTPOFF"),
        (false, Reach::ModuleOffset) => (fixups::MODULE_OFFSET, "@DTPOFF"),
        (false, Reach::GeneralDynamic) => (fixups::VARIABLE_IN_GOT, "@TLSGD"),
        (false, Reach::LocalDynamic) => (fixups::MODULE_IN_GOT, "@TLSLDM"),
    }
}
