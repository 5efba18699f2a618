//! The statements that bind names or redirect: loops, imports, and awk's input and output.

use super::{Scanner, get_member};
use crate::shell::inline::operation::InlineAccess;
use crate::shell::inline::operation::InlineLanguage::{Awk, JavaScript, Python, Ruby};
use crate::shell::inline::value::Value;

/// The number of tokens in the longest type annotation that is recognized.
const MAX_ANNOTATION_LENGTH: usize = 16;
/// The most names of a multiple assignment that is recognized.
const MAX_TARGET_COUNT: usize = 8;

impl<'a> Scanner<'a> {
    /// Consumes at least one token. `previous` is the value of the preceding expression.
    pub(super) fn scan_statement(&mut self, previous: Value<'a>) -> Value<'a> {
        match (self.language, self.peek_text(0)) {
            (Python | JavaScript, "for") => self.scan_loop_header(),
            (Python, "from") if self.group_depth == 1 => self.scan_python_import(),
            (JavaScript, "import") if self.peek_text(1) != "(" => self.scan_javascript_import(),
            (Python, "as") => {
                self.tokens.pop();
                let name = self.take_text();
                self.variables.insert(name, previous);
            }
            // The annotation in `path: str = …` and `const path: string = …` has no effect.
            (Python | JavaScript, _) if self.remove_type_annotation() => {}
            (Python | Ruby, _) if self.group_depth == 1 && self.scan_multiple_assignment() => {}
            (Awk, "print" | "printf" | "getline") => self.scan_awk_redirection(),
            (Awk, "|") if self.peek_text(1) == "getline" => {
                self.tokens.pop();
                self.evaluator.record_command(&[previous], &Value::Unknown);
            }
            _ => {
                let token_count = self.tokens.len();
                let value = self.scan_expression();
                if self.tokens.len() == token_count {
                    self.tokens.pop();
                }
                return value;
            }
        }
        Value::Unknown
    }

    /// Removes `: TYPE` from a declaration that starts here, and returns whether there was one.
    fn remove_type_annotation(&mut self) -> bool {
        let is_declaration = match self.language {
            Python => {
                self.is_at_line_start()
                    && !matches!(self.peek_text(0), "else" | "try" | "except" | "finally")
            }
            _ => matches!(self.peek_text(0), "const" | "let" | "var"),
        };
        let name_distance = usize::from(self.language != Python);
        if !is_declaration || self.peek_text(name_distance + 1) != ":" {
            return false;
        }
        let name_index = self.tokens.len() - 1 - name_distance;
        let mut annotation = self.tokens[..name_index]
            .iter()
            .rev()
            .take(MAX_ANNOTATION_LENGTH)
            .take_while(|token| !token.starts_line);
        let Some(length) = annotation.position(|token| token.get_text() == "=") else {
            return false;
        };
        self.tokens.drain(name_index - length..name_index);
        true
    }

    /// Scans `NAME, NAME = VALUE, VALUE`, and returns whether that starts here.
    fn scan_multiple_assignment(&mut self) -> bool {
        let mut name_count = 1;
        while name_count < MAX_TARGET_COUNT && self.peek_text(2 * name_count - 1) == "," {
            name_count += 1;
        }
        if name_count == 1 || !self.is_at_name() || self.peek_text(2 * name_count - 1) != "=" {
            return false;
        }
        let mut names = Vec::new();
        for _ in 0..name_count {
            names.push(self.take_text());
            self.tokens.pop();
        }
        let mut values = vec![self.scan_expression()];
        while values.len() < name_count && self.skip_token(",") {
            values.push(self.scan_expression());
        }
        if values.len() < name_count {
            values = vec![Value::Unknown; name_count];
        }
        self.variables.extend(names.into_iter().zip(values));
        true
    }

    /// Scans `for NAME in LIST` or `for (const NAME of LIST)`.
    fn scan_loop_header(&mut self) {
        self.tokens.pop();
        let has_parenthesis = self.peek_text(0) == "(" && self.peek_text(3) == "of";
        if has_parenthesis {
            self.tokens.truncate(self.tokens.len() - 2);
        }
        let mut names = Vec::new();
        while self.is_at_name() {
            names.push(self.take_text());
            if !self.skip_token(",") {
                break;
            }
        }
        let mut alternatives = Value::Unknown;
        if self.skip_token("in") || self.skip_token("of") {
            let list = self.scan_expression();
            if names.len() == 1 {
                alternatives = self.evaluator.collect_alternatives(&list);
            }
        }
        for name in names {
            self.variables.insert(name, alternatives.clone());
        }
        if has_parenthesis {
            self.skip_token(")");
        }
    }

    /// Scans `from MODULE import NAME as ALIAS, …`.
    fn scan_python_import(&mut self) {
        self.tokens.pop();
        let mut module = "";
        while self.is_at_name() && self.peek_text(0) != "import" {
            module = self.take_text();
            if !self.skip_token(".") {
                break;
            }
        }
        if self.skip_token("import") {
            self.skip_token("(");
            for (alias, name) in self.scan_imported_names() {
                self.variables.insert(alias, Value::Name { module, name });
            }
        }
    }

    /// Scans `import DEFAULT, * as ALIAS, { NAME as ALIAS } from "MODULE"`.
    fn scan_javascript_import(&mut self) {
        self.tokens.pop();
        if self.skip_token("*") {
            self.skip_token("as");
        }
        let module_aliases = self.scan_imported_names();
        self.skip_token("{");
        let members = self.scan_imported_names();
        self.skip_token("}");
        if self.skip_token("from") {
            let specifier = self.scan_primary();
            let module = self.import_module(&specifier);
            for (alias, name) in members {
                self.variables.insert(alias, get_member(&module, name));
            }
            for (alias, _) in module_aliases {
                self.variables.insert(alias, module.clone());
            }
        }
    }

    /// Scans `NAME as ALIAS, …`, and returns each alias with its name.
    fn scan_imported_names(&mut self) -> Vec<(&'a str, &'a str)> {
        let mut names = Vec::new();
        while self.is_at_name() && self.peek_text(0) != "from" {
            let name = self.take_text();
            let alias = if self.skip_token("as") {
                self.take_text()
            } else {
                name
            };
            names.push((alias, name));
            if !self.skip_token(",") {
                break;
            }
        }
        names
    }

    pub(super) fn import_module(&self, specifier: &Value) -> Value<'a> {
        /// The length of the longest module specifier that is looked up, in bytes.
        const MAX_SPECIFIER_LENGTH: usize = 64;
        match specifier.get_strings() {
            [string] if string.span.len() <= MAX_SPECIFIER_LENGTH => {
                Value::from_module(&self.source[string.span.clone()])
            }
            _ => Value::Unknown,
        }
    }

    /// Scans `print … > FILE`, `print … | COMMAND` or `getline NAME < FILE`.
    fn scan_awk_redirection(&mut self) {
        let is_input = self.take_text() == "getline";
        loop {
            self.scan_expression();
            if is_input || !self.skip_token(",") {
                break;
            }
        }
        let access = match (is_input, self.peek_text(0)) {
            (true, "<") => Some(InlineAccess::Read),
            (false, ">") => Some(InlineAccess::Write),
            (false, ">>") => Some(InlineAccess::Append),
            (false, "|") => None,
            _ => return,
        };
        self.tokens.pop();
        let target = self.scan_expression();
        match access {
            Some(access) => self.evaluator.record_files(access, &target),
            None => self.evaluator.record_command(&[target], &Value::Unknown),
        }
    }
}
