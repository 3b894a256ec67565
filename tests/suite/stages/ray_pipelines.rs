//! The six stages of a ray program.

use clsl::ash_0_38::ShaderBindingTable;
use clsl::ash_0_38::ash::vk;
use clsl::{Feature, HitGroup, Program, Reflection, Stage, Target, VulkanVersion};
use clsl_runtime::{Options, Scene};
use clsl_tests::{Api, compile_with, device_for, trace_in_wgpu};

use super::scene::*;

/// Each shader adds a digit to a payload, which so tells which ones ran.
const SHADERS: &str = "
(define-function mark ((trail :uint :inout t) (digit :uint)) (setf trail (+ (* 10 trail) digit)))
(define-shader sky :miss (&payload (trail :uint)) (mark trail 1))
(define-shader night :miss (&payload (trail :uint)) (mark trail 2))
(define-shader near :closest-hit (&payload (trail :uint)) (mark trail 3))
(define-shader far :closest-hit (&payload (trail :uint)) (mark trail 4))
(define-shader round :closest-hit (&payload (trail :uint)) (mark trail 5))
(define-shader ball :intersection ()
  (when (= (ray-hit-primitive (current-hit)) 1) (report-hit 2.5)))
(define-macro trail (origin &rest keys)
  `(let ((trail (uint 0))) (trace-ray *scene* ,origin ahead trail ,@keys) (put trail)))";

const GROUPS: &str = ":hit ((:closest near) (:closest far) (:closest round :intersection ball))";

fn source(shaders: &str, body: &str, program: &str) -> String {
    format!(
        "{SHOW} {SHADERS} {shaders} (define-shader camera :ray-generation () {body})
         (define-ray-program main :generate camera {program})"
    )
}

#[track_caller]
fn compile(source: &str, version: VulkanVersion) -> Program {
    compile_with(source, "main", Options::new(Target::Vulkan).vulkan(version))
}

/// The hit groups and the scene without the boxes, which wgpu lacks.
const WALL_GROUPS: &str = ":hit ((:closest near) (:closest far))";

fn walls() -> Scene {
    let mut scene = scene();
    scene.instances.truncate(2);
    scene
}

/// As [`check`], among the walls, and in wgpu too.
#[track_caller]
fn check_walls(source: &str, expected: &[f32]) -> Program {
    let (program, mut run) =
        (Api::WebGpu.compile_source(source, "main").unwrap(), resources(walls()));
    trace_in_wgpu(&program, &mut run, [1; 3]);
    let for_vulkan = check_in(walls(), source, expected);
    assert_put(&run, expected, "wgpu");
    for_vulkan
}

#[track_caller]
fn check_in(scene: Scene, source: &str, expected: &[f32]) -> Program {
    let run = |version| {
        let (program, mut run) = (compile(source, version), resources(scene.clone()));
        device_for(&program).trace(&program, &mut run, [1; 3]).unwrap();
        assert_put(&run, expected, &format!("Vulkan {version}"));
        program
    };
    run(VulkanVersion::V1_1);
    run(VulkanVersion::V1_3)
}

#[track_caller]
fn check(source: &str, expected: &[f32]) -> Program {
    check_in(scene(), source, expected)
}

#[test]
fn a_trace_runs_the_shaders_of_what_it_meets() {
    let body = "(trail (vec3 1 2 0) :miss sky) (trail (vec3 1 2 0) :miss sky :near 6)
                (trail (vec3 21 1 0) :miss sky) (trail (vec3 31 1 0) :miss sky) (trail (vec3 -1 0 0) :miss night)
                (trail (vec3 1 2 0) :miss sky :far 4) (trail (vec3 1 2 0) :miss sky :mask 2)
                (trail (vec3 1 2 0) :miss sky :cull :back) (trail (vec3 1 2 0) :miss sky :cull :front)
                (trail (vec3 1 2 0) :miss sky :closest nil :first t)";
    let program = check(
        &source("", body, &format!(":miss (night sky) {GROUPS}")),
        &[3.0, 4.0, 5.0, 1.0, 2.0, 1.0, 4.0, 4.0, 3.0, 0.0],
    );
    assert_eq!(
        program.features(),
        [Feature::BufferDeviceAddress, Feature::AccelerationStructures, Feature::RayPipelines]
    );
    assert_eq!(program.ray_depth(), Some(1));
    check_walls(
        &source("", body, &format!(":miss (night sky) {WALL_GROUPS}")),
        &[3.0, 4.0, 1.0, 1.0, 2.0, 1.0, 4.0, 4.0, 3.0, 0.0],
    );
}

#[test]
fn the_current_hit_is_what_a_query_gives() {
    let shaders = "(define-shader keep :closest-hit (&payload (hit ray-hit)) (setf hit (current-hit)))
                   (define-shader quiet :miss ())
                   (define-macro shown (&rest ray)
                     `(let ((hit (make-ray-hit))) (trace-ray *scene* ,(first ray) ahead hit :miss quiet ,@(rest ray)) (show hit)))";
    let body = "(shown (vec3 1 2 0)) (shown (vec3 1 2 0) :near 6) (shown (vec3 11 1 0)) (shown (vec3 21 1 0)) (shown (vec3 -1 0 0))";
    let groups =
        ":miss (quiet) :hit ((:closest keep) (:closest keep) (:closest keep :intersection ball))";
    check(&source(shaders, body, groups), &[NEAR_WALL, FAR_WALL, SIDE_WALL, BALL, MISS].concat());
    let groups = ":miss (quiet) :hit ((:closest keep) (:closest keep))";
    check_walls(
        &source(shaders, body, groups),
        &[NEAR_WALL, FAR_WALL, SIDE_WALL, MISS, MISS].concat(),
    );
}

