//! Watches a function that has debug information go through the pipeline, and tells `debuginfo`
//! where its code and its values ended up. It only reads the function, so it cannot change the code.

mod calls;

use debuginfo::{Encoding, FunctionWriter, Place, Stay, Step, Trace};
use ir::debug::{Node, Nodes, RecordKind};
use ir::{Body, Error, FloatKind, Result, Scope, Type};
use machine::debug::{Location, Mark, Sightings, Steps};
use machine::{Backend, Frame};
use mc::CodeBuffer;
use mir::generic::Binary;
use mir::{Function, Inst, Isa, Operand, PReg, Slot, op};
use rustc_hash::FxHashMap;
use target::{BackEnd, Trail};

use calls::Calls;

/// A line program can step over this many bytes in one field of 16 bits.
const SHORT_FUNCTION: usize = 1 << 15;

const TERM: u32 = 1 << 31;

#[derive(Default)]
pub(crate) struct Recorder {
    writer: FunctionWriter,
    /// The IR values that records name, and that are addresses in the frame.
    in_frame: Vec<(u32, Slot, i32)>,
    /// The others, with their virtual registers.
    in_registers: Vec<(u32, Operand)>,
    /// For each sum with a constant, the other term and the constant.
    sums: FxHashMap<Operand, (Operand, i32)>,
    /// The values in registers that are such sums, with their constants. `in_registers` has the
    /// other term of each, under its number with [`TERM`].
    addends: Vec<(u32, i32)>,
    /// The integer registers in which values arrive, each with the position at which it is seen.
    arrivals: Vec<(Operand, PReg, u32)>,
    calls: Calls,
    /// One value's stays, while their gaps are filled.
    spare: Vec<Stay>,
    sightings: Sightings,
    pub steps: Steps,
    /// In place of the last two, for a stack machine.
    trail: Trail,
    trace: Trace,
}

impl Recorder {
    /// Call this before selection. `values` has the operand of each of the body's locals.
    pub fn translated(
        &mut self,
        Scope { module, body }: Scope,
        values: &[Operand],
        function: &Function,
    ) {
        let nodes = Nodes { module: &module.debug.nodes, function: &body.debug.nodes };
        self.in_frame.clear();
        self.in_registers.clear();
        for record in &body.debug.records {
            let address = match record.kind {
                RecordKind::Assign { address, .. } => Some(address),
                _ => None,
            };
            for node in address.into_iter().chain([record.value]) {
                let Node::Local(local) = nodes.get(node) else { continue };
                let operand = values[local as usize];
                match (operand.slot(), &module.types[body.local_types[local as usize]]) {
                    (Some(slot), _) => self.in_frame.push((local, slot, 0)),
                    (
                        None,
                        Type::Pointer { .. }
                        | Type::Int(8 | 16 | 32 | 64)
                        | Type::Float(FloatKind::Single | FloatKind::Double),
                    ) if operand.vreg().is_some() => self.in_registers.push((local, operand)),
                    _ => {}
                }
            }
        }
        self.addends.clear();
        self.calls.note(Scope { module, body }, function, &self.in_registers);
        if !self.in_registers.is_empty() {
            self.find_sums(function);
        }
        self.in_frame.sort_unstable_by_key(|value| value.0);
        self.in_frame.dedup_by_key(|value| value.0);
    }

    /// Selection folds an offset from a slot, such as a `byval` argument, into its uses. It may do
    /// so with one from a register.
    fn find_sums(&mut self, function: &Function) {
        self.sums.clear();
        for inst in function.insts.iter().filter(|inst| inst.opcode == op::ADD) {
            let Binary { ty, result, a: base, b: offset, .. } = inst.parts();
            let offset = function.signed(offset, ty).and_then(|it| it.try_into().ok());
            self.sums.extend(offset.map(|offset| (result, (base, offset))));
        }
        self.in_registers.sort_unstable_by_key(|value| value.0);
        self.in_registers.dedup_by_key(|value| value.0);
        self.in_registers.retain(|(local, operand)| {
            let address = self.sums.get(operand).and_then(|it| Some((*local, it.0.slot()?, it.1)));
            self.in_frame.extend(address);
            address.is_none()
        });
        for index in 0..self.in_registers.len() {
            let (local, operand) = self.in_registers[index];
            if let Some(&(term, addend)) =
                self.sums.get(&operand).filter(|it| it.0.vreg().is_some())
            {
                self.in_registers.push((local | TERM, term));
                self.addends.push((local, addend));
            }
        }
    }

