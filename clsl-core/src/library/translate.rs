//! Links and prints the variants of one program, and does no work twice for those that share a shader.

use std::ops::Range;

use clsl_base::{Error, FastMap, Id, sort_by_rank};
use clsl_ir::backend::{self, Translation};
use clsl_ir::ir::{Binding, Global, Module};
use clsl_types::__private::{ProgramParts, TypeRef, into_parts, program};
use clsl_types::{Feature, Program, Stage, Target};

use super::Library;
use crate::check::Shader;
use crate::link::{self, Plan};

/// A cache key with everything that the code of some stages depends on: their shaders, and the outputs of the last
/// one that the next stage does not take.
type Key = (Vec<Id<Shader>>, Vec<Id<Global>>);

pub(super) struct Translator<'a> {
    library: &'a Library,
    options: backend::Options<'a>,
    /// Whether several variants will be translated, so that results are worth caching.
    keeps: bool,
    /// The module of each shader, before the target's transforms.
    modules: FastMap<Key, Module>,
    /// The code of shaders that were printed together.
    printed: FastMap<Key, Translation>,
}

impl<'a> Translator<'a> {
    pub fn new(library: &'a Library, options: backend::Options<'a>, keeps: bool) -> Self {
        Self { library, options, keeps, modules: FastMap::default(), printed: FastMap::default() }
    }

    /// Adds the code of `plan` to `bare`, which has only the reflection. `layout` overrides `bare`
    /// as the source of the bindings.
    pub fn program(
        &mut self,
        plan: &Plan,
        bare: Program,
        layout: Option<&Program>,
    ) -> Result<Program, Error> {
        // In SPIR-V, a fragment shader can be printed separately from the earlier stages. In GLSL
        // and WGSL, the stages share names.
        let count = plan.shaders.len();
        let stands_apart = self.keeps
            && bare.target() == Target::Vulkan
            && count > 1
            && !self.follows_fragment(plan);
        let has_fragment = bare.stages().contains(Stage::Fragment);
        let split = if stands_apart && has_fragment { count - 1 } else { count };
        let mut translation = self.stages(plan, 0..split, layout.unwrap_or(&bare))?;
        if split < count {
            translation
                .stages
                .extend(self.stages(plan, split..count, layout.unwrap_or(&bare))?.stages);
        }
        let mut parts = into_parts(bare);
        pair_samplers(&mut parts, &translation.samplers);
        link::describe_matrices(&mut parts.subgroups, &translation);
        for (shader, code) in parts.shaders.to_mut().iter_mut().zip(translation.stages) {
            (shader.spirv, shader.source) = (code.words.into(), code.text.into());
            parts.features.to_mut().extend(code.features);
            parts.shared_size = parts.shared_size.max(code.shared_size);
            parts.shared_formula.to_mut().extend(code.shared_formula);
            parts.excess_formulas.to_mut().extend(code.excess_formulas.into_iter().map(Into::into));
            parts.varying_count = parts.varying_count.max(code.varying_count);
        }
        add_scene_features(&mut parts);
        sort_by_rank(parts.features.to_mut(), |feature| *feature as usize);
        parts.features.to_mut().dedup();
        Ok(program(parts))
    }

    /// Whether a stage's code depends on what the fragment shader reads, as a geometry shader's does.
    fn follows_fragment(&self, plan: &Plan) -> bool {
        let shaders = &self.library.database.catalog.shaders;
        plan.shaders
            .iter()
            .any(|shader| shaders[*shader].execution.stage().facts().relays_primitive_id)
    }

    fn key(&self, plan: &Plan, positions: Range<usize>) -> Key {
        if !self.keeps {
            return Key::default();
        }
        let untaken = plan.untaken_outputs(&self.library.database, positions.end - 1);
        (plan.shaders[positions].to_vec(), untaken)
    }

    /// The code of the stages at some positions.
    fn stages(
        &mut self,
        plan: &Plan,
        positions: Range<usize>,
        layout: &Program,
    ) -> Result<Translation, Error> {
        let (library, key) = (self.library, self.key(plan, positions.clone()));
        if let Some(known) = self.printed.get(&key) {
            return Ok(known.clone());
        }
        let keeps_modules =
            self.keeps && layout.target() != Target::Vulkan && !self.follows_fragment(plan);
        let mut modules = Vec::with_capacity(positions.len());
        for position in positions.clone() {
            let shader = self.key(plan, position..position + 1);
            let module = match self.modules.get(&shader) {
                Some(known) => known.clone(),
                None => library.link_stage(plan, position)?,
            };
            if keeps_modules && !self.modules.contains_key(&shader) {
                self.modules.insert(shader, module.clone());
            }
            if layout.target() == Target::WebGpu {
                let database = &library.database;
                link::check_vertex_storage(database, plan, position, &module)
                    .and_then(|()| link::check_extension_groups(database, plan, position, &module))
                    .map_err(|fault| library.error([plan.with_variant(database, fault)]))?;
            }
            modules.push(module);
        }
        let translation = backend::translate(&mut modules, layout, &self.options).map_err(
            |(position, error)| {
                library.stage_error(plan, positions.start + position, &modules[position], error)
            },
        )?;
        if self.keeps {
            self.printed.insert(key, translation.clone());
        }
        Ok(translation)
    }
}

/// A layout with an acceleration structure needs its features, even if no code reads that.
fn add_scene_features(parts: &mut ProgramParts) {
    let has_scene = parts.resources.iter().any(|one| one.ty == TypeRef::AccelerationStructure);
    if has_scene || parts.features.contains(&Feature::RayPipelines) {
        let needed: &[Feature] = match parts.target {
            Target::Vulkan => &[Feature::AccelerationStructures, Feature::BufferDeviceAddress],
            _ if parts.features.contains(&Feature::RayPipelines) => &[],
            _ => &[Feature::RayQueries],
        };
        parts.features.to_mut().extend_from_slice(needed);
    }
}

/// Gives each texture among the resources the position of the sampler that is bound with it.
fn pair_samplers(parts: &mut ProgramParts, samplers: &FastMap<Binding, Binding>) {
    if samplers.is_empty() {
        return;
    }
    let mut positions = FastMap::default();
    for (position, resource) in parts.resources.iter().enumerate() {
        let group = parts.groups[resource.group as usize].set.unwrap_or_default();
        positions.insert(Binding { group, number: resource.binding }, position);
    }
    for (texture, sampler) in samplers.iter() {
        if let (Some(&texture), Some(&sampler)) = (positions.get(texture), positions.get(sampler)) {
            parts.resources.to_mut()[texture].sampler = Some(sampler as u32);
        }
    }
}
