//! Writes a module in its external form. The module need not pass the verifier.

use std::fmt::Write;

use clsl_base::{CollectVec, FastMap, Id, Symbol};

use super::VERSION;
use super::labels::{Label, Labels, spell};
use crate::ir::{
    Coherence, Constant, ConstantData, Effect, EntryPoint, Execution, FloatKinds, Function, Global,
};
use crate::ir::{Depth, Instruction, Modes, Module, Op, Role, Slot, Value, ValueKind};
use crate::types::{Image, Interpolation, Keywords, Layout, Sampling, Type, TypeKind};

/// Deeper blocks are indented no further, so that the text stays linear in size.
const DEEPEST: usize = 40;

struct Printer<'a> {
    module: &'a Module,
    /// The labels of globals and functions.
    labels: Labels<'static>,
    structs: Vec<Label>,
    globals: Vec<Label>,
    functions: Vec<Label>,
}

/// The constants of arrays and structs. They may share parts, so each is declared once.
#[derive(Default)]
struct Aggregates {
    labels: FastMap<Id<Constant>, String>,
    declarations: String,
}

struct Body<'a> {
    printer: &'a Printer<'a>,
    aggregates: &'a mut Aggregates,
    function: &'a Function,
    parameters: Vec<Label>,
    locals: Vec<Label>,
    results: Vec<Label>,
}

pub fn print(module: &Module) -> String {
    let (printer, mut aggregates, mut rest) =
        (Printer::new(module), Aggregates::default(), String::new());
    for ((_, global), label) in module.globals.iter().zip(&printer.globals) {
        _ = write!(
            rest,
            "\n (:global {} {}{})",
            label.text,
            printer.global(global, &mut aggregates),
            label.option
        );
    }
    for ((_, function), label) in module.functions.iter().zip(&printer.functions) {
        Body::new(&printer, &mut aggregates, function).write(label, &mut rest);
    }
    let stage = module.entry.map_or("none", |entry| entry.execution.stage().name());
    let mut text = format!("(:module :{stage}\n (:version {VERSION})");
    for ((_, record), label) in module.types.structs.iter().zip(&printer.structs) {
        if record.name.is_some() {
            _ = write!(text, "\n (:struct {}", label.text);
            for member in &record.members {
                let name = member.name.map_or("nil".into(), |name| spell(module.names.name(name)));
                _ = write!(text, " ({name} {})", printer.ty(member.ty));
            }
            _ = write!(text, "{})", label.option);
        }
    }
    for pieces in &module.formats {
        let quoted =
            |piece: &String| format!(" \"{}\"", piece.replace('\\', "\\\\").replace('"', "\\\""));
        _ = write!(text, "\n (:format{})", pieces.iter().map(quoted).collect::<String>());
    }
    match module.address_coherence {
        Coherence::None => {}
        Coherence::Workgroup => text += "\n (:addresses :coherent :workgroup)",
        Coherence::Device => text += "\n (:addresses :coherent t)",
    }
    text += &(aggregates.declarations + &rest);
    if let Some(entry) = module.entry {
        _ = write!(
            text,
            "\n (:entry-point {}{})",
            label_at(&printer.functions, entry.function.index()),
            options(entry, &printer.globals) + &modes(module.modes)
        );
    }
    text + ")\n"
}

/// One statement as the module's text has it, without any blocks.
pub fn print_statement(module: &Module, function: &Function, index: usize) -> String {
    let (printer, mut aggregates) = (Printer::new(module), Aggregates::default());
    let mut body = Body::new(&printer, &mut aggregates, function);
    let (instruction, mut open) = (&function.instructions[index], Vec::new());
    for earlier in &function.instructions[..index] {
        body.track(earlier, &mut open);
    }
    let blocks = if instruction.op.effect() == Effect::Construct { " ..." } else { "" };
    let operation = body.operation(instruction, open.last().map(|(op, _)| op.op));
    match body.results[index].text.as_str() {
        "" => format!("{operation}{blocks})"),
        label => format!("({label} {operation}{blocks}))"),
    }
}

fn label_at(labels: &[Label], index: usize) -> &str {
    labels.get(index).map_or("?", |label| &label.text)
}

fn modes(Modes { early_tests, depth, dual_source, invariant, subgroup_size }: Modes) -> String {
    let all = [
        (early_tests, " :early-tests t".to_owned()),
        (depth != Depth::Any, format!(" :depth :{}", depth.name())),
        (dual_source, " :dual-source t".to_owned()),
        (invariant, " :invariant t".to_owned()),
        (subgroup_size.is_some(), format!(" :subgroup-size {}", subgroup_size.unwrap_or(0))),
    ];
    all.into_iter().filter_map(|(is_set, text)| is_set.then_some(text)).collect()
}

