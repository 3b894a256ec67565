//! Every operation validates at every type that the verifier allows.

use std::collections::HashSet;

use clsl_types::{Access, Feature, Stage};

use super::{disassembled, validated};
use crate::ir::rays::HitField;
use crate::ir::sketch::{COMPUTE, Sketch};
use crate::ir::verify::result_type;
use crate::ir::{
    Effect, Execution, InputPrimitive, Interface, Op, OutputPrimitive, Role, Slot, Value,
};
use crate::types::{
    Cooperative, CooperativeUse, Image, ImageFormat, Keywords, Scalar, Shape, Space, Type, TypeKind,
};

fn numeric_types() -> Vec<Type> {
    Type::all_numeric().collect()
}

fn numeric_operands(s: &mut Sketch, lists: &mut Vec<Vec<Value>>) {
    let values: Vec<_> = numeric_types().into_iter().map(|ty| s.constant(ty, 1)).collect();
    let (zero, one) = (Value::literal(0), Value::literal(1));
    let (index, three) = (s.constant(Type::UINT, 1), s.constant(Type::INT, 3));
    lists.extend([vec![], vec![three, three]]);
    for &a in &values {
        lists.extend([vec![a], vec![a; 4], vec![a, one], vec![a, one, zero]]);
        for &b in &values {
            lists.extend([
                vec![a, b],
                vec![a, a, b],
                vec![a, b, b],
                vec![a, b, one],
                vec![a, b, index],
            ]);
        }
    }
}

fn handle_operands(s: &mut Sketch, lists: &mut Vec<Vec<Value>>) {
    let samplers = [false, true].map(|compares| {
        let global =
            s.global("sampler", Type::sampler(compares), Role::Handle(s.binding(), Access::Read));
        s.load(global)
    });
    let textures = Type::all_named().filter(|ty| matches!(ty.kind(), TypeKind::Texture(_)));
    let image = |shape, format: ImageFormat| {
        Image { shape, kind: format.kind(), format: Some(format) }.ty()
    };
    let images = Shape::ALL
        .iter()
        .flat_map(|&shape| ImageFormat::ALL.iter().map(move |&format| image(shape, format)));
    for ty in textures.chain(images) {
        let (shape, texel, access) = match ty.kind() {
            TypeKind::Texture(texture) => (texture.shape, texture.texel(), Access::Read),
            TypeKind::Image(image) => (image.shape, image.texel(), Access::ReadWrite),
            _ => unreachable!(),
        };
        let global = s.global("handle", ty, Role::Handle(s.binding(), access));
        let last = clsl_base::Id::new(global.index());
        s.module.globals[last].attachment = ty.is_subpass_input().then_some(global.index() as u32);
        let (handle, texel) = (s.load(global), s.constant(texel, 0));
        let [float, slope, at] = [1, shape.axes(), shape.coordinates()]
            .map(|size| s.constant(Type::vector(Scalar::Float, size), 0));
        let [int, offset, position] = [1, shape.axes(), shape.texel_coordinates()]
            .map(|size| s.constant(Type::vector(Scalar::Int, size), 0));
        let integer = s.constant(s.type_of(texel).component(), 0);
        lists.extend(samplers.map(|sampler| vec![handle, sampler]));
        lists.extend(
            [1, 2].map(|count| [vec![global, position, int], vec![integer; count]].concat()),
        );
        let rests: [&[Value]; 13] = [
            &[],
            &[int],
            &[slope],
            &[at],
            &[at, int],
            &[at, float],
            &[at, float, float],
            &[at, slope, slope],
            &[at, float, slope, slope],
            &[position],
            &[position, int],
            &[position, texel],
            &[position, texel, int],
        ];
        for rest in rests {
            lists.extend([[&[handle], rest].concat(), [&[handle], rest, &[offset]].concat()]);
        }
    }
}

