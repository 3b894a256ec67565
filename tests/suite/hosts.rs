//! The pages about other projects' crates agree with the shader library for Bevy and with the cargo features.

#[test]
fn the_page_of_bevy_lists_its_library() {
    let page = include_str!("../../docs/bevy.md");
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
