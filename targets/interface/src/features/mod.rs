//! The CPU and features of one function, from its attributes and the command line.

mod set;
mod table;

use basis::Options;
use ir::{FunctionAttributes, GlobalId, Module};
use rustc_hash::FxHashSet;

pub use set::{Feature, FeatureSet};
pub use table::{FeatureRows, FeatureTable, Support};

/// As in `llc`, a function's `"target-cpu"` wins over `-mcpu`, and `-mattr` is applied after its
/// `"target-features"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Features<'a> {
    /// `generic` when neither the function nor the command line names one.
    pub cpu: &'a str,
    /// The function has `"use-soft-float"`.
    pub soft_float: bool,
    lists: [&'a str; 2],
}

const GENERIC: &str = "generic";

impl<'a> Features<'a> {
    pub fn new(options: &'a Options, function: &'a FunctionAttributes) -> Self {
        let cpus = [function.get("target-cpu").unwrap_or_default(), &options.cpu];
        Self {
            cpu: cpus.into_iter().find(|cpu| !cpu.is_empty()).unwrap_or(GENERIC),
            soft_float: function.get("use-soft-float") == Some("true"),
            lists: [
                function.get("target-features").unwrap_or(&options.default_features),
                &options.features,
            ],
        }
    }

    /// Each feature's name and whether it is turned on, in the order in which they apply.
    fn toggles(self) -> impl Iterator<Item = (&'a str, bool)> {
        let entries = self.lists.into_iter().flat_map(|list| list.split(',')).map(str::trim);
        entries.filter(|entry| !entry.is_empty()).map(|entry| match entry.strip_prefix('-') {
            Some(name) => (name, false),
            None => (entry.trim_start_matches('+'), true),
        })
    }

    /// Whether the CPU is `generic`, or an unknown one, which stands for that.
    pub fn is_generic(self, table: &FeatureTable) -> bool {
        self.cpu == GENERIC || table.cpu(self.cpu).is_none()
    }

    /// Applies the toggles to the features of the CPU and those that the triple brings.
    pub fn resolve(
        self,
        table: &FeatureTable,
        of_triple: impl IntoIterator<Item = Feature>,
    ) -> FeatureSet {
        let mut set = table.cpu(self.cpu).or_else(|| table.cpu(GENERIC)).unwrap_or_default();
        of_triple.into_iter().for_each(|feature| table.toggle(&mut set, feature, true));
        for (name, on) in self.toggles().chain(self.soft_float.then_some(("soft-float", true))) {
            if let Some(feature) = table.find(name) {
                table.toggle(&mut set, feature, on);
            }
        }
        set
    }
}

/// `llc`'s warnings about the CPUs and features that `table` lacks: each once, and in the order in
/// which `functions` name them.
pub fn unknown_features(
    table: &FeatureTable,
    options: &Options,
    module: &Module,
    functions: &[GlobalId],
) -> Vec<String> {
    let (mut groups, mut choices) = (FxHashSet::default(), FxHashSet::default());
    let own = functions.iter().filter_map(|&id| module.globals[id].function());
    let own = own.map(|function| module.attributes[function.attributes].function);
    let own = own.filter(|&id| groups.insert(id)).map(|id| &module.function_attributes[id]);
    let none = FunctionAttributes::default();
    let all = [&none].into_iter().chain(own).map(|function| Features::new(options, function));
    let mut warnings = Vec::new();
    for features in all.filter(|&features| choices.insert(features)) {
        let ignore = |name: &str, what: &str| {
            format!("'{name}' is not a recognized {what} for this target (ignoring {what})")
        };
        if table.cpu(features.cpu).is_none() {
            warnings.push(ignore(features.cpu, "processor"));
        }
        for (name, on) in features.toggles().filter(|toggle| table.find(toggle.0).is_none()) {
            warnings.push(ignore(&format!("{}{name}", if on { '+' } else { '-' }), "feature"));
        }
    }
    let mut said = FxHashSet::default();
    warnings.retain(|warning| said.insert(warning.clone()));
    warnings
}

#[cfg(test)]
mod tests {
    use super::*;
    use basis::Triple;

    static TABLE: FeatureTable = FeatureTable::new(FeatureRows {
        honoured: "avx: sse2; sse x87; sse2: sse;",
        extensions: "xop sm3: avx;",
        tuning: "k8;",
        refused: "seses: lvi-cfi; lvi-cfi;",
        cpus: "generic: x87; k8 opteron: @generic sse2;",
    });

    fn resolve(cpu: &str, attribute: &str, mattr: &str) -> FeatureSet {
        let mut options = Options::new(Triple::parse("x86_64").unwrap());
        (options.cpu, options.features) = (cpu.to_owned(), mattr.to_owned());
        let strings = vec![("target-features".into(), attribute.into())];
        let function = FunctionAttributes { strings, ..Default::default() };
        Features::new(&options, &function).resolve(&TABLE, [])
    }

    fn names(set: FeatureSet) -> String {
        set.iter().map(|feature| TABLE.name(feature)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_feature_brings_what_it_needs() {
        assert_eq!(names(resolve("", "+sm3,+unheard-of", "")), "avx sse x87 sse2 sm3");
    }

    #[test]
    fn the_command_line_removes_a_feature_and_its_dependents() {
        assert_eq!(names(resolve("", "+xop", "-sse2")), "sse x87");
    }

    #[test]
    fn a_cpu_is_not_the_feature_of_its_name() {
        assert_eq!(names(resolve("k8", "", "")), "sse x87 sse2");
        assert_eq!(names(resolve("unheard-of", "+k8", "")), "x87 k8");
    }

    #[test]
    fn only_a_feature_that_stays_on_is_refused() {
        assert_eq!(TABLE.refused(&resolve("", "+seses", "")), Some("seses"));
        assert_eq!(TABLE.refused(&resolve("", "+seses", "-lvi-cfi")), None);
    }
}
