//! Packed values have the generated structs' bytes, cost no allocation, and name their mistakes.
#![allow(unsafe_code)]

use std::alloc::{self, GlobalAlloc, System};
use std::cell::Cell;

use clsl::bytemuck::bytes_of;
use clsl_runtime::Library;
use clsl_runtime::pack::{self, ErrorKind, Layout, Pack, Raw, Slots, Value};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: alloc::Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: alloc::Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

clsl::clsl! {
    (define-struct lamp (color :vec3) (kind :uint))
    (define-uniform *sun* :vec3 :value (vector 0.0 1.0 0.5))
    (define-shader lit :fragment (&uniform (turn :mat3) (lamps (:array lamp 2)) (far :dfvec2))
      (vec4 (* turn *sun* (lamp-color (aref lamps 1))) (float (x far))))
}

const TURN: [[f32; 3]; 3] = [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]];
const FAR: [f64; 2] = [6_371_000.123_456_789, -0.1];
const LAMP: Slots<'static> = Slots(&[("kind", &7), ("color", &[0.5, 0.25, 2.0])]);

#[test]
fn a_block_has_the_generated_bytes_and_allocates_nothing() {
    let lamp = Lamp { color: [0.5, 0.25, 2.0], kind: 7 };
    let expected = lit::Material {
        turn: TURN.into(),
        lamps: [lamp; 2],
        far: FAR.into(),
        ..Default::default()
    };
    let (mut bytes, before) = ([0xAA; 256], ALLOCATIONS.get());
    for turn in [&TURN as &dyn Pack, &TURN.as_flattened()] {
        let lamps = [&LAMP as &dyn Pack, &Raw(lamp)];
        let values: [(_, &dyn Pack); 3] = [("far", &FAR), ("turn", turn), ("lamps", &lamps)];
        let size = pack::block(&lit::PROGRAM, "material", &values, &mut bytes).unwrap();
        assert_eq!(&bytes[..size], bytes_of(&expected));
        assert_eq!(bytes[size], 0xAA);
    }
    assert_eq!(ALLOCATIONS.get(), before);
    drop(std::hint::black_box(Box::new(1)));
    assert_eq!(ALLOCATIONS.get(), before + 1);
}

#[test]
fn a_mistake_is_named() {
    let short = [LAMP, Slots(&[("color", &[1, 2]), ("kind", &1)])];
    let negative = [Slots(&[("color", &[1, 2, 3]), ("kind", &-1)]); 2];
    let misspelled = [Slots(&[("colour", &1)]); 2];
    let cases: [(_, &dyn Pack, _, _); 8] = [
        (
            "lamps",
            &short,
            ErrorKind::Length,
            "in `lamps[1].color`: a `:vec3` takes 3 parts, and has 2",
        ),
        ("lamps", &negative, ErrorKind::Type, "in `lamps[0].kind`: a `:uint` cannot be -1"),
        ("lamps", &misspelled, ErrorKind::Name, "no slot `colour`: did you mean `color`?"),
        ("lamps", &Raw(1u32), ErrorKind::Length, "takes 32 bytes, and `u32` has 4"),
        ("lamps", &true, ErrorKind::Type, "cannot be true"),
        ("lamp", &1, ErrorKind::Name, "no uniform `lamp`: did you mean `lamps`?"),
        ("far", &1, ErrorKind::Name, "`far` is given twice"),
        (
            "*sun*",
            &[1, 2, 3],
            ErrorKind::Name,
            "in `lamps`: this `(:array lamp 2)` has been given no value",
        ),
    ];
    for (name, value, kind, part) in cases {
        let values = [("turn", &TURN as &dyn Pack), ("far", &FAR), (name, value)];
        let error = pack::block(&lit::PROGRAM, "material", &values, &mut [0; 256]).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(part), "{error}");
    }
    let refusal =
        |group, room| pack::block(&lit::PROGRAM, group, &[], &mut vec![0; room]).unwrap_err();
    assert_eq!(refusal("material", 8).kind(), ErrorKind::Length);
    assert_eq!(refusal("frame", 256).to_string(), "`lit` has no block `frame`: it has `material`");
}

#[test]
fn a_written_type_packs_and_reads_back() {
    let library = Library::from_source(lit::SOURCE).unwrap();
    let lamps = library.type_of("(:array lamp)").unwrap();
    let (ty, mut bytes) = (lamps.as_type(), [0; 48]);
    assert_eq!(pack::write(ty, Layout::Std430, &[LAMP; 3], &mut bytes), Ok(48));
    assert_eq!(pack::read(ty, Layout::Std430, &bytes), Ok(vec![([0.5f32, 0.25, 2.0], 7u32); 3]));
    assert_eq!(pack::read::<Vec<f32>>(ty, Layout::Std430, &bytes).unwrap_err().path(), "[0]");

    let floats = library.type_of("(:array :float 3)").unwrap();
    let sizes = [Layout::Std140, Layout::Std430].map(|layout| floats.as_type().size(layout));
    assert_eq!(sizes, [48, 12]);
    let short = pack::read::<Value>(floats.as_type(), Layout::Std140, &[0; 12]).unwrap_err();
    assert_eq!(short.kind(), ErrorKind::Length);
    assert!(library.type_of("lump").unwrap_err().to_string().contains("`lamp`"));
}
