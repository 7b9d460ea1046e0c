//! The stack frame, which grows downward:
//!
//! ```text
//! incoming arguments
//! ------------------------  the canonical frame address (CFA), `Slot::INCOMING`
//! the target's part:        argument registers stored next to the stack arguments,
//!                           the return address, saved registers
//! (padding to realign)
//! guard, buffers, locals and spills
//! the scalable area:        slots whose size is a multiple of `vscale`
//! ------------------------  dynamic allocas push what follows further down
//! outgoing arguments
//! ------------------------  the stack pointer, `Slot::OUTGOING`
//! ```
//!
//! The stack pointer stays put between the prologue and the epilogue, but for dynamic allocas. To
//! all that lies above it, the scalable area is one of those, which the prologue makes.

use basis::{Align, Error, FramePointer, Result};
use cranelift_entity::{EntityRef, SecondaryMap};
use mir::{Base, Function, Needs, Operand, RegSet, Slot, SlotData, SlotKind};

/// Each stage adds what it learns, in the order of the fields.
#[derive(Debug, Default)]
pub struct Frame {
    pub needs: Needs,

    pub has_frame_pointer: bool,
    /// The frame pointer's register may not be allocated.
    pub reserves_frame_pointer: bool,
    /// A register keeps the stack pointer as the prologue leaves it, since the frame is both
    /// realigned and dynamic, or is realigned and has funclets.
    pub has_base_pointer: bool,

    /// After allocation, every register that the function writes or clobbers.
    pub written: RegSet,
    /// Those of them that its convention preserves. The prologue may add to them.
    pub saved: RegSet,

    /// After [`Frame::lay_out_scalable`].
    pub scalable: ScalableArea,

    /// After [`Frame::lay_out`], the shape that it was given.
    pub shape: FrameShape,
    /// From the CFA down to the stack pointer, before any realignment.
    pub bytes: u32,
    /// Where a catch funclet keeps the body's frame, from the bottom of its own.
    pub parent_frame_offset: u32,
    offsets: SecondaryMap<Slot, u32>,
    ranked: Vec<(f32, Slot)>,
}

/// Its size and offsets are for a `vscale` of one.
#[derive(Debug, Default)]
pub struct ScalableArea {
    pub bytes: u32,
    /// The DWARF number of a register that holds twice `vscale`.
    pub dwarf_scale: u16,
    /// No dynamic alloca lies below it.
    is_lowest: bool,
    offsets: SecondaryMap<Slot, Option<u32>>,
}

/// `base + fixed + scaled * vscale`.
#[derive(Clone, Copy, Debug)]
pub struct ScaledAddress {
    pub base: Base,
    pub fixed: i32,
    pub scaled: i32,
}

/// The target's part of a frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameShape {
    /// Its size, `bytes_below_incoming` included.
    pub top_bytes: u32,
    /// How far below the CFA the frame pointer points.
    pub frame_pointer_depth: u32,
    /// Where both would do, slots are reached from the frame pointer, not the stack pointer.
    pub prefers_frame_pointer: bool,
}

impl Frame {
    /// Offsets then fit an `i32`, with room to add a small one.
    const MAX_BYTES: u64 = (1 << 31) - (1 << 20);
    const MAX_SCALABLE_BYTES: u64 = 1 << 18;
    /// Slots up to this size lie nearest the register that they are reached from.
    const SMALL_SLOT: u32 = 16;
    /// Every target reaches all of so many bytes alike.
    const SMALL_FRAME: u64 = 64;

    /// Starts the frame of a selected function. It decides which pointers are needed, before
    /// allocation takes their registers.
    pub fn start(&mut self, function: &Function, needs: Needs, policy: FramePointer) -> Result<()> {
        let mut offsets = std::mem::take(&mut self.offsets);
        offsets.clear();
        *self = Self { needs, offsets, ..Self::default() };
        let largest = function.slots.values().map(|slot| slot.log2_align).max().unwrap_or(0);
        let largest = Align::covering(1 << largest);
        self.needs.realign =
            self.needs.realign.max((largest > self.needs.stack_align).then_some(largest));
        self.has_base_pointer = self.needs.realign.is_some()
            && (self.needs.has_dynamic_allocas || self.needs.has_funclets);
        self.has_frame_pointer = self.needs.demands_frame_pointer
            || self.needs.has_dynamic_allocas
            || self.needs.realign.is_some()
            || policy == FramePointer::All
            || policy == FramePointer::NonLeaf && self.needs.has_calls;
        self.reserves_frame_pointer = self.has_frame_pointer || policy != FramePointer::None;
        self.needs.realign.map_or(Ok(()), Needs::check_alignment)
    }

