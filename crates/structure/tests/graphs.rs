//! Random graphs come out nested, and take the same paths as before.

use downhaul_structure::{Nesting, Structurer};
use mir::generic::{Jump, Label, TableJump};
use mir::*;

const ISA: Isa = Isa {
    descriptors: descriptors!(&[]),
    classes: &[],
    class_of: &[ClassId(0); Ty::COUNT],
    register_name: |_| String::new(),
    suffix: |_| String::new(),
};

fn structure(successors: &[Vec<usize>]) -> (Function, Nesting) {
    let (mut function, mut nesting) = (Function::default(), Nesting::default());
    for targets in successors {
        let block = function.blocks.push(BlockData::default());
        let table = function.add_table(targets.iter().map(|&to| Block::from_u32(to as u32)));
        let exit = match *function.table(table) {
            [target] => Inst::from(Jump { arguments: None, target }),
            _ => TableJump { opcode: op::JUMP_TABLE, value: Operand::ZERO, table }.into(),
        };
        function.insts.extend([Label { block }.into(), exit]);
    }
    Structurer::default().run(&mut function, &ISA, None, &mut nesting).unwrap();
    (function, nesting)
}

/// The first of the graph's own blocks that one of a block's edges leads to.
fn follow(function: &Function, nesting: &Nesting, own: usize, from: Block, edge: usize) -> usize {
    let (mut block, mut edge) = (from, edge);
    loop {
        let exit = function.insts[nesting.order[nesting.index_of(block) as usize].insts.end - 1];
        block = match exit.view() {
            Some(Jump { arguments, target }) => {
                let number = arguments.and_then(|list| function.items(list).first());
                edge = number.map_or(0, |it| function.constant(it.0).unwrap() as usize);
                target
            }
            None => function.table(exit.parts::<TableJump>().table)[edge],
        };
        if (block.as_u32() as usize) < own {
            return block.as_u32() as usize;
        }
    }
}

fn check(successors: &[Vec<usize>]) -> Nesting {
    let (function, nesting) = structure(successors);
    let region = |index: u32| index..nesting.order[index as usize].region_end.unwrap_or(index);
    let mut open = Vec::new();
    for (index, position) in (0..).zip(&nesting.order) {
        while open.pop_if(|&mut first| region(first).end <= index).is_some() {}
        for &from in nesting.predecessors(index) {
            assert!(from < index || region(index).contains(&from), "an edge leads back");
            assert!(open.iter().all(|&it| region(it).contains(&from)), "a loop has a side door");
        }
        open.extend(position.is_loop.then_some(index));
        let targets = successors.get(position.block.as_u32() as usize).into_iter().flatten();
        for (edge, &to) in targets.enumerate() {
            assert_eq!(follow(&function, &nesting, successors.len(), position.block, edge), to);
        }
    }
    nesting
}

#[test]
fn random_graphs_are_nested_and_keep_their_edges() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let count = random.usize(2..24);
        let edges = |_| (0..random.usize(..4)).map(|_| random.usize(1..count)).collect();
        assert!(check(&(0..count).map(edges).collect::<Vec<_>>()).keeps_dominance);
    }
}

#[test]
fn a_reducible_graph_gets_no_blocks() {
    let nesting = check(&[vec![1], vec![2], vec![3, 4], vec![], vec![1]]);
    let order: Vec<_> = nesting.order.iter().map(|it| it.block.as_u32()).collect();
    assert_eq!((order, nesting.order[1].region_end), (vec![0, 1, 2, 4, 3], Some(4)));
}

#[test]
fn a_deep_nest_of_irreducible_loops_is_flattened() {
    let count = 2000;
    let mut ladder = vec![vec![1, count]];
    ladder.extend((1..=count).map(|at| vec![(at - 1).max(1), (at + 1).min(count)]));
    let nesting = check(&ladder);
    assert!(!nesting.keeps_dominance && nesting.order.iter().all(|it| it.depth < 40));
}
