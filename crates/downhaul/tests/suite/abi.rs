//! `downhaul abi`: the manual's examples, modules, and refusals.

use std::fs;
use std::process::Command;

use libtest_mimic::Trial;
use xtask::{Target, project};

use crate::process::{DOWNHAUL, Run, expect_same, text};
use crate::{Outcome, named, trials_of};

pub fn trials() -> Vec<Trial> {
    let tests = named![
        prints_what_the_manual_shows,
        reads_a_function_that_clang_has_lowered,
        swaps_the_halves_of_a_pair_on_big_endian,
        shows_that_a_struct_tail_is_left_justified,
        says_what_is_wrong,
    ];
    trials_of("abi", &tests)
}

fn abi(arguments: &[&str]) -> Command {
    let mut command = Command::new(DOWNHAUL);
    command.arg("abi").args(arguments);
    command
}

fn prints_what_the_manual_shows() -> Outcome {
    let manual = fs::read_to_string(project().join("docs/abi.md"))?;
    let examples: Vec<_> = manual.split("```console\n$ downhaul ").skip(1).collect();
    assert_eq!(examples.len(), 3);
    for example in examples {
        let (arguments, rest) = example.split_once('\n').ok_or("an example has no output")?;
        let printed =
            Command::new("sh").args(["-c", &format!("\"$0\" {arguments}"), DOWNHAUL]).succeed()?;
        expect_same(
            ("manual", rest.split("```").next().unwrap_or(rest)),
            ("actual", &text(&printed)),
        )?;
    }
    Ok(())
}

fn reads_a_function_that_clang_has_lowered() -> Outcome {
    let folder = tempfile::tempdir()?;
    let (source, module) = (folder.path().join("draw.c"), folder.path().join("draw.bc"));
    fs::write(
        &source,
        "struct p { int x, y, z; }; double draw(int a, int b, struct p p) { return p.z; }",
    )?;
    Target::named("armv7")
        .ok_or("no target")?
        .clang()
        .arg(&source)
        .arg("-o")
        .arg(&module)
        .succeed()?;
    let printed = text(&abi(&["--function", "draw"]).arg(&module).succeed()?);
    let words = printed.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        words.contains("[3 x i32] r2 bytes 0..4 r3 bytes 4..8 [sp+0] bytes 8..12 result double d0"),
        "{printed}"
    );
    Ok(())
}

fn swaps_the_halves_of_a_pair_on_big_endian() -> Outcome {
    let first_part = |triple: &str| -> Outcome<_> {
        let mut options = downhaul::Options::default();
        options.triple = Some(triple.to_owned());
        let part =
            downhaul::abi::of_signature("void (i40)", &options)?.arguments[0].parts[0].clone();
        Ok((part.place, part.bytes))
    };
    let r0 = downhaul::abi::Place::Register("r0".to_owned());
    assert_eq!(first_part("armv7-linux-gnueabi")?, (r0.clone(), 4));
    assert_eq!(first_part("armebv7-linux-gnueabi")?, (r0, 1));
    Ok(())
}

fn shows_that_a_struct_tail_is_left_justified() -> Outcome {
    for (target, is_at_top) in [("mips-linux-gnu", true), ("mipsel-linux-gnu", false)] {
        let printed = text(&abi(&["void (i24 inreg)", "--target", target]).succeed()?);
        assert_eq!(printed.contains("top"), is_at_top, "{printed}");
    }
    Ok(())
}

fn says_what_is_wrong() -> Outcome {
    let example = project().join("examples/hello.ll").display().to_string();
    let cases: [(&[&str], &str); 4] = [
        (&["void (i32,"], "<signature>:1:11"),
        (&["x86_regcallcc void ()", "--target", "mips-linux-gnu"], "x86_regcallcc"),
        (&[&example], "--function"),
        (&[&example, "--function", "mai"], "it has `@main`"),
    ];
    for (arguments, wanted) in cases {
        let output = abi(arguments).finish()?;
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
        assert!(text(&output.stderr).contains(wanted), "{}", text(&output.stderr));
    }
    Ok(())
}
