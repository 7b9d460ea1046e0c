//! Seeded properties of relaxation and islands, on an instruction set that a test can interpret.

use downhaul_mc::{
    Addends, Branch, BranchForm, BranchKind, CodeBuffer, DataFixups, Endian, EntryState,
    FunctionStart, InstructionSet, Label, Literal, Model, Unwinding,
};
use gimli::Arm;

const NOP: u8 = 0;
/// Then an id in 3 bytes.
const MARK: u8 = 1;
/// Then the distance to a word in 3 bytes.
const LOAD: u8 = 2;
/// Plus the form, and plus `TAKEN` for the jump over an island. Then the distance.
const BRANCH: u8 = 4;
const TAKEN: u8 = 4;

static JUMP: BranchKind = BranchKind {
    forms: &[
        BranchForm { size: 2, min: 4, max: 127 },
        BranchForm { size: 4, min: -2048, max: 2047 },
        BranchForm { size: 8, min: i32::MIN, max: i32::MAX },
    ],
    encode: |code, Branch { form, distance, operand, .. }| {
        code.put8(BRANCH + form as u8 + operand as u8);
        code.put(&i64::from(distance).to_le_bytes()[..JUMP.forms[form].size as usize - 1]);
    },
};

static TOY: InstructionSet = InstructionSet {
    fill_with_nops: |padding, _| padding.fill(NOP),
    shortest_instruction: 2,
    longest_instruction: 8,
    mapping_symbol: None,
    sets_low_bit: false,
    directives: "",
    island_jump: Some((&JUMP, TAKEN as u64)),
};

fn buffer() -> CodeBuffer {
    CodeBuffer::new(&Model {
        pointer_size: 4,
        endian: Endian::Little,
        write_field: |_, _, _, _| false,
        addends: Addends::Explicit,
        data: DataFixups::among(|_| false),
        has_local_aliases: true,
        entry: EntryState { stack_pointer: Arm::SP, return_address: Arm::LR, depth: 0 },
        unwinding: Unwinding::Ehabi,
    })
}

struct Random(u64);

impl Random {
    fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as u32 % bound
    }
}

fn begin(code: &mut CodeBuffer, blocks: u32) {
    code.begin(FunctionStart {
        instruction_set: &TOY,
        blocks,
        alignment: 2,
        listing: false,
        unwinds: false,
    });
}

fn mark(code: &mut CodeBuffer, block: u32) {
    code.bind(Label(block));
    code.set_origin(block);
    code.put32(block << 8 | u32::from(MARK));
}

#[derive(Debug, PartialEq)]
enum Event {
    Block(u32),
    BranchTo(u32),
    Load(u32),
}

/// Walks the code, jumping only over islands, and checks each branch against its form's reach.
fn interpret(code: &[u8]) -> Vec<Event> {
    let word = |at: usize| Endian::Little.read(&code[at..at + 4]) as u32;
    let (mut at, mut events) = (0, Vec::new());
    while at < code.len() {
        match code[at] {
            NOP => at += 2,
            MARK => {
                events.push(Event::Block(word(at) >> 8));
                at += 4;
            }
            LOAD => {
                let literal = at + (word(at) >> 8) as usize;
                assert_eq!(literal % 4, 0);
                events.push(Event::Load(word(literal)));
                at += 4;
            }
            opcode => {
                let form = JUMP.forms[usize::from((opcode - BRANCH) % TAKEN)];
                let (size, spare) = (form.size as usize, 72 - 8 * form.size);
                let distance =
                    (Endian::Little.read(&code[at + 1..at + size]) << spare) as i64 >> spare;
                assert!((form.min.into()..=form.max.into()).contains(&distance));
                let target = at.checked_add_signed(distance as isize).unwrap();
                if opcode >= BRANCH + TAKEN {
                    at = target;
                } else {
                    assert_eq!(code[target], MARK);
                    events.push(Event::BranchTo(word(target) >> 8));
                    at += size;
                }
            }
        }
    }
    events
}