    /// What the prologue subtracts from the stack pointer after building its own part.
    pub fn local_bytes(&self) -> u32 {
        self.bytes - self.shape.top_bytes
    }

    /// Places the scalable slots. If there are any, the frame gains the pointers that a dynamic alloca needs,
    /// so the allocator must not have had those.
    pub fn lay_out_scalable(&mut self, function: &Function, dwarf_scale: u16) -> Result<()> {
        let all = function.slots.iter().filter(|it| it.1.kind == SlotKind::Scalable);
        let mut slots: Vec<_> = all.filter(|it| it.1.bytes > 0).collect();
        // The instructions that reach a mask have the shortest reach.
        slots.sort_by_key(|it| it.1.bytes);
        let mut end = 0;
        for (slot, data) in slots {
            let offset = Align::covering(1 << data.log2_align).round_up(end);
            self.scalable.offsets[slot] = Some(offset as u32);
            end = offset + u64::from(data.bytes);
        }
        if end > Self::MAX_SCALABLE_BYTES {
            return Err(Error::new("the frame has more scalable vectors than the limit of 16,384"));
        } else if end > 0 {
            self.scalable.bytes = self.needs.stack_align.round_up(end) as u32;
            self.scalable.dwarf_scale = dwarf_scale;
            self.scalable.is_lowest = !std::mem::replace(&mut self.needs.has_dynamic_allocas, true);
            (self.has_frame_pointer, self.has_base_pointer) = (true, self.needs.realign.is_some());
        }
        Ok(())
    }

    /// Where a slot starts, if it is scalable.
    #[inline]
    pub fn scaled_address(&self, slot: Slot) -> Option<ScaledAddress> {
        let scaled = self.scalable.offsets[slot]? as i32;
        let top = self.needs.aligned_outgoing_bytes() as i32;
        if self.scalable.is_lowest {
            return Some(ScaledAddress { base: Base::StackPointer, fixed: top, scaled });
        }
        let (base, scaled) = (self.locals_base(), scaled - self.scalable.bytes as i32);
        let above_bottom = self.bytes - self.shape.frame_pointer_depth;
        let fixed = if base == Base::FramePointer { top - above_bottom as i32 } else { top };
        Some(ScaledAddress { base, fixed, scaled })
    }

    /// Places every other slot. A spill slot is no more aligned than the stack.
    pub fn lay_out(&mut self, function: &Function, shape: FrameShape) -> Result<()> {
        self.shape = shape;
        self.offsets.resize(function.slots.len());
        let small_on_top = self.locals_base() == Base::FramePointer;
        let is_ranked = self.rank_slots(function, small_on_top);
        let rank = |slot: &SlotData| match slot.kind {
            SlotKind::Arguments | SlotKind::Fixed | SlotKind::Scalable => None,
            SlotKind::Guard => Some(3),
            SlotKind::Buffer => Some(2),
            _ if is_ranked => Some(0),
            _ => Some(u8::from((slot.bytes <= Self::SMALL_SLOT) == small_on_top)),
        };
        let mut end = u64::from(self.needs.aligned_outgoing_bytes());
        for level in 0..4 {
            let mut place = |(slot, data): (Slot, &SlotData)| {
                if rank(data) == Some(level) {
                    let align = Align::covering(1 << data.log2_align);
                    let offset = align
                        .min(self.needs.realign.unwrap_or(self.needs.stack_align))
                        .round_up(end);
                    self.offsets[slot] = offset as u32;
                    end = offset + u64::from(data.bytes);
                }
            };
            match small_on_top {
                _ if is_ranked => {
                    self.ranked.iter().for_each(|&(_, slot)| place((slot, &function.slots[slot])));
                }
                true => function.slots.iter().rev().for_each(&mut place),
                false => function.slots.iter().for_each(&mut place),
            }
        }
        let mut bytes = end + u64::from(shape.top_bytes);
        if end > 0
            || self.needs.has_calls
            || self.needs.has_dynamic_allocas
            || self.needs.has_inline_asm
        {
            bytes = self.needs.stack_align.round_up(bytes);
        }
        if bytes > Self::MAX_BYTES {
            return Err(Error::new("the stack frame is larger than the limit of 2 GiB"));
        }
        self.bytes = bytes as u32;
        Ok(())
    }

