//! Divides a rule file into its preamble, its frontmatter lines and its body.

use super::line::Line;

const DELIMITER: &str = "---";

/// The line that opens or closes a markdown code block.
#[derive(Clone, Copy)]
pub struct Fence<'a> {
    /// The run of backticks or tildes.
    pub marker: &'a str,
}

impl<'a> Fence<'a> {
    /// Parses `line`, which may be indented.
    pub fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim();
        let character = line
            .chars()
            .next()
            .filter(|first| matches!(first, '`' | '~'))?;
        let info = line.trim_start_matches(character);
        let marker = &line[..line.len() - info.len()];
        (marker.len() >= 3 && !info.contains('`')).then_some(Self { marker })
    }
}

/// The parts of a file that has an opening `---`.
pub struct Sections<'a> {
    /// Whether headings, HTML comments or a code fence precede the frontmatter.
    pub has_preamble: bool,
    /// The code fence that the preamble opens.
    pub fence: Option<Fence<'a>>,
    /// The opening `---`.
    pub opening_line: Line<'a>,
    /// The lines between the two `---`.
    pub lines: Vec<Line<'a>>,
    /// The closing `---` and the byte offset of the body, or `None` if the frontmatter is unclosed.
    pub closing: Option<(Line<'a>, usize)>,
}

/// Iterates over the lines of `text`, each with the byte offset of the next. A line ends in LF,
/// CRLF or CR.
pub fn split_lines(text: &str) -> impl Iterator<Item = (Line<'_>, usize)> {
    let mut offset = 0;
    let mut number = 0;
    std::iter::from_fn(move || {
        let rest = text.get(offset..).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
        let (content, after) = rest.split_at(length);
        let terminator_length = if after.starts_with("\r\n") {
            2
        } else {
            after.len().min(1)
        };
        offset += length + terminator_length;
        number += 1;
        Some((Line::new(number, content), offset))
    })
}

/// Returns whether `line` starts or ends a merge conflict, or separates its sides.
pub fn is_merge_marker(line: Line) -> bool {
    let (marker, _) = line.text.split_once(' ').unwrap_or((line.text, ""));
    line.indent == 0
        && (matches!(marker, "<<<<<<<" | ">>>>>>>" | "|||||||") || line.text == "=======")
}

/// Returns `None` if anything but a preamble precedes the first `---`.
pub fn split_sections(text: &str) -> Option<Sections<'_>> {
    let mut lines = split_lines(text);
    let mut has_preamble = false;
    let mut fence = None;
    let opening_line = loop {
        let (line, _) = lines.next()?;
        if line.text == DELIMITER {
            break line;
        }
        has_preamble |= !line.text.is_empty();
        if line.is_blank() {
            continue;
        }
        if line.text.starts_with("<!--") {
            let mut comment_line = line;
            while !comment_line.text.contains("-->") {
                comment_line = lines.next()?.0;
            }
        } else if fence.is_none()
            && let Some(opening_fence) = Fence::parse(line.text)
        {
            fence = Some(opening_fence);
        } else if !is_heading_underline(lines.next()?.0) || is_merge_marker(line) {
            return None;
        }
    };
    let mut sections = Sections {
        has_preamble,
        fence,
        opening_line,
        lines: Vec::new(),
        closing: None,
    };
    for (line, next_offset) in lines {
        if line.text == DELIMITER && line.indent == 0 {
            sections.closing = Some((line, next_offset));
            break;
        }
        sections.lines.push(line);
    }
    Some(sections)
}

fn is_heading_underline(line: Line) -> bool {
    !line.text.is_empty() && line.text.bytes().all(|byte| byte == b'=')
}
