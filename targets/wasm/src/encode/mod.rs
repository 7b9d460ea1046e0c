//! Writes a function's steps, inside the scopes that its branches need.
//!
//! With `exnref`, a pad closes a `block`, and each call that unwinds to it has a `try_table` of its
//! own. In the legacy encoding a pad is the `catch` of a `try` around all those calls. That may hold
//! other calls too, and lie around an inner `try`. So a call whose innermost `try` is not where it
//! unwinds to is mended: it gets a `try` that delegates to the right one, or to the caller.

pub mod assembler;
pub mod lsda;
mod scopes;

use mir::{Function, Inst, VReg};
use structure::Nesting;
use target::{Mark, Trail};

use crate::features::CALL_INDIRECT_OVERLONG;
use crate::fixups::Wish;
use crate::inst::op;
use crate::locals::Locals;
use crate::regs::{Listed, Signature, ValType};
use crate::step::{Catch, Code, Exit, Step, Test};
use crate::subtarget::Subtarget;
use assembler::Assembler;
use scopes::{Scope, Scopes};

#[derive(Default)]
pub struct Buffers {
    scopes: Scopes,
    /// By block, how many scopes are around the one that closes before it, and around its loop.
    levels: Vec<[u32; 2]>,
    /// The open regions, by their first blocks.
    regions: Vec<u32>,
    /// The pads whose `try` is open.
    tries: Vec<u32>,
}

pub struct Encoder<'a> {
    pub cpu: &'a Subtarget,
    pub function: &'a Function,
    pub nesting: &'a Nesting,
    pub code: &'a Code,
    pub locals: &'a Locals,
    pub out: Assembler<'a>,
    pub buffers: &'a mut Buffers,
    pub trail: Option<&'a mut Trail>,
    pub lists_origins: bool,
    /// The local that points to the frame.
    pub frame: u32,
    /// How many scopes are open.
    pub depth: u32,
    /// Where the exceptions of the current call go, if it has a scope of its own for that.
    pub guard: Option<Option<u32>>,
}