    /// Orders the slots of a large optimised frame from the bottom up, so that those that are named most
    /// often for their size get the shortest offsets. Says whether it did.
    fn rank_slots(&mut self, function: &Function, best_on_top: bool) -> bool {
        let bytes = || function.slots.values().map(|slot| u64::from(slot.bytes)).sum::<u64>();
        if self.needs.is_stepped || bytes() <= Self::SMALL_FRAME {
            return false;
        }
        self.ranked.clear();
        self.ranked.extend(function.slots.keys().map(|slot| (0.0, slot)));
        // A raw operand that looks like a slot only blurs the count.
        for slot in function.insts.iter().flat_map(|inst| inst.operands).filter_map(Operand::slot) {
            self.ranked.get_mut(slot.index()).into_iter().for_each(|entry| entry.0 += 1.0);
        }
        let direction = if best_on_top { 1.0 } else { -1.0 };
        for (uses, slot) in &mut self.ranked {
            *uses *= direction / function.slots[*slot].bytes.max(1) as f32;
        }
        self.ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        true
    }

    /// Puts a [`SlotKind::Fixed`] slot in the target's part, `offset` bytes above the frame pointer.
    pub fn fix(&mut self, slot: Slot, offset: u32) {
        self.offsets[slot] = self.bytes - self.shape.frame_pointer_depth + offset;
    }

    pub fn locals_base(&self) -> Base {
        match self.needs.realign {
            Some(_) if self.has_base_pointer => Base::BasePointer,
            Some(_) => Base::StackPointer,
            None => self.incoming_base(),
        }
    }

    fn incoming_base(&self) -> Base {
        let needed = self.needs.has_dynamic_allocas || self.needs.realign.is_some();
        match needed || self.has_frame_pointer && self.shape.prefers_frame_pointer {
            true => Base::FramePointer,
            false => Base::StackPointer,
        }
    }

    /// The register and displacement that reach `offset` bytes into a slot of fixed size.
    #[inline]
    pub fn address(&self, slot: Slot, offset: i32) -> (Base, i32) {
        let (base, above_bottom) = match slot {
            Slot::OUTGOING => return (Base::StackPointer, offset),
            Slot::INCOMING => (self.incoming_base(), self.bytes),
            _ if self.needs.realign.is_some() && self.offsets[slot] >= self.local_bytes() => {
                (Base::FramePointer, self.offsets[slot])
            }
            _ => (self.locals_base(), self.offsets[slot]),
        };
        let base_above_bottom = match base {
            Base::FramePointer => self.bytes - self.shape.frame_pointer_depth,
            Base::StackPointer | Base::BasePointer => 0,
        };
        (base, (above_bottom.wrapping_sub(base_above_bottom) as i32).wrapping_add(offset))
    }
}

#[cfg(test)]
mod tests {
    use mir::Ty;
    use mir::generic::Move;

    use super::*;

    #[test]
    fn the_busiest_slot_of_a_large_frame_is_nearest_its_base() {
        let mut function = Function::default();
        let slots = [(); 9].map(|()| function.spill_slot(Ty::S64));
        let result = function.vregs.push(Ty::S64).into();
        function.insts = vec![Move { ty: Ty::S64, result, value: slots[4].into() }.into()];
        let mut frame = Frame::default();
        assert!(frame.rank_slots(&function, false));
        assert_eq!(frame.ranked[0].1, slots[4]);
        assert!(frame.rank_slots(&function, true));
        assert_eq!(frame.ranked.last().map(|it| it.1), Some(slots[4]));
    }
}
