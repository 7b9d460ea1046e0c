//! The operations that the builder can be asked for, on any [`LowType`]. Each goes to the sink, and
//! from there to the legaliser for its type.

use ir::{BinaryOp, CastOp, RmwOp};
use mir::{Cond, LowType, Opcode, Operand, Order, op};

use crate::abi::Extension;
use crate::calls::runtime;
use crate::legalize::floats::{FloatFunction, arithmetic, convert};
use crate::legalize::integers::{self, multiply, opcode_of, widths};
use crate::legalize::memory::{self, copy};
use crate::legalize::vectors::{casts, halves, lanes, lanewise, masks};
use crate::legalize::{Count, atomics, bitcast, choices, counting};
use crate::{Builder, Form, Memory, Scalable, Values};

/// In the order of [`Cond::ALL`].
#[rustfmt::skip]
const COMPARISONS: [&str; 24] = [
    "icmp.eq", "icmp.ne", "icmp.ult", "icmp.uge", "icmp.ugt", "icmp.ule",
    "icmp.slt", "icmp.sge", "icmp.sgt", "icmp.sle",
    "fcmp.oeq", "fcmp.une", "fcmp.olt", "fcmp.uge", "fcmp.ogt", "fcmp.ule", "fcmp.ole",
    "fcmp.ugt", "fcmp.oge", "fcmp.ult", "fcmp.one", "fcmp.ueq", "fcmp.ord", "fcmp.uno",
];

/// A number to show in a record.
fn shown(number: impl Into<i64>) -> Operand {
    Operand::try_imm(number.into()).unwrap_or(Operand::NONE)
}