    /// Call this before allocation.
    pub fn selected(&mut self, function: &Function, isa: &Isa) {
        if !self.in_registers.is_empty() {
            self.sightings.expect(function, isa, &mut self.in_registers);
        }
    }

    /// Call this when the instructions are final.
    pub fn linearized(&mut self, body: &Body, function: &Function, isa: &Isa) {
        FunctionWriter::group(body, &mut self.steps.groups);
        self.steps.tracker.clear();
        self.arrivals.clear();
        if !self.in_registers.is_empty() {
            let sightings = self.sightings.find(function, isa);
            let arrivals = sightings.iter().filter(|it| {
                function.insts[it.position as usize].opcode == op::ENTRY && it.register.bank() == 0
            });
            self.arrivals.extend(arrivals.map(|it| (it.value, it.register, it.position + 1)));
            self.steps.tracker.run(function, isa, &self.sightings);
        }
        self.steps.tracker.also_stop_at(self.calls.find(function, isa));
    }

    /// For a stack machine, call this in place of the last two.
    pub fn start_trail(&mut self, body: &Body) -> &mut Trail {
        self.in_registers.retain(|value| value.0 & TERM == 0);
        let trail = &mut self.trail;
        FunctionWriter::group(body, &mut trail.groups);
        trail.values = self.in_registers.iter().filter_map(|value| value.1.vreg()).collect();
        trail.marks.clear();
        trail
    }

    /// Call this once `code` is finished.
    pub fn describe(
        &mut self,
        scope: Scope,
        encoding: Encoding,
        code: &mut CodeBuffer,
        frame: &Frame,
        backend: &BackEnd,
    ) -> Result<Option<debuginfo::Function>> {
        self.trace.has_locals = matches!(backend, BackEnd::Stack(_));
        match backend {
            BackEnd::Registers(target) => {
                self.find_stays(frame, &**target);
                self.calls.describe(&self.steps.marks, frame, &**target, &mut self.trace);
            }
            BackEnd::Stack(_) => self.follow_trail(frame),
        }
        self.find_points(code).map_err(|error| Error::new(error.to_string()))?;
        self.writer.write(scope, encoding, &self.trace)
    }

    fn find_points(&mut self, code: &mut CodeBuffer) -> std::result::Result<(), mc::Error> {
        let (trace, start) = (&mut self.trace, self.steps.marks[0].label);
        trace.is_short = code.size_bound().is_some_and(|bound| bound <= SHORT_FUNCTION);
        trace.steps.clear();
        for &Mark { label, origin, .. } in &self.steps.marks {
            let origin = if origin == Inst::SHARED_ORIGIN { Step::SHARED } else { origin };
            trace.steps.push(Step { start: code.point(start, label)?, origin });
        }
        trace.needs_frame = code.debug_rules(start, &mut trace.rules)? && !trace.has_locals;
        Ok(())
    }

    fn follow_trail(&mut self, frame: &Frame) {
        let (Trail { marks, homes, frame_base, .. }, trace) = (&self.trail, &mut self.trace);
        let mark = |&target::Mark { label, origin, position }| Mark {
            label,
            origin,
            position,
            is_exact: true,
        };
        self.steps.marks = marks.iter().map(mark).collect();
        let base = frame_base.and_then(|local| u16::try_from(local).ok());
        trace.frame_base = base.unwrap_or(0);
        trace.stays.clear();
        trace.stays.extend(self.in_frame.iter().filter_map(|&(local, slot, offset)| {
            let place = Place::Frame { base: base?, offset: frame.address(slot, offset).1 };
            Some(Stay { addend: 0, local, from: 0, to: marks.len() as u32 - 1, place })
        }));
        trace.stays.extend(self.in_registers.iter().zip(homes).filter_map(
            |(&(local, _), home)| {
                let (number, span) = home.as_ref()?;
                // A parameter has its value from the start, and any other after its first step.
                let from = marks
                    .partition_point(|mark| mark.position <= span.start && span.start > 0)
                    as u32;
                let to = marks.partition_point(|mark| mark.position <= span.end).saturating_sub(1)
                    as u32;
                let place = Place::Register(u16::try_from(*number).ok()?);
                (from < to).then_some(Stay { addend: 0, local, from, to, place })
            },
        ));
        trace.stays.sort_by_key(|stay| stay.local);
    }

