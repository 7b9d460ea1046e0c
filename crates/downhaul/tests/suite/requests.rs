//! Every name in LLVM's own lists of attributes and attachments has a row in Downhaul's tables.

use std::fs;
use std::process::Command;

use ir::Keyword;
use ir::metadata::Attachment;
use libtest_mimic::Trial;
use lower::requests::ATTRIBUTES;

use crate::cache::in_folder;
use crate::process::Run;
use crate::{Outcome, named, trials_of};

pub fn trials() -> Vec<Trial> {
    let tests = named![
        every_attribute_has_a_row,
        every_attribute_code_has_a_row,
        every_attachment_has_a_row,
        both_readers_give_cookies,
        a_front_ends_own_names_mean_nothing,
    ];
    trials_of("requests", &tests)
}

fn header(path: &str) -> Outcome<String> {
    let path = format!("/usr/include/llvm-22/llvm/{path}");
    Ok(fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"))?)
}

/// Fails unless there are about as many names as LLVM has, and each is known.
fn expect_rows<T: std::fmt::Debug>(
    names: impl Iterator<Item = T>,
    least: usize,
    has_row: impl Fn(&T) -> bool,
) -> Outcome {
    let (known, unknown): (Vec<_>, Vec<_>) = names.partition(has_row);
    assert!(
        unknown.is_empty() && known.len() >= least,
        "{} rows, lacking {unknown:?}",
        known.len()
    );
    Ok(())
}

fn every_attribute_has_a_row() -> Outcome {
    let definitions = header("IR/Attributes.td")?;
    let rows = definitions.split("\ndef ").filter_map(|definition| {
        let (class, rest) = definition.split_once("Attr<\"")?;
        let is_string = class.ends_with("Str") || class.ends_with("StrBool");
        Some((rest.split('"').next()?, is_string)).filter(|_| !class.contains("Rule"))
    });
    expect_rows(rows, 110, |&(name, is_string)| match is_string {
        true => ATTRIBUTES.iter().any(|row| row.name == name),
        false => Keyword::of_name(name.as_bytes()).is_some(),
    })
}

fn every_attribute_code_has_a_row() -> Outcome {
    let constants = header("Bitcode/LLVMBitCodes.h")?;
    let codes = constants.lines().filter_map(|line| {
        let (_, number) = line.trim().strip_prefix("ATTR_KIND_")?.split_once(" = ")?;
        number.trim_end_matches(',').parse().ok()
    });
    expect_rows(codes, 105, |&code| Keyword::of_code(code).is_some())
}

fn every_attachment_has_a_row() -> Outcome {
    let kinds = header("IR/FixedMetadataKinds.def")?;
    let names =
        kinds.split("\nLLVM_FIXED_MD_KIND(").skip(1).filter_map(|row| row.split('"').nth(1));
    expect_rows(names, 47, |name| Attachment::of_name(name.as_bytes()).is_some())
}

fn both_readers_give_cookies() -> Outcome {
    let module = r#"declare void @old() "dontcall-warn"
        define void @f() { call void @old(), !srcloc !1 ret void }
        !1 = !{i64 41, i64 42, i64 43, i64 44, i64 45, i64 46, i64 47}"#;
    in_folder("requests::bitcode", |folder| {
        fs::write(folder.join("in.ll"), module)?;
        let bitcode = Command::new("llvm-as-22").arg(folder.join("in.ll")).arg("-o=-").succeed()?;
        for input in [module.as_bytes(), &bitcode] {
            let output = downhaul::compile(input, &downhaul::Options::default())?;
            let [warning] = &output.warnings[..] else { return Err("not one warning".into()) };
            assert_eq!((warning.name(), warning.cookie()), ("attribute-warning", Some(41)));
        }
        Ok(())
    })
}

fn a_front_ends_own_names_mean_nothing() -> Outcome {
    let compile = |module: &str| downhaul::compile(module.as_bytes(), &Default::default());
    let marked = compile(
        r#"define void @f() "own.attribute"="1" !own.kind !0 { ret void, !own.kind !0 }
        !llvm.module.flags = !{!0}
        !own.list = !{!0}
        !0 = !{i32 1, !"own.flag", i32 1}"#,
    )?;
    assert_eq!(marked.bytes, compile("define void @f() { ret void }")?.bytes);
    assert!(marked.warnings.is_empty());
    Ok(())
}
