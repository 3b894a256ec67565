//! The six programs, each in clsl, WGSL and GLSL.

use clsl_types::Stage;

use crate::Result;

pub struct Workload {
    /// The name of its files, and of its clsl program.
    pub name: &'static str,
    pub clsl: &'static str,
    pub wgsl: &'static str,
    pub glsl: &'static [(Stage, &'static str)],
}

macro_rules! workload {
    ($name:literal: $($stage:ident $extension:literal),+) => {
        Workload {
            name: $name,
            clsl: include_str!(concat!("../workloads/", $name, ".clsl")),
            wgsl: include_str!(concat!("../workloads/", $name, ".wgsl")),
            glsl: &[$((Stage::$stage, include_str!(concat!("../workloads/", $name, $extension)))),+],
        }
    };
}

pub static WORKLOADS: [Workload; 6] = [
    workload!("blur": Compute ".comp"),
    workload!("matmul": Compute ".comp"),
    workload!("nbody": Compute ".comp"),
    workload!("pbr": Vertex ".vert", Fragment ".frag"),
    workload!("scan": Compute ".comp"),
    workload!("sdf": Compute ".comp"),
];

pub fn named(name: &str) -> Result<&'static Workload> {
    WORKLOADS.iter().find(|workload| workload.name == name).ok_or_else(|| {
        let names = WORKLOADS.each_ref().map(|workload| workload.name).join(", ");
        format!("no workload is called `{name}`: there are {names}").into()
    })
}
