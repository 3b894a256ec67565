//! What a real rust-analyzer shows of shader code, as an editor would ask it.

mod client;
mod project;

use std::fs;
use std::path::Path;

use client::Client;
use serde_json::{Value, json};

/// It compiles only if `a-b`, `a -1` and `- a` are told apart.
const SHADER: &str = "
    (defconstant +gain+ 2)
    (define-shader flat-color :fragment (&uniform (base-color :vec3) (fade :float))
      /// A comment.
      (let* ((lit? (<= fade 1/2)) (level (* +gain+ (- fade) (1+ fade) -1)))
        (vec4 base-color (if lit? level 0))))";

const HOST: &str = "
    pub fn fade() -> f32 {
        let block = flat_color::Material { base_color: [1.0; 3], fade: GAIN as f32 };
        let _ = (flat_color::PROGRAM.name(), flat_color::FRAGMENT, flat_color::Material::GROUP);
        block.fade
    }";

struct Editor {
    client: Client,
    uri: String,
    text: String,
    version: u32,
}

impl Editor {
    fn start() -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("editor");
        let file = folder.join("lib.rs");
        fs::create_dir_all(&folder).unwrap();
        fs::write(&file, "").unwrap();
        let (mut client, uri) = (project::open(&file), client::uri(&file));
        let document = json!({ "uri": uri, "languageId": "rust", "version": 0, "text": "" });
        client.notify("textDocument/didOpen", &json!({ "textDocument": document }));
        Self { client, uri, text: String::new(), version: 0 }
    }

    /// Replaces the file, and gives each diagnostic's message and the text from where it starts.
    fn write(&mut self, items: &str) -> Vec<(String, String)> {
        (self.text, self.version) = (format!("#![no_std]\n{items}\n"), self.version + 1);
        let document = json!({ "uri": self.uri, "version": self.version });
        let change = json!({ "textDocument": document, "contentChanges": [{ "text": self.text }] });
        self.client.notify("textDocument/didChange", &change);
        let report =
            self.client.request("textDocument/diagnostic", &json!({ "textDocument": document }));
        let describe = |item: &Value| {
            let start = self.offset(&item["range"]["start"]);
            (item["message"].as_str().unwrap().to_owned(), self.text[start..].to_owned())
        };
        report["items"].as_array().unwrap().iter().map(describe).collect()
    }

    fn offset(&self, position: &Value) -> usize {
        let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap());
        let lines = self.text.split_inclusive('\n').take(line as usize);
        lines.map(str::len).sum::<usize>() + column as usize
    }

    /// Asserts that `label` is offered where the last `before` in the file ends.
    #[track_caller]
    fn assert_completes(&mut self, before: &str, label: &str) {
        let text = &self.text[..self.text.rfind(before).unwrap() + before.len()];
        let (line, last) = text.lines().enumerate().last().unwrap();
        let position = json!({ "line": line, "character": last.len() });
        let at = json!({ "textDocument": { "uri": self.uri }, "position": position });
        let list = self.client.request("textDocument/completion", &at);
        let items = list["items"].as_array().into_iter().flatten();
        let labels: Vec<_> = items.filter_map(|item| item["label"].as_str()).collect();
        assert!(labels.contains(&label), "no `{label}` after `{before}`: {labels:?}");
    }
}

/// One server serves every part, since starting it takes most of the time.
#[test]
fn rust_analyzer_completes_and_reports_only_what_is_true() {
    let mut editor = Editor::start();
    let inline = |code: &str| format!("clsl::clsl! {{ {code} }}");
    let blind = |code: &str| format!("clsl_ui_tests::without_positions! {{ {} }}", inline(code));
    let wrapper = "macro_rules! wrap { ($($code:tt)*) => { clsl::clsl! { $($code)* } } }";

    for invocation in [
        inline(SHADER),
        inline(&format!("{SHADER:?}")),
        format!("{wrapper} wrap! {{ {SHADER} }}"),
        blind(SHADER),
    ] {
        assert_eq!(editor.write(&format!("{invocation}{HOST}")), [], "{invocation}");
        editor.assert_completes("block.", "base_color");
    }

    // The silence above is not that of a server which checks nothing.
    let found = editor.write(&(inline(SHADER) + &HOST.replace("block.fade", "block.glow")));
    assert!(matches!(&found[..], [(_, text)] if text.starts_with("glow")), "{found:?}");

    // Each mistake is shown at its form's first token, and the host code has none.
    let broken =
        SHADER.replace("(1+ fade)", "(sqrt lit?)").replace("(vec4 base-color", "(vec4 base-colour");
    let mut found = editor.write(&(inline(&broken) + HOST));
    found.sort();
    let starts = |index: usize, form| found[index].1.starts_with(form);
    assert!(found.len() == 2 && starts(0, "(sqrt lit?)") && starts(1, "base-colour"), "{found:?}");
    assert!(found[1].0.contains("did you mean `base-color`?"), "{found:?}");
    editor.assert_completes("(flat_color::", "Material");

    // With no positions `fade-2` is guessed to be `fade -2`, so what seems a mistake is not shown.
    let misleading = SHADER.replace("fade", "fade-2");
    let host = HOST.replace("fade", "fade_2");
    assert_eq!(editor.write(&(inline(&misleading) + &host)), []);
    editor.assert_completes("block.", "fade_2");
    assert_eq!(editor.write(&(blind(&misleading) + &host)), []);
    editor.assert_completes("(flat_color::", "Material");

    // A library's text comes through a `macro_rules!`, and the tokens keep their places.
    let importing = format!(
        "(import \"random.clsl\" :crate shaderlib) {}",
        SHADER.replace("(fade :float)", "(fade :float) (seed random:seed)")
    );
    let host = "pub fn state(block: flat_color::Material) -> u32 { block.seed.state }";
    assert_eq!(editor.write(&(inline(&importing) + host)), []);
    editor.assert_completes("block.seed.", "stream");
    let found = editor.write(&(inline(&importing.replace("(1+ fade)", "(sqrt lit?)")) + host));
    assert!(matches!(&found[..], [(_, text)] if text.starts_with("(sqrt lit?)")), "{found:?}");

    let found = editor.write("clsl::include_clsl!(\"shaders/sky.clsl\");");
    assert!(matches!(&found[..], [(message, _)] if message.contains("sky.clsl:3:9")), "{found:?}");
}
