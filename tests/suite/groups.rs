//! Push constants, fixed groups, specializations and packed vertices, on the device and on the CPU.

use std::mem::offset_of;

use clsl::{Feature, ImageFormat, Program, Source, Stage, Step, Target};
use clsl_runtime::vulkan::Draw;
use clsl_runtime::{Library, Resources, cpu};
use clsl_tests::{compile_named, device_for, draw, validate};

clsl::clsl! {
    (define-shader pushed (:compute :workgroup-size (4))
        (&uniform (gain :float :group :push) (weights (:array :float 3) :group :push)
                  (turn :mat2 :group :push) (out (:array :float) :storage :read-write))
      (let ((i (local-invocation-index)))
        (setf (aref out i) (+ (* gain (aref weights i)) (y (aref turn i))))))

    (define-group :scene :set 3 "What all programs see."
      (ambient :vec3 :value (vec3 1 2 3))
      (time :float)
      (totals (:array :float) :storage :read-write :dynamic t)
      (steps (:array :float) :storage :read :binding 1)
      (spare :uint :storage :read :binding 3)
      (last :uint :storage :read))
    (define-function elapsed () (* time (aref steps 0)))
    (define-shader timed (:compute :workgroup-size (1)) ()
      (let ((time 2.0))
        (setf (aref totals 0) (+ time (elapsed)))))
    (define-shader lit :fragment () (vec4 ambient 1))

    (define-specialization +width+ :uint 2 "The workgroup's width.")
    (define-specialization +flipped+ :bool nil)
    (define-specialization +scale+ :double 0.5d0)
    (define-specialization +bias+ :int -3)
    (define-shader special (:compute :workgroup-size (+width+ 2))
        (&uniform (out (:array :float) :storage :read-write))
      (let ((value (+ (float +bias+) (float +scale+ 1.0) (float (x (workgroup-size))))))
        (when (plusp +width+) (barrier))
        (setf (aref out (local-invocation-index)) (if +flipped+ (- value) value))))

    (define-specialization +alpha+ :float 1)
    (define-shader place :vertex ((corner :vec2 :format :snorm16x2) (tag :uint :format :uint8)
                                  (color :vec4 :format :unorm8x4)
                                  (level :float :format :float16)
                                  (shift :vec2 :format :snorm8x2 :step :instance)
                                  (model :mat2 :step :instance)
                                  &uniform (depth :float :group :push))
      (values (vec4 (+ (* model corner) shift) depth 1) (* color level (float tag))))
    (define-shader paint :fragment ((color :vec4) &uniform (blue :float :group :push))
      (vec4 (swizzle color :xy) blue +alpha+))
    (define-program packed :vertex place :fragment paint)
}

/// What one workgroup leaves in the buffer `name`, which the device and the CPU must agree on.
#[track_caller]
fn run(program: &Program, source: Source, resources: Resources, name: &str) -> Vec<f32> {
    validate(program);
    let [mut on_device, mut on_cpu] = [resources.clone(), resources];
    device_for(program).dispatch(program, &mut on_device, [1; 3]).unwrap();
    let library = Library::from_source(source).unwrap();
    library.ir(program.name()).unwrap().iter().for_each(clsl_tests::read_back);
    cpu::Program::new(&library, program.name()).unwrap().dispatch(&mut on_cpu, [1; 3]).unwrap();
    assert_eq!(on_device.read::<f32>(name).unwrap(), on_cpu.read::<f32>(name).unwrap());
    on_device.read(name).unwrap()
}

#[test]
fn push_constants_are_laid_out_by_std430_and_guarded() {
    assert_eq!((offset_of!(pushed::Push, weights), offset_of!(pushed::Push, turn)), (4, 16));
    let push =
        pushed::Push { gain: 10.0, weights: [1.0, 2.0, 3.0], turn: [[0.0, 0.25], [0.0, 0.5]] };
    let resources = Resources::new().block("push", &push).buffer("out", &[-1f32; 4]);
    assert_eq!(run(&pushed::PROGRAM, pushed::SOURCE, resources, "out"), [10.25, 20.5, 30.0, 0.0]);
}

#[test]
fn a_program_has_the_whole_of_a_group_that_it_reads() {
    let block: timed::Scene = lit::Scene { time: 4.0, ..Scene::default() };
    assert_eq!((block.ambient, Scene::GROUP), ([1.0, 2.0, 3.0], 3));
    assert_eq!(timed::PROGRAM.layout_entries(), lit::PROGRAM.layout_entries());
    let places: Vec<_> =
        lit::PROGRAM.resources().map(|one| (one.name(), one.binding().number())).collect();
    assert_eq!(places, [("steps", 1), ("totals", 2), ("spare", 3), ("last", 4)]);
    assert!(
        lit::PROGRAM
            .bindings()
            .all(|one| Stage::ALL.iter().all(|stage| one.stages().contains(*stage)))
    );
    assert!(timed::bindings::TOTALS.is_dynamic() && !timed::bindings::STEPS.is_dynamic());
    // It may write none of them, so it needs no feature for that.
    assert_eq!(lit::PROGRAM.features(), []);

    let resources =
        Resources::new().block("scene", &block).buffer("totals", &[0f32]).buffer("steps", &[3f32]);
    let resources = resources.buffer("spare", &[0]).buffer("last", &[0]);
    assert_eq!(run(&timed::PROGRAM, timed::SOURCE, resources, "totals"), [14.0]);
}

