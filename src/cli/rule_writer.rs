//! Replaces the content of an existing rule file.

use std::io;

use crate::base::AbsolutePath;
use crate::system::{os, platform};

/// Atomically replaces the file at `path` with `bytes`. Its owner and mode stay, and a link stays a
/// link.
pub fn replace_rule_file(path: &AbsolutePath, bytes: &[u8]) -> io::Result<()> {
    let target = path.as_path().canonicalize()?;
    let metadata = target.metadata()?;
    os::replace_file(&target, bytes, |file| {
        platform::copy_owner(file, &metadata);
        file.set_permissions(metadata.permissions())?;
        file.sync_all()
    })
}
