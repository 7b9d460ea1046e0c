//! Debug metadata, in a module that has a compile unit.
//!
//! The module's table gets every numbered node but the locations, which are most of them. A worker
//! parses those when its function names them. A node that is written inside another gets its id at
//! once and is parsed later, so nothing recurses.

mod keywords;

use ir::debug::{Kind, MOST_OPERANDS, ModuleDebug, NodeId, Record, Source, Table, traits};
use ir::{Result, ValueKind};

use crate::cursor::Cursor;
use crate::parser::{Parser, Task};

impl Cursor<'_> {
    fn at_location(&self) -> bool {
        self.rest().starts_with(b"!DILocation")
    }

    /// A number, a keyword, or several with `|` between them.
    fn debug_number(&mut self) -> Result<u64> {
        let mut number = 0;
        loop {
            number |= match self.peek() {
                b'0'..=b'9' => self.number()?,
                b'-' => self.number_after::<u64>(1)?.wrapping_neg(),
                _ => (self.keyword(keywords::number_of))
                    .ok_or_else(|| self.expected("a number or a keyword of debug information"))?,
            };
            if !self.eat(b'|') {
                return Ok(number);
            }
        }
    }

    /// An integer of up to 128 bits.
    fn wide_number(&mut self) -> Result<u128> {
        let sign = usize::from(self.peek() == b'-');
        let len = self.digits(sign).1;
        let digits = str::from_utf8(&self.rest()[sign..sign + len]).unwrap_or_default();
        let magnitude: u128 = digits.parse().map_err(|_| self.expected("a number of 128 bits"))?;
        self.advance(sign + len);
        Ok(if sign == 1 { magnitude.wrapping_neg() } else { magnitude })
    }

    /// Passes the value of a field.
    fn skip_field(&mut self) -> Result<()> {
        while !matches!(self.peek(), b',' | b')') {
            self.skip_token()?;
        }
        Ok(())
    }
}

