//! The import graph of the source: the layers, and no cycle between sibling modules.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use crate::support::REPOSITORY;

/// A module imports only from modules of an earlier layer.
const LAYERS: [&[&str]; 11] = [
    &["base"],
    &["system", "pattern", "json"],
    &["event", "shell"],
    &["rule", "host"],
    &["compiler", "engine", "state"],
    &["loader"],
    &["protection"],
    &["policy"],
    &["lint"],
    &["hook"],
    &["cli"],
];

type ModulePath = Vec<String>;

/// Returns each module below `src`, with its source less comments and unit tests.
fn read_modules() -> BTreeMap<ModulePath, String> {
    let root = Path::new(REPOSITORY).join("src");
    let mut modules = BTreeMap::new();
    for path in glob::glob(&format!("{}/**/*.rs", root.display()))
        .unwrap()
        .flatten()
    {
        let relative = path.strip_prefix(&root).unwrap().with_extension("");
        let mut module: ModulePath = relative
            .iter()
            .map(|name| name.to_string_lossy().into())
            .collect();
        module.pop_if(|name| name == "mod");
        let text = fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let lines: Vec<_> = code
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        if !matches!(module.last().unwrap().as_str(), "lib" | "main" | "tests") {
            modules.insert(module, lines.join("\n"));
        }
    }
    modules
}

/// Adds the paths of the use tree that starts `text` to `paths`, and returns the text after it.
fn parse_use_tree<'a>(
    mut text: &'a str,
    mut path: ModulePath,
    paths: &mut Vec<ModulePath>,
) -> &'a str {
    loop {
        if text.starts_with('{') {
            while !text.starts_with('}') {
                text = parse_use_tree(text[1..].trim_start(), path.clone(), paths);
                text = &text[text.find([',', '}']).unwrap()..];
            }
            return &text[1..];
        }
        let rest = text
            .trim_start_matches(|character: char| character.is_alphanumeric() || character == '_');
        match &text[..text.len() - rest.len()] {
            "crate" => path.clear(),
            "super" => drop(path.pop()),
            name => path.push(name.into()),
        }
        let Some(next) = rest.strip_prefix("::") else {
            paths.push(path);
            return rest;
        };
        text = next;
    }
}

/// Returns the imports between sibling modules. An import of `a::b::c` by `a::d::e` is `a::d` to `a::b`.
fn find_imports(modules: &BTreeMap<ModulePath, String>) -> BTreeSet<(ModulePath, ModulePath)> {
    let mut imports = BTreeSet::new();
    for (module, code) in modules {
        let mut paths = Vec::new();
        for (offset, _) in code
            .match_indices("crate::")
            .chain(code.match_indices("super::"))
        {
            if !code[..offset].ends_with("::") && !code[..offset].ends_with("pub(in ") {
                parse_use_tree(&code[offset..], module.clone(), &mut paths);
            }
        }
        for path in paths {
            let depth = module
                .iter()
                .zip(&path)
                .take_while(|(source, target)| source == target)
                .count();
            if let (Some(source), Some(target)) = (module.get(..=depth), path.get(..=depth))
                && modules.contains_key(target)
            {
                imports.insert((source.to_vec(), target.to_vec()));
            }
        }
    }
    imports
}

#[test]
fn modules_import_only_from_lower_layers() {
    let get_layer = |module: &ModulePath| {
        let layer = LAYERS
            .iter()
            .position(|names| names.contains(&module[0].as_str()));
        layer.unwrap_or_else(|| panic!("{module:?} is in no layer"))
    };
    let mut imports = find_imports(&read_modules());
    imports.retain(|(source, _)| source.len() == 1);
    assert!(imports.contains(&(vec!["engine".into()], vec!["shell".into()])));
    imports.retain(|(source, target)| get_layer(source) <= get_layer(target));
    assert_eq!(imports, BTreeSet::new());
}

#[test]
fn sibling_modules_have_no_import_cycle() {
    let mut imports = find_imports(&read_modules());
    assert!(imports.iter().any(|(source, _)| source.len() > 1));
    loop {
        let (sources, targets): (BTreeSet<_>, BTreeSet<_>) = imports.iter().cloned().unzip();
        let previous_count = imports.len();
        imports.retain(|(source, target)| targets.contains(source) && sources.contains(target));
        if imports.len() == previous_count {
            break;
        }
    }
    let cycles: Vec<_> = imports
        .iter()
        .map(|(source, target)| format!("{} -> {}", source.join("::"), target.join("::")))
        .collect();
    assert!(cycles.is_empty(), "{cycles:#?}");
}

#[test]
fn engine_does_no_io_and_names_no_host() {
    let modules = read_modules();
    let engine_modules: Vec<_> = modules
        .iter()
        .filter(|(module, _)| module[0] == "engine")
        .collect();
    assert!(!engine_modules.is_empty());
    for (module, code) in engine_modules {
        for name in [
            "std::fs",
            "std::env",
            "std::process",
            "os::",
            "OsFileSystem",
            "host::",
            "laude",
            "odex",
            "opilot",
            "emini",
        ] {
            assert!(!code.contains(name), "{module:?} contains `{name}`");
        }
    }
}
