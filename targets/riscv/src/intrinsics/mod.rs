//! The target's own intrinsics, and those that shared code would make in another way.

use ir::{BinaryOp, CastOp, Result};
use lower::assembly::Snippet;
use lower::{Builder, IntrinsicCall};
use mir::{Cond, LowType, Operand, Ty, op};

use crate::abi::thread_local::thread_pointer;
use crate::features::{D, F, FEATURES, ZBB};
use crate::inst::Op;
use crate::subtarget::Subtarget;

/// In four bits for each rounding mode of `frm`, that of `FLT_ROUNDS`. It is its own inverse.
const ROUNDING_MODES: i64 = 0x4_2301;

pub fn takes(cpu: &Subtarget, name: &str) -> bool {
    match name {
        "get.rounding" | "flt.rounds" | "set.rounding" | "copysign.f32" => cpu.has(F),
        "copysign.f64" => cpu.has(D),
        // The routine of libgcc 12 does nothing.
        "clear_cache" => cpu.platform.is_linux,
        _ => false,
    }
}

fn effect(b: &mut Builder, op: Op, uses: &[Operand]) -> Operand {
    let ty = if op == Op::Frrm { Ty::S32 } else { b.widest() };
    b.define_custom(op::TARGET_EFFECT, ty, op as i32, uses)
}

pub fn lower(cpu: &Subtarget, b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
    const INT: LowType = LowType::I32;
    let (word, pure) = (b.word(), |b: &mut Builder, op: Op, ty, uses: &[Operand]| {
        b.define_custom(op::TARGET_PURE, ty, op as i32, uses)
    });
    let result = match (call.stem(), call.results, call.arguments) {
        ("thread.pointer", &[ty], []) if ty == word => Some(thread_pointer(b)),
        ("readcyclecounter", ..) => Some(counter(b, [Op::Rdcycle, Op::Rdcycleh])),
        ("readsteadycounter", ..) => Some(counter(b, [Op::Rdtime, Op::Rdtimeh])),
        ("get.rounding" | "flt.rounds", [INT], []) => {
            let mode = effect(b, Op::Frrm, &[]);
            Some(other_rounding_mode(b, mode))
        }
        ("set.rounding", [], &[(INT, mode)]) => {
            let mode = other_rounding_mode(b, mode);
            effect(b, Op::Fsrm, &[mode]);
            None
        }
        ("copysign", &[ty], &[(first, magnitude), (second, sign)])
            if [first, second] == [ty; 2] =>
        {
            let ty = ty.exact().filter(|ty| ty.is_float()).ok_or_else(|| call.mistyped())?;
            Some(pure(b, Op::FsgnjS.sized(ty), ty, &[magnitude, sign]))
        }
        ("clear_cache", [], &[start, end]) => {
            b.call_runtime("__riscv_flush_icache", None, &[start, end, (word, Operand::ZERO)]);
            None
        }
        ("riscv.pause", [], []) => {
            effect(b, Op::Pause, &[]);
            None
        }
        ("riscv.orc.b", &[ty], &[(own, value)])
            if cpu.has(ZBB) && own == ty && [INT, word].contains(&ty) =>
        {
            Some(pure(b, Op::OrcB, b.widest(), &[value]))
        }
        _ => return Err(call.unsupported()),
    };
    Ok(result.into_iter().collect())
}

fn other_rounding_mode(b: &mut Builder, mode: Operand) -> Operand {
    let int = LowType::I32;
    let (table, position) = (b.int(int, ROUNDING_MODES), b.binary_by(BinaryOp::Shl, int, mode, 2));
    let entry = b.binary(BinaryOp::LShr, int, table, position);
    b.binary_by(BinaryOp::And, int, entry, 7)
}

/// RV32 reads the halves until the upper one has stayed the same.
fn counter(b: &mut Builder, [lower, upper]: [Op; 2]) -> Operand {
    if b.widest() == Ty::S64 {
        return effect(b, lower, &[]);
    }
    let (int, long) = (LowType::I32, LowType::I64);
    let halves = b.repeat([(int, Operand::ZERO); 2], |b, _| {
        let [high, low, again] = [upper, lower, upper].map(|op| effect(b, op, &[]));
        ([low, high], b.compare(Cond::Ne, int, high, again))
    });
    let [low, high] = halves.map(|half| b.cast(CastOp::ZExt, int, long, half));
    let high = b.binary_by(BinaryOp::Shl, long, high, 32);
    b.binary(BinaryOp::Or, long, low, high)
}

/// The intrinsics that are one instruction of the same name, by the features that have them. The
/// second list has those that also serve for 32 bits on RV64.
const BY_NAME: [(&str, &str, &str); 8] = [
    ("zbc zbkc", "clmulh", "clmul"),
    ("zbc", "clmulr", ""),
    ("zbkb", "zip unzip", "brev8"),
    ("zbkx", "xperm4 xperm8", ""),
    ("zknd", "aes32dsi aes32dsmi aes64ds aes64dsm aes64im aes64ks1i aes64ks2", ""),
    ("zkne", "aes32esi aes32esmi aes64es aes64esm aes64ks1i aes64ks2", ""),
    (
        "zknh",
        "sha512sig0 sha512sig1 sha512sum0 sha512sum1 sha512sig0h sha512sig0l sha512sig1h \
         sha512sig1l sha512sum0r sha512sum1r",
        "sha256sig0 sha256sig1 sha256sum0 sha256sum1",
    ),
    ("zksed zksh", "", "sm4ed sm4ks sm3p0 sm3p1"),
];

/// The intrinsics of the extensions for cryptography, as inline assembly.
pub fn snippet(
    cpu: &Subtarget,
    name: &str,
    arguments: &[(LowType, Option<u128>)],
) -> Option<Snippet> {
    let name = name.strip_prefix("riscv.")?.split('.').next()?;
    let is_whole = arguments.first()?.0 == cpu.platform.word.into();
    let lists = |list: &str| list.split_ascii_whitespace().any(|known| known == name);
    BY_NAME.iter().find(|(features, whole, any)| {
        features.split(' ').any(|feature| FEATURES.has(&cpu.features, feature))
            && (is_whole && lists(whole) || lists(any))
    })?;
    let (mut template, mut constraints) = (format!("{name} $0"), "=r".to_owned());
    for index in 1..=arguments.len() {
        let is_immediate = index == 3 || index == 2 && name == "aes64ks1i";
        template += &format!(", ${index}");
        constraints += if is_immediate { ",i" } else { ",r" };
    }
    Some(Snippet::new(template, constraints))
}
