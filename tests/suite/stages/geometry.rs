//! The geometry stage.

use clsl_runtime::vulkan::{Draw, Topology};

use super::pixels;

/// Each vertex's position holds its number. `(dot-at column value)` emits a point in a row of four.
fn program(options: &str, body: &str, paint: &str) -> String {
    format!(
        "(define-shader place :vertex () (vec4 (float (vertex-index))))
         (define-function dot-at ((column :uint) (value :float))
           (emit-vertex (vec4 (- (* 0.5 (float column)) 0.75) 0 0 1) value))
         (define-shader grow (:geometry {options}) () {body})
         (define-shader paint :fragment ((value :float)) (vec4 {paint}))
         (define-program main :vertex place :geometry grow :fragment paint)"
    )
}

fn row(source: &str, topology: Topology, vertices: u32) -> Vec<f32> {
    pixels(source, Draw::new(4, 1).topology(topology).vertices(0..vertices))
        .iter()
        .map(|pixel| pixel[0])
        .collect()
}

#[test]
fn no_vertex_past_the_most_is_emitted() {
    let source = program(
        ":input :points :output :points :max-vertices 2",
        "(dotimes (i (uint 4)) (dot-at i 5))",
        "value",
    );
    assert_eq!(row(&source, Topology::Points, 1), [5.0, 5.0, 0.0, 0.0]);
}

#[test]
fn it_runs_for_each_invocation() {
    let body = "(dot-at (invocation-id) (float (1+ (invocation-id))))";
    let source =
        program(":input :points :output :points :max-vertices 1 :invocations 3", body, "value");
    assert_eq!(row(&source, Topology::Points, 1), [1.0, 2.0, 3.0, 0.0]);
}

#[test]
fn the_number_of_a_primitive_reaches_the_fragment_shader() {
    let body = "(dot-at (* 2 (primitive-id)) 10) (dot-at (1+ (* 2 (primitive-id))) 20)";
    let source = program(
        ":input :lines :output :points :max-vertices 2",
        body,
        "(+ value (float (primitive-id)))",
    );
    assert_eq!(row(&source, Topology::Lines, 4), [10.0, 20.0, 11.0, 21.0]);
}

#[test]
fn it_takes_every_kind_of_primitive() {
    for (input, topology, vertices, sum) in [
        ("points", Topology::Points, 1, 0.0),
        ("lines", Topology::Lines, 2, 1.0),
        ("triangles", Topology::Triangles, 3, 3.0),
        ("lines-adjacency", Topology::LinesAdjacency, 4, 6.0),
        ("triangles-adjacency", Topology::TrianglesAdjacency, 6, 15.0),
    ] {
        // Past the primitive's last vertex, a position is zero.
        let body =
            "(let ((sum 100.0)) (dotimes (i 8) (incf sum (x (input-position i)))) (dot-at 0 sum))";
        let source =
            program(&format!(":input :{input} :output :points :max-vertices 1"), body, "value");
        assert_eq!(row(&source, topology, vertices)[0], 100.0 + sum, "{input}");
    }
}

#[test]
fn a_strip_ends_where_it_is_told() {
    let body = |between| {
        format!(
            "(flet ((edge ((x :float)) (emit-vertex (vec4 x -1 0 1) 1.0) (emit-vertex (vec4 x 1 0 1) 1.0)))
               (edge -1) (edge -0.5) {between} (edge 0.5) (edge 1))"
        )
    };
    let drawn = |between| {
        row(
            &program(
                ":input :points :output :triangle-strip :max-vertices 8",
                &body(between),
                "(fround value)",
            ),
            Topology::Points,
            1,
        )
    };
    assert_eq!(drawn(""), [1.0; 4]);
    assert_eq!(drawn("(end-primitive)"), [1.0, 0.0, 0.0, 1.0]);
}
