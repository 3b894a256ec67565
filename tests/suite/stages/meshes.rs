//! The task stage and the mesh stage.

use clsl::{Feature, MeshOutput, Program, Stage, Target, VulkanVersion};
use clsl_runtime::vulkan::{Cull, Draw};
use clsl_runtime::{Library, Options, Resources, cpu};
use clsl_tests::{Api, compile_named, compile_with, device, device_for};

use super::{pixels, render};

/// A picture is a row of eight cells. `(cell slot column value)` makes the triangle `slot` cover one of them.
const CELLS: &str = "
(define-symbol-macro lane (local-invocation-index))
(define-function corner ((column :uint) (which :uint))
  (vec4 (+ (* 0.25 (float column)) (if (= which 1) -0.75 -1)) (if (= which 2) 3.0 -1) 0 1))
(define-function corners ((slot :uint) (column :uint) (value :float))
  (dotimes (i (uint 3)) (set-mesh-vertex (+ (* 3 slot) i) (corner column i) value)))
(define-function triangle ((slot :uint)) (+ (* 3 slot) (uvec3 0 1 2)))
(define-function cell ((slot :uint) (column :uint) (value :float))
  (corners slot column value)
  (set-mesh-primitive slot (triangle slot)))";

const MESH: &str =
    "(:mesh :workgroup-size (8) :output :triangles :max-vertices 12 :max-primitives 4)";
const PAINT: &str = "(define-shader paint :fragment ((value :float)) (vec4 (fround value)))";

/// A program with no task shader, whose meshes have room for four cells.
fn alone(body: &str, paint: &str) -> String {
    format!(
        "{CELLS} (define-shader build {MESH} () {body}) {paint}
         (define-program main :mesh build :fragment paint)"
    )
}

/// A program whose mesh number `n` draws `value` in cell `n`.
fn launched(payload: &str, task: &str, value: &str) -> String {
    format!(
        "{CELLS} {PAINT}
         (define-shader pick (:task :workgroup-size (8)) ({payload}) {task})
         (define-shader build {MESH} ({payload})
           (set-mesh-size 3 1)
           (let ((n (+ (x (workgroup-id)) (* 3 (y (workgroup-id))))))
             (when (zerop lane) (cell 0 n (float {value})))))
         (define-program main :task pick :mesh build :fragment paint)"
    )
}

#[track_caller]
fn drawn(source: &str, draw: Draw) -> Vec<u32> {
    pixels(source, draw).iter().map(|pixel| pixel[0] as u32).collect()
}

fn library(source: &str) -> Library {
    let mut library = Library::new();
    library.load("test.clsl", source).unwrap();
    library
}

fn on_cpu(source: &str) -> Result<Vec<cpu::Mesh>, clsl_runtime::RunError> {
    cpu::Program::new(&library(source), "main").unwrap().meshes(&mut Resources::new(), [1; 3])
}

/// Every API draws `expected`, and the CPU makes the triangles that would.
#[track_caller]
fn check(source: &str, expected: [u32; 8]) {
    assert!(Api::WebGpu.compile_source(source, "main").is_some());
    assert_eq!(drawn(source, Draw::new(8, 1)), expected, "{source}");
    let mut row = [0; 8];
    for mesh in on_cpu(source).unwrap() {
        for primitive in &mesh.primitives {
            let first = &mesh.vertices[primitive.indices[0] as usize];
            if first.position[3] == 1.0 {
                row[(4.0 * first.position[0] + 4.0) as usize] = first.values[0] as u32;
            }
        }
    }
    assert_eq!(row, expected, "on the CPU: {source}");
}

#[test]
fn a_mesh_shader_draws_with_no_task_shader() {
    let body = "(set-mesh-size 9 3) (when (< lane 3) (cell lane (* 2 lane) (float (1+ lane))))";
    let source = alone(body, PAINT);
    check(&source, [1, 0, 2, 0, 3, 0, 0, 0]);
    assert_eq!(compile_named(&source, "main").features(), [Feature::MeshShaders]);
    let body = "(set-mesh-size 3 1) (when (zerop lane) (cell 0 (x (workgroup-id)) 7))";
    assert_eq!(
        drawn(&alone(body, PAINT), Draw::new(8, 1).workgroups([3, 1, 1])),
        [7, 7, 7, 0, 0, 0, 0, 0]
    );
}

