//! CPUs and features.

use basis::{Arch, CodeModel, Environment, Options};
use cranelift_entity::EntitySet;
use ir::{Error, Flag, FunctionAttributes, Module, Result};
use mir::{Base, Goal, PReg, RegSet};
use target::{Feature, FeatureSet, Features};

use crate::regs;

pub use crate::features::*;

#[derive(Clone, Copy, Debug)]
pub struct Subtarget {
    pub features: FeatureSet,
    pub big_endian: bool,
    pub pic: bool,
    /// The C convention uses VFP registers, if there are any.
    pub hard_float_abi: bool,
    /// The environment is `eabi` or `eabihf`, not that of a Linux C library.
    pub bare_eabi: bool,
    /// The kernel helps with atomic operations.
    pub is_on_linux: bool,
    pub goal: Goal,
    /// For the handler of an exception, how far `lr` points past the place to go back to. The M
    /// profile has none, since it calls its handlers like any other function.
    pub handler_offset: Option<u8>,
}

impl Subtarget {
    pub fn new(options: &Options, function: &FunctionAttributes) -> Result<Self> {
        let mut cpu = Self::resolve(options, function)?;
        if let Some(name) = FEATURES.refused(&cpu.features) {
            return Err(Error::new(format!("the feature `+{name}` is not supported on ARM")));
        }
        if let Some(kind) = function.get("interrupt").filter(|_| !cpu.has(M_PROFILE)) {
            cpu.handler_offset = Some(match kind {
                "" | "IRQ" | "FIQ" | "ABORT" => 4,
                "SWI" | "UNDEF" => 0,
                _ => {
                    return Err(Error::new(format!("ARM has no kind of interrupt `{kind}`"))
                        .with_help("the kinds are IRQ, FIQ, SWI, ABORT and UNDEF"));
                }
            });
        }
        let (is_thumb1, is_pure) = (cpu.is_thumb1(), cpu.has(EXECUTE_ONLY));
        let conflicts = [
            (
                cpu.has(NO_ARM) && !cpu.is_thumb(),
                "a function with the feature `+noarm` must be in Thumb mode",
            ),
            (
                is_thumb1 && cpu.handler_offset.is_some(),
                "Thumb-1 cannot return from an interrupt, so its handler must be in ARM mode",
            ),
            (
                function.get("interrupt").and(function.get("save-fp")).is_some() && cpu.has_vfp(),
                "the attribute \"save-fp\" of `interrupt_save_fp` is not supported",
            ),
            (
                is_thumb1 && cpu.has(AAPCS_FRAME_CHAIN),
                "the feature `+aapcs-frame-chain` is not supported in Thumb-1",
            ),
            (is_pure && !cpu.has(V6M), "`+execute-only` needs ARMv6-M, ARMv6T2 or later"),
            (is_pure && cpu.pic, "`+execute-only` is not supported in position-independent code"),
        ];
        conflicts.iter().find(|row| row.0).map_or(Ok(cpu), |row| Err(Error::new(row.1)))
    }

    /// That of the triple and the command line, if the module can be compiled at all.
    pub fn of_module(options: &Options, module: &Module) -> Result<Self> {
        if options.code_model != CodeModel::Small && options.code_model != CodeModel::Large {
            let name = format!("{:?}", options.code_model).to_lowercase();
            return Err(Error::new(format!("the code model `{name}` is not supported on ARM")));
        }
        if let Some(Flag::String(place)) = module.flag("stack-protector-guard")
            && !["global", "tls"].contains(&&**place)
        {
            let message = format!("the stack protector guard `{place}` is not supported on ARM");
            return Err(Error::new(message));
        }
        Self::resolve(options, &FunctionAttributes::default())
    }

    /// This with the features of every function that the module defines, for an assembler.
    pub fn covering(self, options: &Options, module: &Module) -> Result<Self> {
        let (mut last, mut features) = (None, self.features);
        for attributes in defined_attributes(module) {
            let chosen = Some(Features::new(options, attributes));
            if std::mem::replace(&mut last, chosen) != chosen {
                features = features | Self::resolve(options, attributes)?.features;
            }
        }
        // The module's own assembly is in the triple's instruction set.
        FEATURES.toggle(&mut features, THUMB, self.is_thumb());
        Ok(Self { features, ..self })
    }

    pub fn are_all_execute_only(options: &Options, module: &Module) -> bool {
        let is_pure =
            |function| Self::resolve(options, function).is_ok_and(|it| it.has(EXECUTE_ONLY));
        defined_attributes(module).all(is_pure)
    }

