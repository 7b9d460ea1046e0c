//! `downhaul abi`: where a signature's values go, as a table or as JSON.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command};
use downhaul::abi::{self, Extension, Layout, Part, Place, Value};
use downhaul::{FloatAbi, Options};
use serde_json::json;

use crate::flags::{one_of, valued};
use crate::{Failure, files};

pub fn command() -> Command {
    Command::new("abi")
        .about("Show where a function's arguments and result travel")
        .defer(arguments)
}

fn arguments(command: Command) -> Command {
    command.args([
        Arg::new("input")
            .value_name("SIGNATURE|MODULE")
            .required(true)
            .help("An IR signature such as 'double (i32, i64)', or with --function a module"),
        valued("function", "NAME", "The function of the module"),
        valued(
            "target",
            "TRIPLE",
            "A target; give several to compare [default: the module's, or the host]",
        )
        .action(ArgAction::Append),
        valued("cpu", "CPU", "The CPU, as for -mcpu"),
        valued("features", "+A,-B", "Features, as for -mattr"),
        valued("target-abi", "ABI", "The ABI of RISC-V, such as lp64d"),
        valued("float-abi", "ABI", "How floats are passed")
            .value_parser(one_of(FloatAbi::NAMES.iter().copied())),
        Arg::new("json").long("json").action(ArgAction::SetTrue).help("Print JSON"),
    ])
}

pub fn run(matches: &ArgMatches) -> Result<(), Failure> {
    let text = |name| matches.get_one::<String>(name).cloned();
    let input = text("input").unwrap_or_default();
    let function = text("function");
    let module = function.as_ref().map(|_| files::read(&PathBuf::from(&input))).transpose()?;

    let mut options = Options::default();
    options.cpu = text("cpu").unwrap_or_default();
    options.features = text("features").unwrap_or_default();
    options.abi = text("target-abi").unwrap_or_default();
    options.float_abi = matches.get_one("float-abi").copied();
    let triples = matches
        .get_many::<String>("target")
        .map_or(vec![None], |all| all.cloned().map(Some).collect());
    let layouts = triples.into_iter().map(|triple| {
        options.triple = triple;
        let (layout, name) = match module.as_ref().zip(function.as_ref()) {
            Some((module, function)) => (abi::of_function(module, function, &options), &*input),
            None => (abi::of_signature(&input, &options), "<signature>"),
        };
        layout.map_err(|error| {
            let hint = if function.is_none() && PathBuf::from(&input).is_file() {
                "\n  = help: to read a module, name one of its functions with --function"
            } else {
                ""
            };
            Failure(format!("{}{hint}", error.report(name)))
        })
    });
    let layouts = layouts.collect::<Result<Vec<_>, _>>()?;
    let output = match matches.get_flag("json") {
        true => format!(
            "{:#}\n",
            json!({ "targets": layouts.iter().map(layout_json).collect::<Vec<_>>() })
        ),
        false => table(&layouts),
    };
    files::write("-".as_ref(), output.as_bytes())
}

fn extension_name(extension: Extension) -> &'static str {
    match extension {
        Extension::Sign => "signext",
        Extension::Top => "top",
        _ => "zeroext",
    }
}

fn layout_json(layout: &Layout) -> serde_json::Value {
    json!({
        "target": layout.target,
        "arguments": layout.arguments.iter().map(value_json).collect::<Vec<_>>(),
        "result": value_json(&layout.result),
        "result_pointer": layout.result_pointer.as_ref().map(value_json),
        "returned_pointer": layout.returned_pointer,
        "implicit": layout.implicit.as_ref().map(|(register, value)| json!({ "register": register, "value": value })),
        "stack_bytes": layout.stack_bytes,
        "callee_pops": layout.callee_pops,
    })
}

fn value_json(value: &Value) -> serde_json::Value {
    let parts = value.parts.iter().map(|part| {
        let mut described = json!({
            "offset": part.offset,
            "bytes": part.bytes,
            "register": match &part.place { Place::Register(name) => Some(name), _ => None },
            "stack": match part.place { Place::Stack(offset) => Some(offset), _ => None },
            "extension": part.extension.map(extension_name),
            "indirect": part.indirect,
            "reshaped": part.reshaped,
        });
        if part.scalable {
            described["scalable"] = true.into();
        }
        if let Place::KernelSegment(offset) = part.place {
            described["kernarg"] = offset.into();
        }
        described
    });
    json!({ "type": value.ty, "variadic": value.variadic, "parts": parts.collect::<Vec<_>>() })
}

