//! A function's variables, and the stretches of code in which each has a location.

use std::ops::Range;

use gimli::constants::*;
use ir::debug::{Kind, Node, NodeId, Record, RecordKind};
use ir::{Body, Result, Type};
use rustc_hash::FxHashMap;

use super::names::Names;
use super::scopes::Scopes;
use super::{Input, Place, Stay, Trace};
use crate::describe::Describer;
use crate::expression::{Expression, Fragment};
use crate::stream::Stream;

/// The variable of a record whose scope has no code.
pub const NOWHERE: u32 = u32::MAX;

/// How a variable's location is found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tracking {
    Unknown,
    /// It has an address for all its life.
    Declared,
    /// Each assignment so far comes with its store, so its memory is always up to date.
    Stored,
    /// It has the value of the latest record.
    Valued,
    /// It has memory that can change without a record, and that may be out of date.
    Lost,
}

/// A variable, a label or an import.
#[derive(Clone, Copy)]
pub struct Variable {
    pub node: NodeId,
    pub scope: u32,
    pub tracking: Tracking,
    /// For a label, the instruction that it stands before.
    pub position: Option<u32>,
}

/// During the steps `from..to`, part of a variable is what `expression` makes of `value`.
#[derive(Clone, Copy)]
pub struct Segment {
    pub variable: u32,
    pub from: u32,
    pub to: u32,
    pub fragment: Fragment,
    pub value: NodeId,
    pub expression: NodeId,
    /// The result is the variable's address.
    pub is_address: bool,
    /// Where the value is, unless it is a constant, and what must be added to it.
    pub place: Option<(Place, i32)>,
}

#[derive(Default)]
pub struct Variables {
    pub list: Vec<Variable>,
    indices: FxHashMap<(NodeId, NodeId), u32>,
    /// The variable of each record.
    pub of_record: Vec<u32>,
    pub segments: Vec<Segment>,
    /// Buffers for writing entries.
    pub order: Vec<(u32, u32, u32)>,
    pub active: Vec<Segment>,
}

impl Trace {
    /// The stays of a local value that end after the step `from`.
    pub fn stays_of(&self, local: u32, from: u32) -> impl Iterator<Item = &Stay> {
        let first = self.stays.partition_point(|stay| (stay.local, stay.to) <= (local, from));
        self.stays[first..].iter().take_while(move |stay| stay.local == local)
    }
}

impl Variables {
    pub fn find(&mut self, describer: &Describer, input: Input, scopes: &mut Scopes) -> Result<()> {
        let (debug, nodes) = (&input.body.debug, describer.nodes);
        self.list.clear();
        self.indices.clear();
        self.indices.shrink_to(debug.records.len().max(1 << 10));
        self.of_record.clear();
        self.segments.clear();
        for record in &debug.records {
            let index = self.intern(describer, scopes, record.subject, record.inlined_at)?;
            self.of_record.push(index);
            if let Some(variable) = self.list.get_mut(index as usize) {
                variable.position.get_or_insert(record.position);
                variable.tracking = variable.tracking.and(describer, input.body, record);
            }
        }
        for index in 0..scopes.list.len() {
            let scope = scopes.list[index];
            if let Node::Subprogram(subprogram) = nodes.get(scope.node) {
                for retained in nodes.members(subprogram.retained_nodes) {
                    self.intern(describer, scopes, retained, scope.inlined_at)?;
                }
            }
        }
        for (index, record) in debug.records.iter().enumerate() {
            self.add_home(describer, input.trace, self.of_record[index], record);
        }
        Ok(())
    }

    fn intern(
        &mut self,
        describer: &Describer,
        scopes: &mut Scopes,
        node: NodeId,
        inlined_at: NodeId,
    ) -> Result<u32> {
        if let Some(&known) = self.indices.get(&(node, inlined_at)) {
            return Ok(known);
        }
        let scope = match describer.nodes.get(node) {
            Node::LocalVariable(variable) => variable.scope,
            Node::Label(label) => label.scope,
            Node::ImportedEntity(import) => import.scope,
            _ => return Ok(NOWHERE),
        };
        let Some(scope) = scopes.get(describer, scope, inlined_at)? else { return Ok(NOWHERE) };
        scopes.list[scope as usize].has_contents = true;
        let index = self.list.len() as u32;
        self.list.push(Variable { node, scope, tracking: Tracking::Unknown, position: None });
        self.indices.insert((node, inlined_at), index);
        Ok(index)
    }

