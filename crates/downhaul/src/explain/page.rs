//! The page's HTML. All text from the module passes through `encode_text`, and none goes into an
//! attribute or the script.
//!
//! What can be clicked has `data-from`: the IR instructions that it stands for. A line also has
//! `data-folded`: those that have no line of their own in its column, and that it took in.

use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};

use basis::{OptLevel, Stage};
use codegen::explain::{Explanation, Line};
use cranelift_entity::EntityRef;
use html_escape::encode_text;
use ir::{BlockId, Body, Op, ValueKind};
use mir::Base;

use super::graph::{self, numbers};
use super::source::Source;
use crate::abi::{Extension, Layout, Part, Place, Value};

/// A chain of instructions that leave no code can be as long as the function.
const MOST_FOLDED: usize = 16;

pub(super) struct Page<'a> {
    pub name: &'a str,
    pub level: OptLevel,
    pub body: &'a Body,
    pub source: &'a Source,
    /// The input, if `body` is what the IR optimiser has made of it.
    pub before: Option<(&'a Body, &'a Source)>,
    pub explanation: &'a Explanation,
    pub layout: &'a Layout,
}

impl Display for Page<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (name, target) = (encode_text(self.name), encode_text(&self.layout.target));
        writeln!(f, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">")?;
        writeln!(f, r#"<meta name="viewport" content="width=device-width">"#)?;
        writeln!(f, "<title>@{name}</title>\n<style>\n{}</style>", include_str!("page.css"))?;
        writeln!(f, "<header><h1>@{name}</h1><span>{target} -{:?}</span>", self.level)?;
        writeln!(
            f,
            "<span>Click an instruction to follow it. ↑ ↓ step, Esc clears.</span></header>"
        )?;

        writeln!(f, "<main>")?;
        let lines = ir_lines(self.body, self.source, |index| Some(index as u32));
        match self.before {
            None => self.column(f, ("ir", "IR", true), &lines)?,
            Some((body, source)) => {
                // A line of text stands for the last instruction that has been made of it.
                let made: HashMap<_, _> = self.body.text_offsets.iter().zip(0..).collect();
                let origin = |index| made.get(body.text_offsets.get(index)?).copied();
                self.column(f, ("ir", "IR", true), &ir_lines(body, source, origin))?;
                self.column(f, ("optimize-ir", "optimize-ir", true), &lines)?;
            }
        }
        for (stage, lines) in &self.explanation.stages {
            // These differ least from the column that follows them.
            let is_open = !matches!(
                stage,
                Stage::IrTranslator | Stage::Improve | Stage::RegBankSelect | Stage::PrologEpilog
            );
            self.column(f, (stage.name(), stage.name(), is_open), lines)?;
        }
        self.column(f, ("assembly", "assembly", true), &self.explanation.assembly)?;

        writeln!(f, "</main>\n<aside>\n<section id=\"graph\"><h2>Control flow</h2><div>")?;
        graph::draw(f, self.body, &self.source.labels)?;
        writeln!(f, "</div></section>")?;
        self.frame(f)?;
        self.arguments(f)?;
        writeln!(f, "</aside>\n<script>\n{}</script>\n</html>", include_str!("page.js"))
    }
}

fn ir_lines(body: &Body, source: &Source, origin: impl Fn(usize) -> Option<u32>) -> Vec<Line> {
    let mut lines = vec![Line { text: source.header.clone(), origin: Some(Explanation::ENTRY) }];
    for (block, label) in source.labels.iter().enumerate() {
        lines.push(Line { text: format!("{label}:"), origin: None });
        lines.extend(body.block(BlockId::new(block)).map(|index| Line {
            text: format!("  {}", source.instructions[index]),
            origin: origin(index),
        }));
    }
    lines.push(Line { text: "}".to_owned(), origin: None });
    lines
}

