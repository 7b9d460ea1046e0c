//! A function's sequence in the line program (DWARF 5, section 6.2). Rows and their flags follow
//! `llc`'s rules, so that a debugger stops in the same places.

use gimli::constants::*;
use ir::debug::{Node, NodeId, Source, Subprogram};
use ir::{BlockId, Body};
use mc::Point;

use super::{Input, Step};
use crate::batch::file_of;
use crate::describe::Describer;
use crate::stream::{Fill, Stream};

pub const LINE_BASE: i64 = -5;
pub const LINE_RANGE: i64 = 14;
pub const OPCODE_BASE: i64 = 13;

#[derive(Default)]
pub struct Lines {
    /// For each block, the line that it starts with, and whether any edge to it comes from another.
    entries: Vec<(u32, bool)>,
}

/// The registers of the line machine.
struct Writer<'w, 'a> {
    describer: &'w mut Describer<'a>,
    out: &'w mut Stream,
    is_short: bool,
    address: Point,
    file: NodeId,
    line: u32,
    column: u32,
    is_statement: bool,
}

impl Lines {
    fn find_entries(&mut self, body: &Body) {
        let blocks = || (0..body.block_ends.len() as u32).map(BlockId::from_u32);
        let lines = |block| {
            let sources = body.debug.sources[body.block(block)].iter();
            sources.map(|source| source.line).filter(|&line| line != 0)
        };
        self.entries.clear();
        self.entries.extend(blocks().map(|block| (lines(block).next().unwrap_or(0), false)));
        for block in blocks() {
            let last = lines(block).next_back();
            body.for_each_successor(block, |next| {
                let (first, changes_line) = &mut self.entries[next.as_u32() as usize];
                *changes_line |= last != Some(*first);
            });
        }
    }

    pub fn write(
        &mut self,
        describer: &mut Describer,
        input: Input,
        subprogram: Subprogram,
        out: &mut Stream,
    ) {
        self.find_entries(input.body);
        let trace = input.trace;
        let mut writer = Writer {
            describer,
            out,
            is_short: trace.is_short,
            address: trace.point(0),
            file: NodeId::NULL,
            line: 1,
            column: 0,
            is_statement: true,
        };
        writer.set_address(trace.point(0));
        writer.set_file(subprogram.file);
        writer.row(trace.point(0), subprogram.scope_line as u32, 0, true);

        // The latest source that has a line, and the block of the latest step.
        let (mut previous, mut previous_block) = (None::<Source>, 0);
        for step in &trace.steps {
            if step.origin == Step::SHARED {
                writer.row(step.start, 0, 0, false);
            }
            let Some((source, block)) = input.source(step) else { continue };
            let starts_block = std::mem::replace(&mut previous_block, block) != block;
            if source.line == 0 {
                // Code must not seem to be of a line that it only happens to follow.
                let is_explicit = !source.scope.is_null() && previous.is_some();
                if (starts_block || is_explicit) && writer.line != 0 {
                    writer.row(step.start, 0, 0, false);
                }
                continue;
            }
            let is_entered = starts_block && self.entries[block as usize] == (source.line, true);
            if previous == Some(source) && writer.line != 0 && !is_entered {
                continue;
            }
            if previous.is_none_or(|previous| previous.scope != source.scope) {
                writer.set_file(file_of(writer.describer.nodes.get(source.scope)));
            }
            writer.set_discriminator(source.scope);
            if previous.is_none() {
                writer.out.byte(DW_LNS_set_prologue_end.0);
            }
            let is_statement = is_entered || previous.is_none_or(|it| it.line != source.line);
            writer.row(step.start, source.line, source.column, is_statement);
            previous = Some(source);
        }
        let distance = writer.advance(trace.point(trace.last()));
        writer.advance_by(distance);
        writer.extended(DW_LNE_end_sequence, 0);
    }
}

impl Writer<'_, '_> {
    fn extended(&mut self, opcode: DwLne, operand_bytes: u8) {
        self.out.bytes.extend([0, 1 + operand_bytes, opcode.0]);
    }

    fn set_address(&mut self, point: Point) {
        let encoding = self.describer.encoding;
        self.extended(DW_LNE_set_address, encoding.address_size);
        self.out.address(encoding, point);
    }

    fn set_file(&mut self, file: NodeId) {
        if std::mem::replace(&mut self.file, file) != file
            && let Some(item) = self.describer.file_item(file)
        {
            self.out.byte(DW_LNS_set_file.0);
            self.out.hole(3, Fill::LineFile(item));
        }
    }

    #[inline]
    fn set_discriminator(&mut self, scope: NodeId) {
        if let Node::LexicalBlockFile(part) = self.describer.nodes.get(scope)
            && part.discriminator != 0
        {
            self.extended(DW_LNE_set_discriminator, (part.discriminator.ilog2() / 7 + 1) as u8);
            self.out.unsigned(part.discriminator);
        }
    }

    /// Moves to a point that only the assembler knows, or else gives the distance to it.
    #[inline]
    fn advance(&mut self, point: Point) -> u32 {
        let from = std::mem::replace(&mut self.address, point);
        if let Some(distance) = point.since(from) {
            return distance;
        }
        if self.is_short {
            self.out.byte(DW_LNS_fixed_advance_pc.0);
            self.out.distance(self.describer.encoding, 2, from, point);
        } else {
            self.set_address(point);
        }
        0
    }

    fn advance_by(&mut self, distance: u32) {
        if distance != 0 {
            self.out.byte(DW_LNS_advance_pc.0);
            self.out.unsigned(distance.into());
        }
    }

    #[inline]
    fn row(&mut self, point: Point, line: u32, column: u32, is_statement: bool) {
        if std::mem::replace(&mut self.column, column) != column {
            self.out.byte(DW_LNS_set_column.0);
            self.out.unsigned(column.into());
        }
        if std::mem::replace(&mut self.is_statement, is_statement) != is_statement {
            self.out.byte(DW_LNS_negate_stmt.0);
        }
        let mut lines = i64::from(line) - i64::from(std::mem::replace(&mut self.line, line));
        if !(LINE_BASE..LINE_BASE + LINE_RANGE).contains(&lines) {
            self.out.byte(DW_LNS_advance_line.0);
            self.out.signed(std::mem::take(&mut lines));
        }
        let (in_place, distance) = (lines - LINE_BASE + OPCODE_BASE, self.advance(point));
        let special = u8::try_from(in_place + LINE_RANGE * i64::from(distance));
        self.advance_by(if special.is_ok() { 0 } else { distance });
        self.out.byte(special.unwrap_or(in_place as u8));
    }
}
