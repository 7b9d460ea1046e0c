//! Emitting the instructions of the vector table, with their operands in registers or in memory.

use machine::Selector;
use mir::generic::{Binary, ExtractHalf, ExtractLane, Load, Unary};
use mir::{Operand, Ty, op};

use super::{NONE, Op, Packed, longs, shuffle_byte};
use crate::inst::vector::{self, Layout, Operation, Quirks, Tie};
use crate::inst::views::Source;
use crate::inst::{self as x, Length, Mode};
use crate::subtarget::{AVX, AVX2};

impl Packed<'_, '_, '_> {
    /// What `value` is the low part of, or has as its only part that matters.
    fn alias(&self, value: Operand) -> Option<Operand> {
        let inst = self.s.definition(value)?;
        let is_float = inst.ty().lane().is_float();
        match inst.opcode {
            op::EXTRACT_HALF if let ExtractHalf { vector, is_upper: false, .. } = inst.parts() => {
                Some(vector)
            }
            op::CONCAT if let Binary { a, b: NONE, .. } = inst.parts() => Some(a),
            op::LOW_LANE if is_float => Some(inst.parts::<Unary>().value),
            op::EXTRACT_LANE
                if is_float && let ExtractLane { vector, lane: 0, .. } = inst.parts() =>
            {
                Some(vector)
            }
            _ => None,
        }
        .filter(|alias| alias.vreg().is_some())
    }

    /// A register that starts with `value`.
    pub(in crate::select) fn reg(&mut self, mut value: Operand) -> Operand {
        while let Some(alias) = self.alias(value) {
            value = alias;
        }
        let ty = self.ty;
        self.register(value, ty)
    }

    /// The load of at least `bytes` that gives the start of `value`, if it may move here.
    pub(super) fn load_of(&self, mut value: Operand, bytes: u32) -> Option<Load> {
        while self.s.has_one_use(value) {
            let low = || self.s.defined_by::<Unary>(value, op::LOW_LANE).map(|it| it.value);
            let Some(inner) = self.alias(value).or_else(low) else { break };
            value = inner;
        }
        self.s.foldable_load(value).filter(|Load { access, .. }| {
            access.bytes() >= bytes && (bytes < 16 || access.is_aligned || self.target.has(AVX))
        })
    }

    /// A constant that has these 128 bits in each part of the register.
    pub(super) fn repeating(&mut self, bits: u128) -> Operand {
        let bytes = [bits.to_le_bytes(); 4];
        let length = self.length().bytes() as usize;
        self.s.function.constants.vector(&bytes.as_flattened()[..length])
    }

    /// Whether the CPU has an EVEX encoding of an instruction.
    pub(super) fn has_evex_for(&self, Operation { opcode, mode, .. }: &Operation) -> bool {
        let feature = vector::row(*opcode).variant(*mode).evex;
        feature.is_some_and(|feature| self.target.has(feature))
            && self.target.has_evex(mode.length())
    }

    /// Whether the CPU has the EVEX encoding of `op` at this length.
    pub(super) fn has(&self, op: Op) -> bool {
        self.has_evex_for(&self.operation(op, NONE))
    }

    /// Whether the instructions on integers have this length.
    pub(super) fn has_integers(&self) -> bool {
        self.length() <= Length::X || self.target.has(AVX2)
    }

    pub(super) fn operation(&self, Op { opcode, size, byte }: Op, result: Operand) -> Operation {
        Operation { byte, ..Operation::new(opcode, Mode::from(size) | self.length(), result) }
    }

    /// Emits an operation that has room for its parts.
    pub(super) fn put(&mut self, mut operation: Operation) {
        if self.target.has_high_vectors()
            && operation.tie == Tie::Plain
            && !self.has_evex_for(&operation)
            && !vector::row(operation.opcode).is_on_masks()
        {
            operation.tie = Tie::Confined;
        }
        self.s.emit(operation.inst().expect("the instruction has room for its parts"));
    }

    /// The operation with its last source or its destination in memory.
    pub(super) fn in_memory(&self, operation: Operation, at: Source) -> Operation {
        Operation {
            mode: operation.mode | at.mode,
            address: [at.base, at.index, at.displacement],
            ..operation
        }
    }

    /// Where the last source of an operation can stay in memory. A loop keeps its constants in
    /// registers.
    fn place_of(
        &mut self,
        operation: &Operation,
        value: Operand,
        may_load: bool,
    ) -> Option<Source> {
        let (row, mode) = (vector::row(operation.opcode), operation.mode);
        let has_room = Operation { mode: mode | Mode::MEMORY, ..*operation }.inst().is_some();
        let is_confined = self.target.has_high_vectors() && !self.has_evex_for(operation);
        if !has_room
            || row.has(Quirks::NO_MEMORY)
            || row.layout == Layout::Store
            || row.layout == Layout::Ternary && is_confined
        {
            return None;
        } else if value.is_constant() {
            let is_kept =
                self.ty.is_vector() && self.s.needs.has_loops || row.has(Quirks::FROM_GENERAL);
            return (!is_kept && value != Operand::ZERO && value != Operand::ALL_ONES)
                .then(|| self.in_module(value, NONE));
        } else if !may_load {
            return None;
        } else if let Some(load) = self.load_of(value, row.memory_bytes(mode)) {
            let is_lane = operation.opcode == x::PINSR;
            return Some(if is_lane { self.address_of_lane(load) } else { self.address_in(load) });
        }
        let Unary { ty, value: lane, .. } = self.s.defined_by(value, op::SPLAT)?;
        let bytes = row.variant(mode).lane.bytes();
        let fits =
            row.broadcasts(mode) && self.has_evex_for(operation) && ty.lane_bits() == 8 * bytes;
        let load = self.load_of(lane, bytes).filter(|_| fits && self.s.has_one_use(value))?;
        let at = self.address_in(load);
        Some(Source { mode: at.mode | Mode::BROADCAST, ..at })
    }

    /// Gives an operation its sources, and emits it. With `may_load`, the last may come from memory.
    pub(super) fn complete(
        &mut self,
        mut operation: Operation,
        sources: &[Operand],
        may_load: bool,
    ) {
        let (&last, others) = sources.split_last().expect("an operation has a source");
        for (at, &source) in others.iter().enumerate() {
            operation.sources[at] = self.reg(source);
        }
        let place = self.place_of(&operation, last, may_load && !others.contains(&last));
        match place {
            Some(place) => operation = self.in_memory(operation, place),
            None if let Some(at) = others.iter().position(|&it| it == last) => {
                operation.sources[others.len()] = operation.sources[at];
            }
            None => operation.sources[others.len()] = self.reg(last),
        }
        self.put(operation);
    }

    /// A new `ty` that an instruction makes from `sources`, the last of which nothing else reads.
    pub(super) fn make_as(&mut self, ty: Ty, op: Op, sources: &[Operand]) -> Operand {
        let result = self.s.vreg(ty);
        match *sources {
            [a, b]
                if vector::row(op.opcode).layout == Layout::Commutative
                    && self.is_better_last(a, b) =>
            {
                self.complete(self.operation(op, result), &[b, a], true);
            }
            _ => self.complete(self.operation(op, result), sources, true),
        }
        result
    }

    /// Whether an instruction could read `value` from memory.
    pub(super) fn is_in_memory(&self, value: Operand) -> bool {
        let splat = self
            .s
            .defined_by::<Unary>(value, op::SPLAT)
            .filter(|_| self.target.has_evex(self.length()));
        self.load_of(value, self.ty.bytes()).or_else(|| self.load_of(splat?.value, 4)).is_some()
    }

    /// Whether only `a` could, and `b` would be in a register anyway.
    pub(super) fn is_better_last(&self, a: Operand, b: Operand) -> bool {
        let is_kept = b.vreg().is_some() || self.s.needs.has_loops && self.target.has(AVX);
        is_kept && self.is_in_memory(a) && !self.is_in_memory(b)
    }

    pub(super) fn make(&mut self, op: Op, sources: &[Operand]) -> Operand {
        self.make_as(self.ty, op, sources)
    }

    /// The same for sources that other instructions read too, so that none of them is loaded twice.
    pub(super) fn step(&mut self, op: Op, sources: &[Operand]) -> Operand {
        let result = self.select.s.vreg(self.ty);
        self.complete(self.operation(op, result), sources, false);
        result
    }

    /// `value op constant`, where the constant repeats these 128 bits.
    pub(super) fn with_constant(&mut self, op: Op, value: Operand, bits: u128) -> Operand {
        let constant = self.repeating(bits);
        self.make(op, &[value, constant])
    }

    /// The same doublewords of each 128 bits.
    pub(super) fn shuffled(&mut self, vector: Operand, lanes: [u8; 4]) -> Operand {
        let is_float = self.target.has(AVX) && self.ty.lane().is_float() || !self.has_integers();
        self.step(
            longs(if is_float { x::PERMILPS } else { x::PSHUFD }).with(shuffle_byte(lanes)),
            &[vector],
        )
    }
}