impl Encoder<'_> {
    pub fn run(mut self, own: mc::Symbol, signature: &Signature) {
        let (code, count) = (self.code, self.code.segments.len() as u32);
        self.buffers.scopes.place(self.function, self.nesting, code, self.locals);
        self.buffers.levels.resize(count as usize, [0; 2]);
        if let Some(trail) = &mut self.trail {
            let label = self.out.code.begin_debug();
            trail.marks.push(Mark { label, origin: Inst::NO_ORIGIN, position: 0 });
        }
        self.out.declare(own, signature, &self.locals.declared);
        let mut falls_off = false;
        for (index, segment) in (0..).zip(&code.segments) {
            self.close_regions(index);
            self.close_before(index);
            self.open_scopes(index);
            if self.buffers.scopes.target(index) == index {
                for (at, &step) in (segment.steps.start + 1..).zip(&code.steps_of(segment)[1..]) {
                    if let Some(&origin) = code.origins.get(at as usize) {
                        self.note(origin, at);
                    }
                    self.common_step(step);
                }
                self.note(segment.exit_origin, segment.steps.end);
                falls_off = self.depth > 0;
                self.exit(index, &segment.exit);
            }
        }
        self.close_regions(count);
        if falls_off && !signature.results.is_empty() {
            self.out.plain(op!(unreachable));
        }
        self.out.end("function");
        if let Some(trail) = self.trail {
            let (label, position) = (self.out.code.debug_label(), code.steps.len() as u32);
            trail.marks.push(Mark { label, origin: Inst::NO_ORIGIN, position });
        }
    }

    /// Says where the step at `position` comes from.
    #[inline]
    fn note(&mut self, origin: u32, position: u32) {
        if self.lists_origins {
            self.out.code.list_origin(origin);
        }
        if let Some(trail) = &mut self.trail
            && let Some(&origin) = trail.groups.get(origin as usize)
            && trail.marks.last().is_some_and(|mark| mark.origin != origin)
        {
            trail.marks.push(Mark { label: self.out.code.debug_label(), origin, position });
        }
    }

    fn close(&mut self, what: &str) {
        self.depth -= 1;
        self.out.end(what);
    }

    fn close_regions(&mut self, index: u32) {
        let order = &self.nesting.order;
        let ends = |first: &mut u32| order[*first as usize].region_end == Some(index);
        while let Some(first) = self.buffers.regions.pop_if(ends) {
            self.close(if order[first as usize].is_loop { "loop" } else { "try" });
        }
        self.buffers
            .regions
            .extend(order.get(index as usize).and_then(|it| it.region_end.and(Some(index))));
    }

    fn close_before(&mut self, index: u32) {
        let (placed, segment) =
            (self.buffers.scopes.blocks[index as usize], &self.code.segments[index as usize]);
        let Some(catch) = segment.catch else {
            if placed.opens != mir::flow::NEVER {
                self.close(if placed.is_if { "if" } else { "block" });
            }
            return;
        };
        self.out.plain(op!(unreachable));
        if !self.cpu.has_legacy_exceptions {
            return self.close("block");
        }
        self.buffers.tries.pop();
        let Some(tag) = catch.tag() else { return self.out.plain(op!(catch_all)) };
        self.out.named(op!(catch), mc::Symbol::Runtime(tag));
        if self.buffers.tries.last().copied() != segment.unwind {
            self.out.plain(op!(catch_all));
            for step in [Step::Guard(segment.unwind), Step::Rethrow(index), Step::EndGuard] {
                self.rare_step(step);
            }
            self.out.plain(op!(unreachable));
        }
        self.close("try");
    }

    fn open_scopes(&mut self, index: u32) {
        let Buffers { scopes, levels, tries, .. } = &mut *self.buffers;
        for scope in scopes.openings(index) {
            match scope {
                Scope::Loop(first) => {
                    self.out.open(op!(loop), &[]);
                    levels[first as usize][1] = self.depth;
                }
                Scope::Before(block) => {
                    let (catch, is_legacy) =
                        (self.code.segments[block as usize].catch, self.cpu.has_legacy_exceptions);
                    let caught = [ValType::I32, ValType::ExnRef];
                    let caught = catch.map_or(&[][..], |catch| {
                        &caught[usize::from(catch == Catch::All)..2 - usize::from(is_legacy)]
                    });
                    let is_try = is_legacy && catch.is_some();
                    self.out.open(if is_try { op!(try) } else { op!(block) }, caught);
                    tries.extend(is_try.then_some(block));
                    levels[block as usize][0] = self.depth;
                }
            }
            self.depth += 1;
        }
    }

    /// The depth of the scope that closes before a block.
    fn before(&self, block: u32) -> u32 {
        self.depth - 1 - self.buffers.levels[block as usize][0]
    }

    /// The depth by which one block reaches another.
    fn label(&self, from: u32, to: u32) -> u32 {
        let to = self.buffers.scopes.target(to);
        self.depth - 1 - self.buffers.levels[to as usize][usize::from(to <= from)]
    }

    fn exit(&mut self, index: u32, exit: &Exit) {
        let scopes = &self.buffers.scopes;
        let next = scopes.blocks[index as usize].next;
        let following = match *exit {
            Exit::Jump(target) => target,
            Exit::Branch(tests, targets) => {
                let side = scopes.named_side(index, targets);
                let named = scopes.target(targets[side]);
                let placed = scopes.blocks[named as usize];
                if named > index && placed.is_if && placed.opens == index {
                    self.test(tests[1 - side]);
                    self.out.open(op!(if), &[]);
                    self.buffers.levels[named as usize][0] = self.depth;
                    self.depth += 1;
                } else {
                    self.test(tests[side]);
                    self.out.indexed(op!(br_if), self.label(index, named));
                }
                targets[1 - side]
            }
            Exit::Table(ref range) => {
                let targets = self.code.table_targets[range.clone()].iter();
                let depths: Vec<_> = targets.map(|&target| self.label(index, target)).collect();
                self.out
                    .start(op!(br_table), |text| write!(text, " {{{}}}", Listed(depths.iter())));
                self.out.unsigned(depths.len() as u32 - 1);
                return depths.into_iter().for_each(|depth| self.out.unsigned(depth));
            }
            Exit::Return if self.depth > 0 || next != mir::flow::NEVER => {
                return self.out.plain(op!(return));
            }
            Exit::Return | Exit::None => return,
        };
        if self.buffers.scopes.target(following) != next {
            self.out.indexed(op!(br), self.label(index, following));
        }
    }

    fn test(&mut self, Test { op, is_negated }: Test) {
        op.into_iter().chain(is_negated.then_some(op!(i32.eqz))).for_each(|op| self.out.plain(op));
    }

    fn is_copied(&self, value: Option<VReg>, param: VReg) -> bool {
        value.is_none_or(|value| self.locals.of(value) != self.locals.of(param))
    }

    #[inline(always)]
    fn common_step(&mut self, step: Step) {
        match step {
            Step::Get(value) => self.out.indexed(op!(local.get), self.locals.of(value)),
            Step::Set(value) => self.out.indexed(op!(local.set), self.locals.of(value)),
            Step::Tee(value) => self.out.indexed(op!(local.tee), self.locals.of(value)),
            Step::Frame => self.out.indexed(op!(local.get), self.frame),
            Step::LoadFromFrame { op, log2_align, offset } => {
                self.out.indexed(op!(local.get), self.frame);
                self.out.access(op, log2_align, offset);
            }
            Step::Access { op, log2_align, offset } => self.out.access(op, log2_align, offset),
            Step::I32(number) => self.out.integer(op!(i32.const), number.into()),
            Step::Plain(op) if op != op!(end) => self.out.plain(op),
            _ => self.rare_step(step),
        }
    }

    #[inline(never)]
    fn rare_step(&mut self, step: Step) {
        let Code { symbols, signatures, .. } = self.code;
        let symbol = |name: crate::step::Name| symbols[name.0 as usize];
        match step {
            Step::Pass { value, param } if self.is_copied(Some(value), param) => {
                self.out.indexed(op!(local.get), self.locals.of(value));
            }
            Step::Receive { value, param } if self.is_copied(value.expand(), param) => {
                self.out.indexed(op!(local.set), self.locals.of(param));
            }
            Step::Start | Step::Pass { .. } | Step::Receive { .. } => {}
            Step::Plain(_) => self.out.end("if"),
            Step::Select(ty) => self.out.select(ty),
            Step::Lane(op, lane) => self.out.indexed(op, lane.into()),
            Step::Memory(op) => self.out.memory(op),
            Step::I64(number) => self.out.integer(op!(i64.const), number),
            Step::F32(bits) => self.out.float(ValType::F32, bits.into()),
            Step::F64(bits) => self.out.float(ValType::F64, bits),
            Step::Vector(op, constant) => {
                let bytes = self.function.constant(constant).unwrap_or(0).to_le_bytes();
                let is_picks = op == op!(i8x16.shuffle);
                self.out
                    .vector(op, bytes.map(|byte| if is_picks && byte >= 32 { 0 } else { byte }));
            }
            Step::Address { name, reach, addend } => self.out.address(symbol(name), reach, addend),
            Step::Named(op, name) => self.out.named(op, symbol(name)),
            Step::Call { op, name, signature } => {
                self.out.call(op, symbol(name), signature.map(|it| &signatures[it as usize]));
            }
            Step::CallIndirect { op, signature } => {
                let names_table = self.cpu.has(CALL_INDIRECT_OVERLONG);
                self.out.call_indirect(op, &signatures[signature as usize], names_table);
            }
            Step::If => self.out.open(op!(if), &[]),
            Step::Guard(pad) => self.begin_guard(pad),
            Step::EndGuard => self.end_guard(),
            Step::Rethrow(pad) => self.out.indexed(op!(rethrow), self.before(pad)),
            Step::AssumesOneThread => self.out.code.mark(Wish::OneThread.kind(), 0),
            _ => unreachable!("it is a common step"),
        }
    }

    fn begin_guard(&mut self, pad: Option<u32>) {
        if self.cpu.has_legacy_exceptions && self.buffers.tries.last().copied() != pad {
            self.out.open(op!(try), &[]);
        } else if !self.cpu.has_legacy_exceptions && pad.is_some() {
            let tag = |pad: u32| self.code.segments[pad as usize].catch.and_then(Catch::tag);
            let next = |&pad: &u32| tag(pad).and(self.code.segments[pad as usize].unwind);
            let pads = std::iter::successors(pad, next);
            let clauses: Vec<_> = pads.map(|pad| (tag(pad), self.before(pad))).collect();
            self.out.try_table(&clauses);
        } else {
            return;
        }
        (self.depth, self.guard) = (self.depth + 1, Some(pad));
    }

    fn end_guard(&mut self) {
        match self.guard.take() {
            Some(pad) if self.cpu.has_legacy_exceptions => {
                self.depth -= 1;
                self.out.indexed(op!(delegate), pad.map_or(self.depth, |pad| self.before(pad)));
            }
            Some(_) => self.close("try_table"),
            None => {}
        }
    }
}
