//! Every stage validates with every option and built-in, and asks for the features that it uses.

use clsl_types::Stage;
use clsl_types::{Access, Feature};

use super::{disassembled, validated};
use crate::ir::sketch::{COMPUTE, Sketch};
use crate::ir::verify::verify;
use crate::ir::{
    BuiltIn, Domain, Execution, FloatKinds, InputPrimitive, Interface, Op, OutputPrimitive,
};
use crate::ir::{Parameter, Role, Slot, Spacing, Value, Winding};
use crate::types::{
    Image, ImageFormat, Interpolation, Keywords, SampleKind, Sampling, Shape, Space, Type,
};

fn executions() -> Vec<(Execution, Vec<Feature>)> {
    use Feature::*;
    let mut all = vec![
        (
            Execution::VERTEX,
            vec![
                ClipDistances,
                OutputLayer,
                Multiview,
                DrawParameters,
                ShadingRates,
                PrimitiveShadingRates,
                MultipleViewports,
                OutputViewportIndex,
                CullDistances,
            ],
        ),
        (
            Execution::TessellationControl { output_vertices: 3 },
            vec![TessellationShaders, Multiview, TessellationMultiview],
        ),
        (
            Execution::FRAGMENT,
            vec![
                GeometryShaders,
                SampleRateShading,
                FragmentSubgroups,
                Multiview,
                Barycentrics,
                ShadingRates,
            ],
        ),
        (COMPUTE, vec![]),
    ];
    for (index, &input) in InputPrimitive::ALL.iter().enumerate() {
        let (output, point_mode) = (OutputPrimitive::ALL[index % 3], index == 0);
        all.push((
            Execution::Geometry { input, output, max_vertices: 4, invocations: 2 },
            vec![
                GeometryShaders,
                ClipDistances,
                TessellationAndGeometryPointSize,
                Multiview,
                GeometryMultiview,
                ShadingRates,
                PrimitiveShadingRates,
                MultipleViewports,
                CullDistances,
            ],
        ));
        let (domain, spacing, winding) =
            (Domain::ALL[index % 3], Spacing::ALL[index % 3], Winding::ALL[index % 2]);
        all.push((
            Execution::TessellationEvaluation { domain, spacing, winding, point_mode },
            vec![
                TessellationShaders,
                ClipDistances,
                OutputLayer,
                TessellationAndGeometryPointSize,
                Multiview,
                TessellationMultiview,
                MultipleViewports,
                OutputViewportIndex,
                CullDistances,
            ],
        ));
    }
    let rays = Stage::ALL.iter().filter(|stage| stage.facts().is_of_rays);
    all.extend(rays.map(|stage| (Execution::Plain(*stage), vec![RayPipelines])));
    all
}

#[test]
fn every_built_in_validates_where_the_verifier_allows_it() {
    // A variable of one of these types, read if it is an input and written if not.
    let declare = |s: &mut Sketch, role: Role, (element, length): (Type, Option<u32>)| {
        let ty = length.map_or(element, |_| s.module.types.array(element, length));
        let global = s.global("variable", ty, role);
        let zero = Value::constant(s.module.constants.zero(ty));
        if matches!(role, Role::Input(_)) {
            s.load(global)
        } else {
            s.statement(Op::Store, &[global, zero])
        };
    };
    let mut shapes =
        [Type::BOOL, Type::INT, Type::UINT, Type::VEC2, Type::VEC3, Type::VEC4, Type::UVEC3]
            .map(|ty| (ty, None))
            .to_vec();
    shapes.extend([
        (Type::FLOAT, None),
        (Type::UINT, Some(1)),
        (Type::FLOAT, Some(2)),
        (Type::FLOAT, Some(4)),
    ]);
    shapes.extend([3, 1, 2, 4, 6].map(|length| (Type::VEC4, Some(length))));
    let mut seen = Vec::new();
    for (execution, features) in executions() {
        let mut s = Sketch::new();
        let slots =
            BuiltIn::ALL.iter().map(|&built_in| Slot::BuiltIn(built_in)).chain([Slot::Location(0)]);
        for slot in slots {
            for role in [Role::Input, Role::Output].map(|role| role(Interface::at(slot))) {
                let fits = |&&shape: &&_| {
                    let mut trial = Sketch::new();
                    declare(&mut trial, role, shape);
                    verify(&trial.finish(execution)).is_ok()
                };
                if let Some(&shape) = shapes.iter().find(fits) {
                    declare(&mut s, role, shape);
                    seen.push(slot);
                }
            }
        }
        assert_eq!(validated(&s.finish(execution)).features, features, "{execution:?}");
    }
    seen.extend(MESH_OUTPUTS.map(|(built_in, _)| Slot::BuiltIn(built_in)));
    assert!(BuiltIn::ALL.iter().all(|&built_in| seen.contains(&Slot::BuiltIn(built_in))));
}

const MESH_OUTPUTS: [(BuiltIn, Type); 6] = [
    (BuiltIn::Position, Type::VEC4),
    (BuiltIn::PointSize, Type::FLOAT),
    (BuiltIn::PrimitiveIndices, Type::UVEC3),
    (BuiltIn::CullPrimitive, Type::BOOL),
    (BuiltIn::PrimitiveId, Type::UINT),
    (BuiltIn::Layer, Type::UINT),
];

