//! AAPCS64, section 6.8, as `llc` applies it to IR types, and the conventions that vary it.

pub mod apple;
mod carriers;
mod ghc;
mod scalable;
pub mod variadic;

use ir::{Align, Convention as Cc, Error, ParamFlags, Result, Type};
use lower::abi::{
    CallLayout, Convention, Location, Part, PassedLeaf, Passing, Shape, Signature, StackArea,
};
use mir::{LowType, PReg, RegSet, Ty};

use crate::features::SVE;
use crate::regs::{HALF_PRESERVED, PREDICATES, SIMD, v, v_range, x, x_range};
use crate::subtarget::Subtarget;
use carriers::Carriers;

const ARGUMENT_GPRS: &[u8] = &[0, 1, 2, 3, 4, 5, 6, 7];
const ARGUMENT_VECTORS: u8 = 8;
/// `preserve_nonecc` starts with the registers that a C callee keeps.
const PRESERVE_NONE_GPRS: &[u8] =
    &[20, 21, 22, 23, 24, 25, 26, 27, 28, 0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14, 9, 15];

const INDIRECT_RESULT: PReg = x(8);
const SWIFT_SELF: PReg = x(20);
const SWIFT_ERROR: PReg = x(21);
const SWIFT_ASYNC: PReg = x(22);
const DEDICATED: [(ParamFlags, PReg); 5] = [
    (ParamFlags::STRUCT_RET, INDIRECT_RESULT),
    (ParamFlags::NEST, x(15)),
    (ParamFlags::SWIFT_SELF, SWIFT_SELF),
    (ParamFlags::SWIFT_ERROR, SWIFT_ERROR),
    (ParamFlags::SWIFT_ASYNC, SWIFT_ASYNC),
];

const SLOT: Align = Align::covering(8);
const STACK: Align = Align::covering(16);

const C_CLOBBERS: RegSet = x_range(0, 18).union(SIMD.without(HALF_PRESERVED)).union(PREDICATES);
const PRESERVE_MOST_CLOBBERS: RegSet = C_CLOBBERS.without(x_range(9, 15));

pub fn convention<'a>(
    cpu: &'a Subtarget,
    signature: &'a Signature,
) -> Result<Box<dyn Convention + 'a>> {
    let clobbers = match signature.convention {
        Cc::CXX_FAST_TLS if cpu.is_macos => apple::WRAPPER_CLOBBERS,
        Cc::C | Cc::FAST | Cc::COLD | Cc::TAIL | Cc::SWIFT | Cc::CXX_FAST_TLS => C_CLOBBERS,
        Cc::SWIFT_TAIL => C_CLOBBERS | RegSet::of(&[SWIFT_SELF, SWIFT_ASYNC]),
        // Windows keeps its thread's block in `x18`.
        Cc::WIN64 => C_CLOBBERS.without(x(18).units()),
        Cc::PRESERVE_MOST => PRESERVE_MOST_CLOBBERS,
        Cc::PRESERVE_ALL => PRESERVE_MOST_CLOBBERS.without(v_range(8, 31)),
        Cc::PRESERVE_NONE | Cc::GHC => x_range(0, 28) | SIMD | PREDICATES,
        Cc::AARCH64_SVE => {
            cpu.require_for("`aarch64_sve_vector_pcs`", SVE).map(|()| scalable::CLOBBERS)?
        }
        other => {
            let help = "this target has ccc, fastcc, coldcc, tailcc, swiftcc, swifttailcc, \
                        cxx_fast_tlscc, preserve_mostcc, preserve_allcc, preserve_nonecc, win64cc \
                        and ghccc";
            let message = format!("AArch64 has no calling convention `{other}`");
            return Err(Error::new(message).with_help(help));
        }
    };
    let packs_gprs = signature.convention == Cc::PRESERVE_NONE && signature.named.is_none();
    Ok(Box::new(Aapcs {
        cpu,
        signature,
        clobbers,
        packs_gprs,
        is_apple: cpu.is_macos && !packs_gprs && signature.convention != Cc::WIN64,
        free: Registers::new(if packs_gprs { PRESERVE_NONE_GPRS } else { ARGUMENT_GPRS }),
        dedicated: RegSet::EMPTY,
        area: StackArea::default(),
    }))
}

/// The registers that are still free: what the specification counts with NGRN, NSRN and NPRN.
struct Registers {
    /// In the order in which they are handed out.
    gprs: &'static [u8],
    taken: RegSet,
    next_vector: u8,
    next_predicate: u8,
}

