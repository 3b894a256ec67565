//! The values that a build gives options, and the variants that those choose.

use std::fmt::Display;

use clsl_base::{DiagnosticKind, Error, Fault, Faults, Id, Span, words};

use super::Library;
use crate::check::{self, Resolved};
use crate::definitions::{Definition, DefinitionKind, Namespace};
use crate::link;
use crate::syntax::Form;

/// A value that a build gives an option.
#[derive(Clone)]
pub(super) struct Setting {
    name: String,
    name_span: Span,
    text: String,
    value: Form,
    /// Whether no load has defined the option yet.
    is_pending: bool,
}

/// A description of one of a library's `define-option`s.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildOption {
    name: String,
    documentation: Option<String>,
    value: String,
    choices: Vec<String>,
    is_set: bool,
}

impl BuildOption {
    /// Its name, in lower case.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its documentation string.
    pub fn documentation(&self) -> Option<&str> {
        self.documentation.as_deref()
    }

    /// The option's value, in source syntax: the one that was set, or else the default.
    pub fn value(&self) -> &str {
        &self.value
    }

    /// The option's possible values: `nil` and `t`, or its keywords with their colons. This is empty for a number.
    pub fn choices(&self) -> &[String] {
        &self.choices
    }

    /// Whether [`Library::set_option`] has set it, which fixes it in every program's variants.
    pub fn is_set(&self) -> bool {
        self.is_set
    }
}

/// The source name under which messages show the setting of the option `name`.
pub fn setting_source(name: &str) -> String {
    format!("<define {name}>")
}

impl Library {
    /// Gives an option of `define-option` a value, for all that is and will be loaded. The value is
    /// written as in source, such as `32`, `t` or `:high`, and may be a Rust `bool`.
    ///
    /// In an empty library, the first load must define the option. Nothing is then ever checked with
    /// its default.
    ///
    /// ```
    /// let mut library = clsl_core::Library::new();
    /// library.set_option("+level+", 0.75)?;
    /// library.load("grey.clsl", "(define-option +level+ 0.5)")?;
    /// assert_eq!(library.options()[0].value(), "0.75");
    /// # Ok::<(), clsl_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there is no such option, or it cannot have the value. The library stays as it was.
    pub fn set_option(&mut self, name: &str, value: impl Display) -> Result<(), Error> {
        *self = self.with_settings(&[(name.to_owned(), value.to_string())])?;
        Ok(())
    }

    /// The library's options, in the order of their definitions.
    pub fn options(&self) -> Vec<BuildOption> {
        let (database, mut all) = (&self.database, Vec::new());
        for (_, option) in database.catalog.options.iter() {
            let is_number = database.forms.symbol(option.choices[0].form).is_none();
            let positions = 0..if is_number { 0 } else { option.choices.len() as u32 };
            all.push(BuildOption {
                name: database.public_name(option.definition).to_owned(),
                documentation: link::documentation(database, option.documentation),
                value: option.spell(option.default, database.written()),
                choices: positions
                    .map(|position| option.spell(position, database.written()))
                    .collect(),
                is_set: option.is_set,
            });
        }
        all
    }

    /// A copy of the library, with each named option set to its value.
    fn with_settings(&self, settings: &[(String, String)]) -> Result<Self, Error> {
        let (mut next, mut faults) = (self.clone(), Faults::default());
        for (name, text) in settings {
            next.add_setting(name, text, &mut faults);
        }
        if !next.database.definitions.all.is_empty() && !faults.has_errors() {
            next.apply_settings(&mut faults);
            next.check_leniently();
            for id in settings.iter().filter_map(|(name, _)| next.find_option(name)) {
                next.database
                    .catalog
                    .faults_behind(id)
                    .into_iter()
                    .for_each(|fault| faults.push(fault));
            }
            next.settle_settings();
        }
        faults.finish(&next.database.sources)?;
        Ok(next)
    }

    fn add_setting(&mut self, name: &str, text: &str, faults: &mut Faults) {
        let source = setting_source(name);
        let name_span = match self.database.sources.add(&source, name) {
            Ok(start) => Span { start, end: start + name.len() as u32 },
            Err(fault) => return faults.push(fault),
        };
        let Some(forms) = self.database.loader(faults).read_words(&source, text) else { return };
        let Some([value]) = forms.exactly() else {
            let span = forms.get(1).map_or(name_span, |extra| self.database.forms.span(extra));
            let fault = Fault::new(span, format!("`{name}` must be given one value"));
            return faults.push(fault.help("write `t`, `nil`, a number or a keyword"));
        };
        self.settings.retain(|earlier| earlier.name != name);
        let (name, text) = (name.to_owned(), text.to_owned());
        self.settings.push(Setting { name, name_span, text, value, is_pending: true });
    }

    fn find_option(&self, name: &str) -> Option<Id<Definition>> {
        let is_option =
            |id: &Id<Definition>| self.database.definitions.all[*id].kind == DefinitionKind::Option;
        self.find(Namespace::Variable, name).filter(is_option)
    }

    /// Attaches each setting to its option's definition. A new setting that names no option is an error.
    pub(super) fn apply_settings(&mut self, faults: &mut Faults) {
        self.database.definitions.settings.clear();
        for setting in &self.settings {
            match self.find_option(&setting.name) {
                Some(id) => _ = self.database.definitions.settings.insert(id, setting.value),
                None if setting.is_pending => faults.push(self.no_such_option(setting)),
                None => {}
            }
        }
    }

