//! What only the optimiser needs: flags, some attributes, and alias tags.

use ir::metadata::Attachment;
use ir::{AliasTags, FunctionHints, Hint, OpFlags, ParamAttributes, ParamHints, Promise, Result};

use crate::parser::Parser;

/// The flags that only permit optimisation.
fn flag(word: &[u8]) -> Option<OpFlags> {
    Some(match word {
        b"nsw" => OpFlags::NSW,
        b"nuw" => OpFlags::NUW,
        b"exact" => OpFlags::EXACT,
        b"disjoint" => OpFlags::DISJOINT,
        b"nneg" => OpFlags::NON_NEGATIVE,
        b"inbounds" => OpFlags::IN_BOUNDS,
        b"reassoc" => OpFlags::REASSOCIATES,
        b"contract" => OpFlags::CONTRACTS,
        b"fast" => OpFlags::REASSOCIATES | OpFlags::CONTRACTS,
        b"samesign" | b"nusw" | b"nnan" | b"ninf" | b"nsz" | b"arcp" | b"afn" => OpFlags::empty(),
        _ => return None,
    })
}

/// Rules out most types and predicates without measuring the word.
#[inline(always)]
fn may_start_flag(start: &[u8; 2]) -> bool {
    matches!(start, [b'n' | b'a' | b'c' | b'd' | b'f' | b'r', _] | b"ex" | b"in" | b"sa")
}

/// What stands between the parentheses of `memory`. A kind that is not named has the access that
/// stands alone.
fn memory(list: &str) -> FunctionHints {
    let (mut default, mut arguments, mut hidden, mut other) = (0, None, None, 0);
    for item in list.split(',') {
        let (kind, access) = item.split_once(':').unwrap_or(("", item));
        let access = ["none", "read", "write"].iter().position(|&it| it == access.trim());
        let access = access.unwrap_or(3) as u64;
        match kind.trim() {
            "" => default = access,
            "argmem" => arguments = Some(access),
            "inaccessiblemem" => hidden = Some(access),
            _ => other |= access,
        }
    }
    FunctionHints::of_memory([
        arguments.unwrap_or(default),
        hidden.unwrap_or(default),
        other | default,
    ])
}

impl Parser<'_, '_> {
    #[inline(always)]
    pub fn skip_flags(&mut self) -> OpFlags {
        let mut flags = OpFlags::empty();
        while self.text.ahead().is_some_and(may_start_flag)
            && let Some(flag) = self.text.keyword(flag)
        {
            flags |= flag;
        }
        flags
    }

    /// Takes the flags of the instruction that is being read, and keeps those that are `wanted`.
    #[inline(always)]
    pub fn flags(&mut self, wanted: OpFlags) {
        let flags = self.skip_flags();
        if !flags.is_empty() && self.module.keeps_hints {
            self.body.flag_next(flags & wanted);
        }
    }

    /// Takes what follows the keyword of a hint.
    #[inline(never)]
    pub fn promise(
        &mut self,
        promise: Promise,
        param: &mut ParamAttributes,
        function: &mut FunctionHints,
    ) -> Result<()> {
        promise.apply(param, function);
        let start = self.text.offset();
        self.text.skip_arguments()?;
        let written = String::from_utf8_lossy(&self.outline.bytes[start..self.text.offset()]);
        let list = written.strip_prefix('(').and_then(|it| it.split_once(')')).map(|it| it.0);
        // With a comment in it, it is taken to promise nothing.
        match (promise, list.filter(|list| !list.contains([';', '/']))) {
            (Promise::Memory, Some(list)) => *function |= memory(list),
            (Promise::Captures, Some(list)) if !list.contains("provenance") => {
                param.hints |= ParamHints::NO_CAPTURE
            }
            (Promise::Dereferenceable, Some(list)) => {
                param.dereferenceable =
                    list.trim().parse::<u64>().unwrap_or(0).try_into().unwrap_or(u16::MAX);
            }
            _ => {}
        }
        Ok(())
    }

    /// Takes the node of the `!tbaa` that the instruction at `index` has.
    #[inline(never)]
    pub fn alias_tag(&mut self, index: u32) -> Result<()> {
        let reference = self.text.offset();
        self.text.skip_metadata()?;
        let resume = self.text;
        self.seek_node(reference)?;
        let node = std::mem::replace(&mut self.text, resume).offset();
        let tag = match self.alias_tags.get(&node) {
            Some(&known) => known,
            None => {
                let (tags, items) =
                    (&self.module.alias_tags, self.items(node, Attachment::MOST_ITEMS)?);
                let tag =
                    tags.read(&items, |node| self.items(node as usize, AliasTags::MOST_ITEMS))?;
                *self.alias_tags.entry(node).or_insert(tag)
            }
        };
        self.body.hints.push((index, Hint::Alias(tag)));
        Ok(())
    }
}