impl Registers {
    fn new(gprs: &'static [u8]) -> Self {
        Self { gprs, taken: RegSet::EMPTY, next_vector: 0, next_predicate: 0 }
    }

    fn free_gprs(&self) -> impl Iterator<Item = PReg> {
        self.gprs.iter().map(|&number| x(number)).filter(|&it| !self.taken.touches(it))
    }

    fn left(&self, ty: Ty) -> usize {
        if ty.is_int() {
            self.free_gprs().count()
        } else {
            (ARGUMENT_VECTORS - self.next_vector).into()
        }
    }

    fn take(&mut self, ty: Ty) -> Option<PReg> {
        if ty.is_int() {
            let register = self.free_gprs().next()?;
            self.taken |= register.units();
            return Some(register);
        }
        (self.next_vector < ARGUMENT_VECTORS).then(|| {
            self.next_vector += 1;
            v(self.next_vector - 1)
        })
    }
}

struct Aapcs<'a> {
    cpu: &'a Subtarget,
    signature: &'a Signature<'a>,
    clobbers: RegSet,
    /// A word takes the next register, with no pairs, blocks or special roles.
    packs_gprs: bool,
    /// Apple's variant holds.
    is_apple: bool,
    free: Registers,
    /// Those of [`DEDICATED`] that are taken.
    dedicated: RegSet,
    area: StackArea,
}

impl Aapcs<'_> {
    /// Such a function takes floats in general registers, so that one pointer walks its arguments.
    fn is_windows_variadic(&self) -> bool {
        self.signature.convention == Cc::WIN64 && self.signature.named.is_some()
    }

    fn argument_carriers(&self, ty: LowType) -> Carriers {
        let is_integer = self.is_windows_variadic() && !ty.is_vector() && ty.bits <= 64;
        Carriers::of(self.cpu, if is_integer { LowType::int(ty.bits) } else { ty })
    }

    fn dedicated_register(&mut self, value: &Passing) -> Option<PReg> {
        let is_result_in_reg = value.has(ParamFlags::STRUCT_RET) && value.has(ParamFlags::IN_REG);
        let is_ordinary = self.packs_gprs || is_result_in_reg;
        let &(_, register) = DEDICATED.iter().find(|row| value.has(row.0) && !is_ordinary)?;
        let is_free = !self.dedicated.touches(register);
        self.dedicated |= register.units();
        is_free.then_some(register)
    }

    fn is_array(&self, value: &Passing) -> bool {
        matches!(self.signature.types[value.ty], Type::Array { .. })
    }

    /// An array of one type is how front ends write a homogeneous aggregate (rules C.2 to C.6) or
    /// a small composite (C.12 to C.15). It goes wholly in registers or wholly on the stack.
    fn block_carriers(&self, value: &Passing) -> Option<Carriers> {
        let is_array = self.is_array(value);
        let carriers = self.argument_carriers(value.uniform_leaf().filter(|_| is_array)?);
        let is_block = carriers.ty != Ty::S32 && !(self.packs_gprs && carriers.ty.is_int());
        is_block.then_some(carriers)
    }

    fn assign_block(&mut self, value: &mut Passing, carriers: Carriers) {
        if value.leaves.len() * carriers.count as usize > self.free.left(carriers.ty) {
            while self.free.take(carriers.ty).is_some() {}
            let align = value.attributes.stack_align.unwrap_or(value.leaves[0].align);
            let least = if self.cpu.is_macos { Align::ONE } else { SLOT };
            self.area.reserve(0, align.clamp(least, STACK));
        }
        for leaf in &mut value.leaves {
            self.assign_parts(leaf, carriers, Align::ONE);
        }
    }

    fn assign_alone(&mut self, leaf: &mut PassedLeaf, is_member: bool) {
        let mut carriers = self.argument_carriers(leaf.ty);
        if !is_member && [LowType::I1, LowType::I8, LowType::I16].contains(&leaf.ty) {
            carriers.bytes = leaf.ty.store_bytes();
            // LLVM leaves these to the C convention, even in `preserve_nonecc`.
            let gprs = std::mem::replace(&mut self.free.gprs, ARGUMENT_GPRS);
            self.assign_parts(leaf, carriers, self.slot_for(carriers));
            self.free.gprs = gprs;
            return;
        }
        // C.10 and C.14: what takes several general registers starts at an even one, or aligned.
        if carriers.ty == Ty::S64 && carriers.count > 1 {
            let skips = match self.free.left(Ty::S64) {
                left if self.is_apple => left == 1,
                left => left % 2 == 1 && !self.packs_gprs,
            };
            if skips {
                self.free.take(Ty::S64);
            }
            if self.free.left(Ty::S64) == 0 {
                self.area.reserve(0, STACK);
            }
        }
        self.assign_parts(leaf, carriers, self.slot_for(carriers));
    }

    /// Apple gives an argument on the stack no more than its own size.
    fn slot_for(&self, carriers: Carriers) -> Align {
        Align::covering(carriers.bytes.into()).max(if self.is_apple { Align::ONE } else { SLOT })
    }

    fn assign_parts(&mut self, leaf: &mut PassedLeaf, carriers: Carriers, slot: Align) {
        let Carriers { shape, ty, count, bytes } = carriers;
        leaf.shape = shape;
        for _ in 0..count {
            if let Some(register) = self.free.take(ty) {
                leaf.in_register(ty, register);
                continue;
            }
            let offset = self.area.reserve(slot.round_up(bytes.into()), slot);
            // Only an integer part can be narrower than its type.
            let ty = if bytes < ty.bytes() { Ty::S32 } else { ty };
            leaf.parts.push(Part { ty, location: Location::Stack { offset, bytes } });
        }
    }
}

