//! Keyword options, and the order in which keyword arguments are evaluated.

use clsl_base::{CollectVec, Fault, Symbol, sort_by_rank, words};
use clsl_ir::types::Keywords;

use super::{Checked, Checker, Stop};
use crate::lower::Argument;
use crate::syntax::{Form, List};

impl Checker<'_> {
    /// Finds the form after each of `keys` in a list of keywords and forms. `owner` names what
    /// takes them, for errors.
    pub(super) fn options<const N: usize>(
        &self,
        list: List,
        keys: [Symbol; N],
        owner: &str,
    ) -> Result<[Option<Form>; N], Fault> {
        let mut found = [None; N];
        self.match_keys(list, owner, &mut found, &|index, key| keys[index] == key, &|index| {
            self.name(keys[index]).to_owned()
        })?;
        Ok(found)
    }

    /// Stores the form after each keyword in `found`, at the index for which `matches` is true.
    pub(super) fn match_keys(
        &self,
        list: List,
        owner: &str,
        found: &mut [Option<Form>],
        matches: &dyn Fn(usize, Symbol) -> bool,
        spell: &dyn Fn(usize) -> String,
    ) -> Result<(), Fault> {
        let count = found.len();
        for (position, key_form) in list.iter().step_by(2).enumerate() {
            // Keywords mostly come in the order of their definition.
            let mut order = (position.min(count)..count).chain(0..position.min(count));
            let index = self
                .forms()
                .symbol(key_form)
                .and_then(|key| order.find(|&index| matches(index, key)));
            let key = || self.lower.brief(key_form);
            let Some(index) = index else {
                let known = || (0..count).map(spell);
                let listed = || match count {
                    0 => "remove it".to_owned(),
                    _ => format!(
                        "it takes {}, each before its value",
                        words::join(known().map(|key| format!("`{key}`")), "and")
                    ),
                };
                let help = words::correct(&key(), self.written().editable(key_form), known());
                let help = help.unwrap_or_else(|| listed().into());
                return Err(self
                    .fault(key_form, format!("{owner} takes no `{}`", key()))
                    .help(help));
            };
            let Some(value) = list.get(position * 2 + 1) else {
                return Err(self
                    .fault(key_form, format!("`{}` has no value", key()))
                    .help("write one after it"));
            };
            if found[index].replace(value).is_some() {
                return Err(self
                    .fault(key_form, format!("`{}` is given twice", key()))
                    .help("remove one"));
            }
        }
        Ok(())
    }

    /// Evaluates `forms` in their source order, and stores each result at the same index of `arguments`.
    pub(super) fn evaluate_in_order(
        &mut self,
        forms: &[Option<Form>],
        arguments: &mut [Option<Argument>],
    ) -> Checked<()> {
        let mut order: Vec<(Form, usize)> =
            forms.iter().zip(0..).filter_map(|(form, index)| Some(((*form)?, index))).collect_vec();
        sort_by_rank(&mut order, |(form, _)| form.index());
        let mut whole = true;
        for (form, index) in order {
            let argument = self.single(form);
            arguments[index] = self.recover(argument);
            whole &= arguments[index].is_some();
        }
        if whole { Ok(()) } else { Err(Stop::Silent) }
    }

    /// The enum variant that a keyword names. `what` names it in errors, such as "a group".
    pub(super) fn keyword<K: Keywords>(&self, form: Form, what: &str) -> Result<K, Fault> {
        let name =
            self.forms().symbol(form).and_then(|symbol| self.lower.module.names.keyword(symbol));
        name.and_then(K::from_name).ok_or_else(|| {
            self.unknown_keyword(
                form,
                what,
                K::ALL.iter().map(|variant| format!(":{}", variant.name())).collect_vec(),
            )
        })
    }

    #[cold]
    pub(super) fn unknown_keyword(&self, form: Form, what: &str, known: Vec<String>) -> Fault {
        let written = self.lower.brief(form);
        let listed =
            || format!("write {}", words::join(known.iter().map(|name| format!("`{name}`")), "or"));
        let help = words::correct(&written, self.written().editable(form), &known);
        self.fault(form, format!("`{written}` is not {what}"))
            .help(help.unwrap_or_else(|| listed().into()))
    }

    pub(super) fn optional_keyword<K: Keywords>(
        &self,
        form: Option<Form>,
        what: &str,
    ) -> Result<Option<K>, Fault> {
        form.map(|form| self.keyword(form, what)).transpose()
    }
}
