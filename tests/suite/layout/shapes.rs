//! Random nested structs, and how clsl, GLSL and Rust spell them.

use clsl_tests::Random;

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Int,
    Uint,
    Float,
    Double,
    /// The float that is the low part of a pair.
    Low,
}

impl Number {
    pub fn bytes(self, value: u32) -> Vec<u8> {
        match self {
            Self::Int | Self::Uint => value.to_ne_bytes().into(),
            Self::Float | Self::Low => (value as f32).to_ne_bytes().into(),
            Self::Double => f64::from(value).to_ne_bytes().into(),
        }
    }

    fn rust(self, value: u32) -> String {
        format!("{value}{}", ["i32", "u32", "f32", "f64"][self as usize])
    }
}

#[derive(Clone)]
pub enum Shape {
    /// A scalar is a vector of one.
    Vector(Number, u32),
    Matrix(Number, u32, u32),
    Complex(Number),
    Pair(u32),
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

    fn of(random: &mut Random, count: usize, is_wide: bool, largest: usize) -> Self {
        let mut shapes = Self { structs: Vec::new(), is_wide, largest };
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
        use Number::{Double, Float, Int, Uint};
        let number = [Int, Uint, Float, Float, Double][random.uint(0..5) as usize];
        let real = if number == Double { Double } else { Float };
        match random.uint(0..16) {
            0..3 => Shape::Vector(number, 1),
            3..6 => Shape::Vector(number, random.uint(2..5)),
            6..8 => Shape::Matrix(real, random.uint(2..5), random.uint(2..5)),
            8 => Shape::Complex(real),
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
        self.definitions(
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
            Self::Pair(1) => ":dfloat".into(),
            Self::Pair(count) => format!(":dfvec{count}"),
            Self::Array(element, length) => format!("(:array {} {length})", element.lisp()),
            Self::Struct(index) => format!("s{index}"),
            Self::Vector(..) | Self::Matrix(..) => format!(":{}", self.glsl("").trim_end()),
        }
    }

    /// The declaration of `name`. A pair is its high parts and then its low, as columns.
    pub fn glsl(&self, name: &str) -> String {
        let prefix = |number: &Number| ["i", "u", "", "d"][*number as usize];
        match self {
            Self::Vector(number, 1) => {
                format!("{} {name}", ["int", "uint", "float", "double"][*number as usize])
            }
            Self::Vector(number, count) => format!("{}vec{count} {name}", prefix(number)),
            Self::Matrix(number, columns, rows) if columns == rows => {
                format!("{}mat{rows} {name}", prefix(number))
            }
            Self::Matrix(number, columns, rows) => {
                format!("{}mat{columns}x{rows} {name}", prefix(number))
            }
            Self::Complex(number) => Self::Vector(*number, 2).glsl(name),
            Self::Pair(1) => Self::Vector(Number::Float, 2).glsl(name),
            Self::Pair(count) => Self::Matrix(Number::Float, 2, *count).glsl(name),
            Self::Array(element, length) => element.glsl(&format!("{name}[{length}]")),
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
            Shape::Complex(_) => vec![format!("(realpart {whole})"), format!("(imagpart {whole})")],
            Shape::Matrix(_, columns, rows) => components(whole, columns)
                .into_iter()
                .flat_map(|one| components(one, rows))
                .collect(),
            Shape::Array(..) | Shape::Struct(_) => unreachable!("an atom has no parts"),
        }
    }
}
