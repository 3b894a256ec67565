//! `reduce`.

use clsl_base::{Id, known};
use clsl_ir::ir::Op;

use super::form::Use;
use super::place::{Place, PlaceKind};
use super::special::Site;
use crate::check::{Checked, Checker};
use crate::lower::{Argument, Expression, Typed, Want, fits};
use crate::syntax::Form;
use crate::types::Type;

/// A sequence longer than this is reduced by a loop instead of unrolled.
const WRITTEN_OUT: u32 = 4;

#[derive(Clone, Copy)]
struct Reduction {
    site: Site,
    function: Form,
    key: Option<Form>,
    sequence: Id<Place>,
    /// The sequence as it is written.
    form: Form,
    length: Typed,
    from_end: bool,
}

impl Checker<'_> {
    pub(super) fn reduce(&mut self, site: Site) -> Checked<Expression> {
        let ([function, form], options) = self.leading(site)?;
        let keys = [known::KEY_INITIAL_VALUE, known::KEY_FROM_END, known::KEY_KEY];
        let [initial, from_end, key] = self.options(options, keys, "`reduce`")?;
        let (function, from_end) =
            (self.designated(function)?, self.switch_option(from_end, ":from-end")?);
        let key = key.map(|key| self.designated(key)).transpose()?;
        let sequence = self.whole(form, Use::Read(Want::One))?;
        let mut sequence = self.through_slice(sequence, form)?;
        let ty = self.place_type(sequence);
        self.check_sequence(ty, form, "reduce")?;
        let count = self.types().part_count(ty);
        // A global is read in place. Any other sequence is copied, as if it were bound to a variable.
        if !matches!(self.root(sequence), PlaceKind::Global(_) | PlaceKind::Elements { .. })
            || self.types().element(ty).is_handle()
        {
            let value = self.read_place(sequence, form)?;
            let is_indexed = count.is_none_or(|count| count > WRITTEN_OUT)
                && value.value.as_constant().is_none();
            sequence = if is_indexed { self.hidden(value) } else { self.value_place(value) };
        }
        let initial = initial.map(|initial| self.single(initial)).transpose()?;
        self.code.frame.call = None;
        let length = self.place_length(sequence);
        let reduction = Reduction { site, function, key, sequence, form, length, from_end };
        let mut total = match initial {
            Some(initial) => {
                self.first_total(initial, self.types().part(ty, 0).unwrap_or(ty), key.is_some())?
            }
            None => {
                let first = self.lower.zero(Type::UINT);
                let first = self.reduced_element(reduction, first, count.is_none())?;
                self.lower.typed(first)?
            }
        };
        let start = u32::from(initial.is_none());
        match count {
            Some(count) if count <= WRITTEN_OUT => {
                for step in start..count {
                    let step = self.lower.constant(Type::UINT, step);
                    total = self.combine_element(reduction, total, step)?;
                }
                Ok(total.into())
            }
            _ => self.reduce_in_loop(reduction, total, start),
        }
    }

    /// Types the initial value. A literal takes the elements' component type, unless there is a `:key`.
    fn first_total(&mut self, initial: Argument, element: Type, has_key: bool) -> Checked<Typed> {
        let number = element.component();
        let total = match initial.literal() {
            Some(literal) if !has_key && fits(self.forms(), literal, number) => {
                let scalar = self.lower.fit(literal, number, initial.form)?;
                if element.is_vector() { self.lower.spread(scalar, element) } else { scalar }
            }
            _ => self.lower.typed(initial)?,
        };
        Ok(self.lower.storable(total, initial.form)?)
    }

    /// The element for iteration `step`, with `:key` applied. Its index can be out of range only if `is_guarded`.
    fn reduced_element(
        &mut self,
        reduction: Reduction,
        step: Typed,
        is_guarded: bool,
    ) -> Checked<Argument> {
        let Reduction { site, key, sequence, form, length, from_end, .. } = reduction;
        let mut index = step;
        if from_end {
            let last = self.lower.against(Op::Subtract, length, 1);
            index = self.lower.binary(Op::Subtract, last, step);
        }
        let guard = is_guarded.then(|| self.lower.is_below(index, length));
        let element = self.part_place(sequence, index, guard);
        let element = Argument::of(self.read_place(element, form)?, form);
        let Some(key) = key else { return Ok(element) };
        let values = self.call_with(key, site.form, &[element], Want::One)?;
        self.first_value(values, key)
    }

    fn combine_element(
        &mut self,
        reduction: Reduction,
        total: Typed,
        step: Typed,
    ) -> Checked<Typed> {
        let Reduction { site, function, from_end, .. } = reduction;
        let mut arguments =
            [Argument::of(total, site.form), self.reduced_element(reduction, step, false)?];
        if from_end {
            arguments.reverse();
        }
        let values = self.call_with(function, site.form, &arguments, Want::One)?;
        let value = self.first_value(values, function)?;
        let role = |_: &_| "like the value that `reduce` starts with, the function's".to_owned();
        let help = "give `:initial-value` the type that the function gives";
        Ok(self.lower.expect(value, total.ty, role).map_err(|fault| fault.help(help))?)
    }

    fn reduce_in_loop(
        &mut self,
        reduction: Reduction,
        first: Typed,
        start: u32,
    ) -> Checked<Expression> {
        let (form, start) = (reduction.site.form, self.lower.constant(Type::UINT, start));
        let (total, counter) = (self.hidden(first), self.hidden(start));
        let opened = self.open_loop(Want::Nothing, false);
        let mut round = || -> Checked<()> {
            let step = self.read_place(counter, form)?;
            let is_done = self.lower.binary(Op::GreaterEqual, step, reduction.length);
            let ending = self.lower.builder.open(Op::If, &[is_done.value]);
            self.leave(opened.1, Some(Expression::NOTHING), form);
            self.lower.builder.next_block(ending);
            self.lower.statement(Op::Exit, &[]);
            self.lower.close(ending, Type::VOID, true);
            let so_far = self.read_place(total, form)?;
            let combined = self.combine_element(reduction, so_far, step)?;
            self.write_place(total, combined, form)?;
            let next = self.lower.against(Op::Add, step, 1);
            self.write_place(counter, next, form)
        };
        let checked = round();
        self.recover(checked);
        self.close_loop(opened, None, form)?;
        Ok(self.read_place(total, form)?.into())
    }
}
