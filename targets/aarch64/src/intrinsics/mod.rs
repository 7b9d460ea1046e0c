//! The vendor's intrinsics. Most are a row of the table of instructions, whose [pattern](patterns)
//! their types must fit. `TARGET_PURE` and `TARGET_EFFECT` carry that instruction's opcode.

mod neon;
pub mod patterns;
pub mod system;
mod trampoline;

use std::sync::LazyLock;

use ir::Result;
use lower::{Builder, IntrinsicCall};
use mir::Operand;
use target::Feature;

use crate::features::NEON;
use crate::inst::Op;
use crate::subtarget::Subtarget;

/// Makes an intrinsic of other operations. It gives nothing if the call has the wrong types.
type Build = fn(&mut Builder, &IntrinsicCall) -> Option<Vec<Operand>>;
/// Some names after `llvm.`, with spaces between them, the feature that they need, and their code.
type Composed = (&'static str, Option<Feature>, Build);

#[derive(Clone, Copy)]
enum Way {
    Row(Op),
    Composed(&'static Composed),
}

/// Sorted by name, and otherwise in the order in which to try them.
static WAYS: LazyLock<Vec<(&str, Way)>> = LazyLock::new(|| {
    let ops = (0..).map_while(Op::numbered).filter(|op| !op.is_scalable());
    let rows = ops.filter_map(|op| Some((op.row()?.names, Way::Row(op))));
    let composed = neon::COMPOSED.iter().chain(system::COMPOSED);
    let all = rows.chain(composed.map(|row| (row.0, Way::Composed(row))));
    let each = all.flat_map(|(names, way)| names.split_whitespace().map(move |name| (name, way)));
    let mut ways: Vec<_> = each.collect();
    ways.sort_by_key(|way| way.0);
    ways
});

pub fn lower(cpu: &Subtarget, b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
    let name = match call.stem() {
        "init.trampoline" => return trampoline::init(b, call).map(|()| Vec::new()),
        stem @ ("thread.pointer" | "readcyclecounter" | "readsteadycounter") => stem,
        stem => stem.strip_prefix("aarch64.").ok_or_else(|| call.unsupported())?,
    };
    system::snippet_features(name).iter().try_for_each(|&it| cpu.require(call.name, it))?;
    let ways = &WAYS[WAYS.partition_point(|way| way.0 < name)..];
    let ways = &ways[..ways.iter().take_while(|way| way.0 == name).count()];
    if ways.is_empty() {
        return Err(call.unsupported());
    } else if let Some(recorded) = b.record_intrinsic(call) {
        return Ok(recorded);
    } else if name.contains('.') && name != "range.prefetch" || name.starts_with("frint") {
        cpu.require(call.name, NEON)?;
    }
    for &(_, way) in ways {
        match way {
            Way::Row(op) => {
                let Some(fit) = patterns::fit(b, op, call.results, call.arguments) else {
                    continue;
                };
                fit.needs().try_for_each(|feature| cpu.require(call.name, feature))?;
                return Ok(fit.build(b).into_iter().collect());
            }
            Way::Composed(&(_, feature, build)) => {
                feature.into_iter().try_for_each(|feature| cpu.require(call.name, feature))?;
                if let Some(results) = build(b, call) {
                    return Ok(results);
                }
            }
        }
    }
    Err(call.mistyped().with_help("a lane, an amount or an option must be a constant in range"))
}
