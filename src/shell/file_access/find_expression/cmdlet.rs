//! The `find` expression that a PowerShell cmdlet such as `Get-ChildItem` amounts to.

use super::{FindExpression, NameTest, Node};
use crate::shell::programs::ProgramCall;
use crate::system::FileType;

impl<'a> FindExpression<'a> {
    /// Builds the expression from the paths and the filter parameters of a cmdlet.
    pub(super) fn from_cmdlet(call: &'a ProgramCall) -> Self {
        let mut terms = Vec::new();
        for parameter in ["filter", "include", "exclude"] {
            let patterns = call
                .find_options(parameter)
                .filter_map(|option| option.get_text());
            let tests: Vec<_> = patterns
                .map(|text| Node::Name(NameTest::new(text, false, true)))
                .collect();
            match parameter {
                _ if tests.is_empty() => {}
                "exclude" => terms.push(Node::Not(Box::new(Node::Or(tests)))),
                _ => terms.push(Node::Or(tests)),
            }
        }
        let has_name_test = !terms.is_empty();
        for (parameter, file_type) in [("file", FileType::File), ("directory", FileType::Directory)]
        {
            if call.has_option(parameter) {
                terms.push(Node::Type(file_type));
            }
        }
        let max_depth = match call.get_option_value("depth").map(str::parse::<usize>) {
            Some(Ok(depth)) => depth.saturating_add(1),
            None if !call.has_option("recurse") => 1,
            _ => usize::MAX,
        };
        Self {
            start_points: call.operands.iter().collect(),
            min_depth: 1,
            max_depth,
            has_name_test,
            ..Self::from_root(Node::And(terms))
        }
    }
}