/// A line for each part. Parts that follow each other in the value and on the stack share one.
fn part_lines(value: &Value) -> Vec<String> {
    let is_plain =
        |part: &Part| part.extension.is_none() && !part.indirect && part.reshaped.is_none();
    let runs = value.parts.chunk_by(|one, next| match (&one.place, &next.place) {
        (&Place::Stack(here), &Place::Stack(there))
        | (&Place::KernelSegment(here), &Place::KernelSegment(there)) => {
            let follows = one.offset + one.bytes == next.offset
                && u64::from(here) + one.bytes == u64::from(there);
            follows && is_plain(one) && is_plain(next)
        }
        _ => false,
    });
    let runs: Vec<_> = runs.collect();
    let line = |run: &&[Part]| {
        let (part, bytes) = (&run[0], run.iter().map(|part| part.bytes).sum::<u64>());
        let words = [
            Some(match &part.place {
                Place::Stack(offset) => format!("[sp+{offset}]"),
                Place::KernelSegment(offset) => format!("[kernarg+{offset}]"),
                Place::Register(name) => name.clone(),
                _ => String::new(),
            }),
            (runs.len() > 1).then(|| format!("bytes {}..{}", part.offset, part.offset + bytes)),
            (part.scalable && runs.len() > 1).then(|| "times vscale".to_owned()),
            part.extension.map(|extension| extension_name(extension).to_owned()),
            part.indirect.then(|| "points to a copy".to_owned()),
            part.reshaped.as_ref().map(|shape| format!("as {shape}")),
        ];
        words.into_iter().flatten().collect::<Vec<_>>().join("  ")
    };
    runs.iter().map(line).collect()
}

/// A row for each value, and a column for each target.
fn table(layouts: &[Layout]) -> String {
    let mut lines: Vec<Vec<String>> = Vec::new();
    let mut row = |name: &str, ty: &str, cell: &dyn Fn(&Layout) -> Vec<String>| {
        let cells: Vec<_> = layouts.iter().map(cell).collect();
        for line in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            let heads =
                [name, ty].map(|head| if line == 0 { head.to_owned() } else { String::new() });
            let rest = cells.iter().map(|cell| cell.get(line).cloned().unwrap_or_default());
            lines.push(heads.into_iter().chain(rest).collect());
        }
    };
    let or_nothing =
        |lines: Vec<String>| if lines.is_empty() { vec!["nothing".to_owned()] } else { lines };
    row("value", "type", &|layout| vec![layout.target.clone()]);
    row("hidden", "ptr", &|layout| layout.result_pointer.iter().flat_map(part_lines).collect());
    for (index, argument) in layouts[0].arguments.iter().enumerate() {
        let name = format!("{} {index}", if argument.variadic { "variadic" } else { "argument" });
        row(&name, &argument.ty, &|layout| or_nothing(part_lines(&layout.arguments[index])));
    }
    row("implicit", "", &|layout| {
        layout.implicit.iter().map(|(name, value)| format!("{name} = {value}")).collect()
    });
    row("result", &layouts[0].result.ty, &|layout| {
        let stored =
            layout.result_pointer.iter().map(|_| "stored at the hidden pointer".to_owned());
        let returned =
            layout.returned_pointer.iter().map(|name| format!("{name}  the pointer again"));
        or_nothing(stored.chain(part_lines(&layout.result)).chain(returned).collect())
    });
    row("stack", "", &|layout| match layout.callee_pops {
        0 => vec![format!("{} bytes", layout.stack_bytes)],
        pops => vec![format!("{} bytes, callee pops {pops}", layout.stack_bytes)],
    });

    let width =
        |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..layouts.len() + 2).map(width).collect();
    let padded = lines.iter().map(|line| {
        let cells = line.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}   "));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    });
    padded.collect()
}
