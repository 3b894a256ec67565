//! What WGSL lacks is refused at the form that needs it.

use clsl::Target;
use clsl_runtime::{DiagnosticKind, Error, Options};
use clsl_tests::Api;

use super::{compile, library};

/// `«` marks the place in `marked`.
#[track_caller]
fn check(marked: &str, words: &str, compile: impl Fn(&str) -> Option<Error>) {
    let source = marked.replace('«', "");
    library(&source).compile("main", Target::Vulkan).unwrap();
    let error = compile(&source).unwrap_or_else(|| panic!("this should be refused: {source}"));
    let [diagnostic] = error.diagnostics() else { panic!("{error}") };
    let column = diagnostic.location().map(|at| at.column() - 1);
    assert_eq!(
        (diagnostic.kind(), column),
        (DiagnosticKind::Unsupported, marked.find('«')),
        "{error}"
    );
    assert!(diagnostic.message().contains(words) && diagnostic.help().is_some(), "{error}");
}

#[test]
fn each_refusal_is_at_its_form() {
    for (parameters, form, words) in [
        ("&uniform (far :float)", "(+ 1 (float (sqrt «(float far 1d0)) 1.0))", "doubles"),
        ("&uniform (far :double) (near :float)", "«near", "the same block"),
        ("&uniform (far :dfloat)", "(+ 1 (float «(* far far) 1.0))", "pairs"),
        ("", "(x «(point-coord))", "`point-coord`"),
        ("", "(if «(helper-invocation-p) 1.0 0.0)", "`helper-invocation"),
        ("(uv :vec2)", "(x «(interpolate-at-centroid uv))", "interpolates"),
        ("&uniform (it :sampler-buffer)", "(x «(fetch it 0))", "shape"),
        ("&uniform (it :sampler1d-array)", "(x «(sample it (vec2 0)))", "shape"),
        ("&uniform (it :sampler1d)", "(x «(sample it 0.5 :bias 1))", "1D"),
        ("&uniform (it :isampler2d)", "(float (x «(sample it (vec2 0))))", "integers"),
        ("&uniform (it :sampler2d)", "(x «(texture-query-lod it (vec2 0)))", "level"),
        (
            "&uniform (it :sampler2d-shadow)",
            "«(sample it (vec2 0) :compare 0.5 :level 1)",
            "depths",
        ),
        (
            "&uniform (it :image2d :format :r32-float :coherent t)",
            "(x «(image-load it (ivec2 0)))",
            "coherent",
        ),
        (
            "&uniform (it :iimage2d :format :r32-sint)",
            "(float «(atomic-incf (image-texel it (ivec2 0))))",
            "atomic",
        ),
        (
            "&uniform (i :int) (all (:array :sampler2d 2))",
            "(x (sample «(aref all i) (vec2 0)))",
            "array of textures",
        ),
    ] {
        let source = format!("(define-shader main :fragment ({parameters}) (vec4 {form}))");
        check(&source, words, |source| compile(source).err());
    }
    for (parameters, words) in [
        ("(sky :image-cube :format :r32-float)", "shape"),
        ("(ramp :sampler-buffer)", "shape"),
        ("(tint :vec4) (all (:array :sampler2d 2))", "array of textures"),
    ] {
        let unused = format!("(define-shader «main :fragment (&uniform {parameters}) (vec4 1))");
        check(&unused, words, |source| compile(source).err());
    }
    let fence = "(define-shader main (:compute :workgroup-size (1)) () «(memory-barrier))";
    check(fence, "wait", |source| compile(source).err());
    for (place, words) in [("(point-size)", "`point-size`"), ("(layer)", "`layer`")] {
        let source = format!("(define-shader main :vertex ((at :vec4)) «(setf {place} 2) at)");
        check(&source, words, |source| compile(source).err());
    }
    let geometry = "(define-shader place :vertex () (vec4 0)) \
        (define-shader «grow (:geometry :input :points :output :points :max-vertices 1) () (emit-vertex (vec4 0))) \
        (define-program main :vertex place :geometry grow)";
    check(geometry, "geometry", |source| compile(source).err());
    let prints = "(define-shader main :fragment () «(debug-format \"here\") (vec4 1))";
    let debug = Options::new(Target::WebGpu).debug(true);
    check(prints, "`debug-format`", |source| library(source).compile("main", debug).err());
}

/// Tint takes statements 127 deep, and counts an `if` and its block as two.
#[test]
fn nesting_is_refused_only_at_the_depth_that_browsers_lack() {
    let nested = |depth: usize, mark: &str| {
        let test =
            |at| format!("{}(when (/= (aref data 0) {at}) ", if at == 62 { mark } else { "" });
        let tests: String = (0..depth).map(test).collect();
        format!(
            "(define-shader main (:compute :workgroup-size (1)) \
                 (&uniform (data :ivec2 :storage :read-write)) {tests} (incf (aref data 1)) {})",
            ")".repeat(depth)
        )
    };
    assert!(Api::WebGpu.compile_source(&nested(62, ""), "main").is_some());
    check(&nested(63, "«"), "no nesting", |source| compile(source).err());
}

#[test]
fn sizes_are_refused_only_past_what_browsers_take() {
    let copy = |length: u32, mark: &str| {
        format!(
            "(define-shader main (:compute :workgroup-size (64)) \
                 (&uniform (k :int) (o (:array :int {length}) :storage :read-write)) \
               (let ((c {mark}o)) (setf (aref c k) 1) (setf o c)))"
        )
    };
    assert!(Api::WebGpu.compile_source(&copy(65_535, ""), "main").is_some());
    check(&copy(65_536, "«"), "more than 65535", |source| compile(source).err());
    let in_place = "(define-shader main (:compute :workgroup-size (1))
        (&uniform (k :int) (o (:array :int 70000) :storage :read-write)) (incf (aref o k)))";
    assert!(Api::WebGpu.compile_source(in_place, "main").is_some());

    // Each texture is passed with its sampler.
    let textures = |count: usize, mark: &str| {
        let parameters: String = (0..count).map(|at| format!("(t{at} :sampler2d)")).collect();
        format!(
            "(define-function f ({parameters}) {mark}(fetch t0 (ivec2 0))) \
             (define-shader main :fragment (&uniform (tx :sampler2d)) (f {}))",
            "tx ".repeat(count)
        )
    };
    assert!(Api::WebGpu.compile_source(&textures(127, ""), "main").is_some());
    check(&textures(130, "«"), "255 parameters", |source| compile(source).err());

    let levels = |count: usize, mark: &str| {
        let ty = "(:array ".repeat(count - 1) + ":int" + &" 1)".repeat(count - 1);
        let place = "(aref ".repeat(count - 1) + "o" + &" 0)".repeat(count - 1);
        format!(
            "(define-shader main (:compute :workgroup-size (1)) \
                 (&uniform (o {ty} :storage :read-write)) {mark}(setf {place} 1))"
        )
    };
    assert!(Api::WebGpu.compile_source(&levels(120, ""), "main").is_some());
    check(&levels(121, "«"), "120 levels", |source| compile(source).err());
}

#[test]
fn a_loop_that_never_ends_is_refused_only_beside_a_barrier() {
    let source = |mark: &str, last: &str| {
        format!(
            "(define-shader main (:compute :workgroup-size (2)) (&uniform (o :int :storage :read-write)) \
               (when (zerop o) {mark}(loop (atomic-incf o))) {last})"
        )
    };
    assert!(Api::WebGpu.compile_source(&source("", ""), "main").is_some());
    check(&source("«", "(barrier)"), "never ends", |source| compile(source).err());
}
