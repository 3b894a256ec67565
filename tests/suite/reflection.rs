//! What a program tells its host.

use clsl::{Binding, BindingKind, Stage, Stages, Step, Target, VertexFormat};
use clsl_tests::compile;

const QUAD: &str = r#"
    (define-uniform *gain* :float :value 0.5 :group :draw :documentation "How bright.")
    (define-shader corners :vertex ((corner :vec2) (tag :uint :location 3) (shade :vec3 :location 1)
                                    &uniform (offset :vec2))
      (values (vec4 (+ corner offset) (float tag) 1) shade))
    (define-shader fill :fragment ((shade :vec3) &uniform (tint :vec3) (offset :vec2) (atlas :sampler2d))
      (* (vec4 (* shade tint) *gain*) (sample atlas offset)))
    (define-program quad "A tinted quad." :vertex corners :fragment fill)"#;

#[test]
fn a_program_names_its_stages() {
    let program = compile(QUAD);
    assert_eq!((program.name(), program.documentation()), ("quad", Some("A tinted quad.")));
    assert_eq!(program.target(), Target::Vulkan);
    assert_eq!(program.stages().iter().collect::<Vec<_>>(), [Stage::Vertex, Stage::Fragment]);
    assert_eq!(program.shader_name(Stage::Fragment), Some("fill"));
    assert_eq!((program.shader_name(Stage::Geometry), program.spirv(Stage::Compute)), (None, None));
    assert_eq!((program.workgroup_size(), program.patch_size()), (None, None));
    assert_eq!(program.features(), []);
}

#[test]
fn a_vertex_buffer_goes_by_location() {
    let layouts: Vec<_> = compile(QUAD).vertex_layouts().collect();
    let [layout] = &layouts[..] else { panic!("{layouts:?}") };
    let attributes = layout.attributes().iter().map(|one| (one.location, one.format, one.offset));
    assert_eq!((layout.stride(), layout.step()), (24, Step::Vertex));
    assert_eq!(
        attributes.collect::<Vec<_>>(),
        [
            (0, VertexFormat::Float32x2, 0),
            (1, VertexFormat::Float32x3, 8),
            (3, VertexFormat::Uint32, 20)
        ]
    );
}

#[test]
fn uniforms_and_bindings_go_by_group() {
    let program = compile(QUAD);
    let uniforms: Vec<_> = (program.uniforms())
        .map(|one| format!("{} {} {} {}", one.group().name(), one.name(), one.ty(), one.offset()))
        .collect();
    assert_eq!(
        uniforms,
        ["material offset :vec2 0", "material tint :vec3 16", "draw *gain* :float 0"]
    );
    assert_eq!(program.blocks().map(|block| block.size()).collect::<Vec<_>>(), [32, 16]);
    let gain = program.uniform("*gain*").unwrap();
    assert_eq!(
        (gain.default_value(), gain.documentation()),
        (Some(&[0.5][..]), Some("How bright."))
    );

    let entry = |binding: &Binding| (binding.number(), binding.stages());
    let layouts = program.layout_entries();
    let entries: Vec<Vec<_>> = layouts.iter().map(|set| set.iter().map(entry).collect()).collect();
    let fragment = Stages::from(Stage::Fragment);
    let both = fragment.with(Stage::Vertex);
    assert_eq!(entries, [vec![], vec![(0, both), (1, fragment)], vec![(0, fragment)]]);
    assert!(matches!(layouts[1][1].kind(), BindingKind::Texture(_)));
}

#[test]
fn types_print_as_they_are_written() {
    let types = ":int :uvec3 :dvec2 :mat3 :mat2x4 :dmat4x3 :complex :dcomplex :dfloat :dfvec3 ring \
                 :sampler1d-array :isampler3d :usampler-cube-array :sampler2d-ms-array \
                 :sampler-buffer :sampler2d-array-shadow :sampler-cube-shadow";
    let types: Vec<_> = types.split(' ').chain(["(:array (:array ring 2) 3)"]).collect();
    let uniforms: String =
        types.iter().enumerate().map(|(index, ty)| format!("(u{index} {ty})")).collect();
    let program = compile(&format!(
        "(define-struct ring (radius :float))
         (define-shader all :fragment (&uniform {uniforms}) (vec4 1))"
    ));
    for (index, written) in types.into_iter().enumerate() {
        let name = format!("u{index}");
        let uniform = program.uniform(&name).map(|uniform| uniform.ty());
        let ty = uniform.or_else(|| Some(program.resource(&name)?.ty())).unwrap();
        assert_eq!(ty.to_string(), written);
    }
}
