//! Redefinition, removal, staleness and the cache of programs.

use clsl::{Stage, Target};
use clsl_runtime::DiagnosticKind::{BrokenProgram, ForwardReference, Shader};
use clsl_runtime::DiagnosticKind::{UndefinedFunction, UndefinedName};
use clsl_runtime::{Compiled, DefinitionKind, Library, Options, Registry};
use clsl_tests::compile_named;

use super::{holds, kinds};

/// `card` needs each of these but the last two, by every route that there is.
const DEFINITIONS: [&str; 16] = [
    "(defparameter *base* 2)",
    "(defparameter *double* (* 2 *base*))",
    "(defun scaled (n) (* n *double*))",
    "(define-macro times (n form) `(* ,(scaled n) ,form))",
    "(defun local-helper () 3)",
    "(defconstant +count+ 2)",
    "(define-type-alias color :vec3)",
    "(define-struct lamp \"A small light.\" (glow color) (levels (:array :float +count+)))",
    "(define-uniform *lamp* lamp)",
    "(define-function inner () \"The lamp's glow.\" (lamp-glow *lamp*))",
    "(define-function outer () (macrolet ((three () (local-helper))) (times 2 (* (three) (inner)))))",
    "(define-shader place :vertex ((at :vec2)) (values (vec4 at 0 1) at))",
    "(define-shader paint :fragment ((at :vec2)) (let ((spare 1.0)) (vec4 (outer) spare)))",
    "(define-program card :vertex place :fragment paint)",
    "(define-function spare () (times 3 1.0))",
    "(define-struct at (x :float))",
];

fn scene() -> (Registry, Compiled) {
    let registry = Registry::new();
    // `spare` comes first, so that it is the one to make the macro's variables take their values.
    let text = [&DEFINITIONS[14..], &DEFINITIONS[..14]].concat().join("\n");
    assert_eq!(registry.define("scene", &text).unwrap(), []);
    let card = registry.compile("card", Target::Vulkan).unwrap();
    (registry, card)
}

fn same(one: &Compiled, two: &Compiled) -> bool {
    std::ptr::eq(&**one, &**two)
}

#[test]
fn a_program_is_stale_just_when_something_that_it_needs_is_redefined() {
    for (index, definition) in DEFINITIONS.iter().enumerate() {
        let (registry, card) = scene();
        assert!(!registry.is_stale(&card));
        assert_eq!(registry.define("again", definition).unwrap(), []);
        assert_eq!(registry.generation(), 2);
        assert_eq!(registry.is_stale(&card), index < 14, "{definition}");
        let fresh = registry.recompile(&card).unwrap();
        assert_eq!(same(&fresh, &card), index >= 14, "{definition}");
        assert!(!registry.is_stale(&fresh));
    }
}

#[test]
fn programs_are_kept_until_they_are_forgotten() {
    let (registry, card) = scene();
    assert_eq!(*card, compile_named(&DEFINITIONS.concat(), "card"));
    assert!(same(&card, &registry.compile("card", Target::Vulkan).unwrap()));
    assert!(!same(
        &card,
        &registry.compile("card", Options::new(Target::Vulkan).strip(true)).unwrap()
    ));
    registry.forget_programs();
    assert!(!same(&card, &registry.compile("card", Target::Vulkan).unwrap()));

    let stages = [(Stage::Fragment, "paint"), (Stage::Vertex, "place")];
    let joined = registry.compile_stages(&stages, Target::Vulkan).unwrap();
    assert!(same(
        &joined,
        &registry.compile_stages(&[stages[1], stages[0]], Target::Vulkan).unwrap()
    ));
    registry.define("edit", "(define-function inner () (vec3 0.75))").unwrap();
    assert!(registry.is_stale(&joined) && holds(&registry.recompile(&joined).unwrap(), 0.75));
}

#[test]
fn a_failed_definition_leaves_the_one_before() {
    let (registry, card) = scene();
    for mistake in [
        "(define-function inner () (/ 1 (vertex-index)))",
        "(define-function inner () (vec3 0)) (define-struct lamp (glow :colour))",
        "(define-function inner () (outer))",
        "(define-program card :fragment place)",
        "(define-shader lone :fragment ((n :int)) (ivec4 n)) (define-program card :vertex place :fragment lone)",
        "(define-function inner ()",
    ] {
        registry.define("edit", mistake).expect_err(mistake);
        assert!(registry.generation() == 1 && !registry.is_stale(&card), "{mistake}");
    }
}

