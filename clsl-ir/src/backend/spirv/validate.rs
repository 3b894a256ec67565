//! Runs Khronos's validator on a module. The validator must be on the `PATH`.

use clsl_spirv::Version;
use clsl_types::Feature;
use spirv_tools::val::tool::ToolValidator;
use spirv_tools::val::{Validator, ValidatorOptions};
use spirv_tools::{SpirvResult, TargetEnv};

use crate::backend::{Code, Error};

#[expect(clippy::wildcard_enum_match_arm, reason = "one result means that the tool is missing")]
pub fn validate(code: &Code, version: Version) -> Result<(), Error> {
    let environment = match version {
        _ if version <= Version::new(1, 3) => TargetEnv::Vulkan_1_1,
        _ if version <= Version::new(1, 5) => TargetEnv::Vulkan_1_2,
        _ => TargetEnv::Vulkan_1_4,
    };
    let scalar_block_layout = code.features.contains(&Feature::ScalarBlockLayout);
    let options = ValidatorOptions { scalar_block_layout, ..Default::default() };
    ToolValidator::with_env(environment).validate(&code.words, Some(options)).map_err(|error| {
        match error.inner {
            SpirvResult::Unsupported => Error::Unsupported {
                help: None,
                message: format!(
                    "the feature `validate` needs `spirv-val`, of SPIRV-Tools, on the path: {error}"
                ),
                span: None,
            },
            _ => Error::Internal(format!("spirv-val says: {error}")),
        }
    })
}
