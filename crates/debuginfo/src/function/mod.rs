//! The debug information of one function, made on the worker that compiled it.
//!
//! Code is cut into *steps*: runs that have one source location, and in which no variable moves.
//! Scopes and locations are ranges of steps until they are written.

mod calls;
mod entries;
mod formulas;
mod frames;
mod lines;
mod names;
mod places;
mod procedure;
mod scopes;
mod segments;
mod values;
mod variables;

use std::ops::Range;

use ir::debug::{Node, NodeId, Nodes, RecordKind, Source};
use ir::{Body, GlobalId, Result, Scope};
use mc::{Cfi, Point};

use crate::Encoding;
use crate::batch::Batch;
use crate::codeview::Procedure;
use crate::describe::{self, Describer};
use crate::stream::{Link, Stream};

pub(crate) use frames::DATA_ALIGNMENT;
pub(crate) use lines::{LINE_BASE, LINE_RANGE, OPCODE_BASE};

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub start: Point,
    /// The index of its IR instruction, or any greater number if it has none.
    pub origin: u32,
}

impl Step {
    /// The origin of code that several statements share. It has no line.
    pub const SHARED: u32 = u32::MAX - 1;
}

/// Where a value is. Registers have their DWARF numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The value is this address.
    Frame {
        base: u16,
        offset: i32,
    },
    /// The same, plus `factor` times the register `scale`.
    Scaled {
        base: u16,
        offset: i32,
        scale: u16,
        factor: i32,
    },
    /// The value is the integer of `bytes` at this address.
    Spilled {
        base: u16,
        offset: i32,
        bytes: u8,
    },
    Register(u16),
    /// The value was in this register when the function was entered.
    Entry(u16),
}

impl Place {
    /// A base that stands for the canonical frame address, which holds whatever the frame's state.
    pub const CFA: u16 = u16::MAX;
}

/// What a call has in a register.
#[derive(Clone, Copy, Debug)]
pub enum Passed {
    Number(u64),
    /// A place that the call leaves as it is.
    From(Place),
}

#[derive(Clone, Debug)]
pub struct Call {
    /// The step that it returns to.
    pub after: u32,
    pub callee: Option<GlobalId>,
    pub is_tail: bool,
    /// A range of [`Trace::arguments`].
    pub arguments: Range<usize>,
}

/// A virtual register is at `place` during the steps `from..to`.
#[derive(Clone, Copy, Debug)]
pub struct Stay {
    pub from: u32,
    pub to: u32,
    pub place: Place,
}

/// A virtual register that was followed through the code.
#[derive(Clone, Debug)]
pub struct Followed {
    /// A range of [`Trace::stays`]. They are in order, and do not overlap.
    pub stays: Range<usize>,
    /// The register in which it came to the function.
    pub entry: Option<u16>,
}

/// An index into [`Trace::formulas`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FormulaId(pub u32);

impl FormulaId {
    /// The first formula is [`Formula::Unknown`].
    pub const UNKNOWN: Self = Self(0);
}

/// How to find a value. Bits above those of its type may come out as anything.
#[derive(Clone, Copy, Debug)]
pub enum Formula {
    Unknown,
    /// Wherever this one of [`Trace::followed`] stays.
    Stays(u32),
    /// What this one of them was when the function was entered.
    Entry(u32),
    Fixed(Place),
    Number(i64),
    Global(GlobalId),
    /// The first where that is known, and the second elsewhere.
    Either(FormulaId, FormulaId),
    Binary(Operator, FormulaId, FormulaId),
    /// The low `bits` of a value, as a whole word.
    Extend {
        value: FormulaId,
        bits: u8,
        is_signed: bool,
    },
    /// The low and the high half of a value that takes several registers.
    Halves(FormulaId, FormulaId),
}

/// An operation on whole words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    DivideSigned,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
}

/// What the code generator made of a function.
#[derive(Debug, Default)]
pub struct Trace {
    /// The first is at the function's start, and the last is an empty one at its end.
    pub steps: Vec<Step>,
    /// No two steps are more than 32 KiB apart.
    pub is_short: bool,
    /// The formula of each of the body's locals.
    pub locals: Vec<FormulaId>,
    /// Each names only earlier ones.
    pub formulas: Vec<Formula>,
    pub followed: Vec<Followed>,
    pub stays: Vec<Stay>,
    /// Each tail call, and each other call of which an argument is known.
    pub calls: Vec<Call>,
    pub arguments: Vec<(u16, Passed)>,
    /// The register from which most variables are reached.
    pub frame_base: u16,
    /// Its registers are the locals of WebAssembly.
    pub has_locals: bool,
    /// The unwind rules, if they belong in `.debug_frame`.
    pub needs_frame: bool,
    pub rules: Vec<(Point, Cfi)>,
}

impl Trace {
    /// The first stay of a followed register that ends after `step`.
    #[inline]
    pub fn stay_from(&self, followed: u32, step: u32) -> Option<&Stay> {
        let stays = &self.stays[self.followed[followed as usize].stays.clone()];
        stays.get(stays.partition_point(|stay| stay.to <= step))
    }

