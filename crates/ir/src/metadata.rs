//! The metadata that LLVM's code generators read, other than debug information, and what becomes
//! of each kind.
//!
//! A reader finds a node and lists its [`Item`]s, and this file says what they mean. As in LLVM, a
//! name that has no row is a front end's own, and means nothing.

pub use crate::body::{Heading, KernelFact};
pub use crate::item::Item;
use crate::{Body, Error, Flag, Global, Hint, Module, OpFlags, Result};

/// What the nodes of some named metadata are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Named {
    Flags,
    /// The roots of debug information, which readers follow themselves.
    Units,
    Idents,
    CommandLines,
    DependentLibraries,
    LinkerOptions,
    CustomSections,
    OpenClVersion,
    /// Has the flag of clang's that asks for it.
    Refused(&'static str),
    Inert,
}

impl Named {
    /// No node that has a meaning has more items.
    pub const MOST_ITEMS: usize = 64;

    pub const ALL: &[(&str, Self)] = &[
        ("llvm.module.flags", Self::Flags),
        ("llvm.dbg.cu", Self::Units),
        ("llvm.ident", Self::Idents),
        ("llvm.commandline", Self::CommandLines),
        ("llvm.dependent-libraries", Self::DependentLibraries),
        ("llvm.linker.options", Self::LinkerOptions),
        ("wasm.custom_sections", Self::CustomSections),
        ("opencl.ocl.version", Self::OpenClVersion),
        ("llvm.pseudo_probe_desc", Self::Refused("-fpseudo-probe-for-profiling")),
        ("llvm.stats", Self::Refused("-mllvm -stats")),
        // For passes over IR, and for GPUs.
        ("llvm.asan.globals", Self::Inert),
        ("llvm.embedded.objects", Self::Inert),
        ("llvm.errno.tbaa", Self::Inert),
        ("llvm.gcov", Self::Inert),
        ("llvm.printf.fmts", Self::Inert),
        ("llvm.tysan.globals", Self::Inert),
    ];

    /// `None` if its nodes need not be read.
    pub fn of_name(name: &[u8]) -> Result<Option<Self>> {
        match Self::ALL.iter().find(|row| row.0.as_bytes() == name) {
            None | Some((_, Self::Inert)) => Ok(None),
            Some((name, Self::Refused(flag))) => {
                Err(Error::new(format!("the metadata `!{name}` is not supported"))
                    .with_help(format!("build without `{flag}`")))
            }
            Some(&(_, named)) => Ok(Some(named)),
        }
    }
}

