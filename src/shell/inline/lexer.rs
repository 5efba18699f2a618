//! Splits an inline program into names, string literals and punctuation.

use super::literal::{Quoting, StringLiteral, parse_string_literal};
use super::operation::InlineLanguage::{self, Awk, JavaScript, Perl, Python, Ruby};

/// The operators of several characters that must not be read as their first character.
const COMPOUND_OPERATORS: &str = "== != <= >= => =~ += .= -> :: ?. >> || && ..";
/// The words after which `/` starts a regular expression.
const REGEX_KEYWORDS: &str = "return if unless elsif while until when and or not split grep print";

/// What a token is.
#[derive(Debug)]
pub(super) enum TokenKind<'a> {
    /// An identifier, a keyword or a number, with its sigil.
    Name(&'a str),
    /// An operator, a separator or a bracket.
    Punctuation(&'a str),
    String(StringLiteral),
    /// A literal that a shell runs: backticks, `qx` or `%x`.
    Command(StringLiteral),
    /// A list of words: `qw` or `%w`.
    Words(StringLiteral),
    /// A regular expression.
    Regex,
}

/// One token of an inline program.
#[derive(Debug)]
pub(super) struct Token<'a> {
    pub kind: TokenKind<'a>,
    pub starts_line: bool,
}

impl<'a> Token<'a> {
    /// Returns the text of a name or of punctuation, and `""` for a literal.
    pub fn get_text(&self) -> &'a str {
        match self.kind {
            TokenKind::Name(text) | TokenKind::Punctuation(text) => text,
            _ => "",
        }
    }
}

/// Returns whether the space-separated `list` contains `word`.
pub(super) fn contains_word(list: &str, word: &str) -> bool {
    let mut candidates = list.as_bytes().split(|byte| *byte == b' ');
    candidates.any(|candidate| candidate == word.as_bytes())
}

/// Returns the tokens of `source` from the offset `start`, without comments.
pub(super) fn tokenize(language: InlineLanguage, source: &str, start: usize) -> Vec<Token<'_>> {
    let mut lexer = Lexer {
        language,
        source,
        offset: start,
        tokens: Vec::new(),
        heredoc_end: None,
    };
    loop {
        let starts_line = lexer.skip_trivia() || lexer.tokens.is_empty();
        let Some(kind) = lexer.read_token(starts_line) else {
            return lexer.tokens;
        };
        lexer.tokens.push(Token { kind, starts_line });
    }
}

struct Lexer<'a> {
    language: InlineLanguage,
    source: &'a str,
    offset: usize,
    tokens: Vec<Token<'a>>,
    /// Where the code continues after the current line, if that line opens a heredoc.
    heredoc_end: Option<usize>,
}

