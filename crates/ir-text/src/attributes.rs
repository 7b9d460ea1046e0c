//! Attributes and calling conventions.

use ir::{
    Align, Attributes, AttributesId, Bearer, Convention, FunctionAttributes, FunctionAttributesId,
    Keyword, ParamAttributes, Result,
};

use crate::buffers::AttributeBuffers;
use crate::cursor::error_at;
use crate::outline::Group;
use crate::parser::Parser;

/// Conventions of other targets, which a module may still declare.
fn foreign_convention(name: &[u8]) -> Option<Convention> {
    Some(Convention(match name {
        b"webkit_jscc" => 12,
        b"cfguard_checkcc" => 19,
        b"ptx_kernel" => 71,
        b"ptx_device" => 72,
        b"spir_func" => 75,
        b"spir_kernel" => 76,
        b"intel_ocl_bicc" => 77,
        b"hhvmcc" => 81,
        b"hhvm_ccc" => 82,
        b"amdgpu_kernel" => 91,
        b"graalcc" => 107,
        _ => return None,
    }))
}

fn of_params(word: &[u8]) -> Option<Keyword> {
    Keyword::of_name(word).filter(|keyword| keyword.bearer() != Bearer::Functions)
}

fn of_functions(word: &[u8]) -> Option<Keyword> {
    Keyword::of_name(word).filter(|keyword| keyword.bearer() != Bearer::Params)
}

impl Parser<'_, '_> {
    pub fn convention(&mut self) -> Result<Convention> {
        let word = self.text.word();
        if word == b"cc" {
            self.text.take_word();
            return self.text.number().map(Convention);
        }
        if let [b'c', b'c', b'0'..=b'9', ..] = word {
            return self.text.number_after(2).map(Convention);
        }
        if !word.ends_with(b"cc") && !word.contains(&b'_') {
            return Ok(Convention::C);
        }
        match self.text.keyword(|name| Convention::from_name(name).or(foreign_convention(name))) {
            Some(convention) => Ok(convention),
            None if word.ends_with(b"cc") => {
                let name = self.text.spelling();
                Err(self.text.error(format!("unknown calling convention `{name}`")))
            }
            None => Ok(Convention::C),
        }
    }

    /// The number after `align` or `alignstack`: bare, after `=` or in parentheses.
    #[inline(always)]
    pub fn alignment(&mut self) -> Result<Align> {
        let start = self.text.offset();
        let bytes = if self.text.peek() == b'(' {
            self.text.parenthesised_number()?
        } else {
            self.text.eat(b'=');
            self.text.number()?
        };
        Align::from_bytes(bytes)
            .ok_or_else(|| error_at(start, "an alignment is a power of two, up to 4294967296"))
    }

    #[inline]
    pub fn param_attributes(&mut self) -> Result<ParamAttributes> {
        let mut attributes = ParamAttributes::default();
        loop {
            if self.text.peek() == b'"' {
                self.text.raw_string(0)?;
                if self.text.eat(b'=') {
                    self.text.raw_string(0)?;
                }
            } else if !self.text.peek().is_ascii_lowercase() {
                return Ok(attributes);
            } else if let Some(keyword) = self.text.keyword(of_params) {
                self.param_keyword(keyword, &mut attributes)?;
            } else {
                return Ok(attributes);
            }
        }
    }

    #[inline]
    fn param_keyword(&mut self, keyword: Keyword, attributes: &mut ParamAttributes) -> Result<()> {
        match keyword {
            Keyword::Align => attributes.align = Some(self.alignment()?),
            Keyword::StackAlign => attributes.stack_align = Some(self.alignment()?),
            Keyword::Param(flag) => attributes.flags |= flag,
            Keyword::Pointee(flag) => {
                attributes.flags |= flag;
                self.text.expect(b'(')?;
                attributes.pointee = Some(self.ty()?);
                self.text.expect(b')')?;
            }
            Keyword::Hint(promise) if self.module.keeps_hints => {
                self.promise(promise, attributes, &mut Default::default())?;
            }
            _ => self.text.skip_arguments()?,
        }
        Ok(())
    }