#[test]
fn matrices_travel_in_a_payload_both_ways() {
    let shaders = "(define-struct frames (count :float) (all (:array :mat2 2)))
                   (define-shader turn :miss (&payload (given frames))
                     (setf (aref (frames-all given) 0) (* (frames-count given) (aref (frames-all given) 1))))";
    let body = "(let ((sent (make-frames :count 3 :all (vector (mat2 0) (mat2 1 2 3 4)))))
                  (trace-ray *scene* (vec3 -1 0 0) ahead sent :miss turn)
                  (dotimes (i 2)
                    (let ((sums (* (aref (frames-all sent) i) (vec2 1 10)))) (put (x sums) (y sums)))))";
    check_walls(&source(shaders, body, ":miss (turn) :hit (() ())"), &[93.0, 126.0, 31.0, 42.0]);
}

#[test]
fn shaders_see_their_ray_and_their_launch() {
    let shaders = "(define-shader tell :closest-hit ()
                     (put (y (current-ray-origin)) (z (current-ray-direction))
                          (y (current-object-ray-origin)) (z (current-object-ray-origin)) (z (current-object-ray-direction))
                          (x (launch-id)) (y (launch-id)) (z (launch-id)) (x (launch-size)) (y (launch-size)) (z (launch-size))))";
    let body = "(when (every = (launch-id) (uvec3 3 2 1)) (trail (vec3 1 2 0) :miss sky :mask 2))";
    let source = source(shaders, body, ":miss (sky) :hit (() (:closest tell))");
    let expected = [2.0, 1.0, 1.0, -4.0, 0.5, 3.0, 2.0, 1.0, 4.0, 3.0, 2.0, 0.0];
    let (program, mut run) = (compile(&source, VulkanVersion::V1_3), resources(walls()));
    device_for(&program).trace(&program, &mut run, [4, 3, 2]).unwrap();
    assert_put(&run, &expected, "Vulkan");
    let mut run = resources(walls());
    trace_in_wgpu(&Api::WebGpu.compile_source(&source, "main").unwrap(), &mut run, [4, 3, 2]);
    assert_put(&run, &expected, "wgpu");
}