impl Convention for Aapcs<'_> {
    fn result(&mut self, value: &mut Passing) -> Result<bool> {
        let mut free = Registers::new(ARGUMENT_GPRS);
        if self.admit_scalable(value)? {
            self.clobbers = scalable::CLOBBERS;
            return match value.leaves.iter_mut().all(|leaf| free.take_scalable(leaf)) {
                true => Ok(true),
                false => {
                    Err(self.refusal(value, "as a result, since it does not fit the registers"))
                }
            };
        }
        for leaf in &mut value.leaves {
            let Carriers { shape, ty, count, .. } = Carriers::of(self.cpu, leaf.ty);
            leaf.shape = shape;
            for _ in 0..count {
                let Some(register) = free.take(ty) else { return Ok(false) };
                leaf.in_register(ty, register);
            }
        }
        Ok(true)
    }

    fn argument(&mut self, value: &mut Passing) -> Result<()> {
        if value.has(ParamFlags::IN_ALLOCA | ParamFlags::PREALLOCATED) {
            return Err(Error::new("AArch64 has no `inalloca` or `preallocated` arguments"));
        }
        if self.admit_scalable(value)? {
            self.assign_scalable(value)?;
        } else if self.signature.convention == Cc::GHC {
            ghc::assign(self.cpu, &mut self.dedicated, value)?;
        } else if let [leaf] = &mut value.leaves[..]
            && let Shape::ByVal { bytes, align } = leaf.shape
        {
            let offset = self.area.reserve(SLOT.round_up(bytes.max(1)), align.max(SLOT));
            leaf.on_stack(Ty::S64, offset);
        } else if value.unnamed && self.is_apple {
            let is_block = self.is_array(value) && value.uniform_leaf().is_some();
            apple::assign_unnamed(self.cpu, &mut self.area, value, is_block)?;
        } else if value.uniform_leaf() == Some(LowType::I64)
            && !value.is_aggregate
            && let Some(register) = self.dedicated_register(value)
        {
            value.leaves[0].in_register(Ty::S64, register);
        } else if let Some(carriers) = self.block_carriers(value) {
            self.assign_block(value, carriers);
        } else {
            value.leaves.iter_mut().for_each(|leaf| self.assign_alone(leaf, value.is_aggregate));
        }
        Ok(())
    }

    fn finish(&mut self, layout: &mut CallLayout) {
        layout.stack_bytes = SLOT.round_up(self.area.bytes.into()) as u32;
        if matches!(self.signature.convention, Cc::TAIL | Cc::SWIFT_TAIL) {
            layout.stack_bytes = STACK.round_up(self.area.bytes.into()) as u32;
            layout.callee_pops = layout.stack_bytes;
        }
        layout.clobbers = self.clobbers;
        if self.signature.named.is_none() {
            return;
        }
        let has_vectors = self.cpu.has_simd && !self.is_windows_variadic();
        for ty in [Ty::S64].into_iter().chain(has_vectors.then_some(Ty::V2S64)) {
            layout.unnamed.extend(std::iter::from_fn(|| Some((self.free.take(ty)?, ty))));
        }
        // A `musttail` thunk hands on the address of a result that it knows nothing of.
        if !self.dedicated.touches(INDIRECT_RESULT) {
            layout.unnamed.push((INDIRECT_RESULT, Ty::S64));
        }
    }
}
