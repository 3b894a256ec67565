//! Pointers and slices, on the CPU and on a device.

use clsl::{Feature, Layout, Pointer, Slice, Stage, Target, TypeKind, VulkanVersion};
use clsl_runtime::{DiagnosticKind, Options, Resources, cpu};
use clsl_tests::{Api, Random, compile, device, device_for, disassemble};

use super::{assert_survives_json, everywhere, library};

clsl::include_clsl!("suite/memory/linked.clsl");

const LINKED: &str = include_str!("linked.clsl");

fn list(resources: &mut Resources, values: &[u32]) -> Pointer<Link> {
    values.iter().rev().fold(Pointer::NULL, |next, &value| {
        resources.allocate(&[Link { value, next, ..Link::default() }]).get(0).unwrap()
    })
}

fn values(resources: &Resources, mut here: Pointer<Link>) -> Vec<u32> {
    let mut values = Vec::new();
    while let Some(link) = resources.read_at(here).unwrap().pop() {
        values.push(link.value);
        here = link.next;
    }
    values
}

#[test]
fn lists_that_rust_built_are_walked_and_written() {
    let mut given = Resources::new();
    let heads = [&[1, 2, 3, 4][..], &[], &[7]].map(|values| list(&mut given, values));
    let given = given.buffer("heads", &heads).buffer("sums", &[0u32; 3]);
    for left in everywhere(LINKED, "sum-lists", &given, 3) {
        assert_eq!(left.read::<u32>("sums").unwrap(), [10, 0, 7]);
        assert_eq!(values(&left, heads[0]), [1, 3, 6, 10]);
    }
}

#[test]
fn the_host_follows_the_pointers_that_a_shader_wrote() {
    let mut given = Resources::new();
    let head = list(&mut given, &[1, 2, 3, 4, 5]);
    for left in everywhere(LINKED, "reverse-list", &given.buffer("head", &[head]), 1) {
        assert_eq!(values(&left, left.read("head").unwrap()[0]), [5, 4, 3, 2, 1]);
    }
}

/// A random tree, and the sum of its values and weights. Some branches lead nowhere.
fn tree(resources: &mut Resources, random: &mut Random, depth: u32) -> (Pointer<Tree>, u32) {
    let (value, mut branches) = (random.uint(1..100), Vec::new());
    let mut total = value;
    for _ in 0..depth.min(random.uint(2..5)) {
        let (child, inside) = match random.uint(0..5) {
            0 => (Pointer::NULL, 0),
            _ => tree(resources, random, depth - 1),
        };
        branches.push(Branch { weight: random.uint(1..100), child, ..Branch::default() });
        total += inside + branches[branches.len() - 1].weight;
    }
    let branches = resources.allocate(&branches);
    (resources.allocate(&[Tree { value, branches, ..Tree::default() }]).get(0).unwrap(), total)
}

#[test]
fn a_tree_that_rust_built_is_walked() {
    let mut given = Resources::new();
    let (root, total) = tree(&mut given, &mut Random::new(1), 5);
    assert!(total > 1000, "the tree should be large");
    let given = given.block("push", &weigh_tree::Push { root }).buffer("total", &[0u32]);
    for left in everywhere(LINKED, "weigh-tree", &given, 1) {
        assert_eq!(left.read::<u32>("total").unwrap(), [total]);
    }
    // The embedded program needs nothing that it does not report.
    let (program, mut left) = (&weigh_tree::PROGRAM, given.clone());
    device_for(program).dispatch(program, &mut left, [1; 3]).unwrap();
    assert_eq!(left.read::<u32>("total").unwrap(), [total]);
}

