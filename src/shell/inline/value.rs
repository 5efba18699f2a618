//! The values that the scanner tracks through an inline program.

use std::ops::Range;
use std::rc::Rc;

use super::operation::InlineString;

/// The value of an expression. It is cheap to clone.
#[derive(Clone, Debug, Default)]
pub(super) enum Value<'a> {
    #[default]
    Unknown,
    /// A string or a path. A loop variable has several alternatives.
    Text(Rc<[InlineString]>),
    /// A list, a tuple or an object.
    Group(Rc<Items<'a>>),
    /// The last two components of a qualified name, such as `path` and `join`.
    Name { module: &'a str, name: &'a str },
    /// A file that is open for writing, as the indexes of the operations that opened it.
    OutputFile(Range<usize>),
}

impl<'a> Value<'a> {
    /// Returns a string with one alternative.
    pub fn from_text(text: impl Into<String>, span: Range<usize>) -> Self {
        let text = text.into();
        Self::Text(Rc::new([InlineString { text, span }]))
    }

    /// Returns the unqualified `name`.
    pub fn from_name(name: &'a str) -> Self {
        Self::Name { module: "", name }
    }

    /// Returns the module that `specifier` imports: `promises` for `node:fs/promises`.
    pub fn from_module(specifier: &'a str) -> Self {
        Self::from_name(specifier.rsplit([':', '/', '.']).next().unwrap_or_default())
    }

    /// Returns the alternatives of a string, and none for any other value.
    pub fn get_strings(&self) -> &[InlineString] {
        match self {
            Self::Text(strings) => strings,
            _ => &[],
        }
    }

    /// Returns the text of a string that has exactly one alternative.
    pub fn get_text(&self) -> Option<&str> {
        match self.get_strings() {
            [string] => Some(&string.text),
            _ => None,
        }
    }

    /// Returns the elements of a list, or any other value as the only element.
    pub fn get_elements(&self) -> &[Self] {
        match self {
            Self::Group(items) => &items.positional,
            _ => std::slice::from_ref(self),
        }
    }
}

/// The comma-separated items between two brackets.
#[derive(Debug, Default)]
pub(super) struct Items<'a> {
    pub positional: Vec<Value<'a>>,
    pub named: Vec<(&'a str, Value<'a>)>,
}

impl<'a> Items<'a> {
    /// Returns the positional item at `index`, or else the named item `name`.
    pub fn get_argument(&self, index: usize, name: &str) -> &Value<'a> {
        let argument = self.positional.get(index);
        argument.unwrap_or_else(|| self.get_option(name))
    }

    /// Returns the named item `name`, or that property of a final object.
    pub fn get_option(&self, name: &str) -> &Value<'a> {
        /// The number of leading properties that are searched, which keeps a call's cost constant.
        const MAX_OPTION_COUNT: usize = 32;
        let properties = match self.positional.last() {
            Some(Value::Group(object)) => object.named.as_slice(),
            _ => &[],
        };
        let mut options = self.named.iter().chain(properties).take(MAX_OPTION_COUNT);
        let option = options.find(|(key, _)| *key == name);
        option.map_or(&Value::Unknown, |(_, value)| value)
    }
}