#[test]
fn a_task_stage_and_a_mesh_stage_validate() {
    let (mut s, workgroup_size) = (Sketch::new(), [1; 3]);
    let one = s.constant(Type::UINT, 1);
    s.statement(Op::LaunchMeshes, &[one; 3]);
    let task = validated(&s.finish(Execution::Workgroups(Stage::Task, workgroup_size)));
    assert_eq!(task.features, [Feature::MeshShaders, Feature::TaskShaders]);

    let mut s = Sketch::new();
    let (zero, one) = (s.constant(Type::UINT, 0), s.constant(Type::UINT, 1));
    s.statement(Op::SetMeshSize, &[one; 2]);
    for (built_in, ty) in MESH_OUTPUTS {
        let per_primitive = built_in.is_per_primitive();
        let role =
            Role::Output(Interface { per_primitive, ..Interface::at(Slot::BuiltIn(built_in)) });
        let array = s.module.types.array(ty, Some(1));
        let (all, value) = (s.global("output", array, role), s.constant(ty, 0));
        let first = s.add(Op::Access, ty.pointer(Space::Output), &[all, zero]);
        s.statement(Op::Store, &[first, value]);
    }
    let output = clsl_types::MeshOutput::Triangles;
    let mesh = Execution::Mesh { workgroup_size, output, max_vertices: 1, max_primitives: 1 };
    assert_eq!(validated(&s.finish(mesh)).features, [Feature::OutputLayer, Feature::MeshShaders]);
}

#[test]
fn interpolation_and_float_controls_reach_the_module() {
    let mut s = Sketch::new();
    for (index, (&interpolation, &sampling)) in
        Interpolation::ALL.iter().zip(Sampling::ALL).enumerate()
    {
        let slot = Slot::Location(index as u32);
        s.global(
            interpolation.name(),
            Type::VEC2,
            Role::Input(Interface { interpolation, sampling, ..Interface::at(slot) }),
        );
    }
    let mut module = s.finish(Execution::FRAGMENT);
    let entry = module.entry.as_mut().unwrap();
    entry.round_to_nearest.float = true;
    entry.preserve_specials = FloatKinds { float: true, double: true };
    let output = validated(&module);
    let text = disassembled(&output);
    for line in [
        "%linear NoPerspective",
        "%linear Centroid",
        "%flat Flat",
        "%flat Sample",
        "RoundingModeRTE 32",
        "Preserve 64",
    ] {
        assert!(text.contains(line), "{line} is not in {text}");
    }
    use Feature::*;
    assert_eq!(
        output.features,
        [
            SampleRateShading,
            RoundingModeRteFloat32,
            SignedZeroInfNanPreserveFloat32,
            SignedZeroInfNanPreserveFloat64
        ]
    );
}

#[test]
fn only_storage_that_is_written_needs_a_feature() {
    for (calls, features) in [(false, vec![]), (true, vec![Feature::VertexStores])] {
        let mut s = Sketch::new();
        let ty = Image {
            shape: Shape::One,
            kind: SampleKind::Float,
            format: Some(ImageFormat::R32Float),
        }
        .ty();
        s.function.parameters.push(Parameter { name: None, ty: ty.pointer(Space::Handle) });
        let operands =
            [s.load(Value::parameter(0)), s.constant(Type::INT, 0), s.constant(Type::VEC4, 0)];
        s.statement(Op::ImageStore, &operands);
        s.statement(Op::Return, &[]);
        let writer = s.end_function();
        let [passed, _] = ["passed", "other"]
            .map(|name| s.global(name, ty, Role::Handle(s.binding(), Access::ReadWrite)));
        if calls {
            s.statement(Op::Call, &[writer, passed]);
        }
        let output = validated(&s.finish(Execution::VERTEX));
        let text = disassembled(&output);
        assert!(
            text.contains("%other NonWritable") && text.contains("%passed NonWritable") != calls
        );
        assert_eq!(output.features, features);
    }
}

#[test]
fn a_triangles_vertex_module_is_small() {
    let mut s = Sketch::new();
    s.function.name = s.module.names.intern("triangle-vertex");
    let at = |location| Interface::at(Slot::Location(location));
    let [position, color] =
        [("position", Type::VEC2, 0), ("color", Type::VEC3, 1)].map(|(name, ty, location)| {
            let global = s.global(name, ty, Role::Input(at(location)));
            s.load(global)
        });
    let parts =
        [position, s.constant(Type::FLOAT, 0), s.constant(Type::FLOAT, 1f32.to_bits().into())];
    let placed = s.add(Op::Construct, Type::VEC4, &parts);
    let clip = s.global(
        "position",
        Type::VEC4,
        Role::Output(Interface::at(Slot::BuiltIn(BuiltIn::Position))),
    );
    let passed = s.global("output-0", Type::VEC3, Role::Output(at(0)));
    s.statement(Op::Store, &[clip, placed]);
    s.statement(Op::Store, &[passed, color]);
    assert!(validated(&s.finish(Execution::VERTEX)).words.len() <= 156);
}
