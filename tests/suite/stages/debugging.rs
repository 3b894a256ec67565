//! The option `debug`: what is printed, and the lines that a module is marked with.

use clsl::{Program, Stage, Target, VulkanVersion};
use clsl_runtime::vulkan::{Device, DeviceOptions};
use clsl_runtime::{Library, Options, Resources};
use clsl_tests::{compile_named, compile_with, disassemble, validate, validate_versions};

const PRINTS: &str =
    r#"(debug-format "~a: 100% of ~a,~%~~~a ~a" (x (workgroup-id)) (* scale (vec2 1 -2)) -3 t)"#;

fn source(prints: &str) -> String {
    format!(
        "(define-shader main (:compute :workgroup-size (1))\r\n    (&uniform (scale :float) (data :uint :storage :read-write))\n  {prints}\n  (atomic-incf data))"
    )
}

/// The file and the line that the first instruction of this name is marked with.
fn line_of(program: &Program, instruction: &str) -> (String, u32) {
    let text = disassemble(program.spirv(Stage::Compute).unwrap());
    let mark = text.split(instruction).next().unwrap().rsplit("OpLine ").next().unwrap();
    let mut words = mark.split_whitespace();
    let file = text.split(&format!("{} = OpString \"", words.next().unwrap())).nth(1).unwrap();
    (file.split('"').next().unwrap().to_owned(), words.next().unwrap().parse().unwrap())
}

#[test]
fn text_arrives_through_the_validation_layer() {
    let program = compile_with(&source(PRINTS), "main", Options::new(Target::Vulkan).debug(true));
    let device = Device::new(&DeviceOptions::new().debug_output()).unwrap();
    let mut resources = Resources::new().uniform("scale", &0.5f32).buffer("data", &[0u32]);
    device.dispatch(&program, &mut resources, [2, 1, 1]).unwrap();
    let mut printed = device.take_debug_output();
    printed.sort();
    assert_eq!(printed, [0, 1].map(|id| format!("{id}: 100% of 0.500000, -1.000000,\n~-3 1")));
    assert_eq!(line_of(&program, "OpAtomicIAdd"), ("test.clsl".into(), 4));
    assert!(program.bindings().eq(compile_named(&source(PRINTS), "main").bindings()));
}

#[test]
fn an_older_vulkan_prints_through_an_extension() {
    for version in [VulkanVersion::V1_1, VulkanVersion::V1_2] {
        let options = Options::new(Target::Vulkan).vulkan(version).debug(true);
        let program = compile_with(&source(r#"(debug-format "~a" scale)"#), "main", options);
        assert_eq!(program.vulkan_extensions(), [c"VK_KHR_shader_non_semantic_info"]);
        let device = Device::new(&DeviceOptions::new().vulkan(version).debug_output()).unwrap();
        let mut resources = Resources::new().uniform("scale", &0.5f32).buffer("data", &[0u32]);
        device.dispatch(&program, &mut resources, [1; 3]).unwrap();
        assert_eq!(device.take_debug_output(), ["0.500000"]);
    }
}

#[test]
fn without_the_option_nothing_is_left() {
    assert_eq!(compile_named(&source(PRINTS), "main"), compile_named(&source(""), "main"));
}

const BEFORE: u32 = line!();
clsl::clsl! {
    #![debug]
    (define-shader marked (:compute :workgroup-size (1)) (&uniform (data :uint :storage :read-write))
      (debug-format "here")
      (atomic-incf data))
}

#[test]
fn inline_code_is_marked_with_the_lines_of_its_rust_file() {
    assert_eq!(line_of(&marked::PROGRAM, "OpAtomicIAdd").1, BEFORE + 5);
    assert!(line_of(&marked::PROGRAM, "OpAtomicIAdd").0.ends_with("debugging.rs"));
}

#[test]
fn marks_stand_where_they_may_among_branches_and_loops() {
    let workloads = [
        include_str!("../../../benches/workloads/pbr.clsl"),
        include_str!("../../../benches/workloads/scan.clsl"),
        include_str!("../../../benches/workloads/sdf.clsl"),
    ];
    for source in workloads {
        let mut library = Library::new();
        library.load("workload.clsl", source).unwrap();
        for name in library.programs() {
            let marked = library.compile(&name, Options::new(Target::Vulkan).debug(true)).unwrap();
            validate(&marked);
            validate_versions(&library, &name, Options::new(Target::Vulkan).debug(true));
            assert_eq!(marked.features(), compile_named(source, &name).features());
        }
    }
}
