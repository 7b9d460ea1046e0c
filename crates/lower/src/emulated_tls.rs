//! Thread-local variables on a system whose loader has none, in the way of libgcc's `emutls.c`.
//!
//! Each variable `x` becomes a record `__emutls_v.x`, and code passes that to
//! `__emutls_get_address`. The runtime copies a thread's first value from `__emutls_t.x`.

use ir::{
    Align, Constant, Error, Global, GlobalId, GlobalKind, Linkage, Module, Result, Type, TypeId,
    Value, ValueKind,
};

/// Call this once the module has its data layout.
pub fn emulate_thread_locals(module: &mut Module) -> Result<()> {
    let word = module.types.layout(TypeId::PTR).size;
    let integer = module.types.intern(&Type::Int(8 * word as u32));
    let members = [integer, integer, TypeId::PTR, TypeId::PTR].into();
    let record = module.types.intern(&Type::Struct { fields: members, packed: false });
    for id in module.globals.keys() {
        let old = &module.globals[id];
        if old.thread_local.is_none() {
            continue;
        }
        let old = old.clone();
        let kind = match old.kind {
            GlobalKind::Variable { initializer, .. } => {
                let initializer = initializer.map(|value| {
                    let ir::Layout { size, align: natural, .. } =
                        *module.types.layout(old.value_type);
                    let align = old.align.unwrap_or(natural).max(natural);
                    let template = template(module, &old, value, align);
                    let members = [
                        constant(module, integer, Constant::Bits(size)),
                        constant(module, integer, Constant::Bits(align.bytes())),
                        constant(module, TypeId::PTR, Constant::Zero),
                        constant(
                            module,
                            TypeId::PTR,
                            template.map_or(Constant::Zero, Constant::Global),
                        ),
                    ];
                    let members = module.constants.values.add(members);
                    constant(module, record, Constant::Aggregate(members))
                });
                GlobalKind::Variable { initializer, constant: false }
            }
            GlobalKind::Alias(value) if module.constants.global(value).is_some() => old.kind,
            _ => {
                let message = "an alias into an emulated thread-local variable is not supported";
                return Err(module.blame(id, Error::new(message)));
            }
        };
        // A variable that has no name is local, and its record needs none.
        let prefix: &[u8] = if old.name.is_empty() { b"" } else { b"__emutls_v." };
        module.globals[id] = Global {
            name: [prefix, &old.name].concat().into(),
            kind,
            value_type: record,
            linkage: if old.linkage == Linkage::Common { Linkage::Weak } else { old.linkage },
            unnamed_addr: false,
            thread_local: None,
            is_emulated: true,
            align: None,
            section: None,
            ..old
        };
    }
    Ok(())
}

fn constant(module: &mut Module, ty: TypeId, constant: Constant) -> Value {
    Value::module_constant(module.constants.push(ty, constant))
}

/// Zeros need none.
fn template<'a>(
    module: &mut Module<'a>,
    variable: &Global<'a>,
    value: Value,
    align: Align,
) -> Option<GlobalId> {
    if let ValueKind::ModuleConstant(index) = value.kind()
        && matches!(module.constants.entries[index as usize].1, Constant::Zero | Constant::Undef)
    {
        return None;
    }
    let prefix: &[u8] = if variable.name.is_empty() { b"" } else { b"__emutls_t." };
    let kind = GlobalKind::Variable { initializer: Some(value), constant: true };
    Some(module.globals.push(Global {
        linkage: Linkage::Internal,
        dso_local: true,
        align: Some(align),
        comdat: variable.comdat,
        ..Global::new([prefix, &variable.name].concat().into(), kind, variable.value_type)
    }))
}
