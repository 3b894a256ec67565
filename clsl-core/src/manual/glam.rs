//! The manual's page on `(import :glam)`, made from the definitions themselves.

use std::fmt::Write;

use crate::builtins::glam::{self, Missing};

const INTRODUCTION: &str = "\
`(import :glam)` adds the functions on this page. Each computes the same as its namesake in version 0.34 of
the glam crate. For example, `Quat::slerp` is `glam:quat-slerp`, and `camera::rh::view::look_at_mat4` is
`glam:camera-rh-view-look-at-mat4`. The compiler reads and compiles only the functions that you call.

- `glam:vec2` to `glam:mat4` are other names for the types `:vec2` to `:mat4`.
- `glam:quat` is a `:vec4` whose `w` is the real part, so a field of that type converts to and from `Quat`.
  `*` multiplies two of them component by component. For the quaternion product, use `glam:quat-mul-quat`.
- Angles are in radians. The order of Euler angles is part of the function's name.
- Where glam returns a tuple, the function returns several values. Where glam returns an `Option`, the
  function returns a value and a `:bool`.
- glam's component-wise operations are left out. Use the language's own functions for those.

A function marked *d* also has a version for doubles, such as `glam:dvec3-cross`, `glam:dquat-lerp` or
`glam:dcamera-rh-view-look-at-mat4`. The others use trigonometry, which a GPU has only for `:float`.
";

/// Extracts the syntax of a call, and the documentation string, from a definition's text that starts at its name.
fn summary(text: &str) -> (String, &str) {
    let (name, parameters) =
        text.lines().next().and_then(|line| line.split_once(' ')).unwrap_or_default();
    let parameters = parameters.get(1..parameters.len().saturating_sub(1)).unwrap_or_default();
    let call = format!("{name} {parameters}");
    (format!("`({})`", call.trim_end()), text.split('"').nth(1).unwrap_or_default())
}

pub(super) fn page() -> String {
    let (mut page, mut section) = (INTRODUCTION.to_owned(), "");
    for entry in glam::entries() {
        if std::mem::replace(&mut section, entry.section) != section {
            _ = writeln!(page, "\n## {section}\n\n| Function | Returns | |\n|---|---|---|");
        }
        let (call, documentation) = summary(&entry.text);
        let mark = if entry.twin().is_some() { "*d*" } else { "" };
        _ = writeln!(page, "| {call} | {documentation} | {mark} |");
    }
    page
}

pub(super) fn describe(name: &str) -> Option<String> {
    if name == ":glam" {
        return Some(page());
    }
    if let Some(keyword) = glam::type_keyword(name) {
        return Some(format!("Another name for `:{keyword}`. It needs `(import :glam)`.\n"));
    }
    match glam::definition(name) {
        _ if name.contains('%') => None,
        Ok(text) => {
            let (call, documentation) = summary(text.split_once(' ')?.1);
            Some(format!("{call}\n\n{documentation} It needs `(import :glam)`.\n"))
        }
        Err(Missing::Trigonometry) => Some(format!(
            "A GPU has no trigonometry for doubles: see `{}`.\n",
            glam::twin_of(name)?
        )),
        Err(Missing::Unknown) => None,
    }
}
