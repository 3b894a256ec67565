//! Puts a module through Khronos's validator, which must be on the path.

use spirv_tools::val::Validator;
use spirv_tools::val::tool::ToolValidator;
use spirv_tools::{SpirvResult, TargetEnv};

use crate::backend::Error;

pub(crate) fn validate(words: &[u32]) -> Result<(), Error> {
    ToolValidator::with_env(TargetEnv::Vulkan_1_4).validate(words, None).map_err(
        |error| match error.inner {
            SpirvResult::Unsupported => Error::Unsupported {
                help: None,
                message: format!(
                    "the feature `validate` needs `spirv-val`, of SPIRV-Tools, on the path: {error}"
                ),
                span: None,
            },
            _ => Error::Internal(format!("spirv-val says: {error}")),
        },
    )
}
