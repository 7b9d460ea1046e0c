//! The stretches of code in which part of a variable has one location, and that location.

use std::ops::Range;

use gimli::constants::*;
use ir::Type;
use ir::debug::{Node, NodeId};

use super::formulas::Reading;
use super::places::{home, relative};
use super::{Formula, FormulaId, Input, Place};
use crate::describe::Describer;
use crate::expression::{Expression, Fragment};
use crate::stream::Stream;

/// An expression over more values than this is left out.
const MOST_ARGUMENTS: usize = 16;

#[derive(Clone, Copy)]
pub enum Value {
    /// A local, a constant, or a list of those.
    Node(NodeId),
    /// One register's worth of a local, with its bits.
    Word(FormulaId, u32),
}

/// During the steps `from..to`, part of a variable is what `expression` makes of `value`.
#[derive(Clone, Copy)]
pub struct Segment {
    pub variable: u32,
    pub from: u32,
    pub to: u32,
    pub fragment: Fragment,
    pub value: Value,
    pub expression: NodeId,
    /// The result is an address, and the fragment lies this many bytes on.
    pub offset: Option<u32>,
}

/// One value that an expression reads.
#[derive(Clone, Copy)]
enum Argument {
    Formula(FormulaId),
    Constant(Formula),
}

impl Argument {
    /// With the bits of its type, which are none for a float.
    fn of(describer: &Describer, input: Input, node: NodeId) -> (Self, u32) {
        let address_bits = describer.encoding.address_bits();
        match describer.nodes.get(node) {
            Node::Local(local) => {
                let bits = match describer.module.types[input.body.local_types[local as usize]] {
                    Type::Int(bits) => bits,
                    Type::Pointer { .. } => address_bits,
                    _ => 0,
                };
                (Self::Formula(input.trace.locals[local as usize]), bits)
            }
            Node::Bits { width, bits } => (Self::Constant(Formula::Number(bits as i64)), width),
            Node::Global(global) if describer.has_address(global) => {
                (Self::Constant(Formula::Global(global)), address_bits)
            }
            _ => (Self::Formula(FormulaId::UNKNOWN), 0),
        }
    }

    fn choose(self, reading: &mut Reading) -> Option<Formula> {
        match self {
            Self::Formula(id) => reading.choose(id),
            Self::Constant(formula) => Some(formula),
        }
    }
}

impl Value {
    /// At least one.
    fn count(self, describer: &Describer) -> usize {
        match self {
            Self::Node(node) => describer.nodes.members(node).len().max(1),
            Self::Word(..) => 1,
        }
    }

    fn argument(self, describer: &Describer, input: Input, index: usize) -> (Argument, u32) {
        match self {
            Self::Node(node) => {
                let member = describer.nodes.members(node).nth(index);
                Argument::of(describer, input, member.unwrap_or(node))
            }
            Self::Word(formula, bits) => (Argument::Formula(formula), bits),
        }
    }

    fn arguments(
        self,
        describer: &Describer,
        input: Input,
    ) -> impl Iterator<Item = (Argument, u32)> {
        (0..self.count(describer)).map(move |index| self.argument(describer, input, index))
    }

    /// Whether there may be a step at which it is known.
    pub fn may_be_known(self, describer: &Describer, input: Input) -> bool {
        let is_unknown = |(it, _)| matches!(it, Argument::Formula(FormulaId::UNKNOWN));
        self.count(describer) <= MOST_ARGUMENTS && !self.arguments(describer, input).any(is_unknown)
    }
}

impl Segment {
    pub fn steps(&self) -> Range<u32> {
        self.from..self.to
    }

    /// Adds the parts of it in which its value is known, and is found in one way. `ty` is the
    /// variable's type.
    pub fn add_to(self, all: &mut Vec<Self>, describer: &Describer, input: Input, ty: NodeId) {
        let expression = Expression::parse(describer.nodes.expression(self.expression));
        let Some(operations) = expression.operations else { return };
        if !self.value.may_be_known(describer, input) {
            return;
        }
        if let Some(halves) = self.halves(describer, input, ty) {
            let is_plain = operations.is_empty() && self.value.count(describer) == 1;
            let halves = halves.into_iter().filter(|_| is_plain && self.offset.is_none());
            return halves.for_each(|half| half.add_to(all, describer, input, ty));
        }
        let mut from = self.from;
        while from < self.to {
            let mut reading = Reading::at(describer, input.trace, from);
            let is_known = (self.value.arguments(describer, input))
                .all(|(argument, _)| argument.choose(&mut reading).is_some());
            let to = reading.until.min(self.to);
            all.extend(is_known.then_some(Self { from, to, ..self }));
            from = to;
        }
    }

