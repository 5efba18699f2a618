//! The packages of an npm, pnpm, Yarn or Bun workspace, and their selection by name or path.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use serde::Deserialize;

use super::reader::ScriptReader;
use crate::base::{AbsolutePath, EvaluationError};
use crate::pattern::matches_wildcard;
use crate::system::FileType;

/// What a directory entry counts as towards the total size of the scripts, in bytes.
const DIRECTORY_ENTRY_SIZE: usize = 64;

#[derive(Default, Deserialize)]
struct Manifest {
    name: Option<String>,
    workspaces: Option<MemberPatterns>,
}

/// The value of `workspaces`, or the content of `pnpm-workspace.yaml`.
#[derive(Deserialize)]
#[serde(untagged)]
enum MemberPatterns {
    List(Vec<String>),
    Table { packages: Vec<String> },
}

/// Returns the directories of the packages that `selectors` choose from `directory`. A selector is
/// a package's name or path, may have wildcards, and excludes packages if it starts with `!`.
pub(super) fn select_packages(
    reader: &mut ScriptReader,
    directory: &AbsolutePath,
    selectors: &[String],
) -> Result<BTreeSet<AbsolutePath>, EvaluationError> {
    let (exclusions, inclusions): (Vec<&str>, Vec<&str>) = selectors
        .iter()
        .map(String::as_str)
        .partition(|selector| selector.starts_with('!'));
    let mut packages = find_member_directories(reader, directory)?;
    packages.extend(inclusions.iter().map(|selector| directory.join(selector)));
    let mut selected = BTreeSet::new();
    for package in packages {
        let Some(manifest) = read_manifest(reader, &package)? else {
            continue;
        };
        reader.reserve_size(size_of_val(selectors))?;
        let name = manifest.name.unwrap_or_default();
        let is_match = |selector: &&str| {
            matches_selector(selector.trim_start_matches('!'), &name, &package, directory)
        };
        let is_included = inclusions.is_empty() || inclusions.iter().any(is_match);
        if is_included && !exclusions.iter().any(is_match) {
            selected.insert(package);
        }
    }
    Ok(selected)
}

fn matches_selector(
    selector: &str,
    name: &str,
    package: &AbsolutePath,
    directory: &AbsolutePath,
) -> bool {
    // A selection by dependency (`api...`) or by change (`[main]`) may contain any package.
    if selector.contains("...") || selector.contains('[') {
        return true;
    }
    let unscoped_name = name.rsplit('/').next().unwrap_or(name);
    let path = directory.join(selector.trim_matches(['{', '}']));
    matches_wildcard(selector, name)
        || matches_wildcard(selector, unscoped_name)
        || matches_wildcard(path.as_str(), package.as_str())
        || package.starts_with(&path)
}

/// Returns `None` if `directory` has no `package.json`. A malformed one has no keys.
fn read_manifest(
    reader: &mut ScriptReader,
    directory: &AbsolutePath,
) -> Result<Option<Manifest>, EvaluationError> {
    let text = reader.read_file(&directory.join("package.json"))?;
    Ok(text.map(|text| serde_json::from_str(&text).unwrap_or_default()))
}

/// Returns the directories that fit the patterns of the nearest workspace around `directory`.
fn find_member_directories(
    reader: &mut ScriptReader,
    directory: &AbsolutePath,
) -> Result<BTreeSet<AbsolutePath>, EvaluationError> {
    let mut members = BTreeSet::new();
    for root in directory.ancestors() {
        let patterns = match reader.read_file(&root.join("pnpm-workspace.yaml"))? {
            Some(text) => serde_yaml::from_str(&text).ok(),
            None => read_manifest(reader, &root)?.and_then(|manifest| manifest.workspaces),
        };
        if let Some(MemberPatterns::List(packages) | MemberPatterns::Table { packages }) = patterns
        {
            for pattern in packages {
                members.extend(expand_member_pattern(reader, &root, &pattern)?);
            }
            break;
        }
    }
    Ok(members)
}

/// Unlike a shell's wildcard, `pattern` matches only directories, and none in `node_modules`.
fn expand_member_pattern(
    reader: &mut ScriptReader,
    root: &AbsolutePath,
    pattern: &str,
) -> Result<Vec<AbsolutePath>, EvaluationError> {
    let components: Vec<_> = pattern.split('/').collect();
    let mut pending = vec![(root.clone(), components.as_slice())];
    let mut directories = Vec::new();
    while let Some((directory, components)) = pending.pop() {
        reader.reserve_size(directory.as_str().len())?;
        let Some((&component, remaining)) = components.split_first() else {
            directories.push(directory);
            continue;
        };
        if !component.contains('*') {
            pending.push((directory.join(component), remaining));
            continue;
        }
        let is_recursive = component == "**";
        let mut result = Ok(());
        let file_system = reader.file_system;
        file_system.list_directory(&directory, &mut |name, file_type| {
            result = reader.reserve_size(DIRECTORY_ENTRY_SIZE);
            if result.is_err() {
                return ControlFlow::Break(());
            }
            let text = name.to_string_lossy();
            let is_skipped = text.starts_with('.') || text == "node_modules";
            if file_type == FileType::Directory && !is_skipped && matches_wildcard(component, &text)
            {
                let next = if is_recursive { components } else { remaining };
                pending.push((directory.join_name(name), next));
            }
            ControlFlow::Continue(())
        });
        result?;
        if is_recursive {
            pending.push((directory, remaining));
        }
    }
    Ok(directories)
}
