//! The variables with appending linkage, through which a module lists its constructors and
//! destructors.

use ir::{Constant, Error, Global, GlobalId, Result, Value};
use mc::{Contents, GroupKind, Section, Symbol};

use super::Builder;
use super::fold::{Folded, not_relocatable};

/// The priority of an entry that states none. It runs last.
const DEFAULT_PRIORITY: u64 = 65535;

struct Structor {
    priority: u64,
    function: Symbol,
    /// The entry is dropped with this global's comdat.
    key: Option<GlobalId>,
}

impl Builder<'_, '_> {
    pub(super) fn define_special(&mut self, global: &Global, list: Value) -> Result<()> {
        let contents = match &*global.name {
            b"llvm.global_ctors" => Contents::Constructors,
            b"llvm.global_dtors" => Contents::Destructors,
            b"llvm.used" | b"llvm.compiler.used" => return Ok(()),
            _ => return Err(Error::new("only LLVM's own variables can have appending linkage")),
        };
        let (size, data) = (self.object.model.pointer_size, self.object.model.data);
        let fixup = data.constructor.or(data.absolute(size)).ok_or_else(not_relocatable)?;

        for Structor { priority, function, key } in self.structors(list)? {
            if key.is_some_and(|key| !self.module.globals[key].is_defined()) {
                continue;
            }
            let contents = contents((priority < DEFAULT_PRIORITY).then_some(priority as u16));
            let group = key.map(|key| self.object.group(self.names.get(key), GroupKind::Comdat));
            let section = Section { group, ..self.object.conventions.section(contents.into()) };
            let section = self.object.section(section);
            self.object.define_data(None, section, size.into()).relocated(fixup, function, 0);
        }
        Ok(())
    }

    /// The entries by rising priority. A null function ends the list.
    fn structors(&mut self, list: Value) -> Result<Vec<Structor>> {
        let malformed =
            || Error::new("each entry must be a priority, a function and a global or null");
        let scope = self.folder.scope;
        let members = |value| match scope.constant(value).map(|it| (it.constant, it.table)) {
            Some((Constant::Aggregate(members), table)) => Ok(&table.values[members]),
            Some((Constant::Zero | Constant::Undef, _)) => Ok(&[][..]),
            _ => Err(malformed()),
        };
        let mut structors = Vec::new();
        for &entry in members(list)? {
            let &[priority, function, ref key @ ..] = members(entry)? else { break };
            let function = match self.folder.fold(function, 0)? {
                Folded { plus: None, minus: None, number: 0 } => break,
                Folded { plus: Some(function), minus: None, number: 0 } => function,
                _ => return Err(malformed()),
            };
            let priority = scope.bits(priority).ok_or_else(malformed)?;
            let key = key.first().and_then(|&key| scope.global(key));
            structors.push(Structor { priority, function, key });
        }
        structors.sort_by_key(|structor| structor.priority);
        if self.runs_lists_backward {
            structors.reverse();
        }
        Ok(structors)
    }
}