/// Arithmetic.
impl Builder<'_> {
    #[inline]
    pub fn binary(&mut self, operation: BinaryOp, ty: LowType, x: Operand, y: Operand) -> Operand {
        self.perform(opcode_of(operation).1, Some(ty), [x, y], |b| match ty.float {
            _ if ty.is_vector() => match ty.scalable {
                true => b.on_scalable(Scalable::Binary(operation), ty, &[(ty, x), (ty, y)]),
                false => lanewise::binary(b, operation, ty, x, y),
            },
            Some(kind) => arithmetic::binary(b, operation, kind, x, y),
            None => integers::binary(b, operation, ty, x, y),
        })
    }

    /// [`Builder::binary`] with a constant, which is sign-extended, as the second operand.
    #[inline]
    pub fn binary_by(&mut self, operation: BinaryOp, ty: LowType, x: Operand, y: i64) -> Operand {
        // Nearly every address is made so.
        if operation == BinaryOp::Add && ty == self.word() && !self.sink.records() {
            return self.arith_constant(op::ADD, self.rules.word, x, y);
        }
        let y = self.int(ty, y);
        self.binary(operation, ty, x, y)
    }

    pub fn negate(&mut self, ty: LowType, value: Operand) -> Operand {
        let zero = self.zero(ty);
        self.binary(BinaryOp::Sub, ty, zero, value)
    }

    /// `bytes` past a pointer.
    #[inline]
    pub fn offset(&mut self, base: Operand, bytes: i64) -> Operand {
        if bytes == 0 { base } else { self.binary_by(BinaryOp::Add, self.word(), base, bytes) }
    }

    /// The product of two scalars, and whether it overflowed.
    pub fn multiply_checked(
        &mut self,
        signed: bool,
        ty: LowType,
        x: Operand,
        y: Operand,
    ) -> [Operand; 2] {
        let name = if signed { "smul.overflow" } else { "umul.overflow" };
        self.perform_with_flag(name, ty, [x, y], |b| multiply::checked(b, signed, ty, x, y))
    }

    /// Gives an `i1`, or a vector of them.
    #[inline]
    pub fn compare(&mut self, cond: Cond, ty: LowType, x: Operand, y: Operand) -> Operand {
        self.perform(COMPARISONS[cond as usize], Some(ty.with_int(1)), [x, y], |b| match ty.float {
            _ if ty.is_vector() => match ty.scalable {
                true => b.on_scalable(Scalable::Compare(cond), ty.with_int(1), &[(ty, x), (ty, y)]),
                false => masks::compare_lanes(b, cond, ty, x, y),
            },
            Some(kind) => arithmetic::compare(b, cond, kind, x, y),
            None => integers::compare(b, cond, ty, x, y),
        })
    }

    /// [`Builder::compare`] with a constant, which is sign-extended.
    pub fn compare_with(&mut self, cond: Cond, ty: LowType, x: Operand, y: i64) -> Operand {
        let y = self.int(ty, y);
        self.compare(cond, ty, x, y)
    }

    /// Chooses between two whole values by one `i1`.
    pub fn select(
        &mut self,
        ty: LowType,
        condition: Operand,
        yes: Operand,
        no: Operand,
    ) -> Operand {
        self.perform("select", Some(ty), [condition, yes, no], |b| {
            choices::select(b, ty, condition, yes, no)
        })
    }

    /// Chooses each lane by that of a vector of `i1`.
    pub fn select_lanes(
        &mut self,
        ty: LowType,
        mask: Operand,
        yes: Operand,
        no: Operand,
    ) -> Operand {
        let operands = [(ty.with_int(1), mask), (ty, yes), (ty, no)];
        match ty.scalable {
            true => self.on_scalable(Scalable::Choose, ty, &operands),
            false => masks::select_lanes(self, ty, mask, yes, no),
        }
    }

    /// `x` if it is `cond` to `y`, and otherwise `y`: the minimum or maximum of integers.
    pub fn extreme(&mut self, cond: Cond, ty: LowType, x: Operand, y: Operand) -> Operand {
        choices::extreme(self, cond, ty, x, y)
    }

    /// The count, as a `ty`. Zero has as many leading and trailing zeros as it has bits.
    pub fn count(&mut self, what: Count, ty: LowType, value: Operand) -> Operand {
        let name = ["ctlz", "cttz", "ctpop"][what as usize];
        self.perform(name, Some(ty), [value], |b| counting::count(b, what, ty, value))
    }

    /// Reverses the order of the bytes if `unit` is 8, and of the bits if it is 1.
    pub fn reverse(&mut self, unit: u32, ty: LowType, value: Operand) -> Operand {
        let name = if unit == 8 { "bswap" } else { "bitreverse" };
        self.perform(name, Some(ty), [value], |b| counting::reverse(b, unit, ty, value))
    }

    /// Applies a function of libm to scalars, or to each lane.
    pub fn float_function<const N: usize>(
        &mut self,
        function: FloatFunction,
        ty: LowType,
        uses: [Operand; N],
    ) -> Operand {
        self.perform(function.names[1], Some(ty), uses, |b| {
            arithmetic::apply(b, function, ty, uses)
        })
    }

    pub fn float_negate(&mut self, ty: LowType, value: Operand) -> Operand {
        if ty.scalable {
            return self.on_scalable(Scalable::Negate, ty, &[(ty, value)]);
        }
        self.perform("fneg", Some(ty), [value], |b| arithmetic::negate(b, ty, value))
    }

    /// The operation in one instruction for each register or part of one, if the rules allow it and
    /// the type is a packed vector or fills its register.
    pub fn try_native<const N: usize>(
        &mut self,
        opcode: Opcode,
        ty: LowType,
        uses: [Operand; N],
    ) -> Option<Operand> {
        match self.form(ty) {
            _ if self.sink.records() => None,
            Form::Register(piece) | Form::Pieces(piece, _) if piece.is_vector() => {
                self.rules.legal_part(opcode, piece)?;
                Some(self.map_pieces(uses, |b, uses| {
                    halves::in_legal_parts(b, opcode, piece, uses, &|b, part, uses| {
                        b.define(opcode, part, uses)
                    })
                }))
            }
            Form::Register(register)
                if self.rules.is_legal(opcode, register) && ty.register() == Some(register) =>
            {
                Some(self.define(opcode, register, uses))
            }
            _ => None,
        }
    }

    /// Calls the routine that libgcc or the C library knows by `name`, or the target's stand-in.
    pub fn call_runtime(
        &mut self,
        name: &'static str,
        result: Option<LowType>,
        arguments: &[(LowType, Operand)],
    ) -> Operand {
        runtime::call(self, name, result, arguments)
    }
}

