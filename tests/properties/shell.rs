//! The shell analysis against raw matching, against brush-parser and against bash.

#[cfg(unix)]
mod bash;
mod brush;
pub mod generators;

use hookify::base::{AbsolutePath, Dialect};
use hookify::shell::{AnalysisEnvironment, CommandPattern, ShellAnalysis, View, analyze_command};
use hookify::system::MemoryFileSystem;

use crate::create_seeded_generators;
use generators::{generate_mention, generate_token_sequence, nest_command};

const COMMAND: &str = "rm -rf x";

fn analyze_line(line: &str) -> ShellAnalysis {
    let directory = AbsolutePath::from_text("/app");
    let environment = AnalysisEnvironment {
        file_system: &MemoryFileSystem::default(),
        cwd: &directory,
        home: None,
        project_directory: &directory,
        follow_scripts: true,
        is_history: false,
    };
    analyze_command(line, Dialect::Posix, &environment)
}

/// Returns, for each occurrence of `COMMAND` in the line, whether it is a mention.
fn classify_occurrences(analysis: &ShellAnalysis) -> Vec<bool> {
    let haystack = analysis.get_typed_text();
    let starts = haystack.text.match_indices(COMMAND).map(|(start, _)| start);
    starts
        .map(|start| analysis.is_mention(haystack, start..start + COMMAND.len(), COMMAND))
        .collect()
}

#[test]
fn nested_command_is_an_invocation_and_no_mention() {
    let pattern = CommandPattern::new("rm -fr", false).unwrap();
    for mut random in create_seeded_generators(4000) {
        let depth = random.usize(..5);
        let line = nest_command(&mut random, COMMAND, depth, true);
        let analysis = analyze_line(&line);
        assert_eq!(classify_occurrences(&analysis), [false], "{line}");
        let haystack = analysis.get_typed_text();
        let ids = analysis.find_invocations(haystack, haystack.text.find(COMMAND).unwrap());
        assert!(
            ids.iter().any(|&id| pattern.is_match(&analysis[id])),
            "{line}"
        );
    }
}

#[test]
fn mention_is_recognized_and_hides_no_later_command() {
    for mut random in create_seeded_generators(2000) {
        let (mention, depth) = (generate_mention(&mut random, COMMAND), random.usize(..4));
        let line = format!(
            "{}\n{COMMAND}",
            nest_command(&mut random, &mention, depth, false)
        );
        assert_eq!(
            classify_occurrences(&analyze_line(&line)),
            [true, false],
            "{line}"
        );
    }
}

#[test]
fn arbitrary_text_has_mentions_only_after_a_quote_a_heredoc_or_a_comment() {
    for mut random in create_seeded_generators(20_000) {
        let [before, after] = [(); 2].map(|()| generate_token_sequence(&mut random));
        let line = format!("{before}{COMMAND}{after}");
        let analysis = analyze_line(&line);
        let may_be_quoted = before.contains(['\'', '"', '#']) || before.contains("<<");
        let occurrences = classify_occurrences(&analysis);
        assert!(
            occurrences == [false] || may_be_quoted && occurrences == [true],
            "{line:?}"
        );
        assert!(
            analysis.get_view(View::Code).contains(COMMAND) || may_be_quoted,
            "{line:?}"
        );
        assert!(
            analysis.get_view(View::Expanded).len() <= line.len(),
            "{line:?}"
        );
        let prefilter_text = analysis.get_prefilter_haystack();
        for invocation in analysis.get_invocations() {
            assert!(line.get(invocation.span.clone()).is_some(), "{line:?}");
            assert!(
                invocation
                    .arguments
                    .iter()
                    .all(|word| prefilter_text.contains(word.as_str())),
                "{line:?}"
            );
        }
    }
}
