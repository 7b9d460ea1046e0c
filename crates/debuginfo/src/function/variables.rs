//! A function's variables, and how each one's location is found.
//!
//! Optimised IR ties each assignment to a variable in memory to the store that makes it. Where that
//! store has moved or gone, the memory is out of date. The span of all such assignments is the
//! variable's *doubtful* part, and the rest of it is always in its memory.

use std::ops::Range;

use ir::debug::{Kind, Node, NodeId, Record, RecordKind};
use ir::{Body, Result};
use rustc_hash::FxHashMap;

use super::Input;
use super::scopes::Scopes;
use super::segments::{Segment, Value};
use crate::describe::Describer;
use crate::expression::{Expression, Fragment};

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
    /// It has memory, of which the doubtful part is right from a store to the next other record.
    Mixed,
}

/// A variable, a label or an import.
#[derive(Clone, Copy)]
pub struct Variable {
    pub node: NodeId,
    pub scope: u32,
    pub tracking: Tracking,
    /// For a label, the instruction that it stands before.
    pub position: Option<u32>,
    /// The record of its `alloca`, which assigns nothing, and names all that it holds.
    pub home: Option<u32>,
    /// In whole bytes.
    pub doubtful: Option<Fragment>,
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

impl Variables {
    pub fn find(&mut self, describer: &Describer, input: Input, scopes: &mut Scopes) -> Result<()> {
        let (debug, nodes) = (&input.body.debug, describer.nodes);
        self.list.clear();
        self.indices.clear();
        self.indices.shrink_to(debug.records.len().max(1 << 10));
        self.of_record.clear();
        self.segments.clear();
        for (number, record) in (0..).zip(&debug.records) {
            let index = self.intern(describer, scopes, record.subject, record.inlined_at)?;
            self.of_record.push(index);
            if let Some(variable) = self.list.get_mut(index as usize) {
                variable.position.get_or_insert(record.position);
                variable.note(describer, input.body, number, record);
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
        for record in 0..debug.records.len() as u32 {
            self.add_home(describer, input, record);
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
        self.list.push(Variable {
            node,
            scope,
            tracking: Tracking::Unknown,
            position: None,
            home: None,
            doubtful: None,
        });
        self.indices.insert((node, inlined_at), index);
        Ok(index)
    }

    /// Locates what of a variable is in memory for all its life, if the record gives its address.
    fn add_home(&mut self, describer: &Describer, input: Input, number: u32) {
        let Some(variable) = self.list.get(self.of_record[number as usize] as usize) else {
            return;
        };
        let record = &input.body.debug.records[number as usize];
        let (whole, life) = (Fragment::WHOLE, 0..input.trace.last());
        match (variable.tracking, record.kind, variable.doubtful) {
            (Tracking::Declared, RecordKind::Declare, _) => {
                self.add_memory(describer, input, number, whole, life)
            }
            (Tracking::Stored, ..) if describer.nodes.kind(record.value) == Kind::Other => {
                self.add_memory(describer, input, number, whole, life);
            }
            (Tracking::Mixed, _, Some(Fragment { start, end }))
                if variable.home == Some(number) =>
            {
                for part in [Fragment { start: 0, end: start }, Fragment { start: end, ..whole }] {
                    self.add_memory(describer, input, number, part, life.clone());
                }
            }
            _ => {}
        }
    }

    /// During `steps`, `part` of a record's variable is at the address that the record gives.
    pub fn add_memory(
        &mut self,
        describer: &Describer,
        input: Input,
        number: u32,
        part: Fragment,
        steps: Range<u32>,
    ) {
        let (nodes, variable) = (describer.nodes, self.of_record[number as usize]);
        let record = &input.body.debug.records[number as usize];
        let (value, expression) = match record.kind {
            RecordKind::Assign { address, address_expression, .. } => (address, address_expression),
            _ => (record.value, record.expression),
        };
        let held = Expression::parse(nodes.expression(record.expression)).fragment;
        let mut fragment = held.meet(part);
        if fragment != held
            && let Node::LocalVariable(it) = nodes.get(self.list[variable as usize].node)
        {
            fragment.end = fragment.end.min(describer.bits_of(it.ty));
        }
        if fragment.start < fragment.end
            && let Ok(offset) = u32::try_from((fragment.start - held.start) / 8)
        {
            let (from, to, value, offset) =
                (steps.start, steps.end, Value::Node(value), Some(offset));
            self.add_segment(
                describer,
                input,
                Segment { variable, from, to, fragment, value, expression, offset },
            );
        }
    }

    /// Adds the parts of `segment` in which its value is known.
    pub fn add_segment(&mut self, describer: &Describer, input: Input, segment: Segment) {
        let variable = describer.nodes.get(self.list[segment.variable as usize].node);
        if let Node::LocalVariable(variable) = variable {
            segment.add_to(&mut self.segments, describer, input, variable.ty);
        }
    }
}

/// Whether a record is an assignment that follows its store.
pub fn is_stored(describer: &Describer, body: &Body, record: &Record) -> bool {
    let RecordKind::Assign { id, address, .. } = record.kind else { return false };
    describer.nodes.kind(address) != Kind::Other
        && body.debug.assignments.binary_search(&(record.position.wrapping_sub(1), id)).is_ok()
}

impl Variable {
    /// Takes in one more of its records.
    fn note(&mut self, describer: &Describer, body: &Body, number: u32, record: &Record) {
        let next = match record.kind {
            RecordKind::Label => return,
            RecordKind::Declare => Tracking::Declared,
            _ if is_stored(describer, body, record) => Tracking::Stored,
            RecordKind::Assign { address, .. } if describer.nodes.kind(address) != Kind::Other => {
                Tracking::Mixed
            }
            _ => Tracking::Valued,
        };
        if next == Tracking::Stored && self.tracking == Tracking::Unknown {
            self.home = Some(number).filter(|_| describer.nodes.kind(record.value) == Kind::Other);
        } else if matches!(next, Tracking::Mixed | Tracking::Valued) {
            let part = Expression::parse(describer.nodes.expression(record.expression)).fragment;
            self.doubtful = Some(self.doubtful.unwrap_or(part).bytes_spanning(part));
        }
        self.tracking = match (self.tracking, next) {
            (Tracking::Declared, _) | (_, Tracking::Declared) => Tracking::Declared,
            (Tracking::Unknown, _) => next,
            (old, _) if old == next => old,
            _ => Tracking::Mixed,
        };
    }
}
