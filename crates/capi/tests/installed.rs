//! The library as `install` leaves it, used from C and from Python.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use syn::{FnArg, Item, ReturnType, Type, Visibility};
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

fn in_c(ty: &Type) -> String {
    let name = match ty {
        Type::Ptr(pointer) => {
            let is_constant = matches!(pointer.mutability, syn::PointerMutability::Const(_));
            return format!("{} {}*", in_c(&pointer.elem), if is_constant { "const " } else { "" });
        }
        Type::Path(path) => path.path.segments[0].ident.to_string(),
        _ => panic!("C has no such type"),
    };
    match (name.strip_prefix("c_"), name.split_at(1)) {
        (Some(plain), _) => plain.to_owned(),
        (_, ("u", "size")) => "size_t".to_owned(),
        (_, ("u", bits)) => format!("uint{bits}_t"),
        (_, ("i", bits)) => format!("int{bits}_t"),
        _ => name,
    }
}

/// A C compiler refuses a second declaration of another type.
#[test]
fn the_header_declares_what_the_library_defines() {
    let (mut check, mut functions) = ("#include <downhaul.h>\n".to_owned(), 0);
    for entry in fs::read_dir(Path::new(HERE).join("src")).unwrap() {
        let source = fs::read_to_string(entry.unwrap().path()).unwrap();
        for item in syn::parse_file(&source).unwrap().items {
            match item {
                Item::Fn(it) if it.sig.abi.is_some() && matches!(it.vis, Visibility::Public(_)) => {
                    let types = it.sig.inputs.iter().map(|input| match input {
                        FnArg::Typed(input) => in_c(&input.ty),
                        FnArg::Receiver(_) => unreachable!(),
                    });
                    let types = types.reduce(|all, one| format!("{all}, {one}"));
                    let result = match &it.sig.output {
                        ReturnType::Default => "void".to_owned(),
                        ReturnType::Type(_, ty) => in_c(ty),
                    };
                    let (name, types) = (it.sig.ident, types.unwrap_or("void".to_owned()));
                    _ = writeln!(check, "__typeof__({name}) {name}; {result} {name}({types});");
                    functions += 1;
                }
                Item::Struct(it) if it.attrs.iter().any(|it| it.path().is_ident("repr")) => {
                    let fields = it.fields.iter();
                    let fields = fields.map(|it| (in_c(&it.ty), it.ident.as_ref().unwrap()));
                    let declared: String =
                        fields.clone().map(|it| format!("{} {};", it.0, it.1)).collect();
                    let name = it.ident;
                    _ = writeln!(check, "typedef struct {{ {declared} }} Rust{name};");
                    for (ty, field) in fields {
                        _ = writeln!(
                            check,
                            "_Static_assert(offsetof({name}, {field}) == offsetof(Rust{name}, {field})
                               && _Generic((({name} *)0)->{field}, {ty}: 1), \"{field}\");"
                        );
                    }
                }
                _ => {}
            }
        }
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("check.c"), check).unwrap();
    shell(&folder, &format!("{CC} -fsyntax-only check.c $(pkg-config --cflags downhaul)"));
    let declared = shell(&folder, "grep -c 'downhaul_[a-z_]*(' \"$HERE/include/downhaul.h\"");
    assert_eq!(declared.trim(), functions.to_string());
}
