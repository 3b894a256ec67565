//! Forms that are evaluated by themselves, outside any definition.

use clsl_base::{Id, Span, known};
use clsl_types::Stage;

use crate::check::{Checked, Checker, Routine, UniformKind, lost_values};
use crate::syntax::{Datum, Form, List, Node};
use crate::types::Type;

impl Checker<'_> {
    /// Checks forms as the body of a function that runs by itself, with nothing bound.
    pub fn check_forms(&mut self, forms: List) -> Option<Id<Routine>> {
        let (_, last) = forms.split_last()?;
        self.alone(last, |checker| checker.lone_routine(forms, last))
    }

    /// Like `check_forms`, for one form whose value must have the type that `ty` names. `#(1 2)` may stand for a
    /// vector, a matrix or an array, as in a uniform's `:value`.
    pub fn check_typed(&mut self, form: Form, ty: &str) -> Option<Id<Routine>> {
        let written = self.loader().read_type("<type>", ty)?.get(0)?;
        self.lone_type(written)?;
        let node = self.typed_node(form, written);
        let whole = self.lower.forms.add_one(node);
        self.check_forms(List::of(whole))
    }

    /// Wraps `form` so that it gets the type `written`. The recursion is as deep as that type.
    fn typed_node(&mut self, form: Form, written: Form) -> Node {
        let (span, element) =
            (self.span(form), self.forms().list(written).and_then(|array| array.get(1)));
        let keyword =
            self.forms().symbol(written).and_then(|name| self.lower.module.names.keyword(name));
        let constructor = keyword
            .filter(|name| Type::from_keyword(name).is_some_and(|ty| ty.rows() > 1))
            .map(str::to_owned);
        let value = match (self.forms().datum(form), constructor, element) {
            (Datum::Vector(parts), Some(name), _) => {
                let parts: Vec<_> = parts.iter().map(|part| self.forms().node(part)).collect();
                self.call_node(&name, &parts, span)
            }
            (Datum::Vector(parts), _, Some(element)) => {
                let parts: Vec<_> =
                    parts.iter().map(|part| self.typed_node(part, element)).collect();
                self.call_node("vector", &parts, span)
            }
            _ => self.forms().node(form),
        };
        let operands = [self.forms().node(written), value];
        self.call_node("the", &operands, span)
    }

    fn call_node(&mut self, head: &str, operands: &[Node], span: Span) -> Node {
        let head = Node::qualified(self.lower.module.names.intern(head), span);
        Node::made(self.lower.forms.add_list(&[&[head], operands].concat()), span)
    }

    fn lone_routine(&mut self, forms: List, last: Form) -> Checked<Id<Routine>> {
        let built = self.function(known::MAIN, last, List::default(), &[], forms)?;
        if let Some(form) = built.results.lost() {
            return Err(lost_values(self.span(form), "the result").into());
        }
        self.check_stage(Stage::Compute)?;
        if let Some(&uniform) = self
            .context
            .uses
            .all_uniforms(self.catalog)
            .iter()
            .find(|id| self.catalog.uniforms[**id].kind != UniformKind::Specialization)
        {
            let message = format!(
                "this reads the uniform `{}`, which has a value only in a program",
                self.name(self.catalog.uniforms[uniform].name)
            );
            return Err(self
                .fault(last, message)
                .help("pass the value to the function as an argument")
                .into());
        }
        Ok(self.routine(built))
    }
}
