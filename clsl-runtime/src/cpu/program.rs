//! Dispatches a compute program, or shades a picture.

use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::{fmt, thread};

use clsl_core::__private::eval::{Bindings, CpuProgram, FUEL};
use clsl_core::Library;
use clsl_types::{ImageFormat, Stage, Stages};

use super::Mesh;
use super::bind::{Loaded, check_size};
use crate::run::error::require;
use crate::{Resources, RunError, Texture};

/// A program that is ready to run on the CPU. Any number of threads may run it at once.
pub struct Program {
    code: CpuProgram,
    fuel: u64,
}

/// The picture that [`Program::shade`] is to make.
#[derive(Clone, Copy)]
#[must_use]
pub struct Picture<'a> {
    size: [u32; 2],
    format: ImageFormat,
    progress: &'a (dyn Fn(u32) + Sync),
}

impl<'a> Picture<'a> {
    /// An `Rgba8Unorm` picture of this size.
    pub fn new(width: u32, height: u32) -> Self {
        Self { size: [width, height], format: ImageFormat::Rgba8Unorm, progress: &|_| {} }
    }

    /// Sets the format of its texels.
    pub fn format(self, format: ImageFormat) -> Self {
        Self { format, ..self }
    }

    /// Calls `report` with the number of finished rows whenever that number grows, from one thread at a time.
    pub fn progress(self, report: &'a (dyn Fn(u32) + Sync)) -> Self {
        Self { progress: report, ..self }
    }
}

impl Program {
    /// Prepares the current definition of the program or the shader called `name`.
    ///
    /// # Errors
    ///
    /// As [`Library::compile`].
    pub fn new(library: &Library, name: &str) -> Result<Self, clsl_core::Error> {
        Ok(Self { code: library.cpu_program(name)?, fuel: FUEL })
    }

    /// Sets the maximum number of steps that one workgroup, or one quad of four pixels, may take. The
    /// default is 100 million.
    #[must_use]
    pub fn fuel(self, steps: u64) -> Self {
        Self { fuel: steps, ..self }
    }

    /// The same program, compiled for Vulkan.
    pub fn compiled(&self) -> &clsl_types::Program {
        self.code.reflection()
    }

    fn load(&self, stage: Stage, resources: &Resources) -> Result<Loaded<'_>, RunError> {
        let program = self.compiled();
        require!(program.stages().contains(stage), "`{}` has no {stage} shader", program.name());
        // A mesh stage runs together with its task stage.
        let stages = Stages::from(stage);
        Loaded::new(
            program,
            if stage == Stage::Mesh { stages.with(Stage::Task) } else { stages },
            resources,
        )
    }

    /// The code, specialized with the values in `resources`. It is `None` if the program has no
    /// specialization constants.
    fn specialized(&self, resources: &Resources) -> Result<Option<CpuProgram>, RunError> {
        let bits = resources.specialized_bits(self.compiled())?;
        Ok((!bits.is_empty()).then(|| self.code.specialized(&bits)).transpose()?)
    }

    /// Runs `workgroups` of a compute program, one after another, and leaves what it wrote in
    /// `resources`.
    ///
    /// # Errors
    ///
    /// If a resource is missing or does not fit, or the code does something undefined or runs out
    /// of fuel. `resources` then stays as it was.
    pub fn dispatch(
        &self,
        resources: &mut Resources,
        workgroups: [u32; 3],
    ) -> Result<(), RunError> {
        let mut loaded = self.load(Stage::Compute, resources)?;
        let specialized = self.specialized(resources)?;
        let code = specialized.as_ref().unwrap_or(&self.code);
        code.dispatch(workgroups, loaded.exclusive(code).fuel(self.fuel))?;
        loaded.store(resources);
        Ok(())
    }

    /// Runs `workgroups` of the task shader, or of the mesh shader if there is no task shader. Returns
    /// the meshes in the order that they would be drawn, and leaves what the shaders wrote in
    /// `resources`. The fragment shader does not run.
    ///
    /// # Errors
    ///
    /// As [`Self::dispatch`].
    pub fn meshes(
        &self,
        resources: &mut Resources,
        workgroups: [u32; 3],
    ) -> Result<Vec<Mesh>, RunError> {
        let mut loaded = self.load(Stage::Mesh, resources)?;
        let specialized = self.specialized(resources)?;
        let code = specialized.as_ref().unwrap_or(&self.code);
        let meshes = code.meshes(workgroups, loaded.exclusive(code).fuel(self.fuel))?;
        loaded.store(resources);
        Ok(meshes.iter().map(Mesh::new).collect())
    }

    /// Runs the fragment shader for each pixel, and returns a picture of its first output, top row first. No other
    /// stage runs. The shader may have one input, a `:vec2`, which goes from 0 at the top left to 1 at the bottom
    /// right. A pixel that is discarded, or whose sample mask is clear, stays zero.
    ///
    /// Shading uses every core, unless the shader may write to a buffer or an image.
    ///
    /// # Errors
    ///
    /// As [`Self::dispatch`], and if the shader has other inputs or its value does not fit the format.
    pub fn shade(
        &self,
        resources: &mut Resources,
        picture: &Picture<'_>,
    ) -> Result<Texture, RunError> {
        resources.check_subpass_inputs(self.compiled(), picture.size)?;
        let mut loaded = self.load(Stage::Fragment, resources)?;
        let specialized = self.specialized(resources)?;
        let code = specialized.as_ref().unwrap_or(&self.code);
        let Picture { size: [width, height], format, progress } = *picture;
        let texture = Texture::new(format, [width, height, 1]);
        check_size("the picture", &texture)?;
        let mut bytes = vec![0; texture.byte_count()];
        let row = bytes.len() / height as usize;
        let bands = Mutex::new((0..).step_by(2).zip(bytes.chunks_mut(2 * row)));
        let (finished, failed) = (Mutex::new(0), AtomicBool::new(false));
        let work = |mut bindings: Bindings<'_>| {
            bindings.fuel(self.fuel);
            while !failed.load(Ordering::Relaxed) {
                let next = bands.lock().unwrap_or_else(PoisonError::into_inner).next();
                let Some((top, band)) = next else { break };
                if let Err(error) = code.paint(picture.size, top, format, band, &mut bindings) {
                    failed.store(true, Ordering::Relaxed);
                    return Some((top, error));
                }
                let mut finished = finished.lock().unwrap_or_else(PoisonError::into_inner);
                *finished += (band.len() / row) as u32;
                progress(*finished);
            }
            None
        };
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let failure = match loaded.shared(code) {
            Some(own) => thread::scope(|scope| {
                let others = (1..cores).filter_map(|_| {
                    let bindings = loaded.shared(code)?;
                    thread::Builder::new().spawn_scoped(scope, || work(bindings)).ok()
                });
                let others: Vec<_> = others.collect();
                let failures =
                    work(own).into_iter().chain(others.into_iter().filter_map(|other| {
                        other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                    }));
                // Bands are taken in order, so the topmost failure is the same for any number of cores.
                failures.min_by_key(|(top, _)| *top)
            }),
            None => work(loaded.exclusive(code)),
        };
        if let Some((_, error)) = failure {
            return Err(error.into());
        }
        loaded.store(resources);
        Ok(Texture { bytes: Some(bytes), ..texture })
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.compiled().fmt(formatter)
    }
}
