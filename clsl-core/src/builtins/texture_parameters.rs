//! The parameters that the functions of textures and images share, and which textures take each.

use clsl_base::{Fault, known};
use clsl_ir::types::Dimension;
use clsl_types::Access;

use super::intrinsic::Takes::{self, Constants, Floats, Integers};
use super::intrinsic::{Application, Limits, Parameter, Passing, Requirement, Width};
use crate::lower::{Argument, Handle, Lower};
use crate::syntax::Form;
use crate::types::Type;

pub(super) const fn texture(requirements: &'static [Requirement]) -> Parameter {
    Parameter::new("the texture", Takes::Handle(requirements, None))
}

pub(super) const fn image(requirements: &'static [Requirement], access: Access) -> Parameter {
    Parameter::new("the image", Takes::Handle(requirements, Some(access)))
}

const fn requirement(holds: fn(Handle) -> bool, help: &'static str) -> Requirement {
    Requirement { holds, message: None, help, takes_subpass_inputs: false }
}

pub(super) const SAMPLED: Requirement = requirement(
    |handle| !handle.is_image,
    "a storage image has no sampler and no levels: read it with `image-load`",
);
pub(super) const STORAGE: Requirement = requirement(
    |handle| handle.is_image,
    "it takes a storage image, such as `:image2d`: read a texture with `sample` or `fetch`",
);
pub(super) const HAS_LEVELS: Requirement = requirement(
    Handle::has_levels,
    "this kind of texture has no sampler and no levels: read it with `fetch`",
);
pub(super) const GATHERABLE: Requirement = requirement(
    |handle| matches!(handle.shape.dimension(), Dimension::Two | Dimension::Cube),
    "it takes a texture of two dimensions, or a cube",
);
pub(super) const FETCHABLE: Requirement =
    requirement(|handle| !handle.shape.is_cube(), "a cube is read with `sample`");
pub(super) const SUBPASS_INPUT: Requirement = Requirement {
    takes_subpass_inputs: true,
    ..requirement(
        |handle| handle.is_subpass_input,
        "it takes a `:subpass-input`: read a texture with `fetch`",
    )
};
pub(super) const MULTISAMPLED: Requirement = requirement(
    |handle| handle.shape.is_multisampled(),
    "only a multisampled texture or image has samples",
);
pub(super) const HAS_ATOMICS: Requirement = Requirement {
    holds: |handle| handle.has_atomics,
    takes_subpass_inputs: false,
    message: Some("an atomic changes a texel that is one number of 32 or 64 bits"),
    help: "declare an image with `:format :r32-uint`, `:r32-sint`, `:r64-uint`, `:r64-sint` or `:r32-float`",
};

pub(super) const TEXTURE_WITH_LEVELS: Parameter = texture(&[SAMPLED, HAS_LEVELS]);
pub(super) const COORDINATES: Parameter =
    Parameter::new("the coordinates", Floats(Width::Coordinates));
pub(super) const TEXEL: Parameter = Parameter::new("the texel", Integers(Width::TexelCoordinates));

/// The level that `sample` reads. It is a float, and may lie between two mip levels.
pub(super) const SAMPLE_LEVEL: Parameter =
    Parameter::new("the `:level`", Floats(Width::One)).keyed(known::KEY_LEVEL);
pub(super) const BIAS: Parameter =
    Parameter::new("the `:bias`", Floats(Width::One)).keyed(known::KEY_BIAS);
pub(super) const DDX: Parameter =
    Parameter::new("`:ddx`", Floats(Width::Axes)).keyed(known::KEY_DDX);
pub(super) const DDY: Parameter =
    Parameter::new("`:ddy`", Floats(Width::Axes)).keyed(known::KEY_DDY);
pub(super) const LEVEL: Parameter =
    Parameter::new("the level", Integers(Width::One)).keyed(known::KEY_LEVEL).objection(level);
pub(super) const SAMPLE: Parameter = Parameter::new("the `:sample`", Integers(Width::One))
    .keyed(known::KEY_SAMPLE)
    .objection(sample);
pub(super) const SUBPASS_SAMPLE: Parameter = Parameter::new("the sample", Integers(Width::One))
    .passed(Passing::Optional)
    .objection(subpass_sample);
pub(super) const COMPARE: Parameter =
    Parameter::new("the depth", Floats(Width::One)).keyed(known::KEY_COMPARE).objection(compare);
pub(super) const SAMPLER: Parameter =
    Parameter::new("the `:sampler`", Takes::Sampler).keyed(known::KEY_SAMPLER).objection(sampler);
pub(super) const OFFSET: Parameter =
    Parameter::new("the `:offset`", Constants(Width::Axes, &OFFSETS))
        .keyed(known::KEY_OFFSET)
        .objection(offset);