#[test]
fn the_picture_and_its_winding_are_those_of_a_vertex_shader() {
    let at = "(vec4 (if (= i 2) 0.9 -1) (if (= i 1) 0.9 -1) 0 1)";
    let mesh = alone(
        &format!(
            "(set-mesh-size 3 1) (let ((i lane)) (set-mesh-vertex i {at} 1.0)) (set-mesh-primitive 0 (triangle 0))"
        ),
        PAINT,
    );
    let vertex = format!(
        "(define-shader place :vertex () (let ((i (vertex-index))) (values {at} 1.0))) {PAINT}
         (define-program main :vertex place :fragment paint)"
    );
    let draw = Draw::new(2, 2).cull(Cull::Back);
    assert_eq!(drawn(&vertex, draw.clone()), [1, 0, 0, 0]);
    assert_eq!(drawn(&mesh, draw), [1, 0, 0, 0]);
}

#[test]
fn a_task_shader_hands_its_payload_to_each_mesh() {
    let payload = "&payload (count :uint) (odd :bool) (chosen (:array :uint 8))";
    let task =
        "(when (oddp lane) (atomic-incf count) (setf (aref chosen (ash lane -1)) (* 10 lane)))
                (when (zerop lane) (setf odd t))
                (launch-meshes (1+ (workgroup-uniform count)))";
    // The fifth element is never written, and is zero.
    let source = launched(payload, task, "(+ (aref chosen n) (if odd count 0))");
    check(&source, [14, 34, 54, 74, 4, 0, 0, 0]);
    assert_eq!(
        compile_named(&source, "main").features(),
        [Feature::MeshShaders, Feature::TaskShaders]
    );
    let options = Options::new(Target::Vulkan).vulkan_memory_model(true);
    let modelled = compile_with(&source, "main", options);
    let draw = Draw::new(8, 1).targets(&[clsl::ImageFormat::R32Float]);
    let frame = device_for(&modelled).draw(&modelled, &mut Resources::new(), &draw).unwrap();
    assert_eq!(frame.targets[0].texels::<f32>(), [14.0, 34.0, 54.0, 74.0, 4.0, 0.0, 0.0, 0.0]);
}

#[test]
fn any_function_of_both_stages_reads_the_workgroup_count() {
    let digits = "(define-function digits () (dot (workgroup-count) (uvec3 100 10 1)))";
    let task = "(when (zerop lane) (setf given (digits))) (launch-meshes 1 1 4)";
    let source = launched("&payload (given :uint)", task, "(+ (* 1000 given) (digits))") + digits;
    assert_eq!(drawn(&source, Draw::new(8, 1).workgroups([1, 2, 3]))[0], 123_114);
    let source = alone("(set-mesh-size 3 1) (cell lane 0 (float (digits)))", PAINT) + digits;
    assert_eq!(drawn(&source, Draw::new(8, 1).workgroups([1, 2, 3]))[0], 123);
    assert!(Api::WebGpu.compile_source(&source, "main").is_none());
}

#[test]
fn a_launch_ends_the_task_shader_from_any_function() {
    let task = "(flet ((start ((rows :uint)) (when (> rows 0) (launch-meshes 3 rows))))
                  (start (x (workgroup-id)))
                  (setf (aref marks lane) 5)
                  (start 2)
                  (setf (aref marks lane) 9))";
    let source = launched("&payload (marks (:array :uint 8))", task, "(+ n (aref marks n))");
    check(&source, [5, 6, 7, 8, 9, 10, 0, 0]);
    let text = clsl_tests::disassemble(compile_named(&source, "main").spirv(Stage::Task).unwrap());
    assert_eq!(text.matches("OpEmitMeshTasksEXT").count(), 1, "{text}");
}