#[test]
fn several_miss_shaders_see_their_ray_and_an_any_hit_shader_its_hit() {
    let shaders = "(define-variable *seen* :float 20)
                   (define-shader where :miss (&payload (at :vec2))
                     (setf at (vec2 (x (current-ray-origin)) (incf *seen* (float (x (launch-size)))))))
                   (define-shader whither :miss () (put (x (current-ray-origin)) (z (current-ray-direction)) *seen*))
                   (define-shader watch :any-hit (&payload (trail :uint))
                     (setf trail (truncate-to :uint (fround (ray-hit-distance (current-hit))))))";
    let body = "(let ((at (vec2 0))) (trace-ray *scene* (vec3 -3 0 0) ahead at :miss where :opaque t :closest nil) (put (x at) (y at)))
                (trail (vec3 -4 0 0) :miss whither) (trail (vec3 1 2 0) :miss sky :mask 1)";
    let groups = ":miss (where sky whither) :hit ((:closest near :any watch) ())";
    check_walls(&source(shaders, body, groups), &[-3.0, 21.0, -4.0, 1.0, 20.0, 0.0, 53.0]);
}

#[test]
fn each_shader_of_a_ray_sees_what_the_others_wrote() {
    let shaders = "(define-shader tell :miss () (put 2))";
    let body = "(put 1) (dotimes (i 2) (let ((n 9)) (trace-ray *scene* (vec3 -1 0 0) ahead n :miss tell) (put n)))";
    let source = source(shaders, body, ":miss (tell) :hit (() ())");
    let expected = [1.0, 2.0, 9.0, 2.0, 9.0];
    let shared = check_walls(&source, &expected);
    let options = Options::new(Target::Vulkan).vulkan_memory_model(true);
    let (modelled, mut run) = (compile_with(&source, "main", options), resources(walls()));
    device_for(&modelled).trace(&modelled, &mut run, [1; 3]).unwrap();
    assert_put(&run, &expected, "Vulkan's memory model");
    let has_fence = |program: &Program| {
        clsl_tests::disassemble(program.spirv(Stage::RayGeneration).unwrap())
            .contains("OpMemoryBarrier")
    };
    assert!(has_fence(&shared));
    assert!(!has_fence(&grouped()), "only its first shader uses the buffers");
}

#[test]
fn webgpu_refuses_what_wgpus_pipelines_lack_at_its_form() {
    let shaders = "(define-shader holes :any-hit () (ignore-hit)) (define-shader twice :callable (&payload (n :uint)) (incf n n))";
    let trace = "(trail (vec3 0) :miss sky)";
    for (body, program, form) in [
        (trace, ":hit ((:any holes))", "(ignore-hit)"),
        (trace, ":hit ((:intersection ball))", "ball :intersection"),
        ("(call-shader twice *used*)", ":callable (twice)", "(call-shader twice *used*)"),
        (
            "(trace-ray *scene* ahead ahead *used* :miss sky :hit-stride 1)",
            WALL_GROUPS,
            ":hit-stride 1",
        ),
        (
            "(trace-ray *scene* ahead ahead *used* :miss sky :hit-offset 1)",
            WALL_GROUPS,
            ":hit-offset 1",
        ),
    ] {
        let source = source(shaders, body, &format!(":miss (sky) {program}"));
        assert!(Api::WebGpu.compile_source(&source, "main").is_none());
        let mut library = clsl_runtime::Library::new();
        library.load("test.clsl", &source).unwrap();
        let error = library.compile("main", Target::WebGpu).unwrap_err().to_string();
        assert!(error.contains(form), "{error}");
    }
}

#[test]
fn an_ignored_hit_keeps_its_payload() {
    let shaders = "(define-function skip () (ignore-hit))
                   (define-shader holes :any-hit (&payload (trail :uint))
                     (mark trail 7)
                     (when (< (x (ray-hit-barycentrics (current-hit))) 0.5) (skip))
                     (mark trail 8))";
    let body = "(trail (vec3 1 2 0) :miss sky) (trail (vec3 3 0.5 0) :miss sky) (trail (vec3 1 2 0) :miss sky :opaque t)
                (trail (vec3 11 1 0) :miss sky)";
    let groups =
        ":miss (sky) :hit ((:closest near :any holes) (:closest far) (:intersection ball))";
    check(&source(shaders, body, groups), &[74.0, 783.0, 3.0, 3.0]);
}

