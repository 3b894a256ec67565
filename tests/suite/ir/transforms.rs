//! The modules in `tests/ir/transforms`. Each must give what its [runs](super::runs) say, both as it is and
//! after the transforms of every profile. These comments say what a profile's transforms must do to it:
//!
//! | Comment | Expects |
//! |---|---|
//! | `;; PROFILE... has: TEXT` | this text in the result, with each run of white space as one space |
//! | `;; PROFILE... lacks: TEXT` | that the result does not have it |
//! | `;; PROFILE... keeps it` | that the result is the module itself |
//! | `;; PROFILE refuses it: MESSAGE` | that error |
//!
//! The profiles are `1.1`, `1.2`, `1.3`, `opengl` and `webgpu`.

use clsl::Target;
use clsl_runtime::ir::Module;
use clsl_runtime::{ClipSpace, Options, VulkanVersion};
use clsl_tests::read_back;

use super::runs::check_runs;
use super::texts::cases_in;

/// Positions are in each target's own clip space, so that no transform changes a value.
fn profiles() -> [(&'static str, Options); 5] {
    let vulkan = |version| Options::new(Target::Vulkan).vulkan(version);
    [
        ("1.1", vulkan(VulkanVersion::V1_1)),
        ("1.2", vulkan(VulkanVersion::V1_2)),
        ("1.3", vulkan(VulkanVersion::V1_3)),
        ("opengl", Options::new(Target::OpenGl)),
        ("webgpu", Options::new(Target::WebGpu).clip_space(ClipSpace::YUp)),
    ]
}

/// Checks the comments of `text` that name `profile`, and gives their count.
fn check_shape(name: &str, text: &str, profile: &str, before: &Module, after: &Module) -> usize {
    let result = after.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    let mut count = 0;
    for line in text.lines().filter_map(|line| line.strip_prefix(";; ")) {
        let (profiles, holds) = if let Some((profiles, part)) = line.split_once(" has: ") {
            (profiles, result.contains(part))
        } else if let Some((profiles, part)) = line.split_once(" lacks: ") {
            (profiles, !result.contains(part))
        } else if let Some(profiles) = line.strip_suffix(" keeps it") {
            (profiles, before == after)
        } else {
            continue;
        };
        if profiles.split(' ').any(|own| own == profile) {
            assert!(holds, "{name}, for {profile}: {line}\n{after}");
            count += 1;
        }
    }
    count
}

#[test]
fn each_transform_keeps_what_a_module_computes() {
    for (name, text) in cases_in(&["ir/transforms"]) {
        let before = Module::read(&name, &text).unwrap();
        assert!(check_runs(&name, &text, &before) > 0, "{name} has no run");
        let mut shapes = 0;
        for (profile, options) in profiles() {
            let refusal = format!(";; {profile} refuses it: ");
            if let Some(wanted) = text.lines().find_map(|line| line.strip_prefix(&refusal)) {
                assert_eq!(
                    before.transformed(options).unwrap_err().diagnostics()[0].message(),
                    wanted
                );
                continue;
            }
            let after = before.transformed(options).unwrap();
            after.verify().unwrap_or_else(|error| panic!("{name}, for {profile}: {error}"));
            read_back(&after);
            check_runs(&format!("{name}, for {profile}"), &text, &after);
            shapes += check_shape(&name, &text, profile, &before, &after);
        }
        assert!(shapes > 0, "{name} does not say what changes");
    }
}

#[test]
fn a_position_is_turned_over_where_the_clip_spaces_differ() {
    let text = "(:module :vertex
      (:global at :input :vec4 :location 0)
      (:global position :output :vec4 :built-in :position)
      (:function main () :void
       (%a (:load at)) (:store position %a)
       (%x (:extract %a 0)) (%b (:less %x (:float 0.0)))
       (:if %b (:then (:return)) (:else (:exit-if)))
       (%c (:load position)) (%d (:add %c %c)) (:store position %d)
       (:return))
      (:entry-point main))";
    let module = Module::read("position", text).unwrap();
    let kept = ";; invoke: -1 2 3 4 => -1 2 3 4\n;; invoke: 1 2 3 4 => 2 4 6 8";
    let turned = ";; invoke: -1 2 3 4 => -1 -2 3 4\n;; invoke: 1 2 3 4 => 2 -4 6 8";
    for (target, own) in [(Target::Vulkan, ClipSpace::YDown), (Target::WebGpu, ClipSpace::YUp)] {
        for space in [ClipSpace::YDown, ClipSpace::YUp] {
            let after = module.transformed(Options::new(target).clip_space(space)).unwrap();
            assert_eq!(check_runs("position", if space == own { kept } else { turned }, &after), 2);
        }
    }
}
