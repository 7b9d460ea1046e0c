//! Watches a function that has debug information go through the pipeline, and tells `debuginfo`
//! where its code and its values ended up. It only reads the function, so it cannot change the code.

use debuginfo::{Encoding, FunctionWriter, Place, Stay, Step, Trace};
use ir::debug::{Node, Nodes, RecordKind};
use ir::{Body, Error, FloatKind, Result, Scope, Type};
use machine::debug::{Location, Mark, Sightings, Steps};
use machine::{Backend, Frame};
use mc::CodeBuffer;
use mir::generic::Binary;
use mir::{Function, Inst, Isa, Operand, Slot, op};
use rustc_hash::FxHashMap;
use target::{BackEnd, Trail};

/// A line program can step over this many bytes in one field of 16 bits.
const SHORT_FUNCTION: usize = 1 << 15;

#[derive(Default)]
pub(crate) struct Recorder {
    writer: FunctionWriter,
    /// The IR values that records name, and that are addresses in the frame.
    in_frame: Vec<(u32, Slot, i32)>,
    /// The others, with their virtual registers.
    in_registers: Vec<(u32, Operand)>,
    frame_addresses: FxHashMap<Operand, (Slot, i32)>,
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
        if !self.in_registers.is_empty() {
            self.find_frame_addresses(function);
        }
        self.in_frame.sort_unstable_by_key(|value| value.0);
        self.in_frame.dedup_by_key(|value| value.0);
    }

    /// Selection folds an offset from a slot, such as a `byval` argument, into its uses.
    fn find_frame_addresses(&mut self, function: &Function) {
        self.frame_addresses.clear();
        for inst in function.insts.iter().filter(|inst| inst.opcode == op::ADD) {
            let Binary { ty, result, a: base, b: offset, .. } = inst.parts();
            let offset = function.signed(offset, ty).and_then(|it| it.try_into().ok());
            self.frame_addresses.extend(base.slot().zip(offset).map(|address| (result, address)));
        }
        self.in_registers.retain(|(local, operand)| {
            let address = self.frame_addresses.get(operand);
            self.in_frame.extend(address.map(|&(slot, offset)| (*local, slot, offset)));
            address.is_none()
        });
        self.in_registers.sort_unstable_by_key(|value| value.0);
        self.in_registers.dedup_by_key(|value| value.0);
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
        if !self.in_registers.is_empty() {
            self.steps.tracker.run(function, isa, self.sightings.find(function, isa));
        }
    }

    /// For a stack machine, call this in place of the last two.
    pub fn start_trail(&mut self, body: &Body) -> &mut Trail {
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
            BackEnd::Registers(target) => self.find_stays(frame, &**target),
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
            Some(Stay { local, from: 0, to: marks.len() as u32 - 1, place })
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
                (from < to).then_some(Stay { local, from, to, place })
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
        trace.stays.clear();
        trace.stays.extend(self.in_frame.iter().map(|&(local, slot, offset)| {
            let (base, offset) = address(slot, offset);
            Stay {
                local,
                from: 0,
                to: marks.len() as u32 - 1,
                place: Place::Frame { base, offset },
            }
        }));
        for &(local, value) in &self.in_registers {
            for visit in self.steps.tracker.visits_of(value) {
                let place = match visit.location {
                    Location::Register(register) => {
                        target.dwarf_register(register).map(Place::Register)
                    }
                    Location::Slot(slot, bytes) => {
                        let (base, offset) = address(slot, 0);
                        Some(Place::Spilled { base, offset, bytes })
                    }
                };
                let mut from = marks.partition_point(|mark| mark.position < visit.from);
                let mut to = marks.partition_point(|mark| mark.position < visit.to);
                from += marks[from..to].iter().take_while(|mark| !mark.is_exact).count();
                to -= marks[from..to].iter().rev().take_while(|mark| !mark.is_exact).count();
                let (from, to) = (from as u32, to as u32);
                trace.stays.extend(place.filter(|_| from < to).map(|place| Stay {
                    local,
                    from,
                    to,
                    place,
                }));
            }
        }
        trace.stays.sort_by_key(|stay| stay.local);
    }
}
