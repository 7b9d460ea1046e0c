//! What an encoder says of its frame, and of the calls whose exceptions it catches.

use super::CodeBuffer;
use crate::symbol::Label;
use crate::unwind::{Action, Ehabi, UnwindStep, Unwinding};

#[derive(Clone, Copy)]
pub struct CallSite {
    pub start: Label,
    pub end: Label,
    pub landing_pad: Label,
    pub action: Action,
    /// The index of its [region](CodeBuffer::start_region).
    pub region: u32,
}

impl CodeBuffer {
    /// Records the step that the latest instruction took.
    #[inline]
    pub fn unwind(&mut self, step: UnwindStep) {
        self.unwind_with(step, |_| {});
    }

    /// Runs `write`, which appends the instructions that take `step`, and records it.
    #[inline]
    pub fn unwind_with(&mut self, step: UnwindStep, write: impl FnOnce(&mut Self)) {
        if self.start.listing {
            self.list_ehabi(step);
        }
        write(self);
        if self.start.unwinds {
            self.unwind_steps.push((self.position(0), step));
        }
        if self.start.listing || self.keeps_debug_rules && self.needs_debug_frame() {
            self.tell_rules(step);
        }
    }

    #[cold]
    fn list_ehabi(&mut self, step: UnwindStep) {
        if let (true, Unwinding::Ehabi, Some(directive)) =
            (self.start.unwinds, self.model.unwinding, Ehabi::of(step))
        {
            self.line(|text| write!(text, "{directive}"));
        }
    }

    /// Gives DWARF's rules to those who cannot wait until the function is finished: the listing,
    /// and debug information, which needs a label for each.
    #[inline(never)]
    fn tell_rules(&mut self, step: UnwindStep) {
        if let Unwinding::Windows = self.model.unwinding {
            return;
        }
        let mut rules = std::mem::take(&mut self.rules);
        rules.follow(step, |rule| {
            if !self.needs_debug_frame() || self.lists_debug_rules {
                self.line(|text| write!(text, "{rule}"));
            } else if self.keeps_debug_rules {
                let label = self.debug_label();
                self.debug_rules.push((label, rule));
            }
        });
        self.rules = rules;
    }

    /// Whether the function has no rules for an unwinder that a debugger could read too.
    #[inline]
    pub(super) fn needs_debug_frame(&self) -> bool {
        !self.start.unwinds || matches!(self.model.unwinding, Unwinding::Ehabi)
    }

    /// Says that the return address is signed with the B key: the CIE's `B` augmentation.
    pub fn sign_with_b_key(&mut self) {
        if self.start.unwinds {
            self.signs_with_b_key = true;
            self.line(|text| text.push(".cfi_b_key_frame"));
        }
    }

    /// Says that an exception from the code between `start` and here goes to `landing_pad`.
    /// Exceptions from anywhere else leave the function.
    pub fn call_site(&mut self, start: Label, landing_pad: Label, action: Action) {
        let end = self.here();
        let region = self.regions.len().saturating_sub(1) as u32;
        self.call_sites.push(CallSite { start, end, landing_pad, action, region });
    }
}
