//! Checks a ray program's payloads against each other, and works out its groups and its depth.

use clsl_base::{CollectVec, FastMap, Fault, Id, Span, Symbol};
use clsl_types::__private::RayParts;
use clsl_types::{HitGroup, Stage};

use super::shader_name;
use crate::check::{Database, Handover, Hits, Program, Shader};
use crate::types::Type;

struct Pipeline<'a> {
    database: &'a Database,
    shaders: Vec<&'a Shader>,
    /// The position of each shader, by its name.
    positions: FastMap<Symbol, usize>,
    groups: Vec<HitGroup>,
    /// For each shader, what its traces can run. After the shaders there is an entry for each set
    /// of hit shaders, which lists its members.
    traced: Vec<Vec<usize>>,
    /// Many traces reach the same hit shaders, which are then found only once.
    sets: FastMap<Hits, HitShaders>,
}

/// The hit shaders that some traces can run.
#[derive(Clone, Copy)]
struct HitShaders {
    /// The set's index in `Pipeline::traced`.
    position: usize,
    /// The first shader that takes a payload, and the first that takes a payload of a different type.
    takers: [Option<usize>; 2],
}

/// The number by which a trace or a call selects the shader `name`, among those of its stage.
pub(super) fn shader_number(database: &Database, shaders: &[Id<Shader>], name: Symbol) -> u32 {
    let stage = |id: &Id<Shader>| database.catalog.shaders[*id].execution.stage();
    let is_it = |id: &Id<Shader>| {
        database.definitions.all[database.catalog.shaders[*id].definition].name == name
    };
    let Some(position) = shaders.iter().position(is_it) else { return 0 };
    (position - shaders.partition_point(|other| stage(other) < stage(&shaders[position]))) as u32
}

/// Describes the rays of `program`, whose shaders are `shaders`, and adds what is wrong with them to `faults`.
pub(super) fn check(
    database: &Database,
    program: &Program,
    shaders: &[(Id<Shader>, Span)],
    faults: &mut Vec<Fault>,
) -> RayParts {
    let all = &database.catalog.shaders;
    if shaders
        .first()
        .is_none_or(|(first, _)| all[*first].execution.stage() != Stage::RayGeneration)
    {
        return RayParts::NONE;
    }
    let mut pipeline = Pipeline::new(database, program, shaders);
    let (mut hit_offset, mut hit_stride) = (0, 0);
    for (position, shader) in shaders.iter().map(|(id, _)| &all[*id]).enumerate() {
        for handover in &shader.uses.handovers {
            if let Err(fault) = pipeline.follow(position, handover) {
                faults.push(fault.within(shader_name(database, shader)));
            }
            if let Some(hits) = handover.hits {
                (hit_offset, hit_stride) =
                    (hit_offset.max(hits.offset), hit_stride.max(hits.stride));
            }
        }
    }
    let depth = depth(&pipeline.traced, shaders.len());
    RayParts { hit_groups: pipeline.groups.into(), depth, hit_offset, hit_stride }
}

impl<'a> Pipeline<'a> {
    fn new(database: &'a Database, program: &Program, named: &[(Id<Shader>, Span)]) -> Self {
        let all = &database.catalog.shaders;
        let name = |shader: &Shader| database.definitions.all[shader.definition].name;
        let shaders = named.iter().map(|(id, _)| &all[*id]).collect_vec();
        let mut positions = FastMap::default();
        for (position, shader) in shaders.iter().enumerate() {
            positions.insert(name(shader), position);
        }
        let group = |members: &[&Shader]| {
            let of = |stage| {
                let member = members.iter().find(|member| member.execution.stage() == stage)?;
                positions.get(&name(member)).map(|position| *position as u32)
            };
            HitGroup {
                closest: of(Stage::ClosestHit),
                any: of(Stage::AnyHit),
                intersection: of(Stage::Intersection),
            }
        };
        let written = program.hit_groups.iter();
        let mut groups = written
            .map(|members| group(&members.iter().map(|id| &all[*id]).collect_vec()))
            .collect_vec();
        // A hit needs a hit group, even an empty one. Without a `define-ray-program`, the shaders
        // form a single group.
        let traces = |shader: &&Shader| shader.uses.handovers.iter().any(|one| one.hits.is_some());
        if groups.is_empty() && shaders.iter().any(traces) {
            groups.push(group(&shaders));
        }
        let traced = vec![Vec::new(); shaders.len()];
        Self { database, shaders, positions, groups, traced, sets: FastMap::default() }
    }

