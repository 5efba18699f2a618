//! Text that records the origin of each of its bytes.
//!
//! An *origin* is an offset in the typed command line. The text of each followed script gets a
//! range of origins of its own, after the end of the line.

use std::ops::Range;
use std::rc::Rc;

/// See [`MappedString::limit_run_count`].
const MAX_ASSEMBLED_RUN_COUNT: usize = 32;

/// A string with the origin of each byte.
#[derive(Clone, Debug, Default)]
pub struct MappedString {
    text: String,
    source_map: SourceMap,
}

/// The origins of the bytes of a string, as runs of consecutive bytes.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    /// The run at offset 0. Most strings have no other, and so need no allocation.
    first_run: Run,
    later_runs: Vec<Run>,
}

#[derive(Clone, Debug, Default)]
struct Run {
    offset: usize,
    origin: usize,
    kind: RunKind,
}

#[derive(Clone, Debug, Default)]
enum RunKind {
    /// The bytes have consecutive origins.
    #[default]
    Verbatim,
    /// All bytes have the same origin.
    Generated,
    /// Like `Generated`, for the value of the expansion with this spelling.
    Expansion(Rc<str>, ExpansionStatus),
}

/// What is known about an expansion whose value the command line does not contain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExpansionStatus {
    /// The value comes from the environment, or is unknown and assumed not to be empty.
    External,
    /// The variable is set neither by the line nor by the environment.
    Unset,
    /// The value represents possible values that were dropped at a limit.
    Truncated,
}

impl SourceMap {
    fn find_run_index(&self, offset: usize) -> usize {
        self.later_runs.partition_point(|run| run.offset <= offset)
    }

    fn get_run(&self, index: usize) -> &Run {
        match index.checked_sub(1) {
            Some(later_index) => &self.later_runs[later_index],
            None => &self.first_run,
        }
    }

    /// Returns the origin of the byte at `offset`.
    pub fn get_origin(&self, offset: usize) -> usize {
        self.get_run(self.find_run_index(offset)).get_origin(offset)
    }

    /// Iterates over the non-empty intersections of `range` with the runs.
    fn iter_runs(&self, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, &Run)> {
        (self.find_run_index(range.start)..=self.later_runs.len()).map_while(move |index| {
            let run = self.get_run(index);
            let run_end = self
                .later_runs
                .get(index)
                .map_or(usize::MAX, |next| next.offset);
            let part = run.offset.max(range.start)..run_end.min(range.end);
            if part.is_empty() {
                None
            } else {
                Some((part, run))
            }
        })
    }
}

impl Run {
    fn get_origin(&self, offset: usize) -> usize {
        match self.kind {
            RunKind::Verbatim => self.origin + offset - self.offset,
            RunKind::Generated | RunKind::Expansion(..) => self.origin,
        }
    }
}

impl MappedString {
    /// Returns `text` with consecutive origins that start at `origin`.
    pub fn new(text: impl Into<String>, origin: usize) -> Self {
        let mut source_map = SourceMap::default();
        source_map.first_run.origin = origin;
        Self {
            text: text.into(),
            source_map,
        }
    }

    /// Returns `text` with the same `origin` for all its bytes.
    pub fn new_generated(text: &str, origin: usize) -> Self {
        let mut string = Self::new("", origin);
        string.push_generated(text, origin);
        string
    }

    /// Returns the `value` of the expansion that is written as `spelling` at `origin`.
    pub fn new_expansion(
        value: &str,
        spelling: &str,
        status: ExpansionStatus,
        origin: usize,
    ) -> Self {
        let mut string = Self::new("", origin);
        string.push_run(value, origin, RunKind::Expansion(spelling.into(), status));
        string
    }

