//! The `find` expression that an `fd` command amounts to. Ignore files are not read.

use super::regex::convert_regex_to_wildcard;
use super::{FindExpression, NameTest, Node};
use crate::shell::programs::ProgramCall;
use crate::system::FileType;

/// The options that select by a property which the analysis does not evaluate.
const UNKNOWN_TESTS: [&str; 5] = [
    "size",
    "changed-within",
    "changed-before",
    "owner",
    "full-path",
];

impl<'a> FindExpression<'a> {
    /// Builds the expression from the pattern, the directories and the filter options of `fd`.
    pub(super) fn from_fd(call: &'a ProgramCall) -> Self {
        let create_test = |text: String| Node::Name(NameTest::new(text, false, true));
        let get_values = |name| {
            call.find_options(name)
                .filter_map(|option| option.get_text())
        };
        let mut has_unknown_test = UNKNOWN_TESTS.iter().any(|name| call.has_option(name));
        let mut terms = Vec::new();
        match call.operands.first().map(|pattern| pattern.text.as_str()) {
            None | Some("" | ".") => {}
            Some(_) if call.has_option("full-path") => {}
            Some(glob) if call.has_option("glob") => terms.push(create_test(glob.into())),
            Some(regex) => match convert_regex_to_wildcard(regex, false) {
                Some(wildcard) => terms.push(create_test(wildcard)),
                None => has_unknown_test = true,
            },
        }
        if call.has_option("extension") {
            let extensions = get_values("extension").map(|text| text.trim_start_matches('.'));
            let tests = extensions.map(|extension| create_test(format!("*.{extension}")));
            terms.push(Node::Or(tests.collect()));
        }
        match call.get_option_value("type") {
            None => {}
            Some("f" | "file") => terms.push(Node::Type(FileType::File)),
            Some("d" | "dir" | "directory") => terms.push(Node::Type(FileType::Directory)),
            Some(_) => has_unknown_test = true,
        }
        terms.push(Node::Action);
        let mut exclusions: Vec<_> = get_values("exclude").map(String::from).collect();
        if !call.has_option("hidden") && !call.has_option("unrestricted") {
            exclusions.push(".?*".into());
        }
        let is_excluded = Node::Or(exclusions.into_iter().map(create_test).collect());
        let root = Node::Or(vec![
            Node::And(vec![is_excluded, Node::Prune]),
            Node::And(terms),
        ]);
        let max_depth = call
            .get_option_value("max-depth")
            .and_then(|depth| depth.parse().ok());
        Self {
            start_points: call.operands.iter().skip(1).collect(),
            min_depth: 1,
            max_depth: max_depth.unwrap_or(usize::MAX),
            has_name_test: true,
            has_unknown_test,
            has_action: true,
            root,
        }
    }
}