#[test]
fn branches_and_literals_reach_in_random_functions() {
    let mut code = buffer();
    for seed in 0..300 {
        let mut random = Random(seed);
        let (blocks, spread) = (1 + random.below(200), 1 + random.below(60));
        let (mut expected, mut alignments) = (Vec::new(), Vec::new());
        begin(&mut code, blocks);
        for block in 0..blocks {
            let alignment = if random.below(8) == 0 { 4 << random.below(4) } else { 2 };
            code.allow_island(alignment + 4);
            code.align(alignment);
            alignments.push(alignment);
            mark(&mut code, block);
            expected.push(Event::Block(block));
            for _ in 0..random.below(12) {
                code.allow_island(64);
                match random.below(4) {
                    0 => {
                        let target = (block + random.below(2 * spread))
                            .saturating_sub(spread)
                            .min(blocks - 1);
                        code.branch(&JUMP, Label(target), 0);
                        expected.push(Event::BranchTo(target));
                    }
                    1 => {
                        let value = random.below(1 + seed as u32);
                        let (reach, patch): (u32, downhaul_mc::Patch) = match random.below(2) {
                            0 => (1020, |code, distance, _| patch_load(code, distance, 1020)),
                            _ => (4095, |code, distance, _| patch_load(code, distance, 4095)),
                        };
                        let literal = code.literal(Literal::Word(value), reach);
                        code.patch(0, literal, patch);
                        code.put32(LOAD.into());
                        expected.push(Event::Load(value));
                    }
                    _ => code.put(&[NOP; 64][..2 * random.below(32) as usize]),
                }
            }
        }
        // The last island comes after a jump out of the function.
        let end = code.new_label();
        code.branch(&JUMP, end, TAKEN.into());
        code.place_island();
        code.bind(end);
        let function = code.finish(None).unwrap();
        assert_eq!(interpret(function.code()), expected, "seed {seed}");
        assert_eq!(function.origins().len(), blocks as usize);
        for &(offset, block) in function.origins() {
            assert_eq!(function.code()[offset as usize], MARK, "seed {seed}");
            assert_eq!(offset % alignments[block as usize], 0, "seed {seed}");
        }
    }
}

fn patch_load(code: &mut [u8], distance: i64, reach: i64) -> bool {
    Endian::Little.write(&mut code[1..4], distance as u64);
    (0..=reach).contains(&distance)
}

#[test]
fn a_branch_stays_short_up_to_the_edge_of_its_reach() {
    let mut code = buffer();
    for (gap, size) in [(0, 4), (2, 2), (124, 2), (126, 4), (2042, 4), (2044, 8)] {
        begin(&mut code, 1);
        code.branch(&JUMP, Label(0), 0);
        code.put(&vec![NOP; gap]);
        mark(&mut code, 0);
        assert_eq!(code.finish(None).unwrap().code().len(), size + gap + 4, "over {gap} bytes");
    }
}

/// Each branch spans the next, and just reaches while that one is short. The last does not reach,
/// so lengthening them pass by pass would take as many passes as there are branches.
#[test]
fn a_chain_of_branches_at_their_limit_settles() {
    let blocks = 20_000;
    let mut code = buffer();
    let mut expected = Vec::new();
    begin(&mut code, blocks + 1);
    for block in 0..=blocks {
        if block < blocks {
            code.branch(&JUMP, Label(block + 1), 0);
            expected.push(Event::BranchTo(block + 1));
        } else {
            code.put(&[NOP; 4]);
        }
        code.put(&[NOP; 54]);
        mark(&mut code, block);
        expected.push(Event::Block(block));
        code.put(&[NOP; 10]);
    }
    let function = code.finish(None).unwrap();
    assert_eq!(interpret(function.code()), expected);
    assert_eq!(function.code().len(), 72 * (blocks as usize + 1));
}

#[test]
fn a_label_that_is_never_bound_is_an_error() {
    let mut code = buffer();
    begin(&mut code, 1);
    code.branch(&JUMP, Label(0), 0);
    assert_eq!(
        code.finish(None).unwrap_err().to_string(),
        "internal error: label 0 is never bound"
    );
}