    /// Attributes written out, and references to groups.
    #[inline]
    pub fn function_attributes(&mut self) -> Result<Group> {
        // What most often follows a call.
        if self.text.peek() == b'%' || self.text.at_word("br") || self.text.at_word("store") {
            return Ok(Group::default());
        }
        self.any_function_attributes()
    }

    fn any_function_attributes(&mut self) -> Result<Group> {
        let mut group = Group::default();
        let mut own = FunctionAttributes::default();
        loop {
            if self.text.peek() == b'#' && self.text.peek_at(1).is_ascii_digit() {
                // As in LLVM, a group that is not defined is empty.
                let number = self.text.number_after(1)?;
                let next = self.outline.groups.get(&number).copied().unwrap_or_default();
                if group.attributes != FunctionAttributesId::default() {
                    merge(&mut own, &self.module.function_attributes[group.attributes]);
                }
                group = Group { align: next.align.or(group.align), ..next };
            } else if self.text.peek() == b'"' {
                let key = self.text.text()?;
                let value = if self.text.eat(b'=') { self.text.text()? } else { String::new() };
                own.strings.push((key.into(), value.into()));
            } else if let Some(keyword) = self.text.keyword(of_functions) {
                match keyword {
                    Keyword::Align => group.align = Some(self.alignment()?),
                    Keyword::StackAlign => own.stack_align = Some(self.alignment()?),
                    Keyword::Function(flag) | Keyword::Refused(flag) => own.flags |= flag,
                    Keyword::Hint(promise) if self.module.keeps_hints => {
                        self.promise(promise, &mut Default::default(), &mut own.hints)?;
                    }
                    _ => {}
                }
                self.text.skip_arguments()?;
            } else {
                break;
            }
        }
        if own != FunctionAttributes::default() {
            merge(&mut own, &self.module.function_attributes[group.attributes]);
            // The last value of a key wins.
            own.strings.reverse();
            own.strings.sort_by(|a, b| a.0.cmp(&b.0));
            own.strings.dedup_by(|a, b| a.0 == b.0);
            group.attributes = self.module.function_attributes.intern(&own);
        }
        Ok(group)
    }

    /// Starts the attribute list of a function or call, with those of its result.
    pub fn open_attributes(&mut self) -> Result<()> {
        self.param_attributes().map(|result| self.open_attributes_with(result))
    }

    pub fn open_attributes_with(&mut self, result: ParamAttributes) {
        self.attributes.open.params.clear();
        self.attributes.open.result = result;
    }

    /// The attributes of parameter `index` of the open list.
    #[inline]
    pub fn add_param_attributes(&mut self, index: usize) -> Result<()> {
        if !self.module.keeps_hints
            && self.text.eat_word("noundef")
            && matches!(self.text.peek(), b'%' | b'0'..=b'9')
        {
            return Ok(());
        }
        let attributes = self.param_attributes()?;
        if attributes != ParamAttributes::default() {
            let params = &mut self.attributes.open.params;
            params.resize(index, ParamAttributes::default());
            params.push(attributes);
        }
        Ok(())
    }

    pub fn close_attributes(&mut self, function: FunctionAttributesId) -> AttributesId {
        let AttributeBuffers { open, known } = &mut self.attributes;
        open.function = function;
        if *open == Attributes::default() {
            return AttributesId::default();
        }
        known.get(open).copied().unwrap_or_else(|| {
            let id = self.module.attributes.intern(open);
            known.insert(open.clone(), id);
            id
        })
    }
}

fn merge(into: &mut FunctionAttributes, from: &FunctionAttributes) {
    into.flags |= from.flags;
    into.hints |= from.hints;
    into.stack_align = from.stack_align.or(into.stack_align);
    into.strings.extend_from_slice(&from.strings);
}