    fn resolve(options: &Options, function: &FunctionAttributes) -> Result<Self> {
        let Arch::Arm { architecture, thumb, big_endian } = options.triple.arch else {
            return Err(Error::new(format!("`{}` is not an ARM target", options.triple)));
        };
        let chosen = Features::new(options, function);
        // As in `llc`, a CPU's architecture stands in for the triple's.
        let of_triple = [
            FEATURES.find(architecture).filter(|_| chosen.is_generic(&FEATURES)),
            thumb.then_some(THUMB),
            thumb.then_some(V4T),
        ];
        Ok(Self {
            features: chosen.resolve(&FEATURES, of_triple.into_iter().flatten()),
            big_endian,
            pic: options.is_pic(),
            hard_float_abi: options.hard_float_abi(),
            is_on_linux: options.triple.os == basis::Os::Linux,
            goal: lower::Subtarget::goal(function),
            handler_offset: None,
            bare_eabi: options.triple.environment == Environment::Plain,
        })
    }

    #[inline]
    pub fn has(&self, feature: Feature) -> bool {
        self.features.has(feature)
    }

    #[inline]
    pub fn is_thumb(&self) -> bool {
        self.has(THUMB)
    }

    /// Whether it has only the 16-bit instructions, and a few more.
    #[inline]
    pub fn is_thumb1(&self) -> bool {
        self.is_thumb() && !self.has(V6T2)
    }

    /// Whether a 16-bit form is worth an instruction more or a register.
    #[inline]
    pub fn prefers_narrow(&self) -> bool {
        self.is_thumb() && (self.goal > Goal::Speed || !self.has(V6T2))
    }

    /// Whether `float` is computed in VFP registers. For `double`, that also takes [`FP64`].
    pub fn has_vfp(&self) -> bool {
        self.has(VFP2_SINGLE) && !self.has(SOFT_FLOAT) && !self.is_thumb1()
    }

    /// Whether it has `d16` to `d31` too.
    #[inline]
    pub fn has_large_fpu(&self) -> bool {
        self.has(D32) && self.has(FP64) && self.has_vfp()
    }

    /// Whether vectors are computed in NEON's registers.
    pub fn has_vectors(&self) -> bool {
        self.has(NEON) && self.has_large_fpu() && !self.big_endian
    }

    pub fn fpu_register(&self, position: u8, log2_units: u8) -> PReg {
        regs::vfp(self.has_large_fpu(), position, log2_units)
    }

    /// The units of the FPU's first `singles`, or of as many as it has.
    pub fn fpu_units(&self, singles: u8) -> RegSet {
        let is_large = self.has_large_fpu();
        regs::first_singles(is_large, singles.min(if is_large { 64 } else { 32 }))
    }

    pub fn has_divide(&self) -> bool {
        self.has(if self.is_thumb() { THUMB_DIVIDE } else { ARM_DIVIDE })
    }

    pub fn uses_movt(&self) -> bool {
        let shuns = self.has(NO_MOVT) || self.goal > Goal::Speed && self.is_thumb();
        self.has(BASELINE) && (!shuns || self.has(EXECUTE_ONLY))
    }

    pub fn allows_unaligned(&self) -> bool {
        self.has(V6) && !self.has(STRICT_ALIGN)
    }

    /// Whether it has exclusive loads and stores of bytes, halves and words.
    pub fn has_exclusives(&self) -> bool {
        let is_baseline = self.has(M_PROFILE) && self.has(BASELINE);
        self.has(V7) || is_baseline || self.has(V6K) && !self.has(V6T2) && !self.is_thumb()
    }

    pub fn has_exclusive_pairs(&self) -> bool {
        self.has_exclusives() && !self.has(M_PROFILE)
    }

    /// Whether it has `dmb`, `dsb` and `isb`.
    pub fn has_barriers(&self) -> bool {
        self.has(V7) || self.has(BARRIERS)
    }

    /// The last operand of the `mrc` that reads the thread pointer, unless a routine does.
    pub fn thread_register(&self) -> Option<u8> {
        let registers = [(READ_TPIDRURW, 2), (READ_TPIDRURO, 3), (READ_TPIDRPRW, 4)];
        let register = registers.iter().find(|register| self.has(register.0));
        register.filter(|_| !self.is_thumb1()).map(|register| register.1)
    }

    #[inline]
    pub fn base_register(&self, base: Base) -> PReg {
        match base {
            Base::StackPointer => regs::SP,
            Base::FramePointer => self.frame_pointer(),
            Base::BasePointer => regs::BASE_POINTER,
        }
    }

    pub fn frame_pointer(&self) -> PReg {
        match self.is_thumb() && !self.has(AAPCS_FRAME_CHAIN) {
            true => regs::THUMB_FRAME_POINTER,
            false => regs::ARM_FRAME_POINTER,
        }
    }
}

/// The attributes of the functions that a module defines, each group once.
pub fn defined_attributes<'m>(module: &'m Module) -> impl Iterator<Item = &'m FunctionAttributes> {
    let mut seen = EntitySet::new();
    let definitions = module.globals.values().filter(|global| global.is_defined());
    let groups =
        definitions.filter_map(|it| Some(module.attributes[it.function()?.attributes].function));
    groups.filter(move |&id| seen.insert(id)).map(|id| &module.function_attributes[id])
}
