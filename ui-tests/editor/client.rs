//! Speaks the Language Server Protocol to a rust-analyzer that it starts.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

/// Ends a test whose server hangs. It is no measure of speed.
const PATIENCE: Duration = Duration::from_secs(300);

/// The errors that ask for a request again, since the server's state changed under it.
const TRY_AGAIN: [i64; 2] = [-32801, -32802];

pub struct Client {
    server: Child,
    messages: Receiver<Value>,
    requests: u64,
}

impl Client {
    /// Starts a server, and waits until it has loaded the project that `options` name.
    pub fn start(program: &Path, root: &Path, options: &Value) -> Self {
        let mut command = Command::new(program);
        command.current_dir(root).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().expect("rust-analyzer should start");
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            std::iter::from_fn(|| read(&mut output)).try_for_each(|message| sender.send(message))
        });
        let mut client = Self { server, messages, requests: 0 };
        let capabilities = json!({
            "experimental": { "serverStatusNotification": true },
            "textDocument": { "diagnostic": {} },
        });
        let parameters = json!({
            "rootUri": uri(root), "capabilities": capabilities, "initializationOptions": options,
        });
        client.request("initialize", &parameters);
        client.notify("initialized", &json!({}));
        let status = client.wait_for(|message| message["params"]["quiescent"] == true);
        assert_eq!(status["params"]["health"], "ok", "{status}");
        client
    }

    pub fn notify(&mut self, method: &str, parameters: &Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": parameters }));
    }

    pub fn request(&mut self, method: &str, parameters: &Value) -> Value {
        loop {
            self.requests += 1;
            let id = self.requests;
            self.send(
                &json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": parameters }),
            );
            let reply = self.wait_for(|message| message["id"] == id && message["method"].is_null());
            match reply["error"]["code"].as_i64() {
                None => return reply["result"].clone(),
                Some(code) => assert!(TRY_AGAIN.contains(&code), "{method}: {reply}"),
            }
        }
    }

    fn send(&mut self, message: &Value) {
        let (text, input) = (message.to_string(), self.server.stdin.as_mut().unwrap());
        write!(input, "Content-Length: {}\r\n\r\n{text}", text.len()).unwrap();
    }

    fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        let next = || self.messages.recv_timeout(PATIENCE).expect("rust-analyzer should answer");
        std::iter::repeat_with(next).find(wanted).unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Its macro server ends when its input closes.
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

fn read(output: &mut BufReader<ChildStdout>) -> Option<Value> {
    let headers = output.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let length = headers.filter_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
    let mut body = vec![0; length.last()?];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

pub fn uri(path: &Path) -> String {
    let path = path.to_str().unwrap().replace('\\', "/");
    let escape = |byte: u8| match byte {
        b'/' | b':' | b'.' | b'-' | b'_' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    format!("file:///{}", path.trim_start_matches('/').bytes().map(escape).collect::<String>())
}
