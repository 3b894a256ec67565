//! `define-option`: a constant that a build may set.

use clsl_base::{Fault, Id, Symbol, known};

use crate::check::{BuildOption, Checked, Checker, Choice};
use crate::definitions::Definition;
use crate::lower::Single;
use crate::number::{Number, Real};
use crate::syntax::{Datum, Form, List, Literal, Node};

const USAGE: &str = "(define-option +name+ default [(:keyword ...)] [documentation])";

impl Checker<'_> {
    pub(super) fn define_option(&mut self, id: Id<Definition>) -> Checked<Id<BuildOption>> {
        let definition = self.definitions.all[id];
        let malformed = || self.malformed(definition.form, "an option", USAGE);
        let (default, rest) = definition.rest.split_first().ok_or_else(malformed)?;
        let listed = rest.get(0).filter(|form| self.forms().list(*form).is_some());
        let (documentation, rest) = self.written().documentation(rest.skip(listed.iter().len()));
        if !rest.is_empty() {
            return Err(malformed().into());
        }
        let setting = self.definitions.settings.get(&id).copied();
        let (choices, default) = match (self.forms().datum(default), listed) {
            (Datum::Number(literal), None) => {
                (vec![self.number_choice(&definition, default, literal, setting)?], 0)
            }
            (Datum::Symbol(known::NIL | known::T), None) => {
                let choices =
                    vec![self.boolean_choice(false, default), self.boolean_choice(true, default)];
                let position = self.choose(&definition, &choices, setting.unwrap_or(default))?;
                (choices, position)
            }
            (Datum::Symbol(name), Some(listed)) if self.lower.module.names.is_keyword(name) => {
                let choices =
                    self.keyword_choices(self.forms().list(listed).unwrap_or_default())?;
                let position = self.choose(&definition, &choices, default)?;
                let position = setting
                    .map_or(Ok(position), |form| self.choose(&definition, &choices, form))?;
                (choices, position)
            }
            _ => return Err(self.bad_default(default, listed).into()),
        };
        self.definitions.option_forms.insert(id, choices[default as usize].form);
        let is_set = setting.is_some();
        Ok(self.catalog.options.push(BuildOption {
            definition: id,
            choices,
            default,
            current: default,
            is_set,
            documentation,
        }))
    }

    fn boolean_choice(&mut self, truth: bool, default: Form) -> Choice {
        let symbol = if truth { known::T } else { known::NIL };
        let form = self.lower.forms.add_one(Node::made(Datum::Symbol(symbol), self.span(default)));
        Choice { form, value: Single::Value(self.lower.truth(truth)) }
    }

    fn keyword_choices(&mut self, forms: List) -> Result<Vec<Choice>, Fault> {
        let keywords = self.distinct_keywords(forms, "each value of an option")?;
        let ty = self.lower.records.enumerations.keywords(keywords.clone());
        let mut choices = Vec::with_capacity(keywords.len());
        for (form, keyword) in forms.iter().zip(keywords) {
            let value = Single::Value(self.lower.constant(ty, keyword.index() as u32));
            choices.push(Choice { form, value });
        }
        Ok(choices)
    }

    /// The only choice of a numeric option. If the default is an integer, a setting must be one too. If the default
    /// is a float, a setting is converted to the same type of float.
    fn number_choice(
        &mut self,
        definition: &Definition,
        default: Form,
        literal: Literal,
        setting: Option<Form>,
    ) -> Result<Choice, Fault> {
        let Some(setting) = setting else {
            return Ok(Choice { form: default, value: Single::Literal(literal) });
        };
        let model = self.forms().number(literal);
        let given = match self.forms().datum(setting) {
            Datum::Number(given) => Some(self.forms().number(given)),
            _ => None,
        };
        let (fitted, wanted) = match model.real() {
            _ if model.as_integer().is_some() => {
                (given.filter(|given| given.as_integer().is_some()), "an integer")
            }
            Ok(float @ (Real::Single(_) | Real::Double(_))) => (
                given.and_then(|given| given.real().ok()?.to_float(float).ok()).map(Number::Real),
                "a float",
            ),
            _ => (given, "a number"),
        };
        let Some(number) = fitted else {
            return Err(self
                .bad_setting(definition, setting)
                .help(format!("write {wanted}, such as `{model}`")));
        };
        let literal = self.lower.forms.literal(number);
        let form = self.lower.forms.add_one(Node::made(Datum::Number(literal), self.span(setting)));
        Ok(Choice { form, value: Single::Literal(literal) })
    }

    /// The index of the choice that `form` names. Rust's `true` and `false` are accepted too.
    fn choose(
        &self,
        definition: &Definition,
        choices: &[Choice],
        form: Form,
    ) -> Result<u32, Fault> {
        let symbols: Vec<Symbol> =
            choices.iter().filter_map(|choice| self.forms().symbol(choice.form)).collect();
        let written = self.forms().symbol(form).map(|symbol| match self.name(symbol) {
            "true" => known::T,
            "false" => known::NIL,
            _ => symbol,
        });
        match symbols.iter().position(|symbol| Some(*symbol) == written) {
            Some(position) => Ok(position as u32),
            None if symbols.is_empty() => {
                Err(self.bad_setting(definition, form).help("list it among the option's keywords"))
            }
            None => Err(self
                .bad_setting(definition, form)
                .help(self.lower.keyword_advice(&self.lower.brief(form), &symbols))),
        }
    }

    #[cold]
    fn bad_setting(&self, definition: &Definition, form: Form) -> Fault {
        let fault = self.fault(
            form,
            format!("`{}` cannot be `{}`", self.name(definition.name), self.lower.brief(form)),
        );
        if definition.rest.get(0) == Some(form) {
            return fault;
        }
        fault.note(self.span(definition.name_form), "the option is defined here")
    }

    #[cold]
    fn bad_default(&self, default: Form, listed: Option<Form>) -> Fault {
        let written = self.lower.brief(default);
        match (self.forms().datum(default), listed) {
            (Datum::Symbol(_), None) if written.starts_with(':') => self
                .fault(default, "an option that is a keyword lists all that it can be")
                .help(format!("write the list after the default, as in `{written} ({written} :other)`")),
            (Datum::Number(_) | Datum::Symbol(known::NIL | known::T), Some(listed)) => self
                .fault(listed, "only an option that is a keyword has a list of values")
                .help("remove the list, or make the default one of its keywords"),
            _ => self
                .fault(default, format!("`{written}` cannot be the default of an option"))
                .help("write `t`, `nil`, a number or a keyword; a `defconstant` can compute from options"),
        }
    }
}
