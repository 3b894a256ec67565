//! The shapes of `gemm.clsl` and its GLSL twin, which the benchmark and the tests share.

pub const CLSL: &str = include_str!("gemm.clsl");
const GLSL: &str = include_str!("gemm.comp");

/// The values of the shaders' options, which `gemm.clsl` explains.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub side: u32,
    pub subgroup_size: u32,
    /// The number of subgroups in a workgroup, down and across.
    pub subgroups: [u32; 2],
    /// The number of matrices that each subgroup computes, down and across.
    pub matrices: [u32; 2],
    pub depth: u32,
    pub copies: u32,
    pub band: u32,
}

impl Shape {
    /// Blocks of 128 by 128, each made by eight subgroups.
    pub const PLAIN: Self = Self {
        side: 16,
        subgroup_size: 32,
        subgroups: [2, 4],
        matrices: [4, 2],
        depth: 32,
        copies: 1,
        band: 1,
    };
    /// The fastest that was found on an NVIDIA H200.
    pub const TUNED: Self = Self { subgroups: [2, 2], matrices: [4, 4], band: 8, ..Self::PLAIN };

    /// The same arrangement, for a device with a different matrix side and subgroup size.
    pub fn scaled(self, side: u32, subgroup_size: u32) -> Self {
        Self { side, subgroup_size, depth: self.depth * side / self.side, ..self }
    }

    /// The rows and the columns of C that one workgroup makes.
    pub fn block(self) -> [u32; 2] {
        [0, 1].map(|axis| self.subgroups[axis] * self.matrices[axis] * self.side)
    }

    /// The name of each option in clsl, and its value.
    pub fn options(self) -> [(&'static str, u32); 9] {
        [
            ("+side+", self.side),
            ("+subgroup-size+", self.subgroup_size),
            ("+subgroups-down+", self.subgroups[0]),
            ("+subgroups-across+", self.subgroups[1]),
            ("+matrices-down+", self.matrices[0]),
            ("+matrices-across+", self.matrices[1]),
            ("+depth+", self.depth),
            ("+copies+", self.copies),
            ("+band+", self.band),
        ]
    }

    /// The text of the GLSL version, with a macro for each option.
    pub fn glsl(self) -> String {
        let define = |(name, value): (&str, u32)| {
            format!("\n#define {} {value}", name.trim_matches('+').replace('-', "_").to_uppercase())
        };
        GLSL.replacen('\n', &(self.options().map(define).concat() + "\n"), 1)
    }
}
