use std::process::{Command, Output};

fn run(path: &std::path::Path) -> Output {
    Command::new(env!("CARGO_BIN_EXE_tiny")).arg(path).output().unwrap()
}

#[test]
fn prints_the_prime_fibonacci_numbers() {
    let output = run("primes.tiny".as_ref());
    assert!(output.status.success(), "{output:?}");
    assert_eq!(output.stdout, b"2\n3\n5\n13\n89\n233\n1597\n28657\n");
}

#[test]
fn names_a_mistake() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "fn main() { print(1, 2) }").unwrap();
    assert_eq!(run(file.path()).stderr, b"error: no function `print` takes 2 arguments\n");
}

#[test]
fn runs_each_entry_as_it_is_typed() {
    let typed = "fn step(n) {\n  n + 1\n}\nfn twice(n) { step(step(n)) }\ntwice(40)\n\nabsent(1, 2)
        fn step(n) { n * 10 }\nprint(step(2)) + twice(0) # the old step";
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, typed).unwrap();
    let mut tiny = Command::new(env!("CARGO_BIN_EXE_tiny"));
    let output = tiny.stdin(file.reopen().unwrap()).output().unwrap();
    assert_eq!(output.stdout, b"= 42\n20\n= 22\n");
    assert_eq!(output.stderr, b"error: no function `absent` takes 2 arguments\n");
}
