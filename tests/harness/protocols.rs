//! Encodes a scripted reply as the server-sent events of each vendor's API.

use serde_json::{Value, json};

/// One reply of the model.
#[derive(Clone, Debug)]
pub enum Reply {
    Text(&'static str),
    /// A call of a tool. A string as its input is free-form text, which only OpenAI's API has.
    Call(&'static str, Value),
}

/// Returns the events that deliver a reply from the model of the given name.
pub type Encoder = fn(&Reply, &Value) -> Vec<Value>;

/// The end of each API's URL path, with its encoder.
pub const ENDPOINTS: [(&str, Encoder); 3] = [
    ("/v1/messages", encode_for_anthropic),
    ("/responses", encode_for_openai),
    (":streamGenerateContent", encode_for_google),
];

fn generate_id(prefix: &str) -> String {
    format!("{prefix}_{:016x}", fastrand::u64(..))
}

fn encode_for_anthropic(reply: &Reply, model: &Value) -> Vec<Value> {
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let (block, delta, stop_reason) = match reply {
        Reply::Text(text) => (
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": text}),
            "end_turn",
        ),
        Reply::Call(name, input) => (
            json!({"type": "tool_use", "id": generate_id("toolu"), "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            "tool_use",
        ),
    };
    let message = json!({
        "id": generate_id("msg"), "type": "message", "role": "assistant",
        "model": model, "content": [], "usage": usage,
    });
    vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]
}

fn encode_for_openai(reply: &Reply, model: &Value) -> Vec<Value> {
    let call_id = generate_id("call");
    let mut item = match reply {
        Reply::Text(text) => json!({
            "type": "message", "role": "assistant",
            "content": [{"type": "output_text", "text": text, "annotations": []}],
        }),
        Reply::Call(name, Value::String(input)) => {
            json!({"type": "custom_tool_call", "call_id": call_id, "name": name, "input": input})
        }
        Reply::Call(name, input) => json!({
            "type": "function_call", "call_id": call_id, "name": name,
            "arguments": input.to_string(),
        }),
    };
    item["id"] = generate_id("item").into();
    item["status"] = "completed".into();
    let id = generate_id("resp");
    let started = json!({"id": id, "object": "response", "model": model, "output": []});
    let completed = json!({
        "id": id, "object": "response", "model": model, "output": [item], "status": "completed",
        "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2},
    });
    vec![
        json!({"type": "response.created", "response": started}),
        json!({"type": "response.output_item.added", "output_index": 0, "item": item}),
        json!({"type": "response.output_item.done", "output_index": 0, "item": item}),
        json!({"type": "response.completed", "response": completed}),
    ]
}

fn encode_for_google(reply: &Reply, _model: &Value) -> Vec<Value> {
    let part = match reply {
        Reply::Text(text) => json!({"text": text}),
        Reply::Call(name, input) => json!({"functionCall": {"name": name, "args": input}}),
    };
    vec![json!({
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
    })]
}
