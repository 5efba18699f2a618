//! Absolute paths, with one form for matching and display and another for I/O.

use std::cmp::Ordering;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use typed_path::{Utf8WindowsComponent, Utf8WindowsPath, Utf8WindowsPrefix};

/// Whether the platform's default file system ignores letter case.
const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// The syntax of a path's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathStyle {
    /// Only `/` separates components; a backslash is part of a name.
    Posix,
    /// `/` and `\` separate components, and a drive or a UNC share may precede them.
    Windows,
}

impl PathStyle {
    /// The style of the platform that hookify runs on.
    pub const NATIVE: Self = if cfg!(windows) {
        Self::Windows
    } else {
        Self::Posix
    };
}

/// An absolute path without `.` and `..` components. It is cheap to clone.
///
/// Comparison uses the text form, so a path equals its lossy copy from a JSON payload. On
/// Windows and macOS it ignores the case of ASCII letters.
#[derive(Clone, Serialize, Deserialize)]
pub struct AbsolutePath {
    /// With `/` separators, starting with `/`, `C:/` or `//server/share`.
    text: Arc<str>,
    /// The operating system's form, only if it is not valid Unicode.
    native: Option<Arc<OsString>>,
}

impl AbsolutePath {
    /// Parses `text`. A relative path is resolved against `/`.
    pub fn from_text(text: &str) -> Self {
        Self::from_normalized(normalize_path("/", text, PathStyle::NATIVE))
    }

    /// Converts an absolute path of the operating system without losing any byte.
    pub fn from_native(path: &Path) -> Self {
        if let Some(text) = path.to_str() {
            return Self::from_text(text);
        }
        let mut absolute = Self::from_text("/");
        for component in path.components() {
            absolute = absolute.join_name(component.as_os_str());
        }
        absolute
    }

    fn from_normalized(text: impl Into<Arc<str>>) -> Self {
        Self {
            text: text.into(),
            native: None,
        }
    }

    /// Returns the text that rules match: `/` separators, and U+FFFD for invalid Unicode.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Returns the path to give to the operating system.
    pub fn as_path(&self) -> &Path {
        match &self.native {
            Some(native) => Path::new(&**native),
            None => Path::new(&*self.text),
        }
    }

    /// Resolves `path`, which may be absolute, against this directory. The style is the native one,
    /// or Windows if either path starts with a drive or a UNC share.
    pub fn join(&self, path: &str) -> Self {
        self.join_with_style(path, PathStyle::NATIVE)
    }

    /// Like [`Self::join`], for a `path` in `style`.
    pub fn join_with_style(&self, path: &str, style: PathStyle) -> Self {
        let mut joined = Self::from_normalized(normalize_path(&self.text, path, style));
        if self.native.is_none() {
            return joined;
        }
        for ancestor in self.ancestors() {
            if let Some(rest) = joined.strip_directory_prefix(&ancestor) {
                let mut native = ancestor.as_path().to_path_buf();
                native.extend(Path::new(rest));
                joined.set_native(native);
                break;
            }
        }
        joined
    }

    /// Appends the `name` of a directory entry, which need not be valid Unicode.
    pub fn join_name(&self, name: &OsStr) -> Self {
        let mut joined = self.join(&name.to_string_lossy());
        if name.to_str().is_none() {
            joined.set_native(self.as_path().join(name));
        }
        joined
    }

    fn set_native(&mut self, native: PathBuf) {
        if native.to_str().is_none() {
            self.native = Some(Arc::new(native.into_os_string()));
        }
    }

    /// Returns the containing directory, or `None` for a root.
    pub fn parent(&self) -> Option<Self> {
        let root_length = get_root_length(&self.text);
        if self.text.len() == root_length {
            return None;
        }
        let end = self.text.rfind('/')?.max(root_length);
        let mut parent = Self::from_normalized(&self.text[..end]);
        if self.native.is_some() {
            parent.set_native(self.as_path().parent()?.into());
        }
        Some(parent)
    }

    /// Iterates over this path and each directory above it.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        let mut previous: Option<Self> = None;
        let mut first = Some(self.clone());
        std::iter::from_fn(move || {
            previous = first.take().or_else(|| previous.as_ref()?.parent());
            previous.clone()
        })
    }

    /// Returns the last component, which is empty for `/` and for a drive.
    pub fn file_name(&self) -> &str {
        self.text.rsplit('/').next().unwrap_or_default()
    }

    /// Returns the part of this path below `directory`, which is empty for `directory` itself.
    pub fn strip_directory_prefix(&self, directory: &Self) -> Option<&str> {
        strip_directory_prefix(&self.text, &directory.text)
    }

    /// Returns whether this path is `directory` or is below it.
    pub fn starts_with(&self, directory: &Self) -> bool {
        self.strip_directory_prefix(directory).is_some()
    }
}

/// [`AbsolutePath::strip_directory_prefix`] for two normalized texts.
pub fn strip_directory_prefix<'a>(path: &'a str, directory: &str) -> Option<&'a str> {
    let directory = directory.trim_end_matches('/');
    let (prefix, rest) = path.split_at_checked(directory.len())?;
    if !is_same_text(prefix, directory) {
        return None;
    }
    if rest.is_empty() {
        return Some(rest);
    }
    rest.strip_prefix('/')
}

/// Iterates over the relative `path` and then over its ancestors, the nearest first.
pub fn iter_relative_ancestors(path: &str) -> impl Iterator<Item = &str> {
    let ancestors = path.rmatch_indices('/').map(|(end, _)| &path[..end]);
    std::iter::once(path).chain(ancestors)
}

fn is_same_text(left: &str, right: &str) -> bool {
    left == right || IGNORES_CASE && left.eq_ignore_ascii_case(right)
}

