//! An editor for the tests: it starts `clsl lsp`, and talks to it over its standard streams.

use std::collections::HashMap;
use std::io::BufReader;
use std::process::{Child, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::Folder;

pub struct Editor {
    pub folder: Folder,
    server: Child,
    output: BufReader<ChildStdout>,
    /// The texts that it has open, by their paths in the folder.
    pub texts: HashMap<String, String>,
}

/// The protocol's position of a byte of `text`, whose lines end in LF or CRLF.
pub fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({ "line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count() })
}

fn offset(text: &str, wanted: &Value) -> usize {
    (0..=text.len())
        .find(|at| text.is_char_boundary(*at) && position(text, *at) == *wanted)
        .unwrap()
}

impl Editor {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = Folder::with(&[]);
        for (name, text) in files {
            let path = folder.0.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let mut command = Command::new(env!("CARGO_BIN_EXE_clsl"));
        let mut server =
            command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Self { folder, server, output, texts: HashMap::new() };
        let answer =
            editor.request("initialize", json!({ "rootUri": editor.uri(""), "capabilities": {} }));
        assert_eq!(answer.unwrap()["capabilities"]["hoverProvider"], true);
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, file: &str) -> String {
        let path =
            dunce::canonicalize(self.folder.0.path()).unwrap().join(file).display().to_string();
        format!("file:///{}", path.replace('\\', "/").trim_start_matches('/').replace(' ', "%20"))
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send(Notification::new(method.into(), parameters));
    }

    fn receive(&mut self) -> Value {
        serde_json::to_value(
            Message::read(&mut self.output).unwrap().expect("the server should still run"),
        )
        .unwrap()
    }

    /// The result, or the message of the error.
    pub fn request(&mut self, method: &str, parameters: Value) -> Result<Value, String> {
        self.send(Request::new(1.into(), method.into(), parameters));
        loop {
            let message = self.receive();
            if let Some(error) = message["error"]["message"].as_str() {
                return Err(error.into());
            } else if message["id"] == 1 {
                return Ok(message["result"].clone());
            }
        }
    }

    /// Opens a file with this text, or replaces its text. Gives its diagnostics.
    pub fn type_in(&mut self, file: &str, text: &str) -> Vec<Value> {
        let uri = self.uri(file);
        // The answer comes after any diagnostics of the old text.
        self.request("textDocument/hover", json!({})).unwrap();
        match self.texts.insert(file.into(), text.into()) {
            None => self.notify(
                "textDocument/didOpen",
                json!({ "textDocument": { "uri": uri, "text": text } }),
            ),
            Some(_) => self.notify(
                "textDocument/didChange",
                json!({ "textDocument": { "uri": uri }, "contentChanges": [{ "text": text }] }),
            ),
        }
        self.diagnostics(file)
    }

    pub fn open(&mut self, file: &str) -> Vec<Value> {
        self.type_in(file, &self.text(file))
    }

    /// The next diagnostics that the server sends for a file.
    pub fn diagnostics(&mut self, file: &str) -> Vec<Value> {
        loop {
            let message = self.receive();
            if message["params"]["uri"] == self.uri(file) {
                return message["params"]["diagnostics"].as_array().unwrap().clone();
            }
        }
    }

    pub fn text(&self, file: &str) -> String {
        self.texts
            .get(file)
            .cloned()
            .unwrap_or_else(|| String::from_utf8(self.folder.read(file)).unwrap())
    }

    /// A request about the place that `|` marks in the first match of `context`, with `more` parameters.
    pub fn try_at(
        &mut self,
        method: &str,
        file: &str,
        context: &str,
        mut more: Value,
    ) -> Result<Value, String> {
        let (text, (before, after)) = (self.text(file), context.split_once('|').unwrap());
        let at =
            position(&text, text.find(&[before, after].concat()).expect(context) + before.len());
        more["textDocument"] = json!({ "uri": self.uri(file) });
        more["range"] = json!({ "start": at, "end": at });
        more["position"] = at;
        self.request(
            &if method.contains('/') { method.into() } else { format!("textDocument/{method}") },
            more,
        )
    }

    pub fn at(&mut self, method: &str, file: &str, context: &str) -> Value {
        self.try_at(method, file, context, json!({})).unwrap()
    }

    /// A request about a whole file.
    pub fn about(&mut self, method: &str, file: &str) -> Value {
        let range = json!({ "start": position("", 0), "end": { "line": 9999, "character": 0 } });
        self.request(
            &format!("textDocument/{method}"),
            json!({ "textDocument": { "uri": self.uri(file) }, "range": range }),
        )
        .unwrap()
    }

    /// The text in the protocol's `range` of a file.
    pub fn slice(&self, file: &str, range: &Value) -> String {
        let text = self.text(file);
        text[offset(&text, &range["start"])..offset(&text, &range["end"])].into()
    }

    /// The text of a file after the protocol's `edits`.
    pub fn edited(&self, file: &str, edits: &Value) -> String {
        let (old, mut new) = (self.text(file), self.text(file));
        for edit in edits.as_array().into_iter().flatten().rev() {
            new.replace_range(
                offset(&old, &edit["range"]["start"])..offset(&old, &edit["range"]["end"]),
                edit["newText"].as_str().unwrap(),
            );
        }
        new
    }

    /// The text of a file after a `WorkspaceEdit`.
    pub fn changed(&self, file: &str, edit: &Value) -> String {
        self.edited(file, &edit["changes"][self.uri(file)])
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        if std::thread::panicking() {
            _ = self.server.kill();
            return;
        }
        self.request("shutdown", Value::Null).unwrap();
        self.notify("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}
