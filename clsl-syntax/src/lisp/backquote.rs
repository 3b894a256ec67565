//! Backquote, one level of list at a time.

use super::Lisp;
use super::trouble::{Run, Trouble};
use super::value::{NIL, Value};
use clsl_base::{Symbol, known};

impl Lisp<'_> {
    /// If `form` is backquoted or unquoted, its marker and the forms after the marker.
    ///
    /// A comma has several forms, or none, where an outer backquote has filled in `,,@forms`.
    fn marked(&self, form: Value) -> Option<(Symbol, Value)> {
        let (head, rest) = self.pair(form)?;
        let markers = [known::QUASIQUOTE, known::UNQUOTE, known::UNQUOTE_SPLICING];
        Some((head.symbol().filter(|head| markers.contains(head))?, rest))
    }

    fn is_single(&self, list: Value) -> bool {
        self.pair(list).is_some_and(|(_, rest)| rest.is_nil())
    }

    /// The code that builds `form`. `depth` is the number of backquotes around it, minus the number of commas.
    pub(super) fn backquote(&mut self, form: Value, depth: usize) -> Run<Value> {
        if let Some(vector) = self.vector(form).filter(|vector| !vector.is_string) {
            let items = vector.items.clone();
            let parts = [self.list(&items), depth.into()];
            return self.template("(%make-sequence 'vector (%backquote ,0 ,1))", &parts);
        }
        let (marker, rest) = match self.marked(form) {
            _ if !form.is_cons() => return self.template("',0", &[form]),
            None => return self.backquoted_list(form, depth),
            Some(marked) => marked,
        };
        let inner = match marker {
            known::QUASIQUOTE => depth + 1,
            _ if depth > 1 => depth - 1,
            known::UNQUOTE if self.is_single(rest) => return Ok(self.split(rest)?.0),
            _ => return Err(Trouble::new("`,@` stands only among the items of a list").at(form)),
        };
        self.template("(cons ',0 (%backquote ,1 ,2))", &[marker.into(), rest, inner.into()])
    }

    fn backquoted_list(&mut self, mut list: Value, depth: usize) -> Run<Value> {
        // The arguments of an `append`, and the items since the last splice.
        let (mut segments, mut items) = (Vec::new(), Vec::new());
        while let Some((item, rest)) = self.pair(list) {
            // `(a . ,b)` reads as `(a unquote b)`.
            if self.marked(list).is_some() && self.is_single(rest) {
                break;
            }
            self.spend(1)?;
            match self.marked(item).filter(|_| depth == 1) {
                Some((known::UNQUOTE, forms)) => items.extend(self.items(forms)?),
                Some((known::UNQUOTE_SPLICING, forms)) => {
                    let before = self.list(&std::mem::take(&mut items));
                    segments.push(self.template("(list ,@0)", &[before])?);
                    segments.extend(self.items(forms)?);
                }
                _ if item.symbol().is_some() => items.push(self.list(&[known::QUOTE.into(), item])),
                _ => items.push(self.template("(%backquote ,0 ,1)", &[item, depth.into()])?),
            }
            list = rest;
        }
        if !items.is_empty() || !list.is_nil() {
            let parts = [self.list(&items), list, depth.into()];
            let text = if list.is_nil() { "(list ,@0)" } else { "(list* ,@0 (%backquote ,1 ,2))" };
            segments.push(self.template(text, &parts)?);
        }
        match segments[..] {
            [] => Ok(NIL),
            [only] => Ok(only),
            _ => {
                let segments = self.list(&segments);
                self.template("(append ,@0)", &[segments])
            }
        }
    }
}