#[test]
fn a_forward_reference_warns_and_waits() {
    let registry = Registry::new();
    let warnings = registry.define("a", "(define-function level () (* 2 (later)))").unwrap();
    assert_eq!(kinds(&warnings), [ForwardReference]);
    assert_eq!(warnings[0].definition(), Some("level"));
    assert_eq!(warnings[0].location().unwrap().form(), "later");
    assert_eq!(
        registry.define("b", "(define-shader grey :fragment () (vec4 (level)))").unwrap(),
        []
    );

    let error = registry.compile("grey", Target::Vulkan).unwrap_err();
    assert_eq!(kinds(error.diagnostics()), [UndefinedFunction]);
    let error = Library::clone(&registry.snapshot()).eval("(level)").unwrap_err();
    assert_eq!(kinds(error.diagnostics()), [UndefinedFunction]);

    assert_eq!(registry.define("c", "(define-function later () 0.75)").unwrap(), []);
    assert!(holds(&registry.compile("grey", Target::Vulkan).unwrap(), 0.75));
}

#[test]
fn stages_can_change_one_at_a_time() {
    let (registry, card) = scene();
    let warnings =
        registry.define("a", "(define-shader place :vertex ((at :vec4)) (values at at))").unwrap();
    assert_eq!((kinds(&warnings), warnings[0].definition()), (vec![BrokenProgram], Some("card")));
    let error = registry.recompile(&card).unwrap_err();
    assert_eq!((warnings[0].cause(), kinds(error.diagnostics())), (Some(&error), vec![Shader]));
    assert!(warnings[0].to_string().contains("`place` passes on `:vec4`"), "{}", warnings[0]);
    assert!(registry.is_stale(&card));

    assert_eq!(
        registry.define("b", "(define-shader paint :fragment ((at :vec4)) at)").unwrap(),
        []
    );
    assert!(registry.recompile(&card).is_ok());
}

#[test]
fn a_struct_can_change_before_its_users_do() {
    let (registry, card) = scene();
    let warnings = registry.define("a", "(define-struct lamp (shine :vec3))").unwrap();
    assert_eq!(kinds(&warnings), [BrokenProgram]);
    assert!(registry.recompile(&card).unwrap_err().to_string().contains("`lamp-glow`"));
    registry.define("b", "(define-function inner () (lamp-shine *lamp*))").unwrap();
    assert_eq!(registry.recompile(&card).unwrap().block("material").unwrap().size(), 16);
}

#[test]
fn any_kind_of_definition_can_be_removed() {
    let all: Vec<_> =
        scene().0.snapshot().definitions().map(|(kind, name)| (kind, name.to_owned())).collect();
    assert_eq!(all.len(), DEFINITIONS.len());
    for (kind, name) in &all[2..] {
        let (registry, card) = scene();
        let warnings = registry.remove(*kind, name).unwrap();
        assert_eq!(kinds(&warnings).contains(&BrokenProgram), name != "card", "{name}");
        assert!(registry.is_stale(&card) && registry.recompile(&card).is_err(), "{name}");
    }
    let (registry, _) = scene();
    for (kind, name) in [(DefinitionKind::Macro, "inner"), (DefinitionKind::Struct, "lump")] {
        assert_eq!(kinds(registry.remove(kind, name).unwrap_err().diagnostics()), [UndefinedName]);
    }
    assert_eq!(registry.generation(), 1);
}

#[test]
fn every_name_has_documentation() {
    let (registry, _) = scene();
    for (name, wanted) in [
        ("inner", "`(define-function inner ())`\n\nThe lamp's glow.\n\nIt gives `:vec3`."),
        ("LAMP", "A small light."),
        ("lamp-glow", "of type `color`"),
        ("make-lamp", "(make-lamp :glow glow :levels levels)"),
        ("card", ":vertex place :fragment paint"),
        ("smoothstep", "(smoothstep "),
        (":vec3", ":vec3"),
    ] {
        let text = registry.documentation(name).unwrap();
        assert!(text.contains(wanted), "{text}");
    }
    assert!(registry.snapshot().names().iter().all(|name| registry.documentation(name).is_ok()));
    assert!(registry.documentation("inver").unwrap_err().to_string().contains("`inner`"));
}
