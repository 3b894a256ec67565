//! Seeded random structs have glslang's layout everywhere, and their bytes go through a GPU whole.
//!
//! Each struct is tried as an array of two, which shows its size: in a uniform block, in a storage
//! buffer, and after the header of a buffer that ends in a runtime array.

use std::fmt::Write;

use clsl::{Layout, Program, Scalar, Stage, Type, TypeKind};
use clsl_runtime::pack::{self, Value};
use clsl_runtime::vulkan::Resources;
use clsl_tests::{Api, Random, Scratch, compile_glsl, compile_named};

use super::decorations::Decorations;
use super::shapes::{Atom, EVERY_WIDTH, NO_BYTES, Number, Shape, Shapes};

/// The offset of each number: in the block, in the storage buffer, and in the buffer with a header.
type Offsets = [Vec<u32>; 3];

struct Case<'a> {
    shapes: &'a Shapes,
    index: usize,
    /// What the runtime array holds.
    element: Shape,
}

fn cases<'a>(shapes: &'a Shapes, random: &mut Random) -> Vec<Case<'a>> {
    let case = |index| Case { shapes, index, element: shapes.slot(random) };
    (0..shapes.structs.len()).map(case).collect()
}

pub fn two(shape: Shape) -> Shape {
    Shape::Array(Box::new(shape), 2)
}

impl Case<'_> {
    fn whole(&self) -> Shape {
        two(Shape::Struct(self.index))
    }

    /// A form for each number of `place`.
    fn readings(&self, place: &str) -> Vec<String> {
        self.shapes.atoms(&self.whole(), place, "").iter().flat_map(Atom::readings).collect()
    }

    /// A shader that reads the block and the buffer a component at a time, and copies the block to
    /// `target` a field at a time.
    fn lisp(&self) -> String {
        let (index, whole, element) = (self.index, self.whole().lisp(), self.element.lisp());
        let mut body = String::new();
        let readings = [self.readings("source"), self.readings("stored")].concat();
        for (at, form) in readings.iter().enumerate() {
            writeln!(body, "(setf (aref read {at}) (float {form} 1.0))").unwrap();
        }
        let [to, from] =
            ["target", "source"].map(|name| self.shapes.atoms(&self.whole(), name, ""));
        for (to, from) in to.iter().zip(&from) {
            writeln!(body, "(setf {} {})", to.lisp, from.lisp).unwrap();
        }
        format!(
            "(define-struct t{index} (head s{index}) (items (:array {element})))
             (define-shader p{index} (:compute :workgroup-size (1))
                 (&uniform (source {whole}) (stored {whole} :storage :read)
                           (tail t{index} :storage :read-write) (target {whole} :storage :read-write)
                           (read (:array :float) :storage :read-write))
               (setf (t{index}-head tail) (aref source 1))
               {body})\n"
        )
    }

    fn glslangs(&self) -> Offsets {
        let (whole, items) = (self.whole().glsl("whole"), self.element.glsl("items[]"));
        let source = format!(
            "#version 450
             {}
             layout(std140, binding = 0) uniform Source {{ {whole}; }} source;
             layout(std430, binding = 1) buffer Stored {{ {whole}; }} stored;
             layout(std430, binding = 2) buffer Tail {{ s{} head; {items}; }} tail;
             void main() {{}}",
            self.shapes.glsl(),
            self.index
        );
        decorated(&compile_glsl(Stage::Compute, &source))
    }

    /// Rust that prints the bytes of the block, of the buffer, of each converted from the other,
    /// and of the buffer with a header. The numbers in each count from 1.
    fn rust(&self) -> String {
        let index = self.index;
        let fill = |parts: &[(&Shape, &str)]| -> String {
            let atoms = parts.iter().flat_map(|(shape, name)| self.shapes.atoms(shape, "", name));
            let mut serials = 1..;
            atoms.map(|atom| atom.assignment(&mut serials)).collect()
        };
        let block = fill(&[(&self.whole(), "block.source")]);
        let stored = fill(&[(&self.whole(), "stored")]);
        let element = &self.element;
        // Only an element of three components is wrapped in its padding.
        let items = match element {
            Shape::Vector(_, 3) => ["*items[0]", "*items[1]"],
            _ => ["items[0]", "items[1]"],
        };
        let head = Shape::Struct(index);
        let tail = fill(&[(&head, "tail.head"), (element, items[0]), (element, items[1])]);
        format!(
            "let mut block = p{index}::Material::default(); {block}
             let mut stored = p{index}::buffers::Stored::default(); {stored}
             let (mut tail, mut items) = (T{index}::default(), <[T{index}Element; 2]>::default()); {tail}
             let tail = [bytes_of(&tail), bytes_of(&items)].concat();
             assert_eq!(tail.len(), T{index}::size_for(2));
             let converted = (stored.map(S{index}Std140::from), block.source.map(S{index}::from));
             for bytes in [
                 bytes_of(&block), bytes_of(&stored), &tail,
                 bytes_of(&converted.0), bytes_of(&converted.1),
             ] {{
                 println!(\"{{bytes:?}}\");
             }}\n"
        )
    }

    /// The bytes of the three buffers, by glslang's offsets. `of` gives those of each number.
    fn expected_bytes(&self, of: fn(Number, u32) -> Vec<u8>) -> [Vec<u8>; 3] {
        let whole = self.shapes.numbers(&self.whole());
        let (head, items) = (whole.len() / 2, self.shapes.numbers(&two(self.element.clone())));
        let tail = [&whole[..head], &items].concat();
        let [block, stored, after_header] = self.glslangs();
        [(&whole, block, 0), (&whole, stored, 0), (&tail, after_header, head)].map(
            |(numbers, offsets, first)| {
                let (start, second) = (offsets[first], offsets[(first + offsets.len()) / 2]);
                let mut bytes = vec![0; (start + 2 * (second - start)) as usize];
                assert_eq!(numbers.len(), offsets.len());
                for ((number, offset), serial) in numbers.iter().zip(offsets).zip(1..) {
                    let own = of(*number, serial);
                    bytes[offset as usize..][..own.len()].copy_from_slice(&own);
                }
                bytes
            },
        )
    }

    /// Runs the shader on the bytes of its three buffers, on each API that takes it. Gives those.
    fn go_through(&self, [block, stored, tail]: &[Vec<u8>; 3]) -> Vec<Api> {
        let (source, name) = (self.shapes.lisp() + &self.lisp(), format!("p{}", self.index));
        let values: Vec<_> = self
            .shapes
            .numbers(&self.whole())
            .iter()
            .zip(1..)
            .map(|(number, serial)| number.value(serial) as f32)
            .collect();
        // WebGPU wants a buffer to be as long as its struct's alignment rounds it to.
        let mut tail = tail.clone();
        tail.resize(tail.len().next_multiple_of(32), 0);
        let resources = Resources::new()
            .block_bytes("material", block)
            .buffer("stored", stored)
            .buffer("tail", &tail)
            .buffer("target", &vec![0u8; stored.len()])
            .buffer("read", &vec![0f32; 2 * values.len()]);
        let run = |api: Api| {
            let program =
                api.compile_source(&source, &name).filter(|program| api.can_run(program))?;
            let results = api.dispatch(&program, resources.clone(), [1; 3]);
            assert_eq!(results.read::<f32>("read").unwrap(), values.repeat(2), "{name}, {api:?}");
            assert_eq!(results.read::<u8>("target").unwrap(), *stored, "{name}, {api:?}");
            let (head, half) = (results.read::<u8>("tail").unwrap(), stored.len() / 2);
            // A store need not leave padding as it was.
            let mut pairs = head.iter().zip(&stored[half..]);
            assert!(pairs.all(|(found, byte)| found == byte || *byte == 0), "{name}, {api:?}");
            Some(api)
        };
        Api::ALL.into_iter().filter_map(run).collect()
    }

    fn compile(&self) -> Program {
        compile_named(&(self.shapes.lisp() + &self.lisp()), &format!("p{}", self.index))
    }
}