    /// Checks that every shader which a trace or a call can run accepts its payload. `from` is the calling shader.
    fn follow(&mut self, from: usize, handover: &Handover) -> Result<(), Fault> {
        let named = self.positions.get(&handover.shader).copied();
        let Some(named) = named.filter(|at| self.shaders[*at].execution.stage() == handover.stage)
        else {
            return Err(self.unlisted(handover, named));
        };
        let mut takers = [None; 2];
        if let Some(hits) = handover.hits {
            if hits.offset as usize >= self.groups.len() {
                return Err(self.past_groups(handover, hits.offset));
            }
            let set = self.hit_shaders(hits);
            self.traced[from].extend([named, set.position]);
            takers = set.takers;
        }
        let mut receivers = [named].into_iter().chain(takers.into_iter().flatten());
        match receivers.find(|at| self.payload(*at).is_some_and(|ty| ty != handover.payload)) {
            Some(receiver) => Err(self.disagreement(handover, self.shaders[receiver])),
            None => Ok(()),
        }
    }

    fn payload(&self, shader: usize) -> Option<Type> {
        self.shaders[shader].ray_payload.map(|(ty, _)| ty)
    }

    fn hit_shaders(&mut self, hits: Hits) -> HitShaders {
        if let Some(known) = self.sets.get(&hits) {
            return *known;
        }
        let mut members = Vec::new();
        // Each instance's first group is taken to be a multiple of the stride.
        for group in self.groups[hits.offset as usize..].iter().step_by(hits.stride.max(1) as usize)
        {
            let run =
                [group.closest.filter(|_| hits.runs_closest), group.any.filter(|_| hits.runs_any)];
            members.extend(run.into_iter().flatten().map(|position| position as usize));
        }
        let mut takers = members.iter().copied().filter(|at| self.payload(*at).is_some());
        let first = takers.next();
        let other =
            first.and_then(|first| takers.find(|at| self.payload(*at) != self.payload(first)));
        let set = HitShaders { position: self.traced.len(), takers: [first, other] };
        self.traced.push(members);
        self.sets.insert(hits, set);
        set
    }

    /// The error for a shader that the program does not list. `found` is the index of a shader that
    /// has the name but the wrong stage.
    #[cold]
    fn unlisted(&self, handover: &Handover, found: Option<usize>) -> Fault {
        let (name, stage) = (self.database.module.names.name(handover.shader), handover.stage);
        let (message, help) = match found.map(|at| self.shaders[at].execution.stage()) {
            Some(own) => (
                format!("`{name}` is a {own} shader, not a {stage} shader"),
                format!("name a {stage} shader"),
            ),
            None => (
                format!("`{name}` is not among the program's {stage} shaders"),
                format!("list it in the `define-ray-program`, as in `:{stage} ({name})`"),
            ),
        };
        Fault::new(handover.shader_span, message).help(help)
    }

    #[cold]
    fn past_groups(&self, handover: &Handover, offset: u32) -> Fault {
        let groups = clsl_base::words::count(self.groups.len(), "hit group");
        let message =
            format!("this trace has `:hit-offset {offset}`, and the program has {groups}");
        Fault::new(handover.shader_span, message)
            .help("add the group after `:hit`; the first has the offset 0")
    }

    #[cold]
    fn disagreement(&self, handover: &Handover, receiver: &Shader) -> Fault {
        let (types, name) = (self.database.types(), shader_name(self.database, receiver));
        let (taken, span) =
            receiver.ray_payload.unwrap_or((handover.payload, handover.payload_span));
        let (given, taken, stage) =
            (types.spell(handover.payload), types.spell(taken), receiver.execution.stage());
        let message =
            format!("this payload is `{given}`, and the {stage} shader `{name}` takes `{taken}`");
        let help = if stage == Stage::ClosestHit {
            "give both one type; or, for a shadow ray, write `:closest nil`"
        } else if stage == Stage::AnyHit {
            "give both one type; or remove that shader's `&payload`, or skip it with `:opaque t`"
        } else {
            "give both one type"
        };
        Fault::new(handover.payload_span, message)
            .help(help)
            .note(span, "it takes its payload here")
    }
}

/// The length of the longest chain of traces from the first shader, or `None` if there is a cycle. The entries of
/// `traced` from the index `shaders` on are sets of shaders, and add nothing to the length.
fn depth(traced: &[Vec<usize>], shaders: usize) -> Option<u32> {
    // A depth-first search. A shader that has been entered and has no depth yet is on the current path.
    let (mut is_entered, mut depths) = (vec![false; traced.len()], vec![None; traced.len()]);
    let mut way = vec![(0, traced[0].iter())];
    is_entered[0] = true;
    while let Some((shader, rest)) = way.last_mut() {
        match rest.next().copied() {
            Some(next) if depths[next].is_some() => {}
            Some(next) if is_entered[next] => return None,
            Some(next) => {
                is_entered[next] = true;
                way.push((next, traced[next].iter()));
            }
            None => {
                let deepest = traced[*shader].iter().filter_map(|next| depths[*next]).max();
                depths[*shader] =
                    Some(deepest.map_or(0, |deepest: u32| deepest + u32::from(*shader < shaders)));
                way.pop();
            }
        }
    }
    depths[0]
}
