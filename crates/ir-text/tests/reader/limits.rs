//! Deep input is refused past the limits, and long input needs no deep stack.

use std::fmt::Write;

use ir::{Constants, Types};

use crate::check;

fn message(text: String) -> String {
    check(text).unwrap_err().0.message
}

#[test]
fn types_nest_up_to_the_limit() {
    let literal = |depth| format!("@g = global {}i8{} undef", "{".repeat(depth), "}".repeat(depth));
    let named = |depth: usize| {
        let chain: String = (0..depth).map(|n| format!("%{} = type {{%{n}}}\n", n + 1)).collect();
        format!("%0 = type i8\n{chain}@g = global %{depth} undef")
    };
    let limit = Types::MAX_DEPTH as usize;
    check(literal(limit)).unwrap();
    check(named(limit)).unwrap();
    for text in [literal(limit + 1), literal(50_000), named(limit + 1), named(5_000)] {
        assert!(message(text).ends_with("nests more than 256 deep"));
    }
    let suffixes = format!("declare void @f(i8{})", " (i8".repeat(50_000) + &")".repeat(50_000));
    assert_eq!(message(suffixes), "this type nests more than 256 deep");
}

#[test]
fn constants_nest_up_to_the_limit() {
    let nested = |depth: usize| {
        let (open, close) = ("getelementptr (i8, ptr ".repeat(depth), ", i32 1)".repeat(depth));
        format!("@g = global ptr {open}@g{close}")
    };
    check(nested(Constants::MAX_DEPTH as usize)).unwrap();
    for depth in [Constants::MAX_DEPTH as usize + 1, 20_000] {
        assert_eq!(message(nested(depth)), "this constant nests more than 512 deep");
    }
}

#[test]
fn a_message_abridges_a_type_of_astronomical_length() {
    let chain: String = (0..200).map(|n| format!("%{} = type {{%{n}, %{n}}}\n", n + 1)).collect();
    let text = format!("%0 = type i8\n{chain}@g = global %200 1");
    assert!(message(text).ends_with("...`, found `1`"));
}

#[test]
fn value_numbers_may_have_huge_gaps() {
    check("define i8 @f(i8 %7) { %4000000000 = add i8 %7, 1  ret i8 %4000000000 }").unwrap();
}

#[test]
fn long_chains_of_blocks_and_aliases_pass() {
    const LEN: usize = 20_000;
    let mut text = String::from("define i8 @f(i1 %c, i8 %v0) {\nbr label %b0\n");
    for (n, next) in (0..LEN).zip(1..) {
        writeln!(text, "b{n}: %v{next} = add i8 %v{n}, 1  br i1 %c, label %b{next}, label %b0")
            .unwrap();
    }
    writeln!(text, "b{LEN}: ret i8 %v{LEN} }}\n@a{LEN} = global i8 0").unwrap();
    for n in 0..LEN {
        writeln!(text, "@a{n} = alias i8, ptr @a{}", n + 1).unwrap();
    }
    check(text).unwrap();
}
