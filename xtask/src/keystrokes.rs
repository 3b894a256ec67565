//! Times the language server, from a keystroke to its diagnostics, in a project of 10,000 lines.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::time::Instant;

use jzon::{JsonValue, object};

use crate::{Result, cargo_program, root, succeed};

const LINES: usize = 10_000;
const KEYSTROKES: usize = 41;

struct Server {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Server {
    fn send(&mut self, mut message: JsonValue) -> Result<()> {
        message["jsonrpc"] = "2.0".into();
        let text = message.dump();
        Ok(self
            .input
            .write_all(format!("Content-Length: {}\r\n\r\n{text}", text.len()).as_bytes())?)
    }

    fn receive(&mut self) -> Result<JsonValue> {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") && self.output.read_line(&mut header)? > 0 {}
        let length =
            header.trim().strip_prefix("Content-Length: ").ok_or("the server has stopped")?;
        let mut body = vec![0; length.parse()?];
        self.output.read_exact(&mut body)?;
        Ok(jzon::parse(&String::from_utf8(body)?)?)
    }
}

pub fn report() -> Result<()> {
    succeed(Command::new(cargo_program()).current_dir(root()).args([
        "build",
        "--release",
        "--package",
        "clsl-cli",
    ]))?;
    // Each copy of the workload is in its own package, so that the copies' names do not collide.
    let workload = fs::read_to_string(root().join("benches/workloads/pbr.clsl"))?;
    let copy = |number| {
        format!("(defpackage :copy-{number} (:use :clsl))\n(in-package :copy-{number})\n{workload}")
    };
    let copies: Vec<_> = (0..LINES.div_ceil(workload.lines().count())).map(copy).collect();
    let folder = root().join("target/keystrokes");
    fs::create_dir_all(&folder)?;
    let mut imports = String::new();
    for (number, text) in copies.iter().enumerate().skip(1) {
        fs::write(folder.join(format!("{number}.clsl")), text)?;
        imports += &format!("(import \"{number}.clsl\")\n");
    }
    println!(
        "| {} lines | Median, ms | Longest, ms |\n|---|--:|--:|",
        copies.concat().lines().count()
    );
    for (title, text) in [
        (format!("in {} files", copies.len()), imports + &copies[0]),
        ("in one file".into(), copies.concat()),
    ] {
        fs::write(folder.join("main.clsl"), &text)?;
        let mut times = time(&format!("file://{}", folder.join("main.clsl").display()), &text)?;
        times.sort_by(f64::total_cmp);
        println!("| {title} | {:.1} | {:.1} |", times[KEYSTROKES / 2], times[KEYSTROKES - 1]);
    }
    Ok(())
}

/// Returns the milliseconds that each keystroke takes. The keystrokes alternately introduce an error and fix it.
fn time(uri: &str, text: &str) -> Result<Vec<f64>> {
    let mut command = Command::new(root().join("target/release/clsl"));
    let mut child = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (input, output) =
        child.stdin.take().zip(child.stdout.take()).ok_or("the server has no streams")?;
    let mut server = Server { input, output: BufReader::new(output) };
    server.send(object! { id: 1, method: "initialize", params: { capabilities: {} } })?;
    server.receive()?;
    server.send(object! { method: "initialized", params: {} })?;
    server.send(object! { method: "textDocument/didOpen", params: { textDocument: { uri: uri, text: text } } })?;
    server.receive()?;
    let found = text
        .lines()
        .enumerate()
        .find_map(|(line, code)| Some((line, code.find("(* alpha alpha)")? + 3)));
    let (line, start) = found.ok_or("the workload has changed")?;
    let mut times = Vec::new();
    for is_mistake in [true, false].into_iter().cycle().take(KEYSTROKES) {
        let (end, typed) = if is_mistake { (start, "q") } else { (start + 1, "") };
        let edit = object! {
            range: { start: { line: line, character: start }, end: { line: line, character: end } },
            text: typed,
        };
        let change = object! { textDocument: { uri: uri }, contentChanges: vec![edit] };
        let started = Instant::now();
        server.send(object! { method: "textDocument/didChange", params: change })?;
        let report = server.receive()?;
        times.push(started.elapsed().as_secs_f64() * 1e3);
        if report["params"]["diagnostics"].members().any(|one| one["severity"] == 1) != is_mistake {
            return Err(format!("the server has answered wrongly: {report}").into());
        }
    }
    child.kill()?;
    child.wait()?;
    Ok(times)
}
