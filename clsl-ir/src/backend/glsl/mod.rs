//! Prints GLSL 4.50, a text for each stage.
//!
//! No coordinate is flipped. A picture has its first row where y is -1, as in Vulkan, so textures that
//! are drawn, fragment coordinates and derivatives all agree with Vulkan's. The host sets the depth
//! range and the winding to match.

mod entry;
mod globals;
mod images;
mod numbers;
mod operations;
mod refusals;
mod samplers;
mod subgroups;
mod types;

use std::collections::{BTreeSet, HashMap, HashSet};

use clsl_base::{FastMap, Id};
use clsl_types::__private::BindingNumbers;
use clsl_types::{BindingKind, Program};

use super::Options;
use super::text::{
    ANY_SUBGROUP_SIZE, Dialect, Expression, Names, Operand, Printed, body, unsupported,
};
use crate::analysis::uniformity::subgroups::use_of_matrix;
use crate::ir::{Constant, EntryPoint, Function, Global, Instruction, Module, Structure};
use crate::types::{Space, Type};

/// GLSL's lower-case keywords and built-in functions; every name that we print is in lower case. The list ends with the
/// layout qualifiers that we print after structs, since glslang rejects a qualifier that is also a type's name.
const RESERVED: &str = include_str!("reserved.txt");

struct Writer<'a> {
    module: &'a Module,
    entry: EntryPoint,
    /// The program's reflection, which says where resources are bound.
    layout: &'a Program,
    names: &'a mut Names,
    extensions: BTreeSet<&'static str>,
    /// Equivalent extensions from different vendors. A driver needs to support only its own.
    alternatives: BTreeSet<&'static str>,
    /// All the declarations before `main`, each after those that it uses.
    declarations: String,
    /// The names of the on-demand declarations that have been made so far.
    declared: HashSet<String>,
    /// The GLSL name of each struct, and the names of its members.
    structs: FastMap<Type, (String, Vec<String>)>,
    aggregates: FastMap<Id<Constant>, String>,
    zeros: FastMap<Type, String>,
    globals: Vec<String>,
    functions: Vec<String>,
    /// The binding point of each resource.
    points: BindingNumbers,
    /// The statements that copy our unsigned variables to GLSL's signed outputs.
    handover: String,
}

/// The stages of one program, which must be given in order.
pub struct Stages {
    names: Names,
    pub pairings: samplers::Pairings,
}

impl Stages {
    pub fn new(options: &Options) -> Self {
        Self { names: Names::new(RESERVED, options.strip), pairings: Default::default() }
    }

    pub fn translate(&mut self, module: &Module, layout: &Program) -> Printed {
        let entry =
            module.entry.ok_or_else(|| super::Error::Internal("there is no entry point".into()))?;
        let has_scene =
            layout.resources().any(|one| one.kind() == BindingKind::AccelerationStructure);
        if entry.execution.stage().facts().is_of_rays {
            return Err(no_rays());
        }
        // Delay the error until a stage with a ray query, so that the error can point at the query.
        if has_scene {
            let all = module.functions.iter().flat_map(|(_, function)| &function.instructions);
            let first = all.into_iter().find(|one| one.op == crate::ir::Op::RayQueryStart);
            if first.is_some() || layout.stages().iter().last() == Some(entry.execution.stage()) {
                return Err(first.into_iter().fold(no_rays(), |error, query| error.at(query.span)));
            }
        }
        if entry.execution.stage().facts().is_extension {
            let message = format!("OpenGL 4.5 has no {} shaders", entry.execution.stage());
            let help = "do the work in a compute shader, and draw the buffer that it fills";
            return Err(unsupported(None, message, help));
        }
        if let Some(span) = use_of_matrix(module, entry.function) {
            return Err(subgroups::no_matrices().at(span));
        }
        if module.modes.subgroup_size.is_some() {
            let message = "OpenGL cannot choose the size of subgroups".into();
            return Err(unsupported(None, message, ANY_SUBGROUP_SIZE));
        }
        refusals::check(module)?;
        samplers::pair(module, &mut self.pairings)?;
        let (extensions, declarations, declared, structs, aggregates, globals, functions) =
            Default::default();
        let names = &mut self.names;
        Writer {
            module,
            entry,
            layout,
            names,
            extensions,
            alternatives: BTreeSet::new(),
            declarations,
            declared,
            structs,
            aggregates,
            zeros: FastMap::default(),
            globals,
            functions,
            points: BindingNumbers::new(layout.binding_points()),
            handover: String::new(),
        }
        .write()
    }
}