/// Pointers to whole buffers and to their parts, with a type that is laid out in three ways.
fn memory_operands(s: &mut Sketch, lists: &mut Vec<Vec<Value>>, execution: Execution) {
    let types = &mut s.module.types;
    let matrices = types.array(Type::matrix(Scalar::Float, 3, 2), Some(2));
    let grid = types.array(matrices, Some(3));
    let inner = types.tuple(&[Type::INT, Type::UINT, Type::VEC3, grid]);
    let list = types.array(inner, None);
    let outer = types.tuple(&[inner, list]);
    let block = s.global("block", inner, Role::Uniform(s.binding()));
    let mut variables = vec![s.local(inner)];
    for ty in [inner, outer] {
        variables.push(s.global("buffer", ty, Role::Storage(s.binding(), Access::ReadWrite)));
    }
    if execution == COMPUTE {
        variables.push(s.global("shared", inner, Role::Workgroup { zeroed: true }));
    }
    if execution == Execution::FRAGMENT {
        let input = s.global("input", Type::VEC3, Role::Input(Interface::at(Slot::Location(0))));
        lists.extend([
            vec![input],
            vec![input, s.constant(Type::INT, 0)],
            vec![input, s.constant(Type::VEC2, 0)],
        ]);
    }
    if execution == COMPUTE {
        let (address, one) =
            (Value::constant(s.module.constants.zero(Type::ADDRESS)), s.constant(Type::UINT, 1));
        lists.extend([vec![address], vec![address; 2], vec![address, one, one]]);
        for op in [Op::AtAddress, Op::AtScalarAddress] {
            variables.push(s.add(op, inner.pointer(Space::Device), &[address]));
        }
    }
    let (whole, yes) = (s.load(block), s.constant(Type::BOOL, 1));
    lists.push(vec![yes, whole, whole]);
    for variable in variables {
        let ty = s.type_of(variable);
        lists.extend([vec![variable], vec![variable, whole]]);
        for (index, member) in s.module.types.members(ty.pointee()).to_vec().into_iter().enumerate()
        {
            let path = [variable, s.constant(Type::INT, index as u64)];
            lists.push(path.to_vec());
            let part =
                s.add(Op::Access, member.ty.pointer(ty.space().unwrap_or(Space::Function)), &path);
            if s.module.types.is_sized(member.ty) {
                let value = s.load(part);
                lists.extend([vec![part, value], vec![part, value, value]]);
            }
        }
    }
}

#[test]
fn every_operation_validates_at_every_type() {
    let (input, output) = (InputPrimitive::Points, OutputPrimitive::Points);
    let geometry = Execution::Geometry { input, output, max_vertices: 1, invocations: 1 };
    let mut written = HashSet::new();
    for execution in [Execution::FRAGMENT, COMPUTE, geometry] {
        let (mut s, mut lists) = (Sketch::new(), Vec::new());
        numeric_operands(&mut s, &mut lists);
        memory_operands(&mut s, &mut lists, execution);
        if execution == Execution::FRAGMENT {
            handle_operands(&mut s, &mut lists);
        }
        let numeric = numeric_types();
        let mut pairs = Vec::new();
        for &ty in numeric.iter().filter(|ty| !ty.is_matrix()) {
            pairs.extend(
                [ty, ty.with_scalar(Scalar::Int)].map(|second| s.module.types.tuple(&[ty, second])),
            );
        }
        // A pure operation is written in only one stage. Others are written in each, since they may use
        // workgroup memory.
        let is_new = |op: &&Op| {
            op.stages().contains(execution.stage())
                && (!written.contains(*op) || op.effect() != Effect::Pure)
        };
        let ops: Vec<_> = Op::ALL.iter().filter(is_new).collect();
        for operands in &lists {
            let types: Vec<_> = operands.iter().map(|&operand| s.type_of(operand)).collect();
            let compares = matches!(types.first().map(|ty| ty.kind()), Some(TypeKind::Texture(one)) if one.shadow);
            // Skip plain reads of a shadow texture. Its own sampler always compares, but the types do not show that.
            for &&op in ops.iter().filter(|op| !compares || op.compares() != Some(false)) {
                let own: &[Type] = match op {
                    Op::Construct | Op::Splat | Op::Convert | Op::Bitcast => &numeric,
                    Op::AddCarry | Op::SubtractBorrow | Op::MultiplyExtended | Op::Frexp => &pairs,
                    _ => &[Type::VOID],
                };
                for &own in own {
                    if let Ok(ty) = result_type(&s.module, op, own, operands, &types) {
                        s.add(op, ty, operands);
                        written.insert(op);
                    }
                }
            }
        }
        written.extend(s.function.instructions.iter().map(|one| one.op));
        let output = validated(&s.finish(execution));
        let text = disassembled(&output);
        assert!(!text.contains("OpSRem") && !text.contains("OpSMod"));
        if execution == Execution::FRAGMENT {
            use Feature::*;
            assert_eq!(
                output.features,
                [
                    Float64,
                    MultisampleStorageTextures,
                    FragmentStores,
                    SampleRateShading,
                    CubeArrays,
                    ExtendedStorageFormats,
                    SubgroupVote,
                    SubgroupArithmetic,
                    SubgroupBallot,
                    SubgroupShuffle,
                    SubgroupQuad,
                    FragmentSubgroups,
                    Float16,
                    Int8,
                    Int16,
                    Int64,
                    RoundingModeRteFloat16,
                    SubgroupExtendedTypes,
                    IntegerDotProduct,
                    ImageInt64Atomics,
                    ImageFloat32Atomics,
                    ImageFloat32AtomicAdd
                ]
            );
        }
    }
    // Cooperative matrices have a module of their own, since they change its memory model.
    let mut s = Sketch::new();
    multiply_tiles(&mut s);
    written.extend(s.function.instructions.iter().map(|one| one.op));
    validated(&s.finish(COMPUTE));
    for stage in [Stage::ClosestHit, Stage::AnyHit, Stage::Intersection] {
        let mut s = Sketch::new();
        use_rays(&mut s, stage);
        written.extend(s.function.instructions.iter().map(|one| one.op));
        validated(&s.finish(Execution::Plain(stage)));
    }
    let is_plain = |op: &&Op| !matches!(op.effect(), Effect::Construct | Effect::Terminator);
    let missing: Vec<_> =
        Op::ALL.iter().filter(is_plain).filter(|op| !written.contains(op)).collect();
    // This test does not set the option `debug`, and the tests of stages cover the mesh operations and `IgnoreHit`.
    assert_eq!(
        missing,
        [&Op::Nop, &Op::DebugPrint, &Op::Call, &Op::LaunchMeshes, &Op::SetMeshSize, &Op::IgnoreHit]
    );
}

