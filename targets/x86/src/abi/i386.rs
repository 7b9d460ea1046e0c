//! Arguments on i686 (i386 psABI, section 2.2.3): on the stack, in multiples of four bytes, but
//! for the few that a convention or `inreg` puts in registers.

use ir::{Convention as Cc, Error, ParamFlags, Result};
use lower::abi::{Location, Passing, Shape};
use mir::{PReg, Ty};

use super::{Assigner, Piece, take};
use crate::regs::{RAX, RCX, RDX, RSP};

impl Assigner<'_> {
    fn is_fast(&self) -> bool {
        matches!(self.convention, Cc::FAST | Cc::TAIL)
    }

    /// The general registers that the words of `value` may take.
    fn i386_gprs(&self, value: &Passing) -> &'static [PReg] {
        let (is_nest, is_inreg) = (value.has(ParamFlags::NEST), value.has(ParamFlags::IN_REG));
        match self.convention {
            Cc::FAST | Cc::TAIL | Cc::X86_FASTCALL if is_nest => &[RAX],
            Cc::FAST | Cc::TAIL => &[RCX, RDX],
            Cc::X86_FASTCALL if is_inreg => &[RCX, RDX],
            Cc::X86_THISCALL if !value.has(ParamFlags::STRUCT_RET) => &[RCX],
            Cc::X86_FASTCALL | Cc::X86_THISCALL => &[],
            _ if is_nest => &[RCX],
            _ if is_inreg && !self.is_variadic => &[RAX, RDX, RCX],
            _ => &[],
        }
    }

    /// Whether `-mregparm` puts an argument of a runtime routine in registers. The first integer
    /// that does not fit ends that.
    fn takes_register_words(&mut self, value: &mut Passing) -> Result<bool> {
        if self.register_words == 0 || value.has(ParamFlags::STRUCT_RET) {
            return Ok(false);
        }
        let [leaf] = &mut value.leaves[..] else { return Ok(false) };
        let (Piece::Integer(_), words @ ..=2) = self.cut(leaf)? else { return Ok(false) };
        let left = self.register_words.checked_sub(words);
        self.register_words = left.unwrap_or(0);
        Ok(left.is_some())
    }

    pub(super) fn i386_argument(&mut self, value: &mut Passing) -> Result<()> {
        if value.has(ParamFlags::IN_ALLOCA) {
            return self.in_place_argument(value);
        }
        let is_first = self.stack.bytes == 0 && self.taken.is_empty();
        if self.takes_register_words(value)? {
            value.attributes.flags |= ParamFlags::IN_REG;
        }
        let gprs = self.i386_gprs(value);
        let is_inreg = value.has(ParamFlags::IN_REG);
        let floats_in_sse = self.is_fast() || is_inreg;
        let aligns_quads =
            !value.is_aggregate && matches!(self.convention, Cc::C | Cc::COLD | Cc::X86_STDCALL);
        for leaf in &mut value.leaves {
            if let Shape::ByVal { bytes, align } = leaf.shape {
                let offset = self.reserve(bytes.max(1).next_multiple_of(4), align.bytes().max(4));
                leaf.on_stack(Ty::S32, offset);
                continue;
            }
            // `i128` and `fp128` are aligned, and never in registers.
            let is_quad = aligns_quads && leaf.ty.bits == 128 && !leaf.ty.is_vector();
            if is_quad {
                self.reserve(0, 16);
            }
            let (piece, count) = self.cut(leaf)?;
            for _ in 0..count {
                let sse = self.sse(if self.is_variadic { 0 } else { 3 });
                let register = match piece {
                    Piece::Integer(_) if !is_quad => take(&mut self.taken, gprs.iter().copied()),
                    Piece::Float(_) if floats_in_sse => take(&mut self.taken, sse),
                    Piece::Half if is_inreg => take(&mut self.taken, sse),
                    Piece::Vector(_) => take(&mut self.taken, sse),
                    _ => None,
                };
                let room = match piece {
                    Piece::Float(Ty::F64) if self.is_fast() => [8, 8],
                    Piece::Extended => [12, 4],
                    Piece::Vector(_) => [piece.bytes(); 2],
                    _ => [piece.bytes(), 4],
                };
                self.place(leaf, piece, register, room);
            }
        }
        let is_on_stack = value.parts().all(|part| matches!(part.location, Location::Stack { .. }));
        self.has_sret_on_stack |= is_first
            && is_on_stack
            && value.has(ParamFlags::STRUCT_RET)
            && !value.has(ParamFlags::IN_REG);
        Ok(())
    }

    /// An `inalloca` pointer is the address of the stack arguments: the stack pointer at the call.
    fn in_place_argument(&mut self, value: &mut Passing) -> Result<()> {
        let Some(pointee) = value.attributes.pointee.filter(|_| self.stack.bytes == 0) else {
            return Err(Error::new("an `inalloca` argument must be the only one on the stack"));
        };
        self.reserve(self.types.layout(pointee).size.next_multiple_of(4), 4);
        value.leaves.iter_mut().for_each(|leaf| leaf.in_register(Ty::S32, RSP));
        Ok(())
    }
}
