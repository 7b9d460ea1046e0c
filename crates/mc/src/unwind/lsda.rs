//! The language-specific data area, in the layout that GCC's personality routines read: a header,
//! call sites, actions, types (backwards from their base) and filters (forwards from it).
//!
//! A *site* is a range of code, with its landing pad and its first action. An *action* is a selector
//! and a link to the next, so pads whose clauses end alike share their last actions. A positive
//! selector is the id of a type, a negative one the place of a filter, and zero a cleanup.
//!
//! ```text
//! catch A, catch B     action 2: selector 1, then action 1
//! catch B              action 1: selector 2, and no more
//! ```

use rustc_hash::FxHashMap;

use super::scheme::{PointerEncoding, Unwinding};
use super::{append_sleb, append_uleb};
use crate::endian::Endian;
use crate::error::Error;
use crate::fixup::{DataFixup, Fixup, FixupKind, Part, Target, integer_directive};
use crate::symbol::{Label, Symbol};
use crate::text::{Indirect, Text};

const OMITTED: u8 = gimli::DW_EH_PE_omit.0;
const ULEB128: u8 = gimli::DW_EH_PE_uleb128.0;
const UDATA4: u8 = gimli::DW_EH_PE_udata4.0;
/// The platform decides what this means, and personalities ignore the encoding byte.
const EHABI_TYPE: DataFixup =
    DataFixup { kind: FixupKind::TYPE_INFO_4, spelling: ".word {}(target2)" };

/// A clause of a landing pad, which names types by the ids that [`ExceptionTable::add_type`] gave.
#[derive(Clone, Copy, Debug)]
pub enum Clause<'a> {
    Catch(u32),
    Filter(&'a [u32]),
}

/// What a landing pad handles. The default only cleans up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Action(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Selector {
    Cleanup,
    Catch(u32),
    /// An index into `filters`.
    Filter(u32),
}

/// A function's personality, types and actions. A worker keeps one, and clears it between functions.
#[derive(Debug, Default)]
pub struct ExceptionTable {
    personality: Option<Symbol>,
    types: Vec<Option<Symbol>>,
    /// Lists of type ids, each ended by a zero.
    filters: Vec<u32>,
    /// A selector and the action after it. `Action(n)` is the record at `n - 1`.
    records: Vec<(Selector, Action)>,
    actions: FxHashMap<(Selector, Action), Action>,
}

impl ExceptionTable {
    pub fn clear(&mut self) {
        self.personality = None;
        self.types.clear();
        self.filters.clear();
        self.records.clear();
        self.actions.clear();
    }

    /// Gives the function an LSDA, which this routine reads.
    pub fn set_personality(&mut self, personality: Symbol) {
        self.personality = Some(personality);
    }

    pub fn personality(&self) -> Option<Symbol> {
        self.personality
    }

    /// Gives the selector that a landing pad receives when it catches this type, which is the
    /// symbol of its description. `None` matches all.
    pub fn add_type(&mut self, description: Option<Symbol>) -> u32 {
        self.types.push(description);
        self.types.len() as u32
    }

    /// The action of a landing pad that tries `clauses` in order, and with `cleanup` is also
    /// entered when none matches.
    pub fn action(&mut self, clauses: &[Clause<'_>], cleanup: bool) -> Action {
        let mut next = Action::default();
        if cleanup && !clauses.is_empty() {
            next = self.record(Selector::Cleanup, next);
        }
        for clause in clauses.iter().rev() {
            let selector = match *clause {
                Clause::Catch(id) => Selector::Catch(id),
                Clause::Filter(ids) => {
                    let start = self.filters.len() as u32;
                    self.filters.extend(ids);
                    self.filters.push(0);
                    Selector::Filter(start)
                }
            };
            next = self.record(selector, next);
        }
        next
    }

    fn record(&mut self, selector: Selector, next: Action) -> Action {
        *self.actions.entry((selector, next)).or_insert_with(|| {
            self.records.push((selector, next));
            Action(self.records.len() as u32)
        })
    }
}

/// A range of code, by labels and their offsets, and where its exceptions go.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub start: (Label, u32),
    pub end: (Label, u32),
    pub landing: Option<((Label, u32), Action)>,
}

/// Writes one LSDA as bytes or as text.
pub(crate) struct LsdaWriter<'a> {
    /// A linker may shorten the code. Before version 2.41, GNU ld can mend only integers of a
    /// fixed size.
    pub may_shrink: bool,
    table: &'a ExceptionTable,
    endian: Endian,
    encoding: PointerEncoding,
    fixup: DataFixup,
    /// Under EHABI a filter lists references to types, and not their ids.
    filters_hold_types: bool,
    filter_ids: Vec<u8>,
    actions: Vec<u8>,
    /// One more than the offset in `actions` of each record.
    action_numbers: Vec<u32>,
}