fn options(entry: EntryPoint, globals: &[Label]) -> String {
    let mut text = match entry.execution {
        Execution::Plain(_) | Execution::Workgroups(..) => String::new(),
        Execution::TessellationControl { output_vertices } => {
            format!(" :output-vertices {output_vertices}")
        }
        Execution::TessellationEvaluation { domain, spacing, winding, point_mode } => {
            let points = if point_mode { " :point-mode t" } else { "" };
            format!(
                " :domain :{} :spacing :{} :winding :{}{points}",
                domain.name(),
                spacing.name(),
                winding.name()
            )
        }
        Execution::Geometry { input, output, max_vertices, invocations } => format!(
            " :input :{} :output :{} :max-vertices {max_vertices} :invocations {invocations}",
            input.name(),
            output.name()
        ),
        Execution::Mesh { output, max_vertices, max_primitives, .. } => format!(
            " :output :{output} :max-vertices {max_vertices} :max-primitives {max_primitives}"
        ),
    };
    if let Some(workgroup_size) = entry.execution.workgroup_size() {
        let axis = |axis: usize| match entry.specialized_size[axis] {
            Some(global) => label_at(globals, global.index()).to_owned(),
            None => workgroup_size[axis].to_string(),
        };
        _ = write!(text, " :workgroup-size ({})", [0, 1, 2].map(axis).join(" "));
    }
    for (key, FloatKinds { float, double }) in [
        ("rounding-mode-rte", entry.round_to_nearest),
        ("signed-zero-inf-nan-preserve", entry.preserve_specials),
    ] {
        let kinds = [(float, ":float"), (double, ":double")]
            .into_iter()
            .filter_map(|(has, kind)| has.then_some(kind))
            .collect_vec();
        if !kinds.is_empty() {
            _ = write!(text, " :{key} ({})", kinds.join(" "));
        }
    }
    text
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module) -> Self {
        let (mut labels, mut types) = (Labels::default(), Labels::default());
        let name = |name: Symbol| Some(module.names.name(name));
        let structs = module.types.structs.iter().map(|(_, record)| {
            record.name.map(|own| types.next(name(own), "s")).unwrap_or_default()
        });
        let globals = module
            .globals
            .iter()
            .map(|(_, global)| labels.next(name(global.name), "g"))
            .collect_vec();
        let functions =
            module.functions.iter().map(|(_, one)| labels.next(name(one.name), "f")).collect_vec();
        Self { module, structs: structs.collect_vec(), labels, globals, functions }
    }

    fn ty(&self, ty: Type) -> String {
        let types = &self.module.types;
        match ty.kind() {
            TypeKind::Void => ":void".into(),
            TypeKind::Address => ":address".into(),
            TypeKind::Array(id) => {
                let length = types.spell_length(ty, &crate::types::spell_specialization);
                format!("(:array {}{length})", self.ty(types.arrays[id].element))
            }
            TypeKind::Struct(id) if types.structs[id].name.is_some() => {
                self.structs[id.index()].text.clone()
            }
            TypeKind::Struct(_) => {
                types
                    .members(ty)
                    .iter()
                    .fold("(:tuple".to_owned(), |text, member| text + " " + &self.ty(member.ty))
                    + ")"
            }
            TypeKind::Pointer(space, pointee) => {
                format!("(:pointer :{} {})", space.name(), self.ty(pointee))
            }
            TypeKind::Image(image @ Image { format: Some(format), .. }) => {
                format!("({:?} :{})", Image { format: None, ..image }.ty(), format.name())
            }
            TypeKind::Scalar(_)
            | TypeKind::Vector(..)
            | TypeKind::Matrix { .. }
            | TypeKind::Cooperative(_)
            | TypeKind::Texture(_)
            | TypeKind::Image(_)
            | TypeKind::Sampler { .. }
            | TypeKind::Scene => format!("{ty:?}"),
        }
    }

    fn global(&self, global: &Global, aggregates: &mut Aggregates) -> String {
        let options = match global.role {
            Role::Input(interface) | Role::Output(interface) => {
                let mut text = match interface.slot {
                    Slot::Location(location) => format!(" :location {location}"),
                    Slot::BuiltIn(built_in) => format!(" :built-in :{}", built_in.name()),
                };
                if interface.interpolation != Interpolation::Smooth {
                    _ = write!(text, " :interpolation :{}", interface.interpolation.name());
                }
                if interface.sampling != Sampling::Center {
                    _ = write!(text, " :sampling :{}", interface.sampling.name());
                }
                if interface.per_primitive {
                    text += " :per-primitive t";
                }
                text
            }
            Role::Uniform(at) => format!(" :group {} :binding {}", at.group, at.number),
            Role::Storage(at, access) | Role::Handle(at, access) => {
                format!(" :group {} :binding {} :access :{}", at.group, at.number, access.name())
            }
            Role::Workgroup { zeroed: true } | Role::Push => String::new(),
            Role::Workgroup { zeroed: false } => " :zeroed nil".to_owned(),
            Role::Specialization { id, default } => {
                format!(" :initial {} :specialization {id}", self.constant(default, aggregates))
            }
            Role::Private(first) => format!(" :initial {}", self.constant(first, aggregates)),
        };
        let coherent = match global.coherence {
            Coherence::None => "",
            Coherence::Workgroup => " :coherent :workgroup",
            Coherence::Device => " :coherent t",
        };
        let layout = if global.layout == Some(Layout::Scalar) { " :layout :scalar" } else { "" };
        let payload =
            global.task_payload.map(|access| format!(" :payload :{access}")).unwrap_or_default();
        let attachment =
            global.attachment.map(|index| format!(" :attachment {index}")).unwrap_or_default();
        let (space, ty) = (global.space().name(), self.ty(global.ty));
        format!(":{space} {ty}{options}{coherent}{layout}{payload}{attachment}")
    }

    fn constant(&self, id: Id<Constant>, aggregates: &mut Aggregates) -> String {
        let constants = &self.module.constants;
        let Constant { ty, data } = constants[id];
        if ty.scalar().is_some() {
            return format!("({} {})", self.ty(ty), self.numbers(id));
        }
        if data == ConstantData::Zero {
            return format!("(:zero {})", self.ty(ty));
        }
        if let Some(label) = aggregates.labels.get(&id) {
            return label.clone();
        }
        let parts: String = constants
            .parts(id)
            .iter()
            .map(|part| " ".to_owned() + &self.constant(*part, aggregates))
            .collect();
        let label = format!("%c{}", aggregates.labels.len() + 1);
        _ = write!(aggregates.declarations, "\n (:constant {label} {}{parts})", self.ty(ty));
        aggregates.labels.insert(id, label.clone());
        label
    }

    fn numbers(&self, id: Id<Constant>) -> String {
        let constants = &self.module.constants;
        let (ty, Some(bits)) = (constants[id].ty, constants.bits(id)) else {
            let part = |part: &Id<Constant>| match constants[id].ty.is_matrix() {
                true => format!("({})", self.numbers(*part)),
                false => self.numbers(*part),
            };
            return constants.parts(id).iter().map(part).collect_vec().join(" ");
        };
        let (float, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        let half = clsl_types::F16::from_bits(bits as u16).to_f32();
        if let Some(integer) = constants.integer(id).filter(|_| ty != Type::BOOL) {
            return integer.to_string();
        }
        match ty {
            Type::BOOL => if bits == 0 { "nil" } else { "t" }.into(),
            Type::HALF if half.is_finite() => clsl_base::floats::single(half),
            Type::FLOAT if float.is_normal() || float == 0.0 => clsl_base::floats::single(float),
            Type::DOUBLE if double.is_normal() || double == 0.0 => {
                clsl_base::floats::double(double)
            }
            _ => format!("(:bits #x{bits:X})"),
        }
    }
}

