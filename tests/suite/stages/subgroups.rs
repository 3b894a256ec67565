//! Subgroups, of whatever size and arrangement the device chooses.

use clsl_runtime::vulkan::Draw;
use clsl_runtime::{Resources, cpu};
use clsl_tests::{compile_named, device_for, dispatch_elsewhere};

use super::{covered, pixels};

/// An invocation's number in the workgroup, and its number in its subgroup.
type Lane = (u32, u32);

/// Holds the `:uint` that `form` gives to `expected` of an invocation and its whole subgroup.
#[track_caller]
fn check(form: &str, expected: impl Fn(Lane, &[Lane]) -> u32) {
    let source = format!(
        "(define-shader main (:compute :workgroup-size (128)) (&uniform (data (:array :uvec4) :storage :read-write))
           (let ((i (local-invocation-index)) (id (subgroup-invocation-id)))
             (setf (aref data i) (uvec4 (subgroup-reduce #'min i) id (subgroup-size) {form}))))"
    );
    let (program, mut library) = (compile_named(&source, "main"), clsl_runtime::Library::new());
    let mut results = [(); 2].map(|()| Resources::new().buffer("data", &[[0u32; 4]; 128]));
    let [(_, in_wgpu), (_, on_oldest)] =
        dispatch_elsewhere(&source, &results[0], [1; 3]).try_into().unwrap();
    device_for(&program).dispatch(&program, &mut results[0], [1; 3]).unwrap();
    library.load("test.clsl", &source).unwrap();
    cpu::Program::new(&library, "main").unwrap().dispatch(&mut results[1], [1; 3]).unwrap();
    for rows in results
        .iter()
        .chain([&in_wgpu, &on_oldest])
        .map(|one| one.read::<[u32; 4]>("data").unwrap())
    {
        for (&[leader, id, size, given], i) in rows.iter().zip(0..) {
            let members = rows.iter().zip(0..).filter(|(row, _)| row[0] == leader);
            let mut subgroup: Vec<Lane> = members.map(|(row, i)| (i, row[1])).collect();
            subgroup.sort_by_key(|lane| lane.1);
            assert_eq!(subgroup.len() as u32, size);
            assert_eq!(given, expected((i, id), &subgroup), "{form}, at {i} with a size of {size}");
        }
    }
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
    check("(x (subgroup-ballot (zerop (mod i 3))))", |_, all| {
        all.iter().filter(|(i, id)| i % 3 == 0 && *id < 32).map(|(_, id)| 1 << id).sum()
    });
}

#[test]
fn another_invocation_is_read_and_none_past_the_last() {
    let at = |all: &[Lane], id: u32| all.get(id as usize).map_or(0, |lane| lane.0 + 1);
    check("(subgroup-shuffle (1+ i) (+ id 2))", |(_, id), all| at(all, id + 2));
    check("(subgroup-broadcast (1+ i) (1+ id))", |_, all| at(all, 1));
    check("(+ (subgroup-broadcast (1+ i) 200) (subgroup-shuffle (1+ i) -1))", |_, _| 0);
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
