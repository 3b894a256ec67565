//! Seeded random structs, with numbers of every width, pointers and slices, have glslang's layout under
//! `:layout :scalar` as under the other two, and their bytes go through a device whole.

use clsl::{Layout, Program, Stage};
use clsl_runtime::pack::{self, Value};
use clsl_runtime::{Library, Resources, cpu};
use clsl_tests::{Api, Random, Scratch, compile_glsl, compile_named, dispatch};

use super::decorations::Decorations;
use super::random::{reflected, two};
use super::shapes::{EVERY_WIDTH, Number, Shape, Shapes};

/// The layout at each binding. The last buffer has a header and then an array with no length.
const LAYOUTS: [Layout; 4] = [Layout::Std140, Layout::Std430, Layout::Scalar, Layout::Scalar];

struct Case<'a> {
    shapes: &'a Shapes,
    index: usize,
    /// What the array with no length holds.
    element: Shape,
}

/// Structs of every kind of value, then of every width, and then with addresses too.
fn shapes(random: &mut Random, count: usize) -> Shapes {
    Shapes::new(random, count).and_widths(random, count, EVERY_WIDTH).and_addresses(random, count)
}

fn cases<'a>(shapes: &'a Shapes, random: &mut Random) -> Vec<Case<'a>> {
    let case = |index| Case { shapes, index, element: shapes.slot(random) };
    (0..shapes.structs.len()).map(case).collect()
}

