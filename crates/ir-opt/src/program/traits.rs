//! What the inliner needs to know of a body.

use ir::{FunctionHints as H, GlobalId, Module, Type};

use crate::graph::{Code, Op, Value};

#[derive(Default)]
pub struct Traits {
    pub cost: u32,
    /// It does what only makes sense in a frame of its own, or calls itself.
    pub is_bound: bool,
    pub has_slots: bool,
    pub slot_bytes: u64,
    pub unmarked_slots: Vec<Value>,
    pub has_dynamic_allocas: bool,
    pub resumes: bool,
    pub has_funclets: bool,
    /// How a vector is passed depends on the features of the function that makes the call.
    pub passes_vectors: bool,
    pub returns_twice: bool,
    /// How many functions lie one inside another in it, that were inlined only for being called once.
    pub depth: u32,
}

impl Traits {
    /// `code` holds nothing unused.
    pub fn of(module: &Module, id: GlobalId, code: &Code, returns_twice: bool) -> Self {
        const BOUND: [&[u8]; 4] = [
            b"llvm.va_start",
            b"llvm.localescape",
            b"llvm.icall.branch.funnel",
            b"llvm.swift.async",
        ];
        let mut traits = Self { returns_twice, is_bound: returns_twice, ..Self::default() };
        let mut marked = Vec::new();
        for (value, node) in &code.nodes {
            traits.cost += if node.block().is_some() { code.cost(value) } else { 0 };
            match node.op {
                Op::Slot(ty, _) => {
                    traits.slot_bytes =
                        traits.slot_bytes.saturating_add(module.types.layout(ty).size);
                    traits.unmarked_slots.push(value);
                }
                Op::LifeStart | Op::LifeEnd => marked.push(node.operands[0]),
                Op::Alloca { swift_error, in_alloca, .. } => {
                    traits.has_dynamic_allocas = true;
                    traits.is_bound |= swift_error || in_alloca;
                }
                Op::Resume => traits.resumes = true,
                Op::Funclet(_) => (traits.has_funclets, traits.is_bound) = (true, true),
                Op::Call(call) | Op::Invoke(call) => {
                    let name = code.callee(value).map_or(&[][..], |id| &module.globals[id].name);
                    traits.is_bound |= call.tail == ir::TailKind::MustTail
                        || code.callee(value) == Some(id)
                        || BOUND.iter().any(|prefix| name.starts_with(prefix))
                        || module
                            .function_attributes(call.attributes)
                            .hints
                            .contains(H::NO_DUPLICATE)
                        || code
                            .callee(value)
                            .and_then(|id| module.globals[id].function())
                            .is_some_and(|it| {
                                module
                                    .function_attributes(it.attributes)
                                    .hints
                                    .contains(H::NO_DUPLICATE)
                            });
                    if let (Type::Function { result, params, .. }, false) =
                        (&module.types[call.function_type], name.starts_with(b"llvm."))
                    {
                        let is_wide =
                            |&ty: &ir::TypeId| matches!(module.types[ty], Type::Vector { .. });
                        traits.passes_vectors |= params.iter().chain([result]).any(is_wide);
                    }
                }
                _ => {}
            }
        }
        traits.is_bound |= code.blocks.values().any(|block| block.pinned.is_some());
        traits.has_slots = !traits.unmarked_slots.is_empty() || traits.has_dynamic_allocas;
        marked.sort_unstable();
        traits.unmarked_slots.retain(|slot| marked.binary_search(slot).is_err());
        traits
    }
}
