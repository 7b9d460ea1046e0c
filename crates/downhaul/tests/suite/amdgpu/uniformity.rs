//! No value that LLVM's uniformity analysis calls divergent may be in a scalar register.
//!
//! MIR has no names from the IR. So each such value is stored right after its definition, to an address
//! that numbers it, and the printed MIR says the class of what each of those stores reads.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::Outcome;
use crate::process::{Run, downhaul, text};

/// The type of a scalar that an instruction gives, where it is plain from the text.
fn type_of(definition: &str) -> Option<&'static str> {
    const TYPES: [&str; 13] = [
        "i1",
        "i8",
        "i16",
        "i32",
        "i64",
        "half",
        "float",
        "double",
        "ptr addrspace(1)",
        "ptr addrspace(3)",
        "ptr addrspace(4)",
        "ptr addrspace(5)",
        "ptr",
    ];
    let opcode = definition.split(' ').next()?;
    let rest = match opcode {
        _ if definition.contains(['<', '{']) || matches!(opcode, "extractvalue" | "cmpxchg") => {
            return None;
        }
        "icmp" | "fcmp" => return Some("i1"),
        "select" | "getelementptr" | "atomicrmw" => definition.split(", ").nth(1)?,
        _ => definition
            .rsplit_once(" to ")
            .filter(|it| !it.0.contains("cast ("))
            .map_or(definition, |it| it.1),
    };
    let rest = format!(" {} ", rest.split("range(").last()?.replace(',', " "));
    TYPES
        .into_iter()
        .filter_map(|ty| Some((rest.find(&format!(" {ty} "))?, ty)))
        .min_by_key(|it| it.0)
        .map(|it| it.1)
}

/// Each with its function. In a cycle that lanes may enter apart, LLVM assumes that every value is
/// divergent. What is only computed there from uniform values may share a register with one outside.
fn divergent_values(report: &str) -> HashSet<(&str, &str)> {
    let (mut divergent, mut computed, mut assumed) = (HashSet::new(), Vec::new(), HashSet::new());
    let (mut function, mut heading) = ("", "");
    for line in report.lines() {
        if let Some(name) = line.strip_prefix("UniformityInfo for function '") {
            function = name.trim_end_matches("':");
        } else if line.starts_with("CYCLES")
            || line.starts_with("TEMPORAL")
            || line.starts_with("BLOCK")
        {
            heading = line;
        } else if heading == "CYCLES ASSUMED DIVERGENT:" {
            assumed.extend(line.split([' ', '(', ')']).map(|block| (function, block)));
        } else if let Some((name, definition)) =
            line.trim().strip_prefix("DIVERGENT:").and_then(|it| it.split_once(" = "))
        {
            divergent.insert((function, name.trim()));
            let has_effect = ["phi ", "load ", "atomicrmw ", "cmpxchg "]
                .iter()
                .any(|it| definition.starts_with(it));
            let calls = definition.contains("call ")
                && (definition.contains("amdgcn") || !definition.contains("@llvm."));
            if !has_effect
                && !calls
                && assumed.contains(&(function, heading.trim_start_matches("BLOCK ")))
            {
                computed.push((function, name.trim(), definition));
            }
        }
    }
    while let Some(at) = computed.iter().position(|&(function, _, definition)| {
        definition.split([' ', ',', ')']).all(|word| !divergent.contains(&(function, word)))
    }) {
        let (function, name, _) = computed.swap_remove(at);
        divergent.remove(&(function, name));
    }
    divergent
}

pub fn check(module: &Path, folder: &Path) -> Outcome {
    let output = Command::new("opt-22")
        .args(["-passes=print<uniformity>", "-S", "-o", "-"])
        .arg(module)
        .finish()?;
    let report = text(&output.stderr);
    let (divergent, mut function) = (divergent_values(&report), "");

    let (mut marked, mut stores, mut values, source) =
        (String::new(), String::new(), Vec::new(), text(&output.stdout));
    for line in source.lines() {
        if line.starts_with("define") {
            function =
                line.split_once('@').and_then(|it| it.1.split_once('(')).map_or("", |it| it.0);
        }
        if !line.contains(" = phi ") {
            marked += &std::mem::take(&mut stores);
        }
        marked += &format!("{line}\n");
        if let Some((name, definition)) =
            line.trim().split_once(" = ").filter(|it| divergent.contains(&(function, it.0)))
            && let Some(ty) = type_of(definition)
        {
            stores += &format!(
                "  store volatile {ty} {name}, ptr addrspace(3) inttoptr (i32 {} to ptr addrspace(3))\n",
                FIRST + values.len()
            );
            values.push(format!("{} in @{function}", line.trim()));
        }
    }
    let path = folder.join("marked.ll");
    fs::write(&path, marked)?;
    let mir = text(
        &downhaul().args(["-O2", "-stop-after=regbankselect", "-o", "-"]).arg(path).succeed()?,
    );

    let (mut classes, mut number, mut seen) = (HashMap::new(), None, HashSet::new());
    for line in mir.lines() {
        let words: Vec<_> = line.split([' ', ',', '(', ')']).filter(|it| !it.is_empty()).collect();
        classes.extend(words.iter().filter_map(|word| word.split_once(':')));
        if let ([store, value, ..], Some(number)) = (&words[..], number.take())
            && store.contains(".volatile")
        {
            if classes.get(value).is_some_and(|class| class.starts_with("sgpr")) {
                return Err(format!(
                    "a divergent value is in a scalar register: {}",
                    values[number]
                )
                .into());
            }
            seen.insert(number);
        }
        number = words.iter().find_map(|word| {
            word.parse::<usize>().ok()?.checked_sub(FIRST).filter(|&it| it < values.len())
        });
    }
    if values.is_empty() || seen.len() < values.len() {
        return Err(
            format!("the MIR shows {} of {} divergent values", seen.len(), values.len()).into()
        );
    }
    Ok(())
}

/// Beyond what the offset of an access can hold.
const FIRST: usize = 70_000_000;
