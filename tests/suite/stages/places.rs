//! Places as arguments, and the variables that any function may use.

use clsl::{ImageFormat, Stage, Target};
use clsl_runtime::{Library, Resources, Texture, cpu};
use clsl_tests::{Api, compile_named, disassemble};

use super::domains::everywhere;
use super::{centres, covered, pixels};

/// What a workgroup of 4 leaves in the 8 integers of `out`, which must be the same everywhere.
#[track_caller]
fn leaves(definitions: &str, body: &str, expected: [i32; 8]) {
    let source = format!(
        "(define-symbol-macro lane (int (local-invocation-index))) {definitions}
         (define-shader main (:compute :workgroup-size (4))
             (&uniform (out (:array :int) :storage :read-write) &shared (own (:array :int 32)))
           {body})"
    );
    for left in everywhere(&source, &Resources::new().buffer("out", &[0; 8])) {
        assert_eq!(left.read::<i32>("out").unwrap(), expected, "{body}");
    }
}

#[test]
fn a_reduction_is_a_function() {
    let definitions = "(define-shared scratch (:array :int 4) :zeroed nil)
        (define-function workgroup-reduce (f value (cells :inout t))
          (setf (aref cells lane) value)
          (loop for stride = 2 then (ash stride -1) while (plusp stride)
                do (barrier)
                   (when (< lane stride)
                     (setf (aref cells lane) (funcall f (aref cells lane) (aref cells (+ lane stride))))))
          (barrier)
          (prog1 (aref cells 0) (barrier)))";
    let body = "(setf (aref out lane) (workgroup-reduce #'+ (1+ lane) scratch)
                      (aref out (+ 4 lane)) (workgroup-reduce #'max (* lane lane) own))";
    leaves(definitions, body, [10, 10, 10, 10, 9, 9, 9, 9]);
}

#[test]
fn atomics_work_through_a_parameter() {
    let definitions = "(define-function add ((total :int :inout t) (n :int)) (atomic-incf total n))
        (define-function add-at ((all (:array :int)) (at :int)) (add (aref all at) (int (length all))))";
    let body = "(add (aref own 3) lane) (add (aref out 0) 1) (add-at out 1) (add-at out (+ 7 lane))
                (barrier)
                (setf (aref out 2) (aref own 3))";
    leaves(definitions, body, [4, 32, 6, 0, 0, 0, 0, 8]);
}

#[test]
fn a_default_that_is_a_place_is_assigned() {
    let definitions = "(define-variable *seed* :int 1)
        (define-shared tile (:array :int 4))
        (define-function next (&key ((seed :int :inout t) *seed*)) (setf seed (+ (* seed 3) 1)))
        (define-function mark (&optional ((cells (:array :int 4) :inout t) tile))
          (setf (aref cells lane) (1+ lane)))
        (define-function spare (&optional ((n :int :inout t) 5)) (incf n))";
    let body = "(mark) (barrier)
        (when (zerop lane)
          (let ((near 10))
            (flet ((bump (&optional ((n :int :inout t) near)) (incf n)))
              (bump) (bump))
            (setf (aref out 0) (next) (aref out 1) (next) (aref out 2) *seed* (aref out 3) (aref tile 3)
                  (aref out 4) (spare) (aref out 5) (spare) (aref out 6) near)))";
    leaves(definitions, body, [4, 13, 13, 4, 6, 6, 12, 0]);
}

#[test]
fn two_parameters_may_name_one_place() {
    let definitions = "(define-variable *own* :ivec2 #(1 1))
        (define-function both ((p :int :inout t) (q :int :inout t)) (incf p) (setf q (* q 10)) p)";
    let body = "(when (= lane 0)
                  (let ((n 1) (v (vector 1 1)) (i -1))
                    (setf (aref out 0) (both n n)
                          (aref out 1) (both (aref v lane) (aref v 0))
                          (aref out 2) (both (aref v (incf i)) (aref v (incf i)))
                          (aref out 3) (both (x *own*) (aref *own* lane))
                          (aref out 4) (both (aref own 1) (aref own (1+ lane)))
                          (aref out 5) (both (aref out 6) (aref out 6))
                          (aref out 7) (flet ((seen ((p :int :inout t)) (incf p) (incf n) p)) (seen n)))))";
    leaves(definitions, body, [20, 20, 21, 20, 10, 10, 10, 22]);
}