fn decorated(words: &[u32]) -> Offsets {
    let decorations = Decorations::new(words);
    [0, 1, 2].map(|binding| decorations.offsets(binding))
}

pub fn reflected(ty: Type<'_>, layout: Layout, start: u32) -> Vec<u32> {
    let vector = |scalar, count, start| {
        let width = Scalar::component_size(scalar);
        (0..count).map(move |index: u32| start + index * width)
    };
    let starts = |count| (0..count).map(|index: u32| start + index * ty.stride(layout).unwrap());
    let columns = |scalar, count, rows| starts(count).flat_map(move |at| vector(scalar, rows, at));
    let elements =
        |element, count| starts(count).flat_map(move |at| reflected(element, layout, at));
    match ty.kind() {
        TypeKind::Scalar(Scalar::FloatPair) => vector(Scalar::Float, 2, start).collect(),
        TypeKind::Vector(Scalar::FloatPair, rows) => columns(Scalar::Float, 2, rows).collect(),
        TypeKind::Scalar(_) => vec![start],
        TypeKind::Pointer(..) => vector(Scalar::Uint, 2, start).collect(),
        TypeKind::Slice(..) => vector(Scalar::Uint, 4, start).collect(),
        TypeKind::Vector(scalar, count) => vector(scalar, count, start).collect(),
        TypeKind::Complex(scalar) => vector(scalar, 2, start).collect(),
        TypeKind::Matrix { scalar, columns: count, rows } => columns(scalar, count, rows).collect(),
        TypeKind::Array(element, length) => elements(element, length).collect(),
        TypeKind::RuntimeArray(element) => elements(element, 2).collect(),
        TypeKind::Struct(definition) => (definition.slots())
            .flat_map(|slot| reflected(slot.ty(), layout, start + slot.offset(layout)))
            .collect(),
        _ => panic!("{ty} is in no buffer"),
    }
}

