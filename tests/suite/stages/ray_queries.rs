//! `ray-closest` and `ray-blocked-p`, on every API that has them and on the CPU.

use clsl::{Feature, Target};
use clsl_runtime::vulkan::Draw;
use clsl_runtime::{Geometry, Instance, Options, Scene, cpu};
use clsl_tests::{Api, device_for};

use super::scene::*;

const APIS: [Api; 3] = [Api::Vulkan, Api::Vulkan11, Api::WebGpu];

/// The content of a box is a ball, whose front is at z = 2.5.
const BALL_IN_BOX: &str =
    "(define-function ball ((hit ray-hit)) (values (= (ray-hit-primitive hit) 1) 2.5))";

fn shader(body: &str) -> String {
    format!("{BALL_IN_BOX} (define-shader main (:compute :workgroup-size (1)) () {body})")
}

#[track_caller]
fn check_in(scene: Scene, body: &str, expected: &[f32]) {
    let (library, given) = (library(&shader(body)), resources(scene));
    let mut run = given.clone();
    cpu::Program::new(&library, "main").unwrap().dispatch(&mut run, [1; 3]).unwrap();
    assert_put(&run, expected, "the CPU");
    assert!(Api::OpenGl.compile(&library, "main").is_none());
    for api in APIS {
        let (program, mut run) = (api.compile(&library, "main").unwrap(), given.clone());
        match api {
            Api::WebGpu => run = api.dispatch(&program, run, [1; 3]),
            _ => device_for(&program).dispatch(&program, &mut run, [1; 3]).unwrap(),
        }
        assert_put(&run, expected, &format!("{api:?}"));
    }
}

#[track_caller]
fn check(body: &str, expected: &[f32]) {
    check_in(scene(), body, expected);
}

#[test]
fn the_closest_hit_has_every_slot() {
    check(
        "(show (ray-closest *scene* (vec3 1 2 0) ahead))
         (show (ray-closest *scene* (vec3 1 2 0) ahead :near 6))
         (show (ray-closest *scene* (vec3 11 1 0) ahead))
         (show (ray-closest *scene* (vec3 -1 2 0) ahead))",
        &[NEAR_WALL, FAR_WALL, SIDE_WALL, MISS].concat(),
    );
}

#[test]
fn keywords_choose_what_a_ray_meets() {
    let distances = [
        ":far 4",
        ":mask 2",
        ":mask 4",
        ":mask #x101",
        ":cull :back",
        ":cull :front",
        ":near 6 :cull :front",
        ":near -0.0",
    ]
    .map(|keys| {
        format!("(put (ray-hit-distance (ray-closest *scene* (vec3 1 2 0) ahead {keys})))")
    });
    check(
        &(distances.concat()
            + "(put (ray-hit-distance (ray-closest *scene* (vec3 1 2 0) (* 2 ahead))))"),
        &[0.0, 8.0, 0.0, 5.0, 8.0, 5.0, 0.0, 5.0, 2.5],
    );
}

