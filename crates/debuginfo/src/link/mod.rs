//! Joins the functions' debug information with the module's, one compile unit at a time.
//!
//! Each unit describes for itself the types that it uses, so no reference leaves a unit.
//!
//! Workers have made final bytes for their functions, but could not know the offset of a shared type,
//! a string or a file. They left holes, and a list of the module's nodes that they *want*. For a unit:
//!
//! 1. Its functions' strings and lists are copied out, and their entries get one run of numbers.
//! 2. The wanted nodes are described, and those that they refer to. Each gets one entry.
//! 3. All entries are arranged into a [`tree`] and copied out, which fills every hole but references.
//! 4. Now that each entry has an offset, the references are patched.
//!
//! If `f` and `g` each have a variable of type `T`, both want `T`. Step 2 describes it once, and
//! step 4 writes its offset into both.

mod files;
mod output;
mod skeleton;
mod tree;

use gimli::constants::*;
use ir::debug::{CompileUnit, Node};
use ir::{Error, GlobalId, Module, Result};
use mc::{Cfi, DebugSection, Object};
use rustc_hash::FxHashMap;

use crate::Encoding;
use crate::batch::File;
use crate::describe::{self, Describer, GlobalParts};
use crate::function::{DATA_ALIGNMENT, Function};
use crate::section::Section;
use crate::stream::{Fill, Link, Stream};
use output::{Output, Owner};
use skeleton::Skeleton;

/// Adds the debug sections to `object`. `functions` are in the order of the module, and `aranges`
/// asks for `.debug_aranges`. For split DWARF, it gives the sections of the file `split_name`.
pub fn link(
    module: &Module,
    encoding: Encoding,
    functions: &[(GlobalId, Function)],
    (aranges, split_name): (bool, &str),
    object: &mut Object,
) -> Result<Vec<DebugSection>> {
    if encoding.is_split && encoding.version < 5 {
        let error = Error::new("split DWARF before version 5 is not supported");
        return Err(error.with_help("build with `-gdwarf-5`"));
    }
    let moved = match encoding.has_dwarf {
        true => link_dwarf(module, encoding, functions, (aranges, split_name), object)?,
        false => Vec::new(),
    };
    if encoding.has_codeview {
        let procedures =
            functions.iter().filter_map(|(id, it)| Some((*id, it.procedure.as_deref()?)));
        crate::codeview::link(module, procedures, object);
    }
    Ok(moved)
}

fn link_dwarf(
    module: &Module,
    encoding: Encoding,
    functions: &[(GlobalId, Function)],
    (aranges, split_name): (bool, &str),
    object: &mut Object,
) -> Result<Vec<DebugSection>> {
    let mut linker = Linker {
        module,
        encoding,
        globals: GlobalParts::of(module),
        state: describe::State::default(),
        output: Output::new(module, encoding),
        aranges,
        split_name,
    };
    let mut members = FxHashMap::<_, Vec<_>>::default();
    for (global, function) in functions {
        members.entry(function.unit).or_default().push((global.as_u32(), function));
    }
    let mut is_done = vec![false; module.debug.nodes.len() + 1];
    let unlisted = functions.iter().map(|(_, function)| function.unit);
    for id in module.debug.units.iter().copied().chain(unlisted) {
        if let Node::CompileUnit(unit) = module.debug.nodes.get(id)
            && unit.emission_kind != 0
            && !std::mem::replace(&mut is_done[id.0 as usize], true)
        {
            linker.unit(unit, members.get(&id).map_or(&[], Vec::as_slice))?;
        }
    }
    linker.frames(object.model.entry, functions)?;
    let (sections, moved) = linker.output.finish()?;
    object.set_debug_sections(sections);
    Ok(moved)
}

/// A function of a unit, with the number of its global.
type Member<'a> = (u32, &'a Function);

struct Linker<'a> {
    module: &'a Module<'a>,
    encoding: Encoding,
    globals: GlobalParts,
    state: describe::State,
    output: Output<'a>,
    aranges: bool,
    split_name: &'a str,
}

