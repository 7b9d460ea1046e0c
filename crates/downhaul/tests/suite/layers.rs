//! No two modules of a crate that have one parent depend on each other, however indirectly.
//!
//! A module depends on the one that defines what it names, whatever re-exports lie between. What a
//! module's children name counts as its own. A child may use what its parent defines.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::Trial;
use syn::visit::Visit;
use syn::{Item, UseTree};

use crate::{Outcome, named, trials_of};

pub fn trials() -> Vec<Trial> {
    trials_of("layers", &named![no_modules_form_a_circle, a_circle_through_reexports_is_found])
}

type Names = Vec<String>;

#[derive(Default)]
struct Module {
    defined: BTreeSet<String>,
    imports: BTreeMap<String, Names>,
    /// The modules that it re-exports whole.
    globs: Vec<Names>,
    /// Each path that it spells.
    paths: Vec<Names>,
}

impl Module {
    fn import(&mut self, mut path: Names, tree: &UseTree) {
        let (name, alias) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(path, &step.tree);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(path.clone(), tree));
            }
            UseTree::Glob(_) => {
                self.globs.push(path.clone());
                return self.paths.push(path);
            }
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
        };
        path.extend((name != "self").then(|| name.to_string()));
        self.imports.extend(alias.or(path.last().cloned()).map(|name| (name, path.clone())));
        self.paths.push(path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let known = self.globs.len();
        self.import(Vec::new(), &item.tree);
        if matches!(item.vis, syn::Visibility::Inherited) {
            self.globs.truncate(known);
        }
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.defined.extend(item.content.is_some().then(|| item.ident.to_string()));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(path.segments.iter().map(|step| step.ident.to_string()).collect());
        syn::visit::visit_path(self, path);
    }
}

#[derive(Default)]
struct Crate(BTreeMap<Names, Module>);

impl Crate {
    /// `children` is the folder that holds the modules which the file declares.
    fn read(&mut self, name: Names, file: &Path, children: &Path) -> Outcome {
        let syntax = syn::parse_file(&fs::read_to_string(file)?)?;
        let mut module = Module::default();
        module.visit_file(&syntax);
        for item in &syntax.items {
            let ident = match item {
                Item::Mod(child) if child.content.is_none() && child.ident != "tests" => {
                    let folder = children.join(child.ident.to_string());
                    let files = [folder.with_extension("rs"), folder.join("mod.rs")];
                    let file =
                        files.iter().find(|file| file.exists()).ok_or("a module has no file")?;
                    self.read([&name[..], &[child.ident.to_string()]].concat(), file, &folder)?;
                    continue;
                }
                Item::Macro(item) => {
                    let text = item.mac.tokens.to_string();
                    let words: Vec<_> = text.split_whitespace().collect();
                    let types = words.windows(2).filter(|it| ["struct", "enum"].contains(&it[0]));
                    module.defined.extend(types.map(|it| it[1].to_owned()));
                    continue;
                }
                Item::Const(item) => &item.ident,
                Item::Enum(item) => &item.ident,
                Item::Fn(item) => &item.sig.ident,
                Item::Static(item) => &item.ident,
                Item::Struct(item) => &item.ident,
                Item::Trait(item) => &item.ident,
                Item::Type(item) => &item.ident,
                _ => continue,
            };
            module.defined.insert(ident.to_string());
        }
        self.0.insert(name, module);
        Ok(())
    }

    /// The module that defines what `path` means in `at`, or is the last on its way, and whether
    /// that is certain. `fuel` ends imports that lead to themselves.
    fn resolve(&self, at: &[String], path: &[String], fuel: u32) -> (Names, bool) {
        let Some((first, rest)) = path.split_first().filter(|_| fuel > 0) else {
            return (at.to_vec(), fuel > 0);
        };
        let (module, child) = (&self.0[at], [at, std::slice::from_ref(first)].concat());
        let through =
            |prefix: &[String], path| self.resolve(at, &[prefix, path].concat(), fuel - 1);
        match first.as_str() {
            "crate" => self.resolve(&[], rest, fuel),
            "self" => self.resolve(at, rest, fuel),
            "super" => self.resolve(&at[..at.len().saturating_sub(1)], rest, fuel),
            _ if self.0.contains_key(&child) => self.resolve(&child, rest, fuel),
            _ if module.defined.contains(first) => (at.to_vec(), true),
            _ if let Some(import) = module.imports.get(first) => through(import, rest),
            _ => {
                let mut found = module.globs.iter().map(|glob| through(glob, path));
                found.find(|found| found.1).unwrap_or((at.to_vec(), false))
            }
        }
    }

    /// The edges between siblings that lie on a circle.
    fn circles(&self) -> Vec<String> {
        let mut edges = BTreeMap::new();
        for (from, module) in &self.0 {
            // Any other path starts with something that the module imports or defines.
            let is_rooted = |path: &&Names| ["crate", "super"].contains(&path[0].as_str());
            for path in module.paths.iter().filter(is_rooted) {
                let (to, _) = self.resolve(from, path, 4);
                if let Some(fork) = from.iter().zip(&to).position(|(own, other)| own != other) {
                    let edge = (from[..=fork].join("::"), to[..=fork].join("::"));
                    edges.entry(edge).or_insert_with(|| {
                        format!("{} names {}", from.join("::"), path.join("::"))
                    });
                }
            }
        }
        let reaches = |start: &String, goal: &String| {
            let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
            while let Some(node) = pending.pop() {
                let next = edges.keys().filter(|edge| edge.0 == *node).map(|edge| &edge.1);
                pending.extend(next.filter(|&next| seen.insert(next)));
            }
            seen.contains(goal)
        };
        let circular = edges.iter().filter(|((from, to), _)| reaches(to, from));
        circular.map(|((_, to), cause)| format!("{cause}, in {to}")).collect()
    }
}

fn circles_of(root: &Path) -> Outcome<Vec<String>> {
    let mut modules = Crate::default();
    modules.read(Vec::new(), root, root.parent().ok_or("a crate has no folder")?)?;
    Ok(modules.circles())
}

fn no_modules_form_a_circle() -> Outcome {
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut roots = Vec::new();
    for folder in ["crates", "targets"] {
        for entry in walkdir::WalkDir::new(project.join(folder)) {
            let path: PathBuf = entry?.into_path();
            let is_root = ["src/lib.rs", "src/main.rs", "downhaul/main.rs"]
                .iter()
                .any(|end| path.ends_with(end));
            roots.extend(is_root.then_some(path));
        }
    }
    assert!(roots.len() > 15, "only {} crates were found", roots.len());
    let mut faults = Vec::new();
    for root in roots {
        let name = root.strip_prefix(&project)?.display();
        faults.extend(circles_of(&root)?.into_iter().map(|fault| format!("{name}: {fault}")));
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
}

fn a_circle_through_reexports_is_found() -> Outcome {
    let folder = tempfile::tempdir()?;
    fs::create_dir(folder.path().join("a"))?;
    for (file, text) in [
        ("lib.rs", "mod a; mod b; mod c; pub use a::*; pub use b::B; struct Root;"),
        ("a/mod.rs", "mod inner; pub struct A;"),
        ("a/inner.rs", "use super::A; use crate::{B, Root};"),
        ("b.rs", "pub struct B(crate::A);"),
        ("c.rs", "use crate::{A, B, Root};"),
    ] {
        fs::write(folder.path().join(file), text)?;
    }
    let found = circles_of(&folder.path().join("lib.rs"))?;
    assert_eq!(found, ["a::inner names crate::B, in b", "b names crate::A, in a"]);
    Ok(())
}