impl Writer<'_> {
    fn write(mut self) -> Printed {
        self.declare_structs()?;
        self.declare_globals()?;
        let mut counts = HashMap::new();
        for (id, function) in self.module.functions.iter() {
            let own = self.module.names.name(function.name);
            let name = match (id == self.entry.function, self.handover.is_empty()) {
                (true, true) => "main".to_owned(),
                (true, false) => self.names.own("the entry point".into(), "main"),
                (false, _) => {
                    let count = counts.entry(own).or_insert(0);
                    *count += 1;
                    self.names.outer(format!("function {own} {count}"), Some(own))
                }
            };
            self.declare_function(&name, function)?;
            self.functions.push(name);
        }
        if !self.handover.is_empty() {
            let inner = &self.functions[self.entry.function.index()];
            let after: String = self.handover.lines().map(|line| format!("    {line}\n")).collect();
            self.declarations += &format!("\nvoid main() {{\n    {inner}();\n{after}}}\n");
        }
        let (stage, extensions) = (self.stage_layout(), self.extensions.iter());
        let mut extensions: String =
            extensions.map(|name| format!("#extension {name} : require\n")).collect();
        for name in self.alternatives.difference(&self.extensions) {
            extensions += &format!("#ifdef {name}\n#extension {name} : enable\n#endif\n");
        }
        Ok(format!(
            "#version 450\n{extensions}{}{stage}{}",
            self.specializations(),
            self.declarations
        ))
    }

    fn declare_function(&mut self, name: &str, function: &Function) -> Printed<()> {
        check_depth(function)?;
        let (names, statements) = body(self, function)?;
        let mut parameters = Vec::new();
        for (name, parameter) in names.iter().zip(&function.parameters) {
            let qualifier =
                if parameter.ty.space() == Some(Space::Function) { "inout " } else { "" };
            parameters.push(format!("{qualifier}{} {name}", self.ty(parameter.ty.pointee())?));
        }
        let result = self.ty(function.result)?;
        self.declarations +=
            &format!("\n{result} {name}({}) {{\n{statements}}}\n", parameters.join(", "));
        Ok(())
    }

    /// Returns the name of a helper function, and declares it if it is new. Its parameters are `clsl_a`, `clsl_b` and
    /// `clsl_c`, and its other names also start with `clsl_`.
    fn helper(
        &mut self,
        stem: &str,
        result: Type,
        parameters: &[Type],
        statements: &str,
    ) -> Printed {
        let parameters = parameters
            .iter()
            .zip('a'..)
            .map(|(ty, name)| Ok(format!("{} clsl_{name}", self.ty(*ty)?)));
        let (parameters, result) =
            (parameters.collect::<Printed<Vec<_>>>()?.join(", "), self.ty(result)?);
        let name = self.names.own(format!("{result} ({parameters}) {statements}"), stem);
        if self.declared.insert(name.clone()) {
            self.declarations +=
                &format!("\n{result} {name}({parameters}) {{\n    {statements}\n}}\n");
        }
        Ok(name)
    }
}

/// Rejects control flow that nests deeper than SPIR-V allows. The text of such code would be nearly all indentation.
fn check_depth(function: &Function) -> Printed<()> {
    let Some(first_inside) = Structure::new(function).first_deeper_than(1023) else {
        return Ok(());
    };
    let message = "clsl writes GLSL of 1023 levels of control flow, and this needs more";
    let help = "move the inner ones into a function";
    Err(unsupported(None, message.into(), help).at(function.instructions[first_inside - 1].span))
}

impl<'a> Dialect<'a> for Writer<'a> {
    const IS_WGSL: bool = false;

    fn module(&self) -> &'a Module {
        self.module
    }

    fn names(&mut self) -> &mut Names {
        self.names
    }

    fn constant(&mut self, constant: Id<Constant>) -> Printed<Expression> {
        self.spell_constant(constant).map(Expression::tight)
    }

    fn zero(&mut self, ty: Type) -> Printed {
        self.spell_zero(ty)
    }

    fn global(&mut self, global: Id<Global>) -> Expression {
        Expression::tight(self.globals[global.index()].clone())
    }

    fn parameter(&mut self, name: &str, _: Type) -> Expression {
        Expression::tight(name.to_owned())
    }

    fn function(&mut self, function: Id<Function>) -> Expression {
        Expression::tight(self.functions[function.index()].clone())
    }

    fn variable(&mut self, name: &str, ty: Type, initial: Option<&str>) -> Printed {
        let initial = initial.map(|value| format!(" = {value}")).unwrap_or_default();
        Ok(format!("{} {name}{initial};", self.ty(ty)?))
    }

    fn binding(&mut self, name: &str, instruction: &Instruction, value: &str) -> Printed {
        let precise = if instruction.precise { "precise " } else { "" };
        Ok(precise.to_owned() + &self.variable(name, instruction.ty, Some(value))?)
    }

    fn operation(
        &mut self,
        function: &Function,
        index: usize,
        operands: &[Operand],
    ) -> Printed<Expression> {
        self.spell_operation(function, &function.instructions[index], operands)
    }
}

fn no_rays() -> super::Error {
    unsupported(None, "OpenGL has no ray tracing".into(), "compile this program for Vulkan")
}
