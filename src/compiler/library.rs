//! The ready-made rules of `library/`, which are built into the binary, and their packs.

/// One file of `library/`.
#[derive(Debug)]
pub struct LibraryRule {
    /// The file's name without `.md`, which is also the rule's name.
    pub name: &'static str,
    /// The name of the pack that the rule belongs to.
    pub pack: &'static str,
    /// The file's content.
    pub text: &'static str,
}

/// A group of rules that `hookify add --pack` installs together.
#[derive(Debug)]
pub struct Pack {
    /// The value of `--pack`.
    pub name: &'static str,
    /// What the pack's rules guard, in one line.
    pub description: &'static str,
}

macro_rules! define_packs {
    ($($pack:literal, $description:literal: [$($name:literal),* $(,)?];)*) => {
        /// Every pack.
        pub static PACKS: &[Pack] = &[$(Pack { name: $pack, description: $description }),*];

        /// Every rule, in the order of [`PACKS`].
        pub static LIBRARY: &[LibraryRule] = &[$($(LibraryRule {
            name: $name,
            pack: $pack,
            text: include_str!(concat!("../../library/", $name, ".md")),
        }),*),*];
    };
}

define_packs! {
    "safety", "Lost work, destructive commands and secrets, for any project": [
        "discard-changes", "delete-uncommitted", "delete-outside-project", "recursive-delete",
        "force-push", "delete-branch", "rewrite-history", "skip-hooks", "edit-hooks",
        "wipe-disk", "curl-pipe-shell",
        "env-files", "credentials", "print-secrets", "secrets-in-files", "secrets-in-prompts",
        "destructive-sql", "reset-database", "destroy-infrastructure", "publish-package",
    ];
    "workflow", "Checks before a commit or a stop": [
        "commit-on-main", "commit-secrets", "lint-before-commit", "tests-before-stop",
    ];
    "code", "Generated files, debug output and weakened tests": [
        "generated-files", "lock-files", "debug-output", "skipped-tests", "removed-tests",
    ];
    "operations", "Production deploys, root and file modes": [
        "production-deploy", "sudo", "world-writable",
    ];
    "conventions", "For projects that use pnpm, uv or Conventional Commits": [
        "use-pnpm", "use-uv", "conventional-commits",
    ];
}
