//! Compiles a regex for one alphabet with the library engine that suits the search, and runs it.

use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread;

use regex_automata::Input;
use regex_automata::nfa::thompson::backtrack::{self, BoundedBacktracker};
use regex_automata::nfa::thompson::{self, NFA, WhichCaptures};

use super::ast::Ast;
use super::automaton::Automaton;
use super::cancellation::CancellableInput;
use super::translate::{expand_dollar_assertions, translate_to_fancy_syntax, translate_to_hir};
use crate::base::{Deadline, EvaluationError};
use crate::pattern::haystack::{Alphabet, Haystack};
use crate::pattern::search::SearchResult;

/// The length in bytes of the longest haystack for [`EngineStrategy::FastCompile`].
const MAX_FAST_COMPILE_HAYSTACK_LENGTH: usize = 8 << 10;
/// The largest product of state count and haystack length for [`EngineStrategy::FastCompile`].
const MAX_FAST_COMPILE_STEP_COUNT: usize = 4 << 20;
/// The number of backtracks after which [`EngineStrategy::FastCompile`] fails.
const MAX_FAST_COMPILE_BACKTRACK_COUNT: usize = 20_000;

/// The trade-off between compile time and search time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EngineStrategy {
    /// For a short haystack. The search is bounded, and runs on the calling thread.
    FastCompile,
    /// For a long haystack. The search runs on its own thread, which is abandoned at the deadline.
    /// A backtracking search is then cancelled; an automaton ends in linear time.
    FastSearch,
}

impl EngineStrategy {
    /// Returns the strategy for a regex of `state_count` states on `haystack_length` bytes.
    pub fn select(state_count: usize, haystack_length: usize) -> Self {
        let step_count = state_count.saturating_mul(haystack_length + 64);
        if haystack_length <= MAX_FAST_COMPILE_HAYSTACK_LENGTH
            && step_count <= MAX_FAST_COMPILE_STEP_COUNT
        {
            Self::FastCompile
        } else {
            Self::FastSearch
        }
    }
}

/// A regex for the haystacks of one alphabet. It is compiled by its first search.
#[derive(Debug)]
pub struct Engine {
    /// The non-ASCII characters that a haystack may contain.
    pub alphabet: Alphabet,
    /// How the regex is compiled and run.
    pub strategy: EngineStrategy,
    ast: Ast,
    backend: OnceLock<Result<Backend, EvaluationError>>,
}

#[derive(Debug)]
enum Backend {
    BoundedBacktracker(Box<(BoundedBacktracker, Mutex<backtrack::Cache>)>),
    Automaton(Automaton),
    Fancy(fancy_regex::Regex),
}

impl Engine {
    /// Returns an engine for `ast`, without compiling it.
    pub fn new(mut ast: Ast, alphabet: Alphabet, strategy: EngineStrategy) -> Arc<Self> {
        expand_dollar_assertions(&mut ast, true);
        Arc::new(Self {
            alphabet,
            strategy,
            ast,
            backend: OnceLock::new(),
        })
    }

    /// Returns the first match that starts at `start` or later.
    fn find_at(&self, text: &str, start: usize, is_cancelled: &AtomicBool) -> SearchResult {
        let input = Input::new(text).range(start..);
        match self.backend.get_or_init(|| self.compile_backend()) {
            Ok(Backend::BoundedBacktracker(backend)) => {
                let (backtracker, cache) = &**backend;
                let mut cache = cache.lock().unwrap_or_else(PoisonError::into_inner);
                let result = backtracker.try_find(&mut cache, input);
                Ok(result.map_err(convert_error)?.map(|found| found.range()))
            }
            Ok(Backend::Automaton(automaton)) => Ok(automaton.find_at(text, start)),
            Ok(Backend::Fancy(regex)) => {
                let input = CancellableInput { text, is_cancelled };
                regex.find_from_pos(&input, start).map_err(convert_error)
            }
            Err(error) => Err(error.clone()),
        }
    }

    fn compile_backend(&self) -> Result<Backend, EvaluationError> {
        if self.ast.needs_backtracking() {
            self.compile_fancy_regex()
        } else if self.strategy == EngineStrategy::FastCompile && self.alphabet != Alphabet::Unicode
        {
            self.compile_bounded_backtracker()
        } else {
            self.compile_automaton()
        }
    }

    fn compile_fancy_regex(&self) -> Result<Backend, EvaluationError> {
        let (backtrack_limit, optimizes_search) = match self.strategy {
            EngineStrategy::FastCompile => (MAX_FAST_COMPILE_BACKTRACK_COUNT, false),
            EngineStrategy::FastSearch => (usize::MAX, true),
        };
        let fold_case = |character: char| character.to_lowercase().next().unwrap_or(character);
        let regex = fancy_regex::RegexOptionsBuilder::new()
            .backtrack_limit(backtrack_limit)
            .backref_fold(Some(fold_case))
            .seek(optimizes_search)
            .build_delegate_prefilter(optimizes_search)
            .build(translate_to_fancy_syntax(&self.ast, &self.alphabet))
            .map_err(convert_error)?;
        Ok(Backend::Fancy(regex))
    }

