//! Reads a module's structs, constants, globals and entry point.

use clsl_base::Symbol;
use clsl_ir::ir::{
    Binding, Coherence, Domain, EntryPoint, Execution, FloatKinds, Global, Interface, Role, Slot,
    Spacing, Value, ValueKind, Winding,
};
use clsl_ir::types::{Interpolation, Keywords, Member, Sampling, Space, TypeKind};
use clsl_types::{Access, Stage};

use super::read::{Read, Reader};
use crate::syntax::{Form, List};

impl Reader<'_> {
    pub(super) fn declare(&mut self, form: Form, value: Value) -> Read<Symbol> {
        let label = self.label(form)?;
        self.values
            .insert(label, value)
            .map_or(Ok(label), |_| Err(self.fault(form, "this label is taken")))
    }

    /// The forms before the first keyword, and the rest.
    pub(super) fn before_options(&self, list: List) -> (List, List) {
        let count = list.iter().position(|form| self.word(form).is_some()).unwrap_or(list.len());
        (list.take(count), list.skip(count))
    }

    fn required(&self, item: Form, value: Option<Form>, key: &str) -> Read<Form> {
        value.ok_or_else(|| self.fault(item, format!("this needs the option `:{key}`")))
    }

    fn keyword_or<K: Keywords>(&self, form: Option<Form>, default: K) -> Read<K> {
        form.map_or(Ok(default), |form| self.keyword(form))
    }

    fn truth_or(&self, form: Option<Form>, default: bool) -> Read<bool> {
        form.map_or(Ok(default), |form| self.truth(form))
    }

    /// What follows `:coherent`.
    pub(super) fn coherence(&self, form: Option<Form>) -> Read<Coherence> {
        match form.and_then(|form| self.word(form)) {
            Some("workgroup") => Ok(Coherence::Workgroup),
            _ => self.truth_or(form, false).map(Coherence::declared),
        }
    }

    pub(super) fn add_struct(&mut self, item: Form, rest: List) -> Read<()> {
        let (label_form, rest) = rest
            .split_first()
            .ok_or_else(|| self.wanted(item, "`(:struct label (member type) ...)`"))?;
        let (label, (slots, options)) = (self.label(label_form)?, self.before_options(rest));
        let mut members = Vec::new();
        for slot in slots.iter() {
            let parts = self.forms.list(slot).and_then(List::exactly);
            let [name, ty] = parts.ok_or_else(|| self.wanted(slot, "`(member type)`"))?;
            members.push(Member::new(self.written_name(name)?, self.ty(ty, 1)?));
        }
        let [name] = self.options(options, ["name"])?;
        let name = self.name(label, name)?.unwrap_or(label);
        let ty = self.module.types.add_struct(Some(name), members);
        match self.structs.insert(label, self.bounded(item, ty)?) {
            Some(_) => Err(self.fault(label_form, "this label is taken")),
            None => Ok(()),
        }
    }

    pub(super) fn add_constant(&mut self, item: Form, rest: List) -> Read<()> {
        let ([label, ty], parts) =
            rest.split().ok_or_else(|| self.wanted(item, "`(:constant label type part ...)`"))?;
        let ty = self.ty(ty, 1)?;
        let parts = parts.iter().map(|part| self.constant(part)).collect::<Read<Vec<_>>>()?;
        let (types, constants) = (&self.module.types, &self.module.constants);
        let fits = |(part, index): (&_, u32)| types.part(ty, index) == Some(constants[*part].ty);
        if types.part_count(ty) != Some(parts.len() as u32) || !parts.iter().zip(0..).all(fits) {
            return Err(
                self.fault(item, format!("these are not the parts of a {}", self.module.spell(ty)))
            );
        }
        let id = self.module.constants.composite(ty, &parts);
        self.declare(label, Value::constant(id)).map(drop)
    }

    pub(super) fn add_format(&mut self, rest: List) -> Read<()> {
        let piece = |form| {
            let text = self.forms.string(form).filter(|text| !text.contains('\0'));
            text.map(str::to_owned).ok_or_else(|| self.wanted(form, "a string"))
        };
        let pieces = rest.iter().map(piece).collect::<Read<_>>()?;
        self.module.formats.push(pieces);
        Ok(())
    }

    pub(super) fn add_global(&mut self, item: Form, rest: List) -> Read<()> {
        let ([label, space_form, ty], options) = rest
            .split()
            .ok_or_else(|| self.wanted(item, "`(:global label space type option ...)`"))?;
        let (space, ty) = (self.keyword(space_form)?, self.ty(ty, 1)?);
        let binding = |group, number| {
            let group = self.count(self.required(item, group, "group")?)?;
            Read::Ok(Binding {
                group,
                number: self.count(self.required(item, number, "binding")?)?,
            })
        };
        let (mut coherence, mut layout, mut task_payload) = (Coherence::None, None, None);
        let mut attachment = None;
        let (name, role) = match space {
            Space::Input | Space::Output => {
                let keys = [
                    "name",
                    "location",
                    "built-in",
                    "interpolation",
                    "sampling",
                    "patch",
                    "per-primitive",
                ];
                // `:patch` adds no information, since only the tessellation levels belong to a whole patch.
                let [name, location, built_in, interpolation, sampling, patch, per_primitive] =
                    self.options(options, keys)?;
                let slot = match (location, built_in, patch) {
                    (Some(location), None, None) => Slot::Location(self.count(location)?),
                    (None, Some(built_in), _) => Slot::BuiltIn(self.keyword(built_in)?),
                    _ => return Err(self.fault(item, "this needs one of `:location` and `:built-in`, and only a built-in is `:patch`")),
                };
                let interface = Interface {
                    slot,
                    interpolation: self.keyword_or(interpolation, Interpolation::Smooth)?,
                    sampling: self.keyword_or(sampling, Sampling::Center)?,
                    per_primitive: self.truth_or(per_primitive, false)?,
                };
                (
                    name,
                    if space == Space::Input {
                        Role::Input(interface)
                    } else {
                        Role::Output(interface)
                    },
                )
            }
            Space::Uniform => {
                let (name, group, number);
                [name, group, number, layout] =
                    self.options(options, ["name", "group", "binding", "layout"])?;
                (name, Role::Uniform(binding(group, number)?))
            }
            Space::Storage | Space::Handle => {
                let keys =
                    ["name", "group", "binding", "access", "coherent", "layout", "attachment"];
                let (name, group, number, access, is_coherent, index);
                [name, group, number, access, is_coherent, layout, index] =
                    self.options(options, keys)?;
                attachment = index.map(|form| self.count(form)).transpose()?;
                coherence = self.coherence(is_coherent)?;
                let is_texture = matches!(
                    self.module.types.element(ty).kind(),
                    TypeKind::Texture(_) | TypeKind::Sampler { .. } | TypeKind::Scene
                );
                let access = self.keyword_or(
                    access,
                    if is_texture { Access::Read } else { Access::ReadWrite },
                )?;
                let role = if space == Space::Storage { Role::Storage } else { Role::Handle };
                (name, role(binding(group, number)?, access))
            }
            Space::Workgroup => {
                let [name, zeroed, payload] =
                    self.options(options, ["name", "zeroed", "payload"])?;
                task_payload = payload.map(|form| self.keyword(form)).transpose()?;
                (name, Role::Workgroup { zeroed: self.truth_or(zeroed, true)? })
            }
            Space::Push => {
                let name;
                [name, layout] = self.options(options, ["name", "layout"])?;
                (name, Role::Push)
            }
            Space::Private => {
                let [name, initial, id] =
                    self.options(options, ["name", "initial", "specialization"])?;
                let initial = initial.map(|form| self.constant(form)).transpose()?;
                let default = initial.unwrap_or_else(|| self.module.constants.zero(ty));
                let id = id.map(|form| self.count(form)).transpose()?;
                (name, id.map_or(Role::Private(default), |id| Role::Specialization { id, default }))
            }
            Space::Device => {
                return Err(self.fault(space_form, "only `:at-address` reaches this space"));
            }
            Space::Function => {
                return Err(
                    self.fault(space_form, "a function's variable is a `:var`, not a global")
                );
            }
        };
        let label =
            self.declare(label, Value::global(clsl_base::Id::new(self.module.globals.len())))?;
        let name = self.name(label, name)?.unwrap_or(label);
        let layout =
            layout.map(|form| self.keyword(form)).transpose()?.or(Global::usual_layout(role));
        self.module.globals.push(Global {
            coherence,
            layout,
            task_payload,
            attachment,
            ..Global::new(name, ty, role)
        });
        Ok(())
    }

    pub(super) fn set_entry(&mut self, item: Form, stage: Stage, rest: List) -> Read<()> {
        const CONTROLS: [&str; 2] = ["rounding-mode-rte", "signed-zero-inf-nan-preserve"];
        let (label, options) = rest
            .split_first()
            .ok_or_else(|| self.wanted(item, "`(:entry-point function option ...)`"))?;
        let Some(ValueKind::Function(function)) =
            self.values.get(&self.label(label)?).map(|value| value.kind())
        else {
            return Err(self.wanted(label, "an earlier function"));
        };
        let ([rounding, specials], mut specialized_size) = (CONTROLS, [None; 3]);
        let count = |value, key| self.count(self.required(item, value, key)?);
        let mut modes = self.module.modes;
        let (execution, controls) = match stage {
            Stage::Vertex => {
                let [invariant, controls @ ..] =
                    self.options(options, ["invariant", rounding, specials])?;
                modes.invariant = self.truth_or(invariant, false)?;
                (Execution::VERTEX, controls)
            }
            Stage::Fragment => {
                let [early, depth, dual, controls @ ..] = self.options(
                    options,
                    ["early-tests", "depth", "dual-source", rounding, specials],
                )?;
                modes.dual_source = self.truth_or(dual, false)?;
                modes.early_tests = self.truth_or(early, false)?;
                modes.depth = self.keyword_or(depth, modes.depth)?;
                (Execution::FRAGMENT, controls)
            }
            Stage::TessellationControl => {
                let [vertices, controls @ ..] =
                    self.options(options, ["output-vertices", rounding, specials])?;
                (
                    Execution::TessellationControl {
                        output_vertices: count(vertices, "output-vertices")?,
                    },
                    controls,
                )
            }
            Stage::TessellationEvaluation => {
                let keys = ["domain", "spacing", "winding", "point-mode", rounding, specials];
                let [domain, spacing, winding, points, controls @ ..] =
                    self.options(options, keys)?;
                let execution = Execution::TessellationEvaluation {
                    domain: self.keyword_or(domain, Domain::Triangles)?,
                    spacing: self.keyword_or(spacing, Spacing::Equal)?,
                    winding: self.keyword_or(winding, Winding::CounterClockwise)?,
                    point_mode: self.truth_or(points, false)?,
                };
                (execution, controls)
            }
            Stage::Geometry => {
                let keys = ["input", "output", "max-vertices", "invocations", rounding, specials];
                let [input, output, most, invocations, controls @ ..] =
                    self.options(options, keys)?;
                let execution = Execution::Geometry {
                    input: self.keyword(self.required(item, input, "input")?)?,
                    output: self.keyword(self.required(item, output, "output")?)?,
                    max_vertices: count(most, "max-vertices")?,
                    invocations: invocations.map_or(Ok(1), |form| self.count(form))?,
                };
                (execution, controls)
            }
            Stage::Compute => {
                let [size, subgroup, controls @ ..] =
                    self.options(options, ["workgroup-size", "subgroup-size", rounding, specials])?;
                modes.subgroup_size = subgroup.map(|form| self.count(form)).transpose()?;
                let workgroup_size = self.workgroup_size(item, size, &mut specialized_size)?;
                (Execution::Workgroups(Stage::Compute, workgroup_size), controls)
            }
            Stage::Mesh => {
                let keys = [
                    "workgroup-size",
                    "output",
                    "max-vertices",
                    "max-primitives",
                    rounding,
                    specials,
                ];
                let [size, output, vertices, primitives, controls @ ..] =
                    self.options(options, keys)?;
                let execution = Execution::Mesh {
                    workgroup_size: self.workgroup_size(item, size, &mut specialized_size)?,
                    output: self.keyword(self.required(item, output, "output")?)?,
                    max_vertices: count(vertices, "max-vertices")?,
                    max_primitives: count(primitives, "max-primitives")?,
                };
                (execution, controls)
            }
            _ if stage.facts().has_workgroup => {
                let [size, controls @ ..] =
                    self.options(options, ["workgroup-size", rounding, specials])?;
                let size = self.workgroup_size(item, size, &mut specialized_size)?;
                (Execution::Workgroups(stage, size), controls)
            }
            _ => (Execution::Plain(stage), self.options(options, [rounding, specials])?),
        };
        let (round_to_nearest, preserve_specials) =
            (self.float_kinds(controls[0])?, self.float_kinds(controls[1])?);
        self.module.modes = modes;
        self.module.entry = Some(EntryPoint {
            function,
            specialized_size,
            execution,
            round_to_nearest,
            preserve_specials,
        });
        Ok(())
    }

    /// The counts after `:workgroup-size`. If an axis names a global, its count is 1 and the global
    /// is put in `specialized`.
    fn workgroup_size(
        &self,
        item: Form,
        size: Option<Form>,
        specialized: &mut [Option<clsl_base::Id<Global>>; 3],
    ) -> Read<[u32; 3]> {
        let size = self.required(item, size, "workgroup-size")?;
        let axes: [Form; 3] = (self.forms.list(size).and_then(List::exactly))
            .ok_or_else(|| self.wanted(size, "`(x y z)`"))?;
        let mut workgroup_size = [1; 3];
        for (index, axis) in axes.into_iter().enumerate() {
            let named = self.forms.symbol(axis).and_then(|label| self.values.get(&label));
            match named.map(|value| value.kind()) {
                Some(ValueKind::Global(global)) => specialized[index] = Some(global),
                _ => workgroup_size[index] = self.count(axis)?,
            }
        }
        Ok(workgroup_size)
    }

    fn float_kinds(&self, form: Option<Form>) -> Read<FloatKinds> {
        let list =
            form.map(|form| self.list(form, "a list of `:float` and `:double`")).transpose()?;
        list.unwrap_or_default().iter().try_fold(FloatKinds::default(), |kinds, kind| {
            match self.word(kind) {
                Some("float") => Ok(FloatKinds { float: true, ..kinds }),
                Some("double") => Ok(FloatKinds { double: true, ..kinds }),
                _ => Err(self.wanted(kind, "`:float` or `:double`")),
            }
        })
    }
}
