//! `clsl lsp`, driven by the protocol.

mod client;

use client::{Editor, position};
use serde_json::{Value, json};

const LIGHTS: &str = r#"(defpackage :lights (:use :clsl) (:export #:light #:make-light #:light-color #:shine))
(in-package :lights)
(define-struct light (color :vec3) (reach :float))
(define-function shine ((lamp light) (far :float) &key ((gain :float) 1.0))
  "How bright a lamp is."
  (* gain (light-color lamp) (/ (slot-value lamp 'reach) far)))
(define-function hidden () 1)
"#;

/// The comment has characters of two, three and four bytes, the last of two UTF-16 units.
const MAIN: &str = r#"(import "lights.clsl")
(define-uniform *face* :sampler2d)
(define-macro twice (form) `(* 2 ,form))
(define-shader paint :fragment ((uv :vec2) &uniform (fade :float) (tint :vec3))
  (let* (#| é→😀 |# (lamp (lights:make-light :color tint :reach 2))
         (glow (lights:shine lamp (twice (x uv)) :gain fade)))
    (* (sample *face* uv :level 0) (vec4 (+ glow (lights:light-color lamp)) 1))))
"#;

fn editor() -> Editor {
    let mut editor =
        Editor::new(&[("my shaders/main.clsl", MAIN), ("my shaders/lights.clsl", LIGHTS)]);
    assert_eq!(editor.open(FILE), [] as [Value; 0]);
    editor
}

const FILE: &str = "my shaders/main.clsl";
const OTHER: &str = "my shaders/lights.clsl";

fn texts(list: &Value, key: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|one| one[key].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn assert_has(text: &Value, parts: &[&str]) {
    assert!(
        parts.iter().all(|part| text.as_str().is_some_and(|text| text.contains(part))),
        "{text}"
    );
}

#[test]
fn mistakes_are_marked_as_they_are_typed_and_have_fixes() {
    let mut editor = editor();
    let found =
        editor.type_in(FILE, &MAIN.replace(":color tint", ":color tint.rgb").replace('\n', "\r\n"));
    assert_eq!((found.len(), editor.slice(FILE, &found[0]["range"])), (1, "tint.rgb".into()));
    assert_has(&found[0]["message"], &["help: write `(swizzle tint :xyz)`"]);
    let fix = editor.at("codeAction", FILE, "tint.|rgb")[0]["edit"].clone();
    assert_eq!(editor.type_in(FILE, &editor.changed(FILE, &fix)), [] as [Value; 0]);

    // An edit of a range, after the characters that are not ASCII.
    let (text, uri) = (editor.text(FILE), editor.uri(FILE));
    let at = position(&text, text.find(":reach 2").unwrap() + 8);
    let change = json!({ "range": { "start": at, "end": at }, "text": " (" });
    editor.notify(
        "textDocument/didChange",
        json!({ "textDocument": { "uri": uri }, "contentChanges": [change] }),
    );
    let found = editor.diagnostics(FILE);
    assert!(
        found.len() == 1 && found[0]["range"]["start"]["line"] == 4 && found[0]["code"] == "read",
        "{found:?}"
    );
    editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
    assert_eq!(editor.diagnostics(FILE), [] as [Value; 0]);
}

#[test]
fn an_unsaved_import_counts_and_a_closed_ones_error_is_named() {
    let mut editor = editor();
    assert_eq!(
        editor.type_in(OTHER, &LIGHTS.replace("(far :float)", "(far :float) (more :int)"))[0]["severity"],
        4
    );
    assert_eq!(editor.diagnostics(FILE)[0]["severity"], 1);
    let mut editor = Editor::new(&[(FILE, MAIN), (OTHER, &LIGHTS.replace("() 1", "() nothing"))]);
    assert_has(&editor.open(FILE)[0]["message"], &["lights.clsl:7:", "`nothing`"]);
}

#[test]
fn hover_gives_types_documentation_places_and_expansions() {
    let mut editor = editor();
    for (context, parts) in [
        ("(+ gl|ow", &["`glow`: `:vec3`"][..]),
        ("(la|mp (lights", &["`lamp`: `lights:light`"]),
        ("(x u|v)", &["`uv`: `:vec2`"]),
        ("lights:sh|ine", &["(far :float)", "How bright a lamp is.", "It gives `:vec3`"]),
        ("(sam|ple", &["(sample texture coordinates"]),
        // std140 aligns a `vec3` to 16 bytes.
        (":color ti|nt", &["`:vec3`", "In `paint`: offset 16 in the block of group 1"]),
        ("(sample *fa|ce*", &["binding 1 of group 1"]),
        ("(twi|ce (x", &["(* 2 (x uv))"]),
    ] {
        assert_has(&editor.at("hover", FILE, context)["contents"]["value"], parts);
    }
    let range = editor.at("hover", FILE, ":color ti|nt")["range"].clone();
    assert_eq!(editor.slice(FILE, &range), "tint");
    assert_eq!(editor.at("clsl/expand", FILE, "(twice (x| uv")["expansion"], "(* 2 (x uv))");
}

#[test]
fn completion_knows_scope_packages_slots_and_keywords_in_broken_code() {
    let mut editor = editor();
    let start = &MAIN[..MAIN.find("(* (sample").unwrap()];
    for (typed, offered, withheld) in [
        ("(vec4 ", &["glow", "lamp", "uv", "*face*", "pi"][..], &["form", "far", "sample"][..]),
        (
            "(vec4 (",
            &["sample", "twice", "lights:shine", "let*"],
            &["glow", "lights::hidden", "hidden"],
        ),
        ("(lights:", &["lights:make-light", "lights:light-color"], &["lights:hidden"]),
        ("(lights:make-light :", &[":color", ":reach"], &[":vec3"]),
        ("(sample *face* uv :", &[":level", ":bias"], &[":color"]),
        ("(lights:shine lamp 1 :", &[":gain"], &[":level"]),
        ("(slot-value lamp '", &["color", "reach"], &["glow"]),
        ("(let ((g", &[], &["glow"]),
        ("glow))\n(", &["define-function", "twice"], &["sample"]),
        ("glow))\n(define-shader s :fragment (&", &["&uniform"], &["pi"]),
        ("glow))\n(define-function f ((a :v", &[":vec3"], &[":float"]),
        ("glow))\n(define-function f () (+ ", &["*face*"], &["glow", "uv"]),
    ] {
        editor.type_in(FILE, &[start, typed].concat());
        let labels =
            texts(&editor.at("completion", FILE, &format!("    {typed}|"))["items"], "label");
        let has = |label: &&str| labels.iter().any(|own| own == label);
        assert!(offered.iter().all(has) && !withheld.iter().any(has), "{typed}: {labels:?}");
    }
    assert_eq!(editor.at("completion", FILE, "é|→"), Value::Null);
}

#[test]
fn signature_help_marks_the_parameter_at_the_cursor() {
    let mut editor = editor();
    for (context, parameter) in [
        ("shine la|mp", "(lamp light)"),
        ("lamp |(twice", "(far :float)"),
        (":gain |fade", "((gain :float) 1.0)"),
        ("*face* u|v", "coordinates"),
        (":reach |2", ":reach reach"),
    ] {
        let help = editor.at("signatureHelp", FILE, context);
        let signature = &help["signatures"][0];
        let range =
            &signature["parameters"][help["activeParameter"].as_u64().unwrap() as usize]["label"];
        let [start, end] = [0, 1].map(|at| range[at].as_u64().unwrap() as usize);
        assert_eq!(&signature["label"].as_str().unwrap()[start..end], parameter);
    }
}

#[test]
fn definitions_and_references_cross_imports() {
    let mut editor = editor();
    for (context, file, name, line) in [
        ("(+ gl|ow", FILE, "glow", 5),
        ("lights:sh|ine", OTHER, "shine", 3),
        ("lights:light-co|lor", OTHER, "color", 2),
        (":rea|ch 2", OTHER, "reach", 2),
        ("\"lig|hts.clsl", OTHER, "", 0),
    ] {
        let found = editor.at("definition", FILE, context);
        assert_eq!(
            (&found["uri"], &found["range"]["start"]["line"]),
            (&json!(editor.uri(file)), &json!(line)),
            "{context}"
        );
        assert_eq!(editor.slice(file, &found["range"]), name);
    }
    editor.open(OTHER);
    let uses = texts(&editor.at("references", OTHER, "function sh|ine"), "uri");
    assert_eq!(uses, [editor.uri(OTHER), editor.uri(FILE)], "its export and its call");
    let all = json!({ "context": { "includeDeclaration": true } });
    assert_eq!(
        texts(&editor.try_at("references", FILE, "shine la|mp", all).unwrap(), "uri").len(),
        3
    );
}

#[test]
fn a_rename_changes_every_use_or_says_why_not() {
    let mut editor = editor();
    let mut rename =
        |context, name| editor.try_at("rename", FILE, context, json!({ "newName": name }));
    let [of_struct, of_slot, of_variable] =
        [("make-li|ght", "bulb"), (":col|or tint", "hue"), ("(+ gl|ow", "shimmer")]
            .map(|(context, name)| rename(context, name).unwrap());
    for (context, name, why) in [
        ("(+ gl|ow", "uv", "would not compile"),
        ("(+ gl|ow", "a b", "cannot be"),
        ("(sam|ple", "x", "your own"),
        ("(+ gl|ow", "tint", ""),
    ] {
        assert_eq!(
            rename(context, name).err().is_some_and(|message| message.contains(why)),
            !why.is_empty(),
            "{name}"
        );
    }
    assert_eq!(editor.changed(FILE, &of_variable), MAIN.replace("glow", "shimmer"));
    for (file, text) in [(FILE, MAIN), (OTHER, LIGHTS)] {
        assert_eq!(
            editor.changed(file, &of_struct),
            text.replace("light", "bulb").replace("bulbs", "lights")
        );
        assert_eq!(editor.changed(file, &of_slot), text.replace("color", "hue"));
    }
    let slots = "(define-struct s (a :int)) (defconstant +n+ 1) (define-function f ((p s) &key ((k :int) 1)) (with-slots (a) p (+ a k (s-a p))))
                 (define-shader c (:compute :workgroup-size (+n+)) ())";
    editor.type_in(FILE, slots);
    for (context, name, changes) in [
        ("(s-|a p", "s-b", &[("(a :int", "(b :int"), ("(a)", "((a b))"), ("s-a", "s-b")][..]),
        ("(+ |a", "b", &[("(a)", "((b a))"), ("+ a", "+ b")]),
        ("(+|n+)", "+m+", &[("+n+", "+m+")]),
        ("a |k", "j", &[("(k", "(j"), (" k ", " j ")]),
    ] {
        let edit = editor.try_at("rename", FILE, context, json!({ "newName": name })).unwrap();
        let expected =
            changes.iter().fold(slots.to_owned(), |text, (old, new)| text.replace(old, new));
        assert_eq!(editor.changed(FILE, &edit), expected);
    }
    // The code would still compile, but the inner variable would take the outer one's use.
    editor.type_in(FILE, "(define-function f ((a :float)) (let ((b 1.0)) (+ a b)))");
    assert!(
        editor
            .try_at("rename", FILE, "(+ a |b", json!({ "newName": "a" }))
            .unwrap_err()
            .contains("hide")
    );
}

#[test]
fn a_file_has_an_outline_hints_tokens_and_a_format() {
    let mut editor = editor();
    assert_eq!(texts(&editor.about("documentSymbol", FILE), "name"), ["*face*", "twice", "paint"]);
    assert_eq!(
        texts(&editor.about("documentSymbol", OTHER)[1]["children"], "name"),
        ["color", "reach"]
    );
    assert_eq!(
        texts(&editor.request("workspace/symbol", json!({ "query": "shi" })).unwrap(), "name"),
        ["shine"]
    );
    assert_eq!(texts(&editor.about("inlayHint", FILE), "label"), ["lights:light", ":vec3"]);

    let text = "(define-function f ((a :int) (b :int) (_c :int))\n(let* ((é a) (é (float é)) (x 1))\n(dotimes (i 2)) (x (vec2 é))))\n";
    let unused = editor.type_in(FILE, text);
    assert_eq!(
        Vec::from_iter(unused.iter().map(|one| editor.slice(FILE, &one["range"]))),
        ["b", "x"]
    );
    assert_eq!(
        texts(&editor.about("inlayHint", FILE), "label"),
        [":int", ":float", ":int", ":int"]
    );
    // By the legend, these are a built-in keyword, a function, a parameter and a built-in type.
    let tokens = editor.about("semanticTokens/full", FILE)["data"].clone();
    assert_eq!(
        json!(tokens.as_array().unwrap()[..20]),
        json!([0, 1, 15, 7, 2, 0, 16, 1, 3, 0, 0, 4, 1, 1, 0, 0, 2, 4, 5, 2])
    );
    let edits = editor.about("formatting", FILE);
    assert_eq!(
        editor.edited(FILE, &edits),
        text.replace("\n(let", "\n  (let").replace("\n(dot", "\n    (dot")
    );
}

#[test]
fn a_file_sees_the_others_of_its_invocation_and_inline_code_sees_crates() {
    let rust = "// é😀\nclsl::include_clsl!(\"shaders/a.clsl\", \"shaders/b.clsl\");\nconst É: u8 = 1; clsl::clsl! { (import \"noise.clsl\" :crate grain) \
                (define-function f () (speckle 1))\n    (define-function g () missing) }\n";
    let mut editor = Editor::new(&[
        (
            "Cargo.toml",
            "[package]\nname = 'game'\n[dependencies]\ngrain.path = 'grain'\n[workspace]",
        ),
        ("src/main.rs", rust),
        ("shaders/a.clsl", "(define-function a () (b))"),
        ("shaders/b.clsl", "(define-function b () 1)"),
        ("grain/Cargo.toml", "[package]\nname = 'grain'"),
        ("grain/src/lib.rs", ""),
        ("grain/shaders/noise.clsl", "(define-function speckle ((at :float)) at)"),
    ]);
    assert_eq!(editor.open("shaders/a.clsl"), [] as [Value; 0]);
    assert_eq!(
        editor.at("definition", "shaders/a.clsl", "(|b)")["uri"],
        editor.uri("shaders/b.clsl")
    );
    let found = editor.open("src/main.rs");
    assert_eq!(
        (found.len(), editor.slice("src/main.rs", &found[0]["range"])),
        (1, "missing".into())
    );
    assert_eq!(
        editor.at("definition", "src/main.rs", "(spe|ckle")["uri"],
        editor.uri("grain/shaders/noise.clsl")
    );
    let edit =
        editor.try_at("rename", "src/main.rs", "(spe|ckle", json!({ "newName": "fleck" })).unwrap();
    assert_eq!(editor.changed("src/main.rs", &edit), rust.replace("speckle", "fleck"));
    assert_eq!(
        editor.changed("grain/shaders/noise.clsl", &edit),
        "(define-function fleck ((at :float)) at)"
    );
    assert_eq!(editor.at("hover", "src/main.rs", "con|st"), Value::Null);
}

/// Each source is cut after every character, and asked about at its end. One cut in 40 is asked about at every position.
/// Unless `CLSL_EVERY_PLACE` is set, most cuts are left out.
#[test]
fn no_position_of_a_truncated_source_is_a_fault() {
    let more = "(define-function g (a &optional ((b :int) 2)) (flet ((h ((c :int)) #'+)) (loop for i below b sum (h i) into s) \
                #+clsl (with-slots (color) a '(1 . 2) #(|x y| #\\( \"é\"))))";
    let mut editor = editor();
    let uri = json!({ "uri": editor.uri(FILE) });
    let step = if std::env::var_os("CLSL_EVERY_PLACE").is_some() { 1 } else { 17 };
    for source in [MAIN, more] {
        for (count, (end, _)) in source.char_indices().enumerate().step_by(step) {
            let text = &source[..end];
            editor.type_in(FILE, text);
            let before = text.char_indices().map(|(at, _)| at).filter(|_| count % 40 == 39);
            for at in before.chain([end]) {
                for method in ["hover", "completion", "signatureHelp", "definition"] {
                    let parameters = json!({ "textDocument": uri, "position": position(text, at) });
                    let answer = editor.request(&format!("textDocument/{method}"), parameters);
                    assert!(answer.is_ok(), "{method} at {at} of {text:?}: {answer:?}");
                }
            }
            ["documentSymbol", "inlayHint", "semanticTokens/full", "formatting"]
                .iter()
                .for_each(|method| _ = editor.about(method, FILE));
        }
    }
}