    /// A fragment for each half of a value that takes several registers, if it fills the fragment.
    fn halves(self, describer: &Describer, input: Input, ty: NodeId) -> Option<[Self; 2]> {
        let (Argument::Formula(id), _) = self.value.argument(describer, input, 0) else {
            return None;
        };
        let Formula::Halves(low, high) = input.trace.formulas[id.0 as usize] else { return None };
        let bits = match self.value {
            Value::Word(_, bits) => bits,
            Value::Node(node) => {
                let Node::Local(local) = describer.nodes.get(node) else { return None };
                describer.module.types.scalar_bits(input.body.local_types[local as usize])?
            }
        };
        let Fragment { start, end } = match self.fragment {
            Fragment::WHOLE => Fragment { start: 0, end: describer.bits_of(ty) },
            fragment => fragment,
        };
        let middle = start + (end - start) / 2;
        let mut fragments = [Fragment { start, end: middle }, Fragment { start: middle, end }];
        if describer.encoding.endian == mc::Endian::Big {
            fragments.reverse();
        }
        let half = |id, fragment| Self { value: Value::Word(id, bits / 2), fragment, ..self };
        (end - start == bits.into()).then(|| [half(low, fragments[0]), half(high, fragments[1])])
    }

    /// Where its one value is, if that needs no arithmetic.
    pub fn place(&self, describer: &Describer, input: Input) -> Option<Place> {
        let (argument, bits) = self.value.argument(describer, input, 0);
        match argument.choose(&mut Reading::at(describer, input.trace, self.from))? {
            Formula::Fixed(place) if bits.is_multiple_of(8) => Some(place),
            _ => None,
        }
    }

    /// Writes where the fragment is, or nothing if DWARF cannot say so exactly.
    pub fn locate(&self, describer: &Describer, input: Input, out: &mut Stream) {
        let expression = Expression::parse(describer.nodes.expression(self.expression));
        let Some(mut operations) = expression.operations else { return };
        let mut is_value = expression.is_value || self.offset.is_none();
        if !expression.is_value && self.offset.is_none() && !operations.is_empty() {
            let Some(address) = operations.before_deref() else { return };
            (operations, is_value) = (address, false);
        }
        let (address_bits, count) =
            (describer.encoding.address_bits(), self.value.count(describer));
        if count != operations.arguments().max(1)
            || is_value && operations.is_empty() && self.locate_plainly(describer, input, out)
        {
            return;
        }
        let suits =
            |(_, bits)| operations.suit(bits, address_bits) && (is_value || bits == address_bits);
        if !self.value.arguments(describer, input).all(suits) {
            return;
        }
        let mut reading = Reading::at(describer, input.trace, self.from);
        operations.write(address_bits, out, |index, out| {
            let (argument, bits) = self.value.argument(describer, input, index);
            argument.choose(&mut reading).into_iter().for_each(|it| reading.push(it, out));
            // A variable has whole bytes.
            if !bits.is_multiple_of(8) {
                crate::expression::extend(out, bits.into(), false, address_bits);
            }
        });
        if let Some(offset @ 1..) = self.offset {
            out.byte(DW_OP_plus_uconst.0);
            out.unsigned(offset.into());
        }
        out.bytes.extend(is_value.then_some(DW_OP_stack_value.0));
    }

    /// Writes the location that is the value itself, if it is a constant or lies somewhere.
    fn locate_plainly(&self, describer: &Describer, input: Input, out: &mut Stream) -> bool {
        let encoding = describer.encoding;
        if let Value::Node(node) = self.value
            && let Node::Bits { width, bits } = describer.nodes.get(node)
        {
            let size = width.div_ceil(8).next_power_of_two().min(16) as usize;
            out.bytes.extend([DW_OP_implicit_value.0, size as u8]);
            out.wide_integer(encoding, size, bits);
            return true;
        }
        match self.place(describer, input) {
            Some(Place::Register(number)) => home(out, input.trace, number),
            Some(Place::Spilled { base, offset, bytes }) => {
                let (_, bits) = self.value.argument(describer, input, 0);
                let is_big = encoding.endian == mc::Endian::Big && bits != 0;
                let skipped = if is_big { u32::from(bytes).saturating_sub(bits / 8) } else { 0 };
                relative(out, input.trace, base, offset + skipped as i32);
            }
            _ => return false,
        }
        true
    }
}
