//! The intrinsics that are one instruction.

use ir::Result;
use lower::{Builder, IntrinsicCall};
use mir::generic::Custom;
use mir::{LowType, Operand, Ty, op as generic};

use crate::features::{ATOMICS, NONTRAPPING_FPTOINT, RELAXED_SIMD, SIMD128};
use crate::inst::{Op, SHAPES, op, shape};
use crate::subtarget::Subtarget;

/// Each has its name without types, its number of arguments, and its instruction. In that, `R`
/// stands for the type of the result and `A` for that of the first argument.
const ARITHMETIC: &[(&str, usize, &str)] = &[
    ("copysign", 2, "R.copysign"),
    ("minimum", 2, "R.min"),
    ("maximum", 2, "R.max"),
    ("nearbyint", 1, "R.nearest"),
    ("roundeven", 1, "R.nearest"),
    ("fptosi.sat", 1, "R.trunc_sat_A_s"),
    ("fptoui.sat", 1, "R.trunc_sat_A_u"),
    ("wasm.trunc.signed", 1, "R.trunc_A_s"),
    ("wasm.trunc.unsigned", 1, "R.trunc_A_u"),
    ("wasm.trunc.saturate.signed", 1, "R.trunc_sat_A_s"),
    ("wasm.trunc.saturate.unsigned", 1, "R.trunc_sat_A_u"),
    ("wasm.swizzle", 2, "R.swizzle"),
    ("wasm.avgr.unsigned", 2, "R.avgr_u"),
    ("wasm.sub.sat.signed", 2, "R.sub_sat_s"),
    ("wasm.sub.sat.unsigned", 2, "R.sub_sat_u"),
    ("wasm.bitselect", 3, "v128.bitselect"),
    ("wasm.anytrue", 1, "v128.any_true"),
    ("wasm.alltrue", 1, "A.all_true"),
    ("wasm.bitmask", 1, "A.bitmask"),
    ("wasm.dot", 2, "R.dot_A_s"),
    ("wasm.narrow.signed", 2, "R.narrow_A_s"),
    ("wasm.narrow.unsigned", 2, "R.narrow_A_u"),
    ("wasm.q15mulr.sat.signed", 2, "R.q15mulr_sat_s"),
    ("wasm.pmin", 2, "R.pmin"),
    ("wasm.pmax", 2, "R.pmax"),
    ("wasm.extadd.pairwise.signed", 1, "R.extadd_pairwise_A_s"),
    ("wasm.extadd.pairwise.unsigned", 1, "R.extadd_pairwise_A_u"),
    ("wasm.relaxed.swizzle", 2, "R.relaxed_swizzle"),
    ("wasm.relaxed.madd", 3, "R.relaxed_madd"),
    ("wasm.relaxed.nmadd", 3, "R.relaxed_nmadd"),
    ("wasm.relaxed.laneselect", 3, "R.relaxed_laneselect"),
    ("wasm.relaxed.min", 2, "R.relaxed_min"),
    ("wasm.relaxed.max", 2, "R.relaxed_max"),
    ("wasm.relaxed.trunc.signed", 1, "R.relaxed_trunc_A_s"),
    ("wasm.relaxed.trunc.unsigned", 1, "R.relaxed_trunc_A_u"),
    ("wasm.relaxed.trunc.signed.zero", 1, "R.relaxed_trunc_A_s_zero"),
    ("wasm.relaxed.trunc.unsigned.zero", 1, "R.relaxed_trunc_A_u_zero"),
    ("wasm.relaxed.q15mulr.signed", 2, "R.relaxed_q15mulr_s"),
    ("wasm.relaxed.dot.i8x16.i7x16.signed", 2, "R.relaxed_dot_A_i7x16_s"),
    ("wasm.relaxed.dot.i8x16.i7x16.add.signed", 3, "R.relaxed_dot_A_i7x16_add_s"),
];

/// The linker's globals that `llvm.wasm.tls.*` read. A `global.get` has an index of these
/// as its detail.
pub const THREAD_GLOBALS: [(&str, &str); 3] =
    [("base", "__tls_base"), ("size", "__tls_size"), ("align", "__tls_align")];

/// Whether an intrinsic that every target has is one instruction here.
pub fn is_native(cpu: &Subtarget, name: &str) -> bool {
    let Some((stem, ty)) = name.rsplit_once('.') else { return false };
    let is_scalar = matches!(ty, "f32" | "f64");
    let is_vector = matches!(ty, "v4f32" | "v2f64") && cpu.has(SIMD128);
    match stem {
        "copysign" => is_scalar,
        "minimum" | "maximum" | "nearbyint" | "roundeven" => is_scalar || is_vector,
        "fptosi.sat.i32" | "fptoui.sat.i32" | "fptosi.sat.i64" | "fptoui.sat.i64" => {
            is_scalar && cpu.has(NONTRAPPING_FPTOINT)
        }
        "fptosi.sat.v4i32" | "fptoui.sat.v4i32" => ty == "v4f32" && is_vector,
        _ => false,
    }
}

