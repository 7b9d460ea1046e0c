//! The verifier against the definition of dominance, on random graphs.

use std::fmt::Write;

use fastrand::Rng;

use crate::check;

/// The successors of each block.
type Graph = Vec<Vec<usize>>;

fn random_graph(rng: &mut Rng) -> Graph {
    let len = rng.usize(2..14);
    let mut successors = |block: usize| {
        let count = rng.usize(1..4);
        (0..count)
            .map(|_| if rng.bool() { block % (len - 1) + 1 } else { rng.usize(1..len) })
            .collect()
    };
    (0..len).map(&mut successors).collect()
}

/// Whether a path leads from the entry to the start of `goal` without leaving `closed` by any of
/// its first `closed_edges` edges.
fn reaches(graph: &Graph, goal: usize, closed: usize, closed_edges: usize) -> bool {
    let (mut seen, mut pending) = (vec![false; graph.len()], vec![0]);
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut seen[block], true) {
            pending.extend(graph[block].iter().skip(if block == closed {
                closed_edges
            } else {
                0
            }));
        }
    }
    seen[goal]
}

/// `%x` is defined at the end of one block, and used at the start of another. An `invoke` goes to
/// the block's first successor, and its landing pad to the others.
fn function(graph: &Graph, definer: usize, user: usize, by_invoke: bool) -> String {
    let mut text = String::from("define i8 @f() personality ptr @f {\n");
    for (block, successors) in graph.iter().enumerate() {
        writeln!(text, "b{block}:{}", if block == user { " add i8 %x, 1" } else { "" }).unwrap();
        let mut successors = &successors[..];
        if block == definer && by_invoke {
            writeln!(text, "%x = invoke i8 @f() to label %b{} unwind label %pad", successors[0])
                .unwrap();
            text += "pad: landingpad {ptr, i32} cleanup\n";
            successors = &successors[1..];
        } else if block == definer {
            text += "%x = call i8 @f()\n";
        }
        let labels: Vec<String> = successors.iter().map(|to| format!("label %b{to}")).collect();
        writeln!(text, "indirectbr ptr null, [{}]", labels.join(", ")).unwrap();
    }
    text + "}"
}

#[test]
fn a_use_is_valid_exactly_when_no_path_avoids_the_definition() {
    let mut outcomes = [0; 2];
    for seed in 0..3000 {
        let rng = &mut Rng::with_seed(seed);
        let graph = random_graph(rng);
        let (definer, user, by_invoke) =
            (rng.usize(..graph.len()), rng.usize(..graph.len()), rng.bool());
        let valid = !reaches(&graph, user, definer, if by_invoke { 1 } else { usize::MAX });
        let text = function(&graph, definer, user, by_invoke);
        let fault = (!valid).then_some("the definition of an operand does not dominate this use");
        assert_eq!(check(&text).err().as_ref().map(|error| &*error.0.message), fault, "{text}");
        outcomes[usize::from(valid)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 500), "{outcomes:?}");
}
