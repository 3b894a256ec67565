//! The keywords of bind groups, and `define-group`, which fixes a group's contents.

use clsl_base::{Fault, Id, known, words};
use clsl_types::Stages;

use crate::check::{
    Checked, Checker, FixedGroup, Group, Resolved, Stop, UniformKind, place_uniforms,
};
use crate::definitions::{Definition, Namespace};
use crate::syntax::{Form, List};

/// The highest set number allowed, which is far above any device's limit.
const LAST_SET: u32 = 255;

const USAGE: &str =
    "(define-group :name [:set n] [:layout :scalar] [documentation] (member type option ...) ...)";

impl Checker<'_> {
    pub(super) fn define_group(&mut self, id: Id<Definition>) -> Checked<Id<FixedGroup>> {
        let definition = self.definitions.all[id];
        let (options, documentation, members) = self.written().group_parts(definition.rest);
        let keys = [known::KEY_SET, known::KEY_DYNAMIC, known::KEY_LAYOUT];
        let [set, dynamic, layout] = self.options(options, keys, "a group")?;
        let mut group = match (Group::standard(definition.name), set) {
            (Some(Group { set: None, .. }), Some(form)) => {
                return Err(self
                    .fault(form, "push constants are in no set")
                    .help("remove `:set`")
                    .into());
            }
            (_, Some(form)) => Group {
                name: definition.name,
                set: Some(self.written_count(form, 0..=LAST_SET, "a set")?),
                is_scalar: false,
            },
            (Some(standard), None) => standard,
            (None, None) => {
                let message = format!("`{}` needs a `:set`", self.name(definition.name));
                let help = "write one after its name, as in `:set 3`: `:frame`, `:material` and `:draw` have 0, 1 and 2";
                return Err(self.fault(definition.name_form, message).help(help).into());
            }
        };
        group.is_scalar = self.is_scalar_layout(layout, group.rule())?.unwrap_or(false);
        let dynamic = self.dynamic(dynamic, group, UniformKind::Member)?;
        let (fixed, mut all) = (Id::new(self.catalog.groups.len()), Vec::new());
        self.catalog.groups.push(FixedGroup { group, members: Vec::new(), documentation });
        for member in members.iter() {
            let checked = match self.forms().list(member).and_then(List::split) {
                Some(([name_form, ty], options)) => self
                    .written()
                    .plain_name(name_form, "a group's member")
                    .map_err(Stop::from)
                    .and_then(|name| {
                        self.uniform((Some(group), &all), name, name_form, ty, options)
                    }),
                None => Err(self.malformed(member, "a group's member", USAGE).into()),
            };
            all.extend(self.recover(checked));
        }
        for &member in &all {
            let uniform = &mut self.catalog.uniforms[member];
            uniform.fixed = Some(fixed);
            uniform.dynamic |= dynamic && uniform.kind == UniformKind::Member;
        }
        let mut faults = Vec::new();
        place_uniforms(self.catalog, self.lower.module, &all, &mut faults);
        for fault in faults {
            self.report(fault);
        }
        self.catalog.groups[fixed].members = all;
        Ok(fixed)
    }

    /// The group after `:group`, or else `:material`, for a uniform that is declared by itself.
    pub(super) fn open_group(&mut self, form: Option<Form>, uniform: Form) -> Checked<Group> {
        let name = form.map_or(Some(known::KEY_MATERIAL), |form| self.forms().symbol(form));
        let place = form.unwrap_or(uniform);
        let Some(definition) = name.and_then(|name| self.definitions.find(Namespace::Group, name))
        else {
            return name.and_then(Group::standard).ok_or_else(|| self.not_a_group(place).into());
        };
        let Definition { name, name_form, rest, .. } = self.definitions.all[definition];
        if !self.written().group_parts(rest).2.is_empty() {
            let message = format!(
                "`define-group` fixes what `{}` holds, so nothing else can join it",
                self.name(name)
            );
            let fault = self
                .fault(place, message)
                .help("move this into the `define-group`, or give it another `:group`");
            return Err(fault.note(self.span(name_form), "the group is defined here").into());
        }
        match self.require(definition, Vec::new(), place)? {
            Resolved::Group(fixed) => Ok(self.catalog.groups[fixed].group),
            _ => Err(Stop::Silent),
        }
    }

    #[cold]
    fn not_a_group(&self, form: Form) -> Fault {
        let standard = [known::KEY_FRAME, known::KEY_MATERIAL, known::KEY_DRAW, known::KEY_PUSH];
        let known = standard.into_iter().chain(self.definitions.names(Namespace::Group));
        let written = self.lower.brief(form);
        let help = words::suggest(&written, known.map(|name| self.name(name))).unwrap_or_else(|| {
            "write `:frame`, `:material`, `:draw` or `:push`, or give a new keyword a set with `(define-group :name :set 3)`".into()
        });
        self.fault(form, format!("`{written}` is not a group")).help(help)
    }

    /// The value of an option that is `t` or `nil`.
    pub(in crate::check) fn switch_option(
        &self,
        form: Option<Form>,
        key: &str,
    ) -> Result<bool, Fault> {
        match form.map(|form| (form, self.forms().symbol(form))) {
            None | Some((_, Some(known::NIL))) => Ok(false),
            Some((_, Some(known::T))) => Ok(true),
            Some((form, _)) => Err(self
                .fault(form, format!("`{key}` is true or false"))
                .help("write `t` or `nil`")),
        }
    }

    /// The stages in the list after `:stages`.
    pub(super) fn visible_stages(&self, form: Form) -> Result<Stages, Fault> {
        let Some(list) = self.forms().list(form).filter(|list| !list.is_empty()) else {
            return Err(self.malformed(form, "`:stages`", ":stages (:compute :fragment)"));
        };
        let mut stages = Stages::NONE;
        for stage in list.iter() {
            stages = stages.with(self.keyword(stage, "a stage")?);
        }
        Ok(stages)
    }

    pub(super) fn dynamic(
        &self,
        form: Option<Form>,
        group: Group,
        kind: UniformKind,
    ) -> Result<bool, Fault> {
        let is_buffer = group.set.is_some()
            && matches!(kind, UniformKind::Member | UniformKind::Buffer | UniformKind::Storage(_));
        match (self.switch_option(form, ":dynamic")?, form) {
            (true, Some(form)) if !is_buffer => Err(self
                .fault(form, "only a block or a buffer has a dynamic offset")
                .help("remove `:dynamic`")),
            (dynamic, _) => Ok(dynamic),
        }
    }
}
