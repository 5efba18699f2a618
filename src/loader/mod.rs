//! Finds, reads and caches rule files, and resolves which of them apply to an event.

pub mod cache;
mod discovery;
mod packages;
mod precedence;
mod reader;
mod resolver;
mod rule_set;
mod scan;

pub use cache::{RuleFlags, RuleHeader, is_cache_enabled};
pub use discovery::{RuleDirectory, find_rule_directories, has_markdown_extension};
pub use packages::{find_package_directories, find_rule_origin, locate_rule_path};
pub use resolver::{RuleResolver, read_rule_files, read_rules};
pub use rule_set::{RuleSet, RuleSetKind};
