//! The CPU and features of one function, from its attributes and the command line.

use ir::FunctionAttributes;

use crate::Options;

/// As in `llc`, a function's `"target-cpu"` wins over `-mcpu`, and `-mattr` is applied after its
/// `"target-features"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features<'a> {
    /// Empty when neither the function nor the command line names one.
    pub cpu: &'a str,
    lists: [&'a str; 3],
}

/// A row of a target's table of features.
#[derive(Clone, Copy, Debug)]
pub struct Feature {
    pub name: &'static str,
    /// The feature's own bit.
    pub bit: u64,
    /// The bits of the features that it directly needs.
    pub implies: u64,
}

impl<'a> Features<'a> {
    pub fn new(options: &'a Options, function: &'a FunctionAttributes) -> Self {
        let soft_float = function.get("use-soft-float") == Some("true");
        Self {
            cpu: function.get("target-cpu").filter(|cpu| !cpu.is_empty()).unwrap_or(&options.cpu),
            lists: [
                function.get("target-features").unwrap_or(&options.default_features),
                &options.features,
                if soft_float { "+soft-float" } else { "" },
            ],
        }
    }

    /// Each feature's name and whether it is turned on, in the order in which they apply.
    pub fn toggles(self) -> impl Iterator<Item = (&'a str, bool)> {
        let entries = self.lists.into_iter().flat_map(|list| list.split(',')).map(str::trim);
        entries.filter(|entry| !entry.is_empty()).map(|entry| match entry.strip_prefix('-') {
            Some(name) => (name, false),
            None => (entry.trim_start_matches('+'), true),
        })
    }

    /// The last word on one feature, without regard to those that imply it.
    pub fn get(self, name: &str) -> Option<bool> {
        self.toggles().filter(|toggle| toggle.0 == name).last().map(|toggle| toggle.1)
    }

    /// Applies the toggles to the bits of the CPU. Turning a feature on turns on what it needs,
    /// and turning it off turns off what needs it. Features that are not in the table are those
    /// that the target never uses.
    pub fn resolve(self, table: &[Feature], cpu_bits: u64) -> u64 {
        self.toggles().fold(with_implied(table, cpu_bits), |bits, (name, on)| {
            match table.iter().find(|feature| feature.name == name) {
                Some(feature) if on => bits | with_implied(table, feature.bit),
                Some(feature) => bits & !with_dependents(table, feature.bit),
                None => bits,
            }
        })
    }
}

fn with_implied(table: &[Feature], bits: u64) -> u64 {
    closure(table, bits, |feature| (feature.bit, feature.implies))
}

fn with_dependents(table: &[Feature], bits: u64) -> u64 {
    closure(table, bits, |feature| (feature.implies, feature.bit))
}

/// Grows `bits` along the edges that `edge` makes of the table's rows.
fn closure(table: &[Feature], mut bits: u64, edge: impl Fn(&Feature) -> (u64, u64)) -> u64 {
    loop {
        let edges = table.iter().map(&edge).filter(|(from, _)| bits & from != 0);
        let grown = edges.fold(bits, |bits, (_, to)| bits | to);
        if grown == bits {
            return bits;
        }
        bits = grown;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Triple;

    const TABLE: [Feature; 3] = [
        Feature { name: "sse", bit: 1, implies: 0 },
        Feature { name: "sse2", bit: 2, implies: 1 },
        Feature { name: "avx", bit: 4, implies: 2 },
    ];

    fn resolve(attribute: &str, mattr: &str) -> u64 {
        let mut options = Options::new(Triple::parse("x86_64").unwrap());
        options.features = mattr.to_owned();
        let strings = vec![("target-features".into(), attribute.into())];
        let function = FunctionAttributes { strings, ..Default::default() };
        Features::new(&options, &function).resolve(&TABLE, 0)
    }

    #[test]
    fn a_feature_brings_what_it_needs() {
        assert_eq!(resolve("+avx,+unheard-of", ""), 7);
    }

    #[test]
    fn the_command_line_removes_a_feature_and_its_dependents() {
        assert_eq!(resolve("+avx", "-sse2"), 1);
    }
}