#[test]
fn a_report_off_the_ray_is_not_accepted() {
    let reports = ["2.1", "3.9", "-1", "nan", "inf"]
        .map(|at| format!("(put (bit-of (report-hit (float {at}))))"));
    let shaders = format!(
        "(define-shader try :intersection () {} (put (bit-of (report-hit 3 (vec2 6 7)))))
         (define-shader tell :closest-hit ()
           (let ((hit (current-hit))) (put (ray-hit-distance hit) (x (ray-hit-barycentrics hit)) (y (ray-hit-barycentrics hit)))))",
        with_specials(&reports.concat())
    );
    let body = "(trail (vec3 21 1 0) :miss sky :near 2.25 :far 3.75)";
    let groups = ":miss (sky) :hit (() () (:closest tell :intersection try))";
    check(&source(&shaders, body, groups), &[0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 3.0, 6.0, 7.0, 0.0]);
}

#[test]
fn a_forbidden_ray_runs_its_miss_shader() {
    let rays = FORBIDDEN.map(|(ray, keys)| {
        format!(
            "(let ((trail (uint 0))) (trace-ray *scene* {ray} trail :miss sky {keys}) (put trail))"
        )
    });
    let body = with_specials(&rays.concat());
    check(&source("", &body, &format!(":miss (sky) {GROUPS}")), &[1.0; 9]);
    check_walls(&source("", &body, &format!(":miss (sky) {WALL_GROUPS}")), &[1.0; 9]);
}

#[test]
fn a_hit_shader_traces_a_shadow_ray_with_another_payload() {
    let shaders = "(define-shader lit :miss (&payload (is-lit :bool)) (setf is-lit t))
                   (define-shader shade :closest-hit (&payload (trail :uint))
                     (let ((is-lit nil)
                           (at (+ (current-ray-origin) (* (ray-hit-distance (current-hit)) ahead))))
                       (mark trail 6)
                       (trace-ray *scene* at ahead is-lit :miss lit :near 0.5 :closest nil :first t)
                       (mark trail (if is-lit 9 0))))";
    let body = "(trail (vec3 1 2 0) :miss sky) (trail (vec3 11 1 0) :miss sky)";
    let groups = ":miss (sky lit) :hit ((:closest shade) ())";
    assert_eq!(check_walls(&source(shaders, body, groups), &[60.0, 69.0]).ray_depth(), Some(2));
}

#[test]
fn a_shader_that_can_lead_to_itself_has_no_bound() {
    let shaders = "(define-shader onward :closest-hit (&payload (trail :uint))
                     (mark trail (truncate-to :uint (fround (ray-hit-distance (current-hit)))))
                     (trace-ray *scene* (+ (current-ray-origin) (* (ray-hit-distance (current-hit)) ahead)) ahead trail
                                :miss sky :near 0.5))";
    let groups = ":miss (sky) :hit ((:closest onward) (:closest onward))";
    assert_eq!(
        check_walls(&source(shaders, "(trail (vec3 1 2 0) :miss sky)", groups), &[531.0])
            .ray_depth(),
        None
    );
}

#[test]
fn an_offset_and_a_stride_choose_the_group() {
    let mut scene = scene();
    scene.instances.truncate(1);
    let body = "(trail (vec3 1 2 0) :miss sky :hit-stride 2) (trail (vec3 1 2 0) :miss sky :hit-stride 2 :hit-offset 1)
                (trail (vec3 11 1 0) :miss sky :hit-stride 2) (trail (vec3 11 1 0) :miss sky :hit-stride 2 :hit-offset 1)";
    let groups = ":miss (sky) :hit ((:closest near) (:closest far) (:closest round) ())";
    assert_eq!(
        check_in(scene, &source("", body, groups), &[3.0, 4.0, 5.0, 0.0]).hit_groups_reached(2),
        4
    );
}

