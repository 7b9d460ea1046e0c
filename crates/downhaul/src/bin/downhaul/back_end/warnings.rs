//! Decides which warnings are shown and which are errors, by the rules of clang's `-W` flags.

/// The name of the warnings that the assembler gives.
const ASSEMBLER: &str = "inline-asm";

/// LLVM prints this warning itself, so clang has no flag for it and never makes it an error.
pub const UNKNOWN_TO_CLANG: &str = "unknown-target-feature";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Hidden,
    Warning,
    Error,
    /// An error after which nothing more is said.
    Fatal,
}

#[derive(Default)]
pub struct Policy {
    /// What follows each `-W`, in order.
    pub flags: Vec<String>,
    /// `-w`
    pub is_quiet: bool,
    /// The assembler's own `--no-warn`.
    pub assembler_is_quiet: bool,
    /// The assembler's own `--fatal-warnings`.
    pub assembler_fails: bool,
}

impl Policy {
    pub fn level_of_errors(&self) -> Level {
        if self.is_on("fatal-errors") { Level::Fatal } else { Level::Error }
    }

    pub fn level(&self, name: &str) -> Level {
        match name {
            ASSEMBLER if self.assembler_is_quiet => Level::Hidden,
            ASSEMBLER if self.assembler_fails => self.level_of_errors(),
            _ if self.is_quiet => Level::Hidden,
            UNKNOWN_TO_CLANG => Level::Warning,
            _ => self.level_by_flags(name),
        }
    }

    fn level_by_flags(&self, name: &str) -> Level {
        // Of these warnings' groups, only `frame-larger-than` has a parent: itself with `=`.
        let is_named = |group: &str| group.split('=').next() == Some(name);
        let mut level = Level::Warning;
        let (mut may_fail, mut may_be_fatal) = (true, true);
        for (flag, is_on) in self.switches() {
            match (flag.split_once('='), is_on) {
                (Some(("error", group)), true) if is_named(group) => {
                    (level, may_be_fatal) = (Level::Error, true)
                }
                (Some(("error", group)), false) if is_named(group) => {
                    (level, may_fail) = (level.min(Level::Warning), false);
                }
                (Some(("fatal-errors", group)), true) if is_named(group) => level = Level::Fatal,
                (Some(("fatal-errors", group)), false) if is_named(group) => {
                    (level, may_be_fatal) = (level.min(Level::Error), false);
                }
                (_, true) if is_named(flag) => {
                    (level, may_be_fatal) = (level.max(Level::Warning), true)
                }
                (_, false) if is_named(flag) || flag == "everything" => level = Level::Hidden,
                _ => {}
            }
        }
        if level == Level::Warning && may_fail && self.is_on("error") {
            level = Level::Error;
        }
        if level == Level::Error && may_be_fatal { self.level_of_errors() } else { level }
    }

    fn is_on(&self, name: &str) -> bool {
        self.switches().rfind(|switch| switch.0 == name).is_some_and(|switch| switch.1)
    }

    fn switches(&self) -> impl DoubleEndedIterator<Item = (&str, bool)> {
        let flags = self.flags.iter();
        flags.map(|flag| flag.strip_prefix("no-").map_or((&**flag, true), |name| (name, false)))
    }
}