/// Changes of type.
impl Builder<'_> {
    #[inline]
    pub fn cast(&mut self, cast: CastOp, from: LowType, to: LowType, value: Operand) -> Operand {
        let (name, signed) = match cast {
            CastOp::Bitcast => return self.bitcast(from, to, value),
            _ if from.is_vector() => {
                return match from.scalable {
                    true => self.on_scalable(Scalable::Cast(cast), to, &[(from, value)]),
                    false => casts::cast(self, cast, from, to, value),
                };
            }
            CastOp::SExt => return self.resize(from, to, Extension::Sign, value),
            CastOp::FpToUi => ("fptoui", false),
            CastOp::FpToSi => ("fptosi", true),
            CastOp::UiToFp => ("uitofp", false),
            CastOp::SiToFp => ("sitofp", true),
            CastOp::FpTrunc => ("fptrunc", true),
            CastOp::FpExt => ("fpext", true),
            _ => return self.resize(from, to, Extension::Zero, value),
        };
        self.perform(name, Some(to), [value], |b| convert::cast(b, signed, from, to, value))
    }

    /// Truncates or extends a scalar integer.
    #[inline]
    pub fn resize(
        &mut self,
        from: LowType,
        to: LowType,
        extension: Extension,
        value: Operand,
    ) -> Operand {
        let name = match extension {
            _ if to.bits == from.bits => return value,
            _ if to.bits < from.bits => "trunc",
            Extension::Any => "anyext",
            Extension::Zero => "zext",
            Extension::Sign => "sext",
        };
        self.perform(name, Some(to), [value], |b| widths::resize(b, from, to, extension, value))
    }

    /// The same bits as another type of the same size, as if stored and loaded again.
    #[inline]
    pub fn bitcast(&mut self, from: LowType, to: LowType, value: Operand) -> Operand {
        if from == to {
            return value;
        } else if from.scalable {
            return self.on_scalable(Scalable::Cast(CastOp::Bitcast), to, &[(from, value)]);
        }
        self.perform("bitcast", Some(to), [value], |b| bitcast::reinterpret(b, from, to, value))
    }

    /// The `width` bits at `position` in an integer of `bits`.
    pub(crate) fn field(
        &mut self,
        bits: u32,
        value: Operand,
        position: u32,
        width: u32,
    ) -> Operand {
        if width == bits {
            return value;
        }
        let (ty, uses) = (LowType::int(width), [value, shown(position)]);
        self.perform("field", Some(ty), uses, |b| widths::field(b, bits, value, position, width))
    }

    /// The integer that `fields` make, each with its width, lowest first.
    pub(crate) fn concatenate(&mut self, fields: &[(u32, Operand)]) -> Operand {
        if let [(_, only)] = fields {
            return *only;
        }
        let ty = LowType::int(fields.iter().map(|field| field.0).sum());
        let uses = fields.iter().map(|field| field.1);
        self.perform_on_all("concatenate", ty, uses, |b| widths::concatenate(b, fields))
    }
}

/// Lanes.
impl Builder<'_> {
    pub fn lane(&mut self, ty: LowType, vector: Operand, index: u32) -> Operand {
        let uses = [vector, shown(index)];
        self.perform("extractelement", Some(ty.lane()), uses, |b| lanes::lane(b, ty, vector, index))
    }

    /// Every lane. A scalar has one.
    pub fn lanes(&mut self, ty: LowType, vector: Operand) -> Values {
        match ty.lanes {
            0 => Values::from_slice(&[vector]),
            count => (0..count.into()).map(|index| self.lane(ty, vector, index)).collect(),
        }
    }

    /// Applies `work` to each lane of the inputs. An input that is a scalar serves every lane, and
    /// if the result is a scalar, `work` runs once.
    pub fn map_lanes<const N: usize>(
        &mut self,
        result: LowType,
        inputs: [(LowType, Operand); N],
        mut work: impl FnMut(&mut Self, [Operand; N]) -> Operand,
    ) -> Operand {
        let lanes = (0..result.lanes.max(1).into()).map(|index| {
            let lanes = inputs.map(|(ty, value)| match ty.is_vector() {
                true => self.lane(ty, value, index),
                false => value,
            });
            work(self, lanes)
        });
        let lanes: Values = lanes.collect();
        self.vector(result, &lanes)
    }

    /// The value that has these lanes.
    pub fn vector(&mut self, ty: LowType, all: &[Operand]) -> Operand {
        if !ty.is_vector() {
            return all[0];
        }
        self.perform_on_all("vector", ty, all.iter().copied(), |b| lanes::vector(b, ty, all))
    }

    pub fn splat(&mut self, ty: LowType, lane: Operand) -> Operand {
        match ty.scalable {
            true => self.on_scalable(Scalable::Splat, ty, &[(ty.lane(), lane)]),
            false => lanes::splat(self, ty, lane),
        }
    }

    pub fn extract_element(
        &mut self,
        ty: LowType,
        vector: Operand,
        index: (LowType, Operand),
    ) -> Operand {
        if ty.scalable {
            return self.on_scalable(Scalable::Extract, ty.lane(), &[(ty, vector), index]);
        }
        self.perform("extractelement", Some(ty.lane()), [vector, index.1], |b| {
            lanes::extract_element(b, ty, vector, index)
        })
    }

    pub fn insert_element(
        &mut self,
        ty: LowType,
        vector: Operand,
        lane: Operand,
        index: (LowType, Operand),
    ) -> Operand {
        if ty.scalable {
            return self.on_scalable(
                Scalable::Insert,
                ty,
                &[(ty, vector), (ty.lane(), lane), index],
            );
        }
        self.perform("insertelement", Some(ty), [vector, lane, index.1], |b| {
            lanes::insert_element(b, ty, vector, lane, index)
        })
    }

    /// Combines the integer lanes of a vector by `ADD`, `MUL`, a bitwise operation or an extreme.
    pub fn reduce_lanes(&mut self, opcode: Opcode, ty: LowType, vector: Operand) -> Operand {
        lanewise::reduce_lanes(self, opcode, ty, vector)
    }
}

