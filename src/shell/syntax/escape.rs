//! The backslash escapes of `$'…'`, `echo -e` and `printf`.

/// Decodes the escape sequence whose backslash precedes `text`. Returns its character, and the
/// number of bytes of `text` that it takes.
pub fn decode_escape_sequence(text: &str) -> Option<(char, usize)> {
    let (prefix_length, max_digit_count, radix) = match text.bytes().next()? {
        b'x' => (1, 2, 16),
        b'u' => (1, 4, 16),
        b'0'..=b'7' => (0, 3, 8),
        b'n' => return Some(('\n', 1)),
        b't' => return Some(('\t', 1)),
        b'r' => return Some(('\r', 1)),
        byte @ (b'\\' | b'\'' | b'"') => return Some((byte.into(), 1)),
        _ => return None,
    };
    let digits = text[prefix_length..].chars().take(max_digit_count);
    let length = prefix_length + digits.take_while(|digit| digit.is_digit(radix)).count();
    let code_point = u32::from_str_radix(&text[prefix_length..length], radix).ok()?;
    Some((char::from_u32(code_point)?, length))
}
