//! The specification of a crate's target, which says much that its bitcode does not.
//!
//! Asking costs a start of rustc, so the answer is kept until `cargo downhaul` next starts.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Map, Value};
use twox_hash::XxHash3_128;

use super::protocol;
use crate::{Failure, files, tools};

/// Only the keys whose values are not rustc's defaults. A host's, which has none that matter, is
/// empty.
#[derive(Default)]
pub struct Target(Map<String, Value>);

impl Target {
    pub fn named(name: &str, rustc: &OsStr, links: &Path) -> Result<Self, Failure> {
        let folder = links.join(protocol::TARGETS);
        let key = XxHash3_128::oneshot(&[rustc.as_encoded_bytes(), name.as_bytes()].join(&0));
        let kept = folder.join(format!("{key:032x}.json"));
        if let Some(keys) = fs::read(&kept).ok().and_then(|it| serde_json::from_slice(&it).ok()) {
            return Ok(Self(keys));
        }
        // Stable rustc has no other way to say, and compiles nothing here.
        let mut query = Command::new(rustc);
        query.env("RUSTC_BOOTSTRAP", "1");
        query.args(["-Zunstable-options", "--print=target-spec-json", "--target", name]);
        let answer = query.output().map_err(|error| tools::cannot_run(rustc, &error))?;
        let keys = serde_json::from_slice(&answer.stdout).map_err(|_| {
            let said = String::from_utf8_lossy(&answer.stderr);
            Failure(format!("error: rustc does not describe the target `{name}`\n{said}"))
        })?;
        _ = fs::create_dir_all(folder).map(|()| files::write(&kept, &answer.stdout));
        Ok(Self(keys))
    }

    /// Each key, with its value as an option would have it.
    pub fn settings(&self) -> impl Iterator<Item = (String, String)> {
        self.0.iter().filter_map(|(key, value)| {
            let text = match value {
                Value::String(text) => text.clone(),
                Value::Bool(switch) => switch.to_string(),
                Value::Array(list) => {
                    list.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
                }
                _ => return None,
            };
            Some((key.clone(), text))
        })
    }

    /// As LLVM spells it. `None` for the host.
    pub fn triple(&self) -> Option<&str> {
        self.0.get("llvm-target")?.as_str()
    }

    /// The one that rustc runs unless it is told of another.
    pub fn linker(&self) -> &str {
        let text = |key| self.0.get(key).and_then(Value::as_str);
        text("linker").unwrap_or(match text("linker-flavor") {
            Some("gnu" | "ld") => "ld",
            Some("gnu-lld" | "ld.lld") => "lld",
            _ => "cc",
        })
    }
}
