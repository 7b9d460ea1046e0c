//! One function's symbols and lines.
//!
//! The table of lines has only the function's own: inlined code counts as the line of its call.
//! Each inlined call then has a small program, its *annotations*, for the lines inside it.

use std::ops::Range;

use ir::debug::{Node, NodeId, Source, Subprogram, traits};
use mc::Point;

use super::files::Files;
use super::records::{LONGEST_RECORD, Records, kind::*};
use super::types::{Mode, Types};
use super::{Local, Location, Procedure, Scope};

/// A variable's location is given for no more bytes at once.
const LONGEST_RANGE: u32 = 0xf000;
const LARGEST_LINE: u32 = 0xff_ffff;
const IS_STATEMENT: u32 = 1 << 31;
const IS_PARAMETER: u16 = 1;
const IS_OPTIMISED_OUT: u16 = 0x100;
/// Calls that are inlined more deeply get no line.
const DEEPEST: usize = 1024;

const CHANGE_CODE_OFFSET: u8 = 3;
const CHANGE_CODE_LENGTH: u8 = 4;
const CHANGE_FILE: u8 = 5;
const CHANGE_LINE: u8 = 6;

pub struct Writer<'w, 'a> {
    pub global: u32,
    pub procedure: &'w Procedure,
    pub types: &'w mut Types<'a>,
    pub files: &'w mut Files,
    /// The id, the file and the line of each function that is inlined.
    pub inlinees: &'w mut Vec<[u32; 3]>,
    pub out: &'w mut Records,
}

/// From a DWARF number.
fn register(number: u16) -> u16 {
    match number {
        0..8 => [328, 331, 330, 329, 332, 333, 334, 335][usize::from(number)],
        8..=15 => 336 + (number - 8),
        17..25 => 154 + (number - 17),
        25..33 => 252 + (number - 25),
        _ => 0,
    }
}

fn annotate(bytes: &mut Vec<u8>, operation: u8, operand: u32) {
    bytes.push(operation);
    match operand {
        ..0x80 => bytes.push(operand as u8),
        0x80..0x4000 => bytes.extend((operand as u16 | 0x8000).to_be_bytes()),
        _ => bytes.extend((operand | 0xc000_0000).to_be_bytes()),
    }
}

impl Writer<'_, '_> {
    fn point(&self, step: u32) -> Point {
        self.procedure.steps[step as usize].0
    }

    fn whole(&self) -> Range<u32> {
        0..self.procedure.steps.len() as u32 - 1
    }

    pub fn write(mut self) {
        let Node::Subprogram(function) = self.types.nodes.get(self.procedure.scopes[0].node) else {
            return;
        };
        let start = self.out.u32(SYMBOLS).u32(0).bytes.len();
        self.open_function(function);
        self.scopes();
        let length = (self.out.bytes.len() - start) as u32;
        self.out.bytes[start - 4..start].copy_from_slice(&length.to_le_bytes());
        self.lines(function);
    }

    /// A linker fills in the first three words, which link the scopes.
    fn open_function(&mut self, function: Subprogram) {
        let is_local = function.traits & traits::LOCAL_TO_UNIT != 0;
        let (id, name) =
            (self.types.function(function), self.types.qualified(function.scope, function.name));
        let (global, start, end) = (self.global, self.point(0), self.point(self.whole().end));
        self.out.symbol(if is_local { S_LPROC32_ID } else { S_GPROC32_ID }, |out| {
            out.raw(&[0; 12]).distance(4, global, start, end).raw(&[0; 8]).u32(id);
            out.address(global, None).raw(&[0]).name(&name);
        });
    }

