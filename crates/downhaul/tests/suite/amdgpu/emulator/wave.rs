//! The registers of one wave, and which of them are not ready yet.

use std::ops::Range;

use super::arithmetic::to_half;
use super::listing::{EXEC, NULL, Operand, Place};

pub type Lanes = [u64; 32];

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Running,
    AtBarrier,
    Ended,
}

/// The accesses of each kind end in order, but for the scalar ones.
#[derive(Clone, Copy, PartialEq)]
pub enum Queue {
    Loads,
    Local,
    Scalar,
    Stores,
}

pub struct Wave {
    pub state: State,
    /// The index of its next instruction.
    pub next: usize,
    pub scalars: [u32; 128],
    pub vectors: Vec<[u32; 32]>,
    pub scc: bool,
    /// By lane.
    pub stacks: Vec<Vec<u8>>,
    /// Bit 0 keeps the subnormal sources of `float` operations, and bit 1 their results.
    pub subnormals: u32,
    pub fault: Option<String>,
    /// The accesses under way, each with the [`units`] that it will fill.
    pub pending: Vec<(Queue, Range<usize>)>,
    /// The results of transcendental instructions, each with how many of those, and how many vector
    /// instructions in all, have run since.
    pub slow: Vec<(Range<usize>, u32, u32)>,
}

/// Scalar registers, and then the halves of vector ones.
pub fn units(place: Place) -> Range<usize> {
    match place {
        Place::Scalar(first, count) if first != NULL => first..first + count,
        Place::Vector(first, count) => 128 + 2 * first..128 + 2 * (first + count),
        Place::Half(number, is_high) => {
            128 + 2 * number + usize::from(is_high)..129 + 2 * number + usize::from(is_high)
        }
        _ => 0..0,
    }
}

pub fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

/// The bits of a type, by its letter: `w` and `h` are an integer and a float of 16 bits, `i` and `f` of
/// 32, and `l` and `d` of 64.
fn bits_of(letter: u8) -> u32 {
    match letter {
        b'w' | b'h' => 16,
        b'l' | b'd' => 64,
        _ => 32,
    }
}

impl Wave {
    /// Whatever the hardware does not set holds rubbish.
    pub fn new(next: usize, registers: usize, stack_bytes: usize, subnormals: u32) -> Self {
        let rubbish = |seed: usize| (seed as u32 + 1).wrapping_mul(0x9e37_79b9) | 0x8000_0000;
        let mut scalars = std::array::from_fn(rubbish);
        scalars[NULL] = 0;
        Self {
            state: State::Running,
            vectors: (0..registers)
                .map(|at| std::array::from_fn(|lane| rubbish(32 * at + lane)))
                .collect(),
            stacks: vec![vec![0x5a; stack_bytes]; 32],
            scc: false,
            fault: None,
            pending: Vec::new(),
            slow: Vec::new(),
            next,
            scalars,
            subnormals,
        }
    }

    pub fn exec(&self) -> u32 {
        self.scalars[EXEC]
    }

    pub fn active(&self) -> impl Iterator<Item = usize> + use<> {
        let mut rest = self.exec();
        std::iter::from_fn(move || {
            let lane = (rest != 0).then(|| rest.trailing_zeros() as usize);
            rest &= rest.wrapping_sub(1);
            lane
        })
    }

    /// Says whether a register may be used. A load may follow another of its queue into one.
    pub fn check(&mut self, place: Place, queue: Option<Queue>) -> bool {
        let own = units(place);
        let is_early = |it: &(Queue, Range<usize>)| {
            overlap(&it.1, &own) && (Some(it.0) != queue || it.0 == Queue::Scalar)
        };
        if self.pending.iter().any(is_early) {
            self.fault = Some("a register is used before the wait for its load".to_owned());
        } else if own.end > 128 + 2 * self.vectors.len() {
            self.fault = Some("a register is beyond those that the descriptor asks for".to_owned());
        }
        self.fault.is_none()
    }

