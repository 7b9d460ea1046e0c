//! The library as `install` leaves it, used from C and from Python.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;

const HERE: &str = env!("CARGO_MANIFEST_DIR");
const CC: &str = "cc -std=c11 -Wall -Wextra -Werror";

/// Cargo builds no C library for a test. With the workspace's features, only this crate is left to
/// compile.
static PREFIX: LazyLock<&Path> = LazyLock::new(|| {
    let prefix = Path::new(concat!(env!("CARGO_TARGET_TMPDIR"), "/installed"));
    let builds = prefix.ancestors().nth(2).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(HERE).args(["build", "--quiet", "--workspace", "--lib", "--target-dir"]);
    assert!(cargo.arg(builds).status().unwrap().success());
    let mut install = Command::new(Path::new(HERE).join("install"));
    install.arg(prefix).arg(builds.join("debug"));
    assert!(install.status().unwrap().success());
    prefix
});

/// What a line of the shell prints. It must succeed.
fn shell(folder: &TempDir, line: &str) -> String {
    let mut shell = Command::new("sh");
    shell.args(["-ec", line]).current_dir(folder).env("HERE", HERE);
    shell.env("PKG_CONFIG_PATH", PREFIX.join("lib/pkgconfig"));
    let output = shell.env("LD_LIBRARY_PATH", PREFIX.join("lib")).output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_c_example_runs_with_either_library() {
    let folder = tempfile::tempdir().unwrap();
    let shared = "$(pkg-config --cflags --libs downhaul)";
    let fixed =
        "$(pkg-config --cflags --libs --static downhaul | sed s/-ldownhaul/-l:libdownhaul.a/)";
    for (flags, loads) in [(shared, "1"), (fixed, "0")] {
        shell(&folder, &format!("{CC} -s \"$HERE/../../examples/c/answer.c\" {flags}"));
        let printed = shell(&folder, "./a.out");
        assert!(printed.contains("answer:") && printed.ends_with("\n42\n"), "{printed}");
        assert_eq!(shell(&folder, "ldd a.out | grep -c libdownhaul.so.0 || true").trim(), loads);
    }
}

#[test]
fn each_function_keeps_its_contract() {
    let version = "-DVERSION=\\\"$(pkg-config --modversion downhaul)\\\"";
    let flags = "$(pkg-config --cflags --libs downhaul)";
    let line = format!("{CC} {version} \"$HERE/tests/contract.c\" {flags}; ./a.out");
    shell(&tempfile::tempdir().unwrap(), &line);
}

#[test]
fn python_runs_what_llvmlite_builds() {
    let line = "/usr/bin/python3 \"$HERE/../../examples/python/square.py\"";
    let printed = shell(&tempfile::tempdir().unwrap(), line);
    assert_eq!(printed, "2.25\nthe symbol `square` is already defined\n");
}

#[test]
fn the_header_is_what_cbindgen_makes() {
    let (here, mut made) = (Path::new(HERE), Vec::new());
    let builder = cbindgen::Builder::new().with_src(here.join("src/lib.rs"));
    let config = cbindgen::Config::from_file(here.join("cbindgen.toml")).unwrap();
    builder.with_config(config).generate().unwrap().write(&mut made);
    let header = here.join("include/downhaul.h");
    if std::env::var_os("DOWNHAUL_UPDATE").is_some() {
        fs::write(&header, &made).unwrap();
    }
    assert!(fs::read(header).unwrap() == made, "to rewrite the header, set DOWNHAUL_UPDATE=1");
}
