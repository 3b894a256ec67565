//! Calls a shader function with Rust values.

use std::fmt;

use clsl_core::__private::eval::{CpuFunction, FUEL};
use clsl_core::Library;
use clsl_types::{Layout, Type, TypeKind};

use crate::pack::{self, Pack, Part, Unpack};
use crate::run::error::require;
use crate::run::resources::check_scene;
use crate::{RunError, Scene};

/// Generated structs, such as `Light`, have this layout.
const LAYOUT: Layout = Layout::Std430;

/// A function of `define-function`, ready to be called. Any number of threads may call it at once.
pub struct Function {
    code: CpuFunction,
    /// The value of each uniform that the function reads, as the evaluator's cells.
    uniforms: Vec<Option<Vec<u64>>>,
    /// The scene of each acceleration structure, with the same indexes as `uniforms`.
    scenes: Vec<Option<Scene>>,
    fuel: u64,
}

impl Function {
    /// Prepares the current definition of the function `name`.
    ///
    /// # Errors
    ///
    /// Fails if there is no such function, or if it needs something that only a program has: a buffer,
    /// a texture or a stage.
    pub fn new(library: &Library, name: &str) -> Result<Self, clsl_core::Error> {
        let code = library.cpu_function(name)?;
        let count = code.uniforms.len();
        Ok(Self { uniforms: vec![None; count], scenes: vec![None; count], code, fuel: FUEL })
    }

    /// Sets the maximum number of steps that one call may take. The default is 100 million.
    #[must_use]
    pub fn fuel(self, steps: u64) -> Self {
        Self { fuel: steps, ..self }
    }

    /// Sets a uniform of `define-uniform` that the function reads, overriding its `:value`.
    ///
    /// # Errors
    ///
    /// Fails if the function reads no such uniform, or if the value does not fit the uniform's type.
    pub fn uniform(mut self, name: &str, value: &dyn Pack) -> Result<Self, RunError> {
        let index = self.position(name)?;
        let ty = self.code.uniforms[index].ty.as_type();
        require!(!is_scene(ty), "`{name}` is an acceleration structure: give it with `scene`");
        self.uniforms[index] = Some(pack_cells(name, ty, value)?);
        Ok(self)
    }

    /// Supplies the scene for an `:acceleration-structure` of `define-uniform` that the function reads.
    ///
    /// # Errors
    ///
    /// Fails if the function reads no such structure, or if a device could not build `scene`.
    pub fn scene(mut self, name: &str, scene: Scene) -> Result<Self, RunError> {
        let index = self.position(name)?;
        let ty = self.code.uniforms[index].ty.as_type();
        require!(is_scene(ty), "`{name}` is a {ty}, which is no acceleration structure");
        check_scene(name, &scene)?;
        self.scenes[index] = Some(scene);
        Ok(self)
    }

    fn position(&self, name: &str) -> Result<usize, pack::Error> {
        let names = || self.code.uniforms.iter().map(|uniform| &*uniform.name);
        names().position(|own| own == name).ok_or_else(|| {
            pack::Error::unknown(&format!("`{}` reads no uniform", self.code.name), name, names())
        })
    }

    /// Calls the function. Multiple return values come back as a tuple. To pass or return a generated struct, wrap it
    /// in a [`Raw`](pack::Raw).
    ///
    /// # Errors
    ///
    /// If an argument or `T` does not fit, a uniform has no value, or the code does something
    /// undefined or runs out of fuel.
    pub fn call<T: Unpack>(&self, arguments: &[&dyn Pack]) -> Result<T, RunError> {
        let CpuFunction { name, parameters, uniforms, result, .. } = &self.code;
        let (wanted, given) = (parameters.len(), arguments.len());
        if wanted != given {
            let noun = if wanted == 1 { "argument" } else { "arguments" };
            let message = format!("`{name}` takes {wanted} {noun}, and has {given}");
            return Err(pack::Error::length(message).into());
        }
        for ((uniform, given), scene) in uniforms.iter().zip(&self.uniforms).zip(&self.scenes) {
            if is_scene(uniform.ty.as_type()) {
                require!(scene.is_some(), "`{name}` needs the scene `{}`", uniform.name);
            } else if given.is_none() && !uniform.has_default {
                let part = Part::new(uniform.ty.as_type(), LAYOUT);
                return Err(pack::Error::missing(part).in_slot(&uniform.name).into());
            }
        }
        let mut cells = Vec::new();
        for (parameter, argument) in parameters.iter().zip(arguments) {
            cells.extend(pack_cells(&parameter.name, parameter.ty.as_type(), *argument)?);
        }
        let cells = self.code.call(&cells, &self.uniforms, &self.scenes, self.fuel)?;
        Ok(pack::read(result.as_type(), LAYOUT, &bytes_of_cells(result.as_type(), LAYOUT, &cells))?)
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Function").field("name", &self.code.name).finish_non_exhaustive()
    }
}

fn is_scene(ty: Type<'_>) -> bool {
    matches!(ty.kind(), TypeKind::AccelerationStructure)
}

fn pack_cells(name: &str, ty: Type<'_>, value: &dyn Pack) -> Result<Vec<u64>, pack::Error> {
    let mut bytes = vec![0; ty.size(LAYOUT) as usize];
    pack::write(ty, LAYOUT, value, &mut bytes).map_err(|error| error.in_slot(name))?;
    Ok(cells_of_bytes(ty, LAYOUT, &bytes))
}

/// Converts a packed value to the evaluator's cells. `bytes` must hold the whole value.
pub fn cells_of_bytes(ty: Type<'_>, layout: Layout, bytes: &[u8]) -> Vec<u64> {
    let cell = |word: &[u8]| word.iter().rev().fold(0, |cell, byte| cell << 8 | u64::from(*byte));
    Part::new(ty, layout).cells(bytes.len()).into_iter().map(|range| cell(&bytes[range])).collect()
}

/// The packed form of a value, whose numbers are listed as [`clsl_types::Uniform::default_value`] lists them.
pub fn bytes_of_numbers(ty: Type<'_>, layout: Layout, numbers: &[f64]) -> Vec<u8> {
    let mut bytes = vec![0; ty.size(layout) as usize];
    Part::new(ty, layout).fill(&mut numbers.iter().copied(), &mut bytes);
    bytes
}

/// Converts the evaluator's cells to a packed value.
pub fn bytes_of_cells(ty: Type<'_>, layout: Layout, cells: &[u64]) -> Vec<u8> {
    let mut bytes = vec![0; ty.size(layout) as usize];
    for (range, cell) in Part::new(ty, layout).cells(bytes.len()).into_iter().zip(cells) {
        let width = range.len();
        bytes[range].copy_from_slice(&cell.to_le_bytes()[..width]);
    }
    bytes
}
