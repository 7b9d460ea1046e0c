//! A code object: ELF, with a [descriptor] for each kernel and a note of [metadata].

mod descriptor;
mod metadata;

use basis::Options;
use formats::elf::numbers::{SHF_ALLOC, SHT_NOTE};
use formats::elf::{ExtraSection, Header};
use formats::{Architectures, Assembler, Container, Format};
use gimli::Register;
use ir::{Error, FunctionAttributes, GlobalId, Module, Result};
use mc::{
    Addends, Binding, Contents, Declaration, DwarfUnwinding, Endian, EntryState, Model, Symbol,
    SymbolKind, Unwinding, Visibility,
};

use crate::subtarget::{Chip, Subtarget};
use crate::survey::{Facts, Survey};
use crate::{GpuTarget, elf, encode, fixups};

pub fn format(options: &Options, module: &Module, chip: Chip) -> Result<Format> {
    let version = match module.int_flag("amdhsa_code_object_version") {
        500 => 5,
        0 | 600 => 6,
        other => {
            let error =
                Error::new(format!("version {} of code objects is not supported", other / 100));
            return Err(error.with_help("use -mcode-object-version=5 or 6"));
        }
    };
    if module.debug.is_present() {
        return Err(Error::new("debug information is not supported on AMDGPU")
            .with_help("build without `-g`"));
    } else if !module.assembly.trim_ascii().is_empty() {
        return Err(Error::new("module assembly is not supported on AMDGPU"));
    } else if options.code_model != basis::CodeModel::Small {
        return Err(Error::new("AMDGPU has only the small code model"));
    }
    let elf = elf::description(chip, version);
    Ok(Format {
        container: Container::Elf,
        model: Model {
            pointer_size: 8,
            endian: Endian::Little,
            write_field: fixups::write_field,
            addends: Addends::Explicit,
            data: elf.relocations.data_fixups(),
            has_local_aliases: true,
            // No function has unwind rules.
            entry: EntryState {
                stack_pointer: Register(64),
                return_address: Register(16),
                depth: 0,
            },
            unwinding: Unwinding::Dwarf(DwarfUnwinding::relative(4, 4)),
        },
        elf,
        preamble: format!(
            "\t.amdgcn_target \"{}\"\n\t.amdhsa_code_object_version {version}\n",
            target_id(chip)
        ),
        assembler: Assembler {
            absolute_cfi_pointers: false,
            programs: Vec::new(),
            arguments: Vec::new(),
            state: String::new(),
            architectures: Architectures::Obeyed,
        },
    })
}

fn target_id(chip: Chip) -> String {
    format!("amdgcn-amd-amdhsa--{}", chip.name)
}

/// What a kernel and all that it may call take together.
#[derive(Clone, Copy, Default, PartialEq)]
struct Totals {
    vector_registers: u32,
    scalar_registers: u32,
    stack_bytes: u32,
    calls_unknown: bool,
    recurses: bool,
}

struct Kernel<'a> {
    attributes: &'a FunctionAttributes,
    /// Its symbol's.
    name: String,
    facts: &'a Facts,
    cpu: Subtarget,
    totals: Totals,
    arguments: metadata::Arguments,
    most_items: u32,
}

impl Kernel<'_> {
    /// The runtime then adds a stack of its usual size.
    fn has_dynamic_stack(&self) -> bool {
        self.totals.calls_unknown || self.totals.recurses
    }
}

/// By node of the survey.
fn totals(survey: &Survey) -> Vec<Totals> {
    let own = survey.nodes.iter().map(|facts| {
        let it = facts.resources.get().copied().unwrap_or_default();
        let (vector_registers, scalar_registers) = (it.vector_registers, it.scalar_registers);
        Totals {
            vector_registers,
            scalar_registers,
            stack_bytes: it.stack_bytes,
            calls_unknown: facts.is_unknown,
            recurses: false,
        }
    });
    let mut totals: Vec<_> = own.collect();
    // A search in depth adds the deepest callee to each frame, and finds the cycles.
    let (mut is_done, mut is_seen) = (vec![false; totals.len()], vec![false; totals.len()]);
    let mut path: Vec<_> = (0..totals.len()).map(|it| (it, false)).collect();
    while let Some((node, has_returned)) = path.pop() {
        let callees = survey.nodes[node].callees.iter().map(|&it| it as usize);
        if has_returned {
            let deepest =
                callees.clone().filter(|&it| is_done[it]).map(|it| totals[it].stack_bytes).max();
            totals[node].stack_bytes =
                totals[node].stack_bytes.saturating_add(deepest.unwrap_or(0));
            totals[node].recurses = callees.clone().any(|it| !is_done[it]);
            is_done[node] = true;
        } else if !std::mem::replace(&mut is_seen[node], true) {
            path.push((node, true));
            path.extend(callees.map(|it| (it, false)));
        }
    }
    survey.spread(&mut totals, |own, callee| Totals {
        vector_registers: own.vector_registers.max(callee.vector_registers),
        scalar_registers: own.scalar_registers.max(callee.scalar_registers),
        calls_unknown: own.calls_unknown || callee.calls_unknown,
        recurses: own.recurses || callee.recurses,
        ..own
    });
    totals
}

