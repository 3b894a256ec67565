//! Ray pipelines, by wgpu's own extension of WGSL.
//!
//! wgpu gives a pipeline one type of payload and one miss shader. So the payload is a struct with a field for each type
//! that the program passes, and one for the number of the trace's miss shader. The one miss entry point switches on
//! that number. wgpu also wants a closest-hit shader in every hit group, so an empty one is added.
//!
//! A matrix in a payload arrives as zeros when NVIDIA's driver runs wgpu's SPIR-V, so it travels as an array
//! of its columns.

use std::collections::BTreeSet;

use clsl_types::__private::{NO_CLOSEST_HIT, ray_entry_point};
use clsl_types::{Feature, Program, Stage};

use super::{Section, Writer};
use crate::backend::text::{Expression, Operand, Printed, unsupported};
use crate::ir::rays::HitField;
use crate::ir::{Function, Instruction, Module, Op};
use crate::types::{Keywords, Type};

/// The names of the payload that a shader receives, and of the payload that it passes to a trace.
const INCOMING: &str = "clsl_incoming";
const OUTGOING: &str = "clsl_outgoing";

/// What the shaders of a ray program share. It is printed after the last of them.
#[derive(Default)]
pub struct Pipeline {
    /// The stage of each shader so far.
    stages: Vec<Stage>,
    /// The WGSL type of each field of the payload's struct.
    payloads: Vec<String>,
    /// The statements that run each miss shader.
    misses: Vec<String>,
    /// The parameters that any miss shader needs.
    miss_parameters: BTreeSet<String>,
    has_group_without_closest: bool,
}

impl Pipeline {
    pub fn new(layout: &Program) -> Self {
        let mut groups = layout.hit_groups().iter();
        Self {
            has_group_without_closest: groups.any(|one| one.closest.is_none()),
            ..Self::default()
        }
    }

    /// Adds the shared declarations to a program's text, if it is a ray program.
    pub fn finish(&self, sections: &mut [String]) {
        if self.stages.is_empty() {
            return;
        }
        let field = |(at, ty)| format!("    payload_{at}: {ty},\n");
        let fields: String = self.payloads.iter().enumerate().map(field).collect();
        sections[Section::Types as usize] +=
            &format!("\nstruct clsl_payloads {{\n    miss_shader: u32,\n{fields}}}\n");
        sections[Section::Variables as usize] += &format!(
            "\nvar<incoming_ray_payload> {INCOMING}: clsl_payloads;\nvar<ray_payload> {OUTGOING}: clsl_payloads;\n"
        );
        let case = |(number, statements): (usize, &String)| {
            let lines: String =
                statements.lines().map(|line| format!("        {line}\n")).collect();
            format!("        case {number}u: {{\n{lines}        }}\n")
        };
        let cases: String = self.misses.iter().enumerate().map(case).collect();
        let switch =
            format!("    switch {INCOMING}.miss_shader {{\n{cases}        default: {{}}\n    }}\n");
        let functions = &mut sections[Section::Functions as usize];
        let name = ray_entry_point(Stage::Miss, 0);
        *functions += &format!("\n{}\n", entry(Stage::Miss, &name, &self.miss_parameters, &switch));
        if self.has_group_without_closest {
            *functions +=
                &format!("\n{}\n", entry(Stage::ClosestHit, NO_CLOSEST_HIT, &BTreeSet::new(), ""));
        }
    }
}

fn entry(stage: Stage, name: &str, parameters: &BTreeSet<String>, statements: &str) -> String {
    let mut attributes = format!("@{}", stage.to_string().replace('-', "_"));
    if stage != Stage::RayGeneration {
        attributes += &format!(" @incoming_payload({INCOMING})");
    }
    let mut parameters: String = parameters.iter().map(|one| format!("\n    {one},")).collect();
    parameters.extend((!parameters.is_empty()).then_some('\n'));
    format!("{attributes}\nfn {name}({parameters}) {{\n{statements}}}")
}