    /// Concatenates `strings`, with a space between each two.
    pub fn join<'a>(strings: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut joined = Self::default();
        for (index, string) in strings.into_iter().enumerate() {
            if index > 0 {
                joined.push_separator(" ");
            }
            joined.append(string);
        }
        joined
    }

    /// Returns the text.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Returns the length of the text in bytes.
    pub fn len(&self) -> usize {
        self.text.len()
    }

    /// Returns whether the text is empty.
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Returns the number of bytes that a copy allocates.
    pub fn get_allocation_size(&self) -> usize {
        self.text.len() + size_of_val(self.source_map.later_runs.as_slice())
    }

    /// Returns the origin of the byte at `offset`.
    pub fn get_origin(&self, offset: usize) -> usize {
        self.source_map.get_origin(offset)
    }

    /// Iterates over the origins of the bytes in `range` that are copied from a source.
    pub fn iter_origin_ranges(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        self.source_map
            .iter_runs(range)
            .filter(|(_, run)| matches!(run.kind, RunKind::Verbatim))
            .map(|(part, run)| run.get_origin(part.start)..run.get_origin(part.end))
    }

    /// Iterates over the range and the status of each value that comes from outside the line.
    pub fn iter_expansions(&self) -> impl Iterator<Item = (Range<usize>, ExpansionStatus)> {
        self.source_map
            .iter_runs(0..self.len())
            .filter_map(|(part, run)| match run.kind {
                RunKind::Expansion(_, status) => Some((part, status)),
                RunKind::Verbatim | RunKind::Generated => None,
            })
    }

    /// Appends `text`, whose bytes have consecutive origins that start at `origin`.
    pub fn push_verbatim(&mut self, text: &str, origin: usize) {
        self.push_run(text, origin, RunKind::Verbatim);
    }

    /// Appends `text`, whose bytes all have the same `origin`.
    pub fn push_generated(&mut self, text: &str, origin: usize) {
        self.push_run(text, origin, RunKind::Generated);
    }

    /// Appends `text` that is in no source, such as the space between two words.
    pub fn push_separator(&mut self, text: &str) {
        self.push_generated(text, self.get_origin(self.len()));
    }

    fn push_run(&mut self, text: &str, origin: usize, kind: RunKind) {
        if text.is_empty() {
            return;
        }
        let offset = self.len();
        let last_run = self.source_map.get_run(self.source_map.later_runs.len());
        let continues_last_run = last_run.get_origin(offset) == origin
            && matches!(
                (&last_run.kind, &kind),
                (RunKind::Verbatim, RunKind::Verbatim) | (RunKind::Generated, RunKind::Generated)
            );
        let run = Run {
            offset,
            origin,
            kind,
        };
        if offset == 0 {
            self.source_map.first_run = run;
        } else if !continues_last_run {
            self.source_map.later_runs.push(run);
        }
        self.text.push_str(text);
    }

    /// Appends all of `source`.
    pub fn append(&mut self, source: &Self) {
        self.append_range(source, 0..source.len());
    }

    /// Appends `range` of `source`.
    pub fn append_range(&mut self, source: &Self, range: Range<usize>) {
        for (part, run) in source.source_map.iter_runs(range) {
            let origin = run.get_origin(part.start);
            self.push_run(&source.text[part], origin, run.kind.clone());
        }
    }

    /// Like [`Self::append_range`], but each value from outside the line is replaced by the
    /// spelling of its expansion, such as `$HOME`.
    pub fn append_unexpanded(&mut self, source: &Self, range: Range<usize>) {
        for (part, run) in source.source_map.iter_runs(range) {
            let origin = run.get_origin(part.start);
            match &run.kind {
                RunKind::Expansion(spelling, _) => self.push_generated(spelling, origin),
                kind => self.push_run(&source.text[part], origin, kind.clone()),
            }
        }
    }

    /// Returns a copy of `range`.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let mut slice = Self::new("", self.get_origin(range.start));
        slice.append_range(self, range);
        slice
    }

    /// Replaces each backslash by a slash, which keeps every origin.
    pub fn replace_backslashes(&mut self) {
        self.text = self.text.replace('\\', "/");
    }

    /// Returns a copy without the tabs at the start of each line.
    pub fn strip_leading_tabs(&self) -> Self {
        let mut stripped = self.slice(0..0);
        let mut end = 0;
        for line in self.text.split_inclusive('\n') {
            end += line.len();
            stripped.append_range(self, end - line.trim_start_matches('\t').len()..end);
        }
        stripped
    }

    /// Merges the runs of a text that is assembled from very many pieces, as a variable that a loop
    /// appends to is. Only the values from outside the line keep their runs.
    pub fn limit_run_count(&mut self) {
        let runs = &mut self.source_map.later_runs;
        if runs.len() <= MAX_ASSEMBLED_RUN_COUNT {
            return;
        }
        let is_from_line = |run: &Run| !matches!(run.kind, RunKind::Expansion(..));
        runs.dedup_by(|run, previous| is_from_line(run) && is_from_line(previous));
        for run in runs.iter_mut().filter(|run| is_from_line(run)) {
            run.kind = RunKind::Generated;
        }
    }

    /// Separates the text from its origins.
    pub fn into_parts(self) -> (String, SourceMap) {
        (self.text, self.source_map)
    }
}