impl GpuTarget {
    fn kernel<'a>(
        &'a self,
        module: &'a Module,
        id: GlobalId,
        name: &[u8],
        mut totals: Totals,
    ) -> Result<Option<Kernel<'a>>> {
        let (global, facts) = (&module.globals[id], &self.survey.nodes[id.as_u32() as usize]);
        let Some(function) = global.function().filter(|_| facts.is_kernel) else { return Ok(None) };
        let attributes = module.function_attributes(function.attributes);
        let sizes = attributes.get("amdgpu-flat-work-group-size").and_then(|it| it.split_once(','));
        let most_items = sizes
            .and_then(|it| it.1.trim().parse().ok())
            .filter(|it| (1..=1024).contains(it))
            .unwrap_or(1024u32);
        let cpu = Subtarget::new(&self.options, self.chip, attributes)?;
        if totals.calls_unknown {
            // Code in another object may use any register, so take as many as let a group start.
            let waves = most_items.div_ceil(32).div_ceil(if cpu.is_on_one_unit { 2 } else { 4 });
            let granule = self.chip.vector_registers / 64;
            let most = (self.chip.vector_registers / waves / granule * granule).min(256);
            (totals.vector_registers, totals.scalar_registers) =
                (totals.vector_registers.max(most), 106);
        }
        if totals.stack_bytes >= 1 << 18 {
            return Err(Error::new("the kernel needs more stack than the limit of 256 KiB"));
        }
        let name = String::from_utf8(name.to_vec())
            .map_err(|_| Error::new("the name of a kernel must be UTF-8"))?;
        let arguments = metadata::Arguments::of(module, global, function, facts);
        Ok(Some(Kernel { attributes, name, facts, cpu, totals, arguments, most_items }))
    }
}

impl target::Writer for GpuTarget {
    fn write(&self, module: &Module, mut object: mc::Object, is_text: bool) -> Result<Vec<u8>> {
        let failed = |error: mc::Error| Error::new(error.to_string());
        let (totals, mut kernels) = (totals(&self.survey), Vec::new());
        let placed: Vec<_> = object
            .functions
            .iter()
            .map(|it| (it.global, it.section, it.function.code().len()))
            .collect();
        for &(index, _, code_bytes) in &placed {
            let (id, declaration) =
                (GlobalId::from_u32(index), &mut object.globals[index as usize].declaration);
            let kernel = self.kernel(module, id, &declaration.name, totals[index as usize]);
            let Some(kernel) = kernel.map_err(|error| module.blame(id, error))? else { continue };
            let own = Declaration {
                name: format!("{}.kd", kernel.name).into_bytes().into(),
                kind: SymbolKind::Object,
                ..declaration.clone()
            };
            // Otherwise the linker could not work out how far the code is from its descriptor.
            if declaration.visibility == Visibility::Default
                && matches!(declaration.binding, Binding::Global | Binding::Weak)
            {
                declaration.visibility = Visibility::Protected;
            }
            let (symbol, section) =
                (object.declare(own), object.shared_section(Contents::ReadOnly));
            let data = object.define_data(Some(symbol), section, 64);
            descriptor::write(data, self.chip, &kernel, Symbol::Global(index), code_bytes);
            kernels.push(kernel);
        }
        if !placed.is_empty() {
            let section = object.shared_section(Contents::Code);
            let mut end = object.define_data(None, section, 4);
            (0..128).for_each(|_| end.integer(4, encode::CODE_END.into()));
        }

        let mut format = self.format.clone();
        format.elf.extra_sections.push(ExtraSection {
            name: ".note",
            header: Header { kind: SHT_NOTE, flags: SHF_ALLOC, entry_size: 0 },
            alignment: 4,
            bytes: metadata::note(module, self.chip, &kernels),
            made_by_assembler: false,
        });
        let mut bytes = Vec::new();
        if is_text {
            format.write_assembly(object, &mut bytes).map_err(failed)?;
        } else {
            format.write_object(object, &mut bytes).map_err(failed)?;
            bytes[elf::OS_ABI.0] = elf::OS_ABI.1;
        }
        Ok(bytes)
    }
}