    /// Locates a variable for all its life, if the record gives its address.
    fn add_home(&mut self, describer: &Describer, trace: &Trace, index: u32, record: &Record) {
        let Some(variable) = self.list.get(index as usize) else { return };
        let nodes = describer.nodes;
        let (value, expression) = match (variable.tracking, record.kind) {
            (Tracking::Declared, RecordKind::Declare) => (record.value, record.expression),
            // The record of an `alloca` assigns nothing, and names all that it holds.
            (Tracking::Stored, RecordKind::Assign { address, address_expression, .. })
                if nodes.kind(record.value) == Kind::Other =>
            {
                (address, address_expression)
            }
            _ => return,
        };
        let fragment = Expression::parse(nodes.expression(record.expression)).fragment;
        let (from, to, is_address, place) = (0, trace.last(), true, None);
        let segment =
            Segment { variable: index, from, to, fragment, value, expression, is_address, place };
        self.add_segment(describer, trace, segment);
    }

    /// Adds the parts of `segment` in which its value is somewhere.
    pub fn add_segment(&mut self, describer: &Describer, trace: &Trace, segment: Segment) {
        if Expression::parse(describer.nodes.expression(segment.expression)).operations.is_none() {
            return;
        }
        match describer.nodes.get(segment.value) {
            Node::Local(local) => {
                let stays = trace.stays_of(local, segment.from);
                let parts = stays.take_while(|stay| stay.from < segment.to).map(|stay| Segment {
                    from: stay.from.max(segment.from),
                    to: stay.to.min(segment.to),
                    place: Some((stay.place, stay.addend)),
                    ..segment
                });
                self.segments.extend(parts);
            }
            Node::Global(global) if describer.has_address(global) => self.segments.push(segment),
            Node::Bits { .. } => self.segments.push(segment),
            _ => {}
        }
    }
}

impl Tracking {
    /// How a variable is found, given one more of its records.
    fn and(self, describer: &Describer, body: &Body, record: &Record) -> Self {
        let next = match record.kind {
            RecordKind::Declare => Self::Declared,
            RecordKind::Assign { id, address, .. }
                if describer.nodes.kind(address) != Kind::Other =>
            {
                let store = (record.position.wrapping_sub(1), id);
                if body.debug.assignments.binary_search(&store).is_ok() {
                    Self::Stored
                } else {
                    Self::Lost
                }
            }
            RecordKind::Assign { .. } | RecordKind::Value => Self::Valued,
            RecordKind::Label => Self::Unknown,
        };
        match (self, next) {
            (Self::Declared, _) | (_, Self::Declared) => Self::Declared,
            (Self::Unknown, _) => next,
            _ if self == next => self,
            _ => Self::Lost,
        }
    }
}

impl Segment {
    pub fn steps(&self) -> Range<u32> {
        self.from..self.to
    }

