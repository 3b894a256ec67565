//! Types as they are written: keywords, arrays, `define-struct` and `define-type-alias`.

use clsl_base::{DiagnosticKind, FastMap, Fault, known, limits, words};

use crate::builtins::foreign::{self, Foreign};
use crate::check::{Checked, Checker, Resolved, Stop};
use crate::definitions::{Definition, Namespace};
use crate::syntax::{Form, List};
use crate::types::{Member, Type};

impl Checker<'_> {
    /// Resolves any type. It may be quoted, as the types that Lisp's functions take are.
    pub(in crate::check) fn any_type(&mut self, form: Form) -> Checked<Type> {
        let form = self.forms().quoted(form).unwrap_or(form);
        if let Some(rest) = self.forms().call_of(form, known::KEY_ARRAY) {
            self.descend(form)?;
            let array = self.array_type(form, rest);
            self.depth -= 1;
            return array;
        }
        if let Some((head @ (known::KEY_POINTER | known::KEY_SLICE), rest)) =
            self.forms().call(form)
        {
            self.descend(form)?;
            let address = self.address_type(form, rest, head == known::KEY_SLICE);
            self.depth -= 1;
            return address;
        }
        if let Some(rest) = self.forms().call_of(form, known::KEY_COOPERATIVE) {
            return self.cooperative_type(form, rest);
        }
        let symbol = self.forms().symbol(form).ok_or_else(|| self.unknown_type(form))?;
        if let Some(keyword) = self.lower.module.names.keyword(symbol) {
            return Type::from_keyword(keyword).ok_or_else(|| self.unknown_type(form).into());
        }
        let own = self
            .definitions
            .find(Namespace::Type, symbol)
            .filter(|_| self.context.prelude.is_none());
        let Some(definition) = own else {
            if self.name(symbol) == known::name(known::RAY_HIT) {
                return Ok(self.ray_hit_type());
            }
            return Ok(self
                .loader()
                .glam_type(symbol, form)
                .unwrap_or_else(|| Err(self.unknown_type(form)))?);
        };
        match self.require(definition, Vec::new(), form)? {
            Resolved::Type(ty) => {
                self.use_lengths(ty);
                Ok(ty)
            }
            _ => Err(Stop::Silent),
        }
    }

    /// Resolves a type that a variable can hold. `what` names the holder in errors, such as "a variable".
    pub(in crate::check) fn value_type(&mut self, form: Form, what: &str) -> Checked<Type> {
        let ty = self.any_type(form)?;
        Ok(self.lower.check_value_type(ty, form, what)?)
    }

    fn array_type(&mut self, form: Form, rest: List) -> Checked<Type> {
        let Some((element, length)) = rest.split_first().filter(|(_, length)| length.len() <= 1)
        else {
            return Err(self.malformed(form, "an array's type", "(:array type length)").into());
        };
        let element = self.value_type(element, "an array's element")?;
        let Some(length) = length.get(0) else { return Ok(self.array_of(element, None, form)?) };
        let length = self.written_length(length)?;
        Ok(self.array_of_length(element, length, form)?)
    }

    pub(in crate::check) fn array_of(
        &mut self,
        element: Type,
        length: Option<u32>,
        form: Form,
    ) -> Result<Type, Fault> {
        let ty = self.lower.array(element, length);
        self.within_limits(ty, form)
    }

    pub(super) fn within_limits(&self, ty: Type, form: Form) -> Result<Type, Fault> {
        let types = self.types();
        // SPIR-V lets structs nest 255 deep, and a buffer's block adds one level.
        if types.depth(ty) > limits::NESTING - 2 {
            return Err(self.too_deep_a_type(form));
        }
        if self.lower.module.types.largest_size(ty.ir()) > limits::TYPE_SIZE {
            return Err(self
                .fault(form, "this type is too large: the limit is 2 GiB")
                .kind(DiagnosticKind::Limit)
                .help("give an array in a storage buffer no length: `(:array type)`"));
        }
        Ok(ty)
    }

    #[cold]
    pub(super) fn too_deep_a_type(&self, form: Form) -> Fault {
        self.fault(form, "types nest deeper here than the limit of 254 levels")
            .kind(DiagnosticKind::Limit)
            .help("flatten the structs or the arrays")
    }

    #[cold]
    fn unknown_type(&self, form: Form) -> Fault {
        let written = self.lower.brief(form);
        let own = self
            .definitions
            .names(Namespace::Type)
            .into_iter()
            .map(|name| self.name(name).to_owned());
        let named: Vec<_> = Type::all_named().into_iter().map(|ty| format!("{ty:?}")).collect();
        let same = foreign::type_name(&written)
            .map(|name| format!(":{name}"))
            .filter(|name| named.contains(name));
        let help = match same {
            Some(name) => Some(self.written().translation(form, Foreign::Same(name))),
            None if written.trim_start_matches(':').starts_with("array<") => Some(
                "write `(:array type length)`, or `(:array type)` for all of a storage buffer"
                    .into(),
            ),
            None => words::correct(&written, self.written().editable(form), own.chain(named)),
        };
        let help = self.elsewhere(Namespace::Type, form).map(Into::into).or(help);
        let general = || {
            "write a keyword such as `:float` or `:vec3`, a struct's name, or `(:array type length)`".into()
        };
        self.fault(form, format!("`{written}` is not a type")).help(help.unwrap_or_else(general))
    }

    pub(super) fn define_type_alias(&mut self, definition: &Definition) -> Checked<Type> {
        let form =
            self.documented_value(definition, "(define-type-alias name type [documentation])")?;
        self.any_type(form)
    }

    pub(super) fn define_struct(&mut self, definition: &Definition) -> Checked<Type> {
        let slots = self.written().documentation(definition.rest).1;
        if slots.is_empty() {
            return Err(self
                .fault(definition.form, "a struct needs at least one slot")
                .help("add one, as in `(radius :float)`")
                .into());
        }
        let (mut members, mut seen) = (Vec::with_capacity(slots.len()), FastMap::default());
        for (index, slot) in slots.iter().enumerate() {
            let member = self.slot(slot, index + 1 == slots.len());
            let Some(member) = self.recover(member) else { continue };
            // The constructor's keywords and the host tell slots apart by name, whatever their packages.
            let names = &self.lower.module.names;
            let word = member.name.map(|name| {
                names.package(name).and_then(|_| names.find(names.name(name))).unwrap_or(name)
            });
            if let Some(first) = seen.insert(word, slot) {
                self.report(
                    self.fault(slot, "the struct has a slot of this name already")
                        .help("rename one of the two")
                        .note(self.span(first), "it is here"),
                );
            }
            members.push(member);
        }
        if members.len() < slots.len() {
            return Err(Stop::Silent);
        }
        let ty = self.lower.records.add_struct(self.lower.module, Some(definition.name), members);
        Ok(self.within_limits(ty, definition.name_form)?)
    }

    fn slot(&mut self, slot: Form, is_last: bool) -> Checked<Member> {
        let Some(([name, type_form], options)) =
            self.forms().list(slot).and_then(|list| list.split())
        else {
            return Err(self.malformed(slot, "a slot", "(name type)").into());
        };
        let name = self.written().plain_name(name, "a slot")?;
        let keys =
            [known::KEY_INTERPOLATION, known::KEY_SAMPLING, known::KEY_FORMAT, known::KEY_WHEN];
        let [interpolation, sampling, format, when] = self.options(options, keys, "a slot")?;
        let ty = self.any_type(type_form)?;
        self.lower.check_unspecialized(ty, type_form, "a struct")?;
        match self.types().as_array(ty) {
            Some(array) if array.length.is_none() && !is_last => {
                let message = "only a struct's last slot can be an array with no length";
                return Err(self
                    .fault(type_form, message)
                    .help("move it to the end, or give it a length")
                    .into());
            }
            Some(_) => {}
            None => _ = self.lower.check_value_type(ty, type_form, "a slot")?,
        }
        self.lower.check_no_cooperative(ty, type_form, "a struct")?;
        let mut qualifiers = self.qualifiers(ty, interpolation, sampling)?;
        qualifiers.format = self.vertex_format(ty, format)?;
        qualifiers.absence = self.absence(when)?;
        Ok(Member { name: Some(name), ty, qualifiers })
    }
}
