//! The o32 calling convention (System V ABI, MIPS supplement, chapter 3) and LLVM's `fastcc`.

pub mod thread_local;
pub mod variadic;

use ir::{Align, Error, FloatKind, ParamFlags, Result};
use lower::abi::{CallLayout, Convention, Part, PassedLeaf, Passing, Shape, Signature, StackArea};
use mir::{LowType, PReg, RegSet, Ty};

use crate::regs::{A0, A1, A2, A3, T8, V0, V1};
use crate::subtarget::Subtarget;

/// The first 16 bytes of the arguments travel in these. The caller still leaves room for them.
const ARGUMENT_REGISTERS: [PReg; 4] = [A0, A1, A2, A3];
const HOME_BYTES: u32 = 16;
const LEADING_FLOAT_REGISTERS: [u8; 2] = [12, 14];
/// C needs only the first two. LLVM returns wider values in all four.
const RESULT_REGISTERS: [PReg; 4] = [V0, V1, A0, A1];
const FLOAT_RESULT_REGISTERS: [u8; 2] = [0, 2];
/// `fastcc` passes floats in `$f0` to `$f19`.
const FAST_FLOAT_REGISTERS: u8 = 20;

const WORD: Align = Align::covering(4);
const DOUBLEWORD: Align = Align::covering(8);

pub fn convention<'a>(cpu: Subtarget, signature: &Signature) -> Result<Box<dyn Convention + 'a>> {
    let variadic = signature.named.is_some();
    match signature.convention {
        ir::Convention::FAST if !variadic => {
            Ok(Box::new(Fast { cpu, area: StackArea::default(), taken: RegSet::EMPTY }))
        }
        ir::Convention::C | ir::Convention::FAST | ir::Convention::COLD | ir::Convention::TAIL => {
            let leading_floats = if variadic { &[][..] } else { &LEADING_FLOAT_REGISTERS };
            Ok(Box::new(O32 { cpu, area: StackArea::default(), variadic, leading_floats }))
        }
        other => Err(Error::new(format!("MIPS has no calling convention `{other}`"))
            .with_help("this target has ccc, fastcc, coldcc and tailcc")),
    }
}

/// Decides the shape of a leaf, and gives the type and number of its parts.
fn split(cpu: &Subtarget, leaf: &mut PassedLeaf) -> (Ty, u32) {
    let LowType { bits, lanes, float } = leaf.ty;
    if is_packed_vector(leaf.ty) {
        return leaf.words(Ty::S32);
    }
    if leaf.ty.is_vector() {
        leaf.shape = Shape::Lanes;
    }
    // A `bfloat` travels as the `float` of the same value.
    leaf.left_justified |= float == Some(FloatKind::BFloat) && cpu.has_fpu();
    let (ty, per_lane) = match float {
        Some(FloatKind::Single | FloatKind::BFloat) if cpu.has_fpu() => (Ty::F32, 1),
        Some(FloatKind::Double) if cpu.has_fpu() => (Ty::F64, 1),
        _ => (Ty::S32, bits.div_ceil(32)),
    };
    (ty, per_lane * u32::from(lanes.max(1)))
}

/// Such a vector travels as its image in memory, and any other lane by lane.
fn is_packed_vector(ty: LowType) -> bool {
    ty.lanes.is_power_of_two() && ty.bits.is_power_of_two() && ty.bits >= 8
}

/// Both conventions return values alike. As in GCC, a vector of floats goes to memory.
fn assign_result(cpu: &Subtarget, value: &mut Passing) -> bool {
    let mut general = RESULT_REGISTERS.into_iter();
    let mut floats = FLOAT_RESULT_REGISTERS.into_iter();
    for leaf in &mut value.leaves {
        let (ty, count) = split(cpu, leaf);
        for _ in 0..count {
            let register = match ty {
                Ty::S32 if leaf.ty.is_vector() && leaf.ty.float.is_some() => None,
                Ty::S32 => general.next(),
                _ => floats.next().map(|number| cpu.float_file().register(number, ty)),
            };
            let Some(register) = register else { return false };
            leaf.in_register(ty, register);
        }
    }
    true
}

fn finish(cpu: &Subtarget, stack_bytes: u32, layout: &mut CallLayout) {
    layout.stack_bytes = stack_bytes;
    layout.clobbers = cpu.float_file().clobbers();
    let has_sret = layout.arguments().any(|argument| argument.has(ParamFlags::STRUCT_RET));
    layout.returns_sret = has_sret.then_some(V0);
}

/// o32 lays arguments out like a struct, whose first 16 bytes travel in `$a0`–`$a3`.
struct O32 {
    cpu: Subtarget,
    area: StackArea,
    variadic: bool,
    /// The floating-point registers that are left. Any other argument ends their use.
    leading_floats: &'static [u8],
}

