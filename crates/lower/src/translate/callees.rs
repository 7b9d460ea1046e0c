//! What the attributes of a call and of its callee ask of the caller.

use ir::{AttributesId, Call, Diagnostic, Error, FunctionFlags, Result, Severity};

use super::Translator;
use crate::requests::{self, Places};

/// What one list of attributes means at a call.
#[derive(Clone, Copy)]
pub(super) struct Demands {
    flags: FunctionFlags,
    /// It is refused, or asks for a message.
    is_watched: bool,
}

const MESSAGES: [(&str, Severity); 2] = [
    ("dontcall-error", Severity::Error),
    ("dontcall-warn", Severity::Warning("attribute-warning")),
];

impl Translator<'_, '_> {
    /// The attributes of the call, and those of its callee if it names one.
    #[inline]
    fn lists(&self, call: &Call) -> [AttributesId; 2] {
        let module = self.scope.module;
        let declared = self.scope.global(call.callee).and_then(|id| module.globals[id].function());
        [call.attributes, declared.map_or_else(AttributesId::default, |it| it.attributes)]
    }

    /// The flags that the call or its callee has.
    pub(super) fn flags_of(&self, call: &Call) -> FunctionFlags {
        let lists = self.lists(call).map(|list| self.scope.module.function_attributes(list));
        lists[0].flags | lists[1].flags
    }

    /// The same for a call that is about to be made, after giving any message that it asks for.
    #[inline]
    pub(super) fn heed(&mut self, call: &Call) -> Result<FunctionFlags> {
        let lists = self.lists(call);
        let [own, callee] = lists.map(|list| match self.state.demands[list] {
            Some(known) => known,
            None => self.find_demands(list),
        });
        if own.is_watched || callee.is_watched {
            self.heed_strings(call, lists)?;
        }
        Ok(own.flags | callee.flags)
    }

    #[inline(never)]
    fn find_demands(&mut self, id: AttributesId) -> Demands {
        let list = self.scope.module.function_attributes(id);
        let is_watched = !list.strings.is_empty()
            && (MESSAGES.iter().any(|message| list.get(message.0).is_some())
                || requests::check_strings(list, self.b.options.triple.arch, Places::CALL)
                    .is_err());
        *self.state.demands[id].insert(Demands { flags: list.flags, is_watched })
    }

    #[cold]
    fn heed_strings(&mut self, call: &Call, lists: [AttributesId; 2]) -> Result<()> {
        let module = self.scope.module;
        let lists = lists.map(|list| module.function_attributes(list));
        for list in lists {
            requests::check_strings(list, self.b.options.triple.arch, Places::CALL)?;
        }
        let Some(callee) = self.scope.global(call.callee) else { return Ok(()) };
        for (key, severity) in MESSAGES {
            let Some(reason) = lists[1].get(key) else { continue };
            let name = String::from_utf8_lossy(&module.globals[callee].name);
            let colon = if reason.is_empty() { "" } else { ": " };
            let cause = Error::new(format!("call to `{name}` marked \"{key}\"{colon}{reason}"));
            let cause = module.blame(self.id, self.scope.locate(self.b.origin as usize, cause));
            self.state.diagnostics.push(Diagnostic { severity, cause });
        }
        Ok(())
    }
}
