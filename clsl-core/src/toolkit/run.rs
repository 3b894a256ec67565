//! Runs a module on the CPU.

use clsl_base::{DiagnosticKind, Error, Fault, Span, words};
use clsl_ir::eval::{Bound, Executable, Resources};
use clsl_ir::ir::Role;
use clsl_ir::types::{Layout, Scalar, Type};
use clsl_types::Stage;

use super::Module;

/// The most bytes that [`Module::call`] takes or gives as numbers.
const LARGEST: u64 = 1 << 24;

impl Module {
    fn executable(&self) -> Result<Executable, Error> {
        self.verify()?;
        Executable::new(self.inner.clone()).map_err(|fault| self.error(fault))
    }

    fn misuse(&self, message: String, help: Option<String>) -> Error {
        self.error(Fault::new(Span::default(), message).kind(DiagnosticKind::Ir).maybe_help(help))
    }

    /// Runs so many workgroups of a compute stage. `buffers` are the bytes of its uniform blocks and
    /// storage buffers, by their globals' names.
    ///
    /// # Errors
    ///
    /// As [`Self::verify`]; and if a buffer is unknown, missing or short, an operation's result is
    /// undefined, or a loop does not end.
    pub fn dispatch(
        &self,
        groups: [u32; 3],
        buffers: &mut [(&str, &mut [u8])],
    ) -> Result<(), Error> {
        let (executable, mut resources) = (self.executable()?, Resources::default());
        if self.stage() != Stage::Compute {
            return Err(self.misuse(format!("a {} stage cannot be dispatched", self.stage()), None));
        }
        let known = || {
            self.inner.globals.iter().filter_map(|(_, global)| match global.role {
                Role::Uniform(at) | Role::Storage(at, _) => {
                    Some((self.inner.names.name(global.name), at))
                }
                Role::Push => {
                    Some((self.inner.names.name(global.name), clsl_ir::ir::Binding::PUSH))
                }
                _ => None,
            })
        };
        for (name, bytes) in buffers {
            let (_, binding) = known().find(|(own, _)| own == name).ok_or_else(|| {
                self.misuse(
                    format!("no buffer is named `{name}`"),
                    words::suggest(name, known().map(|(own, _)| own)),
                )
            })?;
            resources.bound.push((binding, Bound::BytesMut(bytes)));
        }
        executable.dispatch(groups, &mut resources).map_err(|fault| self.error(fault))
    }

    /// Calls the function `name`. `arguments` are the numbers of all its parameters in order, and the
    /// result is those of its value. A `:bool` is 0 or 1, and a matrix goes column by column.
    ///
    /// # Errors
    ///
    /// As [`Self::dispatch`], and if the function takes a pointer or another count of numbers.
    pub fn call(&self, name: &str, arguments: &[f64]) -> Result<Vec<f64>, Error> {
        let (executable, module) = (self.executable()?, &self.inner);
        let names =
            || module.functions.iter().map(|(_, function)| module.names.name(function.name));
        let found = module.functions.iter().zip(names()).find(|(_, own)| *own == name);
        let ((id, function), _) = found.ok_or_else(|| {
            self.misuse(format!("no function is named `{name}`"), words::suggest(name, names()))
        })?;
        let taken = function.parameters.iter().map(|parameter| self.scalars(parameter.ty));
        let (Some(taken), Some(given)) =
            (taken.collect::<Option<Vec<_>>>(), self.scalars(function.result))
        else {
            return Err(
                self.misuse(format!("`{name}` takes a pointer, or too large a value"), None)
            );
        };
        let taken = taken.concat();
        if taken.len() != arguments.len() {
            return Err(self.misuse(
                format!("`{name}` takes {} numbers, and is given {}", taken.len(), arguments.len()),
                None,
            ));
        }
        let cells: Vec<_> =
            taken.iter().zip(arguments).map(|(scalar, number)| scalar.round(*number)).collect();
        let cells = executable
            .call(id, &cells, &mut Resources::default())
            .map_err(|fault| self.error(fault))?;
        Ok(given.iter().zip(cells).map(|(scalar, cell)| scalar.float(cell)).collect())
    }

    fn scalars(&self, ty: Type) -> Option<Vec<Scalar>> {
        let types = &self.inner.types;
        if ty.space().is_some() || ty != Type::VOID && types.size(ty, Layout::Std430) > LARGEST {
            return None;
        }
        if let Some(scalar) = ty.scalar() {
            return Some(vec![scalar; (ty.rows() * ty.columns()) as usize]);
        }
        let parts = (0..types.part_count(ty).unwrap_or(0))
            .map(|index| self.scalars(types.part(ty, index)?));
        Some(parts.collect::<Option<Vec<_>>>()?.concat())
    }
}
