//! Turns a buffer into a [`Function`]: sizes the fragments, then resolves all that waited for them.
//!
//! 1. Waiting literals become an island, and relaxation sizes the fragments.
//! 2. The bytes are copied once, with each fragment written in its place. From here on a position
//!    has its final offset.
//! 3. Distances to labels are patched in.
//! 4. Jump tables, the exception table and the unwind data are appended as further [`Part`]s, and
//!    fixups get offsets within their parts.

use std::mem;

use rustc_hash::FxHashMap;

use super::buffer::PendingFixup;
use super::function::{Function, Listing, Rare};
use super::patches::Patching;
use super::relax::{Branch, Fragment, FragmentKind, distance, relax};
use super::shrinking::run_at;
use super::tables::JumpEntry;
use super::{CodeBuffer, Position};
use crate::endian::Endian;
use crate::error::Error;
use crate::fixup::{Field, Fixup, FixupKind, Part, Target, Wanted};
use crate::model::{Addends, Model};
use crate::symbol::{Label, Symbol};
use crate::text::Text;
use crate::unwind::{
    CfiWriter, Ehabi, ExceptionTable, LsdaWriter, Site, UnwindStep, Unwinding, encode_ehabi,
};

/// Offsets and distances are 32 bits, with room to spare for tables.
const LARGEST_FUNCTION: usize = 1 << 30;

/// Memory that finishing reuses.
#[derive(Default)]
pub(super) struct Scratch {
    text: Text,
    bytes: Vec<u8>,
    pub growth: Vec<u32>,
    pub run_starts: Vec<u32>,
    pub fixups: Vec<Fixup>,
    table_offsets: Vec<u32>,
    pub sites: Vec<Site>,
    pub opcodes: Vec<u8>,
    prologue: Vec<Ehabi>,
}

impl CodeBuffer {
    /// Ends the function. It gets a personality and an LSDA if `exceptions` has a personality.
    pub fn finish(&mut self, exceptions: Option<&ExceptionTable>) -> Result<Function, Error> {
        if self.holds_assembly && !self.start.listing {
            return Err(Error::Internal("inline assembly in a function with no listing".into()));
        }
        let exceptions = exceptions.filter(|table| table.personality().is_some());
        if !self.call_sites.is_empty() && (exceptions.is_none() || !self.start.unwinds) {
            return Err(Error::Internal("landing pads without unwind tables".into()));
        }
        let exceptions = exceptions.filter(|_| self.start.unwinds);
        self.place_island();
        if self.bytes.len() + self.most_growth as usize > LARGEST_FUNCTION {
            return Err(Error::Unsupported("a function's code is larger than 1 GiB".into()));
        }
        let windows = self.model.data.from_image.filter(|_| !self.regions.is_empty());
        let windows = windows.map(|address| (address, self.here()));
        let bounds = exceptions.filter(|_| windows.is_none()).map(|_| self.bounds());
        self.expand_fragments()?;
        self.patch_label_uses()?;

        let mut listing = Listing::default();
        let mut ends = [self.bytes.len() as u32; 4];
        self.scratch.fixups.clear();
        self.append_jump_tables(&mut listing)?;
        ends[Part::JumpTables as usize] = self.bytes.len() as u32;
        self.resolve_fixups()?;
        ends[Part::Exceptions as usize] = match windows {
            Some((address, end)) => {
                self.append_regions(address, (exceptions, end), &mut listing)?
            }
            None => self.append_unwind(exceptions.zip(bounds), &mut listing)?,
        };
        ends[Part::Unwind as usize] = self.bytes.len() as u32;

        let personality = exceptions.and_then(ExceptionTable::personality);
        Ok(Function {
            instruction_set: self.start.instruction_set,
            alignment: self.start.alignment,
            unwinds: self.start.unwinds,
            signs_with_b_key: self.signs_with_b_key,
            holds_assembly: self.holds_assembly,
            may_shrink: !self.runs.is_empty(),
            bytes: self.bytes.as_slice().into(),
            ends,
            fixups: self.scratch.fixups.as_slice().into(),
            rare: self.rare(listing, personality)?,
        })
    }