impl<'a> Lexer<'a> {
    fn get_rest(&self) -> &'a str {
        &self.source[self.offset..]
    }

    /// Skips white space and comments, and returns whether they contain the end of a line.
    fn skip_trivia(&mut self) -> bool {
        let line_comment = if self.language == JavaScript {
            "//"
        } else {
            "#"
        };
        let mut has_newline = false;
        loop {
            let rest = self.get_rest();
            self.offset += if rest.starts_with('\n') {
                has_newline = true;
                let heredoc_end = self.heredoc_end.take().unwrap_or(0);
                heredoc_end.saturating_sub(self.offset).max(1)
            } else if rest.starts_with([' ', '\t', '\r']) {
                1
            } else if rest.starts_with("\\\n") {
                2
            } else if rest.starts_with(line_comment) {
                rest.find('\n').unwrap_or(rest.len())
            } else if self.language == JavaScript && rest.starts_with("/*") {
                rest.find("*/").map_or(rest.len(), |end| end + 2)
            } else {
                return has_newline;
            };
        }
    }

    fn read_token(&mut self, starts_line: bool) -> Option<TokenKind<'a>> {
        let rest = self.get_rest();
        let character = rest.chars().next()?;
        if matches!(character, '\'' | '"' | '`') {
            return Some(self.read_quoted_string(""));
        }
        if is_name_character(character) || matches!(character, '$' | '@') {
            return Some(self.read_name());
        }
        if self.language != Python && character == '/' && self.expects_operand(starts_line) {
            self.skip_regex();
            return Some(TokenKind::Regex);
        }
        if matches!(self.language, Ruby | Perl)
            && let Some(heredoc) = self.read_heredoc()
        {
            return Some(TokenKind::String(heredoc));
        }
        if self.language == Ruby
            && let [
                b'%',
                b'q' | b'Q' | b'w' | b'W' | b'x' | b'r',
                b'(' | b'[' | b'{',
                ..,
            ] = rest.as_bytes()
        {
            self.offset += 2;
            return Some(self.read_quote_operator(&rest[..2]));
        }
        let length = match rest.get(..2) {
            Some(pair) if contains_word(COMPOUND_OPERATORS, pair) => 2,
            _ => character.len_utf8(),
        };
        self.offset += length;
        Some(TokenKind::Punctuation(&rest[..length]))
    }

    fn expects_operand(&self, starts_line: bool) -> bool {
        match self.tokens.last().map(|token| &token.kind) {
            None => true,
            Some(_) if starts_line => true,
            Some(TokenKind::Punctuation("}")) => self.language != Perl,
            Some(TokenKind::Punctuation(text)) => !matches!(*text, ")" | "]"),
            Some(TokenKind::Name(name)) => contains_word(REGEX_KEYWORDS, name),
            Some(_) => false,
        }
    }

    fn read_name(&mut self) -> TokenKind<'a> {
        let rest = self.get_rest();
        let mut tail = rest.strip_prefix(['$', '@']).unwrap_or(rest);
        if matches!(self.language, Perl | Ruby) && rest.starts_with('$') {
            // Special variables, such as `$#array` and `$'`, open no comment or literal.
            tail = tail
                .strip_prefix(['#', '\'', '"', '`', '/'])
                .unwrap_or(tail);
        }
        tail = tail.trim_start_matches(is_name_character);
        let name = &rest[..rest.len() - tail.len()];
        self.offset += name.len();
        let is_prefix = name.len() <= 2 && name.chars().all(|letter| "rbfuRBFU".contains(letter));
        if self.language == Python && is_prefix && tail.starts_with(['\'', '"']) {
            return self.read_quoted_string(name);
        }
        if self.language == Perl
            && contains_word("q qq qw qx qr m s tr y", name)
            && tail.starts_with(['(', '[', '{', '/', '|', '!', '#', '~', '\'', '"'])
        {
            return self.read_quote_operator(name);
        }
        TokenKind::Name(name)
    }

    /// Reads a literal in quotes or backticks. `prefix` has the letters of a Python literal.
    fn read_quoted_string(&mut self, prefix: &str) -> TokenKind<'a> {
        let rest = self.get_rest();
        let is_triple =
            self.language == Python && (rest.starts_with("'''") || rest.starts_with("\"\"\""));
        let terminator = &rest[..if is_triple { 3 } else { 1 }];
        let (decodes_escapes, interpolates, is_multiline) = match self.language {
            Python => (
                !prefix.contains(['r', 'R']),
                prefix.contains(['f', 'F']),
                is_triple,
            ),
            JavaScript => (true, terminator == "`", terminator == "`"),
            Ruby | Perl => (terminator != "'", terminator != "'", true),
            Awk => (true, false, false),
        };
        self.offset += terminator.len();
        let literal = self.read_literal(Quoting {
            terminator,
            opening_bracket: None,
            decodes_escapes,
            interpolates,
            is_multiline,
        });
        if terminator == "`" && matches!(self.language, Ruby | Perl) {
            return TokenKind::Command(literal);
        }
        TokenKind::String(literal)
    }

    /// Reads the delimited text after an `operator` of Perl or Ruby, such as `qq` or `%w`.
    fn read_quote_operator(&mut self, operator: &str) -> TokenKind<'a> {
        let delimiter = &self.get_rest()[..1];
        let (opening_bracket, terminator) = match delimiter {
            "(" => (Some('('), ")"),
            "[" => (Some('['), "]"),
            "{" => (Some('{'), "}"),
            _ => (None, delimiter),
        };
        let interpolates = contains_word("qq qx %Q %x", operator);
        let quoting = Quoting {
            terminator,
            opening_bracket,
            decodes_escapes: interpolates,
            interpolates,
            is_multiline: true,
        };
        self.offset += 1;
        let literal = self.read_literal(quoting);
        match operator {
            "q" | "qq" | "%q" | "%Q" => return TokenKind::String(literal),
            "qx" | "%x" => return TokenKind::Command(literal),
            "qw" | "%w" | "%W" => return TokenKind::Words(literal),
            "s" | "tr" | "y" => {
                if opening_bracket.is_some() && self.get_rest().starts_with(delimiter) {
                    self.offset += 1;
                }
                self.read_literal(quoting);
            }
            _ => {}
        }
        self.skip_regex_flags();
        TokenKind::Regex
    }

    fn read_literal(&mut self, quoting: Quoting) -> StringLiteral {
        let (literal, end) = parse_string_literal(self.language, self.source, self.offset, quoting);
        self.offset = end;
        literal
    }

    /// Reads `<<TAG`, `<<~TAG` or `<<'TAG'` with an upper-case tag, and returns the body.
    fn read_heredoc(&mut self) -> Option<StringLiteral> {
        let marker = self
            .get_rest()
            .strip_prefix("<<")?
            .trim_start_matches(['~', '-']);
        let tag_start = marker.strip_prefix(['\'', '"']).unwrap_or(marker);
        if !tag_start.starts_with(|letter: char| letter.is_ascii_uppercase()) {
            return None;
        }
        let tail = tag_start.trim_start_matches(is_name_character);
        let tag = &tag_start[..tag_start.len() - tail.len()];
        let tail = tail.strip_prefix(['\'', '"']).unwrap_or(tail);
        self.offset = self.source.len() - tail.len();
        let start = self.heredoc_end.unwrap_or_else(|| {
            tail.find('\n')
                .map_or(self.source.len(), |index| self.offset + index + 1)
        });
        let mut end = start;
        let mut tag_line_length = 0;
        for line in self.source[start..].split_inclusive('\n') {
            if line.trim() == tag {
                tag_line_length = line.len();
                break;
            }
            end += line.len();
        }
        self.heredoc_end = Some(end + tag_line_length);
        let quoting = Quoting {
            terminator: "\0",
            opening_bracket: None,
            decodes_escapes: !marker.starts_with('\''),
            interpolates: !marker.starts_with('\''),
            is_multiline: true,
        };
        Some(parse_string_literal(self.language, &self.source[..end], start, quoting).0)
    }

    /// Skips `/…/`, or the rest of the line if the literal is not terminated.
    fn skip_regex(&mut self) {
        let mut is_in_class = false;
        let mut characters = self.get_rest()[1..].chars();
        while !characters.as_str().starts_with('\n') {
            match characters.next() {
                Some('\\') => _ = characters.next(),
                Some('[') => is_in_class = true,
                Some(']') => is_in_class = false,
                Some('/') if !is_in_class => break,
                Some(_) => {}
                None => break,
            }
        }
        self.offset = self.source.len() - characters.as_str().len();
        self.skip_regex_flags();
    }

    fn skip_regex_flags(&mut self) {
        if self.language != Awk {
            let tail = self.get_rest().trim_start_matches(is_name_character);
            self.offset = self.source.len() - tail.len();
        }
    }
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