#[test]
fn a_large_array_is_still_a_copy_where_the_callee_could_tell() {
    let definitions = "(define-variable *table* (:array :int 32) (zero (:array :int 32)))
        (define-type-alias large (:array :int 32))
        (define-function poke () (incf (aref *table* 0)) 0)
        (define-function peek ((all large) (at :int)) (aref all at))
        (define-function after-poke ((all large)) (poke) (aref all 0))
        (define-function after-store ((all large) (one :int :inout t)) (setf one 9) (aref all 0))
        (define-function after-barrier ((all large) (one :int :inout t)) (barrier) (setf one 9) (barrier) (aref all 1))
        (define-function changed ((all large)) (incf (aref all 0) 5) (aref all 0))";
    let body = "(let ((mine (zero large)) (late (after-barrier own (aref own lane))))
                  (when (= lane 0)
                    (setf (aref out 0) (after-poke *table*)
                          (aref out 1) (peek *table* (poke))
                          (aref out 2) (after-store mine (aref mine 0))
                          (aref out 3) (peek mine (progn (setf (aref mine 0) 4) 0))
                          (aref out 4) (flet ((look ((all large)) (setf (aref mine 0) 6) (aref all 0))) (look mine))
                          (aref out 5) (+ (changed mine) (aref mine 0))
                          (aref out 6) late
                          (aref out 7) (peek own 2))))";
    leaves(definitions, body, [0, 1, 0, 9, 4, 17, 0, 9]);
}

#[test]
fn a_large_array_that_is_only_read_is_not_copied() {
    for (declared, array) in [
        ("&shared (big (:array :float 4096))", "big"),
        ("(big (:array (:array :float 4096)) :storage :read)", "(aref big lane)"),
        ("(big (:array :float 4096) :storage :read-write)", "big"),
    ] {
        let source = format!(
            "(define-symbol-macro lane (local-invocation-index))
             (define-function inner (all (at :uint)) (aref all at))
             (define-function outer ((all (:array :float 4096)) (at :uint)) (inner all (1+ at)))
             (define-shader main (:compute :workgroup-size (64))
                 (&uniform (out (:array :float) :storage :read-write) {declared})
               (setf (aref out lane) (outer {array} lane)))"
        );
        let text = disassemble(compile_named(&source, "main").spirv(Stage::Compute).unwrap());
        for copy in ["OpLoad %_arr", "OpFunctionParameter %_arr", "%_ptr_Function__arr"] {
            assert!(!text.contains(copy), "{text}");
        }
        for api in [Api::OpenGl, Api::WebGpu] {
            let program = api.compile_source(&source, "main").unwrap();
            let code = program.source(Stage::Compute).unwrap();
            let with_type =
                code.lines().filter(|line| line.contains("4096]") || line.contains("4096>"));
            assert_eq!(with_type.count(), 1, "{code}");
        }
    }
}

