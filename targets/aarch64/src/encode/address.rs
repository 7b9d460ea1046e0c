//! Reaching slots, symbols and thread-local variables, at any distance.

use machine::{ScaledAddress, relocated};
use mc::{FixupKind, Symbol};
use mir::{Base, Inst, Kind, Operand, Slot, Ty};

use super::{Encoder, UNRESOLVED, X, assemble};
use crate::fixups;
use crate::immediate::is_arithmetic;
use crate::inst::views::{self as own, Immediate, Memory};
use crate::inst::{Modifier, Op, Reference, whole};
use crate::regs::{BP, FP, IP0, IP1, SP, x};
use crate::select::is_direct;

/// An access with a scaled offset, with a small signed one, and with an index.
pub type Forms = [Op; 3];
pub const LOADS: Forms = [Op::Ldr, Op::Ldur, Op::LdrX];
pub const STORES: Forms = [Op::Str, Op::Stur, Op::StrX];

/// A kind of fixup, and the modifier that asks an assembler for it.
type Modified = (FixupKind, &'static str);
/// A symbol and an addend.
type Place = (Symbol, i32);

const PAGE: Modified = (fixups::PAGE, "");
const IN_PAGE: Modified = (fixups::IN_PAGE, ":lo12:");
/// For each size of access.
const ACCESS_IN_PAGE: [FixupKind; 5] =
    [fixups::ACCESS_8, fixups::ACCESS_16, fixups::ACCESS_32, fixups::ACCESS_64, fixups::ACCESS_128];
const HALFWORDS: [Modified; 4] = [
    (fixups::HALFWORD_0, ":abs_g0_nc:"),
    (fixups::HALFWORD_1, ":abs_g1_nc:"),
    (fixups::HALFWORD_2, ":abs_g2_nc:"),
    (fixups::HALFWORD_3, ":abs_g3:"),
];

/// The page of an entry of the GOT, and a load from it.
type Entry = [Modified; 2];
const GOT_ADDRESS: Entry = [(fixups::GOT_PAGE, ":got:"), (fixups::GOT_LOAD, ":got_lo12:")];
const GOT_TLS_OFFSET: Entry =
    [(fixups::OFFSET_PAGE, ":gottprel:"), (fixups::OFFSET_LOAD, ":gottprel_lo12:")];
const GOT_DESCRIPTOR: Entry =
    [(fixups::DESCRIPTOR_PAGE, ":tlsdesc:"), (fixups::DESCRIPTOR_LOAD, ":tlsdesc_lo12:")];
const DESCRIPTOR_IN_PAGE: Modified = (fixups::DESCRIPTOR_ADD, ":tlsdesc_lo12:");
const TLS_HIGH: Modified = (fixups::THREAD_HIGH, ":tprel_hi12:");
const TLS_LOW: Modified = (fixups::THREAD_LOW, ":tprel_lo12_nc:");

#[inline]
fn pointer(base: Base) -> Operand {
    match base {
        Base::StackPointer => SP,
        Base::FramePointer => FP,
        Base::BasePointer => BP,
    }
}

fn page_into(result: Operand) -> own::Relative {
    own::Relative { op: Op::Adrp, result, target: UNRESOLVED }
}

impl Encoder<'_, '_> {
    #[inline]
    pub(super) fn relocated(
        &mut self,
        inst: impl Into<Inst>,
        (kind, modifier): Modified,
        place: Place,
    ) {
        let (symbol, addend) = place;
        self.e.code.fixup(0, kind, symbol, addend.into());
        assemble(self.e.code, &inst.into(), Some(Reference { modifier, symbol, addend }));
    }

    fn place(&self, symbol: Operand, addend: i32) -> Place {
        (relocated(self.e.symbol(symbol).expect("the selector gave a symbol").name), addend)
    }

    /// A register, and how far from it a slot starts: in bytes, and in bytes times `vscale`.
    pub(super) fn slot_place(&self, slot: Slot) -> (Operand, i32, i32) {
        if let Some(ScaledAddress { base, fixed, scaled }) = self.e.frame.scaled_address(slot) {
            return (pointer(base), fixed, scaled);
        }
        let (base, offset) = self.e.frame.address(slot, 0);
        (pointer(base), offset, 0)
    }

    /// A scalable slot is reached through `x17`.
    #[inline]
    pub(super) fn slot_address(&mut self, slot: Slot, offset: i32) -> (Operand, i32) {
        if self.e.frame.scalable.bytes != 0
            && let Some(ScaledAddress { base, fixed, scaled }) = self.e.frame.scaled_address(slot)
        {
            self.add_scaled(IP1, pointer(base), scaled);
            return (IP1, fixed.wrapping_add(offset));
        }
        let (base, offset) = self.e.frame.address(slot, offset);
        (pointer(base), offset)
    }

    /// `x16` may be the result, but not the source.
    #[inline]
    pub(super) fn add_offset(&mut self, result: Operand, from: Operand, offset: i32) {
        let op = if offset < 0 { Op::SubImm } else { Op::AddImm };
        match offset.abs() {
            0 if result == from => {}
            size if is_arithmetic(size.into()) => self.put(Immediate::wide(op, result, from, size)),
            size @ ..0x100_0000 => {
                // The stack pointer moves in one step, so that unwind rules always hold.
                let between = if result == SP { IP0 } else { result };
                self.put(Immediate::wide(op, between, from, size & !0xfff));
                self.put(Immediate::wide(op, result, between, size & 0xfff));
            }
            _ => {
                self.integer(IP0, Ty::S64, i64::from(offset) as u64);
                self.put(Inst::computing(Op::AddToSp, X, result, [from, IP0]));
            }
        }
    }

    pub(super) fn address(&mut self, result: Operand, of: Operand, offset: i32) {
        if let Some(slot) = of.slot() {
            let (base, offset) = self.slot_address(slot, offset);
            self.add_offset(result, base, offset);
        } else if self.e.symbol(of).is_some_and(is_direct) {
            self.local_address(result, self.place(of, offset));
        } else if self.e.symbol(of).is_some_and(|symbol| symbol.is_number) {
            self.absolute_address(result, self.place(of, offset));
        } else {
            self.load_entry(result, result, GOT_ADDRESS, self.place(of, 0));
            self.add_offset(result, result, offset);
        }
    }

    fn absolute_address(&mut self, result: Operand, place: Place) {
        for (halfword, modified) in (0..).zip(HALFWORDS) {
            let op = if halfword == 0 { Op::Movz } else { Op::Movk };
            let inst = own::WideMove { op, ty: Ty::S64, result, bits: 0, halfword };
            self.relocated(inst, modified, place);
        }
    }

    pub(super) fn local_address(&mut self, result: Operand, place: Place) {
        if self.cpu.large_addresses {
            self.absolute_address(result, place);
        } else {
            self.relocated(page_into(result), PAGE, place);
            self.relocated(Immediate::wide(Op::AddImm, result, result, 0), IN_PAGE, place);
        }
    }

    fn load_entry(&mut self, result: Operand, page: Operand, entry: Entry, place: Place) {
        self.relocated(page_into(page), entry[0], place);
        let load =
            Memory { op: Op::Ldr, aux: whole(Ty::S64), value: result, base: page, offset: 0 };
        self.relocated(load, entry[1], place);
    }

    #[inline]
    pub(super) fn access(
        &mut self,
        forms: Forms,
        aux: u16,
        value: Operand,
        base: Operand,
        offset: i32,
    ) {
        let (base, offset) = match base.kind() {
            Kind::Slot(slot) => self.slot_address(slot, offset),
            Kind::Symbol(_) => {
                return self.access_symbol(forms, aux, value, self.place(base, offset));
            }
            _ => (base, offset),
        };
        let [scaled, unscaled, indexed] = forms;
        let near = Memory { op: scaled, aux, value, base, offset };
        let inst = Inst::from(near);
        let reach = 0xfff << inst.access().log2_bytes;
        if offset & !reach == 0 {
            assemble(self.e.code, &inst, None);
        } else if (-256..256).contains(&offset) {
            self.put(Memory { op: unscaled, ..near });
        } else if offset & 0xfff & !reach == 0 && offset.abs() < 0xff_f000 {
            self.add_offset(IP0, base, offset & !0xfff);
            self.put(Memory { base: IP0, offset: offset & 0xfff, ..near });
        } else {
            self.integer(IP0, Ty::S64, i64::from(offset) as u64);
            let modifier = Modifier::NONE;
            self.put(own::Indexed { op: indexed, aux, value, base, index: IP0, modifier });
        }
    }

    pub(super) fn access_symbol(&mut self, forms: Forms, aux: u16, value: Operand, place: Place) {
        let [scaled, ..] = forms;
        let inst = Inst::from(Memory { op: scaled, aux, value, base: IP0, offset: 0 });
        if self.cpu.large_addresses {
            self.local_address(IP0, place);
            return assemble(self.e.code, &inst, None);
        }
        self.relocated(page_into(IP0), PAGE, place);
        let kind = ACCESS_IN_PAGE[usize::from(inst.access().log2_bytes)];
        self.relocated(inst, (kind, IN_PAGE.1), place);
    }

    /// Linkers rewrite exactly this sequence. The resolver preserves all but `x0` and `x30`.
    pub(super) fn tls_descriptor(&mut self, symbol: Operand) {
        let (descriptor, resolver) = (x(0).into(), x(1).into());
        let place = self.place(symbol, 0);
        if self.cpu.is_macos {
            self.load_entry(descriptor, descriptor, GOT_DESCRIPTOR, place);
            self.access(LOADS, whole(Ty::S64), resolver, descriptor, 0);
            return self.put(own::RegisterJump { op: Op::Blr, address: resolver });
        }
        self.load_entry(resolver, descriptor, GOT_DESCRIPTOR, place);
        let add = Immediate::wide(Op::AddImm, descriptor, descriptor, 0);
        self.relocated(add, DESCRIPTOR_IN_PAGE, place);
        self.e.code.fixup(0, fixups::DESCRIPTOR_CALL, place.0, 0);
        self.e.code.line(|text| write!(text, ".tlsdesccall {}", place.0));
        self.put(own::RegisterJump { op: Op::Blr, address: resolver });
    }

    pub(super) fn tls_offset(
        &mut self,
        own::ThreadOffset { result, symbol, .. }: own::ThreadOffset,
    ) {
        self.load_entry(result, result, GOT_TLS_OFFSET, self.place(symbol, 0));
    }

    pub(super) fn tls_local(&mut self, address: own::ThreadAddress) {
        let own::ThreadAddress { result, thread, symbol } = address;
        let place = self.place(symbol, 0);
        self.relocated(Immediate::wide(Op::AddPages, result, thread, 0), TLS_HIGH, place);
        self.relocated(Immediate::wide(Op::AddImm, result, result, 0), TLS_LOW, place);
    }
}