#[test]
fn a_function_accepts_candidates_though_they_are_opaque() {
    check(
        "(let ((least (+ 6 *zero*)))
           (show (ray-closest *scene* (vec3 1 2 0) ahead :accept (lambda (hit) (> (ray-hit-distance hit) least))))
           (show (ray-closest *scene* (vec3 11 1 0) ahead :accept (lambda (hit) (/= (ray-hit-geometry hit) 1))))
           (flet ((shadowed-p ((hit ray-hit)) (ray-blocked-p *scene* (vec3 1 2 (+ 1 (ray-hit-distance hit))) ahead)))
             (show (ray-closest *scene* (vec3 1 2 0) ahead :accept #'shadowed-p))))",
        &[FAR_WALL, MISS, NEAR_WALL].concat(),
    );
}

#[test]
fn a_function_says_where_a_box_is_hit() {
    check(
        "(show (ray-closest *scene* (vec3 21 1 0) ahead :intersect #'ball))
         (show (ray-closest *scene* (vec3 31 1 0) ahead :intersect #'ball))
         (show (ray-closest *scene* (vec3 21 1 0) ahead))
         (show (ray-closest *scene* (vec3 1 2 0) ahead :intersect #'ball))
         (show (ray-closest *scene* (vec3 21 1 0) ahead :intersect #'ball :accept (lambda (hit) (< (ray-hit-distance hit) 2.4))))",
        &[BALL, MISS, MISS, NEAR_WALL, MISS].concat(),
    );
}

#[test]
fn an_intersection_off_the_ray_does_not_count() {
    let found = ["3", "2.1", "3.9", "-1", "nan", "inf"].map(|distance| {
        format!(
            "(put (bit-of (ray-blocked-p *scene* (vec3 21 1 0) ahead :near 2.25 :far 3.75
                            :intersect (lambda (hit) (values t (float {distance}))))))"
        )
    });
    check(&with_specials(&found.concat()), &[1.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
}

#[test]
fn a_forbidden_ray_misses() {
    let rays =
        FORBIDDEN.map(|(ray, keys)| format!("(put (bit-of (ray-blocked-p *scene* {ray} {keys})))"));
    let allowed = "(put (bit-of (ray-blocked-p *scene* (vec3 1 2 0) ahead :far inf)))";
    check(&with_specials(&(rays.concat() + allowed)), &[&[0.0; 9][..], &[1.0]].concat());
}

#[test]
fn at_safety_0_the_cpu_reports_a_forbidden_ray() {
    let library = library(&shader(
        "(declare (optimize (safety 0))) (show (ray-closest *scene* (vec3 0) ahead :near (1- *zero*)))",
    ));
    let run =
        cpu::Program::new(&library, "main").unwrap().dispatch(&mut resources(scene()), [1; 3]);
    let message = run.unwrap_err().to_string();
    assert!(message.contains("ray") && message.contains("test.clsl"), "{message}");
}

#[test]
fn an_empty_scene_is_missed() {
    check_in(Scene::default(), "(show (ray-closest *scene* (vec3 1 2 0) ahead))", &MISS);
}

#[test]
fn a_query_runs_in_a_loop_and_takes_a_scene_as_an_argument() {
    let source = "(flet ((step-from ((scene :acceleration-structure) (z :float))
                           (ray-closest scene (vec3 1 2 z) ahead :near 0.5)))
                    (let ((z 0.0))
                      (loop (let ((hit (step-from *scene* z)))
                              (unless (ray-hit-found hit) (return))
                              (put (incf z (ray-hit-distance hit)))))))";
    check(source, &[5.0, 8.0]);
}

#[test]
fn vertex_and_fragment_shaders_have_queries() {
    let library = library(
        "(define-shader place :vertex ()
           (values (vec4 (if (= (vertex-index) 1) 3.0 -1) (if (= (vertex-index) 2) 3.0 -1) 0 1)
                   (ray-hit-distance (ray-closest *scene* (vec3 11 1 0) ahead))))
         (define-shader paint :fragment ((side :float :interpolation :flat))
           (when (> (x (fragment-coord)) 3) (discard))
           (vec4 (ray-hit-distance (ray-closest *scene* (vec3 (* 2 (x (fragment-coord))) 0.5 0) ahead)) side 0 1))
         (define-program main :vertex place :fragment paint)",
    );
    for api in APIS {
        let targets = api.draw(
            &api.compile(&library, "main").unwrap(),
            resources(scene()),
            &Draw::new(4, 1).targets(&[clsl::ImageFormat::Rgba32Float]),
        );
        let row: Vec<_> = targets[0]
            .texels::<[f32; 4]>()
            .iter()
            .map(|texel| [texel[0].round(), texel[1].round()])
            .collect();
        assert_eq!(row, [[5.0, 3.0], [5.0, 3.0], [8.0, 3.0], [0.0, 0.0]], "{api:?}");
    }
}

#[test]
fn a_function_is_tested_on_the_cpu_with_a_scene() {
    let library = library(
        "(define-function depth ((at :vec2)) (ray-hit-distance (ray-closest *scene* (vec3 at 0) ahead)))",
    );
    let function = || cpu::Function::new(&library, "depth").unwrap();
    let depth = |function: cpu::Function| {
        function.call::<f32>(&[&[11.0f32, 1.0]]).map_err(|error| error.to_string())
    };
    assert_eq!(depth(function().scene("*scene*", scene()).unwrap()), Ok(3.0));
    assert_eq!(depth(function()), Err("`depth` needs the scene `*scene*`".into()));
    assert!(
        function()
            .uniform("*scene*", &1.0)
            .unwrap_err()
            .to_string()
            .contains("give it with `scene`")
    );
}

#[test]
fn a_scene_that_no_device_could_build_is_refused() {
    let program =
        cpu::Program::new(&library(&shader("(show (ray-closest *scene* (vec3 0) ahead))")), "main")
            .unwrap();
    let flat = || Geometry::triangles([[[0.0; 3]; 3]]);
    for (instance, fault) in [
        (Instance::new([]), "with no geometry"),
        (Instance::new([flat(), Geometry::boxes([])]), "both triangles and boxes"),
        (Instance::new([Geometry::triangles([[[f32::NAN; 3]; 3]])]), "not finite"),
        (Instance::new([Geometry::boxes([[[1.0; 3], [0.0; 3]]])]), "least corner is above"),
        (Instance::new([flat()]).with_transform([[0.0; 3]; 4]), "cannot be inverted"),
        (Instance::new([flat()]).with_custom_index(1 << 24), "24 bits"),
    ] {
        let message = program
            .dispatch(&mut resources(Scene::new([instance])), [1; 3])
            .unwrap_err()
            .to_string();
        assert!(
            message.starts_with("`*scene*` has an instance 0") && message.contains(fault),
            "{message}"
        );
    }
}

#[test]
fn the_reflection_names_the_features_and_the_extensions() {
    let library = library(&shader("(show (ray-closest *scene* (vec3 0) ahead))"));
    let program = library.compile("main", Options::new(Target::Vulkan)).unwrap();
    assert_eq!(
        program.features(),
        [Feature::BufferDeviceAddress, Feature::AccelerationStructures, Feature::RayQueries]
    );
    let mut extensions = program.vulkan_version().unwrap().extensions(program.features());
    extensions.sort();
    assert_eq!(
        extensions,
        [c"VK_KHR_acceleration_structure", c"VK_KHR_deferred_host_operations", c"VK_KHR_ray_query"]
    );
}
