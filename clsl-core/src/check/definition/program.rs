//! `define-program`, which says which shaders run together. Linking checks that they fit each other.

use clsl_base::{DiagnosticKind, Id, Span, Symbol, known, words};
use clsl_types::Stage;

use crate::check::{Checked, Checker, Program, Resolved, Shader, Stop, Variant};
use crate::definitions::{Definition, Namespace};
use crate::syntax::Form;

/// The stages that `define-program` takes, which are all but those of rays.
const STAGES: &[Stage] = Stage::ALL.split_at(Stage::RayGeneration as usize).0;

/// The form after the keyword of each stage.
pub(super) type StageForms = [Option<Form>; STAGES.len()];

/// The keywords that a program takes beside those of the stages.
const KEYS: [Symbol; 2] = [known::KEY_VARIANTS, known::KEY_ONLY];

impl Checker<'_> {
    pub(super) fn define_program(&mut self, definition: &Definition) -> Checked<Id<Program>> {
        if self.forms().call_of(definition.form, known::DEFINE_RAY_PROGRAM).is_some() {
            return self.define_ray_program(definition);
        }
        let (documentation, list) = self.written().documentation(definition.rest);
        let mut forms = [None; STAGES.len() + KEYS.len()];
        let name = |index: usize| match STAGES.get(index) {
            Some(stage) => stage.name(),
            None => &known::name(KEYS[index - STAGES.len()])[1..],
        };
        let matches = |index: usize, key| self.lower.module.names.keyword(key) == Some(name(index));
        self.match_keys(list, "a program", &mut forms, &matches, &|index| {
            format!(":{}", name(index))
        })?;
        let [stages @ .., variants, only] = forms;
        if stages.iter().all(Option::is_none) {
            let help = "name its shaders, as in `:vertex my-vertex :fragment my-fragment`";
            return Err(self
                .fault(definition.form, "this program has no stages")
                .help(help)
                .into());
        }
        let mut program = Program {
            options: Vec::new(),
            variants: Vec::new(),
            variants_span: Span::default(),
            hit_groups: Vec::new(),
            documentation,
        };
        match (variants, only) {
            (Some(variants), _) => self.add_variants(&mut program, &stages, variants, only)?,
            (None, None) => program
                .variants
                .push(Variant { values: Vec::new(), shaders: self.program_stages(&stages) }),
            (None, Some(only)) => {
                let fault =
                    self.fault(only, "`:only` chooses among variants, and this program has none");
                return Err(fault
                    .help("list the options first, as in `:variants (+a+ +b+)`")
                    .into());
            }
        }
        Ok(self.catalog.programs.push(program))
    }

    /// The program's shaders that have no error, each with the span that names it.
    pub(super) fn program_stages(&mut self, forms: &StageForms) -> Vec<(Id<Shader>, Span)> {
        let mut shaders = Vec::new();
        for (form, &stage) in forms.iter().zip(STAGES) {
            let shader = form.map(|form| self.program_stage(form, stage, stage.name()));
            shaders.extend(shader.and_then(|shader| self.recover(shader)));
        }
        shaders
    }

    /// The definition of the shader that `form` names.
    pub(in crate::check) fn shader_definition(&self, form: Form) -> Checked<Id<Definition>> {
        let name = self.written().plain_name(form, "a shader")?;
        let Some(definition) = self.definitions.find(Namespace::Shader, name) else {
            let known =
                self.definitions.names(Namespace::Shader).into_iter().map(|name| self.name(name));
            let help = (self.elsewhere(Namespace::Shader, form))
                .or_else(|| words::suggest(self.name(name), known))
                .unwrap_or_else(|| "define it with `define-shader`".to_owned());
            return Err(self
                .fault(form, format!("no shader is named `{}`", self.name(name)))
                .kind(DiagnosticKind::UndefinedProgram)
                .help(help)
                .into());
        };
        Ok(definition)
    }

    /// The shader that `form` names, which stands after the keyword `key` and must be of `stage`.
    pub(super) fn program_stage(
        &mut self,
        form: Form,
        stage: Stage,
        key: &str,
    ) -> Checked<(Id<Shader>, Span)> {
        let definition = self.shader_definition(form)?;
        let Resolved::Shader(shader) = self.require(definition, Vec::new(), form)? else {
            return Err(Stop::Silent);
        };
        let found = self.catalog.shaders[shader].execution.stage();
        if found != stage {
            let message = format!(
                "`{}` is a {found} shader, and it stands after `:{key}`",
                self.lower.brief(form)
            );
            let help = match (found.facts().is_of_rays, stage.facts().is_of_rays) {
                (true, true) => {
                    format!("write it after `{}`", known::name(super::rays::key_of(found)))
                }
                (true, false) => "name it in a `define-ray-program`".to_owned(),
                (false, true) => "name it in a `define-program`".to_owned(),
                (false, false) => format!("write it after `:{found}`"),
            };
            return Err(self.fault(form, message).help(help).into());
        }
        Ok((shader, self.span(form)))
    }
}