    /// Writes where the fragment is, or nothing if DWARF cannot say so exactly.
    pub fn locate(&self, describer: &Describer, input: Input, out: &mut Stream) {
        let (encoding, value) = (describer.encoding, describer.nodes.get(self.value));
        let expression = Expression::parse(describer.nodes.expression(self.expression));
        let Some(mut operations) = expression.operations else { return };
        let mut is_value = expression.is_value || !self.is_address;
        if !expression.is_value && !self.is_address && !operations.is_empty() {
            let Some(address) = operations.before_deref() else { return };
            (operations, is_value) = (address, false);
        }
        let address_bits = encoding.address_bits();
        let bits = match value {
            Node::Bits { width, .. } => width,
            Node::Local(local) => {
                match describer.module.types[input.body.local_types[local as usize]] {
                    Type::Int(bits) => bits,
                    Type::Pointer { .. } => address_bits,
                    _ => 0,
                }
            }
            _ => address_bits,
        };
        let (place, addend) = self.place.map_or((None, 0), |it| (Some(it.0), it.1));
        let is_plain = is_value && operations.is_empty() && addend == 0;
        match (value, place) {
            (Node::Bits { width, bits }, _) if is_plain => {
                let size = width.div_ceil(8).next_power_of_two().min(16) as usize;
                out.bytes.extend([DW_OP_implicit_value.0, size as u8]);
                return out.wide_integer(encoding, size, bits);
            }
            (_, Some(Place::Register(number))) if is_plain => {
                return home(out, input.trace, number);
            }
            (_, Some(Place::Spilled { base, offset, bytes })) if is_plain => {
                let is_big = encoding.endian == mc::Endian::Big && bits != 0;
                let skipped = if is_big { u32::from(bytes).saturating_sub(bits / 8) } else { 0 };
                return relative(out, input.trace, base, offset + skipped as i32);
            }
            _ if !operations.suit(bits, address_bits) || !is_value && bits != address_bits => {
                return;
            }
            (Node::Bits { bits, .. }, _) => {
                out.byte(DW_OP_constu.0);
                out.unsigned(bits as u64);
            }
            (Node::Global(global), _) => describer.global_address(global, out),
            (_, Some(place)) => push_value(describer, input.trace, place, out),
            (_, None) => return,
        }
        if addend != 0 {
            out.byte(DW_OP_consts.0);
            out.signed(addend.into());
            out.byte(DW_OP_plus.0);
        }
        operations.write(address_bits, out);
        out.bytes.extend(is_value.then_some(DW_OP_stack_value.0));
    }
}

/// Pushes an integer that is no wider than an address.
pub fn push_value(describer: &Describer, trace: &Trace, place: Place, out: &mut Stream) {
    match place {
        Place::Frame { base, offset } => relative(out, trace, base, offset),
        Place::Spilled { base, offset, bytes } => {
            relative(out, trace, base, offset);
            match bytes < describer.encoding.address_size {
                true => out.bytes.extend([DW_OP_deref_size.0, bytes]),
                false => out.byte(DW_OP_deref.0),
            }
        }
        Place::Register(number) if trace.has_locals => local(out, number),
        Place::Register(number) => from_register(out, number, 0),
        Place::Entry(number) => {
            let length = out.bytes.len() + 1;
            out.bytes.extend([Names::of(describer).entry_value.0, 0]);
            register(out, number);
            out.bytes[length] = (out.bytes.len() - length - 1) as u8;
        }
    }
}

/// The registers that have an operation of their own.
const SHORT_REGISTERS: u16 = 32;

/// Pushes the value of a local: "DWARF for WebAssembly".
fn local(out: &mut Stream, number: u16) {
    out.bytes.extend([DW_OP_WASM_location.0, 0]);
    out.unsigned(number.into());
}

/// The location that is a register, or a local.
pub fn home(out: &mut Stream, trace: &Trace, number: u16) {
    if trace.has_locals {
        local(out, number);
        out.byte(DW_OP_stack_value.0);
    } else {
        register(out, number);
    }
}

pub fn register(out: &mut Stream, number: u16) {
    if number < SHORT_REGISTERS {
        out.byte(DW_OP_reg0.0 + number as u8);
    } else {
        out.byte(DW_OP_regx.0);
        out.unsigned(number.into());
    }
}

fn from_register(out: &mut Stream, number: u16, offset: i32) {
    if number < SHORT_REGISTERS {
        out.byte(DW_OP_breg0.0 + number as u8);
    } else {
        out.byte(DW_OP_bregx.0);
        out.unsigned(number.into());
    }
    out.signed(offset.into());
}

fn relative(out: &mut Stream, trace: &Trace, base: u16, offset: i32) {
    if base != trace.frame_base {
        return from_register(out, base, offset);
    }
    out.byte(DW_OP_fbreg.0);
    out.signed(offset.into());
}
