//! Two crates share a group, through `#![shared(..)]`.

use super::workspace;

const COMMON: &str = "
(import \"lamp.clsl\")
(defconstant +lamps+ 2)
(define-group :frame :dynamic t (red :float) (lamps (:array lamp +lamps+)))
(define-shader cover :vertex ()
  (vec4 (if (= (vertex-index) 2) 3.0 -1) (if (= (vertex-index) 1) 3.0 -1) 0 1))";

const LAMP: &str = "(define-struct lamp (level :float) (tones (:array :float 2)))";

const ENGINE: &str = r#"
pub mod common {
    clsl::include_clsl!("../../common.clsl");
}

clsl::clsl! {
    #![shared("../../common.clsl" = common)]
    (import "../../common.clsl")
    (define-shader paint :fragment () (vec4 red 0 0 1))
    (define-program reddish :vertex cover :fragment paint)
}"#;

#[test]
fn two_crates_draw_with_one_set_and_one_struct() {
    let scratch = workspace("sharing");
    let clsl = "clsl = { path = 'CHECKOUT', features = ['ash-0_38'] }";
    scratch.member("engine", 2024, clsl).write("crates/engine/src/lib.rs", ENGINE);
    scratch.member("game", 2024, &format!("{clsl}\nash = '0.38'\nengine.path = '../engine'"));
    let helpers = format!("{:?}", concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/gpu/mod.rs"));
    let main = include_str!("sharing/main.rs").replace("\"HELPERS\"", &helpers);
    scratch
        .write("crates/game/src/main.rs", &main)
        .write("common.clsl", COMMON)
        .write("lamp.clsl", LAMP);
    assert!(
        scratch
            .cargo("", &["run"])
            .succeeded()
            .output
            .contains("the validation layer found no fault")
    );

    // A copy of the file that has drifted does not fit the other crate's items.
    scratch
        .write("old/common.clsl", COMMON)
        .write("old/lamp.clsl", LAMP.replace("(level :float)", "(level :int)"));
    scratch.write(
        "crates/game/src/main.rs",
        main.replace("../common.clsl", "../old/common.clsl")
            .replace("(lamp-level (aref lamps 1))", "0"),
    );
    let messages = scratch.cargo("", &["build"]).messages;
    assert!(messages.contains("expected `i32`, found `f32`"), "{messages}");
}