impl<'a> Module<'a> {
    /// Takes in one node of some named metadata.
    pub fn add_named(&mut self, named: Named, items: &[Item<'a>]) -> Result<()> {
        let list = match named {
            Named::Flags => return self.add_flag(items),
            Named::Idents => &mut self.idents,
            Named::CommandLines => &mut self.command_lines,
            Named::DependentLibraries => &mut self.dependent_libraries,
            Named::LinkerOptions => return self.add_linker_option(items),
            Named::CustomSections => {
                if let [Item::String(name), Item::String(bytes)] = items {
                    self.custom_sections.push([name.clone(), bytes.clone()]);
                }
                return Ok(());
            }
            Named::OpenClVersion => {
                if let [Item::Int(major), Item::Int(minor)] = *items {
                    self.opencl_version.get_or_insert([major, minor]);
                }
                return Ok(());
            }
            Named::Units | Named::Refused(_) | Named::Inert => return Ok(()),
        };
        match (named, items) {
            (_, [Item::String(text)]) => list.push(text.clone()),
            (Named::Idents, _) => {}
            _ => return Err(Error::new("a library or a command line is one string")),
        }
        Ok(())
    }

    fn add_linker_option(&mut self, items: &[Item<'a>]) -> Result<()> {
        let words = items.iter().map(|item| match item {
            Item::String(word) if items.len() < Named::MOST_ITEMS => Ok(word.clone()),
            _ => Err(Error::new(format!(
                "a linker option is a list of fewer than {} strings",
                Named::MOST_ITEMS
            ))),
        });
        self.linker_options.push(words.collect::<Result<_>>()?);
        Ok(())
    }

    fn add_flag(&mut self, items: &[Item]) -> Result<()> {
        let text = |bytes: &[u8]| Box::from(String::from_utf8_lossy(bytes));
        let [Item::Int(_), Item::String(name), value] = items else {
            return Err(Error::new("a module flag holds a behaviour, a name and a value"));
        };
        match value {
            Item::Int(value) => self.flags.push((text(name), Flag::Int(*value))),
            Item::String(value) => self.flags.push((text(name), Flag::String(text(value)))),
            Item::Global(_) | Item::Node(_) | Item::Other => {}
        }
        Ok(())
    }

    /// Whether the compile units are in the one version of debug information that exists.
    pub fn has_debug_version(&self) -> bool {
        self.int_flag("Debug Info Version") == crate::debug::VERSION
    }
}

/// What a node says of the global or instruction that it is attached to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attachment {
    /// Readers follow these two themselves.
    Debug,
    AssignId,
    Profile,
    Cookie,
    Signature,
    SectionPrefix,
    AbsoluteSymbol,
    Associated,
    Exclude,
    /// These three are [hints](crate::Hint). Readers follow an alias tag themselves.
    AliasTag,
    Range,
    Flag(OpFlags),
    /// What a GPU's runtime is told of a kernel. It is read where hints are.
    Kernel(KernelFact),
    /// Has its name.
    Refused(&'static str),
    /// It only informs an optimiser or a pass over IR.
    Inert,
}

impl Attachment {
    /// No node that has a meaning has more items, but for those of a kernel.
    pub const MOST_ITEMS: usize = 5;

    pub fn most_items(self) -> usize {
        if let Self::Kernel(_) = self { 1 << 12 } else { Self::MOST_ITEMS }
    }

    /// `None` for a kind that LLVM does not know.
    #[inline]
    pub fn of_name(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"dbg" => Self::Debug,
            b"DIAssignID" => Self::AssignId,
            b"prof" => Self::Profile,
            b"srcloc" => Self::Cookie,
            b"func_sanitize" => Self::Signature,
            b"section_prefix" => Self::SectionPrefix,
            b"absolute_symbol" => Self::AbsoluteSymbol,
            b"associated" => Self::Associated,
            b"exclude" => Self::Exclude,
            b"tbaa" => Self::AliasTag,
            b"range" => Self::Range,
            b"nonnull" => Self::Flag(OpFlags::NON_NULL),
            b"noundef" => Self::Flag(OpFlags::NO_UNDEF),
            b"invariant.load" => Self::Flag(OpFlags::INVARIANT),
            b"amdgpu.no.fine.grained.memory" => Self::Flag(OpFlags::STAYS_ON_DEVICE),
            b"kernel_arg_name" => Self::Kernel(KernelFact::ArgumentNames),
            b"kernel_arg_type" => Self::Kernel(KernelFact::ArgumentTypes),
            b"kernel_arg_type_qual" => Self::Kernel(KernelFact::ArgumentQualifiers),
            b"reqd_work_group_size" => Self::Kernel(KernelFact::RequiredGroupSize),
            b"work_group_size_hint" => Self::Kernel(KernelFact::LikelyGroupSize),
            b"kcfi_type" => Self::Refused("kcfi_type"),
            b"pcsections" => Self::Refused("pcsections"),
            b"alias.scope"
            | b"align"
            | b"alloc_token"
            | b"annotation"
            | b"callback"
            | b"callee_type"
            | b"callees"
            | b"callsite"
            | b"captures"
            | b"coro.outside.frame"
            | b"dereferenceable"
            | b"dereferenceable_or_null"
            | b"fpmath"
            | b"implicit.ref"
            | b"invariant.group"
            | b"irr_loop"
            | b"llvm.access.group"
            | b"llvm.loop"
            | b"llvm.mem.parallel_loop_access"
            | b"llvm.preserve.access.index"
            | b"make.implicit"
            | b"memprof"
            | b"mmra"
            | b"noalias"
            | b"noalias.addrspace"
            | b"nofree"
            | b"nontemporal"
            | b"nosanitize"
            | b"tbaa.struct"
            | b"type"
            | b"unpredictable"
            | b"vcall_visibility" => Self::Inert,
            _ => return None,
        })
    }

