//! Subgroups, of whatever size and arrangement the device chooses.

use std::env;
use std::process::Command;

use clsl::Feature;
use clsl_runtime::vulkan::Draw;
use clsl_runtime::{Resources, cpu};
use clsl_tests::{Api, compile_named, device, device_for, dispatch_elsewhere, opengl_has};

use super::{covered, pixels};

/// An invocation's number in the workgroup, and its number in its subgroup.
type Lane = (u32, u32);

/// Holds the `:uint` that `form` gives to `expected` of an invocation and its whole subgroup.
#[track_caller]
fn check(form: &str, expected: impl Fn(Lane, &[Lane]) -> u32) {
    check_in(&Api::ALL, "", form, expected);
}

/// As [`check`], with more options of the stage. Just the APIs of `apis` must take the program.
#[track_caller]
fn check_in(apis: &[Api], options: &str, form: &str, expected: impl Fn(Lane, &[Lane]) -> u32) {
    let source = format!(
        "(define-shader main (:compute :workgroup-size (128) {options})
             (&uniform (data (:array :uvec4) :storage :read-write) &shared (cells (:array :uint 128)))
           (let ((i (local-invocation-index)) (id (subgroup-invocation-id)))
             (setf (aref data i) (uvec4 (subgroup-reduce #'min i) id (subgroup-size) {form}))))"
    );
    let (program, mut library) = (compile_named(&source, "main"), clsl_runtime::Library::new());
    let mut results = [(); 2].map(|()| Resources::new().buffer("data", &[[0u32; 4]; 128]));
    let (others, elsewhere): (Vec<_>, Vec<_>) =
        dispatch_elsewhere(&source, &results[0], [1; 3]).into_iter().unzip();
    // The variable is set where these tests run again, and OpenGL must then take part.
    let has_opengl = env::var_os(DRIVER).is_some() || opengl_has("GL_KHR_shader_subgroup");
    assert!(others.iter().eq(apis[1..].iter().filter(|api| has_opengl || **api != Api::OpenGl)));
    device_for(&program).dispatch(&program, &mut results[0], [1; 3]).unwrap();
    library.load("test.clsl", &source).unwrap();
    cpu::Program::new(&library, "main").unwrap().dispatch(&mut results[1], [1; 3]).unwrap();
    for (position, result) in results.iter().chain(&elsewhere).enumerate() {
        let rows = result.read::<[u32; 4]>("data").unwrap();
        for (&[leader, id, size, given], i) in rows.iter().zip(0..) {
            let members = rows.iter().zip(0..).filter(|(row, _)| row[0] == leader);
            let mut subgroup: Vec<Lane> = members.map(|(row, i)| (i, row[1])).collect();
            subgroup.sort_by_key(|lane| lane.1);
            assert_eq!(subgroup.len() as u32, size);
            let place = format!("{form}, at {i} of run {position}, with a size of {size}");
            assert_eq!(given, expected((i, id), &subgroup), "{place}");
        }
    }
}

const DRIVER: &str = "MESA_LOADER_DRIVER_OVERRIDE";

const NOT_WEBGPU: [Api; 3] = [Api::Vulkan, Api::OpenGl, Api::Vulkan11];

/// One more than the workgroup's number of the subgroup's invocation `id`, or 0 if it has none.
fn at(all: &[Lane], id: u32) -> u32 {
    all.get(id as usize).map_or(0, |lane| lane.0 + 1)
}

fn numbers(lanes: &[Lane]) -> impl Iterator<Item = u32> {
    lanes.iter().map(|lane| lane.0)
}

#[test]
fn values_are_combined() {
    check("(subgroup-reduce #'+ i)", |_, all| numbers(all).sum());
    check("(subgroup-scan #'logxor i)", |(_, id), all| {
        numbers(&all[..=id as usize]).fold(0, |a, b| a ^ b)
    });
    check("(subgroup-scan #'* (logior i 1) :exclusive t)", |(_, id), all| {
        numbers(&all[..id as usize]).fold(1, |a, b| a.wrapping_mul(b | 1))
    });
    check("(uint (y (subgroup-scan #'max (ivec2 (- (int i))) :exclusive t)))", |(_, id), all| {
        numbers(&all[..id as usize]).map(|i| -(i as i32)).max().unwrap_or(i32::MIN) as u32
    });
}

#[test]
fn votes_are_counted() {
    check("(if (subgroup-elect-p) 1 (uint 0))", |(_, id), _| (id == 0).into());
    let form =
        "(+ (if (subgroup-some (= i 70)) 1 (uint 0)) (if (subgroup-every (/= i 3)) 2 (uint 0)))";
    check(form, |_, all| {
        u32::from(numbers(all).any(|i| i == 70)) + 2 * u32::from(numbers(all).all(|i| i != 3))
    });
    check("(subgroup-count-votes (zerop (mod i 3)))", |_, all| {
        numbers(all).filter(|i| i % 3 == 0).count() as u32
    });
    check("(x (subgroup-ballot (zerop (mod i 3))))", |_, all| {
        all.iter().filter(|(i, id)| i % 3 == 0 && *id < 32).map(|(_, id)| 1 << id).sum()
    });
}

#[test]
fn another_invocation_is_read_and_none_past_the_last() {
    check("(subgroup-shuffle (1+ i) (+ id 2))", |(_, id), all| at(all, id + 2));
    check("(subgroup-broadcast (1+ i) (1+ id))", |_, all| at(all, 1));
    check("(+ (subgroup-broadcast (1+ i) 200) (subgroup-shuffle (1+ i) -1))", |_, _| 0);
}

#[test]
fn a_shuffle_goes_by_a_mask_or_a_distance() {
    check(
        "(+ (subgroup-shuffle-xor (1+ i) 5) (subgroup-shuffle-xor (1+ i) 128))",
        |(_, id), all| at(all, id ^ 5),
    );
    check("(subgroup-shuffle-xor (1+ i) (* 3 i))", |(i, id), all| at(all, id ^ (3 * i)));
    check("(subgroup-shuffle-up (1+ i) 3)", |(_, id), all| at(all, id.wrapping_sub(3)));
    check("(subgroup-shuffle-down (1+ i) (mod i 5))", |(i, id), all| at(all, id + i % 5));
}

#[test]
fn a_quad_exchanges_its_values() {
    for (direction, mask) in [("horizontal", 1), ("vertical", 2), ("diagonal", 3)] {
        check(&format!("(quad-swap (1+ i) :{direction})"), |(_, id), all| at(all, id ^ mask));
    }
    check("(+ (quad-broadcast (1+ i) 2) (quad-broadcast (1+ i) 4))", |(_, id), all| {
        at(all, id & !3 | 2)
    });
    check("(quad-broadcast (1+ i) (mod i 6))", |(i, id), all| {
        if i % 6 < 4 { at(all, (id & !3) | (i % 6)) } else { 0 }
    });
}

#[test]
fn a_cluster_is_at_most_the_subgroup() {
    for size in [4, 128] {
        let form = format!(
            "(+ (subgroup-reduce #'+ i :cluster {size}) (subgroup-reduce #'max i :cluster 1))"
        );
        check_in(&NOT_WEBGPU, "", &form, |(i, id), all| {
            i + all.iter().filter(|lane| lane.1 / size == id / size).map(|lane| lane.0).sum::<u32>()
        });
    }
}

#[test]
fn each_subgroup_has_a_number_of_its_own() {
    // Each subgroup marks its number's cell, and every invocation counts the cells with one mark.
    let form = "(progn
        (when (subgroup-elect-p) (atomic-incf (aref cells (subgroup-id))))
        (barrier)
        (+ (* 1000 (subgroup-count))
           (uint (loop for at below (subgroup-count) count (= (aref cells at) 1)))
           (if (subgroup-every (= (subgroup-id) (subgroup-broadcast (subgroup-id) 0))) 0 (uint 500))))";
    check(form, |_, all| 1001 * 128 / all.len() as u32);
}

#[test]
fn a_subgroup_sees_its_own_writes_after_its_barrier() {
    // Only every other subgroup comes to the barrier.
    let form = "(if (evenp (floor (subgroup-reduce #'min i) (subgroup-size)))
        (let ((start (* (subgroup-id) (subgroup-size))))
          (setf (aref cells (+ start id)) (1+ i))
          (subgroup-barrier)
          (aref cells (+ start (logxor id 3))))
        0)";
    check_in(&NOT_WEBGPU, "", form, |(_, id), all| {
        if (numbers(all).min().unwrap() / all.len() as u32).is_multiple_of(2) {
            at(all, id ^ 3)
        } else {
            0
        }
    });
}

#[test]
fn a_stage_may_ask_for_a_size() {
    let size = *device().subgroups().sizes.end();
    check_in(
        &[Api::Vulkan, Api::Vulkan11],
        &format!(":subgroup-size {size}"),
        "(subgroup-size)",
        |_, _| size,
    );

    let source = "(define-shader main (:compute :workgroup-size (2) :subgroup-size 1) ())";
    let program = compile_named(source, "main");
    assert_eq!(program.subgroup_size(), Some(1));
    assert_eq!(program.features(), [Feature::SubgroupSizeControl, Feature::FullSubgroups]);
    let error = device().dispatch(&program, &mut Resources::new(), [1; 3]).unwrap_err();
    assert!(error.to_string().contains("asks for subgroups of 1"), "{error}");
}

#[test]
fn a_fragment_reads_its_neighbours_in_the_quad() {
    let paint = "(define-shader paint :fragment ((uv :vec2))
        (let ((own (+ (x (fragment-coord)) (* 10 (y (fragment-coord))))))
          (vec4 (quad-swap own :horizontal) (quad-swap own :vertical) (quad-swap own :diagonal) (quad-broadcast own 1))))";
    let own = |x: usize, y: usize| 5.5 + x as f32 + 10.0 * y as f32;
    let expected = [(0, 0), (1, 0), (0, 1), (1, 1)]
        .map(|(x, y)| [own(1 - x, y), own(x, 1 - y), own(1 - x, 1 - y), own(1, 0)]);
    assert_eq!(pixels(&covered(paint), Draw::new(2, 2)), expected);
}

#[test]
fn only_those_that_come_together_take_part() {
    let form = "(let ((sum (uint 0)))
        (dotimes (round (uint 3))
          (when (= (mod i 3) round) (incf sum (subgroup-reduce #'+ i)))
          (incf sum (subgroup-reduce #'+ (uint 1))))
        sum)";
    check(form, |(own, _), all| {
        numbers(all).filter(|i| i % 3 == own % 3).sum::<u32>() + 3 * all.len() as u32
    });
}

#[test]
fn fragments_have_subgroups() {
    let paint = "(define-shader paint :fragment ((uv :vec2))
        (vec4 (if (subgroup-every (< (subgroup-invocation-id) (subgroup-size))) 1.0 0)))";
    assert_eq!(pixels(&covered(paint), Draw::new(2, 2)), [[1.0; 4]; 4]);
}

/// llvmpipe has no subgroups, and Zink on lavapipe does. A process can load only one of the two.
#[test]
fn opengl_runs_these_tests_through_zink() {
    let mut again = Command::new(env::current_exe().unwrap());
    again.env(DRIVER, "zink").env("LIBGL_ALWAYS_SOFTWARE", "1");
    let output = again
        .args(["stages::subgroups::", "--skip", "through_zink", "--test-threads=1"])
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains("values_are_combined ... ok"), "{report}");
}
