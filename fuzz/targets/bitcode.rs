//! The bitcode reader and the verifier give a module or an error, and never panic.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    _ = ir_bitcode::read(input).map(downhaul_fuzz::verify);
});