    pub fn start(&mut self, queue: Queue, result: Place) {
        self.pending.push((queue, units(result)));
    }

    /// Ends all but the last `count` accesses of a queue.
    pub fn wait(&mut self, queue: Queue, count: usize) {
        let mut left = self.pending.iter().filter(|it| it.0 == queue).count();
        self.pending.retain(|it| {
            let ends = it.0 == queue && left > count;
            left -= usize::from(ends);
            !ends
        });
    }

    pub fn is_storing(&self) -> bool {
        self.pending.iter().any(|it| it.1.is_empty())
    }

    /// An operand that is the same in every lane.
    pub fn uniform(&mut self, place: Place, letter: u8) -> u64 {
        self.check(place, None);
        let value = match (place, letter) {
            (Place::Scalar(first, 1), _) => self.scalars[first].into(),
            (Place::Scalar(first, _), _) => {
                u64::from(self.scalars[first]) | u64::from(self.scalars[first + 1]) << 32
            }
            (Place::Integer(value), _) => value as u64,
            (Place::Literal(high), b'd') if high >> 32 == 0 => high << 32,
            (Place::Literal(value), _) => value,
            (Place::Float(value), b'l' | b'd') => value.to_bits(),
            (Place::Float(value), b'h') => to_half(value),
            (Place::Float(value), _) => (value as f32).to_bits().into(),
            _ => 0,
        };
        value & u64::MAX >> (64 - bits_of(letter))
    }

    pub fn set_scalar(&mut self, place: Place, value: u64) {
        if let Place::Scalar(first, count) = place
            && first != NULL
            && self.check(place, None)
        {
            (0..count).for_each(|at| self.scalars[first + at] = (value >> (32 * at)) as u32);
        }
    }

    pub fn read(
        &mut self,
        Operand { place, is_negated, is_absolute }: Operand,
        letter: u8,
    ) -> Lanes {
        let mut lanes = [0; 32];
        match place {
            _ if !self.check(place, None) => {}
            Place::Vector(first, count) => {
                let (low, high) = (&self.vectors[first], &self.vectors[first + count.min(2) - 1]);
                let (mask, mut lane) =
                    (u64::MAX >> (64 - bits_of(letter).min(32 * count as u32)), 0);
                while lane < 32 {
                    lanes[lane] = (low[lane] as u64 | (high[lane] as u64) << 32) & mask;
                    lane += 1;
                }
            }
            Place::Half(number, is_high) => {
                lanes =
                    self.vectors[number].map(|it| (it >> (16 * u32::from(is_high)) & 0xffff).into())
            }
            _ => lanes = [self.uniform(place, letter); 32],
        }
        if is_negated || is_absolute {
            let [cleared, flipped] =
                [is_absolute, is_negated].map(|it| u64::from(it) << (bits_of(letter) - 1));
            lanes = lanes.map(|it| it & !cleared ^ flipped);
        }
        lanes
    }

    /// Writes the lanes of `mask`.
    pub fn write(&mut self, place: Place, mask: u32, values: &Lanes) {
        let mut lane = if self.check(place, None) { 0 } else { 32 };
        while lane < 32 {
            match place {
                _ if mask >> lane & 1 == 0 => {}
                Place::Vector(first, 1) => self.vectors[first][lane] = values[lane] as u32,
                Place::Vector(first, _) => {
                    (self.vectors[first][lane], self.vectors[first + 1][lane]) =
                        (values[lane] as u32, (values[lane] >> 32) as u32);
                }
                Place::Half(number, is_high) => {
                    let (word, shift) = (&mut self.vectors[number][lane], 16 * u32::from(is_high));
                    *word = *word & !(0xffff << shift) | (values[lane] as u32 & 0xffff) << shift;
                }
                _ => self.fault = Some("a vector result has no register".to_owned()),
            }
            lane += 1;
        }
    }
}