impl O32 {
    /// Places one part, or a `double` as two words.
    fn assign(&mut self, leaf: &mut PassedLeaf, ty: Ty, align: Align) {
        let offset = self.area.reserve(ty.bytes().into(), align);
        let leading = std::mem::take(&mut self.leading_floats).split_first();
        match leading.filter(|_| ty.is_float()) {
            Some((&number, rest)) => {
                self.leading_floats = rest;
                leaf.in_register(ty, self.cpu.float_file().register(number, ty));
            }
            None if offset < HOME_BYTES => Self::in_words(leaf, offset, offset + ty.bytes()),
            // Lanes share a leaf's parts equally, so all are words if some may have to be.
            None if ty == Ty::F64 && leaf.ty.is_vector() && leaf.parts.iter().any(is_word) => {
                leaf.on_stack(Ty::S32, offset);
                leaf.on_stack(Ty::S32, offset + 4);
            }
            None => leaf.on_stack(ty, offset),
        }
    }

    fn in_words(leaf: &mut PassedLeaf, start: u32, end: u32) {
        for &register in &ARGUMENT_REGISTERS[start as usize / 4..end as usize / 4] {
            leaf.in_register(Ty::S32, register);
        }
    }

    /// The alignment of a leaf's first part. Among the registers, LLVM heeds only that of
    /// doublewords, and only for integers.
    fn alignment(&self, leaf: &PassedLeaf, ty: Ty) -> Align {
        let align = if leaf.ty.is_vector() { leaf.align.min(DOUBLEWORD) } else { leaf.align };
        let is_paired = align == DOUBLEWORD && ty != Ty::F32;
        if is_paired || self.area.bytes >= HOME_BYTES { align } else { WORD }
    }

    fn by_value(&mut self, leaf: &mut PassedLeaf, bytes: u64, align: Align) {
        let align = if self.area.bytes < HOME_BYTES { align.min(DOUBLEWORD) } else { align };
        let start = self.area.reserve(WORD.round_up(bytes), align);
        self.leading_floats = &[];
        Self::in_words(leaf, start.min(HOME_BYTES), self.area.bytes.min(HOME_BYTES));
        if self.area.bytes > HOME_BYTES || bytes == 0 {
            leaf.on_stack(Ty::S32, start.max(HOME_BYTES));
        }
    }
}

fn is_word(part: &Part) -> bool {
    part.ty == Ty::S32
}

impl Convention for O32 {
    fn result(&mut self, value: &mut Passing) -> Result<bool> {
        Ok(assign_result(&self.cpu, value))
    }

    fn argument(&mut self, value: &mut Passing) -> Result<()> {
        // Front ends pass a struct as `inreg` integers. Its tail lies at the start of its word.
        let is_memory_image = value.has(ParamFlags::IN_REG) && self.cpu.big_endian;
        for leaf in &mut value.leaves {
            if let Shape::ByVal { bytes, align } = leaf.shape {
                self.by_value(leaf, bytes, align);
                continue;
            }
            leaf.left_justified = is_memory_image && !leaf.ty.is_vector() && leaf.ty.bits < 32;
            let (ty, count) = split(&self.cpu, leaf);
            let mut align = self.alignment(leaf, ty);
            for _ in 0..count {
                self.assign(leaf, ty, std::mem::replace(&mut align, WORD));
            }
        }
        Ok(())
    }

    fn finish(&mut self, layout: &mut CallLayout) {
        finish(&self.cpu, self.area.bytes.max(HOME_BYTES), layout);
        layout.home_bytes = HOME_BYTES;
        if self.variadic {
            let free = ARGUMENT_REGISTERS.iter().skip(self.area.bytes as usize / 4);
            layout.unnamed = free.map(|&register| (register, Ty::S32)).collect();
        }
    }
}

/// `fastcc` gives each part the first free register of its kind, and has no home area.
struct Fast {
    cpu: Subtarget,
    area: StackArea,
    taken: RegSet,
}

impl Fast {
    fn take(&mut self, ty: Ty) -> Option<PReg> {
        let is_free = |register: &PReg| !self.taken.touches(*register);
        let register = if ty == Ty::S32 {
            // `$a0`–`$a3` and `$t0`–`$t7` are consecutive.
            (A0.unit()..A0.unit() + 12).map(PReg::new).chain([T8, V1]).find(is_free)
        } else {
            let file = self.cpu.float_file();
            let class = file.classes()[usize::from(file.class_of()[ty.index()].0)];
            let all = (0..FAST_FLOAT_REGISTERS).map(|number| file.register(number, ty));
            all.filter(|register| class.members.touches(PReg::new(register.unit()))).find(is_free)
        }?;
        self.taken |= register.units();
        Some(register)
    }
}

impl Convention for Fast {
    fn result(&mut self, value: &mut Passing) -> Result<bool> {
        Ok(assign_result(&self.cpu, value))
    }

    fn argument(&mut self, value: &mut Passing) -> Result<()> {
        for leaf in &mut value.leaves {
            if let Shape::ByVal { bytes, align } = leaf.shape {
                leaf.on_stack(Ty::S32, self.area.reserve(WORD.round_up(bytes.max(1)), align));
                continue;
            }
            let (ty, count) = split(&self.cpu, leaf);
            for _ in 0..count {
                let bytes = ty.bytes().into();
                match self.take(ty) {
                    Some(register) => leaf.in_register(ty, register),
                    None => leaf.on_stack(ty, self.area.reserve(bytes, Align::covering(bytes))),
                }
            }
        }
        Ok(())
    }

    fn finish(&mut self, layout: &mut CallLayout) {
        finish(&self.cpu, self.area.bytes, layout);
    }
}
