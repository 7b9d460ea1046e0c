//! Invalid input, with the exact message and position of each fault.

use ir::{Body, Position, verify::Verifier};

use crate::{check, read};

/// Cases are separated by blank lines. The first line of each is the message, and the rest is the
/// input, with a caret before the place that the error points to.
fn run_cases(cases: &str) {
    let mut failures = Vec::new();
    for case in cases.trim_end().split("\n\n") {
        let (message, marked) = case.split_once('\n').unwrap();
        let expected = (message.to_owned(), marked.find('‸').map(Position::Byte));
        let found = check(marked.replace('‸', "")).map_err(|e| (e.to_string(), e.0.position));
        if found != Err(expected) {
            failures.push(format!("{case}\ngave {found:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn the_reader_names_each_fault() {
    run_cases(include_str!("inputs/syntax_errors.txt"));
}

#[test]
fn the_verifier_names_each_fault() {
    run_cases(include_str!("inputs/verifier_errors.txt"));
}

#[test]
fn other_formats_are_named() {
    for (bytes, message) in [
        (&b"\x7fELF\x02\x01"[..], "this is an ELF object file or program, not LLVM IR text"),
        (b"!<arch>\n", "this is an archive, not LLVM IR text"),
        (b"\xff\xfe;\0", "this text is in UTF-16"),
    ] {
        assert_eq!(check(bytes).unwrap_err().to_string(), message);
    }
}

#[test]
fn without_source_text_the_verifier_quotes_the_instruction() {
    let text = b"define i8 @f(i8 %a) { %b = add i8 %a, 1  %c = zext i8 %b to i8  ret i8 %c }";
    let (module, bodies) = read(text).unwrap();
    let (function, mut body) = (module.globals.keys().next().unwrap(), Body::default());
    bodies.reader(&module).read(function, &mut body).unwrap();
    body.text_offsets.clear();
    let error = Verifier::default().verify_body(&module, function, &body).unwrap_err();
    let message = "`zext` cannot make `i8` from `i8` (`%2 = zext i8 %1 to i8`), in @f";
    assert_eq!((&*error.to_string(), error.0.position), (message, Some(Position::Instruction(1))));
}

#[test]
fn a_reader_and_a_verifier_work_again_after_an_error() {
    let text =
        b"define void @unread(ptr %p) { call void @f({i8, [1 x i8]} {i8 1, [1 x i8] [i8 %p]}) }
        define void @invalid() { a: br label %b  b: phi i8 [1, %b]  ret void }
        define void @f() { a: br label %b  b: %p = phi i8 [1, %a]  call void @f()  ret void }";
    let (module, bodies) = read(text).unwrap();
    let (mut reader, mut verifier) = (bodies.reader(&module), Verifier::default());
    let mut body = Body::default();
    let passed: Vec<bool> = (module.globals.keys())
        .map(|function| {
            reader.read(function, &mut body).is_ok()
                && verifier.verify_body(&module, function, &body).is_ok()
        })
        .collect();
    assert_eq!(passed, [false, false, true]);
}
