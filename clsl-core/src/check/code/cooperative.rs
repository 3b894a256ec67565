//! Cooperative matrices: their types, the guards of their tiles, and arithmetic on their elements.

use clsl_base::{Fault, Id, known};
use clsl_ir::ir::{Op, Value};
use clsl_ir::types::{self as ir, Cooperative, Keywords, Layout, Order, Space};
use clsl_types::Access;

use super::form::{Located, Use};
use super::place::{Place, PlaceKind};
use crate::builtins::intrinsic::Application;
use crate::builtins::{Function, OnElements, Row};
use crate::check::{Checked, Checker, Stop};
use crate::lower::{Argument, Lower, Typed, Want};
use crate::syntax::{Form, List};
use crate::types::{Scalar, Type};

const EXAMPLE: &str = "(:cooperative :half 16 16 :a)";

/// Whether `ty` is a scalar or a vector of integers or of plain floats.
fn is_numbers(ty: Type) -> bool {
    ty.columns() == 1 && ty.scalar().is_some_and(|scalar| scalar.is_integer() || scalar.is_float())
}

impl Checker<'_> {
    /// `(:cooperative element rows columns use)`.
    pub(in crate::check) fn cooperative_type(&mut self, form: Form, rest: List) -> Checked<Type> {
        let Some([element_form, rows, columns, usage]) = rest.exactly() else {
            let usage = "(:cooperative element rows columns use)";
            return Err(self.malformed(form, "a cooperative matrix's type", usage).into());
        };
        self.descend(form)?;
        let element = self.any_type(element_form);
        self.depth -= 1;
        let element = element?;
        let Some(scalar) =
            element.ir().scalar().filter(|_| element.is_scalar() && is_numbers(element))
        else {
            let message = format!("a cooperative matrix cannot hold {}", self.lower.spell(element));
            let help = format!("write the type of one integer or float, as in `{EXAMPLE}`");
            return Err(self.fault(element_form, message).help(help).into());
        };
        let rows = self.matrix_length(rows, "a cooperative matrix's count of rows")?;
        let columns = self.matrix_length(columns, "a cooperative matrix's count of columns")?;
        let usage = self.keyword(usage, "a use of a cooperative matrix")?;
        let matrix = Cooperative { scalar, rows, columns, usage };
        Ok(Type::plain(self.lower.module.types.cooperative(matrix)))
    }

    fn matrix_length(&mut self, form: Form, what: &str) -> Checked<u32> {
        let count = self.written_count(form, 1..=Cooperative::LONGEST, what)?;
        if Cooperative::is_length(count) {
            return Ok(count);
        }
        Err(self
            .fault(form, format!("{what} must be a power of two"))
            .help("most GPUs have 16")
            .into())
    }

    /// The type that `cooperative-load` is asked for.
    pub(super) fn matrix_type(&mut self, form: Form) -> Checked<Type> {
        let ty = self.any_type(form)?;
        if ty.as_cooperative().is_some() {
            return Ok(ty);
        }
        let message = format!("{} is not the type of a cooperative matrix", self.lower.spell(ty));
        Err(self.fault(form, message).help(format!("write one as in `{EXAMPLE}`")).into())
    }

    /// The array that a tile lies in.
    pub(super) fn tiled_array(
        &mut self,
        row: &Row,
        form: Form,
        access: Access,
    ) -> Checked<Id<Place>> {
        let place = if access.writes() {
            let Located::Place(place) = self.locate(form, Use::Assign)? else {
                return Err(self.not_a_place(form).into());
            };
            self.check_writable(place, form)?;
            place
        } else {
            self.whole(form, Use::Read(Want::One))?
        };
        let ty = self.place_type(place);
        let element = self.types().element(ty);
        let (message, help) =
            if !matches!(self.space_of(place), Some(Space::Storage | Space::Workgroup)) {
                (
                    format!(
                        "`{}` takes an array in a storage buffer or a shared variable",
                        row.name
                    ),
                    "declare it with `:storage`, or after `&shared`",
                )
            } else if self.buffers_of(place).is_some() {
                (
                    "a tile cannot lie across an array of buffers".to_owned(),
                    "name one of them with `aref`",
                )
            } else if !ty.is_array() || !is_numbers(element) || element.rows() == 3 {
                (
                    format!("a tile cannot lie in {}", self.lower.spell(ty)),
                    "give it an array of numbers, or of vectors of two or four",
                )
            } else {
                return Ok(place);
            };
        Err(self.fault(form, message).help(help).into())
    }

    /// Builds a `CooperativeLoad` or a `CooperativeStore`, with its guard.
    pub(super) fn tile(&mut self, call: &Application, op: Op, array: Id<Place>) -> Checked<Typed> {
        let matrix = call.t.as_cooperative().ok_or(Stop::Silent)?;
        let position = call.key(known::KEY_ORDER).and_then(|key| self.lower.known_integer(key));
        let order = Order::ALL[position.unwrap_or(0) as usize];
        let offset = self.lower.reinterpret(call.value(2), Scalar::Uint);
        let stride = self.lower.reinterpret(call.value(3), Scalar::Uint);
        let element = self.types().element(self.place_type(array));
        let element_size = self.types().size(element, Layout::Std430) as u32;
        let tile = Tile { matrix, order, element_size, offset, stride };
        let mut guard = None;
        if self.lower.guarded {
            let (length, start) = (self.place_length(array), self.first_byte(array));
            let is_inside = tile.is_inside(&mut self.lower, length, op == Op::CooperativeStore);
            let is_aligned = tile.is_aligned(&mut self.lower, start);
            if self.lower.known_integer(is_aligned) == Some(0) && self.is_written_out(call) {
                return Err(tile.misaligned(&self.lower, call.form).into());
            }
            guard = self.lower.both(Some(is_inside), Some(is_aligned));
        }
        let first = self.part_place(array, offset, guard);
        let operands = [call.value(0).value, stride.value, Value::literal(order as u32)];
        Ok(self.through_pointer(
            first,
            op,
            call.result,
            &operands[usize::from(op == Op::CooperativeLoad)..],
        ))
    }

    /// Whether a tile's offset and stride are both literals.
    fn is_written_out(&self, call: &Application) -> bool {
        call.written[2..4].iter().flatten().all(|argument| argument.literal().is_some())
    }

    /// The offset in bytes at which a place starts, in its buffer or its shared variable.
    fn first_byte(&mut self, place: Id<Place>) -> Typed {
        let Place { ty, frame, kind: PlaceKind::Part { base, index, .. } } =
            self.code.places[place]
        else {
            return self.lower.zero(Type::UINT);
        };
        if self.buffers_of(base).is_some() {
            return self.lower.zero(Type::UINT);
        }
        let layout = match self.root(place) {
            PlaceKind::Global(global) => self.lower.module.globals[global].layout,
            _ => None,
        };
        let (layout, whole) = (layout.unwrap_or(Layout::Std430), self.place_type(base).ir());
        let (outer, types) = (self.first_byte(base), &self.lower.module.types);
        let inner = if whole.is_struct() {
            let position = self.lower.known_integer(index).unwrap_or(0) as usize;
            let offset = types.offsets(whole, layout).nth(position).unwrap_or(0);
            self.lower.constant(Type::UINT, offset)
        } else {
            // Only the low four bits of the offset matter, and a stride that is a multiple of 16
            // does not change them.
            let stride = types.stride(ty.ir(), layout) % 16;
            let index = Typed { value: self.import(frame, index.value), ..index };
            if stride == 0 { return outer } else { self.lower.against(Op::Multiply, index, stride) }
        };
        self.lower.binary(Op::Add, inner, outer)
    }

    /// Applies a built-in to arguments that include a cooperative matrix of the type `ty`.
    #[cold]
    pub(super) fn apply_to_elements(
        &mut self,
        row: &Row,
        function: &Function,
        form: Form,
        written: &[Argument],
        ty: Type,
    ) -> Checked<Typed> {
        let matrix = ty.as_cooperative().ok_or(Stop::Silent)?;
        let element = Type::plain(ir::Type::of(matrix.scalar));
        let mut operands = Vec::new();
        let help = "a cooperative matrix has `+`, `-`, `*`, `float`, `half`, and for floats `/`; \
                    for anything else, store it in a shared variable";
        let refusal = self
            .fault(form, format!("`{}` cannot take {}", row.name, self.lower.spell(ty)))
            .help(help);
        let op = match (function.on_elements, written) {
            (Some(OnElements::Convert(scalar)), &[only]) => {
                let to = self
                    .lower
                    .module
                    .types
                    .cooperative(Cooperative { scalar: scalar.part(), ..matrix });
                let (value, to) = (self.lower.typed(only)?, Type::plain(to));
                return Ok(if to == ty { value } else { self.lower.op(Op::Convert, to, [value]) });
            }
            (Some(OnElements::Arithmetic(op)), _)
                if op != Op::Divide || matrix.scalar.is_float() =>
            {
                op
            }
            _ => return Err(refusal.into()),
        };
        for &argument in written {
            let is_matrix = argument.ty().is_some_and(|own| own.as_cooperative().is_some());
            let role = |_: &Lower| format!("an operand of `{}`", row.name);
            operands.push(self.lower.expect(
                argument,
                if is_matrix { ty } else { element },
                role,
            )?);
        }
        Ok(match (op, &operands[..]) {
            (Op::Subtract, &[only]) => self.lower.unary(Op::Negate, only),
            (Op::Divide, &[only]) => {
                let one = self.lower.constant(element, 1);
                let ones = self.lower.spread(one, ty);
                self.lower.binary(op, ones, only)
            }
            (Op::Multiply, &[factor, whole] | &[whole, factor]) if factor.ty == element => {
                self.lower.op(Op::MatrixTimesScalar, ty, [whole, factor])
            }
            (_, &[a, b]) => {
                let (a, b) = (self.lower.spread(a, ty), self.lower.spread(b, ty));
                self.lower.binary(op, a, b)
            }
            _ => operands[0],
        })
    }
}

