//! The spellings of a program's name, and lists of names.

/// Names separated by spaces: the compact form in which the table lists them.
#[derive(Clone, Copy, Debug)]
pub(super) struct NameSet(pub &'static str);

impl NameSet {
    /// Returns whether `name` is a member.
    pub fn contains(self, name: &str) -> bool {
        self.0.split_ascii_whitespace().any(|member| member == name)
    }

    /// Returns the first member, which is the canonical name.
    pub fn get_first(self) -> &'static str {
        self.0.split_ascii_whitespace().next().unwrap_or_default()
    }
}

/// The programs that are installed as `NAME.cmd` on Windows.
const WINDOWS_SHIMS: NameSet = NameSet("npm npx pnpm yarn az gcloud mvn");

const SYSTEM_DIRECTORIES: NameSet = NameSet(
    "/bin /sbin /usr/bin /usr/sbin /usr/local/bin /usr/local/sbin /opt/homebrew/bin \
     /opt/local/bin /snap/bin",
);

/// Returns the program that `word` names, in lower case: without its directory, `.exe`, the
/// `@version` that `npx` accepts, or an attached `-m` of Python.
pub fn normalize_program_name(word: &str) -> String {
    let word = word.strip_prefix("-m").unwrap_or(word);
    let mut name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    if let Some((package, _)) = name.split_once('@')
        && !package.is_empty()
    {
        name = package;
    }
    let mut name = name.to_ascii_lowercase();
    let shim = name.strip_suffix(".cmd");
    if name.ends_with(".exe") || shim.is_some_and(|stem| WINDOWS_SHIMS.contains(stem)) {
        name.truncate(name.len() - ".exe".len());
    }
    name
}

/// Returns `word` without a leading system directory such as `/usr/bin/`. Other directories stay.
pub fn strip_system_directory(word: &str) -> &str {
    match word.rsplit_once('/') {
        Some((directory, name)) if SYSTEM_DIRECTORIES.contains(directory) => name,
        _ => word,
    }
}

/// Returns whether `word` has the form `NAME=value`.
pub fn is_assignment(word: &str) -> bool {
    let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let name_length = word.bytes().take_while(is_name_byte).count();
    name_length > 0 && !word.as_bytes()[0].is_ascii_digit() && word[name_length..].starts_with('=')
}
