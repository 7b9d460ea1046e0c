//! The intrinsics that are a row of the vector table.

use machine::Selector;
use mir::generic::Custom;
use mir::{Operand, Ty};

use super::{NONE, Op, Packed};
use crate::inst::vector::{self, Layout, Operation, Quirks, Tie};
use crate::inst::{Length, Mode, views as own};
use crate::intrinsics::vector::{Masking, Request};

impl Packed<'_, '_, '_> {
    /// The type at hand is the result's. Gives the result, if there is one.
    pub(in crate::select) fn intrinsic(
        &mut self,
        Custom { ty, detail, a, b, c, number, d, .. }: Custom,
    ) -> Operand {
        let request @ Request { opcode, mode, masking, byte, rounding, .. } =
            Request::of(number, detail);
        let (row, is_scalar) = (vector::row(opcode), mode.length() == Length::Scalar);
        let mut sources: Vec<_> = [a, b, c, d].into_iter().filter(|it| !it.is_none()).collect();
        let address =
            request.has_address.then(|| sources.remove(0)).map(|base| self.address(base, 0));
        let mask = if masking == Masking::None { NONE } else { sources.pop().unwrap_or(NONE) };
        let mut this = self.at(Ty::V4S32.with_bits(8 * mode.length().bytes()));
        if let Some(at) = address.filter(|_| row.layout == Layout::Store) {
            this.store_by(Op::new(opcode, mode.size()).with(byte), at, &sources, mask);
            return NONE;
        }
        let result = match row.layout {
            Layout::Test => NONE,
            _ => this.s.vreg(ty),
        };
        let mut operation =
            Operation { mask, byte, rounding, ..Operation::new(opcode, mode, result) };
        match masking {
            Masking::Merging => operation.tie = Tie::Merging,
            Masking::Zeroing => operation.mode = mode | Mode::ZEROING,
            _ => {}
        }
        match (row.layout, address) {
            (_, Some(at)) => this.put(this.in_memory(operation, at)),
            (Layout::StringIndex | Layout::StringMask, _) => {
                this.compare_strings(operation, &sources)
            }
            // The other lanes of a scalar's sources may matter, and a constant has all of them.
            _ => {
                let may_load = !is_scalar && !row.has(Quirks::FROM_GENERAL);
                this.complete(operation, &sources, may_load);
            }
        }
        let Some(cc) = request.cc else { return result };
        let flag = self.s.vreg(Ty::S32);
        self.s.emit(own::Set { cc, result: flag });
        flag
    }

    /// The sources are the two strings, and then any lengths.
    fn compare_strings(
        &mut self,
        Operation { opcode, mode, result, byte, .. }: Operation,
        sources: &[Operand],
    ) {
        let [a, b] = [0, 1].map(|at| self.reg(sources[at]));
        let [a_length, b_length] =
            [2, 3].map(|at| sources.get(at).map_or(NONE, |&it| self.register(it, Ty::S32)));
        let opcode =
            if self.target.has_high_vectors() { Tie::Confined.opcode(opcode) } else { opcode };
        let control = Operand::small(byte.into());
        self.s.emit(own::Strings { opcode, mode, result, a, b, a_length, b_length, control });
    }
}
