//! The name filters of a search: `grep --include`, `rg --glob` and the glob of a search tool.

use crate::base::EvaluationError;
use crate::pattern::{MAX_BRACE_EXPANSION_COUNT, expand_braces, split_outside_braces};

/// Returns the paths, relative to the searched directory, that a search with `filters` reads. Each
/// filter is brace-expanded and then is a literal name, so `*.go` is the file named `*.go`. Commas
/// and spaces separate several filters, and one that starts with `!` reads nothing.
pub fn expand_name_filters(filters: &str) -> Result<Vec<String>, EvaluationError> {
    let limit_error = EvaluationError::LimitExceeded {
        subject: "the brace expansion of the search's name filter",
        limit: MAX_BRACE_EXPANSION_COUNT,
        unit: "names",
    };
    let mut names = Vec::new();
    for filter in filters.split_whitespace().flat_map(split_outside_braces) {
        if filter.is_empty() || filter.starts_with('!') {
            continue;
        }
        let expansions = expand_braces(filter).ok_or_else(|| limit_error.clone())?;
        for name in expansions {
            names.push(
                name.trim_start_matches("**/")
                    .trim_start_matches('/')
                    .to_owned(),
            );
        }
        if names.len() > MAX_BRACE_EXPANSION_COUNT {
            return Err(limit_error);
        }
    }
    Ok(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filters_become_literal_relative_names() {
        let names = expand_name_filters("**/*.{key,pem},/conf/app.ini !*.md").unwrap();
        assert_eq!(names, ["*.key", "*.pem", "conf/app.ini"]);
    }

    #[test]
    fn exceeding_the_brace_limit_is_an_error() {
        assert!(expand_name_filters(&"{a,b}".repeat(11)).is_err());
    }
}
