//! Prints WGSL, one text for all of a program's stages.
//!
//! WGSL's declarations may come in any order, so each is made when it is first needed. Each is identified by its text,
//! so that a declaration that two stages share appears once.

mod arithmetic;
mod atomics;
mod constants;
mod cooperative;
mod entry;
mod functions;
mod globals;
mod images;
mod limits;
mod memory;
mod meshes;
mod numbers;
mod operations;
mod ray_pipelines;
mod rays;
mod refusals;
mod sizes;
mod stored;
mod subgroups;
mod types;

use std::collections::{BTreeSet, HashMap, HashSet};

use clsl_base::{FastMap, Id};
use clsl_types::__private::BindingNumbers;
use clsl_types::{Access, Feature, Program};

use super::text::{Dialect, Expression, Names, Operand, Printed};
use super::{Code, Error, Options};
use crate::ir::{Constant, EntryPoint, Function, Global, Instruction, Module, Value};
use crate::transform::Findings;
use crate::types::{Space, Type};

pub(super) use refusals::check;

/// The keywords and predeclared names that could clash with the name of a variable or a struct.
const RESERVED: &str = include_str!("reserved.txt");

/// The parts of the text, in order.
#[derive(Clone, Copy)]
enum Section {
    Types,
    Constants,
    Resources,
    Variables,
    Helpers,
    Functions,
}

/// The stages of one program, which must be given in order.
pub struct Stages {
    names: Names,
    directives: BTreeSet<&'static str>,
    sections: [String; 6],
    /// The name of everything in `sections`.
    declared: HashSet<String>,
    features: Vec<Feature>,
    varyings: entry::Varyings,
    /// The name of the task stage's payload, once that stage has been given.
    task_payload: Option<String>,
    rays: ray_pipelines::Pipeline,
}

impl Stages {
    pub fn new(modules: &[Module], layout: &Program, options: &Options) -> Self {
        // Keep these features, because a reloaded program must fit the layouts that were made for the original.
        let kept = [Feature::TextureAtomics, Feature::VertexStores];
        let mut features: Vec<_> =
            kept.into_iter().filter(|one| layout.features().contains(one)).collect();
        let mut functions = modules.iter().flat_map(|module| module.functions.iter());
        let is_on_texel =
            |one: &Instruction| one.op.is_atomic() && atomics::atomic_name(one.op).is_none();
        if functions.any(|(_, function)| function.instructions.iter().any(is_on_texel)) {
            features.push(Feature::TextureAtomics);
        }
        features.sort_unstable();
        features.dedup();
        Self {
            names: Names::new(RESERVED, options.strip),
            directives: BTreeSet::new(),
            sections: Default::default(),
            declared: HashSet::new(),
            features,
            varyings: Default::default(),
            task_payload: None,
            rays: ray_pipelines::Pipeline::new(layout),
        }
    }

    /// Adds a stage. [`Self::finish`] returns the text of all the stages together.
    pub fn translate(
        &mut self,
        module: &Module,
        layout: &Program,
        findings: Findings,
    ) -> Printed<Code> {
        let entry =
            module.entry.ok_or_else(|| Error::Internal("there is no entry point".into()))?;
        sizes::check(module)?;
        let (structs, aggregates, globals, places, instances, accesses) = Default::default();
        let mut writer = Writer {
            module,
            entry,
            layout,
            program: self,
            structs,
            twins: HashMap::new(),
            aggregates,
            globals,
            conversions: HashMap::new(),
            forms: stored::Forms::new(module),
            sampler_numbers: BindingNumbers::new(layout.sampler_bindings()),
            places,
            samplers: FastMap::default(),
            inputs: functions::inputs(module),
            instances,
            accesses,
            is_used: Vec::new(),
            findings,
        };
        let main = writer.declare_functions()?;
        writer.declare_entry_point(&main)?;
        refusals::filtered_depths(module, layout)?;
        if layout.shaders().next_back().map(|last| last.stage()) == Some(entry.execution.stage()) {
            refusals::unused_resources(layout)?;
        }
        Ok(Code {
            features: self.features.clone(),
            shared_size: limits::shared_size(module, entry),
            varying_count: limits::varying_count(module, entry),
            ..Code::default()
        })
    }

    pub fn finish(mut self) -> String {
        self.sections[Section::Types as usize] += &self.varyings.declaration();
        self.rays.finish(&mut self.sections);
        let directives: String = self.directives.iter().map(|line| format!("{line};\n")).collect();
        (directives + &self.sections.concat()).trim_start().to_owned()
    }
}

struct Writer<'a> {
    module: &'a Module,
    entry: EntryPoint,
    /// The program's reflection, which says where samplers are bound.
    layout: &'a Program,
    program: &'a mut Stages,
    /// The WGSL name of each struct, and the names of its members.
    structs: FastMap<Type, (String, Vec<String>)>,
    /// The names of the in-memory types, for the types that are declared differently in memory.
    twins: HashMap<stored::Stored, String>,
    aggregates: FastMap<Id<Constant>, constants::Spelled>,
    /// The WGSL name of each declared global, and the expression that reads it.
    globals: FastMap<Id<Global>, (String, String)>,
    /// For each type that is declared differently in memory, the helper that converts it to a value.
    conversions: HashMap<stored::Stored, String>,
    forms: stored::Forms<'a>,
    /// The binding number of the sampler of each texture that has one.
    sampler_numbers: BindingNumbers,
    /// The current function's pointers into memory that is declared with a different type, keyed by their text.
    places: HashMap<String, memory::Pointee>,
    /// The sampler of each texture that the current function combines with a sampler.
    samplers: FastMap<Value, String>,
    /// For each function, the inputs that it or its callees read.
    inputs: Vec<Vec<Id<Global>>>,
    /// The name of each function instance, keyed by the function and the access of each image that it is passed.
    instances: HashMap<(usize, Vec<Access>), String>,
    /// The access of each parameter of the current function.
    accesses: Vec<Access>,
    /// For each instruction of the current function, whether its result is used.
    is_used: Vec<bool>,
    findings: Findings,
}