    fn find_stays(&mut self, frame: &Frame, target: &dyn Backend) {
        let (marks, trace) = (&self.steps.marks, &mut self.trace);
        let address = |slot, offset| {
            let (base, offset) = frame.address(slot, offset);
            (target.dwarf_base(base), offset)
        };
        trace.frame_base = target.dwarf_base(frame.locals_base());
        let last = marks.len() as u32 - 1;
        let throughout = |local, place| Stay { local, from: 0, to: last, place, addend: 0 };
        trace.stays.clear();
        trace.stays.extend(self.in_frame.iter().map(|&(local, slot, offset)| {
            let (base, offset) = address(slot, offset);
            throughout(local, Place::Frame { base, offset })
        }));
        let (tracker, arrivals) = (&self.steps.tracker, &self.arrivals);
        let visits = |local, value, addend| {
            tracker.visits_of(value).filter_map(move |visit| {
                let place = match visit.location {
                    Location::Register(it) => Place::Register(target.dwarf_register(it)?),
                    Location::Slot(slot, bytes) => {
                        let (base, offset) = address(slot, 0);
                        Place::Spilled { base, offset, bytes }
                    }
                };
                let has_arrived = matches!(visit.location, Location::Register(it) if arrivals.contains(&(value, it, visit.from)));
                let mut from = marks.partition_point(|mark| !has_arrived && mark.position < visit.from);
                let mut to = marks.partition_point(|mark| mark.position < visit.to);
                from += marks[from..to].iter().take_while(|mark| !mark.is_exact).count();
                to -= marks[from..to].iter().rev().take_while(|mark| !mark.is_exact).count();
                (from < to).then_some(Stay {
                    local,
                    from: from as u32,
                    to: to as u32,
                    place,
                    addend,
                })
            })
        };
        let (values, terms) =
            self.in_registers.split_at(self.in_registers.len() - self.addends.len());
        let mut sums = self.addends.iter().zip(terms).peekable();
        for &(local, value) in values {
            let start = trace.stays.len();
            trace.stays.extend(visits(local, value, 0));
            let mut arrived = (value, 0);
            if let Some((&(_, addend), &(_, term))) = sums.next_if(|sum| sum.0.0 == local) {
                fill_gaps(&mut trace.stays, start, visits(local, term, addend), &mut self.spare);
                arrived = (term, addend);
            }
            let arrival = self.arrivals.iter().find(|arrival| arrival.0 == arrived.0);
            if let Some(number) = arrival.and_then(|arrival| target.dwarf_register(arrival.1)) {
                let stay = Stay { addend: arrived.1, ..throughout(local, Place::Entry(number)) };
                fill_gaps(&mut trace.stays, start, std::iter::once(stay), &mut self.spare);
            }
        }
        trace.stays.sort_by_key(|stay| stay.local);
    }
}

/// Adds what `others` say of the steps that `stays[start..]` do not cover. Both are in order.
fn fill_gaps(
    stays: &mut Vec<Stay>,
    start: usize,
    others: impl Iterator<Item = Stay>,
    spare: &mut Vec<Stay>,
) {
    spare.extend(stays.drain(start..));
    let (mut own, mut covered) = (spare.drain(..).peekable(), 0);
    for other in others {
        loop {
            let to = own.peek().map_or(other.to, |next| next.from.min(other.to));
            let from = other.from.max(covered);
            stays.extend((from < to).then_some(Stay { from, to, ..other }));
            let Some(next) = own.next_if(|next| next.from < other.to) else { break };
            stays.push(next);
            covered = next.to;
        }
    }
    stays.extend(own);
}