    /// Labels at the start and the end of the code. The listing of the first is written later.
    fn bounds(&mut self) -> (Label, Label) {
        let start = self.new_label();
        self.labels[start.0 as usize] = Position { offset: 0, fragments: 0 };
        (start, self.here())
    }

    pub(super) fn offset_of(&self, label: Label) -> Result<u32, Error> {
        Ok(bound(&self.labels, label)?.resolve(&self.scratch.growth))
    }

    /// Replaces the bytes and the text with those that have the fragments in them. While that goes
    /// on the buffer has no fragments, so the positions that branches record are already final.
    fn expand_fragments(&mut self) -> Result<(), Error> {
        for fragment in &self.fragments {
            if let FragmentKind::Branch { target, .. } = fragment.kind {
                bound(&self.labels, target)?;
            }
        }
        relax(&mut self.fragments, &self.labels, &mut self.scratch.growth, !self.holds_assembly);
        self.place_runs();
        if self.fragments.is_empty() {
            return Ok(());
        }
        let fragments = mem::take(&mut self.fragments);
        let bytes = mem::replace(&mut self.bytes, mem::take(&mut self.scratch.bytes));
        let text = mem::replace(&mut self.text, mem::take(&mut self.scratch.text));
        self.bytes.clear();
        self.text.0.clear();
        let (fixups, edges) = (self.fixups.len(), self.data_edges.len());
        let (mut copied, mut text_copied) = (0, 0);
        for fragment in &fragments {
            self.bytes.extend_from_slice(&bytes[copied..fragment.offset as usize]);
            copied = fragment.offset as usize;
            if self.start.listing {
                self.text.0.extend_from_slice(&text.0[text_copied..fragment.text_offset]);
                text_copied = fragment.text_offset;
            }
            self.expand(fragment)?;
        }
        self.bytes.extend_from_slice(&bytes[copied..]);
        self.text.0.extend_from_slice(&text.0[text_copied..]);
        if self.fixups.len() > fixups {
            self.fixups.sort_by_key(|each| each.position.resolve(&self.scratch.growth));
        }
        if self.data_edges.len() > edges {
            self.data_edges.sort_by_key(|edge| edge.resolve(&self.scratch.growth));
        }
        (self.fragments, self.scratch.bytes, self.scratch.text) = (fragments, bytes, text);
        Ok(())
    }

    #[inline]
    fn expand(&mut self, fragment: &Fragment) -> Result<(), Error> {
        let start = self.bytes.len();
        let end = start + fragment.size as usize;
        let FragmentKind::Branch { kind, target, operand, form, .. } = fragment.kind else {
            self.bytes.resize(end, 0);
            (self.start.instruction_set.fill_with_nops)(
                &mut self.bytes[start..],
                self.model.endian,
            );
            return Ok(());
        };
        let form = usize::from(form);
        let distance = distance(start as u32, self.labels[target.0 as usize], &self.scratch.growth);
        if !kind.forms[form].reaches(distance) {
            let message = format!("a branch over {distance} bytes is out of the target's reach");
            return Err(Error::Unsupported(message));
        }
        (kind.encode)(self, Branch { form, target, distance: distance as i32, operand });
        if self.bytes.len() != end {
            return Err(Error::Internal(format!("form {form} of a branch has the wrong size")));
        }
        Ok(())
    }

    fn patch_label_uses(&mut self) -> Result<(), Error> {
        for label_use in &self.label_uses {
            let offset = label_use.position.resolve(&self.scratch.growth);
            let base = label_use.base.map_or(Ok(offset), |base| self.offset_of(base))?;
            let distance = i64::from(self.offset_of(label_use.label)?) - i64::from(base);
            let fits = label_use.field.write(
                &mut self.bytes[offset as usize..],
                distance,
                self.model.endian,
            );
            // With inline assembly the distances are not known here, and GNU `as` checks them.
            if !fits && !self.holds_assembly {
                return Err(too_far(distance));
            }
        }
        Ok(())
    }

