//! Lets the YAML library parse a structure whose verbatim texts are replaced by placeholders.

use std::cell::{Cell, RefCell};
use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::node::{Entry, Node, Scalar};
use crate::rule::{Diagnostic, DiagnosticCode, SourceSpan};

/// Starts a placeholder. It is a private-use character, so YAML reads the placeholder as a word.
const PLACEHOLDER_PREFIX: char = '\u{e000}';
/// The deepest nesting of brackets. The library's time is quadratic in it.
const MAX_BRACKET_DEPTH: usize = 32;

/// A YAML text whose lines correspond to those of the file.
pub struct YamlBuilder {
    text: String,
    first_line: usize,
    current_line: usize,
    placeholders: Vec<Node>,
}

impl YamlBuilder {
    /// Returns an empty text that starts at `first_line` of the file.
    pub fn new(first_line: usize) -> Self {
        Self {
            text: String::with_capacity(256),
            first_line,
            current_line: first_line,
            placeholders: Vec::new(),
        }
    }

    /// Continues at `line` of the file, after `indent` spaces.
    pub fn start_line(&mut self, line: usize, indent: usize) {
        self.text.extend(std::iter::repeat_n(
            '\n',
            line.saturating_sub(self.current_line),
        ));
        self.text.extend(std::iter::repeat_n(' ', indent));
        self.current_line = line;
    }

    /// Appends YAML source.
    pub fn push_source(&mut self, yaml: &str) {
        self.text.push_str(yaml);
    }

    /// Appends a placeholder that parses as `node`.
    pub fn push_node(&mut self, node: Node) {
        self.text.push(PLACEHOLDER_PREFIX);
        self.text.push_str(&self.placeholders.len().to_string());
        self.placeholders.push(node);
    }

    /// Appends a placeholder for `key`, and a colon.
    pub fn push_key(&mut self, key: Scalar) {
        self.push_node(Node::Scalar(key));
        self.push_source(": ");
    }

    /// Parses the text as a mapping.
    pub fn parse(self) -> Result<Vec<Entry>, Diagnostic> {
        let mut depth = 0usize;
        let mut line = self.first_line;
        for byte in self.text.bytes() {
            match byte {
                b'[' | b'{' => depth += 1,
                b']' | b'}' => depth = depth.saturating_sub(1),
                b'\n' => line += 1,
                _ => {}
            }
            if depth > MAX_BRACKET_DEPTH {
                let cause =
                    format!("brackets are nested more than {MAX_BRACKET_DEPTH} levels deep");
                return Err(create_yaml_error(line, &cause, "flatten the value"));
            }
        }
        parse_yaml(&self.text, self.first_line, self.placeholders)
    }
}

/// Returns the diagnostic for a structure that cannot be parsed.
pub fn create_yaml_error(line: usize, cause: &str, help: &str) -> Diagnostic {
    Diagnostic::new(
        DiagnosticCode::InvalidYaml,
        SourceSpan::from_line(line),
        format!("invalid YAML: {cause}"),
        help,
    )
}

/// Parses `yaml`, which starts at `first_line` of the file, as a mapping.
pub fn parse_yaml(
    yaml: &str,
    first_line: usize,
    placeholders: Vec<Node>,
) -> Result<Vec<Entry>, Diagnostic> {
    let seed = NodeSeed {
        placeholders: &RefCell::new(placeholders.into_iter().map(Some).collect()),
        remaining_size: &Cell::new(4 * yaml.len() + 4096),
        span: SourceSpan::from_line(first_line),
    };
    match seed.deserialize(serde_yaml::Deserializer::from_str(yaml)) {
        Ok(Node::Map(entries)) => Ok(entries),
        Ok(Node::Scalar(scalar)) if scalar.text.is_empty() => Ok(Vec::new()),
        Ok(_) => Err(create_yaml_error(
            first_line,
            "expected a mapping",
            "write each line as `key: value`",
        )),
        Err(error) => Err(convert_error(&error, yaml, first_line)),
    }
}

/// Removes the library's path and position, which refer to `yaml` and not to the file.
fn convert_error(error: &serde_yaml::Error, yaml: &str, first_line: usize) -> Diagnostic {
    let description = error.to_string();
    let without_path = description.rsplit(": ").next().unwrap_or_default();
    let cause = without_path.split(" at line ").next().unwrap_or_default();
    let mut line = error.location().map_or(1, |location| location.line());
    // For an unclosed bracket, the library gives the opening line only in its description.
    if description.contains("flow")
        && let Some((_, position)) = description.rsplit_once(" at line ")
        && let Some(Ok(opening_line)) = position.split(' ').next().map(str::parse)
    {
        line = opening_line;
    }
    let line = first_line + line.min(yaml.lines().count()).max(1) - 1;
    create_yaml_error(
        line,
        cause,
        "check this line's indentation, brackets and quotes",
    )
}

/// Deserializes a [`Node`], and substitutes placeholders.
#[derive(Clone, Copy)]
struct NodeSeed<'a> {
    placeholders: &'a RefCell<Vec<Option<Node>>>,
    /// The bytes by which the tree may still grow. Only aliases can exhaust them.
    remaining_size: &'a Cell<usize>,
    /// The location of the nearest key.
    span: SourceSpan,
}

impl NodeSeed<'_> {
    fn reserve_size<E: de::Error>(self, size: usize) -> Result<(), E> {
        let Some(remaining_size) = self.remaining_size.get().checked_sub(size + 1) else {
            return Err(E::custom(
                "aliases expand to more than 4 times the size of the source",
            ));
        };
        self.remaining_size.set(remaining_size);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for NodeSeed<'_> {
    type Value = Node;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        self.reserve_size(0)?;
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for NodeSeed<'_> {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a text, a list or a mapping")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node, E> {
        self.reserve_size(text.len())?;
        let Some(index) = text.strip_prefix(PLACEHOLDER_PREFIX) else {
            return Ok(Node::Scalar(Scalar::new(text, self.span)));
        };
        if let Ok(index) = index.parse::<usize>()
            && let Some(slot) = self.placeholders.borrow_mut().get_mut(index)
            && let Some(node) = slot.take()
        {
            return Ok(node);
        }
        Err(E::custom("this value cannot be repeated or continued"))
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Node, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Node, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Node, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Node, E> {
        self.visit_str(&format!("{value:?}"))
    }

    fn visit_unit<E: de::Error>(self) -> Result<Node, E> {
        self.visit_str("")
    }

    fn visit_none<E: de::Error>(self) -> Result<Node, E> {
        self.visit_str("")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = sequence.next_element_seed(self)? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut entries = Vec::new();
        while let Some(key) = map.next_key_seed(self)? {
            let Node::Scalar(key) = key else {
                return Err(de::Error::custom("a key must be a scalar"));
            };
            let value = map.next_value_seed(Self {
                span: key.span,
                ..self
            })?;
            entries.push(Entry { key, value });
        }
        Ok(Node::Map(entries))
    }
}