impl<'a> Body<'a> {
    fn new(
        printer: &'a Printer<'a>,
        aggregates: &'a mut Aggregates,
        function: &'a Function,
    ) -> Self {
        let mut labels = Labels::within(&printer.labels);
        let mut label = |name: Option<Symbol>| {
            labels.next(name.map(|name| printer.module.names.name(name)), "")
        };
        let parameters = function.parameters.iter().map(|one| label(one.name)).collect_vec();
        let locals = function.locals.iter().map(|one| label(one.name)).collect_vec();
        let result = |one: &Instruction| {
            if one.ty == Type::VOID { Label::default() } else { label(one.name) }
        };
        let results = function.instructions.iter().map(result).collect_vec();
        Self { printer, aggregates, function, parameters, locals, results }
    }

    fn value(&mut self, value: Value) -> String {
        let (labels, index) = match value.kind() {
            ValueKind::Constant(id) => return self.printer.constant(id, self.aggregates),
            ValueKind::Literal(number) => return number.to_string(),
            ValueKind::Instruction(index) => (&self.results, index),
            ValueKind::Parameter(index) => (&self.parameters, index),
            ValueKind::Local(index) => (&self.locals, index),
            ValueKind::Global(id) => (&self.printer.globals, id.index()),
            ValueKind::Function(id) => (&self.printer.functions, id.index()),
        };
        Some(label_at(labels, index)).filter(|label| !label.is_empty()).unwrap_or("?").to_owned()
    }