#[test]
fn a_launch_that_is_too_large_or_is_never_reached_starts_nothing() {
    // No count is a constant, since `one` is not.
    for (launch, first) in [
        ("(launch-meshes one)", 1),
        ("(when (= one 2) (launch-meshes 1))", 0),
        ("(launch-meshes (* one 65536))", 0),
        ("(launch-meshes (- (int one)))", 0),
        ("(launch-meshes (* one 2048) 2048 2)", 0),
    ] {
        let task = format!("(let ((one (1+ (x (workgroup-id))))) {launch})");
        check(&launched("", &task, "1"), [first, 0, 0, 0, 0, 0, 0, 0]);
    }
}

#[test]
fn a_mesh_is_never_written_past_its_size() {
    let all = "(cell lane lane (float (1+ lane)))";
    for (body, expected) in [
        // The stage has room for four triangles.
        (format!("(set-mesh-size (* one 1000) (* one 1000)) {all}"), [1, 2, 3, 4]),
        (format!("(set-mesh-size 12 2) {all}"), [1, 2, 0, 0]),
        // The third triangle names the vertex 8.
        (format!("(set-mesh-size 8 4) {all}"), [1, 2, 0, 0]),
        (format!("(set-mesh-size (1- one) 4) {all}"), [0; 4]),
        (format!("(set-mesh-size 12 (- (int one))) {all}"), [0; 4]),
        (format!("(when (= one 2) (set-mesh-size 12 4)) {all}"), [0; 4]),
    ] {
        let source = alone(&format!("(let ((one (1+ (x (workgroup-id))))) {body})"), PAINT);
        check(&source, std::array::from_fn(|at| expected.get(at).copied().unwrap_or(0)));
    }
}

#[test]
fn a_primitive_that_is_culled_or_never_set_is_not_drawn() {
    let body = "(set-mesh-size 12 4)
                (corners lane lane (float (1+ lane)))
                (unless (= lane 1) (set-mesh-primitive lane (triangle lane) :cull (= lane 2)))";
    check(&alone(body, PAINT), [1, 0, 0, 4, 0, 0, 0, 0]);
    let source = alone("(set-mesh-size 6 1) (when (zerop lane) (cell 0 0 3))", PAINT);
    let unset = &on_cpu(&source).unwrap()[0].vertices[5];
    assert_eq!((unset.position, &unset.values[..]), ([0.0; 4], &[0.0][..]));
}

#[test]
fn without_guards_the_cpu_names_what_is_undefined() {
    let unguarded = |body: &str| {
        format!(
            "(define-shader build {MESH} ()
               (declare (optimize (safety 0)))
               (let ((i (local-invocation-index)) (one (1+ (x (workgroup-id))))) {body}))
             {PAINT} (define-program main :mesh build :fragment paint)"
        )
    };
    let vertex = "(set-mesh-vertex i (vec4 (if (= i 1) 3.0 -1) (if (= i 2) 3.0 -1) 0 1) 6.0)";
    let primitive = |last| format!("(when (zerop i) (set-mesh-primitive 0 (uvec3 0 1 {last})))");
    let good = unguarded(&format!("(set-mesh-size 8 one) {vertex} {}", primitive(2)));
    assert_eq!(drawn(&good, Draw::new(8, 1)), [6; 8]);
    assert_eq!(on_cpu(&good).unwrap()[0].primitives[0].indices, [0, 1, 2]);
    for (size, last) in [("(* one 13) 1", 2), ("7 1", 2), ("8 1", 8), ("8 2", 2)] {
        let source = unguarded(&format!("(set-mesh-size {size}) {vertex} {}", primitive(last)));
        let error = on_cpu(&source).unwrap_err().to_string();
        assert!(error.contains("mesh"), "{size}: {error}");
    }
}

#[test]
fn a_primitive_has_values_and_a_number_of_its_own() {
    let body = "(set-mesh-size 12 4)
                (corners lane lane 1000)
                (set-mesh-primitive lane (triangle lane) (make-tag :kind (* 100 lane) :turn (mat2 (float (* 10 lane)))) 0.5)";
    let paint = "(define-struct tag (kind :uint) (turn :mat2))
                 (define-shader paint :fragment ((value :float) (tag tag :per-primitive t))
                   (vec4 (fround (+ value (float (tag-kind tag)) (y (* (tag-turn tag) (vec2 1))) (float (primitive-id))))))";
    let source = alone(body, paint);
    assert!(Api::WebGpu.compile_source(&source, "main").is_some());
    assert_eq!(drawn(&source, Draw::new(8, 1)), [1000, 1111, 1222, 1333, 0, 0, 0, 0]);
    assert_eq!(on_cpu(&source).unwrap()[0].primitives[2].values, [200.0, 20.0, 0.0, 0.0, 20.0]);
}

