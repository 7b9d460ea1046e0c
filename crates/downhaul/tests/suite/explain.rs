//! The page that `downhaul explain` writes.

use std::fs;

use libtest_mimic::Trial;
use xtask::{TARGETS, project};

use crate::browser::Browser;
use crate::folder::Folder;
use crate::process::{Run, text};
use crate::{Outcome, named, trials_of};

pub fn trials() -> Vec<Trial> {
    let tests = named![
        in_a_browser,
        shows_the_code_that_is_compiled,
        reads_bitcode,
        shows_the_optimised_ir,
        refuses_what_has_no_body
    ];
    trials_of("explain", &tests)
}

fn with_sample() -> Outcome<Folder> {
    let folder = Folder::new()?;
    fs::copy(project().join("tests/explain/sample.ll"), folder.path().join("sample.ll"))?;
    Ok(folder)
}

/// One browser serves all, since it takes seconds to start.
fn in_a_browser() -> Outcome {
    let (folder, mut browser) = (with_sample()?, Browser::start()?);
    for (flags, check) in [
        (
            "--function scale -mtriple=x86_64-linux-gnu",
            follows_a_click as fn(&mut Browser) -> Outcome,
        ),
        ("--function clear -mtriple=mips-linux-gnu", follows_a_delay_slot),
        ("--function </script><i>&amp;", keeps_names_as_text),
    ] {
        folder.succeed(&format!("explain sample.ll {flags}"))?;
        browser.open(&folder.path().join("sample.html"))?;
        check(&mut browser)?;
    }
    Ok(())
}

fn mnemonics(page: &mut Browser, class: &str) -> Outcome<Vec<String>> {
    let lines = page.texts(&format!("#assembly .{class}"))?;
    Ok(lines.iter().filter_map(|line| line.split(' ').next().map(str::to_owned)).collect())
}

fn follows_a_click(page: &mut Browser) -> Outcome {
    const COLOUR: &str =
        "getComputedStyle(document.querySelector('#assembly .lit')).backgroundColor";
    assert_eq!(page.texts("[src], [href], .lit")?, [""; 0]);

    page.click("#ir p", "%product = mul")?;
    assert_eq!(page.texts("#ir .lit")?, ["%product = mul i32 %item, %factor"]);
    for (stage, _) in &downhaul::Stage::NAMES[1..] {
        let lit = page.texts(&format!("#{stage} .lit"))?;
        assert!(lit.iter().any(|line| line.contains("mul")) && lit.len() <= 3, "{stage}: {lit:?}");
    }
    assert_eq!(mnemonics(page, "lit")?.last().map(String::as_str), Some("imull"));
    assert_eq!(page.evaluate(COLOUR)?, "rgb(255, 228, 138)");
    assert_eq!(page.texts("#graph .lit text")?, ["loop"]);

    page.press("ArrowDown")?;
    assert_eq!(page.texts("#ir .lit")?, ["store volatile i32 %product, ptr %last"]);
    assert!(matches!(&page.texts("#frame .lit")?[..], [slot] if slot.contains("local %last")));

    // Backward, from the code of a branch to the comparison that it took in.
    page.click("#assembly p", "$1000")?;
    assert_eq!(page.texts("#ir .lit")?, ["br i1 %large, label %loop, label %done"]);
    assert_eq!(page.texts("#ir .folded")?, ["%large = icmp sgt i32 %product, 1000"]);

    page.click("#arguments tr", "result")?;
    assert_eq!(page.texts("#ir .lit")?, ["ret i32 %product"]);
    assert_eq!(page.texts("#arguments .box")?, ["rdi", "rsi", "rax"]);
    assert_eq!(page.texts("#graph .edge")?.len(), 3);
    assert_eq!(page.texts("#graph .back")?.len(), 1);

    let is_shown = "document.querySelector('#irtranslator p').checkVisibility()";
    assert_eq!(page.evaluate(is_shown)?, false);
    page.click("button", "irtranslator")?;
    assert_eq!(page.evaluate(is_shown)?, true);
    page.press("Escape")?;
    assert_eq!(page.texts(".lit, .folded")?, [""; 0]);
    Ok(())
}

/// The store comes after the return.
fn follows_a_delay_slot(page: &mut Browser) -> Outcome {
    page.click("#ir p", "store i32 0")?;
    assert_eq!(mnemonics(page, "lit")?, ["sw"]);
    let before = page.texts("#assembly p:has(+ .lit)")?;
    assert!(before[0].starts_with('j'), "{before:?}");
    Ok(())
}

fn keeps_names_as_text(page: &mut Browser) -> Outcome {
    assert_eq!(page.texts("h1, head title")?, ["@</script><i>&amp;"; 2]);
    assert_eq!(page.texts("i, b, u")?, [""; 0]);
    assert_eq!(page.texts("script")?.len(), 1);
    assert_eq!(page.texts("#graph text")?, ["\"<b>;\""]);
    page.click("#ir p", "call")?;
    assert!(page.texts("#assembly .lit")?.concat().contains("</script><i>&amp;"));
    Ok(())
}

fn shows_the_code_that_is_compiled() -> Outcome {
    let folder = Folder::new()?;
    let mnemonics = |lines: &str| -> Vec<String> {
        let words =
            lines.split('\t').skip(1).filter_map(|line| line.split([' ', '<', '\n']).next());
        words.filter(|word| !word.starts_with('.')).map(str::to_owned).collect()
    };
    for (target, level) in TARGETS.iter().flat_map(|target| [(target, "-O0"), (target, "-O2")]) {
        let flags = format!("hello.ll -o - {level} {}", target.ir_flags().join(" "));
        let page = text(&folder.succeed(&format!("explain --function main {flags}"))?);
        let code = text(&folder.succeed(&flags)?);
        let shown = mnemonics(page.split_once("id=\"assembly\"").ok_or("no column")?.1);
        assert!(shown.len() > 3);
        assert_eq!(shown, mnemonics(code.split_once("\nmain:").ok_or("no main")?.1), "{flags}");
    }
    Ok(())
}

fn shows_the_optimised_ir() -> Outcome {
    let folder = Folder::new()?;
    folder.write(
        "twice.ll",
        "define internal i32 @twice(i32 %x) {\n %y = mul i32 %x, 2\n ret i32 %y\n}",
    )?;
    let page = text(&folder.succeed("explain twice.ll --function twice -optimize-ir -o -")?);
    let (before, after) = page.split_once("id=\"optimize-ir\"").ok_or("no column")?;
    assert!(before.contains("= mul i32 %x, 2") && after.contains("= shl i32 "), "{after}");
    Ok(())
}

fn reads_bitcode() -> Outcome {
    let folder = with_sample()?;
    folder.command("llvm-as-22", "sample.ll").succeed()?;
    folder.succeed("explain sample.bc --function @scale -o page.html")?;
    assert!(text(&folder.read("page.html")?).contains("= mul i32 %5, %1<"));
    Ok(())
}

fn refuses_what_has_no_body() -> Outcome {
    let folder = Folder::new()?;
    assert!(folder.fail("explain hello.ll --function printf")?.contains("has no body"));
    assert!(folder.fail("explain hello.ll --function fi")?.contains("it has `@fib`"));
    assert_eq!(folder.names()?, ["hello.ll"]);
    Ok(())
}