impl Writer<'_> {
    /// Adds the declaration of `name`, unless the program has it.
    fn declare(&mut self, section: Section, name: &str, text: &str) {
        if self.program.declared.insert(name.to_owned()) {
            let section = &mut self.program.sections[section as usize];
            if section.is_empty() || text.contains('\n') {
                section.push('\n');
            }
            section.extend([text, "\n"]);
        }
    }

    fn need(&mut self, feature: Feature) {
        if !self.program.features.contains(&feature) {
            self.program.features.push(feature);
        }
    }

    /// Returns the name of a helper function whose parameters have these types. The parameters are `clsl_a`, `clsl_b`
    /// and so on, and the helper's other names also start with `clsl_`.
    fn helper(
        &mut self,
        stem: &str,
        result: Type,
        parameters: &[String],
        statements: &str,
    ) -> Printed {
        let parameters = parameters.iter().enumerate();
        let parameters: Vec<_> =
            parameters.map(|(at, ty)| format!("{}: {ty}", parameter(at))).collect();
        let statements: String = statements.lines().map(|line| format!("    {line}\n")).collect();
        let rest = format!("({}){} {{\n{statements}}}", parameters.join(", "), self.arrow(result)?);
        let name = self.program.names.own(rest.clone(), stem);
        self.declare(Section::Helpers, &name, &format!("fn {name}{rest}"));
        Ok(name)
    }

    /// A call of a helper function whose body is `statements`.
    fn through(
        &mut self,
        stem: &str,
        ty: Type,
        operands: &[Operand],
        statements: &str,
    ) -> Printed<Expression> {
        let types =
            operands.iter().map(|operand| self.ty(operand.ty)).collect::<Printed<Vec<_>>>()?;
        Ok(call(&self.helper(stem, ty, &types, statements)?, operands))
    }

    /// The return type that follows a function's parameters, if it has one.
    fn arrow(&mut self, result: Type) -> Printed {
        Ok(if result == Type::VOID { String::new() } else { format!(" -> {}", self.ty(result)?) })
    }
}

/// The name of a helper's parameter.
fn parameter(position: usize) -> String {
    ('a'..='z')
        .nth(position)
        .map_or_else(|| format!("clsl_a{position}"), |letter| format!("clsl_{letter}"))
}

fn call(name: &str, operands: &[Operand]) -> Expression {
    apply(name, &operands.iter().map(Operand::bare).collect::<Vec<_>>())
}

fn apply(name: &str, arguments: &[impl AsRef<str>]) -> Expression {
    let last_closer = arguments.iter().rposition(|text| text.as_ref().contains(" >")).unwrap_or(0);
    // WGSL would read `a < b, c > d` as a template.
    let shield = |(at, text): (usize, &str)| match at < last_closer && text.contains(" < ") {
        true => format!("({text})"),
        false => text.to_owned(),
    };
    let arguments: Vec<_> = arguments.iter().map(AsRef::as_ref).enumerate().map(shield).collect();
    Expression::tight(format!("{name}({})", arguments.join(", ")))
}

impl<'a> Dialect<'a> for Writer<'a> {
    const IS_WGSL: bool = true;

    fn module(&self) -> &'a Module {
        self.module
    }

    fn names(&mut self) -> &mut Names {
        &mut self.program.names
    }

    fn checks_uniformity(&self) -> bool {
        self.findings.checks_uniformity
    }

    fn constant(&mut self, constant: Id<Constant>) -> Printed<Expression> {
        Ok(Expression::tight(self.spell_constant(constant)?.text))
    }

    fn zero(&mut self, ty: Type) -> Printed {
        Ok(self.ty(ty)? + "()")
    }

    fn global(&mut self, global: Id<Global>) -> Expression {
        Expression::tight(self.globals[&global].1.clone())
    }

    fn parameter(&mut self, name: &str, ty: Type) -> Expression {
        match ty.space() {
            None | Some(Space::Handle) => Expression::tight(name.to_owned()),
            Some(_) => Expression::loose(format!("*{name}")),
        }
    }

    /// Returns nothing: the name depends on the arguments, so the call looks it up.
    fn function(&mut self, _: Id<Function>) -> Expression {
        Expression::default()
    }

    fn variable(&mut self, name: &str, ty: Type, initial: Option<&str>) -> Printed {
        Ok(match initial {
            Some(value) => format!("var {name} = {value};"),
            None => format!("var {name}: {};", self.ty(ty)?),
        })
    }

    fn binding(&mut self, name: &str, instruction: &Instruction, value: &str) -> Printed {
        // An atomic on a texel is a statement, whose result nothing uses.
        let is_statement =
            instruction.op.is_atomic() && atomics::atomic_name(instruction.op).is_none();
        Ok(if is_statement { format!("{value};") } else { format!("let {name} = {value};") })
    }

    fn run_time_keyword(
        &self,
        function: &Function,
        instruction: &Instruction,
    ) -> Option<&'static str> {
        self.keep_from_folding(function, instruction)
    }

    fn operation(
        &mut self,
        function: &Function,
        index: usize,
        operands: &[Operand],
    ) -> Printed<Expression> {
        let Instruction { op, ty, .. } = function.instructions[index];
        if let Some(expression) = self.mesh_operation(function, index, operands) {
            return Ok(expression);
        }
        match self.cooperative(op, ty, operands)? {
            Some(expression) => Ok(expression),
            None => self.spell_operation(function, index, operands),
        }
    }
}