#[test]
fn null_pointers_and_slices_out_of_range_have_defined_results() {
    // `middle` is the 20, 30 and 40 of five numbers. `hollow` has a count but no address.
    let cases = [
        ("(deref none)", 0),
        ("(progn (setf (deref none) 5) (deref none))", 0),
        ("(atomic-incf (deref none) 5)", 0),
        ("(progn (bump (deref none)) (deref none))", 0),
        ("(link-value (deref (link-next (deref (zero (:pointer link))))))", 0),
        ("(if (and (null none) (eql none nil)) 1 0)", 1),
        ("(aref middle 2)", 40),
        ("(aref middle 3)", 0),
        ("(aref middle minus)", 0),
        ("(progn (setf (aref middle 3) 1 (aref middle minus) 1) (bump (aref middle 3)) 0)", 0),
        ("(atomic-incf (aref middle 3) 5)", 0),
        ("(length hollow)", 0),
        ("(aref hollow 1)", 0),
        ("(loop for one across hollow sum one)", 0),
        ("(reduce #'+ (zero (:slice :uint)))", 0),
        ("(reduce #'+ middle)", 90),
        ("(reduce #'+ (subseq middle 1))", 70),
        ("(reduce #'+ (subseq middle minus 2))", 50),
        ("(reduce #'+ (subseq middle 1 99))", 70),
        ("(length (subseq middle 2 1))", 0),
        ("(length (subseq middle 7))", 0),
        ("(length (subseq middle 0 minus))", 0),
        ("(aref (subseq middle 0 1) 1)", 0),
    ];
    let body: String = (0..)
        .zip(cases)
        .map(|(at, (form, _))| format!("(setf (aref out {at}) {form})\n"))
        .collect();
    let source = format!(
        "(define-struct link (value :uint) (next (:pointer link)))
         (define-function bump ((n :uint :inout t)) (incf n 100))
         (define-shader main (:compute :workgroup-size (1))
             (&uniform (none (:pointer :uint)) (middle (:slice :uint)) (hollow (:slice :uint)) (minus :int)
                       (out (:array :uint) :storage :read-write))
           {body})"
    );
    let mut given = Resources::new();
    let all = given.allocate(&[10u32, 20, 30, 40, 50]);
    let given = (given.uniform("none", &Pointer::<u32>::NULL).uniform("minus", &-1))
        .uniform("middle", &Slice::<u32>::new(all.address() + 4, 3))
        .uniform("hollow", &Slice::<u32>::new(0, 9))
        .buffer("out", &cases.map(|_| 999u32));
    for left in everywhere(&source, "main", &given, 1) {
        for ((form, expected), found) in cases.iter().zip(left.read::<u32>("out").unwrap()) {
            assert_eq!(found, *expected, "{form}");
        }
        assert_eq!(left.read_at(all).unwrap(), [10, 20, 30, 40, 50]);
    }
}

const EXCHANGE: &str = "
    (define-function bump ((n :uint :inout t)) (incf n 100))
    (define-shader main (:compute :workgroup-size (32))
        (&uniform (cells (:slice :uint) :group :push) (count (:pointer :uint) :group :push))
      (let ((own (local-invocation-index)))
        (bump (aref cells own))
        (atomic-incf (deref count))
        (barrier)
        (let ((opposite (+ (aref cells (- 31 own)) (deref count))))
          (barrier)
          (setf (aref cells own) opposite))))";

#[test]
fn barriers_and_atomics_order_what_addresses_reach() {
    let mut given = Resources::new();
    let (cells, count) = (given.allocate(&Vec::from_iter(0u32..32)), given.allocate(&[0u32]));
    let given = given.uniform("cells", &cells).uniform("count", &count.get(0).unwrap());
    for left in everywhere(EXCHANGE, "main", &given, 1) {
        assert_eq!(left.read_at(cells).unwrap(), Vec::from_iter((132u32..164).rev()));
    }
    // A driver on a CPU would pass without these, which the specification asks for.
    let text = |model| {
        let options = Options::new(Target::Vulkan).vulkan_memory_model(model);
        disassemble(
            library(EXCHANGE).compile("main", options).unwrap().spirv(Stage::Compute).unwrap(),
        )
    };
    assert!(text(false).contains("Coherent"));
    let vulkan = text(true);
    let accesses: Vec<_> = vulkan.lines().filter(|line| line.contains("Aligned")).collect();
    assert!(accesses.len() >= 4 && accesses.iter().all(|line| line.contains("NonPrivatePointer")));
}

