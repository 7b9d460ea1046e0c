//! The limit on an object's size. A few lines of IR can ask for gigabytes, so it is checked from
//! types and alignments alone, before any bytes are made.

use ir::{Constant, Error, GlobalId, GlobalKind, Result, Scope, Value};
use mc::Conventions;
use rustc_hash::FxHashSet;

use super::sections::zeros_take_no_room;
use super::{PreferredAlignment, is_emitted};

/// The most bytes that a module's variables and the padding of its functions may take in the file.
const MAX_BYTES: u64 = 1 << 31;

pub(super) fn check(
    scope: Scope,
    preferred: PreferredAlignment,
    conventions: &dyn Conventions,
) -> Result<()> {
    let module = scope.module;
    let (mut total, mut zeros) = (0u64, FxHashSet::default());
    for (id, global) in module.globals.iter().filter(|(_, global)| is_emitted(global)) {
        let size_of = |value| module.types.layout(scope.type_of(value)).size;
        let (size, align) = match global.kind {
            GlobalKind::Function(ref function) => {
                let data = [function.prefix, function.prologue].into_iter().flatten().map(size_of);
                (data.fold(0, u64::saturating_add), global.align.unwrap_or_default())
            }
            GlobalKind::Variable { initializer: Some(value), .. } => {
                let size = module.types.layout(global.value_type).size;
                if size >> (module.types.data_layout().pointer_bits().min(48)) != 0 {
                    return fail(scope, id, "the variable is too large for the target's addresses");
                }
                // An initialiser that lists its members is built in memory, even if all are zero.
                let is_listed = size > MAX_BYTES && !is_blank(scope, value);
                if !is_listed
                    && zeros_take_no_room(global, conventions)
                    && is_zero(scope, value, &mut zeros)
                {
                    continue;
                }
                (size, preferred.of_variable(&module.types, global))
            }
            _ => continue,
        };
        total = total.saturating_add(size).saturating_add(align.bytes());
        if total > MAX_BYTES {
            return fail(
                scope,
                id,
                "the module has more than 2 GiB of initialised data and padding",
            );
        }
    }
    Ok(())
}

fn fail(scope: Scope, global: GlobalId, message: &str) -> Result<()> {
    Err(scope.module.blame(global, Error::new(message)))
}

fn is_blank(scope: Scope, value: Value) -> bool {
    scope.constant(value).is_some_and(|it| matches!(it.constant, Constant::Zero | Constant::Undef))
}

/// `zeros` has the aggregates that are known to be so. Many others may share one.
fn is_zero(scope: Scope, value: Value, zeros: &mut FxHashSet<Value>) -> bool {
    let Some(found) = scope.constant(value) else { return false };
    match found.constant {
        Constant::Zero | Constant::Undef | Constant::Bits(0) => true,
        Constant::WideBits(words) => found.table.words[words].iter().all(|&word| word == 0),
        Constant::Data(bytes) => found.table.bytes[bytes].iter().all(|&byte| byte == 0),
        Constant::Splat(each) => is_zero(scope, each, zeros),
        Constant::Aggregate(_) if zeros.contains(&value) => true,
        Constant::Aggregate(members) => {
            found.table.values[members].iter().all(|&member| is_zero(scope, member, zeros))
                && zeros.insert(value)
        }
        _ => false,
    }
}
