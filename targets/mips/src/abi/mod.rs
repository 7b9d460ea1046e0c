//! The calling conventions, and what they share: how values are cut up, and where results go.

mod fast;
mod n64;
mod o32;
pub mod thread_local;
pub mod variadic;

use ir::{Error, FloatKind, ParamFlags, Result};
use lower::abi::{
    CallLayout, Convention, Extension, PassedLeaf, Passing, Routine, Shape, Signature,
};
use mir::{LowType, PReg, RegSet, Ty};

use crate::regs::{A0, A1, V0, V1};
use crate::subtarget::Subtarget;

pub fn convention<'a>(cpu: Subtarget, signature: &Signature) -> Result<Box<dyn Convention + 'a>> {
    let variadic = signature.named.is_some();
    match signature.convention {
        ir::Convention::FAST if !variadic => Ok(Box::new(fast::Fast::new(cpu))),
        ir::Convention::C | ir::Convention::FAST | ir::Convention::COLD | ir::Convention::TAIL => {
            Ok(match cpu.is_64_bit() {
                true => Box::new(n64::N64::new(cpu, signature)),
                false => Box::new(o32::O32::new(cpu, variadic)),
            })
        }
        other => Err(Error::new(format!("MIPS has no calling convention `{other}`"))
            .with_help("this target has ccc, fastcc, coldcc and tailcc")),
    }
}

pub fn routine(cpu: &Subtarget, name: &'static str) -> Routine {
    let register_words = if cpu.is_64_bit() { n64::ARGUMENT_REGISTERS.into() } else { 0 };
    Routine { register_words, ..Routine::plain(name) }
}

/// Decides the shape of a leaf, and gives the type and number of its parts.
fn split(cpu: &Subtarget, leaf: &mut PassedLeaf) -> (Ty, u32) {
    let LowType { bits, lanes, float, .. } = leaf.ty;
    if is_packed_vector(leaf.ty) {
        return match leaf.ty.total_bits() {
            ..32 => (cpu.word, 1),
            _ => leaf.words(cpu.word),
        };
    }
    if leaf.ty.is_vector() {
        leaf.shape = Shape::Lanes;
    }
    // A `bfloat` travels as the `float` of the same value.
    leaf.left_justified |= float == Some(FloatKind::BFloat) && cpu.has_fpu();
    let (ty, per_lane) = match float {
        Some(FloatKind::Single | FloatKind::BFloat) if cpu.has_fpu() => (Ty::F32, 1),
        Some(FloatKind::Double) if cpu.has_fpu() => (Ty::F64, 1),
        Some(FloatKind::Quad) if cpu.has_fpu() && cpu.is_64_bit() => (Ty::F64, 2),
        _ if bits <= 32 => (Ty::S32, 1),
        _ => (cpu.word, bits.div_ceil(cpu.word.bits())),
    };
    (ty, per_lane * u32::from(lanes.max(1)))
}

/// Such a vector travels as its image in memory, and any other lane by lane.
fn is_packed_vector(ty: LowType) -> bool {
    ty.lanes.is_power_of_two() && ty.bits.is_power_of_two() && ty.bits >= 8
}

/// Front ends pass a struct as `inreg` integers. Its tail lies at the start of its register, which
/// on a big-endian machine is the top.
fn justify(cpu: &Subtarget, is_in_reg: bool, leaf: &mut PassedLeaf) {
    let is_short = !leaf.ty.is_vector() && leaf.ty.bits < cpu.word.bits();
    let is_in_float = cpu.has_fpu() && leaf.ty == LowType::F32;
    leaf.left_justified = is_in_reg && cpu.big_endian && is_short && !is_in_float;
}

/// All the conventions return values alike. C needs only `$v0`, `$v1`, `$f0` and `$f2`, and LLVM
/// returns further words in `$a0` and `$a1`. As in GCC, o32 returns a vector of floats in memory.
fn assign_result(cpu: &Subtarget, value: &mut Passing) -> bool {
    let is_in_reg = value.has(ParamFlags::IN_REG) && cpu.is_64_bit();
    let mut taken = RegSet::EMPTY;
    let mut take = |ty: Ty, registers: &[PReg]| {
        let free = registers.iter().find(|&&register| !taken.touches(register))?;
        taken |= free.units();
        Some((ty, *free))
    };
    for leaf in &mut value.leaves {
        justify(cpu, is_in_reg, leaf);
        let (mut ty, count) = split(cpu, leaf);
        let is_unsigned_word = leaf.ty == LowType::I32 && leaf.extension == Extension::Zero;
        if ty == Ty::S32 && (is_in_reg || is_unsigned_word) {
            ty = cpu.word;
        }
        let is_quad = cpu.is_64_bit() && leaf.ty.float == Some(FloatKind::Quad);
        let is_float_vector = leaf.ty.is_vector() && leaf.ty.float.is_some();
        let floats = |numbers: [u8; 2]| numbers.map(|it| cpu.float_file().register(it, ty));
        for _ in 0..count {
            let found = match ty {
                Ty::S32 if is_float_vector && !cpu.is_64_bit() => None,
                Ty::S32 if !is_float_vector => take(ty, &[V0, V1, A0, A1]),
                Ty::S64 if is_quad && !leaf.ty.is_vector() => take(ty, &[V0, A0, V1]),
                Ty::S32 | Ty::S64 => take(ty, &[V0, V1]),
                // GCC returns a struct of one `long double` in a pair.
                _ if is_quad => take(ty, &floats([0, if is_in_reg { 1 } else { 2 }]))
                    .or_else(|| take(Ty::S64, &[V0, V1])),
                _ => take(ty, &floats([0, 2])),
            };
            let Some((ty, register)) = found else { return false };
            leaf.in_register(ty, register);
        }
    }
    true
}

fn finish(cpu: &Subtarget, stack_bytes: u32, layout: &mut CallLayout) {
    layout.stack_bytes = stack_bytes;
    layout.clobbers = cpu.clobbers();
    let has_sret = layout.arguments().any(|argument| argument.has(ParamFlags::STRUCT_RET));
    layout.returns_sret = has_sret.then_some(V0);
}
