fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=UNIT=c{}", char::from(b'm'));
}