impl Case<'_> {
    fn whole(&self) -> Shape {
        two(Shape::Struct(self.index))
    }

    /// `p` copies between buffers, and `q` between what addresses reach.
    fn lisp(&self) -> String {
        let (index, whole, element) = (self.index, self.whole().lisp(), self.element.lisp());
        format!(
            "(define-struct t{index} (head s{index}) (items (:array {element})))
             (define-shader p{index} (:compute :workgroup-size (1))
                 (&uniform (source {whole}) (wide {whole} :storage :read-write)
                           (tight {whole} :storage :read-write :layout :scalar)
                           (tail t{index} :storage :read-write :layout :scalar))
               (setf wide tight (t{index}-head tail) (aref source 0)))
             (define-shader q{index} (:compute :workgroup-size (1))
                 (&uniform (from (:slice s{index} :layout :scalar)) (wide (:pointer {whole}))
                           (back (:slice s{index} :layout :scalar)))
               (dotimes (at 2)
                 (setf (aref (deref wide) at) (aref from at) (aref back at) (aref (deref wide) at))))\n"
        )
    }

    fn library(&self) -> Library {
        let mut library = Library::new();
        library.load("case.clsl", &(self.shapes.lisp() + &self.lisp())).unwrap();
        library
    }

    fn compile(&self, prefix: char) -> Program {
        compile_named(&(self.shapes.lisp() + &self.lisp()), &format!("{prefix}{}", self.index))
    }

    /// The offset of each number at each binding.
    fn glslangs(&self) -> [Vec<u32>; 4] {
        let (whole, items) = (self.whole().glsl("whole"), self.element.glsl("items[]"));
        let source = format!(
            "#version 450
             #extension GL_EXT_scalar_block_layout : require
             #extension GL_EXT_buffer_reference : require
             layout(buffer_reference) buffer Pointer {{ float value; }};
             struct Slice {{ Pointer first; uint count; uint padding; }};
             {}
             layout(std140, binding = 0) uniform Source {{ {whole}; }} source;
             layout(std430, binding = 1) buffer Wide {{ {whole}; }} wide;
             layout(scalar, binding = 2) buffer Tight {{ {whole}; }} tight;
             layout(scalar, binding = 3) buffer Tail {{ s{} head; {items}; }} tail;
             void main() {{}}",
            self.shapes.glsl(),
            self.index
        );
        decorated(&compile_glsl(Stage::Compute, &source))
    }

    /// The bytes of the first three bindings by glslang's offsets, where the numbers count from 1.
    fn expected_bytes(&self, offsets: &[Vec<u32>; 4]) -> [Vec<u8>; 3] {
        let numbers = self.shapes.numbers(&self.whole());
        [0, 1, 2].map(|binding| {
            let offsets = &offsets[binding];
            let mut bytes = vec![0; 2 * offsets[offsets.len() / 2] as usize];
            assert_eq!(numbers.len(), offsets.len());
            for ((number, offset), serial) in numbers.iter().zip(offsets).zip(1..) {
                let own = number.bytes(serial);
                bytes[*offset as usize..][..own.len()].copy_from_slice(&own);
            }
            bytes
        })
    }

    /// Rust that prints the bytes by std430, by the scalar layout, and by std430 again; and then where
    /// the array with no length starts, and its stride.
    fn rust(&self) -> String {
        let (index, mut serials) = (self.index, 1..);
        let atoms = self.shapes.atoms(&self.whole(), "", "wide");
        let fill: String = atoms.iter().map(|atom| atom.assignment(&mut serials)).collect();
        format!(
            "let mut wide = p{index}::buffers::Wide::default(); {fill}
             let tight: p{index}::buffers::Tight = wide.map(S{index}Scalar::from);
             for bytes in [bytes_of(&wide), bytes_of(&tight), bytes_of(&tight.map(S{index}::from))] {{
                 println!(\"{{bytes:?}}\");
             }}
             println!(\"{{:?}}\", [size_of::<T{index}Scalar>(), size_of::<T{index}ScalarElement>()]);\n"
        )
    }
}

fn decorated(words: &[u32]) -> [Vec<u32>; 4] {
    let decorations = Decorations::new(words);
    [0, 1, 2, 3].map(|binding| decorations.offsets(binding))
}

#[test]
fn the_reflection_the_spirv_and_the_packing_agree_with_glslang() {
    for seed in 1..=2 {
        let mut random = Random::new(seed);
        let shapes = shapes(&mut random, 8);
        for case in cases(&shapes, &mut random) {
            let (program, expected) = (case.compile('p'), case.glslangs());
            let context =
                format!("s{} and {} of\n{}", case.index, case.element.lisp(), shapes.lisp());
            assert_eq!(decorated(program.spirv(Stage::Compute).unwrap()), expected, "{context}");

            let buffers = program.resources().map(|buffer| buffer.ty());
            let types: Vec<_> = program.uniforms().map(|one| one.ty()).chain(buffers).collect();
            let actual = [0, 1, 2, 3].map(|at| reflected(types[at], LAYOUTS[at], 0));
            assert_eq!(actual, expected, "{context}");

            // A pair is read as its sum, which these two parts would not give back.
            if !shapes.numbers(&case.whole()).contains(&Number::Low) {
                let all = case.expected_bytes(&expected);
                for (from, to) in [(0, 2), (2, 1), (1, 0)] {
                    let value: Value = pack::read(types[1], LAYOUTS[from], &all[from]).unwrap();
                    let mut bytes = vec![0; all[to].len()];
                    pack::write(types[1], LAYOUTS[to], &value, &mut bytes).unwrap();
                    assert_eq!(bytes, all[to], "{context}");
                }
            }
        }
    }
}

#[test]
fn generated_structs_have_glslangs_bytes_and_go_through_the_device() {
    let mut random = Random::new(3);
    let shapes = shapes(&mut random, 6);
    let cases = cases(&shapes, &mut random);
    let lisp = shapes.lisp() + &cases.iter().map(Case::lisp).collect::<String>();
    let rust: String = cases.iter().map(Case::rust).collect();
    let main = format!(
        "use clsl::bytemuck::bytes_of;\nclsl::include_clsl!(\"shapes.clsl\");\nfn main() {{\n{rust}}}"
    );
    let scratch = Scratch::new(env!("CARGO_TARGET_TMPDIR"), "scalar-layout");
    scratch.workspace().member("scalar", 2024, "clsl.path = 'CHECKOUT'");
    scratch.write("crates/scalar/shapes.clsl", lisp).write("crates/scalar/src/main.rs", main);
    let printed = scratch.cargo("", &["run"]).succeeded().output;
    let parse = |line: &str| -> Vec<u32> {
        line.trim_matches(['[', ']']).split(", ").map(|number| number.parse().unwrap()).collect()
    };
    let printed: Vec<_> = printed.lines().map(parse).collect();
    assert_eq!(printed.len(), 4 * cases.len());

    for (case, printed) in cases.iter().zip(printed.chunks(4)) {
        let (offsets, name) = (case.glslangs(), format!("s{} of\n{}", case.index, shapes.lisp()));
        let [source, wide, tight] = case.expected_bytes(&offsets);
        for (found, expected) in printed.iter().zip([&wide, &tight, &wide]) {
            assert_eq!(
                *found,
                expected.iter().map(|&byte| u32::from(byte)).collect::<Vec<_>>(),
                "{name}"
            );
        }
        let items = &offsets[3][offsets[2].len() / 2..];
        assert_eq!(printed[3], [items[0], items[items.len() / 2] - items[0]], "{name}");

        let library = case.library();
        let run = |prefix: char, given: Resources| {
            let (name, mut on_cpu) = (format!("{prefix}{}", case.index), given.clone());
            cpu::Program::new(&library, &name).unwrap().dispatch(&mut on_cpu, [1; 3]).unwrap();
            let oldest = library.compile(&name, Api::Vulkan11.options()).unwrap();
            [
                on_cpu,
                dispatch(&oldest, given.clone(), [1; 3]),
                dispatch(&case.compile(prefix), given, [1; 3]),
            ]
        };
        let given = (Resources::new().block_bytes("material", &source).buffer("tight", &tight))
            .buffer("wide", &vec![0u8; wide.len()])
            .buffer("tail", &vec![0u8; tight.len() + items[items.len() / 2] as usize]);
        for left in run('p', given) {
            assert_eq!(left.read::<u8>("wide").unwrap(), wide, "{name}");
            assert_eq!(
                left.read::<u8>("tail").unwrap()[..tight.len() / 2],
                tight[..tight.len() / 2],
                "{name}"
            );
        }
        // The runner would refuse to follow the addresses that the numbers make.
        let atoms = shapes.atoms(&case.whole(), "", "");
        if atoms.iter().all(|atom| !matches!(atom.shape, Shape::Pointer | Shape::Slice)) {
            let mut given = Resources::new();
            let [from, middle, back] = [&tight, &vec![0; wide.len()], &vec![0; tight.len()]]
                .map(|bytes| given.allocate(bytes));
            let pair = |bytes: clsl::Slice<u8>| clsl::Slice::<u8>::new(bytes.address(), 2);
            let given = given.uniform("from", &pair(from)).uniform("back", &pair(back));
            for left in run('q', given.uniform("wide", &middle.get(0).unwrap())) {
                assert_eq!(
                    [left.read_at(middle).unwrap(), left.read_at(back).unwrap()],
                    [&wide[..], &tight],
                    "{name}"
                );
            }
        }
    }
}
