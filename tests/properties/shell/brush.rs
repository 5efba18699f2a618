//! The parser against brush-parser.

use brush_parser::ast::{self, CommandPrefixOrSuffixItem, CompoundCommand, CompoundList};
use brush_parser::word::{self, WordPiece, WordPieceWithSource};
use brush_parser::{Parser, ParserOptions};
use hookify::base::Dialect;
use hookify::shell::syntax::ast::{Script, Word, WordPart};
use hookify::shell::syntax::{MappedString, parse_script};

use super::generators::{generate_filler, nest_command};
use crate::create_seeded_generators;

#[test]
fn parser_finds_the_commands_that_brush_parser_finds() {
    for mut random in create_seeded_generators(4000) {
        let (command, depth) = (generate_filler(&mut random), random.usize(..5));
        let line = nest_command(&mut random, &command, depth, false) + "\n";
        let program = Parser::new(line.as_bytes(), &ParserOptions::default())
            .parse_program()
            .expect(&line);
        let mut expected = Vec::new();
        for list in &program.complete_commands {
            collect_commands(list, &mut expected);
        }
        let script = parse_script(MappedString::new(&line, 0), Dialect::Posix, 0);
        let commands = script
            .commands
            .iter()
            .map(|command| command.get_simple_words())
            .filter(|words| !words.is_empty());
        let actual: Vec<Vec<_>> = commands
            .map(|words| {
                words
                    .iter()
                    .map(|word| get_literal_text(&script, word))
                    .collect()
            })
            .collect();
        assert_eq!(actual, expected, "{line}");
        assert!(!script.has_syntax_error, "{line}");
    }
}

fn get_literal_text(script: &Script, word: &Word) -> String {
    let mut text = String::new();
    word.visit_parts(&mut |part| {
        if let WordPart::Literal(span) | WordPart::Escaped(span) | WordPart::SingleQuoted(span) =
            part
        {
            text.push_str(script.get_text(span));
        }
    });
    text
}

fn collect_commands(list: &CompoundList, commands: &mut Vec<Vec<String>>) {
    for command in list
        .0
        .iter()
        .flat_map(|item| &item.0)
        .flat_map(|(_, pipeline)| &pipeline.seq)
    {
        let lists = match command {
            ast::Command::Simple(simple) => {
                let arguments = simple
                    .suffix
                    .iter()
                    .flat_map(|suffix| &suffix.0)
                    .filter_map(|item| match item {
                        CommandPrefixOrSuffixItem::Word(word)
                        | CommandPrefixOrSuffixItem::AssignmentWord(_, word) => Some(word),
                        _ => None,
                    });
                commands.push(
                    simple
                        .word_or_name
                        .iter()
                        .chain(arguments)
                        .map(|word| {
                            remove_quotes(
                                &word::parse(&word.value, &ParserOptions::default()).unwrap(),
                            )
                        })
                        .collect(),
                );
                continue;
            }
            ast::Command::Compound(CompoundCommand::BraceGroup(group), _) => vec![&group.list],
            ast::Command::Compound(CompoundCommand::Subshell(group), _) => vec![&group.list],
            ast::Command::Compound(CompoundCommand::ForClause(clause), _) => {
                vec![&clause.body.list]
            }
            ast::Command::Compound(CompoundCommand::IfClause(clause), _) => {
                vec![&clause.condition, &clause.then]
            }
            ast::Command::Compound(CompoundCommand::WhileClause(clause), _) => {
                vec![&clause.0, &clause.1.list]
            }
            ast::Command::Compound(CompoundCommand::CaseClause(clause), _) => {
                clause.cases.iter().flat_map(|case| &case.cmd).collect()
            }
            other => panic!("unexpected syntax from the generator: {other}"),
        };
        for list in lists {
            collect_commands(list, commands);
        }
    }
}

fn remove_quotes(pieces: &[WordPieceWithSource]) -> String {
    let get_value = |part: &WordPieceWithSource| match &part.piece {
        WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => text.clone(),
        WordPiece::EscapeSequence(escaped) => escaped[1..].into(),
        WordPiece::DoubleQuotedSequence(inside) => remove_quotes(inside),
        other => panic!("unexpected syntax from the generator: {other:?}"),
    };
    pieces.iter().map(get_value).collect()
}
