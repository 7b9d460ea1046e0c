//! Runs one of the targets under `fuzz/`, with seeds that are made from the project's own tests.

use std::fs;
use std::path::Path;
use std::process::Command;

use walkdir::WalkDir;
use xtask::{TARGETS, project};

use crate::{Result, cargo, run};

/// Longer inputs slow the fuzzer down, and find little more.
const LONGEST: usize = 16 << 10;

pub fn fuzz(target: &str, seconds: &str) -> Result {
    let corpus = project().join("fuzz/corpus").join(target);
    if !corpus.exists() {
        seed(target, &corpus)?;
    }
    // The code is safe Rust, so overflow checks and assertions take the place of a sanitizer.
    let mut command = cargo();
    command.args(["fuzz", "run", "--sanitizer=none", "--codegen-units=16"]);
    // The pipeline's inputs come from a mutator that knows IR, and tracing would only slow it.
    command.args((target == "pipeline").then_some("--no-trace-compares")).args([target, "--"]);
    command.args([format!("-max_total_time={seconds}"), format!("-max_len={LONGEST}")]);
    // Each further change makes valid IR rarer, and a slow input takes the time of many others.
    run(command.args(["-timeout=30", "-mutate_depth=2", "-entropic_scale_per_exec_time=1"]))
}

fn seed(target: &str, corpus: &Path) -> Result {
    let mut texts = Vec::new();
    for folder in ["examples", "tests", "crates/ir-text/tests", "crates/ir-bitcode/tests"] {
        for entry in WalkDir::new(project().join(folder)).sort_by_file_name() {
            texts.extend(as_text(entry?.path())?);
        }
    }
    let bitcode = texts.iter().filter_map(|text| assemble(text).transpose());
    let bitcode = bitcode.collect::<Result<Vec<_>>>()?;
    let seeds = match target {
        "text" => texts,
        "bitcode" => bitcode,
        // Each seed gets other options, from its last byte.
        "pipeline" => {
            let modules = texts.iter().flat_map(|text| [text; 3]).chain(&bitcode);
            let choices = (0..=u8::MAX).step_by(3).cycle();
            modules.zip(choices).map(|(module, choice)| [module, &[choice][..]].concat()).collect()
        }
        _ => return Err("the targets are `text`, `bitcode` and `pipeline`".into()),
    };
    fs::create_dir_all(corpus)?;
    for (number, seed) in seeds.iter().filter(|seed| seed.len() <= LONGEST).enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed)?;
    }
    Ok(())
}

/// The IR that a test's file holds. C for the debugger's tests brings debug metadata.
fn as_text(path: &Path) -> Result<Vec<Vec<u8>>> {
    Ok(match path.extension().and_then(|extension| extension.to_str()) {
        Some("ll") => vec![fs::read(path)?],
        Some("c") if path.starts_with(project().join("tests/debug")) => {
            vec![TARGETS[0].clang().args(["-S", "-O1", "-g", "-o", "-"]).arg(path).output()?.stdout]
        }
        _ => Vec::new(),
    })
}

/// `None` for a test that is malformed on purpose.
fn assemble(text: &[u8]) -> Result<Option<Vec<u8>>> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, text)?;
    let output = Command::new("llvm-as-22").arg(file.path()).args(["-o", "-"]).output()?;
    Ok(output.status.success().then_some(output.stdout))
}
