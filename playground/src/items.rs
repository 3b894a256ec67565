//! Generates the Rust that `clsl!` would produce for the source, using the macros' own generator.

use clsl_runtime::{Library, Target};
use clsl_rust::generate::{self, Clash, Compiled, Homes, Options, Request};
use quote::quote;
use syn::{Expr, ExprRange, Item, RangeLimits, Type};

use crate::{FILE, Result};

const HEADING: &str = "\
// What `clsl!` gives for this source. `..` stands for code and for reflection.
// The assertions after each struct give its offsets and its size.

";

pub fn text(library: &Library) -> Result<String> {
    let mut programs = Vec::new();
    for name in library.programs() {
        programs.extend(Compiled::new(vec![library.compile_variants(&name, Target::Vulkan)?]));
    }
    let request =
        Request { roots: vec![FILE], origin: quote!(None), every_struct: programs.is_empty() };
    let (items, clashes) =
        generate::items(library, &programs, Homes::default(), &request, &Options::default());
    if let Some(clash) = clashes.first().map(Clash::to_string) {
        return Err(clash.into());
    }
    let mut file: syn::File = syn::parse2(items)?;
    abridge(&mut file.items);
    Ok(prettyplease::unparse(&file)
        .lines()
        .fold(HEADING.to_owned(), |all, line| all + &tidy(line) + "\n"))
}

/// Cleans up one line for display. The generator escapes its comments for Markdown, and the pretty-printer puts spaces
/// around the angle brackets in a macro's arguments.
fn tidy(line: &str) -> String {
    match line.split_once("///") {
        Some((margin, comment)) if margin.trim().is_empty() => {
            let pieces: Vec<_> = comment.split(r"\\").map(|one| one.replace('\\', "")).collect();
            format!("{margin}/// {}", pieces.join(r"\").trim_start())
        }
        _ => line.replace(":: < ", "::<").replace(" > ()", ">()"),
    }
}

/// Replaces the values that nobody would read with `..`. These are the values of statics, and of constants that are
/// references.
fn abridge(items: &mut [Item]) {
    let limits = || RangeLimits::HalfOpen(Default::default());
    let dots =
        || Expr::Range(ExprRange { attrs: Vec::new(), start: None, limits: limits(), end: None });
    for item in items {
        match item {
            Item::Static(item) => *item.expr = dots(),
            Item::Const(item) if matches!(*item.ty, Type::Reference(_)) => {
                *item.expr = dots();
            }
            Item::Mod(module) => module.content.iter_mut().for_each(|(_, inner)| abridge(inner)),
            _ => {}
        }
    }
}
