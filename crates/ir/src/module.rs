//! The module: globals, and the tables that all functions share.

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::debug::ModuleDebug;
use crate::{
    AliasTags, Align, Attributes, AttributesId, Constants, Convention, DataLayout, Error,
    FunctionAttributes, FunctionAttributesId, GlobalId, Interner, Name, Position, TypeId, Types,
    Value,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ComdatId(u32);
entity_impl!(ComdatId, "comdat");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    #[default]
    External,
    ExternalWeak,
    AvailableExternally,
    /// `linkonce` and `linkonce_odr`.
    LinkOnce,
    /// `weak` and `weak_odr`.
    Weak,
    Common,
    Appending,
    Internal,
    Private,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

/// From the most general to the most specific.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TlsModel {
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

#[derive(Clone, Debug)]
pub struct Comdat<'a> {
    pub name: Name<'a>,
    pub kind: ComdatKind,
}

/// Which of the comdats of one name a linker keeps. Only COFF has the last three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComdatKind {
    Any,
    NoDeduplicate,
    ExactMatch,
    Largest,
    SameSize,
}

impl ComdatKind {
    pub const ALL: [Self; 5] =
        [Self::Any, Self::ExactMatch, Self::Largest, Self::NoDeduplicate, Self::SameSize];

    pub fn name(self) -> &'static str {
        match self {
            Self::Any => "any",
            Self::NoDeduplicate => "nodeduplicate",
            Self::ExactMatch => "exactmatch",
            Self::Largest => "largest",
            Self::SameSize => "samesize",
        }
    }
}

/// Whether a symbol crosses the boundary of a DLL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DllStorage {
    #[default]
    Default,
    Import,
    Export,
}

#[derive(Clone, Debug)]
pub struct Global<'a> {
    /// Empty for a numbered global such as `@0`.
    pub name: Name<'a>,
    pub kind: GlobalKind,
    /// The type of the variable or function, not of its address.
    pub value_type: TypeId,
    /// That of its address, which for a function is always a plain `ptr`.
    pub address_type: TypeId,
    pub linkage: Linkage,
    /// Its linkage ends in `_odr`: any definition that takes its place does the same.
    pub is_odr: bool,
    pub is_externally_initialized: bool,
    pub visibility: Visibility,
    pub dll_storage: DllStorage,
    /// Also set where local linkage or visibility implies it.
    pub dso_local: bool,
    /// `unnamed_addr`, but not `local_unnamed_addr`.
    pub unnamed_addr: bool,
    pub thread_local: Option<TlsModel>,
    /// It was thread-local, and is now the record by which the runtime finds each thread's copy.
    pub is_emulated: bool,
    pub align: Option<Align>,
    pub section: Option<Name<'a>>,
    pub comdat: Option<ComdatId>,
    /// `!associated`: the linker keeps this variable only with that global.
    pub associated: Option<GlobalId>,
    /// `!exclude`: the linker drops its section.
    pub is_excluded: bool,
    /// Whether its `code_model` is `large` or `small`, if it states one.
    pub is_large: Option<bool>,
    /// `!section_prefix`: a word such as `hot`, which goes into the name of its default section.
    pub section_prefix: Option<Name<'a>>,
    /// `!absolute_symbol`: the symbol is a number from the first of these up to before the second,
    /// and no address in the image. If they are equal, it may be any number.
    pub absolute_range: Option<[u64; 2]>,
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Variable {
        initializer: Option<Value>,
        constant: bool,
    },
    Function(Function),
    Alias(Value),
    /// Holds the resolver.
    IFunc(Value),
}

/// What `gc "NAME"` can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collector {
    StatepointExample,
    CoreClr,
    ShadowStack,
}

impl Collector {
    pub fn name(self) -> &'static str {
        match self {
            Self::StatepointExample => "statepoint-example",
            Self::CoreClr => "coreclr",
            Self::ShadowStack => "shadow-stack",
        }
    }

    pub fn named(name: &[u8]) -> Result<Self, Error> {
        let all = [Self::StatepointExample, Self::CoreClr, Self::ShadowStack];
        all.into_iter().find(|it| it.name().as_bytes() == name).ok_or_else(|| {
            Error::new(format!("`gc \"{}\"` is not supported", name.escape_ascii()))
                .with_help(format!("the collectors are {}", all.map(Self::name).join(", ")))
        })
    }
}

/// The default is a declaration.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub convention: Convention,
    pub attributes: AttributesId,
    pub collector: Option<Collector>,
    pub personality: Option<Value>,
    pub prefix: Option<Value>,
    pub prologue: Option<Value>,
    /// For a definition, about how many instructions it has, judged by its length in the input.
    pub size_estimate: Option<u32>,
}

