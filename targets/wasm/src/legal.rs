//! What WebAssembly does directly.

use std::sync::OnceLock;

use ir::{Align, FloatKind};
use lower::Rules;
use mir::Ty;
use mir::op::*;
use mir::types::*;

use crate::features::SIMD128;
use crate::inst::{NATIVES, SHAPES};
use crate::subtarget::Subtarget;

/// Signatures need them too, so they are made only once.
pub fn rules(cpu: &Subtarget) -> &'static Rules {
    static RULES: [OnceLock<Box<Rules>>; 2] = [const { OnceLock::new() }; 2];
    let has_vectors = cpu.has(SIMD128);
    RULES[usize::from(has_vectors)].get_or_init(|| Box::new(make(has_vectors)))
}

fn make(has_vectors: bool) -> Rules {
    let (integers, floats) = ([S32, S64], [F32, F64]);
    let vectors = if has_vectors { &Ty::VECTORS[..] } else { &[] };
    let mut rules = Rules::new(S32, &[&[S64], &floats[..], vectors].concat());
    rules.stack_align = Align::covering(16);
    rules.long_double = FloatKind::Quad;
    rules.chains_frames = false;
    rules.offsets_wrap = false;
    // An engine knows its own CPU's best way to divide by a constant.
    rules.divides_cheaply = true;
    rules.max_inline_moves = 8;

    for (opcode, row) in generic_opcodes().zip(&*NATIVES) {
        for (_, (ty, _)) in row.iter().zip(SHAPES).filter(|pair| pair.0.is_some()) {
            rules.on(&[opcode]).legal(&[ty]);
        }
    }
    rules.on(&[FLOAT_TO_S32, FLOAT_TO_U32]).legal(&floats).legal(&[V4F32, V2F64]);
    rules.on(&[FLOAT_TO_S64, FLOAT_TO_U64, FLOAT_TO_BITS]).legal(&floats);
    rules.on(&[UMUL_HALVES]).legal(&[V2S64]);
    // Without the feature `atomics` there is one thread, and selection makes these plain.
    rules.on(&[FENCE, COMPARE_EXCHANGE, ATOMIC_SWAP, ATOMIC_ADD]).legal(&integers);
    rules.on(&[ATOMIC_AND, ATOMIC_OR, ATOMIC_XOR]).legal(&integers);
    rules
}

fn generic_opcodes() -> impl Iterator<Item = mir::Opcode> {
    (0..).map(|index| mir::OperandPart::read(mir::Operand::raw(index)))
}
