//! Checks that the interpreter gives the same results as SBCL.

use std::process::Command;

use super::Loaded;
use crate::lisp::global::operator_names;

const CASES: &str = include_str!("cases.lisp");

/// Prints the values of each form that is not a definition, with a form feed after each.
/// Its two macros follow the manual of the library alexandria.
const DRIVER: &str = "
(progn
  (defmacro define-macro (&rest parts) `(defmacro ,@parts))
  (defmacro with-gensyms (names &body body)
    `(let ,(loop for name in names collect `(,(if (atom name) name (car name)) (gensym))) ,@body))
  (defmacro once-only (names &body body)
    (let ((pairs (loop for name in names collect (if (atom name) (list name name) name)))
          (new (loop for nil in names collect (gensym))))
      `(let ,(loop for one in new collect `(,one (gensym)))
         (list 'let (list ,@(loop for one in new for (nil form) in pairs collect `(list ,one ,form)))
               (let ,(loop for one in new for (name) in pairs collect (list name one)) ,@body)))))
  (setf *print-pretty* nil)
  (with-open-file (cases \"src/lisp/tests/cases.lisp\")
    (loop for form = (read cases nil cases) until (eq form cases)
          do (if (and (consp form) (member (car form) '(defun defparameter defconstant define-macro)))
                 (eval form)
                 (format t \"~s~|\" (multiple-value-list (eval form)))))))";

#[test]
fn forms_give_what_sbcl_gives() {
    let output = Command::new("sbcl")
        .args([
            "--noinform",
            "--no-sysinit",
            "--no-userinit",
            "--non-interactive",
            "--eval",
            DRIVER,
        ])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .expect("sbcl must be on the path: run `cargo xtask test`");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8(output.stdout).unwrap().replace("\r\n", "\n");
    let expected: Vec<&str> = printed.split_terminator('\u{c}').collect();

    let mut loaded = Loaded::default();
    let forms = loaded.load(CASES);
    assert!(forms.len() >= 200);
    assert_eq!(forms.len(), expected.len());
    let mut differences = Vec::new();
    for (form, expected) in forms.into_iter().zip(expected) {
        let text = &CASES[loaded.sources.locate(loaded.forms.span(form)).unwrap().range()];
        let ours = loaded.evaluate(text).unwrap_or_else(|fault| fault.to_string());
        if ours != expected {
            differences.push(format!("{text}\n  SBCL: {expected}\n  ours: {ours}"));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn the_cases_use_every_operator() {
    let words: Vec<&str> = CASES.split(|c: char| c.is_whitespace() || "()'".contains(c)).collect();
    let is_syntax = |name: &str| name.contains("quote") && name != "quote";
    let unused: Vec<&str> =
        operator_names().filter(|name| !words.contains(name) && !is_syntax(name)).collect();
    assert_eq!(unused, [""; 0]);
}
