//! The harness fails what it should, so that a test that passes means something.

use clsl::{__private, Stage};
use clsl_runtime::vulkan::{Error, Resources};
use clsl_tests::{assert_close, compile, device, glsl_twin, validate};

const COUNTER: &str = "(define-shader counter (:compute :workgroup-size (1))
                           (&uniform (total :uint :storage :read-write))
                         (incf total))";

#[test]
#[should_panic(expected = "is invalid: spirv-val")]
fn an_invalid_module_fails() {
    let mut parts = __private::parts_of(&compile(COUNTER)).clone();
    // The last instruction ends a function.
    parts.shaders.to_mut()[0].spirv.to_mut().pop();
    validate(&__private::program(parts));
}

#[test]
fn a_message_of_the_validation_layer_fails() {
    let elsewhere = "#version 460
        layout(local_size_x = 1) in;
        layout(set = 1, binding = 7) buffer Total { uint total; };
        void main() { total++; }";
    let program = glsl_twin(&compile(COUNTER), &[(Stage::Compute, elsewhere)]);
    let result =
        device().dispatch(&program, &mut Resources::new().buffer("total", &[0u32]), [1; 3]);
    let Err(Error::Validation(messages)) = result else { panic!("{result:?}") };
    assert!(messages[0].starts_with("VUID-VkComputePipelineCreateInfo-layout"), "{messages:?}");
}

#[test]
#[should_panic(expected = "is not within")]
fn a_nan_is_not_close() {
    assert_close(&[f32::NAN], &[0.0], 1.0);
}

#[test]
fn a_text_that_is_not_valid_is_noticed() {
    use clsl::{Stage, Target};
    let glsl = "#version 450\nvoid main() { int whole = VALUE; }";
    let wgsl = "@fragment fn main() { var whole = 0i; whole = VALUE; }";
    for (target, text) in [(Target::OpenGl, glsl), (Target::WebGpu, wgsl)] {
        let verdict = |value| {
            clsl_tests::source_verdict(target, Stage::Fragment, &text.replace("VALUE", value), &[])
        };
        assert!(verdict("1").is_ok() && verdict("1.5f").is_err(), "{target}: {:?}", verdict("1"));
    }
}

#[test]
#[should_panic(expected = "spirv-val, for vulkan1.1")]
fn a_module_that_is_too_new_for_its_version_fails() {
    let mut parts = __private::parts_of(&compile(COUNTER)).clone();
    parts.vulkan = Some(clsl::VulkanVersion::V1_1);
    validate(&__private::program(parts));
}

#[test]
fn a_refusal_must_be_named_and_deserved() {
    use clsl::Target;
    let library = |ty: &str| {
        let mut library = clsl_runtime::Library::new();
        library.load("counter.clsl", &COUNTER.replace(":uint", ty)).unwrap();
        library
    };
    let error = library(":double").compile("counter", Target::WebGpu).unwrap_err();
    let verdict = |target, ty| clsl_tests::refusal_verdict(target, &error, &library(ty), "counter");
    assert_eq!(verdict(Target::WebGpu, ":double"), Ok(()));
    assert!(verdict(Target::WebGpu, ":float").unwrap_err().contains("refuses too much"));
    assert!(verdict(Target::OpenGl, ":double").unwrap_err().contains("no such refusal"));
}