fn normalize_path(base: &str, path: &str, style: PathStyle) -> String {
    let mut normalized = String::with_capacity(base.len() + path.len() + 1);
    let mut rest = path;
    let is_windows = style == PathStyle::Windows
        || has_drive(base)
        || base.starts_with("//")
        || has_drive(path)
        || path.starts_with(r"\\");
    let is_separator = |character| character == '/' || is_windows && character == '\\';
    if is_windows && let Some((root, root_length)) = parse_windows_root(path) {
        normalized.push_str(&root);
        rest = &path[root_length..];
    } else if is_windows && path.starts_with('\\') {
        // `\x` is on the current drive, whereas `/x` is below Git Bash's own root.
        normalized.push_str(&base[..get_root_length(base)]);
    } else if path.starts_with('/') {
        normalized.push('/');
    } else {
        normalized.push_str(base);
    }
    let root_length = get_root_length(&normalized);
    for component in rest.split(is_separator) {
        match component {
            "" | "." => {}
            ".." => normalized.truncate(normalized.rfind('/').unwrap_or(0).max(root_length)),
            _ => {
                if !normalized.ends_with('/') {
                    normalized.push('/');
                }
                normalized.push_str(component);
            }
        }
    }
    normalized
}

/// Returns the normalized drive or share that starts `path`, and its length in `path`.
fn parse_windows_root(path: &str) -> Option<(String, usize)> {
    let format_drive = |letter: char| format!("{}:/", letter.to_ascii_uppercase());
    // Git Bash writes `C:\x` as `/c/x`.
    if cfg!(windows)
        && let [b'/', letter] | [b'/', letter, b'/', ..] = path.as_bytes()
        && letter.is_ascii_alphabetic()
    {
        return Some((format_drive(char::from(*letter)), 2));
    }
    let Utf8WindowsComponent::Prefix(prefix) = Utf8WindowsPath::new(path).components().next()?
    else {
        return None;
    };
    let root = match prefix.kind() {
        Utf8WindowsPrefix::Disk(letter) | Utf8WindowsPrefix::VerbatimDisk(letter) => {
            format_drive(letter)
        }
        Utf8WindowsPrefix::UNC(server, share) | Utf8WindowsPrefix::VerbatimUNC(server, share) => {
            format!("//{server}/{share}")
        }
        Utf8WindowsPrefix::Verbatim(name) | Utf8WindowsPrefix::DeviceNS(name) => {
            format!("//./{name}")
        }
    };
    Some((root, prefix.as_str().len()))
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// Returns the length of the `/`, `C:/` or `//server/share` that starts a normalized path.
fn get_root_length(path: &str) -> usize {
    if path.starts_with("//") {
        let fourth_separator = path.match_indices('/').nth(3);
        return fourth_separator.map_or(path.len(), |(index, _)| index);
    }
    if has_drive(path) { 3 } else { 1 }
}

impl PartialEq for AbsolutePath {
    fn eq(&self, other: &Self) -> bool {
        is_same_text(&self.text, &other.text)
    }
}

impl Eq for AbsolutePath {}

impl PartialOrd for AbsolutePath {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for AbsolutePath {
    fn cmp(&self, other: &Self) -> Ordering {
        if IGNORES_CASE {
            let [left, right] =
                [self, other].map(|path| path.text.bytes().map(|byte| byte.to_ascii_lowercase()));
            return left.cmp(right);
        }
        self.text.cmp(&other.text)
    }
}

impl Hash for AbsolutePath {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        if IGNORES_CASE {
            self.text.to_ascii_lowercase().hash(hasher);
        } else {
            self.text.hash(hasher);
        }
    }
}

impl fmt::Display for AbsolutePath {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl fmt::Debug for AbsolutePath {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&self.text, formatter)
    }
}

impl AsRef<Path> for AbsolutePath {
    fn as_ref(&self) -> &Path {
        self.as_path()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_spellings_normalize_to_one_path() {
        let base = AbsolutePath::from_text("D:/other");
        for spelling in [
            r"C:\app\a.rs",
            "c:/app/a.rs",
            r"\\?\C:\app\a.rs",
            r"C:\..\app\x\..\a.rs",
        ] {
            assert_eq!(base.join(spelling).as_str(), "C:/app/a.rs");
        }
    }

    #[test]
    fn leading_backslash_keeps_drive_or_share() {
        for (base, expected) in [
            ("D:/web", "D:/app"),
            (r"\\files\team\web", "//files/team/app"),
        ] {
            assert_eq!(
                AbsolutePath::from_text(base).join(r"\app").as_str(),
                expected
            );
        }
    }

    #[test]
    fn unc_share_is_a_root() {
        for spelling in [r"\\files\team\app", r"\\?\UNC\files\team\..\app"] {
            let ancestors: Vec<_> = AbsolutePath::from_text(spelling).ancestors().collect();
            assert_eq!(
                format!("{ancestors:?}"),
                r#"["//files/team/app", "//files/team"]"#
            );
        }
    }

    #[cfg(unix)]
    #[test]
    fn backslashes_and_invalid_unicode_survive_joins() {
        use std::os::unix::ffi::OsStrExt;
        let to_path = |bytes: &'static [u8]| Path::new(OsStr::from_bytes(bytes));
        let project = AbsolutePath::from_native(to_path(b"/home/a\\b/caf\xe9/web"));
        assert_eq!(project.as_str(), "/home/a\\b/caf\u{fffd}/web");
        for text in ["../.claude", "/home/a\\b/caf\u{fffd}/.claude"] {
            let expected = to_path(b"/home/a\\b/caf\xe9/.claude");
            assert_eq!(project.join(text).as_path(), expected);
        }
        assert_eq!(project.join("../..").as_path(), Path::new("/home/a\\b"));
    }
}
