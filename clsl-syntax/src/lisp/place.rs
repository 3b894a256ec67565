//! Places, and the macros that change them. The subforms of a place are evaluated once.

use clsl_base::CollectVec;

use super::compile::Compiler;
use super::global::canonical;
use super::trouble::{Run, Trouble};
use super::value::{NIL, Value};

/// The limit on places inside places, as in `(getf (getf list :a) :b)`.
const DEPTH: u32 = 16;
const ORDINALS: [&str; 9] =
    ["second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];

struct Place {
    /// The `let*` bindings that evaluate the place's subforms.
    bindings: Vec<Value>,
    read: Value,
    /// A form that stores the value of the variable `new`, and gives it.
    write: Value,
    new: Value,
}

impl Compiler<'_, '_> {
    fn expanded(&mut self, mut form: Value) -> Run<Value> {
        while let Some(expansion) = self.expand_once(form)? {
            self.lisp.spend(1)?;
            form = expansion;
        }
        Ok(form)
    }

    /// Rewrites an accessor of lists, such as `second` or `cadr`, in terms of `car` and `cdr`.
    fn simplified(&mut self, form: Value) -> Run<Value> {
        let items = self.lisp.dotted_items(form)?.0;
        let name = items.first().map_or("", |head| self.lisp.name(*head));
        let path = name.strip_prefix('c').and_then(|name| name.strip_suffix('r')).unwrap_or("");
        match (&items[..], ORDINALS.iter().position(|ordinal| *ordinal == name)) {
            ([_, list], Some(index)) => {
                self.lisp.template("(car (nthcdr ,0 ,1))", &[(index + 1).into(), *list])
            }
            ([_, list], _)
                if (2..=4).contains(&path.len()) && path.trim_matches(['a', 'd']).is_empty() =>
            {
                let path = path.to_owned();
                path.chars().try_rfold(*list, |inner, letter| {
                    self.lisp
                        .template(if letter == 'a' { "(car ,0)" } else { "(cdr ,0)" }, &[inner])
                })
            }
            ([_, index, list], _) if name == "nth" => {
                self.lisp.template("(car (nthcdr ,0 ,1))", &[*index, *list])
            }
            ([_, _, inner], _) if name == "the" => Ok(*inner),
            _ => Ok(form),
        }
    }

    fn place(&mut self, form: Value, depth: u32) -> Run<Place> {
        let (expanded, new) = (self.expanded(form)?, self.lisp.temporary());
        let simplified = self.simplified(expanded)?;
        let Some((head, rest)) = self.lisp.pair(simplified) else {
            let write = self.lisp.template("(%assign ,0 ,1)", &[simplified, new])?;
            return Ok(Place { bindings: Vec::new(), read: simplified, write, new });
        };
        let mut arguments = self.lisp.items(rest)?;
        // `outer` is the index of an argument that is itself a place, and must be written back.
        let (text, outer) = match (canonical(self.lisp.name(head)), arguments.len()) {
            ("car", 1) => ("(%set-car ,@0 ,1)", None),
            ("cdr", 1) => ("(%set-cdr ,@0 ,1)", None),
            ("aref", 2) => ("(%set-aref ,@0 ,1)", None),
            ("elt", 2) => ("(%set-elt ,@0 ,1)", None),
            ("fill-pointer", 1) => ("(%set-fill-pointer ,@0 ,1)", None),
            ("gethash", 2 | 3) => ("(%set-gethash ,1 ,@0)", None),
            ("subseq", 2 | 3) => ("(%set-subseq ,1 ,@0)", None),
            ("getf", 2 | 3) => ("(%put-property ,1 ,@0)", Some(0)),
            ("ldb", 2) => ("(dpb ,1 ,@0)", Some(1)),
            ("mask-field", 2) => ("(deposit-field ,1 ,@0)", Some(1)),
            _ => {
                let message = format!("macro code cannot assign to `{}`", self.lisp.brief(form));
                let help = "places are variables, parts of lists, `aref`, `elt`, `char`, \
                            `subseq`, `fill-pointer`, `gethash`, `getf`, `ldb` and `mask-field`";
                return Err(Trouble::new(message).help(help.to_owned()).at(form));
            }
        };
        let (mut bindings, mut container) = (Vec::new(), None);
        for (index, argument) in arguments.iter_mut().enumerate() {
            if outer != Some(index) {
                *argument = self.keep(*argument, &mut bindings);
            } else if depth < DEPTH {
                let mut place = self.place(*argument, depth + 1)?;
                bindings.append(&mut place.bindings);
                *argument = place.read;
                container = Some(place);
            } else {
                return Err(Trouble::limit("places nest deeper here than the limit of 16 levels"));
            }
        }
        let arguments = self.lisp.list(&arguments);
        let mut write = self.lisp.template(text, &[arguments, new])?;
        if let Some(container) = container {
            let stored = self.store(&container, write)?;
            write = self.lisp.template("(progn ,0 ,1)", &[stored, new])?;
        }
        Ok(Place { bindings, read: self.lisp.cons(head, arguments), write, new })
    }

    /// Adds a binding of a form's value, and returns the variable.
    fn keep(&mut self, form: Value, bindings: &mut Vec<Value>) -> Value {
        let variable = self.lisp.temporary();
        bindings.push(self.lisp.list(&[variable, form]));
        variable
    }

    fn store(&mut self, place: &Place, value: Value) -> Run<Value> {
        match place.read.is_cons() {
            true => self.lisp.template("(let ((,0 ,1)) ,2)", &[place.new, value, place.write]),
            false => self.lisp.template("(%assign ,0 ,1)", &[place.read, value]),
        }
    }

    fn within(&mut self, bindings: &[Value], body: &[Value]) -> Run<Value> {
        let parts = [self.lisp.list(bindings), self.lisp.list(body)];
        self.lisp.template("(let* ,0 ,@1)", &parts)
    }

    fn pairs<'v>(&self, forms: &'v [Value]) -> Run<std::slice::Chunks<'v, Value>> {
        match forms.last() {
            Some(last) if forms.len() % 2 == 1 => {
                Err(Trouble::new("this place has no value").at(*last))
            }
            _ => Ok(forms.chunks(2)),
        }
    }

    pub fn set(&mut self, forms: &[Value]) -> Run<Value> {
        let mut body = Vec::new();
        for pair in self.pairs(forms)? {
            body.push(match self.lisp.pair(pair[0]) {
                Some((head, places)) if self.lisp.name(head) == "values" => {
                    self.set_values(places, pair[1])?
                }
                _ => {
                    let place = self.place(pair[0], 0)?;
                    let stored = self.store(&place, pair[1])?;
                    self.within(&place.bindings, &[stored])?
                }
            });
        }
        self.within(&[], &body)
    }

    fn set_values(&mut self, places: Value, form: Value) -> Run<Value> {
        let (mut bindings, mut variables, mut writes) = (Vec::new(), Vec::new(), Vec::new());
        for place in self.lisp.items(places)? {
            let place = self.place(place, 0)?;
            bindings.extend(place.bindings);
            variables.push(place.new);
            writes.push(place.write);
        }
        let parts = [self.lisp.list(&variables), form, self.lisp.list(&writes)];
        let body = self.lisp.template("(multiple-value-bind ,0 ,1 (values ,@2))", &parts)?;
        self.within(&bindings, &[body])
    }

    pub fn set_together(&mut self, forms: &[Value]) -> Run<Value> {
        let (mut bindings, mut body) = (Vec::new(), Vec::new());
        for pair in self.pairs(forms)? {
            let place = self.place(pair[0], 0)?;
            bindings.extend(place.bindings);
            bindings.push(self.lisp.list(&[place.new, pair[1]]));
            body.push(place.write);
        }
        body.push(NIL);
        self.within(&bindings, &body)
    }

    /// `incf` and `decf`, which read the place after the delta.
    pub fn step(&mut self, forms: &[Value], template: &'static str) -> Run<Value> {
        let mut place = self.place(forms[0], 0)?;
        let delta = forms.get(1).map_or(1.into(), |delta| self.keep(*delta, &mut place.bindings));
        let value = self.lisp.template(template, &[place.read, delta])?;
        let stored = self.store(&place, value)?;
        self.within(&place.bindings, &[stored])
    }

    pub fn push(&mut self, forms: &[Value], template: &'static str) -> Run<Value> {
        let mut bindings = Vec::new();
        let (item, place) = (self.keep(forms[0], &mut bindings), self.place(forms[1], 0)?);
        bindings.extend(&place.bindings);
        let parts = [place.read, item, self.lisp.list(&forms[2..])];
        let value = self.lisp.template(template, &parts)?;
        let stored = self.store(&place, value)?;
        self.within(&bindings, &[stored])
    }

    pub fn pop(&mut self, form: Value) -> Run<Value> {
        let place = self.place(form, 0)?;
        let rest = self.lisp.template("(cdr ,0)", &[place.read])?;
        let parts = [place.read, self.store(&place, rest)?];
        let popped = self.lisp.template("(%first-of (car ,0) ,1)", &parts)?;
        self.within(&place.bindings, &[popped])
    }

    pub fn remove_property(&mut self, form: Value, key: Value) -> Run<Value> {
        let mut place = self.place(form, 0)?;
        let key = self.keep(key, &mut place.bindings);
        let without = self.lisp.template("(%without-property ,0 ,1)", &[place.read, key])?;
        let parts = [place.read, key, self.store(&place, without)?];
        let body = self.lisp.template("(and (%find-key ,0 ,1) (progn ,2 t))", &parts)?;
        self.within(&place.bindings, &[body])
    }

    /// `shiftf` with its last value, or `rotatef`.
    pub fn shift(&mut self, forms: &[Value], last: Option<&Value>) -> Run<Value> {
        let places = forms.iter().map(|form| self.place(*form, 0)).collect::<Run<Vec<_>>>()?;
        let Some(first) = places.first() else { return Ok(NIL) };
        let mut bindings = places.iter().flat_map(|place| place.bindings.clone()).collect_vec();
        let old = self.keep(first.read, &mut bindings);
        let values = places[1..].iter().map(|place| place.read).chain([*last.unwrap_or(&old)]);
        for (place, value) in places.iter().zip(values) {
            bindings.push(self.lisp.list(&[place.new, value]));
        }
        let result = if last.is_some() { old } else { NIL };
        let body = places.iter().map(|place| place.write).chain([result]).collect_vec();
        self.within(&bindings, &body)
    }
}
