//! The entries that have code or a location: the function, its scopes and its variables.

use std::ops::Range;

use gimli::constants::*;
use ir::Result;
use ir::debug::{LocalVariable, Node, NodeId, Source, Subprogram, flag};
use mc::Point;

use super::names::Names;
use super::scopes::{ROOT, Scope, Scopes};
use super::segments::Segment;
use super::variables::{Variable, Variables};
use super::{Input, Tables, Trace, calls, places};
use crate::describe::Describer;
use crate::expression::Pieces;
use crate::stream::{Fill, Link, Stream};

/// A list of DWARF 4 gives the length of a location in two bytes.
const LONGEST_LOCATION: u32 = u16::MAX as u32;

/// More fragments than this at one place are left out.
const MOST_FRAGMENTS: usize = 64;

/// The rank of a variable that is not a parameter.
const LOCAL: u32 = u32::MAX;

struct Writer<'w, 'a> {
    describer: &'w mut Describer<'a>,
    input: Input<'w>,
    tables: &'w mut Tables,
    segments: &'w [Segment],
    active: &'w mut Vec<Segment>,
    /// Each step that has an origin, by origin. It is empty until a label needs it.
    steps_by_origin: Vec<(u32, u32)>,
}

pub fn write(
    describer: &mut Describer,
    input: Input,
    subprogram: Subprogram,
    scopes: &mut Scopes,
    variables: &mut Variables,
    tables: &mut Tables,
) -> Result<()> {
    let Variables { list, segments, order, active, .. } = variables;
    let nodes = describer.nodes;
    segments.sort_by_key(|segment| (segment.variable, segment.from));
    order.clear();
    order.extend((0..).zip(&*list).map(|(index, variable)| match nodes.get(variable.node) {
        Node::LocalVariable(it) if it.parameter != 0 => {
            (variable.scope, it.parameter as u32, index)
        }
        _ => (variable.scope, LOCAL, index),
    }));
    order.sort_unstable();

    let mut writer =
        Writer { describer, input, tables, segments, active, steps_by_origin: Vec::new() };
    let (mut order, mut ranges) = (&order[..], &scopes.ranges[..]);
    for index in 0..scopes.list.len() as u32 {
        let own_ranges = take_while(&mut ranges, |range| range.0 == index);
        let parameters = take_while(&mut order, |it| it.0 == index && it.1 != LOCAL);
        let locals = take_while(&mut order, |it| it.0 == index);
        let scope = scopes.list[index as usize];
        let parent = scopes.list[scope.parent as usize].entry;
        let (entry, extent) = match (own_ranges.first(), own_ranges.last()) {
            _ if index == ROOT => {
                let first = parameters.first().map(|it| list[it.2 as usize].node);
                (writer.function(scope.node, subprogram, first)?, 0..input.trace.last())
            }
            (Some(first), Some(last)) => {
                (writer.scope(scope, parent, own_ranges), first.1.start..last.1.end)
            }
            _ => continue,
        };
        scopes.list[index as usize].entry = entry;
        let write_all = |writer: &mut Writer, group: &[(u32, u32, u32)]| {
            for &(_, _, variable) in group {
                writer.variable(variable, list[variable as usize], scope, entry, extent.clone());
            }
        };
        write_all(&mut writer, parameters);
        if index == ROOT {
            writer.after_parameters(subprogram, entry);
        }
        write_all(&mut writer, locals);
    }
    calls::write(writer.describer, input.trace, scopes.list[ROOT as usize].entry);
    Ok(())
}

fn take_while<'a, T>(items: &mut &'a [T], wanted: impl Fn(&T) -> bool) -> &'a [T] {
    let taken;
    (taken, *items) = items.split_at(items.iter().take_while(|item| wanted(item)).count());
    taken
}

impl Writer<'_, '_> {
    fn bounds(&mut self, steps: Range<u32>) {
        let (encoding, trace) = (self.describer.encoding, self.input.trace);
        let (from, to) = (trace.point(steps.start), trace.point(steps.end));
        self.describer.address(DW_AT_low_pc, from);
        if encoding.version < 4 || encoding.is_split && to.since(from).is_none() {
            return self.describer.address(DW_AT_high_pc, to);
        }
        self.describer.attribute(DW_AT_high_pc, DW_FORM_data4).distance(encoding, 4, from, to);
    }

