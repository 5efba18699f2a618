//! Unit tests of glob matching and of literal prefixes.

use super::*;

const BASE_DIRECTORY: &str = "/home/u/generated/app";

fn create_candidate(absolute: &str, is_file: bool) -> GlobCandidate<'_> {
    GlobCandidate {
        absolute,
        relative: strip_directory_prefix(absolute, BASE_DIRECTORY),
        home: Some("/home/u"),
        is_file,
    }
}

fn matches_file(globs: &[&str], relative_path: &str) -> bool {
    let glob_set = GlobSet::new(globs.iter().copied(), false).unwrap();
    let path = format!("{BASE_DIRECTORY}/{relative_path}");
    glob_set.is_match(&create_candidate(&path, true))
}

fn find_prefixes(globs: &[&str], directory: &str) -> Vec<String> {
    let glob_set = GlobSet::new(globs.iter().copied(), true).unwrap();
    let directory = directory.replace("BASE", BASE_DIRECTORY);
    glob_set
        .find_prefixes_below(&create_candidate(&directory, false), BASE_DIRECTORY)
        .iter()
        .map(|prefix| prefix.replace(BASE_DIRECTORY, "BASE"))
        .collect()
}

#[test]
fn ignores_absolute_match_that_covers_base_directory() {
    for glob in [
        "**/generated/**",
        "**/generated",
        "**/generated/*",
        "**/app/**",
    ] {
        assert!(!matches_file(&[glob], "src/a.ts"), "{glob}");
    }
    assert!(matches_file(&["**/generated/**"], "src/generated/a.ts"));
    assert!(matches_file(&["*.ts", "!**/generated/**"], "src/a.ts"));
}

#[test]
fn keeps_absolute_match_that_selects_files() {
    assert!(matches_file(&["**/app/src/**"], "src/a.ts"));
    assert!(matches_file(&["**/app/*.ts"], "a.ts"));
    assert!(matches_file(&["/home/u/generated/**"], "src/a.ts"));
    assert!(matches_file(&["**/*"], "src/a.ts"));
    let glob_set = GlobSet::new(["**/generated/**"], false).unwrap();
    assert!(glob_set.is_match(&create_candidate("/srv/generated/a.ts", true)));
}

#[test]
fn finds_prefixes_at_or_below_directory() {
    assert_eq!(find_prefixes(&["db/Old/*.sql"], "BASE/db"), ["BASE/db/Old"]);
    assert_eq!(find_prefixes(&["db/*.sql"], "BASE/db"), ["BASE/db"]);
    assert_eq!(find_prefixes(&["db/*.sql"], "/home/u"), ["BASE/db"]);
    assert_eq!(find_prefixes(&[r"a/\[id\]/**"], "BASE"), ["BASE/a/[id]"]);
    assert_eq!(find_prefixes(&["~/.ssh/**"], "/home"), ["/home/u/.ssh"]);
    assert_eq!(find_prefixes(&["/etc/ssl/**"], "/etc"), ["/etc/ssl"]);
    assert_eq!(find_prefixes(&["C:/data/**"], "C:/"), ["C:/data"]);
    assert_eq!(find_prefixes(&[".env"], "BASE/web"), ["BASE/web/.env"]);
    assert_eq!(find_prefixes(&["**/keys/**"], "BASE/a"), ["BASE/a/keys"]);
}

#[test]
fn omits_unrelated_and_excluded_prefixes() {
    for globs in [
        &["db2/**"][..],
        &["*.sql"],
        &["!db/old/**"],
        &[".env", "!db/**"],
    ] {
        assert!(find_prefixes(globs, "BASE/db").is_empty(), "{globs:?}");
    }
}
