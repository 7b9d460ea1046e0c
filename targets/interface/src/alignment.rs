//! The alignment of variables. It is often more than the ABI's, and optimised IR relies on that.

use ir::{Align, Global, Type, TypeId, Types};

/// Where the targets' data layouts differ in the alignments that they prefer, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct PreferredAlignment {
    /// The least for integers of up to 16 bits: 4 on AArch64 and MIPS, and 1 elsewhere.
    pub small_integer: u8,
    /// The least for a struct: 4 on ARM, and 8 elsewhere.
    pub structure: u8,
}

impl PreferredAlignment {
    pub fn of_type(self, types: &Types, ty: TypeId) -> Align {
        let least = match types[ty] {
            Type::Array { element, .. } => return self.of_type(types, element),
            Type::Struct { .. } => self.structure.into(),
            Type::Int(..=16) => self.small_integer.into(),
            Type::Int(33..) | Type::Float(ir::FloatKind::Double) => 8,
            Type::Vector { .. } => types.layout(ty).size,
            _ => 1,
        };
        types.layout(ty).align.max(Align::covering(least))
    }

    /// LLVM's `DataLayout::getPreferredAlign`.
    pub fn of_variable(self, types: &Types, variable: &Global) -> Align {
        let layout = types.layout(variable.value_type);
        match variable.align {
            // Members of a section may be read as an array, so they get no padding.
            Some(stated) if variable.section.is_some() => stated,
            Some(stated) => stated.max(layout.align),
            None => {
                let for_size = if layout.size > 16 { Align::covering(16) } else { Align::ONE };
                self.of_type(types, variable.value_type).max(for_size)
            }
        }
    }
}