pub fn lower(cpu: &Subtarget, b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
    use Ty as T;
    let (user, stem) = (format!("`llvm.{}`", call.name), call.stem());
    let types =
        call.arguments.iter().map(|argument| argument.0).chain(call.results.iter().copied());
    let types: Vec<_> = types.filter_map(LowType::exact).collect();
    if types.iter().any(|ty| ty.is_vector()) {
        cpu.require(if stem.contains(".relaxed") { RELAXED_SIMD } else { SIMD128 }, &user)?;
    } else if stem.contains("trunc.saturate") {
        cpu.require(NONTRAPPING_FPTOINT, &user)?;
    } else if stem.contains(".atomic.") {
        cpu.require(ATOMICS, &user)?;
    }
    let is_legal = call.results.len() == 1
        && types.len() == call.arguments.len() + 1
        && types.iter().all(|&ty| b.rules.has_type(ty));
    let on_memory = |skipped: usize, op: Op, expected: &[Ty]| {
        let is_first_memory = call.arguments.iter().take(skipped).all(|it| it.1 == Operand::ZERO);
        (is_legal && is_first_memory && types == expected).then_some((op, skipped))
    };
    let effect = match stem {
        "wasm.memory.size" => on_memory(1, op!(memory.size), &[T::S32; 2]),
        "wasm.memory.grow" => on_memory(1, op!(memory.grow), &[T::S32; 3]),
        "wasm.memory.atomic.notify" => on_memory(0, op!(memory.atomic.notify), &[T::S32; 3]),
        "wasm.memory.atomic.wait32" => {
            on_memory(0, op!(memory.atomic.wait32), &[T::S32, T::S32, T::S64, T::S32])
        }
        "wasm.memory.atomic.wait64" => {
            on_memory(0, op!(memory.atomic.wait64), &[T::S32, T::S64, T::S64, T::S32])
        }
        "wasm.shuffle" if is_legal && types.len() == 19 => return shuffle(b, call),
        _ => return arithmetic(b, call, &types, is_legal),
    };
    let (op, skipped) = effect.ok_or_else(|| call.mistyped())?;
    Ok(vec![instruction(
        b,
        generic::TARGET_EFFECT,
        op,
        &types[skipped..],
        &call.arguments[skipped..],
    )])
}

/// `types` has that of each argument, then that of the result. Each argument is copied, so that its
/// register has the type that the instruction takes.
fn instruction(
    b: &mut Builder,
    opcode: mir::Opcode,
    op: Op,
    types: &[Ty],
    arguments: &[(LowType, Operand)],
) -> Operand {
    let uses = arguments.iter().zip(types).map(|(it, &ty)| b.define(generic::COPY, ty, [it.1]));
    let uses: Vec<_> = uses.collect();
    b.define_custom(opcode, types[uses.len()], op.0.into(), &uses)
}

fn arithmetic(
    b: &mut Builder,
    call: &IntrinsicCall,
    types: &[Ty],
    is_legal: bool,
) -> Result<Vec<Operand>> {
    let stem = if call.name.starts_with("wasm.relaxed.dot") { call.name } else { call.stem() };
    let global = THREAD_GLOBALS.iter().position(|it| stem.strip_prefix("wasm.tls.") == Some(it.0));
    if let Some(index) = global.or((stem == "thread.pointer").then_some(0))
        && is_legal
        && types == [Ty::S32]
    {
        let [a, second, c] = [Operand::NONE; 3];
        let (opcode, number) = (generic::TARGET_EFFECT, op!(global.get).0.into());
        let (ty, detail) = (Ty::S32, index as u8);
        let make = |result| Custom { opcode, ty, detail, result, a, b: second, c, number, d: a };
        return Ok(vec![b.define_by(ty, make)]);
    }
    let row = ARITHMETIC.iter().find(|row| row.0 == stem);
    let &(_, count, pattern) = row.ok_or_else(|| call.unsupported())?;
    let is_alike = || types[..count].iter().all(|it| it.is_vector() || *it == types[0]);
    let name = |at: usize| SHAPES[shape(types[at])].1;
    let op = (is_legal && call.arguments.len() == count && is_alike())
        .then(|| Op::named(&pattern.replace('R', name(count)).replace('A', name(0))));
    let op = op.flatten().ok_or_else(|| call.mistyped())?;
    Ok(vec![instruction(b, generic::TARGET_PURE, op, types, call.arguments)])
}

/// A lane that is out of range may be anything.
fn shuffle(b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
    let mut picks = [0; 16];
    for (pick, lane) in picks.iter_mut().zip(&call.arguments[2..]) {
        *pick = b.function.constant(lane.1).ok_or_else(|| call.mistyped())? as u8 % 32;
    }
    let picks = b.function.constants.vector(&picks);
    let [first, second] = [0, 1].map(|at| b.in_vreg(call.arguments[at].1, Ty::V16S8));
    Ok(vec![b.define(generic::SHUFFLE, Ty::V16S8, [first, second, picks])])
}