#[test]
fn a_mesh_may_be_of_points_or_lines() {
    let source = |output: &str, body: &str| {
        format!(
            "(define-function dot-at ((i :uint) (x :float)) (set-mesh-vertex i (vec4 (- (* 0.25 x) 1) 0 0 1) 2.0))
             (define-shader build (:mesh :workgroup-size (1) :output {output} :max-vertices 2 :max-primitives 2) ()
               {body})
             {PAINT} (define-program main :mesh build :fragment paint)"
        )
    };
    let lines = source(
        ":lines",
        "(set-mesh-size 2 1) (dot-at 0 1) (dot-at 1 4) (set-mesh-primitive 0 (uvec2 0 1))",
    );
    assert_eq!(drawn(&lines, Draw::new(8, 1)), [0, 2, 2, 2, 0, 0, 0, 0]);
    for (size, expected) in
        [("", [0, 2, 0, 0, 0, 2, 0, 0]), ("(setf (point-size) 3)", [0, 2, 0, 0, 2, 2, 2, 0])]
    {
        let body = format!(
            "(set-mesh-size 2 2) (dot-at 0 1.5) {size} (dot-at 1 5.5) (set-mesh-primitive 0 0) (set-mesh-primitive 1 1)"
        );
        assert_eq!(drawn(&source(":points", &body), Draw::new(8, 1)), expected);
    }
}

#[test]
fn a_vertex_takes_the_clip_distance_and_a_primitive_the_layer() {
    let body =
        "(set-mesh-size 12 4) (setf (clip-distance 1) (if (oddp lane) -1.0 1)) (cell lane lane 5)";
    assert_eq!(drawn(&alone(body, PAINT), Draw::new(8, 1)), [5, 0, 5, 0, 0, 0, 0, 0]);
    let body = "(set-mesh-size 3 1) (setf (layer) (x (workgroup-id))) (cell lane lane 5)";
    assert_eq!(drawn(&alone(body, PAINT), Draw::new(8, 1)), [5, 0, 0, 0, 0, 0, 0, 0]);
}

#[test]
fn both_stages_have_shared_variables_barriers_and_subgroups() {
    let sum = "(progn (atomic-incf *total* (subgroup-reduce #'max (uint 3))) (workgroup-uniform *total*))";
    let source = format!(
        "{CELLS} {PAINT} (define-shared *total* :uint)
         (define-shader pick (:task :workgroup-size (8)) (&payload (given :uint))
           (let ((sum {sum})) (when (zerop lane) (setf given sum)))
           (launch-meshes 2))
         (define-shader build {MESH} (&payload (given :uint))
           (let ((sum {sum}))
             (set-mesh-size 3 1)
             (cell lane (x (workgroup-id)) (float (+ (* 100 given) sum)))))
         (define-program main :task pick :mesh build :fragment paint)"
    );
    check(&source, [2424, 2424, 0, 0, 0, 0, 0, 0]);
    let program = compile_named(&source, "main");
    assert!(
        [Feature::TaskSubgroups, Feature::MeshSubgroups]
            .iter()
            .all(|one| program.features().contains(one))
    );
}