/// Writes a query, and the other operations on rays that `stage` has.
fn use_rays(s: &mut Sketch, stage: Stage) {
    let scene = s.global("scene", Type::SCENE, Role::Handle(s.binding(), Access::Read));
    let mut zero = |ty: Type| Value::constant(s.module.constants.zero(ty));
    let [number, vector, float, pair] =
        [Type::UINT, Type::VEC3, Type::FLOAT, Type::VEC2].map(&mut zero);
    let (query, ray) =
        (Value::literal(0), [s.load(scene), number, number, vector, float, vector, float]);
    s.statement(Op::RayQueryStart, &[&[query], &ray[..]].concat());
    s.add(Op::RayQueryProceed, Type::BOOL, &[query]);
    s.statement(Op::RayQueryConfirm, &[query]);
    s.statement(Op::RayQueryGenerate, &[query, float]);
    for (position, field) in HitField::ALL.iter().enumerate() {
        s.add(Op::RayQueryNearest, field.ty(), &[query, field.literal()]);
        if position >= HitField::Triangle as usize {
            s.add(Op::RayQueryCandidate, field.ty(), &[query, field.literal()]);
        }
        if position >= HitField::Distance as usize {
            s.add(Op::CurrentHit, field.ty(), &[field.literal()]);
        }
    }
    if stage == Stage::Intersection {
        s.add(Op::ReportHit, Type::BOOL, &[float, pair]);
        return;
    }
    let payload = s.add(Op::LoadPayload, Type::VEC3, &[]);
    s.statement(Op::StorePayload, &[payload]);
    if stage == Stage::ClosestHit {
        s.add(Op::TraceRay, Type::VEC3, &[&ray[..], &[number, number, number, payload]].concat());
        s.add(Op::CallShader, Type::VEC3, &[number, payload]);
    }
}

/// Loads three matrices from a shared array, and stores their product there.
fn multiply_tiles(s: &mut Sketch) {
    let array = s.module.types.array(Type::FLOAT, Some(256));
    let tiles = s.global("tiles", array, Role::Workgroup { zeroed: false });
    let (zero, stride) = (s.constant(Type::UINT, 0), s.constant(Type::UINT, 16));
    let start = s.add(Op::Access, Type::FLOAT.pointer(Space::Workgroup), &[tiles, zero]);
    let load = |usage: &CooperativeUse| {
        let matrix = Cooperative { scalar: Scalar::Float, rows: 16, columns: 16, usage: *usage };
        let ty = s.module.types.cooperative(matrix);
        s.add(Op::CooperativeLoad, ty, &[start, stride, Value::literal(0)])
    };
    let matrices: Vec<_> = CooperativeUse::ALL.iter().map(load).collect();
    let sum = s.add(Op::CooperativeMultiplyAdd, s.type_of(matrices[2]), &matrices);
    s.statement(Op::CooperativeStore, &[start, sum, stride, Value::literal(1)]);
}