impl Page<'_> {
    /// For each IR instruction, its operands that have none of `lines`, and so on through theirs.
    fn folded(&self, lines: &[Line]) -> Vec<Vec<u32>> {
        let instructions = &self.body.instructions;
        let mut has_line = vec![false; instructions.len()];
        for origin in
            lines.iter().filter_map(|line| line.origin).filter(|&it| it != Explanation::ENTRY)
        {
            has_line[origin as usize] = true;
        }
        let mut silent = vec![None; self.body.local_types.len()];
        for (index, instruction) in instructions.iter().enumerate() {
            if let Some(local) = silent.get_mut(instruction.result as usize) {
                *local = Some(index as u32).filter(|_| !has_line[index]);
            }
        }
        let of = |user: u32| {
            let (mut found, mut next) = (vec![user], 0);
            while let Some(&index) = found.get(next) {
                next += 1;
                // A PHI is a block's parameter, and its inputs are computed elsewhere.
                let op = &instructions[index as usize].op;
                self.body.for_each_operand(op, |value| {
                    if let ValueKind::Local(local) = value.kind()
                        && let Some(input) = silent[local as usize]
                        && !matches!(op, Op::Phi(_))
                        && found.len() <= MOST_FOLDED
                        && !found.contains(&input)
                    {
                        found.push(input);
                    }
                });
            }
            found.split_off(1)
        };
        (0..instructions.len() as u32).map(of).collect()
    }

    fn column(
        &self,
        f: &mut Formatter,
        (id, title, is_open): (&str, &str, bool),
        lines: &[Line],
    ) -> fmt::Result {
        let folded = self.folded(lines);
        writeln!(
            f,
            r#"<section id="{id}"><h2><button aria-expanded="{is_open}">{title}</button></h2><div>"#
        )?;
        for line in lines {
            write!(f, "<p")?;
            if let Some(origin) = line.origin {
                write!(f, r#" data-from="{}""#, numbers([origin]))?;
                if let Some(folded) = folded.get(origin as usize).filter(|all| !all.is_empty()) {
                    write!(f, r#" data-folded="{}""#, numbers(folded.iter().copied()))?;
                }
            }
            writeln!(f, ">{}</p>", encode_text(&line.text))?;
        }
        writeln!(f, "</div></section>")
    }

    fn frame(&self, f: &mut Formatter) -> fmt::Result {
        let bytes = self.explanation.frame_bytes;
        writeln!(f, r#"<section id="frame"><h2>Stack frame, {bytes} bytes</h2><div><table>"#)?;
        for area in &self.explanation.frame {
            let base = match area.place.0 {
                Base::StackPointer => "sp",
                Base::FramePointer => "fp",
                Base::BasePointer => "base",
            };
            let first = area.origins.first().map(|&origin| origin as usize);
            let is_alloca = |&index: &usize| {
                self.body
                    .instructions
                    .get(index)
                    .is_some_and(|it| matches!(it.op, Op::Alloca { .. }))
            };
            let alloca = first.filter(is_alloca).map(|index| &self.source.instructions[index]);
            let local = alloca.and_then(|text| text.split_once('=')).map_or("", |(name, _)| name);
            write!(f, r#"<tr data-from="{}">"#, numbers(area.origins.iter().copied()))?;
            write!(
                f,
                r#"<th>{base}{:+}<td class="box">{} {}"#,
                area.place.1,
                area.name,
                encode_text(local)
            )?;
            writeln!(f, "<td>{} bytes", area.bytes)?;
        }
        writeln!(f, "</table></div></section>")
    }

    fn arguments(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, r#"<section id="arguments"><h2>Arguments and result</h2><div><table>"#)?;
        let mut row = |name: &str, value: &Value, origins: &str| {
            write!(f, r#"<tr data-from="{origins}"><th>{name}<td>{}<td>"#, encode_text(&value.ty))?;
            for part in &value.parts {
                write!(
                    f,
                    r#"<span class="box">{}</span> "#,
                    describe(part, value.parts.len() > 1)
                )?;
            }
            writeln!(f)
        };
        let entry = numbers([Explanation::ENTRY]);
        if let Some(pointer) = &self.layout.result_pointer {
            row("result's address", pointer, &entry)?;
        }
        for (index, argument) in self.layout.arguments.iter().enumerate() {
            row(&format!("argument {index}"), argument, &entry)?;
        }
        let returns =
            (0..).zip(&self.body.instructions).filter(|(_, it)| matches!(it.op, Op::Return(_)));
        row("result", &self.layout.result, &numbers(returns.map(|(index, _)| index)))?;
        writeln!(f, "</table></div></section>")
    }
}

fn describe(part: &Part, is_one_of_several: bool) -> String {
    let place = match &part.place {
        Place::Register(name) => name.clone(),
        Place::Stack(offset) => format!("incoming+{offset}"),
        Place::KernelSegment(offset) => format!("kernarg+{offset}"),
    };
    let notes = [
        is_one_of_several.then(|| format!("bytes {}..{}", part.offset, part.offset + part.bytes)),
        part.extension.map(|extension| match extension {
            Extension::Zero => "zeroext".to_owned(),
            Extension::Sign => "signext".to_owned(),
            Extension::Top => "in the top bits".to_owned(),
        }),
        part.indirect.then(|| "points to a copy".to_owned()),
        part.reshaped.as_ref().map(|shape| format!("as {}", encode_text(shape))),
    ];
    notes.into_iter().flatten().fold(place, |text, note| format!("{text} <small>{note}</small>"))
}