#[test]
fn both_stages_read_and_write_resources_with_no_fragment_shader() {
    let source = |stages: &str| {
        format!(
            "{CELLS} (define-group :frame (step :uint {stages}))
             (define-uniform *counts* (:array :uint) :storage :read-write)
             (define-shader pick (:task :workgroup-size (8)) () (atomic-incf (aref *counts* 0) step) (launch-meshes step))
             (define-shader build {MESH} () (atomic-incf (aref *counts* 1)) (set-mesh-size 3 1) (cell lane 2 0))
             (define-program main :task pick :mesh build)"
        )
    };
    let mut resources = Resources::new().uniform("step", &3u32).buffer("*counts*", &[0u32; 2]);
    let draw =
        Draw::new(8, 1).targets(&[]).depth_test(clsl_runtime::Compare::Less).workgroups([2, 1, 1]);
    let frame = render(&source(":stages (:task)"), &mut resources, &draw);
    assert_eq!(resources.read::<u32>("*counts*").unwrap(), [2 * 8 * 3, 2 * 3 * 8]);
    assert_eq!(frame.depth.unwrap().texels::<f32>(), [1.0, 1.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0]);

    // Vulkan shows a group to every stage, and wgpu cannot.
    let open = library(&source(""));
    let program = open.compile("main", Target::Vulkan).unwrap();
    device_for(&program).draw(&program, &mut resources, &draw).unwrap();
    assert_eq!(resources.read::<u32>("*counts*").unwrap(), [96, 96]);
    let error = open.compile("main", Target::WebGpu).unwrap_err().to_string();
    assert!(error.contains("`step` does not") && error.contains(":stages (:task"), "{error}");
}

#[test]
fn the_runner_refuses_a_draw_past_the_devices_limits() {
    let program = compile_named(&launched("", "(launch-meshes 1)", "1"), "main");
    let draw = Draw::new(8, 1).workgroups([65_535; 3]);
    let error = device().draw(&program, &mut Resources::new(), &draw).unwrap_err().to_string();
    assert!(error.contains("the device draws at most"), "{error}");
}

clsl::clsl! {
    (define-shader pick (:task :workgroup-size (32)) (&payload (chosen (:array :uint 32)))
      (setf (aref chosen (local-invocation-index)) (x (global-invocation-id)))
      (launch-meshes 32))
    (define-shader build (:mesh :workgroup-size (2) :output :lines :max-vertices 2 :max-primitives 1)
        (&payload (chosen (:array :uint 32)))
      (set-mesh-size 2 1)
      (set-mesh-vertex (local-invocation-index) (vec4 (float (aref chosen (x (workgroup-id))))))
      (set-mesh-primitive 0 (uvec2 0 1)))
    (define-program wires :task pick :mesh build)
}

#[test]
fn the_reflection_describes_the_mesh() {
    let program = &wires::PROGRAM;
    let shape = program.mesh_shape().unwrap();
    assert_eq!((shape.workgroup_size, shape.output), ([2, 1, 1], MeshOutput::Lines));
    assert_eq!([shape.max_vertices, shape.max_primitives, shape.payload_size], [2, 1, 128]);
    assert_eq!((wires::WORKGROUP_SIZE, wires::workgroups([33, 1, 1])), ([32, 1, 1], [2, 1, 1]));
    assert_eq!(
        [Some(wires::TASK), Some(wires::MESH)],
        [Stage::Task, Stage::Mesh].map(|one| program.spirv(one))
    );
    assert_eq!(VulkanVersion::V1_3.extensions(program.features()), [c"VK_EXT_mesh_shader"]);
    assert!(VulkanVersion::V1_1.extensions(program.features()).contains(&c"VK_KHR_spirv_1_4"));
    let again: Program = serde_json::from_str(&serde_json::to_string(program).unwrap()).unwrap();
    assert_eq!((again.mesh_shape(), again.stages()), (Some(shape), program.stages()));
}

#[test]
fn an_edit_may_change_the_mesh_as_far_as_the_host_allows() {
    let source = launched("", "(launch-meshes 1)", "1");
    let refit = |target: Target, edited: String| {
        let old = library(&source).compile("main", target).unwrap();
        library(&edited).compile_like(&old, target, &[]).map_err(|error| error.to_string())
    };
    let roomier = refit(Target::Vulkan, source.replace(":max-vertices 12", ":max-vertices 64"));
    assert_eq!(roomier.unwrap().mesh_shape().unwrap().max_vertices, 64);
    let wider = source.replace("(:task :workgroup-size (8))", "(:task :workgroup-size (4))");
    assert!(refit(Target::Vulkan, wider).unwrap_err().contains("workgroup"));
    let lines = source.replace(":triangles", ":lines").replace("(uvec3 0 1 2)", "(uvec2 0 1)");
    assert!(refit(Target::Vulkan, lines.clone()).is_ok());
    assert!(refit(Target::WebGpu, lines).unwrap_err().contains("`:output` changed"));
}
