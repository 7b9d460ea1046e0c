//! Metadata: mostly passed over, and read where it changes the generated code.

use ir::metadata::{Attachment, Item};
use ir::{Constant, Name, Position, Result, TypeId, Value, ValueKind};

use crate::cursor::Cursor;
use crate::parser::{Parser, Task};

impl Cursor<'_> {
    /// Passes `!7`, `!"text"`, `!{...}` or `!DIKind(...)`.
    pub fn skip_metadata(&mut self) -> Result<()> {
        self.eat_word("distinct");
        match (self.metadata_name()?, self.peek()) {
            ([b'0'..=b'9', ..], _) => Ok(()),
            ([], b'{' | b'"') | ([_, ..], b'(') => self.skip_token(),
            _ => Err(self.expected("a metadata node")),
        }
    }

    /// Takes the `!kind` of an attachment.
    #[inline]
    pub fn attachment_kind(&mut self) -> Result<Attachment> {
        Ok(Attachment::of_name(self.metadata_name()?).unwrap_or(Attachment::Inert))
    }
}

enum Operand<'a> {
    Item(Item<'a>),
    /// Where a node, or a reference to one, is written.
    Node(usize),
}

impl<'a> Parser<'a, '_> {
    /// Visits the first `most` operands of the node that is written or referred to at `offset`. A
    /// specialised node, such as `!DIFile(...)`, has none.
    fn visit_operands(
        &mut self,
        offset: usize,
        mut most: usize,
        mut visit: impl FnMut(Operand<'a>),
    ) -> Result<()> {
        let resume = self.text;
        self.seek_node(offset)?;
        if self.text.eat(b'!') && self.text.eat(b'{') {
            let mut first = true;
            while most > 0 && self.text.next_item(&mut first, b'}')? {
                most -= 1;
                visit(self.metadata_operand()?);
            }
        }
        self.text = resume;
        Ok(())
    }

    pub fn seek_node(&mut self, offset: usize) -> Result<()> {
        self.seek(offset);
        if self.text.peek_at(1).is_ascii_digit() {
            let index = self.node_index()?;
            self.seek(self.outline.nodes[index].1 as usize);
        }
        Ok(())
    }

    /// Takes `!7`, and finds it among the outline's nodes. Numbers seldom have gaps.
    #[inline]
    pub fn node_index(&mut self) -> Result<usize> {
        let (reference, nodes) = (self.text, &self.outline.nodes);
        let number: u32 = self.text.number_after(1)?;
        if nodes.get(number as usize).is_some_and(|node| node.0 == number) {
            return Ok(number as usize);
        }
        (nodes.binary_search_by_key(&number, |node| node.0))
            .map_err(|_| reference.error(format!("metadata `!{number}` is not defined")))
    }

    fn metadata_operand(&mut self) -> Result<Operand<'a>> {
        let start = self.text;
        if self.text.eat_word("null") {
            return Ok(Operand::Item(Item::Other));
        }
        if self.text.eat(b'!') && self.text.peek() == b'"' {
            return self.text.string().map(|text| Operand::Item(Item::String(text)));
        }
        self.text = start;
        if start.peek() == b'!' || start.at_word("distinct") {
            self.text.skip_metadata()?;
            return Ok(Operand::Node(start.offset()));
        }
        let ty = self.value_type()?;
        if self.text.peek() == b'%' {
            // Debug information is no use of a value.
            return self.text.identifier(b'%').map(|_| Operand::Item(Item::Other));
        }
        let entries = self.body.constants.entries.len();
        let value = self.constant(ty)?;
        let item = match (value.kind(), self.task) {
            (ValueKind::ModuleConstant(_), Task::Body | Task::Labels) => Item::Other,
            _ => Item::of_constant(&self.body.constants, value),
        };
        self.body.constants.entries.truncate(entries);
        Ok(Operand::Item(item))
    }

    /// The value of an argument of type `metadata`.
    pub fn metadata_argument(&mut self) -> Result<Value> {
        let string = match self.metadata_operand()? {
            Operand::Item(Item::String(string)) => Some(string),
            Operand::Node(offset) => self.only_string(offset)?,
            Operand::Item(_) => None,
        };
        let bytes = self.body.constants.bytes.add(string.unwrap_or_default().iter().copied());
        Ok(self.add_constant(TypeId::METADATA, Constant::Metadata(bytes)))
    }

    /// The string of a node such as `!{!"sp"}`.
    fn only_string(&mut self, offset: usize) -> Result<Option<Name<'a>>> {
        let resume = self.text;
        self.seek_node(offset)?;
        let mut node = std::mem::replace(&mut self.text, resume);
        if !(node.eat(b'!') && node.eat(b'{') && node.eat(b'!') && node.peek() == b'"') {
            return Ok(None);
        }
        Ok(Some(node.string()?).filter(|_| node.peek() == b'}'))
    }

    /// The first `most` items of the node at `offset`. One long node can be used many times.
    pub fn items(&mut self, offset: usize, most: usize) -> Result<Vec<Item<'a>>> {
        let mut items = Vec::new();
        self.visit_operands(offset, most, |operand| {
            items.push(match operand {
                Operand::Item(item) => item,
                Operand::Node(offset) => Item::Node(offset as u64),
            });
        })?;
        Ok(items)
    }

    /// Takes the node of an attachment that starts at `start`. If it has a meaning, hands its items
    /// to `attach`.
    #[inline]
    pub fn attached_node(
        &mut self,
        start: usize,
        kind: Attachment,
        attach: impl FnOnce(&mut Self, &[Item<'a>]) -> Result<()>,
    ) -> Result<()> {
        let node = self.text.offset();
        self.text.skip_metadata()?;
        if !kind.is_read(self.body.wants_branch_weights, self.module.keeps_attached_hints()) {
            return Ok(());
        }
        let items = self.items(node, kind.most_items())?;
        attach(self, &items).map_err(|error| error.at(Position::Byte(start)))
    }

    /// Reads the attachments of a definition, in the rest of its header.
    pub fn own_attachments(&mut self, header_end: usize) -> Result<()> {
        while self.text.offset() < header_end {
            let start = self.text.offset();
            if self.text.peek() == b'!' {
                let kind = self.text.attachment_kind()?;
                self.attached_node(start, kind, |it, items| it.body.attach(kind, items))?;
            } else {
                self.text.skip_token()?;
            }
        }
        Ok(())
    }

    /// The nodes of the named metadata whose list starts at `list`.
    pub fn named_nodes(&mut self, list: usize) -> Result<Vec<usize>> {
        let mut nodes = Vec::new();
        self.visit_operands(list, usize::MAX, |operand| {
            if let Operand::Node(offset) = operand {
                nodes.push(offset);
            }
        })?;
        Ok(nodes)
    }
}