    /// The function's own entry is complete in itself, even if other functions inline it, so that
    /// it does not depend on them. The entry of `first_parameter` must come next.
    fn function(
        &mut self,
        id: NodeId,
        subprogram: Subprogram,
        first_parameter: Option<NodeId>,
    ) -> Result<Link> {
        let number = self.describer.next_entry();
        self.describer.set_concrete(id, number);
        let entry = self.describer.begin(DW_TAG_subprogram, self.describer.parent_of(id)?);
        self.bounds(0..self.input.trace.last());
        let trace = self.input.trace;
        self.describer
            .expression(DW_AT_frame_base, |_, out| places::home(out, trace, trace.frame_base));
        if let Some(Node::LocalVariable(this)) =
            first_parameter.map(|it| self.describer.nodes.get(it))
            && (this.flags | self.describer.flags_of(this.ty)) & flag::OBJECT_POINTER != 0
        {
            self.describer.link(DW_AT_object_pointer, Link::Entry(number + 1));
        }
        let all_tail_calls = Names::of(self.describer).all_tail_calls;
        self.describer.flag(all_tail_calls, !self.input.trace.calls.is_empty());
        self.describer.subprogram_attributes(subprogram);
        Ok(entry)
    }

    fn after_parameters(&mut self, subprogram: Subprogram, entry: Link) {
        let types = self.describer.nodes.members(self.describer.signature(subprogram).types);
        if types.skip(1).last() == Some(NodeId::NULL) {
            self.describer.begin(DW_TAG_unspecified_parameters, entry);
        }
        self.describer.template_parameters(subprogram.template_params, entry);
    }

    /// Gives the entry that holds the scope's children. A block without variables has none itself.
    fn scope(&mut self, scope: Scope, parent: Link, ranges: &[(u32, Range<u32>)]) -> Link {
        let (nodes, encoding) = (self.describer.nodes, self.describer.encoding);
        let is_call = matches!(nodes.get(scope.node), Node::Subprogram(_));
        if !is_call && !scope.has_contents {
            return parent;
        }
        let tag = if is_call { DW_TAG_inlined_subroutine } else { DW_TAG_lexical_block };
        let entry = self.describer.begin(tag, parent);
        if !scope.inlined_at.is_null() {
            self.describer.link(DW_AT_abstract_origin, Link::Origin(scope.node));
        }
        if let [(_, only)] = ranges {
            self.bounds(only.clone());
        } else {
            let (out, trace) = (&mut self.tables.ranges, self.input.trace);
            self.describer
                .attribute(DW_AT_ranges, encoding.offset_form())
                .hole(4, Fill::Ranges(out.len()));
            for (_, steps) in ranges {
                let (from, to) = (trace.point(steps.start), trace.point(steps.end));
                match encoding.is_split {
                    true => out.split_bounds(from, to),
                    false => out.bounds(encoding, DW_RLE_start_end.0, from, to),
                }
            }
            out.end_list(encoding);
        }
        if is_call {
            let call = Source::from(nodes.get(scope.inlined_at));
            self.describer.file(DW_AT_call_file, crate::batch::file_of(nodes.get(call.scope)));
            self.describer.number(DW_AT_call_line, call.line.into());
            self.describer.nonzero(DW_AT_call_column, call.column.into());
        }
        entry
    }

    fn variable(
        &mut self,
        index: u32,
        variable: Variable,
        scope: Scope,
        parent: Link,
        extent: Range<u32>,
    ) {
        let (id, is_inlined) = (variable.node, !scope.inlined_at.is_null());
        match self.describer.nodes.get(id) {
            Node::LocalVariable(local) => {
                // The length of an array may be such a variable.
                if !is_inlined && local.flags & flag::ARTIFICIAL != 0 && local.parameter == 0 {
                    self.describer.set_concrete(id, self.describer.next_entry());
                }
                self.describer.begin(Describer::variable_tag(local), parent);
                self.location(index, local, extent);
                if !is_inlined {
                    return self.describer.variable_attributes(local);
                }
            }
            Node::Label(label) => {
                self.describer.begin(DW_TAG_label, parent);
                variable.position.into_iter().for_each(|position| self.label_address(position));
                if !is_inlined {
                    return self.describer.label_attributes(label);
                }
            }
            Node::ImportedEntity(import) => return self.describer.import(id, import, parent),
            _ => return,
        }
        self.describer.link(DW_AT_abstract_origin, Link::Origin(id));
    }