#[test]
fn callable_shaders_change_any_place() {
    let shaders = "(define-struct pair (a :float) (b (:array :int 2)))
                   (define-shader double :callable (&payload (number :float)) (setf number (* 2 number)))
                   (define-shader both :callable (&payload (given pair))
                     (call-shader double (pair-a given))
                     (when (> (pair-a given) 5) (return-from both))
                     (incf (aref (pair-b given) 1)))";
    let body =
        "(let ((pairs (vector (make-pair :a 1 :b (vector 2 3)) (make-pair :a 4 :b (vector 5 6)))))
                  (dotimes (i 2)
                    (call-shader both (aref pairs i))
                    (put (pair-a (aref pairs i)) (aref (pair-b (aref pairs i)) 1)))
                  (call-shader double (aref *out* 0)))";
    assert_eq!(
        check(&source(shaders, body, ":callable (both double)"), &[4.0, 4.0, 8.0, 6.0]).ray_depth(),
        Some(0)
    );
}

#[test]
fn the_runner_refuses_a_scene_that_leaves_the_table() {
    let program = compile(
        &source("", "(trail (vec3 0) :miss sky)", &format!(":miss (sky) {GROUPS}")),
        VulkanVersion::V1_3,
    );
    let device = device_for(&program);
    for (instance, group, fault) in
        [(0, 3, "`main` has 3"), (0, 2, "its triangles need"), (2, 0, "its boxes need")]
    {
        let mut scene = scene();
        scene.instances[instance].hit_group = group;
        let message =
            device.trace(&program, &mut resources(scene), [1; 3]).unwrap_err().to_string();
        assert!(
            message.contains(&format!("leads to the hit group {group}, and {fault}")),
            "{message}"
        );
    }
    let message =
        device.trace(&program, &mut resources(scene()), [u32::MAX; 3]).unwrap_err().to_string();
    assert!(message.contains("launches at most"), "{message}");
}

fn grouped() -> Program {
    compile(
        &source("", "(trail (vec3 0) :miss sky)", &format!(":miss (night sky) {GROUPS}")),
        VulkanVersion::V1_3,
    )
}

#[test]
fn the_table_follows_the_devices_alignments() {
    let device = vk::PhysicalDeviceRayTracingPipelinePropertiesKHR::default()
        .shader_group_handle_size(3)
        .shader_group_handle_alignment(4)
        .shader_group_base_alignment(16);
    let table = ShaderBindingTable::new(&grouped(), &device);
    let regions = table.regions(160).map(|one| (one.device_address, one.stride, one.size));
    assert_eq!(regions, [(160, 4, 4), (176, 4, 8), (192, 4, 12), (0, 0, 0)]);
    let bytes = table.bytes(&[1, 2, 3, 4, 5, 6].map(|group| [group; 3]).concat());
    let handles: Vec<_> = (0..)
        .step_by(4)
        .zip(bytes.chunks(4))
        .filter(|(_, one)| one[0] != 0)
        .map(|(at, one)| (at, one[2]))
        .collect();
    assert_eq!(handles, [(0, 1), (16, 2), (20, 3), (32, 4), (36, 5), (40, 6)]);
}

#[test]
fn the_reflection_has_every_shader_and_group() {
    let program = grouped();
    let shaders: Vec<_> = program.shaders().map(|one| one.name()).collect();
    assert_eq!(shaders, ["camera", "night", "sky", "near", "far", "round", "ball"]);
    assert_eq!(
        program.hit_groups()[2],
        HitGroup { closest: Some(5), any: None, intersection: Some(6) }
    );
    assert!(
        program.stages().contains(Stage::Intersection) && !program.stages().contains(Stage::AnyHit)
    );

    let whole: Program = serde_json::from_str(&serde_json::to_string(&program).unwrap()).unwrap();
    assert_eq!(whole, program);
    let text =
        serde_json::to_string(&Reflection::by_shader(&program, |one| one.name().into())).unwrap();
    let read = |file: &str| {
        let words = program.shaders().find(|one| one.name() == file).and_then(|one| one.spirv());
        words.map(|words| words.iter().flat_map(|word| word.to_le_bytes()).collect()).ok_or(())
    };
    assert_eq!(serde_json::from_str::<Reflection>(&text).unwrap().load(read), Ok(program.clone()));
}

