//! What the runtime is told of each kernel: "Code Object V5 Metadata" in LLVM's "User Guide for AMDGPU
//! Backend". It is MessagePack.

use ir::metadata::{Item, KernelFact};
use ir::{Module, ParamFlags};

use super::{Kernel, target_id};
use crate::abi::Segment;
use crate::space::Space;
use crate::special::Inputs;
use crate::subtarget::Chip;
use crate::survey::Facts;

#[derive(Clone)]
enum Node {
    Number(u64),
    Flag(bool),
    Text(String),
    List(Vec<Node>),
    Map(Fields),
}

type Fields = Vec<(&'static str, Node)>;

fn number(value: impl Into<u64>) -> Node {
    Node::Number(value.into())
}

fn text(value: impl Into<String>) -> Node {
    Node::Text(value.into())
}

impl Node {
    fn write(&self, out: &mut rmp::encode::ByteBuf) {
        use rmp::encode::{write_array_len, write_bool, write_map_len, write_str, write_uint};
        // Writing to memory cannot fail.
        match self {
            Self::Number(value) => _ = write_uint(out, *value),
            Self::Flag(value) => _ = write_bool(out, *value),
            Self::Text(value) => _ = write_str(out, value),
            Self::List(items) => {
                _ = write_array_len(out, items.len() as u32);
                items.iter().for_each(|item| item.write(out));
            }
            Self::Map(fields) => {
                _ = write_map_len(out, fields.len() as u32);
                for (key, value) in fields {
                    _ = write_str(out, key);
                    value.write(out);
                }
            }
        }
    }
}

const HIDDEN_BYTES: u32 = 256;

/// The hidden arguments: the offset, the size and the kind of each, and the attribute that drops it.
const HIDDEN: [(u32, u32, &str, &str); 20] = [
    (0, 4, "block_count_x", ""),
    (4, 4, "block_count_y", ""),
    (8, 4, "block_count_z", ""),
    (12, 2, "group_size_x", ""),
    (14, 2, "group_size_y", ""),
    (16, 2, "group_size_z", ""),
    (18, 2, "remainder_x", ""),
    (20, 2, "remainder_y", ""),
    (22, 2, "remainder_z", ""),
    (40, 8, "global_offset_x", ""),
    (48, 8, "global_offset_y", ""),
    (56, 8, "global_offset_z", ""),
    (64, 2, "grid_dims", ""),
    (80, 8, "hostcall_buffer", "amdgpu-no-hostcall-ptr"),
    (88, 8, "multigrid_sync_arg", "amdgpu-no-multigrid-sync-arg"),
    (96, 8, "heap_v1", "amdgpu-no-heap-ptr"),
    (104, 8, "default_queue", "amdgpu-no-default-queue"),
    (112, 8, "completion_action", "amdgpu-no-completion-action"),
    (120, 4, "dynamic_lds_size", ""),
    (200, 8, "queue_ptr", "amdgpu-no-queue-ptr"),
];

/// Those of one kernel.
pub struct Arguments {
    pub bytes: u32,
    align: u64,
    described: Vec<Node>,
}

fn items(facts: &Facts, fact: KernelFact) -> &[Item<'static>] {
    facts.notes.iter().find(|it| it.0 == fact).map_or(&[], |it| &it.1)
}

impl Arguments {
    pub fn of(
        module: &Module,
        global: &ir::Global,
        function: &ir::Function,
        facts: &Facts,
    ) -> Self {
        let (mut segment, mut described, mut has_dynamic_locals) =
            (Segment::default(), Vec::new(), facts.has_dynamic_locals);
        let params = if let ir::Type::Function { params, .. } = &module.types[global.value_type] {
            &params[..]
        } else {
            &[]
        };
        for (index, &ty) in params.iter().enumerate() {
            let attributes = module.attributes[function.attributes].param(index);
            let (offset, size) = segment.add(&module.types, ty, attributes);
            let space = Space::of_pointer(&module.types, ty)
                .filter(|_| !attributes.flags.contains(ParamFlags::BY_REF));
            let (kind, space_name) = match space {
                None => ("by_value", None),
                Some(Space::Local) => ("dynamic_shared_pointer", Some("local")),
                Some(Space::Flat) => ("global_buffer", Some("generic")),
                Some(Space::Global) => ("global_buffer", Some("global")),
                Some(Space::Constant) => ("global_buffer", Some("constant")),
                Some(Space::Private) => ("global_buffer", Some("private")),
            };
            let mut fields = vec![
                (".offset", number(offset)),
                (".size", number(size)),
                (".value_kind", text(kind)),
            ];
            fields.extend(space_name.map(|it| (".address_space", text(it))));
            if space == Some(Space::Local) {
                fields
                    .push((".pointee_align", number(attributes.align.unwrap_or_default().bytes())));
                has_dynamic_locals = true;
            }
            let said = |fact| match items(facts, fact).get(index) {
                Some(Item::String(it)) if !it.is_empty() => Some(String::from_utf8_lossy(it)),
                _ => None,
            };
            fields.extend(said(KernelFact::ArgumentNames).map(|it| (".name", text(it))));
            fields.extend(said(KernelFact::ArgumentTypes).map(|it| (".type_name", text(it))));
            let qualifiers = said(KernelFact::ArgumentQualifiers).unwrap_or_default();
            let is_said =
                |key: &&str| qualifiers.split(' ').any(|it| key.strip_prefix(".is_") == Some(it));
            fields.extend(
                [".is_const", ".is_restrict", ".is_volatile"]
                    .into_iter()
                    .filter(is_said)
                    .map(|key| (key, Node::Flag(true))),
            );
            described.push(Node::Map(fields));
        }

        let attributes = module.function_attributes(function.attributes);
        if attributes.get("amdgpu-no-implicitarg-ptr").is_some() && !facts.reads_hidden {
            return Self {
                bytes: segment.bytes().next_multiple_of(4),
                align: segment.align.bytes().max(4),
                described,
            };
        }
        let is_listed = |it: &&(u32, u32, &str, &str)| match it.2 {
            "dynamic_lds_size" => has_dynamic_locals,
            "queue_ptr" if facts.inputs.contains(Inputs::QUEUE) => true,
            _ => attributes.get(it.3).is_none(),
        };
        described.extend(HIDDEN.iter().filter(is_listed).map(|&(offset, size, kind, _)| {
            let offset = number(segment.hidden_offset() + offset);
            Node::Map(vec![
                (".offset", offset),
                (".size", number(size)),
                (".value_kind", text(format!("hidden_{kind}"))),
            ])
        }));
        Self {
            bytes: segment.hidden_offset() + HIDDEN_BYTES,
            align: segment.align.bytes().max(8),
            described,
        }
    }
}

fn describe(module: &Module, kernel: &Kernel) -> Node {
    const VCC_REGISTERS: u32 = 2;
    let Kernel { name, facts, totals, arguments, .. } = kernel;
    let mut fields = vec![
        (".name", text(name)),
        (".symbol", text(format!("{name}.kd"))),
        (".args", Node::List(arguments.described.clone())),
        (".kernarg_segment_size", number(arguments.bytes)),
        (".kernarg_segment_align", number(arguments.align)),
        (".group_segment_fixed_size", number(facts.local_address)),
        (".private_segment_fixed_size", number(totals.stack_bytes)),
        (".uses_dynamic_stack", Node::Flag(kernel.has_dynamic_stack())),
        (".max_flat_workgroup_size", number(kernel.most_items)),
        (".sgpr_count", number(totals.scalar_registers + VCC_REGISTERS)),
        (".vgpr_count", number(totals.vector_registers)),
        (".wavefront_size", number(32u8)),
        (".workgroup_processor_mode", number(!kernel.cpu.is_on_one_unit)),
    ];
    if kernel.attributes.get("uniform-work-group-size") == Some("true") {
        fields.push((".uniform_work_group_size", number(1u8)));
    }
    if let Some(version) = module.opencl_version {
        fields.extend([
            (".language", text("OpenCL C")),
            (".language_version", Node::List(version.map(number).into())),
        ]);
    }
    for (key, fact) in [
        (".reqd_workgroup_size", KernelFact::RequiredGroupSize),
        (".workgroup_size_hint", KernelFact::LikelyGroupSize),
    ] {
        if let [Item::Int(x), Item::Int(y), Item::Int(z)] = *items(facts, fact) {
            fields.push((key, Node::List([x, y, z].map(number).into())));
        }
    }
    Node::Map(fields)
}

/// The contents of the section.
pub(super) fn note(module: &Module, chip: Chip, kernels: &[Kernel]) -> Vec<u8> {
    const OWNER: &[u8] = b"AMDGPU\0";
    const NT_AMDGPU_METADATA: u32 = 32;
    let mut packed = rmp::encode::ByteBuf::new();
    let fields = vec![
        ("amdhsa.kernels", Node::List(kernels.iter().map(|it| describe(module, it)).collect())),
        ("amdhsa.target", text(target_id(chip))),
        ("amdhsa.version", Node::List(vec![number(1u8), number(2u8)])),
    ];
    Node::Map(fields).write(&mut packed);
    let header = [OWNER.len() as u32, packed.as_slice().len() as u32, NT_AMDGPU_METADATA];
    let mut bytes: Vec<_> = header.into_iter().flat_map(u32::to_le_bytes).collect();
    for part in [OWNER, packed.as_slice()] {
        bytes.extend(part);
        bytes.resize(bytes.len().next_multiple_of(4), 0);
    }
    bytes
}
