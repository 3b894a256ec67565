//! Checks WGSL with Tint, Chromium's WGSL compiler.

use std::env;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};

/// A Node.js process that runs `tint.mjs`. It exits when its input is closed.
struct Server {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Server {
    fn start() -> Self {
        let folder = env::var_os("CLSL_DAWN").expect("use `cargo xtask test`, which installs Tint");
        let mut child = Command::new("node")
            .args(["--input-type=module", "--eval", include_str!("tint.mjs")])
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("Node.js should start: use `cargo xtask test`");
        let answers = BufReader::new(child.stdout.take().expect("stdout is piped"));
        Self { child, answers }
    }

    /// Gives `None` if the process has died.
    fn ask(&mut self, source: &str) -> Option<String> {
        let question = serde_json::to_string(source).ok()? + "\n";
        self.child.stdin.as_mut()?.write_all(question.as_bytes()).ok()?;
        // Dawn prints its warnings between the answers.
        let mut lines = (&mut self.answers).lines().map_while(Result::ok);
        lines.find_map(|line| serde_json::from_str(&line).ok())
    }
}

/// Tint's complaint about `source`, if it has one.
pub fn tint(source: &str) -> Result<(), String> {
    static SERVER: Mutex<Option<Server>> = Mutex::new(None);
    let mut server = SERVER.lock().unwrap_or_else(PoisonError::into_inner);
    match server.get_or_insert_with(Server::start).ask(source) {
        Some(complaint) if complaint.is_empty() => Ok(()),
        Some(complaint) => Err(format!("Tint: {complaint}")),
        None => {
            let status = server.take().map(|mut dead| dead.child.wait());
            Err(format!("Tint's process ended with {status:?}"))
        }
    }
}
