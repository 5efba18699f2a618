//! Converts the simple regexes that people give to `find -regex` and `fd` into wildcards.

/// Returns the wildcard that is equivalent to `regex`, or `None` if it has more than literals, `.`,
/// `.*` and outer anchors. Unless `is_whole_match`, an end without an anchor may match anywhere.
pub(super) fn convert_regex_to_wildcard(regex: &str, is_whole_match: bool) -> Option<String> {
    let mut wildcard = String::new();
    if !is_whole_match && !regex.starts_with('^') {
        wildcard.push('*');
    }
    let mut characters = regex
        .trim_start_matches('^')
        .trim_end_matches('$')
        .chars()
        .peekable();
    while let Some(character) = characters.next() {
        wildcard.push(match character {
            '.' if characters.next_if_eq(&'*').is_some() => '*',
            '.' => '?',
            '\\' => characters.next_if(|escaped| matches!(escaped, '.' | '-' | '/' | '_'))?,
            _ if "^$*+?()[]{}|".contains(character) => return None,
            _ => character,
        });
    }
    if !is_whole_match && !regex.ends_with('$') {
        wildcard.push('*');
    }
    Some(wildcard)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn converts_only_simple_regexes() {
        for (regex, is_whole_match, expected_wildcard) in [
            (r".*\.ts", true, Some("*.ts")),
            (r"^a.b", false, Some("a?b*")),
            (r"\.log$", false, Some("*.log")),
            (r".*\.\(a\|b\)", true, None),
            (r"\d+", false, None),
        ] {
            let wildcard = convert_regex_to_wildcard(regex, is_whole_match);
            assert_eq!(wildcard.as_deref(), expected_wildcard, "{regex}");
        }
    }
}
