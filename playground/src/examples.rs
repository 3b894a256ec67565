//! Finds the menu's examples in the repository's files. `build.mjs` calls this while it builds the site.
//!
//! A Lisp block in a Markdown page is an example if it defines a shader. Any other code is an example only if WebGPU
//! can draw it.

use std::collections::BTreeMap;

use clsl_edit::Bodies;
use clsl_edit::rust::{Invocation, invocations};
use clsl_rust::generate::Case;
use serde::Serialize;

use crate::picture::{self, Scene};
use crate::session::load;

#[derive(Serialize)]
pub struct Example {
    /// The heading above the example in a Markdown page, or else the name of its shader.
    title: String,
    source: String,
    /// The values that the Rust in the same file gives to the example's uniforms.
    values: BTreeMap<String, Vec<f64>>,
}

/// Some shader code in a file.
struct Code<'a> {
    text: &'a str,
    /// The heading above the code, if the code is a Lisp block in a Markdown page.
    heading: Option<&'a str>,
}

pub fn find(path: &str, text: &str) -> Vec<Example> {
    let codes = match path.rsplit('.').next() {
        Some("md") => in_page(text),
        Some("rs") => in_rust(text),
        _ => vec![Code { text, heading: None }],
    };
    codes.iter().filter_map(|code| example(code, path, text)).collect()
}

fn in_rust(text: &str) -> Vec<Code<'_>> {
    let inline = |one| match one {
        Invocation::Inline { code, .. } => Some(Code { text: &text[code], heading: None }),
        Invocation::Files(_) => None,
    };
    invocations(text).into_iter().filter_map(inline).collect()
}

fn in_page(page: &str) -> Vec<Code<'_>> {
    let (mut codes, mut heading) = (Vec::new(), None);
    let mut parts = page.split("\n```");
    while let (Some(prose), Some(block)) = (parts.next(), parts.next()) {
        let last = prose.lines().rfind(|line| line.starts_with('#'));
        heading = last.map(|line| line.trim_start_matches(['#', ' '])).or(heading);
        match block.split_once('\n').map(|(language, text)| (language.trim(), text)) {
            Some(("lisp", text)) => codes.push(Code { text, heading }),
            Some(("rust", text)) => codes.extend(in_rust(text)),
            _ => {}
        }
    }
    codes
}

/// Makes an example from `code`, if it qualifies. `whole` is the text of the file that contains the code.
fn example(code: &Code<'_>, path: &str, whole: &str) -> Option<Example> {
    let source = clsl_edit::format(path, code.text.trim(), &Bodies::default()).ok()?;
    let library = load(&source).ok().filter(|library| !library.programs().is_empty())?;
    let shader = picture::drawable(&library).pop();
    let title = match code.heading {
        Some(heading) => heading.to_owned(),
        None => shader.clone().filter(|shader| Scene::new(shader).pipeline(&library).is_ok())?,
    };
    let controls = shader.and_then(|shader| picture::controls(&library, &shader).ok());
    let values = controls.into_iter().flatten().filter_map(|control| {
        let field = Case::Snake.spell(control.name.rsplit('.').next()?);
        Some((control.name, host_value(whole, &field, control.start.len())?))
    });
    Some(Example { title, source, values: values.collect() })
}

/// Finds the first value with `count` numbers that the Rust gives to a field, as in `sun: [0.6, 0.5, 0.6]`.
fn host_value(rust: &str, field: &str, count: usize) -> Option<Vec<f64>> {
    rust.split(&format!(" {field}: ")).skip(1).find_map(|rest| {
        let list = match rest.strip_prefix('[') {
            Some(inside) => inside.split(']').next()?,
            None => rest.split([',', '}']).next()?,
        };
        let numbers = list.split(',').map(|number| number.trim().replace('_', "").parse().ok());
        numbers.collect::<Option<Vec<f64>>>().filter(|numbers| numbers.len() == count)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_gives_its_shaders_with_their_headings_and_values() {
        let page = "# Page\n\n```lisp\n(+ 1 2)\n```\n\n## Flat\n\n```lisp\n\
                    (define-shader a :fragment (&uniform (base-color :vec4)) base-color)\n```\n\n\
                    ```rust\nlet block = a::Material { base_color: [1.0, 0.5, 0.0, 1.0] };\n\
                    clsl! { (define-shader b :compute ()) }\n\
                    clsl! { (define-shader c :fragment () (vec4 1)) }\n```\n";
        let found = find("page.md", page);
        assert_eq!(found.iter().map(|one| &*one.title).collect::<Vec<_>>(), ["Flat", "c"]);
        assert_eq!(found[0].values["base-color"], [1.0, 0.5, 0.0, 1.0]);
    }
}
