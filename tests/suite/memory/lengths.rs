//! Arrays whose lengths depend on specializations, derived constants, and pinned ids.

use clsl::bytemuck::bytes_of;
use clsl::{Stage, Target};
use clsl_runtime::{DiagnosticKind, Resources, cpu};
use clsl_tests::{Api, compile_named, device, dispatch, sbcl};

use super::{assert_survives_json, everywhere, library};

clsl::include_clsl!("suite/memory/tiled.clsl");

const TILED: &str = include_str!("tiled.clsl");

fn values(block: i32) -> tiled::Specialization {
    tiled::Specialization { scale: 0.5, block }
}

fn tiles(block: i32) -> Resources {
    Resources::new().specialization(&values(block)).buffer("out", &[-1f32; 5])
}

#[test]
fn shared_arrays_have_the_lengths_that_a_pipeline_gives() {
    compile_named(TILED, "tiled");
    let library = library(TILED);
    let programs = Api::ALL.map(|api| (api, api.compile(&library, "tiled").unwrap()));
    let on_cpu = cpu::Program::new(&library, "tiled").unwrap();
    for (block, expected) in [
        (4, [8.0, 4.0, 1.0, 4.0, 4.0]),
        (100, [200.0, 4.0, 1.0, 4.0, 100.0]),
        (2, [4.0, 2.0, 0.0, 0.0, 2.0]),
        (0, [0.0; 5]),
        (-3, [0.0, 0.0, 0.0, 0.0, -3.0]),
    ] {
        for (api, program) in &programs {
            let left = api.dispatch(program, tiles(block), [1; 3]);
            assert_eq!(left.read::<f32>("out").unwrap(), expected, "{block}, {api:?}");
        }
        let mut left = tiles(block);
        on_cpu.dispatch(&mut left, [1; 3]).unwrap();
        assert_eq!(left.read::<f32>("out").unwrap(), expected, "{block}");
    }
}