    /// Records that every setting has found its option. From now on, removing that option is not an error.
    pub(super) fn settle_settings(&mut self) {
        self.settings.iter_mut().for_each(|setting| setting.is_pending = false);
    }

    #[cold]
    fn no_such_option(&self, Setting { name, name_span, .. }: &Setting) -> Fault {
        let database = &self.database;
        let fault = Fault::new(*name_span, format!("no option is named `{name}`"))
            .kind(DiagnosticKind::UndefinedName);
        let rivals =
            database.definitions.candidates(&database.module.names, &[Namespace::Variable], name);
        if rivals.len() > 1 {
            let choices = rivals
                .iter()
                .map(|symbol| format!("`{}`", database.module.names.full_name(*symbol)));
            return Fault::new(*name_span, format!("several packages define `{name}`"))
                .kind(DiagnosticKind::UndefinedName)
                .help(format!("write {}", words::join(choices, "or")));
        }
        if let Some(other) =
            self.find(Namespace::Variable, name).map(|id| &database.definitions.all[id])
        {
            return fault.help("define it with `define-option`, so that a build may set it").note(
                database.forms.span(other.name_form),
                format!("this is a `{}`", other.kind.definer()),
            );
        }
        let mut known = Vec::new();
        for (_, one) in
            database.definitions.current().filter(|(_, one)| one.kind == DefinitionKind::Option)
        {
            known.push(self.public_name(one));
        }
        let listed = || match known.is_empty() {
            true => format!("define it with `(define-option {name} default)`"),
            false => format!(
                "write {}",
                words::join(known.iter().take(20).map(|name| format!("`{name}`")), "or")
            ),
        };
        fault.help(words::suggest(name, &known).unwrap_or_else(listed))
    }

    /// The option `name`, and the index of its choice that `text` spells literally.
    fn plain_choice(&self, name: &str, text: &str) -> Option<(Id<check::BuildOption>, u32)> {
        let Resolved::Option(id) = self.database.catalog.resolved(self.find_option(name)?)? else {
            return None;
        };
        let text = match text {
            "true" => "t",
            "false" => "nil",
            other => other,
        };
        let option = &self.database.catalog.options[id];
        let is_it = |position: &u32| option.spell(*position, self.database.written()) == text;
        Some((id, (0..option.choices.len() as u32).find(is_it)?))
    }

    /// A copy of the library with `defines` set, or `None` if this library already suits `program`. No copy is needed
    /// only to choose among a program's variants.
    pub(super) fn defined(
        &self,
        defines: &[(String, String)],
        program: Option<Id<Definition>>,
    ) -> Result<Option<Self>, Error> {
        let varied = match program.and_then(|id| self.database.catalog.resolved(id)) {
            Some(Resolved::Program(id)) => &self.database.catalog.programs[id].options[..],
            _ => &[],
        };
        let mut changes = Vec::new();
        for define @ (name, text) in defines {
            let is_in_force = match self.plain_choice(name, text) {
                Some((id, position)) => {
                    varied.contains(&id) || self.database.catalog.options[id].default == position
                }
                None => self.settings.iter().any(|one| one.name == *name && one.text == *text),
            };
            changes.extend((!is_in_force).then(|| define.clone()));
        }
        (!changes.is_empty()).then(|| self.with_settings(&changes)).transpose()
    }

    /// The indices of the variants of `program` that agree with the library's settings and with `defines`.
    pub(super) fn remaining_variants(
        &self,
        program: &check::Program,
        defines: &[(String, String)],
    ) -> Result<Vec<usize>, Error> {
        let database = &self.database;
        let defined: Vec<_> =
            defines.iter().filter_map(|(name, text)| self.plain_choice(name, text)).collect();
        let mut remaining: Vec<usize> = (0..program.variants.len()).collect();
        let (mut fixed, mut values) = (Vec::new(), Vec::new());
        for (at, &id) in program.options.iter().enumerate() {
            let option = &database.catalog.options[id];
            let defined = defined.iter().rfind(|(own, _)| *own == id).map(|(_, value)| *value);
            if let Some(value) = defined.or(option.is_set.then_some(option.default)) {
                remaining.retain(|position| program.variants[*position].values[at] == value);
                fixed.push(id);
                values.push(value);
            }
        }
        if !remaining.is_empty() {
            return Ok(remaining);
        }
        let settings = database.settings(&fixed, &values);
        let settings = settings.iter().map(|(name, value)| format!("`{name}` is `{value}`"));
        let message = format!("this test leaves no variant where {}", words::join(settings, "and"));
        Err(self.error([Fault::new(program.variants_span, message)
            .help("define other values, or change the test")]))
    }

    /// The first of the `remaining` variants in which the most options have their defaults.
    pub(super) fn default_variant(&self, program: &check::Program, remaining: &[usize]) -> usize {
        let changes = |position: &usize| {
            let values = program.options.iter().zip(&program.variants[*position].values);
            values
                .filter(|(id, value)| self.database.catalog.options[**id].default != **value)
                .count()
        };
        remaining.iter().copied().min_by_key(changes).unwrap_or_default()
    }
}
