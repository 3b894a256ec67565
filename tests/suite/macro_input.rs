//! However code reaches the macro, it means what the same text means to the library.

use clsl::{Stage, Target};
use clsl_runtime::{Options, Safety};
use clsl_tests::{compile, compile_with};

const TEXT: &str = "
    (define-macro twice (form) `(+ ,form ,form))
    (define-shader spelled :fragment ((uv :vec2) &uniform (a-b :float) (a :float) (b :int))
      \"Says \\\"so\\\",
in two lines.\"
      (let* ((-a (- a)) (1st (1+ (ash #xFF b))))
        (vec4 (twice a-b) (- a -a -1 1/2 1.5e-3) (float (floor 1st b))
              (if (and (<= a 1) (every #'plusp uv)) 1.0 0.0))))";

#[test]
fn tokens_are_glued_where_they_touch() {
    clsl::clsl! {
        //! A comment of each kind.
        (define-macro twice (form) ~(+ ,form ,form)) // It's fine.
        /// And (one more.
        (define-shader spelled :fragment ((uv :vec2) &uniform (a-b :float) (a :float) (b :int))
          "Says \"so\",
           in two lines."
          (let* ((-a (- a)) (1st (1+ (ash #xFF b))))
            (vec4 (twice a-b) (- a -a -1 1/2 1.5e-3) /* here too */ (float (floor 1st b))
                  (if (and (<= a 1) (every #'plusp uv)) 1.0 0.0))))
    }
    assert_eq!(spelled::PROGRAM, compile(TEXT));
}

#[test]
fn a_string_takes_all_of_lisps_syntax() {
    clsl::clsl! {r#"
        ; It's a comment.
        (define-shader low :fragment ((uv :vec2)) (vec4 (if (every #'< uv (vec2 1)) 1.0 0.0)))
    "#}
    let text = "(define-shader low :fragment ((uv :vec2))
                  (vec4 (if (every (function <) uv (vec2 1)) 1.0 0.0)))";
    assert_eq!(low::PROGRAM, compile(text));
}

macro_rules! flat_color {
    ($name:ident, $gain:literal, $($color:tt)*) => {
        clsl::clsl! {
            #![crate = $crate::macro_input::renamed]
            (define-shader $name :fragment (&uniform (base-color :vec4)) (* $gain $($color)*))
        }
    };
}

pub(crate) use clsl as renamed;

flat_color! { dim, -0.5, base-color }
flat_color! { bright, 2, (1+ base-color) }

#[test]
fn it_works_through_macro_rules_and_twice_in_a_module() {
    let text = |name, body| {
        format!("(define-shader {name} :fragment (&uniform (base-color :vec4)) {body})")
    };
    assert_eq!(dim::PROGRAM, compile(&text("dim", "(* -0.5 base-color)")));
    assert_eq!(bright::PROGRAM, compile(&text("bright", "(* 2 (1+ base-color))")));
}

#[test]
fn options_reach_the_compiler() {
    clsl::clsl! {
        #![target(vulkan)]
        #![safety(0)]
        #![strip]
        #![allow(uniformity)]
        (define-shader ratio :fragment (&uniform (a :int) (b :int)) (ivec4 (truncate a b)))
    }
    let text =
        "(define-shader ratio :fragment (&uniform (a :int) (b :int)) (ivec4 (truncate a b)))";
    let with = |strip, safety| {
        compile_with(text, "ratio", Options::new(Target::Vulkan).strip(strip).safety(safety))
    };
    assert_eq!(ratio::PROGRAM, with(true, Safety::Unguarded));
    for longer in [with(false, Safety::Unguarded), with(true, Safety::Guarded)] {
        assert!(longer.spirv(Stage::Fragment).unwrap().len() > ratio::FRAGMENT.len());
    }
}
