//! Writes transcripts in Claude Code's format.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use crate::fixture::Fixture;
use crate::inputs::{CALL_ID, COMMANDS, generate_code};

/// Which turns of a generated conversation edit a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EditFrequency {
    /// Every turn does.
    EveryTurn,
    /// Only the first does, so that a search for the last edit reads the whole transcript.
    FirstTurn,
}

/// Appends rows to a fixture's transcript.
pub struct TranscriptWriter {
    file: BufWriter<File>,
    cwd: PathBuf,
    size: usize,
    row_count: usize,
    random: fastrand::Rng,
}

impl TranscriptWriter {
    /// Replaces the transcript of `fixture` with an empty one.
    pub fn new(fixture: &Fixture) -> Result<Self> {
        Ok(Self {
            file: BufWriter::new(File::create(&fixture.transcript_path)?),
            cwd: fixture.project.clone(),
            size: 0,
            row_count: 0,
            random: fastrand::Rng::with_seed(7),
        })
    }

    /// Appends a row with the members in the client's order, on which the reader's cost depends.
    /// `body` precedes the row's `uuid`, and `details` is the `toolUseResult`.
    fn append_row(&mut self, body: &str, details: Option<Value>) -> Result<()> {
        let format_uuid = |index: usize| format!("0b9f3c1e-55aa-4c7e-b1d2-{index:012x}");
        let parent = json!(self.row_count.checked_sub(1).map(format_uuid));
        let uuid = format_uuid(self.row_count);
        let time = jiff::Timestamp::from_second(1_767_225_600 + self.row_count as i64)?;
        let mut line = format!(
            r#"{{"parentUuid":{parent},"isSidechain":false,{body},"uuid":"{uuid}","timestamp":"{time:.3}""#
        );
        if let Some(details) = details {
            line += &format!(r#","toolUseResult":{details}"#);
        }
        line += &format!(",\"cwd\":{},\"gitBranch\":\"topic\"}}\n", json!(self.cwd));
        self.size += line.len();
        self.row_count += 1;
        Ok(self.file.write_all(line.as_bytes())?)
    }

    fn append_user_row(&mut self, content: Value, details: Option<Value>) -> Result<()> {
        let message = json!({"role": "user", "content": content});
        self.append_row(&format!(r#""type":"user","message":{message}"#), details)
    }

    fn append_assistant_row(&mut self, block: Value) -> Result<()> {
        let message = json!({"role": "assistant", "content": [block]});
        self.append_row(&format!(r#""message":{message},"type":"assistant""#), None)
    }

    fn append_attachment(&mut self, size: usize) -> Result<()> {
        let content = json!(generate_code(size, &mut self.random));
        let body =
            format!(r#""attachment":{{"type":"file","content":{content}}},"type":"attachment""#);
        self.append_row(&body, None)
    }

    fn append_request(&mut self, id: &str, name: &str, input: Value) -> Result<()> {
        let block = json!({"type": "tool_use", "id": id, "name": name, "input": input});
        self.append_assistant_row(block)
    }

    /// Appends a call, and its result of `output_size` bytes.
    pub fn append_call(&mut self, name: &str, input: Value, output_size: usize) -> Result<()> {
        let id = format!("toolu_{}", self.row_count);
        self.append_request(&id, name, input)?;
        let output = generate_code(output_size, &mut self.random);
        let content = json!([{"type": "tool_result", "tool_use_id": id, "content": output}]);
        self.append_user_row(content, Some(json!({"stdout": output})))
    }

    /// Appends an Edit of the project's file at `path`.
    pub fn append_edit(&mut self, path: &str) -> Result<()> {
        let new_text = generate_code(400, &mut self.random);
        let input =
            json!({"file_path": self.cwd.join(path), "old_string": "a", "new_string": new_text});
        self.append_call("Edit", input, 200)
    }

    /// Appends turns until the transcript has `size` bytes. No command in them runs a test.
    pub fn append_turns(&mut self, size: usize, edits: EditFrequency) -> Result<()> {
        let mut turn_index = 0;
        while self.size < size {
            let path = format!("src/part{}.ts", turn_index % 50);
            self.append_user_row(json!("Please continue with the importer."), None)?;
            self.append_attachment(8000)?;
            self.append_call("Read", json!({"file_path": self.cwd.join(&path)}), 6000)?;
            if edits == EditFrequency::EveryTurn || turn_index == 0 {
                self.append_edit(&path)?;
            }
            let command = COMMANDS[[0, 2, 3, 4, 6, 7][turn_index % 6]];
            self.append_call("Bash", json!({"command": command}), 1500)?;
            self.append_assistant_row(json!({"type": "text", "text": "That part is done."}))?;
            turn_index += 1;
        }
        Ok(())
    }

    /// Appends the request of the timed call, which the hook waits for, and closes the file.
    pub fn finish(mut self) -> Result<()> {
        self.append_request(CALL_ID, "Bash", json!({"command": "git commit"}))?;
        Ok(self.file.flush()?)
    }
}
