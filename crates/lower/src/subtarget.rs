//! What lowering knows of the functions that share a target's features.

use std::rc::Rc;

use basis::Options;
use ir::{FunctionAttributes, FunctionFlags, Module, Result};
use mir::Goal;

use crate::abi::Layouts;
use crate::assembly::RegisterFile;
use crate::hooks::Hooks;
use crate::{Lowering, Rules, requests};

pub struct Subtarget {
    pub(crate) lowering: Rc<dyn Lowering>,
    pub(crate) layouts: Rc<Layouts>,
    pub(crate) registers: RegisterFile,
    pub(crate) hooks: Hooks,
    pub(crate) scalable_unit: Option<Rc<dyn crate::ScalableUnit>>,
}

impl Subtarget {
    /// The keywords that a subtarget may depend on.
    pub const FLAGS: FunctionFlags = FunctionFlags::NO_IMPLICIT_FLOAT
        .union(FunctionFlags::OPT_SIZE)
        .union(FunctionFlags::MIN_SIZE);

    pub fn goal(attributes: &FunctionAttributes) -> Goal {
        match attributes.flags {
            flags if flags.contains(FunctionFlags::MIN_SIZE) => Goal::LeastSize,
            flags if flags.contains(FunctionFlags::OPT_SIZE) => Goal::Size,
            _ => Goal::Speed,
        }
    }

    /// It serves every function with the same strings, and the same [`Self::FLAGS`].
    pub fn new(
        module: &Module,
        options: &Options,
        attributes: &FunctionAttributes,
        lowering: Rc<dyn Lowering>,
        registers: RegisterFile,
    ) -> Result<Self> {
        requests::check_function(module, attributes, options.triple.arch)?;
        let mut rules = lowering.rules();
        if attributes.flags.contains(FunctionFlags::NO_IMPLICIT_FLOAT) {
            rules.spare_float_registers();
        }
        requests::check_stack_alignment(module, &rules)?;
        let hooks = Hooks::new(attributes, &rules)?;
        let layouts = Rc::new(Layouts::new(lowering.clone(), rules));
        Ok(Self { scalable_unit: lowering.scalable_unit(), lowering, layouts, registers, hooks })
    }

    /// Readies it for another module, which has the same flags.
    pub fn forget_module(&self) {
        self.layouts.forget_module();
    }

    pub fn rules(&self) -> &Rules {
        &self.layouts.rules
    }
}
