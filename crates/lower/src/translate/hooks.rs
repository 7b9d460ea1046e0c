//! The calls that profilers ask for at a function's entry and exits.

use mir::op;

use super::Translator;
use crate::assembly::Purpose;
use crate::hooks::Hook;

impl Translator<'_, '_> {
    #[inline]
    pub(super) fn call_hook(&mut self, hook: Option<Hook>) {
        if let Some(hook) = hook.filter(|_| !self.b.needs.is_naked) {
            self.call_present_hook(hook);
        }
    }

    #[cold]
    fn call_present_hook(&mut self, Hook(name, [takes_function, takes_caller]): Hook) {
        let (word, mut arguments) = (self.b.word(), Vec::new());
        if takes_function {
            arguments.push((word, self.symbol(self.id)));
        }
        if takes_caller {
            self.b.needs.takes_return_address = true;
            arguments.push((word, self.b.define(op::RETURN_ADDRESS, self.b.rules.word, [])));
        }
        let Some(snippet) = self.snippet_for(Purpose::CountCall(name)) else {
            self.b.call_runtime(name, None, &arguments);
            return;
        };
        arguments.push((word, self.b.runtime_symbol(name, true)));
        if let Err(error) = self.snippet(&snippet, None, &arguments) {
            self.b.fail(error);
        }
    }
}
