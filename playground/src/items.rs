//! The Rust that `clsl!` writes for the source, from the macros' own generator.

use clsl_runtime::{Library, Target};
use clsl_rust::generate::{self, Clash, Compiled, Homes, Options, Request};
use quote::quote;
use syn::{Expr, Item, Type};

use crate::{FILE, Result};

const HEADING: &str = "\
// What `clsl!` gives for this source. `...` stands for code and for reflection.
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
    Ok(HEADING.to_owned() + &prettyplease::unparse(&file))
}

/// Leaves out the values that nobody would read: those of statics, and of constants that are references.
fn abridge(items: &mut [Item]) {
    for item in items {
        match item {
            Item::Static(item) => *item.expr = Expr::Verbatim(quote!(...)),
            Item::Const(item) if matches!(*item.ty, Type::Reference(_)) => {
                *item.expr = Expr::Verbatim(quote!(...));
            }
            Item::Mod(module) => module.content.iter_mut().for_each(|(_, inner)| abridge(inner)),
            _ => {}
        }
    }
}
