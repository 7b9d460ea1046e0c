//! A linker's work for one fixup.

use std::slice;

use basis::{Error, Result};
use mc::{Field, FixupKind, Measure, Model, Wanted};

use crate::memory::Pen;
use crate::stubs::{self, Stub};
use crate::symbols::{Location, quoted};

#[derive(Clone, Copy)]
pub struct Fixup {
    /// The address of the field, and how many bytes of its section follow that.
    pub place: usize,
    pub room: u8,
    pub kind: FixupKind,
    pub addend: i64,
}

/// A symbol as the fixups of one object see it.
#[derive(Clone, Copy)]
pub struct Target {
    pub location: Location,
    /// The address of its [record](stubs), or zero if no fixup needs one.
    pub record: usize,
}

/// Whether a fixup may need its symbol to have a record.
pub fn needs_record(wanted: Wanted, may_be_far: bool) -> bool {
    use Wanted::*;
    match wanted {
        Callee => may_be_far,
        GotEntry | CalleeEntry | VariableEntry | ModuleEntry | Descriptor => true,
        _ => false,
    }
}

impl Target {
    /// # Safety
    ///
    /// The record, if there is one, must be in the pen's region.
    pub unsafe fn write_record(self, pen: Pen) {
        let record = pen.at(self.record);
        match self.location {
            _ if self.record == 0 => {}
            Location::Address(to) => unsafe { stubs::write(record, Stub::Jump, 0, to) },
            Location::Thread(variable) => unsafe {
                record.cast::<[usize; 4]>().write(variable.record(self.record));
            },
        }
    }
}

impl Fixup {
    /// `name` is that of the target, for messages.
    ///
    /// # Safety
    ///
    /// The field must be in the pen's region.
    #[inline]
    pub unsafe fn apply(self, pen: Pen, model: &Model, target: Target, name: &[u8]) -> Result<()> {
        use Location::{Address, Thread};
        let Self { place, room, kind, addend } = self;
        let bytes = unsafe { slice::from_raw_parts_mut(pen.at(place), room.into()) };
        let base = match kind.measure {
            Measure::Absolute => 0,
            Measure::FromPlace | Measure::FromPage => place as u64,
            _ => return Err(self.unsupported(name)),
        };
        // On AArch64 the addend belongs to what an entry holds, and not to its address.
        let is_plain_entry = addend == 0 || kind.measure == Measure::FromPlace;
        let wanted = match (kind.wanted, target.location) {
            _ if kind.field == Field::None => return Ok(()),
            (Wanted::Address | Wanted::Callee | Wanted::Constructor, Address(address)) => address,
            (Wanted::GotEntry | Wanted::CalleeEntry, Address(_)) if is_plain_entry => {
                target.record + stubs::TARGET
            }
            (Wanted::VariableEntry, Thread(_)) => target.record + stubs::ARGUMENT,
            (Wanted::ModuleEntry | Wanted::Descriptor, Thread(_)) if is_plain_entry => {
                target.record
            }
            (Wanted::ModuleOffset, Thread(variable)) => variable.offset,
            _ => return Err(self.mismatched(target.location, name)),
        };
        let mut reach =
            |to: usize| model.apply(kind, bytes, (to as u64).wrapping_add_signed(addend), base);
        let has_stub = kind.wanted == Wanted::Callee && target.record != 0;
        if reach(wanted) || has_stub && reach(target.record) {
            return Ok(());
        }
        Err(Error::new(format!("{} is out of reach of what refers to it", quoted(name)))
            .with_help("in assembly, take its address from the GOT; in data, use a whole pointer"))
    }

    #[cold]
    fn mismatched(self, location: Location, name: &[u8]) -> Error {
        use Wanted::*;
        let is = match (self.kind.wanted, location) {
            (Address | Callee | GotEntry, Location::Thread(_)) => "is thread-local, but is not",
            (VariableEntry | ModuleEntry | Descriptor, Location::Address(_)) => {
                "is not thread-local, but is"
            }
            _ => return self.unsupported(name),
        };
        Error::new(format!("{} {is} used as such", quoted(name)))
    }

    #[cold]
    fn unsupported(self, name: &[u8]) -> Error {
        Error::new(format!("the JIT does not support the way that assembly names {}", quoted(name)))
            .with_help("write position-independent code, with the dynamic models for threads")
    }
}
