//! Runs one shader function, with values that are given as cells.

use clsl_base::{Error, Id, Sources};
use clsl_types::OwnedType;

use super::{Executable, Resources};
use crate::ir::{Function, Global};

/// A function that is ready to run on the CPU. Any number of threads may run it at once.
pub struct CpuFunction {
    /// Its name.
    pub name: String,
    /// Its parameters.
    pub parameters: Vec<Variable>,
    /// The uniforms that it reads.
    pub uniforms: Vec<Variable>,
    /// The type of the function's result. Multiple return values form a struct.
    pub result: OwnedType,
    pub executable: Executable,
    pub function: Id<Function>,
    /// The global of each uniform, or `None` if only dead code reads the uniform.
    pub globals: Vec<Option<Id<Global>>>,
    pub sources: Sources,
}

/// A parameter or a uniform.
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: OwnedType,
    /// Whether it has a default `:value`.
    pub has_default: bool,
}

impl CpuFunction {
    /// Calls the function, and returns the cells of its results. A uniform that is given as `None` has its default
    /// `:value`. `scenes` has the same indexes as `uniforms`.
    pub fn call(
        &self,
        arguments: &[u64],
        uniforms: &[Option<Vec<u64>>],
        scenes: &[Option<super::Scene>],
        fuel: u64,
    ) -> Result<Vec<u64>, Error> {
        let given = self.globals.iter().zip(uniforms);
        let given: Vec<_> =
            given.filter_map(|(global, cells)| global.zip(cells.as_deref())).collect();
        let mut bound = Vec::new();
        for (global, scene) in self.globals.iter().zip(scenes) {
            if let (Some(global), Some(scene)) = (global, scene)
                && let crate::ir::Role::Handle(binding, _) =
                    self.executable.module.globals[*global].role
            {
                bound.push((binding, super::Bound::Scene(scene)));
            }
        }
        (self.executable)
            .call_with(self.function, arguments, &given, &mut Resources { bound, fuel })
            .map_err(|fault| Error::new(vec![fault.locate(&self.sources)]))
    }
}