/// Memory. The offset of a scalable vector is multiplied by `vscale`.
impl Builder<'_> {
    #[inline(never)]
    pub fn load(&mut self, ty: LowType, base: Operand, offset: i64, memory: Memory) -> Operand {
        if ty.scalable {
            let load = Scalable::Load { offset, volatile: memory.volatile };
            return self.on_scalable(load, ty, &[(self.word(), base)]);
        }
        self.perform("load", Some(ty), [base, shown(offset)], |b| {
            memory::load(b, ty, base, offset, memory)
        })
    }

    #[inline(never)]
    pub fn store(
        &mut self,
        ty: LowType,
        value: Operand,
        base: Operand,
        offset: i64,
        memory: Memory,
    ) {
        if ty.scalable {
            self.on_scalable(Scalable::Store { offset }, ty, &[(ty, value), (self.word(), base)]);
            return;
        }
        self.perform_effect("store", [value, base, shown(offset)], |b| {
            memory::store(b, ty, value, base, offset, memory)
        });
    }

    /// A pointer-sized value that is aligned.
    pub fn load_word(&mut self, base: Operand, offset: i64) -> Operand {
        self.load(self.word(), base, offset, self.word_memory())
    }

    pub fn store_word(&mut self, value: Operand, base: Operand, offset: i64) {
        self.store(self.word(), value, base, offset, self.word_memory());
    }

    /// `memcpy`, or with `overlaps` `memmove`. The size is a word.
    pub fn copy_memory(
        &mut self,
        to: Operand,
        from: Operand,
        size: Operand,
        memory: Memory,
        overlaps: bool,
    ) {
        let name = if overlaps { "memmove" } else { "memcpy" };
        self.perform_effect(name, [to, from, size], |b| {
            copy::copy(b, to, from, size, memory, overlaps)
        });
    }

    /// `memset`. The size is a word.
    pub fn fill_memory(&mut self, to: Operand, byte: Operand, size: Operand, memory: Memory) {
        self.perform_effect("memset", [to, byte, size], |b| copy::fill(b, to, byte, size, memory));
    }

    pub fn fence(&mut self, order: Order) {
        self.perform_effect("fence", [], |b| atomics::fence(b, order));
    }

    pub fn atomic_load(&mut self, ty: LowType, address: Operand, memory: Memory) -> Operand {
        self.perform("load.atomic", Some(ty), [address], |b| atomics::load(b, ty, address, memory))
    }

    pub fn atomic_store(&mut self, ty: LowType, value: Operand, address: Operand, memory: Memory) {
        self.perform_effect("store.atomic", [value, address], |b| {
            atomics::store(b, ty, value, address, memory)
        });
    }

    /// Gives the old integer, and whether it was `expected`.
    pub fn compare_exchange(
        &mut self,
        int: LowType,
        address: Operand,
        expected: Operand,
        new: Operand,
        memory: Memory,
    ) -> [Operand; 2] {
        self.perform_with_flag("cmpxchg", int, [address, expected, new], |b| {
            atomics::compare_exchange(b, int, address, expected, new, memory)
        })
    }

    /// `atomicrmw`: gives the old value.
    pub fn atomic_update(
        &mut self,
        operation: RmwOp,
        ty: LowType,
        address: Operand,
        value: Operand,
        memory: Memory,
    ) -> Operand {
        self.perform("atomicrmw", Some(ty), [address, value], |b| {
            atomics::update(b, operation, ty, address, value, memory)
        })
    }
}
