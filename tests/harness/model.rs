//! An HTTP server on loopback that answers each client's model requests from a script.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;

use super::protocols::{ENDPOINTS, Reply};

/// The prompt of a subagent that has its own replies, because it runs beside the main agent.
pub const SUBAGENT_PROMPT: &str = "Do the delegated task.";

#[derive(Default)]
struct Conversation {
    remaining_replies: VecDeque<Reply>,
    requests: Vec<String>,
}

#[derive(Default)]
struct Conversations {
    main: Conversation,
    subagent: Conversation,
}

/// A running server.
pub struct ScriptedModel {
    pub url: String,
    conversations: Arc<Mutex<Conversations>>,
}

impl ScriptedModel {
    /// Starts a server on a free port.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let model = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            conversations: Arc::default(),
        };
        let conversations = Arc::clone(&model.conversations);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let conversations = Arc::clone(&conversations);
                thread::spawn(move || serve_request(&stream, &conversations));
            }
        });
        model
    }

    /// Sets the replies. When they are exhausted, the model says "Done.".
    pub fn set_replies(&self, replies: impl IntoIterator<Item = Reply>) {
        self.conversations.lock().unwrap().main.remaining_replies = replies.into_iter().collect();
    }

    /// Sets the replies to a subagent whose prompt is [`SUBAGENT_PROMPT`].
    pub fn set_subagent_replies(&self, replies: impl IntoIterator<Item = Reply>) {
        let subagent = &mut self.conversations.lock().unwrap().subagent;
        subagent.remaining_replies = replies.into_iter().collect();
    }

    /// Returns the body of each request that offered tools, since the last call.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.conversations.lock().unwrap().main.requests)
    }

    /// Like [`Self::take_requests`], for a subagent whose prompt is [`SUBAGENT_PROMPT`].
    pub fn take_subagent_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.conversations.lock().unwrap().subagent.requests)
    }
}

fn serve_request(mut stream: &TcpStream, conversations: &Mutex<Conversations>) -> io::Result<()> {
    let (path, body) = read_request(stream)?;
    let Some((_, encode)) = ENDPOINTS.iter().find(|(suffix, _)| path.ends_with(suffix)) else {
        return write!(
            stream,
            "HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n"
        );
    };
    let request: Value = serde_json::from_str(&body)?;
    let mut reply = None;
    if has_tools(&request) {
        let mut conversations = conversations.lock().unwrap();
        let conversation = if request["messages"][0].to_string().contains(SUBAGENT_PROMPT) {
            &mut conversations.subagent
        } else {
            &mut conversations.main
        };
        conversation.requests.push(body);
        reply = conversation.remaining_replies.pop_front();
    }
    let mut response = String::from(
        "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n",
    );
    for event in encode(&reply.unwrap_or(Reply::Text("Done.")), &request["model"]) {
        if let Some(name) = event["type"].as_str() {
            response += &format!("event: {name}\n");
        }
        response += &format!("data: {event}\n\n");
    }
    stream.write_all(response.as_bytes())
}

/// Returns the URL path without its query, and the body.
fn read_request(stream: &TcpStream) -> io::Result<(String, String)> {
    let mut reader = BufReader::new(stream);
    let mut request_line = String::new();
    reader.read_line(&mut request_line)?;
    let mut body_size = 0;
    for header in (&mut reader).lines() {
        let header = header?.to_lowercase();
        if header.is_empty() {
            break;
        }
        if let Some(value) = header.strip_prefix("content-length:") {
            body_size = value.trim().parse().unwrap();
        }
    }
    let path = request_line.split([' ', '?']).nth(1).unwrap_or_default();
    Ok((path.into(), io::read_to_string(reader.take(body_size))?))
}

/// A request without tools is for a title or a summary. Codex lists its tools in an input item.
fn has_tools(request: &Value) -> bool {
    let input_items = request["input"].as_array().into_iter().flatten();
    input_items
        .chain([request])
        .any(|item| item["tools"].get(0).is_some())
}
