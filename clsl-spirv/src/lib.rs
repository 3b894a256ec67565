//! Builds, reads and disassembles SPIR-V. It knows no shading language.
//!
//! | Part | Feature | Job |
//! |---|---|---|
//! | [`Builder`] | | checks instructions, and lays them out as a module |
//! | [`grammar`] | | what each instruction and enumerant takes and needs |
//! | [`spirv`] | | the opcodes and enumerants as Rust types |
//! | `read::Module` | `read` | decodes a module, which can be emitted again |
//! | `read::Module::disassemble` | `disassemble` | prints what `spirv-dis` prints |
//! | `TryFrom` both ways | `rspirv-0_13` | converts `read::Module` and rspirv's module |
//!
//! A compute shader that does nothing:
//!
//! ```
//! use clsl_spirv::spirv::{AddressingModel, ExecutionMode, ExecutionModel, MemoryModel};
//! use clsl_spirv::spirv::{Capability, FunctionControl, Op};
//! use clsl_spirv::{Builder, Operand::{Id, Literal}, Version};
//!
//! let mut module = Builder::new(Version::new(1, 6));
//! let void = module.void_type();
//! let signature = module.function_type(void, &[]);
//! let (main, block) = (module.new_id(), module.new_id());
//! module.emit(Op::Function, &[Id(void), Id(main), FunctionControl::NONE.into(), Id(signature)])?;
//! module.emit(Op::Label, &[Id(block)])?;
//! module.emit(Op::Return, &[])?;
//! module.emit(Op::FunctionEnd, &[])?;
//! module.emit(Op::EntryPoint, &[ExecutionModel::GLCompute.into(), Id(main), "main".into()])?;
//! let size = ExecutionMode::LocalSize.into();
//! module.emit(Op::ExecutionMode, &[Id(main), size, Literal(64), Literal(1), Literal(1)])?;
//! module.emit(Op::MemoryModel, &[AddressingModel::Logical.into(), MemoryModel::GLSL450.into()])?;
//! module.declare_requirements(&[Capability::Shader])?;
//! assert_eq!(module.finish()?.len(), 35);
//! # Ok::<(), clsl_spirv::Error>(())
//! ```

mod builder;
#[cfg(feature = "disassemble")]
mod disassemble;
mod error;
pub mod grammar;
mod operand;
#[cfg(feature = "read")]
pub mod read;
#[cfg(feature = "rspirv-0_13")]
mod rspirv_0_13;
pub mod spirv;
mod walk;

pub use builder::{Builder, Requirement};
pub use error::Error;
pub use grammar::Version;
pub use operand::Operand;

/// The number that names a type, a value, a block or a function. No id is 0.
pub type Id = u32;