#[test]
fn specializations_have_their_defaults_until_they_are_given() {
    let out = || Resources::new().buffer("out", &[0f32; 7]);
    let run = |resources| run(&special::PROGRAM, special::SOURCE, resources, "out");
    assert_eq!(run(out()), [-0.5, -0.5, -0.5, -0.5, 0.0, 0.0, 0.0]);
    assert_eq!(run(out().uniform("+bias+", &5))[0], 7.5);

    let values =
        special::Specialization { width: 3, flipped: 1, scale: 0.25, ..Default::default() };
    assert_eq!((values.workgroup_size(), values.workgroups([7, 7, 1])), ([3, 2, 1], [3, 4, 1]));
    assert_eq!(run(out().specialization(&values)), [-0.25, -0.25, -0.25, -0.25, -0.25, -0.25, 0.0]);
    assert!(special::PROGRAM.features().contains(&Feature::SpecializedWorkgroups));
    assert_eq!(Library::from_source(special::SOURCE).unwrap().eval("(1+ +bias+)").unwrap(), "-2");
}

#[test]
fn vertices_are_packed_and_instances_have_a_buffer_of_their_own() {
    use packed::{Instance, InstanceFields, Vertex, VertexFields};
    assert_eq!(
        [offset_of!(Vertex, tag), offset_of!(Vertex, color), offset_of!(Vertex, level)],
        [4, 8, 12]
    );
    assert_eq!(
        (size_of::<Vertex>(), size_of::<Instance>(), Instance::LAYOUT.step()),
        (16, 20, Step::Instance)
    );
    // Each instance covers one of two pixels. The half is 0.25.
    let vertex = |corner| {
        Vertex::from(VertexFields { corner, tag: 2, color: [255, 51, 0, 0], level: 0x3400 })
    };
    let instance = |left| {
        Instance::from(InstanceFields { shift: [left, -127], model: [[1.0, 0.0], [0.0, 8.0]] })
    };
    let render = |left| {
        let shape =
            Draw::new(2, 1).targets(&[ImageFormat::Rgba32Float]).vertices(0..3).instances(1..2);
        let shape = shape.vertex_buffer(&[[0, 0], [32767, 0], [0, 32767]].map(vertex));
        let push = packed::Push { depth: 0.5, blue: 0.75 };
        let resources = Resources::new().block("push", &push).uniform("+alpha+", &0.125f32);
        draw(&packed::PROGRAM, resources, &shape.instance_buffer(&[instance(64), instance(left)]))
            .targets[0]
            .texels::<f32>()
    };
    clsl_tests::validate_embedded(&packed::PROGRAM, packed::SOURCE);
    clsl_tests::assert_close(&render(-127), &[0.5, 0.1, 0.75, 0.125, 0.0, 0.0, 0.0, 0.0], 1e-6);
    clsl_tests::assert_close(&render(0), &[0.0, 0.0, 0.0, 0.0, 0.5, 0.1, 0.75, 0.125], 1e-6);
}

#[test]
fn the_reflection_is_stored_whole() {
    for program in [&pushed::PROGRAM, &timed::PROGRAM, &special::PROGRAM, &packed::PROGRAM] {
        let stored = serde_json::to_string(program).unwrap();
        assert_eq!(serde_json::from_str::<Program>(&stored).unwrap(), *program);
    }
}

#[test]
fn hot_reload_compares_them_all() {
    const SOURCE: &str = "
        (define-group :scene :set 3 (time :float) (sky :sampler2d) (list (:array :float) :storage :read))
        (define-specialization +first+ :float 1) (define-specialization +second+ :float 2)
        (define-specialization +unread+ :float 3)
        (define-shader place :vertex ((at :vec4 :format :unorm8x4)
                                      &uniform (a :float :group :push) (b :vec4 :group :push) (own :sampler2d))
          (* at time +first+ +second+ b))";
    let old = compile_named(SOURCE, "place");
    let refit = |from: &str, to: &str| {
        let mut library = Library::new();
        library.load("edit", &SOURCE.replace(from, to)).unwrap();
        clsl_tests::validate_versions(&library, "place", Target::Vulkan);
        library.compile_like(&old, Target::Vulkan, &[])
    };
    for (from, to, wanted) in [
        (":set 3", ":set 4", ":set 4"),
        (":set 3", ":set 3 :dynamic t", ":dynamic t"),
        (":storage :read", ":storage :read :dynamic t", ":dynamic t"),
        ("(sky :sampler2d)", "", "the members of `:scene`"),
        ("(own :sampler2d)", "(own :sampler2d :binding 5)", "from binding 1 to 5"),
        (":unorm8x4", ":snorm8x4", "the vertex inputs"),
        (":unorm8x4", ":unorm8x4 :step :instance", "the vertex inputs"),
        ("+first+ +second+ b", "+unread+", "`+unread+` changed from nothing"),
        ("(b :vec4", "(b :float", "`b` changed"),
    ] {
        let message = refit(from, to).unwrap_err().to_string();
        assert!(message.contains(wanted), "{message}");
    }
    validate(&refit("(a :float :group :push)", "").unwrap());
    let second = refit("+first+ +second+ b", "+second+").unwrap();
    assert!(clsl_tests::disassemble(second.spirv(Stage::Vertex).unwrap()).contains("SpecId 1"));
}