    /// A block has one range. The variables of any other go to the scope around it.
    fn scopes(&mut self) {
        let (Procedure { scopes, locals, .. }, nodes) = (self.procedure, self.types.nodes);
        let is_measured = self.point(self.whole().end).since(self.point(0)).is_some();
        let (mut children, mut holders) = (vec![Vec::new(); scopes.len()], vec![Some(0)]);
        let mut owned: Vec<Vec<&Local>> = vec![Vec::new(); scopes.len()];
        locals.iter().for_each(|local| owned[local.scope as usize].push(local));
        for (index, scope) in scopes.iter().enumerate().skip(1) {
            let parent = holders[scope.parent as usize];
            let holder = match nodes.get(scope.node) {
                // Annotations need the distances, which in a listing only the assembler knows.
                Node::Subprogram(_) => {
                    Some(index).filter(|_| is_measured && !scope.steps.is_empty())
                }
                _ if scope.steps.len() == 1 && !owned[index].is_empty() => Some(index),
                _ => parent,
            };
            match parent.zip(holder) {
                Some((parent, holder)) if holder == index => children[parent].push(index),
                Some((parent, _)) => {
                    let hoisted = std::mem::take(&mut owned[index]);
                    owned[parent].extend(hoisted);
                }
                None => {}
            }
            holders.push(parent.and(holder));
        }
        let mut stack = vec![Ok(0)];
        while let Some(next) = stack.pop() {
            let index = match next {
                Ok(index) => index,
                Err(end) => {
                    self.out.symbol(end, |_| {});
                    continue;
                }
            };
            stack.push(Err(if index == 0 { S_PROC_ID_END } else { self.open(&scopes[index]) }));
            owned[index].sort_by_key(|local| match nodes.get(local.node) {
                Node::LocalVariable(it) => it.parameter.wrapping_sub(1),
                _ => u64::MAX,
            });
            owned[index].iter().for_each(|local| self.local(local));
            stack.extend(children[index].iter().rev().copied().map(Ok));
        }
    }

    /// Gives the kind of the symbol that closes it.
    fn open(&mut self, scope: &Scope) -> u16 {
        let Node::Subprogram(function) = self.types.nodes.get(scope.node) else {
            let [start, end] = [scope.steps[0].start, scope.steps[0].end].map(|it| self.point(it));
            self.out.symbol(S_BLOCK32, |out| {
                out.raw(&[0; 8]).distance(4, self.global, start, end);
                out.address(self.global, Some(start)).name(b"");
            });
            return S_END;
        };
        let (id, file) =
            (self.types.function(function), self.files.offset(self.types.nodes, function.file));
        let line = function.line as u32 & LARGEST_LINE;
        self.inlinees.push([id, file, line]);
        let annotations = self.annotations(scope, file, line);
        self.out.symbol(S_INLINESITE, |out| _ = out.raw(&[0; 8]).u32(id).raw(&annotations));
        S_INLINESITE_END
    }

    /// The steps at which the file or the line changes, as the function that is inlined at `call`
    /// sees them.
    fn rows(&mut self, steps: Range<u32>, call: NodeId) -> Vec<(u32, u32, u32)> {
        let (nodes, mut rows, mut latest) = (self.types.nodes, Vec::new(), (NodeId::NULL, 0));
        let mut file = 0;
        for step in steps {
            let caller = |it: &Source| Some(Source::from(nodes.get(it.inlined_at)));
            let own = Some(self.procedure.steps[step as usize].1);
            let frames = std::iter::successors(own, caller).take(DEEPEST);
            let source =
                frames.take_while(|it| !it.scope.is_null()).find(|it| it.inlined_at == call);
            let Some(source) = source.filter(|it| (1..=LARGEST_LINE).contains(&it.line)) else {
                continue;
            };
            let place = (crate::batch::file_of(nodes.get(source.scope)), source.line);
            if rows.is_empty() || place.0 != latest.0 {
                file = self.files.offset(nodes, place.0);
            }
            if std::mem::replace(&mut latest, place) != place {
                rows.push((step, file, source.line));
            }
        }
        rows
    }

    fn annotations(&mut self, scope: &Scope, mut file: u32, mut line: u32) -> Vec<u8> {
        let (mut bytes, mut reached, start) = (Vec::new(), 0, self.point(0));
        for steps in &scope.steps {
            let rows = self.rows(steps.clone(), scope.inlined_at);
            let offset = |step| self.point(step).since(start).unwrap_or(0);
            // What does not fit the record is left to the caller's lines.
            if rows.is_empty() || bytes.len() + 15 * rows.len() > LONGEST_RECORD - 32 {
                continue;
            }
            for (step, next_file, next_line) in rows {
                if std::mem::replace(&mut file, next_file) != file {
                    annotate(&mut bytes, CHANGE_FILE, file);
                }
                let previous = std::mem::replace(&mut line, next_line);
                annotate(
                    &mut bytes,
                    CHANGE_LINE,
                    line.abs_diff(previous) << 1 | u32::from(line < previous),
                );
                annotate(&mut bytes, CHANGE_CODE_OFFSET, offset(step) - reached);
                reached = offset(step);
            }
            annotate(&mut bytes, CHANGE_CODE_LENGTH, offset(steps.end) - reached);
            reached = offset(steps.end);
        }
        bytes
    }

