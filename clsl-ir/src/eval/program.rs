//! Runs the stages of a program, with resources that are given by name.

use clsl_base::{Error, Fault, Sources, Span, words};
use clsl_types::{ImageFormat, Program, Stage};

use super::{Bound, Evaluated, Executable, FUEL, Fragment, Mesh, Resources, Varyings};
use crate::ir::{Binding, Module};

/// A program that is ready to run on the CPU. Any number of threads may run it at once.
pub struct CpuProgram {
    reflection: Program,
    stages: Vec<Executable>,
    sources: Sources,
}

/// What a [`CpuProgram`]'s blocks and resources are bound to.
pub struct Bindings<'a> {
    reflection: &'a Program,
    resources: Resources<'a>,
}

impl<'a> Bindings<'a> {
    /// Binds a group's uniform block, laid out by std140. A group is named without its colon.
    pub fn block(&mut self, group: &str, bytes: &'a [u8]) -> Result<&mut Self, Error> {
        let names = self.reflection.blocks().map(|block| block.group().name());
        let block = self
            .reflection
            .block(group)
            .ok_or_else(|| self.unknown("uniform block", group, names))?;
        Ok(self.bind_block(block.binding(), bytes))
    }

    /// Binds the block at `binding`, or the push constants if `binding` is `None`.
    pub fn bind_block(
        &mut self,
        binding: Option<clsl_types::Binding>,
        bytes: &'a [u8],
    ) -> &mut Self {
        match binding {
            Some(binding) => return self.bind(binding, Bound::Bytes(bytes)),
            None => self.resources.bound.push((Binding::PUSH, Bound::Bytes(bytes))),
        }
        self
    }

    /// Binds the memory that addresses point into. Its first byte has the address `FIRST_ADDRESS`.
    pub fn bind_memory(&mut self, bytes: Bound<'a>) -> &mut Self {
        self.resources.bound.push((Binding::MEMORY, bytes));
        self
    }

    /// Binds a storage buffer, a texture or a storage image.
    pub fn resource(&mut self, name: &str, bound: Bound<'a>) -> Result<&mut Self, Error> {
        let found = self.reflection.resource(name).map(|resource| resource.binding());
        let names = self.reflection.resources().map(|resource| resource.name());
        let binding = found.ok_or_else(|| self.unknown("resource", name, names))?;
        Ok(self.bind(binding, bound))
    }

    /// Binds whatever the program has at a binding.
    pub fn bind(&mut self, binding: clsl_types::Binding, bound: Bound<'a>) -> &mut Self {
        let binding = Binding { group: binding.group(), number: binding.number() };
        self.resources.bound.retain(|(other, _)| *other != binding);
        self.resources.bound.push((binding, bound));
        self
    }

    /// Sets the maximum number of steps for one workgroup, quad, vertex or primitive. The default is [`FUEL`].
    pub fn fuel(&mut self, steps: u64) -> &mut Self {
        self.resources.fuel = steps;
        self
    }

    fn unknown(&self, what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
        let message = format!("`{}` has no {what} named `{name}`", self.reflection.name());
        let fault = Fault::new(Span::default(), message).maybe_help(words::suggest(name, known));
        Error::new(vec![fault.locate(&Sources::default())])
    }
}

impl CpuProgram {
    pub fn new(
        reflection: Program,
        modules: impl IntoIterator<Item = Module>,
        sources: &Sources,
    ) -> Evaluated<Self> {
        let prepare = |module: Module| {
            let (entry, executable) = (module.entry, Executable::new(module)?);
            Ok(match entry {
                Some(entry) => executable
                    .rooted(entry.function, reflection.shader_name(entry.execution.stage())),
                None => executable,
            })
        };
        let stages = modules.into_iter().map(prepare).collect::<Evaluated<_>>()?;
        Ok(Self { reflection, stages, sources: sources.clone() })
    }