    fn append_jump_tables(&mut self, listing: &mut Listing) -> Result<(), Error> {
        let start = self.bytes.len();
        let mut text = Text::default();
        self.scratch.table_offsets.clear();
        for index in 0..self.tables.jump_tables.len() {
            let (entry, targets) = self.tables.jump_tables[index].clone();
            let table = (self.bytes.len() - start).next_multiple_of(entry.size().into());
            self.bytes.resize(start + table, 0);
            self.scratch.table_offsets.push(table as u32);
            let symbol = Symbol::JumpTable(index as u32);
            if self.start.listing {
                writeln!(text, "\t.p2align {}\n{symbol}:", entry.size().ilog2());
            }
            for target in targets {
                let label = self.tables.targets[target];
                self.append_jump_entry(entry, label, self.bytes.len() - start, table)?;
                if self.start.listing {
                    text.push("\t");
                    entry.write_text(&mut text, symbol, label);
                    text.push("\n");
                }
            }
        }
        listing.jump_tables = text.0.into();
        Ok(())
    }

    /// Appends the entry at `offset` among the jump tables, of the table that starts at `table`.
    fn append_jump_entry(
        &mut self,
        entry: JumpEntry,
        label: Label,
        offset: usize,
        table: usize,
    ) -> Result<(), Error> {
        let target = self.offset_of(label)?;
        let field = self.bytes.len();
        self.model.endian.append(&mut self.bytes, entry.size(), 0);
        let (fixup, addend) = match entry {
            JumpEntry::Relocated { fixup, addend } => (fixup, addend.into()),
            JumpEntry::FromTable { size } => {
                let fixup =
                    self.model.data.relative(size).ok_or_else(|| {
                        Error::Internal(format!("no relative fixup of {size} bytes"))
                    })?;
                (fixup, (offset - table) as i64)
            }
            JumpEntry::FromLabel { base, addend, shift, size, signed } => {
                let distance = i64::from(target) - i64::from(self.offset_of(base)?);
                let kind = Patching::Data { size, shift, signed, addend };
                let fits = kind.write(&mut self.bytes[field..], distance, self.model.endian);
                return if fits { Ok(()) } else { Err(too_far(distance)) };
            }
        };
        self.scratch.fixups.push(Fixup {
            offset: offset as u32,
            kind: fixup.kind,
            part: Part::JumpTables,

            addend,
            target: Target::Code(target),
        });
        Ok(())
    }

    fn resolve_fixups(&mut self) -> Result<(), Error> {
        let first = self.scratch.fixups.len();
        for pending in &self.fixups {
            let PendingFixup { position, mut kind, symbol, mut addend, anchor } = *pending;
            let offset = position.resolve(&self.scratch.growth);
            if let Some(anchor) = anchor {
                addend += i64::from(offset) - i64::from(self.offset_of(anchor)?);
            }
            let target = match symbol {
                None => Target::None,
                Some(Symbol::Label(label)) => Target::Code(self.offset_of(label)?),
                Some(Symbol::JumpTable(index)) => {
                    Target::JumpTables(self.scratch.table_offsets[index as usize])
                }
                Some(symbol)
                    if !self.model.data.has_got
                        && kind.wanted == Wanted::GotEntry
                        && let Some(word) = Target::pointer_to(symbol) =>
                {
                    kind.wanted = Wanted::Address;
                    word
                }
                Some(symbol) => Target::Symbol(symbol),
            };
            if let Addends::InPlace { write, .. } = self.model.addends
                && matches!(kind.field, Field::Instruction(_))
                && symbol.is_some()
                && !write(kind, &mut self.bytes[offset as usize..], addend, self.model.endian)
            {
                let message = format!("addend {addend} does not fit {kind:?}");
                return Err(Error::Internal(message));
            }
            let part = Part::Code;
            self.scratch.fixups.push(Fixup { offset, kind, part, addend, target });
        }
        if let Addends::InPlace { pairs: pairs @ [_, ..], .. } = self.model.addends {
            pair_halves(&mut self.scratch.fixups[first..], pairs);
        }
        Ok(())
    }

