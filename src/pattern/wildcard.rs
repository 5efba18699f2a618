//! Patterns whose only metacharacter is `*`.

/// Returns whether all of `text` matches `pattern`, in which `*` matches any substring.
pub fn matches_wildcard(pattern: &str, text: &str) -> bool {
    let Some((prefix, after_prefix)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (infixes, suffix) = after_prefix.rsplit_once('*').unwrap_or(("", after_prefix));
    let without_prefix = text.strip_prefix(prefix);
    let Some(mut rest) = without_prefix.and_then(|text| text.strip_suffix(suffix)) else {
        return false;
    };
    for infix in infixes.split('*') {
        match rest.split_once(infix) {
            Some((_, after_infix)) => rest = after_infix,
            None => return false,
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_parts_in_order_without_overlap() {
        assert!(matches_wildcard("mcp__*__get*", "mcp__db__get_row"));
        assert!(matches_wildcard("*", ""));
        assert!(!matches_wildcard("ab*ba", "aba"));
        assert!(!matches_wildcard("*b*a*", "ab"));
        assert!(!matches_wildcard("a", "ab"));
    }
}
