//! The stages after lowering: structure, stackify, share locals, encode.

use std::cell::RefCell;

use ir::{Error, Result};
use mir::Isa;
use structure::{Nesting, Structurer, UnwindsIntoLoop};
use target::{StackBackend, StackJob};

use crate::abi::Signatures;
use crate::encode::assembler::Assembler;
use crate::encode::{self, Encoder, lsda};
use crate::locals::Locals;
use crate::regs::ISA;
use crate::step::Code;
use crate::subtarget::Subtarget;
use crate::{long_jumps, prepare, select};

pub struct BackEnd {
    cpu: Subtarget,
    buffers: RefCell<(Signatures, Buffers)>,
}

#[derive(Default)]
struct Buffers {
    structurer: Structurer,
    nesting: Nesting,
    select: select::Buffers,
    code: Code,
    locals: Locals,
    encode: encode::Buffers,
}

impl BackEnd {
    pub fn new(cpu: Subtarget) -> Self {
        Self { cpu, buffers: RefCell::new((Signatures::new(cpu), Buffers::default())) }
    }

    fn structure(&self, job: &mut StackJob, buffers: &mut Buffers) -> Result<()> {
        let (module, function) = (job.module, &mut *job.function);
        let has_pads = prepare::keep_reachable_pads(module, function);
        function.exceptions.handlers.sort_by_key(|handler| handler.pad);
        let sets_jumps = self.cpu.lowers_long_jumps && long_jumps::lower(module, function)?;
        prepare::merge_range_checks(function);

        // The legacy `rethrow` must lie inside the `catch_all` that has its exception.
        let cleanups = function.exceptions.handlers.iter().filter(|handler| handler.cleanup);
        let cleanups: Vec<_> = cleanups.map(|handler| handler.pad).collect();
        let is_cleanup = |block| cleanups.binary_search(&block).is_ok();
        let encloses = (has_pads && self.cpu.has_legacy_exceptions).then_some(&is_cleanup as _);
        let Buffers { structurer, nesting, .. } = buffers;
        structurer.run(function, &ISA, encloses, nesting).map_err(|UnwindsIntoLoop| {
            Error::new("an exception leads into a loop, which WebAssembly cannot express")
        })?;
        nesting.keeps_dominance &= !sets_jumps;
        Ok(())
    }
}

impl StackBackend for BackEnd {
    fn isa(&self) -> Isa {
        ISA
    }

    fn compile(&self, mut job: StackJob) -> Result<mc::Function> {
        let (signatures, buffers) = &mut *self.buffers.borrow_mut();
        self.structure(&mut job, buffers)?;
        (job.lap)("structure");

        let StackJob { module, id, options, function, needs, frame, code: out, mut trail, lap } =
            job;
        let Buffers { nesting, select, code, locals, encode, .. } = buffers;
        let (cpu, function, nesting) = (&self.cpu, &*function, &*nesting);
        let signature = &signatures.of(module, id)?.clone();
        let wants_origins = trail.is_some() || options.explain;
        let input =
            select::Input { cpu, module, function, needs, nesting, signature, wants_origins };
        select::run(input, frame, signatures, select, code)?;
        lap("select");

        locals.assign(function, nesting, code, signature, !needs.is_stepped);
        let frame = code.variables.first().map(|&bottom| locals.of(bottom));
        if let Some(trail) = &mut trail {
            trail.frame_base = frame;
            let stay = |value: &mir::VReg| {
                locals.stay(*value).map(|(local, (from, to))| (local, from..to))
            };
            trail.homes = trail.values.iter().map(stay).collect();
        }
        lap("allocate");

        let encoder = Encoder {
            cpu,
            function,
            nesting,
            code,
            locals,
            out: Assembler::begin(out, options.assembly || options.explain),
            buffers: encode,
            trail,
            lists_origins: options.explain,
            frame: frame.unwrap_or_default(),
            depth: 0,
            guard: None,
        };
        encoder.run(mc::Symbol::Global(id.as_u32()), signature);
        let mut finished = out.finish(None).map_err(|error| Error::new(error.to_string()))?;
        if !function.exceptions.types.is_empty() {
            lsda::append(&function.exceptions, &mut finished);
        }
        Ok(finished)
    }
}