impl Linker<'_> {
    fn unit(&mut self, unit: CompileUnit, members: &[Member]) -> Result<()> {
        let output = &mut self.output;
        output.files.start_unit(unit.file);
        let unit_ranges = output.unit_ranges(members);
        let mut owners = Vec::with_capacity(members.len() + 1);
        let mut first_entry = 0;
        for &(global, function) in members {
            owners.push(output.add_lists(global, function, first_entry)?);
            first_entry += function.batch.entries.len() as u32;
        }

        let numbering = (unit.language, first_entry);
        let mut describer = Describer::for_unit(
            self.module,
            self.encoding,
            &self.globals,
            numbering,
            &mut self.state,
        );
        let lines = output.len(Section::Line);
        describe_unit(&mut describer, unit, lines, unit_ranges);
        for (owner, (_, function)) in owners.iter().zip(members) {
            for &(node, entry) in &function.concrete {
                describer.set_concrete(node, owner.first_entry + entry);
            }
        }
        for list in [unit.globals, unit.enums, unit.retained_types, unit.imports] {
            describer.want_members(list);
        }
        describer.describe_wanted()?;
        for (_, function) in members {
            function.wanted.iter().for_each(|&link| describer.want(link));
            describer.describe_wanted()?;
        }

        let (start, entries) = (output.len(output.linked().0), output.len(Section::Info));
        owners.push(Owner::of(output::UNIT, &describer.state.batch, first_entry));
        tree::write(output, &describer, &owners)?;
        if self.encoding.is_split {
            let directory = &File::of(describer.nodes, unit.file).directory;
            Skeleton {
                file: self.split_name,
                directory,
                unit: entries,
                lines,
                ranges: unit_ranges,
            }
            .write(output);
        }
        output.line_table(members)?;
        if self.aranges {
            output.aranges(start, members);
        }
        Ok(())
    }

    /// `.debug_frame`, for the functions that have no DWARF rules for an unwinder.
    fn frames(&mut self, entry: mc::EntryState, functions: &[(GlobalId, Function)]) -> Result<()> {
        const CIE_ID: u64 = u32::MAX as u64;
        const CODE_ALIGNMENT: u8 = 1;
        if functions.iter().all(|(_, function)| function.tables.frame.len() == 0) {
            return Ok(());
        }
        let (encoding, mut cie) = (self.encoding, Stream::default());
        cie.integer(encoding, 4, 0);
        cie.integer(encoding, 4, CIE_ID);
        // The section has versions of its own. The augmentation is empty, and there are no segments.
        match encoding.version {
            4.. => cie.bytes.extend([4, 0, encoding.address_size, 0]),
            3 => cie.bytes.extend([3, 0]),
            _ => cie.bytes.extend([1, 0]),
        }
        cie.byte(CODE_ALIGNMENT);
        cie.signed(DATA_ALIGNMENT.into());
        cie.unsigned(entry.return_address.0.into());
        Cfi::at_entry(entry).for_each(|rule| rule.encode(DATA_ALIGNMENT, &mut cie.bytes));
        let size = cie.bytes.len().next_multiple_of(encoding.address_size.into());
        cie.bytes.resize(size, DW_CFA_nop.0);
        self.output.bytes(Section::Frame).extend(cie.bytes);
        self.output.close_length(Section::Frame, 0);
        for (global, function) in functions {
            let owner = Owner::of(global.as_u32(), &function.batch, 0);
            self.output.copy_all(Section::Frame, &owner, &function.tables.frame)?;
        }
        Ok(())
    }
}

/// The root of a unit's tree. `lines` and `ranges` are offsets into their sections.
fn describe_unit(describer: &mut Describer, unit: CompileUnit, lines: u32, ranges: Option<u32>) {
    let encoding = describer.encoding;
    describer.begin(DW_TAG_compile_unit, Link::Unit);
    describer.string(DW_AT_producer, unit.producer);
    describer.attribute(DW_AT_language, DW_FORM_data2).integer(encoding, 2, unit.language);
    if let Node::File(file) = describer.nodes.get(unit.file) {
        describer.string(DW_AT_name, file.name);
        describer.string(DW_AT_comp_dir, file.directory);
    }
    if encoding.is_split {
        return;
    }
    let mut offset = |name, section, offset| {
        describer.attribute(name, encoding.offset_form()).hole(4, Fill::Section(section, offset));
    };
    offset(DW_AT_stmt_list, Section::Line, lines);
    if let Some(ranges) = ranges {
        offset(DW_AT_ranges, Section::Ranges, ranges);
        // Lists of DWARF 4 are relative to this.
        describer.attribute(DW_AT_low_pc, DW_FORM_addr).integer(encoding, encoding.address_size, 0);
    }
}
