//! The conventions of kernels and of device functions, as LLVM's "User Guide for AMDGPU Backend"
//! has them.

use ir::{Align, Error, ParamAttributes, ParamFlags, Result, TypeId, Types};
use lower::abi::{
    CallLayout, Convention, Jumps, Location, Part, PassedLeaf, Passing, Shape, Signature, StackArea,
};
use mir::{LowType, PReg, RegSet, Ty};

use crate::regs::{self, CALLEE_SAVED, pair, s, v};
use crate::special::Inputs;
use crate::subtarget::Chip;

pub fn is_kernel(convention: ir::Convention) -> bool {
    matches!(convention, ir::Convention::AMDGPU_KERNEL | ir::Convention::SPIR_KERNEL)
}

pub fn convention<'a>(signature: &'a Signature) -> Result<Box<dyn Convention + 'a>> {
    match signature.convention {
        _ if signature.named.is_some() => Err(Error::new("AMDGPU has no variadic functions")),
        it if is_kernel(it) => {
            Ok(Box::new(Kernel { types: signature.types, segment: Segment::default() }))
        }
        ir::Convention::C | ir::Convention::FAST | ir::Convention::COLD => {
            Ok(Box::new(Device::default()))
        }
        other => Err(Error::new(format!("AMDGPU has no calling convention `{other}`"))
            .with_help("this target has amdgpu_kernel, ccc, fastcc and coldcc")),
    }
}

/// A kernel's arguments lie in memory like the fields of a struct.
#[derive(Default)]
pub struct Segment {
    area: StackArea,
    pub align: Align,
}

impl Segment {
    /// Gives the offset and the size of the next argument.
    pub fn add(&mut self, types: &Types, ty: TypeId, attributes: ParamAttributes) -> (u32, u64) {
        let pointee = attributes.pointee.filter(|_| attributes.flags.contains(ParamFlags::BY_REF));
        let layout = types.layout(pointee.unwrap_or(ty));
        let align = pointee.and(attributes.align).unwrap_or(layout.align);
        self.align = self.align.max(align);
        (self.area.reserve(layout.size, align), layout.size)
    }

    pub fn bytes(&self) -> u32 {
        self.area.bytes
    }

    /// Where the arguments that the runtime adds begin.
    pub fn hidden_offset(&self) -> u32 {
        self.bytes().next_multiple_of(8)
    }
}

struct Kernel<'a> {
    types: &'a Types,
    segment: Segment,
}

impl Convention for Kernel<'_> {
    fn result(&mut self, value: &mut Passing) -> Result<bool> {
        if value.leaves.is_empty() { Ok(true) } else { Err(Error::new("a kernel returns nothing")) }
    }

    fn argument(&mut self, value: &mut Passing) -> Result<()> {
        if value.has(ParamFlags::BY_VAL | ParamFlags::STRUCT_RET) {
            return Err(Error::new("a kernel takes no `byval` or `sret` argument"));
        }
        let (start, size) = self.segment.add(self.types, value.ty, value.attributes);
        let is_reference = value.has(ParamFlags::BY_REF);
        for leaf in &mut value.leaves {
            let offset = start + leaf.offset as u32;
            leaf.trusted = false;
            if is_reference {
                leaf.shape = Shape::ByVal { bytes: size, align: Align::ONE };
                leaf.on_stack(Ty::S64, offset);
                continue;
            }
            let is_split =
                leaf.ty.is_vector() && leaf.ty.bits >= 32 && leaf.ty.bits.is_power_of_two();
            let unit = if is_split { leaf.ty.lane() } else { leaf.ty };
            leaf.shape = if is_split { Shape::Lanes } else { Shape::Bits };
            let ty = register_type(unit, true);
            for done in (0..leaf.ty.store_bytes()).step_by(ty.bytes() as usize) {
                let bytes = ty.bytes().min(leaf.ty.store_bytes() - done);
                leaf.parts
                    .push(Part { ty, location: Location::Stack { offset: offset + done, bytes } });
            }
        }
        Ok(())
    }

    fn finish(&mut self, layout: &mut CallLayout) {
        layout.stack_bytes = self.segment.bytes();
        (layout.clobbers, layout.jumps, layout.is_kernel) = (!RegSet::EMPTY, Jumps::Nowhere, true);
    }
}

/// The type of each part of a scalar.
fn register_type(ty: LowType, may_be_wide: bool) -> Ty {
    let exact = ty
        .exact()
        .filter(|it| !it.is_vector() && (it.bits() == 32 || it.bits() == 64 && may_be_wide));
    exact.unwrap_or(Ty::S32)
}

/// Every value is cut into words, which take the vector registers in turn and then the stack.
#[derive(Default)]
struct Device {
    vectors: u8,
    scalars: u8,
    stack: StackArea,
    /// The next argument is the pointer to the result.
    demotes: bool,
}

