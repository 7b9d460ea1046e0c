//! Watches a function that has debug information go through the pipeline, and tells `debuginfo`
//! where its code and its values ended up. It only reads the function, so it cannot change the code.

mod calls;
mod formulas;

use debuginfo::{Encoding, Followed, Formula, FunctionWriter, Place, Stay, Step, Trace};
use ir::{Body, Error, Result, Scope};
use machine::debug::{Location, Mark, Sightings, Steps};
use machine::{Backend, Frame};
use mc::CodeBuffer;
use mir::{Function, Inst, Isa, Operand, PReg, Slot, op};
use target::{BackEnd, Trail};

use calls::Calls;
use formulas::Formulas;

/// A line program can step over this many bytes in one field of 16 bits.
const SHORT_FUNCTION: usize = 1 << 15;

#[derive(Default)]
pub(crate) struct Recorder {
    writer: FunctionWriter,
    formulas: Formulas,
    /// The integer registers in which values arrive, each with the position at which it is seen.
    arrivals: Vec<(Operand, PReg, u32)>,
    calls: Calls,
    sightings: Sightings,
    pub steps: Steps,
    /// In place of the last two, for a stack machine.
    trail: Trail,
    trace: Trace,
}

impl Recorder {
    /// Call this before selection. `values` has the operand of each of the body's locals.
    pub fn translated(&mut self, scope: Scope, values: &[Operand], function: &Function) {
        self.formulas.find(scope, values, function);
        self.calls.note(scope, function, &self.formulas);
    }

    /// Call this before allocation.
    pub fn selected(&mut self, function: &Function, isa: &Isa) {
        if !self.formulas.followed.is_empty() {
            self.sightings.expect(function, isa, &mut self.formulas.followed);
        }
    }

    /// Call this after allocation.
    pub fn allocated(&mut self, function: &Function, isa: &Isa) {
        if !self.formulas.followed.is_empty() {
            self.steps.tracker.find_parameters(function, isa, &mut self.sightings);
        }
    }

    /// Call this when the instructions are final.
    pub fn linearized(&mut self, body: &Body, function: &Function, isa: &Isa) {
        FunctionWriter::group(body, &mut self.steps.groups);
        self.steps.tracker.clear();
        self.arrivals.clear();
        if !self.formulas.followed.is_empty() {
            let sightings = self.sightings.find(function, isa);
            let arrivals = sightings.iter().filter(|it| {
                function.insts[it.position as usize].opcode == op::ENTRY && it.register.bank() == 0
            });
            self.arrivals.extend(arrivals.map(|it| (it.value, it.register, it.position + 1)));
            self.steps.tracker.run(function, isa, &self.sightings);
        }
        self.steps.tracker.also_stop_at(self.calls.find(function, isa));
    }

    /// For a stack machine, call this in place of the last three.
    pub fn start_trail(&mut self, body: &Body) -> &mut Trail {
        let trail = &mut self.trail;
        FunctionWriter::group(body, &mut trail.groups);
        trail.values = self.formulas.followed.iter().filter_map(|value| value.vreg()).collect();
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
        std::mem::swap(&mut self.trace.locals, &mut self.formulas.locals);
        std::mem::swap(&mut self.trace.formulas, &mut self.formulas.list);
        self.trace.stays.clear();
        self.trace.followed.clear();
        match backend {
            BackEnd::Registers(target) => {
                self.find_stays(frame, &**target, encoding);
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
        for &(id, slot, offset) in &self.formulas.addresses {
            let place =
                base.map(|base| Place::Frame { base, offset: frame.address(slot, offset).1 });
            trace.formulas[id.0 as usize] = place.map_or(Formula::Unknown, Formula::Fixed);
        }
        // A span does not say from which round of a loop its local is, so values stand alone.
        for index in 0..trace.formulas.len() {
            if let Formula::Either(first, _) = trace.formulas[index] {
                trace.formulas[index] = trace.formulas[first.0 as usize];
            }
        }
        for index in 0..self.formulas.followed.len() {
            let start = trace.stays.len();
            trace.stays.extend(homes.get(index).and_then(|home| {
                let (number, span) = home.as_ref()?;
                // A parameter has its value from the start, and any other after its first step.
                let from =
                    marks.partition_point(|mark| mark.position <= span.start && span.start > 0);
                let to = marks.partition_point(|mark| mark.position <= span.end).saturating_sub(1);
                let place = Place::Register(u16::try_from(*number).ok()?);
                (from < to).then_some(Stay { from: from as u32, to: to as u32, place })
            }));
            trace.followed.push(Followed { stays: start..trace.stays.len(), entry: None });
        }
    }

    fn find_stays(&mut self, frame: &Frame, target: &dyn Backend, encoding: Encoding) {
        let (marks, trace) = (&self.steps.marks, &mut self.trace);
        // An optimised function may run in part without its frame.
        let uses_cfa = encoding.has_cfa() && !frame.needs.is_stepped;
        let address = |slot, offset| {
            if slot == Slot::INCOMING && uses_cfa {
                return (Place::CFA, offset);
            }
            let (base, offset) = frame.address(slot, offset);
            (target.dwarf_base(base), offset)
        };
        trace.frame_base = target.dwarf_base(frame.locals_base());
        for &(id, slot, offset) in &self.formulas.addresses {
            trace.formulas[id.0 as usize] = Formula::Fixed(match frame.scaled_address(slot) {
                Some(at) => Place::Scaled {
                    base: target.dwarf_base(at.base),
                    offset: at.fixed + offset,
                    scale: frame.scalable.dwarf_scale,
                    factor: at.scaled / 2,
                },
                None => {
                    let (base, offset) = address(slot, offset);
                    Place::Frame { base, offset }
                }
            });
        }
        for &(id, offset, bytes) in &self.formulas.stack_arguments {
            let (base, offset) = address(Slot::INCOMING, offset);
            trace.formulas[id.0 as usize] = Formula::Fixed(Place::Spilled { base, offset, bytes });
        }
        for &value in &self.formulas.followed {
            let arrival = self.arrivals.iter().find(|arrival| arrival.0 == value);
            let start = trace.stays.len();
            trace.stays.extend(self.steps.tracker.visits_of(value).filter_map(|visit| {
                let place = match visit.location {
                    Location::Register(it) => Place::Register(target.dwarf_register(it)?),
                    Location::Slot(slot, bytes) => {
                        let (base, offset) = address(slot, 0);
                        Place::Spilled { base, offset, bytes }
                    }
                };
                let has_arrived = arrival.is_some_and(|&(_, register, position)| {
                    (Location::Register(register), position) == (visit.location, visit.from)
                });
                let mut from =
                    marks.partition_point(|mark| !has_arrived && mark.position < visit.from);
                let mut to = marks.partition_point(|mark| mark.position < visit.to);
                from += marks[from..to].iter().take_while(|mark| !mark.is_exact).count();
                to -= marks[from..to].iter().rev().take_while(|mark| !mark.is_exact).count();
                (from < to).then_some(Stay { from: from as u32, to: to as u32, place })
            }));
            let entry = arrival.and_then(|arrival| target.dwarf_register(arrival.1));
            trace.followed.push(Followed { stays: start..trace.stays.len(), entry });
        }
    }
}
