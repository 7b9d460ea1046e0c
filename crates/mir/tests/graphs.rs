//! Dominators and loops, against their definitions.

use downhaul_mir::flow::{Flow, NEVER};
use downhaul_mir::generic::{Label, TableJump};
use downhaul_mir::*;

const ISA: Isa = Isa {
    descriptors: descriptors!(&[]),
    classes: &[],
    class_of: &[ClassId(0); Ty::COUNT],
    register_name: |_| String::new(),
    suffix: |_| String::new(),
};

/// The analyses of a function whose blocks have these successors.
fn analyse(successors: &[Vec<usize>]) -> (Dominators, Loops) {
    let mut function = Function::default();
    for targets in successors {
        let block = function.blocks.push(BlockData::default());
        let table = function.add_table(targets.iter().map(|&to| Block::from_u32(to as u32)));
        let jump = TableJump { opcode: op::JUMP_TABLE, value: Operand::ZERO, table };
        function.insts.extend([Label { block }.into(), Inst::from(jump)]);
    }
    let (mut flow, mut ranking, mut dominators, mut loops): (Flow, Ranking, Dominators, Loops) =
        Default::default();
    flow.compute(&function, &ISA);
    ranking.compute(&flow);
    dominators.compute(&flow, &ranking);
    loops.compute(&ranking);
    (dominators, loops)
}

fn is_reached(successors: &[Vec<usize>], goal: usize, avoided: usize) -> bool {
    let (mut seen, mut pending) = (vec![false; successors.len()], vec![0]);
    while let Some(node) = pending.pop() {
        if node != avoided && !std::mem::replace(&mut seen[node], true) {
            pending.extend(&successors[node]);
        }
    }
    seen[goal]
}

#[test]
fn a_block_dominates_those_that_cannot_be_reached_without_it() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let count = random.usize(1..12);
        let targets = |_| (0..random.usize(..4)).map(|_| random.usize(..count)).collect();
        let graph: Vec<Vec<_>> = (0..count).map(targets).collect();
        let (dominators, _) = analyse(&graph);
        for below in 0..count {
            let is_live = is_reached(&graph, below, NEVER as usize);
            let dominates = |&above: &usize| is_live && !is_reached(&graph, below, above);
            let expected: Vec<_> = (0..count).filter(dominates).collect();
            let found: Vec<_> = (0..count).filter(|&it| dominators.dominates(it, below)).collect();
            assert_eq!(found, expected, "{below} of {graph:?}");
            let chain = std::iter::successors(Some(below), |&node| dominators.immediate(node));
            assert_eq!(chain.count(), expected.len().max(1), "{below} of {graph:?}");
        }
    }
}

#[test]
fn loops_nest() {
    let (_, loops) =
        analyse(&[vec![1], vec![2], vec![3], vec![2, 4], vec![1, 5], vec![5, 6], vec![]]);
    let facts = |node| (loops.depth(node), loops.innermost(node), loops.enclosing(node));
    let expected = [
        (0, None, None),
        (1, Some(1), None),
        (2, Some(2), Some(1)),
        (2, Some(2), Some(2)),
        (1, Some(1), Some(1)),
        (1, Some(5), None),
        (0, None, None),
    ];
    assert_eq!(std::array::from_fn(facts), expected);
}

#[test]
fn a_loop_with_two_entries_has_a_header_that_does_not_dominate_it() {
    let (dominators, loops) = analyse(&[vec![1, 2], vec![2], vec![1]]);
    assert_eq!([1, 2].map(|node| loops.innermost(node)), [Some(1); 2]);
    assert!(!dominators.dominates(1, 2));
}
