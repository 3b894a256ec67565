//! `define-enum` and `define-flags`, and the set of keywords that enums, flags and options have.

use clsl_base::{DiagnosticKind, FastMap, Fault, Symbol};

use crate::check::{Checked, Checker};
use crate::definitions::{Definition, DefinitionKind};
use crate::syntax::List;
use crate::types::{EnumKind, Type};

impl Checker<'_> {
    pub(super) fn define_enum(&mut self, definition: &Definition) -> Checked<Type> {
        let forms = self.written().documentation(definition.rest).1;
        if forms.is_empty() {
            let message = format!("`{}` needs at least one member", definition.kind.definer());
            return Err(self
                .fault(definition.form, message)
                .help("write keywords after its name, such as `:low :high`")
                .into());
        }
        let members = self.distinct_keywords(forms, "a member")?;
        let is_flags = definition.kind == DefinitionKind::Flags;
        if let Some(form) = forms.get(u32::BITS as usize).filter(|_| is_flags) {
            return Err(self
                .fault(form, "flags are the bits of a `:uint`, so the limit is 32")
                .kind(DiagnosticKind::Limit)
                .help("move the rest to a second `define-flags`")
                .into());
        }
        let kind = if is_flags { EnumKind::Flags } else { EnumKind::Enum };
        Ok(self.lower.records.enumerations.add(kind(definition.name), members))
    }

    /// Checks that `forms` are distinct keywords. `what` names one in errors, such as "a member".
    pub(super) fn distinct_keywords(&self, forms: List, what: &str) -> Result<Vec<Symbol>, Fault> {
        let (mut keywords, mut seen) = (Vec::with_capacity(forms.len()), FastMap::default());
        for form in forms.iter() {
            let symbol = self.forms().symbol(form);
            let Some(keyword) = symbol.filter(|symbol| self.written().is_group_name(*symbol))
            else {
                let written = self.lower.brief(form);
                let help = match symbol {
                    Some(_) => format!("write `:{written}`"),
                    None => {
                        "write a keyword alone, such as `:low`: members are numbered in their order"
                            .to_owned()
                    }
                };
                return Err(self
                    .fault(form, format!("{what} is a keyword, and this is `{written}`"))
                    .help(help));
            };
            if let Some(first) = seen.insert(keyword, form) {
                return Err(self
                    .fault(form, format!("`{}` is listed twice", self.name(keyword)))
                    .help("remove one of the two")
                    .note(self.span(first), "it is first listed here"));
            }
            keywords.push(keyword);
        }
        Ok(keywords)
    }

    /// The members of every enum, flags and option, as they are written.
    pub(in crate::check) fn member_keywords(&self) -> Vec<Symbol> {
        let mut keywords = Vec::new();
        for (_, definition) in self.definitions.current() {
            let forms = match definition.kind {
                DefinitionKind::Enum | DefinitionKind::Flags => definition.rest,
                DefinitionKind::Option => definition
                    .rest
                    .get(1)
                    .and_then(|choices| self.forms().list(choices))
                    .unwrap_or_default(),
                _ => continue,
            };
            keywords.extend(forms.iter().filter_map(|form| self.forms().symbol(form)));
        }
        keywords
    }

    /// The set of [`Self::member_keywords`].
    pub(in crate::check) fn known_keywords(&mut self) -> &FastMap<Symbol, ()> {
        if self.keywords.is_empty() {
            for keyword in self.member_keywords() {
                self.keywords.insert(keyword, ());
            }
        }
        &self.keywords
    }
}
