//! Compiles a program so that it can stand in for an earlier one.

use clsl_base::{DiagnosticKind, Error, Fault, words};
use clsl_types::__private::{parts_of, program};
use clsl_types::{Binding, Feature, Group, Layout, Program, Stages, Target, Type};

use super::compile::{Request, Subject};
use super::{Library, Named};
use crate::link::Plan;
use crate::options::Options;

/// A member of a block, or a resource.
struct Bound<'a> {
    name: &'a str,
    ty: Type<'a>,
    group: Group<'a>,
    /// The binding of a resource, or `None` for a member of a block.
    resource: Option<Binding>,
    is_buffer_array: bool,
    layout: Layout,
    readers: Stages,
    /// The stages that the pipeline layout lets read it.
    visible: Stages,
}

fn bound(program: &Program) -> Vec<Bound<'_>> {
    let members = program.blocks().flat_map(|block| {
        block.uniforms().map(move |uniform| Bound {
            name: uniform.name(),
            ty: uniform.ty(),
            group: uniform.group(),
            resource: None,
            is_buffer_array: false,
            layout: block.layout(),
            readers: uniform.stages(),
            visible: block.stages(),
        })
    });
    let resources = program.resources().map(|resource| Bound {
        name: resource.name(),
        ty: resource.ty(),
        group: resource.group(),
        resource: Some(resource.binding()),
        is_buffer_array: resource.is_array() && resource.kind().is_buffer(),
        layout: resource.layout(),
        readers: resource.binding().stages(),
        visible: resource.binding().stages(),
    });
    members.chain(resources).collect()
}

impl Bound<'_> {
    /// The declaration as text, without the name. A struct appears only by name, and is compared separately.
    fn declaration(&self) -> String {
        let format = match self.resource.map(Binding::kind) {
            Some(clsl_types::BindingKind::Image(_, format, _)) => format!(" :format :{format}"),
            Some(clsl_types::BindingKind::UnformattedImage(..)) => " :format :any".to_owned(),
            Some(clsl_types::BindingKind::SubpassInput { attachment, .. }) => {
                format!(" :attachment {attachment}")
            }
            _ if self.is_buffer_array => match self.resource.and_then(Binding::count) {
                Some(count) => format!(" :count {count}"),
                None => " :count specialized".to_owned(),
            },
            _ => String::new(),
        };
        let access = match self.resource.map(|binding| binding.kind()) {
            Some(clsl_types::BindingKind::StorageBuffer(access)) => format!(" :storage :{access}"),
            Some(clsl_types::BindingKind::UniformBlock) => " :storage :uniform".to_owned(),
            _ if self.resource.is_some_and(|binding| !binding.is_filterable()) => {
                " :filterable nil".to_owned()
            }
            Some(
                clsl_types::BindingKind::Image(_, _, access)
                | clsl_types::BindingKind::UnformattedImage(_, access),
            ) => format!(" :access :{access}"),
            _ => String::new(),
        };
        let binding = self.resource.or(self.group.block().and_then(|block| block.binding()));
        let set = binding.map(|binding| format!(" :set {}", binding.group())).unwrap_or_default();
        let dynamic = if binding.is_some_and(Binding::is_dynamic) { " :dynamic t" } else { "" };
        let layout = if self.layout == Layout::Scalar { " :layout :scalar" } else { "" };
        format!("`{} :group :{}{set}{format}{access}{dynamic}{layout}`", self.ty, self.group.name())
    }

    /// Whether the order of the two can change only if their declarations do.
    fn is_beside(&self, other: &Self) -> bool {
        let place =
            |one: &Self| (one.group.name(), one.resource.is_some(), one.readers.iter().next());
        place(self) == place(other)
    }
}