    /// The same program, with `bits` as the values of its specialization constants, in order.
    pub fn specialized(&self, bits: &[u64]) -> Result<Self, Error> {
        let ids = self.reflection.specializations().map(|one| one.id());
        let by_id: clsl_base::FastMap<_, _> = ids.zip(bits.iter().copied()).collect();
        let specialize = |stage: &Executable| {
            let mut module = stage.module.clone();
            module.types.specialize(&|id| by_id.get(&id).copied());
            for index in 0..module.globals.len() {
                let global = &mut module.globals[clsl_base::Id::new(index)];
                if let crate::ir::Role::Specialization { id, default } = &mut global.role
                    && let Some(bits) = by_id.get(id)
                {
                    *default = module.constants.scalar(global.ty, *bits);
                }
            }
            module
        };
        Self::new(self.reflection.clone(), self.stages.iter().map(specialize), &self.sources)
            .map_err(|fault| Error::new(vec![fault.locate(&self.sources)]))
    }

    /// The program's interface.
    pub fn reflection(&self) -> &Program {
        &self.reflection
    }

    /// Bindings with nothing bound yet. A stage needs only what it uses.
    pub fn bindings(&self) -> Bindings<'_> {
        Bindings {
            reflection: &self.reflection,
            resources: Resources { bound: Vec::new(), fuel: FUEL },
        }
    }

    fn stage(&self, stage: Stage) -> Option<&Executable> {
        let is_wanted = |found: &&Executable| {
            found.module.entry.is_some_and(|entry| entry.execution.stage() == stage)
        };
        self.stages.iter().find(is_wanted)
    }

    fn run<T>(
        &self,
        stage: Stage,
        work: impl FnOnce(&Executable) -> Evaluated<T>,
    ) -> Result<T, Error> {
        let missing = || {
            Fault::new(
                Span::default(),
                format!("`{}` has no {stage} stage", self.reflection.name()),
            )
        };
        let result = self.stage(stage).ok_or_else(missing).and_then(work);
        result.map_err(|fault| Error::new(vec![fault.locate(&self.sources)]))
    }

    /// Runs `groups` workgroups of the compute stage.
    pub fn dispatch(&self, groups: [u32; 3], bindings: &mut Bindings) -> Result<(), Error> {
        self.run(Stage::Compute, |stage| stage.dispatch(groups, &mut bindings.resources))
    }

    /// Runs the vertex or the tessellation evaluation stage once, or the control stage for a patch.
    pub fn invoke(
        &self,
        stage: Stage,
        inputs: &Varyings,
        bindings: &mut Bindings,
    ) -> Result<Varyings, Error> {
        self.run(stage, |stage| stage.invoke(inputs, &mut bindings.resources))
    }

    /// Runs the geometry stage for one primitive, and gives its strips of vertices.
    pub fn emit(
        &self,
        inputs: &Varyings,
        bindings: &mut Bindings,
    ) -> Result<Vec<Vec<Varyings>>, Error> {
        self.run(Stage::Geometry, |stage| stage.emit(inputs, &mut bindings.resources))
    }

    /// Runs `groups` workgroups of the task stage, or of the mesh stage if there is none. Returns the meshes in order.
    pub fn meshes(&self, groups: [u32; 3], bindings: &mut Bindings) -> Result<Vec<Mesh>, Error> {
        let task = self.stage(Stage::Task);
        self.run(Stage::Mesh, |stage| stage.meshes(task, groups, &mut bindings.resources))
    }

    /// Shades the rows `top` and `top + 1` of a picture of `size` into `band`, which holds those of the two that exist.
    pub fn paint(
        &self,
        size: [u32; 2],
        top: u32,
        format: ImageFormat,
        band: &mut [u8],
        bindings: &mut Bindings,
    ) -> Result<(), Error> {
        self.run(Stage::Fragment, |stage| {
            stage.paint(size, top, format, band, &mut bindings.resources)
        })
    }

    /// Shades a quad of 2x2 pixels. A pixel that is a helper, or is discarded, has no outputs.
    pub fn shade(
        &self,
        quad: &[Fragment; 4],
        bindings: &mut Bindings,
    ) -> Result<[Option<Varyings>; 4], Error> {
        self.run(Stage::Fragment, |stage| stage.shade(quad, &mut bindings.resources))
    }
}
