//! The manual's page on `(import :glam)`, made from the definitions themselves.

use std::fmt::Write;

use crate::builtins::glam::{self, Missing};

const INTRODUCTION: &str = "\
After `(import :glam)`, these functions compute what those of the glam crate, version 0.34, do.
`Quat::slerp` is `glam:quat-slerp`, and `camera::rh::view::look_at_mat4` is
`glam:camera-rh-view-look-at-mat4`. Only what is called is read and compiled.

`glam:vec2` to `glam:mat4` name the types `:vec2` to `:mat4`. `glam:quat` is a `:vec4`, whose `w` is
the real part, so a field of it converts to and from `Quat`, and `*` of two is not their product as
quaternions. Angles are in radians. A tuple is several values, and an `Option` is a value and a `:bool`.
The order of Euler angles is part of the name. What goes component by component is left to the
language's own functions.

A function marked *d* has a twin for doubles, such as `glam:dvec3-cross`, `glam:dquat-lerp` or
`glam:dcamera-rh-view-look-at-mat4`. The others need trigonometry, which a GPU has for `:float` only.
";

/// The call and the documentation in a definition, from its name on.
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
            _ = writeln!(page, "\n## {section}\n\n| Function | Gives | |\n|---|---|---|");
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
        return Some(format!("After `(import :glam)`, another name for `:{keyword}`.\n"));
    }
    match glam::definition(name) {
        _ if name.contains('%') => None,
        Ok(text) => {
            let (call, documentation) = summary(text.split_once(' ')?.1);
            Some(format!("{call}\n\n{documentation} It needs `(import :glam)`.\n"))
        }
        Err(Missing::Trigonometry) => {
            Some(format!("A GPU has no trigonometry of doubles: see `{}`.\n", glam::twin_of(name)?))
        }
        Err(Missing::Unknown) => None,
    }
}