/// The ways in which `new` does not fit the objects that a host has created for `old`. Each has the
/// item at fault, and a message.
fn changes<'a>(
    old: &'a Program,
    new: &'a Program,
    enabled: &[Feature],
) -> Vec<(Named<'a>, String)> {
    let name = old.name();
    let mut changes = Vec::new();
    let mut compare = |what: Named<'a>, subject: &str, [old, new]: [String; 2]| {
        if old != new {
            changes.push((what, format!("{subject} changed from {old} to {new}")));
        }
    };
    let both = |describe: &dyn Fn(&Program) -> String| [old, new].map(describe);
    let listed = |items: Vec<String>| match items.is_empty() {
        true => "none".to_owned(),
        false => format!("`{}`", items.join(" ")),
    };
    let whole = Named::Program(name);
    let stages =
        both(&|one| listed(one.stages().iter().map(|stage| format!(":{stage}")).collect()));
    compare(whole, "the stages", stages);
    let numbers = |numbers: Vec<u32>| listed(numbers.iter().map(u32::to_string).collect());
    let size = both(&|one| numbers(one.workgroup_size().into_iter().flatten().collect()));
    compare(whole, "the workgroup's size", size);
    let size = both(&|one| numbers(one.subgroup_size().into_iter().collect()));
    compare(whole, "the subgroups' size", size);
    let is_dual = |one: &Program| one.features().contains(&Feature::DualSourceBlending);
    compare(
        whole,
        "`:dual-source`",
        both(&|one| if is_dual(one) { "`t`" } else { "`nil`" }.to_owned()),
    );
    compare(
        whole,
        "the patch's size",
        both(&|one| numbers(one.patch_size().into_iter().collect())),
    );
    // The host's instances select hit groups by number.
    let kind = |group: &clsl_types::HitGroup| {
        if group.intersection.is_some() { "boxes" } else { "triangles" }
    };
    let groups =
        both(&|one| listed(one.hit_groups().iter().map(|group| kind(group).to_owned()).collect()));
    compare(whole, "the hit groups", groups);
    let reach = both(&|one| {
        let rays = &clsl_types::__private::parts_of(one).rays;
        format!("`:hit-offset {} :hit-stride {}`", rays.hit_offset, rays.hit_stride)
    });
    compare(whole, "the reach of the traces", reach);
    let inputs = both(&|one| {
        let input = |input: clsl_types::VertexInput<'_>| {
            let format =
                input.format().map(|format| format!(" :format :{format}")).unwrap_or_default();
            format!(
                "({} {} :location {} :step :{}{format})",
                input.name(),
                input.ty(),
                input.location(),
                input.step()
            )
        };
        listed(one.vertex_inputs().map(input).collect())
    });
    let are_inputs_alike = inputs[0] == inputs[1];
    compare(whole, "the vertex inputs", inputs);
    if are_inputs_alike {
        // An input may also move because of one that is left out, or of a slot's `:format`.
        let buffers = both(&|one| {
            let buffer = |layout: clsl_types::VertexLayout| {
                let attributes = layout
                    .attributes()
                    .iter()
                    .map(|one| format!(" :{} at {}", one.format, one.offset));
                format!(
                    "(buffer {} of {} bytes:{})",
                    layout.buffer(),
                    layout.stride(),
                    attributes.collect::<String>()
                )
            };
            listed(one.vertex_layouts().map(buffer).collect())
        });
        compare(whole, "the vertex buffers", buffers);
    }
    for now in new.enums() {
        // Members may be added at the end, since the existing numbers then keep their meaning.
        let is_changed = |before: &clsl_types::Enum<'_>| {
            before.is_flags() != now.is_flags()
                || !before.members().eq(now.members().take(before.members().count()))
        };
        if let Some(before) =
            old.enums().find(|before| before.name() == now.name()).filter(is_changed)
        {
            let members = [before, now].map(|one| {
                listed(one.members().map(|(name, number)| format!(":{name} {number}")).collect())
            });
            compare(
                Named::Struct(now.name()),
                &format!("the members of `{}`", now.name()),
                members,
            );
        }
    }
    let axes = both(&|one| {
        let named = |axis| {
            one.specializations()
                .find(|own| own.workgroup_axes()[axis])
                .map_or("-", |own| own.name())
        };
        listed([0usize, 1, 2].map(|axis| named(axis).to_owned()).into())
    });
    compare(whole, "the specializations of the workgroup's size", axes);
    for now in new.specializations() {
        let types = [old.specialization(now.name()), Some(now)];
        let types = types.map(|one| {
            one.map_or("nothing".into(), |one| format!("a `:{}` specialization", one.scalar()))
        });
        compare(Named::Constant(now.name()), &format!("`{}`", now.name()), types);
    }
    // The other programs that share such a group may not be reloaded with this one.
    for now in new.groups().filter(|group| group.is_fixed()) {
        if let Some(before) = old.groups().find(|before| before.name() == now.name()) {
            let members = [before, now].map(|group| {
                let values = group
                    .block()
                    .into_iter()
                    .flat_map(|block| block.uniforms())
                    .map(|one| one.name().to_owned());
                listed(
                    values
                        .chain(group.resources().map(|one| {
                            format!("({} :binding {})", one.name(), one.binding().number())
                        }))
                        .collect(),
                )
            });
            compare(
                Named::Group(now.name()),
                &format!("the members of `:{}`", now.name()),
                members,
            );
        }
    }
    for now in new.structs() {
        if let Some(before) = old.structs().find(|before| before.name() == now.name()) {
            let slots = [before, now].map(|one| {
                listed(one.slots().map(|slot| format!("({} {})", slot.name(), slot.ty())).collect())
            });
            compare(Named::Struct(now.name()), &format!("the slots of `{}`", now.name()), slots);
        }
    }

    let (before, now) = (bound(old), bound(new));
    let mut kept: Vec<(usize, &Bound<'_>)> = Vec::new();
    for one in &now {
        let (what, shown) = (Named::Uniform(name, one.name), one.name);
        let Some(position) = before.iter().position(|other| other.name == one.name) else {
            changes.push((what, format!("`{shown}` is new, and the host does not bind it")));
            continue;
        };
        let earlier = &before[position];
        let [from, to] = [earlier, one].map(Bound::declaration);
        let overtaken = kept.iter().find(|(other_position, other)| {
            *other_position > position
                && other.is_beside(one)
                && before[*other_position].is_beside(earlier)
        });
        let unseen = one.readers.iter().find(|stage| !earlier.visible.contains(*stage));
        changes.extend(match (overtaken, unseen) {
            _ if from != to => Some((what, format!("`{shown}` changed from {from} to {to}"))),
            (Some((_, other)), _) => Some((what, format!("`{shown}` and `{}` changed places", other.name))),
            (_, Some(stage)) => Some((
                what,
                format!("the {stage} shader now reads `{shown}`, which the pipeline layout hides from it"),
            )),
            (None, None) => None,
        });
        kept.push((position, one));
    }

    for now in new.resources().filter(|resource| resource.aliases().len() > 0) {
        let (shown, needed) = (now.name(), now.least_size());
        if let Some(least) =
            old.resource(shown).map(|before| before.least_size()).filter(|least| *least < needed)
        {
            let message = format!(
                "a view of `{shown}` now takes {needed} bytes, and the host may bind only {least}"
            );
            changes.push((Named::Uniform(name, shown), message));
        }
    }
    if old.target() == Target::WebGpu {
        changes.extend(webgpu_changes(old, new).map(|message| (whole, message)));
    }
    // A property needs no enabling, but on an older Vulkan the host must have enabled its extension.
    let version = old.vulkan_version().unwrap_or_default();
    let extensions = version.extensions(old.features().iter().chain(enabled));
    let is_missing = |feature: &&Feature| {
        let is_free = feature.is_property()
            && feature.vulkan_extension(version).is_none_or(|name| extensions.contains(&name));
        !is_free && !old.features().contains(feature) && !enabled.contains(feature)
    };
    let missing: Vec<_> =
        new.features().iter().filter(is_missing).map(|one| format!("`{one}`")).collect();
    if !missing.is_empty() {
        let missing = words::join(missing, "and");
        changes.push((
            whole,
            format!("this now needs {missing}, which the device may not have enabled"),
        ));
    }
    changes
}