impl<'a> LsdaWriter<'a> {
    pub fn new(
        table: &'a ExceptionTable,
        pointer_size: u8,
        endian: Endian,
        unwinding: Unwinding,
    ) -> Self {
        let (encoding, fixup) = match unwinding {
            Unwinding::Dwarf(dwarf) => (dwarf.types, dwarf.types.fixup(pointer_size)),
            Unwinding::Windows => (PointerEncoding::ABSOLUTE, DataFixup::absolute(pointer_size)),
            Unwinding::Ehabi => (PointerEncoding::ABSOLUTE, EHABI_TYPE),
        };
        let filters_hold_types = matches!(unwinding, Unwinding::Ehabi);
        let (mut filter_ids, mut filter_offsets) = (Vec::new(), Vec::new());
        for (index, &id) in table.filters.iter().enumerate() {
            if filters_hold_types {
                filter_offsets.push(index);
            } else {
                filter_offsets.push(filter_ids.len());
                append_uleb(&mut filter_ids, id.into());
            }
        }
        let (mut actions, mut action_numbers) = (Vec::new(), Vec::<u32>::new());
        for &(selector, next) in &table.records {
            action_numbers.push(actions.len() as u32 + 1);
            let selector = match selector {
                Selector::Cleanup => 0,
                Selector::Catch(id) => id.into(),
                Selector::Filter(index) => -1 - filter_offsets[index as usize] as i64,
            };
            append_sleb(&mut actions, selector);
            let link = next.0.checked_sub(1).map_or(0, |next| {
                i64::from(action_numbers[next as usize]) - 1 - actions.len() as i64
            });
            append_sleb(&mut actions, link);
        }
        Self {
            may_shrink: false,
            table,
            endian,
            encoding,
            fixup,
            filters_hold_types,
            filter_ids,
            actions,
            action_numbers,
        }
    }

    fn site_encoding(&self) -> u8 {
        if self.may_shrink { UDATA4 } else { ULEB128 }
    }

    fn has_types(&self) -> bool {
        !self.table.types.is_empty() || !self.table.filters.is_empty()
    }

    fn action_number(&self, action: Action) -> u32 {
        action.0.checked_sub(1).map_or(0, |index| self.action_numbers[index as usize])
    }

    fn types_before_base(&self) -> impl Iterator<Item = Option<Symbol>> {
        self.table.types.iter().rev().copied()
    }

    fn types_after_base(&self) -> impl Iterator<Item = Option<Symbol>> {
        let ids = self.table.filters.iter().filter(|_| self.filters_hold_types);
        ids.map(|&id| self.table.types[id.checked_sub(1)? as usize])
    }

    /// Appends the LSDA to `bytes`, in which the function's exception part begins at `part`.
    pub fn encode(
        &self,
        sites: &[Site],
        site_bytes: &mut Vec<u8>,
        bytes: &mut Vec<u8>,
        part: usize,
        fixups: &mut Vec<Fixup>,
    ) -> Result<(), Error> {
        site_bytes.clear();
        let first_fixup = fixups.len();
        for site in sites {
            let (pad, action) =
                site.landing.map_or((0, 0), |(pad, action)| (pad.1, self.action_number(action)));
            for ends @ [from, to] in [[0, site.start.1], [site.start.1, site.end.1], [0, pad]] {
                if !self.may_shrink {
                    append_uleb(site_bytes, (to - from).into());
                    continue;
                } else if from != to {
                    fixups.extend(Fixup::distance(Part::Exceptions, site_bytes.len(), 4, ends));
                }
                self.endian.append(site_bytes, 4, 0);
            }
            append_uleb(site_bytes, action.into());
        }
        let mut padding = 0;
        bytes.push(OMITTED);
        if self.has_types() {
            bytes.push(self.encoding.0);
            padding = self.append_types_offset(bytes, part, site_bytes.len());
        } else {
            bytes.push(OMITTED);
        }
        bytes.push(self.site_encoding());
        append_uleb(bytes, site_bytes.len() as u64);
        fixups[first_fixup..].iter_mut().for_each(|it| it.offset += (bytes.len() - part) as u32);
        bytes.extend_from_slice(site_bytes);
        bytes.extend_from_slice(&self.actions);
        bytes.resize(bytes.len() + padding, 0);
        for description in self.types_before_base().chain(self.types_after_base()) {
            if let Some(symbol) = description {
                fixups.push(Fixup {
                    offset: (bytes.len() - part) as u32,
                    kind: self.fixup.kind,
                    part: Part::Exceptions,

                    addend: 0,
                    target: self.target(symbol)?,
                });
            }
            self.endian.append(bytes, self.fixup.size(), 0);
        }
        bytes.extend_from_slice(&self.filter_ids);
        Ok(())
    }

