//! Converts keyword literals to the enums and the flags that they are used as.

use clsl_base::{Fault, Symbol, words};
use clsl_ir::ir::Op;

use super::{Absence, Argument, Lower, Single, Typed, natural_type};
use crate::syntax::Form;
use crate::types::{EnumKind, Type};

/// How many members a message lists.
const LISTED: usize = 20;

impl Lower<'_> {
    /// A keyword as a value that has not been converted to an enum yet.
    pub fn keyword(&mut self, keyword: Symbol) -> Typed {
        let ty = self.records.enumerations.keywords(vec![keyword]);
        self.constant(ty, keyword.index() as u32)
    }

    /// The keywords that a value of the type `ty` may be, if it has not been converted to an enum yet.
    pub fn keywords_of(&self, ty: Type) -> Option<&[Symbol]> {
        let enumeration = self.records.enumerations.get(ty)?;
        (enumeration.kind == EnumKind::Keywords).then_some(&enumeration.members)
    }

    /// Converts a keyword value to the enum or the flags `ty`, which must have every keyword that the value may be.
    pub fn fit_keyword(&mut self, value: Typed, ty: Type, form: Form) -> Result<Typed, Fault> {
        let mut numbers = Vec::new();
        for &keyword in self.keywords_of(value.ty).unwrap_or_default() {
            match self.records.enumerations.get(ty).and_then(|wanted| wanted.number(keyword)) {
                Some(number) => numbers.push((keyword.index() as u32, number)),
                None => return Err(self.no_such_member(keyword, ty, form)),
            }
        }
        if self.keywords_of(ty).is_some() {
            return Ok(value.retyped(ty));
        }
        // The builder folds all of this where the value is a constant.
        let mut fitted = self.constant(Type::UINT, numbers[0].1);
        for &(keyword, number) in &numbers[1..] {
            let is_it = self.against(Op::Equal, value.erased(), keyword);
            fitted = self.replace(is_it, number, fitted);
        }
        Ok(fitted.retyped(ty))
    }

    /// Makes the type that [`Self::common_enum`] needs, if all of `values` are keywords.
    pub fn unite_keywords(&mut self, values: &[Argument]) {
        if let Some(members) = self.all_keywords(values) {
            self.records.enumerations.keywords(members);
        }
    }

    /// All the keywords that `values` may be, or `None` if any of them is not a plain keyword value.
    fn all_keywords(&self, values: &[Argument]) -> Option<Vec<Symbol>> {
        let mut members = Vec::new();
        for value in values {
            members.extend_from_slice(self.keywords_of(value.ty()?)?);
        }
        Some(members).filter(|members| !members.is_empty())
    }

    /// The common type of some values, one of which is a keyword, an enum or flags of the type `first`.
    pub fn common_enum(&self, first: Type, values: &[Argument]) -> Result<Type, Absence> {
        let united = self.all_keywords(values);
        if let Some(ty) =
            united.and_then(|members| self.records.enumerations.find_keywords(members))
        {
            return Ok(ty);
        }
        let is_named = |ty: &Type| {
            self.records.enumerations.get(*ty).is_some() && self.keywords_of(*ty).is_none()
        };
        let ty = values.iter().filter_map(|value| value.ty()).find(is_named).unwrap_or(first);
        for value in values {
            let other = match value.single {
                Single::Value(typed) if typed.ty == ty => continue,
                // Only a constant can be converted without instructions, and an exit has no room for any.
                Single::Value(typed)
                    if self.keywords_of(typed.ty).is_some()
                        && typed.value.as_constant().is_some()
                        && is_named(&ty) =>
                {
                    continue;
                }
                Single::Value(typed) => typed.ty,
                Single::Literal(literal) => natural_type(self.forms, [literal].into_iter()),
            };
            return Err(Absence::Mismatch(ty, other, None));
        }
        Ok(ty)
    }

    /// Lists keywords for a message. A long list is cut short.
    #[cold]
    pub fn list_keywords(&self, keywords: &[Symbol], conjunction: &str) -> String {
        let mut listed = Vec::new();
        for keyword in keywords.iter().take(LISTED) {
            listed.push(format!("`{}`", self.name(*keyword)));
        }
        listed.extend((keywords.len() > LISTED).then(|| "others".to_owned()));
        words::join(listed, conjunction)
    }

    /// What to write in place of `written`, which is none of `members`.
    #[cold]
    pub fn keyword_advice(&self, written: &str, members: &[Symbol]) -> String {
        words::suggest(written, members.iter().map(|member| self.name(*member)))
            .unwrap_or_else(|| format!("write {}", self.list_keywords(members, "or")))
    }

    #[cold]
    fn no_such_member(&self, keyword: Symbol, ty: Type, form: Form) -> Fault {
        let name = self.name(keyword);
        let members = self.records.enumerations.get(ty).map_or(&[][..], |one| &one.members);
        match self.keywords_of(ty) {
            Some([only]) => {
                let only = self.name(*only);
                self.fault(
                    form,
                    format!("this may be `{name}`, and what it meets can only be `{only}`"),
                )
                .help(format!("give the first value its enum's type, as in `(the type {only})`"))
            }
            Some(_) => self
                .fault(
                    form,
                    format!("`{name}` meets a value that is {}", self.list_keywords(members, "or")),
                )
                .help(self.keyword_advice(name, members)),
            None => self
                .fault(form, format!("{} has no member `{name}`", self.spell(ty)))
                .help(self.keyword_advice(name, members)),
        }
    }
}
