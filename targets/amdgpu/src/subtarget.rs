//! What a module's CPU, and one function's attributes, come to.

use basis::{FpContract, OptLevel, Options, Os};
use ir::{Error, FunctionAttributes, Module, Result};
use target::Features;

use crate::features::{CU_MODE, FEATURES};

#[derive(Clone, Copy)]
pub struct Chip {
    pub name: &'static str,
    /// Its `EF_AMDGPU_MACH`.
    pub number: u32,
    /// A kernel must ask for 16 scalar registers to be filled, or some are not.
    pub fills_sixteen: bool,
    /// How many vector registers the waves of one SIMD share.
    pub vector_registers: u32,
}

const CHIPS: [Chip; 4] = [
    Chip { name: "gfx1100", number: 0x41, fills_sixteen: true, vector_registers: 1536 },
    Chip { name: "gfx1101", number: 0x46, fills_sixteen: false, vector_registers: 1536 },
    Chip { name: "gfx1102", number: 0x47, fills_sixteen: true, vector_registers: 1024 },
    Chip { name: "gfx1103", number: 0x44, fills_sixteen: false, vector_registers: 1024 },
];

impl Chip {
    /// An object is for one chip: that of `-mcpu`, or else of the first function that names one.
    pub fn of_module(options: &Options, module: &Module) -> Result<Self> {
        if options.triple.os != Os::AmdHsa {
            let message = format!("the target `{}` is not supported", options.triple);
            return Err(Error::new(message).with_help("use amdgcn-amd-amdhsa"));
        }
        let functions = module.globals.values().filter_map(|global| global.function());
        let mut named =
            functions.filter_map(|it| module.function_attributes(it.attributes).get("target-cpu"));
        let name = if options.cpu.is_empty() { named.next() } else { Some(&*options.cpu) };
        // A convention is the same on each, and a module that only asks about one defines nothing.
        let name =
            name.or(module.globals.values().all(|it| !it.is_defined()).then_some(CHIPS[0].name));
        CHIPS.into_iter().find(|chip| Some(chip.name) == name).ok_or_else(|| {
            let message = name.map_or("AMDGPU needs a CPU".to_owned(), |name| {
                format!("the CPU `{name}` is not supported")
            });
            Error::new(message).with_help("-mcpu takes gfx1100, gfx1101, gfx1102 or gfx1103")
        })
    }
}

#[derive(Clone, Copy)]
pub struct Subtarget {
    pub optimises: bool,
    /// Any product may be fused with a sum.
    pub fuses: bool,
    /// A work-group runs on one compute unit, not on two.
    pub is_on_one_unit: bool,
    /// For `float`, and for the other two: bit 0 keeps subnormal sources, and bit 1 results.
    pub subnormals: [u32; 2],
}

impl Subtarget {
    pub fn new(options: &Options, chip: Chip, function: &FunctionAttributes) -> Result<Self> {
        let features = Features::new(options, function);
        if let Some(own) =
            function.get("target-cpu").filter(|&own| !own.is_empty() && own != chip.name)
        {
            return Err(Error::new(format!(
                "an object for `{}` cannot hold code for `{own}`",
                chip.name
            )));
        }
        let set = features.resolve(&FEATURES, []);
        if let Some(name) = FEATURES.refused(&set) {
            return Err(Error::new(format!("the feature `{name}` is not supported on AMDGPU")));
        }
        if function.get("amdgpu-ieee") == Some("false") {
            return Err(Error::new("the attribute \"amdgpu-ieee\"=\"false\" is not supported"));
        }
        let usual = function.get("denormal-fp-math");
        let subnormals = [function.get("denormal-fp-math-f32").or(usual), usual].map(|modes| {
            let modes = modes.unwrap_or_default();
            let (results, sources) = modes.split_once(',').unwrap_or((modes, modes));
            u32::from(sources != "preserve-sign") | u32::from(results != "preserve-sign") << 1
        });
        Ok(Self {
            optimises: options.opt_level > OptLevel::O0,
            fuses: options.fp_contract == FpContract::Fast,
            is_on_one_unit: set.has(CU_MODE),
            subnormals,
        })
    }
}
