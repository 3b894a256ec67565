//! `clsl repl`, with piped input.

use std::io::Write;

use super::Folder;

#[test]
fn the_repl_redefines_and_goes_on_after_a_mistake() {
    let input = "(haze\n 4)\n(define-macro share (count) `(float ,count)) (haze 4)\n\
                 (define-function haze ((steps :int)) (/ steps 2))\n(haze 4) ; as it was\n\
                 :expand (share 1)\n:quit\n(haze 1)\n";
    let (code, values, messages) = Folder::of_scene().feed("repl scene.clsl", input);
    assert_eq!((code, &*values), (1, "0.6\n3.0\n3.0\n(float 1)\n"), "{messages}");
    assert!(messages.contains("<repl>:4:38"), "{messages}");
    assert_eq!(Folder::with(&[]).feed("repl", "1 2"), (0, "1\n2\n".into(), String::new()));
    assert!(Folder::with(&[]).feed("repl", "(+ 1").2.contains("never closed"));
}

#[test]
fn a_message_has_the_line_and_the_column_of_the_input() {
    let input = "1\n2 (+ 1\n  2) 4 (oops)\n\n(define-function f () (oops))\n #.\n";
    let (_, values, messages) = Folder::with(&[]).feed("repl", input);
    assert_eq!(values, "1\n2\n3\n4\n");
    for place in ["<repl>:3:9", "<repl>:5:24", "<repl>:6:2"] {
        assert!(messages.contains(place), "{place}: {messages}");
    }
}

/// Most new definitions can be checked on their own. Each of these also affects earlier definitions.
#[test]
fn a_new_definition_reaches_the_earlier_ones() {
    for (input, expected, message) in [
        ("(define-function f () (g)) (define-function g () 2) (f)", "2\n", "`g`"),
        (
            "(define-function f () (p-a (make-p :a 2))) (define-struct p (a :int)) (f)",
            "2\n",
            "`p-a`",
        ),
        (
            "(define-function f () (let ((n 1)) n)) (f) (defconstant n 2) (f)",
            "1\n",
            "is a constant",
        ),
        (
            "(define-macro m () (length '(1))) (define-function f () (m)) (f) (defun length (x) 7) (f)",
            "1\n7\n",
            "",
        ),
        ("(define-function f () (+ t 1)) (define-function g () 3) (g) (f)", "3\n", "named `f`"),
        (
            "(define-struct p (a :int)) (define-struct p (a :int) (a :int)) (p-a (make-p :a 4))",
            "4\n",
            "already",
        ),
        ("(define-macro make (name) `(define-function ,name () 5)) (make f) (f)", "5\n", ""),
    ] {
        let (_, values, messages) = Folder::with(&[]).feed("repl", input);
        assert!(values == expected && messages.contains(message), "{input}: {values}{messages}");
    }
}

#[test]
fn the_repl_ends_when_its_reader_does() {
    let folder = Folder::with(&[]);
    for line in ["(+ 1 2)\n", "(oops)\n"] {
        let mut child = folder.command("repl").spawn().unwrap();
        drop((child.stdout.take(), child.stderr.take()));
        // This is more than a pipe can buffer, so the write fails only if the REPL stops reading.
        let input = (" ".repeat(1000) + line).repeat(4000);
        let written = child.stdin.take().unwrap().write_all(input.as_bytes());
        assert_eq!(written.unwrap_err().kind(), std::io::ErrorKind::BrokenPipe);
        assert_eq!(child.wait().unwrap().code(), Some(line.contains("oops").into()));
    }
}
