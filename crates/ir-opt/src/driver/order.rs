//! The order in which functions are inlined into: callees first, but for the calls that close a
//! cycle. Those with the shortest chains of calls below them lead, so that workers seldom wait.

use cranelift_entity::SecondaryMap;
use ir::GlobalId;

use crate::program::Reference;

pub fn bottom_up<'a>(
    functions: &[GlobalId],
    references: impl Fn(GlobalId) -> &'a [Reference],
) -> Vec<GlobalId> {
    // Zero until a function is entered, and one until it is left.
    let mut heights = SecondaryMap::<GlobalId, u32>::new();
    let callees = |id| references(id).iter().filter(|it| it.calls > 0).map(|it| it.global);
    let mut stack = Vec::new();
    for &root in functions {
        let mut next = Some(root).filter(|&root| heights[root] == 0);
        loop {
            if let Some(id) = next {
                heights[id] = 1;
                stack.push((id, callees(id)));
            }
            let Some((id, rest)) = stack.last_mut() else { break };
            next = rest.find(|&callee| heights[callee] == 0);
            if next.is_none() {
                heights[*id] = 1 + callees(*id).map(|callee| heights[callee]).max().unwrap_or(1);
                stack.pop();
            }
        }
    }
    let mut order = functions.to_vec();
    order.sort_by_key(|&id| heights[id]);
    order
}