/// Where a cooperative matrix lies in an array. `offset` and `stride` are `:uint` counts of the array's elements.
struct Tile {
    matrix: Cooperative,
    order: Order,
    /// The size in bytes of one element of the array.
    element_size: u32,
    offset: Typed,
    stride: Typed,
}

impl Tile {
    /// Whether the tile lies inside an array of `length` elements. The computation cannot overflow.
    fn is_inside(&self, lower: &mut Lower, length: Typed, is_store: bool) -> Typed {
        let gaps = self.matrix.lines(self.order).0 - 1;
        let line = self.matrix.line_size(self.order).div_ceil(self.element_size);
        let mut fits = lower.against(Op::LessEqual, self.stride, (u32::MAX - line) / gaps.max(1));
        if is_store {
            let is_apart = lower.against(Op::GreaterEqual, self.stride, line);
            fits = lower.binary(Op::And, fits, is_apart);
        }
        let last_line = lower.against(Op::Multiply, self.stride, gaps);
        let extent = lower.against(Op::Add, last_line, line);
        let starts = lower.binary(Op::Less, self.offset, length);
        let room = lower.binary(Op::Subtract, length, self.offset);
        let ends = lower.binary(Op::LessEqual, extent, room);
        let is_inside = lower.binary(Op::And, starts, ends);
        lower.binary(Op::And, is_inside, fits)
    }

    /// Whether its start and its stride are aligned, in an array that starts at the byte `start`.
    fn is_aligned(&self, lower: &mut Lower, start: Typed) -> Typed {
        let alignment = self.matrix.alignment(self.order);
        let mut bytes = start;
        if self.element_size < alignment {
            let offset = lower.against(Op::Multiply, self.offset, self.element_size);
            let stride = lower.against(Op::Multiply, self.stride, self.element_size);
            bytes = lower.binary(Op::Add, offset, start);
            bytes = lower.binary(Op::LogIor, bytes, stride);
        }
        let rest = lower.against(Op::LogAnd, bytes, alignment - 1);
        lower.against(Op::Equal, rest, 0)
    }

    #[cold]
    fn misaligned(&self, lower: &Lower, form: Form) -> Fault {
        let alignment = self.matrix.alignment(self.order);
        let message =
            format!("this tile's start and its stride must be multiples of {alignment} bytes");
        let count = alignment.div_ceil(self.element_size);
        let help = format!(
            "make the offset and the stride multiples of {count}, in an array that is itself aligned"
        );
        lower.fault(form, message).help(help)
    }
}
