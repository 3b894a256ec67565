//! Shader code in packages, and the names by which the host knows it.

use std::path::Path;

use clsl::Target;
use clsl_runtime::{DefinitionKind, DiagnosticKind, Files, Library, Registry, Resources};
use clsl_tests::{compile_named, dispatch, dispatch_elsewhere};

fn loaded(sources: &[(&str, &str)]) -> Library {
    let mut library = Library::new();
    library.load_all(sources).unwrap();
    library
}

/// Two packages with the same names for different things.
const TWINS: &str = "
    (defpackage :a (:export #:hash #:gain #:cell #:make-cell #:cell-value #:step))
    (defpackage :b (:export #:hash #:gain #:cell #:make-cell #:cell-value #:step #:bias))
    (in-package :a)
    (define-uniform gain :uint :value 3)
    (define-struct cell (value :uint))
    (define-function hash ((n :uint)) (+ n gain))
    (define-function step ((n :uint)) (+ n 1))
    (define-shader fill :fragment () (vec4 1))
    (in-package :b)
    (define-uniform gain :uint :value 10)
    (define-uniform bias :uint :value 7)
    (define-struct cell (weight :float) (value :uint))
    (define-function hash ((n :uint)) (* n gain))
    (define-function step ((n :uint)) (+ n 2))
    (define-shader fill :fragment () (vec4 0.5))
    (in-package :clsl-user)
    (define-shader main (:compute :workgroup-size (1))
        (&uniform (data (:array :uint) :storage :read-write) (one a:cell) (two b:cell))
      (let ((n (aref data 0)))
        (setf (aref data 0) (a:hash n)
              (aref data 1) (+ (b:hash n) b:bias)
              (aref data 2) (+ (a:cell-value one) (b:cell-value (b:make-cell :weight 1 :value n)))
              (aref data 3) (+ (a:step n) (b:step n) (b:cell-value two) (uint (truncate (step 0 1.0)))))))";

#[test]
fn namesakes_stay_apart_on_every_api() {
    let given = Resources::new().buffer("data", &[5u32, 0, 0, 0]).uniform("a:gain", &4u32);
    let given = given.uniform("one", &[20u32, 0, 0, 0]).uniform("two", &[0u32, 100, 0, 0]);
    let elsewhere = dispatch_elsewhere(TWINS, &given, [1; 3]).into_iter().map(|(_, left)| left);
    for left in elsewhere.chain([dispatch(&compile_named(TWINS, "main"), given.clone(), [1; 3])]) {
        assert_eq!(left.read::<u32>("data").unwrap(), [5 + 4, 5 * 10 + 7, 20 + 5, 6 + 7 + 100 + 1]);
    }
}

#[test]
fn a_name_has_its_package_only_where_it_needs_that() {
    let library = loaded(&[("twins", TWINS)]);
    assert_eq!(library.programs(), ["a:fill", "b:fill", "main"]);
    let program = library.compile("clsl-user::main", Target::Vulkan).unwrap();
    let uniforms: Vec<_> =
        program.uniforms().map(|one| format!("{} {}", one.name(), one.ty())).collect();
    assert_eq!(
        uniforms,
        ["one a:cell", "two b:cell", "a:gain :uint", "b:gain :uint", "bias :uint"]
    );
    assert_eq!(
        library.type_of("(:array b:cell 2)").unwrap().as_type().size(clsl::Layout::Std430),
        16
    );
    for name in ["b:fill", "b::fill", "B:FILL"] {
        assert_eq!(library.compile(name, Target::Vulkan).unwrap().name(), "b:fill");
    }
    let error = library.compile("fill", Target::Vulkan).unwrap_err();
    assert_eq!(error.diagnostics()[0].help(), Some("write `a:fill` or `b:fill`"));

    let mut library = library;
    library.remove(DefinitionKind::Shader, "a:fill").unwrap();
    assert_eq!(library.compile("fill", Target::Vulkan).unwrap().name(), "fill");
}

#[test]
fn a_uniform_never_reloads_into_the_place_of_its_namesake() {
    let source = |value: &str| {
        format!(
            "(defpackage :a) (define-uniform gain :float) (define-uniform a::gain :float)
             (define-shader glow :fragment () (vec4 {value}))"
        )
    };
    let old =
        loaded(&[("glow", &source("(+ gain a::gain)"))]).compile("glow", Target::Vulkan).unwrap();
    loaded(&[("glow", &source("(* gain a::gain)"))])
        .compile_like(&old, Target::Vulkan, &[])
        .unwrap();
    let error = loaded(&[("glow", &source("a::gain"))])
        .compile_like(&old, Target::Vulkan, &[])
        .unwrap_err();
    assert_eq!(error.diagnostics()[0].kind(), DiagnosticKind::LayoutChanged);
}

#[test]
fn a_definition_shadows_a_built_in_all_through_its_package() {
    let caller = "(in-package :own) (define-function call () (values (step 1.0) (clsl:step 0 1.0) (length #(1 2))))";
    let definer = "(defpackage :own) (in-package :own) (define-function step ((x :float)) (* x 8))
                   (define-struct length (x :float)) (define-struct float (sign :float))";
    let mut library = loaded(&[("caller", caller), ("definer", definer)]);
    assert_eq!(library.eval("(call)").unwrap(), "8.0 1.0 2");
    assert_eq!(library.eval("(float-sign (make-float :sign 3))").unwrap(), "3.0");
    library.load("user", "(defconstant count 3)").unwrap();
    assert_eq!(library.eval("(values (step 0 1.0) (float-sign -3.0))").unwrap(), "1.0 -1.0");
    // The user's constant has a name that every package shares.
    library.load("later", "(in-package :own) (define-function f ((count :int)) count)").unwrap();
    assert_eq!(library.eval("(f 5)").unwrap(), "5");
}

#[test]
fn a_macro_keeps_its_helpers_and_defines_in_its_callers_package() {
    let library = r#"
        (defpackage :lib (:export #:doubled #:defgetter))
        (in-package :lib)
        (define-function helper ((n :int)) (* n 2))
        (define-macro doubled (form) `(let ((value ,form)) (helper value)))
        (define-macro defgetter (name value) `(define-function ,(intern (format nil "GET-~a" name)) () ,value))"#;
    let user = "(defpackage :app (:use :lib)) (in-package :app) (defgetter answer 21)";
    let mut library = loaded(&[("lib", library), ("app", user)]);
    let form = "(flet ((helper ((n :int)) (- n))) (doubled (helper (get-answer))))";
    assert_eq!(library.eval(form).unwrap(), "-42");
    assert_eq!(
        library.expand("(doubled value)").unwrap(),
        "(let ((lib::value value)) (lib::helper lib::value))"
    );
}

#[test]
fn glam_is_a_package() {
    let used = "(defpackage :spin (:use :glam) (:local-nicknames (:g :glam))) (in-package :spin)
                (define-function turned ((q quat)) (quat-mul-quat q (g:quat-identity)))";
    assert_eq!(
        loaded(&[("spin", used)]).eval("(turned (vec4 (vec3 0 1 0) 0))").unwrap(),
        "#(0.0 1.0 0.0 0.0)"
    );
}

#[test]
fn the_registry_redefines_in_a_package() {
    let registry = Registry::new();
    let library =
        "(defpackage :lib (:export #:level)) (in-package :lib) (define-function level () 0.25)";
    registry.define("lib", library).unwrap();
    registry.define("app", "(define-shader glow :fragment () (vec4 (lib:level)))").unwrap();
    let before = registry.compile("glow", Target::Vulkan).unwrap();
    registry.define("other", "(define-function level () 1.0)").unwrap();
    assert!(!registry.is_stale(&before));
    // A source that fails leaves no package behind.
    registry.define("bad", "(defpackage :bad) (define-function f () (+ t 1))").unwrap_err();
    registry.define("worse", "(in-package :bad)").unwrap_err();
    registry.define("lib", &library.replace("0.25", "0.5")).unwrap();
    assert!(registry.is_stale(&before));
}

#[test]
fn each_library_calls_its_own_hash() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("libraries");
    let mut files = Files::in_folder(&crates);
    for (name, folder) in
        [("noise-lib", "noise"), ("shading", "brdf"), ("random", "random"), ("rng", "random")]
    {
        files = files.with_crate_folder(name, crates.join(folder));
    }
    let (mut library, scene) = (Library::new(), files.read("app/shaders/scene.clsl").unwrap());
    let error = Registry::new().define(scene.name(), &scene.text().unwrap()).unwrap_err();
    assert!(
        error.diagnostics()[0]
            .help()
            .unwrap()
            .contains("with_crate(\"noise_lib\", noise_lib::SOURCE)")
    );
    library.set_resolver(files);
    library.load(scene.name(), &scene.text().unwrap()).unwrap();
    let (noise, brdf) = (|n: u32| n * 5 + 1 + 100, |n: u32| n * 5 + 1 + 2000);
    assert_eq!(
        library.eval("(hash 3)").unwrap(),
        (noise(3) + brdf(3) + noise(noise(3))).to_string()
    );
}

#[test]
fn packages_have_a_limit() {
    let chain = |count: usize| {
        let link = |index| format!("(defpackage :p{index} (:use :p{}) (:export #:f))", index - 1);
        let links: String = (1..count).map(link).collect();
        format!("(defpackage :p0 (:export #:f)) {links} (define-function p0:f () 1)")
    };
    assert_eq!(loaded(&[("chain", &chain(256))]).eval("(p255:f)").unwrap(), "1");
    let error = Library::new().load("chain", &chain(257)).unwrap_err();
    assert_eq!(error.diagnostics()[0].kind(), DiagnosticKind::Limit);
    let circle = "(defpackage :a (:use :b) (:export #:f)) (defpackage :b (:use :a) (:export #:f))";
    assert!(Library::new().load("circle", circle).unwrap_err().to_string().contains("in a circle"));
}

#[test]
fn names_that_cross_between_stages_are_found_across_packages() {
    let source = "(defpackage :mesh (:export #:place)) (in-package :mesh)
        (define-shader place :vertex ((at :vec3) (normal :vec3)) (values (vec4 at 1) at normal))
        (in-package :clsl-user)
        (define-shader paint :fragment ((normal :vec3) (at :vec3)) (vec4 (+ normal at) 1))
        (define-program lit :vertex mesh:place :fragment paint)";
    let error = Library::new().load("crossed", source).unwrap_err();
    assert!(error.to_string().contains("`place` gives `at` before `normal`"), "{error}");
}