    /// Appends the exception and unwind parts, and returns the offset between them.
    fn append_unwind(
        &mut self,
        exceptions: Option<(&ExceptionTable, (Label, Label))>,
        listing: &mut Listing,
    ) -> Result<u32, Error> {
        let start = self.bytes.len();
        let mut compact = None;
        if self.start.unwinds && matches!(self.model.unwinding, Unwinding::Ehabi) {
            let steps = || self.unwind_steps.iter().map(|&(_, step)| step);
            if steps().any(|step| matches!(step, UnwindStep::Save { .. })) {
                return Err(Error::Internal(
                    "EHABI can only restore registers that were pushed".into(),
                ));
            }
            self.scratch.prologue.clear();
            self.scratch.prologue.extend(steps().filter_map(Ehabi::of));
            compact = encode_ehabi(
                &self.scratch.prologue,
                exceptions.and_then(|(table, _)| table.personality()),
                self.model.endian,
                &mut self.scratch.opcodes,
                &mut self.bytes,
                &mut self.scratch.fixups,
            )?;
        }
        if let Some((table, bounds)) = exceptions {
            self.collect_sites(bounds)?;
            let Model { pointer_size, endian, unwinding, data, .. } = self.model;
            let mut writer = LsdaWriter::new(table, pointer_size, endian, unwinding);
            writer.may_shrink = data.has_pairs && (self.start.listing || !self.runs.is_empty());
            let Scratch { sites, opcodes, fixups, .. } = &mut self.scratch;
            writer.encode(sites, opcodes, &mut self.bytes, start, fixups)?;
            if self.start.listing {
                listing.lsda = writer.text(sites, bounds.0).0.into();
                self.text.0.splice(..0, format!("{}:\n", bounds.0).into_bytes());
            }
        }
        let between = self.bytes.len() as u32;
        if let Some(word) = compact {
            self.model.endian.append(&mut self.bytes, 4, word.into());
        }
        if let Unwinding::Dwarf(dwarf) = &self.model.unwinding {
            let mut writer =
                CfiWriter { dwarf, endian: self.model.endian, bytes: &mut self.bytes, reached: 0 };
            self.rules.start(self.model.entry);
            let Scratch { growth, run_starts, fixups, .. } = &mut self.scratch;
            for &(position, step) in &self.unwind_steps {
                let offset = position.resolve(growth);
                self.rules.follow(step, |rule| {
                    if run_at(run_starts, writer.reached) != run_at(run_starts, offset) {
                        fixups.extend(writer.advance_by_fixups(offset, between as usize));
                    }
                    writer.append(offset, rule);
                });
            }
        }
        Ok(between)
    }

    /// Covers all the code with sites, as a personality ends the program where it finds none.
    pub(super) fn collect_sites(&mut self, (first, last): (Label, Label)) -> Result<(), Error> {
        let mut sites = mem::take(&mut self.scratch.sites);
        sites.clear();
        let place = |label| Ok::<_, Error>((label, self.offset_of(label)?));
        let mut covered = place(first)?;
        // Inline assembly has no size here, so a gap that looks empty may hold some.
        let is_gap = |from: (Label, u32), to: (Label, u32)| from.1 < to.1 || self.holds_assembly;
        for site in &self.call_sites {
            let (start, end) = (place(site.start)?, place(site.end)?);
            if is_gap(covered, start) {
                sites.push(Site { start: covered, end: start, landing: None });
            }
            sites.push(Site { start, end, landing: Some((place(site.landing_pad)?, site.action)) });
            covered = end;
        }
        if is_gap(covered, place(last)?) {
            sites.push(Site { start: covered, end: place(last)?, landing: None });
        }
        self.scratch.sites = sites;
        Ok(())
    }