/// The changes that matter only in WebGPU. There, two features are part of the bind group layouts, and a device has
/// only the limits that were requested.
fn webgpu_changes(old: &Program, new: &Program) -> impl Iterator<Item = String> {
    let features = [Feature::TextureAtomics, Feature::VertexStores]
        .into_iter()
        .filter(|one| new.features().contains(one) && !old.features().contains(one))
        .map(|one| format!("the bind group layouts were made without `{one}`"));
    let meshes = [old, new].map(Program::mesh_shape);
    let limits = [
        ("bytes of shared variables", 16384, [old, new].map(Program::shared_size)),
        ("variables between its stages", 16, [old, new].map(Program::varying_count)),
        (
            "invocations for each mesh",
            128,
            meshes.map(|one| Some(one?.workgroup_size.iter().product())),
        ),
        ("bytes of payload", 16352, meshes.map(|one| Some(one?.payload_size))),
    ];
    // wgpu's pipeline names the kind of a mesh's primitives too.
    let output = meshes[0].zip(meshes[1]).filter(|(old, new)| old.output != new.output);
    let output = output.map(|(old, new)| {
        format!("the mesh's `:output` changed from `:{}` to `:{}`", old.output, new.output)
    });
    features.chain(output).chain(limits.into_iter().filter_map(|(what, default, [old, new])| {
        let (most, now) = (old?.max(default), new?);
        (now > most).then(|| format!("this now has {now} {what}, and the device may allow {most}"))
    }))
}

