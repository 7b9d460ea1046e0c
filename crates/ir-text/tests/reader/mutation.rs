//! Damaged text gives a module or an error with a position, and never a panic.

use fastrand::Rng;
use ir::Position;

use crate::{TOUR, TYPED_POINTERS, canonical};

/// Changes a few bytes or words. A word from elsewhere often keeps the syntax valid, and so
/// reaches the verifier.
fn mutate(rng: &mut Rng, original: &str) -> Vec<u8> {
    let mut words: Vec<&str> = original.split_inclusive([' ', '\n']).collect();
    let (at, other) = (rng.usize(..words.len()), rng.usize(..words.len()));
    let alike = |word: &&str| word.bytes().next() == words[at].bytes().next();
    let how = rng.u8(..8);
    match how {
        0 => words[at] = "",
        1 => words.insert(at, words[other]),
        2..=4 => words[at] = words[other..].iter().copied().find(alike).unwrap_or(words[other]),
        _ => {}
    }
    let mut bytes = words.concat().into_bytes();
    let at = rng.usize(..bytes.len());
    match how {
        5 => bytes[at] = rng.u8(..),
        6 => bytes[at] = *rng.choice(b"\"\\;%@!#{}()[]<>*,=:/-09").unwrap(),
        7 => bytes.truncate(at),
        _ => {}
    }
    bytes
}

#[test]
fn damaged_text_never_panics() {
    let (mut accepted, mut refused) = (0, 0);
    for seed in 0..1500 {
        let original = if seed % 4 == 0 { TYPED_POINTERS } else { TOUR };
        let bytes = mutate(&mut Rng::with_seed(seed), original);
        match canonical(&bytes) {
            Ok(_) => accepted += 1,
            Err(error) => {
                let in_text =
                    matches!(error.0.position, Some(Position::Byte(at)) if at <= bytes.len());
                assert!(in_text, "seed {seed}: {error:?}");
                refused += 1;
            }
        }
    }
    assert!(accepted > 100 && refused > 100, "{accepted} accepted and {refused} refused");
}