    /// Prints an instruction without its blocks and its closing parenthesis. `around` is the enclosing
    /// construct's operation.
    fn operation(&mut self, instruction: &Instruction, around: Option<Op>) -> String {
        let (op, ty) = (instruction.op, self.printer.ty(instruction.ty));
        let mut operands = self.function.operands(instruction);
        let mut text = match (op, around) {
            (Op::Exit, Some(Op::Switch)) => "(:exit-switch".to_owned(),
            (Op::Exit, _) => "(:exit-if".to_owned(),
            _ if op.is_typed() => {
                format!("(:{} {}", op.name(), self.printer.ty(instruction.ty.pointee()))
            }
            _ => format!("(:{}", op.name()),
        };
        if op == Op::Switch {
            operands = &operands[..operands.len().min(1)];
        }
        if op == Op::Loop && !std::mem::take(&mut operands).is_empty() {
            text += " :unroll";
        }
        for operand in operands {
            text += &format!(" {}", self.value(*operand));
        }
        if op.effect() == Effect::Construct && instruction.ty != Type::VOID {
            text += &format!(" {ty}");
        }
        text
    }

    /// Updates `open` to list the constructs around the next instruction, each with its current block's number. Returns
    /// the construct that `instruction` ends, if it ends one.
    fn track(
        &self,
        instruction: &'a Instruction,
        open: &mut Vec<(&'a Instruction, usize)>,
    ) -> Option<&'a Instruction> {
        match (instruction.op.effect(), open.last_mut()) {
            (Effect::Construct, _) => open.push((instruction, 0)),
            (Effect::Terminator, Some((construct, block))) => {
                *block += 1;
                if *block >= self.function.block_count(construct) {
                    return open.pop().map(|(construct, _)| construct);
                }
            }
            _ => {}
        }
        None
    }

    /// The heads of a construct's blocks.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    fn heads(&self, construct: &Instruction) -> Vec<String> {
        match construct.op {
            Op::If => return vec![":then".into(), ":else".into()],
            Op::Loop => return vec![":body".into(), ":continuing".into()],
            _ => {}
        }
        let mut keys = vec![Vec::new(); self.function.block_count(construct).saturating_sub(1)];
        for [key, block] in
            self.function.operands(construct).get(2..).unwrap_or_default().as_chunks().0
        {
            if let (Some(key), Some(keys)) = (key.as_constant(), keys.get_mut(block.index())) {
                keys.push(self.printer.numbers(key));
            }
        }
        keys.iter()
            .map(|keys| format!(":case ({})", keys.join(" ")))
            .chain([":default".into()])
            .collect_vec()
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "only constructs and terminators nest")]
    fn write(mut self, label: &Label, text: &mut String) {
        let (printer, function) = (self.printer, self.function);
        let parameters = function.parameters.iter().zip(&self.parameters);
        let parameters = parameters
            .map(|(one, label)| format!("({} {}{})", label.text, printer.ty(one.ty), label.option));
        let parameters = parameters.collect_vec().join(" ");
        _ = write!(
            text,
            "\n (:function {} ({parameters}) {}{}",
            label.text,
            printer.ty(function.result),
            label.option
        );
        for (local, label) in function.locals.iter().zip(&self.locals) {
            let initial =
                local.initial.map(|id| format!(" {}", printer.constant(id, self.aggregates)));
            let (ty, initial) = (printer.ty(local.ty), initial.unwrap_or_default());
            _ = write!(text, "\n  ({} (:var {ty}{initial}){})", label.text, label.option);
        }
        // For each open construct: the heads of its blocks, and what ends its statement.
        let (mut open, mut pending) = (Vec::new(), Vec::<(Vec<String>, String)>::new());
        let line = |depth: usize| format!("\n{}", " ".repeat(2 + depth.min(DEEPEST)));
        for (index, instruction) in function.instructions.iter().enumerate() {
            let operation =
                self.operation(instruction, open.last().map(|(op, _): &(&Instruction, _)| op.op));
            let (Label { text: name, option }, precise) =
                (&self.results[index], if instruction.precise { " :precise t" } else { "" });
            let (start, end) = match name.is_empty() {
                true => (operation, ")".to_owned()),
                false => (format!("({name} {operation}"), format!("){option}{precise})")),
            };
            *text += &(line(2 * open.len()) + &start);
            let ended = self.track(instruction, &mut open);
            match instruction.op.effect() {
                Effect::Construct => pending.push((self.heads(instruction), end)),
                Effect::Terminator if !pending.is_empty() => *text += "))",
                _ => {
                    *text += &end;
                    continue;
                }
            }
            match (ended, open.last(), pending.last()) {
                (None, Some((_, block)), Some((heads, _))) => {
                    _ = write!(text, "{}({}", line(2 * open.len() - 1), heads[*block]);
                }
                _ => text.extend(pending.pop().map(|(_, end)| end)),
            }
        }
        text.push(')');
    }
}
