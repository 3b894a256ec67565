//! The scene that the tests of rays share. Its rays go along z, so each hit can be worked out by eye.

use clsl_runtime::{Geometry, Instance, Library, Scene};

/// `(show hit)` appends the slots of a hit to `out`, and `(put number ...)` any numbers.
pub const SHOW: &str = "
(define-uniform *scene* :acceleration-structure)
(define-uniform *zero* :float)
(define-uniform *out* (:array :float) :storage :read-write)
(define-uniform *used* :uint :storage :read-write)
(define-symbol-macro ahead (vec3 0 0 1))
(define-function put-one ((number :float))
  (setf (aref *out* *used*) number)
  (incf *used*))
(define-macro put (&rest numbers)
  `(progn ,@(mapcar (lambda (number) `(put-one (float ,number))) numbers) (values)))
(define-function bit-of ((truth :bool)) (if truth 1 0))
(define-function show ((hit ray-hit))
  (put (bit-of (ray-hit-found hit)) (ray-hit-distance hit)
       (x (ray-hit-barycentrics hit)) (y (ray-hit-barycentrics hit))
       (ray-hit-instance hit) (ray-hit-geometry hit) (ray-hit-primitive hit) (ray-hit-custom-index hit)
       (bit-of (ray-hit-front-facing hit))
       (z (* (ray-hit-object-to-world hit) (vec4 0 0 1 1)))))";

/// What `show` gives. The ray from (1, 2, 0) meets the first two, that from (11, 1, 0) the third, and that from
/// (21, 1, 0) a ball in the second box.
pub const NEAR_WALL: [f32; 10] = [1.0, 5.0, 0.25, 0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0];
pub const FAR_WALL: [f32; 10] = [1.0, 8.0, 0.25, 0.125, 1.0, 0.0, 0.0, 77.0, 1.0, 10.0];
pub const SIDE_WALL: [f32; 10] = [1.0, 3.0, 0.25, 0.25, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0];
pub const BALL: [f32; 10] = [1.0, 2.5, 0.0, 0.0, 2.0, 0.0, 1.0, 0.0, 0.0, 1.0];
pub const MISS: [f32; 10] = [0.0; 10];

/// | Instance | Mask | Hit group | Holds |
/// |---|---|---|---|
/// | 0 | 1 | 0 | the near wall, which faces away and is not opaque; and the side wall |
/// | 1 | 2 | 1 | the far wall, which is doubled in size, moved to z = 8, and faces the origin |
/// | 2 | 4 | 2 | two boxes, the second around (21, 1, 3) |
pub fn scene() -> Scene {
    let wall = |x: f32, z: f32| [[x, 0.0, z], [x + 4.0, 0.0, z], [x, 4.0, z]];
    let first = [
        Geometry::triangles([wall(0.0, 5.0)]).not_opaque(),
        Geometry::triangles([wall(50.0, 1.0), wall(10.0, 3.0)]),
    ];
    let [a, b, c] = wall(0.0, 0.0);
    let doubled = [[2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 2.0], [0.0, 0.0, 8.0]];
    let boxes = [[[30.0, 0.0, 2.0], [32.0, 2.0, 4.0]], [[20.0, 0.0, 2.0], [22.0, 2.0, 4.0]]];
    Scene::new([
        Instance::new(first).with_mask(1),
        Instance::new([Geometry::triangles([[a, c, b]])])
            .with_transform(doubled)
            .with_mask(2)
            .with_custom_index(77)
            .with_hit_group(1),
        Instance::new([Geometry::boxes(boxes)]).with_mask(4).with_hit_group(2),
    ])
}

pub fn library(source: &str) -> Library {
    let mut library = Library::new();
    library.load("test.clsl", &format!("{SHOW}\n{source}")).unwrap();
    library
}

pub fn resources(scene: Scene) -> clsl_runtime::Resources {
    let given = clsl_runtime::Resources::new().scene("*scene*", scene).uniform("*zero*", &0f32);
    given.buffer("*out*", &[0f32; 128]).buffer("*used*", &[0u32])
}

/// Asserts that a run has put these numbers.
#[track_caller]
pub fn assert_put(run: &clsl_runtime::Resources, expected: &[f32], place: &str) {
    let put = &run.read::<f32>("*out*").unwrap()[..run.read::<u32>("*used*").unwrap()[0] as usize];
    let agrees =
        put.len() == expected.len() && put.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4);
    assert!(agrees, "{place} put\n{put:?}, and not\n{expected:?}");
}

/// The origin, the direction and the keywords of rays that Vulkan forbids. Each points at a wall.
pub const FORBIDDEN: [(&str, &str); 9] = [
    ("(vec3 1 2 nan) ahead", ""),
    ("(vec3 1 2 (- inf)) ahead", ""),
    ("(vec3 1 2 0) (vec3 0 nan 1)", ""),
    ("(vec3 1 2 0) (vec3 0 0 inf)", ""),
    ("(vec3 1 2 0) ahead", ":near nan"),
    ("(vec3 1 2 0) ahead", ":far nan"),
    ("(vec3 1 2 0) ahead", ":near (1- *zero*)"),
    ("(vec3 1 2 0) ahead", ":near (+ 6 *zero*) :far 4"),
    ("(vec3 1 2 10) ahead", ":near (- *zero* 9) :far (1- *zero*)"),
];

/// Binds `nan` and `inf` around `body`.
pub fn with_specials(body: &str) -> String {
    format!(
        "(let* ((bits (bit-cast :uint *zero*))
                (nan (bit-cast :float (logior bits #x7FC00000))) (inf (bit-cast :float (logior bits #x7F800000))))
           {body})"
    )
}
