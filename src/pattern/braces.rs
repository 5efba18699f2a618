//! Brace expansion of `{a,b}` in globs.

/// The largest number of strings that [`expand_braces`] returns.
pub const MAX_BRACE_EXPANSION_COUNT: usize = 1024;

/// Returns the offset and value of each character that is neither escaped nor enclosed in braces.
/// The outermost braces themselves are included.
fn find_top_level_characters(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut characters = text.char_indices();
    let mut depth = 0usize;
    std::iter::from_fn(move || {
        loop {
            let (offset, character) = characters.next()?;
            if character == '}' {
                depth = depth.saturating_sub(1);
            }
            let is_top_level = depth == 0;
            match character {
                '\\' => _ = characters.next(),
                '{' => depth += 1,
                _ => {}
            }
            if is_top_level {
                return Some((offset, character));
            }
        }
    })
}

/// Splits `text` at each comma that is neither escaped nor enclosed in braces.
pub fn split_outside_braces(text: &str) -> impl Iterator<Item = &str> {
    let commas = find_top_level_characters(text).filter(|&(_, character)| character == ',');
    let mut ends = commas.map(|(offset, _)| offset).chain([text.len()]);
    let mut start = 0;
    std::iter::from_fn(move || {
        let end = ends.next()?;
        let item = &text[start..end];
        start = end + 1;
        Some(item)
    })
}

/// Expands `a.{b,c}` to `a.b` and `a.c`. Returns `None` if the result would exceed
/// [`MAX_BRACE_EXPANSION_COUNT`].
pub fn expand_braces(text: &str) -> Option<Vec<String>> {
    let mut expansions = Vec::new();
    let mut pending_texts = vec![text.to_owned()];
    for _ in 0..2 * MAX_BRACE_EXPANSION_COUNT {
        let Some(text) = pending_texts.pop() else {
            return Some(expansions);
        };
        let Some((open_offset, close_offset)) = find_first_braces(&text) else {
            expansions.push(text);
            continue;
        };
        let alternatives: Vec<_> = split_outside_braces(&text[open_offset + 1..close_offset])
            .take(MAX_BRACE_EXPANSION_COUNT + 1)
            .collect();
        if expansions.len() + pending_texts.len() + alternatives.len() > MAX_BRACE_EXPANSION_COUNT {
            return None;
        }
        for alternative in alternatives.into_iter().rev() {
            let parts = [&text[..open_offset], alternative, &text[close_offset + 1..]];
            pending_texts.push(parts.concat());
        }
    }
    None
}

/// Returns the offsets of the first `{` and of the `}` that closes it.
fn find_first_braces(text: &str) -> Option<(usize, usize)> {
    let mut characters = find_top_level_characters(text);
    let (open_offset, _) = characters.find(|&(_, character)| character == '{')?;
    let (close_offset, _) = characters.next()?;
    Some((open_offset, close_offset))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expands_nested_braces_in_order() {
        let expansions = expand_braces(r"{a,b{1,2}}.\{c,d}").unwrap();
        assert_eq!(expansions, [r"a.\{c,d}", r"b1.\{c,d}", r"b2.\{c,d}"]);
    }

    #[test]
    fn rejects_expansion_above_limit() {
        assert_eq!(expand_braces(&"{a,b}".repeat(10)).unwrap().len(), 1024);
        assert_eq!(expand_braces(&"{a,b}".repeat(11)), None);
    }

    #[test]
    fn splits_only_at_top_level_commas() {
        let items: Vec<_> = split_outside_braces(r"*.{a,b},c\,d,").collect();
        assert_eq!(items, ["*.{a,b}", r"c\,d", ""]);
    }
}