#[test]
fn a_reload_may_change_the_shaders_but_not_what_instances_select() {
    let (old, trace) = (grouped(), "(trail (vec3 21 1 0) :miss sky)");
    let reload = |body: &str, groups: &str| {
        let mut library = clsl_runtime::Library::new();
        library.load("edit.clsl", &source("", body, groups)).unwrap();
        library.compile_like(&old, Target::Vulkan, &[]).map_err(|error| error.to_string())
    };
    let new = reload(trace, ":miss (sky) :hit (() () (:closest far :intersection ball))").unwrap();
    let mut run = resources(scene());
    device_for(&old).trace(&new, &mut run, [1; 3]).unwrap();
    assert_put(&run, &[4.0], "the reloaded program");

    let fewer = reload(trace, ":miss (sky) :hit ((:closest far :intersection ball))").unwrap_err();
    assert!(
        fewer.contains("the hit groups changed from `triangles triangles boxes` to `boxes`"),
        "{fewer}"
    );
    let further =
        reload("(trail (vec3 0) :miss sky :hit-offset 1)", &format!(":miss (sky) {GROUPS}"))
            .unwrap_err();
    assert!(further.contains("to `:hit-offset 1 :hit-stride 0`"), "{further}");
}

mod embedded {
    clsl::clsl! {
        #![target(vulkan, webgpu)]
        (define-shader sky :miss (&payload (n :uint)) (setf n 7))
        (define-shader camera :ray-generation
            (&uniform (scene :acceleration-structure) (n :uint :storage :read-write))
          (trace-ray scene (vec3 0) (vec3 1) n :miss sky))
        (define-ray-program tracer :generate camera :miss (sky))
    }
}

mod queried {
    clsl::clsl! {
        #![target(vulkan, webgpu)]
        (define-shader looker (:compute :workgroup-size (1))
            (&uniform (scene :acceleration-structure) (far :float :storage :read-write))
          (setf far (ray-hit-distance (ray-closest scene (vec3 1 2 0) (vec3 0 0 1)))))
    }
}

#[test]
fn generated_rust_has_the_program_and_binds_a_scene() {
    use clsl::ash_0_38::ash::vk::Handle;
    use clsl::ash_0_38::{AccelerationStructure, StorageBuffer};
    use embedded::tracer;
    use queried::looker;

    let mut run =
        clsl_runtime::Resources::new().scene("scene", Scene::default()).buffer("n", &[0u32]);
    device_for(&tracer::PROGRAM).trace(&tracer::PROGRAM, &mut run, [1; 3]).unwrap();
    assert_eq!(run.read::<u32>("n").unwrap(), [7]);

    let mut run = run.buffer("n", &[0u32]);
    trace_in_wgpu(&tracer::webgpu::PROGRAM, &mut run, [1; 3]);
    assert_eq!(run.read::<u32>("n").unwrap(), [7]);

    let handle = vk::AccelerationStructureKHR::from_raw(5);
    let given = tracer::ash_0_38::material::Resources {
        scene: AccelerationStructure::new(&handle),
        n: StorageBuffer::new(vk::Buffer::null()),
    };
    let write = given.writes(vk::DescriptorSet::null())[0];
    assert_eq!(
        (write.descriptor_type, write.descriptor_count),
        (vk::DescriptorType::ACCELERATION_STRUCTURE_KHR, 1)
    );

    let program = &looker::webgpu::PROGRAM;
    let gpu = clsl_tests::Gpu::new(program, &clsl::wgpu_31::LayoutEntries::new(program));
    let (scene, far) = (gpu.scene(&scene()), gpu.buffer(&[0; 4], wgpu::BufferUsages::STORAGE));
    let given = looker::wgpu_31::material::Resources {
        scene: &scene,
        far: clsl::wgpu_31::StorageBuffer::new(&far),
    };
    // wgpu panics at a group that does not fit its layout.
    _ = given.bind_group(&gpu.device, &clsl::wgpu_31::PipelineLayout::new(&gpu.device, program));
}
