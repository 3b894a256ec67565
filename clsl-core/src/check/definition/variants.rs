//! `:variants` and `:only`: checks a program's shaders for each combination of some options.
//!
//! A definition is checked again only for new values of the options that it has read, so most
//! variants find most of what they need already checked.

use clsl_base::{DiagnosticKind, Fault, Id, limits, words};

use super::program::StageForms;
use crate::check::{BuildOption, Checked, Checker, Program, Resolved, Stop, Variant};
use crate::definitions::{DefinitionKind, Namespace};
use crate::lower::Single;
use crate::syntax::Form;

impl Checker<'_> {
    /// Gives `program` the options that `list` names, and a variant for each of their combinations
    /// for which `only` is true.
    pub(super) fn add_variants(
        &mut self,
        program: &mut Program,
        stages: &StageForms,
        list: Form,
        only: Option<Form>,
    ) -> Checked<()> {
        let Some(names) = self.forms().list(list) else {
            return Err(self.malformed(list, "`:variants`", ":variants (+option+ ...)").into());
        };
        for name in names.iter() {
            let option = self.varied_option(name, &program.options);
            program.options.extend(self.recover(option));
        }
        if self.context.failed {
            return Err(Stop::Silent);
        }
        program.variants_span = self.span(only.unwrap_or(list));
        let combinations = self.combinations(&program.options, list, only);
        for values in combinations.as_deref().unwrap_or_default() {
            self.set_options(&program.options, values);
            self.variant = Some((program.options.clone(), self.span(list)));
            let shaders = self.without_waiting(&mut |checker| Ok(checker.program_stages(stages)));
            program
                .variants
                .push(Variant { values: values.clone(), shaders: shaders.unwrap_or_default() });
            if self.context.errors_found > 0 || self.faults.is_full() {
                break;
            }
        }
        self.variant = None;
        let defaults: Vec<u32> =
            program.options.iter().map(|id| self.catalog.options[*id].default).collect();
        self.set_options(&program.options, &defaults);
        // The program itself is the same whatever the options are.
        self.context.options = Default::default();
        combinations.map(drop)
    }

    fn set_options(&mut self, options: &[Id<BuildOption>], values: &[u32]) {
        for (id, value) in options.iter().zip(values) {
            let option = &mut self.catalog.options[*id];
            option.current = *value;
            self.definitions
                .option_forms
                .insert(option.definition, option.choices[*value as usize].form);
        }
    }

    fn varied_option(
        &mut self,
        form: Form,
        earlier: &[Id<BuildOption>],
    ) -> Checked<Id<BuildOption>> {
        let name = self.written().plain_name(form, "an option")?;
        let found = self.definitions.find(Namespace::Variable, name);
        let Some(definition) =
            found.filter(|id| self.definitions.all[*id].kind == DefinitionKind::Option)
        else {
            let options =
                self.definitions.current().filter(|(_, one)| one.kind == DefinitionKind::Option);
            let text = self.name(name);
            let help = self
                .elsewhere(Namespace::Variable, form)
                .or_else(|| words::suggest(text, options.map(|(_, one)| self.name(one.name))))
                .unwrap_or_else(|| format!("define it with `(define-option {text} nil)`"));
            return Err(self.fault(form, format!("no option is named `{text}`")).help(help).into());
        };
        let Resolved::Option(id) = self.require(definition, Vec::new(), form)? else {
            return Err(Stop::Silent);
        };
        let text = self.name(name);
        let (message, help) = match self.catalog.options[id].choices[0].value {
            _ if earlier.contains(&id) => {
                (format!("`{text}` is listed twice"), "remove one of the two")
            }
            Single::Literal(_) => (
                format!("`{text}` is a number, and variants are of booleans and keywords"),
                "make it one of some keywords, and get the number from a `case` in a `defconstant`",
            ),
            Single::Value(_) => return Ok(id),
        };
        Err(self.fault(form, message).help(help).into())
    }

    /// The values of each variant. The last option changes fastest.
    fn combinations(
        &mut self,
        options: &[Id<BuildOption>],
        list: Form,
        only: Option<Form>,
    ) -> Checked<Vec<Vec<u32>>> {
        let (mut counts, mut total) = (Vec::with_capacity(options.len()), 1usize);
        for id in options {
            counts.push(self.catalog.options[*id].choices.len());
            total = total.saturating_mul(self.catalog.options[*id].choices.len());
        }
        if total > if only.is_some() { limits::COMBINATIONS } else { limits::VARIANTS } {
            return Err(self.too_many_variants(list, total, only.is_some()).into());
        }
        let mut all = Vec::new();
        for mut number in 0..total {
            let mut values = vec![0; options.len()];
            for (value, count) in values.iter_mut().zip(&counts).rev() {
                *value = (number % count) as u32;
                number /= count;
            }
            if let Some(test) = only {
                self.set_options(options, &values);
                if !self.without_waiting(&mut |checker| {
                    checker.constant_test(test, "the test of `:only`")
                })? {
                    continue;
                }
            }
            all.push(values);
        }
        match only {
            Some(test) if all.is_empty() => Err(self
                .fault(test, "this test leaves out every variant")
                .help("make it true of the combinations to keep")
                .into()),
            _ if all.len() > limits::VARIANTS => {
                Err(self.too_many_variants(list, all.len(), false).into())
            }
            _ => Ok(all),
        }
    }

    #[cold]
    fn too_many_variants(&self, list: Form, count: usize, is_for_only: bool) -> Fault {
        // The count saturates at `u32::MAX` on a 32-bit host, and the message must be the same on every host.
        let count =
            if count >= u32::MAX as usize { "far more".to_owned() } else { count.to_string() };
        let (message, help) = match is_for_only {
            true => (
                format!(
                    "these options have {count} combinations, and the limit for `:only` to test is 65,536"
                ),
                "list fewer options",
            ),
            false => (
                format!("this program has {count} variants, and the limit is 1,024"),
                "leave combinations out with `:only test`, or list fewer options",
            ),
        };
        self.fault(list, message).kind(DiagnosticKind::Limit).help(format!(
            "{help}: what changes no binding can be a `define-specialization`, or a uniform of `define-flags`"
        ))
    }

    /// Adds the variant being checked to an error, if the failing definition has read one of the variant's options.
    pub(in crate::check) fn with_variant(&self, fault: Fault) -> Fault {
        match &self.variant {
            Some((options, span)) if options.iter().any(|id| self.context.options.contains(id)) => {
                let values: Vec<u32> =
                    options.iter().map(|id| self.catalog.options[*id].current).collect();
                let settings =
                    self.catalog.settings(self.definitions, self.written(), options, &values);
                fault.note(*span, crate::check::variant_note(&settings))
            }
            _ => fault,
        }
    }
}