impl Library {
    /// The plan of any one variant, which has the uniforms of all.
    fn any_plan(&self, request: &Request<'_>) -> Result<Plan, Error> {
        Ok(self.plans(request)?[0].clone())
    }

    /// The name and the number of each resource with a `:binding`, and of each specialization with an `:id`.
    fn pinned_bindings(&self, program: &str) -> Vec<(&str, u32)> {
        let Ok(plan) = self.request(program).and_then(|request| self.any_plan(&request)) else {
            return Vec::new();
        };
        let uniforms = plan.uniforms().map(|id| &self.database.catalog.uniforms[id]);
        uniforms
            .filter_map(|one| Some((plan.uniform_name(&self.database, one.name), one.pinned?)))
            .collect()
    }

    /// The uniforms whose names have a package prefix in `old` and no longer need one. Each would be mistaken for the
    /// other uniform of its name, or for a new one.
    fn renamed_uniforms(&self, old: &Program) -> Vec<(&str, &str)> {
        let Ok(plan) = self.request(old.name()).and_then(|request| self.any_plan(&request)) else {
            return Vec::new();
        };
        let mut renamed = Vec::new();
        for id in plan.uniforms() {
            let symbol = self.database.catalog.uniforms[id].name;
            let (now, full) = (
                plan.uniform_name(&self.database, symbol),
                self.database.module.names.full_name(symbol),
            );
            let was_full = || {
                old.uniform(full).is_some()
                    || old.resource(full).is_some()
                    || old.specialization(full).is_some()
            };
            if now != full && was_full() {
                renamed.push((now, full));
            }
        }
        renamed
    }

    /// Compiles the program that has `old`'s name, so that the result can replace `old` with the same pipeline
    /// layout, descriptor sets and Rust types. The result has `old`'s reflection, so a uniform that the source no
    /// longer reads keeps its offset or its binding. It also has `old`'s variant, version of Vulkan, clip space and
    /// memory model, whatever `options` says.
    ///
    /// `enabled` lists the features that the device has enabled beyond `old`'s. The new code may use those too.
    ///
    /// # Errors
    ///
    /// As [`Self::compile`]. There is also an error of the kind [`DiagnosticKind::LayoutChanged`]
    /// for each item that no longer fits.
    pub fn compile_like(
        &self,
        old: &Program,
        options: impl Into<Options>,
        enabled: &[Feature],
    ) -> Result<Program, Error> {
        let options = (options.into())
            .vulkan(old.vulkan_version().unwrap_or_default())
            .clip_space(old.clip_space())
            .vulkan_memory_model(old.features().contains(&Feature::VulkanMemoryModel));
        let fault = |(what, message): (Named<'_>, String)| {
            Fault::new(self.span_of(what).unwrap_or_default(), message)
                .kind(DiagnosticKind::LayoutChanged)
                .help("undo the change, or build and start the host again")
                .within(old.name())
        };
        let free = self.compile_one(Subject::Like(old, false), &options)?;
        let mut changes = changes(old, &free, enabled);
        for (name, number) in self.pinned_bindings(old.name()) {
            let before = old.resource(name).filter(|before| before.binding().number() != number);
            let message = |before: clsl_types::Resource<'_>| {
                format!("`{name}` changed from binding {} to {number}", before.binding().number())
            };
            changes
                .extend(before.map(|before| (Named::Uniform(old.name(), name), message(before))));
            if let Some(before) = old.specialization(name).filter(|before| before.id() != number) {
                let message = format!("`{name}` changed from id {} to {number}", before.id());
                changes.push((Named::Constant(name), message));
            }
        }
        for (name, full) in self.renamed_uniforms(old) {
            let message = format!(
                "`{full}` is now the program's only `{name}`, which changes its name in the reflection"
            );
            changes.push((Named::Uniform(old.name(), name), message));
        }
        if !changes.is_empty() {
            return Err(self.error(changes.into_iter().map(fault)));
        }
        let pinned = self.compile_one(Subject::Like(old, true), &options)?;
        let (mut parts, new) = (parts_of(old).clone(), parts_of(&pinned));
        parts.shaders.clone_from(&new.shaders);
        parts.shared_formula.clone_from(&new.shared_formula);
        parts.excess_formulas.clone_from(&new.excess_formulas);
        parts.features.clone_from(&new.features);
        parts.mesh = new.mesh;
        parts.rays.clone_from(&new.rays);
        Ok(program(parts))
    }
}