/// The built-in that supplies a field of the current hit, and its type. It is `None` for a field that hit shaders lack.
fn hit_built_in(field: HitField) -> Option<(&'static str, &'static str)> {
    Some(match field {
        HitField::Distance => ("ray_t_current_max", "f32"),
        HitField::Barycentrics => ("hit_barycentrics", "vec2f"),
        HitField::Primitive => ("primitive_index", "u32"),
        HitField::Geometry => ("geometry_index", "u32"),
        HitField::Instance => ("instance_index", "u32"),
        HitField::CustomIndex => ("instance_custom_data", "u32"),
        HitField::FrontFacing => ("hit_kind", "u32"),
        HitField::ObjectToWorld => ("object_to_world", "mat4x3f"),
        HitField::Found | HitField::Triangle => return None,
    })
}

/// Refuses what wgpu's ray pipelines lack.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
pub fn check(module: &Module, function: &Function, instruction: &Instruction) -> Printed<()> {
    let is_zero = |at: usize| {
        let constant = function.operands(instruction)[at].as_constant();
        constant.is_some_and(|constant| module.constants.bits(constant) == Some(0))
    };
    let (what, help) = match instruction.op {
        Op::IgnoreHit => ("`ignore-hit`", "trace with `ray-closest`, and give it an `:accept`"),
        Op::CallShader => ("`call-shader`", "call a function"),
        Op::TraceRay if !(is_zero(7) && is_zero(8)) => (
            "`:hit-offset` or `:hit-stride`",
            "give each instance one hit group, and tell its shaders the kind of ray in the payload",
        ),
        _ => return Ok(()),
    };
    Err(unsupported(None, format!("WGSL's ray pipelines have no {what}"), help))
}

