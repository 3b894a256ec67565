//! Runs a module on the CPU.

use clsl_base::{DiagnosticKind, Error, Fault, Span, words};
use clsl_ir::eval::{Bound, Executable, Fragment, Resources, Varyings};
use clsl_ir::ir::{Binding, Role, Slot};
use clsl_ir::types::{Layout, Scalar, Space, Type};
use clsl_types::Stage;

use super::{Module, Number};

/// The inputs or the outputs of a stage: the numbers at each slot, with a matrix column by column.
pub type Values = Vec<(Slot, Vec<Number>)>;

/// The largest size, in bytes, of the arguments or the result of [`Module::call`].
const LARGEST: u64 = 1 << 24;

impl Module {
    fn executable(&self) -> Result<Executable, Error> {
        self.verify()?;
        Executable::new(self.inner.clone()).map_err(|fault| self.error(fault))
    }

    fn misuse(&self, message: String, help: Option<String>) -> Error {
        self.error(Fault::new(Span::default(), message).kind(DiagnosticKind::Ir).maybe_help(help))
    }

    /// Binds the bytes of uniform blocks, storage buffers and push constants, by their globals' names.
    fn resources<'a>(&self, buffers: &'a mut [(&str, &mut [u8])]) -> Result<Resources<'a>, Error> {
        let known = || {
            self.inner.globals.iter().filter_map(|(_, global)| {
                let name = self.inner.names.name(global.name);
                match global.role {
                    Role::Uniform(at) | Role::Storage(at, _) => Some((name, at)),
                    Role::Push => Some((name, Binding::PUSH)),
                    _ => None,
                }
            })
        };
        let mut resources = Resources::default();
        for (name, bytes) in buffers {
            let (_, binding) = known().find(|(own, _)| own == name).ok_or_else(|| {
                self.misuse(
                    format!("no buffer is named `{name}`"),
                    words::suggest(name, known().map(|(own, _)| own)),
                )
            })?;
            resources.bound.push((binding, Bound::BytesMut(bytes)));
        }
        Ok(resources)
    }

    /// Runs a compute stage, with `groups` workgroups on each axis. `buffers` holds the bytes of its uniform blocks
    /// and storage buffers, by the names of their globals.
    ///
    /// # Errors
    ///
    /// As [`Self::verify`]. It also fails if a buffer is unknown, missing or too short, if an operation's result is
    /// undefined, or if a loop does not end.
    pub fn dispatch(
        &self,
        groups: [u32; 3],
        buffers: &mut [(&str, &mut [u8])],
    ) -> Result<(), Error> {
        let executable = self.executable()?;
        if self.stage() != Stage::Compute {
            return Err(self.misuse(format!("a {} stage cannot be dispatched", self.stage()), None));
        }
        executable
            .dispatch(groups, &mut self.resources(buffers)?)
            .map_err(|fault| self.error(fault))
    }

    /// Runs a vertex or a tessellation evaluation stage once, or a control stage for one patch, and gives
    /// its outputs.
    ///
    /// # Errors
    ///
    /// As [`Self::dispatch`], and if an input is missing or does not fit.
    pub fn invoke(
        &self,
        inputs: &Values,
        buffers: &mut [(&str, &mut [u8])],
    ) -> Result<Values, Error> {
        let executable = self.executable()?;
        let outputs = executable.invoke(&self.inputs(inputs)?, &mut self.resources(buffers)?);
        Ok(self.outputs(&outputs.map_err(|fault| self.error(fault))?))
    }

    /// Runs a fragment stage on a quad of 2 by 2 pixels. Returns the outputs of each fragment that is not discarded.
    ///
    /// # Errors
    ///
    /// As [`Self::invoke`].
    pub fn shade(
        &self,
        quad: &[Values; 4],
        buffers: &mut [(&str, &mut [u8])],
    ) -> Result<[Option<Values>; 4], Error> {
        let executable = self.executable()?;
        let mut fragments = <[Fragment; 4]>::default();
        for (fragment, inputs) in fragments.iter_mut().zip(quad) {
            fragment.inputs = self.inputs(inputs)?;
        }
        let outputs = executable.shade(&fragments, &mut self.resources(buffers)?);
        let outputs = outputs.map_err(|fault| self.error(fault))?;
        Ok(outputs.map(|kept| kept.map(|outputs| self.outputs(&outputs))))
    }

    /// The scalar type of what the input or the output at `slot` holds.
    fn scalar_at(&self, space: Space, slot: Slot) -> Option<Scalar> {
        let (_, global) = self.inner.globals.iter().find(|(_, global)| {
            global.space() == space
                && matches!(global.role, Role::Input(at) | Role::Output(at) if at.slot == slot)
        })?;
        std::iter::successors(Some(global.ty), |ty| self.inner.types.part(*ty, 0))
            .find_map(Type::scalar)
    }

    fn inputs(&self, values: &Values) -> Result<Varyings, Error> {
        let mut inputs = Varyings::default();
        for (slot, numbers) in values {
            // A stage need not take all that the stage before it gives.
            let Some(scalar) = self.scalar_at(Space::Input, *slot) else { continue };
            let cells = numbers.iter().map(|number| Ok(scalar.float(self.cell(*number, scalar)?)));
            inputs = inputs.with(*slot, &cells.collect::<Result<Vec<_>, Error>>()?);
        }
        Ok(inputs)
    }

    fn outputs(&self, outputs: &Varyings) -> Values {
        let exact = |(slot, numbers): (Slot, &[f64])| {
            let scalar = self.scalar_at(Space::Output, slot)?;
            let exact = |number: &f64| Number::of_bits(scalar, scalar.round(*number));
            Some((slot, numbers.iter().map(exact).collect()))
        };
        outputs.iter().filter_map(exact).collect()
    }

    fn cell(&self, number: Number, scalar: Scalar) -> Result<u64, Error> {
        let ty = Type::of(scalar);
        number
            .to_bits(scalar)
            .ok_or_else(|| self.misuse(format!("`{ty:?}` cannot hold {number}"), None))
    }

    /// Calls the function `name`. `arguments` are the numbers of all its parameters in order, and the
    /// result is those of its value. A matrix goes column by column.
    ///
    /// # Errors
    ///
    /// As [`Self::dispatch`], and if the function takes a pointer, or the numbers do not fit.
    pub fn call(&self, name: &str, arguments: &[Number]) -> Result<Vec<Number>, Error> {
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
        let cells = taken.iter().zip(arguments).map(|(scalar, number)| self.cell(*number, *scalar));
        let cells = cells.collect::<Result<Vec<_>, _>>()?;
        let cells = executable
            .call(id, &cells, &mut Resources::default())
            .map_err(|fault| self.error(fault))?;
        Ok(given.iter().zip(cells).map(|(scalar, cell)| Number::of_bits(*scalar, cell)).collect())
    }

    fn scalars(&self, ty: Type) -> Option<Vec<Scalar>> {
        let types = &self.inner.types;
        if ty.space().is_some() || ty != Type::VOID && types.size(ty, Layout::Std430) > LARGEST {
            return None;
        }
        if let Some(scalar) = ty.scalar() {
            return Some(vec![scalar; (ty.rows() * ty.columns()) as usize]);
        }
        let parts = (0..types.default_count(ty).unwrap_or(0))
            .map(|index| self.scalars(types.part(ty, index)?));
        Some(parts.collect::<Option<Vec<_>>>()?.concat())
    }
}