    /// Whether a reader must list the node's items, and hand them on.
    #[inline]
    pub fn is_read(self, wants_branch_weights: bool, keeps_hints: bool) -> bool {
        match self {
            Self::Debug | Self::AssignId | Self::AliasTag | Self::Inert => false,
            Self::Range | Self::Flag(_) | Self::Kernel(_) => keeps_hints,
            Self::Profile => wants_branch_weights,
            _ => true,
        }
    }

    fn check(self) -> Result<()> {
        match self {
            Self::Refused(name) => Err(Error::new(format!("`!{name}` is not supported"))),
            _ => Ok(()),
        }
    }
}

impl<'a> Global<'a> {
    /// Takes in an attachment of a variable or a declaration.
    pub fn attach(&mut self, kind: Attachment, items: &[Item<'a>]) -> Result<()> {
        match (kind, items) {
            (Attachment::Exclude, []) => self.is_excluded = true,
            (Attachment::Associated, &[Item::Global(other)]) => self.associated = Some(other),
            (Attachment::SectionPrefix, [_, Item::String(prefix)]) => {
                self.section_prefix = Some(prefix.clone());
            }
            (Attachment::AbsoluteSymbol, &[Item::Int(least), Item::Int(end)]) => {
                self.absolute_range = Some([least, end]);
            }
            // Several ranges.
            (Attachment::AbsoluteSymbol, _) => self.absolute_range = Some([u64::MAX; 2]),
            // A declaration has no code to mark.
            _ if !self.is_defined() => {}
            _ => kind.check()?,
        }
        Ok(())
    }
}

impl Body {
    /// Takes in an attachment of the function itself.
    pub fn attach(&mut self, kind: Attachment, items: &[Item]) -> Result<()> {
        match (kind, items) {
            (Attachment::Signature, &[Item::Int(mark), Item::Int(hash)]) => {
                self.heading.signature = Some([mark as u32, hash as u32]);
            }
            (Attachment::SectionPrefix, [_, Item::String(prefix)]) => {
                self.heading.section_prefix = Some((**prefix).into());
            }
            (Attachment::Kernel(fact), _) => {
                self.heading.kernel.push((fact, items.iter().map(Item::to_static).collect()));
            }
            _ => kind.check()?,
        }
        Ok(())
    }

    /// Takes in an attachment of an instruction. Instructions must come in their order.
    pub fn attach_to(&mut self, index: u32, kind: Attachment, items: &[Item]) -> Result<()> {
        use Item::{Int, String};
        match (kind, items) {
            (Attachment::Cookie, &[Int(cookie), ..]) => self.cookies.push((index, cookie)),
            (Attachment::Range, &[Int(low), Int(high)]) => {
                self.hints.push((index, Hint::Range(low, high)));
            }
            (Attachment::Flag(flags), _) => self.hints.push((index, Hint::Flags(flags))),
            // `!"expected"` may stand before the weights.
            (
                Attachment::Profile,
                [String(name), Int(yes), Int(no)] | [String(name), String(_), Int(yes), Int(no)],
            ) if **name == *b"branch_weights" => {
                self.branch_weights.push((index, [*yes as u32, *no as u32]));
            }
            _ => kind.check()?,
        }
        Ok(())
    }
}