#[test]
fn an_argument_keeps_its_value_while_another_pointer_writes_its_source() {
    let source = "
        (define-type-alias row (:array :uint 64))
        (define-function first-after-clearing ((copy row) (other (:pointer row)))
          (setf (aref (deref other) 0) 0)
          (aref copy 0))
        (define-shader main (:compute :workgroup-size (1))
            (&uniform (a (:pointer row)) (b (:pointer row)) (out :uvec2 :storage :read-write))
          (setf out (uvec2 (first-after-clearing (deref a) b) (aref (deref a) 0))))";
    let mut given = Resources::new();
    let row = given.allocate(&[[7u32; 64]]).get(0).unwrap();
    let given = given.uniform("a", &row).uniform("b", &row).buffer("out", &[9u32; 2]);
    for left in everywhere(source, "main", &given, 1) {
        assert_eq!(left.read::<u32>("out").unwrap(), [7, 0]);
    }
}

#[test]
fn a_program_reports_just_what_its_addresses_need() {
    for (version, extensions) in [
        (VulkanVersion::V1_1, &[c"VK_KHR_buffer_device_address"][..]),
        (VulkanVersion::V1_2, &[]),
        (VulkanVersion::V1_3, &[]),
    ] {
        let options = Options::new(Target::Vulkan).vulkan(version);
        let program = library(LINKED).compile("weigh-tree", options).unwrap();
        assert_eq!(program.features(), [Feature::BufferDeviceAddress]);
        assert_eq!(program.vulkan_extensions(), extensions);
        assert_survives_json(&program);
    }
    let root = weigh_tree::PROGRAM.uniform("root").unwrap().ty();
    assert!(
        matches!(root.kind(), TypeKind::Pointer(to, Layout::Std430) if to.to_string() == "tree")
    );
    // Moving an address follows none.
    let moves = compile(
        "(define-shader main (:compute :workgroup-size (1))
             (&uniform (from (:slice :float)) (to (:slice :float) :storage :read-write))
           (setf to (subseq from 1)))",
    );
    assert_eq!(moves.features(), []);
    for api in [Api::OpenGl, Api::WebGpu] {
        assert!(api.compile_source(LINKED, "sum-lists").is_none());
    }
}

#[test]
fn the_runner_refuses_an_address_that_it_did_not_give() {
    let mut given = Resources::new();
    let stray = Link { next: Pointer::new(0x1000), ..Link::default() };
    let head = given.allocate(&[stray]).get(0).unwrap();
    let mut given = given.buffer("head", &[head]);
    let on_device = device().dispatch(&reverse_list::PROGRAM, &mut given, [1; 3]).unwrap_err();
    let on_cpu = cpu::Program::new(&library(LINKED), "reverse-list").unwrap();
    let on_cpu = on_cpu.dispatch(&mut given, [1; 3]).unwrap_err();
    for error in [on_device.to_string(), on_cpu.to_string()] {
        assert!(error.contains("0x1000"), "{error}");
    }
    assert!(given.read_at(Slice::<Link>::new(head.address(), 2)).is_err());
    assert!(given.write_at(Pointer::NULL, &stray).is_err());
}

#[test]
fn a_reload_may_not_change_what_a_pointer_reaches() {
    let old = library(LINKED).compile("weigh-tree", Target::Vulkan).unwrap();
    let refit =
        |from, to| library(&LINKED.replace(from, to)).compile_like(&old, Target::Vulkan, &[]);
    assert!(refit("(make-array 32", "(make-array 16").is_ok());
    let error = refit("branch (weight :uint)", "branch (color :vec4) (weight :uint)").unwrap_err();
    assert_eq!(error.diagnostics()[0].kind(), DiagnosticKind::LayoutChanged);
}
