//! What WGSL lacks is refused at the form that needs it.

use clsl::Target;
use clsl_runtime::{DiagnosticKind, Error, Options};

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

/// WGSL allows 127 levels of braces.
#[test]
fn nesting_is_refused_only_near_the_depth_that_wgsl_lacks() {
    let nested = |depth: usize| {
        let tests: String =
            (0..depth).map(|at| format!("(when (/= (aref data 0) {at}) ")).collect();
        format!(
            "(define-shader main (:compute :workgroup-size (1)) (&uniform (data (:array :int 2) :storage :read-write))
               {tests} (incf (aref data 1)) {})",
            ")".repeat(depth)
        )
    };
    assert!(clsl_tests::Api::WebGpu.compile_source(&nested(124), "main").is_some());
    assert!(compile(&nested(127)).unwrap_err().to_string().contains("no nesting"));
}