impl<'a> Parser<'a, '_> {
    /// Parses the module's nodes. `lists` are where the lists of `!llvm.dbg.cu` start.
    pub fn module_debug(&mut self, units: &[usize]) -> Result<ModuleDebug> {
        let outline = self.outline;
        outline.nodes.iter().for_each(|_| _ = self.table().reserve());
        for (id, &(_, offset)) in (1..).zip(&outline.nodes) {
            self.seek(offset as usize);
            if !self.text.at_location() {
                self.define_node(NodeId(id))?;
                self.parse_unparsed()?;
            }
        }
        let mut debug = ModuleDebug::default();
        for &offset in units {
            self.seek(offset);
            debug.units.push(self.node()?);
        }
        for (global, offset) in std::mem::take(&mut self.debug.attachments) {
            self.seek(offset);
            debug.attachments.push((global, self.node()?));
        }
        self.parse_unparsed()?;
        debug.nodes = std::mem::take(self.table());
        Ok(debug)
    }

    fn table(&mut self) -> &mut Table {
        &mut self.body.debug.nodes
    }

    /// Parses the nodes that have only an id so far.
    pub fn parse_unparsed(&mut self) -> Result<()> {
        let resume = self.text;
        while let Some((id, offset)) = self.debug.unparsed.pop() {
            self.seek(offset);
            self.define_node(id)?;
        }
        self.text = resume;
        Ok(())
    }

    fn defer(&mut self, offset: usize) -> NodeId {
        let id = self.table().reserve();
        self.debug.unparsed.push((id, offset));
        id
    }

    fn string_node(&mut self) -> Result<NodeId> {
        let (string, table) = (self.text.string()?, &mut self.body.debug.nodes);
        if string.is_empty() {
            return Ok(NodeId::NULL);
        }
        Ok(*self.debug.strings.entry(string).or_insert_with_key(|text| table.push_string(text)))
    }

    /// Takes `!7`, and gives its id in the module's table and where it is written.
    #[inline]
    fn numbered_node(&mut self) -> Result<(NodeId, usize)> {
        let index = self.node_index()?;
        Ok((NodeId(index as u32 + 1), self.outline.nodes[index].1 as usize))
    }

    /// An operand of a node or a record.
    pub fn node(&mut self) -> Result<NodeId> {
        self.text.eat_word("distinct");
        match (self.text.peek(), self.text.peek_at(1)) {
            (b'!', b'0'..=b'9') => {
                let (id, offset) = self.numbered_node()?;
                if self.task == Task::Module
                    || self.module.debug.nodes.kind(id) != Kind::Other
                    || !self.text.at(offset).at_location()
                {
                    return Ok(id);
                }
                let known = self.debug.locations.get(&id).copied();
                let copy = known.unwrap_or_else(|| self.defer(offset));
                self.debug.locations.insert(id, copy);
                Ok(copy)
            }
            (b'!', b'"') => {
                self.text.advance(1);
                self.string_node()
            }
            (b'"', _) => self.string_node(),
            (b'!', _) => {
                let offset = self.text.offset();
                self.text.skip_metadata()?;
                Ok(self.defer(offset))
            }
            (b'0'..=b'9' | b'-', _) => {
                let number = self.text.debug_number()?;
                Ok(self.table().push_bits(u64::BITS, number.into()))
            }
            _ if self.text.eat_word("null") => Ok(NodeId::NULL),
            _ => self.value_node(),
        }
    }

    fn value_node(&mut self) -> Result<NodeId> {
        let ty = self.value_type()?;
        if self.text.peek() == b'%' && self.task == Task::Module {
            return Err(self.text.error("a local value cannot be part of a numbered node"));
        }
        let constants = self.body.constants.entries.len();
        let value = self.value(ty)?;
        let (table, own) = (&mut self.body.debug.nodes, &mut self.body.constants);
        let node = match value.kind() {
            ValueKind::Local(index) => table.push(Kind::Local, &[index.into()]),
            // Only the address of a global has no new entry, and its index is the global's.
            ValueKind::ModuleConstant(index) if own.entries.len() == constants => {
                table.push(Kind::Global, &[index.into()])
            }
            ValueKind::ModuleConstant(index) | ValueKind::BodyConstant(index) => {
                table.push_constant(&self.module.types, own, index as usize)
            }
        };
        own.entries.truncate(constants);
        Ok(node)
    }

    /// Parses the node that is written here.
    fn define_node(&mut self, id: NodeId) -> Result<()> {
        let name = self.text.metadata_name()?;
        let (kind, close) = match name {
            [] if self.text.eat(b'{') => (Kind::Tuple, b'}'),
            b"DIArgList" if self.text.eat(b'(') => (Kind::Tuple, b')'),
            b"DIExpression" if self.text.eat(b'(') => (Kind::Expression, b')'),
            _ => {
                let kind = name.strip_prefix(b"DI").map_or(Kind::Other, Kind::of_name);
                if kind != Kind::Other {
                    let operands = self.fields(kind)?;
                    let used = operands.iter().rposition(|&operand| operand != 0);
                    self.table().define(id, kind, &operands[..used.map_or(0, |last| last + 1)]);
                }
                return Ok(());
            }
        };
        self.debug.operands.clear();
        let mut first = true;
        while self.text.next_item(&mut first, close)? {
            let operand = match kind {
                Kind::Tuple => self.node()?.0.into(),
                _ => self.text.debug_number()?,
            };
            self.debug.operands.push(operand);
        }
        self.body.debug.nodes.define(id, kind, &self.debug.operands);
        Ok(())
    }

    /// The operands of a specialised node, from its `(name: value, ...)`.
    fn fields(&mut self, kind: Kind) -> Result<[u64; MOST_OPERANDS]> {
        let mut operands = [0; MOST_OPERANDS];
        let position = |name: &str| {
            kind.fields().iter().find(|field| field.name == name).map_or(0, |field| field.position)
        };
        match kind {
            Kind::BasicType => operands[position("tag")] = gimli::DW_TAG_base_type.0.into(),
            Kind::TemplateValueParameter => {
                operands[position("tag")] = gimli::DW_TAG_template_value_parameter.0.into();
            }
            Kind::GlobalVariable => operands[position("isDefinition")] = 1,
            Kind::Subprogram => operands[position("spFlags")] = traits::DEFINITION,
            _ => {}
        }
        self.text.expect(b'(')?;
        let mut first = true;
        while self.text.next_item(&mut first, b')')? {
            if self.text.word().is_empty() {
                return Err(self.text.expected("the name of a field"));
            }
            let name = self.text.take_word();
            self.text.expect(b':')?;
            match kind.fields().iter().find(|field| field.name.as_bytes() == name) {
                Some(field) if field.is_node => operands[field.position] = self.node()?.0.into(),
                Some(field) if kind == Kind::Enumerator && name == b"value" => {
                    let value = self.text.wide_number()?;
                    operands[field.position] = value as u64;
                    operands[field.position + 1] = (value >> 64) as u64;
                }
                // A size that is metadata is known only when the program runs.
                Some(field) if self.text.peek() != b'!' => {
                    operands[field.position] = self.text.debug_number()?;
                }
                None if kind == Kind::Subprogram => {
                    self.separate_trait(name, &mut operands[position("spFlags")])?;
                }
                _ => self.text.skip_field()?,
            }
        }
        Ok(operands)
    }

    /// Text may give the parts of a subprogram's `spFlags` as fields of their own.
    fn separate_trait(&mut self, name: &[u8], all: &mut u64) -> Result<()> {
        let mask = match name {
            b"virtuality" => traits::VIRTUALITY,
            b"isLocal" => traits::LOCAL_TO_UNIT,
            b"isDefinition" => traits::DEFINITION,
            _ => return self.text.skip_field(),
        };
        *all = *all & !mask | self.text.debug_number()? << mask.trailing_zeros() & mask;
        Ok(())
    }

    /// Takes a location, or a reference to one.
    pub fn source(&mut self) -> Result<Source> {
        self.text.eat_word("distinct");
        if !self.text.peek_at(1).is_ascii_digit() {
            return self.written_source();
        }
        let (id, offset) = self.numbered_node()?;
        if id != self.debug.latest.0 {
            let resume = self.text;
            self.seek(offset);
            self.debug.latest = (id, self.written_source()?);
            self.text = resume;
        }
        Ok(self.debug.latest.1)
    }

    fn written_source(&mut self) -> Result<Source> {
        if !self.text.at_location() {
            return Err(self.text.expected("a `!DILocation`"));
        }
        self.text.metadata_name()?;
        let [_, line, column, scope, inlined_at, ..] = self.fields(Kind::Location)?;
        let (scope, inlined_at) = (scope.into(), inlined_at.into());
        Ok(Source { line: line as u32, column: column as u32, scope, inlined_at })
    }

    /// Parses `#dbg_NAME(OPERANDS, LOCATION)`.
    pub fn debug_record(&mut self) -> Result<()> {
        let start = self.text;
        self.text.advance("#dbg_".len());
        let name = self.text.take_word();
        let count = match name {
            b"label" => 1,
            b"assign" => 6,
            _ => 3,
        };
        self.text.expect(b'(')?;
        let mut operands = [NodeId::NULL; 6];
        for operand in &mut operands[..count] {
            *operand = self.node()?;
            self.text.expect(b',')?;
        }
        let source = self.source()?;
        self.text.expect(b')')?;
        self.add_record(start, name, &operands[..count], source)
    }

    /// Parses the arguments of a call of `llvm.dbg.` and `name` again, as a record's operands.
    pub fn debug_intrinsic(&mut self, arguments: usize, name: &[u8], source: Source) -> Result<()> {
        let resume = self.text;
        self.seek(arguments);
        let start = self.text;
        self.text.expect(b'(')?;
        let (mut operands, mut count, mut first) = ([NodeId::NULL; 6], 0, true);
        while self.text.next_item(&mut first, b')')? && count < operands.len() {
            self.text.expect_word("metadata")?;
            operands[count] = self.node()?;
            count += 1;
        }
        self.text = resume;
        self.add_record(start, name, &operands[..count], source)
    }

    fn add_record(
        &mut self,
        start: Cursor,
        name: &[u8],
        operands: &[NodeId],
        Source { inlined_at, .. }: Source,
    ) -> Result<()> {
        let record = Record::new(name, self.body.instructions.len(), operands)
            .ok_or_else(|| start.error("this is no known kind of debug record"))?;
        self.body.debug.records.push(Record { inlined_at, ..record });
        Ok(())
    }
}