#[test]
fn local_and_nested_arrays_are_values_of_those_lengths() {
    let source = "
        (define-specialization +rows+ :uint 2)
        (define-specialization +columns+ :uint 3)
        (define-type-alias row (:array :uint +columns+))
        (define-shared grid (:array row +rows+))
        (define-function total ((numbers row)) (loop for one across numbers sum one))
        (define-shader main (:compute :workgroup-size (1)) (&uniform (out (:array :uint) :storage :read-write))
          (let* ((ones (make-array +columns+ :initial-element (uint 1))) (before ones))
            (setf (aref ones (aref out 0)) 10 (aref grid 2) ones)
            (setf (aref out 0) (total ones)
                  (aref out 1) (total before)
                  (aref out 2) (aref (copy-seq ones) 4)
                  (aref out 3) (reduce #'+ grid :key #'total))))";
    let opengl = Api::OpenGl.compile_source(source, "main").unwrap();
    for (sizes, expected) in
        [([2u32, 3], [12, 3, 0, 0]), ([3, 5], [14, 5, 1, 14]), ([3, 0], [0; 4])]
    {
        let given = Resources::new().specialization(&sizes).buffer("out", &[1u32; 4]);
        let mut all = everywhere(source, "main", &given, 1);
        all.push(Api::OpenGl.dispatch(&opengl, given, [1; 3]));
        for left in all {
            assert_eq!(left.read::<u32>("out").unwrap(), expected, "{sizes:?}");
        }
    }
    assert!(Api::WebGpu.compile_source(source, "main").is_none());
}

#[test]
fn a_length_is_what_lisp_computes() {
    let forms = [
        "(+ (* a a) b 20)",
        "(- 30 a b)",
        "(+ 20 (floor a b))",
        "(+ 20 (ceiling a b))",
        "(+ 20 (truncate a b))",
        "(+ 20 (mod a b))",
        "(+ 20 (rem a b))",
        "(* 4 (ceiling (abs a) 4))",
        "(max 1 (min a 6) (- b))",
        "(+ 20 (ash a -1))",
        "(ash 1 (abs b))",
        "(logand 31 (logxor a (lognot b)))",
        "(cond ((< a b) 1) ((= a b) 2) (t 3))",
        "(if (and (>= a 0) (not (evenp b))) a 40)",
        "(let ((n (* b b))) (if (plusp a) (+ n a) n))",
    ];
    let (mut source, mut body) = (String::new(), String::new());
    for (at, form) in forms.iter().enumerate() {
        source += &format!("(define-shared s{at} (:array :uint (let ((a +a+) (b +b+)) {form})))\n");
        // Only an array that is declared long enough keeps its last element.
        let last = format!("(aref s{at} (1- (length s{at})))");
        body += &format!("(setf {last} (length s{at})) (barrier) (setf (aref out {at}) {last})\n");
    }
    source += &format!(
        "(define-specialization +a+ :int 7) (define-specialization +b+ :int 2)
         (define-shader main (:compute :workgroup-size (1)) (&uniform (out (:array :uint) :storage :read-write))
           {body})"
    );
    let library = library(&source);
    let programs = [Api::Vulkan, Api::OpenGl, Api::WebGpu]
        .map(|api| (api, api.compile(&library, "main").unwrap()));
    let on_cpu = cpu::Program::new(&library, "main").unwrap();
    for [a, b] in [[7, 2], [-7, 2], [9, -4], [-3, -3i32]] {
        let lisp = format!(
            "(let ((a {a}) (b {b})) (format nil \"~{{~a ~}}\" (list {})))",
            forms.join(" ")
        );
        let expected: Vec<u32> = sbcl(&format!("(princ {lisp})"))
            .split_whitespace()
            .map(|one| one.parse().unwrap())
            .collect();
        let mut given =
            Resources::new().specialization(&[a, b]).buffer("out", &vec![0u32; forms.len()]);
        // The drivers of the text targets are slow to work such long expressions out.
        for (api, program) in programs.iter().filter(|(api, _)| *api == Api::Vulkan || a == -7) {
            let left = api.dispatch(program, given.clone(), [1; 3]);
            assert_eq!(left.read::<u32>("out").unwrap(), expected, "{a}, {b}, {api:?}");
        }
        on_cpu.dispatch(&mut given, [1; 3]).unwrap();
        assert_eq!(given.read::<u32>("out").unwrap(), expected, "{a}, {b}");
    }
}

#[test]
fn a_length_that_cannot_fit_is_reported() {
    let program = &tiled::PROGRAM;
    assert_survives_json(program);
    let size = |block| program.specialized_shared_size(bytes_of(&values(block)));
    assert_eq!([size(10), size(-5)], [Some(4 * (20 + 11 + 10)), Some(4 * 3)]);
    let excess = |block| program.excessive_length(bytes_of(&values(block)));
    assert_eq!([excess(-5), excess(32_768), excess(32_769)], [None, None, Some(65_538)]);
    for (block, words) in [(30_000, "take 480004 bytes"), (1 << 20, "2097152 elements")] {
        let error = device().dispatch(program, &mut tiles(block), [1; 3]).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_length_in_the_ir_must_name_a_specialization_of_its_module() {
    let text = library(TILED).ir("tiled").unwrap().remove(0).to_string();
    for wrong in ["(:specialization 9 5)", "(:specialization 8 4)", "(:specialization 0 4)"] {
        let module =
            clsl_runtime::ir::Module::read("edited", &text.replace("(:specialization 9 4)", wrong));
        let error = module.and_then(|module| module.translate(Target::Vulkan)).unwrap_err();
        assert!(error.to_string().contains("with its id and its default"), "{error}");
    }
}

#[test]
fn a_pinned_id_is_kept_and_the_others_take_the_lowest() {
    let found = tiled::PROGRAM.specializations().map(|one| (one.name(), one.id(), one.offset()));
    assert_eq!(found.collect::<Vec<_>>(), [("+scale+", 0, 0), ("+block+", 9, 4)]);
    let old = library(TILED).compile("tiled", Target::Vulkan).unwrap();
    assert!(clsl_tests::disassemble(old.spirv(Stage::Compute).unwrap()).contains("SpecId 9"));
    let refit =
        |from, to| library(&TILED.replace(from, to)).compile_like(&old, Target::Vulkan, &[]);
    let longer = refit("(* 2 +block+)", "(* 3 +block+)").unwrap();
    assert_eq!(dispatch(&longer, tiles(5), [1; 3]).read::<f32>("out").unwrap()[0], 15.0);
    assert_eq!(longer.specialized_shared_size(bytes_of(&values(5))), Some(4 * (15 + 6 + 5)));
    let error = refit(":id 9", ":id 8").unwrap_err();
    assert_eq!(error.diagnostics()[0].kind(), DiagnosticKind::LayoutChanged);
}

#[test]
fn a_form_that_runs_alone_has_the_defaults() {
    let mut library = library(TILED);
    assert_eq!(library.eval("+gain+").unwrap(), "8.0");
    assert_eq!(library.eval("(make-array +block+ :initial-element 7)").unwrap(), "#(7 7 7 7)");
}