impl Writer<'_> {
    /// The field of the payload's struct that holds a `ty`.
    fn payload_field(&mut self, ty: Type) -> Printed {
        let (ty, all) = (self.carrier(ty)?, &mut self.program.rays.payloads);
        let position = all.iter().position(|known| *known == ty).unwrap_or_else(|| {
            all.push(ty);
            all.len() - 1
        });
        Ok(format!("payload_{position}"))
    }

    fn has_matrix(&self, ty: Type) -> bool {
        let types = &self.module.types;
        match ty.is_struct() {
            true => types.members(ty).iter().any(|member| self.has_matrix(member.ty)),
            false => ty.is_matrix() || ty.is_array() && self.has_matrix(types.element(ty)),
        }
    }

    /// The WGSL type that carries a `ty` in a payload: the same type, with each matrix replaced by an
    /// array of its columns.
    fn carrier(&mut self, ty: Type) -> Printed {
        let types = &self.module.types;
        if !self.has_matrix(ty) {
            return self.ty(ty);
        }
        if !ty.is_struct() {
            let part =
                self.carrier(if ty.is_matrix() { ty.column() } else { types.element(ty) })?;
            return self.array_like(ty, &part);
        }
        let fields = types.members(ty).iter().enumerate().map(|(at, member)| {
            Ok(format!("{}: {}", self.member(ty, at), self.carrier(member.ty)?))
        });
        let fields = fields.collect::<Printed<Vec<_>>>()?;
        Ok(self.declare_struct(ty, "-carrier", &fields))
    }

    /// The statements that copy a `ty` to its carrier type, or back. `depth` counts the copy loops around them.
    fn carry(&mut self, ty: Type, to: &str, from: &str, depth: u32) -> String {
        let types = &self.module.types;
        if !self.has_matrix(ty) {
            return format!("{to} = {from};\n");
        }
        if ty.is_struct() {
            let members = types.members(ty).iter().enumerate().map(|(at, member)| {
                let name = self.member(ty, at);
                self.carry(member.ty, &format!("{to}.{name}"), &format!("{from}.{name}"), depth)
            });
            return members.collect();
        }
        let (at, count) = (format!("clsl_at{depth}"), types.part_count(ty).unwrap_or(0));
        let part = if ty.is_matrix() { ty.column() } else { types.element(ty) };
        let inner = self.carry(part, &format!("{to}[{at}]"), &format!("{from}[{at}]"), depth + 1);
        let inner: String = inner.lines().map(|line| format!("    {line}\n")).collect();
        format!("for (var {at} = 0u; {at} < {count}u; {at}++) {{\n{inner}}}\n")
    }

    /// The statements that return the `ty` that `field` carries.
    fn return_carried(&mut self, ty: Type, field: &str) -> Printed {
        if !self.has_matrix(ty) {
            return Ok(format!("return {field};"));
        }
        let copy = self.carry(ty, "clsl_all", field, 0);
        Ok(format!("var clsl_all: {};\n{copy}return clsl_all;", self.ty(ty)?))
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub(super) fn in_ray_pipeline(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Operand],
    ) -> Printed<Expression> {
        Ok(match op {
            Op::TraceRay => {
                let field = format!("{OUTGOING}.{}", self.payload_field(ty)?);
                let statements = format!(
                    "{OUTGOING}.miss_shader = clsl_h;\n{}\
                     traceRay(clsl_a, RayDesc(clsl_b, clsl_c, clsl_e, clsl_g, clsl_d, clsl_f), &{OUTGOING});\n{}",
                    self.carry(ty, &field, "clsl_i", 0),
                    self.return_carried(ty, &field)?
                );
                self.through("trace", ty, &[&operands[..7], &operands[9..]].concat(), &statements)?
            }
            Op::LoadPayload => {
                let field = format!("{INCOMING}.{}", self.payload_field(ty)?);
                let statements = self.return_carried(ty, &field)?;
                self.through("load_payload", ty, &[], &statements)?
            }
            Op::StorePayload => {
                let ty = operands[0].ty;
                let field = format!("{INCOMING}.{}", self.payload_field(ty)?);
                let statements = self.carry(ty, &field, "clsl_a", 0);
                let call =
                    self.through("store_payload", Type::VOID, operands, statements.trim_end())?;
                Expression::tight(call.text + ";")
            }
            _ => match HitField::ALL[operands[0].value.index()] {
                // 254 is the hit kind of a front-facing triangle.
                HitField::FrontFacing => Expression::loose("clsl_hit_kind == 254u".into()),
                field => Expression::tight(match hit_built_in(field) {
                    Some((built_in, _)) => format!("clsl_{built_in}"),
                    None => "false".into(),
                }),
            },
        })
    }

    /// Declares the entry point of a shader of a ray program, which runs `statements`.
    pub(super) fn declare_ray_entry(&mut self, parameters: Vec<String>, statements: &str) {
        self.program.directives.insert("enable wgpu_ray_tracing_pipeline");
        self.need(Feature::RayPipelines);
        let mut parameters = BTreeSet::from_iter(parameters);
        let statements = self.keep_current_hit(&mut parameters) + statements;
        let (stage, pipeline) = (self.entry.execution.stage(), &mut self.program.rays);
        let name =
            ray_entry_point(stage, pipeline.stages.iter().filter(|one| **one == stage).count());
        pipeline.stages.push(stage);
        if stage == Stage::Miss {
            pipeline.miss_parameters.append(&mut parameters);
            pipeline.misses.push(statements);
        } else {
            self.declare(Section::Functions, &name, &entry(stage, &name, &parameters, &statements));
        }
    }

    /// Adds a parameter for each field of the current hit that is read. Gives the statements that copy those
    /// to private variables, where any function can read them.
    fn keep_current_hit(&mut self, parameters: &mut BTreeSet<String>) -> String {
        let mut statements = String::new();
        for (_, function) in self.module.functions.iter() {
            for one in function.instructions.iter().filter(|one| one.op == Op::CurrentHit) {
                let field = HitField::ALL[function.operands(one)[0].index()];
                let Some((name, ty)) = hit_built_in(field) else { continue };
                if !parameters.insert(format!("@builtin({name}) clsl_given_{name}: {ty}")) {
                    continue;
                }
                if field == HitField::Primitive {
                    self.program.directives.insert("enable primitive_index");
                    self.need(Feature::PrimitiveIndex);
                }
                let variable = format!("clsl_{name}");
                self.declare(
                    Section::Variables,
                    &variable,
                    &format!("var<private> {variable}: {ty};"),
                );
                statements += &format!("    {variable} = clsl_given_{name};\n");
            }
        }
        statements
    }
}