    fn compile_bounded_backtracker(&self) -> Result<Backend, EvaluationError> {
        let nfa = compile_nfa(&self.ast, &self.alphabet)?;
        let backtracker = BoundedBacktracker::builder()
            .configure(backtrack::Config::new().visited_capacity(MAX_FAST_COMPILE_STEP_COUNT))
            .build_from_nfa(nfa)
            .map_err(convert_error)?;
        let cache = Mutex::new(backtracker.create_cache());
        Ok(Backend::BoundedBacktracker(Box::new((backtracker, cache))))
    }

    fn compile_automaton(&self) -> Result<Backend, EvaluationError> {
        let automaton = Automaton::new(self.ast.clone(), &self.alphabet).map_err(convert_error)?;
        Ok(Backend::Automaton(automaton))
    }
}

/// The search of one haystack with one engine.
pub enum Searcher {
    /// The engine runs on the calling thread.
    Inline(Arc<Engine>, Haystack),
    /// The engine runs on a thread that receives start offsets, and ends when this is dropped.
    Threaded {
        start_sender: Sender<usize>,
        result_receiver: Receiver<SearchResult>,
        is_cancelled: Arc<AtomicBool>,
    },
}

impl Searcher {
    /// Prepares a search as the strategy of `engine` requires. Fails if a thread cannot be started.
    pub fn new(engine: Arc<Engine>, haystack: Haystack) -> Result<Self, EvaluationError> {
        if engine.strategy == EngineStrategy::FastCompile {
            return Ok(Self::Inline(engine, haystack));
        }
        let (start_sender, start_receiver) = mpsc::channel();
        let (result_sender, result_receiver) = mpsc::channel();
        let is_cancelled = Arc::new(AtomicBool::new(false));
        let is_thread_cancelled = Arc::clone(&is_cancelled);
        let serve_searches = move || {
            for start in start_receiver {
                if result_sender
                    .send(engine.find_at(&haystack, start, &is_thread_cancelled))
                    .is_err()
                {
                    break;
                }
            }
        };
        thread::Builder::new()
            .spawn(serve_searches)
            .map_err(convert_error)?;
        Ok(Self::Threaded {
            start_sender,
            result_receiver,
            is_cancelled,
        })
    }

    /// Returns the first match that starts at `start` or later. It must not be called again after
    /// an error.
    pub fn find_at(&self, start: usize, deadline: Deadline) -> SearchResult {
        match self {
            Self::Inline(engine, haystack) => {
                engine.find_at(haystack, start, &AtomicBool::new(false))
            }
            Self::Threaded {
                start_sender,
                result_receiver,
                is_cancelled,
            } => {
                start_sender.send(start).map_err(convert_error)?;
                match result_receiver.recv_timeout(deadline.get_remaining_time()) {
                    Ok(result) => result,
                    Err(RecvTimeoutError::Timeout) => {
                        is_cancelled.store(true, Ordering::Relaxed);
                        Err(EvaluationError::Timeout)
                    }
                    Err(RecvTimeoutError::Disconnected) => {
                        Err(convert_error("its thread panicked"))
                    }
                }
            }
        }
    }
}

/// Compiles `ast`, which must not need backtracking, for the haystacks of `alphabet`.
pub fn compile_nfa(ast: &Ast, alphabet: &Alphabet) -> Result<NFA, EvaluationError> {
    thompson::Compiler::new()
        .configure(thompson::Config::new().which_captures(WhichCaptures::Implicit))
        .build_from_hir(&translate_to_hir(ast, alphabet))
        .map_err(convert_error)
}

fn convert_error(error: impl Display) -> EvaluationError {
    EvaluationError::Failed(format!("the regex search failed: {error}"))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::pattern::regex::parser::parse_regex;

    #[test]
    fn timeout_ends_thread_of_exponential_search() {
        let ast = parse_regex(r"^(a+)+\1b$", false).unwrap();
        let engine = Engine::new(ast, Alphabet::Unicode, EngineStrategy::FastSearch);
        let searcher = Searcher::new(engine, ("a".repeat(60) + "cb").into()).unwrap();
        let result = searcher.find_at(0, Deadline::after(Duration::from_millis(50)));
        assert_eq!(result, Err(EvaluationError::Timeout));
        let Searcher::Threaded {
            result_receiver, ..
        } = searcher
        else {
            panic!("`FastSearch` runs on a thread");
        };
        let result = result_receiver.recv_timeout(Duration::from_secs(60));
        assert_eq!(result, Err(RecvTimeoutError::Disconnected));
    }
}