    fn rare(
        &self,
        mut listing: Listing,
        personality: Option<Symbol>,
    ) -> Result<Option<Box<Rare>>, Error> {
        if self.tables.constants.is_empty()
            && self.block_addresses.is_empty()
            && self.data_edges.is_empty()
            && self.origins.is_empty()
            && !self.start.listing
            && personality.is_none()
        {
            return Ok(None);
        }
        let growth = &self.scratch.growth;
        let blocks = self.block_addresses.iter();
        let blocks = blocks.map(|&(block, label)| Ok((block, self.offset_of(label)?, label.0)));
        let mut block_addresses = blocks.collect::<Result<Vec<_>, Error>>()?;
        block_addresses.sort_unstable();
        block_addresses.dedup_by_key(|address| address.0);
        listing.code = self.text.0.as_slice().into();
        listing.statements = self.statements.as_slice().into();
        listing.has_debug_rules = self.lists_debug_rules;
        Ok(Some(Box::new(Rare {
            constants: self.tables.constants.as_slice().into(),
            constant_bytes: self.tables.constant_bytes.as_slice().into(),
            block_addresses: block_addresses.into(),
            data_edges: self.data_edges.iter().map(|edge| edge.resolve(growth)).collect(),
            origins: self
                .origins
                .iter()
                .map(|&(at, origin)| (at.resolve(growth), origin))
                .collect(),
            listing: self.start.listing.then_some(listing),
            personality,
            stack_maps: None,
        })))
    }
}

impl Patching {
    fn write(self, code: &mut [u8], distance: i64, endian: Endian) -> bool {
        match self {
            Self::Instruction(patch) => patch(code, distance, endian),
            Self::Data { size, shift, signed, addend } => {
                let value = (distance + i64::from(addend)) >> shift;
                endian.write(&mut code[..size.into()], value as u64);
                let spare = 64 - 8 * u32::from(size);
                let kept = value << spare;
                value == if signed { kept >> spare } else { (kept as u64 >> spare) as i64 }
            }
        }
    }
}

#[inline]
fn bound(labels: &[Position], label: Label) -> Result<Position, Error> {
    match labels[label.0 as usize] {
        Position::UNBOUND => Err(Error::Internal(format!("label {} is never bound", label.0))),
        position => Ok(position),
    }
}

fn too_far(distance: i64) -> Error {
    Error::Unsupported(format!("a label {distance} bytes away is out of the target's reach"))
}

/// Moves each high half directly before a low half with the same symbol and addend: the next one,
/// or failing that the last. A linker needs the low half to know the whole addend.
fn pair_halves(fixups: &mut [Fixup], pairs: &[(FixupKind, FixupKind)]) {
    let low_of = |high: &Fixup| {
        let pair = pairs.iter().find(|pair| pair.0 == high.kind)?;
        Some((pair.1, high.target, high.addend))
    };
    let key = |low: &Fixup| (low.kind, low.target, low.addend);
    let is_paired = |index: usize| {
        low_of(&fixups[index]).is_none_or(|low| fixups.get(index + 1).map(key) == Some(low))
    };
    if (0..fixups.len()).all(is_paired) {
        return;
    }
    let indexed = fixups.iter().enumerate();
    let mut lows: FxHashMap<_, _> = indexed.clone().map(|(index, low)| (key(low), index)).collect();
    let mut order = Vec::with_capacity(fixups.len());
    for (index, fixup) in indexed.rev() {
        lows.insert(key(fixup), index);
        let low = low_of(fixup).and_then(|low| lows.get(&low));
        order.push((low.map_or((index, usize::MAX), |&low| (low, index)), *fixup));
    }
    order.sort_unstable_by_key(|&(rank, _)| rank);
    for (slot, (_, fixup)) in fixups.iter_mut().zip(order) {
        *slot = fixup;
    }
}
