//! The pages about other projects' crates agree with the demos and with the cargo features.

use crate::manual::fenced;

/// Each block of Rust on the page must stand in one of the demo's files, which a task builds.
#[track_caller]
fn quotes(page: &str, files: &[&str]) {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>();
    let (blocks, demo) = (fenced(page, "rust"), squeeze(&files.concat()));
    assert!(!blocks.is_empty());
    blocks.iter().for_each(|block| assert!(demo.contains(&squeeze(block)), "{block}"));
}

#[test]
fn the_page_of_bevy_quotes_its_demo_and_lists_its_library() {
    let page = include_str!("../../docs/bevy.md");
    quotes(page, &[include_str!("../../hosts/bevy/src/pond.rs")]);
    let scene = include_str!("../../clsl-bevy/shaders/scene.clsl");
    for function in scene.lines().filter_map(|line| line.strip_prefix("(define-function ")) {
        assert!(
            page.contains(&format!("(scene:{}", function.split(' ').next().unwrap())),
            "{function}"
        );
    }
    // Only `cargo xtask hosts` builds Bevy, but its shaders can be compiled here.
    let pond = include_str!("../../hosts/bevy/shaders/pond.clsl").split_once('\n').unwrap().1;
    let mut library = clsl_runtime::Library::new();
    library.load_all(&[("scene.clsl", scene), ("pond.clsl", pond)]).unwrap();
    for name in ["ripples", "pond", "buoy"] {
        assert!(clsl_tests::Api::WebGpu.compile(&library, name).is_some());
    }
}

#[test]
fn the_page_of_egui_quotes_its_demo() {
    quotes(include_str!("../../docs/egui.md"), &[include_str!("../../hosts/egui/src/ripples.rs")]);
}

#[test]
fn the_page_of_vulkano_quotes_its_demo() {
    let files = [
        include_str!("../../hosts/vulkano/src/gpu.rs"),
        include_str!("../../hosts/vulkano/src/triangle.rs"),
    ];
    quotes(include_str!("../../docs/vulkano.md"), &files);
}

#[test]
fn the_page_of_browsers_quotes_its_demo() {
    quotes(
        include_str!("../../docs/browser.md"),
        &[include_str!("../../hosts/browser/src/lib.rs")],
    );
}

#[test]
fn the_table_of_versions_has_each_feature_that_names_one() {
    let is_versioned = |name: &&str| {
        name.split_once('-').is_some_and(|(_, rest)| rest.starts_with(char::is_numeric))
    };
    let manifest =
        include_str!("../../Cargo.toml").lines().skip_while(|line| *line != "[features]");
    let features =
        manifest.take_while(|line| *line != "[dependencies]").filter(|line| !line.starts_with('#'));
    let rows = include_str!("../../docs/versions.md").lines().filter(|line| line.starts_with('|'));
    let mut declared: Vec<_> =
        features.filter_map(|line| line.split(' ').next()).filter(is_versioned).collect();
    let mut listed: Vec<_> =
        rows.filter_map(|row| row.split('`').nth(1)).filter(is_versioned).collect();
    declared.sort_unstable();
    listed.sort_unstable();
    assert!(declared.contains(&"wgpu-31"));
    assert_eq!(listed, declared);
}
