//! Names, typed enumerants, and the builder's conveniences.

use clsl_spirv::Operand::{self, Id, Literal};
use clsl_spirv::grammar::{ExtendedSet, Instruction, OperandKind};
use clsl_spirv::spirv::{BuiltIn, Capability, Dim, ImageFormat, ImageOperands, Op};
use clsl_spirv::{Builder, Version};

use crate::tools::assemble;

#[test]
fn unknown_names_get_suggestions() {
    let error = Instruction::named("f-add").unwrap_err();
    assert_eq!(error.to_string(), "SPIR-V has no instruction `f-add`: did you mean `OpFAdd`?");
    let error = "FragCord".parse::<BuiltIn>().unwrap_err();
    assert_eq!(error.to_string(), "SPIR-V has no BuiltIn `FragCord`: did you mean `FragCoord`?");
    let error = ExtendedSet::Glsl.instruction_named("Teapot").unwrap_err();
    assert_eq!(error.to_string(), "GLSL.std.450 has no instruction `Teapot`");
    assert_eq!(Instruction::named(&"x".repeat(100_000)).unwrap_err().suggestion(), None);
}

#[test]
fn aliases_and_sets() {
    assert_eq!("OpSDotKHR".parse(), Ok(Op::SDot));
    assert_eq!(Op::SDotKHR, Op::SDot);
    assert_eq!("2D".parse(), Ok(Dim::Dim2D));
    assert_eq!(ImageOperands::from_bits(3), Some(ImageOperands::BIAS | ImageOperands::LOD));
    assert_eq!(ImageOperands::from_bits(1 << 31), None);
    for enumerant in OperandKind::Capability.enumerants() {
        assert_eq!(
            enumerant.name().parse().map(|one: Capability| one as u32),
            Ok(enumerant.value())
        );
    }
}

#[test]
fn every_half_has_its_literal() {
    for bits in 0..0x7c00u32 {
        let (exponent, fraction) = (bits as i32 >> 10, (bits & 0x3ff) as f32);
        let mantissa = if exponent == 0 { 2.0 * fraction } else { 1024.0 + fraction };
        let number = mantissa * 2f32.powi(exponent - 25);
        assert_eq!(Operand::half(number), Some(Literal(bits)));
        assert_eq!(Operand::half(-number), Some(Literal(bits | 0x8000)));
        assert_eq!(Operand::half(number.next_up()), None);
    }
    assert_eq!(Operand::half(65536.0), None);
    assert_eq!(Operand::half(f32::NEG_INFINITY), Some(Literal(0xfc00)));
}

#[test]
fn types_an_old_non_semantic_import_and_a_function_s_line() {
    let version = Version::new(1, 3);
    let mut module = Builder::new(version);
    module.import("NonSemantic.Notes");
    let int = module.int_type(32, true);
    let image = module.image_type(int, Dim::Dim2D, [0, 1, 0, 1], ImageFormat::Unknown);
    assert_eq!(module.sampled_image_type(image), module.sampled_image_type(image));
    let (length, signature) = (module.constant(int, &[2]), module.function_type(int, &[]));
    let file = module.new_id();
    module.emit(Op::String, &[Id(file), "a".into()]).unwrap();
    module.emit(Op::Line, &[Id(file), Literal(3), Literal(4)]).unwrap();
    module.value(Op::Function, int, &[0, signature]);
    module.write(Op::FunctionEnd, &[]);
    let arrays = [module.new_array_type(int, length), module.new_runtime_array_type(int)];
    assert_ne!(module.new_struct_type(&arrays), module.new_struct_type(&arrays));
    module.sampler_type();
    module.write(Op::MemoryModel, &[0, 1]);
    module.declare_requirements(&[Capability::Shader]).unwrap();
    let expected = r#"OpCapability Shader OpExtension "SPV_KHR_non_semantic_info"
        %1 = OpExtInstImport "NonSemantic.Notes" OpMemoryModel Logical GLSL450 %7 = OpString "a"
        %2 = OpTypeInt 32 1 %3 = OpTypeImage %2 2D 0 1 0 1 Unknown %4 = OpTypeSampledImage %3
        %5 = OpConstant %2 2 %6 = OpTypeFunction %2 %9 = OpTypeArray %2 %5
        %10 = OpTypeRuntimeArray %2 %11 = OpTypeStruct %9 %10 %12 = OpTypeStruct %9 %10
        %13 = OpTypeSampler OpLine %7 3 4 %8 = OpFunction %2 None %6 OpFunctionEnd"#;
    assert_eq!(module.finish().unwrap(), assemble(version, expected));
}