    /// Appends the distance to the base of the types, which follow `sites` bytes of call sites.
    /// Gives the padding before the types.
    fn append_types_offset(&self, bytes: &mut Vec<u8>, part: usize, sites: usize) -> usize {
        let before_types = 1 + uleb_size(sites) + sites + self.actions.len();
        let unpadded = before_types + usize::from(self.fixup.size()) * self.table.types.len();
        // The field's size must not depend on the padding, so it allows for the longest.
        let width = uleb_size(unpadded + 3);
        let padding = (bytes.len() - part + width + before_types).wrapping_neg() % 4;
        for index in 0..width {
            let more = if index + 1 < width { 0x80 } else { 0 };
            bytes.push(((unpadded + padding) >> (7 * index)) as u8 & 0x7f | more);
        }
        padding
    }

    fn target(&self, symbol: Symbol) -> Result<Target, Error> {
        let word = Target::pointer_to(symbol);
        let word =
            word.ok_or_else(|| Error::Unsupported("a landing pad's type is not a global".into()))?;
        Ok(if self.encoding.is_indirect() { word } else { Target::Symbol(symbol) })
    }

    /// The LSDA as directives. `function` is a label at the start of the code.
    pub fn text(&self, sites: &[Site], function: Label) -> Text {
        let mut text = Text::default();
        if self.may_shrink {
            self.fixed_header(sites).iter().for_each(|byte| writeln!(text, "\t.byte {byte:#x}"));
        } else {
            self.measured_header(&mut text, function);
        }
        for &Site { start: (start, _), end: (end, _), landing } in sites {
            let (distances, between) =
                if self.may_shrink { (".4byte", "\n\t.uleb128") } else { (".uleb128", ",") };
            write!(text, "\t{distances} {start}-{function}, {end}-{start}, ");
            match landing {
                Some(((pad, _), action)) => {
                    writeln!(text, "{pad}-{function}{between} {}", self.action_number(action));
                }
                None => writeln!(text, "0{between} 0"),
            }
        }
        writeln!(text, "{function}_actions:");
        self.actions.iter().for_each(|byte| writeln!(text, "\t.byte {byte:#x}"));
        if self.has_types() {
            text.push("\t.p2align 2\n");
            self.types_before_base().for_each(|description| self.type_text(&mut text, description));
            writeln!(text, "{function}_types:");
            self.types_after_base().for_each(|description| self.type_text(&mut text, description));
            self.filter_ids.iter().for_each(|byte| writeln!(text, "\t.byte {byte:#x}"));
        }
        text
    }

    fn measured_header(&self, text: &mut Text, function: Label) {
        writeln!(text, "\t.byte {OMITTED:#x}");
        if self.has_types() {
            writeln!(text, "\t.byte {:#x}", self.encoding.0);
            writeln!(text, "\t.uleb128 {function}_types-{function}_header\n{function}_header:");
        } else {
            writeln!(text, "\t.byte {OMITTED:#x}");
        }
        writeln!(text, "\t.byte {:#x}", self.site_encoding());
        writeln!(text, "\t.uleb128 {function}_actions-{function}_sites\n{function}_sites:");
    }

    /// Where code shrinks, GNU as 2.40 takes no difference of labels in `.uleb128`.
    fn fixed_header(&self, sites: &[Site]) -> Vec<u8> {
        let action = |site: &Site| site.landing.map_or(0, |(_, action)| self.action_number(action));
        let size = sites.iter().map(|site| 3 * 4 + uleb_size(action(site) as usize)).sum();
        let mut bytes = vec![OMITTED];
        if self.has_types() {
            bytes.push(self.encoding.0);
            self.append_types_offset(&mut bytes, 0, size);
        } else {
            bytes.push(OMITTED);
        }
        bytes.push(self.site_encoding());
        append_uleb(&mut bytes, size as u64);
        bytes
    }

    fn type_text(&self, text: &mut Text, description: Option<Symbol>) {
        text.push("\t");
        match description {
            None => write!(text, "{} 0", integer_directive(self.fixup.size())),
            Some(symbol) if self.encoding.is_indirect() => {
                text.push_relocated(self.fixup, Indirect(symbol), 0, None);
            }
            Some(symbol) => text.push_relocated(self.fixup, symbol, 0, None),
        }
        text.push("\n");
    }
}

fn uleb_size(value: usize) -> usize {
    (value | 1).ilog2() as usize / 7 + 1
}
