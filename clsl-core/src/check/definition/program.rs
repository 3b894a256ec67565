//! `define-program`: which shaders run together. Whether they fit is for linking to say.

use clsl_base::{DiagnosticKind, Id, Span, words};
use clsl_types::Stage;

use crate::check::{Checked, Checker, Program, Resolved, Shader, Stop};
use crate::definitions::{Definition, Namespace};
use crate::syntax::Form;

impl Checker<'_> {
    pub(super) fn define_program(&mut self, definition: &Definition) -> Checked<Id<Program>> {
        let (documentation, stages) = self.written().documentation(definition.rest);
        let mut forms = [None; Stage::ALL.len()];
        let matches = |index: usize, key| {
            self.lower.module.names.keyword(key) == Some(Stage::ALL[index].name())
        };
        self.match_keys(stages, "a program", &mut forms, &matches, &|index| {
            format!(":{}", Stage::ALL[index].name())
        })?;
        if stages.is_empty() {
            let help = "name its shaders, as in `:vertex my-vertex :fragment my-fragment`";
            return Err(self
                .fault(definition.form, "this program has no stages")
                .help(help)
                .into());
        }
        let mut shaders = Vec::new();
        for (form, &stage) in forms.into_iter().zip(Stage::ALL) {
            let shader = form.map(|form| self.program_stage(form, stage));
            shaders.extend(shader.and_then(|shader| self.recover(shader)));
        }
        Ok(self.catalog.programs.push(Program { shaders, documentation }))
    }

    fn program_stage(&mut self, form: Form, stage: Stage) -> Checked<(Id<Shader>, Span)> {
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
        let Resolved::Shader(shader) = self.require(definition, Vec::new(), form)? else {
            return Err(Stop::Silent);
        };
        let found = self.catalog.shaders[shader].execution.stage();
        if found != stage {
            let message = format!(
                "`{}` is a {} shader, and it stands after `:{}`",
                self.name(name),
                found.name(),
                stage.name()
            );
            return Err(self
                .fault(form, message)
                .help(format!("write it after `:{}`", found.name()))
                .into());
        }
        Ok((shader, self.span(form)))
    }
}
