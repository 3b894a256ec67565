//! `typecase` and `etypecase`, whose clause is chosen while the code is checked.

use clsl_base::{known, words};

use super::form::Use;
use super::special::Site;
use crate::check::{Checked, Checker};
use crate::lower::{Expression, Want};
use crate::syntax::Form;
use crate::types::{Type, TypeKind};

impl Checker<'_> {
    pub(super) fn typecase(
        &mut self,
        site: Site,
        is_exhaustive: bool,
        want: Want,
    ) -> Checked<Expression> {
        let ([value], clauses) = self.leading(site)?;
        let place = self.whole(value, Use::Read(Want::One));
        let ty = self.recover(place).map(|place| self.place_type(place));
        let (mut chosen, mut written) = (None, Vec::new());
        // Every clause's type is resolved, so that a misspelled one is reported whichever clause is chosen.
        for (index, clause) in clauses.iter().enumerate() {
            let ([specifier], body) =
                self.leading(Site { form: clause, rest: self.list_in(site, clause)?, ..site })?;
            let takes_all =
                matches!(self.forms().symbol(specifier), Some(known::T | known::OTHERWISE));
            if takes_all && index + 1 < clauses.len() {
                let fault = self
                    .fault(specifier, "this clause takes every type, so none after it is reached");
                return Err(fault.help("move it to the end").into());
            }
            if takes_all || self.is_of_type(ty.unwrap_or(Type::VOID), specifier)? {
                chosen = chosen.or(Some(body));
            }
            written.push(specifier);
        }
        let ty = ty.ok_or(crate::check::Stop::Silent)?;
        for clause in clauses.iter() {
            let body = self.forms().list(clause).unwrap_or_default().skip(1);
            if chosen != Some(body) {
                self.skip(body);
            }
        }
        match chosen {
            Some(body) => self.body(body, want),
            None if !is_exhaustive => Ok(Expression::NOTHING),
            None => {
                let spelled = self.lower.spell(ty);
                let listed = words::join(
                    written.iter().map(|one| format!("`{}`", self.lower.brief(*one))),
                    "and",
                );
                Err(self
                    .fault(
                        value,
                        format!("this is {spelled}, and no clause of `etypecase` takes that"),
                    )
                    .help(format!("its clauses take {listed}: add one for {spelled}"))
                    .into())
            }
        }
    }

    /// Whether `ty` matches `specifier`, which may be an `or` of several types.
    fn is_of_type(&mut self, ty: Type, specifier: Form) -> Checked<bool> {
        if let Some((_, choices)) =
            self.forms().call(specifier).filter(|(head, _)| self.name(*head) == "or")
        {
            self.descend(specifier)?;
            let mut any = Ok(false);
            for choice in choices.iter() {
                any = any.and_then(|any| Ok(self.is_of_type(ty, choice)? || any));
            }
            self.depth -= 1;
            return any;
        }
        let wanted = self.any_type(specifier)?;
        if let Some(keywords) = self.lower.keywords_of(ty) {
            let members = self.lower.records.enumerations.get(wanted);
            return Ok(
                members.is_some_and(|all| keywords.iter().all(|one| all.number(*one).is_some()))
            );
        }
        let (own, other) = (self.types().as_array(ty), self.types().as_array(wanted));
        Ok(match (ty.kind(), own.zip(other)) {
            (TypeKind::Image(_), _) => super::references::without_format(ty) == wanted,
            (_, Some((own, other))) if other.length.is_none() => own.element == other.element,
            _ => ty == wanted,
        })
    }
}