    #[inline]
    fn point(&self, step: u32) -> Point {
        self.steps[step as usize].start
    }

    /// The empty step at the end.
    fn last(&self) -> u32 {
        self.steps.len() as u32 - 1
    }

    /// Whether the steps `from..to` may hold code.
    fn has_code(&self, from: u32, to: u32) -> bool {
        from < to && self.point(to).since(self.point(from)) != Some(0)
    }
}

/// What a function adds to each section other than `.debug_info`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tables {
    pub lines: Stream,
    pub ranges: Stream,
    pub locations: Stream,
    pub frame: Stream,
}

/// One function's share of the module's debug information, for [`link`](crate::link).
#[derive(Debug, Default)]
pub struct Function {
    pub(crate) unit: NodeId,
    /// Its start and end, unless it has no code.
    pub(crate) bounds: Option<(Point, Point)>,
    pub(crate) batch: Batch,
    pub(crate) tables: Tables,
    pub(crate) wanted: Vec<Link>,
    pub(crate) concrete: Vec<(NodeId, u32)>,
    pub(crate) procedure: Option<Box<Procedure>>,
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct FunctionWriter {
    state: describe::State,
    tables: Tables,
    blocks: Vec<u32>,
    lines: lines::Lines,
    scopes: scopes::Scopes,
    variables: variables::Variables,
    values: values::Values,
}

/// What every part of the work reads.
#[derive(Clone, Copy)]
struct Input<'a> {
    body: &'a Body,
    trace: &'a Trace,
    /// The block of each instruction.
    blocks: &'a [u32],
}

impl Input<'_> {
    /// The source and the block of a step that has an origin.
    #[inline]
    fn source(&self, step: &Step) -> Option<(Source, u32)> {
        let origin = step.origin as usize;
        Some((*self.body.debug.sources.get(origin)?, self.blocks[origin]))
    }
}

impl FunctionWriter {
    /// Gives each instruction the first of its run of instructions that can share a step.
    pub fn group(body: &Body, firsts: &mut Vec<u32>) {
        let (sources, mut block_ends) = (&body.debug.sources, body.block_ends.iter().peekable());
        let changes = body.debug.records.iter().filter(|it| it.kind != RecordKind::Declare);
        let mut changes = changes.map(|record| record.position).peekable();
        let mut first = 0;
        firsts.clear();
        firsts.extend((0..).zip(sources).map(|(index, source)| {
            let mut is_first = block_ends.next_if_eq(&&index).is_some();
            while changes.next_if(|&position| position <= index).is_some() {
                is_first = true;
            }
            if is_first || *source != sources[first as usize] {
                first = index;
            }
            first
        }));
    }

    /// `None` if the function is in no unit that asks for debug information.
    pub fn write(
        &mut self,
        Scope { module, body }: Scope,
        encoding: Encoding,
        trace: &Trace,
    ) -> Result<Option<Function>> {
        let own = &body.debug.nodes;
        let nodes = Nodes { module: &module.debug.nodes, function: own };
        let Node::Subprogram(subprogram) = nodes.get(body.debug.subprogram) else {
            return Ok(None);
        };
        let language = match module.debug.nodes.get(subprogram.unit) {
            Node::CompileUnit(unit) if unit.emission_kind != 0 => unit.language,
            _ => return Ok(None),
        };
        self.blocks.clear();
        (0..)
            .zip(&body.block_ends)
            .for_each(|(block, &end)| self.blocks.resize(end as usize, block));
        let input = Input { body, trace, blocks: &self.blocks };
        let describer =
            &mut Describer::for_function(module, encoding, own, language, &mut self.state);

        let Tables { lines, ranges, locations, frame } = &mut self.tables;
        [&mut *lines, ranges, locations, frame].into_iter().for_each(Stream::clear);
        let has_code = trace.has_code(0, trace.last());
        if has_code && encoding.has_dwarf {
            self.lines.write(describer, input, subprogram, lines);
            frames::write(encoding, trace, frame);
        }
        self.scopes.find(describer, input)?;
        self.variables.find(describer, input, &mut self.scopes)?;
        self.values.follow(describer, input, &mut self.variables);
        let procedure = (has_code && encoding.has_codeview).then(|| {
            Box::new(procedure::describe(describer, input, &self.scopes, &self.variables))
        });
        if !encoding.has_dwarf {
            return Ok(Some(Function { procedure, ..Function::default() }));
        }
        let (scopes, variables, tables) = (&mut self.scopes, &mut self.variables, &mut self.tables);
        entries::write(describer, input, subprogram, scopes, variables, tables)?;
        describer.describe_wanted()?;
        describer.settle_links();
        Ok(Some(Function {
            unit: subprogram.unit,
            bounds: has_code.then(|| (trace.point(0), trace.point(trace.last()))),
            batch: self.state.batch.clone(),
            tables: self.tables.clone(),
            wanted: self.state.wanted.clone(),
            concrete: self.state.concrete.clone(),
            procedure,
        }))
    }
}
