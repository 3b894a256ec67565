//! The builder against Khronos's assembler, and each thing that it refuses.

use clsl_spirv::Operand::{Enumerant, Id, Literal, Literal64};
use clsl_spirv::grammar::{ExtendedSet, Instruction, OperandKind};
use clsl_spirv::spirv::{
    self, BuiltIn, Capability, Decoration, Dim, GlslStd450Op, Op, StorageClass,
};
use clsl_spirv::{Builder, Error, Operand, Version};

use crate::tools::assemble;

const NEWEST: Version = Version::new(1, 6);

fn both(version: Version) -> [Builder; 2] {
    [Builder::new(version), Builder::trusting(version)]
}

fn write_memory_model(module: &mut Builder) {
    module.write(
        Op::MemoryModel,
        &[spirv::AddressingModel::Logical as u32, spirv::MemoryModel::GLSL450 as u32],
    );
}

fn open_block(module: &mut Builder) {
    let void = module.void_type();
    let signature = module.function_type(void, &[]);
    module.value(Op::Function, void, &[0, signature]);
    let label = module.new_id();
    module.write(Op::Label, &[label]);
}

fn refusal(module: &mut Builder, op: Op, operands: &[Operand<'_>]) -> String {
    module.emit(op, operands).unwrap_err().to_string()
}

#[test]
fn instructions_in_any_order_are_laid_out() {
    let expected = assemble(
        NEWEST,
        r#"
        OpCapability Shader
        OpCapability Float64
        %7 = OpExtInstImport "GLSL.std.450"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %3 "main"
        OpName %9 "é-abc"
        OpDecorate %8 NoContraction
        %1 = OpTypeVoid
        %2 = OpTypeFunction %1
        %5 = OpTypeFloat 64
        %6 = OpConstant %5 2
        %10 = OpTypePointer Function %5
        %11 = OpFunction %1 None %2
        OpFunctionEnd
        %3 = OpFunction %1 None %2
        %4 = OpLabel
        %9 = OpVariable %10 Function
        %8 = OpExtInst %5 %7 Sqrt %6
        OpStore %9 %8 Volatile|Aligned 8
        OpReturn
        OpFunctionEnd"#,
    );
    for mut module in both(NEWEST) {
        open_block(&mut module);
        module.write(Op::Capability, &[Capability::Shader as u32]);
        let double = module.float_type(64);
        let two = module.constant(double, &[0, 0x4000_0000]);
        let glsl = module.import("GLSL.std.450");
        assert_eq!(module.import("GLSL.std.450"), glsl);
        let root = module.value(Op::ExtInst, double, &[glsl, GlslStd450Op::Sqrt as u32, two]);
        let variable = module.new_id();
        let pointer = module.pointer_type(StorageClass::Function, double);
        module.write(Op::Variable, &[pointer, variable, StorageClass::Function as u32]);
        let access = spirv::MemoryAccess::VOLATILE | spirv::MemoryAccess::ALIGNED;
        module.emit(Op::Store, &[Id(variable), Id(root), access.into(), Literal(8)]).unwrap();
        module.write(Op::Decorate, &[root, Decoration::NoContraction as u32]);
        module.write_text(Op::Name, &[variable], "é-abc", &[]);
        module.write(Op::Return, &[]);
        module.write(Op::FunctionEnd, &[]);
        module.value(Op::Function, 1, &[0, 2]);
        module.write(Op::FunctionEnd, &[]);
        module
            .emit(Op::EntryPoint, &[spirv::ExecutionModel::GLCompute.into(), Id(3), "main".into()])
            .unwrap();
        module.write(Op::Capability, &[Capability::Shader as u32]);
        write_memory_model(&mut module);
        module.declare_requirements(&[Capability::Float64, Capability::Int64]).unwrap();
        assert_eq!(module.finish().unwrap(), expected);
    }
}

#[test]
fn declarations_are_interned_as_the_table_grows() {
    for mut module in both(NEWEST) {
        let (int, uint) = (module.int_type(32, true), module.int_type(32, false));
        let mut declare = || -> Vec<_> {
            (0..5000u32)
                .flat_map(|n| {
                    [int, uint].map(|scalar| module.constant(scalar, &[n.reverse_bits()]))
                })
                .collect()
        };
        let first = declare();
        assert!(first.iter().copied().eq(3..10_003));
        assert_eq!(declare(), first);
        assert_eq!(module.int_type(32, true), int);
        assert_ne!(
            module.new_type(Op::TypeStruct, &[int]),
            module.new_type(Op::TypeStruct, &[int])
        );
    }
}

#[test]
fn requirements_become_capabilities_and_extensions() {
    let version = Version::new(1, 3);
    let expected = assemble(
        version,
        r#"
        OpCapability Tessellation
        OpCapability Sampled1D
        OpCapability Image1D
        OpCapability RoundingModeRTE
        OpExtension "SPV_KHR_float_controls"
        OpMemoryModel Logical GLSL450
        OpExecutionMode %1 RoundingModeRTE 32
        OpDecorate %1 BuiltIn PrimitiveId
        OpDecorate %1 Patch
        %1 = OpTypeFloat 32
        %2 = OpTypeImage %1 1D 0 0 0 2 Rgba8"#,
    );
    for mut module in both(version) {
        let float = module.float_type(32);
        module.write(Op::Decorate, &[1, Decoration::BuiltIn as u32, BuiltIn::PrimitiveId as u32]);
        module.write(Op::Decorate, &[1, Decoration::Patch as u32]);
        write_memory_model(&mut module);
        module.intern_type(
            Op::TypeImage,
            &[float, Dim::Dim1D as u32, 0, 0, 0, 2, spirv::ImageFormat::Rgba8 as u32],
        );
        module.write(Op::ExecutionMode, &[1, spirv::ExecutionMode::RoundingModeRTE as u32, 32]);
        assert_eq!(
            module.clone().declare_requirements(&[]).unwrap_err().to_string(),
            "the Decoration Patch needs the capability Tessellation, which is not allowed"
        );
        use Capability::{Geometry, Image1D, RoundingModeRTE, Sampled1D, Tessellation};
        module
            .declare_requirements(&[Geometry, Tessellation, Sampled1D, Image1D, RoundingModeRTE])
            .unwrap();
        assert!(module.has_capability(Capability::Matrix) && !module.has_capability(Geometry));
        assert_eq!(module.finish().unwrap(), expected);
    }
}

#[test]
fn wrong_operands_are_refused_and_leave_no_trace() {
    let mut module = Builder::new(NEWEST);
    let (int, id) = (module.int_type(32, true), module.new_id());
    write_memory_model(&mut module);
    let before = module.clone().finish().unwrap();
    let cases: [(Op, &[Operand<'_>], &str); 9] = [
        (
            Op::TypeInt,
            &[Id(id), Literal(64), "yes".into()],
            "operand 3 of OpTypeInt, Signedness, should be a 32-bit number, but is the string \"yes\"",
        ),
        (
            Op::TypeInt,
            &[Id(id), Literal(32)],
            "operand 3 of OpTypeInt, Signedness, should be a 32-bit number, but is missing",
        ),
        (Op::TypeBool, &[Id(id), Id(id)], "OpTypeBool has no operand 2"),
        (
            Op::TypeBool,
            &[Id(9)],
            "operand 1 of OpTypeBool should be an id that the builder made, but is %9",
        ),
        (Op::TypeBool, &[Id(int)], "%1 is defined twice"),
        (
            Op::TypeInt,
            &[Id(id), Literal(32), Literal(1)],
            "this OpTypeInt is already declared: use %1",
        ),
        (
            Op::Constant,
            &[Id(int), Id(id), Literal64(1)],
            "operand 3 of OpConstant, Value, should be a number as wide as its type, which is emitted first, but is the 64-bit number 1",
        ),
        (
            Op::Decorate,
            &[Id(id), Enumerant(OperandKind::Decoration, 12)],
            "operand 2 of OpDecorate should be an enumerant of Decoration, but is the Decoration 12",
        ),
        (
            Op::Name,
            &[Id(id), "a\0b".into()],
            "operand 2 of OpName, Name, should be a string with no NUL, but is the string \"a\\0b\"",
        ),
    ];
    for (op, operands, message) in cases {
        assert_eq!(refusal(&mut module, op, operands), message);
    }
    assert!(matches!(module.emit(Op::TypeStruct, &vec![Id(int); 65_535]), Err(Error::TooLong(_))));
    assert_eq!(module.finish().unwrap(), before);
}

#[test]
fn placement_and_version_are_checked() {
    for mut module in both(Version::new(1, 0)) {
        assert_eq!(
            refusal(&mut module, Op::Return, &[]),
            "OpReturn belongs in a block of a function: emit OpFunction and OpLabel first"
        );
        open_block(&mut module);
        let id = module.new_id();
        assert_eq!(
            refusal(&mut module, Op::FunctionEnd, &[]),
            "OpFunctionEnd belongs after the end of a block: emit a branch or a return first"
        );
        assert_eq!(
            refusal(&mut module, Op::CopyLogical, &[Id(1), Id(id), Id(2)]),
            "SPIR-V 1.0 lacks OpCopyLogical, which came in 1.4"
        );
        module.write(Op::Return, &[]);
        module.write(Op::Nop, &[]);
        assert_eq!(
            module.finish().unwrap_err().to_string(),
            "OpNop belongs in a block: emit OpLabel first"
        );
    }
    let mut module = Builder::new(NEWEST);
    let id = module.new_id();
    assert_eq!(
        refusal(&mut module, Op::Decorate, &[Id(id), Decoration::BufferBlock.into()]),
        "SPIR-V 1.6 lacks the Decoration BufferBlock, which went after 1.3"
    );
}

#[test]
fn unfinished_modules_are_refused() {
    let mut module = Builder::new(NEWEST);
    assert_eq!(module.clone().finish(), Err(Error::NoMemoryModel));
    write_memory_model(&mut module);
    open_block(&mut module);
    assert_eq!(module.clone().finish(), Err(Error::UnfinishedFunction));
    let nowhere = module.new_id();
    module.write(Op::Branch, &[nowhere]);
    module.write(Op::FunctionEnd, &[]);
    assert_eq!(module.finish(), Err(Error::Undefined(nowhere)));
}

/// The `spirv` crate is generated from the same grammar by other code.
#[test]
fn the_tables_agree_with_the_spirv_crate() {
    use rspirv::spirv::{Capability, GlslStd450Op, Op};
    for opcode in 0..=u32::from(u16::MAX) {
        let found = Instruction::with_opcode(opcode);
        assert_eq!(spirv::Op::from_u32(opcode).is_some(), found.is_some());
        assert!(found.is_none_or(|instruction| instruction.opcode() == opcode));
        if let Some(op) = Op::from_u32(opcode) {
            assert_eq!(Instruction::named(&format!("Op{op:?}")), Ok(found.unwrap()));
        }
        if let Some(op) = GlslStd450Op::from_u32(opcode) {
            assert_eq!(ExtendedSet::Glsl.instruction(opcode).unwrap().name(), format!("{op:?}"));
        }
        if let Some(capability) = Capability::from_u32(opcode) {
            let named = OperandKind::Capability.enumerant_named(&format!("{capability:?}"));
            assert_eq!(named, Ok(OperandKind::Capability.enumerant(opcode).unwrap()));
        }
    }
}

/// A trusting builder checks each pattern only once, and that must not hide a later instruction's requirement.
#[test]
fn a_trusting_builder_notes_what_a_checking_one_does() {
    let [checking, trusting] = both(NEWEST).map(|mut module| {
        open_block(&mut module);
        let (other, glsl) = (module.import("NonSemantic.Other"), module.import("GLSL.std.450"));
        for set in [other, glsl, other, glsl] {
            for instruction in ExtendedSet::Glsl.instructions() {
                let operands =
                    [&[set, instruction.opcode()][..], &[1; 3][..instruction.operands().len()]];
                module.value(Op::ExtInst, 1, &operands.concat());
            }
            for built_in in OperandKind::BuiltIn.enumerants() {
                module.write(Op::Decorate, &[1, Decoration::BuiltIn as u32, built_in.value()]);
            }
            for class in OperandKind::StorageClass.enumerants() {
                module.new_type(Op::TypePointer, &[class.value(), 1]);
            }
        }
        module.requirements().to_vec()
    });
    assert!(checking.iter().any(|one| one.to_string() == "InterpolateAtSample"));
    assert_eq!(trusting, checking);
}
