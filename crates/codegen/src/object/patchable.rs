//! `-fpatchable-function-entry`: no-ops around a function's entry, and a list of where they start.
//!
//! Those after the entry are the encoder's, since a landing pad for indirect calls comes first.

use ir::{Error, GlobalId, Result};
use mc::{Contents, Naming, Section, SectionId, SectionRequest, Symbol};

use super::Builder;

impl Builder<'_, '_> {
    /// Call this directly after the function is defined, in `section`.
    pub(super) fn define_patch_site(&mut self, id: GlobalId, section: SectionId) -> Result<()> {
        let Some(function) = self.module.globals[id].function() else { return Ok(()) };
        let attributes = self.module.function_attributes(function.attributes);
        let count = |name| match attributes.get(name).map_or(Ok(0), str::parse::<u16>) {
            Ok(count) => Ok(usize::from(count)),
            Err(_) => Err(Error::new(format!("\"{name}\" takes a number below 65,536"))),
        };
        let before = count("patchable-function-prefix")?;
        if before + count("patchable-function-entry")? == 0 {
            return Ok(());
        }
        let Some(placed) = self.object.functions.last() else { return Ok(()) };
        if function.prologue.is_some() || before > 0 && placed.prefix.is_some() {
            return Err(Error::new(
                "a patchable entry with prefix or prologue data is not supported",
            ));
        }
        let (set, size) = (placed.function.instruction_set, self.object.model.pointer_size);
        let mut nop = vec![0; set.shortest_instruction as usize];
        (set.fill_with_nops)(&mut nop, self.object.model.endian);
        let start = if before > 0 {
            self.object.define_prefix(1).bytes(&nop.repeat(before));
            -((before * nop.len()) as i64)
        } else {
            let skipped = placed.function.code().chunks(nop.len()).take_while(|it| *it != nop);
            (skipped.count() * nop.len()) as i64
        };

        let name = attributes.get("patchable-function-entry-section").filter(|it| !it.is_empty());
        let name = name.unwrap_or("__patchable_function_entries").as_bytes();
        let naming = Naming::Stated { name, is_excluded: false };
        let list =
            self.object.conventions.section(SectionRequest { naming, ..Contents::Data.into() });
        let group = self.object.sections[section.0 as usize].group;
        // The entry must stay with this copy of the function, whatever a linker binds its name to.
        let site = self.object.declare(mc::Declaration {
            name: Default::default(),
            binding: mc::Binding::Private,
            kind: mc::SymbolKind::Unknown,
            visibility: mc::Visibility::Default,
        });
        self.object.define_alias(site, Symbol::Global(id.as_u32()), 0, Some(0));
        let list = self.object.section(Section { group, linked_to: Some(id.as_u32()), ..list });
        let mut entry = self.object.define_data(None, list, size.into());
        entry.address(size, Symbol::Global(site), start).map_err(|it| Error::new(it.to_string()))
    }
}
