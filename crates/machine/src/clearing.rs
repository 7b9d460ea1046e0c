//! `"zero-call-used-regs"`: the registers that a function clears as it returns, so that they serve
//! no attacker's gadget.

use basis::{Error, Result};
use mir::{Inst, RegSet};

use crate::{Emitter, Frame};

#[derive(Clone, Copy, Debug)]
pub struct Clearing {
    only_used: bool,
    only_general: bool,
    only_arguments: bool,
}

impl Clearing {
    /// Reads the attribute's value, if there is one: `used` or `all`, then `-gpr`, then `-arg`.
    pub fn parse(value: Option<&str>) -> Result<Option<Self>> {
        let Some(value) = value.filter(|&value| value != "skip") else { return Ok(None) };
        let without =
            |text: &'_ str, end| (text.ends_with(end), text.trim_end_matches(end).to_owned());
        let (only_arguments, rest) = without(value, "-arg");
        let (only_general, rest) = without(&rest, "-gpr");
        if rest != "used" && rest != "all" {
            return Err(Error::new(format!("\"zero-call-used-regs\" cannot be `{value}`")));
        }
        Ok(Some(Self { only_used: rest == "used", only_general, only_arguments }))
    }

    /// Whether to clear registers that are neither general nor for arguments.
    pub fn covers_others(self, frame: &Frame, others: RegSet) -> bool {
        let is_used = !(frame.written & others).is_empty();
        !self.only_general && !self.only_arguments && (is_used || !self.only_used)
    }

    /// Which of a target's registers to clear before `exit`, whose list has the results.
    /// `arguments` are those in which the C convention may pass any.
    pub fn registers(
        self,
        Emitter { function, frame, .. }: &Emitter,
        exit: &Inst,
        [general, others, arguments]: [RegSet; 3],
    ) -> RegSet {
        let mut set =
            frame.needs.clobbers & if self.only_general { general } else { general | others };
        if self.only_used {
            set &= frame.written | frame.needs.argument_registers;
        }
        if self.only_arguments {
            set &= arguments;
        }
        let items = exit.list().map_or(&[][..], |list| function.items(list));
        let results = items.iter().filter_map(|item| item.0.preg());
        results.fold(set, |set, result| set.without(result.units()))
    }
}