    fn lines(&mut self, function: Subprogram) {
        let mut rows = self.rows(self.whole(), NodeId::NULL);
        let file = self.files.offset(self.types.nodes, function.file);
        rows.insert(0, (0, file, function.scope_line as u32 & LARGEST_LINE));
        // Of the rows at one address, the last has the code.
        rows.reverse();
        rows.dedup_by(|earlier, later| self.point(later.0).since(self.point(earlier.0)) == Some(0));
        rows.reverse();
        let (global, start, end) = (self.global, self.point(0), self.point(self.whole().end));
        self.out.subsection(LINES, |out| {
            out.address(global, None).u16(0).distance(4, global, start, end);
            for block in rows.chunk_by(|a, b| a.1 == b.1) {
                out.u32(block[0].1).u32(block.len() as u32).u32(12 + 8 * block.len() as u32);
                for &(step, _, line) in block {
                    let point = self.procedure.steps[step as usize].0;
                    out.distance(4, global, start, point).u32(line | IS_STATEMENT);
                }
            }
        });
    }

    /// One that is reached through a pointer in memory is shown as a reference.
    fn local(&mut self, local: &Local) {
        let Node::LocalVariable(variable) = self.types.nodes.get(local.node) else { return };
        let (name, mut ty) =
            (self.types.nodes.string(variable.name), self.types.complete(variable.ty));
        let is_reference = local.locations.iter().any(|it| matches!(it.2, Location::Behind(..)));
        if is_reference {
            ty = self.types.pointer(ty, Mode::Reference);
        }
        let usable = local.locations.iter().filter_map(|(steps, part, location)| match *location {
            Location::Behind(base, offset) if part.is_none() => {
                Some((steps.clone(), None, Location::Memory(base, offset)))
            }
            _ => (!is_reference).then(|| (steps.clone(), *part, *location)),
        });
        let mut usable: Vec<_> = usable.collect();
        let is_bounded = |steps: &Range<u32>| {
            self.procedure.is_short
                || self.point(steps.end).since(self.point(steps.start)).is_some()
        };
        if let [(ref steps, None, Location::Memory(base, offset))] = usable[..]
            && *steps == self.whole()
            && !is_bounded(steps)
        {
            let write = |out: &mut Records| {
                _ = out.u32(offset as u32).u32(ty).u16(register(base)).name(name)
            };
            return self.out.symbol(S_REGREL32, write);
        }
        usable.retain(|it| is_bounded(&it.0));
        let flags = if variable.parameter != 0 { IS_PARAMETER } else { 0 }
            | if usable.is_empty() { IS_OPTIMISED_OUT } else { 0 };
        self.out.symbol(S_LOCAL, |out| _ = out.u32(ty).u16(flags).name(name));
        for (steps, part, location) in usable {
            let (mut start, end) = (self.point(steps.start), self.point(steps.end));
            while end.since(start).is_some_and(|length| length > LONGEST_RANGE) {
                self.range(part, location, start, start.after(LONGEST_RANGE));
                start = start.after(LONGEST_RANGE);
            }
            self.range(part, location, start, end);
        }
    }

    fn range(&mut self, part: Option<u16>, location: Location, start: Point, end: Point) {
        let mut place = Records::default();
        let kind = match (location, part) {
            _ if end.since(start) == Some(0) => return,
            (Location::Register(number), None) => {
                place.u16(register(number)).u16(0);
                S_DEFRANGE_REGISTER
            }
            (Location::Register(number), Some(offset)) => {
                place.u16(register(number)).u16(0).u32(offset.into());
                S_DEFRANGE_SUBFIELD_REGISTER
            }
            (Location::Memory(base, offset) | Location::Behind(base, offset), _) => {
                place.u16(register(base)).u16(part.map_or(0, |at| at << 4 | 1)).u32(offset as u32);
                S_DEFRANGE_REGISTER_REL
            }
        };
        self.out.symbol(kind, |out| {
            out.raw(&place.bytes).address(self.global, Some(start)).distance(
                2,
                self.global,
                start,
                end,
            );
        });
    }
}
