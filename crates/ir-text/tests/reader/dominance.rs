//! The verifier against the definition of dominance, on random graphs.

use std::fmt::Write;

use fastrand::Rng;

use crate::check;

const NOT_DOMINATED: &str = "the definition of an operand does not dominate this use";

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
fn every_operand_of_every_instruction_must_be_dominated() {
    let types = [("i", "i8"), ("c", "i1"), ("x", "float"), ("p", "ptr")];
    let types = [&types[..], &[("v", "<2 x i8>"), ("s", "{ptr, i32}")]].concat();
    let params: Vec<String> = types.iter().map(|(name, ty)| format!("{ty} %{name}")).collect();
    let late: String =
        types.iter().map(|(name, ty)| format!("%late{name} = freeze {ty} undef ")).collect();
    let function = |code: &str| {
        format!(
            "define i8 @f({}) personality ptr @f {{ a: {code} unreachable  b: {late} unreachable
            pad: landingpad {{ptr, i32}} cleanup  unreachable }}",
            params.join(", ")
        )
    };
    for code in [
        "add i8 $i, $i  fneg float $x  zext i8 $i to i16  icmp eq i8 $i, $i  freeze i8 $i",
        "select i1 $c, i8 $i, i8 $i  alloca i8, i8 $i  load i8, ptr $p  store i8 $i, ptr $p",
        "getelementptr [1 x i8], ptr $p, i8 $i, i8 $i  va_arg ptr $p, i8",
        "cmpxchg ptr $p, i8 $i, i8 $i seq_cst seq_cst  atomicrmw or ptr $p, i8 $i seq_cst",
        "extractvalue {ptr, i32} $s, 0  insertvalue {ptr, i32} $s, ptr $p, 0",
        "extractelement <2 x i8> $v, i8 $i  insertelement <2 x i8> $v, i8 $i, i8 $i",
        "shufflevector <2 x i8> $v, <2 x i8> $v, <1 x i32> undef",
        "call void (i8, ...) $p(i8 $i, i8 $i)",
        "invoke void $p(i8 $i) to label %b unwind label %pad",
        "callbr void asm \"\", \"r\"(i8 $i) to label %b []",
        "br label %next  next: phi i8 [$i, %a]",
        "br i1 $c, label %b, label %b",
        "switch i8 $i, label %b []",
        "indirectbr ptr $p, []",
        "resume {ptr, i32} $s",
        "ret i8 $i",
    ] {
        check(function(&code.replace('$', "%"))).unwrap();
        for (at, _) in code.match_indices('$') {
            let code = format!("{}%late{}", &code[..at], &code[at + 1..]).replace('$', "%");
            assert_eq!(check(function(&code)).unwrap_err().0.message, NOT_DOMINATED, "{code}");
        }
    }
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
        let fault = (!valid).then_some(NOT_DOMINATED);
        assert_eq!(check(&text).err().as_ref().map(|error| &*error.0.message), fault, "{text}");
        outcomes[usize::from(valid)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 500), "{outcomes:?}");
}

#[test]
fn a_phi_input_is_valid_exactly_when_no_path_to_its_edge_avoids_the_definition() {
    let mut outcomes = [0; 2];
    for seed in 0..3000 {
        let rng = &mut Rng::with_seed(seed);
        let graph = random_graph(rng);
        let (definer, source, by_invoke) =
            (rng.usize(..graph.len()), rng.usize(..graph.len()), rng.bool());
        // The edge leaves the definer after a call, or from the landing pad of an `invoke`.
        let (valid, from) = match (source == definer, by_invoke) {
            (true, false) => (true, format!("b{source}")),
            (true, true) => (!reaches(&graph, source, usize::MAX, 0), "pad".to_owned()),
            (false, _) => {
                let closed_edges = if by_invoke { 1 } else { usize::MAX };
                (!reaches(&graph, source, definer, closed_edges), format!("b{source}"))
            }
        };
        let mut text = function(&graph, definer, usize::MAX, by_invoke);
        let block = text.find(&format!("{from}:")).unwrap();
        let end = block + text[block..].find("]\n").unwrap();
        text.insert_str(
            end,
            if text[..end].ends_with('[') { "label %use" } else { ", label %use" },
        );
        text.insert_str(text.len() - 1, &format!("use: phi i8 [%x, %{from}]\nunreachable\n"));
        let fault = (!valid).then_some(NOT_DOMINATED);
        assert_eq!(check(&text).err().as_ref().map(|error| &*error.0.message), fault, "{text}");
        outcomes[usize::from(valid)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 500), "{outcomes:?}");
}

#[test]
fn a_value_is_not_available_before_its_definition_in_the_same_block() {
    for start in ["", "br label %loop  loop:"] {
        for code in ["%x = add i8 %x, 1", "add i8 %x, 1  %x = add i8 1, 1"] {
            let text = format!("define void @f() {{ {start} {code}  ret void }}");
            assert_eq!(check(&text).unwrap_err().0.message, NOT_DOMINATED, "{text}");
        }
    }
}