impl Device {
    /// `v31` has the work-item's ids, so an argument cannot.
    const ARGUMENT_VECTORS: u8 = 31;
    const RESULT_VECTORS: u8 = 32;
    /// Those of `inreg` arguments, around the ones that have a kernel's inputs.
    const SCALARS: RegSet = RegSet::range(0, 3).union(RegSet::range(16, 29));

    /// Chooses the shape of a leaf, and gives the type of each scalar in it and their number.
    fn cut(leaf: &mut PassedLeaf) -> (LowType, u32) {
        let lanes = u32::from(leaf.ty.lanes);
        if lanes > 1 && leaf.ty.bits == 16 {
            let even = leaf.ty.with_lanes(lanes.next_multiple_of(2) as u16);
            leaf.shape = if even == leaf.ty { Shape::Bits } else { Shape::Reshaped(even) };
            (LowType::I32, lanes.div_ceil(2))
        } else {
            leaf.shape = if lanes > 0 { Shape::Lanes } else { Shape::Bits };
            (leaf.ty.lane(), lanes.max(1))
        }
    }

    fn assign(&mut self, leaf: &mut PassedLeaf, limit: u8, is_scalar: bool) {
        let (unit, count) = Self::cut(leaf);
        let words = unit.bits.div_ceil(32) * count;
        // A pair of registers must be aligned to hold one value.
        let fits = u32::from(self.vectors) + words <= limit.into();
        let ty = register_type(unit, !is_scalar && fits && self.vectors.is_multiple_of(2));
        let step = (ty.bits() / 32) as u8;
        for _ in 0..words / u32::from(step) {
            if let Some(unit) = Self::SCALARS.iter().nth(self.scalars.into()).filter(|_| is_scalar)
            {
                leaf.in_register(ty, s(unit));
                self.scalars += 1;
            } else if self.vectors < limit {
                leaf.in_register(ty, PReg::run(v(self.vectors).unit(), step));
                self.vectors += step;
            } else {
                leaf.on_stack(ty, self.stack.reserve(4, Align::covering(4)));
            }
        }
    }
}

impl Convention for Device {
    fn result(&mut self, value: &mut Passing) -> Result<bool> {
        let mut own = Self::default();
        value.leaves.iter_mut().for_each(|leaf| own.assign(leaf, Self::RESULT_VECTORS, false));
        self.demotes = own.stack.bytes > 0;
        Ok(!self.demotes)
    }

    fn argument(&mut self, value: &mut Passing) -> Result<()> {
        let is_scalar = value.has(ParamFlags::IN_REG);
        // The pointer to a result that was demoted is private, though shared code makes it flat.
        let is_demoted = std::mem::take(&mut self.demotes);
        for leaf in &mut value.leaves {
            if let Shape::ByVal { bytes, align } = leaf.shape {
                let offset =
                    self.stack.reserve(bytes.next_multiple_of(4), align.max(Align::covering(4)));
                leaf.on_stack(Ty::S32, offset);
                continue;
            } else if is_demoted {
                leaf.ty = LowType::I32;
            }
            self.assign(leaf, Self::ARGUMENT_VECTORS, is_scalar);
        }
        Ok(())
    }

    fn finish(&mut self, layout: &mut CallLayout) {
        layout.stack_bytes = self.stack.bytes;
        (layout.clobbers, layout.jumps) = (!CALLEE_SAVED, Jumps::Nowhere);
    }
}

/// Where a device function gets an input.
pub fn input_of_function(input: Inputs) -> PReg {
    let index = input.bits().trailing_zeros() as u8;
    match input {
        _ if Inputs::WIDE.contains(input) => pair(s(4 + 2 * index)),
        _ if Inputs::GROUPS.contains(input) => s(8 + index),
        _ => v(31),
    }
}

/// How many scalar registers the runtime fills for a kernel. The ids of its group follow.
pub fn user_registers(chip: Chip, all: Inputs) -> u8 {
    let count = |kind: Inputs| (all & kind).bits().count_ones() as u8;
    if chip.fills_sixteen { 16 - count(Inputs::GROUPS) } else { 2 * count(Inputs::WIDE) }
}

/// Where a kernel that asks for `all` gets one of them.
pub fn input_of_kernel(chip: Chip, all: Inputs, input: Inputs) -> PReg {
    let before = |kind: Inputs| ((all & kind).bits() & (input.bits() - 1)).count_ones() as u8;
    match input {
        _ if Inputs::WIDE.contains(input) => regs::pair(s(2 * before(Inputs::WIDE))),
        _ if Inputs::GROUPS.contains(input) => {
            s(user_registers(chip, all) + before(Inputs::GROUPS))
        }
        _ => v(0),
    }
}