pub(super) const COMPONENT: Parameter =
    Parameter::new("the `:component`", Constants(Width::One, &COMPONENTS))
        .keyed(known::KEY_COMPONENT)
        .objection(component);

const OFFSETS: Limits = Limits {
    range: -8..=7,
    subject: "an `:offset`",
    message: "an `:offset` runs from -8 to 7 texels",
    help: "add a larger one to the coordinates",
};

const COMPONENTS: Limits = Limits {
    range: 0..=3,
    subject: "the `:component`",
    message: "the `:component` must be a constant from 0 to 3",
    help: "write 0, 1, 2 or 3",
};

fn level(lower: &Lower, handle: Handle, _: Form, given: Option<Form>) -> Option<Fault> {
    let given = given?;
    (!handle.has_levels()).then(|| unwanted(lower, handle, given, ":level"))
}

fn offset(lower: &Lower, handle: Handle, _: Form, given: Option<Form>) -> Option<Fault> {
    let given = given?;
    (handle.shape.is_cube() || !handle.has_levels())
        .then(|| unwanted(lower, handle, given, ":offset"))
}

fn component(lower: &Lower, handle: Handle, _: Form, given: Option<Form>) -> Option<Fault> {
    let given = given?;
    handle.is_shadow.then(|| unwanted(lower, handle, given, ":component"))
}

fn sample(lower: &Lower, handle: Handle, call: Form, given: Option<Form>) -> Option<Fault> {
    match (handle.shape.is_multisampled(), given) {
        (true, None) => {
            let message =
                format!("a texel of {} has several samples", lower.spell(handle.pointer.ty));
            Some(lower.fault(call, message).help("say which, as in `:sample 0`"))
        }
        (false, Some(given)) => Some(unwanted(lower, handle, given, ":sample")),
        (true, Some(_)) | (false, None) => None,
    }
}

fn subpass_sample(lower: &Lower, handle: Handle, call: Form, given: Option<Form>) -> Option<Fault> {
    let fault = sample(lower, handle, call, given)?;
    Some(if given.is_none() {
        fault.help("say which, as in `(subpass-load input 0)`")
    } else {
        fault
    })
}

#[cold]
fn uncompared(lower: &Lower, call: Form) -> Fault {
    lower
        .fault(call, "a shadow texture is read by comparing it with a depth, where its sampler compares")
        .help("add `:compare depth`; for the depth itself, `fetch` it, or read a `:texture2d-shadow` through a `:sampler`")
}

/// Whether the `sampler` of a call must be one that compares.
pub(crate) fn sampler_compares(
    lower: &Lower,
    call: &Application,
    sampler: Argument,
) -> Result<bool, Fault> {
    let is_comparing = sampler.ty() == Some(Type::sampler(true));
    let may_compare = call.parameters.iter().any(|one| one.key() == Some(known::KEY_COMPARE));
    match call.key(known::KEY_COMPARE) {
        _ if !call.handle.is_shadow => Ok(false),
        None if may_compare && is_comparing => Err(uncompared(lower, call.form)),
        None => Ok(is_comparing),
        Some(_) => Ok(true),
    }
}

fn compare(lower: &Lower, handle: Handle, call: Form, given: Option<Form>) -> Option<Fault> {
    match (handle.is_shadow, given) {
        (true, None) => (!handle.needs_sampler).then(|| uncompared(lower, call)),
        (false, Some(given)) => {
            let help = "declare it as a shadow texture, such as `:sampler2d-shadow`";
            Some(unwanted(lower, handle, given, ":compare").help(help))
        }
        (true, Some(_)) | (false, None) => None,
    }
}

fn sampler(lower: &Lower, handle: Handle, call: Form, given: Option<Form>) -> Option<Fault> {
    match (handle.needs_sampler, given) {
        (true, None) => {
            let message = format!("{} has no sampler of its own", lower.spell(handle.pointer.ty));
            let help =
                format!("add `:sampler s`, where `s` is a `{:?}`", Type::sampler(handle.is_shadow));
            Some(lower.fault(call, message).help(help))
        }
        (false, Some(given)) => {
            let message = format!("{} has a sampler of its own", lower.spell(handle.pointer.ty));
            let help = "remove `:sampler`, or declare a texture with none, such as `:texture2d`";
            Some(lower.fault(given, message).help(help))
        }
        (true, Some(_)) | (false, None) => None,
    }
}

#[cold]
fn unwanted(lower: &Lower, handle: Handle, argument: Form, key: &str) -> Fault {
    let message = format!("{} is read with no `{key}`", lower.spell(handle.pointer.ty));
    lower.fault(argument, message).help("remove it")
}