#[test]
fn the_reflection_and_the_spirv_agree_with_glslang() {
    for seed in 1..=4 {
        let mut random = Random::new(seed);
        let shapes = if seed <= 3 {
            Shapes::new(&mut random, 16)
        } else {
            Shapes::of_widths(&mut random, 12, EVERY_WIDTH)
        };
        for case in cases(&shapes, &mut random) {
            let (program, expected) = (case.compile(), case.glslangs());
            let context =
                format!("s{} and {} of\n{}", case.index, case.element.lisp(), shapes.lisp());
            assert_eq!(decorated(program.spirv(Stage::Compute).unwrap()), expected, "{context}");

            let source = program.uniforms().next().unwrap();
            let buffers = program.resources().take(2).map(|buffer| (buffer.ty(), Layout::Std430));
            let types = [(source.ty(), Layout::Std140)].into_iter().chain(buffers);
            let actual: Vec<_> = types.map(|(ty, layout)| reflected(ty, layout, 0)).collect();
            assert_eq!(actual, expected, "{context}");
            let sizes = [source.group().block().unwrap().size(), source.ty().size(Layout::Std430)];
            let stride = |offsets: &[u32]| offsets[offsets.len() / 2];
            assert_eq!(sizes, [2 * stride(&expected[0]), 2 * stride(&expected[1])], "{context}");
        }
    }
}

#[test]
fn packing_at_run_time_gives_glslangs_bytes() {
    // A pair is read as its sum, so its low part must be what the high part misses.
    let bytes_of = |number: Number, serial: u32| match number {
        Number::Low => (serial as f32 / (1u64 << 36) as f32).to_ne_bytes().into(),
        _ => number.bytes(serial),
    };
    let mut random = Random::new(4);
    let all = [Shapes::new(&mut random, 16), Shapes::of_widths(&mut random, 6, EVERY_WIDTH)];
    for case in all.iter().flat_map(|shapes| cases(shapes, &mut random)) {
        let (program, [block, stored, tail]) = (case.compile(), case.expected_bytes(bytes_of));
        let [whole, open] = ["stored", "tail"].map(|name| program.resource(name).unwrap().ty());
        // Each layout is written from what was read by the other.
        let value: Value = pack::read(whole, Layout::Std430, &stored).unwrap();
        let mut bytes = vec![0xAA; block.len()];
        pack::block(&program, "material", &[("source", &value)], &mut bytes).unwrap();
        assert_eq!(bytes, block, "s{}", case.index);
        for (ty, layout, from, expected) in
            [(whole, Layout::Std140, &block, &stored), (open, Layout::Std430, &tail, &tail)]
        {
            let (value, mut bytes) =
                (pack::read::<Value>(ty, layout, from).unwrap(), vec![0xAA; expected.len()]);
            assert_eq!(pack::write(ty, Layout::Std430, &value, &mut bytes), Ok(expected.len()));
            assert_eq!(&bytes, expected, "s{}", case.index);
        }
    }
}

#[test]
fn generated_structs_have_glslangs_bytes_and_go_through_the_device() {
    let mut random = Random::new(1);
    let shapes = Shapes::new(&mut random, 16).and_widths(&mut random, 8, EVERY_WIDTH);
    let cases = cases(&shapes, &mut random);
    let lisp = shapes.lisp() + &cases.iter().map(Case::lisp).collect::<String>();
    let rust: String = cases.iter().map(Case::rust).collect();
    let main = format!(
        "use clsl::bytemuck::bytes_of;\nclsl::include_clsl!(\"shapes.clsl\");\nfn main() {{\n{rust}}}"
    );
    let scratch = Scratch::new(env!("CARGO_TARGET_TMPDIR"), "layout");
    scratch.workspace().member("shapes", 2024, "clsl.path = 'CHECKOUT'");
    scratch.write("crates/shapes/shapes.clsl", lisp).write("crates/shapes/src/main.rs", main);
    let printed = scratch.cargo("", &["run"]).succeeded().output;
    let parse = |line: &str| -> Vec<u8> {
        line.trim_matches(['[', ']']).split(", ").map(|byte| byte.parse().unwrap()).collect()
    };
    let printed: Vec<_> = printed.lines().map(parse).collect();
    assert_eq!(printed.len(), 5 * cases.len());

    for (case, bytes) in cases.iter().zip(printed.chunks(5)) {
        let (expected, name) = (case.expected_bytes(Number::bytes), format!("s{}", case.index));
        assert_eq!(bytes[..3], expected, "{name}");
        assert_eq!(bytes[3..], expected[..2], "{name}, converted");
        case.go_through(&expected);
    }
}

#[test]
fn structs_with_no_doubles_go_through_every_api() {
    let mut random = Random::new(2);
    let shapes = Shapes::narrow(&mut random, 16);
    for case in cases(&shapes, &mut random) {
        assert_eq!(case.go_through(&case.expected_bytes(Number::bytes)), Api::ALL);
    }
}

#[test]
fn structs_with_no_bytes_go_through_wgpu() {
    let mut random = Random::new(3);
    let shapes = Shapes::of_widths(&mut random, 6, NO_BYTES);
    for case in cases(&shapes, &mut random) {
        assert!(case.go_through(&case.expected_bytes(Number::bytes)).contains(&Api::WebGpu));
    }
}
