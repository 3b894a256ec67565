//! Seeded random blocks of several members have glslang's offsets on every API.
//!
//! A target places a member by the member before it, which a block of one array would never show. The
//! same members are tried as uniforms, as a buffer that atomics reach, and in part as push constants.

use std::fmt::Write;

use clsl::Stage;
use clsl_runtime::Resources;
use clsl_tests::{Api, Random, compile_glsl};

use super::decorations::Decorations;
use super::shapes::{Atom, Number, Shape, Shapes};

const BLOCKS: u64 = 40;
/// The most numbers in push constants, which then fit in the 256 bytes that a device has.
const MOST_PUSHED: usize = 14;

struct Block {
    shapes: Shapes,
    members: Vec<Shape>,
    /// How many of the first members are push constants too.
    pushed: usize,
}

impl Block {
    fn new(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let shapes = Shapes::small(&mut random, 4);
        let count = random.uint(2..7) as usize;
        let members = random.many(count, |random| shapes.slot(random));
        let totals = members.iter().scan(0, |total, member| {
            *total += shapes.numbers(member).len();
            Some(*total)
        });
        let pushed = totals.take_while(|total| *total <= MOST_PUSHED).count();
        Self { shapes, members, pushed }
    }

    /// The atoms of the first `count` members, each of which `place` names by its position.
    fn atoms(&self, count: usize, place: fn(usize) -> String) -> Vec<Atom> {
        let members = self.members[..count].iter().enumerate();
        members.flat_map(|(at, member)| self.shapes.atoms(member, &place(at), "")).collect()
    }

    /// A shader that reads every number of the three in turn: in place, and then from a copy.
    fn lisp(&self) -> String {
        let (mut slots, mut uniforms, mut body) = (String::new(), String::new(), String::new());
        let mut copies = "(stored stored)".to_owned();
        for (at, member) in self.members.iter().enumerate() {
            write!(slots, " (m{at} {})", member.lisp()).unwrap();
            write!(uniforms, " (u{at} {})", member.lisp()).unwrap();
            write!(copies, " (u{at} u{at})").unwrap();
            if at < self.pushed {
                write!(uniforms, " (p{at} {} :group :push)", member.lisp()).unwrap();
                write!(copies, " (p{at} p{at})").unwrap();
            }
        }
        let stored = self.atoms(self.members.len(), |at| format!("(whole-m{at} stored)"));
        let is_integer =
            |atom: &&Atom| matches!(atom.shape, Shape::Vector(Number::Int | Number::Uint, _));
        for atom in stored.iter().filter(is_integer).step_by(2) {
            writeln!(body, "(atomic-logior {} 0)", atom.readings()[0]).unwrap();
        }
        let uniform = self.atoms(self.members.len(), |at| format!("u{at}"));
        let pushed = self.atoms(self.pushed, |at| format!("p{at}"));
        let readings =
            [uniform, stored, pushed].into_iter().flatten().flat_map(|one| one.readings());
        let reads: String = readings.map(|form| format!("(put (float {form} 1.0))\n")).collect();
        format!(
            "{}(define-struct whole{slots})
             (define-shader main (:compute :workgroup-size (1))
                 (&uniform{uniforms} (stored whole :storage :read-write)
                           (read (:array :float) :storage :read-write))
               (let ((at -1))
                 (flet ((put ((number :float)) (setf (aref read (incf at)) number)))
                   {body} {reads} (let ({copies}) {reads}))))",
            self.shapes.lisp()
        )
    }

    /// The bytes of the block and of the buffer, by glslang's offsets. Their numbers count from 1.
    fn bytes(&self) -> [Vec<u8>; 2] {
        let members = self.members.iter().enumerate();
        let fields: String = members.map(|(at, one)| one.glsl(&format!("m{at}")) + ";").collect();
        let source = format!(
            "#version 450
             {}
             layout(std140, binding = 0) uniform Block {{ {fields} }} block;
             layout(std430, binding = 1) buffer Stored {{ {fields} }} stored;
             void main() {{}}",
            self.shapes.glsl()
        );
        let decorations = Decorations::new(&compile_glsl(Stage::Compute, &source));
        [0, 1].map(|binding| {
            let mut bytes = vec![0; 1 << 14];
            let numbers = self.members.iter().flat_map(|member| self.shapes.numbers(member));
            for ((number, offset), serial) in numbers.zip(decorations.offsets(binding)).zip(1..) {
                bytes[offset as usize..][..4].copy_from_slice(&number.bytes(serial));
            }
            bytes
        })
    }
}

#[test]
fn blocks_of_several_members_go_through_every_api() {
    for seed in 0..BLOCKS {
        let block = Block::new(seed);
        let (source, [uniform, stored]) = (block.lisp(), block.bytes());
        let serials = |count: usize| {
            let numbers = block.members[..count].iter().flat_map(|one| block.shapes.numbers(one));
            (1..=numbers.count()).map(|serial| serial as f32)
        };
        let all = block.members.len();
        let expected: Vec<_> = [all, all, block.pushed].into_iter().flat_map(serials).collect();
        for api in Api::ALL {
            let program = api.compile_source(&source, "main").unwrap();
            let size = |group| program.block(group).map(|block| block.size() as usize);
            let stored_size = program.resource("stored").unwrap().ty().size(clsl::Layout::Std430);
            let mut given = Resources::new()
                .block_bytes("material", &uniform[..size("material").unwrap()])
                .buffer("stored", &stored[..stored_size as usize])
                .buffer("read", &vec![0f32; 2 * expected.len()]);
            if let Some(size) = size("push") {
                given = given.block_bytes("push", &stored[..size]);
            }
            let read = api.dispatch(&program, given, [1; 3]).read::<f32>("read").unwrap();
            assert_eq!(read, expected.repeat(2), "{api:?}:\n{source}");
        }
    }
}

#[test]
fn a_small_struct_after_a_scalar_is_at_the_next_sixteen_bytes() {
    let source = "(define-struct fog (density :float))
        (define-shader main (:compute :workgroup-size (1))
            (&uniform (time :float) (fog fog) (last :float) (o :vec3 :storage :read-write))
          (setf o (vec3 time (fog-density fog) last)))";
    let words: Vec<f32> = (0..12).map(|at| at as f32).collect();
    let given = Resources::new().block_bytes("material", clsl::bytemuck::cast_slice(&words));
    for api in Api::ALL {
        let program = api.compile_source(source, "main").unwrap();
        let left = api.dispatch(&program, given.clone().buffer("o", &[0f32; 4]), [1; 3]);
        assert_eq!(left.read::<f32>("o").unwrap()[..3], [0.0, 4.0, 8.0], "{api:?}");
    }
}
