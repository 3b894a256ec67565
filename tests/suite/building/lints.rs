//! Generated code is silent in the strictest crate, whose one dependency is clsl by another name.

use super::workspace;

#[test]
fn nothing_is_reported_by_rustc_clippy_or_rustdoc() {
    let scratch = workspace("lints");
    let dependency = "shading = { package = 'clsl', path = 'CHECKOUT', features = ['ash-0_38'] }";
    for edition in [2021, 2024] {
        let name = format!("strict-{edition}");
        scratch.member(&name, edition, dependency);
        scratch.write(&format!("crates/{name}/src/lib.rs"), include_str!("strict/lib.rs"));
        scratch.write(&format!("crates/{name}/all.clsl"), include_str!("strict/all.clsl"));
        scratch.write(
            &format!("crates/{name}/shaders/lamps.clsl"),
            include_str!("../packages/lamps.clsl"),
        );
    }
    let commands: [&[&str]; 3] =
        [&["clippy"], &["doc", "--no-deps", "--document-private-items"], &["test", "--doc"]];
    for command in commands {
        let printed = scratch.cargo("", command).succeeded();
        assert!(!printed.messages.contains("warning"), "{}", printed.messages);
        if command[0] == "test" {
            assert_eq!(printed.output.matches("running 0 tests").count(), 2, "{}", printed.output);
        }
    }

    let page = scratch.path("../scratch-target/doc/strict_2024/public/struct.Light.html");
    let page = std::fs::read_to_string(page).unwrap();
    for text in ["[Missing]", "&lt;b&gt;", "```", "assert!(false)", "https://example.com"] {
        assert!(page.contains(text), "the page has no {text}");
    }
    assert!(!page.contains("href=\"https://example.com"));
}