    /// The first code at or after the instruction, if its block has any.
    fn label_address(&mut self, position: u32) {
        let Input { trace, blocks, .. } = self.input;
        if self.steps_by_origin.is_empty() {
            self.steps_by_origin.extend(trace.steps.iter().map(|step| step.origin).zip(0..));
            self.steps_by_origin.sort_unstable();
        }
        let first = self.steps_by_origin.partition_point(|step| step.0 < position);
        if let Some(&(origin, step)) = self.steps_by_origin.get(first)
            && blocks.get(origin as usize) == blocks.get(position as usize)
        {
            self.describer.address(DW_AT_low_pc, trace.point(step));
        }
    }

    /// `extent` reaches from the first step of the variable's scope to the last.
    fn location(&mut self, index: u32, variable: LocalVariable, extent: Range<u32>) {
        let first = self.segments.partition_point(|segment| segment.variable < index);
        let segments = take_while(&mut &self.segments[first..], |it| it.variable == index);
        let (input, active) = (self.input, &mut *self.active);
        let covers = |it: &Segment| it.from <= extent.start && extent.end <= it.to;
        let mut coming =
            segments.iter().filter(|it| it.from < extent.end && extent.start < it.to).peekable();
        active.clear();
        if coming.clone().all(covers) {
            active.extend(coming.take(MOST_FRAGMENTS));
            let write = |describer: &Describer, out: &mut Stream| {
                join(describer, input, variable, active, out)
            };
            return self.describer.expression(DW_AT_location, write);
        }

        let (encoding, out) = (self.describer.encoding, &mut self.tables.locations);
        let mut expression = std::mem::take(&mut self.describer.state.expression);
        let (start, mut from) = (out.len(), extent.start);
        // In an object, an empty entry at a section's start looks like the end of a list of DWARF 4.
        // Only the assembler knows whether it is empty, so it goes last.
        let mut doubtful = Stream::default();
        while from < extent.end {
            active.retain(|segment| segment.steps().contains(&from));
            while let Some(&segment) = coming.next_if(|segment| segment.from <= from) {
                active.extend((active.len() < MOST_FRAGMENTS).then_some(segment));
            }
            let changes = active.iter().map(|it| it.to).chain(coming.peek().map(|it| it.from));
            let to = changes.fold(extent.end, u32::min);
            expression.clear();
            join(self.describer, input, variable, active, &mut expression);
            let is_written = (1..=LONGEST_LOCATION).contains(&expression.len());
            for (from, to) in runs(input.trace, from..to, encoding.is_split).filter(|_| is_written)
            {
                let is_doubtful = from == input.trace.point(0) && to.since(from).is_none();
                let out =
                    if encoding.version < 5 && is_doubtful { &mut doubtful } else { &mut *out };
                match encoding.is_split {
                    true => out.split_bounds(from, to),
                    false => out.bounds(encoding, DW_LLE_start_end.0, from, to),
                }
                match encoding.version {
                    5.. => out.unsigned(expression.len().into()),
                    _ => out.integer(encoding, 2, expression.len().into()),
                }
                out.append(&expression);
            }
            from = to;
        }
        self.describer.state.expression = expression;
        out.append(&doubtful);
        if out.len() > start {
            out.end_list(encoding);
            self.describer
                .attribute(DW_AT_location, encoding.offset_form())
                .hole(4, Fill::Locations(start));
        }
    }
}

/// The code of `steps`. A location list of split DWARF takes only runs whose length is known, since
/// gdb reads no other. None is in a function that holds inline assembly.
fn runs(
    trace: &Trace,
    mut steps: Range<u32>,
    is_split: bool,
) -> impl Iterator<Item = (Point, Point)> {
    std::iter::from_fn(move || {
        while !steps.is_empty() {
            let from = steps.start;
            let is_known = |&step: &u32| trace.point(step).since(trace.point(from)).is_some();
            let to = match !is_split || is_known(&steps.end) {
                true => steps.end,
                false => (from..steps.end).take_while(is_known).last().unwrap_or(from),
            };
            steps.start = to + 1;
            if trace.has_code(from, to) {
                return Some((trace.point(from), trace.point(to)));
            }
        }
        None
    })
}

/// Writes the location of a variable whose fragments are `segments`.
fn join(
    describer: &Describer,
    input: Input,
    variable: LocalVariable,
    segments: &mut [Segment],
    out: &mut Stream,
) {
    segments.sort_by_key(|segment| segment.fragment.start);
    let mut pieces = Pieces::default();
    for segment in segments {
        pieces.add(out, segment.fragment, |out| segment.locate(describer, input, out));
    }
    pieces.finish(out, || describer.bits_of(variable.ty));
}
