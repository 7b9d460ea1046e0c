//! Metadata: mostly passed over, and read where it changes the generated code.

use ir::{Constant, Flag, Name, Result, TypeId, Value};

use crate::cursor::Cursor;
use crate::parser::Parser;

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

    /// Passes `!kind !node`. If the kind is `!dbg`, says where the node is written.
    #[inline]
    pub fn skip_attachment(&mut self) -> Result<Option<usize>> {
        let node = (self.metadata_name()? == b"dbg").then_some(self.offset());
        self.skip_metadata().map(|()| node)
    }
}

enum Operand<'a> {
    Int(u64),
    String(Name<'a>),
    /// Where a node, or a reference to one, is written.
    Node(usize),
    Other,
}

impl<'a> Parser<'a, '_> {
    /// Visits the operands of the node that is written or referred to at `offset`. A specialised
    /// node, such as `!DIFile(...)`, has none.
    fn visit_node(&mut self, offset: usize, visit: impl FnMut(Operand<'a>)) -> Result<()> {
        self.visit_operands(offset, usize::MAX, visit)
    }

    /// The same for no more than the first `most` operands.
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

    fn seek_node(&mut self, offset: usize) -> Result<()> {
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
            return Ok(Operand::Other);
        }
        if self.text.eat(b'!') && self.text.peek() == b'"' {
            return self.text.string().map(Operand::String);
        }
        self.text = start;
        if start.peek() == b'!' || start.at_word("distinct") {
            self.text.skip_metadata()?;
            return Ok(Operand::Node(start.offset()));
        }
        let ty = self.value_type()?;
        if self.text.peek() == b'%' {
            // Debug information is no use of a value.
            return self.text.identifier(b'%').map(|_| Operand::Other);
        }
        let entries = self.body.constants.entries.len();
        self.constant(ty)?;
        Ok(match self.body.constants.entries.drain(entries..).next_back() {
            Some((_, Constant::Bits(bits))) => Operand::Int(bits),
            _ => Operand::Other,
        })
    }

    /// The value of an argument of type `metadata`.
    pub fn metadata_argument(&mut self) -> Result<Value> {
        let string = match self.metadata_operand()? {
            Operand::String(string) => Some(string),
            Operand::Node(offset) => self.only_string(offset)?,
            Operand::Int(_) | Operand::Other => None,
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

    /// Takes a node such as `!{ptr @f}`, and gives that global.
    pub fn named_global(&mut self) -> Result<Option<ir::GlobalId>> {
        let offset = self.text.offset();
        self.text.skip_metadata()?;
        let resume = self.text;
        self.seek_node(offset)?;
        let is_tuple = self.text.eat(b'!') && self.text.eat(b'{');
        let is_value = is_tuple && !self.text.at_word("null") && self.text.peek() != b'}';
        let value = is_value.then(|| self.typed_constant()).transpose()?;
        self.text = resume;
        Ok(value.and_then(|value| self.body.constants.global(value)))
    }

    /// Reads those attachments of a function that change its code, in the rest of its header.
    pub fn own_attachments(&mut self, header_end: usize) -> Result<()> {
        while self.text.offset() < header_end {
            if self.text.at_word("!pcsections") {
                return Err(self.text.error("`!pcsections` is not supported"));
            } else if self.text.eat_word("!func_sanitize") {
                let mut operands = Vec::new();
                self.visit_operands(self.text.offset(), 3, |operand| operands.push(operand))?;
                if let [Operand::Int(mark), Operand::Int(hash)] = operands[..] {
                    self.body.signature = Some([mark as u32, hash as u32]);
                }
            }
            self.text.skip_token()?;
        }
        Ok(())
    }

    /// Takes a `!prof` node, and gives its numbers if they are the weights of a two-way branch.
    pub fn branch_weights(&mut self) -> Result<Option<[u32; 2]>> {
        let (node, mut operands) = (self.text.offset(), Vec::new());
        self.text.skip_metadata()?;
        // One long node can be attached many times.
        self.visit_operands(node, 5, |operand| operands.push(operand))?;
        Ok(match &operands[..] {
            [Operand::String(kind), Operand::Int(yes), Operand::Int(no)]
            | [Operand::String(kind), Operand::String(_), Operand::Int(yes), Operand::Int(no)]
                if **kind == *b"branch_weights" =>
            {
                Some([*yes as u32, *no as u32])
            }
            _ => None,
        })
    }

    /// The nodes of the named metadata whose lists start at `lists`.
    pub fn named_nodes(&mut self, lists: &[usize]) -> Result<Vec<usize>> {
        let mut nodes = Vec::new();
        for &list in lists {
            self.visit_node(list, |operand| {
                if let Operand::Node(offset) = operand {
                    nodes.push(offset);
                }
            })?;
        }
        Ok(nodes)
    }

    pub fn idents(&mut self, lists: &[usize]) -> Result<Vec<Name<'a>>> {
        let nodes = self.named_nodes(lists)?;
        nodes.into_iter().filter_map(|node| self.only_string(node).transpose()).collect()
    }

    pub fn module_flags(&mut self, lists: &[usize]) -> Result<Vec<(Box<str>, Flag)>> {
        let text = |bytes: &[u8]| Box::from(String::from_utf8_lossy(bytes));
        let mut flags = Vec::new();
        for node in self.named_nodes(lists)? {
            let mut operands = Vec::new();
            self.visit_node(node, |operand| operands.push(operand))?;
            let [Operand::Int(_), Operand::String(name), value] = &operands[..] else {
                let message = "a module flag holds a behaviour, a name and a value";
                return Err(self.text.at(node).error(message));
            };
            match value {
                Operand::Int(value) => flags.push((text(name), Flag::Int(*value))),
                Operand::String(value) => flags.push((text(name), Flag::String(text(value)))),
                Operand::Node(_) | Operand::Other => {}
            }
        }
        Ok(flags)
    }
}
