//! The attachments of a function and of its instructions.

use ir::debug::Source;
use ir::metadata::{Attachment, Item};
use ir::{AliasTag, AliasTags, Hint, Result, ValueKind};
use smallvec::SmallVec;

use super::Decoder;
use crate::debug::numbered;
use crate::metadata::items;
use crate::stream::{Operands, Span};

impl<'r> Decoder<'r> {
    /// A record holds pairs of a kind and a node. That of an instruction starts with its index.
    pub(super) fn read_attachments(&mut self, span: Span, operands: &mut Operands) -> Result<()> {
        let has_debug = self.module.debug.is_present();
        let keeps_hints = self.module.keeps_attached_hints();
        self.tables.stream.open(span).locate_errors(|block| {
            while block.next_record()?.is_some() {
                let (index, pairs) = block.record(operands)?.rest().as_rchunks();
                let index = index.first().map(|&index| index as u32);
                for &[kind, node] in pairs {
                    let debug = &mut self.body.debug;
                    match (self.tables.kinds.get(kind), index) {
                        (Attachment::Debug, None) if has_debug => debug.subprogram = numbered(node),
                        (Attachment::AssignId, Some(index)) if has_debug => {
                            debug.assignments.push((index, numbered(node)));
                        }
                        (Attachment::AliasTag, Some(index)) if keeps_hints => {
                            let tag = self.alias_tag(node)?;
                            self.body.hints.push((index, Hint::Alias(tag)));
                        }
                        (kind, _) if kind.is_read(self.body.wants_branch_weights, keeps_hints) => {
                            self.attach(index, kind, node)?;
                        }
                        _ => {}
                    }
                }
            }
            Ok(())
        })?;
        if has_debug {
            self.body.debug.sources.resize(self.body.instructions.len(), Source::default());
        }
        Ok(())
    }

    #[inline(never)]
    fn alias_tag(&mut self, node: u64) -> Result<AliasTag> {
        let owner = usize::from(node >= self.tables.metadata.len());
        if let Some(&known) = self.alias_tags[owner].get(&node) {
            return Ok(known);
        }
        let (tags, items) = (&self.module.alias_tags, self.items(node, Attachment::MOST_ITEMS)?);
        let tag =
            tags.read(&items, |node| Ok(self.items(node, AliasTags::MOST_ITEMS)?.into_vec()))?;
        self.alias_tags[owner].insert(node, tag);
        Ok(tag)
    }

    fn items(&mut self, node: u64, most: usize) -> Result<SmallVec<[Item<'r>; 4]>> {
        let constant = |number: u64| match self.values.get(number as usize) {
            Some(&(value, _)) if let ValueKind::BodyConstant(_) = value.kind() => {
                Item::of_constant(&self.body.constants, value)
            }
            Some(&(value, _)) => Item::of_constant(&self.module.constants, value),
            None => Item::Other,
        };
        let get = |number, most| self.calls.metadata(self.tables, number, most);
        items(node, most, get, constant)
    }

    #[inline(never)]
    fn attach(&mut self, index: Option<u32>, kind: Attachment, node: u64) -> Result<()> {
        let items = self.items(node, kind.most_items())?;
        match index {
            Some(index) => self.body.attach_to(index, kind, &items),
            None => self.body.attach(kind, &items),
        }
    }
}