impl<'a> Global<'a> {
    /// An external global that states no property.
    pub fn new(name: Name<'a>, kind: GlobalKind, value_type: TypeId) -> Self {
        Self {
            name,
            kind,
            value_type,
            address_type: TypeId::PTR,
            linkage: Linkage::External,
            is_odr: false,
            is_externally_initialized: false,
            visibility: Visibility::Default,
            dll_storage: DllStorage::Default,
            dso_local: false,
            unnamed_addr: false,
            thread_local: None,
            is_emulated: false,
            align: None,
            section: None,
            comdat: None,
            associated: None,
            is_excluded: false,
            is_large: None,
            section_prefix: None,
            absolute_range: None,
        }
    }

    pub fn function(&self) -> Option<&Function> {
        match &self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }

    /// Whether this module's object defines the symbol.
    pub fn is_defined(&self) -> bool {
        self.linkage != Linkage::AvailableExternally
            && match &self.kind {
                GlobalKind::Variable { initializer, .. } => initializer.is_some(),
                GlobalKind::Function(function) => function.size_estimate.is_some(),
                GlobalKind::Alias(_) | GlobalKind::IFunc(_) => true,
            }
    }
}

/// The value of an entry of `!llvm.module.flags`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flag {
    Int(u64),
    String(Box<str>),
}

pub struct Module<'a> {
    pub source_filename: Option<Name<'a>>,
    pub triple: Option<String>,
    /// `module asm`, with a newline after each line.
    pub assembly: Vec<u8>,
    /// The strings of `!llvm.ident`.
    pub idents: Vec<Name<'a>>,
    /// Those of `!llvm.commandline`.
    pub command_lines: Vec<Name<'a>>,
    /// Those of `!llvm.dependent-libraries`.
    pub dependent_libraries: Vec<Name<'a>>,
    /// Those of each node of `!llvm.linker.options`.
    pub linker_options: Vec<Vec<Name<'a>>>,
    /// The name and the bytes in each node of `!wasm.custom_sections`.
    pub custom_sections: Vec<[Name<'a>; 2]>,
    /// `!opencl.ocl.version`.
    pub opencl_version: Option<[u64; 2]>,
    /// The module flags that are integers or strings.
    pub flags: Vec<(Box<str>, Flag)>,
    pub types: Types,
    /// Variables, then functions, then aliases, then ifuncs, each in the order of the input.
    pub globals: PrimaryMap<GlobalId, Global<'a>>,
    /// For text, the byte offset of each global. Empty for bitcode.
    pub text_offsets: Vec<u32>,
    pub comdats: PrimaryMap<ComdatId, Comdat<'a>>,
    pub constants: Constants,
    pub attributes: Interner<AttributesId, Attributes>,
    pub function_attributes: Interner<FunctionAttributesId, FunctionAttributes>,
    pub debug: ModuleDebug,
    /// Whether readers keep what only the optimiser needs.
    pub keeps_hints: bool,
    /// Of an instruction's hints they keep only its flags, which then are in order.
    pub keeps_only_flags: bool,
    pub alias_tags: AliasTags,
}

impl Default for Module<'_> {
    fn default() -> Self {
        Self {
            source_filename: None,
            triple: None,
            assembly: Vec::new(),
            idents: Vec::new(),
            command_lines: Vec::new(),
            dependent_libraries: Vec::new(),
            linker_options: Vec::new(),
            custom_sections: Vec::new(),
            opencl_version: None,
            flags: Vec::new(),
            types: Types::default(),
            globals: PrimaryMap::new(),
            text_offsets: Vec::new(),
            comdats: PrimaryMap::new(),
            constants: Constants::default(),
            attributes: Interner::with_default(),
            function_attributes: Interner::with_default(),
            debug: ModuleDebug::default(),
            keeps_hints: false,
            keeps_only_flags: false,
            alias_tags: AliasTags::default(),
        }
    }
}

impl Module<'_> {
    /// Readies the module for workers. Call it once the target is known, before reading a body.
    pub fn set_data_layout(&mut self, layout: DataLayout) {
        self.types.set_data_layout(layout);
        self.attributes.settle();
        self.function_attributes.settle();
    }

    /// Says that `global` is at fault, and where it is written if that is known.
    #[cold]
    pub fn blame(&self, global: GlobalId, error: Error) -> Error {
        let error = match &*self.globals[global].name {
            [] => error,
            name => error.in_global(name),
        };
        match self.text_offsets.get(global.as_u32() as usize) {
            Some(&offset) => error.at(Position::Byte(offset as usize)),
            None => error,
        }
    }

    /// Whether readers keep the hints that attachments give.
    #[inline]
    pub fn keeps_attached_hints(&self) -> bool {
        self.keeps_hints && !self.keeps_only_flags
    }

    pub fn function_attributes(&self, list: AttributesId) -> &FunctionAttributes {
        &self.function_attributes[self.attributes[list].function]
    }

    pub fn flag(&self, name: &str) -> Option<&Flag> {
        self.flags.iter().find(|(key, _)| **key == *name).map(|(_, flag)| flag)
    }

    /// An integer flag's value, or zero if the module lacks it.
    pub fn int_flag(&self, name: &str) -> u64 {
        match self.flag(name) {
            Some(&Flag::Int(value)) => value,
            _ => 0,
        }
    }
}
