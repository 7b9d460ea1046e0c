//! Whatever the verifier accepts is compiled or refused, with no panic and no internal error.
//!
//! The input is a module, then one byte that chooses the target, the level and the kind of output.

#![no_main]

use downhaul::{ErrorKind, FileType, OptLevel, Options, RelocationModel};

const TRIPLES: [&str; 15] = [
    "x86_64-linux-gnu",
    "i686-linux-gnu",
    "aarch64-linux-gnu",
    "armv7-linux-gnueabihf",
    "thumbv7-linux-gnueabihf",
    "armv5te-linux-gnueabi",
    "thumbv5te-linux-gnueabi",
    "thumbv7em-none-eabihf",
    "mips-linux-gnu",
    "mipsel-linux-gnu",
    "mips64-linux-gnuabi64",
    "mips64el-linux-gnuabi64",
    "riscv32-unknown-elf",
    "riscv64-linux-gnu",
    "amdgcn-amd-amdhsa",
];

fn options(choice: u8) -> Options {
    let has = |bit: u8| choice >> bit & 1 != 0;
    let mut options = Options::default();
    options.triple = Some(TRIPLES[usize::from(choice) % TRIPLES.len()].to_owned());
    if options.triple.as_ref().is_some_and(|it| it.starts_with("amdgcn")) {
        options.cpu = "gfx1100".to_owned();
    }
    options.opt_level = if has(3) { OptLevel::O2 } else { OptLevel::O0 };
    options.file_type = if has(4) { FileType::Assembly } else { FileType::Object };
    options.relocation_model = if has(5) { RelocationModel::Static } else { RelocationModel::Pic };
    options.verify_mir = true;
    options
}

libfuzzer_sys::fuzz_target!(
    // Random text must not reach an assembler, so none is found.
    // SAFETY: nothing else reads the environment while the fuzzer starts.
    init: unsafe { std::env::set_var("PATH", "/nonexistent") },
    |input: &[u8]| {
        if let Some((&choice, module)) = input.split_last()
            && let Err(error) = downhaul::compile(module, &options(choice))
        {
            assert_ne!(error.kind(), ErrorKind::Internal, "{}", error.report("input"));
            _ = error.report("input").to_string();
        }
    }
);

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, limit: usize, seed: u32| {
    let mut rng = fastrand::Rng::with_seed(seed.into());
    let changed =
        data[..size].split_last().filter(|_| rng.u8(..5) != 0).and_then(|(&choice, module)| {
            let mut bytes =
                downhaul_fuzz::words::replace(str::from_utf8(module).ok()?, &mut rng)?.into_bytes();
            bytes.push(if rng.bool() { choice } else { rng.u8(..) });
            Some(bytes).filter(|bytes| bytes.len() <= limit)
        });
    match changed {
        Some(bytes) => {
            data[..bytes.len()].copy_from_slice(&bytes);
            bytes.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, limit),
    }
});
