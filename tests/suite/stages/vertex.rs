//! What comes from vertex buffers, and the vertex stage's own inputs.

use clsl::bytemuck::cast_slice;
use clsl_runtime::vulkan::{Draw, Resources, Topology};

use super::{pixels, render};

#[test]
fn vertices_and_instances_are_numbered_from_the_draw() {
    let source = "(define-shader place :vertex ()
          (let ((number (vec2 (float (vertex-index)) (float (instance-index)))))
            (values (vec4 (- number (vec2 5.5 7.5)) 0 1) number)))
        (define-shader paint :fragment ((number :vec2)) (vec4 number 0 1))
        (define-program main :vertex place :fragment paint)";
    let draw = Draw::new(2, 2).topology(Topology::Points).vertices(5..7).instances(7..9);
    assert_eq!(
        pixels(source, draw),
        [[5.0, 7.0], [6.0, 7.0], [5.0, 8.0], [6.0, 8.0]].map(|[v, i]| [v, i, 0.0, 1.0])
    );
}

/// Each type goes from a vertex buffer, through both stages, to a storage buffer. There its
/// bytes are the vertex's, but for the padding after three components.
#[test]
fn every_kind_of_number_arrives_unchanged() {
    let doubles = [0.1f64, -1e300, 6_371_000.123_456_789, 5e-300];
    let pairs = [6_371_000.0f32, -1.0, 3.0, 4.0, 0.123_456_79, 1e-9, -1e-8, 1e-10];
    let (doubles, pairs): (&[u32], &[u32]) = (cast_slice(&doubles), cast_slice(&pairs));
    let three_pairs = [&pairs[..3], &pairs[4..7]].concat();
    let cases: [(&str, &[u32], &[u32]); 11] = [
        (":ivec2", &[1 << 31, 7], &[1 << 31, 7]),
        (":complex", &pairs[..2], &pairs[..2]),
        (":mat2x4", pairs, pairs),
        (":double", &doubles[..2], &doubles[..2]),
        (":dvec2", &doubles[..4], &doubles[..4]),
        (":dcomplex", &doubles[..4], &doubles[..4]),
        (":dvec3", &doubles[..6], &[&doubles[..6], &[0, 0]].concat()),
        (":dmat2", doubles, doubles),
        (":dfloat", &[pairs[0], pairs[4]], &[pairs[0], pairs[4]]),
        (":dfvec3", &three_pairs, &[&pairs[..3], &[0], &pairs[4..7], &[0]].concat()),
        (":dfvec4", pairs, pairs),
    ];
    for (ty, vertex, stored) in cases {
        let source = format!(
            "(define-shader place :vertex ((value {ty}) (last :uint)) (values (vec4 0 0 0 1) value last))
             (define-shader paint :fragment ((value {ty} :interpolation :flat) (last :uint)
                                             &uniform (seen {ty} :storage :read-write))
               (when (= last 77) (setf seen value))
               (vec4 1))
             (define-program main :vertex place :fragment paint)"
        );
        let mut resources = Resources::new().buffer("seen", &vec![0u32; stored.len()]);
        let draw = Draw::new(1, 1)
            .topology(Topology::Points)
            .vertex_buffer(&[vertex, &[77]].concat())
            .vertices(0..1);
        render(&source, &mut resources, &draw);
        assert_eq!(resources.read::<u32>("seen").unwrap(), stored, "{ty}");
    }
}

#[test]
fn inputs_lie_in_the_order_of_their_locations() {
    let source = "(define-shader place :vertex ((high :float :location 5) (next :float) (low :vec2 :location 1))
          (values (vec4 0 0 0 1) (vec4 low high next)))
        (define-shader paint :fragment ((all :vec4)) all)
        (define-program main :vertex place :fragment paint)";
    let vertex = [[1.0f32, 2.0, 3.0, 4.0]];
    assert_eq!(
        pixels(source, Draw::new(1, 1).topology(Topology::Points).vertex_buffer(&vertex)),
        vertex
    );
}

#[test]
fn a_vertex_shader_may_store() {
    let source = "(define-shader main :vertex (&uniform (seen (:array :uint) :storage :read-write))
          (setf (aref seen (vertex-index)) (* 10 (1+ (vertex-index))))
          (vec4 0 0 0 1))";
    let mut resources = Resources::new().buffer("seen", &[0u32; 4]);
    render(source, &mut resources, &Draw::new(1, 1).targets(&[]));
    assert_eq!(resources.read::<u32>("seen").unwrap(), [10, 20, 30, 0]);
}
