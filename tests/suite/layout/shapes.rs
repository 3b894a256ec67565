//! Random nested structs, and how clsl, GLSL and Rust spell them.

use clsl_tests::Random;

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Int,
    Uint,
    Float,
    Double,
    Half,
    Int8,
    Uint8,
    Int16,
    Uint16,
    Int64,
    Uint64,
    /// The float that is the low part of a pair.
    Low,
    /// The word that ends a slice, which is zero.
    Padding,
}

/// How clsl, GLSL and Rust name a number, and what the names of its vectors start with in the first two.
struct Names {
    lisp: [&'static str; 2],
    glsl: [&'static str; 2],
    rust: &'static str,
}

impl Number {
    fn names(self) -> Names {
        let (lisp, glsl, rust) = match self {
            Self::Int => (["int", "i"], ["int", "i"], "i32"),
            Self::Uint | Self::Padding => (["uint", "u"], ["uint", "u"], "u32"),
            Self::Float | Self::Low => (["float", ""], ["float", ""], "f32"),
            Self::Double => (["double", "d"], ["double", "d"], "f64"),
            Self::Half => (["half", "h"], ["float16_t", "f16"], "f32"),
            Self::Int8 => (["int8", "i8"], ["int8_t", "i8"], "i8"),
            Self::Uint8 => (["uint8", "u8"], ["uint8_t", "u8"], "u8"),
            Self::Int16 => (["int16", "i16"], ["int16_t", "i16"], "i16"),
            Self::Uint16 => (["uint16", "u16"], ["uint16_t", "u16"], "u16"),
            Self::Int64 => (["int64", "i64"], ["int64_t", "i64"], "i64"),
            Self::Uint64 => (["uint64", "u64"], ["uint64_t", "u64"], "u64"),
        };
        Names { lisp, glsl, rust }
    }

    /// The value of the number that is counted as `serial`. A byte holds only some.
    pub fn value(self, serial: u32) -> u32 {
        if matches!(self, Self::Int8 | Self::Uint8) { 1 + serial % 127 } else { serial }
    }

    pub fn bytes(self, serial: u32) -> Vec<u8> {
        let value = self.value(serial);
        match self {
            Self::Padding => vec![0; 4],
            Self::Int8 | Self::Uint8 => vec![value as u8],
            Self::Int16 | Self::Uint16 => (value as u16).to_ne_bytes().into(),
            Self::Int | Self::Uint => value.to_ne_bytes().into(),
            Self::Int64 | Self::Uint64 => u64::from(value).to_ne_bytes().into(),
            Self::Half => clsl::F16::from(value as f32).to_bits().to_ne_bytes().into(),
            Self::Float | Self::Low => (value as f32).to_ne_bytes().into(),
            Self::Double => f64::from(value).to_ne_bytes().into(),
        }
    }

    fn rust(self, serial: u32) -> String {
        let literal = format!("{}{}", self.value(serial), self.names().rust);
        if self == Self::Half { format!("clsl::F16::from({literal})") } else { literal }
    }
}

/// The numbers of every width that structs are drawn from. wgpu has the second set.
pub const EVERY_WIDTH: &[Number] = {
    use Number::*;
    &[Int8, Uint8, Int16, Uint16, Half, Half, Int, Float, Int64, Uint64]
};
pub const NO_BYTES: &[Number] = EVERY_WIDTH.split_at(2).1;

#[derive(Clone)]
pub enum Shape {
    /// A scalar is a vector of one.
    Vector(Number, u32),
    Matrix(Number, u32, u32),
    Complex(Number),
    Pair(u32),
    /// Of a float, as is the next.
    Pointer,
    Slice,
    Array(Box<Shape>, u32),
    /// An index into [`Shapes::structs`].
    Struct(usize),
}

/// A part that is neither an array nor a struct, and the ways to it.
pub struct Atom {
    pub shape: Shape,
    pub lisp: String,
    pub rust: String,
}

pub struct Shapes {
    /// The slots of `s0`, `s1` and so on, which are named `m0`, `m1` and so on.
    pub structs: Vec<Vec<Shape>>,
    /// Whether there may be doubles and pairs.
    is_wide: bool,
    /// The most numbers in one slot.
    largest: usize,
    /// What scalars and vectors are drawn from.
    kinds: &'static [Number],
    has_addresses: bool,
}

/// The most numbers in one slot, which keeps a struct within a uniform block's 16 KiB.
const LARGEST_SLOT: usize = 60;

impl Shapes {
    pub fn new(random: &mut Random, count: usize) -> Self {
        Self::of(random, count, true, LARGEST_SLOT)
    }

    /// With no doubles and no pairs, which WGSL lacks.
    pub fn narrow(random: &mut Random, count: usize) -> Self {
        Self::of(random, count, false, LARGEST_SLOT)
    }

    /// As [`Self::narrow`], of which many are aligned to fewer than 16 bytes by std430.
    pub fn small(random: &mut Random, count: usize) -> Self {
        Self { largest: 20, ..Self::of(random, count, false, 4) }
    }

    /// As [`Self::narrow`], with these numbers, and few enough of them for small alignments to show.
    pub fn of_widths(random: &mut Random, count: usize, kinds: &'static [Number]) -> Self {
        Self { structs: Vec::new(), is_wide: false, largest: 12, kinds, has_addresses: false }
            .filled(random, count)
    }

    /// These, and then more that are as those of [`Self::of_widths`].
    pub fn and_widths(self, random: &mut Random, count: usize, kinds: &'static [Number]) -> Self {
        Self { is_wide: false, largest: 12, kinds, ..self }.filled(random, count)
    }

    /// These, and then more that may hold pointers and slices too.
    pub fn and_addresses(self, random: &mut Random, count: usize) -> Self {
        Self { has_addresses: true, ..self }.filled(random, count)
    }

    fn of(random: &mut Random, count: usize, is_wide: bool, largest: usize) -> Self {
        use Number::{Double, Float, Int, Uint};
        let kinds = &[Int, Uint, Float, Float, Double];
        Self { structs: Vec::new(), is_wide, largest, kinds, has_addresses: false }
            .filled(random, count)
    }

    fn filled(self, random: &mut Random, count: usize) -> Self {
        let mut shapes = self;
        for _ in 0..count {
            let slots = random.uint(1..6) as usize;
            let slots = random.many(slots, |random| shapes.slot(random));
            shapes.structs.push(slots);
        }
        shapes
    }

    /// A type that may hold any of the structs so far.
    pub fn slot(&self, random: &mut Random) -> Shape {
        loop {
            let shape = self.any(random);
            let numbers = self.numbers(&shape);
            let is_wide = numbers.iter().any(|one| matches!(one, Number::Double | Number::Low));
            if numbers.len() <= self.largest && (self.is_wide || !is_wide) {
                return shape;
            }
        }
    }

    fn any(&self, random: &mut Random) -> Shape {
        use Number::{Double, Float, Half};
        if self.has_addresses && random.uint(0..3) == 0 {
            return if random.uint(0..2) == 0 { Shape::Pointer } else { Shape::Slice };
        }
        let number = self.kinds[random.uint(0..self.kinds.len() as u32) as usize];
        let real = if matches!(number, Double | Half) { number } else { Float };
        match random.uint(0..16) {
            0..3 => Shape::Vector(number, 1),
            3..6 => Shape::Vector(number, random.uint(2..5)),
            6..8 => Shape::Matrix(real, random.uint(2..5), random.uint(2..5)),
            8 if real != Half => Shape::Complex(real),
            9 => Shape::Pair(random.uint(1..5)),
            10..13 if !self.structs.is_empty() => {
                Shape::Struct(random.uint(0..self.structs.len() as u32) as usize)
            }
            _ => Shape::Array(Box::new(self.any(random)), random.uint(1..4)),
        }
    }

    /// The parts of `shape`, which the form `lisp` and the expression `rust` name.
    pub fn atoms(&self, shape: &Shape, lisp: &str, rust: &str) -> Vec<Atom> {
        match shape {
            Shape::Array(element, length) => (0..*length)
                .flat_map(|at| {
                    self.atoms(element, &format!("(aref {lisp} {at})"), &format!("{rust}[{at}]"))
                })
                .collect(),
            Shape::Struct(index) => (self.structs[*index].iter().enumerate())
                .flat_map(|(at, slot)| {
                    self.atoms(slot, &format!("(s{index}-m{at} {lisp})"), &format!("{rust}.m{at}"))
                })
                .collect(),
            _ => vec![Atom { shape: shape.clone(), lisp: lisp.into(), rust: rust.into() }],
        }
    }

    /// The kind of each number of `shape`, in the order of their offsets.
    pub fn numbers(&self, shape: &Shape) -> Vec<Number> {
        let of_atom = |atom: Atom| match atom.shape {
            Shape::Vector(number, count) => vec![number; count as usize],
            Shape::Matrix(number, columns, rows) => vec![number; (columns * rows) as usize],
            Shape::Complex(number) => vec![number; 2],
            Shape::Pointer => vec![Number::Uint; 2],
            Shape::Slice => vec![Number::Uint, Number::Uint, Number::Uint, Number::Padding],
            Shape::Pair(count) => {
                [Number::Float, Number::Low].map(|part| vec![part; count as usize]).concat()
            }
            Shape::Array(..) | Shape::Struct(_) => unreachable!("an atom has no parts"),
        };
        self.atoms(shape, "", "").into_iter().flat_map(of_atom).collect()
    }

    /// The definitions of the structs, each with its slots as `slot` writes them.
    fn definitions(
        &self,
        slot: impl Fn(usize, &Shape) -> String,
        whole: impl Fn(usize, String) -> String,
    ) -> String {
        let slots =
            |slots: &[Shape]| slots.iter().enumerate().map(|(at, one)| slot(at, one)).collect();
        self.structs.iter().enumerate().map(|(index, own)| whole(index, slots(own))).collect()
    }

    pub fn lisp(&self) -> String {
        self.definitions(
            |at, slot| format!(" (m{at} {})", slot.lisp()),
            |index, slots| format!("(define-struct s{index}{slots})\n"),
        )
    }

    pub fn glsl(&self) -> String {
        "#extension GL_EXT_shader_explicit_arithmetic_types : require\n".to_owned()
            + &self.definitions(
                |at, slot| format!(" {};", slot.glsl(&format!("m{at}"))),
                |index, slots| format!("struct s{index} {{{slots} }};\n"),
            )
    }
}

impl Shape {
    pub fn lisp(&self) -> String {
        match self {
            Self::Complex(Number::Double) => ":dcomplex".into(),
            Self::Complex(_) => ":complex".into(),
            Self::Pointer => "(:pointer :float)".into(),
            Self::Slice => "(:slice :float)".into(),
            Self::Pair(1) => ":dfloat".into(),
            Self::Pair(count) => format!(":dfvec{count}"),
            Self::Array(element, length) => format!("(:array {} {length})", element.lisp()),
            Self::Struct(index) => format!("s{index}"),
            Self::Vector(number, _) | Self::Matrix(number, ..) => {
                format!(":{}", self.numeric(number.names().lisp))
            }
        }
    }

    /// The name of a scalar, a vector or a matrix, from that of its scalar and the prefix of the others.
    fn numeric(&self, [scalar, prefix]: [&str; 2]) -> String {
        match self {
            Self::Vector(_, count @ 2..) => format!("{prefix}vec{count}"),
            Self::Matrix(_, columns, rows) if columns == rows => format!("{prefix}mat{rows}"),
            Self::Matrix(_, columns, rows) => format!("{prefix}mat{columns}x{rows}"),
            _ => scalar.into(),
        }
    }

    /// The declaration of `name`. A pair is its high parts and then its low, as columns.
    pub fn glsl(&self, name: &str) -> String {
        match self {
            Self::Vector(number, _) | Self::Matrix(number, ..) => {
                format!("{} {name}", self.numeric(number.names().glsl))
            }
            Self::Complex(number) => Self::Vector(*number, 2).glsl(name),
            Self::Pair(1) => Self::Vector(Number::Float, 2).glsl(name),
            Self::Pair(count) => Self::Matrix(Number::Float, 2, *count).glsl(name),
            Self::Array(element, length) => element.glsl(&format!("{name}[{length}]")),
            Self::Pointer => format!("Pointer {name}"),
            Self::Slice => format!("Slice {name}"),
            Self::Struct(index) => format!("s{index} {name}"),
        }
    }
}

impl Atom {
    /// A Rust statement that gives each number the next of `serials`.
    pub fn assignment(&self, serials: &mut impl Iterator<Item = u32>) -> String {
        let mut vector = |number: Number, count: u32| {
            let values: Vec<_> = serials.take(count as usize).map(|one| number.rust(one)).collect();
            if count == 1 { values.concat() } else { format!("[{}]", values.join(", ")) }
        };
        let value = match self.shape {
            Shape::Vector(number, count) => vector(number, count),
            Shape::Complex(number) => vector(number, 2),
            Shape::Pointer => {
                format!("clsl::Pointer::new(clsl::bytemuck::cast({}))", vector(Number::Uint, 2))
            }
            Shape::Slice => {
                let [address, count, _] = [2, 1, 1].map(|words| vector(Number::Uint, words));
                format!("clsl::Slice::new(clsl::bytemuck::cast({address}), {count})")
            }
            Shape::Matrix(number, columns, rows) => {
                let columns: Vec<_> = (0..columns).map(|_| vector(number, rows)).collect();
                format!("[{}].into()", columns.join(", "))
            }
            Shape::Pair(count) => {
                let [high, low] = [(); 2].map(|()| vector(Number::Float, count));
                format!("clsl::FloatPair::from_parts({high}, {low})")
            }
            Shape::Array(..) | Shape::Struct(_) => unreachable!("an atom has no parts"),
        };
        format!("{} = {value};\n", self.rust)
    }

    /// A form for each number.
    pub fn readings(&self) -> Vec<String> {
        let components = |form: String, count: u32| match count {
            1 => vec![form],
            _ => (0..count).map(|at| format!("(aref {form} {at})")).collect(),
        };
        let whole = self.lisp.clone();
        match self.shape {
            Shape::Vector(_, count) => components(whole, count),
            Shape::Pair(count) => {
                let highs = components(whole, count);
                let lows = highs.iter().map(|pair| format!("(- {pair} (dfloat (float {pair})))"));
                highs.iter().cloned().chain(lows).collect()
            }
            Shape::Pointer | Shape::Slice => {
                unreachable!("code cannot read the words of an address")
            }
            Shape::Complex(_) => vec![format!("(realpart {whole})"), format!("(imagpart {whole})")],
            Shape::Matrix(_, columns, rows) => components(whole, columns)
                .into_iter()
                .flat_map(|one| components(one, rows))
                .collect(),
            Shape::Array(..) | Shape::Struct(_) => unreachable!("an atom has no parts"),
        }
    }
}
