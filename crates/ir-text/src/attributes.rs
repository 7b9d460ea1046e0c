//! Attributes and calling conventions.
//!
//! Nothing ends a list of attributes but a word that is not one, so those that mean nothing to a
//! back end are listed too.

use ir::{
    Align, Attributes, AttributesId, Convention, FunctionAttributes, FunctionAttributesId,
    FunctionFlags, ParamAttributes, ParamFlags, Result,
};
use rustc_hash::FxHashMap;

use crate::cursor::error_at;
use crate::parser::Parser;

/// A list of function attributes. LLVM lets the function's alignment stand among them.
#[derive(Clone, Copy, Default)]
pub struct Group {
    pub attributes: FunctionAttributesId,
    pub align: Option<Align>,
}

#[derive(Default)]
pub struct AttributeBuffers {
    /// The list that is being parsed.
    pub open: Attributes,
    /// Spares the lock that the module's table takes.
    known: FxHashMap<Attributes, AttributesId>,
}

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
        b"aarch64_sve_vector_pcs" => 98,
        b"graalcc" => 107,
        _ => return None,
    }))
}

fn param_flag(word: &[u8]) -> Option<ParamFlags> {
    Some(match word {
        b"zeroext" => ParamFlags::ZERO_EXT,
        b"signext" => ParamFlags::SIGN_EXT,
        b"inreg" => ParamFlags::IN_REG,
        b"nest" => ParamFlags::NEST,
        b"returned" => ParamFlags::RETURNED,
        b"swiftself" => ParamFlags::SWIFT_SELF,
        b"swifterror" => ParamFlags::SWIFT_ERROR,
        b"swiftasync" => ParamFlags::SWIFT_ASYNC,
        b"allocalign"
        | b"allocptr"
        | b"byref"
        | b"captures"
        | b"dead_on_return"
        | b"dead_on_unwind"
        | b"dereferenceable"
        | b"dereferenceable_or_null"
        | b"immarg"
        | b"initializes"
        | b"noalias"
        | b"nocapture"
        | b"noext"
        | b"nofpclass"
        | b"nofree"
        | b"nonnull"
        | b"noundef"
        | b"range"
        | b"readnone"
        | b"readonly"
        | b"writable"
        | b"writeonly" => ParamFlags::empty(),
        _ => return None,
    })
}

/// The attributes that name a type.
fn pointee_flag(word: &[u8]) -> Option<ParamFlags> {
    Some(match word {
        b"byval" => ParamFlags::BY_VAL,
        b"sret" => ParamFlags::STRUCT_RET,
        b"inalloca" => ParamFlags::IN_ALLOCA,
        b"preallocated" => ParamFlags::PREALLOCATED,
        b"elementtype" => ParamFlags::empty(),
        _ => return None,
    })
}

const OPTIMISER_HINTS: &[&str] = &[
    "allockind",
    "allocsize",
    "alwaysinline",
    "argmemonly",
    "builtin",
    "convergent",
    "coro_elide_safe",
    "coro_only_destroy_when_complete",
    "disable_sanitizer_instrumentation",
    "hot",
    "hybrid_patchable",
    "inaccessiblemem_or_argmemonly",
    "inaccessiblememonly",
    "inlinehint",
    "jumptable",
    "memory",
    "mustprogress",
    "nobuiltin",
    "nocallback",
    "nocreateundeforpoison",
    "nodivergencesource",
    "noduplicate",
    "nofree",
    "noinline",
    "nomerge",
    "noprofile",
    "norecurse",
    "nosanitize_bounds",
    "nosanitize_coverage",
    "nosync",
    "null_pointer_is_valid",
    "optdebug",
    "optforfuzzing",
    "preallocated",
    "presplitcoroutine",
    "readnone",
    "readonly",
    "sanitize_address",
    "sanitize_alloc_token",
    "sanitize_hwaddress",
    "sanitize_memory",
    "sanitize_numerical_stability",
    "sanitize_realtime",
    "sanitize_realtime_blocking",
    "sanitize_thread",
    "sanitize_type",
    "skipprofile",
    "speculatable",
    "strictfp",
    "vscale_range",
    "willreturn",
    "writeonly",
];

fn function_flag(word: &[u8]) -> Option<FunctionFlags> {
    Some(match word {
        b"nounwind" => FunctionFlags::NO_UNWIND,
        b"noreturn" => FunctionFlags::NO_RETURN,
        b"returns_twice" => FunctionFlags::RETURNS_TWICE,
        b"naked" => FunctionFlags::NAKED,
        b"uwtable" => FunctionFlags::UNWIND_TABLE,
        b"cold" => FunctionFlags::COLD,
        b"optnone" => FunctionFlags::OPT_NONE,
        b"optsize" => FunctionFlags::OPT_SIZE,
        b"minsize" => FunctionFlags::MIN_SIZE,
        b"noredzone" => FunctionFlags::NO_RED_ZONE,
        b"noimplicitfloat" => FunctionFlags::NO_IMPLICIT_FLOAT,
        b"nonlazybind" => FunctionFlags::NON_LAZY_BIND,
        b"ssp" => FunctionFlags::STACK_PROTECT,
        b"sspstrong" => FunctionFlags::STACK_PROTECT_STRONG,
        b"sspreq" => FunctionFlags::STACK_PROTECT_REQUIRED,
        b"nocf_check" => FunctionFlags::NO_CF_CHECK,
        b"safestack" => FunctionFlags::SAFE_STACK,
        b"shadowcallstack" => FunctionFlags::SHADOW_CALL_STACK,
        b"speculative_load_hardening" => FunctionFlags::SPECULATIVE_LOAD_HARDENING,
        b"fn_ret_thunk_extern" => FunctionFlags::RETURN_THUNK_EXTERN,
        b"sanitize_memtag" => FunctionFlags::SANITIZE_MEMTAG,
        // These often follow a call, and need no search.
        b"" | b"br" | b"call" | b"store" | b"ret" | b"to" | b"tail" => return None,
        _ if OPTIMISER_HINTS.iter().any(|hint| hint.as_bytes() == word) => FunctionFlags::empty(),
        _ => return None,
    })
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
            } else if self.text.eat_word("align") {
                attributes.align = Some(self.alignment()?);
            } else if let Some(flag) = self.text.keyword(param_flag) {
                attributes.flags |= flag;
                self.text.skip_arguments()?;
            } else if let Some(flag) = self.text.keyword(pointee_flag) {
                attributes.flags |= flag;
                self.text.expect(b'(')?;
                attributes.pointee = Some(self.ty()?);
                self.text.expect(b')')?;
            } else if self.text.eat_word("alignstack") {
                attributes.stack_align = Some(self.alignment()?);
            } else {
                return Ok(attributes);
            }
        }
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
            } else if let Some(flag) = self.text.keyword(function_flag) {
                own.flags |= flag;
                self.text.skip_arguments()?;
            } else if self.text.eat_word("alignstack") {
                own.stack_align = Some(self.alignment()?);
            } else if self.text.eat_word("align") {
                group.align = Some(self.alignment()?);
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
        if self.text.eat_word("noundef") && matches!(self.text.peek(), b'%' | b'0'..=b'9') {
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
    into.stack_align = from.stack_align.or(into.stack_align);
    into.strings.extend_from_slice(&from.strings);
}
