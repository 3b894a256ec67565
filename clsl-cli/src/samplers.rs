//! `--sampler`, and the samplers that it does not name.

use std::str::FromStr;

use clap::Args;
use clsl_runtime::{Filter, Library, Resources, Sampler, Wrap};
use clsl_types::{BindingKind, Program, SampleKind};

use crate::inputs::{self, Named};
use crate::messages::Failure;

#[derive(Args)]
pub struct Samplers {
    /// Say how a sampler, or a texture that has its own, reads [default: linear,clamp]
    #[arg(long, value_name = "NAME=linear|nearest[,repeat|clamp]")]
    sampler: Vec<Named<Sampling>>,
}

#[derive(Clone, Copy)]
struct Sampling {
    filter: Filter,
    wrap: Wrap,
}

impl FromStr for Sampling {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (filter, wrap) = text.split_once(',').unwrap_or((text, "clamp"));
        let filter = match filter {
            "linear" => Filter::Linear,
            "nearest" => Filter::Nearest,
            _ => return Err("write `linear` or `nearest`, and then perhaps `,repeat` or `,clamp`"),
        };
        match wrap {
            "clamp" => Ok(Self { filter, wrap: Wrap::Clamp }),
            "repeat" => Ok(Self { filter, wrap: Wrap::Repeat }),
            _ => Err("write `repeat` or `clamp` after the comma"),
        }
    }
}

fn has_sampler(kind: BindingKind) -> bool {
    matches!(kind, BindingKind::Sampler { .. } | BindingKind::Texture(_))
}

impl Samplers {
    /// Supplies a sampler to every resource that needs one. The textures must already be in `resources`.
    pub fn give(
        &self,
        mut resources: Resources,
        library: &Library,
        program: &Program,
    ) -> Result<Resources, Failure> {
        let samplers = inputs::reflected(library, program, &self.sampler)?;
        inputs::check_once(inputs::names(&samplers), "a sampler")?;
        for name in inputs::names(&samplers) {
            inputs::find(program, name, "sampler", has_sampler)?;
        }
        for resource in program.resources().filter(|resource| has_sampler(resource.kind())) {
            let (name, kind) = (resource.name(), resource.kind());
            let holds_integers =
                matches!(kind, BindingKind::Texture(shape) if shape.kind != SampleKind::Float);
            let filter = if holds_integers { Filter::Nearest } else { Filter::Linear };
            let given = samplers.iter().find(|given| given.name == name);
            let Sampling { filter, wrap } =
                given.map_or(Sampling { filter, wrap: Wrap::Clamp }, |given| given.value);
            if holds_integers && filter == Filter::Linear {
                return Err(Failure::Other(format!(
                    "`{name}` holds integers, which are not blended: write `--sampler {name}=nearest`"
                )));
            }
            let sampler = Sampler::new().filter(filter).wrap(wrap);
            resources = match resources.image(name).cloned() {
                Some(texture) => resources.texture(name, texture.with_sampler(sampler)),
                None if resource.is_array() => resources.samplers(
                    name,
                    vec![sampler; resource.binding().count().unwrap_or(1) as usize],
                ),
                None => resources.sampler(name, sampler),
            };
        }
        Ok(resources)
    }
}
