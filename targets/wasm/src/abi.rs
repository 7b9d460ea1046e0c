//! LLVM's C convention for WebAssembly: "BasicCABI" in the tool conventions.
//!
//! Each part of an argument is a parameter. A result of several parts is demoted. The further
//! arguments of a variadic call lie in a buffer in the caller's frame, whose address comes last.

use ir::{Align, Error, FloatKind, GlobalId, Module, Result};
use lower::Rules;
use lower::abi::{
    Abi, CallLayout, Convention, Jumps, PassedLeaf, Passing, Routine, Shape, StackArea,
    lay_out_call,
};
use mir::{LowType, RegSet, Ty};
use rustc_hash::FxHashMap;

use crate::features::{FP16, SIMD128, TAIL_CALL};
use crate::legal;
use crate::regs::{BUFFER, Signature, ValType};
use crate::subtarget::Subtarget;

impl Abi for Subtarget {
    fn convention<'a>(
        &'a self,
        signature: &'a lower::abi::Signature,
    ) -> Result<Box<dyn Convention + 'a>> {
        use ir::Convention as C;
        match signature.convention {
            C::C | C::FAST | C::COLD | C::PRESERVE_MOST | C::PRESERVE_ALL | C::CXX_FAST_TLS => {
                let is_variadic = signature.named.is_some();
                Ok(Box::new(Basic { cpu: self, is_variadic, buffer: StackArea::default() }))
            }
            other => Err(Error::new(format!("WebAssembly has no calling convention `{other}`"))
                .with_help("this target has ccc, fastcc and coldcc")),
        }
    }

    /// wasi-libc has no `roundeven`, and there is only one rounding mode.
    fn routine(&self, name: &'static str) -> Routine {
        Routine::plain(match name {
            "roundevenf" => "rintf",
            "roundeven" => "rint",
            "roundevenl" => "rintl",
            other => other,
        })
    }
}

struct Basic<'a> {
    cpu: &'a Subtarget,
    is_variadic: bool,
    buffer: StackArea,
}

impl Basic<'_> {
    /// Decides the shape of a leaf, and gives the type and number of its parts.
    fn split(&self, leaf: &mut PassedLeaf) -> (Ty, u32) {
        let LowType { bits, lanes, float, .. } = leaf.ty;
        if let Shape::ByVal { bytes, align } = leaf.shape {
            leaf.shape = Shape::Copied { bytes, align };
        } else if let Some(parts) = self.in_vectors(leaf) {
            return parts;
        } else if leaf.ty.is_vector() {
            leaf.shape = Shape::Lanes;
        }
        // A `bfloat` travels as the `float` of the same value.
        leaf.left_justified = float == Some(FloatKind::BFloat);
        let (ty, per_lane) = match float {
            Some(FloatKind::Single | FloatKind::BFloat) => (Ty::F32, 1),
            Some(FloatKind::Double) => (Ty::F64, 1),
            _ if bits <= 32 => (Ty::S32, 1),
            _ => (Ty::S64, bits.div_ceil(64)),
        };
        (ty, per_lane * u32::from(lanes.max(1)))
    }

    /// A vector of usual lanes is padded to 128 bits or cut into such pieces. Odd lanes are widened
    /// to fill one.
    fn in_vectors(&self, leaf: &mut PassedLeaf) -> Option<(Ty, u32)> {
        let LowType { bits, lanes, float, .. } = leaf.ty;
        let (lanes, total) = (u32::from(lanes), leaf.ty.total_bits());
        let is_usual = match float {
            Some(FloatKind::Half) => self.cpu.has(FP16),
            Some(kind) => matches!(kind, FloatKind::Single | FloatKind::Double),
            None => matches!(bits, 8 | 16 | 32 | 64),
        };
        if lanes == 0 || !self.cpu.has(SIMD128) {
            None
        } else if is_usual {
            (lanes.is_power_of_two() || lanes.next_power_of_two() * bits == 128)
                .then_some((Ty::V4S32, total.div_ceil(128)))
        } else if float.is_none() && matches!(lanes, 2 | 4 | 8 | 16) && total < 128 {
            leaf.shape = Shape::Reshaped(leaf.ty.with_int(128 / lanes));
            Some((Ty::V4S32, 1))
        } else {
            None
        }
    }
}

impl Convention for Basic<'_> {
    fn result(&mut self, value: &mut Passing) -> Result<bool> {
        self.argument(value)?;
        Ok(self.cpu.returns_many || value.parts().count() <= 1)
    }

    fn argument(&mut self, value: &mut Passing) -> Result<()> {
        for leaf in &mut value.leaves {
            let (ty, count) = self.split(leaf);
            let bytes = ty.bytes().into();
            let mut align = leaf.align;
            for _ in 0..count {
                let least = std::mem::replace(&mut align, Align::ONE).max(Align::covering(bytes));
                match value.unnamed {
                    true => leaf.on_stack(ty, self.buffer.reserve(bytes, least)),
                    false => leaf.in_register(ty, ValType::of(ty).register()),
                }
            }
        }
        Ok(())
    }

    fn finish(&mut self, layout: &mut CallLayout) {
        layout.stack_bytes = self.buffer.bytes;
        layout.clobbers = !RegSet::EMPTY;
        layout.jumps = if self.cpu.has(TAIL_CALL) { Jumps::SameResults } else { Jumps::Nowhere };
        if self.is_variadic {
            layout.area_pointer = Some(BUFFER);
            layout.unnamed = vec![(BUFFER, Ty::S32)];
        }
    }
}

/// The types of a module's functions, as they are asked for.
pub struct Signatures {
    cpu: Subtarget,
    rules: &'static Rules,
    known: FxHashMap<ir::TypeId, Signature>,
}

impl Signatures {
    pub fn new(cpu: Subtarget) -> Self {
        Self { cpu, rules: legal::rules(&cpu), known: FxHashMap::default() }
    }

    /// No attribute and no convention changes it.
    pub fn of(&mut self, module: &Module, function: GlobalId) -> Result<&Signature> {
        use std::collections::hash_map::Entry;
        let ty = module.globals[function].value_type;
        Ok(match self.known.entry(ty) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let (attributes, convention) = Default::default();
                let signature =
                    lower::abi::Signature::new(module, ty, attributes, convention, &[])?;
                place
                    .insert(Signature::of_layout(&lay_out_call(&self.cpu, self.rules, &signature)?))
            }
        })
    }
}

/// Whether a function is C's `f()`, and not defined. Its calls then decide its type.
pub fn lacks_prototype(module: &Module, function: GlobalId) -> bool {
    let global = &module.globals[function];
    let attributes = global.function().map(|it| module.function_attributes(it.attributes));
    !global.is_defined() && attributes.is_some_and(|it| it.get("no-prototype").is_some())
}
