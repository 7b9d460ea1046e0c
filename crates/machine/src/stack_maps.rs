//! Turns the stack maps of an encoded function into registers and offsets.

use basis::{Error, Result};
use mc::{Location, Point, Record, StackMaps};
use mir::{Base, Function, Kind, ListId, Operand, PReg, Place, Recorded, Role, SiteKind, Slot, Ty};

use crate::{Backend, Frame};

struct Reader<'a> {
    function: &'a Function,
    frame: &'a Frame,
    backend: &'a dyn Backend,
}

/// `sites` is what the [emitter](crate::Emitter::sites) gathered. `entry_depth` is how far below the
/// canonical frame address the stack pointer is when a function starts.
pub fn describe_stack_maps(
    (function, frame): (&Function, &Frame),
    backend: &dyn Backend,
    sites: &[(ListId, Point)],
    entry_depth: u8,
) -> Result<StackMaps> {
    let reader = Reader { function, frame, backend };
    let records = sites.iter().map(|&(list, point)| reader.record(list, point));
    Ok(StackMaps {
        frame_size: reader.is_fixed().then(|| (frame.bytes - u32::from(entry_depth)).into()),
        records: records.collect::<Result<_>>()?,
    })
}

impl Reader<'_> {
    fn is_fixed(&self) -> bool {
        !self.frame.needs.has_dynamic_allocas && self.frame.needs.realign.is_none()
    }

    /// Collectors that walk the stack by the sizes of frames know only the stack pointer.
    fn address(&self, slot: Slot) -> (u16, i32) {
        let (base, offset) = match self.frame.address(slot, 0) {
            (Base::FramePointer, offset) if self.is_fixed() => {
                let distance = self.frame.bytes - self.frame.shape.frame_pointer_depth;
                (Base::StackPointer, offset + distance as i32)
            }
            other => other,
        };
        (self.backend.dwarf_base(base), offset)
    }

    fn contents(&self, slot: Slot) -> Location {
        let (base, offset) = self.address(slot);
        Location::Indirect(base, offset)
    }

    fn locate(&self, operand: Operand) -> Option<Location> {
        match operand.kind() {
            Kind::PReg(register) => self.backend.dwarf_register(register).map(Location::Register),
            Kind::Slot(slot) => Some(self.contents(slot)),
            _ => None,
        }
    }

    fn record(&self, id: ListId, point: Point) -> Result<Record> {
        let lost = || Error::new("internal error: a value of a stack map has no place");
        let (list, items) = (&self.function.lists[id], self.function.items(id));
        let map = &self.function.stack_maps[list.stack_map.ok_or_else(lost)? as usize];
        let is_free = |role| matches!(role, Role::Use(place) if !matches!(place, Place::Fixed(_)));
        let mut uses = items.iter().filter(|item| is_free(item.1));
        let definition = items.iter().find(|item| item.1 == Role::DEF);
        let locations = map.values.iter().map(|&(value, size)| {
            let location = match value {
                Recorded::Constant(value) => Location::Constant(value),
                Recorded::Contents(slot) => self.contents(slot),
                Recorded::Address(slot) => {
                    let (base, offset) = self.address(slot);
                    Location::Direct(base, offset)
                }
                Recorded::Use => self.locate(uses.next()?.0)?,
                Recorded::Definition => self.locate(definition?.0)?,
            };
            Some((location, size))
        });
        let locations = locations.collect::<Option<_>>().ok_or_else(lost)?;
        let live_outs = if map.kind == SiteKind::Patchpoint { self.kept(id) } else { Vec::new() };
        Ok(Record { id: map.id, point, locations, live_outs })
    }

    /// Every register that the call's convention keeps. Some may hold nothing.
    fn kept(&self, id: ListId) -> Vec<(u16, u8)> {
        let (isa, clobbers) = (self.backend.isa(), self.function.lists[id].clobbers);
        let written = |role| match role {
            Role::Def(Place::Fixed(register)) | Role::EarlyDef(Place::Fixed(register)) => {
                register.units()
            }
            _ => Default::default(),
        };
        let lost = self.function.items(id).iter().fold(clobbers, |all, item| all | written(item.1));
        let kept = self.backend.allocatable(self.frame).without(lost);
        let size = |register: PReg| {
            let fits = |ty: &Ty| isa.class(*ty).members.touches(register);
            [Ty::V2S64, Ty::F64, Ty::S64].into_iter().find(fits).map(|ty| ty.bytes() as u8)
        };
        let kept = kept.iter().map(PReg::new);
        let mut kept: Vec<_> =
            kept.filter_map(|it| self.backend.dwarf_register(it).zip(size(it))).collect();
        kept.sort_unstable();
        kept
    }
}