#[test]
fn an_image_and_an_element_of_an_array_of_textures_pass() {
    let source = "(define-function mark ((canvas :uimage2d) (at :int) (n :uint)) (image-store canvas (ivec2 at 0) (uvec4 n)))
        (define-function red ((picture :usampler2d)) (x (fetch picture (ivec2 0))))
        (define-function through (picture) (red picture))
        (define-shader main (:compute :workgroup-size (2))
            (&uniform (left :uimage2d :format :r32-uint) (right :uimage2d :format :rgba8-uint :access :write)
                      (all (:array :usampler2d 2)))
          (let ((lane (int (local-invocation-index))))
            (mark left lane (through (aref all lane)))
            (mark right lane (red (aref all 1)))))";
    let texture = |red: u32| Texture::new(ImageFormat::R32Uint, [1; 3]).with_texels(&[red]);
    let given = Resources::new()
        .texture("left", Texture::new(ImageFormat::R32Uint, [2, 1, 1]))
        .texture("right", Texture::new(ImageFormat::Rgba8Uint, [2, 1, 1]))
        .textures("all", [texture(5), texture(7)]);
    let (mut library, mut evaluated) = (Library::new(), given.clone());
    library.load("test.clsl", source).unwrap();
    cpu::Program::new(&library, "main").unwrap().dispatch(&mut evaluated, [1; 3]).unwrap();
    let run =
        |api: Api| api.dispatch(&api.compile(&library, "main").unwrap(), given.clone(), [1; 3]);
    for left in [evaluated, run(Api::Vulkan), run(Api::WebGpu)] {
        assert_eq!(left.read::<u32>("left").unwrap(), [5, 7]);
        assert_eq!(left.read::<u8>("right").unwrap(), [7; 8]);
    }
}

#[test]
fn each_invocation_of_each_stage_starts_with_a_variables_first_value() {
    let source = covered(
        "(define-variable *count* :float 1)
         (define-function tally ((by :float)) (incf *count* by))
         (define-shader paint :fragment ((uv :vec2)) (tally (x (fragment-coord))) (vec4 (tally 10)))",
    )
    .replace("(values (vec4", "(tally 100) (values (vec4");
    let expected: Vec<_> = centres(2).map(|[x, _]| [11.0 + x; 4]).collect();
    assert_eq!(pixels(&source, clsl_runtime::vulkan::Draw::new(2, 2)), expected);
}

#[test]
fn one_value_of_several_may_decide_a_barrier() {
    let definitions = "(define-function split ((n :int))
          (when (> n 5) (return-from split (values lane 1)))
          (if (oddp n) (values 0 n) (values lane 3)))";
    let body = "(multiple-value-bind (own rounds) (split (int (x (workgroup-id))))
                  (dotimes (i rounds) (barrier) (incf (aref out lane) own)))";
    leaves(definitions, body, [0, 3, 6, 9, 0, 0, 0, 0]);
}

/// A shader is checked again once a function that it calls from deep inside has been.
#[test]
fn a_long_chain_of_functions_passes_a_shaders_own_variable_on() {
    let mut source = "(define-shader main (:compute :workgroup-size (1)) (&uniform (n :int :storage :read-write)) (f0 n))".to_owned();
    for link in 0..300 {
        source +=
            &format!("(define-function f{link} ((n :int :inout t)) (incf n) (f{} n))", link + 1);
    }
    let (mut library, mut resources) = (Library::new(), Resources::new().buffer("n", &[0]));
    library.load("chain.clsl", &(source + "(define-function f300 ((n :int :inout t)) n)")).unwrap();
    clsl_tests::validate(&library.compile("main", Target::Vulkan).unwrap());
    clsl_tests::validate_versions(&library, "main", Target::Vulkan);
    cpu::Program::new(&library, "main").unwrap().dispatch(&mut resources, [1; 3]).unwrap();
    assert_eq!(resources.read::<i32>("n").unwrap(), [300]);
}

#[test]
fn rust_calls_a_function_with_all_its_arguments_and_no_place() {
    let mut library = Library::new();
    let source = "(define-variable *calls* :int 5)
        (define-function scaled ((n :int) &key ((by :int) 2)) (+ (* n by) (incf *calls*)))
        (define-function bump ((n :int :inout t)) (incf n))";
    library.load("test.clsl", source).unwrap();
    let scaled = cpu::Function::new(&library, "scaled").unwrap();
    assert_eq!([(); 2].map(|()| scaled.call::<i32>(&[&3, &10]).unwrap()), [36, 36]);
    let error = cpu::Function::new(&library, "bump").unwrap_err();
    assert!(error.to_string().contains("takes `n` as a place"), "{error}");
}
